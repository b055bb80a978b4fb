//! Inlining: chooses the calls that are worth it, and puts a copy of the callee in place of each.
//!
//! Needs: callees that are simplified already. Leaves: their parameters in slots, for `mem2reg`.

mod expand;
pub mod recursion;
mod savings;
mod scopes;

use std::sync::{Arc, OnceLock};

use self::savings::Savings;
use self::scopes::Frame;
use crate::id::Id;
use crate::ir::{Address, Base, BlockId, Call, CallId, Callee, Function, Inlining, Op, Requests, SymbolId, Value};
use crate::opt::analysis::frequency::Frequencies;
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("inline", run, Goal::Debugging);

/// The sizes up to which a callee is inlined, in instructions beyond what its call takes.
const SMALL: usize = 24;
/// Inlining saves a smaller share of the time of a callee that makes calls itself.
const SMALL_WITH_CALLS: usize = 12;
const DECLARED_INLINE: usize = 120;
const CALLED_ONCE: usize = 1200;
/// What a call in a loop adds to all but the last, and one that a profile shows to be hot.
const LOOP_BONUS: usize = 36;
const HOT_BONUS: usize = 240;
/// What a constant argument is expected to save, besides what is seen to fold.
const CONSTANT_BONUS: usize = 3;
/// An `inline` function that is this small is never worth a copy of its own, even for rare calls.
const TINY: usize = 4;
/// Only in a callee up to this size is it worked out what will fold.
const LARGEST_EXAMINED: usize = 400;
/// A call that runs this often in one call of its caller counts as being in a loop.
const LOOP_FREQUENCY: f32 = 3.0;
/// A caller stops growing here, since its registers would be allocated worse.
const LARGEST_CALLER: usize = 12_000;
/// A callee's frame would burden every call of its caller.
const LARGEST_FRAME: u64 = 256;
/// The same for one that is declared `inline`, or is called in a loop.
const LARGEST_WANTED_FRAME: u64 = 1024;
/// Code is copied and simplified again at each level, so a long chain of calls would take quadratic time.
const DEEPEST_NESTING: u32 = 48;

/// A function that is ready to be inlined.
pub struct Candidate {
    pub graph: Graph,
    /// `None` if it cannot be.
    size: Option<usize>,
    frame_size: u64,
    /// One call is all that refers to it, so inlining that leaves no second copy.
    is_called_once: bool,
    is_bound_to_frame: bool,
    makes_calls: bool,
    /// Worked out when it is first inlined.
    frame: OnceLock<Frame>,
    savings: OnceLock<Vec<Savings>>,
}

impl Candidate {
    pub fn new(graph: Graph, is_called_once: bool) -> Self {
        let ops = || graph.instructions().map(|value| graph[value].op);
        let size = graph.function.can_be_inlined(ops()).then(|| size(&graph));
        let is_bound_to_frame = ops().any(|op| op.is_bound_to_frame());
        let makes_calls = ops().any(|op| matches!(op, Op::Call(_)));
        let in_memory = graph.function.slots.iter().filter(|slot| slot.scalar.is_none());
        let frame_size = in_memory.map(|slot| slot.size).fold(0, u64::saturating_add);
        Self {
            graph,
            size,
            frame_size,
            is_called_once,
            is_bound_to_frame,
            makes_calls,
            frame: OnceLock::new(),
            savings: OnceLock::new(),
        }
    }

    fn frame(&self) -> &Frame {
        self.frame.get_or_init(|| Frame::new(&self.graph))
    }

    fn uses_memory(&self) -> bool {
        self.frame().slots.iter().any(|&slot| self.graph.function.slots[slot].scalar.is_none())
    }

    /// Whether it calls a function with the attribute `error`, and so may compile only where its arguments are known.
    fn has_open_check(&self, context: &Context) -> bool {
        let calls_complainer = |value: Value| {
            let Op::Call(call) = self.graph[value].op else { return false };
            let Callee::Direct(symbol) = self.graph.function.calls[call].callee else { return false };
            context.symbols[symbol.id].hints.complaint.is_some()
        };
        self.size.is_some_and(|size| size <= LARGEST_EXAMINED) && self.graph.instructions().any(calls_complainer)
    }

    /// How much of it is expected to fold away at a call.
    fn savings_at(&self, caller: &Graph, call: &Call) -> usize {
        if self.size.is_none_or(|size| size > LARGEST_EXAMINED) {
            return 0;
        }
        let savings = |index: usize| self.savings.get_or_init(|| savings::estimate(&self.graph))[index];
        let arguments = &caller.function.arguments_of(call)[..self.graph.function.parameters.len()];
        let saved = |(index, &(_, argument)): (usize, &(_, Value))| match caller[argument].op {
            Op::Address(Address { base: Base::Slot(_), .. }) => CONSTANT_BONUS + savings(index).if_slot,
            op if op.floats() => CONSTANT_BONUS + savings(index).if_constant,
            _ => 0,
        };
        arguments.iter().enumerate().map(saved).sum()
    }
}

/// A call that could be inlined.
struct Site {
    block: BlockId,
    value: Value,
    call: CallId,
    callee: Arc<Candidate>,
}

/// How often a call runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Heat {
    Cold,
    Usual,
    InLoop,
    /// By a profile.
    Hot,
}

impl Heat {
    /// What it adds to the sizes up to which a callee is inlined.
    fn bonus(self) -> usize {
        match self {
            Self::Cold | Self::Usual => 0,
            Self::InLoop => LOOP_BONUS,
            Self::Hot => HOT_BONUS,
        }
    }
}

fn heat(graph: &Graph, site: &Site, frequencies: &Frequencies) -> Heat {
    let frequency = frequencies.counts[site.block.index()];
    match graph.function.heat {
        _ if frequencies.is_cold[site.block.index()] => Heat::Cold,
        Some(0.0) => Heat::Cold,
        Some(heat) if heat * frequency >= 1.0 => Heat::Hot,
        None if frequency >= LOOP_FREQUENCY => Heat::InLoop,
        _ => Heat::Usual,
    }
}

fn run(graph: &mut Graph, context: &Context) -> Change {
    let mut sites = find_sites(graph, |callee| context.candidate(callee));
    if sites.is_empty() {
        return Change::Nothing;
    }
    let frequencies = Frequencies::new(graph);
    let mut caller_size = size(graph);
    sites.retain(|site| {
        let most = allowance(graph, site, context, heat(graph, site, &frequencies), caller_size);
        let Some(size) = site.callee.size.filter(|&size| most.is_some_and(|most| size <= most)) else { return false };
        caller_size += size;
        true
    });
    if sites.is_empty() {
        return Change::Nothing;
    }
    expand::expand_all(graph, &sites);
    Change::Values
}

fn find_sites(graph: &Graph, candidate: impl Fn(SymbolId) -> Option<Arc<Candidate>>) -> Vec<Site> {
    let mut sites = Vec::new();
    for &block in &graph.order {
        for &value in &graph[block].insts {
            if let Op::Call(call) = graph[value].op
                && let Callee::Direct(symbol) = graph.function.calls[call].callee
                && let Some(callee) = candidate(symbol.id)
                && is_possible(graph, &graph.function.calls[call], &callee.graph.function)
            {
                sites.push(Site { block, value, call, callee });
            }
        }
    }
    sites
}

/// A call that passes on its caller's variable arguments waits until those are known.
fn is_possible(graph: &Graph, call: &Call, callee: &Function) -> bool {
    let is_pack = |&(_, argument): &(_, Value)| matches!(graph[argument].op, Op::ArgumentPack { .. });
    graph.function.call_fits(call, callee) && !graph.function.arguments_of(call).iter().any(is_pack)
}

fn size(graph: &Graph) -> usize {
    let total: usize = graph.instructions().map(|value| size_of_instruction(graph, value)).sum();
    total.saturating_sub(graph.function.parameters.len())
}

fn size_of_instruction(graph: &Graph, value: Value) -> usize {
    match graph[value].op {
        Op::Phi(_) | Op::Jump(_) | Op::Return(_) | Op::Unreachable => 0,
        Op::Truncate(_) | Op::IsConstant(_) | Op::Probe { .. } | Op::Subobject { .. } | Op::EnterScope(_) => 0,
        Op::Call(call) => call_size(&graph.function.calls[call]),
        Op::Switch(_, switch) => 2 + graph.function.switches[switch].cases.len(),
        Op::Copy { .. } | Op::Zero { .. } | Op::Asm(_) => 4,
        _ => 1,
    }
}

fn call_size(call: &Call) -> usize {
    2 + call.arguments.len()
}

/// The largest size at which a call is inlined.
fn allowance(graph: &Graph, site: &Site, context: &Context, heat: Heat, caller_size: usize) -> Option<usize> {
    let callee = &*site.callee;
    let hints = &context.symbols[callee.graph.function.symbol].hints;
    if hints.inlining == Inlining::Always {
        return Some(usize::MAX);
    }
    if !is_permitted(&graph.function, callee, context) {
        return None;
    }
    let call = &graph.function.calls[site.call];
    let constants = graph.function.arguments_of(call).iter().filter(|(_, value)| graph[*value].op.floats()).count();
    let goal = context.options.goal;
    let is_cold = heat == Heat::Cold;
    let is_wanted = hints.inlining == Inlining::Wanted;
    let least = constants + if is_wanted { TINY } else { 0 };
    let gain = || callee.savings_at(graph, call) + heat.bonus();
    let largest_frame = if is_wanted || heat.bonus() > 0 { LARGEST_WANTED_FRAME } else { LARGEST_FRAME };
    let beyond_call = if caller_size > LARGEST_CALLER || callee.frame_size > largest_frame {
        0
    } else if callee.is_called_once && (goal == Goal::Size || !(is_cold || hints.is_cold)) {
        CALLED_ONCE
    } else if is_wanted && constants > 0 && callee.has_open_check(context) {
        DECLARED_INLINE + gain()
    } else if is_cold || goal == Goal::Size {
        least
    } else if is_wanted {
        DECLARED_INLINE + gain()
    } else if goal == Goal::Balance {
        least
    } else if callee.makes_calls {
        SMALL_WITH_CALLS + gain()
    } else {
        SMALL + gain()
    };
    Some(call_size(call) + beyond_call)
}

/// For a callee that is not `always_inline`.
fn is_permitted(caller: &Function, callee: &Candidate, context: &Context) -> bool {
    let symbol = &context.symbols[callee.graph.function.symbol];
    let stays_in_section = symbol.section.is_none() || symbol.section == context.symbols[caller.symbol].section;
    context.options.goal != Goal::Debugging
        && symbol.hints.inlining != Inlining::Never
        && !callee.is_bound_to_frame
        && callee.graph.inlining_depth < DEEPEST_NESTING
        && stays_in_section
        && keeps_promises(caller, &callee.graph.function)
}

/// Whether the caller's code has all that flags and attributes ask of the callee's.
fn keeps_promises(caller: &Function, callee: &Function) -> bool {
    let coverage = |function: &Function| function.protection.map(|(coverage, _)| coverage);
    caller.restrictions == callee.restrictions
        && caller.extensions.contains(callee.extensions)
        && caller.aarch64.contains(callee.aarch64)
        && caller.requests.contains(callee.requests - Requests::PERMISSIONS)
        && callee.requests.contains(caller.requests & Requests::PERMISSIONS)
        && !caller.requests.contains(Requests::NO_INLINING)
        && coverage(caller) >= coverage(callee)
}
