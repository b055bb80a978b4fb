//! Gives each access in a loop its own copy of `base + counter * scale`, which selection then folds into it.
//!
//! The base and the counter are in registers all through the loop anyway, so a shared sum would only cost more.

use crate::id::Id;
use crate::ir::{Base, BinaryOp, Op, Value};
use crate::opt::graph::Graph;
use crate::opt::machine::Machine;
use crate::target::Indexing;

pub fn unshare(graph: &mut Graph, machine: &Machine) {
    let loops = graph.loops();
    if loops.is_empty() || machine.indexing == Indexing::None {
        return;
    }
    let homes = graph.homes();
    graph.rewrite(|graph, block, value, out| {
        if let Op::Load { from: place, access, .. } | Op::Store { to: place, access, .. } = graph[value].op
            && let Base::Value(pointer) = place.base
            && let Op::Binary(BinaryOp::Add, base, distance) = graph[pointer].op
            && let Some(id) = loops.of(block)
        {
            let (counter, shift) = match graph[distance].op {
                Op::Binary(BinaryOp::ShiftLeft, counter, count) => (counter, graph.integer(count)),
                _ => (distance, Some(0)),
            };
            let home = |value: Value| homes[value.index()];
            let is_counter = matches!(graph[counter].op, Op::Phi(_)) && home(counter) == Some(loops[id].header);
            let is_invariant = home(base).is_none_or(|home| !loops.contains(id, home));
            let is_free = match (machine.indexing, shift) {
                (Indexing::Full, Some(0..=3)) => true,
                (_, Some(shift @ 0..=4)) => place.offset == 0 && (shift == 0 || 1 << shift == access.ty.size()),
                _ => false,
            };
            if is_counter && is_invariant && is_free {
                let mut copy = |graph: &mut Graph, op: Op| {
                    out.push(graph.add(op, graph.word, graph[value].loc));
                    out[out.len() - 1]
                };
                let distance = if distance == counter { counter } else { copy(graph, graph[distance].op) };
                let own = copy(graph, Op::Binary(BinaryOp::Add, base, distance));
                if let Op::Load { from: place, .. } | Op::Store { to: place, .. } = &mut graph[value].op {
                    place.base = Base::Value(own);
                }
            }
        }
        out.push(value);
    });
}
