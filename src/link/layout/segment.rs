//! Groups output sections into the segments that a loader maps: as `PHDRS` says, or else as their addresses suggest.

use super::address::Pass;
use super::evaluate::align_up;
use super::{Layout, OutputSection, Step};
use crate::diag::{Loc, text};
use crate::link::scan::got::TlsOrigins;
use crate::link::symbol::MODULE_BASE;
use crate::link::{Name, OutputId, Program, Synthetic};
use crate::object::elf::names::*;
use crate::object::elf::{FileHeader, ProgramHeader, Record};

pub struct Segment {
    /// All but its offset.
    pub header: ProgramHeader,
    pub sections: Vec<OutputId>,
    /// It starts with the file's own headers.
    pub has_headers: bool,
}

impl Segment {
    fn new(kind: u32, sections: Vec<OutputId>) -> Self {
        Self { header: ProgramHeader { kind, flags: PF_R, ..ProgramHeader::default() }, sections, has_headers: false }
    }
}

fn permissions(output: &OutputSection) -> u32 {
    let when = |flag, permission| if output.flags & flag != 0 { permission } else { 0 };
    PF_R | when(SHF_WRITE, PF_W) | when(SHF_EXECINSTR, PF_X)
}

pub fn plan_segments(pass: &mut Pass) {
    let allocated = pass.layout.present().filter(|(_, output)| output.is_allocated());
    let mut sections: Vec<_> = allocated.map(|(id, _)| id).collect();
    pass.layout.headers_address = Planner::of(pass).place_headers(&sections);

    let planner = Planner::of(pass);
    let tls = planner.measured(Segment::new(PT_TLS, planner.select(&sections, |output| output.flags & SHF_TLS != 0)));
    let ProgramHeader { address, memory_size, align, .. } = tls.header;
    let thread_pointer = (pass.program.arch.thread_pointer)(address, memory_size, align);
    pass.layout.tls = TlsOrigins { block: address, thread_pointer };
    pass.program.symbols[MODULE_BASE].value = address;

    pass.layout.segments = if pass.program.script.segments.is_empty() {
        sections.sort_by_key(|&id| pass.layout.outputs[id].load_address);
        Planner::of(pass).default_segments(&sections, tls)
    } else {
        scripted_segments(pass, &sections)
    };
}

/// For each line of `PHDRS`, which of the allocated `sections` it holds.
fn assign_to_segments(pass: &mut Pass, sections: &[OutputId]) -> Vec<Vec<OutputId>> {
    let rules = &pass.program.script.segments;
    let mut members = vec![Vec::new(); rules.len()];
    // A section that names no segments goes where the one before it went.
    let mut lists = pass.layout.outputs.iter().map(|output| &output.rule.segments[..]);
    let mut names: &[Name] = lists.find(|names| !names.is_empty()).unwrap_or_default();
    let outputs: Vec<_> = pass.layout.steps.iter().filter_map(Step::as_output).collect();
    for id in outputs {
        let own = pass.layout.outputs[id].rule;
        if !own.segments.is_empty() {
            names = &own.segments;
        }
        for &name in names.iter().filter(|&&name| name != b"NONE" && sections.contains(&id)) {
            match rules.iter().position(|rule| rule.name == name) {
                Some(index) if rules[index].kind == PT_INTERP && own.segments.is_empty() => {}
                Some(index) => members[index].push(id),
                None => pass.fail(own.loc, || format!("PHDRS has no segment '{}'", text(name))),
            }
        }
    }
    members
}

fn scripted_segments(pass: &mut Pass, sections: &[OutputId]) -> Vec<Segment> {
    let mut segments = Vec::new();
    for (members, rule) in assign_to_segments(pass, sections).into_iter().zip(&pass.program.script.segments) {
        let has_headers = rule.has_headers && rule.kind == PT_LOAD;
        if has_headers && pass.layout.headers_address.is_none() {
            pass.fail(Loc::NONE, || format!("there is no room for the headers in segment '{}'", text(rule.name)));
        }
        let mut parts =
            Planner::of(pass).parted_at_overlays(Segment { has_headers, ..Segment::new(rule.kind, members) });
        if let Some(flags) = &rule.flags {
            let flags = pass.number(flags) as u32;
            parts.iter_mut().for_each(|part| part.header.flags = flags);
        }
        if let Some(address) = &rule.load_address {
            parts[0].header.load_address = pass.number(address);
        }
        segments.extend(parts);
    }
    segments
}

/// Makes segments of sections that have their addresses.
struct Planner<'l> {
    program: &'l Program,
    layout: &'l Layout,
}

/// How the last loadable segment ends so far.
#[derive(Default)]
struct Tail {
    /// The address in memory.
    end: u64,
    /// How far from there it is loaded.
    displacement: u64,
    /// It ends with zeros that the file does not hold.
    is_zeros: bool,
}

impl<'l> Planner<'l> {
    fn of(pass: &'l Pass) -> Self {
        Self { program: pass.program, layout: pass.layout }
    }

    fn select(&self, sections: &[OutputId], test: impl Fn(&OutputSection) -> bool) -> Vec<OutputId> {
        sections.iter().copied().filter(|&id| test(&self.layout.outputs[id])).collect()
    }

    /// A header has one distance between its two addresses, so each section of an `OVERLAY` needs its own.
    fn parted_at_overlays(&self, whole: Segment) -> Vec<Segment> {
        let outputs = &self.layout.outputs;
        let are_joined = |&a: &OutputId, &b: &OutputId| {
            let a = &outputs[a];
            let b = &outputs[b];
            whole.header.kind != PT_LOAD
                || !(a.rule.is_overlaid || b.rule.is_overlaid)
                || a.displacement() == b.displacement()
        };
        let mut runs = whole.sections.chunk_by(are_joined).map(<[_]>::to_vec);
        let first = Segment { sections: runs.next().unwrap_or_default(), ..whole };
        let others = runs.map(|run| Segment::new(PT_LOAD, run));
        [first].into_iter().chain(others).map(|part| self.measured(part)).collect()
    }

    /// The headers are loaded just below the lowest section, if they are wanted and there is room.
    fn place_headers(&self, sections: &[OutputId]) -> Option<u64> {
        let Program { options, script, .. } = self.program;
        let first = sections.iter().map(|&id| &self.layout.outputs[id]).min_by_key(|output| output.load_address)?;
        // A kernel that is linked with just `-Ttext` has no use for a page below that address.
        let is_moved = options.start_of(first.name).is_some();
        let is_wanted = match &script.segments[..] {
            [] => options.is_paged() && (self.program.is_hosted() || (script.loads_headers && !is_moved)),
            rules => rules.iter().any(|rule| rule.has_headers),
        };
        let below = first.address.checked_sub(self.layout.headers_size()).filter(|_| is_wanted)?;
        Some(below - below.wrapping_sub(options.file_start) % self.program.page_size())
    }

    /// `sections` are in the order of their load addresses.
    fn default_segments(&self, sections: &[OutputId], tls: Segment) -> Vec<Segment> {
        let mut segments = Vec::new();
        if let Some(interpreter) = self.interpreter_segment(sections) {
            if self.layout.headers_address.is_some() {
                segments.push(self.measured(Segment::new(PT_PHDR, Vec::new())));
            }
            segments.push(interpreter);
        }
        segments.extend(self.loadable_segments(sections));
        segments.extend(self.holder(PT_DYNAMIC, Synthetic::Dynamic));
        segments.extend(self.note_segments(sections));
        if !tls.sections.is_empty() {
            segments.push(tls);
        }
        segments.extend(self.property_segment());
        segments.extend(self.holder(PT_GNU_EH_FRAME, Synthetic::FrameHeader));
        segments.extend(self.stack_segment());
        segments.extend(self.relro_segment(sections));
        segments
    }

    /// A segment of just the output section that holds a synthetic one.
    fn holder(&self, kind: u32, which: Synthetic) -> Option<Segment> {
        Some(self.measured(Segment::new(kind, vec![self.program.home_of(which)?])))
    }

    /// A shared library that also runs as a program brings an `.interp` of its own.
    fn interpreter_segment(&self, sections: &[OutputId]) -> Option<Segment> {
        self.holder(PT_INTERP, Synthetic::Interpreter).or_else(|| {
            let &own = sections.iter().find(|&&id| self.layout.outputs[id].name == b".interp")?;
            Some(self.measured(Segment::new(PT_INTERP, vec![own])))
        })
    }

    /// One for each run of notes that lie side by side and are padded alike.
    fn note_segments(&self, sections: &[OutputId]) -> Vec<Segment> {
        let outputs = &self.layout.outputs;
        let are_joined = |&a: &OutputId, &b: &OutputId| {
            outputs[a].align == outputs[b].align && outputs[a].end() == outputs[b].address
        };
        let notes = self.select(sections, |output| output.kind == SHT_NOTE);
        notes.chunk_by(are_joined).map(|run| self.measured(Segment::new(PT_NOTE, run.to_vec()))).collect()
    }

    /// A loader reads just the first note of this segment, so there is none if the script put other notes with it.
    fn property_segment(&self) -> Option<Segment> {
        let segment = self.holder(PT_GNU_PROPERTY, Synthetic::Properties)?;
        (segment.header.file_size == self.program.size_of(Synthetic::Properties)).then_some(segment)
    }

    fn stack_segment(&self) -> Option<Segment> {
        let Program { options, stack, .. } = self.program;
        if !stack.are_present && options.has_executable_stack.is_none() && options.stack_size == 0 {
            return None;
        }
        let mut segment = Segment::new(PT_GNU_STACK, Vec::new());
        segment.header.flags = PF_R | PF_W;
        if options.has_executable_stack.unwrap_or(stack.first_to_ask.is_some()) {
            segment.header.flags |= PF_X;
        }
        segment.header.memory_size = options.stack_size;
        segment.header.align = 16;
        Some(segment)
    }

    fn relro_segment(&self, sections: &[OutputId]) -> Option<Segment> {
        let range = self.layout.data_segment.start..self.layout.data_segment.relro_end?;
        let inside = self.select(sections, |output| range.contains(&output.address) && !output.is_phantom());
        if inside.is_empty() {
            return None;
        }
        let mut segment = self.measured(Segment::new(PT_GNU_RELRO, inside));
        let size = range.end.wrapping_sub(segment.header.address);
        segment.header = ProgramHeader { flags: PF_R, file_size: size, memory_size: size, align: 1, ..segment.header };
        Some(segment)
    }

    fn loadable_segments(&self, sections: &[OutputId]) -> Vec<Segment> {
        let mut segments = Vec::new();
        let mut tail = Tail::default();
        if let Some(address) = self.layout.headers_address
            && let Some(&first) = sections.first()
        {
            segments.push(Segment { has_headers: true, ..Segment::new(PT_LOAD, Vec::new()) });
            tail.end = address + self.layout.headers_size();
            tail.displacement = self.layout.outputs[first].displacement();
        }
        for &id in sections {
            let output = &self.layout.outputs[id];
            if !segments.last().is_some_and(|last| self.continues(last, &tail, output)) {
                if !output.is_solid() {
                    continue;
                }
                segments.push(Segment::new(PT_LOAD, Vec::new()));
            }
            let segment = segments.last_mut().expect("it continues one or started one");
            segment.header.flags |= permissions(output);
            segment.sections.push(id);
            if !output.is_phantom() {
                tail =
                    Tail { end: output.end(), displacement: output.displacement(), is_zeros: !output.has_contents() };
            }
        }
        segments.into_iter().map(|segment| self.measured(segment)).collect()
    }

    /// Whether a section can join the loadable segment before it.
    fn continues(&self, last: &Segment, tail: &Tail, output: &OutputSection) -> bool {
        let options = &self.program.options;
        let page = self.program.page_size();
        let changes = |permission| (last.header.flags ^ permissions(output)) & permission != 0;
        if output.is_phantom() {
            return output.address >= tail.end && !changes(PF_W);
        }
        let skips_page = align_up(tail.end, page) < output.address - output.address % page;
        if output.displacement() != tail.displacement || output.address < tail.end || skips_page {
            return false;
        }
        // One page cannot have two sets of permissions.
        let shares_page = tail.end.wrapping_sub(1) / page == output.address / page;
        if options.is_paged() && shares_page {
            return true;
        }
        if tail.is_zeros && output.has_contents() {
            return false;
        }
        let parts_code = options.separates_code() && changes(PF_X);
        let starts_data = output.flags & SHF_WRITE != 0 && changes(PF_W);
        !options.is_paged() || !(parts_code || starts_data)
    }

    /// Completes a segment's header from its contents.
    fn measured(&self, mut segment: Segment) -> Segment {
        let header = &mut segment.header;
        let sections = segment.sections.iter().map(|&id| &self.layout.outputs[id]);
        let first = sections.clone().next();
        header.align = sections.clone().map(|output| output.align).max().unwrap_or(1);
        header.address = first.map_or(0, |output| output.address);
        if let Some(address) = self.layout.headers_address
            && (segment.has_headers || header.kind == PT_PHDR)
        {
            header.address = address;
            header.file_size = self.layout.headers_size();
        }
        if header.kind == PT_PHDR {
            let skipped = FileHeader::size(self.layout.class) as u64;
            header.address += skipped;
            header.file_size = self.layout.headers_size() - skipped;
            header.align = self.program.arch.word_size();
        } else if header.kind == PT_LOAD && self.program.options.is_paged() {
            header.align = header.align.max(self.program.page_size());
        }
        header.load_address = header.address.wrapping_add(first.map_or(0, OutputSection::displacement));
        header.memory_size = header.file_size;
        let is_tls = header.kind == PT_TLS;
        for output in sections.filter(|output| is_tls || !output.is_phantom()) {
            let reach = output.end().wrapping_sub(header.address);
            header.memory_size = header.memory_size.max(reach);
            if output.has_contents() {
                header.file_size = header.file_size.max(reach);
            }
            if !is_tls {
                header.flags |= permissions(output);
            }
        }
        segment
    }
}
