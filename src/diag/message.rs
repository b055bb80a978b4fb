//! A message, and the places in the source that it points at.

use std::ops::Range;

use super::source::Position;
use super::{Loc, Sources};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        ["note", "warning", "error"][self as usize]
    }
}

pub struct Message {
    pub severity: Severity,
    pub loc: Loc,
    pub text: String,
    /// The switch that controls it, as in `-Wformat`.
    pub option: Option<String>,
    pub labels: Vec<Label>,
    pub fix: Option<Fix>,
    /// What to do about it, in words.
    pub advice: Option<String>,
}

impl Message {
    pub fn new(severity: Severity, loc: Loc, text: &str) -> Self {
        Self { severity, loc, text: text.into(), option: None, labels: Vec::new(), fix: None, advice: None }
    }
}

/// Underlines a stretch of a line, and may say something of it.
pub struct Label {
    pub extent: Extent,
    pub text: String,
}

pub enum Extent {
    /// From the first of these tokens to the last, and as many brackets as close it.
    Expression(Vec<Loc>),
    Bytes(Loc, usize),
}

/// Text that would mend the fault.
pub struct Fix {
    pub loc: Loc,
    /// The bytes that it takes the place of.
    pub replaced: usize,
    pub text: String,
}

/// Some bytes of one line.
pub struct Span<'a> {
    pub at: Position<'a>,
    pub bytes: Range<usize>,
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// The length of the word, literal or operator that `text` starts with, in any of our languages.
fn token_length(text: &[u8]) -> usize {
    let run = |belongs: fn(u8) -> bool| text.iter().take_while(|&&byte| belongs(byte)).count();
    match *text {
        [] => 0,
        [quote @ (b'"' | b'\''), ref rest @ ..] => {
            let mut is_escaped = false;
            let closes = |&byte: &u8| {
                let is_end = byte == quote && !is_escaped;
                is_escaped = byte == b'\\' && !is_escaped;
                is_end
            };
            rest.iter().position(closes).map_or(text.len(), |length| length + 2)
        }
        [b'0'..=b'9', ..] => run(|byte| is_in_word(byte) || byte == b'.'),
        [first, ..] if is_in_word(first) => run(is_in_word),
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [b'-', b'>', ..] => 2,
        [first, second, ..] if (first == second && b"<>&|+-".contains(&first)) => 2,
        [first, b'=', ..] if b"<>&|+-*/%^!=".contains(&first) => 2,
        _ => 1,
    }
}

impl Position<'_> {
    /// The bytes of this position's line, without the newline.
    pub(super) fn line_range(&self) -> Range<usize> {
        let (before, after) = self.source.text.split_at(self.offset);
        let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        start..self.offset + memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len())
    }

    pub(super) fn token(&self) -> Range<usize> {
        self.offset..self.offset + token_length(&self.source.text[self.offset..self.line_range().end])
    }

    /// The column of the character at `offset`, counted from 1.
    pub fn column(&self, offset: usize) -> usize {
        super::text(&self.source.text[self.line_range().start..offset]).chars().count() + 1
    }
}

impl Extent {
    /// As much of it as is on its first line.
    pub fn span<'a>(&self, sources: &'a Sources) -> Option<Span<'a>> {
        let locs = match self {
            Self::Bytes(loc, length) => {
                let at = sources.position(*loc)?;
                return Some(Span { bytes: at.offset..(at.offset + length).min(at.line_range().end), at });
            }
            Self::Expression(locs) => locs.iter().filter_map(|&loc| sources.position(loc)),
        };
        let at = locs.clone().min_by_key(|at| (at.source.start, at.offset))?;
        let line = at.line_range();
        let last = locs
            .filter(|it| it.source.start == at.source.start && it.offset < line.end)
            .map(|it| it.token().end)
            .max()?;
        let bytes = balanced(&at.source.text[line.clone()], at.offset - line.start..last - line.start);
        Some(Span { bytes: line.start + bytes.start..line.start + bytes.end, at })
    }
}

/// Widens a part of a line to take in the arguments of a last name, and the other half of each pair of brackets.
fn balanced(line: &[u8], Range { mut start, end }: Range<usize>) -> Range<usize> {
    let mut next = start;
    let mut depth = 0;
    let is_call = |next: usize| is_in_word(line[next - 1]) && line[next..].starts_with(b"(");
    while next < line.len() && (next < end || depth > 0 || next == end && is_call(next)) {
        match line[next] {
            b'(' | b'[' => depth += 1,
            b')' | b']' if depth > 0 => depth -= 1,
            b')' => start = memchr::memrchr(b'(', &line[..start]).unwrap_or(start),
            _ => {}
        }
        next += token_length(&line[next..]);
    }
    start..next
}
