//! Produces the bytes of output sections: copies their inputs, applies relocations and fills the gaps.

use anyhow::Result;

use super::arch::{Base, Formula, Quantity, Slot, page};
use super::scan::{Fault, Problem};
use super::section::InputSection;
use super::symbol::{Definition, Traits};
use super::{Link, OutputId, Product};
use crate::host::threads;
use crate::object::elf::names::*;
use crate::object::{Relocation, SectionId};

impl Link {
    /// Fills each buffer, which is zeroed and as large as its section.
    pub fn render(&self, targets: Vec<(OutputId, &mut [u8])>) -> Result<()> {
        let mut jobs = Vec::new();
        for (id, mut rest) in targets {
            let output = &self.layout.outputs[id];
            output.fill_gaps(rest, self.arch);
            let mut address = output.address;
            for member in output.members() {
                let section = &self.sections[member];
                let (_, tail) = std::mem::take(&mut rest).split_at_mut((section.address - address) as usize);
                let own;
                (own, rest) = tail.split_at_mut(section.size as usize);
                address = section.address + section.size;
                jobs.extend((!section.data.is_empty()).then_some((member, own)));
            }
        }
        let faults = threads::map(jobs, self.effort, |(section, out)| self.render_section(section, out));
        self.report(faults.into_iter().flatten().collect())
    }

    fn render_section(&self, id: SectionId, out: &mut [u8]) -> Vec<Fault> {
        let (section, mut faults) = (&self.sections[id], Vec::new());
        out.copy_from_slice(section.data);
        if section.name == b".eh_frame" {
            self.link_frames(id, out);
        }
        let is_partial = self.options.product == Product::Relocatable;
        for patch in &section.patches {
            if let Some(code) = out.get_mut(patch.start as usize..).and_then(|rest| rest.get_mut(..patch.code.len())) {
                code.copy_from_slice(&patch.code);
            }
        }
        for &relocation in &section.relocations {
            if is_partial && !self.describes_dropped_code(section, relocation) {
                continue;
            }
            if let Err(problem) = self.apply(section, relocation, out) {
                faults.push(Fault { section: id, relocation, problem });
            }
        }
        if let Some(slot) =
            self.options.thread_pointer_slot.filter(|_| !is_partial && section.flags & SHF_EXECINSTR != 0)
        {
            super::arch::redirect_thread_pointer(out, slot);
        }
        faults
    }

    #[inline]
    fn apply(&self, section: &InputSection, relocation: Relocation, out: &mut [u8]) -> Result<(), Problem> {
        let formula = (self.arch.classify)(relocation.kind).ok_or(Problem::Unsupported)?;
        let (field, symbol) = (formula.field, &self.symbols[relocation.symbol]);
        let value = match symbol.definition {
            _ if formula.quantity == Quantity::Nothing => return Ok(()),
            // RISC-V leaves lengths to the linker. With a start of zero, a length of zero would end this table.
            Definition::Discarded(_) if section.name == b".debug_aranges" && formula.quantity == Quantity::Term => {
                (relocation.kind == R_RISCV_ADD64).into()
            }
            // Debug information about dropped code. In these two lists, a zero would end the list.
            Definition::Discarded(_) => matches!(section.name, b".debug_ranges" | b".debug_loc").into(),
            Definition::Undefined if self.is_missing(symbol) => return Err(Problem::Undefined),
            // As AAELF64 asks, a call to a weak function that is absent goes on to the next instruction.
            Definition::Undefined
                if !symbol.is(Traits::HAS_PLT)
                    && self.arch.thunks.as_ref().is_some_and(|it| it.calls.contains(&relocation.kind)) =>
            {
                field.size() as u64
            }
            _ => self.evaluate(formula, section, relocation)?,
        };
        let value = if self.arch.word_size() == 4 { value as i32 as i64 } else { value as i64 };
        // Code tests whether a weak function exists before it calls it, so that call need not reach.
        let must_reach = symbol.definition != Definition::Undefined || formula.quantity != Quantity::Callee;
        if must_reach && !field.holds(value) {
            return Err(Problem::OutOfRange(value));
        }
        let place = out.get_mut(relocation.offset as usize..);
        place.and_then(|rest| field.store(rest, value as u64)).ok_or(Problem::OutOfSection)
    }

    #[inline]
    fn evaluate(&self, formula: Formula, section: &InputSection, relocation: Relocation) -> Result<u64, Problem> {
        let (value, place) = (self.quantity(formula.quantity, relocation)?, section.address + relocation.offset);
        Ok(value.wrapping_sub(match formula.base {
            Base::Zero => 0,
            Base::Place => place,
            Base::Page => page(place) + (value - page(value)),
            Base::InPage => page(value),
            Base::GotPage => page(self.address_of(self.arch.got_base)),
            Base::Got => self.address_of(self.arch.got_base),
        }))
    }

    /// The value of the relocation at the label that `relocation` names, plus any addend of its own.
    fn paired_value(&self, relocation: Relocation) -> Result<u64, Problem> {
        let label = &self.symbols[relocation.symbol];
        let Definition::Section(home) = label.definition else { return Err(Problem::Unpaired) };
        let (address, addend) = match label.kind {
            STT_SECTION => (self.target_address(relocation), 0),
            _ => (label.address, relocation.addend),
        };
        let (section, offset) = (&self.sections[home], address.wrapping_sub(self.sections[home].address));
        let later = &section.relocations[section.relocations.partition_point(|other| other.offset < offset)..];
        let mut here = later.iter().take_while(|other| other.offset == offset);
        let found = here.find_map(|&other| {
            let formula = (self.arch.classify)(other.kind)?;
            matches!(formula.quantity, Quantity::Address | Quantity::Slot(_)).then_some((formula, other))
        });
        let (formula, partner) = found.ok_or(Problem::Unpaired)?;
        Ok(self.evaluate(formula, section, partner)?.wrapping_add_signed(addend))
    }

    /// Includes the addend.
    #[inline]
    fn quantity(&self, quantity: Quantity, relocation: Relocation) -> Result<u64, Problem> {
        let (id, symbol) = (relocation.symbol, &self.symbols[relocation.symbol]);
        let plain = match quantity {
            Quantity::Callee if symbol.is(Traits::HAS_PLT) => self.plt_entry(id),
            Quantity::Address | Quantity::Callee | Quantity::Term => return Ok(self.target_address(relocation)),
            Quantity::Paired => return self.paired_value(relocation),
            Quantity::Nothing | Quantity::DescriptorCall => 0,
            Quantity::Size => symbol.size,
            Quantity::Got => self.address_of(self.arch.got_base),
            Quantity::Slot(slot) => self.slot_address(id, slot).ok_or(Problem::Unsupported)?,
            Quantity::ModuleSlot => self.slot_address(id, Slot::TlsIndex).ok_or(Problem::Unsupported)?,
            Quantity::ThreadOffset | Quantity::NegatedThreadOffset | Quantity::ModuleOffset
                if symbol.definition == Definition::Undefined =>
            {
                0
            }
            Quantity::ThreadOffset => symbol.address.wrapping_sub(self.layout.thread_pointer),
            Quantity::NegatedThreadOffset => self.layout.thread_pointer.wrapping_sub(symbol.address),
            Quantity::ModuleOffset => {
                symbol.address.wrapping_sub(self.layout.tls_start).wrapping_sub(self.arch.module_offset_bias)
            }
        };
        Ok(plain.wrapping_add_signed(relocation.addend))
    }

    /// The address of a relocation's symbol plus its addend.
    #[inline]
    pub(super) fn target_address(&self, relocation: Relocation) -> u64 {
        let symbol = &self.symbols[relocation.symbol];
        match symbol.definition {
            Definition::Section(section) if symbol.is(Traits::ADDEND_SELECTS) => {
                self.address_in(section, symbol.value.wrapping_add_signed(relocation.addend))
            }
            _ => symbol.address.wrapping_add_signed(relocation.addend),
        }
    }

    /// Says why `value` does not fit, and what is likely to help.
    pub(super) fn explain_range(&self, relocation: &Relocation, value: i64) -> String {
        let formula @ Formula { field, base, .. } = (self.arch.classify)(relocation.kind).expect("it was applied");
        let symbol = &self.symbols[relocation.symbol];
        let is_debug = self.output_of(symbol).is_some_and(|output| self.layout.outputs[output].flags & SHF_ALLOC == 0);
        if value % field.step() != 0 && field.step() > 2 || base == Base::InPage {
            return format!("the instruction needs an address that is a multiple of {}", field.step());
        }
        let advice = match is_debug {
            true => "its section is not allocated, and so has no address; give the section the \"a\" flag",
            false => (self.arch.advise_on_range)(formula, value),
        };
        format!("{value:#x} does not fit in {} bits\n  {advice}", field.bits())
    }
}
