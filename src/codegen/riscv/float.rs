//! Arithmetic, comparisons and conversions of the floats that the F and D extensions have.

use super::Selector;
use super::instruction::ZERO;
use crate::codegen::address::{Constant, Memory};
use crate::codegen::memory::Moves;
use crate::codegen::mir::{Role, VReg};
use crate::codegen::operations::Floats;
use crate::codegen::select::Place;
use crate::ir::{BinaryOp, Condition, Op, Sign, Type, UnaryOp, Value};
use crate::isa::riscv::Op::{self as R, *};
use crate::isa::riscv::{Instruction, Rounding};

/// By the float's type, then the integer's, and then its sign.
const FROM_INTEGER: [[[R; 2]; 2]; 2] = [[[FcvtSW, FcvtSWu], [FcvtSL, FcvtSLu]], [[FcvtDW, FcvtDWu], [FcvtDL, FcvtDLu]]];
const TO_INTEGER: [[[R; 2]; 2]; 2] = [[[FcvtWS, FcvtWuS], [FcvtLS, FcvtLuS]], [[FcvtWD, FcvtWuD], [FcvtLD, FcvtLuD]]];

/// The first for a type of four bytes, and the second for one of eight.
pub fn by_size<T: Copy>(ty: Type, choices: [T; 2]) -> T {
    choices[usize::from(ty.size() == 8)]
}

impl Floats for Selector<'_> {
    fn floating(&mut self, value: Value) -> Place {
        let op = self.function.insts[value].op;
        let ty = self.type_of(value);
        match op {
            Op::Bitcast(operand) if ty.size() > self.registers.word_size => {
                self.through_memory(value, operand, |_, _| {})
            }
            _ if !self.is_in_memory(ty) => Place::Register(self.compute_float(op, ty)),
            Op::Unary(op, operand) => self.through_memory(value, operand, |this, memory| this.change_sign(op, memory)),
            _ => {
                let bits = self.bits(value).expect("helper routines do the arithmetic of what lives in memory");
                let constant = self.pooled(Constant::Bits(bits, ty));
                self.copy_to_frame(value, constant)
            }
        }
    }
}

impl Selector<'_> {
    /// `Negate` or `Abs`, of an `F128`.
    fn change_sign(&mut self, op: UnaryOp, number: Memory) {
        let top = self.load_register(number.plus(15), Type::I8, Sign::Unsigned);
        let top = if op == UnaryOp::Negate { self.immediate(Xori, top, 0x80) } else { self.immediate(Andi, top, 0x7f) };
        self.store_register(number.plus(15), top, Type::I8);
    }

    fn compute_float(&mut self, op: Op, ty: Type) -> VReg {
        let (pattern, sources) = match op {
            Op::Const(bits) => return self.float_constant(bits, ty),
            Op::Bitcast(operand) => {
                let vreg = self.register(operand);
                return self.reinterpret(vreg, ty);
            }
            Op::Binary(op, left, right) => {
                let choices = match op {
                    BinaryOp::Add => [FaddS, FaddD],
                    BinaryOp::Sub => [FsubS, FsubD],
                    BinaryOp::Mul => [FmulS, FmulD],
                    _ => [FdivS, FdivD],
                };
                (Instruction::bare(by_size(ty, choices)), [self.float(left), self.float(right)])
            }
            Op::Unary(UnaryOp::SquareRoot, operand) => {
                (Instruction::bare(by_size(ty, [FsqrtS, FsqrtD])), [self.float(operand), ZERO])
            }
            Op::Unary(op, operand) => {
                let choices = if op == UnaryOp::Abs { [FsgnjxS, FsgnjxD] } else { [FsgnjnS, FsgnjnD] };
                (Instruction::bare(by_size(ty, choices)), [self.float(operand); 2])
            }
            Op::MulAdd(left, right, addend) => {
                for vreg in [left, right, addend].map(|operand| self.register(operand)) {
                    self.read(vreg, self.registers.vector);
                }
                let (result, _) = self.define(Role::Def, ty);
                self.push(super::instruction::Instruction::MulAdd(by_size(ty, [FmaddS, FmaddD])));
                return result;
            }
            Op::IntToFloat(operand, sign) => {
                let from = self.type_of(operand);
                let op = by_size(from, by_size(ty, FROM_INTEGER))[sign as usize];
                (Instruction::bare(op), [self.low_source(operand, from), ZERO])
            }
            Op::FloatToInt(operand, sign) => {
                let op = by_size(ty, by_size(self.type_of(operand), TO_INTEGER))[sign as usize];
                (Instruction::bare(op).rounding(Rounding::TowardZero), [self.float(operand), ZERO])
            }
            Op::FloatToFloat(operand) if self.type_of(operand) == ty => return self.register(operand),
            Op::FloatToFloat(operand) => {
                (Instruction::bare(by_size(ty, [FcvtSD, FcvtDS])), [self.float(operand), ZERO])
            }
            _ => unreachable!("{op:?} is no floating-point operation"),
        };
        self.compute(pattern, ty, sources)
    }

    fn float_constant(&mut self, bits: i64, ty: Type) -> VReg {
        let source = match ty {
            _ if bits == 0 => ZERO,
            // One `lui` makes it.
            Type::F32 if bits.trailing_zeros() >= 12 => self.number((bits as i32).into()),
            _ => {
                let memory = self.pooled(Constant::Bits(u128::from(bits as u64), ty));
                return self.load_register(memory, ty, Sign::Signed);
            }
        };
        // RV32 cannot move a `double`, but can convert to one.
        let make_double = if self.word() == Type::I64 { FmvDX } else { FcvtDW };
        self.compute(Instruction::bare(by_size(ty, [FmvWX, make_double])), ty, [source, ZERO])
    }

    /// Gives a truth value, and whether it is the opposite of the one that is wanted.
    pub(super) fn compare_floats(&mut self, condition: Condition, left: Value, right: Value) -> (VReg, bool) {
        let ty = self.type_of(left);
        let left = self.float(left);
        let right = self.float(right);
        let (choices, sources) = match condition {
            Condition::Equal | Condition::NotEqual => ([FeqS, FeqD], [left, right]),
            Condition::Less | Condition::Below => ([FltS, FltD], [left, right]),
            Condition::LessEqual | Condition::BelowEqual => ([FleS, FleD], [left, right]),
            Condition::Greater | Condition::Above => ([FltS, FltD], [right, left]),
            Condition::GreaterEqual | Condition::AboveEqual => ([FleS, FleD], [right, left]),
        };
        (self.compute(Instruction::bare(by_size(ty, choices)), Type::I32, sources), condition == Condition::NotEqual)
    }
}
