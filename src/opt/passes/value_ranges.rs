//! Value range propagation: decides comparisons, drops the cases that a `switch` cannot take, and picks cheaper forms
//! for operations whose operands are known to be small or not negative.
//!
//! Leaves: branches for `simplify` to decide.

use hashbrown::HashMap;

use crate::ir::{BinaryOp, BlockId, Condition, Inst, Op, Sign, SwitchId, Type, Value};
use crate::opt::analysis::interval::{Interval, Range};
use crate::opt::analysis::ranges::{Ranges, has_range};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("value-ranges", run, Goal::Size).woken_by(Change::Values);

/// What becomes of an instruction.
enum Better {
    Truth(bool),
    Operand(Value),
    Form(Op),
    /// An extension of `term + number` that is the sum of their extensions.
    Sum {
        term: Value,
        number: i64,
        sign: Sign,
    },
    /// A branch whose condition is known.
    Decided(bool),
    /// A `switch` without the cases outside this range.
    Cases(SwitchId, Range),
}

fn run(graph: &mut Graph, context: &Context) -> Change {
    let ranges = graph.ranges();
    let free_extension = context.options.machine.free_extension;
    // Every question is asked before anything changes, since the facts name the instructions as they are.
    let mut edits = Vec::new();
    for &block in &graph.order {
        let place = Place { graph, ranges: &ranges, block, free_extension };
        edits.extend(graph[block].insts.iter().filter_map(|&value| Some((value, place.improve(value)?))));
    }
    let change = Change::Values.only_if(!edits.is_empty());
    let mut has_changed_edges = false;
    // What is to stand before an instruction.
    let mut added = HashMap::new();
    for (value, better) in edits {
        match better {
            Better::Truth(holds) => {
                let truth = graph.constant(holds, graph[value].ty);
                graph.replace(value, truth);
            }
            Better::Operand(operand) => graph.replace(value, operand),
            Better::Form(op) => graph[value].op = op,
            Better::Sum { term, number, sign } => {
                let Inst { ty, loc, .. } = graph[value];
                let wide = graph.add(Op::Extend { value: term, from: Type::I32, sign }, ty, loc);
                graph[value].op = Op::Binary(BinaryOp::Add, wide, graph.constant(number, ty));
                added.insert(value, wide);
            }
            Better::Decided(holds) => {
                let Op::Branch { nonzero, zero, .. } = graph[value].op else { unreachable!("it is a branch") };
                graph[value].op = Op::Jump(if holds { nonzero } else { zero });
                has_changed_edges = true;
            }
            Better::Cases(switch, range) => {
                graph.function.switches[switch].cases.retain(|case| is_possible(range, case.low, case.high));
                has_changed_edges = true;
            }
        }
    }
    if !added.is_empty() {
        graph.rewrite(|_, _, value, out| out.extend(added.get(&value).into_iter().chain([&value])));
    }
    if has_changed_edges {
        graph.update_cfg();
    }
    graph.apply_replacements();
    change
}

fn is_possible(range: Range, low: i64, high: i64) -> bool {
    let case = Range::of(Interval { low: low.into(), high: high.into() }, range.ty);
    range.decide(Condition::Equal, case) != Some(false)
}

struct Place<'a> {
    graph: &'a Graph,
    ranges: &'a Ranges,
    block: BlockId,
    free_extension: Sign,
}

impl Place<'_> {
    fn range(&self, value: Value) -> Option<Range> {
        has_range(self.graph, value).then(|| self.ranges.at(self.graph, value, self.block))
    }

    fn improve(&self, value: Value) -> Option<Better> {
        let graph = self.graph;
        let Inst { op, ty, .. } = graph[value];
        match op {
            Op::Compare(condition, left, right) if has_range(graph, left) => {
                self.ranges.decide(graph, condition, left, right, self.block).map(Better::Truth)
            }
            Op::Branch { condition, .. } => self.truth(condition).map(Better::Decided),
            Op::Switch(tested, switch) => {
                let range = self.range(tested)?;
                let mut cases = graph.function.switches[switch].cases.iter();
                cases.any(|case| !is_possible(range, case.low, case.high)).then_some(Better::Cases(switch, range))
            }
            Op::Extend { value: narrow, from, sign } if graph[narrow].ty == ty => {
                self.range(narrow)?.by(sign).fits(from, sign).then_some(Better::Operand(narrow))
            }
            Op::Extend { value: sum, from: Type::I32, sign }
                if (ty, graph.word) == (Type::I64, Type::I64)
                    && let Some(better) = self.extended_sum(sum, sign) =>
            {
                Some(better)
            }
            Op::Extend { value: narrow, from, sign } if from == graph[narrow].ty && sign != self.free_extension => {
                let free = Op::Extend { value: narrow, from, sign: self.free_extension };
                self.range(narrow)?.is_non_negative().then_some(Better::Form(free))
            }
            Op::Binary(op, left, right) => self.improve_binary(op, left, right),
            _ => None,
        }
    }

    /// The constant can then become part of an address.
    fn extended_sum(&self, sum: Value, mut sign: Sign) -> Option<Better> {
        let Op::Binary(BinaryOp::Add, term, number) = self.graph[sum].op else { return None };
        let number = self.graph.integer(number)?;
        let range = self.range(term)?;
        let never_wraps = range.by(sign).plus(Interval::point(number.into())).fits(Type::I32, sign);
        if range.is_non_negative() {
            sign = self.free_extension;
        }
        never_wraps.then_some(Better::Sum { term, number, sign })
    }

    /// Of the condition that the block branches on. More may be known here than where it was computed.
    fn truth(&self, condition: Value) -> Option<bool> {
        let graph = self.graph;
        match graph[condition].op {
            Op::Compare(..) if matches!(graph[self.block].insts[..], [.., last, _] if last == condition) => None,
            Op::Compare(test, left, right) if has_range(graph, left) => {
                self.ranges.decide(graph, test, left, right, self.block)
            }
            _ => self.range(condition)?.decide(Condition::NotEqual, Range::point(0, graph[condition].ty)),
        }
    }

    fn improve_binary(&self, op: BinaryOp, left: Value, right: Value) -> Option<Better> {
        let unsigned = match op {
            BinaryOp::Div => BinaryOp::UnsignedDiv,
            BinaryOp::Rem => BinaryOp::UnsignedRem,
            BinaryOp::UnsignedRem => {
                let is_smaller = self.range(left)?.decide(Condition::Below, self.range(right)?)?;
                return is_smaller.then_some(Better::Operand(left));
            }
            BinaryOp::And => {
                let mask = self.graph.integer(right).filter(|&mask| mask > 0 && mask & mask.wrapping_add(1) == 0)?;
                return (self.range(left)?.by(Sign::Unsigned).high <= mask.into()).then_some(Better::Operand(left));
            }
            _ => return None,
        };
        let are_non_negative = self.range(right)?.is_non_negative() && self.range(left)?.is_non_negative();
        are_non_negative.then_some(Better::Form(Op::Binary(unsigned, left, right)))
    }
}
