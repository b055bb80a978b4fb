//! Takes a unit's functions through the optimiser: in what order, and which of them at all.

use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow};
use hashbrown::HashMap;

use super::analysis::effects::Summary;
use super::call_graph::{CallGraph, Reference, references_of_function};
use super::candidates::{Candidates, Survivor};
use super::finish;
use super::graph::Graph;
use super::passes::arguments::{self, Plans};
use super::passes::inline::{self, Candidate};
use super::passes::{library_calls, object_sizes, tail_recursion};
use super::pipeline::Runner;
use super::pool::Pool;
use super::{Change, Context, Goal, Options, Pass, Remark, context, passes};
use crate::diag;
use crate::host::threads::{self, Effort};
use crate::id::Id;
use crate::ir::{Function, Module, Op, Requests, SymbolId};

/// Fewer instructions than this are not worth sharing among threads.
const SMALLEST_SHARED: usize = 500;
/// Inlining may show where an indirect call goes, and that call is then worth a second look.
const INLINING_ROUNDS: usize = 2;

pub struct Optimized<T> {
    /// For each function that the unit needs, its position among those given, and what `finish` made of it.
    pub functions: Vec<(usize, T)>,
    /// What `-fopt-print` asks for.
    pub printed: String,
    pub remarks: Vec<Remark>,
}

/// A function that waits for the early passes.
struct Job {
    position: usize,
    /// See [`CallGraph::levels`].
    level: usize,
    function: Function,
}

/// A function that has been through all passes.
struct Finished<T> {
    position: usize,
    references: Vec<Reference>,
    result: T,
    pool: Pool,
    printed: String,
    remarks: Vec<Remark>,
}

/// Optimises the functions that the unit needs, and passes each to `finish` on some thread.
pub fn optimize<T: Send>(
    functions: Vec<Function>,
    module: &mut Module,
    options: &Options,
    finish: impl Fn(Function) -> T + Sync,
) -> Optimized<T> {
    let pools = Pool::reserve(module, functions.len());
    let facts = context::gather(module, &functions);
    let cold_options = Options { goal: options.goal.min(Goal::Size), ..options.clone() };
    let context = Context::new(options, &module.symbols, &facts).with_cold_options(&cold_options);
    let mut call_graph = CallGraph::new(&functions, module);
    let mut printed = String::new();

    // For each function, set once it has been through the early passes.
    let summaries: Vec<_> = functions.iter().map(|_| OnceLock::new()).collect();
    let mut survivors = inline_bottom_up(functions, &call_graph, &summaries, context, &mut printed);
    call_graph.references.fill(Vec::new());
    for survivor in &mut survivors {
        call_graph.references[survivor.position] = std::mem::take(&mut survivor.references);
    }
    let counts = call_graph.count_references();
    survivors.retain(|survivor| counts[survivor.graph.function.symbol.index()] > 0);

    let graphs: Vec<_> = survivors.iter().map(|survivor| &survivor.graph).collect();
    let plans = Runner::new(context).allows(&arguments::PASS).then(|| Plans::new(&graphs, &call_graph, &context));
    let summary = |symbol: SymbolId| summaries[call_graph.position(symbol)?].get().copied();
    let context = context.with_summaries(&summary).with_plans(plans.as_ref());

    let is_only_called = call_graph.find_only_called();

    // With the largest first, no thread is left to work alone for long.
    survivors.sort_by_key(|survivor| Reverse(survivor.graph.function.insts.len()));
    let effort = effort(survivors.iter().map(|survivor| &survivor.graph.function));
    let mut finished = threads::map_in_turn(survivors, effort, |Survivor { position, mut graph, .. }| {
        let mut runner = Runner::new(context.for_function(&graph.function).finally());
        graph.pool = Some(pools[position].clone());
        let (mut function, pool) = run_late_passes(graph, &mut runner);
        function.boundary.is_only_called = is_only_called[function.symbol.index()];
        let mut references = references_of_function(&function);
        references.extend(pool.addresses().map(Reference::by_address));
        Finished {
            position,
            references,
            result: finish(function),
            pool,
            printed: runner.printed,
            remarks: runner.remarks,
        }
    });

    finished.sort_by_key(|function| function.position);
    let mut functions = Vec::new();
    let mut remarks = Vec::new();
    let mut pools = Vec::new();
    for function in finished {
        pools.push(function.pool);
        remarks.extend(function.remarks);
        call_graph.references[function.position] = function.references;
        printed += &function.printed;
        functions.push((function.position, function.result));
    }
    let counts = call_graph.count_references();
    functions.retain(|&(position, _)| counts[call_graph.symbols[position].index()] > 0);
    for pool in pools {
        pool.define(module);
    }
    Optimized { functions, printed, remarks }
}

/// For each function, whether anything that is emitted refers to it before it is optimised.
pub fn find_needed(functions: &[Function], module: &Module) -> Vec<bool> {
    let counts = CallGraph::new(functions, module).count_references();
    functions.iter().map(|function| counts[function.symbol.index()] > 0).collect()
}

/// Simplifies each needed function, and inlines into it those of lower levels.
fn inline_bottom_up(
    functions: Vec<Function>,
    call_graph: &CallGraph,
    summaries: &[OnceLock<Summary>],
    context: Context,
    printed: &mut String,
) -> Vec<Survivor> {
    let counts = call_graph.count_references();
    let levels = call_graph.levels(&counts);
    let mut jobs = Vec::new();
    for (position, function) in functions.into_iter().enumerate() {
        if let Some(level) = levels[position] {
            jobs.push(Job { position, level, function });
        }
    }
    jobs.sort_by_key(|job| (job.level, Reverse(job.function.insts.len())));

    let candidates = Candidates::new(call_graph, counts.clone());
    let effort = effort(jobs.iter().map(|job| &job.function));
    printed.extend(threads::map_in_turn(jobs, effort, |Job { position, level, function }| {
        // Functions of lower levels were begun earlier, so the wait is short, and its result the same in every run.
        let lower =
            |symbol: SymbolId| call_graph.position(symbol).filter(|&it| levels[it].is_some_and(|it| it < level));
        let candidate = |symbol: SymbolId| candidates.get(lower(symbol)?);
        let summary = |symbol: SymbolId| Some(*summaries[lower(symbol)?].wait());
        let is_called_once = counts[function.symbol.index()] == 1;
        let mut runner =
            Runner::new(context.for_function(&function).with_candidates(&candidate).with_summaries(&summary));
        let graph = run_early_passes(function, &mut runner);
        summaries[position].get_or_init(|| Summary::infer(&graph, &runner.context));
        candidates.add(position, Candidate::new(graph, is_called_once));
        runner.printed
    }));
    candidates.into_survivors()
}

fn effort<'a>(functions: impl Iterator<Item = &'a Function>) -> Effort {
    let size: usize = functions.map(|function| function.insts.len()).sum();
    if size < SMALLEST_SHARED { Effort::Small } else { Effort::Large }
}

fn run_early_passes(function: Function, runner: &mut Runner) -> Graph {
    let mut graph = Graph::new(function, runner.context.options.machine.word);
    runner.run_all(&mut graph, passes::EARLY);
    for _ in 0..INLINING_ROUNDS {
        if !run_and_simplify(&mut graph, runner, &inline::PASS) {
            break;
        }
    }
    run_and_simplify(&mut graph, runner, &object_sizes::MEMBERS);
    run_and_simplify(&mut graph, runner, &tail_recursion::PASS);
    graph.prune_bindings();
    graph
}

/// Runs a pass, and the early ones again if it has changed the function. Returns whether it has.
fn run_and_simplify(graph: &mut Graph, runner: &mut Runner, pass: &Pass) -> bool {
    let has_changed = runner.allows(pass) && runner.run(graph, pass) != Change::Nothing;
    if has_changed {
        runner.run_all(graph, passes::EARLY);
    }
    has_changed
}

fn run_late_passes(mut graph: Graph, runner: &mut Runner) -> (Function, Pool) {
    runner.run(&mut graph, &arguments::PASS);
    run_and_simplify(&mut graph, runner, &inline::recursion::PASS);
    // These passes have left some things open until now.
    runner.run(&mut graph, &object_sizes::PASS);
    graph.resting.wake_pass(&library_calls::PASS);
    if graph.instructions().any(|value| matches!(graph[value].op, Op::IsConstant(_) | Op::Probe { .. })) {
        graph.resting.wake(Change::Values);
    }
    runner.run_all(&mut graph, passes::LATE);
    runner.remarks.append(&mut graph.remarks);
    let pool = graph.pool.take().expect("it was given one");
    graph.function.requests.set(Requests::SMALL_CODE, runner.context.options.goal == Goal::Size);
    (finish::run(graph, &runner.context.options.machine, runner.context.options.goal), pool)
}

/// Checks functions that were read from text, and runs just these passes on each. A function can inline those that
/// come before it, and knows what they do.
pub fn run_passes(
    functions: Vec<Function>,
    module: &mut Module,
    options: &Options,
    passes: &[&'static Pass],
) -> Result<Vec<Function>> {
    let pools = Pool::reserve(module, functions.len());
    let facts = context::gather(module, &functions);
    let context = Context::new(options, &module.symbols, &facts).finally();
    let call_graph = CallGraph::new(&functions, module);
    let mut graphs = Vec::new();
    for function in functions {
        let name = diag::text(module.symbols[function.symbol].name.as_deref().unwrap_or_default());
        let invalid = |complaint: String| anyhow!("in '{name}': {complaint}");
        function.verify(options.machine.word).map_err(invalid)?;
        let graph = Graph::new(function, options.machine.word);
        graph.verify().map_err(invalid)?;
        graphs.push(graph);
    }
    let plans = Plans::new(&graphs.iter().collect::<Vec<_>>(), &call_graph, &context);

    let mut candidates = HashMap::new();
    let mut summaries = HashMap::new();
    let mut results = Vec::new();
    let mut filled = Vec::new();
    for (mut graph, pool) in graphs.into_iter().zip(pools) {
        graph.pool = Some(pool);
        let candidate = |callee: SymbolId| candidates.get(&callee).cloned();
        let summary = |callee: SymbolId| summaries.get(&callee).copied();
        let context = context.with_candidates(&candidate).with_summaries(&summary).with_plans(Some(&plans));
        let mut runner = Runner::new(context);
        for pass in passes {
            runner.run(&mut graph, pass);
        }
        filled.extend(graph.pool.take());
        results.push(graph.clone().flatten());
        let symbol = graph.function.symbol;
        let inferred = Summary::infer(&graph, &context);
        summaries.insert(symbol, inferred);
        candidates.insert(symbol, Arc::new(Candidate::new(graph, false)));
    }
    for pool in filled {
        pool.define(module);
    }
    Ok(results)
}
