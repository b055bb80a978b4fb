//! Finds the region in which a piece does best to have a register that is not free everywhere.
//!
//! At each bundle the value is in the register or in memory. A block that mentions it pulls its two bundles toward
//! the register, one in which the register is taken pushes them away, and any other ties them together; each with the
//! block's frequency. Bundles then follow their neighbours until nothing changes.

use std::collections::VecDeque;
use std::ops::Range;

use smallvec::SmallVec;

use super::blocks::{Block, Blocks};
use super::occupancy::Occupancy;
use super::{MOVES_IN, MOVES_OUT, Mention, Position, STEPS, Segment, Segments, Web, append};
use crate::codegen::mir::Reg;

/// Bounds the search, which need not settle.
const UPDATES_PER_NODE: usize = 8;

/// What one block has of one of the piece's segments.
struct Part {
    segment: Segment,
    block: u32,
    mentions: Range<usize>,
    /// For the block's start and end, if the part reaches them.
    nodes: [Option<u32>; 2],
    /// From the start of the first conflict to the end of the last.
    taken: Option<Segment>,
}

#[derive(Clone, Default)]
struct Node {
    bias: f32,
    /// 1 for the register, -1 for memory and 0 while undecided.
    choice: f32,
    links: SmallVec<[(u32, f32); 2]>,
    is_queued: bool,
}

pub struct Finder {
    parts: Vec<Part>,
    nodes: Vec<Node>,
    /// For each bundle.
    node_of: Vec<Option<u32>>,
}

/// The first moment for moves at or after a position.
fn next_moves(position: Position) -> Position {
    (position + STEPS - 1 - MOVES_IN) / STEPS * STEPS + MOVES_IN
}

fn moves_of(position: Position) -> Position {
    position / STEPS * STEPS + MOVES_IN
}

impl Part {
    /// How far the register can be kept from the block's start, and whether a mention gains by that.
    fn opening(&self, block: &Block, mentions: &[Mention]) -> Option<(Position, bool)> {
        let limit = self.taken.map_or(Position::MAX, |taken| moves_of(taken.start));
        let is_possible = self.taken.is_none_or(|taken| taken.start >= block.first_moves())
            && self.segment.end >= block.first_moves();
        let last = mentions.iter().map(|it| it.span.end).take_while(|&end| end <= limit).max();
        let end = last.map(|end| if end % STEPS > MOVES_OUT { next_moves(end).min(self.segment.end) } else { end });
        is_possible.then_some((end.unwrap_or(0).max(block.first_moves()), last.is_some()))
    }

    /// From where it is needed until the block's end, and whether a mention gains by that.
    fn closing(&self, block: &Block, mentions: &[Mention]) -> Option<(Position, bool)> {
        let limit = self.taken.map_or(self.segment.start, |taken| next_moves(taken.end));
        let first = mentions.iter().map(|it| it.span.start.max(moves_of(it.span.start))).find(|&start| start >= limit);
        first.map(|start| (start, true)).or((limit <= block.last_moves()).then_some((block.last_moves(), false)))
    }

    fn is_free_throughout(&self) -> bool {
        self.taken.is_none() && self.nodes.iter().all(Option::is_some)
    }
}

impl Finder {
    pub fn new(blocks: &Blocks) -> Self {
        Self { parts: Vec::new(), nodes: Vec::new(), node_of: vec![None; 2 * blocks.all.len()] }
    }

    pub fn prepare(&mut self, web: &Web, segments: &[Segment], blocks: &Blocks) {
        self.parts.drain(..).for_each(|part| {
            blocks.all[part.block as usize].bundles.iter().for_each(|&bundle| self.node_of[bundle as usize] = None)
        });
        self.nodes.clear();
        for segment in segments {
            let mut next = web.mentions.partition_point(|mention| mention.span.start < segment.start);
            for index in blocks.index_at(segment.start)..=blocks.index_at(segment.end - 1) {
                let block = &blocks.all[index as usize];
                let segment = Segment { start: segment.start.max(block.start()), end: segment.end.min(block.end()) };
                let mentions =
                    next..next + web.mentions[next..].iter().take_while(|it| it.span.start < segment.end).count();
                let reaches = [segment.start == block.start(), segment.end == block.end()];
                let nodes = [0, 1].map(|end| reaches[end].then(|| self.node(block.bundles[end])));
                next = mentions.end;
                self.parts.push(Part { segment, block: index, mentions, nodes, taken: None });
            }
        }
    }

    fn node(&mut self, bundle: u32) -> u32 {
        *self.node_of[bundle as usize].get_or_insert_with(|| {
            self.nodes.push(Node::default());
            self.nodes.len() as u32 - 1
        })
    }

    pub fn used_parts(&self) -> Vec<Segment> {
        self.parts.iter().filter(|part| !part.mentions.is_empty()).map(|part| part.segment).collect()
    }

    /// Each candidate comes with the cost of using it at all.
    pub fn best(
        &mut self,
        candidates: &[(Reg, f32)],
        occupancy: &Occupancy,
        web: &Web,
        blocks: &Blocks,
    ) -> Option<(Reg, Segments)> {
        let (mut best, mut most, mut has_tried_unused, mut has_weighed) = (None, 0.0, false, false);
        for &(reg, cost) in candidates {
            if cost > 0.0 && std::mem::replace(&mut has_tried_unused, true) {
                continue;
            }
            let mut is_new = !std::mem::replace(&mut has_weighed, true);
            for part in &mut self.parts {
                let taken = occupancy.conflict(reg, part.segment);
                is_new |= std::mem::replace(&mut part.taken, taken) != taken;
            }
            // Registers that only calls take away are all alike.
            if !is_new {
                continue;
            }
            self.weigh(web, blocks);
            if self.nodes.iter().map(|node| node.bias.max(0.0)).sum::<f32>() - cost <= most {
                continue;
            }
            let gain = self.settle() - cost;
            if gain > most {
                (best, most) = (Some((reg, self.region(web, blocks))), gain);
            }
        }
        best
    }

    fn weigh(&mut self, web: &Web, blocks: &Blocks) {
        for node in &mut self.nodes {
            (node.bias, node.choice, node.is_queued) = (0.0, 0.0, false);
            node.links.clear();
        }
        for part in &self.parts {
            let (block, mentions) = (&blocks.all[part.block as usize], &web.mentions[part.mentions.clone()]);
            if let ([Some(a), Some(b)], None, []) = (part.nodes, part.taken, mentions) {
                [(a, b), (b, a)]
                    .into_iter()
                    .filter(|_| a != b)
                    .for_each(|(from, to)| self.nodes[from as usize].links.push((to, block.frequency)));
                continue;
            }
            for (node, end) in part.nodes.into_iter().zip([Part::opening, Part::closing]) {
                let Some(node) = node else { continue };
                self.nodes[node as usize].bias += match end(part, block, mentions) {
                    None => f32::NEG_INFINITY,
                    Some((_, true)) => block.frequency,
                    Some((_, false)) => -block.frequency,
                };
            }
        }
    }

    /// Returns what the choices gain over memory everywhere.
    fn settle(&mut self) -> f32 {
        let nodes = &mut self.nodes;
        let mut queue: VecDeque<_> = (0..nodes.len()).filter(|&index| nodes[index].bias != 0.0).collect();
        for _ in 0..UPDATES_PER_NODE * nodes.len() {
            let Some(index) = queue.pop_front() else { break };
            let pull = nodes[index].bias
                + nodes[index].links.iter().map(|&(other, weight)| weight * nodes[other as usize].choice).sum::<f32>();
            let choice = if pull == 0.0 { nodes[index].choice } else { pull.signum() };
            nodes[index].is_queued = false;
            if std::mem::replace(&mut nodes[index].choice, choice) != choice {
                for link in 0..nodes[index].links.len() {
                    let other = nodes[index].links[link].0 as usize;
                    queue.extend((!std::mem::replace(&mut nodes[other].is_queued, true)).then_some(other));
                }
            }
        }
        let cut = |node: &Node| {
            node.links.iter().filter(|link| nodes[link.0 as usize].choice <= 0.0).map(|link| link.1).sum::<f32>()
        };
        nodes.iter().filter(|node| node.choice > 0.0).map(|node| node.bias - cut(node)).sum()
    }

    fn region(&self, web: &Web, blocks: &Blocks) -> Segments {
        let mut region = Segments::new();
        for part in &self.parts {
            let (block, mentions) = (&blocks.all[part.block as usize], &web.mentions[part.mentions.clone()]);
            let [opens, closes] =
                part.nodes.map(|node| node.is_some_and(|node| self.nodes[node as usize].choice > 0.0));
            if opens && closes && part.is_free_throughout() {
                append(&mut region, part.segment);
                continue;
            }
            if let Some((end, _)) = part.opening(block, mentions).filter(|_| opens) {
                append(&mut region, Segment { end, ..part.segment });
            }
            if let Some((start, _)) = part.closing(block, mentions).filter(|_| closes) {
                append(&mut region, Segment { start, ..part.segment });
            }
        }
        region
    }
}
