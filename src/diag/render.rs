//! Lays messages out as gcc does, which is the form that editors parse.

use std::fmt::Write;
use std::ops::Range;

use super::message::{Message, Severity, Span};
use super::source::Position;
use super::{COMMAND_LINE, Loc, Sources, text};

/// Of a very long line, this many bytes are quoted on each side of the first mark.
const CONTEXT: usize = 100;
/// The most include or macro steps shown for one message.
const LONGEST_CHAIN: usize = 8;

/// gcc's colours, as parameters of the terminal's "select graphic rendition".
const BOLD: &str = "1";
const SEVERITIES: [&str; 3] = ["1;36", "1;35", "1;31"];
const LABELS: [&str; 2] = ["32", "34"];
const FIX: &str = "32";

pub struct Page<'a> {
    sources: &'a Sources,
    is_colored: bool,
    has_quotes: bool,
    /// The last `#include` that was shown, which need not be shown again.
    includer: Loc,
    pub text: String,
}

/// A stretch of a line to underline.
struct Mark<'a> {
    span: Span<'a>,
    is_caret: bool,
    label: &'a str,
    color: &'a str,
}

impl<'a> Page<'a> {
    pub fn new(sources: &'a Sources, is_colored: bool, has_quotes: bool) -> Self {
        Self { sources, is_colored, has_quotes, includer: Loc::NONE, text: String::new() }
    }

    fn paint(&self, color: &str, text: &str) -> String {
        if self.is_colored { format!("\x1b[{color}m{text}\x1b[m") } else { text.to_owned() }
    }

    pub fn message(&mut self, message: &Message) {
        let sources = self.sources;
        let Some(at) = sources.position(message.loc) else { return self.heading("tc:", message) };
        // libtool tries a flag by comparing the messages with it and without, so they must not count the flags.
        if **at.name == *COMMAND_LINE {
            return self.heading(&format!("{}:", text(at.name)), message);
        }
        if std::mem::replace(&mut self.includer, at.source.included_from) != self.includer {
            let includer = |at: &Position| sources.position(at.source.included_from);
            for from in std::iter::successors(includer(&at), includer).take(LONGEST_CHAIN) {
                let _ = writeln!(self.text, "In file included from {}:{}:", text(from.name), from.line);
            }
        }
        self.heading(&format!("{}:{}:{}:", text(at.name), at.line, at.column(at.offset)), message);
        if self.has_quotes {
            self.quote(at, message);
        }
        if let Some(advice) = &message.advice {
            let _ = writeln!(self.text, "{:5} = {} {advice}", "", self.paint(BOLD, "help:"));
        }
        for note in macro_notes(sources, message.loc) {
            self.message(&note);
        }
    }

    fn heading(&mut self, place: &str, Message { severity, text, option, .. }: &Message) {
        let color = SEVERITIES[*severity as usize];
        let place = self.paint(BOLD, place);
        let severity = self.paint(color, &format!("{}:", severity.name()));
        let option = option.as_ref().map(|option| format!(" [{}]", self.paint(color, option))).unwrap_or_default();
        let _ = writeln!(self.text, "{place} {severity} {}{option}", printable(text));
    }

    /// Quotes each line that the message points at.
    fn quote(&mut self, at: Position<'a>, message: &Message) {
        let file = at.source.start;
        let color = SEVERITIES[message.severity as usize];
        let labels = message.labels.iter().zip(LABELS.iter().cycle()).filter_map(|(label, color)| {
            Some(Mark { span: label.extent.span(self.sources)?, is_caret: false, label: &label.text, color })
        });
        let mut marks: Vec<_> = labels.filter(|mark| mark.span.at.source.start == file).collect();
        marks.push(Mark { span: Span { bytes: at.token(), at }, is_caret: true, label: "", color });
        marks.sort_by_key(|mark| (mark.span.at.line_range().start, mark.is_caret, mark.span.bytes.start));
        let fix = message.fix.as_ref().and_then(|fix| Some((self.sources.position(fix.loc)?, &fix.text)));
        for marks in marks.chunk_by(|a, b| a.span.at.line_range() == b.span.at.line_range()) {
            let first = &marks[marks.len() - 1].span.at;
            let line = marks[0].span.at.line_range();
            let shown = line.start.max(first.offset.saturating_sub(CONTEXT))..line.end.min(first.offset + CONTEXT);
            let mut rows = vec![Row::underlines(marks, &shown)];
            let fix = fix.iter().filter(|(at, _)| at.source.start == file && at.line_range() == line);
            rows.extend(fix.map(|(at, text)| Row(vec![(at.offset, text.to_string(), FIX)])));
            rows.extend(Row::labels(marks));
            self.lines(first, shown, &rows);
        }
    }

    fn lines(&mut self, at: &Position, shown: Range<usize>, rows: &[Row]) {
        let source = &at.source.text;
        let width = at.line.to_string().len().max(5);
        let _ = writeln!(self.text, "{:width$} | {}", at.line, printable(&text(&source[shown.clone()])));
        let blanks: Vec<_> = text(&source[shown.clone()]).chars().map(|it| if it == '\t' { it } else { ' ' }).collect();
        for Row(pieces) in rows {
            let mut row = String::new();
            let mut column = 0;
            for (offset, piece, color) in pieces {
                let wanted = text(&source[shown.start..*offset.clamp(&shown.start, &shown.end)]).chars().count();
                row.extend(blanks.get(column..wanted).unwrap_or_default());
                row += &self.paint(color, piece);
                column = column.max(wanted) + piece.chars().count();
            }
            let _ = writeln!(self.text, "{:width$} | {row}", "");
        }
    }
}

/// Pieces of text, each with the offset in the source that it goes under, and its colour.
struct Row<'a>(Vec<(usize, String, &'a str)>);

impl<'a> Row<'a> {
    /// Later marks cover earlier ones.
    fn underlines(marks: &[Mark<'a>], shown: &Range<usize>) -> Self {
        let source = &marks[0].span.at.source.text;
        let mut pieces = Vec::<(usize, String, &str)>::new();
        let is_character = |&offset: &usize| source.get(offset).is_none_or(|byte| byte & 0xc0 != 0x80);
        let mut previous = None;
        for offset in (shown.start..=shown.end).filter(is_character) {
            let covers = |mark: &Mark| mark.span.bytes.contains(&offset) || mark.span.bytes.start == offset;
            let found = marks.iter().rposition(covers).filter(|_| source.get(offset) != Some(&b'\t'));
            let before = previous;
            previous = found;
            let Some(mark) = found.map(|index| &marks[index]) else { continue };
            match pieces.last_mut().filter(|_| before == found) {
                Some((_, piece, _)) => piece.push('~'),
                None => pieces.push((
                    offset,
                    if mark.is_caret && mark.span.bytes.start == offset { "^" } else { "~" }.into(),
                    mark.color,
                )),
            }
        }
        Self(pieces)
    }

    /// A row for each label from the right, with bars that lead down to those still to come.
    fn labels(marks: &[Mark<'a>]) -> Vec<Self> {
        let mut labelled: Vec<_> = marks.iter().filter(|mark| !mark.label.is_empty()).collect();
        labelled.dedup_by_key(|mark| (mark.span.bytes.start, mark.label));
        let piece = |mark: &Mark<'a>, text: &str| (mark.span.bytes.start, text.to_owned(), mark.color);
        let row = |count: usize| {
            let bars = labelled[..count].iter().filter(|it| it.span.bytes.start < labelled[count].span.bytes.start);
            Self(bars.map(|mark| piece(mark, "|")).chain([piece(labelled[count], labelled[count].label)]).collect())
        };
        (0..labelled.len()).rev().map(row).collect()
    }
}

/// A control character from a source must not reach the terminal.
fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\t', "\u{fffd}")
}

/// Where each macro that led to `loc` is spelled, from the outermost in.
pub fn macro_notes(sources: &Sources, loc: Loc) -> Vec<Message> {
    let steps = std::iter::successors(sources.unexpand(loc), |&(_, call)| sources.unexpand(call));
    let note = |(spelling, call): (Loc, Loc)| {
        let name = sources.position(sources.spelling(call))?;
        let text = format!("expanded from the macro '{}'", text(&name.source.text[name.token()]));
        Some(Message::new(Severity::Note, spelling, &text))
    };
    // A predefined macro is spelled nowhere.
    let steps = steps.filter(|&(spelling, _)| spelling != Loc::NONE);
    let mut notes: Vec<_> = steps.filter_map(note).take(LONGEST_CHAIN).collect();
    notes.reverse();
    notes
}
