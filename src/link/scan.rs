//! Goes through the relocations of allocated sections before layout: relaxes what it can, and finds which GOT slots,
//! PLT entries, copies and dynamic relocations the rest need.
//!
//! Leaves: relocations that `relocate` can apply without any further decision.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use hashbrown::HashMap;

use super::arch::{Base, Formula, Goal, NO_RELOCATION, Quantity, Site, Slot};
use super::got::{DynamicSite, Fixup};
use super::section::InputSection;
use super::symbol::{Definition, MODULE_BASE, NULL, Symbol, Traits};
use super::{BATCH, Link, Policy, Product, fail_with};
use crate::diag::text;
use crate::host::threads;
use crate::id::Id;
use crate::object::elf::names::*;
use crate::object::{Relocation, SectionId, SymbolId};

/// How many places are listed for one undefined symbol.
const MOST_PLACES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Slot(Slot),
    Plt,
    CanonicalPlt,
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Problem {
    Undefined,
    Discarded,
    Unsupported,
    NeedsPic,
    TlsMismatch,
    TextRelocation,
    /// The executable would have to stand in for a library's symbol, which that library keeps to itself.
    Protected,
    CopyForbidden,
    OutOfSection,
    Unpaired,
    OutOfRange(i64),
}

pub struct Fault {
    pub section: SectionId,
    pub relocation: Relocation,
    pub problem: Problem,
}

#[derive(Default)]
struct Findings {
    sites: Vec<DynamicSite>,
    faults: Vec<Fault>,
    uses_got_base: bool,
}

struct Scanner<'l> {
    /// Lacks its sections, which the scanners hold.
    link: &'l Link,
    /// For each symbol, the bits of what it needs.
    needs: &'l [AtomicU8],
    is_pic: bool,
    is_library: bool,
    section: SectionId,
    code: &'static [u8],
    is_writable: bool,
    found: Findings,
}

impl Link {
    pub(super) fn scan_relocations(&mut self) -> Result<()> {
        let mut sections = std::mem::take(&mut self.sections);
        let (is_pic, is_library) =
            (self.options.is_position_independent(), self.options.product == Product::SharedLibrary);
        let needs: &Vec<_> = &self.symbols.all.iter().map(|_| AtomicU8::new(0)).collect();
        let findings =
            threads::map(sections.chunks_mut(BATCH).enumerate().collect(), self.effort, |(batch, sections)| {
                let found = Findings::default();
                let mut scanner = Scanner {
                    link: self,
                    needs,
                    is_pic,
                    is_library,
                    section: SectionId(0),
                    code: &[],
                    is_writable: false,
                    found,
                };
                for (index, section) in
                    sections.iter_mut().enumerate().filter(|(_, it)| it.is_live && it.is_allocated())
                {
                    scanner.scan(SectionId::new(batch * BATCH + index), section);
                }
                scanner.found
            });
        self.sections = sections;
        for (id, bits) in (0..).map(SymbolId).zip(needs.iter().map(|bits| bits.load(Relaxed))).filter(|it| it.1 != 0) {
            Need::ALL.into_iter().filter(|need| bits & need.bit() != 0).for_each(|need| self.provide(id, need));
        }
        let mut faults = Vec::new();
        for found in findings {
            self.tables.sites.extend(found.sites);
            self.tables.uses_got_base |= found.uses_got_base;
            faults.extend(found.faults);
        }
        self.report(faults)?;
        self.finish_tables();
        Ok(())
    }

    /// Whether it is an error to refer to the symbol.
    #[inline]
    pub(super) fn is_missing(&self, symbol: &Symbol) -> bool {
        symbol.definition == Definition::Undefined
            && symbol.traits & (Traits::REQUIRED | Traits::PREEMPTIBLE) == Traits::REQUIRED
            && self.options.allows_undefined != Some(true)
            && !self.options.only_warns_of_undefined
    }

    /// Fails with one message for each symbol and problem.
    pub(super) fn report(&self, faults: Vec<Fault>) -> Result<()> {
        let (mut groups, mut indices) = (Vec::<Vec<Fault>>::new(), HashMap::new());
        for fault in faults {
            let key = (fault.relocation.symbol, std::mem::discriminant(&fault.problem));
            let index = *indices.entry(key).or_insert(groups.len());
            groups.resize_with(groups.len().max(index + 1), Vec::new);
            groups[index].push(fault);
        }
        let mut tables = HashMap::new();
        let describe = |(index, faults): (usize, &Vec<Fault>)| {
            let mut message = self.explain(&faults[0]);
            for fault in faults.iter().take(if index < super::MOST_ERRORS { MOST_PLACES } else { 0 }) {
                let (section, offset) = (fault.section, fault.relocation.offset);
                message += &format!("\n  used at {}", self.describe_place(section, offset));
                let lines = tables.entry(section).or_insert_with(|| self.lines_of(section));
                message.extend(
                    lines
                        .range(..=offset)
                        .next_back()
                        .map(|(_, (path, line))| format!(", at {}:{line}", path.display())),
                );
            }
            if faults.len() > MOST_PLACES {
                message += &format!("\n  and at {} more places", faults.len() - MOST_PLACES);
            }
            if faults[0].problem == Problem::Undefined && index < super::MOST_ERRORS {
                let advice = self.advise_on_undefined(self.symbols[faults[0].relocation.symbol].name);
                message.extend(advice.map(|advice| format!("\n  {advice}")));
            }
            message
        };
        fail_with(groups.iter().enumerate().map(describe).collect())
    }

    fn explain(&self, Fault { relocation, problem, .. }: &Fault) -> String {
        let (symbol, name) = (&self.symbols[relocation.symbol], self.symbol_name(relocation.symbol));
        let subject = format!("relocation {} against '{name}'", self.arch.relocation_name(relocation.kind));
        let is_library = self.options.product == Product::SharedLibrary;
        match (*problem, symbol.definition) {
            (Problem::Discarded, Definition::Discarded(section)) => {
                let InputSection { name: section, file, .. } = self.sections[section];
                format!("'{name}' is in section '{}' of {}, which is discarded", text(section), self.files[file])
            }
            (Problem::Undefined | Problem::Discarded, _) if symbol.is_hidden() => {
                format!("undefined reference to hidden symbol '{name}'")
            }
            (Problem::Undefined | Problem::Discarded, _) => format!("undefined reference to '{name}'"),
            (Problem::Unsupported, _) => format!("{subject} is not supported here"),
            (Problem::NeedsPic, _) if is_library => {
                format!("{subject} cannot be used in a shared library; compile with -fPIC")
            }
            (Problem::NeedsPic, _) => {
                format!(
                    "{subject} cannot be used in a position-independent executable; compile with -fPIE, or link with -no-pie"
                )
            }
            (Problem::TlsMismatch, _) => format!("'{name}' is thread-local in one file and not in another"),
            (Problem::TextRelocation, _) => {
                format!("{subject} would change a read-only section at run time; compile with -fPIC")
            }
            (Problem::Protected, _) => {
                let library = symbol.library.map_or(&b""[..], |library| self.libraries[library].path);
                format!(
                    "'{name}' is protected in {}, and {subject} would give it a second address; compile with -fPIC",
                    text(library)
                )
            }
            (Problem::CopyForbidden, _) => {
                format!("{subject} needs a copy of the variable, which -z nocopyreloc forbids; compile with -fPIC")
            }
            (Problem::Unpaired, _) => format!("{subject} finds no relocation for the upper bits at that label"),
            (Problem::OutOfSection, _) => format!("{subject} reaches past the end of its section"),
            (Problem::OutOfRange(value), _) => {
                format!("{subject} is out of range: {}", self.explain_range(relocation, value))
            }
        }
    }
}

impl Scanner<'_> {
    fn scan(&mut self, id: SectionId, section: &mut InputSection) {
        (self.section, self.is_writable) = (id, section.flags & SHF_WRITE != 0 || self.link.options.has_writable_code);
        self.code = if section.flags & SHF_EXECINSTR != 0 { section.data } else { &[] };
        let mut rewritten = 0..0;
        for relocation in &mut section.relocations {
            if rewritten.contains(&relocation.offset) {
                *relocation = Relocation { kind: NO_RELOCATION, symbol: NULL, ..*relocation };
                continue;
            }
            let original = *relocation;
            let outcome = self.classify(relocation).and_then(|mut formula| {
                if let Some(goal) = self.goal(formula, relocation).filter(|_| section.flags & SHF_EXECINSTR != 0) {
                    let site =
                        Site { code: section.data, relocation: *relocation, is_position_independent: self.is_pic };
                    if let Some(rewrite) = (self.link.arch.relax)(&site, goal) {
                        rewritten = rewrite.patch.start..rewrite.patch.start + rewrite.patch.code.len() as u64;
                        section.patches.push(rewrite.patch);
                        *relocation = rewrite.relocation;
                        formula = self.classify(relocation)?;
                    }
                }
                self.satisfy(formula, relocation)
            });
            if let Err(problem) = outcome {
                self.found.faults.push(Fault { section: id, relocation: original, problem });
            }
        }
    }

    #[inline]
    fn classify(&self, relocation: &mut Relocation) -> Result<Formula, Problem> {
        let formula = (self.link.arch.classify)(relocation.kind).ok_or(Problem::Unsupported)?;
        let symbol = &self.link.symbols[relocation.symbol];
        let wants_tls = match formula.quantity {
            Quantity::Nothing => return Ok(formula),
            Quantity::Term | Quantity::Paired if !self.link.is_missing(symbol) => return Ok(formula),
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
            Definition::Undefined if self.link.is_missing(symbol) => Err(Problem::Undefined),
            Definition::Undefined | Definition::Computed(_) => Ok(formula),
            _ if wants_tls != (symbol.kind == STT_TLS) && symbol.kind != STT_SECTION => Err(Problem::TlsMismatch),
            _ => Ok(formula),
        }
    }

    /// How cheap a use of the GOT could become.
    #[inline]
    fn goal(&self, formula: Formula, relocation: &Relocation) -> Option<Goal> {
        let symbol = &self.link.symbols[relocation.symbol];
        Some(match formula.quantity {
            Quantity::Slot(Slot::Address) => {
                let is_near = symbol.moves() && !symbol.is(Traits::PREEMPTIBLE) && symbol.kind != STT_GNU_IFUNC;
                // A static PIE makes calls before it has relocated its own GOT.
                let is_forced = self.is_pic && !self.link.has_loader();
                if is_near && (is_forced || !self.link.options.keeps_long_code) { Goal::Direct } else { Goal::Indirect }
            }
            Quantity::Slot(_) | Quantity::ModuleSlot | Quantity::DescriptorCall => match symbol.is(Traits::PREEMPTIBLE)
            {
                _ if self.is_library => Goal::Indirect,
                true => Goal::InitialExec,
                false => Goal::LocalExec,
            },
            _ => return None,
        })
    }

    fn need(&mut self, symbol: SymbolId, need: Need) -> Result<(), Problem> {
        let bits = &self.needs[symbol.index()];
        if bits.load(Relaxed) & need.bit() == 0 {
            bits.fetch_or(need.bit(), Relaxed);
        }
        Ok(())
    }

    #[inline]
    fn satisfy(&mut self, formula: Formula, relocation: &mut Relocation) -> Result<(), Problem> {
        let (id, symbol) = (relocation.symbol, &self.link.symbols[relocation.symbol]);
        self.found.uses_got_base |= formula.base == Base::Got || formula.quantity == Quantity::Got;
        match formula.quantity {
            Quantity::Address => self.satisfy_address(formula, relocation),
            Quantity::Callee if symbol.is(Traits::PREEMPTIBLE) || symbol.kind == STT_GNU_IFUNC => {
                self.need(id, Need::Plt)
            }
            Quantity::Slot(_) if self.is_pic && formula.base == Base::Zero => Err(Problem::NeedsPic),
            // An executable's calls through descriptors are all relaxed, so their set-up must be too.
            Quantity::Slot(Slot::TlsDescriptor) | Quantity::DescriptorCall if !self.is_library => {
                Err(Problem::Unsupported)
            }
            Quantity::Slot(slot) => self.need(id, Need::Slot(slot)),
            Quantity::ModuleSlot => self.need(id, Need::Slot(Slot::TlsIndex)),
            Quantity::ThreadOffset | Quantity::NegatedThreadOffset if self.is_library || symbol.library.is_some() => {
                Err(Problem::NeedsPic)
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn satisfy_address(&mut self, formula: Formula, relocation: &mut Relocation) -> Result<(), Problem> {
        let (id, symbol, arch) = (relocation.symbol, &self.link.symbols[relocation.symbol], self.link.arch);
        let is_word = formula.field.size() as u64 == arch.word_size();
        let is_pointer = is_word && formula.base == Base::Zero;
        if symbol.is(Traits::PREEMPTIBLE) {
            let is_code = matches!(symbol.kind, STT_FUNC | STT_GNU_IFUNC);
            let as_call = arch.dynamic.from_place.filter(|_| is_word && formula.base == Base::Place);
            match as_call {
                _ if is_pointer && (self.is_writable || self.is_pic) => {
                    return self.defer(relocation, Fixup::Symbolic(arch.dynamic.absolute));
                }
                Some(kind) if self.is_library || (self.is_pic && is_code) => {
                    return self.defer(relocation, Fixup::Symbolic(kind));
                }
                _ if self.is_library => return Err(Problem::NeedsPic),
                _ if symbol.definition == Definition::Undefined => {}
                Some(_) if is_code => self.need(id, Need::Plt)?,
                _ if symbol.is(Traits::PROTECTED_IN_LIBRARY) => {
                    let site = Site { code: self.code, relocation: *relocation, is_position_independent: self.is_pic };
                    return if is_code && (arch.is_branch)(&site) {
                        self.need(id, Need::Plt)
                    } else {
                        Err(Problem::Protected)
                    };
                }
                _ if is_code => self.need(id, Need::CanonicalPlt)?,
                _ if self.link.options.forbids_copies => return Err(Problem::CopyForbidden),
                _ => self.need(id, Need::Copy)?,
            }
        } else if symbol.kind == STT_GNU_IFUNC && !(is_pointer && self.is_pic) {
            self.need(id, Need::CanonicalPlt)?;
        }
        match (formula.base == Base::Zero, symbol.moves()) {
            _ if !self.is_pic => Ok(()),
            (true, true) if is_pointer => self.defer(relocation, Fixup::Moved),
            (true, true) => Err(Problem::NeedsPic),
            (false, false) if symbol.is_defined_here() && id != NULL => Err(Problem::NeedsPic),
            _ => Ok(()),
        }
    }

    /// Leaves a relocation for the dynamic loader to finish.
    fn defer(&mut self, relocation: &mut Relocation, fixup: Fixup) -> Result<(), Problem> {
        if !self.is_writable && self.link.options.text_relocations == Policy::Refuse {
            return Err(Problem::TextRelocation);
        }
        self.found.sites.push(DynamicSite { section: self.section, relocation: *relocation, fixup });
        if fixup != Fixup::Moved {
            // REL formats keep the addend in the field.
            (relocation.kind, relocation.symbol) = (self.link.arch.dynamic.absolute, NULL);
        }
        Ok(())
    }
}
