//! Pseudo-instructions that are more than another name for one instruction.

use super::{Meaning, Spelling};
use crate::asm::gnu::{Parsed, Parser};
use crate::asm::stream::GapKind;
use crate::diag;
use crate::isa::riscv::Role::{Rd, Rs1};
use crate::isa::riscv::form::Slot;
use crate::isa::riscv::form::slots::*;
use crate::isa::riscv::table::FORMS;
use crate::isa::riscv::{self, Immediate, Instruction, Op, RA, Reg, T1, ZERO};
use crate::isa::{Field, Modifier, Value};
use crate::target::riscv::Extensions;

type Expand = fn(&mut Parser, Instruction) -> Parsed;

const SYMBOL: Slot = Slot::Number(Immediate::Call);

const SEQUENCES: &[(&str, &[Slot], Expand)] = &[
    ("li", &[RD, Slot::Number(Immediate::Any)], |p, it| p.load_constant(it[Rd], it.value)),
    ("lla", &[RD, SYMBOL], |p, it| p.load_address(it, Op::Addi, Modifier::PcrelHi)),
    ("lga", &[RD, SYMBOL], |p, it| p.load_address(it, p.word_load(), Modifier::GotPcrelHi)),
    ("la", &[RD, SYMBOL], |p, it| match p.state.riscv.current.is_pic {
        true => p.load_address(it, p.word_load(), Modifier::GotPcrelHi),
        false => p.load_address(it, Op::Addi, Modifier::PcrelHi),
    }),
    ("la.tls.ie", &[RD, SYMBOL], |p, it| p.load_address(it, p.word_load(), Modifier::TlsIePcrelHi)),
    ("la.tls.gd", &[RD, SYMBOL], |p, it| p.load_address(it, Op::Addi, Modifier::TlsGdPcrelHi)),
    ("call", &[SYMBOL], |p, it| p.transfer(RA, RA, it.value)),
    ("call", &[RD, SYMBOL], |p, it| p.transfer(it[Rd], T1, it.value)),
    ("tail", &[SYMBOL], |p, it| p.transfer(ZERO, T1, it.value)),
    ("jump", &[SYMBOL, RS1], |p, it| p.transfer(ZERO, it[Rs1], it.value)),
    ("sext.b", &[RD, RS1], |p, it| p.extend(it, Op::SextB, Op::Srai, 8)),
    ("sext.h", &[RD, RS1], |p, it| p.extend(it, Op::SextH, Op::Srai, 16)),
    ("zext.h", &[RD, RS1], |p, it| p.extend(it, Op::ZextH.for_base(p.extensions()), Op::Srli, 16)),
    ("zext.w", &[RD, RS1], |p, it| {
        p.prepare_for(Extensions::RV64).and_then(|()| p.extend(it, Op::AddUw, Op::Srli, 32))
    }),
    ("add", &[RD, RS1, RS2, Slot::Number(Immediate::Marker)], |p, it| p.add_thread_pointer(it)),
];

/// For the slots of a load or store: those with a symbol and a scratch register, and those of old TinyCC.
const ACCESSES: &[(&[Slot], &[Slot], &[Slot])] = &[
    (&[RD, LOAD], &[RD, SYMBOL], &[RD, RS1, IMM]),
    (&[FD, LOAD], &[FD, SYMBOL, RS1], &[FD, RS1, IMM]),
    (&[RS2, STORE], &[RS2, SYMBOL, RS1], &[RS1, RS2, IMM]),
    (&[FS2, STORE], &[FS2, SYMBOL, RS1], &[RS1, FS2, IMM]),
];

pub fn spellings() -> impl Iterator<Item = (&'static str, Spelling)> {
    let spelling =
        |op, slots, expand| Spelling { pattern: Instruction::bare(op), slots, meaning: Meaning::Other(expand) };
    let accesses = FORMS.iter().filter(|form| form.op != Op::Jalr).filter_map(move |form| {
        let &(_, symbolic, old) = ACCESSES.iter().find(|row| row.0 == form.slots)?;
        let access: Expand = |parser, instruction| parser.access(instruction);
        let old_access: Expand = |parser, instruction| parser.old_access(instruction);
        Some([(form.name, spelling(form.op, symbolic, access)), (form.name, spelling(form.op, old, old_access))])
    });
    SEQUENCES
        .iter()
        .map(move |&(name, slots, expand)| (name, spelling(Op::Add, slots, expand)))
        .chain(accesses.flatten())
}

impl Parser<'_> {
    fn load_constant(&mut self, rd: Reg, value: Value) -> Parsed {
        let number = value.constant().ok_or("needs a number")?;
        let mut outcome = Ok(());
        riscv::load_constant(rd, number, self.extensions(), &mut |step| {
            outcome = self.single(step).and(outcome.clone())
        });
        outcome
    }

    fn word_load(&self) -> Op {
        Op::Ld.for_base(self.extensions())
    }

    fn load_address(&mut self, written: Instruction, op: Op, modifier: Modifier) -> Parsed {
        match written.value.constant() {
            Some(_) => self.load_constant(written[Rd], written.value),
            None => self.pair(Instruction::i(op, written[Rd], written[Rd], written.value), modifier),
        }
    }

    /// `auipc`, into the base of `user`, and then `user`.
    fn pair(&mut self, user: Instruction, modifier: Modifier) -> Parsed {
        if user.value.modifier != Modifier::None {
            return Err("needs a plain symbol".into());
        }
        let here = self.assembler.here();
        self.single(Instruction::u(Op::Auipc, user[Rs1], user.value.with(modifier)))?;
        self.single(Instruction { value: here.with(Modifier::PcrelLo), ..user })
    }

    /// A load or store at a symbol. A load of an integer is its own scratch register.
    fn access(&mut self, mut access: Instruction) -> Parsed {
        if access.value.constant().is_some() || access.value.modifier != Modifier::None {
            return Err("an offset needs a base register, as in '8(sp)'".into());
        }
        if access.op.form().slots[0] == RD {
            access[Rs1] = access[Rd];
        }
        self.pair(access, Modifier::PcrelHi)
    }

    fn old_access(&mut self, access: Instruction) -> Parsed {
        if self.state.riscv.current.takes_tcc_syntax {
            return self.single(access);
        }
        let mut usual = Vec::new();
        let offset = access.value.constant().map_or("OFFSET".into(), |number| number.to_string());
        access.write_text(", ", &|_, _, out| out.extend(offset.bytes()), &mut usual);
        let usual = diag::text(&usual).replace('\t', " ");
        Err(format!("this is old TinyCC's syntax; write '{usual}', or pass '-mtcc-syntax'"))
    }

    fn transfer(&mut self, link: Reg, scratch: Reg, target: Value) -> Parsed {
        let target = self.as_address(target);
        riscv::call(link, scratch, target, self.loc, self.assembler.buffer());
        if self.state.relaxes() {
            self.assembler.stream().add_gap(GapKind::RelaxableCall, self.loc);
        }
        Ok(())
    }

    /// Takes two shifts, unless an extension has the instruction `direct`.
    fn extend(&mut self, written: Instruction, direct: Op, shift_right: Op, bits: i64) -> Parsed {
        if self.extensions().contains(direct.form().needs) {
            return self.single(Instruction::unary(direct, written[Rd], written[Rs1]));
        }
        let spare = self.extensions().width() - bits;
        self.single(Instruction::i(Op::Slli, written[Rd], written[Rs1], spare))?;
        self.single(Instruction::i(shift_right, written[Rd], written[Rd], spare))
    }

    fn add_thread_pointer(&mut self, add: Instruction) -> Parsed {
        if add.value.modifier != Modifier::TprelAdd {
            return Err("a fourth operand must be '%tprel_add(symbol)'".into());
        }
        let loc = self.loc;
        self.assembler.buffer().hole(Field::riscv(Immediate::Marker, 0), add.value, loc);
        self.exactly(Op::Add.form(), Instruction { value: 0.into(), ..add })
    }
}
