//! The object sink of a [`Unit`](super::Unit), as `listing.rs` is the text sink.
//!
//! It copies each function into the assembler's streams, parses its inline `asm` in place, and turns the compiler's
//! symbols and labels into the assembler's. Faults that have no [`Diagnostics`] at hand wait for [`Builder::finish`].

use goblin::elf::sym::{STT_FUNC, STT_GNU_IFUNC, STT_NOTYPE, STT_OBJECT, STT_TLS};

use super::assembler::Assembler;
use super::code::{Code, Contents, Mark, TableKind};
use super::gnu::{self, Origin, Parser};
use super::section::SectionSpec;
use super::stream::{GapKind, Position, Runs};
use super::symbol::{Definition, SymbolRef, Symbols};
use super::unit::{Declaration, Point, SymbolKind, Usage};
use crate::diag::{Diagnostics, Fault, Loc, Reported};
use crate::id::Id;
use crate::isa::{Label, Ref, UnitSymbol, Value};
use crate::object::{Binding, Object, SectionId, Visibility};
use crate::target::Target;

pub struct Builder {
    pub assembler: Assembler,
    /// What each `asm` text leaves for the next.
    syntax: gnu::State,
    /// The entry of each label of the function being appended, for those that need one.
    labels: Vec<Option<SymbolRef>>,
    /// For each run of that function between two gaps: where it starts in the function and in the unit.
    runs: Vec<(u64, Position)>,
    faults: Vec<Fault>,
    target: Target,
    /// Compiled code has followed a directive such as `.code16gcc`, and so was not encoded as it must be.
    needs_text: bool,
    /// The first `asm` that left Intel's syntax on.
    intel_syntax: Option<Loc>,
}

impl Builder {
    pub fn new(target: Target, options: &gnu::Options) -> Self {
        let mut assembler = Assembler::new(target, SectionSpec::named(b".text"));
        assembler.style = options.style;
        let syntax = gnu::State::new(target, options);
        Self {
            assembler,
            syntax,
            labels: Vec::new(),
            runs: Vec::new(),
            faults: Vec::new(),
            target,
            needs_text: false,
            intel_syntax: None,
        }
    }

    pub fn note(&mut self, outcome: Result<(), impl Into<String>>, loc: Loc) {
        self.faults.extend(outcome.err().map(|message| Fault::new(loc, message)));
    }

    pub fn append(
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
        self.check_mode(Loc::NONE);
        self.assembler.align(code.align, u64::MAX, None, Loc::NONE);
        let mut runs = Runs::new(&code.stream.buffer);
        let mut marks = code.marks.iter().peekable();
        let mut start = 0;
        for (index, gap) in code.stream.gaps.iter().map(Some).chain([None]).enumerate() {
            self.runs.push((start, self.assembler.position()));
            start = gap.map_or(code.stream.position().offset, |gap| gap.offset);
            let Assembler { streams, symbols, current, .. } = &mut self.assembler;
            let out = &mut streams[*current as usize].buffer;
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
                Some((GapKind::RelaxableCall, loc)) if self.syntax.relaxes() => {
                    self.assembler.stream().add_gap(GapKind::RelaxableCall, loc);
                }
                Some((GapKind::Text(number), loc)) => {
                    self.parse(&code.statements[number as usize], loc, usage, diagnostics);
                    self.check_mode(loc);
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

    /// Comes before compiled code.
    #[inline]
    fn check_mode(&mut self, loc: Loc) {
        self.needs_text |= !self.syntax.suits_compiled_code(&self.assembler, self.target);
        if self.syntax.is_in_intel_syntax() {
            self.intel_syntax.get_or_insert(loc);
        }
    }

    /// Whether the unit must be written as text, and that assembled.
    pub fn needs_text(&self, diagnostics: &mut Diagnostics) -> bool {
        if self.needs_text
            && let Some(loc) = self.intel_syntax
        {
            diagnostics.error(loc, "an 'asm' leaves '.intel_syntax' on for compiled code; end it with '.att_syntax'");
        }
        self.needs_text
    }

    /// Where a position in the function being appended is in the unit.
    fn place(&self, position: Position) -> Position {
        let (start, base) = self.runs[position.gaps as usize];
        Position { offset: base.offset + position.offset - start, ..base }
    }

    fn append_constants(&mut self, code: &Code, section: SectionId) {
        let assembler = &mut self.assembler;
        let labels = &mut self.labels;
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

    /// Top-level `asm` text, which can name no function's labels.
    pub fn assembly(&mut self, text: &[u8], loc: Loc, usage: &mut Usage, diagnostics: &mut Diagnostics) {
        self.labels.clear();
        self.parse(text, loc, usage, diagnostics);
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

    pub fn mark(&mut self, mark: Mark, at: Position, points: &[Point], usage: &mut Usage) {
        match mark {
            Mark::Define(symbol) => _ = self.define(symbol, Definition::At(at), usage),
            Mark::SetSize(symbol) => {
                let symbol = usage.entry(symbol, &mut self.assembler.symbols);
                self.assembler.set_size(symbol, at);
            }
            Mark::Point(index) => {
                let Point { symbol, row } = points[index as usize];
                if let Some(symbol) = symbol {
                    self.define(symbol, Definition::At(at), usage);
                }
                self.assembler.lines.rows.extend(row.map(|row| (at, row)));
            }
            Mark::Cfi(record) => {
                let outcome = self.assembler.frames.add(self.assembler.arch, at, record, Loc::NONE);
                self.note(outcome, Loc::NONE);
            }
        }
    }

    pub fn define(&mut self, symbol: UnitSymbol, definition: Definition, usage: &mut Usage) -> SymbolRef {
        usage.state(symbol).is_defined = true;
        let symbol = usage.entry(symbol, &mut self.assembler.symbols);
        let outcome = self.assembler.symbols.define(symbol, definition, Loc::NONE);
        self.note(outcome, Loc::NONE);
        symbol
    }

    pub fn declare(&mut self, symbol: UnitSymbol, declaration: &Declaration, usage: &mut Usage) {
        let symbols = &mut self.assembler.symbols;
        let own = usage.entry(symbol, symbols);
        let mut outcome = Ok(());
        let named = symbols.find(declaration.name).unwrap_or(own);
        if named == own {
            symbols.give_name(own, declaration.name);
        } else {
            usage.state(symbol).symbol = Some(named);
            let definition = std::mem::replace(&mut symbols[own].definition, Definition::Merged(named));
            // Two declarations with one `asm` name may both make it an alias of the same thing.
            let is_repeated = matches!(
                (definition, symbols[named].definition),
                (Definition::Equal(new), Definition::Equal(old)) if new == old
            );
            if !matches!(definition, Definition::Undefined) && !is_repeated {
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

    pub fn finish(self, diagnostics: &mut Diagnostics) -> Result<Object<'static>, Reported> {
        for fault in self.faults {
            diagnostics.report(fault);
        }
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
