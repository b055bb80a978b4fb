//! Turns hints into weights on edges: the marks that `__builtin_expect` leaves, and calls of `cold` functions.
//!
//! Leaves: no `Unlikely`. Weights that a branch has already, as from a profile, stay as they are.

use crate::ir::{Callee, Op, Value};
use crate::opt::analysis::Analyses;
use crate::opt::graph::Graph;
use crate::opt::transform::weights;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("branch-weights", run, Goal::Debugging).keeping(Analyses::ALIASES).required();

fn run(graph: &mut Graph, context: &Context) -> Change {
    let is_hint = |&value: &Value| match graph[value].op {
        Op::Unlikely => true,
        Op::Call(call) if let Callee::Direct(symbol) = graph.function.calls[call].callee => {
            context.symbols[symbol.id].hints.is_cold
        }
        _ => false,
    };
    let rare: Vec<_> = graph.order.iter().copied().filter(|&block| graph[block].insts.iter().any(is_hint)).collect();
    let mut has_changed = weights::mark_rare(graph, &rare);
    for block in rare {
        let mut insts = std::mem::take(&mut graph[block].insts);
        let count = insts.len();
        insts.retain(|&value| graph[value].op != Op::Unlikely);
        has_changed |= insts.len() < count;
        graph[block].insts = insts;
    }
    Change::Shape.only_if(has_changed)
}
