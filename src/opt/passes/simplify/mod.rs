//! One walk down the dominator tree that folds constants, applies [`algebra`](algebra), gives equal
//! expressions one value, reuses what memory is known to hold, and decides the branches that it can.
//!
//! Leaves: no unreachable blocks, and some instructions that nothing uses.

mod algebra;
mod calls;
mod evaluate;
mod fast_math;
mod halves;
mod memory;
mod neon;
mod vector;

use hashbrown::HashMap;

use self::calls::Calls;
pub use self::evaluate::evaluate;
use self::memory::Memory;
use crate::diag::Loc;
use crate::id::Id;
use crate::ir::{Address, Base, BinaryOp, BlockId, Condition, Inst, Op, PhiId, Sign, SwitchId, Type, Value};
use crate::opt::analysis::alias::Aliases;
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("simplify", run, Goal::Debugging).woken_by(Change::Values);

/// What the walk has found out about a block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    Pending,
    Dead,
    Live,
    /// Its branch was decided.
    LeadsOnlyTo(BlockId),
}

/// A value that can be used in the blocks that `home` dominates.
#[derive(Clone, Copy)]
struct Available {
    value: Value,
    home: BlockId,
}

/// Whether a condition holds, in the blocks that `since` dominates.
struct Truth {
    holds: bool,
    since: BlockId,
}

pub struct Simplifier<'a> {
    pub graph: &'a mut Graph,
    pub context: &'a Context<'a>,
    pub aliases: Aliases<'a>,
    memory: Memory,
    calls: Calls,
    block: BlockId,
    /// The instructions of the block so far.
    out: Vec<Value>,
    loc: Loc,
    visits: Vec<Visit>,
    /// For each pure expression, the latest value that computes it. The walk never returns to the blocks that an earlier
    /// value dominates, so one entry is enough.
    numbers: HashMap<(Op, Type), Available>,
    /// What branches have shown about their conditions.
    truths: HashMap<Value, Truth>,
    has_changed_edges: bool,
    /// An instruction has been changed in its place.
    pub has_edited: bool,
}

fn run(graph: &mut Graph, context: &Context) -> Change {
    let aliases = graph.aliases(context);
    let block = graph.entry;
    let visits = vec![Visit::Pending; graph.blocks.len()];
    let memory = Memory::new(graph);
    let size = graph.instruction_count();
    let numbers = HashMap::with_capacity(size / 2);
    let truths = HashMap::with_capacity(graph.order.len() / 2);
    let mut this = Simplifier {
        graph,
        context,
        aliases,
        memory,
        calls: Calls::default(),
        block,
        out: Vec::new(),
        loc: Loc::NONE,
        visits,
        numbers,
        truths,
        has_changed_edges: false,
        has_edited: false,
    };
    for rank in 0..this.graph.order.len() {
        this.block = this.graph.order[rank];
        this.visit_block();
    }
    let edits = Change::Values.only_if(this.has_edited);
    if this.has_changed_edges {
        graph.update_cfg();
    }
    edits.max(graph.finish_replacing_walk())
}

impl Simplifier<'_> {
    fn may_come_from(&self, predecessor: BlockId) -> bool {
        match self.visits[predecessor.index()] {
            Visit::Dead => false,
            Visit::LeadsOnlyTo(only) => only == self.block,
            Visit::Pending | Visit::Live => true,
        }
    }

    fn visit_block(&mut self) {
        let block = self.block;
        let graph = &*self.graph;
        let mut live = graph[block].predecessors.iter().copied().filter(|&from| self.may_come_from(from));
        if block != graph.entry && live.all(|from| graph.dominates(block, from)) {
            self.visits[block.index()] = Visit::Dead;
            return;
        }
        if let [only] = graph[block].predecessors[..]
            && let Op::Branch { condition, nonzero, zero } = graph[graph.terminator(only)].op
            && nonzero != zero
        {
            self.truths.insert(condition, Truth { holds: block == nonzero, since: block });
        }
        self.memory.enter(block);
        self.visits[block.index()] = Visit::Live;

        let mut insts = std::mem::take(&mut self.graph[block].insts);
        for value in insts.drain(..) {
            self.visit(value);
        }
        insts.append(&mut self.out);
        self.graph[block].insts = insts;
    }

    fn visit(&mut self, value: Value) {
        self.graph.refresh(value);
        let Inst { op, ty, loc } = self.graph[value];
        self.loc = loc;
        let simpler = match op {
            _ if op.is_pure() => self.fold(op, ty).or_else(|| self.number(op, ty, value)),
            Op::Phi(phi) => self.sole_input(value, phi),
            Op::Branch { condition, nonzero, zero } => {
                let simpler = self.branch(condition, nonzero, zero);
                return self.close_block(value, simpler);
            }
            Op::Switch(tested, switch) => {
                let simpler = self.switch(tested, switch);
                return self.close_block(value, simpler);
            }
            // Every probe that has failed is null, and yet each stands for another place.
            Op::Load { from: Address { base: Base::Value(pointer), offset: 0 }, access, .. }
                if access.is_ordinary() && self.graph.integer(pointer) == Some(0) =>
            {
                None
            }
            Op::Call(call) => self.visit_call(value, call),
            _ => self.access_memory(value),
        };
        match simpler {
            Some(simpler) => self.graph.replace(value, simpler),
            None => self.out.push(value),
        }
    }

    fn close_block(&mut self, terminator: Value, op: Op) {
        if let Op::Jump(target) = op {
            self.visits[self.block.index()] = Visit::LeadsOnlyTo(target);
            self.has_changed_edges = true;
        }
        self.has_edited |= std::mem::replace(&mut self.graph[terminator].op, op) != op;
        self.out.push(terminator);
    }

    /// The value of a pure operation, which is added to the block unless something simpler or earlier has it.
    pub fn make(&mut self, op: Op, ty: Type) -> Value {
        if op.floats() {
            return self.graph.float(op, ty);
        }
        self.fold(op, ty).or_else(|| self.earlier(op, ty)).unwrap_or_else(|| {
            let value = self.graph.add(op, ty, self.loc);
            self.number(op, ty, value);
            self.out.push(value);
            value
        })
    }

    fn earlier(&self, op: Op, ty: Type) -> Option<Value> {
        let available = self.numbers.get(&(key(op), ty))?;
        self.graph.dominates(available.home, self.block).then_some(available.value)
    }

    /// Gives an earlier value of the same expression, or else remembers this one.
    fn number(&mut self, op: Op, ty: Type, value: Value) -> Option<Value> {
        let here = Available { value, home: self.block };
        let available = self.numbers.entry((key(op), ty)).or_insert(here);
        if !self.graph.dominates(available.home, self.block) {
            *available = here;
        }
        Some(available.value).filter(|&earlier| earlier != value)
    }

    /// The one value that a phi can have, if there is just one.
    ///
    /// It must come from a block that has been visited. A cycle with two ways in may have lost both, and the value from
    /// further on is then made from the phi itself.
    fn sole_input(&self, value: Value, phi: PhiId) -> Option<Value> {
        let live = |&&(from, input): &&(BlockId, Value)| input != value && self.may_come_from(from);
        let mut inputs = self.graph.function.phis[phi].iter().filter(live);
        let &(_, known) = inputs.clone().find(|(from, _)| self.visits[from.index()] != Visit::Pending)?;
        inputs.all(|&(_, input)| input == known).then_some(known)
    }

    /// Whether `value` is not zero, if that is known here.
    pub fn truth(&self, value: Value) -> Option<bool> {
        use Condition::{Above, Below, Greater, Less};
        let tested = |value: Value| {
            let truth = self.truths.get(&value)?;
            self.graph.dominates(truth.since, self.block).then_some(truth.holds)
        };
        match self.graph[value].op {
            Op::Const(bits) => Some(bits != 0),
            Op::Binary(BinaryOp::Or, _, bits) if self.graph.integer(bits).is_some_and(|bits| bits != 0) => Some(true),
            Op::Address(address) if self.context.is_never_null(self.graph, address) => Some(true),
            Op::Compare(condition, left, right) if self.graph[left].ty.is_integer() => {
                let other = |condition| tested(self.earlier(Op::Compare(condition, left, right), Type::I32)?);
                let is_strict = matches!(condition, Less | Greater | Below | Above);
                tested(value)
                    .or_else(|| other(condition.negated()).map(|holds| !holds))
                    .or_else(|| (is_strict && other(condition.swapped())?).then_some(false))
            }
            _ => tested(value),
        }
    }

    /// A simpler value that is zero exactly when `condition` is, or exactly when it is not if the flag is set.
    pub fn plain_condition(&self, mut condition: Value) -> (Value, bool) {
        let graph = &*self.graph;
        let mut is_negated = false;
        loop {
            condition = match graph[condition].op {
                Op::Compare(test @ (Condition::Equal | Condition::NotEqual), value, zero)
                    if graph.integer(zero) == Some(0) =>
                {
                    is_negated ^= test == Condition::Equal;
                    value
                }
                Op::Extend { value, from, .. } if from == graph[value].ty => value,
                Op::Extend { value, from, .. }
                    if graph[value].ty != Type::I128 && graph.is_extended(value, from, Sign::Unsigned) =>
                {
                    value
                }
                _ => return (condition, is_negated),
            };
        }
    }

    fn branch(&mut self, condition: Value, nonzero: BlockId, zero: BlockId) -> Op {
        let (mut condition, is_negated) = self.plain_condition(condition);
        if let Inst { op: Op::Binary(BinaryOp::Xor, left, right), ty: Type::I32 | Type::I64, .. } =
            self.graph[condition]
        {
            condition = self.make(Op::Compare(Condition::NotEqual, left, right), Type::I32);
        }
        let (nonzero, zero) = if is_negated { (zero, nonzero) } else { (nonzero, zero) };
        match self.truth(condition).or((nonzero == zero).then_some(true)) {
            Some(holds) => Op::Jump(if holds { nonzero } else { zero }),
            None => Op::Branch { condition, nonzero, zero },
        }
    }

    fn switch(&mut self, tested: Value, id: SwitchId) -> Op {
        let switch = &mut self.graph.function.switches[id];
        switch.cases.retain(|case| case.target != switch.default);
        let switch = &self.graph.function.switches[id];
        let ty = self.graph[tested].ty;
        match (self.graph.integer(tested), &switch.cases[..]) {
            (Some(number), _) => Op::Jump(switch.target(number)),
            (_, []) => Op::Jump(switch.default),
            (_, &[case]) if case.low == case.high => {
                let default = switch.default;
                let number = self.graph.constant(case.low, ty);
                let condition = self.make(Op::Compare(Condition::Equal, tested, number), Type::I32);
                self.branch(condition, case.target, default)
            }
            _ => Op::Switch(tested, id),
        }
    }
}

/// The same for both orders of an operation's operands.
#[inline]
fn key(op: Op) -> Op {
    match op {
        Op::Binary(operator, left, right) if operator.commutes() && left > right => Op::Binary(operator, right, left),
        Op::Compare(condition, left, right) if left > right => Op::Compare(condition.swapped(), right, left),
        _ => op,
    }
}
