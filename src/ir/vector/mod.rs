//! Operations on the lanes of a `V128`, `V256` or `V512`.
//!
//! A vector's type is only its size. Each operation says what its lanes are, so a cast between vector types costs
//! nothing. The two halves of a `V256` are its lanes of type `V128`, which are only moved.
//!
//! A `V512` has only the operations that keep each lane in its place, and `Splat`. For the others, its two halves are
//! taken out and put in as its lanes of type `V256`.
//!
//! | File | Job |
//! |---|---|
//! | `evaluate` | constant vectors, and the results of operations on them |
//! | `shuffle` | the patterns in which lanes are moved |
//! | `support` | which operations a function may use, and what they cost |

mod evaluate;
mod shuffle;
mod support;

use serde::{Deserialize, Serialize};

pub use evaluate::{Folded, VectorBits, splat};
pub use shuffle::{Origin, Pattern, Permutation, Picks};
pub use support::{Idiom, Support};

use super::{BinaryOp, Condition, Sign, Type, UnaryOp, Value};

/// The size of the narrowest vector, in bytes.
pub const VECTOR_SIZE: u32 = 16;

/// All the vectors that an operation takes and gives have one size, except those that are lanes.
/// A lane that is narrower than an `I32` is the low part of one when it stands alone.
///
/// `T` is the type of the operands. A question to [`Support`] needs none, and can have `()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum VectorOp<T = Value> {
    /// `Negate`, `Not`, `Abs`, `SquareRoot` or `Round` of each lane. `Abs` takes integers too, and keeps the most negative.
    Unary(UnaryOp, T),
    /// Works on each pair of lanes.
    Binary(BinaryOp, T, T),
    /// Shifts each lane by one `I32`.
    Shift(BinaryOp, T, T),
    /// Fills with ones each lane where the condition holds, and the others with zeros.
    Compare(Condition, T, T),
    /// Each lane of `mask` is all ones or all zeros, as from `Compare`.
    Select {
        mask: T,
        then: T,
        otherwise: T,
    },
    Extremum(Extremum, T, T),
    /// The product of the first two floats plus the third, rounded once.
    MulAdd(T, T, T),

    /// Converts between signed integers and floats of the same size. Floats are rounded toward zero.
    Convert {
        to: Type,
        vector: T,
    },
    /// Converts half of the lanes to twice their size: an integer to an integer, or `F32` or signed `I32` to `F64`.
    Widen {
        to: Type,
        sign: Sign,
        half: Half,
        vector: T,
    },
    /// Converts the lanes of `low`, and then of `high`, to half their size: an integer to its low part, or `F64` to
    /// `F32` or signed `I32`.
    Narrow {
        to: Type,
        low: T,
        high: T,
    },

    /// The vector that has this scalar in every lane.
    Splat(T),
    /// One lane, zero-extended if it is narrow.
    Extract {
        vector: T,
        index: u8,
    },
    /// The vector with one lane replaced, which has at least two bytes.
    Insert {
        vector: T,
        index: u8,
        scalar: T,
    },
    Shuffle {
        left: T,
        right: T,
        picks: Picks,
    },
    /// Combines all the integer lanes into one scalar, which is zero-extended if it is narrow.
    Reduce(Reduction, T),
}

/// On floats, `Minimum` is exactly `a < b ? a : b` and `Maximum` is `a > b ? a : b`, so a NaN or a tie gives `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Extremum {
    Minimum,
    Maximum,
    UnsignedMinimum,
    UnsignedMaximum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Reduction {
    /// `Add`, `And`, `Or` or `Xor`.
    Binary(BinaryOp),
    Extremum(Extremum),
}

/// The lanes with the lower or the higher indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Half {
    Low,
    High,
}

impl Half {
    pub const BOTH: [Self; 2] = [Self::Low, Self::High];
}

impl Extremum {
    /// When the first operand is the result.
    pub fn condition(self) -> Condition {
        match self {
            Self::Minimum => Condition::Less,
            Self::Maximum => Condition::Greater,
            Self::UnsignedMinimum => Condition::Below,
            Self::UnsignedMaximum => Condition::Above,
        }
    }

    /// The same end, for integers of this sign.
    pub fn by(self, sign: Sign) -> Self {
        match (self, sign) {
            (Self::Minimum | Self::UnsignedMinimum, Sign::Signed) => Self::Minimum,
            (Self::Minimum | Self::UnsignedMinimum, Sign::Unsigned) => Self::UnsignedMinimum,
            (_, Sign::Signed) => Self::Maximum,
            (_, Sign::Unsigned) => Self::UnsignedMaximum,
        }
    }
}

impl Reduction {
    /// The operation that combines two vectors in the same way.
    pub fn step<T>(self, left: T, right: T) -> VectorOp<T> {
        match self {
            Self::Binary(op) => VectorOp::Binary(op, left, right),
            Self::Extremum(extremum) => VectorOp::Extremum(extremum, left, right),
        }
    }
}

impl<T> VectorOp<T> {
    /// The same operation on other operands.
    pub fn map<U>(self, mut replace: impl FnMut(T) -> U) -> VectorOp<U> {
        use VectorOp::*;
        match self {
            Unary(op, vector) => Unary(op, replace(vector)),
            Binary(op, left, right) => Binary(op, replace(left), replace(right)),
            Shift(op, vector, count) => Shift(op, replace(vector), replace(count)),
            Compare(condition, left, right) => Compare(condition, replace(left), replace(right)),
            Select { mask, then, otherwise } => {
                Select { mask: replace(mask), then: replace(then), otherwise: replace(otherwise) }
            }
            Extremum(extremum, left, right) => Extremum(extremum, replace(left), replace(right)),
            MulAdd(left, right, addend) => MulAdd(replace(left), replace(right), replace(addend)),
            Convert { to, vector } => Convert { to, vector: replace(vector) },
            Widen { to, sign, half, vector } => Widen { to, sign, half, vector: replace(vector) },
            Narrow { to, low, high } => Narrow { to, low: replace(low), high: replace(high) },
            Splat(scalar) => Splat(replace(scalar)),
            Extract { vector, index } => Extract { vector: replace(vector), index },
            Insert { vector, index, scalar } => Insert { vector: replace(vector), index, scalar: replace(scalar) },
            Shuffle { left, right, picks } => Shuffle { left: replace(left), right: replace(right), picks },
            Reduce(reduction, vector) => Reduce(reduction, replace(vector)),
        }
    }

    /// The operand that is a vector, if the result is a single lane.
    pub fn scalar_source(self) -> Option<T> {
        match self {
            Self::Extract { vector, .. } | Self::Reduce(_, vector) => Some(vector),
            _ => None,
        }
    }

    /// Whether it computes with floats, and so may raise an exception.
    pub fn may_raise(self, lane: Type) -> bool {
        match self {
            Self::Splat(_) | Self::Extract { .. } | Self::Insert { .. } | Self::Shuffle { .. } => false,
            Self::Select { .. } | Self::Unary(UnaryOp::Negate | UnaryOp::Abs, _) => false,
            Self::Convert { .. } => true,
            _ => lane.is_float(),
        }
    }
}

/// How many lanes of this type a vector has.
pub fn lane_count(vector: Type, lane: Type) -> u8 {
    (vector.size() / lane.size()) as u8
}

/// The lanes of this size, in bytes, where only their bits count.
pub fn lane_of_size(size: u32) -> Type {
    if size == VECTOR_SIZE { Type::V128 } else { Type::integer(size.into()).expect("it is a power of two") }
}
