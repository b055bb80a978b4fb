//! Meets the needs that scanning finds, with the GOT, the PLT and copies of libraries' variables, and lists the
//! dynamic relocations that complete all these.

use super::got::{Got, GotWord, TlsOrigins, moving_kind};
use super::packed::PackedRelocations;
use super::plt::Plt;
use super::scanner::Need;
use super::side_tables::make_side_tables;
use crate::diag::text;
use crate::link::arch::{Architecture, Slot};
use crate::link::layout::draft::Draft;
use crate::link::library::bind;
use crate::link::symbol::{Definition, NULL, Traits};
use crate::link::{Policy, Program, Synthetic};
use crate::object::elf::names::*;
use crate::object::{Relocation, SectionId, SymbolId};

pub struct Tables {
    pub got: Got,
    pub plt: Plt,
    /// The variables that are copied from libraries.
    pub copies: Vec<SymbolId>,
    pub sites: Vec<DynamicSite>,
    /// The sites that are not in that list.
    pub packed: PackedRelocations,
    pub side_tables: Vec<SectionId>,
    pub has_text_relocations: bool,
    /// How many dynamic relocations only add the image's address.
    pub relative_count: u64,
}

/// A place in an input section that the dynamic loader must complete.
pub struct DynamicSite {
    pub section: SectionId,
    pub relocation: Relocation,
    pub fixup: Fixup,
    /// Set if its relocation is not in the main table.
    pub side_table: Option<SectionId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fixup {
    /// The word holds an address in this image.
    Moved,
    /// A relocation of this kind, against the symbol.
    Symbolic(u32),
}

/// The relocations for the dynamic loader. The `offset` of each is an address in the output.
#[derive(Default)]
pub struct DynamicRelocations {
    pub general: Vec<Relocation>,
    pub of_plt: Vec<Relocation>,
}

impl Tables {
    pub fn new(program: &Program) -> Self {
        Self {
            got: Got::default(),
            plt: Plt::new(program),
            copies: Vec::new(),
            sites: Vec::new(),
            packed: PackedRelocations::default(),
            side_tables: Vec::new(),
            has_text_relocations: false,
            relative_count: 0,
        }
    }

    pub(super) fn provide(&mut self, program: &mut Program, id: SymbolId, need: Need) {
        let symbol = &mut program.symbols[id];
        symbol.traits |= Traits::IMPORTED;
        match need {
            Need::Slot(slot) => {
                // Without position independence, code may compare the slot with an address that it has built in.
                if symbol.is_indirect() && !program.options.is_position_independent() {
                    self.provide(program, id, Need::CanonicalPlt);
                }
                self.got.add(program, id, slot);
            }
            Need::Plt => self.plt.add(id, symbol),
            Need::CanonicalPlt => {
                symbol.traits |= Traits::CANONICAL_PLT;
                self.plt.add(id, symbol);
            }
            Need::Copy if symbol.definition == Definition::Shared => {
                copy_variable(program, id);
                self.copies.push(id);
            }
            // It was copied under another of its names.
            Need::Copy => {}
        }
    }

    pub(super) fn add_sites(&mut self, program: &mut Program, sites: Vec<DynamicSite>, draft: &Draft) {
        for site in sites.iter().filter(|site| site.fixup != Fixup::Moved) {
            program.symbols[site.relocation.symbol].traits |= Traits::IMPORTED;
        }
        if let Some(site) = sites.iter().find(|site| program.sections[site.section].flags & SHF_WRITE == 0) {
            self.has_text_relocations = true;
            if program.options.text_relocations == Policy::Warn {
                let place = program.describe_place(site.section, site.relocation.offset);
                program.warn(format!(
                    "read-only code or data must be relocated at run time; compile with -fPIC\n  first at {place}"
                ));
            }
        }
        self.sites = sites;
        self.side_tables = make_side_tables(&mut self.sites, program, draft);
        self.packed = PackedRelocations::take_from(&mut self.sites, program);
        program.synthetic_mut(Synthetic::PackedRelocations).size = self.packed.size(program);
    }

    /// Sizes the tables once all needs are met. `uses_got_base` tells whether a relocation counts from the GOT.
    pub(super) fn finish(&mut self, program: &mut Program, uses_got_base: bool) {
        let arch = program.arch;
        self.plt.finish(program);

        let in_got = Definition::Section(program.synthetic.id(arch.got_base));
        let is_named =
            program.symbols.find(b"_GLOBAL_OFFSET_TABLE_").is_some_and(|id| program.symbols[id].definition == in_got);
        let needs_got_base = uses_got_base || is_named;
        if needs_got_base || !self.plt.is_empty() || !self.got.is_empty() {
            program.synthetic_mut(Synthetic::GotPlt).size = self.plt.slots_size(arch);
        }
        if needs_got_base && program.size_of(arch.got_base) == 0 {
            self.provide(program, NULL, Need::Slot(Slot::Address));
        }

        // There are no addresses yet, but the kinds of the relocations do not depend on them.
        let mut general_count = 0;
        let mut plt_count = 0;
        let mut relative_count = 0;
        self.for_each_relocation(program, TlsOrigins::default(), |relocation| {
            if belongs_to_plt(arch, &relocation) {
                plt_count += 1;
            } else {
                general_count += 1;
            }
            relative_count += u64::from(relocation.kind == arch.dynamic.relative);
        });
        self.relative_count = relative_count;
        let record_size = arch.machine().relocation_format().record_size(arch.machine().class) as u64;
        program.synthetic_mut(Synthetic::Relocations).size = general_count * record_size;
        program.synthetic_mut(Synthetic::PltRelocations).size = plt_count * record_size;
    }

    /// Visits the dynamic relocations, with those of the PLT's slots first.
    fn for_each_relocation(&self, program: &Program, tls: TlsOrigins, mut visit: impl FnMut(Relocation)) {
        let kinds = &program.arch.dynamic;
        let mut add =
            |offset, kind, symbol, addend: u64| visit(Relocation { offset, kind, symbol, addend: addend as i64 });
        for (id, site) in self.plt.sites(program) {
            let symbol = &program.symbols[id];
            if symbol.is_indirect() {
                add(site.slot, kinds.indirect, NULL, program.defined_address(symbol));
            } else {
                add(site.slot, kinds.jump_slot, id, 0);
            }
        }
        let got = program.address_of(Synthetic::Got);
        for (word, index) in self.got.words(program, tls).zip(0..) {
            if let GotWord::Relocated { kind, symbol, addend } = word {
                add(got + index * program.arch.word_size(), kind, symbol, addend);
            }
        }
        for &id in &self.copies {
            add(program.symbols[id].address, kinds.copy, id, 0);
        }
        for site in self.sites.iter().filter(|site| site.side_table.is_none()) {
            visit(site.for_loader(program));
        }
    }

    pub fn relocations(&self, program: &Program, tls: TlsOrigins) -> DynamicRelocations {
        let mut all = DynamicRelocations::default();
        self.for_each_relocation(program, tls, |relocation| {
            let table = if belongs_to_plt(program.arch, &relocation) { &mut all.of_plt } else { &mut all.general };
            table.push(relocation);
        });
        sort_for_loader(&mut all.general, program.arch);
        all
    }

    pub fn relocations_in(&self, side_table: SectionId, program: &Program) -> Vec<Relocation> {
        let sites = self.sites.iter().filter(|site| site.side_table == Some(side_table));
        let mut all: Vec<_> = sites.map(|site| site.for_loader(program)).collect();
        sort_for_loader(&mut all, program.arch);
        all
    }
}

impl DynamicSite {
    fn for_loader(&self, program: &Program) -> Relocation {
        let relocation = self.relocation;
        let offset = program.sections[self.section].address + relocation.offset;
        match self.fixup {
            Fixup::Moved => {
                let kind = moving_kind(program, &program.symbols[relocation.symbol]);
                Relocation { offset, kind, symbol: NULL, addend: program.target_address(relocation) as i64 }
            }
            Fixup::Symbolic(kind) => Relocation { offset, kind, ..relocation },
        }
    }

    pub(super) fn belongs_to_plt(&self, program: &Program) -> bool {
        belongs_to_plt(program.arch, &self.for_loader(program))
    }
}

/// The loader has a fast loop for leading relative ones, and remembers the last symbol that it looked up.
/// U-Boot passes over one whose address is below that of the one before.
fn sort_for_loader(relocations: &mut [Relocation], arch: &Architecture) {
    relocations.sort_by_key(|it| (it.kind != arch.dynamic.relative, it.symbol, it.offset));
}

/// The PLT's table is applied last. The resolvers of indirect functions may use anything else, so they go there too.
fn belongs_to_plt(arch: &Architecture, relocation: &Relocation) -> bool {
    relocation.kind == arch.dynamic.jump_slot || relocation.kind == arch.dynamic.indirect
}

/// Moves a library's variable into the executable, under all its names.
fn copy_variable(program: &mut Program, id: SymbolId) {
    let original = program.symbols[id];
    let library = original.library.expect("it is defined in a library");
    let variable = program.libraries[library].variable_at(original.value);
    let home = if variable.is_read_only { Synthetic::ConstantCopies } else { Synthetic::Copies };
    let offset = program.synthetic_mut(home).reserve(original.size, variable.align);
    if original.size == 0 {
        let name = text(original.name);
        let library = text(program.libraries[library].path);
        program.warn(format!("{library} gives '{name}' no size, so the program's copy of it is empty"));
    }
    let mut aliases = Vec::new();
    for name in variable.names {
        aliases.push(program.symbols.intern(name));
    }
    aliases.push(id);
    for alias in aliases {
        let symbol = &mut program.symbols[alias];
        if symbol.definition == Definition::Undefined {
            bind(symbol, &program.libraries, |candidate, _| candidate == library);
        }
        if symbol.definition == Definition::Shared && symbol.library == Some(library) && symbol.value == original.value
        {
            symbol.definition = Definition::Section(program.synthetic.id(home));
            symbol.value = offset;
            symbol.traits |= Traits::EXPORTED | Traits::PREEMPTIBLE;
        }
    }
}
