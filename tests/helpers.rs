//! The helper routines in `runtime/`, called by gcc's objects and by glibc, against gcc's own libraries.

pub mod common;

use common::Scratch;
use pretty_assertions::assert_eq;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// `helpers` may name an archive; otherwise the linker supplies them.
fn check(scratch: &Scratch, gcc: &str, emulator: &str, helpers: &str, kinds: &[&str]) {
    scratch.run("mkdir bin; ln -s \"$(command -v tc)\" bin/ld");
    let link = format!("{gcc} -B bin -Wl,--eh-frame-hdr -nodefaultlibs");
    scratch.run(&format!("{gcc} -frounding-math -c '{ROOT}/tests/helpers/arithmetic.c'"));
    assert_eq!(
        scratch.run(&format!("{gcc} -static arithmetic.o -lm; {emulator} ./a.out")),
        scratch.run(&format!("{link} -static arithmetic.o -lm -lc {helpers}; {emulator} ./a.out"))
    );
    for kind in kinds {
        let output =
            scratch.run(&format!("{link} {kind} '{ROOT}/tests/helpers/threads.c' -lc {helpers}; {emulator} ./a.out"));
        assert_eq!(output, "inner\nouter\nleft\ncancelled\n1 0\n40000 120000 7 79994\n0 40000\n4\n", "{kind}");
    }
}

#[test]
fn x86_64() {
    check(&Scratch::new(), "gcc", "", "", &["-static", "-static -O2 -fexceptions", "-fexceptions"]);
}

#[test]
fn i386() {
    check(&Scratch::new(), "i686-linux-gnu-gcc", "", "", &["-static", "-static -O2 -fexceptions"]);
}

/// Makes `helpers.a` with gcc.
fn build_for_riscv(flags: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.run(&format!(
        "riscv64-linux-gnu-gcc {flags} -O1 -Wall -Werror -ffreestanding -funwind-tables -c '{ROOT}'/runtime/helpers/*.[cS] \\
            '{ROOT}'/runtime/freestanding/*.c
        tc ar rc helpers.a *.o"
    ));
    scratch
}

#[test]
fn riscv() {
    let kinds = ["-static -funwind-tables", "-static -O2 -fexceptions"];
    check(&build_for_riscv(""), "riscv64-linux-gnu-gcc", "qemu-riscv64", "helpers.a", &kinds);
}

#[test]
fn riscv_without_extensions() {
    let scratch = build_for_riscv("-march=rv64i -mabi=lp64");
    let digest = |march| {
        scratch.run(&format!(
            "riscv64-linux-gnu-gcc -march={march} -mabi=lp64 -ffreestanding -c '{ROOT}/tests/helpers/narrow_machine.c'
            tc ld narrow_machine.o helpers.a; qemu-riscv64 a.out >digest; od -An -tx8 digest"
        ))
    };
    assert_eq!(digest("rv64g"), digest("rv64i"));
}

#[test]
fn a_kernel_takes_only_what_it_lacks() {
    let scratch = Scratch::new();
    scratch.write(
        "kernel.c",
        r#"void *memmove(void *, const void *, unsigned), *memset(void *, int, unsigned);
        int memcmp(const void *, const void *, unsigned);
        void *memcpy(void *to, const void *from, unsigned size) { __builtin_trap(); }
        volatile long long large = 42LL << 33, unit = 1LL << 33;
        char text[] = "abcdef";
        void _start(void) {
            memmove(text + 1, text, 3), memmove(text + 3, text + 4, 2), memset(text, 'x', 1);
            int status = memcmp(text, "xabeff", 7) == 0 && memcmp(text, "xb", 2) < 0 ? large / unit : 1;
            __asm__("int $0x80" : : "a"(1), "b"(status));
        }"#,
    );
    scratch.run("tc cc --target=kernel -c kernel.c; tc ld -nostdlib kernel.o -lgcc");
    assert_eq!(scratch.run("./a.out || echo $?"), "42\n");
}
