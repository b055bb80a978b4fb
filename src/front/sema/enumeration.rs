//! Enumerations (C17 6.7.2.2), also with C23's underlying types.
//!
//! A type's handle holds its class, which is known only after the last enumerator. The handle changes then, and so
//! does everything that was declared with the old one.

use super::gnu::late::{self, Integer};
use super::gnu::unavailable::{self, Subject};
use super::scope::Meaning;
use super::{Parsed, Sema, attribute, recorder};
use crate::diag::Loc;
use crate::front::Standard;
use crate::front::attributes::{Attributes, Marks};
use crate::front::names::Link;
use crate::front::token::{Kind, Word};
use crate::front::tree::ExprId;
use crate::front::types::{Class, Enumerator, Qualifiers, Type};
use crate::id::Id;
use crate::ir::Sign;
use crate::ir::constant::Bits;

/// An enumeration whose enumerators are being declared.
pub struct EnumBuilder {
    ty: Type,
    /// Its underlying type is stated.
    is_fixed: bool,
    /// The value of the next enumerator, unless that states its own.
    next: Integer,
    least: Bits,
    greatest: Bits,
    /// The enumerators that `int` cannot hold.
    wide: Vec<Link>,
}

impl EnumBuilder {
    pub fn new(ty: Type, is_fixed: bool) -> Self {
        Self { ty, is_fixed, next: Integer::Known(0, Class::Int), least: 0, greatest: 0, wide: Vec::new() }
    }

    /// Declares an enumerator. Its `value` was read since `automatic_uses` had `first_use` entries.
    pub fn add(
        &mut self,
        sema: &mut Sema,
        word: Word,
        value: Option<Integer>,
        attributes: &Attributes,
        first_use: usize,
    ) -> Parsed<()> {
        let fixed = self.is_fixed.then_some(self.ty);
        if value.is_none() && !self.is_fixed {
            check_successor(sema, word, self.next)?;
        }
        match value.unwrap_or(self.next) {
            Integer::Known(value, class) => {
                let ty = enumerator_type(sema, word, value, class, fixed)?;
                let id = sema.types.enum_id(self.ty).expect("it is one");
                // A repeated definition declares nothing. It is compared with the first at its end.
                if sema.types.enums[id].repeats.is_none() {
                    let link = sema.declare(word.name, word.loc, ty, Meaning::Enumerator(value as i64))?;
                    unavailable::note(sema, Subject::Declaration(word.loc), attributes);
                    if ty != Type::INT {
                        self.wide.push(link);
                    }
                }
                let may_be_unused = attributes.marks.contains(Marks::UNUSED);
                sema.types.enums[id].enumerators.push(Enumerator { name: word.name, value, may_be_unused });
                self.least = self.least.min(value);
                self.greatest = self.greatest.max(value);
                self.next = Integer::Known(value.wrapping_add(1), ty.class());
            }
            Integer::Late(value) => {
                self.least = self.least.min(i32::MIN.into());
                self.next =
                    Integer::Late(declare_late_enumerator(sema, word, fixed.unwrap_or(Type::INT), value, first_use)?);
            }
        }
        Ok(())
    }

    /// As in gcc, an enumerator that `int` cannot hold gets the enumerated type after the last one.
    pub fn end_enumerators(&self, sema: &mut Sema) {
        for link in &self.wide {
            sema.scopes.bindings[link.index()].ty = self.ty;
        }
    }

    /// Completes a type that is not fixed, with the smallest class that holds all enumerators.
    pub fn finish(self, sema: &mut Sema, attributes: &Attributes, first_binding: usize, loc: Loc) -> Parsed<Type> {
        let sign = if self.least < 0 { Sign::Signed } else { Sign::Unsigned };
        let is_short = attributes.marks.contains(Marks::PACKED) || sema.settings.has_short_enums;
        let sizes: &[u64] = if is_short { &[1, 2, 4, 8] } else { &[4, 8] };
        let fits = |&class: &Class| {
            [self.least, self.greatest].into_iter().all(|value| sema.model.wrap(value, class) == value)
        };
        let Some(class) = sizes.iter().filter_map(|&size| sema.model.integer_class(size, sign)).find(fits) else {
            return sema.fail(loc, "no integer type can hold all of these enumerators");
        };
        let class = attribute::attributed_base(sema, Type::basic(class), attributes, loc)?.class();
        let complete = complete_enum(sema, self.ty, class, first_binding);
        recorder::note_enumeration(sema, complete, loc);
        unavailable::note(sema, Subject::Type(complete), attributes);
        Ok(complete)
    }
}

/// Also brings the bindings from `first` on up to date. That is 0 if the type was declared earlier.
fn complete_enum(sema: &mut Sema, ty: Type, class: Class, first: usize) -> Type {
    let complete = sema.types.complete_enum(ty, class);
    let bound = sema.scopes.bindings[first..].iter_mut().map(|binding| &mut binding.ty);
    let entities = if first == 0 { &mut sema.symbols.entities[..] } else { &mut [] };
    let uses = bound.chain(entities.iter_mut().map(|entity| &mut entity.ty)).filter(|other| other.unqualified() == ty);
    for stale in uses {
        *stale = complete.with(stale.qualifiers());
    }
    complete
}

/// Counting on must not pass the end of `int`, or of all types. C23 goes on in a wider type.
fn check_successor(sema: &mut Sema, name: Word, next: Integer) -> Parsed<()> {
    match next {
        Integer::Known(value, _)
            if (value == 1 << 31 && sema.options.language.standard < Standard::C23) || value == 1 << 64 =>
        {
            let quoted = sema.quote(name.name);
            sema.fail(name.loc, format!("{quoted} would be {value}, which overflows the type of the value before"))
        }
        _ => Ok(()),
    }
}

/// The type within its own list of an enumerator whose `value` was given as a `class` (C23 6.7.3.3p12).
fn enumerator_type(sema: &mut Sema, name: Word, value: Bits, class: Class, fixed: Option<Type>) -> Parsed<Type> {
    let model = sema.model;
    let holds = |class: Class| model.wrap(value, class) == value;
    match fixed {
        Some(ty) if holds(ty.class()) => Ok(ty),
        Some(ty) => sema.fail(name.loc, format!("{value} is outside the range of {}", sema.show(ty))),
        None if holds(Class::Int) => Ok(Type::INT),
        None => {
            sema.extension_before(Standard::C23, name.loc, "enumerators that 'int' cannot hold");
            let wider = model.integer_class(8, model.sign(class)).expect("every target has one");
            let class = [class, wider].into_iter().find(|&class| model.size(class) <= 8 && holds(class));
            Ok(Type::basic(class.unwrap_or(Class::UnsignedLongLong)))
        }
    }
}

/// Declares one whose `value` is known only at run time, and gives the value after it.
fn declare_late_enumerator(
    sema: &mut Sema,
    Word { name, loc }: Word,
    ty: Type,
    value: ExprId,
    first_use: usize,
) -> Parsed<ExprId> {
    let ty = ty.with(Qualifiers::CONST);
    let symbol = late::enumerator(sema, name, ty, value, first_use)?;
    sema.declare(name, loc, ty, Meaning::Global(symbol))?;
    sema.excuse(name, Marks::USED);
    let own = sema.global(symbol, ty, loc);
    let one = sema.int(1, loc);
    Ok(sema.real_operator(Kind::Plus, own, one, loc))
}

/// `enum name : underlying` (C23 6.7.3.3). Gives the complete type.
pub fn fix_underlying_type(
    sema: &mut Sema,
    ty: Type,
    underlying: Type,
    first_binding: usize,
    loc: Loc,
) -> Parsed<Type> {
    if !underlying.class().is_integer()
        || sema.types.enum_id(underlying).is_some()
        || sema.types.bit_width(underlying).is_some()
        || sema.types.size(underlying) > 8
    {
        return sema.fail(loc, format!("an enumeration cannot be held in {}", sema.show(underlying)));
    }
    if !sema.types.is_complete(ty) {
        return Ok(complete_enum(sema, ty, underlying.class(), first_binding));
    }
    if ty.class() != underlying.class() {
        return sema.fail(loc, format!("{} was declared with another underlying type", sema.show(ty)));
    }
    Ok(ty)
}

/// The type to read the enumerators of a fixed enumeration into: a new one, if it has had some before.
pub fn for_definition(sema: &mut Sema, ty: Type, loc: Loc) -> Parsed<Type> {
    let earlier = &sema.types.enums[sema.types.enum_id(ty).expect("it is one")];
    if earlier.enumerators.is_empty() {
        return Ok(ty);
    }
    if !sema.model.has_structural_tags {
        return sema.fail(loc, format!("redefinition of {}", sema.show(ty)));
    }
    let repetition = sema.types.new_enum(earlier.tag);
    let id = sema.types.enum_id(repetition).expect("it is one");
    sema.types.enums[id].repeats = Some(ty);
    Ok(sema.types.complete_enum(repetition, ty.class()))
}
