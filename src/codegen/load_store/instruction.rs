//! The machine instructions that AArch64 and RISC-V have in common, around each one's own.

use crate::codegen::mir::Label;
use crate::codegen::select::Departure;
use crate::ir::{SymbolId, Type};

/// Where a call goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Destination {
    Symbol(SymbolId),
    Helper(&'static str),
    /// To where the operand at this position points.
    Register(u8),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op<T> {
    Own(T),
    Jump(Label),
    Call(Destination),
    TailCall(Destination),
    /// Its uses are the results.
    Return,
    /// Uses the size, and defines the address.
    Alloca {
        align: u32,
    },
    /// A loop that stores until its first operand reaches the second: zeros, or if it `copies` what a third points to.
    /// Then it also defines a scratch register, last.
    Sweep {
        unit: Type,
        copies: bool,
    },
    /// An index into the function's `asm` statements.
    Asm(u32),
}

impl<T> From<T> for Op<T> {
    #[inline]
    fn from(own: T) -> Self {
        Self::Own(own)
    }
}

impl<T> Op<T> {
    #[inline]
    pub fn departure(&self) -> Option<Departure> {
        match self {
            Self::Return => Some(Departure::Return),
            Self::TailCall(_) => Some(Departure::TailCall),
            _ => None,
        }
    }

    pub fn statement(&self) -> Option<u32> {
        if let Self::Asm(index) = *self { Some(index) } else { None }
    }

    pub fn needs_frame(&self, own_needs_frame: impl FnOnce(&T) -> bool) -> bool {
        match self {
            Self::Own(own) => own_needs_frame(own),
            Self::Call(_) | Self::Alloca { .. } | Self::Asm(_) => true,
            Self::Jump(_) | Self::TailCall(_) | Self::Return | Self::Sweep { .. } => false,
        }
    }
}
