//! The math library against MPFR: errors in ulps, special cases, `errno` and exceptions.

pub mod common;

use common::{AARCH64, I386, Machine, RISCV64, Scratch, X86_64};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/libm");

/// `TC_LIBM_COUNT` is how many random arguments each function gets in each type.
fn judge(machine: Machine) {
    let (name, runner) = (machine.name, machine.emulator());
    let verdict = Scratch::new().run(&format!(
        "gcc -O1 '{SOURCES}/judge.c' -lmpfr -lm -o judge
         tc cc --target={name}-linux-tc -fno-builtin '{SOURCES}/sample.c' -o sample
         {runner} ./sample ${{TC_LIBM_COUNT:-200}} | ./judge"
    ));
    println!("{name}: {verdict}");
}

#[test]
fn x86_64_is_within_an_ulp() {
    judge(X86_64);
}

#[test]
fn i386_is_within_an_ulp() {
    judge(I386);
}

#[test]
fn riscv64_is_within_an_ulp() {
    judge(RISCV64);
}

#[test]
fn aarch64_is_within_an_ulp() {
    judge(AARCH64);
}
