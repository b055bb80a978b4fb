//! Restores SSA form after instructions have been copied.
//!
//! A value and its copies are like several assignments to one variable. Each use outside the value's own block gets
//! whichever of them reaches it, through new phis where several do.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::id::Id;
use crate::ir::{BlockId, Op, PhiId, Value};
use crate::opt::analysis::dominators::Frontiers;
use crate::opt::graph::Graph;

#[derive(Default)]
pub struct SsaUpdater {
    /// For each value that has been copied, the value itself and then its copies.
    definitions: HashMap<Value, SmallVec<[Definition; 2]>>,
}

#[derive(Clone, Copy)]
pub struct Definition {
    pub block: BlockId,
    pub value: Value,
}

/// A block that sets a variable, or where several values of it may meet.
struct Site {
    block: BlockId,
    /// What the variable holds at the end of the block. At a meeting, it is a phi that is made once it is needed.
    value: Option<Value>,
    /// The nearest other site that dominates this one.
    parent: Option<usize>,
}

/// The state of [`SsaUpdater::finish`].
struct Rewriter<'a> {
    graph: &'a mut Graph,
    definitions: HashMap<Value, SmallVec<[Definition; 2]>>,
    frontiers: Frontiers,
    /// For each original that is needed outside its block, in the order of their blocks.
    sites: HashMap<Value, Vec<Site>>,
    /// The new phis that lack their inputs.
    unfilled: Vec<UnfilledPhi>,
}

struct UnfilledPhi {
    original: Value,
    block: BlockId,
    inputs: PhiId,
}

impl SsaUpdater {
    pub fn add_copy(&mut self, original: Definition, copy: Definition) {
        self.definitions.entry(original.value).or_insert_with(|| SmallVec::from_slice(&[original])).push(copy);
    }

    /// Needs: [`Graph::update_cfg`] has seen the new edges.
    pub fn finish(self, graph: &mut Graph) {
        let mut homes = vec![None; graph.function.insts.len()];
        for (original, definitions) in &self.definitions {
            homes[original.index()] = Some(definitions[0].block);
        }
        let is_stale = |value: Value, used_in: BlockId| homes[value.index()].is_some_and(|home| home != used_in);
        let mut users = Vec::new();
        for &block in &graph.order {
            for &user in &graph[block].insts {
                let mut has_stale_operand = false;
                match graph[user].op {
                    // A phi uses each input at the end of the block that it comes from.
                    Op::Phi(phi) => {
                        has_stale_operand = graph.function.phis[phi].iter().any(|&(from, input)| is_stale(input, from));
                    }
                    _ => graph.for_each_operand(user, |operand| has_stale_operand |= is_stale(operand, block)),
                }
                if has_stale_operand {
                    users.push((block, user));
                }
            }
        }
        let follows_variables = graph.function.origins.bindings.are_followed();
        if users.is_empty() && !follows_variables {
            return;
        }

        let frontiers = Frontiers::new(graph);
        let definitions = self.definitions;
        let mut rewriter = Rewriter { graph, definitions, frontiers, sites: HashMap::new(), unfilled: Vec::new() };
        for (block, user) in users {
            rewriter.update_operands(block, user, is_stale);
        }
        rewriter.fill_phis();
        if follows_variables {
            rewriter.update_bindings();
        }
    }
}

impl Rewriter<'_> {
    fn update_operands(&mut self, block: BlockId, user: Value, is_stale: impl Fn(Value, BlockId) -> bool) {
        if let Op::Phi(phi) = self.graph[user].op {
            for index in 0..self.graph.function.phis[phi].len() {
                let (from, input) = self.graph.function.phis[phi][index];
                if is_stale(input, from) {
                    self.graph.function.phis[phi][index] = (from, self.value_at_end(input, from));
                }
            }
            return;
        }
        let mut operands = SmallVec::<[Value; 4]>::new();
        self.graph.for_each_operand(user, |operand| operands.push(operand));
        for operand in operands.iter_mut().filter(|operand| is_stale(**operand, block)) {
            // The block has no copy of the operand, or the cloner would have used that.
            *operand = self.value_at_end(*operand, block);
        }
        let mut operands = operands.into_iter();
        self.graph.map_operands(user, |_| operands.next().expect("there are as many as before"));
    }

    fn fill_phis(&mut self) {
        while let Some(UnfilledPhi { original, block, inputs }) = self.unfilled.pop() {
            for from in self.graph[block].predecessors.clone() {
                let input = self.value_at_end(original, from);
                self.graph.function.phis[inputs].push((from, input));
            }
        }
    }

    /// Tells the side table of `-g` which copy each variable now means, where that takes no new phi.
    fn update_bindings(self) {
        let Self { graph, definitions, mut frontiers, mut sites, .. } = self;
        for (&original, all) in &definitions {
            graph.function.origins.bindings.note_definitions(original, all.len() - 1);
        }
        // For each state, whether it names any of the originals.
        let mut is_affected = HashMap::new();
        for block in graph.order.clone() {
            let mut new_states = HashMap::new();
            for value in graph[block].insts.clone() {
                let Some(state) = graph.function.state_of(value) else { continue };
                if !new_states.contains_key(&state) && is_affected.get(&state) != Some(&false) {
                    let mut has_asked = false;
                    let choose = |original: Value, copy_count: usize| {
                        let definitions = definitions.get(&original).filter(|all| all.len() == copy_count + 1)?;
                        has_asked = true;
                        let sites =
                            sites.entry(original).or_insert_with(|| sites_of(graph, definitions, &mut frontiers));
                        sites[nearest_site(graph, sites, block)?].value
                    };
                    let new = graph.function.origins.bindings.resolve_with(state, &graph.function.insts, choose);
                    is_affected.insert(state, has_asked);
                    if has_asked {
                        new_states.insert(state, graph.function.origins.bindings.add_state(new.into_iter()));
                    }
                }
                if let Some(&new) = new_states.get(&state) {
                    graph.function.set_state(value, new);
                }
            }
        }
        for &original in definitions.keys() {
            graph.function.origins.bindings.settle_cloning(original);
        }
    }

    /// What stands for `original` at the end of a block.
    fn value_at_end(&mut self, original: Value, block: BlockId) -> Value {
        let graph = &mut *self.graph;
        let ty = graph[original].ty;
        let find_sites = || sites_of(graph, &self.definitions[&original], &mut self.frontiers);
        let sites = self.sites.entry(original).or_insert_with(find_sites);
        let Some(nearest) = nearest_site(graph, sites, block) else {
            // No definition reaches this edge, so nothing reads what comes along it.
            return graph.constant(0, ty);
        };
        let site = &mut sites[nearest];
        *site.value.get_or_insert_with(|| {
            let inputs = PhiId::new(graph.function.phis.len());
            let phi = graph.new_phi(Vec::new(), ty);
            graph[site.block].insts.insert(0, phi);
            self.unfilled.push(UnfilledPhi { original, block: site.block, inputs });
            phi
        })
    }
}

fn sites_of(graph: &Graph, definitions: &[Definition], frontiers: &mut Frontiers) -> Vec<Site> {
    let reachable = || definitions.iter().filter(|definition| graph.is_reachable(definition.block));
    let mut sites: Vec<_> =
        reachable().map(|&Definition { block, value }| Site { block, value: Some(value), parent: None }).collect();
    frontiers.for_each_join(reachable().map(|definition| definition.block), |block| {
        sites.push(Site { block, value: None, parent: None });
    });
    // The sort is stable, so a block's own definition wins over a meeting at its start.
    sites.sort_by_key(|site| graph[site.block].rank);
    sites.dedup_by_key(|site| site.block);
    for index in 0..sites.len() {
        sites[index].parent = dominating_site(graph, &sites[..index], sites[index].block);
    }
    sites
}

/// The nearest that dominates `block`.
fn nearest_site(graph: &Graph, sites: &[Site], block: BlockId) -> Option<usize> {
    let before = sites.partition_point(|site| graph[site.block].rank <= graph[block].rank);
    dominating_site(graph, &sites[..before], block)
}

/// The same, among the sites that come no later than it.
fn dominating_site(graph: &Graph, sites: &[Site], block: BlockId) -> Option<usize> {
    let mut upward = std::iter::successors(sites.len().checked_sub(1), |&index| sites[index].parent);
    upward.find(|&index| graph.dominates(sites[index].block, block))
}
