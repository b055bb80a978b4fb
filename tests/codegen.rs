//! The code generator against gcc: each program in `tests/codegen` prints the same on every target and position.

pub mod common;

use common::{LEVELS, Scratch};
use pretty_assertions::assert_eq;

const PROGRAMS: [&str; 5] = ["integers", "floats", "inline_asm", "memory", "calls"];
const POSITIONS: [&str; 3] = ["-fno-pic -no-pie", "-fPIE -pie", "-fPIC -pie"];

fn source(program: &str) -> String {
    format!("'{}/tests/codegen/{program}.c'", env!("CARGO_MANIFEST_DIR"))
}

/// gcc links, so that its linker also judges the relocations. `loader` runs a dynamic program.
fn agrees_with_gcc(tc: &str, gcc: &str, loader: &str) {
    let scratch = Scratch::new();
    for source in PROGRAMS.map(source) {
        let expected = scratch.run(&format!("{gcc} -w {source} -o expected; {loader} ./expected"));
        for (position, level) in POSITIONS.into_iter().flat_map(|position| LEVELS.map(|level| (position, level))) {
            let build =
                format!("{tc} -w {level} {position} -c {source} -o actual.o; {gcc} {position} actual.o -o actual");
            assert_eq!(scratch.run(&format!("{build}; {loader} ./actual")), expected, "{build}");
        }
    }
}

#[test]
fn x86_64_programs_agree_with_gcc() {
    agrees_with_gcc("tc cc", "gcc", "");
}

#[test]
fn i386_programs_agree_with_gcc() {
    let loader = "/usr/i686-linux-gnu/lib/ld-linux.so.2 --library-path /usr/i686-linux-gnu/lib";
    agrees_with_gcc("tc cc -m32", "i686-linux-gnu-gcc", loader);
}

#[test]
fn assembling_the_listing_gives_the_same_object() {
    let scratch = Scratch::new();
    let contents = |object: &str| {
        let sections = ".text .data .rodata .data.rel.ro .tdata .init_array .eh_frame";
        let dump = format!("for name in {sections}; do objdump -s -r -j .text -j $name any.o | sort; done");
        scratch.run(&format!("cp {object} any.o; {dump}; nm -S any.o"))
    };
    for source in PROGRAMS.map(source) {
        for (compiler, assembler) in [("-m64", "--64"), ("-m32", "--32")] {
            for position in ["-fno-pic", "-fPIC", "-fPIE -O2"] {
                let compile = format!("tc cc -w {compiler} {position} {source}");
                scratch.run(&format!(
                    "{compile} -c -o direct.o; {compile} -S -o text.s; tc as {assembler} text.s -o text.o"
                ));
                assert_eq!(contents("text.o"), contents("direct.o"), "{compile}");
            }
        }
    }
}

/// Integer code that could tempt a compiler into vector registers and the red zone.
const KERNEL: &str = "
    struct big { long words[9]; } first, second;
    void *copy(void) { struct big zero = {0}; first = second; second = zero; return &first; }
    long leaf(long value) { volatile long kept = value; return kept; }
    long long next(int count, ...) {
        __builtin_va_list list;
        __builtin_va_start(list, count);
        return __builtin_va_arg(list, long long);
    }";

#[test]
fn kernel_code_keeps_to_general_registers_and_its_own_stack() {
    let scratch = Scratch::new();
    scratch.write("kernel.c", KERNEL);
    for flags in ["--target=kernel", "--target=x86_64-none -mcmodel=kernel -mno-red-zone -mgeneral-regs-only"] {
        let code = scratch.run(&format!("tc cc {flags} -c kernel.c; objdump -dr --no-show-raw-insn kernel.o"));
        assert!(!code.contains("mm") && !code.contains(":\tf"), "{code}");
        let leaf = code.split("<leaf>:").nth(1).unwrap().split("ret").next().unwrap();
        assert!(leaf.contains("sub "), "{code}");
    }
    scratch.run("ld -Ttext=0xffffffff80100000 -e leaf kernel.o -o kernel");
}

#[test]
fn what_cannot_be_compiled_is_refused() {
    let scratch = Scratch::new();
    for (flags, source, message) in [
        ("-mno-sse", "double f(double x) { return x; }", "SSE register"),
        ("-mgeneral-regs-only", "int f(int x) { return x * 1.5; }", "x87"),
        ("", r#"void f(int x) { asm("" :: "i"(x)); }"#, "is impossible"),
        ("", r#"void f(int x) { asm("" :: "y"(x)); }"#, "unsupported letter 'y'"),
        ("", r#"void f(int x) { asm("inc %1" : "=r"(x)); }"#, "out of range"),
        ("", r#"void f(int x) { asm("" :: "a"(x), "a"(x + 1)); }"#, "more registers"),
        ("", r#"void f(void) { asm("" ::: "zax"); }"#, "unknown register name 'zax'"),
        ("", "void g(char *); void f(void) { char a[3L << 30]; g(a); }", "2 GiB"),
    ] {
        let errors = scratch.write("bad.c", source).fail(&format!("tc cc {flags} -c bad.c"));
        assert!(errors.starts_with("bad.c:1:") && errors.contains(message), "{source}: {errors}");
    }
}
