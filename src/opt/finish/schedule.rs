//! Orders each block's instructions for selection, which folds a value into its user only if no effect lies between.
//!
//! A comparison is repeated for each branch or `Select` that tests it. Cheap operations move down to their first user,
//! which also ends a counter's old value before its next begins.

use crate::id::Id;
use crate::ir::{Base, BinaryOp, Inst, Op, Value};
use crate::opt::graph::Graph;

pub fn run(graph: &mut Graph) {
    repeat_comparisons(graph);
    let uses = graph.use_counts();
    // For each value, whether it is only the address of one access, which can then absorb it.
    let mut is_address = vec![false; graph.function.insts.len()];
    for value in graph.instructions() {
        if let Op::Load { from: address, .. } | Op::Store { to: address, .. } = graph[value].op
            && let Base::Value(base) = address.base
        {
            is_address[base.index()] = uses[base.index()] == 1;
        }
    }
    let mut is_waiting = vec![false; graph.function.insts.len()];
    let mut delayed = Vec::new();
    for block in graph.order.clone() {
        let exit = graph.exit(block)[0];
        let insts = std::mem::take(&mut graph[block].insts);
        let mut out = Vec::with_capacity(insts.len());
        for value in insts {
            if (is_address[value.index()] && graph[value].op.is_pure()) || is_cheap(graph, value, &uses) {
                is_waiting[value.index()] = true;
                delayed.push(value);
                continue;
            }
            if value == exit {
                // What other blocks use must be computed now. The branch's own condition comes last.
                let is_tested =
                    |value: Value| matches!(graph[exit].op, Op::Branch { condition, .. } if condition == value);
                for value in delayed.drain(..).filter(|&value| uses[value.index()] > 0 && !is_tested(value)) {
                    release(graph, value, &mut is_waiting, &mut out);
                }
            }
            if !matches!(graph[value].op, Op::Phi(_)) {
                graph.for_each_operand(value, |operand| release(graph, operand, &mut is_waiting, &mut out));
            }
            out.push(value);
        }
        graph[block].insts = out;
    }
}

/// Whether delaying it cannot take more registers: it has one operand that needs one, and no load to fold.
fn is_cheap(graph: &Graph, value: Value, uses: &[u32]) -> bool {
    let operand = match graph[value].op {
        Op::Binary(BinaryOp::Add | BinaryOp::ShiftLeft, operand, number) if graph.integer(number).is_some() => operand,
        Op::Truncate(operand) => operand,
        _ => return false,
    };
    uses[operand.index()] > 1 || !matches!(graph[operand].op, Op::Load { .. })
}

/// Adds a value that was delayed, after those that it needs.
fn release(graph: &Graph, value: Value, is_waiting: &mut [bool], out: &mut Vec<Value>) {
    if !is_waiting[value.index()] {
        return;
    }
    let mut path = vec![value];
    while let Some(&last) = path.last() {
        let before = path.len();
        graph.for_each_operand(last, |operand| {
            if is_waiting[operand.index()] {
                path.push(operand);
            }
        });
        if path.len() > before {
            continue;
        }
        path.pop();
        if is_waiting[last.index()] {
            is_waiting[last.index()] = false;
            out.push(last);
        }
    }
}

/// Gives each branch and `Select` its own copy of the test that it makes, so that selection can fuse the two.
fn repeat_comparisons(graph: &mut Graph) {
    graph.rewrite(|graph, _, value, out| {
        let mut op = graph[value].op;
        if let Op::Branch { condition, .. } | Op::Select(condition, ..) = &mut op
            && let Inst { op: test @ (Op::Compare(..) | Op::Binary(BinaryOp::And, ..)), ty, loc } = graph[*condition]
            && let Op::Compare(_, operand, _) | Op::Binary(_, _, operand) = test
            && (matches!(test, Op::Compare(..)) || graph.integer(operand).is_some())
        {
            *condition = graph.add(test, ty, loc);
            out.push(*condition);
            graph[value].op = op;
        }
        out.push(value);
    });
    let uses = graph.use_counts();
    graph.rewrite(|graph, _, value, out| {
        if uses[value.index()] > 0 || !graph[value].op.is_pure() {
            out.push(value);
        }
    });
}
