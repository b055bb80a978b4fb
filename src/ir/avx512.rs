//! A use of one of the instructions of AVX-512.

use serde::{Deserialize, Serialize};

use super::{Type, Value};
use crate::target::avx512::{Element, IntrinsicId, Operand, Recipe};

/// A call of an intrinsic that is one instruction on registers. Its result depends only on its operands, which are
/// those of the call. An immediate is an `I32`, which must be a constant by selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Avx512 {
    pub id: IntrinsicId,
    count: u8,
    operands: [Value; Self::MOST_OPERANDS],
}

impl Avx512 {
    /// `_mm_mask_range_round_ss` has as many.
    const MOST_OPERANDS: usize = 6;

    /// `None` unless it is an instruction, and takes as many operands.
    pub fn new(id: IntrinsicId, given: &[Value]) -> Option<Self> {
        let intrinsic = id.get();
        let mut operands = [Value(0); Self::MOST_OPERANDS];
        operands.get_mut(..given.len())?.copy_from_slice(given);
        let fits = matches!(intrinsic.recipe, Recipe::Instruction(_)) && intrinsic.operands().count() == given.len();
        fits.then_some(Self { id, count: given.len() as u8, operands })
    }

    pub fn operands(&self) -> &[Value] {
        &self.operands[..self.count.into()]
    }
}

impl<'a> IntoIterator for &'a Avx512 {
    type Item = &'a Value;
    type IntoIter = std::slice::Iter<'a, Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.operands().iter()
    }
}

impl<'a> IntoIterator for &'a mut Avx512 {
    type Item = &'a mut Value;
    type IntoIter = std::slice::IterMut<'a, Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.operands[..self.count.into()].iter_mut()
    }
}

impl Type {
    /// That of an operand or the result of an [`Avx512`]. A mask is an integer, except that one of two words is the
    /// first lane of a `V128`, so that one register holds it.
    pub fn of_operand(operand: Operand, word: Self) -> Self {
        match operand {
            Operand::Void => Self::Void,
            Operand::Vector { size, .. } => Self::vector(size.into()).expect("a register has this size"),
            Operand::Scalar(element) => Self::of_element(element).widened(),
            Operand::WriteMask(8) | Operand::Mask(8) if word == Self::I32 => Self::V128,
            Operand::WriteMask(8) | Operand::Mask(8) => Self::I64,
            Operand::Pointer { .. } => word,
            _ => Self::I32,
        }
    }

    /// As it is in a lane.
    pub fn of_element(element: Element) -> Self {
        match element.size {
            4 if element.is_float() => Self::F32,
            8 if element.is_float() => Self::F64,
            size => Self::integer(size.into()).expect("it is a power of two"),
        }
    }
}
