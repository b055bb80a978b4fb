//! Removes the instructions whose results nothing needs, cycles of phis included.

use super::Context;
use super::graph::Graph;
use crate::id::Id;
use crate::ir::{Effects, Op};

pub fn run(graph: &mut Graph, context: &Context) {
    let has_effect = |op: &Op| match op {
        Op::Load { access, .. } => !access.is_ordinary(),
        Op::Call(_) => context.effects(graph, op) == Effects::Any,
        Op::Phi(_) | Op::StackSave | Op::FrameAddress(_) | Op::ReturnAddress(_) => false,
        _ => !op.is_pure(),
    };
    let mut is_live = vec![false; graph.function.insts.len()];
    let mut pending: Vec<_> = graph.instructions().filter(|&value| has_effect(&graph[value].op)).collect();
    pending.iter().for_each(|value| is_live[value.index()] = true);
    while let Some(value) = pending.pop() {
        graph.for_each_operand(value, |operand| {
            if !std::mem::replace(&mut is_live[operand.index()], true) {
                pending.push(operand);
            }
        });
    }
    graph.blocks.iter_mut().for_each(|block| block.insts.retain(|value| is_live[value.index()]));
}
