//! Gives a function with a canary one return, since each return has a check of the canary in front of it.
//!
//! Tail calls keep their own returns.

use crate::ir::{Address, Base, BlockId, Coverage, Op, Passing, Type, Value};
use crate::opt::graph::Graph;

pub fn run(graph: &mut Graph) {
    let Some((coverage, _)) = graph.function.protection else { return };
    if matches!(graph.function.signature.result, Passing::Aggregate(_)) {
        return;
    }
    let returns: Vec<_> = graph.order.iter().filter_map(|&block| Some((block, result_of(graph, block)?))).collect();
    if returns.len() < 2 || !will_have_canary(graph, coverage) {
        return;
    }
    let (last, _) = returns[returns.len() - 1];
    let loc = graph[graph.terminator(last)].loc;
    let exit = graph.new_block();
    let inputs = returns.iter().filter_map(|&(block, result)| Some((block, result?))).collect();
    let phi = returns[0].1.map(|result| graph.new_phi(inputs, graph[result].ty));
    let only_return = graph.add(Op::Return(phi), Type::Void, loc);
    graph[exit].insts.extend(phi.into_iter().chain([only_return]));
    for (block, _) in returns {
        let terminator = graph.terminator(block);
        graph[terminator].op = Op::Jump(exit);
    }
    graph.update_cfg();
}

/// What a block returns, if it ends in a return that can be shared. One that lacks the promised result cannot.
fn result_of(graph: &Graph, block: BlockId) -> Option<Option<Value>> {
    let Op::Return(result) = graph[graph.terminator(block)].op else { return None };
    let is_tail_call = |value: Value| matches!(graph[value].op, Op::Call(call) if graph.function.calls[call].is_tail);
    let follows_tail_call = matches!(graph[block].insts[..], [.., value, _] if is_tail_call(value));
    let is_as_promised = result.is_some() == (graph.function.signature.result != Passing::Void);
    (is_as_promised && !follows_tail_call).then_some(result)
}

/// The code generator decides this. A wrong guess costs only a little size or time.
fn will_have_canary(graph: &Graph, coverage: Coverage) -> bool {
    let needs_canary = |value: Value| match graph[value].op {
        Op::Address(Address { base: Base::Slot(slot), .. }) => coverage.exposes(&graph.function.slots[slot]),
        op => matches!(op, Op::Alloca { .. }),
    };
    let mut found = coverage == Coverage::All;
    for value in graph.instructions() {
        found |= needs_canary(value);
        graph.for_each_operand(value, |operand| found |= needs_canary(operand));
    }
    found
}
