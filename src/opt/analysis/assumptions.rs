//! Drafts the tests that show, in front of a loop, that its counters do not wrap and its accesses do not overlap.
//!
//! A test that ranges decide is left out. Each function gives `None` if a test would surely fail, or cannot be made.

use super::induction::{Assumption, Assumptions, Evolution, Recurrence, Stream, merge};
use super::interval::Interval;
use super::known_bits::width;
use super::linear::Linear;
use super::trip_count::TripCount;
use crate::ir::constant::Bits;
use crate::ir::{BinaryOp, Condition, Op, Sign, Type, Value};

/// How many values an `I32` has.
const I32_COUNT: i64 = 1 << 32;
/// A step up to this, times a count up to [`I32_COUNT`], leaves room in an `I64`.
const LONGEST_STEP: i64 = 1 << 30;

/// The bytes that a stream touches in all rounds.
struct Extent {
    low: Linear,
    length: Linear,
}

/// Sums that differ only in their constants, and must all be below [`I32_COUNT`] as unsigned words.
struct Family {
    terms: Linear,
    constants: Interval,
}

impl Evolution<'_> {
    /// The test that two words stand in a relation, unless they surely do.
    pub fn require(&mut self, condition: Condition, left: &Linear, right: &Linear) -> Option<Option<Value>> {
        match self.range(left).decide(condition, self.range(right)) {
            Some(holds) => holds.then_some(None),
            None => {
                let left = self.draft.sum(self.graph, left);
                let right = self.draft.sum(self.graph, right);
                Some(Some(self.draft.make(self.graph, Op::Compare(condition, left, right), Type::I32)))
            }
        }
    }

    /// Whether a recurrence is true without any test.
    pub fn is_sure(&mut self, count: Option<&TripCount>, recurrence: &Recurrence) -> bool {
        recurrence.assumptions.is_empty()
            || count.and_then(|count| self.tests(count, &recurrence.assumptions)).is_some_and(|tests| tests.is_empty())
    }

    /// The conditions under which the count and these assumptions are true.
    pub fn tests(&mut self, count: &TripCount, assumptions: &[Assumption]) -> Option<Vec<Value>> {
        let mut all = count.assumptions.clone();
        merge(&mut all, assumptions);
        let mut tests = Vec::new();
        let mut families = Vec::new();
        for assumption in all {
            match assumption {
                Assumption::Holds(test) => tests.push(test),
                Assumption::InRange(value, sign) => {
                    let recurrence = self.read_as(value, sign)?;
                    for sum in self.sums_in_range(count, &recurrence, sign) {
                        add_to_family(&mut families, &sum);
                    }
                }
            }
        }
        tests.extend(self.test_of_families(&families)?);
        Some(tests)
    }

    /// A recurrence is in range throughout if its first and last values are, and the product between them is exact.
    fn sums_in_range(&mut self, count: &TripCount, recurrence: &Recurrence, sign: Sign) -> Vec<Linear> {
        let bias = -Interval::of_type(Type::I32, sign).low as i64;
        let first = self.range(&recurrence.start).by(Sign::Signed);
        let steps = self.range(&recurrence.step).by(Sign::Signed);
        if first.plus(steps.times(Interval { low: 0, high: count.most })).fits(Type::I32, sign) {
            return Vec::new();
        }
        let last = self.in_round(recurrence, &count.last);
        let mut sums = vec![recurrence.start.plus_number(bias), last.plus_number(bias)];
        sums.push(recurrence.step.plus_number(I32_COUNT / 2));
        if count.most >= I32_COUNT.into() {
            sums.push(count.last.clone());
        }
        sums
    }

    /// One test serves for all: that no sum has a bit above the low 32.
    fn test_of_families(&mut self, families: &[Family]) -> Option<Option<Value>> {
        let limit = Linear::number(I32_COUNT);
        let mut bits = None;
        for Family { terms, constants } in families {
            let mut ends = vec![constants.low, constants.high];
            ends.dedup();
            for end in ends {
                let sum = terms.plus_number(end as i64);
                if self.require(Condition::Below, &sum, &limit)?.is_some() {
                    let sum = self.draft.sum(self.graph, &sum);
                    let with_earlier = bits.map(|earlier| Op::Binary(BinaryOp::Or, earlier, sum));
                    bits = Some(with_earlier.map_or(sum, |op| self.draft.make(self.graph, op, Type::I64)));
                }
            }
        }
        let Some(bits) = bits else { return Some(None) };
        let high = self.draft.with_number(self.graph, BinaryOp::UnsignedShiftRight, bits, 32);
        self.require(Condition::Equal, &Linear::of(high), &Linear::number(0))
    }

    /// What it takes for two streams to share no byte in any rounds.
    pub fn assume_apart(&mut self, count: &TripCount, a: &Stream, b: &Stream) -> Option<Assumptions> {
        let mut assumptions = a.address.assumptions.clone();
        merge(&mut assumptions, &b.address.assumptions);
        let a = self.extent(count, a, &mut assumptions)?;
        let b = self.extent(count, b, &mut assumptions)?;
        // They overlap if `b` starts less than its length before `a`, or less than the length of `a` after it.
        let distance = b.low.plus(&b.length).minus(&a.low).plus_number(-1);
        let overlapping = a.length.plus(&b.length).plus_number(-1);
        assumptions.extend(self.require(Condition::AboveEqual, &distance, &overlapping)?.map(Assumption::Holds));
        Some(assumptions)
    }

    fn extent(&mut self, count: &TripCount, stream: &Stream, assumptions: &mut Assumptions) -> Option<Extent> {
        let Recurrence { start, step, .. } = &stream.address;
        let longest_step = match step.as_number() {
            Some(step) => step.checked_abs()?,
            None => {
                let test = self.require(Condition::BelowEqual, step, &Linear::number(LONGEST_STEP))?;
                assumptions.extend(test.map(Assumption::Holds));
                LONGEST_STEP
            }
        };
        // The sum of two lengths must not wrap.
        let most_rounds: Bits = (1 << (width(self.graph.word) - 2)) / Bits::from(longest_step.max(1));
        if longest_step > 0 && count.most > most_rounds {
            let test = self.require(Condition::BelowEqual, &count.last, &Linear::number(most_rounds as i64))?;
            assumptions.extend(test.map(Assumption::Holds));
        }
        let travel = self.draft.product(self.graph, &count.last, step);
        Some(match step.as_number() {
            Some(..0) => Extent { low: start.plus(&travel), length: travel.times(-1).plus_number(stream.size) },
            _ => Extent { low: start.clone(), length: travel.plus_number(stream.size) },
        })
    }
}

/// Two sums whose constants are near each other are in range, with all between them, if both are.
fn add_to_family(families: &mut Vec<Family>, sum: &Linear) {
    let constant = Interval::point(sum.constant.into());
    let is_near = |family: &Family| {
        let all = family.constants.union(constant);
        all.high - all.low < I32_COUNT.into()
    };
    match families.iter_mut().find(|family| family.terms.terms == sum.terms && is_near(family)) {
        Some(family) => family.constants = family.constants.union(constant),
        None => families.push(Family { terms: sum.without_constant(), constants: constant }),
    }
}
