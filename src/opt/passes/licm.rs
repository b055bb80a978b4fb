//! Loop-invariant code motion: moves what is the same in every round of a loop in front of it. It also carries in a
//! register what each round stores and the next loads.
//!
//! Each hoisted value needs a register all through the loop, so what is cheap where it stands stays there.

use crate::id::Id;
use crate::ir::{Base, BlockId, Inst, Op, Value};
use crate::opt::analysis::alias::{Aliases, Reach, Region};
use crate::opt::analysis::loops::{LoopId, Loops};
use crate::opt::graph::Graph;
use crate::opt::transform::preheaders::add_preheaders;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("licm", run, Goal::Balance);

/// A larger loop has no registers to spare. The limit also bounds the work for nested loops.
const LARGEST_LOOP: usize = 600;
/// Each load is checked against each write.
const MOST_WRITES: usize = 32;

fn run(graph: &mut Graph, context: &Context) -> Change {
    let mut change = add_preheaders(graph);
    let loops = graph.loops();
    if loops.is_empty() {
        return change;
    }
    let aliases = graph.aliases(context);
    let mut homes = graph.homes();
    let mut is_too_large = vec![false; loops.ids().len()];
    for id in loops.ids() {
        let blocks = if is_too_large[id.index()] { Vec::new() } else { loops.blocks(graph, id) };
        let size: usize = blocks.iter().map(|&block| graph[block].insts.len()).sum();
        if is_too_large[id.index()] || size > LARGEST_LOOP {
            if let Some(parent) = loops[id].parent {
                is_too_large[parent.index()] = true;
            }
            continue;
        }
        let Some(preheader) = loops[id].preheader else { continue };
        let writes = writes_in(graph, &aliases, &blocks);
        let mut body =
            Body { graph, loops: &loops, aliases: &aliases, homes: &mut homes, id, preheader, blocks, writes };
        if body.hoist_invariants() {
            change = Change::Values;
        }
        body.carry_stored_values();
    }
    change.max(graph.apply_replacements())
}

/// An instruction that may write memory.
struct Write {
    value: Value,
    reach: Reach,
}

fn writes_in(graph: &Graph, aliases: &Aliases, blocks: &[BlockId]) -> Vec<Write> {
    let write = |value: Value| Write { value, reach: aliases.footprint(graph, &graph[value].op).written };
    graph.instructions_of(blocks).map(write).filter(|write| !matches!(write.reach, Reach::Nothing)).collect()
}

/// One loop.
struct Body<'a> {
    graph: &'a mut Graph,
    loops: &'a Loops,
    aliases: &'a Aliases<'a>,
    /// For each value, the block that holds it now.
    homes: &'a mut Vec<Option<BlockId>>,
    id: LoopId,
    preheader: BlockId,
    blocks: Vec<BlockId>,
    writes: Vec<Write>,
}

impl Body<'_> {
    fn is_invariant(&self, value: Value) -> bool {
        self.homes[value.index()].is_none_or(|home| !self.loops.contains(self.id, home))
    }

    /// What an ordinary load reads, if the loop has few enough writes to check it against.
    fn region_read(&self, value: Value) -> Option<Region> {
        let Op::Load { from, access, .. } = self.graph[value].op else { return None };
        let is_checked = access.is_ordinary() && self.writes.len() <= MOST_WRITES;
        is_checked.then(|| self.aliases.accessed(self.graph, from, access).unrestricted())
    }

    fn writers_of(&self, region: Region) -> impl Iterator<Item = Value> {
        self.writes.iter().filter(move |write| self.aliases.touches(&write.reach, &region)).map(|write| write.value)
    }

    /// Returns whether there were any.
    fn hoist_invariants(&mut self) -> bool {
        let graph = &*self.graph;
        let natural = &self.loops[self.id];
        let may_stop = graph.instructions_of(&self.blocks).any(|value| match graph[value].op {
            Op::Call(_) => true,
            Op::Asm(asm) => !graph.function.asms[asm].only_computes(),
            _ => false,
        });
        // From these blocks a round may leave the loop, or go round an inner cycle for ever.
        let is_detour = |from: BlockId, to: BlockId| {
            !self.loops.contains(self.id, to) || (to != natural.header && !graph.is_forward(from, to))
        };
        let has_detour = |&block: &BlockId| graph[block].successors.iter().any(|&to| is_detour(block, to));
        let detours: Vec<_> = self.blocks.iter().copied().filter(has_detour).collect();

        let mut invariants = Vec::new();
        for &block in self.blocks.iter().filter(|&&block| natural.always_passes(graph, block)) {
            let surely_runs = detours.iter().all(|&detour| graph.dominates(block, detour));
            for &value in &graph[block].insts {
                // Across a call, a value takes one of the few saved registers, and what follows the call may not run.
                let mut is_hoisted = !may_stop && self.can_move(value, surely_runs);
                graph.for_each_operand(value, |operand| is_hoisted = is_hoisted && self.is_invariant(operand));
                if is_hoisted {
                    self.homes[value.index()] = Some(self.preheader);
                    invariants.push(value);
                }
            }
        }
        for &block in &self.blocks {
            self.graph[block].insts.retain(|value| self.homes[value.index()] == Some(block));
        }
        for &value in &invariants {
            self.graph.insert_before_exit(self.preheader, value);
        }
        !invariants.is_empty()
    }

    /// What may trap moves only if it surely runs once the loop is entered.
    fn can_move(&self, value: Value, surely_runs: bool) -> bool {
        let Inst { op, ty, .. } = self.graph[value];
        match op {
            Op::Load { .. } => {
                surely_runs && self.region_read(value).is_some_and(|region| self.writers_of(region).next().is_none())
            }
            Op::Compare(..) | Op::IsConstant(_) | Op::ObjectSize(_) => false,
            _ => op.is_harmless(ty) || (op.is_pure() && surely_runs),
        }
    }

    /// Replaces each load that opens a round by a phi: of a load in front of the loop, and of what the round before
    /// has stored.
    fn carry_stored_values(&mut self) {
        let natural = &self.loops[self.id];
        if !natural.is_innermost {
            return;
        }
        // Up to its first effect, the header surely runs.
        let first_write = self.writes.first().map(|write| write.value);
        let has_no_effect = |&value: &Value| Some(value) != first_write && !matches!(self.graph[value].op, Op::Call(_));
        let opening = self.graph[natural.header].insts.iter().copied().take_while(has_no_effect);
        let carried: Vec<_> = opening.filter_map(|load| Some((load, self.stored_for(load)?))).collect();
        for (load, stored) in carried {
            let Inst { op, ty, loc } = self.graph[load];
            let first = self.graph.add(op, ty, loc);
            let mut inputs: Vec<_> = natural.latches.iter().map(|&latch| (latch, stored)).collect();
            inputs.push((self.preheader, first));
            let phi = self.graph.new_phi(inputs, ty);
            self.graph.insert_before_exit(self.preheader, first);
            self.graph[natural.header].insts.insert(0, phi);
            self.homes.extend([Some(self.preheader), Some(natural.header)]);
            self.graph.replace(load, phi);
        }
    }

    /// The value that every round stores where `load` reads, if nothing else in the loop may write there.
    fn stored_for(&self, load: Value) -> Option<Value> {
        let graph = &*self.graph;
        let Inst { op: Op::Load { from, access, .. }, ty, .. } = graph[load] else { return None };
        let mut writers = self.writers_of(self.region_read(load)?);
        let store = writers.next()?;
        let Op::Store { to, value, access: written } = graph[store].op else { return None };
        let is_fixed = !matches!(from.base, Base::Value(base) if !self.is_invariant(base));
        let is_same_place = to == from && written == access && access.ty == ty;
        let is_always_stored = self.loops[self.id].always_passes(graph, self.homes[store.index()]?);
        (writers.next().is_none() && is_fixed && is_same_place && is_always_stored).then_some(value)
    }
}
