//! The part of `simplify` that folds vectors, follows scalars into and out of them, and turns moves between lanes
//! into shuffles.

use super::Simplifier;
use crate::ir::constant::Bits;
use crate::ir::vector::{self, Folded, Origin, Pattern, Permutation, Picks, VectorBits, VectorOp};
use crate::ir::{BinaryOp, Op, Type, Value};

impl Simplifier<'_> {
    /// `ty` is the type of the result.
    pub(super) fn vector(&mut self, lane: Type, op: VectorOp, ty: Type) -> Option<Value> {
        if lane == Type::V256 {
            return self.on_halves(op);
        }
        let vector_type = op.scalar_source().map_or(ty, |vector| self.graph[vector].ty);
        match op.map(|operand| self.graph.function.vector_bits(operand)).evaluate(vector_type, lane) {
            Some(Folded::Scalar(bits)) => return Some(self.graph.constant(bits, ty)),
            Some(Folded::Vector(_)) if self.is_normal_constant(lane, op) => return None,
            Some(Folded::Vector(bits)) => return Some(self.vector_constant(bits, ty)),
            None => {}
        }
        match op {
            VectorOp::Binary(op, left, right) if lane.is_integer() => self.without_identity(op, left, right),
            VectorOp::Shift(_, vector, count) if self.graph.integer(count) == Some(0) => Some(vector),
            VectorOp::Splat(half) if let Op::Vector(own, inner @ VectorOp::Splat(_)) = self.graph[half].op => {
                Some(self.make(Op::Vector(own, inner), ty))
            }
            VectorOp::Extract { vector, index } => self.extract(lane, vector, index),
            VectorOp::Insert { vector, index, scalar } => self.insert(lane, vector, index, scalar),
            VectorOp::Shuffle { left, right, picks } => {
                let pattern = picks.pattern();
                let simplest = self.simplest_shuffle(Permutation::new(left, right, pattern), ty);
                if simplest == (Permutation { left, right, pattern }) && !simplest.is_identity() {
                    return None;
                }
                self.permute(simplest, ty)
            }
            _ => None,
        }
    }

    pub(super) fn vector_constant(&mut self, bits: VectorBits, ty: Type) -> Value {
        let VectorBits([low, high]) = bits;
        let vector = self.graph.constant(low as Bits, ty);
        if low == high {
            return vector;
        }
        let scalar = self.graph.constant(high as Bits, Type::V128);
        self.make(Op::Vector(Type::V128, VectorOp::Insert { vector, index: 1, scalar }), ty)
    }

    /// Whether this is how [`Self::vector_constant`] writes a constant whose halves differ.
    fn is_normal_constant(&self, lane: Type, op: VectorOp) -> bool {
        let VectorOp::Insert { vector, index: 1, scalar } = op else { return false };
        lane == Type::V128 && self.graph.bits(vector).is_some_and(|low| self.graph.bits(scalar) != Some(low))
    }

    /// The other operand, if one is the constant that changes nothing.
    fn without_identity(&self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let identity = match op {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Or | BinaryOp::Xor => Some(0),
            BinaryOp::And => Some(-1),
            _ => return None,
        };
        if self.graph.bits(right) == identity {
            return Some(left);
        }
        (op.commutes() && self.graph.bits(left) == identity).then_some(right)
    }

    fn extract(&mut self, lane: Type, vector: Value, index: u8) -> Option<Value> {
        if let (Op::Neon(maker), Type::F64) = (self.graph[vector].op, lane) {
            return Some(self.combined_halves(maker)?[usize::from(index)]);
        }
        let Op::Vector(made_of, maker) = self.graph[vector].op else { return None };
        let is_whole = made_of == lane && lane == lane.widened();
        let in_half = vector::lane_count(Type::V128, lane);
        let origin = match maker {
            VectorOp::Splat(scalar) if is_whole => return Some(scalar),
            VectorOp::Splat(_) if lane == Type::V128 => return Some(self.make(Op::Vector(made_of, maker), lane)),
            VectorOp::Splat(half) if made_of == Type::V128 => Origin { vector: half, index: index % in_half },
            VectorOp::Insert { index: changed, scalar, .. } if is_whole && changed == index => return Some(scalar),
            VectorOp::Insert { vector, index: changed, .. } if made_of == lane && changed != index => {
                Origin { vector, index }
            }
            VectorOp::Insert { vector, index: changed, scalar } if made_of == Type::V128 => {
                if index / in_half == changed {
                    Origin { vector: scalar, index: index % in_half }
                } else {
                    Origin { vector, index }
                }
            }
            VectorOp::Shuffle { left, right, picks } => {
                let count = vector::lane_count(self.graph[vector].ty, lane);
                Permutation::new(left, right, picks.pattern()).regrouped(count)?.origin(index)
            }
            _ => return None,
        };
        let extract = VectorOp::Extract { vector: origin.vector, index: origin.index };
        Some(self.make(Op::Vector(lane, extract), lane.widened()))
    }

    fn insert(&mut self, lane: Type, vector: Value, index: u8, scalar: Value) -> Option<Value> {
        let ty = self.graph[vector].ty;
        if self.has_in_other_lanes(lane, vector, index, scalar) {
            return Some(self.make(Op::Vector(lane, VectorOp::Splat(scalar)), ty));
        }
        match (self.graph[vector].op, self.graph[scalar].op) {
            (_, Op::Vector(taken, VectorOp::Extract { vector: source, index: from }))
                if taken == lane && lane.size() >= 4 && self.graph[source].ty == ty =>
            {
                let count = vector::lane_count(ty, lane);
                let pattern = (0..count).map(|own| if own == index { count + from } else { own }).collect();
                self.permute(Permutation::new(vector, source, pattern), ty)
            }
            // Both halves are replaced, so what was there before is not needed.
            (Op::Vector(Type::V128, VectorOp::Insert { index: other, scalar: half, .. }), _)
                if lane == Type::V128 && other != index =>
            {
                let [low, high] = if index == 1 { [half, scalar] } else { [scalar, half] };
                let vector = self.make(Op::Vector(lane, VectorOp::Splat(low)), ty);
                Some(self.make(Op::Vector(lane, VectorOp::Insert { vector, index: 1, scalar: high }), ty))
            }
            _ => None,
        }
    }

    /// Whether a chain of insertions has put `scalar` in every lane but the one with this index.
    fn has_in_other_lanes(&self, lane: Type, mut vector: Value, index: u8, scalar: Value) -> bool {
        let count = u32::from(vector::lane_count(self.graph[vector].ty, lane));
        let mut filled = 1_u32 << index;
        for _ in 1..count {
            match self.graph[vector].op {
                Op::Vector(own, VectorOp::Splat(same)) if own == lane && same == scalar => return true,
                Op::Vector(own, VectorOp::Insert { vector: before, index, scalar: same })
                    if own == lane && same == scalar =>
                {
                    filled |= 1 << index;
                    vector = before;
                }
                _ => return false,
            }
        }
        filled.count_ones() == count
    }

    /// Looks through the shuffles that made the operands, if that leaves at most two vectors to read and costs no more.
    fn simplest_shuffle(&self, given: Permutation<Value>, ty: Type) -> Permutation<Value> {
        let in_bytes = |shuffle: Permutation<Value>| shuffle.regrouped(ty.size() as u8).expect("no byte is torn");
        let maker = |vector: Value| match self.graph[vector].op {
            Op::Vector(_, VectorOp::Shuffle { left, right, picks }) => {
                Some(in_bytes(Permutation::new(left, right, picks.pattern())))
            }
            _ => None,
        };
        let left_maker = maker(given.left);
        let right_maker = maker(given.right).filter(|_| !given.has_one_source());
        let trace = |byte: Origin<Value>| {
            let maker = if byte.vector == given.left { left_maker } else { right_maker };
            maker.map_or(byte, |maker| maker.origin(byte.index))
        };
        let cost = |shuffle: Permutation<Value>| self.shuffle_cost(shuffle.pattern.coarsest(), ty);
        let separate_cost: Option<u32> = [Some(given), left_maker, right_maker].into_iter().flatten().map(cost).sum();
        let merged = Permutation::gathering(in_bytes(given).origins().map(trace));
        let is_no_dearer = |merged: &Permutation<Value>| cost(*merged).is_some_and(|own| Some(own) <= separate_cost);
        merged.filter(is_no_dearer).unwrap_or(given).coarsest()
    }

    fn shuffle_cost(&self, pattern: Pattern, ty: Type) -> Option<u32> {
        let lane = vector::lane_of_size(ty.size() / u32::from(pattern.count()));
        let shuffle = VectorOp::Shuffle { left: (), right: (), picks: Picks::new(pattern)? };
        self.context.machine(self.graph).vectors?.cost(ty, lane, shuffle)
    }

    pub(super) fn permute(&mut self, shuffle: Permutation<Value>, ty: Type) -> Option<Value> {
        if shuffle.is_identity() {
            return Some(shuffle.left);
        }
        let Permutation { left, right, pattern } = shuffle;
        let lane = vector::lane_of_size(ty.size() / u32::from(pattern.count()));
        Some(self.make(Op::Vector(lane, VectorOp::Shuffle { left, right, picks: Picks::new(pattern)? }), ty))
    }
}
