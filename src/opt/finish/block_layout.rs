//! Chooses the order of the blocks: loops stay together, the likelier way falls through, and cold code goes last.
//!
//! A block follows at least one of its predecessors, and so follows all that dominate it.

use std::collections::BinaryHeap;

use crate::id::Id;
use crate::ir::BlockId;
use crate::opt::analysis::frequency::Frequencies;
use crate::opt::graph::Graph;

/// A block whose predecessors have been placed. The greatest, by its fields in order, is placed next.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Ready {
    is_warm: bool,
    loop_depth: u32,
    /// How many blocks became ready before it.
    sequence: u32,
    block: BlockId,
}

pub fn order(graph: &Graph, frequencies: &Frequencies) -> Vec<BlockId> {
    let is_cold = |block: BlockId| frequencies.is_cold[block.index()];
    let waits_for = |block: BlockId, from: BlockId| graph.is_forward(from, block) && (is_cold(block) || !is_cold(from));
    // For each block, how many of the predecessors that it waits for are not placed yet.
    let mut waiting = vec![0; graph.blocks.len()];
    for &block in &graph.order {
        waiting[block.index()] = graph[block].predecessors.iter().filter(|&&from| waits_for(block, from)).count();
    }

    let mut ready = BinaryHeap::from([Ready { is_warm: true, loop_depth: 0, sequence: 0, block: graph.entry }]);
    let mut order = Vec::with_capacity(graph.order.len());
    let mut sequence = 0;
    while let Some(Ready { block, .. }) = ready.pop() {
        order.push(block);
        // The likeliest successor becomes ready last. Among equals, that is the first.
        let likelihood = |next: BlockId| frequencies.likelihood(graph, block, next);
        let mut successors = graph[block].successors.clone();
        successors.retain(|&mut next| waits_for(next, block));
        successors.reverse();
        successors.sort_by(|&a, &b| likelihood(a).total_cmp(&likelihood(b)));
        for next in successors {
            waiting[next.index()] -= 1;
            if waiting[next.index()] == 0 {
                sequence += 1;
                let loop_depth = if is_cold(next) { 0 } else { frequencies.loops.depth(next) };
                ready.push(Ready { is_warm: !is_cold(next), loop_depth, sequence, block: next });
            }
        }
    }
    order
}
