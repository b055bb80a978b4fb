//! `addr2line`: turns addresses into functions, files and lines, in the formats of GNU's.

use std::ffi::OsString;
use std::fmt::Write;
use std::io::BufRead;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::flags::{Dashes, Page, Table, add, answer, flag, harmless, set, utf8};
use super::locator::{DebugSections, Frame, Locator, start_of};
use super::{Invocation, binutils_version, print};
use crate::diag::text;
use crate::host::file;
use crate::object::Place;
use crate::object::demangle::demangled;
use crate::object::elf::names::*;
use crate::object::elf::{File, SectionHeader};

#[derive(Default)]
struct Settings {
    program: Option<PathBuf>,
    queries: Vec<String>,
    section: Option<OsString>,
    shows_addresses: bool,
    shows_functions: bool,
    shows_inlining: bool,
    hides_folders: bool,
    is_pretty: bool,
    demangles: bool,
}

#[rustfmt::skip]
const TABLE: Table<Settings> = Table {
    usage: "Usage: tc addr2line [OPTION]... [ADDRESS]...\n\n\
        Shows the file and line of each hexadecimal ADDRESS or SYMBOL+OFFSET, or of each line of the standard input.",
    dashes: Dashes::Clustered,
    operand: |s, word| add(&mut s.queries, utf8(word)?.into()),
    flags: &[
        flag("-e+ --exe=", "read this file, not a.out", |s, v| set(&mut s.program, Some(v.into()))),
        flag("-j+ --section=", "take the addresses as offsets in this section", |s, v| set(&mut s.section, Some(v.into()))),
        flag("-a --addresses", "show each address first", |s, _| set(&mut s.shows_addresses, true)),
        flag("-f --functions", "show the function", |s, _| set(&mut s.shows_functions, true)),
        flag("-i --inlines", "also show where inlined code was called", |s, _| set(&mut s.shows_inlining, true)),
        flag("-s --basenames", "leave out folders", |s, _| set(&mut s.hides_folders, true)),
        flag("-p --pretty-print", "put each place on one line", |s, _| set(&mut s.is_pretty, true)),
        flag("-C --demangle --demangle=auto", "show C++ and Rust names as they are in the source", |s, _| set(&mut s.demangles, true)),
        flag("-h -H --help", "show this help", |_, _| answer(TABLE.help())),
        flag("-v -V --version", "show the version", |_, _| answer(binutils_version("addr2line"))),
        // An ELF file tells its own format.
        harmless("-b+ --target="),
    ],
};

pub fn page() -> Page {
    TABLE.page()
}

pub fn run(invocation: Invocation) -> Result<()> {
    let settings = TABLE.read(invocation.arguments)?;
    let path = settings.program.as_deref().unwrap_or(Path::new("a.out"));
    let bytes = file::read(path)?;
    settings.answer_all(&bytes).with_context(|| path.display().to_string())
}

/// An address as it was given, and the section that it is in, if that is known.
struct Query<'f> {
    address: u64,
    section: Option<&'f SectionHeader>,
}

impl<'f> Query<'f> {
    /// As in GNU's, what is neither a number nor a symbol stands for 0. Programs send such a line to mark an end.
    fn parse(file: &'f File, word: &str) -> Result<Self> {
        let number = |word: &str| u64::from_str_radix(word.trim().trim_start_matches("0x"), 16).ok();
        if let Some(address) = number(word) {
            return Ok(Self { address, section: None });
        }
        let (name, offset) = word.split_once('+').unwrap_or((word, "0"));
        let offset = crate::link::number(offset.trim().as_bytes()).unwrap_or(0);
        for symbol in file.symbols(SHT_SYMTAB)?.iter().chain(file.symbols(SHT_DYNSYM)?.iter()) {
            let symbol = symbol?;
            if let Place::Section(id) = symbol.place
                && *symbol.name == *name.trim().as_bytes()
            {
                return Ok(Self { address: symbol.value.wrapping_add(offset), section: Some(file.section(id.0)?) });
            }
        }
        Ok(Self { address: 0, section: None })
    }
}

impl Settings {
    fn answer_all(&self, bytes: &[u8]) -> Result<()> {
        let file = File::parse(bytes)?;
        let sections = DebugSections::read(&file)?;
        let locator = Locator::new(&file, &sections)?;
        let chosen = self.section.as_ref().and_then(|name| file.find_named(name.as_encoded_bytes()));
        ensure!(chosen.is_some() == self.section.is_some(), "it has no section that '-j' names");
        let answer = |word: &str| {
            let Query { address, section } = Query::parse(&file, word)?;
            let base = if section.is_none() { chosen.map_or(0, |section| section.address) } else { 0 };
            let offset_in = |section: &SectionHeader| address.wrapping_add(base).wrapping_sub(section.address);
            let holds = |section: &&SectionHeader| section.is_loaded() && offset_in(section) < section.size;
            let frames = match section.or(chosen).or_else(|| file.sections.iter().find(holds)).filter(holds) {
                Some(section) => locator.frames(start_of(&file, section) + offset_in(section))?,
                None => Vec::new(),
            };
            print(&self.describe(address, 2 * file.class().word_size(), &frames)?)
        };
        if !self.queries.is_empty() {
            return self.queries.iter().try_for_each(|word| answer(word));
        }
        // The caller may wait for each answer before it asks again.
        std::io::stdin().lock().split(b'\n').try_for_each(|line| answer(&text(&line?)))
    }

    fn describe(&self, address: u64, digits: usize, frames: &[Frame]) -> Result<String> {
        let mut page = String::new();
        if self.shows_addresses {
            write!(page, "0x{address:0digits$x}{}", if self.is_pretty { ": " } else { "\n" })?;
        }
        if frames.is_empty() {
            if self.shows_functions {
                page += if self.is_pretty { "?? " } else { "??\n" };
            }
            page += "??:0\n";
        }
        for (depth, frame) in frames.iter().enumerate().take_while(|&(depth, _)| depth == 0 || self.shows_inlining) {
            if depth > 0 && self.is_pretty {
                page += " (inlined by) ";
            }
            if self.shows_functions {
                let name = frame.function.as_deref().unwrap_or("??").as_bytes();
                page += &text(&if self.demangles { demangled(name) } else { name.into() });
                page += if self.is_pretty { " at " } else { "\n" };
            }
            let path = frame.path.as_deref().unwrap_or("??");
            let shown = path.rsplit_once('/').filter(|_| self.hides_folders).map_or(path, |(_, name)| name);
            writeln!(page, "{shown}:{}", frame.line.map_or("?".into(), |line| line.to_string()))?;
        }
        Ok(page)
    }
}
