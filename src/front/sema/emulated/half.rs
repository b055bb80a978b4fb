//! `_Float16` (C23 H.2.1). Each operation is done on `float`s and rounded back.
//!
//! That gives the correctly rounded result, since `float` has more than twice the precision and two bits.

use super::{from_limbs, known_limbs};
use crate::diag::{Loc, Warning};
use crate::front::sema::call::{Arguments, mode_name};
use crate::front::sema::{Parsed, Sema};
use crate::front::token::Kind;
use crate::front::tree::ExprId;
use crate::front::types::{Class, Emulated, Type};
use crate::ir::constant::{self, Bits, Special};
use crate::ir::{self, Sign};

const FLOAT: Type = Type::basic(Class::Float);
const SIGN_BIT: Bits = 1 << 15;

pub fn float16_type(sema: &mut Sema, loc: Loc) -> Parsed<Type> {
    if !sema.model.layout.has_float16 {
        return sema.fail(loc, "'_Float16' is not supported on this target");
    }
    Ok(sema.types.emulated_type(Emulated::Float16))
}

/// `None` unless the text is a floating constant with the suffix `f16`.
pub(super) fn literal(sema: &mut Sema, text: &str, loc: Loc) -> Option<Parsed<ExprId>> {
    let digits = text.strip_suffix("f16").or(text.strip_suffix("F16"))?;
    let as_double = crate::front::literal::number(digits.as_bytes(), sema.model).ok()?;
    let bits = constant::parse_float(digits, ir::Type::F16).filter(|_| as_double.ty.is(Class::Double))?;
    if bits == constant::special_float(Special::Infinity, ir::Type::F16, 0) {
        sema.warn(Warning::Overflow, loc, "this constant is too large for its type, and is infinite");
    }
    Some(float16_type(sema, loc).map(|ty| from_limbs(sema, [bits].into_iter(), ty, loc)))
}

/// The same value as a `float`.
pub(super) fn widened(sema: &mut Sema, value: ExprId) -> ExprId {
    let loc = sema.loc(value);
    match known_limbs(sema, value) {
        Some(limbs) => sema.constant(converted(limbs[0], ir::Type::F16, ir::Type::F32), FLOAT, loc),
        None => sema.call_routine("__extendhfsf2", FLOAT, Arguments::from_slice(&[value]), loc),
    }
}

/// Converts any other real value. An integer that `float` must round is out of range anyway.
pub(super) fn rounded(sema: &mut Sema, value: ExprId, to: Type) -> ExprId {
    let loc = sema.loc(value);
    let value = if sema.class(value).is_floating() { value } else { sema.convert(value, FLOAT) };
    let format = sema.model.machine_type(sema.class(value));
    match sema.body.constant(value).filter(|_| sema.folds_floats()) {
        Some(bits) => from_limbs(sema, [converted(bits, format, ir::Type::F16)].into_iter(), to, loc),
        None => {
            sema.call_routine(&format!("__trunc{}hf2", mode_name(format)), to, Arguments::from_slice(&[value]), loc)
        }
    }
}

fn converted(bits: Bits, from: ir::Type, to: ir::Type) -> Bits {
    constant::convert(bits, (from, Sign::Signed), (to, Sign::Signed))
}

/// It changes only the sign, even of a NaN.
pub(super) fn negated(sema: &mut Sema, value: ExprId, loc: Loc) -> ExprId {
    let mut setup = Vec::new();
    let limb = sema.split(value, &mut setup)[0];
    let sign = sema.int(SIGN_BIT, loc);
    let flipped = sema.real_operator(Kind::Caret, limb, sign, loc);
    let result = sema.elements(vec![flipped], sema.ty(value), loc);
    sema.after(setup, result)
}

pub(super) fn binary(sema: &mut Sema, operator: Kind, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
    let ty = sema.ty(left).unqualified();
    let [left, right] = [left, right].map(|operand| widened(sema, operand));
    let result = sema.arithmetic(operator, left, right, loc);
    if operator.is_comparison() { result } else { rounded(sema, result, ty) }
}
