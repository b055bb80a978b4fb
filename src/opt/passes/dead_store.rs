//! Removes the stores that nothing can read: on every way on from them, their bytes are overwritten or their slot ends.

use crate::id::Id;
use crate::ir::{Base, BlockId, Op, Value};
use crate::opt::analysis::Analyses;
use crate::opt::analysis::alias::{Aliases, Reach, Region};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("dead-store", run, Goal::Size).keeping(Analyses::ALIASES);

/// How many instructions after a store are looked at, which keeps the pass linear.
const LONGEST_WALK: usize = 96;

fn run(graph: &mut Graph, context: &Context) -> Change {
    let aliases = graph.aliases(context);
    let mut is_read = vec![false; graph.function.slots.len()];
    for value in graph.instructions() {
        if let Reach::Region(region) = aliases.footprint(graph, &graph[value].op).read
            && let Some(slot) = region.slot()
        {
            is_read[slot.index()] = true;
        }
    }
    let mut is_dead = vec![false; graph.function.insts.len()];
    for &block in &graph.order {
        for (position, &value) in graph[block].insts.iter().enumerate() {
            let Some(region) = stored_region(graph, &aliases, value) else { continue };
            let is_never_read = region.is_private && region.slot().is_some_and(|slot| !is_read[slot.index()]);
            let mut walk = Walk { graph, aliases: &aliases, region, budget: LONGEST_WALK };
            is_dead[value.index()] = is_never_read || walk.is_dead_from(block, position + 1);
        }
    }
    Change::Shape.only_if(graph.retain(|value| !is_dead[value.index()]))
}

/// What an ordinary store or a block move writes.
fn stored_region(graph: &Graph, aliases: &Aliases, value: Value) -> Option<Region> {
    match graph[value].op {
        Op::Store { to, access, .. } if access.is_ordinary() => Some(aliases.accessed(graph, to, access)),
        Op::Copy { to, size, .. } | Op::Zero { to, size, .. } => {
            Some(aliases.region(graph, Base::Value(to).into(), size))
        }
        _ => None,
    }
}

/// Follows every way on from one store.
struct Walk<'a> {
    graph: &'a Graph,
    aliases: &'a Aliases<'a>,
    region: Region,
    budget: usize,
}

impl Walk<'_> {
    fn is_dead_from(&mut self, block: BlockId, position: usize) -> bool {
        let graph = self.graph;
        for &value in &graph[block].insts[position..] {
            if self.budget == 0 || self.may_read(&graph[value].op) {
                return false;
            }
            self.budget -= 1;
            if stored_region(graph, self.aliases, value).is_some_and(|later| later.covers(&self.region)) {
                return true;
            }
        }
        match graph[graph.terminator(block)].op {
            // An aggregate result is read after the return, and has escaped by it.
            Op::Return(_) => self.region.is_private,
            Op::Trap | Op::Unreachable => false,
            // In a loop's next round the same base may be another address, and the loop may never end.
            _ => {
                graph[block].successors.iter().all(|&next| graph.is_forward(block, next) && self.is_dead_from(next, 0))
            }
        }
    }

    fn may_read(&self, op: &Op) -> bool {
        match op {
            _ if op.is_pure() => false,
            // A device may be told to look at memory.
            Op::Load { access, .. } | Op::Store { access, .. } if !access.is_ordinary() => !self.region.is_private,
            _ => self.aliases.touches(&self.aliases.footprint(self.graph, op).read, &self.region),
        }
    }
}
