//! The fast register allocator: one forward pass, with no look at the control-flow graph.
//!
//! No register stays allocated across a label. A virtual register that lives across one is stored right after it is
//! written and reloaded where it is needed, so branches need no care at all. That costs little, because variables
//! got their registers before selection and most other values die within a few instructions.

use super::frame::Frame;
use super::mir::{
    Allocation, Code, Edit, FrameOffset, Inst, Kind, Lifetime, Operand, Reg, RegSet, RegisterFile, Role, VReg, Width,
};
use crate::id::Id;

/// Where a virtual register's value is now. It may be in both places.
#[derive(Clone, Copy, Default)]
struct Location {
    reg: Option<Reg>,
    spill: Option<FrameOffset>,
}

/// An instruction needs more registers of some kind than there are. Only inline asm can.
#[derive(Debug)]
pub struct Exhausted {
    pub inst: usize,
}

/// The buffers that last from one function to the next.
#[derive(Default)]
pub struct LocalAllocator {
    locations: Vec<Location>,
    /// Places in the frame that dead values have left, for each width.
    vacant_spills: [Vec<FrameOffset>; Width::COUNT],
}

impl LocalAllocator {
    /// `reuses_spills` is off if a second return from a call could find its values overwritten.
    pub fn run<T>(
        &mut self,
        code: &mut Code<T>,
        registers: &RegisterFile,
        frame: &mut Frame,
        reuses_spills: bool,
        allocation: &mut Allocation,
    ) -> Result<(), Exhausted> {
        if self.locations.is_empty() {
            let physical = (0..Reg::COUNT as u8).map(|reg| Location { reg: Some(Reg(reg)), spill: None });
            self.locations.extend(physical);
        }
        self.locations.truncate(Reg::COUNT);
        self.locations.resize(code.lifetimes.len(), Location::default());
        self.vacant_spills.iter_mut().for_each(Vec::clear);
        allocation.edits.clear();
        let mut pass = Pass {
            registers: *registers,
            caller_saved: registers.caller_saved(),
            lifetimes: &code.lifetimes,
            locations: &mut self.locations,
            vacant_spills: &mut self.vacant_spills,
            reuses_spills,
            frame,
            edits: &mut allocation.edits,
            holders: [VReg(0); Reg::COUNT],
            occupied: RegSet::EMPTY,
            reserved: RegSet::EMPTY,
            written: RegSet::EMPTY,
            locked: RegSet::EMPTY,
            here: 0,
        };
        for (index, inst) in code.insts.iter().enumerate() {
            pass.here = index as u32;
            let operands = &mut code.operands[inst.operands.start as usize..inst.operands.end as usize];
            let precedes_assign = matches!(code.insts.get(index + 1), Some(Inst { kind: Kind::Assign, .. }));
            pass.instruction(inst, operands, precedes_assign).ok_or(Exhausted { inst: index })?;
        }
        allocation.written = pass.written;
        Ok(())
    }
}

struct Pass<'a> {
    registers: RegisterFile,
    caller_saved: RegSet,
    lifetimes: &'a [Lifetime],
    locations: &'a mut [Location],
    vacant_spills: &'a mut [Vec<FrameOffset>; Width::COUNT],
    reuses_spills: bool,
    frame: &'a mut Frame,
    edits: &'a mut Vec<(u32, Edit)>,
    /// The value in each register that is `occupied`.
    holders: [VReg; Reg::COUNT],
    occupied: RegSet,
    /// The registers that hold variables.
    reserved: RegSet,
    written: RegSet,
    /// The registers that the current instruction's operands have so far. No edit may write them.
    locked: RegSet,
    here: u32,
}

impl Pass<'_> {
    #[inline]
    fn instruction<T>(&mut self, inst: &Inst<T>, operands: &mut [Operand], precedes_assign: bool) -> Option<()> {
        self.locked = RegSet::EMPTY;
        let mut uses = 0;
        while let Some(operand) = operands.get_mut(uses).filter(|operand| operand.role == Role::Use) {
            operand.reg = self.place_use(operand)?;
            self.locked |= operand.reg;
            uses += 1;
        }
        for operand in &operands[..uses] {
            self.release_if_dead(operand.vreg);
        }
        match inst.kind {
            Kind::Machine(_) | Kind::Nothing | Kind::Copy | Kind::InFrame(_) | Kind::Frame(_) => {}
            Kind::Label(_) => self.occupied.iter().for_each(|reg| self.forget(reg)),
            Kind::Reserve(variables) => {
                self.reserved = variables;
                self.vacate_all(variables);
            }
            Kind::Assign => {
                self.reserved |= operands[0].reg;
                self.vacate_all(operands[0].reg.into());
            }
        }
        if !inst.clobbers.is_empty() {
            self.vacate_all(inst.clobbers);
        }
        if uses < operands.len() {
            self.place_definitions(operands, uses, inst.clobbers, precedes_assign)
        } else {
            Some(())
        }
    }

    #[inline]
    fn place_use(&mut self, operand: &Operand) -> Option<Reg> {
        match self.locations[operand.vreg.index()].reg {
            Some(reg) if operand.allowed.contains(reg) => Some(reg),
            _ => self.fetch(operand),
        }
    }

    /// Brings a value into one of the registers that its use allows.
    fn fetch(&mut self, operand: &Operand) -> Option<Reg> {
        let to = self.take(operand.allowed, self.locked, None)?;
        let Location { reg: home, spill } = self.locations[operand.vreg.index()];
        let width = self.lifetimes[operand.vreg].width;
        match (home, spill) {
            (Some(from), _) => {
                self.edit(Edit::Copy { to, from, width });
                // Left where it was, a dying value could be moved out of the way of a later operand for nothing.
                if self.dies_here(operand.vreg) {
                    self.occupied -= from;
                    self.settle(operand.vreg, to);
                }
            }
            (None, Some(spill)) => {
                self.edit(Edit::Reload { to, from: spill, width });
                self.settle(operand.vreg, to);
            }
            (None, None) => unreachable!("a virtual register is read before it is written"),
        }
        Some(to)
    }

    #[inline]
    fn place_definitions(
        &mut self,
        operands: &mut [Operand],
        uses: usize,
        clobbers: RegSet,
        precedes_assign: bool,
    ) -> Option<()> {
        let read = self.locked;
        let mut defined = RegSet::EMPTY;
        self.locked |= clobbers;
        for index in uses..operands.len() {
            let Operand { vreg, role, allowed, .. } = operands[index];
            let Lifetime { hint, end, .. } = self.lifetimes[vreg];
            // A result that only goes to a variable can be made in the variable's register.
            let variable = hint.filter(|&hint| {
                precedes_assign && end == self.here + 1 && (allowed - self.occupied - defined).contains(hint)
            });
            let reg = match role {
                Role::Def => variable.or_else(|| self.take(allowed, defined, hint))?,
                Role::TiedDef(tie) => {
                    let source = operands[usize::from(tie)];
                    let from = source.reg;
                    let is_spare = variable == Some(from) || !(self.occupied | self.reserved | defined).contains(from);
                    let to =
                        if is_spare { from } else { self.preserve(source, allowed - read - defined, variable, hint)? };
                    operands[usize::from(tie)].reg = to;
                    to
                }
                _ => self.take(allowed, read | defined, hint)?,
            };
            operands[index].reg = reg;
            defined |= reg;
            self.locked |= reg;
            self.settle(vreg, reg);
        }
        for operand in &operands[uses..] {
            if self.lifetimes[operand.vreg].crosses_label {
                self.spill(operand.reg, self.here + 1);
            }
            self.release_if_dead(operand.vreg);
        }
        Some(())
    }

    /// Gives a register that may be overwritten and that starts with the value of `source`, which is still needed.
    fn preserve(&mut self, source: Operand, choices: RegSet, variable: Option<Reg>, hint: Option<Reg>) -> Option<Reg> {
        let from = source.reg;
        let variable = variable.filter(|&variable| choices.contains(variable));
        match variable.or_else(|| self.take(choices - self.reserved, RegSet::EMPTY, hint)) {
            Some(to) => {
                self.edit(Edit::Copy { to, from, width: self.lifetimes[source.vreg].width });
                Some(to)
            }
            None => self.evict(RegSet::from(from) - self.reserved),
        }
    }

    /// Frees and gives one of `allowed` that is not `excluded`. Only a demand for exactly one register gets a
    /// reserved one: selection makes such a demand only when the variable there is dead or being assigned.
    #[inline]
    fn take(&mut self, allowed: RegSet, excluded: RegSet, hint: Option<Reg>) -> Option<Reg> {
        let candidates = allowed - excluded - self.reserved;
        let free = candidates - self.occupied;
        let cheap = free & (self.caller_saved | self.written);
        let reg = match hint.filter(|&hint| cheap.contains(hint)).or((free & self.caller_saved).first()) {
            Some(reg) => reg,
            None => match cheap.first().or(free.first()) {
                Some(reg) => reg,
                None => self.evict(allowed.only().map_or(candidates, |_| allowed - excluded))?,
            },
        };
        self.written |= reg;
        Some(reg)
    }

    /// Frees the candidate whose value lives longest.
    fn evict(&mut self, candidates: RegSet) -> Option<Reg> {
        let victim = candidates
            .only()
            .or_else(|| candidates.iter().max_by_key(|reg| self.lifetimes[self.holders[reg.index()]].end))?;
        self.vacate_all(victim.into());
        Some(victim)
    }

    /// Moves the values in these registers elsewhere, ahead of the current instruction.
    fn vacate_all(&mut self, registers: RegSet) {
        self.written |= registers;
        for from in (registers & self.occupied).iter() {
            let vreg = self.holders[from.index()];
            let refuges = (self.registers.class_of(from) & (self.caller_saved | self.written))
                - (registers | self.occupied | self.reserved | self.locked);
            // Operands want low registers, so a high one is likelier to be left in peace.
            match self.lifetimes[vreg].hint.filter(|&hint| refuges.contains(hint)).or(refuges.last()) {
                Some(to) => {
                    self.edit(Edit::Copy { to, from, width: self.lifetimes[vreg].width });
                    self.occupied -= from;
                    self.settle(vreg, to);
                }
                None => {
                    self.spill(from, self.here);
                    self.forget(from);
                }
            }
        }
    }

    /// Makes sure that the value in `from` is in memory too, from instruction `before` on.
    fn spill(&mut self, from: Reg, before: u32) {
        let vreg = self.holders[from.index()];
        if self.locations[vreg.index()].spill.is_some() {
            return;
        }
        let width = self.lifetimes[vreg].width;
        // With loops, a value that crosses a label can be live anywhere, so its place is never shared.
        let vacant = &mut self.vacant_spills[width.index()];
        let reused = if self.lifetimes[vreg].crosses_label { None } else { vacant.pop() };
        let offset = reused.unwrap_or_else(|| self.frame.allocate_spill(width));
        self.locations[vreg.index()].spill = Some(offset);
        self.edits.push((before, Edit::Spill { to: offset, from, width }));
    }

    #[inline]
    fn dies_here(&self, vreg: VReg) -> bool {
        vreg.physical().is_none() && self.lifetimes[vreg].end == self.here
    }

    #[inline]
    fn release_if_dead(&mut self, vreg: VReg) {
        if !self.dies_here(vreg) {
            return;
        }
        let Location { reg, spill } = std::mem::take(&mut self.locations[vreg.index()]);
        if let Some(reg) = reg {
            self.occupied -= reg;
        }
        if let Some(spill) = spill.filter(|_| self.reuses_spills && !self.lifetimes[vreg].crosses_label) {
            self.vacant_spills[self.lifetimes[vreg].width.index()].push(spill);
        }
    }

    #[inline]
    fn settle(&mut self, vreg: VReg, reg: Reg) {
        self.locations[vreg.index()].reg = Some(reg);
        self.holders[reg.index()] = vreg;
        self.occupied |= reg;
    }

    fn forget(&mut self, reg: Reg) {
        self.locations[self.holders[reg.index()].index()].reg = None;
        self.occupied -= reg;
    }

    #[inline]
    fn edit(&mut self, edit: Edit) {
        self.edits.push((self.here, edit));
    }
}
