//! Replaces calls of the C library by a few instructions or by a cheaper call, where their arguments allow it.
//!
//! The front end has done this for arguments that are constant in the source. Here, inlining has shown more.
//! No call is added of a function that the unit defines, since that function might come to call itself.

mod blocks;
mod calloc;
mod checks;
mod folder;
mod math;
mod printing;
mod routine;
mod short_comparisons;
mod sincos;
mod strings;

use self::folder::{Folder, Need};
pub use self::routine::{Math, REPLACEMENTS, Routine, routine_call, routine_of};
use crate::ir::{Condition, Op, Type, Value};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("library-calls", run, Goal::Size);

fn run(graph: &mut Graph, context: &Context) -> Change {
    if !graph.function.calls.iter().any(|call| routine_of(call, context).is_some()) {
        return Change::Nothing;
    }
    let mut change = fold_calls(graph, context);
    // These would hide what inlining may yet show.
    if context.is_final {
        change = change.max(calloc::merge_clearing(graph, context));
        change = change.max(sincos::merge_pairs(graph, context));
        change = change.max(short_comparisons::expand_all(graph, context));
    }
    change
}

fn fold_calls(graph: &mut Graph, context: &Context) -> Change {
    let uses = graph.uses();
    graph.rewrite(|graph, _, value, out| {
        let Op::Call(call) = graph[value].op else { return out.push(value) };
        graph.refresh(value);
        let Some((routine, arguments)) = routine_call(graph, context, value) else { return out.push(value) };
        let need = need_of(graph, uses.users(value));
        let mut folder = Folder { context, original: value, call, graph, out };
        match folder.attempt(|folder| folder.fold(routine, &arguments, need)) {
            Some(result) if need == Need::Value => graph.replace(value, result),
            Some(result) => graph.replace_for_users(value, result),
            None => out.push(value),
        }
    });
    graph.apply_replacements()
}

fn need_of(graph: &Graph, users: &[Value]) -> Need {
    let narrows = |&user: &Value| matches!(graph[user].op, Op::FloatToFloat(_)) && graph[user].ty == Type::F32;
    match users {
        [] => Need::Nothing,
        _ if users.iter().all(|&user| only_tests_for_zero(graph, user)) => Need::Truth,
        _ if users.iter().all(narrows) => Need::Float,
        _ => Need::Value,
    }
}

fn only_tests_for_zero(graph: &Graph, user: Value) -> bool {
    match graph[user].op {
        Op::Branch { .. } => true,
        Op::Compare(Condition::Equal | Condition::NotEqual, _, zero) => graph.integer(zero) == Some(0),
        _ => false,
    }
}
