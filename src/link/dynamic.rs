//! What the dynamic loader reads: the symbol table with its hash tables and versions, and `.dynamic`.

use hashbrown::HashMap;

use super::library::{LibraryId, gnu_hash};
use super::symbol::Traits;
use super::version::Version;
use super::{Link, Name, Product, Symbolic, Synthetic};
use crate::id::Id;
use crate::object::elf::names::*;
use crate::object::elf::{DynamicEntry, Record, RelocationFormat, StringTable, SymbolRecord};
use crate::object::{Place, SymbolId, Visibility};

/// The average length of a hash chain.
const SYMBOLS_PER_BUCKET: usize = 2;
/// Twelve bits for each symbol let the Bloom filter reject all but about 2% of other names.
const FILTER_BITS_PER_SYMBOL: usize = 12;
const FILTER_SHIFT: u32 = 26;
const VER_FLG_BASE: u16 = 1;

#[derive(Default)]
pub struct Dynamic {
    /// `.dynsym` without its null entry: each symbol with the offset of its name.
    symbols: Vec<(SymbolId, u32)>,
    pub indices: HashMap<SymbolId, u32>,
    /// The entries of `.dynamic` that hold a string.
    named_entries: Vec<(u64, u64)>,
    /// Those that the output defines, but for its own name.
    pub versions: Vec<Version>,
    pub definition_count: u32,
    pub need_count: u32,
}

fn sysv_hash(name: &[u8]) -> u32 {
    let step = |hash: u32, &byte| {
        let hash = (hash << 4).wrapping_add(u32::from(byte));
        (hash ^ (hash >> 24 & 0xf0)) & 0x0fff_ffff
    };
    name.iter().fold(0, step)
}

fn put_halves(out: &mut Vec<u8>, values: impl IntoIterator<Item = u16>) {
    out.extend(values.into_iter().flat_map(u16::to_le_bytes));
}

fn put_words(out: &mut Vec<u8>, values: impl IntoIterator<Item = u32>) {
    out.extend(values.into_iter().flat_map(u32::to_le_bytes));
}

/// The distance to the next record of a list, which is 0 for the last.
fn next_offset(index: usize, count: usize, size: usize) -> u32 {
    if index + 1 == count { 0 } else { size as u32 }
}

impl Link {
    fn dynamic_name(&self, id: SymbolId) -> Name {
        self.symbols[id].split_version().0
    }

    /// The soname, or else the name of the output file.
    pub(super) fn own_name(&self) -> Name {
        let file_name = self.options.output.as_ref().and_then(|path| path.file_name()).unwrap_or("a.out".as_ref());
        self.options.soname.unwrap_or_else(|| file_name.as_encoded_bytes().to_vec().leak())
    }

    /// Chooses and orders the symbols, and makes every table that needs no addresses.
    pub(super) fn build_dynamic_symbols(&mut self) {
        let (mut ids, mut defined) = (Vec::new(), Vec::new());
        for &id in &self.symbols.globals {
            let symbol = &self.symbols[id];
            let is_imported = symbol.traits.contains(Traits::IMPORTED | Traits::PREEMPTIBLE);
            if (symbol.is(Traits::EXPORTED) && symbol.is_defined_here())
                || (is_imported && symbol.is(Traits::CANONICAL_PLT))
            {
                defined.push((gnu_hash(self.dynamic_name(id)), id));
            } else if is_imported {
                ids.push(id);
            }
        }
        let bucket_count = (defined.len() / SYMBOLS_PER_BUCKET + 1) as u32;
        defined.sort_by_key(|&(hash, _)| hash % bucket_count);
        if !self.options.omits_gnu_hash {
            let table = self.gnu_hash_table(&defined, bucket_count, ids.len() as u32 + 1);
            self.section_mut(Synthetic::GnuHash).set_data(table);
        }
        ids.extend(defined.iter().map(|&(_, id)| id));
        if self.options.has_sysv_hash {
            let table = self.sysv_hash_table(&ids);
            self.section_mut(Synthetic::Hash).set_data(table);
        }

        let mut strings = StringTable::default();
        self.add_named_entries(&mut strings);
        self.dynamic.symbols = ids.iter().map(|&id| (id, strings.add(self.dynamic_name(id)))).collect();
        self.dynamic.indices = ids.iter().copied().zip(1..).collect();
        self.define_versions(&mut strings);
        self.require_versions(&ids, &mut strings);
        self.section_mut(Synthetic::Strings).set_data(strings.0);
        self.section_mut(Synthetic::Symbols).size =
            ((ids.len() + 1) * SymbolRecord::size(self.arch.machine().class)) as u64;
    }

    fn add_named_entries(&mut self, strings: &mut StringTable) {
        let needed =
            self.libraries.iter().filter(|library| library.is_needed).map(|library| (DT_NEEDED, library.soname));
        let run_path = self.options.run_paths.join(&b':');
        let run_path_tag = if self.options.uses_old_tags { DT_RPATH } else { DT_RUNPATH };
        let auditors = self.options.auditors.join(&b':');
        let inherited =
            self.libraries.iter().filter(|library| library.is_needed).filter_map(|library| library.auditors);
        let dependency_auditors: Vec<_> = self.options.dependency_auditors.iter().copied().chain(inherited).collect();
        let dependency_auditors = dependency_auditors.join(&b':');
        let own = [
            (DT_SONAME, self.options.soname.unwrap_or_default()),
            (run_path_tag, &run_path),
            (DT_AUDIT, &auditors),
            (DT_DEPAUDIT, &dependency_auditors),
        ];
        let entries =
            needed.chain(own).chain(self.options.filtered.iter().copied()).filter(|(_, string)| !string.is_empty());
        self.dynamic.named_entries = entries.map(|(tag, string)| (tag, strings.add(string).into())).collect();
    }

    /// `symbols` are sorted by bucket, and the first has the index `first`.
    fn gnu_hash_table(&self, symbols: &[(u32, SymbolId)], bucket_count: u32, first: u32) -> Vec<u8> {
        let class = self.arch.machine().class;
        let bits = 8 * class.word_size() as u32;
        let mut filter = vec![0u64; (symbols.len() * FILTER_BITS_PER_SYMBOL / bits as usize).next_power_of_two()];
        let (mut buckets, mut chains) = (vec![0; bucket_count as usize], Vec::with_capacity(symbols.len()));
        for (index, &(hash, _)) in symbols.iter().enumerate() {
            let word = (hash / bits) as usize % filter.len();
            filter[word] |= 1 << (hash % bits) | 1 << ((hash >> FILTER_SHIFT) % bits);
            let bucket = &mut buckets[(hash % bucket_count) as usize];
            *bucket = if *bucket == 0 { first + index as u32 } else { *bucket };
            let is_last = symbols.get(index + 1).is_none_or(|&(next, _)| next % bucket_count != hash % bucket_count);
            chains.push(hash & !1 | u32::from(is_last));
        }
        let mut out = Vec::new();
        put_words(&mut out, [bucket_count, first, filter.len() as u32, FILTER_SHIFT]);
        filter.into_iter().for_each(|word| class.put_word(word, &mut out));
        put_words(&mut out, buckets.into_iter().chain(chains));
        out
    }

    fn sysv_hash_table(&self, ids: &[SymbolId]) -> Vec<u8> {
        let (mut buckets, mut chains) = (vec![0; ids.len() / SYMBOLS_PER_BUCKET + 1], vec![0]);
        for (&id, index) in ids.iter().zip(1..) {
            let bucket = sysv_hash(self.dynamic_name(id)) as usize % buckets.len();
            chains.push(std::mem::replace(&mut buckets[bucket], index));
        }
        let mut out = Vec::new();
        put_words(&mut out, [buckets.len() as u32, chains.len() as u32].into_iter().chain(buckets).chain(chains));
        out
    }

    /// `Elf_Verdef` records: one for the file itself, and one for each named node of the version script.
    fn define_versions(&mut self, strings: &mut StringTable) {
        let names = |version: &Version| [&[version.name][..], version.parents].concat();
        let mut versions: Vec<Vec<Name>> = self.dynamic.versions.iter().map(names).collect();
        if versions.is_empty() {
            return;
        }
        versions.insert(0, vec![self.own_name()]);
        let mut out = Vec::new();
        for (index, names) in versions.iter().enumerate() {
            put_halves(&mut out, [1, if index == 0 { VER_FLG_BASE } else { 0 }, index as u16 + 1, names.len() as u16]);
            put_words(&mut out, [sysv_hash(names[0]), 20, next_offset(index, versions.len(), 20 + 8 * names.len())]);
            for (index, name) in names.iter().enumerate() {
                put_words(&mut out, [strings.add(name), next_offset(index, names.len(), 8)]);
            }
        }
        self.dynamic.definition_count = versions.len() as u32;
        self.section_mut(Synthetic::VersionDefinitions).set_data(out);
    }

    /// `Elf_Verneed` records, and the version of each symbol.
    fn require_versions(&mut self, ids: &[SymbolId], strings: &mut StringTable) {
        let need_of = |id: SymbolId| {
            let (library, version) = (self.symbols[id].library?, self.symbols[id].version);
            Some((library, self.libraries[library].versions.name(version)?))
        };
        let mut needs: Vec<(LibraryId, Name)> = ids.iter().copied().filter_map(need_of).collect();
        needs.sort_unstable();
        needs.dedup();
        if needs.is_empty() && self.dynamic.definition_count == 0 {
            return;
        }
        let first = self.dynamic.definition_count.max(1) as u16 + 1;
        let index_of = |need| first + needs.partition_point(|&other| other < need) as u16;
        let own_version =
            |id: SymbolId| if self.symbols[id].library.is_some() { VERSION_GLOBAL } else { self.symbols[id].version };
        let mut versions = vec![0; 2];
        put_halves(&mut versions, ids.iter().map(|&id| need_of(id).map_or_else(|| own_version(id), index_of)));

        let (libraries, mut out): (Vec<_>, _) = (needs.chunk_by(|left, right| left.0 == right.0).collect(), Vec::new());
        for (index, needs) in libraries.iter().enumerate() {
            let name = strings.add(self.libraries[needs[0].0].soname);
            put_halves(&mut out, [1, needs.len() as u16]);
            put_words(&mut out, [name, 16, next_offset(index, libraries.len(), 16 + 16 * needs.len())]);
            for (index, &need) in needs.iter().enumerate() {
                put_words(&mut out, [sysv_hash(need.1)]);
                put_halves(&mut out, [0, index_of(need)]);
                put_words(&mut out, [strings.add(need.1), next_offset(index, needs.len(), 16)]);
            }
        }
        self.dynamic.need_count = libraries.len() as u32;
        self.section_mut(Synthetic::SymbolVersions).set_data(versions);
        self.section_mut(Synthetic::VersionNeeds).set_data(out);
    }

    pub(super) fn dynamic_symbol_table(&self) -> Vec<u8> {
        let class = self.arch.machine().class;
        let mut out = vec![0; SymbolRecord::size(class)];
        for &(id, name) in &self.dynamic.symbols {
            let mut symbol = self.output_symbol(&self.symbols[id]);
            if self.symbols[id].is(Traits::CANONICAL_PLT) {
                (symbol.kind, symbol.value) = (STT_FUNC, self.symbols[id].address);
            }
            match &mut symbol.place {
                // The loader only asks whether there is a section, so a large number may be cut short.
                Place::Section(position) => position.0 = (position.0 + 1).min(SHN_LORESERVE - 1),
                Place::Undefined => symbol.visibility = Visibility::Default,
                _ => {}
            }
            SymbolRecord { name, ..SymbolRecord::from(&symbol) }.encode(class, &mut out);
        }
        out
    }

    pub(super) fn size_dynamic_section(&mut self) {
        if self.is_dynamic() {
            self.section_mut(Synthetic::Dynamic).size = self.dynamic_section().len() as u64;
        }
    }

    pub(super) fn dynamic_section(&self) -> Vec<u8> {
        let (machine, mut entries) = (self.arch.machine(), self.dynamic.named_entries.clone());
        entries.extend(self.start_up_entries());
        let [table_tag, size_tag, entry_tag, count_tag] = match machine.relocation_format() {
            RelocationFormat::Rela => [DT_RELA, DT_RELASZ, DT_RELAENT, DT_RELACOUNT],
            RelocationFormat::Rel => [DT_REL, DT_RELSZ, DT_RELENT, DT_RELCOUNT],
        };
        let mut table = |which, tag, details: &[(u64, u64)]| {
            if self.home_of(which).is_some() {
                entries.push((tag, self.address_of(which)));
                entries.extend(details);
            }
        };
        let entry_size = |which| self.sections[self.synthetic.id(which)].entry_size;
        table(Synthetic::Hash, DT_HASH, &[]);
        table(Synthetic::GnuHash, DT_GNU_HASH, &[]);
        table(Synthetic::Strings, DT_STRTAB, &[(DT_STRSZ, self.size_of(Synthetic::Strings))]);
        table(Synthetic::Symbols, DT_SYMTAB, &[(DT_SYMENT, entry_size(Synthetic::Symbols))]);
        table(Synthetic::GotPlt, DT_PLTGOT, &[]);
        let details = [(DT_PLTRELSZ, self.size_of(Synthetic::PltRelocations)), (DT_PLTREL, table_tag)];
        table(Synthetic::PltRelocations, DT_JMPREL, &details);
        let (size, relative_count) = (self.size_of(Synthetic::Relocations), self.tables.relative_count);
        let details = [(size_tag, size), (entry_tag, entry_size(Synthetic::Relocations)), (count_tag, relative_count)];
        table(Synthetic::Relocations, table_tag, &details);
        table(Synthetic::SymbolVersions, DT_VERSYM, &[]);
        table(Synthetic::VersionDefinitions, DT_VERDEF, &[(DT_VERDEFNUM, self.dynamic.definition_count.into())]);
        table(Synthetic::VersionNeeds, DT_VERNEED, &[(DT_VERNEEDNUM, self.dynamic.need_count.into())]);
        entries.extend(self.flag_entries());
        entries.extend(self.plt_code().tag.filter(|_| self.home_of(Synthetic::Plt).is_some()).map(|tag| (tag, 0)));
        entries.extend(self.arch.variant_tag.filter(|_| self.calls_variant_convention()).map(|tag| (tag, 0)));
        entries.push((DT_NULL, 0));
        let mut out = Vec::new();
        entries.into_iter().for_each(|(tag, value)| DynamicEntry { tag, value }.encode(machine.class, &mut out));
        out
    }

    fn start_up_entries(&self) -> Vec<(u64, u64)> {
        let mut entries = Vec::new();
        for (name, tag) in self.options.loader_hooks() {
            let symbol = self.symbols.find(name).map(|id| &self.symbols[id]).filter(|symbol| symbol.is_defined_here());
            entries.extend(symbol.map(|symbol| (tag, symbol.address)));
        }
        let arrays: [(Name, _, _); 3] = [
            (b".preinit_array", DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ),
            (b".init_array", DT_INIT_ARRAY, DT_INIT_ARRAYSZ),
            (b".fini_array", DT_FINI_ARRAY, DT_FINI_ARRAYSZ),
        ];
        for (name, tag, size_tag) in arrays {
            let array = self.layout.find(name).map(|id| &self.layout.outputs[id.index()]);
            if let Some(array) = array.filter(|array| array.members().next().is_some()) {
                entries.extend([(tag, array.address), (size_tag, array.size)]);
            }
        }
        entries
    }

    fn flag_entries(&self) -> impl Iterator<Item = (u64, u64)> {
        let (options, is_library) = (&self.options, self.options.product == Product::SharedLibrary);
        let when = |condition, flag| if condition { flag } else { 0 };
        let flags = when(options.binds_now, DF_BIND_NOW)
            | when(options.dynamic_flags & DF_1_ORIGIN != 0, DF_ORIGIN)
            | when(is_library && options.symbolic == Symbolic::All, DF_SYMBOLIC)
            | when(self.tables.has_text_relocations, DF_TEXTREL)
            | when(is_library && self.uses_static_tls(), DF_STATIC_TLS);
        let more_flags = options.dynamic_flags
            | when(options.binds_now, DF_1_NOW)
            | when(options.product == Product::PositionIndependentExecutable, DF_1_PIE);
        let entries = [
            (!is_library, DT_DEBUG, 0),
            (self.tables.has_text_relocations, DT_TEXTREL, 0),
            (flags != 0, DT_FLAGS, flags),
            (more_flags != 0, DT_FLAGS_1, more_flags),
        ];
        entries.into_iter().filter_map(|(is_present, tag, value)| is_present.then_some((tag, value)))
    }
}
