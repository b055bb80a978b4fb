//! RISC-V instructions in a function. `isa::riscv` shows how they are written.

use std::io::Write;

use super::Code;
use crate::asm::Sink;
use crate::asm::listing::Spelling;
use crate::asm::stream::GapKind;
use crate::diag::Loc;
use crate::isa::riscv::{self, Branch, Instruction, Op, RA, Reg, T1, ZERO};
use crate::isa::{Label, Modifier, Value};

impl Code {
    /// Compresses the instruction if it can.
    #[inline]
    pub fn riscv(&mut self, instruction: Instruction) {
        let extensions = self.target.riscv.extensions;
        debug_assert!(extensions.contains(instruction.op.form().needs), "{instruction:?} needs an extension");
        if self.sink == Sink::Text {
            self.text.push(b'\t');
            instruction.write_text(", ", &|value, _, out| Spelling(&self.names).write(value, out), &mut self.text);
            self.text.push(b'\n');
        } else if instruction.write(extensions, Loc::NONE, &mut self.stream.buffer).is_none() {
            panic!("cannot encode {instruction:?}");
        }
    }

    /// Takes up to eight instructions, and no other register.
    pub fn load_constant(&mut self, rd: Reg, number: i64) {
        riscv::load_constant(rd, number, self.target.riscv.extensions, &mut |instruction| self.riscv(instruction));
    }

    /// `value` has `PcrelHi` or its like. Gives the lower part, for an `addi`, load or store based on `rd`.
    pub fn auipc(&mut self, rd: Reg, value: Value) -> Value {
        let label = self.new_label();
        self.bind(label);
        self.riscv(Instruction::u(Op::Auipc, rd, value));
        Value::from(label).with(Modifier::PcrelLo)
    }

    /// Goes through the PLT if the linker finds that it must.
    pub fn call(&mut self, callee: Value) {
        self.transfer("call", RA, RA, callee);
    }

    /// Overwrites `t1`.
    pub fn tail_call(&mut self, callee: Value) {
        self.transfer("tail", ZERO, T1, callee);
    }

    fn transfer(&mut self, name: &str, link: Reg, scratch: Reg, callee: Value) {
        if self.sink == Sink::Object {
            riscv::call(link, scratch, callee, Loc::NONE, &mut self.stream.buffer);
            return self.stream.add_gap(GapKind::RelaxableCall, Loc::NONE);
        }
        let _ = write!(self.text, "\t{name}\t");
        Spelling(&self.names).write(&callee.with(Modifier::None), &mut self.text);
        self.text.push(b'\n');
    }

    /// `Jal` stands for `j`. Only one that is taken and goes further than 1 MiB needs `scratch`, and overwrites it.
    pub fn branch_if(&mut self, op: Op, left: Reg, right: Reg, target: Label, scratch: Option<Reg>) {
        let extensions = self.target.riscv.extensions;
        let branch = Branch { op, compared: [left, right], scratch, extensions };
        match self.sink {
            Sink::Object => self.stream.add_gap(GapKind::Branch(branch.into(), target.into()), Loc::NONE),
            Sink::Text => self.riscv(branch.instruction(target.into())),
        }
    }
}
