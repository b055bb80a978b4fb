//! What the source declares, for a debugger. The front end makes it for `-g`, and `codegen::debug` writes it as DWARF.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{SlotId, SymbolId};
use crate::diag::Loc;

id_type!(pub TypeId => Type);
id_type!(pub FunctionId => Function);

/// Empty for something that has none.
pub type Name = Arc<[u8]>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Level {
    #[default]
    None,
    /// Lines and functions: enough for a backtrace.
    Lines,
    /// Also types, scopes and variables.
    Full,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Declarations {
    /// One is written only if something that is written refers to it.
    pub types: Vec<Type>,
    /// Those to write in any case.
    pub kept_types: Vec<TypeId>,
    /// One for each definition, compiled or not.
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
}

/// Wherever a type is an `Option`, `None` is `void`.
#[derive(Clone, Serialize, Deserialize)]
pub enum Type {
    Basic {
        name: Name,
        size: u64,
        encoding: Encoding,
    },
    Pointer(Option<TypeId>),
    Qualified(Qualifier, Option<TypeId>),
    Alias {
        name: Name,
        loc: Loc,
        of: Option<TypeId>,
    },
    /// A length that is known only at run time is a variable with [`Storage::Length`].
    Array {
        element: Option<TypeId>,
        length: Option<u64>,
        is_vector: bool,
    },
    /// An incomplete one has no size.
    Record {
        name: Name,
        is_union: bool,
        size: Option<u64>,
        members: Vec<Member>,
    },
    Enum {
        name: Name,
        size: Option<u64>,
        base: Option<TypeId>,
        values: Vec<(Name, i128)>,
    },
    Function(Signature, Vec<Option<TypeId>>),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Encoding {
    Boolean,
    Signed,
    Unsigned,
    SignedCharacter,
    UnsignedCharacter,
    Float,
    ComplexFloat,
    ComplexInteger,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Qualifier {
    Const,
    Volatile,
    Restrict,
    Atomic,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Member {
    pub name: Name,
    pub ty: Option<TypeId>,
    pub offset: u64,
    /// Of a bit-field: its first bit in the byte at `offset`, and its width.
    pub bits: Option<(u64, u64)>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Signature {
    pub result: Option<TypeId>,
    pub is_prototype: bool,
    pub is_variadic: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Function {
    pub name: Name,
    pub loc: Loc,
    /// Of the closing brace.
    pub end: Loc,
    pub signature: Signature,
    pub parameters: Vec<Variable>,
    pub body: Scope,
}

/// A block that declares something.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Scope {
    /// An index into [`super::Function::scopes`].
    pub number: usize,
    pub variables: Vec<Variable>,
    pub inner: Vec<Scope>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Variable {
    pub name: Name,
    pub loc: Loc,
    pub ty: Option<TypeId>,
    pub storage: Storage,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Storage {
    Static(SymbolId),
    /// In optimised code, this only names the variable: see [`super::bindings`].
    Slot(SlotId),
    /// The slot holds the variable's address.
    Behind(SlotId),
    /// The length of the type `array`, whose size in bytes is in the slot.
    Length {
        array: TypeId,
        size: SlotId,
        element_size: u64,
    },
}
