//! GNU `asm` statements. Constraints are read here only far enough to tell values from places in memory.

use std::sync::Arc;

use super::register;
use crate::diag::Loc;
use crate::front::names::Name;
use crate::front::sema::{Parsed, Sema};
use crate::front::tree::{Asm, AsmId, AsmRole, ExprId, ExprKind, LabelId, Stmt};
use crate::front::types::{Class, Type};
use crate::id::Id;
use crate::ir::{self, AsmOperand, AsmSource, BlockId, InlineAsm};

/// They allow memory among other places.
const GENERAL_LETTERS: &[u8] = b"gX";
const MODIFIERS: &[u8] = b"=+&%,?! ";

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

/// Under `-masm=intel`, tc's own headers and templates are still in AT&T's syntax.
pub fn is_intel(sema: &Sema, loc: Loc) -> bool {
    let sources = &sema.pp.diag.sources;
    let is_built_in = || sources.position(sources.spelling(loc)).is_some_and(|it| it.source.is_built_in);
    sema.options.has_intel_asm && !sema.is_in_fixed_text && !is_built_in()
}

pub fn statement(sema: &mut Sema, parts: Parts) -> Stmt {
    let Parts { template, is_basic, is_volatile, outputs, inputs, clobbers, targets, loc } = parts;
    let is_volatile = is_volatile || outputs.is_empty();
    let (described, operands) = outputs.into_iter().chain(inputs).map(|it| (it.described, (it.expr, it.role))).unzip();
    // Lowering fills in the blocks.
    let names = targets.iter().map(|&(name, _)| (text_of(sema, name), BlockId::new(0))).collect();
    let labels = targets.iter().map(|&(_, label)| label).collect();
    let asm = InlineAsm {
        template,
        is_basic,
        is_intel: is_intel(sema, loc),
        is_volatile,
        operands: described,
        clobbers,
        labels: names,
        exits: Vec::new(),
    };
    Stmt::Asm(AsmId::push(&mut sema.body.asms, Asm { asm, operands, labels, loc }))
}

pub fn operand(
    sema: &mut Sema,
    name: Option<Name>,
    constraint: Vec<u8>,
    mut expr: ExprId,
    direction: Direction,
    loc: Loc,
) -> Parsed<Operand> {
    if (direction == Direction::Out) != constraint.iter().any(|letter| b"=+".contains(letter)) {
        return sema.fail(loc, "the constraint of an output has '=' or '+', and that of an input has neither");
    }
    if direction == Direction::Out {
        expr = without_idle_casts(sema, expr);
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
    let memory = sema.options.target.dialect().memory_constraints;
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
    let described = AsmOperand {
        name,
        constraint: constraint.into(),
        register,
        is_assigned,
        ty,
        source: AsmSource::None,
        segment: None,
        loc,
    };
    Ok(Operand { described, expr, role })
}

/// As in gcc, an output may have casts that change no bit. The `longlong.h` of GMP and glibc relies on that.
fn without_idle_casts(sema: &Sema, mut output: ExprId) -> ExprId {
    while let ExprKind::Convert(inner) = sema.kind(output)
        && sema.class(output).is_scalar()
        && sema.model.machine_type(sema.class(inner)) == sema.model.machine_type(sema.class(output))
    {
        output = inner;
    }
    output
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
        (Class::Vector, size)
            if let Some(ty) = ir::Type::vector(size)
                && sema.model.vectors(sema.body.head.features).is_some_and(|it| ty.size() <= it.widest().size()) =>
        {
            ty
        }
        (class, size) if class.is_aggregate() => ir::Type::integer(size).unwrap_or(ir::Type::Void),
        (class, _) => sema.model.machine_type(class),
    }
}
