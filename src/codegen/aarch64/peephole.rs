//! Merges neighbouring instructions, once their registers are known: `ccmp`, and accesses that update their base.
//!
//! Needs: allocated code in its final order. Leaves: every instruction at its index.

use super::Op;
use super::instruction::{Cue, Direction, Field, Instruction, Transfer};
use crate::codegen::address::{Base, Target};
use crate::codegen::mir::{Allocation, Block, Code, Flow, Inst, Kind, Label, Location, Reg};
use crate::codegen::repeated_comparisons::Flagged;
use crate::isa::aarch64::register::shapes::X;
use crate::isa::aarch64::table::*;
use crate::isa::aarch64::{Condition, Form, Immediate};

/// How many instructions before a sum are searched for an access that it can join.
const FARTHEST_ACCESS: u32 = 12;

/// For each condition from `EQ` to `LE`, flags (N, Z, C and V) under which it holds.
const FLAGS_FOR: [i64; 14] = [4, 0, 2, 0, 8, 0, 1, 0, 2, 0, 0, 8, 0, 4];

fn is_among(form: &Form, forms: &[&Form]) -> bool {
    forms.contains(&form)
}

fn own(inst: &Inst<Op>) -> Option<Instruction> {
    if let Kind::Machine(Op::Own(instruction)) = inst.kind { Some(instruction) } else { None }
}

impl Flagged for Op {
    #[inline]
    fn is_comparison(&self) -> bool {
        matches!(self, Self::Own(Instruction::Plain { form, .. }) if is_among(form, &[CMP, CMP_NUMBER, TST, TST_NUMBER, FCMP, FCMPE]))
    }

    fn compares_like(&self, other: &Self) -> bool {
        match (self, other) {
            (
                Self::Own(Instruction::Plain { form, shape, fields }),
                Self::Own(Instruction::Plain { form: other_form, shape: other_shape, fields: other_fields }),
            ) => is_among(form, &[other_form]) && shape == other_shape && fields == other_fields,
            _ => false,
        }
    }

    fn keeps_flags(&self) -> bool {
        match self {
            Self::Own(Instruction::Plain { form, .. }) => {
                is_among(form, &[CSEL, CSINC, CSINV, CSNEG, CSET, FCSEL, MOV, ADD, ADD_NUMBER, SUB])
            }
            Self::Own(own) => {
                matches!(own, Instruction::Branch { .. } | Instruction::Transfer(_) | Instruction::Constant(_))
            }
            _ => false,
        }
    }
}

/// A block's last instruction, which jumps on the flags.
#[derive(Clone, Copy)]
struct FlagBranch {
    index: usize,
    condition: Condition,
    target: Label,
}

fn flag_branch(code: &Code<Op>, block: &Block) -> Option<FlagBranch> {
    let index = block.insts.end as usize - 1;
    let Instruction::Branch { cue: Cue::Flags, condition, target } = own(&code.insts[index])? else { return None };
    Some(FlagBranch { index, condition, target })
}

/// Drops a branch whose next block only compares and branches too, if the two share a destination. The second
/// comparison then runs only where the first branch would not have been taken, and otherwise sets the flags for that.
pub fn chain_comparisons(code: &mut Code<Op>, allocation: &Allocation) {
    // For each label, the first block after it that has code.
    let mut destinations = vec![0; code.label_count as usize];
    let mut next_with_code = vec![code.blocks.len(); code.blocks.len() + 1];
    for (index, block) in code.blocks.iter().enumerate().rev() {
        next_with_code[index] = if block.label.is_some() { next_with_code[index + 1] } else { index };
        if let Some(label) = block.label {
            destinations[label.0 as usize] = next_with_code[index];
        }
    }
    for index in 1..code.blocks.len() {
        let block = &code.blocks[index];
        let (Some(first), Some(second)) = (flag_branch(code, &code.blocks[index - 1]), flag_branch(code, block)) else {
            continue;
        };
        let outcome = match destinations[first.target.0 as usize] {
            same if same == destinations[second.target.0 as usize] => second.condition,
            after if after == next_with_code[index + 1] => second.condition.opposite(),
            _ => continue,
        };
        let before_comparison =
            &code.insts[block.insts.start as usize..second.index.max(block.insts.start as usize + 1) - 1];
        let only_compares = before_comparison.iter().all(|inst| matches!(inst.kind, Kind::Nothing | Kind::Copy))
            && allocation.edits_in(block.insts.clone()).is_empty();
        let Some(chained) = own(&code.insts[second.index - 1]).filter(|_| only_compares).and_then(|comparison| {
            conditional_comparison(comparison, first.condition.opposite(), FLAGS_FOR[usize::from(outcome.0)])
        }) else {
            continue;
        };
        code.insts[second.index - 1].kind = Kind::Machine(Op::Own(chained));
        code.insts[first.index].kind = Kind::Nothing;
        code.blocks[index - 1].flow = Flow::Next;
        code.blocks[index - 1].targets.clear();
    }
}

/// The `ccmp` that compares likewise if `condition` holds, and otherwise sets `flags`.
fn conditional_comparison(comparison: Instruction, condition: Condition, flags: i64) -> Option<Instruction> {
    let Instruction::Plain { form, shape, fields: [left, right, shift, _] } = comparison else { return None };
    let form = match right {
        Field::Operand(_) if is_among(form, &[CMP]) && shift == Field::Fixed(0) => CCMP,
        Field::Fixed(0..=31) if is_among(form, &[CMP_NUMBER]) => CCMP_NUMBER,
        _ => return None,
    };
    Some(Instruction::Plain {
        form,
        shape,
        fields: [left, right, Field::Fixed(flags), Field::Fixed(condition.0.into())],
    })
}

/// Merges the sum that moves a pointer on into the last access through that pointer.
pub fn update_bases(code: &mut Code<Op>, allocation: &Allocation) {
    for block in 0..code.blocks.len() {
        let insts = code.blocks[block].insts.clone();
        for sum in insts.clone() {
            let Some(step) = pointer_step(code, &code.insts[sum as usize]) else { continue };
            let pointer = code.operands_of(&code.insts[sum as usize])[0].reg;
            let mut earlier = (insts.start.max(sum.saturating_sub(FARTHEST_ACCESS))..sum).rev();
            let Some(access) = earlier.find(|&index| mentions(code, &code.insts[index as usize], pointer)) else {
                continue;
            };
            let is_moved = allocation
                .edits_in(access + 1..sum + 1)
                .iter()
                .any(|&(_, edit)| [edit.source(), edit.destination()].contains(&Location::Register(pointer)));
            // Two accesses in a row are better made a pair.
            let follows_access =
                access > insts.start && accesses_through(code, &code.insts[access as usize - 1], pointer).is_some();
            if !is_moved && !follows_access {
                merge(code, access as usize, sum as usize, step);
            }
        }
    }
}

/// The constant that an instruction adds to a register in place, if an access could add it too.
fn pointer_step(code: &Code<Op>, inst: &Inst<Op>) -> Option<i64> {
    let Instruction::Plain { form, shape: X, fields: [Field::Operand(1), Field::Operand(0), Field::Fixed(step), _] } =
        own(inst)?
    else {
        return None;
    };
    let operands = code.operands_of(inst);
    let fits = Immediate::Unscaled { updates: true }.holds(step, X);
    (is_among(form, &[ADD_NUMBER]) && fits && operands[0].reg == operands[1].reg).then_some(step)
}

fn mentions(code: &Code<Op>, inst: &Inst<Op>, reg: Reg) -> bool {
    matches!(inst.kind, Kind::Machine(_))
        && (inst.clobbers.contains(reg) || code.operands_of(inst).iter().any(|operand| operand.reg == reg))
}

/// The access that an instruction is, if it only mentions `pointer` as its base.
fn accesses_through(code: &Code<Op>, inst: &Inst<Op>, pointer: Reg) -> Option<Transfer> {
    let Instruction::Transfer(transfer @ Transfer { memory, .. }) = own(inst)? else { return None };
    let Base::Register(base) = memory.base else { return None };
    let is_only_base =
        (0..).zip(code.operands_of(inst)).all(|(position, operand)| (operand.reg == pointer) == (position == base));
    (is_only_base && memory.index.is_none() && memory.target == Target::None).then_some(transfer)
}

/// A device's register keeps its plain access, which a hypervisor can emulate.
fn merge(code: &mut Code<Op>, access: usize, sum: usize, step: i64) {
    let new_pointer = code.operands_of(&code.insts[sum])[1];
    let Some(Transfer { direction, shape, register, memory, is_volatile: false }) =
        accesses_through(code, &code.insts[access], new_pointer.reg)
    else {
        return;
    };
    let Base::Register(base) = memory.base else { return };
    let [after, before] = match direction {
        Direction::Store => [STR_AFTER, STR_BEFORE],
        Direction::Load => [LDR_AFTER, LDR_BEFORE],
        Direction::SignedLoad => [LDRS_AFTER, LDRS_BEFORE],
    };
    let form = match i64::from(memory.offset) {
        0 => after,
        offset if offset == step => before,
        _ => return,
    };
    let fields = [register, Field::Operand(base), Field::Fixed(step), Field::Fixed(0)];
    let first_operand = code.operands.len() as u32;
    let old_operands = code.insts[access].operands.clone();
    code.operands.extend_from_within(old_operands.start as usize..old_operands.end as usize);
    code.operands.push(new_pointer);
    code.insts[access].operands = first_operand..code.operands.len() as u32;
    code.insts[access].kind = Kind::Machine(Op::Own(Instruction::Plain { form, shape, fields }));
    code.insts[sum].operands = 0..0;
    code.insts[sum].kind = Kind::Nothing;
}
