//! Puts arguments in the place of parameters, in the body of a macro or of `.irp`.
//!
//! A text that passes the limit of [`Expansions`] is cut short, and is then refused for its size.

use super::arguments::{Argument, Parameter};
use super::cursor::is_name_byte;
use crate::asm::expansion::Expansions;

pub struct Substitution<'a> {
    /// Each name with its value.
    bindings: Vec<(&'a [u8], Argument<'a>)>,
    /// The value of `\@`.
    calls: u64,
}

impl<'a> Substitution<'a> {
    pub fn new(parameters: &'a [Parameter], arguments: &'a [Argument], calls: u64) -> Self {
        let pairs = parameters.iter().zip(arguments);
        Self { bindings: pairs.map(|(parameter, value)| (&parameter.name[..], value[..].into())).collect(), calls }
    }

    /// Replaces `\parameter`, `\@` and `\()`.
    pub fn plain(&self, mut body: &[u8]) -> Vec<u8> {
        let mut text = Vec::with_capacity(body.len());
        while let Some(at) = memchr::memchr(b'\\', body)
            && has_room(&text)
        {
            text.extend(&body[..at]);
            body = self.replace_escape(&body[at + 1..], &mut text);
        }
        text.extend(body);
        text
    }

    /// As after `.altmacro`: a parameter needs no `\`, and `LOCAL NAME, ...` makes labels for this expansion alone.
    pub fn alternate(&mut self, body: &'a [u8], locals: &mut u64) -> Vec<u8> {
        let mut text = Vec::with_capacity(body.len());
        for line in body.split_inclusive(|&byte| byte == b'\n') {
            match split_name(line) {
                (keyword, names @ [b' ' | b'\t', ..]) if keyword.eq_ignore_ascii_case(b"local") => {
                    for name in names.split(|&byte| !is_name_byte(byte)).filter(|name| !name.is_empty()) {
                        *locals += 1;
                        self.bindings.push((name, format!(".LL{locals:04x}").into_bytes().into()));
                    }
                }
                _ => self.replace_bare_names(line, &mut text),
            }
        }
        text
    }

    /// An `&` that touches a parameter only joins it to the text beside it.
    fn replace_bare_names(&self, mut line: &[u8], text: &mut Vec<u8>) {
        while let [first, after_first @ ..] = line
            && has_room(text)
        {
            let (name, rest) = split_name(line.strip_prefix(b"&").unwrap_or(line));
            line = if let Some(value) = self.value_of(name) {
                text.extend(value);
                rest.strip_prefix(b"&").unwrap_or(rest)
            } else if *first == b'\\' {
                self.replace_escape(after_first, text)
            } else if is_name_byte(*first) {
                text.extend(name);
                rest
            } else {
                text.push(*first);
                after_first
            };
        }
    }

    /// Adds to `text` what a backslash and the start of `body` stand for, and gives the rest of the body.
    fn replace_escape<'b>(&self, body: &'b [u8], text: &mut Vec<u8>) -> &'b [u8] {
        let (name, after_name) = split_name(body);
        // The C preprocessor may put a space after the backslash.
        let (parameter, after_parameter) = split_name(body.strip_prefix(b" ").unwrap_or(body));
        match (self.value_of(parameter), body) {
            (Some(value), _) => {
                text.extend(value);
                after_parameter
            }
            (None, [b'@', rest @ ..]) => {
                text.extend(self.calls.to_string().bytes());
                rest
            }
            (None, [b'(', b')', rest @ ..]) => rest,
            (None, _) => {
                text.push(b'\\');
                text.extend(name);
                after_name
            }
        }
    }

    fn value_of(&self, name: &[u8]) -> Option<&[u8]> {
        self.bindings.iter().find(|(known, _)| *known == name).map(|(_, value)| &value[..])
    }
}

fn has_room(text: &[u8]) -> bool {
    text.len() as u64 <= Expansions::MOST_BYTES
}

/// The name that starts `text`, which may be empty, and the rest.
fn split_name(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|&&byte| is_name_byte(byte)).count())
}
