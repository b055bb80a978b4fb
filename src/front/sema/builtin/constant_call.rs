//! Calls of library functions whose arguments are all constants are constants themselves, as in gcc.

use super::library;
use crate::diag::Loc;
use crate::front::sema::{Parsed, Sema, evaluate};
use crate::front::token::Kind;
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::Type;
use crate::ir::library::{Accuracy, Answer, Known, MathFunction, Query};

/// For checked arguments. `is_builtin` says that the call names the function with `__builtin_`.
#[inline]
pub fn fold(
    sema: &mut Sema,
    function: ExprId,
    arguments: &[ExprId],
    is_builtin: bool,
    loc: Loc,
) -> Parsed<Option<ExprId>> {
    let may_be_constant = |&argument: &ExprId| match sema.kind(argument) {
        ExprKind::AddressOf(object) => sema.is_string(object),
        kind => matches!(kind, ExprKind::Constant(_) | ExprKind::Convert(_) | ExprKind::Binary(..)),
    };
    if arguments.is_empty() || !arguments.iter().all(may_be_constant) {
        return Ok(None);
    }
    let ExprKind::Global { symbol, .. } = sema.kind(function) else { return Ok(None) };
    let ty = sema.ty(function);
    let result = sema.types.base(ty);
    let name = sema.pp.names.bytes(sema.symbols[symbol.id].name);
    let folded = if sema.class(arguments[0]).is_floating() {
        MathFunction::named(name).and_then(|function| math(sema, function, arguments, result, loc))
    } else {
        Query::named(name).and_then(|query| text(sema, query, arguments, result, loc))
    };
    let is_standard = folded.is_some() && (is_builtin || library::is_standard(sema, symbol.id, ty, loc)?);
    Ok(folded.filter(|_| is_standard))
}

fn math(sema: &mut Sema, function: MathFunction, arguments: &[ExprId], result: Type, loc: Loc) -> Option<ExprId> {
    let known = |&it: &ExprId| Some((sema.body.constant(it)?, sema.model.machine_type(sema.class(it))));
    let known: Vec<_> = arguments.iter().map(known).collect::<Option<_>>().filter(|_| sema.folds_floats())?;
    let accuracy = if sema.is_in_static_initializer { Accuracy::BestEffort } else { Accuracy::CorrectlyRounded };
    let bits = function.evaluate(&known, sema.model.machine_type(result.class()), accuracy)?;
    Some(sema.constant(bits, result, loc))
}

fn text(sema: &mut Sema, query: Query, arguments: &[ExprId], result: Type, loc: Loc) -> Option<ExprId> {
    let contents: Vec<_> = arguments.iter().map(|&argument| evaluate::known_bytes(sema, argument)).collect();
    let mut known = Vec::new();
    for (&argument, bytes) in arguments.iter().zip(&contents) {
        let number = sema.body.constant(argument).map(|bits| Known::Number(bits as u64));
        known.push(bytes.as_deref().map(Known::Bytes).or(number)?);
    }
    Some(match query.evaluate(&known).filter(|_| result.class().is_integer_or_pointer())? {
        Answer::Number(number) => sema.constant(number.into(), result, loc),
        Answer::Null => {
            let null = sema.constant(0, result, loc);
            sema.note_computed_pointer(null);
            null
        }
        Answer::Found(distance) => {
            let start = sema.convert(arguments[0], result);
            let distance = sema.constant(distance as i128, sema.ptrdiff_t(), loc);
            sema.arithmetic(Kind::Plus, start, distance, loc)
        }
    })
}
