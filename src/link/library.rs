//! Shared libraries as inputs. Names are looked up through a library's own GNU hash table, so the cost of linking
//! against one does not grow with its size.

use std::ops::Range;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hashbrown::{HashMap, HashSet};

use super::symbol::{Definition, Traits};
use super::warning;
use super::{Link, Name, keep, path_of};
use crate::diag::text;
use crate::host::file;
use crate::id::Id;
use crate::object::elf::names::*;
use crate::object::elf::{
    DynamicEntry, File, Record, SectionHeader, SymbolRecord, SymbolTable, Versions, string_at, u32_at,
};
use crate::object::{Binding, SymbolId, Visibility};

id_type!(pub LibraryId => Library);

pub struct Library {
    pub soname: Name,
    /// Whether the output will name it in `DT_NEEDED`.
    pub is_needed: bool,
    pub path: Name,
    dependencies: Vec<Name>,
    /// Where it says that they are.
    run_path: Name,
    symbols: SymbolTable<'static>,
    index: Index,
    pub versions: Versions<'static>,
    sections: Vec<SectionHeader>,
    /// The addresses that cannot be written once it is loaded.
    read_only: Vec<Range<u64>>,
    /// `DT_AUDIT`: the libraries that are to watch the loader for it.
    pub auditors: Option<Name>,
    /// Names of its symbols, each with what to tell a user of that symbol.
    pub warnings: Vec<(Name, Name)>,
}

/// A variable of a library, as a copy of it must be.
pub struct Variable {
    pub align: u64,
    pub is_read_only: bool,
    /// All of its names.
    pub names: Vec<Name>,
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
        let mut warnings = Vec::new();
        for section in file.sections.iter().filter(|section| section.flags & SHF_ALLOC == 0) {
            if let Some(symbol) = warning::subject(file.name(section)?) {
                warnings.push((symbol, file.data(section)?));
            }
        }
        Ok(Self {
            soname,
            is_needed,
            path: default_soname,
            dependencies,
            run_path,
            symbols,
            index,
            versions: Versions::read(file)?,
            sections: file.sections.clone(),
            read_only,
            auditors,
            warnings,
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

    fn section_of(&self, symbol: SymbolRecord) -> Option<&SectionHeader> {
        self.sections.get(usize::from(symbol.section))
    }

    /// The most that its address and its section's alignment allow.
    fn alignment_of(&self, symbol: SymbolRecord) -> u64 {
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

/// Those of a list such as `/lib:/usr/lib`.
fn folders_of(list: &[u8]) -> impl Iterator<Item = &Path> {
    list.split(|&byte| byte == b':').filter(move |_| !list.is_empty()).map(path_of)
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
        symbol.machine_flags |= record.other & STO_VARIANT_CONVENTION;
        symbol.traits.set(Traits::PROTECTED_IN_LIBRARY, record.other & 3 == STV_PROTECTED);
        true
    }

    /// Lets a common symbol yield to a library that initialises the variable. Returns whether it did.
    ///
    /// As in GNU ld, it does not yield to a function or a weak definition, and a variable of zeros only adds to its size.
    pub(super) fn bind_common(&mut self, id: SymbolId) -> bool {
        let name = HashedName::new(self.symbols[id].name);
        let found = self.libraries.iter().find_map(|library| Some((library, library.find(name, None)?.0)));
        let Some((library, record)) = found else { return false };
        if record.binding == STB_WEAK || matches!(record.kind, STT_FUNC | STT_GNU_IFUNC) {
            return false;
        }
        if library.section_of(record).is_some_and(|section| section.kind == SHT_NOBITS) {
            let align = library.alignment_of(record);
            let common = &mut self.symbols[id];
            common.size = common.size.max(record.size);
            common.value = common.value.max(align);
            return false;
        }
        let is_bound = self.bind(id, |_, _| true);
        if is_bound {
            self.symbols[id].traits |= Traits::REQUIRED;
        }
        is_bound
    }

    /// Binds what is still undefined, and settles which `--as-needed` libraries are needed.
    pub(super) fn bind_to_libraries(&mut self) {
        if self.libraries.is_empty() {
            return;
        }
        let mut bound = self.symbols.globals.clone();
        bound.retain(|&id| match self.symbols[id].definition {
            Definition::Undefined | Definition::Shared => self.rebind(id, |_, _| true),
            Definition::Common => self.bind_common(id),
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
        symbol.traits -= Traits::PROTECTED_IN_LIBRARY;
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
        let mut folders = Vec::new();
        for list in &self.options.dependency_paths {
            folders.extend(folders_of(list).map(|folder| self.options.in_sysroot(folder)));
        }
        for list in &self.options.run_paths {
            folders.extend(folders_of(list).map(|folder| self.folder_of_run_path(folder, user)));
        }
        folders.extend(folders_of(variable.as_bytes()).map(PathBuf::from));
        folders.extend(folders_of(run_path).map(|folder| self.folder_of_run_path(folder, user)));
        folders.into_iter().chain(self.library_folders()).find_map(|folder| {
            let path = folder.join(path_of(name));
            let file =
                File::parse(keep(file::try_read(&path).ok()?)).ok().filter(|it| it.machine.arch == self.arch.arch)?;
            Some(Library::read(&file, name, false).ok()?.at(path.into_os_string().into_vec().leak()))
        })
    }

    /// Where a folder that the library at `user` would search at run time is now.
    fn folder_of_run_path(&self, folder: &Path, user: &Path) -> PathBuf {
        if let Ok(rest) = folder.strip_prefix("$ORIGIN").or(folder.strip_prefix("${ORIGIN}")) {
            return user.with_file_name(rest);
        }
        let under_sysroot = folder.strip_prefix("/").ok().map(|relative| self.options.sysroot.join(relative));
        let has_sysroot = !self.options.sysroot.as_os_str().is_empty();
        under_sysroot.filter(|path| has_sysroot && path.is_dir()).unwrap_or_else(|| self.options.in_sysroot(folder))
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
