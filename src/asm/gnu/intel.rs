//! Operands after `.intel_syntax`.

use super::cursor::Cursor;
use super::expression::{Context, TERM};
use super::x86::read_decorations;
use super::{Parsed, Parser};
use crate::asm::symbol::{Operator, fixed_distance};
use crate::isa::x86::{Decorations, Mem, Operand, Operands, RSP, Size};

/// What may come before `PTR`. `FWORD` marks a far pointer.
const SIZES: &[(&str, Option<Size>)] = &[
    ("byte", Some(Size::Byte)),
    ("word", Some(Size::Word)),
    ("dword", Some(Size::Dword)),
    ("qword", Some(Size::Qword)),
    ("mmword", Some(Size::Qword)),
    ("tbyte", Some(Size::Tword)),
    ("oword", Some(Size::Xmmword)),
    ("xmmword", Some(Size::Xmmword)),
    ("ymmword", Some(Size::Ymmword)),
    ("zmmword", Some(Size::Zmmword)),
    ("near", None),
    ("far", None),
    ("fword", None),
];

/// What the operands say about a call or jump.
#[derive(Default)]
pub struct Marks {
    /// An operand was in brackets, or had a size.
    pub is_indirect: bool,
    pub is_far: bool,
    /// As in `push word ptr 1`.
    pub immediate_size: Option<Size>,
}

/// One operand, while its terms are gathered.
struct Terms {
    mem: Mem,
    context: Context,
    has_brackets: bool,
    has_offset: bool,
    /// `BCST` stood for `PTR`.
    broadcasts: bool,
    is_far: bool,
}

impl Parser<'_> {
    pub(super) fn intel_operands(
        &mut self,
        cursor: &mut Cursor,
        decorations: &mut Decorations,
    ) -> Parsed<(Operands, Marks)> {
        let mut operands = Operands::new();
        let mut marks = Marks::default();
        cursor.list(|cursor| {
            let mut after = *cursor;
            if let (Some(register), 0 | b',' | b'{') = (self.register(&mut after), after.peek()) {
                *cursor = after;
                operands.push(register.into());
                return read_decorations(cursor, decorations);
            }
            if cursor.peek() == b'{' {
                return read_decorations(cursor, decorations);
            }
            let context = Context::default();
            let mut terms = Terms {
                mem: Mem::absolute(0),
                context,
                has_brackets: false,
                has_offset: false,
                broadcasts: false,
                is_far: false,
            };
            self.terms(cursor, &mut terms)?;
            let mem = Mem { displacement: terms.context.apply(terms.mem.displacement), ..terms.mem };
            let is_number = !self.is_address(&mem) && !terms.has_brackets && mem.segment.is_none();
            marks.is_indirect |= terms.has_brackets || mem.size.is_some();
            marks.is_far |= terms.is_far;
            let has_registers = mem.base.is_some() || mem.index.is_some();
            if has_registers && !terms.has_brackets {
                return Err("the registers of an address must be in brackets".into());
            }
            if is_number || terms.has_offset && !has_registers {
                marks.immediate_size = mem.size;
                operands.push(Operand::Imm(mem.displacement));
            } else {
                operands.push(mem.into());
            }
            // `jmp SEGMENT:OFFSET`
            if is_number && cursor.eat(b':') {
                operands.push(self.expression(cursor)?.into());
            }
            if terms.broadcasts {
                decorations.broadcast = Some(0);
            }
            read_decorations(cursor, decorations)
        })?;
        Ok((operands, marks))
    }

    /// Whether a value stands for memory even without brackets. A symbol does. A difference or a product that is not
    /// yet known does only after `PTR`.
    fn is_address(&self, Mem { displacement, size, .. }: &Mem) -> bool {
        let sum = self.assembler.symbols.evaluate(displacement, &fixed_distance);
        size.is_some() && displacement.constant().is_none()
            || sum.is_ok_and(|sum| sum.plus.is_some() && sum.minus.is_none())
    }

    /// Whether parentheses come next that hold no plain value, as in `[ebx + (ecx * 4)]`.
    fn is_at_group(&mut self, mut cursor: Cursor) -> bool {
        cursor.peek() == b'(' && self.unary(&mut cursor, &mut Context::default()).is_err()
    }

    /// Terms joined by `+` and `-`, or by nothing before a bracket.
    fn terms(&mut self, cursor: &mut Cursor, terms: &mut Terms) -> Parsed {
        terms.context.descend()?;
        let mut operator = Operator::Add;
        loop {
            self.qualifiers(cursor, terms);
            if operator == Operator::Add && cursor.eat(b'[') {
                terms.has_brackets = true;
                self.terms(cursor, terms)?;
                cursor.expect(b']')?;
            } else if operator == Operator::Add && terms.has_brackets && self.is_at_group(*cursor) {
                cursor.advance(1);
                self.terms(cursor, terms)?;
                cursor.expect(b')')?;
            } else {
                self.term(cursor, operator, terms)?;
            }
            operator = match cursor.peek() {
                b'[' => Operator::Add,
                _ if cursor.eat(b'+') => Operator::Add,
                _ if cursor.eat(b'-') => Operator::Subtract,
                _ => return Ok(()),
            };
        }
    }

    /// Any of `SIZE PTR`, `OFFSET`, `SHORT` and `SEGMENT:`.
    fn qualifiers(&mut self, cursor: &mut Cursor, terms: &mut Terms) {
        loop {
            let mut after = *cursor;
            if let Some(&(name, size)) = SIZES.iter().find(|row| after.eat_word(row.0)) {
                if after.eat_word("bcst") {
                    terms.broadcasts = true;
                } else if !after.eat_word("ptr") {
                    return;
                }
                terms.mem.size = terms.mem.size.or(size);
                terms.is_far |= name.starts_with('f');
            } else if after.eat_word("offset") {
                terms.has_offset = true;
            } else if let Some(segment) = self.register(&mut after) {
                if !segment.is_segment() || !after.eat(b':') {
                    return;
                }
                terms.mem.segment = Some(segment);
            } else if !(after.eat_word("short") || after.eat_word("flat") && after.eat(b':')) {
                return;
            }
            *cursor = after;
        }
    }

    /// A value, or a register with its scale on either side.
    fn term(&mut self, cursor: &mut Cursor, operator: Operator, terms: &mut Terms) -> Parsed {
        let (register, scale) = match self.register(cursor) {
            Some(register) => (register, cursor.eat(b'*').then(|| self.unary(cursor, &mut terms.context)).transpose()?),
            None => {
                let value = self.binary(cursor, TERM, &mut terms.context)?;
                if !cursor.eat(b'*') {
                    terms.mem.displacement = self.assembler.symbols.combine(operator, terms.mem.displacement, value)?;
                    return Ok(());
                }
                (self.register(cursor).ok_or("expected a register")?, Some(value))
            }
        };
        let mem = &mut terms.mem;
        match scale.map(|scale| scale.constant()) {
            _ if operator != Operator::Add => return Err("a register cannot be subtracted".into()),
            None if mem.base.is_none() && !register.is_vector() => mem.base = Some(register),
            _ if mem.index.is_some() => return Err("the address has too many registers".into()),
            None if register.size().is_some() && register.number == RSP => mem.index = mem.base.replace(register),
            None => mem.index = Some(register),
            Some(Some(scale @ (1 | 2 | 4 | 8))) => *mem = mem.indexed(register, scale as u8),
            Some(_) => return Err("the scale must be 1, 2, 4 or 8".into()),
        }
        Ok(())
    }
}
