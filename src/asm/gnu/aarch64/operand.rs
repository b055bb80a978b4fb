//! Reads operands into the slots of a form.

use crate::asm::gnu::Parser;
use crate::asm::gnu::cursor::Cursor;
use crate::isa::aarch64::form::{Slot, View};
use crate::isa::aarch64::immediate::Notation;
use crate::isa::aarch64::names::Names;
use crate::isa::aarch64::register::{Look, Name};
use crate::isa::aarch64::{Immediate, Instruction, Part, Reg, Shape, Shift, relocation};
use crate::isa::{Modifier, Value};

/// Most attempts fail only because the form is another one, and so have no message.
type Attempt<T> = Result<T, Option<String>>;

fn require(holds: bool) -> Attempt<()> {
    if holds { Ok(()) } else { Err(None) }
}

impl Parser<'_> {
    /// Completes `instruction` with the rest of the statement. A failure leaves `cursor` at the operand to blame.
    pub(super) fn aarch64_operands(
        &mut self,
        cursor: &mut Cursor,
        mut instruction: Instruction,
    ) -> Attempt<Instruction> {
        let mut position = 0;
        let mut is_first = true;
        for &slot in instruction.form.slots {
            let is_written = match slot {
                Slot::Number(Immediate::Suffix) | Slot::Twin(_) | Slot::Only(_) => false,
                Slot::Number(immediate) if immediate.is_optional() => cursor.eat(b','),
                Slot::Number(immediate) if immediate.notation() == Notation::Lane => true,
                Slot::Close(_) => true,
                _ => require(std::mem::take(&mut is_first) || cursor.eat(b',')).map(|()| true)?,
            };
            if is_written {
                let start = *cursor;
                self.read_slot(cursor, slot, position, &mut instruction).inspect_err(|_| *cursor = start)?;
            }
            position += usize::from(slot.has_operand());
        }
        require(cursor.is_at_end()).map(|()| instruction)
    }

    fn read_slot(
        &mut self,
        cursor: &mut Cursor,
        slot: Slot,
        position: usize,
        instruction: &mut Instruction,
    ) -> Attempt<()> {
        let shape = instruction.shape;
        let previous = instruction.operands[position.saturating_sub(1)];
        instruction.operands[position] = match slot {
            Slot::Register(_, view) => {
                let reg = self.registers(cursor, view, view.look(shape)).ok_or(None)?;
                view.encode(reg, shape, previous).and(Some(reg)).ok_or(None)?
            }
            Slot::Number(immediate) => {
                let value = self.aarch64_immediate(cursor, immediate, shape)?;
                let Some(number) = value.constant().filter(|_| value.modifier == Modifier::None) else {
                    return require(
                        !immediate.is_dependent() && instruction.pending.replace((position, value)).is_none(),
                    );
                };
                let complaint =
                    || (immediate.notation() == Notation::Target).then(|| "the target is out of reach".into());
                immediate.encode(number, shape, previous).and(Some(number)).ok_or_else(complaint)?
            }
            Slot::Word(word) => return require(cursor.eat_word(word)),
            Slot::Close(marks) => return require(marks.bytes().all(|mark| cursor.eat(mark))),
            Slot::Twin(_) | Slot::Only(_) => return Ok(()),
        };
        Ok(())
    }

    /// By its own name or one from `.req`, which may have lanes after it.
    pub(super) fn aarch64_register(&self, cursor: &mut Cursor) -> Option<Name> {
        let word = cursor.lower_case_word();
        Name::find(&word).or_else(|| {
            let (stem, lanes) = word.split_at(word.iter().take_while(|&&byte| byte != b'.').count());
            Name::find(&[self.state.aarch64.register_names.get(stem)?.to_string().as_bytes(), lanes].concat())
        })
    }

    /// One register, a base, or the first of `{v0.4s, v1.4s}` or `{v0.4s-v1.4s}`.
    fn registers(&self, cursor: &mut Cursor, view: View, look: Look) -> Option<Reg> {
        let one = |cursor: &mut Cursor| {
            let Name(reg, written) = self.aarch64_register(cursor)?;
            let is_lane = matches!((written, look), (Look::Vector(size, _), Look::Vector(wanted, 0)) if size == wanted);
            (written == look || is_lane).then_some(reg)
        };
        let Some(count) = view.listed() else {
            return (view != View::Base || cursor.eat(b'[')).then(|| one(cursor))?;
        };
        let first = cursor.eat(b'{').then(|| one(cursor))??;
        let mut last = if cursor.eat(b'-') { one(cursor)? } else { first };
        while cursor.eat(b',') {
            last = one(cursor).filter(|next| (next - last) & 31 == 1 && *next != first)?;
        }
        (cursor.eat(b'}') && ((last - first) & 31) + 1 == count.into()).then_some(first)
    }

    fn aarch64_immediate(&mut self, cursor: &mut Cursor, immediate: Immediate, shape: Shape) -> Attempt<Value> {
        let mut after = *cursor;
        Ok(Value::from(match immediate.notation() {
            Notation::Named(names) => match names.find(after.word()) {
                Some(number) => {
                    *cursor = after;
                    number
                }
                None => require(names.takes_numbers()).and_then(|()| self.known_number(cursor))?,
            },
            Notation::Shift => {
                let kind = Names::Shifts.find(cursor.word()).ok_or(None)? << 8;
                match cursor.peek() {
                    0 | b']' => require(kind >= Shift::Uxtb.by(0)).map(|()| kind)?,
                    _ => match self.known_number(cursor)? {
                        0 => kind | Shift::WRITTEN,
                        amount => require((0..64).contains(&amount)).map(|()| kind | amount)?,
                    },
                }
            }
            Notation::Lane => {
                require(cursor.eat(b'['))?;
                let index = self.known_number(cursor)?;
                require(cursor.eat(b']')).map(|()| index)?
            }
            Notation::Float => {
                cursor.eat(b'#');
                let text = str::from_utf8(cursor.take_rest()).ok();
                text.and_then(|text| text.parse::<f64>().ok()).ok_or(None)?.to_bits() as i64
            }
            Notation::Target if immediate == Immediate::Literal && cursor.eat(b'=') => {
                let value = self.expression(cursor)?;
                require(shape.size <= 3)?;
                return Ok(self.literal(value, 1 << shape.size));
            }
            Notation::Hex | Notation::Decimal | Notation::Target => return self.relocatable(cursor, immediate, shape),
        }))
    }

    fn known_number(&mut self, cursor: &mut Cursor) -> Attempt<i64> {
        require(self.aarch64_register(&mut cursor.clone()).is_none())?;
        cursor.eat(b'#');
        Ok(self.number(cursor)?)
    }

    /// `#? (:PART:)? EXPRESSION`. A target may have the name of a register, as a C function called `d1` does.
    fn relocatable(&mut self, cursor: &mut Cursor, immediate: Immediate, shape: Shape) -> Attempt<Value> {
        let is_register = self.aarch64_register(&mut cursor.clone()).is_some();
        require(!matches!(cursor.peek(), b'[' | b'{') && (!is_register || immediate.notation() == Notation::Target))?;
        cursor.eat(b'#');
        if !cursor.eat(b':') {
            let value = self.expression(cursor)?;
            return require(value.modifier == Modifier::None).map(|()| value);
        }
        let found = Part::NAMES.iter().find(|row| cursor.eat_word(row.0));
        let part = found.ok_or_else(|| cursor.expected("a relocation such as 'lo12'"))?.1;
        require(cursor.eat(b':') && relocation::of_part(immediate, shape, part).is_some())?;
        Ok(self.expression(cursor)?.with(part.into()))
    }
}
