//! The code generator against gcc: each program in `tests/codegen` prints the same on every target and position.

mod common;

use common::Scratch;
use pretty_assertions::assert_eq;

const PROGRAMS: [&str; 4] = ["integers", "floats", "inline_asm", "memory"];
const POSITIONS: [&str; 3] = ["-fno-pic -no-pie", "-fPIE -pie", "-fPIC -pie"];

fn source(program: &str) -> String {
    format!("'{}/tests/codegen/{program}.c'", env!("CARGO_MANIFEST_DIR"))
}

/// gcc links, so that its linker also judges the relocations. `loader` runs a dynamic program.
fn agrees_with_gcc(tc: &str, gcc: &str, loader: &str) {
    let scratch = Scratch::new();
    for source in PROGRAMS.map(source) {
        let expected = scratch.run(&format!("{gcc} -w {source} -o expected; {loader} ./expected"));
        for position in POSITIONS {
            let build = format!("{tc} -w {position} -c {source} -o actual.o; {gcc} {position} actual.o -o actual");
            assert_eq!(scratch.run(&format!("{build}; {loader} ./actual")), expected, "{source} with {position}");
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
            for position in ["-fno-pic", "-fPIC"] {
                let compile = format!("tc cc -w {compiler} {position} {source}");
                scratch.run(&format!(
                    "{compile} -c -o direct.o; {compile} -S -o text.s; tc as {assembler} text.s -o text.o"
                ));
                assert_eq!(contents("text.o"), contents("direct.o"), "{compile}");
            }
        }
    }
}
