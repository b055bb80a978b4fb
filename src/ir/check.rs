//! The operations that C leaves undefined. Lowering marks them with [`Op::Require`](super::Op::Require) under
//! `-fsanitize`, and `instrument` replaces each mark with a check.

use serde::{Deserialize, Serialize};

bitflags::bitflags! {
    /// The kinds of undefined behaviour that code can check for.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Checks: u8 {
        const OVERFLOW = 1;
        const SHIFT_BASE = 1 << 1;
        const SHIFT_COUNT = 1 << 2;
        const DIVISION = 1 << 3;
        const NULL = 1 << 4;
        const ALIGNMENT = 1 << 5;
        const BOUNDS = 1 << 6;
    }
}

impl Checks {
    /// By gcc's name.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "undefined" => Self::all(),
            "signed-integer-overflow" => Self::OVERFLOW,
            "shift" => Self::SHIFT_BASE | Self::SHIFT_COUNT,
            "shift-base" => Self::SHIFT_BASE,
            "shift-exponent" => Self::SHIFT_COUNT,
            "integer-divide-by-zero" => Self::DIVISION,
            "null" => Self::NULL,
            "alignment" => Self::ALIGNMENT,
            "bounds" => Self::BOUNDS,
            _ => return None,
        })
    }

    /// Those in a list that may also name other sanitizers, or `all`.
    pub fn among(names: &str) -> Self {
        names.split(',').filter_map(|name| if name == "all" { Some(Self::all()) } else { Self::named(name) }).collect()
    }
}

/// What two integers, `left` and `right`, must satisfy. They have one type, unless a rule says otherwise.
///
/// `runtime/helpers/undefined.c` knows the rules by their numbers, which objects hold: add a new one at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Rule {
    /// As signed numbers, `left + right` is in their range.
    SumFits,
    DifferenceFits,
    ProductFits,
    QuotientFits,
    /// So is `-left`.
    NegationFits,
    /// `right` is not zero.
    DivisorIsNonzero,
    /// The count `left` is from 0 to below the width `right`, an `I32`.
    CountIsInRange,
    /// The signed `left` is not negative, and loses no bit in a shift by `right`, a count of any type.
    ShiftFits,
    /// The address `left` is not zero.
    IsNotNull,
    /// The address `left` is a multiple of `right`, a power of two.
    IsAligned,
    /// The index `left` is from 0 to below the length `right`, a word.
    IndexIsInside,
    /// The same, but the index may also be the length, since only an address is made of it.
    IndexIsAtMostEnd,
}

impl Rule {
    /// The check that it belongs to.
    pub fn check(self) -> Checks {
        match self {
            Self::SumFits | Self::DifferenceFits | Self::ProductFits | Self::QuotientFits | Self::NegationFits => {
                Checks::OVERFLOW
            }
            Self::DivisorIsNonzero => Checks::DIVISION,
            Self::CountIsInRange => Checks::SHIFT_COUNT,
            Self::ShiftFits => Checks::SHIFT_BASE,
            Self::IsNotNull => Checks::NULL,
            Self::IsAligned => Checks::ALIGNMENT,
            Self::IndexIsInside | Self::IndexIsAtMostEnd => Checks::BOUNDS,
        }
    }
}
