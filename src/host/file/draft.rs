//! A file that gets its name only once it is whole, so that no reader ever sees a part of it.

use std::fs::{File, Permissions};
use std::io::ErrorKind::{AlreadyExists, NotFound, PermissionDenied, ReadOnlyFilesystem};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rustix::fs::{AtFlags, CWD, OFlags, RenameFlags};
use rustix::io::Errno;
use rustix::process::{Resource, getrlimit};
use tempfile::TempPath;

use super::folder_of;

const DESCRIPTORS: &str = "/proc/self/fd";
const PREFIX: &str = ".tc";

pub struct Draft<'a> {
    pub file: File,
    destination: &'a Path,
    /// Where the file system allows it, a draft has no name, and so leaves nothing behind if tc is killed.
    temporary_name: Option<TempPath>,
}

/// Writing past `ulimit -f` would kill the process.
pub(super) fn check_size_limit(contents: &[u8]) -> io::Result<()> {
    match getrlimit(Resource::Fsize).current {
        Some(limit) if contents.len() as u64 > limit => Err(Errno::FBIG.into()),
        _ => Ok(()),
    }
}

impl<'a> Draft<'a> {
    /// The umask applies to `permissions`.
    pub fn new(destination: &'a Path, permissions: u32, contents: &[u8]) -> io::Result<Self> {
        check_size_limit(contents)?;
        let folder = folder_of(destination);
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        match rustix::fs::open(folder, flags, permissions.into()).map(File::from) {
            Ok(mut file) if Path::new(DESCRIPTORS).exists() => {
                file.write_all(contents)?;
                Ok(Self { file, destination, temporary_name: None })
            }
            Err(error) if matches!(error.kind(), NotFound | PermissionDenied | ReadOnlyFilesystem) => Err(error.into()),
            _ => {
                let permissions = Permissions::from_mode(permissions);
                let named = tempfile::Builder::new().prefix(PREFIX).permissions(permissions).tempfile_in(folder)?;
                let (mut file, name) = named.into_parts();
                file.write_all(contents)?;
                // A network file system tells of a full disk only now.
                file.sync_data()?;
                Ok(Self { file, destination, temporary_name: Some(name) })
            }
        }
    }

    fn link_as(&self, name: &Path) -> io::Result<()> {
        let open = format!("{DESCRIPTORS}/{}", self.file.as_raw_fd());
        Ok(rustix::fs::linkat(CWD, &open, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn into_named(self) -> io::Result<TempPath> {
        if let Some(name) = self.temporary_name {
            return Ok(name);
        }
        let folder = folder_of(self.destination);
        Ok(tempfile::Builder::new().prefix(PREFIX).make_in(folder, |name| self.link_as(name))?.into_temp_path())
    }

    /// Gives it its name, unless that is taken.
    pub(super) fn create(self) -> io::Result<()> {
        match self.temporary_name {
            Some(name) => Ok(name.persist_noclobber(self.destination)?),
            None => self.link_as(self.destination),
        }
    }

    /// Gives it its name, in place of any file that has it.
    pub fn replace(self) -> io::Result<()> {
        let destination = self.destination;
        Ok(self.into_named()?.persist(destination)?)
    }

    /// The same, for a file that a build can make again. Renaming over a file makes ext4 start writing the draft to the
    /// disk, in case the power fails. That takes as long as compiling a small source, and swapping the two avoids it.
    pub(super) fn replace_quickly(self) -> io::Result<()> {
        let destination = self.destination;
        if self.temporary_name.is_none() {
            match self.link_as(destination) {
                Err(error) if error.kind() == AlreadyExists => {}
                outcome => return outcome,
            }
        }
        let name = self.into_named()?;
        match rustix::fs::renameat_with(CWD, &*name, CWD, destination, RenameFlags::EXCHANGE) {
            Ok(()) => name.close(),
            Err(_) => Ok(name.persist(destination)?),
        }
    }
}
