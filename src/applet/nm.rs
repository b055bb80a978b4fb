//! `nm`: lists symbols, in the formats of GNU's.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::flags::{Dashes, Page, Table, add, answer, flag, harmless, set};
use super::survey::{Radix, Subject, survey_with_archives};
use super::{Invocation, binutils_version};
use crate::diag::text;
use crate::object::archive::Archive;
use crate::object::demangle::demangled;
use crate::object::elf::names::*;
use crate::object::elf::{File, Versions};
use crate::object::{Binding, Place, SectionId, Symbol, is_debug_section, lto};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Order {
    #[default]
    Name,
    Address,
    Size,
    Table,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Style {
    #[default]
    Bsd,
    Posix,
    SystemV,
    NamesOnly,
}

#[derive(Default)]
struct Settings {
    files: Vec<PathBuf>,
    order: Order,
    is_reversed: bool,
    style: Style,
    radix: Option<Radix>,
    reads_dynamic: bool,
    shows_debug: bool,
    shows_size: bool,
    shows_file: bool,
    shows_index: bool,
    shows_markers: bool,
    hides_weak: bool,
    hides_versions: bool,
    is_quiet: bool,
    demangles: bool,
    only_external: bool,
    only_defined: Option<bool>,
}

#[rustfmt::skip]
const TABLE: Table<Settings> = Table {
    usage: "Usage: tc nm [OPTION]... [FILE]...\n\nLists the symbols of objects, archives and programs. @FILE holds more arguments.",
    dashes: Dashes::Clustered,
    operand: |s, word| add(&mut s.files, word.into()),
    flags: &[
        flag("-D --dynamic", "list the dynamic symbols", |s, _| set(&mut s.reads_dynamic, true)),
        flag("-a --debug-syms", "also list files and sections", |s, _| set(&mut s.shows_debug, true)),
        flag("--special-syms", "also list the assembler's markers, such as $x", |s, _| set(&mut s.shows_markers, true)),
        flag("-g --extern-only", "list only external symbols", |s, _| set(&mut s.only_external, true)),
        flag("-u --undefined-only", "list only undefined symbols", |s, _| set(&mut s.only_defined, Some(false))),
        flag("-U --defined-only", "list only defined symbols", |s, _| set(&mut s.only_defined, Some(true))),
        flag("-W --no-weak", "leave out weak symbols", |s, _| set(&mut s.hides_weak, true)),
        flag("-s --print-armap", "also list the index of an archive", |s, _| set(&mut s.shows_index, true)),
        flag("--with-symbol-versions", "show the versions of dynamic symbols (the default)", |s, _| set(&mut s.hides_versions, false)),
        flag("--without-symbol-versions", "do not", |s, _| set(&mut s.hides_versions, true)),
        flag("--quiet", "say nothing of a file with no symbols", |s, _| set(&mut s.is_quiet, true)),
        flag("-n -v --numeric-sort", "sort by address", |s, _| set(&mut s.order, Order::Address)),
        flag("--size-sort", "sort by size", |s, _| set(&mut s.order, Order::Size)),
        flag("-p --no-sort", "do not sort", |s, _| set(&mut s.order, Order::Table)),
        flag("-r --reverse-sort", "sort backwards", |s, _| set(&mut s.is_reversed, true)),
        flag("-S --print-size", "show sizes", |s, _| set(&mut s.shows_size, true)),
        flag("-A -o --print-file-name", "name the file on each line", |s, _| set(&mut s.shows_file, true)),
        flag("-t+ --radix=", "o, d or x", |s, v| set(&mut s.radix, Some(Radix::parse(v)?))),
        flag("-f+ --format=", "bsd, posix, sysv or just-symbols", |s, v| set(&mut s.style, style(v)?)),
        flag("-B", "the same as --format=bsd", |s, _| set(&mut s.style, Style::Bsd)),
        flag("-P --portability", "the same as --format=posix", |s, _| set(&mut s.style, Style::Posix)),
        flag("-j --just-symbols", "show only names", |s, _| set(&mut s.style, Style::NamesOnly)),
        flag("-h --help", "show this help", |_, _| answer(TABLE.help())),
        flag("-V --version", "show the version", |_, _| answer(binutils_version("nm"))),
        flag("-C --demangle --demangle=auto", "show C++ and Rust names as they are in the source", |s, _| set(&mut s.demangles, true)),
        flag("--no-demangle", "do not (the default)", |s, _| set(&mut s.demangles, false)),
        // GNU's ignores these too.
        harmless("-e -X+"),
        flag("--plugin=", "list gcc's intermediate code, which is done anyway", |_, _| Ok(())),
    ],
};

fn style(word: &OsStr) -> Result<Style> {
    match word.as_bytes().first().map(u8::to_ascii_lowercase) {
        Some(b'b') => Ok(Style::Bsd),
        Some(b'p') => Ok(Style::Posix),
        Some(b's') => Ok(Style::SystemV),
        Some(b'j') => Ok(Style::NamesOnly),
        _ => bail!("expected bsd, posix, sysv or just-symbols"),
    }
}

struct Line<'a> {
    symbol: Symbol<'a>,
    letter: char,
    /// With its `@` or `@@`.
    version: Vec<u8>,
}

pub fn page() -> Page {
    TABLE.page()
}

pub fn run(invocation: Invocation) -> Result<()> {
    let settings = TABLE.read(invocation.arguments)?;
    let introduce = |archive: &Archive, page: &mut Vec<u8>| settings.list_index(archive, page);
    survey_with_archives("nm", &settings.files, introduce, |subject, page| settings.list(&subject, page))
}

/// `home` tells the lower-case letter of a section.
fn letter(symbol: &Symbol, home: impl FnOnce(SectionId) -> Result<char>) -> Result<char> {
    let weak = if symbol.kind == STT_OBJECT { 'v' } else { 'w' };
    let letter = match (symbol.place, symbol.binding) {
        (Place::Undefined, Binding::Weak) => return Ok(weak),
        (Place::Undefined, _) => return Ok('U'),
        (Place::Common, _) => return Ok('C'),
        _ if symbol.kind == STT_GNU_IFUNC => return Ok('i'),
        (_, Binding::Weak) => weak,
        _ if symbol.is_unique => return Ok('u'),
        (Place::Absolute, _) => 'a',
        (Place::Section(index), _) => home(index)?,
    };
    Ok(if symbol.binding == Binding::Local { letter } else { letter.to_ascii_uppercase() })
}

fn section_letter(file: &File, index: SectionId) -> Result<char> {
    Ok(match file.section(index.0)? {
        section if section.flags & SHF_EXECINSTR != 0 => 't',
        section if section.kind == SHT_NOBITS => 'b',
        section if is_debug_section(file.name(section)?) => 'N',
        section if section.flags & SHF_ALLOC == 0 => 'n',
        section if section.flags & SHF_WRITE == 0 => 'r',
        _ => 'd',
    })
}

impl Settings {
    fn shows(&self, symbol: &Symbol) -> bool {
        let is_defined = symbol.place != Place::Undefined;
        (self.shows_debug || !matches!(symbol.kind, STT_FILE | STT_SECTION))
            && (!self.only_external || symbol.binding != Binding::Local)
            && (!self.hides_weak || symbol.binding != Binding::Weak)
            && self.only_defined.is_none_or(|wanted| wanted == is_defined)
            && (self.order != Order::Size || (is_defined && symbol.size != 0))
    }

    /// In the order of the file's table, or `None` if that is empty.
    fn unsorted_lines<'a>(&self, file: &File<'a>) -> Result<Option<Vec<Line<'a>>>> {
        if !self.reads_dynamic
            && let Some(entries) = lto::symbols(file)?
        {
            let line = |lto::Entry { symbol, home }| {
                let home = match home {
                    lto::Home::Code => 't',
                    lto::Home::Data => 'd',
                    lto::Home::Zeros => 'b',
                };
                Ok(Line { letter: letter(&symbol, |_| Ok(home))?, symbol, version: Vec::new() })
            };
            return entries
                .into_iter()
                .filter(|entry| self.shows(&entry.symbol))
                .map(line)
                .collect::<Result<_>>()
                .map(Some);
        }
        let table = file.listed_symbols(if self.reads_dynamic { SHT_DYNSYM } else { SHT_SYMTAB })?;
        let versions = (self.reads_dynamic && !self.hides_versions).then(|| Versions::read(file)).transpose()?;
        let mut lines = Vec::new();
        let has_symbols = table.len() > 1;
        for (index, mut symbol) in table.into_iter().enumerate().skip(1) {
            if symbol.place == Place::Common {
                symbol.value = symbol.size;
            }
            let version = versions.as_ref().map(|versions| versions.suffix(index, &symbol.name));
            let is_marker = file.machine.has_marker_symbols
                && matches!(*symbol.name, [] | [b'.', b'L', ..] | [b'$', b'x' | b'd', ..]);
            if self.shows(&symbol) && (!is_marker || self.shows_markers) {
                let letter = letter(&symbol, |index| section_letter(file, index))?;
                lines.push(Line { letter, symbol, version: version.unwrap_or_default() });
            }
        }
        Ok(has_symbols.then_some(lines))
    }

    fn lines<'a>(&self, file: &File<'a>) -> Result<Option<Vec<Line<'a>>>> {
        let Some(mut lines) = self.unsorted_lines(file)? else { return Ok(None) };
        let rank = |symbol: &Symbol| match self.order {
            Order::Address => (symbol.place != Place::Undefined).then_some(symbol.value),
            Order::Size => Some(symbol.size),
            Order::Name | Order::Table => None,
        };
        if self.order != Order::Table {
            lines.sort_by(|Line { symbol: left, .. }, Line { symbol: right, .. }| {
                let order = (rank(left), &left.name).cmp(&(rank(right), &right.name));
                if self.is_reversed { order.reverse() } else { order }
            });
        }
        Ok(Some(lines))
    }

    fn list_index(&self, archive: &Archive, page: &mut Vec<u8>) -> Result<()> {
        let index = if self.shows_index { archive.index()?.unwrap_or_default() } else { Vec::new() };
        if !index.is_empty() {
            page.extend(b"\nArchive index:\n");
        }
        for (name, offset) in index {
            let name = if self.demangles { demangled(name) } else { name.into() };
            page.extend([&name[..], b" in ", archive.member(offset)?.name, b"\n"].concat());
        }
        Ok(())
    }

    fn list(&self, subject: &Subject, page: &mut Vec<u8>) -> Result<()> {
        let &Subject { path, member, ref file } = subject;
        let label = match (member, self.style) {
            (Some(member), Style::Posix) => [path, b"[", member, b"]"].concat(),
            (Some(member), _) if self.shows_file => [path, b":", member].concat(),
            _ => member.unwrap_or(path).to_vec(),
        };
        if self.style == Style::SystemV {
            self.write_table_heading(subject, page)?;
        } else if (member.is_some() || self.files.len() > 1) && !self.shows_file && self.style != Style::NamesOnly {
            page.extend([if self.style == Style::Bsd { &b"\n"[..] } else { b"" }, &label, b":\n"].concat());
        }
        let Some(lines) = self.lines(file)? else {
            if !self.is_quiet {
                eprintln!("tc nm: {}: no symbols", text(member.unwrap_or(path)));
            }
            return Ok(());
        };
        for line in lines {
            if self.shows_file && self.style != Style::NamesOnly {
                page.extend([&label[..], if self.style == Style::Posix { &b": "[..] } else { b":" }].concat());
            }
            let name = if self.demangles { demangled(&line.symbol.name) } else { (*line.symbol.name).into() };
            let name = [&name[..], &line.version].concat();
            let (before, after) = if self.style == Style::SystemV {
                (String::new(), self.table_cells(&line, name.len(), file)?)
            } else {
                self.columns(&line, 2 * file.class().word_size())
            };
            page.extend([before.as_bytes(), &name, after.as_bytes(), b"\n"].concat());
        }
        Ok(())
    }

    /// For `--format=sysv`.
    fn write_table_heading(&self, subject: &Subject, page: &mut Vec<u8>) -> Result<()> {
        let title = if self.only_defined == Some(false) { "Undefined symbols" } else { "Symbols" };
        let member = subject.member.map(|name| format!("[{}]", text(name))).unwrap_or_default();
        let width = 2 * subject.file.class().word_size();
        writeln!(page, "\n\n{title} from {}{member}:\n", text(subject.path))?;
        writeln!(page, "{:22}{:width$}Class        Type         {:width$} Line  Section\n", "Name", "Value", "Size")?;
        Ok(())
    }

    /// For `--format=sysv`: what follows a name of this length.
    fn table_cells(&self, &Line { ref symbol, letter, .. }: &Line, name_length: usize, file: &File) -> Result<String> {
        const NAME_WIDTH: usize = 20;
        let width = 2 * file.class().word_size();
        let number = |number| format!("{:0>width$}", self.radix.unwrap_or(Radix::Hexadecimal).digits(number));
        let padding = " ".repeat(NAME_WIDTH.saturating_sub(name_length));
        let value = if symbol.place == Place::Undefined { String::new() } else { number(symbol.value) };
        let size = if symbol.size == 0 { String::new() } else { number(symbol.size) };
        let kind = match symbol.kind {
            STT_NOTYPE => "NOTYPE".to_owned(),
            STT_OBJECT => "OBJECT".to_owned(),
            STT_FUNC => "FUNC".to_owned(),
            STT_SECTION => String::new(),
            STT_FILE => "FILE".to_owned(),
            STT_TLS => "TLS".to_owned(),
            other => format!("<OS specific>: {other}"),
        };
        let section: &[u8] = match symbol.place {
            _ if symbol.kind == STT_SECTION => b"",
            Place::Undefined => b"*UND*",
            Place::Absolute => b"*ABS*",
            Place::Common => b"*COM*",
            Place::Section(index) => file.name(file.section(index.0)?)?,
        };
        Ok(format!("{padding}|{value:width$}|   {letter}  |{kind:>18}|{size:width$}|     |{}", text(section)))
    }

    /// What stands before the name, and after it.
    fn columns(&self, &Line { ref symbol, letter, .. }: &Line, width: usize) -> (String, String) {
        let radix = self.radix.unwrap_or(Radix::Hexadecimal);
        let value = radix.digits(symbol.value);
        let size = radix.digits(symbol.size);
        let is_undefined = symbol.place == Place::Undefined;
        let text = match self.style {
            Style::NamesOnly | Style::SystemV => String::new(),
            Style::Posix if is_undefined => format!(" {letter}         "),
            Style::Posix => format!(" {letter} {value} {}", if symbol.size == 0 { "" } else { &size }),
            Style::Bsd if is_undefined => format!("{:width$} {letter} ", ""),
            Style::Bsd if self.shows_size && symbol.size != 0 => format!("{value:0>width$} {size:0>width$} {letter} "),
            Style::Bsd => format!("{:0>width$} {letter} ", if self.order == Order::Size { size } else { value }),
        };
        if self.style == Style::Bsd { (text, String::new()) } else { (String::new(), text) }
    }
}
