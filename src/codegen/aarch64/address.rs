//! The ways to reach a symbol, and instructions that have an address.

use super::Selector;
use super::instruction::{Direction, Instruction, Source, Transfer, shape_of};
use super::registers::x;
use crate::codegen::address::{Addressing, Base, Constant, Memory, Target};
use crate::codegen::memory::align_at;
use crate::codegen::mir::{Role, VReg};
use crate::codegen::operations::Integers;
use crate::ir::{BinaryOp, Op, Sign, SymbolRef, TlsModel, Type, Value};
use crate::isa::Modifier;
use crate::isa::aarch64::register::shapes::X;
use crate::isa::aarch64::system::THREAD_POINTER;
use crate::isa::aarch64::table::*;
use crate::isa::aarch64::{Immediate, Part, Shape, Shift};

/// What an instruction does to the index of an address.
pub fn index_shift<R>(memory: &Memory<R>) -> i64 {
    memory
        .extension
        .map_or(Shift::Lsl, |sign| [Shift::Sxtw, Shift::Uxtw][sign as usize])
        .by(memory.scale.ilog2().into())
}

/// Something in the same executable or library as the code, or in its GOT.
fn nearby(target: Target, modifier: Modifier, align: u8) -> Memory {
    Memory { align, ..Memory::new(Base::Code, 0).toward(target, modifier) }
}

impl Addressing for Selector<'_> {
    fn symbol_address(&mut self, symbol: SymbolRef) -> Memory {
        let target = self.target(symbol);
        let distance = match self.options.tls_model(symbol) {
            // `adrp` may not reach address 0.
            None if self.options.binds_directly(symbol) && !symbol.may_be_absent => {
                return nearby(target, Modifier::None, symbol.align);
            }
            None => return Memory::at(self.load_word(nearby(target, Part::Got.into(), 8)), 0),
            Some(TlsModel::LocalExec) => return Memory::new(Base::Thread, 0).toward(target, Modifier::None),
            Some(TlsModel::InitialExec) => self.load_word(nearby(target, Part::GotTprel.into(), 8)),
            Some(TlsModel::GeneralDynamic) => {
                let distance = self.write_word(Role::Def, x(0));
                self.push(Instruction::Descriptor(symbol.id));
                self.frame.note_call(0, 0);
                distance
            }
        };
        let thread = self.compute(MRS, Type::I64, &[THREAD_POINTER.into()]);
        Memory::at(thread, 0).indexed(distance, 1)
    }

    fn indexed_address(&mut self, base: Value, index: Value, offset: i32) -> Memory {
        let scaled = |value| {
            let modified = self.shifted_or_extended(value);
            let extension = match modified.shift {
                Shift::Lsl => None,
                Shift::Sxtw => Some(Sign::Signed),
                Shift::Uxtw => Some(Sign::Unsigned),
                _ => return None,
            };
            let is_product = |value| matches!(self.foldable(value), Some(Op::Binary(BinaryOp::Mul, ..)));
            (modified.amount <= 4 && !is_product(modified.value)).then_some((modified, extension))
        };
        let (base, (index, extension)) = match (scaled(base), scaled(index)) {
            (Some(first), Some(second)) if second.0.is_plain() && !first.0.is_plain() => (index, first),
            (Some(_), Some(second)) => (base, second),
            _ => return Memory::at(self.integer_binary(BinaryOp::Add, base, index, Type::I64), offset),
        };
        let base = Memory::at(self.register(base), offset);
        Memory { extension, ..base.indexed(self.register(index.value), 1 << index.amount) }
    }

    fn address_in_register(&mut self, memory: Memory) -> VReg {
        let memory = self.without_index(memory);
        match memory.base {
            Base::Register(vreg) if memory.offset == 0 => vreg,
            Base::Register(vreg) => self.add_constant(vreg, memory.offset.into(), Type::I64),
            // The relocations for a distance from the thread pointer have no sign.
            Base::Thread if memory.offset < 0 => {
                let start = self.address_in_register(Memory { offset: 0, ..memory });
                self.add_constant(start, memory.offset.into(), Type::I64)
            }
            _ => {
                let memory = self.read_address(memory, self.registers.general);
                let (result, _) = self.define(Role::Def, Type::I64);
                self.push(Instruction::Address(memory));
                result
            }
        }
    }

    fn reusable(&mut self, memory: Memory) -> Memory {
        if memory.target == Target::None {
            self.without_index(memory)
        } else {
            Memory::at(self.address_in_register(memory), 0)
        }
    }

    fn with_constant(&mut self, op: BinaryOp, left: VReg, right: i64) -> VReg {
        let (form, right) = match op {
            BinaryOp::And if Immediate::Bitmask.holds(right, X) => (AND_NUMBER, right.into()),
            BinaryOp::And => (AND, self.integer(right, Type::I64).into()),
            _ if right == 0 => return left,
            BinaryOp::Add => return self.add_constant(left, right, Type::I64),
            BinaryOp::ShiftLeft => (LSL_NUMBER, right.into()),
            BinaryOp::ShiftRight => (ASR_NUMBER, right.into()),
            _ => (LSR_NUMBER, right.into()),
        };
        self.compute(form, Type::I64, &[left.into(), right])
    }
}

impl Selector<'_> {
    /// The address of read-only data.
    pub(super) fn pooled(&mut self, constant: Constant, align: u8) -> Memory {
        nearby(self.pool(constant), Modifier::None, align)
    }

    fn without_index(&mut self, memory: Memory) -> Memory {
        let (Base::Register(base), Some(index)) = (memory.base, memory.index) else { return memory };
        let form = if memory.extension.is_some() { ADD_EXTENDED } else { ADD };
        Memory::at(
            self.compute(form, Type::I64, &[base.into(), index.into(), index_shift(&memory).into()]),
            memory.offset,
        )
    }

    /// States the uses of an address that suits an access of this shape. The emitter sees to large offsets.
    #[inline]
    fn suit(&mut self, memory: Memory, shape: Shape) -> Memory<u8> {
        let size = 1 << shape.size;
        let memory = match memory.base {
            // The low bits of a symbol go in the instruction in units of the access.
            Base::Code if align_at(memory.align.into(), memory.offset) < size.into() => self.reusable(memory),
            Base::Thread => self.reusable(memory),
            _ if memory.offset != 0 || (memory.scale != 1 && memory.scale != size) => self.without_index(memory),
            _ => memory,
        };
        self.read_address(memory, self.registers.general)
    }

    /// Loads a `stored`, and extends an integer to `ty`.
    #[inline]
    pub(super) fn load_as(&mut self, from: Memory, stored: Type, sign: Sign, ty: Type) -> VReg {
        let (direction, shape) = match sign {
            Sign::Signed if stored != ty => (Direction::SignedLoad, super::float::mixed(ty, stored)),
            _ => (Direction::Load, shape_of(stored)),
        };
        let memory = self.suit(from, shape);
        let (result, register) = self.define(Role::Def, ty);
        self.push(Instruction::Transfer(Transfer { direction, shape, register, memory, is_volatile: false }));
        result
    }

    #[inline]
    pub(super) fn write_memory(&mut self, to: Memory, source: Source, ty: Type) {
        let direction = Direction::Store;
        let shape = shape_of(ty);
        let memory = self.suit(to, shape);
        let register = self.field(source);
        self.push(Instruction::Transfer(Transfer { direction, shape, register, memory, is_volatile: false }));
    }
}
