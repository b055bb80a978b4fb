//! Prepares an object for the link: all the work on it that does not depend on other objects, and so suits any thread.

use anyhow::Result;
use hashbrown::HashMap;

use crate::link::symbol::NameHash;
use crate::object;
use crate::object::elf::RelocationTable;
use crate::object::{Binding, Object, Place, elf};

/// An object that is ready to be added.
pub struct Outline {
    pub object: Object<'static>,
    /// The relocations that have not been read from its file yet.
    pub tables: Vec<RelocationTable<'static>>,
    /// For each symbol that is not local to the object.
    pub keys: Vec<Key>,
    /// Whether a section's name starts with `.gnu.`. Most have none, and adding them need not read every name again.
    pub has_gnu_sections: bool,
    /// The plain name of each `.symver f, f@OLD`, and the versioned one, as indices of symbols.
    pub superseded: HashMap<usize, usize>,
}

/// What a global symbol is known by: all of its name, unless that names a default version.
pub struct Key {
    pub length: u32,
    pub hash: NameHash,
    pub is_versioned: bool,
}

impl Key {
    fn new(name: &[u8]) -> Self {
        let at = memchr::memchr(b'@', name);
        let length = at.filter(|&at| name[at..].starts_with(b"@@")).unwrap_or(name.len());
        Self { length: length as u32, hash: NameHash::of(&name[..length]), is_versioned: at.is_some() }
    }
}

impl Outline {
    pub fn read(file: &elf::File<'static>) -> Result<Self> {
        file.outline().map(|(object, tables)| Self { tables, ..object.into() })
    }
}

impl From<Object<'static>> for Outline {
    fn from(object: Object<'static>) -> Self {
        let keys: Vec<_> =
            object.symbols.iter().filter(|symbol| !is_own(symbol)).map(|symbol| Key::new(&symbol.name)).collect();
        let has_gnu_sections = object.sections.iter().any(|section| section.name.starts_with(b".gnu."));
        let has_versions = keys.iter().any(|key| key.is_versioned);
        let superseded = if has_versions { find_superseded(&object.symbols) } else { HashMap::new() };
        Self { object, tables: Vec::new(), keys, has_gnu_sections, superseded }
    }
}

/// Finds each `f` that is defined in the same place as an `f@OLD`. Assemblers keep both names, but only one is meant.
fn find_superseded(symbols: &[object::Symbol]) -> HashMap<usize, usize> {
    let is_defined = |symbol: &object::Symbol| symbol.binding != Binding::Local && symbol.place != Place::Undefined;
    let defined = symbols.iter().enumerate().filter(|(_, symbol)| is_defined(symbol));
    let by_name: HashMap<&[u8], usize> = defined.clone().map(|(index, symbol)| (&*symbol.name, index)).collect();
    let mut superseded = HashMap::new();
    for (index, versioned) in defined {
        if let Some(at) = memchr::memchr(b'@', &versioned.name)
            && !versioned.name[at..].starts_with(b"@@")
            && let Some(&plain) = by_name.get(&versioned.name[..at])
            && (symbols[plain].place, symbols[plain].value) == (versioned.place, versioned.value)
        {
            superseded.insert(plain, index);
        }
    }
    superseded
}

/// Whether no other object can have a say in what the symbol means.
pub fn is_own(symbol: &object::Symbol) -> bool {
    symbol.binding == Binding::Local
        && match symbol.place {
            Place::Section(_) | Place::Absolute => true,
            Place::Undefined => symbol.name.is_empty(),
            Place::Common => false,
        }
}
