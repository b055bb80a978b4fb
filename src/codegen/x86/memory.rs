//! Loads, stores, block moves, and memory as an operand.

use super::Selector;
use super::instruction::Arg::{self, *};
use super::instruction::{Instruction, Plain, VECTOR, register_size, size_of};
use super::registers::{AX, CX, DI, SI, physical};
use crate::codegen::Options;
use crate::codegen::address::{Addressing, Constant, Memory};
use crate::codegen::memory::{Moves, chunks};
use crate::codegen::mir::{Kind, Reg, RegSet, VReg};
use crate::codegen::select::Place;
use crate::ir::{self, Access, BinaryOp, Op, Ordering, Sign, Type, Value};
use crate::isa::x86::Op::{self as X, *};
use crate::isa::x86::{Prefixes, Size};

/// Larger blocks are moved by string instructions, which start slowly.
pub fn largest_unrolled_block(options: &Options) -> u64 {
    let words = if options.favors_size { 4 } else { 16 };
    words * u64::from(options.word().size())
}

/// The instruction that moves a type between memory and its kind of register.
#[inline]
fn move_of(ty: Type) -> X {
    match ty {
        Type::F32 => Movss,
        Type::F64 => Movsd,
        Type::F128 | Type::V128 | Type::V256 | Type::V512 => Movups,
        _ => Mov,
    }
}

impl Moves for Selector<'_> {
    #[inline]
    fn load(&mut self, value: Value, from: ir::Address, access: Access, sign: Sign) -> Place {
        let from = Memory { segment: access.segment, ..self.address(from) };
        if self.is_double_word(access.ty) {
            return self.load_double_word(from);
        }
        self.load_place(value, from, access.ty, sign)
    }

    fn store(&mut self, to: ir::Address, value: Value, access: Access) {
        let value = self.low_part(value, access.ty);
        if access.ordering == Some(Ordering::Sequential) {
            let to = self.address(to);
            let vreg = self.register(value);
            self.exchange(to, vreg, size_of(access.ty));
        } else if access.segment.is_some() || !self.update_in_memory(to, value, access) {
            let to = Memory { segment: access.segment, ..self.address(to) };
            self.store_value(to, value, access.ty);
        }
    }

    /// Not every i386 has the instruction.
    fn prefetch(&mut self, pointer: Value) {
        if self.is_64_bit() {
            let memory = self.pointer(pointer, 0);
            self.emit(Prefetcht0, [Mem(memory, Size::Byte)]);
        }
    }

    fn load_register(&mut self, from: Memory, ty: Type, sign: Sign) -> VReg {
        match ty {
            Type::I8 | Type::I16 => self.extend_arg(Mem(from, size_of(ty)), ty, sign, Type::I32),
            _ => {
                let loaded = self.compute(move_of(ty), [Def(register_size(ty)), Mem(from, size_of(ty))]);
                self.code.narrow(loaded, self.registers.width_for(ty));
                loaded
            }
        }
    }

    fn store_register(&mut self, to: Memory, vreg: VReg, ty: Type) {
        self.emit(move_of(ty), [Mem(to, size_of(ty)), Use(vreg, register_size(ty))]);
    }

    fn store_value(&mut self, to: Memory, value: Value, ty: Type) {
        let size = size_of(ty);
        if let Some(number) = self.immediate(value, size).filter(|_| size <= self.word()) {
            let source = if number == 0 { self.zero_to_store(size) } else { Imm(number) };
            self.emit(Mov, [Mem(to, size), source]);
        } else if !self.is_in_memory(ty) {
            let place = self.place(value);
            self.store_place(to, place, ty);
        } else if self.stores_from_x87(value) {
            self.push_unrounded(value);
            self.pop_x87(to, ty);
        } else {
            let from = self.memory_of(value);
            self.copy_float(to, from, value);
        }
    }

    fn copy_block(&mut self, to: Memory, from: Memory, size: u64, _: u32) {
        if size > largest_unrolled_block(self.options) {
            let from = self.address_in_register(from);
            return self.repeat([Movsb, Movsd, Movsq], to, from, SI, size);
        }
        self.copy_chunks(to, from, size as u32, self.widest_chunk());
    }

    fn zero_block(&mut self, to: Memory, size: u64, _: u32) {
        if size > largest_unrolled_block(self.options) {
            let zero = self.load_number(0, Size::Dword);
            return self.repeat([Stosb, Stosd, Stosq], to, zero, AX, size);
        }
        let mut zero_vector = None;
        let mut zero_word = None;
        let has_many_words = self.code.is_global && size >= 2 * u64::from(self.widest_chunk());
        for (offset, ty) in chunks(size as u32, self.widest_chunk()) {
            let zero = match ty {
                Type::V128 => Use(*zero_vector.get_or_insert_with(|| self.zero_vector()), VECTOR),
                // The store of a register is four bytes shorter than that of a constant.
                Type::I32 | Type::I64 if has_many_words && self.widest_chunk() < 16 => {
                    Use(*zero_word.get_or_insert_with(|| self.load_number(0, Size::Dword)), size_of(ty))
                }
                _ => self.zero_to_store(size_of(ty)),
            };
            self.emit(move_of(ty), [Mem(to.plus(offset), size_of(ty)), zero]);
        }
    }

    fn reinterpret(&mut self, vreg: VReg, to: Type) -> VReg {
        let from = if to.is_integer() { VECTOR } else { size_of(to) };
        self.compute(if to.size() == 4 { Movd } else { Movq }, [Def(register_size(to)), Use(vreg, from)])
    }

    fn pair_floats(&mut self, lower: VReg, upper: VReg) -> Option<VReg> {
        Some(self.modify(Unpcklps, lower, Use(upper, VECTOR), VECTOR))
    }

    fn float_of_pair(&mut self, pair: VReg, index: u8) -> Option<VReg> {
        Some(self.lanes(Type::V128).lane_register(pair, Type::F32, index))
    }

    fn merge(&mut self, left: VReg, right: VReg) -> VReg {
        self.modify(Or, left, Use(right, self.word()), self.word())
    }

    fn copy_of(&mut self, reg: Reg) -> VReg {
        self.frame.needs_pointer = true;
        self.compute(Mov, [Def(self.word()), Fixed(physical(reg, self.word()))])
    }
}

impl Selector<'_> {
    /// Memory that holds `value` already.
    #[inline]
    fn existing_memory(&mut self, value: Value) -> Option<Memory> {
        let ty = self.type_of(value);
        match self.foldable_load(value) {
            Some((from, loaded, _)) if loaded == ty => Some(self.address(from)),
            _ if ty.is_integer() || ty.is_vector() && !self.is_in_memory(ty) => None,
            _ => self.bits(value).map(|bits| self.pooled(Constant::Bits(bits, ty))),
        }
    }

    /// Memory that holds `value` until the current tree is done.
    pub(super) fn memory_of(&mut self, value: Value) -> Memory {
        self.existing_memory(value).unwrap_or_else(|| match self.place(value) {
            Place::Frame(offset) => offset.into(),
            place => {
                let memory = self.scratch().into();
                self.store_place(memory, place, self.type_of(value));
                memory
            }
        })
    }

    #[inline]
    pub(super) fn register_or_memory(&mut self, value: Value) -> Arg {
        let ty = self.type_of(value);
        match self.existing_memory(value) {
            Some(memory) => Mem(memory, size_of(ty)),
            None => Use(self.register(value), register_size(ty)),
        }
    }

    #[inline]
    pub(super) fn load_place(&mut self, value: Value, from: Memory, ty: Type, sign: Sign) -> Place {
        if !self.is_in_memory(ty) {
            return Place::Register(self.load_register(from, ty, sign));
        }
        let temporary = self.temporary_for(value);
        self.copy_float(temporary.into(), from, value);
        Place::Frame(temporary)
    }

    /// Copies a `value` that lives in memory. A load of a `double` that was stored in halves would have to wait.
    fn copy_float(&mut self, to: Memory, from: Memory, value: Value) {
        let ty = self.type_of(value);
        if ty == Type::F64 && self.code.is_global && self.abilities.loads_double_words {
            self.copy_double(to, from, value);
        } else {
            self.copy_block(to, from, ty.size().into(), 1);
        }
    }

    /// Clearing a register and storing that is shorter than storing a constant, the more so if it is used again.
    fn zero_to_store(&mut self, size: Size) -> Arg {
        if !self.options.favors_size || !self.code.is_global {
            return Imm(0);
        }
        let zero = match self.kept_constant(Op::Const(0), Type::I32) {
            Some(zero) if size > Size::Byte || self.is_64_bit() => zero,
            _ if size < Size::Dword => return Imm(0),
            _ => self.load_number(0, Size::Dword),
        };
        self.keep_constant(Op::Const(0), Type::I32, zero);
        Use(zero, size)
    }

    /// Selects `*to op= operand` as one instruction, if that is what the store does.
    #[inline]
    fn update_in_memory(&mut self, to: ir::Address, value: Value, access: Access) -> bool {
        let Some(&Op::Binary(op, old, operand)) = self.foldable(value) else { return false };
        let loads_target = |value: Value| {
            self.foldable_load(value).is_some_and(|(from, ty, _)| self.is_same_place(from, to) && ty == access.ty)
        };
        let (old, operand) = if op.commutes() && loads_target(operand) { (operand, old) } else { (old, operand) };
        let op = match op {
            BinaryOp::Add => Add,
            BinaryOp::Sub => Sub,
            BinaryOp::And => And,
            BinaryOp::Or => Or,
            BinaryOp::Xor => Xor,
            _ => return false,
        };
        if !loads_target(old) || !access.ty.is_integer() || access.is_volatile || access.ordering.is_some() {
            return false;
        }
        let to = self.address(to);
        let size = size_of(access.ty);
        let operand = self.register_or_immediate(operand, size);
        self.emit(op, [Mem(to, size), operand]);
        true
    }

    /// Each of two accesses may have its own copy of the sum that makes their address.
    #[inline]
    fn is_same_place(&self, a: ir::Address, b: ir::Address) -> bool {
        let terms = |address: ir::Address| {
            let ir::Base::Value(pointer) = address.base else { return None };
            let &Op::Binary(BinaryOp::Add, base, distance) = self.foldable(pointer)? else { return None };
            Some((base, self.scaled(distance).unwrap_or((distance, 1)), address.offset))
        };
        a == b || terms(a).is_some_and(|own| terms(b) == Some(own))
    }

    /// A kernel may not have set up the vector registers, so on bare metal only floating-point code uses them.
    fn widest_chunk(&self) -> u32 {
        let has_vectors = self.is_64_bit() && !self.registers.vector.is_empty() && self.options.target.is_linux();
        if has_vectors { 16 } else { self.registers.word_size }
    }

    /// Repeats a string instruction, given in its forms for 1, 4 and 8 bytes, over `size` bytes.
    fn repeat(&mut self, ops: [X; 3], to: Memory, source: VReg, source_register: Reg, size: u64) {
        let (op, unit) = match size.trailing_zeros() {
            3.. if self.is_64_bit() => (ops[2], 8),
            2.. => (ops[1], 4),
            _ => (ops[0], 1),
        };
        let to = self.address_in_register(to);
        let count = self.load_number((size / unit) as i64, self.word());
        for (vreg, reg) in [(source, source_register), (to, DI), (count, CX)] {
            self.code.read_in(vreg, reg);
        }
        let plain = Plain { prefixes: Prefixes::REP, ..self.describe(op, []) };
        self.code.push_clobbering(Kind::Machine(Instruction::Plain(plain)), RegSet::of(&[source_register, DI, CX]));
    }
}
