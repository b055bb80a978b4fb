//! The preprocessor (C17 6.10): tokens are pulled from it one at a time.
//!
//! All tokens that are still to be read wait on one stack, next on top: a run from the lexer at the bottom, and
//! above it the expansions in progress, each closed by a marker that lets its macro expand again.

mod builtin;
mod condition;
mod define;
mod directive;
mod embed;
mod expand;
mod include;
mod pragma;
mod predefined;
mod print;

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use self::define::{Macro, MacroId};
use self::directive::Conditional;
pub use self::include::{Dependency, Folder, SearchPath};
use self::include::{Files, OpenFile, Prelude};
pub use self::pragma::{pragma_strings, pragma_words};
use super::lex::{self, Alphabet};
use super::names::{Name, Names};
use super::token::{Flags, Kind, Token, Word, stray_character};
use super::types::Model;
use super::{Input, Options, Standard, Syntax};
use crate::diag::{Diagnostics, Loc, Reported};
use crate::target::Features;

pub struct Preprocessor<'a> {
    pub names: Names,
    pub diag: &'a mut Diagnostics,
    options: &'a Options,
    model: Model,
    pub syntax: Syntax,
    pending: Vec<Token>,
    /// The file being read, and below it those that included it.
    open_files: Vec<OpenFile>,
    files: Files,
    /// The headers that are still to be read before the source, last first.
    preludes: Vec<Prelude<'a>>,
    /// An `-imacros` file is being read, of which only directives count.
    takes_only_macros: bool,
    /// For `-C` and `-dD`: the comments and definitions to print before the next token.
    asides: Option<Vec<u8>>,
    conditionals: Vec<Conditional>,
    macros: Vec<Macro>,
    macro_parameters: Vec<Name>,
    macro_bodies: Vec<Token>,
    /// For each macro, the parameters whose arguments are expanded, in the order of their first uses.
    expanded_parameters: Vec<u32>,
    /// For `#pragma push_macro`.
    saved_macros: HashMap<Name, Vec<Option<MacroId>>>,
    /// Those that the macros tell of, and those under each `#pragma GCC push_options`.
    features: Features,
    saved_features: Vec<Features>,
    /// Holds the arguments and the result of each expansion that is being put together.
    scratch: Vec<Token>,
    argument_depth: usize,
    /// The tokens that macros have made since the lexer last ran, less those that they have taken as arguments.
    expanded_tokens: isize,
    /// The tokens that macros have made since the lexer last ran, arguments or not.
    scanned_tokens: usize,
    /// The names that `#pragma GCC poison` forbids.
    poisoned: HashSet<Name>,
    in_directive: bool,
    /// Reading cannot go on, and only `End` follows.
    has_stopped: bool,
    counter: u32,
    pub main_file_name: Arc<[u8]>,
}

impl<'a> Preprocessor<'a> {
    pub fn new(input: Input, options: &'a Options, diag: &'a mut Diagnostics) -> Self {
        let mut this = Self {
            names: Names::new(options.language),
            diag,
            options,
            model: Model::new(options),
            syntax: input.syntax,
            pending: Vec::new(),
            open_files: Vec::new(),
            files: Files::default(),
            preludes: Vec::new(),
            takes_only_macros: false,
            asides: None,
            conditionals: Vec::new(),
            macros: Vec::new(),
            macro_parameters: Vec::new(),
            macro_bodies: Vec::new(),
            expanded_parameters: Vec::new(),
            saved_macros: HashMap::new(),
            features: options.features,
            saved_features: Vec::new(),
            scratch: Vec::new(),
            argument_depth: 0,
            expanded_tokens: 0,
            scanned_tokens: 0,
            poisoned: HashSet::new(),
            in_directive: false,
            has_stopped: false,
            counter: 0,
            main_file_name: input.name.as_slice().into(),
        };
        this.open_main_file(input);
        this
    }

    /// The next token after macro expansion, with keywords told from identifiers.
    #[inline]
    pub fn next_for_parser(&mut self) -> Token {
        let token = self.next();
        if token.kind == Kind::Identifier { Token { kind: self.names[token.name].keyword, ..token } } else { token }
    }

    /// The same, if that token has been scanned and is no macro, as most are.
    #[inline(always)]
    pub fn next_if_ready(&mut self) -> Option<Token> {
        let mut token = *self.pending.last()?;
        // Every token has an entry, and a branch on its kind would often be mispredicted.
        let entry = &self.names[token.name];
        if token.kind < Kind::Identifier || entry.macro_definition.is_some() {
            return None;
        }
        token.kind = std::hint::select_unpredictable(token.kind == Kind::Identifier, entry.keyword, token.kind);
        self.pending.pop();
        Some(token)
    }

    /// The next token after macro expansion.
    fn next(&mut self) -> Token {
        loop {
            let token = self.next_raw();
            if token.kind != Kind::Identifier || token.flags.contains(Flags::INERT) {
                return token;
            }
            if !self.names[token.name].macro_definition.is_some_and(|id| self.expand(token, id)) {
                return token;
            }
        }
    }

    /// The next token as it stands, after any directives.
    #[inline]
    fn next_raw(&mut self) -> Token {
        let mut carried = Flags::empty();
        loop {
            let Some(mut token) = self.pending.pop() else {
                self.refill();
                continue;
            };
            match token.kind {
                Kind::Identifier if self.names[token.name].is_being_expanded => token.flags |= Flags::INERT,
                Kind::EndOfMacro => {
                    self.names[token.name].is_being_expanded = false;
                    carried |= token.flags;
                    continue;
                }
                Kind::Directive | Kind::EndOfFile | Kind::UnterminatedComment => {
                    self.handle_event(token);
                    continue;
                }
                _ => {}
            }
            token.flags |= carried;
            return token;
        }
    }

    /// Acts on a token that is not part of the program: the start of a directive, or the end of a file.
    #[inline(never)]
    fn handle_event(&mut self, token: Token) {
        match token.kind {
            Kind::Directive => self.directive(token),
            Kind::EndOfFile => self.close_file(token.loc),
            _ => _ = self.stop(token.loc, "unterminated comment"),
        }
    }

    /// Has the lexer put more tokens on the empty stack.
    #[inline(never)]
    fn refill(&mut self) {
        self.expanded_tokens = 0;
        self.scanned_tokens = 0;
        match self.open_files.last_mut().filter(|_| !self.has_stopped) {
            Some(file) if self.in_directive => self.pending.push(file.lexer.next_in_line(&mut self.names)),
            Some(file) if self.takes_only_macros => {
                file.lexer.scan_run(&mut self.names, &mut self.pending, lex::RUN_LENGTH);
                self.pending.retain(|token| token.kind < Kind::Identifier);
            }
            Some(file)
                if self.options.keeps_comments
                    && let Some(asides) = self.asides.as_mut() =>
            {
                let gap = file.lexer.text()[file.lexer.position()..file.lexer.next_token_offset()].trim_ascii_end();
                asides.extend(if gap.contains(&b'/') { gap } else { &[] });
                file.lexer.scan_run(&mut self.names, &mut self.pending, 1);
            }
            Some(file) => {
                file.lexer.scan_run(&mut self.names, &mut self.pending, lex::RUN_LENGTH);
                self.pending.reverse();
            }
            None if self.in_directive => self.pending.push(Token::new(Kind::EndOfLine, Name::NONE, Loc::NONE)),
            None => self.pending.push(Token::new(Kind::End, Name::NONE, Loc::NONE)),
        }
        if !self.poisoned.is_empty() {
            self.reject_poisoned(self.pending.clone().into_iter().rev());
        }
    }

    /// Has the tokens of `text` read next. None is expanded, and all are said to be at `loc`.
    pub fn insert(&mut self, text: &str, loc: Loc) {
        let first = self.pending.len();
        let mut rest = text.as_bytes().trim_ascii_start();
        while !rest.is_empty() {
            let (kind, length) = lex::scan(rest, Alphabet::C);
            let name = if kind.is_punctuator() { Name::NONE } else { self.names.intern(&rest[..length]) };
            self.pending.push(Token { kind, flags: Flags::INERT, name, loc });
            rest = rest[length..].trim_ascii_start();
        }
        self.pending[first..].reverse();
    }

    /// Has `End` read next, which no rule of the parser reads past.
    pub fn insert_end(&mut self, loc: Loc) {
        self.pending.push(Token::new(Kind::End, Name::NONE, loc));
    }

    /// Reports an error after which nothing more can be read.
    #[cold]
    pub fn stop(&mut self, loc: Loc, message: impl AsRef<str>) -> Reported {
        self.error(loc, message);
        self.has_stopped = true;
        self.pending.clear();
        Reported
    }

    /// Reports an error, unless reading has stopped: any error after that only follows from the cut.
    #[cold]
    pub fn error(&mut self, loc: Loc, message: impl AsRef<str>) -> Reported {
        if self.has_stopped {
            self.diag.drop_additions();
        } else {
            self.diag.error(loc, message);
            self.has_stopped = self.diag.is_saturated();
        }
        Reported
    }

    /// Fails if a name or number holds a character that cannot be in one.
    #[inline]
    pub fn reject_stray(&mut self, token: Word) -> Result<(), Reported> {
        if self.names[token.name].keyword != Kind::Stray {
            return Ok(());
        }
        let Some(found) = stray_character(self.names.bytes(token.name)) else { return Ok(()) };
        let what = if found.is_whitespace() { "space".into() } else { format!("'{found}'") };
        let message = format!("stray {what} (U+{:04X}) in program; type it again in ASCII", u32::from(found));
        Err(self.error(token.loc, message))
    }

    fn alphabet(&self) -> &'static Alphabet {
        match self.syntax {
            Syntax::Assembly => Alphabet::ASSEMBLY,
            _ if self.options.language.standard >= Standard::C23 => Alphabet::C23,
            _ => Alphabet::C,
        }
    }

    fn show(&self, token: Token) -> String {
        crate::diag::text(self.names.spelling(token)).into_owned()
    }

    /// Appends the spellings of `tokens`, with one space wherever the source had any.
    fn spell(&self, tokens: &[Token], out: &mut Vec<u8>) {
        for (index, &token) in tokens.iter().enumerate() {
            if index > 0 && token.flags.intersects(Flags::SPACING) {
                out.push(b' ');
            }
            out.extend_from_slice(self.names.spelling(token));
        }
    }
}
