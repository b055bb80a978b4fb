//! Puts a register in every operand, and adds the moves that take each web from one place to the next.
//!
//! A web that is sometimes in memory is stored either after each write or wherever it leaves a register, whichever
//! happens less often. Webs that never overlap share a place in the frame.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::assign::Assignment;
use super::blocks::Blocks;
use super::liveness::{Demand, demand, is_copy};
use super::{CLOBBER, MOVES_IN, MOVES_OUT, Position, STEPS, Segment, WRITE, Web, at};
use crate::codegen::frame::Frame;
use crate::codegen::mir::{Code, Edit, FrameOffset, Kind, Reg, RegisterFile, Role, Width};
use crate::codegen::select::Machine;
use crate::id::Id;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Register(Reg),
    /// That of the web.
    Memory(u32),
}

/// All the moves at one position happen at once.
#[derive(Clone, Copy)]
struct Move {
    position: Position,
    to: Place,
    from: Place,
    width: Width,
}

/// One of several copies between registers that happen at once.
#[derive(Clone, Copy)]
struct RegisterCopy {
    to: Reg,
    from: Reg,
    width: Width,
}

/// An instruction, the position of one of its uses, and the memory that it reads in place of a register.
pub type Folded = (u32, usize, FrameOffset);

struct Resolver<'a> {
    blocks: &'a Blocks,
    webs: &'a [Web],
    assignment: &'a Assignment,
    registers: &'a RegisterFile,
    frame: &'a mut Frame,
    /// For each web, in order.
    homes: Vec<SmallVec<[(Segment, Reg); 1]>>,
    slots: Vec<FrameOffset>,
    moves: Vec<Move>,
    /// For breaking a cycle of moves when no register is free: a place for each width.
    scratch: [Option<FrameOffset>; Width::COUNT],
}

pub fn run<M: Machine>(
    code: &mut Code<M::Op>,
    blocks: &Blocks,
    (webs, leaders): (&[Web], &[u32]),
    assignment: &Assignment,
    registers: &RegisterFile,
    frame: &mut Frame,
    edits: &mut Vec<(u32, Edit)>,
) -> Vec<Folded> {
    let mut homes = vec![SmallVec::<[_; 1]>::new(); webs.len()];
    for piece in &assignment.pieces {
        homes[piece.web as usize]
            .extend(piece.reg.iter().flat_map(|&reg| piece.segments.iter().map(move |&segment| (segment, reg))));
    }
    homes.iter_mut().for_each(|home| home.sort_unstable_by_key(|(segment, _)| segment.start));
    let slots = vec![FrameOffset::default(); webs.len()];
    let mut this = Resolver {
        blocks,
        webs,
        assignment,
        registers,
        frame,
        homes,
        slots,
        moves: Vec::new(),
        scratch: Default::default(),
    };
    let split: Vec<_> = (0..webs.len() as u32).filter(|&web| this.is_split(web)).collect();
    let arrivals = this.receive_from_frame(code, leaders);
    split.iter().for_each(|&web| this.connect_pieces(web, &arrivals));
    this.share_slots(split);
    let folded = this.fill_operands::<M>(code, leaders);

    let mut moves = std::mem::take(&mut this.moves);
    moves.retain(|it| it.to != it.from);
    moves.sort_by_key(|it| it.position);
    edits.clear();
    moves.chunk_by(|a, b| a.position == b.position).for_each(|group| this.sequence(group, edits));
    folded
}

impl Resolver<'_> {
    fn is_split(&self, web: u32) -> bool {
        !self.homes[web as usize].iter().map(|home| home.0).eq(self.webs[web as usize].segments.iter().copied())
    }

    #[inline]
    fn place(&self, web: u32, position: Position) -> Place {
        let homes = &self.homes[web as usize];
        let home =
            homes.get(homes.partition_point(|home| home.0.end <= position)).filter(|home| home.0.start <= position);
        home.map_or(Place::Memory(web), |home| Place::Register(home.1))
    }

    /// Gives each web that starts in the frame that place for its slot. Returns the positions at which they start.
    fn receive_from_frame<T>(&mut self, code: &Code<T>, leaders: &[u32]) -> Vec<Position> {
        let mut arrivals = Vec::new();
        for (index, inst) in (0..).zip(&code.insts) {
            let Kind::InFrame(place) = inst.kind else { continue };
            let (web, position) = (leaders[code.operands_of(inst)[0].vreg.index()], at(index, MOVES_OUT));
            self.slots[web as usize] = place;
            self.moves.push(Move {
                position,
                to: self.place(web, position),
                from: Place::Memory(web),
                width: self.webs[web as usize].width,
            });
            arrivals.push(position);
        }
        arrivals
    }

    fn connect_pieces(&mut self, id: u32, arrivals: &[Position]) {
        let (web, memory) = (&self.webs[id as usize], Place::Memory(id));
        let width = web.width;
        let is_written_at = |position: Position| {
            web.mentions_in(Segment { start: position, end: position + 1 }).iter().any(|it| it.is_write)
        };
        let continues_at = |position: Position| {
            !position.is_multiple_of(STEPS) && web.is_live_at(position) && !is_written_at(position)
        };
        let mut on_leaving = Vec::new();
        for &(segment @ Segment { start, end }, reg) in &self.homes[id as usize] {
            let source = continues_at(start).then(|| self.place(id, start - 1));
            self.moves.extend(source.map(|from| Move { position: start, to: Place::Register(reg), from, width }));
            let is_clean = source == Some(memory)
                && self.blocks.index_at(start) == self.blocks.index_at(end - 1)
                && !web.mentions_in(segment).iter().any(|it| it.is_write);
            if !is_clean && continues_at(end) && self.place(id, end) == memory {
                on_leaving.push(match end % STEPS {
                    ..=CLOBBER => Move {
                        position: at(end / STEPS, MOVES_IN),
                        to: memory,
                        from: self.place(id, at(end / STEPS, 0)),
                        width,
                    },
                    _ => Move { position: end, to: memory, from: Place::Register(reg), width },
                });
            }
        }
        let after_write = |start: Position| {
            let written = start.max(at(start / STEPS, WRITE));
            Move { position: written + 1, to: memory, from: self.place(id, written), width }
        };
        let on_writing: Vec<_> = web
            .mentions
            .iter()
            .filter(|it| it.is_write && arrivals.binary_search(&it.span.start).is_err())
            .map(|it| after_write(it.span.start))
            .collect();
        let cost = |stores: &[Move]| {
            stores.iter().filter(|it| it.from != memory).map(|it| self.blocks.at(it.position).frequency).sum::<f32>()
        };
        self.moves.extend(if cost(&on_writing) < cost(&on_leaving) { on_writing } else { on_leaving });
    }

    /// Webs of one width share a slot if they do not overlap. The widest come first, so that no padding lies between.
    fn share_slots(&mut self, mut webs: Vec<u32>) {
        webs.retain(|&web| self.slots[web as usize].as_argument().is_none());
        webs.sort_by_key(|&web| (Reverse(self.webs[web as usize].width), self.webs[web as usize].segments[0].start));
        // For each width: where each slot's web ends, and the slot's offset.
        let mut in_use: [BinaryHeap<Reverse<(Position, i32)>>; Width::COUNT] = Default::default();
        for id in webs {
            let web = &self.webs[id as usize];
            let in_use = &mut in_use[web.width.index()];
            let slot = match in_use.peek() {
                Some(&Reverse((end, offset))) if end < web.segments[0].start => {
                    in_use.pop();
                    FrameOffset(offset)
                }
                _ => self.frame.allocate_spill(web.width),
            };
            self.slots[id as usize] = slot;
            in_use.push(Reverse((web.segments[web.segments.len() - 1].end, slot.0)));
        }
    }

    fn fill_operands<M: Machine>(&mut self, code: &mut Code<M::Op>, leaders: &[u32]) -> Vec<Folded> {
        let mut folded = Vec::new();
        for (index, inst) in (0..).zip(&mut code.insts) {
            let operands = &mut code.operands[inst.operands.start as usize..inst.operands.end as usize];
            let is_joined =
                is_copy(inst, operands) && leaders[operands[0].vreg.index()] == leaders[operands[1].vreg.index()];
            if is_joined || matches!(inst.kind, Kind::InFrame(_)) {
                continue;
            }
            for position in (0..operands.len()).rev() {
                let (web, is_use) = (leaders[operands[position].vreg.index()], operands[position].role == Role::Use);
                let demand = demand(operands, position);
                let reg = match demand {
                    Demand::Fixed(reg) => reg,
                    Demand::Tied(definition) => operands[definition].reg,
                    Demand::Among(_) => {
                        match (self.place(web, at(index, if is_use { MOVES_IN } else { WRITE })), &mut inst.kind) {
                            (Place::Register(reg), _) => operands[position].reg = reg,
                            (Place::Memory(_), Kind::Machine(op)) if is_use => {
                                M::fold_use(op, position as u8, self.slots[web as usize]);
                                folded.push((index, position, self.slots[web as usize]));
                            }
                            _ => unreachable!("an operand that needs a register has none"),
                        }
                        continue;
                    }
                };
                operands[position].reg = reg;
                let width = self.webs[web as usize].width;
                if is_use {
                    self.moves.push(Move {
                        position: at(index, MOVES_IN),
                        to: Place::Register(reg),
                        from: self.place(web, at(index, 0)),
                        width,
                    });
                } else if self.webs[web as usize].is_live_at(at(index, MOVES_OUT + 1)) {
                    let position = at(index, MOVES_OUT);
                    self.moves.push(Move {
                        position,
                        to: self.place(web, position),
                        from: Place::Register(reg),
                        width,
                    });
                }
            }
        }
        folded
    }

    /// Orders moves that are to happen at once: stores, then copies that overwrite no source, then loads.
    fn sequence(&mut self, group: &[Move], edits: &mut Vec<(u32, Edit)>) {
        let position = group[0].position;
        let before = position / STEPS + u32::from(position % STEPS != MOVES_IN);
        let mut copies = SmallVec::<[RegisterCopy; 8]>::new();
        let mut loads = SmallVec::<[Edit; 8]>::new();
        for &Move { to, from, width, .. } in group {
            match (to, from) {
                (Place::Memory(web), Place::Register(from)) => {
                    edits.push((before, Edit::Spill { to: self.slots[web as usize], from, width }))
                }
                (Place::Register(to), Place::Register(from)) if copies.iter().all(|copy| copy.to != to) => {
                    copies.push(RegisterCopy { to, from, width })
                }
                (Place::Register(to), Place::Memory(web)) => {
                    loads.push(Edit::Reload { to, from: self.slots[web as usize], width })
                }
                _ => {}
            }
        }
        let mut parked = None;
        while !copies.is_empty() {
            if let Some(ready) = copies.iter().position(|copy| copies.iter().all(|other| other.from != copy.to)) {
                let RegisterCopy { to, from, width } = copies.remove(ready);
                edits.push((before, Edit::Copy { to, from, width }));
                continue;
            }
            // Only cycles are left. One value of a cycle steps aside, into a free register or the frame.
            edits.extend(parked.take().map(|reload| (before, reload)));
            let RegisterCopy { to, from, width } = copies[0];
            let around = Segment { start: position - 1, end: position + 1 };
            let is_spare = |reg: &Reg| self.assignment.occupancy.is_free(*reg, &[around]);
            if let Some(spare) = (self.registers.class_of(from) - self.registers.callee_saved).iter().find(is_spare) {
                edits.push((before, Edit::Copy { to: spare, from, width }));
                copies[0].from = spare;
            } else {
                let scratch = *self.scratch[width.index()].get_or_insert_with(|| self.frame.allocate_spill(width));
                edits.push((before, Edit::Spill { to: scratch, from, width }));
                parked = Some(Edit::Reload { to, from: scratch, width });
                copies.remove(0);
            }
        }
        edits.extend(parked.into_iter().chain(loads).map(|edit| (before, edit)));
    }
}
