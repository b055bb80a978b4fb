//! The checked forms that `_FORTIFY_SOURCE` calls become the plain ones, where the check cannot fail.

use super::folder::{Folder, Need};
use super::routine::Routine;
use crate::ir::Value;

impl Folder<'_> {
    pub fn drop_check(&mut self, plain: &'static str, arguments: &[Value], room: Value, need: Need) -> Option<Value> {
        let is_safe = match (Routine::named(plain.as_bytes())?, arguments) {
            _ if self.is_unknown(room) => true,
            (Routine::Strcpy | Routine::Stpcpy, &[_, from]) => self.holds_text(room, self.text_at(from)?.len()),
            // What the target holds already is not known.
            (Routine::Strcat | Routine::Strncat, _) => false,
            (_, &[_, _, size]) => self.holds(room, size),
            _ => false,
        };
        is_safe.then(|| self.call(plain, arguments, need))?
    }

    pub fn is_unknown(&self, room: Value) -> bool {
        self.graph.integer(room) == Some(-1)
    }

    /// Whether `size` is surely at most `room`.
    pub fn holds(&self, room: Value, size: Value) -> bool {
        let most = self.number(size).unwrap_or_else(|| self.graph.possible_ones(size));
        room == size || self.is_unknown(room) || self.number(room).is_some_and(|room| most <= room)
    }

    /// Whether a string of this length surely fits, with its zero.
    pub fn holds_text(&self, room: Value, length: usize) -> bool {
        self.number(room).is_some_and(|room| room > length as u64)
    }
}
