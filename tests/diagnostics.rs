//! How messages are shown and controlled, and the run-time checks of `-fsanitize=undefined`.

pub mod common;

use common::{MACHINES, Machine, Scratch};
use pretty_assertions::assert_eq;

const UNUSED: &str = "int f(int a) { int b; return 0; }\n";

#[test]
fn switches_choose_the_same_warnings_as_in_gcc() {
    let scratch = Scratch::new();
    scratch.write("a.c", UNUSED);
    let choices = [
        "",
        "-Wall",
        "-Wextra",
        "-Wall -Wextra",
        "-W -Wunused",
        "-Wno-unused-variable -Wall",
        "-Wno-unused -Wall -Wextra",
        "-Werror=unused-variable",
        "-Wall -Wextra -Werror -Wno-error=unused-parameter",
        "-Wall -Werror -w",
    ];
    for flags in choices {
        let [tc, gcc] = ["tc cc", "gcc"].map(|compiler| {
            scratch
                .run(&format!(r"{compiler} {flags} -c a.c 2>&1 | sed -n 's/^a.c:[0-9:]* \([a-z]*\).*\[/\1 /p' | sort"))
        });
        assert_eq!(tc, gcc, "{flags}");
    }
}

#[test]
fn pragmas_make_errors_and_system_headers_are_silent() {
    let scratch = Scratch::new();
    scratch.write("a.c", format!("#pragma GCC diagnostic error \"-Wunused-variable\"\n{UNUSED}"));
    assert!(scratch.fail("tc cc -c a.c").contains("[-Werror=unused-variable]"));
    scratch.write("system/a.h", format!("#define TEST(a, b) if (a = b) return 1\n{UNUSED}"));
    scratch.write("b.c", "#include <a.h>\nint g(int a) { TEST(a, 1); return a; }\n");
    scratch.run("tc cc -Wall -Wextra -Werror -isystem system -c b.c");
    assert_eq!(scratch.fail("tc cc -Wall -Wextra -Werror -I system -c b.c").matches("error:").count(), 3);
}

#[test]
fn pedantic_switches_act_as_in_gcc() {
    let scratch = Scratch::new();
    scratch.write("a.c", "int none[0];\nvoid *next(void *p) { return p + 1; }\n");
    let choices = [
        "-Wall -Wextra",
        "-pedantic",
        "-Wpointer-arith",
        "-Wpedantic -Wno-pointer-arith",
        "-Werror=pedantic -Wno-pointer-arith",
        "-pedantic-errors",
        "-pedantic -Wno-pedantic",
    ];
    for flags in choices {
        let [tc, gcc] = ["tc cc", "gcc"].map(|compiler| {
            scratch.run(&format!(
                r"{compiler} {flags} -c a.c 2>&1 | sed -n 's/^a.c:\([0-9]*\):[0-9]*: \([a-z]*\).*/\1 \2/p'"
            ))
        });
        assert_eq!(tc, gcc, "{flags}");
    }
}

#[test]
fn colour_is_for_terminals() {
    let scratch = Scratch::new();
    scratch.write("a.c", "int a = b; /* \x1b[2J */\n");
    let is_colored =
        |line: &str| scratch.run(&format!("unset NO_COLOR; export TERM=xterm; {line} 2>&1 || true")).contains('\x1b');
    assert!(!is_colored("tc cc -c a.c") && is_colored("tc cc -fdiagnostics-color -c a.c"));
    assert!(is_colored("script -qc 'tc cc -c a.c' /dev/null"));
    assert!(!is_colored("NO_COLOR=1 script -qc 'tc cc -c a.c' /dev/null"));
    assert!(!is_colored("script -qc 'tc cc -fdiagnostics-color=never -c a.c' /dev/null"));
}

#[test]
fn json_has_the_places_that_gcc_gives() {
    let scratch = Scratch::new();
    scratch.write("a \"b\".c", "struct s { int width; } v;\nint a = 1;\nlong a;\nint f(void) { return v.widht; }\n");
    scratch.write(
        "digest.py",
        "import json, sys
for m in json.load(sys.stdin):
    at, fixes = m['locations'][0]['caret'], m.get('fixits', [])
    print(m['kind'], at['file'], at['line'], [c['kind'] for c in m['children']], [(f['start']['column'], f['next']['column'], f['string']) for f in fixes])",
    );
    let [tc, gcc] = ["tc cc", "gcc"]
        .map(|compiler| scratch.run(&format!("{compiler} -fdiagnostics-format=json -c a*.c 2>&1 | python3 digest.py")));
    assert_eq!(tc, gcc);
    assert_eq!(tc.lines().count(), 2);
}

#[test]
fn a_whole_run_is_one_json_list() {
    let scratch = Scratch::new();
    scratch.write("a.c", "int f(), g();\nint main(void) { int unused; return f() + g(); }\n").write("b.c", "int b;\n");
    scratch.write("bad.ld", "SECTIONS {\n . = ; }\n").write(
        "digest.py",
        "import json, sys
for m in json.load(sys.stdin):
    print(m['kind'], [at['caret']['line'] for at in m['locations']], m['message'], [c['kind'] for c in m['children']])",
    );
    let digest = |flags| scratch.run(&format!("tc cc -fdiagnostics-format=json {flags} 2>&1 | python3 digest.py"));
    for (flags, starts) in [
        ("-Wall a.c b.c", &["warning [2] the variable", "error [] undefined", "error [] undefined"][..]),
        ("-T bad.ld b.c", &["error [2] "]),
        ("-nostdlib b.c", &["warning [] cannot find the entry"]),
        ("-shared -Wl,--gc-sections,--print-gc-sections -fvisibility=hidden -nostdlib b.c", &["note [] removing"]),
        ("missing.c", &["error [] cannot"]),
        ("-frobnicate", &["error [] unrecognized"]),
        ("-c b.c", &[]),
    ] {
        let digest = digest(flags);
        let is_expected = digest.lines().zip(starts).all(|(line, start)| line.starts_with(start));
        assert!(is_expected && digest.lines().count() == starts.len(), "{flags}: {digest}");
    }
}

#[test]
fn errors_can_be_limited() {
    let scratch = Scratch::new();
    scratch.write("a.c", (0..60).map(|number| format!("int a{number} = b{number};\n")).collect::<String>());
    for (flags, count) in [("", 50), ("-fmax-errors=3", 3), ("-fmax-errors=0", 60), ("-Wfatal-errors", 1)] {
        assert_eq!(scratch.fail(&format!("tc cc {flags} -c a.c")).matches("error:").count(), count, "{flags}");
    }
}

/// Each line that ends in a comment has undefined behaviour, and no other has. The values are those that gcc reports.
const UNDEFINED: &str = r#"#include <stddef.h>
struct tail { int length, items[1]; };
struct __attribute__((packed)) tight { char first; int second; };
__attribute__((no_sanitize("undefined"))) static int exempt(int a) { return a + 1; }
volatile int sink, zero, most = 2147483647, least = -2147483647 - 1, four = 4;
int main(int count, char **arguments) {
    struct { int table[4], after[4]; } local = {0};
    int variable[2][four], copy = most;
    struct tail *tail = (struct tail *) &local, *null = 0;
    for (int i = 0; i < 3; i++) sink = most + 1;                    // 2147483647 + 1
    sink = least - 1;                                               // -2147483648 - 1
    sink = most * 2;                                                // 2147483647 * 2
    sink = -least;                                                  // -(-2147483648)
    copy++;                                                         // 2147483647 + 1
    sink = 1 << (four * 8);                                         // shift count 32
    sink = 1 >> (1LL << 32 | zero);                                 // shift count 4294967296
    sink = least << 1;                                              // -2147483648 << 1
    sink = local.table[four];                                       // index 4 is out
    sink = variable[0][four];                                       // index 4 is out
    sink = *(short *) ((char *) &local + 1);                        // misaligned
    sink = (unsigned) most * 4 + (most - 1) + (1 << 30) + (least >> 1) + exempt(most) * 0 + -most;
    sink = tail->items[2] + (&local.table[four] != 0) + (size_t) &null->items + ((struct tight *) ((char *) &local + 2))->second;
    if (count == 2) sink = 1 / zero;
    if (count == 3) sink = null->length;
    if (count == 4) sink = least / (zero - 1);
    return 0;
}
"#;

#[test]
fn undefined_behavior_is_reported_once_with_its_line() {
    let scratch = Scratch::new();
    scratch.write("a.c", UNDEFINED);
    let expected: Vec<_> =
        (1..).zip(UNDEFINED.lines()).filter_map(|(number, line)| Some((number, line.split_once("// ")?.1))).collect();
    for (Machine { tc, runner, .. }, level) in
        MACHINES.into_iter().flat_map(|machine| ["-O0", "-O2"].map(|level| (machine, level)))
    {
        let reports = scratch.run(&format!("{tc} {level} -w -fsanitize=undefined a.c; {runner} ./a.out 2>&1"));
        assert_eq!(reports.lines().count(), expected.len(), "{tc} {level}\n{reports}");
        for (report, (number, text)) in reports.lines().zip(&expected) {
            assert!(report.starts_with(&format!("a.c:{number}:")) && report.contains(text), "{tc} {level}: {report}");
        }
        let last =
            |arguments| scratch.run(&format!("({runner} ./a.out {arguments} 2>&1 || true) | grep ^a.c | tail -n 1"));
        assert!(last("1").contains("division by zero") && last("1 2").contains("null pointer"));
        assert!(last("1 2 3").contains("-2147483648 / -1"));
    }
}

#[test]
fn a_failed_check_can_end_the_program() {
    let scratch = Scratch::new();
    scratch.write("a.c", UNDEFINED);
    assert_eq!(scratch.fail("tc cc -w -fsanitize=undefined -fno-sanitize-recover=all a.c; ./a.out").lines().count(), 1);
    let trapped = scratch.run("tc cc -w -fsanitize=bounds -fsanitize-trap=bounds a.c; ./a.out 2>&1 || echo $?");
    assert!(trapped.ends_with("132\n") && !trapped.contains("runtime error"), "{trapped}");
    assert!(!scratch.run("tc cc -w -fwrapv -fsanitize=undefined a.c; ./a.out 2>&1").contains("overflow"));
    assert!(scratch.fail("tc cc -fsanitize=address a.c").contains("no sanitizer 'address'"));
}

#[test]
fn bare_metal_traps_unless_it_has_a_handler() {
    let scratch = Scratch::new();
    let call = |number, text| {
        format!(
            r#"__asm__ volatile("syscall" : : "a"({number}), "D"(1), "S"({text}), "d"(8) : "rcx", "r11", "memory");"#
        )
    };
    scratch.write("a.c", "volatile int most = 2147483647;\nvoid _start(void) { most++; for (;;); }\n");
    scratch.write(
        "handler.c",
        format!("void __tc_undefined_behavior(char *text, int is_fatal) {{ {} {} }}", call(1, "text"), call(60, "0")),
    );
    let run = |files| {
        scratch.run(&format!("tc cc --target=x86_64-none -fsanitize=undefined {files}; ./a.out || echo \" $?\""))
    };
    assert_eq!((run("a.c").as_str(), run("a.c handler.c").as_str()), (" 132\n", "a.c:2:25 1\n"));
}

/// libtool decides that `-fPIC -DPIC` does not work if they change what the compiler says.
#[test]
fn a_message_about_a_flag_does_not_depend_on_the_others() {
    let scratch = Scratch::new();
    scratch.write("a.c", "int a;");
    let said = |flags: &str| scratch.run(&format!("tc cc {flags} -U__DATE__ -c a.c 2>&1"));
    assert!(said("").starts_with("<command-line>: warning: "));
    assert_eq!(said("-fPIC -DPIC"), said(""));
}
