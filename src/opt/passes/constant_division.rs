//! Divides words by constants through a multiplication (Granlund and Montgomery, "Division by Invariant Integers
//! using Multiplication", figures 4.1 and 5.1). Selection sees to powers of two and to narrower integers.
//!
//! A remainder is worked out from its quotient, where the function needs that too.

use hashbrown::HashSet;

use crate::ir::BinaryOp::{self, *};
use crate::ir::{Inst, Op, Sign, Type, Value};
use crate::opt::analysis::Analyses;
use crate::opt::analysis::known_bits::{low_bits, width};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("constant-division", run, Goal::Balance).keeping(Analyses::ALIASES);

fn run(graph: &mut Graph, context: &Context) -> Change {
    let divides = |value: Value| matches!(graph[value].op, Op::Binary(Div | UnsignedDiv | Rem | UnsignedRem, ..));
    if !graph.instructions().any(divides) {
        return Change::Nothing;
    }
    let is_quotient = |op: &Op| matches!(op, Op::Binary(Div | UnsignedDiv, ..));
    let quotients: HashSet<Op> = graph.instructions().map(|value| graph[value].op).filter(is_quotient).collect();
    graph.rewrite(|graph, _, value, out| {
        let Inst { op: Op::Binary(op @ (Div | UnsignedDiv | Rem | UnsignedRem), dividend, divisor), ty, .. } =
            graph[value]
        else {
            return out.push(value);
        };
        let division = if matches!(op, Div | Rem) { Div } else { UnsignedDiv };
        let constant =
            graph.integer(divisor).filter(|&number| number > 2 && number.count_ones() > 1 && ty == graph.word);
        let is_shared = op != division && quotients.contains(&Op::Binary(division, dividend, divisor));
        if !context.options.machine.has_multiply || !(constant.is_some() || is_shared) {
            return out.push(value);
        }
        let mut builder = Builder { graph, out, like: value };
        let mut result = match (constant, division) {
            (Some(number), Div) => builder.signed_quotient(dividend, number as u128),
            (Some(number), _) => builder.unsigned_quotient(dividend, number as u128),
            (None, _) => builder.apply(division, dividend, divisor),
        };
        if op != division {
            let multiple = builder.apply(Mul, result, divisor);
            result = builder.apply(Sub, dividend, multiple);
        }
        graph.replace(value, result);
    });
    graph.apply_replacements()
}

struct Builder<'a> {
    graph: &'a mut Graph,
    out: &'a mut Vec<Value>,
    /// The division, whose type and location the new instructions get.
    like: Value,
}

impl Builder<'_> {
    fn push(&mut self, op: Op, ty: Type) -> Value {
        let value = self.graph.add(op, ty, self.graph[self.like].loc);
        self.out.push(value);
        value
    }

    fn apply(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.push(Op::Binary(op, left, right), self.graph[self.like].ty)
    }

    fn shift(&mut self, op: BinaryOp, value: Value, count: u32) -> Value {
        let count = self.graph.constant(count, Type::I32);
        self.apply(op, value, count)
    }

    /// The upper word of an unsigned product, and the factor as a value.
    fn multiply_high(&mut self, value: Value, factor: u128) -> (Value, Value) {
        let word = self.graph.word;
        let double = Type::integer(2 * u64::from(self.graph.word.size())).expect("there is one");
        let factor = self.graph.constant(factor as u64 & low_bits(width(word)), word);
        let product = self.push(Op::WideningMul(Sign::Unsigned, factor, value), double);
        (self.push(Op::High(product), word), factor)
    }

    fn unsigned_quotient(&mut self, dividend: Value, divisor: u128) -> Value {
        let bits = width(self.graph.word);
        let log = divisor.ilog2();
        let short = (1 << (bits + log)) / divisor + 1;
        if short * divisor - (1 << (bits + log)) <= 1 << log {
            let (high, _) = self.multiply_high(dividend, short);
            return self.shift(UnsignedShiftRight, high, log);
        }
        let (high, _) = self.multiply_high(dividend, (((2 << log) - divisor) << bits) / divisor + 1);
        let difference = self.apply(Sub, dividend, high);
        let half = self.shift(UnsignedShiftRight, difference, 1);
        let mean = self.apply(Add, half, high);
        self.shift(UnsignedShiftRight, mean, log)
    }

    fn signed_quotient(&mut self, dividend: Value, divisor: u128) -> Value {
        let bits = width(self.graph.word);
        let log = divisor.ilog2();
        let (high, factor) = self.multiply_high(dividend, (1 << (bits + log)) / divisor + 1);
        // Read as unsigned, a negative dividend adds the factor to the upper word.
        let sign = self.shift(ShiftRight, dividend, bits - 1);
        let excess = self.apply(And, sign, factor);
        let exact = self.apply(Sub, high, excess);
        let floor = self.shift(ShiftRight, exact, log);
        self.apply(Sub, floor, sign)
    }
}
