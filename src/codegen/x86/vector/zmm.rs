//! What is particular to vectors of 64 bytes.
//!
//! Most sequences work on them as on shorter ones, since the encoder takes the EVEX form where an operand is a `zmm`
//! register. The others, such as comparisons, whose EVEX forms give masks, are done on each half by itself.

use super::{Lanes, Source};
use crate::codegen::address::Constant;
use crate::codegen::mir::VReg;
use crate::codegen::x86::instruction::Arg::*;
use crate::codegen::x86::instruction::{WIDEST_VECTOR, size_of};
use crate::ir::vector::{Half, VectorOp};
use crate::ir::{BinaryOp, Op, Type, UnaryOp, Value};
use crate::isa::x86::Op::{self as X, *};
use crate::target::x86::Extensions;

/// What stands for a bitwise instruction that F has no form of on `zmm` registers.
pub(super) fn bitwise_form(op: X) -> Option<X> {
    match op {
        Pand | Andps => Some(Vpandq),
        Pandn => Some(Vpandnq),
        Por => Some(Vporq),
        Pxor | Xorps => Some(Vpxorq),
        _ => None,
    }
}

impl Lanes<'_, '_> {
    pub(super) fn is_zmm(&self) -> bool {
        self.size == WIDEST_VECTOR
    }

    /// Whether these are vectors of 64 bytes, and there are no instructions on such lanes of them.
    pub(super) fn lacks_zmm_lanes(&self, lane: Type) -> bool {
        self.is_zmm() && lane.size() < 4 && !self.has(Extensions::AVX512BW)
    }

    /// The same, for one operation.
    pub(super) fn lacks_zmm_form(&self, lane: Type, op: VectorOp<Source>) -> bool {
        match op {
            VectorOp::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, ..) => false,
            VectorOp::Compare(..) | VectorOp::Select { .. } | VectorOp::Unary(UnaryOp::Round(_), _) => self.is_zmm(),
            VectorOp::Extremum(..) if lane == Type::I64 => self.is_zmm(),
            _ => self.lacks_zmm_lanes(lane),
        }
    }

    pub(super) fn splat_in_zmm(&mut self, scalar: Value, lane: Type) -> VReg {
        if !lane.is_vector() && !self.lacks_zmm_lanes(lane) {
            return self.splat(scalar, lane);
        }
        if !lane.is_vector() {
            let half = self.halves().splat(scalar, lane);
            return self.with_half(half, Half::High, half.into());
        }
        match (self.selector.lanes(lane).source(scalar), lane) {
            (Source::Memory(memory), _) => {
                let op = if lane == Type::V128 { Vbroadcasti32x4 } else { Vbroadcasti64x4 };
                self.selector.compute(op, [Def(self.size), Mem(memory, size_of(lane))])
            }
            (Source::Register(part), Type::V128) => {
                self.selector.compute(Vshufi32x4, [Def(self.size), Use(part, self.size), Use(part, self.size), Imm(0)])
            }
            (Source::Register(half), _) => self.with_half(half, Half::High, half.into()),
        }
    }

    pub(super) fn extract_half(&mut self, vector: Value, index: u8) -> VReg {
        let vector = self.source(vector);
        let half = self.half_of(vector, Half::BOTH[usize::from(index)]);
        self.halves().register(half)
    }

    pub(super) fn insert_half(&mut self, vector: Value, index: u8, new: Value) -> VReg {
        let half = Half::BOTH[usize::from(index)];
        let function = self.selector.function;
        // Only the other half of the vector counts, so one that repeats it need not be made.
        let repeated = match function.insts[vector].op {
            Op::Vector(Type::V256, VectorOp::Splat(low)) if half == Half::High => Some(low),
            _ => None,
        };
        if half == Half::High
            && let Some(low) = function.vector_bits(repeated.unwrap_or(vector))
            && let Some(high) = function.vector_bits(new)
        {
            let constant = self.selector.pooled(Constant::Wide([low.0, high.0].concat()));
            return self.register(Source::Memory(constant));
        }
        let old = repeated.filter(|_| self.selector.foldable(vector).is_some()).unwrap_or(vector);
        let old = self.selector.register(old);
        let new = self.halves().source(new);
        self.with_half(old, half, new)
    }
}
