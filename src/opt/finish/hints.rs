//! Takes out what only the optimiser needs to know: that a sum is a pointer, and the scopes of `restrict`.

use crate::ir::{BinaryOp, Op};
use crate::opt::graph::Graph;

pub fn remove(graph: &mut Graph) {
    for inst in &mut graph.function.insts {
        match &mut inst.op {
            Op::Offset(pointer, distance) => inst.op = Op::Binary(BinaryOp::Add, *pointer, *distance),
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
