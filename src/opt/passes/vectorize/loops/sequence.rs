//! The part of a loop that must go from round to round, such as a sum of floats. It stays scalar, and takes what it
//! needs out of the lanes one by one. That pays if most of a round's work is in the other part.

use hashbrown::HashMap;

use super::body::Rounds;
use crate::ir::vector::VectorOp;
use crate::ir::{Inst, Value};
use crate::opt::analysis::induction::Evolution;
use crate::opt::analysis::simple_loop::Carried;
use crate::opt::passes::vectorize::Outcome;
use crate::opt::passes::vectorize::widen::{Scalars, Widener, scalar_cost};

/// About how many instructions a processor could do in a cycle that it spends waiting.
const INSTRUCTIONS_PER_CYCLE: u32 = 3;

#[derive(Default)]
pub struct Sequence {
    pub phis: Vec<Carried>,
    /// What is computed from those, in the order of the code.
    steps: Vec<Value>,
    /// For the phis and the steps, how many cycles after the start of its round each is ready.
    delays: HashMap<Value, u32>,
}

impl Sequence {
    /// `None` if a store or a branch depends on the phis.
    pub fn new(evolution: &Evolution, phis: Vec<Carried>) -> Option<Self> {
        let Evolution { graph, survey, simple, .. } = evolution;
        let mut delays: HashMap<_, _> = phis.iter().map(|carried| (carried.value, 0)).collect();
        let mut steps = Vec::new();
        for &value in simple.insts.iter().skip(graph.phis(simple.header).len()) {
            let mut latest = None;
            graph.for_each_operand(value, |operand| latest = latest.max(delays.get(&operand).copied()));
            let Some(latest) = latest else { continue };
            if !graph[value].op.is_pure() || !survey.always_computes(graph, simple, value) {
                return None;
            }
            delays.insert(value, latest + graph[value].latency());
            steps.push(value);
        }
        Some(Self { phis, steps, delays })
    }

    pub fn contains(&self, value: Value) -> bool {
        self.delays.contains_key(&value)
    }

    /// What a round costs at least, since the next must wait for it.
    pub fn least_cost(&self) -> u64 {
        let delays = self.phis.iter().filter_map(|carried| self.delays.get(&carried.next));
        delays.max().map_or(0, |&cycles| INSTRUCTIONS_PER_CYCLE * cycles).into()
    }
}

impl Widener<Rounds<'_, '_>> {
    /// Does the steps of each round of a trip. Takes the values of the phis before those, and gives the ones after.
    pub fn run_sequence(&mut self, mut carried: Vec<Value>) -> Outcome<Vec<Value>> {
        let sequence = &self.scalars.candidate.sequence;
        for round in 0..self.shape.width {
            let mut copies: HashMap<_, _> = sequence.phis.iter().map(|phi| phi.value).zip(carried).collect();
            for &step in &sequence.steps {
                let Inst { mut op, ty, loc } = self.graph()[step];
                let mut operands = Vec::new();
                self.graph().for_each_operand(step, |operand| operands.push(operand));
                let operands = operands.into_iter().map(|operand| self.in_round(operand, round, &copies));
                let mut operands = operands.collect::<Outcome<Vec<_>>>()?.into_iter();
                let function = &mut self.scalars.graph_mut().function;
                function.map_operands(&mut op, |_| operands.next().expect("there are as many as before"));
                self.loc = loc;
                copies.insert(step, self.push(op, ty, scalar_cost(op)));
            }
            carried =
                sequence.phis.iter().map(|phi| self.in_round(phi.next, round, &copies)).collect::<Outcome<_>>()?;
        }
        Ok(carried)
    }

    /// What a value is in one round of the trip.
    fn in_round(&mut self, value: Value, round: u32, copies: &HashMap<Value, Value>) -> Outcome<Value> {
        if let Some(known) = copies.get(&value).copied().or_else(|| self.scalars.uniform(value)) {
            return Ok(known);
        }
        let lane = self.type_of(value);
        let parts = self.lanes(value, lane)?;
        let position = self.lane_of_round(round);
        let count = u32::from(self.lane_count(lane));
        let extract = VectorOp::Extract { vector: parts[(position / count) as usize], index: (position % count) as u8 };
        self.emit(lane, extract)
    }
}
