//! Floating-point operations: in vector registers where the type has them, and otherwise passed on to the x87.

use super::Selector;
use super::instruction::Arg::*;
use super::instruction::{VECTOR, size_of};
use crate::codegen::address::Constant;
use crate::codegen::memory::Moves;
use crate::codegen::mir::{VReg, Width};
use crate::codegen::operations::{FORBIDDEN_BY_CALLER, Floats};
use crate::codegen::select::Place;
use crate::ir::vector::{Extremum, VectorBits};
use crate::ir::{BinaryOp, Op, Rounding, Sign, Type, UnaryOp, Value};
use crate::isa::x86::Op::{self as X, *};
use crate::isa::x86::Size;
use crate::target::x86::Extensions;

/// The immediate of `roundss` and its kin.
pub fn rounding_control(rounding: Rounding) -> u8 {
    const NEVER_INEXACT: u8 = 8;
    match rounding {
        Rounding::Down => NEVER_INEXACT | 1,
        Rounding::Up => NEVER_INEXACT | 2,
        Rounding::TowardZero => NEVER_INEXACT | 3,
        Rounding::Current => NEVER_INEXACT | 4,
        Rounding::CurrentInexact => 4,
    }
}

pub fn by_precision(ty: Type, single: X, double: X) -> X {
    if ty == Type::F32 { single } else { double }
}

impl Floats for Selector<'_> {
    fn floating(&mut self, value: Value) -> Place {
        let op = self.function.insts[value].op;
        let ty = self.type_of(value);
        let is_beyond_sse = |ty: Type| self.is_in_memory(ty) || self.is_double_word(ty);
        let mut needs_memory = is_beyond_sse(ty);
        self.function.for_each_operand(&op, |operand| needs_memory |= is_beyond_sse(self.type_of(operand)));
        match (op, self.bits(value)) {
            (_, Some(bits)) if ty.is_vector() && !needs_memory => {
                Place::Register(self.lanes(ty).constant_register(VectorBits::repeating(bits)))
            }
            (_, Some(0)) if !needs_memory => Place::Register(self.zero_vector()),
            (_, Some(bits)) => {
                let constant = self.pooled(Constant::Bits(bits, ty));
                self.load_place(value, constant, ty, Sign::Unsigned)
            }
            (Op::MulAdd(..), _) if needs_memory || !self.has(Extensions::FMA) => self.refuse(FORBIDDEN_BY_CALLER),
            (Op::Unary(UnaryOp::Round(_), _), _) if needs_memory || !self.has(Extensions::SSE4_1) => {
                self.refuse(FORBIDDEN_BY_CALLER)
            }
            _ if !needs_memory => Place::Register(self.compute_sse(op, ty)),
            (Op::Bitcast(operand), _) => self.through_memory(value, operand, |_, _| {}),
            (Op::Unary(op, operand), _) if ty == Type::F128 => self.through_memory(value, operand, |this, memory| {
                let (op, mask) = if op == UnaryOp::Negate { (Xor, 0x80) } else { (And, 0x7f) };
                this.emit(op, [Mem(memory.plus(15), Size::Byte), Imm(mask)]);
            }),
            _ => self.select_x87(value),
        }
    }
}

impl Selector<'_> {
    pub(super) fn zero_vector(&mut self) -> VReg {
        self.compute(Xorps, [Def(VECTOR), Again])
    }

    fn compute_sse(&mut self, op: Op, ty: Type) -> VReg {
        match op {
            Op::Binary(op, left, right) => {
                let op = match op {
                    BinaryOp::Add => by_precision(ty, Addss, Addsd),
                    BinaryOp::Sub => by_precision(ty, Subss, Subsd),
                    BinaryOp::Mul => by_precision(ty, Mulss, Mulsd),
                    _ => by_precision(ty, Divss, Divsd),
                };
                let is_swapped = matches!(op, Addss | Addsd | Mulss | Mulsd) && self.commuted(left, right).0 != left;
                let (left, right) = if is_swapped { (right, left) } else { (left, right) };
                let left = self.register(left);
                let right = self.register_or_memory(right);
                self.modify(op, left, right, VECTOR)
            }
            Op::Unary(UnaryOp::SquareRoot, operand) => self.convert(by_precision(ty, Sqrtss, Sqrtsd), operand),
            Op::Unary(UnaryOp::Round(rounding), operand) => {
                let operand = self.register(operand);
                let control = Imm(rounding_control(rounding).into());
                self.compute(
                    by_precision(ty, Roundss, Roundsd),
                    [Modify(operand, VECTOR), Use(operand, VECTOR), control],
                )
            }
            Op::MulAdd(left, right, addend) => self.mul_add([left, right, addend], ty, ty),
            Op::Unary(op, operand) => {
                let sign_bit = 1 << (8 * ty.size() - 1);
                let (op, mask) = if op == UnaryOp::Negate { (Xorps, sign_bit) } else { (Andps, sign_bit - 1) };
                let operand = self.register(operand);
                let mask = self.pooled(Constant::Bits(mask, Type::V128));
                self.modify(op, operand, Mem(mask, VECTOR), VECTOR)
            }
            Op::IntToFloat(operand, _) => self.convert(by_precision(ty, Cvtsi2ss, Cvtsi2sd), operand),
            Op::FloatToFloat(operand) if self.type_of(operand) == ty => self.register(operand),
            Op::FloatToFloat(operand) => self.convert(by_precision(ty, Cvtsd2ss, Cvtss2sd), operand),
            Op::FloatToInt(operand, _) => {
                let op = by_precision(self.type_of(operand), Cvttss2si, Cvttsd2si);
                let operand = self.register_or_memory(operand);
                self.compute(op, [Def(size_of(ty)), operand])
            }
            Op::Bitcast(operand) => {
                let vreg = self.register(operand);
                self.reinterpret(vreg, ty)
            }
            _ => unreachable!("{op:?} is no floating-point operation"),
        }
    }

    pub(super) fn float_extremum(&mut self, extremum: Extremum, left: Value, right: Value, ty: Type) -> VReg {
        let op = match extremum {
            Extremum::Minimum => by_precision(ty, Minss, Minsd),
            _ => by_precision(ty, Maxss, Maxsd),
        };
        let left = self.register(left);
        let right = self.register_or_memory(right);
        self.modify(op, left, right, VECTOR)
    }

    /// Conversions keep the rest of their register, so they start from zero lest they wait for its last writer.
    fn convert(&mut self, op: X, operand: Value) -> VReg {
        let operand = self.register_or_memory(operand);
        let zero = self.zero_vector();
        self.code.narrow(zero, Width::Bytes4);
        self.modify(op, zero, operand, VECTOR)
    }

    pub(super) fn compare_sse(&mut self, [single, double]: [X; 2], left: Value, right: Value) {
        let op = by_precision(self.type_of(left), single, double);
        let left = self.register(left);
        let right = self.register_or_memory(right);
        self.emit(op, [Use(left, VECTOR), right]);
    }
}
