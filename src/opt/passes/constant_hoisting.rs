//! Keeps the constants and addresses that a loop needs in registers, where no instruction can hold them.
//!
//! Elsewhere, each is made afresh for each use. Leaves: variables that must not be promoted, so this comes last.

use std::cmp::Reverse;

use hashbrown::HashSet;

use crate::id::Id;
use crate::ir::vector::VectorOp;
use crate::ir::{Address, Base, BinaryOp, BlockId, InlineAsm, Op, Value};
use crate::opt::graph::Graph;
use crate::opt::machine::Machine;
use crate::opt::transform::preheaders::add_preheaders;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("constant-hoisting", run, Goal::Balance);

/// A larger loop has no registers to spare.
const LARGEST_LOOP: usize = 120;
/// How many registers are left for what a round computes on its way.
const TEMPORARIES: usize = 5;

/// A constant, and the value that has it in a register.
struct Held {
    constant: Value,
    register: Value,
}

/// How many more constants of each kind a loop has registers for.
struct Room {
    integers: usize,
    others: usize,
}

fn run(graph: &mut Graph, context: &Context) -> Change {
    let mut change = add_preheaders(graph);
    let loops = graph.loops();
    let mut is_done = vec![false; loops.ids().len()];
    // Each constant goes in front of the outermost loop that can spare a register for it.
    for id in loops.small_ones(graph).rev() {
        if loops[id].parent.is_some_and(|parent| is_done[parent.index()]) {
            is_done[id.index()] = true;
            continue;
        }
        let Some(preheader) = loops[id].preheader else { continue };
        let mut blocks = loops.blocks(graph, id);
        blocks.sort_by_key(|&block| Reverse(loops.of(block).map(|inner| loops[inner].depth)));
        let insts: Vec<_> = graph.instructions_of(&blocks).collect();
        let takes_registers = |&value: &Value| match graph[value].op {
            Op::Asm(asm) => !moves_only_vectors(&graph.function.asms[asm]),
            op => matches!(op, Op::Call(_)),
        };
        if insts.len() > LARGEST_LOOP || insts.iter().any(takes_registers) {
            continue;
        }
        let machine = &context.options.machine;
        let lasting = lasting_values(graph, &insts);
        let integers = lasting.iter().filter(|&&value| graph[value].ty.is_integer()).count();
        let free = machine.general_registers.saturating_sub(integers + TEMPORARIES);
        // There are about as many registers of the other kind.
        let others = machine.general_registers.saturating_sub(lasting.len() - integers + TEMPORARIES);
        if loops[id].is_innermost || free > machine.spare_registers {
            is_done[id.index()] = true;
            let room = Room { integers: free.max(machine.spare_registers), others };
            let has_hoisted = hoist_constants(graph, machine, room, preheader, &insts);
            change = change.max(Change::Values.only_if(has_hoisted));
        }
    }
    change
}

/// As the intrinsics that load and store structures do.
fn moves_only_vectors(asm: &InlineAsm) -> bool {
    asm.clobbers.is_empty() && !asm.operands.is_empty() && !asm.operands.iter().any(|operand| operand.ty.is_integer())
}

/// What is in registers all through a loop: its phis, and what it uses from before it.
fn lasting_values(graph: &Graph, insts: &[Value]) -> HashSet<Value> {
    let mut lasting = HashSet::new();
    let own: HashSet<_> = insts.iter().collect();
    for &value in insts {
        match graph[value].op {
            Op::Phi(_) => _ = lasting.insert(value),
            _ => graph.for_each_operand(value, |operand| {
                if !own.contains(&operand) && !graph[operand].op.floats() {
                    lasting.insert(operand);
                }
            }),
        }
    }
    lasting
}

/// Returns whether there were any.
fn hoist_constants(graph: &mut Graph, machine: &Machine, mut room: Room, preheader: BlockId, insts: &[Value]) -> bool {
    let mut held: Vec<Held> = Vec::new();
    for &user in insts {
        let Some(constant) = costly_operand(graph, machine, user) else { continue };
        let left = if graph[constant].ty.is_integer() { &mut room.integers } else { &mut room.others };
        let register = match held.iter().find(|held| held.constant == constant) {
            Some(held) => held.register,
            None if *left == 0 => continue,
            None => {
                *left -= 1;
                // Passing through a variable hides from the code generator that it is a constant.
                let variable = graph.new_variable(graph[constant].ty);
                let store = graph.store_variable(variable, constant);
                let register = graph.load_variable(variable);
                graph.insert_before_exit(preheader, store);
                graph.insert_before_exit(preheader, register);
                held.push(Held { constant, register });
                register
            }
        };
        match &mut graph[user].op {
            Op::Load { from: address, .. } | Op::Store { to: address, .. } if is_named(*address, machine) => {
                address.base = Base::Value(register)
            }
            _ => graph.map_operands(user, |operand| if operand == constant { register } else { operand }),
        }
    }
    !held.is_empty()
}

/// Whether an access names a symbol that must first be put in a register.
fn is_named(address: Address, machine: &Machine) -> bool {
    !machine.has_rich_operands && matches!(address.base, Base::Symbol(_))
}

/// An operand that `user` cannot hold, and that would be made afresh in each round.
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
        Op::Binary(_, left, right) | Op::Offset(left, right) => ([left, right], true),
        Op::WideningMul(_, left, right) => ([left, right], false),
        Op::Vector(
            _,
            VectorOp::Binary(_, left, right)
            | VectorOp::Compare(_, left, right)
            | VectorOp::Extremum(_, left, right)
            | VectorOp::Select { then: left, otherwise: right, .. },
        ) => ([left, right], false),
        Op::Neon(instruction) => {
            let is_vector_constant = |&operand: &Value| graph[operand].op.floats() && !graph[operand].ty.is_integer();
            // The first may be overwritten, and would then have to be copied anyway.
            return instruction.operands().iter().copied().rfind(is_vector_constant);
        }
        Op::Avx512(call) => {
            let is_vector_constant = |&operand: &Value| graph[operand].op.floats() && graph[operand].ty.is_vector();
            return call.operands().iter().copied().rfind(is_vector_constant);
        }
        _ => return None,
    };
    let is_costly = |&operand: &Value| match (graph[operand].op, graph.integer(operand)) {
        (Op::WideConst(_), _) => graph[operand].ty.is_vector(),
        _ if graph[operand].ty.size() > graph.word.size() => false,
        (_, Some(number)) => {
            number != 0 && !(holds_immediates && matches!(number >> (machine.immediate_bits - 1), 0 | -1))
        }
        (Op::Const(_), _) => !machine.has_rich_operands,
        (Op::Address(Address { base: Base::Symbol(_), .. }), _) => machine.indexes_from_registers,
        (Op::Address(Address { base: Base::Slot(_), .. }), _) => !machine.has_rich_operands,
        _ => false,
    };
    operands.into_iter().find(is_costly)
}
