//! The fourth phase: finds what the relocations need, and sizes the sections that the linker makes for that.

pub mod dynamic;
pub mod got;
mod hash;
mod packed;
pub mod plt;
mod scanner;
mod side_tables;
pub mod tables;
mod versions;

use anyhow::Result;

use super::fault::report_faults;
use super::layout::draft::Draft;
use super::live::Live;
use super::live::eh_frame::Frames;
use super::symbol::Definition;
use super::{BuildId, Program, Synthetic};
use crate::object::elf::Note;
use crate::object::elf::names::*;
use dynamic::Dynamic;
use scanner::{Findings, scan_relocations};
use tables::Tables;

/// Every relocation is relaxed, and has the GOT slot, PLT entry or dynamic relocation that it needs. Every synthetic
/// section but `.dynamic` has its size, and those that need no addresses have their contents.
pub struct Scanned<'p> {
    pub program: &'p mut Program,
    pub draft: Draft,
    pub frames: Frames,
    pub tables: Tables,
    pub dynamic: Dynamic,
}

impl<'p> Scanned<'p> {
    pub fn new(live: Live<'p>) -> Result<Self> {
        let Live { program, versions, draft, frames } = live;
        let mut tables = Tables::new(program);
        let mut dynamic = Dynamic::default();
        if !program.options.is_partial() {
            let (needs, Findings { sites, faults, uses_got_base }) = scan_relocations(program);
            needs.for_each(|symbol, need| tables.provide(program, symbol, need));
            report_faults(program, faults)?;
            tables.add_sites(program, sites, &draft);
            tables.finish(program, uses_got_base);
            if program.options.has_frame_header {
                program.synthetic_mut(Synthetic::FrameHeader).size = frames.header_size();
            }
        }
        if program.is_dynamic() {
            name_interpreter(program);
            dynamic = Dynamic::new(program, &versions);
            // This keeps the section alive. Its true size depends on which output sections there will be.
            program.synthetic_mut(Synthetic::Dynamic).size = 1;
        }
        make_notes(program);
        drop_empty_synthetic_sections(program, &tables);
        Ok(Self { program, draft, frames, tables, dynamic })
    }
}

fn name_interpreter(program: &mut Program) {
    if !program.options.is_library() && !program.options.omits_interpreter {
        let path = program.options.interpreter.unwrap_or(program.arch.interpreter.as_bytes());
        program.synthetic_mut(Synthetic::Interpreter).set_data([path, b"\0"].concat());
    }
}

fn make_notes(program: &mut Program) {
    let id = match &program.options.build_id {
        BuildId::None => Vec::new(),
        // The writer of the file fills it in.
        BuildId::Hash(size) => vec![0; *size],
        BuildId::Given(bytes) => bytes.clone(),
    };
    if !id.is_empty() {
        let note = Note { owner: Note::GNU, kind: NT_GNU_BUILD_ID, description: &id };
        program.synthetic_mut(Synthetic::BuildId).set_data(note.encode());
    }
    if let Some(json) = program.options.package_metadata {
        let mut description = json.to_vec();
        description.resize((json.len() + 1).next_multiple_of(4), 0);
        let note = Note { owner: Note::FREEDESKTOP, kind: NT_FDO_PACKAGING_METADATA, description: &description };
        program.synthetic_mut(Synthetic::Package).set_data(note.encode());
    }
    // Only a loader of ELF files could find the properties.
    if program.options.writes_elf() {
        let note = program.properties.encode(program.arch.machine().class);
        program.synthetic_mut(Synthetic::Properties).set_data(note);
    }
}

fn drop_empty_synthetic_sections(program: &mut Program, tables: &Tables) {
    for id in program.synthetic.all() {
        // The copy of a variable with no size still needs an address.
        let has_copies = tables.copies.iter().any(|&copy| program.symbols[copy].definition == Definition::Section(id));
        let section = &mut program.sections[id];
        section.is_live &= section.size != 0 || has_copies;
    }
}
