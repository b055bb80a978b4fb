//! What build systems ask of a compiler, answered in the forms that they parse from gcc.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Settings, flags};
use crate::applet::VERSION;
use crate::applet::ld::Argument;
use crate::compile::runtime;
use crate::front::{Folder, SearchPath};
use crate::link::arch::Architecture;
use crate::target::System;

/// The gcc that `__GNUC__` and its kin claim.
pub const GCC_VERSION: &str = "12.2.0";

/// A link that names all its files itself asks where these are. tc's linker and runtime do their work.
const GCC_START_FILES: [&str; 5] = ["crtbegin.o", "crtbeginS.o", "crtbeginT.o", "crtend.o", "crtendS.o"];

/// A flag that asks the driver to print a fact, and compile nothing.
pub enum Question {
    Help,
    Version,
    Text(&'static str),
    Machine,
    Multiarch,
    Sysroot,
    SearchFolders,
    File(OsString),
    Program(OsString),
}

impl Settings {
    pub(super) fn answer(&self, question: &Question) -> Result<String> {
        let shown = |path: &Path| path.display().to_string();
        let line = match question {
            Question::Help => return Ok(flags::TABLE.help()),
            // Meson takes the first number for the version, and knows gcc's dialect by the name of its publisher.
            Question::Version => format!(
                "tc cc, compatible with gcc {GCC_VERSION} (tc {VERSION})\n\
                 It takes the options of the Free Software Foundation's compiler, and shares no code with it."
            ),
            Question::Text(text) => (*text).into(),
            Question::Machine => self.target.to_string(),
            Question::Multiarch if self.target.system == System::LinuxGnu => self.target.to_string(),
            Question::Multiarch => String::new(),
            Question::Sysroot => self.sysroot.as_deref().map(shown).unwrap_or_default(),
            Question::SearchFolders => {
                let home = invoked_folder().map_or(String::new(), |folder| shown(&folder.join("")));
                let libraries: Vec<_> = self.library_folders().iter().map(|folder| shown(&folder.join(""))).collect();
                format!("install: {home}\nprograms: ={home}\nlibraries: ={}", libraries.join(":"))
            }
            Question::File(name) => shown(&self.find_file(name.as_ref())?),
            Question::Program(name) => shown(&find_tool(name.as_ref()).unwrap_or(name.into())),
        };
        Ok(line + "\n")
    }

    /// As in gcc, a name that is found nowhere stands for itself. tc's own files are put in its cache.
    pub(super) fn find_file(&self, name: &Path) -> Result<PathBuf> {
        let library = self.runtime();
        let advice = "the cache cannot be written; set TC_CACHE to a folder";
        if name == "include" {
            return runtime::unpack_headers().context(advice);
        }
        if name == "libgcc.a" {
            library.load()?;
            return library.cache_path().context(advice);
        }
        if GCC_START_FILES.iter().any(|file| name == *file) {
            return runtime::empty_archive().context(advice);
        }
        let mut paths = self.library_folders().into_iter().map(|folder| folder.join(name));
        Ok(paths.find(|path| path.exists()).unwrap_or(name.into()))
    }

    /// The folders that the linker searches without `-L`.
    fn library_folders(&self) -> Vec<PathBuf> {
        let folders = match self.target.system {
            System::LinuxGnu => Architecture::of(self.target.arch).library_folders,
            System::LinuxMusl => &["=/lib", "=/usr/lib"],
            System::Cosmo => super::link::COSMO_FOLDERS,
            System::LinuxTc | System::Ape | System::Uefi | System::None => &[],
        };
        let root = self.sysroot.as_deref().unwrap_or(Path::new("/"));
        folders.iter().map(|folder| root.join(folder.trim_start_matches("=/"))).filter(|path| path.is_dir()).collect()
    }

    pub(super) fn banner(&self) -> String {
        format!("Target: {}\nThread model: posix\ngcc version {GCC_VERSION} compatible (tc {VERSION})\n", self.target)
    }

    /// The `ld` command that would do what `-v` is about to. CMake learns the library folders from it.
    pub(super) fn link_line(&self, arguments: &[Argument]) -> String {
        let folders = self.library_folders().into_iter().map(|folder| format!("-L{}", folder.display()));
        let words = arguments.iter().filter_map(|argument| match argument {
            Argument::Word(word) => Some(word.display().to_string()),
            Argument::Object { .. } | Argument::Runtime(_) => None,
        });
        format!(" ld {}\n", words.chain(folders).collect::<Vec<_>>().join(" "))
    }
}

/// The folders of headers on disk, as `-v` lists them.
pub fn search_list(path: &SearchPath) -> String {
    let list = |folders: &[Folder]| -> String {
        let paths = folders.iter().map(|(Folder::User(path) | Folder::System(path))| path);
        let on_disk = paths.filter_map(|path| match path.strip_prefix("<tc>") {
            Ok(name) => runtime::copy_on_disk(name.as_os_str().as_encoded_bytes()),
            Err(_) => Some(path.clone()),
        });
        on_disk.filter(|path| path.is_dir()).map(|path| format!(" {}\n", path.display())).collect()
    };
    let (quoted, angled) = path.folders.split_at(path.first_for_angles);
    format!(
        "#include \"...\" search starts here:\n{}#include <...> search starts here:\n{}End of search list.\n",
        list(quoted),
        list(angled)
    )
}

/// The link by which tc was called.
fn invoked_path() -> Option<PathBuf> {
    let name = PathBuf::from(std::env::args_os().next()?);
    if name.components().count() > 1 {
        return std::path::absolute(name).ok();
    }
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(&name)).find(|path| path.is_file())
}

fn invoked_folder() -> Option<PathBuf> {
    invoked_path()?.parent().map(Path::to_owned)
}

/// The tool that `tc install` has put beside this one, with the same prefix.
fn find_tool(name: &Path) -> Option<PathBuf> {
    let own = invoked_path()?;
    let prefix = own.file_name()?.to_str()?.trim_end_matches(|letter| letter != '-');
    let tool = own.with_file_name(format!("{prefix}{}", name.display()));
    (tool.canonicalize().ok()? == own.canonicalize().ok()?).then_some(tool)
}
