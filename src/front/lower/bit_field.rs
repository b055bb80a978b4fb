//! Bit-fields. Only the bytes that a field touches are accessed, so no neighbour that C11 calls another memory
//! location is disturbed, and nothing past the end of a packed struct is read.
//!
//! A `volatile` field is accessed at the width of its declared type, as AAPCS64 asks and device registers need.

use super::Builder;
use super::memory::Place;
use crate::front::types::{BitField, Container, Scalar};
use crate::ir::constant::Bits;
use crate::ir::{Access, Address, BinaryOp, Op, Sign, Type, Value};

/// A bit-field, and where it is in its record.
#[derive(Clone, Copy)]
pub struct PlacedField {
    pub field: BitField,
    /// Of its first byte.
    pub offset: u64,
    /// What the offset counts from is aligned to at least this.
    pub record_align: u32,
}

/// Part of a field that one access reaches.
struct Chunk {
    address: Address,
    access: Access,
    /// The field's bits in the chunk.
    shift: u32,
    width: u32,
    /// How many of the field's bits come before them.
    done: u32,
}

fn mask(width: u32) -> Bits {
    (u128::MAX >> (Bits::BITS - width)) as Bits
}

impl Builder<'_> {
    /// The accesses that reach a field: of its container if `is_whole`, and otherwise of the bytes that it touches.
    fn chunks(&self, place: Place, placed: PlacedField, is_whole: bool) -> impl Iterator<Item = Chunk> + use<> {
        let PlacedField { field, offset, record_align } = placed;
        let largest = self.model.word.size();
        let unit = place.access.ty.size().min(largest);
        let unit = if is_whole && unit <= record_align { unit } else { 1 };
        let lead = (offset % u64::from(unit)) as u32;
        let length = (lead + field.bytes_touched()).next_multiple_of(unit);
        let align = 1 << (u64::from(record_align) | (offset - u64::from(lead))).trailing_zeros();
        let mut start = 0;
        let mut done = 0;
        std::iter::from_fn(move || {
            let size = (1 << (length - start).checked_ilog2()?).min(largest);
            let shift = if start == 0 { 8 * lead + u32::from(field.shift) } else { 0 };
            let width = (8 * size - shift).min(u32::from(field.width) - done);
            let address = Address { offset: place.address.offset - lead as i32 + start as i32, ..place.address };
            let access = Access {
                ty: Type::integer(size.into())?,
                is_unaligned: !(align | start).is_multiple_of(size),
                ..place.access
            };
            let chunk = Chunk { address, access, shift, width, done };
            start += size;
            done += width;
            Some(chunk)
        })
    }

    pub(super) fn read_bit_field(&mut self, place: Place, placed: PlacedField) -> Value {
        let ty = place.access.ty.widened();
        let is_whole = place.access.is_volatile && placed.field.container != Container::None;
        let mut whole = None;
        for chunk in self.chunks(place, placed, is_whole) {
            let bytes = self.load(chunk.address, chunk.access, Sign::Unsigned);
            let held = chunk.access.ty.widened();
            let part = self.with_constant(BinaryOp::UnsignedShiftRight, bytes, chunk.shift.into(), held);
            let part = self.resize(part, Scalar::unsigned(held), Scalar::unsigned(ty));
            let part = self.with_constant(BinaryOp::ShiftLeft, part, chunk.done.into(), ty);
            whole = Some(whole.map_or(part, |low| self.emit(Op::Binary(BinaryOp::Or, low, part), ty)));
        }
        self.reduce_to_field(whole.expect("a field with a name has bits"), place, placed.field)
    }

    /// What the field holds once `value` is stored in it.
    pub(super) fn reduce_to_field(&mut self, value: Value, place: Place, field: BitField) -> Value {
        let ty = place.access.ty.widened();
        if place.sign == Sign::Unsigned {
            return self.with_constant(BinaryOp::And, value, mask(field.width.into()), ty);
        }
        let unused = Bits::from(8 * ty.size() - u32::from(field.width));
        let at_top = self.with_constant(BinaryOp::ShiftLeft, value, unused, ty);
        self.with_constant(BinaryOp::ShiftRight, at_top, unused, ty)
    }

    pub(super) fn write_bit_field(&mut self, place: Place, placed: PlacedField, value: Value) {
        let ty = place.access.ty.widened();
        let is_whole = place.access.is_volatile && placed.field.container == Container::Own;
        for chunk in self.chunks(place, placed, is_whole) {
            let held = chunk.access.ty.widened();
            let part = self.with_constant(BinaryOp::UnsignedShiftRight, value, chunk.done.into(), ty);
            let mut part = self.resize(part, Scalar::unsigned(ty), Scalar::unsigned(held));
            if chunk.width < 8 * chunk.access.ty.size() {
                part = self.with_constant(BinaryOp::And, part, mask(chunk.width), held);
                part = self.with_constant(BinaryOp::ShiftLeft, part, chunk.shift.into(), held);
                let old = self.load(chunk.address, chunk.access, Sign::Unsigned);
                let others = self.with_constant(BinaryOp::And, old, !(mask(chunk.width) << chunk.shift), held);
                part = self.emit(Op::Binary(BinaryOp::Or, others, part), held);
            }
            self.store(chunk.address, part, chunk.access);
        }
    }
}
