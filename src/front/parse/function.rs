//! The grammar of function definitions (C17 6.9.1), old-style and nested ones included.

use hashbrown::HashMap;

use super::Parser;
use crate::diag::Loc;
use crate::front::names::Name;
use crate::front::sema::declarator::{Context, Declarator};
use crate::front::sema::gnu::nested::{self, Start};
use crate::front::sema::specifier::Specifiers;
use crate::front::sema::{Parsed, declaration, function};
use crate::front::token::Kind;
use crate::front::tree::StmtId;
use crate::ir::SymbolId;

impl Parser<'_, '_> {
    /// Whether `{` or the declaration of an old-style parameter follows the declarator of a function.
    #[inline]
    pub(super) fn at_function_body(&self, declarator: &Declarator) -> bool {
        let at_parameter_declaration =
            || self.sema.parameter_list.is_identifier_list && self.starts_declaration(self.token);
        declarator.has_parameters && (self.at(Kind::LeftBrace) || at_parameter_declaration())
    }

    /// `[declaration ...] { block-item ... }`, after a declarator at file scope
    pub(super) fn function_definition(&mut self, specifiers: &Specifiers, mut declarator: Declarator) -> Parsed<()> {
        let symbol = function::start_definition(self.sema, specifiers, &mut declarator)?;
        self.define_body(symbol, &declarator)?;
        function::finish_definition(self.sema, symbol, specifiers)
    }

    /// `[declaration ...] { block-item ... }`, as the body of `symbol`
    fn define_body(&mut self, symbol: SymbolId, declarator: &Declarator) -> Parsed<()> {
        let open = function::enter_body(self.sema, symbol, declarator);
        let root = self.scoped(|this| this.function_body(declarator));
        let read = root.and_then(|root| function::complete_body(self.sema, &open, declarator, root));
        // Recovery must not take the `;` of an old-style declaration for the end.
        if read.is_err() && self.previous.kind == Kind::Semicolon && self.eat(Kind::LeftBrace) {
            self.open_braces += 1;
        }
        function::leave_body(self.sema, open);
        read
    }

    /// The same, in the scope of the parameters
    fn function_body(&mut self, declarator: &Declarator) -> Parsed<StmtId> {
        let first_size = self.sema.size_computations.len();
        let first_slot = self.sema.scope_slots.len();
        function::reopen_parameters(self.sema);
        if self.sema.parameter_list.is_identifier_list {
            self.old_style_parameters(declarator)?;
        }
        self.sema.scope_slots.truncate(first_slot);
        function::set_result_type(self.sema, declarator)?;
        self.block(|this| {
            function::receive_parameters(this.sema, declarator.ty)?;
            declaration::compute_sizes(this.sema, first_size);
            this.braced(Self::block_items)?;
            function::return_from_main(this.sema);
            Ok(())
        })
    }

    /// `declaration ...`, which gives types to the names in an identifier list
    fn old_style_parameters(&mut self, function: &Declarator) -> Parsed<()> {
        let mut declared = HashMap::new();
        while !self.at(Kind::LeftBrace) {
            if let Err(reported) = self.parameter_declaration(&mut declared) {
                while !self.at(Kind::LeftBrace) && !self.at(Kind::End) {
                    self.advance();
                }
                return Err(reported);
            }
        }
        function::finish_old_style(self.sema, function.ty, &declared);
        Ok(())
    }

    /// `declaration-specifiers declarator, ... ;`
    fn parameter_declaration(&mut self, declared: &mut HashMap<Name, Loc>) -> Parsed<()> {
        if !self.starts_declaration(self.token) {
            return Err(self.missing(Kind::LeftBrace));
        }
        let specifiers = self.specifiers()?;
        loop {
            let declarator = self.declarator(&specifiers, Context::Parameter)?;
            function::declare_old_style(self.sema, &specifiers, &declarator, declared)?;
            if !self.eat(Kind::Comma) {
                return self.expect(Kind::Semicolon).map(drop);
            }
        }
    }

    /// `[declaration ...] { block-item ... }`, after a declarator in a block
    pub(super) fn nested_function(
        &mut self,
        specifiers: &Specifiers,
        declarator: Declarator,
        start: Start,
    ) -> Parsed<()> {
        let outer = nested::enter(self.sema, specifiers, &declarator, start, self.token.loc)?;
        let read = self.define_body(outer.symbol, &declarator);
        nested::leave(self.sema, outer, read)
    }
}
