//! Reads the arguments of a macro call, and matches them with the macro's parameters.

use std::borrow::Cow;

use super::cursor::{Cursor, end_of_quoted, is_name_byte};
use super::{Parsed, Parser};
use crate::diag;

pub type Argument<'t> = Cow<'t, [u8]>;

#[derive(Default)]
pub struct Parameter {
    pub name: Vec<u8>,
    pub default: Vec<u8>,
    pub is_required: bool,
    pub takes_the_rest: bool,
}

/// What a comma between brackets does. In GNU as it separates arguments, so `[x1, #8]` is two. Sources for Clang count on
/// `(%rax,%rbx)` being one, which it is here if the macro has too few parameters for the parts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Commas {
    Separate,
    Bracketed,
}

impl Parser<'_> {
    /// `[[PARAMETER=]ARGUMENT]...`. Gives a value for each parameter.
    pub(super) fn arguments<'a, 't: 'a>(
        &mut self,
        parameters: &'a [Parameter],
        cursor: &mut Cursor<'t>,
    ) -> Parsed<Vec<Argument<'a>>> {
        let mut arguments = vec![Argument::default(); parameters.len()];
        let mut position = 0;
        let has_room = memchr::memchr_iter(b',', cursor.rest()).count() < parameters.len()
            || parameters.last().is_some_and(|last| last.takes_the_rest);
        let commas = if has_room { Commas::Separate } else { Commas::Bracketed };
        while !cursor.is_at_end() {
            let mut after = *cursor;
            let name = Some(after.word()).filter(|_| after.eat(b'=') && after.peek() != b'=');
            match parameters.iter().position(|parameter| Some(&parameter.name[..]) == name) {
                Some(named) => {
                    position = named;
                    *cursor = after;
                }
                None if position == arguments.len() => return Err("the macro is given too many arguments".into()),
                None => {}
            }
            let takes_the_rest = parameters[position].takes_the_rest;
            arguments[position] =
                if takes_the_rest { cursor.take_rest().into() } else { self.argument(cursor, commas)? };
            position += 1;
            cursor.eat(b',');
        }
        for (argument, parameter) in arguments.iter_mut().zip(parameters).filter(|pair| pair.0.is_empty()) {
            if parameter.is_required {
                return Err(format!("the macro needs a value for '{}'", diag::text(&parameter.name)));
            }
            *argument = Cow::Borrowed(&parameter.default);
        }
        Ok(arguments)
    }

    /// `"TEXT"` or a bare argument. After `.altmacro` a string keeps its quotes, and there are `<TEXT>` and `%NUMBER`.
    pub(super) fn argument<'t>(&mut self, cursor: &mut Cursor<'t>, commas: Commas) -> Parsed<Argument<'t>> {
        Ok(match (cursor.peek(), self.state.macros.is_alternate) {
            (b'"', false) => cursor.quoted()?.into(),
            (b'"', true) => cursor.advance(end_of_quoted(cursor.rest(), 0)).into(),
            (b'<', true) => in_angle_brackets(cursor)?.into(),
            (b'%', true) => {
                cursor.advance(1);
                self.number(cursor)?.to_string().into_bytes().into()
            }
            _ => bare_argument(cursor, commas, self.state.dialect.operand_marks).into(),
        })
    }
}

/// It ends at a comma, or outside brackets at a space between two things that could be operands.
fn bare_argument<'t>(cursor: &mut Cursor<'t>, commas: Commas, operand_marks: &[u8]) -> &'t [u8] {
    let is_operand = |byte: u8| is_name_byte(byte) || b"\"'\\".contains(&byte) || operand_marks.contains(&byte);
    let text = cursor.rest();
    let mut end = 0;
    let mut depth = 0u32;
    while let Some(&byte) = text.get(end) {
        match byte {
            b',' if depth == 0 || commas == Commas::Separate => break,
            b' ' | b'\t' if depth == 0 => {
                let next = text[end..].trim_ascii_start().first();
                let is_before_string = next == Some(&b'"');
                if is_before_string || is_operand(text[end - 1]) && next.is_some_and(|&next| is_operand(next)) {
                    break;
                }
            }
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth = depth.saturating_sub(1),
            b'"' | b'\'' => end = end_of_quoted(text, end) - 1,
            _ => {}
        }
        end += 1;
    }
    cursor.advance(end).trim_ascii_end()
}

/// `<TEXT>`, in which brackets nest, and `!` makes the next character a plain one.
fn in_angle_brackets(cursor: &mut Cursor) -> Parsed<Vec<u8>> {
    let mut text = Vec::new();
    let mut depth = 0u32;
    let mut bytes = cursor.rest().iter().copied().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'>' if depth == 0 => {
                cursor.advance(at + 1);
                return Ok(text);
            }
            b'!' => {
                text.extend(bytes.next().map(|(_, escaped)| escaped));
                continue;
            }
            b'<' => depth += 1,
            b'>' => depth -= 1,
            _ => {}
        }
        text.push(byte);
    }
    Err("the argument has no closing '>'".into())
}
