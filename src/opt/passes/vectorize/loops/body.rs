//! The body of a vector loop: its counters and accumulators, and its place in the function.

use hashbrown::HashMap;

use super::Candidate;
use super::reduction::Accumulator;
use crate::ir::constant::Bits;
use crate::ir::vector::{self, Reduction, Support, VectorBits, VectorOp};
use crate::ir::{BinaryOp, BlockId, Op, Requests, Type, Value};
use crate::opt::analysis::induction::{Evolution, Recurrence};
use crate::opt::analysis::interval::Range;
use crate::opt::analysis::simple_loop::Carried;
use crate::opt::graph::Graph;
use crate::opt::passes::vectorize::Outcome;
use crate::opt::passes::vectorize::masks::Mask;
use crate::opt::passes::vectorize::widen::{Parts, Scalars, Shape, UNSUPPORTED, Widener};
use crate::opt::transform::main_loop::MainLoop;

/// What is carried from one trip to the next.
struct TripPhi {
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
    phis: Vec<TripPhi>,
    round: Value,
    /// For each phi that is no counter, its value after the loop, which may be a draft.
    totals: Vec<(Value, Value)>,
}

/// The rounds that one trip of a vector loop does, each in a lane.
pub struct Rounds<'a, 'e> {
    pub evolution: &'a mut Evolution<'e>,
    pub candidate: &'a Candidate,
    /// Stands for the number of a trip's first round.
    pub first: Value,
    pub block_masks: HashMap<BlockId, Mask>,
    phis: Vec<TripPhi>,
    cost_outside: u32,
}

impl Scalars for Rounds<'_, '_> {
    fn graph(&self) -> &Graph {
        self.evolution.graph
    }

    fn graph_mut(&mut self) -> &mut Graph {
        self.evolution.graph
    }

    fn is_inside(&self, value: Value) -> bool {
        self.evolution.survey.is_inside(self.evolution.simple, value)
    }

    fn uniform(&mut self, value: Value) -> Option<Value> {
        self.evolution.invariant(value)
    }

    fn is_partial(&self, value: Value) -> bool {
        self.candidate.accumulators().any(|(_, accumulator)| accumulator.partial.contains(&value))
    }

    fn range(&self, value: Value, user: Value) -> Range {
        let Evolution { graph, survey, simple, .. } = &*self.evolution;
        let block = survey.home(user).filter(|_| self.is_inside(user));
        survey.ranges.at(graph, value, block.unwrap_or(simple.header))
    }

    /// Only `-ffast-math` lets a round do so without need.
    fn may_raise(&self, value: Value) -> bool {
        let Evolution { graph, survey, simple, .. } = &*self.evolution;
        survey.always_computes(graph, simple, value) || graph.function.requests.contains(Requests::REASSOCIATION)
    }

    fn compute_once(widener: &mut Widener<Self>, op: Op, ty: Type, cost: u32) -> Value {
        widener.scalars.cost_outside += cost;
        let Evolution { graph, draft, .. } = &mut *widener.scalars.evolution;
        draft.make(graph, op, ty)
    }

    fn special(widener: &mut Widener<Self>, value: Value, lane: Type) -> Option<Outcome<Parts>> {
        let evolution = &mut *widener.scalars.evolution;
        let home = evolution.survey.home(value)?;
        let is_in_header = home == evolution.simple.header;
        let op = evolution.graph[value].op;
        match op {
            // A sum takes one instruction in each trip either way, and as a counter of its own it would hold a register.
            Op::Binary(BinaryOp::Add | BinaryOp::Sub, ..) => widener.condensed_step(value, lane),
            _ if let Some(recurrence) = evolution.recurrence(value).filter(|found| found.assumptions.is_empty())
                && let Some(step) = recurrence.step.as_number() =>
            {
                Some(widener.counter(&recurrence, step, lane))
            }
            Op::Phi(inputs) if !is_in_header && lane == widener.own_lane(value, lane) => {
                Some(widener.merge(home, inputs, lane))
            }
            _ => None,
        }
    }
}

impl Widener<Rounds<'_, '_>> {
    /// Which lane has a round of the trip, counted through all parts. It is also which round a lane has.
    pub fn lane_of_round(&self, round: u32) -> u32 {
        if self.scalars.candidate.accesses.runs_backward { self.shape.width - 1 - round } else { round }
    }

    /// A counter with a constant step, as a vector that is carried.
    fn counter(&mut self, recurrence: &Recurrence, step: i64, lane: Type) -> Outcome<Parts> {
        let vector = self.shape.vector;
        let travel =
            |this: &Self, position: u32| Bits::from(this.lane_of_round(position % this.shape.width)) * Bits::from(step);
        let ramp = VectorBits::from_lanes(vector, lane, |index| Some(travel(self, index.into())));
        let ramp = self.constant(ramp.expect("every lane is given"))?;
        let Evolution { graph, draft, .. } = &mut *self.scalars.evolution;
        let first = draft.sum(graph, &recurrence.start);
        let value = graph.new_phi(Vec::new(), vector);
        let first = self.splat(first, lane)?;
        let start = self.emit_once(lane, VectorOp::Binary(BinaryOp::Add, first, ramp))?;

        let mut parts = Parts::from_slice(&[value]);
        for part in 1..self.part_count(lane)? as u32 {
            let distance = travel(self, part * u32::from(self.lane_count(lane))) - travel(self, 0);
            let distance = self.repeated(distance, lane);
            parts.push(self.emit(lane, VectorOp::Binary(BinaryOp::Add, value, distance))?);
        }
        let stride = self.repeated(Bits::from(self.shape.width) * Bits::from(step), lane);
        let next = self.emit(lane, VectorOp::Binary(BinaryOp::Add, value, stride))?;
        self.scalars.phis.push(TripPhi { value, start, next });
        Ok(parts)
    }

    /// A step of a sum, if the terms of several rounds can be added up on the way. Any lane may take any share of a
    /// sum, as long as nothing chooses between its lanes.
    fn condensed_step(&mut self, step: Value, lane: Type) -> Option<Outcome<Parts>> {
        let mut accumulators = self.scalars.candidate.accumulators();
        let (_, accumulator) = accumulators.find(|(_, accumulator)| accumulator.partial.contains(&step))?;
        let Op::Binary(op, left, right) = self.graph()[step].op else { return None };
        let (sum, term) = if accumulator.partial.contains(&left) { (left, right) } else { (right, left) };
        if accumulator.has_choices || lane != self.type_of(step) {
            return None;
        }
        let shares = self.shares_of_sum(term, step)?;
        Some(shares.and_then(|shares| {
            let mut parts = self.lanes(sum, lane)?;
            for (part, share) in parts.iter_mut().zip(shares) {
                *part = self.emit(lane, VectorOp::Binary(op, *part, share))?;
            }
            Ok(parts)
        }))
    }

    fn begin_accumulator(&mut self, carried: &Carried) -> Outcome<()> {
        let lane = self.type_of(carried.value);
        let vector = self.shape.vector;
        let count = self.part_count(lane)?;
        let parts = (0..count).map(|_| self.scalars.graph_mut().new_phi(Vec::new(), vector)).collect();
        self.widened.insert((carried.value, lane), parts);
        Ok(())
    }

    /// Gives the draft of its value after the loop.
    fn end_accumulator(&mut self, carried: &Carried, accumulator: &Accumulator) -> Outcome<Value> {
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
        let mut nexts = self.lanes(carried.next, lane)?;
        self.scalars.phis.extend(phis.iter().zip(&nexts).map(|(&value, &next)| TripPhi { value, start, next }));

        // The steps of a condensed sum leave some parts at zero.
        nexts.retain(|next| !phis.contains(next));
        let mut combined = nexts[0];
        for &part in &nexts[1..] {
            combined = self.emit_once(lane, reduction.step(combined, part))?;
        }
        let total = self.reduce(reduction, combined, lane)?;
        Ok(late_start.map_or(total, |op| Rounds::compute_once(self, Op::Binary(op, total, carried.start), lane, 0)))
    }

    /// Gives each phi of the sequence with its value after a trip.
    fn carry_sequence(&mut self) -> Outcome<Vec<(Value, Value)>> {
        let old = &self.scalars.candidate.sequence.phis;
        let graph = self.scalars.graph_mut();
        let values: Vec<_> = old.iter().map(|carried| graph.new_phi(Vec::new(), graph[carried.value].ty)).collect();
        let nexts = self.run_sequence(values.clone())?;
        for ((carried, &value), &next) in old.iter().zip(&values).zip(&nexts) {
            self.scalars.phis.push(TripPhi { value, start: carried.start, next });
        }
        Ok(old.iter().map(|carried| carried.value).zip(nexts).collect())
    }

    /// Drafts the combination of all lanes.
    fn reduce(&mut self, reduction: Reduction, mut vector: Value, lane: Type) -> Outcome<Value> {
        if lane.is_integer() {
            return self.emit_once(lane, VectorOp::Reduce(reduction, vector));
        }
        let count = self.lane_count(lane);
        for distance in (0..count.ilog2()).map(|power| 1 << power) {
            let picks = vector::Picks::new((0..count).map(|index| index ^ distance).collect()).ok_or(UNSUPPORTED)?;
            let swapped = self.emit_once(lane, VectorOp::Shuffle { left: vector, right: vector, picks })?;
            vector = self.emit_once(lane, reduction.step(vector, swapped))?;
        }
        self.emit_once(lane, VectorOp::Extract { vector, index: 0 })
    }
}

impl Body {
    /// Accesses keep their order. All else is computed when it is first needed.
    pub fn new(evolution: &mut Evolution, candidate: &Candidate, support: Support, shape: Shape) -> Outcome<Self> {
        let first = evolution.graph.new_phi(Vec::new(), evolution.graph.word);
        let rounds =
            Rounds { evolution, candidate, first, block_masks: HashMap::new(), phis: Vec::new(), cost_outside: 0 };
        let mut widener = Widener::new(rounds, support, shape);
        for (carried, _) in candidate.accumulators() {
            widener.begin_accumulator(carried)?;
        }
        for index in 0..candidate.accesses.transfers.len() {
            widener.transfer(index)?;
        }
        let mut totals = Vec::new();
        for (carried, accumulator) in candidate.accumulators() {
            totals.push((carried.value, widener.end_accumulator(carried, accumulator)?));
        }
        totals.extend(widener.carry_sequence()?);
        let Widener { insts, cost, scalars: Rounds { phis, cost_outside, .. }, .. } = widener;
        Ok(Self { shape, cost, cost_outside, insts, phis, round: first, totals })
    }

    /// Makes it the main loop. Gives each phi that is no counter, with its value after the loop.
    pub fn place(self, evolution: &mut Evolution, main: &MainLoop) -> Vec<(Value, Value)> {
        let Evolution { graph, draft, .. } = evolution;
        let block = graph.new_block_before(main.middle);
        for &TripPhi { value, start, next } in &self.phis {
            let Op::Phi(inputs) = graph[value].op else { unreachable!("it was made as a phi") };
            draft.place(graph, next, main.entrance);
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
