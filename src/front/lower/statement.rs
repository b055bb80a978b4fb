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
            Stmt::Expr(expr) | Stmt::Preset(expr) => self.effect(expr),
            Stmt::Block { statements, slots, inner, outer } => {
                let start = self.position();
                let innermost = self.exits.innermost;
                for statement in body.list(statements) {
                    self.statement(statement);
                }
                self.exits.innermost = innermost;
                self.leave_guards(inner, outer);
                self.place_shared_guards(outer);
                let live = start..self.position();
                if let Ok(number) = body.scopes.binary_search(&statement) {
                    self.out.scopes[number] = live.clone();
                }
                for slot in body.list(slots) {
                    self.out.slots[slot].live = live.clone();
                }
            }
            Stmt::If { .. } => self.if_chain(statement),
            Stmt::Loop(repeated) => self.repeat(repeated),
            Stmt::Switch { value, switch, body: cases } => {
                self.dispatch(value, &body.switches[switch]);
                self.statement(cases);
                self.label(body.switches[switch].exit.into());
            }
            Stmt::EnterGuard(guard) => self.enter_guard(guard),
            Stmt::Label(label) => {
                self.label(label.into());
                if body.labels[label].is_entered_from_outside || body.labels[label].symbol.is_some() {
                    self.restate_cleanups();
                }
            }
            Stmt::Goto { label, from } => {
                self.reach_end(statement);
                self.exit_to_label(label, from);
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
        self.exit_function(result, from);
    }

    /// `if`, and each `else if` after it
    fn if_chain(&mut self, first: StmtId) {
        let end = self.new_block();
        let mut rest = Some(first);
        while let Some(Stmt::If { condition, then, otherwise }) = rest.map(|statement| self.body.stmts[statement]) {
            let yes = self.new_block();
            let no = if otherwise.is_some() { self.new_block() } else { end };
            self.branch(condition, yes, no);
            self.label(yes);
            self.statement(then);
            if otherwise.is_some() {
                self.jump(end);
                self.label(no);
            }
            rest = otherwise;
        }
        if let Some(statement) = rest {
            self.statement(statement);
        }
        self.label(end);
    }

    /// The test is at the bottom, so that each round takes one branch.
    fn repeat(&mut self, Loop { condition, body, step, next, exit, tests_first, has_labels }: Loop) {
        let known = self.body.constant(condition).map(|bits| bits != 0);
        if !has_labels && (!self.is_live() || (tests_first && known == Some(false))) {
            return;
        }
        let top = self.new_block();
        let test = self.new_block();
        let outer_weight = self.weight;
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
        let ty = self.machine_type(value);
        let default = BlockId::from(switch.default.unwrap_or(switch.exit));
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
        let greatest = i64::MAX >> (64 - 8 * ty.size());
        let mut cases = Vec::with_capacity(switch.cases.len());
        for case in &switch.cases {
            let low = signed(case.low);
            let high = signed(case.high);
            let target = self.target(case.label.into());
            // An unsigned range may be two when it is read as signed.
            cases.push(ir::Case { low, high: if low <= high { high } else { greatest }, target });
            if low > high {
                cases.push(ir::Case { low: !greatest, high, target });
            }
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
            let condition = self.emit(Op::Compare(Condition::BelowEqual, offset, span), Type::I32);
            let next = self.new_block();
            let nonzero = self.target(case.label.into());
            let zero = self.target(next);
            self.terminate(Op::Branch { condition, nonzero, zero });
            self.label(next);
        }
        self.jump(default);
    }
}
