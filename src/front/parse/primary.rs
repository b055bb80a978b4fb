//! Primary expressions (C17 6.5.1): names, constants, strings and generic selections.

use smallvec::SmallVec;

use super::Parser;
use crate::front::names::Name;
use crate::front::sema::builtin::{self, library};
use crate::front::sema::explain::Role;
use crate::front::sema::scope::Meaning;
use crate::front::sema::{Parsed, expression, primary};
use crate::front::token::{Kind, Token, Word};
use crate::front::tree::ExprId;
use crate::front::types::{Class, Type};
use crate::id::Id;
use crate::ir::SymbolId;

/// Whether a statement may start after this token.
fn ends_statement(kind: Kind) -> bool {
    matches!(kind, Kind::Semicolon | Kind::LeftBrace | Kind::RightBrace)
}

impl Parser<'_, '_> {
    /// `string-literal`, `character-constant`, `generic-selection`, `true`, `false` or `nullptr`
    pub(super) fn primary(&mut self) -> Parsed<ExprId> {
        match self.token.kind {
            Kind::String => self.string_literal(),
            Kind::Character => {
                let spelling = self.advance().word();
                primary::character_constant(self.sema, spelling)
            }
            Kind::Generic => self.generic_selection(),
            Kind::True | Kind::False | Kind::Nullptr => {
                let Token { kind, loc, .. } = self.advance();
                let ty = if kind == Kind::Nullptr { Type::NULLPTR } else { Type::BOOL };
                Ok(self.sema.constant((kind == Kind::True).into(), ty, loc))
            }
            _ => Err(self.expected("an expression")),
        }
    }

    /// `integer-constant` or `floating-constant`
    pub(super) fn number(&mut self) -> Parsed<ExprId> {
        let spelling = self.advance().word();
        primary::numeric_constant(self.sema, spelling)
    }

    /// `identifier`, with its `( arguments )` if it names a builtin
    pub(super) fn identifier(&mut self) -> Parsed<ExprId> {
        let Some(link) = self.sema.pp.names[self.token.name].ordinary else { return self.undeclared() };
        let binding = self.sema.scopes.bindings[link.index()];
        if binding.meaning == Meaning::Typedef {
            return Err(self.expected("an expression"));
        }
        let before = self.previous.kind;
        let name = self.advance().word();
        let is_assigned = self.at(Kind::Equal) && ends_statement(before);
        primary::note_mention(self.sema, link, is_assigned, name.loc);
        match binding.meaning {
            Meaning::Global(symbol) if self.at(Kind::LeftParen) => self.callee(name, symbol, binding.ty),
            _ => primary::named_value(self.sema, &binding, name.loc),
        }
    }

    /// After a function's name: `( arguments )` if it stands for a builtin, and otherwise nothing
    fn callee(&mut self, name: Word, symbol: SymbolId, ty: Type) -> Parsed<ExprId> {
        let entity = &self.sema.symbols[symbol];
        let called = entity.inline_copy.unwrap_or(symbol);
        if entity.is_builtin
            && let Some(builtin) = builtin::declared(self.sema, name, symbol, ty)?
        {
            return self.builtin_call(builtin, name);
        }
        Ok(self.sema.global(called, ty, name.loc))
    }

    /// An `identifier` that nothing declares
    fn undeclared(&mut self) -> Parsed<ExprId> {
        let before = self.previous.kind;
        let name = self.advance().word();
        if let Some(builtin) = builtin::undeclared(self.sema, name) {
            return self.builtin_call(builtin, name);
        }
        if let Some(value) = primary::predeclared(self.sema, name)? {
            return Ok(value);
        }
        if self.at(Kind::LeftParen) {
            let (symbol, ty) = library::declare_implicitly(self.sema, name)?;
            return self.callee(name, symbol, ty);
        }
        let role = if self.at(Kind::Star) && ends_statement(before) { Role::Type } else { Role::Value };
        Err(primary::reject_undeclared(self.sema, name, role))
    }

    /// `string-literal ...`, as an object
    fn string_literal(&mut self) -> Parsed<ExprId> {
        let first = self.token.word();
        if self.peek().kind != Kind::String {
            self.advance();
            return primary::single_string(self.sema, first);
        }
        let parts = self.adjacent_strings()?;
        let (symbol, ty) = primary::joined_object(self.sema, &parts)?;
        Ok(self.sema.global(symbol, ty, first.loc))
    }

    /// `string-literal ...`
    fn adjacent_strings(&mut self) -> Parsed<SmallVec<[Word; 4]>> {
        let mut parts = SmallVec::from_slice(&[self.expect(Kind::String)?.word()]);
        while self.at(Kind::String) {
            parts.push(self.advance().word());
        }
        Ok(parts)
    }

    /// `string-literal ...`, as text for the toolchain
    pub(super) fn narrow_string(&mut self) -> Parsed<Vec<u8>> {
        let parts = self.adjacent_strings()?;
        match primary::joined_strings(self.sema, &parts)? {
            (bytes, Class::Char | Class::UnsignedChar) => Ok(bytes),
            _ => self.sema.fail(self.previous.loc, "a wide string is not allowed here"),
        }
    }

    /// `string-literal ...`, or in a template an `identifier` that stands for one
    pub(super) fn string_as_name(&mut self) -> Parsed<Name> {
        if self.at(Kind::Identifier)
            && let Some(Meaning::Text(text)) = self.sema.lookup(self.token.name).map(|it| it.meaning)
        {
            self.advance();
            return Ok(text);
        }
        self.narrow_string().map(|bytes| self.sema.pp.names.intern(&bytes))
    }

    /// `_Generic ( assignment-expression , type-name : assignment-expression, ... )`
    fn generic_selection(&mut self) -> Parsed<ExprId> {
        let loc = self.advance().loc;
        self.expect(Kind::LeftParen)?;
        let subject = self.unevaluated(Self::assignment_expression)?;
        let subject = self.sema.rvalue(subject)?;
        let subject = self.sema.ty(subject).unqualified();
        let mut seen = Vec::new();
        let mut chosen = None;
        while self.eat(Kind::Comma) {
            let loc = self.token.loc;
            let ty = if self.eat(Kind::Default) { None } else { Some(self.type_name()?) };
            expression::check_association(self.sema, ty, &seen, loc)?;
            seen.push(ty);
            self.expect(Kind::Colon)?;
            // `default` is chosen until a type matches.
            let is_chosen = ty.map_or(chosen.is_none(), |ty| self.sema.types.compatible(ty, subject));
            let result = self.quietly_if(!is_chosen, Self::assignment_expression)?;
            if is_chosen {
                chosen = Some(result);
            }
        }
        self.expect(Kind::RightParen)?;
        chosen.ok_or_else(|| self.sema.error(loc, format!("no association matches {}", self.sema.show(subject))))
    }
}
