//! Statements (C17 6.8), apart from labels and jumps. Each rule appends what it reads to the open block.

use super::attribute::Attributes;
use super::jump::GuardKind;
use super::scope::{Binding, Meaning};
use super::symbol::State;
use super::{Parsed, Parser};
use crate::diag::{Loc, Warning};
use crate::front::Standard;
use crate::front::names::Name;
use crate::front::token::{Flags, Kind};
use crate::front::tree::{ExprId, ExprKind, LabelId, Loop, Stmt, StmtId};
use crate::front::types::{Class, Type};

impl Parser<'_, '_> {
    /// Makes a block of the statements, variables and guards that `rule` adds.
    pub(super) fn block(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<StmtId> {
        let (first, first_slot) = (self.statements.len(), self.scope_slots.len());
        let (outer, local_labels) = (self.function.jumps.guard, self.function.jumps.local_label_count());
        let first_scope = self.notes.scopes.len();
        let result = rule(self);
        self.close_local_labels(local_labels);
        let inner = std::mem::replace(&mut self.function.jumps.guard, outer);
        let statements = self.body.add_list(self.statements.drain(first..));
        let slots = self.body.add_list(self.scope_slots.drain(first_slot..));
        let block = result.map(|()| self.add_statement(Stmt::Block { statements, slots, inner, outer }));
        block.inspect(|&block| self.note_block(block, first_scope))
    }

    /// `{ block-item ... }`
    fn compound_statement(&mut self) -> Parsed<StmtId> {
        self.scoped(|this| this.block(|this| this.braced(Self::block_items)))
    }

    pub(super) fn block_items(&mut self) -> Parsed<()> {
        while !self.at(Kind::RightBrace) && !self.at(Kind::End) {
            self.recovering(Self::block_item);
        }
        self.check_unused_variables();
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
                && self.lookup(self.token.name).is_none())
    }

    fn statement(&mut self) -> Parsed<()> {
        let statement = match self.token.kind {
            Kind::LeftBrace => self.compound_statement()?,
            Kind::If => self.scoped(Self::if_statement)?,
            Kind::While => self.scoped(Self::while_statement)?,
            Kind::Do => self.scoped(Self::do_statement)?,
            Kind::For => {
                self.scoped(|this| this.block(Self::for_statement).inspect(|_| this.check_unused_variables()))?
            }
            Kind::Switch => self.scoped(Self::switch_statement)?,
            Kind::Attribute => self.ignored_attributes().and_then(|()| self.substatement())?,
            _ => {
                let statement = self.simple_statement()?;
                self.expect(Kind::Semicolon)?;
                statement
            }
        };
        self.statements.push(statement);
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
            Kind::Else => return self.fail(self.token.loc, "this 'else' follows no 'if'"),
            _ => {
                let expr = self.evaluated_expression()?;
                self.check_discarded(expr);
                let statement = self.add_statement(Stmt::Expr(expr));
                self.function.last_expression = Some(statement);
                return Ok(statement);
            }
        };
        Ok(self.add_statement(statement))
    }

    fn evaluated_expression(&mut self) -> Parsed<ExprId> {
        let expr = self.expression()?;
        self.rvalue(expr)
    }

    /// `[label ...] statement`, as part of another statement
    pub(super) fn substatement(&mut self) -> Parsed<StmtId> {
        let first = self.statements.len();
        while self.at_label() {
            self.label(Attributes::default())?;
        }
        self.nested(|this| this.scoped(Self::statement))?;
        if self.statements.len() == first + 1 {
            return Ok(self.statements.pop().expect("there is one"));
        }
        let labeled = self.statements.split_off(first);
        let group = self.group(labeled);
        Ok(self.add_statement(group))
    }

    /// `( expression )`, to be tested against zero
    fn controlling_expression(&mut self) -> Parsed<ExprId> {
        let expr = self.parenthesized(Self::expression)?;
        self.check_condition(expr);
        self.condition(expr)
    }

    /// `if ( expression ) statement [else statement]`. A chain of `else if` can be of any length.
    fn if_statement(&mut self) -> Parsed<StmtId> {
        let (mut first, mut last) = (None, None);
        loop {
            let is_if = self.eat(Kind::If);
            let statement = if is_if {
                let condition = self.controlling_expression()?;
                if self.at(Kind::Semicolon)
                    && self.token.loc == self.previous.loc.plus(1)
                    && self.peek().kind != Kind::Else
                {
                    self.lint(Warning::EmptyBody, self.token.loc, "this ';' is all that the 'if' governs", &[]);
                }
                let then = self.substatement()?;
                self.add_statement(Stmt::If { condition, then, otherwise: None })
            } else {
                self.substatement()?
            };
            if let Some(Stmt::If { otherwise, .. }) = last.replace(statement).map(|last| &mut self.body.stmts[last]) {
                *otherwise = Some(statement);
            }
            let first = *first.get_or_insert(statement);
            if !is_if || !self.eat(Kind::Else) {
                return Ok(first);
            }
        }
    }

    /// `while ( expression ) statement`
    fn while_statement(&mut self) -> Parsed<StmtId> {
        self.advance();
        let labels_before = self.function.jumps.placed_labels;
        let condition = self.controlling_expression()?;
        let repeated = self.loop_body(condition, labels_before)?;
        Ok(self.add_statement(Stmt::Loop(repeated)))
    }

    /// `do statement while ( expression ) ;`
    fn do_statement(&mut self) -> Parsed<StmtId> {
        let loc = self.advance().loc;
        let always = self.int(1, loc);
        let repeated = self.loop_body(always, self.function.jumps.placed_labels)?;
        self.expect(Kind::While)?;
        let condition = self.controlling_expression()?;
        self.expect(Kind::Semicolon)?;
        Ok(self.add_statement(Stmt::Loop(Loop { condition, tests_first: false, ..repeated })))
    }

    /// `for ( [expression] ; [expression] ; [expression] ) statement`, or with a declaration first
    fn for_statement(&mut self) -> Parsed<()> {
        let loc = self.advance().loc;
        let opening = self.expect(Kind::LeftParen)?.loc;
        let (condition, step, labels_before) =
            self.for_clauses(loc, opening).inspect_err(|_| self.skip_for_clauses())?;
        let repeated = self.loop_body(condition, labels_before)?;
        self.push_statement(Stmt::Loop(Loop { step, ..repeated }));
        Ok(())
    }

    /// Also gives the number of labels before the condition.
    fn for_clauses(&mut self, loc: Loc, opening: Loc) -> Parsed<(ExprId, Option<ExprId>, u32)> {
        self.first_for_clause()?;
        let labels_before = self.function.jumps.placed_labels;
        let condition = if self.at(Kind::Semicolon) { self.int(1, loc) } else { self.expression()? };
        self.check_condition(condition);
        let condition = self.condition(condition)?;
        self.expect(Kind::Semicolon)?;
        let step = (!self.at(Kind::RightParen)).then(|| self.evaluated_expression()).transpose()?;
        self.close(Kind::RightParen, opening).map(|_| (condition, step, labels_before))
    }

    /// Their semicolons do not end the statement.
    #[cold]
    fn skip_for_clauses(&mut self) {
        while !self.token.flags.contains(Flags::LINE_START)
            && !matches!(self.token.kind, Kind::End | Kind::LeftBrace | Kind::RightBrace)
        {
            self.advance();
        }
    }

    fn first_for_clause(&mut self) -> Parsed<()> {
        if self.at(Kind::Extension) {
            return self.extended(Self::first_for_clause);
        }
        if self.at_declaration() {
            self.declaration()?;
            if self.options.language.standard >= Standard::C23 {
                return Ok(());
            }
            let is_static = |binding: &&Binding| match binding.meaning {
                Meaning::Global(symbol) => self.symbols[symbol].state != State::Assumed,
                meaning => !matches!(meaning, Meaning::Local(_) | Meaning::VariableArray(_) | Meaning::Undeclared),
            };
            return match self.scopes.innermost().iter().find(is_static) {
                Some(binding) => self.fail(binding.loc, "a 'for' loop can declare only automatic variables"),
                None => Ok(()),
            };
        }
        if !self.at(Kind::Semicolon) {
            let expr = self.evaluated_expression()?;
            self.push_statement(Stmt::Expr(expr));
        }
        self.expect(Kind::Semicolon).map(drop)
    }

    fn loop_body(&mut self, condition: ExprId, labels_before: u32) -> Parsed<Loop> {
        let (next, exit) = (self.new_label(), self.new_label());
        let outer = self.function.jumps.continue_target.replace(next);
        let body = self.breakable(exit);
        self.function.jumps.continue_target = outer;
        let has_labels = self.function.jumps.placed_labels != labels_before;
        Ok(Loop { condition, body: body?, step: None, next, exit, tests_first: true, has_labels })
    }

    /// A statement in which `break` goes to `exit`.
    pub(super) fn breakable(&mut self, exit: LabelId) -> Parsed<StmtId> {
        let outer = self.function.jumps.break_target.replace(exit);
        let body = self.substatement();
        self.function.jumps.break_target = outer;
        body
    }

    /// `{ block-item ... }` in parentheses. If it ends in an expression statement, that is its value.
    pub(super) fn statement_expression(&mut self) -> Parsed<ExprId> {
        let loc = self.token.loc;
        if self.function.name == Name::NONE && self.scopes.is_file_scope() {
            return self.fail(loc, "a statement expression is allowed only inside a function");
        }
        self.extension(self.previous.loc, "statement expressions");
        let was_static = std::mem::replace(&mut self.is_in_static_initializer, false);
        self.function.statement_expressions += 1;
        let outer_guard = self.function.jumps.guard;
        let nothing = self.sequence(Vec::new(), Loc::NONE);
        self.add_guard(nothing, GuardKind::StatementExpression);
        let block = self.compound_statement();
        self.function.jumps.guard = outer_guard;
        self.function.statement_expressions -= 1;
        self.is_in_static_initializer = was_static;

        let run = self.add(ExprKind::Statement(block?), Type::VOID, loc);
        let Stmt::Block { statements, slots, .. } = self.body.stmts[block?] else { unreachable!("it is a block") };
        let is_written = |&statement: &StmtId| !matches!(self.body.stmts[statement], Stmt::Empty);
        let last = self.body.list(statements).filter(is_written).last();
        let Some(last) = last.filter(|_| last == self.function.last_expression) else { return Ok(run) };
        let Stmt::Expr(value) = self.body.stmts[last] else { unreachable!("it is an expression statement") };
        if self.class(value) == Class::Void {
            return Ok(run);
        }
        if self.types.is_variably_modified(self.ty(value)) {
            // The type's sizes are among the block's slots, so those last as long as the block around it.
            self.scope_slots.extend(self.body.list(slots));
        }
        let value = if self.field_width(value).is_some() { self.promote(value) } else { value };
        let result = self.temporary(self.ty(value), loc);
        self.body.stmts[last] = Stmt::Expr(self.store(result, value, loc));
        Ok(self.after(vec![run], result))
    }
}
