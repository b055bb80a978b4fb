//! Takes square roots with an instruction.
//!
//! The call stays for a result that is a NaN, since it may have to set `errno`. Testing the operand's sign instead
//! would raise an exception for a quiet NaN.

use super::library_calls::{Routine, routine_call, routine_of};
use crate::id::Id;
use crate::ir::{BlockId, Call, Condition, Inst, Op, Requests, Type, UnaryOp, Value};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("square-roots", run, Goal::Balance);

fn run(graph: &mut Graph, context: &Context) -> Change {
    let takes_root = |call: &Call| matches!(routine_of(call.callee, context), Some(Routine::Sqrt(_)));
    if !context.machine(graph).has_square_root
        || graph.function.requests.contains(Requests::FLOAT_ENVIRONMENT)
        || !graph.function.calls.iter().any(takes_root)
    {
        return Change::Nothing;
    }
    let mut found = Vec::new();
    for &block in &graph.order {
        for &value in &graph[block].insts {
            if let Some((Routine::Sqrt(ty), arguments)) = routine_call(graph, context, value)
                && let [operand] = arguments[..]
                && (graph[operand].ty, graph[value].ty) == (ty, ty)
            {
                found.push((block, value, operand));
            }
        }
    }
    let mut ends = vec![None; graph.blocks.len()];
    for &(block, value, operand) in found.iter().rev() {
        let rest = graph.cut_after(block, value);
        ends[block.index()].get_or_insert(rest);
        square_root(graph, [block, rest], value, operand);
    }
    graph.finish_cuts(&ends);
    Change::Values.only_if(!found.is_empty())
}

fn square_root(graph: &mut Graph, [block, rest]: [BlockId; 2], value: Value, operand: Value) {
    let Inst { op, ty, loc } = graph[value];
    let usual = graph.new_block_before(rest);
    let unusual = graph.new_block_before(rest);
    let root = graph.add(Op::Unary(UnaryOp::SquareRoot, operand), ty, loc);
    let hint = graph.add(Op::Unlikely, Type::Void, loc);
    let call = graph.add(op, ty, loc);
    let condition = graph.add(Op::Compare(Condition::NotEqual, root, root), Type::I32, loc);
    let branch = graph.add(Op::Branch { condition, nonzero: unusual, zero: usual }, Type::Void, loc);
    let result = graph.new_phi(vec![(usual, root), (unusual, call)], ty);
    graph[block].insts.extend([root, condition, branch]);
    graph[unusual].insts.splice(0..0, [hint, call]);
    graph[rest].insts.insert(0, result);
    graph.replace(value, result);
}
