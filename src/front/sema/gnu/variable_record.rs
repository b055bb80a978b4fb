//! GNU structs and unions with members of variable size. Their sizes, and the places of the members that follow such a
//! one, are computed where the type is declared.

use crate::diag::Loc;
use crate::front::sema::{Parsed, Sema};
use crate::front::token::Kind;
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::{Class, Declared, Member, Packing, RecordKind, Type};
use crate::ir::SlotId;

/// Where the next member may go: `free` bits after `start`, which is a multiple of `align`.
struct Cursor {
    start: Option<SlotId>,
    align: u32,
    free: u128,
}

/// Corrects the layout that `record` was given as if those members were empty.
pub fn lay_out_at_run_time(
    sema: &mut Sema,
    record: Type,
    declared: &[Declared],
    packing: Packing,
    loc: Loc,
) -> Parsed<()> {
    let id = sema.types.record_id(record);
    let is_union = sema.types.records[id].kind == RecordKind::Union;
    let align = sema.types.records[id].align;
    let mut cursor = Cursor { start: None, align: u32::MAX, free: 0 };
    let mut end = sema.size_constant(sema.types.records[id].size, loc);
    for (index, member) in declared.iter().enumerate() {
        if is_union {
            let size = sema.size_of(member.ty, loc);
            let condition = sema.arithmetic(Kind::Greater, size, end, loc);
            let size_t = sema.size_t();
            let larger = sema.add(ExprKind::Conditional { condition, then: size, otherwise: end }, size_t, loc);
            let slot = computed_size(sema, larger);
            end = sema.local(slot, size_t, loc);
        } else {
            sema.types.records[id].members[index] = place_member(sema, member, &mut cursor, packing, loc)?;
            end = position(sema, &cursor, loc);
        }
    }
    let size = rounded_up(sema, end, align);
    sema.types.records[id].variable_size = Some(computed_size(sema, size));
    Ok(())
}

fn place_member(sema: &mut Sema, member: &Declared, cursor: &mut Cursor, packing: Packing, loc: Loc) -> Parsed<Member> {
    let align = sema.types.place(member, cursor.free, packing).0.align;
    if align.max(if member.width == Some(0) { sema.types.align(member.ty) } else { 1 }) > cursor.align {
        if member.width.is_some() {
            return sema.fail(loc, "tc does not support a bit-field after a less aligned member of variable size");
        }
        let position = position(sema, cursor, loc);
        let start = rounded_up(sema, position, align);
        *cursor = Cursor { start: Some(computed_size(sema, start)), align, free: 0 };
    }
    let (placed, free) = sema.types.place(member, cursor.free, packing);
    cursor.free = free;
    let placed = Member { start: cursor.start, ..placed };
    if sema.has_variable_size(member.ty) {
        cursor.free = 8 * u128::from(placed.offset);
        let position = position(sema, cursor, loc);
        let size = sema.size_of(member.ty, loc);
        let end = sema.arithmetic(Kind::Plus, position, size, loc);
        let unit = sema.types.innermost(member.ty);
        *cursor = Cursor { start: Some(computed_size(sema, end)), align: align.min(sema.types.align(unit)), free: 0 };
    }
    Ok(placed)
}

/// The first byte that is wholly free.
fn position(sema: &mut Sema, cursor: &Cursor, loc: Loc) -> ExprId {
    let offset = sema.size_constant(cursor.free.div_ceil(8) as u64, loc);
    let Some(slot) = cursor.start else { return offset };
    let start = sema.local(slot, sema.size_t(), loc);
    sema.arithmetic(Kind::Plus, start, offset, loc)
}

fn rounded_up(sema: &mut Sema, size: ExprId, align: u32) -> ExprId {
    let loc = sema.loc(size);
    let ty = sema.size_t();
    let slack = sema.size_constant(u64::from(align) - 1, loc);
    let sum = sema.arithmetic(Kind::Plus, size, slack, loc);
    let mask = sema.model.wrap(-i128::from(align), ty.class());
    let mask = sema.constant(mask, ty, loc);
    sema.arithmetic(Kind::Ampersand, sum, mask, loc)
}

/// A slot that is given `size` where the type is declared.
pub fn computed_size(sema: &mut Sema, size: ExprId) -> SlotId {
    let loc = sema.loc(size);
    let slot = sema.new_slot(sema.size_t());
    let target = sema.local(slot, sema.size_t(), loc);
    let computation = sema.store(target, size, loc);
    sema.size_computations.push(computation);
    slot
}

/// The part of `record` from the offset in the slot `start` on.
pub fn later_part(sema: &mut Sema, record: ExprId, start: SlotId, loc: Loc) -> ExprId {
    let address = sema.address_of(record, loc);
    let offset = sema.local(start, sema.size_t(), loc);
    let pointer = sema.arithmetic(Kind::Plus, address, offset, loc);
    sema.add(ExprKind::Deref { pointer, align: sema.alignment_of(record) }, sema.ty(record), loc)
}

/// `target = value`
pub fn assign(sema: &mut Sema, target: ExprId, value: ExprId, loc: Loc) -> Parsed<ExprId> {
    let arguments = [sema.address_of(target, loc), sema.address_of(value, loc)];
    sema.template(
        "(to, from) *(__typeof__(to)) __builtin_memmove((void *) to, (void *) from, sizeof *to)",
        &[],
        &arguments,
        loc,
    )
}

/// Refuses a value that would need room of its own, as an argument does.
#[inline]
pub fn check_fixed_size(sema: &mut Sema, ty: Type) {
    if ty.is(Class::Record) && sema.has_variable_size(ty) {
        sema.error(sema.position, "tc can assign a struct of variable size, but not pass it or hold its value");
    }
}
