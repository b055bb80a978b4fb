//! The values of numbers, character constants and string literals (C17 6.4.4, 6.4.5).

use super::types::{Class, Model, Type};
use crate::diag::{Warning, text};
use crate::ir::constant::{self, Bits};
use crate::ir::{self, Sign};

pub struct Number {
    pub bits: Bits,
    pub ty: Type,
    /// It has GNU's suffix `i`.
    pub is_imaginary: bool,
    /// It has the suffix `wb`, and `ty` only gives its signedness.
    pub is_bit_precise: bool,
    pub complaint: Option<(Warning, &'static str)>,
}

pub fn number(spelling: &[u8], model: Model) -> Result<Number, String> {
    let (radix, digits) = match spelling {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'0', ..] => (8, spelling),
        _ => (10, spelling),
    };
    let length = digits.iter().take_while(|&&byte| char::from(byte).is_digit(radix.max(10))).count();
    let (digits, suffix) = digits.split_at(length);
    if suffix.contains(&b'\'') {
        return number(&spelling.iter().copied().filter(|&byte| byte != b'\'').collect::<Vec<_>>(), model);
    }
    if matches!((radix, suffix), (8 | 10, [b'.' | b'e' | b'E', ..]) | (16, [b'.' | b'p' | b'P', ..])) {
        return float(spelling, model);
    }

    let mut value: u64 = 0;
    for &byte in digits {
        let digit =
            char::from(byte).to_digit(radix).ok_or_else(|| format!("invalid digit '{}' in constant", byte as char))?;
        let longer = value.checked_mul(radix.into()).and_then(|shifted| shifted.checked_add(digit.into()));
        value = longer.ok_or("integer constant is too large for any type")?;
    }
    if suffix.is_empty() && !digits.is_empty() && i32::try_from(value).is_ok() {
        return Ok(Number {
            bits: value.into(),
            ty: Type::INT,
            is_imaginary: false,
            is_bit_precise: false,
            complaint: None,
        });
    }

    let (without_i, is_imaginary) = strip_letter(suffix, b"ijIJ");
    let (longs, is_unsigned) = strip_letter(without_i, b"uU");
    let is_bit_precise = matches!(longs, b"wb" | b"WB") && !is_imaginary;
    let ranks = match longs {
        _ if digits.is_empty() => &[][..],
        b"" => &[Class::Int, Class::Long, Class::LongLong],
        b"l" | b"L" => &[Class::Long, Class::LongLong],
        b"ll" | b"LL" => &[Class::LongLong],
        _ if is_bit_precise => &[Class::LongLong],
        _ => &[],
    };
    if ranks.is_empty() {
        return Err(format!("invalid suffix on integer constant '{}'", text(spelling)));
    }
    if is_bit_precise && !is_unsigned && i64::try_from(value).is_err() {
        return Err("integer constant is too large for any standard type".into());
    }
    let allowed = |class: Class| match model.sign(class) {
        Sign::Signed => !is_unsigned,
        Sign::Unsigned => is_unsigned || radix != 10 || (model.has_unsigned_decimals && class == Class::UnsignedLong),
    };
    let mut classes = ranks.iter().flat_map(|rank| [Sign::Signed, Sign::Unsigned].map(|sign| rank.with_sign(sign)));
    let class = classes.find(|&class| allowed(class) && model.wrap(value.into(), class) == value.into());
    let complaint = class.is_none().then_some((Warning::Violation, "this constant is so large that it is unsigned"));
    let class = class.unwrap_or(Class::UnsignedLongLong);
    Ok(Number { bits: value.into(), ty: Type::basic(class), is_imaginary, is_bit_precise, complaint })
}

/// Takes one of `letters` from either end of a suffix.
fn strip_letter<'a>(suffix: &'a [u8], letters: &[u8]) -> (&'a [u8], bool) {
    match suffix {
        [letter, rest @ ..] | [rest @ .., letter] if letters.contains(letter) => (rest, true),
        _ => (suffix, false),
    }
}

fn float(spelling: &[u8], model: Model) -> Result<Number, String> {
    let exponent = spelling.iter().position(|byte| matches!(byte, b'p' | b'P')).unwrap_or(0);
    let length = exponent + spelling[exponent..].iter().take_while(|byte| b"0123456789.eEpP+-".contains(byte)).count();
    let digits = text(&spelling[..length]);
    let (suffix, is_imaginary) = strip_letter(&spelling[length..], b"ijIJ");
    let ty = match suffix {
        b"" | b"d" | b"D" => Some(Type::basic(Class::Double)),
        b"w" | b"W" if model.machine_type(Class::LongDouble) == ir::Type::F80 => Some(Type::basic(Class::LongDouble)),
        b"f" | b"F" => Some(Type::basic(Class::Float)),
        b"l" | b"L" => Some(Type::basic(Class::LongDouble)),
        b"q" | b"Q" | b"f128" | b"F128" => Some(Type::basic(Class::Float128)),
        [b'f' | b'F', width @ ..] => Type::named(&[b"_Float", width].concat()),
        _ => None,
    };
    let lacks_exponent = digits.trim_end_matches(['+', '-']).ends_with(['e', 'E', 'p', 'P']);
    let invalid = || format!("invalid floating constant '{}'", text(spelling));
    let ty = ty.filter(|_| !lacks_exponent).ok_or_else(invalid)?;
    let bits = constant::parse_float(&digits, model.machine_type(ty.class())).ok_or_else(invalid)?;
    let is_infinite = bits == constant::special_float(constant::Special::Infinity, model.machine_type(ty.class()), 0);
    let complaint =
        is_infinite.then_some((Warning::Overflow, "this constant is too large for its type, and is infinite"));
    Ok(Number { bits, ty, is_imaginary, is_bit_precise: false, complaint })
}

/// The prefix of a string literal or character constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Plain,
    Utf8,
    Utf16,
    Utf32,
    Wide,
}

impl Encoding {
    pub fn of(spelling: &[u8]) -> Self {
        match spelling {
            [b'u', b'8', ..] => Self::Utf8,
            [b'u', ..] => Self::Utf16,
            [b'U', ..] => Self::Utf32,
            [b'L', ..] => Self::Wide,
            _ => Self::Plain,
        }
    }

    pub fn unit(self, model: Model) -> Class {
        match self {
            Self::Utf8 if model.has_char8 => Class::UnsignedChar,
            Self::Plain | Self::Utf8 => Class::Char,
            Self::Utf16 => Class::UnsignedShort,
            Self::Utf32 => Class::UnsignedInt,
            Self::Wide => model.wchar(),
        }
    }
}

pub struct Character {
    pub bits: Bits,
    pub class: Class,
    pub is_multiple: bool,
}

pub fn character(spelling: &[u8], model: Model) -> Result<Character, String> {
    let unit =
        if Encoding::of(spelling) == Encoding::Utf8 { Class::UnsignedChar } else { Encoding::of(spelling).unit(model) };
    let size = model.size(unit) as usize;
    let mut bytes = Vec::new();
    decode(spelling, size, &mut bytes)?;
    let last = bytes.rchunks(size).next().ok_or("empty character constant")?;
    let append = |value: Bits, &byte: &u8| value << 8 | Bits::from(byte);
    let bits = match (unit, bytes.len()) {
        (Class::Char, 2..) => model.wrap(bytes.iter().fold(0, append), Class::Int),
        _ => model.wrap(last.iter().rev().fold(0, append), unit),
    };
    Ok(Character { bits, class: if unit == Class::Char { Class::Int } else { unit }, is_multiple: bytes.len() > size })
}

/// The bytes of a literal without a prefix, less the terminating zero.
pub fn narrow_string(spelling: &[u8]) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    decode(spelling, 1, &mut bytes).map(|()| bytes)
}

/// Appends what stands between a literal's quotes, in little-endian units of `size` bytes.
/// Narrow literals take the source's bytes as they are, whatever its encoding.
pub fn decode(spelling: &[u8], size: usize, out: &mut Vec<u8>) -> Result<(), String> {
    let opening = spelling.iter().position(|byte| matches!(byte, b'"' | b'\'')).unwrap_or_default();
    let mut rest = &spelling[opening + 1..spelling.len() - 1];
    loop {
        let plain = rest.split_off(..memchr::memchr(b'\\', rest).unwrap_or(rest.len())).unwrap_or_default();
        if size == 1 {
            out.extend_from_slice(plain);
        } else {
            let plain = str::from_utf8(plain).map_err(|_| "a wide literal must be written in UTF-8")?;
            for character in plain.chars() {
                encode(character, size, out);
            }
        }
        let length = match rest {
            [] => return Ok(()),
            [_, b'u' | b'U', ..] => {
                let (character, length) = universal_character(rest).ok_or("invalid universal character name")?;
                encode(character, size, out);
                length
            }
            _ => {
                let (unit, length) = escape(rest)?;
                out.extend_from_slice(&unit.to_le_bytes()[..size]);
                length
            }
        };
        rest = &rest[length..];
    }
}

pub enum Flaw {
    Unknown,
    TooLarge,
    /// A universal character name for what must be written plainly (C17 6.4.3).
    Basic,
}

/// The first escape sequence of a literal that [`decode`] takes although the standard does not, for units of `size` bytes.
pub fn flawed_escape(spelling: &[u8], size: u32) -> Option<(std::ops::Range<usize>, Flaw)> {
    let mut start = 0;
    loop {
        start += memchr::memchr(b'\\', &spelling[start..])?;
        let rest = &spelling[start..];
        let (unit, mut length) = escape(rest).ok()?;
        let flaw = if let Some((character, whole_length)) = universal_character(rest) {
            length = whole_length;
            (character < '\u{a0}' && !"$@`".contains(character)).then_some(Flaw::Basic)
        } else if size < 4 && unit >> (8 * size) != 0 {
            Some(Flaw::TooLarge)
        } else {
            (!b"01234567xuUabeEfnrtv'\"?\\({[%".contains(rest.get(1)?)).then_some(Flaw::Unknown)
        };
        if let Some(flaw) = flaw {
            return Some((start..start + length, flaw));
        }
        start += length;
    }
}

fn encode(character: char, size: usize, out: &mut Vec<u8>) {
    match size {
        1 => out.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        2 => out.extend(character.encode_utf16(&mut [0; 2]).iter().flat_map(|unit| unit.to_le_bytes())),
        _ => out.extend(u32::from(character).to_le_bytes()),
    }
}

/// The value and length of the escape sequence that `text` starts with.
fn escape(text: &[u8]) -> Result<(u32, usize), String> {
    let simple = match text.get(1).copied().unwrap_or(b'\\') {
        b'0'..=b'7' => return Ok(leading_digits(text, 1, 8, 3)),
        b'x' if text.get(2).is_some_and(u8::is_ascii_hexdigit) => return Ok(leading_digits(text, 2, 16, usize::MAX)),
        b'x' => return Err("\\x used with no following hex digits".to_owned()),
        b'a' => 0x07,
        b'b' => 0x08,
        b'e' | b'E' => 0x1b,
        b'f' => 0x0c,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 0x0b,
        other => other,
    };
    Ok((simple.into(), text.len().min(2)))
}

/// The value of at most `most` digits from `start`, and where they end.
fn leading_digits(text: &[u8], start: usize, radix: u32, most: usize) -> (u32, usize) {
    let mut value: u32 = 0;
    let mut end = start;
    for digit in text[start..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix)) {
        value = value.wrapping_mul(radix).wrapping_add(digit);
        end += 1;
    }
    (value, end)
}

/// The character and length of the `\u` or `\U` sequence that `text` starts with.
pub fn universal_character(text: &[u8]) -> Option<(char, usize)> {
    let digits = match text {
        [b'\\', b'u', ..] => 4,
        [b'\\', b'U', ..] => 8,
        _ => return None,
    };
    let (value, end) = leading_digits(text, 2, 16, digits);
    char::from_u32(value).filter(|_| end == 2 + digits).map(|character| (character, end))
}

/// Spells bytes as a string literal.
pub fn quote(bytes: &[u8]) -> Vec<u8> {
    let mut spelling = vec![b'"'];
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => spelling.extend([b'\\', byte]),
            _ if byte.is_ascii_control() => spelling.extend(format!("\\{byte:03o}").bytes()),
            _ => spelling.push(byte),
        }
    }
    spelling.push(b'"');
    spelling
}
