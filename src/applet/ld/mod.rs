//! `ld`, and the entry points through which `cc` links objects that exist only in memory.

mod ape;
mod flags;

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::flags::{Page, expand_response_files, leak};
use super::{Invocation, binutils_version, depfile, print};
use crate::compile::lto;
use crate::compile::runtime::Library;
use crate::host::file::{self, Mode};
use crate::image::{self, Format};
use crate::link::arch::ARCHITECTURES;
use crate::link::{Input, InputStyle, Link, Options, Product, Runtime, Source, Strip, StripLocals, builtin_script};
use crate::object::Object;
use crate::target::{System, Target};

/// Cosmopolitan Libc expects `%gs:0x30`, and rewrites that at start-up where it must.
const COSMO_THREAD_POINTER_SLOT: u32 = 0x30;

/// An element of the linker's command line.
#[derive(Clone)]
pub enum Argument {
    Word(OsString),
    /// Stands where the name of an object file would. Messages call it `name`.
    Object {
        name: String,
        object: Object<'static>,
    },
    /// Searched, and built if need be, only if symbols are still undefined after all other inputs.
    Runtime(Library),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Banner {
    Version,
    WithEmulations,
    WithScript,
    /// This banner and those after it are printed in place of a link.
    VersionOnly,
    OutputFormat,
    Sysroot,
    Help,
}

#[derive(Default)]
struct Settings {
    options: Options,
    inputs: Vec<Input>,
    style: InputStyle,
    saved_styles: Vec<InputStyle>,
    banner: Option<Banner>,
    map: Option<PathBuf>,
    depfile: Option<PathBuf>,
    prints_memory_usage: bool,
    has_fatal_warnings: bool,
    keeps_own_unwinder: bool,
    default_script: Option<PathBuf>,
}

/// A link, and what its output file is to hold.
struct Linked {
    link: &'static Link<'static>,
    bytes: Vec<u8>,
}

pub fn page() -> Page {
    flags::TABLE.page()
}

pub fn run(invocation: Invocation) -> Result<()> {
    if let Some(target) = invocation.target.filter(|target| target.system == System::Ape) {
        let runtime = Argument::Runtime(Library { target, register_parameters: 0 });
        return link(Some(target), invocation.arguments.into_iter().map(Argument::Word).chain([runtime]).collect());
    }
    let mut settings =
        Settings::parse(invocation.target, invocation.arguments.into_iter().map(Argument::Word).collect())?;
    // Kernels' Makefiles call the linker themselves.
    let product = settings.options.product;
    if product != Product::Relocatable && !settings.inputs.is_empty() {
        let library = |target| Library { target, register_parameters: 0 };
        let is_library = product == Product::SharedLibrary;
        let runtime = Runtime {
            name: Library::NAME,
            stands_for: if is_library {
                Vec::new()
            } else {
                library(invocation.target.unwrap_or_default()).stands_for()
            },
            is_for_bare_library: is_library,
            keeps_own_unwinder: settings.keeps_own_unwinder,
            archive: Box::new(move |guess: Target| {
                let system = invocation.target.map_or(guess.system, |target| target.system);
                library(Target { system, ..guess }).load()
            }),
        };
        settings.add(Source::LastResort(runtime))?;
    }
    write(settings.carry_out()?)
}

/// Links and writes the output file.
pub fn link(target: Option<Target>, arguments: Vec<Argument>) -> Result<()> {
    write(carry_out(target, arguments)?)
}

/// Links, and returns what the output file would hold.
pub fn link_to_memory(target: Option<Target>, arguments: Vec<Argument>) -> Result<Vec<u8>> {
    Ok(carry_out(target, arguments)?.map(|linked| linked.bytes).unwrap_or_default())
}

fn carry_out(target: Option<Target>, arguments: Vec<Argument>) -> Result<Option<Linked>> {
    match target {
        Some(target) if target.system == System::Ape => ape::link(target, arguments),
        _ => Settings::parse(target, arguments)?.carry_out(),
    }
}

fn write(linked: Option<Linked>) -> Result<()> {
    let Some(Linked { link, bytes }) = linked else { return Ok(()) };
    let mode = if link.program.options.is_partial() { Mode::Data } else { Mode::Executable };
    file::write(link.program.options.output_path(), mode, &bytes)
}

impl Settings {
    fn parse(target: Option<Target>, arguments: Vec<Argument>) -> Result<Self> {
        let mut settings = Self { options: Options::new(target.map(|target| target.arch)), ..Self::default() };
        settings.options.optimizer = Some(lto::compile);
        settings.options.ignores_system_folders = target.is_some_and(|target| target.system != System::LinuxGnu);
        if target.is_some_and(|target| target.system == System::Cosmo) {
            settings.options.thread_pointer_slot = Some(COSMO_THREAD_POINTER_SLOT);
        }
        let mut words = Vec::new();
        for argument in arguments {
            match argument {
                Argument::Word(word) => words.push(word),
                Argument::Object { name, object } => {
                    settings.read_flags(&mut words)?;
                    settings.add(Source::Object { name, object })?;
                }
                Argument::Runtime(library) => {
                    settings.read_flags(&mut words)?;
                    settings.add(Source::LastResort(Runtime {
                        name: Library::NAME,
                        stands_for: library.stands_for(),
                        is_for_bare_library: false,
                        keeps_own_unwinder: settings.keeps_own_unwinder,
                        archive: Box::new(move |_| library.load()),
                    }))?;
                }
            }
        }
        settings.read_flags(&mut words)?;
        settings.complete()?;
        Ok(settings)
    }

    /// Leaves `words` empty.
    fn read_flags(&mut self, words: &mut Vec<OsString>) -> Result<()> {
        flags::TABLE.parse(self, &expand_response_files(std::mem::take(words))?)
    }

    /// Settles what depends on all the flags together.
    fn complete(&mut self) -> Result<()> {
        if let Some(path) = self.default_script.take()
            && !self.inputs.iter().any(|input| matches!(input.source, Source::Script(_)))
        {
            self.add(Source::Script(path))?;
        }
        let options = &mut self.options;
        options.has_map = self.map.is_some();
        ensure!(
            options.retained_symbols.is_none() || !options.is_partial(),
            "-r needs the symbols that --retain-symbols-file removes"
        );
        options.emits_relocations &= !options.is_partial();
        // An object is of no use without its global symbols.
        if options.is_partial() && options.strip == Strip::All {
            options.strip_locals = StripLocals::All;
        }
        ensure!(
            !options.emits_relocations || options.strip != Strip::All,
            "--emit-relocs needs the symbols that -s removes"
        );
        ensure!(options.filtered.is_empty() || options.is_library(), "only a shared library can be a filter");
        if options.run_paths.is_empty() {
            options.run_paths.extend(std::env::var_os("LD_RUN_PATH").as_deref().map(leak));
        }
        Ok(())
    }

    fn add(&mut self, source: Source) -> Result<()> {
        self.inputs.push(Input { source, style: self.style });
        Ok(())
    }

    /// Returns `None` if only a question was asked.
    fn carry_out(self) -> Result<Option<Linked>> {
        if let Some(banner) = self.banner {
            print(&banner.text(&self.options))?;
            if banner >= Banner::VersionOnly || self.inputs.is_empty() {
                return Ok(None);
            }
        }
        // The process is about to end, which frees memory faster than we could.
        let link = Box::leak(Box::new(crate::link::link(self.options, self.inputs)?));
        let cross_references =
            if link.program.options.has_cross_references { link.cross_references() } else { String::new() };
        match &self.map {
            Some(path) => file::write(path, Mode::Data, (link.map() + &cross_references).as_bytes())?,
            None if !cross_references.is_empty() => print(&cross_references)?,
            None => {}
        }
        if self.prints_memory_usage {
            print(&link.memory_usage())?;
        }
        let bytes = image::write(link)?;
        ensure!(!(self.has_fatal_warnings && link.program.has_warned()), "warnings are errors under --fatal-warnings");
        if let Some(path) = &self.depfile {
            let mut seen = hashbrown::HashSet::new();
            let inputs = link.program.paths.iter().copied().filter(|&path| seen.insert(path));
            let target = depfile::quote(link.program.options.output_path().as_os_str().as_encoded_bytes())?;
            file::write(path, Mode::Data, &depfile::rule(target, None, inputs, true)?)?;
        }
        Ok(Some(Linked { link, bytes }))
    }
}

impl Banner {
    /// libtool looks for the supported targets in the help.
    fn text(self, options: &Options) -> String {
        let version = binutils_version("ld");
        let emulations = ARCHITECTURES.iter().map(|arch| arch.emulation).collect::<Vec<_>>();
        match self {
            Self::Version | Self::VersionOnly => version,
            Self::OutputFormat => {
                let usual = options.architecture().machine().format;
                format!("{}\n", options.output_format.map_or(usual.into(), crate::diag::text))
            }
            Self::Sysroot if options.sysroot.as_os_str().is_empty() => String::new(),
            Self::Sysroot => format!("{}\n", options.sysroot.display()),
            Self::WithEmulations => format!("{version}  Supported emulations:\n   {}\n", emulations.join("\n   ")),
            Self::WithScript => {
                let rule = "=".repeat(50);
                let script = builtin_script(options, options.architecture());
                format!("{version}using internal linker script:\n{rule}\n{script}{rule}\n")
            }
            Self::Help => format!(
                "{}\n{}\nld: supported targets: {}\nld: supported emulations: {}\n",
                flags::TABLE.help(),
                flags::keyword_help(),
                Format::names(),
                emulations.join(" "),
            ),
        }
    }
}
