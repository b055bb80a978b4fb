//! Turns moves that are to happen at once into a sequence, in which none overwrites what a later one reads.

use smallvec::SmallVec;

use super::occupancy::Occupancy;
use super::{MOVES_IN, Position, STEPS, Segment};
use crate::codegen::frame::Frame;
use crate::codegen::mir::{Allocation, Edit, FrameOffset, Reg, RegSet, RegisterFile, Width};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Location {
    Register(Reg),
    /// A store fills all of its width.
    Slot(FrameOffset, Width),
}

#[derive(Clone, Copy)]
pub struct Move {
    pub position: Position,
    pub to: Location,
    pub from: Location,
    /// That of the source.
    pub width: Width,
    /// The registers that could hold the value on its way.
    pub class: RegSet,
}

/// A move that has not been made yet.
struct Pending {
    what: Move,
    /// How many others still need what is in its destination.
    readers: usize,
    /// The one whose destination is its source.
    overwriter: Option<usize>,
    is_done: bool,
}

pub struct Sequencer<'a> {
    registers: &'a RegisterFile,
    occupancy: &'a Occupancy,
    frame: &'a mut Frame,
    allocation: &'a mut Allocation,
    /// That of the function's widest value.
    widest: Width,
    /// For each width, where a value waits while a cycle of moves turns.
    cycle_slots: [Option<FrameOffset>; Width::COUNT],
    /// The same, for the value of a register that is borrowed for a move from memory to memory.
    borrow_slots: [Option<FrameOffset>; Width::COUNT],
}

impl<'a> Sequencer<'a> {
    pub fn new(
        registers: &'a RegisterFile,
        occupancy: &'a Occupancy,
        frame: &'a mut Frame,
        allocation: &'a mut Allocation,
        widest: Width,
    ) -> Self {
        let no_slots = [None; Width::COUNT];
        Self { registers, occupancy, frame, allocation, widest, cycle_slots: no_slots, borrow_slots: no_slots }
    }

    /// Adds the edits for all of a function's moves. Where there is a choice, stores go first and loads last.
    pub fn run(mut self, mut moves: Vec<Move>) {
        let rank = |it: &Move| match (it.to, it.from) {
            (Location::Slot(..), _) => 0,
            (_, Location::Register(_)) => 1,
            (_, Location::Slot(..)) => 2,
        };
        moves.retain(|it| it.to != it.from);
        moves.sort_by_key(|it| (it.position, rank(it)));
        for group in moves.chunk_by(|a, b| a.position == b.position) {
            match *group {
                [only] => self.emit(only, RegSet::EMPTY),
                _ => self.sequence(group),
            }
        }
    }

    fn sequence(&mut self, group: &[Move]) {
        let mut pending = SmallVec::<[Pending; 8]>::new();
        for &what in group {
            if pending.iter().all(|other| other.what.to != what.to) {
                pending.push(Pending { what, readers: 0, overwriter: None, is_done: false });
            }
        }
        for index in 0..pending.len() {
            let overwriter = pending.iter().position(|other| other.what.to == pending[index].what.from);
            pending[index].overwriter = overwriter;
            if let Some(overwriter) = overwriter {
                pending[overwriter].readers += 1;
            }
        }
        for index in 0..pending.len() {
            self.emit_chain(&mut pending, index, RegSet::EMPTY);
        }
        for index in 0..pending.len() {
            if !pending[index].is_done {
                self.break_cycle(&mut pending, index);
            }
        }
    }

    /// Makes a move if nothing needs its destination any more, and then those that have waited only for it.
    fn emit_chain(&mut self, pending: &mut [Pending], mut index: usize, busy: RegSet) {
        while !pending[index].is_done && pending[index].readers == 0 {
            pending[index].is_done = true;
            self.emit(pending[index].what, busy);
            let Some(next) = pending[index].overwriter else { return };
            pending[next].readers -= 1;
            index = next;
        }
    }

    /// The source of one move steps aside, into a free register or the frame.
    fn break_cycle(&mut self, pending: &mut [Pending], index: usize) {
        let what = pending[index].what;
        let spare = self.spare_register(what, RegSet::EMPTY);
        let aside = spare.map(Location::Register).unwrap_or_else(|| {
            let slot =
                self.cycle_slots[what.width.index()].get_or_insert_with(|| self.frame.allocate_spill(what.width));
            Location::Slot(*slot, what.width)
        });
        self.emit(Move { to: aside, ..what }, RegSet::EMPTY);
        pending[index].what.from = aside;
        let next = pending[index].overwriter.take().expect("it is in a cycle");
        pending[next].readers -= 1;
        self.emit_chain(pending, next, spare.map_or(RegSet::EMPTY, RegSet::from));
    }

    /// One that holds nothing just before or after the move.
    fn spare_register(&mut self, what: Move, busy: RegSet) -> Option<Reg> {
        let around = [Segment { start: what.position - 1, end: what.position + 1 }];
        let candidates = what.class - self.registers.callee_saved - busy;
        let spare = candidates.iter().find(|&reg| self.occupancy.is_free(reg, &around))?;
        self.allocation.written |= spare;
        Some(spare)
    }

    /// Leaves the `busy` registers as they are.
    fn emit(&mut self, what: Move, busy: RegSet) {
        let edit = match (what.to, what.from) {
            (Location::Register(to), Location::Register(from)) => Edit::Copy { to, from, width: what.width },
            (Location::Register(to), Location::Slot(from, width)) => Edit::Reload { to, from, width },
            (Location::Slot(to, width), Location::Register(from)) => Edit::Spill { to, from, width },
            (Location::Slot(..), Location::Slot(..)) => return self.emit_between_slots(what, busy),
        };
        let before = what.position / STEPS + u32::from(what.position % STEPS != MOVES_IN);
        self.allocation.edits.push((before, edit));
    }

    /// Goes through a spare register, or else borrows one.
    fn emit_between_slots(&mut self, what: Move, busy: RegSet) {
        if let Some(spare) = self.spare_register(what, busy) {
            return self.emit_through(what, spare);
        }
        let borrowed = (what.class - self.registers.callee_saved).first().or(what.class.first());
        let borrowed = borrowed.expect("a class has registers");
        let width = if what.class == self.registers.vector { self.widest } else { self.registers.word_width() };
        let slot = *self.borrow_slots[width.index()].get_or_insert_with(|| self.frame.allocate_spill(width));
        self.emit(Move { to: Location::Slot(slot, width), from: Location::Register(borrowed), ..what }, busy);
        self.emit_through(what, borrowed);
        self.emit(Move { to: Location::Register(borrowed), from: Location::Slot(slot, width), ..what }, busy);
    }

    fn emit_through(&mut self, what: Move, carrier: Reg) {
        self.emit(Move { to: Location::Register(carrier), ..what }, RegSet::EMPTY);
        self.emit(Move { from: Location::Register(carrier), ..what }, RegSet::EMPTY);
    }
}
