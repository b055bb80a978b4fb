//! Strength reduction: where each round of a loop widens or multiplies an induction variable, the result becomes an
//! induction variable of its own, which only adds.
//!
//! Leaves: starting values for `simplify` to fold.

use crate::ir::{BinaryOp, Inst, Op, Type, Value};
use crate::opt::analysis::induction::{Induction, InductionVariable};
use crate::opt::graph::Graph;
use crate::opt::transform::preheaders::add_preheaders;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("strength-reduction", run, Goal::Balance);

/// Each takes a register.
const MOST_NEW_VARIABLES: usize = 3;

fn run(graph: &mut Graph, _: &Context) -> Change {
    let change = add_preheaders(graph);
    let loops = graph.loops();
    for id in loops.ids().filter(|&id| loops[id].is_innermost) {
        let Some(mut induction) = Induction::new(graph, &loops[id]) else { continue };
        let most = induction.variables.len() + MOST_NEW_VARIABLES;
        let insts: Vec<_> = graph.instructions_of(&loops.blocks(graph, id)).collect();
        for value in insts {
            graph.refresh(value);
            if induction.variables.len() < most
                && let Some((base, step)) = derivation(graph, &induction, value)
            {
                let variable = add_variable(graph, &induction, value, base, step);
                induction.variables.push(variable);
            }
        }
    }
    change.max(graph.apply_replacements())
}

/// The induction variable that `value` is computed from, and what `value` then grows by in each round.
fn derivation(graph: &Graph, induction: &Induction, value: Value) -> Option<(InductionVariable, i64)> {
    let variable = |operand: Value| induction.variables.iter().copied().find(|variable| variable.value == operand);
    match graph[value].op {
        _ if graph[value].ty.size() > graph.word.size() => None,
        Op::Binary(BinaryOp::Mul, operand, factor) => {
            let base = variable(operand)?;
            Some((base, base.step.wrapping_mul(graph.integer(factor)?)))
        }
        Op::Extend { value: operand, from: Type::I32, sign } if graph[operand].ty == Type::I32 => {
            let base = variable(operand)?;
            induction.never_wraps(graph, &base, sign).then_some((base, base.step))
        }
        _ => None,
    }
}

/// Replaces `value` by a new induction variable.
fn add_variable(
    graph: &mut Graph,
    induction: &Induction,
    value: Value,
    base: InductionVariable,
    step: i64,
) -> InductionVariable {
    let Induction { preheader, header, latch, .. } = *induction;
    let Inst { op, ty, loc } = graph[value];
    let start = graph.add(op, ty, loc);
    graph.map_operands(start, |operand| if operand == base.value { base.start } else { operand });
    graph.insert_before_exit(preheader, start);

    let phi = graph.new_phi(vec![(preheader, start)], ty);
    let increment = graph.constant(step, ty);
    let next = graph.add(Op::Binary(BinaryOp::Add, phi, increment), ty, loc);
    graph.function.phis.last_mut().expect("it was just made").push((latch, next));
    graph.replace(value, phi);
    let mut added = vec![phi, next];
    if let Op::Extend { .. } = op {
        // The narrow variable is the low half of the wide one, and so need not be kept.
        graph[header].insts.retain(|&other| other != base.value);
        for (narrow, wide) in [(base.value, phi), (base.next, next)] {
            let low = graph.add(Op::Truncate(wide), Type::I32, loc);
            graph.replace(narrow, low);
            added.push(low);
        }
    }
    let position = graph.phis(header).len();
    graph[header].insts.splice(position..position, added);
    InductionVariable { value: phi, start, next, step }
}
