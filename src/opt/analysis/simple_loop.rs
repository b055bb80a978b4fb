//! The loops that passes rewrite as a whole: those with one way in and one way back, and mostly innermost ones.

use std::sync::Arc;

use super::loops::{LoopId, Loops};
use super::ranges::Ranges;
use super::uses::Uses;
use crate::id::Id;
use crate::ir::{BinaryOp, BlockId, Op, PhiId, Value};
use crate::opt::graph::Graph;

/// What a pass knows of a function before it rewrites its simple loops one by one.
///
/// It stays true for the other loops while the pass adds blocks around one, so the pass calls
/// [`Graph::update_cfg`] only once, at the end.
pub struct Survey {
    pub loops: Arc<Loops>,
    pub ranges: Arc<Ranges>,
    pub uses: Arc<Uses>,
    homes: Vec<Option<BlockId>>,
    pub simple_loops: Vec<SimpleLoop>,
}

pub struct SimpleLoop {
    pub id: LoopId,
    pub preheader: BlockId,
    pub header: BlockId,
    pub latch: BlockId,
    /// In the graph's order.
    pub blocks: Vec<BlockId>,
    pub insts: Vec<Value>,
    /// Where the latch goes after the last round, if it has the choice.
    pub exit: Option<BlockId>,
    /// Other blocks can leave the loop too.
    pub has_side_exits: bool,
    /// It has only pure operations, ordinary loads and stores, and branches, and no cycle that is not a loop.
    pub is_plain: bool,
    pub has_stores: bool,
    /// Some phi of its header is added to. Without one, nothing in it moves by a fixed step.
    pub has_counter: bool,
    /// Its values that are used after it.
    pub results: Vec<Value>,
    /// It is a slow copy of a loop, or does its last few rounds, so it is not worth more code.
    pub is_fallback: bool,
}

/// A phi in a loop's header.
#[derive(Clone, Copy)]
pub struct Carried {
    pub value: Value,
    pub inputs: PhiId,
    /// Its value in the first round.
    pub start: Value,
    /// Its value in the next round.
    pub next: Value,
}

impl Survey {
    /// Needs: preheaders. `None` if no simple loop among `ids` has at most `largest` instructions and is `wanted`.
    pub fn new(graph: &Graph, ids: &[LoopId], largest: usize, wanted: impl Fn(&SimpleLoop) -> bool) -> Option<Self> {
        let loops = graph.loops();
        let all = ids.iter().copied().filter_map(|id| SimpleLoop::new(graph, &loops, id));
        let simple_loops: Vec<_> = all.filter(|simple| simple.insts.len() <= largest && wanted(simple)).collect();
        if simple_loops.is_empty() || graph.function.calls_returns_twice {
            return None;
        }
        let mut this = Self { loops, ranges: graph.ranges(), homes: graph.homes(), uses: graph.uses(), simple_loops };
        for index in 0..this.simple_loops.len() {
            this.simple_loops[index].results = this.results(&this.simple_loops[index]);
        }
        Some(this)
    }

    /// The block that held a value when the survey was made.
    pub fn home(&self, value: Value) -> Option<BlockId> {
        *self.homes.get(value.index())?
    }

    pub fn is_inside(&self, simple: &SimpleLoop, value: Value) -> bool {
        self.home(value).is_some_and(|home| self.loops.contains(simple.id, home))
    }

    fn results(&self, simple: &SimpleLoop) -> Vec<Value> {
        let is_used_outside = |&value: &Value| self.uses.users(value).iter().any(|&user| !self.is_inside(simple, user));
        simple.insts.iter().copied().filter(is_used_outside).collect()
    }

    /// Whether every round that ends at the latch computes a value.
    pub fn always_computes(&self, graph: &Graph, simple: &SimpleLoop, value: Value) -> bool {
        self.home(value).is_some_and(|home| graph.dominates(home, simple.latch))
    }
}

impl SimpleLoop {
    fn new(graph: &Graph, loops: &Loops, id: LoopId) -> Option<Self> {
        let natural = &loops[id];
        let [latch] = natural.latches[..] else { return None };
        let header = natural.header;
        let preheader = natural.preheader?;
        let blocks = loops.blocks(graph, id);
        let insts: Vec<_> = graph.instructions_of(&blocks).collect();
        let is_outside = |&block: &BlockId| !loops.contains(id, block);
        let exit = match graph[graph.terminator(latch)].op {
            Op::Branch { nonzero, zero, .. } => [nonzero, zero].into_iter().find(is_outside),
            _ => None,
        };
        let has_side_exits =
            blocks.iter().any(|&block| block != latch && graph[block].successors.iter().any(is_outside));
        let closes_odd_cycle = |from: BlockId, to: BlockId| !graph.is_forward(from, to) && !graph.dominates(to, from);
        let has_odd_cycle = blocks[1..]
            .iter()
            .any(|&block| graph[block].predecessors.iter().any(|&from| closes_odd_cycle(from, block)));
        let is_plain = !has_odd_cycle && insts.iter().all(|&value| is_plain(graph[value].op));
        let is_fallback = graph.function.blocks[header].starts_fallback;
        let has_stores = insts.iter().any(|&value| matches!(graph[value].op, Op::Store { .. }));
        let is_sum =
            |next: Value| matches!(graph[next].op, Op::Binary(BinaryOp::Add | BinaryOp::Sub, ..) | Op::Offset(..));
        let has_counter = graph.phis(header).iter().any(|&(_, phi)| is_sum(graph.input(phi, latch)));
        let results = Vec::new();
        Some(Self {
            id,
            preheader,
            header,
            latch,
            blocks,
            insts,
            exit,
            has_side_exits,
            is_plain,
            has_stores,
            has_counter,
            results,
            is_fallback,
        })
    }

    /// Whether it is plain, is worth more code, and may be counted by its only exit.
    pub fn runs_to_its_end(&self) -> bool {
        self.is_plain && self.has_counter && !self.is_fallback && !self.has_side_exits && self.exit.is_some()
    }

    pub fn carried(&self, graph: &Graph) -> Vec<Carried> {
        let carried = |(value, inputs)| Carried {
            value,
            inputs,
            start: graph.input(inputs, self.preheader),
            next: graph.input(inputs, self.latch),
        };
        graph.phis(self.header).into_iter().map(carried).collect()
    }

    /// Whether a `restrict` scope starts in each round, so that what it promises does not hold between rounds.
    pub fn enters_scope(&self, graph: &Graph) -> bool {
        self.insts.iter().any(|&value| matches!(graph[value].op, Op::EnterScope(_)))
    }
}

fn is_plain(op: Op) -> bool {
    match op {
        Op::Load { access, .. } | Op::Store { access, .. } => access.is_ordinary(),
        Op::Phi(_) | Op::Jump(_) | Op::Branch { .. } | Op::EnterScope(_) => true,
        _ => op.is_pure(),
    }
}
