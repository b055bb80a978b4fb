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

// The offsets of fields. An `Elf_Verdef` leads to a list of `Elf_Verdaux`, and an `Elf_Verneed` to one of `Elf_Vernaux`.
const VD_NDX: usize = 4;
const VD_AUX: usize = 12;
const VD_NEXT: usize = 16;
const VN_AUX: usize = 8;
const VN_NEXT: usize = 12;
const VNA_OTHER: usize = 6;
const VNA_NAME: usize = 8;
const VNA_NEXT: usize = 12;

/// The records of a list in which each holds, at `link`, the distance to the next.
pub fn chain(start: &[u8], link: usize) -> impl Iterator<Item = &[u8]> {
    let first = Some(start).filter(|start| !start.is_empty());
    std::iter::successors(first, move |record| record.get(u32_at(record, link).filter(|&step| step != 0)?..))
}

impl<'a> Versions<'a> {
    pub fn read(file: &File<'a>) -> Result<Self> {
        let mut versions = Self { numbers: file.data_of(SHT_GNU_VERSYM)?.as_chunks().0, names: Vec::new() };
        let definitions = file.data_of(SHT_GNU_VERDEF)?;
        let needs = file.data_of(SHT_GNU_VERNEED)?;
        versions.read_names(definitions, needs, file.symbols(SHT_DYNSYM)?.names).context("its versions are corrupt")?;
        Ok(versions)
    }

    fn read_names(&mut self, definitions: &[u8], needs: &[u8], strings: &'a [u8]) -> Option<()> {
        let name_at = |record, field| string_at(strings, u32_at(record, field)? as u32);
        for record in chain(definitions, VD_NEXT) {
            // The name is the first field of the first `Elf_Verdaux`.
            let name = name_at(record, u32_at(record, VD_AUX)?)?;
            self.add(u32_at(record, VD_NDX)? as u16, VersionName { name, is_own: true });
        }
        for library in chain(needs, VN_NEXT) {
            for record in chain(library.get(u32_at(library, VN_AUX)?..)?, VNA_NEXT) {
                let name = name_at(record, VNA_NAME)?;
                self.add(u32_at(record, VNA_OTHER)? as u16, VersionName { name, is_own: false });
            }
        }
        Some(())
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

    /// Whether it is one of the file's own, and the one that new links get.
    pub fn is_default(&self, version: u16) -> bool {
        self.names.get(usize::from(version)).is_some_and(|version| version.is_own)
    }
}
