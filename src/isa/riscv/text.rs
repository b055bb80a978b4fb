//! Writes instructions in GNU syntax, for `-S` and the disassembler.

use std::io::Write;

use super::alias::PREFERRED;
use super::form::{Control, Slot};
use super::{Immediate, Instruction, Rounding, csr};
use crate::isa::Value;

pub const ROUNDING_MODES: [&str; 8] = ["rne", "rtz", "rdn", "rup", "rmm", "unknown", "unknown", "dyn"];
pub const ORDERINGS: [&str; 4] = ["", ".rl", ".aq", ".aqrl"];
/// The members of a fence's sets, highest bit first.
pub const ACCESSES: &[u8; 4] = b"iorw";

/// Writes an immediate.
pub type Spell<'a> = &'a dyn Fn(&Value, Immediate, &mut Vec<u8>);

impl Instruction {
    /// Writes it under its usual name.
    pub fn write_text(&self, comma: &str, spell: Spell, out: &mut Vec<u8>) {
        match PREFERRED.iter().find(|alias| alias.pattern.op == self.op && alias.matches(self)) {
            Some(alias) => self.write_as(alias.name, alias.slots, comma, spell, out),
            None => self.write_as(self.op.form().name, self.op.form().slots, comma, spell, out),
        }
    }

    pub fn write_as(&self, name: &str, slots: &[Slot], comma: &str, spell: Spell, out: &mut Vec<u8>) {
        out.extend(name.bytes());
        let mut separator = "\t";
        for &slot in slots {
            let control = if let Slot::Control(kind) = slot { self.control.unwrap_or(kind.field().default) } else { 0 };
            match slot {
                Slot::Tied | Slot::Implied(..) => continue,
                Slot::Control(Control::Rounding) if control == Rounding::Dynamic as u16 => continue,
                Slot::Control(Control::Ordering) => {}
                _ => out.extend(std::mem::replace(&mut separator, comma).bytes()),
            }
            match slot {
                Slot::Register(field) => out.extend(self[field.role].name().bytes()),
                Slot::Number(immediate) => spell(&self.value, immediate, out),
                Slot::Memory(offset, base) => {
                    if let Some(immediate) = offset {
                        spell(&self.value, immediate, out);
                    }
                    _ = write!(out, "({})", self[base.role].name());
                }
                Slot::Control(Control::Ordering) => out.extend(ORDERINGS[usize::from(control)].bytes()),
                Slot::Control(Control::Rounding) => out.extend(ROUNDING_MODES[usize::from(control)].bytes()),
                Slot::Control(Control::Fence) => _ = write!(out, "{}{comma}{}", set(control >> 4), set(control & 15)),
                _ => out.extend(csr::name(control).bytes()),
            }
        }
    }
}

fn set(bits: u16) -> String {
    let letters = ACCESSES.iter().zip([8, 4, 2, 1]).filter(|(_, bit)| bits & bit != 0);
    if bits == 0 { "unknown".into() } else { letters.map(|(&letter, _)| char::from(letter)).collect() }
}
