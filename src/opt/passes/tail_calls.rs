//! Marks the calls that end a function, so that the code generator can jump to them.

use crate::ir::{BlockId, Callee, Op, Passing, Requests, Value};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("tail-calls", run, Goal::Size);

/// A block after which the function does nothing but return.
pub struct Ending {
    pub block: BlockId,
    pub result: Option<Value>,
}

fn run(graph: &mut Graph, context: &Context) -> Change {
    let function = &graph.function;
    if context.options.goal == Goal::Balance
        || function.requests.contains(Requests::NO_TAIL_CALLS)
        || function.calls.is_empty()
        || needs_frame(graph, context)
    {
        return Change::Nothing;
    }
    let mut has_changed = false;
    for Ending { block, result } in endings(graph) {
        let [.., value, terminator] = graph[block].insts[..] else { continue };
        let Op::Call(call) = graph[value].op else { continue };
        let promised = graph.function.signature.result;
        let ty = graph[value].ty;
        let call = &mut graph.function.calls[call];
        let agrees = match result {
            None => promised == Passing::Void && !matches!(call.signature.result, Passing::Aggregate(_)),
            Some(result) => result == value && matches!(promised, Passing::Scalar(scalar, _) if scalar == ty),
        };
        if agrees && !matches!(call.callee, Callee::Helper(_)) {
            call.is_tail = true;
            graph[terminator].op = Op::Return(result);
            has_changed = true;
        }
    }
    if has_changed {
        graph.update_cfg();
    }
    Change::Shape.only_if(has_changed)
}

/// Whether the frame must last as long as the calls do.
pub fn needs_frame(graph: &Graph, context: &Context) -> bool {
    let uses_frame = |value: Value| matches!(graph[value].op, Op::Alloca { .. } | Op::VaStart(_) | Op::FrameAddress(_));
    graph.function.calls_returns_twice
        || graph.instructions().any(uses_frame)
        || graph.aliases(context).frame_escapes(graph)
}

pub fn endings(graph: &Graph) -> Vec<Ending> {
    let mut endings = Vec::new();
    for &block in &graph.order {
        let Op::Return(result) = graph[graph.terminator(block)].op else { continue };
        endings.push(Ending { block, result });
        let mut add_jumping = |block: BlockId, result: Option<Value>| {
            if graph.sole_jump(block).is_some() {
                endings.push(Ending { block, result });
            }
        };
        match graph[block].insts[..] {
            [_] => {
                for &from in &graph[block].predecessors {
                    add_jumping(from, result);
                }
            }
            [only, _]
                if let Op::Phi(phi) = graph[only].op
                    && result == Some(only) =>
            {
                for &(from, input) in &graph.function.phis[phi] {
                    add_jumping(from, Some(input));
                }
            }
            _ => {}
        }
    }
    endings
}
