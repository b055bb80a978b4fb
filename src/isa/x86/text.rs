//! Writes instructions as text. This is what AT&T's syntax and Intel's share.

use std::io::Write;

use super::form::Width;
use super::select::Choice;
use super::{Class, Instruction, Mismatch, Mode, Operand, Prefixes, Reg, Size};
use crate::isa::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    #[default]
    Att,
    Intel,
}

/// What a number is, for a [`Style`] that shows them differently.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// An immediate, of an operand of this size.
    Immediate(Size),
    Displacement,
    /// A displacement with no register.
    Address,
    BranchTarget,
}

/// What differs between a compiler's listing and a disassembly.
pub trait Style {
    const COMMA: &str;

    /// Separates the mnemonic, which began at `start`, from the operands.
    fn gap(&self, start: usize, out: &mut Vec<u8>);
    fn value(&self, value: &Value, role: Role, out: &mut Vec<u8>);
    /// Whether to write a displacement of zero before a register.
    fn shows_zero(&self) -> bool;
}

impl Choice {
    /// The size of an operand that is in memory or immediate.
    pub(super) fn size_of(self, index: usize) -> Option<Size> {
        match self.form.slots[index].width {
            Width::Fixed(size) => Some(size),
            Width::Operand | Width::Any => self.size,
        }
    }
}

impl Operand {
    pub fn write(&self, syntax: Syntax, style: &impl Style, out: &mut Vec<u8>) {
        match syntax {
            Syntax::Att => self.write_att(style, out),
            Syntax::Intel => self.write_intel(style, out),
        }
    }
}

impl Instruction<'_> {
    pub fn write(&self, syntax: Syntax, style: &impl Style, out: &mut Vec<u8>) -> Result<(), Mismatch> {
        self.write_chosen(self.choose()?, syntax, style, out);
        Ok(())
    }

    pub(super) fn write_chosen(&self, choice: Choice, syntax: Syntax, style: &impl Style, out: &mut Vec<u8>) {
        let start = out.len();
        if self.decorations.is_forced {
            out.extend(b"{evex} ");
        }
        match self.segment {
            Some(Reg::DS) if self.op.is_call_or_jump() => out.extend(b"notrack "),
            Some(segment) => _ = write!(out, "{segment} "),
            None => {}
        }
        let resize = (Prefixes::OPERAND_SIZE, if self.mode == Mode::Bits16 { "data32 " } else { "data16 " });
        for (prefix, name) in [resize, (Prefixes::LOCK, "lock "), (Prefixes::REP, "rep "), (Prefixes::REPNE, "repnz ")]
        {
            if self.prefixes.contains(prefix) {
                out.extend(name.bytes());
            }
        }
        match syntax {
            Syntax::Att => self.write_att(choice, style, start, out),
            Syntax::Intel => self.write_intel(choice, style, start, out),
        }
    }

    /// Writes what follows the destination. `sign` comes before a register's name.
    pub(super) fn write_mask(&self, sign: &str, out: &mut Vec<u8>) {
        if self.decorations.mask != 0 {
            let _ = write!(out, "{{{sign}k{}}}", self.decorations.mask);
        }
        if self.decorations.zeroes {
            out.extend(b"{z}");
        }
    }

    /// For an instruction that may need a suffix of length: whether neither a register nor a broadcast tells that.
    pub(super) fn hides_length(&self) -> bool {
        let is_to_ymm = matches!(self.operands, [Operand::Reg(Reg { class: Class::Ymm, .. }), ..]);
        !is_to_ymm && self.decorations.broadcast.is_none()
    }
}
