//! What one loop, with those inside it, does to memory, and which of its blocks surely run.

use super::alias::{Aliases, Footprint, Reach, Region};
use super::loops::{LoopId, Loops};
use crate::ir::{Access, Address, BlockId, Op, Value};
use crate::opt::graph::Graph;

/// An instruction that reads or writes memory.
pub struct Touch {
    pub value: Value,
    pub block: BlockId,
    pub footprint: Footprint,
}

pub struct LoopMemory {
    /// In the graph's order.
    pub blocks: Vec<BlockId>,
    pub touches: Vec<Touch>,
    /// Those with a call or an `asm`, which may never come back.
    pub calling_blocks: Vec<BlockId>,
    /// A `restrict` scope starts in it, so what that promises does not hold between rounds.
    pub enters_scope: bool,
    /// The blocks in which a round may end without reaching a latch: by leaving, by a call, or in an endless cycle.
    detours: Vec<BlockId>,
    latches: Vec<BlockId>,
}

impl LoopMemory {
    pub fn new(graph: &Graph, aliases: &Aliases, loops: &Loops, id: LoopId) -> Self {
        let blocks = loops.blocks(graph, id);
        let mut touches = Vec::new();
        let mut calling_blocks = Vec::new();
        let mut enters_scope = false;
        for &block in &blocks {
            for &value in &graph[block].insts {
                let op = &graph[value].op;
                match *op {
                    _ if op.is_pure() => continue,
                    Op::Call(_) => calling_blocks.push(block),
                    Op::Asm(asm) if !graph.function.asms[asm].only_computes() => calling_blocks.push(block),
                    Op::EnterScope(_) => enters_scope = true,
                    _ => {}
                }
                let footprint = aliases.footprint(graph, op);
                if !matches!(footprint, Footprint { read: Reach::Nothing, written: Reach::Nothing }) {
                    touches.push(Touch { value, block, footprint });
                }
            }
        }
        calling_blocks.dedup();
        let header = loops[id].header;
        let is_detour =
            |from: BlockId, to: BlockId| !loops.contains(id, to) || (to != header && !graph.is_forward(from, to));
        let has_detour = |&block: &BlockId| graph[block].successors.iter().any(|&to| is_detour(block, to));
        let detours = blocks.iter().copied().filter(has_detour).collect();
        Self { blocks, touches, calling_blocks, enters_scope, detours, latches: loops[id].latches.to_vec() }
    }

    /// Whether all of a block runs in the first round.
    pub fn surely_runs(&self, graph: &Graph, block: BlockId) -> bool {
        let mut later = self.detours.iter().chain(&self.latches).chain(&self.calling_blocks);
        !self.calling_blocks.contains(&block) && later.all(|&other| graph.dominates(block, other))
    }

    /// What an access with an invariant address touches, for questions about all rounds.
    pub fn region(&self, graph: &Graph, aliases: &Aliases, address: Address, access: Access) -> Region {
        let region = aliases.accessed(graph, address, access);
        if self.enters_scope { region.unrestricted() } else { region }
    }

    pub fn writers(&self, aliases: &Aliases, region: Region) -> impl Iterator<Item = &Touch> {
        self.touches.iter().filter(move |touch| aliases.touches(&touch.footprint.written, &region))
    }

    pub fn readers(&self, aliases: &Aliases, region: Region) -> impl Iterator<Item = &Touch> {
        self.touches.iter().filter(move |touch| aliases.touches(&touch.footprint.read, &region))
    }
}
