//! Compatible and composite types (C17 6.2.7), and the arithmetic conversions (C17 6.3.1).

use super::{Class, Length, Signature, Type, Types};
use crate::ir::Sign;

/// Orders a bit-precise type against another integer type. The fields count in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    width: u64,
    is_standard: bool,
    is_unsigned: bool,
}

impl Types {
    #[inline]
    pub fn compatible(&self, a: Type, b: Type) -> bool {
        a == b || (a.qualifiers() == b.qualifiers() && a.class() == b.class() && self.same_structure(a, b))
    }

    /// Ignores the outermost qualifiers, which for an array are those of its elements.
    pub fn compatible_unqualified(&self, a: Type, b: Type) -> bool {
        match (a.class(), b.class()) {
            (Class::Array, Class::Array) => {
                self.lengths_agree(a, b) && self.compatible_unqualified(self.base(a), self.base(b))
            }
            _ => self.compatible(a.unqualified(), b.unqualified()),
        }
    }

    fn same_structure(&self, a: Type, b: Type) -> bool {
        let bases_agree = || self.compatible(self.base(a), self.base(b));
        match a.class() {
            _ if a.name() != b.name() || self.bit_width(a) != self.bit_width(b) => false,
            Class::Pointer | Class::Complex => bases_agree(),
            Class::Array | Class::Vector => self.lengths_agree(a, b) && bases_agree(),
            Class::Record => self.record_id(a) == self.record_id(b),
            Class::Function => bases_agree() && self.signatures_agree(self.signature(a), self.signature(b)),
            _ => self.enum_id(a).zip(self.enum_id(b)).is_none_or(|(a, b)| a == b),
        }
    }

    fn lengths_agree(&self, a: Type, b: Type) -> bool {
        self.element_count(a).zip(self.element_count(b)).is_none_or(|(a, b)| a == b)
    }

    fn signatures_agree(&self, a: &Signature, b: &Signature) -> bool {
        let survives_promotion = |prototype: &Signature| {
            let is_promoted = |&ty: &Type| ty.as_default_argument().class() == ty.class();
            !prototype.is_variadic && self.parameters(prototype).iter().all(is_promoted)
        };
        let a_types = self.parameters(a);
        let b_types = self.parameters(b);
        a.convention == b.convention
            && match (a.is_prototype, b.is_prototype) {
                (true, true) => {
                    (a.is_variadic == b.is_variadic && a_types.len() == b_types.len())
                        && a_types.iter().zip(b_types).all(|(&a, &b)| self.parameters_agree(a, b))
                }
                (true, false) => survives_promotion(a),
                (false, true) => survives_promotion(b),
                (false, false) => true,
            }
    }

    fn parameters_agree(&self, a: Type, b: Type) -> bool {
        let stands_for = |union: Type, other: Type| {
            (union.is(Class::Record) && self.record(union).is_transparent)
                && self.record(union).members.iter().any(|member| self.compatible_unqualified(member.ty, other))
        };
        self.compatible(a, b) || stands_for(a, b) || stands_for(b, a)
    }

    /// The type that has what either of two compatible types knows.
    pub fn composite(&mut self, a: Type, b: Type) -> Type {
        if self.same(a, b)
            || a.class() != b.class()
            || !matches!(a.class(), Class::Pointer | Class::Array | Class::Function)
        {
            return a;
        }
        let base = self.composite(self.base(a), self.base(b));
        let prefers_b = match a.class() {
            Class::Array => matches!((self.length(a), self.length(b)), (Length::Unknown, _) | (_, Length::Known(_))),
            Class::Function => !self.signature(a).is_prototype,
            _ => false,
        };
        let best = if prefers_b { b } else { a };
        if self.same(base, self.base(best)) {
            return best;
        }
        let entry = self.entry(best);
        self.add(a.class(), base, entry.align, entry.shape.clone()).with(a.qualifiers())
    }

    /// The common type of two promoted integers, if either is bit-precise. A standard type outranks one of its width.
    #[inline]
    fn widest_bit_int(&self, a: Type, b: Type) -> Option<Type> {
        self.bit_width(a).or(self.bit_width(b)).filter(|_| a.class().is_integer() && b.class().is_integer())?;
        let rank = |&ty: &Type| match self.bit_width(ty) {
            Some(width) => Rank {
                width: width.into(),
                is_standard: false,
                is_unsigned: self.model.sign(ty.class()) == Sign::Unsigned,
            },
            None => Rank { width: 8 * self.size(ty), is_standard: true, is_unsigned: false },
        };
        let winner = std::cmp::max_by_key(a, b, rank).unqualified();
        let fills =
            |other: &Type| rank(other) == Rank { width: 8 * self.size(winner), is_standard: false, is_unsigned: true };
        let loses_values = self.bit_width(winner).is_none() && [a, b].iter().any(fills);
        Some(if loses_values { Type::basic(winner.class().with_sign(Sign::Unsigned)) } else { winner })
    }

    /// The usual arithmetic conversions, for real types.
    #[inline]
    pub fn common(&self, a: Type, b: Type) -> Type {
        if let Some(winner) = self.widest_bit_int(a, b) {
            return winner;
        }
        let low = a.class().min(b.class()).max(Class::Int);
        let high = a.class().max(b.class()).max(Class::Int);
        // Of two floating types with the same values, an interchange type wins and an extended one loses (C23 H.4.3).
        let rank = |ty: &Type| (ty.class(), ty.name().map_or(1, |name| if name.ends_with('x') { 0 } else { 2 }));
        if high.is_floating()
            && let Some(winner) = [a, b].into_iter().max_by_key(rank).filter(|ty| ty.name().is_some())
        {
            return winner.unqualified();
        }
        let loses_values = high.is_integer()
            && self.model.sign(low) == Sign::Unsigned
            && self.model.size(low) == self.model.size(high);
        Type::basic(if loses_values { high.with_sign(Sign::Unsigned) } else { high })
    }
}

impl Type {
    /// The default argument promotions: how an argument is passed where no prototype says otherwise.
    pub fn as_default_argument(self) -> Self {
        match self.class() {
            Class::Float if self.name().is_none() => Self::basic(Class::Double),
            class if class.is_integer() && class < Class::Int => Self::INT,
            _ => self.unqualified(),
        }
    }
}
