//! One instruction, apart from how it is encoded or spelled.

use super::{Op, Reg, ZERO};
use crate::isa::Value;

/// Which of an instruction's registers is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Rd,
    Rs1,
    Rs2,
    Rs3,
}

/// Numbered as in instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    TowardZero = 1,
    Dynamic = 7,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub op: Op,
    /// By [`Role`]. Those that the instruction lacks are `x0`.
    pub registers: [Reg; 4],
    /// The immediate. That of `lui` and `auipc` is the upper 20 bits, and that of a jump is a distance or a symbol.
    pub value: Value,
    /// The CSR, rounding mode, ordering bits or fence sets. The last three have a usual value.
    pub control: Option<u16>,
}

impl Instruction {
    pub const fn bare(op: Op) -> Self {
        Self::r(op, ZERO, ZERO, ZERO)
    }

    /// An atomic instruction has its address in `rs1`.
    #[inline]
    pub const fn r(op: Op, rd: Reg, rs1: Reg, rs2: Reg) -> Self {
        Self { op, registers: [rd, rs1, rs2, ZERO], value: Value::number(0), control: None }
    }

    #[inline]
    pub const fn unary(op: Op, rd: Reg, rs1: Reg) -> Self {
        Self::r(op, rd, rs1, ZERO)
    }

    /// Loads and `jalr` too, whose base is `rs1`.
    #[inline]
    pub fn i(op: Op, rd: Reg, rs1: Reg, value: impl Into<Value>) -> Self {
        Self { value: value.into(), ..Self::unary(op, rd, rs1) }
    }

    #[inline]
    pub fn store(op: Op, source: Reg, base: Reg, offset: impl Into<Value>) -> Self {
        Self { value: offset.into(), ..Self::r(op, ZERO, base, source) }
    }

    #[inline]
    pub fn u(op: Op, rd: Reg, value: impl Into<Value>) -> Self {
        Self::i(op, rd, ZERO, value)
    }

    pub const fn rounding(self, mode: Rounding) -> Self {
        Self { control: Some(mode as u16), ..self }
    }

    pub const fn ordering(self, acquires: bool, releases: bool) -> Self {
        Self { control: Some((acquires as u16) << 1 | releases as u16), ..self }
    }

    /// In each set, 8 is input, 4 output, 2 reads and 1 writes.
    pub const fn fence(self, before: u16, after: u16) -> Self {
        Self { control: Some(before << 4 | after), ..self }
    }
}

impl std::ops::Index<Role> for Instruction {
    type Output = Reg;

    #[inline]
    fn index(&self, role: Role) -> &Reg {
        &self.registers[role as usize]
    }
}

impl std::ops::IndexMut<Role> for Instruction {
    fn index_mut(&mut self, role: Role) -> &mut Reg {
        &mut self.registers[role as usize]
    }
}
