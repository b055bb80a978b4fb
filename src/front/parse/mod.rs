//! The parser: tokens and grammar. Each rule hands what it reads to [`Sema`], which checks it and builds the tree.
//!
//! Every rule returns [`Parsed`]. An error is reported where it is found, and unwinds to the enclosing statement
//! or declaration, which skips to its end so that parsing can go on.

mod asm;
mod attribute;
mod builtin;
mod declaration;
mod declarator;
mod expression;
mod function;
mod initializer;
mod jump;
mod primary;
mod specifier;
mod statement;
mod tag;
mod template;

use crate::diag::{self, Loc, Reported};
use crate::front::names::Name;
use crate::front::pp::Preprocessor;
use crate::front::sema::{Parsed, Sema, pragma, unit};
use crate::front::token::{Flags, Kind, Token, Word};
use crate::front::types::MOST_TYPES;
use crate::front::{DEEPEST_NESTING, Definition, Dependency, Options, Unit};

struct Parser<'s, 'a> {
    sema: &'s mut Sema<'a>,
    token: Token,
    lookahead: Option<Token>,
    previous: Token,
    nesting: usize,
    /// Braces opened and not yet closed, for recovery.
    open_braces: usize,
}

/// `external-declaration ...`
pub fn translation_unit<'a>(
    pp: Preprocessor<'a>,
    options: &'a Options,
    define: &'a mut dyn FnMut(Definition<'_>),
) -> (Unit, Vec<Dependency>) {
    let mut sema = Sema::new(pp, options, define, template::READER);
    sema.pp.insert(options.target.dialect().types, Loc::NONE);
    let mut parser = Parser::new(&mut sema, Loc::NONE);
    while !parser.at(Kind::End) {
        parser.sema.start_external_declaration();
        parser.recovering(Parser::external_declaration);
        parser.sema.forget_nodes();
    }
    let unit = unit::finish(&mut sema);
    (unit, sema.pp.take_dependencies())
}

impl<'s, 'a> Parser<'s, 'a> {
    /// A parser that stands at a `;` before the first token.
    fn new(sema: &'s mut Sema<'a>, loc: Loc) -> Self {
        let start = Token::new(Kind::Semicolon, Name::NONE, loc);
        Self { sema, token: start, lookahead: None, previous: start, nesting: 0, open_braces: 0 }
    }
}

impl Parser<'_, '_> {
    /// `, rule`
    fn after_comma<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(Kind::Comma)?;
        rule(self)
    }

    /// Where something that is missing after the previous token belongs.
    fn after_previous(&self) -> Loc {
        let is_expanded = self.sema.pp.diag.sources.is_expanded(self.previous.loc);
        self.previous.loc.plus(if is_expanded { 0 } else { self.sema.pp.names.spelling(self.previous).len() })
    }

    /// Moves to the next token, and returns the one passed.
    #[inline]
    fn advance(&mut self) -> Token {
        self.step();
        self.previous
    }

    /// The usual path through this calls nothing, and so saves no registers.
    #[inline(never)]
    fn step(&mut self) {
        self.previous = self.token;
        self.sema.position = self.token.loc;
        if self.lookahead.is_none()
            && let Some(token) = self.sema.pp.next_if_ready()
        {
            return self.arrive_at(token);
        }
        self.step_slowly();
    }

    #[inline(never)]
    fn step_slowly(&mut self) {
        let token = self.lookahead.take().unwrap_or_else(|| self.sema.pp.next_for_parser());
        self.arrive_at(token);
    }

    #[inline]
    fn arrive_at(&mut self, token: Token) {
        self.token = token;
        if matches!(token.kind, Kind::Pragma | Kind::LeftBracket) {
            self.settle_token();
        }
    }

    /// Carries out pragmas, and makes `[[` an `Attribute` token that has no name.
    #[inline(never)]
    fn settle_token(&mut self) {
        if self.at(Kind::Pragma) {
            self.token = self.after_pragmas(self.token);
        }
        if self.at(Kind::LeftBracket) && self.peek().kind == Kind::LeftBracket {
            self.token = Token::new(Kind::Attribute, Name::NONE, self.token.loc);
            self.lookahead = None;
        }
    }

    /// The token after the current one.
    fn peek(&mut self) -> Token {
        let pp = &mut self.sema.pp;
        let next = self.lookahead.or_else(|| pp.next_if_ready()).unwrap_or_else(|| pp.next_for_parser());
        let next = if next.kind == Kind::Pragma { self.after_pragmas(next) } else { next };
        *self.lookahead.insert(next)
    }

    #[inline]
    fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    /// Passes the current token if it is of this kind, and says whether it was.
    #[inline]
    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    /// Passes a token that must be of this kind.
    #[inline]
    fn expect(&mut self, kind: Kind) -> Parsed<Token> {
        if self.at(kind) { Ok(self.advance()) } else { self.go_on_without(kind) }
    }

    /// `identifier`
    #[inline]
    fn expect_identifier(&mut self) -> Parsed<Word> {
        self.expect(Kind::Identifier).map(Token::word)
    }

    /// Runs a rule in a scope of its own.
    #[inline]
    fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = self.sema.scopes.open();
        let result = rule(self);
        self.sema.close_scope(outer);
        result
    }

    /// Runs a rule on code that never runs if `is_quiet` is set.
    #[inline]
    fn quietly_if<T>(&mut self, is_quiet: bool, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.sema.quiet += u32::from(is_quiet);
        let result = rule(self);
        self.sema.quiet -= u32::from(is_quiet);
        result
    }

    /// A `;` that is missing at the end of a line is taken as read, so that the next line is not lost.
    #[cold]
    fn go_on_without(&mut self, kind: Kind) -> Parsed<Token> {
        let starts_line = self.token.flags.contains(Flags::LINE_START) && !self.token.kind.is_punctuator();
        let reported = self.missing(kind);
        if kind == Kind::Semicolon && (starts_line || self.at(Kind::RightBrace)) {
            Ok(self.previous)
        } else {
            Err(reported)
        }
    }

    /// The bracket that closes the one at `opening`.
    #[inline]
    fn close(&mut self, kind: Kind, opening: Loc) -> Parsed<Token> {
        if self.at(kind) { Ok(self.advance()) } else { Err(self.unclosed(kind, opening)) }
    }

    #[cold]
    fn unclosed(&mut self, kind: Kind, opening: Loc) -> Reported {
        self.missing(kind);
        self.sema.pp.diag.note(opening, "it would close this");
        Reported
    }

    /// Reports that a token of this kind should have come next.
    #[cold]
    fn missing(&mut self, kind: Kind) -> Reported {
        let is_closer = matches!(kind, Kind::Semicolon | Kind::RightParen | Kind::RightBracket);
        if is_closer && !self.at(Kind::Stray) && !self.at(Kind::End) {
            let loc = self.after_previous();
            let wanted = diag::text(kind.spelling());
            self.sema.error(
                loc,
                format!("expected '{wanted}' before '{}'", diag::text(self.sema.pp.names.spelling(self.token))),
            );
            self.sema.pp.diag.fix(loc, 0, wanted);
            return Reported;
        }
        match kind {
            Kind::Identifier => self.expected("an identifier"),
            Kind::String => self.expected("a string literal"),
            _ => self.expected(&format!("'{}'", diag::text(kind.spelling()))),
        }
    }

    /// Reports that `what` should have come next.
    #[cold]
    fn expected(&mut self, what: &str) -> Reported {
        if let Err(reported) = self.sema.pp.reject_stray(self.token.word()) {
            self.sema.pp.diag.drop_additions();
            return reported;
        }
        let (loc, message) = match (self.token.kind, self.sema.pp.names.spelling(self.token)) {
            (Kind::End, _) if self.sema.has_failed() => {
                self.sema.pp.diag.drop_additions();
                return Reported;
            }
            (Kind::End, _) => (self.previous.loc, format!("expected {what} at the end of the input")),
            (Kind::Stray, [.., quote @ (b'"' | b'\'')]) => {
                (self.token.loc, format!("missing terminating {} character", char::from(*quote)))
            }
            (Kind::Stray, byte) => (self.token.loc, format!("stray '{}' in program", byte.escape_ascii())),
            (_, spelling) => (self.token.loc, format!("expected {what} before '{}'", diag::text(spelling))),
        };
        self.sema.error(loc, message)
    }

    /// `( inner )`
    #[inline]
    fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let opening = self.expect(Kind::LeftParen)?.loc;
        let value = inner(self)?;
        self.close(Kind::RightParen, opening)?;
        Ok(value)
    }

    /// `{ inner }`
    #[inline]
    fn braced<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let opening = self.expect(Kind::LeftBrace)?.loc;
        self.open_braces += 1;
        let value = self.nested(inner)?;
        self.close(Kind::RightBrace, opening)?;
        self.open_braces -= 1;
        Ok(value)
    }

    /// Runs a rule that may recurse, within the limit that keeps the stack from overflowing.
    #[inline]
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == DEEPEST_NESTING {
            return Err(self
                .sema
                .pp
                .stop(self.token.loc, format!("constructs are nested more than {DEEPEST_NESTING} deep")));
        }
        self.nesting += 1;
        let result = rule(self);
        self.nesting -= 1;
        result
    }

    /// Runs the rule for a statement or declaration. After an error, skips to its end.
    #[inline]
    fn recovering(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<()>) {
        let open_braces = self.open_braces;
        let derivations = self.sema.derivations.len();
        let start = self.token.loc;
        if self.sema.types.count() > MOST_TYPES / 2 {
            self.sema.pp.stop(start, format!("this file has more than {} types", MOST_TYPES / 2));
        }
        if rule(self).is_err() {
            self.sema.derivations.truncate(derivations);
            self.skip_rest(open_braces, start);
        }
    }

    /// Skips to the end of the statement or declaration that began at `start`, inside `outer_braces` braces.
    #[cold]
    fn skip_rest(&mut self, outer_braces: usize, start: Loc) {
        let mut depth = std::mem::replace(&mut self.open_braces, outer_braces) - outer_braces;
        let is_finished = |this: &Self, depth: usize| match this.previous.kind {
            _ if depth > 0 || this.token.loc == start => false,
            Kind::RightBrace => {
                !matches!(this.token.kind, Kind::Semicolon | Kind::Comma | Kind::RightParen | Kind::Else)
            }
            kind => kind == Kind::Semicolon && !this.at(Kind::Else),
        };
        while !self.at(Kind::End) && !is_finished(self, depth) {
            match self.token.kind {
                Kind::LeftBrace => depth += 1,
                Kind::Colon if outer_braces > 0 => self.sema.function.jumps.skipped.push(self.previous.name),
                Kind::RightBrace if depth == 0 && outer_braces > 0 => return,
                Kind::RightBrace => depth = depth.saturating_sub(1),
                Kind::Identifier => self.sema.presume(self.token.name),
                _ => {}
            }
            self.advance();
        }
    }

    /// `__extension__`, and what `rule` reads
    fn extended<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.advance();
        let outer = std::mem::replace(&mut self.sema.allows_extensions, true);
        let result = self.nested(rule);
        self.sema.allows_extensions = outer;
        result
    }

    /// The `...` in a range of cases or indices, if it is there
    fn eat_range(&mut self) -> bool {
        if self.at(Kind::Ellipsis) {
            self.sema.extension(self.token.loc, "ranges");
        }
        self.eat(Kind::Ellipsis)
    }

    /// Carries out pragmas, starting with `token`, and returns the first other token.
    #[cold]
    fn after_pragmas(&mut self, mut token: Token) -> Token {
        // A pragma that follows a function is read as the closing brace is passed.
        let follows_function = self.open_braces == 1 && self.previous.kind == Kind::RightBrace;
        while token.kind == Kind::Pragma {
            pragma::carry_out(self.sema, token.word(), follows_function);
            token = self.sema.pp.next_for_parser();
        }
        token
    }
}
