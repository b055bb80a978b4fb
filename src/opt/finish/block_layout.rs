//! Chooses the order of the blocks: loops stay together, the likelier way falls through, and cold code goes last.
//!
//! A block follows at least one of its predecessors, and so follows all that dominate it.

use std::collections::BinaryHeap;

use crate::id::Id;
use crate::ir::BlockId;
use crate::opt::analysis::frequency::Frequencies;
use crate::opt::graph::Graph;

pub fn order(graph: &Graph, frequencies: &Frequencies) -> Vec<BlockId> {
    let is_cold = |block: BlockId| frequencies.is_cold[block.index()];
    let waits_for =
        |block: BlockId, from: BlockId| graph[from].rank < graph[block].rank && (is_cold(block) || !is_cold(from));
    let mut waiting = vec![0; graph.blocks.len()];
    for &block in &graph.order {
        waiting[block.index()] = graph[block].predecessors.iter().filter(|&&from| waits_for(block, from)).count();
    }
    // Of the blocks that wait for nothing, the best is warm, deep in loops and was freed last.
    let mut ready = BinaryHeap::from([(true, 0, 0, graph.entry)]);
    let mut order = Vec::with_capacity(graph.order.len());
    let mut freed = 0;
    while let Some((.., block)) = ready.pop() {
        order.push(block);
        let mut successors = graph[block].successors.clone();
        successors.retain(|&mut next| waits_for(next, block));
        successors.reverse();
        successors.sort_by(|&a, &b| frequencies.weight(block, a).total_cmp(&frequencies.weight(block, b)));
        for next in successors {
            waiting[next.index()] -= 1;
            if waiting[next.index()] == 0 {
                freed += 1;
                ready.push((
                    !is_cold(next),
                    if is_cold(next) { 0 } else { frequencies.loops.depth(next) },
                    freed,
                    next,
                ));
            }
        }
    }
    order
}
