//! Gives pieces their registers, the longest first. A piece that is used more densely may evict others.
//!
//! One that finds no register waits until all others have tried, and is then split: around the rest in a
//! [`region`](super::region) where that pays, then within blocks, and at last down to single instructions.

use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::blocks::Blocks;
use super::occupancy::Occupancy;
use super::{Hint, MOVES_IN, MOVES_OUT, Mention, STEPS, Segment, Segments, Web, region};
use crate::codegen::local_allocator::Exhausted;
use crate::codegen::mir::{Reg, RegSet, RegisterFile};
use crate::id::Id;

/// The price of the first use of a register that calls preserve, in moves for each call of the function.
pub const COST_OF_SAVING: f32 = 1.5;
/// Added to a piece's length, so that the density of short ones depends mostly on their frequency.
const LENGTH_BIAS: f32 = 25.0 * STEPS as f32;
const MOST_EVICTED: usize = 8;
/// How often what is left of a web is searched for another region.
const MOST_ROUNDS: u8 = 5;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    /// It goes straight to splitting: it is what a region left over.
    Rest,
    Waiting,
    /// It came from a split, and may evict only others that did.
    Split,
    Whole,
}

pub struct Piece {
    pub web: u32,
    pub segments: Segments,
    pub reg: Option<Reg>,
    pub allowed: RegSet,
    /// How often it is mentioned.
    benefit: f32,
    weight: f32,
    stage: Stage,
    round: u8,
    is_region: bool,
}

pub struct Assignment {
    pub pieces: Vec<Piece>,
    pub occupancy: Occupancy,
}

struct Assigner<'a> {
    webs: &'a [Web],
    blocks: &'a Blocks,
    registers: &'a RegisterFile,
    result: Assignment,
    queue: BinaryHeap<(bool, u32, u32)>,
    /// For each web, the register that one of its pieces got last.
    latest: Vec<Option<Reg>>,
    regions: region::Finder,
}

pub fn run(
    webs: &[Web],
    blocks: &Blocks,
    occupancy: Occupancy,
    registers: &RegisterFile,
) -> Result<Assignment, Exhausted> {
    let result = Assignment { pieces: Vec::with_capacity(webs.len()), occupancy };
    let (queue, latest, regions) = (BinaryHeap::new(), vec![None; webs.len()], region::Finder::default());
    let mut this = Assigner { webs, blocks, registers, result, queue, latest, regions };
    for (index, web) in (0..).zip(webs).filter(|(_, web)| !web.segments.is_empty()) {
        let piece = this.new_piece(index, web.segments.clone(), Stage::Whole, 0);
        this.enqueue(piece);
    }
    while let Some((.., piece)) = this.queue.pop() {
        this.place(!piece)?;
    }
    Ok(this.result)
}

impl<'a> Assigner<'a> {
    fn piece(&self, id: u32) -> &Piece {
        &self.result.pieces[id as usize]
    }

    fn mentions<'s>(&self, web: u32, segments: &'s [Segment]) -> impl Iterator<Item = &'a Mention> + use<'a, 's> {
        let web = &self.webs[web as usize];
        segments.iter().flat_map(|&segment| web.mentions_in(segment))
    }

    fn new_piece(&mut self, web: u32, segments: Segments, stage: Stage, round: u8) -> u32 {
        let (mut allowed, mut benefit, mut needs_register) = (self.webs[web as usize].class, 0.0, false);
        for mention in self.mentions(web, &segments) {
            allowed = if mention.allowed.is_empty() { allowed } else { allowed & mention.allowed };
            (benefit, needs_register) = (benefit + mention.frequency, needs_register || !mention.allowed.is_empty());
        }
        let insts = segments[segments.len() - 1].end / STEPS - segments[0].start / STEPS;
        let length: u32 = segments.iter().map(|segment| segment.end - segment.start).sum();
        // Spilling what only passes from one instruction to the next frees nothing. Of those, the choosiest goes first.
        let weight = match insts {
            0 | 1 if needs_register => f32::MAX / (allowed.len() + 1 + Reg::COUNT as u32 * insts) as f32,
            _ => benefit / (length as f32 + LENGTH_BIAS),
        };
        self.result.pieces.push(Piece {
            web,
            segments,
            reg: None,
            allowed,
            benefit,
            weight,
            stage,
            round,
            is_region: false,
        });
        self.result.pieces.len() as u32 - 1
    }

    fn is_local(&self, piece: &Piece) -> bool {
        let (first, last) = (piece.segments[0], piece.segments[piece.segments.len() - 1]);
        let block = self.blocks.at(first.start);
        first.start != block.start() && last.end < block.end()
    }

    /// Pieces within a block go in order, which colours them well, after those that span blocks.
    fn enqueue(&mut self, id: u32) {
        const GLOBAL: u32 = 1 << 31;
        let piece = self.piece(id);
        let priority = match piece.stage {
            Stage::Rest | Stage::Waiting => piece.benefit.to_bits(),
            _ if self.is_local(piece) => !piece.segments[0].start & !GLOBAL,
            _ => piece.segments.iter().map(|segment| segment.end - segment.start).sum::<u32>() | GLOBAL,
        };
        self.queue.push((piece.stage >= Stage::Split, priority, !id));
    }

    fn place(&mut self, id: u32) -> Result<(), Exhausted> {
        let stage = self.piece(id).stage;
        let free = if stage == Stage::Rest { None } else { self.free_register(id) };
        if let Some(reg) = free.or_else(|| (stage >= Stage::Split).then(|| self.evict_for(id))?) {
            self.occupy(id, reg);
        } else if stage >= Stage::Split {
            self.result.pieces[id as usize].stage = Stage::Waiting;
            self.enqueue(id);
        } else if self.is_local(self.piece(id)) {
            return self.split_locally(id);
        } else {
            self.split_globally(id);
        }
        Ok(())
    }

    fn occupy(&mut self, id: u32, reg: Reg) {
        let piece = &mut self.result.pieces[id as usize];
        self.result.occupancy.occupy(reg, &piece.segments, id);
        (piece.reg, self.latest[piece.web as usize]) = (Some(reg), Some(reg));
    }

    /// The registers that a piece allows, the most desirable first.
    fn preferences(&self, id: u32) -> impl Iterator<Item = Reg> + use<> {
        let (piece, mut hints) = (self.piece(id), SmallVec::<[(Reg, f32); 4]>::new());
        let hinted = self.mentions(piece.web, &piece.segments).filter_map(|mention| match mention.hint {
            Hint::None => None,
            Hint::Register(reg) => Some((reg, mention.frequency)),
            Hint::Like(web) => Some((self.latest[web.index()]?, mention.frequency)),
            Hint::Near(web) => Some((
                self.latest[web.index()].filter(|&reg| self.registers.compact.contains(reg))?,
                mention.frequency / 2.0,
            )),
        });
        for (reg, frequency) in hinted
            .chain(self.latest[piece.web as usize].map(|reg| (reg, 0.0)))
            .filter(|it| piece.allowed.contains(it.0))
        {
            match hints.iter_mut().find(|hint| hint.0 == reg) {
                Some(hint) => hint.1 += frequency,
                None => hints.push((reg, frequency)),
            }
        }
        hints.sort_by(|a, b| b.1.total_cmp(&a.1));
        let others = hints.iter().fold(piece.allowed, |set, hint| set - hint.0);
        let (mut unsaved, saved, is_local) =
            (others - self.registers.callee_saved, others & self.registers.callee_saved, self.is_local(piece));
        // Instructions demand the low registers, so what lives long keeps away from those, unless they are compact.
        let takes_low = is_local || !self.registers.compact.is_empty();
        let unsaved = std::iter::from_fn(move || {
            if takes_low { unsaved.first() } else { unsaved.last() }.inspect(|&reg| unsaved -= reg)
        });
        hints
            .into_iter()
            .map(|hint| hint.0)
            .chain(unsaved)
            .chain((saved & self.result.occupancy.written).iter())
            .chain((saved - self.result.occupancy.written).iter())
    }

    fn cost_of_using(&self, reg: Reg) -> f32 {
        if (self.registers.callee_saved - self.result.occupancy.written).contains(reg) { COST_OF_SAVING } else { 0.0 }
    }

    fn free_register(&self, id: u32) -> Option<Reg> {
        let piece = self.piece(id);
        let is_affordable = |reg: Reg| self.cost_of_using(reg) <= piece.benefit || self.is_vital(piece);
        self.preferences(id).find(|&reg| is_affordable(reg) && self.result.occupancy.is_free(reg, &piece.segments))
    }

    fn is_vital(&self, piece: &Piece) -> bool {
        piece.weight > f32::MAX.sqrt()
    }

    /// Frees the register whose heaviest piece is lightest.
    fn evict_for(&mut self, id: u32) -> Option<Reg> {
        let (piece, mut best) = (self.piece(id), None::<(Reg, SmallVec<[u32; 4]>)>);
        let (mut limit, spares_regions) = (piece.weight, piece.stage == Stage::Split && !self.is_vital(piece));
        let occupancy = &self.result.occupancy;
        for reg in self.preferences(id).filter(|&reg| !occupancy.is_reserved(reg, &piece.segments)) {
            let mut victims = SmallVec::<[u32; 4]>::new();
            let can_evict = piece.segments.iter().flat_map(|&segment| occupancy.holders(reg, segment)).all(|holder| {
                victims.extend((!victims.contains(&holder)).then_some(holder));
                let holder = self.piece(holder);
                victims.len() <= MOST_EVICTED && holder.weight < limit && !(spares_regions && holder.is_region)
            });
            if can_evict && !victims.is_empty() {
                limit = victims.iter().map(|&victim| self.piece(victim).weight).fold(0.0, f32::max);
                best = Some((reg, victims));
            }
        }
        let (reg, victims) = best?;
        for victim in victims {
            let piece = &mut self.result.pieces[victim as usize];
            self.result.occupancy.vacate(reg, &piece.segments);
            piece.reg = None;
            self.enqueue(victim);
        }
        Some(reg)
    }

    fn split_globally(&mut self, id: u32) {
        let candidates: Vec<_> = self.preferences(id).map(|reg| (reg, self.cost_of_using(reg))).collect();
        let piece = &self.result.pieces[id as usize];
        let (web, round) = (piece.web, piece.round + 1);
        self.regions.prepare(&self.webs[web as usize], &piece.segments, self.blocks);
        let best = (round <= MOST_ROUNDS)
            .then(|| self.regions.best(&candidates, &self.result.occupancy, &self.webs[web as usize]));
        let Some((reg, inside)) = best.flatten() else {
            return self.regions.used_parts().into_iter().for_each(|part| self.add_local(web, part));
        };
        let rest = without(&piece.segments, &inside);
        let region = self.new_piece(web, inside, Stage::Split, round);
        self.result.pieces[region as usize].is_region = true;
        self.occupy(region, reg);
        if !rest.is_empty() {
            let rest = self.new_piece(web, rest, Stage::Rest, round);
            self.enqueue(rest);
        }
    }

    /// Makes a piece of the mentions in `part` of a block. Those at its ends that can do without a register do.
    fn add_local(&mut self, web: u32, part: Segment) {
        let whole = &self.webs[web as usize];
        let mut mentions = whole.mentions_in(part);
        while let [first, rest @ ..] = mentions
            && (first.span.start % STEPS < MOVES_IN || (first.allowed.is_empty() && rest.is_empty()))
        {
            mentions = rest;
        }
        while let [rest @ .., last] = mentions
            && last.span.start % STEPS == MOVES_OUT
        {
            mentions = rest;
        }
        let (Some(first), Some(end)) = (mentions.first(), mentions.iter().map(|mention| mention.span.end).max()) else {
            return;
        };
        let live = whole.segments[whole.segments.partition_point(|it| it.end <= first.span.start)..]
            .iter()
            .take_while(|it| it.start < end);
        let segments = live.map(|it| Segment { start: it.start.max(first.span.start), end: it.end.min(end) }).collect();
        let piece = self.new_piece(web, segments, Stage::Split, 0);
        self.enqueue(piece);
    }

    /// Splits at the longest stretch without a mention, and of equal ones at that nearest the middle.
    fn split_locally(&mut self, id: u32) -> Result<(), Exhausted> {
        let piece = self.piece(id);
        let (web, stage, start, end) =
            (piece.web, piece.stage, piece.segments[0].start, piece.segments[piece.segments.len() - 1].end);
        if stage == Stage::Rest {
            piece.segments.clone().into_iter().for_each(|part| self.add_local(web, part));
            return Ok(());
        }
        let mentions: Vec<_> = self.mentions(web, &piece.segments).collect();
        let gaps = mentions
            .windows(2)
            .map(|pair| (pair[1].span.start / STEPS - pair[0].span.start / STEPS, pair[1].span.start));
        match gaps.filter(|gap| gap.0 > 0).max_by_key(|&(length, cut)| (length, !cut.abs_diff(start.midpoint(end)))) {
            Some((_, cut)) => [(start, cut), (cut, end)]
                .into_iter()
                .for_each(|(start, end)| self.add_local(web, Segment { start, end })),
            None if mentions.iter().all(|mention| mention.allowed.is_empty()) => {}
            None if start / STEPS == end / STEPS => return Err(Exhausted { inst: (start / STEPS) as usize }),
            None => self.add_local(web, Segment { start, end }),
        }
        Ok(())
    }
}

/// `inside` lies within `all`.
fn without(all: &[Segment], inside: &[Segment]) -> Segments {
    let (mut rest, mut inside) = (Segments::new(), inside.iter().peekable());
    for &Segment { mut start, end } in all {
        while let Some(taken) = inside.next_if(|taken| taken.start < end) {
            rest.extend((start < taken.start).then_some(Segment { start, end: taken.start }));
            start = taken.end;
        }
        rest.extend((start < end).then_some(Segment { start, end }));
    }
    rest
}
