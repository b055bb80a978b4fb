//! Where each value is defined, and which instructions use it.

use crate::id::Id;
use crate::ir::{BlockId, Value};
use crate::opt::graph::Graph;

pub struct Uses {
    /// The users of all values, those of each value together.
    users: Vec<Value>,
    /// For each value, where its users start. The last entry is their total.
    starts: Vec<u32>,
}

impl Uses {
    pub(super) fn new(graph: &Graph) -> Self {
        // Each entry begins as the end of its value's users, and moves down as they are filled in.
        let mut starts = graph.use_counts();
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        starts.push(total);
        let mut users = vec![Value(0); total as usize];
        for user in graph.instructions() {
            graph.for_each_operand(user, |operand| {
                starts[operand.index()] -= 1;
                users[starts[operand.index()] as usize] = user;
            });
        }
        Self { users, starts }
    }

    /// An instruction appears once for each of its operands that is `value`. A value that was added since has no users.
    pub fn users(&self, value: Value) -> &[Value] {
        match self.starts.get(value.index()..value.index() + 2) {
            Some(&[start, end]) => &self.users[start as usize..end as usize],
            _ => &[],
        }
    }
}

impl Graph {
    /// For each value, the block that holds it. A constant has none.
    pub fn homes(&self) -> Vec<Option<BlockId>> {
        let mut homes = vec![None; self.function.insts.len()];
        for &block in &self.order {
            for value in &self[block].insts {
                homes[value.index()] = Some(block);
            }
        }
        homes
    }

    /// For each value, how many operands it is.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.function.insts.len()];
        for value in self.instructions() {
            self.for_each_operand(value, |operand| counts[operand.index()] += 1);
        }
        counts
    }
}
