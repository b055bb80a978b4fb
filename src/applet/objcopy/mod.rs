//! `objcopy` and `strip`, which is `objcopy` with other defaults.

mod addresses;
mod convert;
mod edit;
mod flags;

use std::fs::{self, FileTimes};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use self::addresses::Addresses;
use self::convert::{PeChoices, read_records};
use self::edit::{NewSymbol, SectionChange, SymbolChange};
use super::flags::Page;
use super::{Invocation, print, report};
use crate::diag::{Reported, text};
use crate::host::file::{self, Bytes, Edit, Mode};
use crate::image::Format;
use crate::image::ape::{self, Portable};
use crate::image::flat::{Encoding, SRecordStyle};
use crate::link::{Glob, Name};
use crate::object::Object;
use crate::object::archive::{self, Archive, Index, NewMember, Status, Storage};
use crate::object::edit::Editable;
use crate::object::edit::compress::{self, Compression};
use crate::object::elf::{self, File, Machine};
use crate::target::{Arch, Target};

/// Chooses sections by their names.
struct Pattern {
    glob: Glob,
    /// It starts with `!`, and what it matches is not chosen, whatever other patterns say.
    is_exception: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Strip {
    Debug,
    Unneeded,
    All,
    AllButDebug,
    /// The sections whose names end in `.dwo`.
    SplitDebug,
    AllButSplitDebug,
}

#[derive(Default)]
struct Settings {
    files: Vec<PathBuf>,
    output: Option<PathBuf>,
    /// Absent for ELF.
    flat_input: Option<Encoding>,
    format: Option<Format>,
    pe: PeChoices,
    verilog_width: Option<usize>,
    record_style: SRecordStyle,
    addresses: Addresses,
    arch: Option<Arch>,
    /// `-B`
    raw_arch: Option<Arch>,
    strip: Option<Strip>,
    compression: Option<Compression>,
    /// Each pattern with whether it selects or, after `!`, exempts.
    only_sections: Vec<Pattern>,
    removed_sections: Vec<Pattern>,
    /// Whether one of those patterns starts as the name of a table of relocations does.
    removes_relocation_tables: bool,
    kept_sections: Vec<Pattern>,
    unrelocated_sections: Vec<Pattern>,
    added_sections: Vec<(Name, Name)>,
    dumped_sections: Vec<(Name, PathBuf)>,
    section_changes: Vec<(Glob, SectionChange)>,
    section_prefix: Name,
    /// For those that are allocated, in place of that.
    allocated_prefix: Option<Name>,
    /// The bytes of each section are reversed in groups of so many.
    reversed_bytes: Option<usize>,
    added_symbols: Vec<NewSymbol>,
    symbol_changes: Vec<(Name, SymbolChange)>,
    /// Each old name with its new one.
    renamed_symbols: Vec<(Name, Name)>,
    has_wildcards: bool,
    symbol_prefix: Name,
    discards_locals: bool,
    discards_labels: bool,
    keeps_file_symbols: bool,
    keeps_section_symbols: bool,
    localizes_hidden: bool,
    weakens_all: bool,
    keeps_dates: bool,
    /// The members of an archive keep their dates, owners and modes.
    keeps_status: bool,
    is_verbose: bool,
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
    if settings.flat_input.is_some() && settings.format == Some(Format::Elf) {
        settings.arch = settings.arch.or(settings.raw_arch).or(invocation.target.map(|target| target.arch));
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
    if !names_symbols && !settings.discards_locals && !settings.discards_labels {
        settings.strip.get_or_insert(Strip::All);
    }
    // Builds name whole folders, with scripts among the programs, so a bad file does not stop the others.
    let outcomes = settings.files.iter().map(|file| settings.copy(file, settings.output.as_ref().unwrap_or(file)));
    let failures = outcomes.filter_map(Result::err).inspect(|error| report("strip", error));
    ensure!(failures.count() == 0, Reported);
    Ok(())
}

impl Settings {
    fn copy(&self, input: &Path, output: &Path) -> Result<()> {
        let edit = (input == output || file::is_same(input, output)).then(|| Edit::begin(output));
        let before = fs::metadata(input).ok().filter(|metadata| metadata.is_file());
        let bytes = file::read(input)?;
        let (contents, mode) = self.transform(&bytes, input, output).with_context(|| input.display().to_string())?;
        match edit {
            Some(edit) => edit.finish(&contents)?,
            None => file::write(output, mode, &contents)?,
        }
        if let Some(before) = before
            && self.keeps_dates
            && output.is_file()
        {
            let times = FileTimes::new().set_accessed(before.accessed()?).set_modified(before.modified()?);
            fs::File::open(output)?.set_times(times)?;
        }
        Ok(())
    }

    /// What `-v` says. `from` is the machine of an input that is ELF.
    fn announce(&self, input: &str, from: Option<Arch>, output: &Path) -> Result<()> {
        if !self.is_verbose {
            return Ok(());
        }
        let name = |arch: Option<Arch>| arch.map_or("binary", |arch| Machine::of(arch).format);
        let to = match self.format {
            Some(Format::Flat(Encoding::Binary)) => "binary",
            Some(Format::Flat(Encoding::IntelHex)) => "ihex",
            Some(Format::Flat(Encoding::SRecords)) => "srec",
            Some(Format::Flat(Encoding::Verilog(_))) => "verilog",
            Some(Format::Uefi(_)) => "pei",
            Some(Format::Elf) | None => name(self.arch.or(from)),
        };
        print(&format!("copy from `{input}' [{}] to `{}' [{to}]\n", name(from), output.display()))
    }

    fn output_format(&self) -> Format {
        self.format.or(self.flat_input.map(Format::Flat)).unwrap_or(Format::Elf)
    }

    fn write_elf(&self, file: &Editable) -> Result<Vec<u8>> {
        let bytes = file.write()?;
        match self.compression {
            Some(compression) => compress::recode_debug_sections(&bytes, compression),
            None => Ok(bytes),
        }
    }

    fn transform(&self, bytes: &[u8], input: &Path, output: &Path) -> Result<(Vec<u8>, Mode)> {
        let arch = self.arch.unwrap_or(Target::default().arch);
        let mut file = match self.flat_input {
            None if ape::is_portable(bytes) => return self.transform_portable(&Portable::parse(bytes), input, output),
            None if archive::is_archive(bytes) => {
                return Ok((self.transform_archive(bytes, input, output)?, Mode::Data));
            }
            None => Editable::read(bytes)?,
            Some(Encoding::Binary) => Object::from_raw(arch, input.as_os_str().as_bytes(), bytes).into(),
            Some(encoding) => {
                read_records(&file::plain_text(bytes).unwrap_or_else(|| Bytes::Owned(bytes.into())), encoding, arch)?
            }
        };
        self.announce(&input.to_string_lossy(), self.flat_input.is_none().then_some(file.object.arch), output)?;
        self.edit(&mut file)?;
        let contents = match self.output_format() {
            Format::Elf => self.write_elf(&file)?,
            Format::Flat(encoding) => self.flatten(&file, encoding, output)?,
            Format::Uefi(style) => self.write_uefi(&file, style)?,
        };
        Ok((contents, if file.is_linked() { Mode::Executable } else { Mode::Data }))
    }

    fn transform_portable(&self, file: &Portable, input: &Path, output: &Path) -> Result<(Vec<u8>, Mode)> {
        let only_strips = self.only_sections.is_empty()
            && self.removed_sections.is_empty()
            && self.added_sections.is_empty()
            && self.dumped_sections.is_empty()
            && self.section_changes.is_empty()
            && self.symbol_changes.is_empty()
            && self.renamed_symbols.is_empty()
            && self.kept_sections.is_empty()
            && self.added_symbols.is_empty()
            && self.addresses.change_nothing()
            && self.pe == PeChoices::default()
            && (self.gap_fill, self.pad_to) == (None, None);
        let contents = match (self.format, self.strip) {
            // The Windows program that it holds.
            (Some(Format::Uefi(style)), _) if only_strips && style.arch == Arch::X86_64 => file.pe()?,
            (Some(format @ (Format::Elf | Format::Flat(_))), _) => {
                let elf = file.elf(self.arch)?;
                // Without section headers there is nothing to strip.
                if format != Format::Elf || !only_strips || !File::parse(&elf)?.sections.is_empty() {
                    return self.transform(&elf, input, output);
                }
                elf
            }
            (None, Some(Strip::All | Strip::Unneeded)) if only_strips => file.stripped()?,
            _ => bail!("a portable executable can only be stripped, or turned into ELF or PE with '-O'"),
        };
        Ok((contents, Mode::Executable))
    }

    fn transform_archive(&self, bytes: &[u8], input: &Path, output: &Path) -> Result<Vec<u8>> {
        ensure!(self.format.is_none_or(|format| format == Format::Elf), "an archive can only hold ELF files");
        let archive = Archive::parse(bytes)?;
        let members = archive.members()?;
        let mut contents = Vec::with_capacity(members.len());
        for member in &members {
            let data = member.data.context("a thin archive cannot be changed; name its members instead")?;
            let label = format!("{}({})", input.display(), text(member.name));
            contents.push(self.transform_member(data, &label, output).with_context(|| text(member.name).into_owned())?);
        }
        let edited = members.iter().zip(&contents).map(|(member, data)| {
            let status = if self.keeps_status { archive.status(member) } else { Status::DETERMINISTIC };
            NewMember { name: member.name, data, status }
        });
        archive::write_as(&edited.collect::<Vec<_>>(), Storage::Inline, Index::Included { date: 0 })
    }

    fn transform_member(&self, data: &[u8], label: &str, output: &Path) -> Result<Vec<u8>> {
        if !elf::is_elf(data) {
            return Ok(data.into());
        }
        let mut file = Editable::read(data)?;
        self.announce(label, Some(file.object.arch), output)?;
        self.edit(&mut file)?;
        self.write_elf(&file)
    }
}
