//! The builtins that compute with integers as if exactly, and tell whether the result fits.

use super::conversion::Purpose;
use super::{Parsed, Sema};
use crate::diag::Loc;
use crate::front::token::{Kind, Operator};
use crate::front::tree::{ExprId, Intrinsic};
use crate::front::types::{Class, Model, Type};
use crate::ir::{self, BinaryOp, Sign, constant};

/// `U` is an unsigned type as wide as any of the three. The exact result is `high` and `low` together.
const SUM_OVERFLOW: &str = "(a, b, p) ({
    U low = (U) a + (U) b; int high = (low < (U) a) - (a < 0) - (b < 0); T r = *p = low;
    (_Bool) ((U) r != low || high != -(r < 0)); })";

const DIFFERENCE_OVERFLOW: &str = "(a, b, p) ({
    U low = (U) a - (U) b; int high = (b < 0) - (a < 0) - ((U) a < (U) b); T r = *p = low;
    (_Bool) ((U) r != low || high != -(r < 0)); })";

const PRODUCT_OVERFLOW: &str = "(a, b, p) ({
    U x = a < 0 ? -(U) a : (U) a, y = b < 0 ? -(U) b : (U) b, low = (U) a * (U) b; T r = *p = low;
    (_Bool) ((x && x * y / x != y) || (U) r != low || (r < 0) != (low && (a < 0) != (b < 0))); })";

/// Where `U` is twice as wide, and so tells all products apart, and apart from all results.
const DOUBLED_PRODUCT_OVERFLOW: &str =
    "(a, b, p) ({ U exact = (U) a * (U) b; T r = *p = exact; (_Bool) ((U) r != exact); })";

fn checked_op(operator: Kind) -> BinaryOp {
    match Operator::new(operator, Sign::Signed) {
        Operator::Arithmetic(op) => op,
        Operator::Comparison(_) => unreachable!("only sums, differences and products are checked"),
    }
}

impl Sema<'_> {
    /// `__builtin_add_overflow(a, b, &result)` and its kin
    pub(super) fn overflow(&mut self, operator: Kind, class: Class, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        let [mut a, mut b, pointer] = self.exactly(arguments, loc)?;
        if class != Class::Void {
            a = self.assignable(a, Type::basic(class), Purpose::Argument(1))?;
            b = self.assignable(b, Type::basic(class), Purpose::Argument(2))?;
        }
        let a = self.rvalue(a)?;
        let b = self.rvalue(b)?;
        let pointer = self.rvalue(pointer)?;
        let types = [self.ty(a), self.ty(b), self.types.base(self.ty(pointer)).unqualified()];
        if self.class(pointer) != Class::Pointer
            || !types.iter().all(|ty| ty.class().is_integer())
            || types[2].is(Class::Bool)
        {
            return self.fail(loc, "this builtin takes two integers and a pointer to an integer");
        }
        if self.is_checked_by_machine(operator, types[2]) && self.fits(a, types[2]) && self.fits(b, types[2]) {
            return self.checked_arithmetic(operator, [a, b], pointer, loc);
        }
        let widest = types.iter().map(|&ty| self.types.size(ty)).fold(self.types.size(Type::INT), u64::max);
        let (text, size) = match operator {
            Kind::Plus => (SUM_OVERFLOW, widest),
            Kind::Minus => (DIFFERENCE_OVERFLOW, widest),
            _ if widest <= self.model.word.size().into() => (DOUBLED_PRODUCT_OVERFLOW, 2 * widest),
            _ => (PRODUCT_OVERFLOW, widest),
        };
        self.template(text, &[("T", types[2]), ("U", self.unsigned_type(size))], &[a, b, pointer], loc)
    }

    fn is_checked_by_machine(&self, operator: Kind, ty: Type) -> bool {
        let machine_type = self.model.machine_type(ty.class());
        let is_register = machine_type == ir::Type::I32 || machine_type == self.model.word;
        let has_operator = operator != Kind::Star || self.options.target.instruction_set().has_multiply;
        is_register && has_operator && self.types.bit_width(ty).is_none()
    }

    /// Whether converting the integer to `ty` is sure to keep its value.
    fn fits(&self, integer: ExprId, ty: Type) -> bool {
        let own = self.ty(integer);
        let own_sign = self.model.sign(own.class());
        let sign = self.model.sign(ty.class());
        match self.body.constant(integer) {
            Some(bits) => self.model.wrap(bits, ty.class()) == bits && (bits >= 0 || own_sign == Sign::Signed),
            None if own_sign == sign => self.types.size(own) <= self.types.size(ty),
            None => own_sign == Sign::Unsigned && self.types.size(own) < self.types.size(ty),
        }
    }

    /// In the type that `pointer` points to.
    fn checked_arithmetic(
        &mut self,
        operator: Kind,
        operands: [ExprId; 2],
        pointer: ExprId,
        loc: Loc,
    ) -> Parsed<ExprId> {
        let ty = self.types.base(self.ty(pointer)).unqualified();
        let mut setup = Vec::new();
        let [left, right] = operands.map(|operand| {
            let converted = self.convert(operand, ty);
            self.saved(converted, &mut setup)
        });
        let pointer = self.saved(pointer, &mut setup);
        let overflows = self.intrinsic(Intrinsic::Overflows(checked_op(operator), left, right), Type::BOOL, loc);
        let overflows = self.saved(overflows, &mut setup);
        let target = self.deref(pointer, loc);
        let wrapped = self.arithmetic(operator, left, right, loc);
        setup.push(self.assignment(target, wrapped, loc)?);
        Ok(self.after(setup, overflows))
    }

    /// A constant if its arguments are: gnulib uses it in static assertions.
    pub(super) fn would_overflow(&mut self, operator: Kind, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        let [a, b, sample] = self.exactly(arguments, loc)?;
        let mut operands = [self.rvalue(a)?, self.rvalue(b)?, self.rvalue(sample)?];
        if let Some(field) = self.bit_field(sample).filter(|_| self.class(sample) != Class::Bool) {
            if field.width > Model::WIDEST_SCALAR_BIT_INT {
                return self.fail(loc, format!("a bit-field here has at most {} bits", Model::WIDEST_SCALAR_BIT_INT));
            }
            let exact_type = self.types.bit_int(field.width, self.model.sign(self.class(sample)));
            operands[2] = self.convert(operands[2], exact_type);
        }
        let class = self.class(operands[2]);
        let is_bit_precise = self.types.bit_width(self.ty(operands[2])).is_some();
        let known = operands.map(|it| {
            let is_small = self.class(it).is_integer() && self.types.size(self.ty(it)) <= 8;
            self.body.constant(it).filter(|_| is_small && class != Class::Bool && !is_bit_precise)
        });
        if let [Some(a), Some(b), Some(_)] = known {
            let ty = self.model.machine_type(class);
            let overflows = constant::overflows(checked_op(operator), ty, self.model.sign(class), a, b);
            return Ok(self.constant(overflows.into(), Type::BOOL, loc));
        }
        let [a, b, sample] = operands;
        let result = self.temporary(self.ty(sample), loc);
        let pointer = self.address_of(result, loc);
        let overflows = self.overflow(operator, Class::Void, &[a, b, pointer], loc)?;
        Ok(self.after(vec![sample], overflows))
    }
}
