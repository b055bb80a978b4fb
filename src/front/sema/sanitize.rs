//! Finds the operations that `-fsanitize=undefined` checks. The checks themselves are made by a pass over the IR.
//!
//! The operations are noted as they are read, and become [`Checked`] nodes at the end of the function. Until then the
//! tree folds and draws warnings as it would without them.

use smallvec::SmallVec;

use super::Sema;
use crate::diag::{self, Loc};
use crate::front::Standard;
use crate::front::token::Kind;
use crate::front::tree::{Checked, CheckedId, CheckedResult, ExprId, ExprKind, Intrinsic};
use crate::front::types::{Class, Length, Type};
use crate::id::Id;
use crate::ir::{BinaryOp, Checks, DataKind, Rule, Sign, SymbolId, SymbolRef, UnaryOp};

/// A program may define this routine, which is given each report. It is never checked itself.
const HANDLER: &[u8] = b"__tc_undefined_behavior";

#[derive(Clone, Copy)]
pub enum Site {
    Unary(ExprId),
    /// An operation on integers, and its right operand before that was converted.
    Binary {
        result: ExprId,
        right: ExprId,
    },
    /// A `Deref` of a pointer that is no array's name.
    Access(ExprId),
    /// The `Deref` of an element, the node that its index passes through, and the type of the array.
    Element {
        element: ExprId,
        index: ExprId,
        array: Type,
    },
}

/// What to make of a node.
struct Operation<'a> {
    rules: &'a [Rule],
    left: ExprId,
    right: Option<ExprId>,
    result: CheckedResult,
    /// The type that a report names.
    subject: Type,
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

/// Those that the options ask for, less those that a function's attributes and settings turn off.
pub fn checks_of(sema: &Sema, function: SymbolId) -> Checks {
    let entity = &sema.symbols[function];
    let trapped = if sema.settings.traps_overflow { Checks::OVERFLOW } else { Checks::empty() };
    if (sema.options.checks | trapped).is_empty() || sema.pp.names.bytes(entity.name) == HANDLER {
        return Checks::empty();
    }
    let wrapping = if sema.settings.wraps { Checks::OVERFLOW | Checks::SHIFT_BASE } else { Checks::empty() };
    ((sema.options.checks - entity.attributes.unsanitized) | trapped) - wrapping
}

/// For the function that was just read.
pub fn mark_sites(sema: &mut Sema) {
    let mut addressed = std::mem::take(&mut sema.function.addressed);
    addressed.sort_unstable();
    let is_addressed = |node| addressed.binary_search(&node).is_ok();
    for site in std::mem::take(&mut sema.function.sites) {
        match site {
            Site::Unary(node) => mark_unary(sema, node),
            Site::Binary { result, right } => mark_binary(sema, result, right),
            Site::Access(node) if is_addressed(node) => {}
            Site::Access(node) => mark_access(sema, node),
            Site::Element { element, index, array } => {
                let rule = if is_addressed(element) { Rule::IndexIsAtMostEnd } else { Rule::IndexIsInside };
                mark_index(sema, index, array, rule);
            }
        }
    }
}

/// Makes `node` a checked operation, if the function asks for any of its rules.
fn mark(sema: &mut Sema, node: ExprId, operation: Operation) {
    let Operation { rules, left, right, result, subject } = operation;
    let rules: SmallVec<_> = rules.iter().copied().filter(|rule| sema.function.checks.contains(rule.check())).collect();
    if rules.is_empty() {
        return;
    }
    let site = describe(sema, sema.loc(node), subject);
    let checked = CheckedId::push(&mut sema.body.checked, Checked { rules, left, right, result, site });
    sema.body.exprs[node].kind = ExprKind::Intrinsic(Intrinsic::Checked(checked));
}

/// What the runtime is told of a site: a byte that it sets once it has reported, and then the place and the type as two
/// strings.
fn describe(sema: &mut Sema, loc: Loc, subject: Type) -> SymbolRef {
    let place = sema.pp.diag.sources.position(loc).map(|at| {
        let file = sema.options.file_prefixes.apply(at.name);
        format!("{}:{}:{}: ", diag::text(&file), at.line, at.column(at.offset))
    });
    let text = format!("\0{}\0{}", place.unwrap_or_default(), sema.show(subject));
    let (symbol, ty) = sema.string_object(text.into_bytes(), Type::CHAR, loc);
    sema.symbols.make_latest(DataKind::Writable);
    let object = sema.global(symbol, ty, loc);
    let ExprKind::Global { symbol, .. } = sema.kind(object) else { unreachable!("it was just made") };
    symbol
}

fn is_signed(sema: &Sema, node: ExprId) -> bool {
    sema.model.sign(sema.class(node)) == Sign::Signed
}

fn mark_unary(sema: &mut Sema, node: ExprId) {
    if let ExprKind::Unary(UnaryOp::Negate, left) = sema.kind(node)
        && is_signed(sema, node)
    {
        let result = CheckedResult::Negation;
        mark(sema, node, Operation { rules: &[Rule::NegationFits], left, right: None, result, subject: sema.ty(node) });
    }
}

fn mark_binary(sema: &mut Sema, node: ExprId, written_right: ExprId) {
    let ExprKind::Binary(op, left, mut right) = sema.kind(node) else { return };
    let is_signed = is_signed(sema, node);
    let rules: &[Rule] = match op {
        BinaryOp::Add if is_signed => &[Rule::SumFits],
        BinaryOp::Sub if is_signed => &[Rule::DifferenceFits],
        BinaryOp::Mul if is_signed => &[Rule::ProductFits],
        BinaryOp::Div | BinaryOp::Rem => &[Rule::DivisorIsNonzero, Rule::QuotientFits],
        BinaryOp::UnsignedDiv | BinaryOp::UnsignedRem => &[Rule::DivisorIsNonzero],
        BinaryOp::ShiftLeft if is_signed && sema.options.language.standard >= Standard::C99 => {
            &[Rule::CountIsInRange, Rule::ShiftFits]
        }
        _ if op.is_shift() => &[Rule::CountIsInRange],
        _ => return,
    };
    // A count has been cut to an `int`, which may have brought it into range.
    let is_wide = sema.class(written_right) > Class::Int && sema.types.bit_width(sema.ty(written_right)).is_none();
    if op.is_shift() && is_wide {
        right = written_right;
    }
    let result = CheckedResult::Binary(op);
    mark(sema, node, Operation { rules, left, right: Some(right), result, subject: sema.ty(node) });
}

fn mark_access(sema: &mut Sema, node: ExprId) {
    let ExprKind::Deref { pointer, align } = sema.kind(node) else { return };
    let subject = sema.ty(node);
    if matches!(subject.class(), Class::Void | Class::Array | Class::Function) {
        return;
    }
    let loc = sema.loc(node);
    let checked = sema.add(ExprKind::Convert(pointer), sema.ty(pointer).unqualified(), loc);
    sema.body.exprs[node].kind = ExprKind::Deref { pointer: checked, align };
    let rules: &[Rule] = if align > 1 { &[Rule::IsNotNull, Rule::IsAligned] } else { &[Rule::IsNotNull] };
    let right = Some(sema.size_constant(align.into(), loc));
    mark(sema, checked, Operation { rules, left: pointer, right, result: CheckedResult::Left, subject });
}

fn mark_index(sema: &mut Sema, index: ExprId, array: Type, rule: Rule) {
    let ExprKind::Convert(given) = sema.kind(index) else { return };
    let loc = sema.loc(index);
    let size = sema.size_of(array, loc);
    let stride = sema.size_of(sema.types.base(array), loc);
    if sema.body.constant(stride) == Some(0) {
        return;
    }
    let right = Some(sema.arithmetic(Kind::Slash, size, stride, loc));
    let promoted = sema.promote(given);
    let left = sema.in_carrier(promoted);
    mark(sema, index, Operation { rules: &[rule], left, right, result: CheckedResult::Left, subject: array });
}
