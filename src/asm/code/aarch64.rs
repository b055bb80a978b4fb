//! AArch64 instructions in a function. `isa::aarch64` shows how they are written.

use std::io::Write;

use super::Code;
use crate::asm::Sink;
use crate::asm::listing::Spelling;
use crate::asm::stream::GapKind;
use crate::diag::{self, Loc};
use crate::isa::aarch64::{Branch, Instruction, relocation};
use crate::isa::{Label, Value};

impl Code {
    #[inline]
    pub fn aarch64(&mut self, instruction: Instruction) {
        let outcome = match self.sink {
            Sink::Object => instruction.write(Loc::NONE, &mut self.stream.buffer),
            Sink::Text => instruction.encode().map(|bits| {
                let usual = instruction.pending.is_none().then(|| Instruction::decode(bits)).flatten();
                let text = usual.unwrap_or(instruction).text(&|value, _| self.spelled(value));
                let _ = writeln!(self.text, "\t{text}");
            }),
        };
        assert!(outcome.is_ok(), "cannot encode {instruction:?}");
    }

    fn spelled(&self, value: Value) -> String {
        let mut text = Vec::new();
        Spelling(&self.names).write(&value, &mut text);
        diag::text(&text).into()
    }

    /// `jump` is `b` or a conditional jump, without its target.
    pub fn aarch64_branch(&mut self, jump: Instruction, target: Label) {
        let jump = jump.toward(target.into());
        match Branch::new(&jump).filter(|_| self.sink == Sink::Object) {
            Some(branch) => self.stream.add_gap(GapKind::Branch(branch.into(), target.into()), Loc::NONE),
            None => self.aarch64(jump),
        }
    }

    /// Says that the next instruction calls through the TLS descriptor of `symbol`.
    pub fn mark_descriptor_call(&mut self, symbol: Value) {
        match self.sink {
            Sink::Object => relocation::mark_descriptor_call(symbol, Loc::NONE, &mut self.stream.buffer),
            Sink::Text => self.text.extend(format!("\t.tlsdesccall\t{}\n", self.spelled(symbol)).bytes()),
        }
    }
}
