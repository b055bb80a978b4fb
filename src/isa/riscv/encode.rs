//! Puts an instruction's fields into a form, and takes them out again.

use super::form::{ControlField, Form, RegisterField, Slot};
use super::instruction::Role::{Rd, Rs1, Rs2};
use super::table::{COMPRESSED, FORMS};
use super::{Immediate, Instruction, Op, Reg, SP, ZERO};
use crate::diag::Loc;
use crate::isa::{Buffer, Field, Fixup};
use crate::target::riscv::Extensions;

impl RegisterField {
    #[inline]
    pub fn encode(self, register: Reg) -> Option<u32> {
        let index = u32::from(register.0.wrapping_sub(self.first.0));
        (index >> self.width == 0).then(|| index << self.shift)
    }

    fn decode(self, bits: u32) -> Reg {
        Reg(self.first.0 + (bits >> self.shift & !(!0 << self.width)) as u8)
    }
}

impl Form {
    /// The bits, if the fields fit. An immediate that is not yet a number stays zero.
    #[inline]
    pub fn encode(&self, instruction: &Instruction) -> Option<u32> {
        // What no slot takes must be zero.
        let mut bits = self.bits;
        let mut rest = *instruction;
        let number = |immediate: Immediate| instruction.value.constant().map_or(Some(0), |it| immediate.encode(it));
        for &slot in self.slots {
            bits |= match slot {
                Slot::Register(field) | Slot::Memory(None, field) => {
                    field.encode(std::mem::take(&mut rest[field.role]))?
                }
                Slot::Memory(Some(immediate), base) => {
                    rest.value = 0.into();
                    number(immediate)? | base.encode(std::mem::take(&mut rest[base.role]))?
                }
                Slot::Number(immediate) => {
                    rest.value = 0.into();
                    number(immediate)?
                }
                Slot::Control(control) => {
                    let ControlField { shift, default: usual, .. } = control.field();
                    u32::from(instruction.control.unwrap_or(usual)) << shift
                }
                Slot::Tied => (std::mem::take(&mut rest[Rs1]) == instruction[Rd]).then_some(0)?,
                Slot::Implied(role, register) => (std::mem::take(&mut rest[role]) == register).then_some(0)?,
            };
        }
        let is_whole = rest.registers == [ZERO; 4] && rest.value.constant() == Some(0);
        (is_whole && !self.reserves(instruction)).then_some(bits)
    }

    /// Whether these registers would give the bits of another compressed form, or of none.
    #[inline]
    fn reserves(&self, instruction: &Instruction) -> bool {
        self.size() == 2
            && match (self.op, self.bits & 3) {
                (Op::Addiw, _) | (Op::Lw | Op::Ld, 2) => instruction[Rd] == ZERO,
                (Op::Lui, _) => instruction[Rd] == SP,
                (Op::Add, _) => instruction[Rs2] == ZERO,
                (Op::Jalr, _) | (Op::Addi, 2) => instruction[Rs1] == ZERO,
                _ => false,
            }
    }

    /// Appends the instruction, if it fits.
    #[inline]
    pub fn write(&self, instruction: &Instruction, loc: Loc, out: &mut Buffer) -> Option<()> {
        let bits = self.encode(instruction)?;
        if instruction.value.constant().is_none() {
            let field = Field::riscv(self.immediate()?, self.size());
            out.fixups.push(Fixup { offset: out.data.len(), field, value: instruction.value, loc });
        }
        out.integer(bits.into(), self.size().into());
        Some(())
    }

    fn decode(&self, bits: u32) -> Option<Instruction> {
        let mut instruction = Instruction::bare(self.op);
        for &slot in self.slots {
            match slot {
                Slot::Register(field) | Slot::Memory(None, field) => instruction[field.role] = field.decode(bits),
                Slot::Memory(Some(immediate), base) => {
                    instruction.value = immediate.gather(bits).into();
                    instruction[base.role] = base.decode(bits);
                }
                Slot::Number(immediate) => instruction.value = immediate.gather(bits).into(),
                Slot::Control(control) => {
                    let ControlField { shift, width, .. } = control.field();
                    instruction.control = Some((bits >> shift & !(!0 << width)) as u16);
                }
                Slot::Tied => instruction[Rs1] = instruction[Rd],
                Slot::Implied(role, register) => instruction[role] = register,
            }
        }
        (self.encode(&instruction) == Some(bits)).then_some(instruction)
    }
}

impl Instruction {
    /// Appends the shortest form that `extensions` have, if the fields fit any.
    #[inline]
    pub fn write(&self, extensions: Extensions, loc: Loc, out: &mut Buffer) -> Option<()> {
        match self.compress(extensions) {
            Some(bits) => out.integer(bits.into(), 2),
            None => self.op.form().write(self, loc, out)?,
        }
        Some(())
    }

    #[inline]
    pub fn compress(&self, extensions: Extensions) -> Option<u32> {
        let forms = self.op.compressed_forms();
        if !extensions.contains(forms.first()?.needs) {
            return None;
        }
        let number = self.value.constant()?;
        let fit = |instruction: &Self| {
            forms.iter().filter(|form| !instruction.is_hint(form, number)).find_map(|form| form.encode(instruction))
        };
        let commutes = matches!(self.op, Op::Add | Op::Addw | Op::And | Op::Or | Op::Xor) && self[Rs2] == self[Rd];
        fit(self).or_else(|| fit(&commutes.then(|| Self::r(self.op, self[Rd], self[Rs2], self[Rs1]))?))
    }

    /// Whether a compressed form would be one of those that do nothing, which are set aside for other uses.
    #[inline]
    fn is_hint(&self, form: &Form, number: i64) -> bool {
        match self.op {
            Op::Addi if form.slots.is_empty() => false,
            Op::Addi | Op::Slli | Op::Srli | Op::Srai if number == 0 && form.slots.contains(&Slot::Tied) => true,
            Op::Addi | Op::Slli | Op::Lui | Op::Add => self[Rd] == ZERO,
            _ => false,
        }
    }

    /// How many bytes an instruction has, by its first one, if that is at most 8.
    pub fn size_of(first: u8) -> Option<usize> {
        [2, 2, 4, 4, 4, 6, 8].get(first.trailing_ones() as usize).copied()
    }

    /// The instruction that `bits` are, and its form, on a processor as wide as `base`.
    pub fn decode(bits: u32, base: Extensions) -> Option<(Self, &'static Form)> {
        let forms = if bits & 3 == 3 { FORMS } else { COMPRESSED };
        let may_fit = |form: &&Form| bits & form.bits == form.bits && base.suits(form.needs);
        forms.iter().filter(may_fit).find_map(|form| Some((form.decode(bits)?, form)))
    }
}
