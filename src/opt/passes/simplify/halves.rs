//! The part of `simplify` that follows the halves of a `V512` into and out of it.
//!
//! The normal form of a vector from two halves is the high one inserted into a splat of the low one.

use super::Simplifier;
use crate::ir::vector::VectorOp;
use crate::ir::{Op, Type, Value};

impl Simplifier<'_> {
    /// For an operation whose lanes are `V256`s.
    pub(super) fn on_halves(&mut self, op: VectorOp) -> Option<Value> {
        match op {
            VectorOp::Splat(half) => self.repeated_half(half),
            VectorOp::Extract { vector, index } => self.known_half(vector, index),
            VectorOp::Insert { vector, index: 0, scalar: low } => {
                let high = self.known_half(vector, 1)?;
                Some(self.joined_halves(low, high))
            }
            VectorOp::Insert { vector, scalar: high, .. } => {
                let low = self.known_half(vector, 0)?;
                let is_normal = !matches!(self.graph[vector].op, Op::Vector(Type::V256, VectorOp::Insert { .. }));
                (low == high || !is_normal).then(|| self.joined_halves(low, high))
            }
            _ => None,
        }
    }

    fn repeated_half(&mut self, half: Value) -> Option<Value> {
        match self.graph[half].op {
            Op::Vector(lane, splat @ VectorOp::Splat(_)) => Some(self.make(Op::Vector(lane, splat), Type::V512)),
            _ => self.graph.bits(half).map(|bits| self.graph.constant(bits, Type::V512)),
        }
    }

    /// One half of a vector, if that was made from its halves or has the same in both.
    fn known_half(&mut self, vector: Value, index: u8) -> Option<Value> {
        match self.graph[vector].op {
            Op::Vector(Type::V256, VectorOp::Splat(half)) => Some(half),
            Op::Vector(lane, splat @ VectorOp::Splat(_)) => Some(self.make(Op::Vector(lane, splat), Type::V256)),
            Op::Vector(Type::V256, VectorOp::Insert { index: changed, scalar, .. }) if changed == index => Some(scalar),
            Op::Vector(Type::V256, VectorOp::Insert { vector, .. }) => {
                Some(self.make(Op::Vector(Type::V256, VectorOp::Extract { vector, index }), Type::V256))
            }
            _ => self.graph.bits(vector).map(|bits| self.graph.constant(bits, Type::V256)),
        }
    }

    fn joined_halves(&mut self, low: Value, high: Value) -> Value {
        let vector = self.make(Op::Vector(Type::V256, VectorOp::Splat(low)), Type::V512);
        if low == high {
            return vector;
        }
        self.make(Op::Vector(Type::V256, VectorOp::Insert { vector, index: 1, scalar: high }), Type::V512)
    }
}
