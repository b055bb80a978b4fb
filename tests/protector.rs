//! `-fstack-protector` and its kin.

pub mod common;

use common::{MACHINES, Scratch};
use pretty_assertions::assert_eq;

/// Copies its argument to an array on the stack, with no regard for the array's size.
const OVERRUN: &str = r#"#include <stdio.h>
    struct pair { long a, b; };
    __attribute__((noinline)) void copy(char *to, const char *from) { while ((*to++ = *from++)) {} }
    __attribute__((noinline)) struct pair take(const char *text) {
        volatile int beside = 7;
        char buffer[16];
        copy(buffer, text);
        printf("%d ", beside), fflush(stdout);
        if (buffer[0] == 'x') return (struct pair){1, 2};
        return (struct pair){3, 4};
    }
    __attribute__((noinline)) long double half(const char *text) { char b[32]; copy(b, text); return b[0] / 2.0L; }
    __attribute__((noinline)) int pass(int n) { return printf("%d\n", n); }
    int main(int count, char **words) { pass(take(words[1]).b + (int)half(words[1])); }"#;

#[test]
fn an_overrun_stops_the_program_and_spares_scalars() {
    let scratch = Scratch::new();
    scratch.write("a.c", OVERRUN);
    for machine in MACHINES {
        let built_in = format!("tc cc --target={}-linux-tc", machine.name);
        let emulator = machine.emulator();
        for (cc, flags, runner) in [
            (machine.tc, "-O0 -fstack-protector", machine.runner),
            (machine.tc, "-O2 -fstack-protector-all -fPIC", machine.runner),
            (machine.tc, "-Os -fstack-protector-strong -static", emulator),
            (&built_in, "-O2 -fstack-protector-strong", emulator),
        ] {
            let run = |text| format!("{runner} ./a.out {text} || echo $?");
            let line =
                format!("ulimit -c 0; {cc} {flags} a.c; {}; {}", run("x23456789012345"), run("x234567890123456789"));
            assert_eq!(scratch.run(&line), "7 62\n7 134\n", "{cc} {flags}");
        }
    }
}

#[test]
fn the_same_functions_are_protected_as_by_gcc() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        "void use(void *);
        int plain(int n) { return n + 1; }
        void tiny(void) { char text[4]; use(text); }
        void text(void) { char text[8]; use(text); }
        void member(void) { struct { int n; char text[20]; } s; use(&s); }
        void numbers(void) { int numbers[20]; use(numbers); }
        void scalar(void) { int n; use(&n); }
        void varying(int n) { use(__builtin_alloca(n)); }
        __attribute__((no_stack_protector)) void never(void) { char text[80]; use(text); }
        __attribute__((stack_protect)) void always(void) {}",
    );
    for machine in MACHINES {
        for flags in ["", "-strong", "-all", "-explicit", "-all -fno-stack-protector"] {
            let protected = |cc| {
                scratch.run(&format!(
                    "{cc} -O2 -ffunction-sections -fstack-protector{flags} -c a.c
                    readelf -rW a.o | awk '/^Relocation/ {{ name = $3 }} /__stack_chk_fail/ {{ print name }}' | sort
                    {cc} -fstack-protector{flags} -dM -E a.c | sed -n /__SSP/p"
                ))
            };
            assert_eq!(protected(machine.tc), protected(machine.gcc), "{} {flags}", machine.name);
        }
    }
}

#[test]
fn a_kernel_brings_its_own_guard() {
    let scratch = Scratch::new();
    scratch.write("a.c", "void start(void) {}\nunsigned __stack_chk_guard = 5;");
    let symbols = scratch
        .run("tc cc --target=kernel -fstack-protector-all -c a.c; nm a.o | cut -c10-; objdump -r a.o | grep -c guard");
    assert_eq!(symbols, "U __stack_chk_fail\nD __stack_chk_guard\nT start\n2\n");
}

#[test]
fn all_returns_share_one_check() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        "int use(char *); int f(int n) { char a[20]; if (use(a)) return n; if (use(a + n)) return 2; return 3; }",
    );
    for cc in ["gcc", "tc cc"] {
        assert_eq!(scratch.run(&format!("{cc} -O2 -S -fstack-protector a.c -o - | grep -c %fs:")), "2\n");
    }
}

/// Linux's objtool warns of code that nothing reaches.
#[test]
fn a_function_that_never_returns_has_no_check() {
    let scratch = Scratch::new();
    scratch.write("a.c", "void use(char *); void f(void) { char buffer[200]; for (;;) use(buffer); }");
    for cc in ["gcc", "tc cc"] {
        assert!(!scratch.run(&format!("{cc} -O2 -S -fstack-protector a.c -o -")).contains("__stack_chk_fail"));
    }
}

/// Linux leaves the protector out if this fails.
#[test]
fn an_unused_array_is_guarded_without_optimisation() {
    let scratch = Scratch::new();
    scratch.write("a.c", "int f(void) { char unused[200]; return 3; }");
    for cc in ["gcc", "tc cc"] {
        assert!(scratch.run(&format!("{cc} -S -mcmodel=kernel -fno-PIE -fstack-protector a.c -o -")).contains("%gs"));
    }
}
