//! Tags, and the members of structs and unions (C17 6.7.2.1, 6.7.2.3).

use super::declarator::Declarator;
use super::gnu::unavailable::{self, Subject};
use super::gnu::variable_record;
use super::scope::Meaning;
use super::specifier::{self, Specifiers};
use super::{Parsed, Sema};
use crate::diag::{Loc, Warning};
use crate::front::attributes::{Attributes, Marks};
use crate::front::names::Name;
use crate::front::token::Word;
use crate::front::types::{Class, Declared, Length, Packing, Qualifiers, RecordId, RecordKind, Type, Types};
use crate::ir::constant::Bits;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TagUse {
    /// `{` follows.
    Definition,
    /// As in `struct s;`, which hides a tag of an outer scope.
    Declaration,
    Reference,
}

/// A struct or union whose members are being declared.
pub struct RecordBuilder {
    ty: Type,
    id: RecordId,
    members: Vec<Declared>,
    /// Those of the members, and of the members of anonymous ones.
    names: Vec<(Name, Loc)>,
    /// From the `#pragma pack` in force at the closing brace.
    largest_align: Option<u32>,
}

impl RecordBuilder {
    pub fn new(types: &mut Types, ty: Type) -> Self {
        let id = types.record_id(ty);
        types.records[id].is_being_defined = true;
        Self { ty, id, members: Vec::new(), names: Vec::new(), largest_align: None }
    }

    /// After an error in a member's declaration, a missing member is no news.
    pub fn note_fault(&self, types: &mut Types) {
        types.records[self.id].has_faulty_members = true;
    }

    pub fn add(
        &mut self,
        sema: &mut Sema,
        specifiers: &Specifiers,
        member: &Declarator,
        width: Option<u8>,
    ) -> Parsed<()> {
        let &Declarator { name, loc, ty, ref attributes, .. } = member;
        specifier::check_alignas(sema, specifiers, ty, width.map(|_| "a bit-field"))?;
        if self.members.last().is_some_and(|last| !sema.types.is_complete(last.ty)) {
            return sema.fail(loc, "a flexible array member must be the last member");
        }
        let is_struct = sema.types.records[self.id].kind == RecordKind::Struct;
        check_member_type(sema, ty, loc, is_struct && !self.members.is_empty())?;
        unavailable::note(sema, Subject::Member(self.id, name), attributes);
        if name != Name::NONE {
            self.names.push((name, loc));
        }
        let is_packed = attributes.marks.contains(Marks::PACKED);
        self.members.push(Declared { name, ty, width, align: attributes.align, is_packed });
        Ok(())
    }

    /// For a declaration without a declarator.
    pub fn add_anonymous(&mut self, sema: &mut Sema, specifiers: &Specifiers) {
        let is_record = specifiers.ty.is(Class::Record) && sema.types.is_complete(specifiers.ty);
        let is_member = specifiers.is_untagged_record || is_record && sema.options.has_microsoft_extensions;
        if !is_member {
            return sema.warn(Warning::Violation, specifiers.loc, "this declares no member");
        }
        member_names(sema, specifiers.ty, specifiers.loc, &mut self.names);
        // As in gcc, attributes count only right after the keyword or the brace, where they are the type's.
        let align = specifiers.alignas.unwrap_or(0);
        self.members.push(Declared { name: Name::NONE, ty: specifiers.ty, width: None, align, is_packed: false });
    }

    /// At the closing brace, before the pragmas that follow it are carried out.
    pub fn end_members(&mut self, sema: &Sema) {
        self.largest_align = sema.pragmas.pack.or(sema.options.largest_member_align);
    }

    /// Lays the members out, and so completes the type.
    pub fn finish(self, sema: &mut Sema, attributes: &Attributes, loc: Loc) -> Parsed<Type> {
        let Self { ty, id, members, mut names, largest_align } = self;
        unavailable::note(sema, Subject::Type(ty), attributes);
        if members.is_empty() && !sema.types.records[id].has_faulty_members {
            sema.extension(loc, "structs and unions without members");
        }
        names.sort_unstable();
        if let Some(&[(_, earlier), (name, later)]) = names.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let _ = sema.clash::<()>(later, format!("duplicate member {}", sema.quote(name)), earlier);
        }
        let has = |mark| attributes.marks.contains(mark);
        let packing = Packing {
            is_microsoft: has(Marks::MICROSOFT_LAYOUT) || sema.options.has_microsoft_layout && !has(Marks::GNU_LAYOUT),
            is_packed: has(Marks::PACKED) || sema.options.packs_records,
            align: attributes.align,
            largest_align,
        };
        sema.types.records[id].is_transparent = attributes.marks.contains(Marks::TRANSPARENT_UNION);
        if sema.types.lay_out(id, &members, packing).is_none() {
            return sema.fail(loc, format!("{} is too large", sema.show(ty)));
        }
        if members.iter().any(|member| sema.has_variable_size(member.ty)) {
            if packing.is_microsoft {
                return sema.fail(loc, "tc has no Microsoft layout for members whose size is not constant");
            }
            variable_record::lay_out_at_run_time(sema, ty, &members, packing, loc)?;
        }
        Ok(ty)
    }
}

fn check_member_type(sema: &mut Sema, ty: Type, loc: Loc, may_be_flexible: bool) -> Parsed<()> {
    if sema.types.is_variably_modified(ty) {
        if sema.function.name == Name::NONE {
            return sema.fail(loc, "only in a function can a member have a size that is not constant");
        }
        sema.extension(loc, "members whose size is not constant");
    }
    let is_flexible = may_be_flexible && ty.is(Class::Array) && sema.types.length(ty) == Length::Unknown;
    if !sema.types.is_complete(ty) && !is_flexible {
        return Err(sema.incomplete(loc, "a member cannot have", ty));
    }
    Ok(())
}

/// Collects the names that an anonymous struct or union brings.
pub fn member_names(sema: &Sema, record: Type, loc: Loc, names: &mut Vec<(Name, Loc)>) {
    for member in sema.types.record(record).members.iter().filter(|member| !member.is_padding()) {
        match member.name {
            Name::NONE => member_names(sema, member.ty, loc, names),
            name => names.push((name, loc)),
        }
    }
}

/// Finds or makes the type that a tag stands for. `kind` is `None` for an enumeration.
pub fn type_for_tag(sema: &mut Sema, kind: Option<RecordKind>, tag: Word, usage: TagUse) -> Parsed<Type> {
    let Word { name, loc } = tag;
    let earlier = match usage {
        TagUse::Reference => sema.lookup_tag(name),
        _ => sema.in_innermost_scope(sema.pp.names[name].tag),
    };
    let Some(earlier) = earlier else {
        let ty = new_type(sema, kind, name);
        if name != Name::NONE {
            sema.bind(name, loc, ty, Meaning::Tag);
        }
        return Ok(ty);
    };
    let record = earlier.ty.is(Class::Record).then(|| sema.types.record(earlier.ty));
    if record.map(|record| record.kind) != kind {
        return sema.clash(loc, format!("{} is the wrong kind of tag", sema.quote(name)), earlier.loc);
    }
    let is_defined = sema.types.is_complete(earlier.ty) || record.is_some_and(|record| record.is_being_defined);
    if is_defined && usage == TagUse::Definition {
        if sema.model.has_structural_tags && sema.types.is_complete(earlier.ty) {
            return Ok(start_repetition(sema, kind, tag, earlier.ty));
        }
        return sema.clash(loc, format!("redefinition of {}", sema.show(earlier.ty)), earlier.loc);
    }
    if usage == TagUse::Reference {
        unavailable::check_use(sema, Subject::Type(earlier.ty), name, loc);
    }
    Ok(earlier.ty)
}

fn new_type(sema: &mut Sema, kind: Option<RecordKind>, tag: Name) -> Type {
    match kind {
        Some(kind) => sema.types.new_record(kind, tag),
        None => sema.types.new_enum(tag),
    }
}

/// C23 lets a scope define a tag again, with the same contents (6.7.3.4p1). Those are read into a type of their own,
/// while the tag goes on naming the `earlier` one.
fn start_repetition(sema: &mut Sema, kind: Option<RecordKind>, tag: Word, earlier: Type) -> Type {
    let ty = new_type(sema, kind, tag.name);
    if let Some(id) = sema.types.enum_id(ty) {
        sema.types.enums[id].repeats = Some(earlier);
    }
    ty
}

/// The type that a definition of a tag gives, which is the earlier one if it is a repetition.
#[inline]
pub fn end_definition(sema: &mut Sema, ty: Type, loc: Loc) -> Parsed<Type> {
    let tag = sema.types.enum_id(ty).map_or_else(|| sema.types.record(ty).tag, |id| sema.types.enums[id].tag);
    match sema.lookup_tag(tag).filter(|_| sema.model.has_structural_tags && tag != Name::NONE) {
        Some(first) if sema.types.compatible(first.ty, ty) => Ok(first.ty),
        Some(first) => sema.clash(loc, format!("redefinition of {} with other contents", sema.show(ty)), first.loc),
        None => Ok(ty),
    }
}

/// The width of a bit-field, which is given at `loc`.
pub fn checked_width(sema: &mut Sema, member: &Declarator, width: Bits, loc: Loc) -> Parsed<u8> {
    let ty = member.ty;
    let whole = sema.types.bit_width(ty).map_or(8 * Bits::from(sema.types.size(ty)), Bits::from);
    let widest = if ty.is(Class::Bool) { 1 } else { whole };
    if !ty.class().is_integer() || ty.has(Qualifiers::ATOMIC) {
        return sema.fail(loc, format!("a bit-field cannot have type {}", sema.show(ty)));
    }
    if width == 0 && member.name != Name::NONE {
        return sema.fail(loc, "a bit-field with a name cannot have zero width");
    }
    if !(0..=widest).contains(&width) {
        return sema.fail(loc, format!("the width of a bit-field of type {} is from 0 to {widest}", sema.show(ty)));
    }
    Ok(width as u8)
}
