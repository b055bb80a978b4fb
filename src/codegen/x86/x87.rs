//! Arithmetic on the x87: of `F80`, and of all floats where there are no vector registers.
//!
//! Values rest in memory, so every result is rounded to its type, after the x87 has rounded it to 64 bits.
//! An operation's second operand is put in memory before its first is pushed, so the stack is empty whenever a subtree
//! starts and never holds more than two values.

use super::Selector;
use super::instruction::Arg::{self, *};
use super::instruction::{Instruction, size_of};
use super::registers::{AX, physical};
use crate::codegen::address::Memory;
use crate::codegen::memory::Moves;
use crate::codegen::mir::Role;
use crate::codegen::select::Place;
use crate::ir::{BinaryOp, Op, Sign, Type, UnaryOp, Value};
use crate::isa::x86::Op::{self as X, *};
use crate::isa::x86::{Reg, Size};
use crate::target::x86::Generation;

const ST0: Arg = Fixed(Reg::st(0));
const ST1: Arg = Fixed(Reg::st(1));

/// The control word's two bits that make it round toward zero.
const TRUNCATE: i64 = 0xc00;

impl Selector<'_> {
    pub(super) fn x87<const N: usize>(&mut self, op: X, args: [Arg; N]) {
        if !self.options.x87 {
            self.refuse("this needs the x87 floating-point unit, which '-mno-80387' or '-mgeneral-regs-only' forbids");
        }
        self.emit(op, args);
    }

    pub(super) fn select_x87(&mut self, value: Value) -> Place {
        let temporary = self.temporary_for(value);
        let ty = self.type_of(value);
        if let Op::FloatToInt(operand, _) = self.function.insts[value].op {
            self.truncate_x87(operand, Mem(temporary.into(), size_of(ty)));
        } else {
            self.compute_x87(value);
            self.pop_x87(temporary.into(), ty);
        }
        self.take(temporary, ty)
    }

    /// Whether `value` is still to be computed, and by the x87.
    fn is_x87_operation(&self, value: Value) -> bool {
        let ty = self.type_of(value);
        matches!(self.foldable(value), Some(Op::Binary(..) | Op::Unary(..) | Op::IntToFloat(..) | Op::FloatToFloat(_)))
            && self.is_in_memory(ty)
            && ty != Type::F128
    }

    /// Whether a store of `value` is best made from the x87 stack. Others copy bytes, which no NaN can disturb.
    pub(super) fn stores_from_x87(&self, value: Value) -> bool {
        self.is_x87_operation(value) || self.type_of(value) == Type::F80 && self.options.x87
    }

    /// Pushes `value` for a store that will round it.
    pub(super) fn push_unrounded(&mut self, value: Value) {
        if self.is_x87_operation(value) { self.compute_x87(value) } else { self.push_x87(value) }
    }

    pub(super) fn push_x87(&mut self, value: Value) {
        let ty = self.type_of(value);
        if ty == Type::F80 && self.is_x87_operation(value) {
            return self.compute_x87(value);
        }
        let memory = self.memory_of(value);
        self.x87(Fld, [Mem(memory, size_of(ty))]);
    }

    pub(super) fn pop_x87(&mut self, to: Memory, ty: Type) {
        self.x87(Fstp, [Mem(to, size_of(ty))]);
    }

    pub(super) fn drop_x87(&mut self) {
        self.x87(Fstp, [ST0]);
    }

    fn compute_x87(&mut self, value: Value) {
        match self.function.insts[value].op {
            Op::Binary(op, left, right) => {
                let (with_memory, popping) = match op {
                    BinaryOp::Add => (Fadd, Faddp),
                    BinaryOp::Sub => (Fsub, Fsubp),
                    BinaryOp::Mul => (Fmul, Fmulp),
                    _ => (Fdiv, Fdivp),
                };
                let right = self.second_operand(right);
                self.push_x87(left);
                if self.type_of(left) == Type::F80 {
                    self.x87(Fld, [right]);
                    self.x87(popping, [ST1, ST0]);
                } else {
                    self.x87(with_memory, [right]);
                }
            }
            Op::Unary(op, operand) => {
                self.push_x87(operand);
                let op = match op {
                    UnaryOp::Negate => Fchs,
                    UnaryOp::SquareRoot => Fsqrt,
                    _ => Fabs,
                };
                self.x87(op, []);
            }
            Op::IntToFloat(operand, _) => {
                let operand = self.second_operand(operand);
                self.x87(Fild, [operand]);
            }
            Op::FloatToFloat(operand) => self.push_x87(operand),
            op => unreachable!("{op:?} is no x87 operation"),
        }
    }

    /// Loading a signalling NaN would change it, so what may be one goes as an integer, which takes a little longer.
    pub(super) fn copy_double(&mut self, to: Memory, from: Memory, value: Value) {
        let is_quiet = match self.function.insts[value].op {
            Op::Const(bits) => !f64::from_bits(bits as u64).is_nan(),
            op => matches!(op, Op::Binary(..) | Op::IntToFloat(..) | Op::FloatToFloat(_)),
        };
        let (load, store) = if is_quiet { (Fld, Fstp) } else { (Fild, Fistp) };
        self.x87(load, [Mem(from, Size::Qword)]);
        self.x87(store, [Mem(to, Size::Qword)]);
    }

    /// Reads an `I64` in one access, which i386 has no other way to do. `F80` holds all its bits.
    pub(super) fn load_double_word(&mut self, from: Memory) -> Place {
        let temporary = self.scratch();
        self.x87(Fild, [Mem(from, Size::Qword)]);
        self.x87(Fistp, [Mem(temporary.into(), Size::Qword)]);
        self.take(temporary, Type::I64)
    }

    fn second_operand(&mut self, value: Value) -> Arg {
        Mem(self.memory_of(value), size_of(self.type_of(value)))
    }

    fn truncate_x87(&mut self, operand: Value, result: Arg) {
        let saved = Memory::from(self.scratch());
        let changed = saved.plus(2);
        self.push_x87(operand);
        self.x87(Fnstcw, [Mem(saved, Size::Word)]);
        let control = self.load_register(saved, Type::I16, Sign::Unsigned);
        let control = self.modify(Or, control, Imm(TRUNCATE), Size::Dword);
        self.store_register(changed, control, Type::I16);
        self.x87(Fldcw, [Mem(changed, Size::Word)]);
        self.x87(Fistp, [result]);
        self.x87(Fldcw, [Mem(saved, Size::Word)]);
    }

    /// `direct` sets the flags. Before the Pentium Pro there is only `indirect`, which sets the same bits of the status word.
    pub(super) fn compare_x87(&mut self, [direct, indirect]: [X; 2], left: Value, right: Value) {
        let left = self.second_operand(left);
        self.push_x87(right);
        self.x87(Fld, [left]);
        if self.options.target.generation == Generation::PentiumPro {
            self.x87(direct, [ST0, ST1]);
            return self.drop_x87();
        }
        self.x87(indirect, []);
        let store_status = self.describe(Fnstsw, [Fixed(physical(AX, Size::Word))]);
        let status = self.write_word(Role::Def, AX);
        self.push(Instruction::Plain(store_status));
        self.code.read_in(status, AX);
        self.emit(Sahf, []);
    }
}
