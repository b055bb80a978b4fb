//! What numbers and strings stand for (NASM manual 3.4).

use super::Parsed;
use super::token::{Cursor, Kind, Token};
use crate::asm::float::FloatFormat;
use crate::diag;

const SPECIAL_FLOATS: &[(&str, &str)] = &[("infinity", "inf"), ("nan", "nan"), ("qnan", "nan"), ("snan", "snan")];

/// The functions that re-encode a string: the size of a unit, and whether it is big-endian.
const ENCODINGS: &[(&str, (usize, bool))] = &[
    ("utf16", (2, false)),
    ("utf16le", (2, false)),
    ("utf16be", (2, true)),
    ("utf32", (4, false)),
    ("utf32le", (4, false)),
    ("utf32be", (4, true)),
];

/// `NAME`, of one of NASM's own names: `__?NAME?__`, or the older `__NAME__`.
pub fn reserved_name(name: &[u8]) -> Option<&[u8]> {
    match name.strip_prefix(b"__")?.strip_suffix(b"__")? {
        [b'?', inside @ .., b'?'] | inside => Some(inside),
    }
}

/// Looks up a reserved name, in any letter case.
pub fn reserved<T: Copy>(token: &Token, table: &[(&str, T)]) -> Option<T> {
    let name = reserved_name(&token.text)?;
    table.iter().find(|(known, _)| name.eq_ignore_ascii_case(known.as_bytes())).map(|&(_, meaning)| meaning)
}

fn radix(letter: u8) -> Option<u32> {
    match letter.to_ascii_lowercase() {
        b'b' | b'y' => Some(2),
        b'o' | b'q' => Some(8),
        b'd' | b't' => Some(10),
        b'h' | b'x' => Some(16),
        _ => None,
    }
}

fn without_prefix(text: &[u8]) -> Option<(u32, &[u8])> {
    match text {
        [b'$', digits @ ..] => Some((16, digits)),
        [b'0', letter, digits @ ..] if !digits.is_empty() => Some((radix(*letter)?, digits)),
        _ => None,
    }
}

/// An integer in any spelling. Of a prefix and a suffix, the one with the larger radix counts.
pub fn integer(text: &[u8]) -> Parsed<i64> {
    let suffixed = text.split_last().and_then(|(&letter, digits)| Some((radix(letter)?, digits)));
    let (radix, digits) = [without_prefix(text), suffixed].into_iter().flatten().max().unwrap_or((10, text));
    let number = digits.iter().filter(|&&byte| byte != b'_').try_fold(0u64, |number, &byte| {
        number.checked_mul(radix.into())?.checked_add(char::from(byte).to_digit(radix)?.into())
    });
    number.map(|number| number as i64).ok_or_else(|| format!("'{}' is not a 64-bit integer", diag::text(text)))
}

pub fn is_float(text: &[u8]) -> bool {
    let has = |letters: &[u8]| text.iter().any(|byte| letters.contains(&byte.to_ascii_lowercase()));
    has(b".p") || has(b"e") && !has(b"hx$")
}

/// A floating-point constant with its sign.
pub struct Float<'t> {
    is_negative: bool,
    text: &'t [u8],
}

impl<'t> Float<'t> {
    /// Takes one, if it comes next.
    pub fn read(cursor: &mut Cursor<'t>) -> Option<Self> {
        let mut after = *cursor;
        let is_negative = !after.eat("+") && after.eat("-");
        let text = after.take_if(|token| match token.kind {
            Kind::Number => is_float(&token.text).then_some(&token.text[..]),
            _ => reserved(token, SPECIAL_FLOATS).map(str::as_bytes),
        })?;
        *cursor = after;
        Some(Self { is_negative, text })
    }

    pub fn bits(&self, format: FloatFormat) -> Parsed<u128> {
        let text: Vec<u8> = self.text.iter().filter(|&&byte| byte != b'_').map(u8::to_ascii_lowercase).collect();
        let invalid = || format!("'{}' is not a valid number here", diag::text(self.text));
        if let Some(digits) = text.strip_suffix(b"p").or(text.strip_prefix(b"0p")) {
            let fits = format == FloatFormat::Extended && digits.len() <= 18 && digits.iter().all(u8::is_ascii_digit);
            let decimal = digits.iter().fold(0, |packed, digit| packed << 4 | u128::from(digit & 15));
            return fits.then_some(decimal | u128::from(self.is_negative) << 79).ok_or_else(invalid);
        }
        let magnitude = match without_prefix(&text).unwrap_or((10, &text)) {
            (10, digits) => slightly_less(&diag::text(digits)),
            (radix, digits) => hexadecimal(&diag::text(digits), radix).ok_or_else(invalid)?,
        };
        format.bits(&format!("{}{magnitude}", if self.is_negative { "-" } else { "" }))
    }
}

/// A decimal number, less an amount too small to matter unless it lies halfway: NASM rounds those towards zero.
fn slightly_less(text: &str) -> String {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let Some(last) = mantissa.rfind(|digit| matches!(digit, '1'..='9')) else { return text.into() };
    let lowered = char::from(mantissa.as_bytes()[last] - 1);
    let point = if mantissa.contains('.') { "" } else { "." };
    format!(
        "{}{lowered}{}{point}{}e{exponent}",
        &mantissa[..last],
        mantissa[last + 1..].replace('0', "9"),
        "9".repeat(50)
    )
}

/// Respells a number whose radix is a power of two as C does.
fn hexadecimal(text: &str, radix: u32) -> Option<String> {
    let (mantissa, exponent) = text.split_once('p').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut bits = Vec::new();
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = digit.to_digit(radix)?;
        bits.extend((0..radix.ilog2()).rev().map(|bit| digit >> bit & 1));
    }
    let digits = bits.rchunks(4).rev().map(|bits| char::from_digit(bits.iter().fold(0, |sum, bit| 2 * sum + bit), 16));
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64 * i64::from(radix.ilog2());
    Some(format!("0x{}p{exponent}", digits.collect::<Option<String>>()?))
}

/// Takes a string, or a function such as `__?utf16?__` of one, if it comes next.
pub fn string(cursor: &mut Cursor) -> Parsed<Option<Vec<u8>>> {
    let Some((size, is_big_endian)) = cursor.take_if(|token| reserved(token, ENCODINGS)) else {
        return cursor.take_if(|token| (token.kind == Kind::String).then(|| unquote(&token.text))).transpose();
    };
    let has_parentheses = cursor.eat("(");
    let text = String::from_utf8(required_string(cursor)?).map_err(|_| "the string is not valid UTF-8")?;
    if has_parentheses {
        cursor.expect(")")?;
    }
    if (size, is_big_endian) == (2, true) && text.chars().any(|character| character.len_utf16() > 1) {
        return Err("surrogate pairs in big-endian UTF-16 are not supported: NASM 2.16 writes them reversed".into());
    }
    let units: Vec<u32> =
        if size == 2 { text.encode_utf16().map(u32::from).collect() } else { text.chars().map(u32::from).collect() };
    let ordered = |unit: u32| if is_big_endian { unit.swap_bytes() >> (32 - 8 * size) } else { unit };
    Ok(Some(units.into_iter().flat_map(|unit| ordered(unit).to_le_bytes().into_iter().take(size)).collect()))
}

pub fn required_string(cursor: &mut Cursor) -> Parsed<Vec<u8>> {
    let text = cursor.take_if(|token| (token.kind == Kind::String).then_some(&token.text));
    unquote(text.ok_or_else(|| cursor.expected("a string"))?)
}

pub fn unquote(text: &[u8]) -> Parsed<Vec<u8>> {
    let mut rest = match text {
        [b'`', inside @ .., b'`'] => inside,
        [open, inside @ .., close] if open == close => return Ok(inside.to_vec()),
        _ => return Err("the string has no closing quote".into()),
    };
    let mut bytes = Vec::new();
    while !rest.is_empty() {
        let number = |start: usize, radix: u32, most: usize| {
            let digits = rest[start..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
            digits.fold((0, start), |(number, end), digit| (number * radix + digit, end + 1))
        };
        let (code, length) = match *rest {
            [b'\\', b'0'..=b'7', ..] => number(1, 8, 3),
            [b'\\', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() => number(2, 16, 2),
            [b'\\', letter @ (b'u' | b'U'), digit, ..] if digit.is_ascii_hexdigit() => {
                let (code, length) = number(2, 16, if letter == b'u' { 4 } else { 8 });
                bytes.extend(char::from_u32(code).ok_or("the escape is not a character")?.to_string().bytes());
                rest = &rest[length..];
                continue;
            }
            [b'\\', b'e', ..] => (27, 2),
            [b'\\', letter, ..] => {
                (memchr::memchr(letter, b"abtnvfr").map_or(letter.into(), |index| 7 + index as u32), 2)
            }
            _ => (rest[0].into(), 1),
        };
        bytes.push(code as u8);
        rest = &rest[length..];
    }
    Ok(bytes)
}

pub fn quote(bytes: &[u8]) -> Token {
    let mut token = Token::new(Kind::String, b"");
    if bytes.iter().all(|&byte| byte >= b' ' && byte != b'\'') {
        token.text.extend(b"'".iter().chain(bytes).chain(b"'").copied());
    } else {
        token.text.extend(format!("`{}`", bytes.escape_ascii().to_string().replace('`', "\\`")).bytes());
    }
    token
}
