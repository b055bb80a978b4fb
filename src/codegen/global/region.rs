//! Finds the region in which a piece does best to have a register that is not free everywhere.
//!
//! At each bundle the value is in the register or in memory. A block that mentions it pulls its two bundles toward
//! the register, one in which the register is taken pushes them away, and any other ties them together; each with the
//! block's frequency. Bundles then follow their neighbours until nothing changes.

use std::collections::VecDeque;
use std::ops::Range;

use super::blocks::Blocks;
use super::occupancy::Occupancy;
use super::{MOVES_IN, MOVES_OUT, Mention, Position, STEPS, Segment, Segments, Web, append};
use crate::codegen::mir::Reg;

/// Bounds the search, which need not settle.
const UPDATES_PER_NODE: usize = 8;

/// What one block has of one of the piece's segments.
struct Part {
    segment: Segment,
    block: u32,
    frequency: f32,
    /// The block's first and last moments for moves.
    moves: [Position; 2],
    mentions: Range<u32>,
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
    /// A range of [`Finder::links`], which has room for one link for each part that reaches the node.
    links: Range<u32>,
    is_queued: bool,
}

#[derive(Default)]
pub struct Finder {
    parts: Vec<Part>,
    /// The indices of the parts that have mentions.
    used: Vec<usize>,
    nodes: Vec<Node>,
    /// A neighbour, and how strongly a node is tied to it.
    links: Vec<(u32, f32)>,
    queue: VecDeque<usize>,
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
    fn mentions<'w>(&self, web: &'w Web) -> &'w [Mention] {
        if self.mentions.is_empty() {
            &[]
        } else {
            &web.mentions[self.mentions.start as usize..self.mentions.end as usize]
        }
    }

    /// How far the register can be kept from the block's start, and whether a mention gains by that.
    #[inline]
    fn opening(&self, mentions: &[Mention]) -> Option<(Position, bool)> {
        let (limit, [first_moves, _]) = (self.taken.map_or(Position::MAX, |taken| moves_of(taken.start)), self.moves);
        let is_possible = self.taken.is_none_or(|taken| taken.start >= first_moves) && self.segment.end >= first_moves;
        let last = mentions.iter().map(|it| it.span.end).take_while(|&end| end <= limit).max();
        let end = last.map(|end| if end % STEPS > MOVES_OUT { next_moves(end).min(self.segment.end) } else { end });
        is_possible.then_some((end.unwrap_or(0).max(first_moves), last.is_some()))
    }

    /// From where it is needed until the block's end, and whether a mention gains by that.
    #[inline]
    fn closing(&self, mentions: &[Mention]) -> Option<(Position, bool)> {
        let (limit, [_, last_moves]) =
            (self.taken.map_or(self.segment.start, |taken| next_moves(taken.end)), self.moves);
        let first = mentions.iter().map(|it| it.span.start.max(moves_of(it.span.start))).find(|&start| start >= limit);
        first.map(|start| (start, true)).or((limit <= last_moves).then_some((last_moves, false)))
    }

    /// How it pulls each of its nodes toward the register.
    #[inline(always)]
    fn pulls(&self, mentions: &[Mention], mut pull: impl FnMut(u32, f32)) {
        let strength = |end: Option<(Position, bool)>| match end {
            None => f32::NEG_INFINITY,
            Some((_, true)) => self.frequency,
            Some((_, false)) => -self.frequency,
        };
        if let Some(node) = self.nodes[0] {
            pull(node, strength(self.opening(mentions)));
        }
        if let Some(node) = self.nodes[1] {
            pull(node, strength(self.closing(mentions)));
        }
    }

    fn is_free_throughout(&self) -> bool {
        self.taken.is_none() && self.nodes.iter().all(Option::is_some)
    }
}

impl Finder {
    pub fn prepare(&mut self, web: &Web, segments: &[Segment], blocks: &Blocks) {
        self.node_of.resize(2 * blocks.all.len(), None);
        self.parts.drain(..).for_each(|part| {
            blocks.all[part.block as usize].bundles.iter().for_each(|&bundle| self.node_of[bundle as usize] = None)
        });
        self.nodes.clear();
        self.used.clear();
        let mut next = 0;
        for segment in segments {
            next += web.mentions[next..].iter().take_while(|mention| mention.span.start < segment.start).count();
            for index in blocks.index_at(segment.start)..=blocks.index_at(segment.end - 1) {
                let block = &blocks.all[index as usize];
                let segment = Segment { start: segment.start.max(block.start()), end: segment.end.min(block.end()) };
                let count = web.mentions[next..].iter().take_while(|it| it.span.start < segment.end).count();
                let nodes = [
                    (segment.start == block.start()).then(|| self.node(block.bundles[0])),
                    (segment.end == block.end()).then(|| self.node(block.bundles[1])),
                ];
                let (mentions, moves) = (next as u32..(next + count) as u32, [block.first_moves(), block.last_moves()]);
                next += count;
                self.used.extend((count > 0).then_some(self.parts.len()));
                self.parts.push(Part {
                    segment,
                    block: index,
                    frequency: block.frequency,
                    moves,
                    mentions,
                    nodes,
                    taken: None,
                });
            }
        }
        let mut total = 0;
        for node in &mut self.nodes {
            (node.links.start, total) = (total, total + node.links.end);
        }
        self.links.resize(total as usize, (0, 0.0));
    }

    /// Counts the parts that reach the node in the end of its `links`.
    fn node(&mut self, bundle: u32) -> u32 {
        let node = *self.node_of[bundle as usize].get_or_insert_with(|| {
            self.nodes.push(Node::default());
            self.nodes.len() as u32 - 1
        });
        self.nodes[node as usize].links.end += 1;
        node
    }

    pub fn used_parts(&self) -> Vec<Segment> {
        self.used.iter().map(|&index| self.parts[index].segment).collect()
    }

    /// Each candidate comes with the cost of using it at all.
    pub fn best(&mut self, candidates: &[(Reg, f32)], occupancy: &Occupancy, web: &Web) -> Option<(Reg, Segments)> {
        let (mut best, mut most, mut has_tried_unused, mut has_weighed) = (None, 0.0, false, false);
        for &(reg, cost) in candidates {
            let is_like_another = cost > 0.0 && std::mem::replace(&mut has_tried_unused, true);
            if is_like_another || self.greatest_gain(reg, occupancy, web) - cost <= most {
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
            self.weigh(web);
            if self.nodes.iter().map(|node| node.bias.max(0.0)).sum::<f32>() - cost <= most {
                continue;
            }
            let gain = self.settle() - cost;
            if gain > most {
                (best, most) = (Some((reg, self.region(web))), gain);
            }
        }
        best
    }

    /// A bound from the parts with mentions alone, which are few, and all that can pull toward the register.
    fn greatest_gain(&self, reg: Reg, occupancy: &Occupancy, web: &Web) -> f32 {
        let mut gain = 0.0;
        for part in self.used.iter().map(|&index| &self.parts[index]) {
            let part = Part { taken: occupancy.conflict(reg, part.segment), mentions: part.mentions.clone(), ..*part };
            part.pulls(part.mentions(web), |_, pull| gain += pull.max(0.0));
        }
        gain
    }

    fn weigh(&mut self, web: &Web) {
        let Self { parts, nodes, links, .. } = self;
        for node in nodes.iter_mut() {
            *node = Node { links: node.links.start..node.links.start, ..Node::default() };
        }
        for part in parts.iter() {
            match (part.nodes, part.taken, part.mentions(web)) {
                ([Some(a), Some(b)], None, []) if a == b => {}
                ([Some(a), Some(b)], None, []) => {
                    for (from, to) in [(a, b), (b, a)] {
                        let end = &mut nodes[from as usize].links.end;
                        (links[*end as usize], *end) = ((to, part.frequency), *end + 1);
                    }
                }
                (.., mentions) => part.pulls(mentions, |node, pull| nodes[node as usize].bias += pull),
            }
        }
    }

    /// Returns what the choices gain over memory everywhere.
    fn settle(&mut self) -> f32 {
        let Self { nodes, links, queue, .. } = self;
        let links_of = |node: &Node| &links[node.links.start as usize..node.links.end as usize];
        queue.clear();
        queue.extend((0..nodes.len()).filter(|&index| nodes[index].bias != 0.0));
        for _ in 0..UPDATES_PER_NODE * nodes.len() {
            let Some(index) = queue.pop_front() else { break };
            let own = links_of(&nodes[index]);
            let pull = nodes[index].bias
                + own.iter().map(|&(other, weight)| weight * nodes[other as usize].choice).sum::<f32>();
            let choice = if pull == 0.0 { nodes[index].choice } else { pull.signum() };
            nodes[index].is_queued = false;
            if std::mem::replace(&mut nodes[index].choice, choice) != choice {
                for &(other, _) in own {
                    if !std::mem::replace(&mut nodes[other as usize].is_queued, true) {
                        queue.push_back(other as usize);
                    }
                }
            }
        }
        let cut = |node: &Node| {
            links_of(node).iter().filter(|link| nodes[link.0 as usize].choice <= 0.0).map(|link| link.1).sum::<f32>()
        };
        nodes.iter().filter(|node| node.choice > 0.0).map(|node| node.bias - cut(node)).sum()
    }

    fn region(&self, web: &Web) -> Segments {
        let mut region = Segments::new();
        for part in &self.parts {
            let [opens, closes] =
                part.nodes.map(|node| node.is_some_and(|node| self.nodes[node as usize].choice > 0.0));
            if opens && closes && part.is_free_throughout() {
                append(&mut region, part.segment);
                continue;
            }
            if opens && let Some((end, _)) = part.opening(part.mentions(web)) {
                append(&mut region, Segment { end, ..part.segment });
            }
            if closes && let Some((start, _)) = part.closing(part.mentions(web)) {
                append(&mut region, Segment { start, ..part.segment });
            }
        }
        region
    }
}
