//! The symbols of a link, local and global, in one arena.

use std::ops::{Index, IndexMut};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::library::LibraryId;
use super::section::FileId;
use super::{Name, OutputId};
use crate::id::Id;
use crate::object::elf::names::*;
use crate::object::{Binding, SectionId, SymbolId, Visibility};

/// An absolute zero with no name.
pub const NULL: SymbolId = SymbolId(0);
/// The start of the output's TLS block.
pub const MODULE_BASE: SymbolId = SymbolId(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Definition {
    Undefined,
    Absolute,
    Common,
    Section(SectionId),
    /// In a section that is not in the output.
    Discarded(SectionId),
    /// In [`Symbol::library`].
    Shared,
    /// By a script or the linker. The value is an address, which layout sets.
    Computed(Option<OutputId>),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Traits: u16 {
        /// An object, a script or the command line mentions it.
        const USED = 1;
        /// ... and not only weakly.
        const REQUIRED = 1 << 1;
        /// A shared library needs it.
        const WANTED_BY_LIBRARY = 1 << 2;
        /// A script will define it whatever the inputs do.
        const SCRIPTED = 1 << 3;
        const EXPORTED = 1 << 4;
        /// The dynamic loader decides what it refers to.
        const PREEMPTIBLE = 1 << 5;
        /// It is a number, where other computed symbols move with the image.
        const FIXED = 1 << 6;
        const HAS_PLT = 1 << 7;
        /// Its PLT entry serves as its address.
        const CANONICAL_PLT = 1 << 8;
        /// It needs an entry in `.dynsym` if it is preemptible.
        const IMPORTED = 1 << 9;
        /// It stands for an edited section, so a relocation's addend decides what is meant.
        const ADDEND_SELECTS = 1 << 10;
        /// Its name ends in `@VERSION` or `@@VERSION`.
        const VERSIONED = 1 << 11;
        /// `.symver f, f@OLD` left this plain name behind. It yields to any other definition, and is never exported.
        const SUPERSEDED = 1 << 12;
        /// The library that defines it uses its own definition, whatever the executable offers.
        const PROTECTED_IN_LIBRARY = 1 << 13;
        /// `STB_GNU_UNIQUE`
        const UNIQUE = 1 << 14;
        /// A relocation that `--emit-relocs` writes names it.
        const IN_EMITTED_RELOCATION = 1 << 15;
    }
}

#[derive(Clone, Copy)]
pub struct Symbol {
    pub name: Name,
    pub definition: Definition,
    /// As in [`object::Symbol`].
    pub value: u64,
    pub size: u64,
    /// What relocations use, once layout is done.
    pub address: u64,
    /// The file that defines it.
    pub file: FileId,
    /// The library that defines it, or whose variable it is a copy of.
    pub library: Option<LibraryId>,
    /// An index into the versions of that library, or else of the output.
    pub version: u16,
    pub traits: Traits,
    pub kind: u8,
    pub binding: Binding,
    pub visibility: Visibility,
    /// As in [`object::Symbol`].
    pub machine_flags: u8,
}

impl Symbol {
    pub fn new(name: Name, definition: Definition, binding: Binding) -> Self {
        Self {
            name,
            definition,
            value: 0,
            size: 0,
            address: 0,
            file: FileId::INTERNAL,
            library: None,
            version: VERSION_GLOBAL,
            traits: Traits::empty(),
            kind: STT_NOTYPE,
            binding,
            visibility: Visibility::Default,
            machine_flags: 0,
        }
    }

    #[inline]
    pub fn is(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }

    pub fn is_defined_here(&self) -> bool {
        !matches!(self.definition, Definition::Undefined | Definition::Shared | Definition::Discarded(_))
    }

    /// Whether something needs it, and nothing defines it so far.
    #[inline]
    pub fn is_lacking(&self) -> bool {
        self.definition == Definition::Undefined && self.is(Traits::REQUIRED)
    }

    pub fn is_hidden(&self) -> bool {
        matches!(self.visibility, Visibility::Hidden | Visibility::Internal)
    }

    /// Whether its address depends on where a position-independent image is loaded.
    #[inline]
    pub fn moves(&self) -> bool {
        !matches!(self.definition, Definition::Undefined | Definition::Absolute) && !self.is(Traits::FIXED)
    }

    /// Whether it is a function that a resolver in this output picks at start-up.
    #[inline]
    pub fn is_indirect(&self) -> bool {
        self.kind == STT_GNU_IFUNC && !self.is(Traits::PREEMPTIBLE)
    }

    /// The name up to any `@`, and what follows that.
    pub fn split_version(&self) -> (Name, Option<Name>) {
        if self.is(Traits::VERSIONED)
            && let Some(at) = memchr::memchr(b'@', self.name)
        {
            return (&self.name[..at], Some(&self.name[at + 1..]));
        }
        (self.name, None)
    }

    pub fn restrict(&mut self, visibility: Visibility) {
        if self.visibility == Visibility::Default || matches!(visibility, Visibility::Hidden | Visibility::Internal) {
            self.visibility = visibility;
        }
    }
}

/// The parts of a name such as `open@@V2`, which answers to both `open` and `open@V2`.
#[derive(Clone, Copy)]
pub struct DefaultVersion {
    pub plain_name: Name,
    version: Name,
}

impl DefaultVersion {
    #[inline]
    pub fn of(name: Name) -> Option<Self> {
        let (plain_name, suffix) = name.split_at(memchr::memchr(b'@', name)?);
        Some(Self { plain_name, version: suffix.strip_prefix(b"@@")? })
    }

    /// `open@V2`
    pub fn explicit_name(self) -> Name {
        [self.plain_name, b"@", self.version].concat().leak()
    }
}

/// The hash of a symbol's name. It can be worked out on any thread, and is kept, since names can be long.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct NameHash(u32);

impl NameHash {
    #[inline]
    pub fn of(name: &[u8]) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(name) as u32)
    }

    /// The table looks at both ends of the word.
    #[inline]
    fn widened(self) -> u64 {
        u64::from(self.0) << 32 | u64::from(self.0)
    }
}

pub struct Symbols {
    pub all: Vec<Symbol>,
    /// The symbols that are not local, in the order in which they were first mentioned.
    pub globals: Vec<SymbolId>,
    /// Those that a script, a flag or a library names.
    pub mentioned: Vec<SymbolId>,
    by_name: HashTable<NameEntry>,
}

struct NameEntry {
    hash: NameHash,
    name: Name,
    id: SymbolId,
}

impl NameEntry {
    #[inline]
    fn is(&self, name: &[u8], hash: NameHash) -> bool {
        self.hash == hash && self.name == name
    }
}

impl Symbols {
    pub fn new() -> Self {
        let null = Symbol::new(b"", Definition::Absolute, Binding::Local);
        let module_base = Symbol { kind: STT_TLS, ..Symbol::new(b"", Definition::Computed(None), Binding::Local) };
        let mut symbols = Self {
            all: vec![null, module_base],
            globals: Vec::new(),
            mentioned: Vec::new(),
            by_name: HashTable::new(),
        };
        symbols.alias(b"_TLS_MODULE_BASE_", MODULE_BASE);
        symbols
    }

    pub fn iter_globals(&self) -> impl Iterator<Item = &Symbol> + Clone {
        self.globals.iter().map(|&id| &self[id])
    }

    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        let hash = NameHash::of(name);
        self.by_name.find(hash.widened(), |entry| entry.is(name, hash)).map(|entry| entry.id)
    }

    /// Finds a symbol only if the output itself defines it.
    pub fn find_defined(&self, name: &[u8]) -> Option<SymbolId> {
        self.find(name).filter(|&id| self[id].is_defined_here())
    }

    pub fn intern(&mut self, name: Name) -> SymbolId {
        self.intern_hashed(name, NameHash::of(name))
    }

    #[inline]
    pub fn intern_hashed(&mut self, name: Name, hash: NameHash) -> SymbolId {
        match self.by_name.entry(hash.widened(), |entry| entry.is(name, hash), |entry| entry.hash.widened()) {
            Entry::Occupied(known) => known.get().id,
            Entry::Vacant(place) => {
                let id = SymbolId::push(&mut self.all, Symbol::new(name, Definition::Undefined, Binding::Global));
                self.globals.push(id);
                place.insert(NameEntry { hash, name, id });
                id
            }
        }
    }

    /// Interns a name from a script, a flag or a library, which may have a version.
    pub fn mention(&mut self, name: Name, mut traits: Traits) -> SymbolId {
        traits.set(Traits::VERSIONED, memchr::memchr(b'@', name).is_some());
        let default = DefaultVersion::of(name).filter(|_| traits.contains(Traits::VERSIONED));
        let id = self.intern(default.map_or(name, |default| default.plain_name));
        if default.is_some() {
            self.alias(name, id);
        }
        self[id].traits |= traits;
        self.mentioned.push(id);
        id
    }

    /// Makes `name` find the symbol `id` from now on.
    pub fn alias(&mut self, name: Name, id: SymbolId) {
        let hash = NameHash::of(name);
        let place = self.by_name.entry(hash.widened(), |entry| entry.is(name, hash), |entry| entry.hash.widened());
        place.insert(NameEntry { hash, name, id });
    }
}

impl Index<SymbolId> for Symbols {
    type Output = Symbol;

    #[inline]
    fn index(&self, id: SymbolId) -> &Symbol {
        &self.all[id.index()]
    }
}

impl IndexMut<SymbolId> for Symbols {
    #[inline]
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.all[id.index()]
    }
}
