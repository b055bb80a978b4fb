//! Scalars on their way into and out of vectors.
//!
//! On i386, floats and 8-byte integers are in no single register, so they go through memory.

use super::shuffle::order;
use super::{Lanes, Source, by_size};

use crate::codegen::memory::{Moves, integer_like};
use crate::codegen::mir::VReg;
use crate::codegen::operations::Integers;
use crate::codegen::select::Place;
use crate::codegen::x86::instruction::Arg::*;
use crate::codegen::x86::instruction::{VECTOR, size_of};
use crate::ir::vector::{self, Half, Permutation, Reduction, VECTOR_SIZE, VectorOp};
use crate::ir::{Op, Sign, Type, Value};
use crate::isa::x86::Op::*;
use crate::isa::x86::Size;
use crate::target::x86::Extensions;

/// The half of a vector that has this lane, and the lane's index there.
fn locate(lane: Type, index: u8) -> (Half, u8) {
    let count = vector::lane_count(Type::V128, lane);
    (Half::BOTH[usize::from(index / count)], index % count)
}

/// The float whose moves carry a lane of this size.
fn float_like(lane: Type) -> Type {
    if lane.size() == 8 { Type::F64 } else { Type::F32 }
}

impl Lanes<'_, '_> {
    fn goes_through_memory(&self, lane: Type) -> bool {
        self.selector.is_in_memory(lane) || self.selector.is_double_word(lane)
    }

    /// A vector register that starts with this scalar. After an integer come zeros.
    pub fn in_first_lane(&mut self, scalar: Value, lane: Type) -> VReg {
        let is_loaded = self.selector.foldable_load(scalar).is_some_and(|load| load.1 == lane && lane.size() >= 4);
        if lane != Type::V128 && (is_loaded || self.goes_through_memory(lane)) {
            let memory = self.selector.memory_of(scalar);
            let op = if lane.size() == 8 { Movq } else { Movd };
            return self.selector.compute(op, [Def(VECTOR), Mem(memory, size_of(lane))]);
        }
        let vreg = self.selector.register(scalar);
        if lane.is_integer() { self.selector.reinterpret(vreg, float_like(lane)) } else { vreg }
    }

    pub(super) fn splat(&mut self, scalar: Value, lane: Type) -> VReg {
        let has_avx2 = self.has(Extensions::AVX2);
        let broadcast = match lane.size() {
            16 => Vbroadcastf128,
            8 if self.size > VECTOR => Vbroadcastsd,
            8 => Movddup,
            4 => Vbroadcastss,
            _ => by_size(lane, [Vpbroadcastb, Vpbroadcastw]),
        };
        if let Some((from, loaded, _)) = self.selector.foldable_load(scalar)
            && loaded == lane
            && (has_avx2 || self.has(Extensions::AVX) && lane.size() >= 4)
        {
            let memory = self.selector.address(from);
            return self.selector.compute(broadcast, [Def(self.size), Mem(memory, size_of(lane))]);
        }
        let first = self.in_first_lane(scalar, lane);
        if has_avx2 && lane != Type::V128 {
            return self.selector.compute(broadcast, [Def(self.size), Use(first, VECTOR)]);
        }
        let half = self.halves().spread(first, lane);
        if self.is_wide() { self.with_half(half, Half::High, half.into()) } else { half }
    }

    /// Repeats the first lane through 16 bytes.
    fn spread(&mut self, vector: VReg, lane: Type) -> VReg {
        match lane.size() {
            16 => vector,
            8 => self.unary_with(Pshufd, vector, order([0, 1, 0, 1])),
            4 => self.unary_with(Pshufd, vector, 0),
            1 if self.has(Extensions::SSSE3) => {
                let zero = self.zero();
                self.binary(Pshufb, vector, zero)
            }
            size => {
                let pairs = self.interleave(lane, Half::Low, vector, vector);
                self.spread(pairs, vector::lane_of_size(2 * size))
            }
        }
    }

    pub(super) fn insert(&mut self, vector: Value, lane: Type, index: u8, scalar: Value) -> VReg {
        if let Some(scalars) = self.inserted_scalars(vector, lane, index, scalar) {
            return self.gather(&scalars, lane);
        }
        let (half, index) = locate(lane, index);
        if lane == Type::V128 {
            let vector = match self.selector.foldable(vector) {
                Some(&Op::Vector(Type::V128, VectorOp::Splat(low))) if half == Half::High => {
                    self.selector.register(low)
                }
                _ => self.selector.register(vector),
            };
            let new = self.halves().source(scalar);
            return self.with_half(vector, half, new);
        }
        let is_zero = self.selector.bits(vector) == Some(0);
        if is_zero && !self.is_wide() && index == 0 && matches!(lane, Type::I32 | Type::I64) {
            return self.in_first_lane(scalar, lane);
        }
        let vector = self.selector.register(vector);
        if !self.is_wide() {
            return self.insert_within_16_bytes(vector, lane, index, scalar);
        }
        let old = self.half_of(vector.into(), half);
        let old = self.halves().register(old);
        let new = self.halves().insert_within_16_bytes(old, lane, index, scalar);
        self.with_half(vector, half, new.into())
    }

    fn insert_within_16_bytes(&mut self, vector: VReg, lane: Type, index: u8, scalar: Value) -> VReg {
        let has_instruction = lane.is_integer() && self.has(Extensions::SSE4_1) && !self.goes_through_memory(lane);
        if lane == Type::I16 || has_instruction {
            let scalar = Use(self.selector.register(scalar), size_of(lane.widened()));
            let op = by_size(lane, [Pinsrb, Pinsrw, Pinsrd, Pinsrq]);
            return self.selector.compute(op, [Modify(vector, VECTOR), scalar, Imm(index.into())]);
        }
        let scalar = self.in_first_lane(scalar, lane);
        let count = vector::lane_count(Type::V128, lane);
        let pattern = (0..count).map(|own| if own == index { count } else { own }).collect();
        self.shuffle(Permutation::new(vector, scalar, pattern))
    }

    /// The scalar in each lane, if this ends a chain of insertions of four or eight bytes that sets them all.
    fn inserted_scalars(&self, mut vector: Value, lane: Type, index: u8, scalar: Value) -> Option<Vec<Value>> {
        if !matches!(lane.size(), 4 | 8) {
            return None;
        }
        let mut scalars = vec![None; self.size as usize / lane.size() as usize];
        scalars[usize::from(index)] = Some(scalar);
        while scalars.contains(&None) {
            match *self.selector.foldable(vector)? {
                Op::Vector(own, VectorOp::Insert { vector: earlier, index, scalar }) if own == lane => {
                    scalars[usize::from(index)].get_or_insert(scalar);
                    vector = earlier;
                }
                _ => return None,
            }
        }
        scalars.into_iter().collect()
    }

    /// A register that starts with these scalars, whose number is a power of two.
    fn gather(&mut self, scalars: &[Value], lane: Type) -> VReg {
        if let [only] = *scalars {
            return self.in_first_lane(only, lane);
        }
        let (lower, upper) = scalars.split_at(scalars.len() / 2);
        let size = lower.len() as u32 * lane.size();
        let lower = self.gather(lower, lane);
        let upper = self.gather(upper, lane);
        match size {
            VECTOR_SIZE => self.with_half(lower, Half::High, upper.into()),
            _ => self.halves().interleave(vector::lane_of_size(size), Half::Low, lower, upper),
        }
    }

    /// Selects `value`, which is a lane of `vector`.
    pub(super) fn extract(&mut self, value: Value, vector: Value, lane: Type, index: u8) -> Place {
        let (half, index) = locate(lane, index);
        let vector = self.selector.register(vector);
        let vector = self.half_of(vector.into(), half);
        let mut halves = self.halves();
        let vector = halves.register(vector);
        if lane == Type::V128 { Place::Register(vector) } else { halves.lane_place(value, vector, lane, index) }
    }

    /// Selects `value`, which combines all lanes of `vector`.
    pub(super) fn reduce(&mut self, value: Value, reduction: Reduction, lane: Type, vector: Value) -> Place {
        let mut total = self.selector.register(vector);
        let mut size = self.size as u32 / 2;
        let mut halves = self.halves();
        while size >= lane.size() {
            let upper: Source = match size {
                VECTOR_SIZE => halves.half_of(total.into(), Half::High),
                8 => halves.unary_with(Pshufd, total, order([2, 3, 2, 3])).into(),
                4 => halves.unary_with(Pshufd, total, order([1; 4])).into(),
                _ => halves.shift(Psrld, total, 8 * size as u8).into(),
            };
            total = halves.operation(lane, reduction.step(total.into(), upper));
            size /= 2;
        }
        halves.lane_place(value, total, lane, 0)
    }

    fn lane_place(&mut self, value: Value, vector: VReg, lane: Type, index: u8) -> Place {
        if !self.goes_through_memory(lane) {
            return Place::Register(self.lane_register(vector, lane, index));
        }
        let first = self.moved_to_front(vector, lane, index);
        let temporary = self.selector.temporary_for(value);
        self.selector.store_register(temporary.into(), first, float_like(lane));
        self.selector.take(temporary, lane)
    }

    /// One lane of 16 bytes, zero-extended if it is narrow.
    pub fn lane_register(&mut self, vector: VReg, lane: Type, index: u8) -> VReg {
        let is_at_front = index == 0 && lane.size() >= 4;
        if lane == Type::I16 || (lane.is_integer() && self.has(Extensions::SSE4_1) && !is_at_front) {
            let op = by_size(lane, [Pextrb, Pextrw, Pextrd, Pextrq]);
            return self.selector.compute(op, [Def(size_of(lane.widened())), Use(vector, VECTOR), Imm(index.into())]);
        }
        if lane == Type::I8 {
            let word = self.lane_register(vector, Type::I16, index / 2);
            return match index % 2 {
                0 => self.selector.extend_register(word, Type::I8, Sign::Unsigned, Type::I32),
                _ => self.selector.modify(Shr, word, Imm(8), Size::Dword),
            };
        }
        let first = self.moved_to_front(vector, lane, index);
        if lane.is_float() { first } else { self.selector.reinterpret(first, integer_like(lane)) }
    }

    /// A register that starts with this lane, which has four or eight bytes.
    fn moved_to_front(&mut self, vector: VReg, lane: Type, index: u8) -> VReg {
        match lane.size() {
            _ if index == 0 => vector,
            4 => self.unary_with(Pshufd, vector, index),
            _ => self.unary_with(Pshufd, vector, order([2, 3, 2, 3])),
        }
    }
}
