//! What a pass is, and how a list of them is run on a function. [`passes`](super::passes) has the lists.
//!
//! A pass that has run *rests*: it is left out until something changes that could give it new work.

use smallvec::SmallVec;

use super::analysis::Analyses;
use super::graph::Graph;
use super::{Context, Goal, Remark};
use crate::diag;
use crate::ir::text::print_function;

/// What a pass has done.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Nothing,
    /// It has only removed what was unused, or added, joined or removed blocks.
    Shape,
    /// It has made or replaced values, so `simplify` may find more to do.
    Values,
}

impl Change {
    pub fn only_if(self, has_happened: bool) -> Self {
        if has_happened { self } else { Self::Nothing }
    }
}

pub struct Pass {
    pub name: &'static str,
    pub run: fn(&mut Graph, &Context) -> Change,
    /// It runs for this goal and those above it.
    pub least_goal: Goal,
    /// The smallest change that makes it worth running again.
    pub woken_by: Change,
    /// The analyses that are still true after it has changed a function.
    pub keeps: Analyses,
    /// The code generator relies on it, so `-fopt-skip` cannot leave it out.
    pub is_required: bool,
    /// The passes that run next if it has changed values, to finish its work.
    pub clean_up: &'static [&'static Pass],
    /// How often it and those run, as long as it changes values.
    pub most_rounds: u32,
}

impl Pass {
    pub const fn new(name: &'static str, run: fn(&mut Graph, &Context) -> Change, least_goal: Goal) -> Self {
        Self {
            name,
            run,
            least_goal,
            woken_by: Change::Shape,
            keeps: Analyses::empty(),
            is_required: false,
            clean_up: &[],
            most_rounds: 1,
        }
    }

    pub const fn woken_by(self, woken_by: Change) -> Self {
        Self { woken_by, ..self }
    }

    pub const fn keeping(self, keeps: Analyses) -> Self {
        Self { keeps, ..self }
    }

    pub const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub const fn followed_by(self, clean_up: &'static [&'static Pass]) -> Self {
        Self { clean_up, ..self }
    }

    pub const fn repeated(self, most_rounds: u32) -> Self {
        Self { most_rounds, ..self }
    }

    fn is_among(&self, passes: &[&Pass]) -> bool {
        passes.iter().any(|pass| pass.name == self.name)
    }
}

/// The passes that are unlikely to find anything new in a function.
#[derive(Clone, Default)]
pub struct Resting(SmallVec<[&'static Pass; 8]>);

impl Resting {
    pub fn wake(&mut self, change: Change) {
        self.0.retain(|pass| change < pass.woken_by);
    }

    pub fn wake_pass(&mut self, pass: &Pass) {
        self.0.retain(|other| other.name != pass.name);
    }
}

/// Runs passes on one function.
pub struct Runner<'a> {
    pub context: Context<'a>,
    /// What `-fopt-print` asks for.
    pub printed: String,
    pub remarks: Vec<Remark>,
}

impl<'a> Runner<'a> {
    pub fn new(context: Context<'a>) -> Self {
        Self { context, printed: String::new(), remarks: Vec::new() }
    }

    /// Runs those of `passes` that the options allow and that are not resting.
    pub fn run_all(&mut self, graph: &mut Graph, passes: &[&'static Pass]) {
        for (position, &pass) in passes.iter().enumerate() {
            // The first late pass must settle `__builtin_constant_p`.
            self.run_awake(graph, pass, self.context.is_final && position == 0);
        }
    }

    fn run_awake(&mut self, graph: &mut Graph, pass: &'static Pass, is_needed: bool) {
        if !(is_needed || self.allows(pass)) {
            return;
        }
        for _ in 0..pass.most_rounds {
            if pass.is_among(&graph.resting.0) {
                return;
            }
            let change = self.run(graph, pass);
            graph.resting.0.push(pass);
            if change != Change::Values {
                return;
            }
            for next in pass.clean_up {
                self.run_awake(graph, next, false);
            }
        }
    }

    pub fn allows(&self, pass: &Pass) -> bool {
        let options = self.context.options;
        pass.is_required || (options.goal >= pass.least_goal && !pass.is_among(&options.skipped))
    }

    /// Runs a pass, prints what it has changed if that is wanted, and checks the result.
    pub fn run(&mut self, graph: &mut Graph, pass: &Pass) -> Change {
        let options = self.context.options;
        let before = pass.is_among(&options.printed).then(|| self.text(graph));
        let change = (pass.run)(graph, &self.context);
        if change != Change::Nothing {
            graph.analyses.forget_all_but(pass.keeps);
        }
        graph.resting.wake(change);

        if let Some(before) = before {
            let after = self.text(graph);
            if after != before {
                self.printed += &format!("// before {0}\n{before}\n// after {0}\n{after}\n", pass.name);
            }
        }
        if options.verifies
            && let Err(complaint) = graph.verify()
        {
            let name = self.context.symbols[graph.function.symbol].name.as_deref().unwrap_or_default();
            panic!("invalid IR in {} after {}: {complaint}\n{}", diag::text(name), pass.name, self.text(graph));
        }
        change
    }

    fn text(&self, graph: &Graph) -> String {
        // A pass that only turns a branch around leaves the blocks in their old order.
        let mut graph = graph.clone();
        graph.update_cfg();
        print_function(&graph.flatten(), self.context.symbols)
    }
}
