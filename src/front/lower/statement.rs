//! Statements. Those that cannot run are still walked, since a label inside may bring them back to life.

use super::{Builder, LOOP_WEIGHT};
use crate::front::tree::{ExprId, GuardId, Loop, Stmt, StmtId, Switch};
use crate::front::types::Class;
use crate::id::Id;
use crate::ir::constant::{self, Bits};
use crate::ir::{self, BinaryOp, BlockId, Condition, Op, Sign, Type, Value};

impl Builder<'_> {
    pub(super) fn statement(&mut self, statement: StmtId) {
        let body = self.body;
        match body.stmts[statement] {
            Stmt::Empty => {}
            Stmt::Expr(expr) => self.effect(expr),
            Stmt::Block { statements, slots, inner, outer } => {
                let start = self.position();
                body.list(statements).for_each(|statement| self.statement(statement));
                self.leave_guards(inner, outer);
                let live = start..self.position();
                if let Ok(number) = body.scopes.binary_search(&statement) {
                    self.out.scopes[number] = live.clone();
                }
                body.list(slots).for_each(|slot| self.out.slots[slot].live = live.clone());
            }
            Stmt::If { .. } => self.if_chain(statement),
            Stmt::Loop(repeated) => self.repeat(repeated),
            Stmt::Switch { value, switch, body: cases } => {
                self.dispatch(value, &body.switches[switch]);
                self.statement(cases);
                self.label(body.switches[switch].exit.into());
            }
            Stmt::Label(label) => self.label(label.into()),
            Stmt::Goto { label, from } => {
                self.reach_end(statement);
                self.leave_guards(from, body.labels[label].guard);
                self.jump(label.into());
            }
            Stmt::IndirectGoto(target) => {
                self.reach_end(statement);
                let target = self.value(target);
                self.terminate(Op::IndirectJump(target));
            }
            Stmt::Return { value, from } => {
                self.reach_end(statement);
                self.return_statement(value, from);
            }
            Stmt::Asm(asm) => self.asm(&body.asms[asm]),
        }
    }

    /// For `-g`, ascribes what follows to the statement's last token.
    #[inline]
    pub(super) fn reach_end(&mut self, statement: StmtId) {
        if let Some(&end) = self.body.ends.get(statement.index()) {
            self.loc = end;
        }
    }

    #[inline]
    fn leave_guards(&mut self, from: Option<GuardId>, to: Option<GuardId>) {
        let body = self.body;
        body.guards_left(from, to).for_each(|guard| self.effect(body.guards[guard].action));
    }

    fn return_statement(&mut self, value: Option<ExprId>, from: Option<GuardId>) {
        let result = match value {
            Some(value) if !self.body.exprs[value].ty.is(Class::Void) => {
                Some(self.operand(value, self.body.head.signature.result))
            }
            _ => {
                self.optional_effect(value);
                None
            }
        };
        let loc = self.loc;
        self.leave_guards(from, None);
        self.loc = loc;
        self.terminate(Op::Return(result));
    }

    /// `if`, and each `else if` after it
    fn if_chain(&mut self, first: StmtId) {
        let (end, mut rest) = (self.new_block(), Some(first));
        while let Some(Stmt::If { condition, then, otherwise }) = rest.map(|statement| self.body.stmts[statement]) {
            let (yes, no) = (self.new_block(), if otherwise.is_some() { self.new_block() } else { end });
            self.branch(condition, yes, no);
            self.label(yes);
            self.statement(then);
            if otherwise.is_some() {
                self.jump(end);
                self.label(no);
            }
            rest = otherwise;
        }
        rest.into_iter().for_each(|statement| self.statement(statement));
        self.label(end);
    }

    /// The test is at the bottom, so that each round takes one branch.
    fn repeat(&mut self, Loop { condition, body, step, next, exit, tests_first, has_labels }: Loop) {
        let known = self.body.constant(condition).map(|bits| bits != 0);
        if !has_labels && (!self.is_live() || (tests_first && known == Some(false))) {
            return;
        }
        let (top, test, outer_weight) = (self.new_block(), self.new_block(), self.weight);
        if tests_first && known != Some(true) {
            self.loc = self.body.exprs[condition].loc;
            self.jump(test);
        }
        if known != Some(false) {
            self.weight = self.weight.saturating_mul(LOOP_WEIGHT);
            self.open(top);
        }
        self.statement(body);
        self.label(next.into());
        self.optional_effect(step);
        self.label(test);
        if known != Some(false) {
            self.branch(condition, top, exit.into());
        }
        self.weight = outer_weight;
        self.label(exit.into());
    }

    fn dispatch(&mut self, value: ExprId, switch: &Switch) {
        let (ty, default) = (self.machine_type(value), BlockId::from(switch.default.unwrap_or(switch.exit)));
        self.loc = self.body.exprs[value].loc;
        if let Some(bits) = self.body.constant(value) {
            let holds = |low: Bits, high: Bits| bits.wrapping_sub(low) as u128 <= high.wrapping_sub(low) as u128;
            return self.jump(
                switch.cases.iter().find(|case| holds(case.low, case.high)).map_or(default, |case| case.label.into()),
            );
        }
        let value = self.value(value);
        if !self.is_open {
            return;
        }
        if ty == Type::I128 {
            return self.compare_each(value, switch, default);
        }
        let signed = |bits: Bits| constant::wrap(bits, ty, Sign::Signed) as i64;
        let (greatest, mut cases) = (i64::MAX >> (64 - 8 * ty.size()), Vec::with_capacity(switch.cases.len()));
        for case in &switch.cases {
            let (low, high, target) = (signed(case.low), signed(case.high), self.target(case.label.into()));
            // An unsigned range may be two when it is read as signed.
            cases.push(ir::Case { low, high: if low <= high { high } else { greatest }, target });
            cases.extend((low > high).then_some(ir::Case { low: !greatest, high, target }));
        }
        cases.sort_unstable_by_key(|case| case.low);
        let default = self.target(default);
        let id = ir::SwitchId::push(&mut self.out.switches, ir::Switch { cases, default });
        self.terminate(Op::Switch(value, id));
    }

    fn compare_each(&mut self, value: Value, switch: &Switch, default: BlockId) {
        for case in &switch.cases {
            let offset = self.with_constant(BinaryOp::Sub, value, case.low, Type::I128);
            let span = self.constant(case.high.wrapping_sub(case.low), Type::I128);
            let (condition, next) =
                (self.emit(Op::Compare(Condition::BelowEqual, offset, span), Type::I32), self.new_block());
            let (nonzero, zero) = (self.target(case.label.into()), self.target(next));
            self.terminate(Op::Branch { condition, nonzero, zero });
            self.label(next);
        }
        self.jump(default);
    }
}
