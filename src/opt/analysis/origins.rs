//! The object that each pointer leads into, and whether the object's address *escapes*: whether it goes anywhere from
//! which a pointer of unknown origin, or a called function, could get it.
//!
//! Only `Offset` keeps a pointer in its object. Arithmetic on integers may lead anywhere, so it is an escape.

use hashbrown::HashSet;

use super::alias::named_slots;
use super::effects::Statics;
use crate::id::Id;
use crate::ir::{Address, Base, BinaryOp, BlockId, Op, SlotId, SymbolId, Value};
use crate::opt::Context;
use crate::opt::graph::Graph;

/// How often a loop's phis are taken to keep their first origin, before all are taken to be unknown.
const HOPEFUL_ROUNDS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Slot(SlotId),
    Symbol(SymbolId),
    /// Wherever the parameter points that arrives in this slot.
    Parameter(SlotId),
    Unknown,
}

pub struct Origins {
    /// For each value.
    origins: Vec<Origin>,
    /// For each slot.
    escapes: Vec<bool>,
    /// The value of some `restrict` parameter escapes.
    pub has_restrict_escaped: bool,
    /// The hidden variables whose addresses passes have mixed with others, within this function.
    pub escaped_statics: Statics,
}

impl Origins {
    pub(super) fn new(graph: &Graph, context: &Context) -> Self {
        let function = &graph.function;
        let mut this = Self {
            origins: function.insts.iter().map(|inst| of_constant(&inst.op)).collect(),
            escapes: vec![function.calls_returns_twice; function.slots.len()],
            has_restrict_escaped: false,
            escaped_statics: Statics::default(),
        };
        this.find_origins(graph);
        let is_hidden =
            |op: Op| matches!(op, Op::Address(Address { base: Base::Symbol(it), .. }) if context.is_hidden(it.id));
        if function.slots.iter().any(|slot| slot.scalar.is_none() || slot.is_restrict)
            || graph.floating_ops().any(is_hidden)
        {
            for value in graph.instructions() {
                this.note_escapes(graph, context, value);
            }
        }
        this
    }

    /// It also knows the offsets and selects that a pass has added since, but not the phis.
    #[inline]
    pub fn of(&self, graph: &Graph, pointer: Value) -> Origin {
        match self.origins.get(pointer.index()) {
            Some(&origin) => origin,
            None => self.derived(graph, &graph[pointer].op),
        }
    }

    #[inline]
    pub fn of_address(&self, graph: &Graph, address: Address) -> Origin {
        match address.base {
            Base::Slot(slot) => Origin::Slot(slot),
            Base::Symbol(symbol) => Origin::Symbol(symbol.id),
            Base::Value(pointer) => self.of(graph, pointer),
        }
    }

    /// A slot that a pass has added since counts as escaped.
    #[inline]
    pub fn escapes(&self, slot: SlotId) -> bool {
        self.escapes.get(slot.index()) != Some(&false)
    }

    fn derived(&self, graph: &Graph, op: &Op) -> Origin {
        match *op {
            Op::Address(address) => self.of_address(graph, address),
            Op::Offset(pointer, _) => self.of(graph, pointer),
            Op::Select(_, then, otherwise) => self.common(graph, [then, otherwise].into_iter()),
            _ => Origin::Unknown,
        }
    }

    fn common(&self, graph: &Graph, pointers: impl Iterator<Item = Value>) -> Origin {
        let mut origins = pointers.map(|pointer| self.of(graph, pointer));
        let first = origins.next().filter(|&first| first != Origin::Unknown && origins.all(|other| other == first));
        first.unwrap_or(Origin::Unknown)
    }

    /// A phi that a cycle leads back to is taken to keep its origin, and the walk is repeated if one does not.
    fn find_origins(&mut self, graph: &Graph) {
        let mut mixed = HashSet::new();
        for round in 0.. {
            let mut hoped = Vec::new();
            for &block in &graph.order {
                let is_reentered = || graph[block].predecessors.iter().any(|&from| !graph.is_forward(from, block));
                for &value in graph[block].insts.iter().filter(|&&value| graph[value].ty == graph.word) {
                    let mut origin = self.first_origin(graph, block, value);
                    if origin != Origin::Unknown && matches!(graph[value].op, Op::Phi(_)) && is_reentered() {
                        if round < HOPEFUL_ROUNDS && !mixed.contains(&value) {
                            hoped.push(value);
                        } else {
                            origin = Origin::Unknown;
                        }
                    }
                    self.origins[value.index()] = origin;
                }
            }
            hoped.retain(|&phi| !self.keeps_origin(graph, phi));
            if hoped.is_empty() {
                return;
            }
            mixed.extend(hoped);
        }
    }

    /// The origin that a value has when control first comes to it.
    #[inline]
    fn first_origin(&self, graph: &Graph, block: BlockId, value: Value) -> Origin {
        match graph[value].op {
            Op::Phi(phi) => {
                let forward = graph.function.phis[phi].iter().filter(|&&(from, _)| graph.is_forward(from, block));
                self.common(graph, forward.map(|&(_, input)| input))
            }
            Op::Load { from: Address { base: Base::Slot(slot), .. }, .. }
                if block == graph.entry && is_scalar_parameter(graph, slot) =>
            {
                Origin::Parameter(slot)
            }
            ref op @ (Op::Offset(..) | Op::Address(_) | Op::Select(..)) => self.derived(graph, op),
            _ => Origin::Unknown,
        }
    }

    fn keeps_origin(&self, graph: &Graph, phi: Value) -> bool {
        let mut keeps = true;
        graph.for_each_operand(phi, |input| keeps &= self.of(graph, input) == self.origins[phi.index()]);
        keeps
    }

    fn note_escapes(&mut self, graph: &Graph, context: &Context, value: Value) {
        let is_followed = self.origins[value.index()] != Origin::Unknown;
        match graph[value].op {
            Op::Load { access, .. } if access.is_ordinary() => {}
            Op::Store { value, access, .. } if access.is_ordinary() => self.escape(graph, context, value),
            Op::Copy { .. } | Op::Zero { .. } | Op::Compare(..) | Op::Address(_) | Op::Branch { .. } => {}
            Op::Offset(_, distance) => self.escape(graph, context, distance),
            Op::Phi(_) | Op::Select(..) if is_followed => {}
            // The distance between two places in one object says nothing of where the object is.
            Op::Binary(BinaryOp::Sub, left, right) if self.of(graph, left) == self.of(graph, right) => {}
            op => {
                graph.for_each_operand(value, |operand| self.escape(graph, context, operand));
                named_slots(graph, op, |slot| self.escapes[slot.index()] = true);
            }
        }
    }

    #[inline]
    fn escape(&mut self, graph: &Graph, context: &Context, pointer: Value) {
        match self.of(graph, pointer) {
            Origin::Slot(slot) => self.escapes[slot.index()] = true,
            Origin::Symbol(id) if context.is_hidden(id) => self.escaped_statics |= Statics::only(id),
            Origin::Parameter(slot) if graph.function.slots[slot].is_restrict => self.has_restrict_escaped = true,
            _ => {}
        }
    }
}

#[inline]
fn of_constant(op: &Op) -> Origin {
    match op {
        Op::Address(Address { base: Base::Slot(slot), .. }) => Origin::Slot(*slot),
        Op::Address(Address { base: Base::Symbol(symbol), .. }) => Origin::Symbol(symbol.id),
        _ => Origin::Unknown,
    }
}

/// Such a slot is never written: see `Graph::receive_parameters`.
fn is_scalar_parameter(graph: &Graph, slot: SlotId) -> bool {
    graph.function.slots[slot].scalar.is_some() && graph.function.parameters.iter().any(|&(_, other)| other == slot)
}
