//! Accesses that a machine cannot make in one piece: double words, unaligned values and some atomic updates.

use super::{Builder, Lacks, Parts};
use crate::codegen::memory::integer_like;
use crate::ir::BinaryOp::*;
use crate::ir::{Access, Address, AtomicOp, Base, Condition, Op, Sign, Type, UnaryOp, Value};

/// What an atomic operation makes of the old value.
#[derive(Clone, Copy)]
pub enum Change {
    Update(AtomicOp, Parts),
    Replace { expected: Parts, new: Parts },
}

/// The name of an atomic routine for a type.
macro_rules! sized {
    ($stem:literal, $ty:expr) => {
        [concat!($stem, "_1"), concat!($stem, "_2"), concat!($stem, "_4"), concat!($stem, "_8")]
            [$ty.size().ilog2() as usize]
    };
}

impl Builder<'_> {
    fn further(&mut self, address: Address, distance: u32) -> Address {
        match address.offset.checked_add_unsigned(distance) {
            Some(offset) => Address { offset, ..address },
            None => Address { base: Base::Value(self.push(Op::Address(address), self.word)), offset: distance as i32 },
        }
    }

    /// A slot is as aligned as it says, whatever the access says.
    fn must_go_by_bytes(&self, address: Address, access: Access) -> bool {
        let is_aligned_slot = matches!(address.base, Base::Slot(slot)
            if self.function.slots[slot].align >= access.ty.size() && address.offset % access.ty.size() as i32 == 0);
        access.is_unaligned && access.ordering.is_none() && self.lacks(Lacks::UNALIGNED_ACCESS) && !is_aligned_slot
    }

    fn copy_bytes(&mut self, to: Address, from: Address, ty: Type) {
        let [to, from] = [to, from].map(|address| self.push(Op::Address(address), self.word));
        self.push(Op::Copy { to, from, size: ty.size().into(), align: 1 }, Type::Void);
    }

    pub(super) fn load_any(&mut self, from: Address, access: Access, sign: Sign) -> Parts {
        let access = Access { ty: self.abilities.held(access.ty), ..access };
        if access.ty != self.double {
            return Parts::One(self.load_single(from, access, sign));
        }
        if access.ordering.is_some() && self.abilities.loads_double_words {
            return self.push_any(Op::Load { from, access, sign }, self.double);
        }
        if access.ordering.is_some() {
            // Swapping zero for zero changes nothing, and gives what is there.
            let address = self.push(Op::Address(from), self.word);
            let zero = self.wide_constant(0);
            return self.atomic(address, Change::Replace { expected: zero, new: zero }, access);
        }
        let access = Access { ty: self.word, ..access };
        let high = self.further(from, self.word.size());
        let [low, high] = [from, high].map(|from| self.load_single(from, access, sign));
        Parts::Two(low, high)
    }

    fn load_single(&mut self, from: Address, access: Access, sign: Sign) -> Value {
        let ty = access.ty.widened();
        let last = access.ty.size() - 1;
        if !self.must_go_by_bytes(from, access) {
            return self.push(Op::Load { from, access, sign }, ty);
        }
        if ty.size() > self.word.size() {
            let aligned = Base::Slot(self.temporary(ty.size())).into();
            self.copy_bytes(aligned, from, ty);
            return self.push(Op::Load { from: aligned, access: Access::plain(ty), sign }, ty);
        }
        let integer = integer_like(ty);
        let access = Access { ty: Type::I8, is_unaligned: false, ..access };
        let byte = |this: &mut Self, index: u32, sign: Sign| {
            let from = this.further(from, index);
            let byte = this.push(Op::Load { from, access, sign }, Type::I32);
            this.extend(Parts::One(byte), Type::I32, sign, integer).low()
        };
        let top = byte(self, last, sign);
        let whole = (0..last).rev().fold(top, |upper, index| {
            let upper = self.with_constant(ShiftLeft, upper, 8);
            let next = byte(self, index, Sign::Unsigned);
            self.binary(Or, upper, next)
        });
        self.bitcast(whole, ty)
    }

    pub(super) fn store_any(&mut self, to: Address, value: Parts, access: Access) {
        let access = Access { ty: self.abilities.held(access.ty), ..access };
        if access.ty != self.double {
            self.store_single(to, value.low(), access);
        } else if access.ordering.is_some() {
            let address = self.push(Op::Address(to), self.word);
            self.atomic(address, Change::Update(AtomicOp::Exchange, value), access);
        } else {
            let access = Access { ty: self.word, ..access };
            let high = self.further(to, self.word.size());
            self.store_single(to, value.low(), access);
            self.store_single(high, value.high(), access);
        }
    }

    fn store_single(&mut self, to: Address, value: Value, access: Access) {
        if !self.must_go_by_bytes(to, access) {
            self.push(Op::Store { to, value, access }, Type::Void);
            return;
        }
        if access.ty.size() > self.word.size() {
            let aligned = Base::Slot(self.temporary(access.ty.size())).into();
            self.push(Op::Store { to: aligned, value, access: Access::plain(access.ty) }, Type::Void);
            return self.copy_bytes(to, aligned, access.ty);
        }
        let mut rest = self.bitcast(value, integer_like(access.ty));
        for index in 0..access.ty.size() {
            let to = self.further(to, index);
            let value = self.truncate(rest, Type::I32);
            self.push(
                Op::Store { to, value, access: Access { ty: Type::I8, is_unaligned: false, ..access } },
                Type::Void,
            );
            rest = self.with_constant(UnsignedShiftRight, rest, 8);
        }
    }

    /// Gives the old value.
    pub(super) fn atomic(&mut self, address: Value, change: Change, access: Access) -> Parts {
        let needs = match change {
            _ if access.ty == self.double => Lacks::DOUBLE_WORD_ATOMICS,
            Change::Update(AtomicOp::Exchange, _) => Lacks::ATOMIC_EXCHANGE,
            _ => Lacks::ATOMICS,
        };
        match change {
            _ if self.lacks(needs) => self.soft_atomic(address, change, access.ty),
            _ if access.ty != access.ty.widened() && self.lacks(Lacks::NARROW_ATOMICS) => {
                Parts::One(self.narrow_atomic(address, change, access))
            }
            Change::Replace { expected, new } => self.compare_exchange(address, expected, new, access),
            Change::Update(op, value) if access.ty == self.double => {
                self.retry(
                    address,
                    access,
                    |this, old| {
                        if op == AtomicOp::Add { this.wide_binary(Add, old, value) } else { value }
                    },
                )
            }
            Change::Update(op, value) => {
                self.push_any(Op::AtomicUpdate { op, address, value: value.low(), access }, access.ty.widened())
            }
        }
    }

    /// The routines have libatomic's names. On RISC-V only the program knows how to keep others out, and supplies them.
    fn soft_atomic(&mut self, address: Value, change: Change, ty: Type) -> Parts {
        const SEQUENTIAL: i64 = 5;
        let order = Parts::One(self.constant(Type::I32, SEQUENTIAL));
        let (helper, operands) = match change {
            Change::Update(AtomicOp::Exchange, new) => (sized!("__atomic_exchange", ty), [new, order]),
            Change::Update(AtomicOp::Add, more) => (sized!("__atomic_fetch_add", ty), [more, order]),
            Change::Replace { expected, new } => (sized!("__sync_val_compare_and_swap", ty), [expected, new]),
        };
        let [first, second] = operands.map(|operand| self.zero_extended(operand, ty));
        let old = self.call_helper(helper, &[Parts::One(address), first, second], ty.widened());
        self.zero_extended(old, ty)
    }

    fn zero_extended(&mut self, value: Parts, ty: Type) -> Parts {
        if ty == ty.widened() { value } else { self.extend(value, ty, Sign::Unsigned, Type::I32) }
    }

    fn compare_exchange(&mut self, address: Value, expected: Parts, new: Parts, access: Access) -> Parts {
        let expected = self.join(expected);
        let new = self.join(new);
        self.push_any(Op::CompareExchange { address, expected, new, access }, access.ty.widened())
    }

    /// Replaces the value at `address` with the `next` one, until no other thread comes between. Gives the old one.
    fn retry(&mut self, address: Value, access: Access, next: impl FnOnce(&mut Self, Parts) -> Parts) -> Parts {
        let again = self.new_block();
        let done = self.new_block();
        self.push(Op::Jump(again), Type::Void);
        self.start_block(again);
        let peek = Access { is_volatile: true, ordering: None, ..access };
        let guess = self.load_any(Base::Value(address).into(), peek, Sign::Unsigned);
        let new = next(self, guess);
        let old = self.compare_exchange(address, guess, new, access);
        let condition = self.compare_any(Condition::Equal, old, guess);
        self.push(Op::Branch { condition, nonzero: done, zero: again }, Type::Void);
        self.start_block(done);
        old
    }

    /// Works on the four bytes around the object.
    fn narrow_atomic(&mut self, address: Value, change: Change, access: Access) -> Value {
        let around = self.with_constant(And, address, -4);
        let low_bits = self.truncate(address, Type::I32);
        let position = self.with_constant(And, low_bits, 3);
        let mask = (1 << (8 * access.ty.size())) - 1;
        let shift = self.with_constant(ShiftLeft, position, 3);
        let own_part = |this: &mut Self, whole: Parts| {
            let shifted = this.binary(UnsignedShiftRight, whole.low(), shift);
            this.with_constant(And, shifted, mask)
        };
        let whole = self.retry(around, Access { ty: Type::I32, ..access }, |this, whole| {
            let old = own_part(this, whole);
            let new = match change {
                Change::Update(AtomicOp::Exchange, new) => new.low(),
                Change::Update(AtomicOp::Add, more) => this.binary(Add, old, more.low()),
                Change::Replace { expected, new } => {
                    let expected = this.with_constant(And, expected.low(), mask);
                    let matches = this.compare(Condition::Equal, old, expected);
                    let matches = this.push(Op::Unary(UnaryOp::Negate, matches), Type::I32);
                    this.select(matches, new.low(), old)
                }
            };
            let flipped = this.binary(Xor, old, new);
            let flipped = this.with_constant(And, flipped, mask);
            let flipped = this.binary(ShiftLeft, flipped, shift);
            Parts::One(this.binary(Xor, whole.low(), flipped))
        });
        own_part(self, whole)
    }
}
