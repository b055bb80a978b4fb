//! Guesses how often each block runs, from loops, `__builtin_expect` and the habits of C programs (Ball and Larus,
//! "Branch Prediction for Free").

use crate::id::Id;
use crate::ir::{BlockId, Callee, Condition, Op, Value};
use crate::opt::Context;
use crate::opt::analysis::loops::Loops;
use crate::opt::graph::Graph;

/// How many rounds a loop is taken to make.
const ROUNDS: f32 = 8.0;
/// The weights of an edge, beside 1 for an ordinary one.
const TO_COLD_BLOCK: f32 = 1.0 / 64.0;
const OUT_OF_LOOP: f32 = 1.0 / (ROUNDS - 1.0);
const IMPROBABLE: f32 = 0.5;
/// Keeps sums of frequencies meaningful however deep the nesting.
const RANGE: (f32, f32) = (1e-4, 1e6);

/// For each block, whether it runs only in unusual cases.
pub fn cold_blocks(graph: &Graph, context: &Context) -> Vec<bool> {
    let is_sign = |&value: &Value| match graph[value].op {
        Op::Unlikely | Op::Trap | Op::Unreachable => true,
        Op::Call(call) => {
            matches!(graph.function.calls[call].callee, Callee::Direct(symbol) if context.symbols[symbol.id].hints.is_cold)
        }
        _ => false,
    };
    let mut is_cold = vec![false; graph.blocks.len()];
    let mut is_doomed = vec![false; graph.blocks.len()];
    for &block in graph.order[1..].iter().rev() {
        let successors = &graph[block].successors;
        let ends = matches!(graph[graph.terminator(block)].op, Op::Trap | Op::Unreachable);
        is_doomed[block.index()] =
            ends || (!successors.is_empty() && successors.iter().all(|next| is_doomed[next.index()]));
    }
    for &block in &graph.order[1..] {
        let mut entrances = graph[block].predecessors.iter().filter(|&&from| graph[from].rank < graph[block].rank);
        let is_marked = is_doomed[block.index()]
            || (graph[block].predecessors.len() == 1 && graph[block].insts.iter().any(is_sign));
        is_cold[block.index()] = is_marked || entrances.all(|from| is_cold[from.index()]);
    }
    is_cold
}

pub struct Frequencies<'a> {
    graph: &'a Graph,
    pub loops: Loops,
    pub is_cold: Vec<bool>,
    /// For each block, how often it runs in one call of the function.
    pub counts: Vec<f32>,
}

impl<'a> Frequencies<'a> {
    pub fn new(graph: &'a Graph, context: &Context) -> Self {
        let mut this = Self {
            graph,
            loops: Loops::new(graph),
            is_cold: cold_blocks(graph, context),
            counts: vec![0.0; graph.blocks.len()],
        };
        this.counts[graph.entry.index()] = 1.0;
        for &block in &graph.order {
            let innermost = this.loops.of(block).map(|id| this.loops.all[id].header);
            let count = this.counts[block.index()];
            let count = match innermost {
                Some(header) if header == block => count * ROUNDS,
                _ => count.min(this.counts[innermost.unwrap_or(graph.entry).index()]),
            };
            let count = count.clamp(RANGE.0, RANGE.1);
            this.counts[block.index()] = count;
            let total: f32 = graph[block].successors.iter().map(|&next| this.weight(block, next)).sum();
            for &next in graph[block].successors.iter().filter(|&&next| graph[next].rank > graph[block].rank) {
                this.counts[next.index()] += count * this.weight(block, next) / total;
            }
        }
        this
    }

    /// How likely an edge is, beside the others from the same block.
    pub fn weight(&self, from: BlockId, to: BlockId) -> f32 {
        let graph = self.graph;
        if self.is_cold[to.index()] && !self.is_cold[from.index()] {
            return TO_COLD_BLOCK;
        }
        if self.loops.of(from).is_some_and(|id| !self.loops.contains(id, to)) {
            return OUT_OF_LOOP;
        }
        let Op::Branch { condition, nonzero, zero } = graph[graph.terminator(from)].op else { return 1.0 };
        let is_zero = |value: Value| graph.integer(value) == Some(0);
        // Numbers are seldom equal or negative, and pointers seldom null.
        let improbable = match graph[condition].op {
            Op::Compare(Condition::Equal, ..) => Some(nonzero),
            Op::Compare(Condition::NotEqual, ..) => Some(zero),
            Op::Compare(Condition::Less | Condition::LessEqual, _, bound) if is_zero(bound) => Some(nonzero),
            Op::Compare(Condition::Greater | Condition::GreaterEqual, _, bound) if is_zero(bound) => Some(zero),
            Op::Load { .. } | Op::Call(_) if graph[condition].ty.size() == 8 => Some(zero),
            _ => None,
        };
        if improbable == Some(to) { IMPROBABLE } else { 1.0 }
    }
}
