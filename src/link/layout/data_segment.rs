//! The `DATA_SEGMENT_*` functions of scripts. They place the writable data so that its RELRO part, which the loader
//! makes read-only after relocation, ends with a page.

use super::address::Pass;
use super::evaluate::align_up;
use super::{Layout, OutputSection, Step};
use crate::link::Separation;

/// What lies between the `DATA_SEGMENT_*` functions. Steps are indices into the layout's.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct DataSegment {
    pub start: u64,
    end_step: usize,
    /// The step that ends the part which is read-only after relocation, and how far that part reaches beyond it.
    relro_step: usize,
    relro_excess: u64,
    /// Present if there is such a part.
    pub relro_end: Option<u64>,
}

impl Pass<'_> {
    /// `DATA_SEGMENT_ALIGN`: starts on a new page, at an offset that lets RELRO end with a page, or that saves one.
    pub fn start_data_segment(&mut self, page: u64, common_page: u64) -> u64 {
        let DataSegment { end_step, relro_step, relro_excess, .. } = self.layout.data_segment;
        let next_page = align_up(self.dot, page);
        let offset = self.dot % page;
        // At the same offset in the next page, the data needs no padding in the file.
        let natural = next_page.wrapping_add(offset);

        let protected = sections_between(self.layout, self.step, relro_step);
        let wants_relro = self.program.options.has_relro;
        let has_relro = wants_relro && protected.iter().any(|output| output.size != 0);
        let start = if self.program.options.separation == Separation::All {
            next_page
        } else if has_relro {
            let relro_end = align_up(end_of(&protected, natural).wrapping_add(relro_excess), page);
            start_of(&protected, relro_end.wrapping_sub(relro_excess))
        } else if wants_relro && self.program.script.is_builtin && self.layout.has_frames {
            // GNU ld's own script has room for writable frames here, which it counts as protected though it stays empty.
            next_page
        } else {
            let end = end_of(&sections_between(self.layout, self.step, end_step), natural);
            let in_first_page = natural.wrapping_neg() % common_page;
            let in_last_page = end % common_page;
            let has_two_part_pages =
                in_first_page != 0 && in_last_page != 0 && natural / common_page != end / common_page;
            let saves_page = has_two_part_pages && in_first_page + in_last_page <= common_page;
            if saves_page { next_page.wrapping_add(align_up(offset, common_page) % page) } else { natural }
        };
        self.layout.data_segment.start = start;
        // `end_relro` gives it its value.
        self.layout.data_segment.relro_end = has_relro.then_some(0);
        start
    }

    /// `DATA_SEGMENT_RELRO_END`
    pub fn end_relro(&mut self, excess: u64, address: u64) -> u64 {
        let segment = &mut self.layout.data_segment;
        segment.relro_step = self.step;
        segment.relro_excess = excess;
        let Some(end) = &mut segment.relro_end else { return address };
        *end = align_up(address.wrapping_add(excess), self.program.page_size());
        end.wrapping_sub(excess)
    }

    /// `DATA_SEGMENT_END`
    pub fn end_data_segment(&mut self) {
        self.layout.data_segment.end_step = self.step;
    }
}

/// The sections that the pass before put in memory between two steps.
fn sections_between(layout: &Layout, first: usize, end: usize) -> Vec<&OutputSection> {
    let steps = layout.steps.get(first..end).unwrap_or_default();
    let outputs = steps.iter().filter_map(Step::as_output).map(|id| &layout.outputs[id]);
    outputs.filter(|output| output.position.is_some() && output.is_allocated() && !output.is_phantom()).collect()
}

/// Where the sections end if they start at `start`.
fn end_of(sections: &[&OutputSection], start: u64) -> u64 {
    sections.iter().fold(start, |end, output| align_up(end, output.align).wrapping_add(output.size))
}

/// The latest start that lets the sections end by `end`.
fn start_of(sections: &[&OutputSection], end: u64) -> u64 {
    sections.iter().rfold(end, |start, output| start.wrapping_sub(output.size) / output.align * output.align)
}
