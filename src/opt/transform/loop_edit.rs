//! Edits of a simple loop that several passes share: tests in front of it, copies of it, and counters in it.

use super::cloner::Cloner;
use super::draft::Draft;
use super::ssa_updater::{Definition, SsaUpdater};
use crate::diag::Loc;
use crate::id::Id;
use crate::ir::{BinaryOp, BlockId, Condition, EdgeWeight, Op, Type, Value};
use crate::opt::Change;
use crate::opt::analysis::induction::Evolution;
use crate::opt::analysis::simple_loop::{SimpleLoop, Survey};
use crate::opt::graph::Graph;
use crate::opt::transform::preheaders::add_preheaders;

/// How much likelier a test of an assumption is to pass than to fail. The other way is not so rare as to be cold.
pub const LIKELY: u32 = 15;

/// Runs `edit` on each innermost simple loop of at most `largest` instructions that is `wanted`, and mends the graph afterwards.
/// `edit` gives `None` if it has left the loop alone.
pub fn edit_loops(
    graph: &mut Graph,
    largest: usize,
    wanted: impl Fn(&SimpleLoop) -> bool,
    edit: impl FnMut(&mut Evolution, &mut SsaUpdater) -> Option<()>,
) -> Change {
    let change = add_preheaders(graph);
    let loops = graph.loops();
    let innermost: Vec<_> = loops.ids().filter(|&id| loops[id].is_innermost).collect();
    let survey = Survey::new(graph, &innermost, largest, wanted);
    change.max(edit_surveyed(graph, survey, edit))
}

/// The same, for the loops that hold one other loop and no more.
pub fn edit_nests(
    graph: &mut Graph,
    largest: usize,
    wanted: impl Fn(&SimpleLoop) -> bool,
    edit: impl FnMut(&mut Evolution, &mut SsaUpdater) -> Option<()>,
) -> Change {
    let change = add_preheaders(graph);
    let loops = graph.loops();
    let mut counts_within = vec![0; loops.ids().len()];
    for id in loops.ids() {
        if let Some(parent) = loops[id].parent {
            counts_within[parent.index()] += 1 + counts_within[id.index()];
        }
    }
    let nests: Vec<_> = loops.ids().filter(|id| counts_within[id.index()] == 1).collect();
    let survey = Survey::new(graph, &nests, largest, wanted);
    change.max(edit_surveyed(graph, survey, edit))
}

fn edit_surveyed(
    graph: &mut Graph,
    survey: Option<Survey>,
    mut edit: impl FnMut(&mut Evolution, &mut SsaUpdater) -> Option<()>,
) -> Change {
    let Some(survey) = survey else { return Change::Nothing };
    let mut updater = SsaUpdater::default();
    let mut has_edited = false;
    for simple in &survey.simple_loops {
        has_edited |= edit(&mut Evolution::new(graph, &survey, simple), &mut updater).is_some();
    }
    if !has_edited {
        return Change::Nothing;
    }
    graph.update_cfg();
    updater.finish(graph);
    graph.apply_replacements();
    Change::Values
}

/// The two ways on from the tests in front of a loop. Each block jumps to the loop's header, whose phis the caller
/// must see to.
pub struct Ways {
    pub passed: BlockId,
    pub failed: BlockId,
}

/// Places drafted conditions after the preheader, each in a block of its own.
pub fn add_tests(graph: &mut Graph, draft: &mut Draft, simple: &SimpleLoop, tests: &[Value], odds: u32) -> Ways {
    let failed = graph.new_block_before(simple.header);
    let mut block = simple.preheader;
    for &test in tests {
        let condition = draft.place(graph, test, block);
        let next = graph.new_block_before(simple.header);
        branch(graph, block, condition, EdgeWeight { target: next, weight: odds }, failed);
        block = next;
    }
    Ways { passed: block, failed }
}

/// Ends a block that only jumped with a choice, whose other way has the weight 1.
pub fn branch(graph: &mut Graph, block: BlockId, condition: Value, nonzero: EdgeWeight, zero: BlockId) {
    let terminator = graph.terminator(block);
    graph[terminator].op = Op::Branch { condition, nonzero: nonzero.target, zero };
    graph.function.edge_weights.insert(terminator, vec![nonzero, EdgeWeight { target: zero, weight: 1 }]);
}

pub fn jump(graph: &mut Graph, block: BlockId, target: BlockId) {
    let terminator = graph.terminator(block);
    graph[terminator].op = Op::Jump(target);
}

/// A copy of a loop, which nothing leads to yet.
pub fn copy_loop(graph: &mut Graph, simple: &SimpleLoop, updater: &mut SsaUpdater) -> Cloner<'static> {
    let mut cloner = Cloner::default();
    cloner.clone_region(graph, &simple.blocks);
    cloner.extend_exit_phis(graph, &simple.blocks);
    for &block in &simple.blocks {
        for &value in graph[block].insts.iter().filter(|&&value| graph[value].ty != Type::Void) {
            let copy = Definition { block: cloner.block(block), value: cloner.value(value) };
            updater.add_copy(Definition { block, value }, copy);
        }
    }
    cloner
}

/// Makes the loop run where the tests pass, and a copy of it where they fail.
pub fn version(graph: &mut Graph, simple: &SimpleLoop, ways: &Ways, updater: &mut SsaUpdater) -> Cloner<'static> {
    let cloner = copy_loop(graph, simple, updater);
    let copy = cloner.block(simple.header);
    enter_from(graph, simple.header, simple.preheader, ways.passed);
    enter_from(graph, copy, simple.preheader, ways.failed);
    cloner
}

/// Makes `new` jump to a header in place of `old`.
pub fn enter_from(graph: &mut Graph, header: BlockId, old: BlockId, new: BlockId) {
    jump(graph, new, header);
    graph.map_phi_sources(header, |from| if from == old { new } else { from });
}

/// A word or pointer that grows in each round.
#[derive(Clone, Copy)]
pub struct Counter {
    pub value: Value,
    pub next: Value,
}

/// A loop's way in and way back.
#[derive(Clone, Copy)]
pub struct Cycle {
    pub entrance: BlockId,
    pub header: BlockId,
    pub latch: BlockId,
}

impl Cycle {
    /// The next value is computed at the end of the latch.
    pub fn add_counter(self, graph: &mut Graph, start: Value, step: Value, is_pointer: bool) -> Counter {
        let word = graph.word;
        let value = graph.new_phi(vec![(self.entrance, start)], word);
        let op = if is_pointer { Op::Offset(value, step) } else { Op::Binary(BinaryOp::Add, value, step) };
        let next = graph.add(op, word, Loc::NONE);
        graph.function.phis.last_mut().expect("it was just made").push((self.latch, next));
        graph[self.header].insts.insert(0, value);
        graph.insert_before_exit(self.latch, next);
        Counter { value, next }
    }

    /// Makes the latch go round again while `counter` differs from `end`, and to `exit` otherwise.
    pub fn run_until(self, graph: &mut Graph, counter: Value, end: Value, exit: BlockId) {
        let terminator = graph.terminator(self.latch);
        let differs = Op::Compare(Condition::NotEqual, counter, end);
        let condition = graph.add(differs, Type::I32, graph[terminator].loc);
        graph.insert_before_exit(self.latch, condition);
        graph[terminator].op = Op::Branch { condition, nonzero: self.header, zero: exit };
    }
}

/// Gives the loop's exit another way in, from `block`, where each of `results` has the value beside it.
pub fn join_exit(evolution: &mut Evolution, block: BlockId, results: &[(Value, Value)], updater: &mut SsaUpdater) {
    let Evolution { graph, survey, simple, .. } = evolution;
    let exit = simple.exit.expect("the latch can leave");
    for (_, phi) in graph.phis(exit) {
        let input = graph.input(phi, simple.latch);
        let own = results.iter().find(|&&(original, _)| original == input).map_or(input, |&(_, own)| own);
        graph.function.phis[phi].push((block, own));
    }
    for &(original, value) in results {
        let home = survey.home(original).expect("it is in the loop");
        updater.add_copy(Definition { block: home, value: original }, Definition { block, value });
    }
}
