//! Fits a callee's slots among its caller's.
//!
//! Each slot is live over a range of *positions*, and slots whose ranges are disjoint can share memory. Each call has a
//! position too. Inlining opens a gap at that position, and the callee's ranges go into it.

use std::ops::Range;

use super::Site;
use crate::id::Id;
use crate::ir::{Address, Base, Op, SlotId};
use crate::opt::analysis::alias::named_slots;
use crate::opt::graph::Graph;

/// What a callee still needs of its frame. Slots and positions that have been optimised away are left out: if each
/// function inlined the one before twice, they would double at every level.
pub struct Frame {
    /// Sorted.
    pub slots: Vec<SlotId>,
    /// Sorted: those where the slots' ranges start and end, and those of the calls.
    positions: Vec<u32>,
}

impl Frame {
    pub fn new(graph: &Graph) -> Self {
        let mut slots: Vec<_> = graph.function.parameters.iter().map(|&(_, slot)| slot).collect();
        let mut positions = Vec::new();
        for value in graph.instructions() {
            named_slots(graph, graph[value].op, |slot| slots.push(slot));
            graph.for_each_operand(value, |operand| {
                if let Op::Address(Address { base: Base::Slot(slot), .. }) = graph[operand].op {
                    slots.push(slot);
                }
            });
            if let Op::Call(call) = graph[value].op {
                positions.push(graph.call_positions[call.index()]);
            }
        }
        slots.sort_unstable();
        slots.dedup();
        for &slot in &slots {
            let live = &graph.function.slots[slot].live;
            positions.extend([live.start, live.end]);
        }
        positions.sort_unstable();
        positions.dedup();
        Self { slots, positions }
    }

    /// Where one of the callee's positions is in the caller, if its gap starts at `gap`.
    pub fn position(&self, gap: u32, position: u32) -> u32 {
        gap + self.positions.partition_point(|&other| other < position) as u32
    }

    pub fn range(&self, gap: u32, live: &Range<u32>) -> Range<u32> {
        self.position(gap, live.start)..self.position(gap, live.end) + 1
    }
}

/// Positions after `position` move up by `distance`.
struct Shift {
    position: u32,
    distance: u32,
}

/// Opens a gap at each site. Returns, for each of the caller's calls that is one of them, where its gap starts.
pub fn open_gaps(graph: &mut Graph, sites: &[Site]) -> Vec<u32> {
    let mut sorted: Vec<_> = sites.iter().collect();
    sorted.sort_by_key(|site| graph.call_positions[site.call.index()]);
    let mut gaps = vec![0; graph.function.calls.len()];
    let mut shifts = Vec::new();
    let mut distance = 0;
    for site in sorted {
        let position = graph.call_positions[site.call.index()];
        gaps[site.call.index()] = position + distance;
        distance += site.callee.frame().positions.len() as u32 + 1;
        shifts.push(Shift { position, distance });
    }

    let shifted = |position: u32| {
        let earlier = &shifts[..shifts.partition_point(|shift| shift.position < position)];
        position.saturating_add(earlier.last().map_or(0, |shift| shift.distance))
    };
    for slot in &mut graph.function.slots {
        slot.live = shifted(slot.live.start)..shifted(slot.live.end);
    }
    for position in &mut graph.call_positions {
        *position = shifted(*position);
    }
    gaps
}
