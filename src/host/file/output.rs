//! Writes an output, which may be a file, a device, or a name for a descriptor such as `/dev/stdout`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rustix::fs::{OFlags, PROC_SUPER_MAGIC};

use super::{Draft, folder_of, identity, inputs, mapping};

/// Linux follows no more in one path.
const MOST_LINKS: usize = 40;

/// The permission bits of a new file, before the umask.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Data = 0o666,
    Executable = 0o777,
}

/// Makes a file, which appears by renaming, so that readers never see a part of it. It cannot be one that was read.
/// `-` is standard output, and devices and pipes are written in place.
pub fn write(path: &Path, mode: Mode, contents: &[u8]) -> Result<()> {
    write_with_permissions(path, mode as u32, contents)
}

/// The same, with any permission bits. The umask applies to them.
pub fn write_with_permissions(path: &Path, permissions: u32, contents: &[u8]) -> Result<()> {
    let failure = || format!("cannot write '{}'", path.display());
    if path == "-" {
        let mut out = io::stdout().lock();
        return out.write_all(contents).and_then(|()| out.flush()).with_context(failure);
    }
    mapping::ensure_unchanged()?;
    let descriptor = links_from(path).find(|link| is_descriptor(link));
    let overwritten = if descriptor.is_some() { path.metadata() } else { path.symlink_metadata() };
    let is_input = overwritten.is_ok_and(|old| inputs().contains(&identity(&old)));
    ensure!(!is_input, "'{}' is both an input and the output", path.display());

    let outcome = if let Some(link) = descriptor {
        open_descriptor(&link).and_then(|mut file| file.write_all(contents))
    } else if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        File::options().write(true).open(path).and_then(|mut device| device.write_all(contents))
    } else {
        Draft::new(path, permissions, contents).and_then(Draft::replace_quickly)
    };
    outcome.with_context(failure)
}

/// `path`, and then the target of each symbolic link in turn. The last need not exist.
pub(super) fn links_from(path: &Path) -> impl Iterator<Item = PathBuf> {
    let target = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), target).take(MOST_LINKS)
}

/// A link in `/proc` stands for an open file, whatever its kind.
fn is_descriptor(link: &Path) -> bool {
    link.is_symlink() && rustix::fs::statfs(folder_of(link)).is_ok_and(|system| system.f_type == PROC_SUPER_MAGIC)
}

/// Standard output and standard error go on from where they are. Another file starts afresh, unless it is a log.
fn open_descriptor(link: &Path) -> io::Result<File> {
    let wanted = identity(&link.metadata()?);
    for stream in [io::stdout().as_fd(), io::stderr().as_fd()] {
        let stream = File::from(stream.try_clone_to_owned()?);
        if identity(&stream.metadata()?) == wanted {
            return Ok(stream);
        }
    }
    let appends = open_flags(link).is_some_and(|flags| flags.contains(OFlags::APPEND));
    File::options().write(true).append(appends).truncate(!appends).open(link)
}

/// The flags with which the descriptor was opened (proc(5), "fdinfo").
fn open_flags(link: &Path) -> Option<OFlags> {
    let facts = fs::read_to_string(folder_of(link).join("../fdinfo").join(link.file_name()?)).ok()?;
    let octal = facts.lines().find_map(|line| line.strip_prefix("flags:"))?;
    u32::from_str_radix(octal.trim(), 8).ok().map(OFlags::from_bits_retain)
}
