//! The sine and the cosine of one angle become a call of `sincos`, which reduces the angle once.

use hashbrown::HashMap;

use super::routine::{Math, Routine, routine_call};
use crate::id::Id;
use crate::ir::{Access, Address, Base, BlockId, Callee, Inst, Op, Passing, Requests, Sign, Slot, SlotId, Type, Value};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal};

/// Two calls in one block.
struct Pair {
    block: BlockId,
    angle: Value,
    earlier: Value,
    sine: Value,
    cosine: Value,
}

pub fn merge_pairs(graph: &mut Graph, context: &Context) -> Change {
    // ISO C has no such function, but every library for Linux does.
    let is_there = context.options.is_hosted && context.may_call("sincos", false) && context.may_call("sincosf", false);
    if !is_there
        || context.options.goal < Goal::Balance
        || graph.function.requests.contains(Requests::FLOAT_ENVIRONMENT)
    {
        return Change::Nothing;
    }
    let pairs: Vec<_> = graph.order.iter().flat_map(|&block| pairs_in(graph, context, block)).collect();
    for pair in &pairs {
        merge(graph, pair);
    }
    graph.apply_replacements()
}

/// Only other functions of `<math.h>` may be called between the two, so that the later one is surely reached.
/// For an infinite angle that one sets `errno` to `EDOM`, so nothing between them may set it to anything else.
fn pairs_in(graph: &Graph, context: &Context, block: BlockId) -> Vec<Pair> {
    let mut pairs = Vec::new();
    let mut waiting = HashMap::new();
    let keeps_errno = !graph.function.requests.contains(Requests::NO_MATH_ERRNO);
    for &value in &graph[block].insts {
        let op = graph[value].op;
        match routine_call(graph, context, value) {
            Some((Routine::Math(kind @ (Math::Sine | Math::Cosine), _), arguments)) => {
                let [angle] = arguments[..] else { continue };
                let is_sine = kind == Math::Sine;
                if graph[angle].ty != graph[value].ty || !matches!(graph[value].ty, Type::F32 | Type::F64) {
                    continue;
                }
                match waiting.remove(&(angle, !is_sine)) {
                    Some(earlier) if is_sine => {
                        pairs.push(Pair { block, angle, earlier, sine: value, cosine: earlier })
                    }
                    Some(earlier) => pairs.push(Pair { block, angle, earlier, sine: earlier, cosine: value }),
                    None => _ = waiting.insert((angle, is_sine), value),
                }
            }
            // Its only error is `EDOM` too.
            Some((Routine::Math(Math::Sqrt, _), _)) => {}
            None if matches!(op, Op::Call(_) | Op::Asm(_)) => waiting.clear(),
            None | Some((Routine::Math(..), _)) => {
                if keeps_errno && !waiting.is_empty() && may_set_errno(graph, context, op) {
                    waiting.clear();
                }
            }
            Some(_) => waiting.clear(),
        }
    }
    pairs
}

/// `errno` is an `int` outside the frame.
fn may_set_errno(graph: &Graph, context: &Context, op: Op) -> bool {
    match op {
        Op::Call(call) => context.summary(graph, &graph.function.calls[call]).writes.has_errno,
        Op::Store { to, access, .. } => access.ty == Type::I32 && !matches!(to.base, Base::Slot(_)),
        Op::Zero { size, .. } => size == Type::I32.size().into(),
        _ => false,
    }
}

fn merge(graph: &mut Graph, pair: &Pair) {
    let Inst { op: Op::Call(old), ty, loc } = graph[pair.earlier] else { unreachable!("it is a call") };
    let word = graph.word;
    let slot = Slot { size: (2 * ty.size()).into(), scalar: None, ..Slot::variable(ty) };
    let base = Base::Slot(SlotId::push(&mut graph.function.slots, slot));
    let places = [0, ty.size() as i32].map(|offset| Address { base, offset });
    let pointers = places.map(|place| (Passing::Scalar(word, Sign::Unsigned), graph.float(Op::Address(place), word)));
    let angle = (Passing::Scalar(ty, Sign::Signed), pair.angle);

    let mut call = graph.function.calls[old].clone();
    call.callee = Callee::Helper(if ty == Type::F32 { "sincosf" } else { "sincos" });
    call.signature.result = Passing::Void;
    call.arguments = graph.function.add_arguments([angle].into_iter().chain(pointers));
    let call = Op::Call(graph.add_call(call, old));
    let call = graph.add(call, Type::Void, loc);
    graph.insert_before(pair.block, pair.earlier, call);
    for (from, result) in places.into_iter().zip([pair.sine, pair.cosine]) {
        let load = graph.add(Op::Load { from, access: Access::plain(ty), sign: Sign::Signed }, ty, loc);
        graph.insert_before(pair.block, pair.earlier, load);
        graph.replace(result, load);
    }
}
