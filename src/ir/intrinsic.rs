//! A use of one of the target's own instructions.

use serde::{Deserialize, Serialize};

use super::{Type, Value};
use crate::target::intrinsics::{IntrinsicId, Shape};

/// Its result depends only on its operands. An immediate is an `I32`, which must be a constant by selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Intrinsic {
    pub id: IntrinsicId,
    pub is_wide: bool,
    operands: [Value; IntrinsicId::MOST_OPERANDS],
}

impl Intrinsic {
    /// `None` unless there are as many operands as it takes.
    pub fn new(id: IntrinsicId, is_wide: bool, given: &[Value]) -> Option<Self> {
        let mut operands = [Value(0); IntrinsicId::MOST_OPERANDS];
        operands.get_mut(..given.len())?.copy_from_slice(given);
        (given.len() == id.family().operands.len()).then_some(Self { id, is_wide, operands })
    }

    pub fn operands(&self) -> &[Value] {
        &self.operands[..self.id.family().operands.len()]
    }
}

impl<'a> IntoIterator for &'a Intrinsic {
    type Item = &'a Value;
    type IntoIter = std::slice::Iter<'a, Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.operands().iter()
    }
}

impl<'a> IntoIterator for &'a mut Intrinsic {
    type Item = &'a mut Value;
    type IntoIter = std::slice::IterMut<'a, Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.operands[..self.id.family().operands.len()].iter_mut()
    }
}

impl Type {
    /// That of an operand or the result of an intrinsic.
    pub fn of_shape(shape: Shape, is_wide: bool) -> Self {
        match shape.size(is_wide) {
            4 => Self::I32,
            8 => Self::I64,
            16 => Self::V128,
            _ => Self::V256,
        }
    }
}
