//! `nasm`: NASM's command line, which `as -f` takes too.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::assemble::load;
use super::depfile::quote;
use super::flags::{Dashes, Page, Table, add, answer, expand_response_files, flag, harmless, set, utf8};
use super::{Invocation, VERSION};
use crate::asm::nasm::{self, Format, Product, Shortening};
use crate::diag::Diagnostics;
use crate::host::file::{self, Mode};
use crate::object::{coff, elf};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Dependencies {
    #[default]
    None,
    Instead,
    Besides,
}

#[derive(Default)]
struct Settings {
    format: Format,
    inputs: Vec<PathBuf>,
    output: Option<PathBuf>,
    listing: Option<PathBuf>,
    options: nasm::Options,
    dependencies: Dependencies,
    dependency_file: Option<PathBuf>,
    /// As it stands in the rule.
    rule_target: Option<Vec<u8>>,
    has_phony_rules: bool,
}

impl Settings {
    fn set_format(&mut self, name: &OsStr) -> Result<()> {
        let row = Format::NAMES.iter().find(|row| name.eq_ignore_ascii_case(row.0));
        set(
            &mut self.format,
            row.with_context(|| format!("'{}' is not bin, elf32, elf64, win32 or win64", name.display()))?.1,
        )
    }

    fn warning(&mut self, switch: &OsStr) -> Result<()> {
        self.options.warnings.apply(utf8(switch)?, Default::default());
        Ok(())
    }

    fn prepend(&mut self, line: fn(&mut nasm::Options, &[u8]), value: &OsStr) -> Result<()> {
        line(&mut self.options, value.as_bytes());
        Ok(())
    }
}

const FLAGS: Table<Settings> = Table {
    usage: "Usage: tc nasm [OPTION]... FILE\n\nAssembles NASM syntax to a flat binary or an object.",
    flags: &[
        flag("-f+", "make this format: bin (the default), elf32, elf64, win32 or win64", Settings::set_format),
        flag("-o+", "write to this file", |s, path| set(&mut s.output, Some(path.into()))),
        flag("-l+", "write a listing to this file", |s, path| set(&mut s.listing, Some(path.into()))),
        flag("-I+ -i+", "search this folder for included files", |s, path| {
            add(&mut s.options.include_folders, path.into())
        }),
        flag("-D+ -d+", "define a macro, as NAME or NAME=VALUE", |s, text| s.prepend(nasm::Options::define, text)),
        flag("-U+ -u+", "undefine a macro", |s, name| s.prepend(nasm::Options::undefine, name)),
        flag("-P+ -p+ --include=", "include this file first", |s, path| s.prepend(nasm::Options::include, path)),
        flag("--before=", "read this line first", |s, line| s.prepend(nasm::Options::line, line)),
        flag("--pragma=", "read this '%pragma' first", |s, text| s.prepend(nasm::Options::pragma, text)),
        flag("--prefix= --gprefix=", "start each global symbol with this", |s, text| {
            set(&mut s.options.affixes.global_prefix, text.as_bytes().into())
        }),
        flag("--postfix= --gpostfix=", "end each with this", |s, text| {
            set(&mut s.options.affixes.global_suffix, text.as_bytes().into())
        }),
        flag("--lprefix=", "start each local symbol with this", |s, text| {
            set(&mut s.options.affixes.local_prefix, text.as_bytes().into())
        }),
        flag("--lpostfix=", "end each with this", |s, text| {
            set(&mut s.options.affixes.local_suffix, text.as_bytes().into())
        }),
        flag("-O0", "shorten nothing unasked", |s, _| set(&mut s.options.shortening, Shortening::Nothing)),
        flag("-O1", "shorten only immediates", |s, _| set(&mut s.options.shortening, Shortening::Immediates)),
        flag("-Ox -O2 -O3", "shorten jumps too (the default)", |s, _| set(&mut s.options.shortening, Shortening::All)),
        flag("-E -e", "only preprocess", |s, _| set(&mut s.options.only_preprocesses, true)),
        flag("-M", "only write a make rule", |s, _| set(&mut s.dependencies, Dependencies::Instead)),
        flag("-MD", "also write a make rule, to any file named next", |s, _| {
            set(&mut s.dependencies, Dependencies::Besides)
        }),
        flag("-MF+", "write the rule to this file", |s, path| set(&mut s.dependency_file, Some(path.into()))),
        flag("-MT+", "the rule's target", |s, name| set(&mut s.rule_target, Some(name.as_bytes().into()))),
        flag("-MQ+", "the rule's target, to be quoted", |s, name| {
            set(&mut s.rule_target, Some(quote(name.as_bytes())?))
        }),
        flag("-MP", "add an empty rule for each file", |s, _| set(&mut s.has_phony_rules, true)),
        flag("-w* -W*", "turn a class of warnings on or off, or into errors: -w-all, -Werror=user", Settings::warning),
        flag("-h --help", "print this page", |_, _| answer(FLAGS.help())),
        // Builds look for these first words.
        flag("-v --version", "print the version", |_, _| {
            answer(format!("NASM version 2.16 compatible (tc {VERSION})\n"))
        }),
        // tc always does what these ask.
        harmless("--reproducible"),
        // Only a debugger would see the difference, or a reader of the messages.
        harmless("-g -gdwarf -F+ -X+ -s"),
    ],
    dashes: Dashes::AsSpelled,
    operand: |s, path| add(&mut s.inputs, path.into()),
};

pub fn page() -> Page {
    FLAGS.page()
}

pub fn run(invocation: Invocation) -> Result<()> {
    let mut settings = Settings::default();
    FLAGS.parse(&mut settings, &name_rule_file(expand_response_files(invocation.arguments)?))?;
    let [input] = &settings.inputs[..] else { bail!("expected one source file") };
    let output = settings.output.clone().unwrap_or_else(|| match settings.format {
        _ if settings.options.only_preprocesses => "-".into(),
        Format::Flat if input.extension().is_none() => "nasm.out".into(),
        Format::Flat => input.with_extension(""),
        Format::Elf(_) => input.with_extension("o"),
        Format::Coff(_) => input.with_extension("obj"),
    });
    settings.options.wants_listing = settings.listing.is_some();
    let mut diagnostics = Diagnostics::default();
    let source = load(input, &mut diagnostics)?;
    let assembled = nasm::assemble(settings.format, source, &settings.options, &mut diagnostics);
    diagnostics.finish()?;
    let assembled = assembled?;
    if settings.dependencies != Dependencies::None || settings.dependency_file.is_some() {
        let usual =
            if settings.dependencies == Dependencies::Instead { "-".into() } else { output.with_extension("d") };
        let files = [input.as_os_str().as_bytes()].into_iter().chain(assembled.files.iter().map(Vec::as_slice));
        let target = settings.rule_target.map_or_else(|| quote(output.as_os_str().as_bytes()), Ok)?;
        let rule = rule(target, files.map(quote).collect::<Result<_>>()?, settings.has_phony_rules);
        file::write(&settings.dependency_file.unwrap_or(usual), Mode::Data, &rule)?;
    }
    if let Some(path) = &settings.listing {
        file::write(path, Mode::Data, &assembled.listing)?;
    }
    match assembled.product {
        _ if settings.dependencies == Dependencies::Instead => Ok(()),
        Product::Object(object) if matches!(settings.format, Format::Coff(_)) => {
            file::write(&output, Mode::Data, &coff::write(&object)?)
        }
        Product::Object(object) => file::write(&output, Mode::Data, &elf::write(&object)),
        Product::Bytes(bytes) => file::write(&output, Mode::Data, &bytes),
    }
}

/// Turns `-MD FILE` into `-MD -MF FILE`, since a flag table has no optional values.
fn name_rule_file(mut words: Vec<OsString>) -> Vec<OsString> {
    if let Some(index) = words.windows(2).position(|pair| pair[0] == "-MD" && !pair[1].as_bytes().starts_with(b"-")) {
        words.insert(index + 1, "-MF".into());
    }
    words
}

fn rule(target: Vec<u8>, files: Vec<Vec<u8>>, has_phony_rules: bool) -> Vec<u8> {
    let mut rule = [&target[..], b" : ", &files.join(&b' '), b"\n\n"].concat();
    rule.extend(files.iter().filter(|_| has_phony_rules).flat_map(|file| file.iter().chain(b" :\n\n")));
    rule
}
