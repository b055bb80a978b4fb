//! Takes square roots with an instruction.
//!
//! The call stays for an operand whose sign bit is set, since it may have to set `errno`. Comparing the operand with
//! zero instead would raise an exception for a quiet NaN.

use super::library_calls::{Math, Routine, routine_call, routine_of};
use crate::ir::{BlockId, Call, Condition, Inst, Op, Requests, Type, UnaryOp, Value};
use crate::opt::graph::Graph;
use crate::opt::transform::split_blocks::BlockSplitter;
use crate::opt::transform::weights;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("square-roots", run, Goal::Size);

/// A call of `sqrt` or `sqrtf`.
struct Root {
    block: BlockId,
    call: Value,
    operand: Value,
}

fn run(graph: &mut Graph, context: &Context) -> Change {
    let takes_root = |call: &Call| matches!(routine_of(call, context), Some(Routine::Math(Math::Sqrt, _)));
    if !context.machine(graph).has_square_root
        || graph.function.requests.contains(Requests::FLOAT_ENVIRONMENT)
        || !graph.function.calls.iter().any(takes_root)
    {
        return Change::Nothing;
    }
    let mut roots = Vec::new();
    for &block in &graph.order {
        for &call in &graph[block].insts {
            if let Some((Routine::Math(Math::Sqrt, function), arguments)) = routine_call(graph, context, call)
                && let [operand] = arguments[..]
                && function.has_types(&[graph[operand].ty], graph[call].ty)
            {
                roots.push(Root { block, call, operand });
            }
        }
    }
    if graph.function.requests.contains(Requests::NO_MATH_ERRNO) {
        for root in &roots {
            graph[root.call].op = Op::Unary(UnaryOp::SquareRoot, root.operand);
        }
        return Change::Values.only_if(!roots.is_empty());
    }
    if context.options.goal == Goal::Size {
        return Change::Nothing;
    }
    let mut splitter = BlockSplitter::new(graph);
    let mut rare = Vec::new();
    for root in roots.iter().rev() {
        let rest = splitter.cut_at(graph, root.block, root.call);
        rare.push(expand(graph, root, rest));
    }
    splitter.finish(graph);
    weights::mark_rare(graph, &rare);
    Change::Values.only_if(!roots.is_empty())
}

/// Returns the block that still makes the call.
fn expand(graph: &mut Graph, root: &Root, rest: BlockId) -> BlockId {
    let Inst { op, ty, loc } = graph[root.call];
    let fast = graph.new_block_before(rest);
    let slow = graph.new_block_before(rest);
    let computed = graph.add(Op::Unary(UnaryOp::SquareRoot, root.operand), ty, loc);
    graph.insert_before_exit(fast, computed);
    let integer = Type::integer(ty.size().into()).expect("it has the size of an integer");
    let bits = graph.add(Op::Bitcast(root.operand), integer, loc);
    let zero = graph.constant(0, integer);
    let is_negative = graph.add(Op::Compare(Condition::Less, bits, zero), Type::I32, loc);
    let branch = graph.add(Op::Branch { condition: is_negative, nonzero: slow, zero: fast }, Type::Void, loc);
    graph[root.block].insts.extend([bits, is_negative, branch]);

    let called = graph.add(op, ty, loc);
    graph.insert_before_exit(slow, called);
    let result = graph.new_phi(vec![(fast, computed), (slow, called)], ty);
    graph[rest].insts.insert(0, result);
    graph.replace(root.call, result);
    slow
}
