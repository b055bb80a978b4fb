//! `readelf`: shows the tables of ELF files as they are stored. Scripts parse them, so the columns are exactly GNU's.

mod contents;
mod dynamic;
mod headers;
mod notes;
mod symbols;

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::flags::{Dashes, Page, Table, add, answer, flag, set};
use super::survey::{Subject, survey};
use super::{Invocation, binutils_version};
use crate::diag::text;
use crate::object::elf::{Class, File};

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    struct Parts: u16 {
        const FILE = 1;
        const SECTIONS = 1 << 1;
        const GROUPS = 1 << 2;
        const SEGMENTS = 1 << 3;
        const DYNAMIC = 1 << 4;
        const RELOCATIONS = 1 << 5;
        const DYNAMIC_SYMBOLS = 1 << 6;
        const SYMBOLS = 1 << 7;
        const VERSIONS = 1 << 8;
        const NOTES = 1 << 9;
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dump {
    Bytes,
    Strings,
}

#[derive(Default)]
struct Settings {
    files: Vec<PathBuf>,
    parts: Parts,
    /// Each with the name or number of its section.
    dumps: Vec<(Dump, OsString)>,
    is_wide: bool,
    cuts_silently: bool,
    demangles: bool,
    expands: bool,
}

#[rustfmt::skip]
const TABLE: Table<Settings> = Table {
    usage: "Usage: tc readelf OPTION... FILE...\n\nShows the tables of objects, programs and archives.",
    dashes: Dashes::Clustered,
    operand: |s, word| add(&mut s.files, word.into()),
    flags: &[
        flag("-h --file-header", "show the file's header", |s, _| s.show(Parts::FILE)),
        flag("-l --program-headers --segments", "show the segments", |s, _| s.show(Parts::SEGMENTS)),
        flag("-S --section-headers --sections", "show the sections", |s, _| s.show(Parts::SECTIONS)),
        flag("-e --headers", "show those three", |s, _| s.show(Parts::FILE | Parts::SEGMENTS | Parts::SECTIONS)),
        flag("-g --section-groups", "show the groups of sections", |s, _| s.show(Parts::GROUPS)),
        flag("-s --syms --symbols", "show the symbols", |s, _| s.show(Parts::SYMBOLS | Parts::DYNAMIC_SYMBOLS)),
        flag("--dyn-syms", "show only the dynamic symbols", |s, _| s.show(Parts::DYNAMIC_SYMBOLS)),
        flag("-r --relocs", "show the relocations", |s, _| s.show(Parts::RELOCATIONS)),
        flag("-d --dynamic", "show the dynamic section", |s, _| s.show(Parts::DYNAMIC)),
        flag("-V --version-info", "show the versions of symbols", |s, _| s.show(Parts::VERSIONS)),
        flag("-n --notes", "show the notes", |s, _| s.show(Parts::NOTES)),
        flag("-a --all", "show all of those", |s, _| s.show(Parts::all())),
        flag("-x+ --hex-dump=", "show the bytes of the section with this name or number", |s, v| s.dump(Dump::Bytes, v)),
        flag("-p+ --string-dump=", "show its strings", |s, v| s.dump(Dump::Strings, v)),
        flag("-z --decompress", "expand that section first", |s, _| set(&mut s.expands, true)),
        flag("-W --wide", "do not fold lines or cut names short", |s, _| set(&mut s.is_wide, true)),
        flag("-T --silent-truncation", "cut names short without '[...]'", |s, _| set(&mut s.cuts_silently, true)),
        flag("-C --demangle --demangle=auto", "show C++ and Rust names as they are in the source", |s, _| set(&mut s.demangles, true)),
        flag("--no-demangle", "do not (the default)", |s, _| set(&mut s.demangles, false)),
        flag("-H --help", "show this help", |_, _| answer(TABLE.help())),
        flag("-v --version", "show the version", |_, _| answer(binutils_version("readelf"))),
    ],
};

impl Settings {
    fn show(&mut self, parts: Parts) -> Result<()> {
        self.parts |= parts;
        Ok(())
    }

    fn dump(&mut self, dump: Dump, section: &OsStr) -> Result<()> {
        add(&mut self.dumps, (dump, section.into()))
    }
}

pub fn page() -> Page {
    TABLE.page()
}

pub fn run(invocation: Invocation) -> Result<()> {
    let settings = TABLE.read(invocation.arguments)?;
    let asks_something = !settings.parts.is_empty() || !settings.dumps.is_empty();
    ensure!(asks_something, "nothing to show: give -h, -l, -S, -s, -r, -d or the like");
    ensure!(!settings.files.is_empty(), "no file is named");
    survey("readelf", &settings.files, |Subject { path, member, file }, page| {
        match member {
            Some(member) => writeln!(page, "\nFile: {}({})", text(path), text(member))?,
            None if settings.files.len() > 1 => writeln!(page, "\nFile: {}", text(path))?,
            None => {}
        }
        Report { settings: &settings, file: &file, page }.write()
    })
}

/// What is being written about one file.
struct Report<'r> {
    settings: &'r Settings,
    file: &'r File<'r>,
    page: &'r mut Vec<u8>,
}

impl Report<'_> {
    fn write(&mut self) -> Result<()> {
        type Writer = fn(&mut Report) -> Result<()>;
        const WRITERS: &[(Parts, Writer)] = &[
            (Parts::FILE, headers::write_file_header),
            (Parts::SECTIONS, headers::write_sections),
            (Parts::GROUPS, headers::write_groups),
            (Parts::SEGMENTS, headers::write_segments),
            (Parts::DYNAMIC, dynamic::write_dynamic_section),
            (Parts::RELOCATIONS, symbols::write_relocations),
            (Parts::DYNAMIC_SYMBOLS, symbols::write_symbol_tables),
            (Parts::VERSIONS, dynamic::write_versions),
        ];
        for &(part, writer) in WRITERS {
            if self.shows(part) {
                writer(self)?;
            }
        }
        contents::write_dumps(self)?;
        if self.shows(Parts::NOTES) { notes::write_notes(self) } else { Ok(()) }
    }

    fn shows(&self, part: Parts) -> bool {
        self.settings.parts.contains(part)
    }

    fn is_32_bit(&self) -> bool {
        self.file.class() == Class::Elf32
    }

    /// How many digits an address has.
    fn digits(&self) -> usize {
        2 * self.file.class().word_size()
    }

    /// A name as it fits a column.
    fn fitted<'n>(&self, name: &'n [u8], width: usize) -> Cow<'n, str> {
        const MARK: &str = "[...]";
        if self.settings.is_wide || name.len() <= width {
            text(name)
        } else if self.settings.cuts_silently {
            text(&name[..width])
        } else {
            text(&name[..width.saturating_sub(MARK.len())]) + MARK
        }
    }
}

fn name_in<T: PartialEq>(table: &[(T, &'static str)], number: T) -> Option<&'static str> {
    table.iter().find(|row| row.0 == number).map(|row| row.1)
}

/// The names of the bits that are set, where `names` has those of all bits from the lowest.
fn bit_names<'n>(names: &[&'n str], bits: u64) -> Vec<&'n str> {
    (0..).zip(names).filter(|&(bit, _)| bits >> bit & 1 != 0).map(|(_, &name)| name).collect()
}

/// Such as "1 entry" or "2 entries".
fn entries(count: usize) -> String {
    format!("{count} {}", if count == 1 { "entry" } else { "entries" })
}
