//! Expressions, for their values or for their effects alone.

use super::memory::Place;
use super::{Builder, NO_VALUE};
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::{Class, Qualifiers, Scalar};
use crate::ir::{BinaryOp, Op, Sign, Type, UnaryOp, Value};

impl Builder<'_> {
    /// The value of a scalar expression.
    #[inline]
    pub(super) fn value(&mut self, expr: ExprId) -> Value {
        match self.body.exprs[expr].kind {
            ExprKind::Constant(bits) => self.constant(bits.get(), self.machine_type(expr).widened()),
            ExprKind::Local(_) | ExprKind::Global { .. } => self.contents(expr),
            _ => self.descend(expr, NO_VALUE, |this| this.computed_value(expr)),
        }
    }

    fn contents(&mut self, object: ExprId) -> Value {
        let place = self.place(object);
        self.read(place)
    }

    fn computed_value(&mut self, expr: ExprId) -> Value {
        let ty = self.machine_type(expr).widened();
        let op = match self.body.exprs[expr].kind {
            ExprKind::Deref { .. } | ExprKind::Member { .. } | ExprKind::Literal { .. } | ExprKind::Atomic { .. } => {
                return self.contents(expr);
            }
            ExprKind::AddressOf(_) => return self.pointer_value(expr),
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, left, right) if self.is_displacement(left, right) => {
                return self.pointer_value(expr);
            }
            ExprKind::Binary(..) => return self.binary_chain(expr),
            ExprKind::Convert(operand) => {
                let value = self.value(operand);
                let from = self.body.exprs[operand].ty.class();
                return self.convert(value, self.model.as_converted(from), self.scalar(expr));
            }
            ExprKind::Unary(op, operand) => Op::Unary(op, self.value(operand)),
            ExprKind::Compare(condition, left, right) => Op::Compare(condition, self.value(left), self.value(right)),
            ExprKind::And(..) | ExprKind::Or(..) => {
                return self.choose(expr, [1, 0], ty, |this, bit| this.constant(bit, ty));
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                return self.choose(condition, [then, otherwise], ty, Self::value);
            }
            ExprKind::Comma(first, last) => {
                self.effect(first);
                return self.value(last);
            }
            ExprKind::Assign { target, value } => {
                let value = self.value(value);
                let place = self.assign(target, value);
                return place.bits.map_or(value, |bits| self.reduce_to_field(value, place, bits.field));
            }
            ExprKind::Update { target, operand, value, yields } => {
                return self.update(target, operand, value, Some(yields));
            }
            ExprKind::Old => return self.update_old,
            ExprKind::Operand => return self.update_operand,
            ExprKind::Call(call) => {
                let result = self.call(call, expr);
                return self.extended(result, self.machine_type(expr), self.sign(expr));
            }
            ExprKind::Intrinsic(intrinsic) => return self.intrinsic(intrinsic, expr),
            ExprKind::Instruction(instruction) => return self.instruction(expr, instruction),
            ExprKind::Avx512(call) => return self.avx512(expr, call),
            ExprKind::Neon(call) => return self.neon_value(expr, call),
            ExprKind::Lanewise(operation) => return self.reduced(expr, operation),
            kind => unreachable!("{kind:?} has no scalar value"),
        };
        self.loc = self.body.exprs[expr].loc;
        self.emit_arithmetic(op, ty)
    }

    #[inline]
    fn assign(&mut self, target: ExprId, value: Value) -> Place {
        if let ExprKind::Local(slot) = self.body.exprs[target].kind {
            // Its new value need not be computed from its old one, and yet `restrict` would count them as one.
            self.out.slots[slot].is_restrict = false;
        }
        let place = self.place(target);
        self.write(place, value);
        place
    }

    /// `pointer + distance` or `pointer - distance`, for the optimiser.
    fn offset(&mut self, op: BinaryOp, pointer: Value, distance: Value) -> Value {
        let word = self.model.word;
        let forward =
            if op == BinaryOp::Add { distance } else { self.emit(Op::Unary(UnaryOp::Negate, distance), word) };
        self.emit(Op::Offset(pointer, forward), word)
    }

    /// Whether a sum is an address and a constant. Inline asm can take that of a symbol as an immediate.
    fn is_displacement(&self, mut left: ExprId, right: ExprId) -> bool {
        while let ExprKind::Convert(inner) = self.body.exprs[left].kind
            && self.machine_type(left) == self.machine_type(inner)
        {
            left = inner;
        }
        matches!(self.body.exprs[left].kind, ExprKind::AddressOf(_)) && self.body.constant(right).is_some()
    }

    fn pointer_value(&mut self, pointer: ExprId) -> Value {
        let address = self.pointee(pointer);
        self.address_value(address)
    }

    /// A binary operator, and those in its left operand. There can be any number of them.
    fn binary_chain(&mut self, expr: ExprId) -> Value {
        let outer = self.chain.len();
        let mut first = expr;
        while let ExprKind::Binary(op, left, right) = self.body.exprs[first].kind
            && !(matches!(op, BinaryOp::Add | BinaryOp::Sub) && first != expr && self.is_displacement(left, right))
        {
            self.chain.push(first);
            first = left;
        }
        // A constant is computed last, and goes to the right if it can, where instructions have room for it.
        let mut result = self.body.constant(first).is_none().then(|| self.value(first));
        while self.chain.len() > outer {
            let link = self.chain.pop().expect("there is one");
            let ExprKind::Binary(op, _, right) = self.body.exprs[link].kind else {
                unreachable!("the chain has no others")
            };
            let right = self.value(right);
            let ty = self.machine_type(link).widened();
            let keeps_object = self.is_optimizing && result.is_some() && self.body.exprs[link].ty.is(Class::Pointer);
            let (left, right) = match result {
                Some(left) => (left, right),
                None if op.commutes() && ty.is_integer() => (right, self.value(first)),
                None => (self.value(first), right),
            };
            self.loc = self.body.exprs[link].loc;
            result = Some(match op {
                BinaryOp::Add | BinaryOp::Sub if keeps_object => self.offset(op, left, right),
                _ => self.emit_arithmetic(Op::Binary(op, left, right), ty),
            });
        }
        result.expect("there is an operator")
    }

    /// Evaluates an expression whose value is not needed.
    pub(super) fn effect(&mut self, expr: ExprId) {
        if self.is_live() {
            self.descend(expr, (), |this| this.computed_effect(expr));
        }
    }

    fn computed_effect(&mut self, expr: ExprId) {
        let node = &self.body.exprs[expr];
        let is_scalar = node.ty.class().is_scalar();
        self.loc = node.loc;
        match node.kind {
            ExprKind::Assign { target, value } => {
                let value = self.value(value);
                self.assign(target, value);
            }
            ExprKind::Update { target, operand, value, .. } => _ = self.update(target, operand, value, None),
            ExprKind::Call(call) => _ = self.call(call, expr),
            ExprKind::Intrinsic(intrinsic) => _ = self.intrinsic(intrinsic, expr),
            ExprKind::Avx512(call) => _ = self.avx512(expr, call),
            ExprKind::Neon(call) if call.slot.is_none() => _ = self.neon_value(expr, call),
            ExprKind::Copy { target, value, size } => _ = self.copy(target, value, size),
            ExprKind::Zero { target, size } => self.zero(target, size),
            ExprKind::Statement(statement) => self.statement(statement),
            ExprKind::Sequence(steps) => {
                for step in self.body.list(steps) {
                    self.effect(step);
                }
            }
            ExprKind::Comma(first, last) => {
                self.effect(first);
                self.effect(last);
            }
            ExprKind::Convert(_) if is_scalar && self.accesses_float_environment() => _ = self.value(expr),
            ExprKind::Convert(operand) => self.effect(operand),
            ExprKind::AddressOf(object) => _ = self.address(object),
            ExprKind::Conditional { condition, then, otherwise } => {
                self.either(condition, [then, otherwise], Self::effect)
            }
            ExprKind::And(first, second) => self.either(first, [Some(second), None], Self::optional_effect),
            ExprKind::Or(first, second) => self.either(first, [None, Some(second)], Self::optional_effect),
            ExprKind::Constant(_) => {}
            ExprKind::Local(_) | ExprKind::Global { .. } if !node.ty.has(Qualifiers::VOLATILE) => {}
            _ if is_scalar => _ = self.value(expr),
            ExprKind::Deref { pointer, .. } if node.ty.is(Class::Void) => self.effect(pointer),
            _ => _ = self.address(expr),
        }
    }

    pub(super) fn optional_effect(&mut self, expr: Option<ExprId>) {
        if let Some(expr) = expr {
            self.effect(expr);
        }
    }

    /// Converts between any two scalar types, given as they are in memory.
    #[inline]
    fn convert(&mut self, value: Value, from: Scalar, to: Scalar) -> Value {
        // A narrow integer is held as an `int`, which has all its values.
        let widened = |Scalar { ty, sign }| if ty == ty.widened() { sign } else { Sign::Signed };
        match (from.ty.is_float(), to.ty.is_float()) {
            (false, false) => self.resize(value, from, to),
            (false, true) => self.emit_arithmetic(Op::IntToFloat(value, widened(from)), to.ty),
            (true, false) => {
                let whole = self.emit_arithmetic(Op::FloatToInt(value, widened(to)), to.ty.widened());
                self.extended(whole, to.ty, to.sign)
            }
            (true, true) if from.ty == to.ty => value,
            (true, true) => self.emit_arithmetic(Op::FloatToFloat(value), to.ty),
        }
    }

    /// Converts between integer types.
    pub(super) fn resize(&mut self, value: Value, from: Scalar, to: Scalar) -> Value {
        let held = from.ty.widened();
        let wanted = to.ty.widened();
        if wanted.size() > held.size() {
            return self.emit(Op::Extend { value, from: held, sign: from.sign }, wanted);
        }
        let low = if wanted == held { value } else { self.emit(Op::Truncate(value), wanted) };
        let loses_sign = from.sign == Sign::Signed && to.sign == Sign::Unsigned;
        let fits = from == to || (from.ty.size() < to.ty.size() && !loses_sign);
        if fits { low } else { self.extended(low, to.ty, to.sign) }
    }

    /// Gives a narrow integer the upper bits that its type calls for.
    #[inline]
    pub(super) fn extended(&mut self, value: Value, ty: Type, sign: Sign) -> Value {
        if ty == ty.widened() { value } else { self.emit(Op::Extend { value, from: ty, sign }, Type::I32) }
    }
}
