//! The extensions Zba and Zbb, each of whose instructions stands for two or more of the base set.

use super::Selector;
use super::instruction::{Source, ZERO};
use crate::codegen::load_store::width;
use crate::codegen::mir::VReg;
use crate::ir::{BinaryOp, Op, Sign, Type, UnaryOp, Value};
use crate::isa::riscv::Op::{self as R, *};
use crate::target::riscv::Extensions;

/// An operand that an instruction of Zba shifts left, perhaps after clearing its upper half.
struct Index {
    value: Value,
    shift: i64,
    is_unsigned_half: bool,
}

impl Selector<'_> {
    fn has(&self, extension: Extensions) -> bool {
        self.extensions().contains(extension)
    }

    /// Selects an operation together with its operands, if one instruction does that.
    #[inline]
    pub(super) fn manipulate_bits(&mut self, op: BinaryOp, left: Value, right: Value, ty: Type) -> Option<VReg> {
        match op {
            BinaryOp::Add if ty == self.word() && self.has(Extensions::ZBA) => {
                self.indexed_sum(left, right).or_else(|| self.indexed_sum(right, left))
            }
            BinaryOp::ShiftLeft if ty == Type::I64 && self.has(Extensions::ZBA) => {
                let count = self.constant(right)?;
                let half = self.low_source(self.as_unsigned_half(left)?, Type::I32);
                Some(self.immediate(SlliUw, half, count & 63))
            }
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor if self.has(Extensions::ZBB) => (self
                .rotation(op, left, right, ty))
            .or_else(|| self.with_inverted(op, left, right))
            .or_else(|| self.with_inverted(op, right, left)),
            _ => None,
        }
    }

    /// The `I32` that `value` extends with zeros, unless that takes no instruction anyway.
    fn as_unsigned_half(&self, value: Value) -> Option<Value> {
        let &Op::Extend { value: half, from: Type::I32, sign: Sign::Unsigned } = self.foldable(value)? else {
            return None;
        };
        let is_free =
            self.foldable_load(half).is_some() || self.type_of(half) == Type::I32 && self.is_nonnegative(half);
        (self.is_half(Type::I32) && !is_free).then_some(half)
    }

    fn as_index(&self, value: Value) -> Option<Index> {
        let (unshifted, shift) = match *self.foldable(value)? {
            Op::Binary(BinaryOp::ShiftLeft, inner, count) if let Some(count @ 1..=3) = self.constant(count) => {
                (inner, count)
            }
            Op::Binary(BinaryOp::Mul, inner, factor) if let Some(factor @ (2 | 4 | 8)) = self.constant(factor) => {
                (inner, factor.ilog2().into())
            }
            _ => (value, 0),
        };
        match self.as_unsigned_half(unshifted) {
            Some(value) => Some(Index { value, shift, is_unsigned_half: true }),
            None => (shift > 0).then_some(Index { value: unshifted, shift, is_unsigned_half: false }),
        }
    }

    fn indexed_sum(&mut self, base: Value, index: Value) -> Option<VReg> {
        let Index { value, shift, is_unsigned_half } =
            self.as_index(index).filter(|_| self.constant(base).is_none())?;
        let (ops, ty) = match is_unsigned_half {
            true => ([AddUw, Sh1addUw, Sh2addUw, Sh3addUw], Type::I32),
            false => ([Add, Sh1add, Sh2add, Sh3add], self.word()),
        };
        let index = self.low_source(value, ty);
        let base = self.source(base);
        Some(self.operate(ops[shift as usize], index, base))
    }

    fn with_inverted(&mut self, op: BinaryOp, plain: Value, inverted: Value) -> Option<VReg> {
        let inner = match *self.foldable(inverted).filter(|_| self.constant(plain).is_none())? {
            Op::Unary(UnaryOp::Not, inner) => inner,
            Op::Binary(BinaryOp::Xor, inner, ones) if self.constant(ones) == Some(-1) => inner,
            _ => return None,
        };
        let op = match op {
            BinaryOp::And => Andn,
            BinaryOp::Or => Orn,
            _ => Xnor,
        };
        let plain = self.source(plain);
        let inner = self.source(inner);
        Some(self.operate(op, plain, inner))
    }

    /// Two shifts of one value, by constants that add up to its width.
    fn rotation(&mut self, op: BinaryOp, left: Value, right: Value, ty: Type) -> Option<VReg> {
        let (value, up, down) = match (*self.foldable(left)?, *self.foldable(right)?) {
            (Op::Binary(BinaryOp::ShiftLeft, a, up), Op::Binary(BinaryOp::UnsignedShiftRight, b, down))
            | (Op::Binary(BinaryOp::UnsignedShiftRight, b, down), Op::Binary(BinaryOp::ShiftLeft, a, up))
                if a == b && op != BinaryOp::And =>
            {
                (a, self.constant(up)?, self.constant(down)?)
            }
            _ => return None,
        };
        if up <= 0 || down <= 0 || up + down != width(ty) {
            return None;
        }
        let source = self.low_source(value, ty);
        Some(self.immediate(self.by_width(ty, Roriw, Rori), source, down))
    }

    /// Counts bits or swaps bytes. Without Zbb, the legaliser has expanded these.
    pub(super) fn count_or_swap(&mut self, op: UnaryOp, operand: Source, ty: Type) -> VReg {
        let instruction = match op {
            UnaryOp::LeadingZeros => self.by_width(ty, Clzw, Clz),
            UnaryOp::TrailingZeros => self.by_width(ty, Ctzw, Ctz),
            UnaryOp::CountOnes => self.by_width(ty, Cpopw, Cpop),
            _ => Rev8.for_base(self.extensions()),
        };
        let result = self.operate(instruction, operand, ZERO);
        if instruction == Rev8 && ty == Type::I32 { self.immediate(Srai, result, 32) } else { result }
    }

    /// The one instruction that extends so many low bits, if there is one.
    pub(super) fn extension_instruction(&self, bits: i64, sign: Sign) -> Option<R> {
        let op = match (bits, sign) {
            (8, Sign::Signed) => SextB,
            (16, Sign::Signed) => SextH,
            (16, Sign::Unsigned) => ZextH.for_base(self.extensions()),
            (32, Sign::Unsigned) => AddUw,
            _ => return None,
        };
        self.has(op.form().needs).then_some(op)
    }

    fn by_width(&self, ty: Type, on_halves: R, on_words: R) -> R {
        if self.is_half(ty) { on_halves } else { on_words }
    }
}
