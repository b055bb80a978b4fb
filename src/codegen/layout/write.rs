//! Lists the instructions of a graph's nodes in order, with the labels and the jumps that this order needs.

use smallvec::{SmallVec, smallvec};

use super::graph::{Exit, Graph, NodeId, Step};
use crate::codegen::mir::{Allocation, Block, Code, Edit, Flow, FrameState, Inst, Kind, Label, RegSet};
use crate::codegen::select::Machine;

struct Writer<'a, M: Machine> {
    graph: &'a Graph,
    code: &'a Code<M::Op>,
    /// For each node, the labels that lead to it.
    labels: Vec<SmallVec<[Label; 2]>>,
    /// The new code.
    insts: Vec<Inst<M::Op>>,
    edits: Vec<(u32, Edit)>,
    blocks: Vec<Block>,
}

pub fn run<M: Machine>(graph: &Graph, code: &mut Code<M::Op>, allocation: &mut Allocation) {
    let order = graph.kept();
    let labels = find_labels(graph, &order, code);
    let mut writer = Writer::<M> {
        graph,
        code,
        labels,
        insts: Vec::with_capacity(code.insts.len()),
        edits: Vec::with_capacity(allocation.edits.len()),
        blocks: Vec::with_capacity(code.blocks.len()),
    };
    for (position, &node) in order.iter().enumerate() {
        writer.add_node(node, order.get(position + 1).copied());
    }
    let Writer { insts, edits, blocks, .. } = writer;
    code.insts = insts;
    code.blocks = blocks;
    allocation.edits = edits;
}

/// Moves each label to the node that it leads to, and makes one for any other node that is jumped to.
fn find_labels<T>(graph: &Graph, order: &[NodeId], code: &mut Code<T>) -> Vec<SmallVec<[Label; 2]>> {
    let mut labels = vec![SmallVec::<[Label; 2]>::new(); graph.nodes.len()];
    for (block, &destination) in code.blocks.iter().zip(&graph.destinations) {
        labels[destination].extend(block.label);
    }
    for (position, &node) in order.iter().enumerate() {
        let successors = match graph.nodes[node].exit {
            Exit::Goto(to) => [Some(to), None],
            Exit::Branch { taken, otherwise } => [Some(taken), Some(otherwise)],
            Exit::Fixed { otherwise, .. } => [otherwise, None],
            Exit::Away => continue,
        };
        for to in successors.into_iter().flatten().map(|to| graph.destinations[to]) {
            if labels[to].is_empty() && order.get(position + 1) != Some(&to) {
                labels[to].push(code.new_label());
            }
        }
    }
    labels
}

impl<M: Machine> Writer<'_, M> {
    fn add_node(&mut self, id: NodeId, next: Option<NodeId>) {
        let graph = self.graph;
        let node = &graph.nodes[id];
        let last = &self.code.insts[node.last as usize];
        for label in self.labels[id].clone() {
            self.insts.push(bare(Kind::Label(label), last));
            self.end_block(id, node.frame, Flow::Next, SmallVec::new());
        }
        self.add_steps(id);
        let onward = match node.exit {
            Exit::Goto(to) => return self.go_to(id, node.frame, to, next),
            Exit::Branch { taken, otherwise } if graph.destinations[taken] == graph.destinations[otherwise] => {
                return self.go_to(id, node.frame, taken, next);
            }
            Exit::Branch { taken, otherwise } => Some(self.branch(id, [taken, otherwise], next)),
            Exit::Away => {
                self.insts.push(last.clone());
                self.end_block(id, node.frame, Flow::Away, SmallVec::new());
                None
            }
            Exit::Fixed { block, otherwise } => {
                let block = &self.code.blocks[block];
                self.insts.push(last.clone());
                self.end_block(id, node.frame, block.flow, block.targets.clone());
                otherwise
            }
        };
        let Some(onward) = onward else { return };
        let destination = graph.destinations[onward];
        let frame = if node.frame == FrameState::Absent { FrameState::Absent } else { FrameState::Open };
        if destination != onward && !graph.steps_of(onward).is_empty() {
            // The copies of a node that is passed by make no code, but they tell a debugger where the phis are.
            self.add_steps(onward);
        } else if Some(destination) == next {
            return;
        }
        self.go_to(id, frame, destination, next);
    }

    fn add_steps(&mut self, node: NodeId) {
        for &step in self.graph.steps_of(node) {
            match step {
                Step::Edit(edit) => self.edits.push((self.insts.len() as u32, edit)),
                Step::Instruction(index) | Step::Note(index) => {
                    self.insts.push(self.code.insts[index as usize].clone())
                }
            }
        }
    }

    /// Ends a block with a conditional jump, and gives the successor that it does not go to.
    fn branch(&mut self, node: NodeId, [taken, otherwise]: [NodeId; 2], next: Option<NodeId>) -> NodeId {
        let graph = self.graph;
        let last = &self.code.insts[graph.nodes[node].last as usize];
        let Kind::Machine(branch) = &last.kind else { unreachable!("a branch is an instruction") };
        let is_next = |node: NodeId| Some(graph.destinations[node]) == next;
        let frequency = |node: NodeId| graph.nodes[node].frequency;
        let is_inverted = is_next(taken) || (!is_next(otherwise) && frequency(otherwise) > frequency(taken));
        let (target, other) = if is_inverted { (otherwise, taken) } else { (taken, otherwise) };
        let label = self.labels[graph.destinations[target]][0];
        let invert = |branch: &M::Op| M::inverted(branch, label).expect("the graph has checked");
        let branch = if is_inverted { invert(branch) } else { invert(&invert(branch)) };
        self.insts.push(Inst { kind: Kind::Machine(branch), ..last.clone() });
        self.end_block(node, graph.nodes[node].frame, Flow::Branch, smallvec![label]);
        other
    }

    /// Ends a block so that control goes on to `to`.
    fn go_to(&mut self, node: NodeId, frame: FrameState, to: NodeId, next: Option<NodeId>) {
        let graph = self.graph;
        let to = graph.destinations[to];
        let last = &self.code.insts[graph.nodes[node].last as usize];
        if Some(to) == next {
            self.insts.push(bare(Kind::Nothing, last));
            return self.end_block(node, frame, Flow::Next, SmallVec::new());
        }
        let label = self.labels[to][0];
        self.insts.push(match graph.nodes[to].exit {
            // Each copy of an indirect jump is predicted by itself. Listing the targets of each would be quadratic.
            Exit::Fixed { block, .. } if self.code.blocks[block].flow == Flow::Indirect && graph.is_idle(to) => {
                self.code.insts[graph.nodes[to].last as usize].clone()
            }
            _ => bare(Kind::Machine(M::jump(label)), last),
        });
        self.end_block(node, frame, Flow::Jump, smallvec![label]);
    }

    fn end_block(&mut self, node: NodeId, frame: FrameState, flow: Flow, targets: SmallVec<[Label; 2]>) {
        let start = self.blocks.last().map_or(0, |previous| previous.insts.end);
        let label = if let Kind::Label(label) = self.insts[start as usize].kind { Some(label) } else { None };
        let node = &self.graph.nodes[node];
        let insts = start..self.insts.len() as u32;
        self.blocks.push(Block {
            insts,
            label,
            flow,
            targets,
            frequency: node.frequency,
            frame,
            is_shared: node.is_shared,
        });
    }
}

/// An instruction without operands, from the same place in the source as another.
fn bare<T>(kind: Kind<T>, like: &Inst<T>) -> Inst<T> {
    Inst { kind, operands: 0..0, clobbers: RegSet::EMPTY, root: like.root, source: like.source }
}
