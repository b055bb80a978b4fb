//! Program properties such as CET and BTI, and the PLTs that suit them, against GNU ld.

pub mod common;

use common::{AARCH64, I386, Machine, Scratch, X86_64};
use pretty_assertions::assert_eq;

const SHOW: &str = "readelf -nW a.out | sed -n 's/.*Properties//p'; readelf -lW a.out | grep -c GNU_PROPERTY";

const CALLER: &str = r#"
    #include <stdio.h>
    int (*volatile indirect)(const char *) = puts;
    int main(void) { printf("%d\n", 42); return indirect("done") < 0; }
"#;

/// Assembly for a note with these kinds and 32-bit values.
fn note(word: usize, properties: &[(u32, u32)]) -> String {
    let mut text =
        format!(".section .note.gnu.property, \"a\"; .balign {word}; .long 4, 2f - 1f, 5; .asciz \"GNU\"; 1:\n");
    for (kind, value) in properties {
        text += &format!(".long {kind:#x}, 4, {value}; .balign {word}\n");
    }
    text + "2: .text; nop\n"
}

/// Both linkers must succeed or fail alike, and give the same properties.
#[track_caller]
fn compare(scratch: &Scratch, machine: Machine, flags: &str) -> String {
    let outcome = |driver| {
        let link = format!("{driver} -nostdlib {flags} -o a.out 2>said");
        scratch.run(&format!("rm -f a.out; if {link}; then {SHOW} || true; else echo fails; fi"))
    };
    let expected = outcome(machine.gcc);
    assert_eq!(outcome(machine.tc), expected, "{} {flags}", machine.name);
    expected
}

#[test]
fn x86_properties_merge_by_their_kind() {
    const FEATURES: u32 = 0xc000_0002;
    const NEEDED: u32 = 0xc000_8002;
    const USED: u32 = 0xc001_0002;
    for (machine, word) in [(X86_64, 8), (I386, 4)] {
        let scratch = Scratch::new();
        scratch.write("both.s", note(word, &[(0xb000_0000, 3), (FEATURES, 3), (NEEDED, 1), (USED, 1)]));
        scratch.write("one.s", note(word, &[(0xb000_0000, 6), (FEATURES, 2), (NEEDED, 4), (USED, 2)]));
        scratch.write("other.s", note(word, &[(FEATURES, 1)]));
        scratch.write("none.s", "nop\n");
        scratch.run(&format!("{} -c both.s one.s other.s none.s", machine.gcc));
        assert!(compare(&scratch, machine, "-shared both.o").contains("IBT, SHSTK"));
        for product in ["-shared", "-static", "-r"] {
            for inputs in ["both.o one.o", "one.o other.o", "none.o both.o", "both.o none.o one.o", "none.o"] {
                compare(&scratch, machine, &format!("{product} {inputs}"));
            }
        }
        for keywords in ["ibt", "shstk", "ibtplt", "x86-64-v3,-z,x86-64-v2", "cet-report=error", "cet-report=warning"] {
            for inputs in ["both.o", "none.o one.o"] {
                compare(&scratch, machine, &format!("-shared -Wl,-z,{keywords} {inputs}"));
            }
        }
        assert!(scratch.run("cat said").contains("one.o: it lacks the IBT property"));
    }
}

#[test]
fn aarch64_properties_need_every_object() {
    let scratch = Scratch::new();
    scratch.write("both.s", note(8, &[(0xc000_0000, 3)]));
    scratch.write("pac.s", note(8, &[(0xc000_0000, 2)]));
    scratch.write("none.s", "nop\n");
    scratch.run(&format!("{} -c both.s pac.s none.s", AARCH64.gcc));
    assert!(compare(&scratch, AARCH64, "-shared both.o").contains("BTI, PAC"));
    for flags in ["-r both.o pac.o", "-static both.o none.o", "-shared -Wl,-z,force-bti both.o pac.o"] {
        compare(&scratch, AARCH64, flags);
    }
    assert!(scratch.run("cat said").contains("pac.o: it lacks the BTI property"));
    assert!(scratch.fail("tc ld -z ibt both.o").contains("'-z ibt' is not for aarch64"));
}

#[test]
fn a_corrupt_note_is_refused() {
    let scratch = Scratch::new();
    scratch.write("a.s", note(8, &[(0xc000_0002, 3)]).replace("2f - 1f", "64"));
    assert!(scratch.fail("as a.s -o a.o; tc ld a.o").contains("a.o: its section '.note.gnu.property' is corrupt"));
}

#[test]
fn each_half_of_an_ibt_plt_starts_with_a_landing_pad() {
    for machine in [X86_64, I386] {
        let scratch = Scratch::new();
        scratch.write("a.c", CALLER);
        for flags in ["-Wl,-z,ibt", "-fno-pie -no-pie -Wl,-z,ibtplt", "-Wl,-z,ibt,-z,now", "-static -Wl,-z,ibt"] {
            let runner = if flags.contains("-static") { "" } else { machine.runner };
            assert_eq!(
                scratch.run(&format!("{} -fcf-protection {flags} a.c; {runner} ./a.out", machine.tc)),
                "42\ndone\n"
            );
            let code = scratch.run("objdump -d -j .plt -j .plt.sec a.out");
            let headers = code.lines().filter(|line| line.contains("push") && !line.contains('$')).count();
            assert_eq!(code.matches("endbr").count() + headers, code.matches("jmp").count(), "{flags}\n{code}");
        }
    }
}

#[test]
fn objdump_names_entries_with_landing_pads() {
    let scratch = Scratch::new();
    scratch.write("a.c", CALLER);
    for (machine, keyword) in [(X86_64, "ibt"), (AARCH64, "force-bti")] {
        let code = scratch.run(&format!("{} -Wl,-w,-z,{keyword} a.c; tc objdump -d a.out", machine.tc));
        let (_, entry) = code.split_once("<printf@plt>:\n").expect("the entry has a name");
        assert!(entry.lines().next().is_some_and(|line| line.contains("endbr64") || line.contains("245f")), "{entry}");
    }
}

#[test]
fn helper_routines_keep_the_protection() {
    let scratch = Scratch::new();
    scratch.write("a.c", "__int128 divide(__int128 a, __int128 b) { return a / b; }\n");
    let shown = scratch.run(&format!("tc cc -fcf-protection -fPIC -shared -nostartfiles a.c; {SHOW}"));
    assert!(shown.contains("IBT, SHSTK"), "{shown}");
}

/// QEMU enforces BTI in the pages of a file that claims it.
#[test]
fn the_plt_and_thunks_work_under_bti() {
    let scratch = Scratch::new();
    let source = r#"
        #include <stdio.h>
        #include <stdlib.h>
        __attribute__((section(".far"), noinline)) static int far(int x) { return x + 1; }
        void _start(void) { int (*volatile say)(const char *) = puts; say("here"); exit(far(rand() < 0) - 1); }
    "#;
    scratch.write("a.c", source);
    scratch.run(&format!("{} -O1 -fno-pie -mbranch-protection=standard -c a.c", AARCH64.gcc));
    scratch.run(&format!("{} -no-pie -nostartfiles -Wl,--section-start=.far=0x20000000 a.o", AARCH64.tc));
    let shown = scratch.run(&format!("{SHOW}; readelf -d a.out; nm a.out"));
    assert!(shown.contains("BTI, PAC") && shown.contains("AARCH64_BTI_PLT") && shown.contains(".thunk"), "{shown}");
    assert_eq!(scratch.run(&format!("{} -cpu max ./a.out", AARCH64.runner)), "here\n");
}
