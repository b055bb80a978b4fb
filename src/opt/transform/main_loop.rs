//! Puts a *main loop* in front of a counted loop, which does several of its rounds at a time. The old loop does the
//! rounds that are left over, and all of them if a test fails.
//!
//! ```text
//! preheader -> tests -> entrance -> main loop -> middle -> exit
//!                |                                 |        ^
//!                +-------------> rest <------------+        |
//!                                 +------> old loop --------+
//! ```

use super::loop_edit::{self, Counter, Cycle, LIKELY};
use super::ssa_updater::SsaUpdater;
use crate::ir::{BinaryOp, BlockId, Condition, EdgeWeight, Op, Type, Value};
use crate::opt::analysis::induction::Evolution;
use crate::opt::analysis::linear::Linear;
use crate::opt::analysis::trip_count::TripCount;

/// How a main loop divides the rounds with the old loop.
pub struct Division {
    /// The rounds that each trip of the main loop does: a power of two.
    pub width: u32,
    /// How many rounds it may take.
    available: Linear,
    leaves_last_round: bool,
    /// That there are enough for one trip, unless there surely are.
    is_enough: Option<Value>,
}

impl Division {
    /// `None` if there are too few rounds.
    pub fn new(evolution: &mut Evolution, count: &TripCount, width: u32, leaves_last_round: bool) -> Option<Self> {
        // A count that wraps to zero is left to the old loop.
        let available = count.last.plus_number(i64::from(!leaves_last_round));
        let is_enough = evolution.require(Condition::AboveEqual, &available, &Linear::number(width.into()))?;
        Some(Self { width, available, leaves_last_round, is_enough })
    }
}

/// The blocks around a main loop. The caller makes the loop itself.
pub struct MainLoop {
    pub entrance: BlockId,
    pub middle: BlockId,
    /// How many rounds it does in all.
    pub done: Linear,
    failed: BlockId,
    division: Division,
}

impl MainLoop {
    pub fn begin(evolution: &mut Evolution, division: Division, tests: &[Value]) -> Self {
        let Evolution { graph, draft, simple, .. } = evolution;
        let tests: Vec<_> = division.is_enough.into_iter().chain(tests.iter().copied()).collect();
        let ways = loop_edit::add_tests(graph, draft, simple, &tests, LIKELY);
        let mask = -i64::from(division.width);
        let done = match division.available.as_number() {
            Some(number) => Linear::number(number & mask),
            None => {
                let available = draft.sum(graph, &division.available);
                Linear::of(draft.with_number(graph, BinaryOp::And, available, mask))
            }
        };
        let middle = graph.new_block_before(simple.header);
        Self { entrance: ways.passed, middle, done, failed: ways.failed, division }
    }

    /// Makes a loop of the blocks from `header` to `latch`. Gives the number of the first round of each trip.
    pub fn close(&self, evolution: &mut Evolution, header: BlockId, latch: BlockId) -> Counter {
        let Evolution { graph, draft, .. } = evolution;
        let cycle = Cycle { entrance: self.entrance, header, latch };
        let done = draft.sum(graph, &self.done);
        draft.place(graph, done, self.entrance);
        let zero = graph.constant(0, graph.word);
        let width = graph.constant(self.division.width, graph.word);
        let round = cycle.add_counter(graph, zero, width, false);
        loop_edit::jump(graph, self.entrance, header);
        cycle.run_until(graph, round.next, done, self.middle);
        round
    }

    /// `resumed` has, for each phi of the old header, what it goes on from. `results` has the values that are used
    /// after the loop, each with its value in the middle block. It is not read if the last round is left.
    pub fn finish(
        self,
        evolution: &mut Evolution,
        resumed: &[Value],
        results: &[(Value, Value)],
        updater: &mut SsaUpdater,
    ) {
        let Evolution { graph, draft, simple, .. } = evolution;
        let rest = graph.new_block_before(simple.header);
        for (carried, &resumed) in simple.carried(graph).iter().zip(resumed) {
            let start = graph.new_phi(vec![(self.failed, carried.start), (self.middle, resumed)], graph[resumed].ty);
            graph.insert_before_exit(rest, start);
            graph.function.phis[carried.inputs] = vec![(rest, start), (simple.latch, carried.next)];
        }
        graph.function.blocks[simple.header].starts_fallback = true;
        loop_edit::jump(graph, self.failed, rest);
        loop_edit::jump(graph, self.middle, rest);
        if self.division.leaves_last_round {
            return;
        }
        let done = draft.sum(graph, &self.done);
        let available = draft.sum(graph, &self.division.available);
        let is_finished = draft.make(graph, Op::Compare(Condition::Equal, done, available), Type::I32);
        draft.place(graph, is_finished, self.middle);
        let exit = EdgeWeight { target: simple.exit.expect("the loop is counted"), weight: 1 };
        loop_edit::branch(graph, self.middle, is_finished, exit, rest);
        loop_edit::join_exit(evolution, self.middle, results, updater);
    }
}
