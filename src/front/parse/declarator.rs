//! The grammar of declarators and type names (C17 6.7.6, 6.7.7).

use smallvec::SmallVec;

use super::Parser;
use super::specifier::qualifier;
use crate::front::Standard;
use crate::front::attributes::{Attributes, Marks, combined};
use crate::front::names::Name;
use crate::front::sema::Parsed;
use crate::front::sema::declarator::{self, Context, Declarator, Derivation, Extent, Parameter};
use crate::front::sema::specifier::{Specifiers, Storage};
use crate::front::token::Kind;
use crate::front::types::{Qualifiers, Type};
use crate::ir::Convention;

impl Parser<'_, '_> {
    /// `specifier-qualifier-list [abstract-declarator]`
    pub(super) fn type_name(&mut self) -> Parsed<Type> {
        let specifiers = self.type_specifiers()?;
        let Declarator { ty, attributes, .. } = self.declarator(&specifiers, Context::Abstract)?;
        Ok(if attributes.align == 0 { ty } else { self.sema.types.realigned(ty, attributes.align) })
    }

    /// `declarator [asm ( string )] [attributes]`
    pub(super) fn declarator(&mut self, specifiers: &Specifiers, context: Context) -> Parsed<Declarator> {
        let mut result = Declarator::new(specifiers, self.token.loc);
        let start = self.sema.derivations.len();
        self.attributes(&mut result.attributes)?;
        self.derive(&mut result, context, start).inspect_err(|_| self.sema.presume(result.name))?;
        if context != Context::Abstract && self.eat(Kind::Asm) {
            result.asm_name = Some(self.parenthesized(Self::string_as_name)?);
        }
        self.attributes(&mut result.attributes)?;
        declarator::derive_type(self.sema, &mut result, specifiers, context, start)?;
        Ok(result)
    }

    /// `attributes`, after `*` or `(`. As in gcc, those of a declaration count only if no `*` stands between it and them.
    fn inner_attributes(&mut self, declared: &mut Attributes) -> Parsed<Derivation> {
        let mut all = Attributes { align: 0, convention: Convention::default(), ..*declared };
        self.attributes(&mut all)?;
        self.sema.has_noreturn_pointers |= all.marks.contains(Marks::NO_RETURN) && self.at(Kind::Star);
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
            self.sema.derivations.push(Derivation::Pointer(qualifiers));
            return Ok(());
        }

        match self.token.kind {
            Kind::Identifier if context != Context::Abstract => {
                let name = self.advance();
                result.name = name.name;
                result.loc = name.loc;
            }
            Kind::LeftParen => self.parenthesized_declarator(result, context, start)?,
            _ if context.needs_name() => return Err(self.expected("an identifier or '('")),
            _ => {}
        }
        loop {
            if self.eat(Kind::LeftBracket) {
                self.array_brackets(context)?;
            } else if self.eat(Kind::LeftParen) {
                self.parameter_list(context == Context::First && self.sema.derivations.len() == start)?;
            } else if self.at(Kind::Attribute) && self.token.name == Name::NONE {
                self.attributes(&mut result.attributes)?;
            } else {
                return Ok(());
            }
        }
    }

    /// `attributes [qualifiers] ... declarator`, after `*`. Gives the qualifiers.
    fn attributed_pointer(&mut self, result: &mut Declarator, context: Context, start: usize) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::empty();
        let mut attributed = Vec::new();
        while self.at(Kind::Attribute) {
            attributed.push(self.inner_attributes(&mut result.attributes)?);
            qualifiers |= self.qualifier_list();
        }
        self.nested(|this| this.derive(result, context, start))?;
        self.sema.derivations.append(&mut attributed);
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
            Some(Derivation::Attributed { align, convention }) if self.sema.derivations.len() == start => {
                result.attributes.align = result.attributes.align.max(align);
                result.attributes.convention = combined(result.attributes.convention, convention);
            }
            _ => self.sema.derivations.extend(attributed),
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
        let loc = self.token.loc;
        let mut qualifiers = Qualifiers::empty();
        let mut is_static = false;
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
            return self.sema.fail(loc, "only a parameter's brackets may hold 'static', qualifiers or '*'");
        }
        self.sema.derivations.push(Derivation::Array(extent, (!is_plain).then_some(qualifiers)));
        self.expect(Kind::RightBracket).map(drop)
    }

    /// After `(`: `parameter-declaration, ... [, ...] )`, `identifier, ... )` or `)`
    ///
    /// If the list `may_be_defined`, its scope is kept for the function's body.
    fn parameter_list(&mut self, may_be_defined: bool) -> Parsed<()> {
        let mut parameters = SmallVec::<[Parameter; 8]>::new();
        let first_size = self.sema.size_computations.len();
        let is_identifier_list = self.at(Kind::Identifier)
            && !self.starts_type_name(self.token)
            && matches!(self.peek().kind, Kind::Comma | Kind::RightParen);
        let is_c23 = self.sema.options.language.standard >= Standard::C23;
        let is_prototype = !is_identifier_list && (is_c23 || !self.at(Kind::RightParen));
        let is_variadic = self.nested(|this| {
            this.scoped(|this| {
                let is_variadic = if !is_prototype {
                    this.identifier_list(&mut parameters)?;
                    false
                } else if this.at(Kind::RightParen) || is_c23 && this.at(Kind::Ellipsis) {
                    this.eat(Kind::Ellipsis)
                } else {
                    this.parameter_declarations(&mut parameters)?
                };
                if may_be_defined {
                    declarator::keep_parameters(this.sema, &parameters, first_size, is_identifier_list);
                }
                declarator::check_tags_in_parameters(this.sema);
                Ok(is_variadic)
            })
        })?;
        self.sema.size_computations.truncate(first_size);
        self.expect(Kind::RightParen)?;
        declarator::derive_function(self.sema, is_prototype.then_some(&parameters[..]), is_variadic);
        Ok(())
    }

    /// `parameter-declaration, ... [, ...]`. Returns whether the list ends in `...`.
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
            let declarator = self.declarator(&specifiers, Context::Parameter)?;
            let is_alone = parameters.is_empty() && self.at(Kind::RightParen) && specifiers.storage == Storage::None;
            if declarator.ty == Type::VOID && declarator.name == Name::NONE && is_alone {
                return Ok(false);
            }
            parameters.push(declarator::declare_parameter(self.sema, &specifiers, &declarator)?);
            if !self.eat(Kind::Comma) {
                return Ok(false);
            }
            if self.eat(Kind::Ellipsis) {
                return Ok(true);
            }
        }
    }

    /// The names of an old-style definition, which are `int` until declared otherwise.
    fn identifier_list(&mut self, parameters: &mut SmallVec<[Parameter; 8]>) -> Parsed<()> {
        while !self.at(Kind::RightParen) && (parameters.is_empty() || self.eat(Kind::Comma)) {
            let name = self.expect(Kind::Identifier)?;
            parameters.push(declarator::parameter(self.sema, name.name, name.loc, Type::INT, Storage::None)?);
        }
        Ok(())
    }
}
