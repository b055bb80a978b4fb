//! Enumeration specifiers (C17 6.7.2.2), also with C23's underlying types.
//!
//! A type's handle holds its class, which is known only after the last enumerator. The handle changes then, and so
//! does everything that was declared with the old one.

use super::attribute::{Attributes, Marks};
use super::late::Integer;
use super::scope::Meaning;
use super::unavailable::Subject;
use super::{Parsed, Parser};
use crate::front::Standard;
use crate::front::token::{Kind, Token};
use crate::front::tree::ExprId;
use crate::front::types::{Class, Enumerator, Qualifiers, Type};
use crate::id::Id;
use crate::ir::Sign;
use crate::ir::constant::Bits;

impl Parser<'_, '_> {
    pub(super) fn at_underlying_type(&mut self) -> bool {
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
            if !self.types.is_complete(ty) {
                self.extension(self.previous.loc, "enumerations that are named before their definition");
            }
            return Ok(ty);
        }
        let (least, greatest) = self.braced(|this| this.enumerators(ty, false))?;
        self.gnu_attributes(&mut attributes)?;

        let sign = if least < 0 { Sign::Signed } else { Sign::Unsigned };
        let smallest = if attributes.marks.contains(Marks::PACKED) || self.settings.has_short_enums { 1 } else { 4 };
        let classes = [1, 2, 4, 8].into_iter().filter(|&size| size >= smallest);
        let fits = |&class: &Class| [least, greatest].into_iter().all(|value| self.model.wrap(value, class) == value);
        let Some(class) = classes.filter_map(|size| self.model.integer_class(size, sign)).find(fits) else {
            return self.fail(loc, "no integer type can hold all of these enumerators");
        };
        let class = self.attributed_base(Type::basic(class), &attributes, loc)?.class();
        let complete = self.complete_enum(ty, class, first_binding);
        self.note_enumeration(complete, loc);
        self.note_unavailable(Subject::Type(complete), &attributes);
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

    /// Also brings the bindings from `first` on up to date. That is 0 if the type was declared earlier.
    fn complete_enum(&mut self, ty: Type, class: Class, first: usize) -> Type {
        let complete = self.types.complete_enum(ty, class);
        let bound = self.scopes.bindings[first..].iter_mut().map(|binding| &mut binding.ty);
        let entities = if first == 0 { &mut self.symbols.entities[..] } else { &mut [] };
        let uses =
            bound.chain(entities.iter_mut().map(|entity| &mut entity.ty)).filter(|other| other.unqualified() == ty);
        uses.for_each(|stale| *stale = complete.with(stale.qualifiers()));
        complete
    }

    /// `identifier [= constant-expression], ...` Returns the least and greatest values.
    fn enumerators(&mut self, enumeration: Type, is_fixed: bool) -> Parsed<(Bits, Bits)> {
        let (id, fixed) = (self.types.enum_id(enumeration).expect("it is one"), is_fixed.then_some(enumeration));
        let (mut next, mut least, mut greatest, mut wide) = (Integer::Known(0, Class::Int), 0, 0, Vec::new());
        loop {
            let (name, first_use) = (self.expect(Kind::Identifier)?, self.function.automatic_uses.len());
            let mut attributes = Attributes::default();
            self.attributes(&mut attributes)?;
            if self.eat(Kind::Equal) {
                next = self.late_integer()?;
            } else if !is_fixed {
                self.check_successor(name, next)?;
            }
            next = match next {
                Integer::Known(value, class) => {
                    let ty = self.enumerator_type(name, value, class, fixed)?;
                    let link = self.declare(name.name, name.loc, ty, Meaning::Enumerator(value as i64))?;
                    self.note_unavailable(Subject::Declaration(name.loc), &attributes);
                    let may_be_unused = attributes.marks.contains(Marks::UNUSED);
                    self.types.enums[id].enumerators.push(Enumerator { name: name.name, value, may_be_unused });
                    wide.extend((ty != Type::INT).then_some(link));
                    (least, greatest) = (least.min(value), greatest.max(value));
                    Integer::Known(value.wrapping_add(1), ty.class())
                }
                Integer::Late(value) => {
                    least = least.min(i32::MIN.into());
                    Integer::Late(self.declare_late_enumerator(name, fixed.unwrap_or(Type::INT), value, first_use)?)
                }
            };
            if !self.eat(Kind::Comma) || self.at(Kind::RightBrace) {
                // As in gcc, one that `int` cannot hold gets the enumerated type once that is complete.
                wide.into_iter().for_each(|link| self.scopes.bindings[link.index()].ty = enumeration);
                return Ok((least, greatest));
            }
        }
    }

    /// Counting on must not pass the end of `int`, or of all types. C23 goes on in a wider type.
    fn check_successor(&mut self, name: Token, next: Integer) -> Parsed<()> {
        match next {
            Integer::Known(value, _)
                if (value == 1 << 31 && self.options.language.standard < Standard::C23) || value == 1 << 64 =>
            {
                let quoted = self.quote(name.name);
                self.fail(name.loc, format!("{quoted} would be {value}, which overflows the type of the value before"))
            }
            _ => Ok(()),
        }
    }

    /// The type within its own list of an enumerator whose `value` was given as a `class` (C23 6.7.3.3p12).
    fn enumerator_type(&mut self, name: Token, value: Bits, class: Class, fixed: Option<Type>) -> Parsed<Type> {
        let model = self.model;
        let holds = |class: Class| model.wrap(value, class) == value;
        match fixed {
            Some(ty) if holds(ty.class()) => Ok(ty),
            Some(ty) => self.fail(name.loc, format!("{value} is outside the range of {}", self.show(ty))),
            None if holds(Class::Int) => Ok(Type::INT),
            None => {
                self.extension_before(Standard::C23, name.loc, "enumerators that 'int' cannot hold");
                let wider = model.integer_class(8, model.sign(class)).expect("every target has one");
                let class = [class, wider].into_iter().find(|&class| model.size(class) <= 8 && holds(class));
                Ok(Type::basic(class.unwrap_or(Class::UnsignedLongLong)))
            }
        }
    }

    /// Declares one whose `value` is known only at run time, and gives the value after it.
    fn declare_late_enumerator(
        &mut self,
        Token { name, loc, .. }: Token,
        ty: Type,
        value: ExprId,
        first_use: usize,
    ) -> Parsed<ExprId> {
        let ty = ty.with(Qualifiers::CONST);
        let symbol = self.late_enumerator(name, ty, value, first_use)?;
        self.declare(name, loc, ty, Meaning::Global(symbol))?;
        self.excuse(name, Marks::USED);
        let (own, one) = (self.global(symbol, ty, loc), self.int(1, loc));
        Ok(self.real_operator(Kind::Plus, own, one, loc))
    }
}
