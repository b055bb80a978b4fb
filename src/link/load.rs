//! Finds and reads the inputs in command-line order, taking from each archive what is wanted so far.
//!
//! Where GNU ld would then report undefined symbols, all archives are searched once more, so the order of libraries
//! only decides which of two definitions wins.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use hashbrown::{HashMap, HashSet};

use super::arch::Architecture;
use super::library::Library;
use super::resolve::{Outline, Resolver, leak};
use super::script::{self, Command, FilePattern, Glob, Insertion, Parsed, Reader, Script};
use super::section::InputFile;
use super::symbol::{Definition, Traits};
use super::{Input, InputStyle, Link, Name, Product, Source, fail_with, keep, path_of};
use crate::diag::{Sources, text};
use crate::host::file::{self, Bytes};
use crate::host::threads::{self, Effort};
use crate::object::archive::{self, Archive, Member, MemberOffset};
use crate::object::elf::names::{ET_DYN, ET_REL};
use crate::object::elf::{self, Machine};
use crate::object::{Object, SymbolId, fat};
use crate::target::Arch;

/// Scripts that name each other as inputs deeper than this are taken to loop.
const DEEPEST_SCRIPT: u32 = 16;

/// Passes over an archive's index take members in GNU ld's order, but a chain of references can need one for each.
const MOST_PLAIN_PASSES: u32 = 32;

/// While a member of this size is added, another thread reads the next one in case it is wanted too.
const LARGE_MEMBER: usize = 32 << 10;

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
    /// The bytes of an object that is likely to come next, and what another thread has read from them.
    ahead: Option<(&'static [u8], Result<Outline>)>,
}

struct OpenArchive {
    path: Name,
    archive: Archive<'static>,
    /// The part of its index that may still be of use.
    offers: Vec<(Name, MemberOffset)>,
    taken: HashSet<MemberOffset>,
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
        ahead: None,
        are_all_files: !inputs.iter().any(|input| matches!(input.source, Source::Object { .. })),
    };
    let mut last_resorts = Vec::new();
    let optional: Vec<Name> =
        inputs.iter().flat_map(|input| input.source.stands_for()).map(|it| it.as_bytes()).collect();
    for Input { source, style } in inputs {
        match source {
            Source::File(path) if loader.named_by_script.contains(&path) => {}
            Source::File(path) => loader.add_file(&path, keep(file::read(&path)?), style)?,
            Source::Library(name) if optional.contains(&name) && loader.find_library(name, style)?.is_none() => {}
            Source::Library(name) => loader.add_library(name, style)?,
            Source::Object { name, object } => {
                loader.add_input(InputFile { name: name.leak().as_bytes(), archive: None }, object.into())?;
            }
            Source::LastResort { name, archive, .. } => last_resorts.push((name, archive)),
            Source::Script(path) => loader.add_main_script(&path, style)?,
            Source::Assignment(text) => {
                let parsed = loader.reader().script(b"--defsym", [text, b";"].concat().leak())?;
                loader.link.note_script_symbols(&parsed.commands);
                loader.script.commands.extend(parsed.commands);
            }
            Source::GroupStart => loader.groups.push(loader.archives.len()),
            Source::GroupEnd => loader.end_group()?,
        }
    }
    let has_inputs = loader.link.files.len() > 1 || loader.link.is_dynamic() || !loader.archives.is_empty();
    ensure!(has_inputs || loader.link.options.entry.is_some() && !last_resorts.is_empty(), "no input files");
    loader.complete_script()?;
    loader.link.add_synthetic_sections();
    loader.settle()?;
    for (name, archive) in last_resorts {
        if loader.link.symbols.globals.iter().any(|&id| loader.is_missing(id)) {
            let name = *loader.last_resort.insert(name.leak().as_bytes());
            loader.add_archive(name, keep(archive(loader.link.apparent_target())?), InputStyle::default())?;
            loader.settle()?;
        }
    }
    if loader.link.options.checks_libraries() && loader.link.find_indirect_libraries() {
        loader.search_archives(0)?;
        loader.settle()?;
    }
    loader.resolver.finish(loader.link)?;
    fail_with(loader.resolver.duplicates)?;
    link.check_required_symbols()
}

impl Loader<'_> {
    fn reader(&mut self) -> Reader<'_> {
        Reader::new(&mut self.script, self.sources, &mut self.link.options.library_folders)
    }

    fn is_missing(&self, id: SymbolId) -> bool {
        let symbol = &self.link.symbols[id];
        symbol.definition == Definition::Undefined && symbol.is(Traits::REQUIRED)
    }

    /// Resolves all that the inputs so far and the linker itself can.
    fn settle(&mut self) -> Result<()> {
        loop {
            if let Some(object) = self.link.define_symbols() {
                self.add_object(self.link.files[0], object.into())?;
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

    fn add_object(&mut self, file: InputFile, outline: Outline) -> Result<()> {
        let outcome = self.adopt(outline.object.arch).and_then(|()| self.resolver.add(self.link, file, outline));
        outcome.with_context(|| file.to_string())
    }

    /// Takes the half of an object that the link is for.
    fn add_input(&mut self, file: InputFile, whole: Outline) -> Result<()> {
        match whole.object.second_half() {
            Some(half) if self.link.options.takes_second_halves => {
                let half = outline(leak(half.clone())).with_context(|| file.to_string())?;
                return self.add_object(file, half);
            }
            None if file.archive != self.last_resort || file.archive.is_none() => {
                _ = self.link.lone_object.get_or_insert(file)
            }
            _ => {}
        }
        self.add_object(file, whole)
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

    fn add_archive(&mut self, path: Name, bytes: &'static [u8], style: InputStyle) -> Result<()> {
        let context = || text(path).into_owned();
        let archive = Archive::parse(bytes).with_context(context)?;
        if style.whole_archive {
            let members = archive.members().with_context(context)?;
            let mut numbered = members.iter().enumerate();
            return numbered.try_for_each(|(index, member)| self.add_member(path, member, members.get(index + 1)));
        }
        let offers = match archive.index().with_context(context)? {
            // An index tells of the first halves.
            Some(index) if !self.link.options.takes_second_halves || self.last_resort == Some(path) => index,
            _ => build_index(&archive, path, self.link.options.takes_second_halves).with_context(context)?,
        };
        self.archives.push(OpenArchive { path, archive, offers, taken: HashSet::new() });
        self.search_archives(self.archives.len() - 1).map(drop)
    }

    fn add_member(
        &mut self,
        archive: Name,
        member: &Member<'static>,
        likely_next: Option<&Member<'static>>,
    ) -> Result<()> {
        let file = InputFile { name: member.name, archive: Some(archive) };
        let bytes = member_data(member, archive).with_context(|| file.to_string())?;
        let ready = self.ahead.take().filter(|&(source, _)| std::ptr::eq(source, bytes)).map(|(_, outline)| outline);
        let add = || self.add_input(file, ready.unwrap_or_else(|| outline(bytes)).with_context(|| file.to_string())?);
        let next = likely_next.and_then(|next| next.data).filter(|next| next.len().min(bytes.len()) >= LARGE_MEMBER);
        let effort = if next.is_some() { Effort::Large } else { Effort::Small };
        let (outcome, ahead) = threads::join(effort, add, || next.map(|next| (next, outline(next))));
        self.ahead = ahead;
        outcome
    }

    fn end_group(&mut self) -> Result<()> {
        let first = self.groups.pop().context("--end-group comes before --start-group")?;
        self.search_archives(first).map(drop)
    }

    /// Takes members from `archives[first..]` until none is wanted. Returns whether it took any.
    fn search_archives(&mut self, first: usize) -> Result<bool> {
        let start = self.link.files.len();
        loop {
            let before_round = self.link.files.len();
            for index in first..self.archives.len() {
                for pass in 1.. {
                    let known = self.link.symbols.globals.len();
                    if !self.search_archive(index)? {
                        break;
                    } else if pass >= MOST_PLAIN_PASSES {
                        self.follow_references(index, known)?;
                    }
                }
            }
            if self.link.files.len() == before_round || self.archives.len() == first + 1 {
                return Ok(self.link.files.len() > start);
            }
        }
    }

    /// Goes once through an archive's index. Returns whether it took a member.
    fn search_archive(&mut self, index: usize) -> Result<bool> {
        let (offers, before) = (std::mem::take(&mut self.archives[index].offers), self.link.files.len());
        let mut remaining = Vec::with_capacity(offers.len());
        let mut by_member = offers.chunk_by(|a, b| a.1 == b.1).peekable();
        while let Some(own) = by_member.next() {
            let kept = remaining.len();
            for &(name, offset) in own {
                let Some(id) = self.link.symbols.find(name) else {
                    remaining.push((name, offset));
                    continue;
                };
                let symbol = &self.link.symbols[id];
                if symbol.definition != Definition::Undefined || symbol.is(Traits::SCRIPTED) {
                    continue;
                }
                if !symbol.is(Traits::REQUIRED | Traits::WANTED_BY_LIBRARY) {
                    remaining.push((name, offset));
                } else if self.take_member(index, offset, id, by_member.peek().map(|next| next[0].1))? {
                    remaining.truncate(kept);
                    break;
                }
            }
        }
        self.archives[index].offers = remaining;
        Ok(self.link.files.len() > before)
    }

    /// Takes the member that defines a wanted symbol, unless a shared library has that. Returns whether it did.
    fn take_member(
        &mut self,
        index: usize,
        offset: MemberOffset,
        symbol: SymbolId,
        likely_next: Option<MemberOffset>,
    ) -> Result<bool> {
        if self.link.bind(symbol, |_, _| true) || !self.archives[index].taken.insert(offset) {
            return Ok(false);
        }
        let OpenArchive { path, ref archive, .. } = self.archives[index];
        let member = archive.member(offset).with_context(|| text(path).into_owned())?;
        let next = likely_next.and_then(|next| archive.member(next).ok());
        self.add_member(path, &member, next.as_ref()).map(|()| true)
    }

    /// Takes what the global symbols from `next` on need of an archive, and what that needs in turn.
    fn follow_references(&mut self, index: usize, mut next: usize) -> Result<()> {
        let offers: HashMap<_, _> = self.archives[index].offers.iter().rev().copied().collect();
        while let Some(&id) = self.link.symbols.globals.get(next) {
            let symbol = &self.link.symbols[id];
            if let Some(&offset) =
                offers.get(symbol.name).filter(|_| self.is_missing(id) && !symbol.is(Traits::SCRIPTED))
            {
                self.take_member(index, offset, id, None)?;
            }
            next += 1;
        }
        Ok(())
    }

    fn add_main_script(&mut self, path: &Path, style: InputStyle) -> Result<()> {
        let elsewhere = if path.exists() { None } else { self.search(&[path.as_os_str().as_bytes()])? };
        let (path, bytes) = elsewhere.map_or_else(|| file::read(path).map(|bytes| (path.into(), bytes)), Ok)?;
        let parsed = self.reader().script(name_of(&path), keep(bytes))?;
        self.add_script(&path, parsed, style, true)
    }

    fn add_script(&mut self, path: &Path, parsed: Parsed, style: InputStyle, is_main: bool) -> Result<()> {
        ensure!(self.script_depth < DEEPEST_SCRIPT, "'{}' names itself as an input", path.display());
        self.link.note_script_symbols(&parsed.commands);
        for &name in self.script.externs.iter().chain(&self.script.entry) {
            self.link.symbols.mention(name, Traits::USED | Traits::REQUIRED);
        }
        if is_main {
            let options = &mut self.link.options;
            options.output = options.output.take().or(parsed.output.map(|name| path_of(name).into()));
            options.output_format = options.output_format.or(parsed.output_format);
            if let (None, Some(arch)) = (options.arch, parsed.output_format.and_then(arch_of_format)) {
                self.adopt(arch)?;
            }
        }
        self.add_files_named_in(&parsed.commands, style)?;
        if is_main && parsed.insertion.is_none() {
            self.script.is_builtin = false;
            self.script.commands.extend(parsed.commands);
        } else {
            self.additions.push((parsed.insertion, parsed.commands));
        }
        self.script_depth += 1;
        for list in parsed.inputs {
            self.groups.push(self.archives.len());
            for input in list {
                let style = InputStyle { as_needed: style.as_needed || input.as_needed, ..style };
                self.add_script_input(path, input.name, style)?;
            }
            self.end_group()?;
        }
        self.script_depth -= 1;
        Ok(())
    }

    /// A pattern such as `boot.o(.text)` makes that file an input, ahead of those that follow the script.
    fn add_files_named_in(&mut self, commands: &[Command], style: InputStyle) -> Result<()> {
        let outputs = commands.iter().filter_map(|it| if let Command::Output(rule) = it { Some(rule) } else { None });
        for rule in outputs.flat_map(|rule| rule.input_rules()) {
            let FilePattern { archive: None, name: Glob::Exact(name) } = rule.file else { continue };
            let is_loaded = self.link.files.iter().any(|file| file.name == name);
            if self.are_all_files
                && !is_loaded
                && let Ok(bytes) = file::try_read(path_of(name))
                && elf::is_elf(&bytes)
            {
                self.add_file(path_of(name), keep(bytes), style)?;
                self.named_by_script.push(path_of(name).into());
            }
        }
        Ok(())
    }

    fn add_script_input(&mut self, script: &Path, name: Name, style: InputStyle) -> Result<()> {
        if let Some(library) = name.strip_prefix(b"-l") {
            return self.add_library(library, style);
        }
        let (sysroot, mut path) = (&self.link.options.sysroot, self.link.in_sysroot(path_of(name)));
        if let Ok(relative) = path_of(name).strip_prefix("/") {
            if sysroot.parent().is_some() && script.starts_with(sysroot) && sysroot.join(relative).exists() {
                path = sysroot.join(relative);
            }
        } else if let Some(beside) = Some(script.with_file_name(&path)).filter(|beside| beside.exists()) {
            path = beside;
        } else if !path.exists()
            && let Some((found, bytes)) = self.search(&[name])?
        {
            return self.add_named_file(name_of(&found), name, keep(bytes), style);
        }
        let bytes = file::read(&path).with_context(|| script.display().to_string())?;
        self.add_file(&path, keep(bytes), style)
    }

    /// Joins the scripts into one, falling back on the built-in script.
    fn complete_script(&mut self) -> Result<()> {
        self.link.options.merges_string_tails |= !self.script.is_builtin;
        if self.script.is_builtin {
            let (text, entry) = (script::builtin(&self.link.options, self.link.arch), self.script.entry);
            let parsed = self.reader().script(b"<built-in script>", text.leak().as_bytes())?;
            self.link.note_script_symbols(&parsed.commands);
            self.script.commands.extend(parsed.commands);
            self.script.entry = entry.or(self.script.entry);
            self.link.stack.are_present |= self.link.options.flat_base.is_none();
        }
        if let (None, Some(entry)) = (self.link.options.entry, self.script.entry)
            && self.link.options.product != Product::SharedLibrary
            && self.link.symbols.find(entry).is_none()
        {
            self.link.symbols.mention(entry, Traits::USED | Traits::REQUIRED);
        }
        for (insertion, commands) in std::mem::take(&mut self.additions) {
            let position = insertion.map_or(Ok(self.script.commands.len()), |it| it.position(&self.script.commands))?;
            self.script.commands.splice(position..position, commands);
        }
        for path in self.link.options.version_scripts.clone() {
            let nodes = self.reader().version_script(name_of(&path), keep(file::read(&path)?))?;
            self.script.versions.extend(nodes);
        }
        for path in self.link.options.dynamic_lists.clone() {
            let nodes = self.reader().version_script(name_of(&path), keep(file::read(&path)?))?;
            let has_cpp = nodes.iter().any(|node| node.has_demangled_patterns);
            ensure!(!has_cpp, "{}: tc cannot match C++ patterns in a dynamic list", path.display());
            self.link.options.exported.extend(nodes.into_iter().flat_map(|node| node.global));
        }
        self.link.script = Box::leak(Box::new(std::mem::take(&mut self.script)));
        Ok(())
    }
}

fn outline(bytes: &'static [u8]) -> Result<Outline> {
    Outline::read(&elf::File::parse(bytes)?)
}

fn name_of(path: &Path) -> Name {
    path.as_os_str().as_bytes().to_vec().leak()
}

fn member_data(member: &Member<'static>, archive: Name) -> Result<&'static [u8]> {
    member.data.map_or_else(|| file::read(&member.path(path_of(archive))).map(keep), Ok)
}

fn build_index(archive: &Archive<'static>, path: Name, takes_second_halves: bool) -> Result<Vec<(Name, MemberOffset)>> {
    let mut index = Vec::new();
    for member in archive.members()? {
        let whole = member_data(&member, path)?;
        let half = if takes_second_halves { fat::second_half(whole)? } else { None };
        let names = archive::defined_symbols(half.unwrap_or(whole))?;
        index.extend(names.into_iter().map(|name| (name, member.offset)));
    }
    Ok(index)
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
