//! Matches input sections against the script's patterns, and lists each output section's contents in order.

use std::cmp::Ordering;

use anyhow::Result;

use super::{Item, OutputId, OutputSection, Step};
use crate::host::threads;
use crate::id::Id;
use crate::link::script::{Command, FilePattern, Head, InputRule, OutputKind, OutputRule, SectionPattern, SortKey};
use crate::link::section::{FileId, InputFile, InputSection};
use crate::link::{BATCH, Glob, Link, Product};
use crate::object::SectionId;
use crate::object::elf::names::*;

/// The flags that an output section has if any of its inputs does.
const INHERITED_FLAGS: u64 = SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_TLS;
/// That of constructors with no number in their section's name.
const LAST_PRIORITY: u32 = 65535;

impl FilePattern {
    fn matches(&self, file: InputFile) -> bool {
        match (self.archive, file.archive) {
            (None, _) => self.name.matches(file.name),
            (Some(pattern), Some(archive)) => pattern.matches(archive) && self.name.matches(file.name),
            (Some(pattern), None) => matches!(pattern, Glob::Exact([])) && self.name.matches(file.name),
        }
    }

    /// Naming an archive excludes all its members.
    fn excludes(&self, file: InputFile) -> bool {
        self.matches(file) || (self.archive.is_none() && file.archive.is_some_and(|it| self.name.matches(it)))
    }
}

impl InputRule {
    #[inline]
    fn pattern_for(&self, section: &InputSection, file: InputFile) -> Option<&SectionPattern> {
        let admits = |excluded: &[FilePattern]| !excluded.iter().any(|pattern| pattern.excludes(file));
        let pattern = self.sections.iter().find(|it| it.name.matches(section.name) && admits(&it.excluded))?;
        let has_flags = section.flags & (self.flags.0 | self.flags.1) == self.flags.0;
        // A plain name also stands for the members of the archive that it names.
        let is_from_file =
            self.file.matches(file) || (matches!(self.file.name, Glob::Exact(_)) && self.file.excludes(file));
        (has_flags && is_from_file && admits(&self.excluded)).then_some(pattern)
    }
}

impl SortKey {
    fn compare(self, left: &InputSection, right: &InputSection) -> Ordering {
        match self {
            Self::Name => left.name.cmp(right.name),
            Self::Alignment => right.align.cmp(&left.align),
            Self::InitPriority => (priority(left.name), left.name).cmp(&(priority(right.name), right.name)),
        }
    }
}

fn priority(name: &[u8]) -> u32 {
    let suffix = name.rsplit(|&byte| byte == b'.').next().and_then(|digits| str::from_utf8(digits).ok()?.parse().ok());
    // These older lists run backwards.
    let is_reversed = name.starts_with(b".ctors.") || name.starts_with(b".dtors.");
    suffix.map_or(LAST_PRIORITY, |number| if is_reversed { LAST_PRIORITY.saturating_sub(number) } else { number })
}

impl OutputSection {
    /// Takes on the kind and flags of a new member.
    pub(super) fn absorb(&mut self, section: &InputSection) {
        let sharable = section.flags & (SHF_MERGE | SHF_STRINGS);
        if self.kind == SHT_NULL {
            (self.kind, self.entry_size, self.flags) = (section.kind, section.entry_size, self.flags | sharable);
        } else if (self.entry_size, self.flags & (SHF_MERGE | SHF_STRINGS)) != (section.entry_size, sharable) {
            (self.entry_size, self.flags) = (0, self.flags & !(SHF_MERGE | SHF_STRINGS));
        }
        if self.kind == SHT_NOBITS {
            self.kind = section.kind;
        } else if self.kind == SHT_NOTE && section.kind != SHT_NOTE {
            self.kind = SHT_PROGBITS;
        }
        self.flags |= section.flags & INHERITED_FLAGS;
        match self.rule.kind {
            OutputKind::Ordinary => {}
            OutputKind::NoLoad => self.kind = SHT_NOBITS,
            OutputKind::ReadOnly => self.flags &= !SHF_WRITE,
            OutputKind::Unallocated => self.flags &= !SHF_ALLOC,
        }
    }

    /// Lets what the script itself puts in the section count as a member.
    fn absorb_own(&mut self, kind: u32, flags: u64) {
        self.absorb(&InputSection::new(self.name, FileId::INTERNAL, kind, flags, 1));
    }
}

impl Link {
    /// Finds the rule for each section, which may keep or discard it.
    pub(in crate::link) fn match_sections(&mut self) {
        let mut rules: Vec<(&InputRule, Option<OutputId>)> = Vec::new();
        for command in &self.script.commands {
            match command {
                Command::Output(rule) if rule.discards() => {
                    self.layout.steps.push(Step::Command(command));
                    rules.extend(rule.input_rules().map(|it| (it, None)));
                }
                Command::Output(rule) if self.meets_condition(rule) => {
                    let id = OutputId::push(&mut self.layout.outputs, OutputSection::new(rule));
                    self.layout.steps.push(Step::Output(id));
                    rules.extend(rule.input_rules().map(|it| (it, Some(id))));
                }
                Command::Output(_) => {}
                _ => self.layout.steps.push(Step::Command(command)),
            }
        }
        rules.sort_by_key(|(rule, _)| rule.number);
        let patterns: Vec<_> = rules
            .iter()
            .flat_map(|&(rule, output)| rule.sections.iter().map(move |it| (it.name.head(), it.name, rule, output)))
            .collect();
        threads::map(self.sections.chunks_mut(BATCH).collect(), self.effort, |sections| {
            for section in sections.iter_mut().filter(|section| section.is_live) {
                let (file, name) = (self.files[section.file], Head::of(section.name));
                let is_named =
                    |(head, glob, ..): &&(Head, Glob, _, _)| head.may_start(name) && glob.matches(section.name);
                let mut candidates = patterns.iter().filter(is_named);
                if let Some(&(.., rule, output)) =
                    candidates.find(|(.., rule, _)| rule.pattern_for(section, file).is_some())
                {
                    (section.rule, section.output) = (Some(rule.number), output);
                    (section.is_kept, section.is_live) = (rule.keeps, output.is_some());
                }
            }
        });
        for index in 0..self.sections.len() {
            if self.sections[index].link.is_some_and(|owner| !self.sections[owner].is_live) {
                self.sections[index].is_live = false;
            }
        }
    }

    /// `ONLY_IF_RO` and `ONLY_IF_RW`
    fn meets_condition(&self, rule: &OutputRule) -> bool {
        let is_taken = |section: &InputSection| {
            section.is_live && rule.input_rules().any(|it| it.pattern_for(section, self.files[section.file]).is_some())
        };
        let is_writable = || self.sections.iter().any(|section| section.flags & SHF_WRITE != 0 && is_taken(section));
        rule.only_if_writable.is_none_or(|wanted| wanted == is_writable())
    }

    /// Fills the output sections with the inputs that are still alive.
    pub(in crate::link) fn gather_sections(&mut self) -> Result<()> {
        let mut ids: Vec<_> =
            (0..self.sections.len()).map(SectionId::new).filter(|&id| self.sections[id].is_live).collect();
        ids.sort_by_key(|&id| self.sections[id].file);
        let (mut by_rule, mut orphans) = (vec![Vec::new(); self.script.input_rule_count as usize], Vec::new());
        for id in ids {
            self.sections[id].rule.map_or(&mut orphans, |number| &mut by_rule[number as usize]).push(id);
        }
        for id in (0..self.layout.outputs.len()).map(OutputId::new) {
            for command in &self.layout.outputs[id].rule.body {
                let Command::Inputs(rule) = command else {
                    self.layout.outputs[id].items.push(Item::Command(command));
                    continue;
                };
                let mut members = std::mem::take(&mut by_rule[rule.number as usize]);
                self.sort(rule, &mut members);
                let output = &mut self.layout.outputs[id];
                members.iter().for_each(|&member| output.absorb(&self.sections[member]));
                output.items.push(Item::Sections(members));
            }
            let output = &mut self.layout.outputs[id];
            if output.rule.has_data() && matches!(output.kind, SHT_NULL | SHT_NOBITS) {
                output.absorb_own(SHT_PROGBITS, SHF_ALLOC);
            }
        }
        self.place_orphans(orphans)?;
        // A section that is only a gap attracts no orphans.
        for output in self.layout.outputs.iter_mut().filter(|it| it.kind == SHT_NULL && it.rule.moves_dot()) {
            output.absorb_own(SHT_NOBITS, SHF_ALLOC | SHF_WRITE);
        }
        if self.options.has_writable_code && self.options.product != Product::Relocatable {
            self.layout.outputs.iter_mut().filter(|it| it.name == b".text").for_each(|it| it.flags |= SHF_WRITE);
        }
        Ok(())
    }

    /// Sections that an unsorted pattern matched stay where they are.
    fn sort(&self, rule: &InputRule, members: &mut [SectionId]) {
        let file = |id: SectionId| self.files[self.sections[id].file];
        let keys = rule.sections.iter().map(|pattern| &pattern.sort).find(|keys| !keys.is_empty());
        if let Some(keys) = keys {
            let is_sorted = |id| rule.pattern_for(&self.sections[id], file(id)).is_some_and(|it| !it.sort.is_empty());
            let mut sorted: Vec<_> = members.iter().copied().filter(|&id| is_sorted(id)).collect();
            sorted.sort_by(|&left, &right| {
                let orders = keys.iter().map(|key| key.compare(&self.sections[left], &self.sections[right]));
                orders.fold(Ordering::Equal, Ordering::then)
            });
            members.iter_mut().filter(|id| is_sorted(**id)).zip(sorted).for_each(|(slot, id)| *slot = id);
        }
        if rule.sorts_files {
            members.sort_by_key(|&id| (file(id).archive.unwrap_or(file(id).name), file(id).name));
        }
    }
}
