//! Finds the loops that compute only from constants. Unrolling leaves nothing of one, so it pays even at `-Os`.

use hashbrown::HashSet;

use crate::ir::{Address, Base, BlockId, Op, Value};
use crate::opt::Context;
use crate::opt::graph::Graph;

/// For the blocks of a loop.
pub fn computes_from_constants(graph: &Graph, context: &Context, blocks: &[BlockId]) -> bool {
    let is_fixed = |address: Address| match address.base {
        Base::Symbol(symbol) => context.constant(symbol.id).is_some(),
        Base::Slot(_) => false,
        Base::Value(_) => true,
    };
    let can_fold = |value: Value| match graph[value].op {
        Op::Phi(_) | Op::Jump(_) | Op::Branch { .. } => true,
        Op::Address(address) => is_fixed(address),
        Op::Load { from, access, .. } => access.is_ordinary() && is_fixed(from),
        op => op.is_pure() || op.floats(),
    };
    if !graph.instructions_of(blocks).all(can_fold) {
        return false;
    }
    let inside: HashSet<_> = graph.instructions_of(blocks).collect();
    let mut is_closed = true;
    for &value in &inside {
        graph.for_each_operand(value, |operand| {
            is_closed &= inside.contains(&operand) || graph[operand].op.floats() && can_fold(operand);
        });
    }
    is_closed
}
