//! Comparisons and tests, and the jumps and truth values that come from their flags.

use super::Selector;
use super::instruction::Arg::{self, *};
use super::instruction::{Instruction, Plain, Purpose, size_of};
use super::intrinsic::gives_flags;
use crate::codegen::Position;
use crate::codegen::address::{Addressing, Constant, Memory};
use crate::codegen::memory::{Moves, integer_like};
use crate::codegen::mir::{Label, VReg};
use crate::codegen::operations::Conditions;
use crate::codegen::patterns::is_in_range;
use crate::codegen::switch::Scrutinee;
use crate::ir::{BinaryOp, Condition, Op, Sign, Thunk, Type, Value};
use crate::isa::x86::Op::{self as X, *};
use crate::isa::x86::{Condition as Code, Size};

/// How to read a truth value from the flags.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flags {
    When(Code),
    /// Two floats are equal: zero is set and parity is clear.
    OrderedEqual,
    UnorderedOrUnequal,
}

impl Flags {
    #[inline]
    pub fn negated(self) -> Self {
        match self {
            Self::When(code) => Self::When(code.negated()),
            Self::OrderedEqual => Self::UnorderedOrUnequal,
            Self::UnorderedOrUnequal => Self::OrderedEqual,
        }
    }
}

/// An integer that is the extension of one or two bytes, which an instruction can read as they are.
#[derive(Clone, Copy)]
struct Narrow {
    /// A load of them, or a value that starts with them.
    source: Value,
    ty: Type,
    sign: Sign,
}

/// The code for an integer condition after `cmp left, right`.
#[inline]
pub fn code_of(condition: Condition) -> Code {
    match condition {
        Condition::Equal => Code::Equal,
        Condition::NotEqual => Code::NotEqual,
        Condition::Less => Code::Less,
        Condition::LessEqual => Code::LessOrEqual,
        Condition::Greater => Code::Greater,
        Condition::GreaterEqual => Code::GreaterOrEqual,
        Condition::Below => Code::Below,
        Condition::BelowEqual => Code::BelowOrEqual,
        Condition::Above => Code::Above,
        Condition::AboveEqual => Code::AboveOrEqual,
    }
}

impl Conditions for Selector<'_> {
    fn truth(&mut self, condition: Condition, left: Value, right: Value) -> VReg {
        let flags = self.compare(condition, left, right);
        self.read_flags(flags)
    }

    /// Both values are computed first, since that may change the flags.
    fn choose_integer(&mut self, condition: Value, then: Value, otherwise: Value, ty: Type) -> VReg {
        let then = self.register(then);
        let otherwise = self.register(otherwise);
        self.conditional_move(condition, then, otherwise, size_of(ty))
    }

    /// A later pass may have taken a minimum or maximum apart. Its bits then go through general registers.
    fn choose_float(&mut self, condition: Value, then: Value, otherwise: Value, ty: Type) -> VReg {
        if let Some(extremum) = self.function.extremum(condition, then, otherwise) {
            return self.float_extremum(extremum, then, otherwise, ty);
        }
        let bits = integer_like(ty);
        let [then, otherwise] = [then, otherwise].map(|float| {
            let float = self.register(float);
            self.reinterpret(float, bits)
        });
        let chosen = self.conditional_move(condition, then, otherwise, size_of(bits));
        self.reinterpret(chosen, ty)
    }

    #[inline]
    fn branch(&mut self, condition: Value, when: bool, target: Label) {
        let flags = self.test(condition);
        self.push(Instruction::JumpIf(if when { flags } else { flags.negated() }, target));
    }

    fn branch_on_constant(&mut self, left: Scrutinee, test: Condition, right: i64, target: Label) {
        let size = size_of(left.ty);
        let right = self.number(right, size);
        self.compare_args(Use(left.vreg, size), right);
        self.push(Instruction::JumpIf(Flags::When(code_of(test)), target));
    }

    /// The result has no stray upper bits.
    fn subtract_constant(&mut self, left: Scrutinee, right: i64) -> VReg {
        let size = size_of(left.ty);
        match self.number(right.wrapping_neg(), size) {
            Imm(0) if size == self.word() || self.switches_on_clear_value() => left.vreg,
            Imm(0) => self.compute(Mov, [Def(size), Use(left.vreg, size)]),
            Imm(number) => self.compute(Lea, [Def(size), Mem(Memory::at(left.vreg, number as i32), size)]),
            number => self.modify(Add, left.vreg, number, size),
        }
    }

    /// A table holds addresses, or in position-independent code distances from its start.
    fn jump_to_entry(&mut self, index: VReg, table: Vec<Label>) {
        let table = self.pooled(Constant::JumpTable(table));
        let word = self.word();
        if self.options.position == Position::Fixed {
            let entry = self.with_index(table, index, word as u8);
            return self.table_jump(Mem(entry, word));
        }
        let table = self.address_in_register(table);
        let entry = Mem(Memory::at(table, 0).indexed(index, 4), Size::Dword);
        let distance = self.compute(if self.is_64_bit() { Movsxd } else { Mov }, [Def(word), entry]);
        let target = self.modify(Add, distance, Use(table, word), word);
        self.table_jump(Use(target, word));
    }

    fn jump_indirectly(&mut self, target: Value) {
        let target = match self.function.boundary.branch_thunk {
            Thunk::None => self.register_or_memory(target),
            _ => Use(self.register(target), self.word()),
        };
        self.emit(Jmp, [target]);
    }

    fn trap(&mut self) {
        self.emit(Ud2, []);
    }
}

impl Selector<'_> {
    fn table_jump(&mut self, target: Arg) {
        let jump = self.describe(Jmp, [target]);
        self.push(Instruction::Plain(Plain { purpose: Purpose::TableJump, ..jump }));
    }

    fn switches_on_clear_value(&self) -> bool {
        matches!(self.function.insts[self.code.root].op, Op::Switch(value, _) if self.has_clear_upper_half(value))
    }

    fn conditional_move(&mut self, condition: Value, then: VReg, otherwise: VReg, size: Size) -> VReg {
        let code = match self.test(condition) {
            Flags::When(code) => code,
            flags => {
                let truth = self.read_flags(flags);
                self.compare_args(Use(truth, Size::Dword), Imm(0));
                Code::NotEqual
            }
        };
        self.modify(X::cmov(code), otherwise, Use(then, size), size)
    }

    /// Finds out whether an integer is not zero.
    fn test(&mut self, value: Value) -> Flags {
        let size = size_of(self.type_of(value));
        match self.foldable(value) {
            Some(&Op::Compare(condition, left, right)) => return self.compare(condition, left, right),
            Some(&Op::Overflows(checked)) => return self.compute_checked(checked).1,
            Some(Op::Intrinsic(intrinsic)) if gives_flags(intrinsic) => return self.intrinsic_flags(intrinsic),
            Some(&Op::Binary(BinaryOp::And, left, right)) => {
                let (left, right) = self.commuted(left, right);
                if let Some(mask) = self.constant(right) {
                    return self.test_bits(left, mask);
                }
                let left = Use(self.register(left), size);
                let right = self.register_or_memory(right);
                self.emit(Test, [left, right]);
            }
            _ => {
                let operand = match self.as_narrow(value) {
                    Some(narrow) => self.narrow_operand(narrow),
                    None => self.register_or_memory(value),
                };
                self.compare_args(operand, Imm(0));
            }
        }
        Flags::When(Code::NotEqual)
    }

    #[inline]
    fn as_narrow(&self, value: Value) -> Option<Narrow> {
        let (source, ty, sign) = match *self.foldable(value)? {
            Op::Extend { value, from, sign } if self.foldable_load(value).is_none() => (value, from, sign),
            _ => self.foldable_load(value).map(|(_, ty, sign)| (value, ty, sign))?,
        };
        (ty.size() < 4 && self.swapped_halfword(source).is_none()).then_some(Narrow { source, ty, sign })
    }

    fn narrow_operand(&mut self, Narrow { source, ty, .. }: Narrow) -> Arg {
        match self.foldable_load(source) {
            Some((address, ..)) => Mem(self.address(address), size_of(ty)),
            None => Use(self.register(source), size_of(ty)),
        }
    }

    /// Compares without extending `left`, if that is narrow and `right` is one of the values of its type.
    #[inline]
    fn compare_narrow(&mut self, condition: Condition, left: Value, right: Value) -> Option<Flags> {
        let narrow @ Narrow { ty, sign, .. } = self.as_narrow(left)?;
        let size = size_of(ty);
        let right = match self.constant(right) {
            Some(number) if is_in_range(number, ty, sign) => Imm(size.sign_extend(number)),
            // Only half of i386's registers have a low byte, which is too few for a value that lives long.
            None if self.is_extended(right, ty, sign)
                && (self.is_64_bit() || ty == Type::I16 || self.foldable(right).is_some()) =>
            {
                Use(self.register(self.low_part(right, ty)), size)
            }
            _ => return None,
        };
        let left = self.narrow_operand(narrow);
        self.compare_args(left, right);
        Some(Flags::When(code_of(if sign == Sign::Unsigned { condition.unsigned() } else { condition })))
    }

    /// Finds out whether `value` has any of the bits in `mask`. That is shorter on a single byte.
    fn test_bits(&mut self, value: Value, mask: i64) -> Flags {
        let size = size_of(self.type_of(value));
        let bits = if size == Size::Qword { mask as u64 } else { u64::from(mask as u32) };
        if let Some(&Op::Binary(BinaryOp::UnsignedShiftRight | BinaryOp::ShiftRight, whole, count)) =
            self.foldable(value)
            && let Some(count @ 1..31) = self.constant(count)
            && bits >> (31 - count) == 0
        {
            return self.test_bits(whole, mask << count);
        }
        let byte = bits.trailing_zeros() % 64 / 8;
        let is_in_one_byte = bits >> (8 * byte) <= 0xff;
        let operands = match self.foldable_load(value) {
            Some((address, ty, _)) if is_in_one_byte && byte < ty.size() => {
                [Mem(self.address(address).plus(byte as i32), Size::Byte), Imm((bits >> (8 * byte)) as i64)]
            }
            Some((address, Type::I16, _)) if bits <= 0xffff => [Mem(self.address(address), Size::Word), Imm(mask)],
            _ if bits <= 0xff && self.is_64_bit() => [Use(self.register(value), Size::Byte), Imm(mask)],
            _ if bits.is_power_of_two() && bits > 0xff && (self.options.favors_size || bits >> 32 != 0) => {
                let size = if bits >> 32 == 0 { Size::Dword } else { size };
                let value = self.register(value);
                self.emit(Bt, [Use(value, size), Imm(bits.ilog2().into())]);
                return Flags::When(Code::Below);
            }
            _ if bits >> 32 == 0 => match self.register_or_memory(value) {
                Mem(memory, _) => [Mem(memory, Size::Dword), Imm((bits as i32).into())],
                Use(vreg, _) => [Use(vreg, Size::Dword), Imm((bits as i32).into())],
                other => unreachable!("{other:?} is neither a register nor memory"),
            },
            _ => [self.register_or_memory(value), self.number(mask, size)],
        };
        self.emit(Test, operands);
        Flags::When(Code::NotEqual)
    }

    fn compare(&mut self, condition: Condition, left: Value, right: Value) -> Flags {
        let ty = self.type_of(left);
        if !ty.is_integer() {
            return self.compare_floats(condition, left, right);
        }
        let size = size_of(ty);
        let (condition, left, right) =
            if self.constant(left).is_some() { (condition.swapped(), right, left) } else { (condition, left, right) };
        if self.is_double_word(ty) {
            return self.compare_double_words(condition, left, right);
        }
        let code = code_of(condition);
        let (left, right) = match (code, self.immediate(right, size)) {
            (Code::NotEqual, Some(0)) => return self.test(left),
            (Code::Equal, Some(0)) => return self.test(left).negated(),
            _ if let Some(flags) = self.compare_narrow(condition, left, right) => return flags,
            _ if let Some(flags) = self.compare_narrow(condition.swapped(), right, left) => return flags,
            (_, Some(number)) => (self.register_or_memory(left), Imm(number)),
            (_, None) if self.foldable_load(right).is_some() => {
                (Use(self.register(left), size), self.register_or_memory(right))
            }
            (_, None) => (self.register_or_memory(left), Use(self.register(right), size)),
        };
        self.compare_args(left, right);
        Flags::When(code)
    }

    fn compare_args(&mut self, left: Arg, right: Arg) {
        match (left, right) {
            (Use(..), Imm(0)) => self.emit(Test, [left, Again]),
            _ => self.emit(Cmp, [left, right]),
        }
    }

    /// A NaN sets the flags as for "below" and "equal" at once, so only "above" needs no second look.
    fn compare_floats(&mut self, condition: Condition, left: Value, right: Value) -> Flags {
        let (flags, left, right) = match condition {
            Condition::Equal => (Flags::OrderedEqual, left, right),
            Condition::NotEqual => (Flags::UnorderedOrUnequal, left, right),
            Condition::Less | Condition::Below => (Flags::When(Code::Above), right, left),
            Condition::LessEqual | Condition::BelowEqual => (Flags::When(Code::AboveOrEqual), right, left),
            Condition::Greater | Condition::Above => (Flags::When(Code::Above), left, right),
            Condition::GreaterEqual | Condition::AboveEqual => (Flags::When(Code::AboveOrEqual), left, right),
        };
        // Only the tests for equality accept a NaN without an exception (C23 F.9.4).
        let signals = matches!(flags, Flags::When(_));
        if self.is_in_memory(self.type_of(left)) {
            self.compare_x87(if signals { [Fcomip, Fcompp] } else { [Fucomip, Fucompp] }, left, right)
        } else {
            self.compare_sse(if signals { [Comiss, Comisd] } else { [Ucomiss, Ucomisd] }, left, right)
        }
        flags
    }

    /// The `I32` 0 or 1. A plain condition leaves the flags as they are.
    pub(super) fn read_flags(&mut self, flags: Flags) -> VReg {
        let (first, second) = match flags {
            Flags::When(code) => (code, None),
            Flags::OrderedEqual => (Code::Equal, Some((And, Code::NoParity))),
            Flags::UnorderedOrUnequal => (Code::NotEqual, Some((Or, Code::Parity))),
        };
        let mut byte = self.compute(X::set(first), [Def(Size::Byte)]);
        if let Some((op, code)) = second {
            let other = self.compute(X::set(code), [Def(Size::Byte)]);
            byte = self.modify(op, byte, Use(other, Size::Byte), Size::Byte);
        }
        self.extend_arg(Use(byte, Size::Byte), Type::I8, Sign::Unsigned, Type::I32)
    }
}
