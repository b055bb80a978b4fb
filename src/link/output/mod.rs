//! The last phase: gives the linker's own sections their contents. Nothing changes after that, and the writers in
//! `image` ask the finished link for what their formats hold.

mod emit;
mod map;
mod partial;
mod relocate;
mod symbols;

pub use emit::{EmittedRelocation, Referent};

use anyhow::Result;

use super::layout::dynamic_section::encode_dynamic_section;
use super::layout::{Layout, Placed};
use super::live::eh_frame::Frames;
use super::scan::dynamic::Dynamic;
use super::scan::tables::Tables;
use super::{Name, OutputId, Program, Synthetic, script, trace};
use crate::object;
use crate::object::elf::names::*;
use crate::object::{Object, SymbolId};
use emit::keep_relocated_symbols;
use symbols::dynamic_symbol_table;

/// A finished link.
pub struct Link<'p> {
    pub program: &'p Program,
    pub layout: Layout,
    frames: Frames,
    tables: Tables,
    dynamic: Dynamic,
}

/// The entry symbol is not defined.
pub struct MissingEntry {
    pub name: Name,
    /// Where the program starts instead.
    pub fallback: u64,
}

impl<'p> Link<'p> {
    pub(super) fn new(mut placed: Placed<'p>) -> Self {
        fill_synthetic_sections(&mut placed);
        let Placed { program, layout, frames, tables, dynamic } = placed;
        if program.options.emits_relocations {
            keep_relocated_symbols(program, &tables);
        }
        Self { program, layout, frames, tables, dynamic }
    }

    /// Fills each buffer, which is zeroed and as large as its section.
    pub fn render(&self, targets: Vec<(OutputId, &mut [u8])>) -> Result<()> {
        relocate::render(self, targets)
    }

    /// The contents of `.symtab`, local symbols first.
    pub fn symbol_table(&self) -> impl Iterator<Item = (SymbolId, object::Symbol<'static>)> {
        symbols::symbol_table(self.program, &self.layout)
    }

    /// `--emit-relocs`: a table for each section of the output that has any relocations.
    pub fn emitted_relocations(&self) -> Vec<(OutputId, Vec<EmittedRelocation>)> {
        emit::emitted_relocations(self.program, &self.layout, &self.tables)
    }

    /// `-r`: each section has its position in the layout as its id.
    pub fn to_object(&self) -> Result<Object<'static>> {
        partial::to_object(self)
    }

    /// `-Map`
    pub fn map(&self) -> String {
        trace::archive_members(self.program) + &map::LinkMap::new(self.program, &self.layout).to_string()
    }

    /// `--print-memory-usage`
    pub fn memory_usage(&self) -> String {
        map::memory_usage(&self.layout)
    }

    /// `--cref`
    pub fn cross_references(&self) -> String {
        trace::cross_references(self.program)
    }

    pub fn address_named(&self, name: &[u8]) -> Option<u64> {
        self.program.symbols.find_defined(name).map(|id| self.program.symbols[id].address)
    }

    pub fn entry(&self) -> Result<u64, MissingEntry> {
        let program = self.program;
        if let Some(id) = program.entry_symbol() {
            return Ok(program.symbols[id].address);
        }
        let name = program.options.entry.or(program.script.entry);
        if let Some(address) = name.and_then(script::number) {
            return Ok(address);
        }
        if program.options.is_library() {
            return Ok(0);
        }
        let code = self.layout.find(b".text").map_or(0, |text| self.layout.outputs[text].address);
        match name {
            Some(name) => Err(MissingEntry { name, fallback: code }),
            None => Ok(code),
        }
    }

    /// The `sh_link`, as a section, and the `sh_info` of an output section.
    pub fn section_links(&self, id: OutputId) -> (Option<OutputId>, u32) {
        let symbols = self.program.home_of(Synthetic::Symbols);
        let strings = self.program.home_of(Synthetic::Strings);
        let sections = &self.program.sections;
        let output = &self.layout.outputs[id];
        match output.kind {
            SHT_HASH | SHT_GNU_HASH | SHT_GNU_VERSYM | SHT_REL | SHT_RELA => (symbols, 0),
            SHT_DYNSYM => (strings, 1),
            SHT_DYNAMIC => (strings, 0),
            SHT_GNU_VERDEF => (strings, self.dynamic.definition_count),
            SHT_GNU_VERNEED => (strings, self.dynamic.need_count),
            _ => (output.members().find_map(|member| sections[sections[member].link?].output), 0),
        }
    }
}

fn fill_synthetic_sections(placed: &mut Placed) {
    let Placed { program, layout, frames, tables, dynamic } = placed;
    let relocations = tables.relocations(program, layout.tls);
    fill(program, Synthetic::Relocations, |program| dynamic.encode_relocations(program.arch, &relocations.general));
    for &table in &tables.side_tables {
        let data = dynamic.encode_relocations(program.arch, &tables.relocations_in(table, program));
        program.sections[table].set_data(data);
    }
    fill(program, Synthetic::PltRelocations, |program| dynamic.encode_relocations(program.arch, &relocations.of_plt));
    fill(program, Synthetic::PackedRelocations, |program| tables.packed.contents(program));
    fill(program, Synthetic::Symbols, |program| dynamic_symbol_table(program, layout, dynamic));
    fill(program, Synthetic::Plt, |program| tables.plt.contents(program));
    fill(program, Synthetic::SecondPlt, |program| tables.plt.second_contents(program));
    fill(program, Synthetic::FrameHeader, |program| frames.header(program, layout));
    fill(program, Synthetic::Dynamic, |program| encode_dynamic_section(program, layout, tables, dynamic));
    fill(program, Synthetic::Got, |program| tables.got.contents(program, layout.tls));
    fill(program, Synthetic::GotPlt, |program| tables.plt.slot_contents(program));
}

/// Does nothing if the section is not in the output.
fn fill(program: &mut Program, which: Synthetic, contents: impl FnOnce(&Program) -> Vec<u8>) {
    if program.home_of(which).is_some() {
        let data = contents(program);
        assert_eq!(data.len() as u64, program.size_of(which), "a synthetic section keeps its size");
        program.synthetic_mut(which).set_data(data);
    }
}
