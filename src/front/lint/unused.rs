//! Warnings about variables and functions that are declared in vain, or used where they should not be.

use super::{Detail, Finding};
use crate::diag::{Loc, Warning};
use crate::front::attributes::Marks;
use crate::front::names::Name;
use crate::front::sema::Sema;
use crate::front::sema::scope::{Binding, Meaning, Use};
use crate::front::sema::symbol::{Origin, State};
use crate::front::types::{Class, Qualifiers};
use crate::ir::SymbolId;

/// For the innermost scope, at its end. After an error, a use may have been skipped.
#[inline]
pub fn check_unused_variables(sema: &Sema) -> Vec<Finding> {
    let warnings = [Warning::UnusedVariable, Warning::UnusedButSetVariable, Warning::UnusedParameter];
    if !warnings.into_iter().any(|warning| sema.wants(warning)) || sema.has_failed() {
        return Vec::new();
    }
    sema.scopes.innermost().iter().filter_map(|binding| check_unused_variable(sema, binding)).collect()
}

fn check_unused_variable(sema: &Sema, binding: &Binding) -> Option<Finding> {
    let is_parameter = match binding.meaning {
        _ if binding.usage == Use::Read => return None,
        Meaning::Local(slot) if sema.function.registers.get(&slot).is_some_and(Option::is_some) => return None,
        Meaning::Local(slot) => sema.function.parameters.binary_search_by_key(&slot, |it| it.slot).is_ok(),
        Meaning::VariableArray(_) => false,
        Meaning::Global(symbol) if sema.symbols[symbol].origin == Origin::Block && !binding.ty.is(Class::Function) => {
            false
        }
        _ => return None,
    };
    let (warning, what, fate) = match (binding.usage, is_parameter) {
        _ if sema.types.innermost(binding.ty).has(Qualifiers::VOLATILE) => return None,
        (Use::None, true) => (Warning::UnusedParameter, "parameter", "never used"),
        (Use::None, false) => (Warning::UnusedVariable, "variable", "never used"),
        (_, false) => (Warning::UnusedButSetVariable, "variable", "set but never read"),
        (_, true) => return None,
    };
    Some(Finding::new(warning, binding.loc, format!("the {what} {} is {fate}", sema.quote(binding.name))))
}

/// For a `static` function or object, at the end of the file.
pub fn check_unused_entity(sema: &Sema, symbol: SymbolId) -> Option<Finding> {
    let entity = &sema.symbols[symbol];
    let attributes = &entity.attributes;
    let element = sema.types.innermost(entity.ty);
    let is_excused = attributes.marks.intersects(Marks::UNUSED | Marks::USED | Marks::INLINE | Marks::CONSTEXPR)
        || attributes.constructor.or(attributes.destructor).is_some()
        || attributes.section.or(attributes.alias).or(entity.asm_name).is_some();
    if entity.is_referenced || is_excused || element.has(Qualifiers::VOLATILE) || sema.has_failed() {
        return None;
    }
    let (warning, what) = match element.class() {
        Class::Function if entity.state == State::Defined => (Warning::UnusedFunction, "function"),
        Class::Function => return None,
        _ if element.has(Qualifiers::CONST) => (Warning::UnusedConstVariable, "constant"),
        _ => (Warning::UnusedVariable, "variable"),
    };
    if !sema.wants(warning) || warning == Warning::UnusedConstVariable && !is_in_main_file(sema, entity.loc) {
        return None;
    }
    Some(Finding::new(warning, entity.loc, format!("the static {what} {} is never used", sema.quote(entity.name))))
}

fn is_in_main_file(sema: &Sema, loc: Loc) -> bool {
    let Some(at) = sema.pp.diag.sources.position(loc) else { return false };
    at.source.included_from == Loc::NONE && **at.name == *sema.pp.main_file_name && *at.name == at.source.name
}

/// For a label that nothing jumps to.
pub fn check_unused_label(sema: &Sema, name: Name, loc: Loc) -> Option<Finding> {
    if !sema.wants(Warning::UnusedLabel) || sema.has_failed() {
        return None;
    }
    Some(Finding::new(Warning::UnusedLabel, loc, format!("the label {} is never used", sema.quote(name))))
}

/// For each mention of something with static storage.
#[inline]
pub fn check_deprecated(sema: &Sema, symbol: SymbolId, loc: Loc) -> Option<Finding> {
    let entity = &sema.symbols[symbol];
    if !entity.attributes.marks.contains(Marks::DEPRECATED) || sema.function.is_deprecated {
        return None;
    }
    let message = format!("{} is deprecated", sema.quote(entity.name));
    Some(
        Finding::new(Warning::DeprecatedDeclarations, loc, message)
            .with(Detail::Note(entity.loc, "it is declared here")),
    )
}
