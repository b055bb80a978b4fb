//! Decides where phis go, and which variables would cost too much as values.
//!
//! Two things can grow with the square of a function's size. Where many jumps reach a label at which many variables
//! are live, phis have an input for each pair, and each input may become a copy. And where many variables are live
//! through many blocks, the register allocator looks at each pair. Each has a budget. If a function exceeds it, the
//! variables that take far more than their share stay in memory, where most of them would have ended up anyway.

use smallvec::SmallVec;

use super::Variable;
use crate::id::Id;
use crate::ir::SlotId;
use crate::opt::analysis::dominators::Frontiers;
use crate::opt::graph::Graph;

struct Budget {
    /// What any function may spend.
    base: usize,
    /// What it may spend besides, for each of its instructions.
    per_instruction: usize,
    /// A variable's share, for each of its loads and stores.
    per_access: usize,
}

/// In inputs of phis.
const PHI_INPUTS: Budget = Budget { base: 2048, per_instruction: 2, per_access: 8 };
/// In blocks at whose start a variable is live.
const LIVE_BLOCKS: Budget = Budget { base: 1 << 18, per_instruction: 32, per_access: 32 };

impl Budget {
    fn of_function(&self, graph: &Graph) -> usize {
        self.base + self.per_instruction * graph.instruction_count()
    }

    fn of_variable(&self, variable: &Variable) -> usize {
        self.per_access * variable.accesses
    }
}

/// Sets each variable's `joins`, or leaves it in memory.
pub fn run(graph: &mut Graph, variables: &mut [Variable]) {
    limit_live_ranges(graph, variables);
    if variables.iter().any(|variable| may_need_phis(graph, variable)) {
        find_joins(graph, variables);
    }
}

fn limit_live_ranges(graph: &mut Graph, variables: &mut [Variable]) {
    let budget = LIVE_BLOCKS.of_function(graph);
    let crossing = variables.iter().filter(|variable| !variable.read_in.is_empty()).count();
    if crossing * graph.order.len() <= budget {
        return;
    }
    let mut liveness = Liveness::new(graph);
    let mut spent = 0;
    let mut costly = Vec::new();
    for (slot, variable) in (0..).map(SlotId).zip(&*variables) {
        let share = LIVE_BLOCKS.of_variable(variable);
        // Once the budget is spent, all that matters is whether a variable exceeds its share.
        let live_blocks = liveness.mark(graph, slot, variable, if spent > budget { share } else { usize::MAX });
        spent += live_blocks;
        if live_blocks > share {
            costly.push(slot);
        }
    }
    if spent > budget {
        leave_in_memory(graph, variables, &costly);
    }
}

/// With one store that comes before every load, a variable needs none, however many ways meet.
fn may_need_phis(graph: &Graph, variable: &Variable) -> bool {
    match variable.written_in[..] {
        [only] => variable.read_in.iter().any(|&block| block == only || !graph.dominates(only, block)),
        _ => !variable.read_in.is_empty(),
    }
}

fn find_joins(graph: &mut Graph, variables: &mut [Variable]) {
    let budget = PHI_INPUTS.of_function(graph);
    let inputs = |variable: &Variable| variable.joins.iter().map(|&join| graph[join].predecessors.len()).sum::<usize>();
    let mut frontiers = Frontiers::new(graph);
    let mut liveness = Liveness::new(graph);
    let mut spent = 0;
    let mut costly = Vec::new();
    for (slot, variable) in (0..).map(SlotId).zip(&mut *variables) {
        if !may_need_phis(graph, variable) {
            continue;
        }
        frontiers.for_each_join(variable.written_in.iter().copied(), |join| variable.joins.push(join));
        let share = PHI_INPUTS.of_variable(variable);
        // Dropping the phis where the variable is dead is nearly always enough.
        if inputs(variable) > share {
            liveness.mark(graph, slot, variable, usize::MAX);
            variable.joins.retain(|join| liveness.is_live[join.index()] == Some(slot));
            variable.joins.shrink_to_fit();
        }
        spent += inputs(variable);
        if inputs(variable) > share {
            costly.push(slot);
            if spent > budget {
                variable.joins = SmallVec::new();
            }
        }
    }
    if spent > budget {
        leave_in_memory(graph, variables, &costly);
    }
}

fn leave_in_memory(graph: &mut Graph, variables: &mut [Variable], slots: &[SlotId]) {
    for &slot in slots {
        variables[slot.index()] = Variable::default();
        graph.function.slots[slot].scalar = None;
    }
}

/// Marks on blocks. Each names the variable that it is about, so they need no clearing from one variable to the next.
struct Liveness {
    writes: Vec<Option<SlotId>>,
    /// At the start of the block.
    is_live: Vec<Option<SlotId>>,
}

impl Liveness {
    fn new(graph: &Graph) -> Self {
        Self { writes: vec![None; graph.blocks.len()], is_live: vec![None; graph.blocks.len()] }
    }

    /// Marks the blocks where a variable is live, and counts them. It stops once there are more than `most`.
    fn mark(&mut self, graph: &Graph, slot: SlotId, variable: &Variable, most: usize) -> usize {
        let mark = Some(slot);
        for block in &variable.written_in {
            self.writes[block.index()] = mark;
        }
        for block in &variable.read_in {
            self.is_live[block.index()] = mark;
        }
        let mut pending = variable.read_in.to_vec();
        let mut count = 0;
        while count <= most
            && let Some(block) = pending.pop()
        {
            count += 1;
            for &from in &graph[block].predecessors {
                if self.writes[from.index()] != mark && self.is_live[from.index()] != mark {
                    self.is_live[from.index()] = mark;
                    pending.push(from);
                }
            }
        }
        count
    }
}
