//! Bundles: the scalars that are to share a vector, one in each lane.
//!
//! Each bundle is stood for by one instruction that is in no block, and whose operands stand for bundles in turn. A
//! bundle of unlike scalars is a phi of them, since a lane may be any one.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::stretch::{Stretch, is_element};
use crate::ir::constant;
use crate::ir::{Access, Address, BinaryOp, Inst, Op, Sign, Type, UnaryOp, Value};
use crate::opt::graph::Graph;

/// How many operations back from the stores bundles are looked for, and how many there may be.
const DEEPEST: u32 = 16;
const MOST_BUNDLES: usize = 256;
/// How many operations back two scalars are compared, to pair up the operands of sums and products.
const LOOK_AHEAD: u32 = 2;

pub type Members = SmallVec<[Value; 4]>;

/// The bundles that some groups of roots need. A root is a store, or a value that a loop carries.
pub struct Forest {
    /// Each group, with what stands for their values.
    pub roots: Vec<(Members, Value)>,
    /// By what stands for them. A value that is the same in all lanes stands for itself, and is not here.
    pub bundles: HashMap<Value, Members>,
    /// Operations on bundles that the scalar code does not have.
    pub steps: HashSet<Value>,
}

struct Grower<'a> {
    graph: &'a mut Graph,
    stretch: &'a Stretch,
    /// These stay scalars.
    surviving: &'a [Value],
    known: HashMap<Members, Value>,
    steps: HashSet<Value>,
}

impl Forest {
    pub fn grow(graph: &mut Graph, stretch: &Stretch, all: &[Value], width: usize, surviving: &[Value]) -> Self {
        let mut grower = Grower { graph, stretch, surviving, known: HashMap::new(), steps: HashSet::new() };
        let mut roots = Vec::new();
        for group in all.chunks(width) {
            let stored = |&root: &Value| match grower.graph[root].op {
                Op::Store { value, .. } => value,
                _ => root,
            };
            roots.push((group.into(), grower.bundle(group.iter().map(stored).collect(), DEEPEST)));
        }
        let bundles = grower.known.into_iter().map(|(members, value)| (value, members)).collect();
        Self { roots, bundles, steps: grower.steps }
    }

    /// What stands for these scalars, if they are a bundle.
    pub fn find(&self, scalars: &[Value]) -> Option<Value> {
        self.bundles.iter().find(|(_, members)| members[..] == *scalars).map(|(&bundle, _)| bundle)
    }

    /// A quick test, which most stores to the members of a struct fail.
    pub fn is_promising(&self, graph: &Graph) -> bool {
        let store_count: usize = self.roots.iter().map(|(stores, _)| stores.len()).sum();
        store_count > 2 || self.bundles.keys().any(|&bundle| is_operation(graph, bundle))
    }

    /// The first members of the bundles of operations that have none among `needless`.
    pub fn operations_outside(&self, graph: &Graph, needless: &HashSet<Value>) -> Vec<Value> {
        let survives = |(bundle, members): &(&Value, &Members)| {
            is_operation(graph, **bundle) && !members.iter().any(|member| needless.contains(member))
        };
        self.bundles.iter().filter(survives).map(|(_, members)| members[0]).collect()
    }
}

fn is_operation(graph: &Graph, bundle: Value) -> bool {
    !matches!(graph[bundle].op, Op::Phi(_) | Op::Load { .. })
}

pub fn address_of(graph: &Graph, access: Value) -> Address {
    let (Op::Load { from: address, .. } | Op::Store { to: address, .. }) = graph[access].op else {
        unreachable!("it is a load or store")
    };
    address
}

fn operands(graph: &Graph, value: Value) -> SmallVec<[Value; 3]> {
    let mut operands = SmallVec::new();
    graph.for_each_operand(value, |operand| operands.push(operand));
    operands
}

/// What must be equal for two instructions to share a vector, if they can have one at all.
fn kind(graph: &Graph, value: Value) -> Option<(Op, Type, Type)> {
    use BinaryOp::*;
    let Inst { op, ty, .. } = graph[value];
    let any = Value(0);
    let (kind, operand) = match op {
        Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor), left, _) => (Op::Binary(op, any, any), left),
        Op::Binary(op, left, _) if op.is_shift() || ty.is_float() => (Op::Binary(op, any, any), left),
        Op::Unary(op @ (UnaryOp::Negate | UnaryOp::Not | UnaryOp::Abs | UnaryOp::SquareRoot), operand) => {
            (Op::Unary(op, any), operand)
        }
        Op::MulAdd(left, ..) => (Op::MulAdd(any, any, any), left),
        Op::Compare(condition, left, _) => (Op::Compare(condition, any, any), left),
        Op::Select(condition, ..) => (Op::Select(any, any, any), condition),
        Op::Extend { value, from, sign } => (Op::Extend { value: any, from, sign }, value),
        Op::Truncate(operand) => (Op::Truncate(any), operand),
        Op::IntToFloat(operand, sign) => (Op::IntToFloat(any, sign), operand),
        Op::FloatToInt(operand, sign) => (Op::FloatToInt(any, sign), operand),
        Op::FloatToFloat(operand) => (Op::FloatToFloat(any), operand),
        Op::Bitcast(operand) => (Op::Bitcast(any), operand),
        _ => return None,
    };
    let from = graph[operand].ty;
    (ty.size() <= 8 && from.size() <= 8).then_some((kind, ty, from))
}

/// How well two scalars would do in neighbouring lanes.
fn likeness(graph: &Graph, a: Value, b: Value, depth: u32) -> u32 {
    match (graph[a].op, graph[b].op) {
        (Op::Load { from: first, access, .. }, Op::Load { from: second, .. })
            if first.base == second.base && a != b =>
        {
            if first.offset.abs_diff(second.offset) == access.ty.size() {
                4
            } else {
                1
            }
        }
        _ if a == b => 3,
        (Op::Const(_), Op::Const(_)) => 2,
        _ if kind(graph, a).is_none() || kind(graph, a) != kind(graph, b) => 0,
        _ if depth == 0 => 1,
        _ => {
            let others = operands(graph, b);
            let best = |own: &Value| others.iter().map(|&other| likeness(graph, *own, other, depth - 1)).max();
            1 + operands(graph, a).iter().filter_map(best).sum::<u32>()
        }
    }
}

impl Grower<'_> {
    fn bundle(&mut self, members: Members, depth: u32) -> Value {
        if members.iter().all(|&member| member == members[0]) {
            return members[0];
        }
        if let Some(&known) = self.known.get(&members) {
            return known;
        }
        let Inst { ty, loc, .. } = self.graph[members[0]];
        let is_here = |&member: &Value| self.stretch.position(member).is_some();
        let op = match () {
            _ if !members.iter().all(is_here) => None,
            _ if self.are_neighbouring_loads(&members) => Some(self.graph[members[0]].op),
            _ if depth == 0 || self.known.len() > MOST_BUNDLES || self.surviving.contains(&members[0]) => None,
            _ => self.operation(&members, depth - 1).or_else(|| self.sums_and_differences(&members, depth - 1)),
        };
        let bundle = match op {
            Some(op) => self.graph.add(op, ty, loc),
            None => self.graph.new_phi(members.iter().map(|&member| (self.stretch.block, member)).collect(), ty),
        };
        self.known.insert(members, bundle);
        bundle
    }

    /// Whether one load has them all, and reaches no further than they do.
    fn are_neighbouring_loads(&self, members: &[Value]) -> bool {
        let graph = &*self.graph;
        let Op::Load { from: first, access: Access { ty, .. }, sign } = graph[members[0]].op else { return false };
        let is_sibling = |&member: &Value| match graph[member].op {
            Op::Load { from, access, sign: own } => {
                let is_alike = access.ty == ty && (own == sign || ty == ty.widened()) && is_element(graph, member);
                is_alike && from.base == first.base && from.offset.abs_diff(first.offset) % ty.size() == 0
            }
            _ => false,
        };
        let size = members.len() as u32 * ty.size();
        if size < 4 || !members.iter().all(is_sibling) {
            return false;
        }
        let offsets = || members.iter().map(|&member| address_of(graph, member).offset);
        offsets().max().zip(offsets().min()).is_some_and(|(last, first)| last.abs_diff(first) == size - ty.size())
    }

    fn operation(&mut self, members: &[Value], depth: u32) -> Option<Op> {
        let first = kind(self.graph, members[0])?;
        if members.iter().any(|&member| kind(self.graph, member) != Some(first)) {
            return None;
        }
        let mut operands = self.operand_bundles(members, depth).into_iter();
        let mut op = self.graph[members[0]].op;
        self.graph.function.map_operands(&mut op, |_| operands.next().expect("each has a bundle"));
        Some(op)
    }

    /// Sums in some lanes and differences in the others, as in a complex product, are sums of terms that are negated
    /// in some lanes. For floats a product with -1 does that exactly, and keeps the sign of a NaN as a difference does.
    fn sums_and_differences(&mut self, members: &[Value], depth: u32) -> Option<Op> {
        let ty = self.graph[members[0]].ty;
        let is_difference = |&member: &Value| match self.graph[member].op {
            Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), ..) if ty.size() <= 8 => Some(op == BinaryOp::Sub),
            _ => None,
        };
        let differences: Vec<_> = members.iter().map(is_difference).collect::<Option<_>>()?;
        let [left, right] = self.operand_bundles(members, depth)[..] else { unreachable!("each has two operands") };
        let plus = if ty.is_float() { 1 } else { 0 };
        let sign = |&is_difference: &bool| {
            let number = if is_difference { -1 } else { plus };
            self.graph.constant(constant::convert(number, (Type::I32, Sign::Signed), (ty, Sign::Signed)), ty)
        };
        let signs = differences.iter().map(sign).collect();
        let signs = self.bundle(signs, 0);
        let mut apply = |op: BinaryOp, term: Value| {
            let step = self.graph.add(Op::Binary(op, term, signs), ty, self.graph[members[0]].loc);
            self.steps.insert(step);
            step
        };
        let term = if ty.is_float() {
            apply(BinaryOp::Mul, right)
        } else {
            let flipped = apply(BinaryOp::Xor, right);
            apply(BinaryOp::Sub, flipped)
        };
        Some(Op::Binary(BinaryOp::Add, left, term))
    }

    /// Where a member's operands may change places, they take the order that is most like a neighbour's.
    fn operand_bundles(&mut self, members: &[Value], depth: u32) -> SmallVec<[Value; 3]> {
        let graph = &*self.graph;
        let commutes = |lane: usize| matches!(graph[members[lane]].op, Op::Binary(op, ..) if op.commutes());
        let mut lanes: Vec<_> = members.iter().map(|&member| operands(graph, member)).collect();
        let anchor = (0..members.len()).find(|&lane| !commutes(lane)).unwrap_or(0);
        let outward = (anchor + 1..members.len()).map(|lane| (lane, lane - 1));
        for (lane, neighbour) in outward.chain((0..anchor).rev().map(|lane| (lane, lane + 1))) {
            let fit = |own: usize, other: usize| likeness(graph, lanes[neighbour][other], lanes[lane][own], LOOK_AHEAD);
            if commutes(lane) && fit(0, 1) + fit(1, 0) > fit(0, 0) + fit(1, 1) {
                lanes[lane].swap(0, 1);
            }
        }
        (0..lanes[0].len()).map(|index| self.bundle(lanes.iter().map(|lane| lane[index]).collect(), depth)).collect()
    }
}
