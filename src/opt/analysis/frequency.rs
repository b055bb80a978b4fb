//! How often each block runs, and how likely each edge is.
//!
//! An edge's weight decides where it has one. The rest is guessed from loops and from the habits of C programs (Ball
//! and Larus, "Branch Prediction for Free").

use std::sync::Arc;

use hashbrown::HashMap;

use super::loops::{LoopId, Loops};
use crate::id::Id;
use crate::ir::{BlockId, Condition, Op, Value};
use crate::opt::graph::Graph;

/// How many rounds a loop is taken to make.
const ROUNDS: f32 = 8.0;
/// The likelihoods of edges, beside 1 for an ordinary one.
const TO_COLD_BLOCK: f32 = 1.0 / 64.0;
const OUT_OF_LOOP: f32 = 1.0 / (ROUNDS - 1.0);
const IMPROBABLE: f32 = 0.5;
/// An edge whose weight makes it no likelier than this is rare.
const RARE: f32 = 1.0 / 32.0;
/// Only an edge that a profile never saw taken is as unlikely as this.
const NEVER: f32 = 1e-6;
/// The rounds of loops are worked out from a profile for nests up to this deep.
const DEEPEST_MEASURED: usize = 4;
const MOST_ROUNDS: f32 = 1e4;
/// These keep sums of frequencies meaningful however deep the nesting.
const LEAST_FREQUENCY: f32 = 1e-4;
const GREATEST_FREQUENCY: f32 = 1e6;

/// The edges that have weights, each with its weight over that of the heaviest edge from the same block.
pub struct WeightedEdges(HashMap<(BlockId, BlockId), f32>);

impl WeightedEdges {
    pub fn new(graph: &Graph) -> Self {
        let mut edges = HashMap::new();
        if graph.function.edge_weights.is_empty() {
            return Self(edges);
        }
        for &from in graph.order.iter().filter(|&&block| graph[block].successors.len() > 1) {
            let Some(weights) = graph.weights(from) else { continue };
            // Edges that have come to share a target add up.
            for edge in weights {
                *edges.entry((from, edge.target)).or_default() += edge.weight as f32;
            }
            let successors = &graph[from].successors;
            let heaviest = successors.iter().filter_map(|&to| edges.get(&(from, to)).copied()).fold(1.0, f32::max);
            for &to in successors {
                edges.entry((from, to)).and_modify(|weight| *weight = (*weight / heaviest).max(NEVER));
            }
        }
        Self(edges)
    }

    #[inline]
    pub fn likelihood(&self, from: BlockId, to: BlockId) -> Option<f32> {
        self.0.get(&(from, to)).copied()
    }

    #[inline]
    pub fn is_rare(&self, from: BlockId, to: BlockId) -> bool {
        self.likelihood(from, to).is_some_and(|likelihood| likelihood <= RARE)
    }

    /// For each block, whether it runs only in unusual cases: the function cannot return from it, or only rare edges
    /// and other cold blocks lead to it.
    pub fn cold_blocks(&self, graph: &Graph) -> Vec<bool> {
        let mut is_cold = vec![false; graph.blocks.len()];
        // A profile shows the exit of a long loop as rare, and yet all calls take it.
        let is_measured = graph.is_measured();
        let limit = if is_measured { NEVER } else { RARE };
        let is_unusual = |from, to| self.likelihood(from, to).is_some_and(|likelihood| likelihood <= limit);
        for &block in graph.order[1..].iter().rev().filter(|_| !is_measured) {
            let successors = &graph[block].successors;
            is_cold[block.index()] = match graph[graph.terminator(block)].op {
                Op::Trap | Op::Unreachable => true,
                _ => !successors.is_empty() && successors.iter().all(|next| is_cold[next.index()]),
            };
        }
        for &block in &graph.order[1..] {
            let mut entrances = graph[block].predecessors.iter().filter(|&&from| graph.is_forward(from, block));
            is_cold[block.index()] |= entrances.all(|&from| is_cold[from.index()] || is_unusual(from, block));
        }
        is_cold
    }
}

impl Graph {
    /// Whether its weights come from a profile in which it ran.
    fn is_measured(&self) -> bool {
        self.function.heat.is_some_and(|heat| heat > 0.0)
    }
}

pub struct Frequencies {
    pub loops: Arc<Loops>,
    pub weighted: WeightedEdges,
    /// For each block.
    pub is_cold: Vec<bool>,
    /// For each block, how often it runs in one call of the function.
    pub counts: Vec<f32>,
}

impl Frequencies {
    pub fn new(graph: &Graph) -> Self {
        let weighted = WeightedEdges::new(graph);
        let is_cold = weighted.cold_blocks(graph);
        let mut this = Self { loops: graph.loops(), weighted, is_cold, counts: vec![0.0; graph.blocks.len()] };
        let mut rounds = vec![ROUNDS; this.loops.ids().len()];
        this.spread(graph, &rounds);
        if graph.is_measured() && !rounds.is_empty() {
            // A loop's rounds come out right once those of the loops within it are.
            for _ in 0..DEEPEST_MEASURED {
                rounds = this.loops.ids().map(|id| this.rounds_of(graph, id)).collect();
                this.spread(graph, &rounds);
            }
        }
        this
    }

    /// By the share of a loop's rounds that lead back to its header.
    fn rounds_of(&self, graph: &Graph, id: LoopId) -> f32 {
        let natural = &self.loops[id];
        let going_back = |&latch: &BlockId| {
            let total: f32 = graph[latch].successors.iter().map(|&next| self.likelihood(graph, latch, next)).sum();
            self.counts[latch.index()] * self.likelihood(graph, latch, natural.header) / total
        };
        let share = natural.latches.iter().map(going_back).sum::<f32>() / self.counts[natural.header.index()];
        1.0 / (1.0 - share).max(1.0 / MOST_ROUNDS)
    }

    /// Sets all counts, given the rounds of each loop.
    fn spread(&mut self, graph: &Graph, rounds: &[f32]) {
        self.counts.fill(0.0);
        self.counts[graph.entry.index()] = 1.0;
        for &block in &graph.order {
            self.spread_from(graph, block, rounds);
        }
    }

    /// Settles a block's count, and shares it among the blocks after it.
    fn spread_from(&mut self, graph: &Graph, block: BlockId, rounds: &[f32]) {
        let arriving = self.counts[block.index()];
        let count = match self.loops.of(block) {
            Some(id) if self.loops[id].header == block => arriving * rounds[id.index()],
            id => arriving.min(self.counts[id.map_or(graph.entry, |id| self.loops[id].header).index()]),
        };
        let count = count.clamp(LEAST_FREQUENCY, GREATEST_FREQUENCY);
        self.counts[block.index()] = count;

        let successors = &graph[block].successors;
        let total: f32 = successors.iter().map(|&next| self.likelihood(graph, block, next)).sum();
        for &next in successors.iter().filter(|&&next| graph.is_forward(block, next)) {
            self.counts[next.index()] += count * self.likelihood(graph, block, next) / total;
        }
    }

    /// How likely an edge is, beside the others from the same block.
    pub fn likelihood(&self, graph: &Graph, from: BlockId, to: BlockId) -> f32 {
        if graph[from].successors.len() == 1 {
            return 1.0;
        }
        let given = self.weighted.likelihood(from, to);
        if self.is_cold[to.index()] && !self.is_cold[from.index()] {
            return given.unwrap_or(1.0).min(TO_COLD_BLOCK);
        }
        match given {
            Some(likelihood) => likelihood,
            None if self.loops.of(from).is_some_and(|id| !self.loops.contains(id, to)) => OUT_OF_LOOP,
            None if improbable_target(graph, from) == Some(to) => IMPROBABLE,
            None => 1.0,
        }
    }
}

/// Numbers are seldom equal or negative, and pointers are seldom null.
fn improbable_target(graph: &Graph, block: BlockId) -> Option<BlockId> {
    let Op::Branch { condition, nonzero, zero } = graph[graph.terminator(block)].op else { return None };
    let is_zero = |value: Value| graph.integer(value) == Some(0);
    match graph[condition].op {
        Op::Compare(Condition::Equal, ..) => Some(nonzero),
        Op::Compare(Condition::NotEqual, ..) => Some(zero),
        Op::Compare(Condition::Less | Condition::LessEqual, _, bound) if is_zero(bound) => Some(nonzero),
        Op::Compare(Condition::Greater | Condition::GreaterEqual, _, bound) if is_zero(bound) => Some(zero),
        Op::Load { .. } | Op::Call(_) if graph[condition].ty.size() == 8 => Some(zero),
        _ => None,
    }
}
