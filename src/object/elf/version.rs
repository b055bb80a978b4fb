//! The versions of a linked file's dynamic symbols (Linux Standard Base, "Symbol Versioning").

use anyhow::{Context, Result};

use super::names::*;
use super::{File, string_at, u32_at};

pub struct Versions<'a> {
    /// By symbol.
    numbers: &'a [[u8; 2]],
    /// By version number.
    names: Vec<VersionName<'a>>,
}

#[derive(Clone, Default)]
struct VersionName<'a> {
    name: &'a [u8],
    /// This file defines it, as opposed to needing it from a library.
    is_own: bool,
}

/// An `Elf_Verdef`. Each `offset` here is that of a record in its section.
pub struct VersionDefinition<'a> {
    pub offset: usize,
    pub flags: u16,
    pub number: u16,
    pub hash: u32,
    pub name: &'a [u8],
    pub parents: Vec<Parent<'a>>,
}

/// An `Elf_Verdaux` after the first, which has the version's own name.
pub struct Parent<'a> {
    pub offset: usize,
    pub name: &'a [u8],
}

/// An `Elf_Verneed`: the versions that one library must have.
pub struct VersionNeeds<'a> {
    pub offset: usize,
    pub library: &'a [u8],
    pub versions: Vec<NeededVersion<'a>>,
}

/// An `Elf_Vernaux`
pub struct NeededVersion<'a> {
    pub offset: usize,
    pub hash: u32,
    pub flags: u16,
    pub number: u16,
    pub name: &'a [u8],
}

// The offsets of fields.
const VD_FLAGS: usize = 2;
const VD_NDX: usize = 4;
const VD_HASH: usize = 8;
const VD_AUX: usize = 12;
const VD_NEXT: usize = 16;
const VDA_NEXT: usize = 4;
const VN_FILE: usize = 4;
const VN_AUX: usize = 8;
const VN_NEXT: usize = 12;
const VNA_FLAGS: usize = 4;
const VNA_OTHER: usize = 6;
const VNA_NAME: usize = 8;
const VNA_NEXT: usize = 12;

/// A section of versions, and the string table that it links to.
#[derive(Clone, Copy)]
struct Table<'a> {
    records: &'a [u8],
    strings: &'a [u8],
}

impl<'a> Table<'a> {
    /// Reads each record of the section of a kind. `link` is the field that holds the distance to the next.
    fn read_all<T>(file: &File<'a>, kind: u32, link: usize, read: fn(Self, usize) -> Option<T>) -> Result<Vec<T>> {
        let Some(section) = file.find(kind).filter(|section| section.size != 0) else { return Ok(Vec::new()) };
        let table = Self { records: file.data(section)?, strings: file.data(file.section(section.link)?)? };
        let all: Option<_> = table.chain(0, link).map(|offset| read(table, offset)).collect();
        all.context("its versions are corrupt")
    }

    fn chain(self, start: usize, link: usize) -> impl Iterator<Item = usize> {
        let next = move |&offset: &usize| Some(offset + u32_at(self.records, offset + link).filter(|&step| step != 0)?);
        std::iter::successors(Some(start), next)
    }

    fn half(self, offset: usize) -> Option<u16> {
        Some(u16::from_le_bytes(*self.records.get(offset..)?.first_chunk()?))
    }

    fn string(self, offset: usize) -> Option<&'a [u8]> {
        string_at(self.strings, u32_at(self.records, offset)? as u32)
    }
}

impl<'a> VersionDefinition<'a> {
    pub fn read_all(file: &File<'a>) -> Result<Vec<Self>> {
        Table::read_all(file, SHT_GNU_VERDEF, VD_NEXT, |table, offset| {
            let mut names = table.chain(offset + u32_at(table.records, offset + VD_AUX)?, VDA_NEXT);
            Some(Self {
                offset,
                flags: table.half(offset + VD_FLAGS)?,
                number: table.half(offset + VD_NDX)?,
                hash: u32_at(table.records, offset + VD_HASH)? as u32,
                name: table.string(names.next()?)?,
                parents: names
                    .map(|offset| Some(Parent { offset, name: table.string(offset)? }))
                    .collect::<Option<_>>()?,
            })
        })
    }
}

impl<'a> VersionNeeds<'a> {
    pub fn read_all(file: &File<'a>) -> Result<Vec<Self>> {
        Table::read_all(file, SHT_GNU_VERNEED, VN_NEXT, |table, offset| {
            let version = |offset| {
                Some(NeededVersion {
                    offset,
                    hash: u32_at(table.records, offset)? as u32,
                    flags: table.half(offset + VNA_FLAGS)?,
                    number: table.half(offset + VNA_OTHER)?,
                    name: table.string(offset + VNA_NAME)?,
                })
            };
            let records = table.chain(offset + u32_at(table.records, offset + VN_AUX)?, VNA_NEXT);
            let versions = records.map(version).collect::<Option<_>>()?;
            Some(Self { offset, library: table.string(offset + VN_FILE)?, versions })
        })
    }
}

impl<'a> Versions<'a> {
    pub fn read(file: &File<'a>) -> Result<Self> {
        let mut versions = Self { numbers: file.data_of(SHT_GNU_VERSYM)?.as_chunks().0, names: Vec::new() };
        for VersionDefinition { number, name, .. } in VersionDefinition::read_all(file)? {
            versions.add(number, VersionName { name, is_own: true });
        }
        for need in VersionNeeds::read_all(file)?.iter().flat_map(|needs| &needs.versions) {
            versions.add(need.number, VersionName { name: need.name, is_own: false });
        }
        Ok(versions)
    }

    fn add(&mut self, version: u16, name: VersionName<'a>) {
        let number = usize::from(version & !VERSION_HIDDEN);
        if number >= self.names.len() {
            self.names.resize(number + 1, VersionName::default());
        }
        self.names[number] = name;
    }

    /// The number of a symbol's version, perhaps with `VERSION_HIDDEN`.
    #[inline]
    pub fn of(&self, symbol: usize) -> u16 {
        self.numbers.get(symbol).map_or(VERSION_GLOBAL, |&bytes| u16::from_le_bytes(bytes))
    }

    pub fn name(&self, version: u16) -> Option<&'a [u8]> {
        let number = version & !VERSION_HIDDEN;
        self.names.get(usize::from(number)).filter(|_| number > VERSION_GLOBAL).map(|version| version.name)
    }

    /// What listings put after the `name` of a symbol: `@VERSION`, `@@VERSION` or nothing.
    pub fn suffix(&self, symbol: usize, name: &[u8]) -> Vec<u8> {
        let version = self.of(symbol);
        let mark: &[u8] = if self.is_default(version) { b"@@" } else { b"@" };
        self.name(version).filter(|&own| own != name).map(|own| [mark, own].concat()).unwrap_or_default()
    }

    /// Whether a library is to supply it.
    pub fn is_needed(&self, version: u16) -> bool {
        self.name(version).is_some() && !self.is_default(version & !VERSION_HIDDEN)
    }

    /// Whether it is one of the file's own, and the one that new links get.
    pub fn is_default(&self, version: u16) -> bool {
        self.names.get(usize::from(version)).is_some_and(|version| version.is_own)
    }
}
