//! The integers that pass a comparison with a constant. They follow each other, if the largest is taken to be followed
//! by the smallest, so one subtraction and one comparison can test for those that pass two such comparisons.

use super::known_bits::{low_bits, width};
use crate::ir::{BinaryOp, Condition, Op, Sign, Type, Value};
use crate::opt::graph::Graph;

/// `tested - first` is at most `last`, without a sign. Some integers are in it, and some are not.
#[derive(Clone, Copy)]
pub struct Span {
    pub tested: Value,
    pub first: u64,
    pub last: u64,
    /// Ones in all bits of the type.
    all: u64,
}

impl Span {
    /// The integers for which a condition is not zero.
    pub fn of(graph: &Graph, condition: Value) -> Option<Self> {
        use Condition::*;
        let (test, compared, number) = match graph[condition].op {
            Op::Compare(test, left, right) => (test, left, graph.integer(right)?),
            _ => (NotEqual, condition, 0),
        };
        let ty = Some(graph[compared].ty).filter(|ty| matches!(ty, Type::I32 | Type::I64))?;
        let all = low_bits(width(ty));
        let smallest = if test.sign() == Sign::Signed { all / 2 + 1 } else { 0 };
        // How many integers are smaller than the number.
        let rank = (number as u64).wrapping_sub(smallest) & all;
        let (first, last) = match test.unsigned() {
            Equal => (rank, 0),
            NotEqual => (rank.wrapping_add(1), all - 1),
            Below => (0, rank.checked_sub(1)?),
            BelowEqual => (0, rank),
            Above => (rank.wrapping_add(1), (all - rank).checked_sub(1)?),
            _ => (rank, all - rank),
        };
        let (tested, addend) = match graph[compared].op {
            Op::Binary(BinaryOp::Add, term, addend) if let Some(addend) = graph.integer(addend) => (term, addend),
            _ => (compared, 0),
        };
        let first = first.wrapping_add(smallest).wrapping_sub(addend as u64) & all;
        (last < all).then_some(Self { tested, first, last, all })
    }

    pub fn complement(self) -> Self {
        let first = self.first.wrapping_add(self.last).wrapping_add(1) & self.all;
        Self { first, last: self.all - self.last - 1, ..self }
    }

    pub fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { self.complement() } else { self }
    }

    /// `None` unless the integers that are in both make one span.
    pub fn intersection(self, other: Self) -> Option<Self> {
        // Where the two meet, one of them starts.
        let starting_at = |inner: Self, outer: Self| {
            let room = outer.last.checked_sub(inner.first.wrapping_sub(outer.first) & self.all)?;
            Some(Self { last: inner.last.min(room), ..inner })
        };
        match (starting_at(self, other), starting_at(other, self)) {
            _ if self.tested != other.tested => None,
            (Some(_), Some(_)) if self.first != other.first => None,
            (one, another) => one.or(another),
        }
    }
}
