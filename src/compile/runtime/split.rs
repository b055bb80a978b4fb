//! Turns the C library's objects, one for each topic, into archive members that hold one function or variable each.
//!
//! A link then takes exactly what the program uses, and a program may define any name of the library itself.
//! The names that are added here start with `.L`, which keeps them out of a program's symbol table.

use hashbrown::{HashMap, HashSet};

use crate::id::Id;
use crate::object::elf::names::{SHF_MERGE, SHF_STRINGS, STT_FUNC, STT_NOTYPE, STT_SECTION};
use crate::object::{Binding, Object, Place, Section, SectionId, Symbol, SymbolId, Visibility};

/// A program's own version of one of these serves the library too.
const REPLACEABLE: &str = "malloc calloc realloc free aligned_alloc memcpy memmove memset memcmp";

/// Makes an object of each section. Local symbols that other sections refer to get global names, after `file`.
pub fn by_section(file: &str, object: Object<'static>) -> Vec<Object<'static>> {
    let Object { arch, flags, sections, symbols, .. } = object;
    let mut shared = HashMap::new();
    for (index, section) in sections.iter().enumerate() {
        for id in section.relocations.iter().map(|relocation| relocation.symbol) {
            let symbol = &symbols[id.index()];
            if matches!(symbol.place, Place::Section(home) if home.index() != index) && symbol.binding == Binding::Local
            {
                let kind = if symbol.kind == STT_SECTION { STT_NOTYPE } else { symbol.kind };
                let name = format!(".L.{file}.{}", id.index()).into_bytes();
                shared.insert(id, Symbol { kind, size: 0, ..hidden_twin(symbol, name) });
            }
        }
    }
    let sections = sections.into_iter().enumerate().filter(|(_, section)| section.size != 0);
    let members = sections.map(|(index, mut section)| {
        // A global symbol plus an offset cannot be followed into a merged section.
        section.flags &= !(SHF_MERGE | SHF_STRINGS);
        let symbols = renumber(&mut section, SectionId::new(index), &symbols, &shared);
        Object { arch, flags, sections: vec![section], symbols, groups: Vec::new() }
    });
    members.collect()
}

/// Returns the symbols that `section` defines or uses, and points its relocations at them.
fn renumber(
    section: &mut Section,
    id: SectionId,
    symbols: &[Symbol<'static>],
    shared: &HashMap<SymbolId, Symbol<'static>>,
) -> Vec<Symbol<'static>> {
    let mut own = Vec::new();
    let mut new_ids = HashMap::new();
    let moved = |symbol: &Symbol<'static>| Symbol { place: Place::Section(SectionId(0)), ..symbol.clone() };
    for (index, symbol) in symbols.iter().enumerate().filter(|(_, symbol)| symbol.place == Place::Section(id)) {
        new_ids.insert(SymbolId::new(index), SymbolId::push(&mut own, moved(symbol)));
        own.extend(shared.get(&SymbolId::new(index)).map(moved));
    }
    for relocation in &mut section.relocations {
        let old = relocation.symbol;
        relocation.symbol = *new_ids.entry(old).or_insert_with(|| {
            let symbol = shared.get(&old).unwrap_or(&symbols[old.index()]).clone();
            let reference =
                Symbol { place: Place::Undefined, value: 0, size: 0, binding: Binding::Global, ..symbol.clone() };
            SymbolId::push(&mut own, if matches!(symbol.place, Place::Section(_)) { reference } else { symbol })
        });
    }
    own
}

/// Makes the library call its functions by reserved names, so that `fopen` still works in a program that has an
/// `open` of its own.
pub fn protect_calls(members: &mut [(String, Object<'static>)]) {
    let called = called_functions(members);
    for (_, object) in members {
        let mut twins = Vec::new();
        for symbol in object.symbols.iter_mut().filter(|symbol| symbol.binding != Binding::Local) {
            let is_called = called.contains(&*symbol.name);
            let reserved = [b".L.", &*symbol.name].concat();
            if is_called && symbol.place == Place::Undefined {
                symbol.name = reserved.into();
            } else if symbol.place != Place::Undefined && symbol.visibility == Visibility::Default {
                if is_called {
                    twins.push(hidden_twin(symbol, reserved));
                }
                symbol.binding = Binding::Weak;
            }
        }
        object.symbols.extend(twins);
    }
}

fn called_functions(members: &[(String, Object<'static>)]) -> HashSet<Vec<u8>> {
    let symbols = || members.iter().flat_map(|(_, object)| &object.symbols);
    let is_protected = |symbol: &&Symbol| {
        let is_replaceable = REPLACEABLE.split(' ').any(|name| *name.as_bytes() == *symbol.name);
        is_global_function(symbol) && !symbol.name.starts_with(b"__") && !is_replaceable
    };
    let protected: HashSet<_> = symbols().filter(is_protected).map(|symbol| &symbol.name).collect();
    let calls = symbols().filter(|symbol| symbol.place == Place::Undefined && protected.contains(&symbol.name));
    calls.map(|symbol| symbol.name.to_vec()).collect()
}

fn is_global_function(symbol: &Symbol) -> bool {
    let is_exported = symbol.binding != Binding::Local && symbol.visibility == Visibility::Default;
    is_exported && symbol.kind == STT_FUNC && symbol.place != Place::Undefined
}

fn hidden_twin(symbol: &Symbol<'static>, name: Vec<u8>) -> Symbol<'static> {
    Symbol { name: name.into(), binding: Binding::Global, visibility: Visibility::Hidden, ..symbol.clone() }
}
