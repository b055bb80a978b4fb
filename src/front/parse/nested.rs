//! GNU nested functions, and the jumps out of them that `__builtin_setjmp` also makes.
//!
//! A nested function is read into the body of the function around it, and compiled from a copy. That function keeps a
//! closure for it: room for a trampoline, the function's address, and then the address of each outer slot that it
//! uses. A call passes the closure in the static chain register. The closures and jump buffers of others are outer
//! slots like any other.

use std::ops::Range;

use super::attribute::Marks;
use super::declarator::Declarator;
use super::function::FunctionState;
use super::machine::{TRAMPOLINE_SIZE, snippets};
use super::scope::Meaning;
use super::specifier::{Specifiers, Storage};
use super::symbol::{Origin, State};
use super::{Parsed, Parser};
use crate::diag::Loc;
use crate::front::Definition;
use crate::front::names::Name;
use crate::front::tree::{Body, ExprId, ExprKind, LabelId, Stmt, StmtId};
use crate::front::types::{Length, Type};
use crate::id::Id;
use crate::ir::{self, SlotId, SymbolId};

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

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn start(&self) -> Start {
        Start { expr: self.body.exprs.len(), slot: self.body.slots.len(), scope_slot: self.scope_slots.len() }
    }

    /// Room that lasts as long as the function runs.
    fn lasting_words(&mut self, count: u64) -> SlotId {
        let word = self.void_pointer();
        let ty = self.types.array_of(word, Length::Known(count));
        self.new_slot(ty);
        self.scope_slots.pop().expect("it was just made")
    }

    pub(super) fn new_jump_buffer(&mut self) -> SlotId {
        self.lasting_words(JUMP_BUFFER_WORDS)
    }

    /// Declares a nested function, as `auto` does ahead of its definition.
    pub(super) fn declare_nested(&mut self, declarator: &Declarator) -> Parsed<SymbolId> {
        let &Declarator { name, loc, ty, .. } = declarator;
        let symbol = match self.in_innermost_scope(self.pp.names[name].ordinary) {
            Some(earlier)
                if let Meaning::Global(symbol) = earlier.meaning
                    && self.entity(symbol).closure.is_some() =>
            {
                if !self.types.compatible(earlier.ty, ty) {
                    return self.conflict(name, loc, ty, (earlier.loc, earlier.ty));
                }
                symbol
            }
            _ => {
                let (symbol, closure) = (self.new_entity(name, loc, ty, Origin::Block), self.lasting_words(0));
                self.declare(name, loc, ty, Meaning::Global(symbol))?;
                self.entity(symbol).closure = Some(closure);
                self.function.closures.push(Closure { symbol, captured: Vec::new() });
                symbol
            }
        };
        self.add_attributes(symbol, declarator).map(|()| symbol)
    }

    /// `[declaration ...] { block-item ... }`, after a declarator in a block
    pub(super) fn nested_function(
        &mut self,
        specifiers: &Specifiers,
        declarator: Declarator,
        start: Start,
    ) -> Parsed<()> {
        if !matches!(specifiers.storage, Storage::None | Storage::Auto) || self.function.name == Name::NONE {
            return self.fail(specifiers.loc, "a nested function can have no storage class but 'auto'");
        }
        if self.function.depth == DEEPEST_FUNCTION {
            let message = format!("functions are nested more than {DEEPEST_FUNCTION} deep");
            return Err(self.pp.stop(declarator.loc, message));
        }
        self.extension(declarator.loc, "nested functions");
        let parameters = start.slot..self.body.slots.len();
        self.scope_slots.truncate(start.scope_slot);
        let symbol = self.declare_nested(&declarator)?;
        self.check_undefined(symbol, declarator.loc)?;
        (self.entity(symbol).state, self.entity(symbol).loc) = (State::Defined, declarator.loc);

        let (jumps, depth) = (self.jumps_for_nested(), self.function.depth + 1);
        let inner = FunctionState { jumps, depth, first_slot: start.slot, ..FunctionState::default() };
        let (outer, outer_head) = (std::mem::replace(&mut self.function, inner), std::mem::take(&mut self.body.head));
        let (chain, first_label) = (self.lasting_words(1), self.body.labels.len());
        self.body.slots[chain] = self.slot_for(Type::NULLPTR);
        self.body.head.parameters.push((ir::Passing::Scalar(self.model.word, ir::Sign::Unsigned), chain));
        let read = self.define_body(symbol, &declarator);
        self.function = outer;

        let captured = self.captured_slots(start.expr, parameters, chain);
        let body = read.map(|()| self.detached_body(chain, &captured, start.expr, first_label));
        self.body.head = outer_head;
        self.symbols.inline_bodies.push(body?.into());
        self.entity(symbol).attributes.marks.set(Marks::STANDS_ALONE, captured.is_empty());
        let closure = self.function.closures.iter_mut().find(|closure| closure.symbol == symbol);
        closure.expect("it was declared in this block").captured = captured;
        Ok(())
    }

    /// The slots that the nodes from `first` on mention, other than the `parameters` and those from `chain` on.
    fn captured_slots(&self, first: usize, parameters: Range<usize>, chain: SlotId) -> Vec<SlotId> {
        let mentioned = self.body.exprs[first..].iter().filter_map(|expr| match expr.kind {
            ExprKind::Local(slot) if slot < chain && !parameters.contains(&slot.index()) => Some(slot),
            _ => None,
        });
        std::collections::BTreeSet::from_iter(mentioned).into_iter().collect()
    }

    /// The word of a closure that holds the function's address, or the address of the `captured` slot at an index.
    fn closure_word(&mut self, closure: ExprId, captured: Option<usize>) -> ExprId {
        let (index, word) = (captured.map_or(0, |index| index as u64 + 1), self.void_pointer());
        self.part(closure, TRAMPOLINE_SIZE + index * self.types.size(word), None, word)
    }

    /// A copy of the body that reaches the `captured` slots through the closure, and has only its own labels.
    fn detached_body(&mut self, chain: SlotId, captured: &[SlotId], first_expr: usize, first_label: usize) -> Body {
        let (loc, word) = (self.body.head.loc, self.void_pointer());
        let pointer = self.local(chain, word, loc);
        let closure = self.add(ExprKind::Deref { pointer, align: self.types.align(word) }, word, loc);
        let addresses: Vec<_> = (0..captured.len()).map(|index| self.closure_word(closure, Some(index))).collect();
        let mut body = self.body.clone();
        for expr in &mut body.exprs[first_expr..] {
            if let ExprKind::Local(slot) = expr.kind
                && let Ok(index) = captured.binary_search(&slot)
            {
                expr.kind = ExprKind::Deref { pointer: addresses[index], align: body.slots[slot].align };
            }
        }
        body.head.signature.has_chain = true;
        let foreign = body.labels[..first_label].iter_mut().chain(&mut self.body.labels[first_label..]);
        foreign.for_each(|label| label.symbol = None);
        body
    }

    /// The closure of the nested function that `function` names, if it does.
    #[inline]
    pub(super) fn closure_of(&self, function: ExprId) -> Option<(SymbolId, SlotId)> {
        let ExprKind::Global { symbol, .. } = self.kind(function) else { return None };
        Some((symbol.id, self.symbols[symbol.id].closure?))
    }

    pub(super) fn address_of_slot(&mut self, slot: SlotId, loc: Loc) -> ExprId {
        let object = self.local(slot, Type::VOID, loc);
        self.address_of(object, loc)
    }

    /// The address by which others can call a nested function, unless that is simply its own.
    pub(super) fn trampoline(&mut self, function: ExprId, pointer: Type) -> Option<ExprId> {
        let (symbol, closure) = self.closure_of(function)?;
        let marks = &mut self.entity(symbol).attributes.marks;
        if marks.contains(Marks::STANDS_ALONE) {
            return None;
        }
        *marks |= Marks::NEEDS_TRAMPOLINE;
        let address = self.address_of_slot(closure, self.loc(function));
        Some(self.convert(address, pointer))
    }

    /// What a function does first for those nested in it: fills their closures, and gets ready for their jumps.
    pub(super) fn prepare_for_nested(&mut self) -> Parsed<Option<StmtId>> {
        if self.function.closures.is_empty() {
            return Ok(None);
        }
        let closures = std::mem::take(&mut self.function.closures);
        let mut receivers = std::mem::take(&mut self.function.jumps.receivers);
        receivers.retain(|(_, buffer)| closures.iter().any(|closure| closure.captured.contains(buffer)));
        let prologue = self.block(|this| {
            closures.iter().try_for_each(|closure| this.fill_closure(closure))?;
            receivers.into_iter().try_for_each(|(label, buffer)| this.receive_jumps(label, buffer))
        });
        prologue.map(Some)
    }

    fn fill_closure(&mut self, &Closure { symbol, ref captured }: &Closure) -> Parsed<()> {
        let entity = self.entity(symbol);
        let (name, loc, slot) = (entity.name, entity.loc, entity.closure.expect("it is nested"));
        let needs_trampoline = entity.attributes.marks.contains(Marks::NEEDS_TRAMPOLINE);
        if !entity.is_defined() {
            return self.fail(loc, format!("the nested function {} is declared but never defined", self.quote(name)));
        }
        self.body.slots[slot].size = TRAMPOLINE_SIZE + u64::from(self.model.word.size()) * (1 + captured.len() as u64);
        let (closure, mut steps) = (self.local(slot, Type::VOID, self.body.head.loc), Vec::new());
        for (index, &outer) in captured.iter().enumerate() {
            let (word, address) = (self.closure_word(closure, Some(index)), self.address_of_slot(outer, loc));
            steps.push(self.store(word, address, self.body.head.loc));
        }
        if needs_trampoline {
            self.write_trampoline(closure, symbol, &mut steps)?;
        }
        let steps = self.sequence(steps, loc);
        self.push_statement(Stmt::Expr(steps));
        Ok(())
    }

    fn write_trampoline(&mut self, closure: ExprId, symbol: SymbolId, steps: &mut Vec<ExprId>) -> Parsed<()> {
        let (loc, ty) = (self.loc(closure), self.entity(symbol).ty);
        if self.options.target.is_portable() {
            return self.fail(
                loc,
                "a portable executable cannot run code on its stack, as a pointer to this nested function needs",
            );
        }
        let (word, function) = (self.closure_word(closure, None), self.global(symbol, ty, loc));
        let address = self.add(ExprKind::AddressOf(function), self.ty(word), loc);
        steps.push(self.store(word, address, loc));

        let (pattern, start) = (self.trampoline_pattern(loc), self.address_of(closure, loc));
        steps.push(self.add(
            ExprKind::Copy { target: closure, value: pattern, size: TRAMPOLINE_SIZE },
            Type::VOID,
            loc,
        ));
        let text = format!("(char *start) __builtin___clear_cache(start, start + {TRAMPOLINE_SIZE})");
        self.template(&text, &[], &[start], loc).map(|flush| steps.push(flush))
    }

    /// The code of every trampoline. A file that holds it asks for a stack that can be executed.
    fn trampoline_pattern(&mut self, loc: Loc) -> ExprId {
        let (name, ty) = (self.pp.names.intern(b".Ltrampoline"), self.types.array_of(Type::CHAR, Length::Unknown));
        if self.linked(name).is_none() {
            let (code, size) = (snippets(self.options.target).trampoline, TRAMPOLINE_SIZE);
            let mut text =
                format!(".pushsection .rodata; .balign {size}; .Ltrampoline: {code}; .balign {size}; .popsection");
            if self.options.target.is_linux() {
                text += "; .pushsection .note.GNU-stack, \"x\"; .popsection";
            }
            self.emit(Definition::Asm(text.as_bytes().into(), loc));
        }
        let symbol = self.linked_or_assumed(name, ty, loc);
        self.entity(symbol).origin = Origin::Internal;
        self.global(symbol, ty, loc)
    }

    /// `if (__builtin_setjmp(buffer)) goto label;`
    fn receive_jumps(&mut self, label: LabelId, buffer: SlotId) -> Parsed<()> {
        let loc = self.body.head.loc;
        let address = self.address_of_slot(buffer, loc);
        let (condition, then) = (self.set_jump(&[address], loc)?, self.add_statement(Stmt::Goto { label, from: None }));
        self.push_statement(Stmt::If { condition, then, otherwise: None });
        let offset = (JUMP_BUFFER_WORDS - 1) as u32 * self.model.word.size();
        self.body.head.stack_records.push(ir::Address { base: ir::Base::Slot(buffer), offset: offset as i32 });
        Ok(())
    }

    pub(super) fn set_jump(&mut self, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        self.body.head.calls_returns_twice = true;
        self.template(SET_JUMP, &[], arguments, loc)
    }

    pub(super) fn long_jump(&mut self, buffer: ExprId, loc: Loc) -> Parsed<ExprId> {
        let jump = snippets(self.options.target).long_jump;
        let text = format!(
            "(void *buffer) ({{ void **saved = buffer, *frame = saved[0], *place = saved[1], *stack = saved[2];
             {jump} __builtin_unreachable(); }})"
        );
        self.template(&text, &[], &[buffer], loc)
    }

    pub(super) fn clear_cache(&mut self, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        let text = format!("(void *start, void *end) ({{ {} (void) 0; }})", snippets(self.options.target).clear_cache);
        self.template(&text, &[], arguments, loc)
    }
}
