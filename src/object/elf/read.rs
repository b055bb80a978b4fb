//! Reads a relocatable ELF file as an [`Object`].
//!
//! Leaves: every id in range, every alignment a power of two, and every relocation starting inside its section.
//! Symbols keep their ELF numbers, so the first is the null symbol. Compressed sections are expanded.

use std::borrow::Cow;

use anyhow::{Context, Result, bail, ensure};

use super::names::*;
use super::{Class, File, RelocationFormat, RelocationRecord, SectionHeader};
use crate::id::Id;
use crate::object::{Group, Object, Place, Relocation, Section, SectionId, Symbol, SymbolId};

const ELFCOMPRESS_ZLIB: u64 = 1;
/// Tables of symbol numbers, which would be wrong once symbols are renumbered, and are only hints.
const SHT_LLVM_ADDRSIG: u32 = 0x6fff_4c03;
const LARGEST_ALIGNMENT: u64 = 1 << 32;

pub fn read(bytes: &[u8]) -> Result<Object<'_>> {
    File::parse(bytes)?.to_object()
}

impl<'a> File<'a> {
    pub fn to_object(&self) -> Result<Object<'a>> {
        let (mut object, tables) = self.outline()?;
        for table in tables {
            let section = &mut object.sections[table.section.index()];
            table.read(&section.name, &section.data, &mut section.relocations)?;
        }
        Ok(object)
    }

    /// Leaves out the relocations, which are most of the work and can be read on any thread.
    pub fn outline(&self) -> Result<(Object<'a>, Vec<RelocationTable<'a>>)> {
        ensure!(self.header.kind == ET_REL, "not a relocatable object");
        let mut reader = Reader { file: self, ids: Vec::with_capacity(self.sections.len()) };
        let mut sections = reader.sections()?;
        let symbols = reader.symbols()?;
        let mut groups = Vec::new();
        let mut tables = Vec::new();
        for (header, &id) in self.sections.iter().zip(&reader.ids) {
            match (header.kind, id) {
                (SHT_REL | SHT_RELA, _) => tables.push(reader.table(header, symbols.len())?),
                (SHT_GROUP, _) => groups.push(reader.group(header, symbols.len())?),
                (_, Some(id)) if header.flags & SHF_LINK_ORDER != 0 => {
                    sections[id.index()].link = reader.id(header.link).ok();
                }
                _ => {}
            }
        }
        Ok((Object { arch: self.machine.arch, flags: self.header.flags, sections, symbols, groups }, tables))
    }
}

/// The records of a `SHT_REL` or `SHT_RELA` section, as they are stored.
pub fn relocation_records<'a>(
    file: &File<'a>,
    header: &SectionHeader,
) -> Result<impl ExactSizeIterator<Item = RelocationRecord> + use<'a>> {
    let class = file.class();
    let format = if header.kind == SHT_REL { RelocationFormat::Rel } else { RelocationFormat::Rela };
    let records = file.data(header)?.chunks_exact(format.record_size(class));
    Ok(records.map(move |record| RelocationRecord::decode(record, class, format)))
}

/// The relocations of a section, as they are stored.
pub struct RelocationTable<'a> {
    pub section: SectionId,
    records: &'a [u8],
    class: Class,
    /// By kind, where addends are in the section's data.
    addend_size: Option<fn(u32) -> usize>,
    symbol_count: usize,
}

impl RelocationTable<'_> {
    pub fn len(&self) -> usize {
        self.records.len() / self.format().record_size(self.class)
    }

    fn format(&self) -> RelocationFormat {
        if self.addend_size.is_some() { RelocationFormat::Rel } else { RelocationFormat::Rela }
    }

    /// Takes the name and data of its section.
    pub fn read(&self, name: &[u8], data: &[u8], into: &mut Vec<Relocation>) -> Result<()> {
        self.decode(data, into).with_context(|| format!("in section '{}'", String::from_utf8_lossy(name)))
    }

    fn decode(&self, data: &[u8], into: &mut Vec<Relocation>) -> Result<()> {
        let format = self.format();
        let records = self.records.chunks_exact(format.record_size(self.class));
        into.reserve_exact(records.len());
        for record in records {
            let RelocationRecord { offset, kind, symbol, mut addend } =
                RelocationRecord::decode(record, self.class, format);
            ensure!(
                (symbol as usize) < self.symbol_count,
                "a relocation uses symbol number {symbol}, which does not exist"
            );
            let size = self.addend_size.map_or(0, |size| size(kind));
            let field = data.get(offset as usize..).and_then(|rest| rest.get(..size));
            let field = field.with_context(|| format!("the relocation at {offset:#x} lies past the end"))?;
            if size != 0 {
                let spare_bits = 64 - 8 * size;
                addend = (little_endian(field) << spare_bits) as i64 >> spare_bits;
            }
            into.push(Relocation { offset, kind, symbol: SymbolId(symbol), addend });
        }
        Ok(())
    }
}

struct Reader<'f, 'a> {
    file: &'f File<'a>,
    /// By ELF index. Tables have none.
    ids: Vec<Option<SectionId>>,
}

impl<'a> Reader<'_, 'a> {
    fn id(&self, index: u32) -> Result<SectionId> {
        let id = self.ids.get(index as usize).copied().flatten();
        id.with_context(|| format!("section number {index} is used, but is not a section of code or data"))
    }

    fn sections(&mut self) -> Result<Vec<Section<'a>>> {
        let mut sections = Vec::with_capacity(self.file.sections.len());
        for header in &self.file.sections {
            let name = self.file.name(header)?;
            let is_table = match header.kind {
                SHT_NULL | SHT_SYMTAB | SHT_SYMTAB_SHNDX | SHT_REL | SHT_RELA | SHT_GROUP | SHT_LLVM_ADDRSIG => true,
                SHT_STRTAB => !name.starts_with(b".stab"),
                _ => false,
            };
            let id = if is_table { None } else { Some(SectionId::push(&mut sections, self.section(header, name)?)) };
            self.ids.push(id);
        }
        Ok(sections)
    }

    fn section(&self, header: &SectionHeader, name: &'a [u8]) -> Result<Section<'a>> {
        let SectionHeader { kind, flags, align, entry_size, size, .. } = *header;
        let data = Cow::Borrowed(self.file.data(header)?);
        let flags = flags & !SHF_GROUP;
        let mut section =
            Section { name: name.into(), kind, flags, align, entry_size, size, data, ..Section::default() };
        let name = || String::from_utf8_lossy(name);
        if flags & SHF_COMPRESSED != 0 {
            self.expand(&mut section).with_context(|| format!("cannot expand section '{}'", name()))?;
        }
        section.align = section.align.max(1);
        ensure!(is_alignment(section.align), "section '{}' has the bad alignment {}", name(), section.align);
        Ok(section)
    }

    fn expand(&self, section: &mut Section) -> Result<()> {
        let word = self.file.class().word_size();
        let (header, packed) = section.data.split_at_checked(3 * word).context("its header is cut short")?;
        // `Elf_Chdr`
        let method = little_endian(&header[..4]);
        let size = little_endian(&header[word..2 * word]);
        let align = little_endian(&header[2 * word..]);
        ensure!(method == ELFCOMPRESS_ZLIB, "only zlib compression is supported");
        let data = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(packed, size as usize).ok();
        section.data = data.filter(|data| data.len() as u64 == size).context("its data is corrupt")?.into();
        section.size = size;
        section.align = align;
        section.flags &= !SHF_COMPRESSED;
        Ok(())
    }

    fn symbols(&self) -> Result<Vec<Symbol<'a>>> {
        let table = self.file.symbols(SHT_SYMTAB)?;
        let mut symbols = Vec::with_capacity(table.count());
        for symbol in table.iter() {
            let mut symbol = symbol?;
            match symbol.place {
                // Old assemblers give even tables a section symbol.
                Place::Section(index) if symbol.kind == STT_SECTION && self.id(index.0).is_err() => {
                    symbol = Symbol::default();
                }
                // The signature of a group may be defined in the group's own table.
                Place::Section(index) if self.file.section(index.0)?.kind == SHT_GROUP => {
                    symbol.place = Place::Absolute
                }
                Place::Section(index) => symbol.place = Place::Section(self.id(index.0)?),
                Place::Common if !is_alignment(symbol.value.max(1)) => {
                    bail!("symbol '{}' has the bad alignment {}", String::from_utf8_lossy(&symbol.name), symbol.value)
                }
                _ => {}
            }
            symbols.push(symbol);
        }
        Ok(symbols)
    }

    fn table(&self, header: &SectionHeader, symbol_count: usize) -> Result<RelocationTable<'a>> {
        let addend_size = self.file.machine.implicit_addend_size.filter(|_| header.kind == SHT_REL);
        ensure!(addend_size.is_some() || header.kind == SHT_RELA, "this machine's relocations need addends");
        let section = self.id(header.info)?;
        let records = self.file.data(header)?;
        Ok(RelocationTable { section, records, class: self.file.class(), addend_size, symbol_count })
    }

    fn group(&self, header: &SectionHeader, symbol_count: usize) -> Result<Group> {
        ensure!((header.info as usize) < symbol_count, "a group's signature is not a symbol");
        let mut words = self.file.data(header)?.as_chunks().0.iter().copied().map(u32::from_le_bytes);
        let is_comdat = words.next().context("a group is empty")? & GRP_COMDAT != 0;
        let sections = words.filter_map(|index| *self.ids.get(index as usize)?).collect();
        Ok(Group { signature: SymbolId(header.info), is_comdat, sections })
    }
}

fn is_alignment(value: u64) -> bool {
    value.is_power_of_two() && value <= LARGEST_ALIGNMENT
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte))
}
