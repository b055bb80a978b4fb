//! The vector form of each scalar operation, in lanes that are as narrow as its values allow.
//!
//! C widens bytes to `int` before it computes with them. The low bits of a sum or product follow from the low bits of
//! its operands, and ranges show where nothing else is lost, so most of that widening can be left out.

use super::Outcome;
use super::widen::{Parts, Scalars, UNSUPPORTED, Widener};
use crate::ir::vector::{Half, VectorOp};
use crate::ir::{BinaryOp, Condition, Inst, Op, Sign, Type, UnaryOp, Value};
use crate::opt::analysis::known_bits::width;

const INTEGER_LANES: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];
/// How many operations back the natural size of a value is looked for.
const DEPTH: u32 = 6;

/// Lanes that hold an integer whole, if they are extended by `sign`.
#[derive(Clone, Copy)]
pub struct Exact {
    pub lane: Type,
    pub sign: Sign,
}

fn wider(a: Type, b: Type) -> Type {
    if a.size() >= b.size() { a } else { b }
}

fn narrower(a: Type, b: Type) -> Type {
    if a.size() <= b.size() { a } else { b }
}

impl<S: Scalars> Widener<S> {
    /// A float in lanes of its own type, or the low part of an integer in lanes that are no wider than its type.
    pub fn lanes(&mut self, value: Value, lane: Type) -> Outcome<Parts> {
        if let Some(known) = self.widened.get(&(value, lane)) {
            return Ok(known.clone());
        }
        if lane.size() > 8 {
            return Err("vectors have no lanes of a type that it uses");
        }
        let parts = if let Some(uniform) = self.scalars.uniform(value) {
            Parts::from_elem(self.splat(uniform, lane)?, self.part_count(lane)?)
        } else {
            let outer = self.loc;
            self.loc = self.graph()[value].loc;
            let parts = S::special(self, value, lane).unwrap_or_else(|| self.operation(value, lane));
            self.loc = outer;
            parts?
        };
        self.widened.insert((value, lane), parts.clone());
        Ok(parts)
    }

    fn operation(&mut self, value: Value, lane: Type) -> Outcome<Parts> {
        let Inst { op, ty, .. } = self.graph()[value];
        match op {
            Op::Load { access, sign, .. } => {
                let loaded = self.lanes(value, access.ty)?;
                self.resize(loaded, Exact { lane: access.ty, sign }, lane)
            }
            Op::Extend { value: narrow, from, sign } if from.size() < lane.size() => {
                let mut exact = self.exact(&[narrow], value, None);
                if exact.lane.size() >= from.size() || (exact.sign, sign) == (Sign::Signed, Sign::Unsigned) {
                    exact = Exact { lane: from, sign };
                }
                let parts = self.lanes(narrow, exact.lane)?;
                self.resize(parts, exact, lane)
            }
            Op::Extend { value: inner, .. } | Op::Truncate(inner) if self.type_of(inner).size() <= 8 => {
                self.lanes(inner, lane)
            }
            Op::Bitcast(inner) => {
                let parts = self.lanes(inner, self.type_of(inner))?;
                self.resize(parts, Exact { lane: ty, sign: Sign::Unsigned }, lane)
            }
            Op::Compare(..) => self.truth(value, lane),
            Op::IntToFloat(..) | Op::FloatToInt(..) | Op::FloatToFloat(_) => {
                self.check_may_raise(value)?;
                let parts = self.conversion(value)?;
                self.resize(parts, Exact { lane: ty, sign: Sign::Signed }, lane)
            }
            _ if ty.is_float() => {
                if matches!(op, Op::Binary(..) | Op::Unary(UnaryOp::SquareRoot, _)) {
                    self.check_may_raise(value)?;
                }
                self.lanewise(value, ty)
            }
            Op::Binary(BinaryOp::ShiftRight | BinaryOp::UnsignedShiftRight, ..)
                if let Some((parts, own, sign)) = self.shifted_idiom(value) =>
            {
                self.resize(parts?, Exact { lane: own, sign }, lane)
            }
            Op::Binary(op @ (BinaryOp::ShiftRight | BinaryOp::UnsignedShiftRight), shifted, count) => {
                let sign = if op == BinaryOp::ShiftRight { None } else { Some(Sign::Unsigned) };
                let mut exact = self.exact(&[shifted], value, sign);
                exact.lane = wider(exact.lane, self.lane_for_count(count, ty));
                if exact.lane == ty {
                    exact.sign = sign.unwrap_or(Sign::Signed);
                }
                let op = if exact.sign == Sign::Signed { BinaryOp::ShiftRight } else { BinaryOp::UnsignedShiftRight };
                let parts = self.shift(op, shifted, count, exact.lane)?;
                self.resize(parts, exact, lane)
            }
            Op::Select(condition, then, otherwise)
                if let Some(whole) = self.ordered_choice(value, condition, then, otherwise) =>
            {
                let (parts, exact) = whole?;
                self.resize(parts, exact, lane)
            }
            _ => {
                let own = self.own_lane(value, lane);
                let is_special = matches!(op, Op::Phi(_)) && own != lane;
                let parts = if is_special { self.lanes(value, own)? } else { self.lanewise(value, own)? };
                self.resize(parts, Exact { lane: own, ..self.exact(&[value], value, None) }, lane)
            }
        }
    }

    /// The lanes in which to compute a value that is wanted in lanes of type `wanted`. They hold it whole, or are at
    /// least as wide as those.
    pub fn own_lane(&self, value: Value, wanted: Type) -> Type {
        let Inst { op, ty, .. } = self.graph()[value];
        if ty.is_float() {
            return ty;
        }
        let exact = self.exact(&[value], value, None);
        let own = wider(self.natural_lane(value, DEPTH), narrower(wanted, exact.lane));
        match op {
            Op::Binary(BinaryOp::ShiftLeft, _, count) => wider(own, self.lane_for_count(count, ty)),
            _ => own,
        }
    }

    /// An operation on floats may raise an exception.
    pub fn check_may_raise(&self, value: Value) -> Outcome<()> {
        let is_allowed = self.scalars.may_raise(value);
        if is_allowed { Ok(()) } else { Err("only some rounds compute with floats, which may raise exceptions") }
    }

    /// For floats, and for the operations on integers whose low bits follow from those of their operands.
    fn lanewise(&mut self, value: Value, lane: Type) -> Outcome<Parts> {
        use BinaryOp::*;
        match self.graph()[value].op {
            Op::Binary(ShiftLeft, shifted, count) => self.shift(ShiftLeft, shifted, count, lane),
            Op::Offset(left, right) => self.binary(Add, left, right, lane),
            Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor), left, right) => self.binary(op, left, right, lane),
            Op::Binary(Div, left, right) if lane.is_float() => self.binary(Div, left, right, lane),
            Op::Unary(op, operand) if lane.is_float() || matches!(op, UnaryOp::Negate | UnaryOp::Not) => {
                let operand = self.lanes(operand, lane)?;
                self.emit_each(lane, |part| VectorOp::Unary(op, operand[part]))
            }
            Op::MulAdd(left, right, addend) => {
                self.check_may_raise(value)?;
                let left = self.lanes(left, lane)?;
                let right = self.lanes(right, lane)?;
                let addend = self.lanes(addend, lane)?;
                self.emit_each(lane, |part| VectorOp::MulAdd(left[part], right[part], addend[part]))
            }
            Op::Select(condition, then, otherwise)
                if lane.is_float()
                    && let Some(extremum) = self.graph().function.extremum(condition, then, otherwise) =>
            {
                self.check_may_raise(value)?;
                let left = self.lanes(then, lane)?;
                let right = self.lanes(otherwise, lane)?;
                self.emit_each(lane, |part| VectorOp::Extremum(extremum, left[part], right[part]))
            }
            Op::Select(condition, then, otherwise) => {
                let mask = self.mask(condition)?;
                let then = self.lanes(then, lane)?;
                let otherwise = self.lanes(otherwise, lane)?;
                self.select(&mask, &then, &otherwise, lane)
            }
            _ => Err(UNSUPPORTED),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: Value, right: Value, lane: Type) -> Outcome<Parts> {
        let left = self.lanes(left, lane)?;
        let right = self.lanes(right, lane)?;
        self.emit_each(lane, |part| VectorOp::Binary(op, left[part], right[part]))
    }

    /// The narrowest lanes that can be shifted by `count`.
    fn lane_for_count(&self, count: Value, ty: Type) -> Type {
        let count = self.graph().integer(count);
        let takes_count = |lane: &Type| count.is_some_and(|count| (0..width(*lane).into()).contains(&count));
        narrower(INTEGER_LANES.into_iter().find(takes_count).unwrap_or(ty), ty)
    }

    fn shift(&mut self, op: BinaryOp, shifted: Value, count: Value, lane: Type) -> Outcome<Parts> {
        if let Some(count) = self.scalars.uniform(count) {
            let shifted = self.lanes(shifted, lane)?;
            return self.emit_each(lane, |part| VectorOp::Shift(op, shifted[part], count));
        }
        if lane == Type::I32 { self.binary(op, shifted, count, lane) } else { Err(UNSUPPORTED) }
    }

    /// A minimum, a maximum or an absolute value, if the choice is one of those.
    fn ordered_choice(
        &mut self,
        value: Value,
        condition: Value,
        then: Value,
        otherwise: Value,
    ) -> Option<Outcome<(Parts, Exact)>> {
        if let Some(operand) = self.absolute_of(condition, then, otherwise) {
            let lane = self.exact(&[operand], value, Some(Sign::Signed)).lane;
            let parts = self
                .lanes(operand, lane)
                .and_then(|parts| self.emit_each(lane, |part| VectorOp::Unary(UnaryOp::Abs, parts[part])));
            return Some(parts.map(|parts| (parts, Exact { lane, sign: Sign::Unsigned })));
        }
        let extremum = self.graph().function.extremum(condition, then, otherwise)?;
        let exact = self.comparable(extremum.condition(), then, otherwise, value);
        let extremum = extremum.by(exact.sign);
        let mut parts = || {
            let left = self.lanes(then, exact.lane)?;
            let right = self.lanes(otherwise, exact.lane)?;
            self.emit_each(exact.lane, |part| VectorOp::Extremum(extremum, left[part], right[part]))
        };
        Some(parts().map(|parts| (parts, exact)))
    }

    /// `x`, for `x < 0 ? -x : x` and its like.
    pub fn absolute_of(&self, condition: Value, then: Value, otherwise: Value) -> Option<Value> {
        let graph = self.graph();
        let Op::Compare(test, operand, zero) = graph[condition].op else { return None };
        let (if_negative, if_positive) = match (test, graph.integer(zero)?) {
            (Condition::Less | Condition::LessEqual, 0) => (then, otherwise),
            (Condition::Greater | Condition::GreaterEqual, 0) => (otherwise, then),
            _ => return None,
        };
        (if_positive == operand && graph[if_negative].op == Op::Unary(UnaryOp::Negate, operand)).then_some(operand)
    }

    /// The lanes in which two integers can be compared, and the sign with which to do so.
    pub fn comparable(&self, condition: Condition, left: Value, right: Value, user: Value) -> Exact {
        let is_unsigned = condition.sign() == Sign::Unsigned;
        let exact = self.exact(&[left, right], user, is_unsigned.then_some(Sign::Unsigned));
        let whole = Exact { lane: self.type_of(left), sign: condition.sign() };
        if exact.lane == whole.lane { whole } else { exact }
    }

    /// The narrowest lanes that hold these integers whole, with this sign if one is given. They are no narrower than
    /// those that the integers come in. In lanes of the integers' own type the sign means nothing.
    pub fn exact(&self, values: &[Value], user: Value, sign: Option<Sign>) -> Exact {
        let ty = self.type_of(values[0]);
        let whole = Exact { lane: ty, sign: sign.unwrap_or(Sign::Signed) };
        if !matches!(ty, Type::I32 | Type::I64) || values.iter().any(|&value| self.scalars.is_partial(value)) {
            return whole;
        }
        let natural = values.iter().map(|&value| self.natural_lane(value, DEPTH)).fold(Type::I8, wider);
        let ranges = values.iter().map(|&value| self.scalars.range(value, user));
        let range = ranges.reduce(|a, b| a.union(b)).expect("there is a value");
        let lanes = INTEGER_LANES.into_iter().filter(|lane| (natural.size()..ty.size()).contains(&lane.size()));
        let signs = [Sign::Unsigned, Sign::Signed].into_iter().filter(|&own| sign.is_none_or(|sign| sign == own));
        let mut all = lanes.flat_map(|lane| signs.clone().map(move |sign| Exact { lane, sign }));
        all.find(|exact| range.by(exact.sign).fits(exact.lane, exact.sign)).unwrap_or(whole)
    }

    /// The widest lanes that an integer's ingredients come in. Narrowing each of those would cost more than narrowing it.
    fn natural_lane(&self, value: Value, depth: u32) -> Type {
        let Inst { op, ty, .. } = self.graph()[value];
        let narrowest = self.shape.narrowest;
        let of = |operand: Value| if depth == 0 { ty } else { self.natural_lane(operand, depth - 1) };
        let natural = match op {
            _ if !self.scalars.is_inside(value) => narrowest,
            _ if self.scalars.is_partial(value) => ty,
            Op::Load { access, .. } => access.ty,
            Op::Extend { value, from, .. } => narrower(from, of(value)),
            Op::Truncate(operand) | Op::Unary(_, operand) | Op::Binary(BinaryOp::ShiftLeft, operand, _) => of(operand),
            Op::Binary(BinaryOp::ShiftRight | BinaryOp::UnsignedShiftRight, operand, _) => of(operand),
            Op::Binary(_, left, right) | Op::Select(_, left, right) => wider(of(left), of(right)),
            Op::Phi(_) | Op::Compare(..) => narrowest,
            _ => ty,
        };
        narrower(wider(natural, narrowest), ty)
    }

    /// The same integers in wider or narrower lanes.
    pub fn resize(&mut self, mut parts: Parts, from: Exact, to: Type) -> Outcome<Parts> {
        let mut lane = from.lane;
        while lane.size() != to.size() {
            let next_size = if lane.size() < to.size() { 2 * lane.size() } else { lane.size() / 2 };
            let next = Type::integer(next_size.into()).expect("it is a power of two");
            parts = self.change_lanes(&parts, lane, next, from.sign)?;
            lane = next;
        }
        Ok(parts)
    }

    /// Converts to lanes of the same size, or of twice or half that.
    fn change_lanes(&mut self, parts: &[Value], from: Type, to: Type, sign: Sign) -> Outcome<Parts> {
        let op = |part: usize| match to.size().cmp(&from.size()) {
            std::cmp::Ordering::Equal => VectorOp::Convert { to, vector: parts[part] },
            std::cmp::Ordering::Greater => {
                VectorOp::Widen { to, sign, half: Half::BOTH[part % 2], vector: parts[part / 2] }
            }
            // A sole part gives a short vector.
            std::cmp::Ordering::Less => {
                VectorOp::Narrow { to, low: parts[2 * part], high: *parts.get(2 * part + 1).unwrap_or(&parts[0]) }
            }
        };
        (0..self.part_count(to)?).map(|part| self.emit(from, op(part))).collect()
    }

    fn conversion(&mut self, value: Value) -> Outcome<Parts> {
        let Inst { op, ty: to, .. } = self.graph()[value];
        let (operand, from) = match op {
            Op::IntToFloat(operand, sign) if self.type_of(operand).size() <= 8 => {
                let range = self.scalars.range(operand, value).by(sign);
                let from = [Type::I32, self.type_of(operand)].into_iter().find(|&lane| range.fits(lane, Sign::Signed));
                (operand, from.ok_or(UNSUPPORTED)?)
            }
            Op::FloatToInt(operand, Sign::Signed) | Op::FloatToFloat(operand) => (operand, self.type_of(operand)),
            _ => return Err(UNSUPPORTED),
        };
        if to.size() > 8 {
            return Err(UNSUPPORTED);
        }
        let parts = self.lanes(operand, from)?;
        if from == to { Ok(parts) } else { self.change_lanes(&parts, from, to, Sign::Signed) }
    }
}
