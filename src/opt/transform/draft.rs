//! Instructions that are drawn up before it is known whether they are wanted. They stay in no block until one that
//! needs them is placed.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::diag::Loc;
use crate::ir::{BinaryOp, BlockId, Op, Type, UnaryOp, Value};
use crate::opt::analysis::linear::{Linear, Term};
use crate::opt::graph::Graph;

/// Equal operations are one value, so each block that something is placed in must dominate the later ones.
#[derive(Default)]
pub struct Draft {
    made: HashMap<(Op, Type), Value>,
    unplaced: HashSet<Value>,
}

impl Draft {
    /// For an operation that is pure, or a load.
    pub fn make(&mut self, graph: &mut Graph, op: Op, ty: Type) -> Value {
        *self.made.entry((op, ty)).or_insert_with(|| {
            let value = graph.add(op, ty, Loc::NONE);
            self.unplaced.insert(value);
            value
        })
    }

    /// `left op number`, for a word.
    pub fn with_number(&mut self, graph: &mut Graph, op: BinaryOp, left: Value, number: i64) -> Value {
        let right = graph.constant(number, if op.is_shift() { Type::I32 } else { graph.word });
        self.make(graph, Op::Binary(op, left, right), graph.word)
    }

    /// The word that a linear form stands for.
    pub fn sum(&mut self, graph: &mut Graph, linear: &Linear) -> Value {
        let word = graph.word;
        let added = linear.terms.iter().filter(|term| term.factor > 0);
        let subtracted = linear.terms.iter().filter(|term| term.factor < 0);
        let mut total = None;
        for &Term { value, factor } in added.chain(subtracted) {
            let multiple = match factor.wrapping_abs() {
                1 => value,
                size => self.with_number(graph, BinaryOp::Mul, value, size),
            };
            let op = if factor > 0 { BinaryOp::Add } else { BinaryOp::Sub };
            total = Some(match total {
                Some(total) => self.make(graph, Op::Binary(op, total, multiple), word),
                None if factor > 0 => multiple,
                None => self.make(graph, Op::Unary(UnaryOp::Negate, multiple), word),
            });
        }
        match total {
            None => graph.constant(linear.constant, word),
            Some(total) if linear.constant == 0 => total,
            Some(total) => self.with_number(graph, BinaryOp::Add, total, linear.constant),
        }
    }

    /// The same, cut to a type of at most a word.
    pub fn sum_as(&mut self, graph: &mut Graph, linear: &Linear, ty: Type) -> Value {
        let sum = self.sum(graph, linear);
        if ty == graph.word { sum } else { self.make(graph, Op::Truncate(sum), ty) }
    }

    pub fn product(&mut self, graph: &mut Graph, left: &Linear, right: &Linear) -> Linear {
        if let Some(number) = right.as_number() {
            return left.times(number);
        }
        if let Some(number) = left.as_number() {
            return right.times(number);
        }
        // The constant of the left factor stays apart, so that neighbouring rows still differ by a known form.
        let variable = self.sum(graph, &left.without_constant());
        let factor = self.sum(graph, right);
        let product = self.make(graph, Op::Binary(BinaryOp::Mul, variable, factor), graph.word);
        Linear::of(product).plus(&right.times(left.constant))
    }

    /// Puts a value at the end of a block, after those that it needs, unless it has a place. Gives it back.
    pub fn place(&mut self, graph: &mut Graph, value: Value, block: BlockId) -> Value {
        if self.unplaced.remove(&value) {
            self.place_operands(graph, value, block);
            graph.insert_before_exit(block, value);
        }
        value
    }

    pub fn place_operands(&mut self, graph: &mut Graph, value: Value, block: BlockId) {
        let mut operands = SmallVec::<[Value; 3]>::new();
        graph.for_each_operand(value, |operand| operands.push(operand));
        for operand in operands {
            self.place(graph, operand, block);
        }
    }
}
