//! The functions of the C library whose types tc knows. They can be called as `__builtin_name`, and get the right
//! type when a program calls them without a declaration.

use crate::diag::{Loc, Warning};
use crate::front::Standard;
use crate::front::attributes::Marks;
use crate::front::builtins::is_builtin;
use crate::front::builtins::library::{RETURNS_TWICE, library_signature};
use crate::front::names::Name;
use crate::front::sema::attribute::usual_convention;
use crate::front::sema::explain::Role;
use crate::front::sema::scope::Meaning;
use crate::front::sema::symbol::{Origin, State};
use crate::front::sema::{Parsed, Sema};
use crate::front::token::Word;
use crate::front::tree::ExprId;
use crate::front::types::{Class, Signature, Type};
use crate::ir::SymbolId;

/// Notes what follows from the name alone of a function with linkage.
pub fn recognize(sema: &mut Sema, symbol: SymbolId) {
    let entity = &mut sema.symbols[symbol];
    let name = sema.pp.names.bytes(entity.name);
    entity.is_builtin = is_builtin(name, sema.options);
    if RETURNS_TWICE.contains(&name) {
        entity.attributes.marks |= Marks::RETURNS_TWICE;
    }
}

fn library_type(sema: &mut Sema, name: Name, loc: Loc) -> Parsed<Option<Type>> {
    if let Some(&known) = sema.symbols.library_types.get(&name) {
        return Ok(Some(known));
    }
    let Some((text, class)) = library_signature(sema.pp.names.bytes(name)) else { return Ok(None) };
    let real = Type::basic(class);
    let ty = if class.is_floating() {
        let complex = sema.types.complex_of(real);
        sema.type_from_text(text, &[("T", real), ("C", complex)], loc)?
    } else {
        sema.type_from_text(text, &[], loc)?
    };
    sema.symbols.library_types.insert(name, ty);
    Ok(Some(ty))
}

/// With another type, such as the `char memset()` of a `configure` script, a function is not the library's.
pub fn has_library_type(sema: &mut Sema, symbol: SymbolId, ty: Type, loc: Loc) -> Parsed<bool> {
    if !sema.symbols[symbol].has_library_type {
        let name = sema.symbols[symbol].name;
        let usual = library_type(sema, name, loc)?;
        sema.symbols[symbol].has_library_type = usual.is_none_or(|usual| sema.types.compatible(usual, ty));
    }
    Ok(sema.symbols[symbol].has_library_type)
}

/// Whether a function with a name from the library may be taken for the library's.
pub fn is_standard(sema: &mut Sema, symbol: SymbolId, ty: Type, loc: Loc) -> Parsed<bool> {
    let entity = &sema.symbols[symbol];
    let is_foreign = entity.origin == Origin::External && !entity.is_here() && entity.asm_name.is_none();
    let is_known = is_foreign && sema.options.knows_function(sema.pp.names.bytes(entity.name));
    Ok(is_known && has_library_type(sema, symbol, ty, loc)?)
}

/// The library's function of this name, whatever the program has declared.
pub fn function_named(sema: &mut Sema, name: &[u8], loc: Loc) -> Parsed<Option<ExprId>> {
    let name = sema.pp.names.intern(name);
    let Some(ty) = library_type(sema, name, loc)? else { return Ok(None) };
    let symbol = sema.linked_or_assumed(name, ty, loc);
    let entity = &sema.symbols[symbol];
    if !entity.ty.is(Class::Function) && entity.state != State::Assumed {
        let message =
            format!("this calls the library's {}, but this file has a variable of that name", sema.quote(name));
        return sema.clash(loc, message, entity.loc);
    }
    // Messages name a type as the program's header does.
    let is_declared =
        entity.has_library_type && entity.state != State::Assumed && sema.types.signature(entity.ty).is_prototype;
    let function = sema.global(symbol, if is_declared { entity.ty } else { ty }, loc);
    sema.function.library_callees.push(function);
    Ok(Some(function))
}

/// Declares a function that is called without a declaration (C89 3.3.2.2).
pub fn declare_implicitly(sema: &mut Sema, token @ Word { name, loc }: Word) -> Parsed<(SymbolId, Type)> {
    let is_c99 = sema.options.language.standard >= Standard::C99;
    let warning = if is_c99 { Warning::ImplicitFunctionDeclaration } else { Warning::ImplicitFunctionInC89 };
    if sema.pp.diag.policy().shows(warning) {
        let message = format!("implicit declaration of the function {}", sema.quote(name));
        sema.report_unknown(token, Role::Function, message, Some(warning));
    }
    let known =
        if sema.options.knows_function(sema.pp.names.bytes(name)) { library_type(sema, name, loc)? } else { None };
    let unknown =
        Signature { parameters: 0..0, is_variadic: false, is_prototype: false, convention: usual_convention(sema) };
    let assumed = known.unwrap_or_else(|| sema.types.function_returning(Type::INT, unknown));
    let symbol = sema.linked_or_assumed(name, assumed, loc);
    let ty = Some(sema.symbols[symbol].ty).filter(|ty| ty.is(Class::Function)).unwrap_or(assumed);
    sema.bind(name, loc, ty, Meaning::Global(symbol));
    Ok((symbol, ty))
}
