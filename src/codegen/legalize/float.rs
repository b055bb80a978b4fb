//! Floating-point operations that the machine lacks: by libgcc's helper routines, or by way of signed conversions.

use super::{Builder, Parts};
use crate::id::Id;
use crate::ir::BinaryOp::{self, *};
use crate::ir::Type::{self, *};
use crate::ir::{Condition, Op, Sign, Value, WideId};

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

const CONVERSIONS: [Conversions; 6] = [
    conversions!(I128 "ti", F32 "sf"),
    conversions!(I128 "ti", F64 "df"),
    conversions!(I128 "ti", F80 "xf"),
    conversions!(I128 "ti", F128 "tf"),
    conversions!(I64 "di", F128 "tf"),
    conversions!(I32 "si", F128 "tf"),
];

fn conversions(integer: Type, float: Type) -> Option<&'static Conversions> {
    CONVERSIONS.iter().find(|row| row.integer == integer && row.float == float)
}

impl Builder<'_> {
    pub(super) fn quad_binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Parts {
        let helper = match op {
            Add => "__addtf3",
            Sub => "__subtf3",
            Mul => "__multf3",
            _ => "__divtf3",
        };
        self.call_helper(helper, &[Parts::One(left), Parts::One(right)], F128)
    }

    /// Each helper's result compares with zero as its arguments compare with each other.
    pub(super) fn quad_compare(&mut self, condition: Condition, left: Value, right: Value) -> Value {
        let helper = match condition {
            Condition::Equal => "__eqtf2",
            Condition::NotEqual => "__netf2",
            Condition::Less => "__lttf2",
            Condition::LessEqual => "__letf2",
            Condition::Greater => "__gttf2",
            _ => "__getf2",
        };
        let order = self.call_helper(helper, &[Parts::One(left), Parts::One(right)], I32).low();
        let zero = self.constant(I32, 0);
        self.compare(condition, order, zero)
    }

    pub(super) fn float_to_float(&mut self, value: Value, ty: Type) -> Value {
        let helper = match (self.type_of(value), ty) {
            (from, to) if from == to => return value,
            (F32, F128) => "__extendsftf2",
            (F64, F128) => "__extenddftf2",
            (F80, F128) => "__extendxftf2",
            (F128, F32) => "__trunctfsf2",
            (F128, F64) => "__trunctfdf2",
            (F128, F80) => "__trunctfxf2",
            _ => return self.push(Op::FloatToFloat(value), ty),
        };
        self.call_helper(helper, &[Parts::One(value)], ty).low()
    }

    pub(super) fn int_to_float(&mut self, value: Parts, sign: Sign, ty: Type) -> Value {
        let from = self.type_of_parts(value);
        if let Some(helpers) = conversions(from, ty) {
            return self.call_helper(helpers.to_float[sign as usize], &[value], ty).low();
        }
        match (sign, from) {
            (Sign::Signed, _) => {
                let value = self.join(value);
                self.push(Op::IntToFloat(value, sign), ty)
            }
            (Sign::Unsigned, I32) => {
                let value = self.extend(value, I32, sign, I64);
                self.int_to_float(value, Sign::Signed, ty)
            }
            (Sign::Unsigned, _) => self.u64_to_float(value, ty),
        }
    }

    fn u64_to_float(&mut self, value: Parts, ty: Type) -> Value {
        let top_bit = self.with_constant(UnsignedShiftRight, value.high(), self.word_bits() - 1);
        match value {
            Parts::One(value) if ty != F80 => {
                // Halves a value that is too large, keeping its last bit so that it rounds the same, and doubles it.
                let count = self.truncate(top_bit, I32);
                let (half, sticky) = (self.binary(UnsignedShiftRight, value, count), self.binary(And, value, top_bit));
                let (half, factor) = (self.binary(Or, half, sticky), self.with_constant(Add, top_bit, 1));
                let [half, factor] = [half, factor].map(|part| self.push(Op::IntToFloat(part, Sign::Signed), ty));
                self.binary(Mul, half, factor)
            }
            _ => {
                // Extended precision holds every 64-bit integer, so only the last step rounds.
                let [signed, top_bit] =
                    [value, Parts::One(top_bit)].map(|part| self.int_to_float(part, Sign::Signed, F80));
                let modulus = self.power_of_two(64, F80);
                let correction = self.binary(Mul, top_bit, modulus);
                let exact = self.binary(Add, signed, correction);
                self.float_to_float(exact, ty)
            }
        }
    }

    pub(super) fn float_to_int(&mut self, value: Value, sign: Sign, ty: Type) -> Parts {
        if let Some(helpers) = conversions(ty, self.type_of(value)) {
            return self.call_helper(helpers.to_integer[sign as usize], &[Parts::One(value)], ty);
        }
        match (sign, ty) {
            (Sign::Signed, _) => self.push_any(Op::FloatToInt(value, sign), ty),
            (Sign::Unsigned, I32) => {
                let wide = self.float_to_int(value, Sign::Signed, I64);
                Parts::One(self.truncate(wide.low(), ty))
            }
            (Sign::Unsigned, _) => self.float_to_u64(value),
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
        let low_bits = self.float_to_int(reduced, Sign::Signed, I64);
        let (top_bit, position) = (self.extend(Parts::One(is_large), I32, Sign::Unsigned, I64), self.constant(I32, 63));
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
