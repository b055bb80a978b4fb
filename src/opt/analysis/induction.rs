//! Induction variables, which grow by a constant in each round of a loop, and the trip counts that follow from them.
//!
//! Integers wrap, so nothing here assumes that a variable stays in range: that is proved from the loop's test.

use super::loops::Loop;
use crate::ir::constant::{self, Bits};
use crate::ir::{BinaryOp, BlockId, Condition, Op, Sign, Value};
use crate::opt::graph::Graph;

#[derive(Clone, Copy)]
pub struct InductionVariable {
    /// A phi in the loop's header.
    pub value: Value,
    /// Its value in the first round.
    pub start: Value,
    /// `value + step`
    pub next: Value,
    pub step: i64,
}

/// A loop with one way in and one way back, and its induction variables.
pub struct Induction {
    pub preheader: BlockId,
    pub header: BlockId,
    pub latch: BlockId,
    pub variables: Vec<InductionVariable>,
    /// How often the header runs, if that is a constant. Another exit may end the loop sooner.
    pub trip_count: Option<u64>,
}

/// Says that a value stands in this relation to `limit`.
struct Bound {
    condition: Condition,
    limit: Value,
}

impl Induction {
    pub fn new(graph: &Graph, natural: &Loop) -> Option<Self> {
        let [latch] = natural.latches[..] else { return None };
        let preheader = natural.preheader?;
        let header = natural.header;
        let mut variables = Vec::new();
        for (value, phi) in graph.phis(header) {
            let next = graph.input(phi, latch);
            if let Op::Binary(BinaryOp::Add, base, step) = graph[next].op
                && base == value
                && let Some(step) = graph.integer(step)
            {
                variables.push(InductionVariable { value, start: graph.input(phi, preheader), next, step });
            }
        }
        let trip_count = variables
            .iter()
            .find_map(|variable| trip_count(graph, variable, bound_on_edge(graph, latch, header, variable.next)?));
        Some(Self { preheader, header, latch, variables, trip_count })
    }

    /// Whether adding its step never takes a variable out of the range of its type, read with this sign.
    pub fn never_wraps(&self, graph: &Graph, variable: &InductionVariable, sign: Sign) -> bool {
        let stays_for = |steps: u64| stays_in_range(graph, variable.start, variable.step, steps, sign);
        self.trip_count.is_some_and(stays_for) || self.stops_at_limit(graph, variable, sign)
    }

    /// Whether a variable moves by 1 toward a limit at which the loop ends.
    fn stops_at_limit(&self, graph: &Graph, variable: &InductionVariable, sign: Sign) -> bool {
        let with_sign = |condition: Condition| if sign == Sign::Signed { condition } else { condition.unsigned() };
        let (strict, loose) = match variable.step {
            1 => (Condition::Less, Condition::LessEqual),
            -1 => (Condition::Greater, Condition::GreaterEqual),
            _ => return false,
        };
        let has_room = |value: Value| stays_in_range(graph, value, variable.step, 1, sign);
        let has_room_on_edge = |from: BlockId, to: BlockId, value: Value| {
            bound_on_edge(graph, from, to, value).is_some_and(|Bound { condition, limit }| {
                condition == with_sign(strict) || (condition == with_sign(loose) && has_room(limit))
            })
        };
        // The first round is safe if its start is, or was tested as well.
        let is_guarded = match graph[self.preheader].predecessors[..] {
            [guard] => has_room_on_edge(guard, self.preheader, variable.start),
            _ => false,
        };
        has_room_on_edge(self.latch, self.header, variable.next) && (has_room(variable.start) || is_guarded)
    }
}

/// What the branch at the end of `from` has shown about `value`, when it goes to `to`.
fn bound_on_edge(graph: &Graph, from: BlockId, to: BlockId, value: Value) -> Option<Bound> {
    let Op::Branch { condition, nonzero, zero } = graph[graph.terminator(from)].op else { return None };
    let Op::Compare(test, left, right) = graph[condition].op else { return None };
    let condition = if nonzero == to { test } else { test.negated() };
    if nonzero == zero {
        None
    } else if right == value {
        Some(Bound { condition: condition.swapped(), limit: left })
    } else {
        (left == value).then_some(Bound { condition, limit: right })
    }
}

/// Of a loop that goes round again while the next value of `variable` keeps `bound`.
fn trip_count(graph: &Graph, variable: &InductionVariable, bound: Bound) -> Option<u64> {
    use Condition::*;
    let is_unsigned = matches!(bound.condition, Below | BelowEqual | Above | AboveEqual);
    let sign = if is_unsigned { Sign::Unsigned } else { Sign::Signed };
    let rise = number(graph, bound.limit, sign)? - number(graph, variable.start, sign)?;
    // How far the variable must move for the test to fail.
    let distance = match (bound.condition, variable.step.signum()) {
        (Less | Below, 1) => rise,
        (LessEqual | BelowEqual, 1) => rise + 1,
        (Greater | Above, -1) => -rise,
        (GreaterEqual | AboveEqual, -1) => 1 - rise,
        (NotEqual, direction @ (1 | -1)) if rise % Bits::from(variable.step) == 0 => rise * Bits::from(direction),
        _ => return None,
    };
    let distance = u64::try_from(distance).ok().filter(|&distance| distance > 0)?;
    let count = distance.div_ceil(variable.step.unsigned_abs());
    stays_in_range(graph, variable.start, variable.step, count, sign).then_some(count)
}

/// Whether `start` is a constant from which so many steps do not wrap.
fn stays_in_range(graph: &Graph, start: Value, step: i64, steps: u64, sign: Sign) -> bool {
    let end = || number(graph, start, sign)?.checked_add(Bits::from(step).checked_mul(steps.into())?);
    end().is_some_and(|end| constant::wrap(end, graph[start].ty, sign) == end)
}

/// The value of a constant of `I32` or `I64`, read with this sign.
fn number(graph: &Graph, value: Value, sign: Sign) -> Option<Bits> {
    let ty = graph[value].ty;
    Some(constant::wrap(graph.integer(value)?.into(), ty, sign))
}
