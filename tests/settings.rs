//! Flags, attributes and pragmas that change one function's code. Each is compared with gcc's.

pub mod common;

use common::{MACHINES, Scratch};
use pretty_assertions::assert_eq;

/// Checks that tc and gcc agree on whether the code of `source` has `text` in it.
#[track_caller]
fn check(flags: &str, source: &str, text: &str, is_present: bool) {
    let scratch = Scratch::new();
    scratch.write("a.c", source);
    for compiler in ["gcc", "tc cc"] {
        let code = scratch.run(&format!("{compiler} -Werror -O2 {flags} -S -o - a.c"));
        assert_eq!(code.contains(text), is_present, "{text} from {compiler} {flags}:\n{source}\n{code}");
    }
}

#[test]
fn optimize_sets_the_stack_protector() {
    let function = "void fill(char *); ATTRIBUTE void f(void) { char room[4]; fill(room); }";
    let with = |option: &str| function.replace("ATTRIBUTE", &format!("__attribute__((optimize({option})))"));
    let plain = function.replace("ATTRIBUTE", "");
    check("", &with(r#"2, "-fstack-protector-strong""#), "stack_chk_fail", true);
    check("-fstack-protector-all", &with(r#""O2,no-stack-protector""#), "stack_chk_fail", false);
    check("", &format!("#pragma GCC optimize \"stack-protector-all\"\n{plain}"), "stack_chk_fail", true);
    let popped = "#pragma GCC push_options\n#pragma GCC optimize(\"no-stack-protector\")\n#pragma GCC pop_options";
    check("-fstack-protector-all", &format!("{popped}\n{plain}"), "stack_chk_fail", true);
    check("-fstack-protector", &plain, "stack_chk_fail", false);
    check("-fstack-protector --param ssp-buffer-size=4", &plain, "stack_chk_fail", true);
    let inlined =
        format!("{} void g(void) {{ f(); }}", with(r#""stack-protector-all""#).replace("void f(", "static void f("));
    check("", &inlined, "stack_chk_fail", true);
}

#[test]
fn optimize_sets_the_shape_of_the_code() {
    let call =
        |option: &str| format!("int g(void); __attribute__((optimize(\"{option}\"))) int f(void) {{ return g(); }}");
    check("", &call("no-tree-vectorize"), "call", false);
    check("", &call("no-optimize-sibling-calls"), "call", true);
    check("", &call("no-omit-frame-pointer,no-optimize-sibling-calls"), "%rbp", true);

    let cases: String = (0..9).map(|case| format!("case {case}: g{case}(); break; ")).collect();
    let switch = format!(
        "void g0(), g1(), g2(), g3(), g4(), g5(), g6(), g7(), g8(); void f(int n) {{ switch (n) {{ {cases} }} }}"
    );
    check("", &switch, "\t*", true);
    check("-fno-jump-tables", &switch, "\t*", false);
    check("", &format!("#pragma GCC optimize(\"no-jump-tables\")\n{switch}"), "\t*", false);

    let small = "static int tiny(int n) { return n * n; } int f(int n) { return tiny(n) + 1; }";
    check("", small, "tiny", false);
    check("-fno-inline", small, "tiny", true);
}

#[test]
fn an_unoptimised_function_keeps_the_stores_that_wipe_a_secret() {
    let wipe = "ATTRIBUTE static void wipe(void) { int secret[1]; secret[0] = 1234567; } void f(void) { wipe(); }";
    check("-w", &wipe.replace("ATTRIBUTE", ""), "1234567", false);
    check("-w", &wipe.replace("ATTRIBUTE", "__attribute__((optimize(0)))"), "1234567", true);
}

#[test]
fn attributes_place_code_and_data() {
    let padded = "__attribute__((patchable_function_entry(COUNT))) void f(void) {}";
    check("", &padded.replace("COUNT", "2, 1"), "__patchable_function_entries", true);
    check("-fpatchable-function-entry=2", &padded.replace("COUNT", "0"), "__patchable_function_entries", false);
    check("", "int kept __attribute__((noinit));", ".noinit", true);
}

#[test]
fn enumerations_can_be_short() {
    let sizes =
        r#"enum a { A = 255 }; enum b { B = -129 }; _Static_assert(sizeof(enum a) + sizeof(enum b) == 3, ""); int x;"#;
    check("-fshort-enums", sizes, "x", true);
}

#[test]
fn volatile_bit_fields_are_accessed_at_their_declared_width() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        "struct control { volatile unsigned enable : 1, mode : 7, count : 16; };
        void enable(struct control *p) { p->enable = 1; p->mode++; p->count = 2; }
        unsigned mode(volatile struct { unsigned low : 8, mode : 8; } *p) { return p->mode; }",
    );
    scratch.write("b.c", "struct { volatile int field : 8; char other; } s; void set(void) { s.field = 1; }");
    for (machine, narrow) in
        MACHINES.into_iter().zip([r"mov.?[bw]l?\s.*\(", r"mov.?[bw]l?\s.*\(", r"\s[ls][bh]u?\s", r"(ldr|str)[bh]"])
    {
        for level in ["-O0", "-O2"] {
            let narrow_accesses = |file| format!("{} -w {level} -S -o - {file} | grep -E '{narrow}'", machine.tc);
            assert_eq!(scratch.run(&format!("{} || true", narrow_accesses("a.c"))), "", "{}", machine.name);
            // A write must leave another member alone.
            scratch.run(&narrow_accesses("b.c"));
        }
    }
}

#[test]
fn rounding_math_keeps_values_in_registers() {
    check("-frounding-math", "double f(double x, double y) { return x > y ? 0 : (x * y + 1) / y; }", "(%rsp)", false);
    check("-frounding-math", "double f(double x) { volatile double y = x * x; return y; }", "(%rsp)", true);
}

/// A C library defines these functions so.
#[test]
fn builtins_of_math_are_instructions_under_rounding_math() {
    let source = "long double sqrtl(long double x) { return __builtin_sqrtl(x); }
        double sqrt(double x) { return __builtin_sqrt(x); }
        double rint(double x) { return __builtin_rint(x); }
        float fmaf(float x, float y, float z) { return __builtin_fmaf(x, y, z); }";
    for text in ["\tfsqrt", "\tvsqrtsd", "\tvroundsd", "\tvfmadd"] {
        check("-frounding-math -fno-math-errno -mfma", source, text, true);
    }
}

#[test]
fn ffs_needs_no_call() {
    let source = "int ffs(int), ffsl(long), ffsll(long long); int f(int x) { return ffs(x) + ffsl(x) + ffsll(x); }";
    check("", source, "call", false);
    check("-fno-builtin", source, "call", true);
}
