//! `objcopy` and `strip`, which is `objcopy` with other defaults.

mod flags;

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::flags::Page;
use super::{Invocation, report};
use crate::diag::{Reported, Severity, say, text};
use crate::host::file::{self, Mode};
use crate::id::Id;
use crate::image::ape::{self, Portable};
use crate::image::flat::{Chunk, Encoding, Image};
use crate::image::{Format, zeroed};
use crate::link::{Glob, Name};
use crate::object::archive::{self, Archive};
use crate::object::edit::Editable;
use crate::object::elf::File;
use crate::object::elf::names::*;
use crate::object::{Binding, Object, Place, Section, SectionId, Symbol, Visibility, fat, is_debug_section};
use crate::target::{Arch, Target};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Strip {
    Debug,
    Unneeded,
    All,
    AllButDebug,
}

#[derive(Clone, Copy)]
enum SectionChange {
    Rename(Name),
    Flags(SectionFlags),
    Align(u64),
    Contents(Name),
}

#[derive(Clone, Copy)]
struct SectionFlags {
    /// `SHF_*`
    flags: u64,
    has_contents: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum SymbolChange {
    Keep,
    Remove,
    Localize,
    /// Localizes all others.
    KeepGlobal,
    Globalize,
    Weaken,
    Rename(Name),
}

#[derive(Default)]
struct Settings {
    files: Vec<PathBuf>,
    output: Option<PathBuf>,
    is_raw: bool,
    format: Option<Format>,
    /// The output is the Windows program in a portable executable.
    extracts_pe: bool,
    arch: Option<Arch>,
    strip: Option<Strip>,
    /// Each pattern with whether it selects or, after `!`, exempts.
    only_sections: Vec<(Glob, bool)>,
    removed_sections: Vec<(Glob, bool)>,
    added_sections: Vec<(Name, Name)>,
    dumped_sections: Vec<(Name, PathBuf)>,
    section_changes: Vec<(Glob, SectionChange)>,
    symbol_changes: Vec<(Name, SymbolChange)>,
    has_wildcards: bool,
    symbol_prefix: Name,
    discards_locals: bool,
    localizes_hidden: bool,
    keeps_dates: bool,
    gap_fill: Option<u8>,
    pad_to: Option<u64>,
}

pub fn page() -> Page {
    flags::OBJCOPY.page()
}

pub fn strip_page() -> Page {
    flags::STRIP.page()
}

pub fn run(invocation: Invocation) -> Result<()> {
    let mut settings = flags::OBJCOPY.read(invocation.arguments)?;
    if settings.is_raw && settings.format == Some(Format::Elf) {
        settings.arch = settings.arch.or(invocation.target.map(|target| target.arch));
    }
    match &settings.files[..] {
        [file] => settings.copy(file, file),
        [input, output] => settings.copy(input, output),
        _ => bail!("expected an input and at most one output"),
    }
}

pub fn run_strip(invocation: Invocation) -> Result<()> {
    let mut settings = flags::STRIP.read(invocation.arguments)?;
    ensure!(!settings.files.is_empty(), "no file is named");
    ensure!(settings.output.is_none() || settings.files.len() == 1, "-o takes only one input");
    let names_symbols = settings.symbol_changes.iter().any(|&(_, change)| change == SymbolChange::Remove);
    if !names_symbols && !settings.discards_locals {
        settings.strip.get_or_insert(Strip::All);
    }
    // Builds name whole folders, with scripts among the programs, so a bad file does not stop the others.
    let outcomes = settings.files.iter().map(|file| settings.copy(file, settings.output.as_ref().unwrap_or(file)));
    let failures = outcomes.filter_map(Result::err).inspect(|error| report("strip", error));
    ensure!(failures.count() == 0, Reported);
    Ok(())
}

fn selects(patterns: &[(Glob, bool)], name: &[u8]) -> bool {
    let mut verdicts = patterns.iter().filter(|(glob, _)| glob.matches(name)).map(|&(_, selects)| selects).peekable();
    verdicts.peek().is_some() && verdicts.all(|selects| selects)
}

impl Settings {
    fn copy(&self, input: &Path, output: &Path) -> Result<()> {
        let bytes = file::read(input)?;
        let (contents, mode) = self.transform(&bytes, input, output).with_context(|| input.display().to_string())?;
        let before = fs::metadata(input).ok().filter(|metadata| metadata.is_file());
        if input == output
            || fs::canonicalize(output).is_ok_and(|real| fs::canonicalize(input).is_ok_and(|it| it == real))
        {
            file::rewrite(output, &contents)?;
        } else {
            file::write(output, mode, &contents)?;
        }
        if let Some(before) = before.filter(|_| self.keeps_dates && output.is_file()) {
            fs::File::open(output)?.set_modified(before.modified()?)?;
        }
        Ok(())
    }

    fn transform(&self, bytes: &[u8], input: &Path, output: &Path) -> Result<(Vec<u8>, Mode)> {
        if !self.is_raw && ape::is_portable(bytes) {
            return self.transform_portable(&Portable::parse(bytes), input, output);
        }
        ensure!(!self.extracts_pe, "only a portable executable can become a PE file");
        if !self.is_raw && archive::is_archive(bytes) {
            return Ok((self.transform_archive(bytes)?, Mode::Data));
        }
        let arch = self.arch.unwrap_or(Target::default().arch);
        let raw = || Ok(Object::from_raw(arch, input.as_os_str().as_bytes(), bytes).into());
        let mut file = if self.is_raw { raw() } else { Editable::read(bytes) }?;
        self.edit(&mut file)?;
        let contents =
            match self.format.unwrap_or(if self.is_raw { Format::Flat(Encoding::Binary) } else { Format::Elf }) {
                Format::Elf => file.write()?,
                Format::Flat(encoding) => self.flatten(&file, encoding, output)?,
            };
        Ok((contents, if file.is_linked() { Mode::Executable } else { Mode::Data }))
    }

    fn transform_portable(&self, file: &Portable, input: &Path, output: &Path) -> Result<(Vec<u8>, Mode)> {
        let only_strips = self.only_sections.is_empty()
            && self.removed_sections.is_empty()
            && self.added_sections.is_empty()
            && self.dumped_sections.is_empty()
            && self.section_changes.is_empty()
            && self.symbol_changes.is_empty();
        let contents = match (self.format, self.strip) {
            (Some(format), _) => {
                let elf = file.elf(self.arch)?;
                // Without section headers there is nothing to edit.
                if format != Format::Elf || !File::parse(&elf)?.sections.is_empty() {
                    return self.transform(&elf, input, output);
                }
                elf
            }
            (None, _) if only_strips && self.extracts_pe => file.pe()?,
            (None, Some(Strip::All | Strip::Unneeded)) if only_strips => file.stripped()?,
            _ => bail!("a portable executable can only be stripped, or turned into ELF or PE with '-O'"),
        };
        Ok((contents, Mode::Executable))
    }

    fn transform_archive(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        ensure!(self.format.is_none_or(|format| format == Format::Elf), "an archive cannot become a flat image");
        let mut members = Vec::new();
        for member in Archive::parse(bytes)?.members()? {
            let data = member.data.context("a thin archive cannot be changed; name its members instead")?;
            let edit = |mut file| self.edit(&mut file).and_then(|()| file.write());
            let data =
                if crate::object::elf::is_elf(data) { Editable::read(data).and_then(edit) } else { Ok(data.into()) };
            members.push((member.name, data.with_context(|| text(member.name).into_owned())?));
        }
        archive::write(&members)
    }

    fn edit(&self, file: &mut Editable) -> Result<()> {
        let is_flat = self.format.map_or(self.is_raw, |format| format != Format::Elf);
        ensure!(is_flat || (self.gap_fill, self.pad_to) == (None, None), "only flat images can be filled or padded");
        for (name, path) in &self.dumped_sections {
            let section = file.object.sections.iter().find(|section| section.name == *name);
            let section = section.with_context(|| format!("there is no section '{}'", text(name)))?;
            file::write(path, Mode::Data, &section.data)?;
        }
        if is_flat || self.strip == Some(Strip::All) {
            file.object.sections.iter_mut().for_each(|section| section.relocations.clear());
            file.object.groups.clear();
        }
        if self.strip == Some(Strip::AllButDebug) {
            file.keep_only_debug();
        }
        let drops_debug =
            matches!(self.strip, Some(Strip::Debug | Strip::Unneeded | Strip::All)) || self.discards_locals;
        file.retain_sections(|section| {
            (self.only_sections.is_empty() || selects(&self.only_sections, &section.name))
                && !selects(&self.removed_sections, &section.name)
                && !(drops_debug && is_debug_section(&section.name))
        })?;
        for &(name, data) in &self.added_sections {
            let kind = if name.starts_with(b".note") && name != b".note.GNU-stack" { SHT_NOTE } else { SHT_PROGBITS };
            let (size, align) = (data.len() as u64, if name == flags::DEBUG_LINK { 4 } else { 1 });
            file.add_section(Section {
                name: name.into(),
                kind,
                size,
                align,
                data: data.into(),
                ..Section::default()
            })?;
        }
        for section in &mut file.object.sections {
            self.change_section(section)?;
            if section.name == fat::SECTION && self.arch.is_none() && !is_flat && self.dumped_sections.is_empty() {
                let mut half = Editable::read(&section.data)?;
                let data = self.edit(&mut half).and_then(|()| half.write())?;
                (section.size, section.data) = (data.len() as u64, data.into());
            }
        }
        self.edit_symbols(file, drops_debug)?;
        self.arch.map_or(Ok(()), |arch| file.convert(arch))
    }

    fn change_section(&self, section: &mut Section) -> Result<()> {
        const SETTABLE: u64 = SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_EXCLUDE;
        let name = section.name.clone();
        for &(_, change) in self.section_changes.iter().filter(|(glob, _)| glob.matches(&name)) {
            match change {
                SectionChange::Rename(name) => section.name = name.into(),
                SectionChange::Align(align) => section.align = align,
                SectionChange::Flags(SectionFlags { flags, has_contents }) => {
                    section.flags = section.flags & !SETTABLE | flags;
                    if has_contents && section.kind == SHT_NOBITS {
                        (section.kind, section.data) = (SHT_PROGBITS, zeroed(section.size)?.into());
                    }
                }
                SectionChange::Contents(data) => {
                    ensure!(section.kind != SHT_NOBITS, "section '{}' has no contents", text(&name));
                    (section.data, section.size, section.relocations) = (data.into(), data.len() as u64, Vec::new());
                }
            }
        }
        Ok(())
    }

    fn changes_of<'s>(&'s self, name: &'s [u8]) -> impl Iterator<Item = SymbolChange> + 's {
        let applies = move |it: Name| if self.has_wildcards { Glob::new(it).matches(name) } else { it == name };
        self.symbol_changes.iter().filter(move |&&(pattern, _)| applies(pattern)).map(|&(_, change)| change)
    }

    fn edit_symbols(&self, file: &mut Editable, drops_debug: bool) -> Result<()> {
        let (is_used, is_linked) = (file.used_symbols(), file.is_linked());
        let localizes_others = self.symbol_changes.iter().any(|&(_, change)| change == SymbolChange::KeepGlobal);
        let mut keeps = Vec::with_capacity(is_used.len());
        for (symbol, is_used) in file.object.symbols.iter_mut().zip(is_used) {
            let changes: Vec<_> = self.changes_of(&symbol.name).collect();
            let is_removed = changes.contains(&SymbolChange::Remove);
            ensure!(!(is_removed && is_used), "'{}' cannot be removed: a relocation uses it", text(&symbol.name));
            let is_wanted = match self.strip {
                Some(Strip::All) => false,
                Some(Strip::Unneeded) => symbol.is_offered() && !is_linked,
                _ if drops_debug && matches!(symbol.kind, STT_FILE | STT_SECTION) => false,
                _ => !(self.discards_locals && symbol.binding == Binding::Local),
            };
            keeps.push(changes.contains(&SymbolChange::Keep) || (is_wanted && !is_removed));
            self.change_symbol(symbol, &changes, localizes_others);
        }
        file.retain_symbols(|id, _| keeps[id.index()]);
        Ok(())
    }

    fn change_symbol(&self, symbol: &mut Symbol, changes: &[SymbolChange], localizes_others: bool) {
        let is_hidden = matches!(symbol.visibility, Visibility::Hidden | Visibility::Internal);
        let becomes_local = changes.contains(&SymbolChange::Localize)
            || (localizes_others && !changes.contains(&SymbolChange::KeepGlobal))
            || (self.localizes_hidden && is_hidden);
        symbol.binding = match symbol.binding {
            Binding::Local if changes.contains(&SymbolChange::Globalize) && symbol.kind != STT_FILE => Binding::Global,
            _ if becomes_local && !matches!(symbol.place, Place::Undefined | Place::Common) => Binding::Local,
            Binding::Global if changes.contains(&SymbolChange::Weaken) => Binding::Weak,
            binding => binding,
        };
        for change in changes {
            if let SymbolChange::Rename(name) = *change {
                symbol.name = name.into();
            }
        }
        if !self.symbol_prefix.is_empty() && !symbol.name.is_empty() {
            symbol.name = [self.symbol_prefix, &symbol.name].concat().into();
        }
    }

    fn flatten(&self, file: &Editable, encoding: Encoding, output: &Path) -> Result<Vec<u8>> {
        let loaded = file.object.sections.iter().enumerate().filter(|(_, section)| section.flags & SHF_ALLOC != 0);
        let chunks = loaded.map(|(index, section)| Chunk {
            name: &section.name,
            address: file.load_address(SectionId::new(index)),
            data: (*section.data).into(),
        });
        let mut image = Image::new(chunks.collect(), file.entry());
        if encoding == Encoding::Binary {
            image.huge_gaps().for_each(|warning| say("tc objcopy", Severity::Warning, warning));
        }
        image.pad(self.gap_fill, self.pad_to)?;
        image.encode(encoding, output.as_os_str().as_bytes())
    }
}
