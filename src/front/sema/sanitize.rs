//! `-fsanitize=undefined`: checks at run time.
//!
//! The operations are noted as they are read, and get their checks at the end of the function. Until then the tree
//! folds and draws warnings as it would without them.

use super::{Parsed, Sema};
use crate::diag::{self, Loc};
use crate::front::names::Name;
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::{Class, Length, Type};
use crate::front::{Checks, Standard};
use crate::ir::{BinaryOp, DataKind, Sign, UnaryOp};

/// Takes a message, and whether to end the program after it.
const HANDLER: &str = "__tc_undefined_behavior";

#[derive(Clone, Copy)]
pub enum Site {
    Arithmetic(ExprId),
    /// A `Deref` of a pointer that is no array's name.
    Access(ExprId),
    /// The `Deref` of an element, the node that its index passes through, and the type of the array.
    Element {
        element: ExprId,
        index: ExprId,
        array: Type,
    },
}

#[inline]
pub fn is_sanitizing(sema: &Sema) -> bool {
    !sema.function.checks.is_empty() && sema.quiet == 0 && !sema.is_in_static_initializer
}

#[inline]
pub fn note_site(sema: &mut Sema, site: Site) {
    if is_sanitizing(sema) {
        sema.function.sites.push(site);
    }
}

/// An array at the end of a struct that is reached through a pointer may be longer than it says.
pub fn has_bounds(sema: &Sema, array: ExprId) -> bool {
    let is_last = |base: ExprId, offset: u64| {
        sema.types.record(sema.ty(base)).members.iter().all(|member| member.offset <= offset)
    };
    let may_be_longer = matches!(sema.kind(sema.root_of(array).0), ExprKind::Deref { .. })
        && matches!(sema.kind(array), ExprKind::Member { base, offset, .. } if is_last(base, offset));
    sema.types.length(sema.ty(array)) != Length::Unknown && !may_be_longer
}

pub fn add_checks(sema: &mut Sema) -> Parsed<()> {
    let mut addressed = std::mem::take(&mut sema.function.addressed);
    addressed.sort_unstable();
    for site in std::mem::take(&mut sema.function.sites) {
        match site {
            Site::Arithmetic(node) => check_arithmetic(sema, node)?,
            Site::Access(node) if addressed.binary_search(&node).is_ok() => {}
            Site::Access(node) => check_access(sema, node)?,
            Site::Element { element, index, array } => {
                check_index(sema, index, array, addressed.binary_search(&element).is_ok())?
            }
        }
    }
    Ok(())
}

/// Puts in place of `node` what a template gives for `operands` once it has tested for each of the `faults`: a check,
/// a condition in C and a message.
fn guard(
    sema: &mut Sema,
    node: ExprId,
    operands: &[ExprId],
    faults: &[(Checks, &str, String)],
    result: &str,
) -> Parsed<()> {
    let loc = sema.loc(node);
    let ty = sema.ty(node);
    let mut arguments = operands.to_vec();
    let mut parameters = ["a", "b"][..operands.len()].join(", ");
    let mut tests = String::new();
    let wanted = sema.function.checks;
    let sanitizer = sema.options.sanitizer;
    for (number, (check, condition, message)) in faults.iter().enumerate().filter(|(_, fault)| wanted.contains(fault.0))
    {
        if sanitizer.trapping.contains(*check) {
            tests += &format!("if (__builtin_expect({condition}, 0)) __builtin_trap(); else ");
        } else {
            let is_fatal = u8::from(sanitizer.fatal.contains(*check));
            tests += &format!("if (__builtin_expect({condition}, 0)) report(message{number}, {is_fatal}); else ");
            parameters += &format!(", message{number}");
            arguments.push(failure_message(sema, loc, message));
        }
    }
    if tests.is_empty() {
        return Ok(());
    }
    let name = sema.pp.names.intern(HANDLER.as_bytes());
    let handler = sema.type_from_text("void (char *, int)", &[], loc)?;
    let symbol = sema.linked_or_assumed(name, handler, loc);
    arguments.extend((arguments.len() > operands.len()).then(|| sema.global(symbol, handler, loc)));
    parameters += if arguments.len() > operands.len() { ", report" } else { "" };
    let text = format!("({parameters}) ({{ T r; {tests}; (T) ({result}); }})");
    let checked =
        sema.template(&text, &[("T", ty), ("U", sema.unsigned_type(sema.types.size(ty)))], &arguments, loc)?;
    sema.body.exprs[node].kind = sema.kind(checked);
    Ok(())
}

/// It is writable, so that the handler can mark it as given.
fn failure_message(sema: &mut Sema, loc: Loc, message: &str) -> ExprId {
    let place = sema.pp.diag.sources.position(loc).map(|at| {
        format!("{}:{}:{}: ", diag::text(&sema.options.file_prefixes.apply(at.name)), at.line, at.column(at.offset))
    });
    let text = format!("{}runtime error: {message}\n", place.unwrap_or_default());
    let (symbol, ty) = sema.string_object(text.into_bytes(), Type::CHAR, loc);
    sema.symbols.make_latest(DataKind::Writable);
    sema.global(symbol, ty, loc)
}

fn check_arithmetic(sema: &mut Sema, node: ExprId) -> Parsed<()> {
    let ty = sema.show(sema.ty(node));
    let is_signed = sema.model.sign(sema.class(node)) == Sign::Signed;
    let overflow = |condition, what: &str| {
        (Checks::OVERFLOW, condition, format!("signed integer overflow: the {what} does not fit in {ty}"))
    };
    let by_zero = (Checks::DIVISION, "b == 0", "division by zero".to_owned());
    let too_far = (
        Checks::SHIFT_COUNT,
        "b < 0 || b >= 8 * sizeof a",
        format!("the shift count is negative or too large for {ty}"),
    );
    let (op, a, mut b) = match sema.kind(node) {
        ExprKind::Binary(op, a, b) => (op, a, b),
        ExprKind::Unary(UnaryOp::Negate, a) if is_signed => {
            return guard(sema, node, &[a], &[overflow("__builtin_sub_overflow(0, a, &r)", "negation")], "-a");
        }
        _ => return Ok(()),
    };
    // A wide count has been cut to an `int`.
    if let (true, ExprKind::Convert(count)) = (op.is_shift(), sema.kind(b))
        && sema.class(count).is_integer()
        && sema.class(count) > Class::UnsignedInt
    {
        b = count;
    }
    let least_by_minus_one = "b == -1 && __builtin_sub_overflow(0, a, &r)";
    let (faults, result) = match op {
        BinaryOp::Add if is_signed => (vec![overflow("__builtin_add_overflow(a, b, &r)", "sum")], "a + b"),
        BinaryOp::Sub if is_signed => (vec![overflow("__builtin_sub_overflow(a, b, &r)", "difference")], "a - b"),
        BinaryOp::Mul if is_signed => (vec![overflow("__builtin_mul_overflow(a, b, &r)", "product")], "a * b"),
        BinaryOp::Div => (vec![by_zero, overflow(least_by_minus_one, "quotient")], "a / b"),
        BinaryOp::Rem => (vec![by_zero, overflow(least_by_minus_one, "quotient")], "a % b"),
        BinaryOp::UnsignedDiv => (vec![by_zero], "a / b"),
        BinaryOp::UnsignedRem => (vec![by_zero], "a % b"),
        BinaryOp::ShiftLeft if is_signed && sema.options.language.standard >= Standard::C99 => {
            let lost = "b >= 0 && b < 8 * sizeof a && (U) a >> (8 * sizeof a - 1 - b)";
            (
                vec![too_far, (Checks::SHIFT_BASE, lost, format!("left shift of a negative value, or out of {ty}"))],
                "a << b",
            )
        }
        BinaryOp::ShiftLeft => (vec![too_far], "a << b"),
        BinaryOp::ShiftRight | BinaryOp::UnsignedShiftRight => (vec![too_far], "a >> b"),
        _ => return Ok(()),
    };
    guard(sema, node, &[a, b], &faults, result)
}

fn check_access(sema: &mut Sema, node: ExprId) -> Parsed<()> {
    let (ExprKind::Deref { pointer, align }, ty) = (sema.kind(node), sema.ty(node)) else { return Ok(()) };
    if matches!(ty.class(), Class::Void | Class::Array | Class::Function) {
        return Ok(());
    }
    let shown = sema.show(ty);
    let is_misaligned = format!("(size_t) a % {align} != 0");
    let faults = [
        (Checks::NULL, "!a", format!("access to {shown} through a null pointer")),
        (
            Checks::ALIGNMENT,
            &is_misaligned[..],
            format!("misaligned access to {shown}, which needs a multiple of {align}"),
        ),
    ];
    let checked = sema.add(ExprKind::Convert(pointer), sema.ty(pointer).unqualified(), sema.loc(node));
    sema.body.exprs[node].kind = ExprKind::Deref { pointer: checked, align };
    guard(sema, checked, &[pointer], &faults[..if align > 1 { 2 } else { 1 }], "a")
}

/// An address may be one past the end.
fn check_index(sema: &mut Sema, index: ExprId, array: Type, is_address: bool) -> Parsed<()> {
    let (ExprKind::Convert(given), loc) = (sema.kind(index), sema.loc(index)) else { return Ok(()) };
    let size = sema.size_of(array, loc);
    let stride = sema.size_of(sema.types.base(array), loc);
    if sema.body.constant(stride) == Some(0) {
        return Ok(());
    }
    let length = sema.arithmetic(crate::front::token::Kind::Slash, size, stride, loc);
    let condition = if is_address { "a < 0 || a > b" } else { "a < 0 || a >= b" };
    guard(
        sema,
        index,
        &[given, length],
        &[(Checks::BOUNDS, condition, format!("index out of bounds for {}", sema.show(array)))],
        "a",
    )
}

/// Those that the options ask for, less those that a function's attributes turn off.
pub fn checks_of(sema: &mut Sema, function: crate::ir::SymbolId) -> Checks {
    let name = sema.symbols[function].name;
    let exempt = sema.symbols[function].attributes.unsanitized;
    let is_handler = name != Name::NONE && sema.pp.names.bytes(name) == HANDLER.as_bytes();
    if sema.options.sanitizer.checks.is_empty() || is_handler {
        Checks::empty()
    } else {
        let wrapping = if sema.settings.wraps { Checks::OVERFLOW | Checks::SHIFT_BASE } else { Checks::empty() };
        sema.options.sanitizer.checks - exempt - wrapping
    }
}
