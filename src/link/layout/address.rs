//! Walks the script with the location counter, again and again until no address changes. An expression may use a
//! value from further on, which it then takes from the pass before; so faults count only in the last pass.

use anyhow::{Result, bail};
use hashbrown::HashSet;

use super::data_segment::DataSegment;
use super::evaluate::{Value, align_up};
use super::region::choose_regions;
use super::segment::plan_segments;
use super::{Filler, Item, Layout, OutputSection, Pattern, Step};
use crate::diag::{Fault, Loc, text};
use crate::link::load::define::Anchor;
use crate::link::script::{Assignment, Command, Expr, Fill};
use crate::link::symbol::{Definition, Traits};
use crate::link::{Name, OutputId, Program};
use crate::object::elf::names::*;
use crate::object::{SectionId, SymbolId};

/// Each pass settles at least one more link in a chain of forward references.
const MOST_PASSES: usize = 64;

/// One walk through the script.
pub struct Pass<'l> {
    pub program: &'l mut Program,
    pub layout: &'l mut Layout,
    /// The location counter.
    pub dot: u64,
    /// The output section being laid out.
    pub section: Option<OutputId>,
    /// The symbols that the script has set so far.
    pub assigned: HashSet<SymbolId>,
    /// An index into the steps of the layout.
    pub step: usize,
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

/// Returns the first fault of the last pass. It counts only if this is the last layout of the link.
pub fn assign_addresses(program: &mut Program, layout: &mut Layout) -> Result<Option<Fault>> {
    choose_regions(program.script, layout)?;
    for output in &mut layout.outputs {
        output.input_align = output.members().map(|member| program.sections[member].align).max().unwrap_or(1);
        output.is_settled = false;
    }
    for _ in 0..MOST_PASSES {
        let mut pass = Pass::new(program, layout);
        let before = pass.snapshot();
        pass.run();
        if !pass.has_changed && pass.snapshot() == before {
            return Ok(pass.fault);
        }
    }
    bail!("the script's addresses never settle: one of them depends on itself")
}

/// What a pass may change and change back, and so must be compared after it.
#[derive(PartialEq, Eq)]
struct Snapshot {
    data_segment: DataSegment,
    headers_size: u64,
    symbol_values: Vec<u64>,
}

/// The address of an output section, before and after aligning it.
struct Start {
    unaligned: u64,
    aligned: u64,
}

/// Stores a value, and notes whether it is new.
fn update<T: PartialEq>(has_changed: &mut bool, place: &mut T, value: T) {
    *has_changed |= *place != value;
    *place = value;
}

impl<'l> Pass<'l> {
    /// Starts from the addresses that the pass before left.
    fn new(program: &'l mut Program, layout: &'l mut Layout) -> Self {
        let previous = layout.present().find(|(_, output)| output.is_allocated()).map(|(id, _)| id);
        Self {
            load_leaders: vec![None; layout.regions.len() + 1],
            previous,
            program,
            layout,
            dot: 0,
            section: None,
            assigned: HashSet::new(),
            step: 0,
            next: 0,
            phantom_end: 0,
            fill: Pattern::new(),
            has_changed: false,
            fault: None,
        }
    }

    fn snapshot(&self) -> Snapshot {
        let definitions = &self.program.definitions;
        let symbols = definitions.scripted.keys().chain(definitions.anchors.iter().map(|(id, _)| id));
        Snapshot {
            data_segment: self.layout.data_segment.clone(),
            headers_size: self.layout.headers_size(),
            symbol_values: symbols.map(|&id| self.program.symbols[id].value).collect(),
        }
    }

    fn run(&mut self) {
        for (index, rule) in self.program.script.regions.iter().enumerate() {
            let origin = self.number(&rule.origin);
            let length = self.number(&rule.length);
            let region = &mut self.layout.regions[index];
            update(&mut self.has_changed, &mut region.origin, origin);
            update(&mut self.has_changed, &mut region.length, length);
            region.next = origin;
        }
        self.layout.order.clear();
        for step in 0..self.layout.steps.len() {
            self.step = step;
            match self.layout.steps[step] {
                Step::Output(id) => self.place_output(id),
                Step::Command(Command::Output(_)) => {}
                Step::Command(command) => {
                    self.command(command);
                    self.next = self.dot;
                }
            }
        }
        if !self.program.options.is_partial() {
            plan_segments(self);
            self.set_anchors();
        }
    }

    pub fn fail(&mut self, loc: Loc, message: impl FnOnce() -> String) {
        self.fault.get_or_insert_with(|| Fault::new(loc, message()));
    }

    fn command(&mut self, command: &Command) {
        match command {
            Command::Assign(assignment) => self.assign(assignment),
            Command::Check(expr) => {
                self.evaluate(expr);
            }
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
        if let Some(id) = self.section
            && to != self.dot
        {
            let output = &mut self.layout.outputs[id];
            let pattern = data.unwrap_or_else(|| self.fill.clone());
            if !pattern.is_empty() || output.flags & SHF_EXECINSTR != 0 {
                let offset = self.dot.wrapping_sub(output.address);
                let size = to.wrapping_sub(self.dot);
                output.fillers.push(Filler { offset, size, pattern });
            }
        }
        self.move_to(to);
    }

    #[inline]
    fn move_to(&mut self, to: u64) {
        if to < self.dot
            && let Some(id) = self.section
        {
            let OutputSection { name, rule, .. } = self.layout.outputs[id];
            self.fail(rule.loc, || format!("section '{}' passes the end of the address space", text(name)));
        } else {
            self.dot = to;
        }
    }

    fn assign(&mut self, assignment: &Assignment) {
        let id = assignment.symbol.and_then(|name| self.program.symbols.find(name));
        let is_needed = id.is_some_and(|id| self.program.definitions.provided.contains(&id));
        if assignment.is_provided && assignment.symbol.is_some() && !is_needed {
            return;
        }
        let value = match (self.evaluate(&assignment.value), self.section) {
            (Value::Number(offset), Some(section)) => Value::Relative(section, offset),
            (value, _) => value,
        };
        match id {
            Some(id) => self.assign_symbol(id, value),
            None => self.assign_dot(assignment.loc, self.absolute(value)),
        }
    }

    fn assign_symbol(&mut self, id: SymbolId, value: Value) {
        let section = match value {
            Value::Relative(section, _) => Some(section),
            _ if self.program.symbols[id].is(Traits::FIXED) => None,
            _ if self.section.is_some() && !self.program.options.is_position_independent() => None,
            _ => self.section.or(self.previous),
        };
        if matches!(value, Value::Relative(..)) {
            self.layout.absolute_symbols.remove(&id);
        } else {
            self.layout.absolute_symbols.insert(id);
        }
        self.assigned.insert(id);
        self.set_symbol(id, section, self.absolute(value));
    }

    fn assign_dot(&mut self, loc: Loc, address: u64) {
        let dot = self.dot;
        if self.section.is_some() && address < dot {
            let excess = dot - address;
            self.fail(loc, || {
                format!("cannot move back from {dot:#x} to {address:#x}: what comes before is {excess} bytes too long")
            });
        } else {
            self.advance(address, None);
        }
    }

    fn set_symbol(&mut self, id: SymbolId, section: Option<OutputId>, address: u64) {
        let symbol = &mut self.program.symbols[id];
        symbol.definition = Definition::Computed(section);
        symbol.value = address;
    }

    fn set_anchors(&mut self) {
        for (id, anchor) in self.program.definitions.anchors.clone() {
            let section = match anchor {
                Anchor::Headers => self.layout.order.first().copied(),
                Anchor::SectionStart(name) | Anchor::SectionEnd(name) => self.output_holding(name),
            };
            let output = section.map(|section| &self.layout.outputs[section]);
            let address = match anchor {
                Anchor::Headers => self.layout.headers_address,
                Anchor::SectionStart(_) => output.map(|output| output.address),
                Anchor::SectionEnd(_) => output.map(OutputSection::end),
            };
            self.set_symbol(id, section, address.unwrap_or(0));
        }
    }

    /// The output section with this name, or else the one that holds an input section with it.
    fn output_holding(&self, name: Name) -> Option<OutputId> {
        let by_member = || self.program.live_sections().find(|(_, section)| section.name == name)?.1.output;
        self.layout.find(name).or_else(by_member)
    }

    fn optional_number(&mut self, expr: &Option<Expr>) -> Option<u64> {
        expr.as_ref().map(|expr| self.number(expr))
    }

    fn place_output(&mut self, id: OutputId) {
        let rule = self.layout.outputs[id].rule;
        let least_align = self.optional_number(&rule.align);
        let input_align = self.optional_number(&rule.input_align);
        let align = self.alignment(id, input_align).max(least_align.unwrap_or(1));
        let dot_before = self.dot;
        let Start { unaligned, aligned: address } = self.start(id, align, least_align);

        let output = &mut self.layout.outputs[id];
        output.is_settled &= output.address == address;
        update(&mut self.has_changed, &mut output.address, address);
        output.align = align;
        output.padding = address.wrapping_sub(unaligned);
        if output.is_settled {
            self.dot = output.end();
        } else {
            self.place_contents(id, input_align);
        }

        let output = &mut self.layout.outputs[id];
        update(&mut self.has_changed, &mut output.size, self.dot.wrapping_sub(address));
        let is_kept_empty = rule.keeps_empty() && output.members().next().is_some();
        let is_present = output.size != 0 || is_kept_empty || self.program.options.is_partial();
        update(&mut self.has_changed, &mut output.position, is_present.then_some(self.layout.order.len()));
        if is_present {
            self.layout.order.push(id);
        }
        self.set_load_address(id, least_align);
        self.take_room(id, dot_before);
    }

    fn place_contents(&mut self, id: OutputId, input_align: Option<u64>) {
        let output = &mut self.layout.outputs[id];
        let items = std::mem::take(&mut output.items);
        let rule = output.rule;
        output.fillers.clear();
        self.section = Some(id);
        self.dot = output.address;
        self.fill.clear();
        if let Some(fill) = &rule.fill {
            self.set_fill(fill);
        }
        for item in &items {
            match item {
                Item::Command(command) => self.command(command),
                Item::Sections(members) => {
                    for &member in members {
                        self.place_member(member, input_align);
                    }
                }
            }
        }
        self.section = None;
        let has_commands = items.iter().any(|item| matches!(item, Item::Command(_)));
        let has_expressions = has_commands || rule.fill.is_some() || input_align.is_some();
        let output = &mut self.layout.outputs[id];
        output.items = items;
        output.is_settled = !has_expressions && self.fault.is_none();
    }

    fn alignment(&self, id: OutputId, input_align: Option<u64>) -> u64 {
        let is_tls = |output: &OutputSection| output.flags & SHF_TLS != 0;
        let output = &self.layout.outputs[id];
        // The first thread-local section must align the block as a whole.
        if is_tls(output) && !self.layout.sections().any(is_tls) {
            let block = self.layout.outputs.iter().filter(|output| is_tls(output));
            return block.map(|output| output.input_align).max().unwrap_or(1);
        }
        input_align.unwrap_or(output.input_align).max(1)
    }

    /// `least_align` is that of an `ALIGN` after the colon, which applies even to an address that is given.
    fn start(&mut self, id: OutputId, align: u64, least_align: Option<u64>) -> Start {
        let OutputSection { name, rule, .. } = self.layout.outputs[id];
        if let Some(given) = self.program.options.start_of(name).or_else(|| self.optional_number(&rule.address)) {
            return Start { unaligned: given, aligned: align_up(given, least_align.unwrap_or(1)) };
        }
        let output = &self.layout.outputs[id];
        if self.program.options.is_partial() || (rule.is_orphan && !output.is_allocated()) {
            return Start { unaligned: 0, aligned: 0 };
        }
        let mut free = output.region.map_or(self.next, |region| self.layout.regions[region].next);
        if output.is_phantom() {
            free = free.max(self.phantom_end);
        }
        Start { unaligned: free, aligned: align_up(free, align) }
    }

    #[inline]
    fn place_member(&mut self, id: SectionId, input_align: Option<u64>) {
        let address = align_up(self.dot, input_align.unwrap_or(self.program.sections[id].align));
        self.advance(address, None);
        let section = &mut self.program.sections[id];
        update(&mut self.has_changed, &mut section.address, self.dot);
        let end = self.dot.wrapping_add(section.size);
        self.move_to(end);
    }

    fn set_load_address(&mut self, id: OutputId, least_align: Option<u64>) {
        let rule = self.layout.outputs[id].rule;
        let given = self.optional_number(&rule.load_address);
        let least_align = least_align.unwrap_or(1);
        let output = &self.layout.outputs[id];
        let leader = &mut self.load_leaders[output.region.map_or(0, |region| region + 1)];
        let load_address = if let Some(address) = given {
            address
        } else if let Some(region) = output.load_region {
            let free = self.layout.regions[region].next;
            if rule.pads_load_address {
                free.wrapping_add(output.padding)
            } else {
                align_up(free, if output.region == Some(region) { output.align } else { least_align })
            }
        } else if let Some(leader) = leader.map(|leader| &self.layout.outputs[leader])
            && output.is_allocated()
            && (output.end() > leader.address || output.size == 0)
        {
            let align = if rule.address.is_some() { least_align } else { output.align };
            align_up(output.address.wrapping_add(leader.displacement()), align)
        } else {
            output.address
        };
        if output.position.is_some() && output.is_allocated() && !output.is_phantom() && output.load_region.is_none() {
            *leader = Some(id);
        }
        update(&mut self.has_changed, &mut self.layout.outputs[id].load_address, load_address);
    }

    /// Moves the next free addresses, of the section's regions or else of the image, past the section.
    fn take_room(&mut self, id: OutputId, dot_before: u64) {
        let output = &self.layout.outputs[id];
        if output.position.is_none() {
            // An empty section takes no room, but if it assigns anything, what follows sees its start.
            if output.rule.assignments().next().is_none() {
                self.dot = dot_before;
            }
        } else if output.is_phantom() {
            self.phantom_end = self.dot;
            self.dot = output.address;
        } else if output.is_allocated() || output.kind == SHT_NULL {
            let regions = &mut self.layout.regions;
            match output.region {
                Some(region) if output.rule.is_overlaid => regions[region].next = regions[region].next.max(self.dot),
                Some(region) => regions[region].next = self.dot,
                None => self.next = self.dot,
            }
            if let Some(region) = output.load_region
                && output.has_contents()
                && output.region != Some(region)
            {
                regions[region].next = output.load_address.wrapping_add(output.size);
            }
            self.previous = Some(id);
        } else if output.rule.is_orphan {
            self.dot = dot_before;
        }
    }
}
