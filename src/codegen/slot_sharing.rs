//! Packs the slots of optimised code into the frame, so that those that are never in use together overlap.
//!
//! A slot is in use within its scope, from the first time that the code names it: before that, nothing can have its
//! address. So two arrays of one scope share their memory if no path names both, as in the cases of a `switch`.

use std::cmp::Reverse;
use std::ops::Range;

use super::analysis::Analysis;
use super::frame::Frame;
use super::variables::{Home, Room, SMALL_SLOT, Variables};
use crate::id::Id;
use crate::ir::{Address, AsmSource, Base, BlockId, Function, Holds, Op, SlotId, Value};

/// A bit for each slot that is being placed. A function with more of them is left to `variables`.
type Set = u128;

/// A slot that needs memory.
struct Item {
    id: SlotId,
    room: Room,
    /// Those that may be in use at the same time, if their scopes overlap.
    rivals: Set,
}

/// The items of one tier lie below those of the tier before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Tier {
    /// Only in a frame with a canary.
    holds: Option<Holds>,
    is_lower: bool,
}

pub fn place(function: &Function, word_size: u32, variables: &mut Variables, analysis: &Analysis, frame: &mut Frame) {
    let needs_memory = |&id: &SlotId| {
        variables.homes[id.index()] == Home::Nowhere
            && analysis.slots[id.index()].any()
            && variables.home_among_arguments(id, &function.slots[id]).is_none()
    };
    let ids: Vec<_> = (0..function.slots.len()).map(SlotId::new).filter(needs_memory).collect();
    if ids.is_empty() || ids.len() > Set::BITS as usize {
        return;
    }
    let mut is_received: Vec<_> = variables.arrivals.iter().map(Option::is_some).collect();
    for slot in function.calls.iter().filter_map(|call| call.result) {
        is_received[slot.index()] = true;
    }
    let item = |(&id, rivals): (&SlotId, Set)| {
        let slot = &function.slots[id];
        let room = Room::of(slot, is_received[id.index()] && slot.scalar.is_none(), word_size, frame);
        Item { id, room, rivals }
    };
    let items: Vec<_> = ids.iter().zip(find_rivals(function, &ids)).map(item).collect();
    pack(function, &items, variables, frame);
}

/// Gives each item the highest place that its rivals have left, the most aligned and largest first.
fn pack(function: &Function, items: &[Item], variables: &mut Variables, frame: &mut Frame) {
    let slot = |index: usize| &function.slots[items[index].id];
    let has_canary = (0..items.len()).any(|index| slot(index).holds == Holds::Canary);
    let omits_pointer = frame.omits_pointer;
    let tier = |&index: &usize| Tier {
        holds: has_canary.then_some(slot(index).holds),
        is_lower: (slot(index).size <= SMALL_SLOT) == omits_pointer,
    };
    let mut order: Vec<_> = (0..items.len()).collect();
    order.sort_by_key(|index| (tier(index), Reverse(items[*index].room.align), Reverse(items[*index].room.size)));
    for members in order.chunk_by(|a, b| tier(a) == tier(b)) {
        let top = frame.size;
        // Each with its depths, in the order of their starts.
        let mut placed: Vec<(usize, Range<u64>)> = Vec::new();
        for &index in members {
            let Item { id, room, rivals } = items[index];
            let is_rival = |other: usize| rivals >> other & 1 != 0 && slot(index).has_common_scope(slot(other));
            let mut above = top;
            for (_, taken) in placed.iter().filter(|&&(other, _)| is_rival(other)) {
                if above.saturating_add(room.size).checked_next_multiple_of(room.align.into()) <= Some(taken.start) {
                    break;
                }
                above = above.max(taken.end);
            }
            let (offset, depth) = frame.allocate_below(above, room.size, room.align);
            let taken = depth.saturating_sub(room.size)..depth;
            placed.insert(placed.partition_point(|(_, other)| other.start < taken.start), (index, taken));
            variables.homes[id.index()] = room.home_at(offset);
        }
    }
}

/// For each of these slots, those that some path names as well.
fn find_rivals(function: &Function, ids: &[SlotId]) -> Vec<Set> {
    if ids.len() == 1 {
        return vec![0];
    }
    let flow = Flow::new(function, ids);
    let mut rivals = vec![0; ids.len()];
    for (&named, started) in flow.named.iter().zip(flow.started_by_ends()) {
        for index in members(named) {
            rivals[index] |= started;
        }
    }
    for index in 0..ids.len() {
        for other in members(rivals[index]) {
            rivals[other] |= 1 << index;
        }
    }
    rivals
}

fn members(mut set: Set) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}

/// The function's blocks, and after them one through which all indirect jumps go.
struct Flow {
    /// For each block, the slots that it names.
    named: Vec<Set>,
    successors: Vec<Vec<BlockId>>,
}

impl Flow {
    fn new(function: &Function, ids: &[SlotId]) -> Self {
        let mut bits = vec![0; function.slots.len()];
        for (index, id) in ids.iter().enumerate() {
            bits[id.index()] = 1 << index;
        }
        let of_slot = |slot: SlotId| -> Set { bits[slot.index()] };
        let of_address = |address: Address| if let Base::Slot(slot) = address.base { of_slot(slot) } else { 0 };
        // An address is made afresh for each use, so it counts where it is used.
        let of_operand = |operand: Value| match function.insts[operand].op {
            Op::Address(address) => of_address(address),
            _ => 0,
        };
        let hub = BlockId::new(function.blocks.len());
        let mut named = vec![0; hub.index() + 1];
        let mut successors = vec![Vec::new(); hub.index() + 1];
        let mut block = 0;
        for (index, inst) in function.insts.iter().enumerate() {
            match inst.op {
                Op::Label(label) => {
                    block = label.index();
                    if index == 0 {
                        named[block] = function.parameters.iter().fold(0, |set, &(_, slot)| set | of_slot(slot));
                    }
                    successors[hub.index()].extend(function.blocks[label].symbol.map(|_| label));
                }
                Op::Phi(inputs) => {
                    for &(from, input) in &function.phis[inputs] {
                        named[from.index()] |= of_operand(input);
                    }
                    continue;
                }
                Op::Load { from: address, .. } | Op::Store { to: address, .. } => named[block] |= of_address(address),
                Op::Call(call) => named[block] |= function.calls[call].result.map_or(0, of_slot),
                Op::Asm(asm) => {
                    for operand in &function.asms[asm].operands {
                        if let AsmSource::Memory(address) = operand.source {
                            named[block] |= of_address(address);
                        }
                    }
                }
                Op::IndirectJump(_) => successors[block].push(hub),
                _ => {}
            }
            function.for_each_operand(&inst.op, |operand| named[block] |= of_operand(operand));
            function.for_each_target(&inst.op, |target| successors[block].push(target));
        }
        Self { named, successors }
    }

    /// For each block, the slots that some path has named by its end.
    fn started_by_ends(&self) -> Vec<Set> {
        let mut started = self.named.clone();
        let mut pending: Vec<_> = (0..started.len()).rev().filter(|&block| started[block] != 0).collect();
        while let Some(block) = pending.pop() {
            for to in self.successors[block].iter().map(|to| to.index()) {
                if started[block] & !started[to] != 0 {
                    started[to] |= started[block];
                    pending.push(to);
                }
            }
        }
        started
    }
}
