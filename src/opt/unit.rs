//! Takes a unit's functions through the optimiser: in what order, and which of them at all.

use std::cmp::Reverse;
use std::sync::OnceLock;

use crate::host::threads::{self, Effort};
use crate::id::Id;
use crate::ir::{Address, AsmSource, Base, Callee, Data, Function, Inlining, Linkage, Module, Op, SymbolId};
use crate::opt::finish::out_of_ssa;
use crate::opt::graph::Graph;
use crate::opt::passes::inline::{self, Candidate};
use crate::opt::pipeline::{self, Runner};
use crate::opt::{Change, Context, Options, context};

/// Fewer instructions than this are not worth sharing among threads.
const SMALLEST_SHARED: usize = 500;
/// Inlining may show where an indirect call goes, and that call is then worth a second look.
const INLINING_ROUNDS: usize = 2;

/// A symbol that code or data mentions.
#[derive(Clone, Copy)]
struct Reference {
    symbol: SymbolId,
    is_call: bool,
}

/// Optimises the functions that the unit needs, and passes each to `finish` on some thread. Returns its results
/// with their positions among `functions`, and what `-fopt-print` asks for.
pub fn optimize<T: Send>(
    functions: Vec<Function>,
    module: &Module,
    options: &Options,
    finish: impl Fn(Function) -> T + Sync,
) -> (Vec<(usize, T)>, String) {
    let facts = context::gather(module, functions.iter().map(|function| function.symbol));
    let context = Context::new(options, &module.symbols, &facts);
    let mut unit = Unit::new(&functions, module);
    let counts = unit.count_references();
    let (graphs, mut printed) = inline_bottom_up(functions, &unit, &counts, &context);
    let mut work = Vec::new();
    for (index, graph, references) in graphs {
        unit.references[index] = references;
        work.push((index, graph));
    }
    let counts = unit.count_references();
    work.retain(|(index, _)| counts[unit.symbols[*index].index()] > 0);
    // With the largest first, no thread is left to work alone for long.
    work.sort_by_key(|(_, graph)| Reverse(graph.function.insts.len()));
    let context = context.finally();
    let effort = effort(work.iter().map(|(_, graph)| &graph.function));
    let mut done = threads::map_in_turn(work, effort, |(index, graph)| {
        let mut runner = Runner { context: &context, printed: String::new() };
        let function = complete(graph, &mut runner);
        (index, references(&function, function.insts.iter().map(|inst| inst.op)), finish(function), runner.printed)
    });
    done.sort_by_key(|&(index, ..)| index);
    let mut results = Vec::new();
    for (index, references, result, text) in done {
        unit.references[index] = references;
        printed = printed + &text;
        results.push((index, result));
    }
    let counts = unit.count_references();
    results.retain(|(index, _)| counts[unit.symbols[*index].index()] > 0);
    (results, printed)
}

/// Simplifies each needed function, and inlines into it those of lower levels. Returns each with its position and
/// what it now refers to, and what `-fopt-print` asks for.
fn inline_bottom_up(
    functions: Vec<Function>,
    unit: &Unit,
    counts: &[u32],
    context: &Context,
) -> (Vec<(usize, Graph, Vec<Reference>)>, String) {
    let levels = unit.levels(counts);
    let candidates: Vec<OnceLock<Candidate>> = functions.iter().map(|_| OnceLock::new()).collect();
    let needed = functions.into_iter().enumerate().filter_map(|(index, it)| Some((levels[index]?, index, it)));
    let mut work: Vec<_> = needed.collect();
    work.sort_by_key(|(level, _, function)| (*level, Reverse(function.insts.len())));
    let effort = effort(work.iter().map(|(.., function)| function));
    let done = threads::map_in_turn(work, effort, |(level, index, function)| {
        // Functions of lower levels were begun earlier, so the wait is short, and its result the same in every run.
        let candidate = |symbol: SymbolId| {
            let callee = unit.positions[symbol.index()]?;
            (levels[callee]? < level && may_inline(symbol, context)).then(|| candidates[callee].wait())
        };
        let is_called_once = counts[function.symbol.index()] == 1;
        let mut runner = Runner { context, printed: String::new() };
        let graph = simplify_and_inline(function, &mut runner, candidate);
        let finished = candidates[index].get_or_init(|| Candidate::new(graph, is_called_once));
        (index, graph_references(&finished.graph), runner.printed)
    });
    let mut candidates = candidates;
    let mut printed = String::new();
    let graphs = done.into_iter().filter_map(|(index, references, text)| {
        printed += &text;
        Some((index, candidates[index].take()?.graph, references))
    });
    (graphs.collect(), printed)
}

fn effort<'a>(functions: impl Iterator<Item = &'a Function>) -> Effort {
    if functions.map(|function| function.insts.len()).sum::<usize>() < SMALLEST_SHARED {
        Effort::Small
    } else {
        Effort::Large
    }
}

fn may_inline(id: SymbolId, context: &Context) -> bool {
    let symbol = &context.symbols[id];
    context.is_settled(id) || (symbol.linkage != Linkage::Weak && symbol.hints.inlining >= Inlining::Wanted)
}

fn simplify_and_inline<'a>(
    function: Function,
    runner: &mut Runner,
    candidate: impl Fn(SymbolId) -> Option<&'a Candidate>,
) -> Graph {
    let mut graph = Graph::new(function, runner.context.options.machine.word);
    runner.run(&mut graph, pipeline::EARLY);
    for _ in 0..INLINING_ROUNDS {
        if runner.is_skipped("inline")
            || !runner.watch("inline", &mut graph, |graph, context| inline::run(graph, context, &candidate))
        {
            break;
        }
        runner.run(&mut graph, pipeline::EARLY);
    }
    graph
}

fn complete(mut graph: Graph, runner: &mut Runner) -> Function {
    if graph.instructions().any(|value| matches!(graph[value].op, Op::IsConstant(_) | Op::ObjectSize(_))) {
        graph.resting.wake(Change::Values);
    }
    runner.run(&mut graph, pipeline::LATE);
    out_of_ssa::run(graph, runner.context)
}

fn graph_references(graph: &Graph) -> Vec<Reference> {
    let mut ops = Vec::new();
    for value in graph.instructions() {
        ops.push(graph[value].op);
        graph.for_each_operand(value, |operand| ops.extend(Some(graph[operand].op).filter(Op::floats)));
    }
    references(&graph.function, ops.into_iter())
}

fn references(function: &Function, ops: impl Iterator<Item = Op>) -> Vec<Reference> {
    let mut found = Vec::new();
    for op in ops {
        let mut note = |address: Address| {
            if let Base::Symbol(symbol) = address.base {
                found.push(Reference { symbol: symbol.id, is_call: false });
            }
        };
        match op {
            Op::Address(address) | Op::Load { from: address, .. } | Op::Store { to: address, .. } => note(address),
            Op::Asm(asm) => {
                let sources = function.asms[asm].operands.iter().map(|operand| operand.source);
                for source in sources {
                    if let AsmSource::Memory(address) = source {
                        note(address)
                    }
                }
            }
            Op::Call(call) if let Callee::Direct(symbol) = function.calls[call].callee => {
                found.push(Reference { symbol: symbol.id, is_call: true })
            }
            _ => {}
        }
    }
    found
}

/// Who refers to whom. Functions are known by their positions.
struct Unit<'a> {
    module: &'a Module,
    symbols: Vec<SymbolId>,
    references: Vec<Vec<Reference>>,
    /// For each symbol.
    positions: Vec<Option<usize>>,
    data: Vec<Option<&'a Data>>,
}

impl<'a> Unit<'a> {
    fn new(functions: &[Function], module: &'a Module) -> Self {
        let mut positions = vec![None; module.symbols.len()];
        let mut data = vec![None; module.symbols.len()];
        for (index, function) in functions.iter().enumerate() {
            positions[function.symbol.index()] = Some(index);
        }
        for object in &module.data {
            data[object.symbol.index()] = Some(object);
        }
        let references =
            functions.iter().map(|function| references(function, function.insts.iter().map(|inst| inst.op))).collect();
        Self {
            module,
            symbols: functions.iter().map(|function| function.symbol).collect(),
            references,
            positions,
            data,
        }
    }

    /// For each symbol, 0 if it is not needed, 1 if a single call is all that needs it, and otherwise more.
    fn count_references(&self) -> Vec<u32> {
        let mut counts = vec![0_u32; self.module.symbols.len()];
        let mut pending = Vec::new();
        let by_address = |symbol: SymbolId| Reference { symbol, is_call: false };
        for (id, symbol) in (0..).map(SymbolId).zip(&self.module.symbols) {
            pending.extend(symbol.is_root().then_some(id).into_iter().chain(symbol.alias_of).map(by_address));
        }
        while let Some(Reference { symbol, is_call }) = pending.pop() {
            if counts[symbol.index()] == 0 {
                pending.extend(self.positions[symbol.index()].iter().flat_map(|&index| &self.references[index]));
                pending.extend(self.data[symbol.index()].iter().flat_map(|data| data.addresses()).map(by_address));
            }
            counts[symbol.index()] += if is_call { 1 } else { 2 };
        }
        counts
    }

    /// The functions that one mentions.
    fn callees(&self, index: usize) -> impl Iterator<Item = usize> {
        self.references[index].iter().filter_map(|reference| self.positions[reference.symbol.index()])
    }

    /// For each function that is needed, a number above those of the functions that it mentions, except in a cycle.
    /// A cycle is never cut at the call of an `always_inline` function, if it can be cut elsewhere.
    fn levels(&self, counts: &[u32]) -> Vec<Option<usize>> {
        let is_forced = |index: usize| self.module.symbols[self.symbols[index]].hints.inlining == Inlining::Always;
        let levels = self.levels_by(counts, |_, _| true);
        let misses_callee = |caller: usize| {
            let is_missed = |callee: usize| callee != caller && is_forced(callee) && levels[callee] >= levels[caller];
            levels[caller].is_some() && self.callees(caller).any(is_missed)
        };
        match (0..levels.len()).any(misses_callee) {
            true => self.levels_by(counts, |caller, callee| is_forced(callee) || !is_forced(caller)),
            false => levels,
        }
    }

    /// The same, over the edges of the call graph that `counts_edge` picks.
    fn levels_by(&self, counts: &[u32], counts_edge: impl Fn(usize, usize) -> bool + Copy) -> Vec<Option<usize>> {
        let mut level_of = vec![None; self.symbols.len()];
        let mut is_seen = vec![false; self.symbols.len()];
        let callees = |index: usize| self.callees(index).filter(move |&callee| counts_edge(index, callee));
        for root in (0..self.symbols.len()).filter(|&index| counts[self.symbols[index].index()] > 0) {
            let mut path =
                Vec::from_iter((!std::mem::replace(&mut is_seen[root], true)).then(|| (root, callees(root))));
            while let Some((index, rest)) = path.last_mut() {
                if let Some(callee) = rest.find(|&callee| !std::mem::replace(&mut is_seen[callee], true)) {
                    path.push((callee, callees(callee)));
                    continue;
                }
                let level =
                    callees(*index).filter_map(|callee| level_of[callee]).max().map_or(0, |deepest: usize| deepest + 1);
                level_of[*index] = Some(level);
                path.pop();
            }
        }
        level_of
    }
}
