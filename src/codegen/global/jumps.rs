//! Removes the jumps that allocation has made needless: to blocks that stayed empty, and to the next instruction.

use super::blocks::{Block, Blocks};
use crate::codegen::mir::{Code, Edit, Flow, Inst, Kind, Label};
use crate::codegen::select::Machine;
use crate::id::Id;

/// A longer chain of empty blocks is left as it is, and so is an empty loop.
const LONGEST_CHAIN: usize = 8;

struct Tidier<'a, T> {
    code: &'a Code<T>,
    blocks: &'a Blocks,
    /// For each block: it does nothing before its exit.
    is_idle: Vec<bool>,
    /// For each block, where control that enters it first does something.
    destinations: Vec<usize>,
}

pub fn run<M: Machine>(code: &mut Code<M::Op>, blocks: &Blocks, edits: &mut Vec<(u32, Edit)>) {
    let tidier = Tidier::new(code, blocks, edits);
    let mut labels = vec![Vec::new(); blocks.all.len()];
    for (index, block) in blocks.all.iter().enumerate().filter(|(_, block)| block.has_label) {
        labels[tidier.destinations[index]].push(code.insts[block.insts.start as usize].clone());
    }
    let (kept, mut old_edits) = (tidier.kept(), std::mem::take(edits).into_iter().peekable());
    let (mut insts, mut is_absorbed) = (Vec::with_capacity(code.insts.len()), false);
    for (position, &index) in kept.iter().enumerate() {
        if std::mem::take(&mut is_absorbed) {
            continue;
        }
        let block = &blocks.all[index];
        insts.append(&mut labels[index]);
        for old in block.insts.start + u32::from(block.has_label)..block.insts.end {
            edits.extend(
                std::iter::from_fn(|| old_edits.next_if(|edit| edit.0 <= old))
                    .map(|(_, edit)| (insts.len() as u32, edit)),
            );
            insts.push(code.insts[old as usize].clone());
        }
        let (last, leads_next) = (insts.len() - 1, |target: usize, skipped: usize| {
            kept.get(position + 1 + skipped).is_some_and(|&next| tidier.destinations[next] == target)
        });
        match (
            block.exit.as_ref().map(|exit| exit.flow),
            tidier.target(block).map(|label| tidier.destination(label)),
            &insts[last].kind,
        ) {
            (Some(Flow::Jump), Some(target), _) if leads_next(target, 0) => insts[last].kind = Kind::Nothing,
            // Each copy of an indirect jump is predicted by itself.
            (Some(Flow::Jump), Some(target), _)
                if tidier.is_idle[target] && tidier.flow(target) == Some(Flow::Indirect) =>
            {
                insts[last] = code.insts[blocks.all[target].insts.end as usize - 1].clone();
            }
            (Some(Flow::Branch), Some(target), Kind::Machine(branch)) if leads_next(target, 1) => {
                let next = kept[position + 1];
                let onward = tidier
                    .target(&blocks.all[next])
                    .filter(|_| tidier.destinations[next] != next && tidier.flow(next) == Some(Flow::Jump));
                if let Some(inverted) = onward.and_then(|label| M::inverted(branch, label)) {
                    (insts[last], is_absorbed) = (Inst { kind: Kind::Machine(inverted), ..insts[last].clone() }, true);
                }
            }
            _ => {}
        }
    }
    code.insts = insts;
}

impl<'a, T> Tidier<'a, T> {
    fn new(code: &'a Code<T>, blocks: &'a Blocks, edits: &[(u32, Edit)]) -> Self {
        let is_idle = |block: &Block| {
            let body =
                &code.insts[block.insts.start as usize..block.insts.end as usize - usize::from(block.exit.is_some())];
            let next_edit = edits.get(edits.partition_point(|edit| edit.0 < block.insts.start));
            !body.iter().any(|inst| matches!(inst.kind, Kind::Machine(_)))
                && next_edit.is_none_or(|edit| edit.0 >= block.insts.end)
        };
        let mut this =
            Self { code, blocks, is_idle: blocks.all.iter().map(is_idle).collect(), destinations: Vec::new() };
        let onward = |&index: &usize| match this.flow(index) {
            _ if !this.is_idle[index] => None,
            None => Some(index + 1).filter(|&next| next < blocks.all.len()),
            Some(Flow::Jump) => this.target(&blocks.all[index]).map(|label| blocks.labelled[label.index()] as usize),
            Some(_) => None,
        };
        let destination = |index: usize| {
            std::iter::successors(Some(index), onward)
                .take(LONGEST_CHAIN)
                .find(|it| onward(it).is_none())
                .unwrap_or(index)
        };
        this.destinations = (0..blocks.all.len()).map(destination).collect();
        this
    }

    fn flow(&self, index: usize) -> Option<Flow> {
        self.blocks.all[index].exit.as_ref().map(|exit| exit.flow)
    }

    /// The label that a block's exit names, if it names just one.
    fn target(&self, block: &Block) -> Option<Label> {
        if let [only] = *self.code.targets_of(block.exit.as_ref()?) { Some(only) } else { None }
    }

    fn destination(&self, label: Label) -> usize {
        self.destinations[self.blocks.labelled[label.index()] as usize]
    }

    /// A block that only passes control on is needed just for a jump that something falls into.
    fn kept(&self) -> Vec<usize> {
        let mut is_fallen_into = true;
        let is_kept = |&index: &usize| {
            let is_kept = self.destinations[index] == index || (is_fallen_into && self.flow(index).is_some());
            if is_kept {
                is_fallen_into = self.blocks.all[index].falls_through();
            }
            is_kept
        };
        (0..self.blocks.all.len()).filter(is_kept).collect()
    }
}
