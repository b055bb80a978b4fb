//! Value ranges: the least and the greatest that an `I32` or `I64` can be at some place.
//!
//! A range follows from the instructions that compute the value, and from the *facts* that hold at the place: what the
//! branches on the way there have shown. Integers wrap, so a result that may overflow can be anything.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::interval::{Interval, Range};
use crate::ir::constant::Bits;
use crate::ir::{BinaryOp, BlockId, Condition, Op, PhiId, Sign, Type, Value};
use crate::opt::graph::Graph;

/// How many instructions back a question looks.
const DEPTH: u32 = 4;
/// How many of the latest facts about one value are looked at.
const MOST_FACTS: usize = 8;
/// A phi with more inputs can be anything.
const MOST_INPUTS: usize = 4;
/// Each way out of a `switch` searches its cases, so a larger one shows nothing.
const MOST_CASES: usize = 64;

/// What is known of one value.
#[derive(Clone, Copy)]
enum Claim {
    /// It stands in this relation to another value.
    Compares(Condition, Value),
    /// The same, for a constant.
    ComparesToNumber(Condition, i64),
}

/// A claim that holds in the blocks that `since` dominates.
struct Fact {
    since: BlockId,
    claim: Claim,
}

/// It stays true while a pass adds instructions, or gives one another form, but not once edges change.
pub struct Ranges {
    /// For each value, in the order of their blocks.
    facts: HashMap<Value, SmallVec<[Fact; 2]>>,
    /// Those that are known to be narrower than their type.
    phis: HashMap<Value, Range>,
}

impl Ranges {
    pub(super) fn new(graph: &Graph) -> Self {
        let mut this = Self { facts: HashMap::with_capacity(graph.order.len()), phis: HashMap::new() };
        for &block in &graph.order {
            if let [from] = graph[block].predecessors[..] {
                for_each_claim(graph, from, block, |value, claim| {
                    this.facts.entry(value).or_default().push(Fact { since: block, claim });
                });
            }
        }
        for &block in &graph.order {
            if graph[block].predecessors.len() > MOST_INPUTS {
                continue;
            }
            for (value, phi) in graph.phis(block).into_iter().filter(|&(value, phi)| is_promising(graph, value, phi)) {
                let range = this.of_phi(graph, block, value, phi);
                if range != Range::full(graph[value].ty) {
                    this.phis.insert(value, range);
                }
            }
        }
        this
    }

    /// The range of an `I32` or `I64`, anywhere in `block`.
    pub fn at(&self, graph: &Graph, value: Value, block: BlockId) -> Range {
        self.range(graph, value, block, DEPTH)
    }

    /// Whether a comparison of two `I32`s or `I64`s holds in `block`, if that is known.
    pub fn decide(
        &self,
        graph: &Graph,
        condition: Condition,
        left: Value,
        right: Value,
        block: BlockId,
    ) -> Option<bool> {
        let by_fact = self.claims(graph, left, block).find_map(|claim| match claim {
            Claim::Compares(known, other) if other == right && implies(known, condition) => Some(true),
            Claim::Compares(known, other) if other == right && implies(known, condition.negated()) => Some(false),
            _ => None,
        });
        by_fact.or_else(|| self.at(graph, left, block).decide(condition, self.at(graph, right, block)))
    }

    fn claims(&self, graph: &Graph, value: Value, block: BlockId) -> impl Iterator<Item = Claim> {
        let facts = self.facts.get(&value).map_or(&[][..], |facts| facts);
        let earlier = facts.partition_point(|fact| graph[fact.since].rank <= graph[block].rank);
        let latest = facts[..earlier].iter().rev().take(MOST_FACTS);
        latest.filter(move |fact| graph.dominates(fact.since, block)).map(|fact| fact.claim)
    }

    fn range(&self, graph: &Graph, value: Value, block: BlockId, depth: u32) -> Range {
        let ty = graph[value].ty;
        if let Some(number) = graph.integer(value) {
            return Range::point(number, ty);
        }
        let computed = if depth == 0 { None } else { self.computed(graph, value, block, depth - 1) };
        let mut range = computed.or_else(|| self.phis.get(&value).copied()).unwrap_or(Range::full(ty));
        for claim in self.claims(graph, value, block) {
            range = self.narrowed(graph, range, claim, block, depth);
        }
        range
    }

    fn narrowed(&self, graph: &Graph, range: Range, claim: Claim, block: BlockId, depth: u32) -> Range {
        match claim {
            Claim::ComparesToNumber(condition, number) => range.given(condition, Range::point(number, range.ty)),
            // Each fact leads to more facts, so these are followed less far than instructions are.
            Claim::Compares(condition, _) if depth == 0 => range.given(condition, Range::full(range.ty)),
            Claim::Compares(condition, other) => range.given(condition, self.range(graph, other, block, depth / 3)),
        }
    }

    /// What follows from the instruction itself.
    fn computed(&self, graph: &Graph, value: Value, block: BlockId, depth: u32) -> Option<Range> {
        let ty = graph[value].ty;
        let of = |operand: Value| has_range(graph, operand).then(|| self.range(graph, operand, block, depth));
        Some(match graph[value].op {
            Op::Load { access, sign, .. } if access.ty != ty => Range::of(Interval::of_type(access.ty, sign), ty),
            Op::Compare(..) | Op::Overflows(_) => Range::of(Interval { low: 0, high: 1 }, ty),
            Op::Extend { value, from, sign } => Range::of(of(value)?.by(sign).wrapped(from, sign), ty),
            Op::Truncate(wide) => Range::of(of(wide)?.by(Sign::Signed), ty),
            Op::Select(_, then, otherwise) => of(then)?.union(of(otherwise)?),
            Op::Unary(op, operand) => of(operand)?.unary(op),
            Op::Binary(op, left, right) => of(left)?.binary(op, of(right)?),
            _ => return None,
        })
    }

    fn on_edge(&self, graph: &Graph, value: Value, from: BlockId, to: BlockId) -> Range {
        let mut range = self.at(graph, value, from);
        for_each_claim(graph, from, to, |subject, claim| {
            if subject == value {
                range = self.narrowed(graph, range, claim, from, DEPTH);
            }
        });
        range
    }

    fn of_phi(&self, graph: &Graph, home: BlockId, value: Value, phi: PhiId) -> Range {
        let inputs = &graph.function.phis[phi];
        let arriving = |&(from, input): &(BlockId, Value)| self.on_edge(graph, input, from, home);
        let range = inputs.iter().map(arriving).reduce(Range::union).expect("a phi has inputs");
        let (start, latch, step) = match inputs[..] {
            [start, (latch, next)] | [(latch, next), start] if let Some(step) = step_of(graph, value, next) => {
                (arriving(&start), latch, Bits::from(step))
            }
            _ => return range,
        };
        // A counter that does not wrap never passes its start again.
        let stepping = range.intersection(self.at(graph, value, latch));
        [Sign::Signed, Sign::Unsigned].into_iter().fold(range, |range, sign| {
            if !stepping.by(sign).plus(Interval::point(step)).fits(range.ty, sign) {
                return range;
            }
            let toward_end = if step > 0 { Condition::GreaterEqual } else { Condition::LessEqual };
            range.given(if sign == Sign::Signed { toward_end } else { toward_end.unsigned() }, start)
        })
    }
}

pub fn has_range(graph: &Graph, value: Value) -> bool {
    matches!(graph[value].ty, Type::I32 | Type::I64)
}

/// Leaves out the phis that are pointers, or that may be anything on some way in, unless they count.
fn is_promising(graph: &Graph, value: Value, phi: PhiId) -> bool {
    let mut inputs = graph.function.phis[phi].iter().map(|&(_, input)| input);
    let is_opaque = |input: Value| match graph[input].op {
        Op::Load { access, .. } => access.ty == graph[input].ty,
        op => matches!(op, Op::Call(_) | Op::Offset(..) | Op::Address(_)),
    };
    has_range(graph, value)
        && (!inputs.clone().any(is_opaque) || inputs.any(|input| step_of(graph, value, input).is_some()))
}

fn step_of(graph: &Graph, phi: Value, next: Value) -> Option<i64> {
    match graph[next].op {
        Op::Binary(BinaryOp::Add, base, step) if base == phi => graph.integer(step),
        _ => None,
    }
}

/// Visits what is known of values because control goes along an edge.
fn for_each_claim(graph: &Graph, from: BlockId, to: BlockId, mut visit: impl FnMut(Value, Claim)) {
    match graph[graph.terminator(from)].op {
        Op::Branch { condition, nonzero, zero } if nonzero != zero => {
            let as_taken = |test: Condition| if to == nonzero { test } else { test.negated() };
            match graph[condition].op {
                Op::Compare(test, left, right) if has_range(graph, left) => match graph.integer(right) {
                    Some(number) => visit(left, Claim::ComparesToNumber(as_taken(test), number)),
                    None => {
                        visit(left, Claim::Compares(as_taken(test), right));
                        visit(right, Claim::Compares(as_taken(test).swapped(), left));
                    }
                },
                _ => visit(condition, Claim::ComparesToNumber(as_taken(Condition::NotEqual), 0)),
            }
        }
        Op::Switch(value, switch) => {
            let switch = &graph.function.switches[switch];
            if to == switch.default || switch.cases.len() > MOST_CASES {
                return;
            }
            let cases = || switch.cases.iter().filter(|case| case.target == to);
            if let (Some(first), Some(last)) = (cases().next(), cases().next_back()) {
                visit(value, Claim::ComparesToNumber(Condition::GreaterEqual, first.low));
                visit(value, Claim::ComparesToNumber(Condition::LessEqual, last.high));
            }
        }
        _ => {}
    }
}

/// Whether two integers that stand in the first relation also stand in the second.
fn implies(known: Condition, asked: Condition) -> bool {
    use Condition::*;
    known == asked
        || matches!(
            (known, asked),
            (Equal, LessEqual | GreaterEqual | BelowEqual | AboveEqual)
                | (Less, LessEqual | NotEqual)
                | (Greater, GreaterEqual | NotEqual)
                | (Below, BelowEqual | NotEqual)
                | (Above, AboveEqual | NotEqual)
        )
}
