//! Operations on single words that a machine may lack: bit counts, byte swaps, choices, products and quotients.

use super::{Builder, Lacks, Parts};
use crate::ir::BinaryOp::{self, *};
use crate::ir::{Condition, Op, Sign, Type, UnaryOp, Value};

/// For each width from 1 to 32, the word in which fields of that width are by turns ones and zeros.
fn stripes(width: i64) -> i64 {
    (u64::MAX / ((1 << width) + 1)) as i64
}

impl Builder<'_> {
    pub(super) fn word_unary(&mut self, op: UnaryOp, value: Value) -> Value {
        match op {
            UnaryOp::CountOnes if !self.abilities.counts_ones => self.count_ones(value),
            UnaryOp::LeadingZeros if self.lacks(Lacks::ZERO_COUNTS) => {
                let smeared = self.field_widths(value).fold(value, |value, width| {
                    let shifted = self.with_constant(UnsignedShiftRight, value, width);
                    self.binary(Or, value, shifted)
                });
                let leading = self.with_constant(Xor, smeared, -1);
                self.count_ones(leading)
            }
            UnaryOp::TrailingZeros if self.lacks(Lacks::ZERO_COUNTS) => {
                let less = self.with_constant(Add, value, -1);
                let inverted = self.with_constant(Xor, value, -1);
                let trailing = self.binary(And, less, inverted);
                self.count_ones(trailing)
            }
            UnaryOp::SwapBytes if self.lacks(Lacks::BYTE_SWAP) => {
                self.field_widths(value).skip(3).fold(value, |value, width| {
                    let (even, odd) = self.neighbours(value, width);
                    let even = self.with_constant(ShiftLeft, even, width);
                    self.binary(Or, even, odd)
                })
            }
            _ => self.push(Op::Unary(op, value), self.type_of(value)),
        }
    }

    /// `Op::Select`, with a mask where there is no conditional move.
    pub(super) fn choose(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        if !self.lacks(Lacks::SELECT) {
            return self.push(Op::Select(condition, then, otherwise), self.type_of(then));
        }
        let zero = self.constant(self.type_of(condition), 0);
        let truth = self.compare(Condition::NotEqual, condition, zero);
        let mask = self.mask_of(truth);
        let mask = self.truncate(mask, self.type_of(then));
        self.select(mask, then, otherwise)
    }

    /// The powers of two below the width of `value`.
    fn field_widths(&self, value: Value) -> impl Iterator<Item = i64> + use<> {
        (0..(self.type_of(value).size() * 8).ilog2()).map(|power| 1 << power)
    }

    /// The even fields of this width, and the odd ones in their places.
    fn neighbours(&mut self, value: Value, width: i64) -> (Value, Value) {
        let shifted = self.with_constant(UnsignedShiftRight, value, width);
        let mask = self.constant(self.type_of(value), stripes(width));
        (self.binary(And, value, mask), self.binary(And, shifted, mask))
    }

    /// Sums the bits in twos, fours and eights, and then the bytes by multiplying.
    fn count_ones(&mut self, value: Value) -> Value {
        let in_bytes = self.field_widths(value).take(3).fold(value, |sum, width| {
            let (even, odd) = self.neighbours(sum, width);
            self.binary(Add, even, odd)
        });
        let total = self.with_constant(Mul, in_bytes, 0x0101_0101_0101_0101);
        self.with_constant(UnsignedShiftRight, total, i64::from(self.type_of(value).size() * 8) - 8)
    }

    /// A product, quotient or remainder on a machine that has no instructions for them.
    pub(super) fn soft_multiplicative(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        let (helpers, sign) = match (op, self.as_constant(right)) {
            (Mul, Some(factor @ 1..)) if factor.count_ones() == 1 => {
                return self.with_constant(ShiftLeft, left, factor.ilog2().into());
            }
            (Mul, _) => (["__mulsi3", "__muldi3"], Sign::Signed),
            (Div, _) => (["__divsi3", "__divdi3"], Sign::Signed),
            (Rem, _) => (["__modsi3", "__moddi3"], Sign::Signed),
            (UnsignedDiv, _) => (["__udivsi3", "__udivdi3"], Sign::Unsigned),
            _ => (["__umodsi3", "__umoddi3"], Sign::Unsigned),
        };
        let ty = self.type_of(left);
        let operands = [left, right].map(|operand| self.extend(Parts::One(operand), ty, sign, self.word));
        let result = self.call_helper(helpers[usize::from(self.word == Type::I64)], &operands, self.word);
        self.truncate(result.low(), ty)
    }
}
