//! Turns an optimised graph into the flat list that the code generator takes. It is still in SSA form.

mod block_layout;
mod flatten;
mod hints;
mod schedule;
mod split_edges;

use crate::id::Id;
use crate::ir::Function;
use crate::opt::analysis::frequency::Frequencies;
use crate::opt::graph::Graph;

pub fn run(mut graph: Graph) -> Function {
    hints::remove(&mut graph);
    let frequencies = Frequencies::new(&graph);
    let order = block_layout::order(&graph, &frequencies);
    let loops = &frequencies.loops;
    for &block in &order {
        let starts_loop = loops.of(block).is_some_and(|id| loops[id].header == block && loops[id].is_innermost);
        let described = &mut graph.function.blocks[block];
        described.frequency = frequencies.counts[block.index()];
        described.starts_hot_loop = starts_loop && !frequencies.is_cold[block.index()];
    }
    // The code generator reads the frequencies of blocks in their stead.
    graph.function.edge_weights.clear();
    graph.order = split_edges::run(&mut graph, order, &frequencies);
    schedule::run(&mut graph);
    graph.flatten()
}
