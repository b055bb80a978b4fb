//! Removes the instructions whose results nothing needs, cycles of phis included.

use hashbrown::HashMap;

use crate::id::Id;
use crate::ir::{Op, Value};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("dead-code", run, Goal::Debugging);

fn run(graph: &mut Graph, context: &Context) -> Change {
    let statements = statements_of_outputs(graph);
    let mut is_live = vec![false; graph.function.insts.len()];
    // Going backwards meets a use before its definition, except through a loop's phi. A value that turns out to be
    // live after the walk has passed it is visited again.
    let mut is_passed = is_live.clone();
    let mut pending = Vec::new();
    for &value in graph.order.iter().rev().flat_map(|&block| graph[block].insts.iter().rev()) {
        is_passed[value.index()] = true;
        if !is_live[value.index()] && !has_effect(graph, context, &graph[value].op) {
            continue;
        }
        is_live[value.index()] = true;
        let mut next = Some(value);
        while let Some(live) = next {
            let mut keep = |needed: Value| {
                if !is_live[needed.index()] && is_passed[needed.index()] {
                    pending.push(needed);
                }
                is_live[needed.index()] = true;
            };
            match graph[live].op {
                Op::AsmOutput(_) => keep(statements[&live]),
                _ => graph.for_each_operand(live, keep),
            }
            next = pending.pop();
        }
    }
    Change::Shape.only_if(graph.retain(|value| is_live[value.index()]))
}

#[inline]
fn has_effect(graph: &Graph, context: &Context, op: &Op) -> bool {
    match op {
        Op::Load { access, .. } => !access.is_ordinary(),
        Op::Call(call) => !context.summary(graph, &graph.function.calls[*call]).only_computes(),
        Op::Asm(asm) => !graph.function.asms[*asm].only_computes(),
        Op::Phi(_) | Op::AsmOutput(_) | Op::StackSave | Op::FrameAddress(_) | Op::ReturnAddress(_) => false,
        _ => !op.is_pure(),
    }
}

/// For each `AsmOutput`, its `Asm`.
fn statements_of_outputs(graph: &Graph) -> HashMap<Value, Value> {
    let mut statements = HashMap::new();
    if graph.function.asms.is_empty() {
        return statements;
    }
    let mut latest = None;
    for value in graph.instructions() {
        match graph[value].op {
            Op::Asm(_) => latest = Some(value),
            Op::AsmOutput(_) => _ = statements.insert(value, latest.expect("an output follows its statement")),
            _ => {}
        }
    }
    statements
}
