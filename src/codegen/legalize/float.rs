//! Floating-point operations that the machine lacks: by libgcc's helper routines, or by way of signed conversions.

use super::{Builder, Lacks, Parts};
use crate::id::Id;
use crate::ir::BinaryOp::{self, *};
use crate::ir::Type::{self, *};
use crate::ir::{Condition, Op, Sign, UnaryOp, Value, WideId};

/// The helper routines that convert between one integer type and one float type.
struct Conversions {
    integer: Type,
    float: Type,
    /// From the signed integer, and from the unsigned one.
    to_float: [&'static str; 2],
    to_integer: [&'static str; 2],
}

macro_rules! conversions {
    ($integer:ident $i:literal, $float:ident $f:literal) => {
        Conversions {
            integer: $integer,
            float: $float,
            to_float: [concat!("__float", $i, $f), concat!("__floatun", $i, $f)],
            to_integer: [concat!("__fix", $f, $i), concat!("__fixuns", $f, $i)],
        }
    };
}

const CONVERSIONS: [Conversions; 10] = [
    conversions!(I32 "si", F32 "sf"),
    conversions!(I32 "si", F64 "df"),
    conversions!(I32 "si", F128 "tf"),
    conversions!(I64 "di", F32 "sf"),
    conversions!(I64 "di", F64 "df"),
    conversions!(I64 "di", F128 "tf"),
    conversions!(I128 "ti", F32 "sf"),
    conversions!(I128 "ti", F64 "df"),
    conversions!(I128 "ti", F80 "xf"),
    conversions!(I128 "ti", F128 "tf"),
];

/// The name of the helper routine for a type.
macro_rules! helper {
    ($stem:literal, $ty:expr, $operands:literal) => {
        match $ty {
            F32 => concat!("__", $stem, "sf", $operands),
            F64 => concat!("__", $stem, "df", $operands),
            _ => concat!("__", $stem, "tf", $operands),
        }
    };
}

impl Builder<'_> {
    pub(super) fn soft_binary(&mut self, op: BinaryOp, operands: [Parts; 2], ty: Type) -> Parts {
        let helper = match op {
            Add => helper!("add", ty, 3),
            Sub => helper!("sub", ty, 3),
            Mul => helper!("mul", ty, 3),
            _ => helper!("div", ty, 3),
        };
        self.call_helper(helper, &operands, ty)
    }

    /// Each helper's result compares with zero as its arguments compare with each other.
    pub(super) fn soft_compare(&mut self, condition: Condition, operands: [Parts; 2], ty: Type) -> Value {
        let helper = match condition {
            Condition::Equal => helper!("eq", ty, 2),
            Condition::NotEqual => helper!("ne", ty, 2),
            Condition::Less => helper!("lt", ty, 2),
            Condition::LessEqual => helper!("le", ty, 2),
            Condition::Greater => helper!("gt", ty, 2),
            _ => helper!("ge", ty, 2),
        };
        let order = self.call_helper(helper, &operands, I32).low();
        let zero = self.constant(I32, 0);
        self.compare(condition, order, zero)
    }

    /// `Negate` or `Abs`, of a float whose bits an integer holds.
    pub(super) fn change_sign(&mut self, op: UnaryOp, value: Parts) -> Parts {
        let sign_bit = i64::MIN >> (64 - 8 * self.type_of(value.high()).size());
        let (op, mask) = if op == UnaryOp::Abs { (And, !sign_bit) } else { (Xor, sign_bit) };
        let high = self.with_constant(op, value.high(), mask);
        if let Parts::Two(low, _) = value { Parts::Two(low, high) } else { Parts::One(high) }
    }

    pub(super) fn float_to_float(&mut self, value: Parts, from: Type, to: Type) -> Parts {
        let helper = match (from, to) {
            _ if from == to => return value,
            _ if !self.abilities.is_soft(from) && !self.abilities.is_soft(to) => {
                return Parts::One(self.push(Op::FloatToFloat(value.low()), to));
            }
            (F32, F64) => "__extendsfdf2",
            (F32, _) => "__extendsftf2",
            (F64, F32) => "__truncdfsf2",
            (F64, _) => "__extenddftf2",
            (F80, _) => "__extendxftf2",
            (_, F32) => "__trunctfsf2",
            (_, F64) => "__trunctfdf2",
            _ => "__trunctfxf2",
        };
        self.call_helper(helper, &[value], to)
    }

    /// `None` if the machine converts between the two.
    fn conversions(&self, integer: Type, float: Type) -> Option<&'static Conversions> {
        let row = CONVERSIONS.iter().find(|row| row.integer == integer && row.float == float);
        let is_too_wide = integer == I128 || integer == self.double && self.lacks(Lacks::WIDE_CONVERSIONS);
        row.filter(|_| is_too_wide || self.abilities.is_soft(float))
    }

    pub(super) fn int_to_float(&mut self, value: Parts, sign: Sign, ty: Type) -> Parts {
        let from = self.type_of_parts(value);
        if let Some(helpers) = self.conversions(from, ty) {
            return self.call_helper(helpers.to_float[sign as usize], &[value], ty);
        }
        match from {
            _ if sign == Sign::Signed || !self.lacks(Lacks::UNSIGNED_CONVERSIONS) => {
                let value = self.join(value);
                self.push_any(Op::IntToFloat(value, sign), ty)
            }
            I32 => {
                let value = self.extend(value, I32, sign, I64);
                self.int_to_float(value, Sign::Signed, ty)
            }
            _ => Parts::One(self.u64_to_float(value, ty)),
        }
    }

    fn u64_to_float(&mut self, value: Parts, ty: Type) -> Value {
        let top_bit = self.with_constant(UnsignedShiftRight, value.high(), self.word_bits() - 1);
        match value {
            Parts::One(value) if ty != F80 => {
                // Halves a value that is too large, keeping its last bit so that it rounds the same, and doubles it.
                let count = self.truncate(top_bit, I32);
                let half = self.binary(UnsignedShiftRight, value, count);
                let sticky = self.binary(And, value, top_bit);
                let half = self.binary(Or, half, sticky);
                let factor = self.with_constant(Add, top_bit, 1);
                let [half, factor] = [half, factor].map(|part| self.push(Op::IntToFloat(part, Sign::Signed), ty));
                self.binary(Mul, half, factor)
            }
            _ => {
                // Extended precision holds every 64-bit integer, so only the last step rounds.
                let [signed, top_bit] =
                    [value, Parts::One(top_bit)].map(|part| self.int_to_float(part, Sign::Signed, F80).low());
                let modulus = self.power_of_two(64, F80);
                let correction = self.binary(Mul, top_bit, modulus);
                let exact = self.binary(Add, signed, correction);
                self.float_to_float(Parts::One(exact), F80, ty).low()
            }
        }
    }

    pub(super) fn float_to_int(&mut self, value: Parts, from: Type, sign: Sign, ty: Type) -> Parts {
        if let Some(helpers) = self.conversions(ty, from) {
            return self.call_helper(helpers.to_integer[sign as usize], &[value], ty);
        }
        match ty {
            _ if sign == Sign::Signed || !self.lacks(Lacks::UNSIGNED_CONVERSIONS) => {
                self.push_any(Op::FloatToInt(value.low(), sign), ty)
            }
            I32 => {
                let wide = self.float_to_int(value, from, Sign::Signed, I64);
                Parts::One(self.truncate(wide.low(), ty))
            }
            _ => self.float_to_u64(value.low()),
        }
    }

    /// Takes 2^63 off a value that has reached it, and sets that bit in the result instead.
    fn float_to_u64(&mut self, value: Value) -> Parts {
        let ty = self.type_of(value);
        let limit = self.power_of_two(63, ty);
        let is_large = self.compare(Condition::GreaterEqual, value, limit);
        let factor = self.push(Op::IntToFloat(is_large, Sign::Signed), ty);
        let excess = self.binary(Mul, factor, limit);
        let reduced = self.binary(Sub, value, excess);
        let low_bits = self.float_to_int(Parts::One(reduced), ty, Sign::Signed, I64);
        let top_bit = self.extend(Parts::One(is_large), I32, Sign::Unsigned, I64);
        let position = self.constant(I32, 63);
        let top_bit = self.binary_any(ShiftLeft, top_bit, Parts::One(position));
        self.binary_any(Xor, low_bits, top_bit)
    }

    fn power_of_two(&mut self, exponent: i64, ty: Type) -> Value {
        match ty {
            F32 => self.constant(ty, (127 + exponent) << 23),
            F64 => self.constant(ty, (1023 + exponent) << 52),
            _ => {
                let id = WideId::push(&mut self.function.wide_constants, (16383 + exponent as u128) << 64 | 1 << 63);
                self.push(Op::WideConst(id), ty)
            }
        }
    }
}
