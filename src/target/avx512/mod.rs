//! The intrinsics of AVX-512 (Intel's Intrinsics Guide, and volume 2 of its manual).
//!
//! There are over 4,000, too many to declare in each file that includes `<immintrin.h>`. So, as for
//! [Advanced SIMD](super::neon), the header has only types and constants, and the compiler knows the functions by name.
//!
//! | File | Job |
//! |---|---|
//! | `table` | a row for each family: its names, elements, signature and instructions |
//! | `family` | what a row can say, and the intrinsics that follow from it |
//! | `signature` | the types of operands, and the patterns that rows write them in |

mod family;
mod signature;
mod table;

use std::sync::LazyLock;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub use self::signature::{Element, Kind, Operand};
use super::x86::Extensions;

/// How an intrinsic is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipe {
    /// One instruction on registers, which the IR names in `Op::Avx512`.
    Instruction(Form),

    /// These are plain accesses, unless they have a mnemonic.
    Load,
    Store,
    Gather,
    Scatter,

    /// The operand, a scalar or a shorter vector, as often as it fits.
    Repeat,
    /// The operands are the lanes, as often as they fit. Without any, all are zero.
    Set(Order),
    /// The same bits. If the result is longer, the rest of it is unspecified.
    Cast,
    ZeroExtend,
    FirstLane,
    /// An operator of C on integer lanes, which the optimiser may fold and reorder.
    Lanewise(Operator),
    Magnitude,
    Reduce(Operator),
    /// A line of C on scalars, as for a builtin.
    Line(&'static str),
}

/// How the operands of the call become those of the instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The result is a new first operand.
    Fresh,
    /// The result takes the place of the operand with this index, which the instruction has first.
    InPlace(u8),
    /// The mask chooses between the two operands.
    Blend,
    /// The result is in a mask register.
    ToMask,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    FirstLaneFirst,
    LastLaneFirst,
}

/// What combines two lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Min,
    Max,
}

#[derive(Debug)]
pub struct Intrinsic {
    pub name: Box<str>,
    pub result: Operand,
    pub parameters: SmallVec<[Operand; 8]>,
    pub recipe: Recipe,
    /// Empty if no one instruction does the work.
    pub mnemonic: Box<str>,
    /// A last operand of the instruction that the name implies, as `cmplt` does.
    pub immediate: Option<u8>,
    /// What one bit of its mask stands for.
    pub element: Element,
    /// The first parameter gives the lanes that the mask leaves out, and nothing else.
    pub has_fallback: bool,
    /// The lanes that the mask leaves out become zero.
    pub zeroes: bool,
    /// It may depend on the rounding mode, or raise a floating-point exception.
    pub is_floating: bool,
    pub needs: Extensions,
}

/// The operands of a call, by what they are for.
pub struct Roles<T> {
    pub fallback: Option<T>,
    pub mask: Option<(Operand, T)>,
    /// The others, in their order.
    pub sources: SmallVec<[(Operand, T); 6]>,
}

impl Intrinsic {
    /// The parameters as the IR has them: the two constants of `getmant` are one there.
    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        self.parameters.iter().copied().filter(|&parameter| parameter != Operand::MantissaSign)
    }

    /// `given` has one item for each of the [`Self::operands`].
    pub fn roles<T: Copy>(&self, given: &[T]) -> Roles<T> {
        let fallback = self.has_fallback.then(|| given[0]);
        let others = || self.operands().zip(given.iter().copied()).skip(self.has_fallback.into());
        let is_mask = |(operand, _): &(Operand, T)| matches!(operand, Operand::WriteMask(_));
        Roles { fallback, mask: others().find(is_mask), sources: others().filter(|it| !is_mask(it)).collect() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct IntrinsicId(u16);

/// Made when a file that has included the header first calls a function that it has not declared.
static INTRINSICS: LazyLock<Vec<Intrinsic>> = LazyLock::new(|| {
    const ROOM: usize = 6000;
    let mut intrinsics = Vec::with_capacity(ROOM);
    for family in table::FAMILIES {
        family.add_members(&mut intrinsics);
    }
    intrinsics
});

static BY_NAME: LazyLock<HashMap<&[u8], IntrinsicId>> = LazyLock::new(|| {
    let mut ids = HashMap::with_capacity(INTRINSICS.len());
    for (index, intrinsic) in (0..).zip(INTRINSICS.iter()) {
        let earlier = ids.insert(intrinsic.name.as_bytes(), IntrinsicId(index));
        debug_assert!(earlier.is_none(), "two rows have '{}'", intrinsic.name);
    }
    ids
});

impl IntrinsicId {
    pub fn named(name: &[u8]) -> Option<Self> {
        const STARTS: [&[u8]; 5] = [b"_mm", b"_k", b"_cvt", b"_load_mask", b"_store_mask"];
        STARTS.iter().any(|start| name.starts_with(start)).then(|| BY_NAME.get(name).copied())?
    }

    /// The one that takes from a vector of `size` bytes the lanes that a mask chooses, and the others from a fallback
    /// or else zeros.
    pub fn masked_move(size: u8, element: Element, has_fallback: bool) -> Self {
        let masking = if has_fallback { "mask" } else { "maskz" };
        let name = format!("{}{masking}_mov_epi{}", family::prefix(size), 8 * element.size);
        Self::named(name.as_bytes()).expect("there is one for every size")
    }

    pub fn get(self) -> &'static Intrinsic {
        &INTRINSICS[usize::from(self.0)]
    }
}
