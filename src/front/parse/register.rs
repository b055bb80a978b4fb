//! GNU register variables that name their register.
//!
//! Each mention of a global one is a temporary that is read from the register, and an assignment writes it back. A local
//! one is an ordinary variable that starts with the register's contents. If nothing ever writes it, each mention reads the
//! register anew.

use super::declarator::Declarator;
use super::machine::snippets;
use super::scope::Meaning;
use super::symbol::State;
use super::{Parsed, Parser};
use crate::diag::Loc;
use crate::front::literal;
use crate::front::names::Name;
use crate::front::token::Kind;
use crate::front::tree::{Asm, AsmId, AsmRole, ExprId, ExprKind, Stmt};
use crate::front::types::{Class, Type};
use crate::id::Id;
use crate::ir::{AsmOperand, AsmSource, InlineAsm, SlotId};

impl Parser<'_, '_> {
    /// `register type name asm ( string )` at file scope
    pub(super) fn global_register(
        &mut self,
        &Declarator { name, loc, ty, .. }: &Declarator,
        register: Name,
    ) -> Parsed<()> {
        if !ty.class().is_integer_or_pointer() || self.types.size(ty) > self.model.word.size().into() {
            return self.fail(loc, format!("a global register cannot hold {}", self.show(ty)));
        }
        if self.at(Kind::Equal) {
            return self.fail(loc, "a global register variable cannot have an initializer");
        }
        if self.lookup(name).is_some_and(|earlier| earlier.meaning == Meaning::Register(register)) {
            return Ok(());
        }
        // A function that is not `inline` has been compiled already, and may keep its own values in the register.
        let entities = &self.symbols.entities;
        let defined = entities.iter().filter(|it| it.state == State::Defined && it.ty.is(Class::Function)).count();
        let inline_copies = entities.iter().filter(|it| it.inline_copy.is_some()).count();
        if defined > self.symbols.inline_bodies.len() + inline_copies {
            return self.fail(loc, "a global register variable must come before every function that is not 'inline'");
        }
        let reserved = (self.pp.names.bytes(register).into(), loc);
        let bodies = self.symbols.inline_bodies.iter_mut().map(std::sync::Arc::make_mut).chain([&mut self.body]);
        bodies.for_each(|body| body.reserved_registers.push(Clone::clone(&reserved)));
        self.declare(name, loc, ty, Meaning::Register(register)).map(drop)
    }

    /// Takes a local variable that names its register and has no initializer.
    pub(super) fn unwritten_register(&mut self, slot: SlotId, ty: Type, register: Name, loc: Loc) {
        // To read a register of the x87 would pop it.
        let is_on_x87 = matches!(self.pp.names.bytes(register), [b's', b't', ..] | [b'%', b's', b't', ..]);
        if ty.class().is_scalar() && self.types.size(ty) <= 8 && !is_on_x87 {
            let read = self.read_register(slot, ty, loc);
            self.push_statement(read);
            self.function.unwritten_registers.insert(slot, Vec::new());
        }
    }

    /// `asm volatile("" : "=r"(variable))`
    fn read_register(&mut self, slot: SlotId, ty: Type, loc: Loc) -> Stmt {
        let operand = AsmOperand {
            name: None,
            constraint: b"=r"[..].into(),
            register: self.function.registers[&slot].map(|name| self.pp.names.bytes(name).into()),
            is_assigned: false,
            ty: self.model.machine_type(ty.class()),
            source: AsmSource::None,
            loc,
        };
        let asm = InlineAsm {
            template: Default::default(),
            is_basic: false,
            is_volatile: true,
            operands: vec![operand],
            clobbers: Vec::new(),
            labels: Vec::new(),
            exits: Vec::new(),
        };
        let operands = vec![(self.local(slot, ty, loc), AsmRole::Output)];
        Stmt::Asm(AsmId::push(&mut self.body.asms, Asm { asm, operands, labels: Vec::new(), loc }))
    }

    /// A mention of a local variable.
    #[inline]
    pub(super) fn local_mention(&mut self, slot: SlotId, ty: Type, loc: Loc) -> ExprId {
        if self.function.unwritten_registers.is_empty() || !self.function.unwritten_registers.contains_key(&slot) {
            return self.local(slot, ty, loc);
        }
        let read = self.read_register(slot, ty, loc);
        let read = self.add_statement(read);
        let setup = self.add(ExprKind::Statement(read), Type::VOID, loc);
        let mention = self.add(ExprKind::Literal { setup, slot }, ty, loc);
        self.function.unwritten_registers.entry(slot).or_default().push(mention);
        mention
    }

    /// If `target` is a register variable's first write, its earlier mentions become plain ones: a loop may lead back.
    #[inline]
    pub(super) fn note_write(&mut self, target: ExprId) {
        if let ExprKind::Literal { slot, .. } = self.kind(target) {
            for mention in self.function.unwritten_registers.remove(&slot).unwrap_or_default() {
                self.body.exprs[mention].kind = ExprKind::Local(slot);
            }
        }
    }

    /// A template in which `own` is a word in the register.
    fn in_register(&mut self, register: Name, statements: &str, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        let name = String::from_utf8_lossy(&literal::quote(self.pp.names.bytes(register))).into_owned();
        let parameter = if arguments.is_empty() { "" } else { "value" };
        let text = format!("({parameter}) ({{ register size_t own __asm__({name}); {statements} }})");
        self.template(&text, &[], arguments, loc)
    }

    pub(super) fn register_variable(&mut self, register: Name, ty: Type, loc: Loc) -> Parsed<ExprId> {
        let slot = self.new_slot(ty);
        self.function.registers.insert(slot, Some(register));
        let (copy, word) = (
            self.local(slot, ty, loc),
            self.in_register(register, r#"__asm__ volatile("" : "=r"(own)); own;"#, &[], loc)?,
        );
        let value = self.convert(word, ty);
        let setup = self.store(copy, value, loc);
        Ok(self.add(ExprKind::Literal { setup, slot }, ty, loc))
    }

    /// Completes a `change` of `target`, if that is a global register variable.
    #[inline]
    pub(super) fn written_back(&mut self, target: ExprId, change: ExprId) -> Parsed<ExprId> {
        let ExprKind::Literal { slot, .. } = self.kind(target) else { return Ok(change) };
        let Some(&Some(register)) = self.function.registers.get(&slot) else { return Ok(change) };
        let (loc, mut setup) = (self.loc(change), Vec::new());
        let (result, new) = (self.saved(change, &mut setup), self.local(slot, self.ty(target), loc));
        let copy = snippets(self.options.target).copy;
        let write = format!(r#"__asm__ volatile("{copy}" : "=r"(own) : "r"((size_t) value));"#);
        setup.push(self.in_register(register, &write, &[new], loc)?);
        Ok(self.after(setup, result))
    }
}
