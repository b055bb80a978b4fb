//! The symbols and data of a translation unit.
//!
//! Code and data refer to a symbol by its id alone, because its name, binding and section can still change after a
//! use. The front end hands over the table of [`Symbol`]s, and all [`Data`], at the end of the file.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::diag::Loc;

id_type!(
    #[derive(Default)]
    pub SymbolId => Symbol
);

/// A symbol, with what was known at the point of use about how code can reach it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SymbolRef {
    pub id: SymbolId,
    pub reach: Reach,
    /// For a thread-local variable, the slowest way to reach it that the program allows.
    pub thread_local: Option<TlsModel>,
    /// Its address is a multiple of this, which is at most 16.
    pub align: u8,
    /// It is weak and undefined, so its address may be 0.
    pub may_be_absent: bool,
}

/// How code finds a thread-local variable, as "ELF Handling For Thread-Local Storage" names the ways; slowest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum TlsModel {
    #[default]
    GeneralDynamic,
    InitialExec,
    LocalExec,
}

impl TlsModel {
    /// The general model serves wherever `local-dynamic` does.
    pub fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"global-dynamic" | b"local-dynamic" => Self::GeneralDynamic,
            b"initial-exec" => Self::InitialExec,
            b"local-exec" => Self::LocalExec,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Reach {
    /// It is `static`, or hidden and not weak, so it is in the same executable or shared library as the code.
    Local,
    /// It is defined in this unit, but in a shared library another definition could take its place.
    Defined,
    /// It is an object of another unit. If that is in a shared library, an executable gets a copy for all to use.
    Copyable,
    /// It may be anywhere, or weak and nowhere.
    Anywhere,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Symbol {
    /// Its name in assembly. Literals and labels have none, and stay out of the object's symbol table.
    /// Block-scope statics have been given unique names.
    pub name: Option<Arc<[u8]>>,
    pub loc: Loc,
    pub kind: SymbolKind,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub section: Option<Arc<[u8]>>,
    /// `retain`: a linker must keep its section.
    pub is_retained: bool,
    /// For a function, 0 leaves it to the target.
    pub align: u32,
    /// Another name for this symbol of the unit, as by `alias`, `weakref` or `ifunc`.
    pub alias_of: Option<SymbolId>,
    /// The priority with which the function runs before `main`.
    pub constructor: Option<u16>,
    /// The priority with which the function runs at exit.
    pub destructor: Option<u16>,
    pub hints: Hints,
}

/// What a symbol's declarations tell the optimiser.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hints {
    pub inlining: Inlining,
    pub effects: Effects,
    pub is_cold: bool,
    /// `noipa` or `noclone`, or assembly names it: its definition and its uses may not rely on each other's code.
    pub is_opaque: bool,
    /// `-fprofile-generate` leaves it alone.
    pub is_unprofiled: bool,
    /// Something that the compiler cannot see may refer to it.
    pub is_used: bool,
    /// The size that an object is declared with, unless its type lets a definition have more.
    pub size: Option<u64>,
    /// From `alloc_size`: the arguments, counted from 0, whose product is the size of the block that it gives.
    pub size_arguments: Vec<u8>,
    /// What to say of a use that is not optimised away, and whether that is an error.
    pub complaint: Option<(Arc<[u8]>, bool)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Inlining {
    Never,
    #[default]
    Allowed,
    Wanted,
    Always,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Effects {
    #[default]
    Any,
    /// `pure` or `const`: a call writes no memory, and need not be made if its result is unused.
    Reads,
}

impl Symbol {
    /// Of a constructor or destructor that states none.
    pub const DEFAULT_PRIORITY: u16 = u16::MAX;

    /// Whether it is emitted even if nothing in the unit refers to it.
    pub fn is_root(&self) -> bool {
        self.linkage != Linkage::Internal || self.hints.is_used || self.constructor.or(self.destructor).is_some()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SymbolKind {
    #[default]
    Object,
    ThreadLocal,
    Function,
    /// A function whose address is found at load time by calling the one it is an alias of.
    IndirectFunction,
    /// A label whose address is taken.
    Label,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Linkage {
    #[default]
    Internal,
    External,
    Weak,
    /// A tentative definition under `-fcommon`. Its [`Data`] gives the size.
    Common,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Visibility {
    #[default]
    Default,
    Internal,
    Hidden,
    Protected,
}

/// The definition of an object with static or thread storage.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Data {
    pub symbol: SymbolId,
    pub size: u64,
    pub kind: DataKind,
    /// Emit it only if something that is emitted refers to it.
    pub is_on_demand: bool,
    /// It takes room in the file even if it is all zeros: `-fno-zero-initialized-in-bss`.
    pub is_spelled_out: bool,
    /// Sorted and disjoint. All other bytes are zero.
    pub pieces: Vec<Piece>,
}

impl Data {
    /// The symbols whose addresses it holds.
    pub fn addresses(&self) -> impl Iterator<Item = SymbolId> {
        self.pieces.iter().filter_map(|piece| match piece.contents {
            Contents::Address { symbol, .. } => Some(symbol),
            Contents::Bytes(_) => None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DataKind {
    Writable,
    Constant,
    /// A constant whose address need not be unique, and whose last byte is its only zero.
    String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Piece {
    pub offset: u64,
    pub contents: Contents,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Contents {
    Bytes(Vec<u8>),
    /// `symbol - minus + addend`, in `size` bytes.
    Address {
        symbol: SymbolId,
        minus: Option<SymbolId>,
        addend: i64,
        size: u32,
    },
}

impl Contents {
    pub fn size(&self) -> u64 {
        match *self {
            Self::Bytes(ref bytes) => bytes.len() as u64,
            Self::Address { size, .. } => size.into(),
        }
    }
}

/// Everything about a unit that is known only at its end.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Module {
    pub symbols: Vec<Symbol>,
    pub data: Vec<Data>,
    pub debug: super::debug::Declarations,
    /// Under `-fno-toplevel-reorder`, the objects at file scope, in order.
    pub anchors: Vec<Anchor>,
}

/// Where an object stands in the source.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Anchor {
    pub symbol: SymbolId,
    /// How many functions and `asm` declarations come before it.
    pub position: usize,
}
