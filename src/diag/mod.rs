//! Messages about users' sources: which are shown, and how they are collected.

mod json;
mod message;
mod prefix_map;
mod render;
mod source;
mod suggest;
mod warning;

use std::collections::HashSet;
use std::io::IsTerminal;

pub use json::{end_json, use_json};
pub use message::{Extent, Severity};
use message::{Fix, Label, Message};
pub use prefix_map::PrefixMap;
pub use source::{COMMAND_LINE, Loc, SourceId, Sources};
pub use suggest::{closest, did_you_mean};
pub use warning::{Level, Warning, WarningPolicy};

/// Beyond this many errors, the later ones mostly echo the earlier.
const MOST_ERRORS: usize = 50;

/// A failure that has already been explained to the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reported;

impl std::fmt::Display for Reported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("stopped after errors")
    }
}

impl std::error::Error for Reported {}

/// An error as a value, for code that has no [`Diagnostics`] at hand, such as a worker thread.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub loc: Loc,
    pub message: String,
}

impl Fault {
    #[cold]
    pub fn new(loc: Loc, message: impl Into<String>) -> Self {
        Self { loc, message: message.into() }
    }
}

/// How messages are shown.
#[derive(Clone, Copy)]
pub struct Style {
    /// By default, whether they go to a terminal and `NO_COLOR` is not set.
    pub is_colored: Option<bool>,

    /// Whether lines of the source are quoted.
    pub has_quotes: bool,
    pub most_errors: usize,
}

impl Default for Style {
    fn default() -> Self {
        Self { is_colored: None, has_quotes: true, most_errors: MOST_ERRORS }
    }
}

/// The sources of one job and the messages about them. Messages are held until [`Diagnostics::finish`], so jobs
/// that run in parallel still speak in order.
#[derive(Default)]
pub struct Diagnostics {
    pub sources: Sources,
    pub style: Style,
    policy: WarningPolicy,
    /// The policy that was in force up to each pragma.
    earlier_policies: Vec<(Loc, WarningPolicy)>,
    messages: Vec<Message>,
    errors: usize,
    promoted_warnings: usize,
    /// Whether the last message was shown, and so whether its labels and notes are.
    last_shown: bool,
}

impl Diagnostics {
    pub fn new(policy: WarningPolicy) -> Self {
        Self { policy, ..Self::default() }
    }

    #[inline]
    pub fn policy(&self) -> &WarningPolicy {
        &self.policy
    }

    /// Drops the messages, with their notes, that an earlier pass over the same source has given.
    pub fn drop_repeats_of(&mut self, earlier: &Self) {
        let key = |sources: &Sources, message: &Message| {
            let place = sources.position(message.loc).map(|at| (at.name.clone(), at.offset));
            (place, message.severity as u8, message.text.clone())
        };
        let known: HashSet<_> = earlier.messages.iter().map(|message| key(&earlier.sources, message)).collect();
        let mut is_new = true;
        self.messages.retain(|message| {
            if message.severity != Severity::Note {
                is_new = !known.contains(&key(&self.sources, message));
            }
            is_new
        });
        self.last_shown = !self.messages.is_empty();
    }

    /// For what follows a pragma.
    pub fn change_policy(&mut self, pragma: Loc, policy: WarningPolicy) {
        self.earlier_policies.push((pragma, std::mem::replace(&mut self.policy, policy)));
    }

    #[cold]
    pub fn error(&mut self, loc: Loc, message: impl AsRef<str>) -> Reported {
        self.errors += 1;
        self.last_shown = self.errors <= self.style.most_errors;
        self.show(loc, Severity::Error, message.as_ref(), None);
        Reported
    }

    pub fn report(&mut self, fault: Fault) -> Reported {
        self.error(fault.loc, fault.message)
    }

    /// Some warnings are found long after their place, and the order of places says little inside a macro's arguments.
    /// So one is as mild as either the present policy or that at its place makes it.
    fn level(&self, warning: Warning, loc: Loc) -> Level {
        let is_system = |loc| self.sources.position(loc).is_some_and(|at| at.is_system);
        let is_excused = || is_system(loc) || !warning.is_violation() && is_system(self.sources.spelling(loc));
        if !self.policy.shows(warning) || self.is_saturated() || warning != Warning::Cpp && is_excused() {
            return Level::Ignored;
        }
        let passed = self.earlier_policies.partition_point(|&(pragma, _)| self.sources.precedes(pragma, loc));
        let earlier = self.earlier_policies.get(passed).map(|(_, policy)| policy);
        earlier.unwrap_or(&self.policy).level(warning).min(self.policy.level(warning))
    }

    #[cold]
    pub fn warn(&mut self, warning: Warning, loc: Loc, message: impl AsRef<str>) {
        self.warn_at(self.level(warning, loc), warning, loc, message);
    }

    /// For the assembler, whose warnings `-Werror` leaves as they are, as with gcc.
    #[cold]
    pub fn only_warn(&mut self, loc: Loc, message: impl AsRef<str>) {
        self.warn_at(self.level(Warning::Unnamed, loc).min(Level::Warning), Warning::Unnamed, loc, message);
    }

    fn warn_at(&mut self, level: Level, warning: Warning, loc: Loc, message: impl AsRef<str>) {
        let name = warning.name();
        let option = match (level, name) {
            (Level::Error, "") => Some("-Werror".into()),
            (Level::Error, _) => Some(format!("-Werror={name}")),
            _ => (!name.is_empty()).then(|| format!("-W{name}")),
        };
        self.errors += usize::from(level == Level::Error);
        self.promoted_warnings += usize::from(level == Level::Error);
        self.last_shown = level != Level::Ignored;
        self.show(
            loc,
            if level == Level::Error { Severity::Error } else { Severity::Warning },
            message.as_ref(),
            option,
        );
    }

    /// Adds to the last error or warning.
    #[cold]
    pub fn note(&mut self, loc: Loc, message: impl AsRef<str>) {
        self.show(loc, Severity::Note, message.as_ref(), None);
    }

    /// A note that stands by itself.
    pub fn remark(&mut self, loc: Loc, message: &str) {
        self.last_shown = true;
        self.note(loc, message);
    }

    fn show(&mut self, loc: Loc, severity: Severity, text: &str, option: Option<String>) {
        if self.last_shown {
            self.messages.push(Message { option, ..Message::new(severity, loc, text) });
        }
    }

    /// The last message or note, unless it is not shown.
    fn latest(&mut self) -> Option<&mut Message> {
        self.messages.last_mut().filter(|_| self.last_shown)
    }

    /// Underlines more of the source in the last message or note. The `text` may be empty.
    pub fn label(&mut self, extent: Extent, text: impl Into<String>) {
        if let Some(message) = self.latest() {
            message.labels.push(Label { extent, text: text.into() });
        }
    }

    /// Says in the last message or note what to write in place of some bytes, unless a macro made them.
    pub fn fix(&mut self, loc: Loc, replaced: usize, text: impl Into<String>) {
        if !self.sources.is_expanded(loc)
            && let Some(message) = self.latest()
        {
            message.fix = Some(Fix { loc, replaced, text: text.into() });
        }
    }

    /// Says in the last message or note what to do about it.
    pub fn advise(&mut self, advice: impl Into<String>) {
        if let Some(message) = self.latest() {
            message.advice = Some(advice.into());
        }
    }

    /// Leaves out the labels and notes that follow, for a message that the caller does not give after all.
    pub fn drop_additions(&mut self) {
        self.last_shown = false;
    }

    /// Whether a mistake has been reported. `-Werror` makes errors that leave the program whole.
    pub fn has_mistakes(&self) -> bool {
        self.errors > self.promoted_warnings
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether so many errors were reported that the caller should stop reading.
    pub fn is_saturated(&self) -> bool {
        self.errors >= self.style.most_errors
    }

    /// Prints the messages on standard error, and fails if any was an error.
    pub fn finish(self) -> Result<(), Reported> {
        if !json::hold(&self.sources, &self.messages) {
            eprint!("{}", self.page());
        }
        if self.has_errors() { Err(Reported) } else { Ok(()) }
    }

    fn page(&self) -> String {
        let is_set =
            |name, test: fn(&std::ffi::OsStr) -> bool| std::env::var_os(name).is_some_and(|value| test(&value));
        let suits_color = || {
            std::io::stderr().is_terminal()
                && !is_set("NO_COLOR", |it| !it.is_empty())
                && !is_set("TERM", |it| it == "dumb")
        };
        let is_colored = !self.messages.is_empty() && self.style.is_colored.unwrap_or_else(suits_color);
        let mut page = render::Page::new(&self.sources, is_colored, self.style.has_quotes);
        for message in &self.messages {
            page.message(message);
        }
        page.text
    }
}

/// Gives a message that has no place in a source, under a name such as `tc ld`. Lines after the first are notes.
#[cold]
pub fn say(tool: &str, severity: Severity, message: impl std::fmt::Display) {
    let message = message.to_string();
    let severities = std::iter::once(severity).chain(std::iter::repeat(Severity::Note));
    let lines = severities.zip(message.lines()).map(|(severity, line)| Message::new(severity, Loc::NONE, line.trim()));
    if !json::hold(&Sources::default(), &Vec::from_iter(lines)) {
        eprintln!("{tool}: {}: {message}", severity.name());
    }
}

/// Users' bytes as text for a message.
pub fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}
