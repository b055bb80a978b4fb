//! `malloc` and then `memset` of the whole block become `calloc`, which need not touch fresh pages.

use super::routine::{Routine, routine_call};
use crate::ir::{BlockId, Callee, Op, Value};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context};

pub fn merge_clearing(graph: &mut Graph, context: &Context) -> Change {
    // An allocator that is defined here may build its `calloc` from this very function.
    if !context.may_call("calloc", false) {
        return Change::Nothing;
    }
    let mut pairs = Vec::new();
    for &block in &graph.order {
        for (position, &value) in graph[block].insts.iter().enumerate() {
            if let Some((Routine::Malloc, arguments)) = routine_call(graph, context, value)
                && let Some(clearing) = next_effect(graph, block, position)
                && let Some((Routine::Memset, cleared)) = routine_call(graph, context, clearing)
                && (cleared[0], graph.integer(cleared[1]), cleared[2]) == (value, Some(0), arguments[0])
            {
                pairs.push((value, clearing));
            }
        }
    }
    for (allocation, clearing) in pairs {
        let Op::Call(call) = graph[allocation].op else { unreachable!("it calls malloc") };
        let (passing, size) = graph.function.arguments_of(&graph.function.calls[call])[0];
        let one = graph.constant(1, graph.word);
        graph.function.calls[call].arguments = graph.function.add_arguments([(passing, size), (passing, one)]);
        graph.function.calls[call].callee = Callee::Helper("calloc");
        graph.replace(clearing, allocation);
    }
    graph.apply_replacements()
}

/// The first instruction after an allocation that does more than compute, if the allocation succeeds.
fn next_effect(graph: &Graph, block: BlockId, position: usize) -> Option<Value> {
    let first_effect = |insts: &[Value]| insts.iter().copied().find(|&value| !graph[value].op.is_pure());
    let allocation = graph[block].insts[position];
    let next = first_effect(&graph[block].insts[position + 1..])?;
    match graph[next].op {
        Op::Branch { condition, nonzero, .. } if condition == allocation && graph.has_one_way_in(nonzero) => {
            first_effect(&graph[nonzero].insts)
        }
        _ => Some(next),
    }
}
