//! Computes at run time the room that is left in a pointer's object.
//!
//! Beside each phi or select of pointers go two more, which choose the start and the size of the object.

use hashbrown::HashMap;

use super::Asked;
use super::objects::{Extent, Finder, Object, Source};
use crate::diag::Loc;
use crate::ir::{Address, BinaryOp, BlockId, Condition, Op, Sign, Type, UnaryOp, Value};
use crate::opt::graph::Graph;

#[derive(Clone, Copy)]
struct Bounds {
    start: Value,
    size: Value,
}

/// The least of the rooms by each finder, which has found all of the pointer's objects. `None` without any.
pub fn room<'a>(
    graph: &mut Graph,
    asked: &Asked,
    finders: impl Iterator<Item = (Finder<'a>, Extent)>,
) -> Option<Value> {
    let mut least = None;
    for (finder, extent) in finders {
        let bounds = Tracker { graph, finder, known: HashMap::new() }.bounds(asked.pointer, asked.block);
        let mut code = Code { graph, block: asked.block, next: asked.value };
        let room = code.room(asked.pointer, bounds, extent.is_open_in_front && !asked.question.is_least);
        least = Some(least.map_or(room, |other| code.minimum(room, other)));
    }
    least
}

struct Tracker<'a, 'b> {
    graph: &'b mut Graph,
    finder: Finder<'a>,
    known: HashMap<Value, Bounds>,
}

impl Tracker<'_, '_> {
    /// `pointer` is available in the block `user`. The bounds are so wherever it is.
    fn bounds(&mut self, pointer: Value, user: BlockId) -> Bounds {
        if let Some(&known) = self.known.get(&pointer) {
            return known;
        }
        let word = self.graph.word;
        let bounds =
            match (self.finder.source(self.graph, pointer).expect("it was found before"), self.graph[pointer].op) {
                (Source::Object(object), _) => self.of_object(&object, pointer, user),
                (Source::Moved(start, _), _) => self.bounds(start, user),
                (_, Op::Select(condition, then, otherwise)) => {
                    let then = self.bounds(then, user);
                    let otherwise = self.bounds(otherwise, user);
                    let mut code = self.before(pointer, user);
                    let start = code.add(Op::Select(condition, then.start, otherwise.start), word);
                    Bounds { start, size: code.add(Op::Select(condition, then.size, otherwise.size), word) }
                }
                _ => self.of_phi(pointer, user),
            };
        self.known.insert(pointer, bounds);
        bounds
    }

    fn of_object(&mut self, object: &Object, pointer: Value, user: BlockId) -> Bounds {
        let word = self.graph.word;
        let start = match self.graph[pointer].op {
            Op::Address(address) => self.graph.float(Op::Address(Address { offset: 0, ..address }), word),
            _ => pointer,
        };
        let mut size = None;
        for &factor in &object.factors {
            let mut code = self.before(pointer, user);
            let factor = code.widened(factor);
            size = Some(size.map_or(factor, |other| code.binary(BinaryOp::Mul, other, factor)));
        }
        Bounds { start, size: size.unwrap_or_else(|| self.graph.constant(object.size, word)) }
    }

    fn of_phi(&mut self, pointer: Value, user: BlockId) -> Bounds {
        let word = self.graph.word;
        let block = self.home(pointer, user);
        let bounds = Bounds { start: self.graph.new_phi(Vec::new(), word), size: self.graph.new_phi(Vec::new(), word) };
        self.graph[block].insts.splice(..0, [bounds.start, bounds.size]);
        self.known.insert(pointer, bounds);
        let [Op::Phi(own), Op::Phi(starts), Op::Phi(sizes)] =
            [pointer, bounds.start, bounds.size].map(|it| self.graph[it].op)
        else {
            unreachable!("they are phis")
        };
        for (from, input) in self.graph.function.phis[own].clone() {
            let Bounds { start, size } = self.bounds(input, from);
            self.graph.function.phis[starts].push((from, start));
            self.graph.function.phis[sizes].push((from, size));
        }
        bounds
    }

    /// The block of a value, which dominates that of its user.
    fn home(&self, value: Value, mut block: BlockId) -> BlockId {
        while !self.graph[block].insts.contains(&value) {
            assert!(block != self.graph.entry, "a definition dominates its uses");
            block = self.graph.order[self.graph[block].dominator as usize];
        }
        block
    }

    fn before(&mut self, value: Value, user: BlockId) -> Code<'_> {
        Code { block: self.home(value, user), next: value, graph: self.graph }
    }
}

/// Adds instructions in front of `next`. Not every target has a select, so choices are made with masks.
struct Code<'a> {
    graph: &'a mut Graph,
    block: BlockId,
    next: Value,
}

impl Code<'_> {
    fn add(&mut self, op: Op, ty: Type) -> Value {
        let value = self.graph.add(op, ty, Loc::NONE);
        self.graph.insert_before(self.block, self.next, value);
        value
    }

    fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.add(Op::Binary(op, left, right), self.graph.word)
    }

    fn widened(&mut self, value: Value) -> Value {
        let from = self.graph[value].ty;
        let word = self.graph.word;
        if from == word { value } else { self.add(Op::Extend { value, from, sign: Sign::Unsigned }, word) }
    }

    /// All ones if the comparison holds, and otherwise 0.
    fn mask(&mut self, condition: Condition, left: Value, right: Value) -> Value {
        let holds = self.add(Op::Compare(condition, left, right), Type::I32);
        let holds = self.widened(holds);
        self.add(Op::Unary(UnaryOp::Negate, holds), self.graph.word)
    }

    fn minimum(&mut self, left: Value, right: Value) -> Value {
        let difference = self.binary(BinaryOp::Sub, left, right);
        let is_less = self.mask(Condition::Below, left, right);
        let saving = self.binary(BinaryOp::And, difference, is_less);
        self.binary(BinaryOp::Add, right, saving)
    }

    /// Outside the bounds it is 0, but in front of them all ones if they are `is_open_in_front`.
    fn room(&mut self, pointer: Value, Bounds { start, size }: Bounds, is_open_in_front: bool) -> Value {
        if pointer == start {
            return size;
        }
        let position = self.binary(BinaryOp::Sub, pointer, start);
        let rest = self.binary(BinaryOp::Sub, size, position);
        let is_inside = self.mask(Condition::BelowEqual, position, size);
        let room = self.binary(BinaryOp::And, rest, is_inside);
        if !is_open_in_front {
            return room;
        }
        let zero = self.graph.constant(0, self.graph.word);
        let is_in_front = self.mask(Condition::Less, position, zero);
        self.binary(BinaryOp::Or, room, is_in_front)
    }
}
