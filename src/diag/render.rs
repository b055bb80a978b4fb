//! Lays a message out as gcc does, which is the form that editors parse.

use std::fmt::Write;

use super::source::Position;
use super::{Loc, Sources, text};

/// Of a very long line, this many bytes are quoted on each side of the caret.
const CONTEXT: usize = 100;
/// The most include or macro steps shown for one message.
const LONGEST_CHAIN: usize = 8;

pub fn message(out: &mut Vec<u8>, sources: &Sources, loc: Loc, severity: &str, message: &str) {
    let mut page = String::new();
    match sources.position(loc) {
        None => page = format!("tc: {severity}: {message}\n"),
        Some(at) => {
            let includer = |at: &Position| sources.position(at.source.included_from);
            for from in std::iter::successors(includer(&at), includer).take(LONGEST_CHAIN) {
                let _ = writeln!(page, "In file included from {}:{}:", text(from.name), from.line);
            }
            quote(&mut page, &at, severity, message);
            let steps = std::iter::successors(sources.unexpand(loc), |&(_, call)| sources.unexpand(call));
            for spelled in steps.take(LONGEST_CHAIN).filter_map(|(spelling, _)| sources.position(spelling)) {
                quote(&mut page, &spelled, "note", "expanded from this macro");
            }
        }
    }
    out.extend(page.as_bytes());
}

fn quote(page: &mut String, at: &Position, severity: &str, message: &str) {
    let (before, after) = at.source.text.split_at(at.offset);
    let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
    let column = text(&before[start..]).chars().count() + 1;
    let before = text(&before[start.max(at.offset.saturating_sub(CONTEXT))..]);
    let after = text(&after[..memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len()).min(CONTEXT)]);
    let indent: String = before.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
    let (name, line) = (text(at.name), at.line);
    let _ = writeln!(page, "{name}:{line}:{column}: {severity}: {message}");
    let _ =
        writeln!(page, "{line:5} | {before}{after}\n{:width$} | {indent}^", "", width = line.to_string().len().max(5));
}
