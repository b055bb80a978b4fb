//! Checks an allocation without trusting how it was made: follows the moves through the code, and sees that every
//! use finds all of its virtual register in the place that it reads.

use super::resolve::Folded;
use crate::codegen::mir::{Allocation, Cfg, Code, Contents, Kind, Location, Operand, RegSet, Role, Simulator};

/// The check is quadratic, so it passes over larger functions.
const LARGEST_CHECKED: usize = 4000;

pub fn run<T>(code: &Code<T>, cfg: &Cfg, allocation: &Allocation, folded: &[Folded]) -> Result<(), String> {
    if code.insts.len() > LARGEST_CHECKED {
        return Ok(());
    }
    let is_followed = &vec![true; code.lifetimes.len()];
    let simulator = Simulator { code, allocation, is_followed, most_contents: usize::MAX };
    for (block, contents) in code.blocks.iter().zip(simulator.solve(cfg)) {
        let Some(mut contents) = contents else { continue };
        for (index, inst) in block.insts.clone().zip(code.insts_of(block)) {
            for &(_, edit) in allocation.edits_in(index..index + 1) {
                simulator.apply(edit, &mut contents);
            }
            if !matches!(inst.kind, Kind::Copy | Kind::InFrame(_)) {
                check_operands(code, index, folded, &mut contents)?;
            }
            simulator.execute(inst, &mut contents);
        }
    }
    Ok(())
}

fn check_operands<T>(code: &Code<T>, index: u32, folded: &[Folded], contents: &mut Contents) -> Result<(), String> {
    let operands = code.operands_of(&code.insts[index as usize]);
    let early = operands.iter().filter(|operand| operand.role == Role::EarlyDef);
    contents.forget(early.fold(RegSet::EMPTY, |set, operand| set | operand.reg));
    for (position, operand @ &Operand { vreg, role, allowed, reg }) in operands.iter().enumerate() {
        let folded = folded.iter().find(|it| it.inst == index && it.position == position);
        let location = folded.map_or(Location::Register(reg), |it| Location::Frame(it.slot));
        let is_right = match role {
            Role::Use => contents.width_in(location, vreg) >= Some(code.width(vreg)),
            Role::TiedDef(tie) => operands[usize::from(tie)].reg == reg,
            Role::Def | Role::EarlyDef => true,
        };
        if !is_right || (folded.is_none() && !allowed.contains(reg)) {
            return Err(format!("instruction {index} has the wrong place for {operand:?}"));
        }
    }
    Ok(())
}
