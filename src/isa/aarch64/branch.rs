//! What layout needs to know about AArch64: the lengths of a jump, and padding that does nothing.

use super::register::shapes::X;
use super::table::NOP;
use super::{Immediate, Instruction, table};
use crate::diag::Loc;
use crate::isa::{Buffer, Field, Fixup, Value};

/// A jump of the compiler's. A conditional one that does not reach becomes the opposite one over a `b`.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    /// With a distance of 0.
    bits: u32,
    reach: Immediate,
}

impl Branch {
    /// `jump` has its target pending.
    pub fn new(jump: &Instruction) -> Option<Self> {
        Some(Self { bits: jump.encode().ok()?, reach: jump.pending_immediate()? })
    }

    fn opposite(self) -> Self {
        let is_on_flags = self.bits >> 24 == table::B_IF.bits >> 24;
        Self { bits: self.bits ^ if is_on_flags { 1 } else { 1 << 24 }, ..self }
    }

    /// The size that reaches `distance` from its own start, or else a target that the linker will find.
    #[inline]
    pub fn size(self, distance: Option<i64>) -> u64 {
        if self.reach == Immediate::Jump || distance.is_some_and(|it| self.reach.holds(it & !3, X)) { 4 } else { 8 }
    }

    /// Writes the form that has `size` bytes. What the `distance` does not settle is left to a fixup.
    pub fn write(self, size: u64, distance: Option<i64>, target: Value, loc: Loc, out: &mut Buffer) {
        if size == 8 {
            self.opposite().write(4, Some(8), target, loc, out);
            let jump = Self { bits: table::JUMP.bits, reach: Immediate::Jump };
            return jump.write(4, distance.map(|distance| distance - 4), target, loc, out);
        }
        let field = distance.and_then(|distance| self.reach.encode(distance, X, 0));
        if field.is_none() {
            out.fixups.push(Fixup { offset: out.data.len(), field: Field::aarch64(self.reach, X), value: target, loc });
        }
        let field = field.unwrap_or(0);
        out.data.extend((self.bits | field).to_le_bytes());
    }
}

/// Appends `count` bytes that execute as nothing, after zeros if data has left the address unaligned.
pub fn write_nops(count: usize, out: &mut Vec<u8>) {
    out.extend(&[0; 3][..count % 4]);
    out.extend(NOP.bits.to_le_bytes().repeat(count / 4));
}
