//! Constant vectors, and the results of operations on them.
//!
//! A `WideConst` of type `V256` has its bits in both halves. Any other constant of that size is the `Insert` of its
//! high half into one of those. A `V512` counts as a constant only if it is a `WideConst`, which has its bits four times.

use super::{Extremum, VECTOR_SIZE, VectorOp, lane_count};
use crate::id::Id;
use crate::ir::constant::{self, Bits};
use crate::ir::{BinaryOp, Condition, Function, Op, Sign, Type, UnaryOp, Value};

/// The low and high halves of a constant. A `V128` has its bits in both, and a scalar is the first lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VectorBits(pub [u128; 2]);

/// What an operation on constants gives.
pub enum Folded {
    Scalar(Bits),
    Vector(VectorBits),
}

impl VectorBits {
    pub fn repeating(half: u128) -> Self {
        Self([half; 2])
    }

    /// The vector whose lanes are the low parts of what `scalar` gives for their indices.
    pub fn from_lanes(ty: Type, lane: Type, mut scalar: impl FnMut(u8) -> Option<Bits>) -> Option<Self> {
        let mut halves = [0; 2];
        for index in 0..lane_count(ty, lane) {
            let offset = u32::from(index) * lane.size();
            let bits = constant::wrap(scalar(index)?, lane, Sign::Unsigned) as u128;
            halves[(offset / VECTOR_SIZE) as usize] |= bits << (8 * (offset % VECTOR_SIZE));
        }
        Some(if ty == Type::V128 { Self::repeating(halves[0]) } else { Self(halves) })
    }

    /// Zero-extended.
    pub fn lane(self, lane: Type, index: u8) -> Bits {
        let offset = u32::from(index) * lane.size();
        let bits = self.0[(offset / VECTOR_SIZE) as usize] >> (8 * (offset % VECTOR_SIZE));
        constant::wrap(bits as Bits, lane, Sign::Unsigned)
    }
}

/// The bits of the constant, of either size, that has the low part of `scalar` in every lane.
pub fn splat(scalar: Bits, lane: Type) -> Bits {
    let vector = VectorBits::from_lanes(Type::V128, lane, |_| Some(scalar));
    vector.expect("every lane is given").0[0] as Bits
}

impl Function {
    /// The bits of a constant of any type.
    pub fn vector_bits(&self, value: Value) -> Option<VectorBits> {
        let plain = |value: Value| match self.insts[value].op {
            Op::Const(bits) => Some(u128::from(bits as u64)),
            Op::WideConst(id) => Some(self.wide_constants[id.index()]),
            _ => None,
        };
        match self.insts[value].op {
            Op::Vector(Type::V128, VectorOp::Insert { vector, index: 1, scalar }) => {
                Some(VectorBits([plain(vector)?, plain(scalar)?]))
            }
            _ => plain(value).map(VectorBits::repeating),
        }
    }
}

impl VectorOp<Option<VectorBits>> {
    /// The result on vectors of type `ty`, given the bits of those operands that are constants. `None` where it is
    /// undefined, or where the operation may raise an exception.
    pub fn evaluate(self, ty: Type, lane: Type) -> Option<Folded> {
        if ty == Type::V512 {
            return if lane == Type::V256 { None } else { self.evaluate(Type::V128, lane) };
        }
        let result_lane = match self {
            Self::Extract { vector, index } => return Some(Folded::Scalar(vector?.lane(lane, index))),
            Self::Reduce(reduction, vector) => {
                let mut total = vector?;
                for index in 1..lane_count(ty, lane) {
                    let next = VectorBits::repeating(vector?.lane(lane, index) as u128);
                    let combined = reduction.step(Some(total), Some(next)).evaluate_lane(ty, lane, 0)?;
                    total = VectorBits::repeating(combined as u128);
                }
                return Some(Folded::Scalar(total.lane(lane, 0)));
            }
            Self::Convert { to, .. } | Self::Widen { to, .. } | Self::Narrow { to, .. } => to,
            _ => lane,
        };
        VectorBits::from_lanes(ty, result_lane, |index| self.evaluate_lane(ty, lane, index)).map(Folded::Vector)
    }

    fn evaluate_lane(self, ty: Type, lane: Type, index: u8) -> Option<Bits> {
        let count = lane_count(ty, lane);
        let own = |vector: Option<VectorBits>| Some(vector?.lane(lane, index));
        // A lane of two vectors that lie side by side.
        let among = |left: Option<VectorBits>, right, index: u8| {
            let vector = if index < count { left } else { right };
            Some(vector?.lane(lane, index % count))
        };
        match self {
            Self::Unary(op, vector) => unary(op, lane, own(vector)?),
            Self::Binary(op, left, right) => binary(op, lane, own(left)?, own(right)?),
            Self::Shift(op, vector, distance) => binary(op, lane, own(vector)?, distance?.lane(Type::I32, 0)),
            Self::Compare(condition, left, right) => {
                Some(-Bits::from(holds(condition, lane, own(left)?, own(right)?)?))
            }
            Self::Select { mask, then, otherwise } => own(if own(mask)? != 0 { then } else { otherwise }),
            Self::Extremum(kind, left, right) => extremum(kind, lane, own(left)?, own(right)?),
            Self::MulAdd(left, right, addend) => constant::mul_add(lane, own(left)?, own(right)?, own(addend)?),
            Self::Convert { to, vector } => convert(own(vector)?, lane, Sign::Signed, to),
            Self::Widen { to, sign, half, vector } => {
                convert(vector?.lane(lane, half as u8 * count / 2 + index), lane, sign, to)
            }
            Self::Narrow { to, low, high } => convert(among(low, high, index)?, lane, Sign::Signed, to),
            Self::Splat(scalar) => Some(scalar?.lane(lane, 0)),
            Self::Insert { index: changed, scalar, .. } if changed == index => Some(scalar?.lane(lane, 0)),
            Self::Insert { vector, .. } => own(vector),
            Self::Shuffle { left, right, picks } => among(left, right, picks.pattern()[usize::from(index)]),
            Self::Extract { .. } | Self::Reduce(..) => unreachable!("its result has no lanes"),
        }
    }
}

fn extended(bits: Bits, lane: Type, sign: Sign) -> Bits {
    if lane.is_float() { bits } else { constant::wrap(bits, lane, sign) }
}

fn is_nan(bits: Bits, lane: Type) -> bool {
    constant::compare(Condition::NotEqual, lane, bits, bits)
}

fn unary(op: UnaryOp, lane: Type, bits: Bits) -> Option<Bits> {
    let bits = extended(bits, lane, Sign::Signed);
    if op == UnaryOp::Abs && lane.is_integer() {
        Some(bits.abs())
    } else {
        constant::unary(op, lane, Sign::Signed, bits)
    }
}

fn binary(op: BinaryOp, lane: Type, left: Bits, right: Bits) -> Option<Bits> {
    if lane.is_float() {
        let (bits, raises) = constant::float_binary(op, lane, left, right);
        return (!raises).then_some(bits);
    }
    let sign = if op == BinaryOp::UnsignedShiftRight { Sign::Unsigned } else { Sign::Signed };
    constant::binary(op, lane, sign, constant::wrap(left, lane, sign), right)
}

fn holds(condition: Condition, lane: Type, left: Bits, right: Bits) -> Option<bool> {
    if is_nan(left, lane) || is_nan(right, lane) {
        return None;
    }
    let left = extended(left, lane, Sign::Signed);
    let right = extended(right, lane, Sign::Signed);
    Some(constant::compare(condition, lane, left, right))
}

fn extremum(kind: Extremum, lane: Type, left: Bits, right: Bits) -> Option<Bits> {
    Some(if holds(kind.condition(), lane, left, right)? { left } else { right })
}

/// Each processor has its own result for a NaN, and for a float that is out of an integer's range.
fn convert(bits: Bits, from: Type, sign: Sign, to: Type) -> Option<Bits> {
    let result = constant::convert(extended(bits, from, sign), (from, sign), (to, sign));
    let is_saturated = from.is_float() && to.is_integer() && result.abs() >= (1 << (8 * to.size() - 1)) - 1;
    (!is_saturated && !is_nan(bits, from)).then_some(result)
}
