//! The patterns in which a shuffle moves lanes.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::Half;

/// The bytes of a `V256`.
const MOST_LANES: usize = 32;
/// How many picks an instruction has room for.
const LISTED: usize = 16;

/// For each lane of a result, the lane that it takes. The right operand's are numbered after the left operand's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pattern {
    count: u8,
    picks: [u8; MOST_LANES],
}

impl Deref for Pattern {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.picks[..usize::from(self.count)]
    }
}

impl FromIterator<u8> for Pattern {
    fn from_iter<I: IntoIterator<Item = u8>>(picks: I) -> Self {
        let mut pattern = Self::default();
        for pick in picks {
            pattern.picks[usize::from(pattern.count)] = pick;
            pattern.count += 1;
        }
        pattern
    }
}

impl Pattern {
    /// The lanes from `first` on.
    pub fn consecutive(count: u8, first: u8) -> Self {
        (first..first + count).collect()
    }

    /// The lanes of one half of the left operand and of the right, in turn.
    pub fn interleave(count: u8, half: Half) -> Self {
        let first = half as u8 * count / 2;
        (0..count).map(|index| first + index / 2 + index % 2 * count).collect()
    }

    /// The even lanes of both operands if `first` is 0, and the odd ones if it is 1.
    pub fn every_other(count: u8, first: u8) -> Self {
        (0..count).map(|index| first + 2 * index).collect()
    }

    /// The left operand backwards.
    pub fn reverse(count: u8) -> Self {
        (0..count).rev().collect()
    }

    pub fn count(&self) -> u8 {
        self.count
    }

    /// The same moves, where a vector has `count` lanes. `None` if one of those would be torn.
    pub fn regrouped(&self, count: u8) -> Option<Self> {
        if count >= self.count {
            let parts = count / self.count;
            return Some(self.iter().flat_map(|&pick| pick * parts..(pick + 1) * parts).collect());
        }
        let parts = self.count / count;
        let joined = |group: &[u8]| {
            let lane = group[0] / parts;
            group.iter().copied().eq(lane * parts..(lane + 1) * parts).then_some(lane)
        };
        self.chunks(parts.into()).map(joined).collect()
    }

    /// The same moves on as few lanes as can make them, but at least two.
    pub fn coarsest(&self) -> Self {
        [2, 4, 8, 16].into_iter().find_map(|count| self.regrouped(count)).unwrap_or(*self)
    }
}

/// A [`Pattern`] as an instruction holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Picks {
    count: u8,
    listed: [u8; LISTED],
    /// Of 32 picks, each of the later 16 is this much more than the one 16 before it, modulo 64.
    step: u8,
}

impl Picks {
    /// `None` only for an irregular pattern of 32 bytes. All that [`Pattern`] has names for are regular.
    pub fn new(pattern: Pattern) -> Option<Self> {
        let mut picks = Self { count: pattern.count, listed: [0; LISTED], step: 0 };
        picks.listed.copy_from_slice(&pattern.picks[..LISTED]);
        if let Some(later) = pattern.get(LISTED) {
            picks.step = later.wrapping_sub(pattern[0]) % 64;
        }
        (picks.pattern() == pattern).then_some(picks)
    }

    pub fn pattern(self) -> Pattern {
        let later = self.listed.map(|pick| pick.wrapping_add(self.step) % 64);
        self.listed.into_iter().chain(later).take(self.count.into()).collect()
    }
}

/// One lane of one vector.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin<T> {
    pub vector: T,
    pub index: u8,
}

/// A shuffle in its normal form: the first lane comes from `left`, and if all do, `right` is `left` again.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Permutation<T> {
    pub left: T,
    pub right: T,
    pub pattern: Pattern,
}

impl<T: Copy + Eq> Permutation<T> {
    pub fn new(left: T, right: T, pattern: Pattern) -> Self {
        Self::gathering(Self { left, right, pattern }.origins()).expect("there are two vectors")
    }

    /// The shuffle whose result has these lanes. `None` if they are in more than two vectors.
    pub fn gathering(origins: impl ExactSizeIterator<Item = Origin<T>> + Clone) -> Option<Self> {
        let count = origins.len() as u8;
        let mut vectors = origins.clone().map(|origin| origin.vector);
        let left = vectors.next()?;
        let right = vectors.find(|&vector| vector != left).unwrap_or(left);
        let pick = |origin: Origin<T>| match origin.vector {
            vector if vector == left => Some(origin.index),
            vector if vector == right => Some(count + origin.index),
            _ => None,
        };
        Some(Self { left, right, pattern: origins.map(pick).collect::<Option<_>>()? })
    }

    /// Where a lane of the result comes from.
    pub fn origin(&self, index: u8) -> Origin<T> {
        let pick = self.pattern[usize::from(index)];
        let count = self.pattern.count;
        Origin { vector: if pick < count { self.left } else { self.right }, index: pick % count }
    }

    pub fn origins(self) -> impl ExactSizeIterator<Item = Origin<T>> + Clone {
        (0..self.pattern.count).map(move |index| self.origin(index))
    }

    pub fn has_one_source(&self) -> bool {
        self.left == self.right
    }

    /// Whether that pattern would give the same result from the same operands.
    pub fn is(&self, pattern: Pattern) -> bool {
        self.origins().eq(Self { pattern, ..*self }.origins())
    }

    pub fn is_identity(&self) -> bool {
        self.is(Pattern::consecutive(self.pattern.count, 0))
    }

    /// Whether each lane keeps its index, whichever operand it comes from.
    pub fn is_blend(&self) -> bool {
        self.origins().map(|origin| origin.index).eq(0..self.pattern.count)
    }

    /// Whether it takes the last lanes of the left operand, and then the first of the right.
    pub fn is_rotation(&self) -> bool {
        self.is(Pattern::consecutive(self.pattern.count, self.pattern[0]))
    }

    pub fn interleaved_half(&self) -> Option<Half> {
        Half::BOTH.into_iter().find(|&half| self.is(Pattern::interleave(self.pattern.count, half)))
    }

    /// Whether it takes all the even lanes, or all the odd ones.
    pub fn is_every_other(&self) -> bool {
        self.is(Pattern::every_other(self.pattern.count, self.pattern[0] % 2))
    }

    pub fn regrouped(&self, count: u8) -> Option<Self> {
        Some(Self { pattern: self.pattern.regrouped(count)?, ..*self })
    }

    pub fn coarsest(&self) -> Self {
        Self { pattern: self.pattern.coarsest(), ..*self }
    }
}
