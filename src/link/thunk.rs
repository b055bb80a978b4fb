//! Adds thunks for calls that cannot reach their targets, on architectures whose ABI leaves that to the linker.
//!
//! A thunk goes at the end of the input section that needs it, so no script has to place it. That moves other code,
//! so the layout is worked out again until every call reaches. Thunks are only ever added, which guarantees an end.

use anyhow::Result;
use hashbrown::HashMap;

use super::Link;
use super::arch::Thunks;
use super::symbol::{Definition, Symbol};
use crate::host::threads;
use crate::id::Id;
use crate::object::elf::names::*;
use crate::object::{Binding, Relocation, SectionId, SymbolId};

impl Link {
    pub(super) fn add_thunks(&mut self) -> Result<()> {
        let Some(thunks) = &self.arch.thunks else { return Ok(()) };
        let ids = (0..self.sections.len()).map(SectionId::new);
        let ids: Vec<_> =
            ids.filter(|&id| self.sections[id].is_live && self.sections[id].flags & SHF_EXECINSTR != 0).collect();
        // A call that does not reach its own thunk is left to be reported.
        let first_thunk = SymbolId::new(self.symbols.all.len());
        loop {
            self.settle_addresses()?;
            let far = threads::map(ids.clone(), self.effort, |id| {
                let calls = self.sections[id].relocations.iter().enumerate();
                let calls = calls.filter(|(_, call)| thunks.calls.contains(&call.kind) && call.symbol < first_thunk);
                calls.filter(|&(_, &call)| self.is_beyond_reach(id, call)).map(|(index, _)| index).collect::<Vec<_>>()
            });
            if far.iter().all(Vec::is_empty) {
                return Ok(());
            }
            ids.iter().zip(far).filter(|(_, far)| !far.is_empty()).for_each(|(&id, far)| self.extend(id, &far, thunks));
        }
    }

    fn is_beyond_reach(&self, section: SectionId, call: Relocation) -> bool {
        let formula = (self.arch.classify)(call.kind);
        formula.zip(self.call_distance(section, call)).is_some_and(|(it, distance)| !it.field.holds(distance & !3))
    }

    /// Sends the calls with these indices through new thunks, one for each target.
    fn extend(&mut self, id: SectionId, calls: &[usize], thunks: &Thunks) {
        let section = &mut self.sections[id];
        let (mut data, mut by_target) = (section.data.to_vec(), HashMap::new());
        data.resize(data.len().next_multiple_of(4), 0);
        // Code may fall through to the next section, as that of `.init` does.
        let start = data.len();
        data.resize((start + 4).next_multiple_of(thunks.align), 0);
        for &index in calls {
            let call = section.relocations[index];
            let symbol = *by_target.entry((call.symbol, call.addend)).or_insert_with(|| {
                let (value, name) = (data.len() as u64, [self.symbols[call.symbol].name, b".thunk"].concat());
                data.extend(thunks.code.iter().flat_map(|word| word.to_le_bytes()));
                let (size, offset) = (data.len() as u64 - value, value + thunks.field);
                section.relocations.push(Relocation { offset, kind: thunks.kind, ..call });
                let symbol = Symbol::new(name.leak(), Definition::Section(id), Binding::Local);
                SymbolId::push(&mut self.symbols.all, Symbol { value, size, kind: STT_FUNC, ..symbol })
            });
            section.relocations[index] = Relocation { symbol, addend: 0, ..call };
        }
        let jump = (thunks.jump)((data.len() - start) as u32);
        data[start..start + 4].copy_from_slice(&jump.to_le_bytes());
        section.align = section.align.max(thunks.align as u64);
        section.set_data(data);
    }
}
