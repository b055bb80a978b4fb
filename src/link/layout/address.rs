//! Walks the script with the location counter, again and again until no address changes. An expression may use a
//! value from further on, which it then takes from the pass before; so faults count only in the last pass.

use anyhow::{Result, bail};
use hashbrown::HashSet;

use super::evaluate::{Value, align_up};
use super::{Filler, Item, OutputId, OutputSection, Pattern, Region, Step};
use crate::diag::{Fault, Loc, text};
use crate::link::define::Anchor;
use crate::link::script::{Assignment, Command, Fill, ScriptFault, fault};
use crate::link::symbol::{Definition, Traits};
use crate::link::{Link, Name, Product};
use crate::object::elf::names::*;
use crate::object::{SectionId, SymbolId};

/// Each pass settles at least one more link in a chain of forward references.
const MOST_PASSES: usize = 64;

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

pub struct Pass<'l> {
    pub link: &'l mut Link,
    pub dot: u64,
    /// The output section being laid out.
    pub section: Option<OutputId>,
    /// The symbols that the script has set so far.
    pub assigned: HashSet<SymbolId>,
    step: usize,
    /// The next free address outside all regions.
    next: u64,
    /// The last allocated section, for symbols that are set between sections.
    previous: Option<OutputId>,
    /// For no region and then for each: the section whose load address the next one continues from.
    load_leaders: Vec<Option<OutputId>>,
    /// Where the sections like `.tbss` have got to.
    phantom_end: u64,
    fill: Pattern,
    has_changed: bool,
    pub fault: Option<Fault>,
}

impl Link {
    pub(in crate::link) fn assign_addresses(&mut self) -> Result<()> {
        let first_fault = self.settle_addresses()?;
        self.check_regions()?;
        first_fault.map_or_else(|| self.check_layout(), |fault| Err(ScriptFault(fault).into()))
    }

    /// Returns the first fault of the last pass.
    pub(in crate::link) fn settle_addresses(&mut self) -> Result<Option<Fault>> {
        self.choose_regions()?;
        for output in &mut self.layout.outputs {
            let largest = output.members().map(|member| self.sections[member].align).max();
            (output.input_align, output.is_settled) = (largest.unwrap_or(1), false);
        }
        for _ in 0..MOST_PASSES {
            if let (false, first_fault) = Pass::run(self) {
                return Ok(first_fault);
            }
        }
        bail!("the script's addresses never settle: one of them depends on itself")
    }

    /// What a pass may change and change back, and so must be compared after it.
    fn loose_ends(&self) -> (DataSegment, u64, Vec<u64>) {
        let anchors = self.definitions.anchors.iter().map(|(id, _)| id);
        let values = self.definitions.scripted.keys().chain(anchors).map(|&id| self.symbols[id].value);
        (self.layout.data_segment.clone(), self.headers_size(), values.collect())
    }

    pub(super) fn find_region(&self, name: Name) -> Option<usize> {
        let name = self.script.region_aliases.iter().find(|alias| alias.0 == name).map_or(name, |alias| alias.1);
        self.script.regions.iter().position(|region| region.name == name)
    }

    fn choose_regions(&mut self) -> Result<()> {
        self.layout.regions =
            self.script.regions.iter().map(|it| Region { name: it.name, ..Region::default() }).collect();
        let mut previous = (None, None);
        for index in 0..self.layout.steps.len() {
            let Step::Output(id) = self.layout.steps[index] else { continue };
            let output = &self.layout.outputs[id];
            let find = |name: Name| {
                let meant = || crate::diag::did_you_mean(name, self.script.regions.iter().map(|it| it.name));
                let missing =
                    || fault(output.rule.loc, format!("there is no memory region '{}'{}", text(name), meant()));
                self.find_region(name).ok_or_else(missing)
            };
            let (mut region, mut load_region) =
                (output.rule.region.map(find).transpose()?, output.rule.load_region.map(find).transpose()?);
            if output.rule.address.is_none() {
                // With only `AT>region`, a section runs where it is loaded.
                region = region.or(load_region);
                if output.rule.load_address.is_none() && region == previous.0 {
                    load_region = load_region.or(previous.1);
                }
                region = region.or_else(|| self.script.regions.iter().position(|it| attracts(it.attributes, output)));
            }
            previous = (region, load_region);
            (self.layout.outputs[id].region, self.layout.outputs[id].load_region) = previous;
        }
        Ok(())
    }
}

/// Whether a region with these attributes takes a section that names no region.
fn attracts(attributes: &[u8], output: &OutputSection) -> bool {
    let (mut is_negated, mut is_wanted) = (false, false);
    for letter in attributes {
        let has = match letter.to_ascii_lowercase() {
            b'r' => output.flags & SHF_WRITE == 0,
            b'w' => output.flags & SHF_EXECINSTR == 0 && (output.has_contents() || output.flags & SHF_WRITE != 0),
            b'x' => output.flags & SHF_EXECINSTR != 0,
            b'a' => true,
            b'i' | b'l' => output.has_contents(),
            _ => false,
        };
        is_negated ^= *letter == b'!';
        if has && is_negated {
            return false;
        }
        is_wanted |= has;
    }
    is_wanted && output.is_allocated()
}

/// Stores a value, and notes whether it is new.
fn update<T: PartialEq>(has_changed: &mut bool, place: &mut T, value: T) {
    *has_changed |= *place != value;
    *place = value;
}

impl<'l> Pass<'l> {
    /// Returns whether anything changed, and the first fault.
    fn run(link: &'l mut Link) -> (bool, Option<Fault>) {
        let before = link.loose_ends();
        let previous = link.layout.present().find(|(_, output)| output.is_allocated()).map(|(id, _)| id);
        let mut pass = Self {
            load_leaders: vec![None; link.layout.regions.len() + 1],
            previous,
            link,
            dot: 0,
            section: None,
            assigned: HashSet::new(),
            step: 0,
            next: 0,
            phantom_end: 0,
            fill: Pattern::new(),
            has_changed: false,
            fault: None,
        };
        for (index, rule) in pass.link.script.regions.iter().enumerate() {
            let (origin, length) = (pass.number(&rule.origin), pass.number(&rule.length));
            let region = &mut pass.link.layout.regions[index];
            pass.has_changed |= (region.origin, region.length) != (origin, length);
            *region = Region { name: rule.name, origin, length, next: origin };
        }
        pass.link.layout.order.clear();
        for step in 0..pass.link.layout.steps.len() {
            pass.step = step;
            match pass.link.layout.steps[step] {
                Step::Output(id) => pass.output(id),
                Step::Command(Command::Output(_)) => {}
                Step::Command(command) => {
                    pass.command(command);
                    pass.next = pass.dot;
                }
            }
        }
        if pass.link.options.product != Product::Relocatable {
            pass.plan_segments();
            pass.set_anchors();
        }
        (pass.has_changed || pass.link.loose_ends() != before, pass.fault)
    }

    pub fn fail(&mut self, loc: Loc, message: impl FnOnce() -> String) {
        self.fault.get_or_insert_with(|| Fault::new(loc, message()));
    }

    fn command(&mut self, command: &Command) {
        match command {
            Command::Assign(assignment) => self.assign(assignment),
            Command::Check(expr) => _ = self.evaluate(expr),
            Command::Fill(fill) => self.set_fill(fill),
            &Command::Data { size, ref value } => {
                let pattern = self.number(value).to_le_bytes()[..size.into()].into();
                self.advance(self.dot.wrapping_add(size.into()), Some(pattern));
            }
            Command::Output(_) | Command::Inputs(_) => unreachable!("these became steps and items of their own"),
        }
    }

    fn set_fill(&mut self, fill: &Fill) {
        self.fill = match fill {
            Fill::Bytes(bytes) => bytes[..].into(),
            Fill::Value(value) => (self.number(value) as u32).to_be_bytes()[..].into(),
        };
    }

    /// Moves on within the current section, over `data` or else a gap.
    #[inline]
    fn advance(&mut self, to: u64, data: Option<Pattern>) {
        if let Some(id) = self.section.filter(|_| to != self.dot) {
            let output = &mut self.link.layout.outputs[id];
            let pattern = data.unwrap_or_else(|| self.fill.clone());
            if !pattern.is_empty() || output.flags & SHF_EXECINSTR != 0 {
                let (offset, size) = (self.dot.wrapping_sub(output.address), to.wrapping_sub(self.dot));
                output.fillers.push(Filler { offset, size, pattern });
            }
        }
        self.move_to(to);
    }

    #[inline]
    fn move_to(&mut self, to: u64) {
        if let Some(output) = self.section.filter(|_| to < self.dot).map(|id| &self.link.layout.outputs[id]) {
            let name = output.name;
            return self
                .fail(output.rule.loc, || format!("section '{}' passes the end of the address space", text(name)));
        }
        self.dot = to;
    }

    fn assign(&mut self, assignment: &Assignment) {
        let id = assignment.symbol.map(|name| self.link.symbols.find(name));
        if assignment.is_provided
            && id.is_some_and(|id| !id.is_some_and(|id| self.link.definitions.provided.contains(&id)))
        {
            return;
        }
        let value = match (self.evaluate(&assignment.value), self.section) {
            (Value::Number(offset), Some(section)) => Value::Relative(section, offset),
            (value, _) => value,
        };
        let address = self.absolute(value);
        match id.flatten() {
            Some(id) => {
                let section = match value {
                    Value::Relative(section, _) => Some(section),
                    _ if self.link.symbols[id].is(Traits::FIXED) => None,
                    _ if self.section.is_some() && !self.link.options.is_position_independent() => None,
                    _ => self.section.or(self.previous),
                };
                match value {
                    Value::Relative(..) => self.link.layout.absolute_symbols.remove(&id),
                    _ => self.link.layout.absolute_symbols.insert(id),
                };
                self.assigned.insert(id);
                self.set_symbol(id, section, address);
            }
            None if self.section.is_some() && address < self.dot => {
                let (dot, excess) = (self.dot, self.dot - address);
                self.fail(assignment.loc, || {
                    format!(
                        "cannot move back from {dot:#x} to {address:#x}: what comes before is {excess} bytes too long"
                    )
                });
            }
            None => self.advance(address, None),
        }
    }

    fn set_symbol(&mut self, id: SymbolId, section: Option<OutputId>, address: u64) {
        let symbol = &mut self.link.symbols[id];
        (symbol.definition, symbol.value) = (Definition::Computed(section), address);
    }

    fn set_anchors(&mut self) {
        for (id, anchor) in self.link.definitions.anchors.clone() {
            let link = &*self.link;
            let home = |name: Name| {
                let member = || link.sections.iter().find(|section| section.is_live && section.name == name)?.output;
                link.layout.find(name).or_else(member).map(|id| (id, &link.layout.outputs[id]))
            };
            let (section, address) = match anchor {
                Anchor::Headers => (link.layout.order.first().copied(), link.layout.headers_address),
                Anchor::SectionStart(name) => home(name).map(|(id, it)| (id, it.address)).unzip(),
                Anchor::SectionEnd(name) => home(name).map(|(id, it)| (id, it.end())).unzip(),
            };
            self.set_symbol(id, section, address.unwrap_or(0));
        }
    }

    fn output(&mut self, id: OutputId) {
        let rule = self.link.layout.outputs[id].rule;
        let [least_align, input_align] =
            [&rule.align, &rule.input_align].map(|it| it.as_ref().map(|it| self.number(it)));
        let align = self.alignment(id, input_align).max(least_align.unwrap_or(1));
        let (dot_before, (unaligned, address)) = (self.dot, self.start(id, align, least_align));
        let output = &mut self.link.layout.outputs[id];
        output.is_settled &= output.address == address;
        update(&mut self.has_changed, &mut output.address, address);
        output.align = align;
        output.padding = address.wrapping_sub(unaligned);
        match output.is_settled {
            true => self.dot = output.end(),
            false => self.contents(id, input_align),
        }
        let layout = &mut self.link.layout;
        let output = &mut layout.outputs[id];
        update(&mut self.has_changed, &mut output.size, self.dot.wrapping_sub(address));
        let is_present = output.size != 0
            || (rule.keeps_empty() && output.members().next().is_some())
            || self.link.options.product == Product::Relocatable;
        update(&mut self.has_changed, &mut output.position, is_present.then_some(layout.order.len()));
        layout.order.extend(is_present.then_some(id));

        let padding = if rule.pads_load_address { address.wrapping_sub(unaligned) } else { 0 };
        self.set_load_address(id, least_align, padding);
        self.finish(id, dot_before);
    }

    fn contents(&mut self, id: OutputId, input_align: Option<u64>) {
        let output = &mut self.link.layout.outputs[id];
        let (items, rule) = (std::mem::take(&mut output.items), output.rule);
        output.fillers.clear();
        (self.section, self.dot) = (Some(id), output.address);
        self.fill.clear();
        rule.fill.as_ref().inspect(|fill| self.set_fill(fill));
        for item in &items {
            match item {
                Item::Command(command) => self.command(command),
                Item::Sections(members) => members.iter().for_each(|&member| self.member(member, input_align)),
            }
        }
        self.section = None;
        let has_commands = items.iter().any(|item| matches!(item, Item::Command(_)));
        let has_expressions = has_commands || rule.fill.is_some() || input_align.is_some();
        let output = &mut self.link.layout.outputs[id];
        (output.items, output.is_settled) = (items, !has_expressions && self.fault.is_none());
    }

    fn alignment(&self, id: OutputId, input_align: Option<u64>) -> u64 {
        let (layout, is_tls) = (&self.link.layout, |output: &&OutputSection| output.flags & SHF_TLS != 0);
        // The TLS block as a whole must be aligned.
        if is_tls(&&layout.outputs[id]) && !layout.present().any(|(_, earlier)| is_tls(&earlier)) {
            return layout.outputs.iter().filter(is_tls).map(|output| output.input_align).max().unwrap_or(1);
        }
        input_align.unwrap_or(layout.outputs[id].input_align).max(1)
    }

    /// The address of a section, before and after aligning it.
    fn start(&mut self, id: OutputId, align: u64, least_align: Option<u64>) -> (u64, u64) {
        let output = &self.link.layout.outputs[id];
        let chosen = self.link.options.section_starts.iter().rfind(|(name, _)| *name == output.name).map(|it| it.1);
        let is_unplaced =
            self.link.options.product == Product::Relocatable || (output.rule.is_orphan && !output.is_allocated());
        let free = output.region.map_or(self.next, |region| self.link.layout.regions[region].next);
        let free = if output.is_phantom() { free.max(self.phantom_end) } else { free };
        match chosen.or_else(|| output.rule.address.as_ref().map(|address| self.number(address))) {
            Some(address) => (address, align_up(address, least_align.unwrap_or(1))),
            None if is_unplaced => (0, 0),
            None => (free, align_up(free, align)),
        }
    }

    #[inline]
    fn member(&mut self, id: SectionId, input_align: Option<u64>) {
        let address = align_up(self.dot, input_align.unwrap_or(self.link.sections[id].align));
        self.advance(address, None);
        let section = &mut self.link.sections[id];
        update(&mut self.has_changed, &mut section.address, self.dot);
        let end = self.dot.wrapping_add(section.size);
        self.move_to(end);
    }

    fn set_load_address(&mut self, id: OutputId, least_align: Option<u64>, padding: u64) {
        let given = self.link.layout.outputs[id].rule.load_address.as_ref().map(|address| self.number(address));
        let layout = &mut self.link.layout;
        let (output, leader) =
            (&layout.outputs[id], &mut self.load_leaders[layout.outputs[id].region.map_or(0, |it| it + 1)]);
        let load_address = match (given, output.load_region, leader.map(|leader| &layout.outputs[leader])) {
            (Some(address), ..) => address,
            (_, Some(region), _) if output.rule.pads_load_address => layout.regions[region].next.wrapping_add(padding),
            (_, Some(region), _) => {
                let align = if output.region == Some(region) { output.align } else { least_align.unwrap_or(1) };
                align_up(layout.regions[region].next, align)
            }
            (_, _, Some(last)) if output.is_allocated() && (output.end() > last.address || output.size == 0) => {
                let align = if output.rule.address.is_some() { least_align.unwrap_or(1) } else { output.align };
                align_up(output.address.wrapping_add(last.load_address).wrapping_sub(last.address), align)
            }
            _ => output.address,
        };
        if output.position.is_some() && output.is_allocated() && !output.is_phantom() && output.load_region.is_none() {
            *leader = Some(id);
        }
        update(&mut self.has_changed, &mut layout.outputs[id].load_address, load_address);
    }

    /// Takes the room that a section needs, in its regions.
    fn finish(&mut self, id: OutputId, dot_before: u64) {
        let layout = &mut self.link.layout;
        let output = &layout.outputs[id];
        if output.position.is_none() {
            // An empty section takes no room, but if it assigns anything, what follows sees its start.
            let is_visited = output.rule.assignments().next().is_some();
            self.dot = if is_visited { self.dot } else { dot_before };
        } else if output.is_phantom() {
            (self.phantom_end, self.dot) = (self.dot, output.address);
        } else if output.is_allocated() || output.kind == SHT_NULL {
            let next = output.region.map_or(&mut self.next, |region| &mut layout.regions[region].next);
            *next = if output.rule.is_overlaid && output.region.is_some() { self.dot.max(*next) } else { self.dot };
            if let Some(region) = output.load_region.filter(|&it| output.has_contents() && output.region != Some(it)) {
                layout.regions[region].next = output.load_address.wrapping_add(output.size);
            }
            self.previous = output.position.map_or(self.previous, |_| Some(id));
        } else if output.rule.is_orphan {
            self.dot = dot_before;
        }
    }

    /// The sections that the pass before put in memory between two steps.
    fn sections_between(&self, first: usize, end: usize) -> Vec<&OutputSection> {
        let layout = &self.link.layout;
        let steps = layout.steps.get(first..end).unwrap_or_default().iter();
        let outputs =
            steps.filter_map(|&step| if let Step::Output(id) = step { Some(&layout.outputs[id]) } else { None });
        outputs.filter(|output| output.position.is_some() && output.is_allocated() && !output.is_phantom()).collect()
    }

    /// `DATA_SEGMENT_ALIGN`: starts on a new page, at an offset that lets RELRO end with a page, or that saves one.
    pub fn start_data_segment(&mut self, page: u64, common_page: u64) -> u64 {
        let DataSegment { end_step, relro_step, relro_excess, .. } = self.link.layout.data_segment;
        let (next_page, offset) = (align_up(self.dot, page), self.dot % page);
        let natural = next_page.wrapping_add(offset);
        let extend = |end, output: &OutputSection| align_up(end, output.align).wrapping_add(output.size);
        let protected = self.sections_between(self.step, relro_step);
        let has_relro = self.link.options.has_relro && protected.iter().copied().any(|output| output.size != 0);
        let start = if has_relro {
            let end = align_up(protected.iter().copied().fold(natural, extend).wrapping_add(relro_excess), page);
            let precede =
                |end: u64, output: &OutputSection| end.wrapping_sub(output.size) / output.align * output.align;
            protected.into_iter().rev().fold(end.wrapping_sub(relro_excess), precede)
        } else if self.link.options.has_relro && self.link.script.is_builtin && self.link.has_frames() {
            // GNU ld's own script has room for writable frames here, which it counts as protected though it stays empty.
            next_page
        } else {
            let end = self.sections_between(self.step, end_step).into_iter().fold(natural, extend);
            let (head, tail) = (natural.wrapping_neg() % common_page, end % common_page);
            let saves_page =
                head != 0 && tail != 0 && natural / common_page != end / common_page && head + tail <= common_page;
            if saves_page { next_page.wrapping_add(align_up(offset, common_page) % page) } else { natural }
        };
        let segment = &mut self.link.layout.data_segment;
        (segment.start, segment.relro_end) = (start, has_relro.then_some(0));
        start
    }

    /// `DATA_SEGMENT_RELRO_END`
    pub fn end_relro(&mut self, excess: u64, address: u64) -> u64 {
        let end = align_up(address.wrapping_add(excess), self.link.page_size());
        let segment = &mut self.link.layout.data_segment;
        (segment.relro_step, segment.relro_excess) = (self.step, excess);
        segment.relro_end = segment.relro_end.map(|_| end);
        segment.relro_end.map_or(address, |end| end.wrapping_sub(excess))
    }

    /// `DATA_SEGMENT_END`
    pub fn end_data_segment(&mut self) {
        self.link.layout.data_segment.end_step = self.step;
    }
}
