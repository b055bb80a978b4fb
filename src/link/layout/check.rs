//! Refuses a layout that cannot be loaded, and says what takes the room.

use std::cmp::Reverse;

use anyhow::Result;

use super::{Layout, OutputSection, Region};
use crate::diag::text;
use crate::link::script::Barrier;
use crate::link::{Options, Program, fail_with};
use crate::object::elf::names::*;

/// How many of the input sections in an overfull region are listed.
const LARGEST_SHOWN: usize = 5;

/// An output section with one of its two addresses: where it runs, or where it is loaded.
#[derive(Clone, Copy)]
struct Extent<'l> {
    start: u64,
    output: &'l OutputSection,
}

pub fn check_regions(program: &Program, layout: &Layout) -> Result<()> {
    let mut messages = Vec::new();
    if !layout.regions.is_empty() && !program.options.is_partial() {
        for output in layout.sections().filter(|output| lacks_region(&program.options, output)) {
            let message =
                format!("section '{}' is in no memory region; name one after it, as in '>RAM'", text(output.name));
            if program.options.allows_overlaps {
                program.warn(message);
            } else {
                messages.push(message);
            }
        }
    }
    for (index, region) in layout.regions.iter().enumerate() {
        messages.extend(check_region(program, region, &residents(layout, index)));
    }
    fail_with(messages)
}

/// Whether nothing says where a section that takes room is to go.
fn lacks_region(options: &Options, output: &OutputSection) -> bool {
    let has_place = output.region.is_some() || output.rule.address.is_some() || options.start_of(output.name).is_some();
    output.is_solid() && !has_place
}

/// The sections that run in a region, or that are loaded from it.
fn residents(layout: &Layout, region: usize) -> Vec<Extent<'_>> {
    let mut residents = Vec::new();
    for output in layout.sections().filter(|output| output.is_allocated()) {
        if output.region == Some(region) {
            residents.push(Extent { start: output.address, output });
        } else if output.load_region == Some(region) && output.has_contents() {
            residents.push(Extent { start: output.load_address, output });
        }
    }
    residents
}

fn check_region(program: &Program, region: &Region, residents: &[Extent]) -> Option<String> {
    let name = text(region.name);
    if let Some(Extent { start, output }) = residents.iter().find(|extent| extent.start < region.origin) {
        return Some(format!("section '{}' at {start:#x} lies below region '{name}'", text(output.name)));
    }
    let used =
        residents.iter().map(|extent| (extent.start - region.origin).saturating_add(extent.output.size)).max()?;
    if used <= region.length {
        return None;
    }
    let excess = used - region.length;
    let mut message =
        format!("region '{name}' of {} bytes overflowed by {excess} bytes; its largest parts are", region.length);
    for Share { size, what } in largest_shares(program, residents) {
        message += &format!("\n  {size:10}  {what}");
    }
    Some(message)
}

/// A part of a memory region's contents, for the message that says what fills it.
struct Share {
    size: u64,
    what: String,
}

fn largest_shares(program: &Program, residents: &[Extent]) -> Vec<Share> {
    let mut shares = Vec::new();
    for Extent { output, .. } in residents {
        let mut rest = output.size;
        for member in output.members().map(|id| &program.sections[id]) {
            shares.push(Share {
                size: member.size,
                what: format!("{} of {}", text(member.name), program.files[member.file]),
            });
            rest = rest.saturating_sub(member.size);
        }
        shares.push(Share { size: rest, what: format!("padding and script data in {}", text(output.name)) });
    }
    shares.retain(|share| share.size != 0);
    shares.sort_by_key(|share| Reverse(share.size));
    shares.truncate(LARGEST_SHOWN);
    shares
}

pub fn check_layout(program: &Program, layout: &Layout) -> Result<()> {
    let options = &program.options;
    let top = program.arch.address_mask();
    let mut messages = Vec::new();
    let mut in_memory = Vec::new();
    let mut loaded = Vec::new();
    for output in layout.sections().filter(|output| output.is_solid()) {
        let name = || text(output.name);
        if output.size - 1 > top - (output.address & top) {
            messages.push(format!("section '{}' passes the end of the address space", name()));
        }
        if options.warns_of_padding && output.padding != 0 {
            program.warn(format!("alignment moves the start of section '{}' by {} bytes", name(), output.padding));
        }
        if !output.rule.is_overlaid {
            in_memory.push(Extent { start: output.address & top, output });
        }
        if output.has_contents() {
            loaded.push(Extent { start: output.load_address & top, output });
        }
    }
    if !options.is_partial() && !options.allows_overlaps {
        messages.extend(find_overlap(in_memory, "in memory").or_else(|| find_overlap(loaded, "where they are loaded")));
    }
    for barrier in &program.script.barriers {
        messages.extend(crossings(program, layout, barrier));
    }
    messages.extend(fault_for_loader(program, layout).map(str::to_owned));
    for segment in layout.segments.iter().filter(|segment| segment.header.kind == PT_LOAD) {
        let mut sections = segment.sections.iter().map(|&id| &layout.outputs[id]);
        if let Some(early) = sections.find(|output| output.address < segment.header.address) {
            messages.push(format!("section '{}' lies below the start of its segment", text(early.name)));
        }
    }
    fail_with(messages)
}

/// A message for each reference that the barrier forbids.
fn crossings(program: &Program, layout: &Layout, barrier: &Barrier) -> Vec<String> {
    let mut messages = Vec::new();
    for user in layout.sections().filter(|output| barrier.from.contains(&output.name)) {
        for member in user.members() {
            for relocation in &program.sections[member].relocations {
                let home = program.output_of(&program.symbols[relocation.symbol]).map(|id| layout.outputs[id].name);
                if let Some(home) = home.filter(|home| *home != user.name && barrier.to.contains(home)) {
                    messages.push(format!(
                        "NOCROSSREFS forbids '{}' to refer to '{}' in '{}'\n  used at {}",
                        text(user.name),
                        program.symbol_name(relocation.symbol),
                        text(home),
                        program.describe_place(member, relocation.offset)
                    ));
                }
            }
        }
    }
    messages
}

fn find_overlap(mut extents: Vec<Extent>, place: &str) -> Option<String> {
    extents.sort_by_key(|extent| extent.start);
    let pair = extents.windows(2).find(|pair| pair[1].start - pair[0].start < pair[0].output.size)?;
    let show = |Extent { start, output }| format!("'{}' ({start:#x}, {} bytes)", text(output.name), output.size);
    Some(format!("sections {} and {} overlap {place}", show(pair[0]), show(pair[1])))
}

/// What the dynamic loader would stumble over, or pass over.
fn fault_for_loader(program: &Program, layout: &Layout) -> Option<&'static str> {
    if program.options.is_library() {
        let has_early_constructors =
            layout.sections().any(|output| output.name == b".preinit_array" && output.size != 0);
        return has_early_constructors.then_some("only an executable can have a '.preinit_array' section");
    }
    let uses_libraries = program.needed_libraries().next().is_some();
    (uses_libraries && layout.headers_address.is_none()).then_some(
        "the dynamic loader needs the program's headers in memory; leave SIZEOF_HEADERS bytes before the first section",
    )
}
