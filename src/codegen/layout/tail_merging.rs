//! Lets nodes that end in the same instructions, and go on to the same places, share one copy of them (cross-jumping).
//!
//! Each round may bring the nodes before the merged ones together in turn.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::graph::{Exit, Graph, Node, NodeId, Step};
use crate::codegen::mir::{Code, FrameState, Inst, Kind, Label, Operand, Role, Width};
use crate::codegen::select::Machine;

const MOST_ROUNDS: usize = 12;
/// A node is compared with at most so many others.
const MOST_COMPARED: usize = 48;
/// Rough sizes, in bytes.
const INSTRUCTION: i32 = 4;
const SHORT_JUMP: i32 = 2;
const LONG_JUMP: i32 = 5;
/// About how many steps a short jump can span.
const SHORT_REACH: usize = 36;
/// An epilogue, with its records for unwinders.
const EPILOGUE: i32 = 12;
/// Outside loops, a jump is cheap in a node that runs less often than this in one call of the function.
const SELDOM: f32 = 0.25;

/// Which nodes may give up their ends.
#[derive(Clone, Copy)]
pub enum Scope {
    /// All returns will share one epilogue anyway.
    Everywhere,
    /// Those that seldom run. If the function has a frame, each return that stays will get an epilogue.
    SideRoads { has_frame: bool },
}

/// The nodes that control goes on to, in a fixed order.
type Successors = [Option<NodeId>; 2];

/// A node that may give up its end, or share it.
struct Candidate {
    node: NodeId,
    /// The successor that it needs no jump for.
    falls_to: Option<NodeId>,
    is_fallen_into: bool,
    must_keep_end: bool,
}

/// The end that a node has in common with another.
struct Match {
    other: NodeId,
    /// Where it starts in each, among the graph's steps.
    own_start: usize,
    other_start: usize,
    /// In bytes.
    gain: i32,
}

struct Merger<'a, M: Machine> {
    graph: &'a mut Graph,
    code: &'a Code<M::Op>,
    scope: Scope,
}

pub fn run<M: Machine>(graph: &mut Graph, code: &Code<M::Op>, scope: Scope) {
    let mut merger = Merger::<M> { graph, code, scope };
    for _ in 0..MOST_ROUNDS {
        if !merger.round() {
            break;
        }
        merger.graph.find_destinations();
    }
}

impl<M: Machine> Merger<'_, M> {
    /// Says whether anything was merged.
    fn round(&mut self) -> bool {
        let mut has_merged = false;
        let mut keepers = HashMap::<(Successors, bool), Vec<NodeId>>::new();
        for candidate in self.candidates() {
            let Some(successors) = self.successors(candidate.node) else { continue };
            let has_frame = match self.graph.nodes[candidate.node].frame {
                FrameState::Absent => false,
                FrameState::Open => true,
                FrameState::Opening => continue,
            };
            let keepers = keepers.entry((successors, has_frame)).or_default();
            let matches = (0..keepers.len()).rev().take(if candidate.must_keep_end { 0 } else { MOST_COMPARED });
            let matches = matches.filter_map(|index| Some((index, self.compare(&candidate, keepers[index])?)));
            match matches.max_by_key(|(_, found)| found.gain) {
                Some((index, found)) => {
                    keepers[index] = self.merge(candidate.node, found);
                    has_merged = true;
                }
                None => keepers.push(candidate.node),
            }
        }
        has_merged
    }

    /// The last in the code come first, since those tend to fall into their successor, and so keep their ends.
    fn candidates(&self) -> Vec<Candidate> {
        let order = self.graph.kept();
        let falls = |position: usize| {
            let &next = order.get(position + 1)?;
            self.graph.can_fall(order[position], next).then_some(next)
        };
        let candidate = |(position, &node): (usize, &NodeId)| Candidate {
            node,
            falls_to: falls(position),
            is_fallen_into: position == 0 || falls(position - 1).is_some(),
            must_keep_end: self.is_frequent(node),
        };
        let mut candidates: Vec<_> = order.iter().enumerate().rev().map(candidate).collect();
        candidates.sort_by_key(|candidate| Reverse((candidate.must_keep_end, candidate.falls_to.is_some())));
        candidates
    }

    /// Whether a jump in the node would cost too much time. A frequent successor shows that it is in a loop.
    fn is_frequent(&self, node: NodeId) -> bool {
        let frequency = |node: NodeId| self.graph.nodes[node].frequency;
        let mut successors = self.successors(node).into_iter().flatten().flatten();
        matches!(self.scope, Scope::SideRoads { .. })
            && (frequency(node) >= SELDOM || successors.any(|next| frequency(next) > 1.0))
    }

    fn successors(&self, node: NodeId) -> Option<Successors> {
        let destination = |node: NodeId| Some(self.graph.destinations[node]);
        match self.graph.nodes[node].exit {
            Exit::Goto(to) => Some([destination(to), None]),
            Exit::Branch { taken, otherwise } => {
                let [taken, otherwise] = [taken, otherwise].map(destination);
                Some([taken.min(otherwise), taken.max(otherwise)])
            }
            Exit::Away => Some([None, None]),
            Exit::Fixed { .. } => None,
        }
    }

    /// For nodes with the same successors: their common end, if merging that saves space.
    fn compare(&self, candidate: &Candidate, other: NodeId) -> Option<Match> {
        let node = candidate.node;
        if !self.have_same_exit(node, other) {
            return None;
        }
        let [own, others] = [node, other].map(|node| self.graph.nodes[node].steps.clone());
        let backwards = |steps: std::ops::Range<usize>| steps.rev().filter(|&index| self.graph.steps[index].has_code());
        let mut starts = (own.end, others.end);
        let mut length = 0;
        for (a, b) in backwards(own.clone()).zip(backwards(others)) {
            if !self.are_same(self.graph.steps[a], self.graph.steps[b]) {
                break;
            }
            starts = (a, b);
            length += 1;
        }
        let (own_start, other_start) = starts;
        let is_whole = backwards(own.start..own_start).next().is_none();
        let new_jump = if is_whole && !candidate.is_fallen_into { 0 } else { jump_size(own_start, other_start) };
        let gain = length * INSTRUCTION + self.size_of_exit(candidate) - new_jump;
        let shares_code = length > 0 || !matches!(self.graph.nodes[node].exit, Exit::Goto(_));
        (shares_code && gain > 0).then_some(Match { other, own_start, other_start, gain })
    }

    fn size_of_exit(&self, &Candidate { node, falls_to, .. }: &Candidate) -> i32 {
        let jump = |to: NodeId| match self.graph.destinations[to] {
            to if Some(to) == falls_to => 0,
            to => jump_size(self.graph.nodes[node].steps.end, self.graph.nodes[to].steps.start),
        };
        match self.graph.nodes[node].exit {
            Exit::Goto(to) => jump(to),
            Exit::Branch { taken, otherwise } => jump(taken) + jump(otherwise),
            Exit::Away if self.has_own_epilogue(node) => EPILOGUE,
            Exit::Away | Exit::Fixed { .. } => 1,
        }
    }

    fn has_own_epilogue(&self, node: NodeId) -> bool {
        let Node { frame, last, .. } = self.graph.nodes[node];
        matches!(self.scope, Scope::SideRoads { has_frame: true })
            && frame == FrameState::Open
            && matches!(&self.code.insts[last as usize].kind, Kind::Machine(op) if M::departure(op).is_some())
    }

    fn have_same_exit(&self, a: NodeId, b: NodeId) -> bool {
        let [first, second] = [a, b].map(|node| &self.code.insts[self.graph.nodes[node].last as usize]);
        match self.graph.nodes[a].exit {
            Exit::Goto(_) => true,
            Exit::Branch { .. } => self.have_same_operands(first, second) && self.test_of(a) == self.test_of(b),
            Exit::Away | Exit::Fixed { .. } => self.are_same_instructions(first, second),
        }
    }

    /// The branch that is taken when a node goes to the later of its two successors.
    fn test_of(&self, node: NodeId) -> Option<M::Op> {
        let Node { exit: Exit::Branch { taken, otherwise }, last, .. } = self.graph.nodes[node] else { return None };
        let Kind::Machine(branch) = &self.code.insts[last as usize].kind else { return None };
        let opposite = M::inverted(branch, Label(0))?;
        let is_later = self.graph.destinations[taken] > self.graph.destinations[otherwise];
        if is_later { M::inverted(&opposite, Label(0)) } else { Some(opposite) }
    }

    fn are_same(&self, a: Step, b: Step) -> bool {
        match (a, b) {
            (Step::Edit(a), Step::Edit(b)) => a == b,
            (Step::Instruction(a), Step::Instruction(b)) => {
                self.are_same_instructions(&self.code.insts[a as usize], &self.code.insts[b as usize])
            }
            _ => false,
        }
    }

    fn are_same_instructions(&self, a: &Inst<M::Op>, b: &Inst<M::Op>) -> bool {
        match (&a.kind, &b.kind) {
            (Kind::Machine(first), Kind::Machine(second)) => first == second && self.have_same_operands(a, b),
            (Kind::Nothing, Kind::Nothing) => true,
            _ => false,
        }
    }

    fn have_same_operands(&self, a: &Inst<M::Op>, b: &Inst<M::Op>) -> bool {
        // Whether x86 clears the upper halves of its vector registers before a call depends on the widths.
        let is_wide = |operand: &Operand| operand.role == Role::Use && self.code.width(operand.vreg) >= Width::Bytes32;
        let essence = |operand: &Operand| (operand.reg, operand.role, is_wide(operand));
        let registers = |inst| self.code.operands_of(inst).iter().map(essence);
        registers(a).eq(registers(b))
    }

    /// Sends `node` to the other's copy of their common end, and gives the node that holds that.
    fn merge(&mut self, node: NodeId, Match { other, own_start, other_start, .. }: Match) -> NodeId {
        let graph = &mut *self.graph;
        let steps = graph.nodes[other].steps.clone();
        let mut tail = other;
        if graph.steps[steps.start..other_start].iter().any(Step::has_code) {
            tail = graph.continue_with(other, Node { steps: other_start..steps.end, ..graph.nodes[other] });
            graph.nodes[other].steps.end = other_start;
        }
        graph.nodes[tail].is_shared = true;
        graph.nodes[node].steps.end = own_start;
        graph.nodes[node].exit = Exit::Goto(tail);
        tail
    }
}

/// From one step to another.
fn jump_size(from: usize, to: usize) -> i32 {
    if from.abs_diff(to) <= SHORT_REACH { SHORT_JUMP } else { LONG_JUMP }
}
