//! Finds which registers and slots are live, now that all have been handed out, and improves the moves by that.
//!
//! A move whose destination nothing reads is dropped: mostly a store after a write that is followed by another write.
//! The moves on an edge go in front of its branch if they do no harm on the other way, which saves the edge two jumps.

use std::ops::{BitOr, Sub};

use hashbrown::HashMap;

use super::frameless::Frameless;
use super::resolve::Folded;
use super::{Segment, at};
use crate::codegen::mir::{Allocation, Block, Cfg, Code, Edit, Flow, FrameOffset, Kind, Location, RegSet, Role};
use crate::codegen::select::Machine;

/// Further slots are taken to be always live.
const MOST_SLOTS: usize = u128::BITS as usize;
/// Moves go in front of a branch if, each time that their edge is taken, at most so many have been made in vain.
const MOST_WASTED: f32 = 2.5;

#[derive(Clone, Copy, Default, PartialEq)]
struct Places {
    registers: RegSet,
    slots: u128,
}

impl BitOr for Places {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { registers: self.registers | other.registers, slots: self.slots | other.slots }
    }
}

impl Sub for Places {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { registers: self.registers - other.registers, slots: self.slots & !other.slots }
    }
}

impl Places {
    /// Whether an edit's destination may be among them. It is empty for a slot that is not followed.
    fn may_include(self, destination: Self) -> bool {
        destination - self == Self::default()
    }
}

/// What some code does to the places that are live after it.
#[derive(Clone, Copy, Default)]
struct Effect {
    reads: Places,
    writes: Places,
}

impl Effect {
    fn live_before(self, live_after: Places) -> Places {
        (live_after - self.writes) | self.reads
    }
}

struct Analysis<'a, T> {
    code: &'a Code<T>,
    cfg: &'a Cfg,
    /// For each instruction, and for each edit.
    of_insts: Vec<Effect>,
    of_edits: Vec<Effect>,
    /// For each block.
    live_in: Vec<Places>,
}

pub fn run<M: Machine>(
    code: &Code<M::Op>,
    cfg: &Cfg,
    folded: &[Folded],
    frameless: &Frameless,
    favors_size: bool,
    allocation: &mut Allocation,
) {
    let hoistable = |block: usize| edge_to_hoist::<M>(code, cfg, allocation, block, favors_size);
    let has_frame = |block: &Block| {
        !frameless.overlaps(&[Segment { start: at(block.insts.start, 0), end: at(block.insts.end, 0) }])
    };
    let edges: Vec<_> =
        (0..code.blocks.len()).filter_map(hoistable).filter(|edge| has_frame(&code.blocks[edge.from])).collect();
    let stores = allocation.edits.iter().filter(|(_, edit)| matches!(edit, Edit::Spill { .. }));
    if edges.is_empty() && stores.count() < 2 {
        return;
    }
    let mut analysis = Analysis::new(code, cfg, folded, allocation);
    analysis.solve(allocation);
    let is_needed = analysis.needed_edits(allocation);
    let mut branches_in_use = vec![false; code.blocks.len()];
    let mut places: Vec<u32> = allocation.edits.iter().map(|&(before, _)| before).collect();
    for edge in edges {
        let edits = allocation.edit_indices(code.blocks[edge.block].insts.clone());
        let branch = code.blocks[edge.from].insts.end - 1;
        let live = analysis.of_insts[branch as usize].reads | analysis.live_in[edge.other];
        let is_harmless = |index: usize| !is_needed[index] || !live.may_include(analysis.of_edits[index].writes);
        if !branches_in_use[edge.from] && edits.clone().all(is_harmless) {
            branches_in_use[edge.from] = true;
            places[edits].fill(branch);
        }
    }
    // The moves that come from an edge follow those that were in front of its branch.
    let mut kept: Vec<_> = (0..places.len()).filter(|&index| is_needed[index]).collect();
    kept.sort_by_key(|&index| (places[index], places[index] != allocation.edits[index].0));
    allocation.edits = kept.into_iter().map(|index| (places[index], allocation.edits[index].1)).collect();
}

/// A block that holds only moves, on one of the two ways from another.
struct Edge {
    block: usize,
    from: usize,
    other: usize,
}

fn edge_to_hoist<M: Machine>(
    code: &Code<M::Op>,
    cfg: &Cfg,
    allocation: &Allocation,
    block: usize,
    favors_size: bool,
) -> Option<Edge> {
    let [from] = cfg.predecessors[block][..] else { return None };
    let [first, second] = cfg.successors[from as usize][..] else { return None };
    let own = &code.blocks[block];
    let before = &code.blocks[from as usize];
    let (_, body) = code.insts_of(own).split_last()?;
    if !matches!(own.flow, Flow::Jump | Flow::Next) || body.iter().any(|inst| matches!(inst.kind, Kind::Machine(_))) {
        return None;
    }
    let Kind::Machine(branch) = &code.insts_of(before).last()?.kind else { return None };
    M::inverted(branch, before.only_target()?)?;
    let count = allocation.edits_in(own.insts.clone()).len();
    let wasted = count as f32 * (before.frequency / own.frequency - 1.0);
    let needs_jump = own.flow == Flow::Jump;
    let other = if first as usize == block { second } else { first };
    (count > 0 && needs_jump && (favors_size || wasted <= MOST_WASTED)).then_some(Edge {
        block,
        from: from as usize,
        other: other as usize,
    })
}

impl<'a, T> Analysis<'a, T> {
    fn new(code: &'a Code<T>, cfg: &'a Cfg, folded: &[Folded], allocation: &Allocation) -> Self {
        let mut numbers = HashMap::<FrameOffset, usize>::new();
        let mut places_of = |location: Location| match location {
            Location::Register(reg) => Places { registers: reg.into(), slots: 0 },
            Location::Frame(slot) => {
                let next = numbers.len();
                let number = *numbers.entry(slot).or_insert(next);
                Places { registers: RegSet::EMPTY, slots: if number < MOST_SLOTS { 1 << number } else { 0 } }
            }
        };
        let of_edit = |&(_, edit): &(u32, Edit)| Effect {
            reads: places_of(edit.source()),
            writes: places_of(edit.destination()),
        };
        let of_edits = allocation.edits.iter().map(of_edit).collect();
        let mut of_insts = vec![Effect::default(); code.insts.len()];
        for (inst, effect) in code.insts.iter().zip(&mut of_insts) {
            if matches!(inst.kind, Kind::Machine(_) | Kind::Nothing) {
                effect.writes.registers = code.overwritten_by(inst);
                let uses = code.operands_of(inst).iter().filter(|operand| operand.role == Role::Use);
                effect.reads.registers = uses.fold(RegSet::EMPTY, |set, operand| set | operand.reg);
            }
        }
        for use_of_slot in folded {
            of_insts[use_of_slot.inst as usize].reads.slots |= places_of(Location::Frame(use_of_slot.slot)).slots;
        }
        Self { code, cfg, of_insts, of_edits, live_in: vec![Places::default(); code.blocks.len()] }
    }

    /// Visits the effects in a block from the last, each with its index if it is that of an edit.
    fn walk_back(&self, block: usize, allocation: &Allocation, mut visit: impl FnMut(Effect, Option<usize>)) {
        let insts = self.code.blocks[block].insts.clone();
        let mut edits = allocation.edit_indices(insts.clone()).rev().peekable();
        for inst in insts.rev() {
            visit(self.of_insts[inst as usize], None);
            while let Some(index) = edits.next_if(|&index| allocation.edits[index].0 == inst) {
                visit(self.of_edits[index], Some(index));
            }
        }
    }

    fn live_out(&self, block: usize) -> Places {
        self.cfg.successors[block].iter().fold(Places::default(), |live, &to| live | self.live_in[to as usize])
    }

    fn solve(&mut self, allocation: &Allocation) {
        let count = self.code.blocks.len();
        let mut of_blocks = vec![Effect::default(); count];
        for (block, whole) in of_blocks.iter_mut().enumerate() {
            self.walk_back(block, allocation, |effect, _| {
                *whole = Effect { reads: effect.live_before(whole.reads), writes: whole.writes | effect.writes };
            });
        }
        let mut pending: Vec<_> = (0..count).collect();
        let mut is_pending = vec![true; count];
        while let Some(block) = pending.pop() {
            is_pending[block] = false;
            let live = of_blocks[block].live_before(self.live_out(block));
            if live == self.live_in[block] {
                continue;
            }
            self.live_in[block] = live;
            for from in self.cfg.predecessors[block].iter().map(|&from| from as usize) {
                if !is_pending[from] {
                    is_pending[from] = true;
                    pending.push(from);
                }
            }
        }
    }

    /// For each edit, whether anything reads what it writes.
    fn needed_edits(&self, allocation: &Allocation) -> Vec<bool> {
        let mut is_needed = vec![true; allocation.edits.len()];
        for block in 0..self.code.blocks.len() {
            let mut live = self.live_out(block);
            self.walk_back(block, allocation, |effect, edit| match edit {
                Some(index) if !live.may_include(effect.writes) => is_needed[index] = false,
                _ => live = effect.live_before(live),
            });
        }
        is_needed
    }
}
