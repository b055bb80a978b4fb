//! Encodes RISC-V's instructions.

use super::float::by_size;
use super::instruction::{Field, Instruction, is_small};
use super::memory::{load_of, store_of};
use super::registers::{FLOATS, physical};
use super::{Emitter, word_type};
use crate::asm::{self, Modifier, Value};
use crate::codegen::address::{Base, Memory};
use crate::codegen::emit::label;
use crate::codegen::load_store::{Callee, Encode};
use crate::codegen::mir::{Operand, Reg as Allocated, Width};
use crate::ir::{Role, Sign, Type};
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

impl Encode<Instruction> for Emitter<'_> {
    const FETCH_ALIGN: u64 = 1;

    /// The address of a trap handler leaves two bits for the mode.
    fn shortest_instruction(&self) -> u64 {
        let is_handler = self.function.boundary.role.preserves_all_registers();
        if self.options.target.riscv.extensions.contains(Extensions::COMPRESSED) && !is_handler { 2 } else { 4 }
    }

    #[inline]
    fn own(&mut self, instruction: &Instruction, operands: &[Operand]) {
        let reg = |field: Field| register(field, operands);
        match *instruction {
            Instruction::Plain { pattern, registers: [rd, rs1, rs2] } => {
                self.out.riscv(Encoded { registers: [reg(rd), reg(rs1), reg(rs2), ZERO], ..pattern });
            }
            Instruction::MulAdd(op) => self.out.riscv(Encoded {
                registers: [3, 0, 1, 2].map(|position| reg(Field::Operand(position))),
                ..Encoded::bare(op)
            }),
            Instruction::Access { op, register, ref memory, scratch } => {
                self.access(op, reg(register), memory, scratch.map_or(RA, reg), operands);
            }
            Instruction::Constant(number) => self.out.load_constant(physical(operands[0].reg), number),
            Instruction::JumpTo => self.out.riscv(Encoded::unary(Jalr, ZERO, physical(operands[0].reg))),
            Instruction::Branch { op, compared, target } => self.branch(op, compared.map(reg), label(target)),
            Instruction::CompareExchange { ty, sources, old, failed } => {
                self.compare_exchange(ty, sources.map(reg), reg(old), reg(failed));
            }
        }
    }

    fn jump(&mut self, target: asm::Label) {
        self.branch(Jal, [ZERO; 2], target);
    }

    fn jump_unless_equal(&mut self, left: Allocated, right: Allocated, target: asm::Label) {
        self.branch(Bne, [left, right].map(physical), target);
    }

    fn call(&mut self, callee: Callee) {
        match callee {
            Callee::Symbol(symbol) => self.out.call(symbol),
            Callee::Register(reg) => self.out.riscv(Encoded::unary(Jalr, RA, physical(reg))),
        }
    }

    fn tail_call(&mut self, callee: Callee) {
        match callee {
            Callee::Symbol(symbol) => self.out.tail_call(symbol),
            Callee::Register(reg) => self.out.riscv(Encoded::unary(Jalr, ZERO, physical(reg))),
        }
    }

    fn ret(&mut self) {
        self.out.riscv(match self.function.boundary.role {
            Role::MachineTrap => Encoded::bare(Mret),
            Role::SupervisorTrap => Encoded::bare(Sret),
            Role::UserTrap => Encoded::bare(Uret),
            _ => Encoded::unary(Jalr, ZERO, RA),
        });
    }

    /// A `float` fills the rest of its register with ones.
    fn clear(&mut self, reg: Allocated) {
        self.out.riscv(match FLOATS.contains(reg) {
            true => Encoded::unary(FmvWX, physical(reg), ZERO),
            false => Encoded::i(Addi, physical(reg), ZERO, 0),
        });
    }

    fn copy(&mut self, to: Allocated, from: Allocated, width: Width) {
        let source = physical(from);
        self.out.riscv(match self.type_for(to, width) {
            ty if ty.is_integer() => Encoded::i(Addi, physical(to), source, 0),
            float => Encoded::r(by_size(float, [FsgnjS, FsgnjD]), physical(to), source, source),
        });
    }

    fn spill(&mut self, to: Memory<u8>, from: Allocated, width: Width) {
        self.access(store_of(self.type_for(from, width)), physical(from), &to, RA, &[]);
    }

    fn reload(&mut self, to: Allocated, from: Memory<u8>, width: Width) {
        self.access(load_of(self.type_for(to, width), Sign::Signed), physical(to), &from, RA, &[]);
    }

    fn load_and_advance(&mut self, unit: Type, carrier: Allocated, pointer: Allocated) {
        self.out.riscv(Encoded::i(load_of(unit, Sign::Unsigned), physical(carrier), physical(pointer), 0));
        self.advance(unit, physical(pointer));
    }

    fn store_and_advance(&mut self, unit: Type, carrier: Option<Allocated>, pointer: Allocated) {
        self.out.riscv(Encoded::store(store_of(unit), carrier.map_or(ZERO, physical), physical(pointer), 0));
        self.advance(unit, physical(pointer));
    }
}

impl Emitter<'_> {
    /// The type that moves so much of a register.
    fn type_for(&self, reg: Allocated, width: Width) -> Type {
        match width {
            _ if !FLOATS.contains(reg) => word_type(self.options),
            Width::Bytes4 => Type::F32,
            _ => Type::F64,
        }
    }

    #[inline]
    fn branch(&mut self, op: Op, [left, right]: [Reg; 2], target: asm::Label) {
        let has_scratch = self.has_frame && self.layout.saved.has_scratch;
        self.out.branch_if(op, left, right, target, has_scratch.then_some(RA));
    }

    fn advance(&mut self, unit: Type, pointer: Reg) {
        self.out.riscv(Encoded::i(Addi, pointer, pointer, i64::from(unit.size())));
    }

    /// What an instruction cannot reach by itself, it reaches from `scratch`.
    #[inline]
    fn access(&mut self, op: Op, reg: Reg, memory: &Memory<u8>, scratch: Reg, operands: &[Operand]) {
        let (base, offset) = match memory.base {
            Base::Register(position) => (register(Field::Operand(position), operands), i64::from(memory.offset).into()),
            Base::Code => (scratch, self.out.auipc(scratch, self.displacement(memory))),
            Base::Absolute | Base::Thread => {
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
        let again = self.out.new_label();
        let done = self.out.new_label();
        self.out.bind(again);
        self.out.riscv(Encoded::unary(by_size(ty, [LrW, LrD]), old, address).ordering(true, true));
        self.branch(Bne, [old, expected], done);
        self.out.riscv(Encoded::r(by_size(ty, [ScW, ScD]), failed, address, new).ordering(false, true));
        self.branch(Bne, [failed, ZERO], again);
        self.out.bind(done);
    }
}
