//! Takes out the trips through memory that have kept floating-point operations in their places under `FENV_ACCESS`.
//!
//! Needs: no later pass that moves or repeats an instruction. Selection computes a value before the next effect, so
//! the place holds. But it drops a value that nothing uses and may fold a constant integer, so those keep their trips.

use crate::id::Id;
use crate::ir::{Base, Op, Value};
use crate::opt::graph::Graph;

pub fn remove(graph: &mut Graph) {
    if !graph.function.slots.iter().any(|slot| slot.is_barrier) {
        return;
    }
    let uses = graph.use_counts();
    graph.rewrite(|graph, _, value, out| {
        let stored = out.last().and_then(|&store| passed_value(graph, store, value));
        match stored.filter(|&stored| uses[value.index()] > 0 && graph.integer(stored).is_none()) {
            Some(stored) => {
                out.pop();
                graph.replace(value, stored);
            }
            None => out.push(value),
        }
    });
    graph.apply_replacements();
}

/// What `store` puts in a barrier's slot, if `load` reads it back.
fn passed_value(graph: &Graph, store: Value, load: Value) -> Option<Value> {
    let Op::Store { to, value, .. } = graph[store].op else { return None };
    let Op::Load { from, .. } = graph[load].op else { return None };
    let Base::Slot(slot) = to.base else { return None };
    (from == to && graph.function.slots[slot].is_barrier).then_some(value)
}
