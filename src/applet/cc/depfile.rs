//! `-M` and its kin: a rule for `make` that lists the headers of a source file.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::job::with_suffix;
use super::{Goal, Settings};
use crate::diag;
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
    /// Each header gets an empty rule, so that deleting it does not stop `make`.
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
        let headers = listed.map(|header| quote(&header.path)).collect::<Result<Vec<_>>>()?;

        let mut text =
            if asked.targets.is_empty() { quote(object.as_os_str().as_bytes())? } else { asked.targets.join(&b' ') };
        text.push(b':');
        if source != "-" {
            text.extend([b" ", &quote(source.as_os_str().as_bytes())?[..]].concat());
        }
        for header in headers.iter() {
            text.extend([b" \\\n ", &header[..]].concat());
        }
        text.push(b'\n');
        for header in headers.iter().filter(|_| asked.has_phony_targets) {
            text.extend([&header[..], b":\n"].concat());
        }
        Ok((asked.path.clone().unwrap_or(path), text))
    }
}

/// A file's name as `make` must read it.
pub fn quote(name: &[u8]) -> Result<Vec<u8>> {
    ensure!(
        !name.iter().any(|byte| b"\n;".contains(byte)),
        "a rule for make cannot name '{}'",
        diag::text(name).escape_debug()
    );
    let mut quoted = Vec::with_capacity(name.len());
    let mut backslashes = 0;
    for &byte in name.strip_prefix(b"./").unwrap_or(name) {
        match byte {
            b' ' | b'\t' | b'#' | b':' => quoted.extend(std::iter::repeat_n(b'\\', backslashes + 1)),
            b'$' => quoted.push(b'$'),
            _ => {}
        }
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
        quoted.push(byte);
    }
    Ok(quoted)
}
