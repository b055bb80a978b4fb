//! `--emit-relocs`: lists the relocations that were applied, for tools that move the image later, as Linux's does.
//!
//! They describe the code as it was written out, so an access that was relaxed has the relocation of its new form.

use hashbrown::HashMap;

use crate::link::arch::NO_RELOCATION;
use crate::link::layout::Layout;
use crate::link::scan::tables::Tables;
use crate::link::symbol::{Definition, NULL, Traits};
use crate::link::{OutputId, Program};
use crate::object::elf::names::*;
use crate::object::{Relocation, SectionId, SymbolId};

/// What an emitted relocation is against.
#[derive(Clone, Copy)]
pub enum Referent {
    Nothing,
    /// The section at this position in the layout's order.
    Section(usize),
    Symbol(SymbolId),
}

pub struct EmittedRelocation {
    pub address: u64,
    pub kind: u32,
    pub referent: Referent,
    pub addend: i64,
}

/// The relocations that were left to the loader, by their places. Their sections hold only stand-ins for them.
type Deferred = HashMap<(SectionId, u64), Relocation>;

fn deferred_relocations(tables: &Tables) -> Deferred {
    tables.sites.iter().map(|site| ((site.section, site.relocation.offset), site.relocation)).collect()
}

fn applied_relocations(program: &Program, section: SectionId, deferred: &Deferred) -> Vec<Relocation> {
    let mut applied = Vec::new();
    for stored in program.sections[section].relocations.iter().filter(|relocation| relocation.kind != NO_RELOCATION) {
        let relocation = match stored.symbol {
            NULL => deferred.get(&(section, stored.offset)).unwrap_or(stored),
            _ => stored,
        };
        if !matches!(program.symbols[relocation.symbol].definition, Definition::Discarded(_)) {
            applied.push(*relocation);
        }
    }
    applied
}

/// Keeps in `.symtab` each symbol that a relocation names.
pub fn keep_relocated_symbols(program: &mut Program, tables: &Tables) {
    let deferred = deferred_relocations(tables);
    let live: Vec<_> = program.live_sections().map(|(id, _)| id).collect();
    for section in live {
        for relocation in applied_relocations(program, section, &deferred) {
            program.symbols[relocation.symbol].traits |= Traits::IN_EMITTED_RELOCATION;
        }
    }
}

pub fn emitted_relocations(
    program: &Program,
    layout: &Layout,
    tables: &Tables,
) -> Vec<(OutputId, Vec<EmittedRelocation>)> {
    let deferred = deferred_relocations(tables);
    let mut all = Vec::new();
    for (id, output) in layout.present().filter(|(_, output)| output.has_contents()) {
        let mut table = Vec::new();
        for member in output.members() {
            for relocation in applied_relocations(program, member, &deferred) {
                table.push(emit(program, layout, member, relocation));
            }
        }
        if !table.is_empty() {
            all.push((id, table));
        }
    }
    all
}

fn emit(program: &Program, layout: &Layout, section: SectionId, relocation: Relocation) -> EmittedRelocation {
    let address = program.sections[section].address.wrapping_add(relocation.offset);
    let private = program.arch.private_kinds.iter().find(|(private, _)| *private == relocation.kind);
    let kind = private.map_or(relocation.kind, |&(_, public)| public);
    let symbol = &program.symbols[relocation.symbol];
    if !symbol.name.is_empty() && symbol.kind != STT_SECTION {
        let referent = Referent::Symbol(relocation.symbol);
        return EmittedRelocation { address, kind, referent, addend: relocation.addend };
    }
    let position = program.output_of(symbol).and_then(|output| layout.position_near(output));
    let start = position.map_or(0, |position| layout.outputs[layout.order[position]].address);
    let addend = program.target_address(relocation).wrapping_sub(start) as i64;
    EmittedRelocation { address, kind, referent: position.map_or(Referent::Nothing, Referent::Section), addend }
}
