//! Removes the jumps that allocation has made needless: to blocks that stayed empty, and to the next instruction.
//!
//! Needs: allocated code with blocks. Leaves: the instructions in the order of the blocks, none of them in two.

use smallvec::{SmallVec, smallvec};

use super::mir::{Allocation, Block, Cfg, Code, Edit, Flow, FrameState, Inst, Kind};
use super::select::Machine;

/// A longer chain of empty blocks is left as it is, and so is an empty loop.
const LONGEST_CHAIN: usize = 8;

struct Folder<'a, T> {
    code: &'a Code<T>,
    allocation: &'a Allocation,
    cfg: Cfg,
    /// For each block: it does nothing before its jump, if it has one.
    is_idle: Vec<bool>,
    /// For each block, where control that enters it first does something.
    destinations: Vec<usize>,
    /// The new code.
    insts: Vec<Inst<T>>,
    edits: Vec<(u32, Edit)>,
    blocks: Vec<Block>,
}

pub fn run<M: Machine>(code: &mut Code<M::Op>, allocation: &mut Allocation) {
    let mut folder = Folder::new(code, allocation);
    // For each block, the blocks whose labels move to it.
    let mut labelled = vec![SmallVec::<[usize; 2]>::new(); code.blocks.len()];
    for (index, _) in code.blocks.iter().enumerate().filter(|(_, block)| block.label.is_some()) {
        labelled[folder.destinations[index]].push(index);
    }
    let kept = folder.kept_blocks();
    let mut rest = &kept[..];
    while let Some(&index) = rest.split_off_first() {
        folder.add_block(index, &labelled[index]);
        if folder.fold_exit::<M>(rest) {
            rest = &rest[1..];
        }
    }
    let Folder { insts, edits, blocks, .. } = folder;
    code.insts = insts;
    code.blocks = blocks;
    allocation.edits = edits;
}

impl<'a, T: Clone> Folder<'a, T> {
    fn new(code: &'a Code<T>, allocation: &'a Allocation) -> Self {
        let is_idle = |block: &Block| {
            let end = block.insts.end - u32::from(block.flow != Flow::Next);
            let insts = &code.insts[block.insts.start as usize..end as usize];
            !insts.iter().any(|inst| matches!(inst.kind, Kind::Machine(_) | Kind::Frame(_)))
                && block.frame != FrameState::Opening
                && allocation.edits_in(block.insts.clone()).is_empty()
        };
        let mut this = Self {
            code,
            allocation,
            cfg: Cfg::new(code),
            is_idle: code.blocks.iter().map(is_idle).collect(),
            destinations: Vec::new(),
            insts: Vec::with_capacity(code.insts.len()),
            edits: Vec::with_capacity(allocation.edits.len()),
            blocks: Vec::with_capacity(code.blocks.len()),
        };
        this.destinations = (0..code.blocks.len()).map(|index| this.find_destination(index)).collect();
        this
    }

    /// Where a block passes control on to, if it does nothing else.
    fn forwards_to(&self, index: usize) -> Option<usize> {
        match self.code.blocks[index].flow {
            Flow::Next | Flow::Jump if self.is_idle[index] => self.cfg.successors[index].first().map(|&to| to as usize),
            _ => None,
        }
    }

    fn find_destination(&self, index: usize) -> usize {
        let mut chain = std::iter::successors(Some(index), |&index| self.forwards_to(index)).take(LONGEST_CHAIN);
        chain.find(|&index| self.forwards_to(index).is_none()).unwrap_or(index)
    }

    /// A block that only passes control on is needed just for a jump that something falls into.
    fn kept_blocks(&self) -> Vec<usize> {
        let mut kept = Vec::new();
        let mut is_fallen_into = true;
        for (index, block) in self.code.blocks.iter().enumerate() {
            if self.destinations[index] == index || (is_fallen_into && block.flow == Flow::Jump) {
                kept.push(index);
                is_fallen_into = block.flow.falls_through();
            }
        }
        kept
    }

    /// Copies a block to the new code. Each label of the `labelled` ones comes first, in a block of its own.
    fn add_block(&mut self, index: usize, labelled: &[usize]) {
        let block = &self.code.blocks[index];
        for &other in labelled {
            let other = &self.code.blocks[other];
            let start = self.insts.len() as u32;
            let kind = Kind::Label(other.label.expect("it is labelled"));
            self.insts.push(Inst { kind, ..self.code.insts[other.insts.start as usize].clone() });
            let insts = start..start + 1;
            self.blocks.push(Block { insts, label: other.label, flow: Flow::Next, targets: SmallVec::new(), ..*block });
        }
        let body = block.body();
        let start = self.insts.len() as u32;
        for &(before, edit) in self.allocation.edits_in(body.clone()) {
            self.edits.push((start + (before - body.start), edit));
        }
        self.insts.extend_from_slice(&self.code.insts[body.start as usize..body.end as usize]);
        self.blocks.push(Block { insts: start..self.insts.len() as u32, label: None, ..block.clone() });
    }

    /// Improves the jump of the latest block, given the blocks that follow. Says whether the next is needless now.
    fn fold_exit<M: Machine<Op = T>>(&mut self, following: &[usize]) -> bool {
        let (Some(block), Some(exit)) = (self.blocks.last_mut(), self.insts.last_mut()) else { return false };
        let Some(label) = block.only_target() else { return false };
        let target = self.destinations[self.cfg.block_of(label)];
        let leads_to_target = |index: usize| self.destinations[index] == target;
        match (block.flow, &exit.kind, following) {
            (Flow::Jump, _, &[next, ..]) if leads_to_target(next) => {
                exit.kind = Kind::Nothing;
                block.flow = Flow::Next;
                block.targets.clear();
            }
            // Each copy of an indirect jump is predicted by itself.
            (Flow::Jump, ..) if self.is_idle[target] && self.code.blocks[target].flow == Flow::Indirect => {
                *exit = self.code.insts[self.code.blocks[target].insts.end as usize - 1].clone();
                // It goes to the same places as before, and listing them all for each copy would be quadratic.
            }
            // A branch over a jump becomes the opposite branch.
            (Flow::Branch, Kind::Machine(branch), &[next, after, ..])
                if leads_to_target(after)
                    && self.destinations[next] != next
                    && let Some(onward) = self.code.blocks[next].only_target()
                    && let Some(inverted) = M::inverted(branch, onward) =>
            {
                exit.kind = Kind::Machine(inverted);
                block.targets = smallvec![onward];
                return true;
            }
            _ => {}
        }
        false
    }
}
