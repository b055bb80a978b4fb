//! Finds and reads the inputs in command-line order, taking from each archive what is wanted so far.
//!
//! Where GNU ld would then report undefined symbols, all archives are searched once more, so the order of libraries
//! only decides which of two definitions wins.

mod archives;
mod runtime;
mod scripts;

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::arch::Architecture;
use super::library::Library;
use super::property::Report;
use super::resolve::{Outline, Resolver, leak};
use super::script::{Command, Insertion, Script};
use super::section::InputFile;
use super::symbol::{Definition, Traits};
use super::{Input, InputStyle, Link, Name, Product, Source, fail_with, keep, path_of};
use crate::diag::{Sources, text};
use crate::host::file::{self, Bytes};
use crate::object::archive::{self, Archive};
use crate::object::elf::names::*;
use crate::object::elf::{self, Machine};
use crate::object::{Binding, Object, Place, Section, SymbolId};
use crate::target::Arch;
use archives::OpenArchive;

struct Loader<'l> {
    link: &'l mut Link,
    sources: &'l mut Sources,
    resolver: Resolver,
    script: Script,
    /// The commands of the scripts that only add to the main one.
    additions: Vec<(Option<Insertion>, Vec<Command>)>,
    archives: Vec<OpenArchive>,
    /// For each open group, the first of `archives` in it.
    groups: Vec<usize>,
    script_depth: u32,
    /// The files that were loaded because a pattern is just their name.
    named_by_script: Vec<PathBuf>,
    /// If some are in memory, a file with the name that a script expects is likely to be stale.
    are_all_files: bool,
    /// The name of tc's own archive, once it is open.
    last_resort: Option<Name>,
    /// The `-T` script left `TARGET(binary)` in force.
    reads_raw_data: bool,
}

/// Leaves every symbol resolved, and `link.script` complete.
pub fn load(link: &mut Link, inputs: Vec<Input>, sources: &mut Sources) -> Result<()> {
    for &name in link.options.undefined.iter().chain(&link.options.required).chain(&link.options.entry) {
        link.symbols.mention(name, Traits::USED | Traits::REQUIRED);
    }
    let mut loader = Loader {
        resolver: Resolver::new(&link.options.wrapped),
        link,
        sources,
        script: Script { is_builtin: true, ..Script::default() },
        additions: Vec::new(),
        archives: Vec::new(),
        groups: Vec::new(),
        script_depth: 0,
        named_by_script: Vec::new(),
        last_resort: None,
        reads_raw_data: false,
        are_all_files: !inputs.iter().any(|input| matches!(input.source, Source::Object { .. })),
    };
    let mut last_resorts = Vec::new();
    let optional: Vec<Name> =
        inputs.iter().flat_map(|input| input.source.stands_for()).map(|it| it.as_bytes()).collect();
    for Input { source, mut style } in inputs {
        style.is_raw |= loader.reads_raw_data;
        match source {
            Source::File(path) if loader.named_by_script.contains(&path) => {}
            Source::File(path) => {
                let path = loader.link.options.in_sysroot(&path);
                loader.add_file(&path, keep(file::read(&path)?), style)?;
            }
            Source::Library(name) if optional.contains(&name) && loader.find_library(name, style)?.is_none() => {}
            Source::Library(name) => loader.add_library(name, style)?,
            Source::Object { name, object } => {
                loader.add_input(InputFile { name: name.leak().as_bytes(), archive: None }, object.into())?;
            }
            Source::LastResort(runtime) => last_resorts.push(runtime),
            Source::SymbolsOf(path) => loader.add_symbols_of(&path)?,
            Source::Script(path) => loader.add_main_script(&path, style)?,
            Source::Assignment(text) => loader.add_assignment(text)?,
            Source::GroupStart => loader.groups.push(loader.archives.len()),
            Source::GroupEnd => loader.end_group()?,
        }
    }
    let has_inputs = loader.link.files.len() > 1 || loader.link.is_dynamic() || !loader.archives.is_empty();
    ensure!(has_inputs || loader.link.options.entry.is_some() && !last_resorts.is_empty(), "no input files");
    loader.complete_script()?;
    loader.check_output_format()?;
    loader.add_stack_note()?;
    loader.link.add_synthetic_sections();
    loader.settle()?;
    for runtime in last_resorts {
        loader.add_runtime(runtime)?;
    }
    if loader.link.options.checks_libraries() && loader.link.find_indirect_libraries() {
        loader.search_archives(0)?;
        loader.settle()?;
    }
    loader.resolver.finish(loader.link)?;
    loader.link.trace_symbols();
    loader.settle_properties()?;
    fail_with(loader.resolver.faults)?;
    link.check_required_symbols()
}

impl Loader<'_> {
    fn is_missing(&self, id: SymbolId) -> bool {
        let symbol = &self.link.symbols[id];
        symbol.definition == Definition::Undefined && symbol.is(Traits::REQUIRED)
    }

    /// Resolves all that the inputs so far and the linker itself can.
    fn settle(&mut self) -> Result<()> {
        loop {
            if let Some(object) = self.link.define_symbols() {
                self.add_object(InputFile::INTERNAL, object.into())?;
            }
            self.link.bind_to_libraries();
            if !self.link.symbols.globals.iter().any(|&id| self.is_missing(id)) || !self.search_archives(0)? {
                return Ok(());
            }
        }
    }

    /// Lets the first input decide the architecture, and holds the others to it.
    fn adopt(&mut self, arch: Arch) -> Result<()> {
        let chosen = *self.link.options.arch.get_or_insert(arch);
        ensure!(chosen == arch, "it is for {}, but the output is for {}", arch.name(), chosen.name());
        self.link.arch = Architecture::of(arch);
        Ok(())
    }

    /// Some boot loaders read only 32-bit headers, so a 64-bit x86 kernel may have those. No other mix makes sense.
    fn check_output_format(&self) -> Result<()> {
        let (code, file) = (self.link.arch.arch, self.link.file_machine());
        let is_plain = self.link.options.product == Product::Executable && !self.link.is_dynamic();
        let is_kernel =
            (code, file.arch) == (Arch::X86_64, Arch::I386) && is_plain && !self.link.options.emits_relocations;
        ensure!(code == file.arch || is_kernel, "code for {} cannot be written as {}", code.name(), file.format);
        Ok(())
    }

    /// In a relocatable object, `-z execstack` and `-z noexecstack` become a note to the final link.
    fn add_stack_note(&mut self) -> Result<()> {
        let (Product::Relocatable, Some(is_executable)) =
            (self.link.options.product, self.link.options.has_executable_stack)
        else {
            return Ok(());
        };
        let flags = if is_executable { SHF_EXECINSTR } else { 0 };
        let note = Section { name: b".note.GNU-stack"[..].into(), kind: SHT_PROGBITS, flags, ..Section::default() };
        let object = Object {
            arch: self.link.arch.arch,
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
            symbols.iter_mut().for_each(|symbol| symbol.place = Place::Absolute);
            Ok(Object { arch: file.machine.arch, flags: 0, sections: Vec::new(), symbols, groups: Vec::new() })
        };
        let file = InputFile { name: name_of(path), archive: None };
        self.add_object(file, read().with_context(|| file.to_string())?.into())
    }

    fn add_object(&mut self, file: InputFile, outline: Outline) -> Result<()> {
        let outcome = self.adopt(outline.object.arch).and_then(|()| self.resolver.add(self.link, file, outline));
        outcome.with_context(|| file.to_string())
    }

    /// Takes the half of an object that the link is for.
    fn add_input(&mut self, file: InputFile, whole: Outline) -> Result<()> {
        match whole.object.second_half() {
            Some(half) if self.link.options.takes_second_halves => {
                let half = outline(leak(half.clone())).with_context(|| file.to_string())?;
                return self.add_code(file, half);
            }
            None if file.archive != self.last_resort || file.archive.is_none() => {
                _ = self.link.lone_object.get_or_insert(file)
            }
            _ => {}
        }
        self.add_code(file, whole)
    }

    fn add_code(&mut self, file: InputFile, outline: Outline) -> Result<()> {
        let context = || file.to_string();
        self.adopt(outline.object.arch).with_context(context)?;
        self.resolver.merge_properties(self.link, file, &outline.object).with_context(context)?;
        self.resolver.add(self.link, file, outline).with_context(context)
    }

    /// Adds the features that flags ask for to those that the objects agree on.
    fn settle_properties(&mut self) -> Result<()> {
        let arch = self.link.arch;
        let options = &self.link.options;
        let mut properties = self.resolver.properties.take().unwrap_or_default();
        for &keyword in &options.forced_features {
            let feature = arch.features.iter().find(|feature| feature.keyword == keyword);
            let feature = feature.with_context(|| format!("'-z {keyword}' is not for {}", arch.arch.name()))?;
            properties.force(feature, arch);
        }
        let has_reports = arch.features.iter().any(|feature| matches!(feature.report, Report::OnRequest));
        ensure!(options.missing_features.is_none() || has_reports, "'-z cet-report' is not for {}", arch.arch.name());
        ensure!(!options.has_guarded_plt || arch.landing_pads.is_some(), "'-z ibtplt' is not for {}", arch.arch.name());
        self.link.properties = properties;
        Ok(())
    }

    fn add_file(&mut self, path: &Path, bytes: &'static [u8], style: InputStyle) -> Result<()> {
        let name = name_of(path);
        self.add_named_file(name, name, bytes, style)
    }

    /// A shared library with no soname is recorded as `short_name`.
    fn add_named_file(&mut self, name: Name, short_name: Name, bytes: &'static [u8], style: InputStyle) -> Result<()> {
        let file = InputFile { name, archive: None };
        if self.link.options.prints_inputs {
            file::write(Path::new("-"), file::Mode::Data, &[name, b"\n"].concat())?;
        }
        if style.is_raw {
            return self.resolver.add(self.link, file, Object::from_raw(self.link.arch.arch, name, bytes).into());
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
            ET_DYN if style.static_only || self.link.options.product == Product::Relocatable => {
                bail!("{file}: a shared library cannot be linked statically")
            }
            ET_DYN => {
                let library =
                    self.adopt(elf.machine.arch).and_then(|()| Library::read(&elf, short_name, !style.as_needed));
                library.map(|library| self.link.add_library(library.at(name))).with_context(|| file.to_string())
            }
            _ => bail!("{file}: an executable cannot be an input"),
        }
    }

    /// The first file with one of the `names` in the library folders that suits the architecture.
    fn search(&self, names: &[&[u8]]) -> Result<Option<(PathBuf, Bytes)>> {
        for folder in self.link.library_folders() {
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
        let options = &self.link.options;
        options.takes_second_halves || options.arch.zip(arch_of(library)).is_none_or(|(ours, its)| ours == its)
    }

    fn find_library(&self, name: Name, style: InputStyle) -> Result<Option<(PathBuf, Bytes)>> {
        let [shared, archive] = [&b".so"[..], b".a"].map(|suffix| [b"lib", name, suffix].concat());
        match name.strip_prefix(b":") {
            Some(exact) => self.search(&[exact]),
            None if style.static_only || self.link.options.product == Product::Relocatable => self.search(&[&archive]),
            // Rust's panics need this unwinder. Its usual name exists only in gcc's own folder.
            None if name == b"gcc_s" => self.search(&[&shared, b"libgcc_s.so.1"]),
            None => self.search(&[&shared, &archive]),
        }
    }

    fn add_library(&mut self, name: Name, style: InputStyle) -> Result<()> {
        let (path, bytes) = self.find_library(name, style)?.with_context(|| format!("cannot find -l{}", text(name)))?;
        let short_name = name_of(path.file_name().unwrap_or_default().as_ref());
        self.add_named_file(name_of(&path), short_name, keep(bytes), style)
    }
}

fn outline(bytes: &'static [u8]) -> Result<Outline> {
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
