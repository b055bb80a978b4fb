//! The blocks of optimised machine code, and the control-flow graph that they form.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Code, Inst, Kind, Label};
use crate::id::Id;

/// Instructions that control enters only at the first, and leaves only after the last.
#[derive(Clone)]
pub struct Block {
    /// A range of [`Code::insts`], never empty.
    pub insts: Range<u32>,
    /// If it has one, its first instruction is a [`Kind::Label`].
    pub label: Option<Label>,
    pub flow: Flow,
    /// The labels that its last instruction may go to.
    pub targets: SmallVec<[Label; 2]>,
    /// How often it is expected to run in one call of the function.
    pub frequency: f32,
    pub frame: FrameState,
    /// It stands for several places in the source, so nothing is known of the variables in it.
    pub is_shared: bool,
}

/// Whether a block runs with the function's frame. All do, unless shrink-wrapping says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameState {
    Absent,
    /// The block starts with a prologue.
    Opening,
    Open,
}

/// How control leaves a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// Into the next block, with no instruction for that.
    Next,
    /// To its one target.
    Jump,
    /// To a target, or into the next block.
    Branch,
    /// To any of its targets.
    Indirect,
    /// Out of the function, or nowhere.
    Away,
}

impl Flow {
    pub fn falls_through(self) -> bool {
        matches!(self, Self::Next | Self::Branch)
    }
}

impl Block {
    /// The label that its last instruction names, if that names just one.
    pub fn only_target(&self) -> Option<Label> {
        if let [only] = self.targets[..] { Some(only) } else { None }
    }

    /// Its instructions, without the label.
    pub fn body(&self) -> Range<u32> {
        self.insts.start + u32::from(self.label.is_some())..self.insts.end
    }
}

impl<T> Code<T> {
    pub fn insts_of(&self, block: &Block) -> &[Inst<T>] {
        &self.insts[block.insts.start as usize..block.insts.end as usize]
    }

    /// Makes the latest instruction the last of its block.
    #[inline]
    pub fn end_block(&mut self, flow: Flow, targets: &[Label]) {
        if !self.is_global {
            return;
        }
        let start = self.blocks.last().map_or(0, |previous| previous.insts.end);
        let label = if let Kind::Label(label) = self.insts[start as usize].kind { Some(label) } else { None };
        let insts = start..self.insts.len() as u32;
        self.blocks.push(Block {
            insts,
            label,
            flow,
            targets: targets.into(),
            frequency: self.frequency,
            frame: FrameState::Open,
            is_shared: false,
        });
    }

    /// How control leaves the latest instruction, if that ends a block.
    #[inline]
    pub fn latest_flow(&self) -> Option<Flow> {
        self.blocks.last().filter(|block| block.insts.end as usize == self.insts.len()).map(|block| block.flow)
    }
}

/// The edges between blocks, which are known by their indices in [`Code::blocks`].
#[derive(Default)]
pub struct Cfg {
    /// For each block. Each appears once, however many edges there are.
    pub successors: Vec<SmallVec<[u32; 2]>>,
    pub predecessors: Vec<SmallVec<[u32; 2]>>,
    /// For each label.
    labelled: Vec<u32>,
}

impl Cfg {
    pub fn new<T>(code: &Code<T>) -> Self {
        let count = code.blocks.len();
        let mut cfg = Self {
            successors: vec![SmallVec::new(); count],
            predecessors: vec![SmallVec::new(); count],
            labelled: vec![u32::MAX; code.label_count as usize],
        };
        for (index, block) in (0..).zip(&code.blocks) {
            if let Some(label) = block.label {
                cfg.labelled[label.index()] = index;
            }
        }
        for (index, block) in code.blocks.iter().enumerate() {
            for &target in &block.targets {
                cfg.add_edge(index, cfg.block_of(target));
            }
            if block.flow.falls_through() && index + 1 < count {
                cfg.add_edge(index, index + 1);
            }
        }
        cfg
    }

    pub fn block_of(&self, label: Label) -> usize {
        self.labelled[label.index()] as usize
    }

    fn add_edge(&mut self, from: usize, to: usize) {
        if self.predecessors[to].last() != Some(&(from as u32)) {
            self.predecessors[to].push(from as u32);
            self.successors[from].push(to as u32);
        }
    }
}
