//! Adds instructions to code whose registers are allocated.

use super::{Allocation, Code, Inst, Kind, RegSet};

/// An instruction without operands, which is to go in front of another and join its block.
pub struct Insertion<T> {
    pub before: u32,
    pub kind: Kind<T>,
    /// Whether it goes after the edits that precede that instruction, or before them.
    pub follows_edits: bool,
}

impl<T> Code<T> {
    /// `insertions` are in order. The time depends on how much code follows the first.
    pub fn insert(&mut self, insertions: Vec<Insertion<T>>, allocation: &mut Allocation) {
        let Some(first) = insertions.first().map(|insertion| insertion.before) else { return };
        let count_before = |index: u32| insertions.partition_point(|insertion| insertion.before < index) as u32;
        for block in &mut self.blocks {
            block.insts.start += count_before(block.insts.start);
            block.insts.end += count_before(block.insts.end);
        }
        for (before, _) in allocation.edits.iter_mut().rev().take_while(|(before, _)| *before >= first) {
            let precedes = |it: &Insertion<T>| it.before < *before || (it.before == *before && !it.follows_edits);
            *before += insertions.partition_point(precedes) as u32;
        }
        let rest = self.insts.split_off(first as usize);
        let mut insertions = insertions.into_iter().peekable();
        for (index, inst) in (first..).zip(rest) {
            while let Some(Insertion { kind, .. }) = insertions.next_if(|insertion| insertion.before == index) {
                let Inst { root, source, .. } = inst;
                self.insts.push(Inst { kind, operands: 0..0, clobbers: RegSet::EMPTY, root, source });
            }
            self.insts.push(inst);
        }
    }
}
