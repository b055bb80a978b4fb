//! The typing rules of the unary, binary and conditional operators (C17 6.5.3, 6.5.5 to 6.5.15).

use super::sanitize::{self, Site};
use super::{Parsed, Sema, emulated, evaluate, primary};
use crate::diag::{self, Loc, Warning};
use crate::front::lint;
use crate::front::token::Kind;
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::{BitField, Class, Container, Emulated, Length, Qualifiers, Type};
use crate::ir::UnaryOp;
use crate::ir::constant::Bits;

impl Sema<'_> {
    /// `+`, `-`, `~` or `!`
    pub fn unary_operator(&mut self, operator: Kind, operand: ExprId, loc: Loc) -> Parsed<ExprId> {
        if operator == Kind::Bang {
            let condition = self.condition(operand)?;
            return Ok(self.against_zero(Kind::EqualEqual, condition, loc));
        }
        let value = self.rvalue(operand)?;
        let ty = self.ty(value);
        let value = self.promote(value);
        let is_valid = match ty.class() {
            Class::Complex => true,
            Class::Emulated => operator != Kind::Tilde || self.types.emulated(ty) != Some(Emulated::Float16),
            Class::Vector => operator != Kind::Tilde || self.types.base(ty).class().is_integer(),
            class => class.is_integer() || (class.is_floating() && operator != Kind::Tilde),
        };
        let op = if operator == Kind::Tilde { UnaryOp::Not } else { UnaryOp::Negate };
        match ty.class() {
            _ if !is_valid => {
                let message =
                    format!("unary '{}' cannot be applied to {}", diag::text(operator.spelling()), self.show(ty));
                self.bad_operands(loc, message, &[operand])
            }
            _ if operator == Kind::Plus => Ok(self.not_lvalue(value)),
            Class::Complex => Ok(self.elementwise_unary(op, value, loc)),
            Class::Emulated => Ok(emulated::unary(self, op, value, loc)),
            Class::Vector => Ok(self.vector_unary(op, value, loc)),
            _ if self.types.bit_width(ty).is_some() => {
                let held = self.in_carrier(value);
                let result = self.unary(op, held, loc);
                Ok(self.convert(result, ty))
            }
            _ => {
                let result = self.unary(op, value, loc);
                if ty.class().is_integer() {
                    sanitize::note_site(self, Site::Unary(result));
                }
                Ok(self.in_precision_of(&[value], result))
            }
        }
    }

    /// `& operand`
    pub fn address_operator(&mut self, operand: ExprId, loc: Loc) -> Parsed<ExprId> {
        let operand = primary::unfolded(self, operand);
        let is_register = |slot| !self.function.registers.is_empty() && self.function.registers.contains_key(&slot);
        match self.kind(self.root_of(operand).0) {
            _ if !self.is_lvalue(operand) => {
                self.bad_operands(loc, "'&' needs an lvalue, not just a value".into(), &[operand])
            }
            _ if self.bit_field(operand).is_some() => self.fail(loc, "a bit-field has no address"),
            ExprKind::Local(slot) | ExprKind::Literal { slot, .. } if is_register(slot) => {
                self.fail(loc, "a 'register' variable has no address")
            }
            _ => {
                if sanitize::is_sanitizing(self) {
                    self.function.addressed.push(self.root_of(operand).0);
                }
                Ok(self.address_of(operand, loc))
            }
        }
    }

    /// `* operand`
    pub fn indirection(&mut self, operand: ExprId, loc: Loc) -> Parsed<ExprId> {
        let pointer = self.rvalue(operand)?;
        if self.class(pointer) != Class::Pointer {
            return self.bad_operands(
                loc,
                format!("'*' needs a pointer, not {}", self.show(self.ty(pointer))),
                &[operand],
            );
        }
        let object = self.deref(pointer, loc);
        self.note_access(object, operand);
        Ok(object)
    }

    #[inline]
    fn note_access(&mut self, object: ExprId, pointer: ExprId) {
        self.report(lint::check_dereference(self, object, pointer));
        if self.class(pointer) != Class::Array {
            sanitize::note_site(self, Site::Access(object));
        }
    }

    /// `base [ index ]`
    pub fn subscript(&mut self, base: ExprId, index: ExprId, loc: Loc) -> Parsed<ExprId> {
        let ty = self.ty(base);
        let index = self.rvalue(index)?;
        let index = emulated::as_count(self, index);
        let start = match ty.class() {
            Class::Vector | Class::Array => {
                let pointer = self.types.pointer_to(self.types.base(ty).with(ty.qualifiers()));
                self.address_as(base, pointer, loc)
            }
            _ => self.rvalue(base)?,
        };
        let (pointer, index) = if self.class(index) == Class::Pointer { (index, start) } else { (start, index) };
        if self.class(pointer) != Class::Pointer {
            return self.bad_operands(
                loc,
                format!("{} is no array or pointer, and cannot be subscripted", self.show(ty)),
                &[base],
            );
        }
        if !self.class(index).is_integer() {
            return self.bad_operands(
                loc,
                format!("a subscript is an integer, not {}", self.show(self.ty(index))),
                &[index],
            );
        }
        let is_inside = matches!((self.body.constant(index), self.types.length(ty)), (Some(at @ 0..), Length::Known(length)) if at < length.into());
        let is_checked =
            sanitize::is_sanitizing(self) && ty.is(Class::Array) && !is_inside && sanitize::has_bounds(self, base);
        let index = if is_checked { self.add(ExprKind::Convert(index), self.promoted_type(index), loc) } else { index };
        let element = self.types.base(self.ty(pointer));
        let pointer = self.displace(Kind::Plus, pointer, index, loc)?;
        // An array in a packed struct may be less aligned than its elements' type.
        let limit = if ty.is(Class::Array) { self.alignment_of(base) } else { u32::MAX };
        let element = self.add(ExprKind::Deref { pointer, align: self.types.align(element).min(limit) }, element, loc);
        self.note_access(element, base);
        if is_checked {
            sanitize::note_site(self, Site::Element { element, index, array: ty });
        }
        Ok(element)
    }

    pub fn binary_operator(&mut self, operator: Kind, left: ExprId, right: ExprId, loc: Loc) -> Parsed<ExprId> {
        if matches!(operator, Kind::AndAnd | Kind::OrOr) {
            let left = self.condition(left)?;
            let right = self.condition(right)?;
            return Ok(self.logical(operator, left, right, loc));
        }
        let left = self.rvalue(left)?;
        let right = self.rvalue(right)?;
        let result = match (self.class(left), self.class(right)) {
            (a, b) if a.is_integer() && b.is_integer() => {
                let result = self.real_operator(operator, left, right, loc);
                sanitize::note_site(self, Site::Binary { result, right });
                Some(result)
            }
            (a, b) if a.is_real() && b.is_real() => {
                (!operator.needs_integers()).then(|| self.real_operator(operator, left, right, loc))
            }
            (Class::Pointer, _) | (_, Class::Pointer) => {
                let [left, right] = [left, right].map(|operand| emulated::as_count(self, operand));
                self.pointer_operator(operator, left, right, loc)?
            }
            (Class::Emulated, _) | (_, Class::Emulated) => emulated::binary(self, operator, left, right, loc),
            (Class::Vector, _) | (_, Class::Vector) => self.vector_operator(operator, left, right, loc),
            (a, b) if a.is_arithmetic() && b.is_arithmetic() => self.complex_operator(operator, left, right, loc),
            _ => None,
        };
        let Some(result) = result else {
            let [a, b] = [left, right].map(|operand| self.show(self.ty(operand)));
            let message = format!("'{}' cannot be applied to {a} and {b}", diag::text(operator.spelling()));
            return self.bad_operands(loc, message, &[left, right]);
        };
        self.report(lint::check_operator(self, operator, [left, right], result, loc));
        Ok(result)
    }

    /// Applies an operator after the usual arithmetic conversions.
    pub fn real_operator(&mut self, operator: Kind, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        let (left_type, right_type) = match operator {
            Kind::ShiftLeft | Kind::ShiftRight => (self.promoted_type(left), Type::INT),
            _ => [self.types.common(self.promoted_type(left), self.promoted_type(right)); 2].into(),
        };
        let operands = (self.convert(left, left_type), self.convert(right, right_type));
        if self.types.bit_width(left_type).is_some() {
            return self.bit_int_operator(operator, operands.0, operands.1, loc);
        }
        let result = self.arithmetic(operator, operands.0, operands.1, loc);
        match operator {
            _ if self.class(result) < Class::Long => result,
            Kind::ShiftLeft | Kind::ShiftRight => self.in_precision_of(&[left], result),
            _ => self.in_precision_of(&[left, right], result),
        }
    }

    /// As in gcc, a bit-field that is wider than `int` is a type of its own width, and arithmetic wraps at that.
    fn in_precision_of(&mut self, operands: &[ExprId], result: ExprId) -> ExprId {
        let bits_in = |ty: Type| 8 * self.types.size(ty);
        let precision = |&operand: &ExprId| self.field_width(operand).map_or(bits_in(self.ty(operand)), u64::from);
        let ty = self.ty(result);
        let width = operands.iter().map(precision).fold(0, u64::max);
        if !ty.class().is_integer() || width >= bits_in(ty) || width <= bits_in(Type::INT) {
            return result;
        }
        let mut setup = Vec::new();
        let whole = self.saved(result, &mut setup);
        let field =
            self.part(whole, 0, Some(BitField { shift: 0, width: width as u8, container: Container::None }), ty);
        self.after(setup, field)
    }

    /// `&&` or `||`, on conditions.
    pub fn logical(&mut self, operator: Kind, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        let deciding = operator == Kind::OrOr;
        match self.body.constant(left) {
            Some(bits) if (bits != 0) != deciding => self.boolean(right),
            Some(_) => self.int(deciding, loc),
            _ if deciding => self.add(ExprKind::Or(left, right), Type::INT, loc),
            _ => self.add(ExprKind::And(left, right), Type::INT, loc),
        }
    }

    fn pointer_operator(&mut self, operator: Kind, left: ExprId, right: ExprId, loc: Loc) -> Parsed<Option<ExprId>> {
        let a = self.class(left);
        let b = self.class(right);
        match operator {
            Kind::Plus | Kind::Minus if b.is_integer() => self.displace(operator, left, right, loc).map(Some),
            Kind::Plus if a.is_integer() => self.displace(operator, right, left, loc).map(Some),
            Kind::Minus if a == b && self.pointees_agree(left, right) => self.distance(left, right, loc).map(Some),
            _ if operator.is_comparison() && a.is_integer_or_pointer() && b.is_integer_or_pointer() => {
                let is_void = |pointer| self.types.base(self.ty(pointer)).is(Class::Void);
                let (pointer, other) = if a == Class::Pointer { (left, right) } else { (right, left) };
                if a != b && !self.is_null_pointer_constant(other) {
                    self.warn(Warning::Violation, loc, "a pointer is compared with an integer");
                    self.label_types(&[left, right]);
                } else if a == b && !is_void(left) && !is_void(right) && !self.pointees_agree(left, right) {
                    self.warn(Warning::Violation, loc, "pointers of different types are compared without a cast");
                    self.label_types(&[left, right]);
                }
                let other = if a == b { other } else { self.convert(other, self.ty(pointer)) };
                let (left, right) = if a == Class::Pointer { (pointer, other) } else { (other, pointer) };
                Ok(Some(self.arithmetic(operator, left, right, loc)))
            }
            _ => Ok(None),
        }
    }

    fn pointees_agree(&self, a: ExprId, b: ExprId) -> bool {
        self.types.compatible_unqualified(self.types.base(self.ty(a)), self.types.base(self.ty(b)))
    }

    /// The size of what a pointer points to, as a `ptrdiff_t`.
    fn stride(&mut self, pointer: ExprId, loc: Loc) -> Parsed<ExprId> {
        let pointee = self.types.base(self.ty(pointer));
        match pointee.class() {
            _ if self.types.is_complete(pointee) => {}
            Class::Void | Class::Function => {
                self.warn_of_extension(Warning::PointerArithmetic, loc, "sizes of 'void' and of functions")
            }
            _ => {
                return Err(self.incomplete(loc, "arithmetic on a pointer to", pointee));
            }
        }
        let size = self.size_of(pointee, loc);
        Ok(self.convert(size, self.ptrdiff_t()))
    }

    /// Multiplies or divides by a stride, which divides exactly.
    fn scale(&mut self, operator: Kind, value: ExprId, stride: ExprId, loc: Loc) -> ExprId {
        match self.body.constant(stride) {
            Some(1) => value,
            Some(size) if size.count_ones() == 1 => {
                let count = self.int(size.ilog2(), loc);
                self.arithmetic(
                    if operator == Kind::Star { Kind::ShiftLeft } else { Kind::ShiftRight },
                    value,
                    count,
                    loc,
                )
            }
            _ => self.arithmetic(operator, value, stride, loc),
        }
    }

    /// `pointer + count` or `pointer - count`
    fn displace(&mut self, operator: Kind, pointer: ExprId, count: ExprId, loc: Loc) -> Parsed<ExprId> {
        let count = self.convert(count, self.ptrdiff_t());
        let stride = self.stride(pointer, loc)?;
        let offset = self.scale(Kind::Star, count, stride, loc);
        Ok(self.arithmetic(operator, pointer, offset, loc))
    }

    /// `left - right`, for pointers.
    fn distance(&mut self, left: ExprId, right: ExprId, loc: Loc) -> Parsed<ExprId> {
        let ty = self.ptrdiff_t();
        let stride = self.stride(left, loc)?;
        let bytes = match evaluate::static_distance(self, left, right) {
            Some(bytes) => self.constant(Bits::from(bytes), ty, loc),
            None => {
                let left = self.convert(left, ty);
                let right = self.convert(right, ty);
                self.arithmetic(Kind::Minus, left, right, loc)
            }
        };
        Ok(self.scale(Kind::Slash, bytes, stride, loc))
    }

    /// `condition ? then : otherwise`, where the condition has been checked.
    pub fn conditional(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId, loc: Loc) -> Parsed<ExprId> {
        let then = self.rvalue(then)?;
        let otherwise = self.rvalue(otherwise)?;
        let ty = self.conditional_type(then, otherwise, loc)?;
        let then = self.convert(then, ty);
        let otherwise = self.convert(otherwise, ty);
        let chosen = match self.body.constant(condition) {
            Some(0) => otherwise,
            Some(_) => then,
            None if ty.is(Class::Vector) => return Ok(self.choose_vector(condition, [then, otherwise], ty, loc)),
            None => return Ok(self.add(ExprKind::Conditional { condition, then, otherwise }, ty, loc)),
        };
        self.note_computed_pointer(chosen);
        // The result is no bit-field, and must not be promoted as one.
        Ok(if self.field_width(chosen).is_some() { self.change_scalar(chosen, ty) } else { self.not_lvalue(chosen) })
    }

    fn conditional_type(&mut self, then: ExprId, otherwise: ExprId, loc: Loc) -> Parsed<Type> {
        let a = self.promoted_type(then);
        let b = self.promoted_type(otherwise);
        Ok(match (a.class(), b.class()) {
            (x, y) if x.is_real() && y.is_real() => self.types.common(a, b),
            (Class::Emulated, _) | (_, Class::Emulated) if let Some(common) = emulated::common_type(self, a, b) => {
                common
            }
            (x, y) if x.is_arithmetic() && y.is_arithmetic() && x.max(y) == Class::Complex => self.common_complex(a, b),
            (Class::Void, _) | (_, Class::Void) => Type::VOID,
            (_, Class::Pointer) if self.types.same(a, Type::NULLPTR) => b,
            (Class::Pointer, _) if self.types.same(b, Type::NULLPTR) => a,
            (Class::Pointer, _) if self.is_null_pointer_constant(otherwise) => a,
            (_, Class::Pointer) if self.is_null_pointer_constant(then) => b,
            (Class::Pointer, Class::Pointer) => self.common_pointer(a, b, loc),
            (x, y) if x.is_integer_or_pointer() && y.is_integer_or_pointer() => {
                self.warn(Warning::Violation, loc, "'?:' chooses between a pointer and an integer");
                self.label_types(&[then, otherwise]);
                if x == Class::Pointer { a } else { b }
            }
            _ if self.types.compatible(a, b) => a,
            _ => {
                let message = format!("'?:' cannot choose between {} and {}", self.show(a), self.show(b));
                return self.bad_operands(loc, message, &[then, otherwise]);
            }
        })
    }

    fn common_pointer(&mut self, a: Type, b: Type, loc: Loc) -> Type {
        let x = self.types.base(a);
        let y = self.types.base(b);
        let qualifiers = self.types.innermost(x).qualifiers() | self.types.innermost(y).qualifiers();
        let pointee = if x.is(Class::Void) || y.is(Class::Void) {
            Type::VOID.with(qualifiers - Qualifiers::ATOMIC)
        } else if self.types.compatible_unqualified(x, y) {
            let composite = self.types.composite(x.unqualified(), y.unqualified());
            self.types.qualify(composite, qualifiers)
        } else {
            self.warn(
                Warning::Violation,
                loc,
                format!("'?:' chooses between pointers of different types, {} and {}", self.show(a), self.show(b)),
            );
            Type::VOID
        };
        self.types.pointer_to(pointee)
    }
}
