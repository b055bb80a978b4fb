//! `-r`: turns a layout back into one object, with its relocations still to be applied.

use anyhow::Result;

use super::section::InputSection;
use super::symbol::{self, Definition, NULL};
use super::{Link, OutputId, StripLocals};
use crate::id::Id;
use crate::object::elf::names::*;
use crate::object::{Binding, Group, Object, Place, Relocation, Section, SectionId, Symbol, SymbolId};

impl Link {
    /// Each section has its position as its id, and so has its section symbol.
    pub fn to_object(&self) -> Result<Object<'static>> {
        let section_symbol =
            |index| Symbol { place: Place::Section(SectionId::new(index)), kind: STT_SECTION, ..Symbol::default() };
        let mut symbols: Vec<_> = (0..self.layout.order.len()).map(section_symbol).collect();
        let null = SymbolId::push(&mut symbols, Symbol::default());
        // For each of the link's symbols: the new one, and what to add to addends.
        let mut renumbered = vec![(null, 0); self.symbols.all.len()];
        let is_needed = self.needed_symbols();
        for (index, (symbol, new)) in self.symbols.all.iter().zip(&mut renumbered).enumerate().skip(NULL.index() + 1) {
            if !is_needed[index] && self.is_dispensable(symbol) {
                continue;
            }
            let mut shown = self.output_symbol(symbol);
            if let Place::Section(position) = shown.place {
                shown.value =
                    shown.value.wrapping_sub(self.layout.outputs[self.layout.order[position.index()]].address);
            }
            *new = match (shown.place, symbol.binding) {
                (Place::Section(position), _) if symbol.kind == STT_SECTION => {
                    (SymbolId(position.0), shown.value as i64)
                }
                (Place::Undefined, Binding::Local) => continue,
                _ if symbol.name.is_empty() && matches!(symbol.definition, Definition::Computed(_)) => continue,
                _ => (SymbolId::push(&mut symbols, shown), 0),
            };
        }
        let mut sections: Vec<_> = self.layout.order.iter().map(|&id| self.partial_section(id, &renumbered)).collect();
        let buffers = sections.iter_mut().map(|section| section.data.to_mut().as_mut_slice());
        self.render(self.layout.order.iter().copied().zip(buffers).filter(|(_, buffer)| !buffer.is_empty()).collect())?;
        let groups = self.groups.iter().map(|group| Group {
            signature: renumbered[group.signature.index()].0,
            is_comdat: group.is_comdat,
            sections: group.sections.iter().filter_map(|&member| self.partial_id(member)).collect(),
        });
        let groups = groups.filter(|group| !group.sections.is_empty()).collect();
        Ok(Object { arch: self.arch.arch, flags: self.machine_flags(), sections, symbols, groups })
    }

    /// Even a partial link applies such a relocation, since no later one could tell what it was about.
    pub(super) fn describes_dropped_code(&self, section: &InputSection, relocation: Relocation) -> bool {
        !section.is_allocated() && matches!(self.symbols[relocation.symbol].definition, Definition::Discarded(_))
    }

    /// For each symbol: whether a relocation, a group or a flag names it.
    fn needed_symbols(&self) -> Vec<bool> {
        let mut is_needed = vec![false; self.symbols.all.len()];
        for (_, section) in self.live_sections() {
            for relocation in &section.relocations {
                is_needed[relocation.symbol.index()] |= !self.describes_dropped_code(section, *relocation);
            }
        }
        for group in &self.groups {
            is_needed[group.signature.index()] |= group.sections.iter().any(|&member| self.sections[member].is_live);
        }
        for id in self.options.undefined.iter().filter_map(|name| self.symbols.find(name)) {
            is_needed[id.index()] = true;
        }
        is_needed
    }

    /// Whether a flag leaves the symbol out, if nothing needs it.
    fn is_dispensable(&self, symbol: &symbol::Symbol) -> bool {
        if symbol.binding != Binding::Local {
            return self.options.collects_garbage && !symbol.is_defined_here();
        }
        match self.options.strip_locals {
            StripLocals::Nothing => false,
            StripLocals::Labels => symbol.name.starts_with(b".L"),
            StripLocals::All => true,
        }
    }

    fn partial_id(&self, input: SectionId) -> Option<SectionId> {
        let output = self.sections[input].output.filter(|_| self.sections[input].is_live)?;
        self.layout.outputs[output].position.map(SectionId::new)
    }

    /// All but the contents.
    fn partial_section(&self, id: OutputId, renumbered: &[(SymbolId, i64)]) -> Section<'static> {
        let output = &self.layout.outputs[id];
        let mut section = Section {
            name: output.name.into(),
            kind: if output.kind == SHT_NULL { SHT_PROGBITS } else { output.kind },
            flags: output.flags,
            align: output.align,
            entry_size: output.entry_size,
            size: output.size,
            data: vec![0; if output.has_contents() { output.size as usize } else { 0 }].into(),
            ..Section::default()
        };
        for member in output.members().filter(|_| output.has_contents()).map(|id| &self.sections[id]) {
            section.flags |= member.flags & (SHF_LINK_ORDER | SHF_GNU_RETAIN | SHF_EXCLUDE);
            section.link = section.link.or(member.link.and_then(|owner| self.partial_id(owner)));
            let kept = member.relocations.iter().filter(|&&old| !self.describes_dropped_code(member, old));
            section.relocations.extend(kept.map(|old| {
                let (symbol, shift) = renumbered[old.symbol.index()];
                let offset = member.address - output.address + old.offset;
                Relocation { offset, kind: old.kind, symbol, addend: old.addend.wrapping_add(shift) }
            }));
        }
        section
    }
}
