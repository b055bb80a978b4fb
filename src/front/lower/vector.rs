//! Operators on whole vectors. A vector of more than 16 bytes is worked on in pieces of that size.

use smallvec::{SmallVec, smallvec};

use super::{Builder, NO_VALUE};
use crate::front::token::Operator;
use crate::front::tree::{ExprId, ExprKind, Lanewise};
use crate::ir::vector::{self, VECTOR_SIZE, VectorOp};
use crate::ir::{Access, Address, Base, Op, Sign, Type, Value};

/// The `V128`s that make up a vector.
type Pieces = SmallVec<[Value; 2]>;

impl Builder<'_> {
    /// Puts the result in the operation's slot.
    pub(super) fn lanewise_object(&mut self, expr: ExprId, operation: Lanewise) -> Address {
        let start = Base::Slot(operation.slot).into();
        for (index, piece) in self.lanewise(expr, operation).into_iter().enumerate() {
            let to = self.piece_at(start, index);
            self.store(to, piece, Access::plain(Type::V128));
        }
        start
    }

    fn lanewise(&mut self, expr: ExprId, Lanewise { operator, lane, left, right, slot }: Lanewise) -> Pieces {
        let count = (self.out.slots[slot].size / u64::from(VECTOR_SIZE)) as usize;
        let has_one_count = matches!(operator, Operator::Arithmetic(op) if op.is_shift()) && self.is_scalar(right);
        let left = self.pieces(left, lane, count);
        let right = if has_one_count { smallvec![self.value(right); count] } else { self.pieces(right, lane, count) };
        self.loc = self.body.exprs[expr].loc;
        let apply = |(left, right)| {
            let op = match operator {
                Operator::Arithmetic(op) if has_one_count => VectorOp::Shift(op, left, right),
                Operator::Arithmetic(op) => VectorOp::Binary(op, left, right),
                Operator::Comparison(condition) => VectorOp::Compare(condition, left, right),
            };
            self.emit(Op::Vector(lane, op), Type::V128)
        };
        std::iter::zip(left, right).map(apply).collect()
    }

    /// Those of a vector, or of one that has a scalar in every lane.
    fn pieces(&mut self, operand: ExprId, lane: Type, count: usize) -> Pieces {
        match self.body.exprs[operand].kind {
            ExprKind::Lanewise(operation) => {
                self.descend(operand, smallvec![NO_VALUE; count], |this| this.lanewise(operand, operation))
            }
            ExprKind::Constant(bits) => smallvec![self.constant(vector::splat(bits.get(), lane), Type::V128); count],
            _ if self.is_scalar(operand) => {
                let scalar = self.value(operand);
                smallvec![self.emit(Op::Vector(lane, VectorOp::Splat(scalar)), Type::V128); count]
            }
            _ => {
                let object = self.side(operand);
                let load = |index| {
                    let from = self.piece_at(object.address, index);
                    self.load(from, object.access(Type::V128), Sign::Unsigned)
                };
                (0..count).map(load).collect()
            }
        }
    }

    fn piece_at(&mut self, start: Address, index: usize) -> Address {
        self.displaced(start, index as i64 * i64::from(VECTOR_SIZE))
    }

    fn is_scalar(&self, expr: ExprId) -> bool {
        self.body.exprs[expr].ty.class().is_scalar()
    }
}
