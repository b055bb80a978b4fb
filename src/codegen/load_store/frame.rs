//! Opens a frame in two steps, first for the saved registers and then for the rest, and closes it likewise.

use super::LoadStore;
use crate::asm::{Cfi, Label};
use crate::codegen::Options;
use crate::codegen::address::Base;
use crate::codegen::emit::{Emitter, Framing, SavedRegister};
use crate::codegen::frame::{Frame, Outgoing};
use crate::codegen::mir::Reg;
use crate::ir::Function;

/// Under `-fstack-clash-protection`, the stack pointer moves by at most this between two probes. Together with what a
/// caller and the saving of registers leave untouched, that is less than the smallest guard, which is 4 KiB.
const PROBE_STEP: i64 = 2048;
/// The most that a function leaves untouched at the bottom of its frame. gcc's code for AArch64 expects the same.
const LARGEST_UNPROBED: i64 = 1024;
/// A frame that needs more probes than this gets a loop.
const MOST_UNROLLED_PROBES: i64 = 4;

/// Where things are in a finished frame. Distances count down from the stack arguments.
pub struct Layout<S> {
    /// The saved registers, in the target's own terms.
    pub saved: S,
    pub has_pointer: bool,
    /// To where a frame pointer points.
    pub pointer: i64,
    /// To the top of the locals.
    pub locals: i64,
    /// To the stack pointer after the prologue's first step, and after its second.
    pub first_step: i64,
    pub size: i64,
    outgoing: Outgoing,
    /// Whether the stack pointer's distance from the frame pointer is known only at run time.
    pub is_dynamic: bool,
}

impl<S: Default> Layout<S> {
    /// A layout of only the locals and the arguments of calls. The target then adds what it `saves` above them.
    pub fn without_saves(options: &Options, function: &Function, frame: &Frame, saves: bool) -> Self {
        // Start-up code aligns the stack pointer in an `asm` statement.
        let may_be_moved = !frame.omits_pointer && !function.asms.is_empty();
        let is_dynamic = frame.is_dynamic || may_be_moved || frame.outgoing_align > frame.align;
        let outgoing = frame.outgoing(frame.align);
        let size = frame.aligned(frame.size) + outgoing.size;
        let is_wanted = frame.needs_pointer || options.keeps_frame_pointer_in(function) && function.is_optimized;
        let has_pointer = !frame.omits_pointer && (saves || is_dynamic || size > 0 || is_wanted);
        Self { saved: S::default(), has_pointer, pointer: 0, locals: 0, first_step: 0, size, outgoing, is_dynamic }
    }
}

/// The instructions that a target's frames are made of. They may overwrite its scratch register.
pub trait Steps {
    /// It is free in a prologue, once the registers are saved and if the frame is large.
    const SCRATCH: Reg;

    /// Takes the first step, and stores the saved registers.
    fn save_registers(&mut self);
    /// Undoes that.
    fn restore_registers(&mut self);
    fn saves(&self) -> impl Iterator<Item = SavedRegister>;
    fn add_offset(&mut self, to: Reg, from: Reg, offset: i64);
    /// How much of an offset the first instruction adds that changes the register.
    fn first_addend(offset: i64) -> i64 {
        offset
    }
    /// Sets `to` to the stack pointer less `size`.
    fn below_stack(&mut self, to: Reg, size: Reg);
    /// Sets the stack pointer to `from`, rounded down.
    fn align_stack(&mut self, from: Reg, align: i64);
    /// Reads the memory at the stack pointer, and changes no register.
    fn probe(&mut self);
    fn jump_if_stack_is_above(&mut self, limit: Reg, target: Label);
    /// Whether a place is better found at this offset from the frame pointer than at that from the stack pointer.
    fn prefers_pointer(from_pointer: i64, from_stack: i64) -> bool;
}

impl<S, M: LoadStore<Layout = Layout<S>>> Framing for Emitter<'_, M>
where
    Self: Steps,
{
    fn prologue(&mut self) {
        let Layout { has_pointer, pointer, first_step, size, outgoing, .. } = self.layout;
        self.save_registers();
        if has_pointer {
            self.add_offset(M::FRAME_POINTER, M::STACK_POINTER, first_step - pointer);
            let number = M::dwarf_number(self.options, M::FRAME_POINTER);
            self.cfi(if pointer == first_step { Cfi::DefCfaRegister(number) } else { Cfi::DefCfa(number, pointer) });
        }
        if self.options.probes_stack && size - first_step > LARGEST_UNPROBED {
            self.open_with_probes(first_step, size);
        } else {
            self.move_stack(first_step, size);
        }
        if outgoing.align > self.options.stack_align.into() {
            self.align_stack(M::STACK_POINTER, outgoing.align);
        }
    }

    fn epilogue(&mut self) {
        let Layout { has_pointer, pointer, first_step, size, is_dynamic, .. } = self.layout;
        if is_dynamic {
            self.add_offset(M::STACK_POINTER, M::FRAME_POINTER, pointer - first_step);
        } else {
            self.move_stack(size, first_step);
        }
        if has_pointer {
            self.cfi(Cfi::DefCfa(M::dwarf_number(self.options, M::STACK_POINTER), first_step));
        }
        self.restore_registers();
    }

    fn alloca(&mut self, size: Reg, address: Reg, align: u32) {
        let old = self.layout.outgoing;
        let new = self.layout.outgoing.below_block(align);
        self.below_stack(address, size);
        self.add_offset(address, address, old.size - new.size);
        if self.options.probes_stack {
            // Aligning may lower the stack pointer further.
            self.add_offset(address, address, -new.align);
            self.probe_down_to(address);
            self.add_offset(address, address, new.align);
        }
        self.align_stack(address, new.align);
        if self.options.probes_stack {
            self.probe();
        }
        self.add_offset(address, M::STACK_POINTER, new.size);
    }

    fn frame_address(&self, has_frame: bool) -> Cfi {
        let (base, distance) = match has_frame {
            true if self.layout.has_pointer => (M::FRAME_POINTER, self.layout.pointer),
            true => (M::STACK_POINTER, self.layout.size),
            false => (M::STACK_POINTER, 0),
        };
        Cfi::DefCfa(M::dwarf_number(self.options, base), distance)
    }

    fn saved_registers(&self) -> impl Iterator<Item = SavedRegister> {
        self.saves()
    }
}

impl<S, M: LoadStore<Layout = Layout<S>>> Emitter<'_, M>
where
    Self: Steps,
{
    /// Moves the stack pointer from one depth to another. Without a frame pointer, unwinding must follow every step.
    fn move_stack(&mut self, mut depth: i64, goal: i64) {
        while depth != goal {
            let step = Self::first_addend(depth - goal);
            self.add_offset(M::STACK_POINTER, M::STACK_POINTER, step);
            depth -= step;
            if !self.layout.has_pointer {
                self.cfi(Cfi::DefCfaOffset(depth));
            }
        }
    }

    /// Lowers the stack pointer from one depth to another, and touches every page on the way.
    fn open_with_probes(&mut self, mut depth: i64, goal: i64) {
        if goal - depth <= MOST_UNROLLED_PROBES * PROBE_STEP {
            while depth < goal {
                let next = goal.min(depth + PROBE_STEP);
                self.move_stack(depth, next);
                self.probe();
                depth = next;
            }
            return;
        }
        self.add_offset(Self::SCRATCH, M::STACK_POINTER, depth - goal);
        self.describe_frame_from(Self::SCRATCH, goal);
        self.probe_down_to(Self::SCRATCH);
        self.add_offset(M::STACK_POINTER, Self::SCRATCH, 0);
        self.describe_frame_from(M::STACK_POINTER, goal);
        self.probe();
    }

    /// Tells an unwinder that has no frame pointer to go by which register is at this depth.
    fn describe_frame_from(&mut self, base: Reg, depth: i64) {
        if !self.layout.has_pointer {
            self.cfi(Cfi::DefCfa(M::dwarf_number(self.options, base), depth));
        }
    }

    /// Leaves the stack pointer less than a step below `limit`, or at it.
    fn probe_down_to(&mut self, limit: Reg) {
        let again = self.out.new_label();
        self.out.bind(again);
        self.probe();
        self.add_offset(M::STACK_POINTER, M::STACK_POINTER, -PROBE_STEP);
        self.jump_if_stack_is_above(limit, again);
    }

    /// The register and offset for a place in the frame.
    #[inline]
    pub fn locate_in_frame(&self, base: Base<u8>, offset: i32) -> (Reg, i64) {
        let layout = &self.layout;
        let from_top = match base {
            Base::Locals => i64::from(offset) - layout.locals,
            Base::Arguments if self.has_frame => offset.into(),
            _ => return (M::STACK_POINTER, offset.into()),
        };
        let from_pointer = from_top + layout.pointer;
        let from_stack = from_top + layout.size;
        match layout.is_dynamic || layout.has_pointer && Self::prefers_pointer(from_pointer, from_stack) {
            true => (M::FRAME_POINTER, from_pointer),
            false => (M::STACK_POINTER, from_stack),
        }
    }
}
