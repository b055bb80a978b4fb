//! Removes stores that are overwritten in their own block before anything can read them, and stores to slots that
//! nothing reads.

use crate::id::Id;
use crate::ir::{BlockId, Op};
use crate::opt::analysis::Analyses;
use crate::opt::analysis::alias::{Aliases, Reach, Region};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("dead-store", run, Goal::Size).keeping(Analyses::ALIASES);

/// Only this many later stores are kept in view, which keeps the pass linear.
const MOST_OVERWRITTEN: usize = 16;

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
    let mut sweep = Sweep { aliases, is_read, overwritten: Vec::new() };
    let mut has_removed = false;
    for rank in 0..graph.order.len() {
        has_removed |= sweep.block(graph, graph.order[rank]);
    }
    Change::Shape.only_if(has_removed)
}

/// Goes through each block backwards.
struct Sweep<'a> {
    aliases: Aliases<'a>,
    /// For each slot.
    is_read: Vec<bool>,
    /// What the rest of the block writes before it can be read.
    overwritten: Vec<Region>,
}

impl Sweep<'_> {
    /// Returns whether it has removed anything.
    fn block(&mut self, graph: &mut Graph, block: BlockId) -> bool {
        let mut insts = std::mem::take(&mut graph[block].insts);
        let count = insts.len();
        self.overwritten.clear();
        insts.reverse();
        insts.retain(|&value| self.is_needed(graph, &graph[value].op));
        insts.reverse();
        graph[block].insts = insts;
        graph[block].insts.len() < count
    }

    fn is_needed(&mut self, graph: &Graph, op: &Op) -> bool {
        if let Op::Store { access, .. } | Op::Load { access, .. } = op
            && !access.is_ordinary()
        {
            // A device may be told to look at memory.
            self.overwritten.clear();
            return true;
        }
        let footprint = self.aliases.footprint(graph, op);
        if let Reach::Region(region) = footprint.written {
            let is_never_read = region.is_private() && region.slot().is_some_and(|slot| !self.is_read[slot.index()]);
            if is_never_read || self.overwritten.iter().any(|later| later.covers(&region)) {
                return false;
            }
            if self.overwritten.len() < MOST_OVERWRITTEN {
                self.overwritten.push(region);
            }
        }
        self.overwritten.retain(|region| !self.aliases.touches(&footprint.read, region));
        true
    }
}
