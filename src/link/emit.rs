//! `--emit-relocs`: lists the relocations that were applied, for tools that move the image later, as Linux's does.
//!
//! They describe the code as it was written out, so an access that was relaxed has the relocation of its new form.

use hashbrown::HashMap;

use super::arch::NO_RELOCATION;
use super::symbol::{Definition, NULL, Traits};
use super::{Link, OutputId};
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

impl Link {
    fn deferred_relocations(&self) -> Deferred {
        self.tables.sites.iter().map(|site| ((site.section, site.relocation.offset), site.relocation)).collect()
    }

    fn applied_relocations(&self, section: SectionId, deferred: &Deferred) -> impl Iterator<Item = Relocation> {
        let applied = self.sections[section].relocations.iter().filter(|relocation| relocation.kind != NO_RELOCATION);
        let original = move |&relocation: &Relocation| match relocation.symbol {
            NULL => deferred.get(&(section, relocation.offset)).copied().unwrap_or(relocation),
            _ => relocation,
        };
        let is_dropped = |id: SymbolId| matches!(self.symbols[id].definition, Definition::Discarded(_));
        applied.map(original).filter(move |relocation| !is_dropped(relocation.symbol))
    }

    /// Keeps in `.symtab` each symbol that a relocation names.
    pub(super) fn keep_relocated_symbols(&mut self) {
        let deferred = self.deferred_relocations();
        let relocations = self.live_sections().flat_map(|(id, _)| self.applied_relocations(id, &deferred));
        let used: Vec<_> = relocations.map(|relocation| relocation.symbol).collect();
        for id in used {
            self.symbols[id].traits |= Traits::IN_EMITTED_RELOCATION;
        }
    }

    /// For each section of the output that has any.
    pub fn emitted_relocations(&self) -> Vec<(OutputId, Vec<EmittedRelocation>)> {
        let deferred = self.deferred_relocations();
        let mut tables = Vec::new();
        for (id, output) in self.layout.present().filter(|(_, output)| output.has_contents()) {
            let mut table = Vec::new();
            for member in output.members() {
                table.extend(self.applied_relocations(member, &deferred).map(|it| self.emit(member, it)));
            }
            if !table.is_empty() {
                tables.push((id, table));
            }
        }
        tables
    }

    fn emit(&self, section: SectionId, relocation: Relocation) -> EmittedRelocation {
        let address = self.sections[section].address.wrapping_add(relocation.offset);
        let private = self.arch.private_kinds.iter().find(|(private, _)| *private == relocation.kind);
        let kind = private.map_or(relocation.kind, |&(_, public)| public);
        let symbol = &self.symbols[relocation.symbol];
        if !symbol.name.is_empty() && symbol.kind != STT_SECTION {
            let referent = Referent::Symbol(relocation.symbol);
            return EmittedRelocation { address, kind, referent, addend: relocation.addend };
        }
        let position = self.output_of(symbol).and_then(|output| self.layout.position_near(output));
        let start = position.map_or(0, |position| self.layout.outputs[self.layout.order[position]].address);
        let addend = self.target_address(relocation).wrapping_sub(start) as i64;
        EmittedRelocation { address, kind, referent: position.map_or(Referent::Nothing, Referent::Section), addend }
    }
}
