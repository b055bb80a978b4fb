//! Lays out the frame, and writes the prologue, the epilogue and each allocated instruction.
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

use super::Emitter;
use super::call::is_microsoft;
use super::condition::Flags;
use super::instruction::{Field, Instruction, Plain, VECTOR};
use super::registers::{AX, BP, BX, DI, SP, XMM0_TO_XMM15, dwarf_number, is_vector, physical};
use crate::asm::{self, Cfi, Modifier, TableKind, Value};
use crate::codegen::address::{Base, Memory};
use crate::codegen::emit::{Departure, Emit, label, unit_symbol};
use crate::codegen::frame::Frame;
use crate::codegen::mir::{self, Edit, FrameOffset, Kind, Reg, RegSet};
use crate::codegen::{FlowProtection, Options, Position};
use crate::diag::Fault;
use crate::ir::{Function, SymbolId};
use crate::isa::x86::Op::*;
use crate::isa::x86::{self, Condition, Mem, Mode, Operand, Size};

/// The bytes below the stack pointer that x86-64's ABI keeps safe from signal handlers.
const RED_ZONE: i64 = 128;

/// The least size of the guard below a stack.
const PAGE: i64 = 4096;

pub struct Layout {
    pub word: Size,
    has_pointer: bool,
    saved: RegSet,
    /// Those of an `ms_abi` function, and their offset from the top of the locals.
    saved_vectors: (RegSet, i64),
    /// The register that the frame is found from, and from it the top of the locals and the stack arguments.
    base: Reg,
    locals: i64,
    arguments: i64,
    /// How far the prologue moves the stack pointer after saving registers.
    reserved: i64,
    outgoing_size: i64,
    outgoing_align: i64,
    /// Whether the stack pointer's distance from the frame pointer is known only at run time.
    is_dynamic: bool,
}

impl Layout {
    pub fn new(options: &Options, function: &Function, frame: &Frame, saved: RegSet) -> Self {
        let word = u64::from(options.word().size());
        let (vectors, saved) = (saved & XMM0_TO_XMM15, saved - XMM0_TO_XMM15);
        let size = frame.size + 16 * u64::from(vectors.len());
        let pushed = word * (2 - u64::from(frame.omits_pointer) + u64::from(saved.len()));
        let above_locals = if size > 0 { pushed.next_multiple_of(frame.align.into()) } else { pushed };
        let is_leaf = !frame.makes_calls
            && !frame.is_dynamic
            && function.asms.iter().all(|asm| asm.only_computes() && frame.omits_pointer);
        let outgoing_size = frame.outgoing_size.next_multiple_of(word);
        let align = if is_leaf { word } else { frame.align.into() };
        let reserved = ((above_locals + size + outgoing_size).next_multiple_of(align) - pushed) as i64;
        let has_red_zone = word == 8 && options.red_zone && !is_microsoft(&function.signature);
        let fits_red_zone = is_leaf && has_red_zone && reserved <= RED_ZONE;
        let reserved = if fits_red_zone { 0 } else { reserved };
        let (base, arguments) =
            if frame.omits_pointer { (SP, pushed as i64 + reserved) } else { (BP, 2 * word as i64) };
        Self {
            word: Mode::of(options.target.arch).word(),
            has_pointer: !frame.omits_pointer && (!is_leaf || frame.needs_pointer || size > 0 || !saved.is_empty()),
            saved,
            saved_vectors: (vectors, -(size as i64)),
            base,
            locals: arguments - above_locals as i64,
            arguments,
            reserved,
            outgoing_size: outgoing_size as i64,
            outgoing_align: frame.outgoing_align.into(),
            is_dynamic: frame.is_dynamic || frame.outgoing_align > frame.align,
        }
    }

    pub fn locals_depth(&self) -> i64 {
        self.arguments - self.locals
    }
}

impl Emit<Instruction> for Emitter<'_> {
    const FETCH_ALIGN: u64 = 16;

    fn instruction_align(&self) -> u64 {
        1
    }

    fn table_kind(&self) -> TableKind {
        if self.options.position == Position::Fixed { TableKind::Absolute } else { TableKind::Relative }
    }

    #[inline]
    fn departure(instruction: &Instruction) -> Option<Departure> {
        match instruction {
            Instruction::Return => Some(Departure::Return),
            Instruction::Plain(Plain { is_tail_call: true, .. }) => Some(Departure::TailCall),
            _ => None,
        }
    }

    fn has_frame(&self) -> bool {
        self.layout.has_pointer || !self.layout.saved.is_empty() || self.layout.reserved != 0
    }

    fn jump(&mut self, target: asm::Label) {
        self.out.jump(target);
    }

    fn mark_landing(&mut self) {
        if self.tracks_branches() {
            self.out.op0(if self.layout.word == Size::Qword { Endbr64 } else { Endbr32 });
        }
    }

    fn prologue(&mut self) {
        let (sp, bp, word, size) = (self.whole(SP), self.whole(BP), self.layout.word as i64, self.layout.word);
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
        for (depth, reg) in (2 + i64::from(self.layout.has_pointer)..).zip(self.layout.saved.iter()) {
            self.cfi(Cfi::Offset(dwarf_number(reg, size), -depth * word));
        }
        self.reserve(self.layout.reserved);
        if self.layout.outgoing_align > self.options.stack_align.into() {
            self.out.op2(And, sp, -self.layout.outgoing_align);
        }
        self.saved_vectors().for_each(|(from, to)| self.edit(Edit::Spill { to, from }));
    }

    fn epilogue(&mut self) {
        let (sp, bp, word, mut saved) = (self.whole(SP), self.whole(BP), self.layout.word as i64, self.layout.saved);
        self.saved_vectors().for_each(|(to, from)| self.edit(Edit::Reload { to, from }));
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

    #[inline]
    fn edit(&mut self, edit: Edit) {
        let local = |offset: FrameOffset| self.memory(&Memory::in_frame(offset), &[]);
        let (reg, operands): (_, [Operand; 2]) = match edit {
            Edit::Copy { to, from } => (to, [self.whole(to).into(), self.whole(from).into()]),
            Edit::Spill { to, from } => (from, [local(to).into(), self.whole(from).into()]),
            Edit::Reload { to, from } => (to, [self.whole(to).into(), local(from).into()]),
        };
        let vector_move = if matches!(edit, Edit::Copy { .. }) { Movaps } else { Movups };
        self.out.emit(if is_vector(reg) { vector_move } else { Mov }, &operands);
    }

    #[inline]
    fn instruction(&mut self, instruction: &Instruction, registers: &[mir::Operand]) -> Result<(), Fault> {
        match *instruction {
            Instruction::Plain(ref plain) if self.tracks_branches() => self.tracked(plain, registers),
            Instruction::Plain(ref plain) => self.plain(plain, registers),
            Instruction::Jump(target) => self.out.jump(label(target)),
            Instruction::JumpIf(Flags::When(condition), target) => self.out.jump_if(condition, label(target)),
            Instruction::JumpIf(Flags::UnorderedOrUnequal, target) => {
                self.out.jump_if(Condition::NotEqual, label(target));
                self.out.jump_if(Condition::Parity, label(target));
            }
            Instruction::JumpIf(Flags::OrderedEqual, target) => {
                let unordered = self.out.new_label();
                self.out.jump_if(Condition::Parity, unordered);
                self.out.jump_if(Condition::Equal, label(target));
                self.out.bind(unordered);
            }
            Instruction::CallHelper(name, modifier) => self.call_helper(name, modifier),
            Instruction::Return => self.ret(),
            Instruction::Alloca { align } => self.alloca(registers[0].reg, registers[1].reg, align.into()),
            Instruction::FindGot => self.find_got(&registers[0]),
            Instruction::FindThreadLocal(symbol) => self.find_thread_local(symbol),
            Instruction::Asm(index) => return self.inline_asm(index, registers),
        }
        Ok(())
    }

    /// Writes a copy and an addition to it as one `lea`, if that is what they are. Nothing reads an addition's flags.
    fn fuse(&mut self, edit: Edit, kind: &Kind<Instruction>, registers: &[mir::Operand]) -> bool {
        let (Edit::Copy { to, from }, Kind::Machine(Instruction::Plain(plain @ Plain { op: Add, .. }))) = (edit, kind)
        else {
            return false;
        };
        let reg = |position: u8| registers[usize::from(position)].reg;
        let (sum, size) = match plain.fields {
            [Field::Register(first, size), Field::Immediate, _] if reg(first) == to => {
                (Mem::at(self.whole(from), plain.immediate), size)
            }
            [Field::Register(first, size), Field::Register(second, _), _] if reg(first) == to && reg(second) != to => {
                (Mem::at(self.whole(from), 0).indexed(self.whole(reg(second)), 1), size)
            }
            _ => return false,
        };
        self.out.op2(Lea, physical(to, size), sum);
        true
    }
}

impl Emitter<'_> {
    #[inline]
    fn whole(&self, reg: Reg) -> x86::Reg {
        physical(reg, if is_vector(reg) { VECTOR } else { self.layout.word })
    }

    #[inline]
    fn saved_vectors(&self) -> impl Iterator<Item = (Reg, FrameOffset)> + use<> {
        let (vectors, offset) = self.layout.saved_vectors;
        vectors.iter().zip((offset as i32..).step_by(16).map(FrameOffset))
    }

    /// Without a frame pointer, unwinding must follow every move of the stack pointer.
    #[inline]
    fn note_growth(&mut self, bytes: i64) {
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
        let (sp, again) = (self.whole(SP), self.out.new_label());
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

    #[inline]
    fn tracks_branches(&self) -> bool {
        self.options.flow_protection.contains(FlowProtection::BRANCH)
    }

    /// `longjmp` comes back by an indirect jump.
    fn tracked(&mut self, plain: &Plain, registers: &[mir::Operand]) {
        const NO_TRACK: u8 = 0x3e;
        if plain.op == Jmp && !plain.is_tail_call {
            self.out.bytes(&[NO_TRACK]);
        }
        self.plain(plain, registers);
        if plain.op == Call && self.function.calls_returns_twice {
            self.mark_landing();
        }
    }

    /// `ret` can pop at most 16 bits' worth. For more, the return address goes by way of `ecx`.
    fn ret(&mut self) {
        match i64::from(self.machine.entry.popped) {
            0 => self.out.op0(Ret),
            popped @ ..=0xffff => self.out.op1(Ret, popped),
            popped => {
                let scratch = x86::Reg::general(x86::RCX, self.layout.word);
                self.out.op1(Pop, scratch);
                self.out.op2(Add, self.whole(SP), popped);
                self.out.op1(Jmp, scratch);
            }
        }
    }

    #[inline]
    fn plain(&mut self, plain: &Plain, registers: &[mir::Operand]) {
        let mut operands = [Operand::Reg(x86::Reg::RIP); 3];
        let mut count = 0;
        while let Some(operand) =
            plain.fields.get(count).and_then(|&field| self.operand(field, &plain.memory, plain.immediate, registers))
        {
            operands[count] = operand;
            count += 1;
        }
        let (op, count) = match (plain.op, plain.fields[1], plain.immediate) {
            (Add, Field::Immediate, step @ (1 | -1)) if self.options.is_compact => {
                (if step == 1 { Inc } else { Dec }, 1)
            }
            _ => (plain.op, count),
        };
        self.out.prefixed(plain.prefixes, op, &operands[..count]);
    }

    #[inline(always)]
    fn operand(
        &self,
        field: Field,
        memory: &Memory<u8>,
        immediate: i64,
        registers: &[mir::Operand],
    ) -> Option<Operand> {
        Some(match field {
            Field::None => return None,
            Field::Register(position, size) => physical(registers[usize::from(position)].reg, size).into(),
            Field::Fixed(reg) => reg.into(),
            Field::Memory(size) => self.memory(memory, registers).sized(size).into(),
            Field::Immediate => immediate.into(),
            Field::Address => self.displacement(memory).into(),
        })
    }

    #[inline]
    pub(super) fn memory(&self, memory: &Memory<u8>, registers: &[mir::Operand]) -> Mem {
        let register = |position: u8| physical(registers[usize::from(position)].reg, self.layout.word);
        let (displacement, frame) = (self.displacement(memory), physical(self.layout.base, self.layout.word));
        let mem = match memory.base {
            Base::Register(position) => Mem::at(register(position), displacement),
            Base::Locals => Mem::at(frame, displacement.plus(self.layout.locals)),
            Base::Arguments => Mem::at(frame, displacement.plus(self.layout.arguments)),
            Base::Outgoing => Mem::at(self.whole(SP), displacement),
            Base::Code => Mem::rip(displacement),
            Base::Absolute => Mem::absolute(displacement),
            Base::Thread => Mem::absolute(displacement).in_segment(if self.layout.word == Size::Qword {
                x86::Reg::FS
            } else {
                x86::Reg::GS
            }),
        };
        Mem { index: memory.index.map(register), scale: memory.scale, ..mem }
    }

    fn call_helper(&mut self, name: &'static str, modifier: Modifier) {
        let helper = self.out.name(name).with(modifier);
        self.out.op1(Call, helper);
    }

    /// The new block takes over the old area for arguments, and a new such area opens below it.
    fn alloca(&mut self, size: Reg, address: Reg, align: i64) {
        let (sp, align) = (self.whole(SP), align.max(self.layout.outgoing_align));
        let outgoing = (self.layout.outgoing_size + align - 1) & -align;
        match self.options.probes_stack {
            true => self.probe_down(self.whole(size), self.whole(address)),
            false => self.out.op2(Sub, sp, self.whole(size)),
        }
        if outgoing > self.layout.outgoing_size {
            self.out.op2(Sub, sp, outgoing - self.layout.outgoing_size);
        }
        self.out.op2(And, sp, -align);
        self.out.op2(Lea, self.whole(address), Mem::at(sp, outgoing));
    }

    fn find_got(&mut self, got: &mir::Operand) {
        let lifetime = self.code.lifetimes[got.vreg];
        if lifetime.end == lifetime.start {
            return;
        }
        let (here, got) = (self.out.new_label(), self.whole(got.reg));
        self.out.op1(Call, here);
        self.out.bind(here);
        self.out.op1(Pop, got);
        let distance = self.out.name("_GLOBAL_OFFSET_TABLE_").plus(1);
        self.out.op2(Add, got, distance);
    }

    fn find_thread_local(&mut self, symbol: SymbolId) {
        let entry = Value::from(unit_symbol(symbol)).with(Modifier::TlsGd);
        if self.layout.word == Size::Qword {
            self.out.bytes(&[0x66]);
            self.out.op2(Lea, self.whole(DI), Mem::rip(entry));
            self.out.bytes(&[0x66, 0x66, 0x48]);
            self.call_helper("__tls_get_addr", Modifier::Plt);
        } else {
            self.out.op2(Lea, self.whole(AX), Mem::absolute(entry).indexed(self.whole(BX), 1));
            self.call_helper("___tls_get_addr", Modifier::Plt);
        }
    }
}
