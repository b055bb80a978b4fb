//! Warnings about operators, conversions and casts.

use super::{Detail, Finding};
use crate::diag::{self, Loc, Warning};
use crate::front::names::Name;
use crate::front::sema::Sema;
use crate::front::token::Kind;
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::{Class, Qualifiers, Type};
use crate::ir::constant::Bits;
use crate::ir::{BinaryOp, Sign, UnaryOp};

/// How far into an operand a check looks.
const DEEPEST_LOOK: u32 = 8;

fn is_array_parameter(sema: &Sema, expr: ExprId) -> bool {
    let ExprKind::Local(slot) = sema.kind(expr) else { return false };
    sema.function.name != Name::NONE
        && sema.class(expr) == Class::Pointer
        && sema.function.parameters.iter().any(|it| it.slot == slot && it.is_array)
}

/// For the type that `va_arg` is asked for.
pub fn check_variable_argument(sema: &Sema, ty: Type, loc: Loc) -> Option<Finding> {
    let passed = ty.as_default_argument();
    if passed.class() == ty.class() || sema.types.bit_width(ty).is_some() || !sema.wants(Warning::Unnamed) {
        return None;
    }
    let message = format!("{} is passed through '...' as {}", sema.show(ty), sema.show(passed));
    Some(Finding::new(Warning::Unnamed, loc, message))
}

/// For any binary operator but `&&` and `||`. Takes the operands before their conversions.
#[inline]
pub fn check_operator(
    sema: &Sema,
    operator: Kind,
    [left, right]: [ExprId; 2],
    result: ExprId,
    loc: Loc,
) -> Option<Finding> {
    if !sema.class(left).is_integer() || !sema.class(right).is_integer() {
        check_float_equality(sema, operator, [left, right], loc)
    } else if !operator.is_comparison() {
        let bits = sema.body.constant(right).filter(|_| sema.quiet == 0)?;
        check_constant_operand(sema, operator, left, bits, result, loc)
    } else if sema.wants(Warning::SignCompare) {
        check_signs(sema, operator, left, right, loc)
    } else {
        None
    }
}

fn check_constant_operand(
    sema: &Sema,
    operator: Kind,
    left: ExprId,
    right: Bits,
    result: ExprId,
    loc: Loc,
) -> Option<Finding> {
    let found = |warning, message: String| Some(Finding::new(warning, loc, message));
    let ty = sema.ty(result);
    let is_shift = matches!(operator, Kind::ShiftLeft | Kind::ShiftRight);
    let width = 8 * Bits::from(sema.model.size(ty.class()));
    if matches!(operator, Kind::Slash | Kind::Percent) && right == 0 {
        return found(Warning::DivisionByZero, "division by zero".into());
    }
    if is_shift && right < 0 {
        return found(Warning::ShiftCountNegative, format!("the shift count {right} is negative"));
    }
    if is_shift && right >= width {
        let message = format!("a shift by {right} is too far for {}, which has {width} bits", sema.show(ty));
        return found(Warning::ShiftCountOverflow, message);
    }
    let left = sema.body.constant(left)?;
    let wrapped = sema.body.constant(result)?;
    if sema.model.sign(ty.class()) != Sign::Signed || width >= 128 {
        return None;
    }
    let exact = match operator {
        Kind::ShiftLeft if left > 0 && left << right >> width != 0 => {
            let message = format!("the result, {}, does not fit in {}", left << right, sema.show(ty));
            return found(Warning::ShiftOverflow, message);
        }
        Kind::Plus => left + right,
        Kind::Minus => left - right,
        Kind::Star => left * right,
        _ => return None,
    };
    if exact == wrapped {
        return None;
    }
    found(Warning::Overflow, format!("the result, {exact}, does not fit in {} and becomes {wrapped}", sema.show(ty)))
}

/// For an implicit conversion between arithmetic types.
#[inline]
pub fn check_constant_conversion(sema: &Sema, value: ExprId, to: Type) -> Option<Finding> {
    let bits = sema.body.constant(value)?;
    let is_narrowed = sema.class(value).is_integer() && (Class::Char..sema.class(value)).contains(&to.class());
    let fits = |sign| sema.model.wrap(bits, to.class().with_sign(sign)) == bits;
    if !is_narrowed || fits(Sign::Signed) || fits(Sign::Unsigned) {
        return None;
    }
    if sema.types.size(to) >= sema.types.size(sema.ty(value)) || !sema.wants(Warning::Overflow) {
        return None;
    }
    let message = format!("{bits} does not fit in {} and becomes {}", sema.show(to), sema.model.wrap(bits, to.class()));
    Some(Finding::new(Warning::Overflow, sema.loc(value), message))
}

fn check_signs(sema: &Sema, operator: Kind, left: ExprId, right: ExprId, loc: Loc) -> Option<Finding> {
    let common = sema.types.common(sema.promoted_type(left), sema.promoted_type(right));
    let is_signed = |value| sema.model.sign(sema.promoted_type(value).class()) == Sign::Signed;
    let (signed, unsigned) = if is_signed(left) { (left, right) } else { (right, left) };
    let is_equality = matches!(operator, Kind::EqualEqual | Kind::BangEqual);
    // gcc narrows a comparison where it can, and knows which constants are small.
    let is_excused = match sema.kind(unsigned) {
        ExprKind::Constant(bits) => is_equality || bits.get() == 0 || sema.class(signed) < Class::Int,
        ExprKind::Convert(inner) => sema.class(inner) < sema.class(unsigned).with_sign(Sign::Signed),
        _ => false,
    };
    let is_enum = [left, right].iter().any(|&operand| sema.types.enum_id(sema.ty(operand)).is_some());
    let differ = sema.model.sign(common.class()) == Sign::Unsigned && is_signed(signed) && !is_signed(unsigned);
    if !differ || is_excused || is_enum || !may_be_negative(sema, signed, DEEPEST_LOOK) {
        return None;
    }
    let from = sema.show(sema.ty(signed).unqualified());
    let message =
        format!("this comparison converts {from} to {}, which makes a negative value large", sema.show(common));
    Some(
        Finding::new(Warning::SignCompare, loc, message)
            .with(Detail::TypedOperand(left))
            .with(Detail::TypedOperand(right)),
    )
}

fn may_be_negative(sema: &Sema, value: ExprId, depth: u32) -> bool {
    let any = |operands: &[ExprId]| depth > 0 && operands.iter().any(|&it| may_be_negative(sema, it, depth - 1));
    sema.model.sign(sema.class(value)) == Sign::Signed
        && match sema.kind(value) {
            ExprKind::Constant(bits) => bits.get() < 0,
            ExprKind::Local(_) | ExprKind::Global { .. } => !sema.ty(value).has(Qualifiers::CONST),
            ExprKind::Deref { .. } => true,
            ExprKind::Member { base, bits, .. } => {
                bits.is_none()
                    && (matches!(sema.kind(base), ExprKind::Deref { .. }) || !sema.ty(value).has(Qualifiers::CONST))
            }
            ExprKind::Convert(operand) => sema.class(operand).is_integer() && any(&[operand]),
            ExprKind::Unary(UnaryOp::Negate, operand) => any(&[operand]),
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, left, right) if sema.body.constant(right).is_some() => {
                any(&[left])
            }
            _ => false,
        }
}

#[inline]
fn check_float_equality(sema: &Sema, operator: Kind, [left, right]: [ExprId; 2], loc: Loc) -> Option<Finding> {
    if !matches!(operator, Kind::EqualEqual | Kind::BangEqual) || !sema.wants(Warning::FloatEqual) {
        return None;
    }
    let is_floating = |operand| match sema.class(operand) {
        Class::Complex => sema.types.base(sema.ty(operand)).class().is_floating(),
        class => class.is_floating(),
    };
    if !is_floating(left) && !is_floating(right) {
        return None;
    }
    let spelling = diag::text(operator.spelling());
    let message = format!("'{spelling}' compares floating-point values exactly, so rounding may decide it");
    Some(
        Finding::new(Warning::FloatEqual, loc, message)
            .with(Detail::TypedOperand(left))
            .with(Detail::TypedOperand(right)),
    )
}

/// For an operand of `outer` that has the operator `inner`, at `loc`, and no parentheses.
#[inline]
pub fn check_precedence(sema: &Sema, outer: Kind, inner: Kind, loc: Loc, operand: ExprId) -> Option<Finding> {
    let is_additive = matches!(inner, Kind::Plus | Kind::Minus);
    let is_confusing = match outer {
        Kind::ShiftLeft | Kind::ShiftRight => is_additive,
        Kind::OrOr => inner == Kind::AndAnd,
        Kind::Ampersand | Kind::Caret | Kind::Pipe => {
            is_additive || inner.is_comparison() || inner != outer && matches!(inner, Kind::Ampersand | Kind::Caret)
        }
        _ => outer.is_comparison() && inner.is_comparison(),
    };
    if !is_confusing || !sema.wants(Warning::Parentheses) {
        return None;
    }
    let first = diag::text(inner.spelling());
    let second = diag::text(outer.spelling());
    let message = if outer.is_comparison() {
        format!("'{second}' compares the 0 or 1 that '{first}' gives; comparisons do not chain")
    } else {
        format!("'{first}' is applied before '{second}'; add parentheses to say what is meant")
    };
    Some(Finding::new(Warning::Parentheses, loc, message).with(Detail::Operand(operand)))
}

/// For a cast between integers and pointers.
pub fn check_cast(sema: &Sema, value: ExprId, to: Type, loc: Loc) -> Option<Finding> {
    let from = sema.ty(value).unqualified();
    let (warning, integer) = match (from.class(), to.class()) {
        (Class::Pointer, Class::Pointer | Class::Bool) => return None,
        (Class::Pointer, _) => (Warning::PointerToIntCast, to),
        (_, Class::Pointer) if sema.is_lvalue(value) && !from.is(Class::Bool) && sema.bit_field(value).is_none() => {
            (Warning::IntToPointerCast, from)
        }
        _ => return None,
    };
    let is_plain = sema.types.enum_id(integer).is_none() && !sema.ty(value).has(Qualifiers::CONST);
    if sema.types.size(from) == sema.types.size(to) || !is_plain || !sema.wants(warning) {
        return None;
    }
    let message = format!("this casts {} to {}, which has another size", sema.show(from), sema.show(to));
    Some(Finding::new(warning, loc, message).with(Detail::TypedOperand(value)))
}

/// For the `object` that `*` or `[]` has made of a `pointer`.
#[inline]
pub fn check_dereference(sema: &Sema, object: ExprId, pointer: ExprId) -> Option<Finding> {
    if sema.class(object) != Class::Void || !sema.wants(Warning::Unnamed) {
        return None;
    }
    let message = "what a 'void *' points to has no value";
    Some(Finding::new(Warning::Unnamed, sema.loc(object), message).with(Detail::TypedOperand(pointer)))
}

/// For the operand of `sizeof`.
pub fn check_sizeof(sema: &Sema, operand: ExprId, loc: Loc) -> Option<Finding> {
    if !is_array_parameter(sema, operand) || !sema.wants(Warning::SizeofArrayArgument) {
        return None;
    }
    let name = sema.name_of(operand, "this");
    let ty = sema.show(sema.ty(operand));
    let message = format!("{name} is a parameter, so this is the size of {ty} and not of an array");
    Some(Finding::new(Warning::SizeofArrayArgument, loc, message).with(Detail::TypedOperand(operand)))
}
