//! Loads, stores and block moves.

use super::Selector;
use super::float::by_size;
use super::instruction::{Source, ZERO};
use super::registers::{S0, physical};
use crate::codegen::address::Memory;
use crate::codegen::memory::{Moves, chunks};
use crate::codegen::mir::{Reg, VReg};
use crate::codegen::select::Place;
use crate::ir::{self, Access, Sign, Type, Value};
use crate::isa::riscv::{self, Op, Op::*};

pub fn load_of(ty: Type, sign: Sign) -> Op {
    match (ty, sign) {
        (Type::I8, Sign::Signed) => Lb,
        (Type::I8, Sign::Unsigned) => Lbu,
        (Type::I16, Sign::Signed) => Lh,
        (Type::I16, Sign::Unsigned) => Lhu,
        _ => by_size(ty, if ty.is_integer() { [Lw, Ld] } else { [Flw, Fld] }),
    }
}

pub fn store_of(ty: Type) -> Op {
    match ty {
        Type::I8 => Sb,
        Type::I16 => Sh,
        _ => by_size(ty, if ty.is_integer() { [Sw, Sd] } else { [Fsw, Fsd] }),
    }
}

impl Moves for Selector<'_> {
    #[inline]
    fn load(&mut self, value: Value, from: ir::Address, access: Access, sign: Sign) -> Place {
        let from = self.address(from);
        if self.is_in_memory(access.ty) {
            return self.copy_to_frame(value, from);
        }
        self.fence_before_load(access.ordering);
        let loaded = self.load_register(from, access.ty, sign);
        self.fence_after_load(access.ordering);
        Place::Register(loaded)
    }

    fn store(&mut self, to: ir::Address, value: Value, access: Access) {
        if let Some(ordering) = access.ordering {
            return self.atomic_store(to, value, access.ty, ordering);
        }
        let to = self.address(to);
        self.store_value(to, value, access.ty);
    }

    #[inline]
    fn load_register(&mut self, from: Memory, ty: Type, sign: Sign) -> VReg {
        self.read_memory(load_of(ty, sign), from, ty)
    }

    fn load_bits(&mut self, from: Memory, ty: Type) -> VReg {
        self.read_memory(if self.is_half(ty) { Lwu } else { load_of(ty, Sign::Unsigned) }, from, ty)
    }

    fn store_register(&mut self, to: Memory, vreg: VReg, ty: Type) {
        self.write_memory(store_of(ty), to, Source::of(vreg, ty));
    }

    fn store_value(&mut self, to: Memory, value: Value, ty: Type) {
        if self.constant(value) == Some(0) && ty.size() <= self.registers.word_size {
            self.write_memory(store_of(Type::integer(ty.size().into()).unwrap_or(ty)), to, ZERO);
        } else if ty.is_integer() && !self.is_double_word(ty) {
            let source = self.low_source(value, ty);
            self.write_memory(store_of(ty), to, source);
        } else {
            let place = self.place(value);
            self.store_place(to, place, ty);
        }
    }

    fn copy_block(&mut self, to: Memory, from: Memory, size: u64, align: u32) {
        let unit = self.unit_at(to, align).min(self.unit_at(from, align));
        let swept = self.sweep_if_long(to, Some(from), size, unit);
        if swept < size {
            let to = self.beyond(to, swept);
            let from = self.beyond(from, swept);
            self.copy_chunks(to, from, (size - swept) as u32, unit);
        }
    }

    fn zero_block(&mut self, to: Memory, size: u64, align: u32) {
        let unit = self.unit_at(to, align);
        let swept = self.sweep_if_long(to, None, size, unit);
        if swept < size {
            let to = self.beyond(to, swept);
            for (offset, ty) in chunks((size - swept) as u32, unit) {
                self.write_memory(store_of(ty), to.plus(offset), ZERO);
            }
        }
    }

    fn reinterpret(&mut self, vreg: VReg, to: Type) -> VReg {
        let (choices, source) =
            if to.is_integer() { ([FmvXW, FmvXD], Source::Vector(vreg)) } else { ([FmvWX, FmvDX], vreg.into()) };
        self.compute(riscv::Instruction::bare(by_size(to, choices)), to, [source, ZERO])
    }

    fn merge(&mut self, left: VReg, right: VReg) -> VReg {
        self.operate(Or, left, right)
    }

    fn copy_of(&mut self, reg: Reg) -> VReg {
        self.frame.needs_pointer |= reg == S0;
        self.immediate(Addi, Source::Fixed(physical(reg)), 0)
    }
}

impl Selector<'_> {
    /// Loads a `value` that no register can hold.
    pub(super) fn copy_to_frame(&mut self, value: Value, from: Memory) -> Place {
        let temporary = self.temporary_for(value);
        self.copy_block(temporary.into(), from, self.type_of(value).size().into(), self.registers.word_size);
        Place::Frame(temporary)
    }

    /// The bytes that one access to a block may move.
    fn unit_at(&self, memory: Memory, align: u32) -> u32 {
        self.widest_access(memory, align).min(self.registers.word_size)
    }
}
