//! Loop-invariant code motion: moves what is the same in every round of a loop in front of it.
//!
//! Each hoisted value needs a register all through the loop, so what is cheap where it stands stays there.

use crate::id::Id;
use crate::ir::{BinaryOp, BlockId, Inst, Op, Value};
use crate::opt::analysis::alias::Aliases;
use crate::opt::analysis::frequency::WeightedEdges;
use crate::opt::analysis::loop_memory::LoopMemory;
use crate::opt::analysis::loops::{LoopId, Loops};
use crate::opt::graph::Graph;
use crate::opt::transform::preheaders::add_preheaders;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("licm", run, Goal::Balance);

/// Up to this size, a loop has registers to spare even for what only some rounds need.
const SMALL_LOOP: usize = 100;

fn run(graph: &mut Graph, context: &Context) -> Change {
    let mut change = add_preheaders(graph);
    let loops = graph.loops();
    if loops.is_empty() {
        return change;
    }
    let aliases = graph.aliases(context);
    let is_cold = WeightedEdges::new(graph).cold_blocks(graph);
    let mut homes = graph.homes();
    for id in loops.small_ones(graph) {
        let Some(preheader) = loops[id].preheader else { continue };
        let memory = LoopMemory::new(graph, &aliases, &loops, id);
        let mut body =
            Body { graph, context, loops: &loops, aliases: &aliases, homes: &mut homes, id, preheader, memory };
        if body.hoist_invariants(&is_cold) {
            change = Change::Values;
        }
    }
    change
}

/// One loop.
struct Body<'a> {
    graph: &'a mut Graph,
    context: &'a Context<'a>,
    loops: &'a Loops,
    aliases: &'a Aliases<'a>,
    /// For each value, the block that holds it now.
    homes: &'a mut Vec<Option<BlockId>>,
    id: LoopId,
    preheader: BlockId,
    memory: LoopMemory,
}

impl Body<'_> {
    fn is_invariant(&self, value: Value) -> bool {
        self.homes[value.index()].is_none_or(|home| !self.loops.contains(self.id, home))
    }

    /// Returns whether there were any.
    fn hoist_invariants(&mut self, is_cold: &[bool]) -> bool {
        let graph = &*self.graph;
        let blocks = &self.memory.blocks;
        let is_warm = |block: BlockId| !is_cold[block.index()] || is_cold[self.preheader.index()];
        // Across a call, a value takes one of the few saved registers, or has to be loaded again.
        let has_calls = self.memory.calling_blocks.iter().any(|&block| is_warm(block));
        let is_small = graph.instructions_of(blocks).count() <= SMALL_LOOP;

        let mut invariants = Vec::new();
        for &block in blocks {
            if !(self.loops[self.id].always_passes(graph, block) || (is_small && is_warm(block))) {
                continue;
            }
            let surely_runs = self.memory.surely_runs(graph, block);
            for &value in &graph[block].insts {
                let mut is_hoisted = !has_calls || costs_more_than_a_load(graph[value].op);
                graph.for_each_operand(value, |operand| is_hoisted = is_hoisted && self.is_invariant(operand));
                if is_hoisted && self.can_move(value, surely_runs) {
                    self.homes[value.index()] = Some(self.preheader);
                    invariants.push((value, surely_runs));
                }
            }
        }
        for &block in blocks {
            self.graph[block].insts.retain(|value| self.homes[value.index()] == Some(block));
        }
        for &(value, surely_runs) in &invariants {
            if let Some(access) = self.graph[value].op.access_mut() {
                access.restrict = access.restrict.filter(|_| surely_runs && !self.memory.enters_scope);
            }
            self.graph.insert_before_exit(self.preheader, value);
        }
        !invariants.is_empty()
    }

    /// What may trap moves only if it surely runs once the loop is entered.
    fn can_move(&self, value: Value, surely_runs: bool) -> bool {
        let Inst { op, ty, .. } = self.graph[value];
        match op {
            Op::Load { from, access, .. } if access.is_ordinary() => {
                let region = self.memory.region(self.graph, self.aliases, from, access);
                (surely_runs || self.context.is_readable(self.graph, from, region.size))
                    && self.memory.writers(self.aliases, region).next().is_none()
            }
            Op::Compare(..) | Op::IsConstant(_) | Op::ObjectSize(..) => false,
            _ => op.is_harmless(ty) || (op.is_pure() && surely_runs),
        }
    }
}

fn costs_more_than_a_load(op: Op) -> bool {
    use BinaryOp::*;
    matches!(op, Op::Binary(Div | UnsignedDiv | Rem | UnsignedRem, ..) | Op::IntToFloat(..) | Op::FloatToInt(..))
}
