//! Draws up the body of a vector loop, without changing the function, and counts what it would cost.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::masks::Mask;
use super::reduction::Accumulator;
use super::{Candidate, Outcome};
use crate::diag::Loc;
use crate::ir::constant::Bits;
use crate::ir::vector::{self, Reduction, Support, VectorBits, VectorOp};
use crate::ir::{BinaryOp, BlockId, Op, Type, UnaryOp, Value};
use crate::opt::analysis::induction::{Evolution, Recurrence};
use crate::opt::analysis::simple_loop::Carried;
use crate::opt::transform::main_loop::MainLoop;

/// Beside 1 for most instructions.
pub const DIVISION_COST: u32 = 6;
/// A value in more vectors than this would not leave registers for the others.
const MOST_PARTS: u32 = 8;
pub const UNSUPPORTED: &str = "an operation has no vector form on this processor";

#[derive(Clone, Copy)]
pub struct Shape {
    pub vector: Type,
    /// How many rounds one trip does.
    pub width: u32,
}

/// The vectors that hold one value for all the rounds of a trip, the earliest rounds first.
pub type Parts = SmallVec<[Value; 4]>;

/// A vector that is carried from one trip to the next.
struct VectorPhi {
    value: Value,
    /// Drafted.
    start: Value,
    next: Value,
}

/// A vector loop that is in no block yet.
pub struct Body {
    pub shape: Shape,
    /// Of one trip.
    pub cost: u32,
    /// Of what is done once, before and after the loop.
    pub cost_outside: u32,
    insts: Vec<Value>,
    phis: Vec<VectorPhi>,
    /// Stands for the number of a trip's first round.
    pub round: Value,
    /// For each accumulator's phi, the draft of its value after the loop.
    totals: Vec<(Value, Value)>,
}

pub struct Widener<'a, 'e> {
    pub evolution: &'a mut Evolution<'e>,
    pub candidate: &'a Candidate,
    pub support: Support,
    pub body: Body,
    /// Each value that has been widened, in lanes of some type.
    pub widened: HashMap<(Value, Type), Parts>,
    pub masks: HashMap<Value, Mask>,
    pub block_masks: HashMap<BlockId, Mask>,
    /// Equal operations are one value, and are paid for once.
    numbers: HashMap<Op, Value>,
    pub loc: Loc,
}

impl<'a, 'e> Widener<'a, 'e> {
    pub fn new(evolution: &'a mut Evolution<'e>, candidate: &'a Candidate, support: Support, shape: Shape) -> Self {
        let round = evolution.graph.new_phi(Vec::new(), evolution.graph.word);
        let body =
            Body { shape, cost: 0, cost_outside: 0, insts: Vec::new(), phis: Vec::new(), round, totals: Vec::new() };
        let widened = HashMap::new();
        Self {
            evolution,
            candidate,
            support,
            body,
            widened,
            masks: HashMap::new(),
            block_masks: HashMap::new(),
            numbers: HashMap::new(),
            loc: Loc::NONE,
        }
    }

    /// Accesses keep their order. All else is computed when it is first needed.
    pub fn widen(mut self) -> Outcome<Body> {
        let candidate = self.candidate;
        for (carried, _) in candidate.accumulators() {
            self.begin_accumulator(carried)?;
        }
        for index in 0..candidate.accesses.transfers.len() {
            self.transfer(index)?;
        }
        for (carried, accumulator) in candidate.accumulators() {
            self.end_accumulator(carried, accumulator)?;
        }
        Ok(self.body)
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.evolution.graph[value].ty
    }

    /// How many lanes of a type one vector has.
    pub fn lane_count(&self, lane: Type) -> u8 {
        vector::lane_count(self.body.shape.vector, lane)
    }

    /// How many vectors a trip needs for a value in such lanes.
    pub fn part_count(&self, lane: Type) -> Outcome<usize> {
        match self.body.shape.width / u32::from(self.lane_count(lane)) {
            count @ 1..=MOST_PARTS => Ok(count as usize),
            _ => Err("its types differ too much in size"),
        }
    }

    /// Adds an instruction to the body.
    pub fn push(&mut self, op: Op, ty: Type, cost: u32) -> Value {
        if let Some(&known) = self.numbers.get(&op) {
            return known;
        }
        let value = self.evolution.graph.add(op, ty, self.loc);
        match op {
            Op::Store { .. } => self.numbers.retain(|op, _| op.is_pure()),
            _ => _ = self.numbers.insert(op, value),
        }
        self.body.insts.push(value);
        self.body.cost += cost;
        value
    }

    pub fn emit(&mut self, lane: Type, op: VectorOp) -> Outcome<Value> {
        let vector = self.body.shape.vector;
        let cost = match op {
            VectorOp::Binary(BinaryOp::Div, ..) | VectorOp::Unary(UnaryOp::SquareRoot, _) if lane.is_float() => {
                DIVISION_COST
            }
            _ => self.support.cost(vector, lane, op).ok_or(UNSUPPORTED)?,
        };
        let ty = if op.scalar_source().is_some() { lane.widened() } else { vector };
        Ok(self.push(Op::Vector(lane, op), ty, cost))
    }

    /// One operation for each of the parts.
    pub fn emit_each(&mut self, lane: Type, mut op: impl FnMut(usize) -> VectorOp) -> Outcome<Parts> {
        (0..self.part_count(lane)?).map(|part| self.emit(lane, op(part))).collect()
    }

    /// Drafts an operation that is done once, outside the loop.
    fn draft(&mut self, lane: Type, op: VectorOp) -> Outcome<Value> {
        let vector = self.body.shape.vector;
        self.body.cost_outside += self.support.cost(vector, lane, op).ok_or(UNSUPPORTED)?;
        let ty = if op.scalar_source().is_some() { lane.widened() } else { vector };
        Ok(self.evolution.draft.make(self.evolution.graph, Op::Vector(lane, op), ty))
    }

    /// A vector that has an invariant in each lane.
    pub fn splat(&mut self, scalar: Value, lane: Type) -> Outcome<Value> {
        if let Some(bits) = self.evolution.graph.bits(scalar) {
            return Ok(self.repeated(bits, lane));
        }
        let is_too_wide = self.type_of(scalar) != lane.widened();
        let Evolution { graph, draft, .. } = &mut *self.evolution;
        let scalar = if is_too_wide { draft.make(graph, Op::Truncate(scalar), lane.widened()) } else { scalar };
        self.draft(lane, VectorOp::Splat(scalar))
    }

    pub fn repeated(&mut self, bits: Bits, lane: Type) -> Value {
        self.evolution.graph.constant(vector::splat(bits, lane), self.body.shape.vector)
    }

    /// A counter with a constant step, as a vector that is carried.
    pub fn counter(&mut self, recurrence: &Recurrence, step: i64, lane: Type) -> Outcome<Parts> {
        let vector = self.body.shape.vector;
        let count = self.lane_count(lane);
        let ramp = VectorBits::from_lanes(vector, lane, |index| Some(Bits::from(index) * Bits::from(step)));
        let VectorBits([low, high]) = ramp.expect("every lane is given");
        let mut ramp = self.evolution.graph.constant(low as Bits, vector);
        if vector == Type::V256 {
            let scalar = self.evolution.graph.constant(high as Bits, Type::V128);
            ramp = self.draft(Type::V128, VectorOp::Insert { vector: ramp, index: 1, scalar })?;
        }
        let first = self.evolution.draft.sum(self.evolution.graph, &recurrence.start);
        let first = self.splat(first, lane)?;
        let start = self.draft(lane, VectorOp::Binary(BinaryOp::Add, first, ramp))?;

        let value = self.evolution.graph.new_phi(Vec::new(), vector);
        let stride = self.repeated(Bits::from(count) * Bits::from(step), lane);
        let mut parts = Parts::new();
        let mut next = value;
        for _ in 0..self.part_count(lane)? {
            parts.push(next);
            next = self.emit(lane, VectorOp::Binary(BinaryOp::Add, next, stride))?;
        }
        self.body.phis.push(VectorPhi { value, start, next });
        Ok(parts)
    }

    fn begin_accumulator(&mut self, carried: &Carried) -> Outcome<()> {
        let lane = self.type_of(carried.value);
        let vector = self.body.shape.vector;
        let parts = (0..self.part_count(lane)?).map(|_| self.evolution.graph.new_phi(Vec::new(), vector)).collect();
        self.widened.insert((carried.value, lane), parts);
        Ok(())
    }

    fn end_accumulator(&mut self, carried: &Carried, accumulator: &Accumulator) -> Outcome<()> {
        let lane = self.type_of(carried.value);
        let reduction = accumulator.reduction;
        // A sum must count its start once, and so takes it afterwards. For the others, more than once does no harm.
        let (start, late_start) = match reduction {
            Reduction::Binary(op @ (BinaryOp::Add | BinaryOp::Xor)) => {
                let negative_zero = 1 << (8 * lane.size() - 1);
                (self.repeated(if lane.is_float() { negative_zero } else { 0 }, lane), Some(op))
            }
            _ => (self.splat(carried.start, lane)?, None),
        };
        let phis = self.lanes(carried.value, lane)?;
        let nexts = self.lanes(carried.next, lane)?;
        self.body.phis.extend(phis.iter().zip(&nexts).map(|(&value, &next)| VectorPhi { value, start, next }));

        let mut combined = nexts[0];
        for &part in &nexts[1..] {
            combined = self.draft(lane, reduction.step(combined, part))?;
        }
        let mut total = self.reduce(reduction, combined, lane)?;
        if let Some(op) = late_start {
            total = self.evolution.draft.make(self.evolution.graph, Op::Binary(op, total, carried.start), lane);
        }
        self.body.totals.push((carried.value, total));
        Ok(())
    }

    /// Drafts the combination of all lanes.
    fn reduce(&mut self, reduction: Reduction, mut vector: Value, lane: Type) -> Outcome<Value> {
        if lane.is_integer() {
            return self.draft(lane, VectorOp::Reduce(reduction, vector));
        }
        let count = self.lane_count(lane);
        for distance in (0..count.ilog2()).map(|power| 1 << power) {
            let picks = vector::Picks::new((0..count).map(|index| index ^ distance).collect()).ok_or(UNSUPPORTED)?;
            let swapped = self.draft(lane, VectorOp::Shuffle { left: vector, right: vector, picks })?;
            vector = self.draft(lane, reduction.step(vector, swapped))?;
        }
        self.draft(lane, VectorOp::Extract { vector, index: 0 })
    }
}

impl Body {
    /// Makes it the main loop. Gives each accumulator's phi with the draft of its value after the loop.
    pub fn place(self, evolution: &mut Evolution, main: &MainLoop) -> Vec<(Value, Value)> {
        let Evolution { graph, draft, .. } = evolution;
        let block = graph.new_block_before(main.middle);
        for &VectorPhi { value, start, next } in &self.phis {
            let Op::Phi(inputs) = graph[value].op else { unreachable!("it was made as a phi") };
            graph.function.phis[inputs] =
                vec![(main.entrance, draft.place(graph, start, main.entrance)), (block, next)];
            graph.insert_before_exit(block, value);
        }
        for &value in &self.insts {
            draft.place_operands(graph, value, main.entrance);
            graph.insert_before_exit(block, value);
        }
        let round = main.close(evolution, block, block);
        evolution.graph.replace(self.round, round.value);
        self.totals
    }
}
