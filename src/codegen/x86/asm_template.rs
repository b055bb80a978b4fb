//! Writes the operands of an `asm` statement (GCC manual, "x86 Operand Modifiers").

use super::Emitter;
use super::asm_select::FIRST_MASK;
use super::instruction::{register_size, size_of};
use super::registers::physical;
use crate::codegen::inline_asm::{Shown, Spelling};
use crate::codegen::mir;
use crate::isa::x86::{Class, Mem, Operand, Reg, Size, Syntax};

impl Spelling for Emitter<'_> {
    const HAS_DIALECTS: bool = true;
    const SET_NUMBER: &'static str = "movl $#, %0";
    const JUMP: &'static str = "jmp";

    fn vector_prefix(&self) -> Option<&'static str> {
        Some(if self.machine.uses_vex { "v" } else { "" })
    }

    fn spell(
        &self,
        operand: Shown,
        modifier: Option<u8>,
        syntax: Syntax,
        registers: &[mir::Operand],
        text: &mut Vec<u8>,
    ) -> Option<()> {
        let out = &*self.out;
        let word = self.layout.word;
        let operand: Operand = match operand {
            Shown::Register(position, ty) => physical(registers[usize::from(position)].reg, register_size(ty)).into(),
            Shown::Dedicated(reg, ty) => physical(reg, size_of(ty).min(word)).into(),
            Shown::Memory(memory, ty) => self.memory(&memory, registers).sized(size_of(ty)).into(),
            Shown::Constant(value) => value.into(),
            Shown::Special(number @ FIRST_MASK..) => Reg::new(Class::Mask, number - FIRST_MASK).into(),
            Shown::Special(number) => Reg::st(number).into(),
        };
        let operand = match (modifier, operand) {
            (Some(b'P' | b'p'), Operand::Imm(value)) => {
                out.write_value(value, text);
                return Some(());
            }
            (Some(b'z'), _) if syntax == Syntax::Intel => return Some(()),
            (Some(b'A'), _) if syntax == Syntax::Intel => operand,
            (Some(b'z'), Operand::Reg(reg)) => return suffix(reg.size()?).map(|letter| text.push(letter)),
            (Some(b'z'), Operand::Mem(mem)) => return suffix(mem.size?).map(|letter| text.push(letter)),
            (Some(b'V'), Operand::Reg(reg)) => {
                text.extend(reg.to_string().bytes());
                return Some(());
            }
            // The VEX form of an instruction names its destination again, as a source.
            (Some(b'd'), Operand::Reg(_)) if self.machine.uses_vex => {
                out.write_operand(&operand, syntax, text);
                text.extend(b", ");
                operand
            }
            (Some(b'd'), _) => operand,
            (Some(b'A'), _) => {
                text.push(b'*');
                operand
            }
            (Some(b'a'), Operand::Reg(reg)) => Mem::at(Reg::general(reg.number, word), 0).into(),
            (Some(b'a'), Operand::Imm(value)) if word == Size::Qword && value.constant().is_none() => {
                Mem::rip(value).into()
            }
            (Some(b'a'), Operand::Imm(value)) => Mem::absolute(value).into(),
            (Some(b'P'), Operand::Mem(mem)) if mem.base == Some(Reg::RIP) => Mem { base: None, ..mem }.into(),
            (Some(b'H'), Operand::Mem(mem)) => Mem { displacement: mem.displacement.plus(8), ..mem }.into(),
            (None | Some(b'P' | b'p'), _) => operand,
            (Some(letter), Operand::Reg(reg)) => resized(reg, letter, word)?.into(),
            (Some(letter), Operand::Mem(mem)) if let Some(size) = size_named(letter, word) => mem.sized(size).into(),
            (Some(b'b' | b'h' | b'w' | b'k' | b'q' | b'x' | b't' | b'g' | b'c' | b'a'), _) => operand,
            _ => return None,
        };
        out.write_operand(&operand, syntax, text);
        Some(())
    }
}

fn suffix(size: Size) -> Option<u8> {
    b"bwlq".get((size as u32).ilog2() as usize).copied().filter(|_| size != Size::Tword)
}

/// The size that a modifier gives to memory, which Intel's syntax shows.
fn size_named(modifier: u8, word: Size) -> Option<Size> {
    Some(match modifier {
        b'b' => Size::Byte,
        b'w' => Size::Word,
        b'k' => Size::Dword,
        b'q' => word,
        b'x' => Size::Xmmword,
        b't' => Size::Ymmword,
        b'g' => Size::Zmmword,
        _ => return None,
    })
}

/// The part of a register that a modifier asks for.
fn resized(reg: Reg, modifier: u8, word: Size) -> Option<Reg> {
    Some(match (modifier, reg.class) {
        (b'x', _) if reg.is_vector() => Reg::xmm(reg.number),
        (b't', _) if reg.is_vector() => Reg::new(Class::Ymm, reg.number),
        (b'g', _) if reg.is_vector() => Reg::new(Class::Zmm, reg.number),
        (_, Class::Xmm | Class::Ymm | Class::Zmm | Class::Mask | Class::Float) => reg,
        (b'b', _) => Reg::general(reg.number, Size::Byte),
        (b'h', _) if reg.number < 4 => Reg::new(Class::HighByte, reg.number + 4),
        (b'w', _) => Reg::general(reg.number, Size::Word),
        (b'k', _) => Reg::general(reg.number, Size::Dword),
        (b'q', _) => Reg::general(reg.number, word),
        _ => return None,
    })
}
