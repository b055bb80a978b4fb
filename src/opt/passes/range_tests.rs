//! Two tests of one integer become one, where they ask whether it is in a range: `c >= '0' && c <= '9'` is
//! `(unsigned) (c - '0') <= 9`.

use super::CLEAN_UP;
use crate::ir::{BinaryOp, BlockId, Condition, EdgeWeight, Op, Type, Value};
use crate::opt::analysis::frequency::WeightedEdges;
use crate::opt::analysis::spans::Span;
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("range-tests", run, Goal::Size).followed_by(CLEAN_UP);

/// Each merge searches the phis of the block that both tests lead to.
const MOST_INPUTS: usize = 256;
/// The weight of the two ways of a merged test together.
const TOTAL_WEIGHT: f32 = 1e6;

fn run(graph: &mut Graph, _: &Context) -> Change {
    let weighted = WeightedEdges::new(graph);
    let mut has_changed_edges = false;
    for rank in 0..graph.order.len() {
        let block = graph.order[rank];
        has_changed_edges |= merge_branches(graph, block, &weighted).is_some();
        merge_values(graph, block);
    }
    if has_changed_edges {
        graph.update_cfg();
    }
    graph.apply_replacements().max(Change::Values.only_if(has_changed_edges))
}

/// Adds the test of a span before the instruction `next`.
fn add_test(graph: &mut Graph, span: Span, block: BlockId, next: Value) -> Value {
    let ty = graph[span.tested].ty;
    let loc = graph[next].loc;
    let addend = graph.constant(span.first.wrapping_neg(), ty);
    let last = graph.constant(span.last, ty);
    let distance = graph.add(Op::Binary(BinaryOp::Add, span.tested, addend), ty, loc);
    let test = graph.add(Op::Compare(Condition::BelowEqual, distance, last), Type::I32, loc);
    graph.insert_before(block, next, distance);
    graph.insert_before(block, next, test);
    test
}

/// Lets `second` make the test of the block before it too, if both leave for the same place.
fn merge_branches(graph: &mut Graph, second: BlockId, weighted: &WeightedEdges) -> Option<()> {
    let [first] = graph[second].predecessors[..] else { return None };
    let [ref before @ .., last] = graph[second].insts[..] else { return None };
    let Op::Branch { condition: earlier, nonzero, zero } = graph[graph.terminator(first)].op else { return None };
    let Op::Branch { condition: later, nonzero: if_so, zero: if_not } = graph[last].op else { return None };
    let outside = if nonzero == second { zero } else { nonzero };
    let inside = if if_so == outside { if_not } else { if_so };
    if ![if_so, if_not].contains(&outside) || inside == outside || outside == second {
        return None;
    }
    let span = Span::of(graph, earlier)?.negated_if(zero == second);
    let span = span.intersection(Span::of(graph, later)?.negated_if(if_not == inside))?;

    let is_part_of_test =
        |&value: &Value| value == later || matches!(graph[later].op, Op::Compare(_, own, _) if own == value);
    let is_cheap = |value: &Value| is_part_of_test(value) && graph[*value].op.is_harmless(graph[*value].ty);
    if !graph.has_one_way_in(second) || !before.iter().all(is_cheap) || graph[outside].predecessors.len() > MOST_INPUTS
    {
        return None;
    }
    if graph.phis(outside).iter().any(|&(_, phi)| graph.input(phi, first) != graph.input(phi, second)) {
        return None;
    }

    let share = |from: BlockId, to: BlockId| {
        let own = weighted.likelihood(from, to)?;
        Some(own / (own + weighted.likelihood(from, outside)?))
    };
    let shares = [share(first, second), share(second, inside)];
    if shares != [None; 2] {
        let weight = (TOTAL_WEIGHT * shares.into_iter().flatten().product::<f32>()) as u32;
        let rest = EdgeWeight { target: outside, weight: TOTAL_WEIGHT as u32 - weight };
        graph.function.edge_weights.insert(last, vec![EdgeWeight { target: inside, weight }, rest]);
    }
    let condition = add_test(graph, span, second, last);
    graph[last].op = Op::Branch { condition, nonzero: inside, zero: outside };
    let terminator = graph.terminator(first);
    graph[terminator].op = Op::Jump(second);
    Some(())
}

/// The same for conditions that are joined by `&`, `|` or a choice.
fn merge_values(graph: &mut Graph, block: BlockId) {
    let is_comparison = |value: Value| matches!(graph[value].op, Op::Compare(..));
    let merged = |&value: &Value| {
        let (first, second, is_either) = match graph[value].op {
            Op::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) if is_comparison(left) => {
                (left, right, op == BinaryOp::Or)
            }
            Op::Select(condition, then, otherwise) if graph.integer(otherwise) == Some(0) => (condition, then, false),
            Op::Select(condition, then, otherwise) if graph.integer(then) == Some(1) => (condition, otherwise, true),
            _ => return None,
        };
        let second = Span::of(graph, Some(second).filter(|&second| is_comparison(second))?)?;
        let span = Span::of(graph, first)?.negated_if(is_either).intersection(second.negated_if(is_either))?;
        Some((value, span.negated_if(is_either)))
    };
    let found: Vec<_> = graph[block].insts.iter().filter_map(merged).take(MOST_INPUTS).collect();
    for (value, span) in found {
        let test = add_test(graph, span, block, value);
        graph.replace(value, test);
    }
}
