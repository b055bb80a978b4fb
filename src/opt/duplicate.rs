//! Gives some of a block's predecessors a copy of it each: the means of jump threading and loop rotation.
//!
//! A value that is used beyond a copied block goes through a new variable, which `promote` then turns back into SSA.

use hashbrown::HashMap;

use crate::id::Id;
use crate::ir::{BlockId, Inst, Op, SlotId, SwitchId, Value};
use crate::opt::graph::Graph;
use crate::opt::passes::mem2reg;
use crate::opt::{Change, Context};

/// How many instructions a copy adds, besides the terminator. `None` if the block must stay unique.
pub fn cost(graph: &Graph, block: BlockId) -> Option<usize> {
    let cost = |&value: &Value| match graph[value].op {
        Op::Phi(_)
        | Op::Unlikely
        | Op::Compare(..)
        | Op::Branch { .. }
        | Op::Switch(..)
        | Op::Jump(_)
        | Op::Return(_) => Some(0),
        Op::Load { .. } | Op::Store { .. } => Some(1),
        op => op.is_pure().then_some(1),
    };
    graph.function.blocks[block].symbol.is_none().then(|| graph[block].insts.iter().map(cost).sum())?
}

/// Each block comes with the predecessors that want a copy. One next to an earlier block of the list is passed over.
pub fn run(graph: &mut Graph, context: &Context, mut wishes: Vec<(BlockId, Vec<BlockId>)>) -> Change {
    if wishes.is_empty() {
        return Change::Nothing;
    }
    let mut is_copied = vec![false; graph.blocks.len()];
    wishes.retain(|&(block, _)| {
        let mut neighbours = graph[block].predecessors.iter().chain(&graph[block].successors);
        is_copied[block.index()] = neighbours.all(|&other| other != block && !is_copied[other.index()]);
        is_copied[block.index()]
    });
    if wishes.is_empty() {
        return Change::Nothing;
    }
    demote_outside_uses(graph, &is_copied);
    for (block, predecessors) in wishes {
        for predecessor in predecessors {
            copy_for(graph, block, predecessor);
        }
    }
    graph.analyze();
    mem2reg::run(graph, context);
    Change::Values
}

fn demote_outside_uses(graph: &mut Graph, is_copied: &[bool]) {
    let homes = graph.homes();
    let mut variables = HashMap::<Value, SlotId>::new();
    let mut appended = Vec::new();
    let mut load_for = |graph: &mut Graph, value: Value, user: BlockId, appended: &mut Vec<(BlockId, Value)>| {
        let home =
            homes.get(value.index()).copied().flatten().filter(|&home| home != user && is_copied[home.index()])?;
        let variable = *variables.entry(value).or_insert_with(|| {
            let variable = graph.new_variable(graph[value].ty);
            appended.push((home, graph.store_variable(variable, value)));
            variable
        });
        Some(graph.load_variable(variable))
    };
    let mut operands = Vec::new();
    graph.rewrite(|graph, block, value, out| {
        if let Op::Phi(phi) = graph[value].op {
            for index in 0..graph.function.phis[phi].len() {
                let (from, input) = graph.function.phis[phi][index];
                if let Some(load) = load_for(graph, input, from, &mut appended) {
                    graph.function.phis[phi][index].1 = load;
                    appended.push((from, load));
                }
            }
        } else {
            graph.for_each_operand(value, |operand| operands.push(operand));
            for it in operands.iter_mut() {
                *it = load_for(graph, *it, block, &mut appended).inspect(|&load| out.push(load)).unwrap_or(*it);
            }
            let mut operands = operands.drain(..);
            graph.map_operands(value, |_| operands.next().expect("there are as many as before"));
        }
        out.push(value);
    });
    for (block, value) in appended {
        graph.insert_before_exit(block, value);
    }
}

fn copy_for(graph: &mut Graph, block: BlockId, predecessor: BlockId) {
    let copy = graph.new_block();
    let mut copies = HashMap::new();
    for value in graph[block].insts.clone() {
        let Inst { mut op, ty, loc } = graph[value];
        if let Op::Phi(phi) = op {
            copies.insert(value, graph.input(phi, predecessor));
            continue;
        }
        if let Op::Switch(_, switch) = &mut op {
            let table = graph.function.switches[*switch].clone();
            *switch = SwitchId::push(&mut graph.function.switches, table);
        }
        let new = graph.add(op, ty, loc);
        graph.map_operands(new, |operand| copies.get(&operand).copied().unwrap_or(operand));
        graph[copy].insts.push(new);
        copies.insert(value, new);
    }
    for successor in graph[block].successors.clone() {
        for (_, phi) in graph.phis(successor) {
            let input = graph.input(phi, block);
            graph.function.phis[phi].push((copy, copies.get(&input).copied().unwrap_or(input)));
        }
    }
    graph.map_targets(predecessor, |target| if target == block { copy } else { target });
}
