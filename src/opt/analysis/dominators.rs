//! The control-flow graph: edges, reachability and dominators (Cooper, Harvey and Kennedy, "A Simple, Fast Dominance
//! Algorithm").

use smallvec::SmallVec;

use crate::id::Id;
use crate::ir::{BlockId, Op, Value};
use crate::opt::graph::Graph;

const UNREACHED: u32 = u32::MAX;

impl Graph {
    /// Brings the facts about blocks up to date after edges have changed. Unreachable blocks are emptied, and phis
    /// lose the inputs of edges that are gone.
    pub fn analyze(&mut self) {
        let order = self.reverse_postorder();
        for block in self.blocks.iter_mut().filter(|block| block.rank == UNREACHED) {
            block.insts = Vec::new();
        }
        for (rank, &block) in (0..).zip(&order) {
            self[block].rank = rank;
            for index in 0..self[block].successors.len() {
                let successor = self[block].successors[index];
                self[successor].predecessors.push(block);
            }
        }
        self.drop_stale_inputs(&order);
        let dominators = self.dominators(&order);
        self.order_by_dominance(&order, &dominators);
    }

    #[inline]
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        (self[above].rank..=self[above].last_dominated).contains(&self[below].rank)
    }

    /// The entry is its own.
    #[inline]
    pub fn dominator(&self, block: BlockId) -> BlockId {
        self.order[self[block].dominator as usize]
    }

    /// Takes an instruction out of its block, and moves what follows to a new one. The caller closes the old block.
    pub fn cut_after(&mut self, block: BlockId, value: Value) -> BlockId {
        let position = self[block].insts.iter().rposition(|&other| other == value).expect("it is there");
        let rest = self.new_block();
        self[rest].insts = self[block].insts.split_off(position + 1);
        self[block].insts.pop();
        rest
    }

    /// Brings all up to date after cuts. `ends` has, for each block that was cut, the one that now has its exit.
    pub fn finish_cuts(&mut self, ends: &[Option<BlockId>]) {
        for block in self.order.clone() {
            for (_, phi) in self.phis(block) {
                for (from, _) in &mut self.function.phis[phi] {
                    *from = ends[from.index()].unwrap_or(*from);
                }
            }
        }
        self.analyze();
        self.apply_replacements();
    }

    /// Also finds the successors of the blocks that it reaches, and marks the others.
    fn reverse_postorder(&mut self) -> Vec<BlockId> {
        for block in &mut self.blocks {
            block.rank = UNREACHED;
            block.predecessors.clear();
        }
        let mut listed_by = vec![None; self.blocks.len()];
        let mut order = Vec::new();
        let mut path = Vec::new();
        let mut next = Some(self.entry);
        loop {
            if let Some(block) = next.take().filter(|&block| self[block].rank == UNREACHED) {
                let mut successors = SmallVec::new();
                self.for_each_target(block, |target| {
                    successors.extend((listed_by[target.index()].replace(block) != Some(block)).then_some(target));
                });
                path.push((block, successors.len()));
                self[block].rank = 0;
                self[block].successors = successors;
            }
            match path.last_mut() {
                None => break,
                Some((_, 0)) => order.extend(path.pop().map(|(block, _)| block)),
                Some((block, left)) => {
                    *left -= 1;
                    next = Some(self[*block].successors[*left]);
                }
            }
        }
        order.reverse();
        order
    }

    fn for_each_target(&self, block: BlockId, mut visit: impl FnMut(BlockId)) {
        for &value in self.exit(block) {
            self.function.for_each_target(&self[value].op, &mut visit);
            if let Op::IndirectJump(_) = self[value].op {
                for (index, _) in (0..).zip(&self.function.blocks).filter(|(_, it)| it.symbol.is_some()) {
                    visit(BlockId(index));
                }
            }
        }
    }

    fn drop_stale_inputs(&mut self, order: &[BlockId]) {
        let mut leads_to = vec![None; self.blocks.len()];
        for &block in order {
            for (index, (_, phi)) in self.phis(block).into_iter().enumerate() {
                if index == 0 {
                    for predecessor in &self[block].predecessors {
                        leads_to[predecessor.index()] = Some(block);
                    }
                }
                self.function.phis[phi].retain(|(from, _)| leads_to[from.index()] == Some(block));
            }
        }
    }

    /// The immediate dominator of each block, all as positions in `order`.
    fn dominators(&self, order: &[BlockId]) -> Vec<u32> {
        let mut dominators = vec![UNREACHED; order.len()];
        dominators[0] = 0;
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (rank, &block) in order.iter().enumerate().skip(1) {
                let meet = |mut a: u32, mut b: u32| {
                    while a != b {
                        if a > b { a = dominators[a as usize] } else { b = dominators[b as usize] }
                    }
                    a
                };
                // Taking the latest predecessor first climbs a long chain of tests once, and not once for each.
                let known = self[block].predecessors.iter().rev().map(|&predecessor| self[predecessor].rank);
                let found =
                    known.filter(|&rank| dominators[rank as usize] != UNREACHED).reduce(meet).expect("it is reachable");
                has_changed |= std::mem::replace(&mut dominators[rank], found) != found;
            }
        }
        dominators
    }

    /// Walks the dominator tree from the top, taking a block's children in reverse postorder.
    fn order_by_dominance(&mut self, order: &[BlockId], dominators: &[u32]) {
        let mut sizes = vec![1_u32; order.len()];
        for index in (1..order.len()).rev() {
            sizes[dominators[index] as usize] += sizes[index];
        }
        let mut next_free = vec![0_u32; order.len()];
        self.order.clear();
        self.order.resize(order.len(), self.entry);
        for (index, &block) in order.iter().enumerate() {
            let parent = dominators[index] as usize;
            let rank = next_free[parent];
            next_free[parent] += sizes[index];
            next_free[index] = rank + 1;
            self[block].rank = rank;
            self[block].last_dominated = rank + sizes[index] - 1;
            self[block].dominator = self[order[parent]].rank;
            self.order[rank as usize] = block;
        }
    }
}
