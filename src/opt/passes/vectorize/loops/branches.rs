//! A vector loop has no branches. It computes both ways, and picks lanes from each where they meet.

use super::body::Rounds;
use crate::ir::{BinaryOp, BlockId, Op, PhiId, Type};
use crate::opt::passes::vectorize::Outcome;
use crate::opt::passes::vectorize::masks::Mask;
use crate::opt::passes::vectorize::widen::{Parts, Widener};

impl Widener<Rounds<'_, '_>> {
    /// A phi of `block`, where ways within a round meet.
    pub fn merge(&mut self, block: BlockId, inputs: PhiId, lane: Type) -> Outcome<Parts> {
        let mut inputs = self.graph().function.phis[inputs].clone();
        // The last way needs no mask, and would have had the dearest.
        inputs.sort_by_key(|&(from, _)| self.graph()[from].rank);
        let (_, last) = inputs.pop().expect("a phi has inputs");
        let mut merged = self.lanes(last, lane)?;
        for (from, input) in inputs {
            let own = self.lanes(input, lane)?;
            merged = match self.edge_mask(from, block)? {
                Some(mask) => self.select(&mask, &own, &merged, lane)?,
                None => own,
            };
        }
        Ok(merged)
    }

    /// `None` if every round takes the edge.
    fn edge_mask(&mut self, from: BlockId, to: BlockId) -> Outcome<Option<Mask>> {
        let reached = self.block_mask(from)?;
        let graph = self.graph();
        let taken = match graph[graph.terminator(from)].op {
            Op::Branch { condition, nonzero, zero } if nonzero != zero => {
                let mask = self.mask(condition)?;
                if to == nonzero { mask } else { mask.negated() }
            }
            _ => return Ok(reached),
        };
        Ok(Some(match reached {
            Some(reached) => self.combine(BinaryOp::And, reached, taken)?,
            None => taken,
        }))
    }

    fn block_mask(&mut self, block: BlockId) -> Outcome<Option<Mask>> {
        if self.graph().dominates(block, self.scalars.evolution.simple.latch) {
            return Ok(None);
        }
        if let Some(known) = self.scalars.block_masks.get(&block) {
            return Ok(Some(known.clone()));
        }
        let mut ways = Vec::new();
        for from in self.graph()[block].predecessors.clone() {
            ways.push(self.edge_mask(from, block)?.expect("some rounds do not come here"));
        }
        let mut reached = ways.pop().expect("it is reachable");
        for way in ways {
            reached = self.combine(BinaryOp::Or, reached, way)?;
        }
        self.scalars.block_masks.insert(block, reached.clone());
        Ok(Some(reached))
    }
}
