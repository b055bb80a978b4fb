//! Arithmetic, comparisons and conversions of floats. Helper routines do all but the sign of an `F128`.

use super::Selector;
use super::condition::{Comparison, Test};
use super::instruction::{Source, ZERO, shape_of};
use crate::codegen::address::{Constant, Memory};
use crate::codegen::memory::{Moves, integer_like};
use crate::codegen::mir::VReg;
use crate::codegen::operations::Floats;
use crate::codegen::operations::Integers;
use crate::codegen::select::Place;
use crate::id::Id;
use crate::ir::{self, BinaryOp, Op, Rounding, Sign, Type, UnaryOp, Value};
use crate::isa::aarch64::register::shapes::{B16, D2};
use crate::isa::aarch64::table::*;
use crate::isa::aarch64::{Condition, Immediate, Shape};

/// For an instruction that has an integer and a float.
pub fn mixed(integer: Type, float: Type) -> Shape {
    Shape::mixed(shape_of(integer).general, shape_of(float).size)
}

impl Floats for Selector<'_> {
    fn floating(&mut self, value: Value) -> Place {
        Place::Register(self.compute_float(self.function.insts[value].op, self.type_of(value)))
    }
}

impl Selector<'_> {
    fn compute_float(&mut self, op: Op, ty: Type) -> VReg {
        let (form, shape, sources) = match op {
            Op::Const(bits) => return self.float_constant(u128::from(bits as u64), ty),
            Op::WideConst(id) => return self.float_constant(self.function.wide_constants[id.index()], ty),
            Op::Bitcast(operand) => {
                let vreg = self.register(operand);
                return self.reinterpret(vreg, ty);
            }
            Op::Binary(op, left, right) => {
                let form = match op {
                    BinaryOp::Add => FADD,
                    BinaryOp::Sub => FSUB,
                    BinaryOp::Mul => FMUL,
                    _ => FDIV,
                };
                (form, shape_of(ty), [self.float(left), self.float(right)])
            }
            Op::Unary(op, operand) if ty == Type::F128 && !self.options.simd => {
                return self.change_sign_in_memory(op, operand);
            }
            Op::Unary(op, operand) if ty == Type::F128 => {
                let sources = [self.float(operand), Source::Vector(self.float_constant(1 << 127, ty))];
                (if op == UnaryOp::Abs { BIC_VECTOR } else { EOR_VECTOR }, B16, sources)
            }
            Op::Unary(op, operand) => {
                let form = match op {
                    UnaryOp::Abs => FABS,
                    UnaryOp::SquareRoot => FSQRT,
                    UnaryOp::Round(Rounding::Down) => FRINTM,
                    UnaryOp::Round(Rounding::Up) => FRINTP,
                    UnaryOp::Round(Rounding::TowardZero) => FRINTZ,
                    UnaryOp::Round(Rounding::Current) => FRINTI,
                    UnaryOp::Round(Rounding::CurrentInexact) => FRINTX,
                    _ => FNEG,
                };
                (form, shape_of(ty), [self.float(operand), ZERO])
            }
            Op::MulAdd(left, right, addend) => {
                let sources = [left, right, addend].map(|operand| self.float(operand));
                return self.compute(FMADD, ty, &sources);
            }
            Op::IntToFloat(operand, sign) => {
                ([SCVTF, UCVTF][sign as usize], mixed(self.type_of(operand), ty), [self.source(operand), ZERO])
            }
            Op::FloatToInt(operand, sign) => {
                ([FCVTZS, FCVTZU][sign as usize], mixed(ty, self.type_of(operand)), [self.float(operand), ZERO])
            }
            Op::FloatToFloat(operand) if self.type_of(operand) == ty => return self.register(operand),
            Op::FloatToFloat(operand) => {
                let form = if ty == Type::F32 { FCVT_TO_S } else { FCVT_TO_D };
                (form, shape_of(self.type_of(operand)), [self.float(operand), ZERO])
            }
            _ => unreachable!("{op:?} is no floating-point operation"),
        };
        self.convert(form, shape, ty, &sources)
    }

    /// Negates an `F128`, or takes its absolute value.
    fn change_sign_in_memory(&mut self, op: UnaryOp, operand: Value) -> VReg {
        let whole = Memory::from(self.scratch());
        let upper = whole.plus(8);
        self.store_value(whole, operand, Type::F128);
        let old = self.load_register(upper, Type::I64, Sign::Unsigned);
        let (form, mask) = if op == UnaryOp::Abs { (AND_NUMBER, i64::MAX) } else { (EOR_NUMBER, i64::MIN) };
        let new = self.compute(form, Type::I64, &[old.into(), mask.into()]);
        self.store_register(upper, new, Type::I64);
        self.load_register(whole, Type::F128, Sign::Unsigned)
    }

    pub(super) fn float_constant(&mut self, bits: u128, ty: Type) -> VReg {
        let double =
            if ty == Type::F32 { f64::from(f32::from_bits(bits as u32)).to_bits() } else { bits as u64 } as i64;
        // An `F64` may be a vector of 8 bytes.
        let is_repeated = self.options.simd && (ty == Type::F64 || ty == Type::V128 && bits.rotate_left(64) == bits);
        match ty {
            _ if bits == 0 && self.options.simd => self.convert(MOVI_BYTES, D2, ty, &[]),
            Type::F32 | Type::F64 if Immediate::Float.holds(double, shape_of(ty)) => {
                self.compute(FMOV_NUMBER, ty, &[double.into()])
            }
            _ if is_repeated && let Some(vreg) = self.repeated_constant(bits as u64, ty) => vreg,
            // Two instructions make its bits.
            Type::F32 | Type::F64 if ty == Type::F32 || bits as u32 == 0 => {
                let bits = self.integer(bits as i64, integer_like(ty));
                self.reinterpret(bits, ty)
            }
            _ => {
                let memory = self.pooled(Constant::Bits(bits, ty), ty.size() as u8);
                self.load_register(memory, ty, Sign::Signed)
            }
        }
    }

    /// Each condition fails if the floats are unordered, except `NE`. Only C's operators then raise an exception.
    pub(super) fn compare_floats(&mut self, condition: ir::Condition, left: Value, right: Value) -> Test {
        use ir::Condition::*;
        let signals = matches!(condition, Less | LessEqual | Greater | GreaterEqual);
        let condition = match condition {
            Equal => Condition::EQ,
            NotEqual => Condition::NE,
            Less | Below => Condition::MI,
            LessEqual | BelowEqual => Condition::LS,
            Greater | Above => Condition::GT,
            GreaterEqual | AboveEqual => Condition::GE,
        };
        let ty = self.type_of(left);
        let left = self.float(left);
        let (forms, right) = if self.constant(right) == Some(0) {
            ([FCMP_ZERO, FCMPE_ZERO], 0.into())
        } else {
            ([FCMP, FCMPE], self.float(right))
        };
        Test { comparison: Comparison::Other(forms[usize::from(signals)], [left, right, ZERO]), ty, condition }
    }
}
