//! Keeps the bodies of `always_inline` functions at hand for their callers, which at `-O0` are lowered one by one.

use std::sync::Arc;

use hashbrown::HashMap;

use crate::front::Definition;
use crate::front::attributes::Marks;
use crate::front::sema::Sema;
use crate::front::tree::{Body, ExprId, ExprKind, ForcedBody, Intrinsic};
use crate::ir::SymbolId;

#[derive(Default)]
pub struct ForcedBodies {
    bodies: HashMap<SymbolId, ForcedBody>,
    /// How many have been called, and not yet defined.
    awaited: usize,
    /// The callers that were read while any was awaited.
    waiting: Vec<Body>,
}

/// For each call of a function with this attribute.
pub fn note_forced_call(sema: &mut Sema, function: ExprId) {
    let ExprKind::Global { symbol, .. } = sema.kind(function) else { return };
    let entity = &sema.symbols[symbol.id];
    if sema.options.is_optimizing || entity.is_weak() || entity.attributes.marks.contains(Marks::NEVER_INLINE) {
        return;
    }
    let forced = &mut sema.symbols.forced;
    let body = forced.bodies.entry(symbol.id).or_insert_with(|| {
        forced.awaited += 1;
        ForcedBody::default()
    });
    sema.body.forced_callees.push((symbol.id, body.clone()));
}

/// For the definition of a function with this attribute.
pub fn note_forced_body(sema: &mut Sema, symbol: SymbolId, body: &Arc<Body>) {
    check_inlinable(sema, body);
    if sema.options.is_optimizing {
        return;
    }
    for symbol in sema.symbols[symbol].inline_copy.into_iter().chain([symbol]) {
        let forced = &mut sema.symbols.forced;
        let is_awaited = forced.bodies.get(&symbol).is_some_and(|known| known.get().is_none());
        forced.awaited -= usize::from(is_awaited);
        forced.bodies.entry(symbol).or_default().get_or_init(|| body.clone());
    }
}

/// A function that cannot be inlined must not depend on being so.
fn check_inlinable(sema: &mut Sema, body: &Body) {
    let has = |is_wanted: fn(Intrinsic) -> bool| {
        body.exprs.iter().any(|expr| matches!(expr.kind, ExprKind::Intrinsic(intrinsic) if is_wanted(intrinsic)))
    };
    let is_fixed = body.head.calls_returns_twice
        || body.head.landing_pad.is_some()
        || body.labels.iter().any(|label| label.symbol.is_some())
        || body.head.signature.named.is_some() && has(|it| matches!(it, Intrinsic::VaStart(_)));
    if is_fixed && has(|it| matches!(it, Intrinsic::ReturnAddress(_))) {
        let message = "this 'always_inline' function asks for a return address, but cannot be inlined: \
            it uses 'setjmp', 'va_start', the address of a label, or 'cleanup' under '-fexceptions'";
        sema.error(body.head.loc, message);
    }
}

/// Hands over the function that was just read, unless it must wait for the end of the file.
#[inline]
pub fn emit_or_wait(sema: &mut Sema) {
    if sema.symbols.forced.awaited > 0 && !sema.body.forced_callees.is_empty() {
        sema.symbols.forced.waiting.push(sema.body.clone());
    } else if !sema.pp.diag.has_errors() {
        (sema.define)(Definition::Function(&sema.body));
    }
}

pub fn emit_waiting(sema: &mut Sema) {
    for body in std::mem::take(&mut sema.symbols.forced.waiting) {
        sema.emit(Definition::Function(&body));
    }
}
