//! Partial redundancy elimination: a load or a costly operation whose result some ways into its block already have
//! becomes a phi. If one way lacks the result, it is computed at the end of that way.
//!
//! `simplify` only finds a result that one earlier instruction gives on all ways. Leaves: the edges as they are.

use std::cell::OnceCell;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::dead_code;
use crate::id::Id;
use crate::ir::{Access, Base, BinaryOp, BlockId, Inst, Op, Type, UnaryOp, Value};
use crate::opt::analysis::alias::{Aliases, Region};
use crate::opt::graph::{Graph, Inputs};
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("partial-redundancy", run, Goal::Balance).followed_by(&[&dead_code::PASS]);

const MOST_WAYS: usize = 4;
/// How many instructions one search for a load's result passes. A value that is kept for longer takes a register that
/// is worth more than the load.
const LONGEST_WALK: u32 = 64;
/// How many operations deep an address is followed into a way, and how many users of an operand are looked at.
const DEPTH: u32 = 3;
const MOST_USERS: usize = 16;

/// An instruction near the start of a block where ways meet.
struct Join<'a> {
    graph: &'a mut Graph,
    aliases: &'a Aliases<'a>,
    homes: &'a OnceCell<Vec<Option<BlockId>>>,
    block: BlockId,
    candidate: Value,
    /// Instructions that are wanted if the candidate is replaced, each with its block.
    drafts: Vec<(BlockId, Value)>,
}

/// A search for what a place in memory holds, back from the end of a block.
struct Search {
    region: Region,
    access: Access,
    base: Base,
    steps_left: u32,
    at_ends: HashMap<BlockId, Option<Value>>,
}

fn run(graph: &mut Graph, context: &Context) -> Change {
    if graph.order.len() < 3 || graph.function.calls_returns_twice {
        return Change::Nothing;
    }
    let aliases = graph.aliases(context);
    let machine = context.machine(graph);
    let homes = OnceCell::new();
    for rank in 0..graph.order.len() {
        let block = graph.order[rank];
        if !(2..=MOST_WAYS).contains(&graph[block].predecessors.len()) || graph.function.blocks[block].symbol.is_some()
        {
            continue;
        }
        for candidate in aliases.anticipated(graph, block) {
            let Inst { op, ty, .. } = graph[candidate];
            if is_costly(op, ty) && machine.carries_bits(ty) && (ty.size() <= graph.word.size() || ty.is_vector()) {
                Join { graph, aliases: &aliases, homes: &homes, block, candidate, drafts: Vec::new() }.replace();
            }
        }
    }
    graph.apply_replacements()
}

/// Anything else costs no more than the copies that a phi may bring.
fn is_costly(op: Op, ty: Type) -> bool {
    use BinaryOp::*;
    match op {
        Op::Load { .. } => true,
        Op::Binary(Mul | Div | UnsignedDiv | Rem | UnsignedRem, ..) | Op::Unary(UnaryOp::SquareRoot, _) => true,
        Op::IntToFloat(..) | Op::FloatToInt(..) | Op::FloatToFloat(_) | Op::MulAdd(..) => true,
        Op::Binary(..) => ty.is_float(),
        _ => false,
    }
}

impl Join<'_> {
    fn replace(mut self) -> Option<()> {
        let candidate = self.candidate;
        self.graph.refresh(candidate);
        let mut inputs = Inputs::new();
        let mut lacking = None;
        for way in self.graph[self.block].predecessors.clone() {
            let drafted = self.drafts.len();
            match self.result_on(way) {
                Some(result) => inputs.push((way, result)),
                // On the way back round a loop, it would be computed as often as before.
                None if lacking.is_none() && self.graph.is_forward(way, self.block) => {
                    self.drafts.truncate(drafted);
                    lacking = Some(self.graph.sole_jump(way).and(Some(way))?);
                }
                None => return None,
            }
        }
        // What is the same in every round is for `licm` to weigh.
        if inputs.iter().all(|&(_, input)| input == candidate) {
            return None;
        }
        if let Some(way) = lacking {
            inputs.push((way, self.compute_on(candidate, way, DEPTH)?));
        }
        self.commit(inputs);
        Some(())
    }

    fn commit(self, inputs: Inputs) {
        let Self { graph, block, candidate, drafts, .. } = self;
        for (home, value) in drafts {
            match graph[value].op {
                Op::Phi(_) => graph[home].insts.insert(0, value),
                _ => graph.insert_before_exit(home, value),
            }
        }
        let Inst { op, ty, loc } = graph[candidate];
        let mut result = graph.new_phi(inputs, ty);
        graph[block].insts.insert(0, result);
        if let Op::Load { access, sign, .. } = op
            && access.ty != ty
        {
            result = graph.add(Op::Extend { value: result, from: access.ty, sign }, ty, loc);
            graph.insert_before(block, candidate, result);
        }
        graph.replace(candidate, result);
    }

    /// For an operand of the candidate, or one of theirs.
    fn is_in_join(&self, value: Value) -> bool {
        self.graph[self.block].insts.iter().take_while(|&&own| own != self.candidate).any(|&own| own == value)
    }

    /// An instruction's operation as it would be at the end of a way in, with operands that `operand_on` gives.
    fn moved(&mut self, value: Value, mut operand_on: impl FnMut(&mut Self, Value) -> Option<Value>) -> Option<Op> {
        let mut op = self.graph[value].op;
        let mut operands = SmallVec::<[Value; 3]>::new();
        self.graph.for_each_operand(value, |operand| operands.push(self.graph.current(operand)));
        for operand in &mut operands {
            *operand = operand_on(self, *operand)?;
        }
        let mut operands = operands.into_iter();
        self.graph.function.map_operands(&mut op, |_| operands.next().expect("there are as many as before"));
        Some(op)
    }

    /// What a way already has for an operand.
    fn operand_on(&mut self, value: Value, way: BlockId, depth: u32) -> Option<Value> {
        match self.graph[value].op {
            _ if !self.is_in_join(value) => Some(value),
            Op::Phi(phi) => Some(self.graph.current(self.graph.input(phi, way))),
            op if op.is_pure() && depth > 0 => {
                let op = self.moved(value, |this, operand| this.operand_on(operand, way, depth - 1))?;
                self.computed_before(op, self.graph[value].ty, way)
            }
            _ => None,
        }
    }

    /// An instruction that has done a pure operation by the end of a way.
    fn computed_before(&self, op: Op, ty: Type, way: BlockId) -> Option<Value> {
        let graph = &*self.graph;
        let homes = self.homes.get_or_init(|| graph.homes());
        let mut variable = None;
        graph
            .function
            .for_each_operand(&op, |operand| variable = variable.or((!graph[operand].op.floats()).then_some(operand)));
        let is_available = |user: &Value| {
            let home = homes.get(user.index()).copied().flatten();
            graph[*user].op == op && graph[*user].ty == ty && home.is_some_and(|home| graph.dominates(home, way))
        };
        graph.uses().users(variable?).iter().take(MOST_USERS).copied().find(is_available)
    }

    /// Drafts an instruction at the end of a way, with those operands that the way lacks.
    fn compute_on(&mut self, value: Value, way: BlockId, depth: u32) -> Option<Value> {
        let op = self.moved(value, |this, operand| {
            let Inst { op, ty, .. } = this.graph[operand];
            let may_compute = op.is_harmless(ty) && depth > 0;
            let known = this.operand_on(operand, way, DEPTH);
            known.or_else(|| may_compute.then(|| this.compute_on(operand, way, depth - 1))?)
        })?;
        let Inst { ty, loc, .. } = self.graph[value];
        let copy = self.graph.add(op, ty, loc);
        self.drafts.push((way, copy));
        Some(copy)
    }

    /// What a way already has for the candidate. That of a narrow load may still have to be extended.
    fn result_on(&mut self, way: BlockId) -> Option<Value> {
        let candidate = self.candidate;
        match self.moved(candidate, |this, operand| this.operand_on(operand, way, DEPTH))? {
            Op::Load { from, access, .. } => {
                let region = self.aliases.accessed(self.graph, from, access);
                let mut search =
                    Search { region, access, base: from.base, steps_left: LONGEST_WALK, at_ends: HashMap::new() };
                self.held_at_end(way, &mut search)
            }
            op => self.computed_before(op, self.graph[candidate].ty, way),
        }
    }

    fn held_at_end(&mut self, block: BlockId, search: &mut Search) -> Option<Value> {
        if let Some(&known) = search.at_ends.get(&block) {
            return known;
        }
        let held = self.find_in(block, search).and_then(|found| found.or_else(|| self.held_at_start(block, search)));
        search.at_ends.insert(block, held);
        held
    }

    /// Looks for the block's last access to the place. `None` if the search cannot go on.
    fn find_in(&self, block: BlockId, search: &mut Search) -> Option<Option<Value>> {
        let graph = &*self.graph;
        for &value in graph[block].insts.iter().rev() {
            search.steps_left = search.steps_left.checked_sub(1)?;
            let is_same_place = |access: Access| {
                access.ty == search.access.ty && self.aliases.region_of(graph, value).is_same_as(&search.region)
            };
            match graph[value].op {
                // Before this, the base has another value or none.
                _ if search.base == Base::Value(value) => return None,
                Op::Load { access, .. } if access.is_ordinary() && is_same_place(access) => return Some(Some(value)),
                Op::Load { access, .. } if access.is_ordinary() => {}
                Op::Store { value: stored, access, .. } if access.is_ordinary() => {
                    if is_same_place(access) {
                        return Some(Some(stored));
                    }
                    if self.aliases.may_overlap(&self.aliases.region_of(graph, value), &search.region) {
                        return None;
                    }
                }
                // Across a call, a value takes one of the few saved registers.
                op if op.may_write() || matches!(op, Op::Load { .. }) => return None,
                _ => {}
            }
        }
        Some(None)
    }

    fn held_at_start(&mut self, block: BlockId, search: &mut Search) -> Option<Value> {
        let mut inputs = Inputs::new();
        for way in self.graph[block].predecessors.clone() {
            self.graph.is_forward(way, block).then_some(())?;
            inputs.push((way, self.held_at_end(way, search)?));
        }
        let &(_, first) = inputs.first()?;
        if inputs.iter().all(|&(_, input)| input == first) {
            return Some(first);
        }
        let phi = self.graph.new_phi(inputs, search.access.ty.widened());
        self.drafts.push((block, phi));
        Some(phi)
    }
}
