//! NASM's preprocessor (manual chapter 4). It hands each line to the [`Program`] as it goes, because its conditions
//! may ask for labels.
//!
//! A line goes through these steps: the parameters of the current macro are filled in; a directive is carried out;
//! or else single-line macros are expanded, and the result is a call of a multi-line macro or a line of assembly.

mod condition;
mod directive;
mod function;
mod multi;
mod single;

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashMap;

use super::Parsed;
use super::listing::Transcript;
use super::program::{Place, Program};
use super::replay::{Event, Recording};
use super::token::{Cursor, Kind, Token, lex, spell};
use super::warning::Class;
use crate::asm::expansion::{Branch, Expansions};
use crate::diag::{Loc, SourceId};
use crate::host::file::Bytes;
use crate::id::Id;

/// Macros and includes that nest deeper than this are taken to be endless.
const DEEPEST_NESTING: usize = 1000;
const STANDARD_MACROS: &str = include_str!("standard.mac");

#[derive(Clone)]
struct Line {
    tokens: Rc<[Token]>,
    /// The bytes of its text.
    size: u64,
    loc: Loc,
}

fn size_of_text(tokens: &[Token]) -> u64 {
    tokens.iter().map(|token| token.text.len() as u64).sum()
}

/// Something that lines are being read from.
enum Input {
    /// A file, or with no source a text of tc's own.
    Text {
        text: Arc<Bytes>,
        at: usize,
        source: Option<SourceId>,
    },
    Repetition {
        body: Rc<[Line]>,
        next: usize,
        remaining: i64,
    },
    Call(multi::Call),
}

struct OpenInput {
    input: Input,
    /// How many conditionals were open at its start.
    outer_conditionals: usize,
}

/// `%push`
struct Context {
    name: Vec<u8>,
    number: u32,
}

pub struct Preprocessor<'a, 'i> {
    program: Program<'a>,
    /// The files that any pass has read, by the name that they were given.
    included: &'i mut HashMap<Vec<u8>, SourceId>,
    inputs: Vec<OpenInput>,
    conditionals: Vec<(Branch, Place)>,
    /// The `%macro` or `%rep` whose lines are being collected.
    block: Option<multi::Block>,
    singles: single::Table,
    multis: multi::Table,
    contexts: Vec<Context>,
    /// Makes the labels of each macro call and context unique.
    last_number: u32,
    /// How many expansions of single-line macros are under way.
    depth: usize,
    frame: directive::StackFrame,
    transcript: Transcript,
    recording: Option<Recording>,
}

pub struct Outcome<'a> {
    pub program: Program<'a>,
    pub transcript: Transcript,
    /// Unless the pass did something that a replay would not, such as giving a message of the preprocessor's.
    pub recording: Option<Recording>,
}

impl<'a, 'i> Preprocessor<'a, 'i> {
    pub fn new(program: Program<'a>, included: &'i mut HashMap<Vec<u8>, SourceId>) -> Self {
        let shows_lines = program.options.wants_listing || program.options.only_preprocesses;
        Self {
            recording: (!shows_lines).then(Recording::default),
            program,
            included,
            inputs: Vec::new(),
            conditionals: Vec::new(),
            block: None,
            singles: single::Table::default(),
            multis: multi::Table::default(),
            contexts: Vec::new(),
            last_number: 0,
            depth: 0,
            frame: directive::StackFrame::default(),
            transcript: Transcript::default(),
        }
    }

    /// Makes one pass over `source`.
    pub fn run(mut self, source: SourceId) -> Outcome<'a> {
        let own = |text| Input::Text { text: Arc::new(text), at: 0, source: None };
        let prelude = own(Bytes::Owned(self.program.options.prelude.clone()));
        let inputs = [self.file(source), prelude, own(Bytes::Static(STANDARD_MACROS.as_bytes()))];
        self.inputs = inputs.map(|input| OpenInput { input, outer_conditionals: 0 }).into();
        while let Some(line) = self.next_line() {
            self.program.begin_line(Place { loc: self.outermost_call().unwrap_or(line.loc), within: line.loc });
            let size = if self.inputs.len() > 1 { line.size + Expansions::PIECE } else { 0 };
            if let Err(message) = self.spend(size).and_then(|()| self.line(line)) {
                self.error(message);
            }
        }
        if let Some(block) = &self.block {
            self.program.place = block.place;
            self.error("this block has no '%endmacro' or '%endrep'");
        } else if let Some(&(_, place)) = self.conditionals.last() {
            self.program.place = place;
            self.error("this conditional has no '%endif'");
        }
        let recording = self.recording.map(|recording| recording.finish(&self.program));
        Outcome { program: self.program, transcript: self.transcript, recording }
    }

    fn error(&mut self, text: impl Into<String>) {
        self.recording = None;
        self.program.error(text);
    }

    fn warn(&mut self, class: Class, text: impl Into<String>) {
        self.recording = None;
        self.program.warn(class, text);
    }

    fn record(&mut self, event: Event, tokens: &[Token]) {
        self.recording.take_if(|recording| !recording.add(event, tokens, &self.program));
    }

    fn file(&self, id: SourceId) -> Input {
        let source = &self.program.diagnostics.sources[id];
        Input::Text { text: Arc::clone(&source.text), at: 0, source: Some(id) }
    }

    fn enter(&mut self, input: Input) -> Parsed {
        if self.inputs.len() == DEEPEST_NESTING {
            self.stop();
            return Err(format!("macros or includes nest too deeply: the limit is {DEEPEST_NESTING}"));
        }
        self.inputs.push(OpenInput { input, outer_conditionals: self.conditionals.len() });
        Ok(())
    }

    /// Counts text that a macro, a repetition or an include adds.
    fn spend(&mut self, bytes: u64) -> Parsed {
        self.program.expansions.add(bytes).inspect_err(|_| self.stop())
    }

    /// Reads no further.
    fn stop(&mut self) {
        self.inputs.clear();
        self.conditionals.clear();
        self.block = None;
    }

    fn next_line(&mut self) -> Option<Line> {
        loop {
            match &mut self.inputs.last_mut()?.input {
                Input::Text { text, at, source } if *at < text.len() => {
                    let start = *at;
                    let line = logical_line(text, at);
                    let source = source.map(|id| &self.program.diagnostics.sources[id]);
                    if self.program.options.wants_listing
                        && let Some(source) = source
                    {
                        self.transcript.line(source.newlines_before(start) + 1, &line);
                    }
                    let indent = line.len() - line.trim_ascii_start().len();
                    let tokens = lex(&line);
                    return Some(Line {
                        size: size_of_text(&tokens),
                        tokens: tokens.into(),
                        loc: source.map_or(Loc::NONE, |it| it.start.plus(start + indent)),
                    });
                }
                Input::Repetition { body, next, remaining } if *next == body.len() && *remaining > 1 && *next > 0 => {
                    *next = 0;
                    *remaining -= 1;
                }
                Input::Repetition { body, next, .. } | Input::Call(multi::Call { body, next, .. })
                    if *next < body.len() =>
                {
                    *next += 1;
                    return Some(body[*next - 1].clone());
                }
                _ => _ = self.inputs.pop(),
            }
        }
    }

    fn line(&mut self, line: Line) -> Parsed {
        if self.block.is_some() {
            return self.collect(line);
        }
        if self.conditional_directive(&line.tokens)? || self.is_skipping() {
            return Ok(());
        }
        let tokens = self.fill_in(&line.tokens)?;
        let mut cursor = Cursor::new(&tokens);
        match cursor.peek() {
            None => return Ok(()),
            Some(first) if first.kind == Kind::Directive && !function::is_called(cursor) => {
                cursor.take();
                let directive = directive::find(first).ok_or_else(|| {
                    crate::asm::unknown(
                        "directive",
                        &first.text,
                        directive::names().take_while(|_| self.program.suggests()),
                    )
                })?;
                return directive(self, &mut cursor);
            }
            Some(_) => {}
        }
        let tokens = self.expand(&tokens)?;
        if self.call(&tokens)? { Ok(()) } else { self.assemble(tokens) }
    }

    fn assemble(&mut self, mut tokens: Vec<Token>) -> Parsed {
        self.name_context_locals(&mut tokens)?;
        if self.program.options.only_preprocesses {
            self.transcript.preprocessed.extend(spell(&tokens).trim_ascii().iter().chain(b"\n"));
        }
        let before = self.program.assembler.position();
        self.record(Event::Line, &tokens);
        if let Err(message) = self.program.line(&tokens) {
            self.program.error(message);
        }
        let after = self.program.assembler.position();
        if after.stream == before.stream && after.offset > before.offset {
            let section = self.program.assembler.section_of(after.stream).index();
            self.transcript.bytes(section, before.offset as usize..after.offset as usize);
        }
        Ok(())
    }

    /// The label that `%$name` stands for, which is also its name as a macro. Each further `$` is one context down.
    fn context_local(&self, token: &Token) -> Parsed<Vec<u8>> {
        let text = token.after_percent();
        let depth = text.iter().take_while(|&&byte| byte == b'$').count();
        let context = self.contexts.len().checked_sub(depth).and_then(|index| self.contexts.get(index));
        let context = context.ok_or_else(|| format!("there is no context for '{}'", token.shown()))?;
        Ok(unique_label(context.number, &text[depth..]))
    }

    fn name_context_locals(&self, tokens: &mut [Token]) -> Parsed {
        for token in tokens.iter_mut().filter(|token| token.kind == Kind::ContextLocal) {
            *token = Token::new(Kind::Name, &self.context_local(token)?);
        }
        Ok(())
    }

    /// The value of an expression whose macros are already expanded.
    fn value(&mut self, tokens: &[Token]) -> Parsed<i64> {
        let is_variable =
            |token: &Token| matches!(token.kind, Kind::Name | Kind::ContextLocal) || token.is("$") || token.is("$$");
        let may_vary = tokens.iter().any(is_variable);
        let mut tokens = Cow::from(tokens);
        if may_vary {
            self.name_context_locals(tokens.to_mut())?;
        }
        let cursor = &mut Cursor::new(&tokens);
        let number = self.program.number(cursor)?;
        if may_vary {
            self.record(Event::Value(number), &tokens);
        }
        if !cursor.is_at_end() {
            self.warn(Class::TrailingText, "the text after the expression is ignored");
        }
        Ok(number)
    }

    /// The rest of the line, with its macros expanded.
    fn expanded(&mut self, cursor: &mut Cursor) -> Parsed<Vec<Token>> {
        self.expand(cursor.take_rest())
    }

    fn evaluated(&mut self, cursor: &mut Cursor) -> Parsed<i64> {
        self.expanded(cursor).and_then(|tokens| self.value(&tokens))
    }

    fn fresh_number(&mut self) -> u32 {
        self.last_number += 1;
        self.last_number
    }
}

fn unique_label(number: u32, name: &[u8]) -> Vec<u8> {
    [format!("..@{number}.").as_bytes(), name].concat()
}

fn number_tokens(number: i64) -> Vec<Token> {
    lex(number.to_string().as_bytes())
}

/// The line at `at`, joined with those that a final backslash adds.
fn logical_line(text: &[u8], at: &mut usize) -> Vec<u8> {
    let mut line = Vec::new();
    while let Some(rest) = text.get(*at..) {
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        *at += length + if rest[length..].starts_with(b"\r\n") { 2 } else { 1 };
        line.extend(&rest[..length]);
        if length == 0 || line.pop_if(|last| *last == b'\\').is_none() {
            break;
        }
    }
    line
}
