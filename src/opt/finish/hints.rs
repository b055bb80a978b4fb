//! Takes out what only the optimiser needs to know: that a sum is a pointer, and the scopes of `restrict`.

use crate::id::Id;
use crate::ir::{BinaryOp, Op, UnaryOp, Value};
use crate::opt::graph::Graph;

pub fn remove(graph: &mut Graph) {
    for value in (0..graph.function.insts.len()).map(Value::new) {
        match &mut graph[value].op {
            &mut Op::Offset(pointer, distance) => {
                graph[value].op = match graph[distance].op {
                    Op::Unary(UnaryOp::Negate, back) => Op::Binary(BinaryOp::Sub, pointer, back),
                    _ => Op::Binary(BinaryOp::Add, pointer, distance),
                }
            }
            Op::Load { access, .. } | Op::Store { access, .. } => access.restrict = None,
            _ => {}
        }
    }
    if graph.scope_count > 0 {
        graph.rewrite(|graph, _, value, out| {
            if !matches!(graph[value].op, Op::EnterScope(_)) {
                out.push(value);
            }
        });
    }
}
