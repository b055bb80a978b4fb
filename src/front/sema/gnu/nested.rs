//! GNU nested functions, and the jumps out of them that `__builtin_setjmp` also makes.
//!
//! A nested function is read into the body of the function around it, and compiled from a copy. That function keeps a
//! closure for it: room for a trampoline, the function's address, and then the address of each outer slot that it
//! uses. A call passes the closure in the static chain register. The closures and jump buffers of others are outer
//! slots like any other.

use std::ops::Range;

use crate::diag::Loc;
use crate::front::Definition;
use crate::front::attributes::Marks;
use crate::front::names::Name;
use crate::front::sema::declarator::Declarator;
use crate::front::sema::function::FunctionState;
use crate::front::sema::jump::Receiver;
use crate::front::sema::scope::Meaning;
use crate::front::sema::specifier::{Specifiers, Storage};
use crate::front::sema::symbol::{Origin, State};
use crate::front::sema::{Parsed, Sema, jump, statement};
use crate::front::tree::{Body, ExprId, ExprKind, Head, LabelId, Stmt, StmtId};
use crate::front::types::{Length, Type};
use crate::id::Id;
use crate::ir::{self, SlotId, SymbolId};
use crate::target::dialect::{EXECUTABLE_STACK, TRAMPOLINE_LABEL, TRAMPOLINE_SIZE};

/// The buffer holds a frame pointer, a place in the code and a stack pointer. `*` clobbers every register.
const SET_JUMP: &str = r#"(void *buffer) ({ __label__ resume; void **saved = buffer; int result;
    saved[0] = __builtin_frame_address(0); saved[1] = &&resume; saved[2] = __builtin_stack_save();
    __asm__ goto("" : : : "memory", "*" : resume); result = 0; if (0) { resume: result = 1; } result; })"#;

const JUMP_BUFFER_WORDS: u64 = 3;
/// Reading a function takes far more stack than any other construct.
const DEEPEST_FUNCTION: u32 = 64;

/// A nested function, as the function around it knows it.
pub struct Closure {
    symbol: SymbolId,
    /// The outer slots that it uses, in order.
    captured: Vec<SlotId>,
}

/// How far the body had grown before a declarator.
#[derive(Clone, Copy)]
pub struct Start {
    expr: usize,
    slot: usize,
    scope_slot: usize,
}

/// The function around the nested one that is being read.
pub struct Enclosing {
    /// The nested function.
    pub symbol: SymbolId,
    function: FunctionState,
    head: Head,
    /// The nested function's first node and label, its parameters, and the slot that receives its closure.
    first_expr: usize,
    first_label: usize,
    parameters: Range<usize>,
    chain: SlotId,
}

#[inline]
pub fn start(sema: &Sema) -> Start {
    Start { expr: sema.body.exprs.len(), slot: sema.body.slots.len(), scope_slot: sema.scope_slots.len() }
}

/// Room that lasts as long as the function runs.
pub fn lasting_words(sema: &mut Sema, count: u64) -> SlotId {
    let word = sema.void_pointer();
    let ty = sema.types.array_of(word, Length::Known(count));
    sema.new_slot(ty);
    sema.scope_slots.pop().expect("it was just made")
}

pub fn new_jump_buffer(sema: &mut Sema) -> SlotId {
    lasting_words(sema, JUMP_BUFFER_WORDS)
}

/// Declares a nested function, as `auto` does ahead of its definition.
pub fn declare(sema: &mut Sema, declarator: &Declarator) -> Parsed<SymbolId> {
    let &Declarator { name, loc, ty, .. } = declarator;
    let symbol = match sema.in_innermost_scope(sema.pp.names[name].ordinary) {
        Some(earlier)
            if let Meaning::Global(symbol) = earlier.meaning
                && sema.symbols[symbol].closure.is_some() =>
        {
            if !sema.types.compatible(earlier.ty, ty) {
                return sema.conflict(name, loc, ty, earlier.loc, earlier.ty);
            }
            symbol
        }
        _ => {
            let symbol = sema.new_entity(name, loc, ty, Origin::Block);
            let closure = lasting_words(sema, 0);
            sema.declare(name, loc, ty, Meaning::Global(symbol))?;
            sema.symbols[symbol].closure = Some(closure);
            sema.function.closures.push(Closure { symbol, captured: Vec::new() });
            symbol
        }
    };
    sema.add_attributes(symbol, declarator).map(|()| symbol)
}

/// Declares a nested function whose body follows at `body`, and puts the function around it aside.
pub fn enter(
    sema: &mut Sema,
    specifiers: &Specifiers,
    declarator: &Declarator,
    start: Start,
    body: Loc,
) -> Parsed<Enclosing> {
    if !matches!(specifiers.storage, Storage::None | Storage::Auto) || sema.function.name == Name::NONE {
        return sema.fail(specifiers.loc, "a nested function can have no storage class but 'auto'");
    }
    if sema.function.depth == DEEPEST_FUNCTION {
        let message = format!("functions are nested more than {DEEPEST_FUNCTION} deep");
        return Err(sema.pp.stop(declarator.loc, message));
    }
    sema.extension(declarator.loc, "nested functions");
    let parameters = start.slot..sema.body.slots.len();
    sema.scope_slots.truncate(start.scope_slot);
    let symbol = declare(sema, declarator)?;
    sema.check_undefined(symbol, declarator.loc)?;
    sema.symbols[symbol].state = State::Defined;
    sema.symbols[symbol].loc = declarator.loc;

    let jumps = jump::for_nested_function(sema, body);
    let inner =
        FunctionState { jumps, depth: sema.function.depth + 1, first_slot: start.slot, ..FunctionState::default() };
    let function = std::mem::replace(&mut sema.function, inner);
    let head = std::mem::take(&mut sema.body.head);
    let chain = lasting_words(sema, 1);
    sema.body.slots[chain] = sema.slot_for(Type::NULLPTR);
    sema.body.head.parameters.push((ir::Passing::Scalar(sema.model.word, ir::Sign::Unsigned), chain));
    let first_label = sema.body.labels.len();
    Ok(Enclosing { symbol, function, head, first_expr: start.expr, first_label, parameters, chain })
}

/// Goes back to the function around the nested one, and keeps a copy of the body if that was `read`.
pub fn leave(sema: &mut Sema, outer: Enclosing, read: Parsed<()>) -> Parsed<()> {
    let Enclosing { symbol, function, head, first_expr, first_label, parameters, chain } = outer;
    sema.function = function;
    let captured = captured_slots(sema, first_expr, parameters, chain);
    let body = read.map(|()| detached_body(sema, chain, &captured, first_expr, first_label));
    sema.body.head = head;
    sema.symbols.inline_bodies.push(body?.into());
    sema.symbols[symbol].attributes.marks.set(Marks::STANDS_ALONE, captured.is_empty());
    let closure = sema.function.closures.iter_mut().find(|closure| closure.symbol == symbol);
    closure.expect("it was declared in this block").captured = captured;
    Ok(())
}

/// The slots that the nodes from `first` on mention, other than the `parameters` and those from `chain` on.
fn captured_slots(sema: &Sema, first: usize, parameters: Range<usize>, chain: SlotId) -> Vec<SlotId> {
    let mentioned = sema.body.exprs[first..].iter().filter_map(|expr| match expr.kind {
        ExprKind::Local(slot) if slot < chain && !parameters.contains(&slot.index()) => Some(slot),
        _ => None,
    });
    std::collections::BTreeSet::from_iter(mentioned).into_iter().collect()
}

/// The word of a closure that holds the function's address, or the address of the `captured` slot at an index.
fn closure_word(sema: &mut Sema, closure: ExprId, captured: Option<usize>) -> ExprId {
    let index = captured.map_or(0, |index| index as u64 + 1);
    let word = sema.void_pointer();
    sema.part(closure, TRAMPOLINE_SIZE + index * sema.types.size(word), None, word)
}

/// A copy of the body that reaches the `captured` slots through the closure, and has only its own labels.
fn detached_body(sema: &mut Sema, chain: SlotId, captured: &[SlotId], first_expr: usize, first_label: usize) -> Body {
    let loc = sema.body.head.loc;
    let word = sema.void_pointer();
    let pointer = sema.local(chain, word, loc);
    let closure = sema.add(ExprKind::Deref { pointer, align: sema.types.align(word) }, word, loc);
    let addresses: Vec<_> = (0..captured.len()).map(|index| closure_word(sema, closure, Some(index))).collect();
    let mut body = sema.body.clone();
    for expr in &mut body.exprs[first_expr..] {
        if let ExprKind::Local(slot) = expr.kind
            && let Ok(index) = captured.binary_search(&slot)
        {
            expr.kind = ExprKind::Deref { pointer: addresses[index], align: body.slots[slot].align };
        }
    }
    body.head.signature.has_chain = true;
    let foreign = body.labels[..first_label].iter_mut().chain(&mut sema.body.labels[first_label..]);
    for label in foreign {
        label.symbol = None;
    }
    body
}

/// The closure of the nested function that `function` names, if it does.
#[inline]
pub fn closure_of(sema: &Sema, function: ExprId) -> Option<(SymbolId, SlotId)> {
    let ExprKind::Global { symbol, .. } = sema.kind(function) else { return None };
    Some((symbol.id, sema.symbols[symbol.id].closure?))
}

pub fn address_of_slot(sema: &mut Sema, slot: SlotId, loc: Loc) -> ExprId {
    let object = sema.local(slot, Type::VOID, loc);
    sema.address_of(object, loc)
}

/// The address by which others can call a nested function, unless that is simply its own.
#[inline]
pub fn trampoline(sema: &mut Sema, function: ExprId, pointer: Type) -> Option<ExprId> {
    let (symbol, closure) = closure_of(sema, function)?;
    let marks = &mut sema.symbols[symbol].attributes.marks;
    if marks.contains(Marks::STANDS_ALONE) {
        return None;
    }
    *marks |= Marks::NEEDS_TRAMPOLINE;
    let address = address_of_slot(sema, closure, sema.loc(function));
    Some(sema.convert(address, pointer))
}

/// What a function does first for those nested in it: fills their closures, and gets ready for their jumps.
pub fn prologue(sema: &mut Sema) -> Parsed<Option<StmtId>> {
    if sema.function.closures.is_empty() {
        return Ok(None);
    }
    let closures = std::mem::take(&mut sema.function.closures);
    let block = statement::open_block(sema);
    let built = fill_prologue(sema, &closures);
    statement::close_block(sema, block, built).map(Some)
}

fn fill_prologue(sema: &mut Sema, closures: &[Closure]) -> Parsed<()> {
    let receivers = std::mem::take(&mut sema.function.jumps.receivers);
    for closure in closures {
        fill_closure(sema, closure)?;
    }
    for Receiver { label, buffer } in receivers {
        if closures.iter().any(|closure| closure.captured.contains(&buffer)) {
            receive_jumps(sema, label, buffer)?;
        }
    }
    Ok(())
}

fn fill_closure(sema: &mut Sema, &Closure { symbol, ref captured }: &Closure) -> Parsed<()> {
    let entity = sema.entity(symbol);
    let name = entity.name;
    let loc = entity.loc;
    let slot = entity.closure.expect("it is nested");
    let needs_trampoline = entity.attributes.marks.contains(Marks::NEEDS_TRAMPOLINE);
    if !entity.is_defined() {
        return sema.fail(loc, format!("the nested function {} is declared but never defined", sema.quote(name)));
    }
    sema.body.slots[slot].size = TRAMPOLINE_SIZE + u64::from(sema.model.word.size()) * (1 + captured.len() as u64);
    let closure = sema.local(slot, Type::VOID, sema.body.head.loc);
    let mut steps = Vec::new();
    for (index, &outer) in captured.iter().enumerate() {
        let word = closure_word(sema, closure, Some(index));
        let address = address_of_slot(sema, outer, loc);
        steps.push(sema.store(word, address, sema.body.head.loc));
    }
    if needs_trampoline {
        write_trampoline(sema, closure, symbol, &mut steps)?;
    }
    let steps = sema.sequence(steps, loc);
    sema.push_statement(Stmt::Expr(steps));
    Ok(())
}

fn write_trampoline(sema: &mut Sema, closure: ExprId, symbol: SymbolId, steps: &mut Vec<ExprId>) -> Parsed<()> {
    let loc = sema.loc(closure);
    let ty = sema.symbols[symbol].ty;
    if sema.options.target.is_portable() {
        return sema.fail(
            loc,
            "a portable executable cannot run code on its stack, as a pointer to this nested function needs",
        );
    }
    let word = closure_word(sema, closure, None);
    let function = sema.global(symbol, ty, loc);
    let address = sema.add(ExprKind::AddressOf(function), sema.ty(word), loc);
    steps.push(sema.store(word, address, loc));

    let pattern = trampoline_pattern(sema, loc);
    let start = sema.address_of(closure, loc);
    steps.push(sema.add(ExprKind::Copy { target: closure, value: pattern, size: TRAMPOLINE_SIZE }, Type::VOID, loc));
    let size = sema.int(TRAMPOLINE_SIZE, loc);
    steps.push(sema.template(
        "(char *start, size) __builtin___clear_cache(start, start + size)",
        &[],
        &[start, size],
        loc,
    )?);
    Ok(())
}

/// The code of every trampoline. A file that holds it asks for a stack that can be executed.
fn trampoline_pattern(sema: &mut Sema, loc: Loc) -> ExprId {
    let name = sema.pp.names.intern(TRAMPOLINE_LABEL.as_bytes());
    let ty = sema.types.array_of(Type::CHAR, Length::Unknown);
    if sema.linked(name).is_none() {
        let target = sema.options.target;
        sema.emit(Definition::Asm(target.dialect().trampoline.as_bytes().into(), loc));
        if target.is_linux() {
            sema.emit(Definition::Asm(EXECUTABLE_STACK.as_bytes().into(), loc));
        }
    }
    let symbol = sema.linked_or_assumed(name, ty, loc);
    sema.symbols[symbol].origin = Origin::Internal;
    sema.global(symbol, ty, loc)
}

/// `if (__builtin_setjmp(buffer)) goto label;`
fn receive_jumps(sema: &mut Sema, label: LabelId, buffer: SlotId) -> Parsed<()> {
    let loc = sema.body.head.loc;
    let address = address_of_slot(sema, buffer, loc);
    let condition = set_jump(sema, &[address], loc)?;
    let then = sema.add_statement(Stmt::Goto { label, from: None });
    sema.push_statement(Stmt::If { condition, then, otherwise: None });
    let offset = (JUMP_BUFFER_WORDS - 1) as u32 * sema.model.word.size();
    sema.body.head.stack_records.push(ir::Address { base: ir::Base::Slot(buffer), offset: offset as i32 });
    Ok(())
}

pub fn set_jump(sema: &mut Sema, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
    sema.body.head.calls_returns_twice = true;
    sema.template(SET_JUMP, &[], arguments, loc)
}

pub fn long_jump(sema: &mut Sema, buffer: ExprId, loc: Loc) -> Parsed<ExprId> {
    sema.template(sema.options.target.dialect().long_jump, &[], &[buffer], loc)
}
