//! Deletes bytes from code, for architectures whose assemblers leave the size of calls and padding to the linker.
//!
//! Distances depend on the layout and the layout on them, so both are worked out again until they agree. Meanwhile a
//! section has only a new size and an offset map; its bytes are rewritten at the end.

use anyhow::{Result, bail};

use super::Layout;
use super::address::assign_addresses;
use crate::host::threads;
use crate::id::Id;
use crate::link::Program;
use crate::link::arch::{Change, Quantity, Stretch};
use crate::link::scan::plt::Plt;
use crate::link::scan::tables::{DynamicSite, Tables};
use crate::link::section::{InputSection, OffsetMap, Piece};
use crate::link::symbol::{Definition, Traits};
use crate::object::elf::names::*;
use crate::object::{Relocation, SectionId};

/// After this many rounds, code that had to be long stays long, which guarantees an end.
const FREE_ROUNDS: usize = 3;

/// The changes to one section, in the order of their places.
#[derive(Default)]
struct Plan(Vec<Edit>);

struct Edit {
    /// The index of the relocation that allows it.
    relocation: usize,
    change: Change,
}

impl Edit {
    fn new_size(&self) -> usize {
        self.change.rewrite.patch.code.len()
    }
}

impl Plan {
    fn has_same_sizes(&self, other: &Self) -> bool {
        let summary = |edit: &Edit| (edit.relocation, edit.new_size());
        self.0.iter().map(summary).eq(other.0.iter().map(summary))
    }

    /// Whether it makes the code at a relocation as short as `size`, or shorter.
    fn allows(&self, relocation: usize, size: usize) -> bool {
        let found = self.0.binary_search_by_key(&relocation, |edit| edit.relocation);
        found.is_ok_and(|index| self.0[index].new_size() <= size)
    }
}

pub fn shorten_code(program: &mut Program, layout: &mut Layout, tables: &mut Tables) -> Result<()> {
    let Some(shorten) = program.arch.shorten else { return Ok(()) };
    // An offset map counts in 32 bits.
    let code = program.live_sections().filter(|(_, section)| section.is_code() && section.size < 1 << 32);
    let ids: Vec<_> = code.map(|(id, _)| id).collect();
    let mut plans: Vec<_> = ids.iter().map(|_| Plan::default()).collect();
    for round in 0.. {
        assign_addresses(program, layout)?;
        let new_plans = threads::map(ids.iter().zip(&plans).collect(), program.effort, |(&id, old)| {
            let floor = (round >= FREE_ROUNDS).then_some(old);
            make_plan(program, &tables.plt, id, shorten, floor)
        });
        if new_plans.iter().zip(&plans).all(|(new, old)| new.has_same_sizes(old)) {
            break;
        }
        plans = new_plans;
        for (&id, plan) in ids.iter().zip(&plans) {
            resize(program, id, plan)?;
        }
    }
    for (id, plan) in ids.into_iter().zip(plans) {
        if !plan.0.is_empty() {
            rewrite_section(&mut program.sections[id], plan);
        }
    }
    update_sizes_and_sites(program, &mut tables.sites);
    Ok(())
}

/// How far a call must reach under the current layout.
pub fn call_distance(program: &Program, plt: &Plt, section: SectionId, call: Relocation) -> Option<i64> {
    if (program.arch.classify)(call.kind)?.quantity != Quantity::Callee {
        return None;
    }
    let symbol = &program.symbols[call.symbol];
    let target = match symbol.definition {
        _ if symbol.is(Traits::HAS_PLT) => plt.entry_address(program, call.symbol).wrapping_add_signed(call.addend),
        Definition::Section(home) if symbol.kind == STT_SECTION => program.address_in(home, call.addend as u64),
        _ if symbol.is_defined_here() => program.defined_address(symbol).wrapping_add_signed(call.addend),
        _ => return None,
    };
    Some(target.wrapping_sub(program.address_in(section, call.offset)) as i64)
}

/// No call comes out shorter than in `floor`.
fn make_plan(
    program: &Program,
    plt: &Plt,
    id: SectionId,
    shorten: fn(&Stretch) -> Option<Change>,
    floor: Option<&Plan>,
) -> Plan {
    let section = &program.sections[id];
    let mut edits = Vec::new();
    let mut saved = 0u64;
    // Where the last edit ends, in the old code.
    let mut end = 0;
    for (index, &relocation) in section.relocations.iter().enumerate() {
        if relocation.offset < end {
            continue;
        }
        let next = section.relocations.get(index + 1).filter(|next| next.offset == relocation.offset);
        let stretch = Stretch {
            code: section.data,
            relocation,
            next_kind: next.map(|next| next.kind),
            new_offset: relocation.offset.wrapping_sub(saved),
            distance: if program.options.keeps_long_code { None } else { call_distance(program, plt, id, relocation) },
            is_absent: program.symbols[relocation.symbol].definition == Definition::Undefined,
            file_flags: program.file_flags[section.file.index()].flags,
        };
        let Some(change) = shorten(&stretch) else { continue };
        let edit = Edit { relocation: index, change };
        let is_call = stretch.distance.is_some();
        if is_call && floor.is_some_and(|floor| !floor.allows(index, edit.new_size())) {
            continue;
        }
        saved = saved.wrapping_add(edit.change.old_size).wrapping_sub(edit.new_size() as u64);
        end = relocation.offset + edit.change.old_size;
        edits.push(edit);
    }
    Plan(edits)
}

/// Gives a section the size and the offsets that it will have under a plan.
fn resize(program: &mut Program, id: SectionId, plan: &Plan) -> Result<()> {
    let mut pieces = vec![Piece { old_offset: 0, home: id, new_offset: 0 }];
    let mut saved = 0;
    for edit in &plan.0 {
        let Change { ref rewrite, old_size, align } = edit.change;
        let Some(excess) = old_size.checked_sub(edit.new_size() as u64) else {
            let place = program.describe_place(id, rewrite.patch.start);
            bail!("{place}: there is too little padding to align to {align} bytes");
        };
        let end = rewrite.patch.start + old_size;
        saved += excess;
        pieces.push(Piece { old_offset: end as u32, home: id, new_offset: (end - saved) as u32 });
        program.sections[id].align = program.sections[id].align.max(align);
    }
    let section = &mut program.sections[id];
    if !plan.0.is_empty() || section.moves.is_some() {
        section.size = section.data.len() as u64 - saved;
        section.moves = Some(OffsetMap(pieces));
    }
    Ok(())
}

fn rewrite_section(section: &mut InputSection, plan: Plan) {
    let mut data = Vec::with_capacity(section.size as usize);
    let mut copied = 0;
    for Edit { relocation, change: Change { rewrite, old_size, .. } } in plan.0 {
        data.extend_from_slice(&section.data[copied..rewrite.patch.start as usize]);
        data.extend_from_slice(&rewrite.patch.code);
        copied = (rewrite.patch.start + old_size) as usize;
        section.relocations[relocation] = rewrite.relocation;
    }
    data.extend_from_slice(&section.data[copied..]);
    section.set_data(data);
    let moves = section.moves.as_ref().expect("it was resized");
    for relocation in &mut section.relocations {
        relocation.offset = moves.new_offset(relocation.offset);
    }
}

/// Brings the sizes of functions, and the places of dynamic relocations, in line with the shorter code.
fn update_sizes_and_sites(program: &mut Program, sites: &mut [DynamicSite]) {
    let sections = &program.sections;
    let moves_of = |id: SectionId| sections[id].moves.as_ref().filter(|_| sections[id].is_code());
    for symbol in program.symbols.all.iter_mut().filter(|symbol| symbol.size != 0) {
        if let Definition::Section(id) = symbol.definition
            && let Some(moves) = moves_of(id)
        {
            let end = moves.new_offset(symbol.value.wrapping_add(symbol.size));
            symbol.size = end.wrapping_sub(moves.new_offset(symbol.value));
        }
    }
    for site in sites {
        if let Some(moves) = moves_of(site.section) {
            site.relocation.offset = moves.new_offset(site.relocation.offset);
        }
    }
}
