//! Operations on double-word integers, in terms of words.

use super::{Builder, Lacks, Parts};
use crate::ir::BinaryOp::{self, *};
use crate::ir::{BlockId, Case, Condition, Op, Sign, SwitchId, Type, UnaryOp, Value};

impl Builder<'_> {
    pub(super) fn wide_constant(&mut self, bits: u128) -> Parts {
        Parts::Two(self.constant(self.word, bits as i64), self.constant(self.word, (bits >> self.word_bits()) as i64))
    }

    /// A word that is zero if the integer is.
    pub(super) fn either_word(&mut self, value: Parts) -> Value {
        match value {
            Parts::One(value) => value,
            Parts::Two(low, high) => self.combine(Or, low, high),
        }
    }

    pub(super) fn wide_unary(&mut self, op: UnaryOp, low: Value, high: Value) -> Parts {
        if op == UnaryOp::Negate {
            let zero = self.wide_constant(0);
            return self.wide_binary(Sub, zero, Parts::Two(low, high));
        }
        let [of_low, of_high] = [low, high].map(|word| self.word_unary(op, word));
        let count = match op {
            UnaryOp::Not => return Parts::Two(of_low, of_high),
            UnaryOp::SwapBytes => return Parts::Two(of_high, of_low),
            UnaryOp::LeadingZeros => self.count_zeros(high, of_high, of_low),
            UnaryOp::TrailingZeros => self.count_zeros(low, of_low, of_high),
            _ => self.binary(Add, of_low, of_high),
        };
        Parts::Two(count, self.constant(self.word, 0))
    }

    /// The count in the `first` word, unless that is all zeros.
    fn count_zeros(&mut self, first: Value, in_first: Value, in_second: Value) -> Value {
        let zero = self.constant(self.word, 0);
        let is_empty = self.compare(Condition::Equal, first, zero);
        let mask = self.mask_of(is_empty);
        let in_both = self.with_constant(Add, in_second, self.word_bits());
        self.select(mask, in_both, in_first)
    }

    pub(super) fn wide_binary(&mut self, op: BinaryOp, left: Parts, right: Parts) -> Parts {
        let pick = |for_i64, for_i128| if self.double == Type::I64 { for_i64 } else { for_i128 };
        let helper = match op {
            And | Or | Xor => {
                return Parts::Two(
                    self.combine(op, left.low(), right.low()),
                    self.combine(op, left.high(), right.high()),
                );
            }
            Add | Sub => return self.wide_sum(op, left, right),
            Mul if self.lacks(Lacks::MULTIPLY) => pick("__muldi3", "__multi3"),
            Mul => return self.wide_product(left, right),
            ShiftLeft | ShiftRight | UnsignedShiftRight => return self.wide_shift(op, left, right.low()),
            Div => pick("__divdi3", "__divti3"),
            UnsignedDiv => pick("__udivdi3", "__udivti3"),
            Rem => pick("__moddi3", "__modti3"),
            UnsignedRem => pick("__umoddi3", "__umodti3"),
        };
        // Kernels divide by powers of two freely, because gcc never calls a helper for that.
        match (op, self.wide_power_of_two(right)) {
            (UnsignedDiv, Some(power)) => self.shift_by_constant(UnsignedShiftRight, left, power.into()),
            (UnsignedRem, Some(power)) => {
                let mask = self.wide_constant((1 << power) - 1);
                self.wide_binary(And, left, mask)
            }
            _ => self.call_helper(helper, &[left, right], self.double),
        }
    }

    /// One half of a double word is often zero, and no optimiser comes after this.
    fn combine(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        match (self.as_constant(left), self.as_constant(right), op) {
            (Some(0), _, And) | (_, Some(0), Or | Xor | Add | Sub) => left,
            (_, Some(0), And) | (Some(0), _, Or | Xor | Add) => right,
            _ => self.binary(op, left, right),
        }
    }

    fn wide_power_of_two(&self, value: Parts) -> Option<u32> {
        let word = |part| self.as_constant(part).map(|bits| bits as u128 & ((1 << self.word_bits()) - 1));
        let bits = word(value.high())? << self.word_bits() | word(value.low())?;
        bits.is_power_of_two().then(|| bits.ilog2())
    }

    fn wide_sum(&mut self, op: BinaryOp, left: Parts, right: Parts) -> Parts {
        if !self.lacks(Lacks::CARRY) {
            let sum = Op::Binary(op, self.join(left), self.join(right));
            return self.push_any(sum, self.double);
        }
        let low = self.binary(op, left.low(), right.low());
        let carry = self.compare(if op == Add { Condition::Below } else { Condition::Above }, low, left.low());
        let carry = self.widen(carry);
        let high = self.combine(op, left.high(), right.high());
        Parts::Two(low, self.binary(op, high, carry))
    }

    pub(super) fn widening_product(&mut self, sign: Sign, left: Value, right: Value) -> Parts {
        if !self.lacks(Lacks::MULTIPLY) {
            return self.push_any(Op::WideningMul(sign, left, right), self.double);
        }
        let [left, right] = [left, right].map(|factor| self.extend(Parts::One(factor), self.word, sign, self.double));
        self.wide_binary(Mul, left, right)
    }

    /// Whether a glance shows that the high word only repeats the sign of the low one.
    fn is_sign_extended(&self, value: Parts) -> bool {
        let top_bit = self.word_bits() - 1;
        match self.function.insts[value.high()].op {
            Op::Binary(ShiftRight, low, count) => low == value.low() && self.as_constant(count) == Some(top_bit),
            Op::Const(high) => self.as_constant(value.low()).is_some_and(|low| low >> top_bit == high),
            _ => false,
        }
    }

    fn wide_product(&mut self, left: Parts, right: Parts) -> Parts {
        if self.is_sign_extended(left) && self.is_sign_extended(right) {
            return self.widening_product(Sign::Signed, left.low(), right.low());
        }
        let product = self.widening_product(Sign::Unsigned, left.low(), right.low());
        let mut high = product.high();
        for (low_factor, high_factor) in [(left.low(), right.high()), (right.low(), left.high())] {
            if self.as_constant(high_factor) != Some(0) {
                let term = self.binary(Mul, low_factor, high_factor);
                high = self.binary(Add, high, term);
            }
        }
        Parts::Two(product.low(), high)
    }

    /// The word that bits leave, the word that they enter, and the shifts that move the latter's own bits and bring
    /// the crossing ones into place.
    fn shift_roles(op: BinaryOp, value: Parts) -> (Value, Value, BinaryOp, BinaryOp) {
        match op {
            ShiftLeft => (value.low(), value.high(), ShiftLeft, UnsignedShiftRight),
            _ => (value.high(), value.low(), UnsignedShiftRight, ShiftLeft),
        }
    }

    /// What a word becomes when all its bits are shifted out.
    fn emptied(&mut self, op: BinaryOp, word: Value) -> Value {
        if op == ShiftRight { self.sign_mask(word) } else { self.constant(self.word, 0) }
    }

    fn shifted(op: BinaryOp, source: Value, sink: Value) -> Parts {
        if op == ShiftLeft { Parts::Two(source, sink) } else { Parts::Two(sink, source) }
    }

    fn shift_by_constant(&mut self, op: BinaryOp, value: Parts, count: i64) -> Parts {
        let (source, sink, forward, backward) = Self::shift_roles(op, value);
        let bits = self.word_bits();
        let (source, sink) = match count & (2 * bits - 1) {
            0 => (source, sink),
            count if count == bits => (self.emptied(op, source), source),
            count if count > bits => (self.emptied(op, source), self.with_constant(op, source, count - bits)),
            count => {
                let own = self.with_constant(forward, sink, count);
                let crossing = self.with_constant(backward, source, bits - count);
                (self.with_constant(op, source, count), self.binary(Or, own, crossing))
            }
        };
        Self::shifted(op, source, sink)
    }

    fn wide_shift(&mut self, op: BinaryOp, value: Parts, count: Value) -> Parts {
        if let Some(count) = self.as_constant(count) {
            return self.shift_by_constant(op, value, count);
        }
        let (source, sink, forward, backward) = Self::shift_roles(op, value);
        let bits = self.word_bits();
        let within_word = self.with_constant(And, count, bits - 1);
        // In two shifts, since one by the whole width is unspecified.
        let crossing = self.with_constant(backward, source, 1);
        let rest = self.with_constant(Xor, within_word, bits - 1);
        let crossing = self.binary(backward, crossing, rest);
        let own = self.binary(forward, sink, within_word);
        let near_source = self.binary(op, source, within_word);
        let near_sink = self.binary(Or, own, crossing);
        let emptied = self.emptied(op, source);
        let [source, sink] = [(emptied, near_source), (near_source, near_sink)].map(|(far, near)| {
            let is_far = self.with_constant(And, count, bits);
            self.choose(is_far, far, near)
        });
        Self::shifted(op, source, sink)
    }

    pub(super) fn wide_compare(&mut self, condition: Condition, left: Parts, right: Parts) -> Value {
        use Condition::*;
        let (of_high, of_low) = match condition {
            Equal | NotEqual => {
                let difference = self.wide_binary(Xor, left, right);
                let difference = self.either_word(difference);
                let zero = self.constant(self.word, 0);
                return self.compare(condition, difference, zero);
            }
            Less | GreaterEqual if [right.low(), right.high()].map(|word| self.as_constant(word)) == [Some(0); 2] => {
                return self.compare(condition, left.high(), right.high());
            }
            _ if self.abilities.orders_double_words => {
                let [left, right] = [left, right].map(|parts| self.join(parts));
                return self.compare(condition, left, right);
            }
            Less => (Less, Below),
            LessEqual => (Less, BelowEqual),
            Greater => (Greater, Above),
            GreaterEqual => (Greater, AboveEqual),
            Below | BelowEqual => (Below, condition),
            Above | AboveEqual => (Above, condition),
        };
        let is_tied = self.compare(Equal, left.high(), right.high());
        let by_low = self.compare(of_low, left.low(), right.low());
        let by_low = self.binary(And, is_tied, by_low);
        let by_high = self.compare(of_high, left.high(), right.high());
        self.binary(Or, by_low, by_high)
    }

    /// Tests the cases that need both words one by one, and switches on the low word for the rest.
    pub(super) fn wide_switch(&mut self, value: Parts, switch: SwitchId) -> Parts {
        let fits = |case: &Case| i32::try_from(case.low).is_ok() && i32::try_from(case.high).is_ok();
        let wide_cases: Vec<_> = self.function.switches[switch].cases.extract_if(.., |case| !fits(case)).collect();
        for case in wide_cases {
            let low = self.wide_constant(case.low as u128);
            let length = case.high.abs_diff(case.low);
            let distance = self.wide_binary(Sub, value, low);
            let length = self.wide_constant(length.into());
            let condition = self.wide_compare(Condition::BelowEqual, distance, length);
            self.leave_if(condition, case.target);
        }
        let extension = self.sign_mask(value.low());
        let is_wide = self.compare(Condition::NotEqual, value.high(), extension);
        self.leave_if(is_wide, self.function.switches[switch].default);
        Parts::One(self.push(Op::Switch(value.low(), switch), Type::Void))
    }

    fn leave_if(&mut self, condition: Value, target: BlockId) {
        let next = self.new_block();
        self.push(Op::Branch { condition, nonzero: target, zero: next }, Type::Void);
        self.start_block(next);
    }
}
