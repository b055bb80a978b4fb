//! Conditions, which become branches without first becoming values.

use super::Builder;
use crate::front::tree::{ExprId, ExprKind, Intrinsic};
use crate::ir::{BlockId, Condition, Op, Type, Value};

impl Builder<'_> {
    /// Goes to `yes` unless an integer or pointer is zero, and to `no` if it is.
    pub(super) fn branch(&mut self, condition: ExprId, yes: BlockId, no: BlockId) {
        if self.is_live() {
            self.loc = self.body.exprs[condition].loc;
            self.descend(condition, (), |this| this.computed_branch(condition, yes, no));
        }
    }

    fn computed_branch(&mut self, condition: ExprId, yes: BlockId, no: BlockId) {
        let is_testable = |expr| matches!(self.machine_type(expr).widened(), Type::I32 | Type::I64);
        match self.body.exprs[condition].kind {
            ExprKind::Constant(bits) => self.jump(if bits.get() != 0 { yes } else { no }),
            ExprKind::And(..) | ExprKind::Or(..) => self.logical_chain(condition, yes, no),
            ExprKind::Compare(test @ (Condition::Equal | Condition::NotEqual), operand, zero)
                if self.body.constant(zero) == Some(0) && is_testable(operand) =>
            {
                let (yes, no) = if test == Condition::NotEqual { (yes, no) } else { (no, yes) };
                self.branch(operand, yes, no);
            }
            ExprKind::Convert(operand) if is_testable(operand) && self.keeps_zero(operand, condition) => {
                self.branch(operand, yes, no);
            }
            ExprKind::Intrinsic(Intrinsic::Expect { value, is_likely }) if !self.body.head.calls_returns_twice => {
                let rare = self.new_block();
                self.branch(value, if is_likely { yes } else { rare }, if is_likely { rare } else { no });
                self.label(rare);
                self.emit(Op::Unlikely, Type::Void);
                self.jump(if is_likely { no } else { yes });
            }
            ExprKind::Comma(first, last) => {
                self.effect(first);
                self.branch(last, yes, no);
            }
            _ => {
                let condition = self.value(condition);
                let nonzero = self.target(yes);
                let zero = self.target(no);
                self.terminate(Op::Branch { condition, nonzero, zero });
            }
        }
    }

    /// Whether a conversion between integers gives zero only for zero.
    fn keeps_zero(&self, from: ExprId, to: ExprId) -> bool {
        let is_truth =
            matches!(self.body.exprs[from].kind, ExprKind::Compare(..) | ExprKind::And(..) | ExprKind::Or(..));
        is_truth || self.machine_type(from).size() <= self.machine_type(to).size()
    }

    /// `a && b && ...` or `a || b || ...`, of any length
    fn logical_chain(&mut self, whole: ExprId, yes: BlockId, no: BlockId) {
        let is_and = matches!(self.body.exprs[whole].kind, ExprKind::And(..));
        let outer = self.chain.len();
        let mut next = whole;
        while let (ExprKind::And(left, right), true) | (ExprKind::Or(left, right), false) =
            (self.body.exprs[next].kind, is_and)
        {
            self.chain.push(right);
            next = left;
        }
        while self.chain.len() > outer {
            let undecided = self.new_block();
            self.branch(next, if is_and { undecided } else { yes }, if is_and { no } else { undecided });
            self.label(undecided);
            next = self.chain.pop().expect("there is one");
        }
        self.branch(next, yes, no);
    }

    /// Runs the first of `sides` if the condition holds, and otherwise the second.
    pub(super) fn either<T>(&mut self, condition: ExprId, sides: [T; 2], mut run: impl FnMut(&mut Self, T)) {
        let yes = self.new_block();
        let no = self.new_block();
        let end = self.new_block();
        self.branch(condition, yes, no);
        for (block, side) in [yes, no].into_iter().zip(sides) {
            self.label(block);
            run(self, side);
            self.jump(end);
        }
        self.label(end);
    }

    /// The same, for a value of type `ty`.
    pub(super) fn choose<T>(
        &mut self,
        condition: ExprId,
        sides: [T; 2],
        ty: Type,
        mut value: impl FnMut(&mut Self, T) -> Value,
    ) -> Value {
        let slot = self.new_slot(ty);
        self.either(condition, sides, |this, side| {
            let value = value(this, side);
            this.set_slot(slot, value, ty);
        });
        self.take_slot(slot, ty)
    }
}
