//! Splits the text of IR into tokens: words, names, numbers, strings, marks and the ends of lines.

pub const LINE_END: &str = "\n";

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub line: usize,
}

/// Lines without tokens are left out. A comment starts with `//`.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    for (line, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let count_before = tokens.len();
        let mut rest = text.trim_start();
        while !rest.is_empty() && !rest.starts_with("//") {
            let (text, after) = rest.split_at(token_length(rest));
            tokens.push(Token { text, line });
            rest = after.trim_start();
        }
        if tokens.len() > count_before {
            tokens.push(Token { text: LINE_END, line });
        }
    }
    tokens
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.')
}

fn token_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let word_end = |start: usize| start + bytes[start..].iter().take_while(|&&byte| is_word_byte(byte)).count();
    let string_end = |start: usize| text[start..].find('"').map_or(text.len(), |quote| start + quote + 1);
    match bytes {
        [b'"', ..] => string_end(1),
        [b'@', b'"', ..] => string_end(2),
        [b'-', b'>', ..] => 2,
        [b'%' | b'$' | b'@', ..] | [b'-', b'0'..=b'9', ..] => word_end(1),
        [first, ..] if is_word_byte(*first) => word_end(0),
        _ => text.chars().next().map_or(0, char::len_utf8),
    }
}

/// In a string, `\` and two hexadecimal digits stand for a byte.
pub fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if !matches!(byte, b'"' | b'\\') => text.push(byte.into()),
            _ => text += &format!("\\{byte:02x}"),
        }
    }
    text + "\""
}

pub fn unquoted(token: &str) -> Option<Vec<u8>> {
    let mut parts = token.strip_prefix('"')?.strip_suffix('"')?.split('\\');
    let mut bytes = Vec::from(parts.next()?);
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(bytes)
}
