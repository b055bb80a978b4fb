//! The disassembly: instructions under their symbols, with their bytes, relocations and source lines.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;

use anyhow::{Context, Result};

use super::source::Source;
use super::view::{Machine, Section, View};
use super::{Parts, Settings, aarch64, riscv, x86};
use crate::applet::locator::DebugSections;
use crate::diag::text;
use crate::object::elf::names::*;
use crate::object::elf::relocation_records;
use crate::object::{Binding, Place, Symbol};

const BYTES_PER_ROW: usize = 7;
/// A run of zeros that is at least this long is padding.
const SHORTEST_SKIPPED: usize = 8;

struct Name<'a> {
    /// In an object each section counts from zero, so this is its index. Otherwise it is 0.
    space: usize,
    address: u64,
    section: usize,
    text: Cow<'a, str>,
}

struct Listing<'a> {
    settings: &'a Settings,
    view: &'a View<'a>,
    machine: Machine,
    riscv: riscv::Disassembler,
    /// In order, one for each address.
    names: Vec<Name<'a>>,
    source: Option<Source<'a>>,
}

pub fn disassemble(settings: &Settings, view: &View, page: &mut Vec<u8>) -> Result<()> {
    let described = view.file.filter(|_| settings.parts.intersects(Parts::SOURCE | Parts::PLACES));
    let sections = described.map(DebugSections::read).transpose()?;
    let source = described.zip(sections.as_ref()).map(|(file, sections)| Source::new(file, sections, settings.parts));
    let machine = settings.machine.unwrap_or(view.machine);
    let names = names(view)?;
    let global_pointer =
        view.labels().iter().find(|it| *it.name == *b"__global_pointer$" && it.place != Place::Undefined);
    let riscv = riscv::Disassembler::new(settings.shows_forms, global_pointer.map(|symbol| symbol.value));
    let mut listing = Listing { settings, view, machine, riscv, names, source: source.transpose()? };
    let takes_data = settings.parts.contains(Parts::DATA_AS_CODE) || !settings.sections.is_empty();
    let mut sections = settings.chosen(view).filter(|section| takes_data || section.header.flags & SHF_EXECINSTR != 0);
    sections.try_for_each(|section| listing.section(section, page))
}

fn names<'a>(view: &'a View) -> Result<Vec<Name<'a>>> {
    // Except on x86, objects have symbols that only mark code, data and the places that relocations need.
    let is_marker =
        |name: &[u8]| !matches!(view.machine, Machine::X86(_)) && matches!(name, b".L0 " | [b'$', b'x' | b'd', ..]);
    let is_named = |symbol: &&Symbol| {
        !symbol.name.is_empty() && !is_marker(&symbol.name) && !matches!(symbol.kind, STT_SECTION | STT_TLS)
    };
    let mut symbols: Vec<_> = view.labels().iter().filter(is_named).collect();
    symbols.sort_by_key(|it| {
        (
            it.kind != STT_FUNC,
            it.kind != STT_OBJECT,
            it.binding == Binding::Local,
            it.binding == Binding::Weak,
            &it.name,
        )
    });
    let name = |symbol: &'a Symbol| {
        let section = view.section_of(symbol)?.index;
        Some(Name {
            space: if view.is_relocatable() { section } else { 0 },
            address: symbol.value,
            section,
            text: text(&symbol.name),
        })
    };
    let mut names: Vec<_> = symbols.into_iter().filter_map(name).chain(linkage_names(view)?).collect();
    names.sort_by_key(|name| (name.space, name.address));
    names.dedup_by_key(|name| (name.space, name.address, name.section));
    Ok(names)
}

/// Names each slot that the dynamic linker fills after its symbol, and each entry of the PLT after its slot.
fn linkage_names<'a>(view: &View) -> Result<Vec<Name<'a>>> {
    const NO_SYMBOL: &str = "a dynamic relocation uses a symbol that does not exist";
    let Some(file) = view.file else { return Ok(Vec::new()) };
    let symbols = view.listed_symbols(SHT_DYNSYM)?;
    let mut slots = hashbrown::HashMap::new();
    let mut names = Vec::new();
    for table in view.sections.iter().filter(|section| section.header.kind == SHT_RELA) {
        slots.extend(
            relocation_records(file, &table.header)?.filter(|it| it.symbol != 0).map(|it| (it.offset, it.symbol)),
        );
    }
    for (&address, &symbol) in &slots {
        let text = format!("{}@got", text(&symbols.get(symbol as usize).context(NO_SYMBOL)?.name)).into();
        names.push(Name { space: 0, address, section: 0, text });
    }
    for section in view.sections.iter().filter(|section| section.name.starts_with(b".plt")) {
        // AArch64's entries take 16 bytes, or 24 under BTI.
        let step = if section.header.entry_size == 8 || matches!(view.machine, Machine::Aarch64) { 8 } else { 16 };
        for offset in (0..section.data.len()).step_by(step) {
            let entry = &section.data[offset..];
            let address = section.header.address.wrapping_add(offset as u64);
            let slot = match view.machine {
                Machine::X86(mode) => x86::slot(mode, entry, address),
                Machine::Riscv(base) => riscv::slot(base, entry, address),
                Machine::Aarch64 => aarch64::slot(entry, address),
            };
            if let Some(&symbol) = slot.and_then(|slot| slots.get(&slot)) {
                let text = format!("{}@plt", text(&symbols.get(symbol as usize).context(NO_SYMBOL)?.name)).into();
                names.push(Name { space: 0, address, section: section.index, text });
            }
        }
    }
    Ok(names)
}

impl Listing<'_> {
    fn section(&mut self, section: &Section, page: &mut Vec<u8>) -> Result<()> {
        let offset =
            |address: u64| address.saturating_sub(section.header.address).min(section.data.len() as u64) as usize;
        let Range { start, end } = self.settings.window(section);
        if start >= end {
            return Ok(());
        }
        writeln!(page, "\nDisassembly of section {}:", text(section.name))?;
        let Range { start, end } = match &self.settings.function {
            Some(name) => {
                self.extent_of(name, section).map_or(0..0, |it| offset(it.start).max(start)..offset(it.end).min(end))
            }
            None => start..end,
        };
        let inside = self.names.iter().filter(|name| name.section == section.index).map(|name| offset(name.address));
        let cuts: Vec<_> =
            [start].into_iter().chain(inside.filter(|&at| start < at && at < end)).chain([end]).collect();
        for pair in cuts.windows(2).filter(|_| start < end) {
            let address = section.header.address.wrapping_add(pair[0] as u64);
            writeln!(page, "\n{address:0digits$x} <{}>:", self.place(section, address), digits = self.view.digits())?;
            self.instructions(section, pair[0]..pair[1], page)?;
        }
        Ok(())
    }

    /// The addresses of a function, or else those from a label to the next.
    fn extent_of(&self, name: &[u8], section: &Section) -> Option<Range<u64>> {
        let is_here = |symbol: &Symbol| self.view.section_of(symbol).is_some_and(|home| home.index == section.index);
        let symbol = self.view.labels().iter().find(|symbol| *symbol.name == *name && is_here(symbol))?;
        if symbol.kind == STT_FUNC && symbol.size != 0 {
            return Some(symbol.value..symbol.value.saturating_add(symbol.size));
        }
        let next = self.names.iter().find(|other| other.section == section.index && other.address > symbol.value);
        Some(symbol.value..next.map_or(u64::MAX, |other| other.address))
    }

    /// An address as a name and a distance.
    fn place(&self, section: &Section, address: u64) -> String {
        let space = if self.view.is_relocatable() { section.index } else { 0 };
        let is_inside = address.wrapping_sub(section.header.address) < section.header.size;
        let before = &self.names[..self.names.partition_point(|name| (name.space, name.address) <= (space, address))];
        let name = before.last().filter(|name| name.space == space && (name.section == section.index || !is_inside));
        let (name, start) =
            name.map_or((text(section.name), section.header.address), |it| (it.text.clone(), it.address));
        match address.wrapping_sub(start) as i64 {
            0 => name.into(),
            distance => format!("{name}{}{:#x}", if distance < 0 { '-' } else { '+' }, distance.unsigned_abs()),
        }
    }

    fn instructions(
        &mut self,
        section: &Section,
        Range { start: mut at, end }: Range<usize>,
        page: &mut Vec<u8>,
    ) -> Result<()> {
        let last = section.header.address.wrapping_add(section.header.size);
        let width = (format!("{last:x}").len() + 1).next_multiple_of(4).min(self.view.digits());
        let shown = if self.settings.parts.contains(Parts::RELOCATIONS) { &section.relocations[..] } else { &[] };
        let mut relocations = shown[shown.partition_point(|it| it.offset < at as u64)..].iter().peekable();
        while at < end {
            let rest = &section.data[at..end];
            let address = section.header.address.wrapping_add(at as u64);
            let zeros = rest.iter().take_while(|&&byte| byte == 0).count();
            if !self.settings.shows_zeros && (zeros >= SHORTEST_SKIPPED || zeros == rest.len() && zeros < 3) {
                writeln!(page, "\t...")?;
                at += if zeros == rest.len() { zeros } else { zeros & !3 };
                continue;
            }
            if let Some(source) = &mut self.source {
                source.write(&section.header, at as u64, page)?;
            }
            let (length, line) = self.instruction(section, rest, address);
            let is_one_row =
                self.settings.is_wide || self.settings.hides_bytes || !matches!(self.machine, Machine::X86(_));
            let per_row = if is_one_row { length } else { BYTES_PER_ROW };
            for (index, row) in rest[..length].chunks(per_row).enumerate() {
                write!(
                    page,
                    "{}{:width$x}:\t",
                    if index == 0 { "" } else { "\n" },
                    address.wrapping_add((index * per_row) as u64)
                )?;
                let bytes: String = row.iter().map(|byte| format!("{byte:02x} ")).collect();
                match index {
                    0 if self.settings.hides_bytes => page.extend(&line),
                    0 if matches!(self.machine, Machine::Riscv(_)) => {
                        write!(page, "{}\t{}", riscv::column(row), text(&line))?
                    }
                    0 if self.machine == Machine::Aarch64 => write!(page, "{}\t{}", aarch64::column(row), text(&line))?,
                    0 => write!(page, "{bytes:21}\t{}", text(&line))?,
                    _ => page.extend(bytes.bytes()),
                }
            }
            at += length;
            while let Some(relocation) = relocations.next_if(|it| it.offset < at as u64) {
                let gap = if self.settings.is_wide { "\t" } else { "\n\t\t\t" };
                let address = section.header.address.wrapping_add(relocation.offset);
                write!(page, "{gap}{address:x}: {}\t{}", relocation.kind, relocation.target(&self.view.symbols, 1))?;
            }
            writeln!(page)?;
        }
        Ok(())
    }

    /// The length and the text of the first instruction.
    fn instruction(&self, section: &Section, bytes: &[u8], address: u64) -> (usize, Vec<u8>) {
        let name = |target: u64| {
            if self.names.is_empty() {
                format!("{target:#x}")
            } else {
                format!("{target:x} <{}>", self.place(section, target))
            }
        };
        match self.machine {
            Machine::X86(mode) => x86::instruction(mode, self.settings.syntax, bytes, address, &name),
            Machine::Riscv(base) => self.riscv.instruction(base, bytes, address, &name),
            Machine::Aarch64 => aarch64::instruction(bytes, address, &name),
        }
    }
}
