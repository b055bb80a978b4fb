//! Builtins that are written in C.
//!
//! A template is a parameter list and an expression, such as `(unsigned x) __builtin_popcount(x) & 1`. A parameter
//! without a type takes that of its argument. Each argument is evaluated once, and constants stay constants.

use super::conversion::Purpose;
use super::declarator::Context;
use super::scope::Meaning;
use super::{Parsed, Parser};
use crate::diag::Loc;
use crate::front::token::Kind;
use crate::front::tree::ExprId;
use crate::front::types::Type;

/// Type names for a template to use, besides `size_t`.
pub type Typedefs<'a> = &'a [(&'a str, Type)];

impl Parser<'_, '_> {
    /// Runs a rule on `text` in place of the program. None of the program's macros or typedefs apply.
    pub(super) fn reading<T>(
        &mut self,
        text: &str,
        typedefs: Typedefs,
        loc: Loc,
        rule: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let resumed = (self.token, self.lookahead.take(), self.previous, self.open_braces);
        self.pp.insert_end(loc);
        self.pp.insert(text, loc);
        self.advance();
        let result = self.scoped(|this| {
            for &(name, ty) in typedefs.iter().chain([&("size_t", this.size_t())]) {
                let name = this.pp.names.intern(name.as_bytes());
                this.bind(name, loc, ty, Meaning::Typedef);
            }
            this.quietly_if(true, rule)
        });
        while !self.at(Kind::End) && self.lookahead.take().is_none_or(|next| next.kind != Kind::End) {
            self.advance();
        }
        (self.token, self.lookahead, self.previous, self.open_braces) = resumed;
        result
    }

    pub(super) fn template(
        &mut self,
        text: &str,
        typedefs: Typedefs,
        arguments: &[ExprId],
        loc: Loc,
    ) -> Parsed<ExprId> {
        self.reading(text, typedefs, loc, |this| {
            let (mut setup, mut count) = (Vec::new(), 0);
            this.expect(Kind::LeftParen)?;
            while !this.eat(Kind::RightParen) {
                let Some(&argument) = arguments.get(count) else {
                    return this.fail(loc, "too few arguments for this builtin");
                };
                count += 1;
                this.template_parameter(argument, count, &mut setup)?;
                this.eat(Kind::Comma);
            }
            if count < arguments.len() {
                return this.fail(loc, "too many arguments for this builtin");
            }
            let value = this.expression()?;
            let value = this.not_lvalue(value);
            Ok(this.after(setup, value))
        })
    }

    fn template_parameter(&mut self, argument: ExprId, number: usize, setup: &mut Vec<ExprId>) -> Parsed<()> {
        let (name, value) = if self.at(Kind::Identifier) && matches!(self.peek().kind, Kind::Comma | Kind::RightParen) {
            (self.advance().name, self.rvalue(argument)?)
        } else {
            let specifiers = self.type_specifiers()?;
            let parameter = self.declarator(&specifiers, Context::Named)?;
            let value = self.assignable(argument, parameter.ty, Purpose::Argument(number))?;
            (parameter.name, self.convert(value, parameter.ty))
        };
        if !self.types.is_complete(self.ty(value)) {
            return self.fail(self.loc(argument), format!("argument {number} has no value"));
        }
        let value = self.saved(value, setup);
        self.bind(name, self.loc(value), self.ty(value), Meaning::Argument(value));
        Ok(())
    }
}
