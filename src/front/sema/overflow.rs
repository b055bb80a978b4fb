//! The builtins that compute with integers as if exactly, and tell whether the result fits.

use super::conversion::Purpose;
use super::{Parsed, Sema};
use crate::diag::Loc;
use crate::front::token::Kind;
use crate::front::tree::ExprId;
use crate::front::types::{Class, Model, Type};
use crate::ir::Sign;
use crate::ir::constant::Bits;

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

/// Where all three have the same signed type.
const SIGNED_SUM_OVERFLOW: &str = "(a, b, p) ({ T r = *p = (U) a + (U) b; (_Bool) (((r ^ a) & (r ^ b)) < 0); })";
const SIGNED_DIFFERENCE_OVERFLOW: &str = "(a, b, p) ({ T r = *p = (U) a - (U) b; (_Bool) (((a ^ b) & (r ^ a)) < 0); })";

/// Where `U` is twice as wide, and so tells all products apart, and apart from all results.
const DOUBLED_PRODUCT_OVERFLOW: &str =
    "(a, b, p) ({ U exact = (U) a * (U) b; T r = *p = exact; (_Bool) ((U) r != exact); })";

impl Sema<'_> {
    /// `__builtin_add_overflow(a, b, &result)` and its kin
    pub(super) fn overflow(&mut self, operator: Kind, class: Class, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        let [mut a, mut b, pointer] = self.exactly(arguments, loc)?;
        if class != Class::Void {
            a = self.assignable(a, Type::basic(class), Purpose::Argument(1))?;
            b = self.assignable(b, Type::basic(class), Purpose::Argument(2))?;
        }
        let pointer = self.rvalue(pointer)?;
        let types = [self.ty(a), self.ty(b), self.types.base(self.ty(pointer)).unqualified()];
        if self.class(pointer) != Class::Pointer
            || !types.iter().all(|ty| ty.class().is_integer())
            || types[2].is(Class::Bool)
        {
            return self.fail(loc, "this builtin takes two integers and a pointer to an integer");
        }
        let widest = types.iter().map(|&ty| self.types.size(ty)).fold(self.types.size(Type::INT), u64::max);
        let class = types[2].class();
        let is_plain = |&ty: &Type| ty.is(class) && self.types.bit_width(ty).is_none();
        let are_signed_alike = types.iter().all(is_plain) && self.model.sign(class) == Sign::Signed;
        let (text, size) = match operator {
            Kind::Plus => (if are_signed_alike { SIGNED_SUM_OVERFLOW } else { SUM_OVERFLOW }, widest),
            Kind::Minus => (if are_signed_alike { SIGNED_DIFFERENCE_OVERFLOW } else { DIFFERENCE_OVERFLOW }, widest),
            _ if widest <= self.model.word.size().into() => (DOUBLED_PRODUCT_OVERFLOW, 2 * widest),
            _ => (PRODUCT_OVERFLOW, widest),
        };
        self.template(text, &[("T", types[2]), ("U", self.unsigned_type(size))], &[a, b, pointer], loc)
    }

    /// A constant if its arguments are: gnulib uses it in static assertions.
    pub(super) fn would_overflow(&mut self, operator: Kind, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        let [a, b, sample] = self.exactly(arguments, loc)?;
        let mut operands = [self.rvalue(a)?, self.rvalue(b)?, self.rvalue(sample)?];
        if let Some(field) = self.bit_field(sample).filter(|_| self.class(sample) != Class::Bool) {
            if field.width > Model::WIDEST_BIT_INT {
                return self.fail(loc, format!("a bit-field here has at most {} bits", Model::WIDEST_BIT_INT));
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
        let (name, exact): (_, fn(Bits, Bits) -> Option<Bits>) = match operator {
            Kind::Plus => ("add", Bits::checked_add),
            Kind::Minus => ("sub", Bits::checked_sub),
            _ => ("mul", Bits::checked_mul),
        };
        if let [Some(a), Some(b), Some(_)] = known {
            let overflows = exact(a, b).is_none_or(|result| self.model.wrap(result, class) != result);
            return Ok(self.constant(overflows.into(), Type::BOOL, loc));
        }
        let text = format!("(a, b, sample) ({{ T r; __builtin_{name}_overflow(a, b, &r); }})");
        self.template(&text, &[("T", self.ty(operands[2]).unqualified())], &operands, loc)
    }
}
