//! Conversions (C17 6.3), casts (6.5.4), and the conversion as if by assignment (6.5.16.1).

use super::builtin::atomic;
use super::{Parsed, Sema, emulated, evaluate};
use crate::diag::{Loc, Reported, Warning};
use crate::front::lint;
use crate::front::token::Kind;
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::Scalar;
use crate::front::types::{Class, Qualifiers, RecordKind, Type};
use crate::ir::{self, Sign, constant};

/// Where a value is converted as if by assignment.
#[derive(Clone, Copy)]
pub enum Purpose {
    Assignment,
    Initialization,
    /// Counted from 1.
    Argument(usize),
    /// The same, with the function that is called.
    ArgumentOf(usize, ExprId),
    Return,
}

impl Purpose {
    fn describe(self, sema: &Sema, from: &str, to: &str) -> String {
        match self {
            Self::Assignment => format!("assigning {from} to {to}"),
            Self::Initialization => format!("initializing {to} with {from}"),
            Self::Argument(number) => format!("passing {from} as argument {number}, which has type {to},"),
            Self::ArgumentOf(number, function) => {
                format!(
                    "passing {from} as argument {number} of {}, which has type {to},",
                    sema.name_of(function, "the function")
                )
            }
            Self::Return => format!("returning {from} from a function that returns {to}"),
        }
    }
}

impl Sema<'_> {
    /// Prepares an expression for use as a value: arrays and functions become pointers (C17 6.3.2.1).
    #[inline(always)]
    pub fn rvalue(&mut self, expr: ExprId) -> Parsed<ExprId> {
        let ty = self.ty(expr);
        let is_plain = ty.class().is_scalar() && !ty.has(Qualifiers::ATOMIC) && !self.is_in_static_initializer;
        if is_plain { Ok(expr) } else { self.unusual_rvalue(expr) }
    }

    fn unusual_rvalue(&mut self, expr: ExprId) -> Parsed<ExprId> {
        let ty = self.ty(expr);
        let loc = self.loc(expr);
        match ty.class() {
            Class::Void => Ok(expr),
            Class::Function => Ok(self.address_of(expr, loc)),
            Class::Array
                if let ExprKind::Local(slot) = self.kind(self.root_of(expr).0)
                    && self.function.registers.contains_key(&slot) =>
            {
                self.fail(loc, "a 'register' array has no address")
            }
            Class::Array => {
                let pointer = self.types.pointer_to(self.types.base(ty));
                Ok(self.address_as(expr, pointer, loc))
            }
            _ if !self.types.is_complete(ty) => Err(self.incomplete(loc, "this has", ty)),
            _ if atomic::is_wide(self, ty) => atomic::wide_load(self, expr),
            _ if self.is_in_static_initializer => Ok(evaluate::known_contents(self, expr).unwrap_or(expr)),
            class if class.is_scalar() => Ok(expr),
            _ if self.types.holds_volatile(ty) && self.is_lvalue(expr) && !self.has_variable_size(ty) => {
                Ok(self.read_volatile(expr))
            }
            _ => Ok(expr),
        }
    }

    /// The width of the bit-field that a value comes from.
    #[inline]
    pub fn field_width(&self, mut value: ExprId) -> Option<u8> {
        while let ExprKind::Assign { target: inner, .. }
        | ExprKind::Update { target: inner, .. }
        | ExprKind::Comma(_, inner) = self.kind(value)
        {
            value = inner;
        }
        self.bit_field(value).map(|bits| bits.width)
    }

    /// The type of a value after the integer promotions (C17 6.3.1.1).
    #[inline]
    pub fn promoted_type(&self, value: ExprId) -> Type {
        let class = self.class(value);
        match self.field_width(value) {
            _ if self.types.bit_width(self.ty(value)).is_some() => self.ty(value).unqualified(),
            Some(..32) => Type::INT,
            Some(32) => Type::basic(Class::Int.with_sign(self.model.sign(class))),
            _ if class.is_integer() => Type::basic(class.max(Class::Int)),
            _ => self.ty(value).unqualified(),
        }
    }

    #[inline]
    pub fn promote(&mut self, value: ExprId) -> ExprId {
        self.convert(value, self.promoted_type(value))
    }

    /// Converts between scalars and complex numbers, or anything to `void` or to its own type.
    #[inline]
    pub fn convert(&mut self, value: ExprId, to: Type) -> ExprId {
        let to = to.unqualified();
        if self.types.same(self.ty(value).unqualified(), to) { value } else { self.change_type(value, to) }
    }

    fn change_type(&mut self, value: ExprId, to: Type) -> ExprId {
        let from = self.class(value);
        let loc = self.loc(value);
        if to.is(Class::Bool) && from != Class::Bool {
            let truth = self.boolean(value);
            return match self.body.constant(truth) {
                Some(bits) => self.constant(bits, to, loc),
                None => self.add(ExprKind::Convert(truth), to, loc),
            };
        }
        if (from == Class::Complex || to.is(Class::Complex)) && !to.is(Class::Void) {
            return self.convert_complex(value, to);
        }
        if (from == Class::Emulated || to.is(Class::Emulated)) && !to.is(Class::Void) {
            return emulated::convert(self, value, to);
        }
        let value = self.in_carrier(value);
        match self.types.bit_width(to) {
            Some(width) => self.convert_to_bit_int(value, to, width),
            None => self.change_scalar(value, to),
        }
    }

    /// Between scalars that each fill their machine type.
    pub fn change_scalar(&mut self, value: ExprId, to: Type) -> ExprId {
        let may_round =
            to.class().is_floating() && !(self.class(value).is_floating() && self.class(value) <= to.class());
        let Some(bits) = self.body.constant(value).filter(|_| to.class().is_scalar()) else {
            return self.add(ExprKind::Convert(value), to, self.loc(value));
        };
        let Scalar { ty: machine, sign } = self.model.as_converted(self.class(value));
        let source = if machine.is_float() { bits } else { constant::wrap(bits, machine, sign) };
        let target = (self.model.machine_type(to.class()), self.model.sign(to.class()));
        if may_round && !self.folds_floats() && !constant::converts_exactly(source, (machine, sign), target.0) {
            return self.add(ExprKind::Convert(value), to, self.loc(value));
        }
        self.constant(constant::convert(source, (machine, sign), target), to, self.loc(value))
    }

    /// An `int` that is 1 unless the scalar or complex `value` is zero.
    pub fn boolean(&mut self, value: ExprId) -> ExprId {
        match self.kind(value) {
            ExprKind::Compare(..) | ExprKind::And(..) | ExprKind::Or(..) => value,
            _ if self.class(value) == Class::Complex => self.complex_truth(value),
            _ if self.class(value) == Class::Emulated => emulated::truth(self, value),
            _ => {
                let value = self.in_carrier(value);
                self.against_zero(Kind::BangEqual, value, self.loc(value))
            }
        }
    }

    /// Checks an expression that is tested against zero, and gives an integer or pointer that a branch can test.
    #[inline]
    pub fn condition(&mut self, expr: ExprId) -> Parsed<ExprId> {
        let value = self.rvalue(expr)?;
        match self.model.machine_type(self.class(value)) {
            ir::Type::Void if !self.class(value).is_arithmetic() => self.bad_operands(
                self.loc(value),
                format!("a scalar is needed here, not {}", self.show(self.ty(value))),
                &[value],
            ),
            ir::Type::I8 | ir::Type::I16 | ir::Type::I32 | ir::Type::I64 if !self.is_constant_needed() => {
                Ok(self.in_carrier(value))
            }
            _ => Ok(self.boolean(value)),
        }
    }

    pub fn is_null_pointer_constant(&self, value: ExprId) -> bool {
        let ty = self.ty(value);
        self.body.constant(value) == Some(0)
            && (ty.class().is_integer() || (ty.is(Class::Pointer) && self.types.base(ty) == Type::VOID))
            && !self.function.computed_nulls.contains(&value)
    }

    /// Notes that a value is no integer cast straight to `void *`, and so no null pointer constant (C17 6.3.2.3).
    pub fn note_computed_pointer(&mut self, value: ExprId) {
        let is_pointer = self.class(value) == Class::Pointer && self.ty(value) != Type::NULLPTR;
        if is_pointer && self.is_null_pointer_constant(value) {
            self.function.computed_nulls.push(value);
        }
    }

    /// `( type-name ) operand`
    pub fn cast(&mut self, operand: ExprId, to: Type, loc: Loc) -> Parsed<ExprId> {
        let value = self.rvalue(operand)?;
        let to = to.unqualified();
        let from = self.ty(value);
        let result = match (from.class(), to.class()) {
            (_, Class::Void) => self.add(ExprKind::Convert(value), to, loc),
            _ if !self.types.is_complete(to) => return self.fail(loc, format!("{} is incomplete", self.show(to))),
            (a, b) if a.is_arithmetic() && b.is_arithmetic() => self.change_type(value, to),
            (a, b) if a.is_integer_or_pointer() && b.is_integer_or_pointer() => {
                self.report(lint::check_cast(self, value, to, loc));
                let result = self.change_type(value, to);
                if a == Class::Pointer {
                    self.note_computed_pointer(result);
                }
                result
            }
            (Class::Record | Class::Vector, _) if self.types.compatible_unqualified(from, to) => value,
            // A product of polynomials is in a vector register already.
            (Class::UnsignedInt128, Class::Vector)
                if matches!(self.kind(value), ExprKind::Neon(_)) && self.types.size(from) == self.types.size(to) =>
            {
                self.add(self.kind(value), to, loc)
            }
            (Class::Vector, other) | (other, Class::Vector)
                if (other == Class::Vector || other.is_integer()) && self.types.size(from) == self.types.size(to) =>
            {
                self.reinterpret(value, to)
            }
            _ if self
                .union_member_for(to, |this, member| this.types.compatible_unqualified(member, from))
                .is_some() =>
            {
                self.extension(loc, "casts to unions");
                self.reinterpret(value, to)
            }
            _ => {
                return self.bad_operands(
                    loc,
                    format!("{} cannot be cast to {}", self.show(from), self.show(to)),
                    &[value],
                );
            }
        };
        Ok(self.not_lvalue(result))
    }

    /// The type of the first member that `fits`, if `ty` is a union.
    fn union_member_for(&self, ty: Type, fits: impl Fn(&Self, Type) -> bool) -> Option<Type> {
        let union = ty.is(Class::Record).then(|| self.types.record(ty)).filter(|it| it.kind == RecordKind::Union)?;
        union.members.iter().map(|member| member.ty).find(|&member| fits(self, member))
    }

    /// An object of type `to` that starts with the bytes of `value`.
    pub(super) fn reinterpret(&mut self, value: ExprId, to: Type) -> ExprId {
        let from = self.ty(value).unqualified();
        let loc = self.loc(value);
        if self.is_in_static_initializer
            && let Some(object) = evaluate::static_copy(self, value, to)
        {
            return object;
        }
        let object = self.temporary(to, loc);
        let start = self.part(object, 0, None, from);
        let setup = self.store(start, value, loc);
        self.after(vec![setup], object)
    }

    /// Converts as if by assignment. A pointer keeps its own type, since no bit of it changes.
    #[inline]
    pub fn assignable(&mut self, expr: ExprId, to: Type, purpose: Purpose) -> Parsed<ExprId> {
        let value = self.rvalue(expr)?;
        if self.types.same(self.ty(value).unqualified(), to.unqualified()) {
            return Ok(value);
        }
        self.convert_for(purpose, value, to.unqualified())
    }

    fn convert_for(&mut self, purpose: Purpose, value: ExprId, to: Type) -> Parsed<ExprId> {
        let from = self.ty(value).unqualified();
        let loc = self.loc(value);
        let mismatch = |this: &mut Self, warning, problem| this.mismatch(purpose, value, to, warning, problem);
        match (from.class(), to.class()) {
            (a, b) if a.is_arithmetic() && b.is_arithmetic() => {
                self.report(lint::check_constant_conversion(self, value, to))
            }
            (Class::Pointer, Class::Bool) => {}
            (Class::Pointer, Class::Pointer)
                if self.segment_behind(from) != self.segment_behind(to) && !self.is_null_pointer_constant(value) =>
            {
                return Err(mismatch(self, None, "changes the address space, which needs a cast"));
            }
            (Class::Pointer, Class::Pointer) => {
                let is_shown = |&(warning, _): &(Warning, _)| warning.is_violation() || self.wants(warning);
                if let Some((warning, problem)) = self.pointer_mismatch(from, to).filter(is_shown) {
                    mismatch(self, Some(warning), problem);
                }
                return Ok(value);
            }
            (_, Class::Pointer) if self.is_null_pointer_constant(value) => {}
            (a, b) if a.is_integer_or_pointer() && b.is_integer_or_pointer() && a != Class::Bool => {
                mismatch(self, Some(Warning::IntConversion), "needs a cast");
            }
            (Class::Record | Class::Vector, _) if self.types.compatible(from, to) => return Ok(value),
            (Class::Vector, Class::Vector) if self.vectors_agree(from, to) => return Ok(self.reinterpret(value, to)),
            (_, Class::Record)
                if matches!(purpose, Purpose::ArgumentOf(..)) && self.types.record(to).is_transparent =>
            {
                let fits = |this: &Self, member: Type| match (from.class(), member.class()) {
                    (_, Class::Pointer) if this.is_null_pointer_constant(value) => true,
                    (Class::Pointer, Class::Pointer) => {
                        this.pointer_mismatch(from, member).is_none_or(|it| it.0 == Warning::PointerSign)
                    }
                    _ => this.types.compatible_unqualified(from, member),
                };
                let Some(member) = self.union_member_for(to, fits) else {
                    return Err(mismatch(self, None, "matches no member of the union"));
                };
                let value = self.convert(value, member);
                return Ok(self.reinterpret(value, to));
            }
            (Class::Void, _) => {
                return self.bad_operands(loc, "this expression is 'void', and has no value".into(), &[value]);
            }
            _ => return Err(mismatch(self, None, "mixes incompatible types")),
        }
        Ok(self.convert(value, to))
    }

    /// Reports a value that does not suit its place: as an error, unless a `warning` is given.
    #[cold]
    fn mismatch(
        &mut self,
        purpose: Purpose,
        value: ExprId,
        to: Type,
        warning: Option<Warning>,
        problem: &str,
    ) -> Reported {
        let loc = self.loc(value);
        let from = self.show(self.ty(value).unqualified());
        let message = format!("{} {problem}", purpose.describe(self, &from, &self.show(to)));
        self.warn_or_fail(warning, loc, message);
        self.underline(value, "");
        self.suggest_indirection(value, to);
        if let Purpose::ArgumentOf(_, function) = purpose {
            self.note_declaration(function);
        }
        Reported
    }

    /// The named address space that a pointer leads into, or that an array is in.
    #[inline]
    pub fn segment_behind(&self, pointer: Type) -> Qualifiers {
        if !matches!(pointer.class(), Class::Pointer | Class::Array) {
            return Qualifiers::empty();
        }
        self.types.innermost(self.types.base(pointer)).qualifiers() & Qualifiers::SEGMENTS
    }

    /// What is wrong with assigning one pointer to another.
    fn pointer_mismatch(&self, from: Type, to: Type) -> Option<(Warning, &'static str)> {
        let from = self.types.base(from);
        let to = self.types.base(to);
        let a = from.class();
        let b = to.class();
        let differ_in_sign = a.is_integer() && b.is_integer() && a.with_sign(Sign::Signed) == b.with_sign(Sign::Signed);
        if a != Class::Void && b != Class::Void && !differ_in_sign && !self.types.compatible_unqualified(from, to) {
            return Some((Warning::IncompatiblePointerTypes, "mixes incompatible pointer types"));
        }
        let lost = from.qualifiers() - self.types.innermost(to).qualifiers() - Qualifiers::ATOMIC;
        match lost {
            // A function has no qualifiers to keep.
            _ if b == Class::Function => None,
            Qualifiers::CONST => Some((Warning::DiscardedQualifiers, "discards the qualifier 'const'")),
            _ if !lost.is_empty() => Some((Warning::DiscardedQualifiers, "discards a qualifier")),
            _ => (differ_in_sign && a != b && a != Class::Bool && b != Class::Bool)
                .then_some((Warning::PointerSign, "changes the signedness of what it points to")),
        }
    }
}
