//! Loads, stores and block moves.

use super::float::mixed;
use super::instruction::{Instruction, Source, ZERO};
use super::registers::{FP, SP, physical};
use super::{Op, Selector};
use crate::codegen::address::Memory;
use crate::codegen::memory::{Moves, chunks, integer_like};
use crate::codegen::mir::{Kind, Reg, VReg};
use crate::codegen::select::Place;
use crate::ir::{self, Access, Ordering, Sign, Type, Value};
use crate::isa::aarch64::register::shapes::X;
use crate::isa::aarch64::table::{ADD_NUMBER, FMOV_IN, FMOV_OUT, MOV, ORR, PRFM};

impl Moves for Selector<'_> {
    #[inline]
    fn load(&mut self, _: Value, from: ir::Address, access: Access, sign: Sign) -> Place {
        if access.ordering.is_some_and(Ordering::acquires) {
            return Place::Register(self.acquire(from, access.ty, sign));
        }
        let from = self.address(from);
        let value = self.load_register(from, access.ty, sign);
        self.keep_single(access);
        Place::Register(value)
    }

    fn store(&mut self, to: ir::Address, value: Value, access: Access) {
        if access.ordering.is_some_and(Ordering::releases) {
            return self.release(to, value, access.ty);
        }
        if self.store_lane(to, value, access) {
            return;
        }
        let to = self.address(to);
        self.store_value(to, value, access.ty);
        self.keep_single(access);
    }

    fn prefetch(&mut self, pointer: Value) {
        let address = self.register(pointer);
        self.emit(PRFM, X, &[0.into(), address.into()]);
    }

    #[inline]
    fn load_register(&mut self, from: Memory, ty: Type, sign: Sign) -> VReg {
        self.load_as(from, ty, sign, ty.widened())
    }

    fn store_register(&mut self, to: Memory, vreg: VReg, ty: Type) {
        self.write_memory(to, Source::of(vreg, ty), ty);
    }

    fn store_value(&mut self, to: Memory, value: Value, ty: Type) {
        if self.constant(value) == Some(0) {
            self.write_memory(to, ZERO, Type::integer(ty.size().into()).unwrap_or(ty));
        } else {
            let place = self.place(self.low_part(value, ty));
            self.store_place(to, place, ty);
        }
    }

    /// Two chunks are loaded before either is stored, so that they become pairs.
    fn copy_block(&mut self, to: Memory, from: Memory, size: u64, align: u32) {
        // A kernel may not have set up the vector registers.
        let widest = if self.options.sse && self.options.target.is_linux() { 16 } else { 8 };
        let unit = self.widest_access(to, align).min(self.widest_access(from, align)).min(widest);
        let swept = self.sweep_if_long(to, Some(from), size, unit);
        if swept == size {
            return;
        }
        let to = self.beyond(to, swept);
        let from = self.beyond(from, swept);
        let mut chunks = chunks((size - swept) as u32, unit);
        while let Some(first) = chunks.next() {
            let loaded = [Some(first), chunks.next()].map(|chunk| {
                chunk.map(|(offset, ty)| (offset, ty, self.load_register(from.plus(offset), ty, Sign::Unsigned)))
            });
            loaded.into_iter().flatten().for_each(|(offset, ty, vreg)| self.store_register(to.plus(offset), vreg, ty));
        }
    }

    fn zero_block(&mut self, to: Memory, size: u64, align: u32) {
        let unit = self.widest_access(to, align).min(self.registers.word_size);
        let swept = self.sweep_if_long(to, None, size, unit);
        if swept < size {
            let to = self.beyond(to, swept);
            chunks((size - swept) as u32, unit).for_each(|(offset, ty)| self.write_memory(to.plus(offset), ZERO, ty));
        }
    }

    fn reinterpret(&mut self, vreg: VReg, to: Type) -> VReg {
        let shape = mixed(integer_like(to), to);
        let (form, source) = if to.is_integer() { (FMOV_OUT, Source::Vector(vreg)) } else { (FMOV_IN, vreg.into()) };
        self.convert(form, shape, to, &[source])
    }

    fn merge(&mut self, left: VReg, right: VReg) -> VReg {
        self.compute(ORR, Type::I64, &[left.into(), right.into()])
    }

    fn copy_of(&mut self, reg: Reg) -> VReg {
        self.frame.needs_pointer |= reg == FP;
        self.compute(if reg == SP { ADD_NUMBER } else { MOV }, Type::I64, &[physical(reg).into()])
    }
}

impl Selector<'_> {
    /// Keeps the latest access out of any pair, if a device or another thread may watch it.
    #[inline]
    fn keep_single(&mut self, access: Access) {
        if let Some(Kind::Machine(Op::Own(Instruction::Transfer(transfer)))) =
            self.code.insts.last_mut().map(|it| &mut it.kind)
        {
            transfer.is_volatile |= access.is_volatile || access.ordering.is_some();
        }
    }
}
