//! Orders each block's instructions for selection, which folds a value into its user only if no effect lies between.
//!
//! A comparison is repeated for each branch or `Select` that tests it. Cheap operations move down to their first user,
//! which also ends a counter's old value before its next begins.

use crate::id::Id;
use crate::ir::{Address, Base, BinaryOp, Inst, Op, Value};
use crate::opt::graph::Graph;

pub fn run(graph: &mut Graph) {
    repeat_comparisons(graph);
    let uses = graph.use_counts();
    let mut is_waiting = vec![false; graph.function.insts.len()];
    let mut is_address = vec![false; graph.function.insts.len()];
    for value in graph.instructions() {
        if let Op::Load { from: Address { base: Base::Value(base), .. }, .. }
        | Op::Store { to: Address { base: Base::Value(base), .. }, .. } = graph[value].op
        {
            is_address[base.index()] = uses[base.index()] == 1;
        }
    }
    for block in graph.order.clone() {
        let exit = graph.exit(block)[0];
        let insts = std::mem::take(&mut graph[block].insts);
        let mut out = Vec::with_capacity(insts.len());
        let mut delayed = Vec::new();
        for value in insts {
            if is_address[value.index()] && graph[value].op.is_pure() || is_cheap(graph, value, &uses) {
                is_waiting[value.index()] = true;
                delayed.push(value);
                continue;
            }
            if value == exit {
                let tested = |it: &Value| matches!(graph[exit].op, Op::Branch { condition, .. } if condition == *it);
                for &it in delayed.iter().filter(|it| uses[it.index()] > 0 && !tested(it)) {
                    release(graph, it, &mut is_waiting, &mut out);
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
        graph.for_each_operand(last, |operand| path.extend(is_waiting[operand.index()].then_some(operand)));
        if path.len() == before {
            out.extend(path.pop().filter(|last| std::mem::take(&mut is_waiting[last.index()])));
        }
    }
}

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
        out.extend((uses[value.index()] > 0 || !graph[value].op.is_pure()).then_some(value))
    });
}
