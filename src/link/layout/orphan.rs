//! Places the sections that the script does not mention: with their namesakes, or else after their own kind.

use anyhow::Result;
use hashbrown::{HashMap, HashSet};

use super::{Item, Layout, OutputSection, Step};
use crate::diag::text;
use crate::id::Id;
use crate::link::script::{Assignment, Command, OutputRule};
use crate::link::section::InputSection;
use crate::link::{Name, OrphanPolicy, OutputId, Program, fail_with};
use crate::object::elf::names::*;
use crate::object::{SectionId, is_debug_section};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Category {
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

impl Category {
    fn of(section: &InputSection) -> Self {
        match section.kind {
            _ if !section.is_allocated() && is_debug_section(section.name) => Self::Debug,
            _ if !section.is_allocated() => Self::Comments,
            SHT_NOTE => Self::Notes,
            _ if section.flags & SHF_TLS != 0 => Self::ThreadLocal,
            SHT_NOBITS => Self::Zeros,
            _ if section.flags & SHF_WRITE != 0 => Self::Data,
            SHT_REL | SHT_RELA | SHT_RELR => Self::Relocations,
            _ if section.flags & SHF_EXECINSTR != 0 => Self::Code,
            _ => Self::Constants,
        }
    }

    /// The section that orphans of this category follow, if the script has it.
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

pub fn place_orphans(program: &mut Program, layout: &mut Layout, orphans: Vec<SectionId>) -> Result<()> {
    report_orphans(program, &orphans)?;
    let mut by_name = HashMap::<Name, Vec<OutputId>>::new();
    for (index, output) in layout.outputs.iter().enumerate() {
        by_name.entry(output.name).or_default().push(OutputId::new(index));
    }
    let is_partial = program.options.is_partial();
    let mut grouped = HashSet::<SectionId>::new();
    if is_partial {
        grouped.extend(program.groups.iter().flat_map(|group| &group.sections));
    }
    let mut last_of_category = HashMap::new();
    for id in orphans {
        let section = &program.sections[id];
        // A later link must still be able to drop such a section on its own.
        let is_optional = is_partial && (section.link.is_some() || grouped.contains(&id));
        let stays_apart = is_optional || program.options.separates_orphans || program.options.is_unique(section);
        let suits = |output: &OutputSection| output.kind == SHT_NULL || output.is_allocated() == section.is_allocated();
        let namesakes = by_name.entry(output_name(section)).or_default();
        let home = match namesakes.iter().find(|&&namesake| !stays_apart && suits(&layout.outputs[namesake])) {
            Some(&namesake) => namesake,
            None => {
                let new = add_output(program, layout, section, &mut last_of_category);
                if !stays_apart {
                    namesakes.push(new);
                }
                new
            }
        };
        let output = &mut layout.outputs[home];
        output.absorb(section);
        match output.items.last_mut() {
            Some(Item::Sections(members)) => members.push(id),
            _ => output.items.push(Item::Sections(vec![id])),
        }
        program.sections[id].output = Some(home);
    }
    Ok(())
}

fn output_name(orphan: &InputSection) -> Name {
    match orphan.name {
        b"COMMON" => b".bss",
        b".tcommon" => b".tbss",
        name => name,
    }
}

/// `--orphan-handling`
fn report_orphans(program: &Program, orphans: &[SectionId]) -> Result<()> {
    let complaints = orphans.iter().map(|&id| {
        let section = &program.sections[id];
        format!("the script does not place '{}' of {}", text(output_name(section)), program.files[section.file])
    });
    match program.options.orphans {
        OrphanPolicy::Place => {}
        OrphanPolicy::Warn => {
            for complaint in complaints {
                program.warn(complaint);
            }
        }
        OrphanPolicy::Error => fail_with(complaints.collect())?,
    }
    Ok(())
}

/// Makes an output section for an orphan. It takes the regions and segments of the section that it follows.
fn add_output(
    program: &Program,
    layout: &mut Layout,
    orphan: &InputSection,
    last_of_category: &mut HashMap<Category, OutputId>,
) -> OutputId {
    let category = Category::of(orphan);
    let mut rule = OutputRule { name: output_name(orphan), is_orphan: true, ..OutputRule::default() };
    let mut step = layout.steps.len();
    if category != Category::Debug && !program.options.is_partial() {
        let leader = || category.leaders().iter().find_map(|name| layout.find(name.as_bytes()));
        let after =
            last_of_category.get(&category).copied().or_else(leader).or_else(|| most_like(program, layout, orphan));
        if let Some(after) = after {
            let model = layout.outputs[after].rule;
            rule.region = model.region;
            rule.load_region = model.load_region;
            rule.segments = model.segments.clone();
        }
        if after.is_some() || category != Category::Comments {
            step = step_after(layout, after);
        }
    }
    let id = OutputId::push(&mut layout.outputs, OutputSection::new(Box::leak(Box::new(rule))));
    layout.steps.insert(step, Step::Output(id));
    last_of_category.insert(category, id);
    id
}

/// Stands for having contents, among the section flags.
const CONTENTS: u64 = 1 << 63;
/// The flags by which sections count as alike.
const ALL_TRAITS: u64 = CONTENTS | SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_TLS;

fn traits_of(kind: u32, flags: u64) -> u64 {
    let contents = if kind == SHT_NOBITS { 0 } else { CONTENTS };
    (flags & ALL_TRAITS & !CONTENTS) | contents
}

/// A section passes this test if it agrees with `traits` in the bits of `mask`.
#[derive(Clone, Copy)]
struct Likeness {
    traits: u64,
    mask: u64,
}

/// What the section that an orphan follows must have in common with it, from the best match to the worst.
fn likenesses(orphan: &InputSection) -> Vec<Likeness> {
    let own = traits_of(orphan.kind, orphan.flags);
    let alike_in = |mask| Likeness { traits: own, mask };
    let with_contents = |mask| Likeness { traits: own | CONTENTS, mask };
    let mut tests = vec![alike_in(ALL_TRAITS)];
    tests.push(match Category::of(orphan) {
        _ if orphan.is_code() => alike_in(ALL_TRAITS & !SHF_WRITE),
        Category::Code | Category::Constants | Category::Relocations | Category::Notes => {
            alike_in(ALL_TRAITS & !SHF_EXECINSTR)
        }
        Category::ThreadLocal => with_contents(CONTENTS | SHF_ALLOC | SHF_TLS),
        Category::Data => alike_in(CONTENTS | SHF_ALLOC),
        Category::Zeros | Category::Comments | Category::Debug => alike_in(SHF_ALLOC),
    });
    if own & SHF_TLS != 0 {
        tests.push(with_contents(CONTENTS | SHF_ALLOC));
    }
    tests
}

/// The last output section with the same flags, or else the last of those that usually come earlier.
fn most_like(program: &Program, layout: &Layout, orphan: &InputSection) -> Option<OutputId> {
    let best_among = |is_eligible: &dyn Fn(&OutputSection) -> bool| {
        likenesses(orphan).into_iter().find_map(|Likeness { traits, mask }| {
            layout.steps.iter().rev().filter_map(Step::as_output).find(|&id| {
                let output = &layout.outputs[id];
                is_eligible(output) && traits_of(output.kind, output.flags) & mask == traits & mask
            })
        })
    };
    // To GNU ld, only inputs give a section its kind, and not `NOLOAD` or the script's own data.
    let has_same_kind = |output: &OutputSection| {
        output.members().next().is_some_and(|first| program.sections[first].kind == orphan.kind)
    };
    if orphan.flags & SHF_TLS == 0
        && let Some(best) = best_among(&has_same_kind)
    {
        return Some(best);
    }
    best_among(&|output| output.kind != SHT_NULL)
}

/// Where among the steps an orphan goes that follows the section `after`, or that comes first of all.
///
/// Symbols that follow a section are taken to mark its end, and an assignment to `.` to prepare the next one.
fn step_after(layout: &Layout, after: Option<OutputId>) -> usize {
    let steps = &layout.steps;
    let previous = after.and_then(|after| steps.iter().rposition(|step| step.as_output() == Some(after)));
    // The first assignment of all sets the start of the image.
    let mut skips_next_move = after.is_none();
    let mut first_move = None;
    for (index, &step) in steps.iter().enumerate().skip(previous.map_or(0, |previous| previous + 1)) {
        match step {
            Step::Command(Command::Assign(Assignment { symbol: None, .. })) => {
                if !skips_next_move && first_move.is_none() {
                    first_move = Some(index);
                }
                skips_next_move = false;
            }
            Step::Command(Command::Output(_)) => return first_move.unwrap_or(index),
            Step::Command(_) => {}
            Step::Output(id) => {
                let next = &layout.outputs[id];
                return first_move.filter(|_| next.is_allocated() || next.kind == SHT_NULL).unwrap_or(index);
            }
        }
    }
    steps.len()
}
