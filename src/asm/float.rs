//! Floating-point literals as bytes, for both syntaxes.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FloatFormat {
    Half,
    Brain,
    Single,
    Double,
    Extended,
    Quad,
}

impl FloatFormat {
    pub fn size(self) -> usize {
        match self {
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
