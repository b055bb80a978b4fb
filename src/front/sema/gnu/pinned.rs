//! Statics in an `inline` function that `used` or `section` would keep. As in gcc, they go if nothing needs the function.

use hashbrown::HashMap;

use crate::front::attributes::Marks;
use crate::front::sema::Sema;
use crate::front::sema::symbol::{Origin, State};
use crate::front::tree::ExprKind;
use crate::ir::SymbolId;

pub struct PinnedStatic {
    pub symbol: SymbolId,
    pub function: SymbolId,
}

pub fn release_unneeded(sema: &mut Sema) {
    if sema.symbols.pinned_statics.is_empty() {
        return;
    }
    find_needed_functions(sema);
    for PinnedStatic { symbol, function } in std::mem::take(&mut sema.symbols.pinned_statics) {
        if !sema.symbols[function].is_needed
            && let State::Initialized(index) = sema.symbols[symbol].state
        {
            sema.symbols.data[index as usize].is_on_demand = true;
            sema.symbols[symbol].attributes.marks -= Marks::USED | Marks::RETAINED;
            sema.symbols[symbol].attributes.section = None;
        }
    }
}

/// What a needed `inline` function mentions is needed too.
fn find_needed_functions(sema: &mut Sema) {
    let bodies = sema.symbols.inline_bodies.clone();
    let mut unread: HashMap<_, _> = bodies.iter().map(|body| (body.head.symbol, body)).collect();
    let is_root = |symbol: &SymbolId| {
        let entity = &sema.symbols[*symbol];
        let attributes = &entity.attributes;
        entity.is_needed
            || entity.origin == Origin::External
            || attributes.marks.contains(Marks::USED)
            || attributes.constructor.or(attributes.destructor).is_some()
    };
    let mut pending: Vec<_> = unread.keys().copied().filter(is_root).collect();
    while let Some(function) = pending.pop() {
        sema.symbols[function].is_needed = true;
        for expr in unread.remove(&function).into_iter().flat_map(|body| &body.exprs) {
            if let ExprKind::Global { symbol, .. } = expr.kind {
                pending.push(symbol.id);
            }
        }
    }
}
