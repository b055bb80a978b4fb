//! Lays out the frame, and writes the prologue and the epilogue.
//!
//! ```text
//!             stack arguments
//!             padding, other saved registers, x30
//! x29 ->      the caller's x29
//! locals ->   slots, temporaries, spills, a variadic function's argument registers
//!             blocks from `alloca`
//! sp ->       stack arguments of calls, and copies of those that go by reference
//! ```
//!
//! A small frame has its locals above the saved registers instead, so that the first store opens all of it.

use smallvec::SmallVec;

use super::Emitter;
use super::abi::WORD;
use super::registers::{self, physical};
use crate::asm::Cfi;
use crate::codegen::Options;
use crate::codegen::address::Base;
use crate::codegen::frame::Frame;
use crate::codegen::mir::RegSet;
use crate::ir::Function;
use crate::isa::aarch64::register::shapes::{D, X};
use crate::isa::aarch64::register::{FP, IP0, SP, V0};
use crate::isa::aarch64::table::*;
use crate::isa::aarch64::{self, Form, Immediate, Reg};

/// How far a store or load of a pair can move the stack pointer, and one of a single register.
const PAIR_STEP: i64 = 496;
const SINGLE_STEP: i64 = 240;

pub struct Layout {
    has_pointer: bool,
    /// From the lowest address up. Neighbours of one class make a pair.
    saved: SmallVec<[Reg; 20]>,
    /// The distances below the stack arguments: of the saved registers' bottom, of the locals' top, and of `sp`.
    first_step: i64,
    pub locals: i64,
    pub size: i64,
    outgoing_size: i64,
    outgoing_align: i64,
    /// Whether the stack pointer's distance from the frame pointer is known only at run time.
    is_dynamic: bool,
}

impl Layout {
    pub fn new(options: &Options, function: &Function, frame: &Frame, saved: RegSet) -> Self {
        let aligned = |size: u64| size.next_multiple_of(frame.align.into()) as i64;
        // Start-up code aligns the stack pointer in an `asm` statement.
        let may_be_moved = !frame.omits_pointer && !function.asms.is_empty();
        let is_dynamic = frame.is_dynamic || may_be_moved || frame.outgoing_align > frame.align;
        let outgoing_size = aligned(frame.outgoing_size);
        let below = aligned(frame.size) + outgoing_size;
        let has_contents = is_dynamic || below > 0 || !saved.is_empty();
        let has_pointer = !frame.omits_pointer
            && (has_contents || frame.needs_pointer || options.keeps_frame_pointer && function.is_optimized);
        let record = if has_pointer { RegSet::of(&[registers::FP, registers::LR]) } else { RegSet::EMPTY };
        let saved: SmallVec<_> = record.iter().chain((saved - record).iter()).map(physical).collect();
        let saved_size = aligned(u64::from(WORD) * saved.len() as u64);
        let (size, outgoing_align) = (saved_size + below, frame.outgoing_align.into());
        let reach =
            if pairs(&saved).next().is_some_and(|(_, first)| first.len() == 2) { PAIR_STEP } else { SINGLE_STEP };
        // A canary must lie between the locals and the return address.
        let is_small = size <= reach && outgoing_size == 0 && !is_dynamic && function.protection.is_none();
        let (first_step, locals) = if is_small && saved_size > 0 { (size, 0) } else { (saved_size, saved_size) };
        Self { has_pointer, saved, first_step, locals, size, outgoing_size, outgoing_align, is_dynamic }
    }

    /// The register and offset for a place in the frame.
    #[inline]
    pub fn locate(&self, base: Base<u8>, offset: i32) -> (Reg, i64) {
        let from_top = match base {
            Base::Locals => i64::from(offset) - self.locals,
            Base::Arguments => offset.into(),
            _ => return (SP, offset.into()),
        };
        let (from_stack, from_pointer) = (from_top + self.size, from_top + self.first_step);
        let is_better = !Immediate::Twelve.holds(from_stack, X) && from_pointer > -256;
        if self.is_dynamic || (self.has_pointer && is_better) { (FP, from_pointer) } else { (SP, from_stack) }
    }
}

/// The saved registers in ones and twos, each with its offset from the lowest.
fn pairs(saved: &[Reg]) -> impl DoubleEndedIterator<Item = (i64, &[Reg])> {
    let (general, vector) = saved.split_at(saved.partition_point(|&reg| reg < V0));
    let placed = |start: usize| move |(index, pair)| (i64::from(WORD) * (start + 2 * index) as i64, pair);
    general.chunks(2).enumerate().map(placed(0)).chain(vector.chunks(2).enumerate().map(placed(general.len())))
}

impl Emitter<'_> {
    /// May overwrite `x16`, which `from` is not.
    pub(super) fn add(&mut self, to: Reg, from: Reg, number: i64) {
        let lower = number % 0x1000;
        if Immediate::Addend.holds(number, X) {
            if to != from || number != 0 {
                self.put(ADD_NUMBER, X, [to, from, number]);
            }
        } else if Immediate::Addend.holds(number - lower, X) {
            self.put(ADD_NUMBER, X, [to, from, number - lower]);
            self.put(ADD_NUMBER, X, [to, to, lower]);
        } else {
            aarch64::load_constant(IP0, number, &mut |instruction| self.out.aarch64(instruction));
            self.put(if to == SP || from == SP { ADD_TO_SP } else { ADD }, X, [to, from, IP0]);
        }
    }

    /// `forms` are for one register and for two.
    fn move_saved(&mut self, forms: [&'static Form; 2], registers: &[Reg], offset: i64) {
        let shape = if registers[0] < V0 { X } else { D };
        match *registers {
            [first, second] => self.put(forms[1], shape, [first, second, SP, offset]),
            _ => self.put(forms[0], shape, [registers[0], SP, offset]),
        }
    }

    pub(super) fn open_frame(&mut self) {
        let Layout { has_pointer, first_step, size, outgoing_align, .. } = self.layout;
        let saved = self.layout.saved.clone();
        for (offset, registers) in pairs(&saved) {
            if offset == 0 {
                self.move_saved([STR_BEFORE, STP_BEFORE], registers, -first_step);
                self.cfi(Cfi::DefCfaOffset(first_step));
            } else {
                self.move_saved([STR, STP], registers, offset);
            }
        }
        for (offset, &reg) in (-first_step..).step_by(WORD as usize).zip(&saved) {
            self.cfi(Cfi::Offset(reg as u16, offset));
        }
        if has_pointer {
            self.add(FP, SP, 0);
            self.cfi(Cfi::DefCfaRegister(FP as u16));
        }
        self.add(SP, SP, first_step - size);
        if !has_pointer && size != first_step {
            self.cfi(Cfi::DefCfaOffset(size));
        }
        if outgoing_align > self.options.stack_align.into() {
            self.add(IP0, SP, 0);
            self.put(AND_NUMBER, X, [SP, IP0, -outgoing_align]);
        }
    }

    pub(super) fn close_frame(&mut self) {
        let Layout { has_pointer, first_step, size, is_dynamic, .. } = self.layout;
        let saved = self.layout.saved.clone();
        if is_dynamic {
            self.add(SP, FP, 0)
        } else {
            self.add(SP, SP, size - first_step)
        }
        if has_pointer || size != first_step {
            self.cfi(Cfi::DefCfa(SP as u16, first_step));
        }
        for (offset, registers) in pairs(&saved).rev() {
            if offset == 0 {
                self.move_saved([LDR_AFTER, LDP_AFTER], registers, first_step);
                saved.iter().for_each(|&reg| self.cfi(Cfi::Restore(reg as u16)));
                self.cfi(Cfi::DefCfaOffset(0));
            } else {
                self.move_saved([LDR, LDP], registers, offset);
            }
        }
    }

    /// The new block takes over the old area for arguments, and a new such area opens below it.
    pub(super) fn alloca(&mut self, size: Reg, address: Reg, align: i64) {
        let Layout { outgoing_size, outgoing_align, .. } = self.layout;
        let align = align.max(outgoing_align);
        let outgoing = (outgoing_size + align - 1) & -align;
        self.put(SUB_FROM_SP, X, [address, SP, size]);
        self.add(address, address, outgoing_size - outgoing);
        self.put(AND_NUMBER, X, [SP, address, -align]);
        self.add(address, SP, outgoing);
    }
}
