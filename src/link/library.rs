//! Shared libraries as inputs. Names are looked up through a library's own GNU hash table, so the cost of linking
//! against one does not grow with its size.

use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use anyhow::{Context, Result};
use hashbrown::{HashMap, HashSet};

use super::symbol::{Definition, Traits};
use super::{Link, Name, keep, path_of};
use crate::diag::text;
use crate::host::file;
use crate::id::Id;
use crate::object::elf::names::*;
use crate::object::elf::{DynamicEntry, File, Record, SymbolRecord, SymbolTable, Versions, string_at, u32_at};
use crate::object::{Binding, SymbolId, Visibility};

id_type!(pub LibraryId => Library);

pub struct Library {
    pub soname: Name,
    /// Whether the output will name it in `DT_NEEDED`.
    pub is_needed: bool,
    path: Name,
    dependencies: Vec<Name>,
    /// Where it says that they are.
    run_path: Name,
    symbols: SymbolTable<'static>,
    index: Index,
    pub versions: Versions<'static>,
    section_alignments: Vec<u64>,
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
pub struct HashedName(Name, u32);

impl HashedName {
    pub fn new(name: Name) -> Self {
        Self(name, gnu_hash(name))
    }
}

impl Library {
    /// `default_soname` serves if the library does not name itself.
    pub fn read(file: &File<'static>, default_soname: Name, is_needed: bool) -> Result<Self> {
        let symbols = file.symbols(SHT_DYNSYM)?;
        let (mut soname, mut dependencies, mut run_path) = (default_soname, Vec::new(), &b""[..]);
        file.find(SHT_DYNAMIC).context("it has no dynamic section")?;
        for DynamicEntry { tag, value } in DynamicEntry::decode_all(file.data_of(SHT_DYNAMIC)?, file.class()) {
            let string = || string_at(symbols.names, value as u32).context("its dynamic section is corrupt");
            match tag {
                DT_SONAME => soname = string()?,
                DT_NEEDED => dependencies.push(string()?),
                DT_RUNPATH | DT_RPATH => run_path = string()?,
                DT_FLAGS_1 => anyhow::ensure!(value & DF_1_PIE == 0, "it is an executable, not a library"),
                _ => {}
            }
        }
        let index = match file.data_of(SHT_GNU_HASH)? {
            [] => Index::build(symbols),
            table => Index::read(table, file.class().word_size()).context("its hash table is corrupt")?,
        };
        let section_alignments = file.sections.iter().map(|section| section.align).collect();
        Ok(Self {
            soname,
            is_needed,
            path: default_soname,
            dependencies,
            run_path,
            symbols,
            index,
            versions: Versions::read(file)?,
            section_alignments,
        })
    }

    pub fn at(self, path: Name) -> Self {
        Self { path, ..self }
    }

    /// The definition of `name` with the given version, or else with its default one.
    pub fn find(&self, HashedName(name, hash): HashedName, wanted: Option<Name>) -> Option<(SymbolRecord, u16)> {
        let check = |index: usize| {
            let (record, version) = (self.symbols.record(index)?, self.versions.of(index));
            let has_version = match wanted {
                Some(_) => self.versions.name(version) == wanted,
                None => version & VERSION_HIDDEN == 0 && version != VERSION_LOCAL,
            };
            let is_it = has_version && record.section != 0 && string_at(self.symbols.names, record.name)? == name;
            is_it.then_some((record, version & !VERSION_HIDDEN))
        };
        match self.index {
            Index::Built(ref indices) => indices.get(name)?.iter().copied().find_map(check),
            Index::Gnu { first_symbol, buckets, hashes } => {
                let start = u32::from_le_bytes(buckets[(hash as usize).checked_rem(buckets.len())?]) as usize;
                for (index, &stored) in (start..).zip(hashes.get(start.checked_sub(first_symbol)?..)?) {
                    let stored = u32::from_le_bytes(stored);
                    let found = (stored | 1 == hash | 1).then(|| check(index)).flatten();
                    // The lowest bit ends a chain.
                    if found.is_some() || stored & 1 != 0 {
                        return found;
                    }
                }
                None
            }
        }
    }

    /// Those of all its symbols.
    pub fn names(&self) -> impl ExactSizeIterator<Item = Name> {
        let name = |index| string_at(self.symbols.names, self.symbols.record(index)?.name);
        (1..self.symbols.count()).map(move |index| name(index).unwrap_or_default())
    }

    /// Its undefined symbols, each with whether it is a strong reference to no particular version.
    pub fn references(&self) -> impl Iterator<Item = (Name, bool)> {
        let end = match self.index {
            Index::Gnu { first_symbol, hashes: [_, ..], .. } => first_symbol.min(self.symbols.count()),
            _ => self.symbols.count(),
        };
        (1..end).filter_map(|index| {
            let record = self.symbols.record(index).filter(|record| record.section == 0)?;
            let is_plain = record.binding == STB_GLOBAL && self.versions.of(index) <= VERSION_GLOBAL;
            Some((string_at(self.symbols.names, record.name)?, is_plain))
        })
    }

    /// The alignment of the variable at `address`, and all of its names that have a default version.
    pub fn variable_at(&self, address: u64) -> (u64, Vec<Name>) {
        let (mut align, mut names) = (1, Vec::new());
        for record in (1..self.symbols.count()).filter_map(|index| self.symbols.record(index)) {
            if record.value == address && record.section != 0 && record.kind != STT_TLS {
                let most = self.section_alignments.get(usize::from(record.section)).map_or(1, |&align| align.max(1));
                align = 1 << (address | most).trailing_zeros();
                names.extend(string_at(self.symbols.names, record.name));
            }
        }
        (align, names)
    }
}

impl Index {
    fn read(table: &'static [u8], word_size: usize) -> Option<Self> {
        let (bucket_count, first_symbol, filter_words) = (u32_at(table, 0)?, u32_at(table, 4)?, u32_at(table, 8)?);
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

impl Link {
    pub(super) fn add_library(&mut self, library: Library) {
        if let Some(same) = self.libraries.iter_mut().find(|known| known.soname == library.soname) {
            same.is_needed |= library.is_needed;
            return;
        }
        for (name, _) in library.references().filter(|&(_, is_plain)| is_plain) {
            self.symbols.mention(name, Traits::WANTED_BY_LIBRARY);
        }
        self.libraries.push(library);
    }

    /// Binds a symbol to its definition in the first of the eligible libraries that has one.
    pub(super) fn bind(&mut self, id: SymbolId, is_eligible: impl Fn(LibraryId, &Library) -> bool) -> bool {
        let symbol = &mut self.symbols[id];
        let (name, version) = symbol.split_version();
        let name = HashedName::new(name);
        let libraries = self.libraries.iter().enumerate().map(|(index, library)| (LibraryId::new(index), library));
        let mut eligible =
            libraries.filter(|&(id, it)| symbol.visibility == Visibility::Default && is_eligible(id, it));
        let found = eligible.find_map(|(id, library)| Some((id, library.find(name, version)?)));
        let Some((library, (record, version))) = found else { return false };
        (symbol.definition, symbol.library, symbol.version) = (Definition::Shared, Some(library), version);
        (symbol.value, symbol.size, symbol.kind) = (record.value, record.size, record.kind);
        symbol.binding = if record.binding == STB_WEAK { Binding::Weak } else { Binding::Global };
        true
    }

    /// Binds what is still undefined, and settles which `--as-needed` libraries are needed.
    pub(super) fn bind_to_libraries(&mut self) {
        if self.libraries.is_empty() {
            return;
        }
        let mut bound = self.symbols.globals.clone();
        bound.retain(|&id| match self.symbols[id].definition {
            Definition::Undefined | Definition::Shared => self.rebind(id, |_, _| true),
            _ => false,
        });
        for symbol in bound.iter().map(|&id| &self.symbols[id]).filter(|symbol| symbol.is(Traits::REQUIRED)) {
            symbol.library.inspect(|&library| self.libraries[library].is_needed = true);
        }
        while let Some(library) = self.find_unlisted_dependency() {
            self.libraries[library].is_needed = true;
        }
        for id in bound {
            if self.symbols[id].library.is_some_and(|library| !self.libraries[library].is_needed) {
                self.rebind(id, |_, library| library.is_needed);
            }
        }
    }

    fn rebind(&mut self, id: SymbolId, is_eligible: impl Fn(LibraryId, &Library) -> bool) -> bool {
        let symbol = &mut self.symbols[id];
        (symbol.definition, symbol.library, symbol.version) = (Definition::Undefined, None, VERSION_GLOBAL);
        self.bind(id, is_eligible)
    }

    /// The libraries that will be loaded with the output.
    pub(super) fn loaded_libraries(&self) -> impl Iterator<Item = &Library> {
        self.libraries.iter().filter(|library| library.is_needed).chain(self.indirect_libraries.iter().flatten())
    }

    /// Follows the dependencies of the needed libraries. Returns whether there are any outside the link.
    pub(super) fn find_indirect_libraries(&mut self) -> bool {
        let mut found = Vec::<Library>::new();
        let wants =
            |user: &Library| user.dependencies.iter().map(|&name| (name, user.path, user.run_path)).collect::<Vec<_>>();
        let mut pending: Vec<_> = self.loaded_libraries().flat_map(wants).collect();
        let mut seen: HashSet<Name> = self.libraries.iter().map(|library| library.soname).collect();
        while let Some((name, user, run_path)) = pending.pop() {
            if seen.insert(name) {
                let Some(library) = self.find_dependency(name, path_of(user), run_path) else { return false };
                pending.extend(wants(&library));
                found.push(library);
            }
        }
        for (name, _) in found.iter().flat_map(Library::references).filter(|&(_, is_plain)| is_plain) {
            self.symbols.mention(name, Traits::WANTED_BY_LIBRARY);
        }
        !self.indirect_libraries.insert(found).is_empty()
    }

    /// Searches in GNU ld's order, with the folders of `-L` before the system's.
    fn find_dependency(&self, name: Name, user: &Path, run_path: Name) -> Option<Library> {
        let variable = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let given = self.options.dependency_paths.iter().chain(&self.options.run_paths).copied();
        let lists = given.chain([variable.as_bytes(), run_path]).filter(|list| !list.is_empty());
        let folders = lists.flat_map(|list| list.split(|&byte| byte == b':')).map(|folder| {
            match path_of(folder).strip_prefix("$ORIGIN").or(path_of(folder).strip_prefix("${ORIGIN}")) {
                Ok(rest) => user.with_file_name(rest),
                Err(_) => self.in_sysroot(path_of(folder)),
            }
        });
        folders.chain(self.library_folders()).find_map(|folder| {
            let path = folder.join(path_of(name));
            let file =
                File::parse(keep(file::try_read(&path).ok()?)).ok().filter(|it| it.machine.arch == self.arch.arch)?;
            Some(Library::read(&file, name, false).ok()?.at(path.into_os_string().into_vec().leak()))
        })
    }

    /// Complains of what needed libraries use and nothing offers. Says nothing if they load one that was not found.
    pub(super) fn unmet_references(&self) -> Vec<String> {
        let Some(indirect) = &self.indirect_libraries else { return Vec::new() };
        let is_met = |name: Name| {
            self.symbols
                .find(name)
                .is_some_and(|id| self.symbols[id].is_defined_here() && !self.symbols[id].is_hidden())
                || self
                    .libraries
                    .iter()
                    .chain(indirect)
                    .any(|library| library.find(HashedName::new(name), None).is_some())
        };
        let mut faults = Vec::new();
        for library in self.libraries.iter().filter(|library| library.is_needed) {
            let unmet = library.references().filter(|&(name, is_plain)| is_plain && !is_met(name));
            faults.extend(unmet.map(|(name, _)| {
                format!("undefined reference to '{}'\n  used by {}", text(name), text(library.soname))
            }));
        }
        faults
    }

    /// A library that a needed one uses, though nothing would load it.
    fn find_unlisted_dependency(&self) -> Option<LibraryId> {
        let needed = || self.libraries.iter().filter(|library| library.is_needed);
        let references = needed().flat_map(Library::references).filter(|&(_, is_plain)| is_plain);
        references.filter_map(|(name, _)| self.symbols[self.symbols.find(name)?].library).find(|&id| {
            let library = &self.libraries[id];
            !library.is_needed && !needed().any(|user| user.dependencies.contains(&library.soname))
        })
    }
}
