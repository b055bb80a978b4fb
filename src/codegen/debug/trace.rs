//! Relates one function's allocated instructions to its source: lines, scopes, and where each variable is.
//!
//! It only reads what the other stages have decided, which is why `-g` cannot change the code.

use std::collections::BTreeMap;
use std::ops::Range;

use super::locations::{self, LocationLists};
use crate::codegen::mir::{Allocation, Code, Edit, FrameOffset, FrameOp, Kind, Reg};
use crate::codegen::select::{Departure, Place};
use crate::codegen::variables::{Home, Variables};
use crate::codegen::{Backend, Options};
use crate::diag::Loc;
use crate::id::Id;
use crate::ir::debug::FunctionId;
use crate::ir::origins::{Origin, Site, SiteId};
use crate::ir::{Function, Op, SlotId};

/// A place in a function's code, in order. Each instruction and each edit has two, at the same address.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot(u32);

impl Spot {
    pub const START: Self = Self(0);
    /// In front of the first instruction.
    pub const FIRST: Self = Self(1);

    /// In front of the next instruction or edit.
    #[inline]
    pub fn next(self) -> Self {
        Self(self.0 + 2)
    }

    /// The second of an instruction's spots, which is for the row of a closing brace.
    #[inline]
    pub fn closing(self) -> Self {
        Self(self.0 + 1)
    }
}

/// Why a spot has a row in the line table.
#[derive(Clone, Copy)]
pub enum Line {
    Opening,
    /// The first code after the prologue.
    Body(Loc),
    /// Control may arrive here from another line.
    Target(Loc),
    /// Needs a row only if the line is a new one.
    Next(Loc),
    Closing,
}

#[derive(Clone, Copy, Default)]
pub struct Point {
    pub line: Option<Line>,
    /// Something needs its address.
    pub is_anchor: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VariableLocation {
    /// By its number in DWARF.
    Register(u16),
    /// At the first multiple of `align` from this offset from the canonical frame address.
    Frame { offset: i64, align: u32 },
    /// Nowhere, but it has these bits.
    Constant(i64),
}

/// Stretches of code, in order.
pub type Ranges = Vec<Range<Spot>>;

/// An inlined call.
pub struct Call {
    pub site: Site,
    /// What is left of it and of the calls in it.
    pub code: Ranges,
}

/// A scope of the function itself, or of one that is inlined.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScopeId {
    pub site: Option<SiteId>,
    pub number: u32,
}

pub struct Trace {
    pub function: FunctionId,
    pub whole: Range<Spot>,
    /// In order.
    pub points: Vec<(Spot, Point)>,
    /// The code of each scope that has any. In optimised code, that of the scopes within it is left out.
    /// At `-O0`, inlined scopes are numbered as the function's own.
    pub scopes: BTreeMap<ScopeId, Ranges>,
    /// At `-O0`: where each slot is, throughout its scope.
    pub slots: Vec<Option<VariableLocation>>,
    /// The same for optimised code, where variables move.
    pub location_lists: LocationLists,
    /// One for each site.
    pub calls: Vec<Call>,
}

pub struct Tracer<'a, M: Backend> {
    pub options: &'a Options,
    pub function: &'a Function,
    /// For each IR instruction, if any has one.
    pub origins: &'a [Option<Origin>],
    /// For each IR instruction.
    pub places: &'a [Place],
    pub variables: &'a Variables,
    pub code: &'a Code<M::Op>,
    pub allocation: &'a Allocation,
    pub has_frame: bool,
    /// How far below the canonical frame address the top of the locals is.
    pub locals_depth: i64,
    /// What [`count_edits`] gives.
    pub edit_counts: Vec<u32>,
}

/// For each instruction and for the end, the number of edits in front of all earlier ones.
pub fn count_edits<T>(code: &Code<T>, allocation: &Allocation) -> Vec<u32> {
    let mut counts = Vec::with_capacity(code.insts.len() + 1);
    for (count, &(before, _)) in (0..).zip(&allocation.edits) {
        counts.resize(before as usize + 1, count);
    }
    counts.resize(code.insts.len() + 1, allocation.edits.len() as u32);
    counts
}

/// The innermost inlined call and scope around some code.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Nesting {
    site: Option<SiteId>,
    scope: Option<u32>,
}

impl<M: Backend> Tracer<'_, M> {
    #[cold]
    pub fn run(&self, function: FunctionId) -> Trace {
        let mut trace = Trace {
            function,
            whole: Spot::START..self.spot_before(self.code.insts.len()),
            points: Vec::new(),
            scopes: BTreeMap::new(),
            slots: Vec::new(),
            location_lists: locations::find(self),
            calls: self.function.origins.sites.iter().map(|&site| Call { site, code: Vec::new() }).collect(),
        };
        if !self.function.scopes.is_empty() {
            self.find_unoptimized_scopes(&mut trace);
        }
        let mut points = self.lines(&mut trace);
        let of_calls = trace.calls.iter().flat_map(|call| &call.code);
        let ranges = trace.scopes.values().flatten().chain(of_calls).chain([&trace.whole]);
        let entries = trace.location_lists.values().flatten();
        let bounds = entries.flat_map(|entry| [entry.range.start.spot, entry.range.end.spot]);
        for spot in ranges.flat_map(|range| [range.start, range.end]).chain(bounds) {
            points.entry(spot).or_default().is_anchor = true;
        }
        trace.points = points.into_iter().collect();
        trace
    }

    /// In front of the instruction with this index, and of its edits. The end of the list is the function's.
    pub fn spot_before(&self, index: usize) -> Spot {
        Spot(Spot::FIRST.0 + 2 * (index as u32 + self.edit_counts[index]))
    }

    pub fn edits_before(&self, index: usize) -> &[(u32, Edit)] {
        &self.allocation.edits[self.edit_counts[index] as usize..self.edit_counts[index + 1] as usize]
    }

    /// Between an instruction and its edits.
    fn spot_after_edits(&self, index: usize) -> Spot {
        Spot(self.spot_before(index + 1).0 - 2)
    }

    /// The location of an instruction that sets the line: it has code, and comes from somewhere.
    pub fn loc_of(&self, index: usize) -> Option<Loc> {
        let inst = &self.code.insts[index];
        let source = &self.function.insts[inst.source];
        let has_code = matches!(inst.kind, Kind::Machine(_) | Kind::Frame(FrameOp::Prologue | FrameOp::Epilogue))
            || !self.edits_before(index).is_empty();
        (has_code && source.loc != Loc::NONE && !matches!(source.op, Op::Label(_))).then_some(source.loc)
    }

    pub fn origin_of(&self, index: usize) -> Option<Origin> {
        *self.origins.get(self.code.insts[index].source.index())?
    }

    /// At `-O0`, the code is in the order of the source.
    fn find_unoptimized_scopes(&self, trace: &mut Trace) {
        let spot = |position| self.spot_before(self.code.insts.partition_point(|inst| inst.root.0 < position));
        for (number, scope) in (0..).zip(&self.function.scopes) {
            let code = spot(scope.start)..spot(scope.end);
            if !code.is_empty() {
                trace.scopes.insert(ScopeId { site: None, number }, vec![code]);
            }
        }
        trace.slots.extend((0..self.function.slots.len()).map(|slot| self.home(SlotId::new(slot))));
    }

    /// Gives the rows of the line table, and notes the code of each call and of each scope of optimised code.
    fn lines(&self, trace: &mut Trace) -> BTreeMap<Spot, Point> {
        let mut lines = vec![(Spot::START, Line::Opening)];
        let mut nesting = Nesting::default();
        let mut entered = Spot::START;
        let mut latest = None;
        let mut is_target = false;
        for (index, inst) in self.code.insts.iter().enumerate() {
            if let Some(loc) = self.loc_of(index) {
                let spot = self.spot_before(index);
                let origin = self.origin_of(index);
                let next =
                    origin.map_or(Nesting::default(), |origin| Nesting { site: origin.site, scope: origin.scope });
                if next != nesting {
                    trace.add_code(nesting, entered..spot);
                    is_target |= next.site != nesting.site;
                    nesting = next;
                    entered = spot;
                }
                match latest.replace(loc) {
                    None => lines.push((spot, Line::Body(loc))),
                    Some(_) if is_target => lines.push((spot, Line::Target(loc))),
                    Some(earlier) if earlier != loc => lines.push((spot, Line::Next(loc))),
                    Some(_) => {}
                }
                is_target = false;
            }
            match &inst.kind {
                Kind::Label(_) => is_target = true,
                Kind::Machine(op) if M::departure(op) == Some(Departure::Return) => {
                    let has_epilogue = matches!(self.code.insts[index - 1].kind, Kind::Frame(FrameOp::Epilogue));
                    lines.push((self.spot_after_edits(index - usize::from(has_epilogue)).closing(), Line::Closing));
                }
                _ => {}
            }
        }
        trace.add_code(nesting, entered..trace.whole.end);
        lines.into_iter().map(|(spot, line)| (spot, Point { line: Some(line), is_anchor: false })).collect()
    }

    fn home(&self, slot: SlotId) -> Option<VariableLocation> {
        match self.variables.homes[slot.index()] {
            Home::Frame(offset) => Some(self.in_frame(offset, 1)),
            Home::Realigned(offset) => Some(self.in_frame(offset, self.function.slots[slot].align)),
            Home::Argument(offset) => Some(self.in_frame(FrameOffset::argument(offset), 1)),
            Home::Register(vreg) => vreg.physical().map(|reg| self.in_register(reg)),
            Home::Fields(_) | Home::Nowhere => None,
        }
    }

    pub fn in_register(&self, reg: Reg) -> VariableLocation {
        VariableLocation::Register(M::dwarf_number(self.options, reg))
    }

    pub fn in_frame(&self, place: FrameOffset, align: u32) -> VariableLocation {
        let offset = place.as_argument().map_or(i64::from(place.0) - self.locals_depth, i64::from);
        VariableLocation::Frame { offset, align }
    }
}

impl Trace {
    /// Adds `code` to its scope and its call, and to the scopes and calls around that call.
    fn add_code(&mut self, mut nesting: Nesting, code: Range<Spot>) {
        loop {
            if let Some(number) = nesting.scope {
                append(self.scopes.entry(ScopeId { site: nesting.site, number }).or_default(), code.clone());
            }
            let Some(call) = nesting.site.map(|site| &mut self.calls[site.index()]) else { return };
            append(&mut call.code, code.clone());
            nesting = Nesting { site: call.site.outer, scope: call.site.scope };
        }
    }
}

/// Adds a range that starts no earlier than the last.
pub fn append(ranges: &mut Ranges, next: Range<Spot>) {
    match ranges.last_mut() {
        Some(last) if last.end >= next.start => last.end = last.end.max(next.end),
        _ => ranges.push(next),
    }
}
