//! The headers and routines in `runtime/`, which the build packs into the binary.
//!
//! Routines are compiled when a link first needs one, and cached by build, target and calling convention. The cache
//! can be deleted at any time, and tc works without it if it cannot be written.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::{Compilation, Cores, Options, Timings};
use crate::codegen::{self, Output, Position};
use crate::diag::Diagnostics;
use crate::front::{self, Folder, Input, SearchPath, Syntax};
use crate::host::file::{self, Bytes, Mode};
use crate::host::threads::{self, Effort};
use crate::object::{archive, elf};
use crate::target::riscv::Riscv;
use crate::target::{Arch, System, Target};

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/runtime.rs"));

fn file_in(folder: &str, name: &[u8]) -> Option<&'static [u8]> {
    FILES.iter().find(|(path, _)| path.as_bytes().strip_prefix(folder.as_bytes()) == Some(name)).map(|&(_, text)| text)
}

/// The compiler's own headers, such as `stddef.h`.
pub const HEADERS: Folder = Folder::BuiltIn(|name| file_in("include/", name));

/// The routines that code for a target may call without a library of its own.
#[derive(Clone, Copy)]
pub struct Library {
    pub target: Target,
    /// `-mregparm`
    pub register_parameters: u8,
}

impl Library {
    /// What messages call it.
    pub const NAME: &str = "<tc>/runtime.a";

    fn folders(self) -> &'static [&'static str] {
        match self.target.system {
            System::LinuxGnu | System::None => &["helpers/", "freestanding/"],
            System::LinuxTc => &["helpers/", "freestanding/", "start/"],
        }
    }

    pub fn cache_path(self) -> Option<PathBuf> {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let shared = || variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let folder = variable("TC_CACHE").or_else(|| Some(shared()?.join("tc")))?;
        let Riscv { extensions, abi } = self.target.riscv;
        let convention = format!("{}-{:x}-{}", self.register_parameters, extensions.bits(), abi as u8);
        Some(folder.join(format!("{}-{}-{convention}.a", env!("TC_BUILD"), self.target)))
    }

    /// As an archive.
    pub fn load(self) -> Result<Bytes> {
        let path = self.cache_path();
        if let Some(cached) =
            path.as_deref().and_then(|path| file::try_read(path).ok()).filter(|it| archive::is_archive(it))
        {
            return Ok(cached);
        }
        let archive = self.build().context("cannot build tc's own runtime")?;
        if let Some((path, folder)) = path.as_deref().and_then(|path| Some((path, path.parent()?))) {
            // Failing to cache it costs only time.
            let _ = std::fs::create_dir_all(folder).map(|()| file::write(path, Mode::Data, &archive));
        }
        Ok(Bytes::Owned(archive))
    }

    fn build(self) -> Result<Vec<u8>> {
        let is_wanted =
            |path: &str| self.folders().iter().any(|folder| path.starts_with(folder)) && !path.ends_with(".h");
        let (sources, options) = (FILES.iter().filter(|(path, _)| is_wanted(path)).collect(), self.options());
        let members = threads::map(sources, Effort::Large, |&(path, text)| {
            Ok((path.replace('/', "-"), compile(path, text, &options)?))
        });
        archive::write(&members.into_iter().collect::<Result<Vec<_>>>()?)
    }

    fn options(self) -> Options {
        let Self { target, register_parameters } = self;
        let folders = vec![Folder::BuiltIn(|name| file_in("helpers/", name)), HEADERS];
        let search_path = SearchPath { folders, first_for_angles: 0 };
        let front =
            front::Options { target, search_path, is_freestanding: true, has_no_builtins: true, ..Default::default() };
        // Code that is relative to `%rip` costs nothing, and suits every code model.
        let is_fixed = target.arch == Arch::I386 && target.system != System::LinuxGnu;
        let back = codegen::Options {
            position: if is_fixed { Position::Fixed } else { Position::Pic },
            function_sections: true,
            unwind_tables: target.system == System::LinuxGnu,
            red_zone: target.is_linux(),
            register_parameters,
            ..codegen::Options::new(target)
        };
        Options { front, back, optimizer: None, assembler: Default::default() }
    }
}

fn compile(path: &str, text: &'static [u8], options: &Options) -> Result<Vec<u8>> {
    let mut compilation = Compilation::new(options, Cores::Busy, Diagnostics::default(), Timings::default());
    let input = |syntax| Input { name: format!("<tc>/{path}").into_bytes(), text: Bytes::Static(text), syntax };
    let output = match path.ends_with(".S") {
        true => compilation.assemble_with_macros(input(Syntax::Assembly)).map(Output::Object),
        false => compilation.compile(input(Syntax::C)),
    };
    let _ = compilation.diagnostics.finish();
    let Ok(Output::Object(object)) = output else { bail!("'{path}' does not compile") };
    Ok(elf::write(&object))
}
