//! Code sinking: what only one way of a branch needs is computed on that way.

use crate::id::Id;
use crate::ir::{Base, BlockId, Op, Value};
use crate::opt::analysis::uses::Uses;
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("sinking", run, Goal::Balance);

/// A value with more users is seldom needed on one way alone.
const MOST_USERS: usize = 8;
/// A chain of branches could otherwise pass many instructions down its whole length.
const MOST_MOVED: usize = 32;

fn run(graph: &mut Graph, _: &Context) -> Change {
    if graph.order.len() == 1 {
        return Change::Nothing;
    }
    let uses = graph.uses();
    let mut homes = graph.homes();
    let mut has_moved = false;
    for rank in 0..graph.order.len() {
        let block = graph.order[rank];
        if matches!(graph.exit(block), &[exit] if matches!(graph[exit].op, Op::Branch { .. })) {
            has_moved |= sink_from(graph, block, &uses, &mut homes);
        }
    }
    Change::Shape.only_if(has_moved)
}

/// Returns whether anything has left the block.
fn sink_from(graph: &mut Graph, block: BlockId, uses: &Uses, homes: &mut [Option<BlockId>]) -> bool {
    let mut is_written_later = false;
    let mut moved = Vec::new();
    for &value in graph[block].insts.iter().rev().skip(1) {
        let may_move = match graph[value].op {
            // Its operands would have to outlast the call.
            Op::Call(_) | Op::Asm(_) => break,
            Op::Load { from, access, .. } => {
                let is_variable = matches!(from.base, Base::Slot(_));
                is_written_later |= !access.is_ordinary();
                !is_written_later && !is_variable
            }
            op => {
                is_written_later |= op.may_write();
                op.is_pure()
            }
        };
        if may_move
            && moved.len() < MOST_MOVED
            && let Some(way) = only_way(graph, block, uses.users(value), homes)
        {
            homes[value.index()] = Some(way);
            moved.push((value, way));
        }
    }
    graph[block].insts.retain(|value| homes[value.index()] == Some(block));
    for &(value, way) in &moved {
        let position = graph.phis(way).len();
        graph[way].insts.insert(position, value);
    }
    !moved.is_empty()
}

/// The successor that comes before all these users, and that only this block leads to.
fn only_way(graph: &Graph, block: BlockId, users: &[Value], homes: &[Option<BlockId>]) -> Option<BlockId> {
    if users.len() > MOST_USERS {
        return None;
    }
    let precedes = |way: BlockId, user: Value| {
        let home = homes[user.index()].expect("a user is in a block");
        // A phi of the successor itself reads its input before the edge.
        graph.dominates(way, home) && !(home == way && matches!(graph[user].op, Op::Phi(_)))
    };
    let mut ways = graph[block].successors.iter().copied().filter(|&way| graph.has_one_way_in(way));
    ways.find(|&way| users.iter().all(|&user| precedes(way, user)))
}
