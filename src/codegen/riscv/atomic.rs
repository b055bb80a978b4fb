//! Atomic operations and fences (RISC-V psABI, "Atomics Mapping").

use super::Selector;
use super::float::by_size;
use super::instruction::{Instruction, ZERO};
use super::memory::store_of;
use crate::codegen::mir::{Role, VReg};
use crate::codegen::operations::Atomics;
use crate::codegen::select::Place;
use crate::ir::{self, Access, AtomicOp, Ordering, Type, Value};
use crate::isa::riscv::{self, Op::*};

const READS: u16 = 2;
const WRITES: u16 = 1;
const MEMORY: u16 = READS | WRITES;
const MEMORY_AND_DEVICES: u16 = 15;

impl Atomics for Selector<'_> {
    /// Drivers expect `__sync_synchronize` to order their devices too.
    fn fence(&mut self, ordering: Ordering) {
        match ordering {
            Ordering::Relaxed => {}
            Ordering::Acquire => self.order(READS, MEMORY),
            Ordering::Release => self.order(MEMORY, WRITES),
            Ordering::AcquireRelease => self.order(MEMORY, MEMORY),
            Ordering::Sequential | Ordering::FullBarrier => self.order(MEMORY_AND_DEVICES, MEMORY_AND_DEVICES),
        }
    }

    fn atomic_update(&mut self, op: AtomicOp, operands: [Value; 2], access: Access) -> VReg {
        let choices = if op == AtomicOp::Add { [AmoaddW, AmoaddD] } else { [AmoswapW, AmoswapD] };
        let sources = operands.map(|value| self.source(value));
        let ordering = access.ordering.unwrap_or(Ordering::Sequential);
        let pattern =
            riscv::Instruction::bare(by_size(access.ty, choices)).ordering(ordering.acquires(), ordering.releases());
        self.compute(pattern, access.ty, sources)
    }

    fn compare_exchange(&mut self, operands: [Value; 3], Access { ty, ordering, .. }: Access) -> Place {
        let sources = operands.map(|value| self.source(value)).map(|source| self.field(source));
        let [(result, old), (_, failed)] = [Role::EarlyDef; 2].map(|role| self.define(role, ty));
        self.push(Instruction::CompareExchange { ty, sources, old, failed });
        // A later plain access could pass the conditional store.
        if ordering == Some(Ordering::FullBarrier) {
            self.order(MEMORY, MEMORY);
        }
        Place::Register(result)
    }
}

impl Selector<'_> {
    fn order(&mut self, before: u16, after: u16) {
        self.emit(riscv::Instruction::bare(Fence).fence(before, after), ZERO);
    }

    #[inline]
    pub(super) fn fence_before_load(&mut self, ordering: Option<Ordering>) {
        if ordering == Some(Ordering::Sequential) {
            self.order(MEMORY, MEMORY);
        }
    }

    #[inline]
    pub(super) fn fence_after_load(&mut self, ordering: Option<Ordering>) {
        if ordering.is_some_and(Ordering::acquires) {
            self.order(READS, MEMORY);
        }
    }

    pub(super) fn atomic_store(&mut self, to: ir::Address, value: Value, ty: Type, ordering: Ordering) {
        let to = self.address(to);
        let source = self.low_source(value, ty);
        if ordering.releases() {
            self.order(MEMORY, WRITES);
        }
        self.write_memory(store_of(ty), to, source);
        if ordering == Ordering::Sequential {
            self.order(MEMORY, MEMORY);
        }
    }
}
