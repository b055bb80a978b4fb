//! `tc as` against GNU as: the same sections, relocations and symbols, and a clear refusal of bad input.

pub mod common;

use common::Scratch;
use pretty_assertions::assert_eq;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/assembler");

#[track_caller]
fn assert_like_gnu(scratch: &Scratch, arguments: &str) {
    scratch.run(&format!("as {arguments} -o theirs.o; tc as {arguments} -o ours.o"));
    assert_eq!(scratch.object_contents("ours.o"), scratch.object_contents("theirs.o"), "{arguments}");
}

#[test]
fn instructions_and_directives_match_gnu_as() {
    for (flag, name) in [(64, "general64"), (64, "vector"), (64, "intel"), (64, "directives"), (32, "boot32")] {
        assert_like_gnu(&Scratch::new(), &format!("--{flag} '{SOURCES}/{name}.s'"));
    }
}

#[test]
fn the_output_of_gcc_matches_gnu_as() {
    let scratch = Scratch::new();
    for flags in ["-O0", "-O2 -fPIC", "-O3 -march=haswell -fno-pic", "-O2 -masm=intel", "-Os -ffunction-sections"] {
        for bits in [32, 64] {
            scratch.run(&format!("gcc -m{bits} {flags} -S '{SOURCES}/sample.c'"));
            assert_like_gnu(&scratch, &format!("--{bits} sample.s"));
        }
    }
}

#[test]
fn line_tables_name_the_same_lines() {
    let scratch = Scratch::new();
    scratch.run(&format!("gcc -O2 -g -S '{SOURCES}/sample.c'; as sample.s -o theirs.o; tc as sample.s -o ours.o"));
    let lines =
        |object| scratch.run(&format!("seq 0 7 300 | xargs printf '%x\\n' | addr2line -s -e {object} | cut -d' ' -f1"));
    assert!(lines("theirs.o").contains("sample.c:"));
    assert_eq!(lines("ours.o"), lines("theirs.o"));
}

#[test]
fn files_as_people_save_them_give_the_same_object() {
    let scratch = Scratch::new();
    scratch.write("clean.s", "start: mov $1, %eax\n.ascii \"x\"\n");
    scratch.write("my folder/rest.s", b".ascii \"x\" # caf\xe9");
    scratch.write("odd name.s", "\u{feff}start: mov $1, %eax\r\n.include \"rest.s\"\r\n");
    scratch.run("tc as clean.s -o clean.o; tc as -I 'my folder' -o odd.o < 'odd name.s'; cmp clean.o odd.o");
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let cases = [
        ("frobnicate %eax", "2:1: error: unknown instruction 'frobnicate'"),
        ("nop\n  ret $1, $2", "3:3: error: 'ret': wrong number of operands"),
        ("mov %eax, %bx", "mismatched operand sizes"),
        ("mov %ah, %r8b", "REX prefix"),
        ("mov %eax, %foo", "2:11: error: unknown register '%foo'"),
        ("add $0x100000000, %rax", "out of range"),
        ("mov (%rax,%rsp), %eax", "invalid effective address"),
        ("a: a:", "symbol 'a' is already defined"),
        ("jmp 1f", "no label '1:' comes after this"),
        ("jmp .Lgone", "local label '.Lgone' is not defined"),
        ("1: .skip 200; loop 1b", "too far for this jump"),
        (".skip 520; .org 510", "10 bytes too long"),
        (".long 1 / 0", "division by zero"),
        (".set a, b; .set b, a; .long a", "in terms of itself"),
        (".macro m; m; .endm; m", "nest too deeply"),
        (".if 1", "no '.endif'"),
        (".frobnicate", "unknown directive '.frobnicate'"),
        (".bss; .byte 1", "can hold only zeros"),
        ("# 40 \"real.S\"\nbad", "real.S:40:1: error"),
    ];
    let scratch = Scratch::new();
    for (text, expected) in cases {
        let message = scratch.write("bad.s", format!("\n{text}\n")).fail("tc as bad.s -o bad.o");
        assert!(message.contains(expected), "{text}: {message}");
        assert!(!scratch.path("bad.o").exists());
    }
}
