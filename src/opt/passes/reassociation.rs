//! Reassociation: in a chain of sums or of bitwise operations, the operand that is ready last is taken last.
//!
//! `(late + a) + b` becomes `(a + b) + late`, which waits one step for `late` and not two. If `a` and `b` are the same
//! in every round of a loop, their sum can then leave it. Floats keep their order, except under `-ffast-math`.
//! It works on scalars, and on the lanes of vectors of 64 bytes.
//!
//! Leaves: instructions that nothing uses.

use super::dead_code;
use crate::id::Id;
use crate::ir::vector::VectorOp;
use crate::ir::{BinaryOp, BlockId, Inst, Op, Requests, Type, Value};
use crate::opt::analysis::loops::Loops;
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("reassociation", run, Goal::Speed).followed_by(&[&dead_code::PASS]);

/// Outside loops, the chains of a smaller block are too short to hold the processor up.
const LARGE_BLOCK: usize = 64;
/// How late a value is taken to be that the round before has computed, unless it only counts.
const CARRIED: u32 = 16;
/// A number changes places only with a term that is later by more cycles than this, as in the rounds of a hash.
const NUMBER_MARGIN: u32 = 3;

struct Block<'a> {
    graph: &'a mut Graph,
    /// For each value, in about how many cycles it is ready. That is 0 only for one from before the loop.
    delays: &'a mut Vec<u32>,
    /// For each value, the number of its uses.
    use_counts: &'a mut Vec<u32>,
    out: Vec<Value>,
}

/// What the links of one chain have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Chain {
    op: BinaryOp,
    /// `None` for scalars.
    lane: Option<Type>,
}

/// A term of a sum, or an operand of another chain.
#[derive(Clone, Copy)]
struct Term {
    value: Value,
    is_negated: bool,
}

fn run(graph: &mut Graph, _: &Context) -> Change {
    let loops = graph.loops();
    let is_wanted = |&block: &BlockId| loops.of(block).is_some() || graph[block].insts.len() >= LARGE_BLOCK;
    let blocks: Vec<_> = graph.order.iter().copied().filter(is_wanted).collect();
    if blocks.is_empty() {
        return Change::Nothing;
    }
    let mut use_counts = graph.use_counts();
    let mut delays = vec![0; use_counts.len()];
    for block in blocks {
        let insts = std::mem::take(&mut graph[block].insts);
        let mut this = Block { graph, delays: &mut delays, use_counts: &mut use_counts, out: Vec::new() };
        for value in insts {
            this.visit(value, block, &loops);
        }
        graph[block].insts = this.out;
    }
    graph.apply_replacements()
}

impl Block<'_> {
    fn delay(&self, value: Value) -> u32 {
        self.delays[value.index()]
    }

    fn visit(&mut self, value: Value, block: BlockId, loops: &Loops) {
        if let Op::Phi(phi) = self.graph[value].op {
            let is_computed = |&(from, input): &(BlockId, Value)| {
                let counts = matches!(self.graph[input].op, Op::Binary(_, own, _) | Op::Offset(own, _) if own == value);
                !self.graph.is_forward(from, block) && !counts
            };
            let is_carried = loops.of(block).is_some() && self.graph.function.phis[phi].iter().any(is_computed);
            self.delays[value.index()] = if is_carried { CARRIED } else { 1 };
            return self.out.push(value);
        }
        self.graph.refresh(value);
        match self.reordered(value) {
            Some(better) => {
                self.use_counts[better.index()] = self.use_counts[value.index()];
                self.graph.replace(value, better);
            }
            None => self.push(value),
        }
    }

    fn push(&mut self, value: Value) {
        let mut operands = 0;
        self.graph.for_each_operand(value, |operand| operands = operands.max(self.delay(operand)));
        self.delays.resize(self.graph.function.insts.len(), 0);
        self.use_counts.resize(self.graph.function.insts.len(), 1);
        self.delays[value.index()] = operands + self.graph[value].latency();
        self.out.push(value);
    }

    /// The chain that an instruction is a link of, and its two terms.
    fn terms(&self, value: Value) -> Option<(Chain, [Term; 2])> {
        use BinaryOp::*;
        let ty = self.graph[value].ty;
        let (op, lane, left, right) = match self.graph[value].op {
            Op::Binary(op, left, right) => (op, None, left, right),
            Op::Vector(lane, VectorOp::Binary(op, left, right)) if ty == Type::V512 => (op, Some(lane), left, right),
            _ => return None,
        };
        if !matches!(op, Add | Sub | Mul | And | Or | Xor) {
            return None;
        }
        let may_reorder =
            lane.unwrap_or(ty).is_integer() || self.graph.function.requests.contains(Requests::REASSOCIATION);
        // An instruction can hold an address, or take a carry, only where it stands.
        let is_plain = |operand: Value| match self.graph[operand].op {
            Op::Extend { value, .. } => !matches!(self.graph[value].op, Op::Compare(..) | Op::Overflows(_)),
            _ if self.is_number(operand) => true,
            op => !op.floats() && !matches!(op, Op::Compare(..) | Op::Overflows(_)),
        };
        let terms = [Term { value: left, is_negated: false }, Term { value: right, is_negated: op == Sub }];
        let chain = Chain { op: if op == Sub { Add } else { op }, lane };
        (may_reorder && is_plain(left) && is_plain(right)).then_some((chain, terms))
    }

    fn is_number(&self, value: Value) -> bool {
        self.graph[value].ty.is_integer() && self.graph.integer(value).is_some()
    }

    fn reordered(&mut self, value: Value) -> Option<Value> {
        let (chain, terms) = self.terms(value)?;
        // A number at the end of a chain may go into the displacement of an access.
        if terms.iter().any(|term| self.is_number(term.value)) {
            return None;
        }
        let [mut late, mut rest] = self.latest_first(terms);
        let link = late.value;
        while let Some([later, early]) = self.opened(chain, late, rest) {
            rest = self.combine(chain, early, rest, value);
            late = later;
        }
        (late.value != link).then(|| self.combine(chain, late, rest, value).value)
    }

    fn latest_first(&self, [left, right]: [Term; 2]) -> [Term; 2] {
        if self.delay(left.value) >= self.delay(right.value) { [left, right] } else { [right, left] }
    }

    /// The terms of `link`, the later first, if the other had better be combined with `outer`.
    fn opened(&self, chain: Chain, link: Term, outer: Term) -> Option<[Term; 2]> {
        let (inner_chain, inner) = self.terms(link.value)?;
        if inner_chain != chain || self.use_counts[link.value.index()] != 1 || !self.is_recent(link.value) {
            return None;
        }
        let [late, early] =
            self.latest_first(inner.map(|term| Term { is_negated: term.is_negated != link.is_negated, ..term }));
        // A number often shares an instruction with two other terms, so moving it must gain more.
        let margin = if self.is_number(early.value) { NUMBER_MARGIN } else { 0 };
        (self.delay(late.value) > self.delay(early.value).max(self.delay(outer.value)) + margin)
            .then_some([late, early])
    }

    /// Whether a value is from this block, and so near that its operands can wait in their registers.
    fn is_recent(&self, value: Value) -> bool {
        self.out.iter().rev().take(LARGE_BLOCK).any(|&own| own == value)
    }

    /// The result is negated only if both terms are, which all of a chain's never are.
    fn combine(&mut self, chain: Chain, left: Term, right: Term, in_place_of: Value) -> Term {
        let (op, first, second) = match (left.is_negated, right.is_negated) {
            (false, true) => (BinaryOp::Sub, left.value, right.value),
            (true, false) => (BinaryOp::Sub, right.value, left.value),
            _ if self.is_number(left.value) => (chain.op, right.value, left.value),
            _ => (chain.op, left.value, right.value),
        };
        let op = match chain.lane {
            Some(lane) => Op::Vector(lane, VectorOp::Binary(op, first, second)),
            None => Op::Binary(op, first, second),
        };
        let Inst { ty, loc, .. } = self.graph[in_place_of];
        let value = self.graph.add(op, ty, loc);
        self.push(value);
        Term { value, is_negated: left.is_negated && right.is_negated }
    }
}
