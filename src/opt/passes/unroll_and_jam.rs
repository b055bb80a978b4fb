//! Unroll-and-jam: does several rounds of an outer loop side by side, within one copy of its inner loop.
//!
//! An inner loop that sums floats waits in each round for the last sum, and the order of that sum must not change. The
//! sums of different outer rounds do not wait for each other, as for the elements of a product of matrices.

use hashbrown::{HashMap, HashSet};

use super::CLEAN_UP;
use crate::ir::{BinaryOp, BlockId, Inst, Op, Value};
use crate::opt::analysis::alias::Aliases;
use crate::opt::analysis::induction::{Evolution, Recurrence, Stream};
use crate::opt::analysis::simple_loop::Carried;
use crate::opt::analysis::trip_count::TripCount;
use crate::opt::graph::Graph;
use crate::opt::transform::cloner::Cloner;
use crate::opt::transform::loop_edit::{self, edit_nests};
use crate::opt::transform::main_loop::{Division, MainLoop};
use crate::opt::transform::ssa_updater::SsaUpdater;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("unroll-and-jam", run, Goal::Speed).followed_by(CLEAN_UP);

/// An addition of floats takes about this many cycles, and one can start in each.
const WIDTH: u32 = 4;
const LARGEST_NEST: usize = 80;
/// An inner loop that does more for each outer round has enough to do while it waits.
const MOST_INNER_WORK: usize = 12;

/// For one of the rounds that are done side by side, what stands for each value that differs between them.
type Copies = HashMap<Value, Value>;

fn run(graph: &mut Graph, context: &Context) -> Change {
    let has_registers = context.machine(graph).moves_floats_exactly;
    if !has_registers || graph.loops().ids().len() < 2 {
        return Change::Nothing;
    }
    let aliases = graph.aliases(context);
    edit_nests(
        graph,
        LARGEST_NEST,
        |nest| nest.runs_to_its_end(),
        |evolution, updater| jam(evolution, &aliases, updater),
    )
}

fn jam(evolution: &mut Evolution, aliases: &Aliases, updater: &mut SsaUpdater) -> Option<()> {
    let nest = evolution.simple;
    let varying = varying_values(evolution)?;
    if !is_worthwhile(evolution, &varying) || nest.enters_scope(evolution.graph) {
        return None;
    }
    let carried = nest.carried(evolution.graph);
    let counter = |carried: &Carried| evolution.recurrence(carried.value).filter(|it| it.assumptions.is_empty());
    let counters: Vec<_> = carried.iter().map(counter).collect::<Option<_>>()?;
    let count = evolution.trip_count()?;
    check_independence(evolution, aliases, &count)?;
    let tests = evolution.tests(&count, &[])?;
    let division = Division::new(evolution, &count, WIDTH, !nest.results.is_empty())?;

    let main = MainLoop::begin(evolution, division, &tests);
    let mut cloner = Cloner::default();
    cloner.clone_region(evolution.graph, &nest.blocks);
    let header = cloner.block(nest.header);
    let latch = cloner.block(nest.latch);
    let mut rounds = vec![Copies::new(); WIDTH as usize - 1];
    for (carried, recurrence) in carried.iter().zip(&counters) {
        step_counter(evolution, &cloner, &main, (carried, recurrence), &mut rounds);
    }
    for &value in nest.insts.iter().filter(|value| varying.contains(*value)) {
        follow_extension(evolution, &cloner, &count, value, &mut rounds);
    }
    let mut repeated = Vec::new();
    for &block in &nest.blocks {
        for (round, copies) in rounds.iter_mut().enumerate() {
            let added = repeat_varying(evolution.graph, &cloner, block, &varying, copies);
            repeated.extend(added.into_iter().map(|copy| (round, copy)));
        }
    }
    for (round, copy) in repeated {
        let copies = &rounds[round];
        evolution.graph.map_operands(copy, |old| copies.get(&old).copied().unwrap_or_else(|| cloner.value(old)));
    }
    loop_edit::jump(evolution.graph, latch, header);
    main.close(evolution, header, latch);

    let mut resumed = Vec::new();
    for (carried, recurrence) in carried.iter().zip(&counters) {
        let value = evolution.value_in_round(carried.value, recurrence, &main.done);
        resumed.push(evolution.draft.place(evolution.graph, value, main.middle));
    }
    main.finish(evolution, &resumed, &[], updater);
    Some(())
}

/// What differs between rounds of the outer loop. `None` if they do not all take the same ways.
fn varying_values(evolution: &Evolution) -> Option<HashSet<Value>> {
    let Evolution { graph, survey, simple: nest, .. } = evolution;
    let mut pending: Vec<_> = graph.phis(nest.header).into_iter().map(|(value, _)| value).collect();
    let mut varying: HashSet<_> = pending.iter().copied().collect();
    while let Some(value) = pending.pop() {
        for &user in survey.uses.users(value) {
            match graph[user].op {
                _ if !survey.is_inside(nest, user) || user == graph.terminator(nest.latch) => {}
                Op::Branch { .. } => return None,
                _ if varying.insert(user) => pending.push(user),
                _ => {}
            }
        }
    }
    Some(varying)
}

fn is_worthwhile(evolution: &Evolution, varying: &HashSet<Value>) -> bool {
    let Evolution { graph, survey, simple: nest, .. } = evolution;
    let is_inner = |&&block: &&BlockId| survey.loops.of(block) != Some(nest.id);
    let inner: Vec<_> = nest.blocks.iter().filter(is_inner).copied().collect();
    let [block] = inner[..] else { return false };
    let work: Vec<_> = graph[block].insts.iter().filter(|value| varying.contains(*value)).collect();
    let is_float_sum = |value: &&Value| matches!(graph[**value].op, Op::Phi(_)) && graph[**value].ty.is_float();
    work.len() <= MOST_INNER_WORK && work.iter().copied().filter(is_float_sum).count() == 1
}

/// Each round must store only to an element of its own, which no other round touches.
fn check_independence(evolution: &mut Evolution, aliases: &Aliases, count: &TripCount) -> Option<()> {
    let nest = evolution.simple;
    let is_access = |&value: &Value| matches!(evolution.graph[value].op, Op::Load { .. } | Op::Store { .. });
    let accesses: Vec<_> = nest.insts.iter().copied().filter(is_access).collect();
    let sure_stream = |evolution: &mut Evolution, access: Value| -> Option<Stream> {
        evolution.stream(access).filter(|stream| evolution.is_sure(Some(count), &stream.address))
    };
    for &store in &accesses {
        if !matches!(evolution.graph[store].op, Op::Store { .. }) {
            continue;
        }
        let own = sure_stream(evolution, store)?;
        let is_own_element = |other: Stream| {
            (other.size, &other.address.start, &other.address.step) == (own.size, &own.address.start, &own.address.step)
        };
        own.address.step.as_number().filter(|step| (own.size as u64..1 << 24).contains(&step.unsigned_abs()))?;
        for &other in &accesses {
            let region = |access: Value| aliases.region_of(evolution.graph, access);
            if !aliases.are_always_apart(&region(store), &region(other)) {
                sure_stream(evolution, other).map(is_own_element).filter(|&is_own| is_own)?;
            }
        }
    }
    Some(())
}

/// Makes a counter of the copied nest step over all rounds of a trip, and gives each later round its own value.
fn step_counter(
    evolution: &mut Evolution,
    cloner: &Cloner,
    main: &MainLoop,
    (carried, recurrence): (&Carried, &Recurrence),
    rounds: &mut [Copies],
) {
    let Evolution { graph, draft, simple: nest, .. } = evolution;
    let header = cloner.block(nest.header);
    let phi = cloner.value(carried.value);
    let Inst { op: Op::Phi(inputs), ty, loc } = graph[phi] else { unreachable!("it is carried") };
    let is_pointer = matches!(graph[carried.next].op, Op::Offset(..));
    let mut ahead = |round: i64| {
        let distance = draft.sum_as(graph, &recurrence.step.times(round), ty);
        draft.place(graph, distance, main.entrance);
        let op = if is_pointer { Op::Offset(phi, distance) } else { Op::Binary(BinaryOp::Add, phi, distance) };
        let value = graph.add(op, ty, loc);
        let position = graph.phis(header).len();
        graph[header].insts.insert(position, value);
        value
    };
    for (copies, round) in rounds.iter_mut().zip(1..) {
        copies.insert(carried.value, ahead(round));
    }
    let next = ahead(WIDTH.into());
    graph.function.phis[inputs] = vec![(main.entrance, carried.start), (cloner.block(nest.latch), next)];
}

/// Makes an index that cannot wrap a constant more in each later round, so that their addresses are seen to be near.
fn follow_extension(
    evolution: &mut Evolution,
    cloner: &Cloner,
    count: &TripCount,
    value: Value,
    rounds: &mut [Copies],
) -> Option<()> {
    let Inst { op: Op::Extend { .. }, ty, loc } = evolution.graph[value] else { return None };
    let recurrence = evolution.recurrence(value).filter(|found| evolution.is_sure(Some(count), found))?;
    let step = recurrence.step.as_number()?;
    let Evolution { graph, survey, .. } = evolution;
    let block = cloner.block(survey.home(value)?);
    for (copies, round) in rounds.iter_mut().zip(1..) {
        let distance = graph.constant(step.wrapping_mul(round), ty);
        let ahead = graph.add(Op::Binary(BinaryOp::Add, cloner.value(value), distance), ty, loc);
        graph.insert_before_exit(block, ahead);
        copies.insert(value, ahead);
    }
    Some(())
}

/// Adds to the copy of a block what a later round does in it, and gives that. Its operands are still the original's.
fn repeat_varying(
    graph: &mut Graph,
    cloner: &Cloner,
    block: BlockId,
    varying: &HashSet<Value>,
    copies: &mut Copies,
) -> Vec<Value> {
    let target = cloner.block(block);
    let mut added = Vec::new();
    for original in graph[block].insts.clone() {
        let Inst { op, ty, .. } = graph[original];
        let copy = match op {
            _ if !varying.contains(&original) || copies.contains_key(&original) => continue,
            Op::Phi(phi) => {
                let inputs = graph.function.phis[phi].iter().map(|&(from, input)| (cloner.block(from), input));
                let copy = graph.new_phi(inputs.collect(), ty);
                graph[target].insts.insert(0, copy);
                copy
            }
            _ => {
                let copy = graph.add(op, ty, graph[cloner.value(original)].loc);
                graph.insert_before_exit(target, copy);
                copy
            }
        };
        copies.insert(original, copy);
        added.push(copy);
    }
    added
}
