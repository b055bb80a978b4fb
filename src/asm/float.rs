//! Floating-point literals as bytes, for both syntaxes.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{BFloat, Double, Half, IeeeFloat, Quad, Semantics, Single, X87DoubleExtended};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FloatFormat {
    /// One sign bit, four of exponent and three of fraction.
    Quarter,
    Half,
    Brain,
    Single,
    Double,
    Extended,
    Quad,
}

struct QuarterSemantics;

impl Semantics for QuarterSemantics {
    const BITS: usize = 8;
    const EXP_BITS: usize = 4;
}

impl FloatFormat {
    /// The usual format of this many bytes.
    pub fn of_size(size: usize) -> Option<Self> {
        [Self::Quarter, Self::Half, Self::Single, Self::Double, Self::Extended, Self::Quad]
            .into_iter()
            .find(|it| it.size() == size)
    }

    pub fn size(self) -> usize {
        match self {
            Self::Quarter => 1,
            Self::Half | Self::Brain => 2,
            Self::Single => 4,
            Self::Double => 8,
            Self::Extended => 10,
            Self::Quad => 16,
        }
    }

    /// The nearest value to a literal in C's spelling, or to `inf`, `nan` or `snan`, with any sign.
    pub fn bits(self, literal: &str) -> Result<u128, String> {
        let bits = match self {
            Self::Quarter => parse::<IeeeFloat<QuarterSemantics>>(literal),
            Self::Half => parse::<Half>(literal),
            Self::Brain => parse::<BFloat>(literal),
            Self::Single => parse::<Single>(literal),
            Self::Double => parse::<Double>(literal),
            Self::Extended => parse::<X87DoubleExtended>(literal),
            Self::Quad => parse::<Quad>(literal),
        };
        bits.ok_or_else(|| format!("'{literal}' is not a floating-point number"))
    }
}

fn parse<F: Float>(literal: &str) -> Option<u128> {
    let magnitude = match literal.trim_start_matches(['+', '-']) {
        "inf" => F::INFINITY,
        "nan" => F::NAN,
        "snan" => F::snan(Some(1)),
        digits => digits.parse().ok()?,
    };
    Some(if literal.starts_with('-') { -magnitude } else { magnitude }.to_bits())
}
