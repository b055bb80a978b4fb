//! If-conversion: a branch that only chooses between cheap integers becomes a `Select`.
//!
//! Leaves: blocks for `tidy` to join.

use crate::diag::Loc;
use crate::ir::{BinaryOp, BlockId, Op, Type};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("if-conversion", run, Goal::Size);

/// What may be computed for nothing, counting each `Select`. A branch that is predicted well would be cheaper.
const BUDGET: usize = 4;
/// Each conversion searches the phis of the block where the ways meet.
const MOST_INPUTS: usize = 64;

fn run(graph: &mut Graph, context: &Context) -> Change {
    let mut has_changed = false;
    for block in graph.order.clone().into_iter().rev() {
        has_changed |= convert(graph, block, context.machine(graph).has_select).is_some();
    }
    if has_changed {
        graph.analyze();
    }
    Change::Values.only_if(has_changed)
}

/// The block where one way of a branch goes on, and the block between, if there is one.
fn follow(graph: &Graph, target: BlockId) -> (BlockId, Option<BlockId>) {
    let is_private = graph[target].predecessors.len() == 1 && graph.function.blocks[target].symbol.is_none();
    graph.sole_jump(target).filter(|_| is_private).map_or((target, None), |next| (next, Some(target)))
}

fn convert(graph: &mut Graph, block: BlockId, has_select: bool) -> Option<()> {
    let terminator = graph.terminator(block);
    let Op::Branch { condition, nonzero, zero } = graph[terminator].op else { return None };
    let (join, then) = follow(graph, nonzero);
    let (other, otherwise) = follow(graph, zero);
    if join != other || nonzero == zero || graph[join].predecessors.len() > MOST_INPUTS {
        return None;
    }
    let between = [then, otherwise].into_iter().flatten();
    let moved: Vec<_> =
        between.flat_map(|side| graph[side].insts.split_last().into_iter().flat_map(|it| it.1)).copied().collect();
    let is_cheap = |op: Op, ty: Type| match op {
        Op::Compare(_, operand, _) => graph[operand].ty.is_integer(),
        _ => op.is_harmless(ty) && ty.size() <= graph.word.size() && !matches!(op, Op::Binary(BinaryOp::Mul, ..)),
    };
    let inputs =
        |(_, phi)| (phi, graph.input(phi, then.unwrap_or(block)), graph.input(phi, otherwise.unwrap_or(block)));
    let choices: Vec<_> = graph.phis(join).into_iter().map(inputs).collect();
    let differing = || choices.iter().filter(|(_, a, b)| a != b);
    let can_choose = |&(_, a, b): &_| match (graph.integer(a), graph.integer(b)) {
        (Some(0), Some(1)) | (Some(1), Some(0)) => true,
        _ => has_select && graph[a].ty.is_integer() && graph[a].ty.size() <= graph.word.size(),
    };
    let is_affordable =
        moved.len() + differing().count() <= BUDGET && moved.iter().all(|&it| is_cheap(graph[it].op, graph[it].ty));
    if !is_affordable || !differing().all(can_choose) {
        return None;
    }

    moved.into_iter().for_each(|value| graph.insert_before_exit(block, value));
    for (phi, a, b) in choices {
        let chosen = if a == b { a } else { graph.add(Op::Select(condition, a, b), graph[a].ty, Loc::NONE) };
        if a != b {
            graph.insert_before_exit(block, chosen);
        }
        graph.function.phis[phi].retain(|&(from, _)| from != block);
        graph.function.phis[phi].push((block, chosen));
    }
    graph[terminator].op = Op::Jump(join);
    Some(())
}
