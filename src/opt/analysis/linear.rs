//! Linear forms: a constant plus multiples of some words. Their arithmetic wraps, as that of words does.

use smallvec::{SmallVec, smallvec};

use crate::ir::constant;
use crate::ir::{Sign, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Term {
    pub value: Value,
    pub factor: i64,
}

/// Sorted by value, with no factor of zero, so that equal sums have equal terms.
pub type Terms = SmallVec<[Term; 2]>;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    pub constant: i64,
    pub terms: Terms,
}

impl Linear {
    pub fn number(constant: i64) -> Self {
        Self { constant, terms: Terms::new() }
    }

    pub fn of(value: Value) -> Self {
        Self { constant: 0, terms: smallvec![Term { value, factor: 1 }] }
    }

    pub fn as_number(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn is_zero(&self) -> bool {
        self.as_number() == Some(0)
    }

    pub fn without_constant(&self) -> Self {
        Self { constant: 0, terms: self.terms.clone() }
    }

    pub fn plus_number(&self, number: i64) -> Self {
        Self { constant: self.constant.wrapping_add(number), terms: self.terms.clone() }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let mut sum = self.plus_number(other.constant);
        for &term in &other.terms {
            match sum.terms.binary_search_by_key(&term.value, |own| own.value) {
                Ok(index) => sum.terms[index].factor = sum.terms[index].factor.wrapping_add(term.factor),
                Err(index) => sum.terms.insert(index, term),
            }
        }
        sum.terms.retain(|term| term.factor != 0);
        sum
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.times(-1))
    }

    pub fn times(&self, factor: i64) -> Self {
        self.map(|number| number.wrapping_mul(factor))
    }

    /// Whether every number in it is a multiple of this power of two, so that its value is one too.
    pub fn is_multiple_of(&self, power: u64) -> bool {
        let mut numbers = self.terms.iter().map(|term| term.factor).chain([self.constant]);
        numbers.all(|number| (number as u64).is_multiple_of(power))
    }

    /// With each number cut to the size of a word.
    pub fn wrapped(&self, word: Type) -> Self {
        self.map(|number| constant::wrap(number.into(), word, Sign::Signed) as i64)
    }

    fn map(&self, change: impl Fn(i64) -> i64) -> Self {
        let terms = self.terms.iter().map(|term| Term { factor: change(term.factor), ..*term });
        Self { constant: change(self.constant), terms: terms.filter(|term| term.factor != 0).collect() }
    }
}
