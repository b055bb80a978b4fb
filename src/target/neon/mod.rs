//! The intrinsics of `<arm_neon.h>` (Arm C Language Extensions, "Advanced SIMD (Neon) intrinsics").
//!
//! There are some 3,700, too many to declare in each file that includes the header. So the header has only the types,
//! and the compiler knows the functions by their names.
//!
//! | File | Job |
//! |---|---|
//! | `table` | a row for each family: its names, types, signature and instructions |
//! | `family` | what a row can say, and the intrinsics that follow from it |
//! | `signature` | the types of operands, and the patterns that rows write them in |
//! | `instruction` | how the IR names an instruction |

mod family;
mod instruction;
mod signature;
mod table;

use std::sync::LazyLock;

use hashbrown::HashMap;
use smallvec::SmallVec;

pub use self::instruction::{Arrangement, Mnemonic};
pub use self::signature::{Element, Kind, Operand, Vector};
use super::aarch64::Extensions;

/// How an intrinsic is computed. Those down to `Structures` have a mnemonic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipe {
    /// The instruction, on the operands in their order.
    Fresh,
    /// The same, where the result takes the place of the first.
    InPlace,
    Swapped,
    /// With 0 as one more operand.
    AgainstZero,
    /// The instruction on the first operand and the rounded product of the others.
    Unfused,
    /// Combines neighbouring lanes until one is left.
    Pairwise,
    /// An array of the results of `zip1` and `zip2`, or their kin.
    BothHalves,
    /// `ext`, which counts bytes where the intrinsic counts lanes.
    Window,
    /// Looks up bytes in an array of short vectors, where the instruction takes full ones.
    ShortTable,
    /// Loads or stores an array of vectors, whose lanes are interleaved in memory.
    Structures,

    /// Changes only the type.
    SameBits,
    Repeat,
    GetLane,
    SetLane,
    LowHalf,
    HighHalf,
    Combine,
    /// Whole vectors, one after another.
    Load,
    Store,
    LoadRepeated,
    LoadLane,
    StoreLane,
}

#[derive(Debug)]
pub struct Intrinsic {
    pub result: Operand,
    pub parameters: SmallVec<[Operand; 4]>,
    pub recipe: Recipe,
    pub mnemonic: Option<Mnemonic>,
    pub arrangement: Arrangement,
    /// The last parameter is a scalar that stands for every lane of a vector.
    pub repeats_last: bool,
    pub needs: Extensions,
}

#[derive(Clone, Copy, Debug)]
pub struct IntrinsicId(u16);

struct Catalogue {
    intrinsics: Vec<Intrinsic>,
    ids: HashMap<Box<[u8]>, IntrinsicId>,
}

/// Made when a file that has included the header first calls a function that it has not declared.
static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    const ROOM: usize = 4096;
    let mut intrinsics = Vec::with_capacity(ROOM);
    let mut ids = HashMap::with_capacity(ROOM);
    for family in table::FAMILIES {
        family.for_each_member(|name, intrinsic| {
            let earlier = ids.insert(name.as_bytes().into(), IntrinsicId(intrinsics.len() as u16));
            debug_assert!(earlier.is_none(), "two rows have '{name}'");
            intrinsics.push(intrinsic);
        });
    }
    Catalogue { intrinsics, ids }
});

impl IntrinsicId {
    pub fn named(name: &[u8]) -> Option<Self> {
        name.starts_with(b"v").then(|| CATALOGUE.ids.get(name).copied())?
    }

    pub fn get(self) -> &'static Intrinsic {
        &CATALOGUE.intrinsics[usize::from(self.0)]
    }
}
