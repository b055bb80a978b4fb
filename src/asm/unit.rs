//! One C file's output: functions, data and `asm` text in source order, on one thread.
//!
//! Symbols bind late. Code and data mention a [`UnitSymbol`], and [`Unit::declare`] names it at any time before
//! [`Unit::finish`]. A symbol that is never declared, or whose name is empty or starts with `.L`, is private to the
//! object and stays out of its symbol table: use that for strings. A C name and the same name in `asm` text, or from
//! [`Code::name`], are one symbol. Declaring a symbol that is neither defined nor used has no effect.
//!
//! Sections appear in the object as soon as [`Unit::section`] names them, `.note.GNU-stack` included.

use goblin::elf::sym::{STT_FILE, STT_FUNC, STT_GNU_IFUNC, STT_NOTYPE, STT_OBJECT, STT_TLS};

use super::assembler::Assembler;
use super::code::{Code, Contents, Mark, TableKind};
use super::files::Files;
use super::gnu::{self, Origin, Parser};
use super::lines::Row;
use super::listing::{self, Listing};
use super::section::{Identity, SectionSpec};
use super::stream::{Fill, GapKind, Position, Runs};
use super::symbol::{Definition, SymbolRef, Symbols};
use crate::diag::{Diagnostics, Fault, Loc, Reported};
use crate::id::Id;
use crate::isa::{Buffer, Label, Ref, UnitSymbol, Value};
use crate::object::{Binding, Object, SectionId, Visibility};
use crate::target;

/// What the calls on a [`Code`] or [`Unit`] make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// What stands at a [`Code::point`].
#[derive(Clone, Copy)]
pub struct Point {
    pub symbol: Option<UnitSymbol>,
    pub row: Option<Row>,
}

/// What the unit has seen of each of the front end's symbols.
#[derive(Default)]
struct Usage {
    states: Vec<State>,
}

#[derive(Clone, Copy, Default)]
struct State {
    is_referenced: bool,
    is_defined: bool,
    /// Its entry in the assembler's table.
    symbol: Option<SymbolRef>,
}

impl Usage {
    #[inline]
    fn state(&mut self, symbol: UnitSymbol) -> &mut State {
        if self.states.len() <= symbol.index() {
            self.states.resize(symbol.index() + 1, State::default());
        }
        &mut self.states[symbol.index()]
    }

    #[inline]
    fn reference(&mut self, symbol: UnitSymbol) {
        self.state(symbol).is_referenced = true;
    }

    #[inline]
    fn entry(&mut self, symbol: UnitSymbol, symbols: &mut Symbols) -> SymbolRef {
        *self.state(symbol).symbol.get_or_insert_with(|| symbols.nameless(Definition::Undefined))
    }

    /// `value` in terms of the assembler's table.
    #[inline]
    fn translate(&mut self, value: Value, symbols: &mut Symbols) -> Value {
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

enum Target {
    Object(Box<Builder>),
    Text(Listing),
}

pub struct Unit {
    usage: Usage,
    target: Target,
}

impl Unit {
    pub fn new(target: target::Target, sink: Sink) -> Self {
        let target = match sink {
            Sink::Object => Target::Object(Box::new(Builder::new(target))),
            Sink::Text => Target::Text(Listing::default()),
        };
        Self { usage: Usage::default(), target }
    }

    /// Records the name of the source file.
    pub fn file(&mut self, name: &[u8]) {
        match &mut self.target {
            Target::Object(builder) => builder.assembler.file_symbol(name),
            Target::Text(listing) => listing.file(None, &[name]),
        }
    }

    /// Starts the line table.
    pub fn main_source(&mut self, files: &Files) {
        match &mut self.target {
            Target::Object(builder) => builder.assembler.lines.start(files),
            Target::Text(listing) => listing.file(Some(0), &[&files.directory, &files.main]),
        }
    }

    /// Adds the files that are new to the line table, before any row refers to them.
    pub fn list_sources(&mut self, files: &mut Files) {
        match &mut self.target {
            Target::Object(builder) => builder.assembler.lines.files.extend(files.take_new()),
            Target::Text(listing) => files.take_new().for_each(|(number, name)| listing.file(Some(number), &[&name])),
        }
    }

    /// Finds or makes a section, by its name. This hashes the name, so keep the ids of the usual ones.
    pub fn section(&mut self, spec: SectionSpec) -> SectionId {
        match &mut self.target {
            Target::Object(builder) => builder.assembler.section(spec, Identity::default()),
            Target::Text(listing) => listing.section(spec),
        }
    }

    /// Call this before each function or variable, since `asm` text may have switched. It is cheap.
    pub fn switch_to(&mut self, section: SectionId) {
        match &mut self.target {
            Target::Object(builder) => builder.assembler.switch_to(section, 0),
            Target::Text(listing) => listing.switch_to(section),
        }
    }

    /// Appends a function to the current section, and its constants and jump tables to `constants`.
    pub fn append(&mut self, code: &Code, constants: SectionId, points: &[Point], diagnostics: &mut Diagnostics) {
        match &mut self.target {
            Target::Object(builder) => builder.append(code, constants, points, &mut self.usage, diagnostics),
            Target::Text(listing) => {
                self.usage.scan(code);
                listing.append(code, constants, points);
            }
        }
    }

    /// Appends top-level `asm` text. Errors in it point at `loc`.
    pub fn assembly(&mut self, text: &[u8], loc: Loc, diagnostics: &mut Diagnostics) {
        match &mut self.target {
            Target::Object(builder) => {
                builder.labels.clear();
                builder.parse(text, loc, &mut self.usage, diagnostics);
            }
            Target::Text(listing) => listing.assembly(text),
        }
    }

    /// Pads to a multiple of `boundary`, a power of two.
    pub fn align(&mut self, boundary: u64) {
        match &mut self.target {
            Target::Object(builder) => builder.assembler.align(boundary, u64::MAX, None, Loc::NONE),
            Target::Text(listing) => listing::write_align(boundary, &mut listing.text),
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
        match &mut self.target {
            Target::Object(builder) => builder.mark(mark, builder.assembler.position(), &[], &mut self.usage),
            Target::Text(listing) => {
                if let Mark::Define(symbol) = mark {
                    self.usage.state(symbol).is_defined = true;
                }
                listing::write_mark(mark, &mut listing.text);
            }
        }
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        match &mut self.target {
            Target::Object(builder) => builder.assembler.buffer().data.extend_from_slice(bytes),
            Target::Text(listing) => listing::write_bytes(bytes, &mut listing.text),
        }
    }

    /// In a section such as `.bss`, zeros take no memory.
    pub fn zeros(&mut self, count: u64) {
        match &mut self.target {
            Target::Object(builder) => {
                let outcome = builder.assembler.fill(count, Fill::byte(0));
                builder.note(outcome, Loc::NONE);
            }
            Target::Text(listing) => listing.zeros(count),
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
    pub fn difference(&mut self, value: Value, minus: UnitSymbol, size: u8) {
        self.datum(value, Some(minus.into()), size);
    }

    fn datum(&mut self, value: Value, minus: Option<Value>, size: u8) {
        match &mut self.target {
            Target::Object(builder) => {
                let assembler = &mut builder.assembler;
                let mut value = self.usage.translate(value, &mut assembler.symbols);
                if let Some(minus) = minus.map(|minus| self.usage.translate(minus, &mut assembler.symbols)) {
                    value = assembler.difference(value, minus);
                }
                assembler.value(value, size, Loc::NONE);
            }
            Target::Text(listing) => {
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
        match &mut self.target {
            Target::Object(builder) => {
                let symbol = builder.define(symbol, Definition::Common { align }, &mut self.usage);
                builder.assembler.symbols[symbol].size = (size as i64).into();
            }
            Target::Text(listing) => listing.common(symbol, size, align),
        }
    }

    /// Defines `symbol` as another name for whatever is called `target`, which the caller must see compiled.
    pub fn alias(&mut self, symbol: UnitSymbol, target: &[u8]) {
        self.usage.state(symbol).is_defined = true;
        match &mut self.target {
            Target::Object(builder) => {
                let target = builder.assembler.symbols.named(target, Loc::NONE);
                builder.define(symbol, Definition::Equal(target.into()), &mut self.usage);
            }
            Target::Text(listing) => listing.alias(symbol, target),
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
        match &mut self.target {
            Target::Object(builder) => builder.declare(symbol, &declaration, &mut self.usage),
            Target::Text(listing) => listing.declare(symbol, &declaration),
        }
    }

    pub fn finish(self, diagnostics: &mut Diagnostics) -> Result<Output, Reported> {
        match self.target {
            Target::Object(builder) => builder.finish(diagnostics).map(Output::Object),
            Target::Text(listing) => Ok(Output::Text(listing.finish())),
        }
    }
}

impl Assembler {
    /// Adds the symbol that names a source file.
    pub(super) fn file_symbol(&mut self, name: &[u8]) {
        let symbol = self.symbols.nameless(Definition::Equal(0.into()));
        (self.symbols[symbol].name, self.symbols[symbol].kind) = (name.to_vec(), STT_FILE);
    }
}

/// The object sink.
struct Builder {
    assembler: Assembler,
    /// What each `asm` text leaves for the next.
    syntax: gnu::State,
    /// The entry of each label of the function being appended, for those that need one.
    labels: Vec<Option<SymbolRef>>,
    /// For each run of that function between two gaps: where it starts in the function and in the unit.
    runs: Vec<(u64, Position)>,
    faults: Vec<Fault>,
}

impl Builder {
    fn new(target: target::Target) -> Self {
        let assembler = Assembler::new(target, SectionSpec::named(b".text"));
        Self { assembler, syntax: gnu::State::new(target), labels: Vec::new(), runs: Vec::new(), faults: Vec::new() }
    }

    fn note(&mut self, outcome: Result<(), impl Into<String>>, loc: Loc) {
        self.faults.extend(outcome.err().map(|message| Fault::new(loc, message)));
    }

    fn append(
        &mut self,
        code: &Code,
        constants: SectionId,
        points: &[Point],
        usage: &mut Usage,
        diagnostics: &mut Diagnostics,
    ) {
        self.labels.clear();
        self.labels.resize(code.labels.len(), None);
        self.runs.clear();
        self.assembler.align(code.align, u64::MAX, None, Loc::NONE);
        let (mut runs, mut marks, mut start) = (Runs::new(&code.stream.buffer), code.marks.iter().peekable(), 0);
        for (index, gap) in code.stream.gaps.iter().map(Some).chain([None]).enumerate() {
            self.runs.push((start, self.assembler.position()));
            start = gap.map_or(code.stream.position().offset, |gap| gap.offset);
            let Assembler { streams, symbols, current, .. } = &mut self.assembler;
            let out = &mut streams[*current as usize].0.buffer;
            runs.copy_until(start as usize, out, |value| translate(value, code, &mut self.labels, usage, symbols));
            while let Some(&(at, mark)) = marks.next_if(|(at, _)| at.gaps as usize == index) {
                self.mark(mark, self.place(at), points, usage);
            }
            match gap.map(|gap| (gap.kind, gap.loc)) {
                Some((GapKind::Branch(branch, target), loc)) => {
                    let target = translate(target, code, &mut self.labels, usage, &mut self.assembler.symbols);
                    self.assembler.stream().add_gap(GapKind::Branch(branch, target), loc);
                }
                Some((GapKind::Align { boundary, most, .. }, loc)) => self.assembler.align(boundary, most, None, loc),
                Some((GapKind::Elastic, loc)) if self.syntax.relaxes() => {
                    self.assembler.stream().add_gap(GapKind::Elastic, loc);
                }
                Some((GapKind::Text(number), loc)) => {
                    self.parse(&code.statements[number as usize], loc, usage, diagnostics);
                }
                _ => {}
            }
        }
        if !code.constants.is_empty() {
            self.append_constants(code, constants);
        }
        for (symbol, position) in self.labels.iter().zip(&code.labels) {
            if let (Some(symbol), Some(position)) = (symbol, position) {
                self.assembler.symbols[*symbol].definition = Definition::At(self.place(*position));
            }
        }
    }

    /// Where a position in the function being appended is in the unit.
    fn place(&self, position: Position) -> Position {
        let (start, base) = self.runs[position.gaps as usize];
        Position { offset: base.offset + position.offset - start, ..base }
    }

    fn append_constants(&mut self, code: &Code, section: SectionId) {
        let (assembler, labels) = (&mut self.assembler, &mut self.labels);
        let previous = assembler.current;
        assembler.switch_to(section, 0);
        for constant in &code.constants {
            assembler.align(constant.align, u64::MAX, None, Loc::NONE);
            let start = label_entry(constant.label, labels, &mut assembler.symbols);
            assembler.symbols[start].definition = Definition::At(assembler.position());
            match &constant.contents {
                Contents::Bytes(range) => {
                    assembler.buffer().data.extend_from_slice(&code.constant_bytes[range.clone()])
                }
                Contents::Table(kind, range) => {
                    for &target in &code.table_entries[range.clone()] {
                        let mut entry = label_entry(target, labels, &mut assembler.symbols).into();
                        if *kind == TableKind::Relative {
                            entry = assembler.difference(entry, start.into());
                        }
                        assembler.buffer().hole(code.entry_field(*kind), entry, Loc::NONE);
                    }
                }
            }
        }
        assembler.current = previous;
    }

    fn parse(&mut self, text: &[u8], loc: Loc, usage: &mut Usage, diagnostics: &mut Diagnostics) {
        let mut resolve = |letter: u8, number: u32, symbols: &mut Symbols| match letter {
            b'l' if (number as usize) < self.labels.len() => {
                Some(label_entry(Label(number), &mut self.labels, symbols))
            }
            b's' => {
                usage.reference(UnitSymbol(number));
                Some(usage.entry(UnitSymbol(number), symbols))
            }
            _ => None,
        };
        Parser::new(&mut self.assembler, &mut self.syntax, diagnostics, &mut resolve).read(text, Origin::At(loc));
    }

    fn mark(&mut self, mark: Mark, at: Position, points: &[Point], usage: &mut Usage) {
        match mark {
            Mark::Define(symbol) => _ = self.define(symbol, Definition::At(at), usage),
            Mark::SetSize(symbol) => {
                let symbol = usage.entry(symbol, &mut self.assembler.symbols);
                self.assembler.set_size(symbol, at);
            }
            Mark::Point(index) => {
                let Point { symbol, row } = points[index as usize];
                symbol.into_iter().for_each(|symbol| _ = self.define(symbol, Definition::At(at), usage));
                self.assembler.lines.rows.extend(row.map(|row| (at, row)));
            }
            Mark::Cfi(record) => {
                let outcome = self.assembler.frames.add(self.assembler.arch, at, record, Loc::NONE);
                self.note(outcome, Loc::NONE);
            }
        }
    }

    fn define(&mut self, symbol: UnitSymbol, definition: Definition, usage: &mut Usage) -> SymbolRef {
        usage.state(symbol).is_defined = true;
        let symbol = usage.entry(symbol, &mut self.assembler.symbols);
        let outcome = self.assembler.symbols.define(symbol, definition, Loc::NONE);
        self.note(outcome, Loc::NONE);
        symbol
    }

    fn declare(&mut self, symbol: UnitSymbol, declaration: &Declaration, usage: &mut Usage) {
        let symbols = &mut self.assembler.symbols;
        let (own, mut outcome) = (usage.entry(symbol, symbols), Ok(()));
        let named = symbols.find(declaration.name).unwrap_or(own);
        if named == own {
            symbols.give_name(own, declaration.name.to_vec());
        } else {
            usage.state(symbol).symbol = Some(named);
            let definition = std::mem::replace(&mut symbols[own].definition, Definition::Merged(named));
            if !matches!(definition, Definition::Undefined) {
                outcome = symbols.define(named, definition, declaration.loc);
                symbols[named].size = symbols[own].size;
            }
        }
        let entry = &mut symbols[named];
        if declaration.binding != Binding::Local && entry.binding != Some(Binding::Weak) {
            entry.binding = Some(declaration.binding);
        }
        if declaration.visibility != Visibility::Default {
            entry.visibility = declaration.visibility;
        }
        entry.kind = match declaration.kind {
            SymbolKind::Unknown => entry.kind,
            _ if entry.kind != STT_NOTYPE => entry.kind,
            SymbolKind::Function => STT_FUNC,
            SymbolKind::Object => STT_OBJECT,
            SymbolKind::ThreadLocal => STT_TLS,
            SymbolKind::Indirect => STT_GNU_IFUNC,
        };
        self.note(outcome, declaration.loc);
    }

    fn finish(self, diagnostics: &mut Diagnostics) -> Result<Object<'static>, Reported> {
        self.faults.into_iter().for_each(|fault| _ = diagnostics.report(fault));
        self.syntax.finish(self.assembler, diagnostics)
    }
}

fn label_entry(label: Label, labels: &mut [Option<SymbolRef>], symbols: &mut Symbols) -> SymbolRef {
    *labels[label.index()].get_or_insert_with(|| symbols.nameless(Definition::Undefined))
}

/// A function's value in terms of the assembler's table.
#[inline]
fn translate(
    value: Value,
    code: &Code,
    labels: &mut [Option<SymbolRef>],
    usage: &mut Usage,
    symbols: &mut Symbols,
) -> Value {
    let symbol = match value.target {
        Ref::Label(label) => label_entry(label, labels, symbols),
        Ref::Name(index) => symbols.named(code.names[index as usize].as_bytes(), Loc::NONE),
        _ => return usage.translate(value, symbols),
    };
    Value { target: Ref::Symbol(symbol.0), ..value }
}
