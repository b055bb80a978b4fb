//! RISC-V's machine instructions between selection and emission, and how selection writes them down.

use super::Selector;
use crate::codegen::address::{Base, Memory};
use crate::codegen::load_store;
use crate::codegen::mir::{Label, Role, VReg};
use crate::ir::Type;
use crate::isa::riscv::{self, Immediate, Op};
use crate::target::riscv::Extensions;

pub type Source = load_store::Source<riscv::Reg>;
pub type Field = load_store::Field<riscv::Reg>;

pub const ZERO: Source = Source::Fixed(riscv::ZERO);

pub const UNUSED: Field = Field::Fixed(riscv::ZERO);

/// Besides those of [`load_store::Op`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction {
    /// The registers are `rd`, `rs1` and `rs2`. The rest of the `pattern` is complete.
    Plain {
        pattern: riscv::Instruction,
        registers: [Field; 3],
    },
    /// A fused multiply-add. Its operands are the factors, the addend and the result.
    MulAdd(Op),
    /// A load or a store, or `Addi` for the address itself. A symbol's upper bits go in `scratch`.
    Access {
        op: Op,
        register: Field,
        memory: Memory<u8>,
        scratch: Option<Field>,
    },
    /// Defines a register that holds this number.
    Constant(i64),
    /// To where its one use points.
    JumpTo,
    Branch {
        op: Op,
        compared: [Field; 2],
        target: Label,
    },
    /// The sources are the address, the expected value and the new one.
    CompareExchange {
        ty: Type,
        sources: [Field; 3],
        old: Field,
        failed: Field,
    },
}

impl Instruction {
    /// What has no scratch register of its own may need `ra`, which must be saved first.
    pub fn needs_frame(&self) -> bool {
        let Self::Access { memory, scratch, .. } = self else { return false };
        match memory.base {
            Base::Register(_) => false,
            Base::Locals | Base::Outgoing => true,
            Base::Arguments => memory.offset < 0 || !is_small(memory.offset.into()),
            Base::Code | Base::Absolute | Base::Thread => scratch.is_none(),
        }
    }
}

/// Whether an instruction can hold `number` as its immediate or offset.
#[inline]
pub fn is_small(number: i64) -> bool {
    Immediate::I.encode(number).is_some()
}

impl Selector<'_> {
    #[inline]
    pub(super) fn word(&self) -> Type {
        self.abilities.word
    }

    #[inline]
    pub(super) fn word_bits(&self) -> i64 {
        load_store::width(self.word())
    }

    /// Whether it is the `I32` of RV64, which has instructions of its own.
    #[inline]
    pub(super) fn is_half(&self, ty: Type) -> bool {
        ty == Type::I32 && self.word() == Type::I64
    }

    #[inline]
    pub(super) fn extensions(&self) -> Extensions {
        self.options.target.riscv.extensions
    }

    /// Adds an instruction that writes a new register, of the class for `ty`.
    #[inline]
    pub(super) fn compute(&mut self, pattern: riscv::Instruction, ty: Type, sources: [Source; 2]) -> VReg {
        let [left, right] = sources.map(|source| self.field(source));
        let (result, field) = self.define(Role::Def, ty);
        self.push(Instruction::Plain { pattern, registers: [field, left, right] });
        result
    }

    /// An integer instruction on two registers.
    #[inline]
    pub(super) fn operate(&mut self, op: Op, left: impl Into<Source>, right: impl Into<Source>) -> VReg {
        self.compute(riscv::Instruction::bare(op), self.word(), [left.into(), right.into()])
    }

    /// An integer instruction on a register and an immediate.
    #[inline]
    pub(super) fn immediate(&mut self, op: Op, left: impl Into<Source>, right: i64) -> VReg {
        self.compute(riscv::Instruction::u(op, riscv::ZERO, right), self.word(), [left.into(), ZERO])
    }

    /// Adds an instruction that writes no virtual register.
    pub(super) fn emit(&mut self, pattern: riscv::Instruction, source: Source) {
        let registers = [Field::Fixed(pattern.registers[0]), self.field(source), UNUSED];
        self.push(Instruction::Plain { pattern, registers });
    }
}
