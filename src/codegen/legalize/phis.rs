//! Legalises phis. One of a double word becomes two. One that no register can hold becomes a variable, which the
//! predecessors of its block write and the block reads at once.

use hashbrown::HashMap;

use super::{Builder, Parts};
use crate::codegen::analysis::Analysis;
use crate::codegen::mir::RegisterFile;
use crate::id::Id;
use crate::ir::{Access, Base, BinaryOp, BlockId, Function, Inst, Op, PhiId, Sign, Slot, SlotId, Type, Value};

/// The phis that selection can take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeptPhis {
    /// The local allocator knows nothing of blocks.
    None,
    OfIntegers,
    OfIntegersAndVectors,
    /// Those of floats of up to eight bytes too.
    OfScalars,
    /// Those of floats and vectors too, except for the x87's own type.
    OfRegisterTypes,
}

impl KeptPhis {
    pub fn for_global_allocator(registers: &RegisterFile) -> Self {
        match registers {
            _ if registers.vector.is_empty() => Self::OfIntegers,
            _ if registers.has_only_vectors => Self::OfIntegersAndVectors,
            _ if !registers.holds_vectors() => Self::OfScalars,
            _ => Self::OfRegisterTypes,
        }
    }

    pub fn are_all_in(self, function: &Function, analysis: &Analysis) -> bool {
        analysis.phis.iter().all(|&phi| self.include(function.insts[phi].ty))
    }

    fn include(self, ty: Type) -> bool {
        match self {
            Self::None => false,
            Self::OfIntegers => ty.is_integer(),
            Self::OfIntegersAndVectors => ty.is_integer() || ty.is_vector(),
            Self::OfScalars => ty.is_integer() || ty.size() <= 8,
            Self::OfRegisterTypes => ty != Type::F80,
        }
    }
}

#[derive(Clone, Copy)]
enum NewPhi {
    One(PhiId),
    /// For the low and the high word.
    Two(PhiId, PhiId),
    Variable(SlotId, Type),
}

/// Follows a function's instructions, and rewrites its phis and their inputs.
pub(super) struct PhiRewriter<'a> {
    analysis: &'a Analysis,
    phis: HashMap<Value, NewPhi>,
    /// The original block in hand.
    block: BlockId,
}

impl<'a> PhiRewriter<'a> {
    pub(super) fn new(builder: &mut Builder<'_>, original: &[Inst], analysis: &'a Analysis, kept: KeptPhis) -> Self {
        let function = &mut *builder.function;
        function.phis.clear();
        let mut phis = HashMap::new();
        for &phi in &analysis.phis {
            let ty = original[phi].ty;
            let held = builder.abilities.held(ty);
            let mut new_phi = || PhiId::push(&mut function.phis, Vec::new());
            let new = if !kept.include(held) {
                NewPhi::Variable(SlotId::push(&mut function.slots, Slot::variable(ty)), ty)
            } else if held == builder.double {
                NewPhi::Two(new_phi(), new_phi())
            } else {
                NewPhi::One(new_phi())
            };
            phis.insert(phi, new);
        }
        Self { analysis, phis, block: BlockId(0) }
    }

    pub(super) fn rewrite(&self, builder: &mut Builder<'_>, phi: Value, ty: Type) -> Parts {
        match self.phis[&phi] {
            NewPhi::One(inputs) => Parts::One(builder.push(Op::Phi(inputs), builder.abilities.held(ty))),
            NewPhi::Two(low, high) => {
                Parts::Two(builder.push(Op::Phi(low), builder.word), builder.push(Op::Phi(high), builder.word))
            }
            NewPhi::Variable(slot, _) => {
                builder.function.slots[slot].weight = (4.0 * builder.frequency()) as u32;
                builder.load_any(Base::Slot(slot).into(), Access::plain(ty), Sign::Signed)
            }
        }
    }

    /// Adds what must come before the original instruction with this index, given the `results` of those before it.
    pub(super) fn precede(&mut self, builder: &mut Builder<'_>, original: &[Inst], index: usize, results: &[Parts]) {
        let op = original[index].op;
        if let Op::Label(block) = op {
            self.block = block;
            return;
        }
        // A branch's own test stays next to it, so that selection can fuse the two.
        let is_own_test = |index: usize| {
            matches!(original[index].op, Op::Compare(..) | Op::Binary(BinaryOp::And, ..))
                && matches!(original[index + 1].op, Op::Branch { condition, .. } if condition.index() == index)
                && self.analysis.phi_edges_from(self.block).iter().all(|edge| edge.input.index() != index)
        };
        if is_own_test(index) || (op.is_terminator() && !is_own_test(index - 1)) {
            self.write_variables(builder, results);
        }
        if op.is_terminator() {
            self.add_inputs(builder, results);
        }
    }

    fn write_variables(&self, builder: &mut Builder<'_>, results: &[Parts]) {
        for edge in self.analysis.phi_edges_from(self.block) {
            if let NewPhi::Variable(slot, ty) = self.phis[&edge.phi] {
                builder.store_any(Base::Slot(slot).into(), results[edge.input.index()], Access::plain(ty));
            }
        }
    }

    /// Legalising may have cut the original block into several, of which the last is the predecessor now.
    fn add_inputs(&self, builder: &mut Builder<'_>, results: &[Parts]) {
        let from = builder.block;
        for edge in self.analysis.phi_edges_from(self.block) {
            let input = results[edge.input.index()];
            let phis = &mut builder.function.phis;
            match self.phis[&edge.phi] {
                NewPhi::One(inputs) => phis[inputs].push((from, input.low())),
                NewPhi::Two(low, high) => {
                    phis[low].push((from, input.low()));
                    phis[high].push((from, input.high()));
                }
                NewPhi::Variable(..) => {}
            }
        }
    }
}
