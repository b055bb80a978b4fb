//! Operations on lanes, in SSE2. An operand in memory would have to be aligned, so only constants are read there.

use super::Selector;
use super::instruction::Arg::{self, *};
use super::instruction::VECTOR;
use crate::codegen::address::Constant;
use crate::codegen::memory::{Moves, integer_like};
use crate::codegen::mir::VReg;
use crate::codegen::operations::{Integers, Vectors};
use crate::ir::vector::{self, Picks, VectorOp};
use crate::ir::{BinaryOp, Condition, Op, Sign, Type, Value};
use crate::isa::x86::Op::{self as X, *};
use crate::isa::x86::Size;

/// The predicates of `cmpps` and `cmppd`.
const EQUAL: i64 = 0;
const LESS: i64 = 1;
const LESS_OR_EQUAL: i64 = 2;
const NOT_EQUAL: i64 = 4;

fn instruction(op: BinaryOp, lane: Type) -> X {
    use BinaryOp as B;
    use Type::*;
    match (op, lane) {
        (B::And, _) => Pand,
        (B::Or, _) => Por,
        (B::Xor, _) => Pxor,
        (B::Add, I8) => Paddb,
        (B::Add, I16) => Paddw,
        (B::Add, I32) => Paddd,
        (B::Add, I64) => Paddq,
        (B::Add, F32) => Addps,
        (B::Add, F64) => Addpd,
        (B::Sub, I8) => Psubb,
        (B::Sub, I16) => Psubw,
        (B::Sub, I32) => Psubd,
        (B::Sub, I64) => Psubq,
        (B::Sub, F32) => Subps,
        (B::Sub, F64) => Subpd,
        (B::Mul, I16) => Pmullw,
        (B::Mul, F32) => Mulps,
        (B::Mul, F64) => Mulpd,
        (B::Div, F32) => Divps,
        (B::Div, F64) => Divpd,
        (B::ShiftLeft, I16) => Psllw,
        (B::ShiftLeft, I32) => Pslld,
        (B::ShiftLeft, I64) => Psllq,
        (B::UnsignedShiftRight, I16) => Psrlw,
        (B::UnsignedShiftRight, I32) => Psrld,
        (B::UnsignedShiftRight, I64) => Psrlq,
        (B::ShiftRight, I16) => Psraw,
        (B::ShiftRight, I32) => Psrad,
        _ => unreachable!("SSE2 has no {op:?} of {lane:?} lanes"),
    }
}

/// The immediate of `pshufd` and `shufps`: two bits for each lane.
fn selector(picks: Picks) -> Arg {
    Imm(picks.iter().rev().fold(0, |bits, &pick| bits << 2 | i64::from(pick % 4)))
}

impl Vectors for Selector<'_> {
    fn vector(&mut self, lane: Type, op: VectorOp) -> VReg {
        match op {
            VectorOp::Binary(BinaryOp::Mul, left, right) if lane == Type::I32 => self.multiply_lanes(left, right),
            VectorOp::Binary(op, left, right) => {
                let is_swapped = op.commutes() && (self.bits(left).is_some() || self.commuted(left, right).0 != left);
                let (left, right) = if is_swapped { (right, left) } else { (left, right) };
                let left = self.register(left);
                let right = self.vector_source(right);
                self.modify(instruction(op, lane), left, right, VECTOR)
            }
            VectorOp::Shift(op, vector, count) => {
                let vector = self.register(vector);
                let count = match self.constant(count) {
                    Some(count) => Imm(count.clamp(0, u8::MAX.into())),
                    None => Use(self.in_first_lane(count, Type::I32), VECTOR),
                };
                self.modify(instruction(op, lane), vector, count, VECTOR)
            }
            VectorOp::Compare(condition, left, right) if lane.is_float() => {
                self.compare_float_lanes(condition, lane, left, right)
            }
            VectorOp::Compare(condition, left, right) => self.compare_integer_lanes(condition, lane, left, right),
            VectorOp::Splat(scalar) => self.splat(scalar, lane),
            VectorOp::Extract { vector, index } => {
                let vector = self.register(vector);
                self.extract(vector, lane, index)
            }
            VectorOp::Insert { .. } if let Some(scalars) = self.inserted_scalars(lane, op) => {
                self.gather(&scalars, lane)
            }
            VectorOp::Insert { vector, index, scalar } => {
                let vector = self.register(vector);
                if lane == Type::I16 {
                    let scalar = self.register(scalar);
                    return self.compute(Pinsrw, [Modify(vector, VECTOR), Use(scalar, Size::Dword), Imm(index.into())]);
                }
                let scalar = self.in_first_lane(scalar, lane);
                self.shuffle(vector, scalar, vector::picks_for_move(lane, index, 0))
            }
            VectorOp::Shuffle { left, right, picks } => {
                let first = self.register(left);
                let second = if left == right { first } else { self.register(right) };
                self.shuffle(first, second, picks)
            }
        }
    }
}

impl Selector<'_> {
    fn vector_source(&mut self, value: Value) -> Arg {
        match self.bits(value) {
            Some(bits @ 1..) => self.constant_source(bits),
            _ => Use(self.register(value), VECTOR),
        }
    }

    fn constant_source(&mut self, bits: u128) -> Arg {
        Mem(self.pooled(Constant::Bits(bits, Type::V128)), VECTOR)
    }

    /// A vector register that starts with this scalar.
    fn in_first_lane(&mut self, scalar: Value, lane: Type) -> VReg {
        let vreg = self.register(scalar);
        match lane {
            Type::F32 | Type::F64 => vreg,
            Type::I64 => self.reinterpret(vreg, Type::F64),
            _ => self.reinterpret(vreg, Type::F32),
        }
    }

    /// The scalar in each lane, if a chain of insertions of at least four bytes sets them all.
    fn inserted_scalars(&self, lane: Type, mut op: VectorOp) -> Option<Vec<Value>> {
        let count = (lane.size() >= 4).then_some(vector::VECTOR_SIZE / lane.size())?;
        let mut scalars = vec![None; count as usize];
        loop {
            let VectorOp::Insert { vector, index, scalar } = op else { return None };
            scalars[usize::from(index)].get_or_insert(scalar);
            if scalars.iter().all(Option::is_some) {
                return scalars.into_iter().collect();
            }
            op = match *self.foldable(vector)? {
                Op::Vector(own, earlier) if own == lane => earlier,
                _ => return None,
            };
        }
    }

    /// A register that starts with these scalars, whose number is a power of two.
    fn gather(&mut self, scalars: &[Value], lane: Type) -> VReg {
        if let [only] = *scalars {
            return self.in_first_lane(only, lane);
        }
        let (lower, upper) = scalars.split_at(scalars.len() / 2);
        let op = if lower.len() as u32 * lane.size() == 4 { Unpcklps } else { Unpcklpd };
        let lower = self.gather(lower, lane);
        let upper = self.gather(upper, lane);
        self.modify(op, lower, Use(upper, VECTOR), VECTOR)
    }

    /// `pmuludq` multiplies lanes 0 and 2, so the other two move there first.
    fn multiply_lanes(&mut self, left: Value, right: Value) -> VReg {
        let left = self.register(left);
        let right = self.register(right);
        let odd_left = self.permute(left, [1, 1, 3, 3]);
        let odd_right = self.permute(right, [1, 1, 3, 3]);
        let even = self.modify(Pmuludq, left, Use(right, VECTOR), VECTOR);
        let odd = self.modify(Pmuludq, odd_left, Use(odd_right, VECTOR), VECTOR);
        let products = self.shuffle(even, odd, [0, 2, 4, 6]);
        self.permute(products, [0, 2, 1, 3])
    }

    fn compare_float_lanes(&mut self, condition: Condition, lane: Type, left: Value, right: Value) -> VReg {
        let predicate = match condition {
            Condition::Equal => EQUAL,
            Condition::NotEqual => NOT_EQUAL,
            Condition::Less => LESS,
            Condition::LessEqual => LESS_OR_EQUAL,
            _ => return self.compare_float_lanes(condition.swapped(), lane, right, left),
        };
        let left = self.register(left);
        let right = self.vector_source(right);
        self.compute(if lane == Type::F32 { Cmpps } else { Cmppd }, [Modify(left, VECTOR), right, Imm(predicate)])
    }

    /// SSE2 only tells whether lanes are equal, and whether a signed one is greater.
    fn compare_integer_lanes(&mut self, condition: Condition, lane: Type, left: Value, right: Value) -> VReg {
        use Condition::*;
        let ops = match condition {
            Equal => [Pcmpeqb, Pcmpeqw, Pcmpeqd],
            Greater | Above => [Pcmpgtb, Pcmpgtw, Pcmpgtd],
            Less | Below => return self.compare_integer_lanes(condition.swapped(), lane, right, left),
            _ => {
                let opposite = self.compare_integer_lanes(condition.negated(), lane, left, right);
                let ones = self.constant_source(u128::MAX);
                return self.modify(Pxor, opposite, ones, VECTOR);
            }
        };
        let op = ops[lane.size().ilog2() as usize];
        if condition == Above {
            let left = self.with_signs_flipped(left, lane);
            let right = self.with_signs_flipped(right, lane);
            return self.modify(op, left, Use(right, VECTOR), VECTOR);
        }
        let left = self.register(left);
        let right = self.vector_source(right);
        self.modify(op, left, right, VECTOR)
    }

    /// Read as signed, such lanes are in the order that they had as unsigned.
    fn with_signs_flipped(&mut self, vector: Value, lane: Type) -> VReg {
        let vector = self.register(vector);
        let signs = self.constant_source(vector::splat(1 << (8 * lane.size() - 1), lane) as u128);
        self.modify(Pxor, vector, signs, VECTOR)
    }

    fn splat(&mut self, scalar: Value, lane: Type) -> VReg {
        let mut vector = self.in_first_lane(scalar, lane);
        if lane == Type::I8 {
            vector = self.modify(Punpcklbw, vector, Again, VECTOR);
        }
        if lane.size() < 4 {
            vector = self.modify(Punpcklwd, vector, Again, VECTOR);
        }
        self.permute(vector, if lane.size() == 8 { [0, 1, 0, 1] } else { [0; 4] })
    }

    pub(super) fn extract(&mut self, vector: VReg, lane: Type, index: u8) -> VReg {
        if lane.size() < 4 {
            let pair = if lane == Type::I8 { index / 2 } else { index };
            let word = self.compute(Pextrw, [Def(Size::Dword), Use(vector, VECTOR), Imm(pair.into())]);
            return match lane {
                Type::I16 => word,
                _ if index % 2 == 1 => self.modify(Shr, word, Imm(8), Size::Dword),
                _ => self.extend_register(word, Type::I8, Sign::Unsigned, Type::I32),
            };
        }
        let first = match index {
            0 => vector,
            _ => self.permute(vector, vector::picks_for_move(lane, 0, index)),
        };
        if lane.is_float() { first } else { self.reinterpret(first, integer_like(lane)) }
    }

    fn permute(&mut self, vector: VReg, picks: Picks) -> VReg {
        self.compute(Pshufd, [Def(VECTOR), Use(vector, VECTOR), selector(picks)])
    }

    /// `shufps` fills the lower half from one register and the upper from another. A half that needs both comes from
    /// a `shufps` of its own.
    fn shuffle(&mut self, left: VReg, right: VReg, picks: Picks) -> VReg {
        let source = |pick: u8| if pick < 4 { left } else { right };
        let own_instruction = match picks {
            _ if picks.iter().all(|&pick| source(pick) == source(picks[0])) => {
                return self.permute(source(picks[0]), picks);
            }
            [0, 4, 1, 5] | [4, 0, 5, 1] => Some((Unpcklps, picks[0], picks[1])),
            [2, 6, 3, 7] | [6, 2, 7, 3] => Some((Unpckhps, picks[0], picks[1])),
            [4, 1, 2, 3] | [0, 5, 6, 7] => Some((Movss, picks[1], picks[0])),
            _ => None,
        };
        if let Some((op, first, second)) = own_instruction {
            return self.modify(op, source(first), Use(source(second), VECTOR), VECTOR);
        }
        let mut half = |first: u8, second: u8| {
            if source(first) == source(second) {
                return (source(first), [first, second]);
            }
            let operands = [Modify(source(first), VECTOR), Use(source(second), VECTOR)];
            (self.compute(Shufps, [operands[0], operands[1], selector([first, first, second, second])]), [0, 2])
        };
        let (lower, [a, b]) = half(picks[0], picks[1]);
        let (upper, [c, d]) = half(picks[2], picks[3]);
        self.compute(Shufps, [Modify(lower, VECTOR), Use(upper, VECTOR), selector([a, b, c, d])])
    }
}
