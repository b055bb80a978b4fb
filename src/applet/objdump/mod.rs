//! `objdump`: shows the sections, symbols, relocations and code of ELF files, laid out as GNU's does.

mod aarch64;
mod code;
mod dynamic;
mod riscv;
mod source;
mod tables;
mod view;
mod x86;

use std::ffi::OsStr;
use std::io::Write;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use self::view::{Machine, Section, View};
use super::flags::{Dashes, Page, Table, add, answer, flag, harmless, number, set};
use super::survey::survey;
use super::{Invocation, VERSION, binutils_version};
use crate::diag::text;
use crate::host::file;
use crate::isa::x86::{Mode, Syntax};
use crate::object::elf::MACHINES;
use crate::object::elf::names::{SHT_DYNSYM, SHT_SYMTAB};
use crate::target::riscv::Extensions;

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    struct Parts: u16 {
        const FILE = 1;
        const SEGMENTS = 1 << 1;
        const SECTIONS = 1 << 2;
        const SYMBOLS = 1 << 3;
        const RELOCATIONS = 1 << 4;
        const CONTENTS = 1 << 5;
        const CODE = 1 << 6;
        /// Every section counts as code.
        const DATA_AS_CODE = 1 << 7;
        const SOURCE = 1 << 8;
        const DYNAMIC_SYMBOLS = 1 << 9;
        const DYNAMIC_RELOCATIONS = 1 << 10;
        /// The function, file and line of the code.
        const PLACES = 1 << 11;
    }
}

const MACHINE_NAMES: &[(&str, Machine)] = &[
    ("i8086 addr16,data16 data16,addr16", Machine::X86(Mode::Bits16)),
    ("i386", Machine::X86(Mode::Bits32)),
    ("x86-64 i386:x86-64", Machine::X86(Mode::Bits64)),
    ("riscv riscv:rv64", Machine::Riscv(Extensions::RV64)),
    ("riscv:rv32", Machine::Riscv(Extensions::RV32)),
    ("aarch64", Machine::Aarch64),
];

#[derive(Default)]
struct Settings {
    files: Vec<PathBuf>,
    parts: Parts,
    /// With none, all are shown.
    sections: Vec<Vec<u8>>,
    is_wide: bool,
    hides_bytes: bool,
    shows_zeros: bool,
    demangles: bool,
    is_raw: bool,
    machine: Option<Machine>,
    shows_forms: bool,
    syntax: Syntax,
    /// The one symbol whose code is wanted.
    function: Option<Vec<u8>>,
    /// Added to the addresses of a raw file.
    origin: u64,
    start: u64,
    stop: Option<u64>,
}

#[rustfmt::skip]
const TABLE: Table<Settings> = Table {
    usage: "Usage: tc objdump OPTION... [FILE]...\n\nShows what objects, programs and archives hold.",
    dashes: Dashes::Clustered,
    operand: |s, word| add(&mut s.files, word.into()),
    flags: &[
        flag("-f --file-headers", "show the file's header", |s, _| s.show(Parts::FILE)),
        flag("-p --private-headers", "show the segments, the dynamic section and the versions", |s, _| s.show(Parts::SEGMENTS)),
        flag("-h --section-headers --headers", "show the sections", |s, _| s.show(Parts::SECTIONS)),
        flag("-t --syms", "show the symbols", |s, _| s.show(Parts::SYMBOLS)),
        flag("-T --dynamic-syms", "show the dynamic symbols", |s, _| s.show(Parts::DYNAMIC_SYMBOLS)),
        flag("-r --reloc", "show the relocations", |s, _| s.show(Parts::RELOCATIONS)),
        flag("-R --dynamic-reloc", "show the dynamic relocations", |s, _| s.show(Parts::DYNAMIC_RELOCATIONS)),
        flag("-x --all-headers", "show all of those but -T and -R", |s, _| {
            s.show(Parts::FILE | Parts::SEGMENTS | Parts::SECTIONS | Parts::SYMBOLS | Parts::RELOCATIONS)
        }),
        flag("-s --full-contents", "show the bytes of sections", |s, _| s.show(Parts::CONTENTS)),
        flag("-d --disassemble", "disassemble the code", |s, _| s.show(Parts::CODE)),
        flag("--disassemble=*", "disassemble only this symbol", |s, name| {
            s.function = Some(name.as_bytes().into());
            s.show(Parts::CODE)
        }),
        flag("-l --line-numbers", "name the functions, files and lines there", |s, _| s.show(Parts::PLACES)),
        flag("-D --disassemble-all", "disassemble every section", |s, _| s.show(Parts::CODE | Parts::DATA_AS_CODE)),
        flag("-S --source", "disassemble, with the lines of the source", |s, _| s.show(Parts::CODE | Parts::SOURCE)),
        flag("-j+ --section=", "show only this section", |s, name| add(&mut s.sections, name.as_bytes().into())),
        flag("-w --wide", "do not fold lines", |s, _| set(&mut s.is_wide, true)),
        flag("-z --disassemble-zeroes", "do not skip runs of zeros", |s, _| set(&mut s.shows_zeros, true)),
        flag("--no-show-raw-insn", "leave out the bytes of instructions", |s, _| set(&mut s.hides_bytes, true)),
        flag("--show-raw-insn", "show them (the default)", |s, _| set(&mut s.hides_bytes, false)),
        flag("-C --demangle --demangle=auto", "show C++ and Rust names as they are in the source", |s, _| set(&mut s.demangles, true)),
        flag("-b+ --target=", "with binary, read raw bytes; an ELF file tells its own format", |s, format| {
            ensure!(format == "binary" || format.as_bytes().starts_with(b"elf"), "expected binary or an ELF format");
            set(&mut s.is_raw, format == "binary")
        }),
        flag("-m+ --architecture=", "i8086, i386, i386:x86-64, riscv, riscv:rv32 or aarch64", Settings::choose),
        flag("-M+ --disassembler-options=", "att, intel, i8086, i386, x86-64, addr16,data16 or no-aliases", |s, list| {
            let whole = s.choose(list);
            whole.or_else(|_| list.as_bytes().split(|&byte| byte == b',').try_for_each(|it| s.choose(OsStr::from_bytes(it))))
        }),
        flag("--adjust-vma=", "the address of raw bytes", |s, word| set(&mut s.origin, number(word)?)),
        flag("--start-address=", "show code, bytes and relocations from here", |s, word| set(&mut s.start, number(word)?)),
        flag("--stop-address=", "show them up to here", |s, word| set(&mut s.stop, Some(number(word)?))),
        flag("-i --info", "list the formats", |_, _| answer(formats())),
        flag("-H --help", "show this help", |_, _| answer(TABLE.help())),
        flag("-v -V --version", "show the version", |_, _| answer(binutils_version("objdump"))),
        // All that tc reads is little-endian.
        harmless("-EL --endian=little"),
    ],
};

fn formats() -> String {
    let entry = |format, family| format!("{format}\n (header little endian, data little endian)\n  {family}\n");
    format!(
        "tc {VERSION}\n{}",
        MACHINES.iter().map(|machine| entry(machine.format, machine.family)).collect::<String>()
    )
}

pub fn page() -> Page {
    TABLE.page()
}

pub fn run(invocation: Invocation) -> Result<()> {
    let settings = TABLE.read(invocation.arguments)?;
    ensure!(!settings.parts.is_empty(), "nothing to show: give -d, -h, -r, -s, -t or the like");
    if settings.is_raw {
        let machine = settings.machine.context("raw bytes need -m, such as '-m i8086'")?;
        let mut page = Vec::new();
        for path in &settings.files {
            settings.describe(
                path.as_os_str().as_bytes(),
                &View::raw(&file::read(path)?, machine, settings.origin),
                &mut page,
            )?;
        }
        return file::write("-".as_ref(), file::Mode::Data, &page);
    }
    ensure!(settings.origin == 0, "--adjust-vma needs '-b binary'");
    let mut archive = Vec::new();
    let mut has_chosen_section = settings.sections.is_empty();
    survey("objdump", &settings.files, |subject, page| {
        if subject.member.is_some() && std::mem::replace(&mut archive, subject.path.to_vec()) != subject.path {
            writeln!(page, "In archive {}:", text(subject.path))?;
        }
        let view = View::of(&subject.file, settings.demangles)?;
        has_chosen_section |= settings.chosen(&view).next().is_some();
        settings.describe(subject.member.unwrap_or(subject.path), &view, page)
    })?;
    ensure!(has_chosen_section, "no input has a section that '-j' names");
    Ok(())
}

impl Settings {
    fn show(&mut self, parts: Parts) -> Result<()> {
        self.parts |= parts;
        Ok(())
    }

    fn choose(&mut self, word: &OsStr) -> Result<()> {
        match MACHINE_NAMES.iter().find(|row| row.0.split(' ').any(|name| name == word)) {
            Some(&(_, machine)) => set(&mut self.machine, Some(machine)),
            None if word == "no-aliases" => set(&mut self.shows_forms, true),
            None if word == "att" => set(&mut self.syntax, Syntax::Att),
            None if word == "intel" => set(&mut self.syntax, Syntax::Intel),
            None if let Some(machine) = word.as_bytes().strip_suffix(b":intel") => {
                self.syntax = Syntax::Intel;
                self.choose(OsStr::from_bytes(machine))
            }
            None => bail!("'{}' is not supported", word.display()),
        }
    }

    fn chosen<'v, 'a>(&self, view: &'v View<'a>) -> impl Iterator<Item = &'v Section<'a>> {
        view.sections
            .iter()
            .filter(|section| self.sections.is_empty() || self.sections.iter().any(|it| it == section.name))
    }

    /// The offsets in a section that lie between the start and the stop address.
    fn window(&self, section: &Section) -> Range<usize> {
        let offset =
            |address: u64| address.saturating_sub(section.header.address).min(section.data.len() as u64) as usize;
        offset(self.start)..offset(self.stop.unwrap_or(u64::MAX))
    }

    fn describe(&self, name: &[u8], view: &View, page: &mut Vec<u8>) -> Result<()> {
        let has = |part| self.parts.contains(part);
        writeln!(page, "\n{}:     file format {}", text(name), view.format)?;
        if has(Parts::FILE) {
            view.write_header(page)?;
        }
        if has(Parts::SEGMENTS) && !view.segments.is_empty() {
            view.write_segments(page)?;
            view.write_dynamic_section(page)?;
            view.write_versions(page)?;
        }
        writeln!(page)?;
        if has(Parts::SECTIONS) {
            view.write_sections(self, page)?;
        }
        if has(Parts::SYMBOLS) {
            view.write_symbols(self, SHT_SYMTAB, page)?;
        }
        if has(Parts::DYNAMIC_SYMBOLS) {
            view.write_symbols(self, SHT_DYNSYM, page)?;
        }
        if has(Parts::RELOCATIONS) && !has(Parts::CODE) {
            self.chosen(view).try_for_each(|section| view.write_relocations(self, section, page))?;
        }
        if has(Parts::DYNAMIC_RELOCATIONS) {
            view.write_dynamic_relocations(self, page)?;
        }
        if has(Parts::CONTENTS) {
            self.chosen(view).try_for_each(|section| section.write_contents(self.window(section), page))?;
        }
        if has(Parts::CODE) {
            code::disassemble(self, view, page)?;
        }
        Ok(())
    }
}
