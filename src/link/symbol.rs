//! The symbols of a link, local and global, in one arena.

use std::borrow::Cow;
use std::ops::{Index, IndexMut};

use hashbrown::HashTable;

use super::library::LibraryId;
use super::section::FileId;
use super::{BATCH, Link, Name, OutputId, Product, StripLocals};
use crate::diag::text;
use crate::host::threads;
use crate::id::Id;
use crate::object::elf::names::*;
use crate::object::{self, Binding, Place, SectionId, SymbolId, Visibility};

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
        match self.is(Traits::VERSIONED).then(|| memchr::memchr(b'@', self.name)).flatten() {
            Some(at) => (&self.name[..at], Some(&self.name[at + 1..])),
            None => (self.name, None),
        }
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
    /// Those that are not local, in the order in which they were first mentioned.
    pub globals: Vec<SymbolId>,
    by_name: HashTable<(NameHash, Name, SymbolId)>,
}

impl Symbols {
    pub fn new() -> Self {
        let null = Symbol::new(b"", Definition::Absolute, Binding::Local);
        let module_base = Symbol { kind: STT_TLS, ..Symbol::new(b"", Definition::Computed(None), Binding::Local) };
        let (mut by_name, name) = (HashTable::new(), &b"_TLS_MODULE_BASE_"[..]);
        let hash = NameHash::of(name);
        by_name.insert_unique(hash.widened(), (hash, name, MODULE_BASE), |it| it.0.widened());
        Self { all: vec![null, module_base], globals: Vec::new(), by_name }
    }

    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        let hash = NameHash::of(name);
        self.by_name.find(hash.widened(), |it| it.0 == hash && it.1 == name).map(|it| it.2)
    }

    pub fn intern(&mut self, name: Name) -> SymbolId {
        self.intern_hashed(name, NameHash::of(name))
    }

    #[inline]
    pub fn intern_hashed(&mut self, name: Name, hash: NameHash) -> SymbolId {
        let entry = self.by_name.entry(hash.widened(), |it| it.0 == hash && it.1 == name, |it| it.0.widened());
        let add = || {
            let id = SymbolId::push(&mut self.all, Symbol::new(name, Definition::Undefined, Binding::Global));
            self.globals.push(id);
            (hash, name, id)
        };
        entry.or_insert_with(add).get().2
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
        id
    }

    /// Makes `name` find the symbol `id` from now on.
    pub fn alias(&mut self, name: Name, id: SymbolId) {
        let hash = NameHash::of(name);
        let entry = self.by_name.entry(hash.widened(), |it| it.0 == hash && it.1 == name, |it| it.0.widened());
        entry.insert((hash, name, id));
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

impl Link {
    /// A symbol's own address under the current layout, as opposed to that of its PLT entry.
    pub(super) fn defined_address(&self, symbol: &Symbol) -> u64 {
        match symbol.definition {
            Definition::Section(section) => self.address_in(section, symbol.value),
            Definition::Absolute | Definition::Computed(_) => symbol.value,
            Definition::Undefined | Definition::Common | Definition::Discarded(_) | Definition::Shared => 0,
        }
    }

    pub(super) fn output_of(&self, symbol: &Symbol) -> Option<OutputId> {
        match symbol.definition {
            Definition::Section(section) => self.sections[section].output,
            Definition::Computed(output) => output,
            _ => None,
        }
    }

    pub(super) fn forget_dead_definitions(&mut self) {
        threads::map(self.symbols.all.chunks_mut(BATCH).collect(), self.effort, |symbols| {
            for symbol in symbols {
                if let Definition::Section(section) = symbol.definition
                    && !self.sections[section].is_live
                {
                    symbol.definition = Definition::Discarded(section);
                }
            }
        });
    }

    /// Gives every symbol its final address.
    pub(super) fn settle_symbols(&mut self) {
        let mut all = std::mem::take(&mut self.symbols.all);
        threads::map(all.chunks_mut(BATCH).enumerate().collect(), self.effort, |(batch, symbols)| {
            for (id, symbol) in (batch * BATCH..).map(SymbolId::new).zip(symbols) {
                let is_plt =
                    symbol.is(Traits::CANONICAL_PLT) || (symbol.is(Traits::HAS_PLT) && symbol.library.is_some());
                symbol.address = if is_plt { self.plt_entry(id) } else { self.defined_address(symbol) };
                let is_edited =
                    matches!(symbol.definition, Definition::Section(it) if self.sections[it].moves.is_some());
                symbol.traits.set(Traits::ADDEND_SELECTS, is_edited && symbol.kind == STT_SECTION);
            }
        });
        self.symbols.all = all;
    }

    /// A symbol as a table in the output shows it. Its section is an index into [`super::Layout::order`].
    pub(super) fn output_symbol(&self, symbol: &Symbol) -> object::Symbol<'static> {
        let Symbol { mut size, mut kind, mut binding, visibility, .. } = *symbol;
        let mut value = self.defined_address(symbol);
        let place = match symbol.definition {
            Definition::Undefined | Definition::Shared | Definition::Discarded(_) => {
                size = 0;
                value = if symbol.is(Traits::CANONICAL_PLT) { symbol.address } else { 0 };
                binding = if symbol.is(Traits::REQUIRED) { Binding::Global } else { Binding::Weak };
                Place::Undefined
            }
            Definition::Common => {
                value = symbol.value;
                Place::Common
            }
            _ => {
                let position = self.output_of(symbol).and_then(|output| self.layout.position_near(output));
                position.map_or(Place::Absolute, |position| Place::Section(SectionId::new(position)))
            }
        };
        if kind == STT_TLS && matches!(place, Place::Section(_)) && self.options.product != Product::Relocatable {
            value = value.wrapping_sub(self.layout.tls_start);
        } else if kind == STT_GNU_IFUNC && place == Place::Undefined {
            kind = STT_FUNC;
        }
        let name = Cow::Borrowed(symbol.name);
        let is_unique = symbol.is(Traits::UNIQUE) && place != Place::Undefined;
        let machine_flags = symbol.machine_flags;
        object::Symbol { name, place, value, size, kind, binding, visibility, is_unique, machine_flags }
    }

    /// The contents of `.symtab`, local symbols first.
    pub fn symbol_table(&self) -> impl Iterator<Item = (SymbolId, object::Symbol<'static>)> {
        let all = (0..).map(SymbolId).zip(&self.symbols.all);
        let locals = all.filter(|(_, symbol)| symbol.binding == Binding::Local && self.is_listed_local(symbol));
        let globals = self.symbols.globals.iter().map(|&id| (id, &self.symbols[id]));
        let is_hidden = |symbol: &Symbol| {
            let is_unexported = symbol.version == VERSION_LOCAL && symbol.library.is_none();
            symbol.is_defined_here() && (symbol.is_hidden() || is_unexported)
        };
        let hidden = globals.clone().filter(move |(_, symbol)| is_hidden(symbol) && !self.is_dropped_label(symbol));
        let visible = globals.filter(move |(_, symbol)| {
            let is_used = symbol.is(Traits::IMPORTED | Traits::IN_EMITTED_RELOCATION);
            !is_hidden(symbol) && (symbol.is_defined_here() || is_used)
        });
        let localize = |(id, symbol)| (id, object::Symbol { binding: Binding::Local, ..self.output_symbol(symbol) });
        locals.chain(hidden).map(localize).chain(visible.map(|(id, symbol)| (id, self.output_symbol(symbol))))
    }

    fn is_listed_local(&self, symbol: &Symbol) -> bool {
        let is_wanted = self.options.strip_locals != StripLocals::All || symbol.is(Traits::IN_EMITTED_RELOCATION);
        let is_named = !symbol.name.is_empty() && symbol.kind != STT_SECTION;
        is_wanted && is_named && symbol.is_defined_here() && !self.is_dropped_label(symbol)
    }

    fn is_dropped_label(&self, symbol: &Symbol) -> bool {
        symbol.name.starts_with(b".L")
            && self.options.strip_locals != StripLocals::Nothing
            && !symbol.is(Traits::IN_EMITTED_RELOCATION)
    }

    /// For messages: a section symbol is shown as its section.
    pub(super) fn symbol_name(&self, id: SymbolId) -> Cow<'static, str> {
        match self.symbols[id] {
            Symbol { name: [], definition: Definition::Section(it) | Definition::Discarded(it), .. } => {
                text(self.sections[it].name)
            }
            Symbol { name, .. } => text(name),
        }
    }
}
