//! Operations on lanes, in the best of SSE2 to AVX-512 that the function may use.
//!
//! Sequences are written with SSE's instructions. Under AVX, each becomes its VEX form as it is described.
//! Without VEX an operand in memory would have to be aligned, so only constants are read there.
//!
//! | File | Job |
//! |---|---|
//! | `arithmetic` | sums, products, shifts and absolute values |
//! | `compare` | comparisons, selects, minima and maxima |
//! | `convert` | widening, narrowing, and floats to and from integers |
//! | `scalar` | scalars into and out of vectors, and reductions |
//! | `shuffle` | constant shuffles |
//! | `zmm` | vectors of 64 bytes |

mod arithmetic;
mod compare;
mod convert;
mod scalar;
mod shuffle;
mod zmm;

use super::Selector;
use super::instruction::Arg::{self, *};
use super::instruction::{Field, Instruction, VECTOR, WIDE_VECTOR, WIDEST_VECTOR, size_of, width_of};
use super::registers::{physical, xmm};
use super::sse::by_precision;
use crate::codegen::address::{Constant, Memory};
use crate::codegen::mir::{Role, VReg};
use crate::codegen::operations::Vectors;
use crate::codegen::select::Place;
use crate::ir::constant::Bits;
use crate::ir::vector::{self, Half, Permutation, VectorBits, VectorOp};
use crate::ir::{Avx512, BinaryOp, Intrinsic, Op, Type, UnaryOp, Value};
use crate::isa::x86::Op::{self as X, *};
use crate::isa::x86::Size;
use crate::target::x86::Extensions;

/// An operand that is a vector.
#[derive(Clone, Copy)]
pub enum Source {
    Register(VReg),
    Memory(Memory),
}

impl From<VReg> for Source {
    fn from(vreg: VReg) -> Self {
        Self::Register(vreg)
    }
}

/// A [`Source`], or the register of one.
pub trait Operand: std::convert::Into<Source> {}

impl Operand for Source {}
impl Operand for VReg {}

impl Source {
    pub fn sized(self, size: Size) -> Arg {
        match self {
            Self::Register(vreg) => Use(vreg, size),
            Self::Memory(memory) => Mem(memory, size),
        }
    }
}

/// Selects instructions on vectors of one size.
pub struct Lanes<'s, 'a> {
    selector: &'s mut Selector<'a>,
    size: Size,
}

impl Vectors for Selector<'_> {
    fn vector(&mut self, value: Value, lane: Type, op: VectorOp) -> Place {
        let ty = self.type_of(op.scalar_source().unwrap_or(value));
        let bits = self.function.vector_bits(value);
        let mut lanes = self.lanes(ty);
        Place::Register(match op {
            _ if let Some(bits) = bits => lanes.constant_register(bits),
            VectorOp::Splat(scalar) if ty == Type::V512 => lanes.splat_in_zmm(scalar, lane),
            VectorOp::Extract { vector, index } if ty == Type::V512 => lanes.extract_half(vector, index),
            VectorOp::Insert { vector, index, scalar } if ty == Type::V512 => lanes.insert_half(vector, index, scalar),
            VectorOp::Extract { vector, index } => return lanes.extract(value, vector, lane, index),
            VectorOp::Reduce(reduction, vector) => return lanes.reduce(value, reduction, lane, vector),
            VectorOp::Splat(scalar) => lanes.splat(scalar, lane),
            VectorOp::Insert { vector, index, scalar } => lanes.insert(vector, lane, index, scalar),
            VectorOp::Shuffle { left, right, picks } => {
                let left = lanes.selector.register(left);
                let right = lanes.selector.register(right);
                lanes.shuffle(Permutation::new(left, right, picks.pattern()))
            }
            VectorOp::Shift(op, vector, count) => lanes.shift_all(op, lane, vector, count),
            VectorOp::MulAdd(left, right, addend) => self.mul_add([left, right, addend], lane, ty),
            VectorOp::Widen { to, sign, half, vector } => lanes.widen(vector, half, lane, sign, to),
            VectorOp::Binary(op, left, right) => lanes.binary_on_values(op, lane, left, right),
            _ => {
                let op = op.map(|operand| lanes.source(operand));
                lanes.operation(lane, op)
            }
        })
    }

    fn intrinsic(&mut self, intrinsic: &Intrinsic, ty: Type) -> VReg {
        self.select_intrinsic(intrinsic, ty)
    }

    fn avx512(&mut self, call: &Avx512, ty: Type) -> VReg {
        self.select_avx512(call, ty)
    }
}

impl<'a> Selector<'a> {
    pub(super) fn lanes(&mut self, ty: Type) -> Lanes<'_, 'a> {
        Lanes { selector: self, size: size_of(ty) }
    }
}

impl<'a> Lanes<'_, 'a> {
    /// An operation whose operands and result are all vectors.
    fn operation(&mut self, lane: Type, op: VectorOp<Source>) -> VReg {
        let is_by_halves = self.goes_by_halves() && op.needs_avx2_for_32_bytes(lane) || self.lacks_zmm_form(lane, op);
        match op {
            VectorOp::Narrow { to, low, high } => self.narrow(low, high, lane, to),
            _ if is_by_halves => self.by_halves(|lanes, half| {
                let op = op.map(|source| lanes.half_of_double(source, half));
                lanes.operation(lane, op)
            }),
            VectorOp::Unary(op, vector) => self.unary_operation(op, lane, vector),
            VectorOp::Binary(op, left, right) => self.binary_operation(op, lane, left, right),
            VectorOp::Compare(condition, left, right) => self.compare(condition, lane, left, right),
            VectorOp::Select { mask, then, otherwise } => self.select(lane, mask, then, otherwise),
            VectorOp::Extremum(kind, left, right) => self.extremum(kind, lane, left, right),
            VectorOp::Convert { to, vector } => self.unary(if to.is_float() { Cvtdq2ps } else { Cvttps2dq }, vector),
            _ => unreachable!("it needs to see its operands' values"),
        }
    }

    fn binary_on_values(&mut self, op: BinaryOp, lane: Type, left: Value, right: Value) -> VReg {
        let complemented = |value: Value| match self.selector.foldable(value) {
            Some(&Op::Vector(_, VectorOp::Unary(UnaryOp::Not, inner))) if op == BinaryOp::And => Some(inner),
            _ => None,
        };
        if let Some((mask, other)) = complemented(left).zip(Some(right)).or(complemented(right).zip(Some(left))) {
            let mask = self.source(mask);
            let other = self.source(other);
            return self.and_not(mask, other);
        }
        let is_constant = self.selector.function.vector_bits(left).is_some();
        let is_swapped = op.commutes() && (is_constant || self.selector.commuted(left, right).0 != left);
        let operation = if is_swapped { VectorOp::Binary(op, right, left) } else { VectorOp::Binary(op, left, right) };
        let operation = operation.map(|operand| self.source(operand));
        self.operation(lane, operation)
    }

    fn has(&self, extension: Extensions) -> bool {
        self.selector.has(extension)
    }

    fn is_wide(&self) -> bool {
        self.size == WIDE_VECTOR
    }

    /// Whether arithmetic on integers must be done on each half by itself.
    fn goes_by_halves(&self) -> bool {
        self.is_wide() && !self.has(Extensions::AVX2)
    }

    /// For instructions on half of a vector of 64 bytes, and otherwise on 16 bytes.
    fn halves(&mut self) -> Lanes<'_, 'a> {
        self.selector.lanes(if self.is_zmm() { Type::V256 } else { Type::V128 })
    }

    /// Joins what `select` makes for each half.
    fn by_halves(&mut self, mut select: impl FnMut(&mut Lanes<'_, 'a>, Half) -> VReg) -> VReg {
        let low = select(&mut self.halves(), Half::Low);
        let high = select(&mut self.halves(), Half::High);
        self.with_half(low, Half::High, high.into())
    }

    /// One half of a vector of 64 bytes if these are such, and otherwise of one of 32.
    fn half_of(&mut self, vector: Source, half: Half) -> Source {
        self.halves().half_of_double(vector, half)
    }

    /// One half of a vector of twice the size.
    fn half_of_double(&mut self, vector: Source, half: Half) -> Source {
        match (vector, half) {
            (_, Half::Low) => vector,
            (Source::Memory(memory), _) => Source::Memory(memory.plus(self.size as i32)),
            (Source::Register(vreg), _) if self.is_wide() => {
                self.selector.compute(Vextracti64x4, [Def(WIDE_VECTOR), Use(vreg, WIDEST_VECTOR), Imm(1)]).into()
            }
            (Source::Register(vreg), _) => {
                let op = if self.has(Extensions::AVX2) { Vextracti128 } else { Vextractf128 };
                self.selector.compute(op, [Def(VECTOR), Use(vreg, WIDE_VECTOR), Imm(1)]).into()
            }
        }
    }

    /// Such a vector with one half replaced.
    fn with_half(&mut self, vector: VReg, half: Half, new: Source) -> VReg {
        let (op, size, half_size) = match self.size {
            WIDEST_VECTOR => (Vinserti64x4, WIDEST_VECTOR, WIDE_VECTOR),
            _ if self.has(Extensions::AVX2) => (Vinserti128, WIDE_VECTOR, VECTOR),
            _ => (Vinsertf128, WIDE_VECTOR, VECTOR),
        };
        self.selector.compute(op, [Def(size), Use(vector, size), new.sized(half_size), Imm(half as i64)])
    }

    pub fn source(&mut self, value: Value) -> Source {
        let selector = &mut *self.selector;
        if selector.foldable(value).is_some()
            && let Some(bits) = selector.function.vector_bits(value).filter(|bits| bits.0 != [0; 2])
        {
            return self.constant(bits);
        }
        match selector.foldable_load(value) {
            Some((from, ..)) if selector.has(Extensions::AVX) => Source::Memory(selector.address(from)),
            _ => selector.register(value).into(),
        }
    }

    fn register(&mut self, source: impl Operand) -> VReg {
        match source.into() {
            Source::Register(vreg) => vreg,
            memory => self.unary(Movups, memory),
        }
    }

    fn constant(&mut self, bits: VectorBits) -> Source {
        let constant = match self.size {
            VECTOR => Constant::Bits(bits.0[0], Type::V128),
            size => Constant::Wide(bits.0.repeat(size as usize / WIDE_VECTOR as usize)),
        };
        Source::Memory(self.selector.pooled(constant))
    }

    /// The constant that has these bits in every lane.
    fn repeated(&mut self, bits: Bits, lane: Type) -> Source {
        self.constant(VectorBits::repeating(vector::splat(bits, lane) as u128))
    }

    pub fn constant_register(&mut self, bits: VectorBits) -> VReg {
        match bits.0 {
            [0, 0] => self.zero(),
            [u128::MAX, u128::MAX] if self.is_zmm() => {
                self.selector.compute(Vpternlogd, [Def(self.size), Again, Again, Imm(0xff)])
            }
            [u128::MAX, u128::MAX] if !self.goes_by_halves() => self.selector.compute(Pcmpeqd, [Def(self.size), Again]),
            _ => {
                let constant = self.constant(bits);
                self.register(constant)
            }
        }
    }

    fn zero(&mut self) -> VReg {
        if self.is_zmm() {
            return self.selector.compute(Vpxord, [Def(self.size), Again, Again]);
        }
        self.selector.compute(Xorps, [Def(self.size), Again])
    }

    /// An instruction that writes a register, and does not read it.
    fn unary(&mut self, op: X, source: impl Operand) -> VReg {
        self.selector.compute(op, [Def(self.size), source.into().sized(self.size)])
    }

    fn unary_with(&mut self, op: X, source: impl Operand, immediate: u8) -> VReg {
        self.selector.compute(op, [Def(self.size), source.into().sized(self.size), Imm(immediate.into())])
    }

    /// An instruction whose SSE form overwrites `left`.
    fn binary(&mut self, op: X, left: impl Operand, right: impl Operand) -> VReg {
        if let Some(op) = zmm::bitwise_form(op).filter(|_| self.is_zmm()) {
            return self.three_operands(op, left, right);
        }
        let left = self.register(left);
        self.selector.compute(op, [Modify(left, self.size), right.into().sized(self.size)])
    }

    fn binary_with(&mut self, op: X, left: impl Operand, right: impl Operand, immediate: u8) -> VReg {
        let left = self.register(left);
        self.selector.compute(op, [Modify(left, self.size), right.into().sized(self.size), Imm(immediate.into())])
    }

    /// An instruction that has only a VEX form, with two sources.
    fn three_operands(&mut self, op: X, left: impl Operand, right: impl Operand) -> VReg {
        let left = self.register(left);
        self.selector.compute(op, [Def(self.size), Use(left, self.size), right.into().sized(self.size)])
    }

    fn shift(&mut self, op: X, vector: impl Operand, count: u8) -> VReg {
        let vector = self.register(vector);
        self.selector.compute(op, [Modify(vector, self.size), Imm(count.into())])
    }

    /// An instruction with a third source, which without VEX is in `xmm0`.
    pub fn with_third(&mut self, op: X, left: Source, right: Source, third: Source) -> VReg {
        let left = self.register(left);
        let third = self.register(third);
        let size = self.size;
        let selector = &mut *self.selector;
        if op.vex_form().is_some() && selector.has(Extensions::AVX) {
            return selector.compute(op, [Modify(left, size), right.sized(size), Use(third, size)]);
        }
        let others = selector.registers.vector - xmm(0);
        selector.code.read_in(third, xmm(0));
        let position = selector.read(left, others);
        let mut plain = selector.describe(op, [Fixed(physical(xmm(0), size)), right.sized(size)]);
        plain.fields[2] = plain.fields[0];
        plain.fields[0] = Field::Register(position, size);
        let result = selector.code.write(Role::TiedDef(position), others, width_of(size));
        selector.push(Instruction::Plain(plain));
        result
    }
}

/// The instruction for integer lanes, from those for 1, 2, 4 and 8 bytes.
fn by_size<const N: usize>(lane: Type, ops: [X; N]) -> X {
    ops[lane.size().ilog2() as usize]
}

fn sign_bit(lane: Type) -> Bits {
    1 << (8 * lane.size() - 1)
}
