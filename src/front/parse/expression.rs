//! The grammar of expressions (C17 6.5), from the comma operator down to postfix operators.

use super::{Parsed, Parser};
use crate::diag::{Loc, Reported, Warning};
use crate::front::names::Name;
use crate::front::token::{Kind, Token};
use crate::front::tree::{ExprId, ExprKind, Yields};
use crate::front::types::{Class, Length, Type};
use crate::ir::constant::Bits;

impl Parser<'_, '_> {
    /// `assignment-expression, ...`
    #[inline]
    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        let first = self.assignment_expression()?;
        if self.at(Kind::Comma) { self.comma_expression(first) } else { Ok(first) }
    }

    fn comma_expression(&mut self, mut last: ExprId) -> Parsed<ExprId> {
        let mut earlier = Vec::new();
        while self.eat(Kind::Comma) {
            earlier.push(self.rvalue(last)?);
            last = self.assignment_expression()?;
        }
        let last = self.rvalue(last)?;
        Ok(self.after(earlier, last))
    }

    /// `conditional-expression [assignment-operator assignment-expression]`
    pub(super) fn assignment_expression(&mut self) -> Parsed<ExprId> {
        let target = self.conditional_expression()?;
        if !(Kind::Equal..=Kind::PipeEqual).contains(&self.token.kind) {
            return Ok(target);
        }
        let Token { kind, loc, .. } = self.advance();
        let value = self.nested(Self::assignment_expression)?;
        match kind.compound_operator() {
            Some(operator) => self.update(operator, target, value, Yields::New, loc),
            None => self.assignment(target, value, loc),
        }
    }

    /// A `conditional-expression` that is an integer constant.
    pub(super) fn integer_constant(&mut self) -> Parsed<Bits> {
        let loc = self.token.loc;
        let value = self.preferring_constant(Self::conditional_expression)?;
        let bits = self.body.constant(value).filter(|_| self.class(value).is_integer());
        bits.ok_or_else(|| self.error(loc, "an integer constant is needed here"))
    }

    /// Reads an expression in which `__builtin_constant_p` cannot wait for the optimiser.
    pub(super) fn preferring_constant(&mut self, rule: fn(&mut Self) -> Parsed<ExprId>) -> Parsed<ExprId> {
        let outer = std::mem::replace(&mut self.needs_constant, true);
        let value = rule(self);
        self.needs_constant = outer;
        value
    }

    /// Reads an operand of which only the type counts.
    pub(super) fn unevaluated<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let uses = self.function.automatic_uses.len();
        let was_static = std::mem::replace(&mut self.is_in_static_initializer, false);
        let operand = self.quietly_if(true, rule);
        self.is_in_static_initializer = was_static;
        self.function.automatic_uses.truncate(uses);
        operand
    }

    /// `binary-expression [? [expression] : conditional-expression]`
    #[inline]
    pub(super) fn conditional_expression(&mut self) -> Parsed<ExprId> {
        let mut expr = self.unary_expression()?;
        if self.token.kind.precedence() > 0 {
            expr = self.binary_operators(expr, 1)?.0;
        }
        if self.at(Kind::Question) { self.nested(|this| this.alternatives(expr)) } else { Ok(expr) }
    }

    fn alternatives(&mut self, tested: ExprId) -> Parsed<ExprId> {
        let (loc, mut setup, known) =
            (self.advance().loc, Vec::new(), self.body.constant(tested).map(|bits| bits != 0));
        let (tested, then) = match self.at(Kind::Colon) {
            true => {
                self.extension(self.token.loc, "conditionals without a middle operand");
                let value = self.rvalue(tested)?;
                let value = self.promote(value);
                [self.saved(value, &mut setup); 2].into()
            }
            false => (tested, self.quietly_if(known == Some(false), Self::expression)?),
        };
        let condition = self.condition(tested)?;
        self.expect(Kind::Colon)?;
        let otherwise = self.quietly_if(known == Some(true), Self::conditional_expression)?;
        let result = self.conditional(condition, then, otherwise, loc)?;
        Ok(self.after(setup, result))
    }

    /// Applies to `left` the operators that follow and bind at least as tightly as `weakest`. Also gives the last.
    fn binary_operators(&mut self, mut left: ExprId, weakest: u8) -> Parsed<(ExprId, Option<Token>)> {
        let mut last = None;
        while self.token.kind.precedence() >= weakest {
            let operator = self.advance();
            let precedence = operator.kind.precedence();
            let is_decided = precedence <= Kind::AndAnd.precedence()
                && self.body.constant(left).is_some_and(|bits| (bits != 0) == (operator.kind == Kind::OrOr));
            let (right, inner) = self.quietly_if(is_decided, |this| {
                let right = this.unary_expression()?;
                if this.token.kind.precedence() > precedence {
                    this.binary_operators(right, precedence + 1)
                } else {
                    Ok((right, None))
                }
            })?;
            if let Some((inner, operand)) = last.map(|last| (last, left)).or(inner.map(|inner| (inner, right))) {
                self.check_precedence(operator.kind, inner, operand);
            }
            (left, last) = (self.binary_operator(operator.kind, left, right, operator.loc)?, Some(operator));
        }
        Ok((left, last))
    }

    /// `cast-expression`, which takes in unary and postfix expressions.
    #[inline]
    fn unary_expression(&mut self) -> Parsed<ExprId> {
        let primary = match self.token.kind {
            Kind::Identifier => self.identifier()?,
            Kind::Number => self.number()?,
            _ => return self.nested(Self::prefixed_expression),
        };
        self.postfix_operators(primary)
    }

    fn prefixed_expression(&mut self) -> Parsed<ExprId> {
        let Token { kind, loc, .. } = self.token;
        let operand = |this: &mut Self| {
            this.advance();
            this.unary_expression()
        };
        match kind {
            Kind::LeftParen => self.parenthesis(),
            Kind::Star => operand(self).and_then(|operand| self.indirection(operand, loc)),
            Kind::Ampersand => operand(self).and_then(|operand| self.address_operator(operand, loc)),
            Kind::Plus | Kind::Minus | Kind::Tilde | Kind::Bang => {
                operand(self).and_then(|operand| self.unary_operator(kind, operand, loc))
            }
            Kind::PlusPlus | Kind::MinusMinus => {
                operand(self).and_then(|operand| self.increment(kind, operand, Yields::New, loc))
            }
            Kind::Real | Kind::Imag => operand(self).and_then(|operand| self.complex_part(kind, operand, loc)),
            Kind::Extension => self.extended(Self::unary_expression),
            Kind::AndAnd => self.label_address(),
            Kind::Sizeof | Kind::Alignof | Kind::GnuAlignof => self.size_or_alignment(),
            _ => self.primary().and_then(|primary| self.postfix_operators(primary)),
        }
    }

    /// `( expression )`, `({ statement ... })`, a cast or a compound literal
    fn parenthesis(&mut self) -> Parsed<ExprId> {
        let loc = self.advance().loc;
        if !self.starts_type_name(self.token) {
            let inner = if self.at(Kind::LeftBrace) { self.statement_expression()? } else { self.expression()? };
            self.close(Kind::RightParen, loc)?;
            self.function.latest_parenthesized = Some(inner);
            return self.postfix_operators(inner);
        }
        let (ty, sizes) = self.type_in_expression()?;
        self.expect(Kind::RightParen)?;
        if self.at(Kind::LeftBrace) {
            return self.compound_literal(ty, sizes, loc).and_then(|literal| self.postfix_operators(literal));
        }
        let operand = self.unary_expression()?;
        let result = self.cast(operand, ty, loc)?;
        Ok(self.after(sizes, result))
    }

    /// A `type-name`, and what computes the sizes of its variable-length arrays.
    pub(super) fn type_in_expression(&mut self) -> Parsed<(Type, Vec<ExprId>)> {
        let start = self.size_computations.len();
        let ty = self.type_name()?;
        Ok((ty, self.size_computations.drain(start..).collect()))
    }

    /// `sizeof` or `_Alignof`, followed by `( type-name )` or a unary expression
    fn size_or_alignment(&mut self) -> Parsed<ExprId> {
        let Token { kind, loc, .. } = self.advance();
        let (ty, operand, mut setup) = self.unevaluated(Self::type_or_operand)?;
        if operand.is_some_and(|operand| self.bit_field(operand).is_some()) {
            return self.fail(loc, "a bit-field has no size or alignment in bytes");
        }
        let is_lenient =
            matches!(ty.class(), Class::Void | Class::Function) || (kind != Kind::Sizeof && operand.is_some());
        if !self.types.is_complete(ty) && !is_lenient {
            self.error(loc, format!("{} is incomplete", self.show(ty)));
            self.note_incomplete(ty);
            return Err(Reported);
        }
        if kind == Kind::Sizeof && is_lenient {
            self.warn_of_extension(Warning::PointerArithmetic, loc, "sizes of 'void' and of functions");
        }
        if kind != Kind::Sizeof {
            let align = match operand {
                Some(operand) if let ExprKind::Local(slot) | ExprKind::Literal { slot, .. } = self.kind(operand) => {
                    self.declared_align(slot, ty)
                }
                Some(operand) => self.alignment_of(operand),
                None if kind == Kind::GnuAlignof => self.types.preferred_align(ty),
                None => self.types.align(ty),
            };
            return Ok(self.size_constant(align.into(), loc));
        }
        if let Some(operand) = operand.filter(|&operand| self.is_array_parameter(operand)) {
            let message = format!(
                "{} is a parameter, so this is the size of {} and not of an array",
                self.name_of(operand, "this"),
                self.show(ty)
            );
            self.lint(Warning::SizeofArrayArgument, loc, message, &[operand]);
        }
        let size = self.size_of(ty, loc);
        if !matches!(self.types.length(ty), Length::Variable(_)) {
            return Ok(size);
        }
        setup.extend(operand);
        Ok(self.after(setup, size))
    }

    fn is_array_parameter(&self, expr: ExprId) -> bool {
        let ExprKind::Local(slot) = self.kind(expr) else { return false };
        self.function.name != Name::NONE
            && self.class(expr) == Class::Pointer
            && self.function.parameters.iter().any(|it| it.slot == slot && it.is_array)
    }

    fn type_or_operand(&mut self) -> Parsed<(Type, Option<ExprId>, Vec<ExprId>)> {
        let next = self.at(Kind::LeftParen).then(|| self.peek());
        let operand = if next.is_some_and(|next| self.starts_type_name(next)) {
            let (ty, sizes) = self.parenthesized(Self::type_in_expression)?;
            if !self.at(Kind::LeftBrace) {
                return Ok((ty, None, sizes));
            }
            let literal = self.compound_literal(ty, sizes, self.token.loc)?;
            self.postfix_operators(literal)?
        } else {
            self.unary_expression()?
        };
        Ok((self.ty(operand), Some(operand), Vec::new()))
    }

    /// Any number of `[ index ]`, `( arguments )`, `. member`, `-> member`, `++` and `--`
    pub(super) fn postfix_operators(&mut self, mut expr: ExprId) -> Parsed<ExprId> {
        loop {
            let Token { kind, loc, .. } = self.token;
            expr = match kind {
                Kind::LeftBracket => {
                    self.advance();
                    let index = self.nested(Self::expression)?;
                    self.close(Kind::RightBracket, loc)?;
                    self.subscript(expr, index, loc)?
                }
                Kind::LeftParen => self.call(expr)?,
                Kind::Dot | Kind::Arrow => {
                    self.advance();
                    let record = self.selected_record(kind, expr, loc)?;
                    let name = self.expect(Kind::Identifier)?;
                    let member = self.select(record, name.name, name.loc)?;
                    self.folded_if_constexpr(member)
                }
                Kind::PlusPlus | Kind::MinusMinus => {
                    self.advance();
                    self.increment(kind, expr, Yields::Old, loc)?
                }
                _ => return Ok(expr),
            };
        }
    }

    /// What `.` or `->` selects from.
    #[inline]
    fn selected_record(&mut self, operator: Kind, expr: ExprId, loc: Loc) -> Parsed<ExprId> {
        let operand = if operator == Kind::Dot { expr } else { self.rvalue(expr)? };
        let (problem, other) = match (operator, self.class(operand)) {
            (Kind::Arrow, Class::Pointer) => return self.indirection(operand, loc),
            (Kind::Arrow, Class::Record) => ("is no pointer", "."),
            (Kind::Arrow, _) => {
                return self.bad_operands(
                    loc,
                    format!("'->' needs a pointer, not {}", self.show(self.ty(operand))),
                    &[operand],
                );
            }
            (_, Class::Pointer) if self.types.base(self.ty(operand)).is(Class::Record) => ("is a pointer", "->"),
            _ => return Ok(operand),
        };
        self.error(loc, format!("{} {problem}; did you mean '{other}'?", self.show(self.ty(operand))));
        self.underline(operand, "");
        self.pp.diag.fix(loc, operator.spelling().len(), other);
        Err(Reported)
    }

    /// The member called `name`, which may be inside anonymous members.
    pub(super) fn select(&mut self, mut record: ExprId, name: Name, loc: Loc) -> Parsed<ExprId> {
        loop {
            let ty = self.ty(record);
            let Some((_, member)) = ty.is(Class::Record).then(|| self.types.find_member(ty, name)).flatten() else {
                return Err(self.no_member(ty, name, loc));
            };
            record = self.member(record, &member, loc);
            if member.name == name {
                self.check_member_available(ty, name, loc);
                return Ok(record);
            }
        }
    }
}
