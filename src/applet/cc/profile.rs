//! Where the profile of each source file is kept.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{self, Path, PathBuf};

use anyhow::Result;

use super::job::with_suffix;
use super::{Goal, Settings};
use crate::compile::Profiling;

/// gcc's, since builds move and remove profiles by it. The format is tc's own.
const SUFFIX: &str = "gcda";
/// Linux allows no longer name for a file.
const LONGEST_NAME: usize = 255;

#[derive(Default)]
pub struct Profiles {
    pub are_generated: bool,
    pub are_used: bool,
    /// The folder for all profiles. `-fprofile-use=` may also name one file.
    pub place: Option<PathBuf>,
}

impl Settings {
    pub(super) fn profiling(&self, source: &Path) -> Result<Profiling> {
        let Profiles { are_generated, are_used, ref place } = self.profiles;
        if !are_generated && !are_used {
            return Ok(Profiling::default());
        }
        let beside_object = path::absolute(match (self.goal, &self.output) {
            (Goal::Linked, _) => flattened(&source.with_extension(SUFFIX)),
            (_, Some(output)) => output.with_extension(SUFFIX),
            (_, None) => with_suffix(source, SUFFIX),
        })?;
        let path = match place {
            Some(file) if are_used && file.is_file() => file.clone(),
            Some(folder) => path::absolute(folder)?.join(flattened(&beside_object)),
            None => beside_object,
        };
        Ok(Profiling { used: are_used.then(|| path.clone()), generated: are_generated.then_some(path) })
    }
}

/// A name for a file that tells all of a path, with `#` for each `/`. A name that would be too long loses its start.
fn flattened(path: &Path) -> PathBuf {
    let bytes = path.as_os_str().as_bytes();
    let end = &bytes[bytes.len().saturating_sub(LONGEST_NAME)..];
    OsString::from_vec(end.iter().map(|&byte| if byte == b'/' { b'#' } else { byte }).collect()).into()
}
