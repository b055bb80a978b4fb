//! Compound assignments, increments and atomic updates.

use super::memory::{Place, as_integer};
use super::{Builder, NO_VALUE};
use crate::front::tree::{ExprId, ExprKind, Yields};
use crate::front::types::{Class, Scalar};
use crate::ir::{AtomicOp, BinaryOp, Condition, Op, Sign, Type, UnaryOp, Value};

/// What an object held before an update, and holds after it.
struct Change {
    old: Value,
    new: Value,
}

impl Builder<'_> {
    /// Stores `value` in `target`. Gives the old or the new value, if one is wanted.
    pub(super) fn update(&mut self, target: ExprId, operand: ExprId, value: ExprId, yields: Option<Yields>) -> Value {
        let operand = if self.body.constant(operand).is_some() { NO_VALUE } else { self.value(operand) };
        let place = self.place(target);
        let Change { old, new } = match place.access.ordering {
            Some(_) => self.atomic_update(place, operand, value),
            None => {
                let old = self.read(place);
                let new = self.new_value(value, old, operand);
                self.write(place, new);
                Change { old, new }
            }
        };
        match (yields, place.bits) {
            (Some(Yields::New), Some(bits)) => self.reduce_to_field(new, place, bits.field),
            (Some(Yields::New), None) => new,
            _ => old,
        }
    }

    fn new_value(&mut self, value: ExprId, old: Value, operand: Value) -> Value {
        self.update_old = old;
        self.update_operand = operand;
        self.value(value)
    }

    fn atomic_update(&mut self, place: Place, operand: Value, value: ExprId) -> Change {
        let address = self.address_value(place.address);
        let access = place.access;
        let Some((op, amount)) = self.atomic_operation(value, operand, access.ty) else {
            return self.compare_exchange_loop(place, address, operand, value);
        };
        let old = self.emit(Op::AtomicUpdate { op, address, value: amount, access }, access.ty.widened());
        let old = self.extended(old, access.ty, place.sign);
        Change { old, new: self.new_value(value, old, operand) }
    }

    /// The one instruction that makes `value` of an integer of type `ty`, if there is one, and its operand.
    fn atomic_operation(&mut self, value: ExprId, operand: Value, ty: Type) -> Option<(AtomicOp, Value)> {
        let body = self.body;
        let wanted = Scalar::signed(ty.widened());
        let is_integer =
            |expr: ExprId| body.exprs[expr].ty.class().is_integer_or_pointer() && !body.exprs[expr].ty.is(Class::Bool);
        let unconverted = |mut expr: ExprId| {
            while let ExprKind::Convert(inner) = body.exprs[expr].kind
                && is_integer(expr)
            {
                expr = inner;
            }
            is_integer(expr).then_some(body.exprs[expr].kind)
        };
        let (op, amount, is_negated) = match unconverted(value)? {
            ExprKind::Operand | ExprKind::Constant(_) => (AtomicOp::Exchange, value, false),
            ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), old, amount)
                if matches!(unconverted(old)?, ExprKind::Old) =>
            {
                (AtomicOp::Add, amount, op == BinaryOp::Sub)
            }
            _ => return None,
        };
        let given = self.new_value(amount, NO_VALUE, operand);
        let given = self.resize(given, self.scalar(amount), wanted);
        Some((op, if is_negated { self.emit(Op::Unary(UnaryOp::Negate, given), wanted.ty) } else { given }))
    }

    fn compare_exchange_loop(&mut self, place: Place, address: Value, operand: Value, value: ExprId) -> Change {
        let ty = place.access.ty;
        let access = as_integer(place.access);
        let again = self.new_block();
        let done = self.new_block();
        self.jump(again);
        self.label(again);
        let expected = self.load(place.address, access, Sign::Unsigned);
        let old =
            if ty.is_float() { self.emit(Op::Bitcast(expected), ty) } else { self.extended(expected, ty, place.sign) };
        let new = self.new_value(value, old, operand);
        let bits = if ty.is_float() { self.emit(Op::Bitcast(new), access.ty) } else { new };
        let found = self.emit(Op::CompareExchange { address, expected, new: bits, access }, access.ty.widened());
        let condition = self.emit(Op::Compare(Condition::Equal, found, expected), Type::I32);
        let nonzero = self.target(done);
        self.terminate(Op::Branch { condition, nonzero, zero: again });
        self.label(done);
        Change { old, new }
    }
}
