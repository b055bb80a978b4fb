//! `tc as`, `tc objdump` and `tc ld` for AArch64, against GNU's. `src/asm/gnu/aarch64/tests.rs` tries every form.

pub mod common;

use common::Scratch;
use pretty_assertions::assert_eq;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const GNU: &str = "aarch64-linux-gnu";
const AS: &str = "tc as --target=aarch64-elf";

fn linked(scratch: &Scratch, assembler: &str, linker: &str, source: &str) -> String {
    scratch.run(&format!(
        "{assembler} '{source}'
         {linker} --unresolved-symbols=ignore-all -Ttext=0x20000 -Tdata=0x80000 -e 0 a.out -o linked
         {GNU}-objcopy -O binary -j .text linked code
         {GNU}-objdump -D -b binary -m aarch64 code
         {GNU}-objdump -s -j .data linked | tail -n +4
         {GNU}-readelf --debug-dump=frames-interp linked | sed '/CIE\\|FDE/d'"
    ))
}

#[test]
fn spellings_and_relocations_match_gnu_as_and_ld() {
    let (scratch, source) = (Scratch::new(), format!("{ROOT}/tests/assembler/aarch64.s"));
    let (assembler, linker) = (format!("{GNU}-as"), format!("{GNU}-ld"));
    let expected = linked(&scratch, &assembler, &linker, &source);
    assert_eq!(linked(&scratch, AS, &linker, &source), expected);
    assert_eq!(linked(&scratch, &assembler, "tc ld", &source), expected);
}

#[test]
fn the_output_of_gcc_matches_gnu_as() {
    let (scratch, linker) = (Scratch::new(), format!("{GNU}-ld"));
    for source in ["assembler/sample.c", "codegen/floats.c", "codegen/memory.c"] {
        for flags in ["-O0 -fno-pic", "-O3 -fPIC -g"] {
            scratch.run(&format!("{GNU}-gcc -w {flags} -S '{ROOT}/tests/{source}' -o a.s"));
            assert_eq!(linked(&scratch, AS, &linker, "a.s"), linked(&scratch, &format!("{GNU}-as"), &linker, "a.s"));
        }
    }
}

#[test]
fn the_disassembly_of_a_program_matches_gnu_objdump() {
    let scratch = Scratch::new();
    scratch.run(&format!("{GNU}-gcc -w -O2 '{ROOT}/tests/codegen/floats.c' -o linked"));
    let listing = |tool: &str| scratch.run(&format!("{tool} -d -j .text linked | sed 's|\\s*//.*||; /adrp/s/ <.*//'"));
    assert_eq!(listing("tc objdump"), listing(&format!("{GNU}-objdump")));
}

/// The program's three parts lie 256 MiB and 16 GiB apart, and `.init` falls through from one section to the next.
#[test]
fn far_calls_go_through_thunks() {
    let scratch = Scratch::new();
    scratch.write(
        "a.s",
        r#".section .init, "ax"; .globl _start; _start: mov x0, 1; bl far; bl far; bl farther + 4; .weak absent; bl absent
        .section .init.end, "ax"; mov x8, 93; svc 0
        .section .far, "ax"; far: add x0, x0, 10; b near
        .text; near: add x0, x0, x0; ret
        .section .farther, "ax"; farther: brk 0; add x0, x0, 3; ret"#,
    );
    let script = "SECTIONS { .text 0x400000 : { *(.init) *(.init.end) *(.text) }
        .far 0x10400000 : { *(.far) } .farther 0x400000000 : { *(.farther) } }";
    scratch.write("a.ld", script).run(&format!("{AS} a.s -o a.o; tc ld -T a.ld a.o"));
    assert_eq!(scratch.run("qemu-aarch64 a.out || echo $?"), "67\n");
    assert_eq!(scratch.run("tc nm a.out | grep -c thunk"), "3\n");
}

#[test]
fn an_adrp_that_a_cortex_a53_would_get_wrong_is_moved() {
    let scratch = Scratch::new();
    scratch.write(
        "a.s",
        ".globl _start; _start: b 1f; .org 0xffc; 1: adrp x1, n; str xzr, [sp]; ldr x0, [x1, :lo12:n]; mov x8, 93; svc 0
        .data; .balign 8; n: .xword 42",
    );
    for (flag, expected) in [("", "adrp"), ("--fix-cortex-a53-843419", "b")] {
        let listing =
            scratch.run(&format!("{AS} a.s -o a.o; tc ld {flag} a.o; {GNU}-objdump -d --no-show-raw-insn a.out"));
        assert!(listing.contains(&format!("ffc:\t{expected}\t")), "{listing}");
        assert_eq!(scratch.run("qemu-aarch64 a.out || echo $?"), "42\n");
    }
}

#[test]
fn a_misaligned_symbol_is_reported() {
    let scratch = Scratch::new();
    scratch.write("a.s", "adrp x0, odd; ldr x0, [x0, :lo12:odd]; .data; .balign 8; .byte 0; odd: .xword 0");
    assert!(scratch.fail(&format!("{AS} a.s -o a.o; tc ld -e 0 a.o")).contains("a multiple of 8"));
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let cases = [
        ("ptrue p0.b", "1:1: error: unknown instruction 'ptrue'"),
        ("add z0.b, z1.b, z2.b", "1:5: error: tc knows no form of 'add' that goes on with 'z0.b,"),
        ("add x0, x1, #4097", "1:13: error: tc knows no form of 'add' that goes on with '#4097'"),
        ("and x0, x1, #5", "'#5'"),
        ("ldr w0, [w1]", "'[w1]'"),
        ("mul x0, x1", "'mul' needs more operands"),
        ("ld1 {v0.16b, v2.16b}, [x0]", "no form of 'ld1'"),
        ("add x0, x0, :low:x", "a relocation such as 'lo12'"),
        ("add x0, x0, :got:x", "no form of 'add'"),
        ("add x0, x0, x", "no relocation"),
        ("tbz x0, 1, 1f; .skip 1 << 15; 1:", "cannot reach"),
        (".option rvc", "unknown directive"),
    ];
    let scratch = Scratch::new();
    for (text, expected) in cases {
        let message = scratch.write("bad.s", text).fail(&format!("{AS} bad.s"));
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn each_architecture_has_the_instructions_that_it_has_in_gnu_as() {
    let scratch = Scratch::new();
    let lines = "fadd d0, d1, d2\nadd v0.4s, v1.4s, v2.4s\nldr q0, [x0]\ncrc32b w0, w1, w2\nldadd x0, x1, [x2]\n\
                 aese v0.16b, v1.16b\nretaa\nfadd h0, h1, h2\n";
    let refused = |tool: &str| scratch.run(&format!("{tool} a.s 2>&1 | grep -i error | cut -d: -f2 | uniq"));
    for name in ["armv8-a", "armv8-a+nofp", "armv8-a+nosimd", "armv8.1-a+crypto", "armv8.3-a+fp16"] {
        scratch.write("a.s", format!(".arch {name}\n{lines}"));
        assert_eq!(refused(AS), refused(&format!("{GNU}-as")), "{name}");
        scratch.write("a.s", lines);
        assert_eq!(refused(&format!("{AS} -march={name}")), refused(&format!("{GNU}-as -march={name}")), "{name}");
    }
}
