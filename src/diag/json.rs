//! Messages in the form of gcc 12's `-fdiagnostics-format=json`.
//!
//! The messages of a whole run, whichever stage gives them, are held here and written at its end as one list.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::message::{Message, Severity};
use super::render::macro_notes;
use super::source::Position;
use super::{Sources, text};

/// The messages so far, or `None` while messages are text.
fn held() -> MutexGuard<'static, Option<Vec<String>>> {
    static HELD: Mutex<Option<Vec<String>>> = Mutex::new(None);
    HELD.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Chooses between JSON and text for all later messages.
pub fn use_json(is_wanted: bool) {
    *held() = is_wanted.then(Vec::new);
}

/// Writes the list, if there is one. Later messages are text.
pub fn end_json() {
    if let Some(messages) = held().take() {
        eprintln!("{}", list(messages));
    }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(", "))
}

/// A member whose value is text, with a comma before it; or nothing.
fn member(name: &str, value: Option<&str>) -> String {
    value.map(|value| format!(r#", "{name}": "{}""#, escape8259::escape(value))).unwrap_or_default()
}

/// Adds to the list, and says whether there is one.
pub(super) fn hold(sources: &Sources, messages: &[Message]) -> bool {
    let with_notes = |group: &[Message]| {
        let expansions = macro_notes(sources, group[0].loc);
        let children = expansions.iter().chain(&group[1..]).map(|note| format!("{{{}}}", members(sources, note)));
        format!(r#"{{{}, "children": {}}}"#, members(sources, &group[0]), list(children))
    };
    let groups = messages.chunk_by(|_, next| next.severity == Severity::Note);
    let Some(held) = &mut *held() else { return false };
    held.extend(groups.map(with_notes));
    true
}

fn members(sources: &Sources, message: &Message) -> String {
    let caret = sources.position(message.loc).map(|at| location(&at, at.token(), ""));
    let labels = message
        .labels
        .iter()
        .filter_map(|label| label.extent.span(sources).map(|span| location(&span.at, span.bytes, &label.text)));
    let fix = message.fix.as_ref().and_then(|fix| {
        let at = sources.position(fix.loc)?;
        let start = point(&at, at.offset);
        let next = point(&at, (at.offset + fix.replaced).min(at.line_range().end));
        Some(format!(r#"{{"start": {start}, "next": {next}{}}}"#, member("string", Some(&fix.text))))
    });
    let texts =
        [("message", Some(&message.text)), ("option", message.option.as_ref()), ("help", message.advice.as_ref())];
    let texts = texts.map(|(name, value)| member(name, value.map(String::as_str))).concat();
    let kind = message.severity.name();
    let locations = list(caret.into_iter().chain(labels));
    format!(r#""kind": "{kind}"{texts}, "locations": {locations}, "fixits": {}"#, list(fix))
}

fn location(at: &Position, bytes: Range<usize>, label: &str) -> String {
    let first = point(at, bytes.start);
    let last = point(at, bytes.end.max(bytes.start + 1) - 1);
    format!(r#"{{"caret": {first}, "finish": {last}{}}}"#, member("label", Some(label).filter(|it| !it.is_empty())))
}

fn point(at: &Position, offset: usize) -> String {
    let line = at.line;
    let column = at.column(offset);
    let byte = offset - at.line_range().start + 1;
    format!(r#"{{"line": {line}, "column": {column}, "byte-column": {byte}{}}}"#, member("file", Some(&text(at.name))))
}
