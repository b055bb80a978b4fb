//! The arithmetic types that the IR lacks: `_Float16`, and `_BitInt` of more than 64 bits.
//!
//! A value of such a type is an aggregate of limbs, which is stored and passed like a struct. A constant is an
//! `Elements` node of constant limbs. This file applies C's rules, and `half` and `wide` do the arithmetic.

pub mod half;
mod wide;

use super::{Parsed, Sema};
use crate::diag::Loc;
use crate::front::token::{Kind, Word};
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::{Class, Emulated, Precision, Type};
use crate::ir::constant::Bits;
use crate::ir::{Sign, UnaryOp};

/// The limbs of a constant.
fn known_limbs(sema: &Sema, value: ExprId) -> Option<Vec<Bits>> {
    let ExprKind::Elements { elements, .. } = sema.kind(value) else { return None };
    sema.body.list(elements).map(|limb| sema.body.constant(limb)).collect()
}

fn from_limbs(sema: &mut Sema, limbs: impl Iterator<Item = Bits>, ty: Type, loc: Loc) -> ExprId {
    let limb_type = sema.types.base(ty);
    let limbs = limbs.map(|limb| sema.constant(limb, limb_type, loc)).collect();
    sema.elements(limbs, ty, loc)
}

/// The constant that a number stands for, if it has an emulated type.
#[cold]
pub fn literal(sema: &mut Sema, spelling: Word) -> Option<Parsed<ExprId>> {
    let text = sema.pp.names.show(spelling.name).replace('\'', "");
    half::literal(sema, &text, spelling.loc).or_else(|| wide::literal(sema, &text, spelling.loc))
}

/// Between two real types, of which at least one is emulated.
pub fn convert(sema: &mut Sema, value: ExprId, to: Type) -> ExprId {
    match (sema.types.emulated(sema.ty(value)), sema.types.emulated(to)) {
        (from, wanted) if from == wanted => value,
        (Some(Emulated::Float16), _) => {
            let float = half::widened(sema, value);
            sema.convert(float, to)
        }
        (_, Some(Emulated::Float16)) => half::rounded(sema, value, to),
        (_, Some(Emulated::BitInt(precision))) => wide::converted_to(sema, value, to, precision),
        (Some(Emulated::BitInt(precision)), None) => wide::converted_from(sema, value, precision, to),
        (None, None) => unreachable!("they are equal"),
    }
}

pub fn truth(sema: &mut Sema, value: ExprId) -> ExprId {
    let loc = sema.loc(value);
    let zero = sema.int(0, loc);
    binary(sema, Kind::BangEqual, value, zero, loc).expect("any number can be compared with zero")
}

/// A subscript, a size or the count of a shift. Only values that `long long` holds make sense there.
#[inline]
pub fn as_count(sema: &mut Sema, value: ExprId) -> ExprId {
    let is_wide =
        sema.class(value) == Class::Emulated && sema.types.emulated(sema.ty(value)) != Some(Emulated::Float16);
    if is_wide { sema.convert(value, Type::basic(Class::LongLong)) } else { value }
}

/// The same number as a `long long`, if it is a wide constant that fits.
#[inline]
pub fn as_small_constant(sema: &mut Sema, value: ExprId) -> ExprId {
    if sema.class(value) != Class::Emulated {
        return value;
    }
    match wide::known(sema, value).and_then(|number| i64::try_from(number).ok()) {
        Some(number) => sema.constant(number.into(), Type::basic(Class::LongLong), sema.loc(value)),
        None => value,
    }
}

/// The usual arithmetic conversions, for two promoted types of which at least one is emulated.
pub fn common_type(sema: &mut Sema, a: Type, b: Type) -> Option<Type> {
    let (own, other) = if a.is(Class::Emulated) { (a, b) } else { (b, a) };
    let own = own.unqualified();
    let other = other.unqualified();
    Some(match (sema.types.emulated(own)?, sema.types.emulated(other)) {
        _ if other.class().is_floating() => other,
        _ if other.is(Class::Complex) && sema.types.base(other).class().is_floating() => other,
        (_, None) if !other.class().is_integer() => return None,
        (Emulated::Float16, _) => own,
        (_, Some(Emulated::Float16)) => other,
        (Emulated::BitInt(first), Some(Emulated::BitInt(second))) => {
            let rank = |precision: Precision| (precision.width, precision.sign == Sign::Unsigned);
            if rank(first) >= rank(second) { own } else { other }
        }
        // Only `__int128` can be as wide, and it then outranks the bit-precise type.
        (Emulated::BitInt(Precision { width, sign }), None) => match 8 * sema.types.size(other) {
            bits if bits < width.into() => own,
            bits if bits == width.into() && sign == Sign::Unsigned => Type::basic(other.class().with_sign(sign)),
            _ => other,
        },
    })
}

pub fn unary(sema: &mut Sema, op: UnaryOp, value: ExprId, loc: Loc) -> ExprId {
    if sema.types.emulated(sema.ty(value)) == Some(Emulated::Float16) {
        return half::negated(sema, value, loc);
    }
    // -x is 0 - x, and ~x is -1 - x.
    let minuend = sema.int(if op == UnaryOp::Not { -1 } else { 0 }, loc);
    binary(sema, Kind::Minus, minuend, value, loc).expect("integers can be subtracted")
}

/// `None` if the operator does not take these operands, of which at least one is emulated.
pub fn binary(sema: &mut Sema, operator: Kind, left: ExprId, right: ExprId, loc: Loc) -> Option<ExprId> {
    let left = sema.promote(left);
    let right = sema.promote(right);
    let common = common_type(sema, sema.ty(left), sema.ty(right))?;
    let is_half = sema.types.emulated(common) == Some(Emulated::Float16);
    let is_integer = common.class().is_integer() || common.is(Class::Emulated) && !is_half;
    if operator.needs_integers() && !is_integer {
        return None;
    }
    let is_shift = matches!(operator, Kind::ShiftLeft | Kind::ShiftRight);
    let (left, right) = match is_shift {
        true => (left, sema.convert(right, Type::INT)),
        false => (sema.convert(left, common), sema.convert(right, common)),
    };
    match sema.types.emulated(sema.ty(left)) {
        Some(Emulated::Float16) => Some(half::binary(sema, operator, left, right, loc)),
        Some(Emulated::BitInt(precision)) => Some(wide::binary(sema, operator, left, right, precision, loc)),
        None if common.is(Class::Complex) => sema.complex_operator(operator, left, right, loc),
        None => Some(sema.real_operator(operator, left, right, loc)),
    }
}
