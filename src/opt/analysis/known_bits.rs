//! Known bits: what the instructions that compute an `I32` or `I64` show about its bits, and so about its range.
//!
//! Each question looks a few instructions back, so the answers are always current and need no cache.

use crate::ir::vector::VectorOp;
use crate::ir::{BinaryOp, Op, PhiId, Sign, Type, UnaryOp, Value};
use crate::opt::graph::Graph;
use crate::target::avx512::Operand;

/// How many instructions back the questions look.
const DEPTH: u32 = 4;

pub fn width(ty: Type) -> u32 {
    8 * ty.size()
}

/// Ones in the low `count` bits, from 1 to 64.
pub fn low_bits(count: u32) -> u64 {
    u64::MAX >> (64 - count)
}

/// All the bits that a number up to this one can have.
fn up_to(largest: u64) -> u64 {
    u64::MAX.checked_shr(largest.leading_zeros()).unwrap_or(0)
}

fn ones_of_sum(left: u64, right: u64) -> u64 {
    if left & right == 0 {
        return left | right;
    }
    left.checked_add(right).map_or(u64::MAX, up_to) & u64::MAX << (left | right).trailing_zeros()
}

impl Graph {
    /// The bits that may be one.
    pub fn possible_ones(&self, value: Value) -> u64 {
        self.ones(value, DEPTH)
    }

    pub fn is_non_negative(&self, value: Value) -> bool {
        self.possible_ones(value) >> (width(self[value].ty) - 1) == 0
    }

    /// Whether extending the low `from` part of a value by `sign` would give it back.
    pub fn is_extended(&self, value: Value, from: Type, sign: Sign) -> bool {
        match sign {
            Sign::Unsigned => self.possible_ones(value) <= low_bits(width(from)),
            Sign::Signed => self.is_sign_extended(value, from, DEPTH),
        }
    }

    fn every_source(&self, phi: Value, holds: impl FnMut(Value) -> bool) -> bool {
        self.function.every_source(phi, |input| self.current(input), holds)
    }

    fn ones(&self, value: Value, depth: u32) -> u64 {
        let bits = width(self[value].ty);
        let value = self.current(value);
        let all = low_bits(bits.min(64));
        let of = |operand: Value| if depth == 0 { u64::MAX } else { self.ones(operand, depth - 1) };
        let count = |count: Value| {
            self.integer(count).and_then(|count| u32::try_from(count).ok()).filter(|&count| count < bits)
        };
        all & match self[value].op {
            _ if bits > 64 => all,
            Op::Const(bits) => bits as u64,
            Op::Compare(..) | Op::Overflows(_) => 1,
            Op::Vector(lane, VectorOp::Extract { .. } | VectorOp::Reduce(..)) => low_bits(width(lane)),
            Op::Avx512(call) if let Operand::Mask(size) = call.id.get().result => low_bits(8 * u32::from(size)),
            Op::Load { access, sign: Sign::Unsigned, .. } => low_bits(width(access.ty)),
            Op::Extend { value, from, sign } => match of(value) & low_bits(width(from)) {
                low if sign == Sign::Unsigned || low >> (width(from) - 1) == 0 => low,
                _ => all,
            },
            Op::Truncate(value) => of(value),
            Op::Unary(UnaryOp::CountOnes, _) => 2 * u64::from(bits) - 1,
            Op::Binary(BinaryOp::And, left, right) => of(right) & of(left),
            Op::Binary(BinaryOp::Or | BinaryOp::Xor, left, right) | Op::Select(_, left, right) => of(left) | of(right),
            Op::Binary(BinaryOp::ShiftLeft, value, by) if let Some(by) = count(by) => of(value) << by,
            Op::Binary(BinaryOp::UnsignedShiftRight, value, by) => {
                count(by).map_or_else(|| up_to(of(value)), |by| (of(value) & all) >> by)
            }
            Op::Binary(BinaryOp::UnsignedDiv, value, _) | Op::Binary(BinaryOp::UnsignedRem, _, value) => {
                up_to(of(value))
            }
            Op::Binary(BinaryOp::Add, left, right) => match of(left) {
                left if left >= all => all,
                left => ones_of_sum(left, of(right)),
            },
            Op::Binary(BinaryOp::Mul, left, right) if let Some(factor) = self.integer(right) => {
                let left = of(left);
                let zeros = left.trailing_zeros() + factor.trailing_zeros();
                left.checked_mul(factor as u64).map_or(all, up_to) & u64::MAX.checked_shl(zeros).unwrap_or(0)
            }
            // A counter keeps the low zeros that its start and its step share.
            Op::Phi(phi) if let Some(shared) = self.start_and_step(value, phi) => {
                u64::MAX.checked_shl(shared.trailing_zeros()).unwrap_or(0)
            }
            Op::Phi(_) if depth > 1 => {
                let mut ones = 0;
                let leaves_a_zero = |source| {
                    ones |= self.ones(source, 1);
                    ones != all
                };
                if self.every_source(value, leaves_a_zero) { ones } else { all }
            }
            _ => all,
        }
    }

    /// The bits of both constants, if a phi starts as one and grows by the other.
    fn start_and_step(&self, value: Value, phi: PhiId) -> Option<i64> {
        let [(_, first), (_, second)] = self.function.phis[phi][..] else { return None };
        let (start, next) = if self[first].op.floats() { (first, second) } else { (second, first) };
        match self[next].op {
            Op::Binary(BinaryOp::Add, own, step) if own == value => Some(self.integer(start)? | self.integer(step)?),
            _ => None,
        }
    }

    /// Whether adding a number to an `I32` surely stays in the range of `sign`.
    pub fn has_room_for(&self, value: Value, number: i64, sign: Sign) -> bool {
        let ones = self.possible_ones(value);
        let carries_nothing = number >= 0 && ones & number as u64 == 0;
        let largest = if sign == Sign::Signed { i32::MAX.into() } else { u32::MAX.into() };
        carries_nothing || ((number >= 0 || sign == Sign::Signed) && ones as i64 + number.max(0) <= largest)
    }

    fn is_sign_extended(&self, value: Value, from: Type, depth: u32) -> bool {
        let value = self.current(value);
        let holds = |operand| depth > 0 && self.is_sign_extended(operand, from, depth - 1);
        match self[value].op {
            Op::Const(bits) => matches!(bits >> (width(from) - 1), 0 | -1),
            Op::Load { access, sign: Sign::Signed, .. } => access.ty.size() <= from.size(),
            Op::Extend { from: narrow, sign: Sign::Signed, .. } if narrow.size() <= from.size() => true,
            Op::Select(_, then, otherwise) => holds(then) && holds(otherwise),
            Op::Phi(_) => depth > 1 && self.every_source(value, |source| self.is_sign_extended(source, from, 1)),
            _ => self.ones(value, depth) >> (width(from) - 1) == 0,
        }
    }
}
