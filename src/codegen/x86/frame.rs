//! Lays out the frame, and writes the prologue and the epilogue.
//!
//! ```text
//!             stack arguments
//!             return address
//! rbp ->      caller's rbp
//!             saved registers, padding
//! locals ->   slots, temporaries, spills
//!             blocks from `alloca`
//! rsp ->      stack arguments of calls
//! ```
//!
//! Optimised code mostly goes without a frame pointer, and so does any leaf that needs none of this.

use super::call::is_microsoft;
use super::registers::{BP, SP, XMM0_TO_XMM15, dwarf_number, physical};
use super::{Emitter, X86};
use crate::asm::Cfi;
use crate::codegen::analysis::{Analysis, Features};
use crate::codegen::emit::{Emit, Framing, SavedRegister};
use crate::codegen::frame::{Frame, Outgoing};
use crate::codegen::inline_asm::{Dialect, Named};
use crate::codegen::mir::{Edit, FrameOffset, Reg, RegSet, Width};
use crate::codegen::{Conventions, Options};
use crate::ir::{Call, CallStyle, Function, InlineAsm, Passing, Thunk, Type};
use crate::isa::x86::Op::*;
use crate::isa::x86::{self, Condition, Mem, Mode, Size};

/// The bytes below the stack pointer that x86-64's ABI keeps safe from signal handlers.
const RED_ZONE: i64 = 128;

/// The least size of the guard below a stack.
const PAGE: i64 = 4096;

/// The words with which an `asm` statement moves the stack pointer, or looks at the frame.
const STACK_WORDS: &str = "sp esp rsp bp ebp rbp enter leave push pusha pushf pop popa popf";

/// On i386, a callee may pop.
pub fn can_omit_pointer(options: &Options, function: &Function, analysis: &Analysis) -> bool {
    let has_hidden_argument = |result: Passing| match result {
        Passing::Void => false,
        Passing::Scalar(ty, _) => ty.size() > Type::F80.size(),
        Passing::Aggregate(_) => true,
    };
    let may_pop = |call: &Call| {
        call.signature.convention.style != CallStyle::C
            || options.conventions.contains(Conventions::CALLEE_POPS)
            || has_hidden_argument(call.signature.result)
    };
    let is_realigned = options.stack_align < 16 && (analysis.has_type(Type::F128) || analysis.has_type(Type::V128))
        || function.aggregates.iter().any(|aggregate| aggregate.align > options.stack_align)
        || function.boundary.realigns_stack
        || options.call_align > options.stack_align;
    let is_disturbed = options.word() == Type::I32 && function.calls.iter().any(may_pop);
    !(analysis.features.contains(Features::FRAMES) || is_realigned || is_disturbed)
}

pub fn prefers_pointer(options: &Options, function: &Function) -> bool {
    // On i386, the frame pointer makes for shorter code, and lets calls push their arguments.
    let is_shorter = options.is_compact && options.word() == Type::I32 && !function.calls.is_empty();
    is_shorter || function.asms.iter().any(touches_stack)
}

/// To name the stack pointer as an operand only says that the statement makes a call.
fn touches_stack(asm: &InlineAsm) -> bool {
    let is_stack_word = |word: &[u8]| {
        let stem = word.split_last().filter(|(suffix, _)| b"wlqdWLQD".contains(suffix));
        let is_same = |known: &str, word: &[u8]| word.eq_ignore_ascii_case(known.as_bytes());
        STACK_WORDS.split(' ').any(|known| is_same(known, word) || stem.is_some_and(|(_, stem)| is_same(known, stem)))
    };
    let mut registers = asm.operands.iter().flat_map(|operand| &operand.register);
    asm.template.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').any(is_stack_word)
        || asm.clobbers.iter().any(|name| X86::named(name) == Some(Named::Dedicated(SP)))
        || registers.any(|name| X86::named(name) == Some(Named::Register(BP)))
}

pub struct Layout {
    pub word: Size,
    has_pointer: bool,
    saved: RegSet,
    /// Those of an `ms_abi` function, and where the first of them is.
    saved_vectors: RegSet,
    first_saved_vector: FrameOffset,
    /// The register that the frame is found from, and from it the top of the locals and the stack arguments.
    pub base: Reg,
    pub locals: i64,
    pub arguments: i64,
    /// From the stack arguments to the lowest byte of the frame, which may be in the red zone.
    pub depth: i64,
    /// How far the prologue moves the stack pointer after saving registers.
    reserved: i64,
    outgoing: Outgoing,
    /// Whether the stack pointer's distance from the frame pointer is known only at run time.
    is_dynamic: bool,
}

impl Layout {
    pub fn new(options: &Options, function: &Function, frame: &Frame, saved: RegSet) -> Self {
        let word = u64::from(options.word().size());
        let vectors = saved & XMM0_TO_XMM15;
        let saved = saved - XMM0_TO_XMM15;
        let size = frame.size + 16 * u64::from(vectors.len());
        let pushed = word * (2 - u64::from(frame.omits_pointer) + u64::from(saved.len()));
        let above_locals = pushed.next_multiple_of(frame.needed_align.max(1).into());
        let is_leaf = !frame.makes_calls
            && !frame.is_dynamic
            && function.asms.iter().all(|asm| asm.only_computes() && frame.omits_pointer);
        let outgoing = frame.outgoing(word as u32);
        let align = if is_leaf { word } else { frame.align.into() };
        let reserved = ((above_locals + size + outgoing.size as u64).next_multiple_of(align) - pushed) as i64;
        let has_pointer = !frame.omits_pointer && (!is_leaf || frame.needs_pointer || size > 0 || !saved.is_empty());
        let depth = if frame.omits_pointer || has_pointer { pushed as i64 + reserved } else { word as i64 };
        // A thunk makes a call, and one interrupt may follow another.
        let is_overwritten = function.boundary.branch_thunk != Thunk::None || function.boundary.role.is_x86_handler();
        let has_red_zone = word == 8 && options.red_zone && !is_microsoft(&function.signature) && !is_overwritten;
        let fits_red_zone = is_leaf && has_red_zone && reserved <= RED_ZONE;
        let reserved = if fits_red_zone { 0 } else { reserved };
        let (base, arguments) =
            if frame.omits_pointer { (SP, pushed as i64 + reserved) } else { (BP, 2 * word as i64) };
        Self {
            word: Mode::of(options.target.arch).word(),
            has_pointer,
            saved,
            saved_vectors: vectors,
            first_saved_vector: FrameOffset(-(size as i32)),
            base,
            locals: arguments - above_locals as i64,
            arguments,
            depth,
            reserved,
            outgoing,
            is_dynamic: frame.is_dynamic || frame.outgoing_align > frame.align,
        }
    }

    /// The general registers that the prologue saves, in order.
    fn pushed(&self) -> impl Iterator<Item = SavedRegister> + use<> {
        let word = self.word;
        let registers = self.has_pointer.then_some(BP).into_iter().chain(self.saved.iter());
        // The return address is the first word below the stack arguments.
        registers
            .zip(2..)
            .map(move |(reg, depth)| SavedRegister { number: dwarf_number(reg, word), offset: -depth * word as i64 })
    }

    pub fn has_frame(&self) -> bool {
        self.has_pointer || !self.saved.is_empty() || !self.saved_vectors.is_empty() || self.reserved != 0
    }
}

impl Framing for Emitter<'_> {
    fn prologue(&mut self) {
        let sp = self.whole(SP);
        let bp = self.whole(BP);
        let word = self.layout.word as i64;
        let size = self.layout.word;
        if self.layout.has_pointer {
            self.out.op1(Push, bp);
            self.cfi(Cfi::DefCfaOffset(2 * word));
            self.cfi(Cfi::Offset(dwarf_number(BP, size), -2 * word));
            self.out.op2(Mov, bp, sp);
            self.cfi(Cfi::DefCfaRegister(dwarf_number(BP, size)));
        }
        for reg in self.layout.saved.iter() {
            self.out.op1(Push, physical(reg, size));
            self.note_growth(word);
        }
        for SavedRegister { number, offset } in self.layout.pushed().skip(self.layout.has_pointer.into()) {
            self.cfi(Cfi::Offset(number, offset));
        }
        self.reserve(self.layout.reserved);
        if self.layout.outgoing.align > self.options.stack_align.into() {
            self.out.op2(And, sp, -self.layout.outgoing.align);
        }
        self.saved_vectors().for_each(|(from, to)| self.edit(Edit::Spill { to, from, width: Width::Bytes16 }));
    }

    fn epilogue(&mut self) {
        let sp = self.whole(SP);
        let bp = self.whole(BP);
        let word = self.layout.word as i64;
        let mut saved = self.layout.saved;
        self.saved_vectors().for_each(|(to, from)| self.edit(Edit::Reload { to, from, width: Width::Bytes16 }));
        let has_moved = self.layout.reserved > 0 || self.layout.is_dynamic;
        if has_moved && !self.layout.has_pointer {
            self.out.op2(Add, sp, self.layout.reserved);
            self.note_growth(-self.layout.reserved);
        } else if has_moved && !saved.is_empty() {
            self.out.op2(Lea, sp, Mem::at(bp, -i64::from(saved.len()) * word));
        }
        while let Some(reg) = saved.last() {
            self.out.op1(Pop, self.whole(reg));
            self.note_growth(-word);
            saved -= reg;
        }
        if self.layout.has_pointer {
            if has_moved && self.layout.saved.is_empty() {
                self.out.op0(Leave)
            } else {
                self.out.op1(Pop, bp)
            }
            self.cfi(Cfi::DefCfa(dwarf_number(SP, self.layout.word), word));
        }
    }

    fn alloca(&mut self, size: Reg, address: Reg, align: u32) {
        let sp = self.whole(SP);
        let old = self.layout.outgoing;
        let new = self.layout.outgoing.below_block(align);
        match self.options.probes_stack {
            true => self.probe_down(self.whole(size), self.whole(address)),
            false => self.out.op2(Sub, sp, self.whole(size)),
        }
        if new.size > old.size {
            self.out.op2(Sub, sp, new.size - old.size);
        }
        self.out.op2(And, sp, -new.align);
        self.out.op2(Lea, self.whole(address), Mem::at(sp, new.size));
    }

    fn frame_address(&self, has_frame: bool) -> Cfi {
        let word = self.layout.word;
        match has_frame {
            true => Cfi::DefCfa(dwarf_number(self.layout.base, word), self.layout.arguments),
            false => Cfi::DefCfa(dwarf_number(SP, word), word as i64),
        }
    }

    fn saved_registers(&self) -> impl Iterator<Item = SavedRegister> {
        self.layout.pushed()
    }
}

impl Emitter<'_> {
    #[inline]
    fn saved_vectors(&self) -> impl Iterator<Item = (Reg, FrameOffset)> + use<> {
        self.layout.saved_vectors.iter().zip((self.layout.first_saved_vector.0..).step_by(16).map(FrameOffset))
    }

    /// Without a frame pointer, unwinding must follow every move of the stack pointer.
    #[inline]
    pub(super) fn note_growth(&mut self, bytes: i64) {
        if !self.layout.has_pointer {
            self.cfi(Cfi::AdjustCfaOffset(bytes));
        }
    }

    fn reserve(&mut self, mut bytes: i64) {
        while bytes > 0 {
            let step = if self.options.probes_stack { bytes.min(PAGE) } else { bytes };
            self.out.op2(Sub, self.whole(SP), step);
            self.note_growth(step);
            if self.options.probes_stack && step == PAGE {
                self.probe();
            }
            bytes -= step;
        }
    }

    fn probe(&mut self) {
        self.out.op2(Or, Mem::at(self.whole(SP), 0).sized(Size::Byte), 0);
    }

    /// Lowers the stack pointer by `size`, a page at a time. Overwrites `end`, which may be the same register.
    fn probe_down(&mut self, size: x86::Reg, end: x86::Reg) {
        let sp = self.whole(SP);
        let again = self.out.new_label();
        self.out.op2(Mov, end, size);
        self.out.op1(Neg, end);
        self.out.op2(Add, end, sp);
        self.out.bind(again);
        self.probe();
        self.out.op2(Sub, sp, PAGE);
        self.out.op2(Cmp, sp, end);
        self.out.jump_if(Condition::Above, again);
        self.out.op2(Mov, sp, end);
        self.probe();
    }
}
