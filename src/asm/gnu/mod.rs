//! GNU assembly. For x86 that is AT&T syntax, and Intel's after `.intel_syntax`.
//!
//! Text is read once, a statement at a time, straight into an [`Assembler`]. What must outlast one text, such as
//! macros and numbered labels, is in [`State`], so each `asm` statement of a C file sees those before it.

mod aarch64;
mod arguments;
mod att;
mod cursor;
mod data;
mod debug;
mod dialect;
mod directive;
mod expression;
mod intel;
mod macros;
mod relocation;
mod riscv;
mod sections;
mod substitution;
mod symbols;
#[cfg(test)]
mod tests;
mod x86;
mod x86_arch;
mod x86_dialect;

use std::path::PathBuf;
use std::sync::Arc;

use hashbrown::HashMap;

use self::cursor::{Cursor, Statements};
use self::dialect::Dialect;
pub use self::dialect::FlagDirectives;
use super::assembler::{Assembler, ObjectStyle};
use super::expansion::Expansions;
use super::files::{Files, Paths};
use super::section::{Identity, SectionSpec};
use super::stream::Position;
use super::symbol::{SymbolRef, Symbols};
use crate::diag::{self, Diagnostics, Level, Loc, Reported, SourceId};
use crate::isa::x86::{Reg, Syntax};
use crate::object::Object;
use crate::target::Target;
use crate::target::aarch64::Extensions;

/// Macros and includes that nest deeper than this are taken to be endless.
const DEEPEST_NESTING: u32 = 100;

/// A message quotes at most this much of a statement.
const LONGEST_QUOTE: usize = 200;

/// The error is a message about the place where the cursor stopped.
type Parsed<T = ()> = Result<T, String>;

#[derive(Clone, Default)]
pub struct Options {
    /// Searched by `.include` and `.incbin`, after the current folder.
    pub include_folders: Vec<PathBuf>,
    /// Statements to read before the first source, for flags such as `--defsym`.
    pub prelude: Vec<u8>,
    /// Statements to read before a C file's code only.
    pub prelude_of_c: Vec<u8>,
    /// What the compiler's `-march` allows in an assembly source. In C, any function may ask for more.
    pub aarch64: Option<Extensions>,
    pub style: ObjectStyle,
    /// `--no-warn` and `--fatal-warnings`
    pub warnings: Option<Level>,
    /// Set for `-g`: describe the lines of the assembly itself, unless it describes those of another source.
    pub debug: Option<Paths>,
}

/// Assembles sources, one after the other, into one object. They may hold the C preprocessor's line markers.
pub fn assemble(
    target: Target,
    sources: &[SourceId],
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Result<Object<'static>, Reported> {
    let mut assembler = Assembler::new(target, SectionSpec::named(b".text"));
    assembler.style = options.style;
    for name in [".data", ".bss"] {
        assembler.section(SectionSpec::named(name.as_bytes()), Identity::default());
    }
    let mut state = State::new(target, options);
    state.aarch64.extensions = options.aarch64;
    state.own_files = options
        .debug
        .as_ref()
        .zip(sources.first())
        .map(|(paths, &first)| Files::new(paths, &diagnostics.sources[first].name));
    let mut no_placeholders = |_, _, _: &mut Symbols| None;
    let mut parser = Parser::new(&mut assembler, &mut state, diagnostics, &mut no_placeholders);
    parser.read(&options.prelude, Origin::At(Loc::NONE));
    for &source in sources.iter() {
        parser.read_source(source);
    }
    state.finish(assembler, diagnostics)
}

pub struct State {
    dialect: &'static Dialect,
    syntax: Syntax,
    /// Whether a register needs no `%`.
    has_bare_registers: bool,
    /// `.code16gcc`: 16-bit code that pushes and calls as 32-bit code does.
    has_wide_stack: bool,
    /// `.end` was seen.
    has_ended: bool,
    include_folders: Vec<PathBuf>,
    warnings: Option<Level>,
    /// From `.set name, %register`.
    register_names: HashMap<Vec<u8>, Reg>,
    symbols: symbols::State,
    sections: sections::State,
    macros: macros::State,
    expansions: Expansions,
    /// How many `.loc` directives came before the last at its address.
    view: i64,
    /// Set while each instruction gets a row in the line table.
    own_files: Option<Files>,
    x86: x86_arch::State,
    riscv: riscv::State,
    aarch64: aarch64::State,
}

impl State {
    pub fn new(target: Target, options: &Options) -> Self {
        Self {
            dialect: Dialect::of(target.arch),
            syntax: Syntax::Att,
            has_bare_registers: false,
            has_wide_stack: false,
            has_ended: false,
            include_folders: options.include_folders.clone(),
            warnings: options.warnings,
            register_names: HashMap::new(),
            symbols: symbols::State::default(),
            sections: sections::State::default(),
            macros: macros::State::default(),
            expansions: Expansions::default(),
            view: 0,
            own_files: None,
            x86: x86_arch::State::default(),
            riscv: riscv::State::new(target.riscv.extensions),
            aarch64: aarch64::State::default(),
        }
    }

    /// Whether a linker may shorten the calls that come next.
    pub fn relaxes(&self) -> bool {
        self.riscv.current.relaxes
    }

    /// Whether instructions that come next would be assembled as the compiler encodes them for `target`.
    #[inline]
    pub fn suits_compiled_code(&self, assembler: &Assembler, target: Target) -> bool {
        (self.dialect.encodes_as_compiler)(self, assembler, target) && !self.macros.is_passing_over()
    }

    #[inline]
    pub fn is_in_intel_syntax(&self) -> bool {
        self.syntax == Syntax::Intel
    }

    /// Reports what the text left open, and makes the object.
    pub fn finish(self, mut assembler: Assembler, diagnostics: &mut Diagnostics) -> Result<Object<'static>, Reported> {
        self.aarch64.finish(&mut assembler);
        self.macros.finish(diagnostics);
        sections::define_names(&mut assembler);
        self.symbols.finish(&mut assembler.symbols, diagnostics);
        if let Some(files) = self.own_files {
            assembler.describe_source(files);
        }
        if diagnostics.has_errors() { Err(Reported) } else { assembler.finish(diagnostics) }
    }
}

/// Where messages about a text point.
#[derive(Clone, Copy)]
pub enum Origin {
    /// Into the text itself.
    Source(SourceId),
    /// At the macro call or `asm` statement that made the text.
    At(Loc),
}

/// Gives the symbol that a placeholder in inline `asm` stands for, by its letter and number.
pub type Placeholders<'a> = &'a mut dyn FnMut(u8, u32, &mut Symbols) -> Option<SymbolRef>;

pub struct Parser<'a> {
    assembler: &'a mut Assembler,
    state: &'a mut State,
    diagnostics: &'a mut Diagnostics,
    placeholders: Placeholders<'a>,
    /// Of the current statement.
    loc: Loc,
    depth: u32,
}

impl<'a> Parser<'a> {
    pub fn new(
        assembler: &'a mut Assembler,
        state: &'a mut State,
        diagnostics: &'a mut Diagnostics,
        placeholders: Placeholders<'a>,
    ) -> Self {
        Self { assembler, state, diagnostics, placeholders, loc: Loc::NONE, depth: 0 }
    }

    fn read_source(&mut self, id: SourceId) {
        let text = Arc::clone(&self.diagnostics.sources[id].text);
        self.read(&text, Origin::Source(id));
    }

    pub fn read(&mut self, text: &[u8], origin: Origin) {
        let text = cursor::without_block_comments(text, self.state.dialect);
        let mut statements = Statements::new(&text, self.state.dialect);
        while let Some((mut cursor, comment)) = statements.next() {
            if self.state.has_ended || self.state.macros.is_exiting || self.diagnostics.is_saturated() {
                return;
            }
            if cursor.is_at_end() {
                if let (Origin::Source(id), Some(comment)) = (origin, comment) {
                    self.line_marker(comment, id, statements.offset());
                }
                continue;
            }
            let whole = cursor.rest();
            let loc = self.locate(origin, &cursor);
            self.loc = loc;
            match (self.statement(&mut cursor), origin) {
                (Ok(()), _) => {}
                (Err(message), Origin::Source(_)) => _ = self.diagnostics.error(self.locate(origin, &cursor), message),
                (Err(message), Origin::At(_)) => {
                    self.diagnostics.error(
                        loc,
                        format!("{message}, in '{}'", diag::text(whole[..whole.len().min(LONGEST_QUOTE)].trim_ascii())),
                    );
                }
            }
        }
    }

    fn locate(&self, origin: Origin, cursor: &Cursor) -> Loc {
        match origin {
            Origin::Source(id) => self.diagnostics.sources[id].start.plus(cursor.offset()),
            Origin::At(loc) => loc,
        }
    }

    /// Runs `read` on text that the current statement brings in.
    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        if self.depth == DEEPEST_NESTING {
            self.state.has_ended = true;
            return Err(format!("macros or includes nest too deeply: the limit is {DEEPEST_NESTING}"));
        }
        let loc = self.loc;
        self.depth += 1;
        let outcome = read(self);
        self.depth -= 1;
        self.loc = loc;
        outcome
    }

    /// Counts text that a macro, a repetition or an include adds.
    fn spend(&mut self, bytes: u64) -> Parsed {
        self.state.expansions.add(bytes).inspect_err(|_| self.state.has_ended = true)
    }

    /// `# LINE "FILE"`, which describes the line at `next_line`. Any other comment is just that.
    fn line_marker(&mut self, mut comment: Cursor, id: SourceId, next_line: usize) {
        let line = str::from_utf8(comment.word()).ok().and_then(|digits| digits.parse().ok());
        let (Some(line), Ok(name)) = (line, comment.string()) else { return };
        let source = &self.diagnostics.sources[id];
        // After inline `asm`, gcc returns to the real lines with an empty name.
        let (line, name) = if name.is_empty() {
            (source.newlines_before(next_line) + 1, Arc::clone(&source.name))
        } else {
            (line, name.into())
        };
        self.diagnostics.sources.mark_line(id, next_line, line, name, false);
    }

    /// `label:`... then a directive, an assignment, a macro call or an instruction.
    fn statement(&mut self, cursor: &mut Cursor) -> Parsed {
        if self.state.macros.is_passing_over() {
            return self.pass_over(cursor);
        }
        while !cursor.is_at_end() {
            let start = *cursor;
            let name = if cursor.peek() == b'{' { b"{" } else { cursor.name()? };
            if cursor.peek() == b':' && !self.is_segment_prefix(name) {
                self.label(name).inspect_err(|_| *cursor = start)?;
                cursor.eat(b':');
                continue;
            }
            let offsets_start = self.state.sections.offset.map(|_| self.assembler.position());
            if cursor.eat(b'=') {
                if cursor.eat(b'=') { self.define_formula(name, cursor)? } else { self.assign(name, cursor)? }
            } else if let Some(directive) = directive::find(self.state.dialect, name) {
                directive(self, cursor)?;
            } else if let Some(called) = self.state.macros.find(name) {
                self.call(&called, cursor)?;
            } else {
                *cursor = start;
                if name.starts_with(b".") {
                    return Err(directive::unknown(self.state.dialect, name));
                }
                self.own_line();
                (self.state.dialect.instruction)(self, cursor)?;
            }
            if offsets_start.is_some_and(|start| self.state.sections.offset.is_some() && self.has_added_since(start)) {
                return Err("after '.struct' there can only be labels and empty space".into());
            }
            return cursor.expect_end();
        }
        Ok(())
    }

    fn has_added_since(&self, start: Position) -> bool {
        let now = self.assembler.position();
        now.stream == start.stream && now != start
    }

    fn is_segment_prefix(&self, name: &[u8]) -> bool {
        self.state.has_bare_registers && Reg::find(name).is_some_and(Reg::is_segment)
    }

    fn warn(&mut self, message: impl AsRef<str>) {
        match self.state.warnings {
            Some(Level::Ignored) => {}
            Some(Level::Error) => _ = self.diagnostics.error(self.loc, message),
            _ => self.diagnostics.only_warn(self.loc, message),
        }
    }

    /// Reads the file that a string names.
    fn named_file(&mut self, cursor: &mut Cursor) -> Parsed<(Vec<u8>, crate::host::file::Bytes)> {
        super::find_file(&cursor.string()?, &self.state.include_folders)
    }

    /// `.include "FILE"`
    fn include(&mut self, cursor: &mut Cursor) -> Parsed {
        let (name, text) = self.named_file(cursor)?;
        self.spend(text.len() as u64 + Expansions::FILE)?;
        let source =
            self.diagnostics.sources.add(&name, text.into(), self.loc).ok_or("the sources are larger than 2 GiB")?;
        self.nested(|parser| {
            parser.read_source(source);
            Ok(())
        })
    }
}
