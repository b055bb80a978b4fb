//! Moves a call that gives the same result in every round in front of its loop, as in `i < strlen(s)`.
//!
//! Only a loop's header is searched, since it surely runs. So the pass runs both before rotation, for the loop's test,
//! and after it, for the start of its body.

use crate::id::Id;
use crate::ir::{BlockId, Call, Op, Value};
use crate::opt::analysis::alias::{Aliases, Reach};
use crate::opt::analysis::effects::Places;
use crate::opt::analysis::loop_memory::LoopMemory;
use crate::opt::analysis::loops::{LoopId, Loops};
use crate::opt::graph::Graph;
use crate::opt::transform::preheaders::add_preheaders;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("call-hoisting", run, Goal::Size);

fn run(graph: &mut Graph, context: &Context) -> Change {
    let writes_nothing = |graph: &Graph, call: &Call| context.summary(graph, call).writes == Places::NONE;
    let has_candidate = |graph: &Graph, header: BlockId| {
        let is_candidate =
            |&it: &Value| matches!(graph[it].op, Op::Call(id) if writes_nothing(graph, &graph.function.calls[id]));
        graph[header].insts.iter().any(is_candidate)
    };
    let loops = graph.loops();
    if !loops.ids().any(|id| has_candidate(graph, loops[id].header)) {
        return Change::Nothing;
    }
    let mut change = add_preheaders(graph);
    let loops = graph.loops();
    let aliases = graph.aliases(context);
    let mut homes = graph.homes();
    for id in loops.small_ones(graph) {
        let header = loops[id].header;
        let Some(preheader) = loops[id].preheader.filter(|_| has_candidate(graph, header)) else { continue };
        let memory = LoopMemory::new(graph, &aliases, &loops, id);
        let search = Search { graph, context, aliases: &aliases, loops: &loops, id, memory, homes: &homes };
        let moved = search.invariants_up_to_last_call();
        graph[header].insts.retain(|value| !moved.contains(value));
        for value in moved {
            if let Some(access) = graph[value].op.access_mut() {
                access.restrict = None;
            }
            graph.insert_before_exit(preheader, value);
            homes[value.index()] = Some(preheader);
            change = Change::Values;
        }
    }
    change
}

/// In the header of one loop.
struct Search<'a> {
    graph: &'a Graph,
    context: &'a Context<'a>,
    aliases: &'a Aliases<'a>,
    loops: &'a Loops,
    id: LoopId,
    memory: LoopMemory,
    /// For each value, the block that holds it.
    homes: &'a [Option<BlockId>],
}

impl Search<'_> {
    fn invariants_up_to_last_call(&self) -> Vec<Value> {
        let graph = self.graph;
        let mut invariants = Vec::new();
        let mut count = 0;
        // Whether the round has done something that would be missed if a call in front of the loop never came back.
        let mut has_acted = false;
        for &value in &graph[self.loops[self.id].header].insts {
            let mut has_invariant_operands = true;
            graph.for_each_operand(value, |operand| {
                let is_outside = self.homes[operand.index()].is_none_or(|home| !self.loops.contains(self.id, home));
                has_invariant_operands &= is_outside || invariants.contains(&operand);
            });
            match graph[value].op {
                Op::Phi(_) | Op::EnterScope(_) => {}
                op if op.is_pure() => invariants.extend(has_invariant_operands.then_some(value)),
                Op::Load { from, access, .. } if access.is_ordinary() => {
                    let region = self.aliases.accessed(graph, from, access).unrestricted();
                    if has_invariant_operands && self.memory.writers(self.aliases, region).next().is_none() {
                        invariants.push(value);
                    }
                }
                Op::Store { access, .. } if access.is_ordinary() => has_acted = true,
                Op::Call(call) => {
                    let summary = self.context.summary(graph, &graph.function.calls[call]);
                    let is_repeated = summary.writes == Places::NONE && self.is_never_written(summary.reads);
                    if has_invariant_operands && is_repeated && (summary.returns || !has_acted) {
                        invariants.push(value);
                        count = invariants.len();
                    } else if summary.returns {
                        has_acted = true;
                    } else {
                        break;
                    }
                }
                _ => break,
            }
        }
        invariants.truncate(count);
        invariants
    }

    fn is_never_written(&self, places: Places) -> bool {
        self.memory.touches.iter().all(|touch| match touch.footprint.written {
            Reach::Nothing | Reach::Scope(_) => true,
            Reach::Region(region) => !self.aliases.touches(&places.reach(), &region),
            Reach::Shared | Reach::Places(_) => places == Places::NONE,
        })
    }
}
