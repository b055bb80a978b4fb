//! Removes a counted loop that stores nothing, if what it leaves behind can be worked out from its trip count.
//!
//! A loop that may never end is kept.

use super::{dead_code, if_conversion, licm, simplify, simplify_cfg};
use crate::opt::analysis::induction::Evolution;
use crate::opt::graph::Graph;
use crate::opt::transform::loop_edit::{self, edit_loops};
use crate::opt::transform::ssa_updater::SsaUpdater;
use crate::opt::{Change, Context, Goal, Pass};

/// The loop around a removed one may then be removed in turn.
const FOLD: &[&Pass] =
    &[&simplify::PASS, &dead_code::PASS, &simplify_cfg::PASS, &if_conversion::PASS, &simplify_cfg::PASS, &licm::PASS];

pub const PASS: Pass = Pass::new("final-values", run, Goal::Balance).followed_by(FOLD).repeated(6);

const LARGEST_LOOP: usize = 40;

fn run(graph: &mut Graph, _: &Context) -> Change {
    edit_loops(graph, LARGEST_LOOP, |simple| simple.runs_to_its_end() && !simple.has_stores, remove)
}

fn remove(evolution: &mut Evolution, updater: &mut SsaUpdater) -> Option<()> {
    let simple = evolution.simple;
    let count = evolution.sure_trip_count()?;
    let results = evolution.final_values(&count)?;
    for &(_, value) in &results {
        evolution.draft.place(evolution.graph, value, simple.preheader);
    }
    loop_edit::jump(evolution.graph, simple.preheader, simple.exit?);
    loop_edit::join_exit(evolution, simple.preheader, &results, updater);
    Some(())
}
