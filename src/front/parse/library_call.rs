//! Calls of library functions that are replaced by something cheaper, where their arguments allow it.

use super::call::Arguments;
use super::symbol::State;
use super::{Parsed, Parser};
use crate::diag::Loc;
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::Type;
use crate::ir::constant::Bits;

impl Parser<'_, '_> {
    /// Calls the library, unless `in_place` can do the same with the checked arguments.
    pub(super) fn library_call(
        &mut self,
        name: &[u8],
        arguments: &[ExprId],
        loc: Loc,
        in_place: impl FnOnce(&mut Self, &[ExprId], Loc) -> Option<ExprId>,
    ) -> Parsed<ExprId> {
        let function = self.library_function(name, loc)?.expect("the library has it");
        let call = self.call_with(function, Arguments::from_slice(arguments), loc)?;
        let first = self.body.arguments.len() - arguments.len();
        let checked: Arguments = self.body.arguments[first..].iter().map(|&(_, argument)| argument).collect();
        Ok(in_place(self, &checked, loc).unwrap_or(call))
    }

    pub(super) fn known_length(&mut self, arguments: &[ExprId], loc: Loc) -> Option<ExprId> {
        self.known_text(arguments[0]).map(|text| self.size_constant(text.len() as u64, loc))
    }

    /// As in gcc, a plain line goes to `puts`, so that a static program need not hold all of `printf`.
    pub(super) fn put_line(&mut self, arguments: &[ExprId], loc: Loc) -> Option<ExprId> {
        let (&[format], puts) = (arguments, self.pp.names.intern(b"puts")) else { return None };
        let is_declared = self.linked(puts).is_some_and(|symbol| self.entity(symbol).state == State::Declared);
        let mut line = self.known_text(format).filter(|text| is_declared && !text.contains(&b'%'))?;
        let length = self.int(i32::try_from(line.len()).ok()?, loc);
        line.pop().filter(|&last| last == b'\n')?;
        let (symbol, ty) = self.string_object(line, Type::CHAR, loc);
        let line = self.global(symbol, ty, loc);
        self.template("(line, length) __builtin_puts(line) < 0 ? -1 : length", &[], &[line, length], loc).ok()
    }

    pub(super) fn copy_in_place(&mut self, arguments: &[ExprId], loc: Loc) -> Option<ExprId> {
        let value = self.bytes_at(arguments[1], loc);
        self.block_operation(arguments, loc, |target, size| ExprKind::Copy { target, value, size })
    }

    pub(super) fn clear_in_place(&mut self, arguments: &[ExprId], loc: Loc) -> Option<ExprId> {
        self.body.constant(arguments[1]).filter(|&byte| byte == 0)?;
        self.block_operation(arguments, loc, |target, size| ExprKind::Zero { target, size })
    }

    /// Applies an operation to the first argument's bytes, if the last is a small constant, and gives the first.
    fn block_operation(
        &mut self,
        arguments: &[ExprId],
        loc: Loc,
        operation: impl FnOnce(ExprId, u64) -> ExprKind,
    ) -> Option<ExprId> {
        /// Above this, the call costs little beside the work.
        const LARGEST_IN_PLACE: Bits = 64;
        let size = self.body.constant(arguments[2]).filter(|&size| size <= LARGEST_IN_PLACE)?;
        let (mut setup, any) = (Vec::new(), self.void_pointer());
        let start = self.saved(arguments[0], &mut setup);
        let target = self.bytes_at(start, loc);
        setup.push(self.add(operation(target, size as u64), Type::VOID, loc));
        let result = self.convert(start, any);
        Some(self.after(setup, result))
    }

    fn bytes_at(&mut self, pointer: ExprId, loc: Loc) -> ExprId {
        self.add(ExprKind::Deref { pointer, align: 1 }, Type::CHAR, loc)
    }
}
