//! Reads inputs without needless copies, and writes outputs whole or not at all.

use std::fs::{self, File, Metadata, Permissions};
use std::io::ErrorKind::{NotFound, PermissionDenied, ReadOnlyFilesystem};
use std::io::{self, Read, Write};
use std::ops::Deref;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use memmap2::Mmap;
use rustix::fs::{AtFlags, CWD, OFlags, RenameFlags};

/// Below this size, `read` costs less than setting up and tearing down a mapping.
const SMALLEST_MAPPED: u64 = 128 << 10;

const DESCRIPTORS: &str = "/proc/self/fd";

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
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    inputs().extend(metadata.is_file().then(|| identity(&metadata)));
    if metadata.is_file() && metadata.len() >= SMALLEST_MAPPED {
        // SAFETY: the mapping is read-only, and like every toolchain we require that inputs stay unchanged while
        // we run. Our own outputs replace files by renaming, which leaves a mapping intact.
        return unsafe { Mmap::map(&file) }.map(Bytes::Mapped);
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

/// The permission bits of a new file, before the umask.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Data = 0o666,
    Executable = 0o777,
}

/// Makes a file, which appears by renaming, so that readers never see a part of it. It cannot be one that was read.
/// `-` is standard output, and devices and pipes are written in place.
pub fn write(path: &Path, mode: Mode, contents: &[u8]) -> Result<()> {
    let is_input = path != "-" && fs::symlink_metadata(path).is_ok_and(|old| inputs().contains(&identity(&old)));
    ensure!(!is_input, "'{}' is both an input and the output", path.display());
    store(path, mode as u32, contents, Worth::Rebuildable).with_context(|| format!("cannot write '{}'", path.display()))
}

/// Writes a new version of a file that was read. It stays behind its symbolic links, with its permissions.
pub fn rewrite(path: &Path, contents: &[u8]) -> Result<()> {
    let attempt = || {
        let (Ok(target), Ok(old)) = (path.canonicalize(), path.metadata()) else {
            return store(path, Mode::Data as u32, contents, Worth::Rebuildable);
        };
        store(&target, old.mode() & 0o777, contents, Worth::OnlyCopy)?;
        if old.is_file() { fs::set_permissions(target, old.permissions()) } else { Ok(()) }
    };
    attempt().with_context(|| format!("cannot write '{}'", path.display()))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Worth {
    Rebuildable,
    OnlyCopy,
}

/// Puts a draft in the place of a file. Renaming over a file makes ext4 start writing the draft to the disk, in case the
/// power fails. That takes as long as compiling a small source, and swapping the two does without it.
fn replace(draft: tempfile::TempPath, path: &Path, worth: Worth) -> io::Result<()> {
    let swap = || rustix::fs::renameat_with(CWD, &*draft, CWD, path, RenameFlags::EXCHANGE);
    if worth == Worth::Rebuildable && swap().is_ok() { draft.close() } else { Ok(draft.persist(path)?) }
}

fn store(path: &Path, mode: u32, contents: &[u8], worth: Worth) -> io::Result<()> {
    if path == Path::new("-") {
        let mut out = io::stdout().lock();
        return out.write_all(contents).and_then(|()| out.flush());
    }
    // A link such as `/dev/stdout` stands for an open file, whatever its kind.
    let is_descriptor = (path.starts_with("/dev") || path.starts_with("/proc")) && path.is_symlink();
    if is_descriptor || fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return File::options().append(true).open(path)?.write_all(contents);
    }
    let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    let mut drafts = tempfile::Builder::new();
    drafts.prefix(".tc");
    // A draft that has no name until it is whole leaves nothing behind if tc is killed.
    match rustix::fs::open(folder, OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC, mode.into()).map(File::from) {
        Ok(mut draft) if Path::new(DESCRIPTORS).exists() => {
            draft.write_all(contents)?;
            let open = format!("{DESCRIPTORS}/{}", draft.as_raw_fd());
            let link = |name: &Path| Ok(rustix::fs::linkat(CWD, &open, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
            link(path).or_else(|_: io::Error| replace(drafts.make_in(folder, link)?.into_temp_path(), path, worth))
        }
        Err(error) if matches!(error.kind(), NotFound | PermissionDenied | ReadOnlyFilesystem) => Err(error.into()),
        _ => {
            let mut draft = drafts.permissions(Permissions::from_mode(mode)).tempfile_in(folder)?;
            draft.write_all(contents)?;
            Ok(draft.persist(path).map(drop)?)
        }
    }
}
