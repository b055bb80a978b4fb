//! Operations on lanes, in Advanced SIMD.

use super::Selector;
use super::instruction::{Field, Instruction, Source, shape_of};
use crate::codegen::load_store::width;
use crate::codegen::mir::{Role, VReg};
use crate::codegen::operations::Vectors;
use crate::codegen::select::Place;
use crate::ir::vector::{self, Extremum, Half, Origin, Pattern, Permutation, Reduction, VECTOR_SIZE, VectorOp};
use crate::ir::{BinaryOp, Condition, Neon, Op, Rounding, Sign, Type, UnaryOp, Value};
use crate::isa::aarch64::register::shapes::{B16, D2};
use crate::isa::aarch64::simd::*;
use crate::isa::aarch64::{Form, Immediate, Shape};

fn arrangement(lane: Type) -> Shape {
    Shape::vector(lane.size().ilog2() as u8, vector::lane_count(Type::V128, lane))
}

/// For an instruction that widens these lanes from one half of a register, or narrows to them there.
fn half_arrangement(lane: Type, half: Half) -> Shape {
    let count = vector::lane_count(Type::V128, lane);
    Shape::vector(lane.size().ilog2() as u8, if half == Half::Low { count / 2 } else { count })
}

/// For an instruction that names one lane, and perhaps a general register.
fn one_lane(lane: Type) -> Shape {
    shape_of(vector::lane_of_size(lane.size()))
}

impl Vectors for Selector<'_> {
    fn vector(&mut self, _: Value, lane: Type, op: VectorOp) -> Place {
        Place::Register(match op {
            VectorOp::Shift(op, vector, count) => self.shift_all(op, lane, vector, count),
            VectorOp::Binary(BinaryOp::And, other, mask) | VectorOp::Binary(BinaryOp::And, mask, other)
                if let Some(&Op::Vector(_, VectorOp::Unary(UnaryOp::Not, mask))) = self.foldable(mask) =>
            {
                let sources = [self.register(other), self.register(mask)];
                self.on_lanes(BIC_VECTOR, Type::I8, &sources)
            }
            VectorOp::Splat(scalar) if let Some(address) = self.loaded_lane(scalar, lane.size()) => {
                self.convert(LD1R, arrangement(lane), Type::V128, &[address.into()])
            }
            _ => {
                let op = op.map(|operand| self.register(operand));
                self.lane_operation(lane, op)
            }
        })
    }

    fn neon(&mut self, instruction: &Neon, ty: Type) -> Place {
        self.select_neon(instruction, ty)
    }
}

impl Selector<'_> {
    /// One instruction that puts `half` in both halves of a register, if there is any.
    pub(super) fn repeated_constant(&mut self, half: u64, ty: Type) -> Option<VReg> {
        let repeats = |lane: Type| half.rotate_left(8 * lane.size()) == half;
        if Immediate::ByteMask.holds(half as i64, D2) {
            return Some(self.convert(MOVI_BYTES, D2, ty, &[(half as i64).into()]));
        }
        if repeats(Type::I8) {
            return Some(self.convert(MOVI_BYTE, B16, ty, &[i64::from(half as u8).into()]));
        }
        for lane in [Type::I16, Type::I32].into_iter().filter(|&lane| repeats(lane)) {
            for (form, bits) in [(MOVI_SHIFTED, half), (MVNI_SHIFTED, !half)] {
                let bits = (bits >> (64 - width(lane))) as i64;
                let shift = i64::from(bits.trailing_zeros() / 8 * 8);
                if bits >> shift <= 0xff {
                    return Some(self.convert(form, arrangement(lane), ty, &[(bits >> shift).into(), shift.into()]));
                }
            }
        }
        let (lane, double) = match repeats(Type::F32) {
            true => (Type::F32, f64::from(f32::from_bits(half as u32)).to_bits() as i64),
            false => (Type::F64, half as i64),
        };
        let holds = Immediate::LaneFloat.holds(double, arrangement(lane));
        holds.then(|| self.convert(FMOV_LANES, arrangement(lane), ty, &[double.into()]))
    }

    fn lane_operation(&mut self, lane: Type, op: VectorOp<VReg>) -> VReg {
        match op {
            VectorOp::Unary(UnaryOp::Not, vector) => self.on_lanes(MVN_VECTOR, Type::I8, &[vector]),
            VectorOp::Unary(op, vector) => {
                let form = match (op, lane.is_float()) {
                    (UnaryOp::Negate, false) => NEG_VECTOR,
                    (UnaryOp::Negate, true) => FNEG_VECTOR,
                    (UnaryOp::Abs, false) => ABS_VECTOR,
                    (UnaryOp::Abs, true) => FABS_VECTOR,
                    (UnaryOp::Round(Rounding::Down), _) => FRINTM_VECTOR,
                    (UnaryOp::Round(Rounding::Up), _) => FRINTP_VECTOR,
                    (UnaryOp::Round(Rounding::TowardZero), _) => FRINTZ_VECTOR,
                    (UnaryOp::Round(Rounding::Current), _) => FRINTI_VECTOR,
                    (UnaryOp::Round(Rounding::CurrentInexact), _) => FRINTX_VECTOR,
                    _ => FSQRT_VECTOR,
                };
                self.on_lanes(form, lane, &[vector])
            }
            VectorOp::Binary(op, left, right) => self.binary_on_lanes(op, lane, left, right),
            VectorOp::Compare(condition, left, right) => self.compare_lanes(condition, lane, left, right),
            VectorOp::Select { mask, then, otherwise } => self.overwrite(BSL, B16, mask, &[then, otherwise]),
            VectorOp::Extremum(kind, left, right) => self.extremum(kind, lane, left, right),
            VectorOp::MulAdd(left, right, addend) => {
                self.overwrite(FMLA_VECTOR, arrangement(lane), addend, &[left, right])
            }
            VectorOp::Convert { to, vector } => {
                self.on_lanes(if to.is_float() { SCVTF_VECTOR } else { FCVTZS_VECTOR }, lane, &[vector])
            }
            VectorOp::Widen { to, sign, half, vector } => {
                let form = match sign {
                    _ if lane.is_float() => FCVTL,
                    Sign::Signed => SXTL,
                    Sign::Unsigned => UXTL,
                };
                let wide = self.convert(form, half_arrangement(lane, half), Type::V128, &[Source::Vector(vector)]);
                if to.is_float() == lane.is_float() { wide } else { self.on_lanes(SCVTF_VECTOR, to, &[wide]) }
            }
            VectorOp::Narrow { to: Type::F32, low, high } => {
                let [lower, upper] = Half::BOTH.map(|half| half_arrangement(Type::F32, half));
                let low = self.convert(FCVTN, lower, Type::V128, &[Source::Vector(low)]);
                self.overwrite(FCVTN, upper, low, &[high])
            }
            VectorOp::Narrow { to, low, high } if lane.is_float() => {
                let integers = [low, high].map(|vector| self.on_lanes(FCVTZS_VECTOR, lane, &[vector]));
                self.on_lanes(UZP1, to, &integers)
            }
            VectorOp::Narrow { to, low, high } => self.on_lanes(UZP1, to, &[low, high]),
            VectorOp::Splat(scalar) => self.splat(scalar, lane),
            VectorOp::Extract { vector, index } => self.extract(vector, lane, index),
            VectorOp::Insert { vector, index, scalar } => self.insert(vector, lane, index, Source::of(scalar, lane), 0),
            VectorOp::Shuffle { left, right, picks } => {
                self.shuffle(Permutation::new(left, right, picks.pattern()).coarsest())
            }
            VectorOp::Reduce(reduction, vector) => self.reduce(reduction, lane, vector),
            VectorOp::Shift(..) => unreachable!("it needs to see its count's value"),
        }
    }

    fn on_lanes(&mut self, form: &'static Form, lane: Type, vectors: &[VReg]) -> VReg {
        let mut sources = [Source::Fixed(0); 2];
        for (source, &vector) in sources.iter_mut().zip(vectors) {
            *source = Source::Vector(vector);
        }
        self.convert(form, arrangement(lane), Type::V128, &sources)
    }

    /// An instruction that reads its destination too.
    fn overwrite(&mut self, form: &'static Form, shape: Shape, old: VReg, vectors: &[VReg]) -> VReg {
        let position = self.read(old, self.registers.vector);
        let mut fields = [Field::Fixed(0); 4];
        for (field, &vector) in fields[1..].iter_mut().zip(vectors) {
            *field = self.field(Source::Vector(vector));
        }
        let (result, target) = self.define(Role::TiedDef(position), Type::V128);
        fields[0] = target;
        self.push(Instruction::Plain { form, shape, fields });
        result
    }

    fn binary_on_lanes(&mut self, op: BinaryOp, lane: Type, left: VReg, right: VReg) -> VReg {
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
            _ => return self.shift_each(op, lane, left, right),
        };
        self.on_lanes(form, lane, &[left, right])
    }

    fn shift_all(&mut self, op: BinaryOp, lane: Type, vector: Value, count: Value) -> VReg {
        let vector = self.register(vector);
        if let Some(count) = self.constant(count).filter(|count| (1..width(lane)).contains(count)) {
            let form = match op {
                BinaryOp::ShiftLeft => SHL,
                BinaryOp::ShiftRight => SSHR,
                _ => USHR,
            };
            return self.convert(form, arrangement(lane), Type::V128, &[Source::Vector(vector), count.into()]);
        }
        // A shift reads only the lowest byte of each lane's count.
        let count = self.register(count);
        let counts = self.splat(count, Type::I8);
        self.shift_each(op, lane, vector, counts)
    }

    /// A negative count shifts to the right.
    fn shift_each(&mut self, op: BinaryOp, lane: Type, vector: VReg, mut counts: VReg) -> VReg {
        if op != BinaryOp::ShiftLeft {
            counts = self.on_lanes(NEG_VECTOR, Type::I8, &[counts]);
        }
        self.on_lanes(if op == BinaryOp::ShiftRight { SSHL } else { USHL }, lane, &[vector, counts])
    }

    fn compare_lanes(&mut self, condition: Condition, lane: Type, left: VReg, right: VReg) -> VReg {
        let form = match (condition, lane.is_float()) {
            (Condition::NotEqual, _) => {
                let equal = self.compare_lanes(Condition::Equal, lane, left, right);
                return self.on_lanes(MVN_VECTOR, Type::I8, &[equal]);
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
        self.on_lanes(form, lane, &[left, right])
    }

    /// The instructions for floats treat NaNs and zeros otherwise than the IR does.
    fn extremum(&mut self, kind: Extremum, lane: Type, left: VReg, right: VReg) -> VReg {
        if lane.is_float() || lane == Type::I64 {
            let mask = self.compare_lanes(kind.condition(), lane, left, right);
            return self.overwrite(BSL, B16, mask, &[left, right]);
        }
        let form = match kind {
            Extremum::Minimum => SMIN_VECTOR,
            Extremum::Maximum => SMAX_VECTOR,
            Extremum::UnsignedMinimum => UMIN_VECTOR,
            Extremum::UnsignedMaximum => UMAX_VECTOR,
        };
        self.on_lanes(form, lane, &[left, right])
    }

    fn reduce(&mut self, reduction: Reduction, lane: Type, mut vector: VReg) -> VReg {
        let across = match reduction {
            _ if lane == Type::I64 => None,
            Reduction::Binary(op) => (op == BinaryOp::Add).then_some(ADDV),
            Reduction::Extremum(Extremum::Minimum) => Some(SMINV),
            Reduction::Extremum(Extremum::Maximum) => Some(SMAXV),
            Reduction::Extremum(Extremum::UnsignedMinimum) => Some(UMINV),
            Reduction::Extremum(Extremum::UnsignedMaximum) => Some(UMAXV),
        };
        if let Some(form) = across {
            vector = self.on_lanes(form, lane, &[vector]);
        } else {
            for distance in [8, 4, 2, 1].into_iter().take_while(|&distance| distance >= lane.size()) {
                let upper = self.rotate(vector, vector, distance);
                vector = self.lane_operation(lane, reduction.step(vector, upper));
            }
        }
        self.extract(vector, lane, 0)
    }

    fn splat(&mut self, scalar: VReg, lane: Type) -> VReg {
        let form = match lane {
            Type::F32 | Type::F64 => DUP_LANE,
            Type::I64 => DUP_X,
            _ => DUP_W,
        };
        self.convert(form, arrangement(lane), Type::V128, &[Source::of(scalar, lane)])
    }

    fn extract(&mut self, vector: VReg, lane: Type, index: u8) -> VReg {
        if lane.is_integer() {
            return self.convert(
                UMOV,
                one_lane(lane),
                lane.widened(),
                &[Source::Vector(vector), i64::from(index).into()],
            );
        }
        if index == 0 { vector } else { self.repeat_lane(vector, lane, index) }
    }

    fn repeat_lane(&mut self, vector: VReg, lane: Type, index: u8) -> VReg {
        self.convert(DUP_LANE, arrangement(lane), Type::V128, &[Source::Vector(vector), i64::from(index).into()])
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

    /// The bytes of `left` from `first` on, and then those of `right`.
    fn rotate(&mut self, left: VReg, right: VReg, first: u32) -> VReg {
        self.convert(EXT, B16, Type::V128, &[Source::Vector(left), Source::Vector(right), i64::from(first).into()])
    }

    fn shuffle(&mut self, shuffle: Permutation<VReg>) -> VReg {
        let Permutation { left, right, pattern } = shuffle;
        let count = pattern.count();
        let lane = vector::lane_of_size(VECTOR_SIZE / u32::from(count));
        let transposition = |first: u8| (0..count).map(|index| first + index / 2 * 2 + index % 2 * count).collect();
        let single_instructions = [
            (Pattern::interleave(count, Half::Low), ZIP1),
            (Pattern::interleave(count, Half::High), ZIP2),
            (Pattern::every_other(count, 0), UZP1),
            (Pattern::every_other(count, 1), UZP2),
            (transposition(0), TRN1),
            (transposition(1), TRN2),
        ];
        if shuffle.is_identity() {
            left
        } else if pattern.iter().all(|&pick| pick == pattern[0]) {
            self.repeat_lane(left, lane, pattern[0])
        } else if let Some((_, form)) = single_instructions.into_iter().find(|&(pattern, _)| shuffle.is(pattern)) {
            self.on_lanes(form, lane, &[left, right])
        } else if shuffle.is_rotation() {
            self.rotate(left, right, u32::from(pattern[0]) * lane.size())
        } else if shuffle.is(Pattern::reverse(count)) {
            let within_halves = self.on_lanes(REV64_VECTOR, lane, &[left]);
            self.rotate(within_halves, within_halves, 8)
        } else if lane.size() >= 4 {
            self.move_lanes(shuffle, lane)
        } else {
            self.look_up_bytes(shuffle.regrouped(VECTOR_SIZE as u8).expect("no byte is torn"))
        }
    }

    /// Starts from the operand that has more lanes in place, and moves the others in one by one.
    fn move_lanes(&mut self, shuffle: Permutation<VReg>, lane: Type) -> VReg {
        let misplaced = |vector: VReg| {
            (0..).zip(shuffle.origins()).filter(move |&(index, origin)| origin != Origin { vector, index })
        };
        let is_left_nearer = misplaced(shuffle.left).count() <= misplaced(shuffle.right).count();
        let start = if is_left_nearer { shuffle.left } else { shuffle.right };
        let mut result = start;
        for (index, origin) in misplaced(start) {
            result = self.insert(result, lane, index, Source::Vector(origin.vector), origin.index);
        }
        result
    }

    /// For an index that is out of range, `tbl` gives zero and `tbx` keeps what was there.
    fn look_up_bytes(&mut self, bytes: Permutation<VReg>) -> VReg {
        let picks = u128::from_le_bytes(bytes.pattern[..].try_into().expect("there are 16"));
        let indices = self.float_constant(picks, Type::V128);
        let from_left = self.on_lanes(TBL, Type::I8, &[bytes.left, indices]);
        if bytes.has_one_source() {
            return from_left;
        }
        let indices = self.float_constant(picks ^ vector::splat(VECTOR_SIZE.into(), Type::I8) as u128, Type::V128);
        self.overwrite(TBX, B16, from_left, &[bytes.right, indices])
    }
}
