//! Finds where the variables of optimised code are, at each instruction.
//!
//! The [side table](crate::ir::bindings) says which value a variable has, selection which virtual register that value
//! is, and the [`Simulator`] where that is on every path. If any of them does not know, the variable has no location.

use std::collections::BTreeMap;
use std::ops::Range;

use smallvec::SmallVec;

use super::trace::{Spot, Tracer, VariableLocation};
use crate::codegen::Backend;
use crate::codegen::mir::{Block, Cfg, Contents, FrameOp, Kind, Location, Simulator, VReg, copied_pairs};
use crate::codegen::select::Place;
use crate::codegen::variables::Home;
use crate::id::Id;
use crate::ir::Op;
use crate::ir::bindings::{Binding, Known, Part, StateId, VariableId};

/// How many pairs of a value and a place are kept track of, so that the time stays in step with the code.
const MOST_CONTENTS: usize = 256;

/// An address in the code, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bound {
    pub spot: Spot,
    /// It is one byte further. A debugger looks a caller's variables up at the last byte of the call, and what the
    /// callee may have overwritten must be gone there.
    pub is_within_call: bool,
}

impl From<Spot> for Bound {
    fn from(spot: Spot) -> Self {
        Self { spot, is_within_call: false }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Piece {
    pub part: Part,
    pub location: VariableLocation,
}

/// Where the known parts of a variable are, during some code.
pub struct Entry {
    pub range: Range<Bound>,
    /// In the order of their offsets.
    pub pieces: SmallVec<[Piece; 1]>,
}

pub type LocationLists = BTreeMap<VariableId, Vec<Entry>>;

/// What a binding comes to in the machine code.
#[derive(Clone, Copy)]
enum Source {
    Register(VReg),
    Fixed(VariableLocation),
}

struct Locator<'a, M: Backend> {
    tracer: &'a Tracer<'a, M>,
    simulator: Simulator<'a, M::Op>,
    lists: LocationLists,
    /// The pieces of all variables at the latest bound, in order. Each variable among them has an entry that is open.
    pieces: Vec<Piece>,
    /// The state at the instruction in hand, and what it says.
    state: Option<StateId>,
    sources: Vec<(Part, Source)>,
    /// The phis that have their values for the next block already.
    passed: Vec<VReg>,
}

pub fn find<M: Backend>(tracer: &Tracer<'_, M>) -> LocationLists {
    let code = tracer.code;
    if !tracer.function.origins.bindings.are_followed() || !code.is_global {
        return LocationLists::new();
    }
    let is_followed = &followed_registers(tracer);
    let mut locator = Locator {
        tracer,
        simulator: Simulator { code, allocation: tracer.allocation, is_followed, most_contents: MOST_CONTENTS },
        lists: LocationLists::new(),
        pieces: Vec::new(),
        state: Some(StateId::EMPTY),
        sources: Vec::new(),
        passed: Vec::new(),
    };
    for (block, contents) in code.blocks.iter().zip(locator.simulator.solve(&Cfg::new(code))) {
        // A block with a label holds nothing else.
        if block.label.is_none() {
            locator.walk(block, contents.unwrap_or_default());
        }
    }
    locator.change(tracer.spot_before(code.insts.len()).into(), Vec::new());
    locator.lists
}

/// Only the code that receives the parameters has no state.
fn bindings_in<'a, M: Backend>(tracer: &Tracer<'a, M>, state: Option<StateId>) -> &'a [Binding] {
    let bindings = &tracer.function.origins.bindings;
    state.map_or(&bindings.at_entry, |state| bindings.state(state))
}

fn source_of<M: Backend>(tracer: &Tracer<'_, M>, binding: &Binding) -> Option<Source> {
    match binding.known {
        Known::Constant(bytes) => Some(Source::Fixed(VariableLocation::Constant(i64::from_le_bytes(bytes)))),
        Known::Parameter(slot) => match tracer.variables.homes[slot.index()] {
            Home::Register(vreg) => Some(Source::Register(vreg)),
            Home::Argument(offset) => Some(Source::Fixed(VariableLocation::Frame { offset: offset.into(), align: 1 })),
            _ => None,
        },
        Known::Value(value) => match (tracer.function.insts[value].op, tracer.places[value.index()]) {
            (Op::Const(bits), _) => Some(Source::Fixed(VariableLocation::Constant(bits))),
            // A variable's register may get another value.
            (_, Place::Register(vreg)) if !tracer.code.is_variable(vreg) => Some(Source::Register(vreg)),
            _ => None,
        },
    }
}

/// For each virtual register, whether a variable is in it or in a copy of it.
fn followed_registers<M: Backend>(tracer: &Tracer<'_, M>) -> Vec<bool> {
    let code = tracer.code;
    let mut states: Vec<_> = tracer.origins.iter().map(|origin| origin.map(|origin| origin.state)).collect();
    states.sort_unstable();
    states.dedup();
    let mut pending = Vec::new();
    for binding in states.into_iter().flat_map(|state| bindings_in(tracer, state)) {
        if let Some(Source::Register(vreg)) = source_of(tracer, binding) {
            pending.push(vreg);
        }
    }
    let mut copied_from = vec![SmallVec::<[VReg; 2]>::new(); code.lifetimes.len()];
    for inst in code.insts.iter().filter(|inst| matches!(inst.kind, Kind::Copy)) {
        for (from, to) in copied_pairs(code.operands_of(inst)) {
            copied_from[to.vreg.index()].push(from.vreg);
        }
    }
    let mut is_followed = vec![false; code.lifetimes.len()];
    while let Some(vreg) = pending.pop() {
        if !is_followed[vreg.index()] {
            is_followed[vreg.index()] = true;
            pending.extend_from_slice(&copied_from[vreg.index()]);
        }
    }
    is_followed
}

impl<M: Backend> Locator<'_, M> {
    fn walk(&mut self, block: &Block, mut contents: Contents) {
        let code = self.tracer.code;
        self.enter_state(if block.insts.start == 0 { None } else { Some(StateId::EMPTY) });
        self.passed.clear();
        for (index, inst) in block.insts.clone().zip(code.insts_of(block)) {
            // An instruction that sets no line has the state of the one before it in its block.
            if !block.is_shared && self.tracer.loc_of(index as usize).is_some() {
                self.enter_state(self.tracer.origin_of(index as usize).map(|origin| origin.state));
            }
            let mut spot = self.tracer.spot_before(index as usize);
            for &(_, edit) in self.tracer.edits_before(index as usize) {
                self.sample(spot.into(), &contents);
                self.simulator.apply(edit, &mut contents);
                spot = spot.next();
            }
            match &inst.kind {
                Kind::Machine(op) if M::needs_frame(op) && !inst.clobbers.is_empty() && M::statement(op).is_none() => {
                    // It is a call. Where no address can point into it, what it destroys is gone from its start.
                    if !M::HAS_RELAXED_CALLS {
                        self.sample(spot.into(), &contents);
                    }
                    contents.forget(code.overwritten_by(inst));
                    self.sample(Bound { spot, is_within_call: !M::HAS_RELAXED_CALLS }, &contents);
                }
                Kind::Machine(op) => {
                    if !M::writes_at_once(op) {
                        contents.forget(code.overwritten_by(inst));
                    }
                    self.sample(spot.into(), &contents);
                }
                // A label within a block is that of an epilogue which other returns share.
                Kind::Frame(FrameOp::Epilogue) | Kind::Label(_) => {
                    self.change(spot.into(), Vec::new());
                    return;
                }
                Kind::Frame(FrameOp::Prologue) if self.tracer.has_frame => self.sample(spot.into(), &contents),
                Kind::Copy => {
                    let written = copied_pairs(code.operands_of(inst)).map(|(_, to)| to.vreg);
                    self.passed.extend(written.filter(|&vreg| code.is_phi(vreg)));
                }
                _ => {}
            }
            self.simulator.execute(inst, &mut contents);
        }
        // Padding may run before the next label.
        let end = block.insts.end as usize;
        if matches!(code.insts.get(end).map(|inst| &inst.kind), Some(Kind::Label(_))) {
            self.sample(self.tracer.spot_before(end).into(), &contents);
        }
    }

    fn enter_state(&mut self, state: Option<StateId>) {
        if state != self.state {
            self.state = state;
            let bindings = bindings_in(self.tracer, state).iter();
            self.sources =
                bindings.filter_map(|binding| Some((binding.part, source_of(self.tracer, binding)?))).collect();
        }
    }

    /// Notes where the variables are from `bound` on.
    fn sample(&mut self, bound: Bound, contents: &Contents) {
        let locate = |&(part, source): &(Part, Source)| {
            let location = match source {
                Source::Fixed(location) => location,
                Source::Register(vreg) if self.passed.contains(&vreg) => return None,
                Source::Register(vreg) => match contents.of(vreg).find(|it| it.width.bytes() >= part.size)?.location {
                    Location::Register(reg) => self.tracer.in_register(reg),
                    Location::Frame(offset) => self.tracer.in_frame(offset, 1),
                },
            };
            Some(Piece { part, location })
        };
        let mut pieces = Vec::with_capacity(self.sources.len());
        pieces.extend(self.sources.iter().filter_map(locate));
        if pieces != self.pieces {
            self.change(bound, pieces);
        }
    }

    /// Closes the entries of the variables that have moved, and opens their new ones.
    fn change(&mut self, bound: Bound, new: Vec<Piece>) {
        let old = std::mem::replace(&mut self.pieces, new);
        let mut olds = by_variable(&old).peekable();
        let mut news = by_variable(&self.pieces).peekable();
        let variable_of = |pieces: &&[Piece]| pieces[0].part.variable;
        while let Some(variable) = olds.peek().into_iter().chain(news.peek()).map(variable_of).min() {
            let before = olds.next_if(|pieces| variable_of(pieces) == variable);
            let after = news.next_if(|pieces| variable_of(pieces) == variable);
            if before == after {
                continue;
            }
            let entries = self.lists.entry(variable).or_default();
            if let Some(open) = entries.last_mut().filter(|_| before.is_some()) {
                open.range.end = bound;
            }
            entries.extend(after.map(|pieces| Entry { range: bound..bound, pieces: pieces.into() }));
        }
    }
}

fn by_variable(pieces: &[Piece]) -> impl Iterator<Item = &[Piece]> {
    pieces.chunk_by(|a, b| a.part.variable == b.part.variable)
}
