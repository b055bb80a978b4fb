//! Labels and jump statements (C17 6.8.1, 6.8.6), and the guards that jumps must run.

use hashbrown::HashMap;

use super::conversion::Purpose;
use super::gnu::label_values::LabelValue;
use super::gnu::nested;
use super::switch::{LateCase, OpenSwitch};
use super::symbol::Origin;
use super::{Parsed, Sema};
use crate::diag::{self, Loc, Warning};
use crate::front::attributes::{Attributes, Marks};
use crate::front::names::Name;
use crate::front::token::Word;
use crate::front::tree::{ExprId, Guard, GuardId, Label, LabelId, Stmt};
use crate::front::types::{Class, Type};
use crate::front::{Standard, lint};
use crate::id::Id;
use crate::ir::SlotId;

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

/// A `__label__` in force, and the label of the same name that it hides.
struct LocalLabel {
    name: Name,
    hidden: Option<NamedLabel>,
}

/// A jump to a named label, which is checked once all labels are known.
struct Goto {
    label: LabelId,
    /// The innermost guard in force at the jump.
    from: Option<GuardId>,
    loc: Loc,
}

/// A local label that nested functions can jump to, through a jump buffer.
#[derive(Clone, Copy)]
pub struct Receiver {
    pub label: LabelId,
    pub buffer: SlotId,
}

/// The labels and guards of the function being read.
#[derive(Default)]
pub struct Jumps {
    /// The innermost guard in force.
    pub guard: Option<GuardId>,
    pub break_target: Option<LabelId>,
    pub continue_target: Option<LabelId>,
    /// How many labels and cases have been read.
    pub placed_labels: u32,
    /// The names that may have been labels in what was skipped after an error.
    pub skipped: Vec<Name>,
    pub switch: Option<OpenSwitch>,
    named: HashMap<Name, NamedLabel>,
    local_labels: Vec<LocalLabel>,
    gotos: Vec<Goto>,
    /// Those of the open switches, innermost last.
    pub late_cases: Vec<LateCase>,
    /// Indexed by [`GuardId`].
    guard_kinds: Vec<GuardKind>,
    pub receivers: Vec<Receiver>,
    /// The receivers of the functions around this one.
    outer: HashMap<Name, Receiver>,
}

impl Jumps {
    pub fn local_label_count(&self) -> usize {
        self.local_labels.len()
    }

    /// `__label__`
    pub fn declare_local_label(&mut self, name: Name) {
        let hidden = self.named.remove(&name);
        self.local_labels.push(LocalLabel { name, hidden });
    }
}

/// Has `action` run whenever the rest of the current block is left.
pub fn add_guard(sema: &mut Sema, action: ExprId, kind: GuardKind) {
    let jumps = &mut sema.function.jumps;
    jumps.guard_kinds.resize(sema.body.guards.len(), GuardKind::Cleanup);
    jumps.guard_kinds.push(kind);
    jumps.guard = Some(GuardId::push(&mut sema.body.guards, Guard { parent: jumps.guard, action, record: None }));
}

/// Memory from `alloca` lasts until the function returns, so the arrays now in scope cannot be freed before that.
pub fn keep_variable_arrays(sema: &mut Sema) {
    let in_force: Vec<_> = sema.body.guards_left(sema.function.jumps.guard, None).collect();
    for guard in in_force {
        if sema.function.jumps.guard_kinds[guard.index()] == GuardKind::VariableArray {
            sema.body.guards[guard].action = sema.sequence(Vec::new(), Loc::NONE);
        }
    }
}

pub fn new_label(sema: &mut Sema) -> LabelId {
    LabelId::push(&mut sema.body.labels, Label { guard: sema.function.jumps.guard, ..Label::default() })
}

fn label_named<'a>(sema: &'a mut Sema, Word { name, loc }: Word) -> &'a mut NamedLabel {
    let new = || NamedLabel {
        id: LabelId::push(&mut sema.body.labels, Label::default()),
        loc,
        is_defined: false,
        may_be_unused: false,
    };
    sema.function.jumps.named.entry(name).or_insert_with(new)
}

/// The state in which a nested function starts, whose body is at `loc`.
pub fn for_nested_function(sema: &mut Sema, loc: Loc) -> Jumps {
    let mut outer = sema.function.jumps.outer.clone();
    for index in 0..sema.function.jumps.local_labels.len() {
        let name = sema.function.jumps.local_labels[index].name;
        let label = label_named(sema, Word { name, loc }).id;
        let known = sema.function.jumps.receivers.iter().copied().find(|receiver| receiver.label == label);
        let receiver = known.unwrap_or_else(|| {
            let receiver = Receiver { label, buffer: nested::new_jump_buffer(sema) };
            sema.function.jumps.receivers.push(receiver);
            receiver
        });
        outer.insert(name, receiver);
    }
    Jumps { outer, ..Jumps::default() }
}

/// The label of a function around this one that a name stands for.
fn outer_label(sema: &mut Sema, name: Name) -> Option<Receiver> {
    let jumps = &sema.function.jumps;
    let receiver = *jumps.outer.get(&name)?;
    if jumps.local_labels.iter().any(|local| local.name == name) {
        return None;
    }
    sema.body.labels[receiver.label].is_named = true;
    Some(receiver)
}

/// The label of this name, which is jumped to from here.
pub fn target_label(sema: &mut Sema, word: Word) -> LabelId {
    let label = label_named(sema, word).id;
    sema.body.labels[label].is_named = true;
    sema.function.jumps.gotos.push(Goto { label, from: sema.function.jumps.guard, loc: word.loc });
    label
}

pub fn define_label(sema: &mut Sema, name: Word) -> Parsed<LabelId> {
    if outer_label(sema, name.name).is_some() {
        return sema.fail(name.loc, format!("the label {} belongs to an outer function", sema.quote(name.name)));
    }
    let label = label_named(sema, name);
    let NamedLabel { id, loc, is_defined, .. } = *label;
    label.loc = name.loc;
    label.is_defined = true;
    if is_defined {
        return sema.clash(name.loc, format!("duplicate label {}", sema.quote(name.name)), loc);
    }
    sema.body.labels[id].guard = sema.function.jumps.guard;
    Ok(id)
}

pub fn set_label_attributes(sema: &mut Sema, word: Word, attributes: &Attributes) {
    label_named(sema, word).may_be_unused = attributes.marks.contains(Marks::UNUSED);
}

/// Appends a label to the open block.
pub fn place_label(sema: &mut Sema, label: LabelId) {
    sema.function.jumps.placed_labels += 1;
    sema.push_statement(Stmt::Label(label));
}

/// A `goto` to the label of a function around this one is a long jump.
pub fn goto(sema: &mut Sema, word: Word) -> Parsed<Stmt> {
    if let Some(Receiver { buffer, .. }) = outer_label(sema, word.name) {
        let buffer = nested::address_of_slot(sema, buffer, word.loc);
        return nested::long_jump(sema, buffer, word.loc).map(Stmt::Expr);
    }
    Ok(Stmt::Goto { label: target_label(sema, word), from: sema.function.jumps.guard })
}

pub fn indirect_goto(sema: &mut Sema, target: ExprId) -> Parsed<Stmt> {
    let any = sema.void_pointer();
    let target = sema.rvalue(target)?;
    if !sema.class(target).is_integer_or_pointer() {
        return sema.fail(sema.loc(target), "'goto *' needs a pointer");
    }
    Ok(Stmt::IndirectGoto(sema.convert(target, any)))
}

pub fn return_nothing(sema: &mut Sema, loc: Loc) -> Stmt {
    let result = sema.function.result;
    let is_forbidden = sema.options.language.standard >= Standard::C99 || sema.wants(Warning::MissingReturn);
    if !result.is(Class::Void) && is_forbidden {
        let message =
            format!("'return' has no value, but {} returns {}", sema.quote(sema.function.name), sema.show(result));
        sema.warn(Warning::ReturnType, loc, message);
    }
    Stmt::Return { value: None, from: sema.function.jumps.guard }
}

pub fn return_value(sema: &mut Sema, expr: ExprId, loc: Loc) -> Parsed<Stmt> {
    let result = sema.function.result;
    let from = sema.function.jumps.guard;
    if result.is(Class::Void) {
        if sema.class(expr) == Class::Void {
            sema.extension(loc, "'void' expressions after 'return'");
        } else {
            let message = format!("'return' has a value, but {} returns 'void'", sema.quote(sema.function.name));
            sema.warn(Warning::ReturnType, loc, message);
            sema.label_types(&[expr]);
        }
        return Ok(Stmt::Return { value: Some(sema.cast(expr, Type::VOID, loc)?), from });
    }
    let mut value = sema.assignable(expr, result, Purpose::Return)?;
    if result.is(Class::Pointer) {
        sema.report(lint::check_returned_pointer(sema, value));
    }
    if from.is_some() && result.class().is_aggregate() {
        // The guards run first, and may change or free the object.
        let copy = sema.temporary(result, loc);
        value = sema.store(copy, value, loc);
    }
    Ok(Stmt::Return { value: Some(value), from })
}

/// `&&` at `loc`, applied to a label.
pub fn address_of_label(sema: &mut Sema, word: Word, loc: Loc) -> Parsed<ExprId> {
    if sema.function.name == Name::NONE {
        return sema.fail(loc, "a label has an address only inside its function");
    }
    sema.extension(loc, "addresses of labels");
    let id = match outer_label(sema, word.name) {
        Some(receiver) => receiver.label,
        None => label_named(sema, word).id,
    };
    let symbol =
        sema.body.labels[id].symbol.unwrap_or_else(|| sema.new_entity(Name::NONE, loc, Type::VOID, Origin::Label));
    sema.body.labels[id] = Label { is_named: true, symbol: Some(symbol), ..sema.body.labels[id] };
    let place = sema.global(symbol, Type::VOID, loc);
    let address = sema.address_of(place, loc);
    let expr = (!sema.is_constant_needed()).then_some(address);
    sema.function.label_values.push(LabelValue { label: id, expr });
    Ok(address)
}

/// Ends the scope of all `__label__` names but the first `count`.
#[inline]
pub fn close_local_labels(sema: &mut Sema, count: usize) {
    while sema.function.jumps.local_labels.len() > count {
        let jumps = &mut sema.function.jumps;
        let LocalLabel { name, hidden } = jumps.local_labels.pop().expect("there is one");
        let local = jumps.named.remove(&name);
        if let Some(hidden) = hidden {
            jumps.named.insert(name, hidden);
        }
        if let Some(label) = local {
            check_defined(sema, name, label);
        }
    }
}

fn check_defined(sema: &mut Sema, name: Name, label: NamedLabel) {
    match (label.is_defined, sema.body.labels[label.id].is_named) {
        (false, true) if !sema.function.jumps.skipped.contains(&name) => {
            let defined = sema.function.jumps.named.iter().filter(|(_, label)| label.is_defined);
            let names = std::collections::BTreeSet::from_iter(defined.map(|(&name, _)| sema.pp.names.bytes(name)));
            let guess = diag::did_you_mean(sema.pp.names.bytes(name), names);
            sema.error(label.loc, format!("the label {} is used but not defined{guess}", sema.quote(name)));
        }
        (true, false) if !label.may_be_unused => sema.report(lint::check_unused_label(sema, name, label.loc)),
        _ => {}
    }
}

/// Checks a function's labels and jumps, once all are known, and forgets them.
pub fn finish(sema: &mut Sema) {
    sema.function.jumps.receivers.clear();
    let mut labels: Vec<_> = sema.function.jumps.named.iter().map(|(&name, &label)| (name, label)).collect();
    labels.sort_by_key(|(_, label)| label.id);
    for (name, label) in labels {
        check_defined(sema, name, label);
    }
    sema.function.jumps.named.clear();
    sema.function.jumps.skipped.clear();
    for Goto { label, from, loc } in std::mem::take(&mut sema.function.jumps.gotos) {
        check_entry(sema, label, from, loc);
    }
}

/// A jump must not enter a statement expression, or the scope of a variable-length array.
pub fn check_entry(sema: &mut Sema, label: LabelId, from: Option<GuardId>, loc: Loc) {
    let complaint = |guard: GuardId| match sema.function.jumps.guard_kinds[guard.index()] {
        GuardKind::Cleanup => None,
        GuardKind::VariableArray => {
            Some("this jumps into the scope of a variable-length array, or of a type that has one")
        }
        GuardKind::StatementExpression => Some("this jumps into a statement expression"),
    };
    let entered = || sema.body.guards_left(sema.body.labels[label].guard, from);
    let complaint = entered().find_map(complaint);
    if entered().next().is_some() {
        sema.body.labels[label].is_entered_from_outside = true;
    }
    if let Some(complaint) = complaint {
        sema.error(loc, complaint);
    }
}
