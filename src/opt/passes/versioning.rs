//! Loop versioning: tests in front of a loop what the language would have let the compiler assume, and runs a better
//! form of the loop where that holds. The loop as it was stays, for where it does not.
//!
//! Types never tell accesses apart, so a test of overlap shows that a load is invariant, or that a place can be kept in
//! a register. Integers wrap, so a test of range shows that an index can be counted in a word.

use hashbrown::HashSet;

use super::{dead_code, licm, scalar_promotion, simplify, simplify_cfg};
use crate::diag::Loc;
use crate::ir::{BinaryOp, BlockId, Op, Restrict, Type, Value};
use crate::opt::analysis::alias::Aliases;
use crate::opt::analysis::induction::{Assumptions, Evolution, Recurrence, Stream, merge};
use crate::opt::analysis::trip_count::TripCount;
use crate::opt::graph::Graph;
use crate::opt::transform::loop_edit::{self, Cycle, LIKELY, edit_loops};
use crate::opt::transform::ssa_updater::SsaUpdater;
use crate::opt::{Change, Context, Goal, Pass};

const FOLD: &[&Pass] = &[&simplify::PASS, &dead_code::PASS, &simplify_cfg::PASS, &licm::PASS, &scalar_promotion::PASS];

/// Comes before the vectoriser, which it lets count more loops.
pub const PASS: Pass = Pass::new("versioning", on_overlap, Goal::Speed).followed_by(FOLD);
/// Comes after the vectoriser, which makes such tests itself.
pub const ON_WRAPPING: Pass =
    Pass::new("versioning-indices", on_wrapping, Goal::Speed).followed_by(&[&simplify::PASS, &dead_code::PASS]);

const LARGEST_LOOP: usize = 500;
/// A loop may have this many tests, and one more for each load that it saves.
const MOST_TESTS: usize = 10;
/// So many loads in each round are worth a copy of the loop, even if it is not vectorised.
const MANY_LOADS: usize = 4;
/// Loads at most this many bytes apart are tested together.
const LARGEST_RECORD: u64 = 64;
/// Fewer rounds would not pay for the tests.
const FEWEST_ROUNDS: i128 = 8;
/// Counting one index in a word saves about as much in a round as its test takes once.
const FEWEST_INDICES: usize = 2;

/// What is better in the fast form of a loop.
#[derive(Default)]
struct Plan {
    /// Each invariant load, and its draft in front of the loop.
    hoisted: Vec<(Value, Value)>,
    /// The accesses of each place that nothing else touches.
    places: Vec<Vec<Value>>,
    assumptions: Assumptions,
}

fn on_overlap(graph: &mut Graph, context: &Context) -> Change {
    // With narrower words there are too few registers to gain by it.
    if graph.word != Type::I64 || graph.loops().is_empty() {
        return Change::Nothing;
    }
    let aliases = graph.aliases(context);
    edit_loops(
        graph,
        LARGEST_LOOP,
        |simple| simple.runs_to_its_end() && simple.has_stores,
        |evolution, updater| {
            let mut plan = Plan { hoisted: assume_loads_invariant(evolution), ..Plan::default() };
            let count = evolution.trip_count()?;
            plan.separate_accesses(evolution, &aliases, &count)?;
            plan.carry_out(evolution, &count, updater)
        },
    )
}

fn on_wrapping(graph: &mut Graph, _: &Context) -> Change {
    if graph.word != Type::I64 {
        return Change::Nothing;
    }
    edit_loops(
        graph,
        LARGEST_LOOP,
        |simple| simple.runs_to_its_end(),
        |evolution, updater| {
            let count = evolution.trip_count()?;
            let indices = doubtful_indices(evolution, &count);
            let is_product = |(_, index): &(Value, Recurrence)| index.step.as_number().is_none();
            if indices.len() < FEWEST_INDICES && !indices.iter().any(is_product) {
                return None;
            }
            Plan::default().carry_out(evolution, &count, updater)
        },
    )
}

/// The extensions that are recurrences only if they do not wrap, in the blocks that every round passes.
fn doubtful_indices(evolution: &mut Evolution, count: &TripCount) -> Vec<(Value, Recurrence)> {
    let simple = evolution.simple;
    let mut indices = Vec::new();
    for &value in &simple.insts {
        if matches!(evolution.graph[value].op, Op::Extend { .. })
            && evolution.survey.always_computes(evolution.graph, simple, value)
            && let Some(recurrence) = evolution.recurrence(value)
            && !evolution.is_sure(Some(count), &recurrence)
        {
            indices.push((value, recurrence));
        }
    }
    indices
}

/// Takes the loads at invariant addresses to be invariant, but for those of places that the loop plainly writes.
fn assume_loads_invariant(evolution: &mut Evolution) -> Vec<(Value, Value)> {
    let simple = evolution.simple;
    let written_place =
        |&value: &Value| if let Op::Store { to, .. } = evolution.graph[value].op { Some(to) } else { None };
    let written: HashSet<_> = simple.insts.iter().filter_map(written_place).collect();
    // After a store, a load may give another value even in the first round. An address made from it might then be
    // invalid in front of the loop.
    let mut doubtful = HashSet::new();
    let mut has_stored = false;
    let mut hoisted = Vec::new();
    for &value in &simple.insts {
        let mut is_doubtful = false;
        evolution.graph.for_each_operand(value, |operand| is_doubtful |= doubtful.contains(&operand));
        match evolution.graph[value].op {
            Op::Store { .. } => has_stored = true,
            Op::Load { from, .. } if !is_doubtful && !written.contains(&from) => {
                if evolution.survey.always_computes(evolution.graph, simple, value) {
                    hoisted.extend(evolution.assume_invariant(value).map(|copy| (value, copy)));
                }
                is_doubtful = has_stored;
            }
            _ => {}
        }
        if is_doubtful {
            doubtful.insert(value);
        }
    }
    hoisted
}

impl Plan {
    /// Finds what it takes for the hoisted loads to be invariant, and for each place that is written to be left alone
    /// by all other accesses. `None` if that cannot be tested, or is not worth it.
    fn separate_accesses(&mut self, evolution: &mut Evolution, aliases: &Aliases, count: &TripCount) -> Option<()> {
        let simple = evolution.simple;
        let is_access = |&value: &Value| matches!(evolution.graph[value].op, Op::Load { .. } | Op::Store { .. });
        let accesses: Vec<_> = simple.insts.iter().copied().filter(is_access).collect();
        let is_store = |&value: &Value| matches!(evolution.graph[value].op, Op::Store { .. });
        let stores: Vec<_> = accesses.iter().copied().filter(is_store).collect();
        if simple.enters_scope(evolution.graph) {
            return None;
        }
        let streams: Vec<_> = stores.iter().map(|&store| evolution.stream(store)).collect::<Option<_>>()?;
        let (fixed, moving): (Vec<_>, Vec<_>) = streams.into_iter().partition(|stream| stream.address.step.is_zero());

        for store in &fixed {
            if self.places.iter().any(|members| members.contains(&store.value)) {
                continue;
            }
            let is_member = |&other: &Value| {
                evolution.stream(other).is_some_and(|other| {
                    other.address.step.is_zero()
                        && other.address.start == store.address.start
                        && other.size == store.size
                })
            };
            let (members, others): (Vec<_>, Vec<_>) = accesses.iter().copied().partition(is_member);
            let others = may_overlap(evolution, aliases, store.value, &others);
            self.keep_apart(evolution, count, store, &others)?;
            self.places.push(members);
        }
        // A place that is the only one written is carried in a register anyway, and its store costs little.
        let frees_place = fixed.iter().any(|store| stores.len() > 1 || store.access.ty.is_integer());
        // A load costs little too, unless it stops the loop from being vectorised.
        let is_contiguous = |stream: &Stream| stream.address.step.constant.checked_abs() == Some(stream.size);
        let may_be_vectorized = !self.hoisted.is_empty() && moving.iter().all(is_contiguous) && fixed.is_empty();
        if !frees_place && !may_be_vectorized && self.hoisted.len() < MANY_LOADS {
            return None;
        }
        // One test serves for the neighbouring fields of a struct.
        let mut records: Vec<(Stream, Vec<Value>)> = Vec::new();
        for index in 0..self.hoisted.len() {
            let load = evolution.stream(self.hoisted[index].0)?;
            let writers = may_overlap(evolution, aliases, load.value, &stores);
            match records.iter_mut().find(|(record, known)| *known == writers && is_neighbour(record, &load)) {
                Some((record, _)) => take_in(record, &load),
                None => records.push((load, writers)),
            }
        }
        for (record, writers) in records {
            self.keep_apart(evolution, count, &record, &writers)?;
        }
        (!self.assumptions.is_empty()).then_some(())
    }

    fn keep_apart(
        &mut self,
        evolution: &mut Evolution,
        count: &TripCount,
        fixed: &Stream,
        others: &[Value],
    ) -> Option<()> {
        for &other in others {
            let other = evolution.stream(other)?;
            merge(&mut self.assumptions, &evolution.assume_apart(count, &other, fixed)?);
        }
        Some(())
    }

    fn carry_out(mut self, evolution: &mut Evolution, count: &TripCount, updater: &mut SsaUpdater) -> Option<()> {
        let simple = evolution.simple;
        let indices = doubtful_indices(evolution, count);
        for (_, index) in &indices {
            merge(&mut self.assumptions, &index.assumptions);
        }
        let tests = evolution.tests(count, &self.assumptions)?;
        if !(1..=MOST_TESTS + self.hoisted.len()).contains(&tests.len()) || count.most < FEWEST_ROUNDS {
            return None;
        }
        // Each place needs a base of its own in the new scope.
        if self.places.len() > u8::MAX.into() {
            return None;
        }
        let scope = if self.places.is_empty() { None } else { Some(evolution.graph.new_scope()?) };

        let Evolution { graph, draft, .. } = evolution;
        let ways = loop_edit::add_tests(graph, draft, simple, &tests, LIKELY);
        let slow = loop_edit::version(graph, simple, &ways, updater);
        graph.function.blocks[slow.block(simple.header)].starts_fallback = true;
        for &(load, copy) in &self.hoisted {
            let copy = draft.place(graph, copy, ways.passed);
            graph.replace(load, copy);
        }
        if let Some(scope) = scope {
            let enter = graph.add(Op::EnterScope(scope), Type::Void, Loc::NONE);
            graph.insert_before_exit(ways.passed, enter);
            for &value in &simple.insts {
                let place = self.places.iter().position(|members| members.contains(&value));
                if let Some(access) = graph[value].op.access_mut() {
                    access.restrict = Some(Restrict { scope, base: place.map_or(0, |index| index as u8 + 1) });
                }
            }
        }
        count_in_words(evolution, count, &indices, ways.passed);
        Some(())
    }
}

/// Those of `others` that may touch what an access with an invariant address does.
fn may_overlap(evolution: &Evolution, aliases: &Aliases, fixed: Value, others: &[Value]) -> Vec<Value> {
    let region = |access: Value| aliases.region_of(evolution.graph, access);
    others.iter().copied().filter(|&other| aliases.may_overlap(&region(fixed), &region(other))).collect()
}

fn is_neighbour(record: &Stream, field: &Stream) -> bool {
    let distance = field.address.start.minus(&record.address.start).as_number();
    let is_near = distance.is_some_and(|distance| distance.unsigned_abs() <= LARGEST_RECORD);
    is_near && field.address.assumptions == record.address.assumptions
}

/// Widens a record until it covers a field.
fn take_in(record: &mut Stream, field: &Stream) {
    let distance = field.address.start.minus(&record.address.start).constant;
    record.address.start = record.address.start.plus_number(distance.min(0));
    record.size = record.size.max(distance + field.size) - distance.min(0);
}

/// Gives the fast loop a counter of its rounds, from which its indices follow and by which it ends.
fn count_in_words(evolution: &mut Evolution, count: &TripCount, indices: &[(Value, Recurrence)], entrance: BlockId) {
    if indices.is_empty() && count.assumptions.is_empty() {
        return;
    }
    let Evolution { graph, draft, survey, simple, .. } = evolution;
    let word = graph.word;
    let cycle = Cycle { entrance, header: simple.header, latch: simple.latch };
    let zero = graph.constant(0, word);
    let one = graph.constant(1, word);
    let round = cycle.add_counter(graph, zero, one, false);
    let mut in_front = |graph: &mut Graph, linear| {
        let sum = draft.sum(graph, &linear);
        draft.place(graph, sum, entrance)
    };
    for (value, index) in indices {
        let step = in_front(graph, index.step.clone());
        let start = in_front(graph, index.start.without_constant());
        let travel = graph.add(Op::Binary(BinaryOp::Mul, round.value, step), word, Loc::NONE);
        let position = graph.add(Op::Binary(BinaryOp::Add, travel, start), word, Loc::NONE);
        let home = survey.home(*value).expect("it is in the loop");
        graph.insert_before(home, *value, travel);
        graph.insert_before(home, *value, position);
        graph[*value].op = Op::Binary(BinaryOp::Add, position, graph.constant(index.start.constant, word));
    }
    let rounds = in_front(graph, count.last.plus_number(1));
    cycle.run_until(graph, round.next, rounds, simple.exit.expect("the loop is counted"));
}
