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

#[test]
fn riscv_without_extensions() {
    let scratch = Scratch::new();
    let digest = |compiler: &str, march: &str| {
        let flags = format!("-march={march} -mabi=lp64");
        scratch.run(&format!(
            "{compiler} {flags} -ffreestanding -c '{ROOT}/tests/helpers/narrow_machine.c'
            tc cc --target=riscv64-elf {flags} narrow_machine.o; qemu-riscv64 a.out >digest; od -An -tx8 digest"
        ))
    };
    let (gcc, tc) = ("riscv64-linux-gnu-gcc", "tc cc --target=riscv64-elf");
    let expected = digest(gcc, "rv64g");
    assert_eq!(digest(gcc, "rv64i"), expected);
    for (flags, march) in [("-O0", "rv64i"), ("-O2", "rv64i"), ("-Os -mcmodel=medany", "rv64imfc")] {
        assert_eq!(digest(&format!("{tc} {flags}"), march), expected, "{march} {flags}");
    }
}

/// gcc's code for the whole machine needs fewest routines, and so judges the rest.
#[test]
fn riscv32_without_extensions() {
    let scratch = Scratch::new();
    let digest = |compiler: &str, march: &str| {
        let flags = format!("-march={march} -mabi=ilp32");
        scratch.run(&format!(
            "{compiler} {flags} -ffreestanding -c '{ROOT}/tests/helpers/narrow_machine.c'
            tc cc --target=riscv32-elf {flags} narrow_machine.o; qemu-riscv32 a.out >digest; od -An -tx8 digest"
        ))
    };
    let (gcc, tc) = ("riscv64-linux-gnu-gcc", "tc cc --target=riscv32-elf");
    let expected = digest(gcc, "rv32g");
    assert_eq!(digest(gcc, "rv32i"), expected);
    for (flags, march) in [("-O0", "rv32i"), ("-O2", "rv32i"), ("-Os", "rv32imfc"), ("-O2", "rv32gc_zba_zbb")] {
        assert_eq!(digest(&format!("{tc} {flags}"), march), expected, "{march} {flags}");
    }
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
