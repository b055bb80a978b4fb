//! Copies and clears whole objects.
//!
//! The IR's block moves may be merged, split or dropped, and may touch a byte twice. So a `volatile` object is moved
//! by ordinary `volatile` loads and stores, which touch each byte once.

use super::Builder;
use crate::front::tree::ExprId;
use crate::front::types::{Class, Qualifiers};
use crate::ir::{Access, Address, Base, BinaryOp, Condition, Op, Segment, Sign, Type, Value};

/// A `volatile` object of more pieces than this is moved by a loop.
const MOST_UNROLLED: u64 = 16;

/// The source or the target of a move.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub address: Address,
    align: u32,
    is_volatile: bool,
    segment: Option<Segment>,
}

impl Side {
    pub(super) fn access(self, ty: Type) -> Access {
        Access {
            is_volatile: self.is_volatile,
            is_unaligned: self.align < ty.size(),
            segment: self.segment,
            ..Access::plain(ty)
        }
    }
}

impl Builder<'_> {
    /// Returns the target's address.
    pub(super) fn copy(&mut self, target: ExprId, source: ExprId, size: u64) -> Address {
        let from = self.side(source);
        let to = self.side(target);
        self.move_block(target, to, Some(from), size);
        to.address
    }

    pub(super) fn zero(&mut self, target: ExprId, size: u64) {
        let to = self.side(target);
        self.move_block(target, to, None, size);
    }

    pub(super) fn side(&mut self, object: ExprId) -> Side {
        let address = self.address(object);
        let stated = self.body.alignment(object).unwrap_or(1);
        let align = match address {
            Address { base: Base::Slot(slot), offset: 0 } => stated.max(self.out.slots[slot].align),
            _ => stated,
        };
        let segment = self.segment_of(object);
        let is_volatile = self.body.exprs[object].ty.has(Qualifiers::VOLATILE) || segment.is_some();
        Side { address, align, is_volatile, segment }
    }

    /// Without a source, clears the target.
    fn move_block(&mut self, target: ExprId, to: Side, from: Option<Side>, size: u64) {
        if size == 0 {
            return;
        }
        let is_volatile = to.is_volatile || from.is_some_and(|from| from.is_volatile);
        if let Some(ty) = self.register_type(target, size, is_volatile) {
            return self.move_piece(to, from, ty);
        }
        if is_volatile {
            return self.move_in_pieces(to, from, size);
        }
        let align = from.map_or(to.align, |from| from.align.min(to.align));
        let from = from.map(|from| self.address_value(from.address));
        let to = self.address_value(to.address);
        self.emit(from.map_or(Op::Zero { to, size, align }, |from| Op::Copy { to, from, size, align }), Type::Void);
    }

    /// The type in which all of a move goes through one register. For a `memcpy`, that lets a variable stay out of
    /// memory, and a device sees one access.
    fn register_type(&self, target: ExprId, size: u64, is_volatile: bool) -> Option<Type> {
        let has_vectors = self.model.vectors(self.body.head.features).is_some();
        if self.body.exprs[target].ty.is(Class::Vector) && has_vectors && size == self.piece_type(size).size().into() {
            return Some(self.piece_type(size));
        }
        let is_scalar = self.machine_type(target) != Type::Void;
        Type::integer(size).filter(|ty| ty.size() <= self.model.word.size() && (is_scalar || is_volatile))
    }

    fn move_piece(&mut self, to: Side, from: Option<Side>, ty: Type) {
        let value = match from {
            Some(from) => self.load(from.address, from.access(ty), Sign::Unsigned),
            None => self.constant(0, ty.widened()),
        };
        self.store(to.address, value, to.access(ty));
    }

    /// Each piece is as wide as the alignment of the `volatile` object allows.
    fn move_in_pieces(&mut self, to: Side, from: Option<Side>, size: u64) {
        let volatile_sides = from.into_iter().chain([to]).filter(|side| side.is_volatile);
        let align = volatile_sides.map(|side| side.align).fold(self.model.word.size(), u32::min);
        let step: u64 = 1 << (u64::from(align) | size).trailing_zeros();
        let ty = Type::integer(step).expect("it is at most a word");
        if size / step > MOST_UNROLLED {
            return self.move_in_loop(to, from, size, ty);
        }
        for offset in (0..size).step_by(step as usize) {
            let mut piece = |side: Side| Side { address: self.displaced(side.address, offset as i64), ..side };
            let from = from.map(&mut piece);
            let to = piece(to);
            self.move_piece(to, from, ty);
        }
    }

    fn move_in_loop(&mut self, to: Side, from: Option<Side>, size: u64, ty: Type) {
        let word = self.model.word;
        let counter = self.new_slot(word);
        let zero = self.constant(0, word);
        self.set_slot(counter, zero, word);
        let again = self.new_block();
        let done = self.new_block();
        self.jump(again);
        self.label(again);

        let offset = self.load(Base::Slot(counter).into(), Access::plain(word), Sign::Signed);
        let from = from.map(|from| self.indexed(from, offset));
        let to = self.indexed(to, offset);
        self.move_piece(to, from, ty);

        let next = self.with_constant(BinaryOp::Add, offset, ty.size().into(), word);
        self.set_slot(counter, next, word);
        let end = self.constant(size.into(), word);
        let condition = self.emit(Op::Compare(Condition::Equal, next, end), Type::I32);
        let nonzero = self.target(done);
        self.terminate(Op::Branch { condition, nonzero, zero: again });
        self.label(done);
        self.out.slots[counter].live.end = self.position();
    }

    fn indexed(&mut self, side: Side, offset: Value) -> Side {
        let start = self.address_value(side.address);
        let pointer = self.emit(Op::Binary(BinaryOp::Add, start, offset), self.model.word);
        Side { address: Base::Value(pointer).into(), ..side }
    }
}
