//! Splits a script into words on demand. What makes a word depends on the place: `a-b` is a difference in an
//! expression and one name elsewhere, so the parser says which kind it expects.

use anyhow::{Error, Result};

use super::fault;
use crate::diag::{Loc, text};
use crate::link::Name;

/// Scripts that are pasted from web pages have these for spaces.
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

#[derive(Clone, Copy)]
pub struct Scanner {
    /// Never starts with white space or a closed comment.
    rest: &'static [u8],
    end: Loc,
    /// How many operators enclose the operand being read.
    pub depth: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Word {
    /// A symbol, keyword or number.
    Symbol,
    /// The name of an output section, region or segment.
    Section,
    /// A file name or a pattern.
    Pattern,
}

impl Word {
    fn admits(self, byte: u8) -> bool {
        match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'$' | 0x80.. => true,
            b'(' | b')' | b'{' | b'}' | b';' | b',' | b'"' | 0..=b' ' => false,
            b':' | b'=' | b'>' => self == Self::Pattern,
            _ => self != Self::Symbol,
        }
    }
}

impl Scanner {
    pub fn new(text: &'static [u8], start: Loc) -> Self {
        let mut scanner = Self { rest: text, end: start.plus(text.len()), depth: 0 };
        scanner.advance(0);
        scanner
    }

    pub fn loc(&self) -> Loc {
        Loc(self.end.0 - self.rest.len() as u32)
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    fn advance(&mut self, count: usize) {
        self.rest = &self.rest[count..];
        loop {
            self.rest = self.rest.trim_ascii_start();
            let comment_size = match self.rest {
                [b'#', ..] => memchr::memchr(b'\n', self.rest).or(Some(self.rest.len())),
                [b'/', b'*', body @ ..] => body.windows(2).position(|pair| pair == b"*/").map(|size| size + 4),
                rest => rest.starts_with(NO_BREAK_SPACE).then_some(NO_BREAK_SPACE.len()),
            };
            let Some(size) = comment_size else { return };
            self.rest = &self.rest[size..];
        }
    }

    #[inline]
    pub fn sees(&self, punctuation: &str) -> bool {
        self.rest.starts_with(punctuation.as_bytes())
    }

    #[inline]
    pub fn eat(&mut self, punctuation: &str) -> bool {
        let is_there = self.sees(punctuation);
        if is_there {
            self.advance(punctuation.len());
        }
        is_there
    }

    pub fn expect(&mut self, punctuation: &str) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected(&format!("'{punctuation}'"))) }
    }

    pub fn expected(&self, what: &str) -> Error {
        let found = match self.peek(Word::Symbol) {
            _ if self.is_at_end() => "the end of the script".to_owned(),
            _ if self.sees("/*") => "a comment that is never closed".to_owned(),
            [] => format!("'{}'", self.rest[0].escape_ascii()),
            word => format!("'{}'", text(word)),
        };
        fault(self.loc(), format!("expected {what}, found {found}"))
    }

    /// The unquoted word that comes next, which may be empty.
    pub fn peek(&self, kind: Word) -> Name {
        let ends = |&at: &usize| !kind.admits(self.rest[at]) || self.rest[at..].starts_with(NO_BREAK_SPACE);
        &self.rest[..(0..self.rest.len()).find(ends).unwrap_or(self.rest.len())]
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.sees(keyword) && self.peek(Word::Symbol).len() == keyword.len() && self.eat(keyword)
    }

    /// A word, or any text in quotes.
    pub fn try_word(&mut self, kind: Word) -> Option<Name> {
        let (word, quotes) = match self.rest {
            [b'"', quoted @ ..] => (&quoted[..memchr::memchr(b'"', quoted)?], 2),
            [b'/', b'*', ..] => return None,
            _ => (Some(self.peek(kind)).filter(|word| !word.is_empty())?, 0),
        };
        self.advance(word.len() + quotes);
        Some(word)
    }

    pub fn word(&mut self, kind: Word) -> Result<Name> {
        self.try_word(kind).ok_or_else(|| self.expected("a name"))
    }

    /// `( inner )`
    pub fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let value = inner(self)?;
        self.expect(")")?;
        Ok(value)
    }

    /// `( item [,] ... )`
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("(")?;
        let mut items = Vec::new();
        while !self.eat(")") {
            items.push(item(self)?);
            self.eat(",");
        }
        Ok(items)
    }

    /// `keyword ( inner )`, if that keyword comes next.
    pub fn clause<T>(&mut self, keyword: &str, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.eat_keyword(keyword).then(|| self.parenthesized(inner)).transpose()
    }
}
