//! Merges bytes into words. An integer that is put together from neighbouring bytes of memory becomes one load, stores
//! of constants or of one integer's bytes become one store, and bytes in reverse order become a swap.
//!
//! All targets are little-endian.

mod bytes;
mod loads;
mod stores;

use hashbrown::{HashMap, HashSet};

use super::{dead_code, simplify};
use crate::ir::{BinaryOp, BlockId, Op, Sign, Type, UnaryOp, Value};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("byte-merging", run, Goal::Size).followed_by(&[&simplify::PASS, &dead_code::PASS]);

fn run(graph: &mut Graph, context: &Context) -> Change {
    if !context.machine(graph).has_unaligned_access {
        return Change::Nothing;
    }
    let mut has_changed = false;
    for rank in 0..graph.order.len() {
        let block = graph.order[rank];
        has_changed |= loads::merge(graph, block);
        has_changed |= stores::merge(graph, block);
    }
    graph.apply_replacements();
    Change::Values.only_if(has_changed)
}

/// Changes to one block. They are made together, since each would otherwise go through the whole block.
#[derive(Default)]
struct Edits {
    /// What is to stand before an instruction.
    added: HashMap<Value, Vec<Value>>,
    removed: HashSet<Value>,
}

impl Edits {
    fn add_before(&mut self, place: Value, values: Vec<Value>) {
        self.added.entry(place).or_default().extend(values);
    }

    /// Returns whether there were any.
    fn apply(mut self, graph: &mut Graph, block: BlockId) -> bool {
        if self.added.is_empty() {
            return false;
        }
        let mut insts = Vec::new();
        for &value in &graph[block].insts {
            insts.extend(self.added.remove(&value).unwrap_or_default());
            if !self.removed.contains(&value) {
                insts.push(value);
            }
        }
        graph[block].insts = insts;
        true
    }
}

/// New instructions, which are to stand together.
struct Builder<'a> {
    graph: &'a mut Graph,
    /// They get its place in the source.
    like: Value,
    added: Vec<Value>,
}

impl Builder<'_> {
    fn push(&mut self, op: Op, ty: Type) -> Value {
        let value = self.graph.add(op, ty, self.graph[self.like].loc);
        self.added.push(value);
        value
    }

    fn shift_right(&mut self, value: Value, bytes: u32) -> Value {
        if bytes == 0 {
            return value;
        }
        let count = self.graph.constant(8 * bytes, Type::I32);
        self.push(Op::Binary(BinaryOp::UnsignedShiftRight, value, count), self.graph[value].ty)
    }

    /// The low `part` of an integer with its bytes reversed, and zeros above it.
    fn swapped(&mut self, value: Value, part: Type) -> Value {
        let ty = part.widened();
        let value = self.resized(value, ty);
        let swapped = self.push(Op::Unary(UnaryOp::SwapBytes, value), ty);
        self.shift_right(swapped, ty.size() - part.size())
    }

    fn resized(&mut self, value: Value, ty: Type) -> Value {
        match self.graph[value].ty {
            own if own == ty => value,
            own if own.size() > ty.size() => self.push(Op::Truncate(value), ty),
            from => self.push(Op::Extend { value, from, sign: Sign::Unsigned }, ty),
        }
    }
}
