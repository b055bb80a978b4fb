//! Member selection, `sizeof` and `_Alignof`, and `_Generic` (C17 6.5.1.1, 6.5.2.3, 6.5.3.4).

use super::gnu::unavailable;
use super::{Parsed, Sema};
use crate::diag::{Loc, Reported, Warning};
use crate::front::lint;
use crate::front::names::Name;
use crate::front::token::Kind;
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::{Class, Type};

/// The operand of `sizeof` or `_Alignof`.
pub struct Measured {
    pub ty: Type,
    /// `None` for a type name.
    pub operand: Option<ExprId>,
    /// What computes the sizes of a type name's variable-length arrays.
    pub sizes: Vec<ExprId>,
}

/// What `.` or `->` selects from.
#[inline]
pub fn selected_record(sema: &mut Sema, operator: Kind, expr: ExprId, loc: Loc) -> Parsed<ExprId> {
    let operand = if operator == Kind::Dot { expr } else { sema.rvalue(expr)? };
    let (problem, other) = match (operator, sema.class(operand)) {
        (Kind::Arrow, Class::Pointer) => return sema.indirection(operand, loc),
        (Kind::Arrow, Class::Record) => ("is no pointer", "."),
        (Kind::Arrow, _) => {
            return sema.bad_operands(
                loc,
                format!("'->' needs a pointer, not {}", sema.show(sema.ty(operand))),
                &[operand],
            );
        }
        (_, Class::Pointer) if sema.types.base(sema.ty(operand)).is(Class::Record) => ("is a pointer", "->"),
        _ => return Ok(operand),
    };
    sema.error(loc, format!("{} {problem}; did you mean '{other}'?", sema.show(sema.ty(operand))));
    sema.underline(operand, "");
    sema.pp.diag.fix(loc, operator.spelling().len(), other);
    Err(Reported)
}

/// The member called `name`, which may be inside anonymous members.
#[inline]
pub fn select(sema: &mut Sema, mut record: ExprId, name: Name, loc: Loc) -> Parsed<ExprId> {
    loop {
        let ty = sema.ty(record);
        let Some((_, member)) = ty.is(Class::Record).then(|| sema.types.find_member(ty, name)).flatten() else {
            return Err(sema.no_member(ty, name, loc));
        };
        record = sema.member(record, &member, loc);
        if member.name == name {
            unavailable::check_member_use(sema, ty, name, loc);
            return Ok(record);
        }
    }
}

/// Applies `sizeof`, `_Alignof` or `__alignof__`.
pub fn measure(sema: &mut Sema, keyword: Kind, measured: Measured, loc: Loc) -> Parsed<ExprId> {
    let Measured { ty, operand, mut sizes } = measured;
    if operand.is_some_and(|operand| sema.bit_field(operand).is_some()) {
        return sema.fail(loc, "a bit-field has no size or alignment in bytes");
    }
    let is_lenient =
        matches!(ty.class(), Class::Void | Class::Function) || (keyword != Kind::Sizeof && operand.is_some());
    if !sema.types.is_complete(ty) && !is_lenient {
        sema.error(loc, format!("{} is incomplete", sema.show(ty)));
        sema.note_incomplete(ty);
        return Err(Reported);
    }
    if keyword != Kind::Sizeof {
        let align = match operand {
            Some(operand) if let ExprKind::Local(slot) | ExprKind::Literal { slot, .. } = sema.kind(operand) => {
                sema.declared_align(slot, ty)
            }
            Some(operand) => sema.alignment_of(operand),
            None if keyword == Kind::GnuAlignof => sema.types.preferred_align(ty),
            None => sema.types.align(ty),
        };
        return Ok(sema.size_constant(align.into(), loc));
    }
    if is_lenient {
        sema.warn_of_extension(Warning::PointerArithmetic, loc, "sizes of 'void' and of functions");
    }
    if let Some(operand) = operand {
        sema.report(lint::check_sizeof(sema, operand, loc));
    }
    let size = sema.size_of(ty, loc);
    if !sema.has_variable_size(ty) {
        return Ok(size);
    }
    sizes.extend(operand.filter(|&operand| !sema.only_designates(operand)));
    Ok(sema.after(sizes, size))
}

/// The first operand of `a ?: b`, which is evaluated once, by `setup`.
pub fn tested_and_chosen(sema: &mut Sema, operand: ExprId, setup: &mut Vec<ExprId>) -> Parsed<ExprId> {
    let value = sema.rvalue(operand)?;
    let value = sema.promote(value);
    Ok(sema.saved(value, setup))
}

/// Checks the type of an association of `_Generic` against those `seen` before it. `None` stands for `default`.
pub fn check_association(sema: &mut Sema, ty: Option<Type>, seen: &[Option<Type>], loc: Loc) -> Parsed<()> {
    if ty.is_some_and(|ty| !sema.types.is_complete(ty) || sema.types.is_variably_modified(ty)) {
        return sema.fail(loc, "an association needs a complete type that is not variably modified");
    }
    let is_same = |&other: &Option<Type>| ty.zip(other).map_or(ty == other, |(a, b)| sema.types.compatible(a, b));
    if seen.iter().any(is_same) {
        return sema.fail(loc, "this association repeats an earlier one");
    }
    Ok(())
}
