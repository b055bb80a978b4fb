//! The passes, in the order in which they run on a function. One is left out if it has run before, and nothing that
//! could give it work has changed since.

use smallvec::SmallVec;

use crate::diag;
use crate::id::Id;
use crate::ir::{Op, Value};
use crate::opt::graph::Graph;
use crate::opt::passes::{
    constant_division, constant_hoisting, dead_code, dead_store, if_conversion, jump_threading, library_calls, licm,
    loop_rotation, mem2reg, simplify, simplify_cfg, sroa, strength_reduction, tail_calls,
};
use crate::opt::{Context, Goal};

/// What a pass has done.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Nothing,
    /// It has only removed what was unused, or added, joined or removed blocks.
    Shape,
    Values,
}

impl Change {
    pub fn only_if(self, has_happened: bool) -> Self {
        if has_happened { self } else { Self::Nothing }
    }
}

type Run = fn(&mut Graph, &Context) -> Change;

pub struct Pass {
    name: &'static str,
    run: Run,
    /// It runs for this goal and those above it.
    least: Goal,
    /// The smallest change that makes it worth running again.
    woken_by: Change,
}

const fn pass(name: &'static str, run: Run, least: Goal) -> Pass {
    Pass { name, run, least, woken_by: Change::Shape }
}

const SPLIT: Pass = pass("split", sroa::run, Goal::Debugging);
const PROMOTE: Pass = Pass { woken_by: Change::Values, ..pass("promote", mem2reg::run, Goal::Debugging) };
const SIMPLIFY: Pass = Pass { woken_by: Change::Values, ..pass("simplify", simplify::run, Goal::Debugging) };
const DEAD_CODE: Pass = pass("dead-code", dead_code::run, Goal::Debugging);
const LIBRARY: Pass = pass("library", library_calls::run, Goal::Size);
const TIDY: Pass = pass("tidy", simplify_cfg::run, Goal::Debugging);
const THREAD: Pass = pass("thread", jump_threading::run, Goal::Size);

/// Before inlining, and again after it. The first `simplify` finds the addresses that `split` needs.
pub const EARLY: &[Pass] =
    &[PROMOTE, SIMPLIFY, DEAD_CODE, LIBRARY, SPLIT, PROMOTE, TIDY, SIMPLIFY, DEAD_CODE, THREAD, TIDY];

/// Once no more calls are to be inlined, in the function or of it.
pub const LATE: &[Pass] = &[
    SIMPLIFY,
    DEAD_CODE,
    LIBRARY,
    pass("square-root", library_calls::expand_square_roots, Goal::Balance),
    SPLIT,
    PROMOTE,
    TIDY,
    pass("rotate", loop_rotation::run, Goal::Balance),
    THREAD,
    SIMPLIFY,
    pass("dead-store", dead_store::run, Goal::Size),
    DEAD_CODE,
    TIDY,
    pass("convert", if_conversion::run, Goal::Size),
    TIDY,
    pass("divide", constant_division::run, Goal::Balance),
    pass("reduce", strength_reduction::run, Goal::Balance),
    pass("hoist", licm::run, Goal::Balance),
    SIMPLIFY,
    DEAD_CODE,
    TIDY,
    pass("tail-call", tail_calls::run, Goal::Size),
    pass("pin", constant_hoisting::run, Goal::Balance),
];

pub fn is_name(name: &str) -> bool {
    name == "inline" || EARLY.iter().chain(LATE).any(|pass| pass.name == name)
}

/// The passes that are unlikely to find anything new in a function, each with the change that wakes it.
#[derive(Clone, Default)]
pub struct Resting(SmallVec<[(&'static str, Change); 8]>);

impl Resting {
    fn contains(&self, pass: &Pass) -> bool {
        self.0.iter().any(|&(name, _)| name == pass.name)
    }

    fn add(&mut self, pass: &Pass, change: Change) {
        self.wake(change);
        self.0.push((pass.name, pass.woken_by));
    }

    pub fn wake(&mut self, change: Change) {
        self.0.retain(|&mut (_, woken_by)| change < woken_by);
    }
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
            if (is_needed || !self.is_skipped(pass.name)) && !graph.resting.contains(pass) {
                let change = self.watch(pass.name, graph, pass.run);
                graph.resting.add(pass, change);
            }
        }
    }

    pub fn is_skipped(&self, name: &str) -> bool {
        self.context.options.skipped.iter().any(|skipped| skipped == name)
    }

    /// Runs a pass, prints what it has changed if that is wanted, and checks the result.
    pub fn watch<T>(&mut self, name: &str, graph: &mut Graph, run: impl FnOnce(&mut Graph, &Context) -> T) -> T {
        let options = self.context.options;
        let symbol = &self.context.symbols[graph.function.symbol];
        let title = |when: &str| format!("{} {when} {name}", diag::text(symbol.name.as_deref().unwrap_or_default()));
        let text =
            |graph: &Graph| options.printed.iter().any(|it| it == name).then(|| graph.clone().flatten().to_string());
        let before = text(graph);
        let result = run(graph, self.context);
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
