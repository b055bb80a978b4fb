//! `-M` and its kin: a rule for `make` that lists the headers of a source file.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::job::with_suffix;
use super::{Goal, Settings};
use crate::applet::depfile::{quote, rule};
use crate::front::Dependency;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Headers {
    All,
    /// Not those in system folders.
    Own,
}

#[derive(Default)]
pub struct Dependencies {
    pub headers: Option<Headers>,
    /// The rule is written in place of preprocessed text.
    pub replaces_output: bool,
    pub path: Option<PathBuf>,
    /// As they are to be written.
    pub targets: Vec<Vec<u8>>,
    /// `-MP`
    pub has_phony_targets: bool,
}

impl Dependencies {
    pub fn is_wanted(&self) -> bool {
        self.headers.is_some()
    }
}

impl Settings {
    /// Where the rules go, and their text.
    pub(super) fn depfile(&self, source: &Path, found: &[Dependency]) -> Result<(PathBuf, Vec<u8>)> {
        let asked = &self.dependencies;
        let (path, object) = match (asked.replaces_output, &self.output) {
            (true, output) => (output.clone().unwrap_or("-".into()), with_suffix(source, "o")),
            (false, Some(output)) if self.goal == Goal::Preprocessed => {
                (output.with_extension("d"), with_suffix(source, "o"))
            }
            (false, Some(output)) => (output.with_extension("d"), output.clone()),
            (false, None) => (with_suffix(source, "d"), with_suffix(source, "o")),
        };
        let listed = found.iter().filter(|header| !header.is_system || asked.headers == Some(Headers::All));
        let targets =
            if asked.targets.is_empty() { quote(object.as_os_str().as_bytes())? } else { asked.targets.join(&b' ') };
        let source = (source != "-").then(|| source.as_os_str().as_bytes());
        let text = rule(targets, source, listed.map(|header| &header.path[..]), asked.has_phony_targets)?;
        Ok((asked.path.clone().unwrap_or(path), text))
    }
}
