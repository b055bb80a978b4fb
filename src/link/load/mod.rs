//! The first phase: finds and reads the inputs in command-line order, and takes from each archive what is wanted so far.
//!
//! Where GNU ld would then report undefined symbols, all archives are searched once more, so the order of libraries
//! only decides which of two definitions wins.

mod archives;
pub mod define;
mod libraries;
mod lto;
mod objects;
mod outline;
mod runtime;
mod scripts;
mod search;

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::arch::Architecture;
use super::library::Library;
use super::property::Report;
use super::script::{Command, Insertion, Script};
use super::section::InputFile;
use super::symbol::{Symbol, Traits};
use super::synthetic::add_synthetic_sections;
use super::trace::trace_symbols;
use super::warning::Notice;
use super::{Input, InputStyle, Name, Options, Product, Program, Runtime, Source, fail_with, keep, path_of};
use crate::diag::Sources;
use crate::host::file;
use crate::object::archive::Archive;
use crate::object::elf::Machine;
use crate::object::elf::names::*;
use crate::object::{Binding, Object, Place, Section, SymbolId, archive, elf};
use crate::target::Arch;
use archives::OpenArchive;
use define::{check_required_symbols, define_symbols};
pub(super) use libraries::drop_unused_libraries;
use libraries::{add_shared_library, bind_to_libraries, find_indirect_libraries};
use lto::Carrier;
use objects::{Objects, leak};
use outline::Outline;

/// All inputs are in one program. Each global symbol has the definition that wins, and the script is complete.
pub struct Loaded {
    pub program: Program,
    /// The warnings that objects attach to the use of their symbols.
    pub notices: Vec<Notice>,
    /// A variable of tc's runtime that all modules of a process must share.
    pub process_wide: Option<SymbolId>,
}

/// The commands of a script that only adds to the main one.
struct Addition {
    /// If absent, they go at the end.
    insertion: Option<Insertion>,
    commands: Vec<Command>,
}

struct Loader<'l> {
    program: &'l mut Program,
    sources: &'l mut Sources,
    objects: Objects,
    script: Script,
    additions: Vec<Addition>,
    archives: Vec<OpenArchive>,
    /// For each open group, the first of `archives` in it.
    groups: Vec<usize>,
    script_depth: u32,
    /// Those that `OUTPUT_ARCH` stands for, if a script has it.
    allowed_archs: Vec<Arch>,
    /// The files that were loaded because a pattern is just their name.
    named_by_script: Vec<PathBuf>,
    /// If some are in memory, a file with the name that a script expects is likely to be stale.
    are_all_files: bool,
    /// The name of tc's own archive, once it is open.
    last_resort: Option<Name>,
    /// The `-T` script left `TARGET(binary)` in force.
    reads_raw_data: bool,
    process_wide: Option<SymbolId>,
    carriers: Vec<Carrier>,
}

impl Loaded {
    pub fn new(options: Options, inputs: Vec<Input>, sources: &mut Sources) -> Result<Self> {
        let mut program = Program::new(options);
        for &name in program.options.undefined.iter().chain(&program.options.required).chain(&program.options.entry) {
            program.symbols.mention(name, Traits::USED | Traits::REQUIRED);
        }
        let mut loader = Loader {
            objects: Objects::new(&program.options.wrapped),
            program: &mut program,
            sources,
            script: Script { is_builtin: true, ..Script::default() },
            additions: Vec::new(),
            archives: Vec::new(),
            groups: Vec::new(),
            script_depth: 0,
            named_by_script: Vec::new(),
            are_all_files: !inputs.iter().any(|input| matches!(input.source, Source::Object { .. })),
            allowed_archs: Vec::new(),
            last_resort: None,
            reads_raw_data: false,
            process_wide: None,
            carriers: Vec::new(),
        };
        let last_resorts = loader.add_inputs(inputs)?;
        loader.complete(last_resorts)?;
        let Loader { objects, process_wide, .. } = loader;
        trace_symbols(&program);
        fail_with(objects.faults)?;
        check_required_symbols(&program)?;
        Ok(Self { program, notices: objects.notices, process_wide })
    }
}

impl Loader<'_> {
    /// Goes through the command line. Returns the archives that are to be searched last.
    fn add_inputs(&mut self, inputs: Vec<Input>) -> Result<Vec<Runtime>> {
        let optional: Vec<Name> =
            inputs.iter().flat_map(|input| input.source.stands_for()).map(|name| name.as_bytes()).collect();
        let mut last_resorts = Vec::new();
        for Input { source, mut style } in inputs {
            style.is_raw |= self.reads_raw_data;
            match source {
                Source::File(path) if self.named_by_script.contains(&path) => {}
                Source::File(path) => {
                    let path = self.program.options.in_sysroot(&path);
                    self.add_file(&path, keep(file::read(&path)?), style)?;
                }
                Source::Library(name) if optional.contains(&name) && self.find_library(name, style)?.is_none() => {}
                Source::Library(name) => self.add_library(name, style)?,
                Source::Object { name, object } => {
                    self.add_input(InputFile { name: name.leak().as_bytes(), archive: None }, object.into())?;
                }
                Source::LastResort(runtime) => last_resorts.push(runtime),
                Source::SymbolsOf(path) => self.add_symbols_of(&path)?,
                Source::Script(path) => self.add_main_script(&path, style)?,
                Source::Assignment(text) => self.add_assignment(text)?,
                Source::GroupStart => self.groups.push(self.archives.len()),
                Source::GroupEnd => self.end_group()?,
            }
        }
        let has_inputs = self.program.files.len() > 1 || self.program.is_dynamic() || !self.archives.is_empty();
        let starts_in_runtime = self.program.options.entry.is_some() && !last_resorts.is_empty();
        ensure!(has_inputs || starts_in_runtime, "no input files");
        Ok(last_resorts)
    }

    /// Adds what the linker itself supplies, and all that this needs in turn.
    fn complete(&mut self, last_resorts: Vec<Runtime>) -> Result<()> {
        self.complete_script()?;
        self.check_output_format()?;
        self.add_stack_note()?;
        add_synthetic_sections(self.program);
        self.settle()?;
        for runtime in &last_resorts {
            self.add_runtime(runtime)?;
        }
        if self.program.options.checks_libraries() && find_indirect_libraries(self.program) {
            self.search_archives(0)?;
            self.settle()?;
        }
        // The new code may call routines that the old did not.
        if self.objects.faults.is_empty() && self.optimize_program()? {
            self.settle()?;
            if self.last_resort.is_none() {
                last_resorts.iter().try_for_each(|runtime| self.add_runtime(runtime))?;
            }
        }
        self.objects.finish(self.program)?;
        self.settle_properties()
    }

    /// Resolves all that the inputs so far and the linker itself can.
    fn settle(&mut self) -> Result<()> {
        loop {
            if let Some(object) = define_symbols(self.program) {
                self.add_object(InputFile::INTERNAL, object.into())?;
            }
            bind_to_libraries(self.program);
            if !self.program.symbols.iter_globals().any(Symbol::is_lacking) || !self.search_archives(0)? {
                return Ok(());
            }
        }
    }

    /// Lets the first input decide the architecture, and holds the others to it.
    fn adopt(&mut self, arch: Arch) -> Result<()> {
        let named = self.allowed_archs.first().filter(|_| !self.allowed_archs.contains(&arch));
        let chosen = named.copied().unwrap_or_else(|| *self.program.options.arch.get_or_insert(arch));
        ensure!(chosen == arch, "it is for {}, but the output is for {}", arch.name(), chosen.name());
        self.program.arch = Architecture::of(arch);
        Ok(())
    }

    /// Some boot loaders read only 32-bit headers, so a 64-bit kernel may have those. No other mix makes sense.
    fn check_output_format(&self) -> Result<()> {
        let Program { options, arch, .. } = &*self.program;
        let file = self.program.file_machine();
        let is_plain =
            options.product == Product::Executable && !self.program.is_dynamic() && !options.emits_relocations;
        let is_kernel = is_plain && arch.narrow_headers == Some(file.arch);
        ensure!(
            arch.arch == file.arch || is_kernel,
            "code for {} cannot be written as {}",
            arch.arch.name(),
            file.format
        );
        Ok(())
    }

    /// In a relocatable object, `-z execstack` and `-z noexecstack` become a note to the final link.
    fn add_stack_note(&mut self) -> Result<()> {
        let options = &self.program.options;
        let Some(is_executable) = options.has_executable_stack.filter(|_| options.is_partial()) else { return Ok(()) };
        let flags = if is_executable { SHF_EXECINSTR } else { 0 };
        let note = Section { name: b".note.GNU-stack"[..].into(), kind: SHT_PROGBITS, flags, ..Section::default() };
        let object = Object {
            arch: self.program.arch.arch,
            flags: 0,
            sections: vec![note],
            symbols: Vec::new(),
            groups: Vec::new(),
        };
        self.add_object(InputFile::INTERNAL, object.into())
    }

    /// `--just-symbols`: the addresses in another image, such as the one in a ROM, as absolute symbols.
    fn add_symbols_of(&mut self, path: &Path) -> Result<()> {
        let bytes = keep(file::read(path)?);
        let read = || -> Result<Object<'static>> {
            let file = elf::File::parse(bytes)?;
            let mut symbols = file.listed_symbols(SHT_SYMTAB)?;
            symbols
                .retain(|it| it.binding != Binding::Local && matches!(it.place, Place::Section(_) | Place::Absolute));
            for symbol in &mut symbols {
                symbol.place = Place::Absolute;
            }
            Ok(Object { arch: file.machine.arch, flags: 0, sections: Vec::new(), symbols, groups: Vec::new() })
        };
        let file = InputFile { name: name_of(path), archive: None };
        self.add_object(file, read().with_context(|| file.to_string())?.into())
    }

    fn add_object(&mut self, file: InputFile, outline: Outline) -> Result<()> {
        self.adopt(outline.object.arch).with_context(|| file.to_string())?;
        self.objects.add(self.program, file, outline).with_context(|| file.to_string())
    }

    /// Takes the half of an object that the link is for.
    fn add_input(&mut self, file: InputFile, whole: Outline) -> Result<()> {
        let second_half = whole.object.second_half();
        let is_from_runtime = file.archive.is_some() && file.archive == self.last_resort;
        if second_half.is_none() && !is_from_runtime {
            self.program.lone_object.get_or_insert(file);
        }
        let chosen = match second_half {
            Some(half) if self.program.options.takes_second_halves => {
                read_outline(leak(half.clone())).with_context(|| file.to_string())?
            }
            _ => whole,
        };
        self.add_code(file, chosen)
    }

    /// Unlike data that the linker wraps or makes, an object from a compiler or assembler has a say in the properties.
    fn add_code(&mut self, file: InputFile, outline: Outline) -> Result<()> {
        let context = || file.to_string();
        self.adopt(outline.object.arch).with_context(context)?;
        self.objects.merge_properties(self.program, file, &outline.object).with_context(context)?;
        self.carriers.extend(Carrier::new(self.program, &outline.object));
        self.objects.add(self.program, file, outline).with_context(context)
    }

    /// Adds the features that flags ask for to those that the objects agree on.
    fn settle_properties(&mut self) -> Result<()> {
        let arch = self.program.arch;
        let options = &self.program.options;
        let mut properties = self.objects.properties.take().unwrap_or_default();
        for &keyword in &options.forced_features {
            let feature = arch.features.iter().find(|feature| feature.keyword == keyword);
            let feature = feature.with_context(|| format!("'-z {keyword}' is not for {}", arch.arch.name()))?;
            properties.force(feature, arch);
        }
        let has_reports = arch.features.iter().any(|feature| matches!(feature.report, Report::OnRequest));
        ensure!(options.missing_features.is_none() || has_reports, "'-z cet-report' is not for {}", arch.arch.name());
        ensure!(!options.has_guarded_plt || arch.landing_pads.is_some(), "'-z ibtplt' is not for {}", arch.arch.name());
        self.program.properties = properties;
        Ok(())
    }

    fn add_file(&mut self, path: &Path, bytes: &'static [u8], style: InputStyle) -> Result<()> {
        let name = name_of(path);
        self.add_named_file(name, name, bytes, style)
    }

    /// A shared library with no soname is recorded as `short_name`.
    fn add_named_file(&mut self, name: Name, short_name: Name, bytes: &'static [u8], style: InputStyle) -> Result<()> {
        let file = InputFile { name, archive: None };
        self.program.paths.push(name);
        if self.program.options.prints_inputs {
            file::write(Path::new("-"), file::Mode::Data, &[name, b"\n"].concat())?;
        }
        if style.is_raw {
            return self.objects.add(self.program, file, Object::from_raw(self.program.arch.arch, name, bytes).into());
        }
        if archive::is_archive(bytes) {
            return self.add_archive(name, bytes, style);
        }
        if !elf::is_elf(bytes) {
            ensure!(
                !bytes.starts_with(b"BC\xc0\xde"),
                "{file}: it holds only LLVM's intermediate code; compile it without -flto"
            );
            ensure!(!bytes.contains(&0), "{file}: not an object, an archive, a shared library or a linker script");
            let parsed = self.reader().script(name, bytes)?;
            return self.add_script(path_of(name), parsed, style, false);
        }
        let elf = elf::File::parse(bytes).with_context(|| file.to_string())?;
        match elf.header.kind {
            ET_REL => self.add_input(file, Outline::read(&elf).with_context(|| file.to_string())?),
            ET_DYN if style.static_only || self.program.options.is_partial() => {
                bail!("{file}: a shared library cannot be linked statically")
            }
            ET_DYN => {
                self.adopt(elf.machine.arch).with_context(|| file.to_string())?;
                let library = Library::read(&elf, short_name, !style.as_needed).with_context(|| file.to_string())?;
                add_shared_library(self.program, library.at(name), style);
                Ok(())
            }
            _ => bail!("{file}: an executable cannot be an input"),
        }
    }
}

fn read_outline(bytes: &'static [u8]) -> Result<Outline> {
    Outline::read(&elf::File::parse(bytes)?)
}

fn name_of(path: &Path) -> Name {
    path.as_os_str().as_bytes().to_vec().leak()
}

fn arch_of_format(format: &[u8]) -> Option<Arch> {
    Machine::with_format(format).map(|machine| machine.arch)
}

/// The architecture of a library, if a glance can tell.
pub fn arch_of(bytes: &[u8]) -> Option<Arch> {
    if let Ok(archive) = Archive::parse(bytes) {
        return elf::File::parse(archive.first()?.data?).ok().map(|file| file.machine.arch);
    }
    if elf::is_elf(bytes) {
        return elf::File::parse(bytes).ok().map(|file| file.machine.arch);
    }
    let start = memchr::memmem::find(bytes, b"OUTPUT_FORMAT(")? + "OUTPUT_FORMAT(".len();
    arch_of_format(bytes[start..].split(|&byte| byte == b')').next()?)
}
