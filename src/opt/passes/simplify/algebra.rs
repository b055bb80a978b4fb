//! The part of `simplify` that knows arithmetic. Each rule gives a value that is no dearer to compute.
//!
//! Integers wrap, so `-fwrapv` is always in force. A rule for floats is exact, and loses no exception.

use super::memory::displaced;
use super::{Simplifier, evaluate};
use crate::ir::BinaryOp::{self, *};
use crate::ir::constant::{self, Bits};
use crate::ir::{Address, Base, Condition, Op, Sign, Type, UnaryOp, Value};
use crate::opt::analysis::known_bits::{low_bits, width};

/// An operator applied to something and a constant.
struct WithNumber {
    op: BinaryOp,
    operand: Value,
    number: i64,
}

impl Simplifier<'_> {
    pub fn fold(&mut self, op: Op, ty: Type) -> Option<Value> {
        if let Some(bits) = evaluate(self.graph, self.context, op, ty) {
            return Some(self.graph.constant(bits, ty));
        }
        let is_small = |value: Value| matches!(self.graph[value].ty, Type::I32 | Type::I64);
        match op {
            Op::Address(address) if let Base::Value(base) = address.base => {
                let distance = self.graph.constant(address.offset, ty);
                Some(self.make(Op::Offset(base, distance), ty))
            }
            Op::Offset(pointer, distance) => self.offset(pointer, distance, ty),
            Op::Binary(op, left, right) if is_small(left) => self.binary(op, left, right, ty),
            Op::Binary(op, left, right) if matches!(ty, Type::F32 | Type::F64) => {
                self.float_binary(op, left, right, ty).or_else(|| self.fast_binary(op, left, right, ty))
            }
            Op::Compare(condition, left, right) if is_small(left) => self.compare(condition, left, right),
            Op::Compare(condition, left, right) if self.graph[left].ty.is_float() => {
                self.float_compare(condition, left, right)
            }
            Op::Extend { value, from, sign } if is_small(value) => self.extend(value, from, sign, ty),
            Op::FloatToFloat(value) if self.graph[value].ty.size() > ty.size() => self.narrow_float(value, ty),
            Op::Truncate(value) => self.truncate(value, ty),
            Op::Vector(lane, op) => self.vector(lane, op, ty),
            Op::Neon(instruction) => self.neon(instruction, ty),
            Op::Select(condition, then, otherwise) => self.select(condition, then, otherwise, ty),
            Op::Unary(op @ (UnaryOp::Negate | UnaryOp::Not | UnaryOp::SwapBytes), value) => {
                match self.graph[value].op {
                    Op::Unary(inner, original) if inner == op => Some(original),
                    _ => None,
                }
            }
            Op::Probe { pointer, size } => match self.graph[pointer].op {
                Op::Address(address) if self.context.is_readable(self.graph, address, size.into()) => Some(pointer),
                _ => self.context.is_final.then(|| self.graph.constant(0, ty)),
            },
            Op::Bitcast(value) if let Op::Bitcast(original) = self.graph[value].op => Some(original),
            _ => None,
        }
    }

    pub fn apply(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.make(Op::Binary(op, left, right), self.graph[left].ty)
    }

    fn with_number(&mut self, op: BinaryOp, left: Value, number: i64) -> Value {
        let right = self.graph.constant(number, if op.is_shift() { Type::I32 } else { self.graph[left].ty });
        self.apply(op, left, right)
    }

    fn as_with_number(&self, value: Value) -> Option<WithNumber> {
        let Op::Binary(op, operand, right) = self.graph[value].op else { return None };
        Some(WithNumber { op, operand, number: self.graph.integer(right)? })
    }

    /// Each of these gives the same result and raises the same exceptions.
    fn float_binary(&mut self, op: BinaryOp, left: Value, right: Value, ty: Type) -> Option<Value> {
        let fraction_bits = if ty == Type::F32 { f32::MANTISSA_DIGITS - 1 } else { f64::MANTISSA_DIGITS - 1 };
        let one = constant::convert(1, (Type::I32, Sign::Signed), (ty, Sign::Signed));
        let two = one + (1 << fraction_bits);
        let is_normal_power_of_two =
            |bits: Bits| bits.trailing_zeros() >= fraction_bits && (1..2 * one).contains(&bits);
        match (op, self.graph.bits(left), self.graph.bits(right)) {
            (Mul, None, Some(factor)) if factor == two => Some(self.apply(Add, left, left)),
            (Mul, Some(factor), None) if factor == two => Some(self.apply(Add, right, right)),
            // The exponent of the reciprocal is as far from that of 1, on the other side.
            (Div, None, Some(divisor)) if is_normal_power_of_two(divisor) => {
                let reciprocal = self.graph.constant(2 * one - divisor, ty);
                Some(self.apply(Mul, left, reciprocal))
            }
            _ => None,
        }
    }

    /// Undoes a widening, also across an operation that gives the same in both types.
    fn narrow_float(&mut self, wide: Value, ty: Type) -> Option<Value> {
        let original = |value: Value| match self.graph[value].op {
            Op::FloatToFloat(original) if self.graph[original].ty == ty => Some(original),
            _ => None,
        };
        match self.graph[wide].op {
            Op::Unary(op @ (UnaryOp::Abs | UnaryOp::Negate | UnaryOp::Round(_)), operand) => {
                Some(self.make(Op::Unary(op, original(operand)?), ty))
            }
            _ => original(wide),
        }
    }

    /// No absolute value is below zero, not even that of a NaN.
    fn float_compare(&mut self, condition: Condition, left: Value, right: Value) -> Option<Value> {
        let is_size = |value: Value| matches!(self.graph[value].op, Op::Unary(UnaryOp::Abs, _));
        let is_never = match condition {
            Condition::Less => is_size(left) && self.equals(right, 0),
            Condition::Greater => is_size(right) && self.equals(left, 0),
            _ => false,
        };
        is_never.then(|| self.graph.constant(0, Type::I32))
    }

    fn offset(&mut self, pointer: Value, distance: Value, ty: Type) -> Option<Value> {
        Some(match (self.graph[pointer].op, self.graph.integer(distance)) {
            (_, Some(0)) => pointer,
            // A number is no object.
            (Op::Const(_), _) => self.apply(Add, distance, pointer),
            (Op::Address(address), Some(number)) => self.graph.float(Op::Address(displaced(address, number)?), ty),
            (Op::Offset(start, first), Some(_)) if self.graph.integer(first).is_some() => {
                let total = self.apply(Add, first, distance);
                self.make(Op::Offset(start, total), ty)
            }
            _ => return None,
        })
    }

    fn binary(&mut self, op: BinaryOp, left: Value, right: Value, ty: Type) -> Option<Value> {
        let graph = &*self.graph;
        let unsigned = match op {
            Div if graph.is_non_negative(right) && graph.is_non_negative(left) => Some(UnsignedDiv),
            Rem if graph.is_non_negative(right) && graph.is_non_negative(left) => Some(UnsignedRem),
            ShiftRight if graph.is_non_negative(left) => Some(UnsignedShiftRight),
            _ => None,
        };
        Some(match (op, graph[left].op, graph[right].op) {
            _ if let Some(op) = unsigned => self.apply(op, left, right),
            (_, _, Op::Const(number)) => return self.binary_with_number(op, left, number, ty),
            (_, Op::Const(_), _) if op.commutes() => self.apply(op, right, left),
            (ShiftLeft | ShiftRight | UnsignedShiftRight, Op::Const(0), _) | (ShiftRight, Op::Const(-1), _) => left,
            (Sub | Xor, ..) if left == right => self.graph.constant(0, ty),
            (And | Or, ..) if left == right => left,
            (Sub, Op::Const(0), _) => self.make(Op::Unary(UnaryOp::Negate, right), ty),
            (Sub, Op::Binary(Add, a, b) | Op::Offset(a, b), _) if a == right => b,
            (Sub, Op::Offset(a, end), Op::Offset(b, start)) if a == b => self.apply(Sub, end, start),
            (Sub, Op::Binary(Add, a, b), _) if b == right => a,
            (Sub, Op::Address(a), Op::Address(b)) if a.base == b.base => self.graph.constant(a.offset - b.offset, ty),
            (Add, _, Op::Unary(UnaryOp::Negate, negated)) => self.apply(Sub, left, negated),
            (Sub, _, Op::Unary(UnaryOp::Negate, negated)) => self.apply(Add, left, negated),
            _ => return None,
        })
    }

    fn binary_with_number(&mut self, op: BinaryOp, left: Value, number: i64, ty: Type) -> Option<Value> {
        let bits = i64::from(width(ty));
        let all = low_bits(width(ty));
        let unsigned = number as u64 & all;
        let inner = self.as_with_number(left);
        Some(match (op, number) {
            (Add | Sub | Or | Xor | ShiftLeft | ShiftRight | UnsignedShiftRight, 0) | (Mul | Div | UnsignedDiv, 1) => {
                left
            }
            (Mul, 0) | (Rem | UnsignedRem, 1) => self.graph.constant(0, ty),
            (Or, -1) => self.graph.constant(-1, ty),
            (Xor, -1) => self.make(Op::Unary(UnaryOp::Not, left), ty),
            (Mul, -1) => self.make(Op::Unary(UnaryOp::Negate, left), ty),
            (Sub, _) => self.with_number(Add, left, number.wrapping_neg()),
            (Add, _) if let Op::Address(address) = self.graph[left].op => {
                self.graph.float(Op::Address(displaced(address, number)?), ty)
            }
            (Mul, _) if unsigned.is_power_of_two() => self.with_number(ShiftLeft, left, unsigned.ilog2().into()),
            (UnsignedDiv, _) if unsigned.is_power_of_two() => {
                self.with_number(UnsignedShiftRight, left, unsigned.ilog2().into())
            }
            (UnsignedRem, _) if unsigned.is_power_of_two() => self.with_number(And, left, number.wrapping_sub(1)),
            (And, _)
                if let Op::Address(address) = self.graph[left].op
                    && unsigned < self.context.alignment_of(self.graph, address.base).into() =>
            {
                self.graph.constant(i64::from(address.offset) & number, ty)
            }
            (And, _) if self.graph.possible_ones(left) & !unsigned == 0 => left,
            (And, _) if self.graph.possible_ones(left) & unsigned == 0 => self.graph.constant(0, ty),
            (And, _)
                if let Op::Extend { value, from, .. } = self.graph[left].op
                    && self.graph[value].ty == ty
                    && unsigned <= low_bits(width(from)) =>
            {
                self.with_number(And, value, number)
            }
            _ if op.is_shift() => {
                // Two shifts in a row become one shift or a mask.
                let WithNumber { op: first, operand: value, number: earlier } = inner?;
                if !(0..bits).contains(&earlier) || !(0..bits).contains(&number) {
                    return None;
                }
                match (first, op) {
                    _ if first == op && earlier + number < bits => self.with_number(op, value, earlier + number),
                    (ShiftLeft, UnsignedShiftRight) if earlier == number => {
                        self.with_number(And, value, (all >> number) as i64)
                    }
                    (ShiftRight | UnsignedShiftRight, ShiftLeft) if earlier == number => {
                        self.with_number(And, value, -1 << number)
                    }
                    _ => return None,
                }
            }
            _ => {
                // `(x op a) op b` is `x op (a op b)`.
                let inner = inner.filter(|inner| inner.op == op && op.commutes())?;
                let combined = constant::binary(op, ty, Sign::Signed, inner.number.into(), number.into())?;
                self.with_number(op, inner.operand, combined as i64)
            }
        })
    }

    fn extend(&mut self, value: Value, from: Type, sign: Sign, ty: Type) -> Option<Value> {
        let held = self.graph[value].ty;
        let op = match self.graph[value].op {
            _ if held == ty && self.graph.is_extended(value, from, sign) => return Some(value),
            Op::Extend { value, from: inner, .. } if inner.size() > from.size() => Op::Extend { value, from, sign },
            Op::Extend { value, from: inner, .. } if inner == from => Op::Extend { value, from, sign },
            Op::Extend { value, from, sign: inner } if inner == Sign::Unsigned || sign == Sign::Signed => {
                Op::Extend { value, from, sign: inner }
            }
            Op::Truncate(wide)
                if self.graph[wide].ty == ty && ty != Type::I128 && self.graph.is_extended(wide, from, sign) =>
            {
                return Some(wide);
            }
            // The constant can then become part of an address.
            Op::Binary(Add, term, number)
                if (from, ty, self.graph.word) == (held, Type::I64, Type::I64)
                    && let Some(number) = self.graph.integer(number)
                    && self.graph.has_room_for(term, number, sign) =>
            {
                let wide = self.make(Op::Extend { value: term, from, sign }, ty);
                return Some(self.with_number(Add, wide, number));
            }
            // Either kind does for a number that is not negative, and one of them is free.
            _ if from == Type::I32
                && sign != self.context.options.machine.free_extension
                && self.graph.possible_ones(value) >> 31 & 1 == 0 =>
            {
                Op::Extend { value, from, sign: self.context.options.machine.free_extension }
            }
            _ => return None,
        };
        Some(self.make(op, ty))
    }

    fn truncate(&mut self, value: Value, ty: Type) -> Option<Value> {
        let is_narrow = |operand: Value| match self.graph[operand].op {
            Op::Extend { value, .. } => self.graph[value].ty == ty,
            op => op.floats() && !matches!(op, Op::Address(_)),
        };
        let op = match self.graph[value].op {
            Op::Extend { value, from, .. } if self.graph[value].ty == ty && from == ty => return Some(value),
            Op::Extend { value, from, sign } if self.graph[value].ty.size() <= ty.size() => {
                Op::Extend { value, from, sign }
            }
            Op::Truncate(wider) => Op::Truncate(wider),
            Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor), left, right) if is_narrow(left) && is_narrow(right) => {
                Op::Binary(op, self.make(Op::Truncate(left), ty), self.make(Op::Truncate(right), ty))
            }
            _ => return None,
        };
        Some(self.make(op, ty))
    }

    fn compare(&mut self, condition: Condition, left: Value, right: Value) -> Option<Value> {
        let graph = &*self.graph;
        let ty = self.graph[left].ty;
        let whole = |value: Value| match graph[value].op {
            Op::Extend { value, from: Type::I32, sign } if graph[value].ty == Type::I32 => Some((value, sign)),
            _ => None,
        };
        let narrowed = |sign: Sign| if sign == Sign::Signed { condition } else { condition.unsigned() };
        // No object wraps around the end of memory, so addresses in one are in the order of their offsets.
        let are_ordered = |a: Address, b: Address| {
            let size = self.context.room_at(graph, a.base.into());
            let is_inside = |offset: i32| size.is_some_and(|size| (0..=size).contains(&offset.into()));
            condition.sign() == Sign::Unsigned && is_inside(a.offset) && is_inside(b.offset)
        };
        let op = match (graph.integer(right), whole(left), whole(right)) {
            _ if let (Op::Address(a), Op::Address(b)) = (graph[left].op, graph[right].op)
                && is_same_object(a.base, b.base)
                && (matches!(condition, Condition::Equal | Condition::NotEqual) || are_ordered(a, b)) =>
            {
                let holds = constant::compare(condition, ty, a.offset.into(), b.offset.into());
                return Some(self.graph.constant(holds, Type::I32));
            }
            _ if matches!(condition, Condition::Equal | Condition::NotEqual)
                && let (Op::Address(a), Op::Address(b)) = (graph[left].op, graph[right].op)
                && self.context.are_in_different_objects(graph, a, b) =>
            {
                return Some(self.graph.constant(condition == Condition::NotEqual, Type::I32));
            }
            _ if left == right => return Some(self.graph.constant(constant::compare(condition, ty, 0, 0), Type::I32)),
            (None, ..) if graph.integer(left).is_some() => Op::Compare(condition.swapped(), right, left),
            (None, Some((a, sign)), Some((b, other))) if sign == other => Op::Compare(narrowed(sign), a, b),
            (Some(number), Some((value, sign)), _)
                if constant::wrap(number.into(), Type::I32, sign) == number.into() =>
            {
                Op::Compare(narrowed(sign), value, self.graph.constant(number, Type::I32))
            }
            (Some(number), ..) => return self.compare_with_number(condition, left, number, ty),
            _ => return None,
        };
        Some(self.make(op, Type::I32))
    }

    fn compare_with_number(&mut self, condition: Condition, left: Value, number: i64, ty: Type) -> Option<Value> {
        use Condition::*;
        let ones = self.graph.possible_ones(left);
        let is_equality = matches!(condition, Equal | NotEqual);
        let holds_for = |value: u64| {
            constant::compare(condition, ty, constant::wrap(value.into(), ty, Sign::Signed), number.into())
        };
        let is_bounded = condition == condition.unsigned() || ones >> (width(ty) - 1) == 0;
        let known = match is_equality {
            true if number as u64 & low_bits(width(ty)) & !ones != 0 => Some(condition == NotEqual),
            true => self.truth(left).filter(|_| number == 0).map(|is_nonzero| is_nonzero == (condition == NotEqual)),
            false => Some(holds_for(0)).filter(|&least| is_bounded && least == holds_for(ones)),
        };
        let op = match (condition, number, self.graph[left].op) {
            _ if let Some(holds) = known => return Some(self.graph.constant(holds, Type::I32)),
            (NotEqual, 0, _) | (Equal, 1, _) if ones == 1 && ty == Type::I32 => return Some(left),
            (Above, 0, _) | (AboveEqual, 1, _) => Op::Compare(NotEqual, left, self.graph.constant(0, ty)),
            (BelowEqual, 0, _) | (Below, 1, _) => Op::Compare(Equal, left, self.graph.constant(0, ty)),
            (Equal, 0, Op::Compare(inner, a, b)) if self.graph[a].ty.is_integer() => Op::Compare(inner.negated(), a, b),
            (Equal | NotEqual, 0, Op::Binary(Xor, a, b)) => Op::Compare(condition, a, b),
            _ => return None,
        };
        Some(self.make(op, Type::I32))
    }

    fn select(&mut self, given: Value, then: Value, otherwise: Value, ty: Type) -> Option<Value> {
        let (condition, is_negated) = self.plain_condition(given);
        let (then, otherwise) = if is_negated { (otherwise, then) } else { (then, otherwise) };
        let test = match (self.truth(condition), self.graph.integer(then), self.graph.integer(otherwise)) {
            (Some(holds), ..) => return Some(if holds { then } else { otherwise }),
            _ if then == otherwise => return Some(then),
            (_, Some(1), Some(0)) => Condition::NotEqual,
            (_, Some(0), Some(1)) => Condition::Equal,
            _ => return (condition != given).then(|| self.make(Op::Select(condition, then, otherwise), ty)),
        };
        let zero = self.graph.constant(0, self.graph[condition].ty);
        let value = self.make(Op::Compare(test, condition, zero), Type::I32);
        Some(if ty == Type::I32 {
            value
        } else {
            self.make(Op::Extend { value, from: Type::I32, sign: Sign::Unsigned }, ty)
        })
    }
}

/// Two references to one symbol differ if more was known of it at the later one.
fn is_same_object(a: Base, b: Base) -> bool {
    match (a, b) {
        (Base::Symbol(a), Base::Symbol(b)) => a.id == b.id,
        _ => a == b,
    }
}
