//! One instruction: puts its operands into its form's bits, and takes them out again.

use super::form::{Form, Slot};
use super::{Immediate, Shape, relocation};
use crate::diag::Loc;
use crate::isa::{Buffer, Field, Fixup, Value};

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub form: &'static Form,
    pub shape: Shape,
    /// The value of each of the form's slots that takes one.
    pub operands: [i64; Self::MOST_OPERANDS],
    /// An operand that is not yet a number, with its position.
    pub pending: Option<(usize, Value)>,
}

impl Instruction {
    pub const MOST_OPERANDS: usize = 5;

    /// Operands that are left out at the end are 0.
    #[inline]
    pub fn new<const COUNT: usize>(form: &'static Form, shape: Shape, given: [i64; COUNT]) -> Self {
        let mut operands = [0; Self::MOST_OPERANDS];
        operands[..COUNT].copy_from_slice(&given);
        Self { form, shape, operands, pending: None }
    }

    fn immediates(&self) -> impl Iterator<Item = Option<Immediate>> + use<> {
        let slots = self.form.slots.iter().filter(|slot| slot.has_operand());
        slots.map(|slot| if let Slot::Number(immediate) = *slot { Some(immediate) } else { None })
    }

    /// Gives `value` to the operand that a linker can fill.
    pub fn toward(self, value: Value) -> Self {
        let position = self.immediates().position(|it| it.is_some_and(relocation::is_fillable));
        Self { pending: Some((position.expect("the form takes a symbol"), value)), ..self }
    }

    /// The bits, or else the position of an operand that does not fit.
    #[inline]
    pub fn encode(&self) -> Result<u32, usize> {
        let form = self.form;
        let shape = self.shape;
        debug_assert!(form.family.shapes.contains(&shape), "'{}' has no {shape:?}", form.name);
        let mut bits = form.bits | (form.family.bits)(shape);
        let mut position = 0;
        let mut previous = 0;
        for &slot in form.slots {
            let operand = self.operands.get(position).copied().unwrap_or_default();
            bits ^= match (slot, self.pending) {
                (Slot::Register(at, view), _) => view.encode(operand, shape, previous).ok_or(position)? << at,
                (Slot::Number(_), Some((pending, _))) if pending == position => 0,
                (Slot::Number(immediate), _) => immediate.encode(operand, shape, previous).ok_or(position)?,
                (Slot::Twin(at), _) => (previous as u32 & 31) << at,
                (Slot::Only(passes), _) if !passes(bits) => return Err(0),
                _ => 0,
            };
            if slot.has_operand() {
                position += 1;
                previous = operand;
            }
        }
        Ok(bits | self.pending.map_or(0, |(_, value)| relocation::preset(value.modifier)))
    }

    pub fn pending_immediate(&self) -> Option<Immediate> {
        self.immediates().nth(self.pending?.0)?
    }

    /// Appends the instruction, if it fits.
    #[inline]
    pub fn write(&self, loc: Loc, out: &mut Buffer) -> Result<(), usize> {
        let bits = self.encode()?;
        if let (Some((_, value)), Some(immediate)) = (self.pending, self.pending_immediate()) {
            let field = Field::aarch64(immediate, self.shape);
            out.fixups.push(Fixup { offset: out.data.len(), field, value, loc });
        }
        out.data.extend(bits.to_le_bytes());
        Ok(())
    }

    /// The operands that `bits` have if they are of this form and shape.
    pub fn read(form: &'static Form, shape: Shape, bits: u32) -> Self {
        let mut instruction = Self::new(form, shape, []);
        let mut previous = 0;
        for (operand, slot) in instruction.operands.iter_mut().zip(form.slots.iter().filter(|it| it.has_operand())) {
            *operand = match *slot {
                Slot::Register(at, view) => view.decode(bits >> at, shape, previous),
                Slot::Number(immediate) => immediate.decode(bits, shape),
                _ => 0,
            };
            previous = *operand;
        }
        instruction
    }

    /// The instruction that `bits` are, under its usual name.
    pub fn decode(bits: u32) -> Option<Self> {
        let has = |fixed: u32| bits & fixed == fixed;
        super::forms().filter(|form| has(form.bits)).find_map(|form| {
            let shapes = form.family.shapes.iter().filter(|&&shape| has((form.family.bits)(shape)));
            shapes.map(|&shape| Self::read(form, shape, bits)).find(|guess| guess.encode() == Ok(bits))
        })
    }
}
