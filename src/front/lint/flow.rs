//! Follows control through a function's tree, to warn of a missing `return` and of a variable that is read before any
//! path can have set it. Where it is unsure, it takes code for dead and a variable for set.

use super::{Detail, Finding};
use crate::diag::{Loc, Warning};
use crate::front::sema::Sema;
use crate::front::sema::function::UnsetVariable;
use crate::front::tree::{AsmRole, Body, CallId, ExprId, ExprKind, Intrinsic, LabelId, Loop, Stmt, StmtId, SwitchId};
use crate::front::types::{Class, Qualifiers};
use crate::id::Id;
use crate::ir::Condition;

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

struct Flow<'a, 's> {
    sema: &'a Sema<'s>,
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

impl<'a, 's> Flow<'a, 's> {
    fn new(sema: &'a Sema<'s>, unset: &[UnsetVariable]) -> Self {
        let body = &sema.body;
        let mut variables = vec![Variable::Set; sema.body.slots.len()];
        for UnsetVariable { slot, .. } in unset {
            variables[slot.index()] = Variable::Unset;
        }
        Self {
            sema,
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
            Stmt::Empty | Stmt::Preset(_) | Stmt::EnterGuard(_) => {}
            Stmt::Expr(expr) => this.effect(expr),
            Stmt::Block { statements, .. } => {
                for statement in this.body.list(statements) {
                    this.statement(statement);
                }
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
                for &(operand, role) in asm.operands.iter() {
                    if role == AsmRole::Input { this.effect(operand) } else { this.write(operand) }
                }
                for &label in asm.labels.iter() {
                    this.target(label);
                }
            }
        });
    }

    fn branch<T>(&mut self, condition: ExprId, sides: [Option<T>; 2], walk: fn(&mut Self, T)) {
        self.value(condition);
        let truth = self.truth(condition, DEEPEST_CONDITION);
        let was_live = self.is_live;
        let mut goes_on = false;
        self.open_branches += 1;
        for (side, excluded) in sides.into_iter().zip([false, true]) {
            self.is_live = was_live && truth != Some(excluded);
            if let Some(side) = side {
                walk(self, side);
            }
            goes_on |= self.is_live;
        }
        self.open_branches -= 1;
        self.is_live = goes_on;
    }

    fn repeat(&mut self, Loop { condition, body, step, next, exit, tests_first, .. }: Loop) {
        let outer = self.repetition;
        let truth = self.truth(condition, DEEPEST_CONDITION);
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
        if let Some(step) = step {
            self.effect(step);
        }
        test(self);
        self.open_branches -= 1;
        self.is_live = self.is_target[exit.index()];
        if !self.has_passed_label {
            self.repetition = outer;
        }
    }

    fn switch(&mut self, value: ExprId, switch: SwitchId, body: StmtId) {
        self.value(value);
        let switch = &self.body.switches[switch];
        let mut tested = value;
        while let ExprKind::Convert(inner) = self.sema.kind(tested) {
            tested = inner;
        }
        // The cases may cover a narrow type, and gcc sees that.
        let may_be_covered = self.sema.class(tested) < Class::Short || self.sema.bit_field(tested).is_some();
        self.has_given_up |= self.body.constant(value).is_some();
        for label in switch.cases.iter().map(|case| case.label).chain(switch.default) {
            self.target(label);
        }
        if switch.default.is_none() && !may_be_covered && !matches!(self.sema.kind(tested), ExprKind::Compare(..)) {
            self.target(switch.exit);
        }
        self.open_branches += 1;
        self.is_live = false;
        self.statement(body);
        self.open_branches -= 1;
        self.label(switch.exit);
    }

    /// Whether a condition holds, if that is plain. gcc also knows the values of `const` variables.
    fn truth(&mut self, condition: ExprId, depth: u32) -> Option<bool> {
        let depth = depth.checked_sub(1)?;
        match self.sema.kind(condition) {
            ExprKind::Constant(bits) => Some(bits.get() != 0),
            ExprKind::AddressOf(object) if self.sema.is_string(object) => Some(true),
            ExprKind::Convert(inner)
            | ExprKind::Comma(_, inner)
            | ExprKind::Intrinsic(Intrinsic::Expect { value: inner, .. }) => self.truth(inner, depth),
            ExprKind::Compare(test @ (Condition::Equal | Condition::NotEqual), operand, zero)
                if self.body.constant(zero) == Some(0) =>
            {
                self.truth(operand, depth).map(|truth| truth == (test == Condition::NotEqual))
            }
            kind @ (ExprKind::And(left, right) | ExprKind::Or(left, right)) => {
                let deciding = matches!(kind, ExprKind::Or(..));
                let sides = [left, right].map(|side| self.truth(side, depth));
                if sides.contains(&Some(deciding)) { Some(deciding) } else { sides[0].and(sides[1]) }
            }
            ExprKind::Local(_) | ExprKind::Global { .. } => {
                let is_parameter = match self.sema.kind(condition) {
                    ExprKind::Local(slot) => self.body.head.parameters.iter().any(|&(_, parameter)| parameter == slot),
                    _ => false,
                };
                self.has_given_up |= self.sema.ty(condition).has(Qualifiers::CONST) && !is_parameter;
                None
            }
            _ => None,
        }
    }

    fn write(&mut self, place: ExprId) {
        let ExprKind::Local(slot) = self.sema.kind(self.sema.root_of(place).0) else { return self.value(place) };
        let variable = &mut self.variables[slot.index()];
        // A read stays a fault unless a later round of the same loop can see this write.
        let stays_read = match *variable {
            Variable::Read { repetition, .. } => repetition.is_none() || repetition != self.repetition,
            _ => false,
        };
        if !stays_read {
            *variable = Variable::Set;
        }
    }

    /// gcc seldom suspects a variable whose address is taken.
    fn expose(&mut self, place: ExprId) {
        if let ExprKind::Local(slot) = self.sema.kind(self.sema.root_of(place).0)
            && let variable @ Variable::Read { is_certain: false, .. } = &mut self.variables[slot.index()]
        {
            *variable = Variable::Set;
        }
        self.write(place);
    }

    /// For an expression whose value is not needed.
    fn effect(&mut self, mut expr: ExprId) {
        while let ExprKind::Convert(inner) = self.sema.kind(expr) {
            expr = inner;
        }
        if !matches!(self.sema.kind(expr), ExprKind::Local(_)) {
            self.value(expr);
        }
    }

    fn value(&mut self, expr: ExprId) {
        self.descend(|this| match this.sema.kind(expr) {
            ExprKind::Local(slot) if this.is_live && this.variables[slot.index()] == Variable::Unset => {
                let loc = this.sema.loc(expr);
                let is_certain = this.open_branches == 0;
                this.variables[slot.index()] = Variable::Read { loc, repetition: this.repetition, is_certain };
            }
            ExprKind::Convert(operand) if this.sema.class(expr) == Class::Void => this.effect(operand),
            ExprKind::AddressOf(place) => this.expose(place),
            ExprKind::Assign { target, value } | ExprKind::Copy { target, value, .. } => {
                this.value(value);
                this.write(target);
            }
            ExprKind::And(left, right) => this.branch(left, [Some(right), None], Self::value),
            ExprKind::Or(left, right) => this.branch(left, [None, Some(right)], Self::value),
            ExprKind::Conditional { condition, then, otherwise } => {
                this.branch(condition, [Some(then), Some(otherwise)], Self::value)
            }
            ExprKind::Sequence(steps) => {
                for step in this.body.list(steps) {
                    this.effect(step);
                }
            }
            ExprKind::Statement(statement) => this.statement(statement),
            kind => {
                for operand in this.body.operands(expr) {
                    this.value(operand);
                }
                this.is_live &= match kind {
                    ExprKind::Call(call) => this.may_return(call),
                    _ => !matches!(kind, ExprKind::Intrinsic(Intrinsic::Trap | Intrinsic::Unreachable)),
                };
            }
        });
    }

    fn may_return(&self, call: CallId) -> bool {
        let call = &self.body.calls[call];
        let name = match self.sema.kind(call.callee) {
            ExprKind::AddressOf(function) if let Some(entity) = self.sema.named_entity(function) => entity.name,
            _ => return !call.never_returns && !self.sema.has_noreturn_pointers,
        };
        !call.never_returns && !NEVER_RETURN.contains(&self.sema.pp.names.bytes(name))
    }
}

/// For the function that was just read.
pub fn check_flow(sema: &Sema) -> Vec<Finding> {
    let mut findings = Vec::new();
    let needs_result = !sema.function.result.is(Class::Void) && sema.wants(Warning::MissingReturn);
    let unset = &sema.function.unset_variables;
    if !needs_result && unset.is_empty() || sema.has_failed() {
        return findings;
    }
    let mut flow = Flow::new(sema, unset);
    for statement in sema.body.head.prologue.into_iter().chain(sema.body.head.root) {
        flow.statement(statement);
    }
    if flow.has_given_up {
        return findings;
    }
    for &UnsetVariable { slot, name, loc: declared } in unset {
        if let Variable::Read { loc, is_certain, .. } = flow.variables[slot.index()] {
            let warning = if is_certain { Warning::Uninitialized } else { Warning::MaybeUninitialized };
            let message = format!("{} is read before it is given a value", sema.quote(name));
            let note = Detail::Note(declared, "it is declared here, without an initializer");
            findings.push(Finding::new(warning, loc, message).with(note));
        }
    }
    if flow.is_live && needs_result {
        let name = sema.quote(sema.function.name);
        let message = format!("{name} can end here without returning its {}", sema.show(sema.function.result));
        findings.push(Finding::new(Warning::MissingReturn, sema.position, message));
    }
    findings
}
