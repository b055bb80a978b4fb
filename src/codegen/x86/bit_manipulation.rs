//! The instructions of BMI and BMI2, where they do the work of two or three others or spare a copy.

use super::Selector;
use super::instruction::Arg::*;
use super::instruction::{Field, Instruction, width_of};
use super::registers::DX;
use crate::codegen::mir::{Role, VReg};
use crate::codegen::select::Words;
use crate::ir::{BinaryOp, Op, UnaryOp, Value};
use crate::isa::x86::Op::{self as X, *};
use crate::isa::x86::Size;
use crate::target::x86::Extensions;

impl Selector<'_> {
    /// Selects an `And` or `Xor`, if one instruction also computes one of its operands.
    pub(super) fn manipulate_bits(&mut self, op: BinaryOp, left: Value, right: Value, size: Size) -> Option<VReg> {
        self.with_mask(op, left, right, size).or_else(|| self.with_mask(op, right, left, size))
    }

    fn with_mask(&mut self, op: BinaryOp, value: Value, mask: Value, size: Size) -> Option<VReg> {
        let has_bmi = self.has(Extensions::BMI);
        let is_and = op == BinaryOp::And;
        if is_and
            && self.has(Extensions::BMI2)
            && let Some(count) = self.low_bits_count(mask)
        {
            let count = self.register(count);
            let value = self.register_or_memory(value);
            return Some(self.compute(Bzhi, [Def(size), value, Use(count, size)]));
        }
        let on_lowest_bit = match *self.foldable(mask).filter(|_| has_bmi)? {
            _ if self.decremented(mask) == Some(value) => [Blsmsk, Blsr][usize::from(is_and)],
            Op::Unary(UnaryOp::Negate, same) if is_and && same == value => Blsi,
            Op::Unary(UnaryOp::Not, inner) if is_and && self.constant(value).is_none() => {
                let inner = self.register(inner);
                let value = self.register_or_memory(value);
                return Some(self.compute(Andn, [Def(size), Use(inner, size), value]));
            }
            _ => return None,
        };
        let value = self.register(value);
        Some(self.compute(on_lowest_bit, [Def(size), Use(value, size)]))
    }

    /// The `x` of `x - 1`.
    fn decremented(&self, value: Value) -> Option<Value> {
        match *self.foldable(value)? {
            Op::Binary(BinaryOp::Add, inner, step) if self.constant(step) == Some(-1) => Some(inner),
            Op::Binary(BinaryOp::Sub, inner, step) if self.constant(step) == Some(1) => Some(inner),
            _ => None,
        }
    }

    /// The `n` of `(1 << n) - 1` or of `~(-1 << n)`.
    fn low_bits_count(&self, mask: Value) -> Option<Value> {
        let count_of = |shift: Value, shifted: i64| match *self.foldable(shift)? {
            Op::Binary(BinaryOp::ShiftLeft, number, count) if self.constant(number) == Some(shifted) => Some(count),
            _ => None,
        };
        match *self.foldable(mask)? {
            Op::Unary(UnaryOp::Not, shift) => count_of(shift, -1),
            _ => count_of(self.decremented(mask)?, 1),
        }
    }

    /// A shift whose count may be in any register, or a rotation by a constant. Neither overwrites its source.
    pub(super) fn shift_without_flags(&mut self, op: X, value: Value, count: Value, size: Size) -> Option<VReg> {
        let bits = 8 * size as i64;
        let (op, count) = match (op, self.constant(count)) {
            (Ror, Some(count)) => (Rorx, Imm(count & (bits - 1))),
            (Rol, Some(count)) => (Rorx, Imm(-count & (bits - 1))),
            (Shl, None) => (Shlx, Use(self.register(count), size)),
            (Shr, None) => (Shrx, Use(self.register(count), size)),
            (Sar, None) => (Sarx, Use(self.register(count), size)),
            _ => return None,
        };
        let value = self.register_or_memory(value);
        Some(self.compute(op, [Def(size), value, count]))
    }

    /// An unsigned product, in any registers.
    pub(super) fn multiply_anywhere(&mut self, left: VReg, right: VReg, size: Size) -> Words {
        self.code.read_in(left, DX);
        let mut plain = self.describe(Mulx, [Use(right, size)]);
        plain.fields[2] = plain.fields[0];
        let [high, low] = [0, 1].map(|index| {
            plain.fields[index] = Field::Register(self.code.next_operand(), size);
            self.code.write(Role::Def, self.registers.general, width_of(size))
        });
        self.push(Instruction::Plain(plain));
        Words { low, high }
    }
}
