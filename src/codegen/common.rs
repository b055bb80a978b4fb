//! The instructions that every target selects alike: block moves, halves of double words, and the stack.

use super::address::Memory;
use super::memory::Moves;
use super::mir::{Role, VReg};
use super::select::{Machine, Place, Selector};
use crate::ir::{Op, Type, Value};

impl<M: Machine> Selector<'_, M>
where
    Self: Moves,
{
    /// Takes whatever a target's own `select` does not.
    pub fn select_common(&mut self, op: Op) -> Place {
        let [caller, return_address] = M::FRAME_RECORD.map(|words| words * self.registers.word_size as i32);
        Place::Register(match op {
            Op::Copy { to, from, size, align } => {
                let (to, from) = (self.pointer(to, 0), self.pointer(from, 0));
                self.copy_block(to, from, size, align);
                return Place::Nowhere;
            }
            Op::Zero { to, size, align } => {
                let to = self.pointer(to, 0);
                self.zero_block(to, size, align);
                return Place::Nowhere;
            }
            Op::Pair(low, high) => return Place::Pair(self.register(low), self.register(high)),
            Op::High(wide) => self.pair(wide).1,
            Op::Alloca { size, align } => self.alloca(size, align),
            Op::StackSave => self.copy_of(M::STACK_POINTER),
            Op::FrameAddress(level) => self.frame_address(level, caller),
            Op::ReturnAddress(level) => {
                let frame = self.frame_address(level, caller);
                self.load_word(Memory::at(frame, return_address))
            }
            _ => unreachable!("{op:?} is legalised or selected elsewhere"),
        })
    }

    /// Stores to a variable that is in a register. Only loads extend a narrow one.
    #[inline]
    pub fn assign_variable(&mut self, variable: VReg, value: Value, ty: Type) {
        let vreg = self.register(if ty == ty.widened() { value } else { self.low_part(value, ty) });
        self.code.assign(variable, vreg);
    }

    fn alloca(&mut self, size: Value, align: u32) -> VReg {
        self.frame.is_dynamic = true;
        let size = self.register(size);
        self.code.read(size, self.registers.general);
        let address = self.code.write(Role::Def, self.registers.general);
        self.push(M::alloca(align));
        address
    }

    fn frame_address(&mut self, level: u32, caller: i32) -> VReg {
        let own = self.copy_of(M::FRAME_POINTER);
        (0..level).fold(own, |frame, _| self.load_word(Memory::at(frame, caller)))
    }
}
