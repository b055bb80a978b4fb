//! GNU `asm` statements. Constraints are read here only far enough to tell values from places in memory.

use std::sync::Arc;

use super::machine::snippets;
use super::{Parsed, Parser};
use crate::diag::{self, Loc};
use crate::front::Definition;
use crate::front::names::Name;
use crate::front::token::Kind;
use crate::front::tree::{Asm, AsmId, AsmRole, ExprId, ExprKind, Stmt};
use crate::front::types::{Class, Type};
use crate::id::Id;
use crate::ir::{self, AsmOperand, AsmSource, BlockId, InlineAsm};
use crate::target::Arch;

/// They allow memory among other places.
const GENERAL_LETTERS: &[u8] = b"gX";
const MODIFIERS: &[u8] = b"=+&%,?! ";

fn memory_letters(arch: Arch) -> &'static [u8] {
    match arch {
        Arch::X86_64 | Arch::I386 => b"moV<>",
        Arch::Riscv64 => b"moV<>A",
        Arch::Aarch64 => b"moV<>Q",
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    In,
    Out,
}

/// A template with `.Lexit1_%=` and so on in place of its labels, and room for one more operand. Each `+` output has a
/// hidden number between those of the operands and those of the labels.
fn redirected(asm: &InlineAsm) -> Vec<u8> {
    let first_label = asm.operands.len() + asm.operands.iter().filter(|it| it.constraint.contains(&b'+')).count();
    let (mut text, mut rest) = (Vec::new(), &asm.template[..]);
    while let Some(percent) = memchr::memchr(b'%', rest) {
        let start = percent + 1 + usize::from(rest.get(percent + 1).is_some_and(u8::is_ascii_alphabetic));
        let digits = rest[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let number = diag::text(&rest[start..start + digits]).parse::<usize>().ok();
        let named =
            asm.labels.iter().position(|(name, _)| rest[start..].starts_with(&[b"[", &name[..], b"]"].concat()));
        let (kept, replacement, end) = match (number, named) {
            (_, Some(label)) => (percent, format!(".Lexit{}_%=", label + 1), start + asm.labels[label].0.len() + 2),
            (Some(number), _) if number >= first_label => {
                (percent, format!(".Lexit{}_%=", number - first_label + 1), start + digits)
            }
            (Some(number), _) if number >= asm.operands.len() => (start, (number + 1).to_string(), start + digits),
            _ => (rest.len().min(percent + 2), String::new(), rest.len().min(percent + 2)),
        };
        text.extend([&rest[..kept], replacement.as_bytes()].concat());
        rest = &rest[end..];
    }
    [&text, rest].concat()
}

impl Parser<'_, '_> {
    /// `asm ( string ) ;`
    pub(super) fn file_scope_asm(&mut self) -> Parsed<()> {
        let loc = self.advance().loc;
        self.eat(Kind::Volatile);
        let text = self.parenthesized(Self::narrow_string)?;
        self.expect(Kind::Semicolon)?;
        self.emit(Definition::Asm(text.into(), loc));
        Ok(())
    }

    /// `asm qualifiers ( string [: outputs [: inputs [: clobbers [: labels]]]] )`
    pub(super) fn asm_statement(&mut self) -> Parsed<Stmt> {
        let (loc, mut is_volatile, mut is_goto) = (self.advance().loc, false, false);
        while matches!(self.token.kind, Kind::Volatile | Kind::Inline | Kind::Goto) {
            is_volatile |= !self.at(Kind::Inline);
            is_goto |= self.advance().kind == Kind::Goto;
        }
        self.expect(Kind::LeftParen)?;
        let (template, is_basic) = (self.narrow_string()?.into(), !self.at(Kind::Colon));
        let outputs = self.asm_section(|this| this.asm_operand(Direction::Out))?;
        let inputs = self.asm_section(|this| this.asm_operand(Direction::In))?;
        let clobbers = self.asm_section(|this| this.narrow_string().map(Arc::from))?;
        let targets = match is_goto {
            true => self.asm_section(|this| Ok((this.text_of(this.token.name), this.jump_target()?)))?,
            false => Vec::new(),
        };
        self.expect(Kind::RightParen)?;
        let needs_exits = is_goto && outputs.iter().any(|(_, (_, role))| *role != AsmRole::Memory);
        let is_volatile = is_volatile || outputs.is_empty();
        let (described, operands) = outputs.into_iter().chain(inputs).unzip();
        let (names, labels) = targets.into_iter().map(|(name, label)| ((name, BlockId::new(0)), label)).unzip();
        let asm = InlineAsm {
            template,
            is_basic,
            is_volatile,
            operands: described,
            clobbers,
            labels: names,
            exits: Vec::new(),
        };
        let statement = Asm { asm, operands, labels, loc };
        Ok(if needs_exits {
            self.with_exits(statement)
        } else {
            Stmt::Asm(AsmId::push(&mut self.body.asms, statement))
        })
    }

    /// The outputs of an `asm goto` must be stored wherever it goes. So it becomes a plain statement whose labels are its
    /// own, and which tells in one more output which of them it took.
    fn with_exits(&mut self, Asm { mut asm, mut operands, labels, loc }: Asm) -> Stmt {
        let (exit, leave) = (self.temporary(Type::INT, loc), snippets(self.options.target).leave);
        let mut template = redirected(&asm);
        for number in 0..=labels.len() {
            let leave = leave.replace("NUMBER", &number.to_string()).replace("LABEL", ".Lexit%=");
            template.extend(format!("\n.Lexit{number}_%=: {leave}").bytes());
        }
        template.extend(b"\n.Lexit%=:");
        (asm.template, asm.labels) = (template.into(), Vec::new());
        let (name, constraint, source) = (Some(b"exit"[..].into()), b"=r"[..].into(), AsmSource::None);
        asm.operands.push(AsmOperand {
            name,
            constraint,
            register: None,
            is_assigned: false,
            ty: ir::Type::I32,
            source,
            loc,
        });
        operands.push((exit, AsmRole::Output));
        let id = AsmId::push(&mut self.body.asms, Asm { asm, operands, labels: Vec::new(), loc });
        let mut statements = vec![self.add_statement(Stmt::Asm(id))];
        for (number, label) in (1..).zip(labels) {
            let (number, from) = (self.int(number, loc), self.function.jumps.guard);
            let (condition, then) =
                (self.arithmetic(Kind::EqualEqual, exit, number, loc), self.add_statement(Stmt::Goto { label, from }));
            statements.push(self.add_statement(Stmt::If { condition, then, otherwise: None }));
        }
        self.group(statements)
    }

    fn text_of(&self, name: Name) -> Arc<[u8]> {
        self.pp.names.bytes(name).into()
    }

    /// `[: [item, ...]]`
    fn asm_section<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        if self.eat(Kind::Colon) && !self.at(Kind::Colon) && !self.at(Kind::RightParen) {
            while items.is_empty() || self.eat(Kind::Comma) {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    /// `[[ identifier ]] string ( expression )`
    fn asm_operand(&mut self, direction: Direction) -> Parsed<(AsmOperand, (ExprId, AsmRole))> {
        let mut name = None;
        if self.eat(Kind::LeftBracket) {
            let token = self.expect(Kind::Identifier)?;
            name = Some(self.text_of(token.name));
            self.expect(Kind::RightBracket)?;
        }
        let (loc, constraint) = (self.token.loc, self.narrow_string()?);
        let expr = self.parenthesized(Self::expression)?;
        if (direction == Direction::Out) != constraint.iter().any(|letter| b"=+".contains(letter)) {
            return self.fail(loc, "the constraint of an output has '=' or '+', and that of an input has neither");
        }
        if direction == Direction::Out {
            self.note_write(expr);
        }
        let register = match self.kind(expr) {
            ExprKind::Local(slot) | ExprKind::Literal { slot, .. } => {
                self.function.registers.get(&slot).copied().flatten().map(|name| self.text_of(name))
            }
            _ => None,
        };
        let is_assigned =
            matches!(self.kind(expr), ExprKind::Local(slot) if self.function.assigned_registers.contains(&slot));
        let memory = memory_letters(self.model.arch);
        let mut letters = constraint.iter().filter(|letter| !MODIFIERS.contains(letter));
        let allows_memory = letters.clone().any(|letter| memory.contains(letter) || GENERAL_LETTERS.contains(letter));
        let needs_memory = letters.all(|letter| memory.contains(letter));
        let role = match direction {
            _ if allows_memory && (needs_memory || self.class(expr).is_aggregate()) => AsmRole::Memory,
            Direction::In => AsmRole::Input,
            Direction::Out if constraint.contains(&b'+') => AsmRole::InputOutput,
            Direction::Out => AsmRole::Output,
        };
        let expr = self.checked_asm_operand(expr, direction, role, loc)?;
        let ty = self.asm_operand_type(self.ty(expr));
        if ty == ir::Type::Void && role != AsmRole::Memory {
            return self.fail(loc, format!("no register can hold {}", self.show(self.ty(expr))));
        }
        Ok((
            AsmOperand { name, constraint: constraint.into(), register, is_assigned, ty, source: AsmSource::None, loc },
            (expr, role),
        ))
    }

    #[inline]
    pub(super) fn note_assignment(&mut self, target: ExprId) {
        self.note_write(target);
        if !self.function.registers.is_empty()
            && let ExprKind::Local(slot) = self.kind(target)
            && let Some(Some(_)) = self.function.registers.get(&slot)
        {
            self.function.assigned_registers.push(slot);
        }
    }

    fn checked_asm_operand(&mut self, expr: ExprId, direction: Direction, role: AsmRole, loc: Loc) -> Parsed<ExprId> {
        match (role, direction) {
            (AsmRole::Input, _) => self.rvalue(expr),
            (AsmRole::Memory, _) if self.bit_field(expr).is_some() => self.fail(loc, "a bit-field has no address"),
            (AsmRole::Memory, _) if self.is_lvalue(expr) => Ok(expr),
            (_, Direction::Out) => self.check_modifiable(expr, loc).map(|()| expr),
            (_, Direction::In) if self.class(expr) == Class::Void => self.fail(loc, "this operand has no value"),
            (_, Direction::In) => {
                let value = self.rvalue(expr)?;
                let copy = self.temporary(self.ty(value), loc);
                let setup = self.store(copy, value, loc);
                Ok(self.after(vec![setup], copy))
            }
        }
    }

    fn asm_operand_type(&self, ty: Type) -> ir::Type {
        match (ty.class(), self.types.size(ty)) {
            (Class::Vector, 16) => ir::Type::V128,
            (class, size) if class.is_aggregate() => ir::Type::integer(size).unwrap_or(ir::Type::Void),
            (class, _) => self.model.machine_type(class),
        }
    }
}
