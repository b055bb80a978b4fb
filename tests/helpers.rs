//! The helper routines in `runtime/`, called by gcc's objects and by glibc, against gcc's own libraries.

pub mod common;

use common::Scratch;
use pretty_assertions::assert_eq;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn check(scratch: &Scratch, gcc: &str, emulator: &str, kinds: &[&str]) {
    scratch.run("mkdir bin; ln -s \"$(command -v tc)\" bin/ld");
    let link = format!("{gcc} -B bin -Wl,--eh-frame-hdr -nodefaultlibs");
    scratch.run(&format!("{gcc} -frounding-math -c '{ROOT}/tests/helpers/arithmetic.c'"));
    assert_eq!(
        scratch.run(&format!("{gcc} -static arithmetic.o -lm; {emulator} ./a.out")),
        scratch.run(&format!("{link} -static arithmetic.o -lm -lc; {emulator} ./a.out"))
    );
    for kind in kinds {
        let output = scratch.run(&format!("{link} {kind} '{ROOT}/tests/helpers/threads.c' -lc; {emulator} ./a.out"));
        assert_eq!(output, "inner\nouter\nleft\ncancelled\n1 0\n40000 120000 7 79994\n0 40000\n4\n", "{kind}");
    }
}

#[test]
fn x86_64() {
    check(&Scratch::new(), "gcc", "", &["-static", "-static -O2 -fexceptions", "-fexceptions"]);
}

#[test]
fn i386() {
    check(&Scratch::new(), "i686-linux-gnu-gcc", "", &["-static", "-static -O2 -fexceptions"]);
}

#[test]
fn riscv() {
    let kinds = ["-static -funwind-tables", "-static -O2 -fexceptions"];
    check(&Scratch::new(), "riscv64-linux-gnu-gcc", "qemu-riscv64", &kinds);
}

#[test]
fn aarch64() {
    check(&Scratch::new(), "aarch64-linux-gnu-gcc", "qemu-aarch64", &["-static", "-static -O2 -fexceptions"]);
}

/// Runs `narrow_machine.c` as gcc and as tc build it, for each pair of flags and extensions.
/// gcc's code for the whole machine needs fewest routines, and so judges the rest.
fn assert_narrow_machines_agree(bits: u32, abi: &str, builds: &[(&str, &str)]) {
    let scratch = Scratch::new();
    let tc = format!("tc cc --target=riscv{bits}-elf");
    let digest = |compiler: &str, extensions: &str| {
        let flags = format!("-march=rv{bits}{extensions} -mabi={abi}");
        scratch.run(&format!(
            "{compiler} {flags} -ffreestanding -c '{ROOT}/tests/helpers/narrow_machine.c'
            {tc} {flags} narrow_machine.o; qemu-riscv{bits} a.out >digest; od -An -tx8 digest"
        ))
    };
    let expected = digest("riscv64-linux-gnu-gcc", "g");
    assert_eq!(digest("riscv64-linux-gnu-gcc", "i"), expected);
    for (flags, extensions) in builds {
        assert_eq!(digest(&format!("{tc} {flags}"), extensions), expected, "{extensions} {flags}");
    }
}

#[test]
fn riscv64_without_extensions() {
    assert_narrow_machines_agree(64, "lp64", &[("-O0", "i"), ("-O2", "i"), ("-Os -mcmodel=medany", "imfc")]);
}

#[test]
fn riscv32_without_extensions() {
    assert_narrow_machines_agree(32, "ilp32", &[("-O0", "i"), ("-O2", "i"), ("-Os", "imfc"), ("-O2", "gc_zba_zbb")]);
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
