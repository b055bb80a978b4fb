//! The part of `simplify` that follows scalars into and out of vectors, and turns moves between lanes into shuffles.

use super::Simplifier;
use crate::ir::vector::{self, Picks, VectorOp};
use crate::ir::{Op, Type, Value};

/// One of the four 4-byte lanes of a vector.
#[derive(Clone, Copy)]
struct Quarter {
    vector: Value,
    index: u8,
}

impl Simplifier<'_> {
    pub(super) fn vector(&mut self, lane: Type, op: VectorOp) -> Option<Value> {
        match op {
            VectorOp::Extract { vector, index } => self.extract(lane, vector, index),
            VectorOp::Insert { vector, index, scalar } => self.insert(lane, vector, index, scalar),
            VectorOp::Shuffle { left, right, picks } => self.shuffle(left, right, picks),
            _ => None,
        }
    }

    fn extract(&mut self, lane: Type, vector: Value, index: u8) -> Option<Value> {
        let Op::Vector(made_of, maker) = self.graph[vector].op else { return None };
        let is_whole = made_of == lane && lane == lane.widened();
        let (vector, index) = match maker {
            VectorOp::Splat(scalar) if is_whole => return Some(scalar),
            VectorOp::Insert { index: changed, scalar, .. } if is_whole && changed == index => return Some(scalar),
            VectorOp::Insert { vector, index: changed, .. } if made_of == lane && changed != index => (vector, index),
            VectorOp::Shuffle { .. } if lane.size() == 4 => {
                let origin = self.origin(Quarter { vector, index });
                (origin.vector, origin.index)
            }
            _ => return None,
        };
        Some(self.make(Op::Vector(lane, VectorOp::Extract { vector, index }), lane.widened()))
    }

    fn insert(&mut self, lane: Type, vector: Value, index: u8, scalar: Value) -> Option<Value> {
        let op = match self.graph[scalar].op {
            Op::Vector(taken, VectorOp::Extract { vector: source, index: from })
                if taken == lane && lane.size() >= 4 =>
            {
                VectorOp::Shuffle { left: vector, right: source, picks: vector::picks_for_move(lane, index, from) }
            }
            _ if self.has_in_other_lanes(lane, vector, index, scalar) => {
                return Some(self.make(Op::Vector(lane, VectorOp::Splat(scalar)), Type::V128));
            }
            _ => return None,
        };
        Some(self.make(Op::Vector(Type::I32, op), Type::V128))
    }

    /// Whether a chain of insertions has put `scalar` in every lane but the one with this index.
    fn has_in_other_lanes(&self, lane: Type, mut vector: Value, index: u8, scalar: Value) -> bool {
        let count = vector::VECTOR_SIZE / lane.size();
        let mut filled = 1_u32 << index;
        for _ in 1..count {
            match self.graph[vector].op {
                Op::Vector(own, VectorOp::Insert { vector: before, index, scalar: same })
                    if (own, same) == (lane, scalar) =>
                {
                    filled |= 1 << index;
                    vector = before;
                }
                _ => return false,
            }
        }
        filled.count_ones() == count
    }

    /// Looks through the shuffles that made the operands, if that leaves at most two vectors to read.
    fn shuffle(&mut self, left: Value, right: Value, picks: Picks) -> Option<Value> {
        let given = picks.map(|pick| Quarter { vector: if pick < 4 { left } else { right }, index: pick % 4 });
        let traced = given.map(|quarter| self.origin(quarter));
        let simplest = shuffle_of(traced).or(shuffle_of(given))?;
        match simplest {
            VectorOp::Shuffle { left, picks: [0, 1, 2, 3], .. } => Some(left),
            _ if simplest == (VectorOp::Shuffle { left, right, picks }) => None,
            _ => Some(self.make(Op::Vector(Type::I32, simplest), Type::V128)),
        }
    }

    /// Where a quarter comes from, if a shuffle has put it there.
    fn origin(&self, quarter: Quarter) -> Quarter {
        let Op::Vector(_, VectorOp::Shuffle { left, right, picks }) = self.graph[quarter.vector].op else {
            return quarter;
        };
        let pick = picks[usize::from(quarter.index)];
        Quarter { vector: if pick < 4 { left } else { right }, index: pick % 4 }
    }
}

/// The shuffle that gathers these quarters, with the first from its left operand. `None` if there are three vectors.
fn shuffle_of(quarters: [Quarter; 4]) -> Option<VectorOp> {
    let left = quarters[0].vector;
    let right = quarters.iter().map(|quarter| quarter.vector).find(|&vector| vector != left).unwrap_or(left);
    let picks = quarters.map(|quarter| if quarter.vector == left { quarter.index } else { 4 + quarter.index });
    let has_two_sources = quarters.iter().all(|quarter| quarter.vector == left || quarter.vector == right);
    has_two_sources.then_some(VectorOp::Shuffle { left, right, picks })
}
