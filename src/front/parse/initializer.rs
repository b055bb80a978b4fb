//! The grammar of initializers (C17 6.7.9) and compound literals (6.5.2.5). An [`Initializer`] tracks what they set.

use super::Parser;
use crate::diag::Loc;
use crate::front::Standard;
use crate::front::attributes::Marks;
use crate::front::names::Name;
use crate::front::sema::declarator::Context;
use crate::front::sema::initializer::{self, Initializer, Item, Part};
use crate::front::sema::specifier::Storage;
use crate::front::sema::symbol::Origin;
use crate::front::sema::{Parsed, declarator, primary};
use crate::front::token::Kind;
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::{Class, Length, Qualifiers, Type};
use crate::ir::{SlotId, SymbolId};

impl Parser<'_, '_> {
    /// A static object's `initializer`, unless its `value` is given. Defines the object, and returns its complete type.
    pub(super) fn static_initializer(&mut self, symbol: SymbolId, value: Option<ExprId>) -> Parsed<Type> {
        let mut state = Initializer::for_static_object(self.sema);
        let was_static = std::mem::replace(&mut self.sema.is_in_static_initializer, true);
        let ty = self.initializer(&mut state, self.sema.symbols[symbol].ty, value);
        self.sema.is_in_static_initializer = was_static;
        state.define_static(self.sema, symbol, ty?)?;
        ty
    }

    /// The same for an object in a slot. Returns what initializes it, and its complete type.
    pub(super) fn automatic_initializer(
        &mut self,
        slot: SlotId,
        ty: Type,
        value: Option<ExprId>,
        loc: Loc,
    ) -> Parsed<(ExprId, Type)> {
        if ty.class().is_scalar() && !self.at(Kind::LeftBrace) {
            let value = self.unless_given(value)?;
            return Ok((initializer::initialize_scalar(self.sema, slot, ty, value, loc)?, ty));
        }
        let mut state = Initializer::default();
        let ty = self.initializer(&mut state, ty, value)?;
        Ok((state.fill_slot(self.sema, slot, ty, loc)?, ty))
    }

    /// `assignment-expression`, unless it has been read already to deduce a type
    fn unless_given(&mut self, value: Option<ExprId>) -> Parsed<ExprId> {
        value.map_or_else(|| self.nested(Self::assignment_expression), Ok)
    }

    /// After `(`: `storage-class-specifier ... type-name ) { initializer-list }` (C23 6.5.3.6)
    pub(super) fn stored_literal(&mut self, loc: Loc) -> Parsed<ExprId> {
        self.sema.extension_before(Standard::C23, loc, "storage classes in compound literals");
        let specifiers = self.specifiers()?;
        let mut ty = self.declarator(&specifiers, Context::Abstract)?.ty;
        self.close(Kind::RightParen, loc)?;
        if !self.at(Kind::LeftBrace) {
            return self.sema.fail(loc, "a cast cannot have a storage class");
        }
        let is_constexpr = specifiers.attributes.marks.contains(Marks::CONSTEXPR);
        let is_in_function = self.sema.function.name != Name::NONE;
        match specifiers.storage {
            _ if self.sema.types.is_variably_modified(ty) => {
                return self.sema.fail(loc, "this compound literal cannot have a size that is not constant");
            }
            Storage::Register if is_in_function && !specifiers.is_thread_local && !is_constexpr => {
                let literal = self.compound_literal(ty, Vec::new(), loc)?;
                if let ExprKind::Literal { slot, .. } = self.sema.kind(literal) {
                    self.sema.function.registers.insert(slot, None);
                }
                return Ok(literal);
            }
            Storage::Static => {}
            Storage::None | Storage::Register if is_constexpr => {}
            Storage::None if !is_in_function => {}
            _ => return self.sema.fail(loc, "a compound literal here cannot have this storage class"),
        }
        if is_constexpr {
            ty = self.sema.types.qualify(ty, Qualifiers::CONST);
        }
        let name = self.sema.pp.names.intern(b"__compound_literal");
        let symbol = self.sema.new_entity(name, loc, ty, Origin::Block);
        let entity = self.sema.entity(symbol);
        entity.is_thread_local = specifiers.is_thread_local;
        entity.attributes.align = specifiers.attributes.align;
        entity.attributes.marks.set(Marks::CONSTEXPR, is_constexpr);
        let ty = self.static_initializer(symbol, None)?;
        let object = self.sema.global(symbol, ty, loc);
        Ok(primary::folded_if_constexpr(self.sema, object))
    }

    /// `{ initializer-list }`, after `( type-name )`
    pub(super) fn compound_literal(&mut self, ty: Type, mut setup: Vec<ExprId>, loc: Loc) -> Parsed<ExprId> {
        if let Length::Variable(_) = self.sema.types.length(ty) {
            return self.sema.fail(loc, "a compound literal cannot have a variable length");
        }
        if self.sema.function.name == Name::NONE && self.sema.scopes.is_file_scope()
            || self.sema.is_in_static_initializer
        {
            let symbol = self.sema.new_entity(Name::NONE, loc, ty, Origin::CompoundLiteral);
            let ty = self.static_initializer(symbol, None)?;
            return Ok(self.sema.global(symbol, ty, loc));
        }
        let slot = self.sema.new_slot(ty);
        let (initializer, ty) = self.automatic_initializer(slot, ty, None, loc)?;
        setup.push(initializer);
        let setup = self.sema.sequence(setup, loc);
        Ok(self.sema.add(ExprKind::Literal { setup, slot }, ty, loc))
    }

    /// `assignment-expression` or `{ initializer-list }`, for a whole object. Returns its complete type.
    fn initializer(&mut self, state: &mut Initializer, ty: Type, value: Option<ExprId>) -> Parsed<Type> {
        let whole = Part { ty, offset: 0, bits: None };
        let loc = self.token.loc;
        let is_open = ty.is(Class::Array) && self.sema.types.length(ty) == Length::Unknown;
        if !is_open && !self.sema.types.is_complete(ty) {
            return self.sema.fail(loc, format!("the incomplete type {} cannot be initialized", self.sema.show(ty)));
        }
        let count = if value.is_none() && self.at(Kind::LeftBrace) {
            self.initializer_list(state, whole)?
        } else {
            let value = self.unless_given(value)?;
            state.set_whole(self.sema, whole, value, loc)?
        };
        if is_open { declarator::fixed_array(self.sema, self.sema.types.base(ty), count, loc) } else { Ok(ty) }
    }

    /// `{ [designation] initializer, ... [,] }`. Returns how many elements an array needs for it.
    fn initializer_list(&mut self, state: &mut Initializer, part: Part) -> Parsed<u64> {
        let is_empty_scalar = part.ty.class() < Class::Vector && self.peek().kind == Kind::RightBrace;
        let base = state.open_list(self.sema, part, is_empty_scalar, self.token.loc)?;
        let mut count = 0;
        self.braced(|this| {
            if this.at(Kind::RightBrace) {
                this.sema.extension_before(Standard::C23, this.previous.loc, "empty initializers");
            }
            while !this.at(Kind::RightBrace) {
                let first_node = this.sema.body.exprs.len();
                count = count.max(this.list_item(state, base)?);
                state.release_nodes(this.sema, first_node);
                if !this.eat(Kind::Comma) {
                    break;
                }
            }
            Ok(())
        })?;
        state.close_list(base);
        Ok(count)
    }

    /// `[designation] initializer`, in the list at the level `base`. Returns how many elements of its array it reaches.
    fn list_item(&mut self, state: &mut Initializer, base: usize) -> Parsed<u64> {
        let is_designated = match self.token.kind {
            Kind::Identifier => self.peek().kind == Kind::Colon,
            kind => kind == Kind::Dot || kind == Kind::LeftBracket,
        };
        let mut item = state.open_item(base, is_designated);
        if is_designated {
            self.designation(state, &mut item)?;
        }
        state.find_part(self.sema, &mut item);
        let count = self.item_value(state, &item)?;
        state.close_item(self.sema, item, count)
    }

    /// `assignment-expression` or `{ initializer-list }`, for the part that is due. Returns how many elements of the list's
    /// array the item reaches, if its index does not tell.
    fn item_value(&mut self, state: &mut Initializer, item: &Item) -> Parsed<Option<u64>> {
        let loc = self.token.loc;
        if !self.at(Kind::LeftBrace) {
            let value = self.assignment_expression()?;
            return state.set_item(self.sema, item, value, loc);
        }
        if let Some(part) = state.part_due(self.sema) {
            self.initializer_list(state, part)?;
            return Ok(None);
        }
        let list = state.warn_of_excess(self.sema, item, loc);
        self.initializer_list(&mut Initializer::default(), list)?;
        Ok(Some(0))
    }

    /// `designator ... =`, where each is `. identifier`, `[ index ]` or `[ first ... last ]`; or `identifier :`
    fn designation(&mut self, state: &mut Initializer, item: &mut Item) -> Parsed<()> {
        if self.at(Kind::Identifier) {
            self.sema.extension(self.token.loc, "designators with ':'");
            let name = self.expect_identifier()?;
            state.designate_member(self.sema, name)?;
            return self.expect(Kind::Colon).map(drop);
        }
        loop {
            let is_member = self.advance().kind == Kind::Dot;
            if is_member {
                let name = self.expect_identifier()?;
                state.designate_member(self.sema, name)?;
            } else {
                self.index_designator(state, item)?;
            }
            if !self.at(Kind::Dot) && !self.at(Kind::LeftBracket) {
                // gcc lets `=` be left out after an index.
                return if is_member || self.at(Kind::Equal) { self.expect(Kind::Equal).map(drop) } else { Ok(()) };
            }
            state.enter_designated(self.sema);
        }
    }

    /// After `[`: `constant-expression [... constant-expression] ]`
    fn index_designator(&mut self, state: &mut Initializer, item: &mut Item) -> Parsed<()> {
        let loc = self.token.loc;
        let first = self.late_integer()?;
        let first = state.first_index(self.sema, first, self.token.kind == Kind::Ellipsis, loc)?;
        let last = if self.eat_range() { self.integer_constant()? } else { first };
        self.expect(Kind::RightBracket)?;
        state.designate_elements(self.sema, item, first, last, loc)
    }
}
