//! Instructions and their operands, before a form is chosen.

use super::{Decorations, Op, Reg};
use crate::diag::Loc;
use crate::isa::{Label, UnitSymbol, Value};
use crate::target::Arch;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Bits16,
    Bits32,
    Bits64,
}

impl Mode {
    /// The mode whose words are those of `arch`.
    pub fn of(arch: Arch) -> Self {
        if arch.word_size() == 8 { Self::Bits64 } else { Self::Bits32 }
    }

    /// The size of an address, and of what `push` pushes.
    #[inline]
    pub fn word(self) -> Size {
        match self {
            Self::Bits16 => Size::Word,
            Self::Bits32 => Size::Dword,
            Self::Bits64 => Size::Qword,
        }
    }

    /// The operand size that needs no prefix.
    #[inline]
    pub fn operand_size(self) -> Size {
        if self == Self::Bits16 { Size::Word } else { Size::Dword }
    }

    /// The operand size that the 0x66 prefix gives.
    #[inline]
    pub fn other_operand_size(self) -> Size {
        if self == Self::Bits16 { Size::Dword } else { Size::Word }
    }
}

/// Numbered in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Size {
    Byte = 1,
    Word = 2,
    Dword = 4,
    Qword = 8,
    Tword = 10,
    Xmmword = 16,
    Ymmword = 32,
    Zmmword = 64,
}

impl Size {
    #[inline]
    pub const fn from_bytes(bytes: u32) -> Option<Self> {
        Some(match bytes {
            1 => Self::Byte,
            2 => Self::Word,
            4 => Self::Dword,
            8 => Self::Qword,
            10 => Self::Tword,
            16 => Self::Xmmword,
            32 => Self::Ymmword,
            64 => Self::Zmmword,
            _ => return None,
        })
    }

    /// The low bytes of `number`, as a signed number.
    #[inline]
    pub fn sign_extend(self, number: i64) -> i64 {
        let unused = 64u32.saturating_sub(8 * self as u32);
        number << unused >> unused
    }

    /// Whether the bytes of `number` beyond this size say nothing.
    #[inline]
    pub fn holds(self, number: i64) -> bool {
        self >= Self::Qword || matches!(number >> (8 * self as u32), 0 | -1)
    }
}

/// `segment:displacement(base, index, scale)`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mem {
    pub displacement: Value,
    pub base: Option<Reg>,
    pub index: Option<Reg>,
    /// 1, 2, 4 or 8.
    pub scale: u8,
    pub segment: Option<Reg>,
    /// Of the data, where no register implies it.
    pub size: Option<Size>,
}

impl Mem {
    #[inline]
    pub fn absolute(address: impl Into<Value>) -> Self {
        Self { displacement: address.into(), base: None, index: None, scale: 1, segment: None, size: None }
    }

    #[inline]
    pub fn at(base: Reg, displacement: impl Into<Value>) -> Self {
        Self { base: Some(base), ..Self::absolute(displacement) }
    }

    #[inline]
    pub fn rip(target: impl Into<Value>) -> Self {
        Self::at(Reg::RIP, target)
    }

    #[inline]
    pub fn indexed(self, index: Reg, scale: u8) -> Self {
        Self { index: Some(index), scale, ..self }
    }

    #[inline]
    pub fn in_segment(self, segment: Reg) -> Self {
        Self { segment: Some(segment), ..self }
    }

    #[inline]
    pub fn sized(self, size: Size) -> Self {
        Self { size: Some(size), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Reg(Reg),
    Mem(Mem),
    /// An immediate, or the target of a direct call or jump.
    Imm(Value),
}

macro_rules! operand_from {
    ($($source:ty => $variant:ident,)*) => {$(
        impl From<$source> for Operand {
            #[inline]
            fn from(source: $source) -> Self {
                Self::$variant(source.into())
            }
        }
    )*};
}

operand_from! {
    Reg => Reg,
    Mem => Mem,
    Value => Imm,
    i64 => Imm,
    Label => Imm,
    UnitSymbol => Imm,
}

bitflags::bitflags! {
    /// Prefixes that are asked for, beyond those that the operands need.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Prefixes: u8 {
        const LOCK = 1;
        const REP = 2;
        const REPNE = 4;
        const OPERAND_SIZE = 8;
        const REX = 16;
        const REX_W = 32;
        const LONG_VEX = 64;
        /// No operand-size prefix, whatever the operands are.
        const USUAL_OPERAND_SIZE = 128;
    }
}

/// Whose choice to follow where an instruction has several encodings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Gnu,
    Nasm,
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    pub op: Op,
    /// Destination first.
    pub operands: &'a [Operand],
    pub mode: Mode,
    pub dialect: Dialect,
    pub prefixes: Prefixes,
    pub decorations: Decorations,
    /// A segment prefix that belongs to no operand.
    pub segment: Option<Reg>,
    /// The operand size, as an AT&T suffix gives it.
    pub size: Option<Size>,
    /// The address size, where no register implies it.
    pub address_size: Option<Size>,
    /// Forces the width of the immediate or branch distance.
    pub immediate_size: Option<Size>,
    /// Forces the width of the displacement.
    pub displacement_size: Option<Size>,
    /// Cuts down numbers that are too large, where they would be refused.
    pub truncates: bool,
    pub loc: Loc,
}

impl<'a> Instruction<'a> {
    #[inline]
    pub fn new(mode: Mode, op: Op, operands: &'a [Operand]) -> Self {
        Self {
            op,
            operands,
            mode,
            dialect: Dialect::Gnu,
            prefixes: Prefixes::empty(),
            decorations: Decorations::default(),
            segment: None,
            size: None,
            address_size: None,
            immediate_size: None,
            displacement_size: None,
            truncates: false,
            loc: Loc::NONE,
        }
    }
}
