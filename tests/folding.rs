//! What the optimiser makes of calls of the library, and the flags that bear on that or on calls in general.
//!
//! `tests/programs` checks that results stay right. These tests check which calls are left.

pub mod common;

use common::{AARCH64, I386, MACHINES, Machine, Scratch, X86_64};
use pretty_assertions::assert_eq;

const HEADERS: &str =
    "#include <complex.h>\n#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n";

/// The functions that a source calls and does not define, with spaces between them.
fn callees(compiler: &str, flags: &str, source: &str) -> String {
    let names = Scratch::new().write("a.c", source).run(&format!("{compiler} -w {flags} -c a.c; tc nm -u a.o"));
    let names = names.lines().filter_map(|line| line.split_whitespace().last());
    names.filter(|name| !matches!(*name, "_GLOBAL_OFFSET_TABLE_" | "stdout")).collect::<Vec<_>>().join(" ")
}

fn assembly(compiler: &str, flags: &str, source: &str) -> String {
    Scratch::new().write("a.c", source).run(&format!("{compiler} -w {flags} -S -o - a.c"))
}

#[test]
fn calls_are_folded_as_gcc_folds_them() {
    let cases = [
        (r#"const char *line = "line\n"; printf(line); printf("%s\n", s);"#, "puts"),
        (r#"printf("%c", (int)n); printf("x"); printf("");"#, "putchar"),
        (r#"return printf("%s\n", s);"#, "printf"),
        (r#"fprintf(stdout, "%s", s); fputs("x", stdout); fprintf(stdout, "text");"#, "fputc fputs fwrite"),
        (r#"sprintf(to, "%s", s);"#, "strcpy"),
        (r#"return strchr(s, 0) - s;"#, "strlen"),
        (r#"return !strlen(s) + strcmp(s, "") + strncmp(s, "-x", 2) + (strstr(s, "") == to);"#, ""),
        (r#"const char *a = "abc"; return strlen(a) + strcmp(a, "abd") + *strchr(a, 'b') + strspn(a, "a");"#, ""),
        (r#"char *block = malloc(n); if (block) memset(block, 0, n); return (long)block;"#, "calloc"),
        (r#"double two = 2; return pow(x, two) + sqrt(two) + sin(two) + exp(two);"#, ""),
        (r#"float narrow = x, root = sqrt(narrow); return root * 100;"#, "sqrtf"),
        (r#"double zero = 0; return log(zero);"#, "log"),
        (r#"return __builtin___memcpy_chk(to, s, n & 65535, 70000) != 0;"#, "memcpy"),
        (r#"return __builtin___memcpy_chk(to, s, n & 65535, 60000) != 0;"#, "__memcpy_chk"),
    ];
    for (body, expected) in cases {
        let source = format!("{HEADERS} long f(char *to, const char *s, unsigned n, double x) {{ {body} return 0; }}");
        assert_eq!(callees("gcc", "-O2", &source), expected, "by gcc: {body}");
        for Machine { tc, .. } in MACHINES {
            assert_eq!(callees(tc, "-O2", &source), expected, "by {tc}: {body}");
        }
    }
}

#[test]
fn flags_keep_calls_as_written() {
    let source =
        format!(r#"{HEADERS} int f(char *to) {{ printf("x"); strcpy(to, "a"); return strlen("ab") + sqrt(4); }}"#);
    assert_eq!(callees("tc cc", "-O2", &source), "putchar");
    assert_eq!(callees("tc cc", "-O2 -fno-builtin-strlen -fno-builtin-printf", &source), "printf strlen");
    for flag in ["-fno-builtin", "-ffreestanding"] {
        assert_eq!(callees("tc cc", &format!("-O2 {flag}"), &source), "printf sqrt strcpy strlen");
        let by_builtin = r#"int f(void) { const char *a = "ab"; __builtin_printf("x"); return __builtin_strlen(a); }"#;
        assert_eq!(callees("tc cc", &format!("-O2 {flag}"), by_builtin), "printf");
    }
}

#[test]
fn no_function_comes_to_call_itself() {
    for (source, expected) in [
        (r#"int puts(const char *s) { printf("%s\n", s); return 0; }"#, "printf"),
        ("void *calloc(size_t a, size_t b) { return memset(malloc(a * b), 0, a * b); }", "malloc memset"),
        ("size_t strlen(const char *s) { return strchr(s, 0) - s; }", "strchr"),
        ("float floorf(float x) { return floor(x); }", "floor"),
    ] {
        assert_eq!(callees("tc cc", "-O2", &format!("{HEADERS}{source}")), expected);
    }
}

#[test]
fn small_freestanding_code_copies_and_fills_without_a_library() {
    let source = "
        char a[600], b[600];
        volatile int size = 300;
        int main(void) {
            char *end = (char *)__builtin_memset(a, 7, sizeof a) + 599;
            return __builtin_memcpy(b + 1, a, size) != b + 1 || *end != 7 || b[0] || b[300] != 7 || b[301];
        }";
    for Machine { tc, runner, .. } in [X86_64, I386] {
        assert_eq!(callees(tc, "-Os -ffreestanding", source), "");
        Scratch::new().write("a.c", source).run(&format!("{tc} -Os -ffreestanding a.c; {runner} ./a.out"));
    }
}

#[test]
fn a_label_that_only_names_a_place_lets_its_function_be_inlined() {
    let source = "
        static inline __attribute__((always_inline)) void *here(void) { return ({ __label__ at; at: &&at; }); }
        __attribute__((noinline)) void *first(void) { return here(); }
        __attribute__((noinline)) void *second(int *side) { *side = 1; return here(); }
        int main(void) { int side; return first() == second(&side) || (char *)first() - (char *)first > 64u; }";
    for Machine { tc, runner, .. } in MACHINES {
        Scratch::new().write("a.c", source).run(&format!("{tc} -O2 a.c; {runner} ./a.out"));
    }
}

#[test]
fn flags_relax_arithmetic() {
    let complex = format!("{HEADERS} double complex f(double complex a, double complex b) {{ return a * b / a; }}");
    assert_eq!(callees("tc cc", "-O2", &complex), "__divdc3 __muldc3");
    assert!(assembly("tc cc", "-O2", &complex).contains("mul"));
    assert_eq!(callees("tc cc", "-O2 -fcx-fortran-rules", &complex), "__divdc3");
    assert_eq!(callees("tc cc", "-O2 -fcx-limited-range", &complex), "");
    assert_eq!(callees("tc cc", "-O2 -ffast-math", &complex), "");

    let real = format!("{HEADERS} double f(double x, double y) {{ return fmin(x / 3, y) + pow(x, 5) + pow(y, 0.5); }}");
    for Machine { tc, .. } in [X86_64, AARCH64] {
        assert_eq!(callees(tc, "-O2", &real), "fmin pow");
        assert_eq!(callees(tc, "-O2 -ffast-math", &real), "");
        assert!(!assembly(tc, "-O2 -ffast-math", &real).contains("div"));
    }
    for flags in ["", "-ffast-math", "-Ofast", "-ffinite-math-only", "-fno-math-errno", "-ffast-math -fmath-errno"] {
        let macros = |compiler: &str| {
            Scratch::new()
                .run(&format!("echo __FAST_MATH__ __FINITE_MATH_ONLY__ __NO_MATH_ERRNO__ | {compiler} {flags} -E -P -"))
        };
        assert_eq!(macros("tc cc").trim(), macros("gcc").trim(), "{flags}");
    }
}

const LIBRARY: &str = "
    int outside(int);
    __attribute__((noinline)) int kept(int x) { return outside(x) + 1; }
    int small(int x) { return x + 1; }
    int entry(int x) { return outside(kept(small(x)) * 2); }";

#[test]
fn flags_take_calls_past_the_plt() {
    let main = "int entry(int); int outside(int x) { return 3 * x; } int main(void) { return entry(1) != 42; }";
    for Machine { tc, runner, .. } in MACHINES {
        let slots = |flags: &str| {
            let scratch = Scratch::new();
            scratch.write("library.c", LIBRARY).write("main.c", main).run(&format!(
                "{tc} {flags} -fPIC -shared library.c -o library.so; {tc} {flags} main.c ./library.so; {runner} ./a.out
                readelf -rW library.so | grep JUMP_SLOT | grep -o 'outside\\|kept\\|small' | sort | xargs"
            ))
        };
        assert_eq!(slots("-O2"), "kept outside small\n");
        assert_eq!(slots("-O2 -fno-semantic-interposition"), "outside\n");
        assert_eq!(slots("-O2 -fno-plt"), "\n");
        assert_eq!(slots("-O0 -fno-plt"), "\n");
    }
}

#[test]
fn flags_align_code() {
    let source = "
        void step(int);
        void first(void) {}
        void second(int count) { while (count--) step(count); }
        int third(int x) { if (x) { step(1); return 2; } step(x + 3); return x; }";
    for Machine { tc, .. } in MACHINES {
        for level in ["-O0", "-Os", "-O2"] {
            let command =
                format!("{tc} {level} -falign-functions=200 -fPIC -shared a.c; tc nm a.out | grep -c '00 T [fst]'");
            assert_eq!(Scratch::new().write("a.c", source).run(&command), "3\n", "{tc} {level}");
        }
        let count = |flags: &str| {
            let text = assembly(tc, &format!("-O2 {flags}"), source);
            text.lines().filter(|line| line.contains("align") && line.ends_with("128")).count()
        };
        assert_eq!(count("-falign-loops=128"), 1);
        assert!(count("-falign-jumps=128") >= 1);
        assert!(count("-falign-labels=128") > count("-falign-jumps=128"));
    }
    assert!(Scratch::new().write("a.c", source).fail("tc cc -falign-loops=many -c a.c").contains("a number"));
}

/// Linux does not build unless these fold.
#[test]
fn the_assertions_of_kernels_fold_as_with_gcc() {
    let source = "
        void failed(void), keep(void *);
        static void handler(void) {}
        static const unsigned char one[] = {11}, three[] = {1, 2, 3};
        #define SUM(array) ({ unsigned sum = 0; for (int i = 0; i < sizeof array; i++) sum += array[i]; sum; })
        void f(void) { if (handler == 0 || SUM(one) != 11 || SUM(three) != 6) failed(); keep(handler); }
        static struct { void *next, *previous; } list;
        void h(void) { if ((void *) &list.previous <= (void *) &list || (void *) &list.previous >= (void *) (&list + 1)) failed(); }
        __attribute__((cold)) void g(void) { if (SUM(one) != 11 || SUM(three) != 6) failed(); }";
    for machine in MACHINES {
        for compiler in [machine.gcc, machine.tc] {
            let flags = "-O2 -ffreestanding -fno-delete-null-pointer-checks -fno-strict-overflow";
            assert_eq!(callees(compiler, flags, source), "keep", "{compiler}");
        }
    }
}
