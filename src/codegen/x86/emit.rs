//! Writes each allocated instruction.

use smallvec::SmallVec;

use super::Emitter;
use super::condition::Flags;
use super::instruction::{Decorated, Field, Instruction, Plain, Purpose, VECTOR};
use super::registers::{ABCD, AX, BX, DI, SP, is_vector, physical};
use crate::asm::{Modifier, TableKind, Value};
use crate::codegen::address::{Base, Memory};
use crate::codegen::emit::{Emit, Framing, Landing, label, unit_symbol};
use crate::codegen::mir::{self, Edit, FrameOffset, Kind, Reg, Width};
use crate::codegen::{Conventions, Position};
use crate::diag::Fault;
use crate::ir::Segment;
use crate::ir::SymbolId;
use crate::isa::x86::Op::*;
use crate::isa::x86::{self, Condition, Mem, Operand, Size};

/// The encoder's name for a register that holds a value of this width.
#[inline]
fn low_part(reg: Reg, width: Width) -> x86::Reg {
    let size = match width {
        Width::Bytes64 => Size::Zmmword,
        Width::Bytes32 => Size::Ymmword,
        _ if is_vector(reg) => VECTOR,
        Width::Bytes4 => Size::Dword,
        _ => Size::Qword,
    };
    physical(reg, size)
}

/// The instruction that moves so much of a register to or from the frame.
#[inline]
fn spill_instruction(reg: Reg, width: Width) -> x86::Op {
    match width {
        _ if !is_vector(reg) => Mov,
        Width::Bytes4 => Movss,
        Width::Bytes8 => Movsd,
        Width::Bytes16 | Width::Bytes32 | Width::Bytes64 => Movups,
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

    fn mark_landing(&mut self, landing: Landing) {
        self.mark_branch_target(landing);
    }

    #[inline]
    fn begin(&mut self) {
        self.start();
    }

    #[inline]
    fn edit(&mut self, edit: Edit) {
        let local = |offset: FrameOffset| self.memory(&Memory::in_frame(offset), &[]);
        match edit {
            Edit::Copy { to, from, width } => {
                let op = self.encoding_of(if is_vector(to) { Movaps } else { Mov });
                self.out.op2(op, low_part(to, width), low_part(from, width));
            }
            Edit::Spill { to, from, width } => {
                let to = local(to);
                self.out.op2(self.encoding_of(spill_instruction(from, width)), to, low_part(from, width));
            }
            Edit::Reload { to, from, width } => {
                let from = local(from);
                self.out.op2(self.encoding_of(spill_instruction(to, width)), low_part(to, width), from);
            }
        }
    }

    #[inline]
    fn instruction(&mut self, instruction: &Instruction, registers: &[mir::Operand]) -> Result<(), Fault> {
        if self.machine.dirties_upper_halves && !self.options.conventions.contains(Conventions::KEEPS_UPPER_HALVES) {
            self.clear_upper_halves_before(instruction, registers);
        }
        match *instruction {
            Instruction::Plain(ref plain @ Plain { op: Call | Jmp, .. }) => self.branch(plain, registers),
            Instruction::Plain(ref plain) => self.plain(plain, registers),
            Instruction::Decorated(ref decorated) => self.decorated(decorated, registers),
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
            Instruction::Alloca { align } => self.alloca(registers[0].reg, registers[1].reg, align),
            Instruction::FindGot => self.find_got(&registers[0]),
            Instruction::FindThreadLocal(symbol) => self.find_thread_local(symbol),
            Instruction::Asm(index) => return self.inline_asm(index, registers),
        }
        Ok(())
    }

    /// Writes a copy and an addition to it, or its doubling, as one `lea`, if that is what they are.
    fn fuse(&mut self, edit: Edit, kind: &Kind<Instruction>, registers: &[mir::Operand]) -> bool {
        let (
            Edit::Copy { to, from, .. },
            Kind::Machine(Instruction::Plain(plain @ Plain { op: Add | Shl, purpose: Purpose::Ordinary, .. })),
        ) = (edit, kind)
        else {
            return false;
        };
        let reg = |position: u8| registers[usize::from(position)].reg;
        let (sum, size) = match plain.fields {
            [Field::Register(first, size), Field::Immediate, ..]
                if plain.op == Shl && plain.immediate == 1 && reg(first) == to =>
            {
                (Mem::at(self.whole(from), 0).indexed(self.whole(from), 1), size)
            }
            _ if plain.op == Shl => return false,
            [Field::Register(first, size), Field::Immediate, ..] if reg(first) == to => {
                (Mem::at(self.whole(from), plain.immediate), size)
            }
            [Field::Register(first, size), Field::Register(second, _), ..] if reg(first) == to && reg(second) != to => {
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
    pub(super) fn whole(&self, reg: Reg) -> x86::Reg {
        physical(reg, if is_vector(reg) { VECTOR } else { self.layout.word })
    }

    /// The form of a move that the function uses.
    #[inline]
    fn encoding_of(&self, op: x86::Op) -> x86::Op {
        if self.machine.uses_vex { op.vex_form().unwrap_or(op) } else { op }
    }

    /// A call, or a jump other than to a label.
    fn branch(&mut self, plain: &Plain, registers: &[mir::Operand]) {
        const NO_TRACK: u8 = 0x3e;
        if plain.purpose == Purpose::TableJump && self.tracks_branches() {
            self.out.bytes(&[NO_TRACK]);
        }
        match self.operand(plain.fields[0], &plain.memory, 0, registers).expect("it has a target") {
            Operand::Imm(target) => self.out.op1(plain.op, target),
            target => self.branch_indirectly(plain.op, target),
        }
        // `longjmp` comes back by an indirect jump.
        if plain.op == Call && self.function.calls_returns_twice && self.tracks_branches() {
            self.mark_branch_target(Landing::Jump);
        }
    }

    #[inline]
    fn plain(&mut self, plain: &Plain, registers: &[mir::Operand]) {
        let mut operands = [Operand::Reg(x86::Reg::RIP); 4];
        let mut count = 0;
        while let Some(operand) =
            plain.fields.get(count).and_then(|&field| self.operand(field, &plain.memory, plain.immediate, registers))
        {
            operands[count] = operand;
            count += 1;
        }
        let (op, count) = match (plain.op, plain.fields[1], plain.immediate) {
            (Add, Field::Immediate, step @ (1 | -1)) if self.options.is_compact && plain.purpose != Purpose::Flags => {
                (if step == 1 { Inc } else { Dec }, 1)
            }
            // On i386, selection cannot know whether the register has a low byte.
            (Test, Field::Immediate, 0..=0xff)
                if let Field::Register(position, Size::Dword) = plain.fields[0]
                    && let reg = registers[usize::from(position)].reg
                    && ABCD.contains(reg) =>
            {
                operands[0] = physical(reg, Size::Byte).into();
                (Test, count)
            }
            _ => (plain.op, count),
        };
        self.out.prefixed(plain.prefixes, op, &operands[..count]);
    }

    fn decorated(&mut self, decorated: &Decorated, registers: &[mir::Operand]) {
        let operand = |&field: &Field| self.operand(field, &decorated.memory, decorated.immediate.into(), registers);
        let operands: SmallVec<[Operand; 4]> = decorated.fields.iter().map_while(operand).collect();
        self.out.decorated(decorated.decorations(), decorated.op, &operands);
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
        let displacement = self.displacement(memory);
        let frame = physical(self.layout.base, self.layout.word);
        let mem = match memory.base {
            Base::Register(position) => Mem::at(register(position), displacement),
            Base::Locals => Mem::at(frame, displacement.plus(self.layout.locals)),
            Base::Arguments if !self.has_frame => Mem::at(self.whole(SP), displacement.plus(self.layout.word as i64)),
            Base::Arguments => Mem::at(frame, displacement.plus(self.layout.arguments)),
            Base::Outgoing => Mem::at(self.whole(SP), displacement),
            Base::Code => Mem::rip(displacement),
            Base::Absolute => Mem::absolute(displacement),
            Base::Thread => {
                let segment = if self.layout.word == Size::Qword { x86::Reg::FS } else { x86::Reg::GS };
                Mem::absolute(displacement).in_segment(segment)
            }
        };
        let mem = match memory.segment {
            Some(Segment::Fs) => mem.in_segment(x86::Reg::FS),
            Some(Segment::Gs) => mem.in_segment(x86::Reg::GS),
            None => mem,
        };
        Mem { index: memory.index.map(register), scale: memory.scale, ..mem }
    }

    fn find_got(&mut self, got: &mir::Operand) {
        let lifetime = self.code.lifetimes[got.vreg];
        if lifetime.end == lifetime.start {
            return;
        }
        let here = self.out.new_label();
        let got = self.whole(got.reg);
        self.out.op1(Call, here);
        self.out.bind(here);
        self.note_growth(self.layout.word as i64);
        self.out.op1(Pop, got);
        self.note_growth(-(self.layout.word as i64));
        let distance = self.out.name("_GLOBAL_OFFSET_TABLE_").plus(1);
        self.out.op2(Add, got, distance);
    }

    /// The descriptor's function gives the variable's distance from the thread pointer.
    fn find_by_descriptor(&mut self, symbol: SymbolId) {
        let symbol = Value::from(unit_symbol(symbol));
        let entry = symbol.with(Modifier::TlsDesc);
        let is_64_bit = self.layout.word == Size::Qword;
        let descriptor = if is_64_bit { Mem::rip(entry) } else { Mem::at(self.whole(BX), entry) };
        self.out.op2(Lea, self.whole(AX), descriptor);
        self.out.call_descriptor(self.whole(AX), symbol);
        self.out.op2(Add, self.whole(AX), self.memory(&Memory::new(Base::Thread, 0), &[]));
    }

    fn find_thread_local(&mut self, symbol: SymbolId) {
        if self.options.has_tls_descriptors {
            return self.find_by_descriptor(symbol);
        }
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
