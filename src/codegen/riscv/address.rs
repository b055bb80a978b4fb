//! The ways to reach a symbol, and instructions that have an address.

use super::Selector;
use super::instruction::{Field, Instruction, Source, is_small};
use super::registers::a;
use crate::codegen::address::{Addressing, Base, Constant, Memory, Target};
use crate::codegen::load_store::{self, Destination};
use crate::codegen::mir::{Kind, Role, VReg};
use crate::codegen::operations::Integers;
use crate::codegen::{CodeModel, Position};
use crate::ir::{BinaryOp, Op, SymbolRef, TlsModel, Type, Value};
use crate::isa::Modifier;
use crate::isa::riscv::Op::{self as R, Add, Addi, Slli, Srai, Srli};
use crate::isa::riscv::TP;

impl Addressing for Selector<'_> {
    fn symbol_address(&mut self, symbol: SymbolRef) -> Memory {
        let target = self.target(symbol);
        let entry = |modifier| Memory::new(Base::Code, 0).toward(target, modifier);
        let address = match self.options.tls_model(symbol) {
            None if self.options.binds_directly(symbol) => return self.nearby(target),
            None => self.load_word(entry(Modifier::GotPcrelHi)),
            Some(TlsModel::LocalExec) => return Memory::new(Base::Thread, 0).toward(target, Modifier::TprelHi),
            Some(TlsModel::InitialExec) => {
                let offset = self.load_word(entry(Modifier::TlsIePcrelHi));
                self.operate(Add, offset, Source::Fixed(TP))
            }
            Some(TlsModel::GeneralDynamic) => {
                let argument = self.address_in_register(entry(Modifier::TlsGdPcrelHi));
                self.code.read_in(argument, a(0));
                let address = self.write_word(Role::Def, a(0));
                let call = Destination::Helper("__tls_get_addr");
                self.code.push_clobbering(Kind::Machine(load_store::Op::Call(call)), self.registers.caller_saved());
                self.frame.note_call(0, 0);
                address
            }
        };
        Memory::at(address, 0)
    }

    /// A constant part of the base joins the offset, where it costs nothing.
    fn indexed_address(&mut self, base: Value, index: Value, offset: i32) -> Memory {
        let (base, offset) = match self.foldable(base) {
            Some(&Op::Binary(BinaryOp::Add, inner, more))
                if let Some(sum) = self.constant(more).and_then(|more| more.checked_add(offset.into()))
                    && is_small(sum) =>
            {
                (inner, sum as i32)
            }
            _ => (base, offset),
        };
        Memory::at(self.integer_binary(BinaryOp::Add, base, index, self.word()), offset)
    }

    fn address_in_register(&mut self, memory: Memory) -> VReg {
        match memory.base {
            Base::Register(vreg) if memory.offset == 0 => vreg,
            Base::Register(vreg) => self.add_constant(vreg.into(), memory.offset.into(), self.word()),
            _ => self.read_memory(Addi, memory, self.word()),
        }
    }

    fn reusable(&mut self, memory: Memory) -> Memory {
        if memory.target == Target::None { memory } else { Memory::at(self.address_in_register(memory), 0) }
    }

    fn with_constant(&mut self, op: BinaryOp, left: VReg, right: i64) -> VReg {
        match op {
            BinaryOp::And => self.mask(left.into(), right),
            _ if right == 0 => left,
            BinaryOp::Add => self.add_constant(left.into(), right, self.word()),
            BinaryOp::ShiftLeft => self.immediate(Slli, left, right),
            BinaryOp::ShiftRight => self.immediate(Srai, left, right),
            _ => self.immediate(Srli, left, right),
        }
    }
}

impl Selector<'_> {
    /// The address of something in the same executable or library as the code.
    fn nearby(&self, target: Target) -> Memory {
        match (self.options.position, self.options.code_model) {
            (Position::Fixed, CodeModel::Small) => Memory::new(Base::Absolute, 0).toward(target, Modifier::Hi),
            _ => Memory::new(Base::Code, 0).toward(target, Modifier::PcrelHi),
        }
    }

    /// The address of read-only data.
    pub(super) fn pooled(&mut self, constant: Constant) -> Memory {
        let target = self.pool(constant);
        self.nearby(target)
    }

    /// Brings an offset from a register within an instruction's reach. The emitter sees to those in the frame.
    #[inline]
    fn within_reach(&mut self, memory: Memory) -> Memory {
        match memory.base {
            Base::Register(base) if !is_small(memory.offset.into()) => {
                let low = memory.offset << 20 >> 20;
                Memory::at(self.add_constant(base.into(), i64::from(memory.offset) - i64::from(low), self.word()), low)
            }
            Base::Locals | Base::Arguments | Base::Outgoing => {
                self.machine.farthest = self.machine.farthest.max(memory.offset.unsigned_abs());
                memory
            }
            _ => memory,
        }
    }

    /// Adds a load of a `ty`, or an `Addi`.
    #[inline]
    pub(super) fn read_memory(&mut self, op: R, memory: Memory, ty: Type) -> VReg {
        let memory = self.within_reach(memory);
        let memory = self.read_address(memory, self.registers.general);
        let (result, register) = self.define(Role::Def, ty);
        let scratch = if ty.is_integer() { Some(register) } else { self.scratch_for(&memory) };
        self.push(Instruction::Access { op, register, memory, scratch });
        result
    }

    #[inline]
    pub(super) fn write_memory(&mut self, op: R, memory: Memory, source: Source) {
        let memory = self.within_reach(memory);
        let memory = self.read_address(memory, self.registers.general);
        let register = self.field(source);
        let scratch = self.scratch_for(&memory);
        self.push(Instruction::Access { op, register, memory, scratch });
    }

    fn scratch_for(&mut self, memory: &Memory<u8>) -> Option<Field> {
        (memory.target != Target::None).then(|| self.define(Role::EarlyDef, self.word()).1)
    }
}
