//! Tags, and struct and union specifiers (C17 6.7.2.1, 6.7.2.3).

use super::attribute::{Attributes, Marks};
use super::declarator::Context;

use super::scope::Meaning;
use super::unavailable::Subject;
use super::{Parsed, Parser};
use crate::diag::{Loc, Warning};

use crate::front::names::Name;
use crate::front::token::Kind;
use crate::front::types::{Class, Declared, Length, Packing, Qualifiers, RecordId, RecordKind, Type};

use crate::ir::constant::Bits;

impl Parser<'_, '_> {
    /// Reads the tag, if there is one, and finds or makes its type. `kind` is `None` for an enum.
    pub(super) fn tagged_type(&mut self, kind: Option<RecordKind>) -> Parsed<Type> {
        let loc = self.token.loc;
        let tag = if self.at(Kind::LeftBrace) || kind.is_none() && self.at(Kind::Colon) {
            Name::NONE
        } else {
            self.expect(Kind::Identifier)?.name
        };
        let declares =
            self.at(Kind::LeftBrace) || self.at(Kind::Semicolon) || kind.is_none() && self.at_underlying_type();
        let earlier = if declares { self.in_innermost_scope(self.pp.names[tag].tag) } else { self.lookup_tag(tag) };
        let Some(earlier) = earlier else {
            let ty = match kind {
                Some(kind) => self.types.new_record(kind, tag),
                None => self.types.new_enum(tag),
            };
            if tag != Name::NONE {
                self.bind(tag, loc, ty, Meaning::Tag);
            }
            return Ok(ty);
        };
        let record = earlier.ty.is(Class::Record).then(|| self.types.record(earlier.ty));
        if record.map(|record| record.kind) != kind {
            return self.clash(loc, format!("{} is the wrong kind of tag", self.quote(tag)), earlier.loc);
        }
        let is_defined = self.types.is_complete(earlier.ty) || record.is_some_and(|record| record.is_being_defined);
        if is_defined && self.at(Kind::LeftBrace) {
            return self.clash(loc, format!("redefinition of {}", self.show(earlier.ty)), earlier.loc);
        }
        if !declares {
            self.check_available(Subject::Type(earlier.ty), tag, loc);
        }
        Ok(earlier.ty)
    }

    /// After `struct` or `union`: `[identifier] { member-declaration ... }` or `identifier`
    pub(super) fn record_specifier(&mut self, kind: RecordKind) -> Parsed<Type> {
        let (loc, mut attributes) = (self.previous.loc, Attributes::default());
        self.attributes(&mut attributes)?;
        let ty = self.tagged_type(Some(kind))?;
        if !self.at(Kind::LeftBrace) {
            return Ok(ty);
        }
        let id = self.types.record_id(ty);
        self.types.records[id].is_being_defined = true;
        let (mut members, mut names) = (Vec::new(), Vec::new());
        let largest_align = self.braced(|this| {
            while !this.at(Kind::RightBrace) && !this.at(Kind::End) {
                this.recovering(|this| {
                    let read = this.member_declaration(id, &mut members, &mut names);
                    read.inspect_err(|_| this.types.records[id].has_faulty_members = true)
                });
            }
            Ok(this.pragmas.pack)
        })?;
        self.gnu_attributes(&mut attributes)?;
        self.note_unavailable(Subject::Type(ty), &attributes);

        if members.is_empty() && !self.types.records[id].has_faulty_members {
            self.extension(loc, "structs and unions without members");
        }
        names.sort_unstable();
        if let Some(pair) = names.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let _ = self.clash::<()>(pair[1].1, format!("duplicate member {}", self.quote(pair[1].0)), pair[0].1);
        }
        let packing =
            Packing { is_packed: attributes.marks.contains(Marks::PACKED), align: attributes.align, largest_align };
        self.types.records[id].is_transparent = attributes.marks.contains(Marks::TRANSPARENT_UNION);
        match self.types.lay_out(id, &members, packing) {
            Some(()) if members.iter().any(|member| self.has_variable_size(member.ty)) => {
                self.lay_out_at_run_time(ty, &members, packing, loc).map(|()| ty)
            }
            Some(()) => Ok(ty),
            None => self.fail(loc, format!("{} is too large", self.show(ty))),
        }
    }

    /// `specifier-qualifier-list [member-declarator, ...] ;`
    fn member_declaration(
        &mut self,
        record: RecordId,
        members: &mut Vec<Declared>,
        names: &mut Vec<(Name, Loc)>,
    ) -> Parsed<()> {
        if self.at(Kind::Extension) {
            return self.extended(|this| this.member_declaration(record, members, names));
        }
        if self.eat(Kind::Semicolon) {
            self.extension(self.previous.loc, "semicolons between declarations");
            return Ok(());
        }
        if self.at(Kind::StaticAssert) {
            return self.static_assertion();
        }
        let specifiers = self.type_specifiers()?;
        if self.eat(Kind::Semicolon) {
            if specifiers.is_untagged_record {
                self.member_names(specifiers.ty, specifiers.loc, names);
                // As in gcc, attributes count only right after the keyword or the brace, where they are the type's.
                let align = specifiers.alignas.unwrap_or(0);
                members.push(Declared { name: Name::NONE, ty: specifiers.ty, width: None, align, is_packed: false });
            } else {
                self.warn(Warning::Violation, specifiers.loc, "this declares no member");
            }
            return Ok(());
        }
        loop {
            let context = if self.at(Kind::Colon) { Context::Abstract } else { Context::Named };
            let mut member = self.declarator(&specifiers, context)?;
            let width = self.eat(Kind::Colon).then(|| self.bit_field_width(member.ty, member.name)).transpose()?;
            self.attributes(&mut member.attributes)?;
            self.check_alignas(&specifiers, member.ty, width.map(|_| "a bit-field"))?;
            if members.last().is_some_and(|last| !self.types.is_complete(last.ty)) {
                return self.fail(member.loc, "a flexible array member must be the last member");
            }
            let is_struct = self.types.records[record].kind == RecordKind::Struct;
            self.check_member_type(member.ty, member.loc, is_struct && !members.is_empty())?;
            self.note_unavailable(Subject::Member(record, member.name), &member.attributes);
            names.extend((member.name != Name::NONE).then_some((member.name, member.loc)));
            let (align, is_packed) = (member.attributes.align, member.attributes.marks.contains(Marks::PACKED));
            members.push(Declared { name: member.name, ty: member.ty, width, align, is_packed });
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        // gcc lets the last member go without its semicolon.
        if self.at(Kind::RightBrace) { Ok(()) } else { self.expect(Kind::Semicolon).map(drop) }
    }

    fn check_member_type(&mut self, ty: Type, loc: Loc, may_be_flexible: bool) -> Parsed<()> {
        if self.types.is_variably_modified(ty) {
            if self.function.name == Name::NONE {
                return self.fail(loc, "only in a function can a member have a size that is not constant");
            }
            self.extension(loc, "members whose size is not constant");
        }
        let is_flexible = may_be_flexible && ty.is(Class::Array) && self.types.length(ty) == Length::Unknown;
        if !self.types.is_complete(ty) && !is_flexible {
            return Err(self.incomplete(loc, "a member cannot have", ty));
        }
        Ok(())
    }

    /// Collects the names that an anonymous struct or union brings.
    pub(super) fn member_names(&self, record: Type, loc: Loc, names: &mut Vec<(Name, Loc)>) {
        for member in self.types.record(record).members.iter().filter(|member| !member.is_padding()) {
            match member.name {
                Name::NONE => self.member_names(member.ty, loc, names),
                name => names.push((name, loc)),
            }
        }
    }

    fn bit_field_width(&mut self, ty: Type, name: Name) -> Parsed<u8> {
        let loc = self.token.loc;
        let width = self.integer_constant()?;
        let whole = self.types.bit_width(ty).map_or(8 * Bits::from(self.types.size(ty)), Bits::from);
        let widest = if ty.is(Class::Bool) { 1 } else { whole };
        match width {
            _ if !ty.class().is_integer() || ty.has(Qualifiers::ATOMIC) => {
                self.fail(loc, format!("a bit-field cannot have type {}", self.show(ty)))
            }
            0 if name != Name::NONE => self.fail(loc, "a bit-field with a name cannot have zero width"),
            _ if (0..=widest).contains(&width) => Ok(width as u8),
            _ => self.fail(loc, format!("the width of a bit-field of type {} is from 0 to {widest}", self.show(ty))),
        }
    }
}
