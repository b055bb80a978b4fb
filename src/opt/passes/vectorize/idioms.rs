//! Expressions that some processors have one instruction for, which works in narrower lanes than C computes them in.

use super::Outcome;
use super::widen::{Parts, Scalars, Widener};
use crate::ir::vector::Idiom;
use crate::ir::{BinaryOp, Intrinsic, Op, Sign, Type, Value};

impl<S: Scalars> Widener<S> {
    /// Whether an integer comes in lanes of this size, and they hold it whole.
    fn comes_as(&self, value: Value, user: Value, lane: Type, sign: Sign) -> bool {
        let exact = self.exact(&[value], user, Some(sign));
        exact.lane.size() <= lane.size() && exact.lane != self.type_of(value)
    }

    /// `None` if the processor lacks the instruction.
    fn idiom(&mut self, idiom: Idiom, left: Value, right: Value, lane: Type) -> Option<Outcome<Parts>> {
        let vector = self.shape.vector;
        let id = self.support.instruction_for(idiom, vector)?;
        let mut parts = || {
            let left = self.lanes(left, lane)?;
            let right = self.lanes(right, lane)?;
            let apply = |(&left, &right): (&Value, &Value)| {
                let intrinsic = Intrinsic::new(id, vector == Type::V256, &[left, right]).expect("each takes two");
                self.push(Op::Intrinsic(intrinsic), vector, 1)
            };
            Ok(left.iter().zip(&right).map(apply).collect())
        };
        Some(parts())
    }

    /// `(a + b + 1) >> 1` or `a * b >> 16`, with the lanes that hold it whole.
    pub fn shifted_idiom(&mut self, value: Value) -> Option<(Outcome<Parts>, Type, Sign)> {
        let graph = self.graph();
        let Op::Binary(shift, shifted, count) = graph[value].op else { return None };
        let (idiom, left, right, lane, sign) = match (graph[shifted].op, graph.integer(count)?) {
            (Op::Binary(BinaryOp::Add, sum, one), 1)
                if graph.integer(one) == Some(1)
                    && let Op::Binary(BinaryOp::Add, left, right) = graph[sum].op =>
            {
                let are_bytes = [left, right].iter().all(|&it| self.comes_as(it, value, Type::I8, Sign::Unsigned));
                let (idiom, lane) =
                    if are_bytes { (Idiom::AverageOfBytes, Type::I8) } else { (Idiom::AverageOfShorts, Type::I16) };
                (idiom, left, right, lane, Sign::Unsigned)
            }
            (Op::Binary(BinaryOp::Mul, left, right), 16) if shift == BinaryOp::ShiftRight => {
                (Idiom::HighProduct, left, right, Type::I16, Sign::Signed)
            }
            (Op::Binary(BinaryOp::Mul, left, right), 16) => {
                (Idiom::UnsignedHighProduct, left, right, Type::I16, Sign::Unsigned)
            }
            _ => return None,
        };
        if !self.scalars.is_inside(shifted) || ![left, right].iter().all(|&it| self.comes_as(it, value, lane, sign)) {
            return None;
        }
        Some((self.idiom(idiom, left, right, lane)?, lane, sign))
    }

    /// A few vectors in lanes of `term`'s own type, whose lanes add up to the total of all the lanes of `term`.
    pub fn shares_of_sum(&mut self, term: Value, user: Value) -> Option<Outcome<Parts>> {
        let ty = self.type_of(term);
        if !matches!(ty, Type::I32 | Type::I64) || !self.scalars.is_inside(term) {
            return None;
        }
        let comes_as = |value: Value, lane: Type, sign: Sign| {
            // The other lanes of a short vector are added too.
            let adds_no_more = self.fills_vectors(lane) || self.is_followed_by_zeros(value, lane);
            adds_no_more && self.comes_as(value, user, lane, sign)
        };
        let is_byte = |value: Value| comes_as(value, Type::I8, Sign::Unsigned);
        let is_short = |value: Value| ty == Type::I32 && comes_as(value, Type::I16, Sign::Signed);
        let (idiom, left, right, lane) = match self.graph()[term].op {
            Op::Select(condition, then, otherwise)
                if let Some(difference) = self.absolute_of(condition, then, otherwise)
                    && let Op::Binary(BinaryOp::Sub, left, right) = self.graph()[difference].op
                    && is_byte(left)
                    && is_byte(right) =>
            {
                (Idiom::SumOfDifferences, left, right, Type::I8)
            }
            _ if is_byte(term) => (Idiom::SumOfDifferences, term, self.scalars.graph_mut().constant(0, ty), Type::I8),
            Op::Binary(BinaryOp::Mul, left, right) if is_short(left) && is_short(right) => {
                (Idiom::SumOfProducts, left, right, Type::I16)
            }
            _ if is_short(term) => (Idiom::SumOfProducts, term, self.scalars.graph_mut().constant(1, ty), Type::I16),
            _ => return None,
        };
        self.idiom(idiom, left, right, lane)
    }
}
