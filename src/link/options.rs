//! What a link is asked to do.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use hashbrown::HashSet;

use super::arch::Architecture;
use super::section::{FileId, InputSection};
use super::{Glob, Name, SortKey, SymbolPattern, path_of};
use crate::host::file::Bytes;
use crate::object::edit::compress::Compression;
use crate::object::{Object, Visibility};
use crate::target::{Arch, Target};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Product {
    #[default]
    Executable,
    PositionIndependentExecutable,
    SharedLibrary,
    Relocatable,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strip {
    #[default]
    Nothing,
    Debug,
    All,
}

/// Which local symbols to leave out.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum StripLocals {
    Nothing,
    /// The labels that start with `.L`.
    #[default]
    Labels,
    All,
}

/// What to do about something that works, but is seldom meant.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Policy {
    Allow,
    #[default]
    Warn,
    Refuse,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub enum BuildId {
    #[default]
    None,
    /// A hash of the file, of so many bytes.
    Hash(usize),
    Given(Vec<u8>),
}

/// Which of a shared library's own definitions it binds to directly.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Symbolic {
    #[default]
    Nothing,
    Functions,
    All,
}

/// What to say about a section that the script does not mention.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum OrphanPolicy {
    #[default]
    Place,
    Warn,
    Error,
}

/// Which segments share no page of the file with another.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Separation {
    #[default]
    Nothing,
    Code,
    All,
}

/// A library whose definitions the loader prefers to the output's.
pub struct Filtee {
    /// `DT_FILTER` or `DT_AUXILIARY`
    pub tag: u64,
    pub library: Name,
}

/// An address that a flag such as `-Ttext` gives an output section.
#[derive(Clone, Copy)]
pub struct SectionStart {
    pub section: Name,
    pub address: u64,
}

#[derive(Default)]
pub struct Options {
    pub product: Product,
    /// If absent, the first input decides.
    pub arch: Option<Arch>,
    /// Compiles the IR that objects carry. Without it, their machine code is linked.
    pub optimizer: Option<crate::object::ir::Optimizer>,
    /// The name and the format of the output may also come from a script.
    pub output: Option<PathBuf>,
    pub output_format: Option<Name>,

    /// A leading `=` stands for the sysroot.
    pub library_folders: Vec<PathBuf>,
    pub ignores_system_folders: bool,
    /// `-nostdlib`: `SEARCH_DIR` does nothing.
    pub ignores_script_folders: bool,
    pub sysroot: PathBuf,

    pub entry: Option<Name>,
    pub undefined: Vec<Name>,
    pub required: Vec<Name>,
    pub wrapped: Vec<Name>,
    /// By default, only in shared libraries.
    pub allows_undefined: Option<bool>,
    /// Whether what the input libraries use must be defined. By default, only for executables.
    pub checks_libraries: Option<bool>,
    pub only_warns_of_undefined: bool,
    /// These may stay undefined in any output.
    pub forgiven: Vec<Name>,
    /// A weak reference that the link cannot meet is null, and is not left to the loader.
    pub settles_weak_references: bool,
    pub allows_duplicates: bool,
    /// Even in a relocatable object.
    pub allocates_commons: bool,
    pub collects_garbage: bool,
    /// `--gc-keep-exported`
    pub keeps_exported: bool,
    /// `-z start-stop-gc`: a use of `__start_NAME` keeps no section.
    pub ignores_section_bounds: bool,
    /// `-z start-stop-visibility`, for `__start_NAME` and `__stop_NAME`. By default they are protected.
    pub bounds_visibility: Option<Visibility>,
    pub prints_garbage: bool,
    pub prints_inputs: bool,
    pub keeps_long_code: bool,
    /// `--fix-cortex-a53-843419`
    pub avoids_hazards: bool,
    pub merges_string_tails: bool,

    pub interpreter: Option<Name>,
    pub omits_interpreter: bool,
    pub soname: Option<Name>,
    /// For `DT_INIT` and `DT_FINI`.
    pub initializer: Option<Name>,
    pub finalizer: Option<Name>,
    /// `-rpath-link`
    pub dependency_paths: Vec<Name>,
    pub run_paths: Vec<Name>,
    /// `DT_RPATH` instead of `DT_RUNPATH`
    pub uses_old_tags: bool,
    pub exports_all: bool,
    pub exported: Vec<SymbolPattern>,
    pub version_scripts: Vec<PathBuf>,
    /// Each name that they export must be defined.
    pub checks_versions: bool,
    /// `--default-symver`
    pub has_default_version: bool,
    pub dynamic_lists: Vec<PathBuf>,
    /// `--dynamic-list-data`
    pub lists_data: bool,
    /// Like `dynamic_lists`, but a library's other symbols can still be interposed.
    pub export_lists: Vec<PathBuf>,
    pub auditors: Vec<Name>,
    pub dependency_auditors: Vec<Name>,
    pub filtered: Vec<Filtee>,
    /// Archives whose symbols are not exported.
    pub excluded_libraries: Vec<Name>,
    pub symbolic: Symbolic,
    pub omits_sysv_hash: bool,
    pub omits_gnu_hash: bool,
    pub binds_now: bool,
    /// `DF_1_*`
    pub dynamic_flags: u64,
    pub text_relocations: Policy,
    pub forbids_copies: bool,
    /// `--no-apply-dynamic-relocs`
    pub blanks_dynamic_sites: bool,

    pub flat_base: Option<u64>,
    pub text_segment: Option<u64>,
    pub section_starts: Vec<SectionStart>,
    /// The entries of `section_starts` that a script asks for with `SEGMENT_START`.
    pub segment_starts: Vec<SectionStart>,
    pub max_page_size: Option<u64>,
    pub common_page_size: Option<u64>,
    /// `-n`: segments are not aligned to pages.
    pub is_packed: bool,
    /// `-N`
    pub has_writable_code: bool,
    pub separation: Separation,
    pub has_relro: bool,
    pub has_executable_stack: Option<bool>,
    pub stack_size: u64,
    pub orphans: OrphanPolicy,
    /// `--unique`: no orphan joins its namesakes.
    pub separates_orphans: bool,
    /// `--unique=PATTERN`: each of these is an output section of its own, whatever the script says.
    pub unique_sections: Vec<Glob>,
    /// `--sort-section`
    pub section_order: Option<SortKey>,
    pub allows_overlaps: bool,

    /// In a portable executable, the offset of the program's headers. Its addresses are as much higher.
    pub file_start: u64,
    /// Where x86-64 code finds the thread pointer from `%gs`, if it is not to use `%fs`.
    pub thread_pointer_slot: Option<u32>,
    /// Fat objects give their code for AArch64.
    pub takes_second_halves: bool,

    /// The `-z` keywords, such as `ibt`, of the features that the output is to claim whatever its inputs do.
    pub forced_features: Vec<&'static str>,
    /// `-z cet-report`
    pub missing_features: Option<Policy>,
    /// `-z ibtplt`: the PLT has landing pads, even if the output does not claim them.
    pub has_guarded_plt: bool,

    pub has_frame_header: bool,
    pub build_id: BuildId,
    pub strip: Strip,
    pub strip_locals: StripLocals,
    pub emits_relocations: bool,
    pub debug_compression: Option<Compression>,

    pub hides_warnings: bool,
    /// `--no-demangle`
    pub shows_mangled_names: bool,
    pub warns_of_commons: bool,
    /// By default, only if an input asks for one.
    pub warns_of_executable_stack: Option<bool>,
    pub warns_of_writable_code: bool,
    pub warns_of_padding: bool,
    /// `--trace-symbol`
    pub traced: Vec<Name>,
    pub has_cross_references: bool,
    pub has_map: bool,
    pub packs_relocations: bool,
    /// `--package-metadata`
    pub package_metadata: Option<Name>,
    /// `--retain-symbols-file`: the only defined symbols that `.symtab` lists.
    pub retained_symbols: Option<HashSet<Name>>,
}

impl Options {
    pub fn new(arch: Option<Arch>) -> Self {
        Self { arch, separation: Separation::Code, has_relro: true, ..Self::default() }
    }

    /// Replaces a leading `=` or `$SYSROOT`.
    pub(super) fn in_sysroot(&self, path: &Path) -> PathBuf {
        let bytes = path.as_os_str().as_bytes();
        match bytes.strip_prefix(b"=").or(bytes.strip_prefix(b"$SYSROOT")) {
            Some(rest) => path_of(&[self.sysroot.as_os_str().as_bytes(), rest].concat()).into(),
            None => path.into(),
        }
    }

    pub fn output_path(&self) -> &Path {
        self.output.as_deref().unwrap_or(Path::new("a.out"))
    }

    pub fn architecture(&self) -> &'static Architecture {
        Architecture::of(self.arch.unwrap_or(Target::default().arch))
    }

    /// Whether the undefined symbols of shared libraries are errors.
    pub fn checks_libraries(&self) -> bool {
        self.checks_libraries.unwrap_or(!self.is_library())
    }

    /// `-r`
    #[inline]
    pub fn is_partial(&self) -> bool {
        self.product == Product::Relocatable
    }

    #[inline]
    pub fn is_library(&self) -> bool {
        self.product == Product::SharedLibrary
    }

    /// The address that the last flag for this output section gives it.
    pub(super) fn start_of(&self, section: Name) -> Option<u64> {
        self.section_starts.iter().rfind(|start| start.section == section).map(|start| start.address)
    }

    /// Whether `--unique=PATTERN` takes this section from the script.
    #[inline]
    pub(super) fn is_unique(&self, section: &InputSection) -> bool {
        self.unique_sections.iter().any(|glob| glob.matches(section.name)) && section.file != FileId::INTERNAL
    }

    pub fn is_position_independent(&self) -> bool {
        matches!(self.product, Product::PositionIndependentExecutable | Product::SharedLibrary)
    }

    pub fn writes_elf(&self) -> bool {
        self.output_format.is_none_or(|format| format.starts_with(b"elf"))
    }

    /// GNU ld shares constants and CIEs only when it writes ELF, and flat images should equal its.
    pub fn shares_duplicates(&self) -> bool {
        self.writes_elf()
    }

    #[inline]
    pub(super) fn records_mentions(&self) -> bool {
        self.has_cross_references || self.has_map || !self.traced.is_empty()
    }

    pub fn separates_code(&self) -> bool {
        self.separation >= Separation::Code
    }

    pub fn is_paged(&self) -> bool {
        !self.is_packed && !self.has_writable_code
    }
}

/// One of the things on a command line whose order matters.
pub struct Input {
    pub source: Source,
    pub style: InputStyle,
}

pub enum Source {
    File(PathBuf),
    /// `-l`
    Library(Name),
    Object {
        name: String,
        object: Object<'static>,
    },
    LastResort(Runtime),
    /// `--just-symbols`
    SymbolsOf(PathBuf),
    /// `-T`
    Script(PathBuf),
    /// `--defsym`
    Assignment(Name),
    GroupStart,
    GroupEnd,
}

/// The archive of tc's own routines, which is asked for only if strong symbols are undefined after all other inputs.
pub struct Runtime {
    pub name: &'static str,
    /// The names for `-l` that it stands in for, if no such library is found.
    pub stands_for: Vec<&'static str>,
    /// It is for a bare `ld -shared`, which leaves to the loader whatever a process must have only once.
    pub is_for_bare_library: bool,
    /// `-static-libgcc`
    pub keeps_own_unwinder: bool,
    /// Builds or loads the archive, for the target that the inputs seem to be for.
    pub archive: Box<dyn Fn(Target) -> Result<Bytes>>,
}

/// The flags that apply to the inputs after them.
#[derive(Clone, Copy, Default)]
pub struct InputStyle {
    pub as_needed: bool,
    pub whole_archive: bool,
    pub static_only: bool,
    /// The libraries that a shared library needs are inputs too, as far as they are used.
    pub brings_dependencies: bool,
    /// The file is data, to be wrapped in an object.
    pub is_raw: bool,
}

impl Source {
    pub(super) fn stands_for(&self) -> &[&'static str] {
        match self {
            Self::LastResort(runtime) => &runtime.stands_for,
            _ => &[],
        }
    }
}
