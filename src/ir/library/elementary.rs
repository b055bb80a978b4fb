//! The elementary functions, by their series, so that no result depends on the host's library.
//!
//! Each is good to [`ACCURATE_BITS`] bits, relative to its result. `None` stands for an argument outside the domain, or
//! one too large to reduce.

use super::real::Real;

/// The worst is `pow`, which loses up to 14 of the 126 bits to the size of its exponent.
pub const ACCURATE_BITS: i32 = 100;

/// ln 2 and π/2, each as the sum of two numbers in binary128.
const LN_2: [u128; 2] = [0x3ffe_62e4_2fef_a39e_f357_93c7_6730_07e6, 0xbf8a_2a17_e197_9b31_ace9_3a4e_be5d_148f];
const HALF_PI: [u128; 2] = [0x3fff_921f_b544_42d1_8469_898c_c517_01b8, 0x3f8c_cd12_9024_e088_a67c_c740_20bb_ea64];

/// Newton's method doubles the good bits in each round, and starts with one.
const NEWTON_ROUNDS: usize = 8;

/// Adds terms until they no longer count. `next` is given the number of a term, from 1.
fn series(first: Real, mut next: impl FnMut(i32) -> Real) -> Real {
    let mut sum = first;
    for index in 1.. {
        let longer = sum + next(index);
        if longer == sum {
            break;
        }
        sum = longer;
    }
    sum
}

/// `x` as a multiple of a constant, and a small rest.
fn reduce(x: Real, constant: [u128; 2]) -> Option<(i32, Real)> {
    let [high, low] = constant.map(Real::from_binary128);
    let count = (x / high).nearest_integer()?;
    let factor = Real::from(-count);
    Some((count, factor.mul_add(low, factor.mul_add(high, x))))
}

/// It is exact if the root can be.
pub fn sqrt(x: Real) -> Option<Real> {
    if x <= Real::ZERO {
        return (x == Real::ZERO).then_some(x);
    }
    let mut root = Real::one().scaled(x.exponent() / 2);
    for _ in 0..NEWTON_ROUNDS {
        root = root + (-root).mul_add(root, x) / root.scaled(1);
    }
    Some(root)
}

/// For `|x|` up to 1.
fn small_expm1(x: Real) -> Real {
    let mut term = x;
    series(x, |index| {
        term = term * x / (index + 1);
        term
    })
}

pub fn exp(x: Real) -> Option<Real> {
    let (count, rest) = reduce(x, LN_2)?;
    Some((small_expm1(rest) + 1).scaled(count))
}

pub fn expm1(x: Real) -> Option<Real> {
    Some(if x.abs() < Real::one() { small_expm1(x) } else { exp(x)? - 1 })
}

/// `x + x * step / 3 + x * step² / 5 + ...`: `atanh x` if `step` is `x²`, and `atan x` if it is `-x²`.
fn odd_series(x: Real, step: Real) -> Real {
    let mut power = x;
    series(x, |index| {
        power = power * step;
        power / (2 * index + 1)
    })
}

/// For `|x|` up to 1/2.
fn small_log1p(x: Real) -> Real {
    let ratio = x / (x + 2);
    odd_series(ratio, ratio * ratio).scaled(1)
}

pub fn log(x: Real) -> Option<Real> {
    if x <= Real::ZERO {
        return None;
    }
    // What is left lies between 3/4 and 3/2, so nothing cancels near 1.
    let exponent = (x / 3).exponent() + 2;
    Some(small_log1p(x.scaled(-exponent) - 1) + ln_2() * exponent)
}

pub fn log1p(x: Real) -> Option<Real> {
    if x.abs() < Real::one().scaled(-1) { Some(small_log1p(x)) } else { log(x + 1) }
}

pub fn ln_2() -> Real {
    sum_of(LN_2)
}

fn sum_of([high, low]: [u128; 2]) -> Real {
    Real::from_binary128(high) + Real::from_binary128(low)
}

/// The sine of `x` plus so many right angles.
pub fn sine(x: Real, right_angles: i32) -> Option<Real> {
    let (count, rest) = reduce(x, HALF_PI)?;
    let quadrant = count + right_angles;
    let is_cosine = quadrant & 1 != 0;
    let mut term = if is_cosine { Real::one() } else { rest };
    let sum = series(term, |index| {
        let degree = 2 * index + i32::from(!is_cosine);
        term = -term * rest * rest / (degree * (degree - 1));
        term
    });
    Some(if quadrant & 2 != 0 { -sum } else { sum })
}

/// For `x` from 0 to 1.
fn small_atan(mut x: Real) -> Option<Real> {
    const HALVINGS: i32 = 2;
    for _ in 0..HALVINGS {
        x = x / (sqrt(x * x + 1)? + 1);
    }
    Some(odd_series(x, -x * x).scaled(HALVINGS))
}

pub fn atan2(y: Real, x: Real) -> Option<Real> {
    if x == Real::ZERO && y == Real::ZERO {
        return None;
    }
    let right_angle = sum_of(HALF_PI);
    let is_steep = y.abs() > x.abs();
    let acute = if is_steep { right_angle - small_atan((x / y).abs())? } else { small_atan((y / x).abs())? };
    let angle = if x < Real::ZERO { right_angle.scaled(1) - acute } else { acute };
    Some(angle.with_sign_of(y))
}

/// `sqrt(1 - x²)`
pub fn other_leg(x: Real) -> Option<Real> {
    sqrt((-x).mul_add(x, Real::one()))
}

pub fn sinh(x: Real) -> Option<Real> {
    Some((expm1(x)? - expm1(-x)?).scaled(-1))
}

pub fn cosh(x: Real) -> Option<Real> {
    Some((exp(x)? + exp(-x)?).scaled(-1))
}

pub fn asinh(x: Real) -> Option<Real> {
    let square = x * x;
    Some(log1p(x.abs() + square / (sqrt(square + 1)? + 1))?.with_sign_of(x))
}

pub fn acosh(x: Real) -> Option<Real> {
    let excess = Some(x - 1).filter(|&excess| excess >= Real::ZERO)?;
    log1p(excess + sqrt(excess * (x + 1))?)
}

pub fn atanh(x: Real) -> Option<Real> {
    let size = Some(x.abs()).filter(|&size| size < Real::one())?;
    Some(log1p(size.scaled(1) / (Real::one() - size))?.scaled(-1).with_sign_of(x))
}
