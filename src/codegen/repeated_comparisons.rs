//! Drops a comparison whose outcome is still in the flags, as after a branch or a conditional move on the same test.
//!
//! Needs: allocated code in its final order, with its prologues. Leaves: every instruction at its index.

use super::mir::{Allocation, Code, Edit, Inst, Kind, RegSet};

/// What a machine with condition flags says of its instructions.
pub trait Flagged {
    /// It only sets the flags, from registers and constants.
    fn is_comparison(&self) -> bool;
    /// For two comparisons, whether they are the same apart from their registers.
    fn compares_like(&self, other: &Self) -> bool;
    /// It is sure to leave the flags alone.
    fn keeps_flags(&self) -> bool;
}

/// The comparison that has set the flags.
struct Latest {
    index: usize,
    registers: RegSet,
}

pub fn remove<T: Flagged>(code: &mut Code<T>, allocation: &Allocation) {
    let mut latest: Option<Latest> = None;
    let mut edits = allocation.edits.iter().peekable();
    for index in 0..code.insts.len() {
        while let Some(&(_, edit)) = edits.next_if(|&&(before, _)| before as usize == index) {
            if let Edit::Copy { to, .. } | Edit::Reload { to, .. } = edit {
                latest.take_if(|latest| latest.registers.contains(to));
            }
        }
        let inst = &code.insts[index];
        match &inst.kind {
            Kind::Machine(op) if op.is_comparison() => {
                if latest.as_ref().is_some_and(|latest| is_same(code, &code.insts[latest.index], inst)) {
                    code.insts[index].kind = Kind::Nothing;
                } else {
                    let registers = code.operands_of(inst).iter().fold(RegSet::EMPTY, |set, operand| set | operand.reg);
                    latest = Some(Latest { index, registers });
                }
            }
            Kind::Machine(op) if latest.is_some() && op.keeps_flags() => {
                latest.take_if(|latest| !(latest.registers & code.overwritten_by(inst)).is_empty());
            }
            Kind::Nothing | Kind::Copy => {}
            _ => latest = None,
        }
    }
}

fn is_same<T: Flagged>(code: &Code<T>, first: &Inst<T>, second: &Inst<T>) -> bool {
    let registers = |inst| code.operands_of(inst).iter().map(|operand| operand.reg);
    matches!((&first.kind, &second.kind), (Kind::Machine(a), Kind::Machine(b)) if a.compares_like(b))
        && registers(first).eq(registers(second))
}
