//! Addressing modes: folds slots, symbols and pointer arithmetic into one memory operand.

use super::Selector;
use super::instruction::Arg::{self, *};
use super::instruction::{Base, Constant, Instruction, Memory, Target};
use super::registers::{AX, BX};
use crate::codegen::mir::{Kind, Role, VReg};
use crate::codegen::options::TlsModel;
use crate::codegen::variables::Home;
use crate::codegen::{CodeModel, Position};
use crate::id::Id;
use crate::ir::{self, BinaryOp, Op, SlotId, SymbolRef, Value};
use crate::isa::Modifier;
use crate::isa::x86::Op::{Add, And, Lea, Mov};
use crate::isa::x86::Size;

/// An offset below this can be added to any place in a frame, and to any symbol, within a displacement's 32 bits.
const FOLDED_OFFSETS: i64 = 1 << 19;

/// A new constant is compared with this many earlier ones, to share its place.
const CONSTANTS_SEARCHED: usize = 16;

#[inline]
fn folded_sum(offset: i32, more: i64) -> Option<i32> {
    let sum = more.checked_add(offset.into())?;
    (-FOLDED_OFFSETS..FOLDED_OFFSETS).contains(&sum).then_some(sum as i32)
}

impl Selector<'_> {
    pub(super) fn address(&mut self, address: ir::Address) -> Memory {
        let Some(offset) = folded_sum(address.offset, 0) else { return self.far_address(address) };
        match address.base {
            ir::Base::Slot(slot) => self.slot_address(slot).plus(offset),
            ir::Base::Symbol(symbol) => self.symbol_address(symbol).plus(offset),
            ir::Base::Value(base) => self.pointer(base, offset),
        }
    }

    #[cold]
    fn far_address(&mut self, address: ir::Address) -> Memory {
        let base = self.address(address.base.into());
        let base = self.address_in_register(base);
        Memory::at(self.address_in_register(Memory::at(base, address.offset)), 0)
    }

    /// The memory `offset` bytes after where `value` points.
    pub(super) fn pointer(&mut self, value: Value, offset: i32) -> Memory {
        match self.foldable(value) {
            Some(&Op::Address(address)) if let Some(offset) = folded_sum(offset, address.offset.into()) => {
                self.address(ir::Address { offset, ..address })
            }
            Some(&Op::Binary(BinaryOp::Add, base, index)) => self.sum(base, index, offset),
            _ => Memory::at(self.register(value), offset),
        }
    }

    /// The address `base + index + offset`.
    pub(super) fn sum(&mut self, base: Value, index: Value, offset: i32) -> Memory {
        if let Some(offset) = self.constant(index).and_then(|more| folded_sum(offset, more)) {
            return self.pointer(base, offset);
        }
        let base = self.pointer(base, offset);
        let (index, scale) = self.scaled(index).unwrap_or((index, 1));
        let index = self.register(index);
        self.with_index(base, index, scale)
    }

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
            Base::Rip if self.options.position == Position::Fixed => Memory { base: Base::Absolute, ..base },
            Base::Rip => Memory::at(self.address_in_register(base), 0),
            _ => self.without_index(base),
        };
        base.indexed(index, scale)
    }

    /// The same address, using at most one register.
    #[inline]
    pub(super) fn without_index(&mut self, memory: Memory) -> Memory {
        if memory.index.is_some() { Memory::at(self.address_in_register(memory), 0) } else { memory }
    }

    pub(super) fn address_in_register(&mut self, memory: Memory) -> VReg {
        match memory {
            Memory { base: Base::Register(vreg), index: None, offset: 0, target: Target::None, .. } => vreg,
            Memory { base: Base::Rip | Base::Absolute, index: None, offset: 0.., .. }
                if self.options.position == Position::Fixed =>
            {
                let size = if self.options.code_model == CodeModel::Kernel { self.word() } else { Size::Dword };
                self.compute(Mov, [Def(size), Address(memory)])
            }
            _ => self.compute(Lea, [Def(self.word()), self.word_at(memory)]),
        }
    }

    #[inline]
    pub(super) fn word_at(&self, memory: Memory) -> Arg {
        Mem(memory, self.word())
    }

    pub(super) fn load_word(&mut self, memory: Memory) -> VReg {
        self.compute(Mov, [Def(self.word()), self.word_at(memory)])
    }

    #[inline]
    pub(super) fn slot_address(&mut self, slot: SlotId) -> Memory {
        match self.variables.homes[slot.index()] {
            Home::Frame(offset) => offset.into(),
            Home::Argument(offset) => Memory::new(Base::Arguments, offset as i32),
            Home::Realigned(offset) => self.realigned(offset.into(), self.function.slots[slot].align),
            home => unreachable!("a slot in {home:?} has no address"),
        }
    }

    #[cold]
    fn realigned(&mut self, start: Memory, align: u32) -> Memory {
        let last = self.address_in_register(start.plus(align as i32 - 1));
        Memory::at(self.compute(And, [Modify(last, self.word()), Imm(-i64::from(align))]), 0)
    }

    /// Notes that the code mentions `symbol`.
    #[inline]
    pub(super) fn target(&mut self, symbol: SymbolRef) -> Target {
        self.machine.references.push(symbol.id);
        Target::Symbol(symbol.id)
    }

    fn symbol_address(&mut self, symbol: SymbolRef) -> Memory {
        let target = self.target(symbol);
        if symbol.is_thread_local {
            self.thread_local_address(symbol, target)
        } else if self.options.binds_directly(symbol) {
            self.nearby(target)
        } else {
            Memory::at(self.load_word(self.got_entry(target, Modifier::GotPcRel, Modifier::Got)), 0)
        }
    }

    /// The address of something in the same executable or library as the code.
    fn nearby(&self, target: Target) -> Memory {
        match self.machine.got {
            Some(got) => Memory::at(got, 0).toward(target, Modifier::GotOff),
            None => {
                Memory::new(if self.is_64_bit() { Base::Rip } else { Base::Absolute }, 0).toward(target, Modifier::None)
            }
        }
    }

    fn got_entry(&self, target: Target, on_x86_64: Modifier, on_i386: Modifier) -> Memory {
        match self.machine.got {
            Some(got) => Memory::at(got, 0).toward(target, on_i386),
            None => Memory::new(Base::Rip, 0).toward(target, on_x86_64),
        }
    }

    fn thread_local_address(&mut self, symbol: SymbolRef, target: Target) -> Memory {
        let model = self.options.tls_model(symbol);
        if model == TlsModel::GeneralDynamic {
            if let Some(got) = self.machine.got {
                self.code.read_in(got, BX);
            }
            let address = self.code.write(Role::Def, AX);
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
        let constants = &mut self.machine.constants;
        let known = (0..constants.len()).rev().take(CONSTANTS_SEARCHED).find(|&index| constants[index] == constant);
        let index = known.unwrap_or_else(|| {
            constants.push(constant);
            constants.len() - 1
        });
        self.nearby(Target::Constant(index as u32))
    }
}
