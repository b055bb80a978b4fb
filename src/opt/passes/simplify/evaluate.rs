//! Constant folding.

use crate::ir::BinaryOp::*;
use crate::ir::constant::{self, Bits};
use crate::ir::{Checked, Op, Sign, Type, Value};
use crate::opt::Context;
use crate::opt::graph::Graph;

/// The result of an operation on constants.
pub fn evaluate(graph: &Graph, context: &Context, op: Op, ty: Type) -> Option<Bits> {
    let read = |value: Value, sign: Sign| match graph[value].ty {
        ty if ty.is_integer() => graph.bits(value).map(|bits| constant::wrap(bits, ty, sign)),
        _ => graph.bits(value),
    };
    let convert =
        |value: Value, sign: Sign| Some(constant::convert(read(value, sign)?, (graph[value].ty, sign), (ty, sign)));
    match op {
        Op::Binary(op, left, right) if ty.is_float() => {
            let (bits, raises) = constant::float_binary(op, ty, graph.bits(left)?, graph.bits(right)?);
            (!raises).then_some(bits)
        }
        Op::Binary(op, left, right) => {
            let sign = if matches!(op, UnsignedDiv | UnsignedRem | UnsignedShiftRight) {
                Sign::Unsigned
            } else {
                Sign::Signed
            };
            constant::binary(op, ty, sign, read(left, sign)?, read(right, sign)?)
        }
        Op::Unary(op, value) => constant::unary(op, ty, Sign::Signed, graph.bits(value)?),
        Op::Compare(condition, left, right) => {
            Some(constant::compare(condition, graph[left].ty, graph.bits(left)?, graph.bits(right)?).into())
        }
        Op::Overflows(Checked { op, sign, left, right }) => {
            Some(constant::overflows(op, graph[left].ty, sign, read(left, sign)?, read(right, sign)?).into())
        }
        Op::MulAdd(left, right, addend) => {
            constant::mul_add(ty, graph.bits(left)?, graph.bits(right)?, graph.bits(addend)?)
        }
        Op::Extend { value, from, sign } => Some(constant::wrap(graph.bits(value)?, from, sign)),
        Op::Truncate(value) | Op::Bitcast(value) => graph.bits(value),
        Op::IntToFloat(value, sign) | Op::FloatToInt(value, sign) => convert(value, sign),
        Op::FloatToFloat(value) => convert(value, Sign::Signed),
        Op::IsConstant(value) => graph.bits(value).map(|_| 1).or(context.is_final.then_some(0)),
        _ => None,
    }
}
