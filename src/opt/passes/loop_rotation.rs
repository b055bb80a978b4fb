//! Loop rotation: copies a loop's opening test in front of it, so that the loop ends in the test and each round takes
//! one branch. The body is then known to run, which lets `licm` move loads.
//!
//! At `-Os`, it only prepares the loops that unrolling will fold away.

use crate::ir::{BlockId, Op};
use crate::opt::analysis::constant_loops::computes_from_constants;
use crate::opt::analysis::loops::{LoopId, Loops};
use crate::opt::graph::Graph;
use crate::opt::transform::preheaders::add_preheaders;
use crate::opt::transform::tail_duplication::{self, Request};
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("loop-rotation", run, Goal::Size);

const LARGEST_HEADER: usize = 12;

fn run(graph: &mut Graph, context: &Context) -> Change {
    let change = add_preheaders(graph);
    let loops = graph.loops();
    let is_wanted = |&id: &LoopId| {
        context.options.goal > Goal::Size
            || loops[id].is_innermost && computes_from_constants(graph, context, &loops.blocks(graph, id))
    };
    let requests = loops.ids().filter(is_wanted).filter_map(|id| request(graph, &loops, id)).collect();
    let copies = tail_duplication::duplicate(graph, requests);
    if copies.is_empty() { change } else { Change::Values }
}

fn request(graph: &Graph, loops: &Loops, id: LoopId) -> Option<Request> {
    let header = loops[id].header;
    let preheader = loops[id].preheader?;
    let can_leave = |block: BlockId| graph[block].successors.iter().any(|&next| !loops.contains(id, next));
    let tests_first = matches!(graph[graph.terminator(header)].op, Op::Branch { .. }) && can_leave(header);
    let tests_last = loops[id].latches.iter().all(|&latch| can_leave(latch));
    let is_worthwhile = tests_first && !tests_last && tail_duplication::cost(graph, header)? <= LARGEST_HEADER;
    is_worthwhile.then(|| Request { block: header, predecessors: vec![preheader] })
}
