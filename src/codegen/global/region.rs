//! Finds the region in which a piece does best to have a register that is not free everywhere.
//!
//! At each bundle the value is in the register or in memory. A block that mentions it pulls its two bundles toward
//! the register, one in which the register is taken pushes them away, and any other ties them together; each with the
//! block's frequency. The best choice is a [minimum cut](super::min_cut) between the pulls and the pushes.

use std::ops::Range;

use super::min_cut::Network;
use super::occupancy::Occupancy;
use super::positions::Positions;
use super::{MOVES_IN, MOVES_OUT, Mention, Position, STEPS, Segment, Segments, Web, append};
use crate::codegen::mir::Reg;

/// A register, and the cost of using it at all.
pub struct Candidate {
    pub reg: Reg,
    pub cost: f32,
}

/// Where the register is held up to, from a block's start, or from, up to its end.
struct Reach {
    position: Position,
    /// Whether a mention gains by that.
    is_useful: bool,
}

/// What one block has of one of the piece's segments.
struct Part {
    segment: Segment,
    block: u32,
    frequency: f32,
    /// The block's first and last moments for moves.
    first_moves: Position,
    last_moves: Position,
    mentions: Range<u32>,
    /// For the block's start and end, if the part reaches them.
    nodes: [Option<u32>; 2],
    /// From the start of the first conflict to the end of the last.
    taken: Option<Segment>,
}

#[derive(Default)]
pub struct Finder {
    parts: Vec<Part>,
    /// The indices of the parts that have mentions.
    used: Vec<usize>,
    network: Network,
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

    /// How far the register can be kept from the block's start.
    #[inline]
    fn opening(&self, mentions: &[Mention]) -> Option<Reach> {
        if self.taken.is_some_and(|taken| taken.start < self.first_moves) || self.segment.end < self.first_moves {
            return None;
        }
        let limit = self.taken.map_or(Position::MAX, |taken| moves_of(taken.start));
        let last = mentions.iter().map(|it| it.span.end).take_while(|&end| end <= limit).max();
        let end = last.map(|end| if end % STEPS > MOVES_OUT { next_moves(end).min(self.segment.end) } else { end });
        Some(Reach { position: end.unwrap_or(0).max(self.first_moves), is_useful: last.is_some() })
    }

    /// From where it is needed until the block's end.
    #[inline]
    fn closing(&self, mentions: &[Mention]) -> Option<Reach> {
        let limit = self.taken.map_or(self.segment.start, |taken| next_moves(taken.end));
        match mentions.iter().map(|it| it.span.start.max(moves_of(it.span.start))).find(|&start| start >= limit) {
            Some(position) => Some(Reach { position, is_useful: true }),
            None => (limit <= self.last_moves).then_some(Reach { position: self.last_moves, is_useful: false }),
        }
    }

    /// How it pulls each of its nodes toward the register.
    #[inline(always)]
    fn pulls(&self, mentions: &[Mention], mut pull: impl FnMut(u32, f32)) {
        let strength = |reach: Option<Reach>| match reach {
            None => f32::NEG_INFINITY,
            Some(Reach { is_useful: true, .. }) => self.frequency,
            Some(Reach { is_useful: false, .. }) => -self.frequency,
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
    pub fn prepare(&mut self, web: &Web, segments: &[Segment], positions: &Positions) {
        self.node_of.resize(2 * positions.blocks.len(), None);
        for part in self.parts.drain(..) {
            let block = &positions.blocks[part.block as usize];
            self.node_of[block.entry_bundle as usize] = None;
            self.node_of[block.exit_bundle as usize] = None;
        }
        self.network.clear();
        self.used.clear();
        let mut next = 0;
        for segment in segments {
            next += web.mentions[next..].iter().take_while(|mention| mention.span.start < segment.start).count();
            for index in positions.block_index_at(segment.start)..=positions.block_index_at(segment.end - 1) {
                let block = &positions.blocks[index as usize];
                let segment = Segment { start: segment.start.max(block.start), end: segment.end.min(block.end) };
                let count = web.mentions[next..].iter().take_while(|it| it.span.start < segment.end).count();
                let nodes = [
                    (segment.start == block.start).then(|| self.node(block.entry_bundle)),
                    (segment.end == block.end).then(|| self.node(block.exit_bundle)),
                ];
                let mentions = next as u32..(next + count) as u32;
                next += count;
                if count > 0 {
                    self.used.push(self.parts.len());
                }
                self.parts.push(Part {
                    segment,
                    block: index,
                    frequency: block.frequency,
                    first_moves: block.first_moves,
                    last_moves: block.last_moves,
                    mentions,
                    nodes,
                    taken: None,
                });
            }
        }
    }

    fn node(&mut self, bundle: u32) -> u32 {
        *self.node_of[bundle as usize].get_or_insert_with(|| self.network.add_node())
    }

    /// The register that gains most, and its region, if any gains at all.
    pub fn best(&mut self, candidates: &[Candidate], occupancy: &Occupancy, web: &Web) -> Option<(Reg, Segments)> {
        let mut best = None;
        let mut best_gain = 0.0;
        let mut has_tried_unused = false;
        let mut has_weighed = false;
        for &Candidate { reg, cost } in candidates {
            // The registers that cost something are free everywhere, so one stands for all.
            let is_like_another = cost > 0.0 && has_tried_unused;
            has_tried_unused |= cost > 0.0;
            if is_like_another || self.greatest_gain(reg, occupancy, web) - cost <= best_gain {
                continue;
            }
            // Registers that only calls take away are all alike too.
            if !self.find_conflicts(reg, occupancy) && has_weighed {
                continue;
            }
            has_weighed = true;
            self.weigh(web);
            if self.network.greatest_gain() - cost <= best_gain {
                continue;
            }
            let gain = self.network.cut() - cost;
            if gain > best_gain {
                best = Some((reg, self.region(web)));
                best_gain = gain;
            }
        }
        best
    }

    /// Sets where each part finds `reg` taken, and says whether that differs from the register before.
    fn find_conflicts(&mut self, reg: Reg, occupancy: &Occupancy) -> bool {
        let mut differs = false;
        for part in &mut self.parts {
            let taken = occupancy.conflict(reg, part.segment);
            differs |= part.taken != taken;
            part.taken = taken;
        }
        differs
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
        let Self { parts, network, .. } = self;
        network.reset();
        for part in parts.iter() {
            match (part.nodes, part.taken, part.mentions(web)) {
                ([Some(a), Some(b)], None, []) => network.tie(a, b, part.frequency),
                (.., mentions) => part.pulls(mentions, |node, pull| network.pull(node, pull)),
            }
        }
    }

    fn region(&self, web: &Web) -> Segments {
        let mut region = Segments::new();
        for part in &self.parts {
            let [opens, closes] = part.nodes.map(|node| node.is_some_and(|node| self.network.is_chosen(node)));
            if opens && closes && part.is_free_throughout() {
                append(&mut region, part.segment);
                continue;
            }
            if opens && let Some(Reach { position: end, .. }) = part.opening(part.mentions(web)) {
                append(&mut region, Segment { end, ..part.segment });
            }
            if closes && let Some(Reach { position: start, .. }) = part.closing(part.mentions(web)) {
                append(&mut region, Segment { start, ..part.segment });
            }
        }
        region
    }
}
