//! Picks a tool by the program's name or its first argument, and turns its outcome into an exit status.

mod addr2line;
mod ar;
mod assemble;
mod cc;
mod depfile;
mod flags;
mod install;
mod ld;
mod locator;
mod manual;
mod nasm;
mod nm;
mod objcopy;
mod objdump;
mod opt;
mod readelf;
mod size;
mod strings;
mod survey;

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use self::flags::{Answer, answer};
use crate::diag::{self, Reported, Severity, closest};
use crate::host::file::{self, Mode};
use crate::host::threads;
use crate::target::Target;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The version of GNU's tools that build systems are told of. They choose their flags and instructions by it.
const BINUTILS_VERSION: &str = "2.40";
/// gcc's status for an internal compiler error.
const INTERNAL_FAULT: i32 = 4;

/// How an applet was called.
pub struct Invocation {
    /// From a prefix on the program's name, as in `x86_64-linux-gnu-gcc`.
    pub target: Option<Target>,
    /// The words after the applet's name, with response files not yet expanded.
    pub arguments: Vec<OsString>,
}

struct Applet {
    /// The first is its usual name.
    names: &'static [&'static str],
    summary: &'static str,
    run: fn(Invocation) -> Result<()>,
    page: fn() -> flags::Page,
}

#[rustfmt::skip]
const APPLETS: &[Applet] = &[
    Applet { names: &["cc", "gcc"], summary: "compile C and assembly, and link", run: cc::run, page: cc::page },
    Applet { names: &["cpp"], summary: "preprocess C", run: cc::run_preprocessor, page: cc::page },
    Applet { names: &["run"], summary: "build a C program and run it", run: cc::build_and_run, page: cc::page },
    Applet { names: &["as"], summary: "assemble GNU or NASM assembly", run: assemble::run, page: assemble::page },
    Applet { names: &["nasm"], summary: "assemble NASM assembly", run: nasm::run, page: nasm::page },
    Applet { names: &["ld"], summary: "link objects and libraries", run: ld::run, page: ld::page },
    Applet { names: &["ar"], summary: "make, list and unpack archives", run: ar::run, page: ar::page },
    Applet { names: &["ranlib"], summary: "write the symbol index of archives", run: ar::ranlib::run, page: ar::ranlib::page },
    Applet { names: &["objcopy"], summary: "convert and edit objects and programs", run: objcopy::run, page: objcopy::page },
    Applet { names: &["strip"], summary: "remove symbols and debug information", run: objcopy::run_strip, page: objcopy::strip_page },
    Applet { names: &["nm"], summary: "list symbols", run: nm::run, page: nm::page },
    Applet { names: &["objdump"], summary: "show headers and symbols, and disassemble", run: objdump::run, page: objdump::page },
    Applet { names: &["readelf"], summary: "show an ELF file's own tables", run: readelf::run, page: readelf::page },
    Applet { names: &["addr2line"], summary: "turn addresses into files and lines", run: addr2line::run, page: addr2line::page },
    Applet { names: &["strings"], summary: "list the runs of text in any file", run: strings::run, page: strings::page },
    Applet { names: &["size"], summary: "show the sizes of sections", run: size::run, page: size::page },
    Applet { names: &["opt"], summary: "run the optimiser's passes on a file of IR", run: opt::run, page: opt::page },
    Applet { names: &["install"], summary: "make links to tc under the tools' usual names", run: install::run, page: install::page },
    Applet { names: &["manual"], summary: "write the man page", run: manual::write_manual, page: || manual::MANUAL.page() },
    Applet { names: &["completions"], summary: "write a script of completions for a shell", run: manual::write_completions, page: || manual::COMPLETIONS.page() },
];

pub fn main(command_line: Vec<OsString>) -> ExitCode {
    report_panics();
    file::forget_inputs();
    let mut name = "";
    let outcome = choose(command_line).and_then(|(applet, invocation)| {
        name = applet.names[0];
        (applet.run)(invocation)
    });
    let outcome = outcome.or_else(|error| print(&error.downcast::<Answer>()?.0));
    let status = outcome.inspect_err(|error| report(name, error)).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    threads::return_slots();
    diag::end_json();
    status
}

fn report(tool: &str, error: &anyhow::Error) {
    // The reader has all that it wants, as `head` has.
    let is_unheard = error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe);
    if !is_unheard && !error.is::<Reported>() {
        diag::say(format!("tc {tool}").trim_end(), Severity::Error, format!("{error:#}"));
    }
}

fn choose(command_line: Vec<OsString>) -> Result<(&'static Applet, Invocation)> {
    let find = |name: &str| APPLETS.iter().find(|applet| applet.names.contains(&name));
    let mut words = command_line.into_iter();
    let program = words.next().unwrap_or_default();
    let program = Path::new(&program).file_name().unwrap_or_default().to_string_lossy();
    let (prefix, name) = program.rsplit_once('-').unwrap_or(("tc", &program));
    if let Some(applet) = find(name) {
        let parse = || Target::parse(prefix).with_context(|| format!("unknown target '{prefix}' in '{program}'"));
        let target = if prefix == "tc" { None } else { Some(parse()?) };
        return Ok((applet, Invocation { target, arguments: words.collect() }));
    }
    // Linux hands over all that follows the path in a `#!` line as one word.
    let mut words = flags::split_words(words.next().unwrap_or_default().as_encoded_bytes()).into_iter().chain(words);
    match &*words.next().unwrap_or("--help".into()).to_string_lossy() {
        "--help" | "-h" | "help" => answer(overview()),
        "--version" | "-V" => answer(format!("tc {VERSION}\n")),
        name => match find(name) {
            Some(applet) => Ok((applet, Invocation { target: None, arguments: words.collect() })),
            None if let Some(meant) = closest(name.as_bytes(), APPLETS.iter().map(|applet| applet.names[0])) => {
                bail!("no tool is called '{name}'; did you mean '{meant}'?")
            }
            None => bail!("no tool is called '{name}'; see 'tc --help' (this is the C toolchain, not iproute2's tc)"),
        },
    }
}

fn overview() -> String {
    let mut page = String::from("Usage: tc TOOL [ARGUMENT]...\n\nTools:\n");
    page.extend(APPLETS.iter().map(|applet| format!("  {:14}{}\n", applet.names.join(", "), applet.summary)));
    page + "\nA link to tc that is named after a tool runs that tool. Each tool has its own --help.\n"
}

/// Build systems want "GNU" and the tool's name first, and take the first or the last number of that line. libtool
/// distrusts a " 0." anywhere.
fn binutils_version(tool: &str) -> String {
    format!("GNU {tool} (tc) {BINUTILS_VERSION}\nThis is tc-{VERSION}, which takes the place of GNU's tool.\n")
}

/// Prints on standard output, where a closed pipe is an error and not a panic.
fn print(text: &str) -> Result<()> {
    file::write(Path::new("-"), Mode::Data, text.as_bytes())
}

fn report_panics() {
    let describe = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        eprintln!("tc: internal error: this is a fault in tc {VERSION}, not in your input; please report it");
        describe(panic);
        // A unit test's failed assertion must reach the test harness.
        if !cfg!(test) {
            threads::return_slots();
            std::process::exit(INTERNAL_FAULT);
        }
    }));
}
