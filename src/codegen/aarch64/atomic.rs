//! Atomic operations and fences, with the exclusive loads and stores that every AArch64 machine has.

use super::instruction::{Instruction, shape_of};
use super::{Emitter, Selector};
use crate::codegen::address::Addressing;
use crate::codegen::mir::{Role, VReg};
use crate::codegen::operations::Atomics;
use crate::codegen::operations::Integers;
use crate::codegen::select::Place;
use crate::ir::{self, Access, AtomicOp, Ordering, Sign, Type, Value};
use crate::isa::aarch64::register::IP0;
use crate::isa::aarch64::register::shapes::{W, X};
use crate::isa::aarch64::table::*;
use crate::isa::aarch64::{self, Condition, Reg, Shape, Shift};

/// The barriers among all cores: for earlier loads, and for all accesses.
const ISHLD: i64 = 9;
const ISH: i64 = 11;

impl Atomics for Selector<'_> {
    fn fence(&mut self, ordering: Ordering) {
        if ordering != Ordering::Relaxed {
            self.emit(DMB, X, &[if ordering.releases() { ISH } else { ISHLD }.into()]);
        }
    }

    fn atomic_update(&mut self, op: AtomicOp, operands: [Value; 2], access: Access) -> VReg {
        let old = self.exclusive(operands);
        let ordering = access.ordering.unwrap_or(Ordering::Sequential);
        self.write_word(Role::EarlyDef, self.registers.general);
        self.push(Instruction::AtomicUpdate { op, shape: shape_of(access.ty), ordering });
        self.complete_barrier(ordering);
        old
    }

    fn compare_exchange(&mut self, operands: [Value; 3], access: Access) -> Place {
        let old = self.exclusive(operands);
        let ordering = access.ordering.unwrap_or(Ordering::Sequential);
        self.push(Instruction::CompareExchange { shape: shape_of(access.ty), ordering });
        self.complete_barrier(ordering);
        Place::Register(old)
    }
}

impl Selector<'_> {
    /// A later plain access could pass the exclusive store.
    fn complete_barrier(&mut self, ordering: Ordering) {
        if ordering == Ordering::FullBarrier {
            self.fence(ordering);
        }
    }

    fn plain_address(&mut self, address: ir::Address) -> VReg {
        let memory = self.address(address);
        self.address_in_register(memory)
    }

    pub(super) fn acquire(&mut self, from: ir::Address, ty: Type, sign: Sign) -> VReg {
        let from = self.plain_address(from);
        let value = self.compute(LDAR, ty, &[from.into()]);
        if sign == Sign::Signed && ty != ty.widened() {
            self.extend_register(value, ty, sign, Type::I32)
        } else {
            value
        }
    }

    pub(super) fn release(&mut self, to: ir::Address, value: Value, ty: Type) {
        let to = self.plain_address(to);
        let value = self.source(value);
        self.emit(STLR, shape_of(ty), &[value, to.into()]);
    }

    /// States the operands of a loop, and gives the old value.
    fn exclusive<const COUNT: usize>(&mut self, operands: [Value; COUNT]) -> VReg {
        operands
            .map(|value| self.register(value))
            .into_iter()
            .for_each(|vreg| self.code.read(vreg, self.registers.general));
        self.write_word(Role::EarlyDef, self.registers.general)
    }
}

impl Emitter<'_> {
    /// Loads `old`, and stores the register that `change` gives, until no other core comes between.
    fn retry(
        &mut self,
        shape: Shape,
        ordering: Ordering,
        [address, old]: [Reg; 2],
        change: impl FnOnce(&mut Self) -> Reg,
    ) {
        let again = self.out.new_label();
        self.out.bind(again);
        self.put(if ordering.acquires() { LDAXR } else { LDXR }, shape, [old, address]);
        let new = change(self);
        self.put(if ordering.releases() { STLXR } else { STXR }, shape, [IP0, new, address]);
        self.out.aarch64_branch(aarch64::Instruction::new(CBNZ, W, [IP0]), again);
    }

    pub(super) fn atomic_update(&mut self, op: AtomicOp, shape: Shape, ordering: Ordering, registers: [Reg; 4]) {
        let [address, operand, old, sum] = registers;
        self.retry(shape, ordering, [address, old], |this| match op {
            AtomicOp::Exchange => operand,
            AtomicOp::Add => {
                this.put(ADD, X, [sum, old, operand]);
                sum
            }
        });
    }

    /// A failure may be asked to acquire where a success is not, so the load always does.
    pub(super) fn compare_exchange(&mut self, shape: Shape, ordering: Ordering, registers: [Reg; 4]) {
        let [address, expected, new, old] = registers;
        let done = self.out.new_label();
        let ordering = if ordering.releases() { Ordering::AcquireRelease } else { Ordering::Acquire };
        self.retry(shape, ordering, [address, old], |this| {
            match [Shift::Uxtb, Shift::Uxth].get(usize::from(shape.size)) {
                Some(extension) => this.put(CMP_EXTENDED, W, [old, expected, extension.by(0)]),
                None => this.put(CMP, shape, [old, expected]),
            }
            this.jump_if(Condition::NE, done);
            new
        });
        self.out.bind(done);
    }
}
