//! Moves of values and blocks, and the places in the frame for values that no register holds.

use super::address::{Addressing, Base, Memory};
use super::analysis::Step;
use super::legalize::Lacks;
use super::mir::{FrameOffset, Reg, VReg};
use super::select::{Machine, Place, Selector, Words};
use crate::id::Id;
use crate::ir::{self, Access, Op, Sign, Type, Value};

/// No access needs more alignment than this.
pub const FULLY_ALIGNED: u32 = 64;

/// How many of the latest temporaries are searched for a free one, so that the time stays linear.
const TEMPORARIES_SEARCHED: usize = 32;

/// A place in the frame that values have one after another.
pub struct Temporary {
    offset: FrameOffset,
    ty: Type,
    last_use: Step,
}

/// What a target's selector provides for moving data.
pub trait Moves: Addressing {
    /// Selects the `Load` that makes `value`, from memory.
    fn load(&mut self, value: Value, from: ir::Address, access: Access, sign: Sign) -> Place;
    /// Selects a `Store` to memory.
    fn store(&mut self, to: ir::Address, value: Value, access: Access);
    fn prefetch(&mut self, _pointer: Value) {}
    fn load_register(&mut self, from: Memory, ty: Type, sign: Sign) -> VReg;
    /// Loads an integer, and clears all the rest of its register.
    fn load_bits(&mut self, from: Memory, ty: Type) -> VReg {
        self.load_register(from, ty, Sign::Unsigned)
    }
    fn store_register(&mut self, to: Memory, vreg: VReg, ty: Type);
    /// Stores `value`, or its low part if `ty` is narrower.
    fn store_value(&mut self, to: Memory, value: Value, ty: Type);
    /// Both addresses are aligned to at least `align`.
    fn copy_block(&mut self, to: Memory, from: Memory, size: u64, align: u32);
    fn zero_block(&mut self, to: Memory, size: u64, align: u32);
    /// Moves the bits of a float from a vector register to a general one if `to` is an integer, and otherwise back.
    fn reinterpret(&mut self, vreg: VReg, to: Type) -> VReg;
    /// One vector register that starts with two `F32`s, if the target makes that without its general registers.
    fn pair_floats(&mut self, _lower: VReg, _upper: VReg) -> Option<VReg> {
        None
    }
    /// The first or second of such a pair.
    fn float_of_pair(&mut self, _pair: VReg, _index: u8) -> Option<VReg> {
        None
    }
    /// The bitwise or of two words.
    fn merge(&mut self, left: VReg, right: VReg) -> VReg;
    /// The present value of a register that no allocator manages, such as the stack pointer.
    fn copy_of(&mut self, reg: Reg) -> VReg;
}

/// Covers `size` bytes with integers and vectors of at most `widest` bytes, and gives each with its offset.
pub fn chunks(size: u32, widest: u32) -> impl Iterator<Item = (i32, Type)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let chunk = 1 << (size - offset).min(widest).checked_ilog2()?;
        offset += chunk;
        Some(((offset - chunk) as i32, if chunk == 16 { Type::V128 } else { Type::integer(chunk.into())? }))
    })
}

/// The type of a value with room for the bits of `ty`, which has at most eight bytes.
pub fn integer_like(ty: Type) -> Type {
    if ty.size() == 8 { Type::I64 } else { Type::I32 }
}

/// The alignment of what lies `offset` bytes after an address with alignment `align`.
pub fn align_at(align: u32, offset: i32) -> u32 {
    1 << (align | offset as u32).trailing_zeros()
}

impl<M: Machine> Selector<'_, M>
where
    Self: Moves,
{
    /// Whether values of this type live in the frame instead of in registers.
    #[inline]
    pub fn is_in_memory(&self, ty: Type) -> bool {
        !ty.is_integer() && (ty == Type::F80 || self.registers.class_for(ty).is_empty())
    }

    #[inline]
    pub fn is_double_word(&self, ty: Type) -> bool {
        ty.is_integer() && ty.size() > self.registers.word_size
    }

    /// The size of the widest access that may be made at `memory`, whose type promises the alignment `declared`.
    #[inline]
    pub fn widest_access(&self, memory: Memory, declared: u32) -> u32 {
        match memory.base {
            _ if !self.abilities.lacks.contains(Lacks::UNALIGNED_ACCESS) => FULLY_ALIGNED,
            Base::Locals | Base::Arguments | Base::Outgoing => align_at(self.frame.align, memory.offset),
            _ => declared,
        }
    }

    /// Sixteen bytes that last until the current tree is done.
    pub fn scratch(&mut self) -> FrameOffset {
        let used = if self.tables.scratch_user == Some(self.code.root) { self.tables.scratch_used } else { 0 };
        if used == self.tables.scratch.len() {
            self.tables.scratch.push(self.frame.allocate(16, 16));
        }
        self.tables.scratch_user = Some(self.code.root);
        self.tables.scratch_used = used + 1;
        self.tables.scratch[used]
    }

    pub fn lasting_temporary(&mut self, ty: Type) -> FrameOffset {
        let size = ty.size().next_power_of_two().max(self.registers.word_size);
        self.frame.allocate(size, size)
    }

    /// A place for a value that is selected where it stands. If only its own block uses it, others may have it later.
    pub fn temporary_until_last_use(&mut self, value: Value) -> FrameOffset {
        let ty = self.type_of(value);
        if self.tables.last_uses.is_empty() {
            self.tables.last_uses = self.analysis.last_uses_within_blocks(self.function);
        }
        let Some(last_use) = self.tables.last_uses[value.index()] else { return self.lasting_temporary(ty) };
        let now = self.analysis.notes[value.index()].step;
        let mut latest = self.tables.temporaries.iter_mut().rev().take(TEMPORARIES_SEARCHED);
        if let Some(free) = latest.find(|it| it.ty == ty && it.last_use < now) {
            free.last_use = last_use;
            return free.offset;
        }
        let offset = self.lasting_temporary(ty);
        self.tables.temporaries.push(Temporary { offset, ty, last_use });
        offset
    }

    /// A place for `value` that lasts as long as it may be needed there.
    pub fn temporary_for(&mut self, value: Value) -> FrameOffset {
        let ty = self.type_of(value);
        if value == self.code.root && self.is_in_memory(ty) {
            self.temporary_until_last_use(value)
        } else {
            self.scratch()
        }
    }

    /// Makes `value` from the bytes of `operand`, after a `change` to them.
    pub fn through_memory(&mut self, value: Value, operand: Value, change: impl FnOnce(&mut Self, Memory)) -> Place {
        let temporary = self.temporary_for(value);
        self.store_value(temporary.into(), operand, self.type_of(operand));
        change(self, temporary.into());
        self.take(temporary, self.type_of(value))
    }

    /// The halves of a double word, or of a float of that size.
    pub fn words_of(&mut self, value: Value) -> Words {
        let ty = self.type_of(value);
        if ty.is_integer() {
            return self.pair(value);
        }
        let memory = self.scratch().into();
        self.store_value(memory, value, ty);
        Words { low: self.load_word(memory), high: self.load_word(memory.plus(self.registers.word_size as i32)) }
    }

    /// The `ty` that has these halves.
    pub fn joined(&mut self, words: Words, ty: Type) -> Place {
        if self.abilities.held(ty).is_integer() {
            return Place::Pair(words);
        }
        let temporary = self.scratch();
        self.store_place(temporary.into(), Place::Pair(words), ty);
        self.take(temporary, ty)
    }

    /// The value that was just put in a temporary.
    pub fn take(&mut self, temporary: FrameOffset, ty: Type) -> Place {
        if self.is_in_memory(ty) {
            Place::Frame(temporary)
        } else if self.is_double_word(ty) {
            let start = Memory::from(temporary);
            let low = self.load_word(start);
            let high = self.load_word(start.plus(self.registers.word_size as i32));
            Place::Pair(Words { low, high })
        } else {
            Place::Register(self.load_register(temporary.into(), ty, Sign::Unsigned))
        }
    }

    pub fn load_word(&mut self, memory: Memory) -> VReg {
        self.load_register(memory, self.abilities.word, Sign::Unsigned)
    }

    #[inline]
    pub fn store_place(&mut self, to: Memory, place: Place, ty: Type) {
        let word = self.abilities.word;
        match place {
            Place::Register(vreg) => self.store_register(to, vreg, ty),
            Place::Pair(Words { low, high }) => {
                self.store_register(to, low, word);
                self.store_register(to.plus(word.size() as i32), high, word);
            }
            Place::Frame(from) => self.copy_block(to, from.into(), ty.size().into(), word.size()),
            Place::Nowhere => _ = self.misplaced(place),
        }
    }

    /// Copies a block with one load and one store for each chunk of at most `widest` bytes.
    pub fn copy_chunks(&mut self, to: Memory, from: Memory, size: u32, widest: u32) {
        let to = self.reusable(to);
        let from = self.reusable(from);
        for (offset, ty) in chunks(size, widest) {
            let chunk = self.load_register(from.plus(offset), ty, Sign::Unsigned);
            self.store_register(to.plus(offset), chunk, ty);
        }
    }

    /// The address that `value` is loaded from, if its user may read it there. The load may be narrow.
    #[inline]
    pub fn foldable_load(&self, value: Value) -> Option<(ir::Address, Type, Sign)> {
        let &Op::Load { from, access, sign } = self.foldable(value)? else { return None };
        self.variable(from).is_none().then_some((from, access.ty, sign))
    }

    /// Skips an extension that changes nothing in the low `ty` of `value`.
    #[inline]
    pub fn low_part(&self, value: Value, ty: Type) -> Value {
        match self.foldable(value) {
            Some(&Op::Extend { value, from, .. }) if from.size() >= ty.size() => value,
            _ => value,
        }
    }

    /// The bits of a constant of any type.
    pub fn bits(&self, value: Value) -> Option<u128> {
        match self.function.insts[value].op {
            Op::Const(bits) => Some((bits as u64).into()),
            Op::WideConst(id) => Some(self.function.wide_constants[id.index()]),
            _ => None,
        }
    }
}
