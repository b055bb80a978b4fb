//! Puts a copy of a short node in place of a jump to it. One jump fewer is then taken on that way.

use super::graph::{Exit, Graph, NodeId, Step};
use crate::codegen::Backend;
use crate::codegen::mir::{Code, FrameState, Kind};

/// The most instructions that are copied for one jump, besides the last.
const LONGEST_COPY: usize = 3;
/// A jump that runs less often than this in one call of the function is not worth the space.
const LEAST_FREQUENCY: f32 = 0.25;
/// The same, where the copy is a branch and a jump.
const LEAST_FREQUENCY_FOR_BRANCH: f32 = 1.0;

pub fn run<M: Backend>(graph: &mut Graph, code: &Code<M::Op>) {
    let order = graph.kept();
    let mut following = vec![None; graph.nodes.len()];
    // A node that is fallen into stays in use, however many jumps to it go.
    let mut is_fallen_into = vec![false; graph.nodes.len()];
    for pair in order.windows(2) {
        is_fallen_into[pair[1]] = graph.can_fall(pair[0], pair[1]);
        following[pair[0]] = Some(pair[1]);
    }
    for from in order {
        let Exit::Goto(to) = graph.nodes[from].exit else { continue };
        let to = graph.destinations[to];
        let frequency = graph.nodes[from].frequency;
        if frequency < LEAST_FREQUENCY {
            continue;
        }
        let saves_jump = match graph.nodes[to].exit {
            // A node that has got a copy itself falls into that.
            Exit::Goto(onward) => onward < following.len() && following[to] != Some(graph.destinations[onward]),
            Exit::Branch { .. } => frequency >= LEAST_FREQUENCY_FOR_BRANCH,
            Exit::Away => true,
            Exit::Fixed { .. } => false,
        };
        if saves_jump
            && to != from
            && following[from] != Some(to)
            && is_fallen_into[to]
            && can_copy::<M>(graph, code, to)
        {
            let mut copy = graph.nodes[to].clone();
            copy.frequency = frequency;
            graph.continue_with(from, copy);
        }
    }
}

/// An `asm` statement may define labels, and a call makes the jump look cheap.
fn can_copy<M: Backend>(graph: &Graph, code: &Code<M::Op>, node: NodeId) -> bool {
    let is_plain = |step: &Step| match *step {
        Step::Instruction(index) => {
            let inst = &code.insts[index as usize];
            inst.clobbers.is_empty() && matches!(&inst.kind, Kind::Machine(op) if M::statement(op).is_none())
        }
        Step::Edit(_) | Step::Note(_) => true,
    };
    graph.nodes[node].frame != FrameState::Opening
        && graph.steps_of(node).iter().filter(|step| step.has_code()).nth(LONGEST_COPY).is_none()
        && graph.steps_of(node).iter().all(is_plain)
}
