//! Initializers (C17 6.7.9) and compound literals (6.5.2.5).
//!
//! An initializer is read as a series of [`Step`]s, each of which sets or clears a part of the object. Later steps
//! override earlier ones, and what no step sets is zero.

use hashbrown::HashMap;

use super::conversion::Purpose;
use super::image::Image;
use super::late::Integer;
use super::symbol::Origin;
use super::{Parsed, Parser};
use crate::diag::{Loc, Warning};
use crate::front::Standard;
use crate::front::names::Name;
use crate::front::token::Kind;
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::{BitField, Class, Length, Qualifiers, RecordId, RecordKind, Type};

use crate::id::Id;
use crate::ir::{SlotId, SymbolId};

/// A part of the object that is being initialized.
#[derive(Clone, Copy)]
pub struct Part {
    pub ty: Type,
    pub offset: u64,
    pub bits: Option<BitField>,
}

#[derive(Clone, Copy)]
pub struct Step {
    pub part: Part,
    pub size: u64,
    /// `None` clears the part.
    pub value: Option<ExprId>,
    /// Under an index that is known only at run time: the bytes to add to the offset, and whether it is in range.
    shift: Option<(ExprId, ExprId)>,
}

/// An aggregate whose members are being initialized, and the index of the one that is due.
#[derive(Clone, Copy)]
struct Level {
    part: Part,
    index: u64,
    /// What the index counts from, if that is known only at run time.
    start: Option<ExprId>,
}

impl Level {
    fn new(part: Part) -> Self {
        Self { part, index: 0, start: None }
    }
}

/// `[first ... last]`
struct Repeat {
    count: u64,
    stride: u64,
}

#[derive(Default)]
struct Initializer {
    /// A static object's steps go straight into its image, unless they are to be repeated.
    image: Option<Image>,
    steps: Vec<Step>,
    open_repeats: u32,
    /// The steps of a static object that must wait until the program starts.
    late: Vec<Step>,
    /// The first node of the initializer.
    first_node: usize,
    /// Computes the values that are repeated.
    setup: Vec<ExprId>,
    /// The innermost aggregate is on top. Those whose braces were left out are here too.
    levels: Vec<Level>,
    /// No step has reached beyond this offset.
    end: u64,
    /// The bytes of the elements that a flexible array member is given.
    flexible_size: u64,
    has_gaps: bool,
    has_overlaps: bool,
    /// The member that each union holds, unless it is the first.
    union_members: HashMap<(u64, RecordId), u64>,
    /// The unions that the current item has chosen a member of, for a range to repeat.
    choices: Vec<(Part, u64)>,
}

impl Parser<'_, '_> {
    /// Reads a static object's `initializer`, unless its `value` is given, and defines it. Returns its complete type.
    pub(super) fn static_initializer(&mut self, symbol: SymbolId, value: Option<ExprId>) -> Parsed<Type> {
        let mut state =
            Initializer { image: Some(Image::default()), first_node: self.body.exprs.len(), ..Initializer::default() };
        let first_use = self.function.automatic_uses.len();
        let (ty, was_static) = (self.entity(symbol).ty, std::mem::replace(&mut self.is_in_static_initializer, true));
        let ty = self.initializer(&mut state, ty, value);
        self.is_in_static_initializer = was_static;
        self.entity(symbol).ty = ty?;
        // A flexible array member makes the object larger than its type.
        let size = self.types.size(ty?) + state.flexible_size;
        self.define_object(symbol, size, state.image.unwrap_or_default().into_pieces());
        if !state.late.is_empty() {
            let (loc, mut steps) = (self.entity(symbol).loc, state.setup);
            let object = self.global(symbol, ty?.unqualified(), loc);
            steps.extend(state.late.into_iter().map(|step| self.perform(object, step, loc)));
            self.run_at_start(symbol, steps, first_use)?;
        }
        ty
    }

    /// What carries out a step on `object`.
    fn perform(&mut self, mut object: ExprId, Step { part, size, value, shift }: Step, loc: Loc) -> ExprId {
        if let Some((distance, _)) = shift {
            let start = self.address_of(object, loc);
            let pointer = self.arithmetic(Kind::Plus, start, distance, loc);
            object = self.add(ExprKind::Deref { pointer, align: 1 }, self.ty(object), loc);
        }
        let volatility = self.ty(object).qualifiers() & Qualifiers::VOLATILE;
        let target = self.part(object, part.offset, part.bits, part.ty.unqualified().with(volatility));
        let kind = match value {
            Some(value) if part.ty.class().is_scalar() => ExprKind::Assign { target, value },
            Some(value) => ExprKind::Copy { target, value, size },
            None => ExprKind::Zero { target, size },
        };
        let action = self.add(kind, part.ty.unqualified(), loc);
        let Some((_, condition)) = shift else { return action };
        let [then, otherwise] = [vec![action], Vec::new()].map(|steps| self.sequence(steps, loc));
        self.add(ExprKind::Conditional { condition, then, otherwise }, Type::VOID, loc)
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
            let value = value.map_or_else(|| self.nested(Self::assignment_expression), Ok)?;
            let (value, object) = (self.assignable(value, ty, Purpose::Initialization)?, self.local(slot, ty, loc));
            return Ok((self.store(object, value, loc), ty));
        }
        let mut state = Initializer::default();
        let ty = self.initializer(&mut state, ty, value)?;
        let size = self.types.size(ty);
        let volatility = if self.types.holds_volatile(ty) { Qualifiers::VOLATILE } else { Qualifiers::empty() };
        let object = self.local(slot, ty.unqualified().with(volatility), loc);
        self.body.slots[slot].size = size;
        self.body.slots[slot].holds = self.holds(ty);
        self.body.slots[slot].align = self.body.slots[slot].align.max(self.frame_align(ty));
        if state.flexible_size > 0 {
            return self.fail(loc, "only a static object can have its flexible array member initialized");
        }
        let is_cleared = state.has_gaps || state.has_overlaps || state.end < size;
        let mut setup = state.setup;
        setup.extend(is_cleared.then(|| self.add(ExprKind::Zero { target: object, size }, Type::VOID, loc)));
        for step in state.steps {
            let is_zero = step.value.is_some_and(|value| self.body.constant(value) == Some(0));
            if !(is_zero && is_cleared && !state.has_overlaps) {
                setup.push(self.perform(object, step, loc));
            }
        }
        Ok((self.sequence(setup, loc), ty))
    }

    /// `{ initializer-list }`, after `( type-name )`
    pub(super) fn compound_literal(&mut self, ty: Type, mut setup: Vec<ExprId>, loc: Loc) -> Parsed<ExprId> {
        if let Length::Variable(_) = self.types.length(ty) {
            return self.fail(loc, "a compound literal cannot have a variable length");
        }
        if self.function.name == Name::NONE && self.scopes.is_file_scope() || self.is_in_static_initializer {
            let symbol = self.new_entity(Name::NONE, loc, ty, Origin::CompoundLiteral);
            let ty = self.static_initializer(symbol, None)?;
            return Ok(self.global(symbol, ty, loc));
        }
        let slot = self.new_slot(ty);
        let (initializer, ty) = self.automatic_initializer(slot, ty, None, loc)?;
        setup.push(initializer);
        let setup = self.sequence(setup, loc);
        Ok(self.add(ExprKind::Literal { setup, slot }, ty, loc))
    }

    /// `assignment-expression` or `{ initializer-list }`, for a whole object
    fn initializer(&mut self, state: &mut Initializer, ty: Type, value: Option<ExprId>) -> Parsed<Type> {
        let (whole, loc) = (Part { ty, offset: 0, bits: None }, self.token.loc);
        let is_open = ty.is(Class::Array) && self.types.length(ty) == Length::Unknown;
        if !is_open && !self.types.is_complete(ty) {
            return self.fail(loc, format!("the incomplete type {} cannot be initialized", self.show(ty)));
        }
        let count = if value.is_none() && self.at(Kind::LeftBrace) {
            self.initializer_list(state, whole)?
        } else {
            let value = value.map_or_else(|| self.nested(Self::assignment_expression), Ok)?;
            if ty.is(Class::Array) && !self.initializes_whole(ty, value) {
                return self
                    .fail(loc, format!("{} needs an initializer in braces, or a suitable string", self.show(ty)));
            }
            self.set(state, whole, value)?
        };
        if is_open { self.fixed_array(self.types.base(ty), count, loc) } else { Ok(ty) }
    }

    /// `{ [designation] initializer, ... [,] }`. Returns how many elements an array needs for it.
    fn initializer_list(&mut self, state: &mut Initializer, part: Part) -> Parsed<u64> {
        if part.ty.class() >= Class::Vector {
            self.clear(state, part)?;
        } else if self.peek().kind == Kind::RightBrace && self.options.language.standard < Standard::C23 {
            return self
                .fail(self.token.loc, format!("before C23, {} needs a value between the braces", self.show(part.ty)));
        } else if !state.levels.is_empty() {
            self.warn(Warning::Unnamed, self.token.loc, format!("{} needs no braces of its own", self.show(part.ty)));
        }
        let (base, mut count) = (state.levels.len(), 0);
        self.enter(state, part)?;
        self.braced(|this| {
            if this.at(Kind::RightBrace) {
                this.extension_before(Standard::C23, this.previous.loc, "empty initializers");
            }
            while !this.at(Kind::RightBrace) {
                let nodes = this.body.exprs.len();
                count = count.max(this.list_item(state, base)?);
                if state.image.is_some() && state.open_repeats == 0 && !this.options.has_late_constants {
                    this.function.latest_constexpr = None;
                    this.function.computed_nulls.retain(|null| null.index() < nodes);
                    this.body.exprs.truncate(nodes);
                }
                if !this.eat(Kind::Comma) {
                    break;
                }
            }
            Ok(())
        })?;
        state.levels.truncate(base);
        Ok(count)
    }

    /// `[designation] initializer`. Returns how many elements of the list's array it reaches.
    fn list_item(&mut self, state: &mut Initializer, base: usize) -> Parsed<u64> {
        let is_designated = match self.token.kind {
            Kind::Identifier => self.peek().kind == Kind::Colon,
            kind => kind == Kind::Dot || kind == Kind::LeftBracket,
        };
        let (first_choice, mut repeats) = (state.choices.len(), Vec::new());
        if is_designated {
            state.levels.truncate(base + 1);
            self.designation(state, &mut repeats)?;
        }
        while state.levels.len() > base + 1 && self.part_due(state).is_none() {
            state.levels.pop();
            self.move_on(state);
        }
        let first_step = state.steps.len();
        state.open_repeats += repeats.len() as u32;
        let count = self.item_value(state, base, is_designated)?;
        for (depth, repeat) in repeats.into_iter().rev() {
            self.repeat(state, first_step, first_choice, &repeat)?;
            state.levels[depth].index += repeat.count - 1;
            state.levels[depth + 1..]
                .iter_mut()
                .for_each(|level| level.part.offset += (repeat.count - 1) * repeat.stride);
        }
        if count.is_none() {
            for depth in base.max(1)..state.levels.len() {
                let Level { part, index, .. } = state.levels[depth];
                self.extend_if_flexible(state, part, index + 1, depth)?;
            }
        }
        let count = count.unwrap_or(state.levels[base].index.saturating_add(1));
        self.move_on(state);
        Ok(count)
    }

    /// Notes that a part has `count` elements, if it is a flexible array member. `depth` levels are around it.
    #[inline]
    fn extend_if_flexible(&mut self, state: &mut Initializer, part: Part, count: u64, depth: usize) -> Parsed<()> {
        if !part.ty.is(Class::Array) || self.types.length(part.ty) != Length::Unknown || depth == 0 {
            return Ok(());
        }
        let is_at_end = |level: &Level| {
            level.part.ty.is(Class::Record)
                && (self.is_union(level.part.ty)
                    || level.index + 1 == self.types.record(level.part.ty).members.len() as u64)
        };
        if !state.levels[..depth].iter().all(is_at_end) {
            return self
                .fail(self.previous.loc, "a flexible array member can have elements only at the end of its object");
        }
        state.flexible_size = state.flexible_size.max(count * self.types.size(self.types.base(part.ty)));
        Ok(())
    }

    /// Initializes the part that is due. If a string fills the list's whole array, returns its length.
    fn item_value(&mut self, state: &mut Initializer, base: usize, is_designated: bool) -> Parsed<Option<u64>> {
        let loc = self.token.loc;
        let value = (!self.at(Kind::LeftBrace)).then(|| self.assignment_expression()).transpose()?;
        let list = state.levels[base];
        if let Some(value) = value.filter(|_| !is_designated && state.levels.len() == base + 1 && list.index == 0)
            && (list.part.ty.is(Class::Array) && self.is_string(value) && self.initializes_whole(list.part.ty, value))
        {
            let count = self.set(state, list.part, value)?;
            self.extend_if_flexible(state, list.part, count, base)?;
            state.levels[base].index = u64::MAX;
            return Ok(Some(count));
        }
        while let Some(part) = self.part_due(state) {
            match value {
                None => _ = self.initializer_list(state, part)?,
                Some(value) if self.initializes_whole(part.ty, value) => {
                    let count = self.set(state, part, value)?;
                    self.extend_if_flexible(state, part, count, state.levels.len())?;
                }
                Some(value)
                    if self.is_string(value)
                        && part.ty.is(Class::Array)
                        && self.types.base(part.ty).class().is_integer() =>
                {
                    return self.fail(loc, format!("{} cannot be initialized with this string", self.show(part.ty)));
                }
                Some(_) => {
                    self.enter(state, part)?;
                    continue;
                }
            }
            return Ok(None);
        }
        self.warn(
            Warning::Violation,
            loc,
            format!("this initializer is one too many for {}, and is ignored", self.show(list.part.ty)),
        );
        if value.is_none() {
            self.initializer_list(&mut Initializer::default(), list.part)?;
        }
        Ok(Some(0))
    }

    /// The part at the innermost level's index, unless that is past the end.
    fn part_due(&self, state: &mut Initializer) -> Option<Part> {
        let Level { part, index, .. } = state.levels.last_mut()?;
        match part.ty.class() {
            Class::Record => {
                let members = self.types.record(part.ty).members.get(usize::try_from(*index).ok()?..)?;
                let skipped = members.iter().position(|member| !member.is_padding())?;
                *index += skipped as u64;
                Some(Part {
                    ty: members[skipped].ty,
                    offset: part.offset + members[skipped].offset,
                    bits: members[skipped].bits,
                })
            }
            Class::Array | Class::Vector => {
                let ty = self.types.base(part.ty);
                let offset = index.checked_mul(self.types.size(ty))?.checked_add(part.offset)?;
                let length = if let Length::Known(length) = self.types.length(part.ty) { length } else { u64::MAX };
                (*index < length && offset <= self.model.largest_size()).then_some(Part { ty, offset, bits: None })
            }
            _ => (*index == 0).then_some(*part),
        }
    }

    fn move_on(&self, state: &mut Initializer) {
        let level = state.levels.last_mut().expect("a list is open");
        level.index = if self.is_union(level.part.ty) { u64::MAX } else { level.index.saturating_add(1) };
    }

    fn is_union(&self, ty: Type) -> bool {
        ty.is(Class::Record) && self.types.record(ty).kind == RecordKind::Union
    }

    /// `designator ... =`, where each is `. identifier`, `[ index ]` or `[ first ... last ]`; or `identifier :`
    fn designation(&mut self, state: &mut Initializer, repeats: &mut Vec<(usize, Repeat)>) -> Parsed<()> {
        if self.at(Kind::Identifier) {
            self.extension(self.token.loc, "designators with ':'");
            self.member_designator(state)?;
            return self.expect(Kind::Colon).map(drop);
        }
        loop {
            let is_member = self.advance().kind == Kind::Dot;
            match is_member {
                true => self.member_designator(state)?,
                false => repeats.extend(self.index_designator(state)?.map(|repeat| (state.levels.len() - 1, repeat))),
            }
            if !self.at(Kind::Dot) && !self.at(Kind::LeftBracket) {
                // gcc lets `=` be left out after an index.
                return if is_member || self.at(Kind::Equal) { self.expect(Kind::Equal).map(drop) } else { Ok(()) };
            }
            let part = self.part_due(state).expect("the designator was in range");
            state.levels.push(Level::new(part));
        }
    }

    fn member_designator(&mut self, state: &mut Initializer) -> Parsed<()> {
        let name = self.expect(Kind::Identifier)?;
        loop {
            let level = state.levels.last_mut().expect("a list is open");
            let record = level.part;
            let found = record.ty.is(Class::Record).then(|| self.types.find_member(record.ty, name.name)).flatten();
            let Some((index, member)) = found else { return Err(self.no_member(record.ty, name.name, name.loc)) };
            level.index = index as u64;
            if self.is_union(record.ty) {
                self.choose_member(state, record, index as u64)?;
            }
            if member.name == name.name {
                return Ok(());
            }
            state.levels.push(Level::new(Part { ty: member.ty, offset: record.offset + member.offset, bits: None }));
        }
    }

    /// A union that held another member starts afresh.
    fn choose_member(&mut self, state: &mut Initializer, union: Part, index: u64) -> Parsed<()> {
        state.choices.push((union, index));
        match state.union_members.insert((union.offset, self.types.record_id(union.ty)), index) {
            earlier if earlier.unwrap_or(0) == index => Ok(()),
            _ => self.clear(state, union),
        }
    }

    /// Starts on the first member or element of a part.
    #[inline]
    fn enter(&mut self, state: &mut Initializer, part: Part) -> Parsed<()> {
        if !state.union_members.is_empty() && self.is_union(part.ty) {
            self.choose_member(state, part, 0)?;
        }
        state.levels.push(Level::new(part));
        Ok(())
    }

    fn index_designator(&mut self, state: &mut Initializer) -> Parsed<Option<Repeat>> {
        let (loc, depth) = (self.token.loc, state.levels.len() - 1);
        let (first, ty) = (self.late_integer()?, state.levels[depth].part.ty);
        if !ty.is(Class::Array) {
            return self.fail(loc, format!("{} is no array, and takes no index", self.show(ty)));
        }
        let (first, start) = match first {
            Integer::Known(first, _) => (first, None),
            Integer::Late(_) if !self.types.is_complete(ty) || self.at(Kind::Ellipsis) => {
                return self
                    .fail(loc, "an index that is no constant needs an array of stated size, and cannot start a range");
            }
            Integer::Late(index) => {
                let index = self.convert(index, self.size_t());
                (0, Some(self.saved(index, &mut state.setup)))
            }
        };
        let last = if self.eat_range() { self.integer_constant()? } else { first };
        self.expect(Kind::RightBracket)?;
        state.levels[depth].start = start;
        state.levels[depth].index = u64::try_from(last).unwrap_or(u64::MAX);
        if first < 0 || first > last || self.part_due(state).is_none() {
            return self.fail(loc, format!("this index is outside {}", self.show(ty)));
        }
        state.levels[depth].index = first as u64;
        let (count, stride) = ((last - first + 1) as u64, self.types.size(self.types.base(ty)));
        Ok((count > 1).then_some(Repeat { count, stride }))
    }

    /// Makes an item's steps and choices apply to each element of a range. Their values are computed once.
    fn repeat(
        &mut self,
        state: &mut Initializer,
        first_step: usize,
        first_choice: usize,
        repeat: &Repeat,
    ) -> Parsed<()> {
        const MOST_REPEATED: u64 = 1 << 24;
        state.open_repeats -= 1;
        let (mut steps, mut choices) = (state.steps.split_off(first_step), state.choices[first_choice..].to_vec());
        // A union that holds the whole range has chosen already.
        choices.retain(|(union, _)| self.types.size(union.ty) <= repeat.stride);
        for step in steps.iter_mut().filter(|step| state.image.is_none() && !step.part.ty.is(Class::Array)) {
            step.value = step.value.map(|value| self.saved(value, &mut state.setup));
        }
        if repeat.count.saturating_mul(steps.len().max(choices.len()).max(1) as u64) > MOST_REPEATED {
            return self.fail(self.previous.loc, format!("a range can set at most {MOST_REPEATED} values"));
        }
        for shift in (0..repeat.count).map(|index| index * repeat.stride) {
            let shifted = |part: Part| Part { offset: part.offset + shift, ..part };
            choices.iter().try_for_each(|&(union, index)| self.choose_member(state, shifted(union), index))?;
            steps.iter().try_for_each(|&step| self.take_step(state, Step { part: shifted(step.part), ..step }))?;
        }
        Ok(())
    }

    pub(super) fn is_string(&self, expr: ExprId) -> bool {
        self.named_entity(expr).is_some_and(|entity| entity.origin == Origin::String)
    }

    /// Whether `value` is for all of something of type `ty`, and not for its first member.
    fn initializes_whole(&self, ty: Type, value: ExprId) -> bool {
        let given = self.ty(value);
        match ty.class() {
            Class::Array if self.is_string(value) => {
                let (element, unit) = (self.types.base(ty), self.types.base(given));
                let is_character = element.class().is_integer() && !element.is(Class::Bool);
                is_character && self.types.size(element) == self.types.size(unit)
            }
            Class::Array => {
                let is_literal = self.is_in_static_initializer && self.is_static_literal(value);
                is_literal && self.types.compatible_unqualified(ty, given)
            }
            Class::Record => self.types.compatible_unqualified(ty, given),
            Class::Vector => given.is(Class::Vector),
            _ => true,
        }
    }

    /// Gives a part its value. Returns the number of elements, if the value is an array.
    fn set(&mut self, state: &mut Initializer, part: Part, value: ExprId) -> Parsed<u64> {
        if !part.ty.is(Class::Array) {
            let value = self.assignable(value, part.ty, Purpose::Initialization)?;
            let size = part.bits.map_or(self.types.size(part.ty), |bits| bits.bytes_touched().into());
            return self.take_step(state, Step { part, size, value: Some(value), shift: None }).map(|()| 1);
        }
        let (given, unit) = (self.types.size(self.ty(value)), self.types.size(self.types.base(part.ty)));
        let room = if self.types.is_complete(part.ty) { self.types.size(part.ty) } else { given };
        if given > room + unit {
            self.warn(
                Warning::Violation,
                self.loc(value),
                format!("this string is too long for {}", self.show(part.ty)),
            );
        }
        self.clear(state, part)?;
        self.take_step(state, Step { part, size: given.min(room), value: Some(value), shift: None })?;
        Ok(given / unit.max(1))
    }

    /// Undoes what earlier steps did to a part.
    fn clear(&mut self, state: &mut Initializer, part: Part) -> Parsed<()> {
        match part.offset < state.end || state.has_overlaps && self.options.has_late_constants {
            true => self.take_step(state, Step { part, size: self.types.size(part.ty), value: None, shift: None }),
            false => Ok(()),
        }
    }

    /// How far the indices that are known only at run time move the part that is due, and whether all are in range.
    fn late_shift(&mut self, levels: &[Level]) -> Option<(ExprId, ExprId)> {
        let mut total = None;
        for (level, start) in levels.iter().filter_map(|level| Some((level, level.start?))) {
            let (loc, stride) = (self.loc(start), self.types.size(self.types.base(level.part.ty)));
            let Length::Known(length) = self.types.length(level.part.ty) else { continue };
            let (stride, room) = (self.size_constant(stride, loc), self.size_constant(length - level.index, loc));
            let own = (self.arithmetic(Kind::Star, start, stride, loc), self.arithmetic(Kind::Less, start, room, loc));
            total = Some(total.map_or(own, |(distance, fits)| {
                (self.arithmetic(Kind::Plus, distance, own.0, loc), self.logical(Kind::AndAnd, fits, own.1, loc))
            }));
        }
        total
    }

    fn take_step(&mut self, state: &mut Initializer, mut step: Step) -> Parsed<()> {
        if self.options.has_late_constants {
            step.shift = self.late_shift(&state.levels);
        }
        state.has_gaps |= step.part.offset > state.end || step.part.bits.is_some() || step.shift.is_some();
        state.has_overlaps |= step.part.offset < state.end || step.shift.is_some();
        state.end = state.end.max(step.part.offset + step.size);
        let Some(image) = state.image.as_mut().filter(|_| state.open_repeats == 0) else {
            state.steps.push(step);
            return Ok(());
        };
        // A step must not overtake a late one that it may overwrite.
        let must_wait = step.shift.is_some() || state.has_overlaps && !state.late.is_empty();
        let mut unused = Image::default();
        match (step.value, self.write_step(if must_wait { &mut unused } else { image }, step)) {
            (Some(value), None) => self.allow_late(
                value,
                state.first_node,
                self.loc(value),
                "the initializer of a static object must be constant",
            )?,
            _ if !must_wait => return Ok(()),
            _ => {}
        }
        state.late.push(step);
        Ok(())
    }
}
