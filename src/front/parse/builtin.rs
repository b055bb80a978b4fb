//! The arguments of builtins, some of which are no ordinary expressions.

use super::Parser;
use crate::diag::{self, Loc};
use crate::front::builtins::atomic::{sync_argument_count, without_size};
use crate::front::builtins::{Builtin, Form};
use crate::front::sema::builtin::{self, atomic, variadic};
use crate::front::sema::{Parsed, attribute, expression};
use crate::front::token::{Kind, Word};
use crate::front::tree::ExprId;

impl Parser<'_, '_> {
    /// `( arguments )`, after the name
    pub(super) fn builtin_call(&mut self, builtin: Builtin, name: Word) -> Parsed<ExprId> {
        if let Builtin::Form(form) = builtin {
            return self.nested(|this| this.parenthesized(|this| this.form(form, name.loc)));
        }
        let mut arguments = self.arguments()?;
        let (stem, size) = without_size(self.sema.pp.names.bytes(name.name));
        if let Some(count) = sync_argument_count(stem) {
            arguments.truncate(count);
        }
        if let Some((pointer, size)) = arguments.first_mut().zip(size) {
            *pointer = atomic::to_integer_of_size(self.sema, *pointer, size)?;
        }
        builtin::call(self.sema, builtin, &arguments, name.loc)
    }

    /// What stands between the parentheses of a builtin that has a grammar of its own
    fn form(&mut self, form: Form, loc: Loc) -> Parsed<ExprId> {
        match form {
            Form::ChooseExpression => {
                let condition = self.integer_constant()? != 0;
                let then = self.quietly_if(!condition, |this| this.after_comma(Self::assignment_expression))?;
                let otherwise = self.quietly_if(condition, |this| this.after_comma(Self::assignment_expression))?;
                Ok(if condition { then } else { otherwise })
            }
            Form::TypesCompatible => {
                let (first, _) = self.type_in_expression()?;
                let (second, _) = self.after_comma(Self::type_in_expression)?;
                Ok(self.sema.int(self.sema.types.compatible_unqualified(first, second), loc))
            }
            Form::ConvertVector => {
                let vector = self.assignment_expression()?;
                let (ty, _) = self.after_comma(Self::type_in_expression)?;
                self.sema.convert_vector(vector, ty, loc)
            }
            Form::CpuIs | Form::CpuSupports => {
                let name = self.narrow_string()?;
                builtin::processor_test(self.sema, form, &diag::text(&name), loc)
            }
            Form::Offset => self.quietly_if(true, |this| this.offset_of(loc)),
            Form::VaArg => self.va_arg(loc),
            Form::HasAttribute => self.has_attribute(loc),
        }
    }

    /// `type-name , attribute` or `assignment-expression , attribute`
    fn has_attribute(&mut self, loc: Loc) -> Parsed<ExprId> {
        let found = self.unevaluated(|this| match this.starts_type_name(this.token) {
            true => this.type_name().map(|ty| Some(attribute::of_type(this.sema, ty))),
            false => this.assignment_expression().map(|subject| attribute::of_expression(this.sema, subject)),
        })?;
        let (name, sought) = self.after_comma(Self::sought_attribute)?;
        match found.and_then(|found| attribute::is_among(self.sema.pp.names.bytes(name.name), &sought, &found)) {
            Some(answer) => Ok(self.sema.int(answer, loc)),
            None => self.sema.fail(loc, format!("tc cannot tell whether this has {}", self.sema.quote(name.name))),
        }
    }

    /// `type-name , identifier` and any number of `. identifier` and `[ expression ]`
    fn offset_of(&mut self, loc: Loc) -> Parsed<ExprId> {
        let (ty, sizes) = self.type_in_expression()?;
        let pointer = self.sema.types.pointer_to(ty);
        let name = self.after_comma(|this| this.expect(Kind::Identifier))?;
        let null = self.sema.constant(0, pointer, loc);
        let record = self.sema.deref(null, loc);
        let member = expression::select(self.sema, record, name.name, name.loc)?;
        let member = self.postfix_operators(member)?;
        let address = self.sema.address_operator(member, loc)?;
        let offset = self.sema.convert(address, self.sema.size_t());
        Ok(self.sema.after(sizes, offset))
    }

    /// `assignment-expression , type-name`
    fn va_arg(&mut self, loc: Loc) -> Parsed<ExprId> {
        let list = self.assignment_expression()?;
        let is_microsoft = variadic::is_microsoft_list(self.sema, list);
        let list = variadic::va_list(self.sema, list)?;
        let (ty, sizes) = self.after_comma(Self::type_in_expression)?;
        let value = variadic::next_argument(self.sema, list, is_microsoft, ty, loc)?;
        Ok(self.sema.after(sizes, value))
    }
}
