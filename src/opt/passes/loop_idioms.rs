//! Replaces a loop that only fills or copies memory by a call of `memset`, `memcpy` or `memmove`.
//!
//! A copy whose target may run into its source is only made so where a test shows that it does not.

use super::{dead_code, library_calls, simplify, simplify_cfg};
use crate::id::Id;
use crate::ir::{Call, CallId, Callee, Condition, Op, Passing, Requests, Sign, Signature, Type, Value};
use crate::opt::analysis::alias::Aliases;
use crate::opt::analysis::induction::{Assumption, Assumptions, Evolution, Stream, merge};
use crate::opt::analysis::linear::Linear;
use crate::opt::analysis::trip_count::TripCount;
use crate::opt::graph::Graph;
use crate::opt::transform::loop_edit::{self, LIKELY, edit_loops};
use crate::opt::transform::ssa_updater::SsaUpdater;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("loop-idioms", run, Goal::Speed).followed_by(&[
    &simplify::PASS,
    &library_calls::PASS,
    &dead_code::PASS,
    &simplify_cfg::PASS,
]);

const LARGEST_LOOP: usize = 30;

/// A call that does the work of a loop.
struct Idiom {
    name: &'static str,
    /// The byte, or the address of the source.
    operand: Value,
    assumptions: Assumptions,
}

fn run(graph: &mut Graph, context: &Context) -> Change {
    let is_forbidden = graph.function.requests.contains(Requests::NO_LOOP_IDIOMS);
    if is_forbidden || !context.may_call_block_routines() || graph.loops().is_empty() {
        return Change::Nothing;
    }
    let aliases = graph.aliases(context);
    edit_loops(
        graph,
        LARGEST_LOOP,
        |simple| simple.runs_to_its_end() && simple.has_stores && simple.blocks.len() == 1,
        |evolution, updater| replace(evolution, &aliases, updater),
    )
}

fn replace(evolution: &mut Evolution, aliases: &Aliases, updater: &mut SsaUpdater) -> Option<()> {
    let simple = evolution.simple;
    let graph = &*evolution.graph;
    let mut stores = simple.insts.iter().copied().filter(|&value| matches!(graph[value].op, Op::Store { .. }));
    let store = stores.next().filter(|_| stores.next().is_none() && !simple.enters_scope(graph))?;
    let Op::Store { value: stored, .. } = graph[store].op else { return None };
    let target = evolution.stream(store).filter(is_contiguous)?;
    let count = evolution.trip_count()?;
    let size = count.last.plus_number(1).times(target.size);
    let mut idiom = match evolution.invariant(stored) {
        Some(filler) => fill(evolution, filler, target.access.ty)?,
        None => {
            let source = evolution.stream(stored)?;
            copy(evolution, aliases, &count, &target, &source)?
        }
    };
    merge(&mut idiom.assumptions, &target.address.assumptions);
    let tests = evolution.tests(&count, &idiom.assumptions)?;
    let results = evolution.final_values(&count)?;
    let start = lowest_address(evolution, &count, &target);

    let Evolution { graph, draft, .. } = evolution;
    let size = draft.sum(graph, &size);
    let ways = loop_edit::add_tests(graph, draft, simple, &tests, LIKELY);
    let arguments = [start, idiom.operand, size].map(|argument| draft.place(graph, argument, ways.passed));
    let call = add_call(graph, idiom.name, arguments, store);
    graph.insert_before_exit(ways.passed, call);
    for &(_, value) in &results {
        draft.place(graph, value, ways.passed);
    }
    loop_edit::jump(graph, ways.passed, simple.exit?);
    loop_edit::enter_from(graph, simple.header, simple.preheader, ways.failed);
    graph.function.blocks[simple.header].starts_fallback = true;
    loop_edit::join_exit(evolution, ways.passed, &results, updater);
    Some(())
}

fn is_contiguous(stream: &Stream) -> bool {
    stream.address.step.as_number().is_some_and(|step| step.checked_abs() == Some(stream.size))
}

fn lowest_address(evolution: &mut Evolution, count: &TripCount, stream: &Stream) -> Value {
    let is_descending = stream.address.step.constant < 0;
    let round = if is_descending { count.last.clone() } else { Linear::number(0) };
    let address = evolution.in_round(&stream.address, &round);
    evolution.pointer(stream.object, &address)
}

fn fill(evolution: &mut Evolution, filler: Value, ty: Type) -> Option<Idiom> {
    let operand = if ty == Type::I8 {
        filler
    } else {
        let bytes = evolution.graph.bits(filler)?.to_le_bytes();
        let is_uniform = bytes.get(..ty.size() as usize)?.iter().all(|&byte| byte == bytes[0]);
        is_uniform.then(|| evolution.graph.constant(bytes[0], Type::I32))?
    };
    Some(Idiom { name: "memset", operand, assumptions: Assumptions::new() })
}

fn copy(
    evolution: &mut Evolution,
    aliases: &Aliases,
    count: &TripCount,
    target: &Stream,
    source: &Stream,
) -> Option<Idiom> {
    if source.access.ty != target.access.ty || source.address.step != target.address.step {
        return None;
    }
    let operand = lowest_address(evolution, count, source);
    let mut assumptions = source.address.assumptions.clone();
    let read = aliases.region_of(evolution.graph, source.value);
    let written = aliases.region_of(evolution.graph, target.value);
    if aliases.are_always_apart(&read, &written) {
        return Some(Idiom { name: "memcpy", operand, assumptions });
    }
    // The loop does what `memmove` does, unless the target starts within the source, seen in the loop's direction.
    let direction = target.address.step.constant.signum();
    let lead = target.address.start.minus(&source.address.start).times(direction);
    let size = count.last.plus_number(1).times(target.size);
    assumptions.extend(evolution.require(Condition::AboveEqual, &lead, &size)?.map(Assumption::Holds));
    Some(Idiom { name: "memmove", operand, assumptions })
}

fn add_call(graph: &mut Graph, name: &'static str, arguments: [Value; 3], in_place_of: Value) -> Value {
    let word = graph.word;
    let arguments = arguments.map(|argument| (Passing::Scalar(graph[argument].ty, Sign::Signed), argument));
    let call = Call {
        callee: Callee::Helper(name),
        signature: Signature { result: Passing::Scalar(word, Sign::Unsigned), ..Signature::default() },
        arguments: graph.function.add_arguments(arguments),
        result: None,
        is_tail: false,
    };
    let call = CallId::push(&mut graph.function.calls, call);
    graph.call_positions.push(0);
    graph.add(Op::Call(call), word, graph[in_place_of].loc)
}
