//! Finds the function, file and line of a place in the code, for `addr2line` and `objdump`.

use std::borrow::Cow;

use addr2line::Context;
use anyhow::{Result, anyhow};
use gimli::{DwarfSections, EndianSlice, LittleEndian};

use crate::diag::text;
use crate::link::arch::Architecture;
use crate::object::edit::compress::expanded;
use crate::object::elf::names::*;
use crate::object::elf::{File, RelocationFormat, SectionHeader, relocation_records};
use crate::object::{Binding, Place, Symbol};

/// A file's debugging sections, expanded and with their relocations applied.
pub struct DebugSections<'a>(DwarfSections<Cow<'a, [u8]>>);

impl<'a> DebugSections<'a> {
    pub fn read(file: &File<'a>) -> Result<Self> {
        Ok(Self(DwarfSections::load(|id| relocated(file, id.name()))?))
    }
}

/// The address by which a [`Locator`] knows the start of a section. An object's sections have no addresses, so their
/// offsets in the file stand in.
pub fn start_of(file: &File, section: &SectionHeader) -> u64 {
    if file.header.kind == ET_REL && section.is_loaded() { section.offset } else { section.address }
}

fn address_of(file: &File, symbol: &Symbol) -> Result<u64> {
    match symbol.place {
        Place::Section(id) if file.header.kind == ET_REL => {
            Ok(start_of(file, file.section(id.0)?).wrapping_add(symbol.value))
        }
        _ => Ok(symbol.value),
    }
}

fn relocated<'a>(file: &File<'a>, name: &str) -> Result<Cow<'a, [u8]>> {
    let Some(header) = file.find_named(name.as_bytes()) else { return Ok(Cow::default()) };
    let mut data = expanded(file, header)?;
    let format = file.machine.relocation_format();
    let table = file.find_named(&[format.section_prefix(), name.as_bytes()].concat());
    let Some(table) = table.filter(|_| file.header.kind == ET_REL) else { return Ok(data) };
    let symbols = file.symbols(SHT_SYMTAB)?;
    for record in relocation_records(file, table)? {
        let Some(formula) = (Architecture::of(file.machine.arch).classify)(record.kind) else { continue };
        let Some(place) = data.to_mut().get_mut(record.offset as usize..) else { continue };
        let addend = match (format, place.first_chunk()) {
            (RelocationFormat::Rel, Some(&stored)) => i32::from_le_bytes(stored).into(),
            _ => record.addend,
        };
        let target = address_of(file, &symbols.get(record.symbol as usize)?)?;
        formula.field.store(place, target.wrapping_add_signed(addend));
    }
    Ok(data)
}

/// A place in the source. Whatever the file does not tell is absent.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Frame {
    pub function: Option<String>,
    pub path: Option<String>,
    pub line: Option<u32>,
}

struct Label<'a> {
    address: u64,
    /// Where its section ends.
    limit: u64,
    name: Cow<'a, [u8]>,
    /// The source file that a local symbol is listed under.
    source: Option<Cow<'a, [u8]>>,
}

pub struct Locator<'a> {
    context: Context<EndianSlice<'a, LittleEndian>>,
    /// By address. They name the code that has no debugging information.
    labels: Vec<Label<'a>>,
}

fn corrupt(error: gimli::Error) -> anyhow::Error {
    anyhow!("the debugging information is corrupt: {error}")
}

impl<'a> Locator<'a> {
    pub fn new(file: &File<'a>, sections: &'a DebugSections) -> Result<Self> {
        let dwarf = sections.0.borrow(|data| EndianSlice::new(data, LittleEndian));
        Ok(Self { context: Context::from_dwarf(dwarf).map_err(corrupt)?, labels: labels(file)? })
    }

    /// The innermost function first, and then each that it was inlined into. Empty if nothing is known.
    pub fn frames(&self, address: u64) -> Result<Vec<Frame>> {
        let mut found = self.context.find_frames(address).skip_all_loads().map_err(corrupt)?;
        let mut frames = Vec::new();
        while let Some(frame) = found.next().map_err(corrupt)? {
            let location = frame.location.as_ref();
            frames.push(Frame {
                function: frame.function.map(|function| text(function.name.slice()).into()),
                path: location.and_then(|it| it.file).map(str::to_owned),
                line: location.and_then(|it| it.line),
            });
        }
        let before = &self.labels[..self.labels.partition_point(|label| label.address <= address)];
        if let Some(label) = before.last().filter(|label| address < label.limit) {
            frames.resize(frames.len().max(1), Frame::default());
            let outermost = frames.last_mut().expect("there is at least one");
            outermost.function.get_or_insert_with(|| text(&label.name).into());
            outermost.path = outermost.path.take().or_else(|| Some(text(label.source.as_ref()?).into()));
        }
        Ok(frames)
    }
}

fn labels<'a>(file: &File<'a>) -> Result<Vec<Label<'a>>> {
    let table = file.symbols(if file.find(SHT_SYMTAB).is_some() { SHT_SYMTAB } else { SHT_DYNSYM })?;
    let mut labels = Vec::new();
    let mut source = None;
    for symbol in table.iter() {
        let symbol = symbol?;
        let is_marker = file.machine.has_marker_symbols && matches!(*symbol.name, [b'$', ..] | [b'.', b'L', ..]);
        match (symbol.kind, symbol.place) {
            (STT_FILE, _) => source = Some(symbol.name).filter(|name| !name.is_empty()),
            (STT_FUNC | STT_NOTYPE | STT_GNU_IFUNC, Place::Section(id)) if !is_marker && !symbol.name.is_empty() => {
                let section = file.section(id.0)?;
                labels.push(Label {
                    address: address_of(file, &symbol)?,
                    limit: start_of(file, section).saturating_add(section.size),
                    source: source.clone().filter(|_| symbol.binding == Binding::Local),
                    name: symbol.name,
                });
            }
            _ => {}
        }
    }
    labels.sort_by_key(|label| label.address);
    Ok(labels)
}
