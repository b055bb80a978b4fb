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
fn what_kernels_and_firmware_use_matches_gnu_as() {
    let scratch = Scratch::new();
    for name in ["system", "alternate"] {
        assert_like_gnu(&scratch, &format!("'{SOURCES}/{name}.s'"));
    }
    scratch.write("got.s", "mov a@GOTPCREL(%rip), %rax; call *b@GOTPCREL(%rip)\n");
    assert_like_gnu(&scratch, "-mrelax-relocations=no got.s");
}

#[test]
fn spaces_part_macro_arguments_as_on_each_architecture() {
    let calls = ["1 - 2", "a -b", "2f - 1f", "a (b) c", "a * b", "a [b] c", "a << 2 c", "a, -1 -2", "a, (1) y"];
    let body = ".macro m a, b, c, d\n.data\n.ascii \"\\a|\\b|\\c|\\d;\"\n.endm\n";
    let scratch = Scratch::new();
    scratch.write("a.s", calls.iter().fold(body.to_owned(), |text, call| format!("{text}m {call}\n")));
    for arch in ["x86_64", "riscv64", "aarch64"] {
        let parts = |assembler: &str| {
            scratch.run(&format!("{assembler} a.s; tc objcopy -O binary -j .data a.out parts; tr -d ' ' < parts"))
        };
        assert_eq!(parts(&format!("tc as --target={arch}-elf")), parts(&format!("{arch}-linux-gnu-as")));
    }
}

/// The patterns are those of Linux's `as-version.sh`, glibc's `configure` and OpenSSL's generators.
#[test]
fn build_systems_can_read_the_version() {
    let scratch = Scratch::new();
    let by_words = "tc cc -Wa,--version -c -x assembler-with-cpp /dev/null -o a.o | awk 'NR == 1 {print $1, $2, $NF}'";
    assert_eq!(scratch.run(by_words), "GNU assembler 2.40\n");
    assert_eq!(scratch.run(r"tc as --version | sed -n 's/^.*GNU assembler.* \([0-9]*\.[0-9.]*\).*$/\1/p'"), "2.40\n");
    scratch.run("tc cc -Wa,-v -c -o a.o -x assembler /dev/null 2>&1 | grep 'GNU assembler version 2.40'; test -f a.o");
}

#[test]
fn easily_misread_lines_match_gnu_as() {
    let intel = |text: &str| format!(".intel_syntax noprefix; {text}");
    let scratch = Scratch::new();
    for (bits, text) in [
        (32, intel(".code16; mov ax, ds:[si+bp]; mov ax, ss:[si+bp]")),
        (
            32,
            intel(
                "a: jmp b; b: mov ecx, c-a; mov edx, (c-a)/2; mov eax, dword ptr c-a; mov eax, c; size4 = b-a; push size4; c:",
            ),
        ),
        (32, intel("mov eax, [(ebx+4)]; mov eax, [ebx+(ecx*4)+(1+2)*3]; mov eax, offset foo[ebx]")),
        (32, intel(".code16; jmp dword ptr [bx]; call dword ptr [bx]; jmp word ptr [bx]")),
        (32, intel("push word ptr 5; push dword ptr 5; push byte ptr 5; mov eax, not 1")),
        (32, ".code16; data32 ljmp $1, $foo; data32 call foo; data32 jmp foo; data32 push $0x1234".into()),
        (32, "data16 ljmp $1, $2; data16 push $0x1234; data16 mov $1, (%eax)".into()),
        (32, ".code16gcc; pusha; popa; lret; lcall $1, $2; push %ax; push %es".into()),
        (64, "monitor %eax, %ecx, %edx; monitor %rax, %ecx, %edx; inb (%dx), %al; outsb (%rsi), (%dx)".into()),
        (32, ".type i, @gnu_indirect_function; i: ret; .size i, 1; .set j, i; .set k, j; call j; jmp k".into()),
        (64, r#".ifc 1+2, 1 + 2; nop; .endif; .ifeqs "\101","A"; cli; .endif; .irpc x,1 2; .byte \x; .endr"#.into()),
        (64, ".set r, %eax; mov r, %ebx; .set r, 5; mov r, %ebx".into()),
        (64, ".irpc x,; .byte 1; .endr; .ifc a b,a  b; .byte 2; .endif; .byte 3; .align".into()),
        (64, r".macro m a, b; mov \a,\b, %eax; .endm; m (%rax,%rbx)".into()),
        (64, r#"nop; .fill 8 - (. - .text); .quad .data + 1; .incbin "case.s", 1, 0"#.into()),
        (32, ".data; .long a, a + 4; .weak a; .equ a, 1; .long a".into()),
        (64, ".weak a; .type a, @gnu_unique_object; .data; a: .quad a".into()),
        (64, r#".section .noinit; .zero 1; .section .data.x,"ax"; nop; .section .text.x,"a"; nop"#.into()),
    ] {
        assert_like_gnu(scratch.write("case.s", text.clone() + "\n"), &format!("--{bits} case.s"));
        let flags =
            |object| scratch.run(&format!("objdump -hw {object} | tail -n +6 | cut -c5- | awk '{{$5 = \"\"; print}}'"));
        assert_eq!(flags("ours.o"), flags("theirs.o"), "{text}");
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
        (".code16; mov (%dx), %ax", "invalid effective address"),
        ("mov *%rax, %rbx", "'*' is only for"),
        ("call $foo", "takes no '$'"),
        (".intel_syntax noprefix; mov eax, [2*(rbx+1)]", "not a register"),
        ("a: nop; a:", "symbol 'a' is already defined"),
        (".eqv a, 1; a = 2", "symbol 'a' is already defined"),
        (".eqv a, a + 1; .long a", "nests too deeply"),
        (".struct 0; nop", "only be labels and empty space"),
        (".reloc 0, R_RISCV_32", "unknown relocation 'R_RISCV_32'"),
        (".reloc 8, R_X86_64_32, a", "outside the contents"),
        (".altmacro; .irp a, <b; .endr", "no closing '>'"),
        ("vmrun %rbx", "wrong number of operands"),
        ("jmp 1f", "no label '1:' comes after this"),
        ("jmp .Lgone", "local label '.Lgone' is not defined"),
        ("1: .skip 200; loop 1b", "too far for this jump"),
        (".skip 520; .org 510", "10 bytes too long"),
        ("nop; .org 1 << 63", "9223372036854775809 bytes too long"),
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

#[test]
fn only_the_first_true_branch_is_assembled() {
    let text = ".if 1; .byte 1; .elseif 1; .byte 2; .elseif later; .byte 3; .else; .byte 4; .endif
                .if 0; .if 0; .elseif 1; .byte 5; .endif; .elseif 1; .byte 6; .elseif 1; .byte 7; .endif\n";
    assert_like_gnu(Scratch::new().write("a.s", text), "a.s");
}

#[test]
fn each_processor_has_the_instructions_that_it_has_in_gnu_as() {
    let scratch = Scratch::new();
    let instructions = "push $1; shl $2, %ax; lgdt (%bx); mov %eax, %ebx; bswap %eax; rdtsc; fsin; cmove %ax, %bx; emms; \
                        addps %xmm0, %xmm1; addpd %xmm0, %xmm1; pshufb %xmm0, %xmm1; vaddps %ymm0, %ymm1, %ymm2";
    let lines = instructions.replace("; ", "\n");
    let refused =
        |tool, flag| scratch.run(&format!("{tool} --32 {flag} a.s 2>&1 | grep -i error | cut -d: -f2 | uniq"));
    for name in ["i8086", "i186", "i286", "i386", "i486", "i586", "i686", "pentium4", "core2", ".nosse2", ".no87"] {
        scratch.write("a.s", format!(".code16; .arch {name}\n{lines}\n"));
        assert_eq!(refused("tc as", ""), refused("as", ""), "{name}");
    }
    scratch.write("a.s", format!(".code16\n{lines}\n"));
    assert_eq!(refused("tc as", "-march=i686+mmx"), refused("as", "-march=i686+mmx"));
}

#[test]
fn an_8086_gets_no_long_conditional_jump() {
    let scratch = Scratch::new();
    let text = ".code16; .arch i8086, jumps; jz away; .fill 200, 1, 0x90; away: ret; jnz away\n";
    assert_like_gnu(scratch.write("a.s", text), "--32 a.s");
}

#[test]
fn warnings_can_be_fatal() {
    let scratch = Scratch::new();
    scratch.write("a.s", ".warning \"mind this\"\n").run("tc as a.s; gcc -Werror -c a.s; tc cc -Werror -c a.s");
    for line in ["tc as --fatal-warnings a.s", "tc cc -Wa,--fatal-warnings -c a.s"] {
        assert!(scratch.fail(line).contains("mind this"), "{line}");
    }
}

#[test]
fn what_glibc_uses_matches_gnu_as() {
    let scratch = Scratch::new();
    let text = ".macro wrap callee\ncall \\ callee\n.endm\nwrap sin\n.Lkept: vrcp28pd {sae}, %zmm4, %zmm11{%k1}
        addsd %xmm9, %xmm1; movsd (%rax), %xmm1; movsd %xmm1, %xmm2; sqrtpd %xmm1, %xmm2; cvtsi2sdl (%rax), %xmm3
        pshufd $1, %xmm1, %xmm2; psllw $2, %xmm1; movlps %xmm1, (%rax); paddb %mm1, %mm2; stmxcsr (%rax); movq %xmm1, %rax\n";
    scratch.write("a.s", text);
    for flags in ["", "-msse2avx", "-L"] {
        assert_like_gnu(&scratch, &format!("{flags} a.s"));
    }
}

/// glibc's start files for RISC-V use a label to keep a rule out of the shared entry.
#[test]
fn frame_labels_and_thread_local_commons_match_gnu_as() {
    let scratch = Scratch::new();
    let frame = ".cfi_startproc; .cfi_label mark; .cfi_undefined 16; nop; .cfi_endproc\n";
    scratch.write("a.s", format!("{frame}.tls_common slot, 8, 8\n.data; .long mark\n"));
    assert_like_gnu(&scratch, "a.s");
    scratch.run("readelf -s ours.o | grep 'TLS.*COM slot'");
    assert!(scratch.write("b.s", frame.repeat(2)).fail("tc as b.s").contains("already defined"));
}

#[test]
fn a_label_may_take_over_a_name_that_was_set() {
    let scratch = Scratch::new();
    scratch.write("a.s", ".globl name; name = 5; .long name; name: .long name\n");
    assert_like_gnu(&scratch, "a.s");
    for text in [".equiv name, 5; name:", ".equiv name, 5; name = 6"] {
        assert!(scratch.fail(&format!("echo '{text}' | tc as")).contains("already defined"));
    }
}

#[test]
fn frame_records_are_whole_words_after_handwritten_ones() {
    let scratch = Scratch::new();
    let text = ".section .eh_frame, \"a\"; .long 12, 0; .byte 1, 0, 1, 0x78, 16; .balign 8
        .text; .cfi_startproc; ret; .cfi_endproc\n";
    scratch.write("a.s", text);
    assert_like_gnu(&scratch, "a.s");
}
