//! Labels, `switch` and jump statements (C17 6.8.1, 6.8.4.2, 6.8.6), and the guards that jumps must run.

use hashbrown::HashMap;

use super::attribute::{Attributes, Marks};
use super::conversion::Purpose;
use super::late::Integer;
use super::symbol::Origin;
use super::{Parsed, Parser};
use crate::diag::{self, Loc, Warning};
use crate::front::Standard;
use crate::front::names::Name;
use crate::front::token::{Kind, Token};
use crate::front::tree::{Case, ExprId, Guard, GuardId, Label, LabelId, Stmt, StmtId, Switch, SwitchId};
use crate::front::types::{Class, Type};
use crate::id::Id;
use crate::ir::constant::Bits;
use crate::ir::{Sign, SlotId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GuardKind {
    Cleanup,
    VariableArray,
    StatementExpression,
}

#[derive(Clone, Copy)]
struct NamedLabel {
    id: LabelId,
    /// Of its definition, or until then of its first mention.
    loc: Loc,
    is_defined: bool,
    may_be_unused: bool,
}

#[derive(Clone, Copy)]
struct OpenSwitch {
    id: SwitchId,
    class: Class,
    guard: Option<GuardId>,
}

/// A `case` whose value or range is known only at run time.
struct LateCase {
    low: ExprId,
    high: Option<ExprId>,
    label: LabelId,
}

#[derive(Default)]
pub struct Jumps {
    pub guard: Option<GuardId>,
    pub break_target: Option<LabelId>,
    pub continue_target: Option<LabelId>,
    /// How many labels and cases have been read.
    pub placed_labels: u32,
    /// The names that may have been labels in what was skipped after an error.
    pub skipped: Vec<Name>,
    switch: Option<OpenSwitch>,
    named: HashMap<Name, NamedLabel>,
    /// What each `__label__` in force hides.
    hidden: Vec<(Name, Option<NamedLabel>)>,
    gotos: Vec<(LabelId, Option<GuardId>, Loc)>,
    /// Those of the open switches, innermost last.
    late_cases: Vec<LateCase>,
    /// Indexed by [`GuardId`].
    guard_kinds: Vec<GuardKind>,
    /// The local labels that nested functions can see, each with its jump buffer.
    pub receivers: Vec<(LabelId, SlotId)>,
    /// Those of the functions around this one.
    outer: HashMap<Name, (LabelId, SlotId)>,
}

impl Jumps {
    pub fn local_label_count(&self) -> usize {
        self.hidden.len()
    }
}

impl Parser<'_, '_> {
    /// Has `action` run whenever the rest of the current block is left.
    pub(super) fn add_guard(&mut self, action: ExprId, kind: GuardKind) {
        let jumps = &mut self.function.jumps;
        jumps.guard_kinds.resize(self.body.guards.len(), GuardKind::Cleanup);
        jumps.guard_kinds.push(kind);
        jumps.guard = Some(GuardId::push(&mut self.body.guards, Guard { parent: jumps.guard, action }));
    }

    /// Memory from `alloca` lasts until the function returns, so the arrays now in scope cannot be freed before that.
    pub(super) fn keep_variable_arrays(&mut self) {
        let in_force: Vec<_> = self.body.guards_left(self.function.jumps.guard, None).collect();
        for guard in in_force {
            if self.function.jumps.guard_kinds[guard.index()] == GuardKind::VariableArray {
                self.body.guards[guard].action = self.sequence(Vec::new(), Loc::NONE);
            }
        }
    }

    pub(super) fn new_label(&mut self) -> LabelId {
        LabelId::push(&mut self.body.labels, Label { guard: self.function.jumps.guard, ..Label::default() })
    }

    fn label_named(&mut self, Token { name, loc, .. }: Token) -> &mut NamedLabel {
        let new = || NamedLabel {
            id: LabelId::push(&mut self.body.labels, Label::default()),
            loc,
            is_defined: false,
            may_be_unused: false,
        };
        self.function.jumps.named.entry(name).or_insert_with(new)
    }

    /// The state in which a nested function starts.
    pub(super) fn jumps_for_nested(&mut self) -> Jumps {
        let mut outer = self.function.jumps.outer.clone();
        for index in 0..self.function.jumps.hidden.len() {
            let name = self.function.jumps.hidden[index].0;
            let label = self.label_named(Token { name, ..self.token }).id;
            let known = self.function.jumps.receivers.iter().copied().find(|receiver| receiver.0 == label);
            let receiver = known.unwrap_or_else(|| (label, self.new_jump_buffer()));
            self.function.jumps.receivers.extend(known.is_none().then_some(receiver));
            outer.insert(name, receiver);
        }
        Jumps { outer, ..Jumps::default() }
    }

    /// The label of a function around this one that a name stands for, and its jump buffer.
    fn outer_label(&mut self, name: Name) -> Option<(LabelId, SlotId)> {
        let jumps = &self.function.jumps;
        let &(label, buffer) = jumps.outer.get(&name).filter(|_| jumps.hidden.iter().all(|local| local.0 != name))?;
        self.body.labels[label].is_named = true;
        Some((label, buffer))
    }

    /// The name of a label that is jumped to from here.
    pub(super) fn jump_target(&mut self) -> Parsed<LabelId> {
        let name = self.expect(Kind::Identifier)?;
        let label = self.label_named(name).id;
        self.body.labels[label].is_named = true;
        self.function.jumps.gotos.push((label, self.function.jumps.guard, name.loc));
        Ok(label)
    }

    #[inline]
    pub(super) fn at_label(&mut self) -> bool {
        match self.token.kind {
            Kind::Identifier => self.peek().kind == Kind::Colon,
            kind => kind == Kind::Case || kind == Kind::Default,
        }
    }

    /// `identifier :`, `case constant-expression [... constant-expression] :` or `default :`, after `attributes`
    pub(super) fn label(&mut self, mut attributes: Attributes) -> Parsed<()> {
        let token = self.advance();
        let label = if token.kind == Kind::Identifier { self.define_label(token)? } else { self.switch_label(token)? };
        self.expect(Kind::Colon)?;
        if token.kind == Kind::Identifier {
            // `[[attributes]]` are those of what follows.
            if self.token.name != Name::NONE {
                self.attributes(&mut attributes)?;
            }
            self.label_named(token).may_be_unused = attributes.marks.contains(Marks::UNUSED);
        }
        self.function.jumps.placed_labels += 1;
        self.push_statement(Stmt::Label(label));
        Ok(())
    }

    fn define_label(&mut self, name: Token) -> Parsed<LabelId> {
        if self.outer_label(name.name).is_some() {
            return self.fail(name.loc, format!("the label {} belongs to an outer function", self.quote(name.name)));
        }
        let label = self.label_named(name);
        let NamedLabel { id, loc, is_defined, .. } = *label;
        (label.loc, label.is_defined) = (name.loc, true);
        if is_defined {
            return self.clash(name.loc, format!("duplicate label {}", self.quote(name.name)), loc);
        }
        self.body.labels[id].guard = self.function.jumps.guard;
        Ok(id)
    }

    fn switch_label(&mut self, Token { kind, loc, .. }: Token) -> Parsed<LabelId> {
        let Some(switch) = self.function.jumps.switch else {
            return self.fail(loc, "this label is not inside a 'switch'");
        };
        let label = self.new_label();
        self.check_entry(label, switch.guard, loc);
        if kind == Kind::Default {
            let earlier = self.body.switches[switch.id].default.replace(label);
            return if earlier.is_none() { Ok(label) } else { self.fail(loc, "this 'switch' already has a 'default'") };
        }
        let slots = self.scope_slots.len();
        let (low, high) = (self.late_integer()?, self.eat_range().then(|| self.late_integer()).transpose()?);
        let (Integer::Known(low, _), Integer::Known(high, _)) = (low, high.unwrap_or(low)) else {
            // They are computed at the head of the switch, so their temporaries belong to no block within it.
            self.scope_slots.truncate(slots);
            let mut converted = |bound| match bound {
                Integer::Known(bits, _) => {
                    self.constant(self.model.wrap(bits, switch.class), Type::basic(switch.class), loc)
                }
                Integer::Late(value) => self.convert(value, Type::basic(switch.class)),
            };
            let case = LateCase { low: converted(low), high: high.map(converted), label };
            self.function.jumps.late_cases.push(case);
            return Ok(label);
        };
        let (low, high) = (self.model.wrap(low, switch.class), self.model.wrap(high, switch.class));
        if self.rank(low, switch.class) <= self.rank(high, switch.class) {
            self.body.switches[switch.id].cases.push(Case { low, high, label, loc });
        } else {
            self.warn(Warning::Unnamed, loc, "this range is empty");
        }
        Ok(label)
    }

    /// A key that orders values as their class does.
    fn rank(&self, value: Bits, class: Class) -> Bits {
        if self.model.sign(class) == Sign::Signed { value } else { value ^ Bits::MIN }
    }

    /// `switch ( expression ) statement`
    pub(super) fn switch_statement(&mut self) -> Parsed<StmtId> {
        let loc = self.advance().loc;
        let tested = self.parenthesized(Self::expression)?;
        let value = self.rvalue(tested)?;
        if !self.class(value).is_integer() {
            return self.bad_operands(
                loc,
                format!("'switch' needs an integer, not {}", self.show(self.ty(value))),
                &[value],
            );
        }
        let value = self.in_carrier(value);
        let (value, exit) = (self.promote(value), self.new_label());
        let id = SwitchId::push(&mut self.body.switches, Switch { cases: Vec::new(), default: None, exit });
        let (class, guard) = (self.class(value), self.function.jumps.guard);
        let outer = self.function.jumps.switch.replace(OpenSwitch { id, class, guard });
        let first_late = self.function.jumps.late_cases.len();
        let body = self.breakable(exit);
        self.function.jumps.switch = outer;
        let late = self.function.jumps.late_cases.split_off(first_late);

        let mut cases = std::mem::take(&mut self.body.switches[id].cases);
        cases.sort_by_key(|case| self.rank(case.low, class));
        for pair in cases.windows(2) {
            if self.rank(pair[1].low, class) <= self.rank(pair[0].high, class) {
                let _ = self.clash::<()>(pair[1].loc, format!("duplicate case value {}", pair[1].low), pair[0].loc);
            }
        }
        self.body.switches[id].cases = cases;
        if late.is_empty() {
            if !self.has_failed() {
                self.check_enumerators(tested, id, loc);
            }
            return Ok(self.add_statement(Stmt::Switch { value, switch: id, body: body? }));
        }
        self.block(|this| {
            let value = this.test_late_cases(value, id, late);
            this.push_statement(Stmt::Switch { value, switch: id, body: body? });
            Ok(())
        })
    }

    /// Adds the tests that go in front of a switch, so that the first label to match wins, and gives the saved value.
    fn test_late_cases(&mut self, value: ExprId, id: SwitchId, late: Vec<LateCase>) -> ExprId {
        let (loc, mut setup) = (self.loc(value), Vec::new());
        let value = self.saved(value, &mut setup);
        setup.into_iter().for_each(|step| _ = self.push_statement(Stmt::Expr(step)));
        for LateCase { low, high, label } in late {
            let cases: Vec<_> = self.body.switches[id].cases.extract_if(.., |case| case.label < label).collect();
            cases
                .iter()
                .map(|case| case.label)
                .chain([label])
                .for_each(|label| self.body.labels[label].is_named = true);
            if !cases.is_empty() {
                let (exit, body) = (self.new_label(), self.add_statement(Stmt::Empty));
                let switch = SwitchId::push(&mut self.body.switches, Switch { cases, default: None, exit });
                self.push_statement(Stmt::Switch { value, switch, body });
            }
            let mut condition =
                self.arithmetic(if high.is_some() { Kind::GreaterEqual } else { Kind::EqualEqual }, value, low, loc);
            if let Some(high) = high {
                let is_within = self.arithmetic(Kind::LessEqual, value, high, loc);
                condition = self.logical(Kind::AndAnd, condition, is_within, loc);
            }
            let then = self.add_statement(Stmt::Goto { label, from: self.function.jumps.guard });
            self.push_statement(Stmt::If { condition, then, otherwise: None });
        }
        value
    }

    /// `goto identifier` or `goto * expression`
    pub(super) fn goto_statement(&mut self) -> Parsed<Stmt> {
        self.advance();
        if let Some((_, buffer)) = self.outer_label(self.token.name) {
            let loc = self.expect(Kind::Identifier)?.loc;
            let buffer = self.address_of_slot(buffer, loc);
            return self.long_jump(buffer, loc).map(Stmt::Expr);
        }
        if !self.eat(Kind::Star) {
            return Ok(Stmt::Goto { label: self.jump_target()?, from: self.function.jumps.guard });
        }
        self.extension(self.previous.loc, "jumps to an address");
        let (target, any) = (self.expression()?, self.void_pointer());
        let target = self.rvalue(target)?;
        match self.class(target).is_integer_or_pointer() {
            true => Ok(Stmt::IndirectGoto(self.convert(target, any))),
            false => self.fail(self.loc(target), "'goto *' needs a pointer"),
        }
    }

    pub(super) fn break_or_continue(&mut self) -> Parsed<Stmt> {
        let (Token { kind, loc, .. }, jumps) = (self.advance(), &self.function.jumps);
        match (kind, jumps.break_target, jumps.continue_target) {
            (Kind::Break, Some(label), _) | (Kind::Continue, _, Some(label)) => {
                Ok(Stmt::Goto { label, from: jumps.guard })
            }
            (Kind::Break, ..) => self.fail(loc, "'break' is not inside a loop or 'switch'"),
            _ => self.fail(loc, "'continue' is not inside a loop"),
        }
    }

    /// `return [expression]`
    pub(super) fn return_statement(&mut self) -> Parsed<Stmt> {
        let (loc, result, from) = (self.advance().loc, self.function.result, self.function.jumps.guard);
        if self.at(Kind::Semicolon) {
            if !result.is(Class::Void)
                && (self.options.language.standard >= Standard::C99 || self.lints(Warning::MissingReturn))
            {
                self.warn(
                    Warning::ReturnType,
                    loc,
                    format!(
                        "'return' has no value, but {} returns {}",
                        self.quote(self.function.name),
                        self.show(result)
                    ),
                );
            }
            return Ok(Stmt::Return { value: None, from });
        }
        let expr = self.expression()?;
        if result.is(Class::Void) {
            if self.class(expr) != Class::Void {
                self.warn(
                    Warning::ReturnType,
                    loc,
                    format!("'return' has a value, but {} returns 'void'", self.quote(self.function.name)),
                );
                self.label_types(&[expr]);
            } else {
                self.extension(loc, "'void' expressions after 'return'");
            }
            return Ok(Stmt::Return { value: Some(self.cast(expr, Type::VOID, loc)?), from });
        }
        let mut value = self.assignable(expr, result, Purpose::Return)?;
        if result.is(Class::Pointer) {
            self.check_returned_pointer(value);
        }
        if from.is_some() && result.class().is_aggregate() {
            // The guards run first, and may change or free the object.
            let copy = self.temporary(result, loc);
            value = self.store(copy, value, loc);
        }
        Ok(Stmt::Return { value: Some(value), from })
    }

    /// `&& identifier`
    pub(super) fn label_address(&mut self) -> Parsed<ExprId> {
        let (loc, name) = (self.advance().loc, self.expect(Kind::Identifier)?);
        if self.function.name == Name::NONE {
            return self.fail(loc, "a label has an address only inside its function");
        }
        self.extension(loc, "addresses of labels");
        let id = self.outer_label(name.name).map_or_else(|| self.label_named(name).id, |(label, _)| label);
        let symbol =
            self.body.labels[id].symbol.unwrap_or_else(|| self.new_entity(Name::NONE, loc, Type::VOID, Origin::Label));
        self.body.labels[id] = Label { is_named: true, symbol: Some(symbol), ..self.body.labels[id] };
        let place = self.global(symbol, Type::VOID, loc);
        Ok(self.address_of(place, loc))
    }

    /// `__label__ identifier, ... ;`
    pub(super) fn local_labels(&mut self) -> Parsed<()> {
        let loc = self.advance().loc;
        self.extension(loc, "local labels");
        loop {
            let (name, jumps) = (self.expect(Kind::Identifier)?.name, &mut self.function.jumps);
            jumps.hidden.push((name, jumps.named.remove(&name)));
            if !self.eat(Kind::Comma) {
                return self.expect(Kind::Semicolon).map(drop);
            }
        }
    }

    /// Ends the scope of all `__label__` names but the first `count`.
    #[inline]
    pub(super) fn close_local_labels(&mut self, count: usize) {
        while self.function.jumps.hidden.len() > count {
            let jumps = &mut self.function.jumps;
            let (name, outer) = jumps.hidden.pop().expect("there is one");
            let local = jumps.named.remove(&name);
            jumps.named.extend(outer.map(|outer| (name, outer)));
            local.into_iter().for_each(|label| self.check_defined(name, label));
        }
    }

    fn check_defined(&mut self, name: Name, label: NamedLabel) {
        match (label.is_defined, self.body.labels[label.id].is_named) {
            (false, true) if !self.function.jumps.skipped.contains(&name) => {
                let defined = self.function.jumps.named.iter().filter(|(_, label)| label.is_defined);
                let names = std::collections::BTreeSet::from_iter(defined.map(|(&name, _)| self.pp.names.bytes(name)));
                let guess = diag::did_you_mean(self.pp.names.bytes(name), names);
                self.error(label.loc, format!("the label {} is used but not defined{guess}", self.quote(name)));
            }
            (true, false) if !label.may_be_unused && self.lints(Warning::UnusedLabel) && !self.has_failed() => {
                self.warn(Warning::UnusedLabel, label.loc, format!("the label {} is never used", self.quote(name)));
            }
            _ => {}
        }
    }

    /// Checks a function's labels and jumps, once all are known, and forgets them.
    pub(super) fn finish_jumps(&mut self) {
        self.function.jumps.receivers.clear();
        let mut labels: Vec<_> = self.function.jumps.named.iter().map(|(&name, &label)| (name, label)).collect();
        labels.sort_by_key(|(_, label)| label.id);
        labels.into_iter().for_each(|(name, label)| self.check_defined(name, label));
        self.function.jumps.named.clear();
        self.function.jumps.skipped.clear();
        for (label, from, loc) in std::mem::take(&mut self.function.jumps.gotos) {
            self.check_entry(label, from, loc);
        }
    }

    /// A jump must not enter a statement expression, or the scope of a variable-length array.
    fn check_entry(&mut self, label: LabelId, from: Option<GuardId>, loc: Loc) {
        let complaint = |guard: GuardId| match self.function.jumps.guard_kinds[guard.index()] {
            GuardKind::Cleanup => None,
            GuardKind::VariableArray => {
                Some("this jumps into the scope of a variable-length array, or of a type that has one")
            }
            GuardKind::StatementExpression => Some("this jumps into a statement expression"),
        };
        let complaint = self.body.guards_left(self.body.labels[label].guard, from).find_map(complaint);
        if let Some(complaint) = complaint {
            self.error(loc, complaint);
        }
    }
}
