//! The types that declarators derive (C17 6.7.6), and their parameters.
//!
//! A declarator reads from the name outward, but its type is built from the specifiers inward. So the parser pushes
//! the derivations on a stack in the first order, and they are popped here in the second.

use super::gnu::unavailable::{self, Subject};
use super::gnu::variable_record;
use super::scope::Meaning;
use super::specifier::{self, Specifiers, Storage, TypeSource};
use super::{Parsed, Sema, attribute, emulated};
use crate::diag::{Loc, Warning};
use crate::front::attributes::{Attributes, Marks, combined};
use crate::front::names::Name;
use crate::front::token::Kind;
use crate::front::tree::ExprId;
use crate::front::types::{Class, Length, Qualifiers, Signature, Type};
use crate::ir::Convention;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    /// The first of a declaration, which a function's body may follow.
    First,
    Named,
    /// The name may be left out, and an array or function is adjusted to a pointer.
    Parameter,
    Abstract,
}

impl Context {
    pub fn needs_name(self) -> bool {
        matches!(self, Self::First | Self::Named)
    }
}

pub struct Declarator {
    pub name: Name,
    pub loc: Loc,
    pub ty: Type,
    /// Its own and those of the specifiers.
    pub attributes: Attributes,
    pub asm_name: Option<Name>,
    /// It ends in a parameter list of its own, as a function definition's must.
    pub has_parameters: bool,
    /// It is a parameter that is declared as an array.
    pub is_adjusted_array: bool,
    pub has_unspecified_length: bool,
}

impl Declarator {
    /// One at `loc` of which nothing has been read yet.
    #[inline]
    pub fn new(specifiers: &Specifiers, loc: Loc) -> Self {
        Self {
            name: Name::NONE,
            loc,
            ty: specifiers.ty,
            attributes: specifiers.attributes,
            asm_name: None,
            has_parameters: false,
            is_adjusted_array: false,
            has_unspecified_length: false,
        }
    }
}

pub enum Derivation {
    Pointer(Qualifiers),
    /// With the qualifiers in a parameter's brackets, if those hold any or `static`.
    Array(Extent, Option<Qualifiers>),
    Function(Signature),
    /// The attributes after a `*` or `(` that belong to the type derived so far.
    Attributed {
        align: u32,
        convention: Convention,
    },
}

#[derive(Clone, Copy)]
pub enum Extent {
    Unknown,
    Given(ExprId),
    /// `[*]`
    Unspecified,
}

/// A parameter as declared, for the function's body.
#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: Name,
    pub loc: Loc,
    pub ty: Type,
    pub slot: crate::ir::SlotId,
    pub is_array: bool,
    has_unspecified_length: bool,
}

/// Gives a declarator that has been read its type, from the derivations from `start` on.
#[inline]
pub fn derive_type(
    sema: &mut Sema,
    result: &mut Declarator,
    specifiers: &Specifiers,
    context: Context,
    start: usize,
) -> Parsed<()> {
    if specifiers.source == TypeSource::Implicit {
        specifier::warn_of_implicit_int(sema, result.loc);
    }
    unavailable::note(sema, Subject::Declaration(result.loc), &result.attributes);
    result.has_parameters = matches!(sema.derivations.get(start), Some(Derivation::Function(_)));
    sema.has_noreturn_pointers |= result.attributes.marks.contains(Marks::NO_RETURN) && !result.has_parameters;
    result.ty = attribute::attributed_base(sema, specifiers.ty, &result.attributes, result.loc)?;
    let bracket_qualifiers = apply_derivations(sema, result, start)?;
    if result.attributes.convention != Convention::default() {
        result.ty = attribute::with_convention(sema, result.ty, result.attributes.convention);
    }
    let ty = result.ty;
    result.is_adjusted_array = context == Context::Parameter && ty.is(Class::Array);
    result.ty = match ty.class() {
        Class::Array if context == Context::Parameter => {
            sema.types.pointer_to(sema.types.base(ty)).with(bracket_qualifiers)
        }
        Class::Function if context == Context::Parameter => sema.types.pointer_to(ty),
        _ => ty,
    };
    Ok(())
}

/// Pops those from `start` on, and derives the declarator's type. Gives the qualifiers in a parameter's brackets.
#[inline]
fn apply_derivations(sema: &mut Sema, result: &mut Declarator, start: usize) -> Parsed<Qualifiers> {
    let mut bracket_qualifiers = Qualifiers::empty();
    let loc = result.loc;
    while sema.derivations.len() > start {
        let ty = result.ty;
        result.ty = match sema.derivations.pop().expect("there is one") {
            _ if result.attributes.mode.is_some() => {
                return sema.fail(loc, "tc supports 'mode' only on arithmetic types");
            }
            Derivation::Pointer(qualifiers) if qualifiers.contains(Qualifiers::RESTRICT) && ty.is(Class::Function) => {
                return sema.fail(loc, "a pointer to a function cannot be 'restrict'");
            }
            Derivation::Pointer(qualifiers) => sema.types.pointer_to(ty).with(qualifiers),
            Derivation::Array(_, Some(_)) if sema.derivations.len() > start => {
                return sema.fail(loc, "only a parameter's first brackets may hold 'static' or qualifiers");
            }
            Derivation::Array(extent, qualifiers) => {
                bracket_qualifiers = qualifiers.unwrap_or_default();
                result.has_unspecified_length |= matches!(extent, Extent::Unspecified);
                array_type(sema, ty, extent, loc).inspect_err(|_| sema.presume(result.name))?
            }
            Derivation::Function(_) if ty.class() >= Class::Array => {
                return sema.fail(loc, format!("a function cannot return {}", sema.show(ty)));
            }
            Derivation::Function(signature) => sema.types.function_returning(ty.unqualified(), signature),
            Derivation::Attributed { align, convention } => {
                attributed(sema, ty, align, convention, &mut result.attributes)
            }
        };
    }
    Ok(bracket_qualifiers)
}

/// A convention that has no function to apply to yet, as in `char *stdcall f(void)`, is left to what is `declared`.
fn attributed(sema: &mut Sema, mut ty: Type, align: u32, convention: Convention, declared: &mut Attributes) -> Type {
    if ty.is(Class::Function) || (ty.is(Class::Pointer) && sema.types.base(ty).is(Class::Function)) {
        ty = attribute::with_convention(sema, ty, convention);
    } else {
        declared.convention = combined(declared.convention, convention);
    }
    if align == 0 || ty.is(Class::Function) { ty } else { sema.types.realigned(ty, align) }
}

fn array_type(sema: &mut Sema, element: Type, extent: Extent, loc: Loc) -> Parsed<Type> {
    if !sema.types.is_complete(element) {
        return sema.fail(loc, format!("an array cannot have elements of type {}", sema.show(element)));
    }
    let count = match extent {
        Extent::Unknown => return Ok(sema.types.array_of(element, Length::Unknown)),
        Extent::Unspecified => return Ok(variable_array(sema, element, None)),
        Extent::Given(count) => sema.rvalue(count).map(|count| emulated::as_count(sema, count))?,
    };
    if !sema.ty(count).class().is_integer() {
        return sema.fail(sema.loc(count), format!("an array's size has type {}", sema.show(sema.ty(count))));
    }
    match sema.body.constant(count) {
        Some(..0) => sema.fail(sema.loc(count), "the size of this array is negative"),
        Some(count) if !matches!(sema.types.length(element), Length::Variable(_)) => {
            if count == 0 {
                sema.extension(loc, "arrays without elements");
            }
            fixed_array(sema, element, count.try_into().unwrap_or(u64::MAX), loc)
        }
        _ => Ok(variable_array(sema, element, Some(count))),
    }
}

pub fn fixed_array(sema: &mut Sema, element: Type, count: u64, loc: Loc) -> Parsed<Type> {
    let largest = sema.model.largest_size();
    match count.checked_mul(sema.types.size(element)) {
        Some(size) if size <= largest => Ok(sema.types.array_of(element, Length::Known(count))),
        _ => sema.fail(loc, format!("this array exceeds the largest object size, {largest} bytes")),
    }
}

fn variable_array(sema: &mut Sema, element: Type, count: Option<ExprId>) -> Type {
    let known = count.and_then(|count| u64::try_from(sema.body.constant(count)?).ok());
    let slot = match count {
        None => sema.new_slot(sema.size_t()),
        Some(count) => {
            let loc = sema.loc(count);
            let count = sema.convert(count, sema.size_t());
            let element_size = sema.size_of(element, loc);
            let size = sema.arithmetic(Kind::Star, count, element_size, loc);
            variable_record::computed_size(sema, size)
        }
    };
    sema.keep_visible(slot);
    sema.types.variable_array_of(element, slot, known)
}

/// Pushes the derivation for a parameter list, which is a `prototype` unless it is empty or old-style.
#[inline]
pub fn derive_function(sema: &mut Sema, prototype: Option<&[Parameter]>, is_variadic: bool) {
    let types = &mut sema.types.parameter_types;
    let start = types.len() as u32;
    types.extend(prototype.unwrap_or_default().iter().map(|parameter| parameter.ty.unqualified()));
    let parameters = start..types.len() as u32;
    let signature = Signature {
        parameters,
        is_variadic,
        is_prototype: prototype.is_some(),
        convention: super::attribute::usual_convention(sema),
    };
    sema.derivations.push(Derivation::Function(signature));
}

/// Keeps the list whose scope is about to end, in case the function's body follows.
pub fn keep_parameters(sema: &mut Sema, parameters: &[Parameter], first_size: usize, is_identifier_list: bool) {
    let kept = &mut sema.parameter_list;
    parameters.clone_into(&mut kept.parameters);
    sema.scopes.innermost().clone_into(&mut kept.scope);
    sema.size_computations[first_size..].clone_into(&mut kept.size_computations);
    kept.is_identifier_list = is_identifier_list;
    kept.unspecified_length = parameters.iter().find(|it| it.has_unspecified_length).map(|it| it.loc);
}

/// For the list whose scope is about to end.
pub fn check_tags_in_parameters(sema: &mut Sema) {
    if let Some(&tag) = sema.scopes.innermost().iter().find(|binding| binding.meaning == Meaning::Tag) {
        let message = format!("{} is declared in a parameter list, and is unknown outside", sema.show(tag.ty));
        sema.warn(Warning::Unnamed, tag.loc, message);
        sema.pp.diag.advise("declare it before the function");
    }
}

/// For a parameter of a prototype.
#[inline]
pub fn declare_parameter(sema: &mut Sema, specifiers: &Specifiers, declarator: &Declarator) -> Parsed<Parameter> {
    let &Declarator { name, loc, ty, has_unspecified_length, .. } = declarator;
    check_parameter(sema, name, loc, ty, specifiers)?;
    let parameter = parameter(sema, name, loc, ty, specifiers.storage)?;
    sema.excuse(name, declarator.attributes.marks);
    // `va_list` is an array on some targets only.
    let is_array = declarator.is_adjusted_array && !specifiers.ty.is(Class::Array);
    Ok(Parameter { is_array, has_unspecified_length, ..parameter })
}

#[inline]
pub fn check_parameter(sema: &mut Sema, name: Name, loc: Loc, ty: Type, specifiers: &Specifiers) -> Parsed<()> {
    if !matches!(specifiers.storage, Storage::None | Storage::Register) || specifiers.is_thread_local {
        return sema.fail(loc, "a parameter can have no storage class but 'register'");
    }
    if ty.is(Class::Void) {
        if name == Name::NONE {
            return sema.fail(loc, "'void' must be the only parameter, with no qualifier");
        }
        sema.warn(
            Warning::Unnamed,
            loc,
            format!("the parameter {} has type 'void', so no call can pass it", sema.quote(name)),
        );
    }
    specifier::check_alignas(sema, specifiers, ty, Some("a parameter"))
}

#[inline]
pub fn parameter(sema: &mut Sema, name: Name, loc: Loc, ty: Type, storage: Storage) -> Parsed<Parameter> {
    let slot = sema.new_slot(ty);
    if storage == Storage::Register {
        sema.function.registers.insert(slot, None);
    }
    if name != Name::NONE {
        sema.declare(name, loc, ty, Meaning::Local(slot))?;
    }
    Ok(Parameter { name, loc, ty, slot, is_array: false, has_unspecified_length: false })
}
