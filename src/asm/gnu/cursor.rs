//! Cuts text into statements, and statements into words.

use std::borrow::Cow;

use memchr::{memchr, memmem};
use smallvec::SmallVec;

use super::Parsed;
use super::dialect::Dialect;
use crate::diag;

#[inline]
pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..)
}

/// The end of the string or character constant that starts at `start`. Neither passes the end of its line.
pub fn end_of_quoted(text: &[u8], start: usize) -> usize {
    let quote = text[start];
    let mut at = start + 1;
    while let Some(&byte) = text.get(at).filter(|&&byte| byte != b'\n') {
        at = (at + if byte == b'\\' { 2 } else { 1 }).min(text.len());
        match quote {
            b'\'' => return at + usize::from(text.get(at) == Some(&quote)),
            _ if byte == quote => break,
            _ => {}
        }
    }
    at
}

fn end_of_line(text: &[u8], start: usize) -> usize {
    memchr(b'\n', &text[start..]).map_or(text.len(), |length| start + length)
}

/// Whether a `#` starts a comment, given the text `before` it.
#[inline]
fn is_comment_mark(before: &[u8], dialect: &Dialect) -> bool {
    let last = || before.iter().rfind(|byte| !matches!(byte, b' ' | b'\t'));
    !dialect.hash_marks_numbers || matches!(last(), None | Some(b'\n' | b';'))
}

/// Turns `/* */` comments into spaces, so offsets stay as they were.
pub fn without_block_comments<'t>(text: &'t [u8], dialect: &Dialect) -> Cow<'t, [u8]> {
    let mut clean = Cow::Borrowed(text);
    let mut at = if memmem::find(text, b"/*").is_some() { 0 } else { text.len() };
    while at < text.len() {
        at = match text[at..] {
            [b'"' | b'\'', ..] => end_of_quoted(text, at),
            [b'#', ..] if is_comment_mark(&clean[..at], dialect) => end_of_line(text, at),
            [b'/', b'/', ..] => end_of_line(text, at),
            [b'/', b'*', ..] => {
                let end = memmem::find(&text[at + 2..], b"*/").map_or(text.len(), |length| at + length + 4);
                clean.to_mut()[at..end].fill(b' ');
                end
            }
            _ => at + 1,
        };
    }
    clean
}

pub struct Statements<'t> {
    dialect: &'t Dialect,
    text: &'t [u8],
    at: usize,
}

impl<'t> Statements<'t> {
    pub fn new(text: &'t [u8], dialect: &'t Dialect) -> Self {
        Self { dialect, text, at: 0 }
    }

    /// Where the next statement starts.
    pub fn offset(&self) -> usize {
        self.at.min(self.text.len())
    }
}

impl<'t> Iterator for Statements<'t> {
    /// A statement, and the comment after it.
    type Item = (Cursor<'t>, Option<Cursor<'t>>);

    fn next(&mut self) -> Option<Self::Item> {
        let text = self.text;
        let start = self.at;
        let mut end = Some(start).filter(|&start| start < text.len())?;
        let has_comment = loop {
            match text.get(end) {
                None | Some(b'\n' | b';') => break false,
                Some(b'#') if is_comment_mark(&text[start..end], self.dialect) => break true,
                Some(b'/') if text.get(end + 1) == Some(&b'/') || text[start..end].trim_ascii().is_empty() => {
                    break true;
                }
                Some(b'"' | b'\'') => end = end_of_quoted(text, end),
                Some(_) => end += 1,
            }
        };
        let comment = has_comment.then(|| Cursor::within(&text[..end_of_line(text, end)], end + 1));
        self.at = comment.map_or(end, |comment| comment.text.len()) + 1;
        Some((Cursor::within(&text[..end], start), comment))
    }
}

/// A place in one statement, which is never at white space.
#[derive(Clone, Copy)]
pub struct Cursor<'t> {
    /// Ends with the statement.
    text: &'t [u8],
    at: usize,
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t [u8]) -> Self {
        Self::within(text, 0)
    }

    fn within(text: &'t [u8], at: usize) -> Self {
        let mut cursor = Self { text, at };
        cursor.advance(0);
        cursor
    }

    pub fn offset(&self) -> usize {
        self.at
    }

    #[inline]
    pub fn rest(&self) -> &'t [u8] {
        &self.text[self.at..]
    }

    #[inline]
    pub fn is_at_end(&self) -> bool {
        self.at == self.text.len()
    }

    /// The next byte, or 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.text.get(self.at).copied().unwrap_or(0)
    }

    /// Takes `count` bytes, and passes the white space after them.
    #[inline]
    pub fn advance(&mut self, count: usize) -> &'t [u8] {
        let taken = &self.rest()[..count];
        self.at += count;
        while self.peek().is_ascii_whitespace() {
            self.at += 1;
        }
        taken
    }

    #[inline]
    pub fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> &'t [u8] {
        self.advance(self.rest().iter().take_while(|&&byte| is_wanted(byte)).count())
    }

    pub fn take_rest(&mut self) -> &'t [u8] {
        self.advance(self.rest().len()).trim_ascii_end()
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        if is_next {
            self.advance(1);
        }
        is_next
    }

    /// Takes `word`, in any letter case, if it comes next.
    pub fn eat_word(&mut self, word: &str) -> bool {
        let mut after = *self;
        let is_next = after.word().eq_ignore_ascii_case(word.as_bytes());
        if is_next {
            *self = after;
        }
        is_next
    }

    pub fn expect(&mut self, byte: u8) -> Parsed {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&format!("'{}'", char::from(byte)))) }
    }

    pub fn expect_end(&self) -> Parsed {
        if self.is_at_end() { Ok(()) } else { Err(self.expected("the end of the statement")) }
    }

    #[cold]
    pub fn expected(&self, what: &str) -> String {
        match self.rest().trim_ascii_end() {
            [] => format!("expected {what}"),
            rest => format!("expected {what} before '{}'", diag::text(&rest[..rest.len().min(20)])),
        }
    }

    /// A name or number, which may be empty.
    #[inline]
    pub fn word(&mut self) -> &'t [u8] {
        self.take_while(is_name_byte)
    }

    #[inline]
    pub fn lower_case_word(&mut self) -> SmallVec<[u8; 16]> {
        self.word().iter().map(u8::to_ascii_lowercase).collect()
    }

    /// A word, or anything between double quotes.
    pub fn name(&mut self) -> Parsed<&'t [u8]> {
        let name = if self.peek() == b'"' { self.quoted()? } else { self.word() };
        if name.is_empty() { Err(self.expected("a name")) } else { Ok(name) }
    }

    /// What lies between double quotes, as it is written.
    pub fn quoted(&mut self) -> Parsed<&'t [u8]> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        match &self.text[self.at..end_of_quoted(self.text, self.at)] {
            whole @ [_, inside @ .., b'"'] => {
                self.advance(whole.len());
                Ok(inside)
            }
            _ => Err("the string has no closing quote".into()),
        }
    }

    pub fn string(&mut self) -> Parsed<Vec<u8>> {
        let mut rest = self.quoted()?;
        let mut bytes = Vec::with_capacity(rest.len());
        while !rest.is_empty() {
            let (byte, length) = unescape(rest);
            bytes.push(byte);
            rest = &rest[length..];
        }
        Ok(bytes)
    }

    /// `'c` or `'c'`
    pub fn character(&mut self) -> Parsed<u8> {
        let inside = Some(&self.rest()[1..]).filter(|inside| !inside.is_empty()).ok_or("expected a character")?;
        let (byte, length) = unescape(inside);
        self.advance(1 + length + usize::from(inside.get(length) == Some(&b'\'')));
        Ok(byte)
    }

    /// Runs `item` on each of a list with commas between, which may be empty.
    pub fn list(&mut self, mut item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        if !self.is_at_end() {
            item(self)?;
            while self.eat(b',') {
                item(self)?;
            }
        }
        Ok(())
    }
}

/// The first character of `text`, which may be an escape, and its length.
fn unescape(text: &[u8]) -> (u8, usize) {
    let number = |start: usize, radix: u32, most: usize| {
        let digits = text[start..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        digits.fold((0u8, start), |(byte, end), digit| {
            (byte.wrapping_mul(radix as u8).wrapping_add(digit as u8), end + 1)
        })
    };
    match *text {
        [b'\\', b'0'..=b'7', ..] => number(1, 8, 3),
        [b'\\', b'x' | b'X', ..] => number(2, 16, usize::MAX),
        [b'\\', letter, ..] => (memchr(letter, b"btnvfr").map_or(letter, |index| 8 + index as u8), 2),
        _ => (text[0], 1),
    }
}
