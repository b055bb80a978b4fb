//! Floats that have more bits and more range than any target's, with ordinary operators.

use std::ops::{Add, Div, Mul, Neg, Sub};

use rustc_apfloat::ieee::{IeeeFloat, Quad, Semantics};
use rustc_apfloat::{Float, FloatConvert, Round};

/// As many bits as the soft-float library can hold. It is never encoded.
pub struct WideFormat;

impl Semantics for WideFormat {
    const BITS: usize = Self::PRECISION + Self::EXP_BITS;
    const EXP_BITS: usize = 20;
    const PRECISION: usize = 126;
}

pub type Wide = IeeeFloat<WideFormat>;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Real(pub Wide);

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl<T: Into<Real>> $trait<T> for Real {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                Self(self.0.$method(other.into().0).value)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Real {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl From<i32> for Real {
    fn from(number: i32) -> Self {
        Self(Wide::from_i128(number.into()).value)
    }
}

impl Real {
    pub const ZERO: Self = Self(Wide::ZERO);

    pub fn one() -> Self {
        1.into()
    }

    pub fn from_binary128(bits: u128) -> Self {
        Self(Quad::from_bits(bits).convert(&mut false).value)
    }

    /// The nearest number of another format.
    pub fn encoded<F: Float>(self) -> u128
    where
        Wide: FloatConvert<F>,
    {
        self.0.convert(&mut false).value.to_bits()
    }

    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    pub fn with_sign_of(self, other: Self) -> Self {
        Self(self.0.copy_sign(other.0))
    }

    /// Times 2 to this power.
    pub fn scaled(self, exponent: i32) -> Self {
        Self(self.0.scalbn(exponent))
    }

    pub fn exponent(self) -> i32 {
        self.0.ilogb()
    }

    /// `self * factor + addend`, rounded once.
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(self.0.mul_add(factor.0, addend.0).value)
    }

    pub fn rounded(self, direction: Round) -> Self {
        Self(self.0.round_to_integral(direction).value).with_sign_of(self)
    }

    /// The nearest integer, unless it is above a million or so.
    pub fn nearest_integer(self) -> Option<i32> {
        let whole = self.rounded(Round::NearestTiesToEven);
        (whole.abs() <= Self::one().scaled(20)).then(|| whole.0.to_i128(32).value as i32)
    }
}
