//! Splits source bytes into preprocessing tokens (C17 6.4).
//!
//! The lexer counts no lines and copies no text. Backslash-newline splices are rare inside tokens, so a token is
//! first scanned as if there were none, and scanned again from a clean copy only if it ran into a backslash.

use std::ops::Range;
use std::sync::Arc;

use memchr::{memchr, memchr2};

use super::names::{Name, Names};
use super::token::{Flags, Kind, Token};
use crate::diag::Loc;
use crate::host::file::Bytes;

/// Tokens are scanned in runs of this many, which keeps the scanner's state in registers.
pub const RUN_LENGTH: usize = 128;

pub struct Alphabet {
    /// Which bytes continue an identifier.
    letters: [bool; 256],
    /// A quote may separate digits or follow `u8`.
    has_c23_quotes: bool,
}

impl Alphabet {
    pub const C: &Self = &Self::new(true);
    pub const C23: &Self = &Self { has_c23_quotes: true, ..Self::new(true) };
    /// In assembly, `$` starts an immediate.
    pub const ASSEMBLY: &Self = &Self::new(false);

    const fn new(has_dollar: bool) -> Self {
        let mut table = [true; 256];
        let mut byte: u8 = 0;
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || (byte == b'$' && has_dollar);
            byte += 1;
        }
        Self { letters: table, has_c23_quotes: false }
    }

    #[inline]
    fn has(&self, byte: u8) -> bool {
        self.letters[usize::from(byte)]
    }
}

#[derive(Clone)]
pub struct Lexer {
    text: Arc<Bytes>,
    start: Loc,
    position: usize,
    at_line_start: bool,
    alphabet: &'static Alphabet,
}

/// Whether a newline is white space, or ends the input as it does in a directive.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Newline {
    Skip,
    Stop,
}

impl Lexer {
    /// Starts at `position` in a text whose first byte is at `start`.
    pub fn new(text: Arc<Bytes>, start: Loc, position: usize, alphabet: &'static Alphabet) -> Self {
        Self { text, start, position, at_line_start: true, alphabet }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// Appends up to `most` tokens to `out`, stopping after a `Directive` or the end of the file.
    pub fn scan_run(&mut self, names: &mut Names, out: &mut Vec<Token>, most: usize) {
        let mut flags = if std::mem::take(&mut self.at_line_start) { Flags::LINE_START } else { Flags::empty() };
        let mut cursor = self.cursor();
        for _ in 0..most {
            let mut token = cursor.token(names, Newline::Skip, std::mem::replace(&mut flags, Flags::empty()));
            if token.kind == Kind::Hash && token.flags.contains(Flags::LINE_START) {
                token.kind = Kind::Directive;
            }
            out.push(token);
            if token.kind < Kind::Identifier {
                break;
            }
        }
        self.position = cursor.at;
    }

    /// The next token of a directive, or `EndOfLine` again and again.
    pub fn next_in_line(&mut self, names: &mut Names) -> Token {
        let mut cursor = self.cursor();
        let token = cursor.token(names, Newline::Stop, Flags::empty());
        self.position = cursor.at;
        self.at_line_start = false;
        token
    }

    fn cursor(&self) -> Cursor<'_> {
        Cursor { text: &self.text, at: self.position, start: self.start, alphabet: self.alphabet }
    }

    /// Whether `(` comes next, with no white space before it.
    pub fn is_at_parenthesis(&self) -> bool {
        byte_at(&self.text, after_splices(&self.text, self.position)) == b'('
    }

    /// Takes `<name>` or `"name"`, in which a backslash is an ordinary byte, and returns it with its delimiters.
    pub fn header_name(&mut self) -> Option<&[u8]> {
        let mut cursor = self.cursor();
        cursor.skip_blanks(Newline::Stop);
        let closer = match cursor.byte(0) {
            b'<' => b'>',
            b'"' => b'"',
            _ => return None,
        };
        let start = cursor.at;
        let end = start + 1 + memchr2(closer, b'\n', &self.text[start + 1..])?;
        (self.text[end] == closer).then(|| {
            self.position = end + 1;
            &self.text[start..=end]
        })
    }

    /// Moves to the newline that ends the current logical line, and returns the range passed over.
    pub fn skip_line(&mut self) -> Range<usize> {
        let mut cursor = self.cursor();
        cursor.skip_line();
        let end = cursor.at;
        std::mem::replace(&mut self.position, end)..end
    }

    /// Moves to the end of a line that is not C.
    pub fn skip_raw_line(&mut self) {
        self.position = memchr(b'\n', &self.text[self.position..]).map_or(self.text.len(), |end| self.position + end);
    }

    /// Moves past the `#` of the next directive without making tokens. Returns false at the end of the file.
    pub fn skip_to_directive(&mut self) -> bool {
        let mut cursor = self.cursor();
        let found = loop {
            cursor.skip_line();
            cursor.skip_blanks(Newline::Skip);
            match cursor.text[cursor.at..] {
                [] => break None,
                [b'#', ..] => break Some(cursor.at + 1),
                [b'%', b':', ..] => break Some(cursor.at + 2),
                [b'/', ..] => cursor.at += 1,
                _ => {}
            }
        };
        self.position = found.unwrap_or(self.text.len());
        found.is_some()
    }

    /// Where the next token starts; at the end of the file, the length of the text.
    pub fn next_token_offset(&self) -> usize {
        let mut cursor = self.cursor();
        cursor.skip_blanks(Newline::Skip);
        cursor.at
    }
}

struct Scanned {
    kind: Kind,
    /// In the source, with any splices.
    length: usize,
    name: Name,
}

/// A lexer's place, in a form that can stay in registers.
struct Cursor<'a> {
    text: &'a [u8],
    at: usize,
    start: Loc,
    alphabet: &'a Alphabet,
}

impl Cursor<'_> {
    #[inline(always)]
    fn byte(&self, ahead: usize) -> u8 {
        byte_at(self.text, self.at + ahead)
    }

    #[inline(always)]
    fn token(&mut self, names: &mut Names, newline: Newline, flags: Flags) -> Token {
        let flags = flags | self.skip_blanks(newline);
        let rest = &self.text[self.at..];
        let loc = self.start.plus(self.at);
        let (kind, length) = scan(rest, self.alphabet);
        let mut scanned = Scanned { kind, length, name: Name::NONE };
        if kind == Kind::EndOfFile && newline == Newline::Stop {
            scanned.kind = Kind::EndOfLine;
        } else if byte_at(rest, length) == b'\\' || kind == Kind::Stray {
            scanned = scan_around_backslashes(rest, self.alphabet, names);
        } else if !kind.is_punctuator() || is_digraph(kind, rest[0]) {
            scanned.name = names.intern_start_of(rest, length);
        }
        let Scanned { kind, length, name } = scanned;
        self.at += length;
        let is_digraph = kind.is_punctuator() && name != Name::NONE;
        Token { kind, flags: if is_digraph { flags | Flags::DIGRAPH } else { flags }, name, loc }
    }

    /// Skips white space and comments, and says what it passed. Stops before a comment that never ends.
    #[inline(always)]
    fn skip_blanks(&mut self, newline: Newline) -> Flags {
        let mut flags = Flags::empty();
        loop {
            match self.text.get(self.at) {
                Some(b' ') => {
                    // Indentation is passed eight bytes at a time, which spares a mispredicted branch.
                    let window = self.text[self.at..].first_chunk().map_or(u64::from(b' '), |&w| u64::from_le_bytes(w));
                    self.at += (window ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() as usize / 8;
                }
                Some(b'\n') if newline == Newline::Skip => {
                    flags |= Flags::LINE_START;
                    self.at += 1;
                }
                Some(b'\t' | b'\r' | 0x0b | 0x0c | 0) => self.at += 1,
                Some(b'/') => match comment_end(self.text, self.at) {
                    Some(end) => self.at = end,
                    None => return flags,
                },
                Some(b'\\') if after_splices(self.text, self.at) > self.at => {
                    self.at = after_splices(self.text, self.at);
                    continue;
                }
                _ => return flags,
            }
            flags |= Flags::SPACE;
        }
    }

    fn skip_line(&mut self) {
        // Quotes matter only when they may hide a comment, so they are looked at only once a slash turns up.
        let mut unquoted = self.at;
        while let Some(found) = memchr2(b'\n', b'/', &self.text[self.at..]).map(|distance| self.at + distance) {
            if self.text[found] == b'\n' {
                self.at = found + 1;
                if before_splices(self.text, self.at) == self.at {
                    self.at = found;
                    return;
                }
                continue;
            }
            while unquoted < found {
                let rest = &self.text[unquoted..];
                unquoted += if matches!(rest[0], b'"' | b'\'') { quoted_length(rest).unwrap_or(1) } else { 1 };
            }
            if unquoted == found {
                unquoted = comment_end(self.text, found).unwrap_or(found + 1);
            }
            self.at = unquoted;
        }
        self.at = self.text.len();
    }
}

#[inline(always)]
fn byte_at(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(0)
}

#[inline(always)]
fn is_digraph(kind: Kind, first_byte: u8) -> bool {
    use Kind::*;
    matches!(first_byte, b'<' | b':' | b'%')
        && matches!(kind, LeftBracket | RightBracket | LeftBrace | RightBrace | Hash | HashHash)
}

/// Skips any splices at `at`. As in gcc, white space may come between the backslash and the newline.
fn after_splices(text: &[u8], mut at: usize) -> usize {
    while byte_at(text, at) == b'\\' {
        let blanks = text[at + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
        if byte_at(text, at + 1 + blanks) != b'\n' {
            break;
        }
        at += blanks + 2;
    }
    at
}

/// Steps back over any splices that end at `at`.
fn before_splices(text: &[u8], mut at: usize) -> usize {
    while let [line @ .., b'\n'] = &text[..at] {
        match line.iter().rposition(|byte| !matches!(byte, b' ' | b'\t' | b'\r')) {
            Some(last) if line[last] == b'\\' => at = last,
            _ => break,
        }
    }
    at
}

/// The end of the comment that starts with the slash at `at`, if there is one and it ends.
fn comment_end(text: &[u8], at: usize) -> Option<usize> {
    let second = after_splices(text, at + 1);
    let mut end = second + 1;
    match byte_at(text, second) {
        b'*' => loop {
            end += memchr(b'/', &text[end..])? + 1;
            let before = before_splices(text, end - 1);
            if before > second + 1 && text[before - 1] == b'*' {
                return Some(end);
            }
        },
        b'/' => loop {
            let Some(distance) = memchr(b'\n', &text[end..]) else { return Some(text.len()) };
            end += distance + 1;
            if before_splices(text, end) == end {
                return Some(end - 1);
            }
        },
        _ => None,
    }
}

/// The length of the literal that `text` opens with a quote, if it is closed on its logical line.
fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at = after_splices(text, at);
        match *text.get(at)? {
            b'\n' => return None,
            b'\\' => at = after_splices(text, at + 1) + 1,
            byte if byte == text[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// The kind and length of the token at the start of `text`, which has no splices.
/// A literal that does have one comes back as `Stray`.
#[inline(always)]
pub fn scan(text: &[u8], alphabet: &Alphabet) -> (Kind, usize) {
    let Some(&first) = text.first() else { return (Kind::EndOfFile, 0) };
    if !alphabet.has(first) {
        return match first {
            b'"' | b'\'' => scan_quoted(text, 0),
            b'.' if byte_at(text, 1).is_ascii_digit() => (Kind::Number, number_length(text, alphabet)),
            _ => scan_punctuator(text),
        };
    }
    if first.is_ascii_digit() {
        return (Kind::Number, number_length(text, alphabet));
    }
    let plain = if let Some(window) = text.first_chunk() { plain_letters(window) } else { 0 };
    let length = plain + text[plain..].iter().take_while(|&&byte| alphabet.has(byte)).count();
    if matches!(byte_at(text, length), b'"' | b'\'') && opens_literal(&text[..=length], alphabet) {
        return scan_quoted(text, length);
    }
    (Kind::Identifier, length)
}

/// Whether a name and the quote that follows it are the start of a literal with a prefix.
#[inline]
fn opens_literal(start: &[u8], alphabet: &Alphabet) -> bool {
    match start {
        [b'L' | b'u' | b'U', _] | b"u8\"" => true,
        b"u8'" => alphabet.has_c23_quotes,
        _ => false,
    }
}

/// How many of these bytes are letters, digits or underscores before any other. This compiles to vector instructions,
/// with no branch to mispredict at the end of each name.
#[inline(always)]
fn plain_letters(window: &[u8; 16]) -> usize {
    let is_plain = |byte: u8| ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte == b'_');
    u128::from_le_bytes(window.map(|byte| if is_plain(byte) { 0 } else { 0xff })).trailing_zeros() as usize / 8
}

fn scan_quoted(text: &[u8], prefix: usize) -> (Kind, usize) {
    match quoted_length(&text[prefix..]).map(|length| prefix + length) {
        Some(length) if !text[..length].contains(&b'\n') => {
            (if text[prefix] == b'"' { Kind::String } else { Kind::Character }, length)
        }
        _ => (Kind::Stray, prefix + 1),
    }
}

/// pp-number (C17 6.4.8)
fn number_length(text: &[u8], alphabet: &Alphabet) -> usize {
    let continues = |&(index, pair): &(usize, &[u8])| match pair[1] {
        b'+' | b'-' => matches!(pair[0], b'e' | b'E' | b'p' | b'P'),
        b'\'' => alphabet.has_c23_quotes && text.get(index + 2).is_some_and(u8::is_ascii_alphanumeric),
        byte => byte == b'.' || alphabet.has(byte),
    };
    1 + text.windows(2).enumerate().take_while(continues).count()
}

#[inline(always)]
fn scan_punctuator(text: &[u8]) -> (Kind, usize) {
    use Kind::*;
    match text {
        [b'(', ..] => (LeftParen, 1),
        [b')', ..] => (RightParen, 1),
        [b'[', ..] => (LeftBracket, 1),
        [b']', ..] => (RightBracket, 1),
        [b'{', ..] => (LeftBrace, 1),
        [b'}', ..] => (RightBrace, 1),
        [b',', ..] => (Comma, 1),
        [b';', ..] => (Semicolon, 1),
        [b'?', ..] => (Question, 1),
        [b'~', ..] => (Tilde, 1),
        [b'.', b'.', b'.', ..] => (Ellipsis, 3),
        [b'.', ..] => (Dot, 1),
        [b'-', b'>', ..] => (Arrow, 2),
        [b'-', b'-', ..] => (MinusMinus, 2),
        [b'-', b'=', ..] => (MinusEqual, 2),
        [b'-', ..] => (Minus, 1),
        [b'+', b'+', ..] => (PlusPlus, 2),
        [b'+', b'=', ..] => (PlusEqual, 2),
        [b'+', ..] => (Plus, 1),
        [b'*', b'=', ..] => (StarEqual, 2),
        [b'*', ..] => (Star, 1),
        [b'/', b'*', ..] => (UnterminatedComment, text.len()),
        [b'/', b'=', ..] => (SlashEqual, 2),
        [b'/', ..] => (Slash, 1),
        [b'%', b':', b'%', b':', ..] => (HashHash, 4),
        [b'%', b':', ..] => (Hash, 2),
        [b'%', b'>', ..] => (RightBrace, 2),
        [b'%', b'=', ..] => (PercentEqual, 2),
        [b'%', ..] => (Percent, 1),
        [b'<', b'<', b'=', ..] => (ShiftLeftEqual, 3),
        [b'<', b'<', ..] => (ShiftLeft, 2),
        [b'<', b'=', ..] => (LessEqual, 2),
        [b'<', b':', ..] => (LeftBracket, 2),
        [b'<', b'%', ..] => (LeftBrace, 2),
        [b'<', ..] => (Less, 1),
        [b'>', b'>', b'=', ..] => (ShiftRightEqual, 3),
        [b'>', b'>', ..] => (ShiftRight, 2),
        [b'>', b'=', ..] => (GreaterEqual, 2),
        [b'>', ..] => (Greater, 1),
        [b'=', b'=', ..] => (EqualEqual, 2),
        [b'=', ..] => (Equal, 1),
        [b'!', b'=', ..] => (BangEqual, 2),
        [b'!', ..] => (Bang, 1),
        [b'&', b'&', ..] => (AndAnd, 2),
        [b'&', b'=', ..] => (AmpersandEqual, 2),
        [b'&', ..] => (Ampersand, 1),
        [b'|', b'|', ..] => (OrOr, 2),
        [b'|', b'=', ..] => (PipeEqual, 2),
        [b'|', ..] => (Pipe, 1),
        [b'^', b'=', ..] => (CaretEqual, 2),
        [b'^', ..] => (Caret, 1),
        [b':', b'>', ..] => (RightBracket, 2),
        [b':', ..] => (Colon, 1),
        [b'#', b'#', ..] => (HashHash, 2),
        [b'#', ..] => (Hash, 1),
        [b'\n', ..] => (EndOfLine, 0),
        _ => (Stray, 1),
    }
}

/// Scans one token from a copy of `text` without splices, and with universal character names outside literals
/// turned into UTF-8.
#[cold]
fn scan_around_backslashes(text: &[u8], alphabet: &Alphabet, names: &mut Names) -> Scanned {
    let mut clean = Vec::new();
    // For each clean byte, where its character ends in `text`.
    let mut ends = Vec::new();
    let mut at = 0;
    let mut has_quote = false;
    while let Some(&byte) = text.get(at).filter(|&&byte| byte != b'\n' && (has_quote || byte != b' ')) {
        has_quote |= matches!(byte, b'"' | b'\'');
        let universal = super::literal::universal_character(&text[at..]).filter(|(c, _)| !has_quote && !c.is_ascii());
        match universal {
            Some((character, _)) => clean.extend(character.encode_utf8(&mut [0; 4]).bytes()),
            None => clean.push(byte),
        }
        at += universal.map_or(1, |(_, length)| length);
        ends.resize(clean.len(), at);
        at = after_splices(text, at);
    }
    let (kind, length) = scan(&clean, alphabet);
    if kind == Kind::UnterminatedComment {
        return Scanned { kind, length: text.len(), name: Name::NONE };
    }
    let has_name = !kind.is_punctuator() || is_digraph(kind, clean[0]);
    let name = if has_name { names.intern(&clean[..length]) } else { Name::NONE };
    Scanned { kind, length: ends[length - 1], name }
}

/// Replaces the trigraphs in a whole text, if it has any (C17 5.2.1.1).
pub fn replace_trigraphs(text: &[u8]) -> Option<Vec<u8>> {
    let mut out = Vec::new();
    let mut copied = 0;
    for at in memchr::memchr_iter(b'?', text).filter(|&at| byte_at(text, at + 1) == b'?') {
        if let Some(index) = memchr(byte_at(text, at + 2), b"=()/'<>!-") {
            out.extend_from_slice(&text[copied..at]);
            out.push(b"#[]\\^{}|~"[index]);
            copied = at + 3;
        }
    }
    (copied > 0).then(|| [&out, &text[copied..]].concat())
}
