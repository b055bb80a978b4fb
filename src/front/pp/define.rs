//! `#define` (C17 6.10.3).
//!
//! Most macros in headers are never used, so a body that cannot be malformed is scanned only when first needed.

use std::ops::Range;

use smallvec::SmallVec;

use super::Preprocessor;
use super::builtin::Computed;
use crate::diag::{Loc, Reported, SourceId, Warning};
use crate::front::Syntax;
use crate::front::lex::Lexer;
use crate::front::names::{Link, Name};
use crate::front::token::{Flags, Kind, Token};
use crate::id::Id;

pub type MacroId = Link;

#[derive(Clone)]
pub struct Macro {
    pub name: Name,
    pub loc: Loc,
    pub form: Form,
    /// A range of `macro_parameters`.
    pub parameters: Range<u32>,
    pub body: Body,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Object,
    Function,
    /// The last parameter takes all remaining arguments.
    Variadic,
    Builtin(Computed),
}

#[derive(Clone)]
pub enum Body {
    Unread { source: SourceId, offset: u32 },
    Read(Tokens),
}

#[derive(Clone, Default)]
pub struct Tokens {
    /// A range of `macro_bodies`.
    pub range: Range<u32>,
    /// A range of `expanded_parameters`.
    pub expanded: Range<u32>,
    /// It has `##` or `__VA_OPT__`, or refers to a parameter.
    pub needs_substitution: bool,
}

pub fn indices(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// Whether a token of a macro's body goes into the expansion as it is.
#[inline]
pub fn stands_for_itself(token: &Token) -> bool {
    !token.flags.contains(Flags::PASTE) && !matches!(token.kind, Kind::Parameter | Kind::Stringified | Kind::VaOpt)
}

/// Whether a body may have `#`, `##` or their digraphs, `__VA_ARGS__` or `__VA_OPT__`.
fn may_be_malformed(body: &[u8]) -> bool {
    memchr::memchr3_iter(b'#', b'%', b'V', body)
        .any(|at| matches!(body[at..], [b'#', ..] | [b'%', b':' | b'\\', ..] | [b'V', b'A', b'_', ..]))
}

impl Preprocessor<'_> {
    /// `# define identifier [( parameters )] replacement-list`
    pub(super) fn define(&mut self) -> Result<(), Reported> {
        let name = self.macro_name("define")?;
        let first_parameter = self.macro_parameters.len() as u32;
        let form = if self.lexer().is_at_parenthesis() { self.parameter_list()? } else { Form::Object };
        let parameters = first_parameter..self.macro_parameters.len() as u32;
        let source = self.current_file().source;
        let line = self.lexer().skip_line();
        if form == Form::Object
            && self.lexer().text()[line.clone()].first().is_some_and(|byte| !b" \t\r\x0b\x0c/\\".contains(byte))
        {
            self.diag.warn(Warning::Violation, name.loc, "white space must follow the macro's name");
        }
        let body = Body::Unread { source, offset: line.start as u32 };
        let id = MacroId::push(&mut self.macros, Macro { name: name.name, loc: name.loc, form, parameters, body });
        if self.options.is_traditional && self.depends_on_tradition(id, line.clone()) {
            return Err(
                self.error(name.loc, "this macro means something else to a traditional preprocessor, which tc is not")
            );
        }
        if may_be_malformed(&self.lexer().text()[line]) {
            self.read_body(id)?;
        }
        if !self.poisoned.is_empty() {
            let body = indices(&self.body(id).range);
            self.reject_poisoned(self.macro_bodies[body].to_vec());
        }
        let old = self.names[name.name].macro_definition.replace(id);
        self.note_definition(name.name);
        if let Some(old) = old
            && !self.same_definition(old, id)
        {
            let is_builtin = matches!(self.macros[old.index()].form, Form::Builtin(_));
            let warning = if is_builtin { Warning::BuiltinMacroRedefined } else { Warning::Violation };
            let previous = self.macros[old.index()].loc;
            let origin = if previous == Loc::NONE { "; the compiler predefines it" } else { "" };
            self.diag.warn(warning, name.loc, format!("'{}' redefined{origin}", self.show(name)));
            if previous != Loc::NONE {
                self.diag.note(previous, "the previous definition is here");
            }
        }
        Ok(())
    }

    /// A traditional preprocessor joins tokens at an empty comment, and replaces parameters within quotes.
    #[cold]
    fn depends_on_tradition(&mut self, id: MacroId, line: Range<usize>) -> bool {
        let body = self.lexer().text()[line].to_vec();
        let parameters = &self.macro_parameters[indices(&self.macros[id.index()].parameters)];
        let quoted = body.split(|byte| b"\"'".contains(byte)).skip(1).step_by(2);
        let mut quoted_words =
            quoted.flat_map(|text| text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_'));
        body.windows(6)
            .any(|part| &part[1..5] == b"/**/" && !part[0].is_ascii_whitespace() && !part[5].is_ascii_whitespace())
            || quoted_words.any(|word| parameters.iter().any(|&parameter| self.names.bytes(parameter) == word))
    }

    pub(super) fn macro_name(&mut self, directive: &str) -> Result<Token, Reported> {
        let token = self.next_raw();
        self.reject_stray(token.word())?;
        match token.kind {
            Kind::Identifier if self.names.bytes(token.name) != b"defined" || directive.starts_with("if") => Ok(token),
            Kind::Identifier => Err(self.error(token.loc, "'defined' cannot be used as a macro name")),
            Kind::EndOfLine => Err(self.error(token.loc, format!("no macro name given in #{directive} directive"))),
            _ => Err(self.error(token.loc, "macro names must be identifiers")),
        }
    }

    /// `( )`, `( identifier-list [, ...] )`, `( ... )`, or GNU's `( identifier-list ... )`
    fn parameter_list(&mut self) -> Result<Form, Reported> {
        let first = self.macro_parameters.len();
        self.next_raw();
        loop {
            let mut token = self.next_raw();
            self.reject_stray(token.word())?;
            let name = match token.kind {
                Kind::RightParen if self.macro_parameters.len() == first => return Ok(Form::Function),
                Kind::Ellipsis => self.names.intern(b"__VA_ARGS__"),
                Kind::Identifier if self.macro_parameters[first..].contains(&token.name) => {
                    return Err(self.error(token.loc, format!("duplicate macro parameter '{}'", self.show(token))));
                }
                Kind::Identifier => {
                    let name = token.name;
                    token = self.next_raw();
                    name
                }
                _ => return Err(self.error(token.loc, "expected a parameter name")),
            };
            self.macro_parameters.push(name);
            match token.kind {
                Kind::Comma => {}
                Kind::RightParen => return Ok(Form::Function),
                Kind::Ellipsis if self.next_raw().kind == Kind::RightParen => return Ok(Form::Variadic),
                _ => return Err(self.error(token.loc, "expected ')' at the end of the macro's parameters")),
            }
        }
    }

    /// The macro's replacement list.
    #[inline]
    pub(super) fn body(&mut self, id: MacroId) -> Tokens {
        match &self.macros[id.index()].body {
            Body::Read(tokens) => tokens.clone(),
            Body::Unread { .. } => self.read_body(id).unwrap_or_default(),
        }
    }

    fn read_body(&mut self, id: MacroId) -> Result<Tokens, Reported> {
        let definition = self.macros[id.index()].clone();
        let (source, offset) = match definition.body {
            Body::Read(tokens) => return Ok(tokens),
            Body::Unread { source, offset } => (&self.diag.sources[source], offset),
        };
        let mut lexer = Lexer::new(source.text.clone(), source.start, offset as usize, self.alphabet());
        let start = self.macro_bodies.len();
        self.replacement_list(&mut lexer, &definition, Kind::EndOfLine)?;
        let needs_substitution = !self.macro_bodies[start..].iter().all(stands_for_itself);
        let expanded = self.list_expanded_parameters(start, definition.parameters.len());
        let tokens = Tokens { range: start as u32..self.macro_bodies.len() as u32, expanded, needs_substitution };
        self.macros[id.index()].body = Body::Read(tokens.clone());
        Ok(tokens)
    }

    /// Lists the parameters that the body at `start` uses other than with `#` or `##`.
    pub(super) fn list_expanded_parameters(&mut self, start: usize, parameter_count: usize) -> Range<u32> {
        let first = self.expanded_parameters.len();
        let mut is_listed = SmallVec::<[bool; 16]>::from_elem(false, parameter_count);
        let mut follows_paste = false;
        for token in &self.macro_bodies[start..] {
            let precedes_paste = token.flags.contains(Flags::PASTE);
            let parameter = match token.kind {
                Kind::Parameter if !follows_paste && !precedes_paste => Some(token.name.index()),
                Kind::VaOpt => Some(parameter_count - 1),
                _ => None,
            };
            if let Some(parameter) = parameter
                && !std::mem::replace(&mut is_listed[parameter], true)
            {
                self.expanded_parameters.push(parameter as u32);
            }
            follows_paste = precedes_paste && token.kind != Kind::VaOpt;
        }
        first as u32..self.expanded_parameters.len() as u32
    }

    /// Appends tokens to `macro_bodies` up to `closer`, with parameters and operators resolved.
    fn replacement_list(&mut self, lexer: &mut Lexer, definition: &Macro, closer: Kind) -> Result<(), Reported> {
        let start = self.macro_bodies.len();
        // The last operand: a token, or a whole `__VA_OPT__`.
        let mut previous: Option<usize> = None;
        let mut depth = 0;
        loop {
            let mut token = self.body_token(lexer, definition);
            match token.kind {
                kind if kind == closer && (depth == 0 || kind == Kind::EndOfLine) => break,
                Kind::EndOfLine => return Err(self.error(token.loc, "unterminated '__VA_OPT__'")),
                Kind::UnterminatedComment => return Err(self.stop(token.loc, "unterminated comment")),
                Kind::LeftParen => depth += 1,
                Kind::RightParen => depth -= 1,
                Kind::HashHash => {
                    let left = previous.ok_or_else(|| self.error(token.loc, "'##' cannot start a macro's body"))?;
                    self.macro_bodies[left].flags |= Flags::PASTE;
                    continue;
                }
                Kind::Hash if definition.form != Form::Object => token = self.after_hash(token, lexer, definition)?,
                _ => {}
            }
            let index = self.macro_bodies.len();
            previous = Some(index);
            self.macro_bodies.push(token);
            if token.kind == Kind::VaOpt {
                if closer != Kind::EndOfLine || lexer.next_in_line(&mut self.names).kind != Kind::LeftParen {
                    return Err(self.error(token.loc, "'__VA_OPT__' must be followed by '(', and cannot be nested"));
                }
                self.replacement_list(lexer, definition, Kind::RightParen)?;
                self.macro_bodies[index].name = Name::new(self.macro_bodies.len() - index - 1);
            }
        }
        if let Some(first) = self.macro_bodies.get_mut(start) {
            first.flags -= Flags::SPACE;
        }
        match previous.map(|index| self.macro_bodies[index]).filter(|last| last.flags.contains(Flags::PASTE)) {
            Some(last) => Err(self.error(last.loc, "'##' cannot end a macro's body")),
            None => Ok(()),
        }
    }

    /// `# parameter` or `# __VA_OPT__`, as one token. In assembly, any other `#` stands for itself.
    fn after_hash(&mut self, hash: Token, lexer: &mut Lexer, definition: &Macro) -> Result<Token, Reported> {
        let mut ahead = lexer.clone();
        let operand = self.body_token(&mut ahead, definition);
        let token = match operand.kind {
            Kind::Parameter => Token::new(Kind::Stringified, operand.name, hash.loc),
            Kind::VaOpt => Token { flags: Flags::STRINGIFIED, loc: hash.loc, ..operand },
            _ if self.syntax == Syntax::Assembly => return Ok(hash),
            _ => return Err(self.error(hash.loc, "'#' is not followed by a macro parameter")),
        };
        *lexer = ahead;
        Ok(token.spaced_as(hash))
    }

    fn body_token(&mut self, lexer: &mut Lexer, definition: &Macro) -> Token {
        let token = lexer.next_in_line(&mut self.names);
        if token.kind != Kind::Identifier {
            return token;
        }
        match self.macro_parameters[indices(&definition.parameters)].iter().position(|&name| name == token.name) {
            Some(index) => Token { kind: Kind::Parameter, name: Name::new(index), ..token },
            None => match self.names.bytes(token.name) {
                b"__VA_OPT__" if definition.form == Form::Variadic => Token { kind: Kind::VaOpt, ..token },
                b"__VA_OPT__" | b"__VA_ARGS__" => {
                    let message = format!("'{}' needs a macro whose last parameter is '...'", self.show(token));
                    self.diag.warn(Warning::Violation, token.loc, message);
                    token
                }
                _ => token,
            },
        }
    }

    /// C17 6.10.3p2
    fn same_definition(&mut self, a: MacroId, b: MacroId) -> bool {
        let a_body = indices(&self.body(a).range);
        let b_body = indices(&self.body(b).range);
        let a = &self.macros[a.index()];
        let b = &self.macros[b.index()];
        let essence = |token: &Token| (token.kind, token.name, token.flags);
        a.form == b.form
            && self.macro_parameters[indices(&a.parameters)] == self.macro_parameters[indices(&b.parameters)]
            && self.macro_bodies[a_body].iter().map(essence).eq(self.macro_bodies[b_body].iter().map(essence))
    }
}
