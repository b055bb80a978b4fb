//! Assignment, compound assignment, increment and decrement (C17 6.5.2.4, 6.5.3.1, 6.5.16).

use super::builtin::atomic;
use super::conversion::Purpose;
use super::gnu::{register, variable_record};
use super::{Parsed, Sema};
use crate::diag::{Loc, Reported};
use crate::front::token::Kind;
use crate::front::tree::{ExprId, ExprKind, Yields};
use crate::front::types::{Class, Qualifiers};

impl Sema<'_> {
    #[inline]
    pub fn check_modifiable(&mut self, target: ExprId, loc: Loc) -> Parsed<()> {
        let ty = self.ty(target);
        match ty.class() {
            _ if !self.is_lvalue(target) => {
                self.bad_operands(loc, "only an lvalue can be assigned to".into(), &[target])
            }
            Class::Array | Class::Function | Class::Void => {
                self.error(loc, format!("something of type {} cannot be assigned to", self.show(ty)));
                self.underline(target, "");
                if ty.is(Class::Array) {
                    let routine = if self.types.base(ty).is(Class::Char) { "strcpy" } else { "memcpy" };
                    self.pp.diag.advise(format!("'{routine}' copies the elements of an array"));
                }
                Err(Reported)
            }
            _ if self.types.is_read_only(ty) => {
                self.error(
                    loc,
                    format!("{} is read-only, since it has type {}", self.name_of(target, "this"), self.show(ty)),
                );
                self.underline(target, "");
                self.note_declaration(target);
                Err(Reported)
            }
            Class::Record if !self.types.is_complete(ty) => self.fail(loc, format!("{} is incomplete", self.show(ty))),
            _ => Ok(()),
        }
    }

    /// `target = value`
    pub fn assignment(&mut self, target: ExprId, value: ExprId, loc: Loc) -> Parsed<ExprId> {
        self.check_modifiable(target, loc)?;
        register::note_assignment(self, target);
        let value = self.assignable(value, self.ty(target), Purpose::Assignment)?;
        if atomic::is_wide(self, self.ty(target)) {
            return atomic::wide_store(self, target, value, loc);
        }
        if self.class(target) == Class::Record && self.has_variable_size(self.ty(target)) {
            return variable_record::assign(self, target, value, loc);
        }
        let store = self.store(target, value, loc);
        register::written_back(self, target, store)
    }

    /// `++` or `--`
    pub fn increment(&mut self, step: Kind, target: ExprId, yields: Yields, loc: Loc) -> Parsed<ExprId> {
        let operator = if step == Kind::PlusPlus { Kind::Plus } else { Kind::Minus };
        let one = self.int(1, loc);
        self.update(operator, target, one, yields, loc)
    }

    /// `target operator= operand`
    pub fn update(
        &mut self,
        operator: Kind,
        target: ExprId,
        operand: ExprId,
        yields: Yields,
        loc: Loc,
    ) -> Parsed<ExprId> {
        self.check_modifiable(target, loc)?;
        register::note_assignment(self, target);
        let ty = self.ty(target);
        let operand = self.rvalue(operand)?;
        if atomic::is_wide(self, ty) || ty.has(Qualifiers::ATOMIC) && !self.class(operand).is_scalar() {
            return atomic::wide_atomic_update(self, operator, target, operand, yields, loc);
        }
        if !ty.class().is_scalar() || !self.class(operand).is_scalar() {
            return self.update_aggregate(operator, target, operand, yields, loc);
        }
        let old = self.add(ExprKind::Old, ty.unqualified(), loc);
        let operand = self.promote(operand);
        let old = self.convert(old, self.promoted_type(target));
        let stand_in = self.stand_in(operand);
        // The signed arithmetic of atomic objects wraps (C17 7.17.7.5).
        let value =
            self.quietly_if(ty.has(Qualifiers::ATOMIC), |this| this.binary_operator(operator, old, stand_in, loc))?;
        let value = self.assignable(value, ty, Purpose::Assignment)?;
        let update = self.add(ExprKind::Update { target, operand, value, yields }, ty.unqualified(), loc);
        register::written_back(self, target, update)
    }

    /// What stands for the operand of an `Update` in its new value.
    pub fn stand_in(&mut self, operand: ExprId) -> ExprId {
        match self.body.constant(operand) {
            Some(_) => operand,
            None => self.add(ExprKind::Operand, self.ty(operand).unqualified(), self.loc(operand)),
        }
    }

    /// An update that involves a complex number or a vector goes through a pointer to the target.
    fn update_aggregate(
        &mut self,
        operator: Kind,
        target: ExprId,
        operand: ExprId,
        yields: Yields,
        loc: Loc,
    ) -> Parsed<ExprId> {
        if self.bit_field(target).is_some() {
            return self.fail(loc, "tc does not support this operation on a bit-field");
        }
        let mut setup = Vec::new();
        let operand = self.saved(operand, &mut setup);
        let address = self.address_of(target, loc);
        let address = self.saved(address, &mut setup);
        let target = self.deref(address, loc);
        let old = self.saved(target, &mut setup);
        let value = self.binary_operator(operator, old, operand, loc)?;
        let new = self.assignment(target, value, loc)?;
        if yields == Yields::New {
            return Ok(self.after(setup, new));
        }
        setup.push(new);
        Ok(self.after(setup, old))
    }
}
