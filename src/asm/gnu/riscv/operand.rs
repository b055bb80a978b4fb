//! Reads operands into the slots of a form.

use crate::asm::gnu::cursor::Cursor;
use crate::asm::gnu::{Parsed, Parser};
use crate::isa::riscv::form::{Control, RegisterField, Slot};
use crate::isa::riscv::{F0, Immediate, Instruction, Reg, Role, csr, relocation, text};
use crate::isa::{Modifier, Value};

impl Parser<'_> {
    /// Completes `instruction` with the rest of the statement.
    pub(super) fn operands(
        &mut self,
        cursor: &mut Cursor,
        slots: &[Slot],
        mut instruction: Instruction,
    ) -> Parsed<Instruction> {
        let mut is_first = true;
        for &slot in slots {
            match slot {
                Slot::Tied => instruction[Role::Rs1] = instruction[Role::Rd],
                Slot::Implied(role, register) => instruction[role] = register,
                Slot::Control(Control::Ordering) => {}
                Slot::Control(Control::Rounding) if cursor.is_at_end() => {}
                _ => {
                    if !std::mem::take(&mut is_first) {
                        cursor.expect(b',')?;
                    }
                    self.operand(cursor, slot, &mut instruction)?;
                }
            }
        }
        cursor.expect_end().map(|()| instruction)
    }

    fn operand(&mut self, cursor: &mut Cursor, slot: Slot, instruction: &mut Instruction) -> Parsed {
        match slot {
            Slot::Register(field) => instruction[field.role] = register(cursor, field)?,
            Slot::Number(immediate) => instruction.value = self.immediate(cursor, immediate)?,
            Slot::Memory(offset, base) => {
                let mut inside = *cursor;
                if !(inside.eat(b'(') && Reg::find(inside.word()).is_some()) {
                    instruction.value = self.immediate(cursor, offset.unwrap_or(Immediate::Marker))?;
                }
                cursor.expect(b'(')?;
                instruction[base.role] = register(cursor, base)?;
                cursor.expect(b')')?;
            }
            Slot::Control(control) => instruction.control = Some(self.control(cursor, control)?),
            Slot::Tied | Slot::Implied(..) => {}
        }
        Ok(())
    }

    /// An address may have the name of a register, as a C function called `f1` does. A number may not.
    fn immediate(&mut self, cursor: &mut Cursor, immediate: Immediate) -> Parsed<Value> {
        if !immediate.is_relative() && Reg::find(cursor.clone().word()).is_some() {
            return Err(cursor.expected("a number"));
        }
        let value = self.expression(cursor)?;
        let Some(number) = value.constant() else { return Ok(value) };
        let number = relocation::apply(value.modifier, number)?;
        let width = self.extensions().width();
        // On RV32, a negative number may be written as its 32 bits.
        let number = u32::try_from(number).ok().filter(|_| width == 32).map_or(number, |bits| (bits as i32).into());
        let largest = match immediate {
            Immediate::Shift | Immediate::CShift => width - 1,
            _ => i64::MAX >> (64 - width),
        };
        match immediate {
            _ if !(!largest..=largest).contains(&number) => Err(format!("{number} is out of range for this operand")),
            Immediate::Call | Immediate::Any => Ok(number.into()),
            _ if immediate.is_relative() => Ok(self.as_address(number.into())),
            _ if immediate.encode(number).is_some() => Ok(number.into()),
            _ => Err(format!("{number} is out of range for this operand")),
        }
    }

    fn control(&mut self, cursor: &mut Cursor, control: Control) -> Parsed<u16> {
        match control {
            Control::Rounding => {
                let mode = (0..).zip(text::ROUNDING_MODES).find(|row| row.1 != "unknown" && cursor.eat_word(row.1));
                mode.map(|row| row.0).ok_or_else(|| cursor.expected("a rounding mode such as 'rtz'"))
            }
            Control::Fence => {
                let before = accesses(cursor)?;
                cursor.expect(b',')?;
                let after = accesses(cursor)?;
                Ok(before << 4 | after)
            }
            Control::Csr | Control::Ordering => {
                let mut after = *cursor;
                if let Some(number) = csr::find(after.word()) {
                    *cursor = after;
                    return Ok(number);
                }
                let start = *cursor;
                let number = self.bounded(cursor).ok().filter(|&number: &u16| number < 1 << 12);
                number.ok_or_else(|| start.expected("the name or number of a CSR"))
            }
        }
    }

    /// What follows the `%` of `%hi(symbol)`, up to the bracket.
    pub fn riscv_modifier(cursor: &mut Cursor) -> Parsed<Modifier> {
        let found = relocation::MODIFIERS.iter().find(|row| cursor.eat_word(row.0));
        found.map(|row| row.1).ok_or_else(|| cursor.expected("a relocation such as 'hi' or 'pcrel_lo'"))
    }
}

pub fn register(cursor: &mut Cursor, field: RegisterField) -> Parsed<Reg> {
    let mut after = *cursor;
    if let Some(register) = Reg::find(after.word()).filter(|&register| field.encode(register).is_some()) {
        *cursor = after;
        return Ok(register);
    }
    Err(cursor.expected(match (field.width, field.first.0 < F0.0) {
        (0, _) => field.first.name(),
        (3, true) => "one of s0, s1 and a0 to a5",
        (3, false) => "one of fs0, fs1 and fa0 to fa5",
        (5, false) => "a floating-point register",
        (5, true) => "an integer register",
        _ => "a register",
    }))
}

/// Some of the letters `iorw`, in that order.
fn accesses(cursor: &mut Cursor) -> Parsed<u16> {
    let mut after = *cursor;
    let mut rest = after.word();
    let mut set = 0;
    for letter in text::ACCESSES {
        set = set << 1 | u16::from(rest.first() == Some(letter));
        rest = rest.strip_prefix(&[*letter]).unwrap_or(rest);
    }
    if set == 0 || !rest.is_empty() {
        return Err(cursor.expected("some of the letters 'iorw'"));
    }
    *cursor = after;
    Ok(set)
}
