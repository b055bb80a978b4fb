//! Sums, products, shifts, bitwise operations and absolute values of lanes.

use super::shuffle::{ODD_DWORDS, order};
use super::{Lanes, Operand, Source, by_precision, by_size, sign_bit};
use crate::codegen::mir::VReg;
use crate::codegen::x86::instruction::Arg::{self, *};
use crate::codegen::x86::instruction::VECTOR;
use crate::codegen::x86::sse::rounding_control;
use crate::ir::{BinaryOp, Type, UnaryOp, Value};
use crate::isa::x86::Op::{self as X, *};
use crate::target::x86::Extensions;

impl Lanes<'_, '_> {
    pub(super) fn unary_operation(&mut self, op: UnaryOp, lane: Type, vector: Source) -> VReg {
        match op {
            UnaryOp::SquareRoot => self.unary(by_precision(lane, Sqrtps, Sqrtpd), vector),
            UnaryOp::Round(rounding) => {
                self.unary_with(by_precision(lane, Roundps, Roundpd), vector, rounding_control(rounding))
            }
            UnaryOp::Not => self.not(vector),
            UnaryOp::Negate if lane.is_float() => {
                let signs = self.repeated(sign_bit(lane), lane);
                self.binary(Xorps, vector, signs)
            }
            UnaryOp::Negate => {
                let zero = self.zero();
                self.subtract(lane, zero, vector)
            }
            _ if lane.is_float() => {
                let magnitudes = self.repeated(sign_bit(lane) - 1, lane);
                self.binary(Andps, vector, magnitudes)
            }
            _ if lane != Type::I64 && self.has(Extensions::SSSE3) => {
                self.unary(by_size(lane, [Pabsb, Pabsw, Pabsd]), vector)
            }
            _ => {
                let vector = self.register(vector);
                let signs = self.negative_lanes(lane, vector);
                let complemented = self.binary(Pxor, vector, signs);
                self.subtract(lane, complemented, signs)
            }
        }
    }

    pub(super) fn binary_operation(&mut self, op: BinaryOp, lane: Type, left: Source, right: Source) -> VReg {
        use BinaryOp as B;
        let instruction = match op {
            B::And if self.goes_by_halves() => Andps,
            B::Or if self.goes_by_halves() => Orps,
            B::Xor if self.goes_by_halves() => Xorps,
            B::And => Pand,
            B::Or => Por,
            B::Xor => Pxor,
            B::Add if lane.is_float() => by_precision(lane, Addps, Addpd),
            B::Sub if lane.is_float() => by_precision(lane, Subps, Subpd),
            B::Mul if lane.is_float() => by_precision(lane, Mulps, Mulpd),
            B::Div => by_precision(lane, Divps, Divpd),
            B::Add => by_size(lane, [Paddb, Paddw, Paddd, Paddq]),
            B::Sub => return self.subtract(lane, left, right),
            B::Mul if lane == Type::I16 => Pmullw,
            B::Mul if lane == Type::I32 && self.has(Extensions::SSE4_1) => Pmulld,
            B::Mul if lane == Type::I64 && self.is_zmm() && self.has(Extensions::AVX512DQ) => {
                return self.three_operands(Vpmullq, left, right);
            }
            B::Mul => return self.multiply_in_parts(lane, left, right),
            _ => return self.shift_each(op, lane, left, right),
        };
        self.binary(instruction, left, right)
    }

    fn subtract(&mut self, lane: Type, left: impl Operand, right: impl Operand) -> VReg {
        self.binary(by_size(lane, [Psubb, Psubw, Psubd, Psubq]), left, right)
    }

    pub(super) fn not(&mut self, vector: impl Operand) -> VReg {
        let ones = self.repeated(-1, Type::I8);
        self.binary(Pxor, vector, ones)
    }

    /// `~mask & other`
    pub(super) fn and_not(&mut self, mask: impl Operand, other: impl Operand) -> VReg {
        self.binary(if self.goes_by_halves() { Andnps } else { Pandn }, mask, other)
    }

    /// Keeps these bits of each lane.
    pub(super) fn masked(&mut self, vector: impl Operand, bits: i128, lane: Type) -> VReg {
        let mask = self.repeated(bits, lane);
        self.binary(Pand, vector, mask)
    }

    /// Ones in each lane that is negative.
    pub(super) fn negative_lanes(&mut self, lane: Type, vector: VReg) -> VReg {
        match lane {
            Type::I8 => {
                let zero = self.zero();
                self.binary(Pcmpgtb, zero, vector)
            }
            Type::I16 => self.shift(Psraw, vector, 15),
            Type::I32 => self.shift(Psrad, vector, 31),
            _ => {
                let upper_halves = self.unary_with(Pshufd, vector, ODD_DWORDS);
                self.shift(Psrad, upper_halves, 31)
            }
        }
    }

    /// `pmullw` multiplies words, and `pmuludq` the even doublewords into quadwords.
    fn multiply_in_parts(&mut self, lane: Type, left: Source, right: Source) -> VReg {
        let left = self.register(left);
        let right = self.register(right);
        if lane == Type::I8 {
            let even = self.binary(Pmullw, left, right);
            let even = self.masked(even, 0x00ff, Type::I16);
            let odd_left = self.shift(Psrlw, left, 8);
            let odd_right = self.masked(right, 0xff00, Type::I16);
            let odd = self.binary(Pmullw, odd_left, odd_right);
            return self.binary(Por, even, odd);
        }
        let odd_left = self.unary_with(Pshufd, left, ODD_DWORDS);
        let odd_right = self.unary_with(Pshufd, right, ODD_DWORDS);
        if lane == Type::I32 {
            let even = self.binary(Pmuludq, left, right);
            let odd = self.binary(Pmuludq, odd_left, odd_right);
            let products = self.binary_with(Shufps, even, odd, order([0, 2, 0, 2]));
            return self.unary_with(Pshufd, products, order([0, 2, 1, 3]));
        }
        let first_cross = self.binary(Pmuludq, odd_left, right);
        let second_cross = self.binary(Pmuludq, odd_right, left);
        let upper = self.binary(Paddq, first_cross, second_cross);
        let upper = self.shift(Psllq, upper, 32);
        let lower = self.binary(Pmuludq, left, right);
        self.binary(Paddq, lower, upper)
    }

    /// Shifts each lane by its own count.
    fn shift_each(&mut self, op: BinaryOp, lane: Type, vector: Source, counts: Source) -> VReg {
        let instruction = match (op, lane) {
            (BinaryOp::ShiftLeft, Type::I32) => Vpsllvd,
            (BinaryOp::ShiftLeft, _) => Vpsllvq,
            (BinaryOp::UnsignedShiftRight, Type::I32) => Vpsrlvd,
            (BinaryOp::UnsignedShiftRight, _) => Vpsrlvq,
            (_, Type::I32) => Vpsravd,
            _ => return self.keeping_signs(lane, vector, |lanes, it| lanes.three_operands(Vpsrlvq, it, counts)),
        };
        self.three_operands(instruction, vector, counts)
    }

    /// Makes a signed shift to the right from an unsigned one, by extending each sign from where it ends up.
    fn keeping_signs(&mut self, lane: Type, vector: Source, shift: impl Fn(&mut Self, Source) -> VReg) -> VReg {
        let signs = self.repeated(sign_bit(lane), lane);
        let signs = shift(self, signs);
        let shifted = shift(self, vector);
        let flipped = self.binary(Pxor, shifted, signs);
        self.subtract(lane, flipped, signs)
    }

    /// Shifts all lanes by one count.
    pub(super) fn shift_all(&mut self, op: BinaryOp, lane: Type, vector: Value, count: Value) -> VReg {
        let vector = self.source(vector);
        let count = match self.selector.constant(count) {
            Some(count) => Imm(count.clamp(0, 64)),
            None => Use(self.in_first_lane(count, Type::I32), VECTOR),
        };
        if !self.goes_by_halves() && !self.lacks_zmm_lanes(lane) {
            return self.shift_by(op, lane, vector, count);
        }
        self.by_halves(|lanes, half| {
            let vector = lanes.half_of_double(vector, half);
            lanes.shift_by(op, lane, vector, count)
        })
    }

    fn shift_by(&mut self, op: BinaryOp, lane: Type, vector: Source, count: Arg) -> VReg {
        let instruction = match (op, lane) {
            (BinaryOp::ShiftLeft, _) => by_size(lane, [Psllw, Psllw, Pslld, Psllq]),
            (BinaryOp::UnsignedShiftRight, _) => by_size(lane, [Psrlw, Psrlw, Psrld, Psrlq]),
            (_, Type::I16) => Psraw,
            (_, Type::I32) => Psrad,
            _ => {
                let unsigned = BinaryOp::UnsignedShiftRight;
                return self.keeping_signs(lane, vector, |lanes, it| lanes.shift_by(unsigned, lane, it, count));
            }
        };
        let vector = self.register(vector);
        if lane == Type::I8 {
            return self.shift_bytes(instruction, vector, count);
        }
        self.selector.modify(instruction, vector, count, self.size)
    }

    /// Shifts words, and clears the bits that cross from one byte into the other.
    fn shift_bytes(&mut self, op: X, vector: VReg, count: Arg) -> VReg {
        let shifted = self.selector.modify(op, vector, count, self.size);
        if let Imm(count) = count {
            return self.masked(shifted, if op == Psllw { 0xff << count } else { 0xff >> count }, Type::I8);
        }
        let giving_byte = if op == Psllw { 0x00ff } else { 0xff00 };
        let giver = self.masked(shifted, giving_byte, Type::I16);
        let taker = self.masked(vector, !giving_byte, Type::I16);
        let taker = self.selector.modify(op, taker, count, self.size);
        self.binary(Por, giver, taker)
    }
}
