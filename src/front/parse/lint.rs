//! Warnings about expressions and statements that are valid, and probably wrong.
//!
//! A false warning breaks a build with `-Werror`, so each check speaks only where gcc certainly does.

use super::attribute::Marks;
use super::{Parsed, Parser};
use crate::diag::{self, Loc, Warning};
use crate::front::token::{Kind, Token};
use crate::front::tree::{ExprId, ExprKind, SwitchId};
use crate::front::types::{Class, Qualifiers, Type};
use crate::id::Id;
use crate::ir::constant::Bits;
use crate::ir::{BinaryOp, Sign, UnaryOp};

/// How far into an operand a check looks.
const DEEPEST_LOOK: u32 = 8;
/// The most enumerators that one message names.
const MOST_NAMED: usize = 4;

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn lints(&self, warning: Warning) -> bool {
        self.quiet == 0 && self.pp.diag.policy().shows(warning)
    }

    /// Reads code that never runs, or that tc itself wrote. It draws no such warnings and gets no run-time checks.
    #[inline]
    pub(super) fn quietly_if<T>(&mut self, is_quiet: bool, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.quiet += u32::from(is_quiet);
        let result = rule(self);
        self.quiet -= u32::from(is_quiet);
        result
    }

    /// Gives a warning, and underlines the operands with their types.
    #[cold]
    pub(super) fn lint(&mut self, warning: Warning, loc: Loc, message: impl AsRef<str>, operands: &[ExprId]) {
        if self.lints(warning) {
            self.warn(warning, loc, message);
            self.label_types(operands);
        }
    }

    /// Takes the operands before their conversions.
    #[inline]
    pub(super) fn check_integer_operator(
        &mut self,
        operator: Kind,
        [left, right]: [ExprId; 2],
        result: ExprId,
        loc: Loc,
    ) {
        if operator.is_comparison() {
            if self.lints(Warning::SignCompare) {
                self.check_signs(operator, left, right, loc);
            }
        } else if let Some(bits) = self.body.constant(right).filter(|_| self.quiet == 0) {
            self.check_constant_operand(operator, (left, bits), result, loc);
        }
    }

    fn check_constant_operand(&mut self, operator: Kind, (left, right): (ExprId, Bits), result: ExprId, loc: Loc) {
        let (ty, is_shift) = (self.ty(result), matches!(operator, Kind::ShiftLeft | Kind::ShiftRight));
        let width = 8 * Bits::from(self.model.size(ty.class()));
        let known = self.body.constant(left).zip(self.body.constant(result));
        let known = known.filter(|_| self.model.sign(ty.class()) == Sign::Signed && width < 128);
        let (warning, message) = match (operator, known) {
            (Kind::Slash | Kind::Percent, _) if right == 0 => (Warning::DivisionByZero, "division by zero".into()),
            _ if is_shift && right < 0 => (Warning::ShiftCountNegative, format!("the shift count {right} is negative")),
            _ if is_shift && right >= width => (
                Warning::ShiftCountOverflow,
                format!("a shift by {right} is too far for {}, which has {width} bits", self.show(ty)),
            ),
            (Kind::ShiftLeft, Some((left @ 1.., _))) if left << right >> width != 0 => {
                (Warning::ShiftOverflow, format!("the result, {}, does not fit in {}", left << right, self.show(ty)))
            }
            (Kind::Plus | Kind::Minus | Kind::Star, Some((left, wrapped))) => {
                let exact = match operator {
                    Kind::Plus => left + right,
                    Kind::Minus => left - right,
                    _ => left * right,
                };
                if exact == wrapped {
                    return;
                }
                (
                    Warning::Overflow,
                    format!("the result, {exact}, does not fit in {} and becomes {wrapped}", self.show(ty)),
                )
            }
            _ => return,
        };
        self.warn(warning, loc, message);
    }

    /// For an implicit conversion between arithmetic types.
    #[inline]
    pub(super) fn check_constant_conversion(&mut self, value: ExprId, to: Type) {
        let is_narrowed = self.class(value).is_integer() && (Class::Char..self.class(value)).contains(&to.class());
        let fits = |bits: Bits| {
            [Sign::Signed, Sign::Unsigned].iter().any(|&sign| self.model.wrap(bits, to.class().with_sign(sign)) == bits)
        };
        let Some(bits) = self.body.constant(value).filter(|&bits| is_narrowed && !fits(bits)) else { return };
        if self.types.size(to) < self.types.size(self.ty(value)) {
            let message =
                format!("{bits} does not fit in {} and becomes {}", self.show(to), self.model.wrap(bits, to.class()));
            self.lint(Warning::Overflow, self.loc(value), message, &[]);
        }
    }

    fn check_signs(&mut self, operator: Kind, left: ExprId, right: ExprId, loc: Loc) {
        let common = self.types.common(self.promoted_type(left), self.promoted_type(right));
        let is_signed = |value| self.model.sign(self.promoted_type(value).class()) == Sign::Signed;
        let (signed, unsigned) = if is_signed(left) { (left, right) } else { (right, left) };
        let is_equality = matches!(operator, Kind::EqualEqual | Kind::BangEqual);
        // gcc narrows a comparison where it can, and knows which constants are small.
        let is_excused = match self.body.constant(unsigned) {
            Some(bits) => is_equality || bits == 0 || self.class(signed) < Class::Int,
            None => {
                matches!(self.kind(unsigned), ExprKind::Convert(inner) if self.class(inner) < self.class(unsigned).with_sign(Sign::Signed))
            }
        };
        let is_enum = [left, right].iter().any(|&operand| self.types.enum_id(self.ty(operand)).is_some());
        let differ = self.model.sign(common.class()) == Sign::Unsigned && is_signed(signed) && !is_signed(unsigned);
        if differ && !is_excused && !is_enum && self.may_be_negative(signed, DEEPEST_LOOK) {
            let (from, to) = (self.show(self.ty(signed).unqualified()), self.show(common));
            let message = format!("this comparison converts {from} to {to}, which makes a negative value large");
            self.lint(Warning::SignCompare, loc, message, &[left, right]);
        }
    }

    fn may_be_negative(&self, value: ExprId, depth: u32) -> bool {
        let any = |operands: &[ExprId]| depth > 0 && operands.iter().any(|&it| self.may_be_negative(it, depth - 1));
        self.model.sign(self.class(value)) == Sign::Signed
            && match self.kind(value) {
                ExprKind::Constant(bits) => bits.get() < 0,
                ExprKind::Local(_) | ExprKind::Global { .. } => !self.ty(value).has(Qualifiers::CONST),
                ExprKind::Deref { .. } => true,
                ExprKind::Member { base, bits, .. } => {
                    bits.is_none()
                        && (matches!(self.kind(base), ExprKind::Deref { .. }) || !self.ty(value).has(Qualifiers::CONST))
                }
                ExprKind::Convert(operand) => self.class(operand).is_integer() && any(&[operand]),
                ExprKind::Unary(UnaryOp::Negate, operand) => any(&[operand]),
                ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, left, right) if self.body.constant(right).is_some() => {
                    any(&[left])
                }
                _ => false,
            }
    }

    /// For an operand of `outer` that has the operator `inner` and no parentheses.
    #[inline]
    pub(super) fn check_precedence(&mut self, outer: Kind, inner: Token, operand: ExprId) {
        let is_additive = matches!(inner.kind, Kind::Plus | Kind::Minus);
        let is_confusing = match outer {
            Kind::ShiftLeft | Kind::ShiftRight => is_additive,
            Kind::OrOr => inner.kind == Kind::AndAnd,
            Kind::Ampersand | Kind::Caret | Kind::Pipe => {
                is_additive
                    || inner.kind.is_comparison()
                    || inner.kind != outer && matches!(inner.kind, Kind::Ampersand | Kind::Caret)
            }
            _ => outer.is_comparison() && inner.kind.is_comparison(),
        };
        if is_confusing && self.lints(Warning::Parentheses) {
            let [first, second] = [inner.kind, outer].map(|operator| diag::text(operator.spelling()));
            let message = match outer.is_comparison() {
                true => format!("'{second}' compares the 0 or 1 that '{first}' gives; comparisons do not chain"),
                false => format!("'{first}' is applied before '{second}'; add parentheses to say what is meant"),
            };
            self.warn(Warning::Parentheses, inner.loc, message);
            self.underline(operand, "");
        }
    }

    /// For the expression that a statement tests.
    #[inline]
    pub(super) fn check_condition(&mut self, expr: ExprId) {
        if let ExprKind::Assign { target, value } = self.kind(expr)
            && self.function.latest_parenthesized != Some(expr)
            && self.lints(Warning::Parentheses)
        {
            self.warn(Warning::Parentheses, self.loc(expr), "this condition assigns; did you mean '=='?");
            [target, value].into_iter().for_each(|operand| self.underline(operand, ""));
            self.pp.diag.fix(self.loc(expr), 1, "==");
            self.pp.diag.advise("put the assignment in parentheses if it is meant");
        }
    }

    /// For an expression statement.
    #[inline]
    pub(super) fn check_discarded(&mut self, expr: ExprId) {
        let has_no_effect = match self.kind(expr) {
            _ if self.function.statement_expressions > 0 => return,
            ExprKind::Call(call) => {
                if let ExprKind::AddressOf(function) = self.kind(self.body.calls[call].callee)
                    && self.marks_of(function).contains(Marks::RESULT_MATTERS)
                    && self.class(expr) != Class::Void
                {
                    let message =
                        format!("the result of {} is ignored, but must be used", self.name_of(function, "this call"));
                    self.lint(Warning::UnusedResult, self.loc(expr), message, &[]);
                }
                return;
            }
            ExprKind::Compare(..) | ExprKind::Binary(..) => true,
            ExprKind::Local(_) => !self.ty(expr).has(Qualifiers::VOLATILE),
            _ => false,
        };
        if has_no_effect && !self.pp.diag.sources.is_expanded(self.loc(expr)) && self.lints(Warning::UnusedValue) {
            let is_equality = matches!(self.kind(expr), ExprKind::Compare(crate::ir::Condition::Equal, left, _) if self.is_lvalue(left));
            let guess = if is_equality { "; did you mean '='?" } else { "" };
            self.warn(Warning::UnusedValue, self.loc(expr), format!("this value is computed and not used{guess}"));
            self.underline(expr, "");
        }
    }

    pub(super) fn check_returned_pointer(&mut self, mut value: ExprId) {
        let loc = self.loc(value);
        while let ExprKind::Convert(inner) | ExprKind::Binary(BinaryOp::Add, inner, _) = self.kind(value)
            && self.class(inner) == Class::Pointer
        {
            value = inner;
        }
        if let ExprKind::AddressOf(object) = self.kind(value)
            && matches!(self.kind(self.root_of(object).0), ExprKind::Local(slot) if slot.index() >= self.function.first_slot)
            && let Some((name, _)) = self.declaration_of(object).filter(|_| self.lints(Warning::ReturnLocalAddress))
        {
            let message = format!("this returns the address of {}, which ends with the function", self.quote(name));
            self.warn(Warning::ReturnLocalAddress, loc, message);
            self.note_declaration(object);
        }
    }

    /// For a cast between integers and pointers.
    pub(super) fn check_cast(&mut self, value: ExprId, to: Type, loc: Loc) {
        let from = self.ty(value).unqualified();
        let (warning, integer) = match (from.class(), to.class()) {
            (Class::Pointer, Class::Pointer | Class::Bool) => return,
            (Class::Pointer, _) => (Warning::PointerToIntCast, to),
            (_, Class::Pointer)
                if self.is_lvalue(value) && !from.is(Class::Bool) && self.bit_field(value).is_none() =>
            {
                (Warning::IntToPointerCast, from)
            }
            _ => return,
        };
        let is_plain = self.types.enum_id(integer).is_none() && !self.ty(value).has(Qualifiers::CONST);
        if self.types.size(from) != self.types.size(to) && is_plain {
            let message = format!("this casts {} to {}, which has another size", self.show(from), self.show(to));
            self.lint(warning, loc, message, &[value]);
        }
    }

    /// For a `switch` on `value`, whose cases are sorted.
    pub(super) fn check_enumerators(&mut self, value: ExprId, switch: SwitchId, loc: Loc) {
        let (switch, class) = (&self.body.switches[switch], self.promoted_type(value).class());
        let is_checked = switch.default.is_none() && self.body.constant(value).is_none() && self.lints(Warning::Switch);
        let Some(id) = self.types.enum_id(self.ty(value)).filter(|_| is_checked) else { return };
        let is_missing = |bits: Bits| {
            let next = switch.cases.get(switch.cases.partition_point(|case| case.high < bits));
            next.is_none_or(|case| case.low > bits)
        };
        let enumerators = self.types.enums[id].enumerators.iter();
        let missing: Vec<_> =
            enumerators.filter(|it| !it.may_be_unused && is_missing(self.model.wrap(it.value, class))).collect();
        let mut names: Vec<_> = missing.iter().take(MOST_NAMED).map(|it| self.quote(it.name)).collect();
        names.extend((missing.len() > MOST_NAMED).then(|| format!("{} more", missing.len() - MOST_NAMED)));
        if let Some((last, others)) = names.split_last() {
            let list = if others.is_empty() { last.clone() } else { format!("{} and {last}", others.join(", ")) };
            self.lint(Warning::Switch, loc, format!("this 'switch' has no case for {list}"), &[value]);
        }
    }
}
