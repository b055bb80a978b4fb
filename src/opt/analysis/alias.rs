//! Which accesses may touch the same memory. Types play no part, so `-fno-strict-aliasing` is always in force.
//!
//! Two accesses are apart if they are in different objects, or at different offsets from the same base. A slot is
//! *private* if its address never escapes: no other pointer and no called function can then reach it.

use std::sync::Arc;

use crate::id::Id;
use crate::ir::{Address, AsmSource, Base, BinaryOp, Callee, Effects, Op, SlotId, Value};
use crate::opt::Context;
use crate::opt::graph::Graph;

/// Some bytes of memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Region {
    pub address: Address,
    pub size: u64,
    /// Set if they are in a slot whose address stays within the function's own loads and stores.
    private: Option<SlotId>,
}

impl Region {
    pub fn is_private(&self) -> bool {
        self.private.is_some()
    }

    pub fn slot(&self) -> Option<SlotId> {
        if let Base::Slot(slot) = self.address.base { Some(slot) } else { self.private }
    }

    fn end(&self) -> i64 {
        i64::from(self.address.offset).saturating_add_unsigned(self.size)
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.address.base == other.address.base
            && self.address.offset <= other.address.offset
            && other.end() <= self.end()
    }
}

/// What an instruction may read or write.
#[derive(Clone, Copy)]
pub enum Reach {
    Nothing,
    Region(Region),
    /// Everything but private slots.
    Shared,
}

/// The memory that an instruction depends on, and that it changes.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub read: Reach,
    pub written: Reach,
}

/// Where the addresses of a function's slots go.
#[derive(Clone)]
pub struct Escapes {
    /// For each slot.
    escapes: Vec<bool>,
    /// For each sum, the slot whose address it starts from. This is recorded, and not read off the instructions again,
    /// since a pass may give a pointer any other form.
    origins: Vec<Option<SlotId>>,
}

impl Escapes {
    pub(super) fn new(graph: &Graph) -> Self {
        let escapes = vec![graph.function.calls_returns_twice; graph.function.slots.len()];
        let mut this = Self { escapes, origins: Vec::new() };
        if graph.function.slots.iter().any(|slot| slot.scalar.is_none()) {
            for value in graph.instructions() {
                this.follow_addresses(graph, value);
            }
        }
        this
    }

    /// Notes where an instruction takes the addresses of slots.
    fn follow_addresses(&mut self, graph: &Graph, value: Value) {
        match graph[value].op {
            Op::Load { access, .. } if access.is_ordinary() => {}
            Op::Store { value, access, .. } if access.is_ordinary() => self.escape(graph, value),
            Op::Copy { .. } | Op::Zero { .. } | Op::Compare(..) => {}
            Op::Address(Address { base: Base::Value(start), .. }) => self.derive(graph, value, start),
            Op::Binary(BinaryOp::Add, left, right) => match (self.origin(graph, left), self.origin(graph, right)) {
                (_, None) => self.derive(graph, value, left),
                (None, Some(_)) => self.derive(graph, value, right),
                (Some(_), Some(_)) => {
                    self.escape(graph, left);
                    self.escape(graph, right);
                }
            },
            op => {
                graph.for_each_operand(value, |operand| self.escape(graph, operand));
                named_slots(graph, op, |slot| self.escapes[slot.index()] = true);
            }
        }
    }

    /// The slot that a pointer leads into, if that is known.
    #[inline]
    fn origin(&self, graph: &Graph, pointer: Value) -> Option<SlotId> {
        match graph[pointer].op {
            Op::Address(Address { base: Base::Slot(slot), .. }) => Some(slot),
            _ => *self.origins.get(pointer.index())?,
        }
    }

    fn escape(&mut self, graph: &Graph, pointer: Value) {
        if let Some(slot) = self.origin(graph, pointer) {
            self.escapes[slot.index()] = true;
        }
    }

    #[inline]
    fn derive(&mut self, graph: &Graph, new: Value, old: Value) {
        let Some(slot) = self.origin(graph, old) else { return };
        if self.origins.len() <= new.index() {
            self.origins.resize(graph.function.insts.len(), None);
        }
        self.origins[new.index()] = Some(slot);
    }
}

pub struct Aliases<'a> {
    slots: Arc<Escapes>,
    context: &'a Context<'a>,
}

impl<'a> Aliases<'a> {
    pub(super) fn new(slots: Arc<Escapes>, context: &'a Context<'a>) -> Self {
        Self { slots, context }
    }

    /// Notes that `new` points into the same object as `old`. A pass must say so of each pointer that it rewrites.
    #[inline]
    pub fn derive(&mut self, graph: &Graph, new: Value, old: Value) {
        if self.slots.origin(graph, old).is_some() {
            Arc::make_mut(&mut self.slots).derive(graph, new, old);
        }
    }

    /// Whether a called function could be using any of the frame.
    pub fn frame_escapes(&self) -> bool {
        self.slots.escapes.contains(&true)
    }

    pub fn region(&self, graph: &Graph, address: Address, size: u64) -> Region {
        let address = match address.base {
            Base::Value(pointer)
                if let Op::Address(start) = graph[pointer].op
                    && address.offset == 0 =>
            {
                start
            }
            _ => address,
        };
        let slot = match address.base {
            Base::Slot(slot) => Some(slot),
            Base::Value(pointer) => self.slots.origin(graph, pointer),
            Base::Symbol(_) => None,
        };
        Region { address, size, private: slot.filter(|slot| self.slots.escapes.get(slot.index()) == Some(&false)) }
    }

    pub fn footprint(&self, graph: &Graph, op: &Op) -> Footprint {
        let at = |address: Address, size: u64| Reach::Region(self.region(graph, address, size));
        let reads = |read: Reach| Footprint { read, written: Reach::Nothing };
        let writes = |written: Reach| Footprint { read: Reach::Nothing, written };
        match *op {
            Op::Load { from, access, .. } if access.ordering.is_none() => reads(at(from, access.ty.size().into())),
            Op::Store { to, access, .. } if access.ordering.is_none() => writes(at(to, access.ty.size().into())),
            Op::Copy { to, from, size, .. } => {
                Footprint { read: at(Base::Value(from).into(), size), written: at(Base::Value(to).into(), size) }
            }
            Op::Zero { to, size, .. } => writes(at(Base::Value(to).into(), size)),
            Op::Call(_) if self.context.effects(graph, op) != Effects::Any => reads(Reach::Shared),
            Op::Phi(_) | Op::AsmOutput(_) | Op::Prefetch(_) => reads(Reach::Nothing),
            _ if op.is_pure() || op.is_terminator() => reads(Reach::Nothing),
            Op::Asm(asm) if graph.function.asms[asm].only_computes() => reads(Reach::Shared),
            // Any other `asm` is taken to clobber memory: much code forgets to say so, and gcc's choices forgive it.
            _ => Footprint { read: Reach::Shared, written: Reach::Shared },
        }
    }

    /// Whether any byte of `region` may be within `reach`.
    #[inline]
    pub fn touches(&self, reach: &Reach, region: &Region) -> bool {
        let Reach::Region(other) = reach else { return matches!(reach, Reach::Shared) && !region.is_private() };
        match (other.address.base, region.address.base) {
            _ if other.private != region.private => false,
            (Base::Symbol(a), Base::Symbol(b)) if a.id != b.id => !self.context.are_distinct(a.id, b.id),
            (Base::Symbol(_), Base::Symbol(_)) => overlap(other, region),
            (a, b) if a == b => overlap(other, region),
            (Base::Value(_), _) | (_, Base::Value(_)) => true,
            _ => false,
        }
    }
}

fn overlap(a: &Region, b: &Region) -> bool {
    i64::from(a.address.offset) < b.end() && i64::from(b.address.offset) < a.end()
}

/// The slots that an instruction names itself, and not through an operand.
pub fn named_slots(graph: &Graph, op: Op, mut visit: impl FnMut(SlotId)) {
    match op {
        Op::Load { from: Address { base: Base::Slot(slot), .. }, .. }
        | Op::Store { to: Address { base: Base::Slot(slot), .. }, .. }
        | Op::VaArg { into: Some(slot), .. } => visit(slot),
        Op::Call(call) if let Some(slot) = graph.function.calls[call].result => visit(slot),
        Op::Asm(asm) => {
            for operand in &graph.function.asms[asm].operands {
                if let AsmSource::Memory(Address { base: Base::Slot(slot), .. }) = operand.source {
                    visit(slot);
                }
            }
        }
        _ => {}
    }
}

impl Context<'_> {
    /// What a call may do, by its callee's attributes.
    pub fn effects(&self, graph: &Graph, op: &Op) -> Effects {
        let Op::Call(call) = *op else { return Effects::Any };
        match &graph.function.calls[call] {
            crate::ir::Call { callee: Callee::Direct(symbol), result: None, .. } => {
                self.symbols[symbol.id].hints.effects
            }
            _ => Effects::Any,
        }
    }
}
