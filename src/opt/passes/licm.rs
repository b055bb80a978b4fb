//! Moves what is the same in every round of a loop in front of it, and carries in a register what each round stores
//! and the next loads.
//!
//! Each hoisted value needs a register all through the loop, so what is cheap where it stands stays there.

use crate::id::Id;
use crate::ir::{Base, BlockId, Inst, Op, Value};
use crate::opt::analysis::alias::{Aliases, Reach};
use crate::opt::analysis::loops::{self, LoopId, Loops};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("licm", run, Goal::Balance);

/// A larger loop has no registers to spare. The limit also bounds the work for nested loops.
const LARGEST_LOOP: usize = 600;
const MOST_WRITES: usize = 32;

fn run(graph: &mut Graph, context: &Context) -> Change {
    let mut change = loops::add_preheaders(graph);
    let loops = Loops::new(graph);
    if loops.all.is_empty() {
        return change;
    }
    let aliases = Aliases::new(graph, context);
    let mut homes = graph.homes();
    let mut is_too_large = vec![false; loops.all.len()];
    for id in (0..loops.all.len()).map(LoopId::new) {
        let blocks = if is_too_large[id.index()] { Vec::new() } else { loops.blocks(graph, id) };
        if blocks.is_empty() || blocks.iter().map(|&block| graph[block].insts.len()).sum::<usize>() > LARGEST_LOOP {
            if let Some(parent) = loops.all[id].parent {
                is_too_large[parent.index()] = true;
            }
        } else if let Some(preheader) = loops::preheader(graph, blocks[0]) {
            let invariants =
                Body { graph, loops: &loops, id, blocks: &blocks }.invariants(&aliases, &mut homes, preheader);
            for &block in blocks.iter() {
                graph[block].insts.retain(|value| homes[value.index()] == Some(block));
            }
            change = change.max(Change::Values.only_if(!invariants.is_empty()));
            for value in invariants {
                graph.insert_before_exit(preheader, value);
            }
            let carried = Body { graph, loops: &loops, id, blocks: &blocks }.carried(&aliases, &homes);
            for (load, stored) in carried {
                carry(graph, &mut homes, [preheader, blocks[0]], load, stored);
            }
        }
    }
    change.max(graph.apply_replacements())
}

/// Replaces a load by a phi of one in front of the loop and of what the round before has stored.
fn carry(
    graph: &mut Graph,
    homes: &mut Vec<Option<BlockId>>,
    [preheader, header]: [BlockId; 2],
    load: Value,
    stored: Value,
) {
    let Inst { op, ty, loc } = graph[load];
    let first = graph.add(op, ty, loc);
    let inputs = loops::latches(graph, header).map(|latch| (latch, stored)).chain([(preheader, first)]).collect();
    let phi = graph.new_phi(inputs, ty);
    graph.insert_before_exit(preheader, first);
    graph[header].insts.insert(0, phi);
    homes.extend([Some(preheader), Some(header)]);
    graph.replace(load, phi);
}

struct Body<'a> {
    graph: &'a Graph,
    loops: &'a Loops,
    id: LoopId,
    blocks: &'a [BlockId],
}

impl Body<'_> {
    /// The loads that open each round at a fixed address, each with the value of the one store that writes there.
    fn carried(&self, aliases: &Aliases, homes: &[Option<BlockId>]) -> Vec<(Value, Value)> {
        let Self { graph, loops, id, blocks } = *self;
        let insts = || blocks.iter().flat_map(|&block| &graph[block].insts).copied();
        let writes: Vec<_> = insts()
            .map(|it| (it, aliases.accesses(graph, &graph[it].op).1))
            .filter(|it| !matches!(it.1, Reach::Nothing))
            .collect();
        let is_carried = |load: Value| {
            let (Op::Load { from, access, .. }, Reach::Region(region)) =
                (graph[load].op, aliases.accesses(graph, &graph[load].op).0)
            else {
                return None;
            };
            let is_fixed = !matches!(from.base, Base::Value(base) if homes[base.index()].is_some_and(|home| loops.contains(id, home)));
            let mut writers = writes.iter().filter(|(_, write)| aliases.touches(write, &region));
            let (&(store, _), None) = (writers.next()?, writers.next()) else { return None };
            let Op::Store { to, value, access: written } = graph[store].op else { return None };
            let is_always_stored = loops::latches(graph, blocks[0])
                .all(|latch| homes[store.index()].is_some_and(|home| graph.dominates(home, latch)));
            (is_fixed
                && is_always_stored
                && (to, written) == (from, access)
                && access.is_ordinary()
                && access.ty == graph[load].ty)
                .then_some((load, value))
        };
        // Up to its first effect, the header surely runs.
        let opening = graph[blocks[0]].insts.iter().take_while(|&&it| {
            writes.first().is_none_or(|first| first.0 != it) && !matches!(graph[it].op, Op::Call(_))
        });
        opening
            .filter(|_| loops.all[id].is_innermost && writes.len() <= MOST_WRITES)
            .filter_map(|&load| is_carried(load))
            .collect()
    }

    /// Gives them the preheader as their home.
    fn invariants(&self, aliases: &Aliases, homes: &mut [Option<BlockId>], preheader: BlockId) -> Vec<Value> {
        let Self { graph, loops, id, blocks } = *self;
        let insts = || blocks.iter().flat_map(|&block| &graph[block].insts).map(|&value| &graph[value].op);
        let writes: Vec<_> =
            insts().map(|op| aliases.accesses(graph, op).1).filter(|it| !matches!(it, Reach::Nothing)).collect();
        let may_stop = insts().any(|op| {
            matches!(op, Op::Call(_)) || matches!(op, Op::Asm(asm) if !graph.function.asms[*asm].only_computes())
        });
        // A round may leave the loop, or go round an inner cycle for ever.
        let is_detour = |from: BlockId, to: BlockId| {
            !loops.contains(id, to) || (to != blocks[0] && graph[to].rank <= graph[from].rank)
        };
        let detours: Vec<_> =
            blocks.iter().filter(|&&block| graph[block].successors.iter().any(|&to| is_detour(block, to))).collect();

        let mut found = Vec::new();
        for &block in
            blocks.iter().filter(|&&block| loops::latches(graph, blocks[0]).all(|latch| graph.dominates(block, latch)))
        {
            let is_certain = !may_stop && detours.iter().all(|&&detour| graph.dominates(block, detour));
            for &value in &graph[block].insts {
                let op = graph[value].op;
                let ty = graph[value].ty;
                let can_move = match (op, aliases.accesses(graph, &op).0) {
                    (Op::Load { access, .. }, Reach::Region(region))
                        if access.is_ordinary() && writes.len() <= MOST_WRITES =>
                    {
                        is_certain && !writes.iter().any(|write| aliases.touches(write, &region))
                    }
                    (Op::Compare(..) | Op::IsConstant(_) | Op::ObjectSize(_), _) => false,
                    // Across a call, a value takes one of the few saved registers.
                    _ => !may_stop && (op.is_harmless(ty) || (op.is_pure() && is_certain)),
                };
                let mut is_invariant = can_move;
                graph.for_each_operand(value, |operand| {
                    is_invariant &= homes[operand.index()].is_none_or(|home| !loops.contains(id, home))
                });
                if is_invariant {
                    homes[value.index()] = Some(preheader);
                    found.push(value);
                }
            }
        }
        found
    }
}
