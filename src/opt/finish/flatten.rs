//! Turns a graph back into one list of instructions.

use crate::diag::Loc;
use crate::id::Id;
use crate::ir::{BlockId, Function, Inst, Op, Type, Value};
use crate::opt::graph::Graph;

/// Stands for an operand that is in no block, so that the verifier can name the fault.
const UNDEFINED: Value = Value(u32::MAX);

fn mark(op: Op) -> Inst {
    Inst { op, ty: Type::Void, loc: Loc::NONE }
}

impl Graph {
    /// The blocks follow each other as in [`Graph::order`]. The constants come first in the entry block.
    pub fn flatten(mut self) -> Function {
        let mut numbers = vec![None; self.function.insts.len()];
        let mut insts = vec![mark(Op::Label(self.entry))];
        for value in self.instructions() {
            self.for_each_operand(value, |operand| {
                if self[operand].op.floats() {
                    numbers[operand.index()].get_or_insert_with(|| Value::push(&mut insts, self[operand]));
                }
            });
        }

        let mut is_placed = vec![false; self.blocks.len()];
        let mut edge_weights = hashbrown::HashMap::new();
        for &block in &self.order {
            is_placed[block.index()] = true;
            if block != self.entry {
                insts.push(mark(Op::Label(block)));
            }
            for &value in &self[block].insts {
                numbers[value.index()] = Some(Value::push(&mut insts, self[value]));
            }
            if let Some(weights) = self.live_weights(block) {
                edge_weights.insert(Value::new(insts.len() - 1), weights);
            }
        }
        // A label that no jump reaches any more may still have had its address taken.
        for (block, described) in (0..).map(BlockId).zip(&self.function.blocks) {
            if described.symbol.is_some() && !is_placed[block.index()] {
                insts.extend([Op::Label(block), Op::Unreachable].map(mark));
            }
        }

        for inst in &mut insts {
            self.function.map_operands(&mut inst.op, |operand| numbers[operand.index()].unwrap_or(UNDEFINED));
        }
        self.function.finish_bindings(&mut insts, |value| numbers[value.index()]);
        Function { insts, edge_weights, is_optimized: true, ..self.function }
    }
}
