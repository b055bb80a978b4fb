//! Command lines as data: one table per applet drives parsing, `--help`, the man page and completions.
//!
//! A word matches a flag exactly, or else by the longest prefix. That comes first, since a word such as `-static` or
//! `-Wall` is no cluster of letters. `lexopt` hands out the words, splits the clusters that remain, and finds the
//! flags' values. Every flag is honoured, listed as harmless or refused.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use lexopt::{Arg, Parser};

use crate::diag;
use crate::host::file;

/// Response files that name each other deeper than this are taken to loop.
const DEEPEST_RESPONSE_FILE: usize = 32;

/// How a flag gets its value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    Nothing,
    /// `-O2`, `-std=c11`
    Joined,
    /// `-Idir` or `-I dir`
    JoinedOrNext,
    /// `-emain` or `-e main`. No symbol has a dash, so `-emit-llvm` is some other flag.
    SymbolOrNext,
    /// `--entry=main` or `--entry main`
    EqualsOrNext,
}

/// The error of a row such as `-W*`, which stands for a family of flags, for a word that is not one of these.
#[derive(Debug)]
pub struct Unrecognized(pub Vec<String>);

impl std::fmt::Display for Unrecognized {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("no flag has this name")
    }
}

/// Ends the run well, with this text printed in place of any work. It travels as an error does.
#[derive(Debug)]
pub struct Answer(pub String);

impl std::fmt::Display for Answer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// The action of a flag such as `--help`.
pub fn answer<T>(text: String) -> Result<T> {
    bail!(Answer(text))
}

/// Each of `names` after each of `prefixes`.
pub fn unrecognized<'a>(prefixes: &[&str], names: impl Iterator<Item = &'a str>) -> anyhow::Error {
    anyhow!(Unrecognized(names.flat_map(|name| prefixes.iter().map(move |prefix| format!("{prefix}{name}"))).collect()))
}

pub type Apply<S> = fn(&mut S, &OsStr) -> Result<()>;

/// One row of a table that fills in the settings `S`.
pub struct Flag<S> {
    /// Its spellings, separated by spaces. Each shows how it takes a value: `-c` takes none, `-O*` a joined one,
    /// `-I+` a joined one or the next word, `-e%` a joined symbol or the next word, and `--entry=` one after `=` or
    /// the next word.
    pub spellings: &'static str,
    /// Empty for flags that are accepted because ignoring them is harmless.
    pub help: &'static str,
    pub apply: Apply<S>,
    /// A bit for the first letter of each spelling, by which most rows are passed over.
    initials: u128,
}

pub const fn flag<S>(spellings: &'static str, help: &'static str, apply: Apply<S>) -> Flag<S> {
    let mut rest = spellings.as_bytes();
    let mut initials = 0;
    while let [_, later @ ..] = rest {
        initials |= initial(rest);
        rest = later;
        while let [b'!'..=b'~', later @ ..] = rest {
            rest = later;
        }
    }
    Flag { spellings, help, apply, initials }
}

/// All bits for a spelling such as `-*`, whose words can start with anything.
const fn initial(word: &[u8]) -> u128 {
    match word {
        [b' ' | b'\n' | b'-', rest @ ..] => initial(rest),
        [] | [b'*' | b'+', ..] => u128::MAX,
        [letter, ..] => 1 << (*letter % 128),
    }
}

pub const fn harmless<S>(spellings: &'static str) -> Flag<S> {
    flag(spellings, "", |_, _| Ok(()))
}

/// Lets a row's action be one assignment: `|s, _| set(&mut s.verbose, true)`.
pub fn set<T>(setting: &mut T, value: T) -> Result<()> {
    *setting = value;
    Ok(())
}

/// Like [`set`], for flags that add to a list.
pub fn add<T>(list: &mut Vec<T>, value: T) -> Result<()> {
    list.push(value);
    Ok(())
}

pub fn utf8(value: &OsStr) -> Result<&str> {
    value.to_str().ok_or_else(|| anyhow!("'{}' is not valid UTF-8", value.display()))
}

/// `OLD=NEW`, parted at the last `=` as in gcc.
pub fn prefix_map(value: &OsStr) -> Result<(Vec<u8>, Vec<u8>)> {
    let bytes = value.as_bytes();
    let equals = memchr::memrchr(b'=', bytes).with_context(|| format!("'{}' is not OLD=NEW", value.display()))?;
    Ok((bytes[..equals].to_vec(), bytes[equals + 1..].to_vec()))
}

/// A word's bytes, for the rest of the run.
pub fn leak(word: &OsStr) -> &'static [u8] {
    word.as_bytes().to_vec().leak()
}

/// Takes the spellings of linker scripts, such as `0x7c00` and `64K`.
pub fn number(word: &OsStr) -> Result<u64> {
    crate::link::number(word.as_bytes()).with_context(|| format!("'{}' is not a number", word.display()))
}

impl<S> Flag<S> {
    fn forms(&self) -> impl Iterator<Item = (&'static str, Takes)> {
        self.spellings.split_ascii_whitespace().map(|spelling| match spelling.split_at(spelling.len() - 1) {
            (name, "*") => (name, Takes::Joined),
            (name, "+") => (name, Takes::JoinedOrNext),
            (name, "%") => (name, Takes::SymbolOrNext),
            (name, "=") => (name, Takes::EqualsOrNext),
            _ => (spelling, Takes::Nothing),
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dashes {
    AsSpelled,
    /// A flag spelled `--name` may also be given as `-name`, as in GNU ld.
    OneOrTwo,
    /// Flags of one letter may share a dash, as in `-gn`.
    Clustered,
}

pub struct Table<S: 'static> {
    /// The first lines of `--help`.
    pub usage: &'static str,
    pub flags: &'static [Flag<S>],
    pub dashes: Dashes,
    /// Takes each word that is not a flag.
    pub operand: Apply<S>,
}

/// A flag that a word names.
struct Match<'t, 'w, S> {
    flag: &'t Flag<S>,
    takes: Takes,
    /// The part of the word after the flag's name.
    rest: &'w [u8],
}

impl Takes {
    /// Whether a word may go on with `rest` after the name of such a flag.
    fn allows(self, rest: &[u8]) -> bool {
        match self {
            Self::Nothing => rest.is_empty(),
            Self::Joined | Self::JoinedOrNext => true,
            Self::SymbolOrNext => !rest.contains(&b'-') && !rest.contains(&b'='),
            Self::EqualsOrNext => rest.is_empty() || rest.starts_with(b"="),
        }
    }
}

fn parser_of(words: &[OsString]) -> Parser {
    let mut parser = Parser::from_args(words);
    // As in GNU's tools, the value of `-L=dir` starts with the `=`.
    parser.set_short_equals(false);
    parser
}

fn required_value(parser: &mut Parser, word: &[u8]) -> Result<OsString> {
    parser.value().ok().with_context(|| format!("missing argument to '{}'", diag::text(word)))
}

impl<S> Table<S> {
    /// The settings that a whole command line gives, response files included.
    pub fn read(&self, words: Vec<OsString>) -> Result<S>
    where
        S: Default,
    {
        let mut settings = S::default();
        self.parse(&mut settings, &expand_response_files(words)?)?;
        Ok(settings)
    }

    pub fn parse(&self, settings: &mut S, words: &[OsString]) -> Result<()> {
        let mut parser = parser_of(words);
        loop {
            self.apply_flags(settings, &mut parser)?;
            let Some(operand) = parser.raw_args()?.next() else { return Ok(()) };
            (self.operand)(settings, &operand)?;
        }
    }

    /// Applies the flags before the first operand, and returns the words from that on.
    pub fn parse_flags<'w>(&self, settings: &mut S, words: &'w [OsString]) -> Result<&'w [OsString]> {
        let mut parser = parser_of(words);
        self.apply_flags(settings, &mut parser)?;
        let left = parser.raw_args()?.as_slice().len();
        Ok(&words[words.len() - left..])
    }

    /// Stops before the next operand.
    fn apply_flags(&self, settings: &mut S, parser: &mut Parser) -> Result<()> {
        loop {
            let mut words = parser.raw_args()?;
            let Some(word @ [b'-', _, ..]) = words.peek().map(OsStr::as_bytes) else { return Ok(()) };
            let word = word.to_vec();
            if let Some(Match { flag, takes, rest }) = self.find(&word) {
                words.next();
                let value = match (takes, rest) {
                    (Takes::JoinedOrNext | Takes::SymbolOrNext | Takes::EqualsOrNext, []) => {
                        required_value(parser, &word)?
                    }
                    (Takes::EqualsOrNext, [b'=', joined @ ..]) | (_, joined) => OsStr::from_bytes(joined).into(),
                };
                self.apply(flag, settings, &word, &value)?;
            } else if self.dashes == Dashes::Clustered && self.find(&word[..2]).is_some() {
                self.apply_cluster(settings, parser)?;
            } else {
                return Err(self.unrecognized(&word, Vec::new()));
            }
        }
    }

    /// Takes one word such as `-gn`. A letter that has a value takes the rest of the word, or else the next word.
    fn apply_cluster(&self, settings: &mut S, parser: &mut Parser) -> Result<()> {
        while let Some(Arg::Short(letter)) = parser.next()? {
            let word = format!("-{letter}").into_bytes();
            let Match { flag, takes, .. } = self.find(&word).ok_or_else(|| self.unrecognized(&word, Vec::new()))?;
            let value = match takes {
                Takes::Nothing => OsString::new(),
                Takes::Joined => parser.optional_value().unwrap_or_default(),
                Takes::JoinedOrNext | Takes::SymbolOrNext | Takes::EqualsOrNext => required_value(parser, &word)?,
            };
            self.apply(flag, settings, &word, &value)?;
            let is_at_end_of_word = parser.try_raw_args().is_some();
            if is_at_end_of_word {
                break;
            }
        }
        Ok(())
    }

    fn apply(&self, flag: &Flag<S>, settings: &mut S, word: &[u8], value: &OsStr) -> Result<()> {
        (flag.apply)(settings, value).map_err(|error| match error.downcast::<Unrecognized>() {
            Ok(Unrecognized(family)) => self.unrecognized(word, family),
            Err(error) => error.context(format!("option '{}'", diag::text(word))),
        })
    }

    fn unrecognized(&self, word: &[u8], family: Vec<String>) -> anyhow::Error {
        let name = word.split_inclusive(|&byte| byte == b'=').next().unwrap_or(word);
        let spellings = self.flags.iter().flat_map(Flag::forms).map(|(spelling, takes)| match takes {
            Takes::EqualsOrNext if name.ends_with(b"=") => format!("{spelling}="),
            _ => spelling.to_owned(),
        });
        // Short flags are all alike, and one with the opposite meaning is no slip.
        let is_negative = |flag: &[u8]| memchr::memmem::find(flag, b"no-").is_some();
        let fitting =
            spellings.chain(family).filter(|it| name.len() > 3 && is_negative(it.as_bytes()) == is_negative(name));
        anyhow!("unrecognized command-line option '{}'{}", diag::text(word), diag::did_you_mean(name, fitting))
    }

    /// The first of the flags whose names take up the most of `word`.
    fn find<'w>(&self, word: &'w [u8]) -> Option<Match<'_, 'w, S>> {
        let mut best: Option<Match<S>> = None;
        for flag in self.rows_for(word) {
            for (name, takes) in flag.forms() {
                if let Some(rest) = self.strip_name(word, name)
                    && takes.allows(rest)
                    && best.as_ref().is_none_or(|best| rest.len() < best.rest.len())
                {
                    best = Some(Match { flag, takes, rest });
                }
            }
        }
        let best = best?;
        let is_letter_and_value = !best.rest.is_empty() && word.len() - best.rest.len() == "-e".len();
        if is_letter_and_value && self.abbreviates_long_flag(word) { None } else { Some(best) }
    }

    /// The rows that have a spelling with the same first letter as `word`.
    fn rows_for(&self, word: &[u8]) -> impl Iterator<Item = &Flag<S>> + use<'_, S> {
        let bit = initial(word);
        self.flags.iter().filter(move |flag| flag.initials & bit != 0)
    }

    /// What follows `name`, if `word` starts with that.
    fn strip_name<'w>(&self, word: &'w [u8], name: &str) -> Option<&'w [u8]> {
        let name = name.as_bytes();
        match word.strip_prefix(name) {
            None if self.dashes == Dashes::OneOrTwo && name.starts_with(b"--") => word.strip_prefix(&name[1..]),
            rest => rest,
        }
    }

    /// GNU ld takes `-hash=gnu` for the start of a long flag, and never for `-h ash=gnu`. Only `-l` and `-o` always
    /// take the rest of their word.
    fn abbreviates_long_flag(&self, word: &[u8]) -> bool {
        if self.dashes != Dashes::OneOrTwo || matches!(word[1], b'l' | b'o') {
            return false;
        }
        let stem = word.split(|&byte| byte == b'=').next().unwrap_or(word);
        let mut long_names = self.rows_for(word).flat_map(Flag::forms).filter_map(|(name, _)| name.strip_prefix('-'));
        stem.len() > "-e".len() && long_names.any(|name| name.as_bytes().starts_with(stem))
    }

    pub fn page(&self) -> Page {
        let row = |flag: &Flag<S>| {
            let forms = flag.forms().map(|(name, takes)| match takes {
                Takes::Nothing => name.to_owned(),
                Takes::Joined => format!("{name}..."),
                Takes::JoinedOrNext | Takes::SymbolOrNext => format!("{name} ARG"),
                Takes::EqualsOrNext if name.starts_with("--") => format!("{name}=ARG"),
                Takes::EqualsOrNext => format!("{name} ARG"),
            });
            let names = flag.forms().map(|(name, _)| name).collect();
            Row { names, forms: forms.collect::<Vec<_>>().join(", "), help: flag.help }
        };
        let (harmless, honoured) = self.flags.iter().map(row).partition(|row| row.help.is_empty());
        Page { usage: self.usage, honoured, harmless }
    }

    pub fn help(&self) -> String {
        let Page { usage, honoured, harmless } = self.page();
        let mut text = format!("{usage}\n\nOptions:\n");
        text.extend(honoured.iter().map(|row| format!("  {:32}  {}\n", row.forms, row.help)));
        if !harmless.is_empty() {
            text += "\nAccepted, with no effect:\n";
            text.extend(harmless.iter().map(|row| format!("  {}\n", row.forms)));
        }
        text
    }
}

/// A table of flags as `--help`, the man page and the completions show it.
pub struct Page {
    pub usage: &'static str,
    pub honoured: Vec<Row>,
    pub harmless: Vec<Row>,
}

pub struct Row {
    pub names: Vec<&'static str>,
    /// The names, each with how it takes a value.
    pub forms: String,
    pub help: &'static str,
}

/// Replaces each `@file` by the words in that file. As in gcc, a word that names no file stays as it is.
pub fn expand_response_files(words: Vec<OsString>) -> Result<Vec<OsString>> {
    fn expand(words: Vec<OsString>, depth: usize, out: &mut Vec<OsString>) -> Result<()> {
        for word in words {
            match word.as_bytes().strip_prefix(b"@").map(|name| Path::new(OsStr::from_bytes(name))) {
                Some(path) if depth == DEEPEST_RESPONSE_FILE => bail!("'@{}' includes itself", path.display()),
                Some(path) if path.exists() => expand(split_words(&file::read_text(path)?), depth + 1, out)?,
                _ => out.push(word),
            }
        }
        Ok(())
    }
    let mut out = Vec::with_capacity(words.len());
    expand(words, 0, &mut out)?;
    Ok(out)
}

/// Splits at white space, honouring quotes and backslashes.
pub fn split_words(text: &[u8]) -> Vec<OsString> {
    let mut bytes = text.iter().copied();
    let mut words = Vec::new();
    let mut word = None::<Vec<u8>>;
    let mut quote = None;
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => word.get_or_insert_default().extend(bytes.next()),
            _ if quote == Some(byte) => quote = None,
            b'"' | b'\'' if quote.is_none() => {
                word.get_or_insert_default();
                quote = Some(byte);
            }
            _ if quote.is_none() && byte.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}
