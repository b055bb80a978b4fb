//! Operands, and how a sum of registers becomes an address (NASM manual 3.3).

use smallvec::SmallVec;

use super::Parsed;
use super::expression::{Factor, Linear, Term, register};
use super::program::Program;
use super::token::Cursor;
use super::warning;
use crate::isa::x86::{Decorations, Instruction, Mem, Mode, Operand, Operands, RSP, Reg, Size};

pub const SIZES: &[(&str, Size)] = &[
    ("byte", Size::Byte),
    ("word", Size::Word),
    ("dword", Size::Dword),
    ("qword", Size::Qword),
    ("tword", Size::Tword),
    ("oword", Size::Xmmword),
    ("yword", Size::Ymmword),
    ("zword", Size::Zmmword),
];

pub const ADDRESS_SIZES: &[(&str, Size)] = &[("a16", Size::Word), ("a32", Size::Dword), ("a64", Size::Qword)];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Short,
    Near,
    Far,
}

const REACHES: &[(&str, Reach)] = &[("short", Reach::Short), ("near", Reach::Near), ("far", Reach::Far)];

/// The operands, and what their keywords say about the whole instruction.
#[derive(Default)]
pub struct Written {
    pub operands: Operands,
    /// The last immediate, as it was evaluated.
    pub immediate: Linear,
    pub immediate_size: Option<Size>,
    /// `strict`: the immediate may not be shortened.
    pub is_strict: bool,
    pub reach: Option<Reach>,
    /// `to`: the x87 register is the destination.
    pub is_to: bool,
}

/// The keywords inside brackets.
#[derive(Default)]
struct Hints {
    size: Option<Size>,
    is_relative: Option<bool>,
    is_unsplit: bool,
}

/// Takes `SEGMENT:`, if it comes next.
fn segment_override(cursor: &mut Cursor) -> Option<Reg> {
    let mut after = *cursor;
    let segment = after.take_if(|token| register(&token.text)).filter(|it| it.is_segment() && after.eat(":"))?;
    *cursor = after;
    Some(segment)
}

/// AVX-512's words in braces, such as `{k1}{z}`.
fn read_decorations(cursor: &mut Cursor, decorations: &mut Decorations) -> Parsed {
    while cursor.eat("{") {
        let mut word = Vec::new();
        while !cursor.eat("}") {
            word.extend_from_slice(&cursor.take().ok_or("a '{' has no '}'")?.text);
        }
        decorations.add(&word).ok_or_else(|| format!("'{{{}}}' is unknown or repeated", crate::diag::text(&word)))?;
    }
    Ok(())
}

impl Program<'_> {
    pub(super) fn operands(&mut self, cursor: &mut Cursor, head: &mut Instruction) -> Parsed<Written> {
        let mut written = Written::default();
        while !cursor.is_at_end() {
            if !cursor.is_at("{") {
                self.operand(cursor, head, &mut written)?;
            }
            read_decorations(cursor, &mut head.decorations)?;
            // `SEGMENT:OFFSET`, which the encoder takes the other way round.
            if matches!(written.operands[..], [Operand::Imm(_)]) && cursor.eat(":") {
                self.operand(cursor, head, &mut written)?;
                written.operands.reverse();
                written.reach = Some(Reach::Far);
            }
            if !cursor.eat(",") {
                break;
            }
        }
        cursor.expect_end().map(|()| written)
    }

    fn operand(&mut self, cursor: &mut Cursor, head: &mut Instruction, written: &mut Written) -> Parsed {
        let mut size = None;
        loop {
            if let Some(given) = cursor.keyword(SIZES) {
                size = size.or(Some(given));
            } else if let Some(reach) = cursor.keyword(REACHES) {
                written.reach = Some(reach);
            } else if cursor.eat("strict") {
                written.is_strict = true;
            } else if cursor.eat("to") {
                written.is_to = true;
            } else {
                break;
            }
        }
        let segment = segment_override(cursor);
        let value = if cursor.is_at("[") { Linear::default() } else { self.expression(cursor)? };
        let operand = match value.terms[..] {
            _ if cursor.eat("[") => Mem { size, ..self.memory(cursor, value, segment, head)? }.into(),
            _ if segment.is_some() => return Err(cursor.expected("'['")),
            [Term { factor: Factor::Register(register), times: 1, .. }] if value.number == 0 => {
                if size.is_some() && register.size().is_some_and(|own| Some(own) != size) {
                    self.warn(warning::Class::RegisterSize, "the size before a register is ignored");
                }
                register.into()
            }
            _ => {
                written.immediate_size = size.or(written.immediate_size);
                written.immediate = value.clone();
                // Until a value is known, it is hoped to have the shortest encoding.
                if value.is_unknown { 1.into() } else { self.field_value(value, false)?.into() }
            }
        };
        written.operands.push(operand);
        Ok(())
    }

    /// What follows `[`. The part of the address that came before it is `outside`.
    fn memory(
        &mut self,
        cursor: &mut Cursor,
        outside: Linear,
        mut segment: Option<Reg>,
        head: &mut Instruction,
    ) -> Parsed<Mem> {
        let mut hints = Hints::default();
        loop {
            if let Some(size) = cursor.keyword(SIZES) {
                hints.size = Some(size);
            } else if let Some(size) = cursor.keyword(ADDRESS_SIZES) {
                head.address_size = Some(size);
            } else if let Some(is_relative) = cursor.keyword(&[("rel", true), ("abs", false)]) {
                hints.is_relative = Some(is_relative);
            } else if cursor.eat("nosplit") {
                hints.is_unsplit = true;
            } else if let Some(given) = segment_override(cursor) {
                segment = Some(given);
            } else {
                break;
            }
        }
        let mut sum = self.expression(cursor)?.plus(outside);
        if cursor.eat(",") {
            sum = sum.plus(self.expression(cursor)?);
        }
        cursor.expect("]")?;
        let mut mem = Mem { segment, ..registers(&mut sum, &hints).ok_or("invalid effective address")? };
        match mem.base.or(mem.index) {
            Some(register) if register.size().zip(head.address_size).is_some_and(|(own, asked)| own != asked) => {
                return Err("the address size does not match the registers".into());
            }
            Some(_) => head.displacement_size = hints.size.or(sum.is_unknown.then_some(Size::Byte)),
            None => self.direct_address(&mut mem, &sum, &hints, head),
        }
        mem.displacement = self.field_value(sum, mem.base == Some(Reg::RIP))?;
        Ok(mem)
    }

    /// Decides how to encode an address with no registers.
    fn direct_address(&mut self, mem: &mut Mem, sum: &Linear, hints: &Hints, head: &mut Instruction) {
        if head.mode != Mode::Bits64 {
            head.address_size = head.address_size.or(hints.size.filter(|&size| size != Size::Byte));
            head.displacement_size = hints.size.filter(|&size| size == Size::Byte);
            return;
        }
        let is_relative =
            hints.is_relative.unwrap_or(self.is_relative && !matches!(mem.segment, Some(Reg::FS | Reg::GS)));
        if !is_relative || sum.terms.len() > 1 {
            head.displacement_size = hints.size;
        } else if sum.constant().is_some() {
            self.warn(
                warning::Class::AbsoluteAddress,
                "a plain number cannot be relative to rip, so the address is absolute",
            );
            head.displacement_size = Some(Size::Byte);
        } else {
            mem.base = Some(if head.address_size == Some(Size::Dword) { Reg::EIP } else { Reg::RIP });
        }
    }
}

/// Takes the registers out of `sum`, and makes a base and an index of them.
fn registers(sum: &mut Linear, hints: &Hints) -> Option<Mem> {
    let mut found = SmallVec::<[(Reg, i64, bool); 2]>::new();
    sum.terms.retain(|term| match term.factor {
        Factor::Register(register) => {
            found.push((register, term.times, term.is_scaled));
            false
        }
        Factor::Base(_) => true,
    });
    if sum.is_reordered && found.len() == 2 {
        found.sort_by_key(|(register, ..)| register.to_string());
        found.iter_mut().for_each(|(.., is_scaled)| *is_scaled = false);
    }
    let is_vector = Reg::is_vector;
    let is_stack = |register: Reg| register.number == RSP && !is_vector(register);
    let (base, index) = match found[..] {
        [] => (None, None),
        [(only, scale, _)] if is_vector(only) => (None, Some((only, scale))),
        [(only, 1, true)] if hints.is_unsplit && !is_stack(only) => (None, Some((only, 1))),
        [(only, 1, _)] => (Some(only), None),
        [(only, 2, true)] if hints.is_unsplit => (None, Some((only, 2))),
        [(only, scale @ (2 | 3 | 5 | 9), _)] => (Some(only), Some((only, scale - 1))),
        [(only, scale, _)] => (None, Some((only, scale))),
        [(first, 1, is_scaled), (second, 1, _)] => {
            let is_index = is_vector(first) || is_stack(second) || is_scaled && !is_stack(first) && !is_vector(second);
            if is_index { (Some(second), Some((first, 1))) } else { (Some(first), Some((second, 1))) }
        }
        [(base, 1, _), (index, scale, _)] | [(index, scale, _), (base, 1, _)] => (Some(base), Some((index, scale))),
        _ => return None,
    };
    let mem = Mem { base, ..Mem::absolute(0) };
    index.map_or(Some(mem), |(index, scale)| Some(mem.indexed(index, scale.try_into().ok()?)))
}
