//! Keeps the constants and addresses that a loop needs in registers, where no instruction can hold them.
//!
//! Elsewhere, each is made afresh for each use. Leaves: variables that must not be promoted, so this comes last.

use crate::id::Id;
use crate::ir::vector::VectorOp;
use crate::ir::{Address, Base, BinaryOp, Op, Type, Value};
use crate::opt::analysis::loops::{self, LoopId, Loops};
use crate::opt::graph::Graph;
use crate::opt::machine::Machine;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("constant-hoisting", run, Goal::Balance);

/// A larger loop has no registers to spare.
const LARGEST_LOOP: usize = 120;

fn run(graph: &mut Graph, context: &Context) -> Change {
    let machine = &context.options.machine;
    let mut change = loops::add_preheaders(graph);
    let loops = Loops::new(graph);
    for id in (0..loops.all.len()).map(LoopId::new).filter(|&id| loops.all[id].is_innermost) {
        let blocks = loops.blocks(graph, id);
        let insts: Vec<_> = blocks.iter().flat_map(|&block| &graph[block].insts).copied().collect();
        let has_room = insts.len() <= LARGEST_LOOP
            && !insts.iter().any(|&value| matches!(graph[value].op, Op::Call(_) | Op::Asm(_)));
        let Some(preheader) = loops::preheader(graph, blocks[0]).filter(|_| has_room) else { continue };
        let mut pinned: Vec<(Value, Value)> = Vec::new();
        for user in insts {
            let Some(constant) = costly_operand(graph, machine, user) else { continue };
            if pinned.len() < machine.spare_registers && pinned.iter().all(|it| it.0 != constant) {
                let variable = graph.new_variable(graph[constant].ty);
                let store = graph.store_variable(variable, constant);
                let load = graph.load_variable(variable);
                [store, load].into_iter().for_each(|value| graph.insert_before_exit(preheader, value));
                pinned.push((constant, load));
                change = Change::Values;
            }
            if let Some(&(_, held)) = pinned.iter().find(|it| it.0 == constant) {
                match &mut graph[user].op {
                    Op::Load { from: address, .. } | Op::Store { to: address, .. } if is_named(*address, machine) => {
                        address.base = Base::Value(held)
                    }
                    _ => graph.map_operands(user, |operand| if operand == constant { held } else { operand }),
                }
            }
        }
    }
    change
}

/// Whether an access names a symbol that must first be put in a register.
fn is_named(address: Address, machine: &Machine) -> bool {
    !machine.has_rich_operands && matches!(address.base, Base::Symbol(_))
}

fn costly_operand(graph: &mut Graph, machine: &Machine, user: Value) -> Option<Value> {
    let (operands, holds_immediates) = match graph[user].op {
        Op::Load { from: address, .. } | Op::Store { to: address, .. } if is_named(address, machine) => {
            return Some(graph.float(Op::Address(address.base.into()), graph.word));
        }
        Op::Binary(BinaryOp::Div | BinaryOp::UnsignedDiv | BinaryOp::Rem | BinaryOp::UnsignedRem, ..) => return None,
        Op::Binary(BinaryOp::Mul, left, right) | Op::Compare(_, left, right) => {
            ([left, right], machine.has_rich_operands)
        }
        Op::Store { value, .. } => ([value; 2], machine.has_rich_operands),
        Op::Binary(_, left, right) => ([left, right], true),
        Op::WideningMul(_, left, right) => ([left, right], false),
        Op::Vector(_, VectorOp::Binary(_, left, right) | VectorOp::Compare(_, left, right)) => ([left, right], false),
        _ => return None,
    };
    let is_costly = |&operand: &Value| match (graph[operand].op, graph.integer(operand)) {
        (Op::WideConst(_), _) => graph[operand].ty == Type::V128 && !machine.has_rich_operands,
        _ if graph[operand].ty.size() > graph.word.size() => false,
        (_, Some(number)) => {
            number != 0 && !(holds_immediates && matches!(number >> (machine.immediate_bits - 1), 0 | -1))
        }
        (Op::Const(_), _) => !machine.has_rich_operands,
        (Op::Address(Address { base: Base::Symbol(_), .. }), _) => machine.indexes_from_registers,
        _ => false,
    };
    operands.into_iter().find(is_costly)
}
