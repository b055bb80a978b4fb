//! The tables of symbols, and the relocations that use them.

use std::borrow::Cow;
use std::io::Write;

use anyhow::{Context, Result};

use super::{Parts, Report, entries, name_in};
use crate::diag::text;
use crate::link::arch::Architecture;
use crate::object::demangle::demangled;
use crate::object::elf::names::*;
use crate::object::elf::{RelocationRecord, SectionHeader, Versions, relocation_records};
use crate::object::{Binding, Place, Symbol};

const KINDS: &[(u8, &str)] = &[
    (STT_NOTYPE, "NOTYPE"),
    (STT_OBJECT, "OBJECT"),
    (STT_FUNC, "FUNC"),
    (STT_SECTION, "SECTION"),
    (STT_FILE, "FILE"),
    (STT_COMMON, "COMMON"),
    (STT_TLS, "TLS"),
    (STT_GNU_IFUNC, "IFUNC"),
];

/// A table of symbols. Only the dynamic one has versions.
struct Listed<'a> {
    symbols: Vec<Symbol<'a>>,
    versions: Option<Versions<'a>>,
}

impl<'a> Listed<'a> {
    fn read(report: &Report<'a>, kind: u32) -> Result<Self> {
        let mut symbols = report.file.listed_symbols(kind)?;
        for symbol in symbols.iter_mut().filter(|_| report.settings.demangles) {
            symbol.name = demangled(&symbol.name).into_owned().into();
        }
        Ok(Self { symbols, versions: (kind == SHT_DYNSYM).then(|| Versions::read(report.file)).transpose()? })
    }

    fn version_suffix(&self, index: usize) -> String {
        let suffix = self.versions.as_ref().map(|versions| versions.suffix(index, &self.symbols[index].name));
        text(&suffix.unwrap_or_default()).into()
    }
}

pub fn write_symbol_tables(report: &mut Report) -> Result<()> {
    for section in &report.file.sections {
        if section.kind == SHT_DYNSYM || section.kind == SHT_SYMTAB && report.shows(Parts::SYMBOLS) {
            write_symbols(report, section)?;
        }
    }
    Ok(())
}

fn write_symbols(report: &mut Report, section: &SectionHeader) -> Result<()> {
    const NAME_WIDTH: usize = 21;
    let listed = Listed::read(report, section.kind)?;
    let digits = report.digits();
    let title = text(report.file.name(section)?);
    writeln!(report.page, "\nSymbol table '{title}' contains {}:", entries(listed.symbols.len()))?;
    writeln!(report.page, "   Num: {:digits$}  Size Type    Bind   Vis      Ndx Name", "   Value")?;
    for (index, symbol) in listed.symbols.iter().enumerate() {
        let size = if symbol.size < 100_000 { symbol.size.to_string() } else { format!("{:#x}", symbol.size) };
        let kind = name_in(KINDS, symbol.kind).map_or_else(|| format!("<unknown>: {}", symbol.kind).into(), Cow::from);
        let binding = match symbol.binding {
            Binding::Local => "LOCAL",
            Binding::Global if symbol.is_unique => "UNIQUE",
            Binding::Global => "GLOBAL",
            Binding::Weak => "WEAK",
        };
        let visibility = ["DEFAULT", "INTERNAL", "HIDDEN", "PROTECTED"][symbol.visibility as usize];
        let convention = match (symbol.machine_flags, report.file.header.machine) {
            (STO_VARIANT_CONVENTION, EM_AARCH64) => " [VARIANT_PCS] ",
            (STO_VARIANT_CONVENTION, EM_RISCV) => " [VARIANT_CC] ",
            _ => "",
        };
        let place = match symbol.place {
            Place::Undefined => "UND".into(),
            Place::Absolute => "ABS".into(),
            Place::Common => "COM".into(),
            Place::Section(id) => id.0.to_string(),
        };
        let mut suffix = listed.version_suffix(index);
        if let Some(versions) = listed.versions.as_ref().filter(|versions| versions.is_needed(versions.of(index))) {
            suffix += &format!(" ({})", versions.of(index) & !VERSION_HIDDEN);
        }
        let name = report.fitted(&symbol.name, NAME_WIDTH.abs_diff(suffix.len()));
        write!(report.page, "{index:6}: {:0digits$x} {size:>5} {kind:7} {binding:6} ", symbol.value)?;
        writeln!(report.page, "{visibility:7}{convention} {place:>4} {name}{suffix}")?;
    }
    Ok(())
}

pub fn write_relocations(report: &mut Report) -> Result<()> {
    let file = report.file;
    let start = report.page.len();
    let own = Listed::read(report, SHT_SYMTAB)?;
    let dynamic = Listed::read(report, SHT_DYNSYM)?;
    for section in file.sections.iter().filter(|it| matches!(it.kind, SHT_REL | SHT_RELA | SHT_RELR) && it.size != 0) {
        let name = text(file.name(section)?);
        let count = entries((section.size / section.entry_size.max(1)) as usize);
        writeln!(report.page, "\nRelocation section '{name}' at offset {:#x} contains {count}:", section.offset)?;
        if section.kind == SHT_RELR {
            write_packed_relocations(report, section)?;
        } else {
            let is_dynamic = file.section(section.link)?.kind == SHT_DYNSYM;
            write_relocation_table(report, section, if is_dynamic { &dynamic } else { &own })?;
        }
    }
    if report.page.len() == start {
        writeln!(report.page, "\nThere are no relocations in this file.")?;
    }
    Ok(())
}

/// An even word is an address. An odd one has a bit for each of the words after the last address.
fn write_packed_relocations(report: &mut Report, section: &SectionHeader) -> Result<()> {
    let size = report.file.class().word_size();
    let bits = 8 * size as u64;
    let mut addresses = Vec::new();
    let mut next = 0u64;
    for bytes in report.file.data(section)?.chunks_exact(size) {
        let word = bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        let after = |words: u64| next.wrapping_add(words * size as u64);
        next = if word & 1 == 0 {
            addresses.push(word);
            word.wrapping_add(size as u64)
        } else {
            addresses.extend((1..bits).filter(|bit| word >> bit & 1 != 0).map(|bit| after(bit - 1)));
            after(bits - 1)
        };
    }
    let digits = report.digits();
    writeln!(report.page, "  {} offset{}", addresses.len(), if addresses.len() == 1 { "" } else { "s" })?;
    Ok(addresses.iter().try_for_each(|address| writeln!(report.page, "{address:0digits$x}"))?)
}

fn write_relocation_table(report: &mut Report, section: &SectionHeader, listed: &Listed) -> Result<()> {
    let is_wide = report.settings.is_wide;
    let has_addends = section.kind == SHT_RELA;
    let (columns, width) = match (report.is_32_bit(), is_wide) {
        (true, false) => (" Offset     Info    Type            Sym.Value  Sym. Name", 8),
        (true, true) => (" Offset     Info    Type                Sym. Value  Symbol's Name", 8),
        (false, false) => ("  Offset          Info           Type           Sym. Value    Sym. Name", 12),
        (false, true) => {
            ("    Offset             Info             Type               Symbol's Value  Symbol's Name", 16)
        }
    };
    writeln!(report.page, "{columns}{}", if has_addends { " + Addend" } else { "" })?;
    let digits = report.digits();
    let (symbol_shift, gap) = if report.is_32_bit() { (8, "   ") } else { (32, " ") };
    for RelocationRecord { offset, kind, symbol, addend } in relocation_records(report.file, section)? {
        let info = u64::from(symbol) << symbol_shift | u64::from(kind);
        let kind = Architecture::of(report.file.machine.arch).relocation_name(kind);
        let kind = if is_wide { format!("{kind:22}") } else { format!("{kind:17.17}") };
        write!(report.page, "{offset:0width$x}  {info:0width$x} {kind}")?;
        let size = addend.unsigned_abs();
        if symbol != 0 {
            let target = listed.symbols.get(symbol as usize).context("a relocation's symbol does not exist")?;
            let name = report.fitted(&target.name, 22) + Cow::from(listed.version_suffix(symbol as usize));
            let value = match target.kind {
                STT_GNU_IFUNC => format!("{name}()"),
                _ => format!("{:0digits$x}", target.value),
            };
            write!(report.page, " {value:digits$}{gap}{name}")?;
            if has_addends {
                write!(report.page, " {} {size:x}", if addend < 0 { '-' } else { '+' })?;
            }
        } else if has_addends {
            write!(report.page, "{:digits$}    {}{size:x}", "", if addend < 0 { "-" } else { "" })?;
        }
        writeln!(report.page)?;
    }
    Ok(())
}
