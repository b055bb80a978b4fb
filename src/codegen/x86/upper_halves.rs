//! Places `vzeroupper`. While the upper half of any `ymm` or `zmm` register is in use, SSE code without VEX is slow.
//!
//! As in gcc, control goes to another function with clear upper halves, unless it takes a vector in them. No vector
//! outlives a call in its register, so they can be cleared right before it.

use super::Emitter;
use super::instruction::{Instruction, Plain, Purpose};
use crate::codegen::mir::{Cfg, Code, Kind, Operand, Role, Width};
use crate::isa::x86::Op;

/// Marks the calls of optimised code that every path reaches with clear upper halves.
pub fn mark_clean_calls(code: &mut Code<Instruction>) {
    if code.lifetimes.iter().all(|lifetime| lifetime.width < Width::Bytes32) {
        return;
    }
    let cfg = Cfg::new(code);
    let mut starts_dirty = vec![false; code.blocks.len()];
    let mut pending: Vec<usize> = (0..code.blocks.len()).rev().collect();
    while let Some(block) = pending.pop() {
        if mark_block(code, block, starts_dirty[block]) {
            for &successor in &cfg.successors[block] {
                if !std::mem::replace(&mut starts_dirty[successor as usize], true) {
                    pending.push(successor as usize);
                }
            }
        }
    }
}

/// Returns whether the block leaves the upper halves in use.
fn mark_block(code: &mut Code<Instruction>, block: usize, mut is_dirty: bool) -> bool {
    for index in code.blocks[block].insts.clone() {
        let operands = code.operands_of(&code.insts[index as usize]);
        let is_wide = operands.iter().any(|operand| code.width(operand.vreg) >= Width::Bytes32);
        if let Kind::Machine(Instruction::Plain(call @ Plain { op: Op::Call, .. })) =
            &mut code.insts[index as usize].kind
        {
            call.purpose = if is_dirty { Purpose::Ordinary } else { Purpose::CleanCall };
            is_dirty = false;
        }
        is_dirty |= is_wide;
    }
    is_dirty
}

impl Emitter<'_> {
    /// For a function that uses whole `ymm` or `zmm` registers.
    pub(super) fn clear_upper_halves_before(&mut self, instruction: &Instruction, operands: &[Operand]) {
        let is_wide = |operand: &Operand| operand.role == Role::Use && self.code.width(operand.vreg) >= Width::Bytes32;
        let is_needed = match *instruction {
            Instruction::Return => !self.machine.entry.returns_wide_vector(),
            Instruction::CallHelper(..)
            | Instruction::Plain(Plain { op: Op::Call, purpose: Purpose::Ordinary, .. })
            | Instruction::Plain(Plain { purpose: Purpose::TailCall, .. }) => !operands.iter().any(is_wide),
            _ => false,
        };
        if is_needed {
            self.out.op0(Op::Vzeroupper);
        }
    }
}
