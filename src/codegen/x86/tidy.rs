//! Drops a `test` for zero where the instruction before it has set the zero flag from the same register,
//! and says what other instructions do to the flags.
//!
//! Needs: allocated code. Leaves: every instruction at its index, so the edits stay valid.

use super::condition::Flags;
use super::instruction::{Field, Instruction, Plain};
use crate::codegen::mir::{Code, Edit, Kind, Reg};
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

pub fn drop_needless_tests(code: &mut Code<Instruction>, edits: &[(u32, Edit)]) {
    for jump in 1..code.insts.len() {
        let Kind::Machine(Instruction::JumpIf(Flags::When(condition), _)) = code.insts[jump].kind else { continue };
        if matches!(condition, Condition::Equal | Condition::NotEqual) && is_needless(code, edits, jump - 1) {
            code.insts[jump - 1].kind = Kind::Nothing;
        }
    }
}

fn is_needless(code: &Code<Instruction>, edits: &[(u32, Edit)], test: usize) -> bool {
    let Some((Test, tested, Field::Register(position, _))) = on_register(code, test) else { return false };
    let Some(before) = code.insts[..test].iter().rposition(|inst| !matches!(inst.kind, Kind::Nothing | Kind::Copy))
    else {
        return false;
    };
    let Some((op @ (Add | Sub | And | Or | Xor), written, _)) = on_register(code, before) else { return false };
    // With a copy in front of it, an addition becomes `lea`, which sets no flags.
    let first = if op == Add { before } else { before + 1 };
    let next_edit = edits.get(edits.partition_point(|edit| (edit.0 as usize) < first));
    written == tested
        && code.operands_of(&code.insts[test])[usize::from(position)].reg == tested.0
        && next_edit.is_none_or(|edit| edit.0 as usize > test)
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
