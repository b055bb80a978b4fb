//! Brings the arithmetic of addresses into the forms that selection can fold into accesses.

use crate::id::Id;
use crate::ir::{Address, Base, BinaryOp, Inst, Op, Type, Value};
use crate::opt::graph::Graph;
use crate::opt::machine::Machine;
use crate::target::Indexing;

/// Turns `x * 24` into `x * 3 << 3`, and the like, which x86 does faster and partly within an address.
pub fn factor_products(graph: &mut Graph) {
    graph.rewrite(|graph, _, value, out| {
        if let Inst { op: Op::Binary(BinaryOp::Mul, operand, factor), ty, loc } = graph[value]
            && ty == graph.word
            && let Some(factor @ 1..) = graph.integer(factor)
            && let shift @ 1..=3 = factor.trailing_zeros()
            && let odd @ (3 | 5 | 9) = factor >> shift
        {
            let odd = graph.constant(odd, ty);
            let product = graph.add(Op::Binary(BinaryOp::Mul, operand, odd), ty, loc);
            out.push(product);
            let shift = graph.constant(shift, Type::I32);
            graph[value].op = Op::Binary(BinaryOp::ShiftLeft, product, shift);
        }
        out.push(value);
    });
}

/// Gives an access its own copy of `base + index * scale`, where a shared sum would only cost more: in a loop that has
/// the base and the index in registers anyway, and where one block loads from a place and stores to it.
pub fn unshare(graph: &mut Graph, machine: &Machine) {
    if machine.indexing == Indexing::None {
        return;
    }
    let loops = graph.loops();
    let homes = graph.homes();
    let is_updated = if machine.indexing == Indexing::Full { find_updated_places(graph) } else { Vec::new() };
    graph.rewrite(|graph, block, value, out| {
        if let Op::Load { from: place, access, .. } | Op::Store { to: place, access, .. } = graph[value].op
            && let Base::Value(pointer) = place.base
            && let Op::Binary(BinaryOp::Add, base, distance) = graph[pointer].op
        {
            let (index, shift) = match graph[distance].op {
                Op::Binary(BinaryOp::ShiftLeft, index, count) => (index, graph.integer(count)),
                _ => (distance, Some(0)),
            };
            let home = |value: Value| homes[value.index()];
            let is_stepped = loops.of(block).is_some_and(|id| {
                let is_counter = matches!(graph[index].op, Op::Phi(_)) && home(index) == Some(loops[id].header);
                is_counter && home(base).is_none_or(|home| !loops.contains(id, home))
            });
            let is_updated = is_updated.get(pointer.index()) == Some(&true) && home(pointer) == Some(block);
            let is_free = match (machine.indexing, shift) {
                (Indexing::Full, Some(0..=3)) => true,
                (_, Some(shift @ 0..=4)) => place.offset == 0 && (shift == 0 || 1 << shift == access.ty.size()),
                _ => false,
            };
            if is_free && (is_stepped || (is_updated && !graph[base].op.floats())) {
                let mut copy = |graph: &mut Graph, op: Op| {
                    out.push(graph.add(op, graph.word, graph[value].loc));
                    out[out.len() - 1]
                };
                let distance = if distance == index { index } else { copy(graph, graph[distance].op) };
                let own = copy(graph, Op::Binary(BinaryOp::Add, base, distance));
                if let Op::Load { from: place, .. } | Op::Store { to: place, .. } = &mut graph[value].op {
                    place.base = Base::Value(own);
                }
            }
        }
        out.push(value);
    });
}

/// For each value, whether its only uses are as the address of a load and of a store a few instructions later.
fn find_updated_places(graph: &Graph) -> Vec<bool> {
    const FARTHEST_LOAD: usize = 6;
    let uses = graph.use_counts();
    let mut is_updated = vec![false; uses.len()];
    for &block in &graph.order {
        let insts = &graph[block].insts;
        for (position, &store) in insts.iter().enumerate() {
            if let Op::Store { to: Address { base: base @ Base::Value(pointer), .. }, .. } = graph[store].op
                && uses[pointer.index()] == 2
            {
                let loads_there = |&load: &Value| matches!(graph[load].op, Op::Load { from, .. } if from.base == base);
                is_updated[pointer.index()] = insts[..position].iter().rev().take(FARTHEST_LOAD).any(loads_there);
            }
        }
    }
    is_updated
}
