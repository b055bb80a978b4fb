//! Takes out of a `static` function, and out of all calls of it, the parameters that are unused or always the same
//! constant, and a result that no caller uses. On i386, the first of the other parameters then go in registers.
//!
//! Needs: the unit's [`Plans`], and to run on every function of the unit or on none.

mod plan;

pub use self::plan::Plans;
use self::plan::{Fate, Plan};
use crate::ir::bindings::Known;
use crate::ir::{Callee, Function, Op, Passing, SlotId, Type};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("arguments", run, Goal::Size);

/// As for the attribute `regparm`.
const REGISTER_PARAMETERS: u8 = 3;

fn run(graph: &mut Graph, context: &Context) -> Change {
    let Some(plans) = context.plans else { return Change::Nothing };
    let has_trimmed = trim_calls(graph, plans);
    let Some(plan) = plans.of(graph.function.symbol) else { return Change::Values.only_if(has_trimmed) };
    drop_parameters(graph, plan);
    if plan.uses_registers {
        graph.function.signature.convention.register_parameters = Some(REGISTER_PARAMETERS);
    }
    if plan.drops_result {
        drop_result(graph);
    }
    Change::Values
}

/// Returns whether there were any to trim.
fn trim_calls(graph: &mut Graph, plans: &Plans) -> bool {
    let mut calls = Vec::new();
    for value in graph.instructions() {
        if let Op::Call(call) = graph[value].op
            && let Callee::Direct(symbol) = graph.function.calls[call].callee
            && let Some(plan) = plans.of(symbol.id)
        {
            calls.push((value, call, plan));
        }
    }
    for &(value, call, plan) in &calls {
        let function = &mut graph.function;
        let kept = plan.kept(function.arguments_of(&function.calls[call]));
        function.calls[call].arguments = function.add_arguments(kept);
        if plan.uses_registers {
            function.calls[call].signature.convention.register_parameters = Some(REGISTER_PARAMETERS);
        }
        if plan.drops_result {
            function.calls[call].signature.result = Passing::Void;
            graph[value].ty = Type::Void;
        }
    }
    !calls.is_empty()
}

fn drop_parameters(graph: &mut Graph, plan: &Plan) {
    for (loads, fate) in graph.parameter_loads().into_iter().zip(&plan.parameters) {
        // An unused parameter was at most passed on to others that are unused, and those calls are trimmed.
        let Fate::Constant(op) = *fate else { continue };
        for load in loads.into_iter().flatten() {
            let constant = graph.float(op, graph[load].ty);
            match graph.narrowing(load, constant) {
                Some(extend) => graph[load].op = extend,
                None => graph.replace(load, constant),
            }
        }
    }
    graph.apply_replacements();
    let unused = graph.parameter_loads().into_iter().zip(&plan.parameters).filter(|(_, fate)| **fate == Fate::Unused);
    let unused: Vec<_> = unused.flat_map(|(loads, _)| loads.into_iter().flatten()).collect();
    if !unused.is_empty() {
        graph.retain(|value| !unused.contains(&value));
    }
    // The bases in that scope number the old parameters, so accesses that are marked from now on need another.
    graph.parameter_scope = None;
    let Function { parameters, origins, .. } = &mut graph.function;
    *parameters = plan.kept(parameters);
    let arrives = |slot: SlotId| parameters.iter().any(|&(_, kept)| kept == slot);
    origins.bindings.at_entry.retain(|binding| !matches!(binding.known, Known::Parameter(slot) if !arrives(slot)));
}

fn drop_result(graph: &mut Graph) {
    graph.function.signature.result = Passing::Void;
    for block in graph.order.clone() {
        let terminator = graph.terminator(block);
        if let Op::Return(result) = &mut graph[terminator].op {
            *result = None;
        }
    }
}
