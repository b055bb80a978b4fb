//! `opt`: runs passes of the optimiser on a file of IR, for those who work on tc and for its tests.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};

use super::flags::{Dashes, Page, Table, add, answer, flag, set, utf8};
use super::{Invocation, print};
use crate::host::file;
use crate::target::Target;
use crate::{diag, instrument, ir, opt};

#[derive(Default)]
struct Settings {
    files: Vec<PathBuf>,
    passes: Vec<&'static opt::Pass>,
    sanitizer: instrument::Sanitizer,
    target: Option<Target>,
}

#[rustfmt::skip]
const TABLE: Table<Settings> = Table {
    usage: "Usage: tc opt [OPTION]... FILE\n\nReads tc's intermediate representation, runs passes on it, and prints it.",
    dashes: Dashes::Clustered,
    operand: |s, word| add(&mut s.files, word.into()),
    flags: &[
        flag("--passes=", "run these passes in this order, as at -O2", |s, list| set(&mut s.passes, opt::passes_named(utf8(list)?)?)),
        flag("--sanitize", "first turn each 'require' into a check, as '-fsanitize=undefined' does", |s, _| set(&mut s.sanitizer.checks, ir::Checks::all())),
        flag("--sanitize-trap", "let those checks trap in place of a report", |s, _| set(&mut s.sanitizer.trapping, ir::Checks::all())),
        flag("--target=", "optimise for this target", |s, name| set(&mut s.target, Some(Target::parse(utf8(name)?).context("unknown target")?))),
        flag("-h --help", "show this help", |_, _| answer(TABLE.help())),
    ],
};

pub fn page() -> Page {
    TABLE.page()
}

pub fn run(invocation: Invocation) -> Result<()> {
    let settings = TABLE.read(invocation.arguments)?;
    let [path] = &settings.files[..] else { bail!("expected one file of IR") };
    let target = settings.target.or(invocation.target).unwrap_or_default();
    let options = opt::Options { knows_library: true, verifies: true, ..opt::Options::new(target, opt::Goal::Speed) };

    let bytes = file::read(path)?;
    let parsed = ir::text::parse(&diag::text(&bytes), options.machine.word);
    let (mut module, mut functions) = parsed.map_err(|error| anyhow!("{}:{error}", path.display()))?;
    for function in &mut functions {
        function.verify(options.machine.word).map_err(|complaint| anyhow!("{}: {complaint}", path.display()))?;
        instrument::run(function, settings.sanitizer, instrument::Context { target, is_optimizing: false })
            .map_err(|fault| anyhow!(fault.message))?;
    }
    let functions = opt::run_passes(functions, &mut module, &options, &settings.passes)?;
    let mut text = ir::text::print_declarations(&module);
    for function in &functions {
        text += "\n";
        text += &ir::text::print_function(function, &module.symbols);
    }
    print(&text)
}
