//! Removes stores that are overwritten in their own block before anything can read them, and stores to slots that
//! nothing reads.

use super::alias::{Aliases, Reach, Region};
use super::graph::Graph;
use super::{Change, Context};
use crate::id::Id;
use crate::ir::Op;

/// Only this many later stores are kept in view, which keeps the pass linear.
const MOST_OVERWRITTEN: usize = 16;

pub fn run(graph: &mut Graph, context: &Context) -> Change {
    let (aliases, mut is_read) = (Aliases::new(graph, context), vec![false; graph.function.slots.len()]);
    for value in graph.instructions() {
        if let (Reach::Region(region), _) = aliases.accesses(graph, &graph[value].op) {
            region.slot().into_iter().for_each(|slot| is_read[slot.index()] = true);
        }
    }
    let is_unread = |region: &Region| region.is_private() && region.slot().is_some_and(|slot| !is_read[slot.index()]);
    let (mut overwritten, mut has_removed) = (Vec::<Region>::new(), false);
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
