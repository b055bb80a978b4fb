//! Inlines a small recursive function into itself, so that one call does the work of several levels.

use std::sync::Arc;

use super::{Candidate, expand, find_sites, is_permitted, size};
use crate::id::Id;
use crate::ir::Inlining;
use crate::opt::analysis::frequency::WeightedEdges;
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("inline-recursion", run, Goal::Speed);

/// In a larger function, the calls are a small part of the work.
const LARGEST_BODY: usize = 40;
const LARGEST_RESULT: usize = 160;
/// Deeper nests of copies run out of registers.
const MOST_LEVELS: usize = 4;

fn run(graph: &mut Graph, context: &Context) -> Change {
    let symbol = graph.function.symbol;
    let hints = &context.symbols[symbol].hints;
    if !graph.function.calls.iter().any(|call| graph.calls_itself(call))
        || size(graph) > LARGEST_BODY
        || !context.is_settled(symbol)
        || hints.is_cold
        || hints.inlining == Inlining::Always
    {
        return Change::Nothing;
    }
    let body = Arc::new(Candidate::new(graph.clone(), false));
    // Copies of variables in memory would multiply the size of the frame.
    let Some(body_size) = body.size.filter(|_| is_permitted(&graph.function, &body, context) && !body.uses_memory())
    else {
        return Change::Nothing;
    };
    let mut total = body_size;
    let mut change = Change::Nothing;
    for _ in 0..MOST_LEVELS {
        let is_cold = WeightedEdges::new(graph).cold_blocks(graph);
        let mut sites = find_sites(graph, |callee| (callee == symbol).then(|| body.clone()));
        sites.retain(|site| !is_cold[site.block.index()]);
        total += sites.len() * body_size;
        if sites.is_empty() || total > LARGEST_RESULT {
            break;
        }
        expand::expand_all(graph, &sites);
        change = Change::Values;
    }
    change
}
