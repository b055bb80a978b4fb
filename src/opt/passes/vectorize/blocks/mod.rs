//! The straight-line vectoriser, which exploits "superword-level parallelism". It starts from stores to neighbouring
//! places, and follows their values back for as long as those are computed alike.
//!
//! | File | Job |
//! |---|---|
//! | `stretch` | Finds the stores, and where accesses may be moved to. |
//! | `bundles` | Matches the instructions that can share a vector. |
//! | `plan` | Draws up the vector code, and weighs it against the scalar code that it makes needless. |
//! | `accumulators` | Starts from the floats that a loop carries, and not from stores. |
//! | this one | Tries groups of stores, from the widest down. |

mod accumulators;
mod bundles;
mod plan;
mod stretch;

use std::cell::OnceCell;

use self::bundles::Forest;
use self::plan::{Plan, Site};
use self::stretch::Stretch;
use super::usable_vectors;
use super::widen::Shape;
use crate::ir::vector::{Support, VECTOR_SIZE};
use crate::ir::{BlockId, Op, Requests, Type, Value};
use crate::opt::graph::Graph;
use crate::opt::passes::{dead_code, licm, simplify};
use crate::opt::{Change, Context, Goal, Pass, Remark, Remarks};

pub const PASS: Pass =
    Pass::new("vectorize-blocks", run, Goal::Speed).followed_by(&[&dead_code::PASS, &simplify::PASS, &licm::PASS]);

/// How many vectors are stored by one plan, in which they can share what they are computed from.
const MOST_GROUPS: usize = 16;

/// What is known of the whole function. Most functions never need it.
struct Census {
    use_counts: Vec<u32>,
    homes: Vec<Option<BlockId>>,
}

impl Census {
    fn new(graph: &Graph) -> Self {
        Self { use_counts: graph.use_counts(), homes: graph.homes() }
    }
}

struct Vectorizer<'a> {
    graph: &'a mut Graph,
    context: &'a Context<'a>,
    support: Support,
    census: OnceCell<Census>,
    has_changed: bool,
}

fn run(graph: &mut Graph, context: &Context) -> Change {
    let Some(support) = usable_vectors(graph, context) else { return Change::Nothing };
    if graph.function.requests.contains(Requests::NO_BLOCK_VECTORIZING) || graph.function.calls_returns_twice {
        return Change::Nothing;
    }
    let mut this = Vectorizer { graph, context, support, census: OnceCell::new(), has_changed: false };
    let mut loops = Vec::new();
    for rank in 0..this.graph.order.len() {
        let block = this.graph.order[rank];
        loops.extend(this.vectorize_accumulators(block));
        let mut stretches = Stretch::all_of(this.graph, block);
        for stretch in &mut stretches {
            for run in stretch.runs_of_stores(this.graph) {
                let lane = stored_type(this.graph, run[0]);
                let width = (support.widest_for(lane).size() / lane.size()) as usize;
                for stores in run.chunks(MOST_GROUPS * width) {
                    this.cover(stretch, stores, width);
                }
            }
        }
        if this.has_changed && !stretches.is_empty() {
            this.graph[block].insts = stretches.into_iter().flat_map(|stretch| stretch.insts).collect();
        }
    }
    if !this.has_changed {
        return Change::Nothing;
    }
    for whole in loops {
        whole.surround(graph);
    }
    graph.update_cfg();
    graph.apply_replacements();
    Change::Values
}

fn stored_type(graph: &Graph, store: Value) -> Type {
    let Op::Store { access, .. } = graph[store].op else { unreachable!("it is a store") };
    access.ty
}

impl Vectorizer<'_> {
    /// Vectorises what it can of some neighbouring stores, in groups of at most `width`.
    fn cover(&mut self, stretch: &mut Stretch, stores: &[Value], width: usize) {
        if stores.len() < 2 || width * (stored_type(self.graph, stores[0]).size() as usize) < 4 || width < 2 {
            return;
        }
        let (groups, rest) = stores.split_at(stores.len() / width * width);
        if groups.len() == width || !self.attempt(stretch, groups, width) {
            for group in groups.chunks(width) {
                if !self.attempt(stretch, group, width) {
                    self.cover(stretch, group, width / 2);
                }
            }
        }
        self.cover(stretch, rest, width / 2);
    }

    /// Returns whether it has replaced the stores.
    fn attempt(&mut self, stretch: &mut Stretch, stores: &[Value], width: usize) -> bool {
        let Some(plan) = self.best_plan(stretch, stores, width) else { return false };
        if self.context.options.remarks.contains(Remarks::DONE) {
            let text = format!("{} stores vectorized, {width} at a time", stores.len());
            let loc = self.graph[stores[0]].loc;
            self.graph.remarks.push(Remark { loc, text });
        }
        plan.carry_out(self.graph, stretch, self.census.get_mut().expect("the plan was weighed with it"));
        self.has_changed = true;
        true
    }

    fn best_plan(&mut self, stretch: &Stretch, stores: &[Value], width: usize) -> Option<Plan> {
        let size = width as u32 * stored_type(self.graph, *stores.first()?).size();
        let vector = if size > VECTOR_SIZE { Type::V256 } else { Type::V128 };
        let shape = Shape { vector, width: width as u32, narrowest: Type::I8 };

        let forest = Forest::grow(self.graph, stretch, stores, width, &[]);
        if !forest.is_promising(self.graph) {
            return None;
        }
        let graph = &mut *self.graph;
        let census = self.census.get_or_init(|| Census::new(graph));
        let aliases = graph.aliases(self.context);
        let landings = stretch.move_stores(graph, &aliases, stores, width)?;
        let site = Site { aliases: &aliases, census, stretch, landings: &landings, support: self.support, shape };
        let mut plan = Plan::for_stores(graph, site, &forest)?;
        // What is computed as scalars anyway may be cheaper to put together than to compute again.
        let surviving = forest.operations_outside(graph, &plan.needless);
        if !surviving.is_empty() {
            let pruned = Forest::grow(graph, stretch, stores, width, &surviving);
            plan = Plan::for_stores(graph, site, &pruned).filter(|other| other.gain() > plan.gain()).unwrap_or(plan);
        }
        plan.is_worthwhile().then_some(plan)
    }
}
