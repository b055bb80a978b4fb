//! The operands of an `asm` statement that are on the x87's stack, in the flags or in mask registers.

use super::asm_constraint::Special;
use super::condition::Flags;
use super::instruction::Arg::Mem;
use super::instruction::{Instruction, size_of};
use super::{Selector, X86, masks};
use crate::codegen::inline_asm::{Choice, Dialect, Named, Plan, Shown};
use crate::codegen::operations::Statements;
use crate::codegen::select::Place;
use crate::diag::Loc;
use crate::ir::{AsmId, InlineAsm};
use crate::isa::x86::Op::Fld;
use crate::target::x86::Extensions;

/// As a [`Shown::Special`], the number of `k0`. The x87's registers come before it.
pub const FIRST_MASK: u8 = 8;

/// The operands on the x87's stack with the depths that they ask for, from the top down.
fn stacked(plans: &mut [Plan<Special>]) -> Vec<(u8, &mut Plan<Special>)> {
    let mut operands: Vec<_> = (plans.iter_mut())
        .filter_map(
            |plan| if let Choice::Special(Special::X87(depth)) = plan.choice { Some((depth, plan)) } else { None },
        )
        .collect();
    operands.sort_by_key(|(depth, _)| *depth);
    operands
}

impl Statements for Selector<'_> {
    fn inline_asm(&mut self, id: AsmId, loc: Loc) {
        let Some(mut prepared) = self.prepare_asm(id, loc) else { return };
        let left_on_x87 = self.push_x87_inputs(&mut prepared.plans, &self.function.asms[id], loc);
        self.fill_mask_inputs(&mut prepared.plans, &self.function.asms[id], loc);
        self.push_asm(&mut prepared, Instruction::Asm);
        for (index, plan) in prepared.plans.iter().enumerate() {
            if let Choice::Special(Special::Flag(condition)) = plan.choice {
                self.tables.asm_outputs[index] = Place::Register(self.read_flags(Flags::When(condition)));
            }
        }
        for (index, plan) in prepared.plans.iter().enumerate().filter(|(_, plan)| plan.is_output) {
            if let Some(Shown::Special(number @ FIRST_MASK..)) = plan.shown {
                self.tables.asm_outputs[index] = self.mask_output(number - FIRST_MASK, plan.ty);
            }
        }
        for (_, plan) in stacked(&mut prepared.plans).into_iter().filter(|(_, plan)| plan.is_output) {
            let temporary = *plan.temporary.insert(self.lasting_temporary(plan.ty));
            self.pop_x87(temporary.into(), plan.ty);
        }
        self.collect_asm_outputs(prepared);
        (0..left_on_x87).for_each(|_| self.drop_x87());
    }
}

impl Selector<'_> {
    /// Gives each operand a mask register of its own. The statement may overwrite any of the others.
    fn fill_mask_inputs(&mut self, plans: &mut [Plan<Special>], asm: &InlineAsm, loc: Loc) {
        let is_mask = |plan: &&mut Plan<Special>| matches!(plan.choice, Choice::Special(Special::Mask(_)));
        let named: Vec<_> = plans.iter_mut().filter(is_mask).map(|plan| plan.choice).collect();
        let mut free = masks::USABLE.filter(|&number| {
            let place = Special::Mask(Some(number));
            !named.contains(&Choice::Special(place))
                && !asm.clobbers.iter().any(|name| X86::named(name) == Some(Named::Special(place)))
        });
        let mut inputs = Vec::new();
        for plan in plans {
            let Choice::Special(Special::Mask(wanted)) = plan.choice else { continue };
            let size = plan.ty.size() as u8;
            let is_possible = X86::holds(Special::Mask(wanted), plan.ty)
                && self.has(if size > 2 { Extensions::AVX512BW } else { Extensions::AVX512F });
            let number = wanted.or_else(|| free.next());
            if !is_possible {
                self.refuse_at(loc, "a mask register holds 16 bits with '-mavx512f', and up to 64 with '-mavx512bw'");
            } else if let Some(number) = number {
                plan.shown = Some(Shown::Special(FIRST_MASK + number));
                inputs.extend(plan.input.map(|value| (number, self.mask(value, size))));
            } else {
                self.refuse_at(loc, "this 'asm' needs more mask registers than are free");
            }
        }
        for (number, mask) in inputs {
            self.fill_mask_register(number, mask);
        }
        self.machine.masks = Default::default();
    }

    /// Gives how many of them the statement leaves on the stack: it pops those that are outputs or clobbered.
    fn push_x87_inputs(&mut self, plans: &mut [Plan<Special>], asm: &InlineAsm, loc: Loc) -> usize {
        let is_clobbered =
            |depth| asm.clobbers.iter().any(|name| X86::named(name) == Some(Named::Special(Special::X87(depth))));
        let mut inputs = Vec::new();
        let mut left = 0;
        for (wanted, plan) in stacked(plans) {
            if (2..8).contains(&wanted) {
                self.refuse_at(loc, "only 'st' and 'st(1)' can hold an operand of 'asm'");
            }
            let depth = if plan.input.is_some() { inputs.len() as u8 % 8 } else { u8::from(wanted == 1) };
            plan.shown = Some(Shown::Special(depth));
            inputs.extend(plan.input.map(|value| Mem(self.memory_of(value), size_of(self.type_of(value)))));
            left += usize::from(!plan.is_output && !is_clobbered(depth));
        }
        inputs.into_iter().rev().for_each(|input| self.x87(Fld, [input]));
        left
    }
}
