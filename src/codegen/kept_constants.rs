//! Lets the uses of a constant that are close together in optimised code share one register.
//!
//! Elsewhere a constant is made afresh for each use, which is cheaper than a spill or a saved register.

use super::mir::VReg;
use super::select::{Machine, Selector};
use crate::ir::{Op, Type};

/// A constant is kept for so many instructions after its latest use.
const REACH: u32 = 24;
/// One is kept for each so many registers that the machine has, and one more.
const REGISTERS_FOR_EACH: u32 = 6;

pub struct KeptConstant {
    op: Op,
    ty: Type,
    vreg: VReg,
}

impl<M: Machine> Selector<'_, M> {
    /// A register that has this constant already, with no label or call since it was made.
    pub fn kept_constant(&self, op: Op, ty: Type) -> Option<VReg> {
        let kept = self.tables.kept_constants.iter().find(|kept| kept.op == op && kept.ty == ty)?;
        self.is_within_reach(kept.vreg).then_some(kept.vreg)
    }

    /// Takes the place of the constant that has gone unused for longest, if there are too many.
    pub fn keep_constant(&mut self, op: Op, ty: Type, vreg: VReg) {
        let lifetimes = &self.code.lifetimes;
        let all = &mut self.tables.kept_constants;
        all.retain(|kept| kept.op != op || kept.ty != ty);
        if all.len() as u32 > self.registers.general.len() / REGISTERS_FOR_EACH {
            all.sort_by_key(|kept| lifetimes[kept.vreg].end);
            all.remove(0);
        }
        all.push(KeptConstant { op, ty, vreg });
    }

    fn is_within_reach(&self, vreg: VReg) -> bool {
        let lifetime = self.code.lifetimes[vreg];
        self.code.is_straight_since(lifetime.start) && self.code.insts.len() as u32 - lifetime.end <= REACH
    }
}
