//! Tests whether a value is among a few small constants by one bit of a mask, where a `switch` would jump through a
//! table or a chain of comparisons would branch for each.

use smallvec::{SmallVec, smallvec};

use super::{dead_code, simplify, simplify_cfg};
use crate::id::Id;
use crate::ir::{BinaryOp, BlockId, Case, Condition, Op, Type, Value};
use crate::opt::analysis::known_bits::width;
use crate::opt::analysis::uses::Uses;
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass =
    Pass::new("bit-tests", run, Goal::Size).followed_by(&[&simplify::PASS, &dead_code::PASS, &simplify_cfg::PASS]);

/// For one, two and three targets: the fewest cases for which masks beat comparisons.
const FEWEST_CASES: [usize; 3] = [3, 5, 6];
/// Each edge that moves searches the phis of its target.
const MOST_INPUTS: usize = 256;

/// A choice among targets, by the value of an integer.
struct Choice {
    tested: Value,
    cases: SmallVec<[Case; 1]>,
    default: BlockId,
    /// The block whose edge to `default` gives that block's phis their inputs.
    last: BlockId,
}

fn run(graph: &mut Graph, _: &Context) -> Change {
    if !graph.order.iter().any(|&block| may_choose(graph, block)) {
        return Change::Nothing;
    }
    let uses = graph.uses();
    let mut is_taken = vec![false; graph.blocks.len()];
    let mut has_changed = false;
    for block in graph.order.clone() {
        if is_taken[block.index()] || graph.weights(block).is_some() {
            continue;
        }
        let choice = match graph[graph.terminator(block)].op {
            Op::Switch(tested, switch) => {
                let switch = &graph.function.switches[switch];
                Some(Choice { tested, cases: switch.cases[..].into(), default: switch.default, last: block })
            }
            _ => chain(graph, &uses, block, &mut is_taken),
        };
        has_changed |= choice.and_then(|choice| test_bits(graph, block, &choice)).is_some();
    }
    if has_changed {
        graph.update_cfg();
    }
    Change::Values.only_if(has_changed)
}

/// A quick test that spares most functions the search for uses.
fn may_choose(graph: &Graph, block: BlockId) -> bool {
    let tests_again =
        |first: Choice| equality(graph, first.default).is_some_and(|second| second.tested == first.tested);
    matches!(graph[graph.terminator(block)].op, Op::Switch(..)) || equality(graph, block).is_some_and(tests_again)
}

/// A branch on whether a value equals a constant.
fn equality(graph: &Graph, block: BlockId) -> Option<Choice> {
    let Op::Branch { condition, nonzero, zero } = graph[graph.terminator(block)].op else { return None };
    let (tested, number, target, default) = match graph[condition].op {
        Op::Compare(Condition::Equal, tested, number) => (tested, graph.integer(number)?, nonzero, zero),
        Op::Compare(Condition::NotEqual, tested, number) => (tested, graph.integer(number)?, zero, nonzero),
        _ => (condition, 0, zero, nonzero),
    };
    Some(Choice { tested, cases: smallvec![Case { low: number, high: number, target }], default, last: block })
}

/// `x == 1 || x == 5 || ...`, from this block on.
fn chain(graph: &Graph, uses: &Uses, block: BlockId, is_taken: &mut [bool]) -> Option<Choice> {
    let mut choice = equality(graph, block)?;
    let target = Some(choice.cases[0].target).filter(|&target| !has_large_phis(graph, target))?;
    loop {
        let next = choice.default;
        let only_tests = |&value: &Value| matches!(graph[value].op, Op::Compare(..) | Op::Branch { .. });
        let is_link = is_taken.get(next.index()) == Some(&false)
            && graph.has_one_way_in(next)
            && graph[next].insts.len() <= 2
            && graph[next].insts.iter().all(only_tests)
            && graph[next]
                .insts
                .iter()
                .all(|&value| uses.users(value).iter().all(|&user| user == graph.terminator(next)));
        let brings_same =
            || graph.phis(target).iter().all(|&(_, phi)| graph.input(phi, block) == graph.input(phi, next));
        match equality(graph, next).filter(|_| is_link) {
            Some(link) if link.tested == choice.tested && link.cases[0].target == target && brings_same() => {
                is_taken[next.index()] = true;
                choice.cases.extend(link.cases);
                choice.default = link.default;
                choice.last = next;
            }
            _ => return Some(choice),
        }
    }
}

fn test_bits(graph: &mut Graph, block: BlockId, choice: &Choice) -> Option<()> {
    let Choice { tested, default, .. } = *choice;
    let word = graph.word;
    let ty = graph[tested].ty;
    let high = choice.cases.iter().map(|case| case.high).max()?;
    let lowest = choice.cases.iter().map(|case| case.low).min()?;
    let low = if lowest >= 0 && high < width(word).into() { 0 } else { lowest };
    if high.abs_diff(low) >= width(word).into() || ty.size() > word.size() {
        return None;
    }
    let mut masks: Vec<(BlockId, u64)> = Vec::new();
    for case in &choice.cases {
        let bits = (u64::MAX >> (63 - (case.high - case.low))) << (case.low - low);
        match masks.iter_mut().find(|(target, _)| *target == case.target) {
            Some((_, mask)) => *mask |= bits,
            None => masks.push((case.target, bits)),
        }
    }
    if choice.cases.len() < *FEWEST_CASES.get(masks.len() - 1)? || masks.iter().any(|&(target, _)| target == default) {
        return None;
    }

    if has_large_phis(graph, default) || masks.iter().any(|&(target, _)| has_large_phis(graph, target)) {
        return None;
    }
    let terminator = graph.terminator(block);
    let loc = graph[terminator].loc;
    let push = |graph: &mut Graph, block: BlockId, op: Op, ty: Type| {
        let value = graph.add(op, ty, loc);
        graph.insert_before_exit(block, value);
        value
    };
    let outside = take_edge(graph, choice.last, default);
    let start = graph.constant(low, ty);
    let distance = push(graph, block, Op::Binary(BinaryOp::Sub, tested, start), ty);
    let span = graph.constant(high - low, ty);
    let mut condition = push(graph, block, Op::Compare(Condition::Above, distance, span), Type::I32);
    let mut current = block;
    let mut taken = outside;
    for (target, mask) in masks {
        let next = graph.new_block_before(outside);
        let terminator = graph.terminator(current);
        graph[terminator].op = Op::Branch { condition, nonzero: taken, zero: next };
        let count = if ty == Type::I32 { distance } else { push(graph, next, Op::Truncate(distance), Type::I32) };
        let mask = graph.constant(mask, word);
        let shifted = push(graph, next, Op::Binary(BinaryOp::UnsignedShiftRight, mask, count), word);
        let one = graph.constant(1, word);
        condition = push(graph, next, Op::Binary(BinaryOp::And, shifted, one), word);
        taken = take_edge(graph, block, target);
        current = next;
    }
    let terminator = graph.terminator(current);
    graph[terminator].op = Op::Branch { condition, nonzero: taken, zero: outside };
    Some(())
}

fn has_large_phis(graph: &Graph, block: BlockId) -> bool {
    graph[block].predecessors.len() > MOST_INPUTS && matches!(graph[graph[block].insts[0]].op, Op::Phi(_))
}

/// A new block that leads to `to`, and gives its phis what `from` did.
fn take_edge(graph: &mut Graph, from: BlockId, to: BlockId) -> BlockId {
    let block = graph.new_block_before(to);
    graph.map_phi_sources(to, |source| if source == from { block } else { source });
    block
}
