//! Comparisons of lanes, and the choices that follow from them.

use super::shuffle::{ODD_DWORDS, order};
use super::{Lanes, Source, by_precision, by_size, sign_bit};
use crate::codegen::mir::VReg;
use crate::ir::vector::Extremum;
use crate::ir::{Condition, Type};
use crate::isa::x86::Op::{self as X, *};
use crate::target::x86::Extensions;

/// The predicates of `cmpps` and `cmppd`.
const EQUAL: u8 = 0;
const LESS: u8 = 1;
const LESS_OR_EQUAL: u8 = 2;
const NOT_EQUAL: u8 = 4;

impl Lanes<'_, '_> {
    pub(super) fn compare(&mut self, condition: Condition, lane: Type, left: Source, right: Source) -> VReg {
        if lane.is_integer() {
            return self.compare_integers(condition, lane, left, right);
        }
        let predicate = match condition {
            Condition::Equal => EQUAL,
            Condition::NotEqual => NOT_EQUAL,
            Condition::Less => LESS,
            Condition::LessEqual => LESS_OR_EQUAL,
            _ => return self.compare(condition.swapped(), lane, right, left),
        };
        self.binary_with(by_precision(lane, Cmpps, Cmppd), left, right, predicate)
    }

    /// Instructions only tell whether lanes are equal, and whether a signed one is greater.
    fn compare_integers(&mut self, condition: Condition, lane: Type, left: Source, right: Source) -> VReg {
        use Condition::*;
        match condition {
            Equal => self.equal(lane, left, right),
            Greater => self.greater(lane, left, right),
            // With their signs flipped, the lanes are in the order that they had as unsigned.
            Above => {
                let signs = self.repeated(sign_bit(lane), lane);
                let left = self.binary(Pxor, left, signs);
                let right = self.binary(Pxor, right, signs);
                self.greater(lane, left.into(), right.into())
            }
            BelowEqual if let Some(minimum) = self.extremum_instruction(Extremum::UnsignedMinimum, lane) => {
                let left = self.register(left);
                let smaller = self.binary(minimum, left, right);
                self.equal(lane, smaller.into(), left.into())
            }
            Less | Below | AboveEqual => self.compare_integers(condition.swapped(), lane, right, left),
            NotEqual | LessEqual | GreaterEqual | BelowEqual => {
                let opposite = self.compare_integers(condition.negated(), lane, left, right);
                self.not(opposite)
            }
        }
    }

    fn equal(&mut self, lane: Type, left: Source, right: Source) -> VReg {
        if lane != Type::I64 || self.has(Extensions::SSE4_1) {
            return self.binary(by_size(lane, [Pcmpeqb, Pcmpeqw, Pcmpeqd, Pcmpeqq]), left, right);
        }
        let halves = self.binary(Pcmpeqd, left, right);
        let other_halves = self.unary_with(Pshufd, halves, order([1, 0, 3, 2]));
        self.binary(Pand, halves, other_halves)
    }

    fn greater(&mut self, lane: Type, left: Source, right: Source) -> VReg {
        if lane != Type::I64 || self.has(Extensions::SSE4_2) {
            return self.binary(by_size(lane, [Pcmpgtb, Pcmpgtw, Pcmpgtd, Pcmpgtq]), left, right);
        }
        // Where the upper halves are equal, that of the difference is the borrow from the lower ones.
        let left = self.register(left);
        let right = self.register(right);
        let difference = self.binary(Psubq, right, left);
        let are_equal = self.binary(Pcmpeqd, left, right);
        let by_lower = self.binary(Pand, difference, are_equal);
        let by_upper = self.binary(Pcmpgtd, left, right);
        let either = self.binary(Por, by_lower, by_upper);
        self.unary_with(Pshufd, either, ODD_DWORDS)
    }

    pub(super) fn select(&mut self, lane: Type, mask: Source, then: Source, otherwise: Source) -> VReg {
        let blend = match lane.size() {
            4 => Blendvps,
            8 => Blendvpd,
            _ => Pblendvb,
        };
        if self.has(Extensions::SSE4_1) && !(blend == Pblendvb && self.goes_by_halves()) {
            return self.with_third(blend, otherwise, then, mask);
        }
        let mask = self.register(mask);
        let chosen = self.binary(Andps, then, mask);
        let others = self.binary(Andnps, mask, otherwise);
        self.binary(Orps, chosen, others)
    }

    pub(super) fn extremum(&mut self, kind: Extremum, lane: Type, left: Source, right: Source) -> VReg {
        if let Some(op) = self.extremum_instruction(kind, lane) {
            return self.binary(op, left, right);
        }
        let left = self.register(left).into();
        let right = self.register(right).into();
        let mask = self.compare(kind.condition(), lane, left, right);
        self.select(lane, mask.into(), left, right)
    }

    fn extremum_instruction(&self, kind: Extremum, lane: Type) -> Option<X> {
        let op = match kind {
            _ if lane == Type::I64 => return None,
            Extremum::Minimum if lane.is_float() => return Some(by_precision(lane, Minps, Minpd)),
            Extremum::Maximum if lane.is_float() => return Some(by_precision(lane, Maxps, Maxpd)),
            Extremum::Minimum => by_size(lane, [Pminsb, Pminsw, Pminsd]),
            Extremum::Maximum => by_size(lane, [Pmaxsb, Pmaxsw, Pmaxsd]),
            Extremum::UnsignedMinimum => by_size(lane, [Pminub, Pminuw, Pminud]),
            Extremum::UnsignedMaximum => by_size(lane, [Pmaxub, Pmaxuw, Pmaxud]),
        };
        (self.has(Extensions::SSE4_1) || matches!(op, Pminsw | Pmaxsw | Pminub | Pmaxub)).then_some(op)
    }
}
