//! Memory dependence over the whole function, in the form of memory SSA: all of memory is one variable, which each
//! write gives a new *state*. Walking back from one state to an earlier one meets every write that may lie between.

use super::alias::{Aliases, Reach, Region};
use crate::id::Id;
use crate::ir::{BlockId, Value};
use crate::opt::graph::Graph;

/// How many states one question may look at, which keeps a pass linear.
const LONGEST_WALK: usize = 96;

id_type!(pub State => Definition);

/// What makes a state.
#[derive(Clone, Copy)]
pub enum Definition {
    Entry,
    Write {
        value: Value,
        previous: State,
    },
    /// The states at the ends of this block's predecessors meet.
    Merge(BlockId),
}

/// It stays true while a pass rewrites or removes instructions, but not once it adds writes or edges.
pub struct MemorySsa {
    definitions: Vec<Definition>,
    /// For each block.
    at_starts: Vec<State>,
    at_ends: Vec<State>,
    /// For each value that may write, the state that it leaves.
    after_writes: Vec<Option<State>>,
    /// For each state, the last walk that met it.
    met_in: Vec<u32>,
    walk: u32,
    pending: Vec<State>,
}

/// What has stopped a walk.
enum Obstacle {
    Write,
    NewScope,
}

impl MemorySsa {
    pub fn new(graph: &Graph) -> Self {
        let mut definitions = Vec::new();
        let entry = State::push(&mut definitions, Definition::Entry);
        let mut at_starts = vec![entry; graph.blocks.len()];
        let mut at_ends = at_starts.clone();
        let mut after_writes = vec![None; graph.function.insts.len()];
        for &block in &graph.order {
            let predecessors = &graph[block].predecessors;
            let mut state = predecessors.first().map_or(entry, |first| at_ends[first.index()]);
            if !predecessors.iter().all(|&from| graph.is_forward(from, block) && at_ends[from.index()] == state) {
                state = State::push(&mut definitions, Definition::Merge(block));
            }
            at_starts[block.index()] = state;
            for &value in graph[block].insts.iter().filter(|&&value| graph[value].op.may_write()) {
                state = State::push(&mut definitions, Definition::Write { value, previous: state });
                after_writes[value.index()] = Some(state);
            }
            at_ends[block.index()] = state;
        }
        let met_in = vec![0; definitions.len()];
        Self { definitions, at_starts, at_ends, after_writes, met_in, walk: 0, pending: Vec::new() }
    }

    pub fn at_start(&self, block: BlockId) -> State {
        self.at_starts[block.index()]
    }

    /// The state that an instruction leaves, if it may write.
    pub fn after(&self, value: Value) -> Option<State> {
        *self.after_writes.get(value.index())?
    }

    /// Whether nothing writes `region` on the way from a place with the state `then` to one that it dominates.
    pub fn is_unchanged(&mut self, graph: &Graph, aliases: &Aliases, region: Region, then: State, now: State) -> bool {
        match self.find_obstacle(graph, aliases, region, then, now) {
            None => true,
            Some(Obstacle::Write) => false,
            Some(Obstacle::NewScope) => self.is_unchanged(graph, aliases, region.unrestricted(), then, now),
        }
    }

    fn find_obstacle(
        &mut self,
        graph: &Graph,
        aliases: &Aliases,
        region: Region,
        then: State,
        now: State,
    ) -> Option<Obstacle> {
        self.walk += 1;
        self.met_in[then.index()] = self.walk;
        self.pending.clear();
        self.pending.push(now);
        let mut length = 0;
        while let Some(state) = self.pending.pop() {
            if self.met_in[state.index()] == self.walk {
                continue;
            }
            self.met_in[state.index()] = self.walk;
            match self.definitions[state] {
                Definition::Write { value, previous } if length < LONGEST_WALK => {
                    length += 1;
                    let written = aliases.footprint(graph, &graph[value].op).written;
                    if aliases.touches(&written, &region) {
                        return Some(if let Reach::Scope(_) = written { Obstacle::NewScope } else { Obstacle::Write });
                    }
                    self.pending.push(previous);
                }
                Definition::Merge(block) if length + graph[block].predecessors.len() <= LONGEST_WALK => {
                    length += graph[block].predecessors.len();
                    self.pending.extend(graph[block].predecessors.iter().map(|from| self.at_ends[from.index()]));
                }
                _ => return Some(Obstacle::Write),
            }
        }
        None
    }
}
