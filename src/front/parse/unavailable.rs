//! The attribute `unavailable`, which makes each use of a name an error.

use hashbrown::HashMap;

use super::Parser;
use super::attribute::{Attributes, Marks};
use super::scope::{Binding, Meaning};
use crate::diag::Loc;
use crate::front::names::Name;
use crate::front::types::{RecordId, Type};
use crate::ir::SymbolId;

/// Something that can be unavailable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject {
    /// A function or an object with static storage, by any of its declarations.
    Symbol(SymbolId),
    /// The variable, `typedef` or enumerator whose name is declared here.
    Declaration(Loc),
    Type(Type),
    Member(RecordId, Name),
}

impl Subject {
    #[inline]
    pub fn of(binding: &Binding) -> Self {
        if let Meaning::Global(symbol) = binding.meaning {
            Self::Symbol(symbol)
        } else {
            Self::Declaration(binding.loc)
        }
    }
}

/// What is unavailable, each with its message if it has one. In nearly every file it is empty.
pub type Reasons = HashMap<Subject, Name>;

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn note_unavailable(&mut self, subject: Subject, attributes: &Attributes) {
        if attributes.marks.contains(Marks::UNAVAILABLE) {
            self.unavailable.insert(subject, attributes.reason);
        }
    }

    /// For a use of `name` at `loc`.
    #[inline]
    pub(super) fn check_available(&mut self, subject: Subject, name: Name, loc: Loc) {
        if !self.unavailable.is_empty() {
            self.report_if_unavailable(subject, name, loc);
        }
    }

    #[inline]
    pub(super) fn check_member_available(&mut self, record: Type, name: Name, loc: Loc) {
        if !self.unavailable.is_empty() {
            self.report_if_unavailable(Subject::Member(self.types.record_id(record), name), name, loc);
        }
    }

    #[cold]
    fn report_if_unavailable(&mut self, subject: Subject, name: Name, loc: Loc) {
        let is_in_unavailable_function =
            self.function.name != Name::NONE && self.unavailable.contains_key(&Subject::Symbol(self.body.head.symbol));
        let Some(&reason) = self.unavailable.get(&subject).filter(|_| !is_in_unavailable_function) else { return };
        let colon = if reason == Name::NONE { "" } else { ": " };
        self.error(loc, format!("{} is unavailable{colon}{}", self.quote(name), self.pp.names.show(reason)));
    }
}
