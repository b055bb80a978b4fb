//! The attribute `unavailable`, which makes each use of a name an error.

use hashbrown::HashMap;

use crate::diag::Loc;
use crate::front::attributes::{Attributes, Marks};
use crate::front::names::Name;
use crate::front::sema::Sema;
use crate::front::sema::scope::{Binding, Meaning};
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

#[inline]
pub fn note(sema: &mut Sema, subject: Subject, attributes: &Attributes) {
    if attributes.marks.contains(Marks::UNAVAILABLE) {
        sema.unavailable.insert(subject, attributes.reason);
    }
}

/// For a use of `name` at `loc`.
#[inline]
pub fn check_use(sema: &mut Sema, subject: Subject, name: Name, loc: Loc) {
    if !sema.unavailable.is_empty() {
        report_if_unavailable(sema, subject, name, loc);
    }
}

#[inline]
pub fn check_member_use(sema: &mut Sema, record: Type, name: Name, loc: Loc) {
    if !sema.unavailable.is_empty() {
        report_if_unavailable(sema, Subject::Member(sema.types.record_id(record), name), name, loc);
    }
}

#[cold]
fn report_if_unavailable(sema: &mut Sema, subject: Subject, name: Name, loc: Loc) {
    let is_in_unavailable_function =
        sema.function.name != Name::NONE && sema.unavailable.contains_key(&Subject::Symbol(sema.body.head.symbol));
    let Some(&reason) = sema.unavailable.get(&subject).filter(|_| !is_in_unavailable_function) else { return };
    let colon = if reason == Name::NONE { "" } else { ": " };
    sema.error(loc, format!("{} is unavailable{colon}{}", sema.quote(name), sema.pp.names.show(reason)));
}
