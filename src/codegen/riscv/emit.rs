//! Writes each allocated instruction.

use super::Emitter;
use super::float::by_size;
use super::instruction::{Field, Instruction, is_small};
use super::memory::{load_of, store_of};
use super::registers::{FLOATS, physical};
use crate::asm::{self, Modifier, Value};
use crate::codegen::address::{Base, Memory};
use crate::codegen::emit::{Departure, Emit, Framing, label, unit_symbol};
use crate::codegen::load_store::Destination;
use crate::codegen::mir::{Edit, FrameOffset, Operand, Reg as Allocated, Width};
use crate::diag::Fault;
use crate::ir::{Sign, Type};
use crate::isa::riscv::Op::{self, *};
use crate::isa::riscv::{Instruction as Encoded, RA, Reg, TP, ZERO, split};
use crate::target::riscv::Extensions;

#[inline]
fn register(field: Field, operands: &[Operand]) -> Reg {
    match field {
        Field::Operand(position) => physical(operands[usize::from(position)].reg),
        Field::Fixed(reg) => reg,
    }
}

/// The type that moves so much of a register.
fn type_for(reg: Allocated, width: Width) -> Type {
    match width {
        _ if !FLOATS.contains(reg) => Type::I64,
        Width::Bytes4 => Type::F32,
        _ => Type::F64,
    }
}

impl Emit<Instruction> for Emitter<'_> {
    const FETCH_ALIGN: u64 = 1;

    fn instruction_align(&self) -> u64 {
        if self.options.target.riscv.extensions.contains(Extensions::COMPRESSED) { 2 } else { 4 }
    }

    #[inline]
    fn departure(instruction: &Instruction) -> Option<Departure> {
        match instruction {
            Instruction::Return => Some(Departure::Return),
            Instruction::TailCall(_) => Some(Departure::TailCall),
            _ => None,
        }
    }

    fn jump(&mut self, target: asm::Label) {
        self.branch(Jal, [ZERO; 2], target);
    }

    fn edit(&mut self, edit: Edit) {
        let local = |offset: FrameOffset| Memory::new(Base::Locals, offset.0);
        match edit {
            Edit::Copy { to, from, width } if FLOATS.contains(to) => {
                let op = by_size(type_for(to, width), [FsgnjS, FsgnjD]);
                self.out.riscv(Encoded::r(op, physical(to), physical(from), physical(from)));
            }
            Edit::Copy { to, from, .. } => self.out.riscv(Encoded::i(Addi, physical(to), physical(from), 0)),
            Edit::Spill { to, from, width } => {
                self.access(store_of(type_for(from, width)), physical(from), &local(to), RA, &[]);
            }
            Edit::Reload { to, from, width } => {
                self.access(load_of(type_for(to, width), Sign::Signed), physical(to), &local(from), RA, &[]);
            }
        }
    }

    #[inline]
    fn instruction(&mut self, instruction: &Instruction, operands: &[Operand]) -> Result<(), Fault> {
        let reg = |field: Field| register(field, operands);
        let nth = |position: u8| reg(Field::Operand(position));
        match *instruction {
            Instruction::Plain { pattern, registers: [rd, rs1, rs2] } => {
                self.out.riscv(Encoded { registers: [reg(rd), reg(rs1), reg(rs2), ZERO], ..pattern });
            }
            Instruction::Access { op, register, ref memory, scratch } => {
                self.access(op, reg(register), memory, scratch.map_or(RA, reg), operands);
            }
            Instruction::Constant(number) => self.out.load_constant(nth(0), number),
            Instruction::Jump(target) => self.jump(label(target)),
            Instruction::JumpTo => self.out.riscv(Encoded::unary(Jalr, ZERO, nth(0))),
            Instruction::Branch { op, compared, target } => self.branch(op, compared.map(reg), label(target)),
            Instruction::Call(destination) => self.transfer(destination, RA, operands),
            Instruction::TailCall(destination) => self.transfer(destination, ZERO, operands),
            Instruction::Return => self.out.riscv(Encoded::unary(Jalr, ZERO, RA)),
            Instruction::Alloca { align } => self.alloca(operands[0].reg, operands[1].reg, align),
            Instruction::CompareExchange { ty, sources, old, failed } => {
                self.compare_exchange(ty, sources.map(reg), reg(old), reg(failed));
            }
            Instruction::Sweep { unit, copies } => self.sweep(unit, nth(0), nth(1), copies.then(|| (nth(2), nth(5)))),
            Instruction::Asm(index) => return self.inline_asm(index, operands),
        }
        Ok(())
    }
}

impl Emitter<'_> {
    #[inline]
    fn branch(&mut self, op: Op, [left, right]: [Reg; 2], target: asm::Label) {
        self.out.branch_if(op, left, right, target, self.layout.saved.has_scratch.then_some(RA));
    }

    fn transfer(&mut self, destination: Destination, link: Reg, operands: &[Operand]) {
        let callee = match destination {
            Destination::Symbol(symbol) => unit_symbol(symbol).into(),
            Destination::Helper(name) => self.out.name(name),
            Destination::Register(position) => {
                return self.out.riscv(Encoded::unary(Jalr, link, register(Field::Operand(position), operands)));
            }
        };
        if link == RA { self.out.call(callee) } else { self.out.tail_call(callee) }
    }

    /// What an instruction cannot reach by itself, it reaches from `scratch`.
    #[inline]
    fn access(&mut self, op: Op, reg: Reg, memory: &Memory<u8>, scratch: Reg, operands: &[Operand]) {
        let (base, offset) = match memory.base {
            Base::Register(position) => (register(Field::Operand(position), operands), i64::from(memory.offset).into()),
            Base::Code => (scratch, self.out.auipc(scratch, self.displacement(memory))),
            Base::Absolute | Base::Thread | Base::Guard => {
                let upper = self.displacement(memory);
                self.out.riscv(Encoded::u(Lui, scratch, upper));
                if memory.base == Base::Thread {
                    self.out.riscv(Encoded::r(Add, scratch, scratch, TP));
                }
                (scratch, upper.with(if memory.base == Base::Thread { Modifier::TprelLo } else { Modifier::Lo }))
            }
            Base::Locals | Base::Arguments | Base::Outgoing => match self.locate_in_frame(memory.base, memory.offset) {
                (base, offset) if is_small(offset) => (physical(base), Value::from(offset)),
                (base, offset) => {
                    let (upper, lower) = split(offset);
                    self.out.riscv(Encoded::u(Lui, scratch, upper));
                    self.out.riscv(Encoded::r(Add, scratch, scratch, physical(base)));
                    (scratch, lower.into())
                }
            },
        };
        let is_store = matches!(op, Sb | Sh | Sw | Sd | Fsw | Fsd);
        self.out.riscv(if is_store {
            Encoded::store(op, reg, base, offset)
        } else {
            Encoded::i(op, reg, base, offset)
        });
    }

    fn compare_exchange(&mut self, ty: Type, [address, expected, new]: [Reg; 3], old: Reg, failed: Reg) {
        let (again, done) = (self.out.new_label(), self.out.new_label());
        self.out.bind(again);
        self.out.riscv(Encoded::unary(by_size(ty, [LrW, LrD]), old, address).ordering(true, true));
        self.branch(Bne, [old, expected], done);
        self.out.riscv(Encoded::r(by_size(ty, [ScW, ScD]), failed, address, new).ordering(false, true));
        self.branch(Bne, [failed, ZERO], again);
        self.out.bind(done);
    }

    /// `source` is where a copy comes from, and the register that it passes through.
    fn sweep(&mut self, unit: Type, to: Reg, end: Reg, source: Option<(Reg, Reg)>) {
        let (again, step) = (self.out.new_label(), i64::from(unit.size()));
        self.out.bind(again);
        if let Some((from, carrier)) = source {
            self.out.riscv(Encoded::i(load_of(unit, Sign::Unsigned), carrier, from, 0));
            self.out.riscv(Encoded::i(Addi, from, from, step));
        }
        self.out.riscv(Encoded::store(store_of(unit), source.map_or(ZERO, |(_, carrier)| carrier), to, 0));
        self.out.riscv(Encoded::i(Addi, to, to, step));
        self.branch(Bne, [to, end], again);
    }
}
