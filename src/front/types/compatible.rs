//! Compatible and composite types (C17 6.2.7), and the arithmetic conversions (C17 6.3.1).

use std::collections::BTreeSet;

use super::{Class, EnumId, Length, Member, Record, RecordId, RecordKind, Signature, Type, Types};
use crate::front::names::Name;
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
            Class::Emulated => self.emulated(a) == self.emulated(b),
            Class::Record => {
                let [a, b] = [a, b].map(|record| self.record_id(record));
                a == b || self.model.has_structural_tags && self.records_agree(a, b)
            }
            Class::Function => bases_agree() && self.signatures_agree(self.signature(a), self.signature(b)),
            _ => self.enum_id(a).zip(self.enum_id(b)).is_none_or(|(a, b)| a == b || self.enumerations_agree(a, b)),
        }
    }

    /// C23 6.2.7p1. The enumerators may come in any order.
    fn enumerations_agree(&self, a: EnumId, b: EnumId) -> bool {
        let values =
            |id: EnumId| self.enums[id].enumerators.iter().map(|it| (it.name, it.value)).collect::<BTreeSet<_>>();
        let tag = self.enums[a].tag;
        self.model.has_structural_tags && tag != Name::NONE && tag == self.enums[b].tag && values(a) == values(b)
    }

    /// C23 6.2.7p1. The two must also be laid out alike, which attributes and pragmas may prevent.
    fn records_agree(&self, a: RecordId, b: RecordId) -> bool {
        let is_named = self.records[a].tag != Name::NONE;
        let is_outermost = self.assumed_compatible.borrow().is_empty();
        if self.assumed_compatible.borrow().contains(&(a, b)) {
            return true;
        }
        self.assumed_compatible.borrow_mut().push((a, b));
        let agree = is_named && self.contents_agree(&self.records[a], &self.records[b]);
        if is_outermost {
            self.assumed_compatible.borrow_mut().clear();
        }
        agree
    }

    fn contents_agree(&self, a: &Record, b: &Record) -> bool {
        let outline = |record: &Record| (record.kind, record.tag, record.size, record.align, record.members.len());
        let members_agree = |a: &Member, b: &Member| {
            let place =
                |member: &Member| (member.name, member.offset, member.bits.map(|bits| (bits.shift, bits.width)));
            let are_anonymous = a.name == Name::NONE && a.ty.is(Class::Record) && b.ty.is(Class::Record);
            place(a) == place(b)
                && match are_anonymous {
                    true => self.contents_agree(self.record(a.ty), self.record(b.ty)),
                    false => self.compatible(a.ty, b.ty),
                }
        };
        let is_fixed = |record: &Record| record.is_complete && record.variable_size.is_none();
        is_fixed(a)
            && is_fixed(b)
            && outline(a) == outline(b)
            && match a.kind {
                RecordKind::Struct => a.members.iter().zip(&b.members).all(|(a, b)| members_agree(a, b)),
                RecordKind::Union => a.members.iter().all(|a| b.members.iter().any(|b| members_agree(a, b))),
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
