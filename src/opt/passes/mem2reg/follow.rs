//! For `-g`, notes at each instruction which value each promoted variable of the source has there.
//!
//! Runs while the loads and stores are still in place. See [`crate::ir::bindings`].

use super::{NewPhi, Variable, slot_of};
use crate::id::Id;
use crate::ir::bindings::{Binding, Known, MOST_BINDINGS, Part, StateId};
use crate::ir::{BlockId, Op, SlotId, Value};
use crate::opt::analysis::dominators::Frontiers;
use crate::opt::graph::Graph;

/// Variables are followed until the blocks where their values meet are this many for each instruction.
const MOST_JOINS_PER_INSTRUCTION: usize = 32;

/// What a promoted slot holds.
#[derive(Clone, Copy)]
struct Held {
    slot: SlotId,
    value: Value,
}

struct Follower {
    /// For each slot that is followed.
    parts: Vec<Option<Part>>,
    /// At the instruction in hand, the latest last.
    held: Vec<Held>,
    /// An instruction's old state and its new one, until `held` changes.
    latest: Option<(StateId, StateId)>,
}

pub fn run(graph: &mut Graph, variables: &[Variable], phis: &[Vec<NewPhi>]) {
    let mut follower = Follower { parts: vec![None; variables.len()], held: Vec::new(), latest: None };
    let joins = follower.choose_variables(graph, variables);
    if follower.parts.iter().all(Option::is_none) {
        return;
    }
    let mut at_ends = vec![Vec::new(); graph.blocks.len()];
    for block in graph.order.clone() {
        if block != graph.entry {
            follower.held.clone_from(&at_ends[graph.dominator(block).index()]);
        }
        // A variable that nothing reads any more has no phi where its values meet, and so no known value.
        follower.held.retain(|held| joins[block.index()].binary_search(&held.slot).is_err());
        for phi in &phis[block.index()] {
            follower.assign(phi.slot, phi.value);
        }
        follower.walk(graph, block);
        at_ends[block.index()] = follower.held.clone();
    }
}

impl Follower {
    /// Sets `parts`. Returns, for each block, the slots whose values meet there, in order.
    fn choose_variables(&mut self, graph: &Graph, variables: &[Variable]) -> Vec<Vec<SlotId>> {
        let mut joins = vec![Vec::new(); graph.blocks.len()];
        let mut frontiers = Frontiers::new(graph);
        let mut budget = MOST_JOINS_PER_INSTRUCTION * graph.instruction_count();
        for (slot, variable) in (0..).map(SlotId).zip(variables) {
            let part = graph.function.origins.bindings.part_in(slot);
            if part.is_none() || !variable.is_promoted || variable.accesses == 0 || budget == 0 {
                continue;
            }
            self.parts[slot.index()] = part;
            frontiers.for_each_join(variable.written_in.iter().copied(), |join| {
                joins[join.index()].push(slot);
                budget = budget.saturating_sub(1);
            });
        }
        joins
    }

    fn walk(&mut self, graph: &mut Graph, block: BlockId) {
        self.latest = None;
        for value in graph[block].insts.clone() {
            if let Some(old) = graph.function.state_of(value) {
                let new = self.state_with(graph, old);
                graph.function.set_state(value, new);
            }
            let op = graph[value].op;
            if let (Op::Store { value: stored, .. }, Some(slot)) = (op, slot_of(&op)) {
                self.forget_closed_scopes(graph, value);
                self.assign(slot, stored);
            }
        }
    }

    fn assign(&mut self, slot: SlotId, value: Value) {
        if self.parts[slot.index()].is_none() {
            return;
        }
        self.held.retain(|held| held.slot != slot);
        if self.held.len() < MOST_BINDINGS {
            self.held.push(Held { slot, value });
        }
        self.latest = None;
    }

    /// This only saves space. Until calls are inlined, the slots' ranges still count the front end's instructions.
    fn forget_closed_scopes(&mut self, graph: &Graph, position: Value) {
        let function = &graph.function;
        if graph.inlining_depth == 0 && position.0 < function.origins.bindings.original_count {
            self.held.retain(|held| function.slots[held.slot].live.end > position.0);
        }
    }

    /// The state that says what is held now, besides what an earlier run of the pass has said.
    fn state_with(&mut self, graph: &mut Graph, old: StateId) -> StateId {
        if let Some((_, new)) = self.latest.filter(|&(known, _)| known == old) {
            return new;
        }
        if self.held.is_empty() {
            return old;
        }
        let bindings = &mut graph.function.origins.bindings;
        let earlier = bindings.resolve(old, &graph.function.insts);
        let as_binding =
            |held: &Held| Some(Binding { part: self.parts[held.slot.index()]?, known: Known::Value(held.value) });
        let new = bindings.add_state(earlier.into_iter().chain(self.held.iter().filter_map(as_binding)));
        self.latest = Some((old, new));
        new
    }
}
