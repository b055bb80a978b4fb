//! Addresses as selection builds them: folds slots, symbols and constant offsets into one memory operand.

use super::Mention;
use super::mir::{FrameOffset, Label, RegSet, VReg};
use super::select::{Machine, Selector};
use super::variables::Home;
use crate::id::Id;
use crate::ir::{self, BinaryOp, Op, Segment, Sign, SlotId, SymbolId, SymbolRef, Type, Value};
use crate::isa::Modifier;

/// An offset below this can be added to any place in a frame, and to any symbol, within 32 bits.
const FOLDED_OFFSETS: i64 = 1 << 19;

/// A new constant is compared with this many earlier ones, to share its place.
const CONSTANTS_SEARCHED: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base<R> {
    Absolute,
    Register(R),
    /// The instruction's own address.
    Code,
    /// The top of the frame's locals.
    Locals,
    /// The function's own stack arguments.
    Arguments,
    /// The stack arguments of the next call.
    Outgoing,
    /// The thread's local storage.
    Thread,
}

/// What a displacement counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    None,
    Symbol(SymbolId),
    /// One of the function's [`Constant`]s.
    Constant(u32),
}

/// Read-only data of one function.
#[derive(PartialEq, Eq)]
pub enum Constant {
    Bits(u128, Type),
    /// A `V256` or `V512`, in parts of 16 bytes.
    Wide(Vec<u128>),
    JumpTable(Vec<Label>),
}

/// An address, whose registers are virtual ones or else positions among an instruction's operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory<R = VReg> {
    pub base: Base<R>,
    pub index: Option<R>,
    pub scale: u8,
    /// Set if the index is an `I32`, which is extended so.
    pub extension: Option<Sign>,
    pub offset: i32,
    pub target: Target,
    pub modifier: Modifier,
    /// What the target's address is known to be a multiple of.
    pub align: u8,
    pub segment: Option<Segment>,
}

impl<R> Memory<R> {
    #[inline]
    pub const fn new(base: Base<R>, offset: i32) -> Self {
        Self {
            base,
            index: None,
            scale: 1,
            extension: None,
            offset,
            target: Target::None,
            modifier: Modifier::None,
            align: 1,
            segment: None,
        }
    }

    #[inline]
    pub fn at(register: R, offset: i32) -> Self {
        Self::new(Base::Register(register), offset)
    }

    #[inline]
    pub fn in_frame(offset: FrameOffset) -> Self {
        offset.as_argument().map_or(Self::new(Base::Locals, offset.0), |offset| Self::new(Base::Arguments, offset))
    }

    #[inline]
    pub fn plus(self, offset: i32) -> Self {
        Self { offset: self.offset.wrapping_add(offset), ..self }
    }

    #[inline]
    pub fn indexed(self, index: R, scale: u8) -> Self {
        Self { index: Some(index), scale, ..self }
    }

    #[inline]
    pub fn toward(self, target: Target, modifier: Modifier) -> Self {
        Self { target, modifier, ..self }
    }
}

impl From<FrameOffset> for Memory {
    #[inline]
    fn from(offset: FrameOffset) -> Self {
        Self::new(Base::Locals, offset.0)
    }
}

/// What a target's selector provides for addresses.
pub trait Addressing {
    fn symbol_address(&mut self, symbol: SymbolRef) -> Memory;
    /// The address `base + index + offset`, where `index` is no small constant.
    fn indexed_address(&mut self, base: Value, index: Value, offset: i32) -> Memory;
    /// A fixed address, if an instruction can hold it.
    fn absolute(&self, _address: i64) -> Option<Memory> {
        None
    }
    fn address_in_register(&mut self, memory: Memory) -> VReg;
    /// The same address in a form that is cheap to use again, at other offsets.
    fn reusable(&mut self, memory: Memory) -> Memory;
    /// Shifts a word by a constant, masks it with one, or adds one.
    fn with_constant(&mut self, op: BinaryOp, left: VReg, right: i64) -> VReg;
}

#[inline]
fn folded_sum(offset: i32, more: i64) -> Option<i32> {
    let sum = more.checked_add(offset.into())?;
    (-FOLDED_OFFSETS..FOLDED_OFFSETS).contains(&sum).then_some(sum as i32)
}

impl<M: Machine> Selector<'_, M>
where
    Self: Addressing,
{
    pub fn address(&mut self, address: ir::Address) -> Memory {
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
    pub fn pointer(&mut self, value: Value, offset: i32) -> Memory {
        match self.foldable(value) {
            Some(&Op::Address(address)) if let Some(offset) = folded_sum(offset, address.offset.into()) => {
                self.address(ir::Address { offset, ..address })
            }
            Some(&Op::Binary(BinaryOp::Add, base, index)) => self.sum(base, index, offset),
            Some(&Op::Const(address)) if let Some(memory) = self.absolute(address) => memory.plus(offset),
            _ => Memory::at(self.register(value), offset),
        }
    }

    /// The address `base + index + offset`.
    #[inline]
    pub fn sum(&mut self, base: Value, index: Value, offset: i32) -> Memory {
        match self.constant(index).and_then(|more| folded_sum(offset, more)) {
            Some(offset) => self.pointer(base, offset),
            None => self.indexed_address(base, index, offset),
        }
    }

    #[inline]
    pub fn slot_address(&mut self, slot: SlotId) -> Memory {
        match self.variables.homes[slot.index()] {
            Home::Frame(offset) => offset.into(),
            Home::Argument(offset) => Memory::new(Base::Arguments, offset as i32),
            Home::Realigned(offset) => self.realigned(offset.into(), self.function.slots[slot].align),
            home => unreachable!("a slot in {home:?} has no address"),
        }
    }

    #[cold]
    pub fn realigned(&mut self, start: Memory, align: u32) -> Memory {
        let last = self.address_in_register(start.plus(align as i32 - 1));
        Memory::at(self.with_constant(BinaryOp::And, last, -i64::from(align)), 0)
    }

    /// Notes that the code mentions `symbol`.
    #[inline]
    pub fn target(&mut self, symbol: SymbolRef) -> Target {
        self.tables.mentions.push(Mention { symbol: symbol.id, loc: self.function.insts[self.code.root].loc });
        Target::Symbol(symbol.id)
    }

    /// Adds to the function's read-only data.
    pub fn pool(&mut self, constant: Constant) -> Target {
        let constants = &mut self.tables.constants;
        let known = (0..constants.len()).rev().take(CONSTANTS_SEARCHED).find(|&index| constants[index] == constant);
        let index = known.unwrap_or_else(|| {
            constants.push(constant);
            constants.len() - 1
        });
        Target::Constant(index as u32)
    }

    /// States the uses in an address.
    #[inline]
    pub fn read_address(&mut self, memory: Memory, allowed: RegSet) -> Memory<u8> {
        let Memory { base, index, scale, extension, offset, target, modifier, align, segment } = memory;
        let base = match base {
            Base::Register(vreg) => Base::Register(self.read(vreg, allowed)),
            Base::Absolute => Base::Absolute,
            Base::Code => Base::Code,
            Base::Locals => Base::Locals,
            Base::Arguments => Base::Arguments,
            Base::Outgoing => Base::Outgoing,
            Base::Thread => Base::Thread,
        };
        Memory {
            base,
            index: index.map(|vreg| self.read(vreg, allowed)),
            scale,
            extension,
            offset,
            target,
            modifier,
            align,
            segment,
        }
    }
}
