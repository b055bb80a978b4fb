//! Adds thunks for calls that cannot reach their targets, and for instructions that a processor would get wrong where
//! they are, on architectures that leave these to the linker.
//!
//! A thunk goes at the end of the input section that needs it, so no script has to place it. That moves other code,
//! so the layout is worked out again until nothing needs one. Thunks are only ever added, which guarantees an end.

use anyhow::{Context, Result};
use hashbrown::HashMap;

use super::Link;
use super::arch::{COMMON_PAGE_SIZE, Thunks};
use super::symbol::{Definition, Symbol};
use crate::host::threads;
use crate::id::Id;
use crate::object::elf::names::*;
use crate::object::{Binding, Relocation, SectionId, SymbolId};

/// The size of every instruction.
const WORD: usize = 4;

/// Indices of one section's relocations.
#[derive(Default)]
struct Needs {
    far_calls: Vec<usize>,
    hazards: Vec<usize>,
}

impl Link {
    pub(super) fn add_thunks(&mut self) -> Result<()> {
        let Some(thunks) = &self.arch.thunks else { return Ok(()) };
        let is_code = |&id: &SectionId| self.sections[id].is_live && self.sections[id].flags & SHF_EXECINSTR != 0;
        let ids: Vec<_> = (0..self.sections.len()).map(SectionId::new).filter(is_code).collect();
        let first_thunk = SymbolId::new(self.symbols.all.len());
        loop {
            self.settle_addresses()?;
            let mut all = threads::map(ids.clone(), self.effort, |id| (id, self.needs(id, thunks, first_thunk)));
            all.retain(|(_, needs)| needs.far_calls.len() + needs.hazards.len() > 0);
            if all.is_empty() {
                return Ok(());
            }
            all.into_iter().try_for_each(|(id, needs)| self.extend(id, &needs, thunks))?;
        }
    }

    /// A call that does not reach its own thunk is left to be reported.
    fn needs(&self, id: SectionId, thunks: &Thunks, first_thunk: SymbolId) -> Needs {
        let (section, mut needs) = (&self.sections[id], Needs::default());
        let avoids_hazards = self.options.avoids_hazards && section.size < thunks.reach / 2;
        for (index, &relocation) in section.relocations.iter().enumerate() {
            let Relocation { offset, kind, symbol, .. } = relocation;
            if thunks.calls.contains(&kind) && symbol < first_thunk {
                let is_far = |distance: i64| !(-(thunks.reach as i64)..thunks.reach as i64).contains(&distance);
                needs.far_calls.extend(self.call_distance(id, relocation).is_some_and(is_far).then_some(index));
            } else if let Some(code) = section.data.get(offset as usize..).filter(|_| avoids_hazards)
                && (thunks.is_hazard)(code, section.address.wrapping_add(offset))
                && section.patches.iter().all(|patch| patch.start != offset)
            {
                needs.hazards.push(index);
            }
        }
        needs
    }

    fn extend(&mut self, id: SectionId, needs: &Needs, thunks: &Thunks) -> Result<()> {
        let section = &mut self.sections[id];
        let (mut data, mut by_target) = (section.data.to_vec(), HashMap::new());
        let jump = |data: &mut [u8], from: usize, to: usize| {
            data[from..from + WORD].copy_from_slice(&(thunks.jump)(to.wrapping_sub(from) as i32).to_le_bytes());
        };
        let start = data.len().next_multiple_of(WORD);
        data.resize((start + WORD).next_multiple_of(thunks.align), 0);
        for &index in &needs.far_calls {
            let call = section.relocations[index];
            let code =
                (thunks.code)(&self.properties).context("a call is too far, and no thunk suits both BTI and GCS")?;
            let symbol = *by_target.entry((call.symbol, call.addend)).or_insert_with(|| {
                let (value, name) = (data.len() as u64, [self.symbols[call.symbol].name, b".thunk"].concat());
                data.extend(code.iter().flat_map(|word| word.to_le_bytes()));
                let (size, offset) = (data.len() as u64 - value, value + thunks.field);
                section.relocations.push(Relocation { offset, kind: thunks.kind, ..call });
                let symbol = Symbol::new(name.leak(), Definition::Section(id), Binding::Local);
                SymbolId::push(&mut self.symbols.all, Symbol { value, size, kind: STT_FUNC, ..symbol })
            });
            section.relocations[index] = Relocation { symbol, addend: 0, ..call };
            section.align = section.align.max(thunks.align as u64);
        }
        for &index in &needs.hazards {
            let (old, new) = (section.relocations[index].offset as usize, data.len());
            data.extend_from_within(old..old + 2 * WORD);
            jump(&mut data, old, new);
            jump(&mut data, new + WORD, old + WORD);
            section.relocations[index].offset = new as u64;
        }
        // Later code keeps its place in its page, and so gains no hazards.
        if !needs.hazards.is_empty() {
            data.resize(start + (data.len() - start).next_multiple_of(COMMON_PAGE_SIZE as usize), 0);
        }
        // Code may fall through to the next section, as that of `.init` does.
        let end = data.len();
        jump(&mut data, start, end);
        section.set_data(data);
        Ok(())
    }
}
