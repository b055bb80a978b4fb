//! What passes may know about the unit beyond the function in hand.

use std::sync::Arc;

use crate::id::Id;
use crate::ir::constant::Bits;
use crate::ir::{
    Address, Base, Data, DataKind, Function, Inlining, Linkage, Module, Op, Reach, Requests, Symbol, SymbolId,
    SymbolKind, SymbolRef, Visibility,
};
use crate::opt::analysis::effects::Summary;
use crate::opt::graph::Graph;
use crate::opt::passes::arguments::Plans;
use crate::opt::passes::inline::Candidate;
use crate::opt::passes::library_calls::{REPLACEMENTS, Routine};
use crate::opt::statics::{self, Usage};
use crate::opt::{Goal, Machine, Options};

type FindCandidate<'a> = dyn Fn(SymbolId) -> Option<Arc<Candidate>> + Sync + 'a;
type FindSummary<'a> = dyn Fn(SymbolId) -> Option<Summary> + Sync + 'a;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub options: &'a Options,
    /// For functions with the attribute `cold`.
    cold_options: &'a Options,
    pub symbols: &'a [Symbol],
    facts: &'a [Facts<'a>],
    candidates: &'a FindCandidate<'a>,
    summaries: &'a FindSummary<'a>,
    pub plans: Option<&'a Plans>,
    /// A bit for each of [`REPLACEMENTS`] that the unit defines.
    own_replacements: u64,
    /// No more inlining can make a value constant.
    pub is_final: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Facts<'a> {
    data: Option<&'a Data>,
    has_body: bool,
    has_alias: bool,
    routine: Option<Routine>,
    /// What the standard says of a library function.
    summary: Option<Summary>,
    usage: Usage,
}

/// For each symbol.
pub fn gather<'a>(module: &'a Module, functions: &[Function]) -> Vec<Facts<'a>> {
    let mut facts = vec![Facts::default(); module.symbols.len()];
    for data in &module.data {
        facts[data.symbol.index()].data = Some(data);
    }
    for function in functions {
        facts[function.symbol.index()].has_body = true;
    }
    for (facts, usage) in facts.iter_mut().zip(statics::find_usages(module, functions.iter())) {
        facts.usage = usage;
    }
    for (index, symbol) in module.symbols.iter().enumerate() {
        if let Some(target) = symbol.alias_of {
            facts[target.index()].has_alias = true;
        } else if let Some(name) = symbol.name.as_deref() {
            let facts = &mut facts[index];
            // Any other definition is the program's own, and may do something else.
            let stands_in = |routine: &Routine| match routine {
                Routine::Math(..) => symbol.linkage == Linkage::Weak,
                _ => symbol.linkage == Linkage::External && name.starts_with(b"__"),
            };
            facts.routine = Routine::named(name).filter(|routine| !facts.has_body || stands_in(routine));
            facts.summary = (!facts.has_body).then(|| Summary::of_library(name)).flatten();
        }
    }
    facts
}

/// Whether passes know the library function with this name, and so may add calls of it.
pub fn is_library_routine(name: &[u8]) -> bool {
    replacement_bit(name) != 0 || Routine::named(name).is_some() || Summary::of_library(name).is_some()
}

/// 0 unless the name is among [`REPLACEMENTS`].
fn replacement_bit(name: &[u8]) -> u64 {
    REPLACEMENTS.iter().position(|listed| listed.as_bytes() == name).map_or(0, |index| 1 << index)
}

impl<'a> Context<'a> {
    pub fn new(options: &'a Options, symbols: &'a [Symbol], facts: &'a [Facts<'a>]) -> Self {
        let mut own_replacements = 0;
        for (symbol, facts) in symbols.iter().zip(facts) {
            if facts.has_body || facts.data.is_some() || symbol.alias_of.is_some() {
                own_replacements |= symbol.name.as_deref().map_or(0, replacement_bit);
            }
        }
        Self {
            options,
            cold_options: options,
            symbols,
            facts,
            candidates: &|_| None,
            summaries: &|_| None,
            plans: None,
            own_replacements,
            is_final: false,
        }
    }

    pub fn with_cold_options(self, cold_options: &'a Options) -> Self {
        Self { cold_options, ..self }
    }

    /// With the options that suit this function.
    pub fn for_function(self, function: &Function) -> Self {
        if self.symbols[function.symbol].hints.is_cold { Self { options: self.cold_options, ..self } } else { self }
    }

    pub fn with_candidates(self, candidates: &'a FindCandidate<'a>) -> Self {
        Self { candidates, ..self }
    }

    pub fn with_summaries(self, summaries: &'a FindSummary<'a>) -> Self {
        Self { summaries, ..self }
    }

    pub fn with_plans(self, plans: Option<&'a Plans>) -> Self {
        Self { plans, ..self }
    }

    /// What a function may do, if its name or its code tells.
    pub fn summary_of(&self, id: SymbolId) -> Option<Summary> {
        if self.is_settled(id) && !self.symbols[id].hints.is_opaque {
            return (self.summaries)(id);
        }
        self.facts[id.index()].summary.filter(|_| self.options.goal > Goal::Debugging && self.knows_symbol(id))
    }

    /// See [`statics`]. At `-Og`, a debugger may reach any variable.
    #[inline]
    pub fn is_hidden(&self, id: SymbolId) -> bool {
        self.facts[id.index()].usage != Usage::Escaped && self.options.goal > Goal::Debugging
    }

    /// For a unit that is part of the C library.
    pub fn defines_errno(&self, id: SymbolId) -> bool {
        self.symbols[id].name.as_deref().is_some_and(|name| name.ends_with(b"errno"))
    }

    /// The body of a function, if it may stand in for calls of it here.
    pub fn candidate(&self, id: SymbolId) -> Option<Arc<Candidate>> {
        let symbol = &self.symbols[id];
        let asks_for_it = symbol.linkage != Linkage::Weak && symbol.hints.inlining >= Inlining::Wanted;
        if self.is_settled(id) || asks_for_it { (self.candidates)(id) } else { None }
    }

    pub fn finally(self) -> Self {
        Self { is_final: true, ..self }
    }

    /// As the function may use it.
    pub fn machine(&self, graph: &Graph) -> Machine {
        self.options.machine.for_function(&graph.function)
    }

    /// Whether the program will use this unit's definition, and not one from another object or library.
    pub fn is_settled(&self, id: SymbolId) -> bool {
        let symbol = &self.symbols[id];
        let facts = &self.facts[id.index()];
        let is_exposed = self.options.allows_interposition && symbol.visibility == Visibility::Default;
        (facts.has_body || facts.data.is_some())
            && (symbol.linkage == Linkage::Internal || (symbol.linkage == Linkage::External && !is_exposed))
    }

    /// Whether the library function with this name does what the standard says.
    fn knows(&self, name: &[u8]) -> bool {
        self.options.knows_library && !self.options.unknown_functions.iter().any(|unknown| unknown == name)
    }

    fn knows_symbol(&self, id: SymbolId) -> bool {
        self.symbols[id].name.as_deref().is_some_and(|name| self.knows(name))
    }

    /// `is_builtin` is [that of the call](crate::ir::Signature::is_builtin).
    pub fn routine(&self, id: SymbolId, is_builtin: bool) -> Option<Routine> {
        self.facts[id.index()].routine.filter(|_| is_builtin || self.knows_symbol(id))
    }

    /// Whether a call of one of [`REPLACEMENTS`] may be added. A unit that defines it might come to call itself.
    pub fn may_call(&self, name: &str, is_surely_there: bool) -> bool {
        debug_assert!(REPLACEMENTS.contains(&name));
        (is_surely_there || self.knows(name.as_bytes()))
            && self.own_replacements & replacement_bit(name.as_bytes()) == 0
    }

    pub fn constant(&self, id: SymbolId) -> Option<&'a Data> {
        let facts = &self.facts[id.index()];
        let is_never_written = facts.usage == Usage::Read && self.is_hidden(id);
        facts.data.filter(|data| (data.kind != DataKind::Writable || is_never_written) && self.is_settled(id))
    }

    /// Whether two different symbols name different objects. Those of other units may be aliases, or linker symbols
    /// that mark the ends of a section.
    pub fn are_distinct(&self, a: SymbolId, b: SymbolId) -> bool {
        [a, b].into_iter().all(|id| self.is_settled(id) && !self.facts[id.index()].has_alias)
    }

    /// Whether two constant addresses surely differ. The end of one object may be the start of the next, and constants
    /// may share their bytes.
    pub fn are_in_different_objects(&self, graph: &Graph, a: Address, b: Address) -> bool {
        let is_inside = |address: Address| self.is_readable(graph, address, 1);
        let is_unique = |id: SymbolId| self.symbols[id].name.is_some();
        let are_apart = match (a.base, b.base) {
            (Base::Symbol(a), Base::Symbol(b)) => {
                a.id != b.id && self.are_distinct(a.id, b.id) && (is_unique(a.id) || is_unique(b.id))
            }
            (a, b) => a != b,
        };
        are_apart && is_inside(a) && is_inside(b)
    }

    /// A number that the address of a variable of this unit is a multiple of.
    pub fn alignment_of(&self, graph: &Graph, base: Base) -> u32 {
        match base {
            Base::Slot(slot) => graph.function.slots[slot].align.min(self.options.machine.word.size()),
            Base::Symbol(SymbolRef { id, .. }) if self.is_settled(id) && self.facts[id.index()].data.is_some() => {
                self.symbols[id].align.max(1)
            }
            _ => 1,
        }
    }

    /// Of an object, by its definition or else its declaration.
    pub fn size_of(&self, id: SymbolId) -> Option<u64> {
        let defined = self.facts[id.index()].data.filter(|_| self.is_settled(id));
        defined.map(|data| data.size).or(self.symbols[id].hints.size)
    }

    pub fn room_at(&self, graph: &Graph, address: Address) -> Option<Bits> {
        let Address { base, offset: offset @ 0.. } = address else { return None };
        let size = match base {
            Base::Slot(slot) => graph.function.slots[slot].size,
            Base::Symbol(symbol) => self.facts[symbol.id.index()].data.filter(|_| self.is_settled(symbol.id))?.size,
            Base::Value(_) => return None,
        };
        Some((Bits::from(size) - Bits::from(offset)).max(0))
    }

    /// Whether these bytes are in an object that is surely there, so that reading them cannot fault.
    pub fn is_readable(&self, graph: &Graph, address: Address, size: u64) -> bool {
        let is_plain = !matches!(address.base, Base::Symbol(symbol) if self.symbols[symbol.id].section.is_some());
        is_plain && self.room_at(graph, address).is_some_and(|room| room >= size.into())
    }

    /// Whether calls of `memset`, `memcpy` and `memmove` may be added.
    pub fn may_call_block_routines(&self) -> bool {
        ["memset", "memcpy", "memmove"].into_iter().all(|name| self.may_call(name, false))
    }

    /// On bare metal, an object may well be at address zero. As in gcc, a function that is defined here is taken not
    /// to be: Linux asserts that as it is compiled.
    pub fn is_never_null(&self, graph: &Graph, address: Address) -> bool {
        let is_hosted = self.options.is_hosted && !graph.function.requests.contains(Requests::NULL_CHECKS);
        match address.base {
            Base::Slot(_) => address.offset >= 0,
            Base::Symbol(symbol) => {
                let is_function = self.symbols[symbol.id].kind == SymbolKind::Function;
                address.offset >= 0 && (is_hosted || is_function) && self.is_settled(symbol.id)
            }
            Base::Value(_) => false,
        }
    }

    /// How code can reach a symbol that data refers to.
    pub fn reference(&self, id: SymbolId) -> Option<SymbolRef> {
        let reach = match self.symbols[id].linkage {
            _ if !self.is_settled(id) => Reach::Anywhere,
            Linkage::Internal => Reach::Local,
            _ => Reach::Defined,
        };
        matches!(self.symbols[id].kind, SymbolKind::Object | SymbolKind::Function).then_some(SymbolRef {
            id,
            reach,
            thread_local: None,
            align: 1,
            may_be_absent: self.symbols[id].linkage == Linkage::Weak,
        })
    }

    /// The function whose address an operation gives.
    pub fn function_at(&self, op: &Op) -> Option<SymbolRef> {
        let Op::Address(Address { base: Base::Symbol(symbol), offset: 0 }) = *op else { return None };
        (self.symbols[symbol.id].kind == SymbolKind::Function).then_some(symbol)
    }
}
