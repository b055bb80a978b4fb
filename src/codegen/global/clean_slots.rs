//! Drops the stores and reloads between a register and a slot that hold the same value on every path, loops included.
//!
//! A typical case is a value that was reloaded, is not changed, and leaves its register again in another block.

use smallvec::SmallVec;

use crate::codegen::mir::{Allocation, Cfg, Code, Edit, FrameOffset, Kind, Reg, Width};

/// If the search has not settled after so many passes over the code, all edits stay.
const MOST_ROUNDS: usize = 12;

/// For some registers, a slot that has the same value, and how much of it.
#[derive(Clone, Default)]
struct Twins(SmallVec<[Twin; 8]>);

#[derive(Clone, Copy, PartialEq)]
struct Twin {
    reg: Reg,
    slot: FrameOffset,
    width: Width,
}

impl Twins {
    /// Says whether the edit changes anything.
    fn apply(&mut self, edit: Edit) -> bool {
        let is_known = |reg: Reg, slot: FrameOffset, width: Width| self.0.contains(&Twin { reg, slot, width });
        match edit {
            Edit::Spill { to, from, width } if is_known(from, to, width) => return false,
            Edit::Reload { to, from, width } if is_known(to, from, width) => return false,
            Edit::Spill { to, from, width } => {
                self.0.retain(|twin| twin.slot != to);
                self.0.push(Twin { reg: from, slot: to, width });
            }
            Edit::Reload { to, from, width } => {
                self.0.retain(|twin| twin.reg != to);
                self.0.push(Twin { reg: to, slot: from, width });
            }
            Edit::Copy { to, from, width } => {
                self.0.retain(|twin| twin.reg != to);
                for index in 0..self.0.len() {
                    if self.0[index].reg == from && self.0[index].width <= width {
                        self.0.push(Twin { reg: to, ..self.0[index] });
                    }
                }
            }
        }
        true
    }

    /// Keeps what `other` has too, and says whether anything was lost.
    fn intersect(&mut self, other: &Self) -> bool {
        let before = self.0.len();
        self.0.retain(|twin| other.0.contains(twin));
        self.0.len() != before
    }
}

pub fn run<T>(code: &Code<T>, cfg: &Cfg, allocation: &mut Allocation) {
    if allocation.edits.iter().all(|(_, edit)| !matches!(edit, Edit::Spill { .. })) {
        return;
    }
    // The last visit of each block has the right answers.
    let mut is_needed = vec![true; allocation.edits.len()];
    let mut at_starts = vec![None; code.blocks.len()];
    let mut is_stale = vec![false; code.blocks.len()];
    at_starts[0] = Some(Twins::default());
    is_stale[0] = true;
    for _ in 0..MOST_ROUNDS {
        for block in 0..code.blocks.len() {
            let Some(mut twins) = at_starts[block].as_ref().filter(|_| is_stale[block]).cloned() else { continue };
            is_stale[block] = false;
            run_block(code, block, allocation, &mut twins, &mut is_needed);
            for to in cfg.successors[block].iter().map(|&to| to as usize) {
                is_stale[to] |= match &mut at_starts[to] {
                    Some(known) => known.intersect(&twins),
                    unreached => unreached.replace(twins.clone()).is_none(),
                };
            }
        }
        if !is_stale.contains(&true) {
            let mut is_needed = is_needed.into_iter();
            return allocation.edits.retain(|_| is_needed.next() == Some(true));
        }
    }
}

fn run_block<T>(code: &Code<T>, block: usize, allocation: &Allocation, twins: &mut Twins, is_needed: &mut [bool]) {
    let block = &code.blocks[block];
    let mut edits = allocation.edit_indices(block.insts.clone()).peekable();
    for (index, inst) in block.insts.clone().zip(code.insts_of(block)) {
        while let Some(edit) = edits.next_if(|&edit| allocation.edits[edit].0 == index) {
            is_needed[edit] = twins.apply(allocation.edits[edit].1);
        }
        if !twins.0.is_empty() && matches!(inst.kind, Kind::Machine(_) | Kind::Nothing) {
            let overwritten = code.overwritten_by(inst);
            twins.0.retain(|twin| !overwritten.contains(twin.reg));
        }
    }
}
