//! Blocks and statement expressions. The statements of the open blocks wait on one stack.

use super::jump::{self, GuardKind};
use super::scope::{Binding, Meaning};
use super::symbol::State;
use super::{Parsed, Sema, recorder};
use crate::diag::Loc;
use crate::front::names::Name;
use crate::front::tree::{ExprId, ExprKind, GuardId, Stmt, StmtId};
use crate::front::types::{Class, Type};
use crate::front::{Standard, lint};

/// How far the stacks had grown when a block was opened.
pub struct OpenBlock {
    first_statement: usize,
    first_slot: usize,
    first_scope: usize,
    local_labels: usize,
    outer_guard: Option<GuardId>,
}

pub struct OpenStatementExpression {
    loc: Loc,
    was_in_static_initializer: bool,
    outer_guard: Option<GuardId>,
}

#[inline]
pub fn open_block(sema: &Sema) -> OpenBlock {
    OpenBlock {
        first_statement: sema.statements.len(),
        first_slot: sema.scope_slots.len(),
        first_scope: sema.notes.scopes.len(),
        local_labels: sema.function.jumps.local_label_count(),
        outer_guard: sema.function.jumps.guard,
    }
}

/// Makes a block of the statements, variables and guards that were added since it was opened, if they were all `read`.
pub fn close_block(sema: &mut Sema, open: OpenBlock, read: Parsed<()>) -> Parsed<StmtId> {
    jump::close_local_labels(sema, open.local_labels);
    let outer = open.outer_guard;
    let inner = std::mem::replace(&mut sema.function.jumps.guard, outer);
    let statements = sema.body.add_list(sema.statements.drain(open.first_statement..));
    let slots = sema.body.add_list(sema.scope_slots.drain(open.first_slot..));
    read?;
    let block = sema.add_statement(Stmt::Block { statements, slots, inner, outer });
    recorder::note_block(sema, block, open.first_scope);
    Ok(block)
}

/// Takes the statements from `first` on, which are labels and then one statement, off the open block.
#[inline]
pub fn take_substatement(sema: &mut Sema, first: usize) -> StmtId {
    if sema.statements.len() == first + 1 {
        return sema.statements.pop().expect("there is one");
    }
    let labeled = sema.statements.split_off(first);
    let group = sema.group(labeled);
    sema.add_statement(group)
}

/// A statement of a checked expression.
#[inline]
pub fn expression_statement(sema: &mut Sema, expr: ExprId) -> StmtId {
    sema.report(lint::check_discarded(sema, expr));
    let statement = sema.add_statement(Stmt::Expr(expr));
    sema.function.last_expression = Some(statement);
    statement
}

/// Checks the expression that a statement tests.
#[inline]
pub fn tested(sema: &mut Sema, expr: ExprId) -> Parsed<ExprId> {
    sema.report(lint::check_condition(sema, expr));
    sema.condition(expr)
}

/// Gives an `if` statement its `else`.
pub fn set_else(sema: &mut Sema, statement: StmtId, branch: StmtId) {
    if let Stmt::If { otherwise, .. } = &mut sema.body.stmts[statement] {
        *otherwise = Some(branch);
    }
}

/// For the declaration in the first clause of `for` (C17 6.8.5p3).
pub fn check_loop_variables(sema: &mut Sema) -> Parsed<()> {
    if sema.options.language.standard >= Standard::C23 {
        return Ok(());
    }
    let is_static = |binding: &&Binding| match binding.meaning {
        Meaning::Global(symbol) => sema.symbols[symbol].state != State::Assumed,
        meaning => !matches!(meaning, Meaning::Local(_) | Meaning::VariableArray(_) | Meaning::Undeclared),
    };
    match sema.scopes.innermost().iter().find(is_static) {
        Some(binding) => sema.fail(binding.loc, "a 'for' loop can declare only automatic variables"),
        None => Ok(()),
    }
}

/// For the one whose `{` is at `loc`.
pub fn open_statement_expression(sema: &mut Sema, loc: Loc) -> Parsed<OpenStatementExpression> {
    if sema.function.name == Name::NONE && sema.scopes.is_file_scope() {
        return sema.fail(loc, "a statement expression is allowed only inside a function");
    }
    sema.extension(sema.position, "statement expressions");
    let was_in_static_initializer = std::mem::replace(&mut sema.is_in_static_initializer, false);
    sema.function.statement_expressions += 1;
    let outer_guard = sema.function.jumps.guard;
    let nothing = sema.sequence(Vec::new(), Loc::NONE);
    jump::add_guard(sema, nothing, GuardKind::StatementExpression);
    Ok(OpenStatementExpression { loc, was_in_static_initializer, outer_guard })
}

/// If the block ends in an expression statement, that gives the value.
pub fn close_statement_expression(
    sema: &mut Sema,
    open: OpenStatementExpression,
    block: Parsed<StmtId>,
) -> Parsed<ExprId> {
    sema.function.jumps.guard = open.outer_guard;
    sema.function.statement_expressions -= 1;
    sema.is_in_static_initializer = open.was_in_static_initializer;

    let block = block?;
    let run = sema.add(ExprKind::Statement(block), Type::VOID, open.loc);
    let Stmt::Block { statements, slots, .. } = sema.body.stmts[block] else { unreachable!("it is a block") };
    let is_written = |&statement: &StmtId| !matches!(sema.body.stmts[statement], Stmt::Empty);
    let last = sema.body.list(statements).filter(is_written).last();
    let Some(last) = last.filter(|_| last == sema.function.last_expression) else { return Ok(run) };
    let Stmt::Expr(value) = sema.body.stmts[last] else { unreachable!("it is an expression statement") };
    if sema.class(value) == Class::Void {
        return Ok(run);
    }
    if sema.types.is_variably_modified(sema.ty(value)) {
        // The type's sizes are among the block's slots, so those last as long as the block around it.
        sema.scope_slots.extend(sema.body.list(slots));
    }
    let value = if sema.field_width(value).is_some() { sema.promote(value) } else { value };
    let result = sema.temporary(sema.ty(value), open.loc);
    sema.body.stmts[last] = Stmt::Expr(sema.store(result, value, open.loc));
    Ok(sema.after(vec![run], result))
}
