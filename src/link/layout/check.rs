//! Refuses a layout that cannot be loaded, and says what takes the room.

use std::cmp::Reverse;
use std::fmt::Write;

use anyhow::Result;

use super::OutputSection;
use crate::diag::text;
use crate::link::{Link, Product, fail_with};
use crate::object::elf::names::PT_LOAD;

/// How many of the input sections in an overfull region are listed.
const LARGEST_SHOWN: usize = 5;

impl Link {
    pub(super) fn check_regions(&self) -> Result<()> {
        let mut messages = Vec::new();
        for (_, output) in self.layout.present().filter(|(_, output)| self.lacks_region(output)) {
            let name = text(output.name);
            let message = format!("section '{name}' is in no memory region; name one after it, as in '>RAM'");
            match self.options.allows_overlaps {
                true => self.warn(message),
                false => messages.push(message),
            }
        }
        for (index, region) in self.layout.regions.iter().enumerate() {
            let start_in_region = |output: &OutputSection| match output.region == Some(index) {
                true => Some(output.address),
                false => (output.load_region == Some(index) && output.has_contents()).then_some(output.load_address),
            };
            let allocated = self.layout.present().map(|(_, output)| output).filter(|output| output.is_allocated());
            let residents: Vec<_> = allocated.filter_map(|output| Some((output, start_in_region(output)?))).collect();
            let name = text(region.name);
            if let Some((output, start)) = residents.iter().find(|&&(_, start)| start < region.origin) {
                messages.push(format!("section '{}' at {start:#x} lies below region '{name}'", text(output.name)));
                continue;
            }
            let used =
                residents.iter().map(|(output, start)| (start - region.origin).saturating_add(output.size)).max();
            if let Some(excess @ 1..) = used.and_then(|used| used.checked_sub(region.length)) {
                let mut message = format!("region '{name}' of {} bytes overflowed by {excess} bytes", region.length);
                self.list_largest(residents.iter().map(|&(output, _)| output), &mut message);
                messages.push(message);
            }
        }
        fail_with(messages)
    }

    /// Whether a script with `MEMORY` says nothing of where a section that takes room is to go.
    fn lacks_region(&self, output: &OutputSection) -> bool {
        let is_started = self.options.section_starts.iter().any(|&(name, _)| name == output.name);
        let has_place = output.region.is_some() || output.rule.address.is_some() || is_started;
        let has_regions = !self.layout.regions.is_empty() && self.options.product != Product::Relocatable;
        has_regions && !has_place && output.is_allocated() && output.size != 0 && !output.is_phantom()
    }

    fn list_largest<'o>(&self, outputs: impl Iterator<Item = &'o OutputSection>, message: &mut String) {
        let mut parts = Vec::new();
        for output in outputs {
            let members = output.members().map(|id| &self.sections[id]);
            let first = parts.len();
            parts.extend(members.map(|it| (it.size, format!("{} of {}", text(it.name), self.files[it.file]))));
            let own = output.size.saturating_sub(parts[first..].iter().fold(0, |sum, part| part.0.saturating_add(sum)));
            parts.push((own, format!("padding and script data in {}", text(output.name))));
        }
        parts.sort_by_key(|&(size, _)| Reverse(size));
        message.push_str("; its largest parts are");
        for (size, what) in parts.iter().take(LARGEST_SHOWN).filter(|(size, _)| *size != 0) {
            let _ = write!(message, "\n  {size:10}  {what}");
        }
    }

    /// What the dynamic loader would stumble over, or pass over.
    fn fault_for_loader(&self) -> Option<&'static str> {
        if self.options.product == Product::SharedLibrary {
            let has_early_constructors =
                self.layout.present().any(|(_, it)| it.name == b".preinit_array" && it.size != 0);
            return has_early_constructors.then_some("only an executable can have a '.preinit_array' section");
        }
        let uses_libraries = self.libraries.iter().any(|library| library.is_needed);
        (uses_libraries && self.layout.headers_address.is_none()).then_some(
            "the dynamic loader needs the program's headers in memory; leave SIZEOF_HEADERS bytes before the first section",
        )
    }

    pub(super) fn check_layout(&self) -> Result<()> {
        let (mut messages, top) = (Vec::new(), self.arch.address_mask());
        let is_solid = |output: &&OutputSection| output.is_allocated() && output.size != 0 && !output.is_phantom();
        let solid: Vec<_> = self.layout.present().map(|(_, output)| output).filter(is_solid).collect();
        for output in solid.iter().filter(|output| output.size - 1 > top - (output.address & top)) {
            messages.push(format!("section '{}' passes the end of the address space", text(output.name)));
        }
        for output in solid.iter().filter(|output| self.options.warns_of_padding && output.padding != 0) {
            self.warn(format!(
                "alignment moves the start of section '{}' by {} bytes",
                text(output.name),
                output.padding
            ));
        }
        if self.options.product != Product::Relocatable && !self.options.allows_overlaps {
            let loaded =
                solid.iter().filter(|output| output.has_contents()).map(|&output| (output.load_address & top, output));
            let lasting = solid.iter().filter(|output| !output.rule.is_overlaid);
            let overlap = find_overlap(lasting.map(|&output| (output.address & top, output)).collect(), "in memory");
            messages.extend(overlap.or_else(|| find_overlap(loaded.collect(), "where they are loaded")));
        }
        messages.extend(self.fault_for_loader().map(str::to_owned));
        for segment in self.layout.segments.iter().filter(|segment| segment.header.kind == PT_LOAD) {
            let sections = segment.sections.iter().map(|&id| &self.layout.outputs[id]);
            if let Some(early) = sections.into_iter().find(|output| output.address < segment.header.address) {
                messages.push(format!("section '{}' lies below the start of its segment", text(early.name)));
            }
        }
        fail_with(messages)
    }
}

fn find_overlap(mut sections: Vec<(u64, &OutputSection)>, place: &str) -> Option<String> {
    sections.sort_by_key(|&(start, _)| start);
    let pair = sections.windows(2).find(|pair| pair[1].0 - pair[0].0 < pair[0].1.size)?;
    let show = |(start, it): (u64, &OutputSection)| format!("'{}' ({start:#x}, {} bytes)", text(it.name), it.size);
    Some(format!("sections {} and {} overlap {place}", show(pair[0]), show(pair[1])))
}
