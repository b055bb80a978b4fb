//! Function calls (C17 6.5.2.2).

use smallvec::SmallVec;

use super::attribute::Marks;
use super::conversion::Purpose;
use super::{Parsed, Parser};
use crate::diag::{Loc, Reported, Warning};
use crate::front::token::{Kind, Token};
use crate::front::tree::{Call, CallId, ExprId, ExprKind};
use crate::front::types::{Class, Type};
use crate::id::Id;
use crate::ir::{self, SymbolId};

pub type Arguments = SmallVec<[ExprId; 8]>;

impl Parser<'_, '_> {
    /// What a name that is followed by `(` stands for: its function, or the whole call if it is a builtin.
    pub(super) fn callee(&mut self, name: Token, symbol: SymbolId, ty: Type) -> Parsed<ExprId> {
        let entity = &self.symbols[symbol];
        let called = entity.inline_copy.unwrap_or(symbol);
        if entity.is_builtin
            && let Some(builtin) = self.builtin_named(name)
            && self.has_library_type(symbol, ty, name.loc)?
        {
            return self.builtin_call(builtin, name);
        }
        Ok(self.global(called, ty, name.loc))
    }

    /// `( assignment-expression, ... )`
    pub(super) fn arguments(&mut self) -> Parsed<Arguments> {
        let mut arguments = Arguments::new();
        let opening = self.expect(Kind::LeftParen)?.loc;
        while !self.at(Kind::RightParen) && (arguments.is_empty() || self.eat(Kind::Comma)) {
            arguments.push(self.nested(Self::assignment_expression)?);
        }
        self.close(Kind::RightParen, opening)?;
        Ok(arguments)
    }

    /// `function ( arguments )`
    pub(super) fn call(&mut self, function: ExprId) -> Parsed<ExprId> {
        let arguments = self.arguments()?;
        self.call_with(function, arguments, self.loc(function))
    }

    pub(super) fn call_with(&mut self, function: ExprId, mut arguments: Arguments, loc: Loc) -> Parsed<ExprId> {
        let chain = self.closure_of(function).map(|(_, closure)| self.address_of_slot(closure, loc));
        let callee = match chain {
            None => self.rvalue(function)?,
            Some(_) => {
                let pointer = self.types.pointer_to(self.ty(function));
                self.add(ExprKind::AddressOf(function), pointer, loc)
            }
        };
        let ty = self.types.base(self.ty(callee));
        if self.class(callee) != Class::Pointer || !ty.is(Class::Function) {
            self.error(
                loc,
                format!(
                    "{} has type {}, and cannot be called",
                    self.name_of(function, "this"),
                    self.show(self.ty(function))
                ),
            );
            self.note_declaration(function);
            return Err(Reported);
        }
        let (signature, result) = (self.types.signature(ty).clone(), self.types.base(ty));
        let named = signature.parameters.len();
        if signature.is_prototype && (arguments.len() < named || (arguments.len() > named && !signature.is_variadic)) {
            return Err(self.wrong_count(function, &arguments, (named, signature.is_variadic), loc));
        }
        if !result.is(Class::Void) && !self.types.is_complete(result) {
            return Err(self.incomplete(loc, "the function returns", result));
        }
        for (index, argument) in arguments.iter_mut().enumerate() {
            let parameter = self.types.parameters(&signature).get(index).copied();
            *argument = self.argument(*argument, parameter, index + 1, function)?;
        }
        if signature.is_variadic && self.lints(Warning::Format) {
            self.check_format(function, &arguments);
        }

        let start = self.body.arguments.len() as u32;
        for argument in chain.into_iter().chain(arguments) {
            let passing = self.passing(self.ty(argument));
            self.body.arguments.push((passing, argument));
        }
        let named = signature.is_variadic.then_some(named + usize::from(chain.is_some()));
        let marks = self.marks_of(function);
        self.body.head.calls_returns_twice |= marks.contains(Marks::RETURNS_TWICE);
        if marks.contains(Marks::ALWAYS_INLINE) {
            self.note_forced_call(function);
        }
        let call = Call {
            callee,
            signature: ir::Signature {
                result: self.passing(result),
                named: named.map(|count| count as u32),
                lacks_prototype: !signature.is_prototype,
                has_chain: chain.is_some(),
                convention: signature.convention,
                vector_registers: self.vector_registers_for(function),
            },
            arguments: start..self.body.arguments.len() as u32,
            result: result.class().is_aggregate().then(|| self.new_slot(result)),
            never_returns: marks.contains(Marks::NO_RETURN),
        };
        let call = CallId::push(&mut self.body.calls, call);
        Ok(self.add(ExprKind::Call(call), result, loc))
    }

    #[cold]
    fn wrong_count(
        &mut self,
        function: ExprId,
        arguments: &[ExprId],
        (named, is_variadic): (usize, bool),
        loc: Loc,
    ) -> Reported {
        let (excess, name) =
            (if arguments.len() < named { "few" } else { "many" }, self.name_of(function, "the function"));
        let (least, given) = (if is_variadic { "at least " } else { "" }, arguments.len());
        self.error(loc, format!("too {excess} arguments for {name}, which takes {least}{named} and is given {given}"));
        arguments.iter().skip(named).for_each(|&extra| self.underline(extra, ""));
        self.note_declaration(function);
        Reported
    }

    /// The attributes of the function or static object that an expression names.
    pub(super) fn marks_of(&self, expr: ExprId) -> Marks {
        self.named_entity(expr).map_or(Marks::empty(), |entity| entity.attributes.marks)
    }

    fn argument(&mut self, expr: ExprId, parameter: Option<Type>, number: usize, function: ExprId) -> Parsed<ExprId> {
        let (value, ty) = match parameter {
            Some(ty) => (expr, ty),
            None => self.rvalue(expr).map(|value| (value, self.promoted_type(value).as_default_argument()))?,
        };
        if !self.types.is_complete(ty) {
            return self.fail(self.loc(expr), format!("argument {number} has the incomplete type {}", self.show(ty)));
        }
        self.assignable(value, ty, Purpose::ArgumentOf(number, function))
    }
}
