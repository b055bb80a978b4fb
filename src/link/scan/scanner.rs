//! Goes through the relocations of allocated sections: relaxes what it can, and finds which GOT slots, PLT entries,
//! copies and dynamic relocations the rest need.
//!
//! Leaves: relocations that can be applied without any further decision.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;

use super::tables::{DynamicSite, Fixup};
use crate::host::threads;
use crate::id::Id;
use crate::link::arch::{Base, Field, Formula, Goal, NO_RELOCATION, Patch, Quantity, Site, Slot};
use crate::link::fault::{Fault, Problem};
use crate::link::section::InputSection;
use crate::link::symbol::{Definition, MODULE_BASE, NULL, Traits};
use crate::link::{BATCH, Policy, Program};
use crate::object::elf::RelocationFormat;
use crate::object::elf::names::*;
use crate::object::{Relocation, SectionId, SymbolId};

/// Something that the linker must make for a symbol.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Slot(Slot),
    Plt,
    /// A PLT entry that serves as the address of the function, in all modules.
    CanonicalPlt,
    /// A copy of a library's variable in the executable.
    Copy,
}

impl Need {
    const ALL: [Self; 7] = [
        Self::Slot(Slot::Address),
        Self::Slot(Slot::ThreadOffset),
        Self::Slot(Slot::TlsIndex),
        Self::Slot(Slot::TlsDescriptor),
        Self::Plt,
        Self::CanonicalPlt,
        Self::Copy,
    ];

    #[inline]
    fn bit(self) -> u8 {
        1 << Self::ALL.iter().position(|&need| need == self).expect("all are listed")
    }
}

/// For each symbol, a bit for each [`Need`]. All threads add to it.
pub struct Needs(Vec<AtomicU8>);

impl Needs {
    #[inline]
    fn add(&self, symbol: SymbolId, need: Need) {
        let bits = &self.0[symbol.index()];
        // Most needs are repeats, and reading is far cheaper than writing to memory that threads share.
        if bits.load(Relaxed) & need.bit() == 0 {
            bits.fetch_or(need.bit(), Relaxed);
        }
    }

    /// In the order of the symbols, whichever thread found them.
    pub fn for_each(self, mut visit: impl FnMut(SymbolId, Need)) {
        for (index, bits) in self.0.into_iter().map(AtomicU8::into_inner).enumerate() {
            if bits != 0 {
                for need in Need::ALL.into_iter().filter(|need| bits & need.bit() != 0) {
                    visit(SymbolId::new(index), need);
                }
            }
        }
    }
}

/// What some sections' relocations ask for, apart from the needs of symbols.
#[derive(Default)]
pub struct Findings {
    pub sites: Vec<DynamicSite>,
    pub faults: Vec<Fault>,
    pub uses_got_base: bool,
}

pub fn scan_relocations(program: &mut Program) -> (Needs, Findings) {
    let needs = Needs(program.symbols.all.iter().map(|_| AtomicU8::new(0)).collect());
    let mut sections = std::mem::take(&mut program.sections);
    let batches = sections.chunks_mut(BATCH).enumerate().collect();
    let by_batch = threads::map(batches, program.effort, |(batch, sections)| {
        let mut scanner = Scanner::new(program, &needs);
        for (index, section) in sections.iter_mut().enumerate() {
            if section.is_live && section.is_allocated() {
                scanner.scan_section(SectionId::new(batch * BATCH + index), section);
            }
        }
        scanner.found
    });
    program.sections = sections;

    let mut all = Findings::default();
    for found in by_batch {
        all.sites.extend(found.sites);
        all.faults.extend(found.faults);
        all.uses_got_base |= found.uses_got_base;
    }
    (needs, all)
}

struct Scanner<'p> {
    /// Lacks its sections, which the scanners are changing.
    program: &'p Program,
    needs: &'p Needs,
    is_pic: bool,
    is_library: bool,
    /// The section being scanned.
    section: SectionId,
    /// Its data, if that is code.
    code: &'static [u8],
    is_writable: bool,
    found: Findings,
}

impl<'p> Scanner<'p> {
    fn new(program: &'p Program, needs: &'p Needs) -> Self {
        Self {
            program,
            needs,
            is_pic: program.options.is_position_independent(),
            is_library: program.options.is_library(),
            section: SectionId(0),
            code: &[],
            is_writable: false,
            found: Findings::default(),
        }
    }

    fn scan_section(&mut self, id: SectionId, section: &mut InputSection) {
        self.section = id;
        self.is_writable = section.flags & SHF_WRITE != 0 || self.program.options.has_writable_code;
        self.code = if section.is_code() { section.data } else { &[] };
        for relocation in &mut section.relocations {
            // Relaxed code may cover later relocations, such as that of the call to `__tls_get_addr`.
            if section.patches.last().is_some_and(|patch| patch.covers(relocation.offset)) {
                *relocation = Relocation { kind: NO_RELOCATION, symbol: NULL, ..*relocation };
                continue;
            }
            let original = *relocation;
            if let Err(problem) = self.scan(relocation, &mut section.patches) {
                self.found.faults.push(Fault { section: id, relocation: original, problem });
            }
        }
    }

    #[inline]
    fn scan(&mut self, relocation: &mut Relocation, patches: &mut Vec<Patch>) -> Result<(), Problem> {
        let mut formula = self.classify(relocation)?;
        if !self.code.is_empty()
            && let Some(goal) = self.goal(formula, relocation)
            && let Some(rewrite) = (self.program.arch.relax)(&self.site(relocation), goal)
        {
            patches.push(rewrite.patch);
            *relocation = rewrite.relocation;
            formula = self.classify(relocation)?;
        }
        self.satisfy(formula, relocation)
    }

    fn site(&self, relocation: &Relocation) -> Site<'static> {
        Site { code: self.code, relocation: *relocation, is_position_independent: self.is_pic }
    }

    /// Finds its formula, and checks that its symbol suits that.
    #[inline]
    fn classify(&self, relocation: &mut Relocation) -> Result<Formula, Problem> {
        let formula = (self.program.arch.classify)(relocation.kind).ok_or(Problem::Unsupported)?;
        let symbol = &self.program.symbols[relocation.symbol];
        let wants_tls = match formula.quantity {
            Quantity::Nothing => return Ok(formula),
            Quantity::Term | Quantity::Paired if !self.program.is_missing(symbol) => return Ok(formula),
            Quantity::ModuleSlot => {
                relocation.symbol = MODULE_BASE;
                return Ok(formula);
            }
            Quantity::Size => symbol.kind == STT_TLS,
            Quantity::Address | Quantity::Callee | Quantity::Got | Quantity::Slot(Slot::Address) => false,
            _ => true,
        };
        match symbol.definition {
            Definition::Discarded(_) => Err(Problem::Discarded),
            Definition::Undefined if self.program.is_missing(symbol) => Err(Problem::Undefined),
            Definition::Undefined | Definition::Computed(_) => Ok(formula),
            _ if wants_tls != (symbol.kind == STT_TLS) && symbol.kind != STT_SECTION => Err(Problem::TlsMismatch),
            _ => Ok(formula),
        }
    }

    /// How cheap a use of the GOT could become.
    #[inline]
    fn goal(&self, formula: Formula, relocation: &Relocation) -> Option<Goal> {
        let symbol = &self.program.symbols[relocation.symbol];
        Some(match formula.quantity {
            Quantity::Slot(Slot::Address) => {
                let is_near = symbol.moves() && !symbol.is(Traits::PREEMPTIBLE) && symbol.kind != STT_GNU_IFUNC;
                // A static PIE makes calls before it has relocated its own GOT.
                let is_forced = self.is_pic && !self.program.has_loader();
                if is_near && (is_forced || !self.program.options.keeps_long_code) {
                    Goal::Direct
                } else {
                    Goal::Indirect
                }
            }
            Quantity::Slot(_) | Quantity::ModuleSlot | Quantity::DescriptorCall => {
                if self.is_library {
                    Goal::Indirect
                } else if symbol.is(Traits::PREEMPTIBLE) {
                    Goal::InitialExec
                } else {
                    Goal::LocalExec
                }
            }
            _ => return None,
        })
    }

    /// Notes what the relocation needs, if it can be met at all.
    #[inline]
    fn satisfy(&mut self, formula: Formula, relocation: &mut Relocation) -> Result<(), Problem> {
        let id = relocation.symbol;
        let symbol = &self.program.symbols[id];
        self.found.uses_got_base |= formula.base == Base::Got || formula.quantity == Quantity::Got;
        let need = match formula.quantity {
            Quantity::Address => return self.satisfy_address(formula, relocation),
            Quantity::Callee if symbol.is(Traits::PREEMPTIBLE) || symbol.kind == STT_GNU_IFUNC => Need::Plt,
            Quantity::Slot(_) if self.is_pic && formula.base == Base::Zero => return Err(Problem::NeedsPic),
            // An executable's calls through descriptors are all relaxed, so their set-up must be too.
            Quantity::Slot(Slot::TlsDescriptor) | Quantity::DescriptorCall if !self.is_library => {
                return Err(Problem::Unsupported);
            }
            Quantity::Slot(slot) => Need::Slot(slot),
            Quantity::ModuleSlot => Need::Slot(Slot::TlsIndex),
            Quantity::ThreadOffset | Quantity::NegatedThreadOffset if self.is_library || symbol.library.is_some() => {
                return Err(Problem::NeedsPic);
            }
            _ => return Ok(()),
        };
        self.needs.add(id, need);
        Ok(())
    }

    #[inline]
    fn satisfy_address(&mut self, formula: Formula, relocation: &mut Relocation) -> Result<(), Problem> {
        let id = relocation.symbol;
        let symbol = &self.program.symbols[id];
        let arch = self.program.arch;
        let is_word = formula.field.size() as u64 == arch.word_size();
        let is_absolute = formula.base == Base::Zero;
        let is_pointer = is_word && is_absolute;

        if symbol.is(Traits::PREEMPTIBLE) {
            // The address is known only at run time. The loader stores it if it can.
            if is_pointer && (self.is_writable || self.is_pic) {
                return self.defer(relocation, Fixup::Symbolic(arch.dynamic.absolute));
            }
            let is_function = matches!(symbol.kind, STT_FUNC | STT_GNU_IFUNC);
            let dynamic_call = arch.dynamic.from_place.filter(|_| is_word && formula.base == Base::Place);
            if let Some(kind) = dynamic_call
                && (self.is_library || (self.is_pic && is_function))
            {
                return self.defer(relocation, Fixup::Symbolic(kind));
            }
            if self.is_library {
                return Err(Problem::NeedsPic);
            }
            // Otherwise the executable holds something that stands in for the symbol.
            if symbol.definition == Definition::Undefined {
                // An undefined symbol is weak here, and its address is null.
            } else if is_function && dynamic_call.is_some() {
                self.needs.add(id, Need::Plt);
            } else if symbol.is(Traits::PROTECTED_IN_LIBRARY) {
                if !is_function || !(arch.is_branch)(&self.site(relocation)) {
                    return Err(Problem::Protected);
                }
                self.needs.add(id, Need::Plt);
                return Ok(());
            } else if is_function {
                self.needs.add(id, Need::CanonicalPlt);
            } else if self.program.options.forbids_copies {
                return Err(Problem::CopyForbidden);
            } else {
                self.needs.add(id, Need::Copy);
            }
        } else if symbol.kind == STT_GNU_IFUNC && !(is_pointer && self.is_pic) {
            self.needs.add(id, Need::CanonicalPlt);
        }

        if !self.is_pic {
            return Ok(());
        }
        // The image can move. That changes an absolute address in it, and the distance to a fixed address outside it.
        match (is_absolute, symbol.moves()) {
            (true, true) if is_pointer => self.defer(relocation, Fixup::Moved),
            // Such an address is for real mode, which runs before anything has moved. GNU ld allows it too.
            (true, true) if arch.has_real_mode && matches!(formula.field, Field::SignedOrUnsigned(2)) => Ok(()),
            (true, true) => Err(Problem::NeedsPic),
            // A script that sets a symbol knows the addresses that the image is linked for.
            (false, false) if matches!(symbol.definition, Definition::Computed(_)) => Ok(()),
            (false, false) if symbol.is_defined_here() && id != NULL => Err(Problem::NeedsPic),
            _ => Ok(()),
        }
    }

    /// Leaves a relocation for the dynamic loader to finish.
    fn defer(&mut self, relocation: &mut Relocation, fixup: Fixup) -> Result<(), Problem> {
        if !self.is_writable && self.program.options.text_relocations == Policy::Refuse {
            return Err(Problem::TextRelocation);
        }
        self.found.sites.push(DynamicSite { section: self.section, relocation: *relocation, fixup, side_table: None });
        // REL formats keep the addend in the field.
        let is_blanked = self.program.options.blanks_dynamic_sites
            && self.program.arch.machine().relocation_format() == RelocationFormat::Rela;
        if is_blanked {
            relocation.addend = 0;
        }
        if is_blanked || fixup != Fixup::Moved {
            relocation.kind = self.program.arch.dynamic.absolute;
            relocation.symbol = NULL;
        }
        Ok(())
    }
}
