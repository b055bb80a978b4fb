//! A use of one of the instructions of AArch64's Advanced SIMD.

use serde::{Deserialize, Serialize};

use super::Value;
use crate::target::neon::{Arrangement, Mnemonic};

/// Its result depends only on its operands, which come in the order of assembly, with each register of a list.
///
/// What is in a vector register is a `V128`, or an `F64` or `F32` if only so much of the register counts: a vector of
/// 8 bytes is an `F64`, whatever its lanes are. An immediate is an `I32`, which must be a constant by selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Neon {
    pub mnemonic: Mnemonic,
    pub arrangement: Arrangement,
    /// The first operand is what the instruction's destination holds beforehand.
    pub is_in_place: bool,
    /// Filled up with `ABSENT`.
    operands: [Value; Self::MOST_OPERANDS],
}

const ABSENT: Value = Value(u32::MAX);

impl Neon {
    /// `tbx` has as many.
    pub const MOST_OPERANDS: usize = 6;

    pub fn new(mnemonic: Mnemonic, arrangement: Arrangement, given: &[Value]) -> Self {
        let mut operands = [ABSENT; Self::MOST_OPERANDS];
        operands[..given.len()].copy_from_slice(given);
        Self { mnemonic, arrangement, is_in_place: false, operands }
    }

    pub fn in_place(self, is_in_place: bool) -> Self {
        Self { is_in_place, ..self }
    }

    /// The `V128` whose halves are two `F64`s.
    pub fn combining(low: Value, high: Value) -> Self {
        Self::new(Mnemonic::known("zip1"), Arrangement::D2, &[low, high])
    }

    pub fn operands(&self) -> &[Value] {
        &self.operands[..self.count()]
    }

    fn count(&self) -> usize {
        self.operands.iter().take_while(|&&operand| operand != ABSENT).count()
    }
}

impl<'a> IntoIterator for &'a Neon {
    type Item = &'a Value;
    type IntoIter = std::slice::Iter<'a, Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.operands().iter()
    }
}

impl<'a> IntoIterator for &'a mut Neon {
    type Item = &'a mut Value;
    type IntoIter = std::slice::IterMut<'a, Value>;

    fn into_iter(self) -> Self::IntoIter {
        let count = self.count();
        self.operands[..count].iter_mut()
    }
}
