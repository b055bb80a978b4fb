//! Floats that a loop of one block carries side by side, such as the sums for neighbouring results. They become the
//! lanes of one vector, which is taken apart after the loop.

use super::bundles::{Forest, Members};
use super::plan::{Plan, Site};
use super::stretch::{Landings, Stretch};
use super::{Census, Vectorizer};
use crate::ir::vector::{self, VectorOp};
use crate::ir::{BlockId, Op, Type, Value};
use crate::opt::analysis::simple_loop::Carried;
use crate::opt::graph::Graph;
use crate::opt::passes::vectorize::widen::Shape;
use crate::opt::transform::preheaders::split_edge;

/// A block that is a loop by itself.
pub struct SelfLoop {
    block: BlockId,
    entrance: BlockId,
    exit: BlockId,
    /// What puts its vectors together, and what takes them apart. Both wait for [`Self::surround`].
    before: Vec<Value>,
    after: Vec<Value>,
}

impl SelfLoop {
    fn new(graph: &Graph, block: BlockId) -> Option<Self> {
        let other = |pair: &[BlockId]| match *pair {
            [own, other] | [other, own] if own == block => Some(other),
            _ => None,
        };
        let entrance = other(&graph[block].predecessors)?;
        let exit = other(&graph[block].successors)?;
        Some(Self { block, entrance, exit, before: Vec::new(), after: Vec::new() })
    }

    /// Puts code on the edges into and out of the loop. That outdates the analyses, so it is done after all plans.
    pub fn surround(self, graph: &mut Graph) {
        // A loop just before this one has put a block between them, which only the phis know of.
        let (_, phi) = graph.phis(self.block)[0];
        let mut sources = graph.function.phis[phi].iter().map(|&(from, _)| from);
        let mut entrance = sources.find(|&from| from != self.block).expect("it is entered");
        if graph.sole_jump(entrance).is_none() {
            entrance = split_edge(graph, entrance, self.block);
        }
        for value in self.before {
            graph.insert_before_exit(entrance, value);
        }
        let exit = split_edge(graph, self.block, self.exit);
        for value in self.after {
            graph.insert_before_exit(exit, value);
        }
    }

    /// The phis of a type whose next values the block computes for nothing but them, in the order of those.
    fn accumulators(&self, graph: &Graph, stretch: &Stretch, ty: Type) -> Vec<Carried> {
        let carried = |(value, inputs)| {
            let start = graph.input(inputs, self.entrance);
            Carried { value, inputs, start, next: graph.input(inputs, self.block) }
        };
        let is_only_carried = |carried: &Carried| {
            let mut count = 0;
            for &user in &graph[self.block].insts {
                graph.for_each_operand(user, |operand| count += u32::from(operand == carried.next));
            }
            count == 1 && stretch.may_drop(graph, carried.next)
        };
        let phis = graph.phis(self.block).into_iter().filter(|&(value, _)| graph[value].ty == ty);
        let mut all: Vec<_> = phis.map(carried).filter(is_only_carried).collect();
        all.sort_by_key(|carried| stretch.position(carried.next));
        all
    }
}

impl Vectorizer<'_> {
    /// Gives the loop, if any of its floats have become vectors.
    pub fn vectorize_accumulators(&mut self, block: BlockId) -> Option<SelfLoop> {
        let mut whole = SelfLoop::new(self.graph, block)?;
        self.graph.phis(block).iter().filter(|&&(value, _)| self.graph[value].ty.is_float()).nth(1)?;
        let mut stretch = Stretch::after_phis(self.graph, block)?;
        for lane in [Type::F32, Type::F64] {
            let width = vector::lane_count(Type::V128, lane);
            for group in whole.accumulators(self.graph, &stretch, lane).chunks_exact(width.into()) {
                self.attempt_accumulators(&mut whole, &mut stretch, group);
            }
        }
        (!whole.after.is_empty()).then_some(whole)
    }

    fn attempt_accumulators(&mut self, whole: &mut SelfLoop, stretch: &mut Stretch, group: &[Carried]) -> Option<()> {
        let graph = &mut *self.graph;
        let census = self.census.get_or_init(|| Census::new(graph));
        let aliases = graph.aliases(self.context);
        let shape = Shape { vector: Type::V128, width: group.len() as u32, narrowest: Type::I8 };
        let landings = Landings::default();
        let site = Site { aliases: &aliases, census, stretch, landings: &landings, support: self.support, shape };
        let nexts: Members = group.iter().map(|carried| carried.next).collect();
        let forest = Forest::grow(graph, stretch, &nexts, group.len(), &[]);
        let phi = graph.new_phi(Vec::new(), Type::V128);
        let (plan, start, next) = Plan::for_accumulators(graph, site, &forest, group, phi)?;
        if !plan.is_worthwhile() {
            return None;
        }

        let SelfLoop { block, entrance, .. } = *whole;
        let mut phis: Vec<_> = graph.phis(block).into_iter().map(|(value, _)| value).collect();
        phis.retain(|&value| !group.iter().any(|carried| carried.value == value));
        whole.before.extend(start.insts);
        let Op::Phi(inputs) = graph[phi].op else { unreachable!("it was made as a phi") };
        graph.function.phis[inputs] = vec![(entrance, start.vector), (block, next)];
        plan.carry_out(graph, stretch, self.census.get_mut().expect("the plan was weighed with it"));
        graph[block].insts = [phi].into_iter().chain(phis).chain(stretch.insts.iter().copied()).collect();

        for (index, carried) in (0..).zip(group) {
            let lane = graph[carried.next];
            let extract = Op::Vector(lane.ty, VectorOp::Extract { vector: next, index });
            let result = graph.add(extract, lane.ty, lane.loc);
            whole.after.push(result);
            graph.replace(carried.next, result);
        }
        self.has_changed = true;
        Some(())
    }
}
