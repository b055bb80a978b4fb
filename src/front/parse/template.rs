//! Reads the fixed lines of C that [`Sema`] expands builtins to.

use super::Parser;
use crate::diag::Loc;
use crate::front::names::Name;
use crate::front::sema::declarator::Context;
use crate::front::sema::template::Reader;
use crate::front::sema::{Parsed, Sema};
use crate::front::token::Kind;
use crate::front::tree::ExprId;
use crate::front::types::Type;

pub const READER: Reader = Reader {
    type_name: |sema, text, loc| read(sema, text, loc, |parser| parser.type_name()),
    template: |sema, text, arguments, loc| read(sema, text, loc, |parser| parser.template_body(arguments, loc)),
};

/// Runs a rule on `text` in place of the program. None of the program's macros apply.
fn read<T>(sema: &mut Sema, text: &str, loc: Loc, rule: impl FnOnce(&mut Parser) -> Parsed<T>) -> Parsed<T> {
    sema.pp.insert_end(loc);
    sema.pp.insert(text, loc);
    let mut parser = Parser::new(sema, loc);
    parser.advance();
    let result = rule(&mut parser);
    while !parser.at(Kind::End) && parser.lookahead.take().is_none_or(|next| next.kind != Kind::End) {
        parser.advance();
    }
    result
}

impl Parser<'_, '_> {
    /// `identifier` or `specifier-qualifier-list declarator`
    fn template_parameter(&mut self) -> Parsed<(Name, Option<Type>)> {
        if self.at(Kind::Identifier) && matches!(self.peek().kind, Kind::Comma | Kind::RightParen) {
            return Ok((self.advance().name, None));
        }
        let specifiers = self.type_specifiers()?;
        let parameter = self.declarator(&specifiers, Context::Named)?;
        Ok((parameter.name, Some(parameter.ty)))
    }

    /// `( parameter, ... ) expression`
    fn template_body(&mut self, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        let mut setup = Vec::new();
        let mut count = 0;
        self.expect(Kind::LeftParen)?;
        while !self.eat(Kind::RightParen) {
            let Some(&argument) = arguments.get(count) else {
                return self.sema.fail(loc, "too few arguments for this builtin");
            };
            count += 1;
            let (name, ty) = self.template_parameter()?;
            self.sema.bind_argument(name, ty, argument, count, &mut setup)?;
            self.eat(Kind::Comma);
        }
        if count < arguments.len() {
            return self.sema.fail(loc, "too many arguments for this builtin");
        }
        let value = self.expression()?;
        let value = self.sema.not_lvalue(value);
        Ok(self.sema.after(setup, value))
    }
}
