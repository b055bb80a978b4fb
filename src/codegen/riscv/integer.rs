//! Integer arithmetic. On RV64 an `I32` is always held sign-extended to 64 bits, even if C calls it unsigned.

use super::Selector;
use super::instruction::{Instruction, Source, ZERO, is_small};
use crate::codegen::address::Constant;
use crate::codegen::load_store::{width, wrapped};
use crate::codegen::memory::Moves;
use crate::codegen::mir::{Role, VReg};
use crate::codegen::operations::{Integers, Outcome, Vectors};
use crate::codegen::select::Words;
use crate::ir::{BinaryOp, Checked, Op, Sign, Type, UnaryOp, Value};
use crate::isa::riscv;
use crate::isa::riscv::Op::{self as R, *};

/// A constant that takes more instructions than this is loaded from memory.
const LONGEST_CONSTANT: usize = 4;

/// For each operation: its instruction on words, and that on `I32`s.
fn instructions(op: BinaryOp) -> [R; 2] {
    match op {
        BinaryOp::Add => [Add, Addw],
        BinaryOp::Sub => [Sub, Subw],
        BinaryOp::Mul => [Mul, Mulw],
        BinaryOp::Div => [Div, Divw],
        BinaryOp::UnsignedDiv => [Divu, Divuw],
        BinaryOp::Rem => [Rem, Remw],
        BinaryOp::UnsignedRem => [Remu, Remuw],
        BinaryOp::And => [And, And],
        BinaryOp::Or => [Or, Or],
        BinaryOp::Xor => [Xor, Xor],
        BinaryOp::ShiftLeft => [Sll, Sllw],
        BinaryOp::ShiftRight => [Sra, Sraw],
        BinaryOp::UnsignedShiftRight => [Srl, Srlw],
    }
}

impl Integers for Selector<'_> {
    fn integer(&mut self, number: i64, _: Type) -> VReg {
        let number = wrapped(number, self.word());
        if i32::try_from(number).is_err() {
            let mut length = 0;
            riscv::load_constant(riscv::T0, number, self.extensions(), &mut |_| length += 1);
            if length > LONGEST_CONSTANT {
                let memory = self.pooled(Constant::Bits(u128::from(number as u64), Type::I64));
                return self.load_word(memory);
            }
        }
        let (result, _) = self.define(Role::Def, self.word());
        self.push(Instruction::Constant(number));
        result
    }

    fn integer_binary(&mut self, op: BinaryOp, left: Value, right: Value, ty: Type) -> VReg {
        let (left, right) = if op.commutes() && self.constant(left).is_some() { (right, left) } else { (left, right) };
        if let Some(result) = self.manipulate_bits(op, left, right, ty) {
            return result;
        }
        match (op, self.constant(right)) {
            (_, Some(count)) if op.is_shift() => self.shift(op, left, count & (width(ty) - 1), ty),
            (BinaryOp::Mul, Some(factor @ 2..)) if factor.count_ones() == 1 => {
                self.shift(BinaryOp::ShiftLeft, left, factor.ilog2().into(), ty)
            }
            (BinaryOp::Add | BinaryOp::Sub, Some(number)) => {
                let left = self.low_source(left, ty);
                self.add_constant(left, if op == BinaryOp::Add { number } else { number.wrapping_neg() }, ty)
            }
            (BinaryOp::And, Some(mask)) => {
                let left = self.low_source(left, if mask >= 0 { ty } else { self.word() });
                self.mask(left, mask)
            }
            (BinaryOp::Or | BinaryOp::Xor, Some(number)) if is_small(number) => {
                let left = self.source(left);
                self.immediate(if op == BinaryOp::Or { Ori } else { Xori }, left, number)
            }
            _ => {
                let [on_words, on_halves] = instructions(op);
                let (own, read) =
                    if self.is_half(ty) && on_halves != on_words { (on_halves, ty) } else { (on_words, self.word()) };
                let left = self.low_source(left, read);
                let right = if op.is_shift() { self.shift_count(right, ty) } else { self.low_source(right, read) };
                self.operate(own, left, right)
            }
        }
    }

    fn integer_unary(&mut self, op: UnaryOp, operand: Value, ty: Type) -> VReg {
        if op == UnaryOp::Not {
            let operand = self.source(operand);
            return self.immediate(Xori, operand, -1);
        }
        let operand = self.low_source(operand, ty);
        match op {
            UnaryOp::Negate => self.operate(if self.is_half(ty) { Subw } else { Sub }, ZERO, operand),
            _ => self.count_or_swap(op, operand, ty),
        }
    }

    fn extend(&mut self, value: Value, from: Type, sign: Sign, _: Type) -> VReg {
        let is_whole = from == self.type_of(value);
        match self.foldable_load(value) {
            // Memory is little-endian, so the low part of a wider integer is at the same address.
            Some((address, loaded, _)) if loaded.size() >= from.size() => {
                let memory = self.address(address);
                if sign == Sign::Unsigned {
                    self.load_bits(memory, from)
                } else {
                    self.load_register(memory, from, sign)
                }
            }
            _ if is_whole && (sign == Sign::Signed || self.is_nonnegative(value)) => self.register(value),
            _ => {
                let source = self.low_source(value, from);
                self.extend_bits(source, width(from), sign)
            }
        }
    }

    fn extend_register(&mut self, narrow: VReg, from: Type, sign: Sign, _: Type) -> VReg {
        self.extend_bits(narrow.into(), width(from), sign)
    }

    fn truncate(&mut self, wide: Value) -> VReg {
        match self.foldable(wide) {
            Some(&Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), left, right))
                if [left, right].into_iter().filter_map(|it| self.constant(it)).all(|it| i32::try_from(it).is_ok()) =>
            {
                self.integer_binary(op, left, right, Type::I32)
            }
            Some(&Op::Binary(BinaryOp::ShiftRight | BinaryOp::UnsignedShiftRight, left, count))
                if self.constant(count) == Some(32) =>
            {
                self.shift(BinaryOp::ShiftRight, left, 32, Type::I64)
            }
            _ => self.extend(wide, Type::I32, Sign::Signed, Type::I32),
        }
    }

    fn widening_product(&mut self, sign: Sign, factors: [Value; 2]) -> Words {
        let [left, right] = factors.map(|factor| self.source(factor));
        Words { low: self.operate(Mul, left, right), high: self.operate(high_multiply(sign), left, right) }
    }

    fn high_product(&mut self, sign: Sign, factors: [Value; 2]) -> VReg {
        let [left, right] = factors.map(|factor| self.source(factor));
        self.operate(high_multiply(sign), left, right)
    }

    fn checked(&mut self, Checked { op, sign, left, right }: Checked) -> Outcome {
        let is_half = self.is_half(self.type_of(left));
        let left = self.source(left);
        let right = self.source(right);
        let [on_words, on_halves] = instructions(op);
        let wrapped = self.operate(if is_half { on_halves } else { on_words }, left, right);
        let overflows = match (op, sign) {
            (BinaryOp::Add, Sign::Unsigned) => self.operate(Sltu, wrapped, left),
            (BinaryOp::Sub, Sign::Unsigned) => self.operate(Sltu, left, right),
            (_, Sign::Signed) if is_half => {
                let exact = self.operate(on_words, left, right);
                self.differ(exact, wrapped)
            }
            (BinaryOp::Mul, Sign::Signed) => {
                let high = self.operate(Mulh, left, right);
                let extension = self.immediate(Srai, wrapped, self.word_bits() - 1);
                self.differ(high, extension)
            }
            // The exact result moves against the operator's direction just if the right operand is negative.
            (_, Sign::Signed) => {
                let has_turned = match op {
                    BinaryOp::Add => self.operate(Slt, wrapped, left),
                    _ => self.operate(Slt, left, wrapped),
                };
                let is_negative = self.operate(Slt, right, ZERO);
                self.operate(Xor, has_turned, is_negative)
            }
            (_, Sign::Unsigned) if is_half => {
                let [left, right] = [left, right].map(|factor| self.immediate(Slli, factor, 32));
                let exact = self.operate(Mulhu, left, right);
                let high = self.immediate(Srli, exact, 32);
                self.operate(Sltu, ZERO, high)
            }
            (_, Sign::Unsigned) => {
                let high = self.operate(Mulhu, left, right);
                self.operate(Sltu, ZERO, high)
            }
        };
        Outcome { wrapped, overflows }
    }
}

impl Vectors for Selector<'_> {}

fn high_multiply(sign: Sign) -> R {
    if sign == Sign::Signed { Mulh } else { Mulhu }
}

impl Selector<'_> {
    fn shift_count(&mut self, count: Value, ty: Type) -> Source {
        let count = self.unmasked(count, width(ty));
        let Some(part) = self.negated_count(count, width(ty)) else { return self.low_source(count, Type::I8) };
        let part = self.low_source(part, Type::I8);
        self.operate(Sub, ZERO, part).into()
    }

    /// The `I32` 1 if two words differ, and otherwise 0.
    fn differ(&mut self, left: VReg, right: VReg) -> VReg {
        let difference = self.operate(Xor, left, right);
        self.operate(Sltu, ZERO, difference)
    }

    pub(super) fn number(&mut self, number: i64) -> Source {
        if number == 0 { ZERO } else { self.integer(number, self.word()).into() }
    }

    /// A register whose low `ty` is that of `value`, whatever is above.
    #[inline]
    pub(super) fn low_source(&mut self, mut value: Value, ty: Type) -> Source {
        while let Some(&op) = self.foldable(value) {
            value = match op {
                Op::Truncate(wide) if self.type_of(wide) == self.word() && ty != self.word() => wide,
                Op::Extend { value, from, .. } if from.size() >= ty.size() => value,
                _ => break,
            };
        }
        self.source(value)
    }

    /// Whether a glance shows that the sign bit of `value` is clear.
    pub(super) fn is_nonnegative(&self, value: Value) -> bool {
        let inst = &self.function.insts[value];
        match inst.op {
            Op::Const(number) => number >= 0,
            Op::Compare(..) => true,
            Op::Load { access, sign, .. } => sign == Sign::Unsigned && access.ty != inst.ty,
            Op::Extend { from, sign, .. } => sign == Sign::Unsigned && from != inst.ty,
            Op::Binary(BinaryOp::And, _, mask) => self.constant(mask).is_some_and(|mask| mask >= 0),
            Op::Binary(BinaryOp::UnsignedShiftRight, _, count) => self.constant(count).is_some_and(|it| it & 31 != 0),
            _ => false,
        }
    }

    pub(super) fn add_constant(&mut self, left: Source, number: i64, ty: Type) -> VReg {
        let number = wrapped(number, ty);
        let is_half = self.is_half(ty);
        if is_small(number) {
            return self.immediate(if is_half { Addiw } else { Addi }, left, number);
        }
        let right = self.integer(number, self.word());
        self.operate(if is_half { Addw } else { Add }, left, right)
    }

    pub(super) fn mask(&mut self, left: Source, mask: i64) -> VReg {
        let mask = wrapped(mask, self.word());
        if is_small(mask) {
            self.immediate(Andi, left, mask)
        } else if mask.leading_zeros() + mask.trailing_ones() == i64::BITS {
            self.extend_bits(left, mask.trailing_ones().into(), Sign::Unsigned)
        } else {
            let right = self.integer(mask, self.word());
            self.operate(And, left, right)
        }
    }

    /// Shifts of whole words are preferred, since only they have compressed forms.
    fn shift(&mut self, op: BinaryOp, value: Value, count: i64, ty: Type) -> VReg {
        let is_half = self.is_half(ty);
        let (own, read) = match (op, ty, self.foldable(value)) {
            _ if count == 0 => return self.register(value),
            (BinaryOp::ShiftLeft, Type::I64, Some(&Op::Extend { value, from: Type::I32, sign: Sign::Unsigned }))
                if count <= 32 && !self.is_nonnegative(value) && self.foldable_load(value).is_none() =>
            {
                let narrow = self.low_source(value, Type::I32);
                let at_top = self.immediate(Slli, narrow, 32);
                return if count == 32 { at_top } else { self.immediate(Srli, at_top, 32 - count) };
            }
            (BinaryOp::ShiftLeft, ..) if is_half => (Slliw, ty),
            (BinaryOp::ShiftLeft, ..) => (Slli, if count >= 32 { Type::I32 } else { ty }),
            (BinaryOp::ShiftRight, _, Some(Op::Truncate(_))) if is_half => (Sraiw, ty),
            (BinaryOp::ShiftRight, ..) => (Srai, self.word()),
            _ if is_half && !self.is_nonnegative(value) => (Srliw, ty),
            _ => (Srli, self.word()),
        };
        let source = self.low_source(value, read);
        self.immediate(own, source, count)
    }

    /// Extends the low `bits` of a register to all of it.
    pub(super) fn extend_bits(&mut self, source: Source, bits: i64, sign: Sign) -> VReg {
        match (bits, sign) {
            _ if bits == self.word_bits() => self.immediate(Addi, source, 0),
            (8, Sign::Unsigned) => self.immediate(Andi, source, 0xff),
            (32, Sign::Signed) => self.immediate(Addiw, source, 0),
            _ if let Some(op) = self.extension_instruction(bits, sign) => self.operate(op, source, ZERO),
            _ => {
                let spare = self.word_bits() - bits;
                let at_top = self.immediate(Slli, source, spare);
                self.immediate(if sign == Sign::Signed { Srai } else { Srli }, at_top, spare)
            }
        }
    }
}
