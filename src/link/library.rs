//! Shared libraries as inputs. Names are looked up through a library's own GNU hash table, so the cost of linking
//! against one does not grow with its size.

use std::ops::Range;

use anyhow::{Context, Result};
use hashbrown::HashMap;

use super::symbol::{Definition, Symbol, Traits};
use super::warning::Notice;
use super::{Name, warning};
use crate::id::Id;
use crate::object::elf::names::*;
use crate::object::elf::{
    DynamicEntry, File, Record, SectionHeader, SymbolRecord, SymbolTable, Versions, string_at, u32_at,
};
use crate::object::{Binding, Visibility};

id_type!(pub LibraryId => Library);

pub struct Library {
    pub soname: Name,
    /// Whether the output will name it in `DT_NEEDED`.
    pub is_needed: bool,
    /// It is needed even if nothing uses it: it did not follow `--as-needed`.
    pub is_demanded: bool,
    /// A library that will be loaded names it in `DT_NEEDED`.
    pub is_dependency: bool,
    pub path: Name,
    pub dependencies: Vec<Name>,
    /// Where it says that they are.
    pub run_path: Name,
    symbols: SymbolTable<'static>,
    index: Index,
    pub versions: Versions<'static>,
    sections: Vec<SectionHeader>,
    /// The addresses that cannot be written once it is loaded.
    read_only: Vec<Range<u64>>,
    /// `DT_AUDIT`: the libraries that are to watch the loader for it.
    pub auditors: Option<Name>,
    pub notices: Vec<Notice>,
}

/// A variable of a library, as a copy of it must be.
pub struct Variable {
    pub align: u64,
    pub is_read_only: bool,
    /// All of its names.
    pub names: Vec<Name>,
}

/// A library's definition of a symbol.
pub struct Export {
    pub record: SymbolRecord,
    /// An index into the library's versions.
    pub version: u16,
}

/// An undefined symbol of a library.
pub struct Reference {
    pub name: Name,
    /// It is not weak, and asks for no particular version.
    pub is_plain: bool,
}

enum Index {
    Gnu {
        first_symbol: usize,
        buckets: &'static [[u8; 4]],
        hashes: &'static [[u8; 4]],
    },
    /// For libraries that have only the old hash table.
    Built(HashMap<Name, Vec<usize>>),
}

/// `hash * 33 + byte` for each byte, taken four at a time so that the multiplications overlap.
pub fn gnu_hash(name: &[u8]) -> u32 {
    let step = |hash: u32, &byte: &u8| hash.wrapping_mul(33).wrapping_add(byte.into());
    let (groups, rest) = name.as_chunks::<4>();
    let leap = |hash: u32, group: &[u8; 4]| hash.wrapping_mul(33u32.pow(4)).wrapping_add(group.iter().fold(0, step));
    rest.iter().fold(groups.iter().fold(5381, leap), step)
}

/// A name that is ready to be looked up in several libraries.
#[derive(Clone, Copy)]
pub struct HashedName {
    name: Name,
    hash: u32,
}

impl HashedName {
    pub fn new(name: Name) -> Self {
        Self { name, hash: gnu_hash(name) }
    }
}

impl Library {
    /// `default_soname` serves if the library does not name itself.
    pub fn read(file: &File<'static>, default_soname: Name, is_demanded: bool) -> Result<Self> {
        let symbols = file.symbols(SHT_DYNSYM)?;
        let mut soname = default_soname;
        let mut dependencies = Vec::new();
        let mut run_path = &b""[..];
        let mut auditors = None;
        file.find(SHT_DYNAMIC).context("it has no dynamic section")?;
        for DynamicEntry { tag, value } in DynamicEntry::decode_all(file.data_of(SHT_DYNAMIC)?, file.class()) {
            let string = || string_at(symbols.names, value as u32).context("its dynamic section is corrupt");
            match tag {
                DT_SONAME => soname = string()?,
                DT_NEEDED => dependencies.push(string()?),
                DT_RUNPATH | DT_RPATH => run_path = string()?,
                DT_AUDIT => auditors = Some(string()?),
                DT_FLAGS_1 => anyhow::ensure!(value & DF_1_PIE == 0, "it is an executable, not a library"),
                _ => {}
            }
        }
        let index = match file.data_of(SHT_GNU_HASH)? {
            [] => Index::build(symbols),
            table => Index::read(table, file.class().word_size()).context("its hash table is corrupt")?,
        };
        let mut read_only = Vec::new();
        for segment in file.segments()? {
            if segment.kind == PT_GNU_RELRO || (segment.kind == PT_LOAD && segment.flags & PF_W == 0) {
                read_only.push(segment.address..segment.address.saturating_add(segment.memory_size));
            }
        }
        let mut notices = Vec::new();
        for section in file.sections.iter().filter(|section| section.flags & SHF_ALLOC == 0) {
            if let Some(symbol) = warning::subject(file.name(section)?) {
                notices.push(Notice { symbol, message: file.data(section)? });
            }
        }
        Ok(Self {
            soname,
            is_needed: is_demanded,
            is_demanded,
            is_dependency: false,
            path: default_soname,
            dependencies,
            run_path,
            symbols,
            index,
            versions: Versions::read(file)?,
            sections: file.sections.clone(),
            read_only,
            auditors,
            notices,
        })
    }

    pub fn at(self, path: Name) -> Self {
        Self { path, ..self }
    }

    /// The definition of `name` with the given version, or else with its default one.
    pub fn find(&self, HashedName { name, hash }: HashedName, wanted: Option<Name>) -> Option<Export> {
        let check = |index: usize| {
            let record = self.symbols.record(index)?;
            let version = self.versions.of(index);
            let has_version = match wanted {
                Some(_) => self.versions.name(version) == wanted,
                None => version & VERSION_HIDDEN == 0 && version != VERSION_LOCAL,
            };
            let is_it = has_version && record.section != 0 && string_at(self.symbols.names, record.name)? == name;
            is_it.then_some(Export { record, version: version & !VERSION_HIDDEN })
        };
        match self.index {
            Index::Built(ref indices) => indices.get(name)?.iter().copied().find_map(check),
            Index::Gnu { first_symbol, buckets, hashes } => {
                let start = u32::from_le_bytes(buckets[(hash as usize).checked_rem(buckets.len())?]) as usize;
                for (index, &stored) in (start..).zip(hashes.get(start.checked_sub(first_symbol)?..)?) {
                    let stored = u32::from_le_bytes(stored);
                    // The lowest bit is no part of the hash, and marks the end of a chain.
                    if stored | 1 == hash | 1
                        && let Some(export) = check(index)
                    {
                        return Some(export);
                    }
                    if stored & 1 != 0 {
                        break;
                    }
                }
                None
            }
        }
    }

    /// The names of all its symbols.
    pub fn names(&self) -> impl ExactSizeIterator<Item = Name> {
        let name = |index| string_at(self.symbols.names, self.symbols.record(index)?.name);
        (1..self.symbols.count()).map(move |index| name(index).unwrap_or_default())
    }

    /// The names of the references that something in the process must meet.
    pub fn plain_references(&self) -> impl Iterator<Item = Name> {
        self.references().filter(|reference| reference.is_plain).map(|reference| reference.name)
    }

    pub fn references(&self) -> impl Iterator<Item = Reference> {
        let end = match self.index {
            Index::Gnu { first_symbol, hashes: [_, ..], .. } => first_symbol.min(self.symbols.count()),
            _ => self.symbols.count(),
        };
        (1..end).filter_map(|index| {
            let record = self.symbols.record(index).filter(|record| record.section == 0)?;
            let is_plain = record.binding == STB_GLOBAL && self.versions.of(index) <= VERSION_GLOBAL;
            Some(Reference { name: string_at(self.symbols.names, record.name)?, is_plain })
        })
    }

    pub fn section_of(&self, symbol: SymbolRecord) -> Option<&SectionHeader> {
        self.sections.get(usize::from(symbol.section))
    }

    /// The most that its address and its section's alignment allow.
    pub fn alignment_of(&self, symbol: SymbolRecord) -> u64 {
        let most = self.section_of(symbol).map_or(1, |section| section.align.max(1));
        1 << (symbol.value | most).trailing_zeros()
    }

    pub fn variable_at(&self, address: u64) -> Variable {
        let is_read_only = self.read_only.iter().any(|range| range.contains(&address));
        let mut variable = Variable { align: 1, is_read_only, names: Vec::new() };
        for record in (1..self.symbols.count()).filter_map(|index| self.symbols.record(index)) {
            if record.value == address && record.section != 0 && record.kind != STT_TLS {
                variable.align = self.alignment_of(record);
                variable.names.extend(string_at(self.symbols.names, record.name));
            }
        }
        variable
    }
}

impl Index {
    fn read(table: &'static [u8], word_size: usize) -> Option<Self> {
        let bucket_count = u32_at(table, 0)?;
        let first_symbol = u32_at(table, 4)?;
        let filter_words = u32_at(table, 8)?;
        let (buckets, hashes) =
            table.get(16 + filter_words * word_size..)?.as_chunks().0.split_at_checked(bucket_count)?;
        Some(Self::Gnu { first_symbol, buckets, hashes })
    }

    fn build(symbols: SymbolTable<'static>) -> Self {
        let mut indices = HashMap::<Name, Vec<usize>>::new();
        for index in 1..symbols.count() {
            if let Some(name) = symbols.record(index).and_then(|record| string_at(symbols.names, record.name)) {
                indices.entry(name).or_default().push(index);
            }
        }
        Self::Built(indices)
    }
}

/// Binds a symbol to its definition in the first of the eligible libraries that has one. Returns whether any does.
pub fn bind(symbol: &mut Symbol, libraries: &[Library], is_eligible: impl Fn(LibraryId, &Library) -> bool) -> bool {
    if symbol.visibility != Visibility::Default {
        return false;
    }
    let (name, wanted_version) = symbol.split_version();
    let name = HashedName::new(name);
    for (index, library) in libraries.iter().enumerate() {
        let id = LibraryId::new(index);
        if is_eligible(id, library)
            && let Some(Export { record, version }) = library.find(name, wanted_version)
        {
            symbol.definition = Definition::Shared;
            symbol.library = Some(id);
            symbol.version = version;
            symbol.value = record.value;
            symbol.size = record.size;
            symbol.kind = record.kind;
            symbol.binding = if record.binding == STB_WEAK { Binding::Weak } else { Binding::Global };
            symbol.machine_flags |= record.other & STO_VARIANT_CONVENTION;
            symbol.traits.set(Traits::PROTECTED_IN_LIBRARY, record.other & 3 == STV_PROTECTED);
            return true;
        }
    }
    false
}
