//! Where every way into a block ends by storing to the same place, the block makes that store, of a phi.
//!
//! The ways are then often empty enough for `if_conversion`, and a loop no longer stores only in some rounds.

use smallvec::SmallVec;

use super::dead_code;
use crate::ir::{Base, BlockId, Inst, Op, Type, Value};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("store-sinking", run, Goal::Size).followed_by(&[&dead_code::PASS]);

const MOST_WAYS: usize = 4;
/// For each block. Each store that moves costs a search of the ways, and a register for its phi.
const MOST_STORES: usize = 32;
/// How many instructions back two addresses are compared.
const DEPTH: u32 = 4;

fn run(graph: &mut Graph, _: &Context) -> Change {
    let mut has_changed = false;
    for rank in 0..graph.order.len() {
        let join = graph.order[rank];
        let ways = &graph[join].predecessors;
        let leads_only_here = |&way: &BlockId| graph.is_forward(way, join) && graph.sole_jump(way).is_some();
        if (2..=MOST_WAYS).contains(&ways.len()) && ways.iter().all(leads_only_here) {
            let sunk = (0..MOST_STORES).map_while(|_| sink_last_stores(graph, join)).count();
            has_changed |= sunk > 0;
        }
    }
    Change::Values.only_if(has_changed)
}

/// The store that nothing but pure operations follow.
fn last_store(graph: &Graph, block: BlockId) -> Option<Value> {
    let last = graph[block].insts.iter().rev().skip(1).copied().find(|&value| !graph[value].op.is_pure())?;
    matches!(graph[last].op, Op::Store { access, .. } if access.is_ordinary()).then_some(last)
}

fn sink_last_stores(graph: &mut Graph, join: BlockId) -> Option<()> {
    let ways = graph[join].predecessors.clone();
    let stores: SmallVec<[Value; MOST_WAYS]> = ways.iter().map(|&way| last_store(graph, way)).collect::<Option<_>>()?;
    let Inst { op: Op::Store { mut to, access, .. }, loc, .. } = graph[stores[0]] else { return None };
    let mut inputs = Vec::new();
    let mut pointers = SmallVec::<[Value; MOST_WAYS]>::new();
    for (&way, &store) in ways.iter().zip(&stores) {
        let Op::Store { to: own, value, access: how } = graph[store].op else { return None };
        match own.base {
            _ if how != access || own.offset != to.offset => return None,
            Base::Value(pointer) if matches!(to.base, Base::Value(_)) => pointers.push(pointer),
            base if base != to.base => return None,
            _ => {}
        }
        inputs.push((way, value));
    }
    let mut added = Vec::new();
    if !pointers.is_empty() {
        to.base = Base::Value(common(graph, &pointers, DEPTH, &mut added)?);
    }
    let value = graph.new_phi(inputs, access.ty.widened());
    added.insert(0, value);
    added.push(graph.add(Op::Store { to, value, access }, Type::Void, loc));
    let position = graph.phis(join).len();
    graph[join].insts.splice(position..position, added);
    for (way, store) in ways.into_iter().zip(stores) {
        graph[way].insts.retain(|&other| other != store);
    }
    Some(())
}

/// A value that equals all of these, which are one from each way. What it takes to compute it is `added`.
fn common(graph: &mut Graph, values: &[Value], depth: u32, added: &mut Vec<Value>) -> Option<Value> {
    if values.iter().all(|&value| value == values[0]) {
        return Some(values[0]);
    }
    let Inst { mut op, ty, loc } = graph[values[0]];
    let mut columns = SmallVec::<[SmallVec<[Value; MOST_WAYS]>; 2]>::new();
    graph.for_each_operand(values[0], |_| columns.push(SmallVec::new()));
    if depth == 0 || !op.is_harmless(ty) || columns.is_empty() {
        return None;
    }
    let shape = |graph: &mut Graph, mut op: Op| {
        graph.function.map_operands(&mut op, |_| values[0]);
        op
    };
    for &value in values {
        let own = graph[value];
        if !own.op.is_pure() || own.ty != ty || shape(graph, own.op) != shape(graph, op) {
            return None;
        }
        let mut columns = columns.iter_mut();
        graph.for_each_operand(value, |operand| columns.next().expect("the shapes agree").push(operand));
    }
    let operands: Vec<_> =
        columns.iter().map(|column| common(graph, column, depth - 1, added)).collect::<Option<_>>()?;
    let mut operands = operands.into_iter();
    graph.function.map_operands(&mut op, |_| operands.next().expect("there are as many as before"));
    added.push(graph.add(op, ty, loc));
    added.last().copied()
}
