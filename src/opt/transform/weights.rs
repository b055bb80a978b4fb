//! Gives edges weights, from the knowledge that some blocks seldom run.

use crate::id::Id;
use crate::ir::{BlockId, EdgeWeight};
use crate::opt::graph::Graph;

const RARE_WEIGHT: u32 = 1;
const USUAL_WEIGHT: u32 = 64;

/// A block from which all ways lead to rare ones is rare too. Each choice between rare and other blocks gets weights,
/// unless it has some. Returns whether any did.
pub fn mark_rare(graph: &mut Graph, rare: &[BlockId]) -> bool {
    if rare.is_empty() {
        return false;
    }
    let mut is_rare = vec![false; graph.blocks.len()];
    for block in rare {
        is_rare[block.index()] = true;
    }
    for &block in graph.order.iter().rev() {
        let successors = &graph[block].successors;
        is_rare[block.index()] |= !successors.is_empty() && successors.iter().all(|next| is_rare[next.index()]);
    }

    let mut has_marked = false;
    for block in graph.order.clone() {
        let successors = &graph[block].successors;
        let rare_count = successors.iter().filter(|next| is_rare[next.index()]).count();
        if rare_count == 0 || rare_count == successors.len() || graph.weights(block).is_some() {
            continue;
        }
        let weight = |target: BlockId| if is_rare[target.index()] { RARE_WEIGHT } else { USUAL_WEIGHT };
        let weights = successors.iter().map(|&target| EdgeWeight { target, weight: weight(target) }).collect();
        graph.function.edge_weights.insert(graph.terminator(block), weights);
        has_marked = true;
    }
    has_marked
}
