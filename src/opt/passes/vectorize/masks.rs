//! Conditions as masks: each lane is all ones where its round would have taken a way, and all zeros elsewhere.
//!
//! A vector loop has no branches. It computes both ways, and picks lanes from each where they meet.

use super::Outcome;
use super::lanes::Exact;
use super::widen::{Parts, UNSUPPORTED, Widener};
use crate::ir::vector::{VectorOp, lane_of_size};
use crate::ir::{BinaryOp, BlockId, Condition, Op, PhiId, Sign, Type, UnaryOp, Value};

#[derive(Clone)]
pub struct Mask {
    parts: Parts,
    /// An integer type.
    lane: Type,
    /// The lanes say the opposite. A choice can take that into account for nothing.
    is_negated: bool,
}

impl Mask {
    fn negated(self) -> Self {
        Self { is_negated: !self.is_negated, ..self }
    }
}

impl Widener<'_, '_> {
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
        let simple = self.evolution.simple;
        let block =
            self.evolution.survey.home(condition).filter(|_| self.evolution.survey.is_inside(simple, condition));
        let graph = &mut *self.evolution.graph;
        match (graph[condition].op, block) {
            (Op::Compare(test, left, right), Some(block)) => {
                if graph[left].ty.is_float() {
                    self.check_may_raise(condition)?;
                }
                self.comparison(test, left, right, block)
            }
            (Op::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right), Some(_))
                if graph.possible_ones(left) | graph.possible_ones(right) == 1 =>
            {
                let left = self.mask(left)?;
                let right = self.mask(right)?;
                self.combine(op, left, right)
            }
            _ => {
                let zero = graph.constant(0, graph[condition].ty);
                self.comparison(Condition::NotEqual, condition, zero, block.unwrap_or(simple.header))
            }
        }
    }

    fn comparison(&mut self, mut test: Condition, left: Value, right: Value, block: BlockId) -> Outcome<Mask> {
        let mut lane = self.type_of(left);
        let mut is_negated = false;
        if lane.is_integer() {
            let exact = self.comparable(test, left, right, block);
            lane = exact.lane;
            test = if exact.sign == Sign::Signed { test.signed() } else { test.unsigned() };
            let cost =
                |test: Condition| self.support.cost(self.body.shape.vector, lane, VectorOp::Compare(test, (), ()));
            is_negated = cost(test.negated()).ok_or(UNSUPPORTED)? < cost(test).ok_or(UNSUPPORTED)?;
        }
        let test = if is_negated { test.negated() } else { test };
        let left = self.lanes(left, lane)?;
        let right = self.lanes(right, lane)?;
        let parts = self.emit_each(lane, |part| VectorOp::Compare(test, left[part], right[part]))?;
        Ok(Mask { parts, lane: lane_of_size(lane.size()), is_negated })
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
    fn combine(&mut self, op: BinaryOp, left: Mask, right: Mask) -> Outcome<Mask> {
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

    /// A phi of `block`, where ways within a round meet.
    pub fn merge(&mut self, block: BlockId, inputs: PhiId, lane: Type) -> Outcome<Parts> {
        let mut inputs = self.evolution.graph.function.phis[inputs].clone();
        // The last way needs no mask, and would have had the dearest.
        inputs.sort_by_key(|&(from, _)| self.evolution.graph[from].rank);
        let (_, last) = inputs.pop().expect("a phi has inputs");
        let mut merged = self.lanes(last, lane)?;
        for (from, input) in inputs {
            let own = self.lanes(input, lane)?;
            merged = match self.edge_mask(from, block)? {
                Some(mask) => self.select(&mask, &own, &merged, lane)?,
                None => own,
            };
        }
        Ok(merged)
    }

    /// `None` if every round takes the edge.
    fn edge_mask(&mut self, from: BlockId, to: BlockId) -> Outcome<Option<Mask>> {
        let reached = self.block_mask(from)?;
        let graph = &*self.evolution.graph;
        let taken = match graph[graph.terminator(from)].op {
            Op::Branch { condition, nonzero, zero } if nonzero != zero => {
                let mask = self.mask(condition)?;
                if to == nonzero { mask } else { mask.negated() }
            }
            _ => return Ok(reached),
        };
        Ok(Some(match reached {
            Some(reached) => self.combine(BinaryOp::And, reached, taken)?,
            None => taken,
        }))
    }

    fn block_mask(&mut self, block: BlockId) -> Outcome<Option<Mask>> {
        if self.evolution.graph.dominates(block, self.evolution.simple.latch) {
            return Ok(None);
        }
        if let Some(known) = self.block_masks.get(&block) {
            return Ok(Some(known.clone()));
        }
        let mut ways = Vec::new();
        for from in self.evolution.graph[block].predecessors.clone() {
            ways.push(self.edge_mask(from, block)?.expect("some rounds do not come here"));
        }
        let mut reached = ways.pop().expect("it is reachable");
        for way in ways {
            reached = self.combine(BinaryOp::Or, reached, way)?;
        }
        self.block_masks.insert(block, reached.clone());
        Ok(Some(reached))
    }
}
