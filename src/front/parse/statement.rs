//! The grammar of statements (C17 6.8), apart from labels and jumps. Each rule appends what it reads to the open block.

use super::Parser;
use crate::diag::Loc;
use crate::front::attributes::Attributes;
use crate::front::lint;
use crate::front::sema::{Parsed, jump, statement};
use crate::front::token::{Flags, Kind};
use crate::front::tree::{ExprId, LabelId, Loop, Stmt, StmtId};

struct ForClauses {
    condition: ExprId,
    step: Option<ExprId>,
    /// How many labels had been read before the condition.
    labels_before: u32,
}

impl Parser<'_, '_> {
    /// Makes a block of the statements, variables and guards that `rule` adds.
    #[inline]
    pub(super) fn block(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<StmtId> {
        let block = statement::open_block(self.sema);
        let read = rule(self);
        statement::close_block(self.sema, block, read)
    }

    /// For the innermost scope, at its end.
    #[inline]
    fn report_unused(&mut self) {
        if !self.at(Kind::End) {
            self.sema.report(lint::check_unused_variables(self.sema));
        }
    }

    /// `{ block-item ... }`
    fn compound_statement(&mut self) -> Parsed<StmtId> {
        self.scoped(|this| this.block(|this| this.braced(Self::block_items)))
    }

    /// `block-item ...`, up to the closing brace
    pub(super) fn block_items(&mut self) -> Parsed<()> {
        while !self.at(Kind::RightBrace) && !self.at(Kind::End) {
            self.recovering(Self::block_item);
        }
        self.report_unused();
        Ok(())
    }

    /// `label`, `declaration` or `statement`
    fn block_item(&mut self) -> Parsed<()> {
        if self.at(Kind::Extension) {
            self.extended(Self::block_item)
        } else if self.at_label() {
            self.label(Attributes::default())
        } else if self.at_declaration() {
            self.declaration()
        } else if self.at(Kind::LocalLabel) {
            self.local_labels()
        } else {
            self.statement()
        }
    }

    /// A name that is followed by another can only have been meant as a type.
    fn at_declaration(&mut self) -> bool {
        self.starts_declaration(self.token)
            || self.at(Kind::StaticAssert)
            || (self.at(Kind::Identifier)
                && self.peek().kind == Kind::Identifier
                && self.sema.lookup(self.token.name).is_none())
    }

    /// `statement`, without its labels (C17 6.8)
    fn statement(&mut self) -> Parsed<()> {
        let statement = match self.token.kind {
            Kind::LeftBrace => self.compound_statement()?,
            Kind::If => self.scoped(Self::if_statement)?,
            Kind::While => self.scoped(Self::while_statement)?,
            Kind::Do => self.scoped(Self::do_statement)?,
            Kind::For => self.scoped(|this| this.block(Self::for_statement).inspect(|_| this.report_unused()))?,
            Kind::Switch => self.scoped(Self::switch_statement)?,
            Kind::Attribute => self.ignored_attributes().and_then(|()| self.substatement())?,
            _ => {
                let statement = self.simple_statement()?;
                self.expect(Kind::Semicolon)?;
                statement
            }
        };
        self.sema.statements.push(statement);
        Ok(())
    }

    /// The statements that end in a semicolon, without it.
    fn simple_statement(&mut self) -> Parsed<StmtId> {
        let statement = match self.token.kind {
            Kind::Semicolon => Stmt::Empty,
            Kind::Goto => self.goto_statement()?,
            Kind::Break | Kind::Continue => self.break_or_continue()?,
            Kind::Return => self.return_statement()?,
            Kind::Asm => self.asm_statement()?,
            Kind::Else => return self.sema.fail(self.token.loc, "this 'else' follows no 'if'"),
            _ => {
                let expr = self.evaluated_expression()?;
                return Ok(statement::expression_statement(self.sema, expr));
            }
        };
        Ok(self.sema.add_statement(statement))
    }

    /// `expression`, whose value is computed
    fn evaluated_expression(&mut self) -> Parsed<ExprId> {
        let expr = self.expression()?;
        self.sema.rvalue(expr)
    }

    /// `[label ...] statement`, as part of another statement
    fn substatement(&mut self) -> Parsed<StmtId> {
        let first = self.sema.statements.len();
        while self.at_label() {
            self.label(Attributes::default())?;
        }
        self.nested(|this| this.scoped(Self::statement))?;
        Ok(statement::take_substatement(self.sema, first))
    }

    /// `( expression )`, to be tested against zero
    fn controlling_expression(&mut self) -> Parsed<ExprId> {
        let expr = self.parenthesized(Self::expression)?;
        statement::tested(self.sema, expr)
    }

    /// `if ( expression ) statement [else statement]`. A chain of `else if` is read in a loop, and so can be of any length.
    fn if_statement(&mut self) -> Parsed<StmtId> {
        let first = self.if_clause()?;
        let mut last = first;
        while self.eat(Kind::Else) {
            let is_if = self.at(Kind::If);
            let otherwise = if is_if { self.if_clause()? } else { self.substatement()? };
            statement::set_else(self.sema, last, otherwise);
            if !is_if {
                break;
            }
            last = otherwise;
        }
        Ok(first)
    }

    /// `if ( expression ) statement`
    fn if_clause(&mut self) -> Parsed<StmtId> {
        self.advance();
        let condition = self.controlling_expression()?;
        if self.at(Kind::Semicolon) && self.token.loc == self.previous.loc.plus(1) && self.peek().kind != Kind::Else {
            self.sema.report(lint::check_empty_body(self.sema, self.token.loc));
        }
        let then = self.substatement()?;
        Ok(self.sema.add_statement(Stmt::If { condition, then, otherwise: None }))
    }

    /// `while ( expression ) statement`
    fn while_statement(&mut self) -> Parsed<StmtId> {
        self.advance();
        let labels_before = self.sema.function.jumps.placed_labels;
        let condition = self.controlling_expression()?;
        let repeated = self.loop_body(condition, labels_before)?;
        Ok(self.sema.add_statement(Stmt::Loop(repeated)))
    }

    /// `do statement while ( expression ) ;`
    fn do_statement(&mut self) -> Parsed<StmtId> {
        let loc = self.advance().loc;
        let always = self.sema.int(1, loc);
        let repeated = self.loop_body(always, self.sema.function.jumps.placed_labels)?;
        self.expect(Kind::While)?;
        let condition = self.controlling_expression()?;
        self.expect(Kind::Semicolon)?;
        Ok(self.sema.add_statement(Stmt::Loop(Loop { condition, tests_first: false, ..repeated })))
    }

    /// `for ( [expression] ; [expression] ; [expression] ) statement`, or with a declaration first
    fn for_statement(&mut self) -> Parsed<()> {
        let loc = self.advance().loc;
        let opening = self.expect(Kind::LeftParen)?.loc;
        let ForClauses { condition, step, labels_before } =
            self.for_clauses(loc, opening).inspect_err(|_| self.skip_for_clauses())?;
        let repeated = self.loop_body(condition, labels_before)?;
        self.sema.push_statement(Stmt::Loop(Loop { step, ..repeated }));
        Ok(())
    }

    /// `clause-1 [expression] ; [expression] )`, after the `(` at `opening`
    fn for_clauses(&mut self, loc: Loc, opening: Loc) -> Parsed<ForClauses> {
        self.first_for_clause()?;
        let labels_before = self.sema.function.jumps.placed_labels;
        let condition = if self.at(Kind::Semicolon) { self.sema.int(1, loc) } else { self.expression()? };
        let condition = statement::tested(self.sema, condition)?;
        self.expect(Kind::Semicolon)?;
        let step = if self.at(Kind::RightParen) { None } else { Some(self.evaluated_expression()?) };
        self.close(Kind::RightParen, opening)?;
        Ok(ForClauses { condition, step, labels_before })
    }

    /// After an error in the clauses of `for`, whose semicolons do not end the statement.
    #[cold]
    fn skip_for_clauses(&mut self) {
        while !self.token.flags.contains(Flags::LINE_START)
            && !matches!(self.token.kind, Kind::End | Kind::LeftBrace | Kind::RightBrace)
        {
            self.advance();
        }
    }

    /// `declaration` or `[expression] ;`
    fn first_for_clause(&mut self) -> Parsed<()> {
        if self.at(Kind::Extension) {
            return self.extended(Self::first_for_clause);
        }
        if self.at_declaration() {
            self.declaration()?;
            return statement::check_loop_variables(self.sema);
        }
        if !self.at(Kind::Semicolon) {
            let expr = self.evaluated_expression()?;
            self.sema.push_statement(Stmt::Expr(expr));
        }
        self.expect(Kind::Semicolon).map(drop)
    }

    /// `statement`, as the body of a loop. `labels_before` labels had been read before its condition.
    fn loop_body(&mut self, condition: ExprId, labels_before: u32) -> Parsed<Loop> {
        let next = jump::new_label(self.sema);
        let exit = jump::new_label(self.sema);
        let outer = self.sema.function.jumps.continue_target.replace(next);
        let body = self.breakable(exit);
        self.sema.function.jumps.continue_target = outer;
        let has_labels = self.sema.function.jumps.placed_labels != labels_before;
        Ok(Loop { condition, body: body?, step: None, next, exit, tests_first: true, has_labels })
    }

    /// A statement in which `break` goes to `exit`.
    pub(super) fn breakable(&mut self, exit: LabelId) -> Parsed<StmtId> {
        let outer = self.sema.function.jumps.break_target.replace(exit);
        let body = self.substatement();
        self.sema.function.jumps.break_target = outer;
        body
    }

    /// `{ block-item ... }` in parentheses
    pub(super) fn statement_expression(&mut self) -> Parsed<ExprId> {
        let open = statement::open_statement_expression(self.sema, self.token.loc)?;
        let block = self.compound_statement();
        statement::close_statement_expression(self.sema, open, block)
    }
}
