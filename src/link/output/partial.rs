//! `-r`: turns a layout back into one object, with its relocations still to be applied.

use anyhow::Result;

use super::Link;
use super::relocate::describes_dropped_code;
use super::symbols::output_symbol;
use crate::id::Id;
use crate::link::layout::{Layout, OutputSection};
use crate::link::symbol::{Definition, NULL, Symbol};
use crate::link::{Program, StripLocals};
use crate::object;
use crate::object::elf::names::*;
use crate::object::{Binding, Group, Object, Place, Relocation, Section, SectionId, SymbolId};

/// What stands for one of the link's symbols in the new object.
#[derive(Clone, Copy)]
struct Renumbered {
    symbol: SymbolId,
    /// What to add to addends: an input section now starts somewhere inside an output section.
    shift: i64,
}

pub fn to_object(link: &Link) -> Result<Object<'static>> {
    let Link { program, layout, .. } = link;
    let mut symbols = Vec::new();
    let renumbered = add_symbols(program, layout, &mut symbols);

    let mut sections: Vec<_> = layout.present().map(|(_, output)| empty_section(link, output, &renumbered)).collect();
    let buffers = sections.iter_mut().map(|section| section.data.to_mut().as_mut_slice());
    link.render(layout.order.iter().copied().zip(buffers).filter(|(_, buffer)| !buffer.is_empty()).collect())?;

    let mut groups = Vec::new();
    for group in &program.groups {
        let members: Vec<_> = group.sections.iter().filter_map(|&member| new_home(link, member)).collect();
        if !members.is_empty() {
            let signature = renumbered[group.signature.index()].symbol;
            groups.push(Group { signature, is_comdat: group.is_comdat, sections: members });
        }
    }
    Ok(Object { arch: program.arch.arch, flags: program.machine_flags(), sections, symbols, groups })
}

/// Makes the object's symbols. The first are those of its sections, so these have the same ids as their sections.
fn add_symbols(program: &Program, layout: &Layout, symbols: &mut Vec<object::Symbol<'static>>) -> Vec<Renumbered> {
    for position in 0..layout.order.len() {
        let place = Place::Section(SectionId::new(position));
        symbols.push(object::Symbol { place, kind: STT_SECTION, ..object::Symbol::default() });
    }
    let null = SymbolId::push(symbols, object::Symbol::default());
    let mut renumbered = vec![Renumbered { symbol: null, shift: 0 }; program.symbols.all.len()];
    let is_needed = needed_symbols(program);
    for (index, symbol) in program.symbols.all.iter().enumerate().skip(NULL.index() + 1) {
        if !is_needed[index] && is_dispensable(program, symbol) {
            continue;
        }
        let mut shown = output_symbol(program, layout, symbol);
        if let Place::Section(position) = shown.place {
            shown.value = shown.value.wrapping_sub(layout.outputs[layout.order[position.index()]].address);
        }
        renumbered[index] = match shown.place {
            Place::Section(position) if symbol.kind == STT_SECTION => {
                Renumbered { symbol: SymbolId(position.0), shift: shown.value as i64 }
            }
            Place::Undefined if symbol.binding == Binding::Local => continue,
            _ if symbol.name.is_empty() && matches!(symbol.definition, Definition::Computed(_)) => continue,
            _ => Renumbered { symbol: SymbolId::push(symbols, shown), shift: 0 },
        };
    }
    renumbered
}

/// For each symbol: whether a relocation, a group or a flag names it.
fn needed_symbols(program: &Program) -> Vec<bool> {
    let mut is_needed = vec![false; program.symbols.all.len()];
    for (_, section) in program.live_sections() {
        for relocation in &section.relocations {
            is_needed[relocation.symbol.index()] |= !describes_dropped_code(program, section, *relocation);
        }
    }
    for group in &program.groups {
        is_needed[group.signature.index()] |= group.sections.iter().any(|&member| program.sections[member].is_live);
    }
    for id in program.options.undefined.iter().filter_map(|name| program.symbols.find(name)) {
        is_needed[id.index()] = true;
    }
    is_needed
}

/// Whether a flag leaves the symbol out, if nothing needs it.
fn is_dispensable(program: &Program, symbol: &Symbol) -> bool {
    if symbol.binding != Binding::Local {
        return program.options.collects_garbage && !symbol.is_defined_here();
    }
    match program.options.strip_locals {
        StripLocals::Nothing => false,
        StripLocals::Labels => symbol.name.starts_with(b".L"),
        StripLocals::All => true,
    }
}

/// The section of the new object that holds an input section.
fn new_home(link: &Link, input: SectionId) -> Option<SectionId> {
    let section = &link.program.sections[input];
    let output = section.output.filter(|_| section.is_live)?;
    link.layout.outputs[output].position.map(SectionId::new)
}

/// A section with its relocations, and zeros for its contents.
fn empty_section(link: &Link, output: &OutputSection, renumbered: &[Renumbered]) -> Section<'static> {
    let mut section = Section {
        name: output.name.into(),
        kind: if output.kind == SHT_NULL { SHT_PROGBITS } else { output.kind },
        flags: output.flags,
        align: output.align,
        entry_size: output.entry_size,
        size: output.size,
        ..Section::default()
    };
    if !output.has_contents() {
        return section;
    }
    section.data = vec![0; output.size as usize].into();
    for member in output.members().map(|id| &link.program.sections[id]) {
        section.flags |= member.flags & (SHF_LINK_ORDER | SHF_GNU_RETAIN | SHF_EXCLUDE);
        section.link = section.link.or(member.link.and_then(|owner| new_home(link, owner)));
        section.relocations.reserve(member.relocations.len());
        for &old in member.relocations.iter().filter(|&&old| !describes_dropped_code(link.program, member, old)) {
            let Renumbered { symbol, shift } = renumbered[old.symbol.index()];
            let offset = member.address - output.address + old.offset;
            section.relocations.push(Relocation {
                offset,
                kind: old.kind,
                symbol,
                addend: old.addend.wrapping_add(shift),
            });
        }
    }
    section
}
