//! Changes a file in place, for `ar`, `ranlib`, `strip` and `objcopy`.
//!
//! Only the contents change: the file keeps its names, owner, permissions and extended attributes. Edits of one file
//! take turns. Where a draft can be given all of that, it replaces the file. Otherwise the file is overwritten.

use std::ffi::OsStr;
use std::fs::{File, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rustix::fs::{XattrFlags, fremovexattr, fsetxattr, getxattr, listxattr};

use super::draft::check_size_limit;
use super::output::links_from;
use super::{Draft, Mode, identity, mapping, was_written};
use crate::host::signals;

/// Linux's limit on the value of an extended attribute, and on the list of their names.
const LARGEST_ATTRIBUTE: usize = 64 << 10;
const ACCESS_LIST: &str = "system.posix_acl_access";
/// The kernel computes these from the contents.
const DIGESTS: [&[u8]; 2] = [b"security.ima", b"security.evm"];
const OWNER_WRITES: u32 = 0o200;

/// The error of an edit whose file was made or changed by another program in the meantime. Nothing was written.
#[derive(Debug)]
pub struct Outdated;

impl std::fmt::Display for Outdated {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("another program changed it at the same time")
    }
}

/// The right to change a file. It must be taken before the file is read.
pub struct Edit {
    /// As the user spelled it.
    name: PathBuf,
    /// Where its symbolic links lead.
    path: PathBuf,
    /// `None` if there is no such file yet.
    before: Option<Metadata>,
    /// Open for writing and locked, if the file allows that.
    locked: Option<File>,
}

impl Edit {
    /// Waits until other edits of the file are done.
    pub fn begin(name: &Path) -> Self {
        let path = links_from(name).last().unwrap_or_else(|| name.into());
        loop {
            let locked = path.is_file().then(|| open_and_lock(&path).ok()).flatten();
            let before = path.metadata().ok();
            // The edit that held the lock may have put a new file in this one's place.
            let held = locked.as_ref().and_then(|file| file.metadata().ok());
            if held.is_none() || held.as_ref().map(identity) == before.as_ref().map(identity) {
                return Self { name: name.into(), path, before, locked };
            }
        }
    }

    pub fn finish(self, contents: &[u8]) -> Result<()> {
        if self.name == Path::new("-") || self.name.metadata().is_ok_and(|existing| !existing.is_file()) {
            return super::write(&self.name, Mode::Data, contents);
        }
        mapping::ensure_unchanged()?;
        self.store(contents).with_context(|| format!("cannot write '{}'", self.name.display()))
    }

    fn store(&self, contents: &[u8]) -> Result<()> {
        let Some(before) = &self.before else {
            ensure!(!self.path.is_symlink(), "its symbolic links lead in a circle");
            return match Draft::new(&self.path, Mode::Data as u32, contents)?.create() {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => bail!(Outdated),
                outcome => Ok(outcome?),
            };
        };
        let attributes = extended_attributes(&self.path);
        if before.nlink() == 1 {
            let draft = Draft::new(&self.path, 0o600, contents)?;
            if copy_metadata(&draft.file, before, &attributes).is_ok() {
                self.ensure_current(before)?;
                match draft.replace() {
                    // The file is a mount point, as one that is lent to a container is.
                    Err(error) if error.kind() == ErrorKind::ResourceBusy => {}
                    outcome => return Ok(outcome?),
                }
            }
        }
        let file = self.locked.as_ref().map_or_else(|| self.open_protected(before), File::try_clone)?;
        self.ensure_current(before)?;
        signals::uninterrupted(|| {
            let outcome = overwrite(&file, before.len(), contents);
            // A write clears capabilities and the set-ID bits. The kernel decides who may put them back.
            let _ = set_extended_attributes(&file, &attributes);
            let _ = file.set_permissions(before.permissions());
            Ok(outcome?)
        })
    }

    /// Not every program takes the lock, and not every file can be locked.
    fn ensure_current(&self, before: &Metadata) -> Result<()> {
        let now = self.path.metadata()?;
        ensure!(identity(&now) == identity(before) && !was_written(before, &now), Outdated);
        Ok(())
    }

    /// Opens a file that its owner has made read-only, as installed programs often are.
    fn open_protected(&self, before: &Metadata) -> io::Result<File> {
        let reader = File::open(&self.path)?;
        let is_unprotected = reader.set_permissions(Permissions::from_mode(before.mode() | OWNER_WRITES)).is_ok();
        let file = open_and_lock(&self.path);
        if is_unprotected {
            reader.set_permissions(before.permissions())?;
        }
        file
    }
}

/// The lock is not that of `flock`, which Makefiles take around `ar` and which would never be released. A file system
/// without locks leaves the file unlocked.
fn open_and_lock(path: &Path) -> io::Result<File> {
    let file = File::options().write(true).open(path)?;
    // SAFETY: zeros are a valid `flock`, which covers the whole file. The descriptor is open.
    unsafe {
        let whole_file = libc::flock { l_type: libc::F_WRLCK as _, ..std::mem::zeroed() };
        libc::fcntl(file.as_raw_fd(), libc::F_OFD_SETLKW, &whole_file);
    }
    Ok(file)
}

/// Writes what lies past the old end first, so that a full disk leaves the old contents whole.
fn overwrite(file: &File, old_size: u64, contents: &[u8]) -> io::Result<()> {
    check_size_limit(contents)?;
    let (front, growth) = contents.split_at(contents.len().min(old_size as usize));
    if let Err(error) = file.write_all_at(growth, old_size) {
        file.set_len(old_size)?;
        return Err(error);
    }
    file.write_all_at(front, 0)?;
    file.set_len(contents.len() as u64)
}

struct ExtendedAttribute {
    name: Vec<u8>,
    value: Vec<u8>,
}

fn extended_attributes(path: &Path) -> Vec<ExtendedAttribute> {
    let mut buffer = vec![0; LARGEST_ATTRIBUTE];
    let size = listxattr(path, &mut buffer[..]).unwrap_or(0);
    let list = buffer[..size].to_vec();
    let names = list.split(|&byte| byte == 0).filter(|name| !name.is_empty() && !DIGESTS.contains(name));
    let read = |name: &[u8]| {
        let size = getxattr(path, OsStr::from_bytes(name), &mut buffer[..]).ok()?;
        Some(ExtendedAttribute { name: name.into(), value: buffer[..size].into() })
    };
    names.filter_map(read).collect()
}

fn set_extended_attributes(file: &File, attributes: &[ExtendedAttribute]) -> io::Result<()> {
    for ExtendedAttribute { name, value } in attributes {
        fsetxattr(file, OsStr::from_bytes(name), value, XattrFlags::empty())?;
    }
    Ok(())
}

/// The owner comes first, since changing it clears capabilities and the set-ID bits.
fn copy_metadata(draft: &File, original: &Metadata, attributes: &[ExtendedAttribute]) -> io::Result<()> {
    fchown(draft, Some(original.uid()), Some(original.gid()))?;
    // A new file inherits one from its folder.
    let _ = fremovexattr(draft, ACCESS_LIST);
    set_extended_attributes(draft, attributes)?;
    draft.set_permissions(original.permissions())
}
