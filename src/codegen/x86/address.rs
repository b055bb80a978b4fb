//! Addressing modes: scaled indices, and the ways to reach a symbol.

use super::Selector;
use super::instruction::Arg::{self, *};
use super::instruction::Instruction;
use super::registers::{AX, BX};
use crate::codegen::address::{Addressing, Base, Constant, Memory, Target};
use crate::codegen::mir::{Kind, Role, VReg};
use crate::codegen::{CodeModel, Position};
use crate::ir::{BinaryOp, Op, SymbolRef, TlsModel, Value};
use crate::isa::Modifier;
use crate::isa::x86::Op::{Add, And, Lea, Mov, Movabs, Sar, Shl, Shr};
use crate::isa::x86::Size;

impl Addressing for Selector<'_> {
    fn symbol_address(&mut self, symbol: SymbolRef) -> Memory {
        let target = self.target(symbol);
        if let Some(model) = self.options.tls_model(symbol) {
            self.thread_local_address(symbol, target, model)
        } else if self.options.position == Position::Fixed || self.options.binds_directly(symbol) {
            self.nearby(target)
        } else {
            Memory::at(self.load_word(self.got_entry(target, Modifier::GotPcRel, Modifier::Got)), 0)
        }
    }

    fn absolute(&self, address: i64) -> Option<Memory> {
        // Room is left for the offsets that callers add.
        (0..0x7000_0000).contains(&address).then(|| Memory::new(Base::Absolute, address as i32))
    }

    fn indexed_address(&mut self, base: Value, index: Value, offset: i32) -> Memory {
        let is_swapped = self.scaled(index).is_none()
            && (self.scaled(base).is_some() || matches!(self.foldable(index), Some(Op::Address(_))));
        let (base, index) = if is_swapped { (index, base) } else { (base, index) };
        let base = self.pointer(base, offset);
        let (index, scale) = self.scaled(index).unwrap_or((index, 1));
        let index = self.register(index);
        self.with_index(base, index, scale)
    }

    fn address_in_register(&mut self, memory: Memory) -> VReg {
        match memory {
            Memory { base: Base::Register(vreg), index: None, offset: 0, target: Target::None, .. } => vreg,
            Memory { base: Base::Code | Base::Absolute, index: None, offset: 0.., .. }
                if self.options.position == Position::Fixed =>
            {
                let size = if self.options.code_model == CodeModel::Kernel { self.word() } else { Size::Dword };
                self.compute(Mov, [Def(size), Address(memory)])
            }
            _ => self.compute(Lea, [Def(self.word()), self.word_at(memory)]),
        }
    }

    /// It uses at most one register.
    #[inline]
    fn reusable(&mut self, memory: Memory) -> Memory {
        if memory.index.is_none() {
            return memory;
        }
        let offset = self.address_in_register(Memory { segment: None, ..memory });
        Memory { segment: memory.segment, ..Memory::at(offset, 0) }
    }

    fn with_constant(&mut self, op: BinaryOp, left: VReg, right: i64) -> VReg {
        let op = match op {
            BinaryOp::Add => Add,
            BinaryOp::And => And,
            BinaryOp::ShiftLeft => Shl,
            BinaryOp::ShiftRight => Sar,
            _ => Shr,
        };
        self.modify(op, left, Imm(right), self.word())
    }
}

impl Selector<'_> {
    /// Splits a multiple of 2, 4 or 8 into its factors.
    #[inline]
    pub(super) fn scaled(&self, value: Value) -> Option<(Value, u8)> {
        let &Op::Binary(op, index, factor) = self.foldable(value)? else { return None };
        match (op, self.constant(factor)?) {
            (BinaryOp::Mul, scale @ (1 | 2 | 4 | 8)) => Some((index, scale as u8)),
            (BinaryOp::ShiftLeft, shift @ 0..=3) => Some((index, 1 << shift)),
            _ => None,
        }
    }

    pub(super) fn with_index(&mut self, base: Memory, index: VReg, scale: u8) -> Memory {
        let base = match base.base {
            Base::Code if self.options.position == Position::Fixed => Memory { base: Base::Absolute, ..base },
            Base::Code => Memory::at(self.address_in_register(base), 0),
            _ => self.reusable(base),
        };
        base.indexed(index, scale)
    }

    #[inline]
    pub(super) fn word_at(&self, memory: Memory) -> Arg {
        Mem(memory, self.word())
    }

    /// The address of something in the same executable or library as the code.
    fn nearby(&mut self, target: Target) -> Memory {
        match self.machine.got {
            None if self.options.code_model == CodeModel::Large && self.options.position == Position::Fixed => {
                let address = Address(Memory::new(Base::Absolute, 0).toward(target, Modifier::None));
                Memory::at(self.compute(Movabs, [Def(Size::Qword), address]), 0)
            }
            Some(got) => Memory::at(got, 0).toward(target, Modifier::GotOff),
            None => Memory::new(if self.is_64_bit() { Base::Code } else { Base::Absolute }, 0)
                .toward(target, Modifier::None),
        }
    }

    pub(super) fn got_entry(&self, target: Target, on_x86_64: Modifier, on_i386: Modifier) -> Memory {
        match self.machine.got {
            Some(got) => Memory::at(got, 0).toward(target, on_i386),
            None => Memory::new(Base::Code, 0).toward(target, on_x86_64),
        }
    }

    fn thread_local_address(&mut self, symbol: SymbolRef, target: Target, model: TlsModel) -> Memory {
        if model == TlsModel::GeneralDynamic {
            if let Some(got) = self.machine.got {
                self.code.read_in(got, BX);
            }
            let address = self.write_word(Role::Def, AX);
            self.code
                .push_clobbering(Kind::Machine(Instruction::FindThreadLocal(symbol.id)), self.registers.caller_saved());
            self.frame.note_call(0, 0);
            return Memory::at(address, 0);
        }
        let thread = self.load_word(Memory::new(Base::Thread, 0));
        let entry = match (model, self.is_64_bit(), self.options.position) {
            (TlsModel::LocalExec, true, _) => return Memory::at(thread, 0).toward(target, Modifier::TpOff),
            (TlsModel::LocalExec, false, _) => return Memory::at(thread, 0).toward(target, Modifier::NtpOff),
            (_, false, Position::Fixed) => Memory::new(Base::Absolute, 0).toward(target, Modifier::IndNtpOff),
            _ => self.got_entry(target, Modifier::GotTpOff, Modifier::GotNtpOff),
        };
        Memory::at(self.compute(Add, [Modify(thread, self.word()), self.word_at(entry)]), 0)
    }

    /// The address of read-only data.
    pub(super) fn pooled(&mut self, constant: Constant) -> Memory {
        let target = self.pool(constant);
        self.nearby(target)
    }
}
