//! Shrink-wrapping: opens the frame only on the paths that need it, so that an early exit saves and restores nothing.
//!
//! Once the frame is open, it stays open until the function is left. A short block that only returns may be reached
//! both with and without the frame, and is then copied.
//!
//! A [`Plan`] is made twice. Before allocation, it tells the allocator where to keep away from the registers that need
//! saving, and from spills. Afterwards, it follows what the code has turned out to need.

use smallvec::smallvec;

use super::mir::{Allocation, Block, Cfg, Code, Edit, Flow, FrameState, Kind, Label, RegSet};
use super::select::Machine;

/// Each prologue costs space, so further ones are merged into earlier blocks.
const MOST_PROLOGUES: usize = 3;
/// The most instructions that a returning block may have, to be copied.
const LONGEST_TAIL: usize = 6;
/// Nothing is gained if more calls than this fraction open the frame anyway.
const MOST_FREQUENT: f32 = 0.95;

pub struct Plan {
    /// For each block.
    pub states: Vec<FrameState>,
    /// The returning blocks that are reached both with and without the frame. Their state is `Open`.
    pub shared_tails: Vec<usize>,
    /// How often a prologue runs, in one call of the function.
    pub frequency: f32,
}

/// What the instructions need by themselves. `None` if the prologue had better stay at the entry.
pub fn plan_before_allocation<M: Machine>(code: &Code<M::Op>, cfg: &Cfg) -> Option<Plan> {
    Planner::run(code, cfg, |block| has_instruction_that_needs_frame::<M>(code, block))
}

/// Sets the frame's state in each block. `saved` are the registers that the prologue saves.
pub fn run<M: Machine>(code: &mut Code<M::Op>, cfg: &Cfg, allocation: &Allocation, saved: RegSet) {
    let needs_frame = |block: &Block| {
        has_instruction_that_needs_frame::<M>(code, block) || allocation_needs_frame(code, block, allocation, saved)
    };
    let Some(plan) = Planner::run(code, cfg, needs_frame) else { return };
    for (block, &state) in code.blocks.iter_mut().zip(&plan.states) {
        block.frame = state;
    }
    copy_tails::<M>(code, cfg, &plan.shared_tails);
}

fn has_instruction_that_needs_frame<M: Machine>(code: &Code<M::Op>, block: &Block) -> bool {
    code.insts_of(block).iter().any(|inst| matches!(&inst.kind, Kind::Machine(op) if M::needs_frame(op)))
}

/// Whether a block writes a saved register, or uses a spill slot.
fn allocation_needs_frame<T>(code: &Code<T>, block: &Block, allocation: &Allocation, saved: RegSet) -> bool {
    let mut written = RegSet::EMPTY;
    for inst in code.insts_of(block).iter().filter(|inst| matches!(inst.kind, Kind::Machine(_))) {
        written |= code.overwritten_by(inst);
    }
    for &(_, edit) in allocation.edits_in(block.insts.clone()) {
        match edit {
            Edit::Spill { to: slot, .. } | Edit::Reload { from: slot, .. } if slot.as_argument().is_none() => {
                return true;
            }
            Edit::Copy { to, .. } | Edit::Reload { to, .. } => written |= to,
            Edit::Spill { .. } => {}
        }
    }
    !(written & saved).is_empty()
}

struct Planner<'a> {
    cfg: &'a Cfg,
    states: Vec<FrameState>,
    /// For each block: it is short, leaves the function and needs no frame.
    is_tail: Vec<bool>,
    /// The number of blocks that are `Opening`.
    prologues: usize,
}

impl<'a> Planner<'a> {
    fn run<T>(code: &Code<T>, cfg: &'a Cfg, needs_frame: impl Fn(&Block) -> bool) -> Option<Plan> {
        let blocks = &code.blocks[..];
        if needs_frame(&blocks[0]) {
            return None;
        }
        let needs: Vec<bool> = blocks.iter().map(needs_frame).collect();
        let is_tail = (0..blocks.len()).map(|index| !needs[index] && can_be_copied(code, cfg, index)).collect();
        let mut this = Self { cfg, states: vec![FrameState::Absent; blocks.len()], is_tail, prologues: 0 };
        for index in (0..blocks.len()).filter(|&index| needs[index]) {
            this.require_frame(index);
        }
        // One prologue before a choice is shorter than one on each of its ways.
        for index in (0..blocks.len()).rev() {
            if this.is_frame_inevitable(index) {
                this.require_frame(index);
            }
        }
        for index in (0..blocks.len()).rev() {
            if this.prologues > MOST_PROLOGUES && this.states[index] == FrameState::Opening {
                cfg.predecessors[index].iter().for_each(|&from| this.require_frame(from as usize));
            }
        }
        let openings = blocks.iter().zip(&this.states).filter(|&(_, &state)| state == FrameState::Opening);
        let frequency: f32 = openings.map(|(block, _)| block.frequency).sum();
        let is_worthwhile = this.states[0] == FrameState::Absent
            && (1..=MOST_PROLOGUES).contains(&this.prologues)
            && frequency <= MOST_FREQUENT;
        let shared_tails = (0..blocks.len()).filter(|&index| this.is_shared_tail(index)).collect();
        is_worthwhile.then_some(Plan { states: this.states, shared_tails, frequency })
    }

    /// Gives a block the frame, and then all that it leads to, and all their other predecessors.
    fn require_frame(&mut self, block: usize) {
        let mut pending = vec![block];
        while let Some(block) = pending.pop() {
            if self.states[block] != FrameState::Absent {
                continue;
            }
            self.states[block] = FrameState::Opening;
            self.prologues += 1;
            // Each block here has the frame at its end.
            let mut framed = vec![block];
            while let Some(from) = framed.pop() {
                for to in self.cfg.successors[from].iter().map(|&to| to as usize) {
                    match self.states[to] {
                        FrameState::Open => continue,
                        FrameState::Opening => self.prologues -= 1,
                        FrameState::Absent => framed.push(to),
                    }
                    self.states[to] = FrameState::Open;
                    if !self.is_tail[to] {
                        pending.extend(self.cfg.predecessors[to].iter().map(|&other| other as usize));
                    }
                }
            }
        }
    }

    fn is_frame_inevitable(&self, block: usize) -> bool {
        let successors = &self.cfg.successors[block];
        let has_frame = |&to: &u32| self.states[to as usize] != FrameState::Absent && !self.is_tail[to as usize];
        !successors.is_empty() && successors.iter().all(has_frame)
    }

    fn is_shared_tail(&self, block: usize) -> bool {
        self.states[block] == FrameState::Open
            && self.cfg.predecessors[block].iter().any(|&from| self.states[from as usize] == FrameState::Absent)
    }
}

/// Whether a block is short and leaves the function, and each jump to it could go to a copy instead.
fn can_be_copied<T>(code: &Code<T>, cfg: &Cfg, index: usize) -> bool {
    let block = &code.blocks[index];
    block.flow == Flow::Away
        && code.insts_of(block).iter().filter(|inst| matches!(inst.kind, Kind::Machine(_))).count() <= LONGEST_TAIL
        && cfg.predecessors[index].iter().all(|&from| code.blocks[from as usize].flow != Flow::Indirect)
}

/// Gives each of these blocks a copy, for its predecessors without the frame. The copy shares the original's
/// instructions, until `layout` lists the code anew.
fn copy_tails<M: Machine>(code: &mut Code<M::Op>, cfg: &Cfg, tails: &[usize]) {
    // Going backwards, a new block leaves the indices of the tails that are still to come as they are.
    let mut copies = Vec::new();
    for &tail in tails.iter().rev() {
        let label = code.new_label();
        for from in cfg.predecessors[tail].iter().map(|&from| from as usize) {
            let block = &code.blocks[from];
            if block.frame == FrameState::Absent && block.only_target().is_some_and(|to| cfg.block_of(to) == tail) {
                retarget::<M>(code, from, label);
            }
        }
        // A block that two others lead to has a label, whose instruction the copy has in common with it.
        let copy = Block { label: Some(label), frame: FrameState::Absent, ..code.blocks[tail].clone() };
        let previous = &code.blocks[tail - 1];
        let is_fallen_into = previous.frame == FrameState::Absent && previous.flow.falls_through();
        copies.push((is_fallen_into.then_some(tail), copy));
    }
    for (position, copy) in copies {
        code.blocks.insert(position.unwrap_or(code.blocks.len()), copy);
    }
}

fn retarget<M: Machine>(code: &mut Code<M::Op>, block: usize, target: Label) {
    let block = &mut code.blocks[block];
    let Kind::Machine(exit) = &mut code.insts[block.insts.end as usize - 1].kind else {
        unreachable!("a block with a target ends in a jump")
    };
    *exit = match block.flow {
        Flow::Jump => M::jump(target),
        _ => {
            M::inverted(exit, target).and_then(|opposite| M::inverted(&opposite, target)).expect("it is no 'asm goto'")
        }
    };
    block.targets = smallvec![target];
}
