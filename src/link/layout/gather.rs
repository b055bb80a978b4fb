//! Lists each output section's contents in order, and works out its kind and flags from them.

use std::cmp::Ordering;

use anyhow::Result;

use super::orphan::place_orphans;
use super::{Item, Layout, OutputSection};
use crate::link::Program;
use crate::link::script::{Command, InputRule, OutputKind, SortKey};
use crate::link::section::{FileId, InputSection};
use crate::object::SectionId;
use crate::object::elf::names::*;

/// The flags that an output section has if any of its inputs does.
const INHERITED_FLAGS: u64 = SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_TLS;
/// The flags that an output section has only if all its inputs agree on them.
const MERGE_FLAGS: u64 = SHF_MERGE | SHF_STRINGS;
/// The priority of constructors with no number in their section's name.
const LAST_PRIORITY: u32 = 65535;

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
        let sharable = section.flags & MERGE_FLAGS;
        if self.kind == SHT_NULL {
            self.kind = section.kind;
            self.entry_size = section.entry_size;
            self.flags |= sharable;
        } else if self.entry_size != section.entry_size || self.flags & MERGE_FLAGS != sharable {
            self.entry_size = 0;
            self.flags &= !MERGE_FLAGS;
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

/// Fills the output sections with the inputs that are still alive.
pub fn gather_sections(program: &mut Program, layout: &mut Layout) -> Result<()> {
    let mut ids: Vec<_> = program.live_sections().map(|(id, _)| id).collect();
    let rank = |file: FileId| (Some(file) != program.startup_file, file);
    ids.sort_by_key(|&id| rank(program.sections[id].file));
    let mut by_rule = vec![Vec::new(); program.script.input_rule_count as usize];
    let mut orphans = Vec::new();
    for id in ids {
        match program.sections[id].rule {
            Some(number) => by_rule[number as usize].push(id),
            None => orphans.push(id),
        }
    }
    for output in &mut layout.outputs {
        for command in &output.rule.body {
            let Command::Inputs(rule) = command else {
                output.items.push(Item::Command(command));
                continue;
            };
            let mut members = std::mem::take(&mut by_rule[rule.number as usize]);
            sort_members(program, rule, &mut members);
            for &member in &members {
                output.absorb(&program.sections[member]);
            }
            output.items.push(Item::Sections(members));
        }
        if output.rule.has_data() && matches!(output.kind, SHT_NULL | SHT_NOBITS) {
            output.absorb_own(SHT_PROGBITS, SHF_ALLOC);
        }
    }
    place_orphans(program, layout, orphans)?;
    for output in &mut layout.outputs {
        // A section that is only a gap gets its kind this late, so that it attracts no orphans.
        if output.kind == SHT_NULL && output.rule.moves_dot() {
            output.absorb_own(SHT_NOBITS, SHF_ALLOC | SHF_WRITE);
        }
        if output.name == b".text" && program.options.has_writable_code && !program.options.is_partial() {
            output.flags |= SHF_WRITE;
        }
    }
    Ok(())
}

/// Sections that an unsorted pattern matched stay where they are.
fn sort_members(program: &Program, rule: &InputRule, members: &mut [SectionId]) {
    let sections = &program.sections;
    let file_of = |id: SectionId| program.files[sections[id].file];
    if let Some(keys) = rule.sections.iter().map(|pattern| &pattern.sort).find(|keys| !keys.is_empty()) {
        let is_sorted =
            |id| rule.pattern_for(&sections[id], file_of(id)).is_some_and(|pattern| !pattern.sort.is_empty());
        let places: Vec<usize> = (0..members.len()).filter(|&place| is_sorted(members[place])).collect();
        let mut sorted: Vec<_> = places.iter().map(|&place| members[place]).collect();
        sorted.sort_by(|&left, &right| {
            let orders = keys.iter().map(|key| key.compare(&sections[left], &sections[right]));
            orders.fold(Ordering::Equal, Ordering::then)
        });
        for (place, id) in places.into_iter().zip(sorted) {
            members[place] = id;
        }
    }
    if rule.sorts_files {
        members.sort_by_key(|&id| {
            let file = file_of(id);
            (file.archive.unwrap_or(file.name), file.name)
        });
    }
}
