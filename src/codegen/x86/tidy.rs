//! Drops a `test` for zero where an instruction before it has set the flags from the same register,
//! keeps comparisons next to their jumps, and says what other instructions do to the flags.
//!
//! Needs: allocated code. Leaves: every instruction at its index.

use super::condition::Flags;
use super::instruction::{Field, Instruction, Plain};
use crate::codegen::address::Base;
use crate::codegen::mir::{Allocation, Code, Edit, Inst, Kind, Location, Reg};
use crate::codegen::repeated_comparisons::Flagged;
use crate::isa::x86::Op::{self, *};
use crate::isa::x86::{Condition, Size};

impl Flagged for Instruction {
    #[inline]
    fn is_comparison(&self) -> bool {
        let is_simple = |field: &Field| matches!(field, Field::Register(..) | Field::Immediate | Field::None);
        matches!(self, Self::Plain(Plain { op: Cmp | Test | Comiss | Comisd | Ucomiss | Ucomisd, fields, .. }) if fields.iter().all(is_simple))
    }

    fn compares_like(&self, other: &Self) -> bool {
        let (Self::Plain(a), Self::Plain(b)) = (self, other) else { return false };
        a.op == b.op && a.fields == b.fields && a.immediate == b.immediate
    }

    fn keeps_flags(&self) -> bool {
        match self {
            Self::JumpIf(..) => true,
            Self::Plain(plain) => {
                matches!(plain.op, Mov | Movzx | Movsx | Movsxd | Lea)
                    || (Seto..=Setg).contains(&plain.op)
                    || plain.op.negated_cmov().is_some()
            }
            _ => false,
        }
    }
}

/// Moves the edits between a comparison and its jump in front of both, so that the processor can fuse the two.
pub fn keep_comparisons_with_jumps(code: &Code<Instruction>, allocation: &mut Allocation) {
    for edits in allocation.edits.chunk_by_mut(|a, b| a.0 == b.0) {
        let jump = edits[0].0 as usize;
        let Kind::Machine(Instruction::JumpIf(..)) = code.insts[jump].kind else { continue };
        let comparison = &code.insts[jump - 1];
        let Kind::Machine(Instruction::Plain(Plain { op: Cmp | Test, memory, .. })) = comparison.kind else { continue };
        let is_read = |location: Location| match location {
            Location::Register(reg) => code.operands_of(comparison).iter().any(|operand| operand.reg == reg),
            Location::Frame(_) => matches!(memory.base, Base::Locals | Base::Arguments),
        };
        for (before, _) in edits.iter_mut().take_while(|(_, edit)| !is_read(edit.destination())) {
            *before -= 1;
        }
    }
}

/// How many instructions before a test are searched for the one that has made its operand.
const FARTHEST_SETTER: usize = 6;

pub fn drop_needless_tests(code: &mut Code<Instruction>, allocation: &Allocation) {
    for reader in 1..code.insts.len() {
        if let Kind::Machine(instruction) = &code.insts[reader].kind
            && let Some(instruction) = on_zero_or_sign(instruction)
            && is_needless(code, allocation, reader - 1)
        {
            code.insts[reader - 1].kind = Kind::Nothing;
            code.insts[reader].kind = Kind::Machine(instruction);
        }
    }
}

/// A jump or conditional move that does the same after a `test`, and reads only the zero or the sign flag.
#[inline]
fn on_zero_or_sign(instruction: &Instruction) -> Option<Instruction> {
    const EQUIVALENTS: [(Condition, Condition); 4] = [
        (Condition::Equal, Condition::Equal),
        (Condition::NotEqual, Condition::NotEqual),
        (Condition::Less, Condition::Sign),
        (Condition::GreaterOrEqual, Condition::NoSign),
    ];
    match *instruction {
        Instruction::JumpIf(Flags::When(condition), target) => {
            let &(_, new) = EQUIVALENTS.iter().find(|&&(old, _)| old == condition)?;
            Some(Instruction::JumpIf(Flags::When(new), target))
        }
        Instruction::Plain(plain) if plain.op.negated_cmov().is_some() => {
            let &(_, new) = EQUIVALENTS.iter().find(|&&(old, _)| Op::cmov(old) == plain.op)?;
            Some(Instruction::Plain(Plain { op: Op::cmov(new), ..plain }))
        }
        _ => None,
    }
}

fn is_needless(code: &Code<Instruction>, allocation: &Allocation, test: usize) -> bool {
    let Some((Test, tested @ (reg, _), Field::Register(position, _))) = on_register(code, test) else { return false };
    let is_bystander = |inst: &Inst<Instruction>| match &inst.kind {
        Kind::Machine(op @ Instruction::Plain(_)) => op.keeps_flags() && !code.overwritten_by(inst).contains(reg),
        kind => matches!(kind, Kind::Nothing | Kind::Copy),
    };
    let mut earlier = (test.saturating_sub(FARTHEST_SETTER)..test).rev();
    let Some(setter) = earlier.find(|&index| !is_bystander(&code.insts[index])) else { return false };
    let Some((op @ (Add | Sub | And | Or | Xor | Neg), written, _)) = on_register(code, setter) else { return false };
    let (setter, after_test) = (setter as u32, test as u32 + 1);
    // With a copy in front of it, an addition becomes `lea`, which sets no flags.
    let may_be_fused = op == Add && matches!(allocation.edits_in(setter..setter + 1), [.., (_, Edit::Copy { .. })]);
    let mut edits_between = allocation.edits_in(setter + 1..after_test).iter();
    written == tested
        && code.operands_of(&code.insts[test])[usize::from(position)].reg == reg
        && !may_be_fused
        && edits_between.all(|(_, edit)| edit.destination() != Location::Register(reg))
}

/// The operation and the first two operands of an instruction whose first is a register.
fn on_register(code: &Code<Instruction>, index: usize) -> Option<(Op, (Reg, Size), Field)> {
    let inst = &code.insts[index];
    let Kind::Machine(Instruction::Plain(Plain { op, fields: [Field::Register(position, size), second, ..], .. })) =
        inst.kind
    else {
        return None;
    };
    Some((op, (code.operands_of(inst)[usize::from(position)].reg, size), second))
}
