//! Leaves SSA form, and lays the graph out as the flat list that the code generator takes.
//!
//! Each phi becomes a variable of its own, which its predecessors write and its block reads at once. That is right
//! whatever the edges, and the register allocator removes most of the copies.

use hashbrown::HashMap;

use crate::diag::Loc;
use crate::id::Id;
use crate::ir::{BlockId, Function, Inst, Op, Type, Value};
use crate::opt::Context;
use crate::opt::analysis::frequency::Frequencies;
use crate::opt::finish::{block_layout, schedule};
use crate::opt::graph::Graph;

pub fn run(mut graph: Graph, context: &Context) -> Function {
    let frequencies = Frequencies::new(&graph, context);
    let order = block_layout::order(&graph, &frequencies);
    let Frequencies { counts, loops, is_cold, .. } = frequencies;
    for &block in &order {
        let starts_loop = loops.is_header(block) && loops.of(block).is_some_and(|id| loops.all[id].is_innermost);
        let described = &mut graph.function.blocks[block];
        described.frequency = counts[block.index()];
        described.starts_hot_loop = starts_loop && !is_cold[block.index()];
    }
    graph.order = split_edges(&mut graph, order);
    replace_phis(&mut graph);
    schedule::run(&mut graph);
    graph.flatten()
}

/// Puts a block on each edge from a choice to a meeting, where copies and spills then have a place of their own.
/// It goes last unless the edge falls through, and vanishes again if it stays empty.
fn split_edges(graph: &mut Graph, order: Vec<BlockId>) -> Vec<BlockId> {
    let mut placed = Vec::new();
    let mut last = Vec::new();
    let mut between = HashMap::new();
    for (position, &block) in order.iter().enumerate() {
        placed.push(block);
        let successors = graph[block].successors.clone();
        let frequency = graph.function.blocks[block].frequency;
        let is_branch = matches!(graph[graph.terminator(block)].op, Op::Branch { .. });
        for &target in successors.iter().filter(|_| successors.len() > 1) {
            let is_next = order.get(position + 1) == Some(&target);
            let is_described = |graph: &Graph| graph.function.blocks[target].symbol.is_some();
            if graph[target].predecessors.len() == 1
                || is_described(graph)
                || (is_branch && !is_next && copies_before_branch(graph, block, target))
            {
                continue;
            }
            let new = graph.new_block_before(target);
            graph.function.blocks[new].frequency =
                (frequency / successors.len() as f32).min(graph.function.blocks[target].frequency);
            between.insert((block, target), new);
            if is_next { placed.push(new) } else { last.push(new) }
        }
        graph.map_targets(block, |target| between.get(&(block, target)).copied().unwrap_or(target));
    }
    for &block in &order {
        for (_, phi) in graph.phis(block) {
            for (from, _) in &mut graph.function.phis[phi] {
                *from = between.get(&(*from, block)).copied().unwrap_or(*from);
            }
        }
    }
    placed.into_iter().chain(last).collect()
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

impl Graph {
    /// The blocks of [`Graph::order`] as one list, which starts with the values that float.
    pub fn flatten(mut self) -> Function {
        let mut numbers = vec![None; self.function.insts.len()];
        let mut insts = Vec::new();
        let mark = |op: Op| Inst { op, ty: Type::Void, loc: Loc::NONE };
        let mut is_placed = vec![false; self.blocks.len()];
        for &block in &self.order {
            is_placed[block.index()] = true;
            insts.push(mark(Op::Label(block)));
            let mut add =
                |value: Value| _ = numbers[value.index()].get_or_insert_with(|| Value::push(&mut insts, self[value]));
            if block == self.entry {
                for value in self.instructions() {
                    self.for_each_operand(value, |it| {
                        if self[it].op.floats() {
                            add(it)
                        }
                    });
                }
            }
            self[block].insts.iter().filter(|&&value| self[value].op != Op::Unlikely).for_each(|&value| add(value));
        }
        // A label that no jump reaches any more may still have had its address taken.
        for (block, _) in (0..)
            .map(BlockId)
            .zip(&self.function.blocks)
            .filter(|(id, it)| it.symbol.is_some() && !is_placed[id.index()])
        {
            insts.extend([Op::Label(block), Op::Unreachable].map(mark));
        }
        for inst in &mut insts {
            self.function.map_operands(&mut inst.op, |operand| numbers[operand.index()].unwrap_or(Value(u32::MAX)));
        }
        let weighted = self.function.edge_weights.drain();
        let edge_weights = weighted.filter_map(|(old, weights)| Some((numbers[old.index()]?, weights))).collect();
        Function { insts, edge_weights, is_optimized: true, ..self.function }
    }
}
