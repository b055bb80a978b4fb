//! Operations that `-fsanitize=undefined` checks. Lowering only marks them, and `instrument` makes the checks.

use super::Builder;
use crate::front::tree::{Checked, CheckedId, CheckedResult, ExprId};
use crate::front::types::Scalar;
use crate::ir::{Op, Rule, Type, UnaryOp, Value};

impl Builder<'_> {
    pub(super) fn checked(&mut self, checked: CheckedId, expr: ExprId) -> Value {
        let Checked { ref rules, left: first, right, result, site } = self.body.checked[checked];
        let second = right.unwrap_or(first);
        let ty = self.machine_type(first).widened();
        let left = self.value(first);
        let right = right.map_or(left, |right| self.value(right));
        self.loc = self.body.exprs[expr].loc;
        for &rule in rules {
            let mark = if rule == Rule::CountIsInRange {
                let width = self.constant((8 * ty.size()).into(), Type::I32);
                Op::Require { rule, sign: self.sign(second), left: right, right: width, site }
            } else {
                Op::Require { rule, sign: self.sign(first), left, right, site }
            };
            self.emit(mark, Type::Void);
        }
        match result {
            CheckedResult::Left => left,
            CheckedResult::Negation => self.emit(Op::Unary(UnaryOp::Negate, left), ty),
            CheckedResult::Binary(op) if op.is_shift() => {
                let count = self.resize(right, self.scalar(second), Scalar::signed(Type::I32));
                self.emit(Op::Binary(op, left, count), ty)
            }
            CheckedResult::Binary(op) => self.emit(Op::Binary(op, left, right), ty),
        }
    }
}
