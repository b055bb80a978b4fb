//! Hands out the part of a stack frame that a function keeps for itself.
//!
//! From the top, a frame holds the saved registers, the locals (slots, temporaries and spills), whatever `alloca`
//! adds, and the stack arguments of calls. Only the emitter knows how many registers are saved, so places here are
//! counted from the top of the locals, which can be as aligned as the stack is at a call.

use super::mir::{FrameOffset, Width};

#[derive(Default)]
pub struct Frame {
    /// The bytes of locals.
    pub size: u64,
    /// The alignment that their top may have.
    pub align: u32,
    /// The most of that which any of them has asked for.
    pub needed_align: u32,
    /// The bytes at the stack pointer that calls need for arguments.
    pub outgoing_size: u64,
    /// What the stack pointer must be aligned to, which an over-aligned argument raises.
    pub outgoing_align: u32,
    pub makes_calls: bool,
    /// The stack pointer moves after the prologue.
    pub is_dynamic: bool,
    /// Something refers to the frame pointer, even if there are no locals.
    pub needs_pointer: bool,
    /// The frame pointer is an ordinary register, so all is found from the stack pointer.
    pub omits_pointer: bool,
    /// Shrink-wrapping may move the prologue from the entry.
    pub may_open_late: bool,
}

impl Frame {
    /// Displacements have 32 bits, and some of their reach is kept for the saved registers and alignment.
    pub const LARGEST: u64 = i32::MAX as u64 - (1 << 20);

    pub fn new(stack_align: u32) -> Self {
        Self { align: stack_align, outgoing_align: stack_align, ..Self::default() }
    }

    /// Takes a place for good. Its alignment is at most the frame's.
    pub fn allocate(&mut self, size: u32, align: u32) -> FrameOffset {
        self.allocate_below(self.size, size.into(), align).0
    }

    /// Takes a place for a register's value.
    pub fn allocate_spill(&mut self, width: Width) -> FrameOffset {
        self.allocate(width.bytes(), width.bytes())
    }

    /// Takes the highest place that leaves `depth` bytes above it alone, and gives the depth that it reaches.
    pub fn allocate_below(&mut self, depth: u64, size: u64, align: u32) -> (FrameOffset, u64) {
        let align = align.clamp(1, self.align);
        let depth = (depth + size.min(Self::LARGEST + 1)).next_multiple_of(align.into());
        self.needed_align = self.needed_align.max(align);
        self.size = self.size.max(depth);
        (FrameOffset(-(depth.min(Self::LARGEST) as i32)), depth)
    }

    pub fn note_call(&mut self, stack_size: u64, stack_align: u32) {
        self.makes_calls = true;
        self.outgoing_size = self.outgoing_size.max(stack_size);
        self.outgoing_align = self.outgoing_align.max(stack_align);
    }

    /// Rounds a size up to the frame's alignment.
    pub fn aligned(&self, size: u64) -> i64 {
        size.next_multiple_of(self.align.into()) as i64
    }

    /// The finished area for the arguments of calls, in whole units.
    pub fn outgoing(&self, unit: u32) -> Outgoing {
        Outgoing { size: self.outgoing_size.next_multiple_of(unit.into()) as i64, align: self.outgoing_align.into() }
    }

    pub fn is_too_large(&self) -> bool {
        self.size + self.outgoing_size > Self::LARGEST
    }
}

/// The area at the stack pointer that holds the arguments of calls.
#[derive(Clone, Copy)]
pub struct Outgoing {
    pub size: i64,
    pub align: i64,
}

impl Outgoing {
    /// A block from `alloca` takes over the area. Gives the new one that opens below a block so aligned.
    pub fn below_block(self, align: u32) -> Self {
        let align = self.align.max(align.into());
        Self { size: (self.size + align - 1) & -align, align }
    }
}
