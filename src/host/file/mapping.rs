//! Inputs that are mapped into memory. Another program may change one while tc reads it, which must end in an error.

use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::io;
use std::ops::Deref;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use anyhow::{Result, ensure};
use memmap2::Mmap;

use super::{identity, was_written};
use crate::host::signals;

/// The path of each mapped file and how it was when it was opened, by the address of the mapping.
static MAPPED: RwLock<BTreeMap<usize, (PathBuf, Metadata)>> = RwLock::new(BTreeMap::new());

pub struct Mapping(Mmap);

impl Mapping {
    pub(super) fn new(file: &File, metadata: &Metadata, path: &Path) -> io::Result<Self> {
        signals::fail_on_bus_error(explain_bus_error);
        // SAFETY: the mapping is read-only, and tc writes to no file whose mapping it still reads. If another program
        // does, the run fails before it writes an output.
        let map = unsafe { Mmap::map(file) }?;
        let mut mapped = MAPPED.write().unwrap_or_else(PoisonError::into_inner);
        mapped.insert(map.as_ptr().addr(), (path.into(), metadata.clone()));
        Ok(Self(map))
    }
}

impl Deref for Mapping {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        MAPPED.write().unwrap_or_else(PoisonError::into_inner).remove(&self.0.as_ptr().addr());
    }
}

/// Fails if a mapped file has been written to, since an output could then mix its old contents with its new ones.
pub(super) fn ensure_unchanged() -> Result<()> {
    for (path, before) in MAPPED.read().unwrap_or_else(PoisonError::into_inner).values() {
        // A file that has only lost its name to another is still whole.
        let now = path.metadata().ok().filter(|now| identity(now) == identity(before));
        let is_changed = now.is_some_and(|now| was_written(before, &now));
        ensure!(!is_changed, "'{}' changed while it was being read", path.display());
    }
    Ok(())
}

/// Touching a mapping past the end of its file is a bus error.
fn explain_bus_error(address: usize) {
    let mapped = MAPPED.try_read().ok();
    let culprit = mapped.as_ref().and_then(|mapped| mapped.range(..=address).next_back());
    let name = culprit.map_or(&b"an input"[..], |(_, (path, _))| path.as_os_str().as_bytes());
    for part in [b"tc: error: '", name, b"' was cut short or became unreadable while it was being read\n"] {
        let _ = rustix::io::write(io::stderr(), part);
    }
}
