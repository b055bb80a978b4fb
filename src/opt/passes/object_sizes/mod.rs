//! Answers `__builtin_object_size` and `__builtin_dynamic_object_size`.
//!
//! An answer that nothing can improve is given at once. The others wait until all calls are inlined. A size that is too
//! small would stop a correct program, so a pointer that may have left its object or member gets no bound from it.

mod dynamic;
mod objects;

use self::objects::{Extent, Finder};
use super::simplify;
use crate::ir::{BlockId, Op, SizeQuestion, Value};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("object-sizes", run, Goal::Debugging).required().followed_by(&[&simplify::PASS]);

/// Once calls have been inlined into a function, its marks of members would only hinder the other passes.
pub const MEMBERS: Pass = Pass::new("member-sizes", forget_members, Goal::Debugging).required();

fn run(graph: &mut Graph, context: &Context) -> Change {
    answer_all(graph, context, |_| context.is_final)
}

fn forget_members(graph: &mut Graph, context: &Context) -> Change {
    let marks: Vec<_> = graph.instructions().filter(|&it| matches!(graph[it].op, Op::Subobject { .. })).collect();
    if marks.is_empty() {
        return Change::Nothing;
    }
    answer_all(graph, context, |extent| extent.is_some_and(|it| it.has_member));
    for mark in marks {
        let Op::Subobject { start, .. } = graph[mark].op else { unreachable!("it is a mark") };
        graph.replace(mark, start);
    }
    graph.apply_replacements()
}

/// `is_due` says of what has been found whether the question must be answered now.
fn answer_all(graph: &mut Graph, context: &Context, is_due: impl Fn(Option<Extent>) -> bool) -> Change {
    let mut questions = Vec::new();
    for &block in &graph.order {
        for &value in &graph[block].insts {
            if let Op::ObjectSize(pointer, question) = graph[value].op {
                questions.push(Asked { block, value, pointer, question });
            }
        }
    }
    for asked in questions {
        if let Some(answer) = answer(graph, context, &asked, &is_due) {
            graph.replace(asked.value, answer);
        }
    }
    graph.apply_replacements()
}

/// An `ObjectSize`, and its operands.
struct Asked {
    block: BlockId,
    value: Value,
    pointer: Value,
    question: SizeQuestion,
}

fn answer(
    graph: &mut Graph,
    context: &Context,
    asked: &Asked,
    is_due: impl Fn(Option<Extent>) -> bool,
) -> Option<Value> {
    let SizeQuestion { is_of_member, is_least, is_dynamic } = asked.question;
    let whole = Finder { context, stops_at_members: false };
    let member = Finder { context, stops_at_members: true };
    let of_whole = whole.extent(graph, asked.pointer);
    let of_member = is_of_member.then(|| member.extent(graph, asked.pointer)).flatten().filter(|it| it.has_member);
    let extent = match (of_whole, of_member) {
        (Some(whole), Some(member)) => Some(whole.within(member)),
        _ => of_whole.or(of_member),
    };
    let is_exact = extent.is_some_and(|it| it.most == Some(it.least));
    if !is_exact && !is_due(extent) {
        return None;
    }
    if is_dynamic && !is_exact {
        let finders = [of_whole.map(|it| (whole, it)), of_member.map(|it| (member, it))];
        if let Some(size) = dynamic::room(graph, asked, finders.into_iter().flatten()) {
            return Some(size);
        }
    }
    let size = if is_least { extent.map_or(0, |it| it.least) } else { extent.and_then(|it| it.most).unwrap_or(-1) };
    Some(graph.constant(size, graph.word))
}
