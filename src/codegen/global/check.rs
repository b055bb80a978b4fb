//! Checks an allocation without trusting how it was made: follows the moves through the code, and sees that every
//! use finds its virtual register in the place that it reads.

use hashbrown::HashMap;

use super::blocks::{Block, Blocks};
use super::liveness::is_copy;
use super::resolve::Folded;
use crate::codegen::mir::{Code, Edit, Kind, Role, VReg};

/// The check is quadratic, so it passes over larger functions.
const LARGEST_CHECKED: usize = 4000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Register(u8),
    Frame(i32),
}

/// The virtual registers whose present values each place holds.
type State = HashMap<Place, Vec<VReg>>;

pub fn run<T>(code: &Code<T>, blocks: &Blocks, edits: &[(u32, Edit)], folded: &[Folded]) -> Result<(), String> {
    let mut at_ends: Vec<Option<State>> = vec![None; blocks.all.len()];
    let mut has_changed = code.insts.len() <= LARGEST_CHECKED;
    while std::mem::take(&mut has_changed) {
        for (index, block) in blocks.all.iter().enumerate() {
            let mut arriving = block.predecessors.iter().filter_map(|&from| at_ends[from as usize].as_ref());
            let Some(mut state) = arriving.next().cloned().or((index == 0).then(State::new)) else { continue };
            for other in arriving {
                state
                    .iter_mut()
                    .for_each(|(place, held)| held.retain(|vreg| other.get(place).is_some_and(|it| it.contains(vreg))));
            }
            simulate(code, block, edits, folded, &mut state)?;
            let size = |state: &State| state.values().map(Vec::len).sum::<usize>();
            has_changed |= at_ends[index].as_ref().map(size) != Some(size(&state));
            at_ends[index] = Some(state);
        }
    }
    Ok(())
}

fn simulate<T>(
    code: &Code<T>,
    block: &Block,
    edits: &[(u32, Edit)],
    folded: &[Folded],
    state: &mut State,
) -> Result<(), String> {
    let mut edits = edits[edits.partition_point(|edit| edit.0 < block.insts.start)..].iter().peekable();
    for index in block.insts.clone() {
        while let Some(&(_, edit)) = edits.next_if(|edit| edit.0 == index) {
            let (to, from, width) = match edit {
                Edit::Copy { to, from, width } => (Place::Register(to.0), Place::Register(from.0), width),
                Edit::Spill { to, from, width } => (Place::Frame(to.0), Place::Register(from.0), width),
                Edit::Reload { to, from, width } => (Place::Register(to.0), Place::Frame(from.0), width),
            };
            let mut moved = state.get(&from).cloned().unwrap_or_default();
            moved.retain(|&vreg| code.width(vreg) <= width);
            state.insert(to, moved);
        }
        let (inst, operands) = (&code.insts[index as usize], code.operands_of(&code.insts[index as usize]));
        if let Kind::InFrame(place) = inst.kind {
            state.insert(Place::Frame(place.0), vec![operands[0].vreg]);
            continue;
        }
        if is_copy(inst, operands) {
            for held in state.values_mut() {
                let has_source = held.contains(&operands[0].vreg);
                held.retain(|&vreg| vreg != operands[1].vreg);
                held.extend(has_source.then_some(operands[1].vreg));
            }
            continue;
        }
        operands
            .iter()
            .filter(|it| it.role == Role::EarlyDef)
            .for_each(|it| _ = state.remove(&Place::Register(it.reg.0)));
        for (position, operand) in operands.iter().enumerate() {
            let memory = folded.iter().find(|it| (it.0, it.1) == (index, position)).map(|it| Place::Frame(it.2.0));
            let is_right = match operand.role {
                Role::Use => state
                    .get(&memory.unwrap_or(Place::Register(operand.reg.0)))
                    .is_some_and(|held| held.contains(&operand.vreg)),
                Role::TiedDef(tie) => operands[usize::from(tie)].reg == operand.reg,
                Role::Def | Role::EarlyDef => true,
            };
            if !is_right || (memory.is_none() && !operand.allowed.contains(operand.reg)) {
                return Err(format!("instruction {index} has the wrong place for {operand:?}"));
            }
        }
        inst.clobbers.iter().for_each(|reg| _ = state.remove(&Place::Register(reg.0)));
        for operand in operands.iter().filter(|operand| operand.role != Role::Use) {
            state.values_mut().for_each(|held| held.retain(|&vreg| vreg != operand.vreg));
            state.insert(Place::Register(operand.reg.0), vec![operand.vreg]);
        }
    }
    Ok(())
}
