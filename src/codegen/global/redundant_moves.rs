//! Drops the allocator's moves whose destination holds the value already, and turns a reload into a copy if a register
//! still has it. Values are numbered along paths without joins.
//!
//! A typical case is a parameter that moves to a saved register, and at once back to its own for a call.

use smallvec::SmallVec;

use crate::codegen::mir::{Allocation, Cfg, Code, Edit, Kind, Location, Reg, RegSet, RegisterFile, Width};

/// More places than this are forgotten, the oldest first.
const MOST_KNOWN: usize = 16;

/// A place that holds the low `width` bytes of a value. Places with the same number hold the same value.
#[derive(Clone, Copy)]
struct Holder {
    location: Location,
    number: u32,
    width: Width,
}

/// Only the places that moves have read or written.
#[derive(Clone, Default)]
struct Holders(SmallVec<[Holder; 4]>);

impl Holders {
    fn find(&self, location: Location) -> Option<Holder> {
        self.0.iter().copied().find(|holder| holder.location == location)
    }

    fn set(&mut self, new: Holder) {
        self.0.retain(|holder| holder.location != new.location);
        if self.0.len() == MOST_KNOWN {
            self.0.remove(0);
        }
        self.0.push(new);
    }

    fn forget(&mut self, registers: RegSet) {
        self.0.retain(|holder| !matches!(holder.location, Location::Register(reg) if registers.contains(reg)));
    }

    /// One of `class` that has so much of a value.
    fn register_with(&self, number: u32, width: Width, class: RegSet) -> Option<Reg> {
        self.0.iter().find_map(|holder| match holder.location {
            Location::Register(reg) if holder.number == number && holder.width >= width && class.contains(reg) => {
                Some(reg)
            }
            _ => None,
        })
    }

    /// Notes an edit, and gives the cheapest that does the same, if any is needed. `fresh` is an unused number.
    fn improve(&mut self, edit: Edit, fresh: u32, registers: &RegisterFile) -> Option<Edit> {
        let source = self.find(edit.source()).unwrap_or_else(|| {
            let source = Holder { location: edit.source(), number: fresh, width: edit.width() };
            self.set(source);
            source
        });
        // A move of more than is known starts a new value.
        let number = if source.width >= edit.width() { source.number } else { fresh };
        if self.find(edit.destination()).is_some_and(|old| old.number == number && old.width >= edit.width()) {
            return None;
        }
        let cheaper = match edit {
            Edit::Reload { to, width, .. }
                if let Some(from) = self.register_with(number, width, registers.class_of(to)) =>
            {
                Edit::Copy { to, from, width }
            }
            _ => edit,
        };
        self.set(Holder { location: edit.destination(), number, width: edit.width() });
        Some(cheaper)
    }
}

pub fn remove<T>(code: &Code<T>, cfg: &Cfg, registers: &RegisterFile, allocation: &mut Allocation) {
    let mut kept = Vec::with_capacity(allocation.edits.len());
    let mut edits = (0..).zip(&allocation.edits).peekable();
    let mut at_ends: Vec<Holders> = Vec::with_capacity(code.blocks.len());
    for (block, predecessors) in code.blocks.iter().zip(&cfg.predecessors) {
        let mut holders = match predecessors[..] {
            [only] => at_ends.get(only as usize).cloned().unwrap_or_default(),
            _ => Holders::default(),
        };
        for (index, inst) in block.insts.clone().zip(code.insts_of(block)) {
            while let Some((fresh, &(_, edit))) = edits.next_if(|(_, (before, _))| *before == index) {
                kept.extend(holders.improve(edit, fresh, registers).map(|edit| (index, edit)));
            }
            if !holders.0.is_empty() && matches!(inst.kind, Kind::Machine(_) | Kind::Nothing) {
                holders.forget(code.overwritten_by(inst));
            }
        }
        at_ends.push(holders);
    }
    allocation.edits = kept;
}
