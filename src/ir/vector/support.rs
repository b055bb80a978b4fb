//! Which operations on lanes a function may use, and about how many instructions each takes.
//!
//! The selectors in `codegen/*/vector` implement exactly those that have a cost here.

use super::{Extremum, Pattern, Permutation, Reduction, VectorOp, lane_count};
use crate::ir::{BinaryOp, Condition, Sign, Type, UnaryOp};
use crate::target::intrinsics::IntrinsicId;
use crate::target::x86::Extensions;
use crate::target::{Restrictions, Simd};

/// Taking the high halves out of two operands, and joining the halves of the result.
const SPLITTING: u32 = 3;

/// The vector instructions of one function.
#[derive(Clone, Copy)]
pub struct Support {
    /// Otherwise they are x86's.
    is_neon: bool,
    extensions: Extensions,
}

/// An operation on two vectors of integers that only some processors have.
#[derive(Clone, Copy)]
pub enum Idiom {
    /// `(a + b + 1) >> 1`, without a sign.
    AverageOfBytes,
    AverageOfShorts,
    /// `a * b >> 16` of shorts.
    HighProduct,
    UnsignedHighProduct,
    /// For each 8 bytes without a sign, the sum of their absolute differences, as an `I64`.
    SumOfDifferences,
    /// For each two shorts, the sum of their products, as an `I32`.
    SumOfProducts,
}

impl Support {
    /// `simd` is what the architecture has, and the rest is the function's own. `None` if that leaves no vectors.
    pub fn of(simd: Option<Simd>, restrictions: Restrictions, extensions: Extensions) -> Option<Self> {
        let is_neon = match simd.filter(|_| restrictions.allow_simd())? {
            Simd::OptionalSse2 if !extensions.contains(Extensions::SSE2) => return None,
            simd => simd == Simd::Neon,
        };
        Some(Self { is_neon, extensions })
    }

    /// The widest vector that a register holds.
    pub fn widest(self) -> Type {
        Self::widest_with(self.extensions)
    }

    /// The same, for a function that has vector registers.
    pub fn widest_with(extensions: Extensions) -> Type {
        match extensions {
            _ if extensions.contains(Extensions::AVX512F) => Type::V512,
            _ if extensions.contains(Extensions::AVX) => Type::V256,
            _ => Type::V128,
        }
    }

    /// The widest that has every operation, and on which arithmetic of such lanes is not done by halves.
    pub fn widest_for(self, lane: Type) -> Type {
        if self.has(if lane.is_float() { Extensions::AVX } else { Extensions::AVX2 }) { Type::V256 } else { Type::V128 }
    }

    /// About how many instructions `op` takes on vectors of type `ty`. `None` if it cannot be used.
    pub fn cost<T>(self, ty: Type, lane: Type, op: VectorOp<T>) -> Option<u32> {
        let op = op.map(drop);
        if ty.size() > self.widest().size() || !op.suits(ty, lane) {
            return None;
        }
        match op {
            VectorOp::Splat(()) | VectorOp::Extract { .. } | VectorOp::Insert { .. } if lane == Type::V256 => Some(1),
            _ if ty == Type::V512 => op.keeps_lanes_apart().then(|| self.cost(Type::V256, lane, op))?,
            VectorOp::Reduce(reduction, ()) => self.reduction(ty, lane, reduction),
            VectorOp::Shuffle { picks, .. } => Some(self.shuffle(ty, picks.pattern())),
            _ if self.is_neon => neon(lane, op),
            _ if ty == Type::V128 => self.sse(lane, op),
            VectorOp::Splat(()) | VectorOp::Extract { .. } | VectorOp::Narrow { .. } => Some(self.sse(lane, op)? + 1),
            VectorOp::Insert { .. } if lane != Type::V128 => Some(self.sse(lane, op)? + 2),
            _ if op.needs_avx2_for_32_bytes(lane) && !self.has(Extensions::AVX2) => {
                Some(2 * self.sse(lane, op)? + SPLITTING)
            }
            _ => self.sse(lane, op),
        }
    }

    /// The instruction that does it on vectors of type `ty`.
    pub fn instruction_for(self, idiom: Idiom, ty: Type) -> Option<IntrinsicId> {
        if self.is_neon || ty.size() > self.widest_for(Type::I8).size() {
            return None;
        }
        IntrinsicId::named(match idiom {
            Idiom::AverageOfBytes => b"pavgb",
            Idiom::AverageOfShorts => b"pavgw",
            Idiom::HighProduct => b"pmulhw",
            Idiom::UnsignedHighProduct => b"pmulhuw",
            Idiom::SumOfDifferences => b"psadbw",
            Idiom::SumOfProducts => b"pmaddwd",
        })
    }

    fn has(self, extension: Extensions) -> bool {
        self.extensions.contains(extension)
    }

    fn reduction(self, ty: Type, lane: Type, reduction: Reduction) -> Option<u32> {
        let step = self.cost(Type::V128, lane, reduction.step((), ()))?;
        let is_bitwise = matches!(reduction, Reduction::Binary(op) if op != BinaryOp::Add);
        if self.is_neon && !is_bitwise && lane != Type::I64 {
            return Some(2);
        }
        Some(lane_count(ty, lane).ilog2() * (1 + step) + 1)
    }

    fn shuffle(self, ty: Type, pattern: Pattern) -> u32 {
        let shuffle = Permutation::new(0, 1, pattern).coarsest();
        let lane_size = ty.size() / u32::from(shuffle.pattern.count());
        let has_one_source = shuffle.has_one_source();
        let is_reversal = shuffle.is(Pattern::reverse(shuffle.pattern.count()));
        match lane_size {
            _ if shuffle.is_identity() => 0,
            _ if ty == Type::V256 => match lane_size {
                16 => 1,
                4.. if shuffle.is_blend() || has_one_source && self.has(Extensions::AVX2) => 1,
                _ if shuffle.interleaved_half().is_some() || is_reversal => 4,
                4.. => 4,
                _ => 6,
            },
            _ if shuffle.interleaved_half().is_some() || lane_size == 8 => 1,
            _ if self.is_neon && (shuffle.is_every_other() || shuffle.is_rotation()) => 1,
            _ if self.is_neon && has_one_source => 2,
            _ if self.is_neon => 4,
            4 if has_one_source || shuffle.is_every_other() => 1,
            4 => 2,
            _ if self.has(Extensions::SSSE3) && (has_one_source || shuffle.is_rotation()) => 1,
            _ if self.has(Extensions::SSSE3) || shuffle.is_rotation() => 3,
            _ if shuffle.is_every_other() => 4,
            _ if is_reversal => 6 / lane_size,
            _ => 32 / lane_size,
        }
    }

    fn sse(self, lane: Type, op: VectorOp<()>) -> Option<u32> {
        use BinaryOp::*;
        use Type::*;
        let has_sse4 = self.has(Extensions::SSE4_1);
        Some(match (op, lane) {
            (VectorOp::MulAdd(..), _) => self.has(Extensions::FMA).then_some(1)?,
            (VectorOp::Unary(UnaryOp::Round(_), ()), _) => has_sse4.then_some(1)?,
            (VectorOp::Convert { .. }, I64 | F64) => return None,
            (VectorOp::Select { .. }, _) if !has_sse4 => 3,
            (VectorOp::Narrow { .. }, I32) if !has_sse4 => 5,
            (VectorOp::Narrow { .. }, I16 | I32 | F64) => 3,
            (VectorOp::Splat(()), _) if !self.has(Extensions::AVX2) && lane.size() < 4 => 4,
            (VectorOp::Splat(()), I8 | I16 | I32 | I64) => 2,
            (_, F32 | F64 | V128) => 1,

            (VectorOp::Unary(UnaryOp::Abs, ()), _) if lane == I64 || !self.has(Extensions::SSSE3) => 4,
            (VectorOp::Unary(UnaryOp::Negate | UnaryOp::Not, ()), _) => 2,
            (VectorOp::Binary(Div | UnsignedDiv | Rem | UnsignedRem, ..), _) => return None,
            (VectorOp::Binary(Mul, ..), I8 | I64) => 7,
            (VectorOp::Binary(Mul, ..), I32) if !has_sse4 => 6,
            (VectorOp::Binary(op, ..), _) if op.is_shift() && !(self.has(Extensions::AVX2) && lane.size() >= 4) => {
                return None;
            }
            (VectorOp::Binary(ShiftRight, ..), I64) | (VectorOp::Shift(ShiftRight, ..), I8 | I64) => 4,
            (VectorOp::Shift(..), I8) => 2,
            (VectorOp::Compare(condition, ..), _) => self.sse_comparison(condition, lane),
            (VectorOp::Extremum(Extremum::Minimum | Extremum::Maximum, ..), I16) => 1,
            (VectorOp::Extremum(Extremum::UnsignedMinimum | Extremum::UnsignedMaximum, ..), I8) => 1,
            (VectorOp::Extremum(kind, ..), _) if lane == I64 || !has_sse4 => {
                self.sse_comparison(kind.condition(), lane) + if has_sse4 { 1 } else { 3 }
            }
            (VectorOp::Widen { sign: Sign::Signed, .. }, _) => 2,
            _ => 1,
        })
    }

    /// There are instructions only for "equal" and for signed "greater".
    fn sse_comparison(self, condition: Condition, lane: Type) -> u32 {
        use Condition::*;
        let instruction = match condition {
            Equal | NotEqual if lane == Type::I64 && !self.has(Extensions::SSE4_1) => 3,
            Equal | NotEqual => 1,
            _ if lane == Type::I64 && !self.has(Extensions::SSE4_2) => 6,
            _ => 1,
        };
        instruction
            + match condition {
                Equal | Less | Greater => 0,
                NotEqual | LessEqual | GreaterEqual => 1,
                Below | Above => 2,
                BelowEqual | AboveEqual => 3,
            }
    }
}

fn neon(lane: Type, op: VectorOp<()>) -> Option<u32> {
    use BinaryOp::*;
    Some(match (op, lane) {
        (VectorOp::Binary(Div | UnsignedDiv | Rem | UnsignedRem, ..), _) if lane.is_integer() => return None,
        (VectorOp::Binary(Mul, ..), Type::I64) => return None,
        (VectorOp::Binary(ShiftRight | UnsignedShiftRight, ..) | VectorOp::Compare(Condition::NotEqual, ..), _) => 2,
        (VectorOp::Extremum(..), Type::I64 | Type::F32 | Type::F64) => 2,
        (VectorOp::Widen { to: Type::F64, .. }, Type::I32) | (VectorOp::Narrow { to: Type::F32, .. }, _) => 2,
        (VectorOp::Narrow { to: Type::I32, .. }, Type::F64) => 3,
        _ => 1,
    })
}

impl<T: Copy> VectorOp<T> {
    /// Whether the operation means anything on such lanes, in vectors of type `ty`.
    pub fn suits(self, ty: Type, lane: Type) -> bool {
        use BinaryOp::*;
        use Type::*;
        let is_integer = matches!(lane, I8 | I16 | I32 | I64);
        let is_float = matches!(lane, F32 | F64);
        let is_number = is_integer || is_float;
        let is_movable = is_number || (lane.is_vector() && lane.size() < ty.size());
        match self {
            _ if !ty.is_vector() => false,
            Self::Unary(UnaryOp::Negate | UnaryOp::Abs, _) | Self::Binary(Add | Sub | Mul | Div, ..) => is_number,
            Self::Unary(UnaryOp::Not, _) | Self::Binary(..) => is_integer,
            Self::Unary(op, _) => matches!(op, UnaryOp::SquareRoot | UnaryOp::Round(_)) && is_float,
            Self::Shift(op, ..) => op.is_shift() && is_integer,
            Self::Compare(Condition::Below | Condition::BelowEqual | Condition::Above | Condition::AboveEqual, ..)
            | Self::Extremum(Extremum::UnsignedMinimum | Extremum::UnsignedMaximum, ..) => is_integer,
            Self::Compare(..) | Self::Select { .. } | Self::Extremum(..) => is_number,
            Self::MulAdd(..) => is_float,
            Self::Convert { to, .. } => matches!((lane, to), (I32, F32) | (F32, I32) | (I64, F64) | (F64, I64)),
            Self::Widen { to: F64, sign, .. } => lane == F32 || (lane == I32 && sign == Sign::Signed),
            Self::Widen { to, .. } => matches!((lane, to), (I8, I16) | (I16, I32) | (I32, I64)),
            Self::Narrow { to, .. } => matches!((lane, to), (I16, I8) | (I32, I16) | (I64, I32) | (F64, F32 | I32)),
            Self::Splat(_) => is_movable,
            Self::Extract { index, .. } => is_movable && index < lane_count(ty, lane),
            Self::Insert { index, .. } => is_movable && lane != I8 && index < lane_count(ty, lane),
            Self::Shuffle { picks, .. } => {
                let pattern = picks.pattern();
                is_movable
                    && pattern.count() == lane_count(ty, lane)
                    && pattern.iter().all(|&pick| pick < 2 * pattern.count())
            }
            Self::Reduce(Reduction::Binary(op), _) => is_integer && matches!(op, Add | And | Or | Xor),
            Self::Reduce(Reduction::Extremum(_), _) => is_integer,
        }
    }

    /// Whether each lane of the result follows from the lanes in the same place, and from scalars.
    fn keeps_lanes_apart(self) -> bool {
        use VectorOp::*;
        !matches!(self, Widen { .. } | Narrow { .. } | Extract { .. } | Insert { .. } | Shuffle { .. } | Reduce(..))
    }

    /// With only AVX, a `ymm` register takes floats, bitwise operations and moves.
    pub fn needs_avx2_for_32_bytes(self, lane: Type) -> bool {
        use BinaryOp::*;
        match self {
            Self::Binary(And | Or | Xor, ..) | Self::Select { .. } | Self::Convert { .. } => false,
            Self::Widen { to, .. } => to.is_integer(),
            _ => lane.is_integer(),
        }
    }
}
