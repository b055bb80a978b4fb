//! `-f bin`: gives each section its place in the file and its address, and fills in every field (NASM manual 8.1).

use super::label::Base;
use super::program::Program;
use super::warning::Class;
use crate::asm::assembler::LARGEST_OBJECT;
use crate::asm::symbol::Term;
use crate::diag::Level;
use crate::diag::{self, Fault, Loc, Warning};
use crate::id::Id;
use crate::isa::{Field, Fixup, Reading};

const USUAL_ALIGNMENT: u64 = 4;

/// What the source says about where a section goes.
#[derive(Default)]
pub struct Placement {
    pub loc: Loc,
    pub start: Option<u64>,
    pub align: Option<u64>,
    pub follows: Option<Vec<u8>>,
    pub virtual_start: Option<u64>,
    pub virtual_align: Option<u64>,
    pub virtually_follows: Option<Vec<u8>>,
}

/// The addresses of each section: where it is stored, and where it runs.
struct Layout {
    stored: Vec<u64>,
    running: Vec<u64>,
}

fn round_up(address: u64, boundary: u64) -> u64 {
    address.wrapping_add(boundary - 1) & !(boundary - 1)
}

impl Program<'_> {
    pub(super) fn flat_file(&mut self) -> Result<Vec<u8>, Fault> {
        let order = self.stored_order()?;
        let stored = self.stored_addresses(&order)?;
        let layout = Layout { running: self.running_addresses(&order, &stored)?, stored };
        let origin = self.origin.map_or(order.first().map_or(0, |&first| layout.stored[first]), |origin| origin as u64);
        let mut file = Vec::new();
        for index in order {
            for fixup in std::mem::take(&mut self.assembler.streams[index].buffer.fixups) {
                self.fill_field(index, &fixup, &layout).map_err(|message| Fault::new(fixup.loc, message))?;
            }
            let offset = layout.stored[index].wrapping_sub(origin);
            let data = &self.assembler.streams[index].buffer.data;
            if data.is_empty() {
                continue;
            } else if offset > LARGEST_OBJECT {
                return Err(self.fault(index, "lies before the origin, or over 2 GiB after it"));
            }
            file.resize(offset as usize, 0);
            file.extend(data);
        }
        Ok(file)
    }

    fn fault(&self, index: usize, what: &str) -> Fault {
        Fault::new(
            self.placements[index].loc,
            format!("section '{}' {what}", diag::text(&self.assembler.sections[index].name)),
        )
    }

    fn size(&self, index: usize) -> u64 {
        self.assembler.streams[index].position().offset
    }

    fn index_of(&self, name: &[u8]) -> Option<usize> {
        self.assembler.sections.iter().position(|section| section.name == name)
    }

    /// The sections that store bytes, in the order of the file.
    fn stored_order(&self) -> Result<Vec<usize>, Fault> {
        let all = (0..self.placements.len()).filter(|&index| !self.assembler.sections[index].stores_nothing());
        let (mut order, mut followers): (Vec<_>, Vec<_>) =
            all.partition(|&index| self.placements[index].follows.is_none());
        while let Some(&first) = followers.first() {
            let leader = |index: usize| self.index_of(self.placements[index].follows.as_ref()?);
            let place =
                |(waiting, &index)| Some((waiting, order.iter().position(|&other| Some(other) == leader(index))?));
            let found = followers.iter().enumerate().find_map(place);
            let (waiting, after) =
                found.ok_or_else(|| self.fault(first, "follows no section that has a place in the file"))?;
            order.insert(after + 1, followers.remove(waiting));
        }
        // A section with a start of its own takes along those after it that have none.
        let mut groups: Vec<_> = order.chunk_by(|_, &next| self.placements[next].start.is_none()).collect();
        groups.sort_by_key(|group| self.placements[group[0]].start.unwrap_or(self.origin.unwrap_or(0) as u64));
        Ok(groups.concat())
    }

    fn stored_addresses(&self, order: &[usize]) -> Result<Vec<u64>, Fault> {
        let mut addresses = vec![0; self.placements.len()];
        let mut end = self.origin.unwrap_or(0) as u64;
        for (position, &index) in order.iter().enumerate() {
            let placement = &self.placements[index];
            let align = placement.align.unwrap_or(if position == 0 { 1 } else { USUAL_ALIGNMENT });
            addresses[index] = placement.start.unwrap_or(round_up(end, align));
            if addresses[index] < end && self.size(index) > 0 {
                return Err(
                    self.fault(index, &format!("overlaps what comes before it by {} bytes", end - addresses[index]))
                );
            }
            end = addresses[index].wrapping_add(self.size(index));
        }
        Ok(addresses)
    }

    fn running_addresses(&self, order: &[usize], stored: &[u64]) -> Result<Vec<u64>, Fault> {
        let empty = (0..stored.len()).filter(|&index| self.assembler.sections[index].stores_nothing());
        let all: Vec<_> = order.iter().copied().chain(empty).collect();
        let mut addresses: Vec<Option<u64>> = vec![None; stored.len()];
        // A section may follow a later one, so each round settles at least one more.
        while let Some(&waiting) = all.iter().find(|&&index| addresses[index].is_none()) {
            let before = addresses.clone();
            for (position, &index) in all.iter().enumerate() {
                let placement = &self.placements[index];
                let is_stored = position < order.len();
                let align = placement.virtual_align.max(placement.align).unwrap_or(USUAL_ALIGNMENT);
                let after = |leader: usize| Some(round_up(addresses[leader]?.wrapping_add(self.size(leader)), align));
                let leader = placement.virtually_follows.as_ref().or(placement.follows.as_ref().filter(|_| !is_stored));
                addresses[index] = match (placement.virtual_start.or(placement.start.filter(|_| !is_stored)), leader) {
                    (Some(start), _) => Some(start),
                    (None, Some(name)) => self.index_of(name).and_then(after),
                    (None, None) if is_stored && placement.virtual_align.is_none() => Some(stored[index]),
                    (None, None) if position == 0 => Some(round_up(self.origin.unwrap_or(0) as u64, align)),
                    (None, None) => after(all[position - 1]),
                };
            }
            if addresses == before {
                return Err(self.fault(waiting, "follows no section that has an address"));
            }
        }
        Ok(addresses.into_iter().flatten().collect())
    }

    fn fill_field(&mut self, index: usize, fixup: &Fixup, layout: &Layout) -> Result<(), String> {
        let symbols = &self.assembler.symbols;
        let field = fixup.field;
        let address = |term: Option<Term>| {
            let Some(Term { symbol, .. }) = term else { return Ok(0) };
            match self.anchors.iter().find(|&(_, &anchor)| anchor == symbol) {
                Some((Base::Stored(id), _)) if !self.assembler.sections[id.index()].stores_nothing() => {
                    Ok(layout.stored[id.index()])
                }
                Some((Base::Section(id) | Base::Stored(id), _)) => Ok(layout.running[id.index()]),
                _ => Err(format!("a flat file cannot refer to the external symbol '{}'", symbols[symbol].shown())),
            }
        };
        let sum = symbols.evaluate(&fixup.value, &|_, _| None)?;
        let end = layout.running[index].wrapping_add(fixup.offset as u64 + u64::from(field.rest));
        let from = address(sum.minus)?.wrapping_add(if field.is_relative() { end } else { 0 });
        let number = (address(sum.plus)?.wrapping_sub(from) as i64).wrapping_add(sum.addend);
        let size = usize::from(field.size);
        if field.reading == Reading::Branch && size == 1 && !field.holds(number) {
            return Err(format!("the target is {number} bytes away, too far for this jump"));
        } else if !(field.holds(number) || field.is_relative() && Field::data(field.size).holds(number)) {
            let message = format!("the value {number:#x} is cut down to {} bits", 8 * size);
            match self.warnings.level(Class::NumberOverflow) {
                Level::Ignored => {}
                Level::Warning => self.diagnostics.warn(Warning::Unnamed, fixup.loc, message),
                Level::Error => return Err(message),
            }
        }
        self.assembler.streams[index].buffer.data[fixup.offset..][..size]
            .copy_from_slice(&number.to_le_bytes()[..size]);
        Ok(())
    }
}
