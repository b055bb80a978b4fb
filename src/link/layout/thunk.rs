//! Adds thunks for calls that cannot reach their targets, and for instructions that a processor would get wrong where
//! they are, on architectures that leave these to the linker.
//!
//! A thunk goes at the end of the input section that needs it, so no script has to place it. That moves other code,
//! so the layout is worked out again until nothing needs one. Thunks are only ever added, which guarantees an end.

use anyhow::{Context, Result};
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::Layout;
use super::address::assign_addresses;
use super::shorten::call_distance;
use crate::host::threads;
use crate::id::Id;
use crate::link::Program;
use crate::link::arch::{COMMON_PAGE_SIZE, Thunks};
use crate::link::scan::plt::Plt;
use crate::link::symbol::{Definition, Symbol};
use crate::object::elf::names::*;
use crate::object::{Binding, Relocation, SectionId, SymbolId};

/// The size of every instruction.
const WORD: usize = 4;

/// The relocations of one section whose instructions need a thunk, as indices.
struct Wants {
    section: SectionId,
    far_calls: Vec<usize>,
    hazards: Vec<usize>,
}

pub fn add_thunks(program: &mut Program, layout: &mut Layout, plt: &Plt) -> Result<()> {
    let Some(thunks) = &program.arch.thunks else { return Ok(()) };
    let ids: Vec<_> = program.live_sections().filter(|(_, section)| section.is_code()).map(|(id, _)| id).collect();
    let first_thunk = SymbolId::new(program.symbols.all.len());
    loop {
        assign_addresses(program, layout)?;
        let mut all = threads::map(ids.clone(), program.effort, |id| find_wants(program, plt, thunks, id, first_thunk));
        all.retain(|wants| !wants.far_calls.is_empty() || !wants.hazards.is_empty());
        if all.is_empty() {
            return Ok(());
        }
        for wants in all {
            extend_section(program, thunks, &wants)?;
        }
    }
}

/// Symbols from `first_thunk` on are thunks. A call that does not reach its own thunk is left to be reported.
fn find_wants(program: &Program, plt: &Plt, thunks: &Thunks, id: SectionId, first_thunk: SymbolId) -> Wants {
    let section = &program.sections[id];
    let reach = -(thunks.reach as i64)..thunks.reach as i64;
    let avoids_hazards = program.options.avoids_hazards && section.size < thunks.reach / 2;
    let mut wants = Wants { section: id, far_calls: Vec::new(), hazards: Vec::new() };
    for (index, &relocation) in section.relocations.iter().enumerate() {
        let Relocation { offset, kind, symbol, .. } = relocation;
        if thunks.calls.contains(&kind) && symbol < first_thunk {
            if call_distance(program, plt, id, relocation).is_some_and(|distance| !reach.contains(&distance)) {
                wants.far_calls.push(index);
            }
        } else if avoids_hazards
            && let Some(code) = section.data.get(offset as usize..)
            && (thunks.is_hazard)(code, section.address.wrapping_add(offset))
            && section.patches.iter().all(|patch| patch.start != offset)
        {
            wants.hazards.push(index);
        }
    }
    wants
}

fn extend_section(program: &mut Program, thunks: &Thunks, wants: &Wants) -> Result<()> {
    let mut data = program.sections[wants.section].data.to_vec();
    // The first new word is for a jump over the rest.
    let start = data.len().next_multiple_of(WORD);
    data.resize((start + WORD).next_multiple_of(thunks.align), 0);

    let mut by_target = HashMap::new();
    for &index in &wants.far_calls {
        let call = program.sections[wants.section].relocations[index];
        let thunk = match by_target.entry((call.symbol, call.addend)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => *place.insert(append_thunk(program, thunks, wants.section, call, &mut data)?),
        };
        program.sections[wants.section].relocations[index] = Relocation { symbol: thunk, addend: 0, ..call };
    }

    let section = &mut program.sections[wants.section];
    for &index in &wants.hazards {
        // The instruction moves to the end, between a jump there and a jump back.
        let old = section.relocations[index].offset as usize;
        let new = data.len();
        data.extend_from_within(old..old + 2 * WORD);
        put_jump(thunks, &mut data, old, new);
        put_jump(thunks, &mut data, new + WORD, old + WORD);
        section.relocations[index].offset = new as u64;
    }
    // Later code keeps its place in its page, and so gains no hazards.
    if !wants.hazards.is_empty() {
        data.resize(start + (data.len() - start).next_multiple_of(COMMON_PAGE_SIZE as usize), 0);
    }
    // Code may fall through to the next section, as that of `.init` does.
    let end = data.len();
    put_jump(thunks, &mut data, start, end);
    section.set_data(data);
    Ok(())
}

/// Appends a thunk for the target of `call` to the new `data` of a section, and returns the thunk's symbol.
fn append_thunk(
    program: &mut Program,
    thunks: &Thunks,
    id: SectionId,
    call: Relocation,
    data: &mut Vec<u8>,
) -> Result<SymbolId> {
    let code = (thunks.code)(&program.properties).context("a call is too far, and no thunk suits both BTI and GCS")?;
    let start = data.len() as u64;
    data.extend(code.iter().flat_map(|word| word.to_le_bytes()));
    let section = &mut program.sections[id];
    section.relocations.push(Relocation { offset: start + thunks.field, kind: thunks.kind, ..call });
    section.align = section.align.max(thunks.align as u64);

    let name = [program.symbols[call.symbol].name, b".thunk"].concat().leak();
    let symbol = Symbol {
        value: start,
        size: size_of_val(code) as u64,
        kind: STT_FUNC,
        ..Symbol::new(name, Definition::Section(id), Binding::Local)
    };
    Ok(SymbolId::push(&mut program.symbols.all, symbol))
}

fn put_jump(thunks: &Thunks, data: &mut [u8], from: usize, to: usize) {
    let instruction = (thunks.jump)(to.wrapping_sub(from) as i32);
    data[from..from + WORD].copy_from_slice(&instruction.to_le_bytes());
}
