//! Inlining: chooses the calls that are worth it, and puts a copy of the callee in place of each.
//!
//! Needs: callees that are simplified already. Leaves: their parameters in slots, for `promote`.

use std::ops::Range;

use crate::diag::Loc;
use crate::id::Id;
use crate::ir::{
    BlockId, Call, CallId, Callee, Function, Import, Inlining, Inst, Op, Passing, PhiId, Requests, SlotId, SymbolId,
    Type, Value,
};
use crate::opt::analysis::frequency;
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("inline", run, Goal::Debugging);

/// The sizes up to which a callee is inlined, in instructions beyond what its call takes.
const SMALL: usize = 24;
const DECLARED_INLINE: usize = 120;
const CALLED_ONCE: usize = 1200;
/// What a constant argument is expected to save.
const CONSTANT_BONUS: usize = 6;
/// A caller stops growing here, since its registers would be allocated worse.
const LARGEST_CALLER: usize = 12_000;
/// A callee's frame would burden every call of its caller.
const LARGEST_FRAME: u64 = 1024;

/// A function that is ready to be inlined.
pub struct Candidate {
    pub graph: Graph,
    /// `None` if it cannot be.
    size: Option<usize>,
    frame_size: u64,
    /// One call is all that refers to it, so inlining that leaves no second copy.
    is_called_once: bool,
    is_bound_to_frame: bool,
}

impl Candidate {
    pub fn new(graph: Graph, is_called_once: bool) -> Self {
        let ops = || graph.instructions().map(|value| graph[value].op);
        let is_movable = graph.function.can_be_inlined(ops());
        let is_bound_to_frame = ops().any(|op| op.is_bound_to_frame());
        let frame_size = graph
            .function
            .slots
            .iter()
            .filter(|slot| slot.scalar.is_none())
            .fold(0, |sum, slot| slot.size.saturating_add(sum));
        Self { size: is_movable.then(|| size(&graph)), frame_size, is_called_once, is_bound_to_frame, graph }
    }
}

fn size(graph: &Graph) -> usize {
    let size = |value: Value| match graph[value].op {
        Op::Phi(_)
        | Op::Jump(_)
        | Op::Return(_)
        | Op::Unreachable
        | Op::Unlikely
        | Op::Truncate(_)
        | Op::IsConstant(_) => 0,
        Op::Call(call) => call_size(&graph.function.calls[call]),
        Op::Switch(_, switch) => 2 + graph.function.switches[switch].cases.len(),
        Op::Copy { .. } | Op::Zero { .. } | Op::Asm(_) => 4,
        _ => 1,
    };
    graph.instructions().map(size).sum::<usize>().saturating_sub(graph.function.parameters.len())
}

fn call_size(call: &Call) -> usize {
    2 + call.arguments.len()
}

fn run(graph: &mut Graph, context: &Context) -> Change {
    let callees: hashbrown::HashMap<_, _> = graph
        .function
        .calls
        .iter()
        .filter_map(|call| match call.callee {
            Callee::Direct(symbol) => Some((symbol.id, context.candidate(symbol.id)?)),
            _ => None,
        })
        .collect();
    let candidate = |symbol: SymbolId| callees.get(&symbol).map(|it| &**it);
    if callees.is_empty() {
        return Change::Nothing;
    }
    let is_cold = frequency::cold_blocks(graph, context);
    let mut total = size(graph);
    let mut chosen = Vec::new();
    for &block in &graph.order {
        for &value in &graph[block].insts {
            if let Op::Call(call) = graph[value].op
                && let Callee::Direct(symbol) = graph.function.calls[call].callee
                && let Some(callee) = candidate(symbol.id)
                    .filter(|callee| graph.function.call_fits(&graph.function.calls[call], &callee.graph.function))
                && (callee.graph.function.restrictions == graph.function.restrictions
                    || context.symbols[symbol.id].hints.inlining == Inlining::Always)
                && let Some(size) = callee.size
                && graph
                    .function
                    .arguments_of(&graph.function.calls[call])
                    .iter()
                    .all(|it| !matches!(graph[it.1].op, Op::ArgumentPack { .. }))
                && allowance(graph, call, callee, context, is_cold[block.index()], total)
                    .is_some_and(|most| size <= most)
            {
                total += size;
                chosen.push((block, value, call, &callee.graph));
            }
        }
    }
    if chosen.is_empty() {
        return Change::Nothing;
    }
    let scopes = make_room(graph, chosen.iter().map(|&(_, _, call, callee)| (call, callee.scope_end)).collect());
    let mut ends: Vec<Option<BlockId>> = vec![None; graph.blocks.len()];
    // The last call of a block goes first, so that each cut moves only the instructions up to the next.
    for &(block, value, call, callee) in chosen.iter().rev() {
        let rest = graph.cut_after(block, value);
        ends[block.index()].get_or_insert(rest);
        Copier::new(graph, callee, scopes[call.index()]).replace_call(block, value, call, rest);
    }
    graph.finish_cuts(&ends);
    Change::Values
}

/// The largest size at which a call is inlined.
fn allowance(
    graph: &Graph,
    call: CallId,
    callee: &Candidate,
    context: &Context,
    is_cold: bool,
    total: usize,
) -> Option<usize> {
    let call = &graph.function.calls[call];
    let symbol = &context.symbols[callee.graph.function.symbol];
    let own = &context.symbols[graph.function.symbol];
    let constants = graph.function.arguments_of(call).iter().filter(|(_, value)| graph[*value].op.floats()).count();
    let beyond_call = match symbol.hints.inlining {
        Inlining::Always => return Some(usize::MAX),
        Inlining::Never => return None,
        _ if callee.is_bound_to_frame || !keeps_promises(&graph.function, &callee.graph.function) => return None,
        _ if context.options.goal == Goal::Debugging || (symbol.section.is_some() && symbol.section != own.section) => {
            return None;
        }
        _ if total > LARGEST_CALLER || callee.frame_size > LARGEST_FRAME => 0,
        _ if callee.is_called_once && (context.options.goal == Goal::Size || !(is_cold || symbol.hints.is_cold)) => {
            CALLED_ONCE
        }
        _ if is_cold || context.options.goal == Goal::Size => constants,
        Inlining::Wanted => DECLARED_INLINE + CONSTANT_BONUS * constants,
        Inlining::Allowed if context.options.goal == Goal::Balance => constants,
        Inlining::Allowed => SMALL + CONSTANT_BONUS * constants,
    };
    Some(call_size(call) + beyond_call)
}

/// Whether the caller's code has all that flags and attributes ask of the callee's.
fn keeps_promises(caller: &Function, callee: &Function) -> bool {
    let coverage = |function: &Function| function.protection.map(|(coverage, _)| coverage);
    caller.requests.contains(callee.requests)
        && !caller.requests.contains(Requests::NO_INLINING)
        && coverage(caller) >= coverage(callee)
}

/// Opens a gap among the scopes at each call, as wide as its callee's scopes. Returns where each call's gap starts.
fn make_room(graph: &mut Graph, mut widths: Vec<(CallId, u32)>) -> Vec<u32> {
    widths.sort_by_key(|(call, _)| graph.call_positions[call.index()]);
    let mut starts = vec![0; graph.function.calls.len()];
    let mut shifts = Vec::new();
    let mut total = 0_u32;
    for (call, width) in widths {
        let position = graph.call_positions[call.index()];
        starts[call.index()] = position.saturating_add(total);
        total = total.saturating_add(width + 1);
        shifts.push((position, total));
    }
    let shifted = |position: u32| {
        position.saturating_add(shifts[..shifts.partition_point(|it| it.0 < position)].last().map_or(0, |it| it.1))
    };
    for slot in &mut graph.function.slots {
        slot.live = shifted(slot.live.start)..shifted(slot.live.end);
    }
    for position in &mut graph.call_positions {
        *position = shifted(*position);
    }
    graph.scope_end = graph.scope_end.saturating_add(total);
    starts
}

/// Copies a callee into a graph.
struct Copier<'a> {
    graph: &'a mut Graph,
    callee: &'a Graph,
    scope: u32,
    import: Import<'a>,
    blocks: Vec<BlockId>,
    values: Vec<Option<Value>>,
}

impl<'a> Copier<'a> {
    fn new(graph: &'a mut Graph, callee: &'a Graph, scope: u32) -> Self {
        let nested = |live: &Range<u32>| {
            scope.saturating_add(live.start)..scope.saturating_add(live.end.min(callee.scope_end) + 1)
        };
        let import = Import::new(&mut graph.function, &callee.function, nested);
        let mut blocks = vec![graph.entry; callee.blocks.len()];
        for block in &callee.order {
            blocks[block.index()] = graph.new_block();
        }
        Self { graph, callee, scope, import, blocks, values: vec![None; callee.function.insts.len()] }
    }

    fn replace_call(mut self, block: BlockId, value: Value, call: CallId, rest: BlockId) {
        let call = self.graph.function.calls[call].clone();
        let Inst { ty, loc, .. } = self.graph[value];
        for (index, &(passing, slot)) in self.callee.function.parameters.iter().enumerate() {
            let argument = self.graph.function.arguments_of(&call)[index].1;
            let pass = self.transfer(self.import.slot(slot), argument, passing);
            let pass = self.graph.add(pass, Type::Void, loc);
            self.graph[block].insts.push(pass);
        }
        let enter = self.graph.add(Op::Jump(self.blocks[self.callee.entry.index()]), Type::Void, loc);
        self.graph[block].insts.push(enter);

        let mut results = Vec::new();
        for copy in self.copy_blocks(loc) {
            if self.callee.function.signature.named.is_some() {
                self.unpack_arguments(copy, &call);
            }
            let terminator = self.graph.terminator(copy);
            let Op::Return(result) = self.graph[terminator].op else { continue };
            self.graph[terminator].op = Op::Jump(rest);
            if let Some((slot, address)) = call.result.zip(result) {
                let deliver = self.transfer(slot, address, self.callee.function.signature.result);
                let deliver = self.graph.add(deliver, Type::Void, loc);
                self.graph.insert_before_exit(copy, deliver);
            }
            results.extend((ty != Type::Void).then(|| (copy, result.unwrap_or_else(|| self.graph.constant(0, ty)))));
        }
        if ty != Type::Void {
            let result = self.graph.new_phi(results, ty);
            self.graph[rest].insts.insert(0, result);
            self.graph.replace(value, result);
        }
    }

    /// Puts the variable arguments of `outer`, or their number, where a copied block asks for them.
    fn unpack_arguments(&mut self, block: BlockId, outer: &Call) {
        let graph = &mut *self.graph;
        let unnamed = graph.function.arguments_of(outer)[self.callee.function.parameters.len()..].to_vec();
        let count = graph.constant(unnamed.len() as u64, Type::I32);
        for value in graph[block].insts.clone() {
            match graph[value].op {
                Op::ArgumentPack { .. } => graph.replace(value, count),
                Op::Call(call)
                    if let [named @ .., (_, last)] = graph.function.arguments_of(&graph.function.calls[call])
                        && graph[*last].op == (Op::ArgumentPack { is_count: false }) =>
                {
                    let all = [named, &unnamed].concat();
                    let start = graph.function.arguments.len() as u32;
                    graph.function.arguments.extend(all);
                    graph.function.calls[call].arguments = start..graph.function.arguments.len() as u32;
                }
                _ => {}
            }
        }
    }

    fn transfer(&mut self, slot: SlotId, value: Value, passing: Passing) -> Op {
        self.import.transfer(slot, value, passing, |address| self.graph.float(address, self.graph.word))
    }

    fn copy_blocks(&mut self, call: Loc) -> Vec<BlockId> {
        let callee = self.callee;
        let first = self.graph.function.insts.len();
        for &block in &callee.order {
            for &value in &callee[block].insts {
                let op = self.adopt(callee[value].op);
                let copy = self.graph.add(op, callee[value].ty, callee[value].loc);
                self.graph[self.blocks[block.index()]].insts.push(copy);
                self.values[value.index()] = Some(copy);
            }
        }
        let function = &mut self.graph.function;
        function.inlined.add(&callee.function, call, None, &mut function.insts[first..]);
        let copies = (first..self.graph.function.insts.len()).map(Value::new);
        for value in callee.instructions() {
            callee.for_each_operand(value, |operand| self.adopt_floating(operand));
        }
        for copy in copies {
            self.graph.map_operands(copy, |operand| self.values[operand.index()].expect("it was copied"));
        }
        let blocks: Vec<_> = callee.order.iter().map(|block| self.blocks[block.index()]).collect();
        for &block in blocks.iter() {
            self.graph.map_targets(block, |target| self.blocks[target.index()]);
        }
        blocks
    }

    fn adopt_floating(&mut self, value: Value) {
        if self.values[value.index()].is_none() {
            let Inst { op, ty, .. } = self.callee[value];
            let bits = self.callee.bits(value);
            let op = self.adopt(op);
            self.values[value.index()] =
                Some(if let Some(bits) = bits { self.graph.constant(bits, ty) } else { self.graph.float(op, ty) });
        }
    }

    /// Renumbers all in an operation but values and targets.
    fn adopt(&mut self, op: Op) -> Op {
        match op {
            Op::Phi(id) => {
                let inputs =
                    self.callee.function.phis[id].iter().map(|&(from, value)| (self.blocks[from.index()], value));
                return Op::Phi(PhiId::push(&mut self.graph.function.phis, inputs.collect()));
            }
            Op::Call(id) => {
                self.graph.call_positions.push(self.scope.saturating_add(self.callee.call_positions[id.index()]))
            }
            _ => {}
        }
        self.import.op(&mut self.graph.function, op)
    }
}
