//! When each register is taken, with a bit for each position, and by which piece.

use hashbrown::HashMap;

use super::{Position, Segment};
use crate::codegen::mir::{Reg, RegSet};

/// A set of positions for each register.
#[derive(Clone)]
struct Bits {
    words: Vec<u64>,
    row_length: usize,
}

impl Bits {
    /// The index of each word that a segment touches, and the segment's bits in it.
    #[inline]
    fn masks(
        &self,
        reg: Reg,
        Segment { start, end }: Segment,
    ) -> impl DoubleEndedIterator<Item = (usize, u64)> + use<> {
        let row = reg.index() * self.row_length;
        let first = start as usize / 64;
        let last = (end as usize - 1) / 64;
        (first..last + 1).map(move |index| {
            let low = if index == first { u64::MAX << (start % 64) } else { u64::MAX };
            (row + index, if index == last { low & u64::MAX >> (63 - (end - 1) % 64) } else { low })
        })
    }

    #[inline]
    fn set(&mut self, reg: Reg, segment: Segment) {
        self.masks(reg, segment).for_each(|(index, mask)| self.words[index] |= mask);
    }

    fn clear(&mut self, reg: Reg, segment: Segment) {
        self.masks(reg, segment).for_each(|(index, mask)| self.words[index] &= !mask);
    }

    /// The 64 positions from `start` on.
    #[inline]
    fn window(&self, reg: Reg, start: Position) -> u64 {
        let words = &self.words[reg.index() * self.row_length + start as usize / 64..][..2];
        ((u128::from(words[1]) << 64 | u128::from(words[0])) >> (start % 64)) as u64
    }

    #[inline]
    fn first(&self, reg: Reg, segment: Segment) -> Option<Position> {
        let (index, mask) = self.masks(reg, segment).find(|&(index, mask)| self.words[index] & mask != 0)?;
        Some(64 * (index - reg.index() * self.row_length) as u32 + (self.words[index] & mask).trailing_zeros())
    }

    #[inline]
    fn last(&self, reg: Reg, segment: Segment) -> Option<Position> {
        let (index, mask) = self.masks(reg, segment).rfind(|&(index, mask)| self.words[index] & mask != 0)?;
        Some(64 * (index - reg.index() * self.row_length) as u32 + (self.words[index] & mask).ilog2())
    }
}

pub struct Occupancy {
    taken: Bits,
    /// The part of that which instructions demand or destroy.
    reserved: Bits,
    /// Where the segments of pieces start, and for each of those, its piece.
    starts: Bits,
    holders: HashMap<(u8, Position), u32>,
    /// The registers that have ever been taken.
    pub written: RegSet,
}

fn moment(position: Position) -> Segment {
    Segment { start: position, end: position + 1 }
}

impl Occupancy {
    pub fn new(registers: RegSet, end: Position) -> Self {
        let rows = registers.last().map_or(0, |reg| reg.index() + 1);
        let row_length = end as usize / 64 + 2;
        let bits = || Bits { words: vec![0; rows * row_length], row_length };
        Self { taken: bits(), reserved: bits(), starts: bits(), holders: HashMap::new(), written: RegSet::EMPTY }
    }

    #[inline]
    pub fn reserve(&mut self, reg: Reg, segment: Segment) {
        self.taken.set(reg, segment);
        self.reserved.set(reg, segment);
        self.written |= reg;
    }

    pub fn occupy(&mut self, reg: Reg, segments: &[Segment], piece: u32) {
        for &segment in segments {
            self.taken.set(reg, segment);
            self.starts.set(reg, moment(segment.start));
            self.holders.insert((reg.0, segment.start), piece);
        }
        self.written |= reg;
    }

    pub fn vacate(&mut self, reg: Reg, segments: &[Segment]) {
        for &segment in segments {
            self.taken.clear(reg, segment);
            self.starts.clear(reg, moment(segment.start));
        }
    }

    #[inline]
    pub fn is_free(&self, reg: Reg, segments: &[Segment]) -> bool {
        segments.iter().all(|&segment| self.taken.first(reg, segment).is_none())
    }

    pub fn is_reserved(&self, reg: Reg, segments: &[Segment]) -> bool {
        segments.iter().any(|&segment| self.reserved.first(reg, segment).is_some())
    }

    /// From the first to the last position in a segment at which a register is taken.
    #[inline]
    pub fn conflict(&self, reg: Reg, segment: Segment) -> Option<Segment> {
        let start = segment.start;
        let length = segment.end - segment.start;
        if length > 64 {
            return Some(Segment { start: self.taken.first(reg, segment)?, end: self.taken.last(reg, segment)? + 1 });
        }
        let bits = self.taken.window(reg, start) & u64::MAX >> (64 - length);
        (bits != 0).then(|| Segment { start: start + bits.trailing_zeros(), end: start + bits.ilog2() + 1 })
    }

    /// The pieces that have a register during a segment in which it is not reserved, last first.
    pub fn holders(&self, reg: Reg, segment: Segment) -> impl Iterator<Item = u32> {
        let mut end = segment.end;
        std::iter::from_fn(move || {
            let taken = (end > segment.start).then(|| self.taken.last(reg, Segment { end, ..segment }))??;
            end = self.starts.last(reg, Segment { start: 0, end: taken + 1 })?;
            Some(self.holders[&(reg.0, end)])
        })
    }
}
