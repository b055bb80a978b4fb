//! What an initializer sets (C17 6.7.9).
//!
//! An [`Initializer`] turns the items that the parser reads into [`Step`]s, each of which sets or clears a part of the
//! object. Later steps override earlier ones, and what no step sets is zero.

use hashbrown::HashMap;

use super::conversion::Purpose;
use super::gnu::late::{self, Integer};
use super::gnu::protection;
use super::image::Image;
use super::{Parsed, Sema, evaluate};
use crate::diag::{Loc, Warning};
use crate::front::Standard;
use crate::front::token::{Kind, Word};
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::{BitField, Class, Length, Qualifiers, RecordId, RecordKind, Type};
use crate::id::Id;
use crate::ir::constant::Bits;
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
    shift: Option<Shift>,
}

/// How the indices that are known only at run time move a part.
#[derive(Clone, Copy)]
struct Shift {
    /// The bytes to add to its offset.
    distance: ExprId,
    /// Whether all of the indices are in range.
    fits: ExprId,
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
    /// The level whose index it gives.
    depth: usize,
    count: u64,
    stride: u64,
}

/// An item of a list, while it is being read.
pub struct Item {
    /// The level of its list.
    base: usize,
    is_designated: bool,
    first_choice: usize,
    first_step: usize,
    repeats: Vec<Repeat>,
}

#[derive(Default)]
pub struct Initializer {
    /// A static object's steps go straight into its image, unless they are to be repeated.
    image: Option<Image>,
    steps: Vec<Step>,
    open_repeats: u32,
    /// The steps of a static object that must wait until the program starts.
    late: Vec<Step>,
    /// The first node of the initializer.
    first_node: usize,
    /// How many entries `automatic_uses` had before it.
    first_use: usize,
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

impl Initializer {
    pub fn for_static_object(sema: &Sema) -> Self {
        Self {
            image: Some(Image::default()),
            first_node: sema.body.exprs.len(),
            first_use: sema.function.automatic_uses.len(),
            ..Self::default()
        }
    }

    /// Defines the static object that has been initialized, and whose complete type is `ty`.
    pub fn define_static(self, sema: &mut Sema, symbol: SymbolId, ty: Type) -> Parsed<()> {
        sema.symbols[symbol].ty = ty;
        // A flexible array member makes the object larger than its type.
        let size = sema.types.size(ty) + self.flexible_size;
        sema.anchor(symbol);
        sema.define_object(symbol, size, self.image.unwrap_or_default().into_pieces());
        if sema.options.keeps_zeros_in_data {
            sema.symbols.data.last_mut().expect("it was just defined").is_spelled_out = true;
        }
        if self.late.is_empty() {
            return Ok(());
        }
        let loc = sema.symbols[symbol].loc;
        let object = sema.global(symbol, ty.unqualified(), loc);
        let mut steps = self.setup;
        steps.extend(self.late.into_iter().map(|step| perform(sema, object, step, loc)));
        late::run_at_start(sema, symbol, steps, self.first_use)
    }

    /// What initializes the automatic object in `slot`, whose complete type is `ty`.
    pub fn fill_slot(self, sema: &mut Sema, slot: SlotId, ty: Type, loc: Loc) -> Parsed<ExprId> {
        let size = sema.types.size(ty);
        let volatility = if sema.types.holds_volatile(ty) { Qualifiers::VOLATILE } else { Qualifiers::empty() };
        let object = sema.local(slot, ty.unqualified().with(volatility), loc);
        sema.body.slots[slot].size = size;
        sema.body.slots[slot].holds = protection::holds(sema, ty);
        sema.body.slots[slot].align = sema.body.slots[slot].align.max(sema.frame_align(ty));
        if self.flexible_size > 0 {
            return sema.fail(loc, "only a static object can have its flexible array member initialized");
        }
        let is_cleared = self.has_gaps || self.has_overlaps || self.end < size;
        let mut setup = self.setup;
        if is_cleared {
            setup.push(sema.add(ExprKind::Zero { target: object, size }, Type::VOID, loc));
        }
        for step in self.steps {
            let is_zero = step.value.is_some_and(|value| sema.body.constant(value) == Some(0));
            if !(is_zero && is_cleared && !self.has_overlaps) {
                setup.push(perform(sema, object, step, loc));
            }
        }
        Ok(sema.sequence(setup, loc))
    }

    /// Ends the list at the level `base`.
    pub fn close_list(&mut self, base: usize) {
        self.levels.truncate(base);
    }

    /// Starts an item of the list at the level `base`. Designators count from that level.
    #[inline]
    pub fn open_item(&mut self, base: usize, is_designated: bool) -> Item {
        if is_designated {
            self.levels.truncate(base + 1);
        }
        Item { base, is_designated, first_choice: self.choices.len(), first_step: 0, repeats: Vec::new() }
    }
}

impl Initializer {
    /// For an initializer without braces. Returns the number of elements, if the value is an array.
    pub fn set_whole(&mut self, sema: &mut Sema, whole: Part, value: ExprId, loc: Loc) -> Parsed<u64> {
        if whole.ty.is(Class::Array) && !initializes_whole(sema, whole.ty, value) {
            return sema
                .fail(loc, format!("{} needs an initializer in braces, or a suitable string", sema.show(whole.ty)));
        }
        self.set(sema, whole, value)
    }

    /// Starts a list for a part, at the `{` at `loc`. Returns its level.
    pub fn open_list(&mut self, sema: &mut Sema, part: Part, is_empty_scalar: bool, loc: Loc) -> Parsed<usize> {
        if part.ty.class() >= Class::Vector {
            self.clear(sema, part)?;
        } else if is_empty_scalar && sema.options.language.standard < Standard::C23 {
            return sema.fail(loc, format!("before C23, {} needs a value between the braces", sema.show(part.ty)));
        } else if !self.levels.is_empty() {
            sema.warn(Warning::Unnamed, loc, format!("{} needs no braces of its own", sema.show(part.ty)));
        }
        let base = self.levels.len();
        self.enter(sema, part)?;
        Ok(base)
    }

    /// Drops an item's nodes if its value is in the image, so that a large table takes no memory in the tree.
    #[inline]
    pub fn release_nodes(&mut self, sema: &mut Sema, first_node: usize) {
        if self.image.is_some() && self.open_repeats == 0 && !sema.options.has_late_constants {
            sema.function.latest_constexpr = None;
            sema.function.computed_nulls.retain(|null| null.index() < first_node);
            sema.function.library_callees.retain(|callee| callee.index() < first_node);
            sema.body.exprs.truncate(first_node);
        }
    }

    /// Before an item's value: leaves the aggregates without braces that are full.
    #[inline]
    pub fn find_part(&mut self, sema: &Sema, item: &mut Item) {
        while self.levels.len() > item.base + 1 && self.part_due(sema).is_none() {
            self.levels.pop();
            self.move_on(sema);
        }
        item.first_step = self.steps.len();
        self.open_repeats += item.repeats.len() as u32;
    }

    /// Gives a value to the part that is due, or to its first member. Returns how many elements of the list's array the
    /// item reaches, if its index does not tell: a string may fill the whole array.
    pub fn set_item(&mut self, sema: &mut Sema, item: &Item, value: ExprId, loc: Loc) -> Parsed<Option<u64>> {
        let list = self.levels[item.base];
        let is_first = !item.is_designated && self.levels.len() == item.base + 1 && list.index == 0;
        if is_first
            && list.part.ty.is(Class::Array)
            && sema.is_string(value)
            && initializes_whole(sema, list.part.ty, value)
        {
            let count = self.set(sema, list.part, value)?;
            self.extend_if_flexible(sema, list.part, count, item.base)?;
            self.levels[item.base].index = u64::MAX;
            return Ok(Some(count));
        }
        while let Some(part) = self.part_due(sema) {
            if initializes_whole(sema, part.ty, value) {
                let count = self.set(sema, part, value)?;
                self.extend_if_flexible(sema, part, count, self.levels.len())?;
                return Ok(None);
            }
            if sema.is_string(value) && part.ty.is(Class::Array) && sema.types.base(part.ty).class().is_integer() {
                return sema.fail(loc, format!("{} cannot be initialized with this string", sema.show(part.ty)));
            }
            self.enter(sema, part)?;
        }
        self.warn_of_excess(sema, item, loc);
        Ok(Some(0))
    }

    /// For an item that no part is left for. Returns the part that its list initializes.
    #[cold]
    pub fn warn_of_excess(&mut self, sema: &mut Sema, item: &Item, loc: Loc) -> Part {
        let list = self.levels[item.base].part;
        let message = format!("this initializer is one too many for {}, and is ignored", sema.show(list.ty));
        sema.warn(Warning::Violation, loc, message);
        list
    }

    /// Repeats an item for its ranges, and moves on. Returns how many elements of the list's array it reaches, which is
    /// `count` if that is given.
    #[inline]
    pub fn close_item(&mut self, sema: &mut Sema, item: Item, count: Option<u64>) -> Parsed<u64> {
        for repeat in item.repeats.iter().rev() {
            self.repeat(sema, item.first_step, item.first_choice, repeat)?;
            self.levels[repeat.depth].index += repeat.count - 1;
            for level in &mut self.levels[repeat.depth + 1..] {
                level.part.offset += (repeat.count - 1) * repeat.stride;
            }
        }
        if count.is_none() {
            for depth in item.base.max(1)..self.levels.len() {
                let Level { part, index, .. } = self.levels[depth];
                self.extend_if_flexible(sema, part, index + 1, depth)?;
            }
        }
        let count = count.unwrap_or(self.levels[item.base].index.saturating_add(1));
        self.move_on(sema);
        Ok(count)
    }

    /// `. name`, which may be that of a member of an anonymous member.
    pub fn designate_member(&mut self, sema: &mut Sema, word: Word) -> Parsed<()> {
        loop {
            let level = self.levels.last_mut().expect("a list is open");
            let record = level.part;
            let found = record.ty.is(Class::Record).then(|| sema.types.find_member(record.ty, word.name)).flatten();
            let Some((index, member)) = found else { return Err(sema.no_member(record.ty, word.name, word.loc)) };
            level.index = index as u64;
            if is_union(sema, record.ty) {
                self.choose_member(sema, record, index as u64)?;
            }
            if member.name == word.name {
                return Ok(());
            }
            self.levels.push(Level::new(Part { ty: member.ty, offset: record.offset + member.offset, bits: None }));
        }
    }

    /// Takes the index after `[`. One that is known only at run time becomes the level's start, and counts as 0.
    pub fn first_index(&mut self, sema: &mut Sema, index: Integer, starts_range: bool, loc: Loc) -> Parsed<Bits> {
        let level = self.levels.last_mut().expect("a list is open");
        let ty = level.part.ty;
        if !ty.is(Class::Array) {
            return sema.fail(loc, format!("{} is no array, and takes no index", sema.show(ty)));
        }
        match index {
            Integer::Known(index, _) => {
                level.start = None;
                Ok(index)
            }
            Integer::Late(_) if !sema.types.is_complete(ty) || starts_range => {
                sema.fail(loc, "an index that is no constant needs an array of stated size, and cannot start a range")
            }
            Integer::Late(index) => {
                let index = sema.convert(index, sema.size_t());
                level.start = Some(sema.saved(index, &mut self.setup));
                Ok(0)
            }
        }
    }

    /// `[ first ... last ]`, or `[ first ]` if the two are equal.
    pub fn designate_elements(
        &mut self,
        sema: &mut Sema,
        item: &mut Item,
        first: Bits,
        last: Bits,
        loc: Loc,
    ) -> Parsed<()> {
        let depth = self.levels.len() - 1;
        let ty = self.levels[depth].part.ty;
        self.levels[depth].index = u64::try_from(last).unwrap_or(u64::MAX);
        if first < 0 || first > last || self.part_due(sema).is_none() {
            return sema.fail(loc, format!("this index is outside {}", sema.show(ty)));
        }
        self.levels[depth].index = first as u64;
        if last > first {
            let count = (last - first + 1) as u64;
            item.repeats.push(Repeat { depth, count, stride: sema.types.size(sema.types.base(ty)) });
        }
        Ok(())
    }

    /// Goes into the part that a designator has chosen, for the next designator.
    pub fn enter_designated(&mut self, sema: &Sema) {
        let part = self.part_due(sema).expect("the designator was in range");
        self.levels.push(Level::new(part));
    }

    /// Notes that a part has `count` elements, if it is a flexible array member. `depth` levels are around it.
    #[inline]
    fn extend_if_flexible(&mut self, sema: &mut Sema, part: Part, count: u64, depth: usize) -> Parsed<()> {
        if !part.ty.is(Class::Array) || sema.types.length(part.ty) != Length::Unknown || depth == 0 {
            return Ok(());
        }
        let is_at_end = |level: &Level| {
            level.part.ty.is(Class::Record)
                && (is_union(sema, level.part.ty)
                    || level.index + 1 == sema.types.record(level.part.ty).members.len() as u64)
        };
        if !self.levels[..depth].iter().all(is_at_end) {
            return sema.fail(sema.position, "a flexible array member can have elements only at the end of its object");
        }
        self.flexible_size = self.flexible_size.max(count * sema.types.size(sema.types.base(part.ty)));
        Ok(())
    }

    /// The part at the innermost level's index, unless that is past the end.
    pub fn part_due(&mut self, sema: &Sema) -> Option<Part> {
        let Level { part, index, .. } = self.levels.last_mut()?;
        match part.ty.class() {
            Class::Record => {
                let members = sema.types.record(part.ty).members.get(usize::try_from(*index).ok()?..)?;
                let skipped = members.iter().position(|member| !member.is_padding())?;
                *index += skipped as u64;
                Some(Part {
                    ty: members[skipped].ty,
                    offset: part.offset + members[skipped].offset,
                    bits: members[skipped].bits,
                })
            }
            Class::Array | Class::Vector => {
                let ty = sema.types.base(part.ty);
                let offset = index.checked_mul(sema.types.size(ty))?.checked_add(part.offset)?;
                let length = if let Length::Known(length) = sema.types.length(part.ty) { length } else { u64::MAX };
                (*index < length && offset <= sema.model.largest_size()).then_some(Part { ty, offset, bits: None })
            }
            _ => (*index == 0).then_some(*part),
        }
    }

    fn move_on(&mut self, sema: &Sema) {
        let level = self.levels.last_mut().expect("a list is open");
        level.index = if is_union(sema, level.part.ty) { u64::MAX } else { level.index.saturating_add(1) };
    }

    /// A union that held another member starts afresh.
    fn choose_member(&mut self, sema: &mut Sema, union: Part, index: u64) -> Parsed<()> {
        self.choices.push((union, index));
        match self.union_members.insert((union.offset, sema.types.record_id(union.ty)), index) {
            earlier if earlier.unwrap_or(0) == index => Ok(()),
            _ => self.clear(sema, union),
        }
    }

    /// Starts on the first member or element of a part.
    #[inline]
    fn enter(&mut self, sema: &mut Sema, part: Part) -> Parsed<()> {
        if !self.union_members.is_empty() && is_union(sema, part.ty) {
            self.choose_member(sema, part, 0)?;
        }
        self.levels.push(Level::new(part));
        Ok(())
    }

    /// Makes an item's steps and choices apply to each element of a range. Their values are computed once.
    fn repeat(&mut self, sema: &mut Sema, first_step: usize, first_choice: usize, repeat: &Repeat) -> Parsed<()> {
        const MOST_REPEATED: u64 = 1 << 24;
        self.open_repeats -= 1;
        let mut steps = self.steps.split_off(first_step);
        let mut choices = self.choices[first_choice..].to_vec();
        // A union that holds the whole range has chosen already.
        choices.retain(|(union, _)| sema.types.size(union.ty) <= repeat.stride);
        for step in steps.iter_mut().filter(|step| self.image.is_none() && !step.part.ty.is(Class::Array)) {
            step.value = step.value.map(|value| sema.saved(value, &mut self.setup));
        }
        if repeat.count.saturating_mul(steps.len().max(choices.len()).max(1) as u64) > MOST_REPEATED {
            return sema.fail(sema.position, format!("a range can set at most {MOST_REPEATED} values"));
        }
        for shift in (0..repeat.count).map(|index| index * repeat.stride) {
            let shifted = |part: Part| Part { offset: part.offset + shift, ..part };
            for &(union, index) in choices.iter() {
                self.choose_member(sema, shifted(union), index)?;
            }
            for &step in steps.iter() {
                self.take_step(sema, Step { part: shifted(step.part), ..step })?;
            }
        }
        Ok(())
    }

    /// Gives a part its value. Returns the number of elements, if the value is an array.
    fn set(&mut self, sema: &mut Sema, part: Part, value: ExprId) -> Parsed<u64> {
        if !part.ty.is(Class::Array) {
            let value = sema.assignable(value, part.ty, Purpose::Initialization)?;
            let size = part.bits.map_or(sema.types.size(part.ty), |bits| bits.bytes_touched().into());
            return self.take_step(sema, Step { part, size, value: Some(value), shift: None }).map(|()| 1);
        }
        let given = sema.types.size(sema.ty(value));
        let unit = sema.types.size(sema.types.base(part.ty));
        let room = if sema.types.is_complete(part.ty) { sema.types.size(part.ty) } else { given };
        if given > room + unit {
            sema.warn(
                Warning::Violation,
                sema.loc(value),
                format!("this string is too long for {}", sema.show(part.ty)),
            );
        }
        self.clear(sema, part)?;
        self.take_step(sema, Step { part, size: given.min(room), value: Some(value), shift: None })?;
        Ok(given / unit.max(1))
    }

    /// Undoes what earlier steps did to a part.
    fn clear(&mut self, sema: &mut Sema, part: Part) -> Parsed<()> {
        if part.offset < self.end || self.has_overlaps && sema.options.has_late_constants {
            self.take_step(sema, Step { part, size: sema.types.size(part.ty), value: None, shift: None })
        } else {
            Ok(())
        }
    }

    fn take_step(&mut self, sema: &mut Sema, mut step: Step) -> Parsed<()> {
        if sema.options.has_late_constants {
            step.shift = late_shift(sema, &self.levels);
        }
        self.has_gaps |= step.part.offset > self.end || step.part.bits.is_some() || step.shift.is_some();
        self.has_overlaps |= step.part.offset < self.end || step.shift.is_some();
        self.end = self.end.max(step.part.offset + step.size);
        let Some(image) = self.image.as_mut().filter(|_| self.open_repeats == 0) else {
            self.steps.push(step);
            return Ok(());
        };
        // A step must not overtake a late one that it may overwrite.
        let must_wait = step.shift.is_some() || self.has_overlaps && !self.late.is_empty();
        let mut unused = Image::default();
        match (step.value, evaluate::write_step(sema, if must_wait { &mut unused } else { image }, step)) {
            (Some(value), None) => late::allow(
                sema,
                value,
                self.first_node,
                sema.loc(value),
                "the initializer of a static object must be constant",
            )?,
            _ if !must_wait => return Ok(()),
            _ => {}
        }
        self.late.push(step);
        Ok(())
    }
}

/// What gives the scalar in `slot` its first value.
#[inline]
pub fn initialize_scalar(sema: &mut Sema, slot: SlotId, ty: Type, value: ExprId, loc: Loc) -> Parsed<ExprId> {
    let value = sema.assignable(value, ty, Purpose::Initialization)?;
    let object = sema.local(slot, ty, loc);
    Ok(sema.store(object, value, loc))
}

/// What carries out a step on `object`.
fn perform(sema: &mut Sema, mut object: ExprId, Step { part, size, value, shift }: Step, loc: Loc) -> ExprId {
    if let Some(Shift { distance, .. }) = shift {
        let start = sema.address_of(object, loc);
        let pointer = sema.arithmetic(Kind::Plus, start, distance, loc);
        object = sema.add(ExprKind::Deref { pointer, align: 1 }, sema.ty(object), loc);
    }
    let volatility = sema.ty(object).qualifiers() & Qualifiers::VOLATILE;
    let target = sema.part(object, part.offset, part.bits, part.ty.unqualified().with(volatility));
    let kind = match value {
        Some(value) if part.ty.class().is_scalar() => ExprKind::Assign { target, value },
        Some(value) => ExprKind::Copy { target, value, size },
        None => ExprKind::Zero { target, size },
    };
    let action = sema.add(kind, part.ty.unqualified(), loc);
    let Some(Shift { fits: condition, .. }) = shift else { return action };
    let [then, otherwise] = [vec![action], Vec::new()].map(|steps| sema.sequence(steps, loc));
    sema.add(ExprKind::Conditional { condition, then, otherwise }, Type::VOID, loc)
}

fn is_union(sema: &Sema, ty: Type) -> bool {
    ty.is(Class::Record) && sema.types.record(ty).kind == RecordKind::Union
}

/// Whether `value` is for all of something of type `ty`, and not for its first member.
fn initializes_whole(sema: &Sema, ty: Type, value: ExprId) -> bool {
    let given = sema.ty(value);
    match ty.class() {
        Class::Array if sema.is_string(value) => {
            let element = sema.types.base(ty);
            let unit = sema.types.base(given);
            let is_character = element.class().is_integer() && !element.is(Class::Bool);
            is_character && sema.types.size(element) == sema.types.size(unit)
        }
        Class::Array => {
            let is_literal = sema.is_in_static_initializer && evaluate::is_static_literal(sema, value);
            is_literal && sema.types.compatible_unqualified(ty, given)
        }
        Class::Record => sema.types.compatible_unqualified(ty, given),
        Class::Vector => given.is(Class::Vector),
        _ => true,
    }
}

/// The shift of the part that is due, if any of its indices is known only at run time.
fn late_shift(sema: &mut Sema, levels: &[Level]) -> Option<Shift> {
    let mut total: Option<Shift> = None;
    for level in levels {
        let (Some(start), Length::Known(length)) = (level.start, sema.types.length(level.part.ty)) else { continue };
        let loc = sema.loc(start);
        let stride = sema.size_constant(sema.types.size(sema.types.base(level.part.ty)), loc);
        let room = sema.size_constant(length - level.index, loc);
        let mut distance = sema.arithmetic(Kind::Star, start, stride, loc);
        let mut fits = sema.arithmetic(Kind::Less, start, room, loc);
        if let Some(outer) = total {
            distance = sema.arithmetic(Kind::Plus, outer.distance, distance, loc);
            fits = sema.logical(Kind::AndAnd, outer.fits, fits, loc);
        }
        total = Some(Shift { distance, fits });
    }
    total
}
