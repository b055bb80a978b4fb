//! Interval arithmetic: on mathematical integers, and on those of a machine, which wrap.

use super::known_bits::width;
use crate::ir::constant::{self, Bits};
use crate::ir::{BinaryOp, Condition, Sign, Type, UnaryOp};

/// The numbers from `low` to `high`, inclusive. Their arithmetic stops at the ends of [`Bits`], far beyond any `I64`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Interval {
    pub low: Bits,
    pub high: Bits,
}

impl Interval {
    pub const UNBOUNDED: Self = Self { low: Bits::MIN, high: Bits::MAX };

    pub fn point(number: Bits) -> Self {
        Self { low: number, high: number }
    }

    /// For a type of at most 8 bytes.
    #[inline]
    pub fn of_type(ty: Type, sign: Sign) -> Self {
        let unused = 64 - width(ty);
        match sign {
            Sign::Signed => Self { low: (i64::MIN >> unused).into(), high: (i64::MAX >> unused).into() },
            Sign::Unsigned => Self { low: 0, high: (u64::MAX >> unused).into() },
        }
    }

    pub fn fits(self, ty: Type, sign: Sign) -> bool {
        let whole = Self::of_type(ty, sign);
        whole.low <= self.low && self.high <= whole.high
    }

    pub fn plus(self, other: Self) -> Self {
        if self.is_bounded() && other.is_bounded() {
            Self { low: self.low.saturating_add(other.low), high: self.high.saturating_add(other.high) }
        } else {
            Self::UNBOUNDED
        }
    }

    pub fn negated(self) -> Self {
        self.times(Self::point(-1))
    }

    pub fn times(self, other: Self) -> Self {
        if !self.is_bounded() || !other.is_bounded() {
            return Self::UNBOUNDED;
        }
        let by_low = [self.low, self.high].map(|end| end.saturating_mul(other.low));
        let by_high = [self.low, self.high].map(|end| end.saturating_mul(other.high));
        by_low.into_iter().chain(by_high).map(Self::point).fold(Self::point(by_low[0]), Self::union)
    }

    fn is_bounded(self) -> bool {
        self.low != Bits::MIN && self.high != Bits::MAX && self.low != Bits::MAX && self.high != Bits::MIN
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Where no number is in both, the code cannot run, and any answer will do.
    pub fn intersection(self, other: Self) -> Self {
        let common = Self { low: self.low.max(other.low), high: self.high.min(other.high) };
        if common.low <= common.high { common } else { self }
    }

    /// What its numbers become when they are cut to a type and read with this sign.
    #[inline]
    pub fn wrapped(self, ty: Type, sign: Sign) -> Self {
        if self.fits(ty, sign) { self } else { self.wrapped_around(ty, sign) }
    }

    fn wrapped_around(self, ty: Type, sign: Sign) -> Self {
        let low = constant::wrap(self.low, ty, sign);
        let high = constant::wrap(self.high, ty, sign);
        let is_in_one_piece = self.is_bounded() && self.high.checked_sub(self.low) == Some(high - low);
        if is_in_one_piece { Self { low, high } } else { Self::of_type(ty, sign) }
    }

    fn without(self, number: Bits) -> Self {
        let low = self.low + Bits::from(self.low == number);
        let high = self.high - Bits::from(self.high == number);
        self.intersection(Self { low, high })
    }
}

/// What an `I32` or `I64` can be, read both ways.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Range {
    pub ty: Type,
    signed: Interval,
    unsigned: Interval,
}

impl Range {
    pub fn full(ty: Type) -> Self {
        Self { ty, signed: Interval::of_type(ty, Sign::Signed), unsigned: Interval::of_type(ty, Sign::Unsigned) }
    }

    pub fn point(number: i64, ty: Type) -> Self {
        Self::of(Interval::point(number.into()), ty)
    }

    /// The low parts of these numbers.
    pub fn of(numbers: Interval, ty: Type) -> Self {
        Self { ty, signed: numbers.wrapped(ty, Sign::Signed), unsigned: numbers.wrapped(ty, Sign::Unsigned) }
    }

    pub fn by(self, sign: Sign) -> Interval {
        if sign == Sign::Signed { self.signed } else { self.unsigned }
    }

    pub fn is_non_negative(self) -> bool {
        self.signed.low >= 0
    }

    pub fn union(self, other: Self) -> Self {
        Self { ty: self.ty, signed: self.signed.union(other.signed), unsigned: self.unsigned.union(other.unsigned) }
    }

    pub fn intersection(self, other: Self) -> Self {
        if self == other {
            return self;
        }
        let signed = self.signed.intersection(other.signed);
        let unsigned = self.unsigned.intersection(other.unsigned);
        Self {
            ty: self.ty,
            signed: signed.intersection(unsigned.wrapped(self.ty, Sign::Signed)),
            unsigned: unsigned.intersection(signed.wrapped(self.ty, Sign::Unsigned)),
        }
    }

    /// The part of it that can stand in this relation to something in `other`.
    pub fn given(self, condition: Condition, other: Self) -> Self {
        use Condition::*;
        let sign = condition.sign();
        let own = self.by(sign);
        let limit = other.by(sign);
        let part = match condition {
            Equal => return self.intersection(other),
            NotEqual if limit.low != limit.high => return self,
            NotEqual => {
                let signed = self.signed.without(other.signed.low);
                let unsigned = self.unsigned.without(other.unsigned.low);
                return self.intersection(Self { signed, unsigned, ..self });
            }
            Less | Below => Interval { high: limit.high - 1, ..own },
            LessEqual | BelowEqual => Interval { high: limit.high, ..own },
            Greater | Above => Interval { low: limit.low + 1, ..own },
            GreaterEqual | AboveEqual => Interval { low: limit.low, ..own },
        };
        self.intersection(Self::of(own.intersection(part), self.ty))
    }

    /// Whether the relation holds for all pairs of numbers, or for none.
    pub fn decide(self, condition: Condition, other: Self) -> Option<bool> {
        if self.always(condition, other) {
            Some(true)
        } else {
            self.always(condition.negated(), other).then_some(false)
        }
    }

    fn always(self, condition: Condition, other: Self) -> bool {
        use Condition::*;
        let left = self.by(condition.sign());
        let right = other.by(condition.sign());
        match condition {
            Equal => left.low == left.high && left == right,
            NotEqual => [Less, Greater, Below, Above].into_iter().any(|apart| self.always(apart, other)),
            Less | Below => left.high < right.low,
            LessEqual | BelowEqual => left.high <= right.low,
            Greater | Above => left.low > right.high,
            GreaterEqual | AboveEqual => left.low >= right.high,
        }
    }

    pub fn unary(self, op: UnaryOp) -> Self {
        let result = match op {
            UnaryOp::Negate => self.signed.negated(),
            UnaryOp::Not => self.signed.negated().plus(Interval::point(-1)),
            UnaryOp::CountOnes => Interval { low: 0, high: width(self.ty).into() },
            UnaryOp::LeadingZeros | UnaryOp::TrailingZeros if self.unsigned.low > 0 => {
                Interval { low: 0, high: Bits::from(width(self.ty)) - 1 }
            }
            _ => Interval::UNBOUNDED,
        };
        Self::of(result, self.ty)
    }

    pub fn binary(self, op: BinaryOp, right: Self) -> Self {
        let Self { ty, signed, unsigned } = self;
        let both = |compute: fn(Interval, Interval) -> Interval| {
            Self::of(compute(signed, right.signed), ty).intersection(Self::of(compute(unsigned, right.unsigned), ty))
        };
        let up_to = |high: Bits| Interval { low: 0, high };
        let counts = right.unsigned;
        let result = match op {
            BinaryOp::Add => return both(Interval::plus),
            BinaryOp::Sub => return both(|left, right| left.plus(right.negated())),
            BinaryOp::Mul => return both(Interval::times),
            BinaryOp::And => up_to(unsigned.high.min(right.unsigned.high)),
            BinaryOp::Or | BinaryOp::Xor => {
                let bits = Bits::BITS - (unsigned.high | right.unsigned.high).leading_zeros();
                up_to((1 << bits) - 1)
            }
            _ if op.is_shift() && counts.high >= width(ty).into() => Interval::UNBOUNDED,
            BinaryOp::ShiftLeft => signed.times(Interval { low: 1 << counts.low, high: 1 << counts.high }),
            BinaryOp::ShiftRight | BinaryOp::UnsignedShiftRight => {
                let Interval { low, high } = if op == BinaryOp::ShiftRight { signed } else { unsigned };
                let shifted = |count: Bits| Interval { low: low >> count, high: high >> count };
                shifted(counts.low).union(shifted(counts.high))
            }
            BinaryOp::UnsignedDiv => up_to(unsigned.high / right.unsigned.low.max(1)),
            BinaryOp::UnsignedRem if right.unsigned.high > 0 => up_to(unsigned.high.min(right.unsigned.high - 1)),
            BinaryOp::Div if right.signed.low > 0 => {
                Interval { low: signed.low.min(0) / right.signed.low, high: signed.high.max(0) / right.signed.low }
            }
            // A remainder has the sign of the dividend, and is nearer to zero than the divisor.
            BinaryOp::Rem => {
                let largest = (right.signed.low.abs().max(right.signed.high.abs()) - 1).max(0);
                Interval { low: signed.low.clamp(-largest, 0), high: signed.high.clamp(0, largest) }
            }
            _ => Interval::UNBOUNDED,
        };
        Self::of(result, ty)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::BinaryOp::*;
    use crate::ir::Condition::*;

    /// A range around the ends of the types or around zero, and a number in it.
    fn sample(random: &mut fastrand::Rng, ty: Type) -> (Range, Bits) {
        let centre = [0, 0, 1 << 31, 1 << 63, 40][random.usize(..5)];
        let reach = 1 << random.u32(..34);
        let low = centre + random.i128(-reach..=reach);
        let high = low + random.i128(..=reach).rem_euclid(reach);
        let number = [low, high, random.i128(low..=high)][random.usize(..3)];
        (Range::of(Interval { low, high }, ty), constant::wrap(number, ty, Sign::Signed))
    }

    fn holds(range: Range, number: Bits) -> bool {
        [Sign::Signed, Sign::Unsigned]
            .into_iter()
            .all(|sign| (range.by(sign).low..=range.by(sign).high).contains(&constant::wrap(number, range.ty, sign)))
    }

    #[test]
    fn results_lie_in_their_ranges() {
        let mut random = fastrand::Rng::with_seed(1);
        for ty in [Type::I32, Type::I64].repeat(5000) {
            let (left, a) = sample(&mut random, ty);
            let (right, b) = sample(&mut random, ty);
            for op in [Add, Sub, Mul, Div, Rem, And, Or, Xor, ShiftLeft, ShiftRight] {
                let result = constant::binary(op, ty, Sign::Signed, a, b);
                assert!(result.is_none_or(|result| holds(left.binary(op, right), result)), "{a} {op:?} {b}");
            }
            for op in [UnsignedDiv, UnsignedRem, UnsignedShiftRight] {
                let [a, b] = [a, b].map(|number| constant::wrap(number, ty, Sign::Unsigned));
                let result = constant::binary(op, ty, Sign::Unsigned, a, b);
                assert!(result.is_none_or(|result| holds(left.binary(op, right), result)), "{a} {op:?} {b}");
            }
            for condition in [Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, Below, BelowEqual, Above] {
                let truth = constant::compare(condition, ty, a, b);
                assert_ne!(left.decide(condition, right), Some(!truth), "{a} {condition:?} {b}");
                assert!(!truth || holds(left.given(condition, right), a), "{a} {condition:?} {b}");
            }
        }
    }
}
