//! The operands of the V extension's instructions.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use hashbrown::HashMap;

use super::operand::register;
use crate::asm::gnu::cursor::Cursor;
use crate::asm::gnu::{Parsed, Parser};
use crate::isa::riscv::form::field;
use crate::isa::riscv::vector::{FORMS, Form, Operand, TYPE_PARTS, UNMASKED};
use crate::isa::riscv::{F0, Reg, Role, ZERO};
use crate::target::riscv::Extensions;

pub static BY_NAME: LazyLock<HashMap<&[u8], &Form>> =
    LazyLock::new(|| FORMS.iter().map(|form| (form.name.as_bytes(), form)).collect());

impl Parser<'_> {
    pub(super) fn vector_instruction(&mut self, cursor: &mut Cursor, form: &Form) -> Parsed {
        self.prepare_for(Extensions::ZVE32X)?;
        let mut bits = form.bits;
        let mut value = 0;
        for (position, &operand) in form.operands.iter().enumerate() {
            match operand {
                Operand::Twin(_) => {}
                Operand::Mask if cursor.is_at_end() => value = UNMASKED >> operand.shift(),
                _ => {
                    if position > 0 {
                        cursor.expect(b',')?;
                    }
                    value = self.vector_operand(cursor, operand)?;
                }
            }
            bits |= value << operand.shift();
        }
        cursor.expect_end()?;
        self.assembler.buffer().integer(bits.into(), 4);
        Ok(())
    }

    fn vector_operand(&mut self, cursor: &mut Cursor, operand: Operand) -> Parsed<u32> {
        match operand {
            Operand::Vector(_) => vector_register(cursor),
            Operand::Integer(_) => scalar_register(cursor, ZERO),
            Operand::Float(_) => scalar_register(cursor, F0),
            Operand::Signed => Ok(self.number_in(cursor, -16..=15)? & 31),
            Operand::Unsigned => self.number_in(cursor, 0..=31),
            Operand::Successor => Ok(self.number_in(cursor, -15..=16)?.wrapping_sub(1) & 31),
            Operand::Address => {
                cursor.eat(b'0');
                cursor.expect(b'(')?;
                let base = scalar_register(cursor, ZERO)?;
                cursor.expect(b')').map(|()| base)
            }
            Operand::Type(width) => match named_type(cursor) {
                Some(bits) => Ok(bits),
                None => self.number_in(cursor, 0..=(1 << width) - 1),
            },
            Operand::Mask => cursor.eat_word("v0.t").then_some(0).ok_or_else(|| cursor.expected("'v0.t'")),
            Operand::Carry | Operand::Twin(_) => {
                cursor.eat_word("v0").then_some(0).ok_or_else(|| cursor.expected("'v0'"))
            }
        }
    }

    fn number_in(&mut self, cursor: &mut Cursor, range: RangeInclusive<i64>) -> Parsed<u32> {
        let number: i64 = self.bounded(cursor)?;
        if range.contains(&number) {
            Ok(number as u32)
        } else {
            Err(format!("{number} is out of range for this operand"))
        }
    }
}

fn scalar_register(cursor: &mut Cursor, first: Reg) -> Parsed<u32> {
    Ok((register(cursor, field(Role::Rd, first, 5, 0))?.0 - first.0).into())
}

fn vector_register(cursor: &mut Cursor) -> Parsed<u32> {
    let start = *cursor;
    let digits = cursor.word().strip_prefix(b"v").and_then(|digits| str::from_utf8(digits).ok());
    let number = digits.and_then(|digits| digits.parse().ok()).filter(|&number| number < 32);
    number.ok_or_else(|| start.expected("a vector register"))
}

/// `e32, m2, ta, ma`, of which any part may be left out.
fn named_type(cursor: &mut Cursor) -> Option<u32> {
    let mut bits = None;
    for part in &TYPE_PARTS {
        let mut after = *cursor;
        if bits.is_some() && !after.eat(b',') {
            break;
        }
        if let Some(value) = part.names.iter().position(|name| !name.is_empty() && after.eat_word(name)) {
            bits = Some(bits.unwrap_or(0) | (value as u32) << part.shift);
            *cursor = after;
        }
    }
    bits
}

#[cfg(test)]
mod tests;
