//! Gives every slot a home for the whole function, before selection.
//!
//! Scalar slots, heaviest first, take a register that is free over their span: a caller-saved one if no call falls in
//! it. For the global allocator, each gets a virtual register instead. The rest go in the frame, where slots with
//! disjoint scopes overlap. For optimised code, [`slot_sharing`](super::slot_sharing) mostly does that, and packs closer.
//!
//! The span of a slot that a debugger may read is its whole scope. So its one home is right wherever the program stops,
//! and the unwind tables lead to it from the frames of callees.

use std::ops::Range;

use smallvec::SmallVec;

use super::abi::Location;
use super::analysis::{Analysis, Moment, reading, writing};
use super::frame::Frame;
use super::mir::{Code, FrameOffset, Reg, RegSet, RegisterFile, VReg};
use super::transit::{self, FieldVariable};
use crate::id::Id;
use crate::ir::{Field, Function, Slot, SlotId, Type};

/// Saving and restoring a register costs as much as this many uses of a variable in memory.
const COST_OF_SAVING: u32 = 2;

/// Slots up to this size go near the register that the frame is found from, where displacements are short.
pub const SMALL_SLOT: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// Nothing needs the slot.
    Nowhere,
    Register(VReg),
    /// Each field has a register: an index into [`Variables::fields`].
    Fields(u32),
    Frame(FrameOffset),
    /// At the first multiple of the slot's alignment from here up, for an alignment above the frame's.
    Realigned(FrameOffset),
    /// Where the caller put it, at this offset among the stack arguments.
    Argument(u32),
}

/// The moments, `first` to `last` inclusive, during which a variable needs its register.
#[derive(Clone, Copy)]
struct Span {
    first: Moment,
    last: Moment,
}

/// A slot that waits for a home. The least goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Queued {
    key: u32,
    slot: SlotId,
}

/// The scope of a slot in the frame.
struct OpenScope {
    end: u32,
    /// How far the frame reaches with that slot.
    depth: u64,
}

#[derive(Default)]
pub struct Variables {
    /// One for each slot.
    pub homes: Vec<Home>,
    /// For each slot in transit that is not in memory.
    pub fields: Vec<SmallVec<[FieldVariable; 4]>>,
    /// For each step, the registers that hold variables.
    pub reserved: Vec<RegSet>,
    /// One for each slot: `None` unless it is a parameter.
    pub arrivals: Vec<Option<Location>>,
    /// For each register, the spans that have it, in order.
    spans: Vec<Vec<Span>>,
    queue: Vec<Queued>,
    /// The innermost last.
    scopes: Vec<OpenScope>,
}

impl Variables {
    /// Starts a function. `arrivals` has an entry for each parameter.
    pub fn reset(&mut self, function: &Function, analysis: &Analysis, arrivals: impl Iterator<Item = Location>) {
        self.homes.clear();
        self.homes.resize(function.slots.len(), Home::Nowhere);
        self.fields.clear();
        self.arrivals.clear();
        self.arrivals.resize(function.slots.len(), None);
        for (&(_, slot), arrival) in function.parameters.iter().zip(arrivals) {
            self.arrivals[slot.index()] = Some(arrival);
        }
        self.reserved.clear();
        self.reserved.resize(analysis.steps as usize + 1, RegSet::EMPTY);
    }

    pub fn place_in_virtual_registers<T>(
        &mut self,
        function: &Function,
        analysis: &Analysis,
        file: &RegisterFile,
        code: &mut Code<T>,
    ) {
        for (index, slot) in function.slots.iter().enumerate().filter(|&(index, _)| analysis.slots[index].any()) {
            let class = class_of(slot.scalar, file);
            if let Some(ty) = slot.scalar.filter(|_| !class.is_empty()) {
                self.homes[index] = Home::Register(code.new_variable(class, file.width_for(ty)));
            }
        }
        if function.slots.iter().any(|slot| slot.is_in_transit) {
            self.place_fields(function, file, code);
        }
    }

    fn place_fields<T>(&mut self, function: &Function, file: &RegisterFile, code: &mut Code<T>) {
        let class = |field: &Field| class_of(Some(field.ty), file);
        for (home, fields) in self.homes.iter_mut().zip(transit::find_fields(function)) {
            let Some(fields) = fields.filter(|fields| !fields.iter().map(class).any(RegSet::is_empty)) else {
                continue;
            };
            *home = Home::Fields(self.fields.len() as u32);
            let place = |field: &Field| FieldVariable {
                field: *field,
                variable: code.new_variable(class(field), file.width_for(field.ty)),
            };
            self.fields.push(fields.iter().map(place).collect());
        }
    }

    /// Queues the slots that need a home and have a key, in its order.
    fn sort_slots(&mut self, function: &Function, analysis: &Analysis, key: impl Fn(&Slot, Home) -> Option<u32>) {
        self.queue.clear();
        for (index, slot) in function.slots.iter().enumerate() {
            let needs_home = analysis.slots[index].any() || is_visible(function, slot);
            if needs_home && let Some(key) = key(slot, self.homes[index]) {
                self.queue.push(Queued { key, slot: SlotId::new(index) });
            }
        }
        self.queue.sort_unstable();
    }

    /// Variables may have any of the `available` registers.
    pub fn place_in_registers<T>(
        &mut self,
        function: &Function,
        analysis: &Analysis,
        file: &RegisterFile,
        available: RegSet,
        code: &mut Code<T>,
    ) {
        self.sort_slots(function, analysis, |slot, _| slot.scalar.map(|_| u32::MAX - slot.weight));
        self.spans.resize_with(Reg::COUNT, Vec::new);
        let mut used = RegSet::EMPTY;
        for position in 0..self.queue.len() {
            let id = self.queue[position].slot;
            let slot = &function.slots[id];
            let class = class_of(slot.scalar, file) & available;
            let Some(ty) = slot.scalar.filter(|_| !class.is_empty()) else { continue };
            let span = match is_visible(function, slot) {
                true => scope_span(id, slot, analysis),
                false => self.live_span(id, slot, analysis),
            };
            let next_call = analysis.calls.get(analysis.calls.partition_point(|&call| call < span.first));
            let unsaved = if next_call.is_some_and(|&call| call <= span.last) { RegSet::EMPTY } else { class };
            let unsaved = unsaved - file.callee_saved;
            let arrives_in = match self.arrivals[id.index()] {
                Some(Location::Registers(parts)) if parts.len() == 1 => unsaved & parts[0].reg,
                _ => RegSet::EMPTY,
            };
            let saved = class & file.callee_saved;
            let worth_saving = if slot.weight > COST_OF_SAVING { saved - used } else { RegSet::EMPTY };
            let choices = [arrives_in, unsaved - arrives_in, saved & used, worth_saving];
            if let Some(reg) = choices.into_iter().find_map(|choice| self.claim(choice, span)) {
                self.homes[id.index()] = Home::Register(code.admit_variable(reg, file.width_for(ty)));
                used |= reg;
            }
        }
        used.iter().for_each(|reg| self.spans[reg.index()].clear());
    }

    /// A slot may be live from its first mention to its last, and all around a loop that reaches into that
    /// stretch, but never outside its scope.
    fn live_span(&self, id: SlotId, slot: &Slot, analysis: &Analysis) -> Span {
        let mentions = analysis.slots[id.index()];
        let loop_around = |moment: Moment| {
            let found = analysis.loops.get(analysis.loops.partition_point(|stretch| stretch.end < moment));
            found.filter(|stretch| stretch.start <= moment)
        };
        let first = match loop_around(mentions.first) {
            _ if self.arrivals[id.index()].is_some() => 0,
            Some(stretch) => stretch.start.max(reading(analysis.step_at(slot.live.start))).min(mentions.first),
            None => mentions.first,
        };
        let last = match loop_around(mentions.last) {
            Some(stretch) => stretch.end.min(scope_span(id, slot, analysis).last),
            None => mentions.last,
        };
        Span { first, last }
    }

    /// Takes the highest of these registers that is free during `span`. Calls and temporaries want the low ones.
    fn claim(&mut self, mut choices: RegSet, span: Span) -> Option<Reg> {
        while let Some(reg) = choices.last() {
            let spans = &mut self.spans[reg.index()];
            let position = spans.partition_point(|other| other.last < span.first);
            if spans.get(position).is_none_or(|other| other.first > span.last) {
                spans.insert(position, span);
                let steps = &mut self.reserved[span.first as usize / 2..=span.last as usize / 2];
                steps.iter_mut().for_each(|reserved| *reserved |= reg);
                return Some(reg);
            }
            choices -= reg;
        }
        None
    }

    /// Places all the slots that have no register.
    pub fn place_in_memory(&mut self, function: &Function, analysis: &Analysis, word_size: u32, frame: &mut Frame) {
        self.sort_slots(function, analysis, |slot, home| (home == Home::Nowhere).then_some(slot.live.start));
        let tier = |slot: &Slot| (slot.holds, slot.size > SMALL_SLOT);
        self.queue.sort_by_key(|entry| tier(&function.slots[entry.slot]));
        let mut top = frame.size;
        let mut current = None;
        for position in 0..self.queue.len() {
            let id = self.queue[position].slot;
            let slot = &function.slots[id];
            if current != Some(tier(slot)) {
                current = Some(tier(slot));
                self.scopes.clear();
                top = frame.size;
            }
            self.homes[id.index()] = self.home_among_arguments(id, slot).unwrap_or_else(|| {
                let live = if function.calls_returns_twice { 0..u32::MAX } else { slot.live.clone() };
                self.nest(slot, live, top, word_size, frame)
            });
        }
    }

    /// Where the caller has put a parameter, if it can stay there. Only i386 aligns a `double` less there.
    pub fn home_among_arguments(&self, id: SlotId, slot: &Slot) -> Option<Home> {
        let Location::Stack { offset, align } = self.arrivals[id.index()]? else { return None };
        (slot.align <= align || slot.scalar == Some(Type::F64)).then_some(Home::Argument(offset))
    }

    /// Puts a slot below all those whose scopes are still open.
    fn nest(&mut self, slot: &Slot, live: Range<u32>, top: u64, word_size: u32, frame: &mut Frame) -> Home {
        while self.scopes.pop_if(|scope| scope.end <= live.start).is_some() {}
        let room = Room::of(slot, slot.scalar.is_none(), word_size, frame);
        let above = self.scopes.last().map_or(top, |scope| scope.depth);
        let (offset, depth) = frame.allocate_below(above, room.size, room.align);
        self.scopes.push(OpenScope { end: live.end, depth });
        room.home_at(offset)
    }
}

/// What a slot takes of the frame.
#[derive(Clone, Copy)]
pub struct Room {
    pub size: u64,
    pub align: u32,
    is_realigned: bool,
}

impl Room {
    /// An aggregate that arrives in registers is stored in whole words.
    pub fn of(slot: &Slot, takes_whole_words: bool, word_size: u32, frame: &Frame) -> Self {
        let unit = if takes_whole_words { word_size } else { 1 };
        let is_realigned = slot.align > frame.align && slot.scalar.is_none();
        let slack = if is_realigned { slot.align } else { 0 };
        let size = slot.size.max(1).next_multiple_of(unit.into()).saturating_add(slack.into());
        // Programs count on a buffer being aligned to a word, and blocks are moved faster then.
        let least_align = if slot.scalar.is_none() && size >= word_size.into() { word_size } else { 1 };
        Self { size, align: slot.align.max(least_align).min(frame.align), is_realigned }
    }

    pub fn home_at(self, offset: FrameOffset) -> Home {
        if self.is_realigned { Home::Realigned(offset) } else { Home::Frame(offset) }
    }
}

fn is_visible(function: &Function, slot: &Slot) -> bool {
    slot.is_visible && !function.is_optimized
}

/// The moments of a slot's scope. The value of a statement expression is read a little later still.
fn scope_span(id: SlotId, slot: &Slot, analysis: &Analysis) -> Span {
    let mentions = analysis.slots[id.index()];
    let first = reading(analysis.step_at(slot.live.start));
    let last = writing(analysis.step_at(slot.live.end.saturating_sub(1)));
    Span { first: first.min(mentions.first), last: last.max(mentions.last).max(first) }
}

/// The registers that could hold a variable, which is a scalar if it has a type.
fn class_of(ty: Option<Type>, file: &RegisterFile) -> RegSet {
    match ty {
        Some(ty) if ty.is_integer() && ty.size() <= file.word_size => file.general,
        Some(ty @ (Type::F32 | Type::F64 | Type::F128 | Type::V128 | Type::V256 | Type::V512)) => file.class_for(ty),
        _ => RegSet::EMPTY,
    }
}
