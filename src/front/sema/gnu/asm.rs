//! GNU `asm` statements. Constraints are read here only far enough to tell values from places in memory.

use std::sync::Arc;

use super::machine::snippets;
use super::register;
use crate::diag::{self, Loc};
use crate::front::names::Name;
use crate::front::sema::{Parsed, Sema};
use crate::front::token::Kind;
use crate::front::tree::{Asm, AsmId, AsmRole, ExprId, ExprKind, LabelId, Stmt};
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
pub enum Direction {
    In,
    Out,
}

/// An `asm` statement as it is written.
pub struct Parts {
    pub template: Arc<[u8]>,
    /// It has no `:`.
    pub is_basic: bool,
    pub is_volatile: bool,
    pub outputs: Vec<Operand>,
    pub inputs: Vec<Operand>,
    pub clobbers: Vec<Arc<[u8]>>,
    pub targets: Vec<(Name, LabelId)>,
    pub loc: Loc,
}

pub struct Operand {
    described: AsmOperand,
    expr: ExprId,
    role: AsmRole,
}

pub fn build_asm(sema: &mut Sema, parts: Parts) -> Stmt {
    let Parts { template, is_basic, is_volatile, outputs, inputs, clobbers, targets, loc } = parts;
    // The outputs of an `asm goto` must be stored wherever it goes, so it becomes a plain statement with exits.
    let needs_exits = !targets.is_empty() && outputs.iter().any(|output| output.role != AsmRole::Memory);
    let is_volatile = is_volatile || outputs.is_empty();
    let (described, operands) = outputs.into_iter().chain(inputs).map(|it| (it.described, (it.expr, it.role))).unzip();
    // Lowering fills in the blocks.
    let names = targets.iter().map(|&(name, _)| (text_of(sema, name), BlockId::new(0))).collect();
    let labels = targets.iter().map(|&(_, label)| label).collect();
    let asm =
        InlineAsm { template, is_basic, is_volatile, operands: described, clobbers, labels: names, exits: Vec::new() };
    let statement = Asm { asm, operands, labels, loc };
    if needs_exits { with_exits(sema, statement) } else { Stmt::Asm(AsmId::push(&mut sema.body.asms, statement)) }
}

pub fn build_operand(
    sema: &mut Sema,
    name: Option<Name>,
    constraint: Vec<u8>,
    expr: ExprId,
    direction: Direction,
    loc: Loc,
) -> Parsed<Operand> {
    if (direction == Direction::Out) != constraint.iter().any(|letter| b"=+".contains(letter)) {
        return sema.fail(loc, "the constraint of an output has '=' or '+', and that of an input has neither");
    }
    if direction == Direction::Out {
        register::note_write(sema, expr);
    }
    let register = match sema.kind(expr) {
        ExprKind::Local(slot) | ExprKind::Literal { slot, .. } => {
            sema.function.registers.get(&slot).copied().flatten().map(|name| text_of(sema, name))
        }
        _ => None,
    };
    let is_assigned =
        matches!(sema.kind(expr), ExprKind::Local(slot) if sema.function.assigned_registers.contains(&slot));
    let memory = memory_letters(sema.model.arch);
    let mut letters = constraint.iter().filter(|letter| !MODIFIERS.contains(letter));
    let allows_memory = letters.clone().any(|letter| memory.contains(letter) || GENERAL_LETTERS.contains(letter));
    let needs_memory = letters.all(|letter| memory.contains(letter));
    let role = match direction {
        _ if allows_memory && (needs_memory || sema.class(expr).is_aggregate()) => AsmRole::Memory,
        Direction::In => AsmRole::Input,
        Direction::Out if constraint.contains(&b'+') => AsmRole::InputOutput,
        Direction::Out => AsmRole::Output,
    };
    let expr = checked_asm_operand(sema, expr, direction, role, loc)?;
    let ty = asm_operand_type(sema, sema.ty(expr));
    if ty == ir::Type::Void && role != AsmRole::Memory {
        return sema.fail(loc, format!("no register can hold {}", sema.show(sema.ty(expr))));
    }
    let name = name.map(|name| text_of(sema, name));
    let described =
        AsmOperand { name, constraint: constraint.into(), register, is_assigned, ty, source: AsmSource::None, loc };
    Ok(Operand { described, expr, role })
}

/// The outputs of an `asm goto` must be stored wherever it goes. So it becomes a plain statement whose labels are its
/// own, and which tells in one more output which of them it took.
fn with_exits(sema: &mut Sema, Asm { mut asm, mut operands, labels, loc }: Asm) -> Stmt {
    let exit = sema.temporary(Type::INT, loc);
    let leave = snippets(sema.options.target).leave;
    let mut template = redirected(&asm);
    for number in 0..=labels.len() {
        let leave = leave.replace("NUMBER", &number.to_string()).replace("LABEL", ".Lexit%=");
        template.extend(format!("\n.Lexit{number}_%=: {leave}").bytes());
    }
    template.extend(b"\n.Lexit%=:");
    asm.template = template.into();
    asm.labels = Vec::new();
    let name = Some(b"exit"[..].into());
    let constraint = b"=r"[..].into();
    let source = AsmSource::None;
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
    let id = AsmId::push(&mut sema.body.asms, Asm { asm, operands, labels: Vec::new(), loc });
    let mut statements = vec![sema.add_statement(Stmt::Asm(id))];
    for (number, label) in (1..).zip(labels) {
        let number = sema.int(number, loc);
        let from = sema.function.jumps.guard;
        let condition = sema.arithmetic(Kind::EqualEqual, exit, number, loc);
        let then = sema.add_statement(Stmt::Goto { label, from });
        statements.push(sema.add_statement(Stmt::If { condition, then, otherwise: None }));
    }
    sema.group(statements)
}

fn text_of(sema: &Sema, name: Name) -> Arc<[u8]> {
    sema.pp.names.bytes(name).into()
}

fn checked_asm_operand(sema: &mut Sema, expr: ExprId, direction: Direction, role: AsmRole, loc: Loc) -> Parsed<ExprId> {
    match (role, direction) {
        (AsmRole::Input, _) => sema.rvalue(expr),
        (AsmRole::Memory, _) if sema.bit_field(expr).is_some() => sema.fail(loc, "a bit-field has no address"),
        (AsmRole::Memory, _) if sema.is_lvalue(expr) => Ok(expr),
        (_, Direction::Out) => sema.check_modifiable(expr, loc).map(|()| expr),
        (_, Direction::In) if sema.class(expr) == Class::Void => sema.fail(loc, "this operand has no value"),
        (_, Direction::In) => {
            let value = sema.rvalue(expr)?;
            let copy = sema.temporary(sema.ty(value), loc);
            let setup = sema.store(copy, value, loc);
            Ok(sema.after(vec![setup], copy))
        }
    }
}

fn asm_operand_type(sema: &Sema, ty: Type) -> ir::Type {
    match (ty.class(), sema.types.size(ty)) {
        (Class::Vector, 16) => ir::Type::V128,
        (class, size) if class.is_aggregate() => ir::Type::integer(size).unwrap_or(ir::Type::Void),
        (class, _) => sema.model.machine_type(class),
    }
}

/// A template with `.Lexit1_%=` and so on in place of its labels, and room for one more operand. Each `+` output has a
/// hidden number between those of the operands and those of the labels.
fn redirected(asm: &InlineAsm) -> Vec<u8> {
    let first_label = asm.operands.len() + asm.operands.iter().filter(|it| it.constraint.contains(&b'+')).count();
    let mut text = Vec::new();
    let mut rest = &asm.template[..];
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
