//! If-conversion: a branch that only chooses between cheap values becomes a `Select`.

use super::simplify_cfg;
use crate::diag::Loc;
use crate::ir::{Base, BinaryOp, BlockId, Condition, Inst, Op, PhiId, Type, Value};
use crate::opt::analysis::frequency::WeightedEdges;
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Machine, Pass};
use crate::target::FloatSelects;

/// A choice within one way of another comes first, and its blocks must be joined before the outer one is seen.
pub const PASS: Pass = Pass::new("if-conversion", run, Goal::Size).followed_by(&[&simplify_cfg::PASS]).repeated(3);

/// What may be computed for nothing, counting each `Select`. A branch that is predicted well would be cheaper.
const BUDGET: usize = 4;
/// The same, for a branch that will often be mispredicted.
const ERRATIC_BUDGET: usize = 14;
/// By a profile, each way of such a branch is taken at least this often beside the other.
const BALANCED: f32 = 0.2;
/// How many operations back from a condition a load is looked for.
const DEPTH: u32 = 3;
/// How many values are searched for a way from a choice to the next round's condition.
const LONGEST_SEARCH: usize = 32;
/// Each conversion searches the phis of the block where the ways meet.
const MOST_INPUTS: usize = 64;

/// A branch whose two ways meet again at once.
struct Diamond {
    block: BlockId,
    condition: Value,
    join: BlockId,
    /// The instructions on both ways.
    between: Vec<Value>,
    /// Each way has some.
    is_two_sided: bool,
    choices: Vec<Choice>,
}

/// A phi where the ways meet, and its input from each.
struct Choice {
    phi: PhiId,
    then: Value,
    otherwise: Value,
}

fn run(graph: &mut Graph, context: &Context) -> Change {
    let machine = context.machine(graph);
    let weighted = WeightedEdges::new(graph);
    let mut has_changed = false;
    for block in graph.order.clone().into_iter().rev() {
        if let Some(diamond) = Diamond::find(graph, block)
            && !graph[block].successors.iter().any(|&way| weighted.is_rare(block, way))
            && !diamond.would_stall_loads(graph)
            && diamond.is_worth_converting(graph, &machine, diamond.is_erratic(graph, context, &weighted))
        {
            diamond.convert(graph);
            has_changed = true;
        }
    }
    if has_changed {
        graph.update_cfg();
    }
    Change::Values.only_if(has_changed)
}

/// One way of a branch.
struct Way {
    /// The block that belongs to this way alone, if there is one.
    side: Option<BlockId>,
    end: BlockId,
}

impl Way {
    fn to(graph: &Graph, target: BlockId) -> Self {
        match graph.sole_jump(target) {
            Some(end) if graph.has_one_way_in(target) => Self { side: Some(target), end },
            _ => Self { side: None, end: target },
        }
    }
}

impl Diamond {
    fn find(graph: &Graph, block: BlockId) -> Option<Self> {
        let Op::Branch { condition, nonzero, zero } = graph[graph.terminator(block)].op else { return None };
        let then = Way::to(graph, nonzero);
        let otherwise = Way::to(graph, zero);
        let join = then.end;
        if join != otherwise.end || nonzero == zero || graph[join].predecessors.len() > MOST_INPUTS {
            return None;
        }
        let mut between = Vec::new();
        let is_two_sided =
            [then.side, otherwise.side].iter().all(|side| side.is_some_and(|it| graph[it].insts.len() > 1));
        for side in [then.side, otherwise.side].into_iter().flatten() {
            let insts = &graph[side].insts;
            between.extend(&insts[..insts.len() - 1]);
        }
        let input = |phi: PhiId, way: &Way| graph.input(phi, way.side.unwrap_or(block));
        let choice = |(_, phi)| Choice { phi, then: input(phi, &then), otherwise: input(phi, &otherwise) };
        Some(Self {
            block,
            condition,
            join,
            between,
            is_two_sided,
            choices: graph.phis(join).into_iter().map(choice).collect(),
        })
    }

    /// Whether the branch is likely to go now one way and now the other. Without a profile, that is guessed of one
    /// that a loop makes on the order of its data, with work to do on either way.
    fn is_erratic(&self, graph: &Graph, context: &Context, weighted: &WeightedEdges) -> bool {
        let likelihoods = graph[self.block].successors.iter().map(|&way| weighted.likelihood(self.block, way));
        if context.options.goal < Goal::Speed {
            return false;
        }
        if let Some(likelihoods) = likelihoods.collect::<Option<Vec<_>>>() {
            return self.is_two_sided && likelihoods.iter().all(|&likelihood| likelihood >= BALANCED);
        }
        let Op::Compare(test, left, right) = graph[self.condition].op else { return false };
        self.is_two_sided
            && !matches!(test, Condition::Equal | Condition::NotEqual)
            && graph.loops().of(self.block).is_some()
            && (is_element(graph, left, DEPTH) || is_element(graph, right, DEPTH))
    }

    /// Whether the choice leads to the address of a float that the next round compares. Each load would then wait for
    /// the one before, and for a comparison that takes longer than the wrong guesses that it spares.
    fn would_stall_loads(&self, graph: &Graph) -> bool {
        let Op::Compare(_, left, right) = graph[self.condition].op else { return false };
        let is_load = |&value: &Value| graph[value].ty.is_float() && matches!(graph[value].op, Op::Load { .. });
        let mut sources: Vec<Value> = [left, right].into_iter().filter(is_load).collect();
        let mut searched = 0;
        while let Some(&value) = sources.get(searched).filter(|_| searched < LONGEST_SEARCH) {
            if self.choices.iter().any(|choice| graph[value].op == Op::Phi(choice.phi)) {
                return true;
            }
            graph.for_each_operand(value, |operand| {
                if graph[operand].ty.is_integer() && !sources.contains(&operand) {
                    sources.push(operand);
                }
            });
            searched += 1;
        }
        false
    }

    fn is_worth_converting(&self, graph: &Graph, machine: &Machine, is_erratic: bool) -> bool {
        let fits_register = |value: Value| graph[value].ty.is_integer() && graph[value].ty.size() <= graph.word.size();
        let is_cheap = |&value: &Value| match graph[value] {
            Inst { op: Op::Compare(_, operand, _), .. } => graph[operand].ty.is_integer(),
            Inst { op: Op::Binary(BinaryOp::Mul, ..), .. } if !is_erratic || !machine.has_multiply => false,
            Inst { op, ty, .. } => op.is_harmless(ty) && fits_register(value),
        };
        // A choice between 0 and 1 is a comparison, which every target has.
        let can_choose = |choice: &Choice| match (graph.integer(choice.then), graph.integer(choice.otherwise)) {
            (Some(0), Some(1)) | (Some(1), Some(0)) => true,
            _ if matches!(graph[choice.then].ty, Type::F32 | Type::F64) => match machine.float_selects {
                FloatSelects::None => false,
                FloatSelects::Extrema => {
                    graph.function.extremum(self.condition, choice.then, choice.otherwise).is_some()
                }
                FloatSelects::All => true,
            },
            _ => machine.has_select && fits_register(choice.then),
        };
        let selects = || self.choices.iter().filter(|choice| choice.then != choice.otherwise);
        self.between.len() + selects().count() <= if is_erratic { ERRATIC_BUDGET } else { BUDGET }
            && self.between.iter().all(is_cheap)
            && selects().all(can_choose)
    }

    fn convert(self, graph: &mut Graph) {
        let block = self.block;
        for value in self.between {
            graph.insert_before_exit(block, value);
        }
        for Choice { phi, then, otherwise } in self.choices {
            let mut chosen = then;
            if then != otherwise {
                chosen = graph.add(Op::Select(self.condition, then, otherwise), graph[then].ty, Loc::NONE);
                graph.insert_before_exit(block, chosen);
            }
            graph.function.phis[phi].retain(|&(from, _)| from != block);
            graph.function.phis[phi].push((block, chosen));
        }
        let terminator = graph.terminator(block);
        graph[terminator].op = Op::Jump(self.join);
    }
}

/// Whether a value is computed from an element of an array.
fn is_element(graph: &Graph, value: Value, depth: u32) -> bool {
    match graph[value].op {
        Op::Load { from, .. } => {
            matches!(from.base, Base::Value(pointer) if matches!(graph[pointer].op, Op::Offset(..) | Op::Phi(_)))
        }
        op if op.is_pure() && depth > 0 => {
            let mut is_found = false;
            graph.for_each_operand(value, |operand| is_found |= is_element(graph, operand, depth - 1));
            is_found
        }
        _ => false,
    }
}
