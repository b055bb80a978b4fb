//! Tidies the control-flow graph: joins blocks that always run together, and leads edges past empty blocks.

use crate::id::Id;
use crate::ir::{BlockId, Op};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("simplify-cfg", run, Goal::Debugging);

/// Each round shortens every chain of empty blocks by half or so.
const MOST_ROUNDS: usize = 4;

fn run(graph: &mut Graph, _: &Context) -> Change {
    let mut change = Change::Nothing;
    for _ in 0..MOST_ROUNDS {
        if join_blocks(graph) {
            graph.analyze();
            change = change.max(Change::Shape).max(graph.apply_replacements());
        }
        let has_bypassed = bypass_empty_blocks(graph);
        let has_decided = (0..graph.order.len()).fold(false, |any, rank| any | decide_branch(graph, graph.order[rank]));
        if !has_bypassed && !has_decided {
            break;
        }
        change = change.max(if has_decided { Change::Values } else { Change::Shape });
        graph.analyze();
    }
    change
}

fn join_blocks(graph: &mut Graph) -> bool {
    let mut absorbed_by = vec![None; graph.blocks.len()];
    for block in graph.order.clone() {
        while absorbed_by[block.index()].is_none()
            && let Some(next) = graph.sole_jump(block)
            && graph[next].predecessors.len() == 1
            && graph.function.blocks[next].symbol.is_none()
        {
            let phis = graph.phis(next);
            for &(value, phi) in phis.iter() {
                graph.replace(value, graph.function.phis[phi][0].1);
            }
            let insts = std::mem::take(&mut graph[next].insts);
            graph[block].insts.pop();
            graph[block].insts.extend(&insts[phis.len()..]);
            absorbed_by[next.index()] = Some(block);
        }
    }
    let has_joined = absorbed_by.iter().any(Option::is_some);
    for rank in 0..if has_joined { graph.order.len() } else { 0 } {
        for (_, phi) in graph.phis(graph.order[rank]) {
            for (from, _) in &mut graph.function.phis[phi] {
                *from = absorbed_by[from.index()].unwrap_or(*from);
            }
        }
    }
    has_joined
}

fn bypass_empty_blocks(graph: &mut Graph) -> bool {
    if !graph.order.iter().any(|&block| is_empty(graph, block)) {
        return false;
    }
    let mut leads_to = vec![None; graph.blocks.len()];
    let mut reaches = vec![None; graph.blocks.len()];
    let mut is_fixed = vec![false; graph.blocks.len()];
    let mut has_changed = false;
    for target in graph.order.clone().into_iter().rev() {
        if leads_to[target.index()].is_some() || !graph[target].predecessors.iter().any(|&from| is_empty(graph, from)) {
            continue;
        }
        let phis = graph.phis(target);
        let mut has_bypassed = false;
        for from in &graph[target].predecessors {
            reaches[from.index()] = Some(target);
        }
        for &empty in graph[target]
            .predecessors
            .iter()
            .filter(|&&from| from != target && is_empty(graph, from) && !is_fixed[from.index()])
        {
            // A phi could not tell two edges from the same block apart.
            if phis.is_empty() || graph[empty].predecessors.iter().all(|from| reaches[from.index()] != Some(target)) {
                for from in &graph[empty].predecessors {
                    reaches[from.index()] = Some(target);
                }
                leads_to[empty.index()] = Some(target);
                has_bypassed = true;
            }
        }
        is_fixed[target.index()] = has_bypassed;
        has_changed = has_changed || has_bypassed;
        for (_, phi) in phis.into_iter().filter(|_| has_bypassed) {
            let bypassed = graph.function.phis[phi].iter().filter(|(from, _)| leads_to[from.index()] == Some(target));
            let more: Vec<_> = bypassed
                .flat_map(|&(empty, value)| graph[empty].predecessors.iter().map(move |&from| (from, value)))
                .collect();
            graph.function.phis[phi].extend(more);
        }
    }
    for rank in 0..graph.order.len() {
        let block = graph.order[rank];
        if graph[block].successors.iter().any(|next| leads_to[next.index()].is_some()) {
            graph.map_targets(block, |target| leads_to[target.index()].unwrap_or(target));
        }
    }
    has_changed
}

fn is_empty(graph: &Graph, block: BlockId) -> bool {
    let is_plain = block != graph.entry && graph.function.blocks[block].symbol.is_none();
    graph[block].insts.len() == 1 && is_plain && graph.sole_jump(block).is_some()
}

/// A branch is no choice if both ways are the same, or if the program promises that one is never taken.
fn decide_branch(graph: &mut Graph, block: BlockId) -> bool {
    let terminator = graph.terminator(block);
    let Op::Branch { nonzero, zero, .. } = graph[terminator].op else { return false };
    let is_excluded = |target: BlockId| {
        graph[target].insts.iter().all(|&value| matches!(graph[value].op, Op::Unreachable | Op::Unlikely))
    };
    let target =
        if nonzero == zero || is_excluded(zero) { Some(nonzero) } else { is_excluded(nonzero).then_some(zero) };
    target.inspect(|&target| graph[terminator].op = Op::Jump(target)).is_some()
}
