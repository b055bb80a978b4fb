//! Operations on lanes, in Advanced SIMD.

use super::Selector;
use super::instruction::{Field, Instruction, Source, shape_of};
use crate::codegen::load_store::width;
use crate::codegen::mir::{Role, VReg};
use crate::codegen::operations::Vectors;
use crate::ir::vector::{Picks, VECTOR_SIZE, VectorOp};
use crate::ir::{BinaryOp, Condition, Type, Value};
use crate::isa::aarch64::register::shapes::{B16, S4};
use crate::isa::aarch64::simd::*;
use crate::isa::aarch64::{Form, Shape};

/// The shuffles that are one instruction.
const PERMUTATIONS: [(Picks, &Form); 6] = [
    ([0, 4, 1, 5], ZIP1),
    ([2, 6, 3, 7], ZIP2),
    ([0, 2, 4, 6], UZP1),
    ([1, 3, 5, 7], UZP2),
    ([0, 4, 2, 6], TRN1),
    ([1, 5, 3, 7], TRN2),
];

fn arrangement(lane: Type) -> Shape {
    Shape::vector(lane.size().ilog2() as u8, (VECTOR_SIZE / lane.size()) as u8)
}

/// For an instruction that names one lane, and perhaps a general register.
fn one_lane(lane: Type) -> Shape {
    shape_of(Type::integer(lane.size().into()).expect("a lane has the size of an integer"))
}

impl Vectors for Selector<'_> {
    fn vector(&mut self, lane: Type, op: VectorOp) -> VReg {
        match op {
            VectorOp::Binary(op, left, right) if op.is_shift() => {
                let counts = self.register(right);
                self.shift_lanes(op, lane, left, counts)
            }
            VectorOp::Binary(op, left, right) => {
                let (form, lane) = match (op, lane.is_float()) {
                    (BinaryOp::And, _) => (AND_VECTOR, Type::I8),
                    (BinaryOp::Or, _) => (ORR_VECTOR, Type::I8),
                    (BinaryOp::Xor, _) => (EOR_VECTOR, Type::I8),
                    (BinaryOp::Add, false) => (ADD_VECTOR, lane),
                    (BinaryOp::Sub, false) => (SUB_VECTOR, lane),
                    (BinaryOp::Mul, false) => (MUL_VECTOR, lane),
                    (BinaryOp::Add, true) => (FADD_VECTOR, lane),
                    (BinaryOp::Sub, true) => (FSUB_VECTOR, lane),
                    (BinaryOp::Mul, true) => (FMUL_VECTOR, lane),
                    (BinaryOp::Div, true) => (FDIV_VECTOR, lane),
                    _ => unreachable!("Advanced SIMD has no {op:?} of {lane:?} lanes"),
                };
                let sources = [self.float(left), self.float(right)];
                self.on_lanes(form, lane, &sources)
            }
            VectorOp::Shift(op, vector, count) => match self.constant(count) {
                Some(count) if (1..width(lane)).contains(&count) => {
                    let form = match op {
                        BinaryOp::ShiftLeft => SHL,
                        BinaryOp::ShiftRight => SSHR,
                        _ => USHR,
                    };
                    let vector = self.float(vector);
                    self.on_lanes(form, lane, &[vector, count.into()])
                }
                _ => {
                    // A shift reads only the lowest byte of each lane's count.
                    let counts = self.splat(count, Type::I8);
                    self.shift_lanes(op, lane, vector, counts)
                }
            },
            VectorOp::Compare(condition, left, right) => self.compare_lanes(condition, lane, left, right),
            VectorOp::Splat(scalar) => self.splat(scalar, lane),
            VectorOp::Extract { vector, index: 0 } if lane.is_float() => self.register(vector),
            VectorOp::Extract { vector, index } => {
                let sources = [self.float(vector), i64::from(index).into()];
                match lane.is_float() {
                    true => self.on_lanes(DUP_LANE, lane, &sources),
                    false => self.convert(UMOV, one_lane(lane), lane.widened(), &sources),
                }
            }
            VectorOp::Insert { vector, index, scalar } => {
                let vector = self.register(vector);
                let scalar = Source::of(self.register(scalar), lane);
                self.insert(vector, lane, index, scalar, 0)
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
    fn on_lanes(&mut self, form: &'static Form, lane: Type, sources: &[Source]) -> VReg {
        self.convert(form, arrangement(lane), Type::V128, sources)
    }

    /// A negative count shifts to the right.
    fn shift_lanes(&mut self, op: BinaryOp, lane: Type, vector: Value, mut counts: VReg) -> VReg {
        if op != BinaryOp::ShiftLeft {
            counts = self.on_lanes(NEG_VECTOR, Type::I8, &[Source::Vector(counts)]);
        }
        let vector = self.float(vector);
        self.on_lanes(if op == BinaryOp::ShiftRight { SSHL } else { USHL }, lane, &[vector, Source::Vector(counts)])
    }

    fn compare_lanes(&mut self, condition: Condition, lane: Type, left: Value, right: Value) -> VReg {
        let form = match (condition, lane.is_float()) {
            (Condition::NotEqual, _) => {
                let equal = self.compare_lanes(Condition::Equal, lane, left, right);
                return self.on_lanes(MVN_VECTOR, Type::I8, &[Source::Vector(equal)]);
            }
            (Condition::Equal, false) => CMEQ,
            (Condition::Greater, false) => CMGT,
            (Condition::GreaterEqual, false) => CMGE,
            (Condition::Above, _) => CMHI,
            (Condition::AboveEqual, _) => CMHS,
            (Condition::Equal, true) => FCMEQ,
            (Condition::Greater, true) => FCMGT,
            (Condition::GreaterEqual, true) => FCMGE,
            _ => return self.compare_lanes(condition.swapped(), lane, right, left),
        };
        let sources = [self.float(left), self.float(right)];
        self.on_lanes(form, lane, &sources)
    }

    fn splat(&mut self, scalar: Value, lane: Type) -> VReg {
        let form = match lane {
            Type::F32 | Type::F64 => DUP_LANE,
            Type::I64 => DUP_X,
            _ => DUP_W,
        };
        let scalar = Source::of(self.register(scalar), lane);
        self.on_lanes(form, lane, &[scalar])
    }

    /// Replaces lane `to` by a general register, or by lane `from` of a vector register.
    fn insert(&mut self, vector: VReg, lane: Type, to: u8, source: Source, from: u8) -> VReg {
        let form = if matches!(source, Source::Vector(_)) { INS_LANE } else { INS_GENERAL };
        let position = self.read(vector, self.registers.vector);
        let source = self.field(source);
        let (result, target) = self.define(Role::TiedDef(position), Type::V128);
        let fields = [target, Field::Fixed(to.into()), source, Field::Fixed(from.into())];
        self.push(Instruction::Plain { form, shape: one_lane(lane), fields });
        result
    }

    fn shuffle(&mut self, left: VReg, right: VReg, picks: Picks) -> VReg {
        let source = |pick: u8| if pick < 4 { left } else { right };
        // With one register on both sides, a lane is the same from either.
        let is_same = |pick: u8, other: u8| source(pick) == source(other) && pick % 4 == other % 4;
        let matches = |pattern: Picks| std::iter::zip(picks, pattern).all(|(pick, other)| is_same(pick, other));
        let both = [Source::Vector(left), Source::Vector(right)];
        let first = picks[0];
        if matches([first; 4]) {
            return self.convert(
                DUP_LANE,
                S4,
                Type::V128,
                &[Source::Vector(source(first)), i64::from(first % 4).into()],
            );
        }
        if let Some(&(_, form)) = PERMUTATIONS.iter().find(|&&(pattern, _)| matches(pattern)) {
            return self.convert(form, S4, Type::V128, &both);
        }
        if matches([0, 1, 2, 3].map(|step| (first + step) % 8)) {
            let [start, rest] = [first, first ^ 4].map(|pick| Source::Vector(source(pick)));
            return self.convert(EXT, B16, Type::V128, &[start, rest, i64::from(first % 4 * 4).into()]);
        }
        let is_in_place = |side: u8, index: u8| is_same(picks[usize::from(index)], side + index);
        let kept = |side: u8| (0..4).filter(|&index| is_in_place(side, index)).count();
        let side = if kept(0) >= kept(4) { 0 } else { 4 };
        (0..4).filter(|&index| !is_in_place(side, index)).fold(source(side), |vector, index| {
            let pick = picks[usize::from(index)];
            self.insert(vector, Type::I32, index, Source::Vector(source(pick)), pick % 4)
        })
    }
}
