//! Checks an allocation without trusting how it was made: follows the moves through the code, and sees that every
//! use finds all of its virtual register in the place that it reads.

use hashbrown::HashMap;

use super::resolve::Folded;
use crate::codegen::mir::{Allocation, Block, Cfg, Code, Edit, Inst, Kind, Operand, Role, VReg, Width, copied_pairs};

/// The check is quadratic, so it passes over larger functions.
const LARGEST_CHECKED: usize = 4000;

/// Stands for all of a register.
const WHOLE: Width = Width::Bytes32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Register(u8),
    Frame(i32),
}

/// The present value of a virtual register, or as much of it as the moves on its way have carried.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Content {
    vreg: VReg,
    width: Width,
}

#[derive(Clone, Default, PartialEq)]
struct State(HashMap<Place, Vec<Content>>);

pub fn run<T>(code: &Code<T>, cfg: &Cfg, allocation: &Allocation, folded: &[Folded]) -> Result<(), String> {
    let checker = Checker { code, allocation, folded };
    let mut at_ends: Vec<Option<State>> = vec![None; code.blocks.len()];
    let mut has_changed = code.insts.len() <= LARGEST_CHECKED;
    while has_changed {
        has_changed = false;
        for (index, block) in code.blocks.iter().enumerate() {
            let mut arriving = cfg.predecessors[index].iter().filter_map(|&from| at_ends[from as usize].as_ref());
            let Some(mut state) = arriving.next().cloned().or((index == 0).then(State::default)) else { continue };
            for other in arriving {
                state.intersect(other);
            }
            checker.simulate(block, &mut state)?;
            has_changed |= at_ends[index].as_ref().map(State::size) != Some(state.size());
            at_ends[index] = Some(state);
        }
    }
    Ok(())
}

impl State {
    fn width_of(&self, vreg: VReg, place: Place) -> Option<Width> {
        self.0.get(&place)?.iter().find(|content| content.vreg == vreg).map(|content| content.width)
    }

    /// Only ever shrinks from one round to the next.
    fn size(&self) -> u32 {
        self.0.values().flatten().map(|content| content.width.bytes()).sum()
    }

    fn intersect(&mut self, other: &Self) {
        for (&place, contents) in &mut self.0 {
            contents.retain_mut(|content| {
                let Some(width) = other.width_of(content.vreg, place) else { return false };
                content.width = content.width.min(width);
                true
            });
        }
    }

    fn copy(&mut self, operands: &[Operand]) {
        for contents in self.0.values_mut() {
            let copied = |(from, to): (&Operand, &Operand)| {
                let source = contents.iter().find(|content| content.vreg == from.vreg)?;
                Some(Content { vreg: to.vreg, width: source.width })
            };
            let new: Vec<_> = copied_pairs(operands).filter_map(copied).collect();
            contents.retain(|content| copied_pairs(operands).all(|(_, to)| to.vreg != content.vreg));
            contents.extend(new);
        }
    }

    fn define(&mut self, vreg: VReg, place: Place) {
        for contents in self.0.values_mut() {
            contents.retain(|content| content.vreg != vreg);
        }
        self.0.insert(place, vec![Content { vreg, width: WHOLE }]);
    }
}

struct Checker<'a, T> {
    code: &'a Code<T>,
    allocation: &'a Allocation,
    folded: &'a [Folded],
}

impl<T> Checker<'_, T> {
    fn simulate(&self, block: &Block, state: &mut State) -> Result<(), String> {
        for index in block.insts.clone() {
            for &(_, edit) in self.allocation.edits_in(index..index + 1) {
                self.apply(edit, state);
            }
            let inst = &self.code.insts[index as usize];
            let operands = self.code.operands_of(inst);
            match inst.kind {
                Kind::InFrame(place) => state.define(operands[0].vreg, Place::Frame(place.0)),
                Kind::Copy => state.copy(operands),
                _ => self.execute(index, inst, state)?,
            }
        }
        Ok(())
    }

    fn apply(&self, edit: Edit, state: &mut State) {
        let (to, from, width) = match edit {
            Edit::Copy { to, from, width } => (Place::Register(to.0), Place::Register(from.0), width),
            Edit::Spill { to, from, width } => (Place::Frame(to.0), Place::Register(from.0), width),
            Edit::Reload { to, from, width } => (Place::Register(to.0), Place::Frame(from.0), width),
        };
        let mut moved = state.0.get(&from).cloned().unwrap_or_default();
        for content in &mut moved {
            content.width = content.width.min(width);
            // A move into a register fills the rest of it as the value's own instruction did.
            if matches!(to, Place::Register(_)) && content.width >= self.code.width(content.vreg) {
                content.width = WHOLE;
            }
        }
        state.0.insert(to, moved);
    }

    fn execute(&self, index: u32, inst: &Inst<T>, state: &mut State) -> Result<(), String> {
        let operands = self.code.operands_of(inst);
        for operand in operands.iter().filter(|operand| operand.role == Role::EarlyDef) {
            state.0.remove(&Place::Register(operand.reg.0));
        }
        for (position, operand) in operands.iter().enumerate() {
            let folded = self.folded.iter().find(|it| it.inst == index && it.position == position);
            let place = folded.map_or(Place::Register(operand.reg.0), |it| Place::Frame(it.slot.0));
            let is_right = match operand.role {
                Role::Use => state.width_of(operand.vreg, place) >= Some(self.code.width(operand.vreg)),
                Role::TiedDef(tie) => operands[usize::from(tie)].reg == operand.reg,
                Role::Def | Role::EarlyDef => true,
            };
            if !is_right || (folded.is_none() && !operand.allowed.contains(operand.reg)) {
                return Err(format!("instruction {index} has the wrong place for {operand:?}"));
            }
        }
        for reg in inst.clobbers.iter() {
            state.0.remove(&Place::Register(reg.0));
        }
        for operand in operands.iter().filter(|operand| operand.role != Role::Use) {
            state.define(operand.vreg, Place::Register(operand.reg.0));
        }
        Ok(())
    }
}
