//! Messages about users' sources: which are shown, and how they are collected.

mod prefix_map;
mod render;
mod source;
mod suggest;
mod warning;

use std::io::Write;

pub use prefix_map::PrefixMap;
pub use source::{Loc, SourceId, Sources};
pub use suggest::{closest, did_you_mean};
pub use warning::{Warning, WarningPolicy};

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

/// The sources of one job and the messages about them. Messages are held until [`Diagnostics::finish`], so jobs
/// that run in parallel still speak in order.
#[derive(Default)]
pub struct Diagnostics {
    pub sources: Sources,
    pub policy: WarningPolicy,
    text: Vec<u8>,
    errors: usize,
    /// Whether the last message was shown, and so whether its notes are.
    last_shown: bool,
}

impl Diagnostics {
    pub fn new(policy: WarningPolicy) -> Self {
        Self { policy, ..Self::default() }
    }

    #[cold]
    pub fn error(&mut self, loc: Loc, message: impl AsRef<str>) -> Reported {
        self.errors += 1;
        self.last_shown = self.errors <= MOST_ERRORS;
        self.show(loc, "error", message.as_ref());
        Reported
    }

    pub fn report(&mut self, fault: Fault) -> Reported {
        self.error(fault.loc, fault.message)
    }

    #[cold]
    pub fn warn(&mut self, warning: Warning, loc: Loc, message: impl AsRef<str>) {
        let (message, name) = (message.as_ref(), warning.name());
        self.last_shown = self.policy.shows(warning)
            && (warning == Warning::Cpp || !self.sources.position(loc).is_some_and(|at| at.is_system));
        if self.last_shown && self.policy.is_error(warning) {
            self.error(loc, format!("{message} [-Werror{}{name}]", if name.is_empty() { "" } else { "=" }));
        } else if name.is_empty() {
            self.show(loc, "warning", message);
        } else {
            self.show(loc, "warning", &format!("{message} [-W{name}]"));
        }
    }

    /// Adds to the last error or warning.
    #[cold]
    pub fn note(&mut self, loc: Loc, message: impl AsRef<str>) {
        self.show(loc, "note", message.as_ref());
    }

    fn show(&mut self, loc: Loc, severity: &str, message: &str) {
        if self.last_shown {
            render::message(&mut self.text, &self.sources, loc, severity, message);
        }
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether so many errors were reported that the caller should stop reading.
    pub fn is_saturated(&self) -> bool {
        self.errors >= MOST_ERRORS
    }

    /// Prints the messages on standard error, and fails if any was an error.
    pub fn finish(self) -> Result<(), Reported> {
        // With standard error closed there is nobody to tell.
        let _ = std::io::stderr().write_all(&self.text);
        if self.has_errors() { Err(Reported) } else { Ok(()) }
    }
}

/// Users' bytes as text for a message.
pub fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}
