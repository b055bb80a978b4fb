//! The folder in which the compiled runtime is kept.
//!
//! What it holds ends up in users' programs. So a file is used only if nobody but this user or root can have written
//! it, and only if it is whole. Any other is made again.

use std::fs::{DirBuilder, File, Metadata};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustix::process::geteuid;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::host::file::{self, Bytes, Draft};
use crate::object::archive::INDEX_DATE;

const FILE_PERMISSIONS: u32 = 0o644;
const FOLDER_PERMISSIONS: u32 = 0o755;
const GROUP_WRITES: u32 = 0o020;
const ANYONE_WRITES: u32 = 0o002;
/// In a folder with this bit, only a file's owner can replace it.
const STICKY: u32 = 0o1000;

pub struct Cache {
    folder: PathBuf,
}

fn has_trusted_owner(metadata: &Metadata) -> bool {
    metadata.uid() == 0 || metadata.uid() == geteuid().as_raw()
}

/// A folder that its group may write to passes, since many systems give each user a group and a umask of 002. The
/// files in it are still checked.
fn is_trusted_folder(metadata: &Metadata) -> bool {
    let is_open_to_all = metadata.mode() & (ANYONE_WRITES | STICKY) == ANYONE_WRITES;
    metadata.is_dir() && has_trusted_owner(metadata) && !is_open_to_all
}

fn is_trusted_file(metadata: &Metadata) -> bool {
    metadata.is_file() && has_trusted_owner(metadata) && metadata.mode() & (GROUP_WRITES | ANYONE_WRITES) == 0
}

fn make_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(FOLDER_PERMISSIONS).create(path)
}

fn chosen_folder() -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let shared = || variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    variable("TC_CACHE").or_else(|| Some(shared()?.join("tc")))
}

struct CachedFile {
    file: File,
    metadata: Metadata,
    contents: Bytes,
}

impl Cache {
    /// The folder that the environment names. If that is another user's, as under `sudo`, a temporary one stands in.
    pub fn open() -> Option<Self> {
        let folder = chosen_folder()?;
        let metadata = folder.metadata().or_else(|_| make_folder(&folder).and_then(|()| folder.metadata())).ok()?;
        if is_trusted_folder(&metadata) {
            return Some(Self { folder });
        }
        Self::temporary()
    }

    /// This user's folder among the temporary files.
    pub fn temporary() -> Option<Self> {
        Self { folder: std::env::temp_dir() }.subfolder(&format!("tc-cache-{}", geteuid().as_raw()))
    }

    pub fn subfolder(&self, name: &str) -> Option<Self> {
        let folder = self.folder.join(name);
        make_folder(&folder).ok()?;
        is_trusted_folder(&folder.symlink_metadata().ok()?).then_some(Self { folder })
    }

    /// It holds from any current folder.
    pub fn path_of(&self, name: &str) -> Option<PathBuf> {
        std::path::absolute(self.folder.join(name)).ok()
    }

    pub fn into_path(self) -> PathBuf {
        self.folder
    }

    /// Locks the folder, until the result is dropped or the process ends in any way.
    pub fn lock(&self) -> Option<File> {
        File::open(&self.folder).ok().filter(|folder| folder.lock().is_ok())
    }

    fn read(&self, name: &str) -> Option<CachedFile> {
        let path = self.folder.join(name);
        let file = File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(&path).ok()?;
        let metadata = file.metadata().ok().filter(is_trusted_file)?;
        let contents = file::read_open(&file, &metadata, &path).ok()?;
        Some(CachedFile { file, metadata, contents })
    }

    /// Makes sure that the file at a relative `path` has these contents.
    pub fn unpack(&self, path: &str, contents: &[u8]) -> Option<()> {
        if let Some((folder, rest)) = path.split_once('/') {
            return self.subfolder(folder)?.unpack(rest, contents);
        }
        if self.read(path).is_some_and(|old| *old.contents == *contents) {
            return Some(());
        }
        Draft::new(&self.folder.join(path), FILE_PERMISSIONS, contents).and_then(Draft::replace).ok()
    }

    /// An archive that [`Self::write_archive`] wrote under this name, unless it has been damaged since.
    pub fn read_archive(&self, name: &str) -> Option<Bytes> {
        let CachedFile { file, metadata, contents: archive } = self.read(name)?;
        let recorded = archive.get(INDEX_DATE)?;
        if metadata.mtime_nsec() == stamp(name, &archive).into() {
            return Some(archive);
        }
        if recorded != checksum(name, &archive).as_bytes() {
            return None;
        }
        // It has only been copied or touched.
        let _ = file.set_modified(stamped_time(&metadata, name, &archive));
        // A mapping would now count as that of a changed file.
        Some(Bytes::Owned(archive.to_vec()))
    }

    /// The checksum takes the place of the index's date, so that any linker can still read the archive.
    pub fn write_archive(&self, name: &str, archive: &mut [u8]) -> io::Result<()> {
        let checksum = checksum(name, archive);
        archive[INDEX_DATE].copy_from_slice(checksum.as_bytes());
        let path = self.folder.join(name);
        let draft = Draft::new(&path, FILE_PERMISSIONS, archive)?;
        // After a power failure, the stamp must not be on the disk without the contents.
        draft.file.sync_data()?;
        let _ = draft.file.set_modified(stamped_time(&draft.file.metadata()?, name, archive));
        draft.replace()
    }
}

fn checksum(name: &str, archive: &[u8]) -> String {
    let digits = INDEX_DATE.len();
    let hash = xxh3_64_with_seed(&archive[INDEX_DATE.end..], hash_of_name_and(name, &archive[..INDEX_DATE.start]));
    format!("{:0digits$}", hash % 10u64.pow(digits as u32))
}

/// Reading a whole archive would slow every link. So one that is known to be whole gets this number as the nanoseconds
/// of its modification time, which any write to the file changes.
fn stamp(name: &str, archive: &[u8]) -> u32 {
    const NANOSECONDS: u64 = 1_000_000_000;
    (hash_of_name_and(name, &archive.len().to_le_bytes()) % NANOSECONDS) as u32
}

/// The time moves back by up to two seconds, since make complains of one that lies ahead.
fn stamped_time(metadata: &Metadata, name: &str, archive: &[u8]) -> SystemTime {
    let seconds = u64::try_from(metadata.mtime() - 1).unwrap_or(0);
    UNIX_EPOCH + Duration::new(seconds, stamp(name, archive))
}

fn hash_of_name_and(name: &str, bytes: &[u8]) -> u64 {
    xxh3_64_with_seed(bytes, xxh3_64(name.as_bytes()))
}
