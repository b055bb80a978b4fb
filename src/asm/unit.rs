//! One C file's output: functions, data and `asm` text in source order, on one thread.
//!
//! Symbols bind late. Code and data mention a [`UnitSymbol`], and [`Unit::declare`] names it at any time before
//! [`Unit::finish`]. A symbol that is never declared, or whose name is empty or starts with `.L`, is private to the
//! object and stays out of its symbol table: use that for strings. A C name and the same name in `asm` text, or from
//! [`Code::name`], are one symbol. Declaring a symbol that is neither defined nor used has no effect.
//!
//! Sections appear in the object as soon as [`Unit::section`] names them, `.note.GNU-stack` included.

use serde::{Deserialize, Serialize};

use super::builder::Builder;
use super::code::{Code, Mark};
use super::files::Files;
use super::gnu;
use super::lines::Row;
use super::listing::{self, Listing};
use super::section::{Identity, SectionSpec};
use super::stream::Fill;
use super::symbol::{Definition, SymbolRef, Symbols};
use crate::diag::{Diagnostics, Loc, Reported};
use crate::id::Id;
use crate::isa::{Buffer, Ref, UnitSymbol, Value};
use crate::object::{Binding, Object, SectionId, Visibility};
use crate::target::Target;

/// Whether a [`Code`] or [`Unit`] builds an object or writes text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sink {
    Object,
    /// GNU assembly, for `-S`.
    Text,
}

pub enum Output {
    Object(Object<'static>),
    Text(Vec<u8>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SymbolKind {
    #[default]
    Unknown,
    Function,
    Object,
    ThreadLocal,
    /// An `ifunc`: an alias of its resolver.
    Indirect,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Declaration<'a> {
    pub name: &'a [u8],
    pub kind: SymbolKind,
    pub binding: Binding,
    pub visibility: Visibility,
    /// For the message if the name is defined twice.
    pub loc: Loc,
}

/// The symbol and the row of the line table that belong to a place marked with [`Code::point`].
#[derive(Clone, Copy)]
pub struct Point {
    pub symbol: Option<UnitSymbol>,
    pub row: Option<Row>,
}

/// What the unit has seen of each of the front end's symbols.
#[derive(Default)]
pub(super) struct Usage {
    states: Vec<State>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct State {
    is_referenced: bool,
    pub is_defined: bool,
    /// Its entry in the assembler's table.
    pub symbol: Option<SymbolRef>,
}

impl Usage {
    #[inline]
    pub fn state(&mut self, symbol: UnitSymbol) -> &mut State {
        if self.states.len() <= symbol.index() {
            self.states.resize(symbol.index() + 1, State::default());
        }
        &mut self.states[symbol.index()]
    }

    #[inline]
    pub fn reference(&mut self, symbol: UnitSymbol) {
        self.state(symbol).is_referenced = true;
    }

    #[inline]
    pub fn entry(&mut self, symbol: UnitSymbol, symbols: &mut Symbols) -> SymbolRef {
        *self.state(symbol).symbol.get_or_insert_with(|| symbols.nameless(Definition::Undefined))
    }

    /// `value` in terms of the assembler's table.
    #[inline]
    pub fn translate(&mut self, value: Value, symbols: &mut Symbols) -> Value {
        let Ref::Unit(symbol) = value.target else { return value };
        self.reference(symbol);
        Value { target: Ref::Symbol(self.entry(symbol, symbols).0), ..value }
    }

    /// Notes what a function in text form defines and uses.
    fn scan(&mut self, code: &Code) {
        for (_, mark) in &code.marks {
            if let Mark::Define(symbol) = *mark {
                self.state(symbol).is_defined = true;
            }
        }
        listing::substitute(&code.text, &mut Vec::new(), |letter, number, _| {
            if letter == b's' {
                self.reference(UnitSymbol(number));
            }
        });
    }
}

enum Destination {
    Object(Box<Builder>),
    Text(Listing),
}

pub struct Unit {
    usage: Usage,
    destination: Destination,
}

impl Unit {
    /// The `options` are for `asm` text.
    pub fn new(target: Target, sink: Sink, options: &gnu::Options) -> Self {
        let destination = match sink {
            Sink::Object => Destination::Object(Box::new(Builder::new(target, options))),
            Sink::Text => Destination::Text(Listing::default()),
        };
        Self { usage: Usage::default(), destination }
    }

    /// Records the name of the source file.
    pub fn file(&mut self, name: &[u8]) {
        match &mut self.destination {
            Destination::Object(builder) => builder.assembler.file_symbol(name),
            Destination::Text(listing) => listing.file(None, &[name]),
        }
    }

    /// Starts the line table.
    pub fn main_source(&mut self, files: &Files) {
        match &mut self.destination {
            Destination::Object(builder) => builder.assembler.lines.start(files),
            Destination::Text(listing) => listing.file(Some(0), &[&files.directory, &files.main]),
        }
    }

    /// Adds the files that are new to the line table, before any row refers to them.
    pub fn list_sources(&mut self, files: &mut Files) {
        match &mut self.destination {
            Destination::Object(builder) => builder.assembler.lines.files.extend(files.take_new()),
            Destination::Text(listing) => {
                for (number, name) in files.take_new() {
                    listing.file(Some(number), &[&name]);
                }
            }
        }
    }

    /// Finds or makes a section, by its name. This hashes the name, so keep the ids of the usual ones.
    pub fn section(&mut self, spec: SectionSpec) -> SectionId {
        match &mut self.destination {
            Destination::Object(builder) => builder.assembler.section(spec, Identity::default()),
            Destination::Text(listing) => listing.section(spec),
        }
    }

    /// Call this before each function or variable, since `asm` text may have switched. It is cheap.
    pub fn switch_to(&mut self, section: SectionId) {
        match &mut self.destination {
            Destination::Object(builder) => builder.assembler.switch_to(section, 0),
            Destination::Text(listing) => listing.switch_to(section),
        }
    }

    /// Switches by a `.section` directive in which the name stands unquoted, before the flags.
    pub fn switch_as_written(&mut self, spec: SectionSpec, loc: Loc, diagnostics: &mut Diagnostics) {
        let mut directive = [b"\t.section ", spec.name].concat();
        listing::write_section_flags(spec, &mut directive);
        self.assembly(directive.trim_ascii_end(), loc, diagnostics);
    }

    /// Appends a function to the current section, and its constants and jump tables to `constants`.
    pub fn append(&mut self, code: &Code, constants: SectionId, points: &[Point], diagnostics: &mut Diagnostics) {
        match &mut self.destination {
            Destination::Object(builder) => builder.append(code, constants, points, &mut self.usage, diagnostics),
            Destination::Text(listing) => {
                self.usage.scan(code);
                listing.append(code, constants, points);
            }
        }
    }

    /// Appends top-level `asm` text. Errors in it point at `loc`.
    pub fn assembly(&mut self, text: &[u8], loc: Loc, diagnostics: &mut Diagnostics) {
        match &mut self.destination {
            Destination::Object(builder) => builder.assembly(text, loc, &mut self.usage, diagnostics),
            Destination::Text(listing) => listing.assembly(text),
        }
    }

    /// Pads to a multiple of `boundary`, a power of two.
    pub fn align(&mut self, boundary: u64) {
        match &mut self.destination {
            Destination::Object(builder) => builder.assembler.align(boundary, u64::MAX, None, Loc::NONE),
            Destination::Text(listing) => listing::write_align(boundary, &mut listing.text),
        }
    }

    /// Puts `symbol` here.
    pub fn define(&mut self, symbol: UnitSymbol) {
        self.mark(Mark::Define(symbol));
    }

    /// Says that `symbol` reaches up to here.
    pub fn set_size(&mut self, symbol: UnitSymbol) {
        self.mark(Mark::SetSize(symbol));
    }

    fn mark(&mut self, mark: Mark) {
        match &mut self.destination {
            Destination::Object(builder) => builder.mark(mark, builder.assembler.position(), &[], &mut self.usage),
            Destination::Text(listing) => {
                if let Mark::Define(symbol) = mark {
                    self.usage.state(symbol).is_defined = true;
                }
                listing::write_mark(mark, &mut listing.text);
            }
        }
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        match &mut self.destination {
            Destination::Object(builder) => builder.assembler.buffer().data.extend_from_slice(bytes),
            Destination::Text(listing) => listing::write_bytes(bytes, &mut listing.text),
        }
    }

    /// In a section such as `.bss`, zeros take no memory.
    pub fn zeros(&mut self, count: u64) {
        match &mut self.destination {
            Destination::Object(builder) => {
                let outcome = builder.assembler.fill(count, Fill::byte(0));
                builder.note(outcome, Loc::NONE);
            }
            Destination::Text(listing) => listing.zeros(count),
        }
    }

    /// A number, or a unit symbol plus an addend, in `size` bytes.
    pub fn value(&mut self, value: Value, size: u8) {
        self.datum(value, None, size);
    }

    /// Bytes, with a [`Self::value`] in place of each fixup.
    pub fn contents(&mut self, contents: &Buffer) {
        let mut written = 0;
        for fixup in &contents.fixups {
            self.bytes(&contents.data[written..fixup.offset]);
            self.value(fixup.value, fixup.field.size);
            written = fixup.offset + usize::from(fixup.field.size);
        }
        self.bytes(&contents.data[written..]);
    }

    /// `value - minus` in `size` bytes.
    pub fn difference(&mut self, value: Value, minus: Value, size: u8) {
        self.datum(value, Some(minus), size);
    }

    fn datum(&mut self, value: Value, minus: Option<Value>, size: u8) {
        match &mut self.destination {
            Destination::Object(builder) => {
                let assembler = &mut builder.assembler;
                let mut value = self.usage.translate(value, &mut assembler.symbols);
                if let Some(minus) = minus.map(|minus| self.usage.translate(minus, &mut assembler.symbols)) {
                    value = assembler.difference(value, minus);
                }
                assembler.value(value, size, Loc::NONE);
            }
            Destination::Text(listing) => {
                for part in minus.iter().chain([&value]) {
                    if let Ref::Unit(symbol) = part.target {
                        self.usage.reference(symbol);
                    }
                }
                listing::write_datum(value, minus, size, &mut listing.text);
            }
        }
    }

    /// Defines `symbol` as a common block. Declare it `Global`; a static one belongs in `.bss`.
    pub fn common(&mut self, symbol: UnitSymbol, size: u64, align: u64) {
        self.usage.state(symbol).is_defined = true;
        match &mut self.destination {
            Destination::Object(builder) => {
                let symbol = builder.define(symbol, Definition::Common { align }, &mut self.usage);
                builder.assembler.symbols[symbol].size = (size as i64).into();
            }
            Destination::Text(listing) => listing.common(symbol, size, align),
        }
    }

    /// Defines `symbol` as another name for whatever is called `target`, which the caller must see compiled.
    pub fn alias(&mut self, symbol: UnitSymbol, target: &[u8]) {
        self.usage.state(symbol).is_defined = true;
        match &mut self.destination {
            Destination::Object(builder) => {
                let target = builder.assembler.symbols.named(target, Loc::NONE);
                builder.define(symbol, Definition::Equal(target.into()), &mut self.usage);
            }
            Destination::Text(listing) => listing.alias(symbol, target),
        }
    }

    /// Lets C define a name that `asm` text may have given a value with `=`. Call it before any alias or declaration.
    pub fn reopen(&mut self, name: &[u8]) {
        if let Destination::Object(builder) = &mut self.destination
            && let Some(symbol) = builder.assembler.symbols.find(name)
        {
            builder.assembler.symbols.reopen(symbol);
        }
    }

    /// Whether any code or data so far mentions `symbol`.
    pub fn is_referenced(&self, symbol: UnitSymbol) -> bool {
        self.usage.states.get(symbol.index()).is_some_and(|state| state.is_referenced)
    }

    pub fn is_defined(&self, symbol: UnitSymbol) -> bool {
        self.usage.states.get(symbol.index()).is_some_and(|state| state.is_defined)
    }

    /// Names a symbol, once, after it has been defined or last used.
    pub fn declare(&mut self, symbol: UnitSymbol, declaration: &Declaration) {
        let state = *self.usage.state(symbol);
        if !state.is_defined && !state.is_referenced || declaration.name.is_empty() {
            return;
        }
        // What C only mentions may be defined by `asm` text, which then has the say.
        let mut declaration = *declaration;
        if !state.is_defined {
            declaration.kind = SymbolKind::Unknown;
            if declaration.binding == Binding::Global {
                declaration.binding = Binding::Local;
            }
        }
        match &mut self.destination {
            Destination::Object(builder) => builder.declare(symbol, &declaration, &mut self.usage),
            Destination::Text(listing) => listing.declare(symbol, &declaration),
        }
    }

    /// `None` if `asm` text has changed how the compiled code after it must be encoded, as `.code16gcc` does. Then only
    /// assembling the unit's text gives the right object.
    pub fn finish(self, diagnostics: &mut Diagnostics) -> Result<Option<Output>, Reported> {
        match self.destination {
            Destination::Object(builder) if builder.needs_text(diagnostics) => Ok(None),
            Destination::Object(builder) => Ok(Some(Output::Object(builder.finish(diagnostics)?))),
            Destination::Text(listing) => Ok(Some(Output::Text(listing.finish()))),
        }
    }
}
