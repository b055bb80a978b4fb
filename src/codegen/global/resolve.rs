//! Puts a register in every operand, and finds the moves that take each web from one place to the next.
//!
//! A web that is sometimes in memory is stored either after each write or wherever it leaves a register, whichever
//! happens less often.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::assign::Assignment;
use super::frameless::Frameless;
use super::liveness::{Demand, demand};
use super::parallel_move::{Location, Move, Sequencer};
use super::positions::Positions;
use super::slots::Slots;
use super::{CLOBBER, MOVES_IN, MOVES_OUT, Position, STEPS, Segment, WRITE, Web, Webs, at};
use crate::codegen::frame::Frame;
use crate::codegen::mir::{Allocation, Code, FrameOffset, Kind, Operand, Reg, RegisterFile, Role, VReg, copied_pairs};
use crate::codegen::select::Machine;
use crate::id::Id;

/// A use that reads a slot in place of a register.
pub struct Folded {
    pub inst: u32,
    /// Among the instruction's operands.
    pub position: usize,
    pub slot: FrameOffset,
}

/// A segment in which a web is in a register.
#[derive(Clone, Copy)]
struct Home {
    segment: Segment,
    reg: Reg,
}

struct Resolver<'a> {
    positions: &'a Positions,
    frameless: &'a Frameless,
    webs: &'a [Web],
    leaders: &'a [u32],
    /// For each web, in order.
    homes: Vec<SmallVec<[Home; 1]>>,
    /// For each web that is sometimes in memory.
    slots: Vec<FrameOffset>,
    moves: Vec<Move>,
    folded: Vec<Folded>,
}

pub fn run<M: Machine>(
    code: &mut Code<M::Op>,
    positions: &Positions,
    webs: &Webs,
    assignment: &Assignment,
    registers: &RegisterFile,
    frame: &mut Frame,
    allocation: &mut Allocation,
) -> Vec<Folded> {
    let mut this = Resolver {
        positions,
        frameless: &assignment.frameless,
        webs: &webs.all,
        leaders: &webs.leaders,
        homes: homes_of_webs(assignment, webs.all.len()),
        slots: vec![FrameOffset::default(); webs.all.len()],
        moves: Vec::new(),
        folded: Vec::new(),
    };
    let split: Vec<_> = (0..webs.all.len()).filter(|&web| this.is_split(web)).collect();
    let arrivals = this.receive_from_frame(code);
    this.share_slots(&split, frame);
    for &web in &split {
        this.connect_pieces(web, &arrivals);
    }
    this.fill_operands::<M>(code);

    allocation.edits.clear();
    allocation.written = assignment.occupancy.written;
    let vectors = webs.all.iter().filter(|web| web.class == registers.vector);
    let widest = vectors.map(|web| web.width).max().unwrap_or_default();
    Sequencer::new(registers, &assignment.occupancy, frame, allocation, widest).run(this.moves);
    this.folded
}

fn homes_of_webs(assignment: &Assignment, web_count: usize) -> Vec<SmallVec<[Home; 1]>> {
    let mut homes = vec![SmallVec::<[Home; 1]>::new(); web_count];
    for piece in &assignment.pieces {
        if let Some(reg) = piece.reg {
            homes[piece.web as usize].extend(piece.segments.iter().map(|&segment| Home { segment, reg }));
        }
    }
    for homes in &mut homes {
        homes.sort_unstable_by_key(|home| home.segment.start);
    }
    homes
}

impl Resolver<'_> {
    fn web_of(&self, vreg: VReg) -> usize {
        self.leaders[vreg.index()] as usize
    }

    fn is_split(&self, web: usize) -> bool {
        !self.homes[web].iter().map(|home| home.segment).eq(self.webs[web].segments.iter().copied())
    }

    /// Whether some part of a split web has no register. Without any, it needs no slot.
    fn is_ever_in_memory(&self, web: usize) -> bool {
        let length = |segment: &Segment| segment.end - segment.start;
        let in_registers: u32 = self.homes[web].iter().map(|home| length(&home.segment)).sum();
        in_registers < self.webs[web].segments.iter().map(length).sum()
    }

    fn slot(&self, web: usize) -> Location {
        Location::Slot(self.slots[web], self.webs[web].width)
    }

    #[inline]
    fn location(&self, web: usize, position: Position) -> Location {
        let homes = &self.homes[web];
        match homes.get(homes.partition_point(|home| home.segment.end <= position)) {
            Some(home) if home.segment.start <= position => Location::Register(home.reg),
            _ => self.slot(web),
        }
    }

    /// A move of the value that is in `web`.
    fn move_of(&self, web: usize, position: Position, to: Location, from: Location) -> Move {
        Move { position, to, from, width: self.webs[web].width, class: self.webs[web].class }
    }

    #[inline]
    fn add_move(&mut self, web: usize, position: Position, to: Location, from: Location) {
        if to != from {
            self.moves.push(self.move_of(web, position, to, from));
        }
    }

    /// Gives each web that starts in the frame that place for its slot. Returns the positions at which they start.
    fn receive_from_frame<T>(&mut self, code: &Code<T>) -> Vec<Position> {
        let mut arrivals = Vec::new();
        for (index, inst) in (0..).zip(&code.insts) {
            let Kind::InFrame(place) = inst.kind else { continue };
            let web = self.web_of(code.operands_of(inst)[0].vreg);
            let position = at(index, MOVES_OUT);
            self.slots[web] = place;
            self.add_move(web, position, self.location(web, position), self.slot(web));
            arrivals.push(position);
        }
        arrivals
    }

    /// The widest come first, so that no padding lies between.
    fn share_slots(&mut self, split: &[usize], frame: &mut Frame) {
        let mut spilled = split.to_vec();
        spilled.retain(|&web| !self.webs[web].arrives_in_frame && self.is_ever_in_memory(web));
        spilled.sort_by_key(|&web| (Reverse(self.webs[web].width), self.webs[web].segments[0].start));
        let mut slots = Slots::default();
        for web in spilled {
            self.slots[web] = slots.take(&self.webs[web], frame);
        }
    }

    /// Adds the moves into a web's registers, and the cheaper of the two sets of stores.
    fn connect_pieces(&mut self, id: usize, arrivals: &[Position]) {
        let web = &self.webs[id];
        let memory = self.slot(id);
        let is_written_in = |segment: Segment| web.mentions_in(segment).iter().any(|mention| mention.is_write);
        // Whether the value that the web has at a position comes from just before it in the same block.
        let continues_at = |position: Position| {
            !position.is_multiple_of(STEPS)
                && web.is_live_at(position)
                && !is_written_in(Segment { start: position, end: position + 1 })
        };
        let mut on_leaving = Vec::new();
        for index in 0..self.homes[id].len() {
            let Home { segment: segment @ Segment { start, end }, reg } = self.homes[id][index];
            let source = continues_at(start).then(|| self.location(id, start - 1));
            if let Some(source) = source {
                self.add_move(id, start, Location::Register(reg), source);
            }
            let is_still_in_memory = source == Some(memory)
                && self.positions.block_index_at(start) == self.positions.block_index_at(end - 1)
                && !is_written_in(segment);
            if is_still_in_memory || !continues_at(end) || self.location(id, end) != memory {
                continue;
            }
            let inst = end / STEPS;
            on_leaving.push(match end % STEPS {
                ..=CLOBBER => self.move_of(id, at(inst, MOVES_IN), memory, self.location(id, at(inst, 0))),
                _ => self.move_of(id, end, memory, Location::Register(reg)),
            });
        }
        let mut on_writing = Vec::new();
        for write in web.mentions.iter().filter(|it| it.is_write && arrivals.binary_search(&it.span.start).is_err()) {
            let written = write.span.start.max(at(write.span.start / STEPS, WRITE));
            on_writing.push(self.move_of(id, written + 1, memory, self.location(id, written)));
        }
        let cheaper = if self.cost(web, &on_writing) < self.cost(web, &on_leaving) { on_writing } else { on_leaving };
        self.moves.extend(cheaper);
    }

    fn cost(&self, web: &Web, stores: &[Move]) -> f32 {
        let cost = |store: &Move| {
            let for_frame = if web.arrives_in_frame { 0.0 } else { self.frameless.cost_of_store(store.position) };
            self.positions.block_at(store.position).frequency + for_frame
        };
        stores.iter().filter(|store| store.from != store.to).map(cost).sum()
    }

    fn fill_operands<M: Machine>(&mut self, code: &mut Code<M::Op>) {
        for (index, inst) in (0..).zip(&mut code.insts) {
            let operands = &mut code.operands[inst.operands.start as usize..inst.operands.end as usize];
            match inst.kind {
                Kind::InFrame(_) => {}
                Kind::Copy => self.resolve_copy(index, operands),
                // Definitions go first, since a tied use takes the register of its definition.
                _ => {
                    for position in (0..operands.len()).rev() {
                        self.fill_operand::<M>(index, &mut inst.kind, operands, position);
                    }
                }
            }
        }
    }

    /// This is where phis end: those that coalescing has left apart from their inputs become moves.
    fn resolve_copy(&mut self, index: u32, operands: &[Operand]) {
        let position = at(index, MOVES_IN);
        for (from, to) in copied_pairs(operands) {
            let from = self.web_of(from.vreg);
            let to = self.web_of(to.vreg);
            if from != to {
                self.add_move(from, position, self.location(to, position), self.location(from, at(index, 0)));
            }
        }
    }

    fn fill_operand<M: Machine>(
        &mut self,
        index: u32,
        kind: &mut Kind<M::Op>,
        operands: &mut [Operand],
        position: usize,
    ) {
        let web = self.web_of(operands[position].vreg);
        let is_use = operands[position].role == Role::Use;
        let reg = match demand(operands, position) {
            Demand::Fixed(reg) => reg,
            Demand::Tied(definition) => operands[definition].reg,
            Demand::Among(_) => {
                match (self.location(web, at(index, if is_use { MOVES_IN } else { WRITE })), kind) {
                    (Location::Register(reg), _) => operands[position].reg = reg,
                    (Location::Slot(slot, _), Kind::Machine(op)) if is_use => {
                        M::fold_use(op, position as u8, slot);
                        self.folded.push(Folded { inst: index, position, slot });
                    }
                    _ => unreachable!("an operand that needs a register has none"),
                }
                return;
            }
        };
        operands[position].reg = reg;
        if is_use {
            self.add_move(web, at(index, MOVES_IN), Location::Register(reg), self.location(web, at(index, 0)));
        } else if self.webs[web].is_live_at(at(index, MOVES_OUT + 1)) {
            let after = at(index, MOVES_OUT);
            self.add_move(web, after, self.location(web, after), Location::Register(reg));
        }
    }
}
