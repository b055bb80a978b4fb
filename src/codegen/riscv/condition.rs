//! Comparisons, as branches and as truth values, and the jumps of a `switch`.

use super::Selector;
use super::instruction::{Instruction, Source, ZERO, is_small};
use super::registers::T0;
use crate::codegen::address::{Addressing, Constant, Memory};
use crate::codegen::load_store::wrapped;
use crate::codegen::memory::Moves;
use crate::codegen::mir::{Label, VReg};
use crate::codegen::operations::Conditions;
use crate::codegen::switch::Scrutinee;
use crate::ir::{BinaryOp, Condition, Op, Sign, Type, Value};
use crate::isa::riscv;
use crate::isa::riscv::Op::{self as R, *};

/// A branch instruction and what it compares.
#[derive(Clone, Copy)]
struct Test {
    op: R,
    sources: [Source; 2],
}

impl Test {
    fn against_zero(op: R, source: impl Into<Source>) -> Self {
        Self { op, sources: [source.into(), ZERO] }
    }

    fn opposite(self) -> Self {
        Self { op: self.op.opposite(), ..self }
    }
}

/// The branch for a condition, and whether it takes the operands the other way round.
fn branch_for(condition: Condition) -> (R, bool) {
    match condition {
        Condition::Equal => (Beq, false),
        Condition::NotEqual => (Bne, false),
        Condition::Less => (Blt, false),
        Condition::LessEqual => (Bge, true),
        Condition::Greater => (Blt, true),
        Condition::GreaterEqual => (Bge, false),
        Condition::Below => (Bltu, false),
        Condition::BelowEqual => (Bgeu, true),
        Condition::Above => (Bltu, true),
        Condition::AboveEqual => (Bgeu, false),
    }
}

fn comparison(condition: Condition, left: Source, right: Source) -> Test {
    let (op, is_swapped) = branch_for(condition);
    Test { op, sources: if is_swapped { [right, left] } else { [left, right] } }
}

impl Conditions for Selector<'_> {
    fn truth(&mut self, condition: Condition, left: Value, right: Value) -> VReg {
        let (truth, is_opposite) = match self.type_of(left).is_float() {
            true => self.compare_floats(condition, left, right),
            false => self.compare_integers(condition, left, right),
        };
        if is_opposite { self.immediate(Xori, truth, 1) } else { truth }
    }

    fn branch(&mut self, condition: Value, when: bool, target: Label) {
        let test = self.test(condition);
        self.branch_on(if when { test } else { test.opposite() }, target);
    }

    fn branch_on_constant(&mut self, left: Scrutinee, condition: Condition, right: i64, target: Label) {
        let test = self.compare_with(condition, left.vreg.into(), wrapped(right, left.ty));
        self.branch_on(test, target);
    }

    fn subtract_constant(&mut self, left: Scrutinee, right: i64) -> VReg {
        if right == 0 { left.vreg } else { self.add_constant(left.vreg.into(), right.wrapping_neg(), left.ty) }
    }

    /// A table holds distances from its start.
    fn jump_to_entry(&mut self, index: VReg, table: Vec<Label>) {
        let table = self.pooled(Constant::JumpTable(table));
        let table = self.address_in_register(table);
        let offset = self.immediate(Slli, index, 2);
        let entry = self.operate(Add, offset, table);
        let distance = self.load_register(Memory::at(entry, 0), Type::I32, Sign::Signed);
        let target = self.operate(Add, distance, table);
        self.jump_to(target);
    }

    fn jump_indirectly(&mut self, target: Value) {
        let target = self.register(target);
        self.jump_to(target);
    }

    fn trap(&mut self) {
        self.emit(riscv::Instruction::bare(Ebreak), ZERO);
    }
}

impl Selector<'_> {
    fn branch_on(&mut self, Test { op, sources }: Test, target: Label) {
        let compared = sources.map(|source| self.field(source));
        self.push(Instruction::Branch { op, compared, target });
    }

    /// Finds out whether an integer is not zero.
    fn test(&mut self, value: Value) -> Test {
        match self.foldable(value) {
            Some(&Op::Compare(condition, left, right)) => self.compare(condition, left, right),
            // A mask that `andi` cannot hold is often one bit, or all the low ones.
            Some(&Op::Binary(BinaryOp::And, bits, mask))
                if let Some(mask @ 2048..) = self.constant(mask)
                    && (mask.count_ones() == 1 || mask.count_ones() == mask.trailing_ones()) =>
            {
                let bits = self.low_source(bits, self.type_of(bits));
                let at_top = self.immediate(Slli, bits, self.word_bits() - 1 - i64::from(mask.ilog2()));
                Test::against_zero(if mask.count_ones() == 1 { Blt } else { Bne }, at_top)
            }
            _ => Test::against_zero(Bne, self.source(value)),
        }
    }

    fn compare(&mut self, condition: Condition, left: Value, right: Value) -> Test {
        if self.type_of(left).is_float() {
            let (truth, is_opposite) = self.compare_floats(condition, left, right);
            return Test::against_zero(if is_opposite { Beq } else { Bne }, truth);
        }
        let (condition, left, right) = self.constant_last(condition, left, right);
        match (condition, self.constant(right)) {
            (Condition::NotEqual, Some(0)) => self.test(left),
            (Condition::Equal, Some(0)) => self.test(left).opposite(),
            (_, Some(number)) => {
                let left = self.source(left);
                self.compare_with(condition, left, number)
            }
            _ => comparison(condition, self.source(left), self.source(right)),
        }
    }

    fn constant_last(&self, condition: Condition, left: Value, right: Value) -> (Condition, Value, Value) {
        if self.constant(left).is_some() { (condition.swapped(), right, left) } else { (condition, left, right) }
    }

    /// Comparing with zero needs no second register.
    fn compare_with(&mut self, condition: Condition, left: Source, right: i64) -> Test {
        let (condition, right) = match (condition, right) {
            (Condition::Less, 1) => (Condition::LessEqual, 0),
            (Condition::GreaterEqual, 1) => (Condition::Greater, 0),
            (Condition::Greater, -1) => (Condition::GreaterEqual, 0),
            (Condition::LessEqual, -1) => (Condition::Less, 0),
            (Condition::Below, 1) | (Condition::BelowEqual, 0) => (Condition::Equal, 0),
            (Condition::AboveEqual, 1) | (Condition::Above, 0) => (Condition::NotEqual, 0),
            same => same,
        };
        comparison(condition, left, self.number(right))
    }

    /// Gives a truth value, and whether it is the opposite of the one that is wanted.
    fn compare_integers(&mut self, condition: Condition, left: Value, right: Value) -> (VReg, bool) {
        let (condition, left, right) = self.constant_last(condition, left, right);
        let (op, is_swapped) = branch_for(condition);
        let number = self.constant(right);
        let left = self.source(left);
        if matches!(op, Beq | Bne) {
            let difference = match number {
                Some(0) => left,
                Some(number) if is_small(number.wrapping_neg()) => self.immediate(Addi, left, -number).into(),
                _ => {
                    let right = self.source(right);
                    self.operate(Sub, left, right).into()
                }
            };
            return (
                if op == Beq { self.immediate(Sltiu, difference, 1) } else { self.operate(Sltu, ZERO, difference) },
                false,
            );
        }
        let is_opposite = matches!(op, Bge | Bgeu);
        let [on_registers, on_immediate] = if matches!(op, Blt | Bge) { [Slt, Slti] } else { [Sltu, Sltiu] };
        match number {
            Some(number) if !is_swapped && is_small(number) => {
                (self.immediate(on_immediate, left, number), is_opposite)
            }
            // `x <= n` is `x < n + 1`.
            Some(number @ 0..2047) if is_opposite => (self.immediate(on_immediate, left, number + 1), false),
            _ => {
                let right = self.source(right);
                let [left, right] = if is_swapped { [right, left] } else { [left, right] };
                (self.operate(on_registers, left, right), is_opposite)
            }
        }
    }

    /// Predictors would take a jump through `t0` for a return.
    fn jump_to(&mut self, target: VReg) {
        self.code.read(target, self.registers.general - T0);
        self.push(Instruction::JumpTo);
    }
}
