//! GNU register variables that name their register.
//!
//! Each mention of a global one is a temporary that is read from the register, and an assignment writes it back. A local
//! one is an ordinary variable that starts with the register's contents. If nothing ever writes it, each mention reads the
//! register anew.

use std::sync::Arc;

use crate::diag::Loc;
use crate::front::names::Name;
use crate::front::sema::declarator::Declarator;
use crate::front::sema::scope::Meaning;
use crate::front::sema::symbol::State;
use crate::front::sema::{Parsed, Sema};
use crate::front::tree::{Asm, AsmId, AsmRole, ExprId, ExprKind, Stmt};
use crate::front::types::{Class, Type};
use crate::id::Id;
use crate::ir::{AsmOperand, AsmSource, InlineAsm, SlotId};

const READ_REGISTER: &str = r#"() ({ register size_t own __asm__(REGISTER); __asm__ volatile("" : "=r"(own)); own; })"#;

/// For the target of an assignment, which may be a register variable.
#[inline]
pub fn note_assignment(sema: &mut Sema, target: ExprId) {
    note_write(sema, target);
    if !sema.function.registers.is_empty()
        && let ExprKind::Local(slot) = sema.kind(target)
        && let Some(Some(_)) = sema.function.registers.get(&slot)
    {
        sema.function.assigned_registers.push(slot);
    }
}

/// `register type name asm ( string )` at file scope
pub fn declare_global(
    sema: &mut Sema,
    &Declarator { name, loc, ty, .. }: &Declarator,
    register: Name,
    has_initializer: bool,
) -> Parsed<()> {
    if !ty.class().is_integer_or_pointer() || sema.types.size(ty) > sema.model.word.size().into() {
        return sema.fail(loc, format!("a global register cannot hold {}", sema.show(ty)));
    }
    if has_initializer {
        return sema.fail(loc, "a global register variable cannot have an initializer");
    }
    if sema.lookup(name).is_some_and(|earlier| earlier.meaning == Meaning::Register(register)) {
        return Ok(());
    }
    let reserved: Arc<[u8]> = sema.pp.names.bytes(register).into();
    if sema.body.reserved_registers.iter().all(|(earlier, _)| *earlier != reserved) {
        // A function that is not `inline` has been compiled already, and may keep its own values in the register.
        let entities = &sema.symbols.entities;
        let defined = entities.iter().filter(|it| it.state == State::Defined && it.ty.is(Class::Function)).count();
        let inline_copies = entities.iter().filter(|it| it.inline_copy.is_some()).count();
        sema.symbols.has_late_register |= defined > sema.symbols.inline_bodies.len() + inline_copies;
        for body in sema.symbols.inline_bodies.iter_mut().map(Arc::make_mut).chain([&mut sema.body]) {
            body.reserved_registers.push((reserved.clone(), loc));
        }
    }
    sema.declare(name, loc, ty, Meaning::Register(register)).map(drop)
}

/// Takes a local variable that names its register and has no initializer.
pub fn declare_unwritten(sema: &mut Sema, slot: SlotId, ty: Type, register: Name, loc: Loc) {
    // To read a register of the x87 would pop it.
    let is_on_x87 = matches!(sema.pp.names.bytes(register), [b's', b't', ..] | [b'%', b's', b't', ..]);
    if ty.class().is_scalar() && sema.types.size(ty) <= 8 && !is_on_x87 {
        let read = read_register(sema, slot, ty, loc);
        sema.push_statement(read);
        sema.function.unwritten_registers.insert(slot, Vec::new());
    }
}

/// `asm volatile("" : "=r"(variable))`
fn read_register(sema: &mut Sema, slot: SlotId, ty: Type, loc: Loc) -> Stmt {
    let operand = AsmOperand {
        name: None,
        constraint: b"=r"[..].into(),
        register: sema.function.registers[&slot].map(|name| sema.pp.names.bytes(name).into()),
        is_assigned: false,
        segment: None,
        ty: sema.model.machine_type(ty.class()),
        source: AsmSource::None,
        loc,
    };
    let asm = InlineAsm {
        template: Default::default(),
        is_basic: false,
        is_intel: false,
        is_volatile: true,
        operands: vec![operand],
        clobbers: Vec::new(),
        labels: Vec::new(),
        exits: Vec::new(),
    };
    let operands = vec![(sema.local(slot, ty, loc), AsmRole::Output)];
    Stmt::Asm(AsmId::push(&mut sema.body.asms, Asm { asm, operands, labels: Vec::new(), loc }))
}

/// A mention of a local variable.
#[inline]
pub fn local_mention(sema: &mut Sema, slot: SlotId, ty: Type, loc: Loc) -> ExprId {
    if sema.function.unwritten_registers.is_empty() || !sema.function.unwritten_registers.contains_key(&slot) {
        return sema.local(slot, ty, loc);
    }
    let read = read_register(sema, slot, ty, loc);
    let read = sema.add_statement(read);
    let setup = sema.add(ExprKind::Statement(read), Type::VOID, loc);
    let mention = sema.add(ExprKind::Literal { setup, slot }, ty, loc);
    sema.function.unwritten_registers.entry(slot).or_default().push(mention);
    mention
}

/// If `target` is a register variable's first write, its earlier mentions become plain ones: a loop may lead back.
#[inline]
pub fn note_write(sema: &mut Sema, target: ExprId) {
    if let ExprKind::Literal { slot, .. } = sema.kind(target) {
        for mention in sema.function.unwritten_registers.remove(&slot).unwrap_or_default() {
            sema.body.exprs[mention].kind = ExprKind::Local(slot);
        }
    }
}

/// Expands a template in which `REGISTER` stands for the name of a register.
fn in_register(sema: &mut Sema, register: Name, text: &str, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
    let outer = sema.scopes.open();
    let parameter = sema.pp.names.intern(b"REGISTER");
    sema.bind(parameter, loc, Type::VOID, Meaning::Text(register));
    let result = sema.template(text, &[], arguments, loc);
    sema.close_scope(outer);
    result
}

pub fn global_mention(sema: &mut Sema, register: Name, ty: Type, loc: Loc) -> Parsed<ExprId> {
    let slot = sema.new_slot(ty);
    sema.function.registers.insert(slot, Some(register));
    let copy = sema.local(slot, ty, loc);
    let word = in_register(sema, register, READ_REGISTER, &[], loc)?;
    let value = sema.convert(word, ty);
    let setup = sema.store(copy, value, loc);
    Ok(sema.add(ExprKind::Literal { setup, slot }, ty, loc))
}

/// Completes a `change` of `target`, if that is a global register variable.
#[inline]
pub fn written_back(sema: &mut Sema, target: ExprId, change: ExprId) -> Parsed<ExprId> {
    let ExprKind::Literal { slot, .. } = sema.kind(target) else { return Ok(change) };
    let Some(&Some(register)) = sema.function.registers.get(&slot) else { return Ok(change) };
    let loc = sema.loc(change);
    let mut setup = Vec::new();
    let result = sema.saved(change, &mut setup);
    let new = sema.local(slot, sema.ty(target), loc);
    let write = sema.options.target.dialect().write_register;
    setup.push(in_register(sema, register, write, &[new], loc)?);
    Ok(sema.after(setup, result))
}
