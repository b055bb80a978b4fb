//! Chooses the symbols that the dynamic loader sees, and makes all their tables that need no addresses.

use hashbrown::HashMap;

use super::hash::{HashedSymbol, gnu_hash_table, sort_by_bucket, sysv_hash_table};
use super::versions::{write_version_definitions, write_version_needs};
use crate::link::arch::Architecture;
use crate::link::library::gnu_hash;
use crate::link::load::drop_unused_libraries;
use crate::link::resolve::version::Version;
use crate::link::symbol::{NULL, Traits};
use crate::link::{Filtee, Name, Program, Synthetic};
use crate::object::elf::names::*;
use crate::object::elf::{DynamicEntry, Record, RelocationRecord, StringTable, SymbolRecord};
use crate::object::{Relocation, SymbolId};

#[derive(Default)]
pub struct Dynamic {
    /// `.dynsym` without its null entry.
    pub symbols: Vec<DynamicSymbol>,
    indices: HashMap<SymbolId, u32>,
    /// The entries of `.dynamic` that hold a string.
    pub string_entries: Vec<DynamicEntry>,
    /// How many records `.gnu.version_d` and `.gnu.version_r` have.
    pub definition_count: u32,
    pub need_count: u32,
}

pub struct DynamicSymbol {
    pub id: SymbolId,
    /// An offset in `.dynstr`.
    pub name: u32,
}

impl Dynamic {
    /// `versions` are those that the output defines.
    pub(super) fn new(program: &mut Program, versions: &[Version]) -> Self {
        let class = program.arch.machine().class;
        let ids = choose_and_hash_symbols(program);
        if program.is_optimized {
            drop_unused_libraries(program, &ids);
        }
        let mut strings = StringTable::default();
        let string_entries = string_entries(program, &mut strings);
        let mut symbols = Vec::with_capacity(ids.len());
        for &id in &ids {
            symbols.push(DynamicSymbol { id, name: strings.add(plain_name(program, id)) });
        }
        let definition_count = write_version_definitions(program, versions, &mut strings);
        let need_count = write_version_needs(program, &ids, definition_count, &mut strings);
        program.synthetic_mut(Synthetic::Strings).set_data(strings.0);
        program.synthetic_mut(Synthetic::Symbols).size = ((ids.len() + 1) * SymbolRecord::size(class)) as u64;
        Self { symbols, indices: ids.into_iter().zip(1..).collect(), string_entries, definition_count, need_count }
    }

    pub fn encode_relocations(&self, arch: &Architecture, relocations: &[Relocation]) -> Vec<u8> {
        let class = arch.machine().class;
        let format = arch.machine().relocation_format();
        let mut out = Vec::with_capacity(relocations.len() * format.record_size(class));
        for &Relocation { offset, kind, symbol, addend } in relocations {
            let symbol = if symbol == NULL { 0 } else { self.indices[&symbol] };
            RelocationRecord { offset, kind, symbol, addend }.encode(class, format, &mut out);
        }
        out
    }
}

/// Without its version.
fn plain_name(program: &Program, id: SymbolId) -> Name {
    program.symbols[id].split_version().0
}

/// Returns them in the order of `.dynsym`: first the imports, and then those that the GNU hash table finds.
fn choose_and_hash_symbols(program: &mut Program) -> Vec<SymbolId> {
    let mut ids = Vec::new();
    let mut findable = Vec::new();
    for &id in &program.symbols.globals {
        let symbol = &program.symbols[id];
        let is_exported = symbol.is(Traits::EXPORTED) && symbol.is_defined_here();
        let is_imported = symbol.traits.contains(Traits::IMPORTED | Traits::PREEMPTIBLE);
        if is_exported || (is_imported && symbol.is(Traits::CANONICAL_PLT)) {
            findable.push(HashedSymbol { id, hash: gnu_hash(plain_name(program, id)) });
        } else if is_imported {
            ids.push(id);
        }
    }
    sort_by_bucket(&mut findable);
    if !program.options.omits_gnu_hash {
        let table = gnu_hash_table(program.arch.machine().class, &findable, ids.len() as u32 + 1);
        program.synthetic_mut(Synthetic::GnuHash).set_data(table);
    }
    ids.extend(findable.iter().map(|symbol| symbol.id));
    if !program.options.omits_sysv_hash {
        let names: Vec<_> = ids.iter().map(|&id| plain_name(program, id)).collect();
        program.synthetic_mut(Synthetic::Hash).set_data(sysv_hash_table(&names));
    }
    ids
}

fn string_entries(program: &Program, strings: &mut StringTable) -> Vec<DynamicEntry> {
    let options = &program.options;
    let mut entries = Vec::new();
    let mut add = |tag, string: &[u8]| {
        if !string.is_empty() {
            entries.push(DynamicEntry { tag, value: strings.add(string).into() });
        }
    };
    let mut dependency_auditors = options.dependency_auditors.clone();
    for library in program.needed_libraries() {
        add(DT_NEEDED, library.soname);
        dependency_auditors.extend(library.auditors);
    }
    add(DT_SONAME, options.soname.unwrap_or_default());
    add(if options.uses_old_tags { DT_RPATH } else { DT_RUNPATH }, &options.run_paths.join(&b':'));
    add(DT_AUDIT, &options.auditors.join(&b':'));
    add(DT_DEPAUDIT, &dependency_auditors.join(&b':'));
    for &Filtee { tag, library } in &options.filtered {
        add(tag, library);
    }
    entries
}
