//! Lays out the frame, and writes the prologue and the epilogue.
//!
//! ```text
//!             stack arguments
//!             a variadic function's argument registers
//! s0 ->       ra, the caller's s0, other saved registers, padding
//! locals ->   slots, temporaries, spills
//!             blocks from `alloca`
//! sp ->       stack arguments of calls, and copies of those that go by reference
//! ```
//!
//! Once `ra` is saved it is the emitter's scratch register, for whatever lies beyond an instruction's reach.

use super::abi::WORD;
use super::instruction::is_small;
use super::memory::{load_of, store_of};
use super::registers::{self, FLOATS, physical};
use super::{Emitter, Riscv};
use crate::asm::Cfi;
use crate::codegen::Options;
use crate::codegen::address::Base;
use crate::codegen::frame::Frame;
use crate::codegen::inline_asm::{Dialect, Named};
use crate::codegen::mir::RegSet;
use crate::ir::{Function, Sign, Type};
use crate::isa::riscv::Op::*;
use crate::isa::riscv::{Instruction, RA, Reg, S0, SP};

/// One compressed instruction opens a frame of this size, and others reach all of it. A larger one takes two steps.
const ONE_STEP: i64 = 496;

/// With more IR instructions than this, a jump might need a scratch register to span its function.
const LONGEST_NEAR: usize = 10_000;

pub struct Layout {
    pub has_pointer: bool,
    /// `ra` is saved.
    pub has_scratch: bool,
    /// Besides `ra` and a frame pointer.
    saved: RegSet,
    /// The distances below the stack arguments: of the frame pointer, of the locals' top, of the stack pointer after
    /// the prologue's first step, and after its second.
    pointer: i64,
    pub locals: i64,
    first_step: i64,
    pub size: i64,
    outgoing_size: i64,
    outgoing_align: i64,
    /// Whether the stack pointer's distance from the frame pointer is known only at run time.
    is_dynamic: bool,
}

impl Layout {
    pub fn new(machine: &Riscv, options: &Options, function: &Function, frame: &Frame, saved: RegSet) -> Self {
        let aligned = |size: u64| size.next_multiple_of(frame.align.into()) as i64;
        // Start-up code aligns the stack pointer in an `asm` statement.
        let may_be_moved = !frame.omits_pointer && !function.asms.is_empty();
        let is_dynamic = frame.is_dynamic || may_be_moved || frame.outgoing_align > frame.align;
        let (pointer, outgoing_size) = (aligned(machine.entry.save_area.into()), aligned(frame.outgoing_size));
        let below = aligned(frame.size) + outgoing_size;
        let has_contents = frame.makes_calls || is_dynamic || pointer + below > 0 || !saved.is_empty();
        let has_pointer = !frame.omits_pointer
            && (has_contents || frame.needs_pointer || options.keeps_frame_pointer && function.is_optimized);

        let mut clobbers = function.asms.iter().flat_map(|asm| &asm.clobbers);
        let is_clobbered = clobbers.any(|name| Riscv::named(name) == Some(Named::Dedicated(registers::RA)));
        let most_saved = aligned(u64::from(WORD * (saved.len() + 2)));
        let is_vast = !is_small(pointer + most_saved + below + i64::from(machine.farthest))
            || function.insts.len() > LONGEST_NEAR;
        let has_scratch = has_pointer || frame.makes_calls || is_clobbered || is_vast;

        let saved_count = u32::from(has_scratch) + u32::from(has_pointer) + saved.len();
        let locals = pointer + aligned((WORD * saved_count).into());
        let size = locals + below;
        let (first_step, outgoing_align) = (if size <= ONE_STEP { size } else { locals }, frame.outgoing_align.into());
        Self {
            has_pointer,
            has_scratch,
            saved,
            pointer,
            locals,
            first_step,
            size,
            outgoing_size,
            outgoing_align,
            is_dynamic,
        }
    }

    /// The register and offset for a place in the frame. Only the stack pointer suits compressed instructions.
    #[inline]
    pub fn locate(&self, base: Base<u8>, offset: i32) -> (Reg, i64) {
        let from_top = match base {
            Base::Locals => i64::from(offset) - self.locals,
            Base::Arguments => offset.into(),
            _ => return (SP, offset.into()),
        };
        let (from_stack, from_pointer) = (from_top + self.size, from_top + self.pointer);
        let is_better = !is_small(from_stack) && is_small(from_pointer);
        if self.is_dynamic || (self.has_pointer && is_better) { (S0, from_pointer) } else { (SP, from_stack) }
    }

    /// Each saved register, with its offset from the stack arguments.
    fn saves(&self) -> impl Iterator<Item = (Reg, Type, i64)> + use<> {
        let links = [(RA, self.has_scratch), (S0, self.has_pointer)]
            .into_iter()
            .filter(|link| link.1)
            .map(|link| (link.0, Type::I64));
        let others =
            self.saved.iter().map(|reg| (physical(reg), if FLOATS.contains(reg) { Type::F64 } else { Type::I64 }));
        let top = -self.pointer;
        links.chain(others).zip(1..).map(move |((reg, ty), count)| (reg, ty, top - count * i64::from(WORD)))
    }
}

impl Emitter<'_> {
    /// May overwrite `ra`.
    fn add(&mut self, to: Reg, from: Reg, number: i64) {
        if !is_small(number) {
            self.out.load_constant(RA, number);
            self.out.riscv(Instruction::r(Add, to, from, RA));
        } else if to != from || number != 0 {
            self.out.riscv(Instruction::i(Addi, to, from, number));
        }
    }

    /// Sets the stack pointer to `from`, rounded down. Overwrites `ra`.
    fn align_stack(&mut self, from: Reg, align: i64) {
        if is_small(-align) {
            return self.out.riscv(Instruction::i(Andi, SP, from, -align));
        }
        self.out.riscv(Instruction::i(Srli, RA, from, i64::from(align.ilog2())));
        self.out.riscv(Instruction::i(Slli, SP, RA, i64::from(align.ilog2())));
    }

    pub(super) fn open_frame(&mut self) {
        let Layout { has_pointer, pointer, first_step, size, outgoing_align, .. } = self.layout;
        if size == 0 {
            return;
        }
        self.add(SP, SP, -first_step);
        self.cfi(Cfi::DefCfaOffset(first_step));
        for (reg, ty, offset) in self.layout.saves() {
            self.out.riscv(Instruction::store(store_of(ty), reg, SP, first_step + offset));
        }
        self.layout.saves().for_each(|(reg, _, offset)| self.cfi(Cfi::Offset(reg.0.into(), offset)));
        if has_pointer {
            self.add(S0, SP, first_step - pointer);
            self.cfi(Cfi::DefCfa(S0.0.into(), pointer));
        }
        self.add(SP, SP, first_step - size);
        if !has_pointer && size != first_step {
            self.cfi(Cfi::DefCfaOffset(size));
        }
        if outgoing_align > self.options.stack_align.into() {
            self.align_stack(SP, outgoing_align);
        }
    }

    pub(super) fn close_frame(&mut self) {
        let Layout { has_pointer, pointer, first_step, size, is_dynamic, .. } = self.layout;
        if size == 0 {
            return;
        }
        if is_dynamic {
            self.add(SP, S0, pointer - first_step)
        } else {
            self.add(SP, SP, size - first_step)
        }
        if has_pointer || size != first_step {
            self.cfi(Cfi::DefCfa(SP.0.into(), first_step));
        }
        for (reg, ty, offset) in self.layout.saves() {
            self.out.riscv(Instruction::i(load_of(ty, Sign::Signed), reg, SP, first_step + offset));
        }
        self.add(SP, SP, first_step);
        self.layout.saves().for_each(|(reg, ..)| self.cfi(Cfi::Restore(reg.0.into())));
        self.cfi(Cfi::DefCfaOffset(0));
    }

    /// The new block takes over the old area for arguments, and a new such area opens below it.
    pub(super) fn alloca(&mut self, size: Reg, address: Reg, align: i64) {
        let Layout { outgoing_size, outgoing_align, .. } = self.layout;
        let align = align.max(outgoing_align);
        let outgoing = (outgoing_size + align - 1) & -align;
        self.out.riscv(Instruction::r(Sub, address, SP, size));
        self.add(address, address, outgoing_size - outgoing);
        self.align_stack(address, align);
        self.add(address, SP, outgoing);
    }
}
