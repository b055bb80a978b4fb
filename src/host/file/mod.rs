//! Reads inputs without needless copies, and writes outputs whole or not at all.

mod draft;
mod edit;
mod mapping;
mod output;

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::ops::Deref;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};

pub use self::draft::Draft;
pub use self::edit::{Edit, Outdated};
use self::mapping::Mapping;
pub use self::output::{Mode, write, write_with_permissions};

/// Below this size, `read` costs less than setting up and tearing down a mapping.
const SMALLEST_MAPPED: u64 = 128 << 10;

/// A device may never end.
const LONGEST_STREAM: u64 = 1 << 30;

/// The device and inode of each file that this run has read. No output may replace one.
fn inputs() -> MutexGuard<'static, Vec<(u64, u64)>> {
    static INPUTS: Mutex<Vec<(u64, u64)>> = Mutex::new(Vec::new());
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn forget_inputs() {
    inputs().clear();
}

fn identity(file: &Metadata) -> (u64, u64) {
    (file.dev(), file.ino())
}

/// Whether two paths lead to one file.
pub fn is_same(first: &Path, second: &Path) -> bool {
    match (first.metadata(), second.metadata()) {
        (Ok(first), Ok(second)) => identity(&first) == identity(&second),
        _ => false,
    }
}

/// Whether a file was written to between two looks at it.
fn was_written(before: &Metadata, after: &Metadata) -> bool {
    before.len() != after.len() || before.modified().ok() != after.modified().ok()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

/// The contents of a file.
pub enum Bytes {
    Mapped(Mapping),
    Owned(Vec<u8>),
    Static(&'static [u8]),
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Owned(bytes) => bytes,
            Self::Static(bytes) => bytes,
        }
    }
}

/// Reads a file; `-` is standard input.
pub fn read(path: &Path) -> Result<Bytes> {
    let contents = if path == Path::new("-") { read_to_end(io::stdin()) } else { try_read(path) };
    contents.with_context(|| format!("cannot read '{}'", path.display()))
}

/// Reads a file, as [`plain_text`].
pub fn read_text(path: &Path) -> Result<Bytes> {
    read(path).map(|bytes| plain_text(&bytes).unwrap_or(bytes))
}

/// What a text is without its byte order mark and in UTF-8, if that differs. As in gcc, its lines may all end in a carriage return
/// alone, which becomes a newline: otherwise a first comment would swallow the file.
pub fn plain_text(text: &[u8]) -> Option<Bytes> {
    // Windows PowerShell saves the output of a command so.
    if let [0xff, 0xfe, rest @ ..] = text {
        let units: Vec<_> = rest.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
        return Some(Bytes::Owned(String::from_utf16_lossy(&units).into()));
    }
    let rest = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let has_old_ends = memchr::memchr(b'\n', rest).is_none() && rest.contains(&b'\r');
    let plain = rest.iter().map(|&byte| if has_old_ends && byte == b'\r' { b'\n' } else { byte });
    (has_old_ends || rest.len() < text.len()).then(|| Bytes::Owned(plain.collect()))
}

/// Reads a file, for callers that search for it and so care why it failed.
pub fn try_read(path: &Path) -> io::Result<Bytes> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    inputs().extend(metadata.is_file().then(|| identity(&metadata)));
    read_open(&file, &metadata, path)
}

/// Reads a file that has just been opened.
pub fn read_open(mut file: &File, metadata: &Metadata, path: &Path) -> io::Result<Bytes> {
    if metadata.is_file() && metadata.len() >= SMALLEST_MAPPED {
        return Mapping::new(file, metadata, path).map(Bytes::Mapped);
    }
    if metadata.is_file() && metadata.len() > 0 {
        let mut bytes = vec![0; metadata.len() as usize];
        return file.read_exact(&mut bytes).map(|()| Bytes::Owned(bytes));
    }
    read_to_end(file)
}

fn read_to_end(reader: impl Read) -> io::Result<Bytes> {
    let mut bytes = Vec::new();
    if reader.take(LONGEST_STREAM).read_to_end(&mut bytes)? as u64 == LONGEST_STREAM {
        return Err(io::Error::other(format!("a pipe or device must give less than {} GiB", LONGEST_STREAM >> 30)));
    }
    Ok(Bytes::Owned(bytes))
}
