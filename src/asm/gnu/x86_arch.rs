//! x86's `.arch`, which chooses the processor whose instructions are allowed.

use super::cursor::Cursor;
use super::{Parsed, Parser};
use crate::diag;
use crate::isa::x86::Cpu;

#[derive(Default)]
pub struct State {
    /// `nojumps`: before the 386, a conditional jump that does not reach is an error, and is not made of two.
    pub keeps_jumps_short: bool,
    pushed: Vec<Pushed>,
}

/// What `.arch push` saves.
struct Pushed {
    cpu: Cpu,
    keeps_jumps_short: bool,
}

impl Parser<'_> {
    /// `.arch PROCESSOR [, jumps | nojumps]`, `.arch .EXTENSION`, `.arch .noEXTENSION`, or `default`, `push` or `pop`
    pub(super) fn x86_architecture(&mut self, cursor: &mut Cursor) -> Parsed {
        let name = diag::text(cursor.take_while(|byte| byte != b',').trim_ascii());
        let state = &mut self.state.x86;
        let cpu = &mut self.assembler.cpu;
        match (&*name, name.strip_prefix('.')) {
            ("push", _) => state.pushed.push(Pushed { cpu: *cpu, keeps_jumps_short: state.keeps_jumps_short }),
            ("pop", _) => {
                let pushed = state.pushed.pop().ok_or("there is no '.arch push' to undo")?;
                *cpu = pushed.cpu;
                state.keeps_jumps_short = pushed.keeps_jumps_short;
            }
            ("default", _) => *cpu = Cpu::ANY,
            (_, Some(change)) => *cpu = cpu.changed(change).ok_or_else(|| format!("unknown extension '{change}'"))?,
            (name, None) => {
                *cpu = Cpu::of_gnu_processor(name).ok_or_else(|| format!("unknown processor '{name}'"))?;
                state.keeps_jumps_short = false;
            }
        }
        if cursor.eat(b',') {
            state.keeps_jumps_short = cursor.eat_word("nojumps");
            if !state.keeps_jumps_short && !cursor.eat_word("jumps") {
                return Err(cursor.expected("'jumps' or 'nojumps'"));
            }
        }
        Ok(())
    }
}
