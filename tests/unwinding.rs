//! Exceptions, and the end of a thread, pass through C and run its cleanups: with tc's unwinder and with gcc's.

pub mod common;

use common::{AARCH64, I386, Machine, RISCV64, Scratch, X86_64};
use pretty_assertions::assert_eq;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/unwinding");

fn assert_cleanups_run_as_with_gcc(machine: Machine, builds: &[&str]) {
    let scratch = Scratch::new();
    let expected = scratch.run(&format!("gcc -w -fexceptions '{SOURCES}/cleanups.c'; ./a.out"));
    for flags in builds {
        let runner = if flags.contains("-static") { machine.emulator() } else { machine.runner };
        let script = format!("{} -fexceptions {flags} '{SOURCES}/cleanups.c'; {runner} ./a.out", machine.tc);
        assert_eq!(scratch.run(&script), expected, "{flags}");
    }
}

#[test]
fn x86_64() {
    let hardened = "-Os -fcf-protection -fstack-protector-all -ffunction-sections -Wl,--gc-sections";
    assert_cleanups_run_as_with_gcc(X86_64, &["-O0", "-Og -g", "-O2 -static", "-O2 -flto", hardened]);
}

#[test]
fn i386() {
    assert_cleanups_run_as_with_gcc(I386, &["-O0 -static", "-O2 -fPIC"]);
}

#[test]
fn riscv() {
    assert_cleanups_run_as_with_gcc(RISCV64, &["-O0", "-O2 -static"]);
}

#[test]
fn aarch64() {
    assert_cleanups_run_as_with_gcc(AARCH64, &["-O0", "-O2 -static -mbranch-protection=standard"]);
}

#[test]
fn the_built_in_library_can_be_unwound_by_force() {
    let scratch = Scratch::new();
    let expected = scratch.run(&format!("gcc -w -fexceptions '{SOURCES}/cleanups.c'; ./a.out | sed -n 's/ |.*//p'"));
    let script = format!("tc cc --target=x86_64-linux-tc -O1 -fexceptions '{SOURCES}/cleanups.c'; ./a.out");
    assert_eq!(scratch.run(&script), expected);
}

#[test]
fn exceptions_of_cpp_pass_through() {
    let scratch = Scratch::new();
    scratch.write(
        "between.c",
        r#"int printf(const char *, ...);
        static void show(int *value) { printf("cleaned %d\n", *value); }
        int through_c(void (*function)(int), int value) {
            int held __attribute__((cleanup(show))) = value + 1;
            function(value);
            return held;
        }"#,
    );
    scratch.run(&format!("g++ -O1 -c '{SOURCES}/catcher.cc'; gcc -fexceptions -c between.c"));
    let expected = scratch.run("g++ catcher.o between.o; ./a.out");
    assert_eq!(scratch.run("tc cc -O2 -fexceptions -S between.c; g++ catcher.o between.s; ./a.out"), expected);
    let own_unwinder =
        "tc cc -O2 -fexceptions -static catcher.o between.c -lstdc++ -L$(dirname $(gcc -print-file-name=libstdc++.a))";
    assert_eq!(scratch.run(&format!("{own_unwinder}; ./a.out")), expected);
}

#[test]
fn a_static_program_in_rust_catches_a_panic() {
    let scratch = Scratch::new();
    scratch.write("main.rs", "fn main() { print!(\"{}\", std::panic::catch_unwind(|| panic!()).is_err()); }");
    let script = "ln -s \"$(command -v tc)\" cc; rustc -C linker=./cc -C target-feature=+crt-static main.rs; ./main";
    assert_eq!(scratch.run(script), "true");
}

#[test]
fn a_cleanup_that_no_landing_pad_can_call_is_refused() {
    let scratch = Scratch::new();
    scratch.write("a.c", "struct big { long a[9]; } g(int *); void f(void) { [[gnu::cleanup(g)]] int a; }");
    scratch.run("tc cc -c a.c");
    assert!(scratch.fail("tc cc -fexceptions -c a.c").contains("return no struct"));
}
