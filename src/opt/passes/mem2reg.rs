//! Turns scalar slots into SSA values (Cytron and others, "Efficiently Computing Static Single Assignment Form").
//!
//! Leaves: the control-flow graph unchanged, and some phis that nothing uses. A variable that is read before it is
//! written reads as zero.

use smallvec::SmallVec;

use crate::id::Id;
use crate::ir::{Address, Base, BlockId, Inst, Op, PhiId, SlotId, Value};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("mem2reg", run, Goal::Debugging).woken_by(Change::Values);

#[derive(Clone, Default)]
struct Variable {
    is_promoted: bool,
    written_in: SmallVec<[BlockId; 2]>,
    /// Some block reads it before writing it, so it may need phis.
    crosses_blocks: bool,
}

pub fn run(graph: &mut Graph, _: &Context) -> Change {
    let mut variables = vec![Variable::default(); graph.function.slots.len()];
    for (variable, slot) in variables.iter_mut().zip(&graph.function.slots) {
        variable.is_promoted = slot.scalar.is_some();
    }
    for (_, slot) in &graph.function.parameters {
        variables[slot.index()].is_promoted = false;
    }
    let mut is_needed = false;
    for &block in &graph.order {
        for &value in &graph[block].insts {
            let Some(variable) = slot_of(&graph[value].op).map(|slot| &mut variables[slot.index()]) else { continue };
            is_needed |= variable.is_promoted;
            if variable.written_in.last() != Some(&block) {
                match graph[value].op {
                    Op::Store { .. } => variable.written_in.push(block),
                    _ => variable.crosses_blocks = true,
                }
            }
        }
    }
    if is_needed {
        let phis = place_phis(graph, &variables);
        rename(graph, &variables, &phis);
        graph.finish_replacing_walk();
    }
    Change::Values.only_if(is_needed)
}

#[inline]
fn slot_of(op: &Op) -> Option<SlotId> {
    match *op {
        Op::Load { from: Address { base: Base::Slot(slot), .. }, .. }
        | Op::Store { to: Address { base: Base::Slot(slot), .. }, .. } => Some(slot),
        _ => None,
    }
}

/// For each block, the first blocks after it that it does not dominate.
fn frontiers(graph: &Graph) -> Vec<SmallVec<[BlockId; 2]>> {
    let mut frontiers = vec![SmallVec::new(); graph.blocks.len()];
    for &join in graph.order.iter().filter(|&&block| graph[block].predecessors.len() > 1) {
        for &(mut block) in &graph[join].predecessors {
            while block != graph.dominator(join) && frontiers[block.index()].last() != Some(&join) {
                frontiers[block.index()].push(join);
                block = graph.dominator(block);
            }
        }
    }
    frontiers
}

type NewPhis = Vec<Vec<(SlotId, Value, PhiId)>>;

fn place_phis(graph: &mut Graph, variables: &[Variable]) -> NewPhis {
    let mut phis: NewPhis = vec![Vec::new(); graph.blocks.len()];
    let frontiers = frontiers(graph);
    let mut pending = Vec::new();
    for (slot, variable) in (0..).map(SlotId).zip(variables).filter(|(_, it)| it.is_promoted && it.crosses_blocks) {
        let ty = graph.function.slots[slot].scalar.expect("it is promoted").widened();
        pending.extend_from_slice(&variable.written_in);
        while let Some(block) = pending.pop() {
            for &join in &frontiers[block.index()] {
                if phis[join.index()].last().is_none_or(|&(last, ..)| last != slot) {
                    let phi = graph.new_phi(Vec::with_capacity(graph[join].predecessors.len()), ty);
                    phis[join.index()].push((slot, phi, PhiId::new(graph.function.phis.len() - 1)));
                    pending.push(join);
                }
            }
        }
    }
    phis
}

fn rename(graph: &mut Graph, variables: &[Variable], phis: &NewPhis) {
    let mut current: Vec<Option<Value>> = vec![None; variables.len()];
    // What to restore, once the walk has passed the last block that a store dominates.
    let mut hidden: Vec<(u32, SlotId, Option<Value>)> = Vec::new();
    let mut kept = Vec::new();
    for rank in 0..graph.order.len() as u32 {
        while let Some((_, slot, value)) = hidden.pop_if(|(last, ..)| *last < rank) {
            current[slot.index()] = value;
        }
        let block = graph.order[rank as usize];
        let last = graph[block].last_dominated;
        for &(slot, phi, _) in &phis[block.index()] {
            hidden.push((last, slot, current[slot.index()].replace(phi)));
            kept.push(phi);
        }
        let mut insts = std::mem::take(&mut graph[block].insts);
        for value in insts.drain(..) {
            graph.refresh(value);
            let Inst { ref op, ty, .. } = graph[value];
            match (op, slot_of(op).filter(|slot| variables[slot.index()].is_promoted)) {
                (&Op::Store { value, .. }, Some(slot)) => {
                    hidden.push((last, slot, current[slot.index()].replace(value)))
                }
                (&Op::Load { access, sign, .. }, Some(slot)) => {
                    let held = current[slot.index()].unwrap_or_else(|| graph.constant(0, ty));
                    if access.ty == ty {
                        graph.replace(value, held);
                    } else {
                        graph[value].op = Op::Extend { value: held, from: access.ty, sign };
                        kept.push(value);
                    }
                }
                _ => kept.push(value),
            }
        }
        insts.append(&mut kept);
        graph[block].insts = insts;
        for index in 0..graph[block].successors.len() {
            for &(slot, phi, inputs) in &phis[graph[block].successors[index].index()] {
                let value = current[slot.index()].unwrap_or_else(|| graph.constant(0, graph[phi].ty));
                graph.function.phis[inputs].push((block, value));
            }
        }
    }
}
