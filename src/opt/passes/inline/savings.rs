//! How much of a callee is expected to fold away when one of its arguments is known.

use super::size_of_instruction;
use crate::id::Id;
use crate::ir::{Address, Base, BinaryOp, BlockId, Callee, Op, Value};
use crate::opt::graph::Graph;

/// A call through a known pointer becomes direct, and may be inlined in turn.
const DIRECT_CALL: usize = 24;
/// A division by a constant becomes a multiplication or a shift.
const CHEAP_DIVISION: usize = 8;

/// For one parameter, in instructions.
#[derive(Clone, Copy, Default)]
pub struct Savings {
    pub if_constant: usize,
    /// If it is the address of a caller's variable, which may then come to live in registers.
    pub if_slot: usize,
}

/// For each parameter.
pub fn estimate(graph: &Graph) -> Vec<Savings> {
    let mut savings = vec![Savings::default(); graph.function.parameters.len()];
    // For each value, the parameter that is all that it depends on.
    let mut sources = vec![None; graph.function.insts.len()];
    for (index, loads) in graph.parameter_loads().into_iter().enumerate() {
        for load in loads.into_iter().flatten() {
            sources[load.index()] = Some(index);
        }
    }
    for &block in &graph.order {
        for &value in &graph[block].insts {
            let source = |value: Value| sources[value.index()];
            match graph[value].op {
                op if op.is_pure()
                    && let Some(index) = sole_source(graph, value, &sources) =>
                {
                    sources[value.index()] = Some(index);
                    savings[index].if_constant += 1;
                }
                Op::Binary(BinaryOp::Div | BinaryOp::UnsignedDiv | BinaryOp::Rem | BinaryOp::UnsignedRem, _, by)
                    if let Some(index) = source(by) =>
                {
                    savings[index].if_constant += CHEAP_DIVISION;
                }
                Op::Branch { condition: tested, .. } | Op::Switch(tested, _) if let Some(index) = source(tested) => {
                    savings[index].if_constant += size_of_instruction(graph, value) + untaken_size(graph, block);
                }
                Op::Call(call)
                    if let Callee::Indirect(pointer) = graph.function.calls[call].callee
                        && let Some(index) = source(pointer) =>
                {
                    savings[index].if_constant += DIRECT_CALL;
                }
                Op::Load { from: Address { base: Base::Value(pointer), .. }, .. }
                | Op::Store { to: Address { base: Base::Value(pointer), .. }, .. }
                    if let Some(index) = source(pointer) =>
                {
                    savings[index].if_slot += 1;
                }
                _ => {}
            }
        }
    }
    savings
}

fn sole_source(graph: &Graph, value: Value, sources: &[Option<usize>]) -> Option<usize> {
    let mut found = None;
    let mut is_sole = true;
    graph.for_each_operand(value, |operand| match sources[operand.index()] {
        Some(index) => is_sole &= *found.get_or_insert(index) == index,
        None => is_sole &= graph[operand].op.floats(),
    });
    found.filter(|_| is_sole)
}

/// The code that goes once a block's choice is known, if the largest of its ways is the one that stays.
fn untaken_size(graph: &Graph, block: BlockId) -> usize {
    let mut total = 0;
    let mut largest = 0;
    for &way in graph[block].successors.iter().filter(|&&way| graph.has_one_way_in(way)) {
        let dominated = &graph.order[graph[way].rank as usize..=graph[way].last_dominated as usize];
        let size: usize = graph.instructions_of(dominated).map(|value| size_of_instruction(graph, value)).sum();
        total += size;
        largest = largest.max(size);
    }
    total - largest
}
