//! The grammar of expressions (C17 6.5), from the comma operator down to postfix operators.

use super::Parser;
use crate::front::lint;
use crate::front::sema::call::Arguments;
use crate::front::sema::expression::{self, Measured};
use crate::front::sema::gnu::late::{self, Integer};
use crate::front::sema::{Parsed, emulated, evaluate, primary};
use crate::front::token::{Kind, Token};
use crate::front::tree::{ExprId, Yields};
use crate::front::types::Type;
use crate::ir::constant::Bits;

impl Parser<'_, '_> {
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
    fn call(&mut self, function: ExprId) -> Parsed<ExprId> {
        let arguments = self.arguments()?;
        self.sema.call_with(function, arguments, self.sema.loc(function))
    }

    /// `assignment-expression, ...`
    #[inline]
    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        let first = self.assignment_expression()?;
        if self.at(Kind::Comma) { self.comma_expression(first) } else { Ok(first) }
    }

    /// `, assignment-expression ...`, after the first operand
    fn comma_expression(&mut self, mut last: ExprId) -> Parsed<ExprId> {
        let mut earlier = Vec::new();
        while self.eat(Kind::Comma) {
            earlier.push(self.sema.rvalue(last)?);
            last = self.assignment_expression()?;
        }
        let last = self.sema.rvalue(last)?;
        Ok(self.sema.after(earlier, last))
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
            Some(operator) => self.sema.update(operator, target, value, Yields::New, loc),
            None => self.sema.assignment(target, value, loc),
        }
    }

    /// A `conditional-expression` that is an integer constant.
    pub(super) fn integer_constant(&mut self) -> Parsed<Bits> {
        let loc = self.token.loc;
        let value = self.preferring_constant(Self::conditional_expression)?;
        evaluate::integer_value(self.sema, value, loc)
    }

    /// Reads an expression in which `__builtin_constant_p` cannot wait for the optimiser.
    pub(super) fn preferring_constant(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<ExprId>) -> Parsed<ExprId> {
        let outer = std::mem::replace(&mut self.sema.needs_constant, true);
        let value = rule(self);
        self.sema.needs_constant = outer;
        value.map(|value| emulated::as_small_constant(self.sema, value))
    }

    /// Reads an operand of which only the type counts.
    pub(super) fn unevaluated<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let uses = self.sema.function.automatic_uses.len();
        let was_static = std::mem::replace(&mut self.sema.is_in_static_initializer, false);
        let operand = self.quietly_if(true, rule);
        self.sema.is_in_static_initializer = was_static;
        self.sema.function.automatic_uses.truncate(uses);
        operand
    }

    /// `binary-expression [? [expression] : conditional-expression]`
    #[inline]
    fn conditional_expression(&mut self) -> Parsed<ExprId> {
        let mut expr = self.unary_expression()?;
        if self.token.kind.precedence() > 0 {
            expr = self.binary_operators(expr, 1)?.0;
        }
        if self.at(Kind::Question) { self.nested(|this| this.alternatives(expr)) } else { Ok(expr) }
    }

    /// `? [expression] : conditional-expression`, after the operand that is `tested`
    fn alternatives(&mut self, mut tested: ExprId) -> Parsed<ExprId> {
        let loc = self.advance().loc;
        let mut setup = Vec::new();
        let known = self.sema.body.constant(tested).map(|bits| bits != 0);
        let then = if self.at(Kind::Colon) {
            self.sema.extension(self.token.loc, "conditionals without a middle operand");
            tested = expression::tested_and_chosen(self.sema, tested, &mut setup)?;
            tested
        } else {
            self.quietly_if(known == Some(false), Self::expression)?
        };
        let condition = self.sema.condition(tested)?;
        self.expect(Kind::Colon)?;
        let otherwise = self.quietly_if(known == Some(true), Self::conditional_expression)?;
        let result = self.sema.conditional(condition, then, otherwise, loc)?;
        Ok(self.sema.after(setup, result))
    }

    /// `operator cast-expression ...`, after `left`: precedence climbing, over the operators that bind at least as tightly
    /// as `weakest`. Also gives the operator that was applied last.
    fn binary_operators(&mut self, mut left: ExprId, weakest: u8) -> Parsed<(ExprId, Option<Token>)> {
        let mut last: Option<Token> = None;
        while self.token.kind.precedence() >= weakest {
            let operator = self.advance();
            let precedence = operator.kind.precedence();
            let is_decided = precedence <= Kind::AndAnd.precedence()
                && self.sema.body.constant(left).is_some_and(|bits| (bits != 0) == (operator.kind == Kind::OrOr));
            let (right, inner) = self.quietly_if(is_decided, |this| {
                let right = this.unary_expression()?;
                if this.token.kind.precedence() > precedence {
                    this.binary_operators(right, precedence + 1)
                } else {
                    Ok((right, None))
                }
            })?;
            if let Some(inner) = last.or(inner) {
                let operand = if last.is_some() { left } else { right };
                self.sema.report(lint::check_precedence(self.sema, operator.kind, inner.kind, inner.loc, operand));
            }
            left = self.sema.binary_operator(operator.kind, left, right, operator.loc)?;
            last = Some(operator);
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

    /// A `cast-expression` that starts with neither a name nor a number
    fn prefixed_expression(&mut self) -> Parsed<ExprId> {
        let Token { kind, loc, .. } = self.token;
        match kind {
            Kind::LeftParen => self.parenthesis(),
            Kind::Star => {
                let operand = self.prefix_operand()?;
                self.sema.indirection(operand, loc)
            }
            Kind::Ampersand => {
                let operand = self.prefix_operand()?;
                self.sema.address_operator(operand, loc)
            }
            Kind::Plus | Kind::Minus | Kind::Tilde | Kind::Bang => {
                let operand = self.prefix_operand()?;
                self.sema.unary_operator(kind, operand, loc)
            }
            Kind::PlusPlus | Kind::MinusMinus => {
                let operand = self.prefix_operand()?;
                self.sema.increment(kind, operand, Yields::New, loc)
            }
            Kind::Real | Kind::Imag => {
                let operand = self.prefix_operand()?;
                self.sema.complex_part(kind, operand, loc)
            }
            Kind::Extension => self.extended(Self::unary_expression),
            Kind::AndAnd => self.label_address(),
            Kind::Sizeof | Kind::Alignof | Kind::GnuAlignof => self.size_or_alignment(),
            _ => self.primary().and_then(|primary| self.postfix_operators(primary)),
        }
    }

    /// `operator cast-expression`. Gives the operand.
    fn prefix_operand(&mut self) -> Parsed<ExprId> {
        self.advance();
        self.unary_expression()
    }

    /// `( expression )`, `({ statement ... })`, a cast or a compound literal
    fn parenthesis(&mut self) -> Parsed<ExprId> {
        let loc = self.advance().loc;
        if matches!(self.token.kind, Kind::Static | Kind::Constexpr | Kind::ThreadLocal | Kind::Register) {
            return self.stored_literal(loc).and_then(|literal| self.postfix_operators(literal));
        }
        if !self.starts_type_name(self.token) {
            let inner = if self.at(Kind::LeftBrace) { self.statement_expression()? } else { self.expression()? };
            self.close(Kind::RightParen, loc)?;
            self.sema.function.latest_parenthesized = Some(inner);
            return self.postfix_operators(inner);
        }
        let (ty, sizes) = self.type_in_expression()?;
        self.expect(Kind::RightParen)?;
        if self.at(Kind::LeftBrace) {
            return self.compound_literal(ty, sizes, loc).and_then(|literal| self.postfix_operators(literal));
        }
        let operand = self.unary_expression()?;
        let result = self.sema.cast(operand, ty, loc)?;
        Ok(self.sema.after(sizes, result))
    }

    /// A `type-name`, and what computes the sizes of its variable-length arrays.
    pub(super) fn type_in_expression(&mut self) -> Parsed<(Type, Vec<ExprId>)> {
        let start = self.sema.size_computations.len();
        let ty = self.type_name()?;
        Ok((ty, self.sema.size_computations.drain(start..).collect()))
    }

    /// `sizeof` or `_Alignof`, followed by `( type-name )` or a unary expression
    fn size_or_alignment(&mut self) -> Parsed<ExprId> {
        let keyword = self.advance();
        let operand = self.unevaluated(Self::type_or_operand)?;
        expression::measure(self.sema, keyword.kind, operand, keyword.loc)
    }

    /// `( type-name )` or `unary-expression`
    fn type_or_operand(&mut self) -> Parsed<Measured> {
        let next = self.at(Kind::LeftParen).then(|| self.peek());
        let operand = if next.is_some_and(|next| self.starts_type_name(next)) {
            let (ty, sizes) = self.parenthesized(Self::type_in_expression)?;
            if !self.at(Kind::LeftBrace) {
                return Ok(Measured { ty, operand: None, sizes });
            }
            let literal = self.compound_literal(ty, sizes, self.token.loc)?;
            self.postfix_operators(literal)?
        } else {
            self.unary_expression()?
        };
        Ok(Measured { ty: self.sema.ty(operand), operand: Some(operand), sizes: Vec::new() })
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
                    self.sema.subscript(expr, index, loc)?
                }
                Kind::LeftParen => self.call(expr)?,
                Kind::Dot | Kind::Arrow => {
                    self.advance();
                    let record = expression::selected_record(self.sema, kind, expr, loc)?;
                    let name = self.expect(Kind::Identifier)?;
                    let member = expression::select(self.sema, record, name.name, name.loc)?;
                    primary::folded_if_constexpr(self.sema, member)
                }
                Kind::PlusPlus | Kind::MinusMinus => {
                    self.advance();
                    self.sema.increment(kind, expr, Yields::Old, loc)?
                }
                _ => return Ok(expr),
            };
        }
    }

    /// A `conditional-expression` that is an integer, and a constant unless `-fportcosmo` is given.
    pub(super) fn late_integer(&mut self) -> Parsed<Integer> {
        let loc = self.token.loc;
        let first_node = self.sema.body.exprs.len();
        let value = self.preferring_constant(Self::conditional_expression)?;
        late::integer(self.sema, value, first_node, loc)
    }
}
