//! Remembers what the encoder made, because compiled code repeats a few thousand shapes of instruction.
//!
//! Two instructions have the same shape if they differ only in values that are encoded alike. They then share all
//! their bytes up to the displacement and the immediate, and finding those takes one look-up.

use hashbrown::HashMap;

use super::{Instruction, Mismatch, Mode, Op, Operand, Reg};
use crate::diag::Loc;
use crate::isa::{Buffer, Field, Modifier, Value};

/// The longest run of bytes before a displacement that is remembered.
const LONGEST_HEAD: usize = 8;

/// No other prefix comes before it in an instruction that has a shape.
const EVEX_PREFIX: u8 = 0x62;

#[derive(Clone, Copy)]
struct Template {
    head: [u8; LONGEST_HEAD],
    head_size: u8,
    displacement: Hole,
    immediate: Hole,
}

#[derive(Clone, Copy)]
enum Hole {
    Number { size: u8 },
    Fixup(Field),
}

/// Serves one mode, and instructions with no prefixes of their own.
pub struct Memo {
    mode: Mode,
    templates: HashMap<u128, Template>,
}

impl Memo {
    pub fn new(mode: Mode) -> Self {
        Self { mode, templates: HashMap::new() }
    }

    /// Writes what [`Instruction::encode`] would, given that every number is in range.
    #[inline]
    pub fn encode(&mut self, op: Op, operands: &[Operand], out: &mut Buffer) -> Result<(), Mismatch> {
        let Some(shape) = Shape::of(op, operands) else { return self.learn(None, op, operands, out) };
        let Some(template) = self.templates.get(&shape.key) else { return self.learn(Some(shape), op, operands, out) };
        out.integer(i64::from_le_bytes(template.head), template.head_size.into());
        template.displacement.fill(shape.displacement, out);
        template.immediate.fill(shape.immediate, out);
        Ok(())
    }

    #[cold]
    fn learn(&mut self, shape: Option<Shape>, op: Op, operands: &[Operand], out: &mut Buffer) -> Result<(), Mismatch> {
        let instruction = Instruction::new(self.mode, op, operands);
        let start = out.data.len();
        instruction.encode(out)?;
        let Some(shape) = shape else { return Ok(()) };
        // Under EVEX, the size of a displacement depends on what it is a multiple of.
        if out.data[start] == EVEX_PREFIX {
            return Ok(());
        }
        let (displacement, tail) = instruction.value_sizes()?;
        let tail_start = out.data.len() - usize::from(tail);
        let head = &out.data[start..tail_start - usize::from(displacement)];
        let hole = |offset, size| {
            let fixup = out.fixups.iter().rev().take(2).find(|fixup| size > 0 && fixup.offset == offset);
            fixup.map_or(Hole::Number { size }, |fixup| Hole::Fixup(fixup.field))
        };
        // Without an immediate, a tail is part of the opcode or names a register.
        if head.len() <= LONGEST_HEAD && (tail == 0 || shape.immediate.is_some()) {
            let displacement = hole(start + head.len(), displacement);
            let immediate = hole(tail_start, tail);
            let mut template =
                Template { head: [0; LONGEST_HEAD], head_size: head.len() as u8, displacement, immediate };
            template.head[..head.len()].copy_from_slice(head);
            self.templates.insert(shape.key, template);
        }
        Ok(())
    }
}

impl Hole {
    #[inline(always)]
    fn fill(self, value: Option<&Value>, out: &mut Buffer) {
        match (self, value) {
            (Self::Number { size }, Some(value)) => out.integer(value.addend, size.into()),
            (Self::Fixup(field), Some(value)) => out.hole(field, *value, Loc::NONE),
            (_, None) => {}
        }
    }
}

struct Shape<'a> {
    /// The operation, and then 32 bits for each operand.
    key: u128,
    displacement: Option<&'a Value>,
    immediate: Option<&'a Value>,
}

impl<'a> Shape<'a> {
    /// Gives `None` for the rare instructions that are not worth a key.
    #[inline(always)]
    fn of(op: Op, operands: &'a [Operand]) -> Option<Self> {
        if operands.len() > 3 {
            return None;
        }
        let mut shape = Self { key: op as u128 + 1, displacement: None, immediate: None };
        for operand in operands {
            let bytes = match operand {
                Operand::Reg(reg) => [1, register(Some(*reg)), 0, 0],
                Operand::Imm(value) if shape.immediate.replace(value).is_none() => [2, kind(value)?, 0, 0],
                Operand::Mem(mem)
                    if mem.segment.is_none() && shape.displacement.replace(&mem.displacement).is_none() =>
                {
                    let sizes = mem.size.map_or(0, |size| size as u8) << 2 | 3;
                    [sizes, kind(&mem.displacement)? << 4 | mem.scale, register(mem.base), register(mem.index)]
                }
                _ => return None,
            };
            shape.key = shape.key << 32 | u128::from(u32::from_le_bytes(bytes));
        }
        Some(shape)
    }
}

#[inline(always)]
fn register(reg: Option<Reg>) -> u8 {
    reg.map_or(u8::MAX, |reg| (reg.class as u8) << 4 | reg.number)
}

/// Numbers the sets of values within which every instruction keeps its form.
#[inline(always)]
fn kind(value: &Value) -> Option<u8> {
    Some(match (value.constant(), value.modifier) {
        (Some(0), _) => 0,
        (Some(1), _) => 1,
        (Some(-0x80..0x80), _) => 2,
        (Some(0x80..0x100), _) => 3,
        (Some(-0x8000..0x8000), _) => 4,
        // As a word, such a number may be a small negative one.
        (Some(-0x10000..0x10000), _) => return None,
        (Some(number), _) => i32::try_from(number).ok().map(|_| 5)?,
        (None, Modifier::Got) => 6,
        (None, Modifier::GotPcRel) => 7,
        (None, _) => 8,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::UnitSymbol;
    use crate::isa::x86::{Mem, Size};

    #[test]
    fn remembered_instructions_equal_fresh_ones() {
        let mut rng = fastrand::Rng::with_seed(1);
        for mode in [Mode::Bits32, Mode::Bits64] {
            let mut memo = Memo::new(mode);
            for _ in 0..30_000 {
                let op = rng.choice([Op::Mov, Op::Add, Op::Shl, Op::Imul, Op::Test, Op::Call, Op::Push]).unwrap();
                let size = rng.choice([Size::Byte, Size::Word, Size::Dword, Size::Qword]).unwrap();
                let operands: Vec<_> = (0..rng.usize(1..=3)).map(|_| operand(&mut rng, mode, size)).collect();
                let mut fresh = Buffer::default();
                let mut remembered = Buffer::default();
                if Instruction::new(mode, op, &operands).encode(&mut fresh).is_ok() {
                    memo.encode(op, &operands, &mut remembered).unwrap();
                    let show = |buffer: Buffer| format!("{:x?} {:?}", buffer.data, buffer.fixups);
                    assert_eq!(show(remembered), show(fresh), "{op:?} {operands:?}");
                }
            }
        }
    }

    fn operand(rng: &mut fastrand::Rng, mode: Mode, size: Size) -> Operand {
        let modifier = rng.choice([Modifier::None, Modifier::Plt, Modifier::Got, Modifier::GotPcRel]).unwrap();
        let value = match rng.u8(..5) {
            0 => Value::from(UnitSymbol(rng.u32(..9))).with(modifier),
            _ => (rng.choice([0, 0x80, -0x80, 0x100, 0x8000, 0xff80, -0x10000, 1 << 31]).unwrap() + rng.i64(-2..3))
                .into(),
        };
        let number = rng.choice([0, 4, 5, 9]).unwrap();
        match rng.u8(..6) {
            0 | 1 => Reg::general(number, size).into(),
            2 | 3 => value.into(),
            4 => Mem::at(Reg::general(number, mode.word()), value).sized(size).into(),
            _ => Mem::absolute(value).sized(size).into(),
        }
    }
}
