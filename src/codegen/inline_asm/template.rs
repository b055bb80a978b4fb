//! Fills the operands into the template of a statement.

use super::{Shown, Statement};
use crate::asm::Value;
use crate::codegen::emit::{Emitter, label};
use crate::codegen::mir::Operand;
use crate::codegen::select::Machine;
use crate::diag::{self, Fault};
use crate::ir::InlineAsm;
use crate::isa::x86::Syntax;

/// How a target's emitter writes operands.
pub trait Spelling {
    /// Whether braces enclose a choice of syntaxes.
    const HAS_DIALECTS: bool;
    /// A template that puts the number `#` in the operand `%0`, and leaves the flags alone.
    const SET_NUMBER: &'static str;
    /// The mnemonic of an unconditional jump.
    const JUMP: &'static str;
    /// That which copies its second register to its first, on a target with a link register.
    const COPY: &'static str = "mov";

    /// What `%v` before a mnemonic stands for, if the target has that.
    fn vector_prefix(&self) -> Option<&'static str> {
        None
    }

    /// `None` if the `modifier` does not suit the operand.
    fn spell(
        &self,
        operand: Shown,
        modifier: Option<u8>,
        syntax: Syntax,
        registers: &[Operand],
        text: &mut Vec<u8>,
    ) -> Option<()>;
}

impl<M: Machine> Emitter<'_, M>
where
    for<'e> Emitter<'e, M>: Spelling,
{
    pub fn inline_asm(&mut self, index: u32, registers: &[Operand]) -> Result<(), Fault> {
        let statement = &self.tables.statements[index as usize];
        let asm = &self.function.asms[statement.asm];
        let text = if asm.is_basic {
            asm.template.to_vec()
        } else {
            let number = format!("{}{index:06}", self.function.symbol.0 + 1);
            let mut expansion =
                Expansion { emitter: self, asm, statement, registers, number, rest: &asm.template, text: Vec::new() };
            for detour in statement.detours.iter().filter(|detour| detour.is_input) {
                expansion.copy(detour.wanted, detour.allocated);
            }
            expansion.run().map_err(|message| Fault::new(statement.loc, message))?;
            for detour in statement.detours.iter().filter(|detour| detour.is_output) {
                expansion.copy(detour.allocated, detour.wanted);
            }
            expansion.join_exits();
            expansion.text
        };
        self.out.inline_asm_in(syntax_of(asm), text, statement.loc);
        Ok(())
    }
}

fn syntax_of(asm: &InlineAsm) -> Syntax {
    if asm.is_intel { Syntax::Intel } else { Syntax::Att }
}

struct Expansion<'a, 'e, M: Machine> {
    emitter: &'a Emitter<'e, M>,
    asm: &'a InlineAsm,
    statement: &'a Statement,
    registers: &'a [Operand],
    /// What `%=` stands for.
    number: String,
    rest: &'a [u8],
    text: Vec<u8>,
}

impl<'a, M: Machine> Expansion<'a, '_, M>
where
    for<'e> Emitter<'e, M>: Spelling,
{
    fn run(&mut self) -> Result<(), String> {
        let mut has_dialects = false;
        while let Some(&byte) = self.rest.split_off_first() {
            match (byte, self.rest.first()) {
                // Of `{att|intel}`, only one counts.
                (b'{', _) if Emitter::<M>::HAS_DIALECTS => {
                    has_dialects = true;
                    if self.asm.is_intel {
                        self.take_while(|byte| byte != b'|' && byte != b'}');
                        self.rest = self.rest.strip_prefix(b"|").unwrap_or(self.rest);
                    }
                }
                (b'|', _) if has_dialects => _ = self.take_while(|byte| byte != b'}'),
                (b'}', _) if has_dialects => has_dialects = false,
                (b'%', Some(&escaped @ (b'%' | b'{' | b'|' | b'}' | b'=' | b';'))) => {
                    self.rest = &self.rest[1..];
                    match escaped {
                        b'=' => self.text.extend(self.number.bytes()),
                        _ => self.text.push(escaped),
                    }
                }
                (b'%', Some(b'v')) if let Some(prefix) = self.emitter.vector_prefix() => {
                    self.rest = &self.rest[1..];
                    self.text.extend(prefix.bytes());
                }
                (b'%', _) => self.substitute()?,
                _ => self.text.push(byte),
            }
        }
        Ok(())
    }

    fn copy(&mut self, to: Shown, from: Shown) {
        self.text.extend(format!("\n\t{} ", Emitter::<M>::COPY).bytes());
        self.write(to, None);
        self.text.extend(b", ");
        self.write(from, None);
        self.text.extend(b"\n\t");
    }

    /// The label of an exit, counted from 1. Exit 0 is where they all meet again.
    fn exit_label(&self, exit: usize) -> String {
        format!(".Lexit{}_{exit}", self.number)
    }

    /// Adds, for the end of the template and for each exit, the code that gives its number to the last operand.
    fn join_exits(&mut self) {
        let Some(&Some(output)) = self.statement.operands.last().filter(|_| !self.asm.exits.is_empty()) else { return };
        let mut register = Vec::new();
        self.emitter.spell(output, None, Syntax::Att, self.registers, &mut register);
        let set = Emitter::<M>::SET_NUMBER.replace("%0", &diag::text(&register));
        let end = self.exit_label(0);
        if self.asm.is_intel {
            self.text.extend(b"\n\t.att_syntax");
        }
        for exit in 0..=self.asm.exits.len() {
            let start = if exit == 0 {
                String::new()
            } else {
                format!("{} {end}\n{}: ", Emitter::<M>::JUMP, self.exit_label(exit))
            };
            self.text.extend(format!("\n\t{start}{}", set.replace('#', &exit.to_string())).bytes());
        }
        self.text.extend(format!("\n{end}:").bytes());
        if self.asm.is_intel {
            self.text.extend(b"\n\t.intel_syntax noprefix");
        }
    }

    /// How many operands the source has.
    fn operand_count(&self) -> usize {
        self.asm.operands.len() - usize::from(!self.asm.exits.is_empty())
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.iter().take_while(|&&byte| wanted(byte)).count());
        taken
    }

    /// `% letter? (number | [name])`
    fn substitute(&mut self) -> Result<(), String> {
        let modifier = self.rest.first().copied().filter(u8::is_ascii_alphabetic);
        self.rest = &self.rest[usize::from(modifier.is_some())..];
        let operands = &self.statement.operands[..self.operand_count()];
        let labels = &self.statement.labels;
        let number = self.operand_number()?;
        if let Some(exit) = number.checked_sub(operands.len()).filter(|&exit| exit < self.asm.exits.len()) {
            self.text.extend(self.exit_label(exit + 1).bytes());
            return Ok(());
        }
        let label_at = |index: usize| labels.get(index).map(|&target| Shown::Constant(label(target).into()));
        let operand = operands.get(number).copied().unwrap_or_else(|| label_at(number - operands.len()));
        let operand = operand.ok_or("an operand number in 'asm' is out of range, or is that of a flag output")?;
        let invalid = || format!("the 'asm' modifier '{}' does not suit its operand", modifier.unwrap_or(b' ') as char);
        self.write(operand, modifier).ok_or_else(invalid)
    }

    /// Labels are numbered after the operands. In the source, each `+` output takes a hidden number before them.
    fn operand_number(&mut self) -> Result<usize, String> {
        let asm = self.asm;
        let operands = &asm.operands[..self.operand_count()];
        if let Some(rest) = self.rest.strip_prefix(b"[") {
            self.rest = rest;
            let name = self.take_while(|byte| byte != b']');
            self.rest.split_off_first().ok_or("an operand name in 'asm' lacks its ']'")?;
            let labels = asm.labels.iter().map(|(name, _)| name).chain(&asm.exits).map(|name| Some(&**name));
            let mut names = operands.iter().map(|operand| operand.name.as_deref()).chain(labels);
            return names
                .position(|own| own == Some(name))
                .ok_or_else(|| format!("undefined named operand '{}'", diag::text(name)));
        }
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        let number: usize =
            diag::text(digits).parse().map_err(|_| "'%' in 'asm' lacks an operand; write '%%' for a register")?;
        let Some(beyond) = number.checked_sub(operands.len()) else { return Ok(number) };
        let updated: Vec<_> = (0..operands.len()).filter(|&index| operands[index].constraint.contains(&b'+')).collect();
        Ok(updated.get(beyond).copied().unwrap_or_else(|| number - updated.len()))
    }

    fn write(&mut self, operand: Shown, modifier: Option<u8>) -> Option<()> {
        let bare = match (modifier, operand) {
            (Some(b'c' | b'l'), Shown::Constant(value)) => value,
            (Some(b'a'), Shown::Constant(value)) if !Emitter::<M>::HAS_DIALECTS => value,
            (Some(b'n'), Shown::Constant(value)) => Value::from(value.constant()?.wrapping_neg()),
            _ => return self.emitter.spell(operand, modifier, syntax_of(self.asm), self.registers, &mut self.text),
        };
        self.emitter.out.write_value(bare, &mut self.text);
        Some(())
    }
}
