//! Lays out the frame, and writes the instructions that open and close it.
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

use super::instruction::is_small;
use super::memory::{load_of, store_of};
use super::registers::{self, FLOATS, physical};
use super::{Emitter, Riscv, word_type};
use crate::asm::{Cfi, Label};
use crate::codegen::Options;
use crate::codegen::emit::SavedRegister;
use crate::codegen::frame::Frame;
use crate::codegen::inline_asm::overwritten_registers;
use crate::codegen::load_store::{self, Steps};
use crate::codegen::mir::{self, RegSet};
use crate::ir::{Function, Sign, Type};
use crate::isa::riscv::Op::*;
use crate::isa::riscv::{Instruction, RA, Reg, S0, SP, ZERO};
use crate::target::riscv::Extensions;

/// One compressed instruction opens a frame of this size, and others reach all of it. A larger one takes two steps.
const ONE_STEP: i64 = 496;

/// With more IR instructions than this, a jump might need a scratch register to span its function.
pub const LONGEST_NEAR: usize = 10_000;

pub type Layout = load_store::Layout<Saved>;

#[derive(Default)]
pub struct Saved {
    /// `ra` is saved.
    pub has_scratch: bool,
    /// Besides `ra` and a frame pointer.
    others: RegSet,
}

pub fn layout(machine: &Riscv, options: &Options, function: &Function, frame: &Frame, others: RegSet) -> Layout {
    let pointer = frame.aligned(machine.entry.save_area.into());
    let saves_any = frame.makes_calls || pointer > 0 || !others.is_empty();
    let mut layout = Layout::without_saves(options, function, frame, saves_any);

    let is_clobbered = overwritten_registers::<Riscv>(function).contains(registers::RA);
    let most_saved = frame.aligned(u64::from(Type::F64.size() * (others.len() + 2)));
    let is_vast = !is_small(pointer + most_saved + layout.size + i64::from(machine.farthest))
        || function.insts.len() > LONGEST_NEAR;
    let has_scratch = layout.has_pointer || frame.makes_calls || is_clobbered || is_vast;

    layout.saved = Saved { has_scratch, others };
    layout.pointer = pointer;
    let depth = saves(options, &layout).last().map_or(pointer, |save| -save.offset);
    layout.locals = frame.aligned(depth as u64);
    layout.size += layout.locals;
    layout.first_step = if layout.size <= ONE_STEP { layout.size } else { layout.locals };
    layout
}

struct Save {
    reg: Reg,
    ty: Type,
    /// From the stack arguments.
    offset: i64,
}

fn saves(options: &Options, layout: &Layout) -> impl Iterator<Item = Save> + use<> {
    let word = word_type(options);
    let float = if options.target.riscv.extensions.contains(Extensions::DOUBLE) { Type::F64 } else { Type::F32 };
    let links = [(RA, layout.saved.has_scratch), (S0, layout.has_pointer)];
    let links = links.into_iter().filter_map(move |(reg, is_saved)| is_saved.then_some((reg, word)));
    let others = layout.saved.others.iter();
    let others = others.map(move |reg| (physical(reg), if FLOATS.contains(reg) { float } else { word }));
    let mut offset = -layout.pointer;
    links.chain(others).map(move |(reg, ty)| {
        let size = i64::from(ty.size());
        offset = (offset - size) & -size;
        Save { reg, ty, offset }
    })
}

impl Steps for Emitter<'_> {
    const SCRATCH: mir::Reg = registers::RA;

    fn save_registers(&mut self) {
        let step @ 1.. = self.layout.first_step else { return };
        self.add_offset(registers::SP, registers::SP, -step);
        self.cfi(Cfi::DefCfaOffset(step));
        for Save { reg, ty, offset } in saves(self.options, &self.layout) {
            self.out.riscv(Instruction::store(store_of(ty), reg, SP, step + offset));
        }
        self.describe_saved_registers(true);
    }

    fn restore_registers(&mut self) {
        let step @ 1.. = self.layout.first_step else { return };
        for Save { reg, ty, offset } in saves(self.options, &self.layout) {
            self.out.riscv(Instruction::i(load_of(ty, Sign::Signed), reg, SP, step + offset));
        }
        self.add_offset(registers::SP, registers::SP, step);
        self.describe_saved_registers(false);
        self.cfi(Cfi::DefCfaOffset(0));
    }

    fn saves(&self) -> impl Iterator<Item = SavedRegister> {
        saves(self.options, &self.layout).map(|Save { reg, offset, .. }| SavedRegister { number: reg.0.into(), offset })
    }

    fn add_offset(&mut self, to: mir::Reg, from: mir::Reg, offset: i64) {
        if !is_small(offset) {
            self.out.load_constant(RA, offset);
            self.out.riscv(Instruction::r(Add, physical(to), physical(from), RA));
        } else if to != from || offset != 0 {
            self.out.riscv(Instruction::i(Addi, physical(to), physical(from), offset));
        }
    }

    fn below_stack(&mut self, to: mir::Reg, size: mir::Reg) {
        self.out.riscv(Instruction::r(Sub, physical(to), SP, physical(size)));
    }

    fn align_stack(&mut self, from: mir::Reg, align: i64) {
        if is_small(-align) {
            return self.out.riscv(Instruction::i(Andi, SP, physical(from), -align));
        }
        self.out.riscv(Instruction::i(Srli, RA, physical(from), i64::from(align.ilog2())));
        self.out.riscv(Instruction::i(Slli, SP, RA, i64::from(align.ilog2())));
    }

    fn probe(&mut self) {
        self.out.riscv(Instruction::i(Lb, ZERO, SP, 0));
    }

    fn jump_if_stack_is_above(&mut self, limit: mir::Reg, target: Label) {
        self.out.branch_if(Bltu, physical(limit), SP, target, None);
    }

    /// Only the stack pointer suits compressed instructions.
    #[inline]
    fn prefers_pointer(from_pointer: i64, from_stack: i64) -> bool {
        !is_small(from_stack) && is_small(from_pointer)
    }
}
