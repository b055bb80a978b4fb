//! Comparisons: as branches, as truth values and as choices, and the jumps of a `switch`.

use super::Selector;
use super::instruction::{Cue, Instruction, Source, ZERO, shape_of};
use crate::codegen::address::{Addressing, Constant, Memory};
use crate::codegen::load_store::{width, wrapped};
use crate::codegen::mir::{Label, VReg};
use crate::codegen::operations::{Conditions, Integers};
use crate::codegen::switch::Scrutinee;
use crate::ir::{self, BinaryOp, Op, Sign, Type, UnaryOp, Value};
use crate::isa::aarch64::register::shapes::X;
use crate::isa::aarch64::table::*;
use crate::isa::aarch64::{Condition, Form, Immediate};

/// `tbz` reaches 32 KiB. In a function of more IR instructions than this, it would often need a second jump, which
/// other assemblers do not add to the output of `-S`.
const LONGEST_FOR_BIT_TESTS: usize = 4000;

/// The number in gcc's `brk`.
const TRAP: i64 = 1000;

/// A comparison whose operands are computed. It is made last, since computing anything may change the flags.
#[derive(Clone, Copy)]
pub struct Test {
    pub comparison: Comparison,
    pub ty: Type,
    pub condition: Condition,
}

#[derive(Clone, Copy)]
pub enum Comparison {
    Zero(VReg),
    Mask(VReg, i64),
    Other(&'static Form, [Source; 3]),
}

impl Test {
    pub fn opposite(self) -> Self {
        Self { condition: self.condition.opposite(), ..self }
    }
}

fn on_integers(condition: ir::Condition) -> Condition {
    match condition {
        ir::Condition::Equal => Condition::EQ,
        ir::Condition::NotEqual => Condition::NE,
        ir::Condition::Less => Condition::LT,
        ir::Condition::LessEqual => Condition::LE,
        ir::Condition::Greater => Condition::GT,
        ir::Condition::GreaterEqual => Condition::GE,
        ir::Condition::Below => Condition::LO,
        ir::Condition::BelowEqual => Condition::LS,
        ir::Condition::Above => Condition::HI,
        ir::Condition::AboveEqual => Condition::HS,
    }
}

impl Conditions for Selector<'_> {
    fn truth(&mut self, condition: ir::Condition, left: Value, right: Value) -> VReg {
        let test = self.compare(condition, left, right);
        let condition = self.set_flags(test);
        self.compute(CSET, Type::I32, &[condition.into()])
    }

    fn choose_integer(&mut self, condition: Value, then: Value, otherwise: Value, ty: Type) -> VReg {
        let test = self.test(condition);
        let (test, first, second) = if self.as_second_choice(then).is_some() {
            (test.opposite(), otherwise, then)
        } else {
            (test, then, otherwise)
        };
        let (form, second) = self.as_second_choice(second).unwrap_or((CSEL, Some(second)));
        let first = self.source(first);
        let second = second.map_or(ZERO, |second| self.source(second));
        let condition = self.set_flags(test);
        self.compute(form, ty, &[first, second, condition.into()])
    }

    fn choose_float(&mut self, condition: Value, then: Value, otherwise: Value, ty: Type) -> VReg {
        let test = self.test(condition);
        let first = self.float(then);
        let second = self.float(otherwise);
        let condition = self.set_flags(test);
        self.compute(FCSEL, ty, &[first, second, condition.into()])
    }

    fn branch(&mut self, condition: Value, when: bool, target: Label) {
        let test = self.test(condition);
        self.branch_on(if when { test } else { test.opposite() }, target);
    }

    fn branch_on_constant(&mut self, left: Scrutinee, condition: ir::Condition, right: i64, target: Label) {
        let test = self.compare_with(left, condition, right);
        self.branch_on(test, target);
    }

    fn subtract_constant(&mut self, left: Scrutinee, right: i64) -> VReg {
        if right == 0 { left.vreg } else { self.add_constant(left.vreg, right.wrapping_neg(), left.ty) }
    }

    /// A table holds distances from its start.
    fn jump_to_entry(&mut self, index: VReg, table: Vec<Label>) {
        let table = self.pooled(Constant::JumpTable(table), 4);
        let table = self.address_in_register(table);
        let entry = Memory { extension: Some(Sign::Unsigned), ..Memory::at(table, 0).indexed(index, 4) };
        let distance = self.load_as(entry, Type::I32, Sign::Signed, Type::I64);
        let target = self.compute(ADD, Type::I64, &[table.into(), distance.into()]);
        self.emit(BR, X, &[target.into()]);
    }

    fn jump_indirectly(&mut self, target: Value) {
        let target = self.register(target);
        self.emit(BR, X, &[target.into()]);
    }

    fn trap(&mut self) {
        self.emit(BRK, X, &[TRAP.into()]);
    }
}

impl Selector<'_> {
    /// Finds out whether an integer is not zero.
    fn test(&mut self, value: Value) -> Test {
        let ty = self.type_of(value);
        let comparison = match self.foldable(value) {
            Some(&Op::Compare(condition, left, right)) => return self.compare(condition, left, right),
            Some(&Op::Binary(BinaryOp::And, bits, mask)) => match self.constant(mask) {
                Some(mask) if Immediate::Bitmask.holds(mask, shape_of(ty)) => {
                    Comparison::Mask(self.register(bits), mask)
                }
                _ => Comparison::Other(TST, self.with_modified(bits, self.shifted(mask))),
            },
            Some(&Op::Extend { value, from: from @ (Type::I8 | Type::I16), .. })
                if self.foldable_load(value).is_none() =>
            {
                Comparison::Mask(self.register(value), (1 << width(from)) - 1)
            }
            _ => Comparison::Zero(self.register(value)),
        };
        Test { comparison, ty, condition: Condition::NE }
    }

    fn compare(&mut self, condition: ir::Condition, left: Value, right: Value) -> Test {
        let ty = self.type_of(left);
        if ty.is_float() {
            return self.compare_floats(condition, left, right);
        }
        let folds = |value| self.constant(value).is_some() || !self.shifted_or_extended(value).is_plain();
        let (condition, left, right) =
            if folds(left) && !folds(right) { (condition.swapped(), right, left) } else { (condition, left, right) };
        match (condition, self.constant(right)) {
            (ir::Condition::NotEqual, Some(0)) => self.test(left),
            (ir::Condition::Equal, Some(0)) => self.test(left).opposite(),
            (_, Some(number)) => {
                let vreg = self.register(left);
                self.compare_with(Scrutinee { vreg, ty }, condition, number)
            }
            _ => {
                let right = self.shifted_or_extended(right);
                let form = if right.is_extended() { CMP_EXTENDED } else { CMP };
                let comparison = Comparison::Other(form, self.with_modified(left, right));
                Test { comparison, ty, condition: on_integers(condition) }
            }
        }
    }

    fn compare_with(&mut self, Scrutinee { vreg, ty }: Scrutinee, condition: ir::Condition, number: i64) -> Test {
        let (condition, number) = match (on_integers(condition), wrapped(number, ty)) {
            (Condition::GT, -1) => (Condition::GE, 0),
            (Condition::LE, -1) => (Condition::LT, 0),
            (Condition::LO, 1) | (Condition::LS, 0) => (Condition::EQ, 0),
            (Condition::HS, 1) | (Condition::HI, 0) => (Condition::NE, 0),
            same => same,
        };
        let comparison = match number {
            0 => Comparison::Zero(vreg),
            _ if Immediate::Addend.holds(number, X) => {
                Comparison::Other(CMP_NUMBER, [vreg.into(), number.into(), ZERO])
            }
            _ => Comparison::Other(CMP, [vreg.into(), self.integer(number, ty).into(), 0.into()]),
        };
        Test { comparison, ty, condition }
    }

    fn set_flags(&mut self, test: Test) -> Condition {
        let shape = shape_of(test.ty);
        match test.comparison {
            Comparison::Zero(vreg) => self.emit(CMP_NUMBER, shape, &[vreg.into()]),
            Comparison::Mask(vreg, mask) => self.emit(TST_NUMBER, shape, &[vreg.into(), mask.into()]),
            Comparison::Other(form, sources) => self.emit(form, shape, &sources),
        }
        test.condition
    }

    fn branch_on(&mut self, test: Test, target: Label) {
        let tests_bits = self.function.insts.len() <= LONGEST_FOR_BIT_TESTS;
        let sign = Cue::Bit(width(test.ty) as u8 - 1);
        let (cue, vreg, condition) = match (test.comparison, test.condition) {
            (Comparison::Zero(vreg), Condition::EQ | Condition::NE) => {
                (Cue::Register(shape_of(test.ty)), Some(vreg), test.condition)
            }
            (Comparison::Zero(vreg), Condition::LT) if tests_bits => (sign, Some(vreg), Condition::NE),
            (Comparison::Zero(vreg), Condition::GE) if tests_bits => (sign, Some(vreg), Condition::EQ),
            (Comparison::Mask(vreg, mask), _) if tests_bits && mask.count_ones() == 1 => {
                (Cue::Bit(mask.trailing_zeros() as u8), Some(vreg), test.condition)
            }
            _ => (Cue::Flags, None, self.set_flags(test)),
        };
        vreg.into_iter().for_each(|vreg| self.code.read(vreg, self.registers.general));
        self.push(Instruction::Branch { cue, condition, target });
    }

    /// How an instruction can make `value` from its second choice, which is the zero register if there is none.
    fn as_second_choice(&self, value: Value) -> Option<(&'static Form, Option<Value>)> {
        Some(match *self.foldable(value)? {
            Op::Const(1) => (CSINC, None),
            Op::Const(-1) => (CSINV, None),
            Op::Binary(BinaryOp::Add, inner, one) if self.constant(one) == Some(1) => (CSINC, Some(inner)),
            Op::Unary(UnaryOp::Not, inner) => (CSINV, Some(inner)),
            Op::Unary(UnaryOp::Negate, inner) => (CSNEG, Some(inner)),
            _ => return None,
        })
    }
}
