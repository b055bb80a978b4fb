//! Removes the instructions whose results nothing needs, cycles of phis included.

use hashbrown::HashMap;

use crate::id::Id;
use crate::ir::{Effects, Op, Value};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("dead-code", run, Goal::Debugging);

fn run(graph: &mut Graph, context: &Context) -> Change {
    let has_effect = |op: &Op| match op {
        Op::Load { access, .. } => !access.is_ordinary(),
        Op::Call(_) => context.effects(graph, op) == Effects::Any,
        Op::Asm(asm) => !graph.function.asms[*asm].only_computes(),
        Op::Phi(_) | Op::AsmOutput(_) | Op::StackSave | Op::FrameAddress(_) | Op::ReturnAddress(_) => false,
        _ => !op.is_pure(),
    };
    let mut is_live = vec![false; graph.function.insts.len()];
    let statements = statements_of_outputs(graph);
    // Going backwards meets a use before its definition, except through a loop's phi.
    let mut is_passed = is_live.clone();
    let mut pending = Vec::new();
    for &value in graph.order.iter().rev().flat_map(|&block| graph[block].insts.iter().rev()) {
        is_passed[value.index()] = true;
        if !is_live[value.index()] && !has_effect(&graph[value].op) {
            continue;
        }
        is_live[value.index()] = true;
        let mut next = Some(value);
        while let Some(value) = next {
            let mut keep = |needed: Value| {
                if !std::mem::replace(&mut is_live[needed.index()], true) && is_passed[needed.index()] {
                    pending.push(needed);
                }
            };
            match graph[value].op {
                Op::AsmOutput(_) => keep(statements[&value]),
                _ => graph.for_each_operand(value, keep),
            }
            next = pending.pop();
        }
    }
    Change::Shape.only_if(graph.retain(|value| is_live[value.index()]))
}

/// For each `AsmOutput`, its `Asm`.
fn statements_of_outputs(graph: &Graph) -> HashMap<Value, Value> {
    let mut statements = HashMap::new();
    let mut latest = Value(0);
    for value in graph.instructions().take_while(|_| !graph.function.asms.is_empty()) {
        match graph[value].op {
            Op::Asm(_) => latest = value,
            Op::AsmOutput(_) => _ = statements.insert(value, latest),
            _ => {}
        }
    }
    statements
}
