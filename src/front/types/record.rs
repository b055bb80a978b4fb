//! Structs and unions, and their layout under System V's rules and under Microsoft's.

use std::cell::OnceCell;
use std::sync::Arc;

use hashbrown::HashMap;

use super::{Class, Qualifiers, Shape, Type, Types};
use crate::front::names::Name;
use crate::id::Id;
use crate::ir::{Aggregate, SlotId};

id_type!(pub RecordId => Record);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    Struct,
    Union,
}

pub struct Record {
    pub kind: RecordKind,
    pub tag: Name,
    pub is_complete: bool,
    pub is_being_defined: bool,
    /// As a parameter, it takes a value of any member's type.
    pub is_transparent: bool,
    pub has_const_member: bool,
    pub has_volatile_member: bool,
    /// Some members' declarations had errors, so the use of an unknown member is not reported.
    pub has_faulty_members: bool,
    pub size: u64,
    /// Holds the size, if a member has a variable one.
    pub variable_size: Option<SlotId>,
    pub align: u32,
    pub packing: Packing,
    /// A member without a name is an anonymous struct or union, or a bit-field that only pads.
    pub members: Vec<Member>,
    /// The index of each member. It is built at the first search, and only for a record with many members.
    by_name: OnceCell<HashMap<Name, usize>>,
    pub(super) description: Option<Arc<Aggregate>>,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub name: Name,
    pub ty: Type,
    /// For a bit-field, of the first byte that it touches.
    pub offset: u64,
    /// After a member of variable size: the slot that holds the offset which `offset` is added to.
    pub start: Option<SlotId>,
    pub bits: Option<BitField>,
    pub align: u32,
}

impl Member {
    pub fn is_padding(&self) -> bool {
        self.name == Name::NONE && self.bits.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    /// From the least significant bit of its first byte.
    pub shift: u8,
    pub width: u8,
    pub container: Container,
}

/// The aligned object of a bit-field's declared type that holds it, through which a `volatile` one is accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// The field straddles two such objects, or the record ends too soon.
    None,
    /// It also holds another member, which a write to the field must leave alone (C17 5.1.2.4).
    Shared,
    Own,
}

impl BitField {
    pub fn bytes_touched(self) -> u32 {
        (u32::from(self.shift) + u32::from(self.width)).div_ceil(8)
    }
}

/// A member as it was declared.
pub struct Declared {
    pub name: Name,
    pub ty: Type,
    pub width: Option<u8>,
    /// From `aligned` or `_Alignas`; otherwise 0.
    pub align: u32,
    pub is_packed: bool,
}

impl Declared {
    fn placed_at(&self, bit: u128, align: u32) -> Member {
        let bits = self.width.map(|width| BitField { shift: (bit % 8) as u8, width, container: Container::None });
        Member { name: self.name, ty: self.ty, offset: (bit / 8) as u64, start: None, bits, align }
    }
}

/// What changes the layout of a whole record.
#[derive(Clone, Copy, Default)]
pub struct Packing {
    /// From `ms_struct`.
    pub is_microsoft: bool,
    pub is_packed: bool,
    /// From `aligned`; otherwise 0.
    pub align: u32,
    /// From `#pragma pack`.
    pub largest_align: Option<u32>,
}

/// Under Microsoft's rules, the whole object that the latest bit-field is in.
struct OpenUnit {
    size: u64,
    free_bits: u64,
}

impl Types {
    pub fn new_record(&mut self, kind: RecordKind, tag: Name) -> Type {
        let record = Record {
            by_name: OnceCell::new(),
            kind,
            tag,
            is_complete: false,
            is_being_defined: false,
            is_transparent: false,
            has_const_member: false,
            has_volatile_member: false,
            has_faulty_members: false,
            size: 0,
            variable_size: None,
            align: 1,
            packing: Packing::default(),
            members: Vec::new(),
            description: None,
        };
        let id = RecordId::push(&mut self.records, record);
        self.add(Class::Record, Type::VOID, 0, Shape::Record(id))
    }

    /// Completes a record. Returns `None` if it would be larger than any object can be.
    pub fn lay_out(&mut self, id: RecordId, declared: &[Declared], packing: Packing) -> Option<()> {
        let mut end = 0_u128;
        let mut align = packing.align.max(1);
        let mut members = Vec::with_capacity(declared.len());
        let mut unit = None;
        for member in declared {
            let is_union = self.records[id].kind == RecordKind::Union;
            let free = if is_union { 0 } else { end };
            let (placed, next) = match packing.is_microsoft {
                true if is_union => self.place_in_microsoft_union(member, packing),
                true => self.place_as_microsoft(member, free, packing, &mut unit),
                false => self.place(member, free, packing),
            };
            end = end.max(next);
            if !placed.is_padding() || self.model.layout.unnamed_bit_fields_align || packing.is_microsoft {
                align = align.max(placed.align);
            }
            members.push(placed);
        }
        let size = u64::try_from(end.div_ceil(8).next_multiple_of(align.into())).ok()?;
        // Elsewhere, gcc aligns a record that could be one scalar as it would that scalar.
        if packing.is_microsoft && size == 8 && packing.align == 0 && declared.iter().all(|member| member.align == 0) {
            align = align.min(self.model.layout.largest_scalar_align.into());
        }
        let has_const_member = members.iter().any(|member| self.is_read_only(member.ty));
        let has_volatile_member = members.iter().any(|member| self.holds_volatile(member.ty));
        self.find_containers(&mut members, size, self.records[id].kind);
        let record = &mut self.records[id];
        record.members = members;
        record.size = size;
        record.align = align;
        record.packing = packing;
        record.is_complete = true;
        record.has_const_member = has_const_member;
        record.has_volatile_member = has_volatile_member;
        (size <= self.model.largest_size()).then_some(())
    }

    /// Gives each bit-field its [`Container`].
    fn find_containers(&self, members: &mut [Member], record_size: u64, kind: RecordKind) {
        let has_bits = |member: &Member| member.bits.is_some_and(|bits| bits.width > 0);
        // Each run of bit-fields is one memory location (C17 3.14), which has the bytes between its neighbours.
        let mut start = 0;
        let mut index = 0;
        while let Some(member) = members.get(index) {
            let length = members[index..].iter().take_while(|member| has_bits(member)).count();
            if length == 0 {
                let size = if member.bits.is_some() { 0 } else { self.size(member.ty) };
                start = member.offset.saturating_add(size);
                index += 1;
                continue;
            }
            let end = members.get(index + length).map_or(record_size, |next| next.offset);
            let location = if kind == RecordKind::Union { 0..record_size } else { start..end };
            for member in &mut members[index..index + length] {
                let size = self.size(member.ty);
                let first = member.offset - member.offset % size;
                let Some(bits) = &mut member.bits else { continue };
                bits.container = match first + size {
                    last if last > record_size || last < member.offset + u64::from(bits.bytes_touched()) => {
                        Container::None
                    }
                    last if first < location.start || last > location.end => Container::Shared,
                    _ => Container::Own,
                };
            }
            index += length;
        }
    }

    /// Places a member at the first `free` bit or later, and gives the bit after it.
    pub fn place(&self, member: &Declared, free: u128, packing: Packing) -> (Member, u128) {
        let natural = self.align(member.ty);
        let is_packed = packing.is_packed || member.is_packed;
        let limited = |align: u32| packing.largest_align.map_or(align, |largest| align.min(largest));
        let align = match member.width {
            Some(0) => natural.max(member.align),
            _ => limited(member.align.max(if is_packed { 1 } else { natural })),
        };
        let round_up = |bit: u128, align: u32| bit.next_multiple_of(8 * u128::from(align));
        let start = match member.width {
            None | Some(0) => round_up(free, align),
            Some(width) => {
                // A bit-field may not span more units of its type's alignment than the type itself does.
                let start = if member.align == 0 { free } else { round_up(free, limited(member.align)) };
                let straddles =
                    start % (8 * u128::from(natural)) + u128::from(width) > 8 * u128::from(self.size(member.ty));
                if straddles && !is_packed && packing.largest_align.is_none() {
                    round_up(start, natural)
                } else {
                    start
                }
            }
        };
        (member.placed_at(start, align), start + member.width.map_or(8 * u128::from(self.size(member.ty)), u128::from))
    }

    /// Like [`Self::place`]. Bit-fields share a unit only while they fit and their types have one size, and what follows
    /// starts after the whole unit.
    fn place_as_microsoft(
        &self,
        member: &Declared,
        free: u128,
        packing: Packing,
        unit: &mut Option<OpenUnit>,
    ) -> (Member, u128) {
        let size = self.size(member.ty);
        let is_packed = packing.is_packed || member.is_packed;
        let limited = |align: u32| align.max(member.align).min(packing.largest_align.unwrap_or(u32::MAX));
        let natural = limited(self.microsoft_align(member.ty));
        let own = if is_packed { limited(1) } else { natural };
        let aligned = free.next_multiple_of(8 * u128::from(own));
        // What it gives the record. As in gcc, packing counts for all of a bit-field's, unless that has no width.
        let mut align = match member.width {
            Some(0) => natural,
            Some(_) if is_packed => 1,
            _ => own,
        };
        let (start, next) = match (member.width.map(u64::from), unit.take()) {
            (None, _) => (aligned, aligned + 8 * u128::from(size)),
            (Some(0), None) => {
                align = 1;
                (free, free)
            }
            (Some(0), Some(_)) => (aligned, aligned),
            (Some(width), Some(open)) if open.size == size && width <= open.free_bits => {
                *unit = Some(OpenUnit { size, free_bits: open.free_bits - width });
                (free - u128::from(open.free_bits), free)
            }
            (Some(width), _) => {
                *unit = Some(OpenUnit { size, free_bits: 8 * size - width });
                (aligned, aligned + 8 * u128::from(size))
            }
        };
        (member.placed_at(start, align), next)
    }

    /// Under Microsoft's rules, i386 aligns the scalars of 8 bytes fully.
    fn microsoft_align(&self, ty: Type) -> u32 {
        let element = self.innermost(ty);
        let members = if element.is(Class::Record) { &self.record(element).members[..] } else { &[] };
        let is_inherited =
            !members.is_empty() && self.record(element).packing.is_microsoft && self.stated_align(ty) == 0;
        members.iter().filter(|_| is_inherited).map(|member| member.align).fold(self.preferred_align(ty), u32::max)
    }

    /// In a union, a bit-field takes only its own bits.
    fn place_in_microsoft_union(&self, member: &Declared, packing: Packing) -> (Member, u128) {
        let (placed, next) = self.place_as_microsoft(member, 0, packing, &mut None);
        (placed, member.width.map_or(next, u128::from))
    }

    /// Whether any part of an object of this type is `const`.
    pub fn is_read_only(&self, ty: Type) -> bool {
        let ty = self.innermost(ty);
        ty.has(Qualifiers::CONST) || (ty.is(Class::Record) && self.record(ty).has_const_member)
    }

    /// Whether any part of an object of this type is `volatile`.
    pub fn holds_volatile(&self, ty: Type) -> bool {
        let ty = self.innermost(ty);
        ty.has(Qualifiers::VOLATILE) || (ty.is(Class::Record) && self.record(ty).has_volatile_member)
    }

    /// The member called `name`, or the anonymous struct or union that holds it, and its index.
    #[inline]
    pub fn find_member(&self, record: Type, name: Name) -> Option<(usize, Member)> {
        const MOST_SEARCHED: usize = 256;
        let Record { members, by_name, .. } = self.record(record);
        let named = if members.len() > MOST_SEARCHED {
            by_name.get_or_init(|| members.iter().map(|member| member.name).zip(0..).collect()).get(&name).copied()
        } else {
            members.iter().position(|member| member.name == name)
        };
        let holds = |member: &Member| {
            member.name == Name::NONE && member.bits.is_none() && self.find_member(member.ty, name).is_some()
        };
        let index = named.or_else(|| members.iter().position(holds))?;
        Some((index, members[index]))
    }
}
