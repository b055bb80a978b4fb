//! `_BitInt` of more than 64 bits. Constants are folded as big integers. What `__int128` can hold is computed as one,
//! and the rest by `runtime/helpers/bit_int.c`.
//!
//! The spare bits of a value are never trusted, and are always written as its extension, which suits every psABI.

use num_bigint::{BigInt, BigUint};

use super::{from_limbs, known_limbs};
use crate::diag::Loc;
use crate::front::sema::call::Arguments;
use crate::front::sema::{Parsed, Sema};
use crate::front::token::Kind;
use crate::front::tree::ExprId;
use crate::front::types::{Class, Emulated, Model, Precision, Type};
use crate::ir::constant::{self, Bits};
use crate::ir::{self, Sign};

/// `None` unless the text is an integer constant with the suffix `wb`.
pub(super) fn literal(sema: &mut Sema, text: &str, loc: Loc) -> Option<Parsed<ExprId>> {
    let unsigned = text.strip_suffix(['u', 'U']);
    let digits = ["wb", "WB"].into_iter().find_map(|suffix| unsigned.unwrap_or(text).strip_suffix(suffix))?;
    let (digits, sign) = match digits.strip_suffix(['u', 'U']) {
        Some(digits) if unsigned.is_none() => (digits, Sign::Unsigned),
        _ => (digits, if unsigned.is_some() { Sign::Unsigned } else { Sign::Signed }),
    };
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        digits @ [b'0', ..] => (digits, 8),
        digits => (digits, 10),
    };
    let is_plausible = digits.len() <= Model::WIDEST_BIT_INT.into() && digits.iter().all(u8::is_ascii_hexdigit);
    let number = BigInt::parse_bytes(is_plausible.then_some(digits)?, radix)?;
    let width = number.bits() + u64::from(sign == Sign::Signed);
    Some(sema.bit_int_type(width.into(), sign, loc).map(|ty| constant_of(sema, &number, ty, loc)))
}

fn wrapped(number: &BigInt, Precision { width, sign }: Precision) -> BigInt {
    let modulus = BigInt::from(1) << width;
    let low: BigInt = number & (&modulus - 1);
    if sign == Sign::Signed && low.bit(u64::from(width) - 1) { low - modulus } else { low }
}

/// The value of an integer constant of any type.
pub(super) fn known(sema: &Sema, value: ExprId) -> Option<BigInt> {
    let Some(Emulated::BitInt(precision)) = sema.types.emulated(sema.ty(value)) else {
        let bits = sema.body.constant(value).filter(|_| sema.class(value).is_integer())?;
        let is_signed = sema.model.sign(sema.class(value)) == Sign::Signed;
        return Some(if is_signed { bits.into() } else { (bits as u128).into() });
    };
    let limb_size = sema.model.word.size() as usize;
    let limbs = known_limbs(sema, value)?;
    let bytes: Vec<u8> = limbs.iter().flat_map(|limb| limb.to_le_bytes().into_iter().take(limb_size)).collect();
    Some(wrapped(&BigUint::from_bytes_le(&bytes).into(), precision))
}

/// The lowest 128 bits of a number.
fn low_bits(number: &BigInt) -> Bits {
    Bits::try_from(wrapped(number, Precision { width: 128, sign: Sign::Signed })).expect("it has been wrapped")
}

/// A constant of any integer type, to which the number is wrapped.
fn constant_of(sema: &mut Sema, number: &BigInt, ty: Type, loc: Loc) -> ExprId {
    let Some(Emulated::BitInt(precision)) = sema.types.emulated(ty) else {
        let widest = sema.unsigned_type(sema.types.size(ty).max(8));
        let low = sema.constant(sema.model.wrap(low_bits(number), widest.class()), widest, loc);
        return sema.convert(low, ty);
    };
    let number = wrapped(number, precision);
    let model = sema.model;
    let offsets = (0..sema.types.size(ty)).step_by(model.word.size() as usize);
    let limbs = offsets.map(|offset| model.wrap(low_bits(&(&number >> (8 * offset))), Class::UnsignedLong));
    from_limbs(sema, limbs, ty, loc)
}

/// The whole part of a floating constant, if it is finite.
fn known_whole_part(sema: &Sema, value: ExprId) -> Option<BigInt> {
    // The layout of binary128, which holds the values of every other format.
    const FRACTION_BITS: i32 = 112;
    const ALL_ONES: i32 = 0x7fff;
    let bits = sema.body.constant(value).filter(|_| sema.class(value).is_floating())?;
    let format = sema.model.machine_type(sema.class(value));
    let quad = constant::convert(bits, (format, Sign::Signed), (ir::Type::F128, Sign::Signed));
    let biased = Some((quad >> FRACTION_BITS) as i32 & ALL_ONES).filter(|&biased| biased != ALL_ONES)?;
    let significand = BigInt::from(quad & ((1 << FRACTION_BITS) - 1) | 1 << FRACTION_BITS);
    let shift = biased - ALL_ONES / 2 - FRACTION_BITS;
    let magnitude = if shift < 0 { significand >> -shift } else { significand << shift };
    Some(if quad < 0 { -magnitude } else { magnitude })
}

/// The `__int128` type that holds every value of this precision, if there is one.
fn carrier(sema: &Sema, precision: Precision) -> Option<Type> {
    (sema.model.has_int128 && precision.width <= 128).then(|| Type::basic(Class::Int128.with_sign(precision.sign)))
}

/// The lowest bytes of a value, as a `ty`.
fn low_part(sema: &mut Sema, value: ExprId, ty: Type) -> ExprId {
    let mut setup = Vec::new();
    let object = copied(sema, value, &mut setup);
    let part = sema.part(object, 0, None, ty);
    sema.after(setup, part)
}

/// An object that holds the value after `setup`.
fn copied(sema: &mut Sema, value: ExprId, setup: &mut Vec<ExprId>) -> ExprId {
    let loc = sema.loc(value);
    let object = sema.temporary(sema.ty(value), loc);
    setup.push(sema.store(object, value, loc));
    object
}

fn address_of_copy(sema: &mut Sema, value: ExprId, setup: &mut Vec<ExprId>) -> ExprId {
    let object = copied(sema, value, setup);
    sema.address_of(object, sema.loc(value))
}

/// The runtime takes a width that is negative for a signed type.
fn signed_width(sema: &mut Sema, Precision { width, sign }: Precision, loc: Loc) -> ExprId {
    sema.int(if sign == Sign::Signed { -i32::from(width) } else { width.into() }, loc)
}

/// Calls a routine that takes the address of its result before the `arguments`.
fn result_of(
    sema: &mut Sema,
    routine: &str,
    ty: Type,
    arguments: &[ExprId],
    mut setup: Vec<ExprId>,
    loc: Loc,
) -> ExprId {
    let result = sema.temporary(ty, loc);
    let arguments = [sema.address_of(result, loc)].into_iter().chain(arguments.iter().copied()).collect();
    setup.push(sema.call_routine(routine, Type::VOID, arguments, loc));
    sema.after(setup, result)
}

/// From any real type but `_Float16`.
pub(super) fn converted_to(sema: &mut Sema, mut value: ExprId, to: Type, precision: Precision) -> ExprId {
    let loc = sema.loc(value);
    if let Some(number) = known(sema, value).or_else(|| known_whole_part(sema, value)) {
        return constant_of(sema, &number, to, loc);
    }
    if let Some(carrier) = carrier(sema, precision) {
        let held = sema.convert(value, carrier);
        let extended = sema.extended_from(held, precision.width as u8);
        return sema.reinterpret(extended, to);
    }
    let class = sema.class(value);
    let (routine, source) = match sema.types.emulated(sema.ty(value)) {
        Some(Emulated::BitInt(own)) => ("__tc_bit_int_convert", signed_width(sema, own, loc)),
        _ if class.is_floating() => ("__tc_bit_int_from_float", sema.int(sema.model.machine_type(class).size(), loc)),
        _ => {
            let sign = sema.model.sign(class);
            let whole = class.max(Class::LongLong).with_sign(sign);
            value = sema.convert(value, Type::basic(whole));
            let width = 8 * sema.model.size(whole) as u16;
            ("__tc_bit_int_convert", signed_width(sema, Precision { width, sign }, loc))
        }
    };
    let mut setup = Vec::new();
    let arguments = [signed_width(sema, precision, loc), address_of_copy(sema, value, &mut setup), source];
    result_of(sema, routine, to, &arguments, setup, loc)
}

/// To a real type that is not emulated.
pub(super) fn converted_from(sema: &mut Sema, value: ExprId, precision: Precision, to: Type) -> ExprId {
    let loc = sema.loc(value);
    let format = sema.model.machine_type(to.class());
    match known(sema, value) {
        Some(number) if to.class().is_integer() => return constant_of(sema, &number, to, loc),
        Some(number) if sema.folds_floats() => {
            let bits = constant::parse_float(&number.to_string(), format).expect("an integer is a valid float");
            return sema.constant(bits, to, loc);
        }
        _ => {}
    }
    let held = match carrier(sema, precision) {
        Some(carrier) => {
            let low = low_part(sema, value, carrier);
            sema.extended_from(low, precision.width as u8)
        }
        None if to.class().is_integer() => low_part(sema, value, sema.unsigned_type(sema.types.size(to).max(8))),
        None => {
            let mut setup = Vec::new();
            let address = address_of_copy(sema, value, &mut setup);
            let arguments = [sema.int(format.size(), loc), address, signed_width(sema, precision, loc)];
            return result_of(sema, "__tc_bit_int_to_float", to, &arguments, setup, loc);
        }
    };
    sema.convert(held, to)
}

/// `None` where the result is undefined.
fn folded(operator: Kind, a: BigInt, b: BigInt, precision: Precision) -> Option<BigInt> {
    let count = || u16::try_from(&b).ok().filter(|&count| count < precision.width);
    Some(match operator {
        Kind::Slash | Kind::Percent if b == BigInt::ZERO => return None,
        Kind::Plus => a + b,
        Kind::Minus => a - b,
        Kind::Star => a * b,
        Kind::Slash => a / b,
        Kind::Percent => a % b,
        Kind::Ampersand => a & b,
        Kind::Pipe => a | b,
        Kind::Caret => a ^ b,
        Kind::ShiftLeft => a << count()?,
        Kind::ShiftRight => a >> count()?,
        _ => (a.cmp(&b) as i8).into(),
    })
}

fn routine(operator: Kind) -> &'static str {
    match operator {
        Kind::Plus => "__tc_bit_int_add",
        Kind::Minus => "__tc_bit_int_subtract",
        Kind::Star => "__tc_bit_int_multiply",
        Kind::Slash => "__tc_bit_int_quotient",
        Kind::Percent => "__tc_bit_int_remainder",
        Kind::Ampersand => "__tc_bit_int_and",
        Kind::Pipe => "__tc_bit_int_or",
        Kind::Caret => "__tc_bit_int_xor",
        Kind::ShiftLeft => "__tc_bit_int_shift_left",
        Kind::ShiftRight => "__tc_bit_int_shift_right",
        _ => "__tc_bit_int_compare",
    }
}

/// The operands have the same type, except that the count of a shift is an `int`. A comparison first finds -1, 0 or 1.
pub(super) fn binary(
    sema: &mut Sema,
    operator: Kind,
    left: ExprId,
    right: ExprId,
    precision: Precision,
    loc: Loc,
) -> ExprId {
    let ty = sema.ty(left).unqualified();
    let is_shift = matches!(operator, Kind::ShiftLeft | Kind::ShiftRight);
    if let Some(number) = known(sema, left).zip(known(sema, right)).and_then(|(a, b)| folded(operator, a, b, precision))
    {
        let result = constant_of(sema, &number, if operator.is_comparison() { Type::INT } else { ty }, loc);
        return if operator.is_comparison() { sema.against_zero(operator, result, loc) } else { result };
    }
    if let Some(carrier) = carrier(sema, precision) {
        let left = sema.convert(left, carrier);
        let right = if is_shift { right } else { sema.convert(right, carrier) };
        let result = sema.arithmetic(operator, left, right, loc);
        return if operator.is_comparison() { result } else { sema.convert(result, ty) };
    }
    let mut setup = Vec::new();
    let left = address_of_copy(sema, left, &mut setup);
    let right = if is_shift { right } else { address_of_copy(sema, right, &mut setup) };
    let arguments = [left, right, signed_width(sema, precision, loc)];
    if !operator.is_comparison() {
        return result_of(sema, routine(operator), ty, &arguments, setup, loc);
    }
    let order = sema.call_routine(routine(operator), Type::INT, Arguments::from_slice(&arguments), loc);
    let result = sema.against_zero(operator, order, loc);
    sema.after(setup, result)
}
