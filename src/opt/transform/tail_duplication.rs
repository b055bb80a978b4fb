//! Gives some of a block's predecessors a copy of it each: the means of jump threading and loop rotation.

use super::cloner::Cloner;
use super::ssa_updater::{Definition, SsaUpdater};
use crate::id::Id;
use crate::ir::{BlockId, Op, Type};
use crate::opt::graph::Graph;

/// Asks for a copy of `block` for each of `predecessors`.
pub struct Request {
    pub block: BlockId,
    pub predecessors: Vec<BlockId>,
}

/// How many instructions a copy adds, besides the terminator. `None` if the block must stay unique.
pub fn cost(graph: &Graph, block: BlockId) -> Option<usize> {
    if graph.function.blocks[block].symbol.is_some() {
        return None;
    }
    let cost = |op: Op| match op {
        Op::Phi(_) | Op::Compare(..) | Op::Branch { .. } | Op::Switch(..) | Op::Jump(_) | Op::Return(_) => Some(0),
        Op::EnterScope(_) => Some(0),
        Op::Load { .. } | Op::Store { .. } => Some(1),
        _ => op.is_pure().then_some(1),
    };
    graph[block].insts.iter().map(|&value| cost(graph[value].op)).sum()
}

/// Returns the copies. A block is passed over if it is next to an earlier one of the list, or to itself.
pub fn duplicate(graph: &mut Graph, requests: Vec<Request>) -> Vec<BlockId> {
    let mut copies = Vec::new();
    if requests.is_empty() {
        return copies;
    }
    let mut is_copied = vec![false; graph.blocks.len()];
    let mut updater = SsaUpdater::default();
    for Request { block, predecessors } in requests {
        let mut neighbours = graph[block].predecessors.iter().chain(&graph[block].successors);
        if neighbours.any(|&other| other == block || is_copied[other.index()]) {
            continue;
        }
        is_copied[block.index()] = true;
        for predecessor in predecessors {
            let copy = copy_block(graph, block, &mut updater);
            graph.redirect(predecessor, block, copy);
            copies.push(copy);
        }
    }
    if copies.is_empty() {
        return copies;
    }
    graph.update_cfg();
    updater.finish(graph);
    for &copy in &copies {
        graph.replace_phis_by_sole_inputs(copy);
    }
    graph.apply_replacements();
    copies
}

fn copy_block(graph: &mut Graph, block: BlockId, updater: &mut SsaUpdater) -> BlockId {
    let mut cloner = Cloner::default();
    cloner.clone_region(graph, &[block]);
    cloner.extend_exit_phis(graph, &[block]);
    let copy = cloner.block(block);
    for &(original, value) in cloner.copies().iter().filter(|&&(original, _)| graph[original].ty != Type::Void) {
        updater.add_copy(Definition { block, value: original }, Definition { block: copy, value });
    }
    copy
}
