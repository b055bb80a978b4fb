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
