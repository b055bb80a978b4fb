//! Arithmetic on constants, exactly as the target would do it. The parser, `#if` and the optimiser all fold through here.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::{BinaryOp, Condition, Rounding, Sign, Type, UnaryOp};

/// An integer, extended as its type is signed, or the encoding of a float.
pub type Bits = i128;

/// Evaluates `$body` with `$float` standing for the soft-float type of `$ty`.
macro_rules! with_float {
    ($ty:expr, $float:ident => $body:expr) => {
        match $ty {
            Type::F16 => with_float!(@as Half, $float, $body),
            Type::F32 => with_float!(@as Single, $float, $body),
            Type::F64 => with_float!(@as Double, $float, $body),
            Type::F80 => with_float!(@as X87DoubleExtended, $float, $body),
            _ => with_float!(@as Quad, $float, $body),
        }
    };
    (@as $format:ty, $float:ident, $body:expr) => {{
        type $float = $format;
        $body
    }};
}

/// Reduces an integer to the range of a type.
#[inline]
pub fn wrap(value: Bits, ty: Type, sign: Sign) -> Bits {
    let unused = 128 - 8 * ty.size();
    match sign {
        Sign::Signed => value << unused >> unused,
        Sign::Unsigned => ((value as u128) << unused >> unused) as Bits,
    }
}

/// On integers. `None` where the result is undefined: dividing by zero, or shifting too far.
pub fn binary(op: BinaryOp, ty: Type, sign: Sign, a: Bits, b: Bits) -> Option<Bits> {
    let count = || u32::try_from(b).ok().filter(|&count| count < 8 * ty.size());
    let exact = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div => a.checked_div(b)?,
        BinaryOp::Rem => a.checked_rem(b)?,
        BinaryOp::UnsignedDiv => (a as u128).checked_div(b as u128)? as Bits,
        BinaryOp::UnsignedRem => (a as u128).checked_rem(b as u128)? as Bits,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::ShiftLeft => a << count()?,
        BinaryOp::ShiftRight => a >> count()?,
        BinaryOp::UnsignedShiftRight => (a as u128 >> count()?) as Bits,
    };
    Some(wrap(exact, ty, sign))
}

/// Whether the exact sum, difference or product of two integers of at most 64 bits is out of their range.
pub fn overflows(op: BinaryOp, ty: Type, sign: Sign, a: Bits, b: Bits) -> bool {
    let exact = match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        _ => a.checked_mul(b),
    };
    exact.is_none_or(|exact| wrap(exact, ty, sign) != exact)
}

/// Also says whether the operation raises an exception that a running program could test for.
pub fn float_binary(op: BinaryOp, ty: Type, a: Bits, b: Bits) -> (Bits, bool) {
    with_float!(ty, F => {
        let (a, b) = (F::from_bits(a as u128), F::from_bits(b as u128));
        let result = match op {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a * b,
            _ => a / b,
        };
        let raises = result.status.intersects(Status::INVALID_OP | Status::DIV_BY_ZERO | Status::OVERFLOW);
        (result.value.to_bits() as Bits, raises)
    })
}

/// `a * b + c`, rounded once. `None` unless it is finite, since it may then raise an exception.
pub fn mul_add(ty: Type, a: Bits, b: Bits, c: Bits) -> Option<Bits> {
    with_float!(ty, F => {
        let [a, b, c] = [a, b, c].map(|bits| F::from_bits(bits as u128));
        let result = a.mul_add(b, c).value;
        result.is_finite().then(|| result.to_bits() as Bits)
    })
}

/// The product or quotient of `a + bi` and `c + di`, worked out in binary128. `None` unless it is finite.
pub fn complex_binary(is_product: bool, ty: Type, parts: [Bits; 4]) -> Option<[Bits; 2]> {
    let (own, wide) = ((ty, Sign::Signed), (Type::F128, Sign::Signed));
    let [a, b, c, d] = parts.map(|part| Quad::from_bits(convert(part, own, wide) as u128));
    let sum = |w: Quad, x: Quad, y: Quad, z: Quad| ((w * x).value + (y * z).value).value;
    let result = if is_product {
        [sum(a, c, -b, d), sum(a, d, b, c)]
    } else {
        // Scaled, the divisor's square stays in range.
        let scale = c.ilogb().max(d.ilogb()).saturating_neg();
        let (c, d) = (c.scalbn(scale), d.scalbn(scale));
        [sum(a, c, b, d), sum(b, c, -a, d)].map(|part| (part / sum(c, c, d, d)).value.scalbn(scale))
    };
    result.iter().all(|part| part.is_finite()).then(|| result.map(|part| convert(part.to_bits() as Bits, wide, own)))
}

/// `None` where the result is undefined, or left to run time.
pub fn unary(op: UnaryOp, ty: Type, sign: Sign, a: Bits) -> Option<Bits> {
    let unused = 128 - 8 * ty.size();
    let (unsigned, sign_bit) = (wrap(a, ty, Sign::Unsigned), Bits::MIN as u128 >> unused);
    let exact = match op {
        UnaryOp::Negate if ty.is_float() => return Some(a ^ sign_bit as Bits),
        UnaryOp::Abs => return Some(a & !sign_bit as Bits),
        UnaryOp::SquareRoot => return None,
        UnaryOp::Round(rounding) => return round(rounding, ty, a),
        UnaryOp::Negate => a.wrapping_neg(),
        UnaryOp::Not => !a,
        UnaryOp::LeadingZeros | UnaryOp::TrailingZeros if a == 0 => return None,
        UnaryOp::LeadingZeros => (unsigned.leading_zeros() - unused).into(),
        UnaryOp::TrailingZeros => a.trailing_zeros().into(),
        UnaryOp::CountOnes => unsigned.count_ones().into(),
        UnaryOp::SwapBytes => a.swap_bytes() >> unused,
    };
    Some(wrap(exact, ty, sign))
}

fn round(rounding: Rounding, ty: Type, a: Bits) -> Option<Bits> {
    let direction = match rounding {
        Rounding::Down => Round::TowardNegative,
        Rounding::Up => Round::TowardPositive,
        Rounding::TowardZero => Round::TowardZero,
        Rounding::Current | Rounding::CurrentInexact => return None,
    };
    with_float!(ty, F => {
        let float = F::from_bits(a as u128);
        let rounded = float.round_to_integral(direction).value.copy_sign(float);
        float.is_finite().then(|| rounded.to_bits() as Bits)
    })
}

/// Whether a float is neither zero, subnormal, infinite nor a NaN.
pub fn is_normal(ty: Type, bits: Bits) -> bool {
    with_float!(ty, F => F::from_bits(bits as u128).is_normal())
}

pub fn compare(condition: Condition, ty: Type, a: Bits, b: Bits) -> bool {
    use Condition::*;
    let order = match condition {
        _ if ty.is_float() => with_float!(ty, F => F::from_bits(a as u128).partial_cmp(&F::from_bits(b as u128))),
        Below | BelowEqual | Above | AboveEqual => Some((a as u128).cmp(&(b as u128))),
        _ => Some(a.cmp(&b)),
    };
    match condition {
        Equal => order.is_some_and(Ordering::is_eq),
        NotEqual => order.is_none_or(Ordering::is_ne),
        Less | Below => order.is_some_and(Ordering::is_lt),
        LessEqual | BelowEqual => order.is_some_and(Ordering::is_le),
        Greater | Above => order.is_some_and(Ordering::is_gt),
        GreaterEqual | AboveEqual => order.is_some_and(Ordering::is_ge),
    }
}

/// A float that is out of an integer type's range saturates, as in gcc.
pub fn convert(value: Bits, (from, from_sign): (Type, Sign), (to, to_sign): (Type, Sign)) -> Bits {
    match (from.is_float(), to.is_float()) {
        (false, false) => wrap(value, to, to_sign),
        (false, true) => with_float!(to, F => match from_sign {
            Sign::Signed => F::from_i128(value).value.to_bits() as Bits,
            Sign::Unsigned => F::from_u128(value as u128).value.to_bits() as Bits,
        }),
        (true, false) => with_float!(from, F => match (F::from_bits(value as u128), 8 * to.size() as usize, to_sign) {
            (float, width, Sign::Signed) => float.to_i128(width).value,
            (float, width, Sign::Unsigned) => float.to_u128(width).value as Bits,
        }),
        (true, true) if from == to => value,
        (true, true) => with_float!(from, F => with_float!(to, T => {
            let converted: T = F::from_bits(value as u128).convert(&mut false).value;
            converted.to_bits() as Bits
        })),
    }
}

/// Whether the floating type `to` holds the value, so that converting it neither rounds nor raises an exception.
pub fn converts_exactly(value: Bits, (from, sign): (Type, Sign), to: Type) -> bool {
    // The way back saturates, so an integer takes it to a type that has room to spare.
    let back = if from.is_float() { from } else { Type::I128 };
    let converted = convert(value, (from, sign), (to, Sign::Signed));
    from != Type::I128 && convert(converted, (to, Sign::Signed), (back, Sign::Signed)) == value
}

/// Reads a decimal or hexadecimal float, correctly rounded.
pub fn parse_float(text: &str, ty: Type) -> Option<Bits> {
    with_float!(ty, F => Some(F::from_str_r(text, Round::NearestTiesToEven).ok()?.value.to_bits() as Bits))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Special {
    Infinity,
    QuietNan,
    SignalingNan,
}

pub fn special_float(special: Special, ty: Type, payload: u128) -> Bits {
    with_float!(ty, F => match special {
        Special::Infinity => F::INFINITY.to_bits() as Bits,
        Special::QuietNan => F::qnan(Some(payload)).to_bits() as Bits,
        Special::SignalingNan => F::snan(Some(payload)).to_bits() as Bits,
    })
}
