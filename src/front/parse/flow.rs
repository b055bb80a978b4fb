//! Follows control through a function's tree, to warn of a missing `return` and of a variable that is read before any
//! path can have set it. Where it is unsure, it takes code for dead and a variable for set.

use super::Parser;
use crate::diag::{Loc, Warning};
use crate::front::names::Name;
use crate::front::tree::{AsmRole, Body, CallId, ExprId, ExprKind, Intrinsic, LabelId, Loop, Stmt, StmtId, SwitchId};
use crate::front::types::{Class, Qualifiers};
use crate::id::Id;
use crate::ir::{Condition, SlotId};

/// A deeper tree draws none of these warnings.
const DEEPEST: u32 = 1000;
/// How far into a condition its truth is sought.
const DEEPEST_CONDITION: u32 = 8;
/// gcc knows these whatever their declarations say.
const NEVER_RETURN: [&[u8]; 6] = [b"abort", b"exit", b"_exit", b"_Exit", b"longjmp", b"siglongjmp"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Variable {
    Unset,
    /// It was read while unset, perhaps in a stretch of code that can repeat and may yet set it.
    Read {
        loc: Loc,
        repetition: Option<u32>,
        is_certain: bool,
    },
    Set,
}

struct Flow<'a, 'o, 'p> {
    parser: &'a Parser<'o, 'p>,
    body: &'a Body,
    is_live: bool,
    is_target: Vec<bool>,
    variables: Vec<Variable>,
    /// The number of the outermost open loop, or of all that follows a label.
    repetition: Option<u32>,
    repetitions: u32,
    has_passed_label: bool,
    open_branches: u32,
    depth: u32,
    has_given_up: bool,
}

impl Parser<'_, '_> {
    /// For the function that was just read.
    pub(super) fn check_flow(&mut self) {
        let needs_result = !self.function.result.is(Class::Void) && self.lints(Warning::MissingReturn);
        let unset = std::mem::take(&mut self.function.unset_variables);
        if !needs_result && unset.is_empty() || self.has_failed() {
            return;
        }
        let mut flow = Flow::new(self, &unset);
        self.body.head.prologue.into_iter().chain(self.body.head.root).for_each(|statement| flow.statement(statement));
        let Flow { is_live, variables, has_given_up: false, .. } = flow else { return };
        for (slot, name, declared) in unset {
            if let Variable::Read { loc, is_certain, .. } = variables[slot.index()] {
                let warning = if is_certain { Warning::Uninitialized } else { Warning::MaybeUninitialized };
                self.warn(warning, loc, format!("{} is read before it is given a value", self.quote(name)));
                self.pp.diag.note(declared, "it is declared here, without an initializer");
            }
        }
        if is_live && needs_result {
            let (name, result) = (self.quote(self.function.name), self.show(self.function.result));
            self.warn(
                Warning::MissingReturn,
                self.previous.loc,
                format!("{name} can end here without returning its {result}"),
            );
        }
    }
}

impl<'a, 'o, 'p> Flow<'a, 'o, 'p> {
    fn new(parser: &'a Parser<'o, 'p>, unset: &[(SlotId, Name, Loc)]) -> Self {
        let (body, mut variables) = (&parser.body, vec![Variable::Set; parser.body.slots.len()]);
        unset.iter().for_each(|(slot, ..)| variables[slot.index()] = Variable::Unset);
        Self {
            parser,
            body,
            is_live: true,
            is_target: vec![false; body.labels.len()],
            variables,
            repetition: None,
            repetitions: 0,
            has_passed_label: false,
            open_branches: 0,
            depth: 0,
            has_given_up: false,
        }
    }

    fn descend(&mut self, walk: impl FnOnce(&mut Self)) {
        self.has_given_up |= self.depth == DEEPEST;
        if !self.has_given_up {
            self.depth += 1;
            walk(self);
            self.depth -= 1;
        }
    }

    fn target(&mut self, label: LabelId) {
        self.is_target[label.index()] |= self.is_live;
    }

    fn label(&mut self, label: LabelId) {
        self.is_live |= self.is_target[label.index()];
    }

    fn start_repetition(&mut self) {
        self.repetitions += 1;
        self.repetition.get_or_insert(self.repetitions);
    }

    fn statement(&mut self, statement: StmtId) {
        self.descend(|this| match this.body.stmts[statement] {
            Stmt::Empty => {}
            Stmt::Expr(expr) => this.effect(expr),
            Stmt::Block { statements, .. } => {
                this.body.list(statements).for_each(|statement| this.statement(statement))
            }
            Stmt::If { condition, then, otherwise } => this.branch(condition, [Some(then), otherwise], Self::statement),
            Stmt::Loop(repeated) => this.repeat(repeated),
            Stmt::Switch { value, switch, body } => this.switch(value, switch, body),
            Stmt::Label(label) => {
                if this.body.labels[label].is_named {
                    this.has_passed_label = true;
                    this.start_repetition();
                }
                this.label(label);
            }
            Stmt::Goto { label, .. } => {
                this.target(label);
                this.is_live = false;
            }
            Stmt::IndirectGoto(value) | Stmt::Return { value: Some(value), .. } => {
                this.value(value);
                this.is_live = false;
            }
            Stmt::Return { value: None, .. } => this.is_live = false,
            Stmt::Asm(asm) => {
                let asm = &this.body.asms[asm];
                asm.operands.iter().for_each(|&(operand, role)| {
                    if role == AsmRole::Input { this.effect(operand) } else { this.write(operand) }
                });
                asm.labels.iter().for_each(|&label| this.target(label));
            }
        });
    }

    fn branch<T>(&mut self, condition: ExprId, sides: [Option<T>; 2], walk: fn(&mut Self, T)) {
        self.value(condition);
        let (truth, was_live, mut goes_on) = (self.truth(condition, DEEPEST_CONDITION), self.is_live, false);
        self.open_branches += 1;
        for (side, excluded) in sides.into_iter().zip([false, true]) {
            self.is_live = was_live && truth != Some(excluded);
            side.into_iter().for_each(|side| walk(self, side));
            goes_on |= self.is_live;
        }
        (self.open_branches, self.is_live) = (self.open_branches - 1, goes_on);
    }

    fn repeat(&mut self, Loop { condition, body, step, next, exit, tests_first, .. }: Loop) {
        let (outer, truth) = (self.repetition, self.truth(condition, DEEPEST_CONDITION));
        let test = |this: &mut Self| {
            this.value(condition);
            this.is_target[exit.index()] |= this.is_live && truth != Some(true);
            this.is_live &= truth != Some(false);
        };
        self.start_repetition();
        if tests_first {
            test(self);
        }
        self.open_branches += 1;
        self.statement(body);
        self.label(next);
        step.into_iter().for_each(|step| self.effect(step));
        test(self);
        (self.open_branches, self.is_live) = (self.open_branches - 1, self.is_target[exit.index()]);
        if !self.has_passed_label {
            self.repetition = outer;
        }
    }

    fn switch(&mut self, value: ExprId, switch: SwitchId, body: StmtId) {
        self.value(value);
        let (switch, mut tested) = (&self.body.switches[switch], value);
        while let ExprKind::Convert(inner) = self.parser.kind(tested) {
            tested = inner;
        }
        // The cases may cover a narrow type, and gcc sees that.
        let may_be_covered = self.parser.class(tested) < Class::Short || self.parser.bit_field(tested).is_some();
        self.has_given_up |= self.body.constant(value).is_some();
        switch.cases.iter().map(|case| case.label).chain(switch.default).for_each(|label| self.target(label));
        if switch.default.is_none() && !may_be_covered && !matches!(self.parser.kind(tested), ExprKind::Compare(..)) {
            self.target(switch.exit);
        }
        (self.open_branches, self.is_live) = (self.open_branches + 1, false);
        self.statement(body);
        self.open_branches -= 1;
        self.label(switch.exit);
    }

    /// Whether a condition holds, if that is plain. gcc also knows the values of `const` variables.
    fn truth(&mut self, condition: ExprId, depth: u32) -> Option<bool> {
        let depth = depth.checked_sub(1)?;
        match self.parser.kind(condition) {
            ExprKind::Constant(bits) => Some(bits.get() != 0),
            ExprKind::AddressOf(object) if self.parser.is_string(object) => Some(true),
            ExprKind::Convert(inner)
            | ExprKind::Comma(_, inner)
            | ExprKind::Intrinsic(Intrinsic::Expect { value: inner, .. }) => self.truth(inner, depth),
            ExprKind::Compare(test @ (Condition::Equal | Condition::NotEqual), operand, zero)
                if self.body.constant(zero) == Some(0) =>
            {
                self.truth(operand, depth).map(|truth| truth == (test == Condition::NotEqual))
            }
            kind @ (ExprKind::And(left, right) | ExprKind::Or(left, right)) => {
                let (deciding, sides) =
                    (matches!(kind, ExprKind::Or(..)), [left, right].map(|side| self.truth(side, depth)));
                if sides.contains(&Some(deciding)) { Some(deciding) } else { sides[0].and(sides[1]) }
            }
            ExprKind::Local(_) | ExprKind::Global { .. } => {
                let is_parameter = matches!(self.parser.kind(condition), ExprKind::Local(slot) if self.body.head.parameters.iter().any(|it| it.1 == slot));
                self.has_given_up |= self.parser.ty(condition).has(Qualifiers::CONST) && !is_parameter;
                None
            }
            _ => None,
        }
    }

    fn write(&mut self, place: ExprId) {
        let ExprKind::Local(slot) = self.parser.kind(self.parser.root_of(place).0) else { return self.value(place) };
        let variable = &mut self.variables[slot.index()];
        if !matches!(*variable, Variable::Read { repetition, .. } if repetition.is_none() || repetition != self.repetition)
        {
            *variable = Variable::Set;
        }
    }

    /// For an expression whose value is not needed.
    fn effect(&mut self, mut expr: ExprId) {
        while let ExprKind::Convert(inner) = self.parser.kind(expr) {
            expr = inner;
        }
        if !matches!(self.parser.kind(expr), ExprKind::Local(_)) {
            self.value(expr);
        }
    }

    fn value(&mut self, expr: ExprId) {
        self.descend(|this| match this.parser.kind(expr) {
            ExprKind::Local(slot) if this.is_live && this.variables[slot.index()] == Variable::Unset => {
                let (loc, is_certain) = (this.parser.loc(expr), this.open_branches == 0);
                this.variables[slot.index()] = Variable::Read { loc, repetition: this.repetition, is_certain };
            }
            ExprKind::Convert(operand) if this.parser.class(expr) == Class::Void => this.effect(operand),
            ExprKind::AddressOf(place) => this.write(place),
            ExprKind::Assign { target, value } | ExprKind::Copy { target, value, .. } => {
                this.value(value);
                this.write(target);
            }
            ExprKind::And(left, right) => this.branch(left, [Some(right), None], Self::value),
            ExprKind::Or(left, right) => this.branch(left, [None, Some(right)], Self::value),
            ExprKind::Conditional { condition, then, otherwise } => {
                this.branch(condition, [Some(then), Some(otherwise)], Self::value)
            }
            ExprKind::Sequence(steps) => this.body.list(steps).for_each(|step| this.effect(step)),
            ExprKind::Statement(statement) => this.statement(statement),
            kind => {
                this.body.operands(expr).into_iter().for_each(|operand| this.value(operand));
                this.is_live &= match kind {
                    ExprKind::Call(call) => this.may_return(call),
                    _ => !matches!(kind, ExprKind::Intrinsic(Intrinsic::Trap | Intrinsic::Unreachable)),
                };
            }
        });
    }

    fn may_return(&self, call: CallId) -> bool {
        let call = &self.body.calls[call];
        let name = match self.parser.kind(call.callee) {
            ExprKind::AddressOf(function) if let Some(entity) = self.parser.named_entity(function) => entity.name,
            _ => return !call.never_returns && !self.parser.has_noreturn_pointers,
        };
        !call.never_returns && !NEVER_RETURN.contains(&self.parser.pp.names.bytes(name))
    }
}
