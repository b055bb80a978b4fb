//! Cuts a line into tokens, for the preprocessor and the assembler alike.

use smallvec::SmallVec;

use super::Parsed;
use crate::diag;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Space,
    Name,
    /// An integer or a floating-point number.
    Number,
    String,
    /// `%name`
    Directive,
    /// `%$name`
    ContextLocal,
    /// `%%name`
    MacroLocal,
    /// `%1`, `%+1`, `%-1` or `%{1:2}`
    Parameter,
    /// `%[...]`
    Indirection,
    /// `%!name`
    Environment,
    Punctuation,
}

#[derive(Debug)]
pub struct Token {
    pub kind: Kind,
    /// It named a macro that was being expanded, and so is never expanded.
    pub is_spent: bool,
    pub text: SmallVec<[u8; 24]>,
}

/// The derived one would copy the text byte by byte.
impl Clone for Token {
    #[inline]
    fn clone(&self) -> Self {
        Self { text: SmallVec::from_slice(&self.text), ..*self }
    }
}

/// Longer spellings come first.
const PUNCTUATION: &[&str] = &[
    "<<<", ">>>", "<=>", "%??", "<<", ">>", "<=", ">=", "<>", "==", "!=", "&&", "||", "^^", "//", "$$", "%%", "%+",
    "%?", "%,",
];

impl Token {
    pub fn new(kind: Kind, text: &[u8]) -> Self {
        Self { kind, is_spent: false, text: SmallVec::from_slice(text) }
    }

    /// Compares in any letter case.
    #[inline]
    pub fn is(&self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text.as_bytes())
    }

    pub fn is_space(&self) -> bool {
        self.kind == Kind::Space
    }

    pub fn shown(&self) -> std::borrow::Cow<'_, str> {
        diag::text(&self.text)
    }

    /// What follows the `%`, less any braces around it.
    pub fn after_percent(&self) -> &[u8] {
        match &self.text[..] {
            [b'%', b'{', inside @ .., b'}'] | [b'%', inside @ ..] | inside => inside,
        }
    }
}

/// Allocates nothing for a name of a usual length.
pub fn lower_case(name: &[u8]) -> SmallVec<[u8; 48]> {
    let mut lower = SmallVec::from_slice(name);
    lower.make_ascii_lowercase();
    lower
}

fn starts_name(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || matches!(byte, b'_' | b'.' | b'?' | b'@' | 0x80..)
}

fn continues_name(byte: u8) -> bool {
    starts_name(byte) || byte.is_ascii_digit() || matches!(byte, b'$' | b'#' | b'~')
}

/// The tokens of `text`, up to any comment.
pub fn lex(mut text: &[u8]) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(8);
    while !matches!(text, [] | [b';', ..]) {
        let (kind, length) = first_token(text);
        tokens.push(Token::new(kind, if kind == Kind::Space { b" " } else { &text[..length] }));
        text = &text[length..];
    }
    tokens
}

fn first_token(text: &[u8]) -> (Kind, usize) {
    let run = |start: usize, goes_on: fn(u8) -> bool| start + text[start..].iter().take_while(|&&b| goes_on(b)).count();
    let is_space = |byte: u8| byte.is_ascii_whitespace() || byte == 0x1a;
    match *text {
        [first, ..] if is_space(first) => (Kind::Space, run(1, is_space)),
        [b'0'..=b'9', ..] | [b'$', b'0'..=b'9', ..] => (Kind::Number, number_length(text)),
        [b'$', second, ..] if starts_name(second) => (Kind::Name, run(1, continues_name)),
        [first, ..] if starts_name(first) => (Kind::Name, run(1, continues_name)),
        [b'\'' | b'"' | b'`', ..] => (Kind::String, string_length(text)),
        [b'%', b'0'..=b'9', ..] | [b'%', b'+' | b'-', b'0'..=b'9', ..] => {
            (Kind::Parameter, run(2, |b| b.is_ascii_digit()))
        }
        [b'%', b'$', ..] => (Kind::ContextLocal, run(2, continues_name)),
        [b'%', b'%', third, ..] if continues_name(third) => (Kind::MacroLocal, run(2, continues_name)),
        [b'%', b'!', b'\'' | b'"' | b'`', ..] => (Kind::Environment, 2 + string_length(&text[2..])),
        [b'%', b'!', third, ..] if continues_name(third) => (Kind::Environment, run(2, continues_name)),
        [b'%', b'[', ..] => (Kind::Indirection, bracketed_length(text, b'[', b']')),
        [b'%', b'{', third, ..] => {
            let kind = match third {
                b'$' => Kind::ContextLocal,
                b'%' => Kind::MacroLocal,
                b'0'..=b'9' | b'+' | b'-' => Kind::Parameter,
                _ => Kind::Directive,
            };
            (kind, bracketed_length(text, b'{', b'}'))
        }
        [b'%', second, ..] if second != b'?' && starts_name(second) => (Kind::Directive, run(1, continues_name)),
        [b',' | b'(' | b')' | b'[' | b']' | b'+' | b'-' | b'*', ..] => (Kind::Punctuation, 1),
        _ => {
            (Kind::Punctuation, PUNCTUATION.iter().find(|it| text.starts_with(it.as_bytes())).map_or(1, |it| it.len()))
        }
    }
}

fn bracketed_length(text: &[u8], open: u8, close: u8) -> usize {
    let mut depth = 0;
    let closes = |&byte: &u8| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        byte == close && depth == 0
    };
    text.iter().position(closes).map_or(text.len(), |last| last + 1)
}

fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    while text.get(at).is_some_and(|&byte| byte != text[0]) {
        at += if text[0] == b'`' && text[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}

fn number_length(text: &[u8]) -> usize {
    let mut end = 1;
    let mut is_hex = text[0] == b'$';
    while let Some(byte) = text.get(end).map(u8::to_ascii_lowercase) {
        let next = text.get(end + 1).map_or(0, u8::to_ascii_lowercase);
        let is_exponent = |letter| letter == b'p' || letter == b'e' && !is_hex;
        match byte {
            _ if is_exponent(byte) && matches!(next, b'+' | b'-') => end += 1,
            b'h' | b'x' => is_hex = true,
            // `1.nolist` is two tokens.
            b'.' if next.is_ascii_alphabetic() && !is_exponent(next) && !(is_hex && next.is_ascii_hexdigit()) => break,
            _ if byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.') => {}
            _ => break,
        }
        end += 1;
    }
    end
}

pub fn spell(tokens: &[Token]) -> Vec<u8> {
    let mut text = Vec::new();
    for token in tokens {
        text.extend_from_slice(&token.text);
    }
    text
}

pub fn trim(tokens: &[Token]) -> &[Token] {
    let start = tokens.iter().take_while(|token| token.is_space()).count();
    &tokens[start..tokens.iter().rposition(|token| !token.is_space()).map_or(start, |last| last + 1)]
}

/// A place in a line, which is never at a space.
#[derive(Clone, Copy)]
pub struct Cursor<'t>(&'t [Token]);

impl<'t> Cursor<'t> {
    pub fn new(tokens: &'t [Token]) -> Self {
        Self(trim(tokens))
    }

    pub fn rest(&self) -> &'t [Token] {
        self.0
    }

    pub fn take_rest(&mut self) -> &'t [Token] {
        std::mem::take(&mut self.0)
    }

    pub fn is_at_end(&self) -> bool {
        self.0.is_empty()
    }

    pub fn peek(&self) -> Option<&'t Token> {
        self.0.first()
    }

    pub fn is_at(&self, text: &str) -> bool {
        self.peek().is_some_and(|token| token.is(text))
    }

    pub fn is_at_keyword<T>(&self, table: &[(&str, T)]) -> bool {
        table.iter().any(|row| self.is_at(row.0))
    }

    pub fn take(&mut self) -> Option<&'t Token> {
        let (first, rest) = self.0.split_first()?;
        *self = Self::new(rest);
        Some(first)
    }

    /// Takes the next token if `read` makes something of it.
    pub fn take_if<T>(&mut self, read: impl FnOnce(&'t Token) -> Option<T>) -> Option<T> {
        let found = read(self.peek()?)?;
        self.take();
        Some(found)
    }

    /// Takes the next token if it is in `table`.
    pub fn keyword<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        self.take_if(|token| table.iter().find(|(name, _)| token.is(name)).map(|&(_, meaning)| meaning))
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.is_at(text) && self.take().is_some()
    }

    /// The tokens up to the next space, as one word.
    pub fn word(&mut self) -> Vec<u8> {
        let (word, rest) = self.0.split_at(self.0.iter().take_while(|token| !token.is_space()).count());
        *self = Self::new(rest);
        spell(word)
    }

    pub fn name(&mut self) -> Parsed<&'t [u8]> {
        self.take_if(|token| (token.kind == Kind::Name).then_some(&token.text[..]))
            .ok_or_else(|| self.expected("a name"))
    }

    pub fn expect(&mut self, text: &str) -> Parsed {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("'{text}'"))) }
    }

    pub fn expect_end(&self) -> Parsed {
        if self.is_at_end() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    #[cold]
    pub fn expected(&self, what: &str) -> String {
        match self.peek() {
            Some(token) => format!("expected {what} before '{}'", token.shown()),
            None => format!("expected {what}"),
        }
    }
}
