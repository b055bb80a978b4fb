//! Loop rotation: copies a loop's opening test in front of it, so that the loop ends in the test and each round takes
//! one branch. The body is then known to run, which lets `hoist` move loads.

use crate::id::Id;
use crate::ir::{BlockId, Op};
use crate::opt::analysis::loops::{self, LoopId, Loops};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass, duplicate};

pub const PASS: Pass = Pass::new("loop-rotation", run, Goal::Balance);

const LARGEST_HEADER: usize = 12;

fn run(graph: &mut Graph, context: &Context) -> Change {
    let change = loops::add_preheaders(graph);
    let loops = Loops::new(graph);
    let wish = |id: LoopId| {
        let header = loops.all[id].header;
        let leaves = |block: BlockId| graph[block].successors.iter().any(|&successor| !loops.contains(id, successor));
        let tests_first = matches!(graph[graph.terminator(header)].op, Op::Branch { .. }) && leaves(header);
        let is_worthwhile = tests_first
            && !loops::latches(graph, header).all(leaves)
            && duplicate::cost(graph, header)? <= LARGEST_HEADER;
        is_worthwhile.then_some((header, vec![loops::preheader(graph, header)?]))
    };
    let wishes = (0..loops.all.len()).map(LoopId::new).filter_map(wish).collect();
    change.max(duplicate::run(graph, context, wishes))
}
