//! Simplifies the control-flow graph: joins blocks that always run together, leads edges past empty blocks, and
//! removes branches that are no choice.

use crate::id::Id;
use crate::ir::{BlockId, Op};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("simplify-cfg", run, Goal::Debugging);

/// Each round shortens every chain of empty blocks by half or so.
const MOST_ROUNDS: usize = 4;
/// Leading an edge past a block adds an input to each phi beyond it. Many of both would multiply.
const MOST_NEW_INPUTS: usize = 1024;

fn run(graph: &mut Graph, _: &Context) -> Change {
    let mut change = Change::Nothing;
    for _ in 0..MOST_ROUNDS {
        if join_blocks(graph) {
            graph.update_cfg();
            change = change.max(Change::Shape).max(graph.apply_replacements());
        }
        let has_bypassed = bypass_empty_blocks(graph);
        let mut has_decided = false;
        for rank in 0..graph.order.len() {
            has_decided |= decide_branch(graph, graph.order[rank]);
        }
        if !has_bypassed && !has_decided {
            break;
        }
        change = change.max(if has_decided { Change::Values } else { Change::Shape });
        graph.update_cfg();
    }
    change
}

fn join_blocks(graph: &mut Graph) -> bool {
    let mut absorbed_by = vec![None; graph.blocks.len()];
    let mut has_joined = false;
    for block in graph.order.clone() {
        while absorbed_by[block.index()].is_none()
            && let Some(next) = graph.sole_jump(block)
            && graph.has_one_way_in(next)
        {
            let phi_count = graph.replace_phis_by_sole_inputs(next);
            let insts = std::mem::take(&mut graph[next].insts);
            graph[block].insts.pop();
            graph[block].insts.extend(&insts[phi_count..]);
            absorbed_by[next.index()] = Some(block);
            has_joined = true;
        }
    }
    if has_joined {
        for rank in 0..graph.order.len() {
            graph.map_phi_sources(graph.order[rank], |from| absorbed_by[from.index()].unwrap_or(from));
        }
    }
    has_joined
}

/// The empty blocks that edges are to go past. All tables are for each block.
struct Bypasses {
    /// Where it leads, if it is bypassed.
    leads_to: Vec<Option<BlockId>>,
    /// The latest target that it has an edge to, or will have.
    reaches: Vec<Option<BlockId>>,
    /// Edges are led to it, so it cannot be bypassed in the same round.
    is_target: Vec<bool>,
}

fn bypass_empty_blocks(graph: &mut Graph) -> bool {
    if !graph.order.iter().any(|&block| is_empty(graph, block)) {
        return false;
    }
    let count = graph.blocks.len();
    let mut bypasses =
        Bypasses { leads_to: vec![None; count], reaches: vec![None; count], is_target: vec![false; count] };
    let mut has_changed = false;
    for rank in (0..graph.order.len()).rev() {
        let target = graph.order[rank];
        if bypasses.choose(graph, target) {
            bypasses.extend_phis(graph, target);
            has_changed = true;
        }
    }
    let leads_to = bypasses.leads_to;
    for rank in 0..graph.order.len() {
        let block = graph.order[rank];
        if graph[block].successors.iter().any(|next| leads_to[next.index()].is_some()) {
            graph.map_targets(block, |target| leads_to[target.index()].unwrap_or(target));
        }
    }
    has_changed
}

impl Bypasses {
    /// Chooses among the empty blocks that lead to `target`, and returns whether it took any.
    fn choose(&mut self, graph: &Graph, target: BlockId) -> bool {
        let predecessors = &graph[target].predecessors;
        if self.leads_to[target.index()].is_some() || !predecessors.iter().any(|&from| is_empty(graph, from)) {
            return false;
        }
        let phi_count = graph.phis(target).len();
        self.note_edges(predecessors, target);
        for &empty in predecessors {
            if empty == target || self.is_target[empty.index()] || !is_empty(graph, empty) {
                continue;
            }
            let sources = &graph[empty].predecessors;
            // A phi could not tell two edges from the same block apart.
            let is_ambiguous = phi_count > 0 && sources.iter().any(|from| self.reaches[from.index()] == Some(target));
            if !is_ambiguous && phi_count * (sources.len() - 1) <= MOST_NEW_INPUTS {
                self.note_edges(sources, target);
                self.leads_to[empty.index()] = Some(target);
                self.is_target[target.index()] = true;
            }
        }
        self.is_target[target.index()]
    }

    fn note_edges(&mut self, sources: &[BlockId], target: BlockId) {
        for from in sources {
            self.reaches[from.index()] = Some(target);
        }
    }

    fn extend_phis(&self, graph: &mut Graph, target: BlockId) {
        for (_, phi) in graph.phis(target) {
            let mut more = Vec::new();
            for &(empty, input) in &graph.function.phis[phi] {
                if self.leads_to[empty.index()] == Some(target) {
                    more.extend(graph[empty].predecessors.iter().map(|&from| (from, input)));
                }
            }
            graph.function.phis[phi].extend(more);
        }
    }
}

fn is_empty(graph: &Graph, block: BlockId) -> bool {
    graph[block].insts.len() == 1
        && block != graph.entry
        && graph.function.blocks[block].symbol.is_none()
        && graph.sole_jump(block).is_some()
}

/// A branch is no choice if both ways are the same, or if the program promises that one is never taken.
fn decide_branch(graph: &mut Graph, block: BlockId) -> bool {
    let terminator = graph.terminator(block);
    let Op::Branch { nonzero, zero, .. } = graph[terminator].op else { return false };
    let is_excluded = |target: BlockId| graph[graph[target].insts[0]].op == Op::Unreachable;
    let target = if nonzero == zero || is_excluded(zero) {
        nonzero
    } else if is_excluded(nonzero) {
        zero
    } else {
        return false;
    };
    graph[terminator].op = Op::Jump(target);
    true
}
