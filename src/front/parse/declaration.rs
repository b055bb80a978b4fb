//! The grammar of declarations (C17 6.7), at file scope and in blocks.

use super::Parser;
use crate::diag::{self, Loc};
use crate::front::sema::Parsed;
use crate::front::sema::declaration::{self, Object};
use crate::front::sema::declarator::{Context, Declarator};
use crate::front::sema::gnu::nested;
use crate::front::sema::specifier::{Specifiers, TypeSource};
use crate::front::token::Kind;
use crate::front::tree::ExprId;
use crate::ir::{SlotId, SymbolId};

impl Parser<'_, '_> {
    /// `function-definition`, `declaration` or `asm ( string ) ;`
    pub(super) fn external_declaration(&mut self) -> Parsed<()> {
        match self.token.kind {
            Kind::Semicolon => {
                let loc = self.advance().loc;
                self.sema.extension(loc, "semicolons between declarations");
            }
            Kind::Extension => self.extended(Self::external_declaration)?,
            Kind::Asm => self.file_scope_asm()?,
            Kind::Identifier | Kind::Star | Kind::LeftParen | Kind::StaticAssert => self.declaration()?,
            kind if kind.starts_declaration() => self.declaration()?,
            _ => return Err(self.expected("a declaration")),
        }
        Ok(())
    }

    /// `declaration-specifiers [init-declarator, ...] ;`, or a function's definition
    pub(super) fn declaration(&mut self) -> Parsed<()> {
        if self.at(Kind::StaticAssert) {
            return self.static_assertion();
        }
        let is_file_scope = self.sema.scopes.is_file_scope();
        let first_size = self.sema.size_computations.len();
        let specifiers = self.specifiers()?;
        if specifiers.source == TypeSource::Implicit && self.previous.kind == Kind::RightBracket && !is_file_scope {
            // There were only `[[attributes]]`, which belong to the label or statement that follows.
            return if self.at_label() { self.label(specifiers.attributes) } else { Ok(()) };
        }
        declaration::compute_sizes(self.sema, first_size);
        if self.eat(Kind::Semicolon) {
            declaration::check_empty_declaration(self.sema, &specifiers);
            return Ok(());
        }
        let mut context = Context::First;
        loop {
            let start = nested::start(self.sema);
            let declarator = self.declarator(&specifiers, context)?;
            if context == Context::First && self.at_function_body(&declarator) {
                if is_file_scope {
                    return self.function_definition(&specifiers, declarator);
                }
                if self.sema.size_computations.len() > first_size {
                    return self.sema.fail(
                        declarator.loc,
                        "tc does not support a size that is not constant in a function's result",
                    );
                }
                return self.nested_function(&specifiers, declarator, start);
            }
            declaration::compute_sizes(self.sema, first_size);
            let name = declarator.name;
            let marks = declarator.attributes.marks;
            self.init_declarator(&specifiers, declarator).inspect_err(|_| self.sema.presume(name))?;
            self.sema.excuse(name, marks);
            if !self.eat(Kind::Comma) {
                return self.expect(Kind::Semicolon).map(drop);
            }
            context = Context::Named;
        }
    }

    /// `_Static_assert ( constant-expression [, string] ) ;`
    pub(super) fn static_assertion(&mut self) -> Parsed<()> {
        let loc = self.advance().loc;
        let (value, message) = self.parenthesized(|this| {
            let value = this.integer_constant()?;
            let message = if this.eat(Kind::Comma) { Some(this.narrow_string()?) } else { None };
            Ok((value, message))
        })?;
        self.expect(Kind::Semicolon)?;
        if value == 0 {
            let reason = message.map(|message| format!(": {}", diag::text(&message))).unwrap_or_default();
            self.sema.error(loc, format!("static assertion failed{reason}"));
        }
        Ok(())
    }

    /// `[= initializer]`, after a declarator
    fn init_declarator(&mut self, specifiers: &Specifiers, mut declarator: Declarator) -> Parsed<()> {
        declaration::check_declarator(self.sema, specifiers, &declarator, self.at(Kind::Equal))?;
        let deduced = match specifiers.source {
            TypeSource::Initializer => Some(self.deduce_type(specifiers, &mut declarator)?),
            _ => None,
        };
        let object = declaration::declare_object(
            self.sema,
            specifiers,
            &mut declarator,
            self.at(Kind::Equal),
            deduced.is_some(),
        )?;
        match object {
            Object::None => Ok(()),
            Object::Static(symbol) => self.static_object(symbol, specifiers, &declarator, deduced),
            Object::Automatic(slot) => self.automatic_object(slot, specifiers, &declarator, deduced),
            Object::VariableArray(slot) => {
                let is_cleared = self.empty_initializer(declarator.loc)?;
                declaration::allocate_array(self.sema, slot, &declarator, is_cleared)
            }
        }
    }

    /// `= assignment-expression`, whose type an `__auto_type` variable takes.
    fn deduce_type(&mut self, specifiers: &Specifiers, declarator: &mut Declarator) -> Parsed<ExprId> {
        if declarator.ty != specifiers.ty {
            return self.sema.fail(declarator.loc, "a type can be deduced only for a plain name");
        }
        self.expect(Kind::Equal)?;
        let value = self.assignment_expression()?;
        let value = self.sema.rvalue(value)?;
        declarator.ty = self.sema.ty(value).unqualified().with(specifiers.ty.qualifiers());
        Ok(value)
    }

    /// `[= initializer]`, for something with static storage
    fn static_object(
        &mut self,
        symbol: SymbolId,
        specifiers: &Specifiers,
        declarator: &Declarator,
        deduced: Option<ExprId>,
    ) -> Parsed<()> {
        if deduced.is_none() && !self.eat(Kind::Equal) {
            declaration::note_tentative(self.sema, symbol, specifiers, declarator);
            return Ok(());
        }
        self.sema.check_undefined(symbol, declarator.loc)?;
        let ty = self.static_initializer(symbol, deduced)?;
        self.sema.retype(declarator.name, ty);
        self.sema.symbols[symbol].loc = declarator.loc;
        Ok(())
    }

    /// `[= initializer]`, for an automatic variable of fixed size
    fn automatic_object(
        &mut self,
        slot: SlotId,
        specifiers: &Specifiers,
        declarator: &Declarator,
        deduced: Option<ExprId>,
    ) -> Parsed<()> {
        if deduced.is_none() && !self.eat(Kind::Equal) {
            return declaration::leave_uninitialized(self.sema, slot, specifiers, declarator);
        }
        if declarator.asm_name.is_some() {
            self.sema.function.assigned_registers.push(slot);
        }
        let (setup, ty) = self.automatic_initializer(slot, declarator.ty, deduced, declarator.loc)?;
        declaration::initialize(self.sema, slot, declarator, setup, ty)
    }

    /// `[= { }]`, for a variable-length array. Returns whether it is there.
    fn empty_initializer(&mut self, loc: Loc) -> Parsed<bool> {
        let is_given = self.eat(Kind::Equal);
        if is_given && !(self.eat(Kind::LeftBrace) && self.eat(Kind::RightBrace)) {
            self.open_braces += usize::from(self.previous.kind == Kind::LeftBrace);
            return self.sema.fail(loc, "a variable-length array can have no initializer but '{}'");
        }
        Ok(is_given)
    }
}
