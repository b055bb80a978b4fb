//! GNU structs and unions with members of variable size. Their sizes, and the places of the members that follow such a
//! one, are computed where the type is declared.

use super::{Parsed, Parser};
use crate::diag::Loc;
use crate::front::token::Kind;
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::{Class, Declared, Length, Member, Packing, RecordKind, Type};
use crate::ir::SlotId;

/// Where the next member may go: `free` bits after `start`, which is a multiple of `align`.
struct Cursor {
    start: Option<SlotId>,
    align: u32,
    free: u128,
}

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn has_variable_size(&self, ty: Type) -> bool {
        matches!(self.types.length(ty), Length::Variable(_))
    }

    /// Corrects the layout that `record` was given as if those members were empty.
    pub(super) fn lay_out_at_run_time(
        &mut self,
        record: Type,
        declared: &[Declared],
        packing: Packing,
        loc: Loc,
    ) -> Parsed<()> {
        let id = self.types.record_id(record);
        let (is_union, align) = (self.types.records[id].kind == RecordKind::Union, self.types.records[id].align);
        let mut cursor = Cursor { start: None, align: u32::MAX, free: 0 };
        let mut end = self.size_constant(self.types.records[id].size, loc);
        for (index, member) in declared.iter().enumerate() {
            if is_union {
                let size = self.size_of(member.ty, loc);
                let (condition, size_t) = (self.arithmetic(Kind::Greater, size, end, loc), self.size_t());
                let larger = self.add(ExprKind::Conditional { condition, then: size, otherwise: end }, size_t, loc);
                let slot = self.computed_size(larger);
                end = self.local(slot, size_t, loc);
            } else {
                self.types.records[id].members[index] = self.place_member(member, &mut cursor, packing, loc)?;
                end = self.position(&cursor, loc);
            }
        }
        let size = self.rounded_up(end, align);
        self.types.records[id].variable_size = Some(self.computed_size(size));
        Ok(())
    }

    fn place_member(&mut self, member: &Declared, cursor: &mut Cursor, packing: Packing, loc: Loc) -> Parsed<Member> {
        let align = self.types.place(member, cursor.free, packing).0.align;
        if align.max(if member.width == Some(0) { self.types.align(member.ty) } else { 1 }) > cursor.align {
            if member.width.is_some() {
                return self.fail(loc, "tc does not support a bit-field after a less aligned member of variable size");
            }
            let position = self.position(cursor, loc);
            let start = self.rounded_up(position, align);
            *cursor = Cursor { start: Some(self.computed_size(start)), align, free: 0 };
        }
        let placed;
        (placed, cursor.free) = self.types.place(member, cursor.free, packing);
        let placed = Member { start: cursor.start, ..placed };
        if self.has_variable_size(member.ty) {
            cursor.free = 8 * u128::from(placed.offset);
            let (position, size) = (self.position(cursor, loc), self.size_of(member.ty, loc));
            let (end, unit) = (self.arithmetic(Kind::Plus, position, size, loc), self.types.innermost(member.ty));
            *cursor =
                Cursor { start: Some(self.computed_size(end)), align: align.min(self.types.align(unit)), free: 0 };
        }
        Ok(placed)
    }

    /// The first byte that is wholly free.
    fn position(&mut self, cursor: &Cursor, loc: Loc) -> ExprId {
        let offset = self.size_constant(cursor.free.div_ceil(8) as u64, loc);
        let Some(slot) = cursor.start else { return offset };
        let start = self.local(slot, self.size_t(), loc);
        self.arithmetic(Kind::Plus, start, offset, loc)
    }

    fn rounded_up(&mut self, size: ExprId, align: u32) -> ExprId {
        let (loc, ty) = (self.loc(size), self.size_t());
        let slack = self.size_constant(u64::from(align) - 1, loc);
        let (sum, mask) =
            (self.arithmetic(Kind::Plus, size, slack, loc), self.model.wrap(-i128::from(align), ty.class()));
        let mask = self.constant(mask, ty, loc);
        self.arithmetic(Kind::Ampersand, sum, mask, loc)
    }

    /// A slot that is given `size` where the type is declared.
    pub(super) fn computed_size(&mut self, size: ExprId) -> SlotId {
        let (loc, slot) = (self.loc(size), self.new_slot(self.size_t()));
        let target = self.local(slot, self.size_t(), loc);
        let computation = self.store(target, size, loc);
        self.size_computations.push(computation);
        slot
    }

    /// The part of `record` from the offset in the slot `start` on.
    pub(super) fn later_part(&mut self, record: ExprId, start: SlotId, loc: Loc) -> ExprId {
        let (address, offset) = (self.address_of(record, loc), self.local(start, self.size_t(), loc));
        let pointer = self.arithmetic(Kind::Plus, address, offset, loc);
        self.add(ExprKind::Deref { pointer, align: self.alignment_of(record) }, self.ty(record), loc)
    }

    /// `target = value`
    pub(super) fn copy_variable_record(&mut self, target: ExprId, value: ExprId, loc: Loc) -> Parsed<ExprId> {
        let arguments = [self.address_of(target, loc), self.address_of(value, loc)];
        self.template(
            "(to, from) *(__typeof__(to)) __builtin_memmove((void *) to, (void *) from, sizeof *to)",
            &[],
            &arguments,
            loc,
        )
    }

    /// Refuses a value that would need room of its own, as an argument does.
    #[inline]
    pub(super) fn check_fixed_size(&mut self, ty: Type) {
        if ty.is(Class::Record) && self.has_variable_size(ty) {
            self.error(self.previous.loc, "tc can assign a struct of variable size, but not pass it or hold its value");
        }
    }
}
