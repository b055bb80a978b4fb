//! Hands out the slots of spilled webs. Webs of one width share a slot if they are never live at the same time.

use super::{STEPS, Segment, Web};
use crate::codegen::frame::Frame;
use crate::codegen::mir::{FrameOffset, Width};

/// How many of the latest slots are searched for room, so that the time stays linear.
const MOST_SEARCHED: usize = 64;

struct Slot {
    offset: FrameOffset,
    /// Sorted and disjoint.
    taken: Vec<Segment>,
}

impl Slot {
    fn has_room_for(&self, web: &Web) -> bool {
        web.segments.iter().all(|&segment| {
            let Segment { start, end } = with_margins(segment);
            self.taken.get(self.taken.partition_point(|taken| taken.end <= start)).is_none_or(|next| next.start >= end)
        })
    }
}

/// A store may come at the very end of a segment, so two webs in one slot may only touch where blocks meet.
fn with_margins(Segment { start, end }: Segment) -> Segment {
    let margin = |position: u32| u32::from(!position.is_multiple_of(STEPS));
    Segment { start: start - margin(start), end: end + margin(end) }
}

#[derive(Default)]
pub struct Slots {
    /// For each width.
    slots: [Vec<Slot>; Width::COUNT],
}

impl Slots {
    pub fn take(&mut self, web: &Web, frame: &mut Frame) -> FrameOffset {
        let slots = &mut self.slots[web.width.index()];
        let Some(slot) = slots.iter_mut().rev().take(MOST_SEARCHED).find(|slot| slot.has_room_for(web)) else {
            let offset = frame.allocate_spill(web.width);
            slots.push(Slot { offset, taken: web.segments.to_vec() });
            return offset;
        };
        // Webs come in the order of their starts, so little of the list needs sorting again.
        let unchanged = slot.taken.partition_point(|taken| taken.start < web.segments[0].start);
        slot.taken.extend_from_slice(&web.segments);
        slot.taken[unchanged..].sort_by_key(|segment| segment.start);
        slot.offset
    }
}
