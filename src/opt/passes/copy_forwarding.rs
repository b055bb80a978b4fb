//! Builds an aggregate in the slot that it is copied to, as in `struct s x = f();`, and drops the copy.
//!
//! That is right if the code only names the first slot, and never once it has named the second: the two are then never
//! in use together, and nothing can have the second's address yet.

use crate::id::Id;
use crate::ir::{Address, Base, BlockId, Op, Passing, SlotId, Value};
use crate::opt::analysis::alias::named_slots;
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("copy-forwarding", run, Goal::Size);

/// Each copy that is examined takes a walk over the function.
const MOST_COPIES: usize = 32;

/// An instruction that names a slot.
#[derive(Clone, Copy)]
struct Mention {
    block: BlockId,
    position: usize,
    value: Value,
}

#[derive(Clone, Default)]
struct Usage {
    mentions: Vec<Mention>,
    /// Its address goes further than an ordinary access, so it may be in use where nothing names it.
    is_exposed: bool,
}

fn run(graph: &mut Graph, _: &Context) -> Change {
    let is_candidate = |&value: &Value| whole_copy(graph, value).is_some();
    let copies: Vec<_> = graph.instructions().filter(is_candidate).take(MOST_COPIES).collect();
    if copies.is_empty() || graph.function.calls_returns_twice {
        return Change::Nothing;
    }
    let mut usages = find_usages(graph);
    let mut dropped = Vec::new();
    for copy in copies {
        let Some((to, from)) = whole_copy(graph, copy) else { continue };
        let source = &usages[from.index()];
        if !source.is_exposed && !is_named_after(graph, &source.mentions, &usages[to.index()].mentions, copy) {
            let mentions = std::mem::take(&mut usages[from.index()].mentions);
            merge(graph, to, from, &mentions);
            usages[to.index()].mentions.extend(mentions);
            dropped.push(copy);
        }
    }
    Change::Values.only_if(!dropped.is_empty() && graph.retain(|value| !dropped.contains(&value)))
}

fn slot_at(graph: &Graph, pointer: Value) -> Option<(SlotId, i32)> {
    let Op::Address(Address { base: Base::Slot(slot), offset }) = graph[pointer].op else { return None };
    Some((slot, offset))
}

/// The destination and the source, if an instruction copies all of one local slot to all of another.
fn whole_copy(graph: &Graph, value: Value) -> Option<(SlotId, SlotId)> {
    let Op::Copy { to, from, size, .. } = graph[value].op else { return None };
    let whole = |pointer: Value| {
        let (id, 0) = slot_at(graph, pointer)? else { return None };
        let slot = &graph.function.slots[id];
        let is_parameter = graph.function.parameters.iter().any(|&(_, parameter)| parameter == id);
        (slot.size == size && !slot.is_in_transit && !is_parameter).then_some(id)
    };
    whole(to).zip(whole(from)).filter(|(to, from)| to != from)
}

/// For each slot.
fn find_usages(graph: &Graph) -> Vec<Usage> {
    let mut usages = vec![Usage::default(); graph.function.slots.len()];
    for &block in &graph.order {
        for (position, &value) in graph[block].insts.iter().enumerate() {
            let op = graph[value].op;
            let mut note = |slot: SlotId, is_exposed: bool| {
                usages[slot.index()].mentions.push(Mention { block, position, value });
                usages[slot.index()].is_exposed |= is_exposed;
            };
            let is_ordinary = match op {
                Op::Load { access, .. } | Op::Store { access, .. } => access.is_ordinary(),
                _ => matches!(op, Op::Call(_)),
            };
            named_slots(graph, op, |slot| note(slot, !is_ordinary));
            graph.for_each_operand(value, |operand| {
                if let Some((slot, _)) = slot_at(graph, operand) {
                    note(slot, !only_accesses(graph, op, operand));
                }
            });
        }
    }
    usages
}

/// Whether an instruction does no more with one of its operands than to read or write what that points to.
fn only_accesses(graph: &Graph, op: Op, pointer: Value) -> bool {
    match op {
        Op::Copy { .. } | Op::Zero { .. } => true,
        Op::Call(call) => {
            let arguments = graph.function.arguments_of(&graph.function.calls[call]);
            let passings = || arguments.iter().filter(|argument| argument.1 == pointer).map(|argument| argument.0);
            passings().next().is_some() && passings().all(|passing| matches!(passing, Passing::Aggregate(_)))
        }
        _ => false,
    }
}

/// Whether one of the `first` mentions can come with or after one of the `second`, apart from with that in `copy`.
fn is_named_after(graph: &Graph, first: &[Mention], second: &[Mention], copy: Value) -> bool {
    // For each block, its last position among the first, or beyond all if one of them can follow the block.
    let mut last = vec![None; graph.blocks.len()];
    for mention in first {
        last[mention.block.index()] = last[mention.block.index()].max(Some(mention.position));
    }
    let mut pending: Vec<_> = first.iter().map(|mention| mention.block).collect();
    pending.dedup();
    while let Some(block) = pending.pop() {
        for &from in &graph[block].predecessors {
            if last[from.index()].replace(usize::MAX).is_none() {
                pending.push(from);
            }
        }
    }
    let comes_early =
        |mention: &Mention| last[mention.block.index()] >= Some(mention.position + usize::from(mention.value == copy));
    second.iter().any(comes_early)
}

/// Lets the `mentions` of `from` name `to` in its stead.
fn merge(graph: &mut Graph, to: SlotId, from: SlotId, mentions: &[Mention]) {
    let source = graph.function.slots[from].clone();
    let slot = &mut graph.function.slots[to];
    slot.align = slot.align.max(source.align);
    slot.holds = slot.holds.min(source.holds);
    slot.live = slot.live.start.min(source.live.start)..slot.live.end.max(source.live.end);
    for &Mention { value, .. } in mentions {
        if let Op::Load { from: address, .. } | Op::Store { to: address, .. } = &mut graph[value].op
            && address.base == Base::Slot(from)
        {
            address.base = Base::Slot(to);
        }
        if let Op::Call(call) = graph[value].op
            && graph.function.calls[call].result == Some(from)
        {
            graph.function.calls[call].result = Some(to);
        }
        let mut pointers = Vec::new();
        graph.for_each_operand(value, |operand| pointers.extend(slot_at(graph, operand).map(|place| (operand, place))));
        for (old, (_, offset)) in pointers.into_iter().filter(|&(_, (slot, _))| slot == from) {
            let new = graph.float(Op::Address(Address { base: Base::Slot(to), offset }), graph.word);
            graph.map_operands(value, |operand| if operand == old { new } else { operand });
        }
    }
}
