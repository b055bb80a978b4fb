//! The versions of a linked file's dynamic symbols (Linux Standard Base, "Symbol Versioning").

use anyhow::{Context, Result};

use super::names::*;
use super::{File, string_at, u32_at};

pub struct Versions<'a> {
    /// By symbol.
    numbers: &'a [[u8; 2]],
    /// By version number, each with whether this file defines it.
    names: Vec<(&'a [u8], bool)>,
}

/// The records of a list in which each holds, at `link`, the distance to the next.
pub fn chain(start: &[u8], link: usize) -> impl Iterator<Item = &[u8]> {
    let first = Some(start).filter(|start| !start.is_empty());
    std::iter::successors(first, move |record| record.get(u32_at(record, link).filter(|&step| step != 0)?..))
}

impl<'a> Versions<'a> {
    pub fn read(file: &File<'a>) -> Result<Self> {
        let mut versions = Self { numbers: file.data_of(SHT_GNU_VERSYM)?.as_chunks().0, names: Vec::new() };
        let (definitions, needs) = (file.data_of(SHT_GNU_VERDEF)?, file.data_of(SHT_GNU_VERNEED)?);
        versions.read_names(definitions, needs, file.symbols(SHT_DYNSYM)?.names).context("its versions are corrupt")?;
        Ok(versions)
    }

    fn read_names(&mut self, definitions: &[u8], needs: &[u8], strings: &'a [u8]) -> Option<()> {
        let mut add = |number: usize, name: usize, is_own| {
            let number = number & usize::from(!VERSION_HIDDEN);
            self.names.resize(self.names.len().max(number + 1), (b"", false));
            string_at(strings, name as u32).map(|name| self.names[number] = (name, is_own))
        };
        // `Elf_Verdef`, which leads to an `Elf_Verdaux`
        for record in chain(definitions, 16) {
            add(u32_at(record, 4)?, u32_at(record, u32_at(record, 12)?)?, true)?;
        }
        // `Elf_Verneed`, which leads to a list of `Elf_Vernaux`
        for library in chain(needs, 12) {
            for record in chain(library.get(u32_at(library, 8)?..)?, 12) {
                add(u32_at(record, 6)?, u32_at(record, 8)?, false)?;
            }
        }
        Some(())
    }

    /// The number of a symbol's version, perhaps with `VERSION_HIDDEN`.
    #[inline]
    pub fn of(&self, symbol: usize) -> u16 {
        self.numbers.get(symbol).map_or(VERSION_GLOBAL, |&bytes| u16::from_le_bytes(bytes))
    }

    pub fn name(&self, version: u16) -> Option<&'a [u8]> {
        let number = version & !VERSION_HIDDEN;
        self.names.get(usize::from(number)).filter(|_| number > VERSION_GLOBAL).map(|&(name, _)| name)
    }

    /// What listings put after the `name` of a symbol: `@VERSION`, `@@VERSION` or nothing.
    pub fn suffix(&self, symbol: usize, name: &[u8]) -> Vec<u8> {
        let version = self.of(symbol);
        let mark: &[u8] = if self.is_default(version) { b"@@" } else { b"@" };
        self.name(version).filter(|&own| own != name).map(|own| [mark, own].concat()).unwrap_or_default()
    }

    /// Whether it is one of the file's own, and the one that new links get.
    pub fn is_default(&self, version: u16) -> bool {
        self.names.get(usize::from(version)).is_some_and(|&(_, is_own)| is_own)
    }
}
