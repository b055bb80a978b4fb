//! Turns scalar slots into SSA values (Cytron and others, "Efficiently Computing Static Single Assignment Form").
//!
//! Leaves: the control-flow graph unchanged, and some phis that nothing uses. A variable that is read before it is
//! written reads as zero.
//! In very large functions, some variables stay in memory: see [`placement`].

mod follow;
mod placement;

use smallvec::SmallVec;

use crate::id::Id;
use crate::ir::{Address, Base, BlockId, Inst, Op, PhiId, SlotId, Value};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("mem2reg", run, Goal::Debugging).woken_by(Change::Values).required();

#[derive(Clone, Default)]
struct Variable {
    is_promoted: bool,
    written_in: SmallVec<[BlockId; 4]>,
    /// The blocks that read it before they write it.
    read_in: SmallVec<[BlockId; 4]>,
    /// The blocks that get a phi for it.
    joins: SmallVec<[BlockId; 4]>,
    /// The number of its loads and stores.
    accesses: usize,
}

fn run(graph: &mut Graph, _: &Context) -> Change {
    let mut variables = find_variables(graph);
    if variables.iter().all(|variable| variable.accesses == 0) {
        return Change::Nothing;
    }
    placement::run(graph, &mut variables);
    let phis = make_phis(graph, &variables);
    if graph.function.origins.bindings.are_followed() {
        follow::run(graph, &variables, &phis);
    }
    Renamer { variables: &variables, phis: &phis, current: vec![None; variables.len()], hidden: Vec::new() }.run(graph);
    graph.finish_replacing_walk();
    Change::Values
}

/// One for each slot.
fn find_variables(graph: &Graph) -> Vec<Variable> {
    let slots = graph.function.slots.iter();
    let mut variables: Vec<_> =
        slots.map(|slot| Variable { is_promoted: slot.scalar.is_some(), ..Variable::default() }).collect();
    for (_, slot) in &graph.function.parameters {
        variables[slot.index()].is_promoted = false;
    }
    for &block in &graph.order {
        for &value in &graph[block].insts {
            let Some(slot) = slot_of(&graph[value].op) else { continue };
            let variable = &mut variables[slot.index()];
            if !variable.is_promoted {
                continue;
            }
            variable.accesses += 1;
            if variable.written_in.last() == Some(&block) {
                continue;
            }
            if let Op::Store { .. } = graph[value].op {
                variable.written_in.push(block);
            } else if variable.read_in.last() != Some(&block) {
                variable.read_in.push(block);
            }
        }
    }
    variables
}

#[inline]
fn slot_of(op: &Op) -> Option<SlotId> {
    match *op {
        Op::Load { from: Address { base: Base::Slot(slot), .. }, .. }
        | Op::Store { to: Address { base: Base::Slot(slot), .. }, .. } => Some(slot),
        _ => None,
    }
}

#[derive(Clone, Copy)]
struct NewPhi {
    slot: SlotId,
    value: Value,
    inputs: PhiId,
}

/// Gives the phis of each block, which are not in it yet and have no inputs.
fn make_phis(graph: &mut Graph, variables: &[Variable]) -> Vec<Vec<NewPhi>> {
    let mut phis = vec![Vec::new(); graph.blocks.len()];
    for (slot, variable) in (0..).map(SlotId).zip(variables) {
        for &join in &variable.joins {
            let ty = graph.function.slots[slot].scalar.expect("it is promoted").widened();
            let inputs = PhiId::new(graph.function.phis.len());
            let value = graph.new_phi(Vec::with_capacity(graph[join].predecessors.len()), ty);
            phis[join.index()].push(NewPhi { slot, value, inputs });
        }
    }
    phis
}

/// Walks down the dominator tree, and replaces each load by the value that its variable holds there.
struct Renamer<'a> {
    variables: &'a [Variable],
    phis: &'a [Vec<NewPhi>],
    /// For each variable.
    current: Vec<Option<Value>>,
    hidden: Vec<Hidden>,
}

/// A variable's value that a store has replaced, in the blocks that the store dominates.
struct Hidden {
    slot: SlotId,
    value: Option<Value>,
    /// The rank of the last of those blocks.
    until: u32,
}

impl Renamer<'_> {
    fn run(mut self, graph: &mut Graph) {
        let mut kept = Vec::new();
        for rank in 0..graph.order.len() {
            let block = graph.order[rank];
            while let Some(hidden) = self.hidden.pop_if(|hidden| hidden.until < graph[block].rank) {
                self.current[hidden.slot.index()] = hidden.value;
            }
            let until = graph[block].last_dominated;
            for phi in &self.phis[block.index()] {
                self.assign(phi.slot, phi.value, until);
                kept.push(phi.value);
            }
            let mut insts = std::mem::take(&mut graph[block].insts);
            for value in insts.drain(..) {
                if self.rename(graph, value, until) {
                    kept.push(value);
                }
            }
            insts.append(&mut kept);
            graph[block].insts = insts;
            self.feed_successors(graph, block);
        }
    }

    #[inline]
    fn assign(&mut self, slot: SlotId, value: Value, until: u32) {
        let value = self.current[slot.index()].replace(value);
        self.hidden.push(Hidden { slot, value, until });
    }

    /// Returns whether the instruction stays.
    #[inline]
    fn rename(&mut self, graph: &mut Graph, value: Value, until: u32) -> bool {
        graph.refresh(value);
        let Inst { ref op, ty, .. } = graph[value];
        let Some(slot) = slot_of(op).filter(|slot| self.variables[slot.index()].is_promoted) else { return true };
        match *op {
            Op::Store { value: stored, .. } => self.assign(slot, stored, until),
            Op::Load { access, sign, .. } => {
                let held = self.current[slot.index()].unwrap_or_else(|| graph.constant(0, ty));
                if access.ty != ty {
                    graph[value].op = Op::Extend { value: held, from: access.ty, sign };
                    return true;
                }
                graph.replace(value, held);
            }
            _ => unreachable!("only loads and stores have slots"),
        }
        false
    }

    fn feed_successors(&self, graph: &mut Graph, block: BlockId) {
        for index in 0..graph[block].successors.len() {
            for phi in &self.phis[graph[block].successors[index].index()] {
                let input = self.current[phi.slot.index()].unwrap_or_else(|| graph.constant(0, graph[phi.value].ty));
                graph.function.phis[phi.inputs].push((block, input));
            }
        }
    }
}
