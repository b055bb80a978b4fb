//! Lets an `inline` function be inlined although it takes the address of a label, if that only serves to name a place
//! in the code, as Linux's `_THIS_IP_` does. Each copy of the function then gives an address within itself.

use crate::front::attributes::Marks;
use crate::front::sema::{Parsed, Sema};
use crate::front::tree::{ExprId, LabelId, Stmt};

/// `&&label`
#[derive(Clone, Copy)]
pub struct LabelValue {
    pub label: LabelId,
    /// `None` where a constant is needed.
    pub expr: Option<ExprId>,
}

/// For a function that has been read. With several such values, the program may compare or subtract them.
#[inline]
pub fn detach_from_labels(sema: &mut Sema) -> Parsed<()> {
    let values = std::mem::take(&mut sema.function.label_values);
    let [LabelValue { label, expr: Some(expr) }] = values[..] else { return Ok(()) };
    if only_names_place(sema) {
        let here = sema.template(sema.options.target.dialect().code_address, &[], &[], sema.loc(expr))?;
        sema.body.exprs[expr].kind = sema.kind(here);
        sema.body.labels[label].symbol = None;
    }
    Ok(())
}

/// Whether nothing can jump to the one label by its address.
fn only_names_place(sema: &Sema) -> bool {
    let marks = sema.symbols[sema.body.head.symbol].attributes.marks;
    let label_count = sema.body.labels.iter().filter(|label| label.symbol.is_some()).count();
    sema.options.is_optimizing
        && marks.intersects(Marks::INLINE | Marks::ALWAYS_INLINE)
        && label_count == 1
        && sema.function.depth == 0
        && sema.function.closures.is_empty()
        && sema.body.asms.is_empty()
        && !sema.body.head.calls_returns_twice
        && !sema.body.stmts.iter().any(|statement| matches!(statement, Stmt::IndirectGoto(_)))
}
