//! Relates one function's allocated instructions to its source: lines, scopes, and where each slot is.
//!
//! It only reads what the other stages have decided, which is why `-g` cannot change the code.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::codegen::mir::{Allocation, Code, FrameOp, Kind, Reg};
use crate::codegen::variables::{Home, Variables};
use crate::diag::Loc;
use crate::id::Id;
use crate::ir::debug::{FunctionId, Site, SiteId};
use crate::ir::{Function, Op, SlotId};

/// A place in a function's code, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot(u32);

impl Spot {
    pub const START: Self = Self(0);

    /// In front of the instruction with this index, and of its edits. The end of the list is the function's.
    #[inline]
    pub fn before(index: usize) -> Self {
        Self(2 * index as u32 + 1)
    }

    /// Between the instruction and the edits in front of it.
    #[inline]
    pub fn after_edits(index: usize) -> Self {
        Self(2 * index as u32 + 2)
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

/// Where a slot is, throughout its scope.
#[derive(Clone, Copy)]
pub enum VariableLocation {
    Unknown,
    /// By its number in DWARF.
    Register(u16),
    /// At the first multiple of `align` from this offset from the canonical frame address.
    Frame {
        offset: i64,
        align: u32,
    },
}

/// An inlined call, and the code that is left of it and of those in it.
pub type Call = (Site, Vec<Range<Spot>>);

pub struct Trace {
    pub function: FunctionId,
    pub whole: Range<Spot>,
    /// In order.
    pub points: Vec<(Spot, Point)>,
    pub scopes: Vec<Range<Spot>>,
    /// For each slot, unless the function has no scopes.
    pub slots: Vec<VariableLocation>,
    pub sites: Vec<Call>,
}

pub struct Tracer<'a, T> {
    pub function: &'a Function,
    /// For each IR instruction, if anything was inlined.
    pub sites: &'a [Option<SiteId>],
    pub variables: &'a Variables,
    pub code: &'a Code<T>,
    pub allocation: &'a Allocation,
    /// How far below the canonical frame address the top of the locals is.
    pub locals_depth: i64,
    pub dwarf_number: &'a dyn Fn(Reg) -> u16,
    pub is_return: &'a dyn Fn(&T) -> bool,
}

impl<T> Tracer<'_, T> {
    #[cold]
    pub fn run(&self, function: FunctionId) -> Trace {
        let whole = Spot::START..Spot::before(self.code.insts.len());
        let spot = |position| Spot::before(self.code.insts.partition_point(|inst| inst.root.0 < position));
        let scopes: Vec<_> = self.function.scopes.iter().map(|scope| spot(scope.start)..spot(scope.end)).collect();
        let mut slots = Vec::new();
        if !scopes.is_empty() {
            slots.extend((0..self.function.slots.len()).map(|slot| self.location(SlotId::new(slot))));
        }
        let (mut points, sites) = self.lines();
        let ranges = scopes.iter().chain(sites.iter().flat_map(|site| &site.1)).chain([&whole]);
        for spot in ranges.flat_map(|range| [range.start, range.end]) {
            points.entry(spot).or_default().is_anchor = true;
        }
        Trace { function, whole, points: points.into_iter().collect(), scopes, slots, sites }
    }

    fn lines(&self) -> (BTreeMap<Spot, Point>, Vec<Call>) {
        let mut sites: Vec<_> = self.function.inlined.sites.iter().map(|&site| (site, Vec::new())).collect();
        let (mut site, mut entered) = (None, Spot::START);
        let mut lines = vec![(Spot::START, Line::Opening)];
        let (mut edits, mut latest, mut is_target) = (&self.allocation.edits[..], Loc::NONE, false);
        for (index, inst) in self.code.insts.iter().enumerate() {
            let count = edits.iter().take_while(|edit| edit.0 as usize == index).count();
            edits = &edits[count..];
            let source = &self.function.insts[inst.source];
            let has_code =
                count > 0 || matches!(inst.kind, Kind::Machine(_) | Kind::Frame(FrameOp::Prologue | FrameOp::Epilogue));
            if has_code && source.loc != Loc::NONE && !matches!(source.op, Op::Label(_)) {
                let next = self.sites.get(inst.source.index()).copied().flatten();
                if next != site {
                    add_code(&mut sites, site, entered..Spot::before(index));
                    (site, entered, is_target) = (next, Spot::before(index), true);
                }
                let line = match std::mem::replace(&mut latest, source.loc) {
                    Loc::NONE => Some(Line::Body(latest)),
                    _ if is_target => Some(Line::Target(latest)),
                    earlier => (earlier != latest).then_some(Line::Next(latest)),
                };
                lines.extend(line.map(|line| (Spot::before(index), line)));
                is_target = false;
            }
            match &inst.kind {
                Kind::Label(_) => is_target = true,
                Kind::Machine(op) if (self.is_return)(op) => {
                    let has_epilogue = matches!(self.code.insts[index - 1].kind, Kind::Frame(FrameOp::Epilogue));
                    lines.push((Spot::after_edits(index - usize::from(has_epilogue)), Line::Closing));
                }
                _ => {}
            }
        }
        add_code(&mut sites, site, entered..Spot::before(self.code.insts.len()));
        (lines.into_iter().map(|(spot, line)| (spot, Point { line: Some(line), is_anchor: false })).collect(), sites)
    }

    fn location(&self, id: SlotId) -> VariableLocation {
        let in_frame = |offset: i64, align| VariableLocation::Frame { offset, align };
        match self.variables.homes[id.index()] {
            Home::Frame(offset) => in_frame(i64::from(offset.0) - self.locals_depth, 1),
            Home::Realigned(offset) => in_frame(i64::from(offset.0) - self.locals_depth, self.function.slots[id].align),
            Home::Argument(offset) => in_frame(offset.into(), 1),
            Home::Register(vreg) if let Some(reg) = vreg.physical() => {
                VariableLocation::Register((self.dwarf_number)(reg))
            }
            Home::Register(_) | Home::Fields(_) | Home::Nowhere => VariableLocation::Unknown,
        }
    }
}

/// Adds `code` to a site and to all those around it.
fn add_code(calls: &mut [Call], mut site: Option<SiteId>, code: Range<Spot>) {
    while let Some((Site { outer, .. }, ranges)) = site.map(|site| &mut calls[site.index()]) {
        match ranges.last_mut() {
            Some(last) if last.end == code.start => last.end = code.end,
            _ => ranges.push(code.clone()),
        }
        site = *outer;
    }
}
