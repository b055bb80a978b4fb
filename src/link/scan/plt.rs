//! The procedure linkage table: for each function that is bound at run time, code that jumps through a slot of
//! `.got.plt`. Until the first call, that slot leads to code that has the loader bind the function.

use hashbrown::HashMap;

use crate::link::arch::{Architecture, PltCode, PltSite, WritePlt};
use crate::link::symbol::{Symbol, Symbols, Traits};
use crate::link::{Program, Synthetic};
use crate::object::SymbolId;
use crate::object::elf::names::*;

pub struct Plt {
    pub code: &'static PltCode,
    /// Without a loader there is no lazy binding, and so no header and no stubs.
    is_lazy: bool,
    /// Imported functions, then indirect ones: the order of their relocations.
    functions: Vec<SymbolId>,
    indices: HashMap<SymbolId, u32>,
}

impl Plt {
    pub fn new(program: &Program) -> Self {
        let code = match &program.arch.landing_pads {
            Some(pads) if program.options.has_guarded_plt || program.properties.has(&pads.feature) => &pads.plt,
            _ => &program.arch.plt,
        };
        Self { code, is_lazy: program.is_dynamic(), functions: Vec::new(), indices: HashMap::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.functions.is_empty()
    }

    /// Does nothing if the function already has an entry.
    pub fn add(&mut self, id: SymbolId, symbol: &mut Symbol) {
        if !symbol.is(Traits::HAS_PLT) {
            symbol.traits |= Traits::HAS_PLT;
            self.functions.push(id);
        }
    }

    /// Numbers the entries once all are added, and sizes the sections of their code.
    pub fn finish(&mut self, program: &mut Program) {
        if self.is_empty() {
            return;
        }
        self.functions.sort_by_key(|&id| program.symbols[id].is_indirect());
        self.indices = self.functions.iter().copied().zip(0..).collect();
        let entries_size = self.functions.len() as u64 * self.code.entry_size;
        program.synthetic_mut(Synthetic::Plt).size = self.header_size() + entries_size;
        if self.lazy_stub().is_some() {
            program.synthetic_mut(Synthetic::SecondPlt).size = entries_size;
        }
    }

    /// The size of `.got.plt`.
    pub fn slots_size(&self, arch: &Architecture) -> u64 {
        (arch.reserved_slots + self.functions.len() as u64) * arch.word_size()
    }

    /// Whether it calls a function that lazy binding would harm.
    pub fn calls_variant_convention(&self, symbols: &Symbols) -> bool {
        self.functions.iter().any(|&id| symbols[id].machine_flags & STO_VARIANT_CONVENTION != 0)
    }

    fn header_size(&self) -> u64 {
        if self.is_lazy { self.code.header_size } else { 0 }
    }

    fn lazy_stub(&self) -> Option<WritePlt> {
        self.code.lazy_stub.filter(|_| self.is_lazy)
    }

    fn site(&self, program: &Program, index: u32) -> PltSite {
        let plt = program.address_of(Synthetic::Plt);
        let got = program.address_of(Synthetic::GotPlt);
        let offset = u64::from(index) * self.code.entry_size;
        let stub = plt + self.header_size() + offset;
        let entry = if self.lazy_stub().is_some() { program.address_of(Synthetic::SecondPlt) + offset } else { stub };
        let slot = got + (program.arch.reserved_slots + u64::from(index)) * program.arch.word_size();
        PltSite {
            plt,
            got,
            entry,
            stub,
            slot,
            index,
            is_position_independent: program.options.is_position_independent(),
        }
    }

    /// Each function with the addresses of its entry.
    pub fn sites(&self, program: &Program) -> impl Iterator<Item = (SymbolId, PltSite)> {
        self.functions.iter().zip(0..).map(|(&id, index)| (id, self.site(program, index)))
    }

    #[inline]
    pub fn entry_address(&self, program: &Program, id: SymbolId) -> u64 {
        self.site(program, self.indices[&id]).entry
    }

    /// `.plt`
    pub fn contents(&self, program: &Program) -> Vec<u8> {
        let mut out = Vec::new();
        if self.is_lazy {
            (self.code.header)(&self.site(program, 0), &mut out);
        }
        let write = self.lazy_stub().unwrap_or(self.code.entry);
        for (_, site) in self.sites(program) {
            write(&site, &mut out);
        }
        out
    }

    /// `.plt.sec`
    pub fn second_contents(&self, program: &Program) -> Vec<u8> {
        let mut out = Vec::new();
        for (_, site) in self.sites(program) {
            (self.code.entry)(&site, &mut out);
        }
        out
    }

    /// `.got.plt`
    pub fn slot_contents(&self, program: &Program) -> Vec<u8> {
        let class = program.arch.machine().class;
        let mut out = Vec::new();
        class.put_word(program.address_of(Synthetic::Dynamic), &mut out);
        out.resize(program.arch.reserved_slots as usize * class.word_size(), 0);
        for (id, site) in self.sites(program) {
            let symbol = &program.symbols[id];
            let target =
                if symbol.is_indirect() { program.defined_address(symbol) } else { (self.code.unbound_target)(&site) };
            class.put_word(target, &mut out);
        }
        out
    }
}
