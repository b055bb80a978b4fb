//! What a machine does by itself, and so what is left to the legaliser.

use crate::codegen::analysis::{Analysis, Features};
use crate::ir::{BinaryOp, Function, Inst, Op, Type, UnaryOp};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Lacks: u16 {
        /// Registers and arithmetic for `F32`.
        const SINGLE = 1;
        const DOUBLE = 1 << 1;
        /// Registers for `F128` and `V128`, so that a double word stands for them.
        const VECTORS = 1 << 2;
        /// Products, quotients and remainders of integers.
        const MULTIPLY = 1 << 3;
        const ZERO_COUNTS = 1 << 4;
        /// Atomic updates of one or two bytes.
        const NARROW_ATOMICS = 1 << 5;
        const UNALIGNED_ACCESS = 1 << 6;
        /// Between floats and unsigned integers.
        const UNSIGNED_CONVERSIONS = 1 << 7;
        /// Atomic sums and comparisons, of any size.
        const ATOMICS = 1 << 8;
        const ATOMIC_EXCHANGE = 1 << 9;
        /// Any atomic access to a double word.
        const DOUBLE_WORD_ATOMICS = 1 << 10;
        const BYTE_SWAP = 1 << 11;
        /// A conditional move.
        const SELECT = 1 << 12;
        /// A flag that carries from the sum of two words into the next.
        const CARRY = 1 << 13;
        /// Between floats and double words.
        const WIDE_CONVERSIONS = 1 << 14;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    pub word: Type,
    pub lacks: Lacks,
    pub counts_ones: bool,
    /// Whether it can load a double word atomically, without writing to it.
    pub loads_double_words: bool,
    /// Whether it can tell the lesser of two double words by the flags of their difference.
    pub orders_double_words: bool,
}

impl Abilities {
    pub fn double_word(self) -> Type {
        if self.word == Type::I64 { Type::I128 } else { Type::I64 }
    }

    /// The type that stands for `ty` in legal code: an integer holds the bits of what has no registers.
    #[inline]
    pub fn held(self, ty: Type) -> Type {
        match ty {
            Type::F32 if self.lacks.contains(Lacks::SINGLE) => Type::I32,
            Type::F64 if self.lacks.contains(Lacks::DOUBLE) => Type::I64,
            Type::F128 | Type::V128 if self.lacks.contains(Lacks::VECTORS) => Type::I128,
            _ => ty,
        }
    }

    /// Whether helper routines do the arithmetic of this type.
    pub fn is_soft(self, ty: Type) -> bool {
        ty == Type::F128 || self.held(ty) != ty
    }

    /// Whether the function can skip the legaliser.
    pub fn suffice_for(self, function: &Function, analysis: &Analysis) -> bool {
        let is_ordinary = !analysis.features.contains(Features::EXPANDED)
            && !analysis.has_type(self.double_word())
            && !analysis.has_type(Type::F128);
        // The analysis has looked for unsigned conversions.
        is_ordinary
            && (Lacks::UNSIGNED_CONVERSIONS.contains(self.lacks)
                || function.insts.iter().all(|inst| self.is_legal(inst)))
    }

    fn is_legal(self, inst: &Inst) -> bool {
        let needs = match inst.op {
            Op::Binary(op, ..) if is_multiplicative(op) && inst.ty.is_integer() => Lacks::MULTIPLY,
            Op::Unary(UnaryOp::LeadingZeros | UnaryOp::TrailingZeros, _) => Lacks::ZERO_COUNTS,
            Op::Unary(UnaryOp::SwapBytes, _) => Lacks::BYTE_SWAP,
            Op::Select(..) => Lacks::SELECT,
            Op::Load { access, .. } | Op::Store { access, .. } if access.is_unaligned => Lacks::UNALIGNED_ACCESS,
            Op::AtomicUpdate { access, .. } | Op::CompareExchange { access, .. } if access.ty != inst.ty => {
                Lacks::NARROW_ATOMICS | Lacks::ATOMICS
            }
            Op::AtomicUpdate { .. } | Op::CompareExchange { .. } => Lacks::ATOMICS,
            _ => Lacks::empty(),
        };
        !self.lacks.intersects(needs) && self.held(inst.ty) == inst.ty
    }
}

pub fn is_multiplicative(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Mul | Div | UnsignedDiv | Rem | UnsignedRem)
}
