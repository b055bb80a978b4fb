//! The intermediate representation: what the front end makes and the code generator takes.
//!
//! A [`Function`] is one flat list of instructions. [`Op::Label`] opens a block and a terminator closes it; nothing
//! falls through, and the order of the list is the order of the code. The list opens with the entry block's label,
//! to which nothing jumps.
//!
//! A [`Value`] is the index of the instruction that computes it. Its definition comes before its uses in the list,
//! and runs before them. Most values die in their own block, but some outlive it, as `a` does in `a + (b ? c : d)`.
//! Variables, and results that merge from several paths, live in [`Slot`]s until the optimiser makes phis of them.
//!
//! **Narrow integers.** `I8` and `I16` exist only in memory and in signatures. Values are `I32` or wider, and a
//! narrow value is always held extended to `I32` as its C type is signed. Narrow arguments and return values leave
//! a function so extended, and are never trusted to arrive so. Pointers are integers of the target's word size.

mod avx512;
pub mod bindings;
mod boundary;
mod check;
pub mod constant;
pub mod debug;
mod function;
mod import;
mod instruction;
mod intrinsic;
pub mod library;
mod neon;
mod operands;
pub mod origins;
mod renumber;
mod symbol;
pub mod text;
pub mod vector;
mod verify;

use serde::{Deserialize, Serialize};

pub use avx512::Avx512;
pub use boundary::{Boundary, Role, Thunk, Wiping};
pub use check::{Checks, Rule};
pub use function::*;
pub use import::Import;
pub use instruction::*;
pub use intrinsic::Intrinsic;
pub use neon::Neon;
pub use symbol::*;

/// The machine type of a value or of a place in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    /// Of an instruction that has no result.
    Void,
    I8,
    I16,
    I32,
    I64,
    I128,
    /// IEEE binary16. It is never the type of a value: it describes members of aggregates, and constants to fold.
    F16,
    F32,
    F64,
    /// x87 extended precision.
    F80,
    /// IEEE binary128.
    F128,
    /// A 16-byte vector. Each [`vector::VectorOp`] says what its lanes are.
    V128,
    /// A 32-byte vector, in functions that have registers for one.
    V256,
    /// The same for 64 bytes.
    V512,
}

impl Type {
    /// The bytes that hold the value, without padding.
    pub fn size(self) -> u32 {
        match self {
            Self::Void => 0,
            Self::I8 => 1,
            Self::I16 | Self::F16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
            Self::F80 => 10,
            Self::I128 | Self::F128 | Self::V128 => 16,
            Self::V256 => 32,
            Self::V512 => 64,
        }
    }

    /// The integer type of `size` bytes.
    pub fn integer(size: u64) -> Option<Self> {
        [Self::I8, Self::I16, Self::I32, Self::I64, Self::I128].into_iter().find(|ty| u64::from(ty.size()) == size)
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::I128)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64 | Self::F80 | Self::F128)
    }

    pub fn is_vector(self) -> bool {
        matches!(self, Self::V128 | Self::V256 | Self::V512)
    }

    /// The vector type of `size` bytes.
    pub fn vector(size: u64) -> Option<Self> {
        [Self::V128, Self::V256, Self::V512].into_iter().find(|ty| u64::from(ty.size()) == size)
    }

    /// The type of each half of a `V256` or `V512`.
    pub fn half(self) -> Self {
        Self::vector(u64::from(self.size()) / 2).expect("it is longer than a `V128`")
    }

    /// The type of the value that holds this type once it is loaded.
    pub fn widened(self) -> Self {
        if matches!(self, Self::I8 | Self::I16) { Self::I32 } else { self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Sign {
    Signed,
    Unsigned,
}
