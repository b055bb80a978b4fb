//! `tc nasm` against NASM: the same flat files and objects, and a clear refusal of bad input.

pub mod common;

use common::Scratch;
use pretty_assertions::assert_eq;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/nasm");

#[test]
fn flat_files_match_nasm() {
    let scratch = Scratch::new();
    for name in ["boot", "macros"] {
        scratch.run(&format!("nasm '{SOURCES}/{name}.asm' -o theirs; tc as -f bin '{SOURCES}/{name}.asm' -o ours"));
        assert_eq!(scratch.run("od -Ax -tx1 ours"), scratch.run("od -Ax -tx1 theirs"), "{name}");
    }
}

#[test]
fn objects_match_nasm() {
    let scratch = Scratch::new();
    for format in ["elf32", "elf64"] {
        let arguments = format!("-f {format} '{SOURCES}/object.asm'");
        scratch.run(&format!("nasm {arguments} -o theirs.o; tc nasm {arguments} -o ours.o"));
        assert_eq!(scratch.object_contents("ours.o"), scratch.object_contents("theirs.o"), "{format}");
        let headers = |object| {
            scratch.run(&format!("objdump -hw {object} | tail -n +6 | cut -c5- | awk '{{$5 = \"\"; print}}' | sort"))
        };
        assert_eq!(headers("ours.o"), headers("theirs.o"), "{format}");
    }
}

#[test]
fn what_cannot_be_stored_only_takes_space() {
    let scratch = Scratch::new();
    let text =
        "struc s\nresd 1\nalign 4\nendstruc\nsection .bss\nresb s_size\nalign 16\na: dq a\ntimes 3 dd 2 dup (1)\nb:\n";
    scratch.write("a.asm", text).run("nasm -f elf64 a.asm -o theirs.o; tc nasm -f elf64 a.asm 2>&1 | grep -q ignored");
    assert_eq!(scratch.object_contents("a.o"), scratch.object_contents("theirs.o"));
}

#[test]
fn old_processors_get_no_long_conditional_jump() {
    let scratch = Scratch::new();
    scratch
        .write("old.asm", "cpu 8086\njz away\ntimes 200 nop\naway:\n")
        .run("nasm old.asm -o theirs; tc nasm old.asm; cmp old theirs");
}

#[test]
fn size_keywords_give_the_bytes_of_nasm_or_an_error() {
    let scratch = Scratch::new();
    scratch
        .write(
            "sizes.asm",
            "bits 64\nimul rax, dword 1\nimul rcx, [rax], dword 1\nimul eax, dword 1\no64 push 1\no64 jrcxz $\n",
        )
        .run("nasm sizes.asm -o theirs; tc nasm sizes.asm; cmp sizes theirs");
    for text in ["a32 jcxz $", "a32 loop $, cx", "bits 64\no64 cbw", "bits 64\no64 mov ax, 1"] {
        assert!(scratch.write("bad.asm", text).fail("tc nasm bad.asm").contains("prefix contradicts"), "{text}");
    }
}

#[test]
fn definitions_includes_listings_and_rules() {
    let scratch = Scratch::new();
    scratch
        .write("my files/part $1.inc", b"\xef\xbb\xbfdb VALUE ; caf\xe9\r\n%ifdef GONE\r\ndb 9\r\n%endif")
        .write("blob", "abc");
    scratch.write("main.asm", "%include \"part $1.inc\"\nincbin 'blob', 1\n");
    let command = "tc nasm -DVALUE=5 -DGONE -UGONE -I 'my files' main.asm";
    let rule = "main : main.asm my\\ files/part\\ $$1.inc blob\n\n";
    assert_eq!(scratch.run(&format!("{command} -M")), rule);
    assert!(!scratch.path("main").exists());
    scratch.run(&format!("{command} -MD main.dep -l main.lst"));
    assert_eq!((scratch.read("main"), scratch.read("main.dep")), (b"\x05bc".to_vec(), rule.into()));
    assert!(scratch.run("tr -s ' ' < main.lst").contains(" 2 00000001 6263 incbin 'blob', 1\n"));
    assert!(scratch.run(&format!("{command} -E")).contains("db 5\n"));
}

#[test]
fn the_compiler_driver_takes_nasm_files() {
    let scratch = Scratch::new();
    scratch.write("parts/answer.inc", "mov eax, ANSWER\n");
    scratch.write("answer.asm", "global answer\nanswer:\n%include 'answer.inc'\nret\n");
    scratch.write("main.c", "int answer(void);\nint main(void) { return answer() != 42; }\n");
    scratch.run("tc cc -DANSWER=42 -Iparts main.c answer.asm && ./a.out");
    assert!(scratch.run("tc cc -M -DANSWER=1 -Iparts answer.asm").contains("parts/answer.inc"));
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let cases = [
        (
            "times 513 nop\ntimes 510-($-$$) db 0",
            "3:1: error: the count of 'times' is negative: what comes before is 3 bytes",
        ),
        ("  frobnicate ax, 1", "2:3: error: unknown instruction 'frobnicate'"),
        ("clii", "unknown instruction 'clii'"),
        ("cli ax", "wrong number of operands"),
        ("mov ax, bx, cx", "wrong number of operands"),
        ("mov [bx], 1", "the operand size is not specified"),
        ("mov ax, [bx+cx]", "invalid effective address"),
        ("mov rax, 1", "64-bit mode"),
        ("jmp nowhere", "symbol 'nowhere' is not defined"),
        ("a: nop\na: nop", "symbol 'a' is already defined"),
        ("jmp short away\ntimes 200 nop\naway:", "too far for this jump"),
        ("extern a\ndw a", "cannot refer to the external symbol 'a'"),
        ("a: times 1 - (b - a) nop\nb:", "never settles"),
        ("db 1\nsection a start=0\ndb 2", "overlaps"),
        ("db 1 / 0", "division by zero"),
        ("db 'open", "no closing quote"),
        ("%macro m 0\nbad ax\n%endmacro\nm", "5:1: error: unknown instruction 'bad'"),
        ("%if 1", "no '%endif'"),
        ("%rep 2", "no '%endmacro' or '%endrep'"),
        ("%include 'bad.asm'", "nest too deeply"),
        ("%include 'missing'", "cannot find 'missing'"),
        ("%error stop here", "error: stop here"),
        ("%frobnicate", "unknown directive '%frobnicate'"),
    ];
    let scratch = Scratch::new();
    for (text, expected) in cases {
        let message = scratch.write("bad.asm", format!("\n{text}\n")).fail("tc nasm bad.asm");
        assert!(message.contains(expected), "{text}: {message}");
        assert!(!scratch.path("bad").exists());
    }
}

#[test]
fn many_jumps_settle() {
    let scratch = Scratch::new();
    let lines =
        |count: usize| (0..count).map(move |n| format!("l{n}: jz l{}\njmp l{}\n", (n + 1) % count, n * 7919 % count));
    scratch.write("some.asm", lines(1500).collect::<String>()).write("many.asm", lines(10_000).collect::<String>());
    scratch.run("nasm some.asm -o theirs; tc nasm some.asm; cmp some theirs; tc nasm -f elf64 many.asm");
}

#[test]
fn each_level_has_the_instructions_that_it_has_in_nasm() {
    let scratch = Scratch::new();
    let lines = "push 1\nshl ax, 2\nlgdt [bx]\nmov eax, ebx\nbswap eax\nrdtsc\nfsin\ncmove ax, bx\naddps xmm0, xmm1\n";
    let refused = |tool| scratch.run(&format!("{tool} a.asm 2>&1 | grep error | cut -d: -f2 | uniq"));
    for level in ["8086", "186", "286", "386", "486", "586", "686", "katmai"] {
        scratch.write("a.asm", format!("cpu {level}\n{lines}"));
        assert_eq!(refused("tc nasm"), refused("nasm"), "{level}");
    }
}

#[test]
fn counts_and_conditions_are_read_as_by_nasm() {
    let scratch = Scratch::new();
    let text = "times 0x100000002 db 1\n%if 1\ndb 2\n%elif 1\ndb 3\n%elif later\ndb 4\n%else\ndb 5\n%endif\n";
    scratch.write("a.asm", text).run("nasm a.asm -o theirs; tc nasm a.asm; cmp a theirs");
    assert!(scratch.write("b.asm", "times 0xffffffff db 1\n").fail("tc nasm b.asm").contains("negative"));
}

#[test]
fn a_class_of_warnings_can_be_made_errors() {
    let scratch = Scratch::new();
    scratch.write("a.asm", "db 300\n").run("tc nasm a.asm; tc nasm -Werror -w-number-overflow a.asm");
    scratch.fail("tc nasm -w+error=number-overflow a.asm");
    scratch.write("b.asm", "[warning +error=number-overflow]\ndb 300\n").fail("tc nasm b.asm");
}

#[track_caller]
fn assert_same_bytes(flags: &str, text: &str) {
    let scratch = Scratch::new();
    scratch.write("a.asm", text).run(&format!("nasm {flags} a.asm -o theirs; tc nasm {flags} a.asm"));
    assert_eq!(scratch.run("od -Ax -tx1 a"), scratch.run("od -Ax -tx1 theirs"), "{flags}");
}

#[test]
fn smart_alignment_pads_as_in_nasm() {
    let mut text = String::from("%use smartalign\n%use 'smartalign'\n");
    for mode in ["", "alignmode k7, 3", "alignmode nop", "alignmode k8", "alignmode p6, nojmp"] {
        for bits in [16, 32, 64] {
            text += &format!("bits {bits}\n{mode}\n");
            for gap in (0..=17).chain([129, 130]) {
                text += &format!("times {} db 0xcc\nalign 256\n", 256 - gap);
            }
        }
    }
    assert_same_bytes("", &text);
}

#[test]
fn each_level_of_shortening_gives_the_bytes_of_nasm() {
    let text =
        "bits 64\na: jmp a\njz a\njz b\nadd ebx, 1\npush 1\nmov rax, 1\nadd ebx, byte 1\nshl eax, 1\nmov [rbx + 1], eax
        times 130 nop\nb:\n";
    for level in ["-O0", "-O1", "-Ox"] {
        assert_same_bytes(level, text);
    }
}

#[test]
fn operands_are_read_as_by_nasm() {
    let text = "bits 64\nvmovdqa32 [rdi]{k2}, zmm17\nvpternlogd zmm1{k1}{z}, zmm2, [rax + 64]{1to16}, 3\nkmovw k1, eax
        vmovdqa32 [eax]{k1}{z}, zmm0
        rep xcryptecb
        lea eax, [rdx + rcx + 16]\nlea eax, [rdx + rcx + 16 + 32]\nlea eax, [rsi + r8 + (1 + 2) * 4]\n";
    assert_same_bytes("", text);
}

/// Later passes replay the lines of the first, unless the preprocessor would now give others.
#[test]
fn conditions_on_addresses_hold_in_the_last_pass() {
    let text =
        "a: jmp c\nb:\n%if b - a > 2\ndb 1\n%else\ndb 2\n%endif\n%assign here $ - $$\ndb here\ntimes 200 nop\nc:\n";
    assert_same_bytes("", text);
}

#[test]
fn the_date_is_that_of_the_build() {
    let scratch = Scratch::new();
    scratch.write("a.asm", "db __DATE__, ' ', __?UTC_TIME?__, ' ', %str(__DATE_NUM__ __POSIX_TIME__)\n");
    let expected = scratch.run("date -u -d @1709210096 '+%F %T %Y%m%d %s' | tr -d '\\n'");
    assert_eq!(scratch.run("SOURCE_DATE_EPOCH=1709210096 tc nasm a.asm; cat a"), expected);
}

#[test]
fn symbols_get_their_prefixes_and_suffixes() {
    let scratch = Scratch::new();
    scratch.write("a.asm", "%pragma elf lsuffix _l\n%pragma macho gsuffix _m\nextern e\nglobal g\ng: dd e\nown:\n");
    scratch.run("nasm -f elf32 --prefix _ a.asm -o theirs.o; tc nasm -f elf32 --prefix _ a.asm -MF a.d; test -s a.d");
    assert_eq!(scratch.object_contents("a.o"), scratch.object_contents("theirs.o"));
}

#[test]
fn objects_for_windows_match_nasm() {
    let scratch = Scratch::new();
    scratch.write(
        "a.asm",
        "extern outside\nglobal entry, a_longer_name\ncommon shared 8
        section .text\nentry: call outside\nmov dword [rel a_longer_name + 4], 7\nmov eax, [abs outside + 3]\nret
        section .data\na_longer_name: dd entry + 1, outside - $
        %if __BITS__ == 64\ndq outside\nsection .pdata\ndd entry + 2 wrt ..imagebase\n%endif
        section .rdata align=32\ndb 1\nsection .bss\nresb 10\nsection .a_longer_section data\ndb 2\n",
    );
    let show = "objdump -rs a.obj; objdump -hw a.obj | awk '{$6 = \"\"; print}'; nm -g a.obj";
    for format in ["win32", "win64"] {
        let by = |tool: &str| scratch.run(&format!("{tool} -f {format} a.asm; {show}"));
        assert_eq!(by("tc nasm"), by("nasm"), "{format}");
    }
}
