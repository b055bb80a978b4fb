//! Natural loops, and how they nest.
//!
//! A loop's *header* dominates all its blocks, and its *latches* jump back to the header. A cycle with two ways in has
//! no header, and is no loop here.

use std::ops::Index;

use hashbrown::HashSet;
use smallvec::SmallVec;

use crate::id::Id;
use crate::ir::BlockId;
use crate::opt::graph::Graph;

/// A larger loop has no registers to spare. The limit also bounds the work for nested loops.
const LARGEST_LOOP: usize = 600;

id_type!(pub LoopId => Loop);

pub struct Loop {
    pub header: BlockId,
    pub latches: SmallVec<[BlockId; 2]>,
    /// The block that leads into the loop and nowhere else, if there is just one way in.
    pub preheader: Option<BlockId>,
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
    pub is_innermost: bool,
    /// The blocks that are in no loop inside it, in the graph's order.
    own_blocks: Vec<BlockId>,
}

pub struct Loops {
    all: Vec<Loop>,
    /// For each block, the innermost loop that holds it.
    innermost: Vec<Option<LoopId>>,
}

impl Index<LoopId> for Loops {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.all[id]
    }
}

impl Loops {
    pub(super) fn new(graph: &Graph) -> Self {
        let mut loops = Self { all: Vec::new(), innermost: vec![None; graph.blocks.len()] };
        let mut enclosing = Vec::new();
        for &header in graph.order.iter().rev() {
            if graph.is_loop_header(header) {
                let id = LoopId::push(&mut loops.all, Loop::new(graph, header));
                enclosing.push(id);
                loops.claim_blocks(graph, id, &mut enclosing);
            }
        }
        for id in loops.ids().rev() {
            loops.all[id].depth = loops[id].parent.map_or(1, |parent| loops[parent].depth + 1);
        }
        for &block in graph.order.iter().filter(|_| !enclosing.is_empty()) {
            if let Some(id) = loops.of(block) {
                loops.all[id].own_blocks.push(block);
            }
        }
        loops
    }

    /// Walks back from a loop's latches to its header. The loops inside it are known, and are passed in one step.
    ///
    /// `enclosing` is a union-find forest: it leads from each loop to the outermost one around it so far.
    fn claim_blocks(&mut self, graph: &Graph, id: LoopId, enclosing: &mut [LoopId]) {
        let header = self[id].header;
        self.innermost[header.index()] = Some(id);
        let mut pending = self[id].latches.to_vec();
        while let Some(block) = pending.pop() {
            let Some(mut inner) = self.innermost[block.index()] else {
                self.innermost[block.index()] = Some(id);
                pending.extend(&graph[block].predecessors);
                continue;
            };
            while enclosing[inner.index()] != inner {
                inner = std::mem::replace(&mut enclosing[inner.index()], id);
            }
            if inner != id {
                enclosing[inner.index()] = id;
                self.all[inner].parent = Some(id);
                self.all[id].is_innermost = false;
                pending.extend(&graph[self[inner].header].predecessors);
            }
        }
    }

    /// Inner loops come before those around them.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LoopId> + ExactSizeIterator + use<> {
        (0..self.all.len()).map(LoopId::new)
    }

    /// The same, without those that are too large to be worth a look.
    pub fn small_ones(&self, graph: &Graph) -> impl DoubleEndedIterator<Item = LoopId> + use<> {
        let own_size = |natural: &Loop| natural.own_blocks.iter().map(|&block| graph[block].insts.len()).sum();
        let mut sizes: Vec<usize> = self.all.iter().map(own_size).collect();
        for id in self.ids() {
            if let Some(parent) = self[id].parent {
                sizes[parent.index()] += sizes[id.index()];
            }
        }
        self.ids().filter(move |id| sizes[id.index()] <= LARGEST_LOOP)
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The innermost loop that holds a block.
    #[inline]
    pub fn of(&self, block: BlockId) -> Option<LoopId> {
        self.innermost.get(block.index()).copied().flatten()
    }

    pub fn depth(&self, block: BlockId) -> u32 {
        self.of(block).map_or(0, |id| self[id].depth)
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        let outward = std::iter::successors(self.of(block), |&inner| self[inner].parent);
        outward.take_while(|&inner| inner <= id).any(|inner| inner == id)
    }

    /// In the graph's order, so the header is first.
    pub fn blocks(&self, graph: &Graph, id: LoopId) -> Vec<BlockId> {
        if self[id].is_innermost {
            return self[id].own_blocks.clone();
        }
        let mut found = vec![self[id].header];
        let mut seen = HashSet::<BlockId>::from([self[id].header]);
        let mut next = 0;
        while let Some(&block) = found.get(next) {
            for &successor in &graph[block].successors {
                if self.contains(id, successor) && seen.insert(successor) {
                    found.push(successor);
                }
            }
            next += 1;
        }
        found.sort_unstable_by_key(|&block| graph[block].rank);
        found
    }
}

impl Loop {
    fn new(graph: &Graph, header: BlockId) -> Self {
        let is_latch = |&from: &BlockId| graph.dominates(header, from);
        let (latches, entrances): (_, SmallVec<[BlockId; 2]>) =
            graph[header].predecessors.iter().copied().partition(is_latch);
        let preheader = match entrances[..] {
            [only] if graph.sole_jump(only).is_some() => Some(only),
            _ => None,
        };
        Self { header, latches, preheader, parent: None, depth: 0, is_innermost: true, own_blocks: Vec::new() }
    }

    /// Whether every round that is followed by another passes through `block`.
    pub fn always_passes(&self, graph: &Graph, block: BlockId) -> bool {
        self.latches.iter().all(|&latch| graph.dominates(block, latch))
    }
}

impl Graph {
    #[inline]
    pub fn is_loop_header(&self, block: BlockId) -> bool {
        self[block].predecessors.iter().any(|&from| self.dominates(block, from))
    }
}
