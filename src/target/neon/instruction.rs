//! An instruction of Advanced SIMD is known by its mnemonic and its arrangement. The code generator finds the encoding.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::table::FAMILIES;

/// One that the table has, without the `2` of an instruction that works on upper halves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Mnemonic(u16);

/// Those that recipes use, and no row names.
const OF_RECIPES: [&str; 5] = ["ld1", "st1", "shll", "smov", "umov"];

/// In order.
static MNEMONICS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let mut all: Vec<_> = FAMILIES.iter().flat_map(|family| family.mnemonics()).chain(OF_RECIPES).collect();
    all.sort_unstable();
    all.dedup();
    all
});

impl Mnemonic {
    pub fn named(name: &str) -> Option<Self> {
        MNEMONICS.binary_search(&name).ok().map(|index| Self(index as u16))
    }

    /// For a name that the compiler itself has written.
    pub fn known(name: &str) -> Self {
        Self::named(name).expect("the table has this mnemonic")
    }

    pub fn name(self) -> &'static str {
        MNEMONICS[usize::from(self.0)]
    }

    /// It may depend on the rounding mode, or raise a floating-point exception.
    pub fn is_floating(self) -> bool {
        self.name().starts_with('f') || self.name().ends_with("cvtf")
    }

    /// It widens or narrows. With a full arrangement, its narrow lanes are in the upper half of their registers.
    pub fn has_upper_form(self) -> bool {
        FAMILIES.iter().any(|family| family.has_upper_form() && family.mnemonics().any(|name| name == self.name()))
    }
}

/// The lanes that an instruction works on: the narrower ones, if it widens or narrows. A letter alone is one scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Arrangement {
    B,
    H,
    S,
    D,
    B8,
    H4,
    S2,
    B16,
    H8,
    S4,
    D2,
}

impl Arrangement {
    /// Each with the bytes in a lane, the number of lanes, and its name in assembly.
    const ALL: [(Self, u8, u8, &str); 11] = [
        (Self::B, 1, 1, "b"),
        (Self::H, 2, 1, "h"),
        (Self::S, 4, 1, "s"),
        (Self::D, 8, 1, "d"),
        (Self::B8, 1, 8, "8b"),
        (Self::H4, 2, 4, "4h"),
        (Self::S2, 4, 2, "2s"),
        (Self::B16, 1, 16, "16b"),
        (Self::H8, 2, 8, "8h"),
        (Self::S4, 4, 4, "4s"),
        (Self::D2, 8, 2, "2d"),
    ];

    /// Both sizes are in bytes.
    pub fn new(lane_size: u8, size: u8) -> Self {
        let row = Self::ALL.iter().find(|row| (row.1, row.2) == (lane_size, size / lane_size));
        row.expect("a register has such lanes").0
    }

    pub fn lane_size(self) -> u8 {
        Self::ALL[self as usize].1
    }

    pub fn lane_count(self) -> u8 {
        Self::ALL[self as usize].2
    }

    pub fn size(self) -> u8 {
        self.lane_size() * self.lane_count()
    }

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].3
    }

    pub fn one_lane(self) -> Self {
        Self::new(self.lane_size(), self.lane_size())
    }

    /// The same lanes, in a whole register.
    pub fn full(self) -> Self {
        Self::new(self.lane_size(), 16)
    }
}
