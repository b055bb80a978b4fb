//! Marks the calls that end a function, so that the code generator can jump to them.

use crate::ir::{BlockId, Callee, Op, Passing, Requests, Value};
use crate::opt::analysis::alias::Aliases;
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("tail-calls", run, Goal::Size);

fn run(graph: &mut Graph, context: &Context) -> Change {
    let uses_frame = |value: Value| matches!(graph[value].op, Op::Alloca { .. } | Op::VaStart(_) | Op::FrameAddress(_));
    if context.options.goal == Goal::Balance
        || graph.function.requests.contains(Requests::NO_TAIL_CALLS)
        || graph.function.calls.is_empty()
        || graph.function.calls_returns_twice
        || graph.instructions().any(uses_frame)
        || Aliases::new(graph, context).frame_escapes()
    {
        return Change::Nothing;
    }
    let mut has_changed = false;
    for block in graph.order.clone() {
        let [.., value, terminator] = graph[block].insts[..] else { continue };
        let (Op::Call(call), Some(returned)) = (graph[value].op, returned_after(graph, block)) else { continue };
        let given = graph.function.calls[call].signature.result;
        let promised = graph.function.signature.result;
        let agrees = match returned {
            None => promised == Passing::Void && !matches!(given, Passing::Aggregate(_)),
            Some(result) => result == value && matches!(promised, Passing::Scalar(ty, _) if ty == graph[value].ty),
        };
        if agrees && !matches!(graph.function.calls[call].callee, Callee::Helper(_)) {
            graph.function.calls[call].is_tail = true;
            graph[terminator].op = Op::Return(returned);
            has_changed = true;
        }
    }
    if has_changed {
        graph.analyze();
    }
    Change::Shape.only_if(has_changed)
}

/// What the function returns, if it does nothing else after this block.
fn returned_after(graph: &Graph, block: BlockId) -> Option<Option<Value>> {
    let Some(next) = graph.sole_jump(block) else {
        return if let Op::Return(result) = graph[graph.terminator(block)].op { Some(result) } else { None };
    };
    match (&graph[next].insts[..], graph[graph.terminator(next)].op) {
        ([_], Op::Return(result)) => Some(result),
        (&[only, _], Op::Return(Some(result)))
            if let Op::Phi(phi) = graph[only].op
                && only == result =>
        {
            Some(Some(graph.input(phi, block)))
        }
        _ => None,
    }
}
