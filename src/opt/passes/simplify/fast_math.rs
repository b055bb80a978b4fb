//! The part of `simplify` that uses what `-ffast-math` and its parts permit.

use super::Simplifier;
use crate::ir::BinaryOp::{self, Add, Div, Mul, Sub};
use crate::ir::constant::{self, Bits};
use crate::ir::{Condition, Op, Requests, Sign, Type, UnaryOp, Value};

impl Simplifier<'_> {
    fn permits(&self, permissions: Requests) -> bool {
        let requests = self.graph.function.requests;
        requests.contains(permissions) && !requests.contains(Requests::FLOAT_ENVIRONMENT)
    }

    /// Whether a float is a constant that equals this number. Both zeros equal 0.
    pub fn equals(&self, value: Value, number: i32) -> bool {
        let ty = self.graph[value].ty;
        self.graph.bits(value).is_some_and(|bits| constant::compare(Condition::Equal, ty, bits, float(number, ty)))
    }

    /// `None` unless the result is a normal number.
    fn combined(&mut self, op: BinaryOp, left: Bits, right: Bits, ty: Type) -> Option<Value> {
        let (bits, _) = constant::float_binary(op, ty, left, right);
        constant::is_normal(ty, bits).then(|| self.graph.constant(bits, ty))
    }

    pub fn fast_binary(&mut self, op: BinaryOp, left: Value, right: Value, ty: Type) -> Option<Value> {
        if !self.graph.function.requests.intersects(Requests::UNSAFE_MATH | Requests::FINITE_MATH) {
            return None;
        }
        let is_finite = self.permits(Requests::FINITE_MATH);
        let ignores_signs = self.permits(Requests::NO_SIGNED_ZEROS);
        Some(match (op, self.graph.bits(left), self.graph.bits(right)) {
            (Add | Mul, Some(_), None) => self.apply(op, right, left),
            (Add | Sub, ..) if ignores_signs && self.equals(right, 0) => left,
            (Sub, ..) if ignores_signs && self.equals(left, 0) => self.make(Op::Unary(UnaryOp::Negate, right), ty),
            (Sub, ..) if is_finite && left == right => self.graph.constant(0, ty),
            (Mul, ..) if is_finite && ignores_signs && self.equals(right, 0) => right,
            (Mul, ..) if is_finite && self.equals(right, 1) => left,
            (Mul, ..) if is_finite && self.equals(right, -1) => self.make(Op::Unary(UnaryOp::Negate, left), ty),
            (Div, None, Some(divisor)) if self.permits(Requests::RECIPROCALS) => {
                let reciprocal = self.combined(Div, float(1, ty), divisor, ty)?;
                self.apply(Mul, left, reciprocal)
            }
            // `(x op a) op b` is `x op (a op b)`.
            (Add | Mul, None, Some(outer))
                if self.permits(Requests::REASSOCIATION)
                    && let Op::Binary(inner_op, operand, inner) = self.graph[left].op
                    && inner_op == op =>
            {
                let both = self.combined(op, self.graph.bits(inner)?, outer, ty)?;
                self.apply(op, operand, both)
            }
            _ => return None,
        })
    }
}

fn float(number: i32, ty: Type) -> Bits {
    constant::convert(number.into(), (Type::I32, Sign::Signed), (ty, Sign::Signed))
}
