//! Cuts machine code into blocks, at each label and after each jump.
//!
//! The ends of blocks that edges connect, directly or not, form a *bundle*: a value has one place throughout.

use std::ops::Range;

use smallvec::SmallVec;

use super::{MOVES_IN, Position, STEPS, at};
use crate::codegen::mir::{Code, Exit, Flow, Kind};
use crate::id::Id;

pub struct Block {
    pub insts: Range<u32>,
    pub has_label: bool,
    pub exit: Option<Exit>,
    pub predecessors: SmallVec<[u32; 2]>,
    pub frequency: f32,
    /// Those of its start and its end.
    pub bundles: [u32; 2],
}

impl Block {
    pub fn start(&self) -> Position {
        at(self.insts.start, 0)
    }

    pub fn end(&self) -> Position {
        at(self.insts.end, 0)
    }

    pub fn first_moves(&self) -> Position {
        at(self.insts.start + u32::from(self.has_label), MOVES_IN)
    }

    pub fn last_moves(&self) -> Position {
        at(self.insts.end - 1, MOVES_IN)
    }

    pub fn falls_through(&self) -> bool {
        self.exit.as_ref().is_none_or(|exit| exit.flow == Flow::Branch)
    }
}

pub struct Blocks {
    pub all: Vec<Block>,
    /// For each label.
    pub labelled: Vec<u32>,
    of_inst: Vec<u32>,
}

impl Blocks {
    #[inline]
    pub fn index_at(&self, position: Position) -> u32 {
        self.of_inst[(position / STEPS) as usize]
    }

    #[inline]
    pub fn at(&self, position: Position) -> &Block {
        &self.all[self.index_at(position) as usize]
    }
}

/// If all that counts is size, every block is as frequent as any other.
pub fn find<T>(code: &Code<T>, favors_size: bool) -> Blocks {
    let mut blocks =
        Blocks { all: Vec::new(), labelled: vec![u32::MAX; code.label_count as usize], of_inst: Vec::new() };
    let (mut exits, mut frequencies, mut frequency, mut start) =
        (code.exits.iter().peekable(), code.frequencies.iter().peekable(), 1.0, 0);
    for (index, inst) in (0..).zip(&code.insts) {
        blocks.of_inst.push(blocks.all.len() as u32);
        while let Some(&(_, given)) = frequencies.next_if(|(from, _)| *from <= index) {
            frequency = if favors_size { 1.0 } else { given };
        }
        if let Kind::Label(label) = inst.kind {
            blocks.labelled[label.index()] = blocks.all.len() as u32;
        }
        let exit = exits.next_if(|exit| exit.inst == index).cloned();
        if exit.is_some() || code.insts.get(index as usize + 1).is_none_or(|next| matches!(next.kind, Kind::Label(_))) {
            let has_label = matches!(code.insts[start as usize].kind, Kind::Label(_));
            blocks.all.push(Block {
                insts: start..index + 1,
                has_label,
                exit,
                predecessors: SmallVec::new(),
                frequency,
                bundles: [0; 2],
            });
            start = index + 1;
        }
    }
    connect(&mut blocks, code);
    blocks
}

fn connect<T>(Blocks { all, labelled, .. }: &mut Blocks, code: &Code<T>) {
    let mut bundles: Vec<u32> = (0..2 * all.len() as u32).collect();
    for from in 0..all.len() as u32 {
        let block = &all[from as usize];
        let next = (block.falls_through() && from + 1 < all.len() as u32).then_some(from + 1);
        let named =
            block.exit.clone().into_iter().flat_map(|exit| code.targets_of(&exit)).map(|label| labelled[label.index()]);
        for to in named.chain(next) {
            if all[to as usize].predecessors.last() != Some(&from) {
                all[to as usize].predecessors.push(from);
            }
            let (a, b) = (leader(&mut bundles, 2 * from + 1), leader(&mut bundles, 2 * to));
            bundles[b as usize] = a;
        }
    }
    (0..).zip(all).for_each(|(index, block)| block.bundles = [0, 1].map(|end| leader(&mut bundles, 2 * index + end)));
}

/// The representative of a set, where each member names another or itself.
pub fn leader(parents: &mut [u32], mut member: u32) -> u32 {
    while parents[member as usize] != member {
        parents[member as usize] = parents[parents[member as usize] as usize];
        member = parents[member as usize];
    }
    member
}
