//! Says where each block lies among the positions of the code, and which bundles it touches.
//!
//! The ends of blocks that edges connect, directly or not, form a *bundle*: a value has one place throughout.

use super::{MOVES_IN, Position, STEPS, at, leader};
use crate::codegen::mir::{Cfg, Code};

/// The positions of one block.
pub struct Extent {
    pub start: Position,
    pub end: Position,
    /// The first and the last moment for moves: after any label, and before any jump.
    pub first_moves: Position,
    pub last_moves: Position,
    pub frequency: f32,
    pub entry_bundle: u32,
    pub exit_bundle: u32,
}

pub struct Positions {
    /// One for each block.
    pub blocks: Vec<Extent>,
    /// For each instruction.
    block_indices: Vec<u32>,
}

impl Positions {
    pub fn new<T>(code: &Code<T>, cfg: &Cfg) -> Self {
        let entry = |block: u32| 2 * block;
        let exit = |block: u32| 2 * block + 1;
        let mut bundles: Vec<u32> = (0..2 * code.blocks.len() as u32).collect();
        for (from, successors) in (0..).zip(&cfg.successors) {
            for &to in successors {
                let joined = leader(&mut bundles, entry(to));
                bundles[joined as usize] = leader(&mut bundles, exit(from));
            }
        }
        let mut blocks = Vec::with_capacity(code.blocks.len());
        let mut block_indices = Vec::with_capacity(code.insts.len());
        for (index, block) in (0..).zip(&code.blocks) {
            block_indices.resize(block.insts.end as usize, index);
            blocks.push(Extent {
                start: at(block.insts.start, 0),
                end: at(block.insts.end, 0),
                first_moves: at(block.body().start, MOVES_IN),
                last_moves: at(block.insts.end - 1, MOVES_IN),
                frequency: block.frequency,
                entry_bundle: leader(&mut bundles, entry(index)),
                exit_bundle: leader(&mut bundles, exit(index)),
            });
        }
        Self { blocks, block_indices }
    }

    pub fn instruction_count(&self) -> usize {
        self.block_indices.len()
    }

    /// The position after the last instruction.
    pub fn end(&self) -> Position {
        at(self.instruction_count() as u32, 0)
    }

    #[inline]
    pub fn block_index_at(&self, position: Position) -> u32 {
        self.block_indices[(position / STEPS) as usize]
    }

    #[inline]
    pub fn block_at(&self, position: Position) -> &Extent {
        &self.blocks[self.block_index_at(position) as usize]
    }
}
