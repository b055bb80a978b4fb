//! Follows values through allocated code, without trusting how it was allocated: which registers and slots hold each
//! virtual register, on every path. The allocator's checker and the debugging information both ask.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{
    Allocation, Block, Cfg, Code, Edit, FrameOffset, Inst, Kind, Reg, RegSet, Role, VReg, Width, copied_pairs,
};
use crate::id::Id;

/// Stands for all of a register.
const WHOLE: Width = Width::Bytes64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Register(Reg),
    Frame(FrameOffset),
}

/// The present value of a virtual register, or as much of it as the moves on its way have carried.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Content {
    pub location: Location,
    pub vreg: VReg,
    pub width: Width,
}

/// What is where at one point of the code, the oldest first.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Contents(Vec<Content>);

impl Contents {
    pub fn of(&self, vreg: VReg) -> impl Iterator<Item = &Content> {
        self.0.iter().filter(move |content| content.vreg == vreg)
    }

    pub fn width_in(&self, location: Location, vreg: VReg) -> Option<Width> {
        self.of(vreg).find(|content| content.location == location).map(|content| content.width)
    }

    pub fn forget(&mut self, registers: RegSet) {
        self.0.retain(|content| !matches!(content.location, Location::Register(reg) if registers.contains(reg)));
    }

    /// Keeps what `other` has too, and says whether anything was lost.
    fn intersect(&mut self, other: &Self) -> bool {
        if self == other {
            return false;
        }
        let widths: HashMap<_, _> = other.0.iter().map(|it| ((it.location, it.vreg), it.width)).collect();
        let mut has_lost = false;
        self.0.retain_mut(|content| {
            let width = widths.get(&(content.location, content.vreg)).copied();
            has_lost |= width < Some(content.width);
            content.width = content.width.min(width.unwrap_or_default());
            width.is_some()
        });
        has_lost
    }
}

pub struct Simulator<'a, T> {
    pub code: &'a Code<T>,
    pub allocation: &'a Allocation,
    /// For each virtual register. A copy is found only if its source is followed too.
    pub is_followed: &'a [bool],
    /// Many copies of one value can each be in many places. Beyond this number, the newest contents are forgotten.
    pub most_contents: usize,
}

impl<T> Simulator<'_, T> {
    /// For each block that can be reached, the contents at its start.
    pub fn solve(&self, cfg: &Cfg) -> Vec<Option<Contents>> {
        let blocks = &self.code.blocks;
        let mut at_starts = vec![None; blocks.len()];
        let mut is_stale = vec![false; blocks.len()];
        at_starts[0] = Some(Contents::default());
        is_stale[0] = true;
        while is_stale.contains(&true) {
            for (index, block) in blocks.iter().enumerate() {
                let Some(at_start) = at_starts[index].as_ref().filter(|_| is_stale[index]) else { continue };
                is_stale[index] = false;
                let at_end = self.run_block(block, at_start.clone());
                for to in cfg.successors[index].iter().map(|&to| to as usize) {
                    is_stale[to] |= match &mut at_starts[to] {
                        Some(known) => known.intersect(&at_end),
                        unreached => unreached.replace(at_end.clone()).is_none(),
                    };
                }
            }
        }
        at_starts
    }

    fn run_block(&self, block: &Block, mut contents: Contents) -> Contents {
        let mut edits = self.allocation.edits_in(block.insts.clone()).iter().peekable();
        for (index, inst) in block.insts.clone().zip(self.code.insts_of(block)) {
            while let Some(&(_, edit)) = edits.next_if(|&&(before, _)| before == index) {
                self.apply(edit, &mut contents);
            }
            self.execute(inst, &mut contents);
        }
        contents
    }

    pub fn apply(&self, edit: Edit, contents: &mut Contents) {
        let to = edit.destination();
        contents.0.retain(|content| content.location != to);
        for index in 0..contents.0.len() {
            let Content { location, vreg, width } = contents.0[index];
            if location == edit.source() {
                let width = width.min(edit.width());
                // A move into a register fills the rest of it as the value's own instruction did.
                let is_whole = matches!(to, Location::Register(_)) && width >= self.code.width(vreg);
                contents.0.push(Content { location: to, vreg, width: if is_whole { WHOLE } else { width } });
            }
        }
        contents.0.truncate(self.most_contents);
    }

    pub fn execute(&self, inst: &Inst<T>, contents: &mut Contents) {
        let operands = self.code.operands_of(inst);
        match inst.kind {
            Kind::InFrame(place) => self.define(operands[0].vreg, Location::Frame(place), contents),
            // The moves for a copy have been made already, so it only gives the places new names.
            Kind::Copy => {
                let pairs = || copied_pairs(operands).filter(|(_, to)| self.is_followed[to.vreg.index()]);
                let mut renamed = Vec::new();
                for (from, to) in pairs() {
                    renamed.extend(contents.of(from.vreg).map(|&content| Content { vreg: to.vreg, ..content }));
                }
                let mut written: SmallVec<[VReg; 8]> = pairs().map(|(_, to)| to.vreg).collect();
                written.sort_unstable();
                contents.0.retain(|content| written.binary_search(&content.vreg).is_err());
                contents.0.extend(renamed);
                contents.0.truncate(self.most_contents);
            }
            _ => {
                contents.forget(self.code.overwritten_by(inst));
                for operand in operands.iter().filter(|operand| operand.role != Role::Use) {
                    self.define(operand.vreg, Location::Register(operand.reg), contents);
                }
            }
        }
    }

    fn define(&self, vreg: VReg, location: Location, contents: &mut Contents) {
        if self.is_followed[vreg.index()] {
            contents.0.retain(|content| content.vreg != vreg);
            contents.0.push(Content { location, vreg, width: WHOLE });
            contents.0.truncate(self.most_contents);
        }
    }
}
