//! Loop unswitching: a branch that goes the same way in every round is taken once, in front of two copies of the loop.

use super::CLEAN_UP;
use crate::ir::Op;
use crate::opt::analysis::induction::Evolution;
use crate::opt::graph::Graph;
use crate::opt::transform::loop_edit::{self, edit_loops};
use crate::opt::transform::ssa_updater::SsaUpdater;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("unswitching", run, Goal::Speed).followed_by(CLEAN_UP).repeated(2);

/// In a larger loop, one well-predicted branch is not worth a copy.
const LARGEST_LOOP: usize = 60;

fn run(graph: &mut Graph, _: &Context) -> Change {
    edit_loops(graph, LARGEST_LOOP, |simple| simple.is_plain && simple.blocks.len() > 1, unswitch)
}

fn unswitch(evolution: &mut Evolution, updater: &mut SsaUpdater) -> Option<()> {
    let simple = evolution.simple;
    for &block in &simple.blocks {
        if !evolution.graph.dominates(block, simple.latch) {
            continue;
        }
        let Op::Branch { condition, nonzero, zero } = evolution.graph[evolution.graph.terminator(block)].op else {
            continue;
        };
        let Some(test) = evolution.invariant(condition) else { continue };
        let Evolution { graph, draft, .. } = evolution;
        let ways = loop_edit::add_tests(graph, draft, simple, &[test], 1);
        let copy = loop_edit::version(graph, simple, &ways, updater);
        loop_edit::jump(graph, block, nonzero);
        loop_edit::jump(graph, copy.block(block), copy.block(zero));
        return Some(());
    }
    None
}
