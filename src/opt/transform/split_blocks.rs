//! Cuts blocks in two, so that an instruction can be replaced by code with blocks of its own.

use crate::id::Id;
use crate::ir::{BlockId, Value};
use crate::opt::graph::Graph;

/// Several cuts in one graph. Within a block, the last cut must be made first, so that each moves few instructions.
pub struct BlockSplitter {
    /// For each block that has been cut, the one that now has its exit.
    ends: Vec<Option<BlockId>>,
}

impl BlockSplitter {
    pub fn new(graph: &Graph) -> Self {
        Self { ends: vec![None; graph.blocks.len()] }
    }

    /// Takes an instruction out of its block, and moves what follows to a new one. The caller closes the old block.
    pub fn cut_at(&mut self, graph: &mut Graph, block: BlockId, value: Value) -> BlockId {
        let position = graph[block].insts.iter().rposition(|&other| other == value).expect("it is there");
        let rest = graph.new_block();
        graph[rest].insts = graph[block].insts.split_off(position + 1);
        graph[block].insts.pop();
        self.ends[block.index()].get_or_insert(rest);
        rest
    }

    /// Brings phis, the facts about blocks and replaced values up to date.
    pub fn finish(self, graph: &mut Graph) {
        for block in graph.order.clone() {
            graph.map_phi_sources(block, |from| self.ends[from.index()].unwrap_or(from));
        }
        graph.update_cfg();
        graph.apply_replacements();
    }
}
