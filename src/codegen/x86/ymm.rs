//! Passes vectors of 32 bytes in `ymm` registers, as the psABI asks where there is AVX.
//!
//! The lower half travels like any vector of 16 bytes. SSE instructions leave the upper halves of the registers alone,
//! and the instructions here leave the lower ones alone, so the allocators need not know of them.

use smallvec::SmallVec;

use super::abi::upper_half_of;
use super::instruction::Arg::{Fixed, Imm, Mem};
use super::instruction::{Instruction, VECTOR};
use super::registers::physical;
use super::{Emitter, Selector};
use crate::codegen::abi::Location;
use crate::codegen::address::Memory;
use crate::codegen::mir::{self, Reg};
use crate::codegen::variables::Home;
use crate::id::Id;
use crate::ir::{Call, Value};
use crate::isa::x86::{self, Class, Op};

const HALF: i32 = 16;

fn ymm(reg: Reg) -> x86::Reg {
    x86::Reg::new(Class::Ymm, physical(reg, VECTOR).number)
}

impl Selector<'_> {
    /// Completes the parameters whose lower halves are in their slots already.
    pub(super) fn receive_upper_halves(&mut self, locations: &[Location]) {
        let mut arrivals = SmallVec::<[_; 2]>::new();
        for (&(passing, slot), location) in self.function.parameters.iter().zip(locations) {
            if let Some(reg) = upper_half_of(self.function, passing, &location.registers())
                && self.variables.homes[slot.index()] != Home::Nowhere
            {
                arrivals.push((reg, self.slot_address(slot)));
            }
        }
        if !arrivals.is_empty() {
            self.store_upper_halves(&arrivals);
        }
    }

    /// Each register comes with the address of its whole vector. SSE code is slow until the upper halves are cleared.
    pub(super) fn store_upper_halves(&mut self, arrivals: &[(Reg, Memory)]) {
        for &(reg, vector) in arrivals {
            self.emit(Op::Vextractf128, [Mem(vector.plus(HALF), VECTOR), Fixed(ymm(reg)), Imm(1)]);
        }
        self.emit(Op::Vzeroupper, []);
    }

    pub(super) fn prepare_upper_halves(&mut self, call: &Call, locations: &[Location]) {
        for (&(passing, value), location) in self.function.arguments_of(call).iter().zip(locations) {
            if let Some(reg) = upper_half_of(self.function, passing, &location.registers()) {
                self.prepare_upper_half(reg, value);
            }
        }
    }

    /// Only computes the address. That of another operand may still take a call, for thread-local storage.
    pub(super) fn prepare_upper_half(&mut self, reg: Reg, vector: Value) {
        let from = self.pointer(vector, HALF);
        self.machine.upper_halves.push((reg, from));
    }

    /// Loads those that are prepared.
    #[inline]
    pub(super) fn load_upper_halves(&mut self) {
        while let Some((reg, from)) = self.machine.upper_halves.pop() {
            let from = self.read_address(from, self.registers.general);
            self.push(Instruction::LoadUpperHalf(reg, from));
        }
    }
}

impl Emitter<'_> {
    pub(super) fn load_upper_half(&mut self, reg: Reg, from: &Memory<u8>, registers: &[mir::Operand]) {
        let from = self.memory(from, registers).sized(VECTOR);
        self.out.emit(Op::Vinsertf128, &[ymm(reg).into(), ymm(reg).into(), from.into(), 1.into()]);
    }
}
