//! The operands of `__builtin_constant_p` and `__builtin_object_size`, which are never evaluated.
//!
//! The optimiser sees such an operand as ordinary code whose result ends up unused, so it must have no effect.

use crate::diag::Loc;
use crate::front::sema::{Sema, evaluate, sanitize};
use crate::front::tree::{ExprId, ExprKind, Intrinsic};
use crate::front::types::{Qualifiers, Type};
use crate::ir::BinaryOp;

/// An expression that is nested deeper is never taken for a constant.
const LONGEST_PROBE: u32 = 32;

pub fn is_constant(sema: &mut Sema, value: ExprId, loc: Loc) -> ExprId {
    let is_known = sema.body.constant(value).is_some() || sema.is_string(value) || is_in_string(sema, value);
    if !is_known && prepare(sema, value) {
        sema.intrinsic(Intrinsic::IsConstant(value), Type::INT, loc)
    } else {
        sema.int(is_known, loc)
    }
}

/// As in `"text"[1]`.
fn is_in_string(sema: &Sema, value: ExprId) -> bool {
    matches!(sema.kind(value), ExprKind::Deref { pointer, .. } if evaluate::known_text(sema, pointer).is_some())
}

/// Says whether the optimiser may answer a question about `value`, and if so makes it fit for that. It may not where a
/// constant is needed at once.
pub fn prepare(sema: &mut Sema, value: ExprId) -> bool {
    let mut reads = Vec::new();
    let can_wait = sema.options.is_optimizing
        && !sema.is_constant_needed()
        && is_harmless(sema, value, LONGEST_PROBE, &mut reads)
        && (reads.is_empty() || !sanitize::is_sanitizing(sema));
    for read in reads.into_iter().filter(|_| can_wait) {
        guard(sema, read);
    }
    can_wait
}

/// Lets an lvalue be read only if its address turns out to be that of a known object.
fn guard(sema: &mut Sema, read: ExprId) {
    let expr = sema.body.exprs[read];
    let object = sema.add(expr.kind, expr.ty, expr.loc);
    let pointer = sema.address_of(object, expr.loc);
    let size = sema.types.size(expr.ty) as u32;
    let pointer = sema.intrinsic(Intrinsic::Probe { pointer, size }, sema.ty(pointer), expr.loc);
    sema.body.exprs[read].kind = ExprKind::Deref { pointer, align: sema.alignment_of(object) };
}

/// Whether a scalar can be computed without any effect or trap, apart from the `reads` of memory that this adds.
fn is_harmless(sema: &Sema, value: ExprId, depth: u32, reads: &mut Vec<ExprId>) -> bool {
    let mut all = |operands: &[ExprId]| depth > 0 && operands.iter().all(|&it| is_harmless(sema, it, depth - 1, reads));
    let special = Qualifiers::VOLATILE | Qualifiers::ATOMIC | Qualifiers::SEGMENTS;
    if !sema.class(value).is_scalar() || sema.ty(value).qualifiers().intersects(special) {
        return false;
    }
    let mut has_harmless_address = |place: ExprId| match sema.kind(sema.root_of(place).0) {
        ExprKind::Local(_) | ExprKind::Global { .. } => true,
        ExprKind::Deref { pointer, .. } => all(&[pointer]),
        _ => false,
    };
    match sema.kind(sema.root_of(value).0) {
        ExprKind::Constant(_) | ExprKind::Local(_) => true,
        ExprKind::Global { .. } | ExprKind::Deref { .. } => {
            let is_harmless = sema.bit_field(value).is_none() && has_harmless_address(value);
            reads.push(value);
            is_harmless
        }
        ExprKind::AddressOf(place) => has_harmless_address(place),
        ExprKind::Intrinsic(Intrinsic::IsConstant(_) | Intrinsic::ObjectSize(..)) => true,
        ExprKind::Convert(a) | ExprKind::Unary(_, a) => all(&[a]),
        ExprKind::Binary(BinaryOp::Div | BinaryOp::UnsignedDiv | BinaryOp::Rem | BinaryOp::UnsignedRem, a, b) => {
            sema.body.constant(b).is_some_and(|divisor| divisor > 0) && all(&[a])
        }
        ExprKind::Binary(_, a, b) | ExprKind::Compare(_, a, b) | ExprKind::And(a, b) | ExprKind::Or(a, b) => {
            all(&[a, b])
        }
        ExprKind::Conditional { condition, then, otherwise } => all(&[condition, then, otherwise]),
        _ => false,
    }
}
