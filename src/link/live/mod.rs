//! The third phase: decides which input sections reach the output, and which of their bytes.

mod constructors;
pub mod eh_frame;
mod gc;
mod merge;

use anyhow::Result;

use super::layout::draft::Draft;
use super::resolve::Resolved;
use super::resolve::version::Version;
use super::section::InputSection;
use super::symbol::Definition;
use super::warning::warn_of_uses;
use super::{BATCH, Program};
use crate::host::threads;
use crate::object::Relocation;
use constructors::reverse_old_constructors;
use eh_frame::{FrameRecords, Frames};
use gc::{collect_garbage, keep_for_final_link};
use merge::merge_constants;

/// Each section is either dead, or has its final contents but for relocation. No symbol is defined in a dead one.
pub struct Live<'p> {
    pub program: &'p mut Program,
    pub versions: Vec<Version>,
    pub draft: Draft,
    pub frames: Frames,
}

impl<'p> Live<'p> {
    pub fn new(resolved: Resolved<'p>) -> Result<Self> {
        let Resolved { program, notices, versions } = resolved;
        let draft = Draft::new(program);
        let mut frames = Frames::default();
        if !program.options.is_partial() {
            reverse_old_constructors(program, &draft)?;
            frames = drop_unused(program)?;
            merge_constants(program);
            warn_of_uses(program, notices);
        } else if program.options.collects_garbage {
            keep_for_final_link(program)?;
            frames = drop_unused(program)?;
        } else {
            forget_dead_definitions(program);
        }
        Ok(Self { program, versions, draft, frames })
    }
}

/// Collects the garbage if that is asked for, and drops the unwind records of all dead code.
fn drop_unused(program: &mut Program) -> Result<Frames> {
    drop_unplaced_frames(program);
    let records = FrameRecords::split(program)?;
    if program.options.collects_garbage {
        collect_garbage(program, &records);
    }
    forget_dead_definitions(program);
    Ok(records.prune(program))
}

/// As in GNU ld, unwind tables are garbage if neither the script nor the program names them. A ROM has no room to spare.
fn drop_unplaced_frames(program: &mut Program) {
    let options = &program.options;
    if !options.collects_garbage || options.is_partial() || options.has_frame_header {
        return;
    }
    let is_unplaced = |section: &InputSection| section.rule.is_none() && section.name == b".eh_frame";
    let leads_to_frames = |relocation: &Relocation| matches!(program.symbols[relocation.symbol].definition, Definition::Section(id) if is_unplaced(&program.sections[id]));
    let others = program.sections.iter().filter(|section| section.is_live && !is_unplaced(section));
    if program.sections.iter().any(is_unplaced) && !others.flat_map(|section| &section.relocations).any(leads_to_frames)
    {
        for section in program.sections.iter_mut().filter(|section| is_unplaced(section)) {
            section.is_live = false;
        }
    }
}

fn forget_dead_definitions(program: &mut Program) {
    let batches = program.symbols.all.chunks_mut(BATCH).collect();
    threads::map(batches, program.effort, |symbols| {
        for symbol in symbols {
            if let Definition::Section(section) = symbol.definition
                && !program.sections[section].is_live
            {
                symbol.definition = Definition::Discarded(section);
            }
        }
    });
}
