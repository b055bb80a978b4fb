//! Warnings about variables and functions that are declared in vain, or used where they should not be.

use super::Parser;
use super::attribute::Marks;
use super::scope::{Meaning, Use};
use super::symbol::{Origin, State};
use crate::diag::{Loc, Warning};
use crate::front::names::Name;
use crate::front::token::Kind;
use crate::front::types::{Class, Qualifiers};
use crate::id::Id;
use crate::ir::SymbolId;

impl Parser<'_, '_> {
    /// Spares a name that was just declared from these warnings, if its attributes ask for that.
    #[inline]
    pub(super) fn excuse(&mut self, name: Name, marks: Marks) {
        if let Some(link) = self.pp.names[name].ordinary.filter(|_| marks.intersects(Marks::UNUSED | Marks::USED)) {
            self.scopes.bindings[link.index()].usage = Use::Read;
        }
    }

    /// For the innermost scope, at its end. After an error, a use may have been skipped.
    #[inline]
    pub(super) fn check_unused_variables(&mut self) {
        let warnings = [Warning::UnusedVariable, Warning::UnusedButSetVariable, Warning::UnusedParameter];
        if warnings.into_iter().any(|warning| self.lints(warning)) && !self.has_failed() && !self.at(Kind::End) {
            self.report_unused_variables();
        }
    }

    fn report_unused_variables(&mut self) {
        for binding in self.scopes.innermost().to_vec() {
            let is_parameter = match binding.meaning {
                _ if binding.usage == Use::Read => continue,
                Meaning::Local(slot) if self.function.registers.get(&slot).is_some_and(Option::is_some) => continue,
                Meaning::Local(slot) => self.function.parameters.binary_search_by_key(&slot, |it| it.slot).is_ok(),
                Meaning::VariableArray(_) => false,
                Meaning::Global(symbol)
                    if self.entity(symbol).origin == Origin::Block && !binding.ty.is(Class::Function) =>
                {
                    false
                }
                _ => continue,
            };
            let (warning, what, fate) = match (binding.usage, is_parameter) {
                _ if self.types.innermost(binding.ty).has(Qualifiers::VOLATILE) => continue,
                (Use::None, true) => (Warning::UnusedParameter, "parameter", "never used"),
                (Use::None, false) => (Warning::UnusedVariable, "variable", "never used"),
                (_, false) => (Warning::UnusedButSetVariable, "variable", "set but never read"),
                (_, true) => continue,
            };
            self.warn(warning, binding.loc, format!("the {what} {} is {fate}", self.quote(binding.name)));
        }
    }

    /// For a `static` function or object, at the end of the file.
    pub(super) fn check_unused_entity(&mut self, symbol: SymbolId) {
        let entity = &self.symbols[symbol];
        let (attributes, element) = (&entity.attributes, self.types.innermost(entity.ty));
        let is_excused = attributes.marks.intersects(Marks::UNUSED | Marks::USED | Marks::INLINE | Marks::CONSTEXPR)
            || attributes.constructor.or(attributes.destructor).is_some()
            || attributes.section.or(attributes.alias).or(entity.asm_name).is_some();
        let is_in_main_file = || {
            let at = self.pp.diag.sources.position(entity.loc);
            at.is_some_and(|at| {
                at.source.included_from == Loc::NONE
                    && **at.name == *self.pp.main_file_name
                    && *at.name == at.source.name
            })
        };
        let (warning, what) = match element.class() {
            _ if entity.is_referenced || is_excused || element.has(Qualifiers::VOLATILE) || self.has_failed() => return,
            Class::Function if entity.state == State::Defined => (Warning::UnusedFunction, "function"),
            Class::Function => return,
            _ if !element.has(Qualifiers::CONST) => (Warning::UnusedVariable, "variable"),
            _ if self.lints(Warning::UnusedConstVariable) && is_in_main_file() => {
                (Warning::UnusedConstVariable, "constant")
            }
            _ => return,
        };
        if self.lints(warning) {
            self.warn(warning, entity.loc, format!("the static {what} {} is never used", self.quote(entity.name)));
        }
    }

    /// For each mention of something with static storage.
    #[inline]
    pub(super) fn check_use(&mut self, symbol: SymbolId, loc: Loc) {
        let entity = &self.symbols[symbol];
        let (name, declared, marks) = (entity.name, entity.loc, entity.attributes.marks);
        if entity.origin == Origin::Internal && self.function.is_external_inline && self.quiet == 0 {
            self.symbols.inline_statics.push((self.body.head.symbol, name, loc));
        }
        if marks.contains(Marks::DEPRECATED) && !self.function.is_deprecated {
            self.warn(Warning::DeprecatedDeclarations, loc, format!("{} is deprecated", self.quote(name)));
            self.pp.diag.note(declared, "it is declared here");
        }
    }

    /// An inline definition must not depend on what each file has its own copy of (C17 6.7.4p3).
    pub(super) fn check_inline_statics(&mut self) {
        for (function, name, loc) in std::mem::take(&mut self.symbols.inline_statics) {
            let entity = &self.symbols[function];
            if !entity.needs_external_definition {
                let (name, function) = (self.quote(name), self.quote(entity.name));
                self.warn(
                    Warning::Violation,
                    loc,
                    format!("{name} is static, but the inline function {function} is not"),
                );
            }
        }
    }
}
