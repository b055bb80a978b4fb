//! Other spellings of single instructions (RISC-V Assembly Programmer's Manual, "Pseudoinstructions").

use super::form::Slot;
use super::form::slots::*;
use super::instruction::Role::{Rd, Rs1, Rs2};
use super::{Instruction, Op, RA};
use crate::isa::Value;

pub struct Alias {
    pub name: &'static str,
    /// What is written, in order.
    pub slots: &'static [Slot],
    /// Has what is not written.
    pub pattern: Instruction,
    /// `rs2` is `rs1`.
    pub repeats_source: bool,
}

const fn alias(name: &'static str, op: Op, slots: &'static [Slot]) -> Alias {
    Alias { name, slots, pattern: Instruction::bare(op), repeats_source: false }
}

impl Alias {
    const fn number(mut self, number: i64) -> Self {
        self.pattern.value = Value::number(number);
        self
    }

    const fn control(mut self, control: u16) -> Self {
        self.pattern.control = Some(control);
        self
    }

    const fn register(mut self, role: super::instruction::Role) -> Self {
        self.pattern.registers[role as usize] = RA;
        self
    }

    const fn twice(mut self) -> Self {
        self.repeats_source = true;
        self
    }

    /// Whether reading this spelling of `instruction` would give it back.
    pub fn matches(&self, instruction: &Instruction) -> bool {
        let mut read = self.pattern;
        for &slot in self.slots {
            match slot {
                Slot::Register(field) => read[field.role] = instruction[field.role],
                Slot::Memory(_, base) => {
                    read[base.role] = instruction[base.role];
                    read.value = instruction.value;
                }
                Slot::Number(_) => read.value = instruction.value,
                _ => read.control = instruction.control,
            }
        }
        if self.repeats_source {
            read[Rs2] = read[Rs1];
        }
        read == *instruction
    }
}

// The numbers of CSRs.
const FLAGS: u16 = 1;
const ROUNDING: u16 = 2;
const STATUS: u16 = 3;

/// Both read and written. The first that matches is written.
pub const PREFERRED: &[Alias] = &[
    alias("nop", Op::Addi, &[]),
    alias("li", Op::Addi, &[RD, IMM]),
    alias("mv", Op::Addi, &[RD, RS1]),
    alias("not", Op::Xori, &[RD, RS1]).number(-1),
    alias("neg", Op::Sub, &[RD, RS2]),
    alias("negw", Op::Subw, &[RD, RS2]),
    alias("sext.w", Op::Addiw, &[RD, RS1]),
    alias("zext.b", Op::Andi, &[RD, RS1]).number(255),
    alias("seqz", Op::Sltiu, &[RD, RS1]).number(1),
    alias("snez", Op::Sltu, &[RD, RS2]),
    alias("sltz", Op::Slt, &[RD, RS1]),
    alias("sgtz", Op::Slt, &[RD, RS2]),
    alias("beqz", Op::Beq, &[RS1, NEAR]),
    alias("bnez", Op::Bne, &[RS1, NEAR]),
    alias("blez", Op::Bge, &[RS2, NEAR]),
    alias("bgez", Op::Bge, &[RS1, NEAR]),
    alias("bltz", Op::Blt, &[RS1, NEAR]),
    alias("bgtz", Op::Blt, &[RS2, NEAR]),
    alias("j", Op::Jal, &[FAR]),
    alias("jal", Op::Jal, &[FAR]).register(Rd),
    alias("ret", Op::Jalr, &[]).register(Rs1),
    alias("jr", Op::Jalr, &[RS1]),
    alias("jr", Op::Jalr, &[LOAD]),
    alias("jalr", Op::Jalr, &[RS1]).register(Rd),
    alias("jalr", Op::Jalr, &[LOAD]).register(Rd),
    alias("jalr", Op::Jalr, &[RD, RS1]),
    alias("fence", Op::Fence, &[]).control(0xff),
    alias("sfence.vma", Op::SfenceVma, &[]),
    alias("sfence.vma", Op::SfenceVma, &[RS1]),
    alias("hfence.vvma", Op::HfenceVvma, &[]),
    alias("hfence.vvma", Op::HfenceVvma, &[RS1]),
    alias("hfence.gvma", Op::HfenceGvma, &[]),
    alias("hfence.gvma", Op::HfenceGvma, &[RS1]),
    alias("fmv.s", Op::FsgnjS, &[FD, FS1]).twice(),
    alias("fneg.s", Op::FsgnjnS, &[FD, FS1]).twice(),
    alias("fabs.s", Op::FsgnjxS, &[FD, FS1]).twice(),
    alias("fmv.d", Op::FsgnjD, &[FD, FS1]).twice(),
    alias("fneg.d", Op::FsgnjnD, &[FD, FS1]).twice(),
    alias("fabs.d", Op::FsgnjxD, &[FD, FS1]).twice(),
    alias("rdcycle", Op::Csrrs, &[RD]).control(0xc00),
    alias("rdtime", Op::Csrrs, &[RD]).control(0xc01),
    alias("rdinstret", Op::Csrrs, &[RD]).control(0xc02),
    alias("rdcycleh", Op::Csrrs, &[RD]).control(0xc80),
    alias("rdtimeh", Op::Csrrs, &[RD]).control(0xc81),
    alias("rdinstreth", Op::Csrrs, &[RD]).control(0xc82),
    alias("frflags", Op::Csrrs, &[RD]).control(FLAGS),
    alias("frrm", Op::Csrrs, &[RD]).control(ROUNDING),
    alias("frcsr", Op::Csrrs, &[RD]).control(STATUS),
    alias("fsflags", Op::Csrrw, &[RS1]).control(FLAGS),
    alias("fsflags", Op::Csrrw, &[RD, RS1]).control(FLAGS),
    alias("fsrm", Op::Csrrw, &[RS1]).control(ROUNDING),
    alias("fsrm", Op::Csrrw, &[RD, RS1]).control(ROUNDING),
    alias("fscsr", Op::Csrrw, &[RS1]).control(STATUS),
    alias("fscsr", Op::Csrrw, &[RD, RS1]).control(STATUS),
    alias("fsflagsi", Op::Csrrwi, &[RD, UIMM]).control(FLAGS),
    alias("fsrmi", Op::Csrrwi, &[RD, UIMM]).control(ROUNDING),
    alias("csrr", Op::Csrrs, &[RD, CSR]),
    alias("csrw", Op::Csrrw, &[CSR, RS1]),
    alias("csrs", Op::Csrrs, &[CSR, RS1]),
    alias("csrc", Op::Csrrc, &[CSR, RS1]),
    alias("csrwi", Op::Csrrwi, &[CSR, UIMM]),
    alias("csrsi", Op::Csrrsi, &[CSR, UIMM]),
    alias("csrci", Op::Csrrci, &[CSR, UIMM]),
];

/// Only read.
pub const ACCEPTED: &[Alias] = &[
    alias("ror", Op::Rori, &[RD, RS1, SHIFT]),
    alias("bclr", Op::Bclri, &[RD, RS1, SHIFT]),
    alias("bext", Op::Bexti, &[RD, RS1, SHIFT]),
    alias("binv", Op::Binvi, &[RD, RS1, SHIFT]),
    alias("bset", Op::Bseti, &[RD, RS1, SHIFT]),
    alias("rorw", Op::Roriw, &[RD, RS1, WORD_SHIFT]),
    alias("move", Op::Addi, &[RD, RS1]),
    alias("bgt", Op::Blt, &[RS2, RS1, NEAR]),
    alias("ble", Op::Bge, &[RS2, RS1, NEAR]),
    alias("bgtu", Op::Bltu, &[RS2, RS1, NEAR]),
    alias("bleu", Op::Bgeu, &[RS2, RS1, NEAR]),
    alias("sgt", Op::Slt, &[RD, RS2, RS1]),
    alias("sgtu", Op::Sltu, &[RD, RS2, RS1]),
    alias("fgt.s", Op::FltS, &[RD, FS2, FS1]),
    alias("fge.s", Op::FleS, &[RD, FS2, FS1]),
    alias("fgt.d", Op::FltD, &[RD, FS2, FS1]),
    alias("fge.d", Op::FleD, &[RD, FS2, FS1]),
    alias("jr", Op::Jalr, &[RS1, IMM]),
    alias("jalr", Op::Jalr, &[RS1, IMM]).register(Rd),
    alias("jalr", Op::Jalr, &[RD, RS1, IMM]),
    alias("add", Op::Addi, &[RD, RS1, IMM]),
    alias("addw", Op::Addiw, &[RD, RS1, IMM]),
    alias("and", Op::Andi, &[RD, RS1, IMM]),
    alias("or", Op::Ori, &[RD, RS1, IMM]),
    alias("xor", Op::Xori, &[RD, RS1, IMM]),
    alias("slt", Op::Slti, &[RD, RS1, IMM]),
    alias("sltu", Op::Sltiu, &[RD, RS1, IMM]),
    alias("sll", Op::Slli, &[RD, RS1, SHIFT]),
    alias("srl", Op::Srli, &[RD, RS1, SHIFT]),
    alias("sra", Op::Srai, &[RD, RS1, SHIFT]),
    alias("sllw", Op::Slliw, &[RD, RS1, WORD_SHIFT]),
    alias("srlw", Op::Srliw, &[RD, RS1, WORD_SHIFT]),
    alias("sraw", Op::Sraiw, &[RD, RS1, WORD_SHIFT]),
    alias("csrrw", Op::Csrrwi, &[RD, CSR, UIMM]),
    alias("csrrs", Op::Csrrsi, &[RD, CSR, UIMM]),
    alias("csrrc", Op::Csrrci, &[RD, CSR, UIMM]),
    alias("csrw", Op::Csrrwi, &[CSR, UIMM]),
    alias("csrs", Op::Csrrsi, &[CSR, UIMM]),
    alias("csrc", Op::Csrrci, &[CSR, UIMM]),
    alias("fsflagsi", Op::Csrrwi, &[UIMM]).control(FLAGS),
    alias("fsrmi", Op::Csrrwi, &[UIMM]).control(ROUNDING),
    alias("frsr", Op::Csrrs, &[RD]).control(STATUS),
    alias("fssr", Op::Csrrw, &[RS1]).control(STATUS),
    alias("fssr", Op::Csrrw, &[RD, RS1]).control(STATUS),
    alias("fmv.x.s", Op::FmvXW, &[RD, FS1]),
    alias("fmv.s.x", Op::FmvWX, &[FD, RS1]),
    alias("scall", Op::Ecall, &[]),
    alias("sbreak", Op::Ebreak, &[]),
];
