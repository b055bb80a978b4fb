//! The loop vectoriser: does several rounds of a counted loop at once, one in each lane of a vector.
//!
//! | File | Job |
//! |---|---|
//! | `reduction` | Finds the sums, minima and so on that a loop gathers. |
//! | `sequence` | Finds what else goes from round to round, and does that in their order. |
//! | `memory` | Finds how its accesses move, and which tests show that rounds do not depend on each other. |
//! | `body`, `branches`, `transfer` | Draw up the body of the vector loop, and count what it costs. |
//! | this one | Picks the cheapest width, and puts the vector loop in front of the old one. |

mod body;
mod branches;
mod memory;
mod reduction;
mod sequence;
mod transfer;

use self::body::Body;
use self::memory::Accesses;
use self::reduction::Accumulator;
use self::sequence::Sequence;
use super::widen::{self, Shape};
use super::{EIGHTHS_TO_BEAT, Outcome, usable_vectors};
use crate::diag::Loc;
use crate::ir::vector::{Support, VECTOR_SIZE};
use crate::ir::{Op, Requests, Type, Value};
use crate::opt::analysis::alias::Aliases;
use crate::opt::analysis::induction::{Evolution, Recurrence};
use crate::opt::analysis::simple_loop::{Carried, SimpleLoop};
use crate::opt::analysis::trip_count::TripCount;
use crate::opt::graph::Graph;
use crate::opt::passes::CLEAN_UP;
use crate::opt::transform::loop_edit::edit_loops;
use crate::opt::transform::main_loop::{Division, MainLoop};
use crate::opt::transform::ssa_updater::SsaUpdater;
use crate::opt::{Change, Context, Goal, Pass, Remark, Remarks};

pub const PASS: Pass = Pass::new("vectorize", run, Goal::Speed).followed_by(CLEAN_UP);

const LARGEST_LOOP: usize = 250;
/// How many rounds a loop is taken to make, if that is not known.
const USUAL_ROUNDS: u64 = 96;
/// What stepping and testing a counter costs in each round, and what a test in front of the loop costs.
const LOOP_COST: u32 = 2;
const TEST_COST: u64 = 4;
/// How many rounds are tried in vectors that are not full.
const SHORT_WIDTHS: [u32; 2] = [8, 4];
/// A loop may have this many tests in front of it, or more if its own code is still several times as large.
const MOST_TESTS: usize = 12;
const INSTRUCTIONS_PER_TEST: usize = 4;

const MOSTLY_SEQUENTIAL: &str = "each round must wait for the one before, as in a sum of floats without -ffast-math";

/// What each phi of the loop's header is.
enum Role {
    Counter(Recurrence),
    Accumulator(Accumulator),
    /// It is part of the loop's [`Sequence`].
    Sequential,
}

/// All that is known of a loop before a width is chosen.
pub struct Candidate {
    count: TripCount,
    phis: Vec<(Carried, Role)>,
    sequence: Sequence,
    accesses: Accesses,
}

/// One way to vectorise a loop.
struct Choice {
    body: Body,
    division: Division,
    tests: Vec<Value>,
    cost: u64,
}

fn run(graph: &mut Graph, context: &Context) -> Change {
    let Some(support) = usable_vectors(graph, context) else { return Change::Nothing };
    if graph.function.requests.contains(Requests::NO_LOOP_VECTORIZING) || graph.loops().is_empty() {
        return Change::Nothing;
    }
    let aliases = graph.aliases(context);
    let remarks = context.options.remarks;
    let is_wanted =
        |simple: &SimpleLoop| simple.runs_to_its_end() || (remarks.contains(Remarks::MISSED) && !simple.is_fallback);
    edit_loops(graph, LARGEST_LOOP, is_wanted, |evolution, updater| {
        let loc = place_of(evolution);
        let outcome = vectorize(evolution, context, &aliases, support, updater);
        if remarks.contains(if outcome.is_ok() { Remarks::DONE } else { Remarks::MISSED }) {
            let text = match outcome {
                Ok(shape) => {
                    format!("loop vectorized, {} rounds at a time in {}-byte vectors", shape.width, shape.vector.size())
                }
                Err(reason) => format!("loop not vectorized: {reason}"),
            };
            evolution.graph.remarks.push(Remark { loc, text });
        }
        outcome.ok().map(drop)
    })
}

fn place_of(evolution: &Evolution) -> Loc {
    let Evolution { graph, simple, .. } = evolution;
    let test = graph.terminator(simple.latch);
    let locs = [test].into_iter().chain(simple.insts.iter().copied()).map(|value| graph[value].loc);
    locs.into_iter().find(|&loc| loc != Loc::NONE).unwrap_or(graph.function.loc)
}

fn vectorize(
    evolution: &mut Evolution,
    context: &Context,
    aliases: &Aliases,
    support: Support,
    updater: &mut SsaUpdater,
) -> Outcome<Shape> {
    let candidate = Candidate::new(evolution, context, aliases)?;
    let scalar_cost = scalar_cost(evolution).max(candidate.sequence.least_cost());
    let mut best: Outcome<Choice> = Err("it has too few rounds");
    for shape in candidate.shapes(evolution, support) {
        match (candidate.choice(evolution, support, shape, scalar_cost), &best) {
            // A wider loop must gain enough to make up for more rounds left over.
            (Ok(choice), Ok(earlier)) if choice.cost >= earlier.cost => {}
            (Err(_), Ok(_)) => {}
            (outcome, _) => best = outcome,
        }
    }
    let choice = best?;
    if 8 * choice.cost > EIGHTHS_TO_BEAT * candidate.expected_rounds() * scalar_cost {
        let has_sequence = !candidate.sequence.phis.is_empty();
        return Err(if has_sequence { MOSTLY_SEQUENTIAL } else { "vectors would not be faster" });
    }
    let shape = choice.body.shape;
    candidate.carry_out(evolution, choice, updater);
    Ok(shape)
}

/// Of one round. Counters and addresses cost nothing beyond the loop's own step.
fn scalar_cost(evolution: &mut Evolution) -> u64 {
    let simple = evolution.simple;
    let cost = |&value: &Value| {
        let op = evolution.graph[value].op;
        match op {
            Op::Phi(_) | Op::Jump(_) | Op::EnterScope(_) => 0,
            _ if value == evolution.graph.terminator(simple.latch) => LOOP_COST - 1,
            // It may well be mispredicted.
            Op::Branch { .. } => 3,
            _ if evolution.recurrence(value).is_some() => 0,
            _ => widen::scalar_cost(op),
        }
    };
    simple.insts.iter().map(cost).sum::<u32>().into()
}

impl Candidate {
    fn new(evolution: &mut Evolution, context: &Context, aliases: &Aliases) -> Outcome<Self> {
        let simple = evolution.simple;
        if !simple.is_plain {
            return Err("it has a call, a switch, or a volatile or atomic access");
        }
        if simple.has_side_exits {
            return Err("it can end in the middle of a round");
        }
        let count = evolution.trip_count().ok_or("the number of its rounds is not known when it starts")?;
        let all = simple.carried(evolution.graph);
        let role = |carried: Carried| match evolution.recurrence(carried.value) {
            Some(recurrence) => (carried, Role::Counter(recurrence)),
            None => (carried, Accumulator::find(evolution, carried).map_or(Role::Sequential, Role::Accumulator)),
        };
        let mut phis: Vec<_> = all.into_iter().map(role).collect();
        if !simple.has_stores && phis.iter().all(|(_, role)| matches!(role, Role::Counter(_))) {
            return Err("it neither stores nor gathers anything");
        }
        // An accumulator that takes its terms from the sequence is a part of it.
        let sequence = loop {
            let sequential = phis.iter().filter(|(_, role)| matches!(role, Role::Sequential));
            let sequence = Sequence::new(evolution, sequential.map(|&(carried, _)| carried).collect());
            let sequence = sequence.ok_or("a round needs a value from the round before")?;
            let is_fed = |(carried, role): &&mut (Carried, Role)| {
                matches!(role, Role::Accumulator(_)) && sequence.contains(carried.next)
            };
            match phis.iter_mut().find(is_fed) {
                Some((_, role)) => *role = Role::Sequential,
                None => break sequence,
            }
        };
        Ok(Self { count, phis, sequence, accesses: Accesses::new(evolution, context, aliases)? })
    }

    fn accumulators(&self) -> impl Iterator<Item = (&Carried, &Accumulator)> {
        self.phis.iter().filter_map(|(carried, role)| match role {
            Role::Accumulator(accumulator) => Some((carried, accumulator)),
            Role::Counter(_) | Role::Sequential => None,
        })
    }

    fn expected_rounds(&self) -> u64 {
        let most = u64::try_from(self.count.most + 1).unwrap_or(u64::MAX);
        self.count.rounds().map_or(USUAL_ROUNDS.min(most), |rounds| rounds.min(1 << 20))
    }

    /// The narrowest element fills one vector, or two. Bytes and shorts may fill less, which leaves fewer rounds over.
    fn shapes(&self, evolution: &Evolution, support: Support) -> Vec<Shape> {
        let gathered = self.phis.iter().filter(|(_, role)| !matches!(role, Role::Counter(_)));
        let accumulated = gathered.map(|(carried, _)| evolution.graph[carried.value].ty);
        let elements: Vec<_> = self.accesses.element_types().chain(accumulated).collect();
        let narrowest = elements.iter().map(|ty| ty.size()).min().unwrap_or(1).min(8);
        let is_all_wide = elements.iter().all(|&ty| support.widest_for(ty) == Type::V256);
        let vectors = [Type::V128].into_iter().chain(is_all_wide.then_some(Type::V256));
        let shape = |vector: Type, width: u32| {
            let size = (vector.size() / width).clamp(1, narrowest);
            Shape { vector, width, narrowest: Type::integer(size.into()).expect("it is a power of two") }
        };
        let full = vectors.flat_map(|vector| [1, 2].map(|count| shape(vector, count * vector.size() / narrowest)));
        let is_short = |&width: &u32| width * narrowest < VECTOR_SIZE;
        let short = SHORT_WIDTHS.into_iter().filter(is_short).map(|width| shape(Type::V128, width));
        full.chain(short).filter(|shape| shape.width > 1).collect()
    }

    fn choice(&self, evolution: &mut Evolution, support: Support, shape: Shape, scalar_cost: u64) -> Outcome<Choice> {
        let assumptions = self.accesses.independence(evolution, &self.count, shape.width)?;
        let tests = evolution.tests(&self.count, &assumptions).ok_or("an index would wrap")?;
        if tests.len() > MOST_TESTS.max(evolution.simple.insts.len() / INSTRUCTIONS_PER_TEST) {
            return Err("too many of its arrays may overlap");
        }
        let leaves_last_round = self.accesses.reads_ahead() || !self.knows_results(evolution);
        let division =
            Division::new(evolution, &self.count, shape.width, leaves_last_round).ok_or("it has too few rounds")?;
        let body = Body::new(evolution, self, support, shape)?;

        let width = u64::from(shape.width);
        let rounds = self.expected_rounds();
        let left_over = match self.count.rounds() {
            Some(_) => (rounds - u64::from(leaves_last_round)) % width + u64::from(leaves_last_round),
            None => (width / 2).min(rounds),
        };
        let once = u64::from(body.cost_outside) + TEST_COST * tests.len() as u64;
        let trip = u64::from(body.cost + LOOP_COST).max(width * self.sequence.least_cost());
        let cost = (rounds - left_over) * trip / width + left_over * scalar_cost + once;
        Ok(Choice { body, division, tests, cost })
    }

    /// Whether all that is used after the loop is a counter or has been gathered. Otherwise the old loop does the last
    /// round, and computes it there.
    fn knows_results(&self, evolution: &mut Evolution) -> bool {
        let is_gathered = |result: Value| {
            self.phis.iter().any(|(carried, role)| carried.next == result && !matches!(role, Role::Counter(_)))
        };
        let simple = evolution.simple;
        simple.results.iter().all(|&result| is_gathered(result) || evolution.final_value(&self.count, result).is_some())
    }

    fn carry_out(&self, evolution: &mut Evolution, choice: Choice, updater: &mut SsaUpdater) {
        let simple = evolution.simple;
        let main = MainLoop::begin(evolution, choice.division, &choice.tests);
        let totals = choice.body.place(evolution, &main);
        let total_of = |phi: Value| totals.iter().find(|&&(own, _)| own == phi).map(|&(_, total)| total);
        let mut resumed = Vec::new();
        let mut results = Vec::new();
        for (carried, role) in &self.phis {
            let value = match role {
                Role::Counter(recurrence) => evolution.value_in_round(carried.value, recurrence, &main.done),
                Role::Accumulator(_) | Role::Sequential => total_of(carried.value).expect("each has a total"),
            };
            resumed.push(evolution.draft.place(evolution.graph, value, main.middle));
            if !matches!(role, Role::Counter(_)) && simple.results.contains(&carried.next) {
                results.push((carried.next, value));
            }
        }
        for &result in &simple.results {
            if let Some(value) = evolution.final_value(&self.count, result) {
                results.push((result, evolution.draft.place(evolution.graph, value, main.middle)));
            }
        }
        main.finish(evolution, &resumed, &results, updater);
    }
}
