//! One test for each file in `tests/programs`, `tests/errors`, `tests/warnings` and `tests/mistakes`.
//! Each file says what it expects.
//!
//! A program must exit with status 0, on every target, built by gcc and by tc at each level. These lines change that:
//!
//! | Line | Meaning |
//! |---|---|
//! | `// targets: x86_64` | only these targets |
//! | `// flags: -std=gnu89` | more options |
//! | `// stdout: text` | a line that it prints |
//! | `// peer: none` | gcc differs here, for the reason that follows |
//!
//! A file of errors has `// error: text` or `// warning: text` on each line that must draw that message, and only there.
//!
//! A file of warnings is marked in the same way, and is compiled with `-Wall -Wextra`. gcc must warn on the same lines.
//!
//! A file in `tests/mistakes` ends with all that tc says of it, as comments.

pub mod common;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use common::{LEVELS, MACHINES, Machine, RISCV32, Scratch};
use libtest_mimic::{Arguments, Trial};
use pretty_assertions::assert_eq;

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for (path, text) in sources("programs") {
        let is_wanted = |name: &str| directives(&text, "targets").all(|names| names.contains(name));
        for target in MACHINES.into_iter().chain([RISCV32]).filter(|target| is_wanted(target.name)) {
            let (path, text) = (path.clone(), text.clone());
            trials.push(trial(&path.clone(), target.name, move || run_program(&path, &text, target)));
        }
    }
    for (path, text) in sources("errors") {
        trials.push(trial(&path.clone(), "errors", move || check_messages(&path, &text)));
    }
    for (path, text) in sources("warnings") {
        trials.push(trial(&path.clone(), "warnings", move || check_warnings(&text)));
    }
    for (path, text) in sources("mistakes") {
        trials.push(trial(&path.clone(), "mistakes", move || check_snapshot(&text)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(path: &Path, group: &str, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(format!("{group}::{}", path.file_stem().unwrap().display()), || {
        test();
        Ok(())
    })
}

fn sources(folder: &str) -> Vec<(PathBuf, String)> {
    let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "c"));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn directives<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| line.strip_prefix("// ")?.strip_prefix(name)?.strip_prefix(": "))
}

fn run_program(path: &Path, text: &str, Machine { name, tc, gcc, runner }: Machine) {
    let flags = directives(text, "flags").collect::<Vec<_>>().join(" ");
    let expected: String = directives(text, "stdout").map(|line| format!("{line}\n")).collect();
    let has_peer = directives(text, "peer").next().is_none() && name != RISCV32.name;
    let peer = has_peer.then(|| gcc.to_owned());
    for compiler in peer.into_iter().chain(LEVELS.map(|level| format!("{tc} {level}"))) {
        let printed =
            Scratch::new().run(&format!("{compiler} -w '{}' {flags} -lm && {runner} ./a.out", path.display()));
        assert_eq!(printed, expected, "built by {compiler}");
    }
}

fn check_messages(path: &Path, text: &str) {
    let flags = directives(text, "flags").collect::<Vec<_>>().join(" ");
    let scratch = Scratch::new();
    let stderr = scratch.write("case.c", text).fail(&format!("tc cc {flags} -c case.c"));
    assert!(!scratch.path("case.o").exists(), "{} left an output", path.display());
    compare_messages(text, &stderr);
}

fn check_warnings(text: &str) {
    let (scratch, flags) = (Scratch::new(), directives(text, "flags").collect::<Vec<_>>().join(" "));
    let messages =
        |compiler| scratch.write("case.c", text).run(&format!("{compiler} -Wall -Wextra {flags} -c case.c 2>&1"));
    compare_messages(text, &messages("tc cc"));
    let from_gcc = messages("gcc -O1 -ftrack-macro-expansion=0");
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| expectation(line).is_some()) {
        assert!(from_gcc.contains(&format!("case.c:{number}:")), "gcc is silent on: {line}");
    }
}

fn check_snapshot(text: &str) {
    let said = Scratch::new().write("case.c", text).run("tc cc -Wall -Wextra -c case.c 2>&1 || true");
    let expected: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("// ")).collect();
    assert!(!expected.is_empty());
    assert_eq!(said.lines().collect::<Vec<_>>(), expected);
}

fn compare_messages(text: &str, stderr: &str) {
    let messages = stderr.lines().filter_map(|line| {
        let [_, number, _, message] = line.splitn(4, ':').collect::<Vec<_>>()[..] else { return None };
        Some((number.parse::<usize>().ok()?, message.trim())).filter(|it| !it.1.starts_with("note"))
    });
    let mut given: Vec<_> = messages.collect();
    given.sort();
    let expected: Vec<_> =
        (1..).zip(text.lines()).filter_map(|(number, line)| Some((number, expectation(line)?))).collect();
    assert!(!expected.is_empty());
    let as_expected = |&(number, message): &(usize, &str)| {
        let fits =
            |it: &&(usize, (&str, &str))| it.0 == number && message.starts_with(it.1.0) && message.contains(it.1.1);
        expected.iter().find(fits).map_or(format!("{number}: {message}"), |it| format!("{it:?}"))
    };
    assert_eq!(
        given.iter().map(as_expected).collect::<Vec<_>>(),
        expected.iter().map(|it| format!("{it:?}")).collect::<Vec<_>>()
    );
}

/// The severity and text of a line's expectation.
fn expectation(line: &str) -> Option<(&str, &str)> {
    line.split_once("// ")?.1.split_once(": ").filter(|(severity, _)| ["error", "warning"].contains(severity))
}
