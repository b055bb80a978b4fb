//! The functions of `<math.h>` on constants. A result is given only if the call would neither set `errno` nor raise any
//! exception but "inexact".

use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, Round, Status, StatusAnd};

use super::elementary::{self, ACCURATE_BITS, atan2, exp, ln_2, log, other_leg, sine, sqrt};
use super::real::{Real, Wide};
use crate::ir::constant::{self, Bits};
use crate::ir::{Sign, Type};

/// A larger whole exponent cannot give an exact power, unless the base is a power of two.
const LARGEST_EXACT_POWER: i32 = 126;

/// How sure a result must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Accuracy {
    CorrectlyRounded,
    /// For where nothing but a constant will do. A result in binary128 may then be a neighbour of the right one.
    BestEffort,
}

#[derive(Clone, Copy)]
enum Estimate {
    Exact(Real),
    /// Good to [`ACCURATE_BITS`] bits.
    Close(Real),
}

impl From<StatusAnd<Wide>> for Estimate {
    fn from(StatusAnd { status, value }: StatusAnd<Wide>) -> Self {
        if status == Status::OK { Self::Exact(Real(value)) } else { Self::Close(Real(value)) }
    }
}

/// The ways in which a function is worked out, which also tell its type.
#[derive(Clone, Copy)]
enum Rule {
    /// `None` stands for the current mode, which programs change around such a call without any flag or pragma.
    Rounds(Option<Round>),
    /// The same, and it gives an integer type.
    RoundsToInteger(Option<Round>),
    /// It is odd, and is 0 at 0.
    Odd(fn(Real) -> Option<Real>),
    /// The two numbers are an argument and its exact result.
    Smooth(fn(Real) -> Option<Real>, i32, i32),
    Unary(fn(Real) -> Option<Estimate>),
    Binary(fn(Real, Real) -> Option<Estimate>),
    /// Its second parameter is an `int`.
    Scales,
    MulAdd,
}

fn rule_of(stem: &[u8]) -> Option<Rule> {
    use Estimate::{Close, Exact};
    Some(match stem {
        b"floor" => Rule::Rounds(Some(Round::TowardNegative)),
        b"ceil" => Rule::Rounds(Some(Round::TowardPositive)),
        b"trunc" => Rule::Rounds(Some(Round::TowardZero)),
        b"round" => Rule::Rounds(Some(Round::NearestTiesToAway)),
        b"rint" | b"nearbyint" => Rule::Rounds(None),
        b"lround" | b"llround" => Rule::RoundsToInteger(Some(Round::NearestTiesToAway)),
        b"lrint" | b"llrint" => Rule::RoundsToInteger(None),
        b"ldexp" | b"scalbn" => Rule::Scales,
        b"fma" => Rule::MulAdd,
        b"fabs" => Rule::Unary(|x| Some(Exact(x.abs()))),
        b"logb" => Rule::Unary(|x| (x != Real::ZERO).then(|| Exact(x.exponent().into()))),
        b"sqrt" => Rule::Unary(square_root),
        b"copysign" => Rule::Binary(|x, y| Some(Exact(x.with_sign_of(y)))),
        b"fmin" => Rule::Binary(|x, y| Some(Exact(if x < y || x == y && x.0.is_negative() { x } else { y }))),
        b"fmax" => Rule::Binary(|x, y| Some(Exact(if x < y || x == y && x.0.is_negative() { y } else { x }))),
        b"fdim" => Rule::Binary(|x, y| Some(if x > y { (x.0 - y.0).into() } else { Exact(Real::ZERO) })),
        b"fmod" => Rule::Binary(|x, y| Some(x.0.c_fmod(y.0).into())),
        b"remainder" => Rule::Binary(|x, y| Some(x.0.ieee_rem(y.0).into())),
        b"hypot" => Rule::Binary(hypotenuse),
        b"pow" => Rule::Binary(power),
        b"atan2" => Rule::Binary(|y, x| if y == Real::ZERO && x > y { Some(Exact(y)) } else { atan2(y, x).map(Close) }),
        b"sin" => Rule::Odd(|x| sine(x, 0)),
        b"tan" => Rule::Odd(|x| Some(sine(x, 0)? / sine(x, 1)?)),
        b"asin" => Rule::Odd(|x| atan2(x, other_leg(x)?)),
        b"atan" => Rule::Odd(|x| atan2(x, Real::one())),
        b"sinh" => Rule::Odd(elementary::sinh),
        b"tanh" => Rule::Odd(|x| Some(elementary::sinh(x)? / elementary::cosh(x)?)),
        b"asinh" => Rule::Odd(elementary::asinh),
        b"atanh" => Rule::Odd(elementary::atanh),
        b"cbrt" => Rule::Odd(|x| Some(exp(log(x.abs())? / 3)?.with_sign_of(x))),
        b"expm1" => Rule::Smooth(elementary::expm1, 0, 0),
        b"log1p" => Rule::Smooth(elementary::log1p, 0, 0),
        b"cos" => Rule::Smooth(|x| sine(x, 1), 0, 1),
        b"acos" => Rule::Smooth(|x| atan2(other_leg(x)?, x), 1, 0),
        b"cosh" => Rule::Smooth(elementary::cosh, 0, 1),
        b"acosh" => Rule::Smooth(elementary::acosh, 1, 0),
        b"exp" => Rule::Smooth(exp, 0, 1),
        b"exp2" => Rule::Unary(|x| power(2.into(), x)),
        b"log" => Rule::Smooth(log, 1, 0),
        b"log2" => Rule::Smooth(|x| Some(log(x)? / ln_2()), 1, 0),
        b"log10" => Rule::Smooth(|x| Some(log(x)? / log(10.into())?), 1, 0),
        _ => return None,
    })
}

fn square_root(x: Real) -> Option<Estimate> {
    let root = sqrt(x)?;
    let is_exact = matches!(Estimate::from(root.0 * root.0), Estimate::Exact(square) if square == x);
    Some(if is_exact { Estimate::Exact(root) } else { Estimate::Close(root) })
}

fn hypotenuse(x: Real, y: Real) -> Option<Estimate> {
    sqrt(x * x + y * y).map(Estimate::Close)
}

fn power(base: Real, exponent: Real) -> Option<Estimate> {
    let whole = exponent.nearest_integer().filter(|&whole| Real::from(whole) == exponent);
    if let Some(exact) = whole.and_then(|whole| exact_power(base, whole)) {
        return Some(Estimate::Exact(exact));
    }
    let is_negative = base < Real::ZERO && whole? & 1 != 0;
    let size = exp(log(base.abs())? * exponent)?;
    Some(Estimate::Close(if is_negative { -size } else { size }))
}

fn exact_power(base: Real, exponent: i32) -> Option<Real> {
    if exponent.abs() > LARGEST_EXACT_POWER {
        return None;
    }
    (0..exponent.abs()).try_fold(Real::one(), |product, _| {
        let next = if exponent > 0 { product.0 * base.0 } else { product.0 / base.0 };
        (next.status == Status::OK).then_some(Real(next.value))
    })
}

#[derive(Clone, Copy)]
pub struct MathFunction {
    rule: Rule,
    /// `None` for `long double`, which differs among targets.
    ty: Option<Type>,
}

impl MathFunction {
    pub fn named(name: &[u8]) -> Option<Self> {
        let variants = [("", Some(Type::F64)), ("f", Some(Type::F32)), ("l", None)];
        variants
            .into_iter()
            .find_map(|(suffix, ty)| Some(Self { rule: rule_of(name.strip_suffix(suffix.as_bytes())?)?, ty }))
    }

    /// Whether these are the types of its parameters and of its result.
    pub fn has_types(self, parameters: &[Type], result: Type) -> bool {
        let Some(&ty) = parameters.first() else { return false };
        let others: &[Type] = match self.rule {
            Rule::Scales => &[Type::I32],
            Rule::Binary(_) => &[ty],
            Rule::MulAdd => &[ty, ty],
            _ => &[],
        };
        self.ty.map_or(matches!(ty, Type::F80 | Type::F128), |own| own == ty)
            && parameters[1..] == *others
            && if matches!(self.rule, Rule::RoundsToInteger(_)) { result.is_integer() } else { result == ty }
    }

    /// The result as a `result`. `None` too if the types are not the function's.
    pub fn evaluate(self, arguments: &[(Bits, Type)], result: Type, accuracy: Accuracy) -> Option<Bits> {
        if !self.has_types(&arguments.iter().map(|&(_, ty)| ty).collect::<Vec<_>>(), result) {
            return None;
        }
        let numbers: Vec<_> = arguments.iter().map(|&(bits, ty)| widened(bits, ty)).collect();
        if !numbers.iter().all(|number| number.0.is_finite()) {
            return None;
        }
        match self.estimate(&numbers)? {
            Estimate::Exact(whole) if result.is_integer() => {
                let StatusAnd { status, value } = whole.0.to_i128(8 * result.size() as usize);
                (!status.contains(Status::INVALID_OP)).then_some(value)
            }
            Estimate::Exact(zero) if zero == Real::ZERO => Some(narrowed(zero, result)),
            Estimate::Exact(number) => rounded(number, result),
            Estimate::Close(number) if accuracy == Accuracy::BestEffort => rounded(number, result),
            Estimate::Close(number) => {
                // Ziv's test: all numbers within the error must round alike.
                let error = number.scaled(-ACCURATE_BITS);
                rounded(number - error, result).filter(|&low| rounded(number + error, result) == Some(low))
            }
        }
    }

    fn estimate(self, numbers: &[Real]) -> Option<Estimate> {
        match (self.rule, numbers) {
            (Rule::Rounds(direction) | Rule::RoundsToInteger(direction), &[x]) => {
                let whole = x.rounded(direction.unwrap_or(Round::TowardZero));
                (direction.is_some() || whole == x).then_some(Estimate::Exact(whole))
            }
            (Rule::Odd(_) | Rule::Smooth(_, 0, 0), &[x]) if x == Real::ZERO => Some(Estimate::Exact(x)),
            (Rule::Smooth(_, at, exact), &[x]) if x == at.into() => Some(Estimate::Exact(exact.into())),
            (Rule::Odd(function) | Rule::Smooth(function, ..), &[x]) => function(x).map(Estimate::Close),
            (Rule::Unary(function), &[x]) => function(x),
            (Rule::Binary(function), &[x, y]) => function(x, y),
            (Rule::Scales, &[x, exponent]) => {
                let scaled = x.scaled(exponent.nearest_integer()?);
                (scaled.0.is_normal() || x == Real::ZERO).then_some(Estimate::Exact(scaled))
            }
            (Rule::MulAdd, &[x, y, z]) => Some(x.0.mul_add(y.0, z.0).into()),
            _ => None,
        }
    }
}

fn widened(bits: Bits, ty: Type) -> Real {
    Real::from_binary128(constant::convert(bits, (ty, Sign::Signed), (Type::F128, Sign::Signed)) as u128)
}

fn narrowed(number: Real, ty: Type) -> Bits {
    let bits = match ty {
        Type::F32 => number.encoded::<Single>(),
        Type::F64 => number.encoded::<Double>(),
        Type::F80 => number.encoded::<X87DoubleExtended>(),
        _ => number.encoded::<Quad>(),
    };
    bits as Bits
}

/// `None` if it overflows or underflows.
fn rounded(number: Real, ty: Type) -> Option<Bits> {
    Some(narrowed(number, ty)).filter(|&bits| constant::is_normal(ty, bits))
}
