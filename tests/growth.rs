//! Code and memory grow in step with the source, for shapes of program that could make them grow much faster.

pub mod common;

use common::Scratch;

/// The lines that `line` gives for the numbers below `count`.
fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

fn code_size(source: &str, level: &str) -> usize {
    let listing = Scratch::new().write("a.c", source).run(&format!("tc cc {level} -c a.c && tc size a.o"));
    listing.lines().nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
fn jumps_share_the_code_that_leaves_scopes() {
    let variables = ["int v# __attribute__((cleanup(release))) = take(#);", "int v#[take(#)]; release(v#);"];
    let jumps = ["return #;", "break;", "continue;", "goto l0;", "goto l#;"];
    for variable in variables {
        for jump in jumps {
            let source = |count: usize| {
                let step = format!("{variable} if (take(#)) {jump}");
                let steps = lines(count, |number| step.replace('#', &number.to_string()));
                let labels = lines(count, |number| format!("l{number}: take({number});"));
                format!(
                    "void release(int *); int take(int); int f(void) {{ while (take(0)) {{ {steps} }} {labels} return 0; }}"
                )
            };
            for level in ["-O0", "-O2"] {
                let few = code_size(&source(20), level);
                let many = code_size(&source(100), level);
                assert!(many <= 8 * few, "{variable} {jump} {level}: {few} bytes, then {many}");
            }
        }
    }
}

/// Compiles on one thread, with so little memory that anything quadratic runs out of it.
fn compile_in_little_memory(source: &str, flags: &str) {
    Scratch::new().write("a.c", source).run(&format!("ulimit -d 150000; TC_THREADS=1 tc cc -O2 {flags} -c a.c"));
}

const ALWAYS: &str = "static inline __attribute__((always_inline))";

/// `f0`, and so many functions after it. In `step`, `g` stands for the function before.
fn chain(count: usize, heading: &str, step: &str) -> String {
    let link = |number: usize| {
        let body = step.replace("g(", &format!("f{number}("));
        format!("{heading} unsigned f{}(unsigned x) {{ {body} }}", number + 1)
    };
    let first = format!("{heading} unsigned f0(unsigned x) {{ return x; }}");
    format!("{first}\n{}unsigned last(unsigned x) {{ return f{count}(x); }}", lines(count, link))
}

#[test]
fn chains_of_inlined_calls_need_little_memory() {
    let step = "return g(x * 3) ^ 5;";
    compile_in_little_memory(&chain(2000, "static", step), "");
    compile_in_little_memory(&chain(1000, ALWAYS, step), "-g");
}

/// Each function folds to nothing, but has had twice as many variables and inlined calls as the one before.
#[test]
fn what_is_optimised_away_is_not_inlined() {
    for heading in ["static", ALWAYS] {
        compile_in_little_memory(&chain(60, heading, "return g(g(x));"), "-g");
    }
}

/// The steps keep many variables live, and each may leave for code that reads them all.
fn steps_that_may_fail(exit: &str, before: &str, after: &str) -> String {
    let variables = lines(60, |number| format!("long t{number} = 0;"));
    let step =
        |number: usize| format!("t{0} = step(t{1} + {number}); if (!t{0}) {exit};", number % 60, number * 7 % 60);
    let reads = lines(60, |number| format!("sum = sum * 3 + t{number};"));
    let steps = lines(400, step);
    format!(
        "long step(long); long f(void) {{ unsigned long sum = 0; {variables} {before} {steps} {after} {reads} return sum; }}"
    )
}

#[test]
fn a_label_that_many_jumps_reach_adds_little_code() {
    let main = "int printf(const char *, ...); long f(void); int left;
        long step(long x) { return --left ? x + 1 : 0; }
        int main(void) { for (int i = 1; i < 500; i += 37) left = i, printf(\"%ld\\n\", f()); }";
    for source in [
        steps_that_may_fail("goto fail", "", "return 0; fail:"),
        steps_that_may_fail("break", "for (;;) {", "}"),
        steps_that_may_fail("continue", "for (int i = 0; i < 3; i++) {", "}"),
    ] {
        let plain = code_size(&source, "-O0");
        let optimised = code_size(&source, "-O2");
        assert!(optimised <= 2 * plain, "{plain} bytes at -O0, and {optimised} at -O2");

        let scratch = Scratch::new();
        scratch.write("a.c", &source).write("main.c", main);
        assert_eq!(scratch.run("tc cc -O2 a.c main.c && ./a.out"), scratch.run("gcc a.c main.c && ./a.out"));
    }
}

/// Each step has a variable and a label of its own, and the labels undo the steps in reverse.
#[test]
fn a_ladder_of_labels_needs_little_memory() {
    const STEPS: usize = 3000;
    for declaration in ["int t# = take(#);", "int t# = 0; t# += take(#);"] {
        let steps = lines(STEPS, |number| format!("{declaration} if (!t#) goto l#;").replace('#', &number.to_string()));
        let labels = lines(STEPS, |number| format!("l{0}: take(t{0});", STEPS - 1 - number));
        compile_in_little_memory(&format!("int take(int); void f(void) {{ {steps} return; {labels} }}"), "");
    }
}

/// The values are no variables, and all stay live through thousands of blocks that make calls.
#[test]
fn values_that_live_through_many_blocks_need_little_memory() {
    const VALUES: usize = 2500;
    let term = |number: usize| format!("(x ^ {number}) * x");
    let uses = lines(VALUES, |number| format!("take({});", term(number)));
    let steps = lines(VALUES, |number| format!("if (take({number}) & 1) take(1); else if (x == {number}) return;"));
    let source = format!("unsigned take(unsigned); void f(unsigned x) {{ {uses} {steps} {uses} }}");
    compile_in_little_memory(&source, "");

    let main = "int printf(const char *, ...); void f(unsigned); unsigned sum;
        unsigned take(unsigned x) { return sum = sum * 5 + x; }
        int main(void) { f(77777); f(1000); printf(\"%u\\n\", sum); }";
    let scratch = Scratch::new();
    scratch.write("a.c", &source).write("main.c", main);
    assert_eq!(scratch.run("tc cc -O2 a.c main.c && ./a.out"), scratch.run("gcc a.c main.c && ./a.out"));
}

/// A `restrict` scope tells only 255 places apart.
#[test]
fn a_loop_may_write_hundreds_of_fixed_places() {
    let stores = lines(280, |number| format!("cells[{}] = i;", 2 * number));
    let source = format!(
        "int f(int *sum, int *terms, int count) {{
            int cells[600];
            for (int i = 0; i < count; i++) {{ {stores} *sum += terms[i]; }}
            return cells[count];
        }}"
    );
    compile_in_little_memory(&source, "");
}

/// Stores are sunk and merged in a few sweeps of their block, and not in one for each.
#[test]
fn long_runs_of_stores_take_little_time() {
    let way = |value: &str| lines(20_000, |number| format!("p[{number}] = {value};"));
    let sunk = format!("void f(long *p, long x, long y) {{ if (x) {{ {} }} else {{ {} }} }}", way("x"), way("y"));
    let pair = |number: usize| format!("p[{}] = 1; p[{}] = 2; *q = 0;", 2 * number, 2 * number + 1);
    let merged = format!("void f(char *p, volatile char *q) {{ {} }}", lines(20_000, pair));
    for source in [sunk, merged] {
        Scratch::new().write("a.c", source).run("ulimit -t 20; tc cc -O2 -c a.c");
    }
}
