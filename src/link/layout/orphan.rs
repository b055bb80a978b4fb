//! Places the sections that the script does not mention: with their namesakes, or else after their own kind.

use anyhow::Result;
use hashbrown::{HashMap, HashSet};

use super::{Item, OutputId, OutputSection, Step};
use crate::diag::text;
use crate::id::Id;
use crate::link::script::{Assignment, Command, OutputRule};
use crate::link::section::InputSection;
use crate::link::{Link, Name, OrphanPolicy, Product, fail_with};
use crate::object::elf::names::*;
use crate::object::{SectionId, is_debug_section};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Class {
    Code,
    Constants,
    Relocations,
    Notes,
    ThreadLocal,
    Data,
    Zeros,
    Comments,
    Debug,
}

impl Class {
    fn of(section: &InputSection) -> Self {
        match section.kind {
            _ if !section.is_allocated() && is_debug_section(section.name) => Self::Debug,
            _ if !section.is_allocated() => Self::Comments,
            SHT_NOTE => Self::Notes,
            _ if section.flags & SHF_TLS != 0 => Self::ThreadLocal,
            SHT_NOBITS => Self::Zeros,
            _ if section.flags & SHF_WRITE != 0 => Self::Data,
            SHT_REL | SHT_RELA => Self::Relocations,
            _ if section.flags & SHF_EXECINSTR != 0 => Self::Code,
            _ => Self::Constants,
        }
    }

    /// The section that orphans of this class follow, if the script has it.
    fn leaders(self) -> &'static [&'static str] {
        match self {
            Self::Code => &[".text"],
            Self::Constants => &[".rodata"],
            Self::Relocations => &[".rela.dyn", ".rel.dyn"],
            Self::Notes => &[".interp"],
            Self::ThreadLocal => &[".tdata"],
            Self::Data => &[".data"],
            Self::Zeros => &[".bss"],
            Self::Comments => &[".comment"],
            Self::Debug => &[],
        }
    }
}

impl Link {
    pub(super) fn place_orphans(&mut self, orphans: Vec<SectionId>) -> Result<()> {
        let mut by_name = HashMap::<Name, Vec<OutputId>>::new();
        for (output, index) in self.layout.outputs.iter().zip(0..) {
            by_name.entry(output.name).or_default().push(OutputId(index));
        }
        let is_partial = self.options.product == Product::Relocatable;
        // A later link must still be able to drop these on their own.
        let loners: HashSet<_> = self.groups.iter().filter(|_| is_partial).flat_map(|it| it.sections.clone()).collect();
        let (mut last_of_class, mut complaints) = (HashMap::new(), Vec::new());
        for id in orphans {
            let section = &self.sections[id];
            let name: Name = match section.name {
                b"COMMON" => b".bss",
                b".tcommon" => b".tbss",
                name => name,
            };
            if matches!(self.options.orphans, OrphanPolicy::Warn | OrphanPolicy::Error) {
                complaints.push(format!("the script does not place '{}' of {}", text(name), self.files[section.file]));
            }
            let is_loner = is_partial && (section.link.is_some() || loners.contains(&id));
            let suits =
                |output: &OutputSection| output.kind == SHT_NULL || output.is_allocated() == section.is_allocated();
            let namesakes = by_name.entry(name).or_default();
            let found = namesakes.iter().copied().find(|&it| !is_loner && suits(&self.layout.outputs[it]));
            let output = found.unwrap_or_else(|| self.add_output(name, id, &mut last_of_class));
            namesakes.extend((found.is_none() && !is_loner).then_some(output));
            self.sections[id].output = Some(output);
            let output = &mut self.layout.outputs[output];
            output.absorb(&self.sections[id]);
            match output.items.last_mut() {
                Some(Item::Sections(members)) => members.push(id),
                _ => output.items.push(Item::Sections(vec![id])),
            }
        }
        if self.options.orphans == OrphanPolicy::Warn {
            complaints.drain(..).for_each(|complaint| self.warn(complaint));
        }
        fail_with(complaints)
    }

    fn add_output(&mut self, name: Name, first: SectionId, last_of_class: &mut HashMap<Class, OutputId>) -> OutputId {
        let (section, layout) = (&self.sections[first], &self.layout);
        let class = Class::of(section);
        let mut rule = OutputRule { name, is_orphan: true, ..OutputRule::default() };
        let mut index = layout.steps.len();
        if class != Class::Debug && self.options.product != Product::Relocatable {
            let leader = || class.leaders().iter().find_map(|name| layout.find(name.as_bytes()));
            let after = last_of_class.get(&class).copied().or_else(leader).or_else(|| self.most_like(section));
            if let Some(&OutputRule { region, load_region, ref segments, .. }) = after.map(|it| layout.outputs[it].rule)
            {
                (rule.region, rule.load_region, rule.segments) = (region, load_region, segments.clone());
            }
            index = if after.is_none() && class == Class::Comments { index } else { self.step_after(after) };
        }
        let id = OutputId::push(&mut self.layout.outputs, OutputSection::new(Box::leak(Box::new(rule))));
        self.layout.steps.insert(index, Step::Output(id));
        last_of_class.insert(class, id);
        id
    }

    /// The last output section with the same flags, or else the last of those that usually come earlier.
    fn most_like(&self, section: &InputSection) -> Option<OutputId> {
        /// Stands for having contents, among the section flags.
        const CONTENTS: u64 = 1 << 63;
        const ALL: u64 = CONTENTS | SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_TLS;
        let traits = |kind, flags| flags & ALL & !CONTENTS | if kind == SHT_NOBITS { 0 } else { CONTENTS };
        let own = traits(section.kind, section.flags);
        // What another section must have in common with this one, from the best match to the worst.
        let fallback = match Class::of(section) {
            _ if section.flags & SHF_EXECINSTR != 0 => (own, ALL & !SHF_WRITE),
            Class::Code | Class::Constants | Class::Relocations | Class::Notes => (own, ALL & !SHF_EXECINSTR),
            Class::ThreadLocal => (own | CONTENTS, CONTENTS | SHF_ALLOC | SHF_TLS),
            Class::Data => (own, CONTENTS | SHF_ALLOC),
            Class::Zeros | Class::Comments | Class::Debug => (own, SHF_ALLOC),
        };
        let last_resort = (own & SHF_TLS != 0).then_some((own | CONTENTS, CONTENTS | SHF_ALLOC));
        let last = |(wanted, mask): (u64, u64), same_kind: bool| {
            self.layout.steps.iter().rev().find_map(|&step| {
                let Step::Output(id) = step else { return None };
                let OutputSection { kind, flags, .. } = self.layout.outputs[id];
                // To GNU ld, only inputs give a section its kind, and not `NOLOAD` or the script's own data.
                let input_kind = self.layout.outputs[id].members().next().map(|member| self.sections[member].kind);
                let has_kind = if same_kind { input_kind == Some(section.kind) } else { kind != SHT_NULL };
                (has_kind && (traits(kind, flags) ^ wanted) & mask == 0).then_some(id)
            })
        };
        let tests = [Some((own, ALL)), Some(fallback), last_resort];
        let best = |same_kind| tests.into_iter().flatten().find_map(|test| last(test, same_kind));
        (own & SHF_TLS == 0).then(|| best(true)).flatten().or_else(|| best(false))
    }

    /// Symbols that follow a section are taken to mark its end, and an assignment to `.` to prepare the next one.
    fn step_after(&self, after: Option<OutputId>) -> usize {
        let steps = &self.layout.steps;
        let start = steps.iter().rposition(|&step| matches!(step, Step::Output(id) if Some(id) == after));
        // The first assignment of all sets the start of the image.
        let (mut moves_to_skip, mut first_move) = (usize::from(after.is_none()), None);
        for (index, &step) in steps.iter().enumerate().skip(start.map_or(0, |start| start + 1)) {
            match step {
                Step::Command(Command::Assign(Assignment { symbol: None, .. })) if moves_to_skip > 0 => {
                    moves_to_skip = 0
                }
                Step::Command(Command::Assign(Assignment { symbol: None, .. })) => _ = first_move.get_or_insert(index),
                Step::Command(Command::Output(_)) => return first_move.unwrap_or(index),
                Step::Command(_) => {}
                Step::Output(id) => {
                    let next = &self.layout.outputs[id];
                    return first_move.filter(|_| next.is_allocated() || next.kind == SHT_NULL).unwrap_or(index);
                }
            }
        }
        steps.len()
    }
}
