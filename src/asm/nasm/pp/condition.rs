//! `%if` and its kin. Each test also has an `%ifn`, an `%elif` and an `%elifn` spelling.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::super::literal::unquote;
use super::super::token::{Cursor, Kind, Token, lower_case, trim};
use super::{Parsed, Preprocessor};
use crate::asm::expansion::Branch;

pub type Test = fn(&mut Preprocessor, &mut Cursor) -> Parsed<bool>;

const TESTS: &[(&str, Test)] = &[
    ("", |p, c| Ok(p.evaluated(c)? != 0)),
    ("def", |p, c| p.any_name(c, |p, name| p.is_defined(name))),
    ("defalias", |p, c| p.any_name(c, |p, name| p.singles.is_alias(name))),
    ("ctx", |p, c| p.any_name(c, |p, name| p.contexts.last().is_some_and(|it| it.name.eq_ignore_ascii_case(name)))),
    ("macro", |p, c| p.is_macro(c)),
    ("idn", |p, c| are_identical(&p.expanded(c)?, |a, b| a == b)),
    ("idni", |p, c| are_identical(&p.expanded(c)?, <[u8]>::eq_ignore_ascii_case)),
    ("id", |p, c| Ok(matches!(first_kind(&p.expanded(c)?), Some(Kind::Name | Kind::ContextLocal)))),
    ("str", |p, c| Ok(first_kind(&p.expanded(c)?) == Some(Kind::String))),
    ("num", |p, c| Ok(is_number(&p.expanded(c)?))),
    ("token", |p, c| Ok(trim(&p.expanded(c)?).len() == 1)),
    ("empty", |p, c| Ok(trim(&p.expanded(c)?).is_empty())),
    ("env", |_, c| Ok(c.take_rest().iter().any(|token| !token.is_space() && environment(token).is_some()))),
];

/// The test that follows `if` in the name of a directive, and the outcome that takes the branch.
pub fn find(name: &[u8]) -> Option<(Test, bool)> {
    let test = |name: &[u8]| TESTS.iter().find(|(known, _)| known.as_bytes() == name).map(|&(_, test)| test);
    test(name).map(|test| (test, true)).or_else(|| Some((test(name.strip_prefix(b"n")?)?, false)))
}

/// The variable that a name or string names, with or without `%!`.
pub fn environment(token: &Token) -> Option<Vec<u8>> {
    let name = token.text.strip_prefix(b"%!").unwrap_or(&token.text);
    let name = if matches!(name, [b'\'' | b'"' | b'`', ..]) { &unquote(name).ok()? } else { name };
    Some(std::env::var_os(OsStr::from_bytes(name))?.into_encoded_bytes())
}

fn first_kind(tokens: &[Token]) -> Option<Kind> {
    trim(tokens).first().map(|token| token.kind)
}

fn is_number(tokens: &[Token]) -> bool {
    let first = tokens.iter().find(|token| !token.is_space() && !token.is("+") && !token.is("-"));
    first.is_some_and(|token| token.kind == Kind::Number && !super::super::literal::is_float(&token.text))
}

/// `TEXT, TEXT`, where spaces and the kind of quotes make no difference.
fn are_identical(tokens: &[Token], is_same: fn(&[u8], &[u8]) -> bool) -> Parsed<bool> {
    let tokens: Vec<_> = tokens.iter().filter(|token| !token.is_space()).collect();
    let comma = tokens.iter().position(|token| token.is(",")).ok_or("expected two texts with a comma between")?;
    let left = &tokens[..comma];
    let right = &tokens[comma + 1..];
    let matches = |(a, b): (&&Token, &&Token)| match (a.kind, b.kind) {
        (Kind::String, Kind::String) => unquote(&a.text).is_ok_and(|a| unquote(&b.text).is_ok_and(|b| is_same(&a, &b))),
        _ => is_same(&a.text, &b.text),
    };
    Ok(left.len() == right.len() && left.iter().zip(right).all(matches))
}

impl Preprocessor<'_, '_> {
    pub(super) fn is_skipping(&self) -> bool {
        self.conditionals.last().is_some_and(|last| last.0 != Branch::Taken)
    }

    /// Carries out the line if it is part of a conditional, and says whether it was.
    pub(super) fn conditional_directive(&mut self, tokens: &[Token]) -> Parsed<bool> {
        let mut cursor = Cursor::new(tokens);
        let Some(first) = cursor.take().filter(|first| first.kind == Kind::Directive) else { return Ok(false) };
        let name = lower_case(first.after_percent());
        let test = match &name[..] {
            [b'i', b'f', test @ ..] => {
                let branch = if self.is_skipping() { Branch::Done } else { Branch::Waiting };
                self.conditionals.push((branch, self.program.place));
                Some(test)
            }
            [b'e', b'l', b'i', b'f', test @ ..] => Some(test),
            b"else" | b"endif" => None,
            _ => return Ok(false),
        };
        let (branch, place) = self.conditionals.pop().ok_or("there is no '%if' before this")?;
        if name[..] == *b"endif" {
            return Ok(true);
        }
        self.conditionals.push((Branch::Done, place));
        if branch == Branch::Waiting {
            let holds = test.map_or(Ok(true), |test| {
                let (test, wanted) = find(test).ok_or_else(|| format!("unknown directive '{}'", first.shown()))?;
                let tokens = self.fill_in(cursor.rest())?;
                test(self, &mut Cursor::new(&tokens)).map(|outcome| outcome == wanted)
            })?;
            self.conditionals.pop();
            self.conditionals.push((if holds { Branch::Taken } else { Branch::Waiting }, place));
        }
        Ok(true)
    }

    fn any_name(&mut self, cursor: &mut Cursor, holds: fn(&Self, &[u8]) -> bool) -> Parsed<bool> {
        let mut outcome = false;
        while !cursor.is_at_end() {
            let name = self.macro_name(cursor)?;
            outcome |= holds(self, &name);
        }
        Ok(outcome)
    }
}
