//! Turns a `switch` whose cases only choose constants into a look-up in a table, or into a product and a sum.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::CLEAN_UP;
use crate::diag::Loc;
use crate::ir::{
    Access, Address, Base, BinaryOp, BlockId, Condition, Contents, Op, Requests, Sign, Switch, Type, Value,
};
use crate::opt::analysis::interval::Interval;
use crate::opt::analysis::known_bits::width;
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("switch-conversion", run, Goal::Size).followed_by(CLEAN_UP);

/// With fewer cases, comparisons are as good.
const FEWEST_CASES: usize = 3;
const FEWEST_FOR_TABLE: usize = 4;
/// A table has at most this many entries for each case, and at `-Os` at most this many bytes.
const SPARSEST: usize = 8;
const MOST_ENTRIES: usize = 1 << 14;
/// Each phi needs a table of its own.
const MOST_PHIS: usize = 8;
/// The inputs of the phis are searched for each `switch`, so they must not be far more than it has cases.
const MOST_INPUTS_PER_CASE: usize = 64;

/// Where a case goes, having done nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    To(BlockId),
    Return,
}

/// What a case gives to the phis of its exit, or returns.
type Row = SmallVec<[Value; 2]>;

/// How one of those values follows from the number of the entry.
enum Column {
    Same(Value),
    Linear { first: i64, step: i64, ty: Type },
    Table { contents: Vec<Contents>, entry: Type, sign: Sign, ty: Type },
}

fn run(graph: &mut Graph, context: &Context) -> Change {
    if graph.function.switches.is_empty() || graph.function.requests.contains(Requests::NO_SWITCH_CONVERSION) {
        return Change::Nothing;
    }
    let mut has_changed = false;
    for block in graph.order.clone() {
        if let Op::Switch(tested, switch) = graph[graph.terminator(block)].op {
            let switch = graph.function.switches[switch].clone();
            has_changed |= convert(graph, context, block, tested, &switch).is_some();
        }
    }
    if has_changed {
        graph.update_cfg();
    }
    Change::Values.only_if(has_changed)
}

fn convert(graph: &mut Graph, context: &Context, block: BlockId, tested: Value, switch: &Switch) -> Option<()> {
    let (exit, rows) = find_rows(graph, block, switch)?;
    let columns = (0..rows[0].len()).map(|index| {
        let values: Vec<_> = rows.iter().map(|row| row[index]).collect();
        Column::linear(graph, context, &values).or_else(|| Column::table(graph, context, &values, switch.cases.len()))
    });
    let columns: Vec<_> = columns.collect::<Option<_>>()?;

    let terminator = graph.terminator(block);
    let ty = graph[tested].ty;
    let mut code = Code { loc: graph[terminator].loc, graph, insts: Vec::new() };
    let low = code.graph.constant(switch.cases[0].low, ty);
    let index = code.graph.add(Op::Binary(BinaryOp::Sub, tested, low), ty, code.loc);
    let results: Vec<_> = columns.into_iter().map(|column| code.look_up(column, index)).collect::<Option<_>>()?;
    let last = match exit {
        Exit::To(join) => Op::Jump(join),
        Exit::Return => Op::Return(Some(results[0])),
    };
    code.add(last, Type::Void);
    let Code { insts, loc, .. } = code;
    let inside = graph.new_block();
    graph[inside].insts = insts;
    if let Exit::To(join) = exit {
        for ((_, phi), result) in graph.phis(join).into_iter().zip(results) {
            graph.function.phis[phi].push((inside, result));
        }
    }

    let span = graph.constant(rows.len() as u64 - 1, ty);
    let condition = graph.add(Op::Compare(Condition::Above, index, span), Type::I32, loc);
    graph.insert_before_exit(block, index);
    graph.insert_before_exit(block, condition);
    graph.function.edge_weights.remove(&terminator);
    graph[terminator].op = match is_unreachable(graph, switch.default) {
        true => Op::Jump(inside),
        false => Op::Branch { condition, nonzero: switch.default, zero: inside },
    };
    Some(())
}

fn is_unreachable(graph: &Graph, block: BlockId) -> bool {
    graph[graph[block].insts[0]].op == Op::Unreachable
}

/// The exit that all cases share, and a row for each value from the lowest case to the highest.
fn find_rows(graph: &Graph, block: BlockId, switch: &Switch) -> Option<(Exit, Vec<Row>)> {
    let cases = &switch.cases;
    let low = cases.first()?.low;
    let span = usize::try_from(cases.last()?.high.abs_diff(low)).ok()?;
    if cases.len() < FEWEST_CASES || span >= MOST_ENTRIES.min(SPARSEST * cases.len()) {
        return None;
    }
    // The exit of a target, and the block from which it gets there.
    let way_out = |target: BlockId| match graph[graph[target].insts[0]].op {
        Op::Jump(next) => (Exit::To(next), target),
        Op::Return(Some(_)) => (Exit::Return, target),
        _ => (Exit::To(target), block),
    };
    let (exit, _) = way_out(cases[0].target);
    if cases.iter().any(|case| way_out(case.target).0 != exit) {
        return None;
    }
    let inputs = inputs_of(graph, exit, cases.len())?;
    let row_of = |target: BlockId| match (way_out(target), graph[graph[target].insts[0]].op) {
        ((other, _), _) if other != exit => None,
        (_, Op::Return(result)) => Some(result.into_iter().collect()),
        ((_, from), _) => inputs.get(&from).cloned(),
    };
    let for_gaps = row_of(if is_unreachable(graph, switch.default) { cases[0].target } else { switch.default });
    let mut rows = Vec::new();
    for case in cases {
        while rows.len() < case.low.abs_diff(low) as usize {
            rows.push(for_gaps.clone()?);
        }
        rows.resize(case.high.abs_diff(low) as usize + 1, row_of(case.target)?);
    }
    Some((exit, rows))
}

/// What each predecessor gives to the phis of an exit.
fn inputs_of(graph: &Graph, exit: Exit, case_count: usize) -> Option<HashMap<BlockId, Row>> {
    let mut inputs: HashMap<BlockId, Row> = HashMap::new();
    let Exit::To(join) = exit else { return Some(inputs) };
    let phis = graph.phis(join);
    if phis.len() > MOST_PHIS || graph[join].predecessors.len() > MOST_INPUTS_PER_CASE * case_count {
        return None;
    }
    for (_, phi) in phis {
        for &(from, input) in &graph.function.phis[phi] {
            inputs.entry(from).or_default().push(input);
        }
    }
    Some(inputs)
}

impl Column {
    fn linear(graph: &Graph, context: &Context, values: &[Value]) -> Option<Self> {
        if values.iter().all(|&value| value == values[0]) {
            return Some(Self::Same(values[0]));
        }
        let ty = graph[values[0]].ty;
        let first = graph.integer(values[0])?;
        let step = graph.integer(values[1])?.wrapping_sub(first);
        let is_on_line =
            |(index, &value): (i64, &Value)| graph.integer(value) == Some(step.wrapping_mul(index).wrapping_add(first));
        let is_cheap = context.machine(graph).has_multiply && ty.size() <= graph.word.size();
        (is_cheap && (0..).zip(values).all(is_on_line)).then_some(Self::Linear { first, step, ty })
    }

    fn table(graph: &Graph, context: &Context, values: &[Value], case_count: usize) -> Option<Self> {
        let ty = graph[values[0]].ty;
        // `bit-tests` tells two results apart without a load.
        let other = values.iter().find(|&&value| value != values[0])?;
        let is_bit_test =
            values.len() < width(graph.word) as usize && values.iter().all(|it| it == other || *it == values[0]);
        if case_count < FEWEST_FOR_TABLE
            || is_bit_test
            || ty.size() > Type::I64.size()
            || graph.function.requests.contains(Requests::NO_JUMP_TABLES)
        {
            return None;
        }
        let (entry, sign) = narrowest(graph, values).unwrap_or((ty, Sign::Signed));
        if context.options.goal == Goal::Size && values.len() * entry.size() as usize > SPARSEST * case_count {
            return None;
        }
        let contents =
            values.iter().map(|&value| as_data(graph, context, value, entry.size())).collect::<Option<_>>()?;
        Some(Self::Table { contents, entry, sign, ty })
    }
}

/// The smallest type that holds these integers, unless it takes more than 4 bytes.
fn narrowest(graph: &Graph, values: &[Value]) -> Option<(Type, Sign)> {
    let point = |&value: &Value| graph.integer(value).map(|number| Interval::point(number.into()));
    let all = values.iter().map(point).reduce(|a, b| Some(a?.union(b?)))??;
    let mut types =
        [Type::I8, Type::I16, Type::I32].into_iter().flat_map(|ty| [(ty, Sign::Unsigned), (ty, Sign::Signed)]);
    types.find(|&(ty, sign)| all.fits(ty, sign))
}

fn as_data(graph: &Graph, context: &Context, value: Value, size: u32) -> Option<Contents> {
    let Op::Address(Address { base: Base::Symbol(symbol), offset }) = graph[value].op else {
        return graph.bits(value).map(|bits| Contents::Bytes(bits.to_le_bytes()[..size as usize].to_vec()));
    };
    // The loader would have to fill in the table. And what is in a section of its own may be discarded with it.
    let is_fixed = !context.options.machine.is_position_independent
        && symbol.thread_local.is_none()
        && context.symbols[symbol.id].section.is_none()
        && context.symbols[graph.function.symbol].section.is_none()
        && !context.is_hidden(symbol.id);
    is_fixed.then_some(Contents::Address { symbol: symbol.id, minus: None, addend: offset.into(), size })
}

/// The instructions of the block that does the look-ups.
struct Code<'a> {
    graph: &'a mut Graph,
    insts: Vec<Value>,
    loc: Loc,
}

impl Code<'_> {
    fn add(&mut self, op: Op, ty: Type) -> Value {
        let value = self.graph.add(op, ty, self.loc);
        self.insts.push(value);
        value
    }

    fn resized(&mut self, value: Value, sign: Sign, ty: Type) -> Value {
        match self.graph[value].ty {
            from if from == ty => value,
            from if from.size() < ty.size() => self.add(Op::Extend { value, from, sign }, ty),
            _ => self.add(Op::Truncate(value), ty),
        }
    }

    fn times(&mut self, index: Value, factor: i64, ty: Type) -> Value {
        let index = self.resized(index, Sign::Unsigned, ty);
        let factor = self.graph.constant(factor, ty);
        self.add(Op::Binary(BinaryOp::Mul, index, factor), ty)
    }

    fn look_up(&mut self, column: Column, index: Value) -> Option<Value> {
        Some(match column {
            Column::Same(value) => value,
            Column::Linear { first, step, ty } => {
                let product = self.times(index, step, ty);
                let first = self.graph.constant(first, ty);
                self.add(Op::Binary(BinaryOp::Add, product, first), ty)
            }
            Column::Table { contents, entry, sign, ty } => {
                let word = self.graph.word;
                let table = self.graph.pool_constant(contents, entry.size())?;
                let distance = self.times(index, entry.size().into(), word);
                let from = Base::Value(self.add(Op::Offset(table, distance), word)).into();
                let found = self.add(Op::Load { from, access: Access::plain(entry), sign }, entry.widened());
                self.resized(found, sign, ty)
            }
        })
    }
}
