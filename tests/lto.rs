//! `-flto`: programs must do what they do without it, and calls between files must be optimised.

pub mod common;

use common::{MACHINES, Scratch};
use pretty_assertions::assert_eq;

const MAIN: &str = r#"
    #include <stdio.h>
    int twice(int), tally(void);
    extern int factor;
    extern const char *const names[];
    static int own(void) { static int calls; return ++calls; }
    int main(int count, char **words) {
        int first = own();
        printf("%d %d %d %d %s\n", twice(count + 20), factor, first + own(), tally(), names[count]);
    }"#;
const LIBRARY: &str = r#"
    int factor = 2;
    const char *const names[] = {"none", "one"};
    static _Thread_local int started;
    static __attribute__((noinline)) int own(void) { static int calls = 10; return ++calls; }
    __attribute__((constructor)) static void start(void) { started = own(); }
    int twice(int x) { return x * factor; }
    int tally(void) { return started + own(); }
    int unused(void) { return 1; }"#;
const PRINTED: &str = "42 2 3 23 one\n";

fn two_files() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("main.c", MAIN).write("library.c", LIBRARY);
    scratch
}

/// Runs commands that leave `a.out`, which must say nothing but `printed`. Returns whether it still has `symbol`.
fn keeps(scratch: &Scratch, commands: &str, printed: &str, symbol: &str) -> bool {
    assert_eq!(scratch.run(&format!("({commands}) 2>&1 && ./a.out")), printed, "{commands}");
    scratch.run("tc nm a.out").lines().any(|line| line.ends_with(&format!(" {symbol}")))
}

#[test]
fn calls_between_files_are_inlined_on_every_target() {
    let scratch = two_files();
    for machine in MACHINES {
        for flags in ["-O2", "-Os -fPIC -g", "-O1 -fno-pie -fstack-protector-all -fsanitize=undefined"] {
            let (tc, runner) = (machine.tc, machine.runner);
            let line = format!("{tc} {flags} -flto -c main.c library.c && {tc} {flags} main.o library.o 2>&1");
            assert_eq!(scratch.run(&format!("{line} && {runner} ./a.out")), PRINTED, "{line}");
            let symbols = scratch.run("tc nm a.out");
            assert!(!symbols.contains("twice") && !symbols.contains("unused"), "{line}\n{symbols}");
        }
    }
    assert!(!keeps(&scratch, "tc cc -O2 -flto main.c library.c --target=x86_64-linux-tc", PRINTED, "twice"));
}

#[test]
fn objects_keep_their_machine_code() {
    let scratch = two_files();
    scratch.run("tc cc -O2 -flto -c main.c library.c; tc cc -O2 -c main.c -o plain.o");
    assert!(!scratch.run("readelf -SW plain.o").contains(".tc.ir"));
    for link in
        ["gcc main.o library.o", "tc cc -fno-lto main.o library.o", "tc cc -r main.o library.o -o r.o; tc cc r.o"]
    {
        assert!(keeps(&scratch, link, PRINTED, "unused"), "{link}");
        assert!(!scratch.run("readelf -SW a.out").contains(".tc.ir"));
    }
    assert!(keeps(&scratch, "ld -r main.o library.o -o r.o; tc cc r.o", PRINTED, "unused"));
}

#[test]
fn ir_is_ignored_once_it_is_damaged_or_its_object_is_edited() {
    let scratch = two_files();
    scratch.run("tc cc -O2 -flto -c main.c library.c; objcopy --dump-section .tc.ir=ir library.o");
    assert!(!keeps(&scratch, "strip -g library.o -o same.o; tc cc main.o same.o", PRINTED, "unused"));
    let mut ir = scratch.read("ir");
    *ir.last_mut().unwrap() ^= 1;
    scratch.write("ir", ir);
    let damage = "objcopy --update-section .tc.ir=ir library.o damaged.o; tc cc main.o damaged.o";
    assert!(keeps(&scratch, damage, PRINTED, "unused"));
    let rename = "objcopy --redefine-sym unused=renamed library.o renamed.o; tc cc main.o renamed.o";
    assert!(keeps(&scratch, rename, PRINTED, "renamed"));
}

#[test]
fn archives_and_other_objects_take_part() {
    let scratch = two_files();
    scratch.write("never.c", "int twice(int x) { return 0; } int absent(void); int other(void) { return absent(); }");
    scratch.run("tc cc -O2 -flto -c main.c library.c never.c; tc ar rc libmine.a library.o never.o");
    assert!(!keeps(&scratch, "tc cc main.o -L. -lmine", PRINTED, "twice"));
    assert!(keeps(&scratch, "gcc -c main.c -o theirs.o; tc cc theirs.o libmine.a", PRINTED, "twice"));
    assert!(keeps(&scratch, "tc cc -Os -flto -funsigned-char main.c libmine.a", PRINTED, "twice"));
    assert!(keeps(&scratch, "tc cc main.o libmine.a -Wl,-u,unused", PRINTED, "unused"));
    assert!(keeps(&scratch, "tc cc main.o libmine.a -Wl,--defsym=alias=unused", PRINTED, "unused"));
    assert!(keeps(&scratch, "tc cc main.o libmine.a -rdynamic", PRINTED, "unused"));
    assert!(scratch.fail("tc cc main.o library.o never.o").contains("multiple definition of 'twice'"));
    assert!(scratch.fail("tc cc main.o").contains("undefined reference to 'twice'"));
    scratch.write("probe.c", "char absent(); char (*never_read)() = absent; int main(void) { return 0; }");
    assert!(scratch.fail("tc cc -O2 -flto probe.c").contains("undefined reference to 'absent'"));
}

#[test]
fn the_linker_chooses_among_weak_and_common_symbols() {
    let scratch = Scratch::new();
    let weak = r#"
        #include <stdio.h>
        __attribute__((weak)) int chosen(void) { return 1; }
        int original(void) __attribute__((alias("chosen")));
        __attribute__((weak)) int number = 5, absent(void);
        int shared, set(void);
        int main(void) { set(); printf("%d %d %d %d %d\n", chosen(), original(), number, shared, !absent); }"#;
    scratch.write("weak.c", weak);
    scratch.write(
        "strong.c",
        "int chosen(void) { return 2; } int number = 6, shared; int set(void) { return shared = 7; }",
    );
    scratch.run("tc cc -O2 -fcommon -flto -c weak.c strong.c; gcc -fcommon -c strong.c -o theirs.o");
    for objects in ["weak.o strong.o", "strong.o weak.o", "weak.o theirs.o"] {
        assert_eq!(scratch.run(&format!("tc cc {objects} 2>&1 && ./a.out")), "2 1 6 7 1\n");
        assert!(!scratch.run("tc nm -g a.out").contains("original"));
    }
}

#[test]
fn shared_libraries_keep_their_exports_and_can_be_interposed() {
    let scratch = Scratch::new();
    scratch
        .write("a.c", "int hook(void), back(void), inner(void); int get(void) { return hook() + back() + inner(); }");
    scratch.write(
        "b.c",
        "int hook(void) { return 1; } __attribute__((visibility(\"hidden\"))) int inner(void) { return 300; }",
    );
    let main = r#"int get(void), printf(const char *, ...); int hook(void) { return 2; } int back(void) { return 10; }
        int main(void) { printf("%d\n", get()); }"#;
    scratch.write("main.c", main).run("tc cc -O2 -flto -fPIC -shared a.c b.c -o libab.so");
    assert!(!scratch.run("tc nm libab.so").contains("inner"));
    assert!(keeps(&scratch, "tc cc -O2 -flto main.c ./libab.so", "312\n", "hook"));
    scratch.run(
        "tc cc -O2 -flto -fPIC -c a.c b.c; tc ar rc b.a b.o; tc cc -shared a.o b.a -Wl,--exclude-libs=ALL -o libab.so",
    );
    assert_eq!(scratch.run("./a.out"), "311\n");
}

#[test]
fn wrapping_and_scripts_see_the_objects_that_they_name() {
    let scratch = two_files();
    scratch.write("wrap.c", "int __real_twice(int); int __wrap_twice(int x) { return __real_twice(x) + 1; }");
    scratch.run("tc cc -O2 -flto -c main.c library.c wrap.c");
    assert!(keeps(&scratch, "tc cc main.o library.o wrap.o -Wl,--wrap=twice", "43 2 3 23 one\n", "twice"));
    scratch.write("apart.ld", "SECTIONS { .apart : { *library.o(.text) } } INSERT AFTER .text;");
    assert!(keeps(&scratch, "tc cc main.o library.o -T apart.ld", PRINTED, "unused"));
    assert!(scratch.run("objdump -t a.out").lines().any(|line| line.contains(".apart") && line.ends_with("twice")));
}

#[test]
fn assembly_finds_what_it_names() {
    let scratch = Scratch::new();
    let main = r#"
        int printf(const char *, ...), from_top(void), first(void), second(void);
        int main(void) {
            int value;
            __asm__("mov named(%%rip), %0" : "=r"(value));
            printf("%d %d %d\n", value, from_top(), first() + second());
        }"#;
    scratch.write("main.c", main).write("data.c", "int named = 1, for_top = 2, unused = 3;");
    scratch.write("top.c", r#"__asm__(".globl from_top; from_top: mov for_top(%rip), %eax; ret");"#);
    for (name, value) in [("first", 10), ("second", 20)] {
        let body = r#"int x; __asm__ volatile("mov own(%%rip), %0" : "=r"(x)); return x;"#;
        scratch.write(
            &format!("{name}.c"),
            format!("static int own __attribute__((used)) = {value}; int {name}(void) {{ {body} }}"),
        );
    }
    assert!(!keeps(&scratch, "tc cc -O2 -flto main.c data.c top.c first.c second.c", "1 2 30\n", "unused"));

    for name in ["first", "second"] {
        scratch.write(
            &format!("{name}.c"),
            format!(r#"int {name}(void) {{ __asm__ volatile("label: nop"); return 15; }}"#),
        );
    }
    let said = scratch.run("tc cc -O2 -flto main.c data.c top.c first.c second.c 2>&1 && ./a.out");
    assert!(said.contains("linked as they are") && said.ends_with("1 2 30\n"), "{said}");
}

#[test]
fn a_debugger_sees_through_inlining_between_files() {
    let scratch = Scratch::new();
    scratch.run("mkdir sub");
    scratch.write("main.c", "struct pair { int a, b; };\nint check(struct pair *);\nstruct pair given = {3, 4};\nint main(void) {\n  return check(&given);\n}\n");
    scratch.write("sub/check.c", "#include <stdlib.h>\nstruct pair { int a, b; };\nint check(struct pair *p) {\n  srand(p->a++);\n  abort();\n}\n");
    scratch.run("tc cc -O2 -g -flto -c main.c; cd sub; tc cc -O2 -g -flto -c check.c; cd ..; tc cc main.o sub/check.o");
    let said = scratch.run("gdb -batch -ex 'break abort' -ex run -ex bt -ex 'print given' ./a.out 2>&1");
    for expected in ["sub/check.c:5", "main () at main.c:5", "{a = 4, b = 4}"] {
        assert!(said.contains(expected), "{expected}\n{said}");
    }
    assert!(!scratch.run("tc nm a.out").contains("check"));
}

#[test]
fn the_output_is_the_same_for_any_number_of_threads() {
    let scratch = Scratch::new();
    let source = format!("{}/tests/programs/across_functions.c", env!("CARGO_MANIFEST_DIR"));
    scratch.run(&format!(
        "for n in 1 4; do TC_THREADS=$n tc cc -O2 -g -flto '{source}' -o $n.out; done; cmp 1.out 4.out; ./1.out"
    ));
}

#[test]
fn a_script_keeps_the_section_of_one_symbol() {
    let scratch = Scratch::new();
    scratch.write("start.c", "int next(void); void _start(void) { for (;;) next(); }");
    scratch
        .write("next.c", "int next(void) { return 1; } int spare = 1;")
        .write("table.c", "const int vectors[] = {1, 2};");
    scratch.write("a.ld", "SECTIONS { . = 0x1000; .vectors : { KEEP(*(.rodata.vectors)) } .text : { *(.text*) } }");
    for target in ["x86_64-none", "riscv64-none"] {
        scratch.run(&format!("tc cc --target={target} -Os -flto -fdata-sections -T a.ld start.c next.c table.c"));
        let symbols = scratch.run("tc nm a.out");
        assert!(symbols.contains("1000 R vectors") && !symbols.contains("spare"), "{symbols}");
    }
}

/// Both halves of a portable executable, and a `memset` that only inlining between files brings about.
#[test]
fn the_runtime_serves_the_new_code() {
    let scratch = two_files();
    assert_eq!(scratch.run("tc cc --target=ape -O2 -flto main.c library.c -o a.com 2>&1 && sh a.com"), PRINTED);
    scratch
        .write("a.c", "void fill(char *, int, int); int main(int n) { char b[99]; fill(b, n + 50, 1); return !b[n]; }");
    scratch.write("b.c", "void fill(char *p, int n, int step) { for (int i = 0; i < n; i += step) p[i] = 7; }");
    scratch.run("tc cc -O2 -flto a.c b.c && ./a.out && tc cc -O2 -flto -static a.c b.c && ./a.out");
}

#[test]
fn a_library_that_only_dropped_code_used_is_not_needed() {
    let scratch = two_files();
    scratch.write("extra.c", "double cos(double); double _wave(double x) { return cos(x); }");
    let needs_libm = |compiler: &str, flags: &str| {
        let script = format!("{compiler} -O2 -flto main.c library.c extra.c {flags} -lm && readelf -d a.out");
        scratch.run(&script).contains("libm.so")
    };
    for flags in ["", "-rdynamic", "-Wl,--no-as-needed"] {
        assert_eq!(needs_libm("tc cc", flags), needs_libm("gcc", flags), "{flags}");
    }
}

#[test]
fn a_library_stays_if_another_relies_on_what_it_loads() {
    let scratch = Scratch::new();
    scratch.write("base.c", "int base(void) { return 7; }");
    scratch.write("user.c", "int base(void); int NAME(void) { return base(); }");
    scratch.write(
        "main.c",
        r#"int printf(const char *, ...), careful(void), careless(void);
        int dead(void) { return careful(); }
        int main(void) { printf("%d", careless()); }"#,
    );
    scratch.run(
        "tc cc -shared -fPIC base.c -o libbase.so; tc cc -shared -fPIC -DNAME=careless user.c -o libcareless.so
        tc cc -shared -fPIC -DNAME=careful user.c -L. -lbase -Wl,-rpath,$PWD -o libcareful.so",
    );
    for base in ["", "-lbase"] {
        let link = format!("tc cc -O2 -flto main.c -L. -lcareful -lcareless {base} -Wl,-rpath,$PWD");
        assert!(!keeps(&scratch, &link, "7", "dead"));
    }
}
