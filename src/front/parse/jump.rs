//! The grammar of labels, `switch` and jump statements (C17 6.8.1, 6.8.4.2, 6.8.6).

use super::Parser;
use crate::diag::Loc;
use crate::front::attributes::Attributes;
use crate::front::names::Name;
use crate::front::sema::{Parsed, jump, switch};
use crate::front::token::Kind;
use crate::front::tree::{ExprId, LabelId, Stmt, StmtId};

impl Parser<'_, '_> {
    /// Whether `identifier :`, `case` or `default` comes next.
    #[inline]
    pub(super) fn at_label(&mut self) -> bool {
        match self.token.kind {
            Kind::Identifier => self.peek().kind == Kind::Colon,
            kind => kind == Kind::Case || kind == Kind::Default,
        }
    }

    /// `identifier :`, `case ... :` or `default :`, after `attributes`
    pub(super) fn label(&mut self, mut attributes: Attributes) -> Parsed<()> {
        let token = self.advance();
        let label = match token.kind {
            Kind::Identifier => jump::define_label(self.sema, token.word())?,
            Kind::Default => switch::default_label(self.sema, token.loc)?,
            _ => self.switch_label(token.loc)?,
        };
        self.expect(Kind::Colon)?;
        if token.kind == Kind::Identifier {
            // `[[attributes]]` are those of what follows.
            if self.token.name != Name::NONE {
                self.attributes(&mut attributes)?;
            }
            jump::set_label_attributes(self.sema, token.word(), &attributes);
        }
        jump::place_label(self.sema, label);
        Ok(())
    }

    /// `constant-expression [... constant-expression]`, after `case`
    fn switch_label(&mut self, loc: Loc) -> Parsed<LabelId> {
        let case = switch::open_case(self.sema, loc)?;
        let low = self.late_integer()?;
        let high = if self.eat_range() { Some(self.late_integer()?) } else { None };
        Ok(switch::close_case(self.sema, case, low, high))
    }

    /// `switch ( expression ) statement`
    pub(super) fn switch_statement(&mut self) -> Parsed<StmtId> {
        let loc = self.advance().loc;
        let tested = self.parenthesized(Self::expression)?;
        let head = switch::open(self.sema, tested, loc)?;
        let body = self.breakable(head.exit);
        switch::close(self.sema, head, body)
    }

    /// `goto identifier` or `goto * expression`
    pub(super) fn goto_statement(&mut self) -> Parsed<Stmt> {
        self.advance();
        if !self.eat(Kind::Star) {
            let label = self.expect_identifier()?;
            return jump::goto(self.sema, label);
        }
        self.sema.extension(self.previous.loc, "jumps to an address");
        let target = self.expression()?;
        jump::indirect_goto(self.sema, target)
    }

    /// `break` or `continue`
    pub(super) fn break_or_continue(&mut self) -> Parsed<Stmt> {
        let keyword = self.advance();
        let jumps = &self.sema.function.jumps;
        let (target, complaint) = match keyword.kind {
            Kind::Break => (jumps.break_target, "'break' is not inside a loop or 'switch'"),
            _ => (jumps.continue_target, "'continue' is not inside a loop"),
        };
        match target {
            Some(label) => Ok(Stmt::Goto { label, from: jumps.guard }),
            None => self.sema.fail(keyword.loc, complaint),
        }
    }

    /// `return [expression]`
    pub(super) fn return_statement(&mut self) -> Parsed<Stmt> {
        let loc = self.advance().loc;
        if self.at(Kind::Semicolon) {
            return Ok(jump::return_nothing(self.sema, loc));
        }
        let value = self.expression()?;
        jump::return_value(self.sema, value, loc)
    }

    /// `&& identifier`
    pub(super) fn label_address(&mut self) -> Parsed<ExprId> {
        let loc = self.advance().loc;
        let label = self.expect_identifier()?;
        jump::address_of_label(self.sema, label, loc)
    }

    /// `__label__ identifier, ... ;`
    pub(super) fn local_labels(&mut self) -> Parsed<()> {
        let loc = self.advance().loc;
        self.sema.extension(loc, "local labels");
        loop {
            let name = self.expect_identifier()?.name;
            self.sema.function.jumps.declare_local_label(name);
            if !self.eat(Kind::Comma) {
                return self.expect(Kind::Semicolon).map(drop);
            }
        }
    }
}
