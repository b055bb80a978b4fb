//! A view of any ELF file: object, executable or shared library. Only the section headers are read up front.

use std::borrow::Cow;

use anyhow::{Context, Result, bail, ensure};

use super::names::*;
use super::{Class, FileHeader, MACHINES, Machine, ProgramHeader, Record, SectionHeader, SymbolRecord, is_elf};
use crate::object::{Binding, Place, SectionId, Symbol, Visibility};

pub struct File<'a> {
    pub bytes: &'a [u8],
    pub machine: &'static Machine,
    pub header: FileHeader,
    /// By ELF index, so the first is the null section.
    pub sections: Vec<SectionHeader>,
    section_names: &'a [u8],
}

impl<'a> File<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        ensure!(is_elf(bytes), "not an ELF file");
        let class = match bytes.get(EI_CLASS).copied() {
            Some(ELFCLASS32) => Class::Elf32,
            Some(ELFCLASS64) => Class::Elf64,
            _ => bail!("the ELF class is neither 32- nor 64-bit"),
        };
        let header = bytes.get(..FileHeader::size(class)).context("the ELF header is cut short")?;
        ensure!(header[EI_DATA] == ELFDATA2LSB, "big-endian ELF files are not supported");
        let header = FileHeader::decode(header, class);
        let Some(machine) = MACHINES.iter().find(|known| known.number == header.machine && known.class == class) else {
            bail!("{}-bit ELF files for machine {} are not supported", 8 * class.word_size(), header.machine);
        };
        let mut file = Self { bytes, machine, header, sections: Vec::new(), section_names: &[] };
        if header.sections_offset != 0 {
            file.read_section_headers()?;
        }
        Ok(file)
    }

    fn read_section_headers(&mut self) -> Result<()> {
        let header = self.header;
        let headers = |count| self.records::<SectionHeader>(header.sections_offset, count, "section headers");
        // Numbers that do not fit the file header are kept in the null section.
        let null = headers(1)?[0];
        let count = if header.section_count == 0 { null.size } else { header.section_count.into() };
        let names = if u32::from(header.section_names) == SHN_XINDEX { null.link } else { header.section_names.into() };
        self.sections = headers(count)?;
        self.section_names = self.data(self.section(names)?)?;
        Ok(())
    }

    fn range(&self, offset: u64, size: u64) -> Option<&'a [u8]> {
        self.bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(size).ok()?)
    }

    fn records<R: Record>(&self, offset: u64, count: u64, what: &str) -> Result<Vec<R>> {
        let bytes = self.range(offset, count.saturating_mul(R::size(self.class()) as u64));
        let bytes = bytes.with_context(|| format!("the {what} lie past the end of the file"))?;
        Ok(R::decode_all(bytes, self.class()).collect())
    }

    #[inline]
    pub fn class(&self) -> Class {
        self.machine.class
    }

    pub fn segments(&self) -> Result<Vec<ProgramHeader>> {
        self.records(self.header.segments_offset, self.header.segment_count.into(), "program headers")
    }

    pub fn section(&self, index: u32) -> Result<&SectionHeader> {
        self.sections.get(index as usize).with_context(|| format!("there is no section number {index}"))
    }

    /// The first section of a kind.
    pub fn find(&self, kind: u32) -> Option<&SectionHeader> {
        self.sections.iter().find(|section| section.kind == kind)
    }

    /// The first section with a name.
    pub fn find_named(&self, name: &[u8]) -> Option<&SectionHeader> {
        self.sections.iter().find(|section| self.name(section).is_ok_and(|own| own == name))
    }

    pub fn name(&self, section: &SectionHeader) -> Result<&'a [u8]> {
        string_at(self.section_names, section.name).context("a section's name lies outside the string table")
    }

    /// The bytes that a section has in the file.
    pub fn data(&self, section: &SectionHeader) -> Result<&'a [u8]> {
        if matches!(section.kind, SHT_NOBITS | SHT_NULL) {
            return Ok(&[]);
        }
        self.range(section.offset, section.size).with_context(|| {
            let name = String::from_utf8_lossy(self.name(section).unwrap_or_default());
            format!("section '{name}' lies past the end of the file")
        })
    }

    /// The bytes of the first section of a kind, if there is one.
    pub fn data_of(&self, kind: u32) -> Result<&'a [u8]> {
        self.find(kind).map_or(Ok(&[]), |section| self.data(section))
    }

    /// The `SHT_SYMTAB` or `SHT_DYNSYM` table, which is empty if the file has none.
    pub fn symbols(&self, kind: u32) -> Result<SymbolTable<'a>> {
        let mut table = SymbolTable { class: self.class(), records: &[], names: &[], large_indices: &[] };
        if let Some(section) = self.find(kind) {
            table.records = self.data(section)?;
            table.names = self.data(self.section(section.link)?)?;
        }
        if let Some(section) = self.find(SHT_SYMTAB_SHNDX)
            && kind == SHT_SYMTAB
        {
            table.large_indices = self.data(section)?.as_chunks().0;
        }
        Ok(table)
    }

    /// All of such a table, in which the symbol of a section has that section's name.
    pub fn listed_symbols(&self, kind: u32) -> Result<Vec<Symbol<'a>>> {
        let mut symbols = self.symbols(kind)?.iter().collect::<Result<Vec<_>>>()?;
        for symbol in symbols.iter_mut().filter(|symbol| symbol.kind == STT_SECTION) {
            if let Place::Section(index) = symbol.place {
                symbol.name = self.name(self.section(index.0)?)?.into();
            }
        }
        Ok(symbols)
    }
}

#[inline]
pub fn u32_at(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

/// The NUL-terminated string at `offset` in a string table.
#[inline]
pub fn string_at(table: &[u8], offset: u32) -> Option<&[u8]> {
    if offset == 0 {
        return Some(&[]);
    }
    let rest = table.get(offset as usize..)?;
    Some(&rest[..memchr::memchr(0, rest)?])
}

#[derive(Clone, Copy)]
pub struct SymbolTable<'a> {
    class: Class,
    records: &'a [u8],
    pub names: &'a [u8],
    large_indices: &'a [[u8; 4]],
}

impl<'a> SymbolTable<'a> {
    /// Counts the null symbol.
    pub fn count(&self) -> usize {
        self.records.len() / SymbolRecord::size(self.class)
    }

    #[inline]
    pub fn record(&self, index: usize) -> Option<SymbolRecord> {
        let size = SymbolRecord::size(self.class);
        Some(SymbolRecord::decode(self.records.get(index * size..(index + 1) * size)?, self.class))
    }

    /// A symbol, whose [`Place::Section`] holds an unchecked ELF index into [`File::sections`].
    #[inline]
    pub fn get(&self, index: usize) -> Result<Symbol<'a>> {
        let record = self.record(index).with_context(|| format!("there is no symbol number {index}"))?;
        let name = string_at(self.names, record.name).context("a symbol's name lies outside the string table")?;
        let place = match u32::from(record.section) {
            SHN_UNDEF => Place::Undefined,
            SHN_ABS => Place::Absolute,
            SHN_COMMON | SHN_X86_64_LCOMMON => Place::Common,
            SHN_XINDEX => {
                let large = self.large_indices.get(index).context("the table of large section numbers is too short")?;
                Place::Section(SectionId(u32::from_le_bytes(*large)))
            }
            special @ SHN_LORESERVE.. => bail!("the special section number {special:#x} is not supported"),
            section => Place::Section(SectionId(section)),
        };
        let binding = match record.binding {
            STB_LOCAL => Binding::Local,
            STB_GLOBAL | STB_GNU_UNIQUE => Binding::Global,
            STB_WEAK => Binding::Weak,
            other => bail!("symbol '{}' has the unknown binding {other}", String::from_utf8_lossy(name)),
        };
        let visibilities = [Visibility::Default, Visibility::Internal, Visibility::Hidden, Visibility::Protected];
        let visibility = visibilities[usize::from(record.other & 3)];
        let SymbolRecord { value, size, kind, .. } = record;
        let is_unique = record.binding == STB_GNU_UNIQUE;
        let machine_flags = record.other & !3;
        Ok(Symbol {
            name: Cow::Borrowed(name),
            place,
            value,
            size,
            kind,
            binding,
            visibility,
            is_unique,
            machine_flags,
        })
    }

    pub fn iter(self) -> impl Iterator<Item = Result<Symbol<'a>>> {
        (0..self.count()).map(move |index| self.get(index))
    }
}
