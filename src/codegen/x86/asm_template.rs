//! Fills the operands into the template of an `asm` statement (GCC manual, "Extended Asm").

use super::asm_select::Statement;
use super::emit::{Emitter, label};
use crate::codegen::mir;
use crate::diag::{self, Fault};
use crate::ir::InlineAsm;
use crate::isa::Value;
use crate::isa::x86::{Class, Mem, Operand, Reg, Size};

impl Emitter<'_> {
    pub(super) fn inline_asm(&mut self, index: u32, registers: &[mir::Operand]) -> Result<(), Fault> {
        let statement = &self.machine.statements[index as usize];
        let asm = &self.function.asms[statement.asm];
        let text = if asm.is_basic {
            asm.template.to_vec()
        } else {
            let expansion =
                Expansion { emitter: self, asm, statement, registers, rest: &asm.template, text: Vec::new() };
            expansion.run(index).map_err(|message| Fault::new(statement.loc, message))?
        };
        self.out.inline_asm(text, statement.loc);
        Ok(())
    }
}

struct Expansion<'a> {
    emitter: &'a Emitter<'a>,
    asm: &'a InlineAsm,
    statement: &'a Statement,
    registers: &'a [mir::Operand],
    rest: &'a [u8],
    text: Vec<u8>,
}

impl<'a> Expansion<'a> {
    fn run(mut self, index: u32) -> Result<Vec<u8>, String> {
        let mut has_dialects = false;
        while let Some(&byte) = self.rest.split_off_first() {
            match (byte, self.rest.first()) {
                // Of `{att|intel}`, only the first counts.
                (b'{', _) => has_dialects = true,
                (b'|', _) if has_dialects => _ = self.take_while(|byte| byte != b'}'),
                (b'}', _) if has_dialects => has_dialects = false,
                (b'%', Some(&escaped @ (b'%' | b'{' | b'|' | b'}' | b'=' | b';'))) => {
                    self.rest = &self.rest[1..];
                    match escaped {
                        b'=' => self.text.extend(format!("{}{index:06}", self.emitter.function.symbol.0 + 1).bytes()),
                        _ => self.text.push(escaped),
                    }
                }
                (b'%', _) => self.substitute()?,
                _ => self.text.push(byte),
            }
        }
        Ok(self.text)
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
        let (operands, labels) = (&self.statement.operands, &self.statement.labels);
        let number = self.operand_number()?;
        let operand = match operands.get(number) {
            Some(shown) => self.emitter.operand(shown.field, &shown.memory, shown.immediate, self.registers),
            None => labels.get(number - operands.len()).map(|&target| label(target).into()),
        };
        let operand = operand.ok_or("an operand number in 'asm' is out of range, or is that of a flag output")?;
        let invalid = || format!("the 'asm' modifier '{}' does not suit its operand", modifier.unwrap_or(b' ') as char);
        self.write(operand, modifier).ok_or_else(invalid)
    }

    /// Labels are numbered after the operands. In the source, each `+` output takes a hidden number before them.
    fn operand_number(&mut self) -> Result<usize, String> {
        let asm = self.asm;
        if let Some(rest) = self.rest.strip_prefix(b"[") {
            self.rest = rest;
            let name = self.take_while(|byte| byte != b']');
            self.rest.split_off_first().ok_or("an operand name in 'asm' lacks its ']'")?;
            let labels = asm.labels.iter().map(|(name, _)| Some(&**name));
            let mut names = asm.operands.iter().map(|operand| operand.name.as_deref()).chain(labels);
            return names
                .position(|own| own == Some(name))
                .ok_or_else(|| format!("undefined named operand '{}'", diag::text(name)));
        }
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        let number: usize =
            diag::text(digits).parse().map_err(|_| "'%' in 'asm' lacks an operand; write '%%' for a register")?;
        let Some(beyond) = number.checked_sub(asm.operands.len()) else { return Ok(number) };
        let updated: Vec<_> =
            (0..asm.operands.len()).filter(|&index| asm.operands[index].constraint.contains(&b'+')).collect();
        Ok(updated.get(beyond).copied().unwrap_or_else(|| number - updated.len()))
    }

    fn write(&mut self, operand: Operand, modifier: Option<u8>) -> Option<()> {
        let (out, word) = (&*self.emitter.out, self.emitter.word);
        let operand = match (modifier, operand) {
            (Some(b'c' | b'P' | b'p' | b'l' | b'a'), Operand::Imm(value)) => {
                out.write_value(value, &mut self.text);
                return Some(());
            }
            (Some(b'n'), Operand::Imm(value)) => {
                out.write_value(Value::from(value.constant()?.wrapping_neg()), &mut self.text);
                return Some(());
            }
            (Some(b'z'), Operand::Reg(reg)) => return suffix(reg.size()?).map(|letter| self.text.push(letter)),
            (Some(b'z'), Operand::Mem(mem)) => return suffix(mem.size?).map(|letter| self.text.push(letter)),
            (Some(b'V'), Operand::Reg(reg)) => {
                self.text.extend(reg.to_string().bytes());
                return Some(());
            }
            (Some(b'A'), _) => {
                self.text.push(b'*');
                operand
            }
            (Some(b'a'), Operand::Reg(reg)) => Mem::at(Reg::general(reg.number, word), 0).into(),
            (Some(b'H'), Operand::Mem(mem)) => Mem { displacement: mem.displacement.plus(8), ..mem }.into(),
            (None | Some(b'P' | b'p'), _) => operand,
            (Some(letter), Operand::Reg(reg)) => resized(reg, letter, word)?.into(),
            (Some(b'b' | b'h' | b'w' | b'k' | b'q' | b'x' | b't' | b'c' | b'a'), _) => operand,
            _ => return None,
        };
        out.write_operand(&operand, &mut self.text);
        Some(())
    }
}

fn suffix(size: Size) -> Option<u8> {
    b"bwlq".get((size as u32).ilog2() as usize).copied().filter(|_| size != Size::Tword)
}

/// The part of a register that a modifier asks for.
fn resized(reg: Reg, modifier: u8, word: Size) -> Option<Reg> {
    Some(match (modifier, reg.class) {
        (b't', Class::Xmm) => Reg::new(Class::Ymm, reg.number),
        (_, Class::Xmm | Class::Float) => reg,
        (b'b', _) => Reg::general(reg.number, Size::Byte),
        (b'h', _) if reg.number < 4 => Reg::new(Class::HighByte, reg.number + 4),
        (b'w', _) => Reg::general(reg.number, Size::Word),
        (b'k', _) => Reg::general(reg.number, Size::Dword),
        (b'q', _) => Reg::general(reg.number, word),
        _ => return None,
    })
}
