//! `-pedantic`: warnings about GNU extensions, and `__extension__`, which silences them.
//!
//! The rule that reads an extension says so with one call. As for other warnings, tc speaks only where gcc does.

use super::{Parsed, Parser};
use crate::diag::{Loc, Warning};
use crate::front::Standard;
use crate::front::token::Kind;

impl Parser<'_, '_> {
    /// `__extension__`, and what `rule` reads
    pub(super) fn extended<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.advance();
        let outer = std::mem::replace(&mut self.allows_extensions, true);
        let result = self.nested(rule);
        self.allows_extensions = outer;
        result
    }

    /// The `...` in a range of cases or indices, if it is there
    pub(super) fn eat_range(&mut self) -> bool {
        if self.at(Kind::Ellipsis) {
            self.extension(self.token.loc, "ranges");
        }
        self.eat(Kind::Ellipsis)
    }

    /// Notes the use of an extension. `what` names its kind, in the plural.
    pub(super) fn extension(&mut self, loc: Loc, what: &str) {
        self.warn_of_extension(Warning::Pedantic, loc, what);
    }

    /// The same, for one that a later standard adopted.
    pub(super) fn extension_before(&mut self, adopted: Standard, loc: Loc, what: &str) {
        if self.options.language.standard < adopted {
            self.extension(loc, what);
        }
    }

    /// The same, for one that has a switch of its own. The built-in types, which have no place, are exempt.
    #[cold]
    pub(super) fn warn_of_extension(&mut self, warning: Warning, loc: Loc, what: &str) {
        if self.lints(warning) && !self.allows_extensions && loc != Loc::NONE {
            self.warn(warning, loc, format!("{what} are a GNU extension"));
        }
    }
}
