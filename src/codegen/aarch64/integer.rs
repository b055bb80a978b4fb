//! Integer arithmetic. An `I32` is held in a `w` register, and the upper half of that may be anything.

use super::Selector;
use super::instruction::{Instruction, Source, ZERO, shape_of};
use crate::codegen::load_store::{width, wrapped};
use crate::codegen::mir::{Role, VReg};
use crate::codegen::operations::{Integers, Outcome};
use crate::codegen::select::Words;
use crate::ir::{BinaryOp, Checked, Op, Sign, Type, UnaryOp, Value};
use crate::isa::aarch64::table::*;
use crate::isa::aarch64::{Condition, Form, Immediate, Shift};

/// An extended register can be shifted left by this much.
const MOST_AFTER_EXTENSION: i64 = 4;

/// The last operand of an instruction, and what the instruction does to it first.
#[derive(Clone, Copy)]
pub struct Modified {
    pub value: Value,
    pub shift: Shift,
    pub amount: i64,
}

impl Modified {
    pub fn plain(value: Value) -> Self {
        Self { value, shift: Shift::Lsl, amount: 0 }
    }

    pub fn is_extended(self) -> bool {
        self.shift.by(0) >= Shift::Uxtb.by(0)
    }

    pub fn is_plain(self) -> bool {
        self.shift.by(self.amount) == 0
    }
}

impl Integers for Selector<'_> {
    /// Leaves the upper half of an `I32` clear.
    fn integer(&mut self, number: i64, ty: Type) -> VReg {
        let (result, _) = self.define(Role::Def, ty);
        self.push(Instruction::Constant(if ty == Type::I64 { number } else { (number as u32).into() }));
        result
    }

    /// Always makes an instruction of the width of `ty`.
    fn integer_binary(&mut self, op: BinaryOp, left: Value, right: Value, ty: Type) -> VReg {
        let (left, right) = if op.commutes() && self.constant(left).is_some() { (right, left) } else { (left, right) };
        let form = match (op, self.constant(right)) {
            (BinaryOp::Add | BinaryOp::Sub, _) => return self.sum_or_difference(op, left, right, ty),
            (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, _) => return self.logical(op, left, right, ty),
            (BinaryOp::Mul, _) => return self.product(left, right, ty),
            (_, Some(count)) if op.is_shift() => return self.shift(op, left, count & (width(ty) - 1), ty),
            (BinaryOp::ShiftLeft, _) => LSL,
            (BinaryOp::ShiftRight, _) => ASR,
            (BinaryOp::UnsignedShiftRight, _) => LSR,
            (BinaryOp::Div | BinaryOp::Rem, _) => SDIV,
            (BinaryOp::UnsignedDiv | BinaryOp::UnsignedRem, _) => UDIV,
        };
        let left = self.source(left);
        let right = if op.is_shift() { self.shift_count(right, ty) } else { self.source(right) };
        let result = self.compute(form, ty, &[left, right]);
        match op {
            BinaryOp::Rem | BinaryOp::UnsignedRem => self.compute(MSUB, ty, &[result.into(), right, left]),
            _ => result,
        }
    }

    fn integer_unary(&mut self, op: UnaryOp, operand: Value, ty: Type) -> VReg {
        let (form, operand) = match op {
            UnaryOp::Negate => (NEG, self.shifted(operand)),
            UnaryOp::Not => (MVN, self.shifted(operand)),
            UnaryOp::LeadingZeros => (CLZ, Modified::plain(operand)),
            UnaryOp::TrailingZeros => (RBIT, Modified::plain(operand)),
            _ => (REV, Modified::plain(operand)),
        };
        let source = self.source(operand.value);
        let result = self.compute(form, ty, &[source, operand.shift.by(operand.amount).into()]);
        if op == UnaryOp::TrailingZeros { self.compute(CLZ, ty, &[result.into()]) } else { result }
    }

    fn extend(&mut self, value: Value, from: Type, sign: Sign, ty: Type) -> VReg {
        let writes_w_register = |_, op: &Op| match *op {
            Op::Load { from, .. } => self.variable(from).is_none(),
            _ => matches!(op, Op::Const(_) | Op::Binary(..) | Op::Unary(..) | Op::Compare(..)),
        };
        let is_computed = self.type_of(value) == Type::I32 && self.is_always(value, writes_w_register);
        match self.foldable_load(value) {
            _ if from == ty => self.register(value),
            // Memory is little-endian, so the low part of a wider integer is at the same address.
            Some((address, loaded, _)) if loaded.size() >= from.size() => {
                let memory = self.address(address);
                self.load_as(memory, from, sign, ty)
            }
            Some((address, loaded, own)) if own == sign || own == Sign::Unsigned => {
                let memory = self.address(address);
                self.load_as(memory, loaded, own, ty)
            }
            // Writing a `w` register has cleared the upper half.
            _ if (from, sign) == (Type::I32, Sign::Unsigned) && is_computed => self.register(value),
            _ if sign == Sign::Unsigned
                && let Some(Modified { value: whole, shift: Shift::Lsr, amount }) =
                    self.as_shift(self.untruncated(value))
                && amount + width(from) <= width(self.type_of(whole)) =>
            {
                let source = self.source(whole);
                self.compute(UBFX, self.type_of(whole), &[source, amount.into(), width(from).into()])
            }
            _ if from == Type::I16
                && let Some(halfword) = self.swapped_halfword(value) =>
            {
                let halfword = self.source(halfword);
                let swapped = self.compute(REV16, Type::I32, &[halfword]);
                if sign == Sign::Unsigned { swapped } else { self.extend_register(swapped, from, sign, ty) }
            }
            _ => {
                let narrow = self.register(self.low_part(value, from));
                self.extend_register(narrow, from, sign, ty)
            }
        }
    }

    fn extend_register(&mut self, narrow: VReg, from: Type, sign: Sign, ty: Type) -> VReg {
        match (sign, from) {
            (Sign::Signed, _) => self.compute(SBFX, ty, &[narrow.into(), 0.into(), width(from).into()]),
            (Sign::Unsigned, Type::I32) => self.compute(MOV, Type::I32, &[narrow.into()]),
            (Sign::Unsigned, _) => self.compute(UBFX, Type::I32, &[narrow.into(), 0.into(), width(from).into()]),
        }
    }

    fn truncate(&mut self, wide: Value) -> VReg {
        self.register(wide)
    }

    fn widening_product(&mut self, sign: Sign, factors: [Value; 2]) -> Words {
        let factors = factors.map(|factor| self.source(factor));
        let low = self.compute(MUL, Type::I64, &factors);
        let high = self.compute(high_multiply(sign), Type::I64, &factors);
        Words { low, high }
    }

    fn high_product(&mut self, sign: Sign, factors: [Value; 2]) -> VReg {
        let factors = factors.map(|factor| self.source(factor));
        self.compute(high_multiply(sign), Type::I64, &factors)
    }

    fn wide_sum(&mut self, op: BinaryOp, left: Value, right: Value) -> Words {
        let [left, right] = [left, right].map(|operand| match self.foldable(operand) {
            Some(&Op::Pair(low, high)) => [low, high].map(|half| self.source(half)),
            _ => self.pair(operand).both().map(Source::from),
        });
        let [on_low, on_high] = if op == BinaryOp::Add { [ADDS, ADC] } else { [SUBS, SBC] };
        let low = self.compute(on_low, Type::I64, &[left[0], right[0]]);
        let high = self.compute(on_high, Type::I64, &[left[1], right[1]]);
        Words { low, high }
    }

    fn checked(&mut self, Checked { op, sign, left, right }: Checked) -> Outcome {
        let ty = self.type_of(left);
        let (wrapped, condition) = if op == BinaryOp::Mul {
            (self.checked_product(sign, [left, right], ty), Condition::NE)
        } else {
            let condition = match (sign, op) {
                (Sign::Signed, _) => Condition::VS,
                (Sign::Unsigned, BinaryOp::Add) => Condition::HS,
                (Sign::Unsigned, _) => Condition::LO,
            };
            let operands = [self.source(left), self.source(right)];
            (self.compute(if op == BinaryOp::Add { ADDS } else { SUBS }, ty, &operands), condition)
        };
        Outcome { wrapped, overflows: self.compute(CSET, Type::I32, &[condition.into()]) }
    }
}

fn high_multiply(sign: Sign) -> &'static Form {
    if sign == Sign::Signed { SMULH } else { UMULH }
}

impl Selector<'_> {
    /// Gives the wrapped product, and leaves the flags at "equal" if that is exact.
    fn checked_product(&mut self, sign: Sign, factors: [Value; 2], ty: Type) -> VReg {
        if ty == Type::I32 {
            let factors = factors.map(|factor| self.source(factor));
            let is_signed = sign == Sign::Signed;
            let exact = self.compute(if is_signed { SMULL } else { UMULL }, Type::I64, &factors);
            let extension = if is_signed { Shift::Sxtw } else { Shift::Uxtw };
            self.emit(CMP_EXTENDED, shape_of(Type::I64), &[exact.into(), exact.into(), extension.by(0).into()]);
            return self.compute(MOV, Type::I32, &[exact.into()]);
        }
        let Words { low, high } = self.widening_product(sign, factors);
        let extension = if sign == Sign::Signed { low.into() } else { ZERO };
        self.emit(CMP, shape_of(ty), &[high.into(), extension, Shift::Asr.by(63).into()]);
        low
    }

    /// `value` as a shift by a constant, which a product with a power of two is too.
    fn as_shift(&self, value: Value) -> Option<Modified> {
        let &Op::Binary(op, left, right) = self.foldable(value)? else { return None };
        let number = self.constant(right)?;
        let mask = width(self.type_of(value)) - 1;
        let (shift, amount) = match op {
            BinaryOp::ShiftLeft => (Shift::Lsl, number & mask),
            BinaryOp::ShiftRight => (Shift::Asr, number & mask),
            BinaryOp::UnsignedShiftRight => (Shift::Lsr, number & mask),
            BinaryOp::Mul if number > 0 && number.count_ones() == 1 => (Shift::Lsl, number.ilog2().into()),
            _ => return None,
        };
        Some(Modified { value: left, shift, amount })
    }

    fn untruncated(&self, value: Value) -> Value {
        match self.foldable(value) {
            Some(&Op::Truncate(wide)) if !self.is_double_word(self.type_of(wide)) => wide,
            _ => value,
        }
    }

    /// `value` as an extension, unless a load does that for nothing.
    fn as_extension(&self, value: Value) -> Option<(Value, Type, Sign)> {
        let &Op::Extend { value: narrow, from, sign } = self.foldable(value)? else { return None };
        (from != self.type_of(value) && self.foldable_load(narrow).is_none()).then_some((narrow, from, sign))
    }

    pub(super) fn shifted(&self, value: Value) -> Modified {
        self.as_shift(value).unwrap_or(Modified::plain(value))
    }

    pub(super) fn shifted_or_extended(&self, value: Value) -> Modified {
        let shifted = self.shifted(value);
        match self.as_extension(shifted.value) {
            Some((value, from, sign)) if shifted.shift == Shift::Lsl && shifted.amount <= MOST_AFTER_EXTENSION => {
                let choices = [[Shift::Sxtb, Shift::Sxth, Shift::Sxtw], [Shift::Uxtb, Shift::Uxth, Shift::Uxtw]];
                Modified { value, shift: choices[sign as usize][from.size().ilog2() as usize], ..shifted }
            }
            _ => shifted,
        }
    }

    /// The operands of an instruction whose last one is modified.
    pub(super) fn with_modified(&mut self, left: Value, right: Modified) -> [Source; 3] {
        // Beside an extended register, the zero register's number means `sp`.
        let left = if right.is_extended() { self.register(left).into() } else { self.source(left) };
        [left, self.source(right.value), right.shift.by(right.amount).into()]
    }

    /// The factors of `value`, if it takes a multiplication.
    fn as_product(&self, value: Value) -> Option<(Value, Value)> {
        let &Op::Binary(BinaryOp::Mul, left, right) = self.foldable(value)? else { return None };
        self.as_shift(value).is_none().then_some((left, right))
    }

    fn sum_or_difference(&mut self, op: BinaryOp, left: Value, right: Value, ty: Type) -> VReg {
        let is_sum = op == BinaryOp::Add;
        if let Some(number) = self.constant(right) {
            let left = self.register(left);
            return self.add_constant(left, if is_sum { number } else { number.wrapping_neg() }, ty);
        }
        let folds = |value| self.as_product(value).is_some() || !self.shifted_or_extended(value).is_plain();
        let (left, right) = if is_sum && folds(left) && !folds(right) { (right, left) } else { (left, right) };
        if let Some((first, second)) = self.as_product(right) {
            let addend = self.source(left);
            let forms = if is_sum { [MADD, SMADDL, UMADDL] } else { [MSUB, SMSUBL, UMSUBL] };
            return self.multiply(forms, [first, second], addend, ty);
        }
        let right = self.shifted_or_extended(right);
        let forms = if right.is_extended() { [SUB_EXTENDED, ADD_EXTENDED] } else { [SUB, ADD] };
        let sources = self.with_modified(left, right);
        self.compute(forms[usize::from(is_sum)], ty, &sources)
    }

    pub(super) fn add_constant(&mut self, left: VReg, number: i64, ty: Type) -> VReg {
        let number = wrapped(number, ty);
        if Immediate::Addend.holds(number, shape_of(ty)) {
            return self.compute(ADD_NUMBER, ty, &[left.into(), number.into()]);
        }
        let right = self.integer(number, ty);
        self.compute(ADD, ty, &[left.into(), right.into()])
    }

    fn product(&mut self, left: Value, right: Value, ty: Type) -> VReg {
        match self.constant(right) {
            Some(factor @ 1..) if factor.count_ones() == 1 => {
                self.shift(BinaryOp::ShiftLeft, left, factor.ilog2().into(), ty)
            }
            Some(factor @ 3..) if (factor - 1).count_ones() == 1 => {
                let left = self.source(left);
                self.compute(ADD, ty, &[left, left, i64::from(factor.ilog2()).into()])
            }
            _ => self.multiply([MADD, SMADDL, UMADDL], [left, right], ZERO, ty),
        }
    }

    /// `forms` take whole registers, signed `I32`s and unsigned ones.
    fn multiply(&mut self, forms: [&'static Form; 3], factors: [Value; 2], addend: Source, ty: Type) -> VReg {
        let narrow = |value: Value, wanted: Sign| match self.as_extension(value) {
            Some((narrow, Type::I32, sign)) if sign == wanted => Some(narrow),
            _ => self.constant(value).filter(|number| number >> 31 == 0 && ty == Type::I64).map(|_| value),
        };
        let both =
            |sign: Sign| Some((forms[1 + sign as usize], [narrow(factors[0], sign)?, narrow(factors[1], sign)?]));
        let (form, factors) = both(Sign::Signed).or_else(|| both(Sign::Unsigned)).unwrap_or((forms[0], factors));
        let [left, right] = factors.map(|factor| self.source(factor));
        self.compute(form, ty, &[left, right, addend])
    }

    fn as_inverted(&self, value: Value) -> Option<Value> {
        match *self.foldable(value)? {
            Op::Unary(UnaryOp::Not, inner) => Some(inner),
            Op::Binary(BinaryOp::Xor, inner, ones) if self.constant(ones) == Some(-1) => Some(inner),
            _ => None,
        }
    }

    fn logical(&mut self, op: BinaryOp, left: Value, right: Value, ty: Type) -> VReg {
        let [plain, inverting, with_number] = match op {
            BinaryOp::And => [AND, BIC, AND_NUMBER],
            BinaryOp::Or => [ORR, ORN, ORR_NUMBER],
            _ => [EOR, EON, EOR_NUMBER],
        };
        match (op, self.as_shift(left), self.constant(right)) {
            (BinaryOp::Xor, _, Some(-1)) => return self.integer_unary(UnaryOp::Not, left, ty),
            (BinaryOp::And, Some(Modified { value, shift: Shift::Lsr | Shift::Asr, amount }), Some(mask @ 1..))
                if mask.count_zeros() == mask.leading_zeros() && amount + i64::from(mask.count_ones()) <= width(ty) =>
            {
                let whole = self.source(value);
                return self.compute(UBFX, ty, &[whole, amount.into(), i64::from(mask.count_ones()).into()]);
            }
            (.., Some(number)) if Immediate::Bitmask.holds(number, shape_of(ty)) => {
                let left = self.source(left);
                return self.compute(with_number, ty, &[left, number.into()]);
            }
            (BinaryOp::Or, Some(first), _) if let Some(second) = self.as_shift(right) => {
                let (high, low) = if first.shift == Shift::Lsl { (first, second) } else { (second, first) };
                if (high.shift, low.shift, high.amount + low.amount) == (Shift::Lsl, Shift::Lsr, width(ty)) {
                    let sources = [self.source(high.value), self.source(low.value), low.amount.into()];
                    return self.compute(EXTR, ty, &sources);
                }
            }
            _ => {}
        }
        let folds = |value| self.as_inverted(value).is_some() || self.as_shift(value).is_some();
        let (left, right) = if folds(left) && !folds(right) { (right, left) } else { (left, right) };
        let (form, right) = self.as_inverted(right).map_or((plain, right), |inner| (inverting, inner));
        let sources = self.with_modified(left, self.shifted(right));
        self.compute(form, ty, &sources)
    }

    fn shift_count(&mut self, count: Value, ty: Type) -> Source {
        let count = self.unmasked(count, width(ty));
        let Some(part) = self.negated_count(count, width(ty)) else { return self.source(count) };
        let part = self.source(part);
        self.compute(NEG, Type::I32, &[part]).into()
    }

    fn shift(&mut self, op: BinaryOp, value: Value, count: i64, ty: Type) -> VReg {
        let (form, value, [first, second]) = match (op, self.as_extension(value), self.as_shift(value)) {
            (BinaryOp::ShiftLeft, Some((narrow, from, sign)), _) => {
                ([SBFIZ, UBFIZ][sign as usize], narrow, [count, width(from).min(width(ty) - count)])
            }
            (BinaryOp::ShiftLeft, ..) => (LSL_NUMBER, value, [count, 0]),
            (_, _, Some(Modified { value, shift: Shift::Lsl, amount })) if amount <= count => {
                (if op == BinaryOp::ShiftRight { SBFX } else { UBFX }, value, [count - amount, width(ty) - count])
            }
            _ => (if op == BinaryOp::ShiftRight { ASR_NUMBER } else { LSR_NUMBER }, value, [count, 0]),
        };
        let source = self.source(value);
        self.compute(form, ty, &[source, first.into(), second.into()])
    }
}
