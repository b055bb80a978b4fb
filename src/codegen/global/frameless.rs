//! The part of a function that shrink-wrapping hopes to run without the frame.
//!
//! A value that lives across a call needs a saved register or a slot. If it had that from the entry on, every path would
//! need the frame. So such a value is split where the frame opens, and up to there it has an unsaved register.

use super::positions::Positions;
use super::{Position, Segment, Segments, append};
use crate::codegen::mir::FrameState;
use crate::codegen::shrink_wrap::Plan;

/// What a prologue and an epilogue cost together, in moves.
const COST_OF_FRAME: f32 = 4.0;

pub struct Frameless {
    /// Empty if the frame opens at the entry.
    segments: Segments,
    /// How often the prologue runs.
    pub frame_frequency: f32,
}

impl Frameless {
    pub fn new(plan: Option<Plan>, positions: &Positions) -> Self {
        let Some(plan) = plan else { return Self { segments: Segments::new(), frame_frequency: 1.0 } };
        let mut is_frameless: Vec<bool> = plan.states.iter().map(|&state| state == FrameState::Absent).collect();
        for &tail in &plan.shared_tails {
            is_frameless[tail] = true;
        }
        // A value has one place throughout a bundle, so the part reaches into the blocks around it, up to their moves.
        let mut has_bundle = vec![false; 2 * positions.blocks.len()];
        for (block, _) in positions.blocks.iter().zip(&is_frameless).filter(|&(_, &is_frameless)| is_frameless) {
            has_bundle[block.entry_bundle as usize] = true;
            has_bundle[block.exit_bundle as usize] = true;
        }
        let mut segments = Segments::new();
        for (block, &is_frameless) in positions.blocks.iter().zip(&is_frameless) {
            if has_bundle[block.entry_bundle as usize] {
                let end = if is_frameless { block.end } else { block.first_moves };
                append(&mut segments, Segment { start: block.start, end });
            }
            if has_bundle[block.exit_bundle as usize] {
                append(&mut segments, Segment { start: block.last_moves, end: block.end });
            }
        }
        Self { segments, frame_frequency: plan.frequency }
    }

    fn overlapping(&self, segment: Segment) -> impl Iterator<Item = &Segment> {
        let later = &self.segments[self.segments.partition_point(|own| own.end <= segment.start)..];
        later.iter().take_while(move |own| own.start < segment.end)
    }

    #[inline]
    pub fn overlaps(&self, segments: &[Segment]) -> bool {
        !self.segments.is_empty() && segments.iter().any(|&segment| self.overlapping(segment).next().is_some())
    }

    pub fn intersection(&self, segments: &[Segment]) -> Segments {
        let mut common = Segments::new();
        for &segment in segments {
            for own in self.overlapping(segment) {
                common.push(Segment { start: own.start.max(segment.start), end: own.end.min(segment.end) });
            }
        }
        common
    }

    /// What a store at this position costs besides itself, by making every path open the frame.
    pub fn cost_of_store(&self, position: Position) -> f32 {
        let around = Segment { start: position - 1, end: position + 1 };
        let is_inside = self.overlapping(around).any(|own| own.start < position && position < own.end);
        if is_inside { COST_OF_FRAME * (1.0 - self.frame_frequency) } else { 0.0 }
    }
}
