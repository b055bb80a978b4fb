//! Bit-precise integers (C23 6.2.5) of up to 64 bits. Wider ones are [`emulated`](super::emulated).
//!
//! One is held as the smallest standard integer that fits, and computed as at least an `int`.
//! The psABIs leave the spare bits unspecified, so a value is extended from its width whenever it is used.

use super::{Parsed, Sema};
use crate::diag::Loc;
use crate::front::token::Kind;
use crate::front::tree::ExprId;
use crate::front::types::{Class, Emulated, Model, Precision, Type};
use crate::ir::Sign;
use crate::ir::constant::Bits;

impl Sema<'_> {
    pub fn bit_int_type(&mut self, width: Bits, sign: Sign, loc: Loc) -> Parsed<Type> {
        let narrowest = if sign == Sign::Signed { 2 } else { 1 };
        match u16::try_from(width).ok().filter(|&width| width >= narrowest) {
            Some(width) if width <= Model::WIDEST_SCALAR_BIT_INT.into() => Ok(self.types.bit_int(width as u8, sign)),
            Some(width) => Ok(self.types.emulated_type(Emulated::BitInt(Precision { width, sign }))),
            None => self.fail(loc, format!("this '_BitInt' can have {narrowest} to {} bits", Model::WIDEST_BIT_INT)),
        }
    }

    /// The type in which a bit-precise one is computed.
    fn carrier(&self, ty: Type) -> Type {
        Type::basic(ty.class().max(Class::Int).with_sign(self.model.sign(ty.class())))
    }

    /// Extends the low `width` bits of a value to the rest of its type.
    pub(super) fn extended_from(&mut self, value: ExprId, width: u8) -> ExprId {
        let loc = self.loc(value);
        let spare = self.int(8 * self.types.size(self.ty(value)) - u64::from(width), loc);
        let at_top = self.arithmetic(Kind::ShiftLeft, value, spare, loc);
        self.arithmetic(Kind::ShiftRight, at_top, spare, loc)
    }

    /// The same value in a standard type, if it is bit-precise.
    #[inline]
    pub fn in_carrier(&mut self, value: ExprId) -> ExprId {
        let Some(width) = self.types.bit_width(self.ty(value)) else { return value };
        let held = self.change_scalar(value, self.carrier(self.ty(value)));
        self.extended_from(held, width)
    }

    pub fn convert_to_bit_int(&mut self, value: ExprId, to: Type, width: u8) -> ExprId {
        let held = self.convert(value, self.carrier(to));
        let wrapped = self.extended_from(held, width);
        self.change_scalar(wrapped, to)
    }

    /// Applies an operator to operands whose common type is the bit-precise `ty`.
    pub fn bit_int_operator(&mut self, operator: Kind, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        let ty = self.ty(left);
        let left = self.in_carrier(left);
        let right = self.in_carrier(right);
        let result = self.arithmetic(operator, left, right, loc);
        if operator.is_comparison() { result } else { self.convert(result, ty) }
    }
}
