//! Groups output sections into the segments that a loader maps: as `PHDRS` says, or else as their addresses suggest.

use super::address::Pass;
use super::evaluate::align_up;
use super::{OutputId, OutputSection};
use crate::diag::text;
use crate::link::symbol::MODULE_BASE;
use crate::link::{Link, Name, Synthetic};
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

impl Pass<'_> {
    pub fn plan_segments(&mut self) {
        let link = &mut *self.link;
        let mut sections: Vec<_> =
            link.layout.present().filter(|(_, it)| it.is_allocated()).map(|(id, _)| id).collect();
        link.layout.headers_address = link.place_headers(&sections);
        let tls = link.measured(Segment::new(PT_TLS, link.select(&sections, |it| it.flags & SHF_TLS != 0)));
        let ProgramHeader { address, memory_size, align, .. } = tls.header;
        (link.layout.tls_start, link.symbols[MODULE_BASE].value) = (address, address);
        link.layout.thread_pointer = (link.arch.thread_pointer)(address, memory_size, align);
        self.link.layout.segments = if link.script.segments.is_empty() {
            sections.sort_by_key(|&id| link.layout.outputs[id].load_address);
            link.default_segments(&sections, tls)
        } else {
            self.scripted_segments(&sections)
        };
    }

    fn scripted_segments(&mut self, sections: &[OutputId]) -> Vec<Segment> {
        let rules = &self.link.script.segments;
        let mut segments: Vec<_> = rules.iter().map(|rule| Segment::new(rule.kind, Vec::new())).collect();
        // A section that names no segments goes where the one before it went.
        let mut lists = self.link.layout.outputs.iter().map(|output| &output.rule.segments[..]);
        let mut names: &[Name] = lists.find(|names| !names.is_empty()).unwrap_or_default();
        for &step in &self.link.layout.steps.clone() {
            let super::Step::Output(id) = step else { continue };
            let own = self.link.layout.outputs[id].rule;
            names = if own.segments.is_empty() { names } else { &own.segments };
            for &name in names.iter().filter(|&&name| name != b"NONE" && sections.contains(&id)) {
                match rules.iter().position(|rule| rule.name == name) {
                    Some(index) if rules[index].kind == PT_INTERP && own.segments.is_empty() => {}
                    Some(index) => segments[index].sections.push(id),
                    None => self.fail(own.loc, || format!("PHDRS has no segment '{}'", text(name))),
                }
            }
        }
        let complete = |(mut segment, rule): (Segment, &'static crate::link::script::SegmentRule)| {
            segment.has_headers = rule.has_headers && rule.kind == PT_LOAD;
            if segment.has_headers && self.link.layout.headers_address.is_none() {
                self.fail(crate::diag::Loc::NONE, || {
                    format!("there is no room for the headers in segment '{}'", text(rule.name))
                });
            }
            let mut segment = self.link.measured(segment);
            rule.flags.as_ref().inspect(|flags| segment.header.flags = self.number(flags) as u32);
            rule.load_address.as_ref().inspect(|address| segment.header.load_address = self.number(address));
            segment
        };
        segments.into_iter().zip(rules).map(complete).collect()
    }
}

impl Link {
    /// `SIZEOF_HEADERS`
    pub fn headers_size(&self) -> u64 {
        let class = self.file_machine().class;
        (FileHeader::size(class) + self.layout.segments.len() * ProgramHeader::size(class)) as u64
    }

    fn select(&self, sections: &[OutputId], test: impl Fn(&OutputSection) -> bool) -> Vec<OutputId> {
        sections.iter().copied().filter(|&id| test(&self.layout.outputs[id])).collect()
    }

    /// The headers are loaded just below the lowest section, if they are wanted and there is room.
    fn place_headers(&self, sections: &[OutputId]) -> Option<u64> {
        let first = sections.iter().map(|&id| &self.layout.outputs[id]).min_by_key(|output| output.load_address)?;
        // A kernel that is linked with just `-Ttext` has no use for a page below that address.
        let is_moved = self.options.section_starts.iter().any(|&(name, _)| name == first.name);
        let is_hosted = self.apparent_target().is_linux();
        let is_wanted = match &self.script.segments[..] {
            [] => self.options.is_paged() && (is_hosted || (self.script.loads_headers && !is_moved)),
            rules => rules.iter().any(|rule| rule.has_headers),
        };
        let below = first.address.checked_sub(self.headers_size()).filter(|_| is_wanted)?;
        Some(below - below.wrapping_sub(self.options.file_start) % self.page_size())
    }

    fn default_segments(&self, sections: &[OutputId], tls: Segment) -> Vec<Segment> {
        let holder = |kind, which| self.home_of(which).map(|id| self.measured(Segment::new(kind, vec![id])));
        let mut segments = Vec::new();
        if let Some(interpreter) = holder(PT_INTERP, Synthetic::Interpreter) {
            segments.extend(self.layout.headers_address.map(|_| self.measured(Segment::new(PT_PHDR, Vec::new()))));
            segments.push(interpreter);
        }
        segments.extend(self.loadable_segments(sections).into_iter().map(|segment| self.measured(segment)));
        segments.extend(holder(PT_DYNAMIC, Synthetic::Dynamic));
        let outputs = &self.layout.outputs;
        let are_joined = |&a: &OutputId, &b: &OutputId| {
            outputs[a].align == outputs[b].align && outputs[a].end() == outputs[b].address
        };
        let notes = self.select(sections, |output| output.kind == SHT_NOTE);
        segments.extend(notes.chunk_by(are_joined).map(|run| self.measured(Segment::new(PT_NOTE, run.to_vec()))));
        segments.extend((!tls.sections.is_empty()).then_some(tls));
        // A loader reads just the first note of this segment, so the script must not have put others with it.
        let properties = holder(PT_GNU_PROPERTY, Synthetic::Properties);
        segments.extend(properties.filter(|segment| segment.header.file_size == self.size_of(Synthetic::Properties)));
        segments.extend(holder(PT_GNU_EH_FRAME, Synthetic::FrameHeader));
        if self.stack.are_present || self.options.has_executable_stack.is_some() || self.options.stack_size != 0 {
            let is_executable = self.options.has_executable_stack.unwrap_or(self.stack.first_to_ask.is_some());
            let mut stack = Segment::new(PT_GNU_STACK, Vec::new());
            stack.header.flags = PF_R | PF_W | if is_executable { PF_X } else { 0 };
            (stack.header.memory_size, stack.header.align) = (self.options.stack_size, 16);
            segments.push(stack);
        }
        if let Some(end) = self.layout.data_segment.relro_end {
            let inside = self
                .select(sections, |it| (self.layout.data_segment.start..end).contains(&it.address) && !it.is_phantom());
            let mut relro = self.measured(Segment::new(PT_GNU_RELRO, inside));
            let size = end.wrapping_sub(relro.header.address);
            relro.header = ProgramHeader { flags: PF_R, file_size: size, memory_size: size, align: 1, ..relro.header };
            segments.extend((!relro.sections.is_empty()).then_some(relro));
        }
        segments
    }

    /// `sections` are in the order of their load addresses.
    fn loadable_segments(&self, sections: &[OutputId]) -> Vec<Segment> {
        let (page, mut segments) = (self.page_size(), Vec::<Segment>::new());
        let displacement = |output: &OutputSection| output.load_address.wrapping_sub(output.address);
        // Where the last segment ends in memory, how far away it is loaded, and whether it ends with zeros.
        let (mut end, mut shift, mut ends_empty) = (0, 0, false);
        if let (Some(address), Some(&first)) = (self.layout.headers_address, sections.first()) {
            segments.push(Segment { has_headers: true, ..Segment::new(PT_LOAD, Vec::new()) });
            (end, shift) = (address + self.headers_size(), displacement(&self.layout.outputs[first]));
        }
        for &id in sections {
            let output = &self.layout.outputs[id];
            let continues = |last: &Segment| {
                let changes = |permission| (last.header.flags ^ permissions(output)) & permission != 0;
                let is_apart = displacement(output) != shift
                    || output.address < end
                    || align_up(end, page) < output.address - output.address % page;
                let shares_page = end.wrapping_sub(1) / page == output.address / page;
                match () {
                    () if output.is_phantom() => output.address >= end && !changes(PF_W),
                    () if is_apart => false,
                    () if self.options.is_paged() && shares_page => true,
                    () if ends_empty && output.has_contents() => false,
                    () if !self.options.is_paged() => true,
                    () => {
                        !(self.options.separates_code && changes(PF_X)
                            || output.flags & SHF_WRITE != 0 && changes(PF_W))
                    }
                }
            };
            if !segments.last().is_some_and(continues) {
                if output.size == 0 || output.is_phantom() {
                    continue;
                }
                segments.push(Segment::new(PT_LOAD, Vec::new()));
            }
            let segment = segments.last_mut().expect("it continues one or started one");
            segment.header.flags |= permissions(output);
            segment.sections.push(id);
            if !output.is_phantom() {
                (end, shift, ends_empty) = (output.end(), displacement(output), !output.has_contents());
            }
        }
        segments
    }

    /// Completes a segment's header from its contents.
    fn measured(&self, mut segment: Segment) -> Segment {
        let (header, class) = (&mut segment.header, self.file_machine().class);
        let sections = segment.sections.iter().map(|&id| &self.layout.outputs[id]);
        let first = sections.clone().next();
        let own_headers = self.layout.headers_address.filter(|_| segment.has_headers || header.kind == PT_PHDR);
        header.align = sections.clone().map(|output| output.align).max().unwrap_or(1);
        header.address = own_headers.or(first.map(|output| output.address)).unwrap_or(0);
        header.file_size = own_headers.map_or(0, |_| self.headers_size());
        if header.kind == PT_PHDR {
            let skipped = FileHeader::size(class) as u64;
            (header.address, header.file_size) = (header.address + skipped, self.headers_size() - skipped);
            header.align = self.arch.word_size();
        } else if header.kind == PT_LOAD && self.options.is_paged() {
            header.align = header.align.max(self.page_size());
        }
        header.load_address =
            header.address.wrapping_add(first.map_or(0, |it| it.load_address.wrapping_sub(it.address)));
        header.memory_size = header.file_size;
        for output in sections.filter(|output| !output.is_phantom() || header.kind == PT_TLS) {
            let reach = output.end().wrapping_sub(header.address);
            header.memory_size = header.memory_size.max(reach);
            header.file_size = if output.has_contents() { header.file_size.max(reach) } else { header.file_size };
            header.flags |= if header.kind == PT_TLS { 0 } else { permissions(output) };
        }
        segment
    }
}
