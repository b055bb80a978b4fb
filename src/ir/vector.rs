//! Operations on the lanes of a `V128`, and their results on constants.
//!
//! A vector is only 16 bytes. Each operation says what its lanes are, so a cast between vector types costs nothing.

use super::constant::{self, Bits};
use super::{BinaryOp, Condition, Sign, Type, Value};
use crate::target::Simd;

/// The size of a `V128`, in bytes.
pub const VECTOR_SIZE: u32 = 16;

/// For each 4-byte lane of a result, the lane that it takes: 0 to 3 are the left operand's, and 4 to 7 the right's.
pub type Picks = [u8; 4];

/// A lane that is narrower than an `I32` is the low part of one when it stands alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorOp {
    /// Works on each pair of lanes.
    Binary(BinaryOp, Value, Value),
    /// Shifts each lane by one `I32`.
    Shift(BinaryOp, Value, Value),
    /// Fills with ones each lane where the condition holds, and the others with zeros.
    Compare(Condition, Value, Value),
    /// The vector that has this scalar in every lane.
    Splat(Value),
    /// One lane, zero-extended if it is narrow.
    Extract { vector: Value, index: u8 },
    /// The vector with one lane replaced, which has at least two bytes.
    Insert { vector: Value, index: u8, scalar: Value },
    /// Its lanes are `I32`s.
    Shuffle { left: Value, right: Value, picks: Picks },
}

/// The operations that a target has on lanes of one type. Every target with vectors can move lanes about.
#[derive(Clone, Copy)]
pub struct Support {
    simd: Simd,
    lane: Type,
}

impl Support {
    /// `None` if there are no such lanes.
    pub fn of(simd: Option<Simd>, lane: Type) -> Option<Self> {
        Some(Self { simd: simd?, lane }).filter(|_| (1..=8).contains(&lane.size()))
    }

    pub fn has_binary(self, op: BinaryOp) -> bool {
        use BinaryOp::*;
        match op {
            Add | Sub | And | Or | Xor => true,
            Mul | Div if self.lane.is_float() => true,
            Mul => self.lane != Type::I64 && (self.lane != Type::I8 || self.simd == Simd::Neon),
            ShiftLeft | ShiftRight | UnsignedShiftRight => self.simd == Simd::Neon,
            Div | UnsignedDiv | Rem | UnsignedRem => false,
        }
    }

    pub fn has_shift(self, op: BinaryOp) -> bool {
        self.simd == Simd::Neon || !matches!((op, self.lane), (_, Type::I8) | (BinaryOp::ShiftRight, Type::I64))
    }

    pub fn has_compare(self) -> bool {
        self.simd == Simd::Neon || self.lane != Type::I64
    }
}

impl VectorOp {
    /// The result, given the bits of those operands that are constants. `None` where it is undefined, or where the
    /// operation raises an exception.
    pub fn evaluate(self, lane: Type, bits: impl Fn(Value) -> Option<Bits>) -> Option<Bits> {
        match self {
            Self::Binary(op, left, right) => {
                let (left, right) = (bits(left)?, bits(right)?);
                from_lanes(lane, |index| binary(op, lane, lane_of(left, lane, index), lane_of(right, lane, index)))
            }
            Self::Shift(op, vector, count) => {
                let (vector, count) = (bits(vector)?, bits(count)?);
                from_lanes(lane, |index| binary(op, lane, lane_of(vector, lane, index), count))
            }
            Self::Compare(..) if lane.is_float() => None,
            Self::Compare(condition, left, right) => {
                let (left, right) = (bits(left)?, bits(right)?);
                let signed = |vector, index| constant::wrap(lane_of(vector, lane, index), lane, Sign::Signed);
                let holds = |index| constant::compare(condition, lane, signed(left, index), signed(right, index));
                from_lanes(lane, |index| Some(-Bits::from(holds(index))))
            }
            Self::Splat(scalar) => Some(splat(bits(scalar)?, lane)),
            Self::Extract { vector, index } => Some(lane_of(bits(vector)?, lane, index)),
            Self::Insert { vector, index, scalar } => {
                let (vector, scalar) = (bits(vector)?, bits(scalar)?);
                from_lanes(lane, |each| Some(if each == index { scalar } else { lane_of(vector, lane, each) }))
            }
            Self::Shuffle { left, right, picks } => {
                let sources = [bits(left)?, bits(right)?];
                let picked = |pick: u8| lane_of(sources[usize::from(pick / 4)], lane, pick % 4);
                from_lanes(lane, |index| Some(picked(picks[usize::from(index)])))
            }
        }
    }
}

/// The vector that has the low part of `scalar` in every lane.
pub fn splat(scalar: Bits, lane: Type) -> Bits {
    from_lanes(lane, |_| Some(scalar)).expect("every lane is given")
}

/// The vector whose lanes are the low parts of what `scalar` gives for their indices.
pub fn from_lanes(lane: Type, mut scalar: impl FnMut(u8) -> Option<Bits>) -> Option<Bits> {
    let mut vector = 0;
    for index in 0..(VECTOR_SIZE / lane.size()) as u8 {
        vector |= constant::wrap(scalar(index)?, lane, Sign::Unsigned) << first_bit(lane, index);
    }
    Some(vector)
}

/// The shuffle that replaces one lane of the left operand, of 4 or 8 bytes, by one of the right.
pub fn picks_for_move(lane: Type, to: u8, from: u8) -> Picks {
    let width = (lane.size() / 4) as u8;
    [0, 1, 2, 3].map(|own| if own / width == to { 4 + from * width + own % width } else { own })
}

fn lane_of(vector: Bits, lane: Type, index: u8) -> Bits {
    constant::wrap(vector >> first_bit(lane, index), lane, Sign::Unsigned)
}

fn first_bit(lane: Type, index: u8) -> u32 {
    8 * lane.size() * u32::from(index)
}

fn binary(op: BinaryOp, lane: Type, left: Bits, right: Bits) -> Option<Bits> {
    if lane.is_float() {
        let (bits, raises) = constant::float_binary(op, lane, left, right);
        return (!raises).then_some(bits);
    }
    let sign = if op == BinaryOp::UnsignedShiftRight { Sign::Unsigned } else { Sign::Signed };
    constant::binary(op, lane, sign, constant::wrap(left, lane, sign), right)
}
