//! Which accesses may touch the same memory. Types play no part, so `-fno-strict-aliasing` is always in force.
//!
//! Two accesses are apart if they are in different objects, at different offsets from the same base, or kept apart by
//! [`Restrict`]. A slot is *private* if its address never escapes: no other pointer and no called function can then
//! reach it. Likewise, no other pointer leads to a [hidden](crate::opt::statics) variable.

use std::sync::Arc;

use smallvec::SmallVec;

use super::effects::{Places, Statics};
use super::origins::{Origin, Origins};
use crate::id::Id;
use crate::ir::{Access, Address, AsmSource, Base, BlockId, Op, Restrict, ScopeId, SlotId, SymbolId, Value};
use crate::opt::Context;
use crate::opt::graph::Graph;

/// How many of a block's first instructions are looked at for what could be done before it.
const LONGEST_START: usize = 48;

/// Some bytes of memory.
#[derive(Clone, Copy)]
pub struct Region {
    pub address: Address,
    pub size: u64,
    pub origin: Origin,
    pub is_private: bool,
    pub restrict: Option<Restrict>,
}

impl Region {
    pub fn slot(&self) -> Option<SlotId> {
        if let Origin::Slot(slot) = self.origin { Some(slot) } else { None }
    }

    fn end(&self) -> i64 {
        i64::from(self.address.offset).saturating_add_unsigned(self.size)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.address == other.address && self.size == other.size
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.address.base == other.address.base
            && self.address.offset <= other.address.offset
            && other.end() <= self.end()
    }

    /// For two regions with one base.
    fn overlaps(&self, other: &Self) -> bool {
        i64::from(self.address.offset) < other.end() && i64::from(other.address.offset) < self.end()
    }

    /// For a question that reaches beyond the region's scope.
    pub fn unrestricted(self) -> Self {
        Self { restrict: None, ..self }
    }
}

/// What an instruction may read or write.
#[derive(Clone, Copy)]
pub enum Reach {
    Nothing,
    Region(Region),
    /// Everything but private slots.
    Shared,
    /// Part of that, for a call.
    Places(Places),
    /// Every region of a scope that starts afresh. Nothing is touched, but what `restrict` promises ends here.
    Scope(ScopeId),
}

/// The memory that an instruction depends on, and that it changes.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub read: Reach,
    pub written: Reach,
}

pub struct Aliases<'a> {
    pub origins: Arc<Origins>,
    context: &'a Context<'a>,
}

impl<'a> Aliases<'a> {
    pub(super) fn new(origins: Arc<Origins>, context: &'a Context<'a>) -> Self {
        Self { origins, context }
    }

    /// Whether a called function could be using any of the frame.
    pub fn frame_escapes(&self, graph: &Graph) -> bool {
        (0..graph.function.slots.len()).any(|index| self.origins.escapes(SlotId::new(index)))
    }

    /// Whether two regions may be in slots with disjoint scopes, which can get the same place in the frame.
    /// [`Self::may_overlap`] tells those apart, so it alone does not let a load be put off until after a store.
    pub fn may_share_place(&self, graph: &Graph, a: &Region, b: &Region) -> bool {
        let slots = &graph.function.slots;
        match (a.origin, b.origin) {
            (Origin::Slot(first), Origin::Slot(second)) => {
                first != second && !slots[first].has_common_scope(&slots[second])
            }
            (Origin::Slot(_), Origin::Unknown) | (Origin::Unknown, Origin::Slot(_)) => self.frame_escapes(graph),
            _ => false,
        }
    }

    #[inline]
    pub fn accessed(&self, graph: &Graph, address: Address, access: Access) -> Region {
        Region { restrict: access.restrict, ..self.region(graph, address, access.ty.size().into()) }
    }

    #[inline]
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
        let origin = self.origins.of_address(graph, address);
        let is_private = matches!(origin, Origin::Slot(slot) if !self.origins.escapes(slot));
        Region { address, size, origin, is_private, restrict: None }
    }

    #[inline]
    pub fn footprint(&self, graph: &Graph, op: &Op) -> Footprint {
        let block = |pointer, size: u64| Reach::Region(self.region(graph, Base::Value(pointer).into(), size));
        let scalar = |address: Address, access: Access| Reach::Region(self.accessed(graph, address, access));
        let reads = |read: Reach| Footprint { read, written: Reach::Nothing };
        let writes = |written: Reach| Footprint { read: Reach::Nothing, written };
        match *op {
            // Where a segment starts is not known.
            Op::Load { access, .. } if access.segment.is_some() => reads(Reach::Shared),
            Op::Store { access, .. } if access.segment.is_some() => writes(Reach::Shared),
            Op::Load { from, access, .. } if access.ordering.is_none() => reads(scalar(from, access)),
            Op::Store { to, access, .. } if access.ordering.is_none() => writes(scalar(to, access)),
            Op::Copy { to, from, size, .. } => Footprint { read: block(from, size), written: block(to, size) },
            Op::Zero { to, size, .. } => writes(block(to, size)),
            Op::EnterScope(scope) => Footprint { read: Reach::Scope(scope), written: Reach::Scope(scope) },
            Op::Call(call) => {
                let summary = self.context.summary(graph, &graph.function.calls[call]);
                // If it never comes back, a signal handler or a debugger sees memory as it is now.
                let read = if summary.returns { summary.reads.reach() } else { Reach::Shared };
                Footprint { read, written: summary.writes.reach() }
            }
            _ if !op.may_write() => reads(Reach::Nothing),
            Op::Asm(asm) if graph.function.asms[asm].only_computes() => reads(Reach::Shared),
            // Any other `asm` is taken to clobber memory: much code forgets to say so, and gcc's choices forgive it.
            _ => Footprint { read: Reach::Shared, written: Reach::Shared },
        }
    }

    /// Whether any byte of `region` may be within `reach`, where one of the two is written. A value that both have
    /// as their base must be the same for both, so in a loop they are of one round.
    #[inline]
    pub fn touches(&self, reach: &Reach, region: &Region) -> bool {
        match reach {
            Reach::Nothing => false,
            Reach::Region(other) => self.may_overlap(other, region),
            Reach::Shared => !region.is_private && !self.is_constant(region),
            Reach::Places(places) => !region.is_private && !self.is_constant(region) && self.is_among(region, *places),
            Reach::Scope(scope) => region.restrict.is_some_and(|restrict| restrict.scope == *scope),
        }
    }

    /// Whether two accesses share no byte even in different rounds of a loop, in which no scope starts.
    pub fn are_always_apart(&self, a: &Region, b: &Region) -> bool {
        let moves_together = matches!(a.address.base, Base::Value(_)) && a.address.base == b.address.base;
        !moves_together && !self.may_overlap(a, b)
    }

    /// What an ordinary load or store touches.
    pub fn region_of(&self, graph: &Graph, access: Value) -> Region {
        let (Op::Load { from: address, access, .. } | Op::Store { to: address, access, .. }) = graph[access].op else {
            unreachable!("it is a load or store")
        };
        self.accessed(graph, address, access)
    }

    /// The pure operations and loads that a block surely gets to, and that nothing before them in it can change.
    pub fn anticipated(&self, graph: &Graph, block: BlockId) -> SmallVec<[Value; 8]> {
        let mut stores = SmallVec::<[Value; 8]>::new();
        let mut found = SmallVec::new();
        for &value in graph[block].insts.iter().take(LONGEST_START) {
            match graph[value].op {
                Op::Load { access, .. } if access.is_ordinary() => {
                    let overlaps =
                        |&store: &Value| self.may_overlap(&self.region_of(graph, store), &self.region_of(graph, value));
                    if !stores.iter().any(overlaps) {
                        found.push(value);
                    }
                }
                Op::Store { access, .. } if access.is_ordinary() => stores.push(value),
                Op::Phi(_) => {}
                op if op.is_pure() => found.push(value),
                _ => break,
            }
        }
        found
    }

    pub fn may_overlap(&self, a: &Region, b: &Region) -> bool {
        if a.address.base == b.address.base {
            return a.overlaps(b);
        }
        if let (Some(a), Some(b)) = (a.restrict, b.restrict)
            && a.scope == b.scope
            && a.base != b.base
        {
            return false;
        }
        let is_indexed = |region: &Region| matches!(region.address.base, Base::Value(_));
        let is_either_indexed = is_indexed(a) || is_indexed(b);
        match (a.origin, b.origin) {
            (Origin::Symbol(first), Origin::Symbol(second)) if first == second => is_either_indexed || a.overlaps(b),
            (Origin::Symbol(first), Origin::Symbol(second)) => {
                let are_neighbours = is_either_indexed && self.is_placed(first) && self.is_placed(second);
                let is_either_hidden = self.context.is_hidden(first) || self.context.is_hidden(second);
                are_neighbours || !(is_either_hidden || self.context.are_distinct(first, second))
            }
            (Origin::Slot(first), Origin::Slot(second)) => first == second,
            (Origin::Slot(_), Origin::Symbol(_)) | (Origin::Symbol(_), Origin::Slot(_)) => false,
            _ => [a, b]
                .into_iter()
                .all(|region| !(region.is_private || self.is_constant(region) || self.is_hidden(region))),
        }
    }

    fn is_among(&self, region: &Region, places: Places) -> bool {
        let statics = match region.origin {
            Origin::Symbol(id) if self.context.is_hidden(id) => Statics::only(id),
            Origin::Unknown => self.origins.escaped_statics,
            _ => Statics::default(),
        };
        let is_reached = places.has_escaped || (places.has_errno && self.may_be_errno(region));
        places.statics.intersects(statics) || (is_reached && !self.is_hidden(region))
    }

    /// `errno` is an `int` of the C library's, so no wider scalar or vector is in it.
    fn may_be_errno(&self, region: &Region) -> bool {
        let is_elsewhere = match region.origin {
            Origin::Slot(_) => true,
            Origin::Symbol(id) => self.context.is_settled(id) && !self.context.defines_errno(id),
            Origin::Parameter(_) | Origin::Unknown => false,
        };
        !is_elsewhere && !(5..=32).contains(&region.size)
    }

    fn is_hidden(&self, region: &Region) -> bool {
        let Origin::Symbol(id) = region.origin else { return false };
        self.context.is_hidden(id) && !self.origins.escaped_statics.intersects(Statics::only(id))
    }

    pub(super) fn is_constant(&self, region: &Region) -> bool {
        matches!(region.origin, Origin::Symbol(id) if self.context.constant(id).is_some() && !self.is_placed(id))
    }

    /// Programs walk from one object to the next in a section that they have named.
    fn is_placed(&self, id: SymbolId) -> bool {
        self.context.symbols[id].section.is_some()
    }
}

impl Op {
    /// A quick test that leaves out most instructions. [`Aliases::footprint`] says more.
    #[inline]
    pub(in crate::opt) fn may_write(&self) -> bool {
        match self {
            Op::Load { access, .. } => access.ordering.is_some(),
            Op::Phi(_) | Op::AsmOutput(_) | Op::Prefetch(_) => false,
            _ => !self.is_pure() && !self.is_terminator(),
        }
    }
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
