//! Removes what follows a call of a function whose code has no way to return.
//!
//! Linux's objtool finds such functions in the machine code, and warns of any instruction after a call of one.

use crate::ir::{Callee, Op, Type, Value};
use crate::opt::graph::Graph;
use crate::opt::transform::split_blocks::BlockSplitter;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("dead-ends", run, Goal::Size);

fn run(graph: &mut Graph, context: &Context) -> Change {
    let mut ends = Vec::new();
    for &block in &graph.order {
        let found = graph[block].insts.array_windows().find(|&&[value, _]| never_returns(graph, context, value));
        if let Some(&[call, next]) = found
            && graph[next].op != Op::Unreachable
        {
            ends.push((block, call));
        }
    }
    if ends.is_empty() {
        return Change::Nothing;
    }
    let mut splitter = BlockSplitter::new(graph);
    for (block, call) in ends {
        splitter.cut_at(graph, block, call);
        let end = graph.add(Op::Unreachable, Type::Void, graph[call].loc);
        graph[block].insts.extend([call, end]);
    }
    splitter.finish(graph);
    Change::Values
}

fn never_returns(graph: &Graph, context: &Context, value: Value) -> bool {
    let Op::Call(call) = graph[value].op else { return false };
    let Callee::Direct(callee) = graph.function.calls[call].callee else { return false };
    context.summary_of(callee.id).is_some_and(|summary| summary.never_returns)
}
