//! The intrinsics of AVX-512 that are operations on lanes, which the optimiser can fold.

use crate::front::lower::Builder;
use crate::ir::constant::{self, Bits};
use crate::ir::vector::{self, Extremum, Pattern, Picks, VectorOp};
use crate::ir::{BinaryOp, Op, Sign, Type, Value};
use crate::target::avx512::{Intrinsic, Kind, Operator, Order};

impl Builder<'_> {
    /// The `V512` that has these scalars, as often as they fit.
    pub(super) fn vector_of_scalars(&mut self, mut scalars: Vec<Value>, order: Order, mut lane: Type) -> Value {
        if scalars.is_empty() {
            return self.constant(0, Type::V512);
        }
        if order == Order::LastLaneFirst {
            scalars.reverse();
        }
        // No operation inserts a single byte.
        if lane == Type::I8 {
            scalars = scalars.chunks(2).map(|pair| self.two_bytes(pair[0], pair[1])).collect();
            lane = Type::I16;
        }
        let mut parts = Vec::new();
        for scalars in scalars.chunks(vector::lane_count(Type::V128, lane).into()) {
            let mut vector = self.constant(0, Type::V128);
            for (index, &scalar) in (0..).zip(scalars) {
                vector = self.emit(Op::Vector(lane, VectorOp::Insert { vector, index, scalar }), Type::V128);
            }
            parts.push(vector);
        }
        for whole in [Type::V256, Type::V512] {
            if parts.len() > 1 {
                parts = self.joined(&parts, whole).into_vec();
            }
        }
        self.resized(parts[0], Type::V512)
    }

    fn two_bytes(&mut self, low: Value, high: Value) -> Value {
        let low = self.extended(low, Type::I8, Sign::Unsigned);
        let high = self.with_constant(BinaryOp::ShiftLeft, high, 8, Type::I32);
        self.emit(Op::Binary(BinaryOp::Or, low, high), Type::I32)
    }

    /// The start of a vector, or the vector over and over.
    pub(super) fn resized(&mut self, mut vector: Value, to: Type) -> Value {
        let mut ty = self.out.insts[vector].ty;
        while ty.size() > to.size() {
            ty = ty.half();
            vector = self.emit(Op::Vector(ty, VectorOp::Extract { vector, index: 0 }), ty);
        }
        if ty == to { vector } else { self.emit(Op::Vector(ty, VectorOp::Splat(vector)), to) }
    }

    /// The `V512` that has zeros after this vector.
    pub(super) fn zero_extended(&mut self, mut vector: Value) -> Value {
        for whole in [Type::V256, Type::V512] {
            if self.out.insts[vector].ty == whole.half() {
                let zeros = self.constant(0, whole.half());
                vector = self.joined(&[vector, zeros], whole)[0];
            }
        }
        vector
    }

    pub(super) fn lowest_lane(&mut self, vector: Value, lane: Type) -> Value {
        let vector = self.resized(vector, Type::V128);
        self.emit(Op::Vector(lane, VectorOp::Extract { vector, index: 0 }), lane)
    }

    /// Combines the two halves until one lane is left. For floats the order counts, and is gcc's.
    pub(super) fn fold_lanes(
        &mut self,
        operator: Operator,
        intrinsic: &Intrinsic,
        mask: Option<Value>,
        vector: Value,
    ) -> Value {
        let lane = Type::of_element(intrinsic.element);
        let sign = if intrinsic.element.kind == Kind::Unsigned { Sign::Unsigned } else { Sign::Signed };
        let step = |left, right| operation(operator, sign, left, right);
        let mut total = vector;
        if let Some(mask) = mask {
            let identities = self.constant(vector::splat(identity(operator, lane, sign), lane), Type::V512);
            total = self.masked_move(intrinsic, Some(identities), mask, vector);
        }
        for whole in [Type::V512, Type::V256] {
            let halves = self.halves(&[total], whole);
            total = self.emit(Op::Vector(lane, step(halves[1], halves[0])), whole.half());
        }
        let count = vector::lane_count(Type::V128, lane);
        for distance in [2, 1].into_iter().filter(|&distance| distance < count) {
            let pattern: Pattern = (0..count).map(|index| index ^ distance).collect();
            let picks = Picks::new(pattern).expect("it has few lanes");
            let swapped =
                self.emit(Op::Vector(lane, VectorOp::Shuffle { left: total, right: total, picks }), Type::V128);
            total = self.emit(Op::Vector(lane, step(total, swapped)), Type::V128);
        }
        self.lowest_lane(total, lane)
    }
}

pub fn operation(operator: Operator, sign: Sign, left: Value, right: Value) -> VectorOp {
    let op = match operator {
        Operator::Add => BinaryOp::Add,
        Operator::Sub => BinaryOp::Sub,
        Operator::Mul => BinaryOp::Mul,
        Operator::And => BinaryOp::And,
        Operator::Or => BinaryOp::Or,
        Operator::Xor => BinaryOp::Xor,
        Operator::Min => return VectorOp::Extremum(Extremum::Minimum.by(sign), left, right),
        Operator::Max => return VectorOp::Extremum(Extremum::Maximum.by(sign), left, right),
    };
    VectorOp::Binary(op, left, right)
}

/// The bits of the lane that does not change the result.
fn identity(operator: Operator, lane: Type, sign: Sign) -> Bits {
    let float = |number: f64| constant::convert(number.to_bits().into(), (Type::F64, sign), (lane, sign));
    let sign_bit = 1 << (8 * lane.size() - 1);
    match operator {
        Operator::Add | Operator::Sub | Operator::Or | Operator::Xor => 0,
        Operator::Mul if lane.is_float() => float(1.0),
        Operator::Min if lane.is_float() => float(f64::INFINITY),
        Operator::Max if lane.is_float() => float(f64::NEG_INFINITY),
        Operator::Mul => 1,
        Operator::Min if sign == Sign::Signed => sign_bit - 1,
        Operator::Max if sign == Sign::Signed => sign_bit,
        Operator::And | Operator::Min => -1,
        Operator::Max => 0,
    }
}
