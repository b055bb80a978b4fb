//! AVX-512's mask registers.
//!
//! The allocator knows nothing of them. A mask is an integer in a general register, and is copied to one of `k1` to `k7`
//! for the instruction that needs it. The copy is used again until a label, a call or an `asm` statement comes, so a
//! comparison hands its result straight to the instructions after it.

use super::Selector;
use super::instruction::Arg::{self, *};
use super::instruction::size_of;
use crate::codegen::address::Memory;
use crate::codegen::mir::VReg;
use crate::codegen::select::Place;
use crate::ir::vector::lane_of_size;
use crate::ir::{Type, Value};
use crate::isa::x86::Op::{self, Kmovd, Kmovq, Kmovw};
use crate::isa::x86::{Class, Reg, Size};

/// `k0` cannot choose lanes, and is left alone.
pub const USABLE: std::ops::RangeInclusive<u8> = 1..=7;

/// A mask that is computed, and ready to go to a mask register.
#[derive(Clone, Copy)]
pub struct Mask {
    source: Arg,
    /// The bytes of it that count.
    size: u8,
}

/// What one mask register holds a copy of.
#[derive(Clone, Copy)]
struct Held {
    vreg: VReg,
    size: u8,
    /// The index of the instruction that made the copy.
    since: u32,
}

#[derive(Default)]
pub struct MaskRegisters {
    held: [Option<Held>; *USABLE.end() as usize + 1],
    latest: u8,
}

pub fn mask_register(number: u8) -> Arg {
    Fixed(Reg::new(Class::Mask, number))
}

/// The instruction that moves at least so many bytes, and the size of its general register. `kmovb` would need DQ.
fn move_of(size: u8) -> (Op, Size) {
    match size {
        ..=2 => (Kmovw, Size::Dword),
        4 => (Kmovd, Size::Dword),
        _ => (Kmovq, Size::Qword),
    }
}

impl Selector<'_> {
    /// Computes a mask. That may use any mask register, so it comes before [`Self::in_mask_register`].
    pub(super) fn mask(&mut self, value: Value, size: u8) -> Mask {
        let source = if u32::from(size) > self.registers.word_size {
            Mem(self.memory_of(value), Size::Qword)
        } else {
            Use(self.register(self.low_part(value, lane_of_size(size.into()))), move_of(size).1)
        };
        Mask { source, size }
    }

    /// The number of a register that holds the mask.
    pub(super) fn in_mask_register(&mut self, mask: Mask) -> u8 {
        let Use(vreg, _) = mask.source else {
            let number = self.take_mask_register();
            self.fill_mask_register(number, mask);
            return number;
        };
        let is_copy =
            |held: Held| held.vreg == vreg && held.size >= mask.size && self.code.is_straight_since(held.since);
        if let Some(number) = self.machine.masks.held.iter().position(|held| held.is_some_and(is_copy)) {
            return number as u8;
        }
        let number = self.take_mask_register();
        self.fill_mask_register(number, mask);
        self.note_copy(number, vreg, mask.size);
        number
    }

    /// Each is taken in its turn.
    pub(super) fn take_mask_register(&mut self) -> u8 {
        let masks = &mut self.machine.masks;
        masks.latest = masks.latest % USABLE.end() + 1;
        masks.held[usize::from(masks.latest)] = None;
        masks.latest
    }

    pub(super) fn fill_mask_register(&mut self, number: u8, mask: Mask) {
        self.emit(move_of(mask.size).0, [mask_register(number), mask.source]);
    }

    /// The result of a comparison, which has zeros after its `size` bytes. On i386, one of 8 bytes starts a vector.
    pub(super) fn comparison_result(&mut self, number: u8, size: u8) -> VReg {
        if u32::from(size) > self.registers.word_size {
            let memory = Memory::from(self.scratch());
            self.emit(Kmovq, [Mem(memory, Size::Qword), mask_register(number)]);
            return self.compute(Op::Movq, [Def(size_of(Type::V128)), Mem(memory, Size::Qword)]);
        }
        let vreg = self.copy_of_mask(number, size);
        self.note_copy(number, vreg, size);
        vreg
    }

    /// An output of an `asm` statement.
    pub(super) fn mask_output(&mut self, number: u8, ty: Type) -> Place {
        if !self.is_double_word(ty) {
            return Place::Register(self.copy_of_mask(number, ty.size() as u8));
        }
        let temporary = self.lasting_temporary(ty);
        self.emit(Kmovq, [Mem(temporary.into(), Size::Qword), mask_register(number)]);
        self.take(temporary, ty)
    }

    fn copy_of_mask(&mut self, number: u8, size: u8) -> VReg {
        let (op, size) = move_of(size);
        self.compute(op, [Def(size), mask_register(number)])
    }

    /// Follows the instruction that has made the two equal. Variables and phis may change, and so are not noted.
    fn note_copy(&mut self, number: u8, vreg: VReg, size: u8) {
        let held = Held { vreg, size, since: self.code.insts.len() as u32 - 1 };
        self.machine.masks.held[usize::from(number)] = (vreg >= self.code.first_temporary()).then_some(held);
    }
}
