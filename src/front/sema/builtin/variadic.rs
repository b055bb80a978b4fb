//! The builtins behind `<stdarg.h>` (C17 7.16), also for `ms_abi`, and GNU's `__builtin_va_arg_pack`.

use crate::diag::Loc;
use crate::front::lint;
use crate::front::sema::{Parsed, Sema};
use crate::front::tree::{ExprId, ExprKind, Intrinsic};
use crate::front::types::{Class, Type};
use crate::ir::CallStyle;

/// `va_arg` for `ms_abi`, where what has not 1, 2, 4 or 8 bytes comes by reference.
const MICROSOFT_ARGUMENT: &str = "(list) *(sizeof(T) - 1 < 8 && !(sizeof(T) & (sizeof(T) - 1)) ? (T *) ((*list += 8) - 8) : *(T **) ((*list += 8) - 8))";

pub fn va_start(sema: &mut Sema, style: CallStyle, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
    let [list, _] = sema.exactly(arguments, loc)?;
    if sema.body.head.signature.named.is_none() {
        return sema.fail(loc, "'va_start' is used in a function that has no '...'");
    }
    let is_microsoft = sema.body.head.signature.convention.style == CallStyle::Microsoft;
    if is_microsoft != [style, sema.options.usual_style].contains(&CallStyle::Microsoft)
        || is_microsoft != is_microsoft_list(sema, list)
    {
        return sema.fail(loc, "'ms_abi', '__builtin_ms_va_start' and '__builtin_ms_va_list' go together");
    }
    va_list(sema, list).map(|list| sema.intrinsic(Intrinsic::VaStart(list), Type::VOID, loc))
}

/// `va_arg`, on the address of a `list`.
pub fn next_argument(sema: &mut Sema, list: ExprId, is_microsoft: bool, ty: Type, loc: Loc) -> Parsed<ExprId> {
    if !sema.types.is_complete(ty) || ty.is(Class::Array) {
        return sema.fail(loc, format!("no argument can have type {}", sema.show(ty)));
    }
    sema.report(lint::check_variable_argument(sema, ty, loc));
    let passed = ty.as_default_argument();
    let value = if is_microsoft {
        sema.template(MICROSOFT_ARGUMENT, &[("T", passed)], &[list], loc)?
    } else {
        let passing = sema.passing(passed);
        let into = ty.class().is_aggregate().then(|| sema.new_slot(ty));
        sema.intrinsic(Intrinsic::VaArg { list, passing, into }, passed, loc)
    };
    Ok(sema.convert(value, ty))
}

pub fn va_copy(sema: &mut Sema, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
    let [to, from] = sema.exactly(arguments, loc)?;
    let ty = va_list_type(sema, to);
    let size = sema.types.size(ty);
    let to = va_list(sema, to)?;
    let from = va_list(sema, from)?;
    let target = sema.deref(to, loc);
    let value = sema.deref(from, loc);
    Ok(sema.add(ExprKind::Copy { target, value, size }, Type::VOID, loc))
}

/// All the variable arguments of a function that is to be inlined, or their number.
pub fn argument_pack(sema: &mut Sema, is_count: bool, loc: Loc) -> Parsed<ExprId> {
    if sema.body.head.signature.named.is_none() {
        return sema.fail(loc, "this builtin is used in a function that has no '...'");
    }
    sema.function.argument_pack = Some(loc);
    Ok(sema.intrinsic(Intrinsic::ArgumentPack { is_count }, Type::INT, loc))
}

/// A `__builtin_ms_va_list` is a `char *`.
pub fn is_microsoft_list(sema: &Sema, list: ExprId) -> bool {
    sema.options.target.dialect().has_microsoft_abi
        && sema.class(list) == Class::Pointer
        && sema.types.base(sema.ty(list)).is(Class::Char)
}

fn va_list_type(sema: &mut Sema, list: ExprId) -> Type {
    let name: &[u8] = if is_microsoft_list(sema, list) { b"__builtin_ms_va_list" } else { b"__builtin_va_list" };
    let name = sema.pp.names.intern(name);
    sema.typedef_named(name).unwrap_or(Type::VOID)
}

/// The address of the `va_list` that an argument designates.
pub fn va_list(sema: &mut Sema, list: ExprId) -> Parsed<ExprId> {
    let ty = va_list_type(sema, list);
    let loc = sema.loc(list);
    let (address, pointee) = match ty.class() {
        Class::Array => (sema.rvalue(list)?, sema.types.base(ty)),
        _ => (sema.address_operator(list, loc)?, ty),
    };
    if sema.class(address) == Class::Pointer
        && sema.types.compatible_unqualified(sema.types.base(sema.ty(address)), pointee)
    {
        Ok(address)
    } else {
        sema.fail(loc, format!("a 'va_list' is needed here, not {}", sema.show(sema.ty(list))))
    }
}
