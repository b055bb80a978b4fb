//! Debugging information, as DWARF 5.
//!
//! `trace` and `locations` relate each function's code to its source, on any thread.
//! As the functions join the unit, a [`Recorder`]
//! turns their traces into rows and symbols, and at the end `entries` and `types` describe what the source declared.

mod entries;
mod expression;
mod locations;
mod trace;
mod types;

use std::ops::Range;

use gimli::constants::DW_LANG_C11;

use self::entries::Writer;
use self::locations::Bound;
use self::trace::Line;
pub use self::trace::{Point, Spot, Trace, Tracer, count_edits};
use super::Options;
use crate::asm::dwarf::{ADDRESS_RANGES, Entries, Section, address_ranges_header};
use crate::asm::{self, Files, Paths, Row, SectionSpec, Unit, UnitSymbol, Value};
use crate::diag::Sources;
use crate::ir::{Module, SymbolId};

/// A function that is in the unit.
struct Placed {
    symbol: SymbolId,
    trace: Trace,
    /// That of its first point. The others follow.
    first_symbol: u32,
}

impl Placed {
    fn address(&self, bound: Bound) -> Value {
        let index = self.trace.points.partition_point(|&(spot, _)| spot < bound.spot) as u32;
        Value::from(UnitSymbol(self.first_symbol + index)).plus(bound.is_within_call.into())
    }

    fn addresses(&self, range: &Range<impl Into<Bound> + Copy>) -> (Value, Value) {
        (self.address(range.start.into()), self.address(range.end.into()))
    }
}

pub struct Recorder<'a> {
    module: &'a Module,
    files: Files,
    functions: Vec<Placed>,
    /// The first that neither the module nor a point has.
    next_symbol: u32,
}

impl<'a> Recorder<'a> {
    pub fn new(paths: &Paths, source_name: &[u8], module: &'a Module, unit: &mut Unit) -> Self {
        let files = Files::new(paths, source_name);
        unit.main_source(&files);
        Self { module, files, functions: Vec::new(), next_symbol: module.symbols.len() as u32 }
    }

    /// Says what stands at each point of a function that is about to join the unit.
    pub fn place(&mut self, symbol: SymbolId, trace: Trace, sources: &Sources, unit: &mut Unit) -> Vec<asm::Point> {
        let function = &self.module.debug.functions[trace.function];
        let first_symbol = self.next_symbol;
        let mut latest = None;
        let mut row = |line: Line| {
            let loc = match line {
                Line::Opening => function.loc,
                Line::Body(loc) | Line::Target(loc) | Line::Next(loc) => loc,
                Line::Closing => function.end,
            };
            let (file, number) = self.files.find(loc, sources)?;
            let is_repeated = latest.replace((file, number)) == latest && matches!(line, Line::Next(_));
            let ends_prologue = matches!(line, Line::Body(_));
            (!is_repeated).then_some(Row { file, line: number, ends_prologue, ..Row::INITIAL })
        };
        let points = trace.points.iter().zip(first_symbol..).map(|((_, point), symbol)| asm::Point {
            symbol: point.is_anchor.then_some(UnitSymbol(symbol)),
            row: point.line.and_then(&mut row),
        });
        let points: Vec<_> = points.collect();
        unit.list_sources(&mut self.files);
        self.next_symbol += points.len() as u32;
        self.functions.push(Placed { symbol, trace, first_symbol });
        points
    }

    /// Writes the sections, once all code and data is in the unit.
    pub fn finish(mut self, options: &Options, sources: &Sources, unit: &mut Unit) {
        let arch = options.target.arch;
        let start = |section: Section| UnitSymbol(self.next_symbol + section as u32);
        let code: Vec<_> = self.functions.iter().map(|function| function.addresses(&function.trace.whole)).collect();
        let starts = Section::ALL.map(|section| start(section).into());
        let entries = Entries::new(arch.word_size() as u8, starts, DW_LANG_C11, &self.files, &code);
        let writer =
            Writer { arch, module: self.module, unit, sources, files: &mut self.files, entries, wanted: vec![] };
        for (section, contents) in writer.run(&self.functions).finish() {
            let id = unit.section(SectionSpec::named(section.name()));
            unit.switch_to(id);
            unit.define(start(section));
            unit.contents(&contents);
        }
        write_address_ranges(arch.word_size() as u8, start(Section::Info).into(), &code, unit);
        unit.list_sources(&mut self.files);
    }
}

fn write_address_ranges(word: u8, info: Value, code: &[(Value, Value)], unit: &mut Unit) {
    let section = unit.section(SectionSpec::named(ADDRESS_RANGES));
    unit.switch_to(section);
    unit.contents(&address_ranges_header(word, info, code.len()));
    for &(start, end) in code {
        unit.value(start, word);
        unit.difference(end, start, word);
    }
    unit.zeros(2 * u64::from(word));
}
