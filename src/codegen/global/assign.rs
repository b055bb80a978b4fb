//! Gives pieces their registers, the longest first. A piece that is used more densely may evict others.
//!
//! One that finds no register waits until all others have tried, and is then split: around the rest in a
//! [`region`](super::region) where that pays, then within blocks, and at last down to single instructions.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::frameless::Frameless;
use super::occupancy::Occupancy;
use super::positions::Positions;
use super::region::{Candidate, Finder};
use super::{Budget, Hint, MOVES_IN, Mention, STEPS, Segment, Segments, Web};
use crate::codegen::local_allocator::Exhausted;
use crate::codegen::mir::{Reg, RegSet, RegisterFile};
use crate::id::Id;

/// The price of the first use of a register that calls preserve, in moves for each run of the prologue.
const COST_OF_SAVING: f32 = 1.5;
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
    /// How densely it is used. A piece may evict lighter ones.
    weight: f32,
    stage: Stage,
    /// How many regions have been taken from its web before it.
    round: u8,
    is_region: bool,
    /// An instruction needs it in one certain register.
    wants_register: bool,
    /// Some of it lies where the function may do without a frame.
    is_frameless: bool,
}

pub struct Assignment {
    pub pieces: Vec<Piece>,
    pub occupancy: Occupancy,
    pub frameless: Frameless,
}

impl Piece {
    /// From the start of its first segment to the end of its last.
    fn hull(&self) -> Segment {
        Segment { start: self.segments[0].start, end: self.segments[self.segments.len() - 1].end }
    }

    /// Whether it must have a register, and is too short to be split.
    fn is_vital(&self) -> bool {
        self.weight > f32::MAX.sqrt()
    }
}

/// An entry in the queue of pieces. The greatest, by its fields in order, is placed next.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Queued {
    priority: Priority,
    piece: Reverse<u32>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    /// Pieces that are to be split go last. The bits of a positive float are in the order of its values.
    ToSplit {
        benefit_bits: u32,
    },
    /// Pieces within a block go in order, which colours them well. Those that an instruction wants in a certain
    /// register go first, so that no other takes it by chance.
    Local {
        wants_register: bool,
        start: Reverse<u32>,
    },
    Global {
        length: u32,
    },
}

/// A register that would save moves, and how often those run.
struct Wish {
    reg: Reg,
    frequency: f32,
}

struct Assigner<'a> {
    webs: &'a [Web],
    positions: &'a Positions,
    registers: &'a RegisterFile,
    frameless: Frameless,
    pieces: Vec<Piece>,
    occupancy: Occupancy,
    queue: BinaryHeap<Queued>,
    /// For each web, the register that one of its pieces got last.
    latest: Vec<Option<Reg>>,
    regions: Finder,
    /// For the searches for regions.
    budget: Budget,
}

pub fn run(
    webs: &[Web],
    positions: &Positions,
    frameless: Frameless,
    occupancy: Occupancy,
    registers: &RegisterFile,
) -> Result<Assignment, Exhausted> {
    let mut this = Assigner {
        webs,
        positions,
        registers,
        frameless,
        pieces: Vec::with_capacity(webs.len()),
        occupancy,
        queue: BinaryHeap::new(),
        latest: vec![None; webs.len()],
        regions: Finder::default(),
        budget: Budget::new(positions.instruction_count()),
    };
    for (index, web) in (0..).zip(webs).filter(|(_, web)| !web.segments.is_empty()) {
        if web.is_unbounded {
            this.split_by_blocks(index, &web.segments);
        } else {
            this.add_piece(index, web.segments.clone(), Stage::Whole, 0);
        }
    }
    while let Some(Queued { piece: Reverse(piece), .. }) = this.queue.pop() {
        this.place(piece)?;
    }
    Ok(Assignment { pieces: this.pieces, occupancy: this.occupancy, frameless: this.frameless })
}

impl<'a> Assigner<'a> {
    fn piece(&self, id: u32) -> &Piece {
        &self.pieces[id as usize]
    }

    fn mentions<'s>(&self, web: u32, segments: &'s [Segment]) -> impl Iterator<Item = &'a Mention> + use<'a, 's> {
        let web = &self.webs[web as usize];
        segments.iter().flat_map(|&segment| web.mentions_in(segment))
    }

    fn new_piece(&mut self, web: u32, segments: Segments, stage: Stage, round: u8) -> u32 {
        let mut allowed = self.webs[web as usize].class;
        let mut benefit = 0.0;
        let mut needs_register = false;
        let mut wants_register = false;
        for mention in self.mentions(web, &segments) {
            benefit += mention.frequency;
            wants_register |= matches!(mention.hint, Hint::Register(_));
            if !mention.allowed.is_empty() {
                allowed = allowed & mention.allowed;
                needs_register = true;
            }
        }
        let insts = segments[segments.len() - 1].end / STEPS - segments[0].start / STEPS;
        // Spilling what only passes from one instruction to the next frees nothing. Of those, the choosiest goes first.
        let weight = match insts {
            0 | 1 if needs_register => f32::MAX / (allowed.len() + 1 + Reg::COUNT as u32 * insts) as f32,
            _ => benefit / (total_length(&segments) as f32 + LENGTH_BIAS),
        };
        let is_frameless = self.frameless.overlaps(&segments);
        self.pieces.push(Piece {
            web,
            segments,
            reg: None,
            allowed,
            benefit,
            weight,
            stage,
            round,
            is_region: false,
            wants_register,
            is_frameless,
        });
        self.pieces.len() as u32 - 1
    }

    fn add_piece(&mut self, web: u32, segments: Segments, stage: Stage, round: u8) {
        let id = self.new_piece(web, segments, stage, round);
        self.enqueue(id);
    }

    /// Whether it lies within a block, and touches neither end of that.
    fn is_local(&self, piece: &Piece) -> bool {
        let hull = piece.hull();
        let block = self.positions.block_at(hull.start);
        hull.start != block.start && hull.end < block.end
    }

    fn enqueue(&mut self, id: u32) {
        let piece = self.piece(id);
        let priority = match piece.stage {
            Stage::Rest | Stage::Waiting => Priority::ToSplit { benefit_bits: piece.benefit.to_bits() },
            _ if self.is_local(piece) => {
                Priority::Local { wants_register: piece.wants_register, start: Reverse(piece.segments[0].start) }
            }
            _ => Priority::Global { length: total_length(&piece.segments) },
        };
        self.queue.push(Queued { priority, piece: Reverse(id) });
    }

    fn place(&mut self, id: u32) -> Result<(), Exhausted> {
        let stage = self.piece(id).stage;
        let free = if stage == Stage::Rest { None } else { self.free_register(id) };
        let needs_frame = free.is_none_or(|reg| self.registers.callee_saved.contains(reg));
        if needs_frame && stage == Stage::Whole && self.split_where_frame_opens(id) {
            return Ok(());
        }
        if let Some(reg) = free {
            self.occupy(id, reg);
        } else if stage >= Stage::Split {
            self.evict_or_wait(id);
        } else if self.is_local(self.piece(id)) {
            return self.split_locally(id);
        } else {
            self.split_globally(id);
        }
        Ok(())
    }

    /// Says whether the piece lies partly with the frame and partly without.
    fn split_where_frame_opens(&mut self, id: u32) -> bool {
        let piece = self.piece(id);
        if !piece.is_frameless {
            return false;
        }
        let web = piece.web;
        let frameless = self.frameless.intersection(&piece.segments);
        let framed = without(&piece.segments, &frameless);
        if framed.is_empty() {
            return false;
        }
        // A stack argument that is not used before the frame opens can stay where it is.
        if !(self.webs[web as usize].arrives_in_frame && self.mentions(web, &frameless).count() == 1) {
            self.add_piece(web, frameless, Stage::Whole, 0);
        }
        self.add_piece(web, framed, Stage::Whole, 0);
        true
    }

    fn occupy(&mut self, id: u32, reg: Reg) {
        let piece = &mut self.pieces[id as usize];
        self.occupancy.occupy(reg, &piece.segments, id);
        piece.reg = Some(reg);
        self.latest[piece.web as usize] = Some(reg);
    }

    /// The registers that a piece's hints name and that it allows, the most desirable first.
    fn wishes(&self, piece: &Piece) -> SmallVec<[Wish; 4]> {
        let mut wishes = SmallVec::<[Wish; 4]>::new();
        let welcome = if piece.is_frameless { piece.allowed - self.registers.callee_saved } else { piece.allowed };
        let mut add = |reg: Option<Reg>, frequency: f32| {
            let Some(reg) = reg.filter(|&reg| welcome.contains(reg)) else { return };
            match wishes.iter_mut().find(|wish| wish.reg == reg) {
                Some(wish) => wish.frequency += frequency,
                None => wishes.push(Wish { reg, frequency }),
            }
        };
        for mention in self.mentions(piece.web, &piece.segments) {
            match mention.hint {
                Hint::None => {}
                Hint::Register(reg) => add(Some(reg), mention.frequency),
                Hint::Like(web) => add(self.latest[web.index()], mention.frequency),
                Hint::Near(web) => {
                    let compact = self.latest[web.index()].filter(|&reg| self.registers.compact.contains(reg));
                    add(compact, mention.frequency / 2.0);
                }
            }
        }
        add(self.latest[piece.web as usize], 0.0);
        wishes.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
        wishes
    }

    /// All the registers that a piece allows, the most desirable first.
    fn preferences(&self, id: u32) -> impl Iterator<Item = Reg> + use<> {
        let piece = self.piece(id);
        let wishes = self.wishes(piece);
        let others = wishes.iter().fold(piece.allowed, |set, wish| set - wish.reg);
        let saved = others & self.registers.callee_saved;
        let mut unsaved = others - saved;
        // Instructions demand the low registers, so what lives long keeps away from those, unless they are compact.
        let takes_low = self.is_local(piece) || !self.registers.compact.is_empty();
        let unsaved = std::iter::from_fn(move || {
            let reg = if takes_low { unsaved.first() } else { unsaved.last() }?;
            unsaved -= reg;
            Some(reg)
        });
        let written = self.occupancy.written;
        wishes
            .into_iter()
            .map(|wish| wish.reg)
            .chain(unsaved)
            .chain((saved & written).iter())
            .chain((saved - written).iter())
    }

    fn cost_of_using(&self, reg: Reg) -> f32 {
        let is_unused = (self.registers.callee_saved - self.occupancy.written).contains(reg);
        if is_unused { COST_OF_SAVING * self.frameless.frame_frequency } else { 0.0 }
    }

    fn free_register(&self, id: u32) -> Option<Reg> {
        let piece = self.piece(id);
        let is_affordable = |reg: Reg| self.cost_of_using(reg) <= piece.benefit || piece.is_vital();
        self.preferences(id).find(|&reg| is_affordable(reg) && self.occupancy.is_free(reg, &piece.segments))
    }

    /// Takes the register whose heaviest piece is lightest, if that is lighter than this one.
    fn evict_or_wait(&mut self, id: u32) {
        let mut limit = self.piece(id).weight;
        let mut best = None;
        for reg in self.preferences(id) {
            if let Some(victims) = self.victims(self.piece(id), reg, limit) {
                limit = victims.iter().map(|&victim| self.piece(victim).weight).fold(0.0, f32::max);
                best = Some((reg, victims));
            }
        }
        let Some((reg, victims)) = best else {
            self.pieces[id as usize].stage = Stage::Waiting;
            return self.enqueue(id);
        };
        for victim in victims {
            let piece = &mut self.pieces[victim as usize];
            self.occupancy.vacate(reg, &piece.segments);
            piece.reg = None;
            self.enqueue(victim);
        }
        self.occupy(id, reg);
    }

    /// The pieces that keep `piece` out of `reg`, if there are any and all are lighter than `limit`.
    fn victims(&self, piece: &Piece, reg: Reg, limit: f32) -> Option<SmallVec<[u32; 4]>> {
        if self.occupancy.is_reserved(reg, &piece.segments) {
            return None;
        }
        let spares_regions = piece.stage == Stage::Split && !piece.is_vital();
        let mut victims = SmallVec::<[u32; 4]>::new();
        for id in piece.segments.iter().flat_map(|&segment| self.occupancy.holders(reg, segment)) {
            if !victims.contains(&id) {
                victims.push(id);
            }
            let holder = self.piece(id);
            if victims.len() > MOST_EVICTED || holder.weight >= limit || (spares_regions && holder.is_region) {
                return None;
            }
        }
        (!victims.is_empty()).then_some(victims)
    }

    fn split_globally(&mut self, id: u32) {
        let web = self.piece(id).web;
        let round = self.piece(id).round + 1;
        let Some((reg, inside)) = self.find_region(id) else {
            let segments = self.piece(id).segments.clone();
            return self.split_by_blocks(web, &segments);
        };
        let rest = without(&self.piece(id).segments, &inside);
        let region = self.new_piece(web, inside, Stage::Split, round);
        self.pieces[region as usize].is_region = true;
        self.occupy(region, reg);
        if !rest.is_empty() {
            self.add_piece(web, rest, Stage::Rest, round);
        }
    }

    fn find_region(&mut self, id: u32) -> Option<(Reg, Segments)> {
        let piece = &self.pieces[id as usize];
        let blocks_in = |segment: &Segment| {
            (self.positions.block_index_at(segment.end - 1) - self.positions.block_index_at(segment.start)) as usize + 1
        };
        let cost = piece.segments.iter().map(blocks_in).sum();
        if piece.round >= MOST_ROUNDS || cost > self.budget.allowance() {
            return None;
        }
        self.budget.spend(cost);
        let candidates: Vec<_> =
            self.preferences(id).map(|reg| Candidate { reg, cost: self.cost_of_using(reg) }).collect();
        let web = &self.webs[piece.web as usize];
        self.regions.prepare(web, &piece.segments, self.positions);
        self.regions.best(&candidates, &self.occupancy, web)
    }

    /// Makes a piece of the mentions that each block has in each segment.
    fn split_by_blocks(&mut self, web: u32, segments: &[Segment]) {
        let positions = self.positions;
        let block_index = |mention: &Mention| positions.block_index_at(mention.span.start);
        for &segment in segments {
            for mentions in
                self.webs[web as usize].mentions_in(segment).chunk_by(|a, b| block_index(a) == block_index(b))
            {
                self.add_local(web, mentions);
            }
        }
    }

    /// Makes a piece of some mentions within a block. Those at its ends that can do without a register do.
    fn add_local(&mut self, web: u32, mut mentions: &[Mention]) {
        while let [first, rest @ ..] = mentions
            && (first.span.start % STEPS < MOVES_IN || (first.allowed.is_empty() && rest.is_empty()))
        {
            mentions = rest;
        }
        while let [rest @ .., last] = mentions
            && last.is_write
            && last.allowed.is_empty()
        {
            mentions = rest;
        }
        let Some(end) = mentions.iter().map(|mention| mention.span.end).max() else { return };
        let start = mentions[0].span.start;
        let whole = &self.webs[web as usize].segments;
        let live = whole[whole.partition_point(|it| it.end <= start)..].iter().take_while(|it| it.start < end);
        let segments = live.map(|it| Segment { start: it.start.max(start), end: it.end.min(end) }).collect();
        self.add_piece(web, segments, Stage::Split, 0);
    }

    /// Splits at the longest stretch without a mention, and of equal ones at that nearest the middle.
    fn split_locally(&mut self, id: u32) -> Result<(), Exhausted> {
        let piece = self.piece(id);
        let web = piece.web;
        if piece.stage == Stage::Rest {
            let segments = piece.segments.clone();
            self.split_by_blocks(web, &segments);
            return Ok(());
        }
        let Segment { start, end } = piece.hull();
        let mentions = self.webs[web as usize].mentions_in(piece.hull());
        let gap_before = |index: usize| mentions[index].span.start / STEPS - mentions[index - 1].span.start / STEPS;
        let off_centre = |index: usize| mentions[index].span.start.abs_diff(start.midpoint(end));
        let cuts = (1..mentions.len()).filter(|&index| gap_before(index) > 0);
        match cuts.max_by_key(|&index| (gap_before(index), Reverse(off_centre(index)))) {
            Some(cut) => {
                self.add_local(web, &mentions[..cut]);
                self.add_local(web, &mentions[cut..]);
            }
            None if mentions.iter().all(|mention| mention.allowed.is_empty()) => {}
            None if start / STEPS == end / STEPS => return Err(Exhausted { inst: (start / STEPS) as usize }),
            None => self.add_local(web, mentions),
        }
        Ok(())
    }
}

fn total_length(segments: &[Segment]) -> u32 {
    segments.iter().map(|segment| segment.end - segment.start).sum()
}

/// `inside` lies within `all`.
fn without(all: &[Segment], inside: &[Segment]) -> Segments {
    let mut rest = Segments::new();
    let mut inside = inside.iter().peekable();
    for &Segment { mut start, end } in all {
        while let Some(taken) = inside.next_if(|taken| taken.start < end) {
            if start < taken.start {
                rest.push(Segment { start, end: taken.start });
            }
            start = taken.end;
        }
        if start < end {
            rest.push(Segment { start, end });
        }
    }
    rest
}
