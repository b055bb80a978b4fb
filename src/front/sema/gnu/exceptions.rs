//! `-fexceptions`: makes room for what a function's landing pad needs to run its cleanups.

use super::nested::lasting_words;
use crate::diag::Loc;
use crate::front::names::Name;
use crate::front::sema::symbol::Origin;
use crate::front::sema::{Parsed, Sema};
use crate::front::tree::{ExprId, ExprKind, Guard, LandingPad, Stmt};
use crate::front::types::{Length, Type};
use crate::ir::{Convention, Passing};

/// For the guard that was just added, whose action is `call`.
pub fn record_cleanup(sema: &mut Sema, call: ExprId, loc: Loc) -> Parsed<()> {
    let target = sema.options.target;
    if !target.can_unwind() {
        return sema.fail(loc, "this target has no unwinder to run a 'cleanup'; compile without '-fexceptions'");
    }
    let (ExprKind::Call(call), Some(guard)) = (sema.kind(call), sema.function.jumps.guard) else { return Ok(()) };
    let signature = sema.body.calls[call].signature;
    if signature.convention != Convention::default() || matches!(signature.result, Passing::Aggregate(_)) {
        let message = "under '-fexceptions', a 'cleanup' function must have the usual convention and return no struct";
        return sema.fail(loc, message);
    }

    let mut pad = sema.body.head.landing_pad.unwrap_or_else(|| LandingPad {
        symbol: sema.new_entity(Name::NONE, loc, Type::VOID, Origin::Label),
        state: lasting_words(sema, 2),
        register: target.dialect().exception_register,
        passes_chain: false,
    });
    pad.passes_chain |= signature.has_chain;
    sema.body.head.landing_pad = Some(pad);

    let word = sema.void_pointer();
    let record = sema.types.array_of(word, Length::Known(Guard::RECORD_WORDS));
    sema.body.guards[guard].record = Some(sema.new_slot(record));
    sema.push_statement(Stmt::EnterGuard(guard));
    Ok(())
}
