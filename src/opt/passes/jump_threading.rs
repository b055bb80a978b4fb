//! Jump threading: where an edge into a block already decides that block's branch, the edge gets its own copy of it.
//!
//! Leaves: branches for `simplify` to decide.

use crate::ir::{BlockId, Op, Value};
use crate::opt::analysis::loops;
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass, duplicate};

pub const PASS: Pass = Pass::new("jump-threading", run, Goal::Size);

/// The instructions that all copies of a block may add together.
const BUDGET: usize = 12;
/// Each copy searches the phis around it, and copies any table.
const MOST_EDGES: usize = 64;

fn run(graph: &mut Graph, context: &Context) -> Change {
    let budget = if context.options.goal == Goal::Size { 0 } else { BUDGET };
    let wish = |&block: &BlockId| {
        let node = &graph[block];
        let is_candidate =
            (2..=MOST_EDGES).contains(&node.predecessors.len()) && (2..=MOST_EDGES).contains(&node.successors.len());
        // A copy of a header would enter its loop from the side.
        let tested =
            tested_value(graph, block).filter(|_| is_candidate && loops::latches(graph, block).next().is_none())?;
        let deciding: Vec<_> =
            node.predecessors.iter().copied().filter(|&from| decides(graph, from, block, tested)).collect();
        (!deciding.is_empty() && duplicate::cost(graph, block)? * deciding.len() <= budget).then_some((block, deciding))
    };
    let wishes = graph.order.iter().filter_map(wish).collect();
    duplicate::run(graph, context, wishes)
}

#[derive(Clone, Copy)]
enum Tested {
    AgainstZero(Value),
    AgainstConstants(Value),
}

/// The one value that a block's choice depends on.
fn tested_value(graph: &Graph, block: BlockId) -> Option<Tested> {
    Some(match graph[graph.terminator(block)].op {
        Op::Switch(value, _) => Tested::AgainstConstants(value),
        Op::Branch { condition, .. } => match graph[condition].op {
            Op::Compare(_, value, constant)
                if graph.integer(constant).is_some() && graph.phis(block).iter().any(|it| it.0 == value) =>
            {
                Tested::AgainstConstants(value)
            }
            _ => Tested::AgainstZero(condition),
        },
        _ => return None,
    })
}

fn decides(graph: &Graph, from: BlockId, block: BlockId, tested: Tested) -> bool {
    let (Tested::AgainstZero(value) | Tested::AgainstConstants(value)) = tested;
    let phi = graph.phis(block).into_iter().find(|it| it.0 == value);
    let input = phi.map_or(value, |(_, phi)| graph.input(phi, from));
    let branches_on_it = |block: BlockId| matches!(graph[graph.terminator(block)].op, Op::Branch { condition, .. } if condition == input);
    match (graph[input].op, tested) {
        (Op::Const(_), _) => phi.is_some(),
        (_, Tested::AgainstConstants(_)) => false,
        (Op::Address(_), _) => phi.is_some(),
        // This decides nothing, but the comparison can then branch without first making a number.
        (Op::Compare(..), _) if phi.is_some() => graph.sole_jump(from).is_some(),
        _ => branches_on_it(from) || matches!(graph[from].predecessors[..], [only] if branches_on_it(only)),
    }
}
