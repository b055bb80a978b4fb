//! Lays out the frame, and writes the instructions that open and close it.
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
use crate::asm::{Cfi, Label};
use crate::codegen::Options;
use crate::codegen::emit::SavedRegister;
use crate::codegen::frame::Frame;
use crate::codegen::load_store::{self, Steps};
use crate::codegen::mir::{self, RegSet};
use crate::ir::Function;
use crate::isa::aarch64::register::shapes::{D, X};
use crate::isa::aarch64::register::{IP0, SP, V0, ZR};
use crate::isa::aarch64::table::*;
use crate::isa::aarch64::{self, Condition, Form, Immediate, Reg, Shift};

/// How far a store or load of a pair can move the stack pointer, and one of a single register.
const PAIR_STEP: i64 = 496;
const SINGLE_STEP: i64 = 240;

/// The saved registers go from the lowest address up. Neighbours of one class make a pair.
pub type Layout = load_store::Layout<SmallVec<[Reg; 20]>>;

pub fn layout(options: &Options, function: &Function, frame: &Frame, saved: RegSet) -> Layout {
    let mut layout = Layout::without_saves(options, function, frame, !saved.is_empty());
    let record = if layout.has_pointer { RegSet::of(&[registers::FP, registers::LR]) } else { RegSet::EMPTY };
    layout.saved = record.iter().chain((saved - record).iter()).map(physical).collect();
    let saved_size = frame.aligned(u64::from(WORD) * layout.saved.len() as u64);
    layout.size += saved_size;
    let starts_with_pair = pairs(&layout.saved).next().is_some_and(|(_, first)| first.len() == 2);
    let reach = if starts_with_pair { PAIR_STEP } else { SINGLE_STEP };
    // A canary must lie between the locals and the return address.
    let is_small =
        layout.size <= reach && frame.outgoing_size == 0 && !layout.is_dynamic && function.protection.is_none();
    (layout.first_step, layout.locals) =
        if is_small && saved_size > 0 { (layout.size, 0) } else { (saved_size, saved_size) };
    layout.pointer = layout.first_step;
    layout
}

/// The saved registers in ones and twos, each with its offset from the lowest.
fn pairs(saved: &[Reg]) -> impl DoubleEndedIterator<Item = (i64, &[Reg])> {
    let (general, vector) = saved.split_at(saved.partition_point(|&reg| reg < V0));
    let placed = |start: usize| move |(index, pair)| (i64::from(WORD) * (start + 2 * index) as i64, pair);
    general.chunks(2).enumerate().map(placed(0)).chain(vector.chunks(2).enumerate().map(placed(general.len())))
}

impl Steps for Emitter<'_> {
    const SCRATCH: mir::Reg = registers::x(16);

    fn save_registers(&mut self) {
        let saved = self.layout.saved.clone();
        let first_step = self.layout.first_step;
        for (offset, registers) in pairs(&saved) {
            if offset == 0 {
                self.move_saved([STR_BEFORE, STP_BEFORE], registers, -first_step);
                self.cfi(Cfi::DefCfaOffset(first_step));
            } else {
                self.move_saved([STR, STP], registers, offset);
            }
        }
        self.describe_saved_registers(true);
    }

    fn restore_registers(&mut self) {
        let saved = self.layout.saved.clone();
        for (offset, registers) in pairs(&saved).rev() {
            if offset == 0 {
                self.move_saved([LDR_AFTER, LDP_AFTER], registers, self.layout.first_step);
                self.describe_saved_registers(false);
                self.cfi(Cfi::DefCfaOffset(0));
            } else {
                self.move_saved([LDR, LDP], registers, offset);
            }
        }
    }

    fn saves(&self) -> impl Iterator<Item = SavedRegister> {
        let offsets = (-self.layout.first_step..).step_by(WORD as usize);
        self.layout.saved.iter().zip(offsets).map(|(&reg, offset)| SavedRegister { number: reg as u16, offset })
    }

    fn add_offset(&mut self, to: mir::Reg, from: mir::Reg, offset: i64) {
        self.add(physical(to), physical(from), offset);
    }

    fn first_addend(offset: i64) -> i64 {
        let pages = offset - offset % 0x1000;
        if pages != 0 && Immediate::Addend.holds(pages, X) { pages } else { offset }
    }

    fn below_stack(&mut self, to: mir::Reg, size: mir::Reg) {
        self.put(SUB_FROM_SP, X, [physical(to), SP, physical(size)]);
    }

    /// `and` can write the stack pointer, but not read it.
    fn align_stack(&mut self, from: mir::Reg, align: i64) {
        let readable = if from == registers::SP { IP0 } else { physical(from) };
        self.add(readable, physical(from), 0);
        self.put(AND_NUMBER, X, [SP, readable, -align]);
    }

    fn probe(&mut self) {
        self.put(LDR, X, [ZR, SP, 0]);
    }

    fn jump_if_stack_is_above(&mut self, limit: mir::Reg, target: Label) {
        self.put(CMP_WITH_SP, X, [SP, physical(limit), Shift::Uxtx.by(0)]);
        self.jump_if(Condition::HI, target);
    }

    #[inline]
    fn prefers_pointer(from_pointer: i64, from_stack: i64) -> bool {
        !Immediate::Twelve.holds(from_stack, X) && from_pointer > -256
    }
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
}
