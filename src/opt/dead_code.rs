//! Removes the instructions whose results nothing needs, cycles of phis included.

use hashbrown::HashMap;

use super::Context;
use super::graph::Graph;
use crate::id::Id;
use crate::ir::{Effects, Op, Value};

pub fn run(graph: &mut Graph, context: &Context) {
    let has_effect = |op: &Op| match op {
        Op::Load { access, .. } => !access.is_ordinary(),
        Op::Call(_) => context.effects(graph, op) == Effects::Any,
        Op::Asm(asm) => !graph.function.asms[*asm].only_computes(),
        Op::Phi(_) | Op::AsmOutput(_) | Op::StackSave | Op::FrameAddress(_) | Op::ReturnAddress(_) => false,
        _ => !op.is_pure(),
    };
    let mut is_live = vec![false; graph.function.insts.len()];
    let mut pending: Vec<_> = graph.instructions().filter(|&value| has_effect(&graph[value].op)).collect();
    pending.iter().for_each(|value| is_live[value.index()] = true);
    let statements = statements_of_outputs(graph);
    while let Some(value) = pending.pop() {
        let mut keep =
            |needed: Value| pending.extend((!std::mem::replace(&mut is_live[needed.index()], true)).then_some(needed));
        match graph[value].op {
            Op::AsmOutput(_) => keep(statements[&value]),
            _ => graph.for_each_operand(value, keep),
        }
    }
    graph.blocks.iter_mut().for_each(|block| block.insts.retain(|value| is_live[value.index()]));
}

/// For each `AsmOutput`, its `Asm`.
fn statements_of_outputs(graph: &Graph) -> HashMap<Value, Value> {
    let (mut statements, mut latest) = (HashMap::new(), Value(0));
    for value in graph.instructions().take_while(|_| !graph.function.asms.is_empty()) {
        match graph[value].op {
            Op::Asm(_) => latest = value,
            Op::AsmOutput(_) => _ = statements.insert(value, latest),
            _ => {}
        }
    }
    statements
}
