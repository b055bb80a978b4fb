//! Reads inputs without needless copies, and writes outputs whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::ops::Deref;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use memmap2::Mmap;

/// Below this size, `read` costs less than setting up and tearing down a mapping.
const SMALLEST_MAPPED: u64 = 128 << 10;

/// The contents of a file.
pub enum Bytes {
    Mapped(Mmap),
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
    let contents = if path == Path::new("-") { read_to_end(io::stdin(), 0) } else { try_read(path) };
    contents.with_context(|| format!("cannot read '{}'", path.display()))
}

/// Reads a file, as [`plain_text`].
pub fn read_text(path: &Path) -> Result<Bytes> {
    read(path).map(|bytes| plain_text(&bytes).unwrap_or(bytes))
}

/// What a text is without its byte order mark, if that differs. As in gcc, its lines may all end in a carriage return
/// alone, which becomes a newline: otherwise a first comment would swallow the file.
pub fn plain_text(text: &[u8]) -> Option<Bytes> {
    let rest = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let has_old_ends = memchr::memchr(b'\n', rest).is_none() && rest.contains(&b'\r');
    let plain = rest.iter().map(|&byte| if has_old_ends && byte == b'\r' { b'\n' } else { byte });
    (has_old_ends || rest.len() < text.len()).then(|| Bytes::Owned(plain.collect()))
}

/// Reads a file, for callers that search for it and so care why it failed.
pub fn try_read(path: &Path) -> io::Result<Bytes> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() && metadata.len() >= SMALLEST_MAPPED {
        // SAFETY: the mapping is read-only, and like every toolchain we require that inputs stay unchanged while
        // we run. Our own outputs replace files by renaming, which leaves a mapping intact.
        return unsafe { Mmap::map(&file) }.map(Bytes::Mapped);
    }
    // `take` spares us the two system calls with which `File::read_to_end` asks for the size again.
    read_to_end(file.take(u64::MAX), metadata.len() as usize + 1)
}

fn read_to_end(mut reader: impl Read, capacity: usize) -> io::Result<Bytes> {
    let mut bytes = Vec::with_capacity(capacity);
    reader.read_to_end(&mut bytes)?;
    Ok(Bytes::Owned(bytes))
}

/// The permission bits of a new file, before the umask.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Data = 0o666,
    Executable = 0o777,
}

/// Writes `contents` as [`create`] does.
pub fn write(path: &Path, mode: Mode, contents: &[u8]) -> Result<()> {
    create(path, mode, |out| out.write_all(contents))
}

/// Makes a file from what `fill` writes. It appears by renaming, so readers never see a part of it.
/// `-` is standard output, and devices and pipes are written in place.
pub fn create(path: &Path, mode: Mode, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        if path == Path::new("-") {
            let mut out = io::stdout().lock();
            return fill(&mut out).and_then(|()| out.flush());
        }
        if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
            return fill(&mut File::options().write(true).open(path)?);
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        let permissions = Permissions::from_mode(mode as u32);
        let mut draft = tempfile::Builder::new().prefix(".tc").permissions(permissions).tempfile_in(folder)?;
        fill(draft.as_file_mut())?;
        draft.persist(path)?;
        Ok(())
    };
    attempt().with_context(|| format!("cannot write '{}'", path.display()))
}
