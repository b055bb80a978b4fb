//! Conditions as masks: each lane is all ones where its condition holds, and all zeros elsewhere.

use super::Outcome;
use super::lanes::Exact;
use super::widen::{Parts, Scalars, UNSUPPORTED, Widener};
use crate::ir::vector::{VectorOp, lane_of_size};
use crate::ir::{BinaryOp, Condition, Op, Sign, Type, UnaryOp, Value};

#[derive(Clone)]
pub struct Mask {
    parts: Parts,
    /// An integer type.
    lane: Type,
    /// The lanes say the opposite. A choice can take that into account for nothing.
    is_negated: bool,
}

impl Mask {
    pub fn negated(self) -> Self {
        Self { is_negated: !self.is_negated, ..self }
    }
}

impl<S: Scalars> Widener<S> {
    /// Where an integer is not zero.
    pub fn mask(&mut self, condition: Value) -> Outcome<Mask> {
        if let Some(known) = self.masks.get(&condition) {
            return Ok(known.clone());
        }
        let mask = self.new_mask(condition)?;
        self.masks.insert(condition, mask.clone());
        Ok(mask)
    }

    fn new_mask(&mut self, condition: Value) -> Outcome<Mask> {
        let is_inside = self.scalars.is_inside(condition);
        let graph = self.scalars.graph_mut();
        match graph[condition].op {
            Op::Compare(test, left, right) if is_inside => {
                if graph[left].ty.is_float() {
                    self.check_may_raise(condition)?;
                }
                self.comparison(test, left, right, condition)
            }
            Op::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right)
                if is_inside && graph.possible_ones(left) | graph.possible_ones(right) == 1 =>
            {
                let left = self.mask(left)?;
                let right = self.mask(right)?;
                self.combine(op, left, right)
            }
            _ => {
                let zero = graph.constant(0, graph[condition].ty);
                self.comparison(Condition::NotEqual, condition, zero, condition)
            }
        }
    }

    fn comparison(&mut self, mut test: Condition, left: Value, right: Value, user: Value) -> Outcome<Mask> {
        let mut lane = self.type_of(left);
        let mut is_negated = false;
        let mut is_biased = false;
        if lane.is_integer() {
            let exact = self.comparable(test, left, right, user);
            lane = exact.lane;
            test = if exact.sign == Sign::Signed { test.signed() } else { test.unsigned() };
            let cost = |test: Condition| self.support.cost(self.shape.vector, lane, VectorOp::Compare(test, (), ()));
            is_biased = cost(test.signed()) < cost(test);
            test = if is_biased { test.signed() } else { test };
            is_negated = cost(test.negated()).ok_or(UNSUPPORTED)? < cost(test).ok_or(UNSUPPORTED)?;
        }
        let test = if is_negated { test.negated() } else { test };
        let left = self.comparand(left, lane, is_biased)?;
        let right = self.comparand(right, lane, is_biased)?;
        let parts = self.emit_each(lane, |part| VectorOp::Compare(test, left[part], right[part]))?;
        Ok(Mask { parts, lane: lane_of_size(lane.size()), is_negated })
    }

    /// With their highest bits flipped, integers without a sign compare as they would with one.
    fn comparand(&mut self, value: Value, lane: Type, is_biased: bool) -> Outcome<Parts> {
        let parts = self.lanes(value, lane)?;
        if !is_biased {
            return Ok(parts);
        }
        let bias = self.repeated(1 << (8 * lane.size() - 1), lane);
        let flip = |part: usize| VectorOp::Binary(BinaryOp::Xor, parts[part], bias);
        if self.scalars.uniform(value).is_some() {
            return Ok(Parts::from_elem(self.emit_once(lane, flip(0))?, parts.len()));
        }
        self.emit_each(lane, flip)
    }

    fn in_lanes(&mut self, mask: &Mask, lane: Type) -> Outcome<Parts> {
        self.resize(mask.parts.clone(), Exact { lane: mask.lane, sign: Sign::Signed }, lane)
    }

    /// The same, without any negation.
    fn plain(&mut self, mask: &Mask, lane: Type) -> Outcome<Parts> {
        let parts = self.in_lanes(mask, lane)?;
        if mask.is_negated {
            self.emit_each(lane, |part| VectorOp::Unary(UnaryOp::Not, parts[part]))
        } else {
            Ok(parts)
        }
    }

    /// `op` is `And` or `Or`.
    pub fn combine(&mut self, op: BinaryOp, left: Mask, right: Mask) -> Outcome<Mask> {
        if left.is_negated && right.is_negated {
            let dual = if op == BinaryOp::And { BinaryOp::Or } else { BinaryOp::And };
            return Ok(self.combine(dual, left.negated(), right.negated())?.negated());
        }
        let lane = left.lane;
        let left = self.plain(&left, lane)?;
        let right = self.plain(&right, lane)?;
        let parts = self.emit_each(lane, |part| VectorOp::Binary(op, left[part], right[part]))?;
        Ok(Mask { parts, lane, is_negated: false })
    }

    /// A comparison as the number 0 or 1.
    pub fn truth(&mut self, comparison: Value, lane: Type) -> Outcome<Parts> {
        let mask = self.mask(comparison)?;
        let parts = self.in_lanes(&mask, lane)?;
        let one = self.repeated(1, lane);
        // A lane of ones is -1, so one more than it is the opposite truth.
        let op = if mask.is_negated { BinaryOp::Add } else { BinaryOp::And };
        self.emit_each(lane, |part| VectorOp::Binary(op, parts[part], one))
    }

    pub fn select(&mut self, mask: &Mask, then: &[Value], otherwise: &[Value], lane: Type) -> Outcome<Parts> {
        let parts = self.in_lanes(mask, lane)?;
        let (then, otherwise) = if mask.is_negated { (otherwise, then) } else { (then, otherwise) };
        self.emit_each(lane, |part| VectorOp::Select {
            mask: parts[part],
            then: then[part],
            otherwise: otherwise[part],
        })
    }
}
