//! Lays out the frame, and hands the allocated instructions to the assembler between a prologue and an epilogue.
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

use super::X86;
use super::condition::Flags;
use super::instruction::{Base, Constant, Field, Instruction, Memory, Plain, Target, VECTOR};
use super::registers::{AX, BP, BX, DI, SP, dwarf_number, is_vector, physical};
use crate::asm::{self, Cfi, Modifier, TableKind, UnitSymbol, Value};
use crate::codegen::frame::Frame;
use crate::codegen::mir::{self, Allocation, Edit, FrameOffset, Kind, Label, Reg, RegSet};
use crate::codegen::{Options, Position};
use crate::diag::Fault;
use crate::id::Id;
use crate::ir::{Function, SymbolId};
use crate::isa::x86::Op::*;
use crate::isa::x86::{self, Condition, Mem, Mode, Operand, Size};

/// The bytes below the stack pointer that x86-64's ABI keeps safe from signal handlers.
const RED_ZONE: i64 = 128;

/// Fetching works in blocks of this size. Bare metal, where space is dearer, goes without.
const FUNCTION_ALIGN: u64 = 16;

/// The same for the start of an innermost loop, in optimised code.
const LOOP_ALIGN: u64 = 16;

pub struct Emitter<'a> {
    options: &'a Options,
    pub(super) function: &'a Function,
    pub(super) machine: &'a X86,
    code: &'a mir::Code<Instruction>,
    pub(super) out: &'a mut asm::Code,
    pub(super) word: Size,
    layout: Layout,
}

struct Layout {
    has_pointer: bool,
    saved: RegSet,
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
    fn new(options: &Options, function: &Function, frame: &Frame, saved: RegSet) -> Self {
        let word = u64::from(options.word().size());
        let pushed = word * (2 - u64::from(frame.omits_pointer) + u64::from(saved.len()));
        let above_locals = if frame.size > 0 { pushed.next_multiple_of(frame.align.into()) } else { pushed };
        let is_leaf = !frame.makes_calls && !frame.is_dynamic && function.asms.is_empty();
        let outgoing_size = frame.outgoing_size.next_multiple_of(word);
        let align = if is_leaf { word } else { frame.align.into() };
        let reserved = ((above_locals + frame.size + outgoing_size).next_multiple_of(align) - pushed) as i64;
        let fits_red_zone = is_leaf && word == 8 && options.red_zone && reserved <= RED_ZONE;
        let reserved = if fits_red_zone { 0 } else { reserved };
        let (base, arguments) =
            if frame.omits_pointer { (SP, pushed as i64 + reserved) } else { (BP, 2 * word as i64) };
        Self {
            has_pointer: !frame.omits_pointer
                && (!is_leaf || frame.needs_pointer || frame.size > 0 || !saved.is_empty()),
            saved,
            base,
            locals: arguments - above_locals as i64,
            arguments,
            reserved,
            outgoing_size: outgoing_size as i64,
            outgoing_align: frame.outgoing_align.into(),
            is_dynamic: frame.is_dynamic || frame.outgoing_align > frame.align,
        }
    }

    fn is_empty(&self) -> bool {
        !self.has_pointer && self.saved.is_empty() && self.reserved == 0
    }
}

pub fn unit_symbol(symbol: SymbolId) -> UnitSymbol {
    UnitSymbol(symbol.0)
}

/// The assembler's first labels have the numbers of the code's.
pub fn label(label: Label) -> asm::Label {
    asm::Label(label.0)
}

impl<'a> Emitter<'a> {
    pub fn new(
        options: &'a Options,
        function: &'a Function,
        machine: &'a X86,
        code: &'a mir::Code<Instruction>,
        frame: &Frame,
        saved: RegSet,
        out: &'a mut asm::Code,
    ) -> Self {
        let (word, layout) = (Mode::of(options.target.arch).word(), Layout::new(options, function, frame, saved));
        Self { options, function, machine, code, out, word, layout }
    }

    pub fn run(mut self, allocation: &Allocation) -> Result<(), Fault> {
        let (code, symbol) = (self.code, unit_symbol(self.function.symbol));
        (0..code.label_count).for_each(|_| _ = self.out.new_label());
        self.constants();
        let epilogue = self.out.new_label();
        self.align(FUNCTION_ALIGN);
        self.out.define(symbol);
        self.prologue();
        let shares_epilogue = !self.layout.is_empty() && (!code.is_global || self.options.favors_size);
        let is_return = |inst: &mir::Inst<_>| matches!(inst.kind, Kind::Machine(Instruction::Return));
        let (mut edits, last_return) = (&allocation.edits[..], code.insts.iter().rposition(is_return));
        for (index, inst) in (0..).zip(&code.insts) {
            let moves = edits.split_off(..edits.iter().take_while(|edit| edit.0 == index).count()).unwrap_or_default();
            let operands = code.operands_of(inst);
            if let Some((&(_, last), earlier)) = moves.split_last() {
                earlier.iter().for_each(|&(_, edit)| self.edit(edit));
                if self.add_to_copy(last, &inst.kind, operands) {
                    continue;
                }
                self.edit(last);
            }
            match &inst.kind {
                Kind::Machine(Instruction::Plain(plain)) if !plain.is_tail_call => self.plain(plain, operands),
                Kind::Machine(Instruction::Return) if shares_epilogue && last_return != Some(index as usize) => {
                    self.out.jump(epilogue)
                }
                Kind::Machine(Instruction::Return) => {
                    if last_return == Some(index as usize) {
                        self.out.bind(epilogue);
                    }
                    self.leave(index, Self::ret);
                }
                Kind::Machine(Instruction::Plain(jump)) => self.leave(index, |this| this.plain(jump, operands)),
                Kind::Machine(instruction) => self.special(instruction, operands)?,
                Kind::Label(place) => self.bind(*place),
                Kind::Nothing | Kind::Reserve(_) | Kind::Assign => {}
            }
        }
        self.cfi(Cfi::End);
        self.out.set_size(symbol);
        Ok(())
    }

    /// Their labels follow those of the code, in order.
    fn constants(&mut self) {
        let kind = if self.options.position == Position::Fixed { TableKind::Absolute } else { TableKind::Relative };
        for constant in &self.machine.constants {
            match constant {
                Constant::Bits(bits, size) => {
                    let size = *size as usize;
                    self.out.constant(&bits.to_le_bytes()[..size], size.next_power_of_two() as u64)
                }
                Constant::JumpTable(targets) => self.out.jump_table(kind, targets.iter().copied().map(label)),
            };
        }
    }

    fn align(&mut self, boundary: u64) {
        self.out.align(if self.options.target.is_linux() && !self.options.favors_size { boundary } else { 1 });
    }

    #[inline]
    fn bind(&mut self, place: Label) {
        let block = self.function.blocks.get(place.index());
        if block.is_some_and(|block| block.starts_hot_loop) {
            self.align(LOOP_ALIGN);
        }
        self.out.bind(label(place));
        if let Some(symbol) = block.and_then(|block| block.symbol) {
            self.out.define(unit_symbol(symbol));
        }
    }

    #[inline]
    fn whole(&self, reg: Reg) -> x86::Reg {
        physical(reg, if is_vector(reg) { VECTOR } else { self.word })
    }

    #[inline]
    fn cfi(&mut self, record: Cfi) {
        if self.options.unwind_tables {
            self.out.cfi(record);
        }
    }

    fn prologue(&mut self) {
        self.cfi(Cfi::Start);
        let (sp, bp, word, size) = (self.whole(SP), self.whole(BP), self.word as i64, self.word);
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
        if self.layout.reserved > 0 {
            self.out.op2(Sub, sp, self.layout.reserved);
            self.note_growth(self.layout.reserved);
        }
        if self.layout.outgoing_align > self.options.stack_align.into() {
            self.out.op2(And, sp, -self.layout.outgoing_align);
        }
    }

    /// Without a frame pointer, unwinding must follow every move of the stack pointer.
    #[inline]
    fn note_growth(&mut self, bytes: i64) {
        if !self.layout.has_pointer {
            self.cfi(Cfi::AdjustCfaOffset(bytes));
        }
    }

    /// Writes the epilogue and then `finish`, for the instruction at `index`.
    fn leave(&mut self, index: u32, finish: impl FnOnce(&mut Self)) {
        let is_amid_code = !self.layout.is_empty() && index as usize + 1 < self.code.insts.len();
        if is_amid_code {
            self.cfi(Cfi::RememberState);
        }
        self.epilogue();
        finish(self);
        if is_amid_code {
            self.cfi(Cfi::RestoreState);
        }
    }

    fn epilogue(&mut self) {
        let (sp, bp, word, mut saved) = (self.whole(SP), self.whole(BP), self.word as i64, self.layout.saved);
        let has_moved = self.layout.reserved > 0 || self.layout.is_dynamic || !self.function.asms.is_empty();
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
            self.cfi(Cfi::DefCfa(dwarf_number(SP, self.word), word));
        }
    }

    /// `ret` can pop at most 16 bits' worth. For more, the return address goes by way of `ecx`.
    fn ret(&mut self) {
        match i64::from(self.machine.entry.popped) {
            0 => self.out.op0(Ret),
            popped @ ..=0xffff => self.out.op1(Ret, popped),
            popped => {
                let scratch = x86::Reg::general(x86::RCX, self.word);
                self.out.op1(Pop, scratch);
                self.out.op2(Add, self.whole(SP), popped);
                self.out.op1(Jmp, scratch);
            }
        }
    }

    #[inline]
    fn edit(&mut self, edit: Edit) {
        let local =
            |offset: FrameOffset| Mem::at(self.whole(self.layout.base), self.layout.locals + i64::from(offset.0));
        let (reg, operands): (_, [Operand; 2]) = match edit {
            Edit::Copy { to, from } => (to, [self.whole(to).into(), self.whole(from).into()]),
            Edit::Spill { to, from } => (from, [local(to).into(), self.whole(from).into()]),
            Edit::Reload { to, from } => (to, [self.whole(to).into(), local(from).into()]),
        };
        self.out.emit(if is_vector(reg) { Movups } else { Mov }, &operands);
    }

    /// Writes a copy and an addition to it as one `lea`, if that is what they are. Nothing reads an addition's flags.
    fn add_to_copy(&mut self, edit: Edit, kind: &Kind<Instruction>, registers: &[mir::Operand]) -> bool {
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
        self.out.prefixed(plain.prefixes, plain.op, &operands[..count]);
    }

    #[inline(always)]
    pub(super) fn operand(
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
    fn displacement(&self, memory: &Memory<u8>) -> Value {
        let target = match memory.target {
            Target::None => return i64::from(memory.offset).into(),
            Target::Symbol(symbol) => Value::from(unit_symbol(symbol)),
            Target::Constant(index) => asm::Label(self.code.label_count + index).into(),
        };
        target.with(memory.modifier).plus(memory.offset.into())
    }

    #[inline]
    fn memory(&self, memory: &Memory<u8>, registers: &[mir::Operand]) -> Mem {
        let register = |position: u8| physical(registers[usize::from(position)].reg, self.word);
        let (displacement, frame) = (self.displacement(memory), physical(self.layout.base, self.word));
        let mem = match memory.base {
            Base::Register(position) => Mem::at(register(position), displacement),
            Base::Locals => Mem::at(frame, displacement.plus(self.layout.locals)),
            Base::Arguments => Mem::at(frame, displacement.plus(self.layout.arguments)),
            Base::Outgoing => Mem::at(self.whole(SP), displacement),
            Base::Rip => Mem::rip(displacement),
            Base::Absolute => Mem::absolute(displacement),
            Base::Thread => Mem::absolute(displacement).in_segment(if self.word == Size::Qword {
                x86::Reg::FS
            } else {
                x86::Reg::GS
            }),
        };
        Mem { index: memory.index.map(register), scale: memory.scale, ..mem }
    }

    #[inline]
    fn special(&mut self, instruction: &Instruction, registers: &[mir::Operand]) -> Result<(), Fault> {
        match *instruction {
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

    fn call_helper(&mut self, name: &'static str, modifier: Modifier) {
        let helper = self.out.name(name).with(modifier);
        self.out.op1(Call, helper);
    }

    /// The new block takes over the old area for arguments, and a new such area opens below it.
    fn alloca(&mut self, size: Reg, address: Reg, align: i64) {
        let (sp, align) = (self.whole(SP), align.max(self.layout.outgoing_align));
        let outgoing = (self.layout.outgoing_size + align - 1) & -align;
        self.out.op2(Sub, sp, self.whole(size));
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
        if self.word == Size::Qword {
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
