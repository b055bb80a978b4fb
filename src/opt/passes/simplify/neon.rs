//! The part of `simplify` that lets AArch64's instructions read and write the halves of vectors where they are.
//!
//! Programs write `vmovl_u8(vget_high_u8(a))` and `vcombine_u8(a, vmovn_u16(b))`, which are `uxtl2` and `xtn2`.

use smallvec::SmallVec;

use super::Simplifier;
use crate::ir::vector::{Origin, Permutation, VectorOp};
use crate::ir::{Neon, Op, Type, Value};

impl Simplifier<'_> {
    pub(super) fn neon(&mut self, instruction: Neon, ty: Type) -> Option<Value> {
        if let Some([low, high]) = self.combined_halves(instruction) {
            return self.combine(low, high);
        }
        let widens = ty == Type::V128 && instruction.arrangement.size() == 8;
        if widens { self.widen_upper_halves(instruction) } else { None }
    }

    /// The two halves, if the instruction only joins them.
    pub(super) fn combined_halves(&self, instruction: Neon) -> Option<[Value; 2]> {
        let &[low, high] = instruction.operands() else { return None };
        let are_halves = [low, high].iter().all(|&half| self.graph[half].ty == Type::F64);
        (are_halves && instruction == Neon::combining(low, high)).then_some([low, high])
    }

    fn combine(&mut self, low: Value, high: Value) -> Option<Value> {
        if let (Some(low), Some(high)) = (self.graph.bits(low), self.graph.bits(high)) {
            return Some(self.graph.constant(high << 64 | low, Type::V128));
        }
        if let (Some(low), Some(high)) = (self.origin_of_half(low), self.origin_of_half(high)) {
            return self.permute(Permutation::gathering([low, high].into_iter())?, Type::V128);
        }
        let Op::Neon(narrowing) = self.graph[high].op else { return None };
        if narrowing.arrangement.size() != 8
            || narrowing.arrangement.lane_count() == 1
            || !narrowing.mnemonic.has_upper_form()
        {
            return None;
        }
        let operands = [&[low], narrowing.operands()].concat();
        let upper = Neon::new(narrowing.mnemonic, narrowing.arrangement.full(), &operands).in_place(true);
        Some(self.make(Op::Neon(upper), Type::V128))
    }

    fn origin_of_half(&self, half: Value) -> Option<Origin<Value>> {
        match self.graph[half].op {
            Op::Vector(Type::F64, VectorOp::Extract { vector, index }) => Some(Origin { vector, index }),
            _ => None,
        }
    }

    /// Each narrow operand must be an upper half, or the same as one.
    fn widen_upper_halves(&mut self, instruction: Neon) -> Option<Value> {
        let given = instruction.operands();
        let is_factor =
            |index: usize| index > 0 && given.get(index + 1).is_some_and(|&next| self.graph[next].ty == Type::I32);
        let narrow: SmallVec<[usize; 2]> =
            (0..given.len()).filter(|&index| self.graph[given[index]].ty == Type::F64 && !is_factor(index)).collect();
        let is_upper = |&index: &usize| self.origin_of_half(given[index]).is_some_and(|origin| origin.index == 1);
        if !narrow.iter().any(is_upper) || !instruction.mnemonic.has_upper_form() {
            return None;
        }
        let mut operands = given.to_vec();
        for index in narrow {
            let origin = self.origin_of_half(given[index]);
            operands[index] = match (origin, self.graph.bits(given[index])) {
                (Some(Origin { vector, index: 1 }), _) => vector,
                (Some(Origin { vector, .. }), _) if let Op::Vector(_, VectorOp::Splat(_)) = self.graph[vector].op => {
                    vector
                }
                (_, Some(bits)) => self.graph.constant(bits << 64 | bits, Type::V128),
                _ => return None,
            };
        }
        let upper = Neon::new(instruction.mnemonic, instruction.arrangement.full(), &operands);
        Some(self.make(Op::Neon(upper.in_place(instruction.is_in_place)), Type::V128))
    }
}
