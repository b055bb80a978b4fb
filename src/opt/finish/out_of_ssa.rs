//! Leaves SSA form, and lays the graph out as the flat list that the code generator takes.
//!
//! Each phi becomes a variable of its own, which its predecessors write and its block reads at once. That is right
//! whatever the edges, and the register allocator removes most of the copies.

use hashbrown::HashMap;

use crate::id::Id;
use crate::ir::{BlockId, Function, Op};
use crate::opt::analysis::frequency::Frequencies;
use crate::opt::finish::{block_layout, schedule};
use crate::opt::graph::Graph;

pub fn run(mut graph: Graph) -> Function {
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
    graph.order = split_edges(&mut graph, order, &frequencies);
    replace_phis(&mut graph);
    schedule::run(&mut graph);
    graph.flatten()
}

/// Puts a block on each edge from a choice to a meeting, where copies and spills then have a place of their own.
/// It goes last unless the edge falls through, and vanishes again if it stays empty. Returns the new order.
fn split_edges(graph: &mut Graph, order: Vec<BlockId>, frequencies: &Frequencies) -> Vec<BlockId> {
    let mut placed = Vec::new();
    let mut last = Vec::new();
    let mut between = HashMap::new();
    for (position, &block) in order.iter().enumerate() {
        placed.push(block);
        if graph[block].successors.len() < 2 {
            continue;
        }
        let successors = graph[block].successors.clone();
        let is_branch = matches!(graph[graph.terminator(block)].op, Op::Branch { .. });
        for &target in &successors {
            if graph[target].predecessors.len() == 1 || graph.function.blocks[target].symbol.is_some() {
                continue;
            }
            let is_next = order.get(position + 1) == Some(&target);
            let is_rare = frequencies.weighted.is_rare(block, target);
            if is_branch && !is_next && !is_rare && copies_before_branch(graph, block, target) {
                continue;
            }
            let new = graph.new_block_before(target);
            let share = frequencies.weighted.likelihood(block, target).unwrap_or(1.0) / successors.len() as f32;
            let blocks = &mut graph.function.blocks;
            blocks[new].frequency = (share * blocks[block].frequency).min(blocks[target].frequency);
            between.insert((block, target), new);
            if is_next && !is_rare { placed.push(new) } else { last.push(new) }
        }
        graph.map_targets(block, |target| between.get(&(block, target)).copied().unwrap_or(target));
    }
    for &block in &order {
        graph.map_phi_sources(block, |from| between.get(&(from, block)).copied().unwrap_or(from));
    }
    placed.extend(last);
    placed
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

fn replace_phis(graph: &mut Graph) {
    for block in graph.order.clone() {
        for (value, phi) in graph.phis(block) {
            let variable = graph.new_variable(graph[value].ty);
            graph.function.slots[variable].weight = (4.0 * graph.function.blocks[block].frequency) as u32;
            for (from, input) in std::mem::take(&mut graph.function.phis[phi]) {
                let store = graph.store_variable(variable, input);
                graph.insert_before_exit(from, store);
            }
            let load = graph.load_variable(variable);
            graph[value].op = graph[load].op;
        }
    }
}
