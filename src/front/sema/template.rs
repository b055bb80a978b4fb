//! Builtins that are written in C.
//!
//! A template is a parameter list and an expression, such as `(unsigned x) __builtin_popcount(x) & 1`. A parameter
//! without a type takes that of its argument. Each argument is evaluated once, and constants stay constants.

use super::conversion::Purpose;
use super::scope::Meaning;
use super::{Parsed, Sema};
use crate::diag::Loc;
use crate::front::names::Name;
use crate::front::tree::ExprId;
use crate::front::types::Type;
use crate::ir::Sign;

/// Type names for a template to use, besides `size_t`.
pub type Typedefs<'a> = &'a [(&'a str, Type)];

/// The rules by which the parser reads fixed text.
#[derive(Clone, Copy)]
pub struct Reader {
    pub type_name: fn(&mut Sema, &str, Loc) -> Parsed<Type>,
    pub template: fn(&mut Sema, &str, &[ExprId], Loc) -> Parsed<ExprId>,
}

impl Sema<'_> {
    pub fn exactly<const COUNT: usize>(&mut self, arguments: &[ExprId], loc: Loc) -> Parsed<[ExprId; COUNT]> {
        let excess = if arguments.len() < COUNT { "few" } else { "many" };
        arguments.try_into().map_err(|_| self.error(loc, format!("too {excess} arguments for this builtin")))
    }

    pub fn unsigned_type(&self, size: u64) -> Type {
        Type::basic(self.model.integer_class(size, Sign::Unsigned).expect("an integer has this size"))
    }

    /// Gives the template's expression for these arguments.
    pub fn template(&mut self, text: &str, typedefs: Typedefs, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        self.with_typedefs(typedefs, loc, |this| (this.reader.template)(this, text, arguments, loc))
    }

    /// The type that `text` names.
    pub fn type_from_text(&mut self, text: &str, typedefs: Typedefs, loc: Loc) -> Parsed<Type> {
        self.with_typedefs(typedefs, loc, |this| (this.reader.type_name)(this, text, loc))
    }

    /// Reads fixed text in a scope of its own, where `typedefs` and `size_t` hide the program's names.
    fn with_typedefs<T>(
        &mut self,
        typedefs: Typedefs,
        loc: Loc,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let position = self.position;
        let outer = self.scopes.open();
        for &(name, ty) in typedefs.iter().chain([&("size_t", self.size_t())]) {
            let name = self.pp.names.intern(name.as_bytes());
            self.bind(name, loc, ty, Meaning::Typedef);
        }
        let was_in_fixed_text = std::mem::replace(&mut self.is_in_fixed_text, true);
        let result = self.quietly_if(true, read);
        self.is_in_fixed_text = was_in_fixed_text;
        self.close_scope(outer);
        self.position = position;
        result
    }

    /// Makes a template's parameter stand for the value of its argument, which `setup` computes.
    pub fn bind_argument(
        &mut self,
        name: Name,
        ty: Option<Type>,
        argument: ExprId,
        number: usize,
        setup: &mut Vec<ExprId>,
    ) -> Parsed<()> {
        let value = match ty {
            None => self.rvalue(argument)?,
            Some(ty) => {
                let value = self.assignable(argument, ty, Purpose::Argument(number))?;
                self.convert(value, ty)
            }
        };
        if !self.types.is_complete(self.ty(value)) {
            return self.fail(self.loc(argument), format!("argument {number} has no value"));
        }
        let value = self.saved(value, setup);
        self.bind(name, self.loc(value), self.ty(value), Meaning::Argument(value));
        Ok(())
    }
}
