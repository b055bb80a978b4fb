//! Shapes of IR that more than one target has a shorter instruction for.

use super::select::{Machine, Selector};
use crate::ir::{BinaryOp, Op, Sign, Type, Value};

impl<M: Machine> Selector<'_, M> {
    /// Whether `holds` is true of the operation that makes `value`, or of all that can reach it through phis.
    #[inline]
    pub fn is_always(&self, value: Value, holds: impl Fn(Value, &Op) -> bool) -> bool {
        let insts = &self.function.insts;
        match &insts[value].op {
            Op::Phi(_) => self.function.every_source(value, |input| input, |source| holds(source, &insts[source].op)),
            op => holds(value, op),
        }
    }

    /// Whether a glance shows that `value` is its own low `narrow` part, extended by `sign`.
    pub fn is_extended(&self, value: Value, narrow: Type, sign: Sign) -> bool {
        let fits = |from: Type, own: Sign| match (own, sign) {
            (Sign::Signed, Sign::Unsigned) => false,
            (Sign::Unsigned, Sign::Signed) => from.size() < narrow.size(),
            _ => from.size() <= narrow.size(),
        };
        self.is_always(value, |_, op| match *op {
            Op::Load { access, sign: own, .. } => fits(access.ty, own),
            Op::Extend { from, sign: own, .. } => fits(from, own),
            Op::Const(number) => is_in_range(number, narrow, sign),
            _ => false,
        })
    }

    /// Skips a mask that the processor applies anyway to the count of a shift of so many `bits`.
    pub fn unmasked(&self, count: Value, bits: i64) -> Value {
        match self.foldable(count) {
            Some(&Op::Binary(BinaryOp::And, inner, mask))
                if self.constant(mask).is_some_and(|mask| !mask & (bits - 1) == 0) =>
            {
                inner
            }
            Some(&Op::Truncate(wide))
                if self.type_of(wide).size() <= self.registers.word_size && self.foldable(wide).is_some() =>
            {
                self.unmasked(wide, bits)
            }
            _ => count,
        }
    }

    /// The `n` in a count of `bits - n`, which shifts as far as `-n` does.
    pub fn negated_count(&self, count: Value, bits: i64) -> Option<Value> {
        let &Op::Binary(BinaryOp::Sub, whole, part) = self.foldable(count)? else { return None };
        (self.constant(whole)? % bits == 0).then_some(part)
    }

    /// The halfword whose bytes are swapped in the low 16 bits of `value`.
    pub fn swapped_halfword(&self, value: Value) -> Option<Value> {
        let &Op::Binary(BinaryOp::Or, left, right) = self.foldable(value)? else { return None };
        let shifted = |value: Value, wanted: BinaryOp| match *self.foldable(value)? {
            Op::Binary(op, operand, count) if op == wanted && self.constant(count) == Some(8) => Some(operand),
            _ => None,
        };
        let both = |up, down| shifted(up, BinaryOp::ShiftLeft).zip(shifted(down, BinaryOp::UnsignedShiftRight));
        let (raised, lowered) = both(left, right).or_else(|| both(right, left))?;
        (raised == lowered && self.is_extended(raised, Type::I16, Sign::Unsigned)).then_some(raised)
    }
}

/// Whether a type of one or two bytes has this number among its values.
#[inline]
pub fn is_in_range(number: i64, narrow: Type, sign: Sign) -> bool {
    let bits = 8 * narrow.size();
    if sign == Sign::Signed { matches!(number >> (bits - 1), 0 | -1) } else { number >> bits == 0 }
}
