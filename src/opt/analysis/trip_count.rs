//! How many rounds a loop makes, worked out from the test at its latch. A side exit may end it sooner.

use super::induction::{Assumption, Assumptions, Evolution, Recurrence};
use super::interval::{Interval, Range};
use super::linear::Linear;
use crate::ir::constant::Bits;
use crate::ir::{BinaryOp, Condition, Op, Sign, Type, Value};

/// A longer step could carry a counter past both ends of its range.
const LONGEST_STEP: u64 = 1 << 30;

pub struct TripCount {
    /// The number of the last round, counted from 0 and unsigned. One more might not fit in a word.
    pub last: Linear,
    /// The most that `last` can be.
    pub most: Bits,
    pub assumptions: Assumptions,
}

impl TripCount {
    /// The number of rounds, if it is a constant.
    pub fn rounds(&self) -> Option<u64> {
        self.last.as_number().and_then(|last| u64::try_from(last).ok()).map(|last| last + 1)
    }
}

/// The loop goes round again while `counter` stands in this relation to `limit`, which is invariant.
struct Test {
    condition: Condition,
    counter: Value,
    limit: Value,
}

impl Evolution<'_> {
    pub fn trip_count(&mut self) -> Option<TripCount> {
        let test = self.latch_test()?;
        match test.condition {
            Condition::Equal => self.count_while_equal(&test),
            Condition::NotEqual => self.count_until_equal(&test),
            _ => self.count_until_past(&test),
        }
    }

    /// The same, if it rests on no assumption.
    pub fn sure_trip_count(&mut self) -> Option<TripCount> {
        let count = self.trip_count()?;
        self.tests(&count, &[])?.is_empty().then(|| TripCount { assumptions: Assumptions::new(), ..count })
    }

    /// Drafts, for each of the loop's results, its value after the last round, if all follow from the count.
    pub fn final_values(&mut self, count: &TripCount) -> Option<Vec<(Value, Value)>> {
        let simple = self.simple;
        simple.results.iter().map(|&result| Some((result, self.final_value(count, result)?))).collect()
    }

    pub fn final_value(&mut self, count: &TripCount, result: Value) -> Option<Value> {
        let recurrence = self.recurrence(result).filter(|recurrence| recurrence.assumptions.is_empty())?;
        Some(self.value_in_round(result, &recurrence, &count.last))
    }

    fn latch_test(&mut self) -> Option<Test> {
        self.simple.exit?;
        let Op::Branch { condition, nonzero, .. } = self.graph[self.graph.terminator(self.simple.latch)].op else {
            return None;
        };
        let mut test = match self.graph[condition].op {
            Op::Compare(condition, counter, limit) => Test { condition, counter, limit },
            _ => {
                let limit = self.graph.constant(0, self.graph[condition].ty);
                Test { condition: Condition::NotEqual, counter: condition, limit }
            }
        };
        if self.invariant(test.counter).is_some() {
            test = Test { condition: test.condition.swapped(), counter: test.limit, limit: test.counter };
        }
        if nonzero != self.simple.header {
            test.condition = test.condition.negated();
        }
        test.limit = self.invariant(test.limit)?;
        Some(test)
    }

    /// `i < 1` turns into this test. A counter that moves can pass it only in the first round.
    fn count_while_equal(&mut self, test: &Test) -> Option<TripCount> {
        let counter = self.read_as(test.counter, Sign::Unsigned)?;
        step_of(&counter)?;
        let distance = self.read_as(test.limit, Sign::Unsigned)?.start.minus(&counter.start);
        let last = i64::from(distance.wrapped(self.graph[test.counter].ty).as_number()? == 0);
        Some(TripCount { last: Linear::number(last), most: last.into(), assumptions: counter.assumptions })
    }

    fn count_until_equal(&mut self, test: &Test) -> Option<TripCount> {
        let ty = self.graph[test.counter].ty;
        let mut distance = Linear::default();
        let mut counter = None;
        // The distance is the same either way, but it is simplest where it does not wrap.
        for sign in [Sign::Unsigned, Sign::Signed] {
            let found = self.read_as(test.counter, sign)?;
            distance = self.read_as(test.limit, sign)?.start.minus(&found.start).times(step_of(&found)?.signum());
            counter = Some(found);
            if self.range(&distance).by(Sign::Unsigned).fits(ty, Sign::Unsigned) {
                break;
            }
        }
        let counter = counter?;
        let step = Some(step_of(&counter)?.unsigned_abs()).filter(|step| step.is_power_of_two())?;
        let mut assumptions = counter.assumptions;
        if !distance.is_multiple_of(step) {
            let sum = self.draft.sum(self.graph, &distance);
            let remainder = Linear::of(self.draft.with_number(self.graph, BinaryOp::And, sum, step as i64 - 1));
            assumptions.extend(self.require(Condition::Equal, &remainder, &Linear::number(0))?.map(Assumption::Holds));
        }
        if !self.range(&distance).by(Sign::Unsigned).fits(ty, Sign::Unsigned) {
            let value = self.draft.sum_as(self.graph, &distance, ty);
            let wide = Op::Extend { value, from: ty, sign: Sign::Unsigned };
            distance = Linear::of(self.draft.make(self.graph, wide, self.graph.word));
        }
        let longest = self.range(&distance).by(Sign::Unsigned).high;
        Some(self.divided(&distance, longest, step, assumptions))
    }

    fn count_until_past(&mut self, test: &Test) -> Option<TripCount> {
        use Condition::*;
        let sign = test.condition.sign();
        let counter = self.widened(test.counter, sign, self.simple.latch)?;
        let limit = self.read_as(test.limit, sign)?.start;
        let step = step_of(&counter)?;
        if (step > 0) != matches!(test.condition, Less | LessEqual | Below | BelowEqual) {
            return None;
        }
        let is_strict = matches!(test.condition, Less | Greater | Below | Above);
        let is_narrow = self.graph[test.counter].ty != self.graph.word;
        let mut assumptions = counter.assumptions;

        // The count is simplest if the test would have held one step before the first round too, as a guard shows.
        let before = counter.start.plus_number(-step);
        if !self.is_guarded(test) {
            let condition = if is_narrow { test.condition.signed() } else { test.condition };
            assumptions.extend(self.require(condition, &before, &limit)?.map(Assumption::Holds));
        }
        // The last step must not carry a word around the end of its range. `widened` has seen to an `I32`.
        let overshoot = Bits::from(step.unsigned_abs()) - Bits::from(is_strict);
        if !is_narrow && overshoot > 0 {
            let whole = Interval::of_type(self.graph.word, sign);
            let (condition, farthest) =
                if step > 0 { (LessEqual, whole.high - overshoot) } else { (GreaterEqual, whole.low + overshoot) };
            let condition = if sign == Sign::Signed { condition } else { condition.unsigned() };
            let farthest = Linear::number(farthest as i64);
            assumptions.extend(self.require(condition, &limit, &farthest)?.map(Assumption::Holds));
        }

        let distance = limit.minus(&before).times(step.signum()).plus_number(-i64::from(is_strict));
        let range = self.range(&distance);
        // That of an `I32` is not negative, given the guard.
        let longest = range.by(if is_narrow { Sign::Signed } else { Sign::Unsigned }).high;
        let longest =
            if is_narrow { longest.min(Range::full(Type::I32).by(Sign::Unsigned).high + overshoot) } else { longest };
        Some(self.divided(&distance, longest.max(0), step.unsigned_abs(), assumptions))
    }

    /// Whether the counter is the next value of a phi whose start is known to pass the test.
    fn is_guarded(&self, test: &Test) -> bool {
        let passes = |start: Value| {
            self.survey.ranges.decide(self.graph, test.condition, start, test.limit, self.simple.preheader)
                == Some(true)
        };
        self.simple.carried(self.graph).iter().any(|carried| {
            let steps_itself = matches!(
                self.graph[carried.next].op,
                Op::Binary(BinaryOp::Add, phi, _) | Op::Offset(phi, _) if phi == carried.value
            );
            carried.next == test.counter && steps_itself && passes(carried.start)
        })
    }

    fn divided(&mut self, distance: &Linear, longest: Bits, step: u64, assumptions: Assumptions) -> TripCount {
        let distance = distance.wrapped(self.graph.word);
        let last = match distance.as_number() {
            _ if step == 1 => distance,
            Some(number @ 0..) => Linear::number(number / step as i64),
            _ => {
                let sum = self.draft.sum(self.graph, &distance);
                Linear::of(self.draft.with_number(self.graph, BinaryOp::UnsignedDiv, sum, step as i64))
            }
        };
        TripCount { last, most: longest / Bits::from(step), assumptions }
    }
}

fn step_of(counter: &Recurrence) -> Option<i64> {
    counter.step.as_number().filter(|step| (1..=LONGEST_STEP).contains(&step.unsigned_abs()))
}
