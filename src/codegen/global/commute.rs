//! Swaps the operands of commutative instructions that overwrite their first, where that saves a copy.
//!
//! The overwritten operand had best be the old value of a loop's sum, or else one that dies there. Of two such, it had
//! best come from the register that the result goes to.

use crate::codegen::mir::{Code, Kind, Operand, Reg, Role, VReg, copied_pairs};
use crate::codegen::select::Machine;
use crate::id::Id;

/// A use that runs this much more often than its definition is taken to be in a loop, which needs the value again.
const LOOP_FACTOR: f32 = 1.5;

/// One end of a chain of copies and overwritten operands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Anchor {
    Phi(VReg),
    Register(Reg),
}

/// How good an operand is to overwrite. The greater, by its fields in order, is better.
#[derive(PartialEq, PartialOrd)]
struct Merit {
    /// It comes from the phi that the result goes to. Any later use is then likely to be on another path.
    is_same_phi: bool,
    dies: bool,
    is_same_register: bool,
}

pub fn run<M: Machine>(code: &mut Code<M::Op>) {
    let destinations = find_destinations::<M>(code);
    let mut sources: Vec<_> = (0..code.lifetimes.len()).map(|vreg| phi_anchor(code, VReg::new(vreg))).collect();
    // For each virtual register, how often its definition runs. That of a phi is as good as in every loop.
    let mut frequencies: Vec<_> = sources.iter().map(|phi| if phi.is_some() { f32::MAX } else { 1.0 }).collect();
    for block in 0..code.blocks.len() {
        let frequency = code.blocks[block].frequency;
        for index in code.blocks[block].insts.clone() {
            let inst = &mut code.insts[index as usize];
            let operands = &mut code.operands[inst.operands.start as usize..inst.operands.end as usize];
            if let (Kind::Machine(op), [first, second, result]) = (&mut inst.kind, &mut *operands)
                && let Some(commuted) = M::commuted(op, code.lifetimes[result.vreg].width)
            {
                let destination = destinations[result.vreg.index()];
                let merit = |&Operand { vreg, .. }: &Operand| {
                    let dies =
                        code.lifetimes[vreg].end == index && frequency <= LOOP_FACTOR * frequencies[vreg.index()];
                    let comes_from_destination = destination.is_some() && sources[vreg.index()] == destination;
                    let is_same_phi = comes_from_destination && matches!(destination, Some(Anchor::Phi(_)));
                    Merit { is_same_phi, dies, is_same_register: dies && comes_from_destination }
                };
                if merit(second) > merit(first) {
                    std::mem::swap(&mut first.vreg, &mut second.vreg);
                    *op = commuted;
                }
            }
            for operand in operands.iter().filter(|operand| operand.role != Role::Use) {
                let vreg = operand.vreg.index();
                if sources[vreg] == Some(Anchor::Phi(operand.vreg)) {
                    continue;
                }
                frequencies[vreg] = frequency;
                sources[vreg] = match operand.role {
                    Role::TiedDef(tie) => sources[operands[usize::from(tie)].vreg.index()],
                    _ => operand.allowed.only().map(Anchor::Register),
                };
            }
        }
    }
}

fn phi_anchor<T>(code: &Code<T>, vreg: VReg) -> Option<Anchor> {
    code.is_phi(vreg).then_some(Anchor::Phi(vreg))
}

/// For each virtual register, where it or what is made in its place goes first.
fn find_destinations<M: Machine>(code: &Code<M::Op>) -> Vec<Option<Anchor>> {
    let mut destinations = vec![None; code.lifetimes.len()];
    for inst in code.insts.iter().rev() {
        let operands = code.operands_of(inst);
        match (&inst.kind, operands) {
            (Kind::Copy, _) => {
                for (from, to) in copied_pairs(operands).rev() {
                    let onward = phi_anchor(code, to.vreg).or(destinations[to.vreg.index()]);
                    let own = &mut destinations[from.vreg.index()];
                    *own = onward.or(*own);
                }
            }
            (Kind::Machine(op), [uses @ .., result @ Operand { role: Role::TiedDef(0), .. }]) => {
                let may_commute = M::commuted(op, code.width(result.vreg)).is_some();
                for operand in if may_commute { uses } else { &uses[..1] } {
                    let onward = destinations[result.vreg.index()];
                    let own = &mut destinations[operand.vreg.index()];
                    *own = onward.or(*own);
                }
            }
            _ => {
                for operand in operands.iter().filter(|operand| operand.role == Role::Use) {
                    let own = &mut destinations[operand.vreg.index()];
                    *own = operand.allowed.only().map(Anchor::Register).or(*own);
                }
            }
        }
    }
    destinations
}
