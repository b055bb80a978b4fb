//! Integer arithmetic on at most a word. In a 64-bit register, the upper half of an `I32` is unspecified.

use super::Selector;
use super::instruction::Arg::{self, *};
use super::instruction::{Field, Instruction, size_of, width_of};
use super::registers::{AX, CX, DX};
use crate::codegen::address::{Addressing, Memory};
use crate::codegen::mir::{Role, VReg};
use crate::codegen::operations::{Integers, Outcome};
use crate::codegen::select::Words;
use crate::ir::{BinaryOp, Checked, Op, Sign, Type, UnaryOp, Value};
use crate::isa::x86::Op::{self as X, *};
use crate::isa::x86::{RCX, Reg, Size};
use crate::target::x86::{Extensions, Generation};

impl Integers for Selector<'_> {
    fn integer(&mut self, number: i64, ty: Type) -> VReg {
        self.load_number(number, size_of(ty))
    }

    fn integer_binary(&mut self, op: BinaryOp, left: Value, right: Value, ty: Type) -> VReg {
        let size = size_of(ty);
        let (op, (left, right)) = match op {
            BinaryOp::Add | BinaryOp::Sub
                if self.code.is_global
                    && let Some(sum) = self.with_carry(op, left, right, size) =>
            {
                return sum;
            }
            BinaryOp::Add => return self.add(left, right, size),
            BinaryOp::Mul => return self.multiply(left, right, size),
            BinaryOp::Div | BinaryOp::UnsignedDiv | BinaryOp::Rem | BinaryOp::UnsignedRem => {
                return self.divide(op, left, right, size);
            }
            BinaryOp::ShiftLeft => return self.shift(Shl, left, right, size),
            BinaryOp::ShiftRight => return self.shift(Sar, left, right, size),
            BinaryOp::UnsignedShiftRight => return self.shift(Shr, left, right, size),
            BinaryOp::And | BinaryOp::Xor
                if self.options.x86.intersects(Extensions::BMI | Extensions::BMI2)
                    && let Some(result) = self.manipulate_bits(op, left, right, size) =>
            {
                return result;
            }
            BinaryOp::Sub => (Sub, (left, right)),
            BinaryOp::And => (And, self.commuted(left, right)),
            BinaryOp::Or | BinaryOp::Xor
                if let Some((op, value, count)) = self.rotation(left, right, size, op == BinaryOp::Or) =>
            {
                return self.shift(op, value, count, size);
            }
            BinaryOp::Or => (Or, self.commuted(left, right)),
            BinaryOp::Xor => (Xor, self.commuted(left, right)),
        };
        if let (And, Size::Qword, Some(mask @ 0x8000_0000..=0xffff_ffff)) = (op, size, self.constant(right)) {
            let left = self.register(left);
            return match mask as i32 {
                -1 => self.compute(Mov, [Def(Size::Dword), Use(left, Size::Dword)]),
                mask => self.modify(And, left, Imm(mask.into()), Size::Dword),
            };
        }
        let left = self.register(left);
        let right = self.source(right, size);
        match (op, right) {
            (Sub, Imm(number @ 1..)) => self.add_arg(left, Imm(-number), size),
            (And, Imm(0xff)) => self.compute(Movzx, [Def(Size::Dword), Use(left, Size::Byte)]),
            (And, Imm(0xffff)) => self.compute(Movzx, [Def(Size::Dword), Use(left, Size::Word)]),
            (And, Imm(0..)) => self.modify(And, left, right, Size::Dword),
            _ => self.modify(op, left, right, size),
        }
    }

    fn integer_unary(&mut self, op: UnaryOp, operand: Value, ty: Type) -> VReg {
        let operand = self.register(operand);
        let size = size_of(ty);
        let op = match op {
            UnaryOp::Negate => Neg,
            UnaryOp::Not => Not,
            UnaryOp::SwapBytes => Bswap,
            UnaryOp::TrailingZeros if self.options.target.generation < Generation::PentiumPro => {
                return self.compute(Bsf, [Def(size), Use(operand, size)]);
            }
            // A processor without `tzcnt` runs it as `bsf`, which is much slower on some that have both.
            UnaryOp::TrailingZeros => return self.compute(Tzcnt, [Def(size), Use(operand, size)]),
            UnaryOp::LeadingZeros if self.has(Extensions::LZCNT) => {
                return self.compute(Lzcnt, [Def(size), Use(operand, size)]);
            }
            UnaryOp::LeadingZeros => {
                let highest = self.compute(Bsr, [Def(size), Use(operand, size)]);
                return self.modify(Xor, highest, Imm(8 * size as i64 - 1), size);
            }
            UnaryOp::CountOnes => return self.compute(Popcnt, [Def(size), Use(operand, size)]),
            UnaryOp::Abs | UnaryOp::SquareRoot | UnaryOp::Round(_) => {
                unreachable!("{op:?} of an integer is not left to selection")
            }
        };
        self.compute(op, [Modify(operand, size)])
    }

    fn extend(&mut self, value: Value, from: Type, sign: Sign, to: Type) -> VReg {
        let source = match self.foldable_load(value) {
            // Memory is little-endian, so the low part of a wider integer is at the same address.
            Some((address, loaded, _)) if loaded.size() >= from.size() => Mem(self.address(address), size_of(from)),
            Some((address, loaded, own)) if own == Sign::Unsigned || sign == Sign::Signed => {
                let memory = self.address(address);
                return self.extend_arg(Mem(memory, size_of(loaded)), loaded, own, to);
            }
            _ if from == Type::I32 && sign == Sign::Unsigned && self.has_clear_upper_half(value) => {
                return self.register(value);
            }
            _ if from == Type::I16
                && let Some(halfword) = self.swapped_halfword(value) =>
            {
                let halfword = self.register(halfword);
                let swapped = self.modify(Rol, halfword, Imm(8), Size::Word);
                Use(swapped, Size::Word)
            }
            _ => Use(self.register(value), size_of(from)),
        };
        self.extend_arg(source, from, sign, to)
    }

    fn extend_register(&mut self, narrow: VReg, from: Type, sign: Sign, to: Type) -> VReg {
        self.extend_arg(Use(narrow, size_of(from)), from, sign, to)
    }

    fn truncate(&mut self, wide: Value) -> VReg {
        self.register(wide)
    }

    fn widening_product(&mut self, sign: Sign, [left, right]: [Value; 2]) -> Words {
        let [left, right] = [left, right].map(|factor| self.register(factor));
        if sign == Sign::Unsigned && self.has(Extensions::BMI2) {
            return self.multiply_anywhere(left, right, self.word());
        }
        self.widening_multiply(sign, left, right, self.word())
    }

    fn wide_sum(&mut self, op: BinaryOp, left: Value, right: Value) -> Words {
        let word = self.word();
        let left = self.pair(left);
        let [right_low, right_high] = self.pair_as_sources(right);
        let low = self.set_carry(op, left.low, right_low, word);
        let high = self.modify(if op == BinaryOp::Add { Adc } else { Sbb }, left.high, right_high, word);
        Words { low, high }
    }

    fn checked(&mut self, checked: Checked) -> Outcome {
        let (wrapped, flags) = self.compute_checked(checked);
        Outcome { wrapped, overflows: self.read_flags(flags) }
    }
}

impl Selector<'_> {
    /// A constant in a register. It may change the flags.
    pub(super) fn load_number(&mut self, number: i64, size: Size) -> VReg {
        let size = if u32::try_from(number).is_ok() { Size::Dword } else { size };
        match number {
            0 => self.compute(Xor, [Def(size), Again]),
            -1 if self.options.favors_size => self.compute(Or, [Def(size), Imm(-1)]),
            _ => self.compute(Mov, [Def(size), Imm(number)]),
        }
    }

    /// The low `size` bytes of `value`, if it is a constant that an instruction can hold.
    #[inline]
    pub(super) fn immediate(&self, value: Value, size: Size) -> Option<i64> {
        self.constant(value).map(|bits| size.sign_extend(bits)).filter(|&number| i32::try_from(number).is_ok())
    }

    #[inline]
    pub(super) fn register_or_immediate(&mut self, value: Value, size: Size) -> Arg {
        match self.immediate(value, size) {
            Some(number) => Imm(number),
            None => Use(self.register(value), size),
        }
    }

    /// A number as an immediate, or in a register if it is too large.
    pub(super) fn number(&mut self, number: i64, size: Size) -> Arg {
        let number = size.sign_extend(number);
        if i32::try_from(number).is_ok() { Imm(number) } else { Use(self.load_number(number, size), size) }
    }

    /// `value` as the second operand of an arithmetic instruction.
    #[inline]
    pub(super) fn source(&mut self, value: Value, size: Size) -> Arg {
        match self.immediate(value, size) {
            Some(number) => Imm(number),
            None => self.register_or_memory(value),
        }
    }

    /// Orders the operands of a commutative operation so that the second can be an immediate or memory.
    #[inline]
    pub(super) fn commuted(&self, left: Value, right: Value) -> (Value, Value) {
        let rank = |value| match self.foldable(value) {
            Some(Op::Const(_)) => 3,
            _ if self.foldable_load(value).is_some() => 2,
            // It has other uses, so the result had better take the register of the other.
            None => u8::from(!self.is_variable_copy(value)),
            _ => 0,
        };
        if rank(left) > rank(right) { (right, left) } else { (left, right) }
    }

    fn is_variable_copy(&self, value: Value) -> bool {
        match self.function.insts[value].op {
            Op::Load { from, .. } => self.variable(from).is_some(),
            Op::Phi(_) => true,
            _ => false,
        }
    }

    pub(super) fn modify(&mut self, op: X, left: VReg, right: Arg, size: Size) -> VReg {
        self.compute(op, [Modify(left, size), right])
    }

    fn add(&mut self, left: Value, right: Value, size: Size) -> VReg {
        let (left, right) =
            if self.scaled(left).is_some() && self.constant(right).is_none() { (right, left) } else { (left, right) };
        if size != self.word()
            && let Some((index, scale)) = self.scaled(right)
        {
            let sum = Memory::at(self.register(left), 0).indexed(self.register(index), scale);
            return self.compute(Lea, [Def(size), Mem(sum, size)]);
        }
        if size == self.word() && (self.scaled(right).is_some() || matches!(self.foldable(left), Some(Op::Address(_))))
        {
            let sum = self.sum(left, right, 0);
            return self.address_in_register(sum);
        }
        if let Some(offset) = self.immediate(right, size)
            && let Some(&Op::Binary(BinaryOp::Add, base, index)) = self.foldable(left)
            && [base, index].iter().all(|&term| self.foldable_load(term).is_none() && self.constant(term).is_none())
        {
            let (base, index) = if self.scaled(base).is_some() { (index, base) } else { (base, index) };
            let (index, scale) = self.scaled(index).unwrap_or((index, 1));
            let sum = Memory::at(self.register(base), offset as i32).indexed(self.register(index), scale);
            return self.compute(Lea, [Def(size), Mem(sum, size)]);
        }
        let (left, right) = self.commuted(left, right);
        let left = self.register(left);
        let right = self.source(right, size);
        self.add_arg(left, right, size)
    }

    /// `lea` leaves a variable as it is without a copy.
    fn add_arg(&mut self, left: VReg, right: Arg, size: Size) -> VReg {
        let sum = match right {
            Imm(number) if left.physical().is_some() => Memory::at(left, number as i32),
            Use(right, _) if left.physical().is_some() => Memory::at(left, 0).indexed(right, 1),
            _ => return self.modify(Add, left, right, size),
        };
        self.compute(Lea, [Def(size), Mem(sum, size)])
    }

    fn multiply(&mut self, left: Value, right: Value, size: Size) -> VReg {
        let (left, right) = self.commuted(left, right);
        match self.immediate(right, size) {
            Some(factor @ 1..) if factor.count_ones() == 1 => {
                let left = self.register(left);
                self.modify(Shl, left, Imm(factor.ilog2().into()), size)
            }
            Some(factor @ (3 | 5 | 9)) => {
                let left = self.register(left);
                self.compute(Lea, [Def(size), Mem(Memory::at(left, 0).indexed(left, factor as u8 - 1), size)])
            }
            Some(factor) => {
                let left = self.register_or_memory(left);
                self.compute(Imul, [Def(size), left, Imm(factor)])
            }
            None => {
                let left = self.register(left);
                let right = self.register_or_memory(right);
                self.modify(Imul, left, right, size)
            }
        }
    }

    pub(super) fn widening_multiply(&mut self, sign: Sign, left: VReg, right: VReg, size: Size) -> Words {
        self.code.read_in(left, AX);
        let plain = self.describe(if sign == Sign::Signed { Imul } else { Mul }, [Use(right, size)]);
        let low = self.code.write(Role::Def, AX, width_of(size));
        let high = self.code.write(Role::Def, DX, width_of(size));
        self.push(Instruction::Plain(plain));
        Words { low, high }
    }

    /// The instruction, value and count, if two shifts of one value are the halves of a rotation. With a count of
    /// zero, only `Or` joins them to the value itself.
    fn rotation(&self, left: Value, right: Value, size: Size, allows_zero: bool) -> Option<(X, Value, Value)> {
        let (value, up, down) = match (*self.foldable(left)?, *self.foldable(right)?) {
            (Op::Binary(BinaryOp::ShiftLeft, a, up), Op::Binary(BinaryOp::UnsignedShiftRight, b, down))
            | (Op::Binary(BinaryOp::UnsignedShiftRight, b, down), Op::Binary(BinaryOp::ShiftLeft, a, up))
                if a == b =>
            {
                (a, up, down)
            }
            _ => return None,
        };
        let bits = 8 * size as i64;
        let up = self.unmasked(up, bits);
        let down = self.unmasked(down, bits);
        let is_rest = |rest: Value, count: Value| match self.foldable(rest) {
            Some(&Op::Const(rest)) => {
                rest > 0 && self.constant(count).is_some_and(|count| count > 0 && count + rest == bits)
            }
            Some(&Op::Binary(BinaryOp::Sub, whole, part)) => {
                allows_zero && part == count && self.constant(whole) == Some(bits)
            }
            Some(&Op::Unary(UnaryOp::Negate, part)) => allows_zero && part == count,
            _ => false,
        };
        if is_rest(down, up) { Some((Rol, value, up)) } else { is_rest(up, down).then_some((Ror, value, down)) }
    }

    fn shift(&mut self, op: X, value: Value, count: Value, size: Size) -> VReg {
        let bits = 8 * size as i64;
        let count = self.unmasked(count, bits);
        if self.has(Extensions::BMI2)
            && let Some(result) = self.shift_without_flags(op, value, count, size)
        {
            return result;
        }
        let value = self.register(value);
        match self.constant(count).map(|count| count & (bits - 1)) {
            Some(0) => return self.compute(Mov, [Def(size), Use(value, size)]),
            Some(count) => return self.modify(op, value, Imm(count), size),
            None => {}
        }
        let count = match self.negated_count(count, bits) {
            Some(part) => {
                let part = self.register(part);
                self.compute(Neg, [Modify(part, Size::Dword)])
            }
            None => self.register(count),
        };
        let others = self.registers.general - CX;
        self.code.read_in(count, CX);
        let position = self.read(value, others);
        let result = self.code.write(Role::TiedDef(position), others, width_of(size));
        let mut plain = self.describe(op, []);
        plain.fields[0] = Field::Register(position, size);
        plain.fields[1] = Field::Fixed(Reg::general(RCX, Size::Byte));
        self.push(Instruction::Plain(plain));
        result
    }

    /// Whether `value` comes straight from a 32-bit instruction, which clears the rest of its register.
    pub(super) fn has_clear_upper_half(&self, value: Value) -> bool {
        use BinaryOp::*;
        self.type_of(value) == Type::I32
            && self.is_always(value, |_, op| match *op {
                Op::Load { from, access, .. } => access.ty != Type::I32 || self.variable(from).is_none(),
                Op::Binary(op, ..) => !matches!(op, Div | UnsignedDiv | Rem | UnsignedRem),
                Op::Const(_) | Op::Compare(..) | Op::Overflows(_) => true,
                Op::Extend { .. } | Op::Select(..) | Op::Unary(..) => true,
                _ => false,
            })
    }

    pub(super) fn extend_arg(&mut self, source: Arg, from: Type, sign: Sign, to: Type) -> VReg {
        let (op, size) = match (sign, from) {
            (Sign::Signed, Type::I32) => (Movsxd, size_of(to)),
            (Sign::Signed, _) => (Movsx, size_of(to)),
            (Sign::Unsigned, Type::I32) => (Mov, Size::Dword),
            (Sign::Unsigned, _) => (Movzx, Size::Dword),
        };
        self.compute(op, [Def(size), source])
    }
}
