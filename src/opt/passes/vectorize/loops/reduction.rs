//! Finds reductions: phis into which a loop gathers values by one operation, whose order does not matter. Each lane can
//! then gather a part, and the parts are combined after the loop.

use hashbrown::HashSet;

use crate::ir::vector::Reduction;
use crate::ir::{BinaryOp, Op, Requests, Type, Value};
use crate::opt::analysis::induction::Evolution;
use crate::opt::analysis::simple_loop::Carried;
use crate::opt::graph::Graph;

pub struct Accumulator {
    pub reduction: Reduction,
    /// The phi, and the values that are computed from it. In a lane they are only parts of their scalar values.
    pub partial: HashSet<Value>,
    /// Some rounds skip a step.
    pub has_choices: bool,
}

impl Accumulator {
    pub fn find(evolution: &Evolution, carried: Carried) -> Option<Self> {
        let Evolution { graph, survey, simple, .. } = evolution;
        let mut partial = HashSet::<Value>::from([carried.value]);
        let mut reduction = None;
        for &value in &simple.insts {
            let mut is_partial = false;
            graph.for_each_operand(value, |operand| is_partial |= partial.contains(&operand));
            if !is_partial || survey.home(value) == Some(simple.header) && matches!(graph[value].op, Op::Phi(_)) {
                continue;
            }
            if let Some(step) = step(graph, value, &partial)? {
                if reduction.is_some_and(|earlier| earlier != step) {
                    return None;
                }
                reduction = Some(step);
            }
            partial.insert(value);
        }
        let is_seen = |value: Value| {
            let feeds_other_phi =
                simple.carried(graph).iter().any(|other| other.next == value && other.value != carried.value);
            feeds_other_phi || (value != carried.next && simple.results.contains(&value))
        };
        let is_closed = partial.contains(&carried.next) && !matches!(graph[carried.next].op, Op::Compare(..));
        if !is_closed || partial.iter().any(|&value| is_seen(value)) {
            return None;
        }
        match graph[carried.value].ty {
            Type::I32 | Type::I64 => {}
            // Among floats, the order matters for NaNs and signed zeros.
            Type::F32 | Type::F64 if matches!(reduction, Some(Reduction::Extremum(_))) => return None,
            Type::F32 | Type::F64 if graph.function.requests.contains(Requests::REASSOCIATION) => {}
            _ => return None,
        }
        let is_choice = |&value: &Value| value != carried.value && !matches!(graph[value].op, Op::Binary(..));
        let has_choices = partial.iter().any(is_choice);
        Some(Self { reduction: reduction?, partial, has_choices })
    }
}

/// The step that an instruction with a partial operand takes, unless it only passes that value on.
/// `None` if it is no part of a reduction.
fn step(graph: &Graph, value: Value, partial: &HashSet<Value>) -> Option<Option<Reduction>> {
    use BinaryOp::*;
    // A comparison is only allowed for the sake of a minimum or maximum.
    let is_part = |operand: Value| partial.contains(&operand) && !matches!(graph[operand].op, Op::Compare(..));
    let has_one = |a: Value, b: Value| (is_part(a) && !partial.contains(&b)) || (is_part(b) && !partial.contains(&a));
    match graph[value].op {
        Op::Binary(op @ (Add | And | Or | Xor), left, right) if has_one(left, right) => {
            Some(Some(Reduction::Binary(op)))
        }
        Op::Binary(Sub, left, right) if is_part(left) && has_one(left, right) => Some(Some(Reduction::Binary(Add))),
        Op::Compare(..) => Some(None),
        Op::Select(condition, then, otherwise)
            if !partial.contains(&condition) && is_part(then) && is_part(otherwise) =>
        {
            Some(None)
        }
        Op::Select(condition, then, otherwise) if has_one(then, otherwise) => {
            let extremum = graph.function.extremum(condition, then, otherwise)?;
            Some(Some(Reduction::Extremum(extremum)))
        }
        Op::Phi(phi) if graph.function.phis[phi].iter().all(|&(_, input)| is_part(input)) => Some(None),
        _ => None,
    }
}
