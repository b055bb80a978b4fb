//! What a row of the table says: fixed bits, and slots for the fields in the order they are written.

use super::instruction::Role;
use super::{F0, Immediate, Op, Reg, Rounding};
use crate::target::riscv::Extensions;

pub struct Form {
    pub name: &'static str,
    /// What it does. A compressed form names the instruction that it expands to.
    pub op: Op,
    pub bits: u32,
    pub slots: &'static [Slot],
    pub needs: Extensions,
}

/// A field that holds one of `1 << width` registers, counted from `first`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterField {
    pub role: Role,
    pub first: Reg,
    pub width: u8,
    pub shift: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Csr,
    Rounding,
    Ordering,
    Fence,
}

/// Where the bits of a [`Control`] are in an instruction.
pub struct ControlField {
    pub shift: u8,
    pub width: u8,
    /// The value where the source gives none.
    pub default: u16,
}

impl Control {
    pub const fn field(self) -> ControlField {
        match self {
            Self::Csr => ControlField { shift: 20, width: 12, default: 0 },
            Self::Rounding => ControlField { shift: 12, width: 3, default: Rounding::Dynamic as u16 },
            Self::Ordering => ControlField { shift: 25, width: 2, default: 0 },
            Self::Fence => ControlField { shift: 20, width: 8, default: 0xff },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Register(RegisterField),
    Number(Immediate),
    /// `offset(base)`, or with no immediate `(base)`.
    Memory(Option<Immediate>, RegisterField),
    Control(Control),
    /// Not written: `rs1` is `rd`.
    Tied,
    /// Not written: the register is this one.
    Implied(Role, Reg),
}

impl Slot {
    pub fn immediate(self) -> Option<Immediate> {
        match self {
            Self::Number(immediate) | Self::Memory(Some(immediate), _) => Some(immediate),
            _ => None,
        }
    }
}

pub const fn field(role: Role, first: Reg, width: u8, shift: u8) -> RegisterField {
    RegisterField { role, first, width, shift }
}

/// The slots of the 32-bit forms.
pub mod slots {
    use super::*;

    pub const BASE: RegisterField = field(Role::Rs1, Reg(0), 5, 15);
    pub const RD: Slot = Slot::Register(field(Role::Rd, Reg(0), 5, 7));
    pub const RS1: Slot = Slot::Register(BASE);
    pub const RS2: Slot = Slot::Register(field(Role::Rs2, Reg(0), 5, 20));
    pub const FD: Slot = Slot::Register(field(Role::Rd, F0, 5, 7));
    pub const FS1: Slot = Slot::Register(field(Role::Rs1, F0, 5, 15));
    pub const FS2: Slot = Slot::Register(field(Role::Rs2, F0, 5, 20));
    pub const FS3: Slot = Slot::Register(field(Role::Rs3, F0, 5, 27));
    pub const IMM: Slot = Slot::Number(Immediate::I);
    pub const UPPER: Slot = Slot::Number(Immediate::U);
    pub const SHIFT: Slot = Slot::Number(Immediate::Shift);
    pub const WORD_SHIFT: Slot = Slot::Number(Immediate::WordShift);
    pub const NEAR: Slot = Slot::Number(Immediate::B);
    pub const FAR: Slot = Slot::Number(Immediate::J);
    pub const UIMM: Slot = Slot::Number(Immediate::CsrSource);
    pub const LOAD: Slot = Slot::Memory(Some(Immediate::I), BASE);
    pub const STORE: Slot = Slot::Memory(Some(Immediate::S), BASE);
    pub const BLOCK: Slot = Slot::Memory(Some(Immediate::Block), BASE);
    pub const AT: Slot = Slot::Memory(None, BASE);
    pub const CSR: Slot = Slot::Control(Control::Csr);
    pub const RM: Slot = Slot::Control(Control::Rounding);
    pub const AQRL: Slot = Slot::Control(Control::Ordering);
    pub const SETS: Slot = Slot::Control(Control::Fence);
}

impl Form {
    #[inline]
    pub fn size(&self) -> u8 {
        if self.bits & 3 == 3 { 4 } else { 2 }
    }

    pub fn immediate(&self) -> Option<Immediate> {
        self.slots.iter().find_map(|slot| slot.immediate())
    }
}
