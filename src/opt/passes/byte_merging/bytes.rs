//! Where each byte of an integer comes from.

use crate::ir::{BinaryOp, Op, Sign, Type, Value};
use crate::opt::graph::Graph;

/// How many instructions one question may look at.
const BUDGET: u32 = 48;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Byte {
    Zero,
    /// The byte with this index, counted from the lowest.
    Of(Value, u8),
}

/// The lowest first. Those beyond the integer's size are zero.
pub type Bytes = [Byte; 8];

/// For an `I32` or `I64`.
pub fn bytes_of(graph: &Graph, value: Value) -> Bytes {
    Tracer { graph, budget: BUDGET }.trace(value)
}

struct Tracer<'a> {
    graph: &'a Graph,
    budget: u32,
}

impl Tracer<'_> {
    fn trace(&mut self, value: Value) -> Bytes {
        let value = self.graph.current(value);
        let own = std::array::from_fn(|index| Byte::Of(value, index as u8));
        let size = match self.graph[value].op {
            Op::Load { access, sign: Sign::Unsigned, .. } => access.ty.size(),
            _ => self.graph[value].ty.size(),
        };
        cut(self.through_operation(value).unwrap_or(own), size)
    }

    fn through_operation(&mut self, value: Value) -> Option<Bytes> {
        self.budget = self.budget.checked_sub(1)?;
        let graph = self.graph;
        let whole_bytes = |count: Value| {
            let bits = graph
                .integer(count)
                .filter(|&bits| bits % 8 == 0 && (0..8 * i64::from(graph[value].ty.size())).contains(&bits));
            bits.map(|bits| bits as usize / 8)
        };
        match graph[value].op {
            Op::Extend { value, from, sign: Sign::Unsigned } => Some(cut(self.trace(value), from.size())),
            Op::Extend { value, from, .. } => {
                let bytes = cut(self.trace(value), from.size());
                (bytes[from.size() as usize - 1] == Byte::Zero).then_some(bytes)
            }
            Op::Truncate(wide) if graph[wide].ty == Type::I64 => Some(self.trace(wide)),
            Op::Binary(BinaryOp::ShiftLeft, operand, count) => {
                let count = whole_bytes(count)?;
                let bytes = self.trace(operand);
                Some(std::array::from_fn(|index| index.checked_sub(count).map_or(Byte::Zero, |from| bytes[from])))
            }
            Op::Binary(op @ (BinaryOp::UnsignedShiftRight | BinaryOp::ShiftRight), operand, count) => {
                let count = whole_bytes(count)?;
                let bytes = self.trace(operand);
                let size = graph[value].ty.size() as usize;
                let filler =
                    |index: usize| if op == BinaryOp::ShiftRight { Byte::Of(value, index as u8) } else { Byte::Zero };
                Some(std::array::from_fn(
                    |index| if index + count < size { bytes[index + count] } else { filler(index) },
                ))
            }
            Op::Binary(BinaryOp::And, operand, mask) => {
                let mask = Some(graph.integer(mask)?.to_le_bytes())
                    .filter(|mask| mask.iter().all(|byte| matches!(byte, 0 | 0xff)))?;
                let bytes = self.trace(operand);
                Some(std::array::from_fn(|index| if mask[index] == 0 { Byte::Zero } else { bytes[index] }))
            }
            // Where one of each pair is zero, these three do the same.
            Op::Binary(BinaryOp::Or | BinaryOp::Xor | BinaryOp::Add, left, right) if graph.integer(right).is_none() => {
                let mut bytes = self.trace(left);
                for (byte, other) in bytes.iter_mut().zip(self.trace(right)) {
                    match (*byte, other) {
                        (_, Byte::Zero) => {}
                        (Byte::Zero, _) => *byte = other,
                        _ => return None,
                    }
                }
                Some(bytes)
            }
            _ => None,
        }
    }
}

fn cut(mut bytes: Bytes, size: u32) -> Bytes {
    bytes[size as usize..].fill(Byte::Zero);
    bytes
}

/// Neighbouring places, in one order or the other.
pub struct Run {
    pub first: i64,
    pub is_reversed: bool,
}

impl Run {
    pub fn of(places: &[i64]) -> Option<Self> {
        let steps_by = |step: i64| places.windows(2).all(|pair| pair[1] - pair[0] == step);
        let first = *places.iter().min()?;
        (steps_by(1) || steps_by(-1)).then(|| Self { first, is_reversed: !steps_by(1) })
    }
}
