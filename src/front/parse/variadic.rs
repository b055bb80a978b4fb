//! The builtins behind `<stdarg.h>` (C17 7.16), also for `ms_abi`, and GNU's `__builtin_va_arg_pack`.

use super::{Parsed, Parser};
use crate::diag::{Loc, Warning};
use crate::front::tree::{ExprId, ExprKind, Intrinsic};
use crate::front::types::{Class, Type};
use crate::ir::CallStyle;
use crate::target::Arch;

/// `va_arg` for `ms_abi`, where what has not 1, 2, 4 or 8 bytes comes by reference.
const MICROSOFT_ARGUMENT: &str = "(list) *(sizeof(T) - 1 < 8 && !(sizeof(T) & (sizeof(T) - 1)) ? (T *) ((*list += 8) - 8) : *(T **) ((*list += 8) - 8))";

impl Parser<'_, '_> {
    pub(super) fn va_start(&mut self, style: CallStyle, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        let [list, _] = self.exactly(arguments, loc)?;
        if self.body.head.signature.named.is_none() {
            return self.fail(loc, "'va_start' is used in a function that has no '...'");
        }
        let is_microsoft = self.body.head.signature.convention.style == CallStyle::Microsoft;
        if is_microsoft != (style == CallStyle::Microsoft) || is_microsoft != self.is_microsoft_list(list) {
            return self.fail(loc, "'ms_abi', '__builtin_ms_va_start' and '__builtin_ms_va_list' go together");
        }
        self.va_list(list).map(|list| self.intrinsic(Intrinsic::VaStart(list), Type::VOID, loc))
    }

    /// `assignment-expression , type-name`
    pub(super) fn va_arg(&mut self, loc: Loc) -> Parsed<ExprId> {
        let list = self.assignment_expression()?;
        let is_microsoft = self.is_microsoft_list(list);
        let (list, (ty, sizes)) = (self.va_list(list)?, self.after_comma(Self::type_in_expression)?);
        if !self.types.is_complete(ty) || ty.is(Class::Array) {
            return self.fail(loc, format!("no argument can have type {}", self.show(ty)));
        }
        let passed = ty.as_default_argument();
        if passed.class() != ty.class() && self.types.bit_width(ty).is_none() {
            self.lint(
                Warning::Unnamed,
                loc,
                format!("{} is passed through '...' as {}", self.show(ty), self.show(passed)),
                &[],
            );
        }
        let value = if is_microsoft {
            self.template(MICROSOFT_ARGUMENT, &[("T", passed)], &[list], loc)?
        } else {
            let (passing, into) = (self.passing(passed), ty.class().is_aggregate().then(|| self.new_slot(ty)));
            self.intrinsic(Intrinsic::VaArg { list, passing, into }, passed, loc)
        };
        let value = self.convert(value, ty);
        Ok(self.after(sizes, value))
    }

    pub(super) fn va_copy(&mut self, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        let [to, from] = self.exactly(arguments, loc)?;
        let ty = self.va_list_type(to);
        let (size, to, from) = (self.types.size(ty), self.va_list(to)?, self.va_list(from)?);
        let (target, value) = (self.deref(to, loc), self.deref(from, loc));
        Ok(self.add(ExprKind::Copy { target, value, size }, Type::VOID, loc))
    }

    /// All the variable arguments of a function that is to be inlined, or their number.
    pub(super) fn argument_pack(&mut self, is_count: bool, loc: Loc) -> Parsed<ExprId> {
        if self.body.head.signature.named.is_none() {
            return self.fail(loc, "this builtin is used in a function that has no '...'");
        }
        self.function.argument_pack = Some(loc);
        Ok(self.intrinsic(Intrinsic::ArgumentPack { is_count }, Type::INT, loc))
    }

    /// A `__builtin_ms_va_list` is a `char *`.
    fn is_microsoft_list(&self, list: ExprId) -> bool {
        self.model.arch == Arch::X86_64
            && self.class(list) == Class::Pointer
            && self.types.base(self.ty(list)).is(Class::Char)
    }

    fn va_list_type(&mut self, list: ExprId) -> Type {
        let name: &[u8] = if self.is_microsoft_list(list) { b"__builtin_ms_va_list" } else { b"__builtin_va_list" };
        let name = self.pp.names.intern(name);
        self.typedef_named(name).unwrap_or(Type::VOID)
    }

    /// The address of the `va_list` that an argument designates.
    fn va_list(&mut self, list: ExprId) -> Parsed<ExprId> {
        let (ty, loc) = (self.va_list_type(list), self.loc(list));
        let (address, pointee) = match ty.class() {
            Class::Array => (self.rvalue(list)?, self.types.base(ty)),
            _ => (self.address_operator(list, loc)?, ty),
        };
        match self.class(address) == Class::Pointer
            && self.types.compatible_unqualified(self.types.base(self.ty(address)), pointee)
        {
            true => Ok(address),
            false => self.fail(loc, format!("a 'va_list' is needed here, not {}", self.show(self.ty(list)))),
        }
    }
}
