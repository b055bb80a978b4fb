//! Checks the rules of SSA form. A failure after a pass is a fault in that pass.

use super::graph::Graph;
use crate::id::Id;
use crate::ir::{BlockId, Op, Value};

impl Graph {
    /// Checks that definitions dominate their uses and that phis match their blocks, and then the rules for all IR.
    pub fn verify(&self) -> Result<(), String> {
        let homes = self.homes();
        let reaches = |value: Value, block: BlockId| match homes[value.index()] {
            Some(home) => self.dominates(home, block),
            None => self[value].op.floats(),
        };
        for &block in &self.order {
            let phis = self.phis(block);
            let mut predecessors = self[block].predecessors.to_vec();
            predecessors.sort_unstable();
            for &(_, phi) in &phis {
                let inputs = &self.function.phis[phi];
                let mut sources: Vec<_> = inputs.iter().map(|&(from, _)| from).collect();
                sources.sort_unstable();
                if sources != predecessors {
                    return Err("a phi does not match the predecessors of its block".into());
                }
                if !inputs.iter().all(|&(from, input)| reaches(input, from)) {
                    return Err("the input of a phi does not dominate its edge".into());
                }
            }
            for &value in &self[block].insts[phis.len()..] {
                if let Op::Phi(_) = self[value].op {
                    return Err("a phi follows another kind of instruction".into());
                }
                let mut is_dominated = true;
                self.for_each_operand(value, |operand| is_dominated &= reaches(operand, block));
                if !is_dominated {
                    return Err("a value does not dominate its use".into());
                }
            }
        }
        self.clone().flatten().verify(self.word)
    }
}
