//! Jumps whose length waits for layout, for any instruction set.

use super::{Buffer, Value, aarch64, riscv, x86};
use crate::diag::Loc;

#[derive(Clone, Copy, Debug)]
pub enum Branch {
    X86(x86::Branch),
    Riscv(riscv::Branch),
    Aarch64(aarch64::Branch),
}

impl From<x86::Branch> for Branch {
    #[inline]
    fn from(branch: x86::Branch) -> Self {
        Self::X86(branch)
    }
}

impl From<riscv::Branch> for Branch {
    #[inline]
    fn from(branch: riscv::Branch) -> Self {
        Self::Riscv(branch)
    }
}

impl From<aarch64::Branch> for Branch {
    #[inline]
    fn from(branch: aarch64::Branch) -> Self {
        Self::Aarch64(branch)
    }
}

impl Branch {
    /// The size that reaches `distance` from its own start, or else a target that the linker will find.
    #[inline]
    pub fn size(self, distance: Option<i64>) -> u64 {
        match self {
            Self::X86(_) if distance.is_some_and(x86::Branch::short_reaches) => x86::Branch::SHORT_SIZE,
            Self::X86(branch) => branch.long_size(),
            Self::Riscv(branch) => branch.size(distance),
            Self::Aarch64(branch) => branch.size(distance),
        }
    }

    /// Writes the form that has `size` bytes. With no `distance`, it leaves a fixup for `target`.
    #[inline]
    pub fn write(self, size: u64, distance: Option<i64>, target: Value, loc: Loc, out: &mut Buffer) {
        match self {
            Self::X86(branch) => {
                let field = branch.write_opcode(size, &mut out.data);
                match distance {
                    Some(distance) => out.integer(distance.wrapping_sub(size as i64), field.size.into()),
                    None => out.hole(field, target, loc),
                }
            }
            Self::Riscv(branch) => branch.write(size, distance, target, loc, out),
            Self::Aarch64(branch) => branch.write(size, distance, target, loc, out),
        }
    }
}
