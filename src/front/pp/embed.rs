//! `#embed` and `__has_embed` (C23 6.10.4).

use super::Preprocessor;
use crate::diag::{self, Loc, Reported};
use crate::front::names::Name;
use crate::front::token::{Flags, Kind, Token};

#[derive(Default)]
struct Parameters {
    limit: Option<usize>,
    prefix: Vec<Token>,
    suffix: Vec<Token>,
    if_empty: Vec<Token>,
    unknown: Option<Token>,
}

impl Preprocessor<'_> {
    /// `# embed header-name parameter ...`
    pub(super) fn embed(&mut self, loc: Loc) -> Result<(), Reported> {
        let request = self.request(loc, false)?;
        let Parameters { limit, prefix, suffix, if_empty, unknown } = self.embed_parameters(Kind::EndOfLine)?;
        if let Some(token) = unknown {
            return Err(self.error(token.loc, format!("'{}' is no parameter of #embed", self.show(token))));
        }
        self.finish_directive();
        let Some(contents) = self.resource(&request)? else {
            return Err(self.stop(loc, format!("{}: No such file or directory", diag::text(&request.name))));
        };
        let bytes = &contents[..contents.len().min(limit.unwrap_or(usize::MAX))];
        let numbers: Vec<Name> = (0..=u8::MAX).map(|byte| self.names.intern(byte.to_string().as_bytes())).collect();
        let listed = |&byte: &u8| {
            [Token::new(Kind::Comma, Name::NONE, loc), Token::new(Kind::Number, numbers[usize::from(byte)], loc)]
        };
        match bytes {
            [] => self.pending.extend(if_empty),
            _ => self.pending.extend(prefix.into_iter().chain(bytes.iter().flat_map(listed).skip(1)).chain(suffix)),
        }
        self.pending.reverse();
        if let Some(first) = self.pending.last_mut() {
            first.flags |= Flags::LINE_START;
        }
        Ok(())
    }

    /// `( header-name parameter ... )`. Gives 0 if it cannot be embedded, 2 if it is empty, and otherwise 1.
    pub(super) fn has_embed(&mut self, operator: Token) -> Result<u32, Reported> {
        if !self.in_directive || self.next().kind != Kind::LeftParen {
            return Err(
                self.error(operator.loc, "'__has_embed' is used in a directive, with a file's name in parentheses")
            );
        }
        let request = self.request(operator.loc, false)?;
        let parameters = self.embed_parameters(Kind::RightParen)?;
        let contents = self.resource(&request)?.filter(|_| parameters.unknown.is_none());
        Ok(contents.map_or(0, |contents| if contents.is_empty() || parameters.limit == Some(0) { 2 } else { 1 }))
    }

    /// `name [( token ... )] ...`, up to `end`
    fn embed_parameters(&mut self, end: Kind) -> Result<Parameters, Reported> {
        let mut found = Parameters::default();
        loop {
            let name = self.next();
            match (name.kind, self.names.bytes(name.name)) {
                (kind, _) if kind == end => return Ok(found),
                (Kind::EndOfLine, _) => return Err(self.error(name.loc, "missing ')' after the parameters")),
                (_, b"limit" | b"__limit__") => {
                    let limit = usize::try_from(self.parenthesized_number()?);
                    found.limit = Some(limit.map_err(|_| self.error(name.loc, "the limit is negative"))?);
                }
                (_, b"prefix" | b"__prefix__") => found.prefix = self.balanced_tokens(name.loc)?,
                (_, b"suffix" | b"__suffix__") => found.suffix = self.balanced_tokens(name.loc)?,
                (_, b"if_empty" | b"__if_empty__") => found.if_empty = self.balanced_tokens(name.loc)?,
                _ => {
                    found.unknown.get_or_insert(name);
                    if name.kind == Kind::LeftParen {
                        self.pending.push(name);
                        self.balanced_tokens(name.loc)?;
                    }
                }
            }
        }
    }

    /// `( token ... )`
    pub(super) fn balanced_tokens(&mut self, loc: Loc) -> Result<Vec<Token>, Reported> {
        let mut tokens = Vec::new();
        let mut depth = 0;
        loop {
            let token = self.next();
            match (token.kind, depth) {
                (Kind::RightParen, 1) => return Ok(tokens.split_off(1)),
                (Kind::LeftParen, _) => depth += 1,
                (Kind::EndOfLine | Kind::End, _) | (_, 0) => {
                    self.pending.push(token);
                    return Err(self.error(loc, "this takes an argument in parentheses"));
                }
                (Kind::RightParen, _) => depth -= 1,
                _ => {}
            }
            tokens.push(token);
        }
    }
}
