//! Inputs past a limit are refused by name, and faults of the machine lose no file.

pub mod common;

use common::Scratch;
use pretty_assertions::assert_eq;

const AS: &str = "as in -o out";
const NASM: &str = "nasm in -o out";
const LD: &str = "ld -T in a.o -o out";
const CC: &str = "cc -xc -c in -o out";

fn with_samples() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.c", "#include \"a.h\"\nint main(void) { return 0; } char big[99999] = {1};").write("a.h", "");
    scratch.write("a.s", ".include \"nop\"").write("a.asm", "%include \"nop\"").write("nop", "nop");
    scratch.write("exports", "{ local: *; };").write("flags", "-c a.c");
    scratch.run("tc cc -fPIC -c a.c; tc ar rc a.a a.o");
    scratch
}

#[test]
fn what_would_never_end_or_fit_is_refused() {
    let scratch = with_samples();
    let nested = |name: &str, inside: &str| format!("{}{inside}{}", format!("{name}(").repeat(60), ")".repeat(60));
    let doubled = (0..60).map(|n| format!(".set a{n}, a{0} + a{0}\n", n + 1)).collect::<String>();
    let wide = "x".repeat(100_000);
    for (command, text, complaint) in [
        (AS, ".rept 1 << 40; nop; .endr", "limit of 256 MiB"),
        (AS, ".rept 9999999; .rept 9999999; .endr; .endr", "limit of 256 MiB"),
        (AS, &format!(".macro m a; .ascii \"{}\"; .endm; m {wide}", "\\a".repeat(100_000)), "limit of 256 MiB"),
        (AS, ".macro m; m; m; .endm; m", "the limit is 100"),
        (AS, ".include \"in\"", "the limit is 100"),
        (AS, &format!("{doubled}.long a0; .set a60, 1"), "limit of 65536"),
        (AS, ".zero 1 << 40", "limit of 2147483648"),
        ("as --32 in -o out", ".bss; .skip 4; .org 1 << 32", "limit of 4294967295"),
        ("as --32 in -o out", ".comm a, 1 << 32", "limit of 4294967295"),
        ("nasm -f elf32 in -o out", "section .bss\nresb 1 << 32", "limit of 4294967295"),
        ("cc -m32 -xc -c in -o out", "char a[0x7fffffff], b[0x7fffffff], c[9];", "limit of 4294967295"),
        (AS, ".bss; .rept 4; .skip n; .endr; .skip 8; n = 1 << 62", "limit of 9223372036854775807"),
        (AS, ".irp i, 0, 1, 2, 3; .text \\i; .skip n; .endr; nop; n = 1 << 62", "limit of 9223372036854775807"),
        (NASM, "%rep 1 << 40\n%endrep", "1000000 times"),
        (NASM, &format!("%rep 9999\n%rep 9999\n%if 0\n{wide}\n%endif\n%endrep\n%endrep"), "limit of 256 MiB"),
        (NASM, "%include \"in\"", "the limit is 1000"),
        (NASM, "a: times 99999999 dd a", "limit of 4194304"),
        (NASM, "times 1 << 30 dq 0", "limit of 2147483648"),
        (NASM, "a: times (1 << 27) - (b - a) nop\nb:", "4 times the limit"),
        (LD, "SECTIONS { .text : { . += 1 << 40; BYTE(1) } }", "limit of 16 GiB"),
        (LD, "INCLUDE in", "limit of 10"),
        (LD, &format!("a = {}1;", "-".repeat(999)), "the limit is 400"),
        (AS, &format!(".long {}1", "(".repeat(999)), "the limit is 200"),
        (NASM, &format!("dd {}1", "(".repeat(999)), "the limit is 200"),
        (CC, &format!("#define S(x) x##x\n#define T(x) S(x)\nint {};", nested("T", &wide)), "limit of 16 MiB"),
        (CC, &"int f(int n) {\n".repeat(3000), "nested more than 64 deep"),
        (CC, "int a[1 << 29] = {[0 ... (1 << 29) - 1] = 1};", "at most 16777216"),
        (CC, "char v __attribute__((vector_size(1 << 28)));", "at most 65536"),
    ] {
        let message = scratch.write("in", text).fail(&format!("tc {command}"));
        assert!(message.contains(complaint) && !scratch.path("out").exists(), "{text:.80}\n{message:.400}");
    }
    let message = scratch.write("in", ".zero 1 << 30").fail(&format!("ulimit -d 500000; tc {AS}"));
    assert!(message.contains("out of memory"), "{message}");
}

#[test]
fn no_output_replaces_an_input() {
    let scratch = with_samples();
    let before = scratch.run("cksum *");
    for command in [
        "cc a.c -o ./a.c",
        "cc -c a.c -o a.h",
        "cc -c a.c -MD -MF a.c",
        "cc @flags -o flags",
        "as a.s -o a.s",
        "as a.s -o nop",
        "nasm a.asm -o nop",
        "nasm a.asm -l a.asm -o /dev/null",
        "ld a.o -Map a.o",
        "ld -u main a.a -o a.a",
        "ld -shared a.o --version-script exports -o exports",
    ] {
        assert!(scratch.fail(&format!("tc {command}")).contains("both an input and the output"), "{command}");
        assert_eq!(scratch.run("cksum *"), before, "{command}");
    }
}

/// A limit on the size of files kills a process as it writes, or else makes the write fail as a full disk does.
#[test]
fn a_failed_write_leaves_the_folder_as_it_was() {
    let scratch = with_samples();
    let state = || scratch.run("cksum $(ls -A)");
    let before = state();
    for command in ["cc -c a.c", "cc -c a.c -o new.o", "ld -e main a.o", "ar q a.a a.o", "strip a.o"] {
        assert!(!scratch.output(&format!("ulimit -f 9; ulimit -c 0; tc {command}")).status.success());
        assert!(scratch.fail(&format!("trap '' XFSZ; ulimit -f 9; tc {command}")).contains("File too large"));
        assert_eq!(state(), before, "{command}");
    }
    assert!(scratch.fail("tc cc -c a.c -o /dev/full").contains("No space left"));
    assert!(scratch.fail("tc cc -c a.c -o absent/a.o").contains("'absent/a.o': No such file or directory"));
    assert_eq!(scratch.fail("tc cc absent.c 2>/dev/full"), "");
    assert_eq!(scratch.run("tc objdump -s a.o 2>errors | head -0; cat errors"), "");
}

#[test]
fn outputs_may_be_devices_descriptors_and_running_programs() {
    let scratch = with_samples();
    scratch.write("wait.c", "int getchar(void); int main(void) { return getchar() == 0; }");
    scratch.run("tc cc a.c -o /dev/null; tc cc wait.c; (sleep 0.1; tc cc a.c) | ./a.out; ./a.out");
    assert_eq!(scratch.run("echo first >log; tc cpp -P nop /proc/self/fd/3 3>>log; cat log"), "first\nnop\n");
    assert_eq!(
        scratch.run("chmod 640 a.a; ln -s a.a link; tc ar q link a.o; stat -c%a a.a; ar t a.a"),
        "640\na.o\na.o\n"
    );
}

#[test]
fn members_are_extracted_only_into_the_folder() {
    let scratch = Scratch::new();
    let names = "../outside/\n";
    let header = |name: &str, size: usize| format!("{name:48}{size:<10}`\n");
    scratch.write("inner/a.a", format!("!<arch>\n{}{names}{}x\n", header("//", names.len()), header("/0", 2)));
    assert_eq!(scratch.run("cd inner; tc ar x a.a; ls .. .").replace('\n', " "), ".: a.a outside  ..: inner ");
}

#[test]
fn every_kind_of_text_gives_the_same_however_it_was_saved() {
    let scratch = with_samples();
    for (command, text) in [
        (CC, "// NOTE\n#define A \\\n 1\nint a = A, line = __LINE__;\n"),
        (AS, "# NOTE\n.macro m a\n.byte \\a\n.endm\nm 1\n.ascii \"a\"\n"),
        ("cc -x assembler-with-cpp -c in -o out", "/* NOTE */\n#define A 1\n.byte A\n"),
        (NASM, "; NOTE\n%define A \\\n 1\ndb A, 'a'\n"),
        (LD, "/* NOTE */\nENTRY(main)\n# a comment\nSECTIONS { . = 0x1000;\n.text : { *(.text) } }\n"),
        ("ld -shared a.o --version-script in -o out", "# NOTE\nV { global: main;\nlocal: *; };\n"),
        ("cc @in", "-c a.c\n-DA=NOTE\n-o\nout\n"),
    ] {
        let output = |bytes: &[u8]| scratch.write("in", bytes).run(&format!("tc {command}; cksum out"));
        let forms: [Vec<u8>; 6] = [
            format!("\u{feff}{text}").into(),
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            text.replace("NOTE", "caf\u{e9}").chars().map(|letter| letter as u8).collect(),
            text.trim_end().into(),
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ];
        let clean = output(text.as_bytes());
        forms.iter().for_each(|form| assert_eq!(output(form), clean, "{}", form.escape_ascii()));
    }
}

#[test]
fn slips_in_assembly_and_scripts_get_a_place_and_a_suggestion() {
    let scratch = with_samples();
    for (command, text, place, advice) in [
        (AS, "mvol %eax, %ebx", "1:1", "'movl'?"),
        (AS, "a: .globa a", "1:4", "'.global'?"),
        (AS, "mov %eex, %ebx", "1:5", "'%eax'?"),
        (AS, "mov eax, 1", "1:1", ".intel_syntax"),
        ("as --target=riscv64-elf in", "adid a0, a0, 1", "1:1", "did you mean"),
        (NASM, "start: mvo ax, 1", "1:8", "'mov'?"),
        (NASM, "start:\n jmp strat", "2:6", "'start'?"),
        (NASM, "%defien a", "1:1", "'%define'?"),
        (LD, "SECTONS {}", "1:1", "'SECTIONS'?"),
        (LD, "SECTIONS { .text : { KEPE(*(.text)) } }", "1:22", "'KEEP'?"),
        (LD, "a = ALIGM(4);", "1:5", "'ALIGN'?"),
        (LD, "a = mian;", "1:5", "'main'?"),
        (LD, "MEMORY { flash : o = 0, l = 1M } SECTIONS { .text : { *(.text) } >flsah }", "1:45", "'flash'?"),
    ] {
        let message = scratch.write("in", text).fail(&format!("tc {command}"));
        assert!(message.starts_with(&format!("in:{place}: error:")) && message.contains(advice), "{message}");
    }
}
