//! The passes, in the order in which they run on a function.

use super::graph::Graph;
use super::{
    Context, Goal, convert, dead_code, dead_store, divide, hoist, library, pin, promote, reduce, rotate, simplify,
    split, tail_call, thread, tidy,
};
use crate::diag;
use crate::id::Id;
use crate::ir::{Op, Value};

pub struct Pass {
    name: &'static str,
    run: fn(&mut Graph, &Context),
    /// It runs for this goal and those above it.
    least: Goal,
}

const fn pass(name: &'static str, run: fn(&mut Graph, &Context), least: Goal) -> Pass {
    Pass { name, run, least }
}

const SPLIT: Pass = pass("split", split::run, Goal::Debugging);
const PROMOTE: Pass = pass("promote", promote::run, Goal::Debugging);
const SIMPLIFY: Pass = pass("simplify", simplify::run, Goal::Debugging);
const DEAD_CODE: Pass = pass("dead-code", dead_code::run, Goal::Debugging);
const LIBRARY: Pass = pass("library", library::run, Goal::Size);
const TIDY: Pass = pass("tidy", tidy::run, Goal::Debugging);
const THREAD: Pass = pass("thread", thread::run, Goal::Size);

/// Before inlining, and again after it. The first `simplify` finds the addresses that `split` needs.
pub const EARLY: &[Pass] =
    &[PROMOTE, SIMPLIFY, DEAD_CODE, LIBRARY, SPLIT, PROMOTE, TIDY, SIMPLIFY, DEAD_CODE, THREAD, TIDY];

/// Once no more calls are to be inlined, in the function or of it.
pub const LATE: &[Pass] = &[
    SIMPLIFY,
    DEAD_CODE,
    LIBRARY,
    pass("square-root", library::expand_square_roots, Goal::Balance),
    SPLIT,
    PROMOTE,
    TIDY,
    pass("rotate", rotate::run, Goal::Balance),
    THREAD,
    SIMPLIFY,
    pass("dead-store", dead_store::run, Goal::Size),
    DEAD_CODE,
    TIDY,
    pass("convert", convert::run, Goal::Size),
    TIDY,
    pass("divide", divide::run, Goal::Balance),
    pass("reduce", reduce::run, Goal::Balance),
    pass("hoist", hoist::run, Goal::Balance),
    SIMPLIFY,
    DEAD_CODE,
    TIDY,
    pass("tail-call", tail_call::run, Goal::Size),
    pass("pin", pin::run, Goal::Balance),
];

pub fn is_name(name: &str) -> bool {
    name == "inline" || EARLY.iter().chain(LATE).any(|pass| pass.name == name)
}

/// Runs passes on one function.
pub struct Runner<'a> {
    pub context: &'a Context<'a>,
    /// What `-fopt-print` asks for.
    pub printed: String,
}

impl Runner<'_> {
    pub fn run(&mut self, graph: &mut Graph, passes: &[Pass]) {
        for pass in passes.iter().filter(|pass| self.context.options.goal >= pass.least) {
            // The code generator needs variables in SSA form, and `__builtin_constant_p` settled by the first late pass.
            let is_needed = pass.name == PROMOTE.name || self.context.is_final && std::ptr::eq(pass, &passes[0]);
            if is_needed || !self.is_skipped(pass.name) {
                self.watch(pass.name, graph, pass.run);
            }
        }
    }

    pub fn is_skipped(&self, name: &str) -> bool {
        self.context.options.skipped.iter().any(|skipped| skipped == name)
    }

    /// Runs a pass, prints what it has changed if that is wanted, and checks the result.
    pub fn watch<T>(&mut self, name: &str, graph: &mut Graph, run: impl FnOnce(&mut Graph, &Context) -> T) -> T {
        let (options, symbol) = (self.context.options, &self.context.symbols[graph.function.symbol]);
        let title = |when: &str| format!("{} {when} {name}", diag::text(symbol.name.as_deref().unwrap_or_default()));
        let text =
            |graph: &Graph| options.printed.iter().any(|it| it == name).then(|| graph.clone().flatten().to_string());
        let (before, result) = (text(graph), run(graph, self.context));
        if let Some((before, after)) = before.zip(text(graph)).filter(|(before, after)| before != after) {
            self.printed += &format!("{}:\n{before}\n{}:\n{after}\n", title("before"), title("after"));
        }
        if options.verifies
            && let Err(complaint) = verify(graph)
        {
            panic!("invalid IR in {}: {complaint}\n{}", title("after"), graph.clone().flatten());
        }
        result
    }
}

/// Checks that definitions dominate their uses and that phis match their blocks, and then the rules for all IR.
fn verify(graph: &Graph) -> Result<(), String> {
    let homes = graph.homes();
    let reaches = |value: Value, block| {
        homes[value.index()].map_or(graph[value].op.floats(), |home| graph.dominates(home, block))
    };
    for &block in &graph.order {
        let phis = graph.phis(block);
        for &(_, phi) in &phis {
            let mut sources: Vec<_> =
                graph.function.phis[phi].iter().filter(|&&(from, input)| reaches(input, from)).map(|it| it.0).collect();
            let mut predecessors = graph[block].predecessors.to_vec();
            sources.sort_unstable();
            predecessors.sort_unstable();
            if sources != predecessors || sources.len() != graph.function.phis[phi].len() {
                return Err(format!("a phi in {block} does not match its predecessors"));
            }
        }
        let mut is_sound = true;
        for &value in &graph[block].insts[phis.len()..] {
            is_sound &= !matches!(graph[value].op, Op::Phi(_));
            graph.for_each_operand(value, |operand| is_sound &= reaches(operand, block));
        }
        if !is_sound {
            return Err(format!("{block} has a late phi, or uses a value that does not dominate it"));
        }
    }
    graph.clone().flatten().verify(graph.word)
}
