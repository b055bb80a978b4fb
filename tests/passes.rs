//! The optimiser's passes, each on the cases in its file of `tests/passes`, and the text form of the IR.
//!
//! A case starts with `=== title`, and then has IR. It ends with `--- stays` if the pass must leave its last function
//! alone, or with `--- becomes` and what that function must become. Names need not match, since both sides are
//! printed afresh. A line `// flags: ...` in a case adds flags for `tc opt`.

pub mod common;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use common::{MACHINES, Scratch};
use libtest_mimic::{Arguments, Trial};
use pretty_assertions::{assert_eq, assert_ne};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn main() -> ExitCode {
    let mut trials = vec![
        trial("every pass has cases", every_pass_has_cases),
        trial("printed IR reads back the same", printed_ir_reads_back_the_same),
        trial("faulty IR is refused", faulty_ir_is_refused),
        trial("passes have synonyms", passes_have_synonyms),
    ];
    for path in files("tests/passes") {
        let pass = stem(&path);
        for case in fs::read_to_string(&path).unwrap().split("=== ").skip(1) {
            let (title, case) = case.split_once('\n').unwrap();
            let pass = pass.clone();
            let case = case.to_owned();
            trials.push(trial(&format!("{pass}: {title}"), move || check_case(&pass, &case)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(name: &str, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

fn files(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(ROOT).join(folder)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap().display().to_string()
}

fn last_function(ir: &str, flags: &str) -> String {
    let printed = Scratch::new().write("a.ir", ir).run(&format!("tc opt {flags} a.ir"));
    printed.rsplit("\n\n").next().unwrap().to_owned()
}

fn check_case(pass: &str, case: &str) {
    let flags = case.lines().find_map(|line| line.strip_prefix("// flags: ")).unwrap_or_default();
    let (input, outcome) = case.split_once("--- ").unwrap();
    let before = last_function(input, flags);
    let request = if pass == "sanitize" { "--sanitize".to_owned() } else { format!("--passes={pass}") };
    let after = last_function(input, &format!("{request} {flags}"));
    if let Some(expected) = outcome.strip_prefix("becomes") {
        assert_eq!(after, last_function(expected, flags));
        assert_ne!(after, before);
    } else {
        assert_eq!(outcome.trim_end(), "stays");
        assert_eq!(after, before);
    }
}

/// At least half of them must say what the pass leaves alone, since wrong code is worse than slow code.
fn every_pass_has_cases() {
    let modules = files("src/opt/passes");
    let optimizations = modules.iter().map(|path| stem(path).replace('_', "-")).filter(|name| name != "mod");
    for pass in optimizations.chain(["sanitize".to_owned()]) {
        let cases = fs::read_to_string(format!("{ROOT}/tests/passes/{pass}.ir")).expect(&pass);
        let changes = cases.matches("--- becomes").count();
        assert!((1..=cases.matches("--- stays").count()).contains(&changes), "{pass}");
    }
}

/// The functions are those of the test programs, each for a target and at a pass that are chosen at random.
fn printed_ir_reads_back_the_same() {
    let mut random = fastrand::Rng::with_seed(16);
    let scratch = Scratch::new();
    let mut count = 0;
    for path in files("tests/programs").iter().filter(|path| path.extension().is_some_and(|it| it == "c")) {
        let source = String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
        let directive = |name: &str| source.lines().find_map(|line| line.strip_prefix(name));
        let machines =
            MACHINES.iter().filter(|it| directive("// targets: ").is_none_or(|names| names.contains(it.name)));
        let machine = random.choice(machines.collect::<Vec<_>>()).unwrap();
        let pass = random.choice(["mem2reg", "simplify", "dead-code", "simplify-cfg", "inline"]).unwrap();
        let flags = directive("// flags: ").unwrap_or_default();
        let command = format!("{} -O2 -w {flags} -fopt-print={pass} -S '{}' 2>&1", machine.tc, path.display());

        let printed = scratch.run(&command);
        let target = format!("--target={}-linux-gnu", machine.name);
        let again = scratch.write("a.ir", &printed).run(&format!("tc opt {target} a.ir"));
        let functions = |text: &str| -> String {
            let is_code =
                |line: &&str| !line.starts_with("//") && !line.starts_with("symbol ") && !line.trim().is_empty();
            text.split_inclusive('\n').filter(is_code).collect()
        };
        assert_eq!(functions(&again), functions(&printed), "{command}");
        count += printed.matches("\nfunction ").count();
    }
    assert!(count > 100, "only {count} functions were compared");
}

fn faulty_ir_is_refused() {
    for (body, complaint) in [
        ("a:\n frobnicate %x", "a.ir:3: unexpected '%x'"),
        ("a:\n jump", "a.ir:3: the line ends too soon"),
        ("a:\n return %x", "'%x' is not defined"),
        ("a:\n jump b", "'b' is not defined"),
        ("a:\n %x: i32 = load i32 [$x]\n return %x", "'$x' is not defined"),
        ("a:\n %x: i32 = not i32 1\n %x: i32 = not i32 1\n return %x", "defined twice"),
        ("a:\n %x: i32 = not i64 1\n return %x", "wrong type"),
        ("a:\n %x: i32 = not i32 1", "the last block is open"),
        ("a:\n jump b\nb:\n %x: i32 = phi []\n return %x", "predecessors"),
        ("a:\n branch i32 1, b, c\nb:\n %x: i32 = not i32 1\n jump c\nc:\n return %x", "does not dominate"),
    ] {
        let message = Scratch::new().write("a.ir", format!("function @f() -> i32 {{\n{body}\n}}")).fail("tc opt a.ir");
        assert!(message.contains(complaint), "{body}\n{message}");
    }
}

fn passes_have_synonyms() {
    let scratch = Scratch::new();
    scratch.write("a.c", "int f(int a, int b) { return a < b ? a : b; }");
    assert!(scratch.run("tc cc -O2 -fopt-print=convert -S a.c 2>&1").contains("// after if-conversion"));
    assert_eq!(scratch.run("tc cc -O2 -fopt-print=if-conversion -fopt-skip=convert -S a.c 2>&1"), "");
    scratch.run("tc cc -O2 -fopt-skip=divide,hoist,library,pin,promote,reduce,rotate,split,square-root -S a.c");
    scratch.run("tc cc -O2 -fopt-skip=tail-call,thread,tidy,inline,simplify,dead-code,dead-store -S a.c");
    assert!(scratch.fail("tc cc -O2 -fopt-skip=none -S a.c").contains("no pass is called 'none'"));
}
