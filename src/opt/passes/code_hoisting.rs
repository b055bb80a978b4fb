//! Code hoisting: what both ways of a branch start by computing is computed once, before the branch.
//!
//! The ways may then be cheap enough for `if_conversion`, and a loop no longer loads only in some rounds.

use crate::ir::{BlockId, Inst, Op, Value};
use crate::opt::analysis::alias::Aliases;
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("code-hoisting", run, Goal::Size);

fn run(graph: &mut Graph, context: &Context) -> Change {
    let mut aliases = None;
    for rank in (0..graph.order.len()).rev() {
        let block = graph.order[rank];
        let &[exit] = graph.exit(block) else { continue };
        let Op::Branch { nonzero, zero, .. } = graph[exit].op else { continue };
        if nonzero != zero && graph.has_one_way_in(nonzero) && graph.has_one_way_in(zero) {
            let aliases = aliases.get_or_insert_with(|| graph.aliases(context));
            hoist(graph, aliases, block, [nonzero, zero]);
        }
    }
    graph.apply_replacements()
}

/// Equal instructions have equal operands, so those are there before the branch.
fn hoist(graph: &mut Graph, aliases: &Aliases, block: BlockId, [first, second]: [BlockId; 2]) {
    let mut others = aliases.anticipated(graph, second);
    if others.is_empty() {
        return;
    }
    for value in aliases.anticipated(graph, first) {
        graph.refresh(value);
        let Inst { op, ty, .. } = graph[value];
        // A comparison belongs beside the branch that tests it.
        if matches!(op, Op::Compare(..)) {
            continue;
        }
        let Some(position) = others.iter().position(|&other| graph[other].op == op && graph[other].ty == ty) else {
            continue;
        };
        let twin: Value = others.remove(position);
        graph[first].insts.retain(|&own| own != value);
        graph[second].insts.retain(|&own| own != twin);
        graph.insert_before_exit(block, value);
        graph.replace(twin, value);
        for &other in &others {
            graph.refresh(other);
        }
    }
}
