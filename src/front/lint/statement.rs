//! Warnings about statements.

use super::{Detail, Finding};
use crate::diag::{Loc, Warning};
use crate::front::attributes::Marks;
use crate::front::sema::Sema;
use crate::front::tree::{CallId, ExprId, ExprKind, SwitchId};
use crate::front::types::{Class, Qualifiers};
use crate::id::Id;
use crate::ir::constant::Bits;
use crate::ir::{BinaryOp, Condition};

/// The most enumerators that one message names.
const MOST_NAMED: usize = 4;

/// For the expression that a statement tests.
#[inline]
pub fn check_condition(sema: &Sema, expr: ExprId) -> Option<Finding> {
    let ExprKind::Assign { target, value } = sema.kind(expr) else { return None };
    if sema.function.latest_parenthesized == Some(expr) || !sema.wants(Warning::Parentheses) {
        return None;
    }
    let finding = Finding::new(Warning::Parentheses, sema.loc(expr), "this condition assigns; did you mean '=='?")
        .with(Detail::Operand(target))
        .with(Detail::Operand(value))
        .with(Detail::Fix { start: sema.loc(expr), length: 1, text: "==".into() })
        .with(Detail::Advice("put the assignment in parentheses if it is meant"));
    Some(finding)
}

/// For a `;` that stands right behind the condition of an `if` without `else`.
pub fn check_empty_body(sema: &Sema, loc: Loc) -> Option<Finding> {
    let message = "this ';' is all that the 'if' governs";
    sema.wants(Warning::EmptyBody).then(|| Finding::new(Warning::EmptyBody, loc, message))
}

/// For an expression statement.
#[inline]
pub fn check_discarded(sema: &Sema, expr: ExprId) -> Option<Finding> {
    let has_no_effect = match sema.kind(expr) {
        _ if sema.function.statement_expressions > 0 => false,
        ExprKind::Call(call) => return check_ignored_result(sema, expr, call),
        ExprKind::Compare(..) | ExprKind::Binary(..) => true,
        ExprKind::Local(_) => !sema.ty(expr).has(Qualifiers::VOLATILE),
        _ => false,
    };
    if !has_no_effect || !sema.wants(Warning::UnusedValue) || sema.pp.diag.sources.is_expanded(sema.loc(expr)) {
        return None;
    }
    let guess = match sema.kind(expr) {
        ExprKind::Compare(Condition::Equal, left, _) if sema.is_lvalue(left) => "; did you mean '='?",
        _ => "",
    };
    let message = format!("this value is computed and not used{guess}");
    Some(Finding::new(Warning::UnusedValue, sema.loc(expr), message).with(Detail::Operand(expr)))
}

fn check_ignored_result(sema: &Sema, expr: ExprId, call: CallId) -> Option<Finding> {
    let ExprKind::AddressOf(function) = sema.kind(sema.body.calls[call].callee) else { return None };
    let matters = sema.marks_of(function).contains(Marks::RESULT_MATTERS) && sema.class(expr) != Class::Void;
    if !matters || !sema.wants(Warning::UnusedResult) {
        return None;
    }
    let message = format!("the result of {} is ignored, but must be used", sema.name_of(function, "this call"));
    Some(Finding::new(Warning::UnusedResult, sema.loc(expr), message))
}

pub fn check_returned_pointer(sema: &Sema, mut value: ExprId) -> Option<Finding> {
    let loc = sema.loc(value);
    while let ExprKind::Convert(inner) | ExprKind::Binary(BinaryOp::Add, inner, _) = sema.kind(value)
        && sema.class(inner) == Class::Pointer
    {
        value = inner;
    }
    let ExprKind::AddressOf(object) = sema.kind(value) else { return None };
    let ExprKind::Local(slot) = sema.kind(sema.root_of(object).0) else { return None };
    if slot.index() < sema.function.first_slot || !sema.wants(Warning::ReturnLocalAddress) {
        return None;
    }
    let (name, _) = sema.declaration_of(object)?;
    let message = format!("this returns the address of {}, which ends with the function", sema.quote(name));
    Some(Finding::new(Warning::ReturnLocalAddress, loc, message).with(Detail::Declaration(object)))
}

/// For a `switch` on `value`, whose cases are sorted.
pub fn check_enumerators(sema: &Sema, value: ExprId, switch: SwitchId, loc: Loc) -> Option<Finding> {
    let switch = &sema.body.switches[switch];
    if switch.default.is_some() || sema.body.constant(value).is_some() || !sema.wants(Warning::Switch) {
        return None;
    }
    let id = sema.types.enum_id(sema.ty(value))?;
    let class = sema.promoted_type(value).class();
    let is_missing = |bits: Bits| {
        let next = switch.cases.get(switch.cases.partition_point(|case| case.high < bits));
        next.is_none_or(|case| case.low > bits)
    };
    let enumerators = sema.types.enums[id].enumerators.iter();
    let missing: Vec<_> =
        enumerators.filter(|it| !it.may_be_unused && is_missing(sema.model.wrap(it.value, class))).collect();
    let mut names: Vec<_> = missing.iter().take(MOST_NAMED).map(|it| sema.quote(it.name)).collect();
    if missing.len() > MOST_NAMED {
        names.push(format!("{} more", missing.len() - MOST_NAMED));
    }
    let (last, others) = names.split_last()?;
    let list = if others.is_empty() { last.clone() } else { format!("{} and {last}", others.join(", ")) };
    Some(
        Finding::new(Warning::Switch, loc, format!("this 'switch' has no case for {list}"))
            .with(Detail::TypedOperand(value)),
    )
}
