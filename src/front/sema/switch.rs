//! `switch` statements and their labels (C17 6.8.4.2).

use super::gnu::late::Integer;
use super::{Parsed, Sema, jump, statement};
use crate::diag::{Loc, Warning};
use crate::front::lint;
use crate::front::token::Kind;
use crate::front::tree::{Case, ExprId, GuardId, LabelId, Stmt, StmtId, Switch, SwitchId};
use crate::front::types::{Class, Type};
use crate::id::Id;
use crate::ir::Sign;
use crate::ir::constant::Bits;

#[derive(Clone, Copy)]
pub struct OpenSwitch {
    id: SwitchId,
    class: Class,
    guard: Option<GuardId>,
}

/// A `case` whose value or range is known only at run time.
pub struct LateCase {
    low: ExprId,
    high: Option<ExprId>,
    label: LabelId,
}

/// A `switch` whose body is being read.
pub struct SwitchHead {
    /// Where `break` goes.
    pub exit: LabelId,
    id: SwitchId,
    loc: Loc,
    /// The expression as it is written, and its promoted value.
    tested: ExprId,
    value: ExprId,
    outer: Option<OpenSwitch>,
    first_late_case: usize,
}

/// A `case` whose values are being read.
pub struct OpenCase {
    switch: OpenSwitch,
    label: LabelId,
    loc: Loc,
    first_slot: usize,
}

pub fn open(sema: &mut Sema, tested: ExprId, loc: Loc) -> Parsed<SwitchHead> {
    let value = sema.rvalue(tested)?;
    if !sema.class(value).is_integer() {
        let message = format!("'switch' needs an integer, not {}", sema.show(sema.ty(value)));
        return sema.bad_operands(loc, message, &[value]);
    }
    let value = sema.in_carrier(value);
    let value = sema.promote(value);
    let exit = jump::new_label(sema);
    let id = SwitchId::push(&mut sema.body.switches, Switch { cases: Vec::new(), default: None, exit });
    let open = OpenSwitch { id, class: sema.class(value), guard: sema.function.jumps.guard };
    let outer = sema.function.jumps.switch.replace(open);
    Ok(SwitchHead { exit, id, loc, tested, value, outer, first_late_case: sema.function.jumps.late_cases.len() })
}

pub fn close(sema: &mut Sema, head: SwitchHead, body: Parsed<StmtId>) -> Parsed<StmtId> {
    let SwitchHead { id, loc, tested, value, .. } = head;
    sema.function.jumps.switch = head.outer;
    let late = sema.function.jumps.late_cases.split_off(head.first_late_case);
    sort_cases(sema, id, sema.class(value));
    if late.is_empty() {
        if !sema.has_failed() {
            sema.report(lint::check_enumerators(sema, tested, id, loc));
        }
        return Ok(sema.add_statement(Stmt::Switch { value, switch: id, body: body? }));
    }
    let block = statement::open_block(sema);
    let value = test_late_cases(sema, value, id, late);
    let built = body.map(|body| _ = sema.push_statement(Stmt::Switch { value, switch: id, body }));
    statement::close_block(sema, block, built)
}

/// Also reports those that overlap.
fn sort_cases(sema: &mut Sema, id: SwitchId, class: Class) {
    let mut cases = std::mem::take(&mut sema.body.switches[id].cases);
    cases.sort_by_key(|case| rank(sema, case.low, class));
    for pair in cases.windows(2) {
        if rank(sema, pair[1].low, class) <= rank(sema, pair[0].high, class) {
            let _ = sema.clash::<()>(pair[1].loc, format!("duplicate case value {}", pair[1].low), pair[0].loc);
        }
    }
    sema.body.switches[id].cases = cases;
}

/// Makes the label for the `case` or `default` at `loc`.
pub fn open_case(sema: &mut Sema, loc: Loc) -> Parsed<OpenCase> {
    let Some(switch) = sema.function.jumps.switch else {
        return sema.fail(loc, "this label is not inside a 'switch'");
    };
    let label = jump::new_label(sema);
    jump::check_entry(sema, label, switch.guard, loc);
    Ok(OpenCase { switch, label, loc, first_slot: sema.scope_slots.len() })
}

pub fn default_label(sema: &mut Sema, loc: Loc) -> Parsed<LabelId> {
    let OpenCase { switch, label, .. } = open_case(sema, loc)?;
    match sema.body.switches[switch.id].default.replace(label) {
        None => Ok(label),
        Some(_) => sema.fail(loc, "this 'switch' already has a 'default'"),
    }
}

/// Gives a `case` its value, or its range.
pub fn close_case(sema: &mut Sema, case: OpenCase, low: Integer, high: Option<Integer>) -> LabelId {
    let OpenCase { switch, label, loc, first_slot } = case;
    let (Integer::Known(low, _), Integer::Known(high, _)) = (low, high.unwrap_or(low)) else {
        // They are computed at the head of the switch, so their temporaries belong to no block within it.
        sema.scope_slots.truncate(first_slot);
        let mut converted = |bound| match bound {
            Integer::Known(bits, _) => {
                sema.constant(sema.model.wrap(bits, switch.class), Type::basic(switch.class), loc)
            }
            Integer::Late(value) => sema.convert(value, Type::basic(switch.class)),
        };
        let case = LateCase { low: converted(low), high: high.map(converted), label };
        sema.function.jumps.late_cases.push(case);
        return label;
    };
    let low = sema.model.wrap(low, switch.class);
    let high = sema.model.wrap(high, switch.class);
    if rank(sema, low, switch.class) <= rank(sema, high, switch.class) {
        sema.body.switches[switch.id].cases.push(Case { low, high, label, loc });
    } else {
        sema.warn(Warning::Unnamed, loc, "this range is empty");
    }
    label
}

/// A key that orders values as their class does.
fn rank(sema: &Sema, value: Bits, class: Class) -> Bits {
    if sema.model.sign(class) == Sign::Signed { value } else { value ^ Bits::MIN }
}

/// Adds the tests that go in front of a switch, so that the first label to match wins, and gives the saved value.
fn test_late_cases(sema: &mut Sema, value: ExprId, id: SwitchId, late: Vec<LateCase>) -> ExprId {
    let loc = sema.loc(value);
    let mut setup = Vec::new();
    let value = sema.saved(value, &mut setup);
    for step in setup {
        _ = sema.push_statement(Stmt::Expr(step));
    }
    for LateCase { low, high, label } in late {
        let cases: Vec<_> = sema.body.switches[id].cases.extract_if(.., |case| case.label < label).collect();
        for label in cases.iter().map(|case| case.label).chain([label]) {
            sema.body.labels[label].is_named = true;
        }
        if !cases.is_empty() {
            let exit = jump::new_label(sema);
            let body = sema.add_statement(Stmt::Empty);
            let switch = SwitchId::push(&mut sema.body.switches, Switch { cases, default: None, exit });
            sema.push_statement(Stmt::Switch { value, switch, body });
        }
        let mut condition =
            sema.arithmetic(if high.is_some() { Kind::GreaterEqual } else { Kind::EqualEqual }, value, low, loc);
        if let Some(high) = high {
            let is_within = sema.arithmetic(Kind::LessEqual, value, high, loc);
            condition = sema.logical(Kind::AndAnd, condition, is_within, loc);
        }
        let then = sema.add_statement(Stmt::Goto { label, from: sema.function.jumps.guard });
        sema.push_statement(Stmt::If { condition, then, otherwise: None });
    }
    value
}
