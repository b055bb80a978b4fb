//! Turns an optimised graph into the flat list that the code generator takes. It is still in SSA form.

mod addressing;
mod barriers;
mod block_layout;
mod flatten;
mod hints;
mod merge_returns;
mod schedule;
mod split_edges;

use crate::id::Id;
use crate::ir::Function;
use crate::opt::Goal;
use crate::opt::analysis::frequency::Frequencies;
use crate::opt::graph::Graph;
use crate::opt::machine::Machine;
use crate::target::Indexing;

pub fn run(mut graph: Graph, machine: &Machine, goal: Goal) -> Function {
    hints::remove(&mut graph);
    if goal != Goal::Debugging {
        merge_returns::run(&mut graph);
    }
    if machine.indexing == Indexing::Full && goal != Goal::Size {
        addressing::factor_products(&mut graph);
    }
    addressing::unshare(&mut graph, machine);
    let frequencies = Frequencies::new(&graph);
    let order = block_layout::order(&graph, &frequencies);
    let loops = &frequencies.loops;
    for &block in &order {
        let starts_loop = loops.of(block).is_some_and(|id| loops[id].header == block && loops[id].is_innermost);
        let described = &mut graph.function.blocks[block];
        described.frequency = frequencies.counts[block.index()];
        described.starts_hot_loop = starts_loop && !described.starts_fallback && !frequencies.is_cold[block.index()];
    }
    // The code generator reads the frequencies of blocks in their stead.
    graph.function.edge_weights.clear();
    graph.order = split_edges::run(&mut graph, order, &frequencies, goal);
    schedule::run(&mut graph);
    barriers::remove(&mut graph);
    graph.flatten()
}
