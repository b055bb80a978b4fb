//! Directives: dispatch, conditional inclusion (C17 6.10.1), `#line` and `#error`.

use super::Preprocessor;
use super::define::Form;
use crate::diag::{self, Loc, Reported, Warning};
use crate::front::lex::Lexer;
use crate::front::names::Name;
use crate::front::token::{Kind, Token};
use crate::front::{Syntax, literal};
use crate::id::Id;

/// The directives that a misspelled one may be meant for.
const USUAL: &str = "if ifdef ifndef elif else endif define undef include line error warning pragma";

/// An `#if` whose `#endif` is still to come.
pub struct Conditional {
    pub loc: Loc,
    has_else: bool,
    /// The macro tested, if this is an `#ifndef` that opens its file and so may guard all of it.
    guard: Option<Name>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Test {
    Expression,
    Defined,
    Undefined,
}

/// The result of a [`Test`].
struct Outcome {
    holds: bool,
    /// For `#ifndef`, the macro that must be undefined.
    absent_macro: Option<Name>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Directive {
    If(Test),
    Elif(Test),
    Else,
    Endif,
    Define,
    Undef,
    Embed,
    Include,
    IncludeNext,
    Line,
    Error,
    Warning,
    Pragma,
    Ident,
}

impl Directive {
    fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"if" => Self::If(Test::Expression),
            b"ifdef" => Self::If(Test::Defined),
            b"ifndef" => Self::If(Test::Undefined),
            b"elif" => Self::Elif(Test::Expression),
            b"elifdef" => Self::Elif(Test::Defined),
            b"elifndef" => Self::Elif(Test::Undefined),
            b"else" => Self::Else,
            b"endif" => Self::Endif,
            b"define" => Self::Define,
            b"undef" => Self::Undef,
            b"embed" => Self::Embed,
            b"include" => Self::Include,
            b"include_next" => Self::IncludeNext,
            b"line" => Self::Line,
            b"error" => Self::Error,
            b"warning" => Self::Warning,
            b"pragma" => Self::Pragma,
            b"ident" | b"sccs" => Self::Ident,
            _ => return None,
        })
    }
}

impl Preprocessor<'_> {
    pub(super) fn lexer(&mut self) -> &mut Lexer {
        &mut self.current_file().lexer
    }

    /// Carries out the directive whose `#` was just read.
    pub(super) fn directive(&mut self, hash: Token) {
        self.in_directive = true;
        let word = self.next_raw();
        let outcome = match Directive::named(self.names.bytes(word.name)) {
            Some(directive) => self.known_directive(directive, hash, word.loc),
            None if word.kind == Kind::EndOfLine => Ok(()),
            // In assembly, `#` also opens a comment, and in a device tree a name. So the line is ordinary text.
            None if self.syntax == Syntax::Assembly && word.kind == Kind::Identifier => {
                self.in_directive = false;
                self.pending.extend([word, Token { kind: Kind::Hash, ..hash }]);
                Ok(())
            }
            None if self.syntax == Syntax::Assembly => Ok(()),
            None if word.kind == Kind::Number => self.line(word),
            None if self.names[word.name].keyword == Kind::Stray => self.reject_stray(word.word()),
            None => {
                let guess = diag::did_you_mean(self.names.bytes(word.name), USUAL.split(' '));
                Err(self.error(word.loc, format!("invalid preprocessing directive #{}{guess}", self.show(word))))
            }
        };
        if self.in_directive || outcome.is_err() {
            self.finish_directive();
        }
    }

    /// Warns if anything is left of the line. Most lines end at once, and need no token scanned.
    pub(super) fn check_line_end(&mut self, warning: Warning, directive: &str) {
        let lexer = self.lexer();
        if matches!(lexer.text().get(lexer.position()), None | Some(b'\n'))
            || !self.pending.is_empty()
            || self.syntax == Syntax::Assembly
        {
            return;
        }
        let token = self.next_raw();
        if token.kind != Kind::EndOfLine {
            self.diag.warn(warning, token.loc, format!("what follows {directive} on this line is ignored"));
        }
    }

    /// Drops what is left of the line.
    pub(super) fn finish_directive(&mut self) {
        while let Some(token) = self.pending.pop() {
            if token.kind == Kind::EndOfMacro {
                self.names[token.name].is_being_expanded = false;
            }
        }
        self.lexer().skip_line();
        self.in_directive = false;
    }

    fn known_directive(&mut self, directive: Directive, hash: Token, loc: Loc) -> Result<(), Reported> {
        match directive {
            Directive::If(test) => {
                let Outcome { holds, absent_macro } = self.test(test);
                let guard = absent_macro.filter(|_| hash.loc == self.current_file().first_token);
                self.conditionals.push(Conditional { loc, has_else: false, guard });
                if !holds {
                    self.skip_groups(false)?;
                }
            }
            Directive::Elif(_) | Directive::Else => {
                self.next_group(directive, loc)?;
                self.skip_groups(true)?;
            }
            Directive::Endif => self.endif(loc)?,
            Directive::Define => self.define()?,
            Directive::Undef => {
                let name = self.macro_name("undef")?.name;
                let old = self.names[name].macro_definition.take();
                if old.is_some_and(|id| matches!(self.macros[id.index()].form, Form::Builtin(_))) {
                    let message = format!("'{}' is built in", self.names.show(name));
                    self.diag.warn(Warning::BuiltinMacroRedefined, loc, message);
                }
                self.check_line_end(Warning::Violation, "the name in #undef");
                self.note_definition(name);
            }
            Directive::Include | Directive::IncludeNext => self.include(loc, directive == Directive::IncludeNext)?,
            Directive::Embed => self.embed(loc)?,
            Directive::Line => {
                let number = self.next();
                self.line(number)?;
            }
            Directive::Error => {
                let message = self.rest_of_line();
                self.error(loc, format!("#error {}", diag::text(&message)));
            }
            Directive::Warning => {
                let message = self.rest_of_line();
                self.diag.warn(Warning::Cpp, loc, format!("#warning {}", diag::text(&message)));
            }
            Directive::Pragma => {
                let text = self.rest_of_line();
                self.finish_directive();
                self.pragma(&text, hash.loc);
            }
            Directive::Ident => {}
        }
        Ok(())
    }

    fn rest_of_line(&mut self) -> Vec<u8> {
        // The line is only text, in which any name may stand.
        let poisoned = std::mem::take(&mut self.poisoned);
        let next = || Some(self.next_raw()).filter(|token| token.kind != Kind::EndOfLine);
        let tokens: Vec<Token> = std::iter::from_fn(next).collect();
        self.poisoned = poisoned;
        let mut text = Vec::new();
        self.spell(&tokens, &mut text);
        text
    }

    /// A faulty condition does not hold.
    fn test(&mut self, test: Test) -> Outcome {
        if test == Test::Expression {
            return Outcome { holds: self.condition().unwrap_or(false), absent_macro: None };
        }
        let Ok(token) = self.macro_name("ifdef") else { return Outcome { holds: false, absent_macro: None } };
        self.check_line_end(Warning::Violation, "the macro's name");
        let is_defined = self.names[token.name].macro_definition.is_some();
        if test == Test::Defined {
            Outcome { holds: is_defined, absent_macro: None }
        } else {
            Outcome { holds: !is_defined, absent_macro: Some(token.name) }
        }
    }

    fn open_conditional(&mut self, loc: Loc) -> Result<&mut Conditional, Reported> {
        if self.conditionals.len() == self.current_file().outer_conditionals {
            return Err(self.error(loc, "this directive has no matching #if"));
        }
        Ok(self.conditionals.last_mut().expect("one is open"))
    }

    /// Notes an `#elif` or `#else`.
    fn next_group(&mut self, directive: Directive, loc: Loc) -> Result<(), Reported> {
        let conditional = self.open_conditional(loc)?;
        conditional.guard = None;
        if std::mem::replace(&mut conditional.has_else, directive == Directive::Else) {
            self.error(loc, "this directive comes after #else");
        }
        if directive == Directive::Else {
            self.check_line_end(Warning::EndifLabels, "#else");
        }
        Ok(())
    }

    fn endif(&mut self, loc: Loc) -> Result<(), Reported> {
        let guard = self.open_conditional(loc)?.guard;
        self.conditionals.pop();
        self.check_line_end(Warning::EndifLabels, "#endif");
        self.finish_directive();
        if let Some(guard) = guard
            && self.lexer().next_token_offset() == self.lexer().text().len()
        {
            self.guard_current_file(guard);
        }
        Ok(())
    }

    /// Skips to the group that is to be read, or to the `#endif` if one `was_taken`.
    fn skip_groups(&mut self, was_taken: bool) -> Result<(), Reported> {
        let mut depth = 0;
        loop {
            self.finish_directive();
            if self.has_stopped || !self.lexer().skip_to_directive() {
                return Ok(());
            }
            self.in_directive = true;
            let word = self.next_raw();
            match Directive::named(self.names.bytes(word.name)) {
                Some(Directive::If(_)) => depth += 1,
                Some(Directive::Endif) if depth > 0 => depth -= 1,
                Some(Directive::Endif) => return self.endif(word.loc),
                Some(directive @ (Directive::Elif(_) | Directive::Else)) if depth == 0 => {
                    self.next_group(directive, word.loc)?;
                    match directive {
                        _ if was_taken => {}
                        Directive::Elif(test) if !self.test(test).holds => {}
                        _ => return Ok(()),
                    }
                }
                _ => {}
            }
        }
    }

    /// `# line number ["name"]`, or the marker `# number ["name" [flags]]`, whose flag 3 means a system header.
    fn line(&mut self, number: Token) -> Result<(), Reported> {
        let Ok(line) = self.show(number).parse() else {
            return Err(self.error(number.loc, format!("'{}' is not a line number", self.show(number))));
        };
        let here = self.diag.sources.position(number.loc).ok_or(Reported)?;
        let mut name = here.name.clone();
        let mut is_system = here.is_system;
        let token = self.next();
        match token.kind {
            Kind::EndOfLine => {}
            Kind::String => {
                let bytes = literal::narrow_string(self.names.bytes(token.name));
                name = bytes.map_err(|message| self.error(token.loc, message))?.into();
                is_system = self.current_file().is_system || self.rest_of_line().contains(&b'3');
            }
            _ => return Err(self.error(token.loc, format!("'{}' is not a valid file name", self.show(token)))),
        }
        self.finish_directive();
        let file = self.current_file();
        let source = file.source;
        let next_line = (file.lexer.position() + 1).min(file.lexer.text().len());
        self.diag.sources.mark_line(source, next_line, line, name, is_system);
        Ok(())
    }
}
