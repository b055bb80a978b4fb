//! Strength reduction: a loop's counter that is widened or multiplied in each round gets a twin that only adds.
//!
//! Leaves: starting values for `simplify` to fold.

use crate::id::Id;
use crate::ir::constant::{self, Bits};
use crate::ir::{BinaryOp, BlockId, Condition, Inst, Op, Sign, Type, Value};
use crate::opt::analysis::loops::{self, LoopId, Loops};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("strength-reduction", run, Goal::Balance);

/// Each twin takes a register.
const MOST_TWINS: usize = 3;

/// A phi that grows by a constant in each round.
#[derive(Clone, Copy)]
struct Counter {
    value: Value,
    start: Value,
    next: Value,
    step: i64,
}

fn run(graph: &mut Graph, _: &Context) -> Change {
    let change = loops::add_preheaders(graph);
    let loops = Loops::new(graph);
    for id in (0..loops.all.len()).map(LoopId::new).filter(|&id| loops.all[id].is_innermost) {
        let header = loops.all[id].header;
        let (Some(preheader), [latch]) =
            (loops::preheader(graph, header), &loops::latches(graph, header).collect::<Vec<_>>()[..])
        else {
            continue;
        };
        let mut counters = counters(graph, header, preheader, *latch);
        let most = counters.len() + MOST_TWINS;
        let blocks = loops.blocks(graph, id);
        let insts: Vec<_> = blocks.iter().flat_map(|&block| graph[block].insts.clone()).collect();
        for value in insts {
            graph.refresh(value);
            if counters.len() < most {
                counters.extend(add_twin(graph, value, &counters, [preheader, header, *latch]));
            }
        }
    }
    change.max(graph.apply_replacements())
}

fn counters(graph: &Graph, header: BlockId, preheader: BlockId, latch: BlockId) -> Vec<Counter> {
    let counter = |(value, phi)| {
        let next = graph.input(phi, latch);
        let Op::Binary(BinaryOp::Add, base, step) = graph[next].op else { return None };
        (base == value).then_some(Counter {
            value,
            start: graph.input(phi, preheader),
            next,
            step: graph.integer(step)?,
        })
    };
    graph.phis(header).into_iter().filter_map(counter).collect()
}

/// Whether a counter moves by 1 toward a limit at which the loop stops, and so cannot wrap as a number of this sign.
fn is_bounded(graph: &Graph, counter: &Counter, sign: Sign, [preheader, header, latch]: [BlockId; 3]) -> bool {
    let (strict, loose) = match counter.step {
        1 => (Condition::Less, Condition::LessEqual),
        -1 => (Condition::Greater, Condition::GreaterEqual),
        _ => return false,
    };
    let [strict, loose] = [strict, loose].map(|test| if sign == Sign::Signed { test } else { test.unsigned() });
    let has_room = |value: Value| {
        let number = graph.integer(value).map(|bits| constant::wrap(bits.into(), Type::I32, sign));
        number.map(|it| it + Bits::from(counter.step)).is_some_and(|next| constant::wrap(next, Type::I32, sign) == next)
    };
    let is_tested = |block: BlockId, onward: BlockId, value: Value| {
        let Op::Branch { condition, nonzero, .. } = graph[graph.terminator(block)].op else { return false };
        let Op::Compare(test, left, right) = graph[condition].op else { return false };
        let test = if nonzero == onward { test } else { test.negated() };
        let (test, tested, limit) = if right == value { (test.swapped(), right, left) } else { (test, left, right) };
        tested == value && (test == strict || test == loose && has_room(limit))
    };
    // The first round is safe if its start is, or was tested as well.
    let is_guarded = matches!(graph[preheader].predecessors[..], [guard] if is_tested(guard, preheader, counter.start));
    is_tested(latch, header, counter.next) && (has_room(counter.start) || is_guarded)
}

fn add_twin(graph: &mut Graph, value: Value, counters: &[Counter], blocks: [BlockId; 3]) -> Option<Counter> {
    let Inst { op, ty, loc } = graph[value];
    let [preheader, header, latch] = blocks;
    let find = |operand: Value| {
        counters.iter().find(|counter| counter.value == operand && ty.size() <= graph.word.size()).copied()
    };
    let (counter, step) = match op {
        Op::Binary(BinaryOp::Mul, operand, factor) => {
            find(operand).zip(graph.integer(factor)).map(|(it, factor)| (it, it.step.wrapping_mul(factor)))?
        }
        Op::Extend { value, from: Type::I32, sign } => {
            let counter =
                find(value).filter(|it| graph[value].ty == Type::I32 && is_bounded(graph, it, sign, blocks))?;
            (counter, counter.step)
        }
        _ => return None,
    };
    let start = graph.add(op, ty, loc);
    graph.map_operands(start, |operand| if operand == counter.value { counter.start } else { operand });
    graph.insert_before_exit(preheader, start);
    let twin = graph.new_phi(vec![(preheader, start)], ty);
    let increment = graph.constant(step, ty);
    let next = graph.add(Op::Binary(BinaryOp::Add, twin, increment), ty, loc);
    graph.function.phis.last_mut().expect("it was just made").push((latch, next));
    let position = graph.phis(header).len();
    graph[header].insts.splice(position..position, [twin, next]);
    graph.replace(value, twin);
    if let Op::Extend { .. } = op {
        // The narrow counter is the low half of the wide one, and so need not be kept.
        let [low, low_next] = [twin, next].map(|wide| graph.add(Op::Truncate(wide), Type::I32, loc));
        graph[header].insts.retain(|&phi| phi != counter.value);
        let position = graph.phis(header).len() + 1;
        graph[header].insts.splice(position..position, [low, low_next]);
        graph.replace(counter.value, low);
        graph.replace(counter.next, low_next);
    }
    Some(Counter { value: twin, start, next, step })
}
