//! Under `-freciprocal-math`: divides by a float once, and multiplies by the result, where a loop or several
//! instructions divide by it. `simplify` does the same for constants.

use hashbrown::HashMap;

use crate::id::Id;
use crate::ir::constant;
use crate::ir::{BinaryOp, BlockId, Op, Requests, Sign, Type, Value};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("reciprocals", run, Goal::Balance);

/// Two divisions overlap in time, and so take no longer than one and a product after it.
const FEWEST_DIVISIONS: usize = 3;

/// The divisions that one reciprocal can serve.
struct Group {
    /// The block that computes it.
    place: BlockId,
    divisor: Value,
    /// In the order of the code, each with its block.
    divisions: Vec<(BlockId, Value)>,
}

fn run(graph: &mut Graph, _: &Context) -> Change {
    let requests = graph.function.requests;
    if !requests.contains(Requests::RECIPROCALS) || requests.contains(Requests::FLOAT_ENVIRONMENT) {
        return Change::Nothing;
    }
    let mut groups = Vec::new();
    let mut positions = HashMap::new();
    let homes = graph.homes();
    for &block in &graph.order {
        for &value in &graph[block].insts {
            if let Op::Binary(BinaryOp::Div, _, divisor) = graph[value].op
                && matches!(graph[value].ty, Type::F32 | Type::F64)
                && let Some(home) = homes[divisor.index()]
            {
                let place = outside_loops(graph, block, home);
                let position = *positions.entry((place, divisor)).or_insert(groups.len());
                if position == groups.len() {
                    groups.push(Group { place, divisor, divisions: Vec::new() });
                }
                groups[position].divisions.push((block, value));
            }
        }
    }
    groups.retain(|Group { place, divisions, .. }| {
        divisions.len() >= FEWEST_DIVISIONS || divisions.iter().any(|(block, _)| block != place)
    });
    for Group { place, divisor, divisions } in &groups {
        share_reciprocal(graph, *place, *divisor, divisions);
    }
    Change::Values.only_if(!groups.is_empty())
}

/// The block in front of the loops around `block` that leave a value from `home` unchanged; without any, `block`.
fn outside_loops(graph: &Graph, mut block: BlockId, home: BlockId) -> BlockId {
    let loops = graph.loops();
    while let Some(id) = loops.of(block).filter(|&id| !loops.contains(id, home))
        && let Some(preheader) = loops[id].preheader
    {
        block = preheader;
    }
    block
}

fn share_reciprocal(graph: &mut Graph, place: BlockId, divisor: Value, divisions: &[(BlockId, Value)]) {
    let ty = graph[divisor].ty;
    let (first_block, first) = divisions[0];
    let one = graph.constant(constant::convert(1, (Type::I32, Sign::Signed), (ty, Sign::Signed)), ty);
    let reciprocal = graph.add(Op::Binary(BinaryOp::Div, one, divisor), ty, graph[first].loc);
    if first_block == place {
        graph.insert_before(place, first, reciprocal);
    } else {
        graph.insert_before_exit(place, reciprocal);
    }
    for &(_, division) in divisions {
        let Op::Binary(_, dividend, _) = graph[division].op else { unreachable!("it is a division") };
        graph[division].op = Op::Binary(BinaryOp::Mul, dividend, reciprocal);
    }
}
