//! Calls of library functions that are replaced by something cheaper, where their arguments allow it.

use super::library;
use crate::diag::Loc;
use crate::front::sema::call::Arguments;
use crate::front::sema::symbol::State;
use crate::front::sema::{Parsed, Sema, evaluate};
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::Type;
use crate::ir::constant::Bits;

/// Calls the library, unless `in_place` can do the same with the checked arguments.
pub fn call_or_replace(
    sema: &mut Sema,
    name: &[u8],
    arguments: &[ExprId],
    loc: Loc,
    in_place: impl FnOnce(&mut Sema, &[ExprId], Loc) -> Option<ExprId>,
) -> Parsed<ExprId> {
    let function = library::function_named(sema, name, loc)?.expect("the library has it");
    let call = sema.call_with(function, Arguments::from_slice(arguments), loc)?;
    if !matches!(sema.kind(call), ExprKind::Call(_)) {
        return Ok(call);
    }
    let first = sema.body.arguments.len() - arguments.len();
    let checked: Arguments = sema.body.arguments[first..].iter().map(|&(_, argument)| argument).collect();
    Ok(in_place(sema, &checked, loc).unwrap_or(call))
}

/// As in gcc, a plain line goes to `puts`, so that a static program need not hold all of `printf`.
pub fn put_line(sema: &mut Sema, arguments: &[ExprId], loc: Loc) -> Option<ExprId> {
    let (&[format], puts) = (arguments, sema.pp.names.intern(b"puts")) else { return None };
    let is_declared = sema.linked(puts).is_some_and(|symbol| sema.symbols[symbol].state == State::Declared);
    let mut line = evaluate::known_text(sema, format)
        .filter(|text| is_declared && sema.options.knows_function(b"puts") && !text.contains(&b'%'))?;
    let length = sema.int(i32::try_from(line.len()).ok()?, loc);
    line.pop().filter(|&last| last == b'\n')?;
    let (symbol, ty) = sema.string_object(line, Type::CHAR, loc);
    let line = sema.global(symbol, ty, loc);
    sema.template("(line, length) __builtin_puts(line) < 0 ? -1 : length", &[], &[line, length], loc).ok()
}

pub fn copy(sema: &mut Sema, arguments: &[ExprId], loc: Loc) -> Option<ExprId> {
    let compact = sema.options.target.dialect().compact_copy;
    copy_in_place(sema, arguments, loc).or_else(|| without_library(sema, compact?, arguments, loc))
}

pub fn fill(sema: &mut Sema, arguments: &[ExprId], loc: Loc) -> Option<ExprId> {
    let compact = sema.options.target.dialect().compact_fill;
    clear_in_place(sema, arguments, loc).or_else(|| without_library(sema, compact?, arguments, loc))
}

/// gcc makes no call for these at `-Os` on x86, and freestanding programs count on it.
fn without_library(sema: &mut Sema, template: &str, arguments: &[ExprId], loc: Loc) -> Option<ExprId> {
    let is_wanted = sema.options.favors_size && sema.options.has_no_builtins;
    is_wanted.then(|| sema.template(template, &[], arguments, loc).ok())?
}

fn copy_in_place(sema: &mut Sema, arguments: &[ExprId], loc: Loc) -> Option<ExprId> {
    let value = bytes_at(sema, arguments[1], loc);
    block_operation(sema, arguments, loc, |target, size| ExprKind::Copy { target, value, size })
}

fn clear_in_place(sema: &mut Sema, arguments: &[ExprId], loc: Loc) -> Option<ExprId> {
    sema.body.constant(arguments[1]).filter(|&byte| byte == 0)?;
    block_operation(sema, arguments, loc, |target, size| ExprKind::Zero { target, size })
}

/// Applies an operation to the first argument's bytes, if the last is a small constant, and gives the first.
fn block_operation(
    sema: &mut Sema,
    arguments: &[ExprId],
    loc: Loc,
    operation: impl FnOnce(ExprId, u64) -> ExprKind,
) -> Option<ExprId> {
    /// Above this, the call costs little beside the work.
    const LARGEST_IN_PLACE: Bits = 64;
    let size = sema.body.constant(arguments[2]).filter(|&size| size <= LARGEST_IN_PLACE)?;
    let mut setup = Vec::new();
    let any = sema.void_pointer();
    let start = sema.saved(arguments[0], &mut setup);
    let target = bytes_at(sema, start, loc);
    setup.push(sema.add(operation(target, size as u64), Type::VOID, loc));
    let result = sema.convert(start, any);
    Some(sema.after(setup, result))
}

fn bytes_at(sema: &mut Sema, pointer: ExprId, loc: Loc) -> ExprId {
    sema.add(ExprKind::Deref { pointer, align: 1 }, Type::CHAR, loc)
}
