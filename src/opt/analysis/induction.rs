//! Scalar evolution: the integers and pointers that grow by the same step in each round of a loop.
//!
//! Such a value is `start + round * step`, worked out in words and then cut to its type. Integers wrap, so widening an
//! `I32` keeps that form only while the `I32` stays in range. Where ranges do not prove that, the form comes with an
//! [`Assumption`], which [`assumptions`](super::assumptions) can turn into a test at run time.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::interval::{Interval, Range};
use super::linear::Linear;
use super::simple_loop::{SimpleLoop, Survey};
use crate::ir::constant::{self, Bits};
use crate::ir::{Access, Address, Base, BinaryOp, BlockId, Inst, Op, Sign, Type, UnaryOp, Value};
use crate::opt::graph::Graph;
use crate::opt::transform::draft::Draft;

/// How many instructions back a value from before the loop is taken apart, and a step is looked for.
const DEPTH: u32 = 5;
/// A longer sum is cheaper to use as the value that it already is.
const MOST_TERMS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Assumption {
    /// The form of this `I32` stays in the range of the sign, in every round.
    InRange(Value, Sign),
    /// This drafted condition is not zero.
    Holds(Value),
}

pub type Assumptions = SmallVec<[Assumption; 2]>;

pub fn merge(assumptions: &mut Assumptions, more: &[Assumption]) {
    for &assumption in more {
        if !assumptions.contains(&assumption) {
            assumptions.push(assumption);
        }
    }
}

#[derive(Clone)]
pub struct Recurrence {
    pub start: Linear,
    pub step: Linear,
    pub assumptions: Assumptions,
    /// For an `I32`, what the form can be before it is cut, in the rounds that compute the value.
    bounds: Interval,
}

/// A load or store whose address is a recurrence.
#[derive(Clone)]
pub struct Stream {
    pub value: Value,
    pub is_store: bool,
    pub access: Access,
    pub address: Recurrence,
    /// The bytes that each round touches.
    pub size: i64,
    /// A pointer from before the loop into the same object.
    pub object: Option<Value>,
}

/// Answers questions about one loop. The values in its answers are from before the loop, or drafted.
pub struct Evolution<'a> {
    pub graph: &'a mut Graph,
    pub survey: &'a Survey,
    pub simple: &'a SimpleLoop,
    pub draft: Draft,
    invariants: HashMap<Value, Option<Value>>,
    recurrences: HashMap<(Value, Sign), Option<Recurrence>>,
}

impl<'a> Evolution<'a> {
    pub fn new(graph: &'a mut Graph, survey: &'a Survey, simple: &'a SimpleLoop) -> Self {
        Self { graph, survey, simple, draft: Draft::default(), invariants: HashMap::new(), recurrences: HashMap::new() }
    }

    /// What stands for a value in front of the loop, if it is the same in every round.
    pub fn invariant(&mut self, value: Value) -> Option<Value> {
        if !self.survey.is_inside(self.simple, value) {
            return Some(value);
        }
        if let Some(&known) = self.invariants.get(&value) {
            return known;
        }
        let copy = if self.may_compute_early(value) { self.copy_in_front(value) } else { None };
        self.invariants.insert(value, copy);
        copy
    }

    /// A comparison of floats may raise an exception, so the first round must be sure to make it.
    fn may_compute_early(&self, value: Value) -> bool {
        let Self { graph, survey, simple, .. } = self;
        match graph[value] {
            Inst { op: Op::Compare(_, operand, _), .. } if graph[operand].ty.is_float() => {
                simple.is_plain && !simple.has_side_exits && survey.always_computes(graph, simple, value)
            }
            Inst { op, ty, .. } => op.is_harmless(ty),
        }
    }

    /// Takes a load to give the same in every round, if its address does. Nothing may have been asked of its users.
    pub fn assume_invariant(&mut self, load: Value) -> Option<Value> {
        let copy = self.copy_in_front(load)?;
        self.invariants.insert(load, Some(copy));
        Some(copy)
    }

    fn copy_in_front(&mut self, value: Value) -> Option<Value> {
        let Inst { mut op, ty, .. } = self.graph[value];
        let mut operands = SmallVec::<[Value; 3]>::new();
        self.graph.for_each_operand(value, |operand| operands.push(operand));
        for operand in &mut operands {
            *operand = self.invariant(*operand)?;
        }
        let mut operands = operands.into_iter();
        self.graph.function.map_operands(&mut op, |_| operands.next().expect("there are as many as before"));
        Some(self.draft.make(self.graph, op, ty))
    }

    pub fn recurrence(&mut self, value: Value) -> Option<Recurrence> {
        self.read_as(value, Sign::Signed)
    }

    /// The word that extending a value by `sign` gives in `block`. For a word, that is the value itself.
    pub fn widened(&mut self, value: Value, sign: Sign, block: BlockId) -> Option<Recurrence> {
        let mut recurrence = self.read_as(value, sign)?;
        if self.is_narrow(value) && !recurrence.bounds.fits(Type::I32, sign) {
            recurrence.assumptions.push(Assumption::InRange(value, sign));
        }
        recurrence.bounds = self.survey.ranges.at(self.graph, value, block).by(sign);
        Some(recurrence)
    }

    pub fn stream(&mut self, value: Value) -> Option<Stream> {
        let (Op::Load { from: place, access, .. } | Op::Store { to: place, access, .. }) = self.graph[value].op else {
            return None;
        };
        let pointer = match place.base {
            Base::Value(pointer) => pointer,
            base => self.graph.float(Op::Address(base.into()), self.graph.word),
        };
        let mut address = self.recurrence(pointer)?;
        address.start = address.start.plus_number(place.offset.into());
        let is_store = matches!(self.graph[value].op, Op::Store { .. });
        Some(Stream {
            value,
            is_store,
            access,
            address,
            size: access.ty.size().into(),
            object: self.object_of(pointer),
        })
    }

    /// A pointer from before the loop that points into the same object.
    pub fn object_of(&mut self, pointer: Value) -> Option<Value> {
        self.object_of_start(pointer, DEPTH)
    }

    fn object_of_start(&mut self, pointer: Value, depth: u32) -> Option<Value> {
        match self.graph[pointer].op {
            Op::Offset(start, _) if depth > 0 && self.may_take_apart(pointer) => self.object_of_start(start, depth - 1),
            Op::Phi(phi) if self.survey.home(pointer) == Some(self.simple.header) => {
                let keeps_object = self.is_offset_from(pointer, self.graph.input(phi, self.simple.latch), DEPTH);
                let start = self.graph.input(phi, self.simple.preheader);
                if keeps_object { self.object_of_start(start, depth) } else { None }
            }
            Op::Address(address) if self.graph[pointer].op.floats() => {
                Some(self.graph.float(Op::Address(address.base.into()), self.graph.word))
            }
            _ => self.invariant(pointer),
        }
    }

    /// Whether only offsets lead from `start` to `pointer`. A sum of integers among them could leave the object.
    fn is_offset_from(&self, start: Value, pointer: Value, depth: u32) -> bool {
        let Op::Offset(base, _) = self.graph[pointer].op else { return false };
        base == start || (depth > 0 && self.is_offset_from(start, base, depth - 1))
    }

    /// Drafts an address as an offset from a pointer into its object, so that it still counts as in that object.
    pub fn pointer(&mut self, object: Option<Value>, address: &Linear) -> Value {
        let Some(object) = object else { return self.draft.sum(self.graph, address) };
        let start = self.before_loop(object, Sign::Signed, DEPTH).start;
        let distance = self.draft.sum(self.graph, &address.minus(&start));
        if self.graph.integer(distance) == Some(0) {
            return object;
        }
        self.draft.make(self.graph, Op::Offset(object, distance), self.graph.word)
    }

    /// Drafts what a value with this recurrence is in some round.
    pub fn value_in_round(&mut self, value: Value, recurrence: &Recurrence, round: &Linear) -> Value {
        let total = self.in_round(recurrence, round);
        match self.graph[value].ty {
            ty if ty != self.graph.word => self.draft.sum_as(self.graph, &total, ty),
            _ => {
                let is_pointer = matches!(self.graph[value].op, Op::Offset(..) | Op::Phi(_));
                let object = if is_pointer { self.object_of(value) } else { None };
                self.pointer(object, &total)
            }
        }
    }

    pub fn in_round(&mut self, recurrence: &Recurrence, round: &Linear) -> Linear {
        recurrence.start.plus(&self.draft.product(self.graph, round, &recurrence.step)).wrapped(self.graph.word)
    }

    /// The values that a form can have in front of the loop.
    pub fn range(&self, linear: &Linear) -> Range {
        let word = self.graph.word;
        let range_of = |value: Value| self.survey.ranges.at(self.graph, value, self.simple.preheader);
        if let [term] = linear.terms[..]
            && term.factor == 1
        {
            return range_of(term.value).binary(BinaryOp::Add, Range::point(linear.constant, word));
        }
        let mut total = Interval::point(linear.constant.into());
        for term in &linear.terms {
            total = total.plus(range_of(term.value).by(Sign::Signed).times(Interval::point(term.factor.into())));
        }
        Range::of(total, word)
    }

    fn is_narrow(&self, value: Value) -> bool {
        self.graph[value].ty != self.graph.word
    }

    /// A value of another loop is not taken apart, since its operands would then be needed after that loop.
    fn may_take_apart(&self, value: Value) -> bool {
        let loops = &self.survey.loops;
        let home = self.survey.home(value).and_then(|home| loops.of(home));
        home.is_none_or(|id| loops.contains(id, self.simple.header))
    }

    /// `sign` says how to extend the `I32`s from before the loop.
    pub(super) fn read_as(&mut self, value: Value, sign: Sign) -> Option<Recurrence> {
        let ty = self.graph[value].ty;
        if ty != Type::I32 && ty != self.graph.word {
            return None;
        }
        let sign = if self.is_narrow(value) { sign } else { Sign::Signed };
        if let Some(known) = self.recurrences.get(&(value, sign)) {
            return known.clone();
        }
        let found = match (self.invariant(value), self.survey.home(value)) {
            (Some(invariant), _) => Some(self.before_loop(invariant, sign, DEPTH)),
            (None, home) => self.of_operation(value, sign, Inputs::InLoop(home?)),
        };
        self.recurrences.insert((value, sign), found.clone());
        found
    }

    /// The form of an invariant, which is exactly its extension.
    fn before_loop(&mut self, value: Value, sign: Sign, depth: u32) -> Recurrence {
        let word = self.graph.word;
        if let Some(number) = self.graph.integer(value) {
            return Recurrence::number(constant::wrap(number.into(), self.graph[value].ty, sign));
        }
        if let Op::Address(address @ Address { base: Base::Slot(_) | Base::Symbol(_), .. }) = self.graph[value].op {
            let start = self.graph.float(Op::Address(address.base.into()), word);
            return Recurrence::fixed(Linear::of(start).plus_number(address.offset.into()), Interval::UNBOUNDED);
        }
        if depth > 0
            && self.may_take_apart(value)
            && let Some(parts) = self.of_operation(value, sign, Inputs::BeforeLoop { depth: depth - 1 })
            && parts.start.terms.len() <= MOST_TERMS
            && (!self.is_narrow(value) || parts.bounds.fits(Type::I32, sign))
        {
            return parts;
        }
        if !self.is_narrow(value) {
            return Recurrence::fixed(Linear::of(value), Interval::UNBOUNDED);
        }
        let range = self.survey.ranges.at(self.graph, value, self.simple.preheader);
        // Either extension does for a number that is not negative, and equal numbers should get equal forms.
        let extension = if range.is_non_negative() { Sign::Unsigned } else { sign };
        let wide = self.draft.make(self.graph, Op::Extend { value, from: Type::I32, sign: extension }, word);
        Recurrence::fixed(Linear::of(wide), range.by(sign))
    }

    fn operand(&mut self, value: Value, sign: Sign, inputs: Inputs) -> Option<Recurrence> {
        if let Some(number) = self.graph.integer(value) {
            return Some(Recurrence::number(number.into()));
        }
        let (mut recurrence, block) = match inputs {
            Inputs::InLoop(block) => (self.read_as(value, sign)?, block),
            Inputs::BeforeLoop { depth } => (self.before_loop(value, sign, depth), self.simple.preheader),
        };
        if self.is_narrow(value) && recurrence.bounds.fits(Type::I32, sign) {
            let known = self.survey.ranges.at(self.graph, value, block).by(sign);
            recurrence.bounds = recurrence.bounds.intersection(known);
        }
        Some(recurrence)
    }

    fn of_operation(&mut self, value: Value, sign: Sign, inputs: Inputs) -> Option<Recurrence> {
        let word = self.graph.word;
        let Inst { op, ty, .. } = self.graph[value];
        let result = match (op, inputs) {
            (Op::Binary(BinaryOp::Add, left, right) | Op::Offset(left, right), _) => {
                self.operand(left, sign, inputs)?.plus(self.operand(right, sign, inputs)?)
            }
            (Op::Binary(BinaryOp::Sub, left, right), _) => {
                self.operand(left, sign, inputs)?.plus(self.operand(right, sign, inputs)?.times(-1))
            }
            (Op::Unary(UnaryOp::Negate, operand), _) => self.operand(operand, sign, inputs)?.times(-1),
            (Op::Binary(BinaryOp::ShiftLeft, operand, count), _) => {
                let count = self.graph.integer(count).filter(|count| (0..31).contains(count))?;
                self.operand(operand, sign, inputs)?.times(1 << count)
            }
            (Op::Binary(BinaryOp::Mul, operand, factor), _) if let Some(factor) = self.graph.integer(factor) => {
                self.operand(operand, sign, inputs)?.times(factor)
            }
            (Op::Binary(BinaryOp::Mul, left, right), Inputs::InLoop(_)) => {
                let left = self.operand(left, sign, inputs)?;
                let right = self.operand(right, sign, inputs)?;
                self.product(left, right)?
            }
            (Op::Extend { value, from: Type::I32, sign }, _) if self.graph[value].ty == Type::I32 => match inputs {
                Inputs::InLoop(block) => self.widened(value, sign, block)?,
                Inputs::BeforeLoop { depth } => self.before_loop(value, sign, depth),
            },
            (Op::Truncate(wide), Inputs::InLoop(block)) if self.graph[wide].ty == word => {
                self.widened(wide, Sign::Signed, block)?
            }
            (Op::Phi(phi), Inputs::InLoop(block)) if block == self.simple.header => {
                let start = self.graph.input(phi, self.simple.preheader);
                let next = self.graph.input(phi, self.simple.latch);
                let step = self.step_from(value, next, DEPTH)?;
                let start = self.before_loop(start, sign, DEPTH).start;
                let ranges = &self.survey.ranges;
                let never_wraps =
                    ranges.at(self.graph, value, self.simple.latch).by(sign).plus(step.bounds).fits(ty, sign);
                let bounds =
                    if never_wraps { ranges.at(self.graph, value, block).by(sign) } else { Interval::UNBOUNDED };
                Recurrence { start, step: step.start, assumptions: Assumptions::new(), bounds }
            }
            _ => return None,
        };
        Some(Recurrence { start: result.start.wrapped(word), step: result.step.wrapped(word), ..result })
    }

    /// Only one factor may change from round to round.
    fn product(&mut self, left: Recurrence, right: Recurrence) -> Option<Recurrence> {
        let (mut changing, fixed) = if right.step.is_zero() { (left, right) } else { (right, left) };
        if !fixed.step.is_zero() {
            return None;
        }
        merge(&mut changing.assumptions, &fixed.assumptions);
        Some(Recurrence {
            start: self.draft.product(self.graph, &changing.start, &fixed.start),
            step: self.draft.product(self.graph, &changing.step, &fixed.start),
            assumptions: changing.assumptions,
            bounds: changing.bounds.times(fixed.bounds),
        })
    }

    /// The invariant that has been added to `phi` to give `value`.
    fn step_from(&mut self, phi: Value, value: Value, depth: u32) -> Option<Recurrence> {
        if value == phi {
            return Some(Recurrence::number(0));
        }
        let op = self.graph[value].op;
        let (rest, addend, factor) = match op {
            _ if depth == 0 => return None,
            Op::Binary(BinaryOp::Add, left, right) if self.invariant(left).is_some() => (right, left, 1),
            Op::Binary(BinaryOp::Add, left, right) | Op::Offset(left, right) => (left, right, 1),
            Op::Binary(BinaryOp::Sub, left, right) => (left, right, -1),
            _ => return None,
        };
        let addend = self.invariant(addend)?;
        let earlier = self.step_from(phi, rest, depth - 1)?;
        Some(earlier.plus(self.before_loop(addend, Sign::Signed, DEPTH).times(factor)))
    }
}

/// Where the operands of an instruction are read.
#[derive(Clone, Copy)]
enum Inputs {
    InLoop(BlockId),
    BeforeLoop { depth: u32 },
}

impl Recurrence {
    fn fixed(start: Linear, bounds: Interval) -> Self {
        Self { start, step: Linear::default(), assumptions: Assumptions::new(), bounds }
    }

    fn number(number: Bits) -> Self {
        Self::fixed(Linear::number(number as i64), Interval::point(number))
    }

    fn plus(mut self, other: Self) -> Self {
        merge(&mut self.assumptions, &other.assumptions);
        Self {
            start: self.start.plus(&other.start),
            step: self.step.plus(&other.step),
            assumptions: self.assumptions,
            bounds: self.bounds.plus(other.bounds),
        }
    }

    fn times(self, factor: i64) -> Self {
        let bounds = self.bounds.times(Interval::point(factor.into()));
        Self { start: self.start.times(factor), step: self.step.times(factor), bounds, ..self }
    }
}
