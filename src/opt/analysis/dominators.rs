//! The control-flow graph: edges, reachability, dominators and dominance frontiers (Cooper, Harvey and Kennedy,
//! "A Simple, Fast Dominance Algorithm").
//!
//! One block dominates another if every path from the entry to the other passes through it.

use smallvec::SmallVec;

use crate::id::Id;
use crate::ir::{BlockId, Op};
use crate::opt::graph::Graph;

const UNREACHED: u32 = u32::MAX;

/// A block on the path of a depth-first search.
struct Visit {
    block: BlockId,
    /// How many of its successors are still to be tried. The last is tried first.
    untried: usize,
}

impl Graph {
    /// Brings the facts about blocks up to date. A pass must call this after it has changed edges.
    /// Unreachable blocks are emptied, and phis lose the inputs of edges that are gone.
    pub fn update_cfg(&mut self) {
        self.analyses.loops.take();
        self.analyses.ranges.take();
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
        let dominators = self.immediate_dominators(&order);
        self.order_by_dominance(&order, &dominators);
    }

    #[inline]
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        (self[above].rank..=self[above].last_dominated).contains(&self[below].rank)
    }

    /// The nearest other block that dominates this one. The entry is its own.
    #[inline]
    pub fn dominator(&self, block: BlockId) -> BlockId {
        self.order[self[block].dominator as usize]
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self[block].rank != UNREACHED
    }

    /// Also finds the successors of the blocks that it reaches, and marks the others.
    fn reverse_postorder(&mut self) -> Vec<BlockId> {
        for block in &mut self.blocks {
            block.rank = UNREACHED;
            block.predecessors.clear();
        }
        let mut listed_by = vec![None; self.blocks.len()];
        let mut order = Vec::with_capacity(self.order.len());
        let mut path = vec![self.begin_visit(self.entry, &mut listed_by)];
        while let Some(visit) = path.last_mut() {
            if visit.untried == 0 {
                order.push(visit.block);
                path.pop();
                continue;
            }
            visit.untried -= 1;
            let next = self[visit.block].successors[visit.untried];
            if !self.is_reachable(next) {
                path.push(self.begin_visit(next, &mut listed_by));
            }
        }
        order.reverse();
        order
    }

    /// `listed_by` has, for each block, the last one that took it as a successor.
    #[inline]
    fn begin_visit(&mut self, block: BlockId, listed_by: &mut [Option<BlockId>]) -> Visit {
        let mut successors = SmallVec::new();
        self.for_each_target(block, |target| {
            if listed_by[target.index()] != Some(block) {
                listed_by[target.index()] = Some(block);
                successors.push(target);
            }
        });
        let untried = successors.len();
        self[block].rank = 0;
        self[block].successors = successors;
        Visit { block, untried }
    }

    fn for_each_target(&self, block: BlockId, mut visit: impl FnMut(BlockId)) {
        for &value in self.exit(block) {
            self.function.for_each_target(&self[value].op, &mut visit);
            if let Op::IndirectJump(_) = self[value].op {
                for (target, described) in (0..).map(BlockId).zip(&self.function.blocks) {
                    if described.symbol.is_some() {
                        visit(target);
                    }
                }
            }
        }
    }

    fn drop_stale_inputs(&mut self, order: &[BlockId]) {
        let mut leads_to = vec![None; self.blocks.len()];
        for &block in order.iter() {
            if !self.has_phis(block) {
                continue;
            }
            for predecessor in &self[block].predecessors {
                leads_to[predecessor.index()] = Some(block);
            }
            for &value in &self.blocks[block.index()].insts {
                let Op::Phi(phi) = self.function.insts[value].op else { break };
                self.function.phis[phi].retain(|(from, _)| leads_to[from.index()] == Some(block));
            }
        }
    }

    /// For each block, all as positions in `order`.
    fn immediate_dominators(&self, order: &[BlockId]) -> Vec<u32> {
        let mut tree = Tree { parents: vec![UNREACHED; order.len()], passed_in: vec![0; order.len()], search: 0 };
        tree.parents[0] = 0;
        // The first round does not see the edges that lead back, so only their targets can change in the second.
        let mut reentered = Vec::new();
        let parent_of = |tree: &mut Tree, rank: usize| match self[order[rank]].predecessors[..] {
            [only] => self[only].rank,
            ref all => tree.common_ancestor(all.iter().map(|&from| self[from].rank)),
        };
        for rank in 1..order.len() {
            tree.parents[rank] = parent_of(&mut tree, rank);
            if self[order[rank]].predecessors.iter().any(|&from| self[from].rank as usize >= rank) {
                reentered.push(rank);
            }
        }
        // That takes a cycle with two ways in.
        let mut has_changed = reentered.into_iter().any(|rank| parent_of(&mut tree, rank) != tree.parents[rank]);
        while has_changed {
            has_changed = false;
            for rank in 1..order.len() {
                let parent = parent_of(&mut tree, rank);
                has_changed |= tree.parents[rank] != parent;
                tree.parents[rank] = parent;
            }
        }
        tree.parents
    }

    /// Walks the dominator tree from the top, taking a block's children in reverse postorder.
    fn order_by_dominance(&mut self, order: &[BlockId], dominators: &[u32]) {
        let mut subtree_sizes = vec![1_u32; order.len()];
        for index in (1..order.len()).rev() {
            subtree_sizes[dominators[index] as usize] += subtree_sizes[index];
        }
        // For each block, the rank that its next child gets.
        let mut next_free = vec![0_u32; order.len()];
        self.order.clear();
        self.order.resize(order.len(), self.entry);
        for (index, &block) in order.iter().enumerate() {
            let parent = dominators[index] as usize;
            let rank = next_free[parent];
            next_free[parent] += subtree_sizes[index];
            next_free[index] = rank + 1;
            self[block].rank = rank;
            self[block].last_dominated = rank + subtree_sizes[index] - 1;
            self[block].dominator = self[order[parent]].rank;
            self.order[rank as usize] = block;
        }
    }
}

/// The dominator tree while it is built. A node is a position in reverse postorder, so it is above its parent's.
struct Tree {
    parents: Vec<u32>,
    /// For each node, the last search that climbed past it.
    passed_in: Vec<usize>,
    search: usize,
}

impl Tree {
    /// Of those nodes that are in the tree so far. No node is climbed past twice, or the end of a long `else if` chain
    /// would take quadratic time.
    #[inline]
    fn common_ancestor(&mut self, nodes: impl Iterator<Item = u32>) -> u32 {
        self.search += 1;
        let mut ancestor = UNREACHED;
        for mut node in nodes {
            if self.parents[node as usize] == UNREACHED {
                continue;
            }
            if ancestor == UNREACHED {
                ancestor = node;
            }
            while node != ancestor && self.passed_in[node as usize] != self.search {
                let deeper = if node > ancestor { &mut node } else { &mut ancestor };
                self.passed_in[*deeper as usize] = self.search;
                *deeper = self.parents[*deeper as usize];
            }
        }
        ancestor
    }
}

/// For each block, the first blocks after it that it does not dominate. These are where a variable that the block
/// writes may meet another value.
pub struct Frontiers {
    frontiers: Vec<SmallVec<[BlockId; 2]>>,
    /// For each block, the last search that found it.
    found_in: Vec<u32>,
    search: u32,
    pending: Vec<BlockId>,
}

impl Frontiers {
    pub fn new(graph: &Graph) -> Self {
        let mut frontiers = vec![SmallVec::new(); graph.blocks.len()];
        for &join in graph.order.iter().filter(|&&block| graph[block].predecessors.len() > 1) {
            for &predecessor in &graph[join].predecessors {
                let mut block = predecessor;
                while block != graph.dominator(join) && frontiers[block.index()].last() != Some(&join) {
                    frontiers[block.index()].push(join);
                    block = graph.dominator(block);
                }
            }
        }
        Self { frontiers, found_in: vec![0; graph.blocks.len()], search: 0, pending: Vec::new() }
    }

    /// Visits the blocks that may need a phi for a variable that `writers` write: their iterated frontier.
    pub fn for_each_join(&mut self, writers: impl IntoIterator<Item = BlockId>, mut visit: impl FnMut(BlockId)) {
        self.search += 1;
        self.pending.extend(writers);
        while let Some(block) = self.pending.pop() {
            for &join in &self.frontiers[block.index()] {
                if self.found_in[join.index()] != self.search {
                    self.found_in[join.index()] = self.search;
                    self.pending.push(join);
                    visit(join);
                }
            }
        }
    }
}
