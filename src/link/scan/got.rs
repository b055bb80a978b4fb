//! The global offset table: slots from which code reads addresses and thread-local offsets that it cannot hold itself.

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use crate::link::arch::Slot;
use crate::link::symbol::{NULL, Symbol, Traits};
use crate::link::{Program, Synthetic};
use crate::object::SymbolId;

#[derive(Default)]
pub struct Got {
    /// In the order of their offsets.
    slots: Vec<(SymbolId, Slot)>,
    offsets: HashMap<(SymbolId, Slot), u64>,
}

/// The addresses that thread-local offsets count from.
#[derive(Clone, Copy, Default)]
pub struct TlsOrigins {
    /// The start of the output's TLS block.
    pub block: u64,
    pub thread_pointer: u64,
}

#[derive(Clone, Copy)]
pub enum GotWord {
    Constant(u64),
    /// The loader works it out, by a relocation of this kind.
    Relocated {
        kind: u32,
        symbol: SymbolId,
        addend: u64,
    },
}

impl Got {
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    pub fn uses_static_tls(&self) -> bool {
        self.slots.iter().any(|&(_, slot)| slot == Slot::ThreadOffset)
    }

    /// Does nothing if the symbol already has such a slot.
    pub fn add(&mut self, program: &mut Program, id: SymbolId, slot: Slot) {
        if !self.offsets.contains_key(&(id, slot)) {
            let word = program.arch.word_size();
            let count = if matches!(slot, Slot::TlsIndex | Slot::TlsDescriptor) { 2 } else { 1 };
            self.offsets.insert((id, slot), program.synthetic_mut(Synthetic::Got).reserve(count * word, word));
            self.slots.push((id, slot));
        }
    }

    #[inline]
    pub fn slot_address(&self, program: &Program, id: SymbolId, slot: Slot) -> Option<u64> {
        Some(program.address_of(Synthetic::Got) + self.offsets.get(&(id, slot))?)
    }

    pub fn words(&self, program: &Program, tls: TlsOrigins) -> impl Iterator<Item = GotWord> {
        self.slots.iter().flat_map(move |&(id, slot)| slot_words(program, tls, id, slot))
    }

    pub fn contents(&self, program: &Program, tls: TlsOrigins) -> Vec<u8> {
        let class = program.arch.machine().class;
        let mut out = Vec::new();
        for word in self.words(program, tls) {
            // REL formats keep the addend here.
            let (GotWord::Constant(value) | GotWord::Relocated { addend: value, .. }) = word;
            class.put_word(value, &mut out);
        }
        out
    }
}

/// The relocation that makes a word hold the address of a symbol of this image, wherever that is loaded.
pub fn moving_kind(program: &Program, symbol: &Symbol) -> u32 {
    let needs_resolver = symbol.is_indirect() && !symbol.is(Traits::CANONICAL_PLT);
    if needs_resolver { program.arch.dynamic.indirect } else { program.arch.dynamic.relative }
}

fn slot_words(program: &Program, tls: TlsOrigins, id: SymbolId, slot: Slot) -> SmallVec<[GotWord; 2]> {
    use GotWord::{Constant, Relocated};
    let symbol = &program.symbols[id];
    let kinds = &program.arch.dynamic;
    if symbol.is(Traits::PREEMPTIBLE) {
        let imported = |kind| Relocated { kind, symbol: id, addend: 0 };
        return match slot {
            Slot::Address => smallvec![imported(kinds.slot)],
            Slot::ThreadOffset => smallvec![imported(kinds.thread_offset)],
            Slot::TlsIndex => smallvec![imported(kinds.module), imported(kinds.module_offset)],
            Slot::TlsDescriptor => smallvec![imported(kinds.descriptor), Constant(0)],
        };
    }
    let own = |kind, addend| Relocated { kind, symbol: NULL, addend };
    let is_library = program.options.is_library();
    let in_module = symbol.address.wrapping_sub(tls.block);
    let biased = in_module.wrapping_sub(program.arch.module_offset_bias);
    match slot {
        Slot::Address if program.options.is_position_independent() && symbol.moves() => {
            smallvec![own(moving_kind(program, symbol), symbol.address)]
        }
        Slot::Address => smallvec![Constant(symbol.address)],
        Slot::ThreadOffset if is_library => smallvec![own(kinds.thread_offset, in_module)],
        Slot::ThreadOffset => smallvec![Constant(symbol.address.wrapping_sub(tls.thread_pointer))],
        Slot::TlsIndex if is_library => smallvec![own(kinds.module, 0), Constant(biased)],
        // The executable is always module 1.
        Slot::TlsIndex => smallvec![Constant(1), Constant(biased)],
        // REL formats read this addend from the second word.
        Slot::TlsDescriptor => smallvec![own(kinds.descriptor, in_module), Constant(in_module)],
    }
}
