//! Conversions of lanes to twice or half their size.

use super::shuffle::order;
use super::{Lanes, Source, by_size};
use crate::codegen::mir::VReg;
use crate::codegen::x86::instruction::Arg::*;
use crate::codegen::x86::instruction::VECTOR;
use crate::ir::vector::{Half, VectorOp};
use crate::ir::{Op, Sign, Type, Value};
use crate::isa::x86::Op::{self as X, *};
use crate::isa::x86::Size;
use crate::target::x86::Extensions;

/// The instruction that widens the low lanes of its source.
fn widening(lane: Type, sign: Sign, to: Type) -> X {
    match (to, sign) {
        (Type::F64, _) if lane == Type::F32 => Cvtps2pd,
        (Type::F64, _) => Cvtdq2pd,
        (_, Sign::Signed) => by_size(lane, [Pmovsxbw, Pmovsxwd, Pmovsxdq]),
        (_, Sign::Unsigned) => by_size(lane, [Pmovzxbw, Pmovzxwd, Pmovzxdq]),
    }
}

impl Lanes<'_, '_> {
    pub(super) fn widen(&mut self, vector: Value, half: Half, lane: Type, sign: Sign, to: Type) -> VReg {
        if !self.is_wide() {
            let vector = self.source(vector);
            return self.widen_within_16_bytes(vector, half, lane, sign, to);
        }
        let narrow = match self.selector.foldable(vector) {
            Some(&Op::Vector(Type::V128, VectorOp::Splat(either))) => self.halves().source(either),
            _ => {
                let vector = self.source(vector);
                self.half_of(vector, half)
            }
        };
        if to.is_integer() && self.goes_by_halves() {
            return self.by_halves(|lanes, half| lanes.widen_within_16_bytes(narrow, half, lane, sign, to));
        }
        self.selector.compute(widening(lane, sign, to), [Def(self.size), narrow.sized(VECTOR)])
    }

    fn widen_within_16_bytes(&mut self, vector: Source, half: Half, lane: Type, sign: Sign, to: Type) -> VReg {
        let has_instruction = to.is_float() || self.has(Extensions::SSE4_1);
        let source = match (vector, half) {
            (Source::Memory(memory), _) if has_instruction => Mem(memory.plus(8 * half as i32), Size::Qword),
            (Source::Register(vreg), Half::Low) if has_instruction => Use(vreg, VECTOR),
            _ if to.is_float() => Use(self.unary_with(Pshufd, vector, order([2, 3, 2, 3])), VECTOR),
            _ => {
                let vector = self.register(vector);
                let upper = if sign == Sign::Signed { self.negative_lanes(lane, vector) } else { self.zero() };
                return self.interleave(lane, half, vector, upper);
            }
        };
        self.selector.compute(widening(lane, sign, to), [Def(VECTOR), source])
    }

    pub(super) fn narrow(&mut self, low: Source, high: Source, lane: Type, to: Type) -> VReg {
        if lane.is_float() {
            let op = if to.is_float() { Cvtpd2ps } else { Cvttpd2dq };
            let low = self.selector.compute(op, [Def(VECTOR), low.sized(self.size)]);
            let high = self.selector.compute(op, [Def(VECTOR), high.sized(self.size)]);
            if self.is_wide() {
                return self.with_half(low, Half::High, high.into());
            }
            return self.binary(Movlhps, low, high);
        }
        if self.goes_by_halves() {
            return self.by_halves(|lanes, half| {
                let vector = [low, high][half as usize];
                let upper = lanes.half_of(vector, Half::High);
                lanes.truncate(lane, vector, upper)
            });
        }
        let packed = self.truncate(lane, low, high);
        if self.is_wide() { self.unary_with(Vpermq, packed, order([0, 2, 1, 3])) } else { packed }
    }

    /// In each 16 bytes of the result, the lower parts of the lanes of `low` and then of `high`. The instructions
    /// saturate, so the upper parts are first made harmless.
    pub(super) fn truncate(&mut self, lane: Type, low: Source, high: Source) -> VReg {
        let (op, [low, high]) = match lane {
            Type::I64 => return self.binary_with(Shufps, low, high, order([0, 2, 0, 2])),
            Type::I16 => (Packuswb, [low, high].map(|vector| self.masked(vector, 0xff, lane))),
            _ if self.has(Extensions::SSE4_1) => {
                (Packusdw, [low, high].map(|vector| self.masked(vector, 0xffff, lane)))
            }
            _ => {
                let at_top = [low, high].map(|vector| self.shift(Pslld, vector, 16));
                (Packssdw, at_top.map(|vector| self.shift(Psrad, vector, 16)))
            }
        };
        self.binary(op, low, high)
    }
}
