//! Allocated code as nodes that can be cut, copied and skipped without regard to their jumps.

use std::ops::Range;

use crate::codegen::mir::{Allocation, Block, Cfg, Code, Edit, Flow, FrameState, Kind};
use crate::codegen::select::Machine;

/// A longer chain of empty nodes is left as it is, and so is an empty loop.
const LONGEST_CHAIN: usize = 8;

/// The first nodes are the code's blocks, with the same indices.
pub type NodeId = usize;

#[derive(Clone, Copy)]
pub enum Step {
    Edit(Edit),
    /// These two have an index into [`Code::insts`].
    Instruction(u32),
    /// It makes no machine code.
    Note(u32),
}

impl Step {
    pub fn has_code(&self) -> bool {
        !matches!(self, Self::Note(_))
    }
}

#[derive(Clone, Copy)]
pub enum Exit {
    Goto(NodeId),
    Branch {
        taken: NodeId,
        otherwise: NodeId,
    },
    /// Out of the function, or nowhere.
    Away,
    /// The instruction that ends this block stays as it is. Control may also pass it, and go on to `otherwise`.
    Fixed {
        block: usize,
        otherwise: Option<NodeId>,
    },
}

#[derive(Clone)]
pub struct Node {
    /// A range of [`Graph::steps`]: all but its last instruction.
    pub steps: Range<usize>,
    /// The index of its last instruction. That of a `Goto` only says where in the source the node ends.
    pub last: u32,
    pub exit: Exit,
    /// The node after it in the code.
    pub next: Option<NodeId>,
    pub frequency: f32,
    pub frame: FrameState,
    pub is_shared: bool,
}

pub struct Graph {
    pub steps: Vec<Step>,
    pub nodes: Vec<Node>,
    /// For each node, where control that enters it first does something.
    pub destinations: Vec<NodeId>,
}

impl Graph {
    pub fn new<M: Machine>(code: &Code<M::Op>, allocation: &Allocation) -> Self {
        let cfg = Cfg::new(code);
        let mut steps = Vec::with_capacity(code.insts.len() + allocation.edits.len());
        let mut nodes = Vec::with_capacity(code.blocks.len());
        for (index, block) in code.blocks.iter().enumerate() {
            let start = steps.len();
            add_steps(code, block, allocation, &mut steps);
            let last = block.insts.end - 1;
            let next = Some(index + 1).filter(|&next| next < code.blocks.len());
            let exit = match (block.flow, block.only_target(), next) {
                (Flow::Next, _, Some(next)) => Exit::Goto(next),
                (Flow::Jump, Some(target), _) => Exit::Goto(cfg.block_of(target)),
                (Flow::Branch, Some(target), Some(otherwise))
                    if let Kind::Machine(branch) = &code.insts[last as usize].kind
                        && M::inverted(branch, target).is_some() =>
                {
                    Exit::Branch { taken: cfg.block_of(target), otherwise }
                }
                (Flow::Away, ..) => Exit::Away,
                (flow, ..) => Exit::Fixed { block: index, otherwise: next.filter(|_| flow.falls_through()) },
            };
            let Block { frequency, frame, is_shared, .. } = *block;
            nodes.push(Node { steps: start..steps.len(), last, exit, next, frequency, frame, is_shared });
        }
        let mut this = Self { steps, nodes, destinations: Vec::new() };
        this.find_destinations();
        this
    }

    pub fn steps_of(&self, node: NodeId) -> &[Step] {
        &self.steps[self.nodes[node].steps.clone()]
    }

    /// Whether it does nothing before its last instruction.
    pub fn is_idle(&self, node: NodeId) -> bool {
        !self.steps_of(node).iter().any(Step::has_code) && self.nodes[node].frame != FrameState::Opening
    }

    /// Where a node passes control on to, if it does nothing else.
    fn forwards_to(&self, node: NodeId) -> Option<NodeId> {
        match self.nodes[node].exit {
            Exit::Goto(to) if self.is_idle(node) => Some(to),
            _ => None,
        }
    }

    pub fn find_destinations(&mut self) {
        let destination = |node: NodeId| {
            let mut chain = std::iter::successors(Some(node), |&node| self.forwards_to(node)).take(LONGEST_CHAIN);
            chain.find(|&node| self.forwards_to(node).is_none()).unwrap_or(node)
        };
        self.destinations = (0..self.nodes.len()).map(destination).collect();
    }

    /// The nodes that do something, in order.
    pub fn kept(&self) -> Vec<NodeId> {
        let all = std::iter::successors(Some(0), |&node| self.nodes[node].next);
        all.filter(|&node| self.destinations[node] == node).collect()
    }

    /// Whether control can go from one node to another without a jump, if that comes next.
    pub fn can_fall(&self, from: NodeId, to: NodeId) -> bool {
        let leads_there = |node: NodeId| self.destinations[node] == to;
        match self.nodes[from].exit {
            Exit::Goto(only) | Exit::Fixed { otherwise: Some(only), .. } => leads_there(only),
            Exit::Branch { taken, otherwise } => leads_there(taken) || leads_there(otherwise),
            Exit::Away | Exit::Fixed { .. } => false,
        }
    }

    /// Puts a new node after another, which then goes there.
    pub fn continue_with(&mut self, previous: NodeId, node: Node) -> NodeId {
        let id = self.nodes.len();
        self.nodes.push(Node { next: self.nodes[previous].next, ..node });
        self.destinations.push(id);
        self.nodes[previous].next = Some(id);
        self.nodes[previous].exit = Exit::Goto(id);
        id
    }
}

fn add_steps<T>(code: &Code<T>, block: &Block, allocation: &Allocation, steps: &mut Vec<Step>) {
    let mut edits = allocation.edits_in(block.body()).iter().peekable();
    for index in block.body() {
        while let Some(&(_, edit)) = edits.next_if(|&&(before, _)| before == index) {
            steps.push(Step::Edit(edit));
        }
        match code.insts[index as usize].kind {
            _ if index + 1 == block.insts.end => {}
            Kind::Machine(_) | Kind::Frame(_) => steps.push(Step::Instruction(index)),
            _ => steps.push(Step::Note(index)),
        }
    }
}
