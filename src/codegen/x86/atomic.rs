//! Atomic operations. x86 orders plain loads and stores strongly enough for all but sequential stores and fences.

use super::Selector;
use super::instruction::Arg::{self, *};
use super::instruction::{Instruction, Plain, size_of};
use super::registers::{AX, BX, CX, DX};
use crate::codegen::address::{Base, Memory};
use crate::codegen::mir::{Role, VReg};
use crate::codegen::operations::{Atomics, Integers};
use crate::codegen::select::{Place, Words};
use crate::ir::{Access, AtomicOp, Ordering, Sign, Type, Value};
use crate::isa::x86::Op::{self, *};
use crate::isa::x86::{Prefixes, Size};

impl Atomics for Selector<'_> {
    fn fence(&mut self, ordering: Ordering) {
        if ordering == Ordering::Sequential {
            // Unlike `mfence`, this needs no SSE2.
            let plain = self.locked(Or, [Mem(Memory::new(Base::Outgoing, 0), Size::Dword), Imm(0)]);
            self.push(Instruction::Plain(plain));
        }
    }

    fn atomic_update(&mut self, op: AtomicOp, [address, value]: [Value; 2], Access { ty, .. }: Access) -> VReg {
        let memory = self.pointer(address, 0);
        let vreg = self.register(value);
        let size = size_of(ty);
        let old = match op {
            AtomicOp::Exchange => self.exchange(memory, vreg, size),
            AtomicOp::Add => {
                let mut plain = self.locked(Xadd, [Modify(vreg, size), Mem(memory, size)]);
                plain.fields.swap(0, 1);
                self.push(Instruction::Plain(plain));
                self.code.newest()
            }
        };
        self.zero_extended(old, ty)
    }

    fn compare_exchange(&mut self, [address, expected, new]: [Value; 3], Access { ty, .. }: Access) -> Place {
        let memory = Memory::at(self.register(address), 0);
        let size = size_of(ty);
        if self.is_double_word(ty) {
            let expected = self.pair(expected);
            let new = self.pair(new);
            for (vreg, reg) in [(expected.low, AX), (expected.high, DX), (new.low, BX), (new.high, CX)] {
                self.code.read_in(vreg, reg);
            }
            let plain = self.locked(Cmpxchg8b, [Mem(memory, size)]);
            let old = Place::Pair(Words { low: self.write_word(Role::Def, AX), high: self.write_word(Role::Def, DX) });
            self.push(Instruction::Plain(plain));
            return old;
        }
        let expected = self.register(expected);
        let new = self.register(new);
        self.code.read_in(expected, AX);
        let plain = self.locked(Cmpxchg, [Mem(memory, size), Use(new, size)]);
        let old = self.write_word(Role::Def, AX);
        self.push(Instruction::Plain(plain));
        Place::Register(self.zero_extended(old, ty))
    }
}

impl Selector<'_> {
    fn locked<const N: usize>(&mut self, op: Op, args: [Arg; N]) -> Plain {
        Plain { prefixes: Prefixes::LOCK, ..self.describe(op, args) }
    }

    pub(super) fn exchange(&mut self, memory: Memory, vreg: VReg, size: Size) -> VReg {
        self.compute(Xchg, [Modify(vreg, size), Mem(memory, size)])
    }

    fn zero_extended(&mut self, vreg: VReg, ty: Type) -> VReg {
        if ty == ty.widened() { vreg } else { self.extend_register(vreg, ty, Sign::Unsigned, Type::I32) }
    }
}
