//! The grammar of struct, union and enumeration specifiers (C17 6.7.2.1 to 6.7.2.3).

use super::Parser;
use crate::front::attributes::Attributes;
use crate::front::names::Name;
use crate::front::sema::declarator::Context;
use crate::front::sema::enumeration::{self, EnumBuilder};
use crate::front::sema::record::{self, RecordBuilder, TagUse};
use crate::front::sema::specifier::Specifiers;
use crate::front::sema::{Parsed, recorder};
use crate::front::token::{Kind, Word};
use crate::front::types::{RecordKind, Type};

impl Parser<'_, '_> {
    /// Whether `: type-name` comes next. In a struct, `:` may also start a bit-field's width.
    fn at_underlying_type(&mut self) -> bool {
        self.at(Kind::Colon) && {
            let next = self.peek();
            self.starts_type_name(next)
        }
    }

    /// After `enum`: `[identifier] [: type] { enumerator, ... }` or `identifier [: type]`
    pub(super) fn enum_specifier(&mut self) -> Parsed<Type> {
        let loc = self.previous.loc;
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let bindings_before = self.sema.scopes.bindings.len();
        let types_before = self.sema.types.count();
        let ty = self.tagged_type(None)?;
        let first_binding = if self.sema.types.count() == types_before { 0 } else { bindings_before };
        if self.at_underlying_type() {
            return self.fixed_enum(ty, first_binding);
        }
        if !self.at(Kind::LeftBrace) {
            if !self.sema.types.is_complete(ty) {
                self.sema.extension(self.previous.loc, "enumerations that are named before their definition");
            }
            return Ok(ty);
        }
        let mut list = EnumBuilder::new(ty, false);
        self.braced(|this| this.enumerators(&mut list))?;
        self.gnu_attributes(&mut attributes)?;
        let ty = list.finish(self.sema, &attributes, first_binding, loc)?;
        record::end_definition(self.sema, ty, loc)
    }

    /// `: specifier-qualifier-list [{ enumerator, ... }]` (C23 6.7.3.3)
    fn fixed_enum(&mut self, ty: Type, first_binding: usize) -> Parsed<Type> {
        let loc = self.advance().loc;
        let underlying = self.type_specifiers()?.ty;
        let mut ty = enumeration::fix_underlying_type(self.sema, ty, underlying, first_binding, loc)?;
        if self.at(Kind::LeftBrace) {
            ty = enumeration::for_definition(self.sema, ty, loc)?;
            self.braced(|this| this.enumerators(&mut EnumBuilder::new(ty, true)))?;
            recorder::note_enumeration(self.sema, ty, loc);
            self.ignored_attributes()?;
            return record::end_definition(self.sema, ty, loc);
        }
        Ok(ty)
    }

    /// `identifier [attributes] [= constant-expression], ... [,]`
    fn enumerators(&mut self, list: &mut EnumBuilder) -> Parsed<()> {
        loop {
            let name = self.expect_identifier()?;
            let first_use = self.sema.function.automatic_uses.len();
            let mut attributes = Attributes::default();
            self.attributes(&mut attributes)?;
            let value = if self.eat(Kind::Equal) { Some(self.late_integer()?) } else { None };
            list.add(self.sema, name, value, &attributes, first_use)?;
            if !self.eat(Kind::Comma) || self.at(Kind::RightBrace) {
                list.end_enumerators(self.sema);
                return Ok(());
            }
        }
    }

    /// `[identifier]`, after `struct`, `union` or, if `kind` is `None`, `enum`. Gives the type that it stands for.
    fn tagged_type(&mut self, kind: Option<RecordKind>) -> Parsed<Type> {
        let loc = self.token.loc;
        let is_untagged = self.at(Kind::LeftBrace) || kind.is_none() && self.at(Kind::Colon);
        let name = if is_untagged { Name::NONE } else { self.expect_identifier()?.name };
        let usage = if self.at(Kind::LeftBrace) {
            TagUse::Definition
        } else if self.at(Kind::Semicolon) || kind.is_none() && self.at_underlying_type() {
            TagUse::Declaration
        } else {
            TagUse::Reference
        };
        record::type_for_tag(self.sema, kind, Word { name, loc }, usage)
    }

    /// After `struct` or `union`: `[identifier] { member-declaration ... }` or `identifier`
    pub(super) fn record_specifier(&mut self, kind: RecordKind) -> Parsed<Type> {
        let loc = self.previous.loc;
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let ty = self.tagged_type(Some(kind))?;
        if !self.at(Kind::LeftBrace) {
            return Ok(ty);
        }
        let mut record = RecordBuilder::new(&mut self.sema.types, ty);
        self.braced(|this| {
            while !this.at(Kind::RightBrace) && !this.at(Kind::End) {
                this.recovering(|this| {
                    this.member_declaration(&mut record).inspect_err(|_| record.note_fault(&mut this.sema.types))
                });
            }
            record.end_members(this.sema);
            Ok(())
        })?;
        self.gnu_attributes(&mut attributes)?;
        let ty = record.finish(self.sema, &attributes, loc)?;
        record::end_definition(self.sema, ty, loc)
    }

    /// `specifier-qualifier-list [member-declarator, ...] ;`
    fn member_declaration(&mut self, record: &mut RecordBuilder) -> Parsed<()> {
        if self.at(Kind::Extension) {
            return self.extended(|this| this.member_declaration(record));
        }
        if self.eat(Kind::Semicolon) {
            self.sema.extension(self.previous.loc, "semicolons between declarations");
            return Ok(());
        }
        if self.at(Kind::StaticAssert) {
            return self.static_assertion();
        }
        let specifiers = self.type_specifiers()?;
        if self.eat(Kind::Semicolon) {
            record.add_anonymous(self.sema, &specifiers);
            return Ok(());
        }
        loop {
            self.member_declarator(record, &specifiers)?;
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        // gcc lets the last member go without its semicolon.
        if self.at(Kind::RightBrace) { Ok(()) } else { self.expect(Kind::Semicolon).map(drop) }
    }

    /// `declarator` or `[declarator] : constant-expression`
    fn member_declarator(&mut self, record: &mut RecordBuilder, specifiers: &Specifiers) -> Parsed<()> {
        let context = if self.at(Kind::Colon) { Context::Abstract } else { Context::Named };
        let mut member = self.declarator(specifiers, context)?;
        let mut width = None;
        if self.eat(Kind::Colon) {
            let loc = self.token.loc;
            let bits = self.integer_constant()?;
            width = Some(record::checked_width(self.sema, &member, bits, loc)?);
        }
        self.attributes(&mut member.attributes)?;
        record.add(self.sema, specifiers, &member, width)
    }
}
