//! The headers and routines in `runtime/`, which the build packs into the binary.
//!
//! Routines are compiled when a link first needs one, and cached by build, target and calling convention. The cache
//! can be deleted at any time, and tc works without it if it cannot be written.

mod cache;
mod split;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};

use self::cache::Cache;
use super::{Compilation, Cores, Options, Timings};
use crate::codegen::{self, Output, Position};
use crate::diag::Diagnostics;
use crate::front::{self, Folder, Input, SearchPath, Syntax};
use crate::host::file::Bytes;
use crate::host::threads::{self, Effort};
use crate::ir::CallStyle;
use crate::object::{Object, archive, elf};
use crate::opt::{self, Goal};
use crate::target::riscv::Riscv;
use crate::target::{Arch, System, Target};

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/runtime.rs"));

/// A file of `runtime/`.
pub fn file(path: &[u8]) -> Option<&'static [u8]> {
    FILES.binary_search_by_key(&path, |(path, _)| path.as_bytes()).ok().map(|index| FILES[index].1)
}

/// Where the compiler's own headers, such as `stddef.h`, are, and then those of the built-in C library.
pub fn header_folders(target: Target) -> Vec<PathBuf> {
    let library = target.has_builtin_libc().then_some("<tc>/libc/include");
    ["<tc>/include"].into_iter().chain(library).map(PathBuf::from).collect()
}

const COMPILER_HEADERS: &str = "include";
const LIBRARY_HEADERS: &str = "libc/include";

/// The folder of the cache that holds copies of this build's headers, at their paths in `runtime/`.
fn header_cache() -> Option<&'static Cache> {
    static FOLDER: OnceLock<Option<Cache>> = OnceLock::new();
    FOLDER.get_or_init(|| Cache::open().or_else(Cache::temporary)?.subfolder(env!("TC_BUILD"))).as_ref()
}

/// Makes sure that the copy of a folder of `runtime/` is whole and unchanged, and gives its path.
fn unpack(folder: &str) -> Option<PathBuf> {
    let cache = header_cache()?;
    for (path, text) in FILES.iter().filter(|(path, _)| Path::new(path).starts_with(folder)) {
        cache.unpack(path, text)?;
    }
    cache.path_of(folder)
}

/// Puts the compiler's own headers in the cache, for builds that name their folder themselves.
pub fn unpack_headers() -> Option<PathBuf> {
    unpack(COMPILER_HEADERS)
}

/// A file that adds nothing to a link. An empty object would cost the output its marks of protection.
pub fn empty_archive() -> Option<PathBuf> {
    const NAME: &str = "empty.a";
    let cache = header_cache()?;
    cache.unpack(NAME, archive::MAGIC)?;
    cache.path_of(NAME)
}

/// Where other tools can open a header of `runtime/`, or a folder of them. tc itself never reads the copy, so it only
/// looks whether that is there. The whole folder is unpacked at once, so that an editor can follow an `#include`.
pub fn copy_on_disk(name: &[u8]) -> Option<PathBuf> {
    let name = str::from_utf8(name).ok()?;
    let path = header_cache()?.path_of(name)?;
    if !path.exists() {
        unpack([COMPILER_HEADERS, LIBRARY_HEADERS].into_iter().find(|folder| Path::new(name).starts_with(folder))?)?;
    }
    Some(path)
}

/// The routines that code for a target may call without a library of its own: on `-linux-tc`, the whole C library.
#[derive(Clone, Copy)]
pub struct Library {
    pub target: Target,
    /// `-mregparm`
    pub register_parameters: u8,
}

impl Library {
    /// What messages call it.
    pub const NAME: &str = "<tc>/runtime.a";

    const GCC_LIBRARIES: &[&str] = &["gcc", "gcc_eh", "gcc_s", "atomic"];
    const C_LIBRARIES: &[&str] = &["c", "m", "pthread", "dl", "rt", "util", "resolv", "xnet"];

    fn has_libc(self) -> bool {
        self.target.has_builtin_libc()
    }

    /// The names under which `-l` may ask for it.
    pub fn stands_for(self) -> Vec<&'static str> {
        [
            Self::GCC_LIBRARIES,
            if self.has_libc() || self.target.system == System::Cosmo { Self::C_LIBRARIES } else { &[] },
        ]
        .concat()
    }

    /// A file or folder that is named after an architecture is for that one alone.
    fn has_source(self, path: &str) -> bool {
        let Some((stem, "c" | "S")) = path.rsplit_once('.') else { return false };
        let mut others =
            Arch::ALL.map(Arch::runtime_name).into_iter().filter(|&name| name != self.target.arch.runtime_name());
        let is_foreign = others.any(|name| stem.split('/').any(|part| part == name));
        let folders = ["helpers/", if self.has_libc() { "libc/" } else { "freestanding/" }];
        let is_ape = self.target.system == System::Ape;
        match path {
            _ if path.starts_with("ape/") => is_ape,
            _ if path.starts_with("libc/os/windows/") => is_ape && self.target.platform().runs_on_windows,
            _ => !is_foreign && folders.iter().any(|folder| path.starts_with(folder)),
        }
    }

    fn name_in_cache(self) -> String {
        let Riscv { extensions, abi } = self.target.riscv;
        let generation = self.target.generation as u8;
        let convention = format!("{}-{:x}-{}-{generation}", self.register_parameters, extensions.bits(), abi as u8);
        format!("{}-{}-{convention}.a", env!("TC_BUILD"), Target { is_fat: false, ..self.target })
    }

    /// Where other programs can find it, once it has been loaded.
    pub fn cache_path(self) -> Option<PathBuf> {
        let cache = Cache::open()?;
        let name = self.name_in_cache();
        cache.read_archive(&name)?;
        Some(cache.into_path().join(name))
    }

    /// As an archive.
    pub fn load(self) -> Result<Bytes> {
        let Some(cache) = Cache::open() else { return self.build().map(Bytes::Owned) };
        let name = self.name_in_cache();
        if let Some(archive) = cache.read_archive(&name) {
            return Ok(archive);
        }
        // Under `make -j`, one process builds it and the others wait. Failing to lock or to cache costs only time.
        let _lock = cache.lock();
        if let Some(archive) = cache.read_archive(&name) {
            return Ok(archive);
        }
        let mut archive = self.build()?;
        let _ = cache.write_archive(&name, &mut archive);
        Ok(Bytes::Owned(archive))
    }

    fn build(self) -> Result<Vec<u8>> {
        let sources = FILES.iter().filter(|(path, _)| self.has_source(path)).collect();
        let compiled = threads::map(sources, Effort::Large, |&(path, text)| {
            // Every portable executable carries these, whose time goes to the system.
            let is_glue = path.starts_with("ape/") || path.starts_with("libc/os/windows/");
            let mut library = self;
            // A link need not name the processor that its objects were built for, so helpers must suit the oldest.
            if let Some(oldest) = self.target.platform().oldest_generation
                && !path.starts_with("libc/")
            {
                library.target.generation = oldest;
            }
            // The helpers keep System V's convention, in which all of C's types can be returned.
            if self.target.system == System::Uefi && path.starts_with("helpers/") {
                library.target.system = System::None;
            }
            let mut options = library.options(if is_glue { Goal::Size } else { Goal::Speed });
            // The unwinder starts from its own frame.
            options.back.unwind_tables |= path == "helpers/unwind.c" && self.target.can_unwind();
            (path, compile(path, text, &options))
        });
        let mut members = Vec::new();
        let mut helpers = Vec::new();
        for (path, object) in compiled {
            let object = object.with_context(|| format!("cannot build tc's own runtime: '{path}' does not compile"))?;
            match path.strip_prefix("libc/").map(|name| name.replace('/', "-")) {
                Some(name) => members.extend(split::by_section(&name, object).into_iter().map(|it| (name.clone(), it))),
                None => helpers.push((path.replace('/', "-"), object)),
            }
        }
        split::protect_calls(&mut members);
        members.extend(helpers);
        archive::write(&members.iter().map(|(name, object)| (name, elf::write(object))).collect::<Vec<_>>())
    }

    fn options(self, goal: Goal) -> Options {
        let Self { target, register_parameters } = self;
        let internal = ["<tc>/libc", "<tc>/helpers"].map(|folder| Folder::User(folder.into()));
        let folders = internal.into_iter().chain(header_folders(target).into_iter().map(Folder::System)).collect();
        let search_path = SearchPath { folders, first_for_angles: 0, built_in: Some(file), copy_on_disk: None };
        let is_freestanding = !self.has_libc();
        let usual_style = CallStyle::usual_on(target);
        let front = front::Options {
            target,
            search_path,
            is_freestanding,
            usual_style,
            has_no_builtins: true,
            ..Default::default()
        };
        let may_be_dynamic = matches!(target.system, System::LinuxGnu | System::LinuxMusl);
        // Position-independent code suits every code model, so it is used wherever it costs nothing.
        let is_fixed = target.platform().pic_costs_a_register && !may_be_dynamic;
        // One routine without the mark would cost a whole program its protection.
        let suits_cet = target.system == System::LinuxGnu && target.machine_flags().takes_hardening;
        let back = codegen::Options {
            flow_protection: if suits_cet { codegen::FlowProtection::all() } else { Default::default() },
            position: if is_fixed || self.has_libc() { Position::Fixed } else { Position::Pic },
            function_sections: true,
            data_sections: true,
            merges_strings: true,
            unwind_tables: may_be_dynamic,
            red_zone: target.is_linux() && !target.is_portable(),
            favors_size: goal == Goal::Size,
            is_compact: goal == Goal::Size,
            register_parameters,
            verifies: false,
            ..codegen::Options::new(target)
        };
        Options {
            front,
            sanitizer: Default::default(),
            optimizer: Some(opt::Options::new(target, goal)),
            saves_ir: false,
            back,
            assembler: Default::default(),
            stack_limits: Default::default(),
        }
    }
}

fn compile(path: &str, text: &'static [u8], options: &Options) -> Option<Object<'static>> {
    let mut compilation = Compilation::new(options, Cores::Busy, Diagnostics::default(), Timings::default());
    let input = |syntax| Input { name: format!("<tc>/{path}").into_bytes(), text: Bytes::Static(text), syntax };
    let output = if path.ends_with(".S") {
        compilation.assemble_with_macros(input(Syntax::Assembly)).map(Output::Object)
    } else {
        compilation.compile(input(Syntax::C))
    };
    let _ = compilation.diagnostics.finish();
    let Ok(Output::Object(object)) = output else { return None };
    Some(object)
}
