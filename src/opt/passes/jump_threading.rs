//! Jump threading: where an edge into a block already decides that block's branch, the edge gets its own copy of it.
//!
//! Leaves: branches for `simplify` to decide.

use crate::ir::{BlockId, Op, Value, constant};
use crate::opt::analysis::frequency::WeightedEdges;
use crate::opt::graph::Graph;
use crate::opt::transform::tail_duplication::{self, Request};
use crate::opt::transform::weights;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("jump-threading", run, Goal::Size);

/// The instructions that all copies of a block may add together.
const BUDGET: usize = 12;
/// Each copy searches the phis around it, and copies any table.
const MOST_EDGES: usize = 64;

fn run(graph: &mut Graph, context: &Context) -> Change {
    let budget = if context.options.goal == Goal::Size { 0 } else { BUDGET };
    let requests = graph.order.iter().filter_map(|&block| request(graph, block, budget)).collect();
    let copies = tail_duplication::duplicate(graph, requests);
    keep_rare_ways(graph, &copies);
    Change::Values.only_if(!copies.is_empty())
}

fn request(graph: &Graph, block: BlockId, budget: usize) -> Option<Request> {
    let is_choice = |edges: &[BlockId]| (2..=MOST_EDGES).contains(&edges.len());
    // A copy of a header would enter its loop from the side.
    if !is_choice(&graph[block].predecessors) || !is_choice(&graph[block].successors) || graph.is_loop_header(block) {
        return None;
    }
    let tested = tested_value(graph, block)?;
    let predecessors: Vec<_> =
        graph[block].predecessors.iter().copied().filter(|&from| decides(graph, from, block, tested)).collect();
    let is_worthwhile =
        !predecessors.is_empty() && tail_duplication::cost(graph, block)? * predecessors.len() <= budget;
    is_worthwhile.then_some(Request { block, predecessors })
}

#[derive(Clone, Copy)]
enum Tested {
    AgainstZero(Value),
    AgainstConstants(Value),
}

/// The one value that a block's choice depends on.
fn tested_value(graph: &Graph, block: BlockId) -> Option<Tested> {
    let is_own_phi = |value: Value| graph.phis(block).iter().any(|&(phi, _)| phi == value);
    Some(match graph[graph.terminator(block)].op {
        Op::Switch(value, _) => Tested::AgainstConstants(value),
        Op::Branch { condition, .. } => match graph[condition].op {
            Op::Compare(_, value, constant) if graph.integer(constant).is_some() && is_own_phi(value) => {
                Tested::AgainstConstants(value)
            }
            _ => Tested::AgainstZero(condition),
        },
        _ => return None,
    })
}

fn decides(graph: &Graph, from: BlockId, block: BlockId, tested: Tested) -> bool {
    let (Tested::AgainstZero(value) | Tested::AgainstConstants(value)) = tested;
    let phi = graph.phis(block).into_iter().find(|&(phi, _)| phi == value);
    let input = phi.map_or(value, |(_, inputs)| graph.input(inputs, from));
    let branches_on_input = |block: BlockId| match graph[graph.terminator(block)].op {
        Op::Branch { condition, .. } => condition == input,
        _ => false,
    };
    match (graph[input].op, tested) {
        (Op::Const(_), _) => phi.is_some(),
        (_, Tested::AgainstConstants(_)) => false,
        (Op::Address(_), _) => phi.is_some(),
        // This decides nothing, but the comparison can then branch without first making a number.
        (Op::Compare(..), _) if phi.is_some() => graph.sole_jump(from).is_some(),
        _ => branches_on_input(from) || matches!(graph[from].predecessors[..], [only] if branches_on_input(only)),
    }
}

/// A decided branch loses its weights. If it goes the rare way, the edges that lead to it are rare in its stead.
fn keep_rare_ways(graph: &mut Graph, copies: &[BlockId]) {
    if copies.iter().all(|&copy| graph.weights(copy).is_none()) {
        return;
    }
    let weighted = WeightedEdges::new(graph);
    let goes_rare_way = |&copy: &BlockId| decided_target(graph, copy).is_some_and(|to| weighted.is_rare(copy, to));
    let rare: Vec<_> = copies.iter().copied().filter(goes_rare_way).collect();
    weights::mark_rare(graph, &rare);
}

/// Where a block goes, if it tests constants.
fn decided_target(graph: &Graph, block: BlockId) -> Option<BlockId> {
    match graph[graph.terminator(block)].op {
        Op::Switch(value, switch) => Some(graph.function.switches[switch].target(graph.integer(value)?)),
        Op::Branch { condition, nonzero, zero } => {
            let holds = match graph[condition].op {
                Op::Compare(test, left, right) => {
                    constant::compare(test, graph[left].ty, graph.bits(left)?, graph.bits(right)?)
                }
                _ => graph.integer(condition)? != 0,
            };
            Some(if holds { nonzero } else { zero })
        }
        _ => None,
    }
}
