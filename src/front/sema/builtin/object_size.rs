//! `__builtin_object_size` and `__builtin_dynamic_object_size`: what the source alone shows of a pointer's object.
//!
//! The IR has no types, so once a file asks for the size of a member, pointers to members are marked for the optimiser.

use smallvec::{SmallVec, smallvec};

use super::probe;
use crate::diag::Loc;
use crate::front::sema::{Parsed, Sema};
use crate::front::tree::{ExprId, ExprKind, Intrinsic};
use crate::front::types::{Class, Length, RecordKind, Type};
use crate::id::Id;
use crate::ir::constant::Bits;
use crate::ir::{BinaryOp, SizeQuestion};

/// How far marks are carried into the arms of nested `?:`.
const DEEPEST_CHOICE: u32 = 8;
/// How many members are looked at to see what a type ends in.
const MOST_ENDINGS: usize = 256;

pub fn call(sema: &mut Sema, pointer: ExprId, kind: ExprId, is_dynamic: bool, loc: Loc) -> Parsed<ExprId> {
    let Some(kind @ 0..=3) = sema.body.constant(kind) else {
        return sema.fail(sema.loc(kind), "a constant from 0 to 3 is needed here");
    };
    let question = SizeQuestion { is_of_member: kind & 1 != 0, is_least: kind & 2 != 0, is_dynamic };
    let pointer = sema.rvalue(pointer)?;
    let is_pointer = sema.class(pointer) == Class::Pointer;
    let known = is_pointer.then(|| evident_room(sema, pointer, question.is_of_member)).flatten();
    if known.is_none() && is_pointer && probe::prepare(sema, pointer) {
        sema.asks_member_sizes |= question.is_of_member;
        return Ok(sema.intrinsic(Intrinsic::ObjectSize(pointer, question), sema.size_t(), loc));
    }
    let size = known.unwrap_or(if question.is_least { 0 } else { -1 });
    Ok(sema.constant(sema.model.wrap(size, sema.model.size_t()), sema.size_t(), loc))
}

/// A pointer as an address, what that is the address of, and a constant number of bytes.
fn split(sema: &Sema, mut pointer: ExprId) -> Option<(ExprId, ExprId, Bits)> {
    let mut distance = 0;
    while sema.class(pointer) == Class::Pointer {
        pointer = match sema.kind(pointer) {
            ExprKind::AddressOf(place) => return Some((pointer, place, distance)),
            ExprKind::Convert(inner) => inner,
            ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), inner, step) => {
                distance += sema.body.constant(step)? * if op == BinaryOp::Add { 1 } else { -1 };
                inner
            }
            _ => return None,
        };
    }
    None
}

/// For a constant address in a declared object.
fn evident_room(sema: &Sema, mut pointer: ExprId, is_of_member: bool) -> Option<Bits> {
    let mut position = 0;
    let mut in_member = None;
    let mut is_subscripted = false;
    loop {
        let (address, place, distance) = split(sema, pointer)?;
        position = Some(position + distance).filter(|&position| position >= 0)?;
        if is_of_member && in_member.is_none() {
            in_member = subobject_size(sema, address, is_subscripted).map(|size| Bits::from(size) - position);
        }
        let (root, offset) = sema.root_of(place);
        position += Bits::from(offset);
        let size = match sema.kind(root) {
            ExprKind::Local(slot) => sema.body.slots[slot].size,
            ExprKind::Global { symbol, .. } => declared_size(sema, sema.symbols[symbol.id].ty)?,
            ExprKind::Deref { pointer: outer, .. } => {
                pointer = outer;
                is_subscripted = true;
                continue;
            }
            _ => return None,
        };
        let in_whole = Bits::from(size) - position;
        return Some(in_member.map_or(in_whole, |room| room.min(in_whole)).max(0));
    }
}

/// The size of a static object of this type, unless its definition may give it more.
pub fn declared_size(sema: &Sema, ty: Type) -> Option<u64> {
    let is_fixed = sema.types.is_complete(ty) && !ty.is(Class::Function) && ending_of(sema, ty) != Ending::Flexible;
    is_fixed.then(|| sema.types.size(ty))
}

/// What a type is or ends in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ending {
    Plain,
    Array,
    /// An array of no length, or too many nested unions to tell.
    Flexible,
}

fn ending_of(sema: &Sema, ty: Type) -> Ending {
    let mut pending: SmallVec<[Type; 8]> = smallvec![ty];
    let mut ending = Ending::Plain;
    for _ in 0..MOST_ENDINGS {
        let Some(ty) = pending.pop() else { return ending };
        match ty.class() {
            Class::Array => {
                ending = ending.max(if sema.types.size(ty) == 0 { Ending::Flexible } else { Ending::Array })
            }
            Class::Record => {
                let record = sema.types.record(ty);
                let first = if record.kind == RecordKind::Union { 0 } else { record.members.len().saturating_sub(1) };
                pending.extend(record.members[first..].iter().map(|member| member.ty));
            }
            _ => {}
        }
    }
    Ending::Flexible
}

/// The size of the member that an address is of, or of a row of an array if an element of that row is named, as in
/// `&grid[1][2]`. `None` for anything else, and for what a program may run past.
fn subobject_size(sema: &Sema, address: ExprId, is_subscripted: bool) -> Option<u32> {
    let ExprKind::AddressOf(place) = sema.kind(address) else { return None };
    let ty = sema.ty(place);
    let is_part = match sema.kind(place) {
        ExprKind::Member { .. } => ending_of(sema, ty) == Ending::Plain || !is_open_ended(sema, place),
        ExprKind::Deref { pointer, .. } => {
            is_subscripted && decayed_array(sema, address).is_some() && is_element(sema, pointer)
        }
        _ => false,
    };
    let size = declared_size(sema, ty).filter(|&size| is_part && size > 0 && !sema.has_variable_size(ty))?;
    size.try_into().ok()
}

/// Whether nothing follows a member in a struct that a pointer leads to, so that more may have been allocated for it.
fn is_open_ended(sema: &Sema, mut place: ExprId) -> bool {
    while let ExprKind::Member { base, offset, .. } = sema.kind(place) {
        if sema.class(base) != Class::Record {
            return true;
        }
        let end = offset + sema.types.size(sema.ty(place));
        let record = sema.types.record(sema.ty(base));
        if record.kind == RecordKind::Struct && record.members.iter().any(|member| member.offset >= end) {
            return false;
        }
        place = base;
    }
    matches!(sema.kind(place), ExprKind::Deref { pointer, .. } if !is_element(sema, pointer))
}

/// Whether a pointer is an index into an array that has several elements.
fn is_element(sema: &Sema, pointer: ExprId) -> bool {
    let start = if let ExprKind::Binary(BinaryOp::Add, start, _) = sema.kind(pointer) { start } else { pointer };
    decayed_array(sema, start).is_some_and(|array| matches!(sema.types.length(array), Length::Known(2..)))
}

/// The type of the array, if a pointer is that to its first element.
fn decayed_array(sema: &Sema, pointer: ExprId) -> Option<Type> {
    let ExprKind::AddressOf(place) = sema.kind(pointer) else { return None };
    let ty = sema.ty(place);
    (ty.is(Class::Array) && sema.types.base(sema.ty(pointer)).unqualified() != ty.unqualified()).then_some(ty)
}

/// In a function that has been read: marks the pointers to members that may come to a question of size.
#[inline]
pub fn mark_members(sema: &mut Sema) {
    if !sema.asks_member_sizes {
        return;
    }
    for expr in (0..sema.body.exprs.len()).map(ExprId::new) {
        match sema.kind(expr) {
            ExprKind::Intrinsic(Intrinsic::ObjectSize(pointer, _)) => mark(sema, pointer, DEEPEST_CHOICE),
            ExprKind::Assign { target, value } if matches!(sema.kind(target), ExprKind::Local(_)) => {
                mark(sema, value, DEEPEST_CHOICE);
            }
            ExprKind::Call(call) if has_body(sema, sema.body.calls[call].callee) => {
                for index in sema.body.calls[call].arguments.clone() {
                    mark(sema, sema.body.arguments[index as usize].1, DEEPEST_CHOICE);
                }
            }
            _ => {}
        }
    }
}

fn has_body(sema: &Sema, callee: ExprId) -> bool {
    matches!(sema.kind(callee), ExprKind::AddressOf(it) if sema.named_entity(it).is_some_and(|it| it.is_defined()))
}

fn mark(sema: &mut Sema, mut pointer: ExprId, depth: u32) {
    let mut is_subscripted = false;
    while sema.class(pointer) == Class::Pointer {
        pointer = match sema.kind(pointer) {
            ExprKind::Convert(inner) | ExprKind::Comma(_, inner) => inner,
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, start, _) => start,
            ExprKind::Conditional { then, otherwise, .. } if depth > 0 => {
                mark(sema, then, depth - 1);
                return mark(sema, otherwise, depth - 1);
            }
            address @ ExprKind::AddressOf(_) if let Some(size) = subobject_size(sema, pointer, is_subscripted) => {
                let start = sema.add(address, sema.ty(pointer), sema.loc(pointer));
                sema.body.exprs[pointer].kind = ExprKind::Intrinsic(Intrinsic::Subobject { start, size });
                return;
            }
            ExprKind::AddressOf(place) if let ExprKind::Deref { pointer, .. } = sema.kind(place) => {
                is_subscripted = true;
                pointer
            }
            _ => return,
        };
    }
}
