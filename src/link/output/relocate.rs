//! Produces the bytes of output sections: copies their inputs, applies relocations and fills the gaps.

use anyhow::Result;

use super::Link;
use crate::host::threads;
use crate::link::arch::{Architecture, Base, Formula, Quantity, Slot, page};
use crate::link::fault::{Fault, Problem, report_faults};
use crate::link::section::InputSection;
use crate::link::symbol::{Definition, Traits};
use crate::link::{OutputId, Program};
use crate::object::elf::names::*;
use crate::object::{Relocation, SectionId};

pub fn render(link: &Link, targets: Vec<(OutputId, &mut [u8])>) -> Result<()> {
    let program = link.program;
    // Each input section is a job, with its own part of a buffer.
    let mut jobs = Vec::new();
    for (id, mut rest) in targets {
        let output = &link.layout.outputs[id];
        output.fill_gaps(rest, program.arch);
        let mut address = output.address;
        for member in output.members() {
            let section = &program.sections[member];
            let gap = (section.address - address) as usize;
            let (own, later) = rest[gap..].split_at_mut(section.size as usize);
            if !section.data.is_empty() {
                jobs.push((member, own));
            }
            rest = later;
            address = section.address + section.size;
        }
    }
    let faults = threads::map(jobs, program.effort, |(section, out)| render_section(link, section, out));
    report_faults(program, faults.into_iter().flatten().collect())
}

fn render_section(link: &Link, id: SectionId, out: &mut [u8]) -> Vec<Fault> {
    let program = link.program;
    let section = &program.sections[id];
    out.copy_from_slice(section.data);
    if section.name == b".eh_frame" {
        link.frames.point_at_cies(program, id, out);
    }
    for patch in &section.patches {
        if let Some(code) = out.get_mut(patch.start as usize..).and_then(|rest| rest.get_mut(..patch.code.len())) {
            code.copy_from_slice(&patch.code);
        }
    }
    let is_partial = program.options.is_partial();
    let mut faults = Vec::new();
    for &relocation in &section.relocations {
        if is_partial && !describes_dropped_code(program, section, relocation) {
            continue;
        }
        if let Err(problem) = apply(link, section, relocation, out) {
            faults.push(Fault { section: id, relocation, problem });
        }
    }
    if let Some(slot) = program.options.thread_pointer_slot
        && let Some(redirect) = program.arch.redirect_thread_pointer
        && section.is_code()
        && !is_partial
    {
        redirect(out, slot);
    }
    faults
}

/// Even a partial link applies such a relocation, since no later one could tell what it was about.
pub fn describes_dropped_code(program: &Program, section: &InputSection, relocation: Relocation) -> bool {
    !section.is_allocated() && matches!(program.symbols[relocation.symbol].definition, Definition::Discarded(_))
}

#[inline]
fn apply(link: &Link, section: &InputSection, relocation: Relocation, out: &mut [u8]) -> Result<(), Problem> {
    let program = link.program;
    let arch = program.arch;
    let symbol = &program.symbols[relocation.symbol];
    let formula = (arch.classify)(relocation.kind).ok_or(Problem::Unsupported)?;
    if formula.quantity == Quantity::Nothing {
        return Ok(());
    }
    let may_use_thunk = || arch.thunks.as_ref().is_some_and(|thunks| thunks.calls.contains(&relocation.kind));
    let value = match symbol.definition {
        Definition::Discarded(_) => tombstone(arch, section, formula, relocation),
        Definition::Undefined if program.is_missing(symbol) => return Err(Problem::Undefined),
        // As AAELF64 asks, a call to a weak function that is absent goes on to the next instruction.
        Definition::Undefined if !symbol.is(Traits::HAS_PLT) && may_use_thunk() => formula.field.size() as u64,
        _ => evaluate(link, formula, section, relocation)?,
    };
    let value = if arch.word_size() == 4 { value as i32 as i64 } else { value as i64 };
    // Code tests whether a weak function exists before it calls it, so that call need not reach.
    let must_reach = symbol.definition != Definition::Undefined || formula.quantity != Quantity::Callee;
    if must_reach && !formula.field.holds(value) {
        let is_unallocated =
            program.output_of(symbol).is_some_and(|output| !link.layout.outputs[output].is_allocated());
        return Err(Problem::OutOfRange { value, is_unallocated });
    }
    let place = out.get_mut(relocation.offset as usize..);
    place.and_then(|rest| formula.field.store(rest, value as u64)).ok_or(Problem::OutOfSection)
}

/// What debug information gets for the address of dropped code: 0, unless that would end a list.
fn tombstone(arch: &Architecture, section: &InputSection, formula: Formula, relocation: Relocation) -> u64 {
    match section.name {
        b".debug_ranges" | b".debug_loc" => 1,
        // Here a start of zero ends the list if the length is zero too.
        b".debug_aranges" if formula.quantity == Quantity::Term && Some(relocation.kind) == arch.range_end_kind => 1,
        _ => 0,
    }
}

#[inline]
fn evaluate(link: &Link, formula: Formula, section: &InputSection, relocation: Relocation) -> Result<u64, Problem> {
    let value = quantity_of(link, formula.quantity, relocation)?;
    let place = section.address + relocation.offset;
    let got = || link.program.address_of(link.program.arch.got_base);
    Ok(match formula.base {
        Base::Zero => value,
        Base::Place => value.wrapping_sub(place),
        Base::Page => page(value).wrapping_sub(page(place)),
        Base::InPage => value - page(value),
        Base::GotPage => value.wrapping_sub(page(got())),
        Base::Got => value.wrapping_sub(got()),
    })
}

/// The value of the relocation at the label that `relocation` names, plus any addend of its own.
fn paired_value(link: &Link, relocation: Relocation) -> Result<u64, Problem> {
    let program = link.program;
    let label = &program.symbols[relocation.symbol];
    let Definition::Section(home) = label.definition else { return Err(Problem::Unpaired) };
    let (address, addend) = match label.kind {
        STT_SECTION => (program.target_address(relocation), 0),
        _ => (label.address, relocation.addend),
    };
    let section = &program.sections[home];
    let offset = address.wrapping_sub(section.address);
    let first = section.relocations.partition_point(|other| other.offset < offset);
    for &partner in section.relocations[first..].iter().take_while(|other| other.offset == offset) {
        if let Some(formula) = (program.arch.classify)(partner.kind)
            && matches!(formula.quantity, Quantity::Address | Quantity::Slot(_))
        {
            return Ok(evaluate(link, formula, section, partner)?.wrapping_add_signed(addend));
        }
    }
    Err(Problem::Unpaired)
}

/// Includes the addend.
#[inline]
fn quantity_of(link: &Link, quantity: Quantity, relocation: Relocation) -> Result<u64, Problem> {
    let program = link.program;
    let id = relocation.symbol;
    let symbol = &program.symbols[id];
    let tls = &link.layout.tls;
    let slot_address = |slot| link.tables.got.slot_address(program, id, slot).ok_or(Problem::Unsupported);
    let plain = match quantity {
        Quantity::Callee if symbol.is(Traits::HAS_PLT) => link.tables.plt.entry_address(program, id),
        Quantity::Address | Quantity::Callee | Quantity::Term => return Ok(program.target_address(relocation)),
        Quantity::Paired => return paired_value(link, relocation),
        Quantity::Nothing | Quantity::DescriptorCall => 0,
        Quantity::Size => symbol.size,
        Quantity::Got => program.address_of(program.arch.got_base),
        Quantity::Slot(slot) => slot_address(slot)?,
        Quantity::ModuleSlot => slot_address(Slot::TlsIndex)?,
        // The rest are thread-local offsets, which an absent weak symbol does not have.
        _ if symbol.definition == Definition::Undefined => 0,
        Quantity::ThreadOffset => symbol.address.wrapping_sub(tls.thread_pointer),
        Quantity::NegatedThreadOffset => tls.thread_pointer.wrapping_sub(symbol.address),
        Quantity::ModuleOffset => symbol.address.wrapping_sub(tls.block).wrapping_sub(program.arch.module_offset_bias),
    };
    Ok(plain.wrapping_add_signed(relocation.addend))
}
