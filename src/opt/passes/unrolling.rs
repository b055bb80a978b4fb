//! Loop unrolling. A loop of a few rounds becomes straight code, in which its counter is a constant. A small loop of
//! many gets a main loop that does several rounds for each test.

use super::{dead_code, mem2reg, simplify, simplify_cfg, sroa};
use crate::ir::{Address, Base, BlockId, Op, Requests, SlotId, Value};
use crate::opt::analysis::constant_loops::computes_from_constants;
use crate::opt::analysis::induction::Evolution;
use crate::opt::analysis::simple_loop::SimpleLoop;
use crate::opt::graph::Graph;
use crate::opt::transform::cloner::Cloner;
use crate::opt::transform::loop_edit::{self, edit_loops};
use crate::opt::transform::main_loop::{Division, MainLoop};
use crate::opt::transform::ssa_updater::SsaUpdater;
use crate::opt::{Change, Context, Goal, Pass};

/// Constant indices may let an array be split into variables.
const FOLD: &[&Pass] =
    &[&simplify::PASS, &dead_code::PASS, &simplify_cfg::PASS, &sroa::PASS, &mem2reg::PASS, &simplify::PASS];

/// Takes the loops that are too short to be vectorised, so that the loops around them can be. Below `-O2`, it takes only
/// those that fold away: Linux asserts their results as it is compiled.
pub const SHORT: Pass = Pass::new("unrolling-short", unroll_short, Goal::Size).followed_by(FOLD).repeated(3);
pub const PASS: Pass = Pass::new("unrolling", unroll_rest, Goal::Speed).followed_by(FOLD);

const MOST_SHORT_ROUNDS: u64 = 7;
const MOST_ROUNDS: u64 = 16;
/// The instructions of all rounds together, without those that fold away.
const LARGEST_UNROLLED: u64 = 160;
/// The same for one trip of a main loop.
const LARGEST_TRIP: u64 = 32;
const WIDEST_TRIP: u64 = 4;
const LARGEST_LOOP: usize = 200;
/// How much of a function is searched for the other uses of an array.
const LONGEST_SEARCH: usize = 4000;

fn unroll_short(graph: &mut Graph, context: &Context) -> Change {
    edit_loops(graph, LARGEST_LOOP, is_wanted, |evolution, updater| {
        if context.options.goal < Goal::Speed {
            let folds_away = computes_from_constants(evolution.graph, context, &evolution.simple.blocks);
            return if folds_away { fully(evolution, MOST_ROUNDS, updater) } else { None };
        }
        let most_rounds = if walks_splittable_array(evolution) { MOST_ROUNDS } else { MOST_SHORT_ROUNDS };
        fully(evolution, most_rounds, updater)
    })
}

/// Whether the loop indexes an array of the function's own whose other uses are mostly at constant indices, so that
/// its elements may become variables.
fn walks_splittable_array(evolution: &Evolution) -> bool {
    let Evolution { graph, simple, .. } = evolution;
    let indexed_slot = |&value: &Value| match graph[value].op {
        Op::Offset(start, _) if let Op::Address(Address { base: Base::Slot(slot), .. }) = graph[start].op => Some(slot),
        _ => None,
    };
    let is_mostly_named = |slot: SlotId| {
        let names_slot = |&value: &Value| matches!(graph[value].op, Op::Load { from: place, .. } | Op::Store { to: place, .. } if place.base == Base::Slot(slot));
        graph.instructions().take(LONGEST_SEARCH).filter(names_slot).count() as u64 >= MOST_ROUNDS
    };
    let mut slots = simple.insts.iter().filter_map(indexed_slot);
    slots.any(|slot| graph.function.slots[slot].size <= 8 * MOST_ROUNDS && is_mostly_named(slot))
}

fn unroll_rest(graph: &mut Graph, _: &Context) -> Change {
    let unrolls_all = graph.function.requests.contains(Requests::UNROLLING);
    edit_loops(graph, LARGEST_LOOP, is_wanted, |evolution, updater| {
        fully(evolution, MOST_ROUNDS, updater).or_else(|| if unrolls_all { partly(evolution, updater) } else { None })
    })
}

fn is_wanted(simple: &SimpleLoop) -> bool {
    simple.is_plain && simple.has_counter && simple.exit.is_some()
}

/// The instructions of a round, without the counters and addresses that unrolling makes constant.
fn work_per_round(evolution: &mut Evolution) -> u64 {
    let simple = evolution.simple;
    let is_work = |&&value: &&Value| match evolution.graph[value].op {
        Op::Phi(_) | Op::Jump(_) | Op::Compare(..) => false,
        Op::Branch { .. } => value != evolution.graph.terminator(simple.latch),
        _ => evolution.recurrence(value).is_none(),
    };
    simple.insts.iter().filter(is_work).count() as u64
}

/// Peels all rounds but the last, which the loop's own blocks then do.
fn fully(evolution: &mut Evolution, most_rounds: u64, updater: &mut SsaUpdater) -> Option<()> {
    let rounds = evolution.sure_trip_count()?.rounds().filter(|&rounds| rounds <= most_rounds)?;
    if rounds > 1 && rounds * work_per_round(evolution) > LARGEST_UNROLLED {
        return None;
    }
    let Evolution { graph, simple, .. } = evolution;
    let carried = simple.carried(graph);
    let mut chain = Chain { end: simple.preheader, values: carried.iter().map(|carried| carried.start).collect() };
    for _ in 1..rounds {
        let copy = loop_edit::copy_loop(graph, simple, updater);
        chain.append(graph, simple, &copy);
    }
    chain.append(graph, simple, &Cloner::default());
    loop_edit::jump(graph, simple.latch, simple.exit?);
    Some(())
}

fn partly(evolution: &mut Evolution, updater: &mut SsaUpdater) -> Option<()> {
    let simple = Some(evolution.simple).filter(|simple| simple.runs_to_its_end())?;
    let width = (LARGEST_TRIP / work_per_round(evolution).max(1)).min(WIDEST_TRIP);
    let width = 1 << width.checked_ilog2().filter(|&power| power > 0)?;
    let count = evolution.trip_count()?;
    let tests = evolution.tests(&count, &[])?;
    let division = Division::new(evolution, &count, width, false)?;
    let main = MainLoop::begin(evolution, division, &tests);

    let graph = &mut *evolution.graph;
    let header = graph.new_block_before(main.middle);
    let carried = simple.carried(graph);
    let mut chain = Chain { end: header, values: Vec::new() };
    for carried in &carried {
        let phi = graph.new_phi(vec![(main.entrance, carried.start)], graph[carried.value].ty);
        graph.insert_before_exit(header, phi);
        chain.values.push(phi);
    }
    let mut copy = Cloner::default();
    for _ in 0..width {
        copy = Cloner::default();
        copy.clone_region(graph, &simple.blocks);
        chain.append(graph, simple, &copy);
    }
    for ((_, inputs), &next) in graph.phis(header).into_iter().zip(&chain.values) {
        graph.function.phis[inputs].push((chain.end, next));
    }
    main.close(evolution, header, chain.end);
    let results: Vec<_> = simple.results.iter().map(|&result| (result, copy.value(result))).collect();
    main.finish(evolution, &chain.values, &results, updater);
    Some(())
}

/// Rounds that follow each other without a test.
struct Chain {
    /// The block that the next round follows.
    end: BlockId,
    /// What the header's phis are in the next round.
    values: Vec<Value>,
}

impl Chain {
    fn append(&mut self, graph: &mut Graph, simple: &SimpleLoop, copy: &Cloner) {
        let header = copy.block(simple.header);
        let latch = copy.block(simple.latch);
        loop_edit::jump(graph, self.end, header);
        for ((_, inputs), value) in graph.phis(header).into_iter().zip(&mut self.values) {
            let next = graph.input(inputs, latch);
            graph.function.phis[inputs] = vec![(self.end, *value)];
            *value = next;
        }
        self.end = latch;
    }
}
