//! The functions of `<math.h>`: of constants, and in the cases that arithmetic can do.

use super::folder::{Folder, Need};
use super::routine::Math;
use crate::ir::constant::{self, Bits};
use crate::ir::library::{Accuracy, MathFunction};
use crate::ir::{BinaryOp, Condition, Op, Requests, Sign, Type, Value};
use crate::opt::Goal;
use crate::target::FloatSelects;

/// Under `-ffast-math`, whole powers up to this one are multiplied out.
const LARGEST_POWER: u32 = 32;

impl Folder<'_> {
    pub fn math(&mut self, kind: Math, function: MathFunction, arguments: &[Value], need: Need) -> Option<Value> {
        if self.has(Requests::FLOAT_ENVIRONMENT) {
            return None;
        }
        let ty = self.graph[self.original].ty;
        let types: Vec<_> = arguments.iter().map(|&argument| self.graph[argument].ty).collect();
        if !function.has_types(&types, ty) {
            return None;
        }
        let constants = arguments.iter().map(|&it| Some((self.graph.bits(it)?, self.graph[it].ty)));
        if let Some(bits) = constants
            .collect::<Option<Vec<_>>>()
            .and_then(|known| function.evaluate(&known, ty, Accuracy::CorrectlyRounded))
        {
            return Some(self.graph.constant(bits, ty));
        }
        match (kind, arguments) {
            (Math::Pow, &[base, exponent]) => self.power(base, self.graph.bits(exponent)?, ty),
            (Math::Fmin, &[left, right]) => self.extremum(Condition::Less, left, right, ty),
            (Math::Fmax, &[left, right]) => self.extremum(Condition::Greater, left, right, ty),
            (Math::Rounds(for_float), &[operand]) => self.in_float(for_float, operand),
            // A `double` has enough bits that rounding its root once more does no harm.
            (Math::Sqrt, &[operand]) if need == Need::Float => self.in_float("sqrtf", operand),
            _ => None,
        }
    }

    /// Calls the function for `float`s, if a `double` was converted from one.
    fn in_float(&mut self, name: &'static str, wide: Value) -> Option<Value> {
        let Op::FloatToFloat(narrow) = self.graph[wide].op else { return None };
        let result = (self.graph[narrow].ty == Type::F32).then(|| self.add_call(name, &[narrow], Type::F32))??;
        Some(self.push(Op::FloatToFloat(result), Type::F64))
    }

    fn has(&self, requests: Requests) -> bool {
        self.graph.function.requests.contains(requests)
    }

    /// With the exponents from -1 to 2, one operation gives the correctly rounded power.
    fn power(&mut self, base: Value, exponent: Bits, ty: Type) -> Option<Value> {
        let float = |number: i32| constant::convert(number.into(), (Type::I32, Sign::Signed), (ty, Sign::Signed));
        let (half, _) = constant::float_binary(BinaryOp::Div, ty, float(1), float(2));
        // `pow` differs from `sqrt` at -0 and at minus infinity.
        if exponent == half && self.has(Requests::FINITE_MATH | Requests::NO_SIGNED_ZEROS) && ty.size() <= 8 {
            return self.add_call(if ty == Type::F32 { "sqrtf" } else { "sqrt" }, &[base], ty);
        }
        let whole = constant::convert(exponent, (ty, Sign::Signed), (Type::I32, Sign::Signed)) as i32;
        let may_round_often = self.has(Requests::REASSOCIATION) && self.context.options.goal > Goal::Size;
        let is_short = (-1..=2).contains(&whole) || (may_round_often && whole.unsigned_abs() <= LARGEST_POWER);
        if float(whole) != exponent || !is_short {
            return None;
        }
        let one = self.graph.constant(float(1), ty);
        let Some(highest_bit) = whole.unsigned_abs().checked_ilog2() else { return Some(one) };
        let mut product = base;
        for bit in (0..highest_bit).rev() {
            product = self.push(Op::Binary(BinaryOp::Mul, product, product), ty);
            if whole.unsigned_abs() >> bit & 1 != 0 {
                product = self.push(Op::Binary(BinaryOp::Mul, product, base), ty);
            }
        }
        Some(if whole < 0 { self.push(Op::Binary(BinaryOp::Div, one, product), ty) } else { product })
    }

    /// `fmin` and `fmax` differ from a comparison only for NaNs. C lets them give either of the two zeros.
    fn extremum(&mut self, test: Condition, left: Value, right: Value, ty: Type) -> Option<Value> {
        if !self.has(Requests::FINITE_MATH) || self.context.machine(self.graph).float_selects == FloatSelects::None {
            return None;
        }
        let condition = self.push(Op::Compare(test, left, right), Type::I32);
        Some(self.push(Op::Select(condition, left, right), ty))
    }
}
