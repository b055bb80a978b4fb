//! Natural loops, and how they nest. A cycle with two ways in is no loop here.

use crate::id::Id;
use crate::ir::BlockId;
use crate::opt::Change;
use crate::opt::graph::Graph;

id_type!(pub LoopId => Loop);

pub struct Loop {
    pub header: BlockId,
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
    pub is_innermost: bool,
}

pub struct Loops {
    /// Inner loops come before those around them.
    pub all: Vec<Loop>,
    /// For each block, the innermost loop that holds it.
    innermost: Vec<Option<LoopId>>,
}

impl Loops {
    pub fn new(graph: &Graph) -> Self {
        let mut loops = Self { all: Vec::new(), innermost: vec![None; graph.blocks.len()] };
        // For each loop, one that holds it or itself: following these leads to the outermost so far.
        let mut pending = Vec::new();
        let mut around = Vec::<LoopId>::new();
        for &header in graph.order.iter().rev() {
            pending.extend(latches(graph, header));
            if pending.is_empty() {
                continue;
            }
            let id = LoopId::push(&mut loops.all, Loop { header, parent: None, depth: 0, is_innermost: true });
            around.push(id);
            loops.innermost[header.index()] = Some(id);
            while let Some(mut block) = pending.pop() {
                if let Some(mut inner) =
                    loops.innermost[block.index()].or_else(|| loops.innermost[block.index()].replace(id))
                {
                    while around[inner.index()] != inner {
                        inner = std::mem::replace(&mut around[inner.index()], id);
                    }
                    if inner == id {
                        continue;
                    }
                    loops.all[inner].parent = Some(id);
                    around[inner.index()] = id;
                    loops.all[id].is_innermost = false;
                    block = loops.all[inner].header;
                }
                pending.extend(&graph[block].predecessors);
            }
        }
        for id in (0..loops.all.len()).rev() {
            loops.all[id].depth = loops.all[id].parent.map_or(1, |parent| loops.all[parent].depth + 1);
        }
        loops
    }

    #[inline]
    pub fn of(&self, block: BlockId) -> Option<LoopId> {
        self.innermost.get(block.index()).copied().flatten()
    }

    pub fn depth(&self, block: BlockId) -> u32 {
        self.of(block).map_or(0, |id| self.all[id].depth)
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.of(block).is_some_and(|id| self.all[id].header == block)
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        let outward = std::iter::successors(self.of(block), |&inner| self.all[inner].parent);
        outward.take_while(|&inner| inner <= id).any(|inner| inner == id)
    }

    /// In the graph's order.
    pub fn blocks(&self, graph: &Graph, id: LoopId) -> Vec<BlockId> {
        let header = self.all[id].header;
        let mut found = vec![header];
        let mut seen = hashbrown::HashSet::<BlockId>::from([header]);
        let mut next = 0;
        while let Some(&block) = found.get(next) {
            found.extend(
                graph[block]
                    .successors
                    .iter()
                    .filter(|&&successor| self.contains(id, successor) && seen.insert(successor)),
            );
            next += 1;
        }
        found.sort_unstable_by_key(|&block| graph[block].rank);
        found
    }
}

/// The blocks that jump back to `header`.
pub fn latches(graph: &Graph, header: BlockId) -> impl Iterator<Item = BlockId> {
    graph[header].predecessors.iter().copied().filter(move |&from| graph.dominates(header, from))
}

/// The blocks that enter the loop at `header`.
pub fn entrances(graph: &Graph, header: BlockId) -> impl Iterator<Item = BlockId> {
    graph[header].predecessors.iter().copied().filter(move |&from| !graph.dominates(header, from))
}

/// The block that leads into a loop and nowhere else, if there is just one way in.
pub fn preheader(graph: &Graph, header: BlockId) -> Option<BlockId> {
    let mut entrances = entrances(graph, header);
    entrances.next().filter(|&only| entrances.next().is_none() && graph.sole_jump(only).is_some())
}

/// Gives every loop a preheader, unless an indirect jump enters it.
pub fn add_preheaders(graph: &mut Graph) -> Change {
    let needs_one = |&header: &BlockId| {
        latches(graph, header).next().is_some()
            && preheader(graph, header).is_none()
            && graph.function.blocks[header].symbol.is_none()
    };
    let headers = graph.order.iter().copied().filter(needs_one);
    let work: Vec<_> =
        headers.map(|header| (header, entrances(graph, header).collect::<hashbrown::HashSet<_>>())).collect();
    for (header, entrances) in &work {
        let preheader = graph.new_block_before(*header);
        for (value, phi) in graph.phis(*header) {
            let outer: Vec<_> = graph.function.phis[phi].extract_if(.., |(from, _)| entrances.contains(from)).collect();
            let merged = if let [(_, only)] = outer[..] { only } else { graph.new_phi(outer, graph[value].ty) };
            if entrances.len() > 1 {
                graph.insert_before_exit(preheader, merged);
            }
            graph.function.phis[phi].push((preheader, merged));
        }
        for &from in entrances.iter() {
            graph.map_targets(from, |target| if target == *header { preheader } else { target });
        }
    }
    if !work.is_empty() {
        graph.analyze();
    }
    Change::Shape.only_if(!work.is_empty())
}
