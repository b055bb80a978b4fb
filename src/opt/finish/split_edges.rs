//! Puts a block on each critical edge, where copies and spills then have a place of their own.
//!
//! The block goes last unless the edge falls through or size counts most, and the code generator drops it again if it stays empty.
//! Leaves: only a `Jump`, `Branch` or `IndirectJump` leads to a block with phis.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::ir::{BlockId, Op};
use crate::opt::Goal;
use crate::opt::analysis::frequency::Frequencies;
use crate::opt::graph::Graph;

/// Returns the new order of the blocks.
pub fn run(graph: &mut Graph, order: Vec<BlockId>, frequencies: &Frequencies, goal: Goal) -> Vec<BlockId> {
    let mut placed = Vec::new();
    let mut last = Vec::new();
    let mut between = HashMap::new();
    for (position, &block) in order.iter().enumerate() {
        placed.push(block);
        let exit = graph[graph.exit(block)[0]].op;
        if !matches!(exit, Op::Branch { .. } | Op::Switch(..) | Op::Asm(_)) {
            continue;
        }
        let successors = graph[block].successors.clone();
        let is_branch = matches!(exit, Op::Branch { .. });
        let shares = shares(graph, block, frequencies);
        let first_new = placed.len();
        for (index, &target) in successors.iter().enumerate() {
            let is_critical = successors.len() > 1 && graph[target].predecessors.len() > 1;
            if !is_critical && (is_branch || !graph.has_phis(target)) {
                continue;
            }
            let is_next = order.get(position + 1) == Some(&target);
            let is_rare = frequencies.weighted.is_rare(block, target);
            if is_branch && !is_next && !is_rare && copies_before_branch(graph, block, target) {
                continue;
            }
            let new = graph.new_block_before(target);
            let share = shares[index];
            let blocks = &mut graph.function.blocks;
            blocks[new].frequency = (share * blocks[block].frequency).min(blocks[target].frequency);
            between.insert((block, target), new);
            if is_next && (goal == Goal::Size || !is_rare) {
                placed.push(new);
            } else if is_branch && goal == Goal::Size {
                // The jump to it is then a short one.
                placed.insert(first_new, new);
            } else {
                last.push(new);
            }
        }
        graph.map_targets(block, |target| between.get(&(block, target)).copied().unwrap_or(target));
    }
    for &block in &order {
        graph.map_phi_sources(block, |from| between.get(&(from, block)).copied().unwrap_or(from));
    }
    placed.extend(last);
    placed
}

/// For each successor of a block, the fraction of its runs that go there.
fn shares(graph: &Graph, block: BlockId, frequencies: &Frequencies) -> SmallVec<[f32; 2]> {
    let likelihood = |&to: &BlockId| frequencies.likelihood(graph, block, to);
    let likelihoods: SmallVec<[f32; 2]> = graph[block].successors.iter().map(likelihood).collect();
    let total: f32 = likelihoods.iter().sum();
    likelihoods.iter().map(|likelihood| likelihood / total).collect()
}

/// Whether an edge's copies are better made on both ways than at the price of a jump.
fn copies_before_branch(graph: &Graph, from: BlockId, to: BlockId) -> bool {
    /// Searching the inputs of more for each edge would be quadratic.
    const MOST_INPUTS: usize = 16;
    let frequency = |block: BlockId| graph.function.blocks[block].frequency;
    let sets_constant = || graph.phis(to).iter().any(|&(_, phi)| graph[graph.input(phi, from)].op.floats());
    let is_likely = frequency(to) >= frequency(from) / 2.0;
    is_likely && (graph.dominates(to, from) || graph[to].predecessors.len() <= MOST_INPUTS && sets_constant())
}
