//! Writes instructions in GNU syntax, for `-S` and the disassembler.

use std::fmt::Write;

use super::form::{Slot, View};
use super::immediate::Notation;
use super::names::Names;
use super::register::{Look, Name, Reg, V0};
use super::{Immediate, Instruction, Shift};
use crate::isa::Value;

impl Instruction {
    /// `spell` gives the text of a pending operand, and of the distance to a target.
    pub fn text(&self, spell: &dyn Fn(Value, Immediate) -> String) -> String {
        let mut out = [self.form.name, (self.form.family.suffix)(self.shape)].concat();
        let mut operands = self.operands.into_iter().enumerate();
        let mut separator = "\t";
        for &slot in self.form.slots {
            let (position, operand) = if slot.has_operand() { operands.next().unwrap_or_default() } else { (0, 0) };
            let pending = self.pending.filter(|pending| pending.0 == position);
            let text = match (slot, pending) {
                (Slot::Register(_, view), _) => registers(operand, view, view.look(self.shape)),
                (Slot::Number(immediate), Some((_, value))) => spell(value, immediate),
                (Slot::Number(immediate), _) if immediate.is_optional() && operand == 0 => continue,
                (Slot::Number(immediate), _) => number(operand, immediate, spell),
                (Slot::Word(text) | Slot::Close(text), _) => text.into(),
                (Slot::Twin(_) | Slot::Only(_), _) => continue,
            };
            let is_attached = match slot {
                Slot::Number(immediate) => immediate == Immediate::Suffix || immediate.notation() == Notation::Lane,
                _ => matches!(slot, Slot::Close(_)),
            };
            if !is_attached {
                out += std::mem::replace(&mut separator, ", ");
            }
            out += &text;
        }
        out
    }
}

fn registers(first: Reg, view: View, look: Look) -> String {
    let nth = |index: u8| Name(V0 + (first + Reg::from(index)) % 32, look);
    match view.listed() {
        None if view == View::Base => format!("[{}", Name(first, look)),
        None => Name(first, look).to_string(),
        Some(count @ 3..) if nth(count - 1).0 > first => format!("{{{}-{}}}", nth(0), nth(count - 1)),
        Some(count) => format!("{{{}}}", (0..count).map(|index| nth(index).to_string()).collect::<Vec<_>>().join(", ")),
    }
}

fn number(operand: i64, immediate: Immediate, spell: &dyn Fn(Value, Immediate) -> String) -> String {
    match immediate.notation() {
        Notation::Hex => format!("#{operand:#x}"),
        Notation::Decimal => format!("#{operand}"),
        Notation::Float if operand == 0 => "#0.0".into(),
        Notation::Float => {
            let text = format!("#{:.18e}", f64::from_bits(operand as u64));
            if text.contains("e-") { text.replace("e-", "e-0") } else { text.replace('e', "e+0") }
        }
        Notation::Target => spell(operand.into(), immediate),
        Notation::Named(names) => names.spell(operand),
        Notation::Lane => format!("[{operand}]"),
        Notation::Shift => {
            let mut text = Names::Shifts.spell(operand >> 8);
            if operand & 0xff != 0 || operand < Shift::Uxtb.by(0) {
                let _ = write!(text, " #{}", operand & 0x7f);
            }
            text
        }
    }
}
