//! Gives each loop a preheader: one block in front of it, where code can go that is to run once.

use hashbrown::HashSet;

use crate::ir::BlockId;
use crate::opt::Change;
use crate::opt::graph::Graph;

/// A loop that an indirect jump enters gets none.
pub fn add_preheaders(graph: &mut Graph) -> Change {
    let loops = graph.loops();
    let mut change = Change::Nothing;
    for id in loops.ids().rev() {
        let header = loops[id].header;
        if loops[id].preheader.is_none() && graph.function.blocks[header].symbol.is_none() {
            add_preheader(graph, header);
            change = Change::Shape;
        }
    }
    if change != Change::Nothing {
        graph.update_cfg();
    }
    change
}

/// Puts a block on the edges from one block to another.
pub fn split_edge(graph: &mut Graph, from: BlockId, to: BlockId) -> BlockId {
    let between = graph.new_block_before(to);
    graph.redirect(from, to, between);
    graph.map_phi_sources(to, |source| if source == from { between } else { source });
    between
}

fn add_preheader(graph: &mut Graph, header: BlockId) {
    let predecessors = graph[header].predecessors.iter().copied();
    let entrances: HashSet<_> = predecessors.filter(|&from| !graph.dominates(header, from)).collect();
    let preheader = graph.new_block_before(header);
    for (value, phi) in graph.phis(header) {
        let outer: Vec<_> = graph.function.phis[phi].extract_if(.., |(from, _)| entrances.contains(from)).collect();
        let merged = if let [(_, only)] = outer[..] {
            only
        } else {
            let merged = graph.new_phi(outer, graph[value].ty);
            graph.insert_before_exit(preheader, merged);
            merged
        };
        graph.function.phis[phi].push((preheader, merged));
    }
    for from in entrances {
        graph.redirect(from, header, preheader);
    }
}
