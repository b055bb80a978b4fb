//! Places in memory: their addresses, and loads and stores.

use super::bit_field::PlacedField;
use super::segment::in_segment;
use super::{Builder, NO_VALUE};
use crate::front::tree::{ExprId, ExprKind, Intrinsic};
use crate::front::types::Qualifiers;
use crate::id::Id;
use crate::ir::{Access, Address, Aggregate, Base, BinaryOp, Op, Ordering, Passing, Sign, Slot, SlotId, Type, Value};

/// The small code model promises room for offsets this large after any symbol.
const LARGEST_SYMBOL_OFFSET: u32 = 1 << 24;

/// A scalar in memory.
#[derive(Clone, Copy)]
pub struct Place {
    pub address: Address,
    pub access: Access,
    pub sign: Sign,
    pub bits: Option<PlacedField>,
}

fn at(value: Value) -> Address {
    Base::Value(value).into()
}

impl Builder<'_> {
    /// Counts a use of the slot that an address is in. Unless it is a plain access of `ty`, the slot stays in memory.
    #[inline]
    pub(super) fn touch(&mut self, address: Address, ty: Option<Type>) {
        if let Base::Slot(slot) = address.base
            && self.is_live()
        {
            let slot = &mut self.out.slots[slot];
            slot.weight = slot.weight.saturating_add(self.weight);
            if slot.scalar != ty || address.offset != 0 {
                slot.scalar = None;
            }
        }
    }

    #[inline]
    pub(super) fn load(&mut self, from: Address, access: Access, sign: Sign) -> Value {
        self.touch(from, (access == Access::plain(access.ty)).then_some(access.ty));
        self.emit(Op::Load { from, access, sign }, access.ty.widened())
    }

    #[inline]
    pub(super) fn store(&mut self, to: Address, value: Value, access: Access) {
        self.touch(to, (access == Access::plain(access.ty)).then_some(access.ty));
        self.emit(Op::Store { to, value, access }, Type::Void);
    }

    pub(super) fn address_value(&mut self, address: Address) -> Value {
        match address {
            Address { base: Base::Value(value), offset: 0 } => value,
            _ => {
                self.touch(address, None);
                self.emit(Op::Address(address), self.model.word)
            }
        }
    }

    pub(super) fn displaced(&mut self, address: Address, distance: i64) -> Address {
        let offset = i32::try_from(distance).ok().and_then(|distance| address.offset.checked_add(distance));
        match offset.filter(|offset| offset.unsigned_abs() < LARGEST_SYMBOL_OFFSET) {
            Some(offset) => Address { offset, ..address },
            None => {
                let start = self.address_value(address);
                at(self.with_constant(BinaryOp::Add, start, distance.into(), self.model.word))
            }
        }
    }

    /// Where a word-sized expression points. Constants that are added to it become the offset.
    pub(super) fn pointee(&mut self, mut pointer: ExprId) -> Address {
        let body = self.body;
        let mut distance = 0_i64;
        let address = loop {
            pointer = match body.exprs[pointer].kind {
                ExprKind::AddressOf(object) => break self.address(object),
                ExprKind::Convert(inner) if self.machine_type(inner) == self.model.word => inner,
                ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right)
                    if let Some(bits) = body.constant(right) =>
                {
                    let bits = self.model.wrap(if op == BinaryOp::Add { bits } else { -bits }, self.model.ptrdiff());
                    distance = distance.wrapping_add(bits as i64);
                    left
                }
                _ => break at(self.value(pointer)),
            };
        };
        self.displaced(address, distance)
    }

    /// The address of an lvalue, or of an object that holds the value of an aggregate.
    #[inline]
    pub(super) fn address(&mut self, expr: ExprId) -> Address {
        match self.body.exprs[expr].kind {
            ExprKind::Local(slot) => Base::Slot(slot).into(),
            ExprKind::Global { symbol, .. } => Base::Symbol(symbol).into(),
            _ => self.descend(expr, at(NO_VALUE), |this| this.computed_address(expr)),
        }
    }

    fn computed_address(&mut self, expr: ExprId) -> Address {
        match self.body.exprs[expr].kind {
            ExprKind::Deref { pointer, .. } | ExprKind::Atomic { pointer, .. } => self.pointee(pointer),
            ExprKind::Member { base, offset, .. } => {
                let start = self.address(base);
                self.displaced(start, offset as i64)
            }
            ExprKind::Literal { setup, slot } => {
                self.effect(setup);
                Base::Slot(slot).into()
            }
            ExprKind::Convert(inner) => self.address(inner),
            ExprKind::Comma(first, last) => {
                self.effect(first);
                self.address(last)
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                at(self.choose(condition, [then, otherwise], self.model.word, |this, side| {
                    let address = this.usual_address(side);
                    this.address_value(address)
                }))
            }
            ExprKind::Elements { elements, slot } => self.assemble(self.body.list(elements), slot),
            ExprKind::Lanewise(operation) => self.lanewise_object(expr, operation),
            ExprKind::Instruction(instruction) => self.instruction_object(expr, instruction),
            ExprKind::Avx512(call) => self.avx512_object(expr, call),
            ExprKind::Neon(call) => self.neon_object(expr, call),
            ExprKind::Copy { target, value, size } => self.copy(target, value, size),
            ExprKind::Call(call) => {
                self.call(call, expr);
                Base::Slot(self.body.calls[call].result.expect("it returns an aggregate")).into()
            }
            ExprKind::Intrinsic(intrinsic @ Intrinsic::VaArg { into: Some(slot), .. }) => {
                self.intrinsic(intrinsic, expr);
                Base::Slot(slot).into()
            }
            kind => unreachable!("{kind:?} is no object"),
        }
    }

    fn assemble(&mut self, elements: impl ExactSizeIterator<Item = ExprId>, slot: SlotId) -> Address {
        let stride = self.out.slots[slot].size as usize / elements.len();
        for (index, element) in elements.enumerate() {
            let value = self.value(element);
            let access = Access::plain(self.machine_type(element));
            self.store(Address { base: Base::Slot(slot), offset: (index * stride) as i32 }, value, access);
        }
        Base::Slot(slot).into()
    }

    #[inline]
    pub(super) fn place(&mut self, expr: ExprId) -> Place {
        let node = &self.body.exprs[expr];
        let ty = self.machine_type(expr);
        let is_atomic = node.ty.has(Qualifiers::ATOMIC) && ty.size() <= Type::I64.size();
        let mut ordering = is_atomic.then_some(Ordering::Sequential);
        let mut bits = None;
        let align = match node.kind {
            ExprKind::Atomic { ordering: given, .. } => {
                return Place { access: atomic(ty, given), ..self.plain_place(expr, ty) };
            }
            ExprKind::Member { align, bits: field, offset, .. } => {
                bits = field.map(|field| PlacedField { field, offset, record_align: align });
                align
            }
            ExprKind::Deref { align, .. } | ExprKind::Global { align, .. } => align,
            _ => u32::MAX,
        };
        ordering.take_if(|_| bits.is_some());
        let is_unaligned = align < self.model.align(node.ty.class());
        let access =
            Access { ty, is_volatile: node.ty.has(Qualifiers::VOLATILE), is_unaligned, ordering, ..Access::plain(ty) };
        let access = in_segment(access, self.segment_of(expr));
        Place { access, bits, ..self.plain_place(expr, ty) }
    }

    #[inline]
    fn plain_place(&mut self, expr: ExprId, ty: Type) -> Place {
        let address = self.address(expr);
        self.loc = self.body.exprs[expr].loc;
        Place { address, access: Access::plain(ty), sign: self.sign(expr), bits: None }
    }

    #[inline]
    pub(super) fn read(&mut self, place: Place) -> Value {
        match (place.bits, place.access.ordering) {
            (Some(field), _) => self.read_bit_field(place, field),
            (_, Some(_)) if place.access.ty.is_float() => {
                let bits = self.load(place.address, as_integer(place.access), Sign::Unsigned);
                self.emit(Op::Bitcast(bits), place.access.ty)
            }
            _ => self.load(place.address, place.access, place.sign),
        }
    }

    #[inline]
    pub(super) fn write(&mut self, place: Place, value: Value) {
        match (place.bits, place.access.ordering) {
            (Some(field), _) => self.write_bit_field(place, field, value),
            (_, Some(_)) if place.access.ty.is_float() => {
                let access = as_integer(place.access);
                let bits = self.emit(Op::Bitcast(value), access.ty);
                self.store(place.address, bits, access);
            }
            _ => self.store(place.address, value, place.access),
        }
    }

    /// The value of a scalar, or the address of an aggregate.
    pub(super) fn operand(&mut self, expr: ExprId, passing: Passing) -> Value {
        let Passing::Aggregate(id) = passing else { return self.value(expr) };
        let Aggregate { size, align, .. } = *self.out.aggregates[id];
        let address = self.usual_address(expr);
        let from = self.address_value(address);
        // A member of a packed struct may be less aligned than the back end takes it to be.
        let Some(known) = self.body.alignment(expr).filter(|&known| known < align.min(self.model.word.size())) else {
            return from;
        };
        let slot = Slot { size, align, live: self.position()..u32::MAX, ..Slot::default() };
        let slot = SlotId::push(&mut self.out.slots, slot);
        let to = self.address_value(Base::Slot(slot).into());
        self.emit(Op::Copy { to, from, size, align: known }, Type::Void);
        to
    }
}

pub fn atomic(ty: Type, ordering: Ordering) -> Access {
    Access { ordering: Some(ordering), ..Access::plain(ty) }
}

/// The same access, to an integer of the same size.
pub fn as_integer(access: Access) -> Access {
    Access { ty: Type::integer(access.ty.size().into()).expect("it has the size of an integer"), ..access }
}
