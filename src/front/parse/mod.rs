//! The parser, which checks and types each construct as it reads it.
//!
//! Every rule returns [`Parsed`]. An error is reported where it is found, and unwinds to the enclosing statement
//! or declaration, which skips to its end so that parsing can go on.

mod always_inline;
mod asm;
mod assignment;
mod atomic;
mod attribute;
mod bit_int;
mod builtin;
mod call;
mod catalog;
mod composite;
mod conversion;
mod data;
mod debug;
mod declaration;
mod declarator;
mod enumeration;
mod explain;
mod expression;
mod features;
mod flow;
mod format;
mod function;
mod image;
mod initializer;
mod jump;
mod late;
mod library;
mod library_call;
mod lint;
mod machine;
mod nested;
mod node;
mod operator;
mod optimize;
mod overflow;
mod pedantic;
mod pragma;
mod primary;
mod protection;
mod register;
mod sanitize;
mod scope;
mod specifier;
mod statement;
mod symbol;
mod tag;
mod template;
mod unavailable;
mod unit;
mod unused;
mod variable_record;
mod variadic;

pub use self::attribute::{attribute_version, visibility_named};
pub use self::catalog::has_builtin;
use self::declarator::Derivation;
use self::function::{FunctionState, ParameterList};
use self::pragma::Pragmas;
use self::scope::Scopes;
use self::symbol::Symbols;
use super::names::Name;
use super::pp::Preprocessor;
use super::token::{Flags, Kind, Token};
use super::tree::{Body, ExprId, StmtId};
use super::types::{MOST_TYPES, Model, Type, Types};
use super::{Definition, Dependency, Options, Settings, Syntax, Unit};
use crate::diag::{self, Loc, Reported, Warning};
use crate::ir::SlotId;

/// How deep statements, expressions, declarators and initialisers may nest, all counted together.
pub const DEEPEST_NESTING: usize = 2048;

type Parsed<T> = Result<T, Reported>;

struct Parser<'a, 'p> {
    pp: Preprocessor<'p>,
    options: &'a Options,
    define: &'a mut dyn FnMut(Definition<'_>),
    token: Token,
    lookahead: Option<Token>,
    previous: Token,
    nesting: usize,
    /// Braces opened and not yet closed, for recovery.
    open_braces: usize,

    model: Model,
    types: Types,
    scopes: Scopes,
    symbols: Symbols,
    pragmas: Pragmas,
    /// Those in force in the current external declaration.
    settings: Settings,
    unavailable: unavailable::Reasons,
    notes: debug::Notes,
    /// Holds the nodes of the current external declaration.
    body: Body,
    function: FunctionState,
    parameter_list: ParameterList,

    // Stacks on which nested constructs collect their parts.
    derivations: Vec<Derivation>,
    statements: Vec<StmtId>,
    scope_slots: Vec<SlotId>,
    /// Assignments that compute the sizes of the variable-length array types just read.
    size_computations: Vec<ExprId>,
    /// In a static object's initialiser, everything that can be folded is.
    is_in_static_initializer: bool,
    /// In an array's size or an integer constant expression.
    needs_constant: bool,
    /// Above zero in code that never runs, or that tc wrote.
    quiet: u32,
    /// After `__extension__`; and in preprocessed text, which does not tell what came from the system's macros.
    allows_extensions: bool,
    /// How many unknown names have been reported.
    guesses: u32,
    /// `noreturn` has been said of something other than a function.
    has_noreturn_pointers: bool,
}

pub fn translation_unit(
    pp: Preprocessor<'_>,
    options: &Options,
    define: &mut dyn FnMut(Definition<'_>),
) -> (Unit, Vec<Dependency>) {
    let (model, start) = (Model::new(options), Token::new(Kind::Semicolon, Name::NONE, Loc::NONE));
    let allows_extensions = pp.syntax == Syntax::Preprocessed;
    let mut parser = Parser {
        pp,
        options,
        define,
        token: start,
        lookahead: None,
        previous: start,
        nesting: 0,
        open_braces: 0,
        model,
        types: Types::new(model),
        scopes: Scopes::default(),
        symbols: Symbols::default(),
        pragmas: Pragmas::new(options.settings),
        settings: options.settings,
        unavailable: unavailable::Reasons::default(),
        notes: debug::Notes::default(),
        body: Body::default(),
        function: FunctionState::default(),
        parameter_list: ParameterList::default(),
        derivations: Vec::new(),
        statements: Vec::new(),
        scope_slots: Vec::new(),
        size_computations: Vec::new(),
        is_in_static_initializer: false,
        needs_constant: false,
        quiet: 0,
        allows_extensions,
        guesses: 0,
        has_noreturn_pointers: false,
    };
    parser.declare_builtin_types();
    while !parser.at(Kind::End) {
        parser.settings = parser.pragmas.settings;
        parser.recovering(Parser::external_declaration);
        parser.forget_nodes();
    }
    (parser.finish_unit(), parser.pp.take_dependencies())
}

impl Parser<'_, '_> {
    /// Moves to the next token, and returns the one passed.
    #[inline]
    fn advance(&mut self) -> Token {
        self.previous = self.token;
        self.token = match self.lookahead {
            None => self.pp.next_for_parser(),
            Some(token) => {
                self.lookahead = None;
                token
            }
        };
        if matches!(self.token.kind, Kind::Pragma | Kind::LeftBracket) {
            self.settle_token();
        }
        self.previous
    }

    /// Carries out pragmas, and makes `[[` an `Attribute` token that has no name.
    #[inline(never)]
    fn settle_token(&mut self) {
        if self.at(Kind::Pragma) {
            self.token = self.after_pragmas(self.token);
        }
        if self.at(Kind::LeftBracket) && self.peek().kind == Kind::LeftBracket {
            (self.token, self.lookahead) = (Token::new(Kind::Attribute, Name::NONE, self.token.loc), None);
        }
    }

    /// The token after the current one.
    fn peek(&mut self) -> Token {
        let next = self.lookahead.unwrap_or_else(|| self.pp.next_for_parser());
        let next = if next.kind == Kind::Pragma { self.after_pragmas(next) } else { next };
        *self.lookahead.insert(next)
    }

    #[inline]
    fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    fn expect(&mut self, kind: Kind) -> Parsed<Token> {
        if self.at(kind) { Ok(self.advance()) } else { self.go_on_without(kind) }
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
        self.pp.diag.note(opening, "it would close this");
        Reported
    }

    #[cold]
    fn missing(&mut self, kind: Kind) -> Reported {
        let is_closer = matches!(kind, Kind::Semicolon | Kind::RightParen | Kind::RightBracket);
        if is_closer && !self.at(Kind::Stray) && !self.at(Kind::End) {
            let (loc, wanted) = (self.after_previous(), diag::text(kind.spelling()));
            self.error(loc, format!("expected '{wanted}' before '{}'", diag::text(self.pp.names.spelling(self.token))));
            self.pp.diag.fix(loc, 0, wanted);
            return Reported;
        }
        match kind {
            Kind::Identifier => self.expected("an identifier"),
            Kind::String => self.expected("a string literal"),
            _ => self.expected(&format!("'{}'", diag::text(kind.spelling()))),
        }
    }

    #[cold]
    fn expected(&mut self, what: &str) -> Reported {
        if let Err(reported) = self.pp.reject_stray(self.token) {
            self.pp.diag.drop_additions();
            return reported;
        }
        let (loc, message) = match (self.token.kind, self.pp.names.spelling(self.token)) {
            (Kind::End, _) if self.has_failed() => {
                self.pp.diag.drop_additions();
                return Reported;
            }
            (Kind::End, _) => (self.previous.loc, format!("expected {what} at the end of the input")),
            (Kind::Stray, [.., quote @ (b'"' | b'\'')]) => {
                (self.token.loc, format!("missing terminating {} character", char::from(*quote)))
            }
            (Kind::Stray, byte) => (self.token.loc, format!("stray '{}' in program", byte.escape_ascii())),
            (_, spelling) => (self.token.loc, format!("expected {what} before '{}'", diag::text(spelling))),
        };
        self.error(loc, message)
    }

    #[cold]
    fn error(&mut self, loc: Loc, message: impl AsRef<str>) -> Reported {
        self.pp.error(loc, message)
    }

    fn has_failed(&self) -> bool {
        self.pp.diag.has_mistakes()
    }

    /// Reports an error, as a result.
    #[cold]
    fn fail<T>(&mut self, loc: Loc, message: impl AsRef<str>) -> Parsed<T> {
        Err(self.error(loc, message))
    }

    /// Reports an error about something that clashes with an earlier declaration.
    #[cold]
    fn clash<T>(&mut self, loc: Loc, message: impl AsRef<str>, earlier: Loc) -> Parsed<T> {
        self.error(loc, message);
        self.pp.diag.note(earlier, "the earlier one is here");
        Err(Reported)
    }

    #[cold]
    fn warn(&mut self, warning: Warning, loc: Loc, message: impl AsRef<str>) {
        self.pp.diag.warn(warning, loc, message);
    }

    /// A type in quotes, for a message.
    fn show(&self, ty: Type) -> String {
        self.types.show_fully(ty, &self.pp.names)
    }

    /// A name in quotes, for a message.
    fn quote(&self, name: Name) -> String {
        format!("'{}'", self.pp.names.show(name))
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
        let (open_braces, derivations, start) = (self.open_braces, self.derivations.len(), self.token.loc);
        if self.types.count() > MOST_TYPES / 2 {
            self.pp.stop(start, format!("this file has more than {} types", MOST_TYPES / 2));
        }
        if rule(self).is_err() {
            self.derivations.truncate(derivations);
            self.skip_rest(open_braces, start);
        }
    }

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
                Kind::Colon if outer_braces > 0 => self.function.jumps.skipped.push(self.previous.name),
                Kind::RightBrace if depth == 0 && outer_braces > 0 => return,
                Kind::RightBrace => depth = depth.saturating_sub(1),
                Kind::Identifier => self.presume(self.token.name),
                _ => {}
            }
            self.advance();
        }
    }
}
