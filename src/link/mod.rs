//! The linker: from objects, archives, shared libraries and scripts to a laid-out program, which `image` writes.
//!
//! Loading pours all inputs into one arena of sections and one of symbols, and renumbers relocations to match, so
//! the later steps see one large object. [`Link::new`] lists those steps. Input files are never released, which
//! lets everything borrow from them freely and saves unmapping them.

mod advice;
pub mod arch;
mod constructors;
mod define;
mod dynamic;
mod eh_frame;
mod emit;
mod export;
mod gc;
mod got;
mod layout;
mod library;
mod load;
mod map;
mod merge;
mod options;
mod partial;
mod property;
mod relocate;
mod resolve;
mod scan;
mod script;
mod section;
mod shorten;
mod symbol;
mod synthetic;
mod thunk;
mod trace;
mod version;
mod warning;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, anyhow};

pub use emit::{EmittedRelocation, Referent};
pub use layout::{Layout, OutputId};
pub use options::{
    BuildId, Input, InputStyle, Options, OrphanPolicy, Policy, Product, Runtime, Source, Strip, StripLocals, Symbolic,
};
pub use script::{Glob, builtin as builtin_script, number};
pub use synthetic::Synthetic;

use crate::diag::{self, Diagnostics, Reported, Severity, Sources};
use crate::host::file::Bytes;
use crate::host::threads::Effort;
use crate::object::elf::Machine;
use crate::object::elf::names::*;
use crate::object::{Group, SectionId, SymbolId};
use crate::target::riscv::{Extensions, FloatAbi};
use crate::target::{Arch, System, Target};
use arch::Architecture;
use script::{Script, ScriptFault};
use section::{FileFlags, InputFile, InputSection};
use symbol::{Symbols, Traits};

/// How many sections or symbols a thread takes at a time.
const BATCH: usize = 64;
/// Beyond this many errors, more would only bury the first.
const MOST_ERRORS: usize = 20;

pub type Name = &'static [u8];

pub struct Link {
    pub options: Options,
    pub arch: &'static Architecture,
    pub layout: Layout,
    script: &'static Script,
    files: Vec<InputFile>,
    /// By file.
    file_flags: Vec<FileFlags>,
    sections: Vec<InputSection>,
    symbols: Symbols,
    /// Those that were kept.
    groups: Vec<Group>,
    libraries: Vec<library::Library>,
    /// What those load in turn, if all of it was found. It only answers their own references.
    indirect_libraries: Option<Vec<library::Library>>,
    candidates: std::sync::OnceLock<Vec<advice::Candidate>>,
    definitions: define::Definitions,
    synthetic: synthetic::Ids,
    frames: eh_frame::Frames,
    tables: got::Tables,
    dynamic: dynamic::Dynamic,
    stack: resolve::StackNotes,
    properties: property::Properties,
    notices: Vec<warning::Notice>,
    /// Empty unless a flag asks for them.
    mentions: Vec<trace::Mention>,
    /// A variable of tc's runtime that all modules of a process must share.
    process_wide: Option<SymbolId>,
    pub effort: Effort,
    /// The first input that is no fat object.
    lone_object: Option<InputFile>,
    has_warned: AtomicBool,
}

impl Link {
    /// Does all but write the result.
    pub fn new(options: Options, inputs: Vec<Input>) -> Result<Self> {
        let mut diagnostics = Diagnostics::default();
        Self::run(options, inputs, &mut diagnostics.sources).or_else(|error| {
            diagnostics.report(error.downcast::<ScriptFault>()?.0);
            Err(diagnostics.finish().err().unwrap_or(Reported).into())
        })
    }

    fn run(options: Options, inputs: Vec<Input>, sources: &mut Sources) -> Result<Self> {
        let mut link = Self::empty(options);
        load::load(&mut link, inputs, sources)?;
        if link.options.product == Product::Relocatable {
            if link.options.allocates_commons {
                link.allocate_commons();
            }
            link.match_sections();
            if link.options.collects_garbage {
                link.split_frames()?;
                link.collect_partial_garbage()?;
                link.forget_dead_definitions();
                link.prune_frames();
            } else {
                link.forget_dead_definitions();
            }
            link.make_notes();
            link.drop_empty_synthetic_sections();
            link.gather_sections()?;
        } else {
            link.allocate_commons();
            link.choose_exports()?;
            link.match_sections();
            link.reverse_old_constructors()?;
            link.split_frames()?;
            link.collect_garbage();
            link.forget_dead_definitions();
            link.prune_frames();
            link.merge_constants();
            link.warn_of_uses();
            link.scan_relocations()?;
            link.size_synthetic_sections();
            link.gather_sections()?;
            link.size_dynamic_section();
            link.shorten_code()?;
            link.add_thunks()?;
        }
        link.assign_addresses()?;
        link.settle_symbols();
        link.fill_synthetic_sections();
        link.warn_of_permissions();
        if link.options.emits_relocations {
            link.keep_relocated_symbols();
        }
        Ok(link)
    }

    fn empty(options: Options) -> Self {
        Self {
            arch: options.architecture(),
            options,
            layout: Layout::default(),
            script: Box::leak(Box::default()),
            files: vec![InputFile::INTERNAL],
            file_flags: vec![FileFlags::default()],
            sections: Vec::new(),
            symbols: Symbols::new(),
            groups: Vec::new(),
            libraries: Vec::new(),
            indirect_libraries: None,
            candidates: Default::default(),
            definitions: Default::default(),
            synthetic: Default::default(),
            frames: Default::default(),
            tables: Default::default(),
            dynamic: Default::default(),
            stack: Default::default(),
            properties: Default::default(),
            notices: Vec::new(),
            mentions: Vec::new(),
            process_wide: None,
            effort: Effort::Small,
            lone_object: None,
            has_warned: AtomicBool::new(false),
        }
    }

    fn live_sections(&self) -> impl Iterator<Item = (SectionId, &InputSection)> {
        (0..).map(SectionId).zip(&self.sections).filter(|(_, section)| section.is_live)
    }

    /// What the output's headers say that it is for. Only a kernel's may differ from its code's architecture.
    pub fn file_machine(&self) -> &'static Machine {
        self.options.output_format.and_then(Machine::with_format).unwrap_or(self.arch.machine())
    }

    /// Those that `-l` searches.
    fn library_folders(&self) -> impl Iterator<Item = PathBuf> {
        let system = self.arch.library_folders.iter().filter(|_| !self.options.ignores_system_folders).map(Path::new);
        self.options
            .library_folders
            .iter()
            .map(PathBuf::as_path)
            .chain(system)
            .map(|folder| self.options.in_sysroot(folder))
    }

    /// Whether the user chose addresses, as for a kernel.
    pub fn has_custom_layout(&self) -> bool {
        !self.script.is_builtin || self.options.flat_base.is_some() || !self.options.section_starts.is_empty()
    }

    fn apparent_target(&self) -> Target {
        let is_hosted = self.is_dynamic() || self.symbols.find(b"__libc_start_main").is_some();
        let mut target = Target::new(self.arch.arch, if is_hosted { System::LinuxGnu } else { System::None });
        if target.arch == Arch::Riscv64 {
            target.riscv.extensions.set(Extensions::COMPRESSED, self.machine_flags() & EF_RISCV_RVC != 0);
            if self.machine_flags() & EF_RISCV_FLOAT_ABI == 0 {
                target.riscv.extensions -= Extensions::SINGLE | Extensions::DOUBLE;
                target.riscv.abi = FloatAbi::Soft;
            }
        }
        target
    }

    pub fn lone_object(&self) -> Option<String> {
        self.lone_object.map(|file| file.to_string())
    }

    /// `EF_*`. Files of data have a say only if there is no code: a loader refuses even data of another ABI.
    pub fn machine_flags(&self) -> u32 {
        let has_code = self.file_flags.iter().any(|file| file.has_code);
        self.file_flags.iter().filter(|file| file.has_code == has_code).fold(0, |all, file| all | file.flags)
    }

    /// Whether it has kinds of symbols that only GNU's variant of ELF knows.
    pub fn has_gnu_symbols(&self) -> bool {
        self.symbols.all.iter().any(|it| (it.kind == STT_GNU_IFUNC || it.is(Traits::UNIQUE)) && it.is_defined_here())
    }

    /// Whether the output has a dynamic section.
    pub fn is_dynamic(&self) -> bool {
        self.options.is_position_independent() || !self.libraries.is_empty()
    }

    /// Whether a dynamic loader will join the output to other modules.
    fn has_loader(&self) -> bool {
        self.is_dynamic() && (self.options.product == Product::SharedLibrary || !self.options.omits_interpreter)
    }

    pub fn page_size(&self) -> u64 {
        self.options.max_page_size.unwrap_or(self.arch.page_size)
    }

    pub fn warn(&self, message: impl std::fmt::Display) {
        if self.options.hides_warnings {
            return;
        }
        self.has_warned.store(true, Ordering::Relaxed);
        diag::say("tc ld", Severity::Warning, message);
    }

    pub fn has_warned(&self) -> bool {
        self.has_warned.load(Ordering::Relaxed)
    }
}

/// Fails if there are any messages, and prints all but the last, which becomes the error.
fn fail_with(mut messages: Vec<String>) -> Result<()> {
    if messages.len() > MOST_ERRORS {
        let rest = messages.drain(MOST_ERRORS..).count();
        messages.push(format!("{rest} more errors are not shown"));
    }
    let Some(last) = messages.pop() else { return Ok(()) };
    messages.iter().for_each(|message| diag::say("tc ld", Severity::Error, message));
    Err(anyhow!(last))
}

fn keep(bytes: Bytes) -> &'static [u8] {
    Box::leak(Box::new(bytes))
}

fn path_of(name: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(name))
}
