//! Promotes memory to registers: a place that a loop writes, and reaches in no other way, becomes a variable for as long
//! as the loop runs. It is stored once on the way out, unless something else may read it or a round may not store it.
//!
//! Needs: invariant addresses outside their loops. Leaves: variables for `mem2reg`.

use hashbrown::HashMap;

use super::{dead_code, licm, mem2reg, simplify};
use crate::id::Id;
use crate::ir::{Access, Address, Base, BlockId, Inst, Op, Sign, Slot, SlotId, Type, Value};
use crate::opt::analysis::alias::{Aliases, Region};
use crate::opt::analysis::loop_memory::{LoopMemory, Touch};
use crate::opt::analysis::loops::{LoopId, Loops};
use crate::opt::analysis::origins::Origin;
use crate::opt::graph::Graph;
use crate::opt::transform::preheaders::{add_preheaders, split_edge};
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("scalar-promotion", run, Goal::Balance).followed_by(&[
    &mem2reg::PASS,
    &simplify::PASS,
    &dead_code::PASS,
    &licm::PASS,
]);

/// Each takes a register.
const MOST_PLACES: usize = 8;

/// A place in memory, and all that a loop does to it.
struct Place {
    address: Address,
    access: Access,
    region: Region,
    members: Vec<(Value, BlockId)>,
    is_loaded: bool,
    is_stored_at_exits: bool,
}

fn run(graph: &mut Graph, context: &Context) -> Change {
    let change = add_preheaders(graph);
    let loops = graph.loops();
    if loops.is_empty() || graph.function.calls_returns_twice {
        return change;
    }
    let aliases = graph.aliases(context);
    let homes = graph.homes();
    let mut has_promoted = false;
    // Outer loops come first, since they would not see the blocks that are added for inner ones.
    for id in loops.small_ones(graph).rev() {
        let Some(preheader) = loops[id].preheader else { continue };
        let memory = LoopMemory::new(graph, &aliases, &loops, id);
        let exits = exits(graph, &loops, id, &memory.blocks);
        let finder = Finder { graph, context, aliases: &aliases, memory: &memory, exits: &exits };
        let is_invariant = |pointer: Value| homes[pointer.index()].is_none_or(|home| !loops.contains(id, home));
        let mut landings = HashMap::new();
        for place in finder.places(is_invariant) {
            let variable = promote(graph, &place, preheader);
            for &(from, to) in exits.iter().filter(|_| place.is_stored_at_exits) {
                let landing = *landings.entry((from, to)).or_insert_with(|| split_edge(graph, from, to));
                store_back(graph, &place, variable, landing);
            }
            has_promoted = true;
        }
    }
    if !has_promoted {
        return change;
    }
    graph.update_cfg();
    Change::Values
}

/// The edges that leave a loop, as they are now.
fn exits(graph: &Graph, loops: &Loops, id: LoopId, blocks: &[BlockId]) -> Vec<(BlockId, BlockId)> {
    let mut exits = Vec::new();
    for &from in blocks {
        graph.function.for_each_target(&graph[graph.terminator(from)].op, |to| {
            if !loops.contains(id, to) && !exits.contains(&(from, to)) {
                exits.push((from, to));
            }
        });
    }
    exits
}

struct Finder<'a> {
    graph: &'a Graph,
    context: &'a Context<'a>,
    aliases: &'a Aliases<'a>,
    memory: &'a LoopMemory,
    exits: &'a [(BlockId, BlockId)],
}

impl Finder<'_> {
    fn places(&self, is_invariant: impl Fn(Value) -> bool) -> Vec<Place> {
        let mut tried = Vec::new();
        let mut places = Vec::new();
        for touch in &self.memory.touches {
            let Op::Store { to, access, .. } = self.graph[touch.value].op else { continue };
            let is_candidate = match to.base {
                Base::Value(pointer) => is_invariant(pointer),
                Base::Slot(slot) => self.graph.function.slots[slot].scalar.is_none() && !self.is_in_transit(slot),
                Base::Symbol(_) => true,
            };
            if is_candidate && access.is_ordinary() && !tried.contains(&to) && places.len() < MOST_PLACES {
                tried.push(to);
                places.extend(self.place(to, access));
            }
        }
        places
    }

    fn is_in_transit(&self, slot: SlotId) -> bool {
        self.graph.function.slots[slot].is_in_transit
    }

    fn place(&self, address: Address, access: Access) -> Option<Place> {
        let graph = self.graph;
        let is_member = |touch: &&Touch| match graph[touch.value].op {
            Op::Load { from: own, access: how, .. } | Op::Store { to: own, access: how, .. } => {
                own == address && how == access
            }
            _ => false,
        };
        let region = self.memory.region(graph, self.aliases, address, access);
        if !self.memory.writers(self.aliases, region).all(|touch| is_member(&touch)) {
            return None;
        }
        let members = || self.memory.touches.iter().filter(is_member);
        let is_loaded = members().any(|touch| matches!(graph[touch.value].op, Op::Load { .. }));
        let may_load_first = self.context.is_readable(graph, address, region.size)
            || members().any(|touch| self.memory.surely_runs(graph, touch.block));
        // A store that the program would not make could race with another thread's.
        let is_always_stored = members().any(|touch| {
            matches!(graph[touch.value].op, Op::Store { .. })
                && self.exits.iter().all(|&(from, _)| graph.dominates(touch.block, from))
        });
        let is_stored_at_exits = is_always_stored
            && self.memory.readers(self.aliases, region).all(|touch| is_member(&touch))
            && self.may_delay_stores(region);
        let is_worthwhile = if is_loaded { may_load_first } else { is_stored_at_exits };
        let members = members().map(|touch| (touch.value, touch.block)).collect();
        is_worthwhile.then_some(Place { address, access, region, members, is_loaded, is_stored_at_exits })
    }

    fn may_delay_stores(&self, region: Region) -> bool {
        let graph = self.graph;
        // A device or a signal handler may be told to look at memory, and an `asm goto` leaves by edges of its own.
        let is_watched = self.memory.touches.iter().any(|touch| match graph[touch.value].op {
            Op::Load { access, .. } | Op::Store { access, .. } => !access.is_ordinary(),
            op => matches!(op, Op::Asm(_)),
        });
        // A slot that has ended by the exit may share its bytes with another by then.
        let may_be_any_slot = match region.address.base {
            Base::Value(pointer) if region.origin == Origin::Unknown => {
                !matches!(graph[pointer].op, Op::Load { .. } | Op::Call(_)) && self.aliases.frame_escapes(graph)
            }
            _ => false,
        };
        let jumps_indirectly = |&block: &BlockId| matches!(graph[graph.terminator(block)].op, Op::IndirectJump(_));
        !self.exits.is_empty() && !is_watched && !may_be_any_slot && !self.memory.blocks.iter().any(jumps_indirectly)
    }
}

/// Makes the loop use a variable for the place, and gives that variable.
fn promote(graph: &mut Graph, place: &Place, preheader: BlockId) -> SlotId {
    let ty = place.access.ty;
    let variable = graph.new_variable(ty);
    if place.is_loaded {
        let load =
            Op::Load { from: place.address, access: Access { restrict: None, ..place.access }, sign: Sign::Unsigned };
        let first = graph.add(load, ty.widened(), graph[place.members[0].0].loc);
        let store = graph.store_variable(variable, first);
        graph.insert_before_exit(preheader, first);
        graph.insert_before_exit(preheader, store);
    }
    for &(member, block) in &place.members {
        let Inst { op, loc, .. } = graph[member];
        if matches!(op, Op::Store { .. }) && !place.is_stored_at_exits {
            let kept = graph.add(op, Type::Void, loc);
            graph.insert_before(block, member, kept);
        }
        if let Op::Load { from: address, access, .. } | Op::Store { to: address, access, .. } = &mut graph[member].op {
            *address = Base::Slot(variable).into();
            *access = Access::plain(ty);
        }
    }
    variable
}

fn store_back(graph: &mut Graph, place: &Place, variable: SlotId, landing: BlockId) {
    if let Some(slot) = place.region.slot() {
        graph.function.slots[slot].live = Slot::ALWAYS_LIVE;
    }
    let value = graph.load_variable(variable);
    let store = Op::Store { to: place.address, value, access: Access { restrict: None, ..place.access } };
    let store = graph.add(store, Type::Void, graph[place.members[0].0].loc);
    graph.insert_before_exit(landing, value);
    graph.insert_before_exit(landing, store);
}
