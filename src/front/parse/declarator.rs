//! Declarators and type names (C17 6.7.6, 6.7.7).
//!
//! A declarator reads from the name outward, but its type is built from the specifiers inward. So the derivations
//! are pushed on a stack in the first order and popped in the second.

use smallvec::SmallVec;

use super::attribute::{Attributes, Marks, combined};
use super::scope::Meaning;
use super::specifier::{Specifiers, Storage, TypeSource, qualifier};
use super::unavailable::Subject;
use super::{Parsed, Parser};
use crate::diag::{Loc, Warning};
use crate::front::Standard;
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
    fn needs_name(self) -> bool {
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

impl Parser<'_, '_> {
    /// `specifier-qualifier-list [abstract-declarator]`
    pub(super) fn type_name(&mut self) -> Parsed<Type> {
        let specifiers = self.type_specifiers()?;
        let Declarator { ty, attributes, .. } = self.declarator(&specifiers, Context::Abstract)?;
        Ok(if attributes.align == 0 { ty } else { self.types.realigned(ty, attributes.align) })
    }

    /// `declarator [asm ( string )] [attributes]`
    pub(super) fn declarator(&mut self, specifiers: &Specifiers, context: Context) -> Parsed<Declarator> {
        let mut result = Declarator {
            name: Name::NONE,
            loc: self.token.loc,
            ty: specifiers.ty,
            attributes: specifiers.attributes,
            asm_name: None,
            has_parameters: false,
            is_adjusted_array: false,
            has_unspecified_length: false,
        };
        let start = self.derivations.len();
        self.attributes(&mut result.attributes)?;
        self.derive(&mut result, context, start).inspect_err(|_| self.presume(result.name))?;
        if context != Context::Abstract && self.eat(Kind::Asm) {
            result.asm_name = Some(self.parenthesized(Self::string_as_name)?);
        }
        self.attributes(&mut result.attributes)?;
        if specifiers.source == TypeSource::Implicit {
            self.warn_of_implicit_int(result.loc);
        }

        self.note_unavailable(Subject::Declaration(result.loc), &result.attributes);
        result.has_parameters = matches!(self.derivations.get(start), Some(Derivation::Function(_)));
        self.has_noreturn_pointers |= result.attributes.marks.contains(Marks::NO_RETURN) && !result.has_parameters;
        result.ty = self.attributed_base(specifiers.ty, &result.attributes, result.loc)?;
        let bracket_qualifiers = self.apply_derivations(&mut result, start)?;
        let ty = self.with_convention(result.ty, result.attributes.convention);
        result.is_adjusted_array = context == Context::Parameter && ty.is(Class::Array);
        result.ty = match ty.class() {
            Class::Array if context == Context::Parameter => {
                self.types.pointer_to(self.types.base(ty)).with(bracket_qualifiers)
            }
            Class::Function if context == Context::Parameter => self.types.pointer_to(ty),
            _ => ty,
        };
        Ok(result)
    }

    /// Pops those from `start` on, and derives the declarator's type. Gives the qualifiers in a parameter's brackets.
    #[inline]
    fn apply_derivations(&mut self, result: &mut Declarator, start: usize) -> Parsed<Qualifiers> {
        let (mut bracket_qualifiers, loc) = (Qualifiers::empty(), result.loc);
        while self.derivations.len() > start {
            let ty = result.ty;
            result.ty = match self.derivations.pop().expect("there is one") {
                _ if result.attributes.mode.is_some() => {
                    return self.fail(loc, "tc supports 'mode' only on arithmetic types");
                }
                Derivation::Pointer(qualifiers)
                    if qualifiers.contains(Qualifiers::RESTRICT) && ty.is(Class::Function) =>
                {
                    return self.fail(loc, "a pointer to a function cannot be 'restrict'");
                }
                Derivation::Pointer(qualifiers) => self.types.pointer_to(ty).with(qualifiers),
                Derivation::Array(_, Some(_)) if self.derivations.len() > start => {
                    return self.fail(loc, "only a parameter's first brackets may hold 'static' or qualifiers");
                }
                Derivation::Array(extent, qualifiers) => {
                    bracket_qualifiers = qualifiers.unwrap_or_default();
                    result.has_unspecified_length |= matches!(extent, Extent::Unspecified);
                    self.array_type(ty, extent, loc).inspect_err(|_| self.presume(result.name))?
                }
                Derivation::Function(_) if ty.class() >= Class::Array => {
                    return self.fail(loc, format!("a function cannot return {}", self.show(ty)));
                }
                Derivation::Function(signature) => self.types.function_returning(ty.unqualified(), signature),
                Derivation::Attributed { align, convention } => {
                    self.attributed(ty, align, convention, &mut result.attributes)
                }
            };
        }
        Ok(bracket_qualifiers)
    }

    /// A convention that has no function to apply to yet, as in `char *stdcall f(void)`, is left to what is `declared`.
    fn attributed(&mut self, mut ty: Type, align: u32, convention: Convention, declared: &mut Attributes) -> Type {
        if ty.is(Class::Function) || (ty.is(Class::Pointer) && self.types.base(ty).is(Class::Function)) {
            ty = self.with_convention(ty, convention);
        } else {
            declared.convention = combined(declared.convention, convention);
        }
        if align == 0 || ty.is(Class::Function) { ty } else { self.types.realigned(ty, align) }
    }

    /// `attributes`, after `*` or `(`. As in gcc, those of a declaration count only if no `*` stands between it and them.
    fn inner_attributes(&mut self, declared: &mut Attributes) -> Parsed<Derivation> {
        let mut all = Attributes { align: 0, convention: Convention::default(), ..*declared };
        self.attributes(&mut all)?;
        self.has_noreturn_pointers |= all.marks.contains(Marks::NO_RETURN) && self.at(Kind::Star);
        if self.at(Kind::Star) {
            declared.vector_size = all.vector_size;
            declared.marks |= all.marks & Marks::UNUSED;
        } else {
            let marks = declared.marks | (all.marks - Marks::PACKED);
            *declared = Attributes { marks, align: declared.align, convention: declared.convention, ..all };
        }
        Ok(Derivation::Attributed { align: all.align, convention: all.convention })
    }

    /// `* qualifiers declarator`, or `identifier` or `( declarator )` followed by brackets and parameter lists.
    fn derive(&mut self, result: &mut Declarator, context: Context, start: usize) -> Parsed<()> {
        if self.eat(Kind::Star) {
            let mut qualifiers = self.qualifier_list();
            if self.at(Kind::Attribute) {
                qualifiers |= self.attributed_pointer(result, context, start)?;
            } else {
                self.nested(|this| this.derive(result, context, start))?;
            }
            self.derivations.push(Derivation::Pointer(qualifiers));
            return Ok(());
        }

        match self.token.kind {
            Kind::Identifier if context != Context::Abstract => {
                let name = self.advance();
                (result.name, result.loc) = (name.name, name.loc);
            }
            Kind::LeftParen => self.parenthesized_declarator(result, context, start)?,
            _ if context.needs_name() => return Err(self.expected("an identifier or '('")),
            _ => {}
        }
        loop {
            if self.eat(Kind::LeftBracket) {
                self.array_brackets(context)?;
            } else if self.eat(Kind::LeftParen) {
                self.parameter_list(context == Context::First && self.derivations.len() == start)?;
            } else if self.at(Kind::Attribute) && self.token.name == Name::NONE {
                self.attributes(&mut result.attributes)?;
            } else {
                return Ok(());
            }
        }
    }

    /// `attributes [qualifiers] ... declarator`, after `*`. Gives the qualifiers.
    fn attributed_pointer(&mut self, result: &mut Declarator, context: Context, start: usize) -> Parsed<Qualifiers> {
        let (mut qualifiers, mut attributed) = (Qualifiers::empty(), Vec::new());
        while self.at(Kind::Attribute) {
            attributed.push(self.inner_attributes(&mut result.attributes)?);
            qualifiers |= self.qualifier_list();
        }
        self.nested(|this| this.derive(result, context, start))?;
        self.derivations.append(&mut attributed);
        Ok(qualifiers)
    }

    /// `( [attributes] declarator )`, or where the name may be left out, a parameter list
    fn parenthesized_declarator(&mut self, result: &mut Declarator, context: Context, start: usize) -> Parsed<()> {
        self.advance();
        let attributed = self.at(Kind::Attribute).then(|| self.inner_attributes(&mut result.attributes)).transpose()?;
        let starts_parameters =
            self.at(Kind::RightParen) || self.at(Kind::Ellipsis) || self.starts_declaration(self.token);
        if !context.needs_name() && starts_parameters {
            return self.parameter_list(false);
        }
        self.nested(|this| this.derive(result, context, start))?;
        match attributed {
            // Around the bare name, they are the declaration's.
            Some(Derivation::Attributed { align, convention }) if self.derivations.len() == start => {
                result.attributes.align = result.attributes.align.max(align);
                result.attributes.convention = combined(result.attributes.convention, convention);
            }
            _ => self.derivations.extend(attributed),
        }
        self.expect(Kind::RightParen).map(drop)
    }

    /// `[type-qualifier ...]`
    fn qualifier_list(&mut self) -> Qualifiers {
        let mut qualifiers = Qualifiers::empty();
        while let Some(qualifier) = qualifier(self.token.kind) {
            qualifiers |= qualifier;
            self.advance();
        }
        qualifiers
    }

    /// After `[`: `[static] qualifiers [assignment-expression | *] ]`
    fn array_brackets(&mut self, context: Context) -> Parsed<()> {
        let (loc, mut qualifiers, mut is_static) = (self.token.loc, Qualifiers::empty(), false);
        loop {
            match self.token.kind {
                Kind::Static if !is_static => is_static = self.eat(Kind::Static),
                Kind::Attribute => self.ignored_attributes()?,
                kind if qualifier(kind).is_some() => qualifiers |= self.qualifier_list(),
                _ => break,
            }
        }
        let is_plain = !is_static && qualifiers.is_empty();
        let next = self.token.kind;
        let extent = match next {
            Kind::RightBracket if !is_static => Extent::Unknown,
            Kind::Star if self.peek().kind == Kind::RightBracket => {
                self.advance();
                Extent::Unspecified
            }
            _ => Extent::Given(self.preferring_constant(Self::assignment_expression)?),
        };
        if context != Context::Parameter && (!is_plain || matches!(extent, Extent::Unspecified)) {
            return self.fail(loc, "only a parameter's brackets may hold 'static', qualifiers or '*'");
        }
        self.derivations.push(Derivation::Array(extent, (!is_plain).then_some(qualifiers)));
        self.expect(Kind::RightBracket).map(drop)
    }

    fn array_type(&mut self, element: Type, extent: Extent, loc: Loc) -> Parsed<Type> {
        if !self.types.is_complete(element) {
            return self.fail(loc, format!("an array cannot have elements of type {}", self.show(element)));
        }
        let count = match extent {
            Extent::Unknown => return Ok(self.types.array_of(element, Length::Unknown)),
            Extent::Unspecified => return Ok(self.variable_array(element, None)),
            Extent::Given(count) => self.rvalue(count)?,
        };
        if !self.ty(count).class().is_integer() {
            return self.fail(self.loc(count), format!("an array's size has type {}", self.show(self.ty(count))));
        }
        match self.body.constant(count) {
            Some(..0) => self.fail(self.loc(count), "the size of this array is negative"),
            Some(count) if !matches!(self.types.length(element), Length::Variable(_)) => {
                if count == 0 {
                    self.extension(loc, "arrays without elements");
                }
                self.fixed_array(element, count.try_into().unwrap_or(u64::MAX), loc)
            }
            _ => Ok(self.variable_array(element, Some(count))),
        }
    }

    pub(super) fn fixed_array(&mut self, element: Type, count: u64, loc: Loc) -> Parsed<Type> {
        let largest = self.model.largest_size();
        match count.checked_mul(self.types.size(element)) {
            Some(size) if size <= largest => Ok(self.types.array_of(element, Length::Known(count))),
            _ => self.fail(loc, format!("this array exceeds the largest object size, {largest} bytes")),
        }
    }

    fn variable_array(&mut self, element: Type, count: Option<ExprId>) -> Type {
        let known = count.and_then(|count| u64::try_from(self.body.constant(count)?).ok());
        let slot = match count {
            None => self.new_slot(self.size_t()),
            Some(count) => {
                let loc = self.loc(count);
                let (count, element_size) = (self.convert(count, self.size_t()), self.size_of(element, loc));
                let size = self.arithmetic(Kind::Star, count, element_size, loc);
                self.computed_size(size)
            }
        };
        self.keep_visible(slot);
        self.types.variable_array_of(element, slot, known)
    }

    /// After `(`: `parameter-declaration, ... [, ...] )`, `identifier, ... )` or `)`
    ///
    /// If the list `may_be_defined`, its scope is kept for the function's body.
    fn parameter_list(&mut self, may_be_defined: bool) -> Parsed<()> {
        let (mut parameters, computations) = (SmallVec::<[Parameter; 8]>::new(), self.size_computations.len());
        let is_identifier_list = self.at(Kind::Identifier)
            && !self.starts_type_name(self.token)
            && matches!(self.peek().kind, Kind::Comma | Kind::RightParen);
        let is_c23 = self.options.language.standard >= Standard::C23;
        let is_prototype = !is_identifier_list && (is_c23 || !self.at(Kind::RightParen));
        let is_variadic = self.nested(|this| {
            this.scoped(|this| {
                let is_variadic = match is_prototype {
                    true if this.at(Kind::RightParen) || is_c23 && this.at(Kind::Ellipsis) => this.eat(Kind::Ellipsis),
                    true => this.parameter_declarations(&mut parameters)?,
                    false => this.identifier_list(&mut parameters).map(|()| false)?,
                };
                if may_be_defined {
                    let kept = &mut this.parameter_list;
                    parameters[..].clone_into(&mut kept.parameters);
                    this.scopes.innermost().clone_into(&mut kept.scope);
                    this.size_computations[computations..].clone_into(&mut kept.size_computations);
                    kept.is_identifier_list = is_identifier_list;
                    kept.unspecified_length = parameters.iter().find(|it| it.has_unspecified_length).map(|it| it.loc);
                }
                if let Some(&tag) = this.scopes.innermost().iter().find(|binding| binding.meaning == Meaning::Tag) {
                    this.warn(
                        Warning::Unnamed,
                        tag.loc,
                        format!("{} is declared in a parameter list, and is unknown outside", this.show(tag.ty)),
                    );
                    this.pp.diag.advise("declare it before the function");
                }
                Ok(is_variadic)
            })
        })?;
        self.size_computations.truncate(computations);
        self.expect(Kind::RightParen)?;

        let types = &mut self.types.parameter_types;
        let start = types.len() as u32;
        types.extend(parameters.iter().filter(|_| is_prototype).map(|parameter| parameter.ty.unqualified()));
        let parameters = start..types.len() as u32;
        let signature = Signature { parameters, is_variadic, is_prototype, convention: Convention::default() };
        self.derivations.push(Derivation::Function(signature));
        Ok(())
    }

    /// Returns whether the list ends in `...`.
    fn parameter_declarations(&mut self, parameters: &mut SmallVec<[Parameter; 8]>) -> Parsed<bool> {
        loop {
            if !self.starts_declaration(self.token) && !self.at(Kind::Extension) {
                return Err(if self.at(Kind::Identifier) {
                    self.unknown_type()
                } else {
                    self.expected("a parameter declaration")
                });
            }
            let specifiers = self.specifiers()?;
            let Declarator { name, loc, ty, attributes, is_adjusted_array, has_unspecified_length, .. } =
                self.declarator(&specifiers, Context::Parameter)?;
            let is_alone = parameters.is_empty() && self.at(Kind::RightParen) && specifiers.storage == Storage::None;
            if ty == Type::VOID && name == Name::NONE && is_alone {
                return Ok(false);
            }
            self.check_parameter(name, loc, ty, &specifiers)?;
            let parameter = self.parameter(name, loc, ty, specifiers.storage)?;
            // `va_list` is an array on some targets only.
            let is_array = is_adjusted_array && !specifiers.ty.is(Class::Array);
            parameters.push(Parameter { is_array, has_unspecified_length, ..parameter });
            self.excuse(name, attributes.marks);
            if !self.eat(Kind::Comma) {
                return Ok(false);
            }
            if self.eat(Kind::Ellipsis) {
                return Ok(true);
            }
        }
    }

    #[inline]
    pub(super) fn check_parameter(&mut self, name: Name, loc: Loc, ty: Type, specifiers: &Specifiers) -> Parsed<()> {
        if !matches!(specifiers.storage, Storage::None | Storage::Register) || specifiers.is_thread_local {
            return self.fail(loc, "a parameter can have no storage class but 'register'");
        }
        if ty.is(Class::Void) {
            if name == Name::NONE {
                return self.fail(loc, "'void' must be the only parameter, with no qualifier");
            }
            self.warn(
                Warning::Unnamed,
                loc,
                format!("the parameter {} has type 'void', so no call can pass it", self.quote(name)),
            );
        }
        self.check_alignas(specifiers, ty, Some("a parameter"))
    }

    fn parameter(&mut self, name: Name, loc: Loc, ty: Type, storage: Storage) -> Parsed<Parameter> {
        let slot = self.new_slot(ty);
        if storage == Storage::Register {
            self.function.registers.insert(slot, None);
        }
        if name != Name::NONE {
            self.declare(name, loc, ty, Meaning::Local(slot))?;
        }
        Ok(Parameter { name, loc, ty, slot, is_array: false, has_unspecified_length: false })
    }

    /// The names of an old-style definition, which are `int` until declared otherwise.
    fn identifier_list(&mut self, parameters: &mut SmallVec<[Parameter; 8]>) -> Parsed<()> {
        while !self.at(Kind::RightParen) && (parameters.is_empty() || self.eat(Kind::Comma)) {
            let name = self.expect(Kind::Identifier)?;
            parameters.push(self.parameter(name.name, name.loc, Type::INT, Storage::None)?);
        }
        Ok(())
    }
}
