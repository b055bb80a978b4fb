//! Removes stores that are overwritten in their own block before anything can read them, and stores to slots that
//! nothing reads.

use crate::id::Id;
use crate::ir::Op;
use crate::opt::analysis::alias::{Aliases, Reach, Region};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("dead-store", run, Goal::Size);

/// Only this many later stores are kept in view, which keeps the pass linear.
const MOST_OVERWRITTEN: usize = 16;

fn run(graph: &mut Graph, context: &Context) -> Change {
    let aliases = Aliases::new(graph, context);
    let mut is_read = vec![false; graph.function.slots.len()];
    for value in graph.instructions() {
        if let (Reach::Region(region), _) = aliases.accesses(graph, &graph[value].op)
            && let Some(slot) = region.slot()
        {
            is_read[slot.index()] = true;
        }
    }
    let is_unread = |region: &Region| region.is_private() && region.slot().is_some_and(|slot| !is_read[slot.index()]);
    let mut overwritten = Vec::<Region>::new();
    let mut has_removed = false;
    for rank in 0..graph.order.len() {
        let block = graph.order[rank];
        let mut insts = std::mem::take(&mut graph[block].insts);
        overwritten.clear();
        insts.reverse();
        insts.retain(|&value| {
            let op = graph[value].op;
            let (read, written) = aliases.accesses(graph, &op);
            match (op, written) {
                // A device may be told to look at memory.
                (Op::Store { access, .. } | Op::Load { access, .. }, _) if !access.is_ordinary() => overwritten.clear(),
                (_, Reach::Region(region)) if is_unread(&region) || overwritten.iter().any(|it| it.covers(&region)) => {
                    has_removed = true;
                    return false;
                }
                (_, Reach::Region(region)) if overwritten.len() < MOST_OVERWRITTEN => overwritten.push(region),
                _ => {}
            }
            overwritten.retain(|region| !aliases.touches(&read, region));
            true
        });
        insts.reverse();
        graph[block].insts = insts;
    }
    Change::Shape.only_if(has_removed)
}
