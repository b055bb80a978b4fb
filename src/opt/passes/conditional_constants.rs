//! Conditional constant propagation (Wegman and Zadeck). It takes each phi to be constant and each edge to be unused
//! until it finds otherwise. So unlike `simplify`, it sees that a flag stays 0 if a loop only sets it when it is not 0.
//!
//! Leaves: branches on constants, for `simplify` to decide.

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::CLEAN_UP;
use super::simplify::evaluate;
use crate::id::Id;
use crate::ir::{BlockId, Inst, Op, PhiId, Value};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("conditional-constants", run, Goal::Size).followed_by(CLEAN_UP);

/// Each walk over the function takes what is known once round its loops. If more are needed, nothing is changed.
const MOST_WALKS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lattice {
    Unseen,
    Constant(Value),
    Varying,
}

impl Lattice {
    fn meet(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unseen, known) | (known, Self::Unseen) => known,
            _ if self == other => self,
            _ => Self::Varying,
        }
    }
}

struct Propagation<'a> {
    graph: &'a mut Graph,
    context: &'a Context<'a>,
    /// For each instruction.
    states: Vec<Lattice>,
    used_edges: HashSet<(BlockId, BlockId)>,
    /// For each block.
    is_reached: Vec<bool>,
    has_learnt: bool,
}

fn run(graph: &mut Graph, context: &Context) -> Change {
    // Without such a phi, `simplify` finds all that there is.
    let suspects = flags_of_loops(graph);
    if suspects.is_empty() {
        return Change::Nothing;
    }
    let states = vec![Lattice::Unseen; graph.function.insts.len()];
    let mut is_reached = vec![false; graph.blocks.len()];
    is_reached[graph.entry.index()] = true;
    let mut this = Propagation { graph, context, states, used_edges: HashSet::new(), is_reached, has_learnt: false };
    for _ in 0..MOST_WALKS {
        this.walk();
        if suspects.iter().all(|&phi| this.state(phi) == Lattice::Varying) {
            break;
        }
        if !this.has_learnt {
            return this.replace_constants();
        }
    }
    Change::Nothing
}

/// The phis of loops that start as a constant, and that some rounds leave as they are.
fn flags_of_loops(graph: &Graph) -> Vec<Value> {
    let mut flags = Vec::new();
    for &block in graph.order.iter().filter(|&&block| graph.is_loop_header(block)) {
        let is_flag = |&(_, phi): &(Value, PhiId)| {
            graph.function.phis[phi].iter().all(|&(from, input)| match graph[input].op {
                Op::Phi(_) | Op::Select(..) => !graph.is_forward(from, block),
                op => op.floats(),
            })
        };
        flags.extend(graph.phis(block).into_iter().filter(is_flag).map(|(value, _)| value));
    }
    flags
}

impl Propagation<'_> {
    fn state(&self, value: Value) -> Lattice {
        if self.graph[value].op.floats() { Lattice::Constant(value) } else { self.states[value.index()] }
    }

    fn walk(&mut self) {
        self.has_learnt = false;
        for rank in 0..self.graph.order.len() {
            let block = self.graph.order[rank];
            if !self.is_reached[block.index()] {
                continue;
            }
            for position in 0..self.graph[block].insts.len() {
                let value = self.graph[block].insts[position];
                let old = self.states[value.index()];
                if old != Lattice::Varying {
                    self.states[value.index()] = old.meet(self.result_of(value, block));
                    self.has_learnt |= self.states[value.index()] != old;
                }
            }
            for next in self.ways_from(block) {
                self.has_learnt |= self.used_edges.insert((block, next));
                self.is_reached[next.index()] = true;
            }
        }
    }

    fn result_of(&mut self, value: Value, block: BlockId) -> Lattice {
        let Inst { mut op, ty, .. } = self.graph[value];
        match op {
            Op::Phi(phi) => {
                let used =
                    self.graph.function.phis[phi].iter().filter(|(from, _)| self.used_edges.contains(&(*from, block)));
                return used.map(|&(_, input)| self.state(input)).fold(Lattice::Unseen, Lattice::meet);
            }
            Op::Select(condition, then, otherwise) => {
                return match self.number(condition) {
                    Some(0) => self.state(otherwise),
                    Some(_) => self.state(then),
                    None => self.state(then).meet(self.state(otherwise)),
                };
            }
            _ if !op.is_pure() => return Lattice::Varying,
            _ => {}
        }
        let mut operands = SmallVec::<[Lattice; 3]>::new();
        self.graph.for_each_operand(value, |operand| operands.push(self.state(operand)));
        if !operands.iter().all(|operand| matches!(operand, Lattice::Constant(_))) {
            return Lattice::Varying;
        }
        let mut operands = operands.into_iter();
        self.graph.function.map_operands(&mut op, |old| match operands.next() {
            Some(Lattice::Constant(constant)) => constant,
            _ => old,
        });
        match evaluate(self.graph, self.context, op, ty) {
            Some(bits) => Lattice::Constant(self.graph.constant(bits, ty)),
            None => Lattice::Varying,
        }
    }

    fn number(&self, value: Value) -> Option<i64> {
        if let Lattice::Constant(constant) = self.state(value) { self.graph.integer(constant) } else { None }
    }

    fn ways_from(&self, block: BlockId) -> SmallVec<[BlockId; 2]> {
        let only = match self.graph[self.graph.terminator(block)].op {
            Op::Branch { condition, nonzero, zero } => {
                self.number(condition).map(|number| if number == 0 { zero } else { nonzero })
            }
            Op::Switch(tested, id) => self.number(tested).map(|number| self.graph.function.switches[id].target(number)),
            _ => None,
        };
        only.map_or_else(|| self.graph[block].successors.clone(), |only| SmallVec::from_slice(&[only]))
    }

    fn replace_constants(self) -> Change {
        for (index, state) in self.states.into_iter().enumerate() {
            if let Lattice::Constant(constant) = state {
                self.graph.replace(Value::new(index), constant);
            }
        }
        self.graph.apply_replacements()
    }
}
