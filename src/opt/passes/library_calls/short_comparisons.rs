//! `strcmp` and `strncmp` with a very short constant compare byte by byte, and stop at the first difference.

use super::folder::bytes_at;
use super::routine::{Routine, routine_call};
use crate::ir::library::{Query, terminated};
use crate::ir::{Access, Address, Base, BinaryOp, BlockId, Op, Sign, Type, Value};
use crate::opt::graph::Graph;
use crate::opt::transform::split_blocks::BlockSplitter;
use crate::opt::{Change, Context, Goal};

/// With the constant's final zero. This is gcc's limit too.
const MOST_BYTES: usize = 3;

struct Comparison {
    block: BlockId,
    call: Value,
    /// The string that is no constant.
    text: Value,
    /// The bytes that it is compared with. Only the last can be zero.
    expected: Vec<u8>,
    is_constant_first: bool,
}

pub fn expand_all(graph: &mut Graph, context: &Context) -> Change {
    if context.options.goal < Goal::Speed {
        return Change::Nothing;
    }
    let mut comparisons = Vec::new();
    for &block in &graph.order {
        comparisons.extend(graph[block].insts.iter().filter_map(|&call| find(graph, context, block, call)));
    }
    if comparisons.is_empty() {
        return Change::Nothing;
    }
    let mut splitter = BlockSplitter::new(graph);
    for comparison in comparisons.iter().rev() {
        let rest = splitter.cut_at(graph, comparison.block, comparison.call);
        expand(graph, comparison, rest);
    }
    splitter.finish(graph);
    Change::Values
}

fn find(graph: &Graph, context: &Context, block: BlockId, call: Value) -> Option<Comparison> {
    let (Routine::Query(Query::Strcmp | Query::Strncmp), arguments) = routine_call(graph, context, call)? else {
        return None;
    };
    let limit = match arguments.get(2) {
        Some(&limit) => usize::try_from(graph.integer(limit)?).ok()?,
        None => usize::MAX,
    };
    let (index, bytes) = (0..2).find_map(|index| Some((index, bytes_at(graph, context, arguments[index])?)))?;
    let count = Some(limit.min(terminated(&bytes)?.len() + 1)).filter(|count| (1..=MOST_BYTES).contains(count))?;
    let expected = bytes[..count].to_vec();
    Some(Comparison { block, call, text: arguments[1 - index], expected, is_constant_first: index == 0 })
}

fn expand(graph: &mut Graph, comparison: &Comparison, rest: BlockId) {
    let loc = graph[comparison.call].loc;
    // The phi must not name the old block, which may be cut again.
    let mut block = graph.new_block();
    let enter = graph.add(Op::Jump(block), Type::Void, loc);
    graph[comparison.block].insts.push(enter);
    let mut differences = Vec::new();
    for (offset, &byte) in (0..).zip(&comparison.expected) {
        let from = Address { base: Base::Value(comparison.text), offset };
        let found = graph.add(Op::Load { from, access: Access::plain(Type::I8), sign: Sign::Unsigned }, Type::I32, loc);
        let expected = graph.constant(byte, Type::I32);
        let (left, right) = if comparison.is_constant_first { (expected, found) } else { (found, expected) };
        let difference = graph.add(Op::Binary(BinaryOp::Sub, left, right), Type::I32, loc);
        differences.push((block, difference));

        let next = (differences.len() < comparison.expected.len()).then(|| graph.new_block());
        let exit = next.map_or(Op::Jump(rest), |zero| Op::Branch { condition: difference, nonzero: rest, zero });
        let exit = graph.add(exit, Type::Void, loc);
        graph[block].insts.extend([found, difference, exit]);
        block = next.unwrap_or(rest);
    }
    let result = graph.new_phi(differences, Type::I32);
    graph[rest].insts.insert(0, result);
    graph.replace(comparison.call, result);
}
