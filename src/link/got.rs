//! The GOT, the PLT, copies of libraries' variables, and the dynamic relocations that complete them.

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::arch::{Plt, PltSite, Slot};
use super::scan::Need;
use super::symbol::{Definition, NULL, Traits};
use super::{Link, Policy, Product, Synthetic};
use crate::diag::text;
use crate::object::elf::RelocationRecord;
use crate::object::elf::names::*;
use crate::object::{Relocation, SectionId, SymbolId};

#[derive(Default)]
pub struct Tables {
    slots: Vec<(SymbolId, Slot)>,
    slot_offsets: HashMap<(SymbolId, Slot), u64>,
    /// Imported functions, then indirect ones: the order of their relocations.
    plt: Vec<SymbolId>,
    plt_indices: HashMap<SymbolId, u32>,
    pub copies: Vec<SymbolId>,
    pub sites: Vec<DynamicSite>,
    pub uses_got_base: bool,
    pub has_text_relocations: bool,
    pub relative_count: u64,
}

/// A place in an input section that the dynamic loader must complete.
pub struct DynamicSite {
    pub section: SectionId,
    pub relocation: Relocation,
    pub fixup: Fixup,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fixup {
    /// The word holds an address in this image.
    Moved,
    /// A relocation of this kind, against the symbol.
    Symbolic(u32),
}

/// A word of the GOT: its value, which is also the addend of any relocation, and that relocation's kind and symbol.
type Word = (u64, Option<(u32, SymbolId)>);

impl Link {
    pub(super) fn provide(&mut self, id: SymbolId, need: Need) {
        let symbol = &mut self.symbols[id];
        symbol.traits |= Traits::IMPORTED;
        match need {
            Need::Slot(slot) if !self.tables.slot_offsets.contains_key(&(id, slot)) => {
                // Without position independence, code may compare the slot with an address that it has built in.
                if symbol.is_indirect() && !self.options.is_position_independent() {
                    self.provide(id, Need::CanonicalPlt);
                }
                let (word, count) = (self.arch.word_size(), self.slot_words(id, slot).len() as u64);
                let offset = self.section_mut(Synthetic::Got).reserve(count * word, word);
                self.tables.slot_offsets.insert((id, slot), offset);
                self.tables.slots.push((id, slot));
            }
            Need::Plt | Need::CanonicalPlt => {
                self.tables.plt.extend((!symbol.is(Traits::HAS_PLT)).then_some(id));
                symbol.traits |= Traits::HAS_PLT;
                if let Need::CanonicalPlt = need {
                    symbol.traits |= Traits::CANONICAL_PLT;
                }
            }
            Need::Copy if symbol.definition == Definition::Shared => self.copy(id),
            Need::Slot(_) | Need::Copy => {}
        }
    }

    /// Moves a library's variable into the executable, under all its names.
    fn copy(&mut self, id: SymbolId) {
        let original = self.symbols[id];
        let library = original.library.expect("it is defined in a library");
        let variable = self.libraries[library].variable_at(original.value);
        let home = if variable.is_read_only { Synthetic::ConstantCopies } else { Synthetic::Copies };
        let offset = self.section_mut(home).reserve(original.size, variable.align);
        if original.size == 0 {
            let (name, library) = (text(original.name), text(self.libraries[library].path));
            self.warn(format!("{library} gives '{name}' no size, so the program's copy of it is empty"));
        }
        let aliases: Vec<_> = variable.names.into_iter().map(|name| self.symbols.intern(name)).collect();
        for alias in aliases.into_iter().chain([id]) {
            if self.symbols[alias].definition == Definition::Undefined {
                self.bind(alias, |candidate, _| candidate == library);
            }
            let symbol = &mut self.symbols[alias];
            if (symbol.definition, symbol.library, symbol.value) == (Definition::Shared, Some(library), original.value)
            {
                (symbol.definition, symbol.value) = (Definition::Section(self.synthetic.id(home)), offset);
                symbol.traits |= Traits::EXPORTED | Traits::PREEMPTIBLE;
            }
        }
        self.tables.copies.push(id);
    }

    /// Completes the tables once all needs are known.
    pub(super) fn finish_tables(&mut self) {
        self.tables.plt.sort_by_key(|&id| self.symbols[id].is_indirect());
        self.tables.plt_indices = self.tables.plt.iter().copied().zip(0..).collect();
        for site in self.tables.sites.iter().filter(|site| site.fixup != Fixup::Moved) {
            self.symbols[site.relocation.symbol].traits |= Traits::IMPORTED;
        }
        if let Some(site) = self.tables.sites.iter().find(|site| self.sections[site.section].flags & SHF_WRITE == 0) {
            if self.options.text_relocations == Policy::Warn {
                let place = self.describe_place(site.section, site.relocation.offset);
                self.warn(format!(
                    "read-only code or data must be relocated at run time; compile with -fPIC\n  first at {place}"
                ));
            }
            self.tables.has_text_relocations = true;
        }
    }

    pub(super) fn size_tables(&mut self) {
        let (machine, count) = (self.arch.machine(), self.tables.plt.len() as u64);
        if count > 0 {
            self.section_mut(Synthetic::Plt).size = self.plt_header_size() + count * self.plt_code().entry_size;
        }
        if self.lazy_stub().is_some() {
            self.section_mut(Synthetic::SecondPlt).size = count * self.plt_code().entry_size;
        }
        if count > 0 || self.tables.uses_got_base || !self.tables.slots.is_empty() {
            self.section_mut(Synthetic::GotPlt).size = (self.arch.reserved_slots + count) * self.arch.word_size();
        }
        if self.tables.uses_got_base && self.size_of(self.arch.got_base) == 0 {
            self.provide(NULL, Need::Slot(Slot::Address));
        }
        let (mut counts, mut relative_count) = ([0; 2], 0);
        self.for_each_dynamic_relocation(|relocation| {
            counts[self.table_of(&relocation)] += 1;
            relative_count += u64::from(relocation.kind == self.arch.dynamic.relative);
        });
        self.tables.relative_count = relative_count;
        let record_size = machine.relocation_format().record_size(machine.class) as u64;
        self.section_mut(Synthetic::Relocations).size = counts[0] * record_size;
        self.section_mut(Synthetic::PltRelocations).size = counts[1] * record_size;
    }

    /// Whether the PLT calls a function that lazy binding would harm.
    pub(super) fn calls_variant_convention(&self) -> bool {
        self.tables.plt.iter().any(|&id| self.symbols[id].machine_flags & STO_VARIANT_CONVENTION != 0)
    }

    pub(super) fn uses_static_tls(&self) -> bool {
        self.tables.slots.iter().any(|&(_, slot)| slot == Slot::ThreadOffset)
    }

    #[inline]
    pub(super) fn slot_address(&self, id: SymbolId, slot: Slot) -> Option<u64> {
        Some(self.address_of(Synthetic::Got) + self.tables.slot_offsets.get(&(id, slot))?)
    }

    /// The relocation that makes a word hold the address of a symbol of this image, wherever that is loaded.
    fn moving_kind(&self, id: SymbolId) -> u32 {
        let is_picked = self.symbols[id].is_indirect() && !self.symbols[id].is(Traits::CANONICAL_PLT);
        if is_picked { self.arch.dynamic.indirect } else { self.arch.dynamic.relative }
    }

    fn slot_words(&self, id: SymbolId, slot: Slot) -> SmallVec<[Word; 2]> {
        let (symbol, kinds) = (&self.symbols[id], &self.arch.dynamic);
        let is_library = self.options.product == Product::SharedLibrary;
        let in_module = symbol.address.wrapping_sub(self.layout.tls_start);
        let biased = in_module.wrapping_sub(self.arch.module_offset_bias);
        let imported = |kind| (0, Some((kind, id)));
        match (slot, symbol.is(Traits::PREEMPTIBLE)) {
            (Slot::Address, true) => smallvec![imported(kinds.slot)],
            (Slot::Address, false) => {
                let moves = self.options.is_position_independent() && symbol.moves();
                smallvec![(symbol.address, moves.then(|| (self.moving_kind(id), NULL)))]
            }
            (Slot::ThreadOffset, true) => smallvec![imported(kinds.thread_offset)],
            (Slot::ThreadOffset, false) if is_library => smallvec![(in_module, Some((kinds.thread_offset, NULL)))],
            (Slot::ThreadOffset, false) => smallvec![(symbol.address.wrapping_sub(self.layout.thread_pointer), None)],
            (Slot::TlsIndex, true) => smallvec![imported(kinds.module), imported(kinds.module_offset)],
            (Slot::TlsIndex, false) if is_library => smallvec![(0, Some((kinds.module, NULL))), (biased, None)],
            // The executable is always module 1.
            (Slot::TlsIndex, false) => smallvec![(1, None), (biased, None)],
            (Slot::TlsDescriptor, true) => smallvec![imported(kinds.descriptor), (0, None)],
            // REL formats read this addend from the second word.
            (Slot::TlsDescriptor, false) => smallvec![(in_module, Some((kinds.descriptor, NULL))), (in_module, None)],
        }
    }

    fn got_words(&self) -> impl Iterator<Item = Word> {
        self.tables.slots.iter().flat_map(|&(id, slot)| self.slot_words(id, slot))
    }

    fn encode_words(&self, words: impl Iterator<Item = u64>) -> Vec<u8> {
        let (class, mut out) = (self.arch.machine().class, Vec::new());
        words.for_each(|word| class.put_word(word, &mut out));
        out
    }

    pub(super) fn got(&self) -> Vec<u8> {
        self.encode_words(self.got_words().map(|(value, _)| value))
    }

    pub(super) fn plt_code(&self) -> &'static Plt {
        match &self.arch.landing_pads {
            Some(pads) if self.options.has_guarded_plt || self.properties.has(&pads.feature) => &pads.plt,
            _ => &self.arch.plt,
        }
    }

    fn lazy_stub(&self) -> Option<fn(&PltSite, &mut Vec<u8>)> {
        self.plt_code().lazy_stub.filter(|_| self.is_dynamic())
    }

    pub(super) fn second_plt(&self) -> Vec<u8> {
        let mut out = Vec::new();
        (0..self.tables.plt.len() as u32).for_each(|index| (self.plt_code().entry)(&self.plt_site(index), &mut out));
        out
    }

    /// Without a loader there is no lazy binding, and so no header.
    fn plt_header_size(&self) -> u64 {
        if self.is_dynamic() { self.plt_code().header_size } else { 0 }
    }

    fn plt_site(&self, index: u32) -> PltSite {
        let (plt, got) = (self.address_of(Synthetic::Plt), self.address_of(Synthetic::GotPlt));
        let offset = u64::from(index) * self.plt_code().entry_size;
        let stub = plt + self.plt_header_size() + offset;
        let entry = if self.lazy_stub().is_some() { self.address_of(Synthetic::SecondPlt) + offset } else { stub };
        let slot = got + (self.arch.reserved_slots + u64::from(index)) * self.arch.word_size();
        PltSite { plt, got, entry, stub, slot, index, is_position_independent: self.options.is_position_independent() }
    }

    #[inline]
    pub(super) fn plt_entry(&self, id: SymbolId) -> u64 {
        self.plt_site(self.tables.plt_indices[&id]).entry
    }

    pub(super) fn plt(&self) -> Vec<u8> {
        let mut out = Vec::new();
        if self.is_dynamic() {
            (self.plt_code().header)(&self.plt_site(0), &mut out);
        }
        let write = self.lazy_stub().unwrap_or(self.plt_code().entry);
        (0..self.tables.plt.len() as u32).for_each(|index| write(&self.plt_site(index), &mut out));
        out
    }

    pub(super) fn got_plt(&self) -> Vec<u8> {
        let slots = self.tables.plt.iter().zip(0..).map(|(&id, index)| match self.symbols[id].is_indirect() {
            true => self.defined_address(&self.symbols[id]),
            false => (self.plt_code().unbound_target)(&self.plt_site(index)),
        });
        let reserved = [self.address_of(Synthetic::Dynamic), 0, 0].into_iter();
        self.encode_words(reserved.take(self.arch.reserved_slots as usize).chain(slots))
    }

    /// Visits them with addresses as their offsets, and the PLT's own first.
    fn for_each_dynamic_relocation(&self, mut visit: impl FnMut(Relocation)) {
        let kinds = &self.arch.dynamic;
        let mut add =
            |offset, kind, symbol, addend: u64| visit(Relocation { offset, kind, symbol, addend: addend as i64 });
        for (&id, index) in self.tables.plt.iter().zip(0..) {
            match self.symbols[id].is_indirect() {
                true => add(self.plt_site(index).slot, kinds.indirect, NULL, self.defined_address(&self.symbols[id])),
                false => add(self.plt_site(index).slot, kinds.jump_slot, id, 0),
            }
        }
        for ((value, relocation), index) in self.got_words().zip(0..) {
            if let Some((kind, symbol)) = relocation {
                add(self.address_of(Synthetic::Got) + index * self.arch.word_size(), kind, symbol, value);
            }
        }
        for &DynamicSite { section, relocation, fixup } in &self.tables.sites {
            let address = self.sections[section].address + relocation.offset;
            match fixup {
                Fixup::Moved => {
                    add(address, self.moving_kind(relocation.symbol), NULL, self.target_address(relocation))
                }
                Fixup::Symbolic(kind) => add(address, kind, relocation.symbol, relocation.addend as u64),
            }
        }
        self.tables.copies.iter().for_each(|&id| add(self.symbols[id].address, kinds.copy, id, 0));
    }

    /// 0 for the general table and 1 for the PLT's. Resolvers may use anything else, so they go in the later one.
    fn table_of(&self, relocation: &Relocation) -> usize {
        usize::from(relocation.kind == self.arch.dynamic.jump_slot || relocation.kind == self.arch.dynamic.indirect)
    }

    pub(super) fn dynamic_relocations(&self) -> [Vec<Relocation>; 2] {
        let mut tables = [Vec::new(), Vec::new()];
        self.for_each_dynamic_relocation(|relocation| tables[self.table_of(&relocation)].push(relocation));
        // The loader has a fast loop for leading relative ones, and remembers the last symbol that it looked up.
        tables[0].sort_by_key(|relocation| (relocation.kind != self.arch.dynamic.relative, relocation.symbol));
        tables
    }

    pub(super) fn encode_relocations(&self, relocations: &[Relocation]) -> Vec<u8> {
        let (class, format) = (self.arch.machine().class, self.arch.machine().relocation_format());
        let mut out = Vec::with_capacity(relocations.len() * format.record_size(class));
        for &Relocation { offset, kind, symbol, addend } in relocations {
            let symbol = if symbol == NULL { 0 } else { self.dynamic.indices[&symbol] };
            RelocationRecord { offset, kind, symbol, addend }.encode(class, format, &mut out);
        }
        out
    }
}
