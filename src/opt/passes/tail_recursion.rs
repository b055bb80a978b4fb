//! Turns the calls with which a function ends by calling itself into a loop.
//!
//! `return a + f(x)` counts too, as do products and bitwise operations: integers wrap, so these can be done in any
//! order. An *accumulator* gathers the pending operands, and each return that is left applies it.

use super::tail_calls::{Ending, endings, needs_frame};
use crate::diag::Loc;
use crate::ir::{BinaryOp, BlockId, CallId, Inst, Op, Passing, Requests, Type, Value};
use crate::opt::analysis::effects::{Places, Summary};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("tail-recursion", run, Goal::Size);

/// A recursive call, after which the function only combines its result with others and returns.
struct Site {
    block: BlockId,
    call: CallId,
    /// The call, and the operations that lead from it to the result.
    chain: Vec<Value>,
    operator: Option<BinaryOp>,
    /// The other operand of each of those operations.
    operands: Vec<Value>,
}

struct Accumulator {
    operator: BinaryOp,
    phi: Value,
}

fn run(graph: &mut Graph, context: &Context) -> Change {
    let function = &graph.function;
    if !function.calls.iter().any(|call| graph.calls_itself(call))
        || context.options.goal == Goal::Balance
        || function.requests.contains(Requests::NO_TAIL_CALLS)
        || function.signature.named.is_some()
        || function.signature.has_chain
        || !context.is_settled(function.symbol)
        || needs_frame(graph, context)
    {
        return Change::Nothing;
    }
    let Some(parameters) = graph.parameter_loads().into_iter().collect::<Option<Vec<_>>>() else {
        return Change::Nothing;
    };
    let writes_nothing = Summary::infer(graph, context).writes == Places::NONE;
    let mut sites: Vec<_> = endings(graph).iter().filter_map(|end| find_site(graph, end, writes_nothing)).collect();
    let operator = sites.iter().find_map(|site| site.operator);
    sites.retain(|site| site.operator.is_none() || site.operator == operator);
    // A call in the entry block never comes back.
    sites.retain(|site| site.block != graph.entry);
    if sites.is_empty() {
        return Change::Nothing;
    }
    make_loop(graph, &parameters, &sites, operator);
    Change::Values
}

fn find_site(graph: &Graph, ending: &Ending, writes_nothing: bool) -> Option<Site> {
    let (_, body) = graph[ending.block].insts.split_last()?;
    let position = body.iter().rposition(|&value| matches!(graph[value].op, Op::Call(_)))?;
    let Op::Call(id) = graph[body[position]].op else { return None };
    let call = &graph.function.calls[id];
    if !graph.calls_itself(call) || !graph.function.call_fits(call, &graph.function) {
        return None;
    }
    let chain = vec![body[position]];
    let mut site = Site { block: ending.block, call: id, chain, operator: None, operands: Vec::new() };
    for &value in &body[position + 1..] {
        let Inst { op, ty, .. } = graph[value];
        let mut uses_of_chain = 0;
        graph.for_each_operand(value, |operand| uses_of_chain += usize::from(site.chain.contains(&operand)));
        let last = *site.chain.last()?;
        match op {
            // These will come before what the call does.
            Op::Load { access, .. } if uses_of_chain == 0 && access.is_ordinary() && writes_nothing => {}
            _ if uses_of_chain == 0 && op.is_harmless(ty) => {}
            Op::Binary(operator, left, right)
                if uses_of_chain == 1
                    && (left == last || right == last)
                    && operator.commutes()
                    && ty.is_integer()
                    && *site.operator.get_or_insert(operator) == operator =>
            {
                site.chain.push(value);
                site.operands.push(if left == last { right } else { left });
            }
            _ => return None,
        }
    }
    let agrees = match graph.function.signature.result {
        Passing::Void => site.operator.is_none(),
        Passing::Scalar(ty, _) => ending.result == site.chain.last().copied() && ty == ty.widened(),
        Passing::Aggregate(_) => false,
    };
    agrees.then_some(site)
}

/// `parameters` has the loads of each.
fn make_loop(graph: &mut Graph, parameters: &[Vec<Value>], sites: &[Site], operator: Option<BinaryOp>) {
    let entry = graph.entry;
    let header = graph.new_block();
    graph[header].insts = std::mem::take(&mut graph[entry].insts);
    for next in graph[entry].successors.clone() {
        graph.map_phi_sources(next, |from| if from == entry { header } else { from });
    }

    let mut phis = Vec::new();
    for (index, loads) in parameters.iter().enumerate() {
        for &load in loads {
            let Inst { op, ty, loc } = graph[load];
            let first = graph.add(op, ty, loc);
            graph[entry].insts.push(first);
            let mut inputs = vec![(entry, first)];
            for site in sites {
                let (_, argument) = graph.function.arguments_of(&graph.function.calls[site.call])[index];
                inputs.push((site.block, as_loaded(graph, load, argument, site.block)));
            }
            let phi = graph.new_phi(inputs, ty);
            graph.replace(load, phi);
            phis.push(phi);
        }
    }
    let enter = graph.add(Op::Jump(header), Type::Void, Loc::NONE);
    graph[entry].insts.push(enter);

    let accumulator = operator.map(|operator| accumulate(graph, sites, operator));
    phis.extend(accumulator.as_ref().map(|accumulator| accumulator.phi));
    graph[header].insts.splice(..0, phis);
    for site in sites {
        graph[site.block].insts.retain(|value| !site.chain.contains(value));
        let terminator = graph.terminator(site.block);
        graph[terminator].op = Op::Jump(header);
    }
    graph.update_cfg();
    if let Some(accumulator) = accumulator {
        apply_at_returns(graph, &accumulator);
    }
    graph.apply_replacements();
}

/// What `load` would give if `argument` were passed, worked out at the end of `block`.
fn as_loaded(graph: &mut Graph, load: Value, argument: Value, block: BlockId) -> Value {
    let Some(extend) = graph.narrowing(load, argument) else { return argument };
    let narrowed = graph.add(extend, Type::I32, Loc::NONE);
    graph.insert_before_exit(block, narrowed);
    narrowed
}

fn accumulate(graph: &mut Graph, sites: &[Site], operator: BinaryOp) -> Accumulator {
    let ty = graph[sites[0].chain[0]].ty;
    let identity = match operator {
        BinaryOp::Mul => 1,
        BinaryOp::And => -1,
        _ => 0,
    };
    let first = graph.constant(identity, ty);
    let phi = graph.new_phi(vec![(graph.entry, first)], ty);
    let Op::Phi(inputs) = graph[phi].op else { unreachable!("it is a phi") };
    for site in sites {
        let mut total = phi;
        for (&operand, &step) in site.operands.iter().zip(&site.chain[1..]) {
            total = graph.add(Op::Binary(operator, total, operand), ty, graph[step].loc);
            graph.insert_before_exit(site.block, total);
        }
        graph.function.phis[inputs].push((site.block, total));
    }
    Accumulator { operator, phi }
}

fn apply_at_returns(graph: &mut Graph, accumulator: &Accumulator) {
    for block in graph.order.clone() {
        let terminator = graph.terminator(block);
        let Inst { op: Op::Return(Some(result)), loc, .. } = graph[terminator] else { continue };
        let total = graph.add(Op::Binary(accumulator.operator, accumulator.phi, result), graph[result].ty, loc);
        graph.insert_before_exit(block, total);
        graph[terminator].op = Op::Return(Some(total));
    }
}
