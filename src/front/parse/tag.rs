//! Struct, union and enum specifiers (C17 6.7.2.1 to 6.7.2.3).

use super::attribute::{Attributes, Marks};
use super::declarator::Context;
use super::late::Integer;
use super::scope::Meaning;
use super::{Parsed, Parser};
use crate::diag::{Loc, Warning};
use crate::front::Standard;
use crate::front::names::Name;
use crate::front::token::Kind;
use crate::front::types::{Class, Declared, Enumerator, Length, Packing, Qualifiers, RecordKind, Type};
use crate::id::Id;
use crate::ir::Sign;
use crate::ir::constant::Bits;

impl Parser<'_, '_> {
    /// Reads the tag, if there is one, and finds or makes its type. `kind` is `None` for an enum.
    fn tagged_type(&mut self, kind: Option<RecordKind>) -> Parsed<Type> {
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
                    let read = this.member_declaration(kind, &mut members, &mut names);
                    read.inspect_err(|_| this.types.records[id].has_faulty_members = true)
                });
            }
            Ok(this.pragmas.pack)
        })?;
        self.attributes(&mut attributes)?;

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
        kind: RecordKind,
        members: &mut Vec<Declared>,
        names: &mut Vec<(Name, Loc)>,
    ) -> Parsed<()> {
        if self.eat(Kind::Semicolon) {
            return Ok(());
        }
        if self.at(Kind::StaticAssert) {
            return self.static_assertion();
        }
        let specifiers = self.type_specifiers()?;
        if self.eat(Kind::Semicolon) {
            if specifiers.is_untagged_record {
                self.member_names(specifiers.ty, specifiers.loc, names);
                members.push(declared(Name::NONE, specifiers.ty, None, &specifiers.attributes));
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
            self.check_member_type(member.ty, member.loc, kind == RecordKind::Struct && !members.is_empty())?;
            names.extend((member.name != Name::NONE).then_some((member.name, member.loc)));
            members.push(declared(member.name, member.ty, width, &member.attributes));
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        // gcc lets the last member go without its semicolon.
        if self.at(Kind::RightBrace) { Ok(()) } else { self.expect(Kind::Semicolon).map(drop) }
    }

    fn check_member_type(&mut self, ty: Type, loc: Loc, may_be_flexible: bool) -> Parsed<()> {
        if self.function.name == Name::NONE && self.types.is_variably_modified(ty) {
            return self.fail(loc, "only in a function can a member have a size that is not constant");
        }
        let is_flexible = may_be_flexible && ty.is(Class::Array) && self.types.length(ty) == Length::Unknown;
        if !self.types.is_complete(ty) && !is_flexible {
            return self.fail(loc, format!("a member cannot have the incomplete type {}", self.show(ty)));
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

    fn at_underlying_type(&mut self) -> bool {
        self.at(Kind::Colon) && {
            let next = self.peek();
            self.starts_type_name(next)
        }
    }

    /// After `enum`: `[identifier] [: type] { enumerator, ... }` or `identifier [: type]`
    pub(super) fn enum_specifier(&mut self) -> Parsed<Type> {
        let (loc, mut attributes) = (self.previous.loc, Attributes::default());
        self.attributes(&mut attributes)?;
        let (first_binding, types_before) = (self.scopes.bindings.len(), self.types.count());
        let ty = self.tagged_type(None)?;
        let first_binding = if self.types.count() == types_before { 0 } else { first_binding };
        if self.at_underlying_type() {
            return self.fixed_enum(ty, first_binding);
        }
        if !self.at(Kind::LeftBrace) {
            return Ok(ty);
        }
        let (least, greatest) = self.braced(|this| this.enumerators(ty, false))?;
        self.attributes(&mut attributes)?;

        let sign = if least < 0 { Sign::Signed } else { Sign::Unsigned };
        let smallest = if attributes.marks.contains(Marks::PACKED) { 1 } else { 4 };
        let classes = [1, 2, 4, 8].into_iter().filter(|&size| size >= smallest);
        let fits = |&class: &Class| [least, greatest].into_iter().all(|value| self.model.wrap(value, class) == value);
        let Some(class) = classes.filter_map(|size| self.model.integer_class(size, sign)).find(fits) else {
            return self.fail(loc, "no integer type can hold all of these enumerators");
        };
        let class = self.attributed_base(Type::basic(class), &attributes, loc)?.class();
        let complete = self.complete_enum(ty, class, first_binding);
        self.note_enumeration(complete, loc);
        Ok(complete)
    }

    /// `: specifier-qualifier-list [{ enumerator, ... }]` (C23 6.7.3.3)
    fn fixed_enum(&mut self, mut ty: Type, first_binding: usize) -> Parsed<Type> {
        let (loc, underlying) = (self.advance().loc, self.type_specifiers()?.ty);
        if !underlying.class().is_integer()
            || self.types.enum_id(underlying).is_some()
            || self.types.bit_width(underlying).is_some()
            || self.types.size(underlying) > 8
        {
            return self.fail(loc, format!("an enumeration cannot be held in {}", self.show(underlying)));
        }
        if !self.types.is_complete(ty) {
            ty = self.complete_enum(ty, underlying.class(), first_binding);
        } else if ty.class() != underlying.class() {
            return self.fail(loc, format!("{} was declared with another underlying type", self.show(ty)));
        }
        if self.at(Kind::LeftBrace) {
            self.braced(|this| this.enumerators(ty, true))?;
            self.note_enumeration(ty, loc);
            self.ignored_attributes()?;
        }
        Ok(ty)
    }

    /// Also brings the bindings from `first` on up to date.
    fn complete_enum(&mut self, ty: Type, class: Class, first: usize) -> Type {
        let complete = self.types.complete_enum(ty, class);
        for binding in self.scopes.bindings[first..].iter_mut().filter(|binding| binding.ty.unqualified() == ty) {
            binding.ty = complete.with(binding.ty.qualifiers());
        }
        complete
    }

    /// Whether counting on has passed the end of `int`, or of all types. C23 goes on in a wider type.
    fn overflows_enumerator(&self, value: Bits) -> bool {
        value == 1 << 31 && self.options.language.standard < Standard::C23 || value == 1 << 64
    }

    /// `identifier [= constant-expression], ...` Returns the least and greatest values.
    fn enumerators(&mut self, enumeration: Type, is_fixed: bool) -> Parsed<(Bits, Bits)> {
        let (mut next, mut least, mut greatest, mut wide) = (Integer::Known(0), 0, 0, Vec::new());
        loop {
            let (name, first_use) = (self.expect(Kind::Identifier)?, self.function.automatic_uses.len());
            let mut attributes = Attributes::default();
            self.attributes(&mut attributes)?;
            let is_implied = !self.eat(Kind::Equal);
            next = match if is_implied { next } else { self.late_integer()? } {
                Integer::Known(value) if is_implied && !is_fixed && self.overflows_enumerator(value) => {
                    return self.fail(
                        name.loc,
                        format!(
                            "{} would be {value}, which overflows the type of the value before",
                            self.quote(name.name)
                        ),
                    );
                }
                Integer::Known(value) if is_fixed && self.model.wrap(value, enumeration.class()) != value => {
                    return self.fail(name.loc, format!("{value} is outside the range of {}", self.show(enumeration)));
                }
                Integer::Known(value) => {
                    // As in gcc, one that `int` cannot hold gets the enumerated type once that is complete.
                    let classes = [Class::Int, Class::UnsignedInt, Class::LongLong];
                    let class = classes.into_iter().find(|&class| self.model.wrap(value, class) == value);
                    let ty = if is_fixed { enumeration } else { Type::basic(class.unwrap_or(Class::UnsignedLongLong)) };
                    let link = self.declare(name.name, name.loc, ty, Meaning::Enumerator(value as i64))?;
                    let (id, may_be_unused) =
                        (self.types.enum_id(enumeration).expect("it is one"), attributes.marks.contains(Marks::UNUSED));
                    self.types.enums[id].enumerators.push(Enumerator { name: name.name, value, may_be_unused });
                    wide.extend((ty != Type::INT).then_some(link));
                    (least, greatest) = (least.min(value), greatest.max(value));
                    Integer::Known(value.wrapping_add(1))
                }
                Integer::Late(value) => {
                    let ty = if is_fixed { enumeration } else { Type::INT }.with(Qualifiers::CONST);
                    let symbol = self.late_enumerator(name.name, ty, value, first_use)?;
                    self.declare(name.name, name.loc, ty, Meaning::Global(symbol))?;
                    self.excuse(name.name, Marks::USED);
                    let (own, one) = (self.global(symbol, ty, name.loc), self.int(1, name.loc));
                    least = least.min(i32::MIN.into());
                    Integer::Late(self.real_operator(Kind::Plus, own, one, name.loc))
                }
            };
            if !self.eat(Kind::Comma) || self.at(Kind::RightBrace) {
                wide.into_iter().for_each(|link| self.scopes.bindings[link.index()].ty = enumeration);
                return Ok((least, greatest));
            }
        }
    }
}

fn declared(name: Name, ty: Type, width: Option<u8>, attributes: &Attributes) -> Declared {
    Declared { name, ty, width, align: attributes.align, is_packed: attributes.marks.contains(Marks::PACKED) }
}
