//! Integers that are put together from single bytes.

use super::bytes::{Byte, Run, bytes_of};
use super::{Builder, Edits};
use crate::ir::{Access, Address, BinaryOp, BlockId, Op, Sign, Type, Value};
use crate::opt::graph::Graph;

/// The loads of one integer are at most this many instructions before it.
const FARTHEST_LOAD: usize = 96;

/// Returns whether it has replaced anything.
pub fn merge(graph: &mut Graph, block: BlockId) -> bool {
    let mut edits = Edits::default();
    // Going backwards meets a whole integer before its parts. If those are merged too, they go unused.
    for position in (0..graph[block].insts.len()).rev() {
        let value = graph[block].insts[position];
        if joins_bytes(graph, value)
            && let Some(added) = merge_at(graph, block, position)
        {
            edits.add_before(value, added);
        }
    }
    edits.apply(graph, block)
}

/// A quick test that leaves out most sums.
fn joins_bytes(graph: &Graph, value: Value) -> bool {
    let Op::Binary(op @ (BinaryOp::Or | BinaryOp::Xor | BinaryOp::Add), left, right) = graph[value].op else {
        return false;
    };
    let is_placed = |operand: Value| match graph[operand].op {
        Op::Binary(BinaryOp::ShiftLeft, _, count) => graph.integer(count).is_some_and(|count| count % 8 == 0),
        Op::Binary(inner, ..) => inner == op && op != BinaryOp::Add,
        _ => false,
    };
    let ty = graph[value].ty;
    (ty == Type::I32 || ty == graph.word) && (is_placed(left) || is_placed(right))
}

/// Gives the instructions that are to stand before the one that it has replaced.
fn merge_at(graph: &mut Graph, block: BlockId, position: usize) -> Option<Vec<Value>> {
    let whole = graph[block].insts[position];
    let ty = graph[whole].ty;
    let bytes = bytes_of(graph, whole);
    let sources: Vec<_> = bytes
        .iter()
        .map_while(|&byte| if let Byte::Of(value, index) = byte { Some((value, index)) } else { None })
        .collect();
    let part = Type::integer(sources.len() as u64).filter(|&part| part != Type::I8)?;
    if bytes[sources.len()..].iter().any(|&byte| byte != Byte::Zero) {
        return None;
    }

    let (first, _) = sources[0];
    let mut builder = Builder { graph, like: whole, added: Vec::new() };
    let merged = if sources.iter().all(|&(source, _)| source == first) {
        let run = Run::of(&sources.iter().map(|&(_, index)| index.into()).collect::<Vec<_>>())?;
        // A rotation does as well for two bytes.
        if !run.is_reversed || part == Type::I16 {
            return None;
        }
        let low = builder.shift_right(first, run.first as u32);
        builder.swapped(low, part)
    } else {
        let (from, run) = memory_of(builder.graph, &builder.graph[block].insts[..position], &sources)?;
        let access = Access { is_unaligned: true, ..Access::plain(part) };
        let loaded = builder.push(Op::Load { from, access, sign: Sign::Unsigned }, part.widened());
        if run.is_reversed { builder.swapped(loaded, part) } else { loaded }
    };
    let merged = builder.resized(merged, ty);
    let added = builder.added;
    graph.replace(whole, merged);
    Some(added)
}

/// Where these bytes lie, if they are loaded from neighbouring places that nothing has written since.
fn memory_of(graph: &Graph, before: &[Value], sources: &[(Value, u8)]) -> Option<(Address, Run)> {
    let recent = || before.iter().rev().take(FARTHEST_LOAD).take_while(|&&value| !graph[value].op.may_write());
    let Op::Load { from: first, .. } = graph[sources[0].0].op else { return None };
    let offset_of = |&(source, index): &(Value, u8)| match graph[source].op {
        Op::Load { from, access, .. }
            if access.is_ordinary() && from.base == first.base && u32::from(index) < access.ty.size() =>
        {
            recent().any(|&value| value == source).then_some(i64::from(from.offset) + i64::from(index))
        }
        _ => None,
    };
    let run = Run::of(&sources.iter().map(offset_of).collect::<Option<Vec<_>>>()?)?;
    Some((Address { offset: run.first as i32, ..first }, run))
}
