//! Deletes bytes from code, for architectures whose assemblers leave the size of calls and padding to the linker.
//!
//! Distances depend on the layout and the layout on them, so both are worked out again until they agree. Meanwhile a
//! section has only a new size and an offset map; its bytes are rewritten at the end.

use anyhow::Result;

use super::arch::{Change, Quantity, Stretch};
use super::section::{InputSection, OffsetMap, Piece};
use super::symbol::{Definition, Traits};
use super::{Link, fail_with};
use crate::host::threads;
use crate::id::Id;
use crate::object::elf::names::*;
use crate::object::{Relocation, SectionId};

/// After this many rounds, code that had to be long stays long, which guarantees an end.
const FREE_ROUNDS: usize = 3;

/// The changes to one section, each with the index of its relocation.
#[derive(Default)]
struct Plan(Vec<(usize, Change)>);

impl Plan {
    fn sizes(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0.iter().map(|(index, change)| (*index, change.rewrite.patch.code.len()))
    }

    fn size_at(&self, index: usize) -> Option<usize> {
        let position = self.0.binary_search_by_key(&index, |&(index, _)| index).ok()?;
        Some(self.0[position].1.rewrite.patch.code.len())
    }
}

impl Link {
    pub(super) fn shorten_code(&mut self) -> Result<()> {
        let Some(shorten) = self.arch.shorten else { return Ok(()) };
        let is_code = |section: &InputSection| section.flags & SHF_EXECINSTR != 0 && section.size < 1 << 32;
        let ids = (0..self.sections.len()).map(SectionId::new);
        let ids: Vec<_> = ids.filter(|&id| self.sections[id].is_live && is_code(&self.sections[id])).collect();
        let mut plans: Vec<_> = ids.iter().map(|_| Plan::default()).collect();
        for round in 0.. {
            // Faults of a layout that is not the last, such as an overfull region, do not count.
            self.settle_addresses()?;
            let jobs = ids.iter().zip(&plans).collect();
            let new = threads::map(jobs, self.effort, |(&id, old)| {
                self.plan(id, shorten, (round >= FREE_ROUNDS).then_some(old))
            });
            if new.iter().zip(&plans).all(|(new, old)| new.sizes().eq(old.sizes())) {
                break;
            }
            plans = new;
            ids.iter().zip(&plans).try_for_each(|(&id, plan)| self.resize(id, plan))?;
        }
        ids.into_iter().zip(plans).filter(|(_, plan)| !plan.0.is_empty()).for_each(|(id, plan)| self.rewrite(id, plan));
        self.update_sizes_and_sites();
        Ok(())
    }

    /// How far a call must reach under the current layout.
    pub(super) fn call_distance(&self, section: SectionId, relocation: Relocation) -> Option<i64> {
        let symbol = &self.symbols[relocation.symbol];
        let is_call = (self.arch.classify)(relocation.kind)?.quantity == Quantity::Callee;
        let target = match symbol.definition {
            _ if !is_call => return None,
            _ if symbol.is(Traits::HAS_PLT) => self.plt_entry(relocation.symbol).wrapping_add_signed(relocation.addend),
            Definition::Section(home) if symbol.kind == STT_SECTION => self.address_in(home, relocation.addend as u64),
            _ if symbol.is_defined_here() => self.defined_address(symbol).wrapping_add_signed(relocation.addend),
            _ => return None,
        };
        Some(target.wrapping_sub(self.address_in(section, relocation.offset)) as i64)
    }

    /// No call comes out shorter than in `floor`.
    fn plan(&self, id: SectionId, shorten: fn(&Stretch) -> Option<Change>, floor: Option<&Plan>) -> Plan {
        let section = &self.sections[id];
        let (mut changes, mut saved, mut end) = (Vec::new(), 0u64, 0);
        for (index, &relocation) in section.relocations.iter().enumerate() {
            let next = section.relocations.get(index + 1).filter(|next| next.offset == relocation.offset);
            let symbol = &self.symbols[relocation.symbol];
            let stretch = Stretch {
                code: section.data,
                relocation,
                next_kind: next.map(|next| next.kind),
                new_offset: relocation.offset.wrapping_sub(saved),
                distance: self.call_distance(id, relocation).filter(|_| !self.options.keeps_long_code),
                is_absent: symbol.definition == Definition::Undefined,
                file_flags: self.file_flags[section.file.index()].flags,
            };
            let Some(change) = shorten(&stretch).filter(|_| relocation.offset >= end) else { continue };
            let size = change.rewrite.patch.code.len();
            let is_too_short = |floor: &Plan| floor.size_at(index).is_none_or(|least| size < least);
            if stretch.distance.is_none() || !floor.is_some_and(is_too_short) {
                (saved, end) = (
                    saved.wrapping_add(change.old_size).wrapping_sub(size as u64),
                    relocation.offset + change.old_size,
                );
                changes.push((index, change));
            }
        }
        Plan(changes)
    }

    fn resize(&mut self, id: SectionId, plan: &Plan) -> Result<()> {
        let (mut pieces, mut saved) = (vec![Piece { old_offset: 0, home: id, new_offset: 0 }], 0);
        for (_, Change { rewrite, old_size, align }) in &plan.0 {
            let Some(excess) = old_size.checked_sub(rewrite.patch.code.len() as u64) else {
                let place = self.describe_place(id, rewrite.patch.start);
                return fail_with(vec![format!("{place}: there is too little padding to align to {align} bytes")]);
            };
            let end = rewrite.patch.start + old_size;
            saved += excess;
            pieces.push(Piece { old_offset: end as u32, home: id, new_offset: (end - saved) as u32 });
            self.sections[id].align = self.sections[id].align.max(*align);
        }
        let section = &mut self.sections[id];
        if !plan.0.is_empty() || section.moves.is_some() {
            (section.size, section.moves) = (section.data.len() as u64 - saved, Some(OffsetMap(pieces)));
        }
        Ok(())
    }

    fn rewrite(&mut self, id: SectionId, plan: Plan) {
        let section = &mut self.sections[id];
        let (mut data, mut copied) = (Vec::with_capacity(section.size as usize), 0);
        for (index, Change { rewrite, old_size, .. }) in plan.0 {
            data.extend_from_slice(&section.data[copied..rewrite.patch.start as usize]);
            data.extend_from_slice(&rewrite.patch.code);
            copied = (rewrite.patch.start + old_size) as usize;
            section.relocations[index] = rewrite.relocation;
        }
        data.extend_from_slice(&section.data[copied..]);
        section.set_data(data);
        let moves = section.moves.as_ref().expect("it was resized");
        section.relocations.iter_mut().for_each(|relocation| relocation.offset = moves.translate(relocation.offset).1);
    }

    fn update_sizes_and_sites(&mut self) {
        let moves_of =
            |id: SectionId| self.sections[id].moves.as_ref().filter(|_| self.sections[id].flags & SHF_EXECINSTR != 0);
        for symbol in self.symbols.all.iter_mut().filter(|symbol| symbol.size != 0) {
            if let Definition::Section(id) = symbol.definition
                && let Some(moves) = moves_of(id)
            {
                let [start, end] =
                    [symbol.value, symbol.value.wrapping_add(symbol.size)].map(|it| moves.translate(it).1);
                symbol.size = end.wrapping_sub(start);
            }
        }
        for site in &mut self.tables.sites {
            site.relocation.offset =
                moves_of(site.section).map_or(site.relocation.offset, |it| it.translate(site.relocation.offset).1);
        }
    }
}
