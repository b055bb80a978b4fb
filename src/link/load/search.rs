//! Finds the file that `-l` or a script names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Loader, arch_of, name_of};
use crate::diag::text;
use crate::host::file;
use crate::host::file::Bytes;
use crate::link::{InputStyle, Name, keep, path_of};

type Found = Option<(PathBuf, Bytes)>;

impl Loader<'_> {
    /// The first file with one of the `names` in the library folders that suits the architecture.
    pub(super) fn search(&self, names: &[&[u8]]) -> Result<Found> {
        self.search_in(self.program.library_folders(), names)
    }

    pub(super) fn find_library(&self, name: Name, style: InputStyle) -> Result<Found> {
        self.find_library_in(self.program.library_folders(), name, style)
    }

    pub(super) fn add_library(&mut self, name: Name, style: InputStyle) -> Result<()> {
        let found = match self.find_library(name, style)? {
            None => self.find_library_in(self.gcc_folders(), name, style)?,
            found => found,
        };
        let (path, bytes) = found.with_context(|| format!("cannot find -l{}", text(name)))?;
        let short_name = name_of(path.file_name().unwrap_or_default().as_ref());
        self.add_named_file(name_of(&path), short_name, keep(bytes), style)
    }

    fn find_library_in(
        &self,
        folders: impl IntoIterator<Item = PathBuf>,
        name: Name,
        style: InputStyle,
    ) -> Result<Found> {
        let shared = [b"lib", name, b".so"].concat();
        let archive = [b"lib", name, b".a"].concat();
        match name.strip_prefix(b":") {
            Some(exact) => self.search_in(folders, &[exact]),
            None if style.static_only || self.program.options.is_partial() => self.search_in(folders, &[&archive]),
            // Rust's panics need this unwinder. Its usual name exists only in gcc's own folder.
            None if name == b"gcc_s" => self.search_in(folders, &[&shared, b"libgcc_s.so.1"]),
            None => self.search_in(folders, &[&shared, &archive]),
        }
    }

    fn search_in(&self, folders: impl IntoIterator<Item = PathBuf>, names: &[&[u8]]) -> Result<Found> {
        for folder in folders {
            for path in names.iter().map(|name| folder.join(path_of(name))) {
                match file::try_read(&path) {
                    Ok(bytes) if !self.suits(&bytes) => {}
                    Ok(bytes) => return Ok(Some((path, bytes))),
                    Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied && path.exists() => {
                        return Err(error).with_context(|| format!("cannot read '{}'", path.display()));
                    }
                    Err(_) => {}
                }
            }
        }
        Ok(None)
    }

    fn suits(&self, library: &[u8]) -> bool {
        let options = &self.program.options;
        options.takes_second_halves || options.arch.zip(arch_of(library)).is_none_or(|(ours, its)| ours == its)
    }

    /// Distributions keep libstdc++, libquadmath and libgfortran in folders such as `/usr/lib/gcc/TRIPLE/12`, whose
    /// `32` has those for i386. Returns such folders for all Linux targets, the newest version first.
    fn gcc_folders(&self) -> Vec<PathBuf> {
        let options = &self.program.options;
        if options.ignores_system_folders {
            return Vec::new();
        }
        let roots = ["=/usr/lib/gcc", "=/usr/lib/gcc-cross"].map(|root| options.in_sysroot(Path::new(root)));
        let triples = roots.iter().flat_map(|root| entries(root)).filter(|triple| file_name(triple).contains("-linux"));
        let mut versions: Vec<_> = triples.flat_map(|triple| entries(&triple)).collect();
        versions.sort_by_cached_key(|folder| (major_version(folder), folder.clone()));
        versions.into_iter().rev().flat_map(|folder| [folder.clone(), folder.join("32")]).collect()
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn major_version(folder: &Path) -> Option<u32> {
    file_name(folder).split('.').next()?.parse().ok()
}
