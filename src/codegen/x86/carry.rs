//! Arithmetic that reads the carry and overflow flags, or leaves them to be read.

use super::Selector;
use super::condition::{Flags, code_of};
use super::instruction::Arg::{self, *};
use super::instruction::{Instruction, Plain, Purpose, size_of};
use crate::codegen::mir::VReg;
use crate::ir::{BinaryOp, Checked, Condition, Op, Sign, Type, Value};
use crate::isa::x86::Op::*;
use crate::isa::x86::{Condition as Code, Size};

impl Selector<'_> {
    /// Gives the wrapped result, and how the flags tell that it has overflowed.
    pub(super) fn compute_checked(&mut self, Checked { op, sign, left, right }: Checked) -> (VReg, Flags) {
        let size = size_of(self.type_of(left));
        let (left, right) = if op.commutes() { self.commuted(left, right) } else { (left, right) };
        let left = self.register(left);
        let wrapped = match (op, sign) {
            (BinaryOp::Mul, Sign::Unsigned) => {
                let right = self.register(right);
                self.widening_multiply(sign, left, right, size).low
            }
            (BinaryOp::Mul, Sign::Signed) => match self.source(right, size) {
                factor @ Imm(_) => self.compute(Imul, [Def(size), Use(left, size), factor]),
                factor => self.modify(Imul, left, factor, size),
            },
            _ => {
                let right = self.source(right, size);
                self.set_carry(op, left, right, size)
            }
        };
        (wrapped, Flags::When(if sign == Sign::Signed { Code::Overflow } else { Code::Below }))
    }

    /// A sum or difference whose flags the next instruction may read.
    pub(super) fn set_carry(&mut self, op: BinaryOp, left: VReg, right: Arg, size: Size) -> VReg {
        let plain = self.describe(if op == BinaryOp::Add { Add } else { Sub }, [Modify(left, size), right]);
        self.push(Instruction::Plain(Plain { purpose: Purpose::Flags, ..plain }));
        self.code.newest()
    }

    /// Orders two double words by subtracting them, which tells only whether the first is the lesser.
    pub(super) fn compare_double_words(&mut self, condition: Condition, left: Value, right: Value) -> Flags {
        use Condition::*;
        let is_swapped = matches!(condition, Greater | LessEqual | Above | BelowEqual);
        let (condition, left, right) =
            if is_swapped { (condition.swapped(), right, left) } else { (condition, left, right) };
        let word = self.word();
        let left = self.pair(left);
        let [right_low, right_high] = self.pair_as_sources(right);
        self.emit(Cmp, [Use(left.low, word), right_low]);
        self.modify(Sbb, left.high, right_high, word);
        Flags::When(code_of(condition))
    }

    /// The low and high words of the second operand of a sum or difference.
    pub(super) fn pair_as_sources(&mut self, value: Value) -> [Arg; 2] {
        let word = self.word();
        match self.foldable(value) {
            Some(&Op::Pair(low, high)) => [low, high].map(|half| self.source(half, word)),
            _ => self.pair(value).both().map(|half| Use(half, word)),
        }
    }

    /// Selects `x + (a < b)` or `x - (a < b)` of unsigned `a` and `b` as a comparison and `adc` or `sbb`, if that is
    /// what the operands are.
    #[inline]
    pub(super) fn with_carry(&mut self, op: BinaryOp, left: Value, right: Value, size: Size) -> Option<VReg> {
        let (other, [below, above]) = match self.as_carry(right) {
            Some(compared) => (left, compared),
            None if op == BinaryOp::Add => (right, self.as_carry(left)?),
            None => return None,
        };
        // Computing an operand may change the flags, so the comparison comes last.
        let other = self.register(other);
        let compared = size_of(self.type_of(below));
        let below = self.register(below);
        let above = self.source(above, compared);
        self.emit(Cmp, [Use(below, compared), above]);
        Some(self.modify(if op == BinaryOp::Add { Adc } else { Sbb }, other, Imm(0), size))
    }

    /// The two integers whose comparison sets the carry flag to `truth`.
    #[inline]
    fn as_carry(&self, truth: Value) -> Option<[Value; 2]> {
        let is_word = |value: Value| self.type_of(value).is_integer() && !self.is_double_word(self.type_of(value));
        match *self.foldable(truth)? {
            Op::Extend { value, from: Type::I32, .. } => self.as_carry(value),
            Op::Compare(Condition::Below, left, right) if is_word(left) => Some([left, right]),
            Op::Compare(Condition::Above, left, right) if is_word(left) => Some([right, left]),
            _ => None,
        }
    }
}
