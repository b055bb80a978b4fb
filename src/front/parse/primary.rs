//! Primary expressions (C17 6.5.1): names, constants, strings and generic selections.

use super::attribute::Marks;
use super::explain::Role;
use super::scope::{Meaning, Use};
use super::unavailable::Subject;
use super::{Parsed, Parser};
use crate::diag::{Loc, Reported, Warning};
use crate::front::Standard;
use crate::front::literal::{self, Encoding};
use crate::front::names::Name;
use crate::front::token::{Kind, Token};
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::{Class, Qualifiers, Type};
use crate::id::Id;
use crate::ir::Sign;

impl Parser<'_, '_> {
    /// The primary expressions other than names and numbers.
    pub(super) fn primary(&mut self) -> Parsed<ExprId> {
        match self.token.kind {
            Kind::String => self.string_literal(),
            Kind::Character => self.character(),
            Kind::Generic => self.generic_selection(),
            Kind::True | Kind::False | Kind::Nullptr => {
                let Token { kind, loc, .. } = self.advance();
                Ok(self.constant(
                    (kind == Kind::True).into(),
                    if kind == Kind::Nullptr { Type::NULLPTR } else { Type::BOOL },
                    loc,
                ))
            }
            _ => Err(self.expected("an expression")),
        }
    }

    /// A name, or the call of a builtin.
    pub(super) fn identifier(&mut self) -> Parsed<ExprId> {
        let Token { name, loc, .. } = self.token;
        let Some(link) = self.pp.names[name].ordinary else { return self.undeclared() };
        let (binding, before) = (self.scopes.bindings[link.index()], self.previous.kind);
        if binding.meaning == Meaning::Typedef {
            return Err(self.expected("an expression"));
        }
        let token = self.advance();
        let is_assigned =
            self.at(Kind::Equal) && matches!(before, Kind::Semicolon | Kind::LeftBrace | Kind::RightBrace);
        let usage = if is_assigned && self.function.statement_expressions == 0 {
            binding.usage.max(Use::Assigned)
        } else {
            Use::Read
        };
        self.scopes.bindings[link.index()].usage = usage;
        self.check_available(Subject::of(&binding), name, loc);
        if let Meaning::Global(symbol) = binding.meaning {
            self.check_use(symbol, loc);
        }
        if self.options.has_late_constants
            && matches!(binding.meaning, Meaning::Local(_) | Meaning::VariableArray(_))
            && binding.loc != loc
        {
            self.function.automatic_uses.push(loc);
        }
        match binding.meaning {
            Meaning::Local(slot) => Ok(self.local_mention(slot, binding.ty, loc)),
            Meaning::Global(symbol) if self.at(Kind::LeftParen) => self.callee(token, symbol, binding.ty),
            Meaning::Global(symbol) => {
                let object = self.global(symbol, binding.ty, loc);
                Ok(self.folded_if_constexpr(object))
            }
            Meaning::Enumerator(value) => {
                Ok(self.constant(self.model.wrap(value.into(), binding.ty.class()), binding.ty, loc))
            }
            Meaning::VariableArray(slot) => {
                let pointer = self.types.pointer_to(binding.ty);
                let pointer = self.local(slot, pointer, loc);
                let align = self.declared_align(slot, binding.ty);
                Ok(self.add(ExprKind::Deref { pointer, align }, binding.ty, loc))
            }
            Meaning::Register(register) => self.register_variable(register, binding.ty, loc),
            Meaning::Argument(expr) => Ok(expr),
            Meaning::Typedef | Meaning::Tag | Meaning::Undeclared => Err(Reported),
        }
    }

    /// A scalar `constexpr` object or member is a constant. The object is remembered in case its address is wanted.
    #[inline]
    pub(super) fn folded_if_constexpr(&mut self, object: ExprId) -> ExprId {
        let is_constexpr = self.options.language.standard >= Standard::C23
            && self.marks_of(self.root_of(object).0).contains(Marks::CONSTEXPR);
        let Some(value) = is_constexpr.then(|| self.known_contents(object)).flatten() else { return object };
        self.function.latest_constexpr = Some((value, object));
        value
    }

    /// The object that `expr` was folded from, if it was.
    pub(super) fn unfolded(&self, expr: ExprId) -> ExprId {
        self.function
            .latest_constexpr
            .filter(|&(value, object)| value == expr && self.ty(object).unqualified() == self.ty(expr))
            .map_or(expr, |it| it.1)
    }

    fn undeclared(&mut self) -> Parsed<ExprId> {
        let (before, token) = (self.previous.kind, self.advance());
        if matches!(self.pp.names.bytes(token.name), b"__func__" | b"__FUNCTION__" | b"__PRETTY_FUNCTION__") {
            return Ok(self.function_name(token.loc));
        }
        if let Some(builtin) = self.undeclared_builtin(token)? {
            return Ok(builtin);
        }
        if self.at(Kind::LeftParen) {
            let (symbol, ty) = self.declare_implicitly(token)?;
            return self.callee(token, symbol, ty);
        }
        let is_type = self.at(Kind::Star) && matches!(before, Kind::Semicolon | Kind::LeftBrace | Kind::RightBrace);
        match is_type {
            true => {
                self.report_unknown(token, Role::Type, format!("unknown type name {}", self.quote(token.name)), None)
            }
            false => self.report_unknown(token, Role::Value, format!("{} is undeclared", self.quote(token.name)), None),
        }
        self.bind(token.name, token.loc, Type::INT, Meaning::Undeclared);
        Err(Reported)
    }

    fn function_name(&mut self, loc: Loc) -> ExprId {
        let (symbol, ty) = self.function.name_string.unwrap_or_else(|| {
            let bytes = self.pp.names.bytes(self.function.name).to_vec();
            self.string_object(bytes, Type::CHAR.with(Qualifiers::CONST), loc)
        });
        self.function.name_string = Some((symbol, ty));
        self.global(symbol, ty, loc)
    }

    pub(super) fn number(&mut self) -> Parsed<ExprId> {
        let Token { name, loc, .. } = self.advance();
        let number = literal::number(self.pp.names.bytes(name), self.model);
        let number =
            number.or_else(|fault| self.pp.reject_stray(self.previous).and_then(|()| self.fail(loc, fault)))?;
        if let Some((warning, message)) = number.complaint {
            self.warn(warning, loc, message);
        }
        if number.is_bit_precise {
            let sign = self.model.sign(number.ty.class());
            let width = number.bits.max(1).ilog2() + 1 + u32::from(sign == Sign::Signed);
            return self.bit_int_type(width.into(), sign, loc).map(|ty| self.constant(number.bits, ty, loc));
        }
        let value = self.constant(number.bits, number.ty, loc);
        if !number.is_imaginary {
            return Ok(value);
        }
        self.extension(loc, "imaginary constants");
        let (zero, ty) = (self.constant(0, self.ty(value), loc), self.types.complex_of(number.ty));
        Ok(self.elements(vec![zero, value], ty, loc))
    }

    fn character(&mut self) -> Parsed<ExprId> {
        let Token { name, loc, .. } = self.advance();
        let value =
            literal::character(self.pp.names.bytes(name), self.model).map_err(|fault| self.error(loc, fault))?;
        self.check_escapes(self.previous, Encoding::of(self.pp.names.bytes(name)))?;
        if value.is_multiple {
            self.warn(Warning::Multichar, loc, "this constant has more than one character");
        }
        Ok(self.constant(value.bits, Type::basic(value.class), loc))
    }

    /// `string-literal ...`. A literal that is spelled the same twice is one object.
    fn string_literal(&mut self) -> Parsed<ExprId> {
        let Token { name, loc, .. } = self.token;
        let is_single = self.peek().kind != Kind::String;
        if is_single && let Some(&(symbol, ty)) = self.symbols.strings.get(&name) {
            self.advance();
            return Ok(self.global(symbol, ty, loc));
        }
        let (bytes, unit) = self.joined_strings()?;
        let (symbol, ty) = self.string_object(bytes, Type::basic(unit), loc);
        if is_single {
            self.symbols.strings.insert(name, (symbol, ty));
        }
        Ok(self.global(symbol, ty, loc))
    }

    /// The bytes of adjacent string literals without the final zero, and the class of their characters.
    fn joined_strings(&mut self) -> Parsed<(Vec<u8>, Class)> {
        let mut tokens = smallvec::SmallVec::<[Token; 4]>::from_slice(&[self.expect(Kind::String)?]);
        while self.at(Kind::String) {
            tokens.push(self.advance());
        }
        let mut encoding = Encoding::Plain;
        for token in &tokens {
            encoding = match (encoding, Encoding::of(self.pp.names.bytes(token.name))) {
                (Encoding::Plain, other) | (other, Encoding::Plain) => other,
                (a, b) if a == b => a,
                _ => return self.fail(token.loc, "strings with different prefixes cannot be joined"),
            };
        }
        let unit = encoding.unit(self.model);
        let mut bytes = Vec::with_capacity(self.pp.names.bytes(tokens[0].name).len());
        for token in tokens {
            self.check_escapes(token, encoding)?;
            literal::decode(self.pp.names.bytes(token.name), self.model.size(unit) as usize, &mut bytes)
                .map_err(|fault| self.error(token.loc, fault))?;
        }
        Ok((bytes, unit))
    }

    fn check_escapes(&mut self, token: Token, encoding: Encoding) -> Parsed<()> {
        let (spelling, size) = (self.pp.names.bytes(token.name), self.model.size(encoding.unit(self.model)));
        let Some((range, flaw)) = literal::flawed_escape(spelling, size) else { return Ok(()) };
        let is_expanded = self.pp.diag.sources.is_expanded(token.loc);
        let (loc, escape) =
            (token.loc.plus(if is_expanded { 0 } else { range.start }), crate::diag::text(&spelling[range]));
        match flaw {
            literal::Flaw::Unknown => self.warn(
                Warning::Violation,
                loc,
                format!("'{escape}' is no escape sequence; '\\\\' gives a backslash"),
            ),
            literal::Flaw::TooLarge => {
                self.warn(Warning::Violation, loc, format!("'{escape}' is out of range for a character"))
            }
            literal::Flaw::Basic if self.options.language.standard >= Standard::C23 => {}
            literal::Flaw::Basic => return self.fail(loc, format!("'{escape}' may not name a basic character")),
        }
        Ok(())
    }

    /// String literals that are text for the toolchain, and no object.
    pub(super) fn narrow_string(&mut self) -> Parsed<Vec<u8>> {
        match self.joined_strings()? {
            (bytes, Class::Char | Class::UnsignedChar) => Ok(bytes),
            _ => self.fail(self.previous.loc, "a wide string is not allowed here"),
        }
    }

    pub(super) fn string_as_name(&mut self) -> Parsed<Name> {
        self.narrow_string().map(|bytes| self.pp.names.intern(&bytes))
    }

    /// `_Generic ( assignment-expression , type-name : assignment-expression, ... )`
    fn generic_selection(&mut self) -> Parsed<ExprId> {
        let loc = self.advance().loc;
        self.expect(Kind::LeftParen)?;
        let subject = self.unevaluated(Self::assignment_expression)?;
        let subject = self.rvalue(subject).map(|value| self.ty(value).unqualified())?;
        let (mut seen, mut chosen, mut default) = (Vec::<Option<Type>>::new(), None, None);
        while self.eat(Kind::Comma) {
            let loc = self.token.loc;
            let ty = if self.eat(Kind::Default) { None } else { Some(self.type_name()?) };
            if ty.is_some_and(|ty| !self.types.is_complete(ty) || self.types.is_variably_modified(ty)) {
                return self.fail(loc, "an association needs a complete type that is not variably modified");
            }
            let is_same =
                |&other: &Option<Type>| ty.zip(other).map_or(ty == other, |(a, b)| self.types.compatible(a, b));
            if seen.iter().any(is_same) {
                return self.fail(loc, "this association repeats an earlier one");
            }
            seen.push(ty);
            self.expect(Kind::Colon)?;
            let is_chosen = ty.map_or(chosen.is_none(), |ty| self.types.compatible(ty, subject));
            let result = Some(self.quietly_if(!is_chosen, Self::assignment_expression)?);
            match ty {
                None => default = result,
                Some(ty) if self.types.compatible(ty, subject) => chosen = result,
                Some(_) => {}
            }
        }
        self.expect(Kind::RightParen)?;
        chosen.or(default).ok_or_else(|| self.error(loc, format!("no association matches {}", self.show(subject))))
    }
}
